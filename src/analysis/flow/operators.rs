//! Unary and binary operators, apart from tests.

use super::arithmetic::Rounding;
use super::coercion::Hint;
use super::forms::composed;
use super::interpreter::Interpreter;
use super::log::*;
use super::lookups::FEW_KEYS;
use super::saturation::relation;
use super::value::{Lookup, Value, kinds, provenance, traits, union};
use crate::base::interval::Interval;
use crate::base::js_value::arithmetic;
use crate::frontend::ir::{BinaryOp, Span, UnaryOp};
use crate::solver::linear::Lin;

/// A longer string is known only by its length.
const LONGEST_KNOWN: usize = 4096;

const TYPE_NAMES: [(&str, u8); 7] = [
    ("undefined", kinds::UNDEFINED),
    ("object", kinds::NULL),
    ("boolean", kinds::BOOL),
    ("number", kinds::NUMBER),
    ("string", kinds::STRING),
    ("bigint", kinds::BIGINT),
    ("symbol", kinds::SYMBOL),
];

pub fn kinds_named(name: &str) -> u8 {
    TYPE_NAMES.iter().find(|(found, _)| *found == name).map_or(0, |(_, kinds)| *kinds)
}

impl Interpreter<'_> {
    pub fn unary(&mut self, op: UnaryOp, operand: Value, span: Span) -> Value {
        if op == UnaryOp::TypeOf {
            return self.type_name(&operand);
        }
        if op == UnaryOp::Plus {
            self.record(span, EventKind::UsesBuiltin("unary+".into()));
        }
        let number = self.number_of(&operand, span);
        if op == UnaryOp::Plus {
            self.refuse_bigint(&number);
        }
        let constant = |constant: f64| Value { kinds: number.kinds, ..Value::number(constant) };
        // It may be a BigInt, and then so is the result.
        let open = number.provenance & provenance::PRESUMED;
        let result = match op {
            UnaryOp::Negate => self.binary(BinaryOp::Mul, constant(-1.0), number, span),
            UnaryOp::BitNot => {
                let whole = self.binary(BinaryOp::BitOr, number.clone(), constant(0.0), span);
                self.binary(BinaryOp::Sub, constant(-1.0), whole, span)
            }
            _ => number,
        };
        result.flagged(open)
    }

    /// What `typeof` may say of an object.
    pub fn type_names(&self, object: ObjectId) -> &'static [&'static str] {
        match &self.log[object].kind {
            ObjectKind::Builtin(global) if global.known.and_then(|it| it.row()).is_some() => &["function"],
            ObjectKind::Builtin(_) | ObjectKind::Untyped(_) => &["function", "object"],
            _ if self.is_callable(object) => &["function"],
            _ => &["object"],
        }
    }

    fn type_name(&mut self, operand: &Value) -> Value {
        self.note_use(operand, Uses::TESTED);
        let is_any = operand.may_be(kinds::FOREIGN) || operand.is_open();
        let of_primitives =
            TYPE_NAMES.iter().filter(|(_, kinds)| is_any || operand.may_be(*kinds)).map(|(name, _)| name);
        let names = of_primitives.chain(operand.objects().flat_map(|object| self.type_names(object)));
        let any = names
            .chain(is_any.then_some(&"function"))
            .fold(Value::default(), |any, name| any.join(&Value::string((*name).into())));
        let lookup = operand.lookup.as_ref().map(|it| Lookup { is_type: true, ..(**it).clone() }.into());
        Value { lookup, ..any }.with_provenance(operand.provenance)
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value, span: Span) -> Value {
        // A template is made of additions, but asks its values for text.
        let is_template = self.program.text(span).starts_with('`') && self.program.text(span).ends_with('`');
        let hint = if op != BinaryOp::Add {
            Hint::Number
        } else if is_template {
            Hint::Text
        } else {
            Hint::Default
        };
        let (left, right) = (self.primitive(&left, hint, span), self.primitive(&right, hint, span));
        if op == BinaryOp::Add && (left.may_be_text() || right.may_be_text()) {
            let text = self.concatenate(&left, &right, span);
            let is_sure = [&left, &right].iter().any(|side| side.kinds == kinds::STRING && !side.is_open());
            return if is_sure { text } else { text.flagged(provenance::PRESUMED) };
        }
        let may_be_text = op == BinaryOp::Add && left.is_untyped() && right.is_untyped();
        if op == BinaryOp::Add && (left.is_untyped() || right.is_untyped()) {
            self.record(span, EventKind::MayAllocate);
        }
        let is_open = [&left, &right].map(|side| side.is_untyped() || side.is_open());
        let (left, right) = (self.number_of(&left, span), self.number_of(&right, span));
        let mut result = self.compute(op, &left, &right, span);
        if may_be_text {
            result.kinds |= kinds::STRING;
            result.alphabet = Value::of(kinds::STRING).alphabet;
        }
        if (op == BinaryOp::Add && is_open.contains(&true)) || (left.is_open() && right.is_open()) {
            result = result.flagged(provenance::PRESUMED);
        }
        result
    }

    /// An operator on two numbers.
    pub fn compute(&mut self, op: BinaryOp, left: &Value, right: &Value, span: Span) -> Value {
        let from = left.provenance | right.provenance;
        if let Some((a, b)) = left.exact().zip(right.exact())
            && let Some(folded) = arithmetic(op, a.to_number(), b.to_number())
        {
            return Value::number(folded).with_provenance(from);
        }
        let spreads_nan = matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div | BinaryOp::Mod);
        let are_numbers = [left, right].iter().all(|side| side.kinds == kinds::NUMBER && !side.is_open());
        if spreads_nan && are_numbers && (left.is_nan || right.is_nan) {
            return Value::number(f64::NAN).with_provenance(from);
        }
        let is_big = [left, right].map(|side| side.kinds == kinds::BIGINT);
        let divides = matches!(op, BinaryOp::Div | BinaryOp::Mod) && right.range.has(0.0);
        let is_refused = divides || op == BinaryOp::ZeroFillRShift || (op == BinaryOp::Exp && right.range.low < 0.0);
        // `++` adds the number 1 to either kind.
        let is_step = || ["++", "--"].iter().any(|step| self.program.text(span).contains(step));
        if (is_big[0] != is_big[1] && !is_step()) || (is_big[0] && is_refused) {
            self.may_throw();
        }
        let mut result = self.arithmetic(op, left, right, span);
        if is_big.contains(&true) {
            result = if op == BinaryOp::Div { self.rounded(&result, Rounding::Trunc) } else { result };
            (result.kinds, result.traits) = (kinds::BIGINT, result.traits & (traits::WIDE | traits::INEXACT));
        }
        result.measure = result.measure.filter(Lin::is_small);
        result.if_present = match (&left.if_present, &right.if_present) {
            _ if !spreads_nan => None,
            (Some(first), Some(second)) if first.len() + second.len() <= 8 => Some([&**first, second].concat().into()),
            (first, second) => first.clone().or(second.clone()),
        };
        // Its range says too little of how few values it has.
        let is_scaled =
            op == BinaryOp::Div && left.range.count() <= FEW_KEYS && left.provenance & provenance::DATA != 0;
        let is_shifted = matches!(op, BinaryOp::RShift | BinaryOp::ZeroFillRShift) && right.range.low >= 12.0;
        let has_few = (is_scaled || is_shifted) && right.constant().is_some();
        let from = from | relation([left, right]) | self.narrowing(&result, [left, right]);
        result.with_provenance(from | if has_few { provenance::LOOSE } else { 0 })
    }

    pub fn concatenate(&mut self, left: &Value, right: &Value, span: Span) -> Value {
        let (first, second) = (self.text_of(left, span), self.text_of(right, span));
        let from = left.provenance | right.provenance;
        if let (Some(start), Some(end)) = (&first.text, &second.text)
            && start.len() + end.len() < LONGEST_KNOWN
        {
            let text = Value::string(format!("{start}{end}").into()).with_provenance(from);
            let is_literal = left.kinds | right.kinds == kinds::STRING && self.replay.is_none();
            return if is_literal || start.is_empty() && end.is_empty() { text } else { self.built(text, span) };
        }
        self.notice_repeated_input(&first, &second, span);
        let length = first.measure.clone().unwrap_or_default() + second.measure.clone().unwrap_or_default();
        let built = self.build_text(length, first.range.plus(second.range), span);
        let is_rope = !built.range.is_finite();
        Value {
            alphabet: first.alphabet.join(second.alphabet),
            form: self
                .form_of(&first)
                .zip(self.form_of(&second))
                .and_then(|(start, end)| composed(&[&start, &end], '+')),
            texts: union(&union(&first.texts, &second.texts), &built.texts),
            determined_by: first.determined_by.zip(second.determined_by).map(|(a, b)| union(&a, &b).into()),
            ..built
        }
        .with_provenance(from)
        .flagged(if is_rope { provenance::ROPE } else { 0 })
    }

    pub fn build_text(&mut self, length: Lin, range: Interval, span: Span) -> Value {
        let object = self.allocate(ObjectKind::Text, span, 2);
        self.count_held(object, Some(range.high), span);
        let length = if length.is_small() { length } else { self.symbol(Source::Derived, range, true) };
        self.record(span, EventKind::Creates { object, length: length.clone() });
        Value { measure: Some(length), range, texts: vec![object], ..Value::of(kinds::STRING) }
    }

    /// A string whose text is known, and that is built at run time all the same.
    pub fn built(&mut self, text: Value, span: Span) -> Value {
        let built = self.build_text(text.measure.clone().unwrap_or_default(), text.range, span);
        Value { texts: if self.replay.is_some() { Vec::new() } else { built.texts }, ..text }
    }

    /// V8 appends to a string in one step, and copies the whole when it is next read. A string that was built outside
    /// a loop is copied once, however often the loop reads it.
    pub fn flatten(&mut self, text: &Value, span: Span) {
        if text.provenance & provenance::ROPE == 0 || !text.may_be(kinds::STRING) {
            return;
        }
        let is_built_in = |region: &RegionId| {
            text.texts.iter().any(|built| self.log.enclosing(self.log[*built].region).any(|found| found == *region))
        };
        let around = self.log.enclosing(self.region).find(is_built_in).unwrap_or(RegionId::ROOT);
        let is_one_of_many = text.slot.is_some() || text.lookup.is_some() || !text.pools.is_empty();
        let (own, size) = (self.region, self.size(text, span));
        let is_each_time = around == own && !is_one_of_many && text.texts.iter().any(|it| self.log[*it].region == own);
        self.region = if is_one_of_many { own } else { around };
        self.work(FLATTENING, &Value::default(), size, if is_each_time { Work::Scan } else { Work::AtMost }, span);
        self.region = own;
    }
}

/// The name under which that copy is logged.
pub const FLATTENING: &str = "+=";
