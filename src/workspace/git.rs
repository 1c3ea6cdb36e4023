//! The git index as a set of files, and where git keeps its hooks.

use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::files::{Files, current_folder, normalise, relative, text};
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::base::threads::lock;
use crate::frontend::input::{is_source, is_yaml};

const LINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";
const MAX_LINKS: usize = 8;

pub struct Index {
    here: PathBuf,
    top: PathBuf,
    /// By absolute path.
    blobs: FxHashMap<PathBuf, Blob>,
    /// Every folder that has a blob somewhere below it.
    folders: OnceLock<FxHashSet<PathBuf>>,
    reader: Mutex<(Child, BufReader<ChildStdout>)>,
    /// The YAML files that were looked for, and are on the disk alone.
    missed: Mutex<BTreeSet<PathBuf>>,
}

struct Blob {
    id: String,
    is_link: bool,
}

fn cannot_run(error: io::Error) -> Error {
    Error::new(format!("cannot run git: {}", text::cause(&error)))
}

/// Git's output, or else its complaint.
pub fn git(arguments: &[&str]) -> Result<String> {
    let output = Command::new("git").args(arguments).output().map_err(cannot_run)?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(Error::new(format!(
            "git: {}",
            complaint.lines().next().unwrap_or("failed").trim_start_matches("fatal: ")
        )));
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned())
}

pub fn hooks_folder() -> Result<PathBuf> {
    git(&["rev-parse", "--git-path", "hooks"]).map(PathBuf::from)
}

impl Index {
    pub fn open() -> Result<Self> {
        let here = current_folder()?;
        let top = normalise(&here.join(git(&["rev-parse", "--show-cdup"])?));
        let blob = |line: &str| {
            let (fields, name) = line.split_once('\t')?;
            // Any other stage is a side of a conflict.
            let [mode, id, "0"] = fields.split(' ').collect::<Vec<_>>()[..] else { return None };
            (mode != SUBMODULE_MODE).then(|| (top.join(name), Blob { id: id.to_owned(), is_link: mode == LINK_MODE }))
        };
        let blobs =
            git(&["ls-files", "--stage", "--full-name", "-z", "--", ":/"])?.split('\0').filter_map(blob).collect();
        let mut command = Command::new("git");
        command.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().map_err(cannot_run)?;
        let answers = BufReader::new(child.stdout.take().expect("it was piped"));
        Ok(Self {
            here,
            top,
            blobs,
            folders: OnceLock::new(),
            reader: Mutex::new((child, answers)),
            missed: Mutex::default(),
        })
    }

    /// The files that the next commit adds or changes.
    pub fn staged(&self) -> Result<Vec<PathBuf>> {
        let names = git(&["diff", "--cached", "--name-only", "--no-renames", "--no-relative", "-z"])?;
        let paths = names.split('\0').map(|name| self.top.join(name));
        Ok(paths.filter(|path| self.find(path).is_some()).map(|path| relative(&path, &self.here)).collect())
    }

    pub fn sources(&self) -> Vec<PathBuf> {
        self.blobs.keys().filter(|path| is_source(path)).map(|path| relative(path, &self.here)).collect()
    }

    pub fn missed(&self) -> BTreeSet<PathBuf> {
        lock(&self.missed).clone()
    }

    /// The blob at a path, or at the end of its links.
    fn find(&self, path: &Path) -> Option<&Blob> {
        self.blobs.get(&self.real_path(path)).filter(|blob| !blob.is_link)
    }

    /// The path with its first link replaced by that link's target, if it has one.
    fn past_link(&self, path: &Path) -> Option<PathBuf> {
        let (link, blob) =
            path.ancestors().find_map(|start| Some((start, self.blobs.get(start).filter(|it| it.is_link)?)))?;
        let target = String::from_utf8(self.content(blob).ok()?).ok()?;
        Some(normalise(&link.with_file_name(target).join(path.strip_prefix(link).ok()?)))
    }

    fn content(&self, blob: &Blob) -> io::Result<Vec<u8>> {
        let (child, answers) = &mut *lock(&self.reader);
        child.stdin.iter_mut().try_for_each(|questions| questions.write_all(format!("{}\n", blob.id).as_bytes()))?;
        let mut heading = String::new();
        answers.read_line(&mut heading)?;
        let size = heading.split_whitespace().nth(2).and_then(|size| size.parse::<u64>().ok());
        let mut content = answers.take(size.ok_or_else(|| io::Error::other("git does not have its content"))?);
        // One byte over the limit is enough for the file to be refused.
        let mut bytes = Vec::new();
        content.by_ref().take(crate::frontend::parse::MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        io::copy(&mut content, &mut io::sink())?;
        answers.read_line(&mut heading)?;
        Ok(bytes)
    }
}

impl Files for Index {
    fn is_file(&self, path: &Path) -> bool {
        let is_there = self.find(path).is_some();
        if !is_there && is_yaml(path) && path.starts_with(&self.top) && path.is_file() {
            lock(&self.missed).insert(relative(path, &self.here));
        }
        is_there
    }

    fn is_folder(&self, path: &Path) -> bool {
        let all = || self.blobs.keys().flat_map(|blob| blob.ancestors().skip(1)).collect::<FxHashSet<_>>();
        self.folders.get_or_init(|| all().into_iter().map(Path::to_owned).collect()).contains(&self.real_path(path))
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        let start = normalise(&self.here.join(path));
        std::iter::successors(Some(start), |path| self.past_link(path)).take(MAX_LINKS + 1).last().unwrap_or_default()
    }

    fn read(&self, path: &Path) -> Result<Arc<Source>> {
        let shown = path.to_string_lossy();
        let absent = || Error::new(format!("{shown} is not in the git index")).help("stage it with `git add`");
        let bytes =
            self.content(self.find(path).ok_or_else(absent)?).map_err(|error| text::unreadable(&shown, &error))?;
        text::read(&shown, bytes.as_slice(), bytes.len())
    }

    fn advice(&self) -> &'static str {
        "the path starts from this file's folder, and the file has to be in the git index"
    }
}

impl Drop for Index {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it. Nothing depends on how.
        let _ = lock(&self.reader).0.wait();
    }
}
