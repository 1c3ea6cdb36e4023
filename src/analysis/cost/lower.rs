//! Lower bounds: what some input really costs.
//!
//! Some sizes are made enormous and the others small. A loop then counts if, far from its start, one iteration can
//! do the costly thing and leave as much to do as before.

use super::counts::SLACK;
use super::feasibility::{FAR, MODEST, SMALL_SIZE};
use super::recursion::Memoised;
use super::{Cost, Part, PartKind, Upper};
use crate::analysis::flow::log::*;
use crate::analysis::flow::state::Facts;
use crate::analysis::flow::value::{Value, kinds, provenance};
use crate::analysis::flow::{MANY_KEYS, key_count};
use crate::analysis::reasoner::Symbols;
use crate::base::complexity::Bound;
use crate::solver::linear::{Fact, Lin, Symbol};

/// The names of the sizes that grow, together. Lower bounds call their common size `n`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Direction(pub Vec<String>);

impl Direction {
    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|large| large == name)
    }

    /// The tightest of the bounds, along this direction.
    pub fn limit(&self, upper: &Upper) -> Option<Bound> {
        upper.options().iter().map(|bound| bound.along(|name| self.has(name))).reduce(smaller)
    }
}

pub(super) fn linear() -> Bound {
    Bound::variable("n")
}

fn smaller(left: Bound, right: Bound) -> Bound {
    if left.within(&right) { left } else { right }
}

/// Something costly at a point, and what must hold for it to be so.
#[derive(Clone)]
pub(super) struct Visit<'a> {
    pub facts: &'a Facts,
    pub region: RegionId,
    pub needs: Vec<Fact>,
    /// A length that each repetition must leave greater.
    pub grows: Option<Growing>,
    /// Repetitions of this region and those around it do not count.
    pub outside: RegionId,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Growing {
    Container(ObjectId),
    LoopVariable(Symbol),
}

impl<'a> Visit<'a> {
    pub fn at(point: &'a Point, needs: Vec<Fact>) -> Self {
        Self { facts: &point.facts, region: point.region, needs, grows: None, outside: RegionId::ROOT }
    }
}

impl<'f> Cost<'f> {
    /// A cost that inputs reach as they grow in `direction`, and the point to blame.
    pub fn lower(&self, part: &Part<'f>, direction: &Direction) -> (Bound, &'f Point) {
        let (reached, at) = match part.kind {
            _ if !self.is_eager => (Bound::ONE, part.at),
            PartKind::Repeats(region) => (self.repetitions_of(region, direction), part.at),
            PartKind::Builtin(event) => (self.work(event, direction), part.at),
            PartKind::Stack(region) => {
                (self.depth(region, direction), self.log[region].edges.first().map_or(part.at, |edge| &edge.at))
            }
            PartKind::Holds(object) => self.held(object, direction).unwrap_or((Bound::ONE, part.at)),
        };
        (direction.limit(&part.upper).map_or(reached.clone(), |limit| smaller(reached, limit)), at)
    }

    fn repetitions_of(&self, id: RegionId, direction: &Direction) -> Bound {
        let visits = self.log[id].edges.iter().map(|edge| Visit { region: id, ..Visit::at(&edge.at, Vec::new()) });
        visits.fold(Bound::ONE, |most, visit| most.plus(&self.repetitions(visit, direction)))
    }

    fn depth(&self, id: RegionId, direction: &Direction) -> Bound {
        self.depth_with(id, &self.log[id].entry, direction)
    }

    /// The depth of a recursion, along the calls that come after a point.
    pub(super) fn depth_with(&self, id: RegionId, point: &Facts, direction: &Direction) -> Bound {
        let precedes = |edge: &&Edge| edge.at.facts.split(point).1[1].is_empty();
        let depth = |edge: &Edge| self.chain(id, &Visit::at(&edge.at, Vec::new()), &[], direction).unwrap_or_default();
        self.log[id].edges.iter().filter(precedes).fold(Bound::ONE, |most, edge| most.plus(&depth(edge)))
    }

    pub(super) fn work(&self, event: &Event, direction: &Direction) -> Bound {
        let EventKind::Work { size, kind, .. } = &event.what else { return Bound::ONE };
        let size = size.growth();
        let Some(each) =
            self.reaches(size, &event.at, direction).filter(|_| !matches!(kind, Work::AtMost | Work::Backtracking))
        else {
            return Bound::ONE;
        };
        let each = if *kind == Work::Sort { each.times(&each.log()) } else { each };
        let visit = Visit::at(&event.at, vec![size.at_least(FAR)]);
        each.times(&self.repetitions(Visit { outside: self.renewed_in(&visit), ..visit }, direction))
    }

