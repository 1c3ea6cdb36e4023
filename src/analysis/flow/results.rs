//! What a built-in gives: a number, a string or one of its subject's values.

use rustc_hash::FxHashMap;

use super::library::Use;
use super::log::*;
use super::machine::Machine;
use super::operators::SHORT_TEXT;
use super::state::Key;
use super::value::{Value, kinds, taint};
use crate::analysis::builtins::{Cost, Gives, Shape};
use crate::analysis::interval::Interval;
use crate::analysis::linear::{Fact, Lin};
use crate::ir::BinaryOp;

impl Machine<'_> {
    /// `results` is what the callback returned.
    pub fn result_of(&mut self, call: &Use, results: &Value) -> Value {
        let Use { subject, args, span, .. } = call;
        let span = *span;
        let reads_contents =
            call.row.cost != Cost::Constant || call.row.calls != crate::analysis::builtins::Calls::Never;
        let contents = subject.objects().filter(|_| reads_contents).collect::<Vec<_>>();
        let seen = contents.into_iter().fold(0, |all, object| all | self.contents(object, span).taint);
        let from = call.given.each().fold(seen | call.receiver.taint, |all, value| all | value.taint);
        let from = from | if call.row.effect.is_some() { taint::LOOSE } else { 0 };
        match call.row.gives {
            Gives::Undefined => Value::undefined(),
            Gives::Foreign => Value::foreign(),
            Gives::Subject => subject.clone(),
            Gives::Accumulator => results.clone(),
            Gives::Length => self.length(subject, span),
            Gives::Symbol => Value::of(kinds::SYMBOL),
            Gives::BigInt => Value { kinds: kinds::BIGINT, ..self.number_of(subject, span) },
            Gives::Bool if matches!(call.member, "has" | "hasOwn" | "hasOwnProperty") => {
                let present = self.has_key(subject, &args.get(0), span);
                self.by_method(present, &args.get(0))
            }
            Gives::Bool | Gives::Position => self.search_result(call).tainted(from),
            Gives::Number => self.number_result(call).tainted(from),
            Gives::Element if call.member == "at" => {
                let at = self.number_of(&args.get(0), span);
                self.member(subject, &if at.range.low >= 0.0 { at } else { Value::number_in(Interval::LENGTHS) }, span)
            }
            Gives::Element => self.elements(subject, span).or_undefined(),
            Gives::Lookup if call.name == "Reflect.get" => self.member(subject, &args.get(0), span),
            Gives::Lookup => {
                let mut value = self.values(subject, span).or_undefined();
                self.doubt_mixed(&mut value);
                let value = self.looked_up(value, subject, &args.get(0), false);
                self.by_method(value, &args.get(0))
            }
            Gives::Character if call.name.starts_with("String.") && call.given.more.is_none() => {
                let alphabet = Value::of(kinds::STRING).alphabet;
                let codes = call.given.rest(0).range;
                let text = self.build_text(call.given.count(), Interval::point(call.given.fixed.len() as f64), span);
                Value { alphabet: if alphabet.contains(codes) { codes } else { alphabet }, ..text }.tainted(from)
            }
            Gives::Character if call.name.starts_with("String.") => {
                self.build_text(call.given.count(), Interval::LENGTHS, span).tainted(from)
            }
            Gives::Character => {
                self.record(span, What::TakesCharacter);
                self.character(subject, &args.get(0), span).or_undefined()
            }
            Gives::ShortText => {
                let range = Interval::whole(0.0, 2.0 * SHORT_TEXT);
                let length = self.symbol(Source::Data, range, false);
                self.build_text(length, range, span).tainted(from)
            }
            Gives::Text => self.text_result(call, results).tainted(from),
            Gives::DeepCopy if call.member == "parse" => self.untyped(self.phase, "JSON".into(), span),
            Gives::DeepCopy => self.deep_copy(subject, span, &mut FxHashMap::default()),
            Gives::New(shape, holds) => self.container(call, shape, holds, results),
            Gives::Like(holds) => {
                let shape = subject.objects().find_map(|object| self.shape(object));
                let is_list = call.name.starts_with("Array#") || shape.is_none();
                let mut list = self.container(call, shape.filter(|_| !is_list).unwrap_or(Shape::Array), holds, results);
                if subject.is_untyped() && matches!(call.member, "slice" | "concat") {
                    // It may as well be a string, so it stays as open to every method as its source.
                    list = Value { taint: list.taint, ..self.untyped_like(subject, &list, span) };
                }
                list
            }
        }
    }

    fn search_result(&mut self, call: &Use) -> Value {
        let (subject, span) = (&call.subject, call.span);
        let mut result = Value::of(kinds::BOOL);
        if call.row.gives == Gives::Position {
            let size = self.size(subject, span);
            let range = Interval::whole(-1.0, f64::INFINITY);
            let from = self
                .numeric(&call.args.get(1))
                .filter(|_| call.member == "indexOf" && call.args.get(1).range.low >= 0.0);
            let position = self.symbol(Source::Data, range, false);
            let after =
                from.map(|from| Fact::any([position.at_least(from), position.equals(-1), position.equals(&size)]));
            self.define(&position, after.into_iter().chain([position.at_most(size)]).collect());
            result = Value { measure: Some(position), ..Value::number_in(range) };
        }
        if matches!(call.member, "includes" | "indexOf") {
            result = self.looked_up(result, subject, &call.args.get(0), true);
            result.lookup = None;
        }
        result
    }

    fn number_result(&mut self, call: &Use) -> Value {
        let Use { member, subject, span, .. } = call;
        if matches!(*member, "charCodeAt" | "codePointAt") {
            let character = self.character(subject, &call.args.get(0), *span);
            let is_plain = character.alphabet.high < 55_296.0 || *member == "charCodeAt";
            let constant = subject.text.as_ref().filter(|_| character.alphabet.count() == 1.0);
            let range = if is_plain && !character.alphabet.is_empty() {
                character.alphabet
            } else {
                Interval::whole(0.0, 1_114_111.0)
            };
            let code = constant.map_or(Value::number_in(range), |_| Value::number(range.low));
            return Value { if_present: character.if_present, ..code };
        }
        if call.row.effect.is_some()
            || !(call.name.starts_with("Math.") || matches!(call.name, "Number" | "parseInt" | "parseFloat"))
        {
            return Value::number_in(if *member == "random" {
                Interval { whole: false, ..Interval::whole(0.0, 1.0) }
            } else {
                Interval::ALL
            });
        }
        // As a callback, it is also handed the whole list, which it ignores.
        let used = if matches!(*member, "max" | "min" | "hypot") { usize::MAX } else { 2 };
        let numbers: Vec<Value> = call.given.each().take(used).map(|value| self.number_of(value, *span)).collect();
        let first = numbers.first().cloned().unwrap_or_else(|| Value::number_in(Interval::ALL));
        match *member {
            "floor" | "ceil" | "round" | "trunc" => self.rounded(&first, member),
            "parseInt" if subject.is(kinds::NUMBER) || subject.range.high <= 1.0 => self.rounded(&first, "trunc"),
            "parseInt" => Value::number_in(Interval::INTEGERS),
            "Number" | "parseFloat" => first,
            "sqrt" => self.root(&first),
            "pow" => self.binary(BinaryOp::Exp, first, call.args.get(0), *span),
            "sign" => Value::number_in(Interval::whole(-1.0, 1.0)),
            "clz32" => Value::number_in(Interval::whole(0.0, 32.0)),
            "log" | "log2" | "log10" => {
                let measure = first.measure.map(|operand| self.symbol(Source::Logarithm(operand), Interval::ALL, true));
                Value { measure, ..Value::number_in(Interval::ALL) }
            }
            "abs" => {
                let range = first.range.abs();
                Value {
                    measure: first.measure.map(|own| self.extreme(&own, &-&own, true, range)),
                    ..Value::number_in(range)
                }
            }
            "max" | "min" => numbers.iter().skip(1).fold(first, |best, next| {
                let larger = *member == "max";
                let range = if larger { best.range.max(next.range) } else { best.range.min(next.range) };
                let measure = best.measure.zip(next.measure.as_ref()).map(|(a, b)| self.extreme(&a, b, larger, range));
                Value { measure, ..Value::number_in(range) }
            }),
            _ => Value::number_in(Interval::ALL).tainted(taint::LOOSE),
        }
    }

    /// The length of `subject.slice(from, to)`.
    pub fn slice_length(&mut self, call: &Use, size: &Lin) -> Lin {
        let mut edge = |value: Value, default: Lin| {
            if value.kinds == kinds::UNDEFINED {
                return default;
            }
            let at = self.count_from(&value, call.span);
            if at.as_constant() == Some(0) {
                return at;
            }
            self.derived(Interval::LENGTHS, &[&at, size], |edge| {
                let from_end = if call.member == "substring" { Lin::default() } else { size + &at };
                vec![Fact::either([
                    vec![edge.equals(&at), at.at_most(size)],
                    vec![edge.equals(size), at.above(size)],
                    vec![edge.equals(&from_end), at.below(0)],
                    vec![edge.equals(0), from_end.below(0)],
                ])]
            })
        };
        let from = edge(call.args.get(0), Lin::default());
        if call.member == "substr" && call.args.fixed.len() > 1 {
            let count = self.count_from(&call.args.get(1), call.span);
            let count = self.extreme(&count, &Lin::default(), true, Interval::LENGTHS);
            return self.extreme(&count, &(size - from), false, Interval::LENGTHS);
        }
        let length = edge(call.args.get(1), size.clone()) - &from;
        if from.as_constant() == Some(0) {
            return length;
        }
        let otherwise = if call.member == "substring" { -&length } else { Lin::default() };
        self.extreme(&length, &otherwise, true, Interval::LENGTHS)
    }

    /// The length of a text that is derived from one of this length, unit by unit.
    pub fn about(&mut self, size: &Lin) -> Lin {
        self.derived(Interval::LENGTHS, &[size], |own| vec![(own * 16).at_least(size), own.at_most(size * 16 + 2)])
    }

    /// A count that the input decides, from none up to `most`.
    pub fn up_to(&mut self, most: &Lin) -> Lin {
        self.derived(Interval::LENGTHS, &[most], |count| vec![count.at_most(most)])
    }

    fn text_result(&mut self, call: &Use, results: &Value) -> Value {
        let Use { member, subject, args, span, .. } = call;
        let span = *span;
        let source =
            if subject.is(kinds::STRING) || subject.is_untyped() { subject.clone() } else { self.quiet_text_of(call) };
        let size = self.size(&source, span);
        let (mut alphabet, mut range) = (source.alphabet, Interval::LENGTHS);
        let mut extra = |this: &mut Self, value: Value| {
            let text = this.text_of(&value, span);
            alphabet = alphabet.join(text.alphabet);
            if text.range.is_finite() { Lin::from(1) } else { text.measure.unwrap_or_default() }
        };
        let length = match *member {
            "slice" | "substring" | "substr" => self.slice_length(call, &size),
            "concat" => args.each().fold(size, |all, part| all + extra(self, part.clone())),
            "repeat" => {
                let count = self.count_from(&args.get(0), span);
                self.product(size, count, Interval::LENGTHS)
            }
            "padStart" | "padEnd" => {
                extra(self, args.get(1));
                let width = self.count_from(&args.get(0), span);
                self.extreme(&size, &width, true, Interval::LENGTHS)
            }
            "join" if args.get(0).text.as_deref() == Some("") => size,
            "join" | "replace" | "replaceAll" => {
                let inserted =
                    if results.is_never() { args.get(usize::from(*member != "join")) } else { results.clone() };
                // These patterns stand for all the text before or after a match.
                let quotes_rest = inserted.text.as_ref().is_some_and(|text| text.contains("$'") || text.contains("$`"));
                let inserted = if quotes_rest && *member != "join" { size.clone() } else { extra(self, inserted) };
                let is_long = inserted.as_constant().is_none() && results.is_never();
                let most = match self.inserts_once(call) {
                    true => size + inserted,
                    false => self.product(size, inserted, Interval::LENGTHS),
                };
                if is_long {
                    self.work(member, &Value::default(), most.clone(), Work::AtMost, span);
                }
                if *member == "join" { most } else { self.up_to(&(most * 16 + 16)) }
            }
            _ => {
                let keeps_ascii = alphabet.high < 128.0 && member.starts_with("to");
                alphabet = if member.starts_with("trim") || *member == "String" {
                    alphabet
                } else if keeps_ascii {
                    Interval::whole(0.0, 127.0)
                } else {
                    Value::of(kinds::STRING).alphabet
                };
                range = if source.is(kinds::STRING) && member.starts_with(['t', 'S']) {
                    Interval { low: 0.0, ..source.range }
                } else {
                    range
                };
                match *member {
                    _ if member.starts_with("trim") => self.up_to(&size),
                    "String" | "toString" => size,
                    _ if keeps_ascii => size,
                    _ => self.about(&size),
                }
            }
        };
        if call.row.cost == Cost::Result {
            self.work(member, subject, length.clone(), Work::Scan, span);
        }
        let mut text = Value { alphabet, ..self.build_text(length, range, span) };
        text.determined_by =
            self.determiners(subject).filter(|_| matches!(*member, "join" | "toString" | "String" | "stringify"));
        text.taint |= subject.taint & taint::MAIN;
        text
    }

    /// `replace` stops at its first match, unless it is given a regex with `g`.
    fn inserts_once(&self, call: &Use) -> bool {
        let flags = |regex| self.state.get(regex, &Key::Name("flags".into())).and_then(|flags| flags.text.clone());
        let pattern = call.args.get(0);
        call.member == "replace"
            && !pattern.may_be(kinds::FOREIGN)
            && pattern.objects().all(|regex| flags(regex).is_some_and(|flags| !flags.contains('g')))
    }

    /// The subject as a string, whose cost the built-in has been charged for already.
    fn quiet_text_of(&mut self, call: &Use) -> Value {
        let first = self.log.events.len();
        let mut text = self.text_of(&call.subject, call.span);
        let kept: Vec<Event> =
            self.log.events.drain(first..).filter(|event| !matches!(event.what, What::Work { .. })).collect();
        self.log.events.extend(kept);
        if call.member == "join" {
            let piece = self.elements(&call.subject, call.span);
            text.alphabet = if piece.is(kinds::STRING) { piece.alphabet } else { text.alphabet };
        }
        text
    }
}
