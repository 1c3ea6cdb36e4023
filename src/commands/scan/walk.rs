//! Finds the files to scan, and the signatures to scan them with.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::error::{Error, Result};
use crate::signatures::Signature;
use crate::workspace::files;

/// The files of a folder by name, without hidden ones and `node_modules`.
fn files(folder: &Path, honours_ignores: bool, errors: &mut Vec<Error>) -> BTreeSet<PathBuf> {
    let mut builder = files::walker(folder, honours_ignores);
    builder.hidden(true);
    let entries = builder
        .build()
        .filter_map(|entry| entry.map_err(|error| errors.push(Error::new(format!("cannot read {error}")))).ok());
    entries.map(ignore::DirEntry::into_path).filter(|path| path.is_file()).collect()
}

pub fn is_log(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.split('.').skip(1).any(|extension| ["log", "out", "err", "ndjson", "jsonl"].contains(&extension))
}

/// What `.gitignore` lists is passed over, unless it is named like a log, as logs are nearly always listed there.
pub fn within(folder: &Path, errors: &mut Vec<Error>) -> BTreeSet<PathBuf> {
    let mut found = files(folder, true, &mut Vec::new());
    found.extend(files(folder, false, errors).into_iter().filter(|path| is_log(path)));
    found
}

/// A file's signatures, or those of each `.json` file in a folder that has any.
pub fn signatures(path: &Path) -> Result<Vec<Arc<[Signature]>>> {
    if !path.is_dir() {
        return Ok(vec![Signature::read(&files::read_file(path)?)?]);
    }
    let (mut errors, mut found) = (Vec::new(), Vec::new());
    for file in files(path, false, &mut errors).iter().filter(|file| file.extension().is_some_and(|it| it == "json")) {
        let source = files::read_file(file)?;
        if source.text.contains("\"log_regex\"") || source.text.contains("\"context_exclusions\"") {
            found.push(Signature::read(&source)?);
        }
    }
    let none = || {
        Error::new(format!("{} holds no signature", path.display()))
            .help("a signature is a `.json` file with a `log_regex`")
    };
    errors.pop().or_else(|| found.is_empty().then(none)).map_or(Ok(found), Err)
}
