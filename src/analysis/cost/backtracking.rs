//! The size of a search that makes a recursive call for each step of a loop.

use super::copies::At;
use super::counts::SLACK;
use super::{Cost, Upper};
use crate::analysis::flow::forms::Piece;
use crate::analysis::flow::log::*;
use crate::analysis::flow::marks::Store;
use crate::analysis::flow::passed::Step;
use crate::base::complexity::Bound;
use crate::solver::linear::{Fact, Lin, Symbol};

/// A search that is deeper than this is not bounded by a power.
const MOST_LEVELS: i128 = 8;

impl Cost<'_> {
    /// The loop that makes all the calls of a recursion, one in each step at most.
    pub(super) fn loop_of_choices(&self, id: RegionId) -> Option<RegionId> {
        let [edge] = &self.log[id].edges[..] else { return None };
        let inner = &self.log[edge.at.region];
        (inner.parent == id
            && inner.kind == RegionKind::Loop
            && matches!(self.log[id].kind, RegionKind::Recursion { .. }))
        .then_some(edge.at.region)
    }

    /// What falls in each step of a region.
    fn counters(&self, region: &Region) -> Vec<Lin> {
        let signed = region
            .tracked()
            .filter(|it| self.log[it.symbol].whole)
            .flat_map(|it| [-Lin::symbol(it.symbol), Lin::symbol(it.symbol)]);
        signed.filter(|own| self.every_step(region, own, |now, next| next.at_most(now - 1))).collect()
    }

    /// The steps of that loop in one run of the recursion, and so its calls too.
    pub(super) fn choices_tried(&self, id: RegionId) -> Upper {
        let Some(inner) = self.loop_of_choices(id) else { return Upper::NONE };
        let (region, edge, mut best) = (&self.log[id], &self.log[id].edges[0], Upper::NONE);
        let (at_call, choices) = (self.reasoner.at(&edge.at.facts), &self.log[inner]);
        let at_each = |claim: Fact| {
            let at_steps =
                choices.edges.iter().all(|step| self.reasoner.proves(&self.reasoner.at(&step.at.facts), &claim));
            at_steps && self.reasoner.proves(&at_call, &claim)
        };
        for measure in self.counters(region) {
            let depth = region.fall(&measure);
            if at_each(depth.below(MOST_LEVELS)) {
                let (levels, width) =
                    ((1..MOST_LEVELS).find(|most| at_each(depth.below(*most))), self.counted_trips(inner));
                best =
                    best.and(&(0..levels.unwrap_or(MOST_LEVELS)).fold(Upper::constant(), |all, _| all.times(&width)));
            }
            for skipped in self.counters(choices).iter().map(|counter| choices.fall(counter)) {
                let used = &depth + &skipped;
                // What a step passes over is lost to the calls below it, which makes them subsets.
                let is_lost =
                    self.reasoner.proves(&at_call, &region.after(edge, &measure).at_most(&measure - &skipped - 1));
                for (size, name) in self.sizes_near(&used, &at_call) {
                    if is_lost && at_each(used.at_most(Lin::symbol(size) + SLACK)) {
                        best = best.and(&Upper::Known(Vec::from_iter(name.exponential(2.0))));
                    } else if at_each(used.below(Lin::symbol(size))) {
                        best = best.and(&Upper::Known(Vec::from_iter(name.factorial())));
                    }
                }
            }
        }
        best
    }

    fn sizes_near(&self, number: &Lin, context: &[Fact]) -> Vec<(Symbol, Bound)> {
        let related = self.reasoner.relevant(context, &[number.above(0)]).1;
        related.into_iter().filter_map(|size| Some((size, Bound::variable(self.size_name(size)?)))).collect()
    }

    /// The calls of a search that marks each choice while it explores it, and so tries arrangements.
    pub(super) fn arrangements(&self, id: RegionId) -> Upper {
        let Some(inner) = self.loop_of_choices(id).filter(|_| self.runs_in_order) else { return Upper::NONE };
        let call = &self.log[id].edges[0].at;
        let marks = self
            .stores()
            .filter(|(event, store)| event.at.region == inner && call.facts.passed.has(Step::Stores(store.step)));
        marks.fold(Upper::NONE, |best, (event, store)| {
            best.and(&self.arrangements_by(id, event, store).unwrap_or(Upper::NONE))
        })
    }

    fn arrangements_by(&self, id: RegionId, event: &Event, mark: &Store) -> Option<Upper> {
        let (path, at) = (mark.lookup.path.as_ref()?, At::from(&event.at));
        let [Piece::Table(table), Piece::Number(_, key), _] = &path[..] else { return None };
        let scope = self.log.scope(path, id)?;
        let misses = self.misses(at.facts, &|other| self.log.is_same_form(other, path));
        (misses.iter().any(|miss| self.answers(mark, at.facts, miss, scope)) && self.outermost_scan(key, at).is_some())
            .then_some(())?;
        // Any other write is to the entry that this step has marked, once its call has returned.
        let takes_back = |(own, store): (&Event, &Store)| {
            own.at.facts.passed.has(Step::Stores(mark.step))
                && store.lookup.read_in.1 > mark.lookup.read_in.1
                && store.lookup.path.as_ref().is_some_and(|other| self.log.is_same_form(other, path))
        };
        for write in self.log.events.iter().filter(|it| self.log.is_within(it.at.region, id)) {
            let is_it =
                |(own, _): &(&Event, &Store)| (own.at.span, own.at.context) == (write.at.span, write.at.context);
            if matches!(write.what, EventKind::Alters(own, _) if own == *table) && !is_it(&(event, mark)) {
                self.stores().find(is_it).is_some_and(takes_back).then_some(())?;
            }
        }
        let context = self.reasoner.at(at.facts);
        let is_within = |size: Symbol, low: i128| {
            self.reasoner.proves(&context, &key.at_least(low))
                && self.reasoner.proves(&context, &key.below(Lin::symbol(size) + low))
        };
        let fitting =
            self.sizes_near(key, &context).into_iter().filter(|(size, _)| is_within(*size, 0) || is_within(*size, 1));
        key.symbols()
            .all(|it| self.log[it].whole)
            .then(|| Upper::Known(fitting.filter_map(|(_, name)| name.factorial()).collect()))
    }
}
