//! The files of a program: what each imports and exports, and where each import leads.
//!
//! The analysis, the tracer and `compare` all ask here, so they cannot disagree on what a name means.

mod exports;
mod jsx_factory;
mod record;

use std::ops::Index;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use swc_atoms::Atom;

pub use self::exports::Binding;
pub use self::record::{Import, Origin, Record};
use crate::base::source::{FileSettings, Loader, Source};
use crate::frontend::parse::module_syntax::DEFAULT;
use crate::frontend::parse::{self, Parsed, SyntaxError};

/// How many files are read for those that are checked. The nearest come first.
pub const MOST_FILES: usize = 50_000;

/// So few requests are not worth a second thread.
const FEW: usize = 16;

/// Whether a specifier holds code itself, or starts one that does.
pub fn is_script_url(specifier: &str) -> bool {
    ["data:text/javascript", "data:application/javascript"].iter().any(|start| specifier.starts_with(start))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub u32);

pub struct File {
    pub source: Arc<Source>,
    pub settings: FileSettings,
    pub record: Record,
    pub is_imported: bool,
    targets: FxHashMap<Atom, Target>,
}

/// Where a specifier leads.
#[derive(Clone, Debug)]
pub enum Target {
    File(FileId),
    /// No code of the project's: a module of Node's, an installed package, data, or nothing.
    External,
    /// Code of the project's that was not read, with a noun phrase that says why.
    Unread(String),
}

/// Which requests are followed.
#[derive(Clone, Copy, PartialEq)]
pub enum Follow {
    /// All that can make a file run.
    Code,
    /// Only `export *`, of values or of types.
    Stars,
}

pub struct ModuleIndex {
    follow: Follow,
    files: Vec<File>,
    /// By real path.
    known: FxHashMap<String, FileId>,
}

impl Index<FileId> for ModuleIndex {
    type Output = File;

    fn index(&self, id: FileId) -> &File {
        &self.files[id.0 as usize]
    }
}

impl File {
    fn new(source: &Arc<Source>, parsed: &Parsed, settings: FileSettings) -> Self {
        let record = Record::of(source, parsed, &settings);
        Self { source: source.clone(), settings, record, is_imported: false, targets: Default::default() }
    }

    pub fn identity(&self) -> &str {
        self.settings.identity(&self.source)
    }

    pub fn target(&self, specifier: &Atom) -> &Target {
        self.targets.get(specifier).unwrap_or(&Target::External)
    }

    pub fn file(&self, specifier: &Atom) -> Option<FileId> {
        if let Target::File(file) = self.target(specifier) { Some(*file) } else { None }
    }

    /// Whether its `import`s may become calls of `require` before they run.
    pub fn may_be_compiled(&self) -> bool {
        self.source.is_typescript() && !self.source.path.ends_with(".mts")
    }

    /// Whether Node is sure to run it without the variables of CommonJS.
    pub fn is_es_module(&self) -> bool {
        !self.record.is_commonjs && [".mjs", ".mts"].iter().any(|suffix| self.source.path.ends_with(suffix))
    }

    pub fn has_default(&self) -> bool {
        self.record.exports.get(&Atom::from(DEFAULT)).is_some_and(|origin| !matches!(origin, Origin::Type))
    }

    /// The files that it names.
    pub fn imported(&self) -> impl Iterator<Item = (&Atom, FileId)> {
        self.record.specifiers().filter_map(|specifier| Some((specifier, self.file(specifier)?)))
    }

    /// Why one of the files that it names was not read.
    pub fn unread(&self) -> Option<&str> {
        self.record.specifiers().find_map(|specifier| match self.target(specifier) {
            Target::Unread(what) => Some(what.as_str()),
            _ => None,
        })
    }
}

impl ModuleIndex {
    pub fn new(follow: Follow) -> Self {
        Self { follow, files: Vec::new(), known: FxHashMap::default() }
    }

    /// Adds a file, and reads those that it leads to. The ones that are new come back with their trees, in the order of
    /// their ids, which follow the file's own.
    pub fn add(
        &mut self,
        source: &Arc<Source>,
        parsed: &Parsed,
        loader: &dyn Loader,
    ) -> (FileId, Vec<(FileId, Parsed)>) {
        let root = self.insert(File::new(source, parsed, loader.settings(source)));
        (root, self.read_imports(root, loader))
    }

