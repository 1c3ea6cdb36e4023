//! The size of a tree of recursive calls: split in halves, remembered in a table, or exponential.

use super::counts::SLACK;
use super::{Cost, Upper};
use crate::analysis::flow::log::*;
use crate::analysis::flow::state::PathCondition;
use crate::base::complexity::Bound;
use crate::base::interval::Interval;
use crate::solver::linear::{Fact, Lin, Symbol};

/// A loop of more steps than this around a recursive call gives no base.
const MOST_CHOICES: u32 = 10;

/// A recursion in which every call comes after a failed search of a table.
pub(super) struct Memoised {
    pub table: ObjectId,
    /// The parameters that make up the key.
    pub keys: Vec<Symbol>,
    /// The table is sure to answer every later search for that key.
    pub is_kept: bool,
}

impl Cost<'_> {
    /// The recursive calls that one activation can make together.
    pub(super) fn pairs(&self, id: RegionId) -> Vec<(&Edge, &Edge, Vec<Fact>)> {
        let edges = &self.log[id].edges;
        let pairs =
            edges.iter().enumerate().flat_map(|(at, first)| edges[at + 1..].iter().map(move |second| (first, second)));
        let together =
            pairs.map(|(first, second)| (first, second, self.reasoner.through(&[&first.at.facts, &second.at.facts])));
        together.filter(|(.., facts)| !self.reasoner.solve(&[], facts).is_impossible()).collect()
    }

    /// Whether the two calls of an activation share out `measure` between them.
    pub(super) fn splits(&self, id: RegionId, measure: &Lin) -> bool {
        let region = &self.log[id];
        let shares = |(first, second, facts): &(&Edge, &Edge, Vec<Fact>)| {
            self.reasoner
                .proves(facts, &(region.after(first, measure) + region.after(second, measure)).at_most(measure))
        };
        matches!(region.kind, RegionKind::Recursion { branching: 2, .. })
            && region.edges.iter().all(|edge| edge.at.region == id)
            && self.every_step(region, measure, |_, next| next.at_least(-1))
            && self.pairs(id).iter().all(shares)
    }

    /// The size of a tree of recursive calls.
    pub(super) fn calls(&self, id: RegionId) -> Upper {
        let (region, depth) = (&self.log[id], self.trips(id));
        let (Some(rank), Some(span), RegionKind::Recursion { branching, .. }) =
            (self.rank(id), region.span, region.kind)
        else {
            return depth;
        };
        let mut best = Upper::Unknown(span, "no bound is known for the number of recursive calls");
        if let Some(Memoised { keys, is_kept: true, .. }) = self.memo(id) {
            let range = |key: &Symbol| {
                let fall = region.fall(&Lin::symbol(*key));
                match region.tracked().any(|head| head.symbol == *key) {
                    true => self.distance(region, &fall).plus(&self.distance(region, &-fall)),
                    false => {
                        Upper::Unknown(span, "no bound is known for the number of results that the recursion remembers")
                    }
                }
            };
            best = keys.iter().fold(Upper::constant(), |states, key| states.times(&range(key)));
        }
        let is_direct = region.edges.iter().all(|edge| edge.at.region == id);
        if self.splits(id, &rank.measure) {
            best = best.and(&self.magnitude(&region.at_entry(&rank.measure), &self.reasoner.at(&region.entry), span));
        } else if is_direct
            && branching <= 4
            && rank.geometric.is_some()
            && self.every_step(region, &rank.measure, |now, next| (next * 2).at_most(now + 2))
        {
            let size = self.magnitude(&region.at_entry(&rank.measure), &self.reasoner.at(&region.entry), span);
            best = best.and(&if branching == 2 { size } else { size.times(&size) });
        }
        let base = if is_direct {
            Some(branching)
        } else {
            self.picks_subsets(id, &rank.measure).then_some(2).or_else(|| self.choices(id))
        };
        match (base, depth.is_constant()) {
            // The choices of a subset are as many as its elements, however few are taken.
            (Some(_), true) if is_direct || self.choices(id).is_some() => Upper::constant(),
            (Some(_), true) => best,
            (Some(base), false) => best.and(&self.exponential(region, &rank.measure, &depth, base)),
            (None, _) => best,
        }
    }

    /// `for (j = start; …; j++) recurse(j + 1)`: each later iteration leaves less to do.
    pub(super) fn picks_subsets(&self, id: RegionId, measure: &Lin) -> bool {
        let region = &self.log[id];
        let [edge] = &region.edges[..] else { return false };
        let inner = &self.log[edge.at.region];
        inner.parent == id
            && self.rank(edge.at.region).is_some_and(|rank| {
                let skipped = inner.fall(&rank.measure);
                self.reasoner.proves(
                    &self.reasoner.at(&edge.at.facts),
                    &region.after(edge, measure).at_most(measure - skipped - 1),
                )
            })
    }

    /// The steps of a short loop that makes the one recursive call.
    fn choices(&self, id: RegionId) -> Option<u32> {
        let [edge] = &self.log[id].edges[..] else { return None };
        let inner = Some(&self.log[edge.at.region]).filter(|inner| inner.parent == id)?;
        let (taken, context) = (inner.fall(&self.rank(edge.at.region)?.measure), self.reasoner.at(&edge.at.facts));
        (2..=MOST_CHOICES).find(|most| self.reasoner.proves(&context, &taken.below(i128::from(*most))))
    }

    /// An exponent cannot hide a constant factor, so the depth must be within the sizes themselves.
    fn exponential(&self, region: &Region, measure: &Lin, depth: &Upper, base: u32) -> Upper {
        let fall = region.fall(measure);
        let exact = |bound: &&Bound| {
            let is_named = |symbol: &Symbol| {
                self.size_name(*symbol).is_some_and(|name| bound.variables().any(|variable| variable == name))
            };
            region.edges.iter().all(|edge| {
                let (context, goal) = (self.reasoner.at(&edge.at.facts), [fall.above(0)]);
                let sizes = self.reasoner.relevant(&context, &goal).1.into_iter().filter(is_named);
                self.reasoner
                    .proves(&context, &fall.at_most(sizes.fold(Lin::from(SLACK), |sum, size| sum + Lin::symbol(size))))
            })
        };
        Upper::Known(depth.options().iter().filter(exact).filter_map(|bound| bound.exponential(base.into())).collect())
    }

    pub(super) fn memo(&self, id: RegionId) -> Option<Memoised> {
        let region = &self.log[id];
        let RegionKind::Recursion { saves, .. } = region.kind else { return None };
        let misses = |edge: &Edge| -> Vec<Symbol> {
            let missed = |known: &PathCondition| match known {
                PathCondition::Test(symbol, outcome) => {
                    self.probe(*symbol, id).filter(|probe| probe.on_miss == *outcome).map(|_| *symbol)
                }
                _ => None,
            };
            edge.at.facts.iter().filter_map(missed).collect()
        };
        let test = misses(region.edges.first()?)
            .into_iter()
            .find(|test| region.edges.iter().all(|edge| misses(edge).contains(test)))?;
        let probe = self.probe(test, id)?;
        let mut keys = Vec::new();
        probe.lookup.key.as_ref()?.iter().try_for_each(|symbol| self.key_heads(*symbol, id, &mut keys))?;
        let same_entry = |event: &Event| match &event.what {
            EventKind::Saves { lookup, range, erases }
                if self.log.enclosing(event.at.region).any(|found| found == id) =>
            {
                Some((lookup.clone(), *range, *erases))
            }
            _ => None,
        };
        let stores: Vec<(_, Interval, bool)> = self.log.events.iter().filter_map(same_entry).collect();
        let is_kept = stores.iter().all(|(lookup, range, erases)| {
            let mut stored = Vec::new();
            let is_same_key = lookup
                .key
                .iter()
                .flat_map(|key| key.iter())
                .all(|symbol| self.key_heads(*symbol, id, &mut stored).is_some());
            lookup.table == probe.lookup.table
                && lookup.key_kinds == probe.lookup.key_kinds
                && lookup.form.is_some()
                && lookup.form == probe.lookup.form
                && (!erases || probe.lookup.presence)
                && is_same_key
                && stored == keys
                && !probe.sentinels.meets(*range)
        });
        let table = probe.lookup.table;
        let is_cleared =
            self.log.events.iter().any(|event| matches!(event.what, EventKind::Shrinks(object) if object == table));
        let is_outside = !self.log.enclosing(self.log[table].region).any(|found| found == id);
        // Work before the search is done by calls that the memo answers, too.
        let is_cheap_before = self.log.events.iter().all(|event| {
            let is_heavy = matches!(event.what, EventKind::Enters(_) | EventKind::Work { .. }) && event.at.region == id;
            !is_heavy || event.at.facts.iter().any(|known| matches!(known, PathCondition::Test(symbol, outcome) if *symbol == test && *outcome == probe.on_miss))
        });
        let is_kept = saves && is_kept && !stores.is_empty() && !is_cleared && is_outside && is_cheap_before;
        (!keys.is_empty()).then_some(Memoised { table, keys, is_kept })
    }

    pub(super) fn probe(&self, symbol: Symbol, id: RegionId) -> Option<&Probe> {
        match &self.log[symbol].source {
            Source::Test(test, region) if *region == id => test.probe.as_ref(),
            _ => None,
        }
    }

    /// Adds the parameters of a recursion that determine `symbol`, or fails if anything else that varies does.
    fn key_heads(&self, symbol: Symbol, id: RegionId, keys: &mut Vec<Symbol>) -> Option<()> {
        match &self.log[symbol].source {
            Source::LoopVariable(region) if *region == id && self.log[symbol].whole => {
                keys.extend((!keys.contains(&symbol)).then_some(symbol));
                keys.sort_unstable();
                Some(())
            }
            Source::Product(left, right) => {
                left.symbols().chain(right.symbols()).try_for_each(|factor| self.key_heads(factor, id, keys))
            }
            _ => (self.reasoner.is_size(symbol) || self.log[id].heads.first().is_some_and(|head| symbol < head.symbol))
                .then_some(()),
        }
    }
}
