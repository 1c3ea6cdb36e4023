//! Tables that many files add to, and that each file reads only as far as its imports reach.

use std::hash::Hash;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

/// The files whose entries count, by number. The default has them all.
#[derive(Clone, Default)]
pub struct Visible(Option<Arc<FixedBitSet>>);

impl Visible {
    pub fn only(files: Arc<FixedBitSet>) -> Self {
        Self(Some(files))
    }

    pub fn has(&self, file: u32) -> bool {
        self.0.as_ref().is_none_or(|files| files.contains(file as usize))
    }
}

#[derive(Clone)]
pub struct ByFile<K, V>(FxHashMap<K, Vec<(u32, V)>>);

impl<K, V> Default for ByFile<K, V> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<K: Hash + Eq, V> ByFile<K, V> {
    pub fn add(&mut self, file: u32, key: K, value: V) {
        self.0.entry(key).or_default().push((file, value));
    }

    pub fn get<'t>(&'t self, key: &K, visible: &'t Visible) -> impl Iterator<Item = &'t V> + use<'t, K, V> {
        self.0.get(key).into_iter().flatten().filter(|(file, _)| visible.has(*file)).map(|(_, value)| value)
    }

    pub fn has(&self, key: &K, visible: &Visible) -> bool {
        self.get(key, visible).next().is_some()
    }

    pub fn keys<'t>(&'t self, visible: &'t Visible) -> impl Iterator<Item = &'t K> {
        self.0.iter().filter(|(_, all)| all.iter().any(|(file, _)| visible.has(*file))).map(|(key, _)| key)
    }
}

impl<K: Hash + Eq> ByFile<K, ()> {
    pub fn mark(&mut self, file: u32, key: K) {
        let files = self.0.entry(key).or_default();
        if files.last().is_none_or(|(last, ())| *last != file) {
            files.push((file, ()));
        }
    }
}
