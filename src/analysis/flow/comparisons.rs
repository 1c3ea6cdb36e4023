//! Equality, order, `in` and `instanceof`. Like any test, each leaves the state in which it holds.

use std::cmp::Ordering;
use std::rc::Rc;

use super::branches::{Outcomes, is_element, numbers_behind};
use super::coercion::Hint;
use super::expressions::Arguments;
use super::interpreter::Interpreter;
use super::log::*;
use super::lookups::{FEW_KEYS, key_count};
use super::operators::kinds_named;
use super::questions::Question;
use super::saturation::relation;
use super::state::{Key, State};
use super::value::{Value, kinds, provenance, traits};
use crate::base::js_value::order;
use crate::frontend::ir::{Atom, BinaryOp, ExprId, Kind, PROTO, Span, UnaryOp};
use crate::solver::linear::Fact;

pub fn is_test(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(op, EqEq | NotEq | EqEqEq | NotEqEq | Lt | LtEq | Gt | GtEq | In | InstanceOf)
}

impl Interpreter<'_> {
    pub fn compare(&mut self, op: BinaryOp, operands: [(ExprId, Value); 2], span: Span) -> State {
        let [(first, left), (second, right)] = operands;
        self.notice_test(left.provenance | right.provenance | relation([&left, &right]));
        self.notice_limit(&left, &right);
        self.notice_limit(&right, &left);
        // A cell may be narrowed only if the other operand cannot have changed it since it was read.
        let is_inert = matches!(self.program[second].kind, Kind::Literal(_) | Kind::Var(_) | Kind::Global(_));
        let operands = [(is_inert.then_some(first), left), (Some(second), right)];
        match op {
            BinaryOp::EqEq | BinaryOp::EqEqEq => self.branch_on_equal(operands, op == BinaryOp::EqEq, span),
            BinaryOp::NotEq | BinaryOp::NotEqEq => {
                let failed = self.branch_on_equal(operands, op == BinaryOp::NotEq, span);
                self.flip(failed)
            }
            BinaryOp::In => {
                let present = self.has_property(&operands[1].1, &operands[0].1, false, span);
                self.branch_on_truth(&present, None)
            }
            BinaryOp::InstanceOf => self.branch_on_instance(&operands[0].1, &operands[1].1, span),
            _ => self.branch_on_order(op, operands, span),
        }
    }

    fn branch_on_instance(&mut self, value: &Value, class: &Value, span: Span) -> State {
        self.notice_unseen(class, span);
        self.note_class(value, class);
        let has_hook = |this: &mut Self, object| !this.hook(object, "＠hasInstance", span).is_empty();
        if class.objects().any(|object| has_hook(self, object)) {
            let hook = self.member(class, &Value::symbol("hasInstance"), span);
            let answer = self.call(&hook, class, &Arguments::of([value.clone()]), span);
            return self.branch_on_truth(&answer, None);
        }
        let is_class = |object: ObjectId| match self.log[object].kind {
            ObjectKind::Closure { function, .. } => self.program[function].is_constructor,
            _ => self.is_callable(object),
        };
        if class.kinds != 0 || !class.objects().all(is_class) {
            self.may_throw();
        }
        // It reads the prototypes of both, which other calls may have changed.
        for (side, name) in [(value, PROTO), (class, "prototype")] {
            let own = side.objects().filter(|it| {
                self.log[*it].origin == Origin::Module && !matches!(self.log[*it].kind, ObjectKind::Builtin(_))
            });
            for holder in own.flat_map(|it| self.chain(it)).collect::<Vec<_>>() {
                if name == PROTO && self.log[holder].escaped && self.log[holder].locked {
                    self.unmodelled("the prototype of an object that the program redefines", &[], span);
                }
                self.load(holder, &Key::Name(name.into()), span);
            }
        }
        if let Some(is_instance) = self.exact_instance(value, class, span) {
            return self.decided(is_instance);
        }
        self.fork(self.test_of(value, None))
    }

    fn branch_on_equal(&mut self, mut operands: [(Option<ExprId>, Value); 2], loose: bool, span: Span) -> State {
        let program = self.program;
        let typeof_in = |source: Option<ExprId>| match program[source?].kind {
            Kind::Unary(UnaryOp::TypeOf, operand) => Some(operand),
            _ => None,
        };
        if operands[0].1.is_constant() && operands[0].1.lookup.is_none() && typeof_in(operands[0].0).is_none() {
            operands.swap(0, 1);
        }
        let [(mut source, mut left), (_, mut right)] = operands;
        if right.is_constant() && right.may_be(kinds::NULLISH) {
            return self.branch_on_kinds(&left, source, if loose { kinds::NULLISH } else { right.kinds });
        }
        self.charge_for_comparison("===", &left, &right, span);
        if loose {
            self.parse_beside_number(&left, &right, span);
        }
        let converts = loose && left.refs.is_empty() != right.refs.is_empty();
        if converts
            && left.may_be(kinds::NULLISH) == right.may_be(kinds::NULLISH)
            && !left.is_untyped()
            && !right.is_untyped()
        {
            (source, left, right) = (None, self.loosely(&left, &right, span), self.loosely(&right, &left, span));
        } else if loose && !(left.refs.is_empty() && right.refs.is_empty()) {
            self.maybe(|this| this.loosely(&left, &right, span).join(&this.loosely(&right, &left, span)));
            if left.may_be(!kinds::NULLISH) && !right.refs.is_empty()
                || right.may_be(!kinds::NULLISH) && !left.refs.is_empty()
            {
                return self.fork(self.test_of(&left.join(&right), None));
            }
        }
        if loose && converts {
            self.charge_for_comparison("==", &left, &right, span);
            self.parse_beside_number(&left, &right, span);
        }
        if let Some(outcome) = self.sure_equality(&left, &right, loose) {
            return self.decided(outcome);
        }
        if let Some((operand, name)) = typeof_in(source).zip(right.text.as_ref().filter(|_| right.is_constant()))
            && let Some(failed) = self.branch_on_type(operand, name)
        {
            return failed;
        }
        if let Some((options, text)) = left.options.clone().zip(right.text.as_ref())
            && left.is(kinds::STRING)
            && right.is_constant()
        {
            return self.branch_on_option(source, left, &options, text);
        }
        let latch = left.latch.filter(|_| right.is_constant());
        let both = Value { lookup: left.lookup.clone(), latch, ..left.join(&right) };
        let probe = self.probe(&left, Question::Equals(right.clone().into()), right.is_constant().then_some(true));
        let mut test = self.test_of(&both, probe);
        test.on_data = is_element(&left) || is_element(&right);
        test.is_timeless = self.is_timeless(&left) && self.is_timeless(&right);
        test.reads = numbers_behind(&[&left, &right]);
        if !left.refs.is_empty() && !right.refs.is_empty() && !left.is_untyped() && !right.is_untyped() {
            return self.branch_on_identity(source, &left, &right, test);
        }
        self.note_use(
            &left,
            if right.is(kinds::STRING) {
                Uses::TEXT
            } else if right.is(kinds::NUMBER) {
                Uses::NUMBER
            } else {
                Uses::TESTED
            },
        );
        self.branch_on_measures(source, left, &right, test)
    }

    /// A string that is compared with a number is parsed.
    fn parse_beside_number(&mut self, left: &Value, right: &Value, span: Span) {
        for (text, other) in [(left, right), (right, left)] {
            if other.may_be(kinds::NUMBER | kinds::BOOL | kinds::BIGINT) {
                self.charge_for_parsing(text, true, span);
            }
        }
    }

    /// An object as `==` sees it beside `other`.
    fn loosely(&mut self, value: &Value, other: &Value, span: Span) -> Value {
        if other.may_be(!kinds::NULLISH) { self.primitive_or_symbol(value, Hint::Default, span) } else { value.clone() }
    }

    /// The outcome of `===`, or of `==` without conversion of objects, where there can be only one.
    pub fn sure_equality(&self, left: &Value, right: &Value, loose: bool) -> Option<bool> {
        if let Some((first, second)) = left.exact().zip(right.exact()) {
            let nullish = [left, right].map(|side| side.may_be(kinds::NULLISH));
            return Some(match nullish.contains(&true) {
                true => nullish[0] == nullish[1] && (loose || left.kinds == right.kinds),
                false => (loose || left.kinds == right.kinds) && order(&first, &second) == Some(Ordering::Equal),
            });
        }
        if loose || [left, right].iter().any(|side| side.is_open() || side.may_be(kinds::FOREIGN)) {
            return None;
        }
        if left.kinds == kinds::SYMBOL && right.kinds == kinds::SYMBOL && left.refs.is_empty() && right.refs.is_empty()
        {
            return left.text.as_ref().zip(right.text.as_ref()).map(|(first, second)| first == second);
        }
        if left.kinds & right.kinds != 0 {
            return None;
        }
        let is_one = left.sure_object().is_some_and(|own| Some(own) == right.sure_object() && !self.log[own].many);
        let may_meet = left.objects().any(|first| right.objects().any(|second| self.may_be_same(first, second)));
        if is_one && !self.log[left.refs[0].object].has_windows { Some(true) } else { (!may_meet).then_some(false) }
    }

    /// A caller may pass again what it passed to an earlier call, or what that gave it. Built-ins have aliases.
    fn may_be_same(&self, first: ObjectId, second: ObjectId) -> bool {
        let (mine, theirs) = (&self.log[first], &self.log[second]);
        let is_given = |own: &Object, other: &Object| {
            matches!(own.origin, Origin::Input(_))
                && other.origin != Origin::Fresh
                && !matches!(other.origin, Origin::Input(_))
        };
        let is_method = |own: &Object| matches!(&own.kind, ObjectKind::Builtin(global) if global.path.contains('#'));
        // What an earlier call has left may be one of its arguments.
        let was_given = |own: &Object, other: &Object| {
            matches!(own.origin, Origin::EarlierCall | Origin::Instance) && other.origin != Origin::Fresh
        };
        let is_passed_again = self.replay.is_none()
            && [(mine, theirs), (theirs, mine)]
                .into_iter()
                .any(|(own, other)| is_given(own, other) || was_given(own, other));
        // A property of an untyped value may be one that it inherits, as `parsed.constructor` is.
        let is_inherited = [(first, theirs), (second, mine)]
            .into_iter()
            .any(|(own, other)| self.is_untyped(own) && matches!(other.kind, ObjectKind::Builtin(_)));
        first == second || is_passed_again || is_inherited || (is_method(mine) && is_method(theirs))
    }

    fn branch_on_option(&mut self, source: Option<ExprId>, value: Value, options: &[Atom], text: &Atom) -> State {
        let others: Rc<[Atom]> = options.iter().filter(|option| *option != text).cloned().collect();
        if others.len() == options.len() || (others.is_empty() && value.kinds == kinds::STRING) {
            return self.decided_for(&[&value], others.len() < options.len());
        }
        let probe = self.probe(&value, Question::Equals(Value::string(text.clone()).into()), None);
        let failed = self.fork(self.test_of(&value, probe));
        self.is_present(&value);
        self.narrow_both(source, value.clone(), Value { options: Some(others), ..value }, failed)
    }

    fn branch_on_measures(&mut self, source: Option<ExprId>, left: Value, right: &Value, mut test: Test) -> State {
        let sides = [&left, right];
        let comparable = [kinds::NUMBER, kinds::BOOL, kinds::STRING, kinds::BIGINT]
            .into_iter()
            .find(|kind| sides.iter().all(|side| side.is(*kind) || (side.is_untyped() && *kind == kinds::NUMBER)));
        let measures = left.measure.as_ref().zip(right.measure.as_ref()).filter(|_| comparable.is_some());
        let same = measures.map(|(first, second)| first.equals(second));
        test.equates = measures.filter(|_| comparable == Some(kinds::NUMBER)).map(|(a, b)| (a.clone(), b.clone()));
        let is_whole_story = (comparable != Some(kinds::STRING) || right.text.as_deref() == Some(""))
            && sides.iter().all(|side| !side.may_be(kinds::NULLISH));
        let from = left.provenance | right.provenance;
        test.doubtful &= !is_whole_story || from & (provenance::TABLE | provenance::LOOSE) != 0 || left.is(kinds::BOOL);
        // NaN differs from itself, and so may two fractions that would be equal without rounding.
        let is_steady = |side: &&Value| !side.has(traits::NAN) && (side.range.whole || !side.has(traits::INEXACT));
        let can_differ = (is_whole_story || (left.is_untyped() && right.is_constant())) && sides.iter().all(is_steady);
        let differs = same.as_ref().filter(|_| can_differ).map(Fact::negated);
        test.is_linear = differs.is_some() && sides.iter().all(|side| self.is_measured_tightly(side));
        let is_counter =
            |side: &&Value| side.provenance & provenance::DATA == 0 && side.is(kinds::NUMBER) && !side.is_constant();
        test.rare = sides.iter().all(is_counter).then_some(true);
        let apart = self.are_apart(&left, right);
        let is_exact = sides.iter().all(|side| self.is_measured_exactly(side)) && apart.is_none();
        let differs: Vec<Fact> = differs.into_iter().chain(apart).collect();
        let fails = if differs.len() > 1 { Some(Fact::either([differs])) } else { differs.into_iter().next() };
        let both_absent = sides.iter().all(|side| side.may_be(kinds::NULLISH));
        let failed = self.split_on(Outcomes { holds: same.filter(|_| !both_absent), fails, is_exact }, test);
        if !both_absent {
            sides.into_iter().for_each(|side| self.is_present(side));
        }
        let has_rest = |least: f64| {
            left.range.high > least || (left.kinds & kinds::NULLISH == kinds::UNDEFINED && !left.has(traits::NAN))
        };
        match right.constant().filter(|number| *number == left.range.low && has_rest(*number)) {
            Some(least) if left.slot.is_some() && left.is(kinds::NUMBER) && !left.is_open() => {
                let rest = left.with_range(left.range.above(least));
                self.narrow_both(source, left, rest, failed)
            }
            _ => failed,
        }
    }

    /// `typeof operand === name`, where the operand is one cell.
    fn branch_on_type(&mut self, operand: ExprId, name: &str) -> Option<State> {
        let (object, key) = self.cell_of(operand)?;
        let value = self.state.get(object, &key).cloned().filter(|value| !value.is_open())?;
        if !matches!(name, "object" | "function") {
            return Some(self.branch_on_kinds(&value, Some(operand), kinds_named(name)));
        }
        self.note_use(&value, if name == "object" { Uses::RECORD } else { Uses::FUNCTION });
        let (mut inside, mut outside) =
            (value.narrowed(kinds_named(name), true), value.narrowed(!kinds_named(name), true));
        inside.refs.retain(|found| self.type_names(found.object).contains(&name));
        outside.refs.retain(|found| self.type_names(found.object) != [name]);
        if inside.is_never() || outside.is_never() {
            return Some(self.decided(outside.is_never()));
        }
        let failed = self.fork(self.test_of(&value, None));
        // An untyped value keeps its kinds, by which it is known to be untyped.
        let inside = if value.is_untyped() { (*value).clone() } else { inside };
        Some(self.narrow_both(Some(operand), inside, outside, failed))
    }

    fn branch_on_identity(&mut self, source: Option<ExprId>, left: &Value, right: &Value, test: Test) -> State {
        let failed = self.fork(test);
        if left.is_open() || right.is_open() {
            return failed;
        }
        let (mut same, mut other) = (left.clone(), left.clone());
        same.refs.retain(|found| right.objects().any(|object| self.may_be_same(found.object, object)));
        if let Some(only) = right.sure_object().filter(|only| !self.log[*only].many && !self.log[*only].has_windows) {
            other.refs.retain(|found| found.object != only);
        }
        self.narrow_both(source.filter(|_| !same.is_never() && !other.is_never()), same, other, failed)
    }

    fn branch_on_order(&mut self, op: BinaryOp, operands: [(Option<ExprId>, Value); 2], span: Span) -> State {
        let [(source, left), (_, right)] = operands;
        let source = source.filter(|_| left.refs.is_empty());
        let (left, right) = (self.primitive(&left, Hint::Number, span), self.primitive(&right, Hint::Number, span));
        let (is_low, on_tie) =
            (matches!(op, BinaryOp::Lt | BinaryOp::LtEq), matches!(op, BinaryOp::LtEq | BinaryOp::GtEq));
        if let Some((first, second)) = left.exact().zip(right.exact()) {
            return self.decided(
                order(&first, &second).is_some_and(|it| if it.is_eq() { on_tie } else { it.is_lt() == is_low }),
            );
        }
        self.parse_beside_number(&left, &right, span);
        // `memo[i] >= 0` asks whether there is an entry.
        let limit =
            right.constant().filter(|limit| limit.abs() <= 1.0 && left.slot.is_some() && left.is(kinds::NUMBER));
        let limit =
            limit.map(|limit| if matches!(op, BinaryOp::Lt | BinaryOp::GtEq) { limit.next_down() } else { limit });
        let from = left.provenance | right.provenance;
        let is_size = |side: &Value| {
            side.measure.iter().flat_map(|it| it.symbols()).any(|it| matches!(self.log[it].source, Source::Size(_)))
        };
        let mut test = Test {
            limits_size: (is_size(&left) && right.range.is_finite()) || (is_size(&right) && left.range.is_finite()),
            doubtful: from & provenance::DATA == 0 && from & (provenance::TABLE | provenance::LOOSE) != 0,
            on_data: is_element(&left) || is_element(&right),
            is_timeless: self.is_timeless(&left) && self.is_timeless(&right),
            reads: numbers_behind(&[&left, &right]),
            probe: right.constant().and_then(|number| {
                let order = if is_low { Ordering::Less } else { Ordering::Greater };
                let question = Question::Compares(number, [order, if on_tie { Ordering::Equal } else { order }]);
                self.probe(&left, question, limit.map(|_| is_low))
            }),
            on_tie: (key_count(&left).max(key_count(&right)) <= FEW_KEYS).then_some(on_tie),
            ..Test::default()
        };
        let mut outcomes = Outcomes::default();
        self.charge_for_comparison("<", &left, &right, span);
        if self.numeric(&left).is_some() && self.numeric(&right).is_some() {
            let numbers = [self.number_of(&left, span), self.number_of(&right, span)];
            outcomes.holds =
                numbers[0].measure.as_ref().zip(numbers[1].measure.as_ref()).map(|(first, second)| match op {
                    BinaryOp::Lt => first.below(second),
                    BinaryOp::LtEq => first.at_most(second),
                    BinaryOp::Gt => first.above(second),
                    _ => first.at_least(second),
                });
            outcomes.fails =
                outcomes.holds.as_ref().filter(|_| numbers.iter().all(|it| !it.has(traits::NAN))).map(Fact::negated);
            outcomes.is_exact = numbers.iter().all(|number| self.is_measured_exactly(number));
            test.is_linear =
                outcomes.fails.is_some() && self.is_measured_tightly(&left) && self.is_measured_tightly(&right);
        }
        let failed = self.split_on(outcomes, test);
        [&left, &right].into_iter().for_each(|side| self.is_present(side));
        let is_exact = !left.has(traits::INEXACT) && !left.is_open();
        let can_narrow =
            !left.may_be(kinds::NULL) && (is_exact || !left.range.above(limit.unwrap_or(f64::INFINITY)).is_empty());
        match limit.filter(|_| can_narrow).map(|limit| left.with_range(left.range.above(limit))) {
            Some(high) if !is_low && high.range.is_empty() => {
                self.state.live = false;
                failed
            }
            Some(high) if high.range.is_empty() => failed,
            Some(high) if is_low => self.narrow_both(source, left, high, failed),
            Some(high) => {
                // Only a number is above another.
                let kinds = if high.may_be(kinds::NUMBER) { high.kinds & !kinds::UNDEFINED } else { high.kinds };
                self.narrow_both(source, Value { kinds, ..high }.without(traits::NAN), left, failed)
            }
            None => failed,
        }
    }
}
