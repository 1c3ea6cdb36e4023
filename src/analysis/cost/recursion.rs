//! The size of a tree of recursive calls: split in halves, or exponential.

use super::counts::SLACK;
use super::{Cost, Upper};
use crate::analysis::flow::log::*;
use crate::analysis::flow::state::PathCondition;
use crate::base::complexity::Bound;
use crate::solver::linear::{Fact, Lin, Symbol};

/// A loop of more steps than this around a recursive call gives no base.
const MOST_CHOICES: u32 = 10;

/// A recursion in which every call comes after a failed search of a table.
pub(super) struct Memoised {
    pub table: ObjectId,
    /// The parameters that make up the key.
    pub keys: Vec<Symbol>,
    /// Only an entry that exists counts as not filled in yet, as with a sentinel.
    pub needs_entry: bool,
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
        let (region, depth) = (&self.log[id], self.counted_trips(id));
        let (Some(rank), Some(span), RegionKind::Recursion { branching, .. }) =
            (self.rank(id), region.span, region.kind)
        else {
            return depth;
        };
        let mut best = Upper::Unknown(span, "no bound is known for the number of recursive calls");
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
        let base = if is_direct { Some(branching) } else { self.choices(id) };
        match (base, depth.is_constant()) {
            (Some(_), true) => Upper::constant(),
            (Some(base), false) => best.and(&self.exponential(region, &rank.measure, &depth, base)),
            (None, _) => best,
        }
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
        matches!(region.kind, RegionKind::Recursion { .. }).then_some(())?;
        let misses = |edge: &Edge| -> Vec<Symbol> {
            let missed = |known: &PathCondition| match known {
                PathCondition::Test(symbol, outcome) => {
                    self.probe(*symbol, id).filter(|probe| probe.on_miss == Some(*outcome)).map(|_| *symbol)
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
        let needs_entry = probe.finds_entry(probe.on_miss?);
        (!keys.is_empty()).then_some(Memoised { table: probe.lookup.table, keys, needs_entry })
    }

    pub(super) fn probe(&self, symbol: Symbol, id: RegionId) -> Option<&Probe> {
        match &self.log[symbol].source {
            Source::Test(test, region) if *region == id => test.probe.as_ref().filter(|probe| probe.on_miss.is_some()),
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
