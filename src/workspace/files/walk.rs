//! Turns the paths of a command line into files.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use ignore::{WalkBuilder, WalkState};

use super::{Disk, Files, Importer, read_standard_input, text};
use crate::base::error::{Error, Result};
use crate::frontend::input::{Input, SOURCE_EXTENSIONS, extension};

/// A file that is yet to be read.
pub struct Found {
    pub path: PathBuf,
    /// Whether it was on the command line itself, as opposed to within a folder.
    pub named: bool,
}

impl Found {
    pub fn is_standard_input(&self) -> bool {
        self.path == Path::new("-")
    }

    pub fn read(&self) -> Result<Input> {
        self.read_from(&(Arc::new(Disk) as Arc<dyn Files>))
    }

    pub fn read_from(&self, files: &Arc<dyn Files>) -> Result<Input> {
        let source = if self.is_standard_input() { read_standard_input()? } else { files.read(&self.path)? };
        Ok(Input { named: self.named, ..Input::of_file(&source, Arc::new(Importer::new(files.clone())))? })
    }
}

/// Each file once, in the order of the paths, and within a folder by name.
pub fn find(paths: &[PathBuf]) -> (Vec<Found>, Vec<Error>) {
    let (mut files, mut errors) = (Vec::new(), Vec::new());
    for path in paths {
        match std::fs::metadata(path) {
            _ if path == Path::new("-") => files.push(Found { path: path.clone(), named: true }),
            Ok(metadata) if metadata.is_dir() => {
                let (inside, failures) = walk(path);
                files.extend(inside.into_iter().map(|path| Found { path, named: false }));
                errors.extend(failures.into_iter().map(Error::new));
            }
            Ok(_) => files.push(Found { path: path.clone(), named: true }),
            Err(error) => errors.push(text::unreadable(&path.to_string_lossy(), &error)),
        }
    }
    let mut seen = rustc_hash::FxHashSet::default();
    files.retain(|file| seen.insert(super::normalise(&file.path)));
    (files, errors)
}

fn walk(folder: &Path) -> (Vec<PathBuf>, Vec<String>) {
    let found = Mutex::new((Vec::new(), Vec::new()));
    let mut builder = WalkBuilder::new(folder);
    builder.require_git(false).filter_entry(|entry| entry.depth() == 0 || entry.file_name() != "node_modules");
    builder.build_parallel().run(|| {
        Box::new(|entry| {
            let mut found = found.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
            match entry {
                Ok(entry) => {
                    // A link that leads nowhere is kept, so that reading it gives the error.
                    let leads_to_file = || entry.path().metadata().map_or(true, |target| target.is_file());
                    let is_file =
                        entry.file_type().is_some_and(|kind| kind.is_file() || (kind.is_symlink() && leads_to_file()));
                    if is_file && SOURCE_EXTENSIONS.contains(&extension(entry.path()).as_str()) {
                        found.0.push(entry.into_path());
                    }
                }
                Err(error) => found.1.push(format!("cannot read {error}")),
            }
            WalkState::Continue
        })
    });
    let (mut files, mut errors) = found.into_inner().unwrap_or_else(|poisoned| poisoned.into_inner());
    files.sort();
    errors.sort();
    (files, errors)
}
