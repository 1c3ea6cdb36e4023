//! Tests of a table's entry and the stores that answer them, as visited marks and memos have.

use std::rc::Rc;

use super::forms::{Form, Piece, tables_in};
use super::interpreter::Interpreter;
use super::log::*;
use super::passed::Step;
use super::questions::Question;
use super::state::{Facts, State};
use super::value::{Lookup, Value, kinds, provenance, traits};
use crate::base::interval::Interval;
use crate::builtins::Shape;
use crate::frontend::ir::{Outline, Span};
use crate::solver::linear::{Lin, Symbol};

const MOST_ENTRIES: usize = 8;

/// A write of one entry.
pub struct Store {
    pub step: Symbol,
    pub lookup: Rc<Lookup>,
    pub value: Value,
    /// It takes the entry away.
    pub removes: bool,
    /// How much it adds to what the entry held, and what that makes.
    pub change: Option<(i128, Lin)>,
    /// It is in the body of a recursion itself, and no call of that comes before it.
    pub precedes_calls: bool,
    /// A throw may cut short what follows it, and the call go on.
    pub is_attempted: bool,
    /// The index and the length, for a typed array, which drops what is stored outside it.
    pub room: Option<(Lin, Lin)>,
}

/// A test of an entry that a path has not stored since.
#[derive(Clone)]
pub struct Unanswered {
    test: Symbol,
    /// What held of that path when it met one that has.
    parted: Option<Facts>,
}

impl Log {
    pub fn probe_of(&self, test: Symbol) -> Option<&Probe> {
        if let Source::Test(test, _) = &self[test].source { test.probe.as_ref() } else { None }
    }
}