    /// The innermost region in which a container whose length the visit needs may be emptied or replaced. No fact ties
    /// such a length to the step before.
    fn renewed_in(&self, visit: &Visit) -> RegionId {
        let (mut symbols, mut containers): (Vec<Symbol>, Vec<ObjectId>) =
            (self.feeding(&visit.needs).into_iter().collect(), Vec::new());
        while let Some(symbol) = symbols.pop() {
            match &self.log[symbol].source {
                Source::LengthOf(objects) => containers.extend(objects),
                Source::Product(left, right) => symbols.extend(left.symbols().chain(right.symbols())),
                Source::Grows(order) => symbols.extend(order.growth().symbols()),
                _ => {}
            }
        }
        let renews = |event: &&Event| match &event.what {
            EventKind::Creates { object, length } => length.as_constant().is_some() && containers.contains(object),
            EventKind::Discards(object) => containers.contains(object),
            _ => false,
        };
        let regions: Vec<RegionId> =
            self.log.events.iter().filter(renews).flat_map(|event| self.log.enclosing(event.at.region)).collect();
        self.log.enclosing(visit.region).find(|around| regions.contains(around)).unwrap_or(RegionId::ROOT)
    }

    /// How large `size` can be at a point.
    pub(super) fn reaches(&self, size: &Lin, at: &Point, direction: &Direction) -> Option<Bound> {
        let limit = direction.limit(&self.magnitude(size, &self.reasoner.at(&at.facts), at.span))?;
        let product = match size.terms() {
            &[(symbol, 1..)] => match &self.log[symbol].source {
                Source::Grows(order) => return self.reaches(order.growth(), at, direction),
                Source::Product(left, right) => {
                    self.reaches(left, at, direction).zip(self.reaches(right, at, direction))
                }
                _ => None,
            },
            _ => None,
        };
        let reached = product.map_or(linear(), |(left, right)| left.times(&right));
        (!limit.is_constant() && self.can(&[&at.facts], &[size.at_least(FAR)], direction))
            .then(|| smaller(reached, limit))
    }

    /// How far a head rises if it rises at every step.
    pub(super) fn accumulates(&self, id: RegionId, symbol: Symbol, direction: &Direction) -> Bound {
        let rise = |edge: &Edge| {
            let visit = Visit { grows: Some(Growing::LoopVariable(symbol)), ..Visit::at(&edge.at, Vec::new()) };
            self.chain(id, &visit, &[], direction).unwrap_or_default()
        };
        self.log[id].edges.iter().fold(Bound::ONE, |most, edge| most.plus(&rise(edge)))
    }

    /// How often the visit can be made.
    pub(super) fn repetitions(&self, mut visit: Visit<'f>, direction: &Direction) -> Bound {
        let levels: Vec<RegionId> =
            self.log.enclosing(visit.region).take_while(|region| *region != visit.outside).collect();
        let (mut product, mut best, mut table) = (Bound::ONE, Bound::ONE, None::<ObjectId>);
        for (at, &id) in levels.iter().enumerate() {
            let region = &self.log[id];
            // A memo answers all but the first of the runs that share it.
            if table.is_some_and(|table| self.log.enclosing(self.log[table].region).all(|around| around != id)) {
                (visit.facts, visit.needs) = (&region.entry, Vec::new());
                continue;
            }
            table = self.memo(id).map(|memo| memo.table);
            let underway: Vec<Fact> =
                levels[at + 1..].iter().filter_map(|outer| self.underway(*outer, direction)).collect();
            let factor = self.level(id, &visit, &underway, &product, direction);
            match factor {
                Some(ref factor) => product = product.times(factor),
                // This level may be long only while the outer ones have just begun.
                None if !underway.is_empty() => {
                    best = best
                        .plus(&product.times(&self.level(id, &visit, &[], &product, direction).unwrap_or_default()));
                }
                None => {}
            }
            if factor.is_none() && self.is_blocked(visit.facts, id) {
                break;
            }
            if factor.is_none() && !self.trips(id).is_constant() && !product.is_constant() {
                if region.kind != RegionKind::Loop {
                    break;
                }
                // Its later steps may pay for the visit, so only a run that ends in its first step counts.
                let unmoved = |head: &LoopVariable| Some(Lin::symbol(head.symbol).equals(head.entry.as_ref()?));
                visit.needs.extend(region.heads.iter().filter_map(unmoved));
                continue;
            }
            let is_long = factor.is_some_and(|factor| !factor.is_constant()) && region.kind == RegionKind::Loop;
            // Data that keeps a scan going may be just the data that keeps the next one from starting.
            if is_long
                && region.edges.iter().all(|edge| self.needs_data(&edge.at.facts, id))
                && self.needs_data(&region.entry, region.parent)
            {
                break;
            }
            visit.needs = self.underway(id, direction).filter(|_| is_long).into_iter().collect();
            visit.facts = &region.entry;
        }
        best.plus(&product)
    }

