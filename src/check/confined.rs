//! Keeps a candidate that is judged from importing its answers, or files that are none of its business.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::error::{Error, Result};
use crate::base::source::{FileSettings, Loader, Source};
use crate::spec::{Code, Spec};
use crate::workspace::files::{Disk, Files, is_installed, stays_in_package, work_tree_around};

pub struct Confined {
    inner: Arc<dyn Loader>,
    candidate: PathBuf,
    /// The candidate's repository, or else the folders of the candidate and the spec.
    folders: Vec<PathBuf>,
    /// The spec, the reference and the tests.
    hidden: Vec<PathBuf>,
    /// The code of the spec, which may import what it likes.
    trusted: Vec<PathBuf>,
}

fn real_path(file: &str) -> PathBuf {
    Disk.real_path(&std::path::absolute(file).unwrap_or_default())
}

impl Confined {
    pub fn new(inner: Arc<dyn Loader>, candidate: &str, given: &[&Spec]) -> Self {
        let path_of = |code: &Code| Some(real_path(&code.source.as_ref()?.path));
        let (candidate, specs) = (real_path(candidate), Vec::from_iter(given.iter().map(|spec| real_path(&spec.path))));
        let folders = match work_tree_around(&candidate) {
            Some(top) => vec![top.to_owned()],
            None => specs.iter().chain([&candidate]).filter_map(|file| Some(file.parent()?.to_owned())).collect(),
        };
        let tests = || given.iter().flat_map(|spec| spec.test_programs()).map(|program| real_path(&program.path));
        let hidden =
            given.iter().flat_map(|spec| &spec.reference).filter_map(path_of).chain(specs).chain(tests()).collect();
        let code = given.iter().flat_map(|spec| spec.prelude.iter().chain(&spec.reference).chain(&spec.driver));
        let trusted = code.filter_map(path_of).chain(tests()).collect();
        Self { inner, candidate, folders, hidden, trusted }
    }

    fn is_inside(&self, file: &Path) -> bool {
        self.folders.iter().any(|folder| file.starts_with(folder))
    }

    fn refusal(&self, importer: &Source, specifier: &str, found: &Source) -> Option<&'static str> {
        let (from, to) = (real_path(&importer.path), real_path(&found.path));
        let is_package = is_installed(&to) && (is_installed(&from) || stays_in_package(specifier));
        // Only the spec's code can have led to a file outside, other than a package's.
        let is_trusted =
            from != self.candidate && (self.trusted.contains(&from) || !(self.is_inside(&from) || is_installed(&from)));
        match () {
            _ if is_trusted || to == self.candidate => None,
            _ if self.hidden.contains(&to) => Some("a candidate cannot import the spec, its reference or its tests"),
            _ if self.is_inside(&to) || is_package => None,
            _ => Some("a candidate cannot import from outside its repository, or its folder and the spec's"),
        }
    }
}

impl Loader for Confined {
    fn load(&self, importer: &Source, specifier: &str) -> Option<Result<Arc<Source>>> {
        let allowed = |found: Arc<Source>| {
            self.refusal(importer, specifier, &found).map_or(Ok(found), |why| Err(Error::new(why)))
        };
        Some(self.inner.load(importer, specifier)?.and_then(allowed))
    }

    fn load_outside(&self, importer: &Source, specifier: &str, is_required: bool) -> Option<Arc<Source>> {
        self.inner
            .load_outside(importer, specifier, is_required)
            .filter(|it| self.refusal(importer, specifier, it).is_none())
    }

    fn settings(&self, file: &Source) -> FileSettings {
        self.inner.settings(file)
    }
}
