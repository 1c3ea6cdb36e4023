//! Points that each key gets past only once: behind a visited mark, a memo, or a count that runs down to zero.

use super::copies::At;
use super::{Cost, Upper};
use crate::analysis::flow::forms::{Form, Piece, tables_in};
use crate::analysis::flow::log::*;
use crate::analysis::flow::marks::Store;
use crate::analysis::flow::passed::Step;
use crate::analysis::flow::questions::Question;
use crate::analysis::flow::state::{Facts, PathCondition};
use crate::analysis::flow::value::{Value, kinds, traits};
use crate::analysis::flow::{FEW_KEYS, MANY_KEYS};
use crate::frontend::ir::Span;
use crate::solver::linear::{Fact, Lin, Symbol};

#[derive(Clone, PartialEq)]
pub(super) struct Gate {
    pub table: ObjectId,
    /// The key, if one number or identity is all of it.
    pub key: Option<Lin>,
    /// How often one key gets past, and how often all do.
    pub per_key: Upper,
    pub total: Upper,
}

impl Gate {
    fn times(self, factor: &Upper) -> Self {
        Self { per_key: self.per_key.times(factor), total: self.total.times(factor), ..self }
    }
}

/// A test of an entry, and how it came out.
type Miss<'f> = (Symbol, bool, &'f Probe);

fn value_of(piece: &Piece) -> Option<Lin> {
    match piece {
        Piece::Number(_, number) => Some(number.clone()),
        Piece::Other(identity, _) => Some(Lin::symbol(*identity)),
        _ => None,
    }
}

impl<'f> Cost<'f> {
    /// The gates that every path to a point has come through.
    pub(super) fn gates(&self, at: At) -> Vec<Gate> {
        let Some(span) = self.log[at.region].span.filter(|_| self.runs_in_order) else { return Vec::new() };
        let mut gates = Vec::new();
        for (test, _) in at.facts.tests() {
            let Some(path) = self.log.probe_of(test).and_then(|probe| probe.path.as_ref()) else { continue };
            let misses = self.misses(at.facts, &|own| self.log.is_same_form(own, path));
            // The store may come later, if no path gets round it.
            let may_escape = |(test, ..): &Miss| self.meeting(at.facts, *test, false).next().is_some();
            if misses.first().is_some_and(|it| it.0 == test) && !misses.iter().any(may_escape) {
                gates.extend(self.marked(path, &misses, at, span));
            }
        }
        let stores = at
            .facts
            .passed
            .clauses()
            .iter()
            .filter_map(|it| if let [Step::Stores(step)] = it[..] { Some(step) } else { None });
        gates.extend(stores.flat_map(|step| self.gates_of_store(step, at)));
        gates
    }

    /// The same for a point that comes after this store.
    pub(super) fn gates_of_store(&self, step: Symbol, at: At) -> Vec<Gate> {
        let Some((event, store)) = self.stores().find(|(_, store)| store.step == step).filter(|_| self.runs_in_order)
        else {
            return Vec::new();
        };
        let (Some(path), own, span) = (&store.lookup.path, At::from(&event.at), event.at.span) else {
            return Vec::new();
        };
        let known = self.gates_by_store.get(step, Vec::new(), || {
            let misses = self.misses(own.facts, &|other| self.log.is_same_form(other, path));
            self.marked(path, &misses, own, span)
                .into_iter()
                .chain(self.marked_by_callee(store, path, own, span))
                .collect()
        });
        let fanout = || self.fanout(own.region, at.region);
        known
            .into_iter()
            .chain(self.counted_down(store, path, own, at, span))
            .map(|gate| gate.times(&fanout()))
            .collect()
    }

