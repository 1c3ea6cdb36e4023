//! Whether a use of a built-in is one that its row describes, and the conversion of its arguments.

use super::coercion::Hint;
use super::expressions::Arguments;
use super::interpreter::Interpreter;
use super::library::Use;
use super::log::*;
use super::state::Key;
use super::value::{Value, kinds};
use crate::base::interval::Interval;
use crate::builtins::{Argument, Builtin, Calls, Cost, Gives, Holds, Member, Owner, Row, Shape, Writes};
use crate::frontend::ir::{PROTO, Span};

/// Whether the model has every way in which this call throws. It has for work on primitives, and for a walk over an array.
pub fn lists_its_throws(builtin: Builtin, receiver: Option<&Value>, given: &Arguments) -> bool {
    let is_simple = |it: &Value| it.refs.is_empty() && !it.may_be(!(kinds::NUMBER | kinds::STRING | kinds::BOOL));
    match (builtin, receiver) {
        (Builtin::Method(Owner::Array, _), Some(list)) if list.kinds == 0 => {
            builtin.row().is_some_and(|row| matches!(row.calls, Calls::Each | Calls::Until | Calls::Reduce))
        }
        (Builtin::Method(..), Some(receiver)) => is_simple(receiver) && given.each().all(is_simple),
        _ => builtin.owner() == Owner::Math && given.each().all(is_simple),
    }
}

