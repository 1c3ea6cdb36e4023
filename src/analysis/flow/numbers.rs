//! The numbers that built-ins give.

use super::arithmetic::{Rounding, computed, nan_if};
use super::interpreter::Interpreter;
use super::library::Use;
use super::log::*;
use super::value::{Value, kinds, provenance, traits};
use crate::base::interval::Interval;
use crate::builtins::{Builtin, Member, Owner};
use crate::frontend::ir::BinaryOp;

const LAST_CODE_POINT: f64 = 1_114_111.0;

impl Interpreter<'_> {
    pub fn number_result(&mut self, call: &Use) -> Value {
        let Use { subject, span, .. } = call;
        let has_subject = !call.given.fixed.is_empty();
        match call.builtin {
            Builtin::Method(Owner::String, Member::CharCodeAt | Member::CodePointAt) => self.code_of_character(call),
            Builtin::Static(Owner::Math, Member::Random) => {
                Value::number_in(Interval { whole: false, ..Interval::whole(0.0, 1.0) })
            }
            Builtin::Static(Owner::Math, Member::Max | Member::Min) => self.extreme_of(call),
            Builtin::Static(Owner::Math, member) => self.math(call, member),
            Builtin::Static(_, Member::Now) => Value::of(kinds::NUMBER).without(traits::NAN | traits::INFINITE),
            Builtin::Global(Owner::Number) if has_subject => {
                Value { kinds: kinds::NUMBER, ..self.number_of(subject, *span) }
            }
            Builtin::Global(Owner::ParseInt) if has_subject => self.parsed_integer(call),
            Builtin::Global(Owner::ParseFloat) if subject.is(kinds::NUMBER) => {
                self.number_of(subject, *span).with_traits(traits::INEXACT | nan_if(subject.kinds != kinds::NUMBER))
            }
            _ => Value::of(kinds::NUMBER),
        }
    }

    fn code_of_character(&mut self, call: &Use) -> Value {
        let (text, span) = (&call.subject, call.span);
        self.flatten(text, span);
        let (index, units) = (call.args.get(0), self.any_character(text).alphabet);
        let is_index =
            (index.kinds == kinds::NUMBER || index.is_untyped()) && index.range.whole && !index.has(traits::NAN);
        let if_present = self.reads_element(text, &index, span).filter(|_| is_index);
        if call.is(Member::CharCodeAt) {
            return Value { if_present, ..Value::number_in(units) }.with_traits(traits::NAN);
        }
        let range = if units.high < 55_296.0 { units } else { Interval::whole(0.0, LAST_CODE_POINT) };
        Value { if_present, ..Value::number_in(range) }.or_undefined()
    }

    fn parsed_integer(&mut self, call: &Use) -> Value {
        let (text, radix) = (&call.subject, call.args.get(0));
        let is_decimal = radix.constant() == Some(10.0) || (radix.kinds == kinds::UNDEFINED && radix.refs.is_empty());
        let is_digits = text.is(kinds::STRING) && Interval::whole(48.0, 57.0).contains(text.alphabet);
        if !is_decimal || !(is_digits || text.is(kinds::NUMBER)) {
            let range = if text.is_character && text.is(kinds::STRING) && !text.may_be(kinds::NULLISH) {
                Interval::whole(0.0, 35.0)
            } else {
                Interval::INTEGERS
            };
            return Value::number_in(range).with_traits(traits::ANY);
        }
        let may_be_empty =
            text.may_be(kinds::NULLISH) || (is_digits && text.range.has(0.0)) || text.has(traits::INFINITE);
        let number = self.number_of(text, call.span);
        // A number that is very large or very small is written with an exponent, at which the reading stops.
        let range = if is_digits {
            number.range
        } else {
            number.range.join(Interval::whole(number.range.low.clamp(-9.0, 0.0), number.range.high.clamp(0.0, 9.0)))
        };
        let whole = self.rounded(&Value { range, ..number }, Rounding::Trunc);
        whole.with_traits(nan_if(may_be_empty) | if is_digits { 0 } else { traits::INEXACT })
    }

    fn math(&mut self, call: &Use, member: Member) -> Value {
        let number = self.number_of(&call.subject, call.span);
        let (range, own) = (number.range, number.traits);
        match member {
            _ if number.kinds != kinds::NUMBER => self.throws(Owner::TypeError, call.span),
            Member::Floor => self.rounded(&number, Rounding::Floor),
            Member::Ceil => self.rounded(&number, Rounding::Ceil),
            Member::Round => self.rounded(&number, Rounding::Round),
            Member::Trunc => self.rounded(&number, Rounding::Trunc),
            Member::Sqrt => self.root(&number),
            Member::Pow => {
                let exponent = self.number_of(&call.args.get(0), call.span);
                self.compute(BinaryOp::Exp, &number, &exponent, call.span)
            }
            Member::Sign => computed(Interval::whole(-1.0, 1.0), None, own & traits::NAN, own & traits::INEXACT == 0),
            Member::Clz32 => Value::number_in(Interval::whole(0.0, 32.0)),
            Member::Imul => Value::number_in(Interval::INTEGERS).with_provenance(provenance::LOOSE),
            Member::Log | Member::Log2 | Member::Log10 => {
                let measure =
                    number.measure.map(|operand| self.symbol(Source::Logarithm(operand), Interval::ALL, true));
                let infinite = if range.has(0.0) { traits::INFINITE } else { 0 };
                let logarithm = computed(Interval::ALL, measure, own | nan_if(range.low < 0.0) | infinite, false);
                self.coarsened(logarithm, &call.subject)
            }
            Member::Abs => {
                let measure = number.measure.map(|own| self.extreme(&own, &-&own, true, range.abs()));
                computed(range.abs(), measure, own, true)
            }
            _ => Value::of(kinds::NUMBER).with_provenance(provenance::LOOSE),
        }
    }

    fn extreme_of(&mut self, call: &Use) -> Value {
        let larger = call.is(Member::Max);
        let neutral = Value::number(if larger { f64::NEG_INFINITY } else { f64::INFINITY });
        let mut numbers: Vec<Value> = call.given.fixed.iter().map(|value| self.number_of(value, call.span)).collect();
        if let Some((any, _)) = &call.given.more {
            // There may be none. The measure stands for the extreme one, and is any number that loses otherwise.
            let some = self.number_of(any, call.span);
            let range = some.range.join(neutral.range);
            let infinite = if numbers.is_empty() { traits::INFINITE | traits::INEXACT } else { 0 };
            let extreme = Value { pools: any.pools.clone(), ..Value::number_in(range) };
            let extreme =
                extreme.with_provenance(some.provenance).with_traits(some.traits | infinite | traits::INEXACT);
            numbers.push(self.measured(extreme));
        }
        let best = numbers.into_iter().reduce(|best, next| {
            let range = if larger { best.range.max(next.range) } else { best.range.min(next.range) };
            let measure = best.measure.zip(next.measure).map(|(a, b)| self.extreme(&a, &b, larger, range));
            computed(range, measure, best.traits | next.traits, true)
        });
        Value { kinds: kinds::NUMBER, if_present: None, ..best.unwrap_or(neutral) }
    }
}
