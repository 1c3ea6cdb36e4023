//! The values that a call starts with: any member of the declared domains, or anything at all.

use super::interpreter::{Interpreter, UNBOUNDED};
use super::log::*;
use super::saturation::marked_if_few;
use super::state::Key;
use super::value::{Ref, SMALL, Value, kinds, provenance, traits};
use crate::base::interval::Interval;
use crate::base::regex::Pattern;
use crate::builtins::Shape;
use crate::frontend::ir::{Atom, Outline, Span};
use crate::solver::linear::Lin;
use crate::spec::{Domain, Field};

/// How deep the parts of an untyped input are told apart.
pub(super) const DEEPEST_PART: u8 = 3;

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
    /// No bound can speak of its size.
    pub is_nameless: bool,

    pub literals: &'a dyn Fn(&str) -> Option<crate::base::js_value::Data>,
}

impl Input<'_> {
    pub fn new(origin: Origin, path: String, span: Span) -> Self {
        Self { origin, path, span, many: false, is_variable: false, is_nameless: false, literals: &|_| None }
    }

    pub fn part(&self, suffix: &str, many: bool) -> Self {
        Self { path: format!("{}{suffix}", self.path), many: self.many || many, is_variable: false, ..self.clone() }
    }
}

impl Interpreter<'_> {
    pub fn input(&mut self, domain: &Domain, input: &Input) -> Value {
        let value = match domain {
            Domain::Int(limits) => self.input_number(limits.interval(true), input),
            Domain::Number(limits) => self.input_number(limits.interval(false), input),
            Domain::Float => self.input_number(Interval::ALL, input).with_traits(traits::ANY),
            Domain::BigInt => Value { kinds: kinds::BIGINT, ..self.input_number(Interval::INTEGERS, input) }
                .with_traits(traits::INEXACT),
            Domain::Boolean => Value::of(kinds::BOOL),
            Domain::String(pattern) => self.input_string(pattern.as_deref(), input),
            Domain::Function(callback) => return self.input_function(Some(callback), input),
            _ if domain.is_open() && self.assumption(&input.path).is_some() => return self.input_function(None, input),
            Domain::Any | Domain::Unread => return self.untyped_input(input),
            Domain::Opaque => {
                let mut value = self.untyped_input(input);
                self.take_as(&mut value, &Outline::Open);
                return value;
            }
            Domain::Built(maker, contents) => self.input_built(*maker, contents, input),
            Domain::Recursive(id, body) => self.input_recursive(*id, body, input),
            Domain::Again(id) => {
                return self.recursions.iter().rfind(|it| it.0 == *id).map_or_else(Value::foreign, |it| it.1.clone());
            }
            Domain::Generate(code) => {
                self.makers.push(code.to_string());
                return self.untyped_input(input);
            }
            Domain::OneOf(options) => options.iter().fold(Value::default(), |any, option| {
                let literal = (input.literals)(option).and_then(|data| Value::primitive(&data));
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
                let is_open = fields.last().is_some_and(|it| it.name == Field::UNLISTED);
                let fields = &fields[..fields.len() - usize::from(is_open)];
                let listed = fields.iter().map(|field| field.name.as_str().into());
                let fields = fields.iter().map(|field| {
                    let value = self.input(&field.domain, &input.part(&format!(".{}", field.name), false));
                    (Key::Name(field.name.as_str().into()), if field.optional { value.or_undefined() } else { value })
                });
                let fields = fields.collect();
                match is_open {
                    true => self.open_record(listed.collect(), fields, input),
                    false => self.input_object(Shape::Record, Value::number(0.0), fields, input),
                }
            }
            Domain::Array { item, .. } => {
                let length = self.input_length(domain, input);
                let item = self.input(item, &input.part("[]", true));
                self.input_object(Shape::Array, length, vec![(Key::Items, item)], input)
            }
        };
        let value = marked_if_few(value.with_provenance(provenance::DATA));
        if input.many { value } else { self.measured(value) }
    }

    pub(super) fn input_length(&mut self, list: &Domain, input: &Input) -> Value {
        let range = if let Domain::Array { length, .. } = list { length.interval(true) } else { Interval::LENGTHS };
        self.input_size(Interval { low: range.low.max(0.0), ..range }, input)
    }

    fn input_size(&mut self, mut range: Interval, input: &Input) -> Value {
        if range.low == range.high {
            return Value::number(range.low);
        }
        if !input.is_variable && range.high <= SMALL_SIZE {
            return self.measured(Value::number_in(range).with_provenance(provenance::DATA));
        }
        if input.is_nameless {
            return Value { measure: Some(self.symbol(Source::Derived, range, true)), ..Value::number_in(range) };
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
        let wide = if range.magnitude() > SMALL { traits::WIDE } else { 0 };
        self.sized_number(range, input).with_traits(wide)
    }

    fn sized_number(&mut self, range: Interval, input: &Input) -> Value {
        let is_small = range.magnitude() <= SMALL_SIZE && !input.is_variable;
        if input.many || is_small || range.low == range.high {
            return Value {
                pools: if range.is_finite() { Vec::new() } else { vec![UNBOUNDED] },
                ..Value::number_in(range)
            };
        }
        let size = self.input_size(range.abs().rounded(), input);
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

    pub(super) fn input_object(
        &mut self,
        shape: Shape,
        length: Value,
        cells: Vec<(Key, Value)>,
        input: &Input,
    ) -> Value {
        let object = self.add_object(ObjectKind::Data(shape), input.origin, Some(input.span));
        let info = self.log.object_mut(object);
        info.is_given = true;
        (info.name, info.many, info.given_length) = (input.path.as_str().into(), input.many, length.measure.clone());
        for (key, value) in cells.into_iter().chain([(Key::Length, length.clone())]) {
            self.initialise(object, key, value, input.span);
        }
        match shape {
            Shape::Array | Shape::Typed => {
                Value { measure: length.measure, range: length.range, ..Value::object(object) }
            }
            _ => Value::object(object),
        }
    }

    pub(super) fn untyped_input(&mut self, input: &Input) -> Value {
        let object = self.add_object(ObjectKind::Untyped(0), input.origin, Some(input.span));
        let info = self.log.object_mut(object);
        info.is_given = true;
        (info.name, info.many) = (input.path.as_str().into(), input.many);
        self.untyped_value(object)
    }

    /// Unlike parsed data, an untyped argument may be a function.
    pub fn may_be_given_function(&self, object: ObjectId) -> bool {
        self.is_untyped(object) && self.log[object].is_given
    }

    /// A structure of unknown shape that this call makes, as `JSON.parse` does.
    pub fn untyped(&mut self, origin: Origin, name: Atom, span: Span) -> Value {
        let object = self.allocate(ObjectKind::Untyped(0), span, 11);
        let info = self.log.object_mut(object);
        (info.name, info.origin) = (name, origin);
        let length = self.symbol(Source::Derived, Interval::LENGTHS, true);
        self.record(span, EventKind::Creates { object, length });
        self.untyped_value(object)
    }

    /// The copy of an untyped value that `list` describes as if it were an array.
    pub fn untyped_like(&mut self, source: &Value, list: &Value, span: Span) -> Value {
        let (length, items) = (self.length(list, span), self.elements(list, span));
        let own = length.measure.clone().unwrap_or_default();
        let length = self.derived(Interval::LENGTHS, &[&own], |same| vec![same.equals(&own)]);
        self.presume(&length);
        let length = Value::length(length);
        let object = self.allocate(ObjectKind::Untyped(DEEPEST_PART), span, 12);
        self.record(span, EventKind::Creates { object, length: length.measure.clone().unwrap_or_default() });
        self.log.events.retain(
            |event| !matches!(event.what, EventKind::Creates { object, .. } if Some(object) == list.only_object()),
        );
        self.defaults.insert((object, Key::Items), Value::default());
        self.initialise(object, Key::Length, length, span);
        self.initialise(object, Key::Items, items, span);
        Value { refs: Value::object(object).refs, measure: None, identity: None, ..source.clone() }
    }

    pub(super) fn untyped_value(&mut self, object: ObjectId) -> Value {
        let mut value =
            Value { refs: Value::object(object).refs, ..Value::of(kinds::PRIMITIVE) }.with_provenance(provenance::DATA);
        // Bounds take it for a whole number where it is used as one. No test is decided from this.
        (value.range, value.traits) = (Interval::INTEGERS, traits::WIDE | traits::INEXACT);
        value.provenance |= if self.log[object].is_given { 0 } else { provenance::PARSED };
        if self.log[object].many || self.log[object].origin == Origin::Fresh {
            value.pools = vec![UNBOUNDED];
        } else {
            let size = self.symbol(Source::Size(self.log[object].name.clone()), Interval::LENGTHS, false);
            let number = self.symbol(Source::Data, Interval::INTEGERS, false);
            self.define(&number, vec![number.at_most(&size), number.at_least(-size)]);
            self.presume(&number);
            value.measure = Some(number);
        }
        value
    }

    /// Whether an object is there on every path, even on those that have not touched it.
    pub fn has_defaults(&self, object: ObjectId) -> bool {
        let Object { kind, origin, .. } = &self.log[object];
        matches!(kind, ObjectKind::Untyped(_) | ObjectKind::Builtin(_) | ObjectKind::Frame { function: None, .. })
            && *origin != Origin::Fresh
    }

    /// A property, the elements or the length of an untyped value.
    pub fn untyped_part(&mut self, object: ObjectId, key: Key, span: Span) -> Value {
        let is_set =
            self.log[object].origin == Origin::Fresh && key == Key::Length && self.state.get(object, &key).is_some();
        if !self.defaults.contains_key(&(object, key.clone())) && !is_set {
            // A write to a part of a new structure must be seen however that part is reached.
            let parts = self.defaults.iter().take_while(|_| !self.log[object].is_given && key != Key::Length);
            let mut own = parts.filter(|((own, key), part)| *own == object && *key != Key::Length && !part.is_never());
            let shared = own.next().map(|(_, part)| part.clone());
            let mut default = shared.unwrap_or_else(|| self.new_part(object, &key));
            default.refs.extend(self.aliases_of_part(object, &key));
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
        if key != Key::Items {
            return value;
        }
        // It may be a `Set`, whose elements are its keys.
        let keys = self.state.get(object, &Key::Keys).map(|keys| keys.narrowed(0, true)).unwrap_or_default();
        value.join(&self.absent(object, &key)).join(&keys)
    }

    /// `o.a` may be `o[k]`. Whichever is reached later stands for both, so each sees what is written through the other.
    fn aliases_of_part(&self, holder: ObjectId, key: &Key) -> Vec<Ref> {
        let own = |part: &Value| part.refs.first().cloned();
        match key {
            _ if !self.log[holder].is_given => Vec::new(),
            Key::Name(_) => Vec::from_iter(self.defaults.get(&(holder, Key::Items)).and_then(own)),
            Key::Items => {
                let named = self.defaults.iter().filter(|((it, key), _)| *it == holder && matches!(key, Key::Name(_)));
                named.filter_map(|(_, part)| own(part)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The objects that an untyped value is known to hold: its parts so far, and what the program has put in it.
    pub fn stored_in_untyped(&self, object: ObjectId) -> Value {
        let parts = self.defaults.iter().filter(|((holder, _), _)| *holder == object).map(|(_, part)| part);
        let stored = self.state.cells(object).iter().map(|(_, value)| &**value);
        parts.chain(stored).fold(Value::default(), |all, value| all.join(&value.narrowed(0, true)))
    }

    pub(super) fn new_part(&mut self, holder: ObjectId, key: &Key) -> Value {
        let Object { kind, origin, span, name, many, is_given, tree, .. } = self.log[holder].clone();
        let depth = if let ObjectKind::Untyped(depth) = kind { depth } else { 0 };
        if *key == Key::Length {
            let is_named = matches!(origin, Origin::Input(_)) && depth < DEEPEST_PART;
            let source = if is_named { Source::Size(name) } else { Source::Derived };
            let length: Lin = self.symbol(source, Interval::LENGTHS, !is_named);
            self.presume(&length);
            return Value::length(length);
        }
        if depth >= DEEPEST_PART && many {
            return self.untyped_value(holder);
        }
        let part = self.add_object(ObjectKind::Untyped(DEEPEST_PART.min(depth + 1)), origin, span);
        let info = self.log.object_mut(part);
        (info.is_given, info.tree) = (is_given, tree);
        info.region = RegionId::ROOT;
        info.many = many || !is_given || *key == Key::Items || depth + 1 >= DEEPEST_PART;
        info.name = if let Key::Name(field) = key { format!("{name}.{field}") } else { format!("{name}[]") }.into();
        let mut value = self.untyped_value(part);
        if let Some(outline) = self.log[holder].outline.clone() {
            self.take_as(&mut value, &self.outline_of_part(&outline, key));
        }
        value
    }
}
