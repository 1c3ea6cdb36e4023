//! Why a region stops repeating: a quantity that falls at every step, by one or by a fraction of itself.

use super::{Cost, Upper};
use crate::analysis::flow::log::*;
use crate::base::complexity::Bound;
use crate::frontend::ir::Span;
use crate::solver::linear::{Fact, Lin, Symbol};

/// Heads beyond this many are not combined.
const MOST_COMBINED: usize = 6;

#[derive(Clone, PartialEq)]
pub struct Rank {
    /// Falls at every step.
    pub measure: Lin,
    /// For a region that halves or doubles: the quantity that does.
    pub geometric: Option<Lin>,
    pub trips: Upper,
}

impl Region {
    /// How far `measure` has fallen since the region was entered.
    pub fn fall(&self, measure: &Lin) -> Lin {
        self.at_entry(measure) - measure
    }
}

impl Cost<'_> {
    /// The most iterations of one run of a loop, or the greatest depth of a recursion.
    pub fn trips(&self, id: RegionId) -> Upper {
        let trips = self.counted_trips(id);
        if trips.is_known() { trips } else { trips.and(&self.count(id)) }
    }

    /// The same, as far as its own variables tell.
    pub(super) fn counted_trips(&self, id: RegionId) -> Upper {
        let region = &self.log[id];
        let why = if region.kind == RegionKind::Loop {
            "no counter was found that limits the steps of this loop"
        } else {
            "no argument was found that shrinks in each call of this recursion"
        };
        match (self.rank(id), region.span) {
            (Some(rank), _) => rank.trips,
            (None, Some(span)) if !region.edges.is_empty() => Upper::Unknown(span, why),
            (None, _) => Upper::constant(),
        }
    }

    pub(super) fn rank(&self, id: RegionId) -> Option<Rank> {
        self.ranks.get(id, None, || self.find_rank(&self.log[id]))
    }

    /// Whether these variables alone tell a region's steps apart, as a sum of them falls in each.
    pub(super) fn falls_with(&self, id: RegionId, variables: &[Symbol]) -> bool {
        let region = &self.log[id];
        let own = region.tracked().filter(|head| variables.contains(&head.symbol)).map(|head| Lin::symbol(head.symbol));
        let signed: Vec<Lin> = own.flat_map(|own| [-&own, own]).collect();
        let steady: Vec<&Lin> =
            signed.iter().filter(|it| self.every_step(region, it, |now, next| next.at_most(now))).collect();
        let falls = |lin: &Lin| self.every_step(region, lin, |now, next| next.below(now));
        falls(&steady.into_iter().fold(Lin::default(), |sum, it| sum + it))
            || self
                .rank(id)
                .is_some_and(|rank| rank.measure.symbols().all(|it| variables.contains(&it)) && falls(&rank.measure))
    }

    /// Whether `claim` holds of the value of `lin` before and after every step.
    pub(super) fn every_step(&self, region: &Region, lin: &Lin, claim: impl Fn(&Lin, &Lin) -> Fact) -> bool {
        region
            .edges
            .iter()
            .all(|edge| self.reasoner.proves(&self.reasoner.at(&edge.at.facts), &claim(lin, &region.after(edge, lin))))
    }

    pub(super) fn at_steps(&self, region: &Region, lin: &Lin) -> Upper {
        self.over_edges(region, |context, span| self.magnitude(lin, context, span))
    }

    fn over_edges(&self, region: &Region, bound: impl Fn(&[Fact], Span) -> Upper) -> Upper {
        let at = |edge: &Edge| bound(&self.reasoner.at(&edge.at.facts), region.span.unwrap_or(edge.at.span));
        Upper::sum(region.edges.iter().map(at))
    }

    /// How far something moves over the steps of a region. A counter may run up to a literal, however vast.
    pub(super) fn distance(&self, region: &Region, moved: &Lin) -> Upper {
        let is_counter = |symbol: Symbol| {
            let own = Lin::symbol(symbol);
            region.tracked().any(|head| head.symbol == symbol)
                && region.edges.iter().all(|edge| (region.after(edge, &own) - &own).as_constant().is_some())
        };
        self.over_edges(region, |context, span| {
            match self.reasoner.relevant(context, &[moved.above(0)]).1.into_iter().all(is_counter) {
                true => self.by_any_limit(moved, context, span),
                false => self.magnitude(moved, context, span),
            }
        })
    }

    fn find_rank(&self, region: &Region) -> Option<Rank> {
        let span = region.span.filter(|_| !region.edges.is_empty())?;
        if let Some(rank) = self.euclid(region, span).or_else(|| self.set_bits(region, span)) {
            return Some(rank);
        }
        let signed: Vec<Lin> =
            region.tracked().flat_map(|head| [Lin::symbol(head.symbol), -Lin::symbol(head.symbol)]).collect();
        let never_rises = |lin: &&Lin| self.every_step(region, lin, |now, next| next.at_most(now));
        let falling: Vec<&Lin> = signed.iter().filter(never_rises).filter(|lin| !never_rises(&&-*lin)).collect();
        let bounded: Vec<&Lin> = falling
            .iter()
            .copied()
            .filter(|lin| self.distance(region, &region.fall(lin)).is_known())
            .take(MOST_COMBINED)
            .collect();

        let mut candidates: Vec<Lin> = falling.iter().copied().cloned().collect();
        for (at, first) in bounded.iter().enumerate() {
            candidates.extend(bounded[at + 1..].iter().map(|second| *first + *second));
        }
        let mut best: Option<Rank> = None;
        let consider = |best: &mut Option<Rank>, measure: Lin| {
            let Some(rank) = self.rank_by(region, measure, span) else { return };
            let trips = best.as_ref().map_or(rank.trips.clone(), |best| best.trips.and(&rank.trips));
            let is_better = best.as_ref().is_none_or(|best| rank.geometric.is_some() && best.geometric.is_none());
            *best = best.take().filter(|_| !is_better).or(Some(rank)).map(|rank| Rank { trips, ..rank });
        };
        candidates.into_iter().for_each(|measure| consider(&mut best, measure));
        if best.is_none() && bounded.len() > 2 {
            consider(&mut best, bounded.iter().fold(Lin::default(), |sum, lin| sum + *lin));
        }
        // A step that does not advance may pay for itself otherwise, as one that pops a stack does.
        for leader in &bounded {
            for other in signed.iter().take(2 * MOST_COMBINED) {
                for weight in [1, 2] {
                    if best.is_none() && other.symbols().ne(leader.symbols()) {
                        consider(&mut best, *leader * weight + other);
                    }
                }
            }
        }
        best
    }

    /// `(a, b)` becomes `(b, a % b)`, which halves both every second step.
    fn euclid(&self, region: &Region, span: Span) -> Option<Rank> {
        let [edge] = &region.edges[..] else { return None };
        region.tracked().find_map(|head| {
            let own = Lin::symbol(head.symbol);
            let &[(next, 1)] = region.after(edge, &own).terms() else { return None };
            let Source::Remainder(top, bottom) = &self.log[next].source else { return None };
            let is_whole = self.log[next].whole && region.after(edge, &own).constant == 0;
            let is_nonzero = || self.reasoner.proves(&self.reasoner.at(&edge.at.facts), &own.equals(0).negated());
            (is_whole && *bottom == own && region.after(edge, top) == own && is_nonzero()).then(|| {
                let size = |lin: &Lin| self.by_any_limit(lin, &self.reasoner.at(&region.entry), span);
                let [first, second] =
                    [top, bottom].map(|side| region.at_entry(side)).map(|side| size(&side).plus(&size(&-side)));
                Rank { measure: own.clone(), geometric: Some(own.clone()), trips: first.and(&second).map(Bound::log) }
            })
        })
    }

    /// `x &= x - 1` takes a step for each bit of `x` that is set, of which there are 32 at most.
    fn set_bits(&self, region: &Region, span: Span) -> Option<Rank> {
        let [edge] = &region.edges[..] else { return None };
        region.tracked().find_map(|head| {
            let own = Lin::symbol(head.symbol);
            let clears = matches!(&self.log[region.after(edge, &own).as_symbol()?].source, Source::LowestBitCleared(it) if *it == own);
            (clears && self.reasoner.proves(&self.reasoner.at(&edge.at.facts), &own.equals(0).negated())).then(|| {
                let bits = self.by_any_limit(&region.at_entry(&own), &self.reasoner.at(&region.entry), span).map(Bound::log);
                Rank { measure: Lin::default(), geometric: None, trips: if bits.is_known() { bits } else { Upper::constant() } }
            })
        })
    }

    fn rank_by(&self, region: &Region, measure: Lin, span: Span) -> Option<Rank> {
        let (negated, at_entry) = (-&measure, self.reasoner.at(&region.entry));
        let holds = |lin: &Lin, claim: &dyn Fn(&Lin, &Lin) -> Fact| self.every_step(region, lin, claim);
        let is_whole = measure.symbols().all(|symbol| self.log[symbol].whole);
        let falls = holds(&measure, &|now, next| next.at_most(now - 1));
        let halves = match is_whole {
            true => {
                falls
                    && holds(&measure, &|now, next| (next * 8).at_most(now * 7 + 8))
                    && holds(&measure, &|now, _| now.at_least(-8))
            }
            false => {
                holds(&measure, &|now, next| (next * 8).at_most(now * 7))
                    && holds(&measure, &|now, _| (now * 1024).at_least(1))
            }
        };
        let doubles = falls
            && holds(&negated, &|now, next| (next * 4).at_least(now * 5))
            && holds(&negated, &|now, _| now.at_least(0));
        let linear = if falls { self.distance(region, &region.fall(&measure)) } else { Upper::Unknown(span, "") };
        let (geometric, logarithm) = match (halves, doubles) {
            _ if linear.is_constant() => (None, linear.clone()),
            (true, _) => {
                (Some(measure.clone()), self.by_any_limit(&region.at_entry(&measure), &at_entry, span).map(Bound::log))
            }
            (_, true) => (
                Some(negated.clone()),
                self.over_edges(region, |context, span| self.by_any_limit(&negated, context, span)).map(Bound::log),
            ),
            _ => (None, linear.clone()),
        };
        logarithm.is_known().then(|| Rank { measure, geometric, trips: logarithm.and(&linear) })
    }
}
