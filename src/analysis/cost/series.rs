//! Loops that take fewer steps in all than their longest run suggests.

use super::{Argument, Cost, Upper};
use crate::analysis::flow::log::*;
use crate::base::complexity::Bound;
use crate::solver::linear::Lin;

impl Cost<'_> {
    /// The steps of all runs of a loop, if they add up as a known series does.
    pub(super) fn series(&self, id: RegionId) -> Option<(Argument, Upper)> {
        let region = &self.log[id];
        let rank = self.rank(id).filter(|_| self.is_chain(id) && region.parent != RegionId::ROOT)?;
        let (argument, steps) = match &rank.geometric {
            None => (Argument::Harmonic, self.harmonic(id, &rank.measure, &rank.trips)),
            Some(scale) if *scale == rank.measure => (Argument::SharedHalvings, self.shared_halvings(id, scale)),
            Some(scale) => (Argument::LateDoublings, self.late_doublings(id, scale)),
        };
        steps.is_known().then(|| (argument, steps.plus(&self.visits(&region.entry, region.parent))))
    }

    /// Each run has another stride, so the runs take n/1 + n/2 + n/3 + … steps.
    fn harmonic(&self, id: RegionId, measure: &Lin, range: &Upper) -> Upper {
        let region = &self.log[id];
        let [edge] = &region.edges[..] else { return Upper::NONE };
        let stride = measure - region.after(edge, measure);
        let is_steady = stride.symbols().all(|it| self.log[it].whole && !self.log.is_within(self.log[it].region, id));
        match is_steady && stride.as_constant().is_none() {
            true => self.repeats(&stride, self.way_into(id)).times(range).times(&range.map(Bound::log)),
            false => Upper::NONE,
        }
    }

    /// Each run doubles from another start, and most starts are near the limit, as when a heap is built from below.
    fn late_doublings(&self, id: RegionId, scale: &Lin) -> Upper {
        let (region, start) = (&self.log[id], self.log[id].at_entry(scale));
        match start.as_constant().is_none() && start.symbols().all(|it| self.log[it].whole) {
            true => self.repeats(&start, self.way_into(id)).times(&self.at_steps(region, scale)),
            false => Upper::NONE,
        }
    }

    /// Each run goes on halving what the last one left, as when factors are divided out.
    fn shared_halvings(&self, id: RegionId, scale: &Lin) -> Upper {
        let (region, outer) = (&self.log[id], &self.log[self.log[id].parent]);
        let own = region.at_entry(scale);
        let goes_on = |edge: &Edge| {
            let context = self.reasoner.through(&[&edge.at.facts, &region.entry]);
            self.reasoner.proves(&context, &outer.after(edge, &own).at_most(scale))
        };
        let is_carried = outer.kind == RegionKind::Loop
            && outer.tracked().any(|head| own.as_symbol() == Some(head.symbol) && self.log[head.symbol].whole)
            && self.every_step(outer, &own, |now, next| next.at_most(now))
            && outer.edges.iter().all(goes_on);
        let Some(span) = outer.span.filter(|_| is_carried) else { return Upper::NONE };
        let first = self.by_any_limit(&outer.at_entry(&own), &self.reasoner.at(&outer.entry), span);
        self.visits(&outer.entry, outer.parent).times(&first.map(Bound::log))
    }
}
