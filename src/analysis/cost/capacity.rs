//! Room that a small length hides: tables within tables, and what an array holds beside its indexes.

use rustc_hash::FxHashMap;

use super::{Cost, Upper};
use crate::analysis::flow::log::*;
use crate::analysis::flow::{FEW_KEYS, MANY_KEYS, key_count};
use crate::solver::linear::Lin;

/// The limits that a small size is rounded up to.
const STEPS: [i128; 5] = [4, 32, 128, 1024, FEW_KEYS as i128];

impl Cost<'_> {
    /// Whether these objects, each of constant size, have room for a vast number of entries among them.
    pub(super) fn are_vast_together(&self, object: ObjectId) -> bool {
        let instances = self.room_for(object, &mut FxHashMap::default());
        instances > 1.0 && instances * self.capacity(object) > MANY_KEYS
    }

    /// How many of these objects fit in the containers of constant size around them, by the roomiest way to them.
    fn room_for(&self, object: ObjectId, known: &mut FxHashMap<ObjectId, f64>) -> f64 {
        let Object { many, span, .. } = self.log[object];
        let Some(span) = span.filter(|_| many) else { return 1.0 };
        if let Some(room) = known.get(&object) {
            return *room;
        }
        // This ends the walk round a structure that holds itself.
        known.insert(object, 1.0);
        let mut most = 1.0_f64;
        for (holder, many) in self.holders(object) {
            if !many || self.size(holder, span).is_constant() {
                most = most.max(self.room_for(holder, known) * if many { self.capacity(holder) } else { 1.0 });
            }
        }
        known.insert(object, most);
        most
    }

    /// The most entries of an object whose size is constant.
    fn capacity(&self, object: ObjectId) -> f64 {
        let after = |(event, length, growth): (&Event, &Lin, Option<&Growth>)| {
            let context = self.reasoner.at(&event.at.facts);
            let is_within = |lin: &Lin, limit: i128| self.reasoner.proves(&context, &lin.at_most(limit));
            let key = if let Some(Growth::ByKey(key)) = growth { Some(key) } else { None };
            let fits = |limit: &i128| {
                is_within(length, *limit)
                    || key.is_some_and(|key| self.reasoner.confines(&event.at.facts, key, 2.0 * *limit as f64))
            };
            let keys = key.map(|key| key_count(key)).filter(|count| *count <= FEW_KEYS);
            let known = length.as_constant().map(|length| length as f64).or(keys);
            known.unwrap_or_else(|| STEPS.into_iter().find(fits).map_or(FEW_KEYS, |limit| limit as f64))
        };
        let beside = |(at, keys, index): (&Point, f64, Option<&Lin>)| {
            let context = self.reasoner.at(&at.facts);
            let fits =
                |limit: &i128| index.is_some_and(|index| self.reasoner.proves(&context, &index.at_least(-limit)));
            keys.min(STEPS.into_iter().find(fits).map_or(FEW_KEYS, |limit| limit as f64))
        };
        self.growth_of(object).map(after).fold(1.0, f64::max) + self.misses_of(object).map(beside).fold(0.0, f64::max)
    }

    fn misses_of(&self, target: ObjectId) -> impl Iterator<Item = (&Point, f64, Option<&Lin>)> {
        self.log.events.iter().filter_map(move |event| match &event.what {
            EventKind::MayMissIndexes { object, keys, index } if *object == target => {
                Some((&event.at, *keys, index.as_ref()))
            }
            _ => None,
        })
    }

    /// How often these objects are made or added to.
    pub(super) fn stores_into(&self, object: ObjectId) -> Upper {
        let points =
            self.growth_of(object).map(|(event, ..)| &event.at).chain(self.misses_of(object).map(|(at, ..)| at));
        Upper::sum(points.map(|at| self.count(at.region)))
    }

    /// How many properties a store may give arrays under negative numbers or, with no `index`, under fractions.
    pub(super) fn beside_indexes(&self, object: ObjectId, index: Option<&Lin>, at: &Point) -> Upper {
        let stores = self.count(at.region);
        let Some(index) = index else { return stores };
        let context = self.reasoner.at(&at.facts);
        let each = self.magnitude(&-index, &context, at.span);
        match each.is_constant() {
            true if self.are_vast_together(object) && !self.reasoner.proves(&context, &index.at_least(-STEPS[0])) => {
                stores
            }
            // The arrays themselves are counted with their elements.
            true => each,
            false => stores.and(&self.alive(object, at).times(&each)),
        }
    }
}
