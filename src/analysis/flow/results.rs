//! What a built-in gives: which objects the result shares with its subject, and how large it is.

use rustc_hash::FxHashMap;

use super::expressions::Arguments;
use super::library::{RESULTS, Use};
use super::log::*;
use super::machine::Machine;
use super::operators::SHORT_TEXT;
use super::properties::{FEW_KEYS, key_count};
use super::state::Key;
use super::value::{Value, kinds, taint};
use crate::analysis::builtins::{Cost, Gives, Holds, Shape};
use crate::analysis::interval::Interval;
use crate::analysis::linear::{Fact, Lin};
use crate::ir::{BinaryOp, Span};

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
                self.has_key(subject, &args.get(0), span)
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
                let value = self.values(subject, span).or_undefined();
                self.looked_up(value, subject, &args.get(0), false)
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
        let numbers: Vec<Value> = call.given.each().map(|value| self.number_of(value, *span)).collect();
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
    fn slice_length(&mut self, call: &Use, size: &Lin) -> Lin {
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

    /// A count that the input decides, from none up to `most`.
    fn up_to(&mut self, most: &Lin) -> Lin {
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
                let inserted = extra(self, inserted);
                let most = self.product(size, inserted, Interval::LENGTHS);
                if *member == "join" { most } else { self.up_to(&most) }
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
                if member.starts_with("trim") { self.up_to(&size) } else { size }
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

    fn container(&mut self, call: &Use, shape: Shape, holds: Holds, results: &Value) -> Value {
        let Use { member, subject, args, span, .. } = call;
        let span = *span;
        let is_count = |value: &Value| value.is(kinds::NUMBER) || value.is_untyped();
        let is_sized =
            call.given.fixed.len() == 1 && is_count(subject) && (call.name == "Array" || shape == Shape::Typed);
        let is_absent = subject.narrowed(!kinds::NULLISH, true).is_never();
        let size =
            if is_absent || is_sized || holds == Holds::Nothing { Lin::default() } else { self.size(subject, span) };
        let whole = size.clone();
        let (length, mut items, mut keys) = match holds {
            _ if is_sized => (self.count_from(subject, span), Value::default(), Value::default()),
            Holds::Arguments if shape == Shape::Array => return self.array(call.given, span, 0),
            Holds::Arguments if shape == Shape::Promise => return self.promise(subject, span),
            Holds::Results if shape == Shape::Promise => return self.promise(results, span),
            Holds::Arguments => (call.given.count(), Value::default(), Value::default()),
            _ if is_absent => Default::default(),
            Holds::Nothing | Holds::Numbers => (size, Value::default(), Value::default()),
            Holds::All | Holds::Results if !results.is_never() => (size, results.clone(), Value::default()),
            Holds::All | Holds::Results => (size, self.elements(subject, span), Value::default()),
            Holds::Some if *member == "slice" => {
                (self.slice_length(call, &size), self.elements(subject, span), Value::default())
            }
            Holds::Some if *member == "splice" && args.get(1).constant().is_some() => {
                (self.count_from(&args.get(1), span), self.elements(subject, span), Value::default())
            }
            Holds::Some if *member == "next" => {
                (Lin::default(), self.elements(subject, span).join(&Value::of(kinds::BOOL)), Value::default())
            }
            Holds::Some => (self.up_to(&size), self.elements(subject, span), Value::default()),
            Holds::Keys => (size, self.keys(subject, span), Value::default()),
            Holds::Values => (size, self.values(subject, span), Value::default()),
            Holds::Entries => (size, self.many_of(span, |this| this.entry(subject, span)), Value::default()),
            Holds::Pairs => {
                let pair = self.elements(subject, span);
                let [key, value] = [0.0, 1.0]
                    .map(|at| self.member(&pair.clone().join(&Value::string("".into())), &Value::number(at), span));
                (self.up_to(&size), value, key)
            }
            Holds::Groups => {
                let members =
                    Arguments { more: Some((self.elements(subject, span), self.up_to(&size))), ..Arguments::default() };
                (self.up_to(&size), self.many_of(span, |this| this.array(&members, span, 3)), results.clone())
            }
            Holds::Pieces => self.pieces(call, size),
            Holds::Joined => self.joined(call, size),
            Holds::Flattened => {
                let outer = if results.is_never() { self.elements(subject, span) } else { results.clone() };
                let outer = self.measured(outer);
                let (widest, mut items) = self.flattened(&outer, span);
                for _ in 0..if call.member == "flat" && !args.fixed.is_empty() { 3 } else { 0 } {
                    items = items.join(&self.flattened(&items, span).1);
                    self.record(span, What::UnknownCost("`flat` with a depth".into()));
                }
                (self.product(size, widest, Interval::LENGTHS), items, Value::default())
            }
        };
        match shape {
            Shape::Set => keys = std::mem::take(&mut items),
            Shape::Typed => items = Value::number_in(typed_range(call.name)).tainted(items.taint | subject.taint),
            Shape::Promise => items = self.all_settled(&items, length.clone(), span),
            _ => {}
        }
        let length = match key_count(&keys) {
            most @ 1.0..=FEW_KEYS => self.extreme(&length, &Lin::from(most as i128), false, Interval::whole(0.0, most)),
            _ => length,
        };
        if call.row.cost == Cost::Result {
            self.work(member, if is_sized { &items } else { subject }, length.clone(), Work::Scan, span);
        }
        let mut made = self.create(shape, length.clone(), span, 0);
        for object in made.objects() {
            if let Some(Event { what: What::Creates { length, .. }, .. }) =
                self.log.events.last_mut().filter(|_| shape == Shape::Iterator)
            {
                // An iterator is a view, and takes no room for its elements.
                *length = Lin::default();
            }
            let source = if results.is_never() || holds == Holds::Some {
                subject.only_object()
            } else {
                self.sites.get(&(span, self.context, RESULTS)).copied()
            };
            match (holds, source) {
                (Holds::Pieces, _) if *member != "exec" => {
                    self.record(span, What::Loads(object, Load::Of(whole.clone())))
                }
                (Holds::All | Holds::Some | Holds::Results | Holds::Keys | Holds::Values, Some(source)) => {
                    self.record(span, What::Loads(object, Load::From(source)));
                }
                _ => self.loads_many(object, &items.join(&keys), span),
            }
            self.log.object_mut(object).wraps = !matches!(call.name, "Int32Array" | "Float64Array");
            for (key, value) in [(Key::Items, &items), (Key::Keys, &keys)] {
                if !value.is_never() {
                    self.initialise(object, key, value.clone(), span);
                }
            }
            if !keys.is_never() {
                self.record(
                    span,
                    What::Grows { object, length: length.clone(), growth: Growth::ByKey(keys.clone().into()) },
                );
            }
        }
        let is_copy = !matches!(shape, Shape::Set | Shape::Map | Shape::Record) && !is_sized;
        made.taint |= if is_copy { subject.taint & taint::MAIN } else { 0 };
        if matches!(*member, "match" | "exec") {
            made.kinds |= kinds::NULL;
            made.taint |= taint::DATA;
        }
        made
    }

    /// Creates objects that stand for one per element of a result.
    fn many_of(&mut self, span: Span, create: impl FnOnce(&mut Self) -> Value) -> Value {
        let made = create(self);
        for object in made.objects().filter(|object| self.log[*object].span == Some(span)).collect::<Vec<_>>() {
            self.make_many(object);
        }
        made
    }

    fn all_settled(&mut self, promises: &Value, count: Lin, span: Span) -> Value {
        let settled = self.awaited(promises, span);
        let all = Arguments { more: Some((settled.clone(), count)), ..Arguments::default() };
        self.array(&all, span, 3).join(&settled)
    }

    fn pieces(&mut self, call: &Use, size: Lin) -> (Lin, Value, Value) {
        if call.member == "split" && call.args.get(0).text.as_deref() == Some("") {
            return (size, self.any_character(&call.subject), Value::default());
        }
        let alphabet =
            if call.subject.is(kinds::STRING) { call.subject.alphabet } else { Value::of(kinds::STRING).alphabet };
        let measure = Some(self.up_to(&size));
        let mut piece = Value { measure, alphabet, ..Value::of(kinds::STRING) }.tainted(call.subject.taint);
        if call.member == "matchAll" {
            let groups = Arguments { more: Some((piece, Lin::from(16))), ..Arguments::default() };
            piece = self.many_of(call.span, |this| this.array(&groups, call.span, 3));
        }
        (if call.member == "exec" { Lin::from(16) } else { self.up_to(&(size + 1)) }, piece, Value::default())
    }

    fn joined(&mut self, call: &Use, mut length: Lin) -> (Lin, Value, Value) {
        let mut items =
            if length.as_constant() == Some(0) { Value::default() } else { self.elements(&call.subject, call.span) };
        for part in call.args.fixed.iter() {
            let (count, added) = match call.member {
                "with" | "toSpliced" => (Lin::from(1), part.clone()),
                "concat" => self.flattened(part, call.span),
                _ => (self.size(part, call.span), self.elements(part, call.span)),
            };
            (length, items) = (length + count, items.join(&added));
        }
        if let Some((part, count)) = &call.args.more {
            let (widest, added) = self.flattened(part, call.span);
            (length, items) = (length + self.product(count.clone(), widest, Interval::LENGTHS), items.join(&added));
        }
        (length, items, Value::default())
    }

    /// What `concat` makes of one argument: an array's elements, or else the value itself.
    fn flattened(&mut self, value: &Value, span: Span) -> (Lin, Value) {
        let (mut arrays, mut others) = (value.narrowed(0, true), value.clone());
        arrays.refs.retain(|found| {
            self.is_list(found.object) || self.shape(found.object).is_none() && !self.is_callable(found.object)
        });
        others.refs.retain(|found| !self.is_list(found.object));
        if arrays.refs.is_empty() {
            return (Lin::from(1), others);
        }
        let count = self.size(&arrays, span) + i128::from(!others.narrowed(!kinds::NULLISH, true).is_never());
        (count, self.elements(&arrays, span).join(&others))
    }

    fn deep_copy(&mut self, value: &Value, span: Span, copies: &mut FxHashMap<ObjectId, ObjectId>) -> Value {
        let mut copy = Value { refs: Vec::new(), ..value.clone() };
        for source in value.objects() {
            if let Some(known) = copies.get(&source) {
                copy = copy.join(&Value::object(*known));
                continue;
            }
            let Some(shape) = self.shape(source) else {
                copy = copy.join(&self.untyped(self.phase, self.log[source].name.clone(), span));
                continue;
            };
            let length = self.size(&Value { refs: Value::object(source).refs, ..value.narrowed(0, true) }, span);
            let object = self.allocate(ObjectKind::Data(shape), span, 16 + u64::from(source.0));
            self.record(span, What::Creates { object, length });
            copies.insert(source, object);
            self.record(span, What::Loads(object, Load::From(source)));
            if self.log[source].many {
                self.make_many(object);
            }
            for (key, _) in self.state.cells(source).to_vec() {
                let part = self.load(source, &key, span).unwrap_or_default();
                let part = self.deep_copy(&part, span, copies);
                self.initialise(object, key, part, span);
            }
            copy.refs.extend(Value::object(object).refs);
        }
        copy
    }
}

fn typed_range(name: &str) -> Interval {
    match name.split('.').next() {
        Some("Uint8Array" | "Uint8ClampedArray" | "Buffer") => Interval::whole(0.0, 255.0),
        _ if name.starts_with("Uint") => Interval::LENGTHS,
        _ if name.starts_with("Int") => Interval::INTEGERS,
        _ => Interval::ALL,
    }
}
