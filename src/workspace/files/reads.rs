//! Every file that this process has read, so that no report is written over one.

use std::fs::File;
use std::io::{self, Stdin};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex};

use rustc_hash::FxHashSet;
use same_file::Handle;

use crate::base::threads::lock;

static PATHS: LazyLock<Mutex<FxHashSet<PathBuf>>> = LazyLock::new(Mutex::default);
static HAS_READ_STANDARD_INPUT: AtomicBool = AtomicBool::new(false);

pub fn open(path: &Path) -> io::Result<File> {
    note(path);
    File::open(path)
}

pub fn standard_input() -> Stdin {
    HAS_READ_STANDARD_INPUT.store(true, Relaxed);
    io::stdin()
}

/// Counts a file as read, as when it is about to be, or when its content comes from git.
pub fn note(path: &Path) {
    lock(&PATHS).insert(path.to_owned());
}

/// Whether this file was read, by any of its names.
pub fn includes(path: &Path) -> bool {
    // Opening a named pipe would wait for its other end.
    let handle = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let Some(target) = handle(path) else { return false };
    (HAS_READ_STANDARD_INPUT.load(Relaxed) && Handle::stdin().is_ok_and(|input| input == target))
        || lock(&PATHS).iter().any(|read| handle(read).is_some_and(|read| read == target))
}
