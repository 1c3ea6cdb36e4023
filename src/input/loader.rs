//! Resolves relative imports to files on disk.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::{SOURCE_EXTENSIONS, extension, read_file};
use crate::source::{Loader, Source};

pub struct FileLoader;

impl Loader for FileLoader {
    fn load(&self, importer: &Source, specifier: &str) -> Option<Arc<Source>> {
        if !specifier.starts_with(['.', '/']) {
            return None;
        }
        let base = normalise(&Path::new(&importer.path).parent()?.join(specifier));
        let suffixed = |extension: &&str| PathBuf::from(format!("{}.{extension}", base.display()));
        // TypeScript files import each other by the names that they will have once compiled.
        let typed = base.with_extension(extension(&base).replace("js", "ts"));
        let paths = [base.clone(), typed]
            .into_iter()
            .chain(SOURCE_EXTENSIONS.iter().map(suffixed))
            .chain(SOURCE_EXTENSIONS.iter().map(|extension| base.join(format!("index.{extension}"))));
        // Only code is loaded, so that a candidate cannot read a spec or any other file by importing it.
        let mut paths = paths.filter(|path| SOURCE_EXTENSIONS.contains(&extension(path).as_str()));
        read_file(&paths.find(|path| path.is_file())?).ok()
    }
}

/// Drops `.` and resolves `..`, so that one file has one name.
pub fn normalise(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => drop(plain.pop()),
            other => plain.push(other),
        }
    }
    plain
}