impl Interpreter<'_> {
    /// The part of a receiver for which a method's row holds. The rest has found another method of that name.
    pub fn fitting_receiver(&self, builtin: Builtin, receiver: &Value) -> Value {
        let Builtin::Method(owner, _) = builtin else { return receiver.clone() };
        if matches!(owner, Owner::Object | Owner::Function) || receiver.may_be(kinds::FOREIGN) {
            return receiver.clone();
        }
        let primitives = match owner {
            _ if receiver.is_untyped() && receiver.objects().any(|object| self.is_untyped(object)) => !kinds::NULLISH,
            Owner::String => kinds::STRING,
            Owner::Number => kinds::NUMBER | kinds::BOOL | kinds::BIGINT | kinds::SYMBOL,
            _ => 0,
        };
        let mut part = receiver.narrowed(primitives, true);
        part.refs.retain(|found| {
            self.is_untyped(found.object) || self.shape(found.object).is_some_and(|it| it.owner() == owner)
        });
        if receiver.is_untyped() && !part.is_untyped() && part.refs.is_empty() { Value::of(part.kinds) } else { part }
    }

    /// Whether the receiver and the arguments are of the kinds that the row describes.
    pub fn fits_row(&mut self, builtin: Builtin, row: &Row, receiver: Option<&Value>, given: &Arguments) -> bool {
        let makes_object = matches!((builtin, row.gives), (Builtin::Global(_), Gives::New(..) | Gives::Foreign));
        let fits_receiver = match (builtin, receiver) {
            (_, None) => makes_object,
            (Builtin::Method(Owner::Object | Owner::Function, _), Some(receiver)) => {
                !receiver.narrowed(!kinds::NULLISH, true).is_never()
            }
            (Builtin::Method(..), Some(receiver)) => {
                !receiver.is_never()
                    && !receiver.may_be(kinds::FOREIGN)
                    && receiver.objects().all(|object| self.is_as_built(object))
            }
            // These make an instance of the class that they are called on.
            (Builtin::Static(owner, _), Some(receiver))
                if owner.has_factories() && matches!(row.gives, Gives::New(..)) =>
            {
                let is_own = |object| self.known_as(object) == Some(Builtin::Global(owner));
                let is_ignored = |object| owner == Owner::Array && !self.is_callable(object);
                receiver.objects().all(|object| is_own(object) || is_ignored(object))
                    && (receiver.kinds == 0 || owner == Owner::Array && !receiver.may_be(kinds::FOREIGN))
            }
            // This is how the constructor of a class calls that of its parent.
            (Builtin::Global(owner), Some(receiver)) if !owner.is_error() => {
                !receiver.objects().any(|object| self.state.get(object, &Key::Name(PROTO.into())).is_some())
            }
            _ => true,
        };
        let count = given.fixed.len().max(given.more.as_ref().map_or(0, |_| row.takes.len()));
        fits_receiver
            && (0..count)
                .all(|at| row.argument(at).is_none_or(|kind| self.fits_argument(kind, &given.get(at), builtin)))
    }

    /// Whether the program has left alone what the methods of an object look up on it.
    fn is_as_built(&self, object: ObjectId) -> bool {
        let has = |key: Key| self.state.get(object, &key).is_some();
        if self.shape(object) == Some(Shape::Regex) {
            let is_plain = |it: &Value| !it.may_be(kinds::FOREIGN) && it.objects().all(|it| self.is_untyped(it));
            let last_index = self.state.get(object, &Key::Name("lastIndex".into()));
            if self.own_names(object).len() > 1 || self.log[object].locked || !last_index.is_some_and(|it| is_plain(it))
            {
                return false;
            }
        }
        !has(Key::Name(PROTO.into()))
            && !has(Key::Name("constructor".into()))
            && !has(Key::Getter("constructor".into()))
    }

    fn fits_argument(&mut self, kind: Argument, value: &Value, builtin: Builtin) -> bool {
        let is_typed = |object: &ObjectId| !self.is_untyped(*object);
        let is_regex = |object: ObjectId| self.shape(object) == Some(Shape::Regex);
        match kind {
            Argument::Missing => value.kinds == kinds::UNDEFINED && value.refs.is_empty(),
            Argument::Primitive if builtin == Builtin::Static(Owner::Json, Member::Parse) => {
                value.refs.is_empty() && !value.may_be(kinds::FOREIGN)
            }
            Argument::Primitive => value.objects().filter(is_typed).count() == 0 && !value.may_be(kinds::FOREIGN),
            Argument::Pattern => {
                let is_plain = |object: ObjectId| is_regex(object) && self.is_as_built(object);
                let is_symbol = value.may_be(kinds::SYMBOL) && !value.is_untyped();
                !value.may_be(kinds::FOREIGN) && !is_symbol && value.objects().filter(is_typed).all(is_plain)
            }
            // A string's methods refuse a regex where they expect text.
            Argument::Text if builtin.owner() == Owner::String && builtin.member().is_some() => {
                !value.objects().any(is_regex)
            }
            _ => true,
        }
    }

    /// Whether a built-in that throws on some arguments may throw on these.
    pub fn may_refuse(&self, call: &Use) -> bool {
        let first = call.given.get(0);
        let is_within = |low: f64, high: f64| {
            first.kinds == kinds::NUMBER && first.traits == 0 && Interval::whole(low, high).contains(first.range)
        };
        let is_left_out = call.given.count().as_constant() == Some(0);
        let is_object = first.kinds == 0 && !first.is_open();
        if matches!(call.row.writes, Writes::SetsKey | Writes::AddsKey) {
            return call.subject.objects().any(|it| self.is_weak(it)) && !is_object;
        }
        !call.row.is_total
            && !match call.builtin {
                Builtin::Method(_, Member::LocaleCompare) => call.given.fixed.len() < 2,
                Builtin::Static(_, Member::Stringify) => first.refs.is_empty() && !first.may_be(kinds::BIGINT),
                Builtin::Global(Owner::Array) => {
                    !first.may_be(kinds::NUMBER) || call.given.fixed.len() > 1 || is_within(0.0, f64::INFINITY)
                }
                Builtin::Static(Owner::Array, Member::From) => {
                    let is_array_like = first.objects().any(|it| self.shape(it) == Some(Shape::Record));
                    let is_length = |it| {
                        self.state
                            .get(it, &Key::Name("length".into()))
                            .is_none_or(|it| it.is(kinds::NUMBER) && it.traits == 0)
                    };
                    !first.may_be(kinds::NULLISH) && (!is_array_like || first.objects().all(is_length))
                }
                Builtin::Static(Owner::Object, Member::Freeze | Member::Seal) => {
                    first.objects().all(|it| self.shape(it) != Some(Shape::Typed))
                }
                Builtin::Static(Owner::Reflect, Member::Apply | Member::Construct) => {
                    call.given.get(if call.is(Member::Apply) { 2 } else { 1 }).kinds == 0
                }
                Builtin::Method(Owner::Array | Owner::TypedArray, Member::ToLocaleString)
                | Builtin::Global(Owner::WeakMap | Owner::WeakSet) => is_left_out,
                Builtin::Method(Owner::UrlSearchParams, member) => {
                    call.given.fixed.len() > usize::from(matches!(member, Member::Set | Member::Append))
                }
                Builtin::Global(Owner::UrlSearchParams) => {
                    first.objects().all(|it| self.shape(it) == Some(Shape::Record))
                }
                Builtin::Global(_) if call.row.takes.first() == Some(&Argument::Callback) => {
                    is_object && first.objects().all(|it| self.is_callable(it))
                }
                Builtin::Global(Owner::Map | Owner::Set) => is_left_out || is_object || first.kinds == kinds::STRING,
                Builtin::Global(_) if call.row.gives == Gives::New(Shape::Typed, Holds::Numbers) => {
                    is_object || is_within(0.0, f64::INFINITY)
                }
                Builtin::Static(Owner::Object | Owner::Reflect, _) => is_object,
                Builtin::Method(Owner::Number, Member::ToFixed) => is_left_out || is_within(0.0, 100.0),
                Builtin::Method(Owner::Number, _) => is_left_out || is_within(2.0, 20.0),
                Builtin::Method(_, Member::Reduce | Member::ReduceRight) => call.given.fixed.len() > 1,
                Builtin::Method(_, Member::Match | Member::Search) => is_object,
                Builtin::Method(_, Member::ReplaceAll) => first.refs.is_empty(),
                Builtin::Method(_, Member::Repeat | Member::PadStart | Member::PadEnd) => is_within(0.0, f64::INFINITY),
                _ => false,
            }
    }

    pub fn convert_arguments(&mut self, builtin: Builtin, row: &Row, given: &Arguments, span: Span) -> Arguments {
        let mut convert = |at: usize, value: &Value| {
            let converted = self.convert_argument(builtin, row.argument(at), value, given.fixed.len() == 1, span);
            if row.argument(at) == Some(Argument::Number) && (at > 0 || row.cost != Cost::Search) {
                let is_pass = matches!(builtin, Builtin::Global(Owner::Date | Owner::IsNaN | Owner::IsFinite));
                self.charge_for_parsing(&converted, is_pass, span);
            }
            converted
        };
        let fixed: Vec<Value> = given.fixed.iter().enumerate().map(|(at, value)| convert(at, value)).collect();
        let Some((any, count)) = &given.more else { return Arguments { fixed, ..given.clone() } };
        let positions = fixed.len()..row.takes.len().max(fixed.len()) + usize::from(row.rest.is_some());
        let converted =
            positions.map(|at| convert(at, any)).reduce(|all, next| all.join(&next)).unwrap_or_else(|| any.clone());
        if converted.refs.len() < any.refs.len() {
            self.record(span, EventKind::UnknownCost("converting any number of objects".into()));
        }
        Arguments { fixed, more: Some((converted, count.clone())), ..given.clone() }
    }

    fn convert_argument(
        &mut self,
        builtin: Builtin,
        kind: Option<Argument>,
        value: &Value,
        is_alone: bool,
        span: Span,
    ) -> Value {
        match kind {
            Some(Argument::Number) if builtin == Builtin::Global(Owner::Date) => {
                // A lone argument may be text, unless it is a date.
                let is_date = value.objects().any(|it| self.shape(it) == Some(Shape::Date));
                let hint = if is_alone && !is_date { Hint::Default } else { Hint::Number };
                let primitive = self.primitive(value, hint, span);
                self.refuse_bigint(&primitive);
                primitive
            }
            Some(Argument::Number) => {
                self.note_use(value, Uses::NUMBER);
                match builtin {
                    Builtin::Global(Owner::Number | Owner::BigInt) | Builtin::Static(Owner::BigInt, _) => {
                        self.primitive(value, Hint::Number, span)
                    }
                    _ => self.primitive_for_number(value, span),
                }
            }
            Some(Argument::Text) => (self.note_use(value, Uses::TEXT), self.primitive(value, Hint::Text, span)).1,
            Some(Argument::Inspected) => (self.inspect(value, span), value.clone()).1,
            Some(Argument::Callback) => (self.note_use(value, Uses::FUNCTION), value.clone()).1,
            _ => value.clone(),
        }
    }
}
