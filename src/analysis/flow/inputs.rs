//! The values that a call starts with: any member of the declared domains, or anything at all.

use super::log::*;
use super::machine::{Machine, UNBOUNDED};
use super::state::Key;
use super::value::{Value, kinds, taint};
use crate::analysis::builtins::Shape;
use crate::analysis::interval::Interval;
use crate::analysis::linear::Lin;
use crate::analysis::pattern::Pattern;
use crate::ir::{Atom, Span};
use crate::spec::Domain;

/// How deep the parts of an untyped input are told apart.
const DEEPEST_PART: u8 = 3;

/// A size that its domain keeps below this is a constant, unless a bound names it.
const SMALL_SIZE: f64 = 1024.0;

/// One parameter, or a part of it.
#[derive(Clone)]
pub struct Input<'a> {
    pub origin: Origin,
    /// How users would write it: `order.lines`, `grid[]`.
    pub path: String,
    pub span: Span,
    /// It stands for all the elements of some array.
    pub many: bool,
    /// Bounds speak of its size, so its domain's upper limit does not make it a constant.
    pub is_variable: bool,
    pub literals: &'a dyn Fn(&str) -> Option<crate::analysis::data::Data>,
}

impl Input<'_> {
    fn part(&self, suffix: &str, many: bool) -> Self {
        Self { path: format!("{}{suffix}", self.path), many: self.many || many, is_variable: false, ..self.clone() }
    }
}

