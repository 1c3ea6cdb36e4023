//! Tests. Each method leaves the state in which the test holds, and returns the one in which it fails.

use super::comparisons::is_test;
use super::interpreter::Interpreter;
use super::log::*;
use super::questions::Question;
use super::state::{Key, PathCondition, State};
use super::value::{Value, kinds, provenance, traits};
use crate::base::interval::Interval;
use crate::builtins::Shape;
use crate::frontend::ir::{BinaryOp, ExprId, Kind, Span, UnaryOp};
use crate::solver::linear::{Fact, Model, Symbol};

/// What each outcome of a test says of the numbers in it.
#[derive(Default)]
pub struct Outcomes {
    pub holds: Option<Fact>,
    pub fails: Option<Fact>,
    /// The facts are true of doubles, and not only of the reals.
    pub is_exact: bool,
}

impl Interpreter<'_> {
    pub fn branch(&mut self, test: ExprId) -> State {
        let span = self.program[test].span;
        match self.program[test].kind {
            _ if !self.state.live => self.state.clone(),
            Kind::Unary(UnaryOp::Not, operand) => {
                let failed = self.branch(operand);
                self.flip(failed)
            }
            Kind::Unary(UnaryOp::IsNullish, operand) => {
                let value = self.eval(operand);
                self.observed(span, |this| this.branch_on_kinds(&value, Some(operand), kinds::NULLISH))
            }
            Kind::Binary(BinaryOp::LogicalAnd, left, right) => {
                let (first, second) = (self.branch(left), self.branch(right));
                let passed = self.flip(second);
                self.merge(Value::default(), first, Value::default());
                self.flip(passed)
            }
            Kind::Binary(BinaryOp::LogicalOr, left, right) => {
                let failed = self.branch(left);
                let first = self.flip(failed);
                let failed = self.branch(right);
                self.merge(Value::default(), first, Value::default());
                failed
            }
            Kind::Binary(op, left, right) if is_test(op) => {
                let operands = [(left, self.eval(left)), (right, self.eval(right))];
                self.doubt_length([left, right]);
                self.observed(span, |this| this.compare(op, operands, span))
            }
            _ => {
                let value = self.eval(test);
                self.observed(span, |this| this.branch_on_truth(&value, Some(test)))
            }
        }
    }

    /// Ties a test to its place, by which a replay tells that some input gives it an outcome.
    pub fn observed(&mut self, span: Span, test: impl FnOnce(&mut Self) -> State) -> State {
        if !self.state.live {
            return self.state.clone();
        }
        let first = self.log.symbols.len() as Symbol;
        let mut failed = test(self);
        if self.replay.is_some() {
            self.record(span, EventKind::Decides(true));
            failed = self.flip(failed);
            self.record(span, EventKind::Decides(false));
            return self.flip(failed);
        }
        let latest = self.state.facts.iter().find_map(|known| match known {
            PathCondition::Test(symbol, outcome) => Some((*symbol, *outcome)),
            _ => None,
        });
        if let Some((symbol, outcome)) = latest.filter(|(symbol, _)| *symbol >= first)
            && let Source::Test(test, _) = &mut self.log.symbols[symbol as usize].source
        {
            test.site = Some((span, outcome));
        }
        failed
    }

    pub fn flip(&mut self, other: State) -> State {
        std::mem::replace(&mut self.state, other)
    }

    /// A test that says nothing of any number.
    pub fn fork(&mut self, test: Test) -> State {
        self.split_on(Outcomes::default(), test)
    }

    pub fn split_on(&mut self, Outcomes { holds, fails, is_exact }: Outcomes, test: Test) -> State {
        self.symbol(Source::Test(test, self.region), Interval::INTEGERS, false);
        let symbol = self.log.symbols.len() as Symbol - 1;
        self.await_answer(symbol);
        let mut failed = self.state.clone();
        for (state, outcome, fact) in [(&mut self.state, true, holds), (&mut failed, false, fails)] {
            state.facts.push(PathCondition::Test(symbol, outcome));
            match fact.map(|fact| (constant_truth(&fact), fact)) {
                Some((Some(truth), _)) => state.live &= truth || !is_exact,
                Some((None, fact)) if is_exact => state.assume(fact),
                Some((None, fact)) => state.facts.push(PathCondition::Idealised(fact)),
                None => {}
            }
        }
        if self.state.live && failed.live {
            (self.state.certain, failed.certain) = (false, false);
        }
        failed
    }

    pub fn decided(&mut self, outcome: bool) -> State {
        let ended = self.state.clone().ended();
        if outcome { ended } else { self.flip(ended) }
    }

    /// The same for a test that rests on the kinds of these values, which may not be all that they can be.
    pub fn decided_for(&mut self, values: &[&Value], outcome: bool) -> State {
        match values.iter().any(|value| value.is_open()) {
            true => self.fork(Test { doubtful: true, ..Test::default() }),
            false => self.decided(outcome),
        }
    }

    /// Whether a value's measure is what every run has, and not what a bound takes it to be.
    pub fn is_measured_exactly(&self, value: &Value) -> bool {
        let is_presumed = value.measure.as_ref().is_some_and(|measure| self.is_presumed(measure));
        !value.has(traits::INEXACT | traits::INFINITE) && !value.is_open() && !is_presumed
    }

    /// Whether the facts about a value's measure allow only what some input gives.
    pub fn is_measured_tightly(&self, value: &Value) -> bool {
        let is_tight = |symbol: Symbol| {
            let info = &self.log[symbol];
            !info.loose && (info.is_presumed || !matches!(info.source, Source::Data | Source::Grows(_)))
        };
        !is_element(value) && value.measure.as_ref().is_some_and(|measure| measure.symbols().all(is_tight))
    }

    pub fn test_of(&self, value: &Value, probe: Option<Probe>) -> Test {
        let latched = value.latch.is_some_and(|region| self.log.enclosing(self.region).any(|found| found == region));
        let unsteered = value.provenance & (provenance::LOOSE | provenance::DATA) == provenance::LOOSE;
        Test {
            doubtful: latched || unsteered || value.provenance & provenance::TABLE != 0,
            on_data: is_element(value),
            is_timeless: self.is_timeless(value),
            reads: numbers_behind(&[value]),
            probe,
            ..Test::default()
        }
    }

    pub fn is_timeless(&self, value: &Value) -> bool {
        let is_given = |symbol: Symbol| matches!(self.log[symbol].source, Source::Size(_) | Source::Data);
        let is_datum = value.provenance & provenance::DATA != 0 && value.is(kinds::STRING) && value.texts.is_empty();
        value.is_constant()
            || is_datum
            || !value.may_be(!kinds::NULLISH)
            || value.lookup.as_ref().is_some_and(|it| it.presence)
            || (value.is(kinds::NUMBER) && value.measure.as_ref().is_some_and(|own| own.symbols().all(is_given)))
    }

    pub fn falsy_part(&self, value: &Value) -> Value {
        let may_be_zero = value.range.has(0.0) || value.has(traits::NAN | traits::INEXACT);
        let falsy = value.narrowed(if may_be_zero { !kinds::SYMBOL } else { kinds::NULLISH }, false);
        match falsy.kinds {
            kinds::BOOL if !value.is_open() => Value::boolean(false).with_provenance(value.provenance),
            _ => falsy,
        }
    }

    pub fn branch_on_truth(&mut self, value: &Value, source: Option<ExprId>) -> State {
        self.note_use(value, Uses::TESTED);
        self.notice_test(value.provenance);
        if let Some(exact) = value.exact() {
            return self.decided(exact.is_truthy());
        }
        let (truthy, falsy) = (value.narrowed(!kinds::NULLISH, true), self.falsy_part(value));
        if truthy.is_never() || falsy.is_never() {
            return self.decided_for(&[value], falsy.is_never());
        }
        let measure = value.measure.as_ref().filter(|_| value.refs.is_empty() || value.is_untyped());
        let holds = measure.map(|lin| if value.range.low >= 0.0 { lin.above(0) } else { lin.equals(0).negated() });
        let is_plain = (!value.may_be(kinds::NULLISH) || value.is_untyped()) && !value.has(traits::NAN);
        let fails = measure.filter(|_| is_plain).map(|lin| lin.equals(0));
        let is_linear = fails.is_some() && self.is_measured_tightly(value);
        let test = Test { is_linear, ..self.test_of(value, self.probe(value, Question::IsTruthy, Some(false))) };
        let is_exact = self.is_measured_exactly(value) && !value.may_be(kinds::SYMBOL);
        let mut failed = self.split_on(Outcomes { holds, fails, is_exact }, test);
        self.note_nullness(value, false, &mut failed);
        self.is_present(value);
        let failed = self.narrow_both(source, truthy, value.narrowed(falsy.kinds, false), failed);
        self.after_miss(value, failed, source)
    }

    pub fn branch_on_kinds(&mut self, value: &Value, source: Option<ExprId>, kinds: u8) -> State {
        self.note_use(value, Uses::TESTED);
        let (inside, outside) = (value.narrowed(kinds, false), value.narrowed(!kinds, true));
        if inside.is_never() || outside.is_never() {
            return self.decided_for(&[value], outside.is_never());
        }
        let test = self.test_of(value, self.probe(value, Question::IsOfKinds(kinds), Some(true)));
        let mut failed = self.fork(Test {
            is_timeless: test.is_timeless || value.lookup.as_ref().is_some_and(|it| self.log[it.table].is_altered),
            ..test
        });
        if !outside.may_be(kinds::NULLISH) {
            self.note_nullness(value, true, &mut failed);
        }
        let failed = self.narrow_both(source, inside, outside, failed);
        let passed = self.flip(failed);
        if kinds & value.kinds & kinds::UNDEFINED != 0 {
            self.is_present(value);
        }
        let passed = if kinds & kinds::NULL != 0 { self.after_miss(value, passed, source) } else { passed };
        self.flip(passed)
    }

    /// A regex that finds nothing goes back to the start.
    fn after_miss(&mut self, value: &Value, missed: State, source: Option<ExprId>) -> State {
        let is_latest = |lookup: &&std::rc::Rc<super::value::Lookup>| {
            let position = missed.get(lookup.table, &Key::Name("lastIndex".into()));
            self.shape(lookup.table) == Some(Shape::Regex) && position.is_some_and(|it| it.determined_by == lookup.key)
        };
        let Some((lookup, source)) = value.lookup.as_ref().filter(is_latest).zip(source) else { return missed };
        let found = self.flip(missed);
        self.put(lookup.table, Key::Name("lastIndex".into()), Value::number(0.0), true, self.program[source].span);
        self.flip(found)
    }

    pub fn narrow_both(&mut self, source: Option<ExprId>, passed: Value, failed: Value, mut other: State) -> State {
        self.state.refine(&passed);
        other.refine(&failed);
        if let Some((object, key)) = source.and_then(|source| self.cell_of(source)) {
            for (state, value) in [(&mut self.state, passed), (&mut other, failed)] {
                if let Some(stored) = state.get(object, &key) {
                    let carried = stored.carried;
                    state.set(object, key.clone(), Value { carried, ..value });
                }
            }
        }
        other
    }

    /// The one cell that an expression has just read or written.
    pub fn cell_of(&mut self, expression: ExprId) -> Option<(ObjectId, Key)> {
        let cell = match self.program[expression].kind {
            Kind::Var(var) | Kind::SetVar { var, .. } => self.locate(var),
            Kind::Member { object, key } => {
                let (holder, name) = self.cell_of(object)?;
                let (holder, name) = (self.state.get(holder, &name)?, self.program.key_name(key)?.clone());
                let is_alone = holder.is_untyped() || !holder.may_be(!kinds::NULLISH);
                let object = holder.only_object().filter(|_| is_alone)?;
                let is_data = self.state.get(object, &Key::Getter(name.clone())).is_none();
                is_data.then_some((object, Key::Name(name)))?
            }
            _ => return None,
        };
        (self.is_strong(cell.0, &cell.1) && self.state.pending.is_empty()).then_some(cell)
    }
}

pub fn is_element(value: &Value) -> bool {
    value.provenance & provenance::DATA != 0 && (value.slot.is_some() || value.lookup.is_some())
}

fn constant_truth(fact: &Fact) -> Option<bool> {
    let mut is_constant = true;
    fact.each_symbol(&mut |_| is_constant = false);
    is_constant.then(|| Model::default().satisfies(fact))
}

/// The symbols of some values and of the places that they were read from, or none if one is a datum.
pub fn numbers_behind(values: &[&Value]) -> Vec<Symbol> {
    let mut symbols = Vec::new();
    if values.iter().all(|value| value.provenance & provenance::DATA == 0) {
        for value in values {
            symbols.extend(value.measure.iter().flat_map(|it| it.symbols()));
            value
                .if_present
                .iter()
                .flat_map(|it| it.iter())
                .for_each(|it| it.each_symbol(&mut |own| symbols.push(own)));
        }
    }
    symbols
}
