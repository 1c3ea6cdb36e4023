//! The one place that runs git. It uses plumbing, from the top of the work tree and with no pathspec, so that
//! neither a user's settings nor the environment of a hook changes an answer.

mod snapshot;

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

pub use self::snapshot::Snapshot;
use super::files::{current_folder, normalise, relative, text};
use crate::base::error::{Error, Result};

/// Git gives these to a hook, and they hold only for the folder that it starts the hook in. See githooks(5).
const LOCATION: [&str; 2] = ["GIT_DIR", "GIT_WORK_TREE"];
/// What else belongs to one repository.
const CONTENT: [&str; 4] =
    ["GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES"];

#[derive(Clone)]
pub struct Repository {
    /// The top of the work tree. It is absolute, as are all paths here.
    pub top: PathBuf,
    git_folder: PathBuf,
    /// Whether the environment speaks of another repository, as it does in a submodule.
    is_foreign: bool,
}

/// A file, a link or a submodule, as a commit holds it.
struct Entry {
    mode: String,
    id: String,
    path: PathBuf,
}

fn cannot_run(error: io::Error) -> Error {
    Error::new(format!("cannot run git: {}", text::cause(&error)))
}

fn git(folder: &Path, without: &[&str]) -> Command {
    let mut command = Command::new("git");
    // A monitor is a program that the repository's own settings name.
    command.current_dir(folder).args(["-c", "core.fsmonitor=false"]);
    without.iter().for_each(|name| _ = command.env_remove(name));
    command
}

/// Git's output, or else its complaint.
fn output(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().map_err(cannot_run)?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        let first = complaint.lines().next().unwrap_or("failed");
        return Err(Error::new(format!("git: {}", first.trim_start_matches("fatal: "))));
    }
    Ok(output.stdout)
}

/// A file's name need not be text.
fn path_of(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    String::from_utf8_lossy(bytes).into_owned().into()
}

/// The fields of output that `-z` has asked for.
fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|field| !field.is_empty())
}

impl Repository {
    /// The repository of the current folder.
    pub fn find() -> Result<Self> {
        let here = current_folder()?;
        let found = Self::around(&here, &LOCATION);
        let Some(named) = std::env::var_os("GIT_DIR") else { return Self::around(&here, &[]).or(found) };
        // With `GIT_DIR` set, git takes the current folder for the top, though a hook may have moved down from there.
        let is_named = |found: &Self| {
            [&here, &found.top]
                .iter()
                .any(|start| same_file::is_same_file(start.join(&named), &found.git_folder).unwrap_or(false))
        };
        found.ok().filter(is_named).map_or_else(|| Self::around(&here, &[]), Ok)
    }

    /// The repository of any folder, whatever the environment says.
    pub fn of(folder: &Path) -> Result<Self> {
        Ok(Self { is_foreign: true, ..Self::around(folder, &[&LOCATION[..], &CONTENT].concat())? })
    }

    fn around(folder: &Path, without: &[&str]) -> Result<Self> {
        let answer = output(git(folder, without).args(["rev-parse", "--absolute-git-dir", "--show-cdup"]))?;
        let mut lines = answer.split(|byte| *byte == b'\n').map(path_of);
        let (git_folder, way_up) = (lines.next().unwrap_or_default(), lines.next().unwrap_or_default());
        Ok(Self { top: normalise(&folder.join(way_up)), git_folder, is_foreign: false })
    }

    fn command(&self) -> Command {
        let mut command = git(&self.top, if self.is_foreign { &CONTENT } else { &[] });
        command.env("GIT_DIR", &self.git_folder).env("GIT_WORK_TREE", &self.top);
        command
    }

