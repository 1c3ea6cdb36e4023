//! What a replay knows beyond the abstract walk: containers whose every element has a cell, and built-ins that keep
//! them so. Each method here gives `None` or `false` where it cannot be exact, and the abstract walk takes over.
//!
//! No proof rests on this folder.

mod callbacks;
mod collections;
mod iteration;
mod lists;
mod objects;
mod regexes;

use super::expressions::Arguments;
use super::interpreter::Interpreter;
use super::library::Use;
use super::log::*;
use super::state::Key;
use super::value::{Value, kinds};
use crate::base::js_value::{self, Data};
use crate::builtins::{self, Builtin, Calls, Cost, Evaluated, Member, Owner, Shape, Writes};
use crate::frontend::ir::{PROTO, SYMBOL_KEY, Span};
use crate::solver::linear::Lin;

pub use self::iteration::HeldEvents;

/// A longer list is not read whole.
const LONGEST_LIST: usize = 5000;
const DEEPEST_DATA: usize = 12;
/// What a regex puts on the array of a match, which no conversion reads.
const MATCH_FIELDS: [&str; 3] = ["index", "input", "groups"];

impl Interpreter<'_> {
    /// Whether the object's cells are all of its properties, elements and entries.
    pub fn is_exact(&self, object: ObjectId) -> bool {
        let info = &self.log[object];
        self.replay.is_some()
            && !(info.many
                || info.is_inexact
                || info.escaped
                || info.has_windows
                || info.sparse
                || self.is_untyped(object))
            && !self.state.cells(object).iter().any(|(key, _)| matches!(key, Key::Items | Key::Keys))
    }

    fn exact_object(&self, value: &Value, shapes: &[Shape]) -> Option<ObjectId> {
        let fits = |object: &ObjectId| self.shape(*object).is_some_and(|shape| shapes.contains(&shape));
        value.sure_object().filter(|object| self.is_unrolling() && fits(object) && self.is_exact(*object))
    }

    pub fn call_exactly(&mut self, call: &Use) -> Option<Value> {
        if !self.is_unrolling() || call.given.more.is_some() {
            return None;
        }
        let result = match call.builtin {
            Builtin::Static(Owner::Math, Member::Random) => Some(Value::number(self.replay.as_mut()?.random())),
            Builtin::Static(Owner::Date | Owner::Performance, Member::Now) => {
                Some(Value::number(self.replay.as_mut()?.now()))
            }
            Builtin::Global(Owner::ClearTimeout | Owner::ClearInterval | Owner::ClearImmediate) => self.cancel_timers(),
            Builtin::Global(Owner::Date) | Builtin::Method(Owner::Date, _) => self.on_date(call),
            Builtin::Global(Owner::RegExp) => self.exact_regex(call),
            _ if call.row.cost == Cost::Match => self.match_exactly(call),
            _ => self.on_list(call).or_else(|| self.on_collection(call)).or_else(|| self.on_object(call)),
        };
        result.or_else(|| {
            // What was read for an evaluation that fails is no read of the program's.
            let events = self.log.events.len();
            self.evaluate_on_data(call).or_else(|| {
                self.log.events.truncate(events);
                None
            })
        })
    }

    fn evaluate_on_data(&mut self, call: &Use) -> Option<Value> {
        if call.row.writes != Writes::Nothing || !matches!(call.row.calls, Calls::Never | Calls::Replace) {
            return None;
        }
        let is_method = matches!(call.builtin, Builtin::Method(..));
        let receiver = if is_method { self.data_of(&call.receiver, 0, call.span)? } else { Data::Undefined };
        let used = call.given.fixed.iter().enumerate().take_while(|(at, _)| call.row.argument(*at).is_some());
        let args: Vec<Data> = used.map(|(_, arg)| self.data_of(arg, 0, call.span)).collect::<Option<_>>()?;
        match builtins::evaluate(call.builtin, &receiver, &args)? {
            Evaluated::Returns(result) => self.value_of_data(&result, call.span),
            Evaluated::Throws(class) => Some(self.throws(class, call.span)),
        }
    }

    /// A primitive, or an array or a plain record of such.
    pub fn data_of(&mut self, value: &Value, depth: usize, span: Span) -> Option<Data> {
        if value.refs.is_empty() {
            return value.exact();
        }
        let object = self.exact_object(value, &[Shape::Array, Shape::Record]).filter(|_| depth < DEEPEST_DATA)?;
        // `Data` has no place for a symbol's property or a list's named one, and either may steer a conversion.
        let is_plain = |(key, _): &(Key, _)| match key {
            Key::Getter(_) | Key::Setter(_) => false,
            Key::Name(name) if self.is_list(object) => MATCH_FIELDS.contains(&name.as_str()),
            Key::Name(name) => name != PROTO && !name.starts_with(SYMBOL_KEY),
            _ => true,
        };
        if !self.state.cells(object).iter().all(is_plain) || self.is_arguments(object) || self.fuel == 0 {
            return None;
        }
        self.spend(self.state.cells(object).len());
        if self.is_list(object) {
            let items = self.exact_list(object, span)?.into_iter().map(|item| item.unwrap_or_else(Value::undefined));
            return items.map(|item| self.data_of(&item, depth + 1, span)).collect::<Option<Vec<_>>>().map(Data::array);
        }
        let mut fields = Vec::new();
        for name in self.exact_keys(value)? {
            let field = self.load(object, &Key::Name(name.clone()), span)?;
            fields.push((js_value::text(&name), self.data_of(&field, depth + 1, span)?));
        }
        Some(Data::Record(fields.into())).filter(|record| !record.has_own_conversion())
    }

    /// New objects for the data.
    fn value_of_data(&mut self, data: &Data, span: Span) -> Option<Value> {
        match data {
            Data::Array(items) => {
                let items: Vec<Value> =
                    items.iter().map(|item| self.value_of_data(item, span)).collect::<Option<_>>()?;
                Some(self.array(&Arguments::of(items), span, 0))
            }
            Data::Record(fields) => {
                let record = self.create(Shape::Record, Lin::default(), span, 0);
                for (name, field) in fields.iter() {
                    let name = String::from_utf16(name).ok().filter(|name| name != PROTO)?;
                    let field = self.value_of_data(field, span)?;
                    self.initialise(record.refs[0].object, Key::Name(name.into()), field, span);
                }
                Some(record)
            }
            Data::String(text) if text.len() > 1 => Value::primitive(data).map(|text| self.built(text, span)),
            _ => Value::primitive(data),
        }
    }

    /// A date knows its time until it is changed.
    fn on_date(&mut self, call: &Use) -> Option<Value> {
        let Builtin::Method(_, member) = call.builtin else {
            let time = match &call.given.fixed[..] {
                [] => self.replay.as_mut()?.now(),
                [text] if text.kinds == kinds::STRING => {
                    text.text.as_ref().filter(|it| !it.contains(char::is_numeric)).map(|_| f64::NAN)?
                }
                [time] => time.constant().filter(|time| time.abs() < 8e15)?.trunc() + 0.0,
                _ => return None,
            };
            let date = call.is_new.then(|| self.create(Shape::Date, Lin::default(), call.span, 0))?;
            self.initialise(date.refs[0].object, Key::Result, Value::number(time), call.span);
            return Some(date);
        };
        let date = self.exact_object(&call.subject, &[Shape::Date])?;
        let time = self.load(date, &Key::Result, call.span).filter(Value::is_constant)?;
        match member {
            Member::GetTime | Member::ValueOf => Some(time),
            Member::ToJson if time.is_nan => Some(Value::of(kinds::NULL)),
            Member::ToIsoString if time.is_nan => Some(self.throws(Owner::RangeError, call.span)),
            Member::ToIsoString | Member::ToLocaleString | Member::ToLocaleDateString if call.args.fixed.is_empty() => {
                Some(self.short_text(call))
            }
            _ => None,
        }
    }

    /// Whether a value is true, if that is known.
    fn exact_truth(&mut self, value: &Value) -> Option<bool> {
        value.exact().map(|exact| exact.is_truthy()).or((value.kinds == 0 && !value.is_open()).then_some(true))
    }

    /// `===`, or with `keeps_nan` the equality of keys.
    fn exactly_equal(&self, left: &Value, right: &Value, keeps_nan: bool) -> Option<bool> {
        let are_nan = keeps_nan && left.is_nan && left.is_same_constant(right);
        if are_nan { Some(true) } else { self.sure_equality(left, right, false) }
    }
}
