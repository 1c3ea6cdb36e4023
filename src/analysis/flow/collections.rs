//! A container as a whole: its length, its contents, and its own properties.

use super::expressions::Arguments;
use super::interpreter::Interpreter;
use super::log::*;
use super::sizes::Order;
use super::state::Key;
use super::value::{Value, kinds, provenance};
use crate::base::check_result::Cause;
use crate::base::interval::Interval;
use crate::builtins::Shape;
use crate::frontend::ir::{Atom, PRIVATE, PROTO, SYMBOL_KEY, Span};
use crate::solver::linear::Lin;

impl Interpreter<'_> {
    /// The number of elements, entries or code units.
    pub fn size(&mut self, value: &Value, span: Span) -> Lin {
        self.length(value, span).measure.unwrap_or_default()
    }

    pub fn length(&mut self, value: &Value, span: Span) -> Value {
        let length = self.stored_length(value, span).with_provenance(self.relation_of_keys(value));
        let is_partial = |object: ObjectId| {
            let is_started =
                self.shape(object) == Some(Shape::Iterator) && self.state.get(object, &Key::Position).is_some();
            self.log[object].has_windows || is_started
        };
        let size = length.measure.clone().unwrap_or_default();
        if value.objects().any(|object| self.log[object].sparse) {
            // Only its number of keys is known, and a walk over it visits the gaps too.
            return Value::length(self.symbol(Source::ExtentOf(value.objects().collect()), Interval::LENGTHS, true));
        }
        if value.objects().any(is_partial) { Value::length(self.up_to(&size)) } else { length }
    }

    pub fn stored_length(&mut self, value: &Value, span: Span) -> Value {
        let (mut lengths, first) = (Vec::new(), self.log.symbols.len());
        for object in value.objects() {
            lengths.push(match (&self.log[object].kind, self.log[object].view) {
                (ObjectKind::Untyped(_), _) => self.untyped_part(object, Key::Length, span),
                (_, Some(_)) => {
                    let source = self.viewed(object, span);
                    self.length(&source, span)
                }
                _ => self.load(object, &Key::Length, span).unwrap_or_else(|| Value::number(0.0)),
            });
        }
        let has_parts = value.is_untyped() && value.objects().any(|object| self.is_untyped(object));
        let is_text = value.may_be(kinds::STRING) && !has_parts;
        if is_text || value.may_be(kinds::FOREIGN) {
            let is_measured = !value.is_untyped() && Interval::LENGTHS.contains(value.range);
            let (range, measure) = match is_measured {
                true => (value.range, value.measure.clone()),
                false => (Interval::LENGTHS, self.length_of_narrowed(value)),
            };
            lengths.push(Value { measure, pools: value.pools.clone(), ..Value::number_in(range) });
        }
        if lengths.is_empty() {
            return Value::number(0.0);
        }
        let mut length = lengths.iter().fold(Value::default(), |any, length| any.join(length));
        length = Value { measure: length.measure, pools: length.pools, ..Value::number_in(length.range) };
        if length.measure.is_none() && !is_text && !length.is_constant() {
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
        let length = self.measured(length);
        if value.objects().any(|object| self.log[object].many) {
            self.note_length(value, length.measure.clone(), first);
        }
        length
    }

    /// An untyped value that a test has shown to be a string is measured as a number, which its size limits.
    fn length_of_narrowed(&mut self, text: &Value) -> Option<Lin> {
        let own = text.measure.as_ref().filter(|own| !text.is_untyped() && self.is_presumed(own))?;
        Some(self.extreme(own, &-own, true, Interval::LENGTHS))
    }

    /// What an iterator reads.
    pub fn viewed(&mut self, iterator: ObjectId, span: Span) -> Value {
        let mut source = self.load(iterator, &Key::Source, span).unwrap_or_default();
        source.refs.retain(|found| self.log[found.object].view.is_none());
        source
    }

    /// Any element of a list, or any value of a `Map`.
    pub fn contents(&mut self, object: ObjectId, span: Span) -> Value {
        if self.is_untyped(object) {
            return self.untyped_part(object, Key::Items, span);
        }
        let cells = self.state.cells(object).iter().map(|(key, _)| key.clone());
        let placed: Vec<Key> = cells.filter(|key| matches!(key, Key::Index(_) | Key::Rest)).collect();
        let length = self.peek(object, &Key::Length, span).and_then(|length| length.constant());
        // A replay keeps no cell for a hole.
        let is_dense = placed.contains(&Key::Rest) || length == Some(placed.len() as f64);
        let has_holes = self.replay.is_some() && self.shape(object) == Some(Shape::Array) && !is_dense;
        let mut any = if has_holes && self.state.get(object, &Key::Items).is_none() {
            Value::undefined()
        } else {
            Value::default()
        };
        for key in placed.into_iter().chain([Key::Items]) {
            any = any.join(&self.cell_as_item(&Value::default(), object, &key, span));
        }
        if self.log[object].escaped && any.is_never() { Value::foreign() } else { any }
    }

    /// Any key of a `Map`, or any element of a `Set`.
    pub fn entry_keys(&mut self, object: ObjectId, span: Span) -> Value {
        let cells = self.state.cells(object).iter().map(|(key, _)| key.clone());
        let keys: Vec<Key> = cells.filter(|key| matches!(key, Key::Entry(_))).chain([Key::Keys]).collect();
        let any =
            keys.iter().fold(Value::default(), |any, key| any.join(&self.load(object, key, span).unwrap_or_default()));
        if self.log[object].escaped && any.is_never() { Value::foreign() } else { any }
    }

    /// What `values()` yields.
    pub fn values(&mut self, table: &Value, span: Span) -> Value {
        let mut any = if table.may_be(kinds::FOREIGN) { Value::foreign() } else { Value::default() };
        for object in table.objects() {
            let is_set = self.shape(object) == Some(Shape::Set);
            self.peek(object, &Key::Length, span);
            any = any.join(&if is_set { self.entry_keys(object, span) } else { self.contents(object, span) });
        }
        self.measured(any)
    }

    /// What `keys()` yields.
    pub fn keys(&mut self, table: &Value, span: Span) -> Value {
        let mut any = if table.may_be(kinds::FOREIGN) { Value::foreign() } else { Value::default() };
        for object in table.objects() {
            self.peek(object, &Key::Length, span);
            any = any.join(&match self.shape(object) {
                Some(Shape::Map | Shape::Set) => self.entry_keys(object, span),
                Some(Shape::Array) if self.is_tracing() && table.refs.len() == 1 => {
                    let size = self.size_quietly(table, span);
                    let index = self.up_to(&size);
                    self.loosen(&index);
                    Value::length(index)
                }
                Some(_) => Value::number_in(Interval::LENGTHS),
                None => self.untyped_part(object, Key::Items, span),
            });
        }
        if any.is_never() { Value::undefined() } else { self.measured(any) }
    }

    /// A `[key, value]` pair.
    pub fn pair(&mut self, key: Value, value: Value, span: Span) -> Value {
        self.array(&Arguments::of([key, value]), span, 3)
    }

    /// The names of an object's own cells, as far as a program can list or copy them.
    pub fn own_names(&self, object: ObjectId) -> Vec<Atom> {
        let names = self.state.cells(object).iter().filter_map(|(key, _)| match key {
            Key::Name(name) | Key::Getter(name) | Key::Setter(name) if name != PROTO && !name.starts_with(PRIVATE) => {
                Some(name.clone())
            }
            _ => None,
        });
        names.collect::<indexmap::IndexSet<Atom>>().into_iter().collect()
    }

    /// Whether its indexes or its computed keys are among its own properties. A `Map`'s entries are not.
    fn has_computed_properties(&self, object: ObjectId) -> bool {
        matches!(self.shape(object), None | Some(Shape::Array | Shape::Typed | Shape::Record | Shape::Error))
    }

    /// How many own properties a value has.
    pub fn own_count(&mut self, value: &Value, span: Span) -> Lin {
        let mut sized = value.narrowed(kinds::STRING | if value.is_untyped() { kinds::PRIMITIVE } else { 0 }, true);
        sized.refs.retain(|found| self.has_computed_properties(found.object));
        let is_uncounted =
            |it: &Object| matches!(it.kind, ObjectKind::Builtin(_)) || (it.has_non_indexes && !it.sparse);
        if value.objects().any(|object| is_uncounted(&self.log[object])) {
            return self.any_length();
        }
        let size = self.stored_length(&sized, span).measure.unwrap_or_default();
        // Some built-ins list what is not enumerable, such as a `length` or a `stack`.
        let named = |object: ObjectId| {
            self.own_names(object).len() + if self.shape(object) == Some(Shape::Record) { 0 } else { 4 }
        };
        let named = value.objects().filter(|object| !self.is_untyped(*object)).map(named).max().unwrap_or(1);
        self.up_to(&(size + named as i128))
    }

    /// The name of any own property.
    pub fn own_keys(&mut self, value: &Value, span: Span) -> Value {
        let mut any = self.computed_keys(value, span);
        for object in value.objects() {
            self.spend(self.state.cells(object).len());
            self.notice_key_order(object, span);
            for name in self.own_names(object) {
                self.read_presence(object, &Key::Name(name.clone()), span);
                any = any.join(&if name.starts_with(SYMBOL_KEY) { Value::default() } else { Value::string(name) });
            }
        }
        if any.is_never() { Value::of(kinds::STRING) } else { self.measured(Value { measure: None, ..any }) }
    }

    /// An earlier call may be why a property is there. A replay shows that only of one which the program loaded without.
    pub fn read_presence(&mut self, object: ObjectId, key: &Key, span: Span) {
        let had = |key: &Key| self.loaded.as_ref().is_some_and(|loaded| loaded.get(object, key).is_some());
        if self.replay.is_none() || !(had(key) || matches!(key, Key::Index(_)) && had(&Key::Rest)) {
            self.load(object, key, span);
        }
    }

    /// Overwriting a property leaves it in its place, so the order of a shared object's keys outlasts their values.
    pub fn notice_key_order(&mut self, object: ObjectId, span: Span) {
        if self.phase != Origin::Fresh || !self.changing.contains(&object) || self.is_list(object) {
            return;
        }
        let is_added = |name: &&Atom| {
            self.loaded.as_ref().is_none_or(|loaded| loaded.get(object, &Key::Name((*name).clone())).is_none())
        };
        let names = self.own_names(object);
        if names.iter().filter(is_added).count() > 1 || (names.len() > 1 && self.log[object].is_inexact) {
            self.record(
                span,
                EventKind::MayLeak(Cause::SharedState, "earlier calls may decide the order of these keys"),
            );
        }
    }

    pub fn computed_keys(&mut self, value: &Value, span: Span) -> Value {
        let index = self.text_of(&Value::number_in(Interval::UINT32), span);
        let mut any = if value.may_be(kinds::STRING) { index.clone() } else { Value::default() };
        if value.may_be(kinds::FOREIGN) || value.objects().any(|object| self.log[object].escaped) {
            return Value::of(kinds::STRING).with_provenance(provenance::LOOSE);
        }
        for object in value.objects().filter(|object| self.has_computed_properties(*object)).collect::<Vec<_>>() {
            self.peek(object, &Key::Length, span);
            let stored = self.load(object, &Key::Keys, span).map(|keys| self.text_of(&keys, span)).unwrap_or_default();
            let own = match self.log[object].kind {
                ObjectKind::Data(Shape::Array | Shape::Typed) => index.clone(),
                ObjectKind::Untyped(_) | ObjectKind::Builtin(_) => {
                    Value { measure: Some(self.length_like(Order::constant())), ..Value::of(kinds::STRING) }
                        .with_provenance(provenance::DATA)
                }
                _ => Value::default(),
            };
            for key in [own, stored] {
                any = any.join(&self.pooled(object, Key::Keys, key, span));
            }
        }
        any
    }

    /// The value of any own property. It calls getters.
    pub fn own_values(&mut self, value: &Value, span: Span) -> Value {
        let mut any = self.computed_values(value, span);
        for found in value.refs.iter().filter(|found| !self.is_untyped(found.object)).collect::<Vec<_>>() {
            self.notice_key_order(found.object, span);
            for name in self.own_names(found.object) {
                let is_unreadable = self.state.get(found.object, &Key::Setter(name.clone())).is_some();
                for cell in [Key::Name(name.clone()), Key::Getter(name)] {
                    any = any.join(&self.cell_as_item(&value.part(found), found.object, &cell, span));
                }
                any = if is_unreadable { any.or_undefined() } else { any };
            }
        }
        self.measured(any)
    }

    pub fn computed_values(&mut self, value: &Value, span: Span) -> Value {
        if self.may_carry_code(value) {
            self.unseen_accessor(value, &Value::of(kinds::STRING), None, span);
        }
        let is_unseen = value.may_be(kinds::FOREIGN)
            || value.objects().any(|it| matches!(self.log[it].kind, ObjectKind::Builtin(_)));
        let mut any = if is_unseen { Value::foreign() } else { Value::default() };
        if value.may_be(kinds::STRING) && !value.is_untyped() {
            any = any.join(&self.any_character(value));
        }
        for object in value.objects().filter(|object| self.has_computed_properties(*object)).collect::<Vec<_>>() {
            any = any.join(&self.contents(object, span));
        }
        any
    }
}