    /// The same for the first files of an index. Gives the id of each, and the tree of every file.
    pub fn add_all(
        &mut self,
        sources: &[Arc<Source>],
        loader: &dyn Loader,
    ) -> (Vec<Result<FileId, SyntaxError>>, Vec<Parsed>) {
        let (mut roots, mut trees) = (Vec::new(), Vec::new());
        for read in sources.par_iter().map(|it| read(it, loader.settings(it))).collect::<Vec<_>>() {
            roots.push(read.map(|(file, parsed)| match self.known.get(file.identity()) {
                Some(known) if self[*known].source.text == file.source.text => *known,
                _ => {
                    trees.push(parsed);
                    self.insert(file)
                }
            }));
        }
        trees.extend(self.read_imports(FileId(0), loader).into_iter().map(|(_, parsed)| parsed));
        (roots, trees)
    }

    pub fn find(&self, source: &Source, loader: &dyn Loader) -> Option<FileId> {
        self.known.get(loader.settings(source).identity(source)).copied()
    }

    /// Follows the requests of the files from `first` on, a generation at a time.
    fn read_imports(&mut self, first: FileId, loader: &dyn Loader) -> Vec<(FileId, Parsed)> {
        let (mut trees, mut next, mut unread) = (Vec::new(), first.0 as usize, FxHashMap::default());
        while next < self.files.len() {
            let requests: Vec<(usize, Atom)> = (next..self.files.len())
                .flat_map(|at| self.followed(&self.files[at].record).into_iter().map(move |it| (at, it)))
                .collect();
            next = self.files.len();
            let locate = |(at, specifier): &(usize, Atom)| locate(loader, &self.files[*at].source, specifier);
            let located: Vec<_> = requests.par_iter().with_min_len(FEW).map(locate).collect();
            let mut new = indexmap::IndexMap::new();
            for found in located.iter().flatten() {
                if !self.known.contains_key(found.identity()) && self.files.len() + new.len() < MOST_FILES {
                    new.entry(found.identity()).or_insert(found);
                }
            }
            let new: Vec<&Located> = new.into_values().filter(|it| !unread.contains_key(it.identity())).collect();
            let files: Vec<_> = new.par_iter().map(|it| read(&it.source, it.settings.clone())).collect();
            for (found, file) in new.into_iter().zip(files) {
                match file {
                    Ok((file, parsed)) => trees.push((self.insert(file), parsed)),
                    Err(error) => {
                        let what = format!("{}, which does not parse ({}),", found.source.path, error.message);
                        unread.insert(found.identity().to_owned(), what);
                    }
                }
            }
            for ((at, specifier), found) in requests.into_iter().zip(located) {
                let target = found.map_or_else(|target| target, |it| self.target_of(&it, &specifier, &unread));
                if let Target::File(file) = target {
                    self.files[file.0 as usize].is_imported = true;
                }
                self.files[at].targets.insert(specifier, target);
            }
        }
        trees
    }

    fn followed(&self, record: &Record) -> Vec<Atom> {
        match self.follow {
            Follow::Code => record.specifiers().cloned().collect(),
            Follow::Stars => record.stars.iter().map(|star| star.specifier.clone()).collect(),
        }
    }

    fn target_of(&self, found: &Located, specifier: &str, unread: &FxHashMap<String, String>) -> Target {
        let past_limit = || format!("the import of `{specifier}`, past the limit of {MOST_FILES} files,");
        match self.known.get(found.identity()) {
            Some(file) => Target::File(*file),
            None => Target::Unread(unread.get(found.identity()).cloned().unwrap_or_else(past_limit)),
        }
    }

    fn insert(&mut self, file: File) -> FileId {
        let id = FileId(self.files.len() as u32);
        self.known.insert(file.identity().to_owned(), id);
        self.files.push(file);
        id
    }

    /// A file, and all that it imports, directly or not.
    pub fn reachable(&self, file: FileId) -> Vec<FileId> {
        let (mut found, mut at) = (indexmap::IndexSet::from([file]), 0);
        while let Some(&next) = found.get_index(at) {
            found.extend(self[next].imported().map(|(_, file)| file));
            at += 1;
        }
        found.into_iter().collect()
    }
}

/// A file that a specifier leads to.
struct Located {
    source: Arc<Source>,
    settings: FileSettings,
}

impl Located {
    fn identity(&self) -> &str {
        self.settings.identity(&self.source)
    }
}

fn locate(loader: &dyn Loader, importer: &Source, specifier: &str) -> Result<Located, Target> {
    match loader.load(importer, specifier) {
        Some(Ok(source)) => Ok(Located { settings: loader.settings(&source), source }),
        Some(Err(error)) => Err(Target::Unread(format!("the import of `{specifier}` ({})", error.message))),
        None if specifier.starts_with('.') && specifier.contains('?') => {
            Err(Target::Unread(format!("the import of `{specifier}`")))
        }
        None => Err(Target::External),
    }
}

fn read(source: &Arc<Source>, settings: FileSettings) -> Result<(File, Parsed), SyntaxError> {
    let parsed = parse::parse(source)?;
    Ok((File::new(source, &parsed, settings), parsed))
}