impl Interpreter<'_> {
    /// What an entry gave is asked about where it was read, with no recursive call in between.
    pub fn probe(&self, value: &Value, question: Question, on_miss: Option<bool>) -> Option<Probe> {
        let lookup = value.lookup.clone()?;
        let is_current = lookup.read_in == (self.region, self.recursive_calls);
        let path = lookup.path.clone().filter(|_| is_current && self.is_tracing() && self.region != RegionId::ROOT);
        let question = match question {
            Question::Equals(name) if lookup.is_type && !lookup.presence => {
                let kinds = super::operators::kinds_named(name.text.as_deref()?);
                (kinds & !kinds::NULL != 0).then_some(Question::IsOfKinds(kinds))?
            }
            _ if lookup.is_type => return None,
            question => question,
        };
        Some(Probe { lookup, question, on_miss, path })
    }

    /// A path that tests an entry of a table which the call writes to is watched until it stores one there.
    pub fn await_answer(&mut self, test: Symbol) {
        let Some(probe) = self.log.probe_of(test).filter(|probe| probe.path.is_some()) else { return };
        let table = probe.lookup.table;
        if !self.log[table].is_altered {
            return;
        }
        if self.attempt.is_some() {
            self.record(
                self.log[self.region].span.unwrap_or_else(|| self.top_span()),
                EventKind::LeavesUnanswered(test),
            );
        }
        self.state.unanswered.push(Unanswered { test, parted: None });
    }

    fn top_span(&self) -> Span {
        self.program[self.stack[0].function].name_span
    }

    /// Logs a store under a key, before it is made.
    pub fn saves(&mut self, table: &Value, key: &Value, value: Option<&Value>, by_method: bool, span: Span) {
        let (removes, value) = (value.is_none(), &value.cloned().unwrap_or_default());
        let Some(object) = table.only_object().filter(|_| self.is_tracing() && self.region != RegionId::ROOT) else {
            return;
        };
        let (info, is_typed) = (&self.log[object], self.shape(object) == Some(Shape::Typed));
        let is_fixed = |holder: ObjectId| self.log[holder].frozen || self.log[holder].locked;
        let is_closed = (self.chain(object).into_iter().any(is_fixed) || self.has_accessors(object)) && !by_method;
        // Sloppy code drops what it stores in a primitive.
        let is_list = info.outline.as_ref().is_some_and(|it| self.program.declared.types.forms(it) == [Outline::List]);
        let is_strict = self.stack.last().is_some_and(|it| self.program[it.function].is_strict);
        if is_closed
            || table.may_be(kinds::FOREIGN)
            || (table.may_be(!kinds::NULLISH) && !(by_method || is_strict || is_list))
        {
            return;
        }
        let wraps = info.class.and_then(|it| it.element_range()).is_some_and(|(_, high)| high < f64::from(i32::MAX));
        let number = self.numeric(value).filter(|_| !wraps && value.range.whole);
        let value = if is_typed { super::mutation::as_held(value, info.class) } else { value.clone() };
        let room = is_typed.then(|| {
            (self.numeric(key).filter(|_| key.range.whole && !key.has(traits::NAN)), self.size_quietly(table, span))
        });
        let room = room.map(|(index, length)| (index.unwrap_or(Lin::from(-1)), length));
        let found = self.looked_up(Value::default(), table, key, false, by_method).lookup;
        let Some((lookup, path)) = found.and_then(|lookup| lookup.path.clone().map(|path| (lookup, path))) else {
            return;
        };
        let log = &self.log;
        let is_answered = |it: &Unanswered| {
            log.probe_of(it.test).and_then(|probe| probe.path.as_ref()).is_some_and(|own| log.is_same_form(own, &path))
        };
        self.state.unanswered.retain(|it| removes || !is_answered(it));
        let old = self.known_entry(&path).and_then(|old| self.numeric(&old));
        let change = old.zip(number).and_then(|(old, new)| Some(((&new - old).as_constant()?, new)));
        let mut recursions = self.stack.iter().filter_map(|it| it.recursion.as_ref());
        let precedes_calls = recursions.any(|it| it.region == self.region && it.calls.is_empty());
        let is_attempted = self.attempt.is_some();
        self.symbol(Source::Derived, Interval::INTEGERS, true);
        let step = self.log.symbols.len() as Symbol - 1;
        self.record(
            span,
            EventKind::Saves(Rc::new(Store {
                step,
                lookup,
                value,
                removes,
                change,
                precedes_calls,
                is_attempted,
                room,
            })),
        );
        self.state.facts.passed.add(Step::Stores(step));
    }

    /// Whether a test on every path here has found an entry, which nothing can have taken away.
    pub fn has_found(&self, table: &Value, key: &Value) -> bool {
        let path = self.path_to(table, key, false).filter(|_| self.is_tracing());
        let is_kept = |path: &Form| {
            let mut tables = tables_in(path).rev().map(|table| &self.log[table]);
            tables.next().is_some_and(|own| !own.shrunk) && tables.all(|outer| !outer.is_altered)
        };
        let Some(path) = path.filter(|path| is_kept(path) || self.known_entry(path).is_some()) else { return false };
        self.state.facts.tests().take(16).any(|(test, outcome)| {
            let probe = self.log.probe_of(test).filter(|probe| probe.finds_entry(outcome));
            probe.and_then(|probe| probe.path.as_ref()).is_some_and(|own| self.log.is_same_form(own, &path))
        })
    }

    /// What this path last saw in an entry, if nothing may have changed it since.
    pub fn known_entry(&self, path: &[Piece]) -> Option<Value> {
        let known = self.state.entries.iter().find(|(own, _)| self.log.is_same_form(own, path));
        known.map(|(_, value)| Value::clone(value))
    }

    /// What a search has given, with all that this path knows of that entry.
    pub fn as_last_seen(&mut self, mut value: Value, key: &Value) -> Value {
        let Some(lookup) = value.lookup.clone().filter(|_| self.is_tracing() && self.region != RegionId::ROOT) else {
            return value;
        };
        let Some(path) =
            lookup.path.clone().filter(|_| self.state.pending.is_empty() && !self.log[lookup.table].escaped)
        else {
            return value;
        };
        let is_plain = |it: &Value| it.refs.is_empty() && !it.may_be(kinds::FOREIGN) && !it.is_untyped();
        if let Some(known) = self.known_entry(&path).filter(|it| is_plain(it) && is_plain(&value)) {
            let kinds = value.kinds & (known.kinds | !kinds::NULLISH);
            let is_number = value.slot.is_none()
                && self.log[lookup.table].is_altered
                && known.is(kinds::NUMBER)
                && value.is(kinds::NUMBER)
                && known.measure.is_some();
            let is_news = kinds != 0 && (is_number || kinds != value.kinds);
            value.kinds = if is_news { kinds } else { value.kinds };
            if is_number {
                value = Value { measure: known.measure, ..value }.with_traits(known.traits);
            }
            // A key that is known only roughly may be another, so the entry decides no test.
            if is_news && (key.has(traits::INEXACT | traits::NAN) || key.may_be(kinds::NULLISH) || key.form.is_some()) {
                value = value.flagged(provenance::PRESUMED).with_traits(traits::INEXACT);
            }
        }
        self.state.note_entry(path, &value);
        value
    }

    /// Notes what a store has left in an entry.
    pub fn note_stored(&mut self, table: &Value, key: &Value, value: &Value, by_method: bool) {
        if let Some(path) = self.path_to(table, key, by_method).filter(|_| self.is_tracing()) {
            let frame = self.frame();
            let is_it =
                |cell: &Value| value.identity.is_some() && cell.identity == value.identity && !cell.refs.is_empty();
            for (key, row) in
                self.state.cells(frame).to_vec().into_iter().filter(|it| is_it(&it.1) && it.1.form.is_none())
            {
                self.state.set(frame, key, Value { form: self.form_of_row(&path), ..Value::clone(&row) });
            }
            self.state.note_entry(path, value);
        }
    }

    /// Notes a write to an object, which may undo any mark in it.
    pub fn note_alteration(&mut self, object: ObjectId, span: Span) {
        if self.is_tracing() && !matches!(self.log[object].kind, ObjectKind::Frame { .. }) {
            self.state.entries.retain(|(path, _)| !path.contains(&Piece::Table(object)));
            if self.region != RegionId::ROOT {
                self.learn(object, |info| &mut info.is_altered);
                self.record(span, EventKind::Alters(object, self.writing));
            }
        }
    }

    /// Logs an event for each test within a region that some path to `state` has left unanswered.
    pub fn report_unanswered(&mut self, state: &State, id: RegionId, event: fn(Symbol) -> EventKind, span: Span) {
        for Unanswered { test, parted } in state.unanswered.iter().filter(|_| state.live) {
            if self.log.is_within(self.log[*test].region, id) {
                let facts = parted.clone().unwrap_or_else(|| state.facts.clone());
                self.log.events.push(Event { at: Point { facts, ..self.point(span) }, what: event(*test) });
            }
        }
    }
}

