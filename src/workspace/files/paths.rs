//! Paths. They are compared and joined by their text alone.

use std::path::{Component, Path, PathBuf};

use crate::base::error::Result;

/// As many links in a row as Linux follows.
pub const MAX_LINKS: usize = 40;

pub fn current_folder() -> Result<PathBuf> {
    std::env::current_dir().map_err(|error| super::text::unreadable("the current folder", &error))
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

/// The way from `folder` to `path`, both absolute. Where they share no root, it is `path` itself.
pub fn relative(path: &Path, folder: &Path) -> PathBuf {
    let shared = path.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return path.to_owned();
    }
    folder.components().skip(shared).map(|_| Component::ParentDir).chain(path.components().skip(shared)).collect()
}

pub fn is_installed(path: &Path) -> bool {
    path.components().any(|part| part.as_os_str() == "node_modules")
}

/// The nearest folder at or above an absolute path that is the top of a git work tree. It does not run git.
pub fn work_tree_around(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// How a CI service names a file: from the current folder if it is below that, and with `/`.
pub fn portable(path: &str) -> String {
    let (path, here) = (normalise(Path::new(path)), current_folder().unwrap_or_default());
    let below = path.strip_prefix(here).unwrap_or(&path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    if below.is_empty() { ".".into() } else { below }
}

/// Whether a specifier names a package or a path within it, and cannot lead out of it.
pub fn stays_in_package(specifier: &str) -> bool {
    !specifier.split('/').any(|part| ["", ".", ".."].contains(&part))
}
