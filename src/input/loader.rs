//! Resolves relative imports to files on disk.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Disk, Files, SOURCE_EXTENSIONS, extension, is_source, normalise};
use crate::source::{Loader, Source};

pub struct FileLoader;

impl Loader for FileLoader {
    fn load(&self, importer: &Source, specifier: &str) -> Option<Arc<Source>> {
        import(&Disk, importer, specifier)
    }
}

/// Resolves imports among any set of files.
pub struct Importer(pub Arc<dyn Files>);

impl Loader for Importer {
    fn load(&self, importer: &Source, specifier: &str) -> Option<Arc<Source>> {
        import(&*self.0, importer, specifier)
    }
}

/// Supplies what a spec names: code, and signatures.
pub struct SpecLoader<'a>(pub &'a dyn Files);

impl Loader for SpecLoader<'_> {
    fn load(&self, spec: &Source, specifier: &str) -> Option<Arc<Source>> {
        match extension(Path::new(specifier)).as_str() {
            "json" => self.0.read(&beside(spec, specifier)?).ok(),
            _ => import(self.0, spec, specifier),
        }
    }
}

fn beside(source: &Source, specifier: &str) -> Option<PathBuf> {
    Some(normalise(&Path::new(&source.path).parent()?.join(specifier)))
}

fn import(files: &dyn Files, importer: &Source, specifier: &str) -> Option<Arc<Source>> {
    if !specifier.starts_with(['.', '/']) {
        return None;
    }
    let base = beside(importer, specifier)?;
    let suffixed = |extension: &&str| PathBuf::from(format!("{}.{extension}", base.display()));
    // TypeScript files import each other by the names that they will have once compiled.
    let typed = base.with_extension(extension(&base).replace("js", "ts"));
    let mut paths = [base.clone(), typed]
        .into_iter()
        .chain(SOURCE_EXTENSIONS.iter().map(suffixed))
        .chain(SOURCE_EXTENSIONS.iter().map(|extension| base.join(format!("index.{extension}"))));
    // Only code is loaded, so that a candidate cannot read a spec or any other file by importing it.
    files.read(&paths.find(|path| is_source(path) && files.is_file(path))?).ok()
}
