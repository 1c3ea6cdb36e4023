//! Copies a revision out of git's object store into a temporary folder. The work tree and the index are not touched.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use tempfile::TempDir;

use super::tree::MAX_OTHER_BYTES;
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::frontend::input::is_source;
use crate::workspace::git::git;

pub struct Checkout {
    folder: TempDir,
    /// `REVISION:`, with which the paths of its files are shown.
    prefix: String,
}

fn is_within(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

impl Checkout {
    /// `given` is `REVISION` for the current folder as it was then, or `REVISION:PATH` as git reads it. The result
    /// has the place of that folder or path in the copy.
    pub fn of(given: &str) -> Result<(Self, PathBuf)> {
        let missing = |why: &str| Error::new(format!("`{given}` is not a file, a folder or a git revision")).help(why);
        let (revision, path) = given.split_once(':').unwrap_or((given, "./"));
        let here = git(&["rev-parse", "--show-prefix"]).map_err(|why| missing(&why.message))?;
        let tree = git(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{tree}}")])
            .map_err(|_| missing(&format!("there is no such path, and git knows no revision `{revision}`")))?;
        let mut root = PathBuf::from(if path.starts_with("./") || path.starts_with("../") { &here } else { "" });
        let absent = || missing(&format!("`{revision}` has no `{path}`"));
        for part in Path::new(path).components() {
            match part {
                Component::Normal(name) => root.push(name),
                Component::ParentDir if root.pop() => {}
                Component::CurDir => {}
                _ => return Err(absent()),
            }
        }
        let failed = |why: String| Error::new(format!("cannot read the revision `{revision}`: {why}"));
        let listing = git(&["ls-tree", "-r", "-z", "-l", "--full-tree", &tree]).map_err(|why| failed(why.message))?;
        let blobs: Vec<(&str, &Path)> = listing.split('\0').filter_map(|line| wanted(line, &root)).collect();
        let folder = tempfile::tempdir().and_then(|folder| copy(&blobs, folder.path()).map(|()| folder));
        let folder = folder.map_err(|error| failed(error.to_string()))?;
        let root = Some(folder.path().join(root)).filter(|root| root.exists()).ok_or_else(absent)?;
        Ok((Self { folder, prefix: format!("{revision}:") }, root))
    }

    /// Where a file that is shown under this revision lies.
    pub fn on_disk(&self, shown: &str) -> Option<String> {
        Some(self.folder.path().join(shown.strip_prefix(&self.prefix)?).to_string_lossy().into_owned())
    }

    pub fn renamed(&self, source: Arc<Source>) -> Arc<Source> {
        match Path::new(&source.path).strip_prefix(self.folder.path()) {
            Ok(inner) => Source::new(format!("{}{}", self.prefix, inner.display()), source.text.clone()),
            Err(_) => source,
        }
    }
}

/// The id and path of a listed file, if it is part of the side or may be imported by it. Links are left out.
fn wanted<'a>(line: &'a str, root: &Path) -> Option<(&'a str, &'a Path)> {
    let (facts, path) = line.split_once('\t')?;
    let [mode, _, id, size] = facts.split_whitespace().collect::<Vec<_>>()[..] else { return None };
    let path = Path::new(path);
    let name = path.file_name()?.to_string_lossy();
    let guides_imports =
        name.ends_with(".json") && ["package", "tsconfig", "jsconfig"].iter().any(|it| name.starts_with(it));
    let is_needed =
        is_source(path) || ((guides_imports || path.starts_with(root)) && size.parse::<u64>().ok()? <= MAX_OTHER_BYTES);
    (mode.starts_with("100") && is_within(path) && is_needed).then_some((id, path))
}

fn copy(blobs: &[(&str, &Path)], folder: &Path) -> io::Result<()> {
    let mut command = Command::new("git");
    let mut child = command.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (mut requests, replies) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
    let mut replies = BufReader::new(replies);
    let copied = blobs.iter().try_for_each(|(id, path)| {
        requests.write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        replies.read_line(&mut header)?;
        let size = header.split_whitespace().nth(2).and_then(|size| size.parse().ok());
        let size = size.ok_or_else(|| io::Error::other(format!("git lacks the content of {}", path.display())))?;
        let path = folder.join(path);
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        io::copy(&mut replies.by_ref().take(size), &mut std::fs::File::create(path)?)?;
        replies.read_line(&mut header).map(drop)
    });
    drop((requests, replies));
    child.wait().and(copied)
}
