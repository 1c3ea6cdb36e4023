//! Turns the paths of a command line into files.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use ignore::gitignore::Gitignore;
use ignore::{WalkBuilder, WalkState};

use super::{Disk, Files, Importer, read_standard_input, text};
use crate::base::error::{Error, Result};
use crate::base::threads::lock;
use crate::frontend::input::{self, Input};

const SKIPPED: [&str; 5] = ["node_modules", ".git", ".hg", ".svn", ".jj"];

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

/// What the paths of a command line hold. Within a folder, files are in order of name.
#[derive(Default)]
pub struct Listing {
    /// Each once: the files that were named, and the source files of the folders.
    pub files: Vec<Found>,
    /// The source files, answers and batches whose name, or whose folder's, starts with a dot.
    pub hidden: Vec<PathBuf>,
    /// The other files of the folders that could be specs, components, answers or batches.
    pub others: Vec<PathBuf>,
    pub errors: Vec<Error>,
}

pub fn find(paths: &[PathBuf]) -> Listing {
    find_with(paths, true)
}

/// The same with what `.gitignore` lists.
pub fn find_all(paths: &[PathBuf]) -> Listing {
    find_with(paths, false)
}

fn find_with(paths: &[PathBuf], heeds_gitignore: bool) -> Listing {
    let mut listing = Listing::default();
    for path in paths {
        match std::fs::metadata(path) {
            _ if path == Path::new("-") => listing.files.push(Found { path: path.clone(), named: true }),
            Ok(metadata) if metadata.is_dir() => walk(path, heeds_gitignore, &mut listing),
            Ok(_) => listing.files.push(Found { path: path.clone(), named: true }),
            Err(error) => listing.errors.push(text::unreadable(&path.to_string_lossy(), &error)),
        }
    }
    let mut seen = rustc_hash::FxHashSet::default();
    listing.files.retain(|file| seen.insert(super::normalise(&file.path)));
    listing.hidden.retain(|path| seen.insert(super::normalise(path)));
    listing.others.retain(|path| seen.insert(super::normalise(path)));
    listing
}

impl Listing {
    /// Every source file, hidden or not.
    pub fn sources(self) -> impl Iterator<Item = PathBuf> {
        self.files.into_iter().map(|file| file.path).chain(self.hidden.into_iter().filter(|it| input::is_source(it)))
    }
}

pub fn is_hidden(path: &Path, folder: &Path) -> bool {
    path.strip_prefix(folder).unwrap_or(path).iter().any(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Whether a file was found among the tests within one of these paths. One that is named does not count.
pub fn is_unasked_test(file: &Found, paths: &[PathBuf]) -> bool {
    let path = super::normalise(&file.path);
    let below = paths.iter().filter_map(|folder| path.strip_prefix(super::normalise(folder)).ok());
    let shortest = below.min_by_key(|it| it.as_os_str().len()).unwrap_or(&path);
    !file.named && input::is_test(&shortest.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
}

/// Walks a folder without `node_modules`. Of ignore files it heeds git's alone, and as git does: none above the
/// repository. Outside a repository, that is none above the current folder.
pub fn walker(folder: &Path, heeds_gitignore: bool) -> WalkBuilder {
    let (mut builder, root) = (WalkBuilder::new(folder), folder.to_owned());
    builder.standard_filters(false);
    let real = folder.canonicalize().unwrap_or_default();
    let is_in_repository = super::work_tree_around(&real).is_some();
    builder.git_ignore(heeds_gitignore).require_git(is_in_repository);
    if heeds_gitignore && is_in_repository {
        builder.parents(true).git_exclude(true).git_global(true);
    }
    let here = super::current_folder().unwrap_or_default();
    let between = real.ancestors().skip(1).take_while(|outer| outer.starts_with(&here));
    let outer: Vec<Gitignore> = between
        .filter(|_| heeds_gitignore && !is_in_repository)
        .map(|it| Gitignore::new(it.join(".gitignore")).0)
        .collect();
    builder.filter_entry(move |entry| {
        let (path, is_folder) = (entry.path(), entry.file_type().is_some_and(|kind| kind.is_dir()));
        let verdict = |list: &Gitignore| {
            Some(list.matched(real.join(path.strip_prefix(&root).ok()?), is_folder).map(drop))
                .filter(|it| !it.is_none())
        };
        // Tools keep whole copies of a project in hidden folders.
        let is_copy = || is_folder && is_hidden(path, &root) && path.join(".git").exists();
        entry.depth() == 0
            || !(SKIPPED.iter().any(|name| entry.file_name() == *name)
                || is_copy()
                || outer.iter().find_map(verdict).is_some_and(|it| it.is_ignore()))
    });
    builder
}

fn walk(folder: &Path, heeds_gitignore: bool, listing: &mut Listing) {
    let found = Mutex::new((Vec::new(), Vec::new()));
    walker(folder, heeds_gitignore).build_parallel().run(|| {
        Box::new(|entry| {
            match entry {
                Ok(entry) => {
                    // A link that leads nowhere is kept, so that reading it gives the error.
                    let leads_to_file = || entry.path().metadata().map_or(true, |target| target.is_file());
                    if entry.file_type().is_some_and(|kind| kind.is_file() || (kind.is_symlink() && leads_to_file())) {
                        lock(&found).0.push(entry.into_path());
                    }
                }
                Err(ignore::Error::WithPath { path, .. }) if is_hidden(&path, folder) => {}
                Err(error) => lock(&found).1.push(format!("cannot read {error}")),
            }
            WalkState::Continue
        })
    });
    let (mut files, mut errors) = std::mem::take(&mut *lock(&found));
    files.retain(|path| input::is_source(path) || input::may_hold_contract(path) || may_hold_code(path));
    files.sort();
    errors.sort();
    for path in files {
        match (input::is_source(&path), is_hidden(&path, folder)) {
            (true, false) => listing.files.push(Found { path, named: false }),
            (true, true) => listing.hidden.push(path),
            (false, false) => listing.others.push(path),
            (false, true) if input::may_hold_contract(&path) => listing.others.push(path),
            (false, true) => listing.hidden.push(path),
        }
    }
    listing.errors.extend(errors.into_iter().map(Error::new));
}

/// Whether a file that is no source file has the name of a pasted answer, or of a batch.
pub fn may_hold_code(path: &Path) -> bool {
    input::is_markdown(path) || input::extension(path) == "txt" || super::batch::is_batch_name(path)
}
