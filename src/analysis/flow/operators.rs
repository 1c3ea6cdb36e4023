//! Arithmetic and concatenation. Whole numbers are taken to stay within the range that doubles hold exactly.

use std::rc::Rc;

use super::expressions::Arguments;
use super::log::*;
use super::machine::Machine;
use super::properties::FEW_KEYS;
use super::state::Key;
use super::value::{Value, kinds, taint, union};
use crate::analysis::interval::Interval;
use crate::analysis::linear::{Fact, Lin, Symbol};
use crate::ir::{BinaryOp, Span, UnaryOp};

/// No number is longer than this as a string.
pub const SHORT_TEXT: f64 = 64.0;

const TYPE_NAMES: [(&str, u8); 6] = [
    ("undefined", kinds::UNDEFINED),
    ("boolean", kinds::BOOL),
    ("number", kinds::NUMBER),
    ("string", kinds::STRING),
    ("bigint", kinds::BIGINT),
    ("symbol", kinds::SYMBOL),
];

pub fn kinds_named(name: &str) -> Option<u8> {
    TYPE_NAMES.iter().find(|(found, _)| *found == name).map(|(_, kinds)| *kinds)
}

impl Machine<'_> {
    /// The value as a number, if it is one, or if nothing says otherwise.
    pub fn numeric(&self, value: &Value) -> Option<Lin> {
        let is_number = value.is(kinds::NUMBER | kinds::BOOL | kinds::BIGINT) || value.is_untyped();
        value.measure.clone().filter(|_| is_number)
    }

    pub fn number_of(&mut self, value: &Value, span: Span) -> Value {
        self.converts(value, span);
        if value.is(kinds::STRING) && value.taint & taint::MAIN != 0 && !value.range.is_finite() {
            let size = self.size(value, span);
            self.work("Number", value, size, Work::AtMost, span);
        }
        let is_number = value.is(kinds::NUMBER | kinds::BOOL | kinds::BIGINT) || value.is_untyped();
        let mut number = Value::number_in(if is_number { value.range } else { Interval::ALL }).tainted(value.taint);
        if value.is(kinds::STRING) && Interval::whole(48.0, 57.0).contains(value.alphabet) {
            number.range = Interval::whole(0.0, 10_f64.powf(value.range.high) - 1.0);
        }
        if value.may_be(kinds::NULL) && !value.is_untyped() {
            number.range = number.range.join(Interval::point(0.0));
        } else {
            number.measure = self.numeric(value);
        }
        number.kinds = if value.is(kinds::BIGINT) { kinds::BIGINT } else { kinds::NUMBER };
        if number.constant().is_some() { number } else { self.measured(number) }
    }

    /// Uses a value as a primitive, for which a list is first made into a string.
    pub fn converts(&mut self, value: &Value, span: Span) {
        self.calls_converters(value, span);
        let is_list =
            !value.may_be(!kinds::NULLISH) && !value.refs.is_empty() && value.objects().all(|it| self.is_list(it));
        if is_list && self.deep_size(value, span, 0).as_constant().is_none() {
            self.record(span, What::UnknownCost("making a list into a primitive".into()));
        }
    }

    /// Using an object as a number or a string calls its `valueOf` or `toString`.
    fn calls_converters(&mut self, value: &Value, span: Span) {
        for object in value.objects().filter(|object| self.shape(*object).is_some()).collect::<Vec<_>>() {
            for name in ["valueOf", "toString", "@@toPrimitive"] {
                if let Some(method) = self.inherited(object, &Key::Name(name.into()), span) {
                    self.call(&method, &Value::object(object), &Arguments::default(), span);
                }
            }
        }
    }

    pub fn unary(&mut self, op: UnaryOp, operand: Value, span: Span) -> Value {
        if op == UnaryOp::TypeOf {
            let name = TYPE_NAMES.iter().find(|(_, kinds)| operand.kinds == *kinds && operand.refs.is_empty());
            let is_given = operand.refs.is_empty() && operand.taint == taint::DATA;
            let present = TYPE_NAMES[1..].iter().find(|(_, own)| is_given && operand.kinds == own | kinds::UNDEFINED);
            let any = Value {
                range: Interval::whole(0.0, SHORT_TEXT),
                lookup: operand.lookup.clone(),
                options: present.map(|(name, _)| [(*name).into(), "undefined".into()].into()),
                if_present: present.and(operand.if_present.clone()),
                ..Value::of(kinds::STRING)
            };
            return name.map_or(any, |(name, _)| Value::string((*name).into())).tainted(operand.taint);
        }
        if op == UnaryOp::Plus {
            self.record(span, What::UsesBuiltin("unary+".into()));
        }
        let number = self.number_of(&operand, span);
        match op {
            UnaryOp::Negate => self.binary(BinaryOp::Sub, Value::number(0.0), number, span),
            UnaryOp::BitNot => {
                let whole = self.rounded(&number, "trunc");
                self.binary(BinaryOp::Sub, Value::number(-1.0), whole, span)
            }
            _ => number,
        }
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value, span: Span) -> Value {
        let is_text = |value: &Value| !value.is_untyped() && (value.may_be(kinds::STRING) || !value.refs.is_empty());
        if op == BinaryOp::Add && (is_text(&left) || is_text(&right)) {
            return self.concatenate(&left, &right, span);
        }
        let may_be_text = op == BinaryOp::Add && left.is_untyped() && right.is_untyped();
        let spreads_nan = matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div | BinaryOp::Mod);
        let if_present = match (&left.if_present, &right.if_present) {
            (Some(first), Some(second)) if first.len() + second.len() <= 8 => Some([&**first, second].concat().into()),
            (first, second) => first.clone().or(second.clone()),
        };
        let (left, right) = (self.number_of(&left, span), self.number_of(&right, span));
        let folded =
            left.constant().zip(right.constant()).and_then(|(a, b)| crate::analysis::data::arithmetic(op, a, b));
        let mut result = folded.map_or_else(|| self.arithmetic(op, &left, &right), Value::number);
        result.measure = result.measure.filter(Lin::is_small);
        result.if_present = if_present.filter(|_| spreads_nan);
        if may_be_text {
            result.kinds |= kinds::STRING;
            result.alphabet = Value::of(kinds::STRING).alphabet;
        } else if left.kinds == kinds::BIGINT {
            result.kinds = kinds::BIGINT;
        }
        // Its range says too little of how few values it has.
        let has_few = (op == BinaryOp::Div
            && left.range.count() <= FEW_KEYS
            && !left.range.is_empty()
            && left.taint & taint::DATA != 0
            && right.constant().is_some())
            || (matches!(op, BinaryOp::RShift | BinaryOp::ZeroFillRShift)
                && right.constant().is_some_and(|bits| bits >= 12.0));
        result.tainted(left.taint | right.taint | if has_few { taint::LOOSE } else { 0 })
    }

    fn arithmetic(&mut self, op: BinaryOp, left: &Value, right: &Value) -> Value {
        let pair = left.measure.clone().zip(right.measure.clone());
        let number = |range, measure| Value { measure, ..Value::number_in(range) };
        let shift = right.constant().filter(|bits| (0.0..31.0).contains(bits) && bits.fract() == 0.0).map(f64::exp2);
        match (op, shift) {
            (BinaryOp::Add, _) => number(left.range.plus(right.range), pair.map(|(a, b)| a + b)),
            (BinaryOp::Sub, _) => number(left.range.plus(right.range.negated()), pair.map(|(a, b)| a - b)),
            (BinaryOp::Mul, _) if left.constant() == Some(0.5) => {
                self.arithmetic(BinaryOp::Div, right, &Value::number(2.0))
            }
            (BinaryOp::Mul, _) if right.constant() == Some(0.5) => {
                self.arithmetic(BinaryOp::Div, left, &Value::number(2.0))
            }
            (BinaryOp::Mul, _) => {
                let range = left.range.times(right.range);
                number(range, pair.map(|(a, b)| self.product(a, b, range)))
            }
            (BinaryOp::Exp, _) if right.constant() == Some(2.0) => self.arithmetic(BinaryOp::Mul, left, left),
            (BinaryOp::Exp, _) if right.constant() == Some(0.5) => self.root(left),
            (BinaryOp::Div, _) if left.kinds == kinds::BIGINT => {
                let quotient = self.quotient(left, right);
                self.rounded(&quotient, "trunc")
            }
            (BinaryOp::Div, _) => self.quotient(left, right),
            (BinaryOp::Mod, _) => self.remainder(left, right),
            (BinaryOp::LShift, Some(factor)) => self.arithmetic(BinaryOp::Mul, left, &Value::number(factor)),
            (BinaryOp::RShift | BinaryOp::ZeroFillRShift, Some(divisor)) if divisor > 1.0 => {
                let quotient = self.quotient(left, &Value::number(divisor));
                self.rounded(&quotient, "floor")
            }
            (BinaryOp::BitOr | BinaryOp::RShift, Some(1.0)) => self.rounded(left, "trunc"),
            _ => {
                let range = match op {
                    BinaryOp::BitAnd => left.range.masked(right.range),
                    BinaryOp::BitOr | BinaryOp::BitXor => left.range.mixed(right.range),
                    BinaryOp::Exp if left.range.low >= 0.0 => Interval { whole: false, ..Interval::LENGTHS },
                    BinaryOp::ZeroFillRShift => Interval::LENGTHS,
                    BinaryOp::Exp => Interval::ALL,
                    _ => Interval::INTEGERS,
                };
                // All of 32 bits is no bound that a user would call constant.
                let range = if range == Interval::INT32 { Interval::INTEGERS } else { range };
                Value::number_in(range).tainted(if range.count() <= 2.0 { 0 } else { taint::LOOSE })
            }
        }
    }

    pub fn product(&mut self, left: Lin, right: Lin, range: Interval) -> Lin {
        match (left.as_constant(), right.as_constant()) {
            (Some(factor), _) => right * factor,
            (_, Some(factor)) => left * factor,
            _ => {
                let product = self.symbol(Source::Product(left.clone(), right.clone()), range, true);
                if range.whole {
                    let grows = vec![product.at_least(&left), product.at_least(&right)];
                    self.define(&product, vec![Fact::either([grows, vec![left.at_most(0)], vec![right.at_most(0)]])]);
                }
                product
            }
        }
    }

    fn quotient(&mut self, left: &Value, right: &Value) -> Value {
        let range = left.range.over(right.range);
        let measure = match (&left.measure, &right.measure) {
            (Some(top), Some(bottom)) => Some(match bottom.as_constant() {
                Some(divisor) if divisor != 0 && divisor.abs() < 1 << 32 => {
                    self.derived(range, &[top], |exact| vec![(exact * divisor).equals(top)])
                }
                _ => {
                    let rough = self.symbol(Source::Derived, range, true);
                    let halved = vec![bottom.at_least(2), (&rough * 2).at_most(top), rough.at_least(0)];
                    let kept = vec![rough.at_most(top), rough.at_least(0), bottom.below(2)];
                    self.define(&rough, vec![Fact::either([halved, kept, vec![bottom.below(1)], vec![top.below(0)]])]);
                    rough
                }
            }),
            _ => None,
        };
        Value { measure, ..Value::number_in(range) }
    }

    fn remainder(&mut self, left: &Value, right: &Value) -> Value {
        // Nobody takes the remainder by 1 of a number that is sure to be whole.
        let range =
            Interval { whole: left.range.whole && right.constant() != Some(1.0), ..left.range }.remainder(right.range);
        let (Some(top), Some(bottom)) = (&left.measure, &right.measure) else { return Value::number_in(range) };
        let rest = self.symbol(Source::Remainder(top.clone(), bottom.clone()), range, true);
        if bottom.as_constant().is_none() {
            let within = |size: Lin| vec![rest.below(&size), rest.above(-size)];
            let sign = Fact::either([vec![rest.at_least(0), rest.at_most(top)], vec![top.below(0), rest.at_most(0)]]);
            self.define(
                &rest,
                vec![Fact::either([within(bottom.clone()), within(-bottom), vec![bottom.equals(0)]]), sign],
            );
        }
        // Every few steps give each remainder of a small constant, but a large divisor makes a test rare.
        let is_rare = right.constant().is_none();
        Value { measure: Some(rest), ..Value::number_in(range) }.tainted(if is_rare { taint::LOOSE } else { 0 })
    }

    pub fn root(&mut self, square: &Value) -> Value {
        let range = Interval { whole: false, ..Interval::LENGTHS };
        let measure = square.measure.clone().map(|square| self.symbol(Source::Root(square), range, true));
        Value { measure, ..Value::number_in(range) }.tainted(square.taint)
    }

    pub fn rounded(&mut self, number: &Value, how: &str) -> Value {
        let range = number.range.rounded();
        let measure = number.measure.as_ref().map(|exact| {
            if number.range.whole && number.range != Interval::INTEGERS {
                return exact.clone();
            }
            self.derived(range, &[exact], |whole| {
                let down = vec![whole.at_most(exact), (whole + 1).above(exact)];
                let up = vec![whole.at_least(exact), (whole - 1).below(exact)];
                match how {
                    "ceil" => up,
                    "round" => vec![(whole * 2 - 1).at_most(exact * 2), (whole * 2 + 1).above(exact * 2)],
                    "trunc" if number.range.low < 0.0 => {
                        vec![Fact::either([
                            [down, vec![exact.at_least(0)]].concat(),
                            [up, vec![exact.below(0)]].concat(),
                        ])]
                    }
                    _ => down,
                }
            })
        });
        Value { measure, ..Value::number_in(range) }.tainted(number.taint)
    }

    /// The larger or smaller of two.
    pub fn extreme(&mut self, left: &Lin, right: &Lin, larger: bool, range: Interval) -> Lin {
        if let Some(difference) = (left - right).as_constant() {
            return if (difference > 0) == larger { left.clone() } else { right.clone() };
        }
        self.derived(range, &[left, right], |result| {
            let beyond = |side: &Lin| if larger { result.at_least(side) } else { result.at_most(side) };
            vec![beyond(left), beyond(right), Fact::any([result.equals(left), result.equals(right)])]
        })
    }

    /// The value as a string, without counting the string as built.
    pub fn text_of(&mut self, value: &Value, span: Span) -> Value {
        if value.is(kinds::STRING) {
            return self.measured(Value { kinds: kinds::STRING, ..value.clone() });
        }
        self.calls_converters(value, span);
        let mut text = Value { texts: value.texts.clone(), ..Value::of(kinds::STRING) }.tainted(value.taint);
        if value.refs.is_empty() && !value.may_be(kinds::STRING | kinds::FOREIGN) {
            text.range = Interval::whole(1.0, SHORT_TEXT);
            text.determined_by = self.determiners(value);
            if value.is(kinds::NUMBER) && Interval::LENGTHS.contains(value.range) {
                text.alphabet = Interval::whole(48.0, 57.0);
            }
        } else if value.is_untyped() || !value.refs.is_empty() {
            let size = if value.is_untyped() { self.size(value, span) } else { self.deep_size(value, span, 0) };
            if !value.is_untyped() {
                self.work("toString", value, size.clone(), Work::Scan, span);
            }
            text.measure = Some(size + 1);
            text.determined_by = self.determiners(value);
        }
        self.measured(text)
    }

    /// The symbols that alone determine a key.
    pub fn determiners(&self, key: &Value) -> Option<Rc<[Symbol]>> {
        if let Some(number) = self.numeric(key) {
            return Some(number.symbols().collect());
        }
        let parts =
            self.state.cells(key.only_object().filter(|object| self.is_list(*object)).unwrap_or(ObjectId(u32::MAX)));
        if parts.is_empty() {
            return key.determined_by.clone();
        }
        let symbols =
            parts.iter().map(|(_, part)| self.numeric(part).map(|number| number.symbols().collect::<Vec<_>>()));
        Some(symbols.collect::<Option<Vec<_>>>()?.concat().into())
    }

    fn concatenate(&mut self, left: &Value, right: &Value, span: Span) -> Value {
        let (first, second) = (self.text_of(left, span), self.text_of(right, span));
        if let (Some(start), Some(end)) = (&first.text, &second.text)
            && start.len() + end.len() < 1024
            && left.kinds | right.kinds == kinds::STRING
        {
            return Value::string(format!("{start}{end}").into());
        }
        let length = first.measure.clone().unwrap_or_default() + second.measure.clone().unwrap_or_default();
        let built = self.build_text(length, first.range.plus(second.range), span);
        Value {
            alphabet: first.alphabet.join(second.alphabet),
            texts: union(&union(&first.texts, &second.texts), &built.texts),
            determined_by: first.determined_by.zip(second.determined_by).map(|(a, b)| union(&a, &b).into()),
            ..built
        }
        .tainted(left.taint | right.taint)
    }

    pub fn build_text(&mut self, length: Lin, range: Interval, span: Span) -> Value {
        let object = self.allocate(ObjectKind::Text, span, 2);
        let length = if length.is_small() { length } else { self.symbol(Source::Derived, range, true) };
        self.record(span, What::Creates { object, length: length.clone() });
        Value { measure: Some(length), range, texts: vec![object], ..Value::of(kinds::STRING) }
    }
}
