//! Room that a small length hides: tables within tables, and what an array holds beside its indexes.

use rustc_hash::FxHashMap;

use super::counts::SLACK;
use super::{Cost, Upper};
use crate::analysis::flow::log::*;
use crate::analysis::flow::value::Value;
use crate::analysis::flow::{FEW_KEYS, MANY_KEYS, UNBOUNDED, key_count};
use crate::analysis::reasoner::LARGE;
use crate::frontend::ir::Span;
use crate::solver::linear::{Lin, Symbol};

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

    /// For objects that start as copies of one another: what the first may have, and all that any of them is given.
    pub(super) fn size_by_copies(&self, object: ObjectId, span: Span) -> Option<Upper> {
        let sources = |event: &Event, length: &Lin| {
            let context = self.reasoner.at(&event.at.facts);
            self.reasoner.relevant(&context, &[length.above(0)]).1.into_iter().find_map(|symbol| {
                let Source::LengthOf(objects) = &self.log[symbol].source else { return None };
                let is_copy = || self.reasoner.proves(&context, &length.at_most(Lin::symbol(symbol) + SLACK));
                (objects.contains(&object) && is_copy()).then_some(objects)
            })
        };
        let is_first = |event: &Event| self.is_initial(object, event);
        self.growth_of(object).find(|(event, length, _)| is_first(event) && sources(event, length).is_some())?;
        self.is_copied_freely(object).then_some(())?;
        let parts = self.growth_of(object).map(|(event, length, growth)| {
            let (count, context) = (self.count(event.at.region), self.reasoner.at(&event.at.facts));
            match growth {
                Some(Growth::By(added)) => count.times(&self.magnitude(added, &context, span)),
                Some(Growth::ByKey(_)) if !is_first(event) => count,
                _ if let Some(objects) = sources(event, length) => {
                    Upper::sum(objects.iter().filter(|it| **it != object).map(|it| self.size(*it, span))).plus(&count)
                }
                _ => self.magnitude(length, &context, span),
            }
        });
        Some(Upper::sum(parts))
    }

    /// No fact ties the length of a copy to the step before, so a bound on it would be taken as reached. That is right
    /// only where no step looks at the length, takes from the copy, starts anew, or adds keys that may be few.
    fn is_copied_freely(&self, object: ObjectId) -> bool {
        let measured = |symbol: Symbol| match &self.log[symbol].source {
            Source::LengthOf(objects) if objects.contains(&object) => Some((symbol, objects)),
            _ => None,
        };
        let mut lengths: Vec<_> = (0..self.log.symbols.len() as Symbol).filter_map(measured).collect();
        // The first rounds of the walk leave lengths that are short by themselves.
        lengths
            .retain(|(symbol, _)| !self.reasoner.solve(&[], &[Lin::symbol(*symbol).at_least(LARGE)]).is_impossible());
        let may_be_long = |at: &Point, length: &Lin| {
            !self.reasoner.solve(&self.reasoner.at(&at.facts), &[length.at_least(LARGE)]).is_impossible()
        };
        let is_free = |at: &Point| lengths.iter().all(|(symbol, _)| may_be_long(at, &Lin::symbol(*symbol)));
        let is_free_growth = |(event, length, growth): (&Event, &Lin, Option<&Growth>)| {
            let has_many = |key: &Value| key.pools.contains(&UNBOUNDED) && key_count(key) > MANY_KEYS;
            let mut edges = self.log.enclosing(event.at.region).flat_map(|region| &self.log[region].edges);
            !matches!(growth, Some(Growth::ByKey(key)) if !has_many(key) && !self.is_initial(object, event))
                && may_be_long(&event.at, length)
                && is_free(&event.at)
                && edges.all(|edge| is_free(&edge.at))
        };
        let mut kin = lengths.iter().flat_map(|(_, objects)| objects.iter()).filter(|it| **it != object);
        !self.log[object].shrunk
            && kin.all(|it| self.log[*it].region == RegionId::ROOT)
            && self.growth_of(object).all(is_free_growth)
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
