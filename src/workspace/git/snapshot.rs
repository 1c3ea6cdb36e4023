//! A revision, or the next commit, as a set of files. Nothing is copied to the disk.
//!
//! What no commit holds is read from the disk: installed packages, files that git ignores, and all outside the repository.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Entry, Repository, cannot_run};
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::base::threads::lock;
use crate::frontend::input::is_yaml;
use crate::frontend::parse::MAX_SOURCE_BYTES;
use crate::workspace::files::{Disk, Files, MAX_LINKS, current_folder, is_installed, normalise, reads, relative, text};

const LINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";

pub struct Snapshot {
    here: PathBuf,
    top: PathBuf,
    repository: Repository,
    ignored: OnceLock<FxHashSet<PathBuf>>,
    is_index: bool,
    /// The id of each file and of each link, by absolute path.
    files: BTreeMap<PathBuf, String>,
    links: FxHashMap<PathBuf, String>,
    /// The commit of each submodule, and its files once they are asked for. It may not be checked out.
    submodules: FxHashMap<PathBuf, (String, OnceLock<Option<Snapshot>>)>,
    reader: Mutex<(Child, BufReader<ChildStdout>)>,
    /// The YAML files that were looked for, and are on the disk alone.
    missed: Mutex<BTreeSet<PathBuf>>,
}

impl Snapshot {
    /// What the next commit will hold.
    pub fn staged(repository: &Repository) -> Result<Self> {
        Self::new(repository, repository.staged_entries()?, true)
    }

    pub fn of_tree(repository: &Repository, tree: &str) -> Result<Self> {
        Self::new(repository, repository.tree_entries(tree)?, false)
    }

    fn new(repository: &Repository, entries: Vec<Entry>, is_index: bool) -> Result<Self> {
        let mut command = repository.command();
        command.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().map_err(cannot_run)?;
        let answers = BufReader::new(child.stdout.take().expect("it was piped"));
        let (files, links, submodules, missed, ignored) = Default::default();
        let (here, top, reader) = (current_folder()?, repository.top.clone(), Mutex::new((child, answers)));
        let mut snapshot = Self {
            here,
            top,
            repository: repository.clone(),
            ignored,
            is_index,
            files,
            links,
            submodules,
            reader,
            missed,
        };
        for Entry { mode, id, path } in entries {
            match mode.as_str() {
                LINK_MODE => _ = snapshot.links.insert(path, id),
                SUBMODULE_MODE => _ = snapshot.submodules.insert(path, (id, OnceLock::new())),
                _ => _ = snapshot.files.insert(path, id),
            }
        }
        Ok(snapshot)
    }

    fn entries(&self) -> impl Iterator<Item = (&PathBuf, &String)> {
        self.files.iter().chain(&self.links).chain(self.submodules.iter().map(|(path, (id, _))| (path, id)))
    }

    /// The absolute path of each file and link, those of submodules included.
    pub fn paths(&self) -> Vec<PathBuf> {
        let inner = self.submodules.keys().filter_map(|top| self.submodule_around(top)?.1).flat_map(Self::paths);
        self.files.keys().chain(self.links.keys()).cloned().chain(inner).collect()
    }

    pub fn forget(&mut self, path: &Path) {
        self.files.remove(path);
    }

    /// Those that only one of the two has, or that differ.
    pub fn differences(&self, other: &Self) -> Vec<PathBuf> {
        let [own, others] = [self, other].map(|it| it.entries().collect::<BTreeSet<_>>());
        let mut paths: Vec<PathBuf> = own.symmetric_difference(&others).map(|(path, _)| (*path).clone()).collect();
        paths.dedup();
        paths
    }

    /// The files at or below an absolute path, apart from links and what submodules hold.
    pub fn below<'s>(&'s self, start: &'s Path) -> impl Iterator<Item = &'s PathBuf> {
        let later = self.files.range::<Path, _>((Bound::Included(start), Bound::Unbounded));
        later.map(|(path, _)| path).take_while(move |path| path.starts_with(start))
    }

    pub fn missed(&self) -> BTreeSet<PathBuf> {
        lock(&self.missed).clone()
    }

    /// Writes out the bytes of a file, by its real path.
    pub fn copy(&self, path: &Path, out: &mut dyn Write) -> Option<io::Result<()>> {
        let holder = self.holder(path);
        holder.files.get(path).map(|id| holder.copy_blob(id, u64::MAX, out))
    }

