//! Tests. Each method leaves the state in which the test holds, and returns the one in which it fails.

use std::rc::Rc;

use super::log::*;
use super::machine::Machine;
use super::properties::{FEW_KEYS, key_count};
use super::state::{Key, Known, State};
use super::value::{Ref, Value, kinds, taint};
use crate::analysis::builtins::Shape;
use crate::analysis::interval::Interval;
use crate::analysis::linear::{Fact, Symbol};
use crate::ir::{Assignment, Atom, BinaryOp, ExprId, Kind, Span, UnaryOp};

pub fn is_test(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(op, EqEq | NotEq | EqEqEq | NotEqEq | Lt | LtEq | Gt | GtEq | In | InstanceOf)
}

impl Machine<'_> {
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
                self.branch_on_nullish(&value, Some(operand))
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
                match op {
                    BinaryOp::EqEq | BinaryOp::EqEqEq => self.branch_on_equal(operands, op == BinaryOp::EqEq, span),
                    BinaryOp::NotEq | BinaryOp::NotEqEq => {
                        let failed = self.branch_on_equal(operands, op == BinaryOp::NotEq, span);
                        self.flip(failed)
                    }
                    BinaryOp::In => {
                        let present = self.has_key(&operands[1].1, &operands[0].1, span);
                        self.branch_on_truth(&present, None)
                    }
                    BinaryOp::InstanceOf => self.split_on(None, None, self.test_of(&operands[0].1, None)),
                    _ => self.branch_on_order(op, operands, span),
                }
            }
            _ => {
                let value = self.eval(test);
                let first = self.log.symbols.len();
                let failed = self.branch_on_truth(&value, Some(test));
                if let (Kind::Call { .. }, Some(SymbolInfo { source: Source::Test(made, _), .. })) =
                    (&self.program[test].kind, self.log.symbols.get_mut(first))
                {
                    made.call = Some(self.program.text(span).into());
                }
                failed
            }
        }
    }

    pub fn flip(&mut self, other: State) -> State {
        std::mem::replace(&mut self.state, other)
    }

    pub fn split_on(&mut self, holds: Option<Fact>, fails: Option<Fact>, test: Test) -> State {
        self.symbol(Source::Test(test, self.region), Interval::INTEGERS, false);
        let symbol = self.log.symbols.len() as Symbol - 1;
        let mut failed = self.state.clone();
        for (state, outcome, fact) in [(&mut self.state, true, holds), (&mut failed, false, fails)] {
            state.facts.push(Known::Test(symbol, outcome));
            match fact.as_ref().map(|fact| (fact, constant_truth(fact))) {
                Some((_, Some(truth))) => state.live &= truth,
                Some((fact, None)) => state.assume(fact.clone()),
                None => {}
            }
        }
        failed
    }

    fn decided(&mut self, outcome: bool) -> State {
        let ended = self.state.clone().ended();
        if outcome { ended } else { self.flip(ended) }
    }

    /// The same for a test of `value`, which could go the other way if that is an inherited property.
    fn decided_for(&mut self, value: &Value, outcome: bool) -> State {
        if value.taint & taint::INHERITED == 0 || value.lookup.is_none() {
            return self.decided(outcome);
        }
        self.split_on(None, None, Test { doubtful: true, unlikely: Some(!outcome), ..Test::default() })
    }

    /// `miss` is the outcome that means "no entry", with the numbers that would be taken for none.
    fn test_of(&self, value: &Value, miss: Option<(bool, Interval)>) -> Test {
        let latched = value.latch.is_some_and(|region| self.log.enclosing(self.region).any(|found| found == region));
        let probe = value.lookup.clone().zip(miss).map(|(lookup, (on_miss, sentinels))| Probe {
            sentinels: if lookup.presence { Interval::EMPTY } else { sentinels },
            lookup,
            on_miss,
        });
        let unsteered = value.taint & (taint::LOOSE | taint::DATA) == taint::LOOSE;
        Test {
            doubtful: latched || unsteered || value.taint & taint::TABLE != 0,
            on_data: is_element(value),
            probe,
            ..Test::default()
        }
    }

    pub fn falsy_part(&self, value: &Value) -> Value {
        let mut falsy = value.narrowed(
            if value.range.has(0.0) || value.may_be(kinds::NUMBER) { u8::MAX } else { kinds::NULLISH },
            false,
        );
        if falsy.kinds == kinds::BOOL {
            falsy = Value::boolean(false).tainted(value.taint);
        }
        falsy
    }

    pub fn branch_on_truth(&mut self, value: &Value, source: Option<ExprId>) -> State {
        let truthy = value.narrowed(!kinds::NULLISH, true);
        let falsy = if let Some(number) = value.constant() {
            Value::of(u8::from(number == 0.0))
        } else {
            self.falsy_part(value)
        };
        if truthy.is_never() || falsy.is_never() {
            return self.decided_for(value, falsy.is_never());
        }
        let measure = value.measure.as_ref().filter(|_| value.refs.is_empty() || value.is_untyped());
        let nonzero = measure.map(|lin| if value.range.low >= 0.0 { lin.above(0) } else { lin.equals(0).negated() });
        let is_plain = !value.may_be(kinds::NULLISH) || value.is_untyped();
        let zero = measure.filter(|_| is_plain).map(|lin| lin.equals(0));
        let failed = self.split_on(nonzero, zero, self.test_of(value, Some((false, Interval::point(0.0)))));
        self.relies_on(value);
        let failed = self.narrow_both(source, truthy, value.narrowed(falsy.kinds, false), failed);
        self.after_miss(value, failed, source)
    }

    pub fn branch_on_nullish(&mut self, value: &Value, source: Option<ExprId>) -> State {
        self.branch_on_kinds(value, source, kinds::NULLISH)
    }

    fn branch_on_kinds(&mut self, value: &Value, source: Option<ExprId>, kinds: u8) -> State {
        let (inside, outside) = (value.narrowed(kinds, false), value.narrowed(!kinds, true));
        if inside.is_never() || outside.is_never() {
            return self.decided_for(value, outside.is_never());
        }
        let failed = self.split_on(None, None, self.test_of(value, Some((true, Interval::EMPTY))));
        let failed = self.narrow_both(source, inside, outside, failed);
        let passed = self.flip(failed);
        if kinds & kinds::UNDEFINED != 0 {
            self.relies_on(value);
        }
        let passed = self.after_miss(value, passed, source);
        self.flip(passed)
    }

    /// A regex that finds nothing goes back to the start.
    fn after_miss(&mut self, value: &Value, missed: State, source: Option<ExprId>) -> State {
        let regex =
            value.lookup.as_ref().map(|lookup| lookup.table).filter(|table| self.shape(*table) == Some(Shape::Regex));
        let (Some(regex), Some(source)) = (regex, source) else { return missed };
        let found = self.flip(missed);
        let span = self.program[source].span;
        self.set_member(
            &Value::object(regex),
            &Value::string("lastIndex".into()),
            Value::number(0.0),
            Assignment::Replaces,
            span,
        );
        self.flip(found)
    }

    fn narrow_both(&mut self, source: Option<ExprId>, passed: Value, failed: Value, mut other: State) -> State {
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
    fn cell_of(&mut self, expression: ExprId) -> Option<(ObjectId, Key)> {
        let cell = match self.program[expression].kind {
            Kind::Var(var) | Kind::SetVar { var, .. } => self.locate(var),
            Kind::Member { object, key } => {
                let (holder, name) = self.cell_of(object)?;
                (self.state.get(holder, &name)?.only_object()?, Key::Name(self.program.key_name(key)?.clone()))
            }
            _ => return None,
        };
        self.is_strong(cell.0, &cell.1).then_some(cell)
    }

    fn branch_on_equal(&mut self, mut operands: [(ExprId, Value); 2], loose: bool, span: Span) -> State {
        let is_constant = |value: &Value| value.is_same_constant(value);
        let is_fixed = is_constant(&operands[0].1) && operands[0].1.lookup.is_none();
        if is_fixed && !matches!(self.program[operands[0].0].kind, Kind::Unary(UnaryOp::TypeOf, _)) {
            operands.swap(0, 1);
        }
        let [(source, left), (_, right)] = operands;
        if is_constant(&right) && right.may_be(kinds::NULLISH) {
            return self.branch_on_kinds(&left, Some(source), if loose { kinds::NULLISH } else { right.kinds });
        }
        for (object, primitive) in [(&left, &right), (&right, &left)] {
            if loose && primitive.refs.is_empty() && primitive.may_be(!kinds::NULLISH) {
                self.converts(object, span);
            }
        }
        if let (Kind::Unary(UnaryOp::TypeOf, operand), Some(name)) = (&self.program[source].kind, &right.text)
            && let Some(kinds) = super::operators::kinds_named(name)
            && let Some((object, key)) = self.cell_of(*operand)
            && let Some(value) = self.state.get(object, &key).cloned()
        {
            return self.branch_on_kinds(&value, Some(*operand), kinds);
        }
        if let (Kind::Unary(UnaryOp::TypeOf, operand), Some(name)) = (&self.program[source].kind, &right.text)
            && let Some(failed) = self.branch_on_type(*operand, &left, name)
        {
            return failed;
        }
        if is_constant(&left) && is_constant(&right) && (!loose || left.kinds == right.kinds) {
            return self.decided(left.is_same_constant(&right));
        }
        if let Some((options, text)) =
            left.options.as_ref().zip(right.text.as_ref()).filter(|_| left.is(kinds::STRING) && is_constant(&right))
        {
            let others: Rc<[Atom]> = options.iter().filter(|option| *option != text).cloned().collect();
            if others.len() == options.len() || (others.is_empty() && left.kinds == kinds::STRING) {
                return self.decided(others.len() < options.len());
            }
            let failed = self.split_on(None, None, Test { on_data: is_element(&left), ..self.test_of(&left, None) });
            return self.narrow_both(Some(source), left.clone(), Value { options: Some(others), ..left }, failed);
        }
        let latch = left.latch.filter(|_| is_constant(&right));
        let both = Value { lookup: left.lookup.clone(), latch, ..left.join(&right) };
        let mut test = self.test_of(&both, is_constant(&right).then_some((true, right.range)));
        test.on_data = is_element(&left) || is_element(&right);
        if !left.refs.is_empty() && !right.refs.is_empty() && !left.is_untyped() && !right.is_untyped() {
            return self.branch_on_identity(source, &left, &right, test);
        }
        if left.is(kinds::STRING) && right.is(kinds::STRING) && left.range.high.min(right.range.high) > 64.0 {
            let length = self.size(&left, span);
            self.work("===", &Value::default(), length, Work::AtMost, span);
        }
        let comparable = [kinds::NUMBER, kinds::BOOL, kinds::STRING, kinds::BIGINT].into_iter().find(|kind| {
            [&left, &right].iter().all(|side| side.is(*kind) || (side.is_untyped() && *kind == kinds::NUMBER))
        });
        let same = left
            .measure
            .as_ref()
            .zip(right.measure.as_ref())
            .filter(|_| comparable.is_some())
            .map(|(a, b)| a.equals(b));
        let is_exact =
            (comparable != Some(kinds::STRING) || right.text.as_deref() == Some("")) && !both.may_be(kinds::NULLISH);
        test.doubtful &= !(is_exact && both.taint & (taint::TABLE | taint::LOOSE) == 0 && !both.is(kinds::BOOL));
        let differs =
            same.as_ref().filter(|_| is_exact || (both.is_untyped() && is_constant(&right))).map(Fact::negated);
        let is_counter =
            |side: &Value| side.taint & taint::DATA == 0 && side.is(kinds::NUMBER) && side.constant().is_none();
        test.rare = (is_counter(&left) && is_counter(&right)).then_some(true);
        let differs = differs.into_iter().chain(self.are_apart(&left, &right)).collect::<Vec<_>>();
        let differs = if differs.len() > 1 { Some(Fact::either([differs])) } else { differs.into_iter().next() };
        let both_absent = left.may_be(kinds::NULLISH) && right.may_be(kinds::NULLISH);
        let failed = self.split_on(same.filter(|_| !both_absent), differs, test);
        if !both_absent {
            [&left, &right].into_iter().for_each(|side| self.relies_on(side));
        }
        match right.constant().filter(|number| *number == left.range.low) {
            Some(least) if left.slot.is_some() && left.is(kinds::NUMBER) => {
                let rest = left.with_range(left.range.above(least));
                self.narrow_both(Some(source), left, rest, failed)
            }
            _ => failed,
        }
    }

    /// `typeof operand === name`, for objects and for elements. `result` is what `typeof` gave.
    fn branch_on_type(&mut self, operand: ExprId, result: &Value, name: &str) -> Option<State> {
        if let Some([present, missing]) = result.options.as_deref().filter(|_| result.if_present.is_some()) {
            let unlikely = (missing != name).then_some(present != name);
            return Some(self.split_on(
                None,
                None,
                Test { unlikely, ..self.test_of(result, Some((true, Interval::EMPTY))) },
            ));
        }
        let (object, key) = self.cell_of(operand).filter(|_| name == "object")?;
        let value = self.state.get(object, &key).cloned()?;
        let (objects, mut others) = (value.narrowed(kinds::NULL, true), value.narrowed(!kinds::NULL, true));
        others.refs.retain(|found| self.is_callable(found.object));
        if objects.is_never() || others.is_never() {
            return Some(self.decided(others.is_never()));
        }
        let failed = self.split_on(None, None, self.test_of(&value, None));
        // An untyped value keeps its kinds, by which it is known to be untyped.
        let others = if value.is_untyped() {
            Value { refs: value.refs.iter().map(|found| Ref { doubtful: true, ..found.clone() }).collect(), ..others }
        } else {
            others
        };
        Some(self.narrow_both(
            Some(operand),
            if value.is_untyped() { (*value).clone() } else { objects },
            others,
            failed,
        ))
    }

    fn branch_on_identity(&mut self, source: ExprId, left: &Value, right: &Value, test: Test) -> State {
        let (mut same, mut other) = (left.clone(), left.clone());
        same.refs.retain(|found| right.objects().any(|object| object == found.object));
        if let Some(only) = right.only_object().filter(|only| !self.log[*only].many && right.kinds == 0) {
            other.refs.retain(|found| found.object != only);
        }
        if same.is_never() || other.is_never() {
            return self.decided(other.is_never());
        }
        let failed = self.split_on(None, None, test);
        self.narrow_both(Some(source), same, other, failed)
    }

    fn branch_on_order(&mut self, op: BinaryOp, operands: [(ExprId, Value); 2], span: Span) -> State {
        let [(source, left), (_, right)] = &operands;
        self.converts(left, span);
        self.converts(right, span);
        let taint = left.taint | right.taint;
        // `memo[i] >= 0` asks whether there is an entry.
        let limit =
            right.constant().filter(|limit| limit.abs() <= 1.0 && left.slot.is_some() && left.is(kinds::NUMBER));
        let sides = limit.map(|limit| match op {
            BinaryOp::Lt | BinaryOp::GtEq => {
                (Interval { high: limit.next_down(), ..left.range }, left.range.above(limit.next_down()))
            }
            _ => (Interval { high: limit, ..left.range }, left.range.above(limit)),
        });
        let (sides, is_low) = (sides, matches!(op, BinaryOp::Lt | BinaryOp::LtEq));
        let test = Test {
            doubtful: taint & taint::DATA == 0 && taint & (taint::TABLE | taint::LOOSE) != 0,
            on_data: is_element(left) || is_element(right),
            probe: self.test_of(left, sides.map(|(low, _)| (is_low, low))).probe,
            on_tie: (key_count(left).max(key_count(right)) <= FEW_KEYS)
                .then_some(matches!(op, BinaryOp::LtEq | BinaryOp::GtEq)),
            ..Test::default()
        };
        let fact = self.numeric(left).zip(self.numeric(right)).map(|(first, second)| match op {
            BinaryOp::Lt => first.below(second),
            BinaryOp::LtEq => first.at_most(second),
            BinaryOp::Gt => first.above(second),
            _ => first.at_least(second),
        });
        let failed = self.split_on(fact.clone(), fact.as_ref().map(Fact::negated), test);
        [left, right].into_iter().for_each(|side| self.relies_on(side));
        match sides.map(|(_, range)| left.with_range(range)) {
            Some(high) if is_low => self.narrow_both(Some(*source), left.clone(), high, failed),
            Some(high) => self.narrow_both(Some(*source), high, left.clone(), failed),
            None => failed,
        }
    }
}

fn is_element(value: &Value) -> bool {
    value.taint & taint::DATA != 0 && (value.slot.is_some() || value.lookup.is_some())
}

fn constant_truth(fact: &Fact) -> Option<bool> {
    let mut is_constant = true;
    fact.each_symbol(&mut |_| is_constant = false);
    is_constant.then(|| crate::analysis::linear::Model::default().satisfies(fact))
}
