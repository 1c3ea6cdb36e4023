//! The editor's open files laid over the disk, with a record of what has been asked for.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use rustc_hash::FxHashMap;

use crate::base::error::Result;
use crate::base::source::Source;
use crate::base::threads::lock;
use crate::workspace::files::{Disk, Files};

/// When a file was last written, and its length. `None` if it does not exist.
type Stamp = Option<(Option<SystemTime>, u64)>;

#[derive(Default)]
pub struct Buffers {
    open: Mutex<FxHashMap<PathBuf, Arc<Source>>>,
    /// Every path that a check has depended on, as it stood on the disk then.
    consulted: Mutex<FxHashMap<PathBuf, Stamp>>,
}

fn stamp(path: &Path) -> Stamp {
    path.metadata().ok().map(|metadata| (metadata.modified().ok(), metadata.len()))
}

impl Buffers {
    /// `None` gives the path back to the disk. The answer is whether a check has depended on it.
    pub fn set(&self, path: &Path, source: Option<Arc<Source>>) -> bool {
        match source {
            Some(source) => lock(&self.open).insert(path.to_owned(), source),
            None => lock(&self.open).remove(path),
        };
        lock(&self.consulted).contains_key(path)
    }

    pub fn has_disk_changed(&self) -> bool {
        lock(&self.consulted).iter().any(|(path, then)| stamp(path) != *then)
    }

    pub fn forget_consulted(&self) {
        lock(&self.consulted).clear();
    }

    fn consult(&self, path: &Path) -> Option<Arc<Source>> {
        lock(&self.consulted).entry(path.to_owned()).or_insert_with(|| stamp(path));
        lock(&self.open).get(path).cloned()
    }
}

impl Files for Buffers {
    fn is_file(&self, path: &Path) -> bool {
        self.consult(path).is_some() || Disk.is_file(path)
    }

    fn is_folder(&self, path: &Path) -> bool {
        Disk.is_folder(path) || lock(&self.open).keys().any(|open| open != path && open.starts_with(path))
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        self.consult(folder);
        let mut files = Disk.list(folder);
        let unsaved = |path: &&PathBuf| path.parent() == Some(folder) && !path.exists();
        files.extend(lock(&self.open).keys().filter(unsaved).cloned());
        files
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        Disk.real_path(path)
    }

    fn read(&self, path: &Path) -> Result<Arc<Source>> {
        self.consult(path).map_or_else(|| Disk.read(path), Ok)
    }
}
