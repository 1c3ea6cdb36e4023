//! Where files come from: the disk, the git index, or an editor's buffers.

use std::path::Path;
use std::sync::Arc;

use crate::error::Result;
use crate::source::Source;

pub trait Files: Send + Sync {
    fn is_file(&self, path: &Path) -> bool;
    fn read(&self, path: &Path) -> Result<Arc<Source>>;

    /// What to tell someone whose path leads to no file.
    fn advice(&self) -> &'static str {
        "the path starts from this file's folder"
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
}