    fn submodule_around<'p>(&self, path: &'p Path) -> Option<(&'p Path, Option<&Self>)> {
        let (top, (commit, files)) = path.ancestors().find_map(|top| Some((top, self.submodules.get(top)?)))?;
        let read = || Self::of_tree(&Repository::of(top).ok().filter(|inner| inner.top == top)?, commit).ok();
        Some((top, files.get_or_init(read).as_ref()))
    }

    /// The innermost repository around a path.
    fn holder(&self, path: &Path) -> &Self {
        self.submodule_around(path).and_then(|(_, inner)| inner).map_or(self, |inner| inner.holder(path))
    }

    fn is_on_disk(&self, path: &Path) -> bool {
        let Ok(inner) = path.strip_prefix(&self.top) else { return true };
        // Settings of one's own must not change what a commit is held to.
        let is_generated =
            || !is_yaml(path) && path.is_file() && path.ancestors().any(|it| self.ignored().contains(it));
        !self.holder(path).files.contains_key(path) && (is_installed(inner) || is_generated())
    }

    /// Whether a folder of the disk is ignored, or has something below it that is.
    fn holds_ignored(&self, folder: &Path) -> bool {
        let is_only_on_disk = self.below(folder).next().is_none() && folder.is_dir();
        is_only_on_disk && self.ignored().iter().any(|path| path.starts_with(folder) || folder.starts_with(path))
    }

    fn ignored(&self) -> &FxHashSet<PathBuf> {
        self.ignored.get_or_init(|| self.repository.ignored().into_iter().flatten().collect())
    }

    /// The path with its first link replaced by that link's target, if it has one.
    fn past_link(&self, path: &Path) -> Option<PathBuf> {
        let holder = self.holder(path);
        let Some((link, id)) = path.ancestors().find_map(|start| Some((start, holder.links.get(start)?))) else {
            return self.is_on_disk(path).then(|| Disk.real_path(path)).filter(|real| real != path);
        };
        let target = String::from_utf8(holder.content(id).ok()?).ok()?;
        Some(normalise(&link.with_file_name(target).join(path.strip_prefix(link).ok()?)))
    }

    /// One byte over the limit is enough for a file to be refused.
    fn content(&self, id: &str) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.copy_blob(id, MAX_SOURCE_BYTES as u64 + 1, &mut bytes).map(|()| bytes)
    }

    fn copy_blob(&self, id: &str, most: u64, out: &mut dyn Write) -> io::Result<()> {
        let (child, answers) = &mut *lock(&self.reader);
        child.stdin.iter_mut().try_for_each(|questions| questions.write_all(format!("{id}\n").as_bytes()))?;
        let mut heading = String::new();
        answers.read_line(&mut heading)?;
        let size = heading.split_whitespace().nth(2).and_then(|size| size.parse::<u64>().ok());
        let mut content = answers.take(size.ok_or_else(|| io::Error::other("git does not have its content"))?);
        io::copy(&mut content.by_ref().take(most), out)?;
        io::copy(&mut content, &mut io::sink())?;
        answers.read_line(&mut heading).map(drop)
    }
}

impl Files for Snapshot {
    fn is_file(&self, path: &Path) -> bool {
        let real = self.real_path(path);
        if self.is_on_disk(&real) {
            return real.is_file();
        }
        let is_there = self.holder(&real).files.contains_key(&real);
        if !is_there && is_yaml(path) && path.is_file() {
            lock(&self.missed).insert(relative(&self.here.join(path), &self.here));
        }
        is_there
    }

    fn is_folder(&self, path: &Path) -> bool {
        let real = self.real_path(path);
        let holder = self.holder(&real);
        let holds = |inner: &PathBuf| *inner != real && inner.starts_with(&real);
        ((self.is_on_disk(&real) || self.holds_ignored(&real)) && real.is_dir())
            || holder.below(&real).any(holds)
            || holder.links.keys().chain(holder.submodules.keys()).any(holds)
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let real = self.real_path(folder);
        if self.is_on_disk(&real) {
            return Disk.list(folder);
        }
        let holder = self.holder(&real);
        let inside = holder.below(&real).chain(holder.links.keys()).filter(|path| path.parent() == Some(&real));
        inside.filter_map(|path| Some(folder.join(path.file_name()?))).filter(|path| self.is_file(path)).collect()
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        let start = normalise(&self.here.join(path));
        std::iter::successors(Some(start), |path| self.past_link(path)).take(MAX_LINKS + 1).last().unwrap_or_default()
    }

    fn read(&self, path: &Path) -> Result<Arc<Source>> {
        let (shown, real) = (path.to_string_lossy(), self.real_path(path));
        if self.is_on_disk(&real) {
            let file = reads::open(&real).map_err(|error| text::unreadable(&shown, &error))?;
            return text::read(&shown, file, 0);
        }
        reads::note(&real);
        let place = if self.is_index { "the git index" } else { "that revision" };
        let absent = || Error::new(format!("{shown} is not in {place}")).help(self.advice(path));
        let holder = self.holder(&real);
        let bytes = holder
            .content(holder.files.get(&real).ok_or_else(absent)?)
            .map_err(|error| text::unreadable(&shown, &error))?;
        text::read(&shown, bytes.as_slice(), bytes.len())
    }

    fn advice(&self, path: &Path) -> String {
        match self.submodule_around(&self.real_path(path)).map(|(top, files)| (relative(top, &self.here), files)) {
            Some((top, None)) => {
                format!("the submodule {} lacks its commit; run `git submodule update --init`", top.display())
            }
            Some((top, _)) => format!("commit it in the submodule {0}, and run `git add {0}`", top.display()),
            None if self.is_index && self.here.join(path).is_file() => "stage it with `git add`".into(),
            None => Disk.advice(path),
        }
    }
}

impl Drop for Snapshot {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it. Nothing depends on how.
        let _ = lock(&self.reader).0.wait();
    }
}