    fn run(&self, words: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&output(self.command().args(words))?).trim_end_matches('\n').to_owned())
    }

    fn paths(&self, words: &[&str]) -> Result<Vec<PathBuf>> {
        Ok(fields(&output(self.command().args(words))?).map(|name| self.top.join(path_of(name))).collect())
    }

    /// As a path from the current folder.
    pub fn hooks_folder(&self) -> Result<PathBuf> {
        let folder = self.top.join(self.run(&["rev-parse", "--git-path", "hooks"])?);
        Ok(relative(&normalise(&folder), &current_folder()?))
    }

    /// The id of the `commit` or `tree` that a revision names.
    pub fn resolve(&self, revision: &str, kind: &str) -> Option<String> {
        self.run(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{{kind}}}")]).ok()
    }

    fn empty_tree(&self) -> Result<String> {
        self.run(&["hash-object", "-t", "tree", "--stdin"])
    }

    /// What the next commit follows. Before the first one, that is nothing.
    pub fn head(&self) -> Result<String> {
        self.resolve("HEAD", "tree").map_or_else(|| self.empty_tree(), Ok)
    }

    /// The commit at which `HEAD` parted from a revision.
    pub fn merge_base(&self, revision: &str) -> Result<String> {
        let help = "fetch it with its history; a shallow clone, as CI makes one, may have neither";
        let failed = |what: &str| Error::new(format!("{what} `{revision}`")).help(help);
        let commit = self.resolve(revision, "commit").ok_or_else(|| failed("git knows no revision"))?;
        self.run(&["merge-base", &commit, "HEAD"]).map_err(|_| failed("HEAD has no merge base with"))
    }

    /// The files that may differ between a tree and the disk, new ones included.
    pub fn changed_on_disk(&self, tree: &str) -> Result<Vec<PathBuf>> {
        // `diff-index` would list each file whose time has changed.
        let fixed = ["--no-renames", "--no-relative", "--no-ext-diff", "--ignore-submodules=none"];
        let tracked = self.paths(&[&["diff", "--name-only", "-z"], &fixed[..], &[tree, "--"]].concat())?;
        Ok([tracked, self.paths(&["ls-files", "-z", "--others", "--exclude-standard"])?].concat())
    }

    /// The files that the index has lost against a tree, and if there are any, the new ones, to which they may have moved.
    pub fn removed_or_moved(&self, tree: &str) -> Result<Vec<PathBuf>> {
        let fixed = ["diff-index", "--cached", "--name-only", "-z", "--no-renames", "--ita-invisible-in-index"];
        let with = |filter| self.paths(&[&fixed[..], &[filter, tree, "--"]].concat());
        let removed = with("--diff-filter=D")?;
        if removed.is_empty() { Ok(removed) } else { with("--diff-filter=AD") }
    }

    /// The files that git ignores, and the folders of which it ignores all.
    fn ignored(&self) -> Result<Vec<PathBuf>> {
        self.paths(&["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"])
    }

    pub fn tracked(&self) -> Result<Vec<PathBuf>> {
        self.paths(&["ls-files", "-z", "--cached"])
    }

    /// An entry that is only intended, by `git add -N`, is in the index and will not be in the commit.
    fn staged_entries(&self) -> Result<Vec<Entry>> {
        let fixed = ["--cached", "--raw", "-z", "--ita-invisible-in-index", "--ignore-submodules=none", "--no-renames"];
        let listing = output(self.command().arg("diff-index").args(fixed).args([&self.empty_tree()?, "--"]))?;
        let entry = |pair: &[&[u8]]| match (
            &String::from_utf8_lossy(pair[0]).split(' ').collect::<Vec<_>>()[..],
            path_of(pair[1]),
        ) {
            (&[_, mode, _, id, "A"], name) => Ok(Entry { mode: mode.into(), id: id.into(), path: self.top.join(name) }),
            (_, name) => {
                Err(Error::new(format!("{} has a merge conflict", name.display()))
                    .help("resolve it, and stage the result"))
            }
        };
        fields(&listing).collect::<Vec<_>>().chunks_exact(2).map(entry).collect()
    }

    fn tree_entries(&self, tree: &str) -> Result<Vec<Entry>> {
        let entry = |line: &[u8]| {
            let (facts, name) = line.split_at(memchr::memchr(b'\t', line)?);
            let [mode, _, id] = str::from_utf8(facts).ok()?.split(' ').collect::<Vec<_>>()[..] else { return None };
            Some(Entry { mode: mode.into(), id: id.into(), path: self.top.join(path_of(&name[1..])) })
        };
        Ok(fields(&output(self.command().args(["ls-tree", "-r", "-z", "--full-tree", tree]))?)
            .filter_map(entry)
            .collect())
    }
}
