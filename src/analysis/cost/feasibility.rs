//! Whether some input of enormous size takes a path.
//!
//! The solver speaks for the tests that its facts describe in full, and a replay for the others. A test on a flag or
//! a table that the call sets itself is not the caller's to steer, so nothing behind one is repeated.

use super::lower::linear;
use super::{Cost, Direction};
use crate::analysis::flow::Site;
use crate::analysis::flow::forms::Piece;
use crate::analysis::flow::log::*;
use crate::analysis::flow::state::{Facts, PathCondition};
use crate::analysis::reasoner::Symbols;
use crate::base::complexity::Bound;
use crate::builtins::Shape;
use crate::solver::linear::{Fact, Lin, Symbol};

const ENORMOUS: i128 = 1 << 50;
/// A fixed share of an enormous size.
pub const FAR: i128 = ENORMOUS / 64;
/// Above the constants that programs use, and far below [`FAR`].
pub const MODEST: i128 = 1 << 34;
pub const SMALL_SIZE: i128 = 1 << 11;

impl Cost<'_> {
    /// Whether some path through the points meets `needs`, with each size and each rough symbol at its scale.
    pub(super) fn can(&self, points: &[&Facts], needs: &[Fact], direction: &Direction) -> bool {
        let mut facts = [needs, &self.reasoner.through(points)].concat();
        facts.extend(
            points.iter().flat_map(|it| it.tests()).filter_map(|(test, is)| self.index_found(test, is, direction)),
        );
        let (mut symbols, mut known) = (Symbols::default(), usize::MAX);
        while std::mem::replace(&mut known, facts.len()) != facts.len() {
            let new = self.reasoner.relevant(&[], &facts).1.into_iter().filter(|symbol| symbols.insert(*symbol));
            facts.extend(new.filter_map(|symbol| self.log[symbol].usually.clone()).collect::<Vec<_>>());
        }
        for symbol in symbols {
            let own = Lin::symbol(symbol);
            match self.size_name(symbol) {
                Some(name) if direction.has(name) => facts.extend([own.at_least(ENORMOUS / 4), own.at_most(ENORMOUS)]),
                Some(_) => facts.push(own.at_most(SMALL_SIZE)),
                None if self.may_be_large(symbol, direction) => {}
                None => facts.extend([own.at_most(MODEST), own.at_least(-MODEST)]),
            }
        }
        self.reasoner.solve(&[], &facts).is_possible()
            && points.iter().all(|point| point.iter().all(|known| self.is_taken(known, direction)))
    }

    /// That an index is small, where a test has found an element there in a short list that the call has made.
    fn index_found(&self, test: Symbol, outcome: bool, direction: &Direction) -> Option<Fact> {
        let probe = self.log.probe_of(test).filter(|it| it.finds_entry(outcome) && !it.lookup.may_be_other)?;
        let [.., Piece::Table(list), Piece::Number(_, index), _] = probe.path.as_deref()? else { return None };
        let Object { kind, origin, span, sparse, .. } = &self.log[*list];
        let is_list =
            matches!(kind, ObjectKind::Data(Shape::Array | Shape::Typed)) && *origin == Origin::Fresh && !sparse;
        let is_short = is_list && direction.limit(&self.size(*list, (*span)?))?.is_constant();
        is_short.then(|| index.at_most(MODEST))
    }

    fn is_taken(&self, known: &PathCondition, direction: &Direction) -> bool {
        let (symbol, outcome) = match known {
            PathCondition::Test(symbol, outcome) if *symbol >= self.flow.first_own_symbol => (*symbol, *outcome),
            PathCondition::Either(arms) => {
                return arms.iter().any(|arm| arm.iter().all(|known| self.is_taken(known, direction)));
            }
            PathCondition::Invariants(id) => return !self.screens_sizes(*id),
            _ => return true,
        };
        match &self.log[symbol].source {
            Source::Test(test, id) if !test.doubtful && self.ends_blocked_loop(symbol, outcome, *id) => false,
            Source::Test(Test { site: Some((span, when_true)), is_linear: false, .. }, id) => {
                let (span, outcome) = (*span, outcome == *when_true);
                let growing: Vec<usize> =
                    (0..self.flow.params.len()).filter(|at| direction.has(&self.flow.params[*at])).collect();
                self.replays.reach(&[Site::outcome(span, outcome)], &[])[0].is_some()
                    && (*id != RegionId::ROOT || !self.replays.needs_short_input(span, outcome, &growing))
            }
            _ => true,
        }
    }

    /// Whether this outcome is the end of a loop that may always be left early, as at the first digit that repeats.
    fn ends_blocked_loop(&self, test: Symbol, outcome: bool, id: RegionId) -> bool {
        let goes_on =
            |known: &PathCondition| matches!(known, PathCondition::Test(own, was) if *own == test && *was != outcome);
        let region = &self.log[id];
        region.kind == RegionKind::Loop
            && region.edges.iter().any(|edge| edge.at.facts.iter().any(goes_on) && self.is_blocked(&edge.at.facts, id))
            && !self.trips(id).is_constant()
    }

    /// Whether some steps of a short loop, as over a table of rules, may go on only for small inputs. No fact tells
    /// the later steps so.
    fn screens_sizes(&self, id: RegionId) -> bool {
        let region = &self.log[id];
        let mut own: Vec<PathCondition> =
            region.edges.iter().flat_map(|edge| edge.at.facts.split(&region.entry).1[0].clone()).collect();
        own.retain(|known| matches!(known, PathCondition::Either(_)));
        while let Some(known) = own.pop() {
            match known {
                PathCondition::Either(arms) => own.extend(arms.iter().flatten().cloned()),
                PathCondition::Test(symbol, _)
                    if matches!(self.log[symbol].source, Source::Test(Test { limits_size: true, .. }, _)) =>
                {
                    return self.trips(id).is_constant();
                }
                _ => {}
            }
        }
        false
    }

    /// Facts pin a counter down, but say little of a length or a rough symbol. That needs a reason to be large.
    fn may_be_large(&self, symbol: Symbol, direction: &Direction) -> bool {
        let info = &self.log[symbol];
        let is_linear = |bound: Bound| !bound.is_constant() && linear().within(&bound);
        self.can_be_large.get((symbol, direction.clone()), true, || match (&info.source, self.head(symbol)) {
            (Source::Defined | Source::Grows(_) | Source::Product(..) | Source::Root(_) | Source::Logarithm(_), _) => true,
            (Source::LengthOf(objects), _) => objects.iter().any(|object| match self.log[*object].many {
                // What is added to one of many makes some of them large, and not each.
                true => self.growth_of(*object).any(|(event, length, growth)| growth.is_none() && self.reaches(length, &event.at, direction).is_some()),
                false => self.filled(*object, direction).is_some_and(|(size, _)| is_linear(size)),
            }),
            (Source::Drawn(pools), _) => self.log.events.iter().any(|event| {
                let is_large = |symbol| self.size_name(symbol).is_some_and(|name| direction.has(name));
                matches!(&event.what, EventKind::Pools(pool, size) if pools.contains(pool) && size.as_constant().is_none() && size.symbols().all(is_large))
            }),
            (Source::Data, _) => info.facts.iter().any(|fact| {
                let mut is_tied = false;
                fact.each_symbol(&mut |other| is_tied |= other != symbol);
                is_tied
            }),
            (_, Some((id, head))) if head.is_length => {
                let region = &self.log[id];
                let starts_large = head.entry.as_ref().is_some_and(|entry| self.can(&[&region.entry], &[entry.at_least(FAR)], direction));
                starts_large
                    || match self.container_of(symbol) {
                        Some(object) => self.filled(object, direction).is_some_and(|(size, _)| is_linear(size)),
                        None => is_linear(self.accumulates(id, symbol, direction)),
                    }
            }
            _ => !info.loose,
        })
    }

    /// Whether a test that no input is known to steer stands, within this region, before a point.
    pub(super) fn is_blocked(&self, facts: &Facts, id: RegionId) -> bool {
        let is_memo = |symbol| self.probe(symbol, id).is_some() && self.memo(id).is_some();
        facts.iter().any(|known| match known {
            PathCondition::Test(symbol, outcome) => matches!(&self.log[*symbol].source, Source::Test(test, region) if (test.doubtful || test.rare == Some(*outcome)) && *region == id && !is_memo(*symbol)),
            _ => false,
        })
    }

    /// Whether a step goes on only while a budget or a tolerance lasts: a variable that starts from a constant, moves
    /// by itself in a way that no invariant follows, and is held against nothing of the input's.
    pub(super) fn may_run_out(&self, edge: &Edge, id: RegionId) -> bool {
        let region = &self.log[id];
        let behind = |lin: &Lin| self.reasoner.relevant(&[], &[lin.at_least(0)]).1;
        let is_budget = |test: &Test| {
            let symbols: Symbols = test.reads.iter().flat_map(|it| behind(&Lin::symbol(*it))).collect();
            let is_closed = |symbol: &Symbol| match self.head(*symbol) {
                Some((own, head)) => own == id && head.entry.as_ref().is_some_and(|it| it.as_constant().is_some()),
                None => !matches!(
                    self.log[*symbol].source,
                    Source::Size(_) | Source::Data | Source::Drawn(_) | Source::LengthOf(_)
                ),
            };
            let drifts = |symbol: &Symbol| {
                let Some((_, at)) = self.log.head_of(*symbol) else { return false };
                let (own, nexts) = (Lin::symbol(*symbol), || region.edges.iter().map(|edge| edge.next[at].as_ref()));
                let is_steady = nexts().all(|next| next.is_some_and(|next| (next - &own).as_constant().is_some()));
                !(is_steady && test.is_linear)
                    && nexts().flatten().any(|next| *next != own && behind(next).contains(symbol))
            };
            symbols.iter().all(is_closed) && symbols.iter().any(drifts)
        };
        edge.at
            .facts
            .tests()
            .any(|(test, _)| matches!(&self.log[test].source, Source::Test(test, _) if is_budget(test)))
    }

    pub(super) fn needs_data(&self, facts: &Facts, id: RegionId) -> bool {
        let is_on_data = |symbol: Symbol| matches!(&self.log[symbol].source, Source::Test(test, region) if test.on_data && *region == id);
        let is_memo = |symbol| self.probe(symbol, id).is_some() && self.memo(id).is_some();
        let is_needed = |known: &PathCondition| matches!(known, PathCondition::Test(symbol, _) if is_on_data(*symbol) && !is_memo(*symbol));
        // `i > 0 && xs[i] === xs[i - 1]` fails in two ways, of which one reads the data.
        let is_guard =
            |arms: &[Vec<PathCondition>; 2]| arms.iter().filter(|arm| arm.iter().any(is_needed)).count() == 1;
        facts.iter().any(|known| is_needed(known) || matches!(known, PathCondition::Either(arms) if is_guard(arms)))
    }
}
