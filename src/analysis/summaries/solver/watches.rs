//! A summary takes the objects that it makes to hold only what it has put there. Once one has escaped, the caller's
//! code may add to it during the call. So the summary lists what it has read of each, and where a caller does write
//! there, the function's body takes the summary's place.

use super::*;

/// An activation, the keys that it has read, and whether perhaps after it has ended.
type Watch = (u32, Arc<[Key]>, bool);

#[derive(Default)]
pub struct Watches {
    /// In a summary: what it has read of each object, and whether perhaps after the call has returned.
    pub read: FxHashMap<u32, (Set<Key>, bool)>,
    /// What the summaries in use have read.
    watched: FxHashMap<u32, Vec<Watch>>,
    /// What those summaries have put in their objects.
    restored: FxHashMap<(u32, Key), Value>,
    /// The other writes of this pass to what is watched, with no value for one that changes how the object works.
    writes: Vec<(u32, Key, Option<Value>, FnId)>,
    /// The functions whose summaries do not hold.
    pub bypassed: FxHashSet<FnId>,
}

impl Solver<'_, '_> {
    pub(super) fn note_read(&mut self, object: u32, key: &Key) {
        if self.mode == Mode::Summary && self.local(object).is_some() {
            let (keys, is_later) = self.watches.read.entry(object).or_default();
            *is_later |= self.here.when == When::Later;
            if !keys.contains(key) {
                keys.insert(key.clone());
            }
        }
    }

    pub(super) fn watch(&mut self, object: u32, keys: &Arc<[Key]>) {
        keys.iter().for_each(|key| self.note_read(object, key));
        let (watchers, activation) = (self.watches.watched.entry(object).or_default(), self.here.activation);
        let is_later = self.here.when == When::Later;
        if !watchers.iter().any(|it| it.0 == activation && it.2 >= is_later && Arc::ptr_eq(&it.1, keys)) {
            watchers.push((activation, keys.clone(), is_later));
            self.again |= is_later && self.pass > 1;
        }
    }

    pub(super) fn note_store(&mut self, object: u32, key: &Key, value: &Value, how: Write) {
        if self.here.restores {
            self.watches.restored.entry((object, key.clone())).or_default().join(value);
            return;
        }
        let reshapes = matches!(how, Write::Getter | Write::Setter) || *key == Key::Prototype;
        let value = if how == Write::Delete { &Kinds::NULLISH.into() } else { value };
        for (activation, keys, is_later) in self.watches.watched.get(&object).into_iter().flatten() {
            let reader = &self.activations[*activation as usize];
            if let Some(function) = reader.function.filter(|_| reader.is_running || *is_later)
                && (reshapes || keys.iter().any(|it| it.may_be(key)))
            {
                self.watches.writes.push((object, key.clone(), (!reshapes).then(|| value.clone()), function));
            }
        }
    }

    /// Asks for another pass if a summary has missed a value.
    pub(super) fn check_watches(&mut self) {
        let Watches { writes, restored, bypassed, .. } = &mut self.watches;
        for (object, key, value, function) in writes.drain(..) {
            let mut known = restored.get(&(object, key)).cloned().unwrap_or_default();
            if value.is_none_or(|value| known.join(&value)) {
                self.again |= bypassed.insert(function);
            }
        }
    }
}
