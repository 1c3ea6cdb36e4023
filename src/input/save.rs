//! Writes a file so that a reader, or a crash, meets either the old content or the new.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile};

use super::text::cause;
use crate::error::{Error, Result};

pub enum Replacement {
    /// A file beside the target, which takes its name when it is complete.
    Pending(NamedTempFile, PathBuf),
    /// A pipe or a device, which cannot be replaced.
    Direct(File),
}

impl Replacement {
    pub fn open(path: &Path) -> io::Result<Self> {
        let old = fs::metadata(path).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return File::options().write(true).open(path).map(Self::Direct);
        }
        if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(io::Error::other("it is read-only"));
        }
        // A link stays a link.
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = target.parent().unwrap_or(&target);
        fs::create_dir_all(folder)?;
        let file = Builder::new().prefix(".bbcheck").make_in(folder, |path| File::create_new(path))?;
        old.iter().try_for_each(|old| file.as_file().set_permissions(old.permissions()))?;
        Ok(Self::Pending(file, target))
    }

    pub fn file(&self) -> &File {
        match self {
            Self::Pending(file, _) => file.as_file(),
            Self::Direct(file) => file,
        }
    }

    pub fn commit(self) -> io::Result<()> {
        let Self::Pending(file, target) = self else { return Ok(()) };
        file.as_file().sync_all()?;
        file.persist(target).map(drop).map_err(|error| error.error)
    }
}

pub fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = |replacement: Replacement| replacement.file().write_all(bytes).and_then(|()| replacement.commit());
    Replacement::open(path).and_then(write).map_err(|error| unwritable(path, &error))
}

pub fn unwritable(path: &Path, error: &io::Error) -> Error {
    Error::new(format!("cannot write {}: {}", path.display(), cause(error)))
}
