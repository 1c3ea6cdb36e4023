//! How often a region runs in one whole call, with work that is amortised counted once.

use super::copies::At;
use super::{Cost, Upper};
use crate::analysis::flow::log::*;
use crate::analysis::flow::state::{Facts, PathCondition};
use crate::solver::linear::Lin;

/// A constant that one step may add to a potential.
pub const SLACK: i128 = 64;

impl Cost<'_> {
    pub(super) fn count(&self, id: RegionId) -> Upper {
        let region = &self.log[id];
        let Some(span) = region.span else { return Upper::constant() };
        self.counts.get(
            id,
            Upper::Unknown(span, "the number of this loop's steps is known only in terms of itself"),
            || {
                let runs = self.counted_runs(id);
                let counted = match (self.rank(id), region.edges.first()) {
                    (Some(rank), Some(edge))
                        if self.is_chain(id) && rank.geometric.is_none() && rank.measure.as_constant().is_none() =>
                    {
                        self.total(&region.entry, &edge.at.facts, region.parent, &region.fall(&rank.measure), &runs)
                    }
                    _ => self.visits(&region.entry, region.parent).times(&runs),
                };
                if counted.is_constant() {
                    return counted;
                }
                let search = &self.log[region.parent];
                let as_choices = match self.loop_of_choices(region.parent) == Some(id) {
                    true => self.choices_tried(region.parent).times(&self.visits(&search.entry, search.parent)),
                    false => Upper::NONE,
                };
                let climbs = self.climbs(id).map(|(_, steps)| steps.plus(&self.visits(&region.entry, region.parent)));
                let others =
                    self.series(id).map(|it| it.1).into_iter().chain(climbs).chain([as_choices, self.paid_count(id)]);
                others.fold(counted, |best, other| best.and(&other))
            },
        )
    }

    /// How often a point in a region is reached. One from which there is no way back is reached once per run.
    pub(super) fn visits(&self, point: &Facts, id: RegionId) -> Upper {
        let region = &self.log[id];
        let parts_from = |edge: &Edge| {
            let (_, [own, theirs]) = point.split(&edge.at.facts);
            matches!((own.last(), theirs.last()), (Some(PathCondition::Test(mine, is)), Some(PathCondition::Test(other, was))) if mine == other && is != was)
        };
        let ends_run = id != RegionId::ROOT && self.is_chain(id) && region.edges.iter().all(parts_from);
        let all = if ends_run { self.visits(&region.entry, region.parent) } else { self.count(id) };
        if all.is_constant() { all } else { all.and(&self.paid(At { facts: point, region: id })) }
    }

    /// Whether each run leads to at most one more.
    pub(super) fn is_chain(&self, id: RegionId) -> bool {
        match self.log[id].kind {
            RegionKind::Recursion { branching, .. } => {
                branching <= 1 && self.log[id].edges.iter().all(|edge| edge.at.region == id)
            }
            kind => kind != RegionKind::Comparisons,
        }
    }

    /// How often the body runs each time that the region is entered.
    pub(super) fn runs(&self, id: RegionId) -> Upper {
        let runs = self.counted_runs(id);
        if self.is_chain(id) && runs.is_known() { runs } else { runs.and(&self.count(id)) }
    }

    /// The same, as far as its own variables tell.
    fn counted_runs(&self, id: RegionId) -> Upper {
        match self.log[id].kind {
            _ if self.is_chain(id) => self.counted_trips(id),
            RegionKind::Comparisons => self.counted_trips(id).map(|trips| trips.times(&trips.log())),
            _ => self.calls(id).and(&self.choices_tried(id)).and(&self.arrangements(id)),
        }
    }

    /// The sum of `amount`, which is at most `each`, over every visit of a point in `id`. `reached` holds when the
    /// work starts and `during` while it goes on.
    pub(super) fn total(&self, reached: &Facts, during: &Facts, id: RegionId, amount: &Lin, each: &Upper) -> Upper {
        let (region, visits) = (&self.log[id], self.visits(reached, id));
        let mut best = visits.times(each);
        if id == RegionId::ROOT || each.is_constant() {
            return best;
        }
        if let Some(span) = region.span.filter(|_| self.runs_in_order) {
            let by_length = self.paid_by_length(At { facts: reached, region: id }, during, amount, span);
            best = best.and(&by_length.plus(&visits));
        }
        let starts = || self.visits(&region.entry, region.parent);
        let lifted = |amount: &Lin, each: &Upper| {
            self.total(&region.entry, &region.edges[0].at.facts, region.parent, amount, each)
        };
        if self.is_chain(id) && !region.edges.is_empty() {
            if let Some(all) = self.paid_by_elements(id, during, amount) {
                best = best.and(&starts().times(&all).plus(&visits));
            }
            // The last iteration takes no step, so nothing pays for it.
            let once_per_run = starts().times(each);
            for potential in region.tracked().flat_map(|head| [Lin::symbol(head.symbol), -Lin::symbol(head.symbol)]) {
                // The point may lie on only some steps, which are fewer than all.
                if visits.options().iter().all(|it| it.variables().nth(1).is_some())
                    && self.pays_for(region, &potential, reached, &Lin::from(1), 0)
                {
                    let steps = self.at_steps(region, &region.fall(&potential));
                    best = best.and(&starts().times(&steps).times(each));
                }
                if self.pays_for(region, &potential, reached, amount, SLACK) {
                    let fall = region.fall(&potential);
                    best = best.and(&lifted(&fall, &self.at_steps(region, &fall)).plus(&visits).plus(&once_per_run));
                }
            }
        }
        // Work in proportion to a quantity that halves is a geometric series, or one pass per level of a split.
        if let Some(scale) = self.rank(id).and_then(|rank| rank.geometric)
            && self.reasoner.proves(&self.reasoner.at(during), &amount.at_most(&scale * SLACK + SLACK))
        {
            let whole = starts().times(&self.at_steps(region, &scale).plus(each));
            if self.is_chain(id) {
                best = best.and(&whole);
            } else if self.splits(id, &scale) {
                best = best.and(&whole.times(&self.trips(id)));
            }
        }
        best
    }

    /// Whether every step through `reached` lowers `potential` by `amount`, and no step raises it by much.
    pub(super) fn pays_for(
        &self,
        region: &Region,
        potential: &Lin,
        reached: &Facts,
        amount: &Lin,
        slack: i128,
    ) -> bool {
        let pays = |edge: &Edge| {
            let context = self.reasoner.through(&[&edge.at.facts, reached]);
            self.reasoner.proves(&context, &region.after(edge, potential).at_most(potential - amount + slack))
        };
        region.edges.iter().all(pays) && self.every_step(region, potential, |now, next| next.at_most(now + slack))
    }
}
