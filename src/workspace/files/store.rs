//! Where files come from: the disk, the git index, or an editor's buffers.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::error::Result;
use crate::base::source::Source;

pub trait Files: Send + Sync {
    fn is_file(&self, path: &Path) -> bool;
    fn is_folder(&self, path: &Path) -> bool;
    fn read(&self, path: &Path) -> Result<Arc<Source>>;

    /// An absolute path with its links followed, as far as it exists.
    fn real_path(&self, path: &Path) -> PathBuf;

    /// The files that lie directly in a folder.
    fn list(&self, folder: &Path) -> Vec<PathBuf>;

    /// What to tell someone whose path leads to no file.
    fn advice(&self, _: &Path) -> String {
        "the path starts from this file's folder".into()
    }
}

pub struct Disk;

impl Files for Disk {
    fn is_file(&self, path: &Path) -> bool {
        path.is_file()
    }

    fn read(&self, path: &Path) -> Result<Arc<Source>> {
        super::read_file(path)
    }

    fn is_folder(&self, path: &Path) -> bool {
        path.is_dir()
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).filter(|path| path.is_file()).collect();
        files.sort();
        files
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        let existing = |start: &Path| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?));
        super::normalise(&path.ancestors().find_map(existing).unwrap_or_else(|| path.to_owned()))
    }
}
