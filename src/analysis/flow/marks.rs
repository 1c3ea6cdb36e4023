//! Tests of a table's entry and the stores that answer them, as visited marks and memos have.

use std::cmp::Ordering;
use std::rc::Rc;

use super::interpreter::Interpreter;
use super::log::*;
use super::lookups::{FEW_KEYS, fingerprint, key_count};
use super::passed::Step;
use super::state::{Facts, Key, State};
use super::value::{Lookup, Value, kinds, provenance, traits};
use crate::base::interval::Interval;
use crate::builtins::Shape;
use crate::frontend::ir::{Outline, Span};
use crate::solver::linear::{Lin, Symbol};

const LONGEST_FORM: usize = 40;
const MOST_ENTRIES: usize = 8;

/// How a key is made, or the way to an entry. Two with equal forms are the same.
pub type Form = Rc<[Piece]>;

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    Table(ObjectId),
    /// With its kinds, as an `undefined` has the measure of the NaN that is made of it.
    Number(u8, Lin),
    /// What has this identity, and whether it has few values.
    Other(Symbol, bool),
    /// A fingerprint of constant text, or of how the pieces before it are put together.
    Fixed(u64),
}

/// The pieces of several forms, followed by how they are put together.
pub fn composed(parts: &[&[Piece]], how: impl std::hash::Hash) -> Option<Form> {
    let lengths: Vec<usize> = parts.iter().map(|part| part.len()).collect();
    let pieces = [&parts.concat()[..], &[Piece::Fixed(fingerprint((lengths, how)))]].concat();
    (pieces.len() <= LONGEST_FORM).then(|| pieces.into())
}

/// The tables on the way to an entry, the outermost first.
pub fn tables_in(path: &[Piece]) -> impl DoubleEndedIterator<Item = ObjectId> {
    path.iter().filter_map(|piece| if let Piece::Table(table) = piece { Some(*table) } else { None })
}

/// What a test asks of an entry.
#[derive(Clone, Debug)]
pub enum Question {
    IsTruthy,
    IsOfKinds(u8),
    Equals(Rc<Value>),
    /// Whether it stands in one of these orders to a number.
    Compares(f64, [Ordering; 2]),
}

impl Question {
    /// The one answer that a value can give.
    pub fn answer(&self, value: &Value) -> Option<bool> {
        if value.may_be(kinds::FOREIGN) || value.is_untyped() {
            return None;
        }
        let is_only = |kinds: u8| value.refs.is_empty() && !value.may_be(!kinds);
        match self {
            Self::IsTruthy if let Some(exact) = value.exact() => Some(exact.is_truthy()),
            Self::IsTruthy if is_only(kinds::NULLISH) => Some(false),
            Self::IsTruthy => {
                let may_be_zero = value.kinds != 0 && (value.range.has(0.0) || value.has(traits::NAN));
                (!value.may_be(kinds::NULLISH) && !may_be_zero).then_some(true)
            }
            Self::IsOfKinds(kinds) => (is_only(*kinds) || !value.may_be(*kinds)).then(|| value.may_be(*kinds)),
            Self::Equals(other) if value.is_same_constant(other) => Some(!value.is_nan),
            Self::Equals(other) if is_only(kinds::NULLISH) => {
                (!other.may_be(kinds::NULLISH | kinds::FOREIGN)).then_some(false)
            }
            // Only values of one kind are told apart, as `==` converts the others.
            Self::Equals(other) => {
                let is_alike = is_only(other.kinds | kinds::NULLISH) && other.is_constant();
                let may_be_it = match (&other.text, &value.options) {
                    (Some(text), Some(options)) => options.contains(text),
                    _ => value.range.meets(Interval::point(other.range.low)),
                };
                (is_alike && !may_be_it).then_some(false)
            }
            Self::Compares(limit, orders) if is_only(kinds::NUMBER | kinds::UNDEFINED) => {
                let (low, high) = (value.range.low, value.range.high);
                let possible = [
                    (Ordering::Less, low < *limit),
                    (Ordering::Equal, value.range.has(*limit)),
                    (Ordering::Greater, high > *limit),
                ];
                let may_give = |answer| possible.iter().any(|(order, may)| *may && orders.contains(order) == answer);
                let may_fail = may_give(false) || value.may_be(kinds::UNDEFINED) || value.has(traits::NAN);
                (!may_give(true) || !may_fail).then_some(!may_fail)
            }
            Self::Compares(..) => None,
        }
    }
}

