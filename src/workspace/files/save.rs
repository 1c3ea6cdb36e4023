//! Writes a file so that a reader, or a crash, meets either the old content or the new.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::Builder;

use super::text::cause;
use crate::base::error::{Error, Result};

pub enum Replacement {
    /// The content so far, and its target. The file has no name, so that Ctrl-C leaves nothing behind.
    Pending(File, PathBuf),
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
        Ok(Self::Pending(tempfile::tempfile_in(folder)?, target))
    }

    pub fn file(&self) -> &File {
        match self {
            Self::Pending(file, _) | Self::Direct(file) => file,
        }
    }

    pub fn commit(self) -> io::Result<()> {
        let Self::Pending(mut content, target) = self else { return Ok(()) };
        let folder = target.parent().unwrap_or(&target);
        let mut file = Builder::new().prefix(".bbcheck").make_in(folder, |path| File::create_new(path))?;
        fs::metadata(&target).iter().try_for_each(|old| file.as_file().set_permissions(old.permissions()))?;
        content.rewind()?;
        io::copy(&mut content, file.as_file_mut())?;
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