    /// That a region whose steps are small has taken many of them.
    fn underway(&self, id: RegionId, direction: &Direction) -> Option<Fact> {
        let rank = self.rank(id).filter(|rank| {
            rank.geometric.is_none() && direction.limit(&rank.trips).is_some_and(|trips| !trips.is_constant())
        })?;
        Some(self.log[id].fall(&rank.measure).at_least(FAR))
    }

    /// The factor that one region contributes. `inner` is that of the regions within it.
    fn level(
        &self,
        id: RegionId,
        visit: &Visit,
        outer: &[Fact],
        inner: &Bound,
        direction: &Direction,
    ) -> Option<Bound> {
        let region = &self.log[id];
        let depth = self.chain(id, visit, outer, direction)?;
        if self.is_chain(id) || region.kind == RegionKind::Comparisons || depth.is_constant() {
            return Some(depth);
        }
        let rank = self.rank(id)?;
        if let Some(Memoised { keys, .. }) = self.memo(id) {
            let range = |key: &Symbol| {
                let moved = region.fall(&Lin::symbol(*key));
                let far = [Fact::any([moved.at_least(FAR), moved.at_most(-FAR)])];
                region.edges.iter().any(|edge| self.can(&[&edge.at.facts], &far, direction))
            };
            let moving: Vec<Symbol> = keys.iter().copied().filter(range).collect();
            let states = (1..self.independent(region, &moving)).fold(depth, |states, _| states.times(&linear()));
            return Some(states);
        }
        let steady = |edge: &Edge| match &rank.geometric {
            Some(scale) => (region.after(edge, scale) * 2).at_least(scale - 2),
            None => region.after(edge, &rank.measure).at_least(&rank.measure - SLACK),
        };
        let deep = self.underway(id, direction).or(rank.geometric.as_ref().map(|scale| scale.at_least(FAR)))?;
        let forks = self.pairs(id).into_iter().any(|(first, second, _)| {
            let is_open =
                [first, second].iter().all(|it| !self.is_blocked(&it.at.facts, id) && !self.may_run_out(it, id));
            is_open
                && self.can(
                    &[&first.at.facts, &second.at.facts],
                    &[steady(first), steady(second), deep.clone()],
                    direction,
                )
        });
        let fans_out = region.edges.iter().any(|edge| {
            let inner = edge.at.region;
            let twice = self.rank(inner).map(|rank| self.log[inner].fall(&rank.measure).at_least(1));
            let goes_on =
                self.log[inner].edges.first().filter(|back| inner != id && !self.is_blocked(&back.at.facts, inner));
            goes_on.zip(twice).is_some_and(|(back, twice)| {
                self.can(&[&edge.at.facts, &back.at.facts], &[steady(edge), deep.clone(), twice], direction)
            })
        });
        Some(match rank.geometric {
            // Either the many small calls or the few large ones count, not their product.
            Some(_) if forks && visit.needs.is_empty() && inner.is_constant() => linear(),
            None if forks || fans_out => linear().exponential(1.1)?,
            _ => depth,
        })
    }

    /// In how many directions the recursive calls move these parameters, up to two.
    fn independent(&self, region: &Region, keys: &[Symbol]) -> usize {
        let steps = |key: Symbol| -> Vec<Option<i128>> {
            region
                .edges
                .iter()
                .map(|edge| (region.after(edge, &Lin::symbol(key)) - Lin::symbol(key)).as_constant())
                .collect()
        };
        let differ = |first: &[Option<i128>], second: &[Option<i128>]| {
            let edges = || first.iter().zip(second);
            edges().any(|(a, b)| {
                edges().any(|(c, d)| match (a, b, c, d) {
                    (Some(a), Some(b), Some(c), Some(d)) => a * d != b * c,
                    (Some(_), None, Some(1..), Some(0)) | (None, Some(_), Some(0), Some(1..)) => true,
                    _ => false,
                })
            })
        };
        let apart = keys.iter().any(|first| keys.iter().any(|second| differ(&steps(*first), &steps(*second))));
        if apart { 2 } else { 1 }
    }

