//! The strings that built-ins give, and how long they are.

use super::interpreter::Interpreter;
use super::library::Use;
use super::log::*;
use super::sizes::Order;
use super::value::{Value, kinds, provenance, traits};
use crate::base::interval::Interval;
use crate::builtins::{Builtin, Cost, Member, Owner};
use crate::frontend::ir::Span;
use crate::solver::linear::{Fact, Lin};

const ASCII: Interval = Interval::whole(0.0, 127.0);

/// A replacement no longer than this is counted exactly.
const SHORT_REPLACEMENT: f64 = 30.0;

fn any_unit() -> Interval {
    Value::of(kinds::STRING).alphabet
}

impl Interpreter<'_> {
    pub fn character_result(&mut self, call: &Use) -> Value {
        let (text, span) = (&call.subject, call.span);
        if let Builtin::Static(_, member) = call.builtin {
            let (codes, count) = (call.given.rest(0), call.given.count());
            let is_plain = codes.kinds == kinds::NUMBER && codes.traits == 0 && any_unit().contains(codes.range);
            let is_counted = is_plain || member == Member::FromCharCode;
            let length = if is_counted { count.clone() } else { self.up_to(&(&count * 2)) };
            let range = count.as_constant().map_or(Interval::LENGTHS, |it| {
                Interval::whole(it as f64, it as f64 * if is_counted { 1.0 } else { 2.0 })
            });
            let alphabet = if is_plain { codes.range } else { any_unit() };
            return Value {
                alphabet,
                is_character: count.as_constant() == Some(1),
                ..self.build_text(length, range, span)
            };
        }
        self.flatten(text, span);
        self.record(span, EventKind::MayAllocate);
        let index = call.args.get(0);
        let is_index =
            (index.kinds == kinds::NUMBER || index.is_untyped()) && index.range.whole && !index.has(traits::NAN);
        let is_index = is_index && (call.is(Member::CharAt) || index.range.low >= 0.0);
        let inside = self.reads_element(text, &index, span).filter(|_| is_index);
        let character = Value { slot: self.slot(text, &index).filter(|_| is_index), ..self.any_character(text) };
        if call.is(Member::At) {
            return Value { if_present: inside, ..character }.or_undefined();
        }
        // Outside the string, `charAt` gives an empty one.
        let range = Interval::whole(0.0, 1.0);
        let length = self.symbol(Source::Data, range, false);
        if let Some(inside) = inside {
            self.define(&length, vec![Fact::either([vec![length.equals(0)], inside.to_vec()])]);
            if !self.is_measured_exactly(&index) || text.is_untyped() {
                self.presume(&length);
            }
        }
        Value { range, measure: Some(length), ..character }
    }

    /// A number or a date as text, or the like.
    pub fn short_text(&mut self, call: &Use) -> Value {
        let is_bounded = call.owner() != Owner::Object && !call.subject.may_be(kinds::BIGINT | kinds::SYMBOL);
        // The longest is a fraction in binary.
        let range = if is_bounded { Interval::whole(0.0, 1100.0) } else { Interval::LENGTHS };
        if call.builtin == Builtin::Method(Owner::Object, Member::ToString) {
            let tag =
                self.member(&call.subject.narrowed(!kinds::NULLISH, true), &Value::symbol("toStringTag"), call.span);
            if tag.is(kinds::STRING) && !tag.range.is_finite() {
                self.record(call.span, EventKind::UnknownCost("a `Symbol.toStringTag` of any length".into()));
            }
        }
        let length =
            if is_bounded { self.symbol(Source::Data, range, false) } else { self.length_like(Order::constant()) };
        let mut text = self.build_text(length, range, call.span);
        text.kinds |= if call.is(Member::ToJson) { kinds::NULL } else { 0 };
        let is_rounded = call.owner() == Owner::Number && !call.is(Member::ToString);
        if is_rounded { self.coarsened(text, &call.subject) } else { text }
    }

    /// Where an argument of `slice` falls in something of this size.
    pub fn edge(&mut self, at: &Value, size: &Lin, default: Lin, counts_back: bool, span: Span) -> Lin {
        let given = at.narrowed(!kinds::UNDEFINED, true);
        if given.is_never() {
            return default;
        }
        let may_be_missing = at.may_be(kinds::UNDEFINED) && !at.is_untyped();
        let own = self.count_from(&given, span);
        if own.as_constant() == Some(0) && !may_be_missing {
            return own;
        }
        let edge = self.derived(Interval::LENGTHS, &[&own, size], |edge| {
            let from_end = if counts_back { size + &own } else { Lin::default() };
            let options = [
                vec![edge.equals(&own), own.at_most(size)],
                vec![edge.equals(size), own.above(size)],
                vec![edge.equals(&from_end), own.below(0)],
                vec![edge.equals(0), from_end.below(0)],
            ];
            vec![Fact::either(options.into_iter().chain(may_be_missing.then(|| vec![edge.equals(&default)])))]
        });
        if at.is_untyped() {
            self.presume(&edge);
        }
        edge
    }

    /// The length of `subject.slice(from, to)`.
    pub fn slice_length(&mut self, call: &Use, size: &Lin) -> Lin {
        let (counts_back, second, span) = (!call.is(Member::Substring), call.args.get(1), call.span);
        if call.args.fixed.len() > 1 && !call.args.get(0).is_constant() {
            // Short pieces that are taken all along a sequence make a pass.
            self.reads_element(&call.subject, &call.args.get(0), span);
        }
        let from = self.edge(&call.args.get(0), size, Lin::default(), counts_back, span);
        if call.is(Member::Substr) {
            return self.edge(&second, &(size - &from), size - &from, false, span);
        }
        let length = self.edge(&second, size, size.clone(), counts_back, span) - &from;
        if from.as_constant() == Some(0) {
            return length;
        }
        let otherwise = if counts_back { Lin::default() } else { -&length };
        self.extreme(&length, &otherwise, true, Interval::LENGTHS)
    }

    pub fn text_result(&mut self, call: &Use, results: &Value) -> Value {
        let Use { subject, span, .. } = call;
        let mut text = match call.builtin {
            Builtin::Global(Owner::String) => return self.as_string(call),
            Builtin::Method(Owner::String, Member::Concat) => return self.concatenation(call),
            Builtin::Method(Owner::Array | Owner::TypedArray, _) | Builtin::Static(Owner::Json, _) => {
                self.serialised(call)
            }
            Builtin::Method(Owner::String, member) => {
                let (length, range, alphabet) = self.derived_text(call, member, results);
                if call.row.cost == Cost::Result {
                    self.flatten(subject, *span);
                    let work = if call.builtin.gives_view_of_text() { Work::AtMost } else { Work::Scan };
                    self.work(call.name(), subject, length.clone(), work, *span);
                }
                let text = Value { alphabet, ..self.build_text(length, range, *span) };
                match member {
                    Member::Slice | Member::Substring | Member::Substr => self.as_piece(text, subject),
                    _ => text,
                }
            }
            Builtin::Method(Owner::Url | Owner::UrlSearchParams, _) => {
                let length = self.any_length();
                let text = self.build_text(length, Interval::LENGTHS, *span);
                Value { kinds: kinds::STRING | if call.is(Member::Get) { kinds::NULL } else { 0 }, ..text }
            }
            _ => {
                let source =
                    if call.owner() == Owner::TextDecoder { subject.clone() } else { self.text_of(subject, *span) };
                let size = self.size(&source, *span);
                let length = if source.may_be(kinds::FOREIGN) { self.any_length() } else { self.recoded(&size) };
                self.build_text(length, Interval::LENGTHS, *span)
            }
        };
        text.provenance |= subject.provenance & provenance::COPIED;
        text
    }

    fn as_string(&mut self, call: &Use) -> Value {
        let value = call.given.fixed.first().cloned().unwrap_or_else(|| call.subject.join(&Value::string("".into())));
        let text = self.text_of(&value, call.span);
        if value.kinds == kinds::STRING && self.sequence(&value) == Sequence::Main {
            return text;
        }
        let built = self.build_text(text.measure.clone().unwrap_or_default(), text.range, call.span);
        let text = Value { alphabet: text.alphabet, determined_by: text.determined_by, form: text.form, ..built };
        text.flagged(call.subject.provenance & provenance::COPIED)
    }

    fn concatenation(&mut self, call: &Use) -> Value {
        let mut text =
            call.args.fixed.iter().fold(call.subject.clone(), |text, part| self.concatenate(&text, part, call.span));
        if let Some((part, count)) = &call.args.more {
            let part = self.text_of(part, call.span);
            let each = self.order_of_text(&part, call.span);
            let all = self.times(count.clone().into(), each);
            let rest =
                Value { measure: Some(self.length_like(all)), alphabet: part.alphabet, ..Value::of(kinds::STRING) };
            text = self.concatenate(&text, &rest, call.span);
        }
        text
    }

    /// `join`, and `JSON.stringify`.
    fn serialised(&mut self, call: &Use) -> Value {
        let Use { subject, span, .. } = call;
        let (span, is_json) = (*span, call.is(Member::Stringify));
        let mut size = self.serialised_size(call);
        let mut alphabet = any_unit();
        if call.is(Member::Join) {
            let separator = call.args.get(0);
            let given = separator.narrowed(!kinds::UNDEFINED, true);
            let comma = if separator.may_be(kinds::UNDEFINED) { Value::string(",".into()) } else { Value::default() };
            let separator = if given.is_never() { comma } else { self.text_of(&given, span).join(&comma) };
            let each = self.order_of_text(&separator, span);
            if !each.is_constant() {
                let count = self.size(subject, span);
                let separators = self.times(count.into(), each);
                self.work(call.name(), &Value::default(), separators.clone(), Work::AtMost, span);
                size = size + separators;
            }
            let piece = self.elements(subject, span);
            alphabet = if piece.is(kinds::STRING) && !piece.is_open() {
                piece.alphabet.join(separator.alphabet)
            } else {
                alphabet
            };
        }
        let length = self.length_like(size);
        let mut text = Value {
            alphabet,
            determined_by: self.determiners(subject),
            form: self.form_of_text(subject, (is_json, call.args.get(0).text.as_deref())).filter(|_| match is_json {
                true => call.args.each().next().is_none(),
                false => call.args.each().all(|it| it.is_constant() && it.text.is_some()),
            }),
            ..self.build_text(length, Interval::LENGTHS, span)
        };
        let is_plain = |object: ObjectId| {
            matches!(self.shape(object), Some(crate::builtins::Shape::Array | crate::builtins::Shape::Record))
        };
        let has_text = !subject.may_be(kinds::UNDEFINED | kinds::SYMBOL | kinds::FOREIGN)
            && !subject.is_open()
            && subject.objects().all(is_plain);
        if is_json
            && (!has_text
                || call.args.fixed.first().is_some_and(|it| !it.refs.is_empty())
                || subject.objects().any(|it| !self.hook(it, "toJSON", span).is_empty()))
        {
            text.kinds |= kinds::UNDEFINED;
        }
        text
    }

    /// The elements of an untyped list count as one step each when they are joined.
    pub fn serialised_size(&mut self, call: &Use) -> Order {
        match call.subject.is_untyped() && matches!(call.builtin, Builtin::Method(..)) {
            true if self.may_have_long_elements(&call.subject) => self.any_length().into(),
            true => self.size(&call.subject, call.span).into(),
            false => self.deep_size(&call.subject, call.span),
        }
    }

    /// The length, its range and the code units of what a method makes of a string.
    fn derived_text(&mut self, call: &Use, member: Member, results: &Value) -> (Lin, Interval, Interval) {
        let Use { subject: source, args, span, .. } = call;
        let (span, size) = (*span, self.size(source, *span));
        let is_typed = source.kinds == kinds::STRING && Interval::LENGTHS.contains(source.range);
        let shorter = if is_typed { Interval { low: 0.0, ..source.range } } else { Interval::LENGTHS };
        let (length, range, alphabet) = match member {
            Member::Slice | Member::Substring | Member::Substr => {
                let [from, to] = [0, 1].map(|at| args.get(at).constant().filter(|at| *at >= 0.0));
                let most = from
                    .zip(to)
                    .map_or(f64::INFINITY, |(from, to)| if member == Member::Substr { to } else { (to - from).abs() });
                let from_end = args.get(0).constant().filter(|at| *at <= -1.0 && member != Member::Substring);
                let most = from_end.map_or(most, |at| -at);
                (
                    self.slice_length(call, &size),
                    Interval { high: shorter.high.min(most.ceil()), ..shorter },
                    source.alphabet,
                )
            }
            Member::Trim | Member::TrimStart | Member::TrimEnd | Member::TrimLeft | Member::TrimRight => {
                (self.up_to(&size), shorter, source.alphabet)
            }
            Member::Repeat => {
                let count = self.count_from(&args.get(0), span);
                (self.product(size, count, Interval::LENGTHS), Interval::LENGTHS, source.alphabet)
            }
            Member::PadStart | Member::PadEnd => self.padded(call, &size),
            Member::Replace | Member::ReplaceAll => self.replaced(call, &size, results),
            Member::ToLowerCase | Member::ToUpperCase if ASCII.contains(source.alphabet) => (size, shorter, ASCII),
            Member::ToLowerCase | Member::ToUpperCase => {
                (self.up_to(&(size * 3)), Interval { high: shorter.high * 3.0, ..shorter }, any_unit())
            }
            _ => (self.recoded(&size), Interval::LENGTHS, any_unit()),
        };
        (length, range, alphabet)
    }

    fn padded(&mut self, call: &Use, size: &Lin) -> (Lin, Interval, Interval) {
        let (filler, span) = (call.args.get(1), call.span);
        let space = if filler.may_be(kinds::UNDEFINED) { Value::string(" ".into()) } else { Value::default() };
        let given = filler.narrowed(!kinds::UNDEFINED, true);
        let filler = if given.is_never() { space } else { self.text_of(&given, span).join(&space) };
        let width = self.count_from(&call.args.get(0), span);
        let mut length = self.extreme(size, &width, true, Interval::LENGTHS);
        if filler.range.has(0.0) {
            length = self.up_to(&length);
        }
        (length, Interval::LENGTHS, call.subject.alphabet.join(filler.alphabet))
    }

    fn replaced(&mut self, call: &Use, size: &Lin, results: &Value) -> (Lin, Interval, Interval) {
        let (span, mut given) = (call.span, call.args.get(1));
        given.refs.retain(|found| !self.is_callable(found.object));
        let template = if given.is_never() { Value::default() } else { self.text_of(&given, span) };
        let inserted = self.measured(template.join(&results.narrowed(kinds::STRING, false)));
        let alphabet = call.subject.alphabet.join(inserted.alphabet);
        let matches = if self.matches_once(call) { Lin::from(1) } else { size + 1 };
        // `$&` and `$1` stand for parts of the match, and `$'` and its like for all the text beside it.
        let quotes = |marks: &[&str]| match template.text.as_ref().filter(|_| template.is_constant()) {
            Some(text) => marks.iter().any(|mark| text.contains(mark)),
            None => template.alphabet.has(f64::from(b'$')),
        };
        if !quotes(&["$"]) && inserted.range.high <= SHORT_REPLACEMENT {
            let most = size + matches * inserted.range.high.max(0.0) as i128;
            return (self.up_to(&most), Interval::LENGTHS, alphabet);
        }
        let mut each = self.order_of_text(&inserted, span);
        if quotes(&["$'", "$`"]) {
            self.notice_rescans(call);
            each = self.times(each, size.clone().into());
        }
        let all = self.times(matches.into(), each.clone()) + size.clone().into();
        if !each.is_constant() && !template.is_never() {
            self.work(call.name(), &Value::default(), all.clone(), Work::AtMost, span);
        }
        let most = self.length_like(all);
        (self.up_to(&most), Interval::LENGTHS, alphabet)
    }
}
