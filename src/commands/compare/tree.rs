//! A side as a set of files, whether it was given as a file, a folder or a git revision.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::revision::Revision;
use crate::base::error::{Error, Result};
use crate::base::source::{FileSettings, Loader, Source};
use crate::frontend::input;
use crate::frontend::input::is_source;
use crate::workspace::files::{self, Files, Importer};

/// The key of a side's only file, so that files of different names pair up.
pub const LONE: &str = "";

#[derive(Clone, Default)]
pub struct Tree {
    /// As the user wrote it.
    pub label: String,
    /// Code and tests, by their path within the side.
    pub sources: BTreeMap<String, Arc<Source>>,
    pub others: BTreeMap<String, Other>,
}

/// A file that is not code.
#[derive(Clone, PartialEq)]
pub struct Other {
    digest: u64,
    /// The text, if it is Markdown.
    pub prose: Option<String>,
}

/// Reads sides, and then resolves the imports of each within its own folder or revision.
#[derive(Default)]
pub struct Store {
    revisions: Vec<Revision>,
    importer: Importer,
}

impl Store {
    /// A path that exists is never taken for a revision.
    pub fn read(&mut self, given: &Path) -> Result<Tree> {
        let label = given.to_string_lossy().into_owned();
        if given.exists() {
            return Tree::read(label, given, None);
        }
        let (revision, root) = Revision::of(&label)?;
        let tree = Tree::read(label, &root, Some(&revision));
        self.revisions.push(revision);
        tree
    }

    fn loader_of(&self, file: &Source) -> &dyn Loader {
        self.revisions.iter().find(|revision| revision.holds(file)).map_or(&self.importer, |revision| revision)
    }
}

impl Loader for Store {
    fn load(&self, importer: &Source, specifier: &str) -> Option<Result<Arc<Source>>> {
        self.loader_of(importer).load(importer, specifier)
    }

    fn load_outside(&self, importer: &Source, specifier: &str, is_required: bool) -> Option<Arc<Source>> {
        self.loader_of(importer).load_outside(importer, specifier, is_required)
    }

    fn settings(&self, file: &Source) -> FileSettings {
        self.loader_of(file).settings(file)
    }
}

/// The files below a folder on the disk.
fn files_below(root: &Path) -> Result<Vec<PathBuf>> {
    let mut walk = ignore::WalkBuilder::new(root);
    // Only the side's own `.gitignore` files apply, since a revision has no others.
    walk.standard_filters(false).git_ignore(true).require_git(false);
    walk.filter_entry(|entry| {
        entry.depth() == 0 || (entry.file_name() != ".git" && entry.file_name() != "node_modules")
    });
    let mut files = Vec::new();
    for entry in walk.build() {
        let entry = entry.map_err(|error| Error::new(format!("cannot read {error}")))?;
        files.extend(entry.file_type().is_some_and(|kind| kind.is_file()).then(|| entry.into_path()));
    }
    Ok(files)
}

impl Tree {
    fn read(label: String, root: &Path, revision: Option<&Revision>) -> Result<Self> {
        let store: &dyn Files = revision.map_or(&files::Disk, |revision| &*revision.files);
        // A file gets the name that an import of it would give it.
        let read = |path: &Path| revision.map_or_else(|| store.read(&files::normalise(path)), |it| it.read(path));
        let mut tree = Self { label, ..Self::default() };
        if revision.map_or(!root.is_dir(), |_| store.is_file(root)) {
            tree.sources.insert(LONE.into(), input::without_fences(&read(root)?));
            for path in tests_beside(root).filter(|path| store.is_file(path)) {
                let key = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
                tree.sources.insert(key, read(&path)?);
            }
            return Ok(tree);
        }
        for path in revision.map_or_else(|| files_below(root), |revision| Ok(revision.files_below(root)))? {
            let key = path.strip_prefix(root).unwrap_or(&path).to_string_lossy().replace('\\', "/");
            if let Some(Ok(source)) = is_source(&path).then(|| read(&path)) {
                tree.sources.insert(key, source);
                continue;
            }
            let mut digest = Digest::default();
            let copied = revision.and_then(|it| it.files.copy(&path, &mut digest));
            let copied = copied.unwrap_or_else(|| io::copy(&mut files::reads::open(&path)?, &mut digest).map(drop));
            copied.map_err(|error| files::unreadable(&path.to_string_lossy(), &error))?;
            let is_prose = matches!(input::extension(&path).as_str(), "md" | "mdx");
            let prose = is_prose.then(|| read(&path).ok()).flatten().map(|source| source.text.replace('\r', ""));
            tree.others.insert(key, Other { digest: digest.0.finish(), prose });
        }
        Ok(tree)
    }

    pub fn is_lone(&self) -> bool {
        self.sources.contains_key(LONE)
    }

    /// The sources that are not tests.
    pub fn code(&self) -> impl Iterator<Item = (&String, &Arc<Source>)> {
        self.sources.iter().filter(|(key, _)| !input::is_test(key))
    }

    pub fn key_of(&self, source: &Source) -> Option<&str> {
        self.sources.iter().find(|(_, own)| own.path == source.path).map(|(key, _)| key.as_str())
    }

    /// Whether it has this source under this key, whatever its line endings.
    pub fn has_same(&self, key: &str, source: &Source) -> bool {
        self.sources.get(key).is_some_and(|own| own.text.lines().eq(source.text.lines()))
    }

    /// One file with the tests beside it, to stand against a side that is a file.
    pub fn narrowed(&self, key: &str) -> Self {
        let tests = tests_beside(Path::new(key)).filter_map(|path| self.sources.get_key_value(path.to_str()?));
        let mut sources: BTreeMap<_, _> = tests.map(|(key, source)| (key.clone(), source.clone())).collect();
        sources.extend(self.sources.get(key).map(|source| (LONE.to_owned(), source.clone())));
        Self { label: self.label.clone(), sources, others: BTreeMap::new() }
    }
}

fn tests_beside(file: &Path) -> impl Iterator<Item = PathBuf> {
    let named = move |kind| {
        ["js", "mjs", "cjs", "ts", "mts", "cts"].map(|extension| file.with_extension(format!("{kind}.{extension}")))
    };
    ["test", "spec"].into_iter().flat_map(named)
}

/// Hashes a file of any size, whatever its line endings.
#[derive(Default)]
struct Digest(DefaultHasher);

impl Write for Digest {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        bytes.split(|byte| *byte == b'\r').for_each(|piece| self.0.write(piece));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