    /// How many steps in a row can make the visit.
    fn chain(&self, id: RegionId, visit: &Visit, outer: &[Fact], direction: &Direction) -> Option<Bound> {
        let (region, rank) = (&self.log[id], self.rank(id)?);
        let limit = direction.limit(&rank.trips).filter(|limit| !limit.is_constant())?;
        // A run that doubles from where an outer loop has got to may be short for most of them.
        let starts_late = |scale: &Lin| {
            *scale != rank.measure && region.at_entry(scale).symbols().any(|it| self.log[it].region != RegionId::ROOT)
        };
        if rank.geometric.as_ref().is_some_and(starts_late) || rank.measure.as_constant().is_some() {
            return None;
        }
        // A key beyond the end of a table of sentinels is taken to be answered.
        let is_long = |table| {
            self.growth_of(table)
                .any(|(event, length, growth)| growth.is_none() && self.reaches(length, &event.at, direction).is_some())
        };
        if self.memo(id).is_some_and(|memo| memo.needs_entry && !is_long(memo.table)) {
            return None;
        }
        let feeding = self.feeding(&visit.needs);
        let is_remainder = |symbol: Symbol| matches!(self.log[symbol].source, Source::Remainder(..));
        if rank.geometric.is_none()
            && region.edges.iter().any(|edge| region.after(edge, &rank.measure).symbols().any(is_remainder))
        {
            return None;
        }
        let sustains = |edge: &Edge| {
            let step = |lin: &Lin| region.after(edge, lin) - lin;
            let mut needs = [&visit.needs, outer].concat();
            match &rank.geometric {
                Some(scale) if region.after(edge, scale).symbols().any(is_remainder) => needs.push(scale.at_least(1)),
                Some(scale) => needs.extend([
                    scale.at_least(FAR),
                    (region.after(edge, scale) * 1024).at_least(scale),
                    region.after(edge, scale).at_most(scale * 1024),
                ]),
                None => {
                    needs.extend([region.fall(&rank.measure).at_least(FAR), step(&rank.measure).at_least(-MODEST / 4)])
                }
            }
            for head in region.tracked() {
                let own = Lin::symbol(head.symbol);
                if visit.grows == Some(Growing::LoopVariable(head.symbol))
                    || self
                        .container_of(head.symbol)
                        .is_some_and(|object| visit.grows == Some(Growing::Container(object)))
                {
                    needs.extend([
                        step(&own).at_least(1),
                        own.at_least(if rank.geometric.is_some() { 16 } else { FAR / 4 }),
                    ]);
                } else if feeding.contains(&head.symbol) && rank.geometric.is_none() {
                    needs.extend([step(&own).at_most(MODEST), step(&own).at_least(-MODEST)]);
                }
            }
            // A call within an inner loop goes back from there, so that loop has not run to its end.
            let is_direct = edge.at.region == id || visit.needs.is_empty();
            let points = if is_direct {
                vec![&edge.at.facts, visit.facts]
            } else {
                vec![visit.facts, &self.log[edge.at.region].entry]
            };
            if !is_direct {
                needs.retain(|need| visit.needs.contains(need) || outer.contains(need));
                needs.push(region.fall(&rank.measure).at_least(FAR));
            }
            !self.is_blocked(&edge.at.facts, id) && !self.may_run_out(edge, id) && self.can(&points, &needs, direction)
        };
        let trips = if rank.geometric.is_some() { linear().log() } else { linear() };
        (!self.is_blocked(visit.facts, id) && region.edges.iter().any(sustains)).then(|| smaller(trips, limit))
    }

    /// The symbols that the facts are computed from.
    pub(super) fn feeding(&self, facts: &[Fact]) -> Symbols {
        let mut symbols = self.reasoner.relevant(&[], facts).1;
        let entries: Vec<Fact> =
            symbols.iter().filter_map(|symbol| Some(self.head(*symbol)?.1.entry.as_ref()?.at_least(0))).collect();
        symbols.extend(self.reasoner.relevant(&[], &entries).1);
        symbols
    }

    /// How many different keys some input gives, if that is any limit.
    pub(super) fn keys_reached(&self, key: &Value, at: &Point, direction: &Direction) -> Option<Bound> {
        if key.provenance & provenance::DATA != 0
            && key
                .determined_by
                .as_ref()
                .is_none_or(|symbols| symbols.iter().any(|symbol| self.head(*symbol).is_none()))
        {
            let is_small = |symbol: &Symbol| {
                let own = Lin::symbol(*symbol);
                self.reasoner.solve(&[], &[Fact::any([own.above(SMALL_SIZE), own.below(-SMALL_SIZE)])]).is_impossible()
            };
            let is_rough = key.provenance & provenance::LOOSE != 0
                || self.reasoner.confines(&at.facts, key, MANY_KEYS)
                || key.determined_by.as_ref().is_some_and(|parts| parts.iter().all(is_small));
            return (key_count(key) < MANY_KEYS || is_rough).then_some(Bound::ONE);
        }
        let parts: Vec<Lin> = match (&key.measure, &key.determined_by) {
            (Some(number), _) if key.is(kinds::NUMBER) || key.is_untyped() => vec![number.clone()],
            (_, Some(symbols)) => symbols.iter().copied().map(Lin::symbol).collect(),
            _ => Vec::new(),
        };
        Some(
            parts
                .iter()
                .fold(Bound::ONE, |all, part| all.times(&self.reaches(part, at, direction).unwrap_or_default())),
        )
    }
}
