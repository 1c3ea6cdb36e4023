//! What a sample and its tests may import: the packages that are installed for the problems' folder, and no file.

use std::path::Path;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use crate::base::error::Result;
use crate::base::source::{FileSettings, Loader, Source};
use crate::base::threads::lock;
use crate::workspace::files::{Importer, is_installed, stays_in_package};

pub struct Packages {
    importer: Importer,
    /// Stands for a file in the problems' folder.
    anchor: Arc<Source>,
    /// The main files, by their specifier and whether that is required. Each sample asks for the same ones.
    found: Mutex<FxHashMap<(String, bool), Arc<Source>>>,
}

fn is_of_package(file: &Source) -> bool {
    is_installed(Path::new(&file.path))
}

impl Packages {
    pub fn beside(file: &Path) -> Self {
        let anchor = std::path::absolute(file.with_file_name("sample.js")).unwrap_or_default();
        Self {
            importer: Importer::default(),
            anchor: Source::new(anchor.to_string_lossy(), ""),
            found: Mutex::default(),
        }
    }
}

impl Loader for Packages {
    fn load(&self, importer: &Source, specifier: &str) -> Option<Result<Arc<Source>>> {
        is_of_package(importer).then(|| self.importer.load(importer, specifier))?
    }

    fn load_outside(&self, importer: &Source, specifier: &str, is_required: bool) -> Option<Arc<Source>> {
        if is_of_package(importer) {
            return self.importer.load_outside(importer, specifier, is_required);
        }
        let key = (specifier.to_owned(), is_required);
        if let Some(known) = lock(&self.found).get(&key) {
            return Some(known.clone());
        }
        let found = self
            .importer
            .load_outside(&self.anchor, specifier, is_required)
            .filter(|it| stays_in_package(specifier) && is_of_package(it))?;
        Some(lock(&self.found).entry(key).or_insert(found).clone())
    }

    fn settings(&self, file: &Source) -> FileSettings {
        if is_of_package(file) { self.importer.settings(file) } else { FileSettings::default() }
    }
}
