//! Writes a file so that a full disk or Ctrl-C leaves either the old content or the new, and nothing else.

use std::fs::{self, File, Metadata};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile};

use super::text::cause;
use super::{MAX_LINKS, signals};
use crate::base::error::{Error, Result};

pub enum Replacement {
    /// The content so far, and its target. The file has no name, so that Ctrl-C leaves nothing behind.
    Pending(File, PathBuf),
    /// A pipe, a device, or a descriptor that the caller has opened. None of them can be replaced.
    Direct(File),
}

impl Replacement {
    pub fn open(path: &Path) -> io::Result<Self> {
        // A link stays a link, even one that leads nowhere yet.
        let next = |link: &PathBuf| Some(link.with_file_name("").join(fs::read_link(link).ok()?));
        let way: Vec<PathBuf> = std::iter::successors(Some(std::path::absolute(path)?), next).take(MAX_LINKS).collect();
        let old = fs::metadata(path).ok();
        let is_descriptor = |step: &PathBuf| step.starts_with("/dev/fd") || step.starts_with("/proc");
        if old.as_ref().is_some_and(|old| !old.is_file()) || way.iter().any(is_descriptor) || way.len() == MAX_LINKS {
            return File::options().append(true).open(path).map(Self::Direct);
        }
        if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(io::Error::other("it is read-only"));
        }
        let target = way.into_iter().next_back().unwrap_or_default();
        fs::create_dir_all(folder_of(&target))?;
        Ok(Self::Pending(tempfile::tempfile_in(folder_of(&target))?, target))
    }

    pub fn file(&self) -> &File {
        match self {
            Self::Pending(file, _) | Self::Direct(file) => file,
        }
    }

    pub fn commit(self) -> io::Result<()> {
        let Self::Pending(mut content, target) = self else { return Ok(()) };
        signals::deferred(|| {
            let mut file = temporary_beside(&target, 0o666)?;
            if let Ok(old) = fs::metadata(&target) {
                if !can_stand_in(file.as_file(), &old) {
                    return overwrite(&target, &mut content);
                }
                file.as_file().set_permissions(old.permissions())?;
            }
            copy_from(0, &mut content, file.as_file_mut())?;
            file.persist(&target).map(drop).map_err(|error| error.error)
        })
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn temporary_beside(target: &Path, #[cfg_attr(not(unix), allow(unused))] mode: u32) -> io::Result<NamedTempFile> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
    Builder::new().prefix(".bbcheck").make_in(folder_of(target), |path| options.write(true).create_new(true).open(path))
}

/// Gives a new file the owner of the old, and says whether it can then take its place. A hard link would be split.
#[cfg(unix)]
fn can_stand_in(new: &File, old: &Metadata) -> bool {
    use std::os::unix::fs::{MetadataExt, fchown};
    let is_owned_alike = new.metadata().is_ok_and(|new| (new.uid(), new.gid()) == (old.uid(), old.gid()));
    old.nlink() == 1 && (is_owned_alike || fchown(new, Some(old.uid()), Some(old.gid())).is_ok())
}

#[cfg(not(unix))]
fn can_stand_in(_: &File, _: &Metadata) -> bool {
    true
}

/// Writes in place. What the file gains comes first, so a full disk is met before any old byte is lost.
fn overwrite(target: &Path, content: &mut File) -> io::Result<()> {
    let mut file = File::options().write(true).open(target)?;
    let length = file.metadata()?.len();
    if let Err(error) = copy_from(length, content, &mut file) {
        return file.set_len(length).and(Err(error));
    }
    copy_from(0, content, &mut file)?;
    file.set_len(content.metadata()?.len())
}

fn copy_from(offset: u64, content: &mut File, file: &mut File) -> io::Result<()> {
    content.seek(SeekFrom::Start(offset))?;
    file.seek(SeekFrom::Start(offset))?;
    io::copy(content, file)?;
    file.sync_all()
}

pub fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = |replacement: Replacement| replacement.file().write_all(bytes).and_then(|()| replacement.commit());
    Replacement::open(path).and_then(write).map_err(|error| unwritable(path, &error))
}

/// Writes a new file, and never over one that is there.
pub fn create(path: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
    if path.symlink_metadata().is_ok() {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    let target = std::path::absolute(path)?;
    fs::create_dir_all(folder_of(&target))?;
    signals::deferred(|| {
        let mut file = temporary_beside(&target, mode)?;
        file.as_file_mut().write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist_noclobber(&target).map(drop).map_err(|error| error.error)
    })
}

pub fn unwritable(path: &Path, error: &io::Error) -> Error {
    Error::new(format!("cannot write {}: {}", path.display(), cause(error)))
}
