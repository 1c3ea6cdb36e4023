//! What a replay must be asked, to take back a lower bound or to show one.

use super::lower::linear;
use super::{Cost, Direction, Part, PartKind};
use crate::analysis::flow::log::*;
use crate::analysis::flow::{Accused, FLATTENING, Fit};
use crate::base::complexity::Bound;
use crate::solver::linear::Symbol;

impl<'f> Cost<'f> {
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

    /// One of these parts that replays show to outgrow a bound.
    pub fn outgrown<'p>(
        &self,
        parts: &[&'p Part<'f>],
        direction: &Direction,
        allowed: &Bound,
    ) -> Option<(&'p Part<'f>, Fit)> {
        let accuse = |part: &&'p Part<'f>| {
            let accused = match part.kind {
                _ if direction.limit(&part.upper).is_some_and(|limit| limit.within(allowed)) => return None,
                PartKind::Repeats(id) if self.log[id].kind != RegionKind::Comparisons => Accused::Steps(part.at.span),
                PartKind::Builtin(Event { what: EventKind::Work { kind, name, .. }, .. })
                    if *kind != Work::AtMost && name != FLATTENING =>
                {
                    Accused::Steps(part.at.span)
                }
                PartKind::Stack(_) => Accused::Depth(part.at.span),
                PartKind::Holds(object) if self.is_scratch(object) => self.memory_of(object, part.at),
                _ => return None,
            };
            Some((*part, accused))
        };
        let (parts, accused): (Vec<&Part>, Vec<Accused>) = parts.iter().filter_map(accuse).unzip();
        let degree = allowed.degree().filter(|_| self.is_eager && !accused.is_empty() && self.runs_in_order)?;
        self.replays.outgrows(&accused, &direction.0, degree).map(|fit| (parts[fit.accused], fit))
    }

    /// Whether all that one place makes is the call's own, and none of it is returned.
    fn is_scratch(&self, object: ObjectId) -> bool {
        let span = self.log[object].span;
        self.log[object].origin == Origin::Fresh && !self.flow.returned.iter().any(|it| self.log[*it].span == span)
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
