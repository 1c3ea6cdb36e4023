//! The key of a file: a digest of it, and of all that its imports lead to.

use std::sync::{Arc, Mutex};

use blake3::{Hash, Hasher};
use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::base::error::Result;
use crate::base::graph::components;
use crate::base::source::{FileSettings, Loader, Source};
use crate::base::threads::lock;
use crate::frontend::{ir, parse};

type Loaded = Option<Result<Arc<Source>>>;

/// A loader that gives each answer again, so that a key and an analysis see the same text while a file is saved.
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

/// One for each source.
pub fn keys(sources: &[Arc<Source>], loader: &dyn Loader) -> Vec<String> {
    let mut files = IndexMap::<(String, Hash), Arc<Source>>::new();
    let add = |files: &mut IndexMap<_, _>, source: &Arc<Source>, text: Hash| {
        files.insert_full((source.path.clone(), text), source.clone()).0
    };
    let digest = |source: &Source| blake3::hash(source.text.as_bytes());
    let roots: Vec<usize> = sources.iter().map(|source| add(&mut files, source, digest(source))).collect();
    let (mut facts, mut edges, mut texts) = (Vec::new(), Vec::<Vec<u32>>::new(), FxHashMap::default());
    while facts.len() < files.len() {
        let generation: Vec<_> = files.iter().skip(facts.len()).collect();
        let read: Vec<_> = generation.into_par_iter().map(|((_, text), source)| read(source, text, loader)).collect();
        for (own, imported) in read {
            let mut number = |it: &Arc<Source>| {
                let text = *texts.entry(it.path.clone()).or_insert_with(|| digest(it));
                add(&mut files, it, text) as u32
            };
            edges.push(imported.iter().map(&mut number).collect());
            facts.push(own);
        }
    }
    let mut keys = vec![None::<Hash>; facts.len()];
    for component in components(&edges) {
        let beyond = component.iter().flat_map(|at| &edges[*at as usize]).filter_map(|next| keys[*next as usize]);
        let mut parts: Vec<[u8; 32]> =
            beyond.chain(component.iter().map(|at| facts[*at as usize])).map(Into::into).collect();
        parts.sort_unstable();
        component.into_iter().for_each(|at| keys[at as usize] = Some(blake3::hash(parts.as_flattened())));
    }
    roots.into_iter().map(|at| keys[at].unwrap_or(facts[at]).to_string()).collect()
}

/// A digest of a file, its settings and where its imports lead, and the files that they lead to.
fn read(source: &Arc<Source>, text: &Hash, loader: &dyn Loader) -> (Hash, Vec<Arc<Source>>) {
    let (settings, mut hasher, mut imported) = (loader.settings(source), Hasher::new(), Vec::new());
    hasher.update(format!("{:?}", (&source.path, text, &settings)).as_bytes());
    for specifier in parse::parse(source).iter().flat_map(|parsed| ir::specifiers(source, parsed, &settings)) {
        let found = loader.load(source, &specifier);
        let outcome = found.as_ref().map(|it| it.as_ref().map(|it| &it.path).map_err(|it| &it.message));
        hasher.update(format!("{outcome:?}").as_bytes());
        imported.extend(found.and_then(Result::ok));
    }
    (hasher.finalize(), imported)
}
