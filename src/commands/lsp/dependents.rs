//! The files whose contracts rest on an open one, and what their findings blame in it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::check::Options;
use crate::verdict::report::Report;
use crate::workspace::files::{self, Disk, uri};
use crate::workspace::project::{Checker, Project, Purpose};

#[derive(Default)]
pub struct Dependents {
    /// The folders that the editor has open.
    roots: Vec<PathBuf>,
    /// For each open file that has been looked into, the files with a contract that import it, directly or not.
    importers: FxHashMap<PathBuf, Vec<PathBuf>>,
    /// The reports on those that are closed, as far as they are checked.
    pub reports: BTreeMap<PathBuf, Report>,
}

impl Dependents {
    /// From the parameters of `initialize`.
    pub fn within(params: &Value) -> Self {
        let folders = params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        let roots = folders.chain([&params["rootUri"]]).filter_map(|it| uri::path(&it.as_str()?.parse().ok()?));
        Self { roots: roots.collect(), ..Self::default() }
    }

    pub fn is_known(&self, file: &Path) -> bool {
        self.importers.contains_key(file)
    }

    /// Reads the disk directly, so that the server need not watch every file of the project.
    pub fn find(&mut self, files: &[&Path]) {
        let project = Project::anywhere(Arc::new(Disk));
        let checker =
            Checker { project: &project, spec: None, options: &Options::default(), purpose: Purpose::Lint(None) };
        let mut contracts = FxHashMap::default();
        for &file in files {
            let root = self.roots.iter().map(PathBuf::as_path).find(|root| file.starts_with(root));
            let root = root.or_else(|| files::work_tree_around(file)).filter(|_| !files::is_installed(file));
            let importers = root.map(|root| {
                let bound = contracts.entry(root).or_insert_with(|| checker.files_with_contracts(root));
                project.importers_among(bound, file)
            });
            self.importers.insert(file.to_owned(), importers.unwrap_or_default());
        }
    }

    pub fn forget_importers(&mut self) {
        self.importers.clear();
    }

    pub fn unchecked(&self) -> impl Iterator<Item = &PathBuf> {
        self.importers.values().flatten().filter(|file| !self.reports.contains_key(*file))
    }
}