impl Probe {
    /// Whether only an entry that exists gives this outcome.
    pub fn finds_entry(&self, outcome: bool) -> bool {
        let absent = match self.lookup.presence {
            true => vec![Value::boolean(false), Value::undefined()],
            false => vec![
                Value::undefined(),
                Value::of(if self.lookup.may_be_other { kinds::NULL } else { kinds::UNDEFINED }),
            ],
        };
        absent.iter().all(|value| self.question.answer(value) == Some(!outcome))
    }
}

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
    /// The same for two forms that are equal once `change` is applied to the first.
    pub fn print_of(&self, form: &[Piece], change: &dyn Fn(&Lin) -> Lin) -> u64 {
        let print = |piece: &Piece| match piece {
            Piece::Table(table) => fingerprint((0, table)),
            Piece::Number(kinds, number) => fingerprint((1, kinds, self.multiplied_out(number, change))),
            Piece::Other(identity, _) => fingerprint((2, change(&Lin::symbol(*identity)))),
            Piece::Fixed(print) => *print,
        };
        fingerprint(form.iter().map(print).collect::<Vec<_>>())
    }

    pub fn is_same_form(&self, left: &[Piece], right: &[Piece]) -> bool {
        self.print_of(left, &Lin::clone) == self.print_of(right, &Lin::clone)
    }

    /// Each evaluation of a product has a symbol of its own, so numbers are compared as polynomials.
    fn multiplied_out(&self, number: &Lin, change: &dyn Fn(&Lin) -> Lin) -> Vec<(Vec<Symbol>, i128)> {
        let mut terms = std::collections::BTreeMap::from([(Vec::new(), number.constant)]);
        let mut add = |mut factors: Vec<Symbol>, coefficient: i128| {
            factors.sort_unstable();
            let sum = terms.entry(factors).or_default();
            *sum = sum.wrapping_add(coefficient);
        };
        for &(symbol, coefficient) in number.terms() {
            let own = Lin::symbol(symbol);
            let parts = match (&self[symbol].source, change(&own)) {
                (Source::Product(left, right), _) if self.degree(&own) <= 4 => {
                    let right = self.multiplied_out(right, change);
                    let times = |(factors, by): (Vec<Symbol>, i128)| {
                        right.iter().map(move |(more, and)| ([&factors[..], more].concat(), by.wrapping_mul(*and)))
                    };
                    self.multiplied_out(left, change).into_iter().flat_map(times).collect()
                }
                (_, changed) if changed != own => self.multiplied_out(&changed, &Lin::clone),
                _ => vec![(vec![symbol], 1)],
            };
            parts.into_iter().for_each(|(factors, by)| add(factors, by.wrapping_mul(coefficient)));
        }
        terms.into_iter().filter(|(_, coefficient)| *coefficient != 0).collect()
    }

    /// Up to five.
    fn degree(&self, number: &Lin) -> usize {
        fn within(log: &Log, number: &Lin, depth: usize) -> usize {
            let of = |symbol: Symbol| match &log[symbol].source {
                Source::Product(..) if depth == 0 => 5,
                Source::Product(left, right) => within(log, left, depth - 1) + within(log, right, depth - 1),
                _ => 1,
            };
            number.symbols().map(of).max().unwrap_or(0)
        }
        within(self, number, 3)
    }

    /// The outermost region around another in which a table stays the same one.
    pub fn scope(&self, path: &[Piece], inner: RegionId) -> Option<RegionId> {
        let made_in = self[tables_in(path).next()?].region;
        self.enclosing(inner).take_while(|region| !self.is_within(made_in, *region)).last()
    }

    pub fn probe_of(&self, test: Symbol) -> Option<&Probe> {
        if let Source::Test(test, _) = &self[test].source { test.probe.as_ref() } else { None }
    }
}

impl Interpreter<'_> {
    pub fn form_of(&self, key: &Value) -> Option<Form> {
        let piece = match (self.numeric(key), &key.text, key.identity) {
            (Some(number), ..) => Piece::Number(key.kinds, number),
            (_, Some(text), _) if key.is_constant() => Piece::Fixed(fingerprint(text.as_str())),
            _ if key.form.is_some() && key.refs.is_empty() => return key.form.clone(),
            (.., Some(identity)) => Piece::Other(identity, key_count(key) <= FEW_KEYS),
            _ => return None,
        };
        Some([piece].into())
    }

    /// The form of the text that a short list is made into.
    pub fn form_of_text(&self, list: &Value, how: impl std::hash::Hash) -> Option<Form> {
        if list.refs.is_empty() {
            return composed(&[&self.form_of(list)?], how);
        }
        let part = |(key, part): &(Key, Rc<Value>)| {
            self.form_of(part).filter(|_| matches!(key, Key::Index(_) | Key::Length) && part.refs.is_empty())
        };
        let list = list.only_object().filter(|it| self.is_list(*it))?;
        let parts: Vec<Form> = self.state.cells(list).iter().map(part).collect::<Option<_>>()?;
        composed(&parts.iter().map(|part| &**part).collect::<Vec<_>>(), how)
    }

    /// The way to an entry: from a table of which there is one, through its rows.
    pub fn path_to(&self, table: &Value, key: &Value, by_method: bool) -> Option<Form> {
        let object = table.only_object()?;
        let row = if self.log[object].many { table.form.clone()? } else { Rc::new([]) };
        // A `Map`'s entries are not its properties.
        let path = composed(&[&row, &[Piece::Table(object)], &self.form_of(key)?], by_method);
        path.filter(|_| !self.log[object].has_windows)
    }

    /// Writes to a table are watched only within its scope, so rows that were read in different ones may differ.
    pub fn form_of_row(&self, path: &[Piece]) -> Option<Form> {
        composed(&[path], self.log.scope(path, self.region)?)
    }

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
        let is_plain = |it: &Value| it.is(kinds::NUMBER | kinds::BOOL | kinds::STRING) && !it.is_untyped();
        if let Some(known) = self
            .known_entry(&path)
            .filter(|it| value.slot.is_none() && self.log[lookup.table].is_altered && is_plain(it) && is_plain(&value))
        {
            value.kinds &= known.kinds | !kinds::NULLISH;
            if known.is(kinds::NUMBER) && value.is(kinds::NUMBER) && known.measure.is_some() {
                value = Value { measure: known.measure, ..value }.with_traits(known.traits);
            }
            // A key that is known only roughly may be another, so the entry decides no test.
            if key.has(traits::INEXACT | traits::NAN) || key.may_be(kinds::NULLISH) || key.form.is_some() {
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
