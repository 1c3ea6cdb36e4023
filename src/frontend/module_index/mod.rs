//! The files of a program: what each imports and exports, and where each import leads.
//!
//! The analysis, the tracer and `compare` all ask here, so they cannot disagree on what a name means.

mod exports;
mod record;

use std::ops::Index;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use swc_atoms::Atom;

pub use self::exports::Binding;
pub use self::record::{Import, Origin, Record};
use crate::base::source::{FileSettings, Loader, Source};
use crate::frontend::parse::module_syntax::DEFAULT;
use crate::frontend::parse::{self, Parsed};

/// How many files are read for one file that is checked. Those nearest to it come first.
pub const MOST_FILES: usize = 256;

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
        let root = self.insert(source, parsed, loader.settings(source));
        let (mut read, mut next) = (Vec::new(), root.0 as usize);
        while let Some(File { source, record, .. }) = self.files.get(next) {
            let specifiers: Vec<Atom> = match self.follow {
                Follow::Code => record.specifiers().cloned().collect(),
                Follow::Stars => record.stars.iter().map(|star| star.specifier.clone()).collect(),
            };
            let importer = source.clone();
            for specifier in specifiers {
                let target = self.read(loader, &importer, &specifier, &mut read);
                if let Target::File(file) = target {
                    self.files[file.0 as usize].is_imported = true;
                }
                self.files[next].targets.insert(specifier, target);
            }
            next += 1;
        }
        (root, read)
    }

    pub fn find(&self, source: &Source, loader: &dyn Loader) -> Option<FileId> {
        self.known.get(loader.settings(source).real_path.as_ref().unwrap_or(&source.path)).copied()
    }

    fn read(
        &mut self,
        loader: &dyn Loader,
        importer: &Source,
        specifier: &str,
        read: &mut Vec<(FileId, Parsed)>,
    ) -> Target {
        let Some(source) = loader.load(importer, specifier) else {
            let has_query = specifier.starts_with('.') && specifier.contains('?');
            return if has_query { Target::Unread(format!("the import of `{specifier}`")) } else { Target::External };
        };
        let source = match source {
            Ok(source) => source,
            Err(error) => return Target::Unread(format!("the import of `{specifier}` ({})", error.message)),
        };
        let settings = loader.settings(&source);
        if let Some(known) = self.known.get(settings.real_path.as_ref().unwrap_or(&source.path)) {
            return Target::File(*known);
        }
        if read.len() >= MOST_FILES {
            return Target::Unread(format!("the import of `{specifier}`, past the limit of {MOST_FILES} files,"));
        }
        match parse::parse(&source) {
            Ok(parsed) => {
                let file = self.insert(&source, &parsed, settings);
                read.push((file, parsed));
                Target::File(file)
            }
            Err(error) => Target::Unread(format!("{}, which does not parse ({}),", source.path, error.message)),
        }
    }

    fn insert(&mut self, source: &Arc<Source>, parsed: &Parsed, settings: FileSettings) -> FileId {
        let id = FileId(self.files.len() as u32);
        self.known.insert(settings.real_path.clone().unwrap_or_else(|| source.path.clone()), id);
        let record = Record::of(source, parsed, &settings);
        self.files.push(File {
            source: source.clone(),
            settings,
            record,
            is_imported: false,
            targets: Default::default(),
        });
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
