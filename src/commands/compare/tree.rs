//! A side as a set of files, whether it was given as a file, a folder or a git revision.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::git::Checkout;
use crate::base::error::{Error, Result};
use crate::base::source::{FileSettings, Loader, Source};
use crate::frontend::input;
use crate::frontend::input::is_source;
use crate::workspace::files::{self, Importer};

/// Larger files that are not code are left out of a side.
pub const MAX_OTHER_BYTES: u64 = 4 << 20;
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
    checkouts: Vec<Checkout>,
    importer: Importer,
}

impl Store {
    /// A path that exists is never taken for a revision.
    pub fn read(&mut self, given: &Path) -> Result<Tree> {
        let label = given.to_string_lossy().into_owned();
        if given.exists() {
            return Tree::read(label, given, &|source| source);
        }
        let (checkout, root) = Checkout::of(&label)?;
        let tree = Tree::read(label, &root, &|source| checkout.renamed(source));
        self.checkouts.push(checkout);
        tree
    }

    /// The revision that a file belongs to, and a stand-in that has the file's path on the disk.
    fn checked_out(&self, file: &Source) -> Option<(&Checkout, Arc<Source>)> {
        self.checkouts.iter().find_map(|checkout| Some((checkout, Source::new(checkout.on_disk(&file.path)?, ""))))
    }
}

impl Loader for Store {
    fn load(&self, importer: &Source, specifier: &str) -> Option<Arc<Source>> {
        match self.checked_out(importer) {
            Some((checkout, on_disk)) => Some(checkout.renamed(self.importer.load(&on_disk, specifier)?)),
            None => self.importer.load(importer, specifier),
        }
    }

    fn settings(&self, file: &Source) -> FileSettings {
        self.importer.settings(self.checked_out(file).as_ref().map_or(file, |(_, on_disk)| on_disk))
    }
}

/// Whether the file's name or folder marks it as a test, or as something that only tests use.
pub fn is_test(key: &str) -> bool {
    let (folders, name) = key.rsplit_once('/').unwrap_or(("", key));
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    folders.split('/').any(|folder| ["test", "tests", "__tests__", "fixtures"].contains(&folder))
        || [".test", ".spec", "-test", "_test"].iter().any(|suffix| stem.ends_with(suffix))
        || stem == "test"
        || stem.starts_with("test-")
}

/// The file under the name that an import of it would give it.
fn read_source(path: &Path) -> Result<Arc<Source>> {
    files::read_file(&files::normalise(path))
}

impl Tree {
    fn read(label: String, root: &Path, rename: &dyn Fn(Arc<Source>) -> Arc<Source>) -> Result<Self> {
        let mut tree = Self { label, ..Self::default() };
        if !root.is_dir() {
            tree.sources.insert(LONE.into(), input::without_fences(&rename(read_source(root)?)));
            for path in tests_beside(root).filter(|path| path.is_file()) {
                let key = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
                tree.sources.insert(key, rename(read_source(&path)?));
            }
            return Ok(tree);
        }
        let mut walk = ignore::WalkBuilder::new(root);
        // Only the side's own `.gitignore` files apply, since a revision has no others.
        walk.standard_filters(false).git_ignore(true).require_git(false);
        walk.filter_entry(|entry| {
            entry.depth() == 0 || (entry.file_name() != ".git" && entry.file_name() != "node_modules")
        });
        for entry in walk.build() {
            let entry = entry.map_err(|error| Error::new(format!("cannot read {error}")))?;
            if entry.file_type().is_some_and(|kind| kind.is_file()) {
                let key = entry.path().strip_prefix(root).unwrap_or(entry.path()).to_string_lossy().replace('\\', "/");
                match Some(entry.path()).filter(|path| is_source(path)).map(read_source) {
                    Some(Ok(source)) => drop(tree.sources.insert(key, rename(source))),
                    _ => tree.others.extend(Other::read(entry.path())?.map(|other| (key, other))),
                }
            }
        }
        Ok(tree)
    }

    pub fn is_lone(&self) -> bool {
        self.sources.contains_key(LONE)
    }

    /// The sources that are not tests.
    pub fn code(&self) -> impl Iterator<Item = (&String, &Arc<Source>)> {
        self.sources.iter().filter(|(key, _)| !is_test(key))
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

impl Other {
    fn read(path: &Path) -> Result<Option<Self>> {
        if path.metadata().is_ok_and(|metadata| metadata.len() > MAX_OTHER_BYTES) {
            return Ok(None);
        }
        let mut bytes =
            std::fs::read(path).map_err(|error| Error::new(format!("cannot read {}: {error}", path.display())))?;
        bytes.retain(|byte| *byte != b'\r');
        let mut hasher = DefaultHasher::new();
        hasher.write(&bytes);
        let is_prose = path.extension().is_some_and(|extension| extension == "md" || extension == "mdx");
        let prose = is_prose.then(|| files::read_file(path).ok()).flatten().map(|source| source.text.replace('\r', ""));
        Ok(Some(Self { digest: hasher.finish(), prose }))
    }
}
