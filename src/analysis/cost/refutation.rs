//! What a replay must be asked, to take back a lower bound.

use super::lower::linear;
use super::{Cost, Direction, Part, PartKind};
use crate::analysis::flow::log::*;
use crate::analysis::flow::{Accused, FLATTENING};
use crate::base::complexity::Bound;
use crate::solver::linear::Symbol;

impl Cost<'_> {
    /// Whether replays of growing inputs show a part to stay nearer to `allowed` than to `reached`.
    pub fn is_belied(&self, part: &Part, at: &Point, direction: &Direction, reached: &Bound, allowed: &Bound) -> bool {
        let accused = match part.kind {
            PartKind::Holds(object) => self.memory_of(object, at),
            PartKind::Builtin(Event { what: EventKind::Work { name, .. }, .. }) if name == FLATTENING => {
                Accused::Flattening
            }
            _ => Accused::Steps(part.at.span),
        };
        let stops_growing = |(container, size, at): (ObjectId, Bound, &Point)| {
            self.stays_nearer(self.memory_of(container, at), direction, &size, &Bound::ONE)
        };
        self.stays_nearer(accused, direction, reached, allowed)
            || match part.kind {
                // A replay counts the objects that are made, so only their containers tell how many are kept.
                PartKind::Holds(object) => {
                    let mut keepers = self.keepers(object, direction).peekable();
                    keepers.peek().is_some() && keepers.all(stops_growing)
                }
                // The steps of a search by halves are too few to show whether its list grows.
                PartKind::Repeats(id) | PartKind::Stack(id) if self.log.saturation.awaits_repeats() => self
                    .halved_by(id)
                    .into_iter()
                    .any(|list| self.filled(list, direction).is_some_and(|(size, at)| stops_growing((list, size, at)))),
                _ => false,
            }
    }

    /// The containers with whose lengths a region starts, if it shrinks its range by a factor in each step.
    fn halved_by(&self, id: RegionId) -> Vec<ObjectId> {
        let Some(scale) = self.rank(id).and_then(|rank| rank.geometric) else { return Vec::new() };
        let containers = |symbol: Symbol| match &self.log[symbol].source {
            Source::LengthOf(objects) => objects.clone(),
            _ => self.container_of(symbol).into_iter().collect(),
        };
        self.feeding(&[self.log[id].at_entry(&scale).at_least(0)]).into_iter().flat_map(containers).collect()
    }

    fn memory_of(&self, object: ObjectId, at: &Point) -> Accused {
        Accused::Memory { site: at.span, creator: self.log[object].span, many: !self.alive(object, at).is_constant() }
    }

    fn stays_nearer(&self, accused: Accused, direction: &Direction, reached: &Bound, allowed: &Bound) -> bool {
        if self.replays.may_be_fixed(&direction.0) {
            return true;
        }
        let doubling = |bound: &Bound, size: f64| bound.log2_at(|_| 2.0 * size) - bound.log2_at(|_| size);
        let gap = |size: f64| (doubling(reached, size) - doubling(allowed, size)).min(1.0);
        let grows_less = |least: &dyn Fn(f64) -> f64| self.replays.grows_less(accused, &direction.0, least);
        if gap(1024.0) > 0.3 {
            return grows_less(&|size| (doubling(allowed, size) + gap(size) / 2.0).exp2());
        }
        // A logarithm is too little to measure, but what it multiplies may stop growing, as a sorted list may.
        self.log.saturation.awaits_repeats()
            && linear().within(reached)
            && grows_less(&|size| (doubling(reached, size) - 0.7).exp2())
    }
}
