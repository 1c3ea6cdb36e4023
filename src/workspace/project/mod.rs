//! What a project's own files say about a source file: its specs, and which findings to pass over.
//!
//! The command line and the language server both check files through this module.

pub mod baseline;
mod changes;
mod checker;
pub mod config;
pub mod ignores;
mod tags;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

pub use checker::{Checker, Purpose};
use rustc_hash::FxHashMap;

use self::baseline::Baseline;
use self::config::Config;
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::base::threads::lock;
use crate::check::{Spec, SpecBinding};
use crate::workspace::files::{self, Disk, Files, SpecLoader};

pub const SPEC_NAMES: [&str; 2] = ["spec.yaml", "spec.yml"];

pub struct Project {
    pub files: Arc<dyn Files>,
    /// Where relative paths start. It is empty when all paths are absolute.
    base: PathBuf,
    folders: Mutex<FxHashMap<PathBuf, Arc<Folder>>>,
    specs: Mutex<FxHashMap<PathBuf, Result<Spec>>>,
}

/// What holds for every file of one folder.
#[derive(Default)]
struct Folder {
    config: Option<Result<Arc<Config>>>,
    baseline: Option<Result<Arc<Baseline>>>,
    spec: Option<PathBuf>,
}

/// A spec file that may be for a source file.
struct Mapping {
    spec: PathBuf,
    /// Whether the source file was listed by its name, and so has to hold the entry.
    is_exact: bool,
}

impl Project {
    /// A project whose paths are reported from the current folder.
    pub fn here(files: Arc<dyn Files>) -> Result<Self> {
        Ok(Self { base: files::current_folder()?, ..Self::anywhere(files) })
    }

    /// A project whose paths are all absolute.
    pub fn anywhere(files: Arc<dyn Files>) -> Self {
        Self { files, base: PathBuf::new(), folders: Mutex::default(), specs: Mutex::default() }
    }

    pub fn absolute(&self, path: impl AsRef<Path>) -> PathBuf {
        files::normalise(&self.base.join(path))
    }

    fn shown(&self, absolute: &Path) -> PathBuf {
        files::relative(absolute, &self.base)
    }

    pub fn is_ignored(&self, path: &Path) -> bool {
        let path = self.absolute(path);
        self.folder_of(&path).config().is_some_and(|config| config.ignores(&path))
    }

    /// Where a baseline for the current folder belongs: in place of the one in force, else beside the settings.
    pub fn baseline_path(&self) -> PathBuf {
        let has = |name: &'static str| self.base.ancestors().find(|folder| self.files.is_file(&folder.join(name)));
        let folder = has(baseline::NAME).or_else(|| config::NAMES.into_iter().find_map(has)).unwrap_or(&self.base);
        self.shown(&folder.join(baseline::NAME))
    }

    pub fn baseline(&self, path: &Path) -> Result<Baseline> {
        Baseline::read(&*self.holder(path).read(path)?, self.absolute(path))
    }

    /// A file that a flag names may lie outside the git index, or outside the repository.
    fn holder(&self, path: &Path) -> &dyn Files {
        if self.files.is_file(path) { &*self.files } else { &Disk }
    }

    fn folder_of(&self, file: &Path) -> Arc<Folder> {
        let Some(path) = file.parent() else { return Arc::default() };
        if let Some(known) = lock(&self.folders).get(path) {
            return known.clone();
        }
        let outer = self.folder_of(path);
        let find = |names: &[&str]| names.iter().map(|name| path.join(name)).find(|file| self.files.is_file(file));
        let read = |file: &Path| self.files.read(&self.shown(file));
        let config = |file: PathBuf| Config::read(&read(&file)?, &file, &*self.files).map(Arc::new);
        let baseline = |file: PathBuf| self.baseline(&self.shown(&file)).map(Arc::new);
        let folder = Arc::new(Folder {
            config: find(&config::NAMES).map(config).or_else(|| outer.config.clone()),
            baseline: find(&[baseline::NAME]).map(baseline).or_else(|| outer.baseline.clone()),
            // Other tools use this file name too.
            spec: find(&SPEC_NAMES).filter(|file| read(file).map_or(true, |spec| has_key(&spec, "entry"))),
        });
        lock(&self.folders).insert(path.to_owned(), folder.clone());
        folder
    }

    fn spec(&self, absolute: &Path) -> Result<Spec> {
        if let Some(known) = lock(&self.specs).get(absolute) {
            return known.clone();
        }
        let spec = self.read_spec(&self.shown(absolute));
        lock(&self.specs).entry(absolute.to_owned()).or_insert(spec).clone()
    }

    pub fn read_spec(&self, path: &Path) -> Result<Spec> {
        let files = self.holder(path);
        Spec::from_source(&files.read(path)?, &SpecLoader(files))
    }

    /// The mistake in a file, if it is a spec, settings or a baseline. Any other file has none.
    pub fn mistake_in(&self, source: &Arc<Source>) -> Option<Error> {
        let path = self.absolute(&source.path);
        match path.file_name()?.to_str()? {
            name if config::NAMES.contains(&name) => Config::read(source, &path, &*self.files).err(),
            baseline::NAME => Baseline::read(source, path).err(),
            name if is_spec(name, source) || lock(&self.specs).contains_key(&path) => self.spec(&path).err(),
            _ => None,
        }
    }

    /// The specs that settings and neighbours give a file, the strongest claim first.
    fn bindings(&self, file: &Path, folder: &Folder) -> Vec<Result<SpecBinding>> {
        let binding =
            |it: Mapping| Ok(SpecBinding { spec: self.spec(&it.spec)?, entry: None, is_required: it.is_exact });
        folder.mappings(file).into_iter().map(binding).collect()
    }
}

impl Folder {
    fn config(&self) -> Option<&Config> {
        self.config.as_ref()?.as_deref().ok()
    }

    fn mappings(&self, file: &Path) -> Vec<Mapping> {
        let mut mappings = self.config().map(|config| config.mappings(file)).unwrap_or_default();
        mappings.extend(self.spec.clone().map(|spec| Mapping { spec, is_exact: false }));
        mappings
    }
}

/// Whether a file that nothing names is meant for bbcheck.
fn is_spec(name: &str, source: &Source) -> bool {
    let has_checks = has_key(source, "constraints") || has_key(source, "examples");
    let is_named_so = SPEC_NAMES.iter().any(|ending| name.ends_with(ending));
    if is_named_so {
        has_key(source, "entry") || has_key(source, "constraints")
    } else {
        has_key(source, "entry") && has_checks
    }
}

/// Whether YAML has a key at its top level. This reads the text alone, because the YAML may be broken.
pub fn has_key(source: &Source, key: &str) -> bool {
    let is_key = |piece: &str| {
        let rest = piece.trim_start_matches(['"', '\'']).strip_prefix(key);
        rest.is_some_and(|rest| rest.trim_start_matches(['"', '\'', ' ']).starts_with(':'))
    };
    let is_content = |line: &&str| !line.trim().is_empty() && !line.trim().starts_with(['#', '-', '%']);
    let first = source.text.lines().find(is_content).unwrap_or_default();
    match first.trim_start() {
        flow if flow.starts_with('{') => source.text.split(['{', ',', '\n']).map(str::trim_start).any(is_key),
        block => source.text.lines().filter_map(|line| line.strip_prefix(first.strip_suffix(block)?)).any(is_key),
    }
}
