//! What a project's own files say about a source file: its specs, and which findings to pass over.
//!
//! The command line and the language server both check files through this module.

mod audit;
pub mod baseline;
mod changes;
mod checker;
mod commented;
pub mod config;
mod digest;
pub mod ignores;
mod imports;
mod lineage;
pub mod recognise;
mod regressions;
mod sections;
mod selection;
mod silencing;
mod tags;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

pub use audit::UNUSED_SPEC;
pub use changes::Change;
pub use checker::{Checker, Purpose};
use rustc_hash::FxHashMap;
pub use selection::Selection;

use self::baseline::Baseline;
use self::config::Config;
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::base::threads::lock;
use crate::check::{Claim, Spec, SpecBinding};
use crate::verdict::LOST_PROOF;
use crate::verdict::report::Severity;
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
    /// The specs that lie in it.
    specs: Vec<PathBuf>,
}

/// A spec file that may be for a source file.
struct Mapping {
    spec: PathBuf,
    /// Whether the source file was listed by its name, and so has to hold the entry.
    is_exact: bool,
    claim: Claim,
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
    fn holder(&self, path: &Path) -> Arc<dyn Files> {
        if self.files.is_file(path) { self.files.clone() } else { Arc::new(Disk) }
    }

    fn folder_of(&self, file: &Path) -> Arc<Folder> {
        let Some(path) = file.parent() else { return Arc::default() };
        if let Some(known) = lock(&self.folders).get(path) {
            return known.clone();
        }
        let outer = self.folder_of(path);
        let find = |names: &[&str]| -> Vec<PathBuf> {
            names.iter().map(|name| path.join(name)).filter(|file| self.files.is_file(file)).collect()
        };
        let read = |file: &Path| self.files.read(&self.shown(file));
        let config = match &find(&config::NAMES)[..] {
            [] => outer.config.clone(),
            [file] => Some(read(file).and_then(|source| Config::read(&source, file, &*self.files)).map(Arc::new)),
            [first, second, ..] => {
                let [first, second] = [first, second].map(|file| self.shown(file));
                let error = Error::new(format!("both {} and {} hold settings", first.display(), second.display()));
                Some(Err(error.help("join them in one file")))
            }
        };
        let baseline = |file: PathBuf| self.baseline(&self.shown(&file)).map(Arc::new);
        let mut specs = find(&SPEC_NAMES);
        // Other tools use this file name too.
        specs.retain(|file| read(file).map_or(true, |source| recognise::is_spec(&source, true)));
        let baseline = find(&[baseline::NAME]).pop().map(baseline).or_else(|| outer.baseline.clone());
        let folder = Arc::new(Folder { config, baseline, specs });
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
        Spec::from_source(&files.read(path)?, &SpecLoader::new(files))
    }

    /// The mistake in a file, if it is a spec, settings or a baseline. Any other file has none.
    pub fn mistake_in(&self, source: &Arc<Source>) -> Option<Error> {
        let path = self.absolute(&source.path);
        let name = path.file_name()?.to_str()?;
        let is_spec = || recognise::is_spec(source, SPEC_NAMES.iter().any(|ending| name.ends_with(ending)));
        match name {
            _ if config::NAMES.contains(&name) => Config::read(source, &path, &*self.files).err(),
            baseline::NAME => Baseline::read(source, path.clone()).err(),
            _ if lock(&self.specs).contains_key(&path) || is_spec() => self.spec(&path).err(),
            _ => None,
        }
    }

    /// The specs that settings and neighbours give a file, the strongest claim first.
    fn mappings(&self, file: &Path) -> Vec<Mapping> {
        let (folder, mut mappings) = (self.folder_of(file), Vec::<Mapping>::new());
        let sections =
            folder.config().into_iter().flat_map(|it| it.matching(file).into_iter().map(|at| &it.sections.all[at]));
        for (spec, is_exact) in
            sections.flat_map(|section| section.specs.iter().map(|spec| (spec, section.path == file)))
        {
            match mappings.iter_mut().find(|known| known.spec == *spec) {
                Some(known) => known.is_exact |= is_exact,
                None => mappings.push(Mapping { spec: spec.clone(), is_exact, claim: Claim::Settings }),
            }
        }
        // Without an entry, a spec would be for every neighbour.
        let beside = folder.specs.iter().filter(|path| self.spec(path).map_or(true, |spec| !spec.0.entry.is_empty()));
        mappings.extend(beside.map(|spec| Mapping { spec: spec.clone(), is_exact: false, claim: Claim::Neighbour }));
        mappings
    }

    fn bindings(&self, file: &Path) -> impl Iterator<Item = Result<SpecBinding>> {
        self.mappings(file).into_iter().map(|Mapping { spec, is_exact, claim }| {
            let path = self.shown(&spec).to_string_lossy().into_owned();
            Ok(SpecBinding {
                spec: self.spec(&spec)?,
                entry: None,
                declaration: None,
                is_required: is_exact,
                claim,
                path,
            })
        })
    }

    /// What becomes of a finding in this file that breaks no constraint. `None` drops it.
    fn severity(&self, file: &Path, rule: &str) -> Option<Severity> {
        let usual = if rule == LOST_PROOF { Severity::Error } else { Severity::Warning };
        self.folder_of(file).config().and_then(|config| config.level(rule)).unwrap_or(Some(usual))
    }
}

impl Folder {
    fn config(&self) -> Option<&Config> {
        self.config.as_ref()?.as_deref().ok()
    }
}
