//! What a built-in gives. Where nothing more is said here, it is any value of the kind that its row names.

use rustc_hash::FxHashMap;

use super::interpreter::Interpreter;
use super::library::Use;
use super::lineage::Place;
use super::log::*;
use super::lookups::{FEW_KEYS, key_count};
use super::saturation::relation;
use super::state::Key;
use super::value::{Value, kinds, provenance, traits};
use crate::base::interval::Interval;
use crate::builtins::{Builtin, Calls, Cost, Gives, Member, Owner, Shape, Subject, Writes};
use crate::solver::linear::{Fact, Lin};

impl Interpreter<'_> {
    /// `count` is the size of the subject, and `results` what the callback returned.
    pub fn result_of(&mut self, call: &Use, count: &Lin, results: &Value) -> Value {
        let Use { subject, args, span, .. } = call;
        let span = *span;
        let reads_contents = call.row.cost != Cost::Constant || call.row.calls != Calls::Never;
        let contents = subject.objects().filter(|_| reads_contents).collect::<Vec<_>>();
        let seen = contents.into_iter().fold(0, |all, object| all | self.contents(object, span).provenance);
        let from = call.given.each().fold(seen | call.receiver.provenance, |all, value| all | value.provenance);
        let from = from | if call.row.effect.is_some() { provenance::LOOSE } else { 0 };
        let receiver = (call.row.subject == Subject::Receiver).then_some(&call.receiver);
        let from = from | relation(call.given.each().chain(receiver.filter(|_| reads_contents)));
        if reads_contents {
            self.notice_test(from);
        }
        match call.row.gives {
            Gives::Undefined => Value::undefined(),
            Gives::Foreign | Gives::Delegated => Value::foreign(),
            // These wrap a primitive in an object.
            Gives::Subject
                if call.owner() == Owner::Object
                    && subject.kinds != 0
                    && call.row.writes != Writes::Freezes
                    && !subject.is_untyped() =>
            {
                subject.join(&Value::foreign())
            }
            Gives::Subject => subject.clone(),
            Gives::Accumulator => results.clone(),
            Gives::Length => Value::length(self.size_after_write(subject, span)),
            Gives::Symbol => self.new_symbol(call),
            Gives::BigInt if call.builtin == Builtin::Global(Owner::BigInt) => {
                let number = self.number_of(subject, span);
                let range = Interval { whole: true, ..number.range.rounded() };
                Value { kinds: kinds::BIGINT, range, traits: traits::WIDE | traits::INEXACT, is_nan: false, ..number }
            }
            Gives::BigInt => Value::of(kinds::BIGINT).with_provenance(from),
            Gives::Bool => self.truth_result(call, from),
            Gives::Position => self.position_result(call, count).with_provenance(from),
            Gives::Number => {
                let number = self.number_result(call);
                let wide = call.given.each().filter(|it| call.owner() == Owner::Math && key_count(it) > FEW_KEYS);
                let from = from | self.narrowing(&number, wide);
                number.with_provenance(from)
            }
            Gives::Element if call.is(Member::At) => {
                let at = self.number_of(&args.get(0), span);
                let is_index = at.range.low >= 0.0 && at.range.whole && !at.has(traits::NAN);
                self.member(subject, &if is_index { at } else { Value::number_in(Interval::LENGTHS) }, span)
            }
            Gives::Element => {
                if call.is(Member::Pop) {
                    let last = Value::length(self.size_quietly(subject, span) - 1);
                    self.reads_element(subject, &last, span);
                }
                let length = (call.row.writes == Writes::RemovesOne).then(|| self.size_quietly(subject, span));
                let first = self.log.symbols.len();
                let element = self.elements(subject, span).or_undefined();
                self.as_read(element, subject, length.map_or(Place::At(None), Place::Removed), first, span)
            }
            Gives::Lookup if call.owner() == Owner::Reflect => self.member(subject, &args.get(0), span),
            Gives::Lookup => {
                subject.objects().for_each(|table| self.notice_keys(table));
                self.flatten(&args.get(0), span);
                let (first, key) = (self.log.symbols.len(), args.get(0));
                let value = self.values(subject, span).or_undefined();
                let value = self.looked_up(value, subject, &key, false, true);
                let place = Place::At(self.numeric(&key).or(key.identity.map(Lin::symbol)));
                let value = self.as_last_seen(value, &key);
                self.as_read(value, subject, place, first, span)
            }
            Gives::Character => self.character_result(call).with_provenance(from),
            Gives::ShortText => self.short_text(call).with_provenance(from),
            Gives::Text => self.text_result(call, results).with_provenance(from),
            Gives::DeepCopy if call.is(Member::Parse) => self.untyped(self.phase, "JSON".into(), span),
            Gives::DeepCopy => self.deep_copy(subject, span, &mut FxHashMap::default()),
            Gives::View(part) => self.view(call, part),
            Gives::Window => {
                subject.objects().for_each(|object| self.learn(object, |info| &mut info.has_windows));
                self.create(Shape::Host(Owner::TypedArray), Lin::default(), span, 13);
                Value { measure: None, range: Interval::EMPTY, identity: None, ..subject.clone() }
                    .with_provenance(provenance::LOOSE)
            }
            Gives::New(shape, holds) => self.container(call, shape, holds, count, results),
            Gives::Like(holds) => {
                let shape =
                    [Shape::Typed, Shape::Set, Shape::Iterator].into_iter().find(|shape| shape.owner() == call.owner());
                let list = self.container(call, shape.unwrap_or(Shape::Array), holds, count, results);
                if subject.is_untyped() && matches!(call.member(), Some(Member::Slice | Member::Concat)) {
                    // It may as well be a string, so it stays as open to every method as its source.
                    let copy = Value { provenance: list.provenance, ..self.untyped_like(subject, &list, span) };
                    return if call.is(Member::Slice) && self.may_be_buffer(subject) {
                        copy.join(subject)
                    } else {
                        copy
                    };
                }
                list
            }
        }
    }

    fn size_after_write(&mut self, list: &Value, span: crate::frontend::ir::Span) -> Lin {
        match list.only_object().filter(|_| self.is_delayed()) {
            // Whoever uses it is told nothing, so the task need not be held to it.
            Some(_) => self.any_length(),
            None => self.size(list, span),
        }
    }

    /// The `slice` of a `Buffer` is a view of it.
    fn may_be_buffer(&self, value: &Value) -> bool {
        let is_given = |object: ObjectId| self.is_untyped(object) && self.log[object].origin != Origin::Fresh;
        self.program.declared.has_buffers() && value.objects().any(is_given)
    }

    /// One that is made once has a name of its own.
    fn new_symbol(&mut self, call: &Use) -> Value {
        match call.subject.text.as_ref().filter(|_| call.subject.is_constant()) {
            Some(key) if call.is(Member::For) => Value::symbol(&format!("for {key}")),
            _ if call.is(Member::For) || self.region != RegionId::ROOT => Value::of(kinds::SYMBOL),
            _ => Value::symbol(&format!("{:?}", self.any_length().terms())),
        }
    }

    fn truth_result(&mut self, call: &Use, from: u16) -> Value {
        let Use { subject, args, span, .. } = call;
        let (key, span) = (args.get(0), *span);
        let known = match call.builtin {
            Builtin::Method(Owner::Map | Owner::Set, Member::Has | Member::Delete) => {
                let present = self.has_key(subject, &key, true, span);
                return if call.is(Member::Has) { present } else { Value { lookup: None, ..present } };
            }
            Builtin::Static(Owner::Reflect, Member::Has) => return self.has_property(subject, &key, false, span),
            _ if call.is(Member::HasOwn) || call.is(Member::HasOwnProperty) => {
                return self.has_property(subject, &key, true, span);
            }
            Builtin::Method(_, Member::PropertyIsEnumerable) => {
                self.has_property(subject, &key, true, span);
                None
            }
            Builtin::Method(_, Member::Includes) => {
                subject.objects().for_each(|list| self.notice_keys(list));
                let found = self.looked_up(Value::of(kinds::BOOL), subject, &key, true, true);
                return Value { lookup: None, ..found }.with_provenance(from);
            }
            Builtin::Static(_, Member::IsFrozen | Member::IsSealed | Member::IsExtensible) => {
                // An object that takes no more properties is sealed once it has none.
                self.own_keys(subject, span);
                subject.objects().for_each(|object| _ = self.peek(object, &Key::Lock, span));
                None
            }
            Builtin::Static(Owner::Array, Member::IsArray) => self.is_array(subject),
            Builtin::Static(Owner::Number, test) => number_class(subject, test),
            Builtin::Method(Owner::Set, _) => {
                self.open(&key, span);
                self.elements(&key, span);
                None
            }
            _ => None,
        };
        known.map_or_else(|| Value::of(kinds::BOOL).with_provenance(from), Value::boolean)
    }

    fn is_array(&mut self, value: &Value) -> Option<bool> {
        self.note_use(value, Uses::LIST | Uses::TESTED);
        let is_array = |object: ObjectId| match self.log[object].kind {
            ObjectKind::Data(shape) => Some(shape == Shape::Array && self.log[object].class.is_none()),
            ObjectKind::Untyped(_) | ObjectKind::Builtin(_) => None,
            _ => Some(false),
        };
        let answers: Vec<bool> =
            value.objects().map(is_array).chain((value.kinds != 0).then_some(Some(false))).collect::<Option<_>>()?;
        let is_known =
            !value.may_be(kinds::FOREIGN) && !value.is_open() && answers.windows(2).all(|pair| pair[0] == pair[1]);
        answers.first().copied().filter(|_| is_known)
    }

    fn position_result(&mut self, call: &Use, size: &Lin) -> Value {
        let start = call.args.get(1);
        let range = Interval::whole(-1.0, f64::INFINITY);
        let is_plain =
            start.kinds == kinds::NUMBER && start.range.low >= 0.0 && start.range.whole && !start.has(traits::NAN);
        let from = self.numeric(&start).filter(|_| call.is(Member::IndexOf) && (is_plain || start.is_untyped()));
        let position = self.symbol(Source::Data, range, false);
        let after = from.map(|from| Fact::any([position.at_least(from), position.equals(-1), position.equals(size)]));
        self.define(&position, after.into_iter().chain([position.at_most(size)]).collect());
        if self.is_presumed(size) || start.has(traits::INEXACT) {
            self.presume(&position);
        }
        let result = Value { measure: Some(position.clone()), ..Value::number_in(range) };
        if !call.is(Member::IndexOf) {
            return result;
        }
        self.charge_search(call, &position, size);
        Value { lookup: None, ..self.looked_up(result, &call.subject, &call.args.get(0), true, true) }
    }

    fn view(&mut self, call: &Use, part: crate::builtins::Part) -> Value {
        let Use { subject, span, .. } = call;
        let is_collection =
            |object| self.is_untyped(object) || self.shape(object).is_some_and(|it| it != Shape::Iterator);
        if call.is(Member::From)
            && !(subject.kinds == 0 && subject.objects().all(|it| is_collection(it) && self.is_list(it)))
        {
            return self.unmodelled("this use of `Iterator.from`", &[subject], *span);
        }
        let iterator = self.create(Shape::Iterator, Lin::default(), *span, 0);
        self.log.object_mut(iterator.refs[0].object).view = Some(part);
        self.initialise(iterator.refs[0].object, Key::Source, subject.clone(), *span);
        iterator.flagged(subject.provenance & provenance::COPIED)
    }
}

/// What `Number.isInteger` or one of its kin is sure to say.
fn number_class(value: &Value, test: Member) -> Option<bool> {
    if value.is_open() || value.may_be(kinds::FOREIGN) || value.has(traits::INEXACT) {
        return None;
    }
    let is_finite = value.kinds == kinds::NUMBER && value.refs.is_empty() && !value.has(traits::NAN | traits::INFINITE);
    match test {
        _ if !value.may_be(kinds::NUMBER) => Some(false),
        Member::IsNaN => (!value.has(traits::NAN)).then_some(false),
        Member::IsFinite => is_finite.then_some(true),
        Member::IsInteger => (is_finite && value.range.whole).then_some(true),
        _ => (is_finite && value.range.whole && !value.has(traits::WIDE)).then_some(true),
    }
}