impl State {
    pub fn note_entry(&mut self, path: Form, value: &Value) {
        self.entries.retain(|(own, _)| *own != path);
        self.entries.truncate(MOST_ENTRIES);
        self.entries.insert(0, (path, Rc::new(value.clone())));
    }

    /// Call it while each state still has its own facts.
    pub fn join_marks(&mut self, other: &State) {
        self.entries.retain(|(_, mine)| other.entries.iter().any(|(_, theirs)| Rc::ptr_eq(mine, theirs)));
        if self.unanswered.is_empty() && other.unanswered.is_empty() {
            return;
        }
        let mut all: Vec<Unanswered> = Vec::new();
        for (own, rest) in [(&*self, other), (other, &*self)] {
            for Unanswered { test, parted } in &own.unanswered {
                let is_shared = rest.unanswered.iter().any(|it| it.test == *test && it.parted.is_none());
                let parted = parted.clone().or_else(|| (!is_shared).then(|| own.facts.clone()));
                let is_same = |known: &Unanswered| match (&known.parted, &parted) {
                    (Some(known), Some(parted)) => known.is(parted),
                    (known, parted) => known.is_none() && parted.is_none(),
                };
                if !all.iter().any(|known| known.test == *test && is_same(known)) {
                    all.push(Unanswered { test: *test, parted });
                }
            }
        }
        self.unanswered = all;
    }
}
