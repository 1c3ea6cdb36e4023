//! A loader that gives each answer again, so that a key and an analysis see the same text while a file is saved.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use crate::base::error::Result;
use crate::base::source::{FileSettings, Loader, Source};
use crate::base::threads::lock;

type Loaded = Option<Result<Arc<Source>>>;

pub struct Remembering<'l> {
    inner: &'l dyn Loader,
    /// The files that were read before, by their identity.
    given: FxHashMap<String, Arc<Source>>,
    loaded: Mutex<FxHashMap<(String, String), Loaded>>,
    sources: Mutex<FxHashMap<String, Arc<Source>>>,
    settings: Mutex<FxHashMap<String, FileSettings>>,
}

impl<'l> Remembering<'l> {
    pub fn new(inner: &'l dyn Loader, given: &[Arc<Source>]) -> Self {
        let given = given.iter().map(|it| (inner.settings(it).identity(it).to_owned(), it.clone())).collect();
        Self { inner, given, loaded: Mutex::default(), sources: Mutex::default(), settings: Mutex::default() }
    }
}

fn remembered<K: std::hash::Hash + Eq, V: Clone>(all: &Mutex<FxHashMap<K, V>>, key: K, find: impl FnOnce() -> V) -> V {
    let known = lock(all).get(&key).cloned();
    known.unwrap_or_else(|| {
        let found = find();
        lock(all).entry(key).or_insert(found).clone()
    })
}

impl Loader for Remembering<'_> {
    fn load(&self, importer: &Source, specifier: &str) -> Loaded {
        let first = |source: Arc<Source>| {
            let given = self.given.get(self.settings(&source).identity(&source)).cloned();
            given.unwrap_or_else(|| remembered(&self.sources, source.path.clone(), || source))
        };
        let load = || Some(self.inner.load(importer, specifier)?.map(first));
        remembered(&self.loaded, (importer.path.clone(), specifier.to_owned()), load)
    }

    fn settings(&self, file: &Source) -> FileSettings {
        remembered(&self.settings, file.path.clone(), || self.inner.settings(file))
    }
}
