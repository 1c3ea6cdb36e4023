//! A container as a whole: its length, and what walking through it yields.

use super::expressions::Arguments;
use super::log::*;
use super::machine::Machine;
use super::state::Key;
use super::value::{Value, kinds, taint};
use crate::analysis::builtins::Shape;
use crate::analysis::interval::Interval;
use crate::analysis::linear::Lin;
use crate::ir::{PROTO, Span};

impl Machine<'_> {
    pub fn length(&mut self, value: &Value, span: Span) -> Value {
        let mut lengths = Vec::new();
        for object in value.objects() {
            let length = match self.log[object].kind {
                ObjectKind::Untyped(_) => Some(self.untyped_part(object, Key::Length, span)),
                _ => self.load(object, &Key::Length, span),
            };
            let is_record = self.shape(object) == Some(Shape::Record);
            let named =
                self.state.cells(object).iter().filter(|(key, _)| is_record && matches!(key, Key::Name(_))).count();
            let length = length.unwrap_or_else(|| Value::number(0.0));
            lengths.push(if named == 0 { length } else { self.with_optional_fields(&length, named) });
        }
        let is_text = value.may_be(kinds::STRING) && (!value.is_untyped() || value.refs.is_empty());
        if is_text || value.may_be(kinds::FOREIGN) {
            let range = if value.is(kinds::STRING) { value.range } else { Interval::LENGTHS };
            let measure = value.measure.clone().filter(|_| !value.is_untyped());
            lengths.push(Value { measure, pools: value.pools.clone(), ..Value::number_in(range) });
        }
        let mut length = lengths.iter().fold(Value::default(), |any, length| any.join(length));
        length = Value { measure: length.measure, pools: length.pools, ..Value::number_in(length.range) };
        if lengths.is_empty() {
            return Value::number(0.0);
        }
        if length.measure.is_none() && length.range.low == length.range.high {
            return Value::number(length.range.low);
        }
        if length.measure.is_none() && !is_text {
            let is_fixed = value.objects().all(|object| {
                (self.is_list(object) || self.shape(object) == Some(Shape::Record)) && !self.log[object].resized
            });
            let is_input = value.objects().any(|object| self.log[object].origin != Origin::Fresh);
            length.measure = match value.measure.clone().filter(|_| is_fixed) {
                None if is_input && value.objects().all(|object| !self.log[object].resized) => None,
                None => Some(self.symbol(Source::LengthOf(value.objects().collect()), length.range, false)),
                known => known,
            };
            self.takes(value, length.measure.as_ref(), span);
        }
        self.measured(length)
    }

    /// A record's size: its computed keys, and up to `named` more.
    fn with_optional_fields(&mut self, computed: &Value, named: usize) -> Value {
        let fields = Interval::whole(0.0, named as f64);
        let present = self.symbol(Source::Data, fields, false);
        let measure = computed.measure.as_ref().map(|computed| computed + present);
        Value { measure, ..Value::number_in(computed.range.plus(fields)) }
    }

    /// What iterating over a value yields.
    pub fn elements(&mut self, source: &Value, span: Span) -> Value {
        let mut any = Value::default();
        if source.may_be(kinds::FOREIGN) {
            return self.unknown("a loop over a value from unseen code".into(), &[], span);
        }
        if source.may_be(kinds::STRING) && (!source.is_untyped() || source.refs.is_empty()) {
            self.record(span, What::TakesCharacter);
            any = self.any_character(source);
        }
        self.consume(source, span);
        for found in &source.refs {
            let mut element = match self.shape(found.object) {
                Some(Shape::Set) => self.load(found.object, &Key::Keys, span).unwrap_or_default(),
                Some(Shape::Map) => self.entry(&Value::object(found.object), span),
                Some(Shape::Record) | None if !matches!(self.log[found.object].kind, ObjectKind::Untyped(_)) => {
                    self.unknown("a custom iterator".into(), &[source], span)
                }
                _ => self.contents(found.object, span),
            };
            if self.overwritten.contains(&found.object) {
                self.doubt_mixed(&mut element);
            }
            element.refs.iter_mut().for_each(|inner| {
                inner.doubtful |= found.doubtful;
                inner.branches = found.branches.clone();
            });
            any = any.join(&element);
        }
        any.taint &= !taint::MAIN;
        // An empty collection runs no iteration, which the loop's own test says.
        if any.is_never() { Value::undefined() } else { self.measured(any) }
    }

    /// Where a container holds objects of the call's own beside others, one place in it may hold either.
    pub fn doubt_mixed(&self, element: &mut Value) {
        let is_own = |object: ObjectId| self.log[object].origin == Origin::Fresh;
        if element.objects().any(is_own) {
            element.refs.iter_mut().for_each(|found| found.doubtful |= !is_own(found.object));
        }
    }

    /// A `[key, value]` pair.
    pub fn entry(&mut self, table: &Value, span: Span) -> Value {
        let (key, value) = (self.keys(table, span), self.values(table, span));
        self.array(&Arguments::of([key, value]), span, 3)
    }

    pub fn values(&mut self, table: &Value, span: Span) -> Value {
        let mut any = if table.may_be(kinds::FOREIGN) { Value::foreign() } else { Value::default() };
        for object in table.objects() {
            let value = if self.shape(object) == Some(Shape::Set) {
                self.keys(table, span)
            } else {
                self.contents(object, span)
            };
            any = any.join(&value);
        }
        if table.is(kinds::STRING) { self.any_character(table) } else { self.measured(any) }
    }

    pub fn keys(&mut self, table: &Value, span: Span) -> Value {
        let mut any = if table.may_be(kinds::FOREIGN) { Value::foreign() } else { Value::default() };
        let name = Value { range: Interval::whole(0.0, super::operators::SHORT_TEXT), ..Value::of(kinds::STRING) };
        for object in table.objects() {
            self.load(object, &Key::Length, span);
            let stored = self.load(object, &Key::Keys, span);
            let key = match self.shape(object) {
                Some(Shape::Map | Shape::Set) => stored.unwrap_or_default(),
                Some(Shape::Array | Shape::Typed) => Value::number_in(Interval::LENGTHS).join(&name),
                Some(_) => {
                    let named = self.state.cells(object).iter().any(|(key, _)| matches!(key, Key::Name(_)));
                    let computed =
                        stored.map(
                            |stored| if stored.is(kinds::STRING) { stored } else { name.clone().tainted(stored.taint) },
                        );
                    computed.unwrap_or_default().join(&if named { name.clone() } else { Value::default() })
                }
                None => name.clone().tainted(taint::DATA).join(&self.untyped_part(object, Key::Items, span)),
            };
            any = any.join(&key);
        }
        if any.is_never() { name } else { self.measured(any) }
    }

    /// How much a walk through everything under a value visits.
    pub fn deep_size(&mut self, value: &Value, span: Span, depth: u8) -> Lin {
        if value.refs.is_empty() {
            let is_long = value.may_be(kinds::STRING | kinds::FOREIGN) && !value.range.is_finite();
            return if is_long { self.size(value, span) } else { Lin::from(1) };
        }
        self.spend(value.refs.len());
        if depth > 3 || value.is_untyped() || self.fuel == 0 {
            return self.symbol(Source::Derived, Interval::LENGTHS, true);
        }
        let mut total = Lin::from(1);
        for object in value.objects() {
            let own: Vec<Key> = self.state.cells(object).iter().map(|(key, _)| key.clone()).collect();
            for key in
                own.into_iter().filter(|key| !matches!(key, Key::Length | Key::Keys) && *key != Key::Name(PROTO.into()))
            {
                self.spend(1);
                let part = self.load(object, &key, span).unwrap_or_default();
                let part = self.measured(part);
                let mut size = self.deep_size(&part, span, depth + 1);
                if key == Key::Items {
                    let count =
                        self.size(&Value { refs: vec![Value::object(object).refs.remove(0)], ..value.clone() }, span);
                    size = self.product(count.clone(), size, Interval::LENGTHS);
                    if let &[(product, 1)] = size.terms()
                        && part.is(kinds::STRING)
                        && matches!(self.log[product].source, Source::Product(..))
                    {
                        self.record(span, What::Totals(product, object));
                    }
                }
                total = if (&total + &size).is_small() {
                    total + size
                } else {
                    self.symbol(Source::Derived, Interval::LENGTHS, true)
                };
            }
        }
        total
    }
}