    pub(super) fn stores(&self) -> impl Iterator<Item = (&'f Event, &'f Store)> + use<'f> {
        self.log
            .events
            .iter()
            .filter_map(|it| if let EventKind::Saves(store) = &it.what { Some((it, &**store)) } else { None })
    }

    /// The tests that every path has made of one entry, the latest first.
    pub(super) fn misses(&self, facts: &Facts, is_its_path: &dyn Fn(&[Piece]) -> bool) -> Vec<Miss<'f>> {
        let probed = facts.tests().filter_map(|(test, outcome)| Some((test, outcome, self.log.probe_of(test)?)));
        let probed = probed.filter(|(_, outcome, probe)| !probe.lookup.may_be_other || probe.finds_entry(*outcome));
        probed.filter(|(.., probe)| probe.path.as_ref().is_some_and(|path| is_its_path(path))).collect()
    }

    /// Where a path through a point may recurse, or else end its step, with a test unanswered.
    pub(super) fn meeting(&self, facts: &Facts, test: Symbol, recurses: bool) -> impl Iterator<Item = &'f Event> {
        self.log.events.iter().filter(move |event| {
            let is_wanted = match event.what {
                EventKind::Reenters(own) => own == test && recurses,
                EventKind::LeavesUnanswered(own) => own == test && !recurses,
                _ => false,
            };
            is_wanted && !self.log.exclude_each_other(facts, &event.at.facts, self.log[test].region)
        })
    }

    /// For a point behind tests that a store answers.
    fn marked(&self, path: &[Piece], misses: &[Miss], at: At, span: Span) -> Option<Gate> {
        let region = self.log[misses.last()?.0].region;
        let gate = self.gate_behind(path, misses, at, span)?;
        let reenters = misses.iter().any(|(test, ..)| self.meeting(at.facts, *test, true).next().is_some());
        if !reenters {
            return Some(gate);
        }
        // A key that is being worked on can be missed again, once for each call that is under way.
        let parts: Vec<Symbol> = path.iter().filter_map(value_of).flat_map(|it| self.factors_of(&it)).collect();
        let recursions =
            self.log.enclosing(region).filter(|it| matches!(self.log[*it].kind, RegionKind::Recursion { .. }));
        let recursions: Vec<RegionId> = recursions.collect();
        let seem_few = || self.only_seem_few(path, at.facts, region, span);
        if recursions == [region]
            && !seem_few()
            && (self.falls_with(region, &parts) || self.goes_downhill(region, &parts))
        {
            let keys = |value: Lin| self.variety_of_parts(&value, at.facts, self.log.scope(path, region)?, span).into();
            let keys: Option<Vec<Upper>> = path.iter().filter_map(value_of).map(keys).collect();
            let total = keys?.iter().fold(gate.per_key.times(&self.tables_made(path)), |all, it| all.times(it));
            return Some(Gate { total, ..gate });
        }
        Some(recursions.into_iter().fold(gate, |gate, recursion| gate.times(&self.trips(recursion))))
    }

    /// Whether each call goes on only to a place in a fixed table that holds less than its own, or each to one that holds more.
    fn goes_downhill(&self, id: RegionId, variables: &[Symbol]) -> bool {
        let region = &self.log[id];
        let path = |symbol: Symbol| {
            self.log.read_of(symbol)?.path.as_ref().filter(|path| tables_in(path).all(|it| !self.log[it].is_altered))
        };
        let slope = |edge: &Edge| {
            edge.at.facts.iter().filter_map(PathCondition::fact).find_map(|fact| {
                let Fact::Positive(gap) = fact else { return None };
                let (&[first, second], 0) = (gap.terms(), gap.constant) else { return None };
                [(first, second), (second, first)].into_iter().find_map(|((own, sign), (next, other))| {
                    let (here, there) = (path(own)?, path(next)?);
                    let is_known = |it: Symbol| {
                        variables.contains(&it) && region.tracked().any(|head| head.symbol == it)
                            || !self.log.is_within(self.log[it].region, id)
                    };
                    let is_own = here.iter().filter_map(value_of).flat_map(|it| self.factors_of(&it)).all(is_known);
                    let leads_there = self.log.print_of(here, &|lin| region.after(edge, lin))
                        == self.log.print_of(there, &Lin::clone);
                    (is_own && leads_there && sign == -other).then(|| (self.log.print_of(here, &Lin::clone), sign))
                })
            })
        };
        let slopes: Option<Vec<_>> = region.edges.iter().map(slope).collect();
        slopes.is_some_and(|all| all.windows(2).all(|pair| pair[0] == pair[1]))
    }

    fn factors_of(&self, number: &Lin) -> Vec<Symbol> {
        let of = |symbol: Symbol| match &self.log[symbol].source {
            Source::Product(left, right) => [self.factors_of(left), self.factors_of(right)].concat(),
            _ => vec![symbol],
        };
        number.symbols().flat_map(of).collect()
    }

    /// How many runs of a table's scope there are.
    fn tables_made(&self, path: &[Piece]) -> Upper {
        Upper::sum(tables_in(path).next().map(|root| self.count(self.log[root].region)))
    }

    fn gate_behind(&self, path: &[Piece], misses: &[Miss], at: At, span: Span) -> Option<Gate> {
        let region = self.log[misses.last()?.0].region;
        let scope = self.log.scope(path, region)?;
        let answers = |store: &Store, facts: &Facts| {
            misses
                .iter()
                .any(|miss| self.answers(store, facts, miss, scope) || self.hands_over(store, facts, miss, at, scope))
        };
        let needs_entry = misses.iter().any(|(_, outcome, probe)| probe.finds_entry(*outcome));
        let gate = self.gate(path, scope, (at.facts, span), needs_entry, &answers)?;
        Some(gate.times(&self.fanout(region, at.region)))
    }

    /// Whether a store that takes a mark away comes with one that leaves it for good in a second table, which the gate
    /// tests too. So a search moves a node from those that it is visiting to those that it is done with.
    fn hands_over(&self, store: &Store, facts: &Facts, &(.., first): &Miss, gate: At, scope: RegionId) -> bool {
        let has_same_key = |left: &Option<Form>, right: &Option<Form>| match (left.as_deref(), right.as_deref()) {
            (Some([Piece::Table(_), left @ .., _]), Some([Piece::Table(_), right @ .., _])) => {
                tables_in(left).next().is_none() && self.log.is_same_form(left, right)
            }
            _ => false,
        };
        let is_second = |(.., second): &Miss| {
            let [own, other] = [first, second].map(|it| &it.lookup);
            (own.read_in, self.log[own.table].region) == (other.read_in, self.log[other.table].region)
                && own.table != other.table
                && has_same_key(&first.path, &second.path)
        };
        let keeps_it = |miss: &Miss| {
            let (table, shuts) =
                (miss.2.lookup.table, |store: &Store, facts: &Facts| self.answers(store, facts, miss, scope));
            let is_beside = |(event, other): (&Event, &Store)| {
                (other.lookup.table, other.lookup.read_in) == (table, store.lookup.read_in)
                    && other.lookup.path.as_ref().map(|it| it.last()) == miss.2.path.as_ref().map(|it| it.last())
                    && has_same_key(&store.lookup.path, &other.lookup.path)
                    && event.at.facts.iter().filter(|it| it.fact().is_none()).count()
                        == facts.iter().filter(|it| it.fact().is_none()).count()
                    && event.at.facts.tests().eq(facts.tests())
            };
            let is_lasting = || miss.2.path.as_ref().is_some_and(|path| self.resets(path, scope, &shuts).1.is_empty());
            self.stores().any(is_beside) && is_lasting()
        };
        !store.is_attempted && self.misses(gate.facts, &|_| true).iter().filter(|it| is_second(it)).any(keeps_it)
    }

    /// Whether any write within `scope` keeps a gate shut, and those that may not.
    fn resets(
        &self,
        path: &[Piece],
        scope: RegionId,
        keeps_shut: &dyn Fn(&Store, &Facts) -> bool,
    ) -> (bool, Vec<&'f Event>) {
        let table = tables_in(path).next_back();
        let (mut is_stored, mut resets) = (false, Vec::new());
        for event in self.log.events.iter().filter(|event| self.log.is_within(event.at.region, scope)) {
            let EventKind::Alters(object, _) = event.what else { continue };
            let is_its_store = |(own, store): &(&Event, &Store)| {
                (own.at.span, own.at.context, store.lookup.table) == (event.at.span, event.at.context, object)
            };
            let stores: Vec<_> = self.stores().filter(is_its_store).collect();
            let is_harmless = |(own, store): &(&Event, &Store)| match Some(object) == table {
                true => keeps_shut(store, &own.at.facts),
                false => self.fills_a_gap(store, &own.at.facts),
            };
            if tables_in(path).any(|it| it == object) {
                match !stores.is_empty() && stores.iter().all(is_harmless) {
                    true => is_stored |= Some(object) == table,
                    false => resets.push(event),
                }
            }
        }
        (is_stored, resets)
    }

    /// `keeps_shut` tells whether a store leaves its entry so that the gate is not passed with it. If it
    /// `needs_entry`, only those that are there to begin with get past.
    fn gate(
        &self,
        path: &[Piece],
        scope: RegionId,
        (facts, span): (&Facts, Span),
        needs_entry: bool,
        keeps_shut: &dyn Fn(&Store, &Facts) -> bool,
    ) -> Option<Gate> {
        let table = tables_in(path).next_back()?;
        let (is_stored, resets) = self.resets(path, scope, keeps_shut);
        let values: Vec<Lin> = path.iter().filter_map(value_of).collect();
        let varieties = path.iter().filter(|it| !matches!(it, Piece::Other(_, true))).filter_map(value_of);
        is_stored.then(|| {
            // A write that may take marks away lets every key through again.
            let resets = Upper::sum(resets.iter().map(|it| self.visits(&it.at.facts, it.at.region)));
            let rounds = self.tables_made(path).plus(&resets);
            let is_shutting = |growth: &Event| {
                let mut stores = self
                    .stores()
                    .filter(|(own, _)| (own.at.span, own.at.context) == (growth.at.span, growth.at.context));
                stores.any(|(own, store)| keeps_shut(store, &own.at.facts))
            };
            let entries = if needs_entry { self.elements_but(table, span, &is_shutting) } else { Upper::NONE };
            let total = match rounds.is_known()
                && !self.only_seem_few(path, facts, scope, span)
                && !(entries.is_known() && values.len() > 1)
            {
                true => {
                    varieties.fold(Upper::constant(), |all, value| all.times(&self.variety(&value, facts, scope, span)))
                }
                false => Upper::NONE,
            };
            let total = rounds.times(&total.and(&entries));
            let key = if let [only] = &values[..] { Some(only.clone()) } else { None };
            Gate { table, key, per_key: rounds, total }
        })
    }

    /// Whether the parts of a key that have few values each make many keys together.
    fn only_seem_few(&self, path: &[Piece], facts: &Facts, scope: RegionId, span: Span) -> bool {
        let context = self.reasoner.at(facts);
        let is_few = |number: &Lin| self.spread(number, &context, span).is_constant();
        let (mut numbers, mut others) = (Vec::new(), 0);
        for piece in path {
            match piece {
                Piece::Number(_, key) if key.terms().len() > 1 && is_few(key) => numbers.push(key.clone()),
                Piece::Number(_, key) => numbers.extend(self.factors_of(key).into_iter().map(Lin::symbol)),
                Piece::Other(_, true) => others += 1,
                _ => {}
            }
        }
        numbers.retain(|number| number.symbols().any(|it| self.log.is_within(self.log[it].region, scope)));
        if numbers.len() + others < 2 {
            return false;
        }
        let count = |number: &Lin| {
            let is_below = |most: &i128| {
                [number.at_most(*most), number.at_least(-*most)].iter().all(|it| self.reasoner.proves(&context, it))
            };
            [2, 8, 32, 128, 1024].into_iter().find(is_below).map_or(FEW_KEYS, |most| most as f64)
        };
        numbers.iter().filter(|it| is_few(it)).map(count).product::<f64>() * FEW_KEYS.powi(others as i32) > MANY_KEYS
    }

    /// Whether a row is stored only where a test has found none.
    fn fills_a_gap(&self, store: &Store, facts: &Facts) -> bool {
        let misses =
            self.misses(facts, &|path| store.lookup.path.as_ref().is_some_and(|own| self.log.is_same_form(own, path)));
        let row = Value::object(store.lookup.table);
        let is_gap = |(test, outcome, probe): &Miss| {
            let found = if probe.lookup.presence { &Value::boolean(true) } else { &row };
            probe.question.answer(found) == Some(!outcome) && self.meeting(facts, *test, true).next().is_none()
        };
        !store.removes && misses.iter().any(is_gap)
    }

    /// Whether a test cannot come out the same once this has been stored in its entry.
    pub(super) fn answers(&self, store: &Store, facts: &Facts, &(_, outcome, probe): &Miss, scope: RegionId) -> bool {
        let is_fixed = |lin: &Lin| lin.symbols().all(|symbol| !self.log.is_within(self.log[symbol].region, scope));
        let gives_other = |value: &Value| probe.question.answer(value) == Some(!outcome);
        let differs = || match (&probe.question, &store.value.measure) {
            (Question::Equals(other), Some(own))
                if outcome
                    && [other, &store.value].iter().all(|it| it.is(kinds::NUMBER) && !it.has(traits::INFINITE)) =>
            {
                let old = other.measure.as_ref().filter(|it| is_fixed(it) && !store.value.may_be(kinds::NULLISH));
                let is_tested = |old: &Lin| {
                    let is_pair = |(a, b): &(Lin, Lin)| (a, b) == (own, old) || (a, b) == (old, own);
                    let equates = |test: Symbol| matches!(&self.log[test].source, Source::Test(it, _) if it.equates.as_ref().is_some_and(is_pair));
                    facts.tests().any(|(test, is_equal)| !is_equal && equates(test))
                };
                old.is_some_and(|old| {
                    is_tested(old) || self.reasoner.proves(&self.reasoner.at(facts), &own.equals(old).negated())
                })
            }
            _ => false,
        };
        let is_inside = |(index, length): &(Lin, Lin)| {
            let shortest = self.shortest(store.lookup.table, length).filter(is_fixed);
            let is_tested = self.reasoner.proves(&self.reasoner.at(facts), &index.below(length));
            (is_tested || shortest.is_some_and(|length| self.holds_of(index, facts, &|it| it.below(&length))))
                && self.holds_of(index, facts, &|it| it.at_least(0))
        };
        let is_changed = if store.removes {
            false
        } else if probe.lookup.presence {
            gives_other(&Value::boolean(true))
        } else {
            gives_other(&store.value) || differs()
        };
        is_changed
            && store
                .room
                .as_ref()
                .is_none_or(|room| (!probe.lookup.presence && gives_other(&Value::undefined())) || is_inside(room))
    }

    /// The length of a typed array, or that of all its like.
    fn shortest(&self, object: ObjectId, own: &Lin) -> Option<Lin> {
        let mut lengths = self.growth_of(object).map(|(_, length, _)| length.clone());
        if self.log[object].many { lengths.next().filter(|_| lengths.next().is_none()) } else { Some(own.clone()) }
    }

    /// `if (!seen[next]) visit(next)`, where `visit` begins by marking its argument.
    fn marked_by_callee(&self, store: &Store, path: &[Piece], own: At, span: Span) -> Option<Gate> {
        let (id, region) = (own.region, &self.log[own.region]);
        let parts: Vec<Symbol> = path.iter().filter_map(value_of).flat_map(|it| self.factors_of(&it)).collect();
        let is_passed = |symbol: &Symbol| {
            let is_given = |(_, at): (RegionId, usize)| {
                region.heads[at].entry.is_some() && region.edges.iter().all(|it| it.next[at].is_some())
            };
            !self.log.is_within(self.log[*symbol].region, id)
                || self.log.head_of(*symbol).is_some_and(|it| it.0 == id && is_given(it))
        };
        (store.precedes_calls && parts.iter().all(is_passed)).then_some(())?;
        let way_in = |at: At, call: Option<&Point>, change: &dyn Fn(&Lin) -> Lin| {
            let wanted = self.log.print_of(path, change);
            let misses = self.misses(at.facts, &|other| self.log.print_of(other, &Lin::clone) == wanted);
            let is_fresh = |(test, ..): &Miss| {
                let first = self.meeting(at.facts, *test, true).next().map(|it| (it.at.span, it.at.context));
                first.is_none() || first == call.map(|it| (it.span, it.context))
            };
            let tested = misses.first().and_then(|it| it.2.path.as_ref()).filter(|_| misses.iter().all(is_fresh));
            let gate = tested
                .and_then(|tested| self.gate_behind(tested, &misses, at, span))
                .filter(|it| it.per_key.is_known());
            gate.map(|it| (it.per_key, it.total))
        };
        let calls =
            region.edges.iter().map(|edge| way_in((&edge.at).into(), Some(&edge.at), &|lin| region.after(edge, lin)));
        let mut ways: Vec<(Upper, Upper)> = calls.collect::<Option<_>>()?;
        let entry = self.way_into(id);
        let starts = self.visits(entry.facts, entry.region);
        let first = way_in(entry, None, &|lin| region.at_entry(lin)).unwrap_or((Upper::NONE, Upper::NONE));
        ways.push((first.0.and(&starts), first.1.and(&starts)));
        let values: Vec<Lin> = path.iter().filter_map(value_of).collect();
        Some(Gate {
            table: store.lookup.table,
            key: if let [only] = &values[..] { Some(only.clone()) } else { None },
            per_key: Upper::sum(ways.iter().map(|it| it.0.clone())),
            total: Upper::sum(ways.into_iter().map(|it| it.1)),
        })
    }

    /// `if (--waiting[next] === 0)`: a count that only falls, or only rises, is zero once.
    fn counted_down(&self, store: &Store, path: &[Piece], own: At, at: At, span: Span) -> Option<Gate> {
        let (change, count) = store.change.as_ref().filter(|it| it.0 != 0)?;
        self.reasoner.proves(&self.reasoner.at(at.facts), &count.equals(0)).then_some(())?;
        let goes_on =
            |other: &Store, _: &Facts| other.change.as_ref().is_some_and(|it| it.0.signum() == change.signum());
        self.gate(path, self.log.scope(path, own.region)?, (at.facts, span), false, &goes_on)
    }
}
