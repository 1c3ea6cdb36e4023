//! Paths, compared and joined by their text alone.

use std::path::{Component, Path, PathBuf};

use crate::base::error::Result;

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