impl Machine<'_> {
    pub fn input(&mut self, domain: &Domain, input: &Input) -> Value {
        let value = match domain {
            Domain::Int(limits) => self.input_number(Interval::of(*limits, true), input),
            Domain::Number(limits) => self.input_number(Interval::of(*limits, false), input),
            Domain::Float => self.input_number(Interval::ALL, input),
            Domain::BigInt => Value { kinds: kinds::BIGINT, ..self.input_number(Interval::INTEGERS, input) },
            Domain::Boolean => Value::of(kinds::BOOL),
            Domain::String(pattern) => self.input_string(pattern.as_deref(), input),
            Domain::Any | Domain::Generate(_) => return self.untyped_input(input),
            Domain::OneOf(options) => options.iter().fold(Value::default(), |any, option| {
                let literal = (input.literals)(option).and_then(|data| primitive(&data));
                any.join(&literal.unwrap_or_else(|| self.untyped_input(input)))
            }),
            Domain::AnyOf(options) => {
                options.iter().fold(Value::default(), |any, option| any.join(&self.input(option, input)))
            }
            Domain::Tuple(parts) => {
                let parts = (0..)
                    .zip(parts)
                    .map(|(at, part)| (Key::Index(at), self.input(part, &input.part(&format!("[{at}]"), false))));
                let parts: Vec<_> = parts.collect();
                self.input_object(Shape::Array, Value::number(parts.len() as f64), parts, input)
            }
            Domain::Object(fields) => {
                let fields = fields.iter().map(|field| {
                    let value = self.input(&field.domain, &input.part(&format!(".{}", field.name), false));
                    (Key::Name(field.name.as_str().into()), if field.optional { value.or_undefined() } else { value })
                });
                let fields = fields.collect();
                self.input_object(Shape::Record, Value::number(0.0), fields, input)
            }
            Domain::Array { item, length, .. } => {
                let range = Interval::of(*length, true);
                let length = self.input_size(Interval { low: range.low.max(0.0), ..range }, input);
                let item = self.input(item, &input.part("[]", true));
                self.input_object(Shape::Array, length, vec![(Key::Items, item)], input)
            }
        };
        let value = value.tainted(taint::DATA);
        if input.many || value.constant().is_some() { value } else { self.measured(value) }
    }

    fn input_size(&mut self, mut range: Interval, input: &Input) -> Value {
        if range.low == range.high {
            return Value::number(range.low);
        }
        if !input.is_variable && range.high <= SMALL_SIZE {
            return self.measured(Value::number_in(range).tainted(taint::DATA));
        }
        if range.high.is_finite() && !input.is_variable {
            self.limited_sizes.push(input.path.as_str().into());
        }
        let limit = Lin::exact(std::mem::replace(&mut range.high, f64::INFINITY).ceil());
        let size = self.symbol(Source::Size(input.path.as_str().into()), range, false);
        self.domain_limits.extend(limit.map(|limit| size.at_most(limit)));
        Value { measure: Some(size), ..Value::number_in(range) }
    }

    fn input_number(&mut self, range: Interval, input: &Input) -> Value {
        let is_small = range.magnitude() <= SMALL_SIZE && !input.is_variable;
        if input.many || is_small || range.low == range.high {
            return Value {
                pools: if range.is_finite() { Vec::new() } else { vec![UNBOUNDED] },
                ..Value::number_in(range)
            };
        }
        let size = self.input_size(Interval { low: range.abs().low, high: range.magnitude(), whole: true }, input);
        if range.low >= 0.0 && range.whole {
            return size;
        }
        let range =
            Interval { low: if range.low < 0.0 { f64::NEG_INFINITY } else { range.low }, high: f64::INFINITY, ..range };
        let size = size.measure.unwrap_or_default();
        let number = self.derived(range, &[], |number| vec![number.at_most(&size), number.at_least(-&size)]);
        self.log.symbols.last_mut().into_iter().for_each(|symbol| symbol.loose = false);
        Value { measure: Some(number), ..Value::number_in(range) }
    }

    fn input_string(&mut self, pattern: Option<&str>, input: &Input) -> Value {
        let mut text = Value::of(kinds::STRING);
        if let Some(pattern) = pattern.and_then(|pattern| Pattern::parse(pattern, "")) {
            let (low, high) = pattern.lengths();
            let units = pattern.classes().into_iter().flat_map(|units| units.ranges());
            text.alphabet = units
                .fold(Interval::EMPTY, |all, (low, high)| all.join(Interval::whole((*low).into(), (*high).into())));
            text.range = Interval::whole(low, high);
        }
        let length = self.input_size(text.range, input);
        Value { measure: length.measure, range: length.range, ..text }
    }

    fn input_object(&mut self, shape: Shape, length: Value, cells: Vec<(Key, Value)>, input: &Input) -> Value {
        let object = self.add_object(ObjectKind::Data(shape), input.origin, Some(input.span));
        let info = self.log.object_mut(object);
        (info.name, info.many) = (input.path.as_str().into(), input.many);
        for (key, value) in cells.into_iter().chain([(Key::Length, length.clone())]) {
            self.initialise(object, key, value, input.span);
        }
        match shape {
            Shape::Array => Value { measure: length.measure, range: length.range, ..Value::object(object) },
            _ => Value::object(object),
        }
    }

    fn untyped_input(&mut self, input: &Input) -> Value {
        let object = self.add_object(ObjectKind::Untyped(0), input.origin, Some(input.span));
        let info = self.log.object_mut(object);
        (info.name, info.many) = (input.path.as_str().into(), input.many);
        self.untyped_value(object)
    }

    /// A structure of unknown shape that this call makes, as `JSON.parse` does.
    pub fn untyped(&mut self, origin: Origin, name: Atom, span: Span) -> Value {
        let object = self.allocate(ObjectKind::Untyped(0), span, 11);
        let info = self.log.object_mut(object);
        (info.name, info.origin) = (name, origin);
        let length = self.symbol(Source::Derived, Interval::LENGTHS, true);
        self.record(span, What::Creates { object, length });
        self.untyped_value(object)
    }

    /// The copy of an untyped value that `list` describes as if it were an array.
    pub fn untyped_like(&mut self, source: &Value, list: &Value, span: Span) -> Value {
        let (length, items) = (self.length(list, span), self.elements(list, span));
        let object = self.allocate(ObjectKind::Untyped(DEEPEST_PART), span, 12);
        self.record(span, What::Creates { object, length: length.measure.clone().unwrap_or_default() });
        self.log
            .events
            .retain(|event| !matches!(event.what, What::Creates { object, .. } if Some(object) == list.only_object()));
        self.defaults.insert((object, Key::Items), Value::default());
        self.initialise(object, Key::Length, length, span);
        self.initialise(object, Key::Items, items, span);
        Value { refs: Value::object(object).refs, measure: None, ..source.clone() }
    }

    fn untyped_value(&mut self, object: ObjectId) -> Value {
        let mut value = Value { refs: Value::object(object).refs, ..Value::of(kinds::PRIMITIVE) }.tainted(taint::DATA);
        // Counts and indexes are whole, and nothing else is decided from this.
        value.range = Interval::INTEGERS;
        if self.log[object].many || self.log[object].origin == Origin::Fresh {
            value.pools = vec![UNBOUNDED];
        } else {
            let size = self.symbol(Source::Size(self.log[object].name.clone()), Interval::LENGTHS, false);
            let number = self.symbol(Source::Data, Interval::INTEGERS, false);
            self.define(&number, vec![number.at_most(&size), number.at_least(-size)]);
            value.measure = Some(number);
        }
        value
    }

    pub fn has_defaults(&self, object: ObjectId) -> bool {
        matches!(self.log[object].kind, ObjectKind::Untyped(_) | ObjectKind::Builtin(_))
            && self.log[object].origin != Origin::Fresh
    }

    /// A property, the elements or the length of an untyped value.
    pub fn untyped_part(&mut self, object: ObjectId, key: Key, span: Span) -> Value {
        let is_set =
            self.log[object].origin == Origin::Fresh && key == Key::Length && self.state.get(object, &key).is_some();
        if !self.defaults.contains_key(&(object, key.clone())) && !is_set {
            let default = self.new_part(object, &key);
            self.defaults.insert((object, key.clone()), default);
        }
        let mut value = self.load(object, &key, span).unwrap_or_default();
        if key == Key::Length {
            return value;
        }
        // A computed key and a name may be one property.
        let may_alias = |other: &Key| {
            *other != key && (*other == Key::Items || (key == Key::Items && matches!(other, Key::Name(_))))
        };
        let others: Vec<Key> = self.state.cells(object).iter().map(|(key, _)| key.clone()).filter(may_alias).collect();
        for other in others {
            value = value.join(&self.load(object, &other, span).unwrap_or_default());
        }
        if key == Key::Items { value.join(&self.absent(object, &key)) } else { value }
    }

    fn new_part(&mut self, holder: ObjectId, key: &Key) -> Value {
        let Object { kind, origin, span, name, many, .. } = self.log[holder].clone();
        let depth = if let ObjectKind::Untyped(depth) = kind { depth } else { 0 };
        if *key == Key::Length {
            let is_named = matches!(origin, Origin::Input(_)) && depth < DEEPEST_PART;
            let source = if is_named { Source::Size(name) } else { Source::Derived };
            let length: Lin = self.symbol(source, Interval::LENGTHS, !is_named);
            return Value::length(length);
        }
        if depth >= DEEPEST_PART && many {
            return self.untyped_value(holder);
        }
        let part = self.add_object(ObjectKind::Untyped(DEEPEST_PART.min(depth + 1)), origin, span);
        let info = self.log.object_mut(part);
        info.region = RegionId::ROOT;
        info.many = many || *key == Key::Items || depth + 1 >= DEEPEST_PART;
        info.name = if let Key::Name(field) = key { format!("{name}.{field}") } else { format!("{name}[]") }.into();
        self.untyped_value(part)
    }
}

fn primitive(data: &crate::analysis::data::Data) -> Option<Value> {
    use crate::analysis::data::Data;
    Some(match data {
        Data::Undefined => Value::undefined(),
        Data::Null => Value::of(kinds::NULL),
        Data::Bool(truth) => Value::boolean(*truth),
        Data::Number(number) => Value::number(*number),
        Data::String(text) => Value::string(String::from_utf16(text).ok()?.into()),
        _ => return None,
    })
}
