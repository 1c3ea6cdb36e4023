//! The key of a file: a digest of it, and of all that its imports lead to.

use std::sync::Arc;

use blake3::{Hash, Hasher};
use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::base::error::Result;
use crate::base::graph::components;
use crate::base::source::{Loader, Source};
use crate::frontend::{ir, parse};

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
