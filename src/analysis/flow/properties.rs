//! Reading properties and elements.

use std::rc::Rc;

use super::expressions::Arguments;
use super::log::*;
use super::machine::Machine;
use super::state::Key;
use super::value::{Lookup, Ref, Value, kinds, taint, union};
use crate::analysis::builtins::{self, Effect, Shape};
use crate::analysis::data::number_to_string;
use crate::analysis::interval::Interval;
use crate::analysis::linear::{Fact, Lin};
use crate::analysis::reasoner::Reasoner;
use crate::ir::{Atom, PROTO, Span};

const LONGEST_PROTOTYPE_CHAIN: usize = 8;
const INHERITED_NAMES: [&str; 5] = ["constructor", "toString", "valueOf", "hasOwnProperty", "__proto__"];

/// A table with no more keys than this is of constant size.
pub const FEW_KEYS: f64 = 65_536.0;

impl Machine<'_> {
    /// The one property name that a key stands for.
    pub fn name_of(&self, key: &Value) -> Option<Atom> {
        if let Some(ObjectKind::Builtin(name)) = key.only_object().map(|object| &self.log[object].kind) {
            return name.strip_prefix("Symbol.").map(|symbol| format!("@@{symbol}").into());
        }
        let number = key.constant().map(|number| number_to_string(number).into());
        key.text.clone().filter(|_| key.kinds == kinds::STRING && key.refs.is_empty()).or(number)
    }

    pub fn member(&mut self, object: &Value, key: &Value, span: Span) -> Value {
        let name = self.name_of(key).filter(|_| key.constant().is_none());
        if object.may_be(kinds::NULLISH) && object.if_present.is_none() && self.attempt.is_none() {
            self.hazards.pass();
        }
        let is_sized = |this: &Self, object: ObjectId| {
            matches!(
                (name.as_deref(), &this.log[object].kind),
                (Some("length"), ObjectKind::Data(Shape::Array | Shape::Typed))
                    | (Some("size"), ObjectKind::Data(Shape::Map | Shape::Set))
                    | (Some("length" | "size"), ObjectKind::Untyped(_))
            )
        };
        if object.objects().all(|found| is_sized(self, found))
            && (!object.refs.is_empty() || name.as_deref() == Some("length"))
        {
            if object.objects().any(|found| self.log[found].sparse) {
                self.record(span, What::UnknownCost("an array with gaps".into()));
            }
            return if object.narrowed(!kinds::NULLISH, true).is_never() {
                self.fails()
            } else if object.is(kinds::STRING) && object.text.is_none() && object.range == Interval::point(1.0) {
                // A character may be missing, or be a pair of units.
                self.measured(Value::number_in(Interval::whole(0.0, 2.0)).tainted(object.taint))
            } else {
                self.length(object, span)
            };
        }
        self.relies_on(object);
        let (mut if_present, first_event) = (None, self.log.events.len());
        if name.is_none() {
            self.converts(key, span);
            if_present = self.reads_element(object, key, span);
        }
        let mut result = self.primitive_member(object, name.as_ref(), span);
        for found in &object.refs {
            let mut value = match &name {
                _ if is_sized(self, found.object) => self.length(&Value::object(found.object), span),
                Some(name) => self.named(found, name, span),
                None => self.keyed(found.object, key, span),
            };
            for inner in &mut value.refs {
                inner.doubtful |= found.doubtful;
                inner.branches = union(&inner.branches, &found.branches);
                inner.trail = inner.trail.take().or(found.trail.clone());
            }
            result = result.join(&value);
            self.spend(result.refs.len() / 4);
        }
        if result.is_never() {
            return self.fails();
        }
        if name.is_none() {
            // In a scratch buffer, this call may have written the element, whatever length earlier calls left.
            self.doubt_carried(first_event, |this, object| this.overwritten.contains(&object));
            result = Value { if_present, ..self.looked_up(result, object, key, false) };
            result = self.recalled(object, key, result);
            if result.is(kinds::STRING) {
                self.takes(&result, result.measure.as_ref(), span);
            }
            return result;
        }
        if result.constant().is_some() { result } else { self.measured(result) }
    }

    /// Reading from null or undefined throws.
    fn fails(&mut self) -> Value {
        self.may_throw_here();
        self.jump(super::machine::Target::Throw, Value::default());
        Value::default()
    }

    /// Logs the read, and gives what holds if the element exists.
    fn reads_element(&mut self, object: &Value, key: &Value, span: Span) -> Option<Rc<[Fact]>> {
        let is_sequence = |found| self.is_list(found) || matches!(self.log[found].kind, ObjectKind::Untyped(_));
        if !(object.may_be(kinds::STRING) || object.objects().any(is_sequence)) || self.phase != Origin::Fresh {
            return None;
        }
        let (index, over) = (self.number_of(key, span).measure.unwrap_or_default(), self.sequence(object));
        let length = if over == Sequence::Other { self.size_quietly(object, span) } else { self.size(object, span) };
        let if_present = self.inside(object, &index, &length);
        if over != Sequence::Other {
            self.record(span, What::ReadsElement { index, length, over });
        }
        if_present
    }

    pub fn character(&mut self, text: &Value, index: &Value, span: Span) -> Value {
        let (if_present, slot) = (self.reads_element(text, index, span), self.slot(text, index));
        Value { if_present, slot, ..self.any_character(text) }
    }

    pub fn any_character(&self, text: &Value) -> Value {
        let character = Value { range: Interval::whole(1.0, 1.0), alphabet: text.alphabet, ..Value::of(kinds::STRING) };
        Value { measure: Some(Lin::from(1)), ..character }.tainted(text.taint)
    }

    fn primitive_member(&mut self, object: &Value, name: Option<&Atom>, span: Span) -> Value {
        if object.may_be(kinds::FOREIGN) {
            return Value::foreign();
        }
        let mut result = Value::default();
        if object.may_be(kinds::STRING) && (object.refs.is_empty() || !object.is_untyped()) {
            result = match name {
                Some(name) if name == "length" => self.length(&object.narrowed(kinds::STRING, false), span),
                Some(name) => self.method("String#", name),
                None => {
                    self.record(span, What::TakesCharacter);
                    self.any_character(object).or_undefined()
                }
            };
        }
        if object.may_be(kinds::NUMBER | kinds::BIGINT | kinds::BOOL | kinds::SYMBOL) && object.refs.is_empty() {
            let method = name.map_or_else(Value::undefined, |name| self.method("Number#", name));
            result = if result.refs.is_empty() { result.join(&method) } else { result };
        }
        result
    }

    /// A built-in method, or undefined for a name that no prototype has.
    fn method(&mut self, owner: &str, name: &str) -> Value {
        let found = [owner, "Object#"]
            .map(|owner| format!("{owner}{name}"))
            .into_iter()
            .find(|full| builtins::lookup(full).is_some());
        match (found, name) {
            (Some(full), _) => self.builtin(&full),
            (None, "@@iterator") => self.builtin("Array#values"),
            (None, "constructor") => self.builtin(owner.trim_end_matches('#')),
            (None, _) if owner == "Object#" && name != PROTO => Value::undefined(),
            (None, _) => Value::foreign(),
        }
    }

    /// A cell of the object or of its prototypes.
    pub fn inherited(&mut self, object: ObjectId, key: &Key, span: Span) -> Option<Value> {
        let (mut found, mut holders) = (None::<Value>, vec![object]);
        for _ in 0..LONGEST_PROTOTYPE_CHAIN {
            let mut next = Vec::new();
            for holder in holders {
                let own = self.state.get(holder, key).is_some().then(|| self.load(holder, key, span)).flatten();
                if own.as_ref().is_none_or(|own| own.may_be(kinds::UNDEFINED))
                    && let Some(prototype) = self.state.get(holder, &Key::Name(PROTO.into())).cloned()
                {
                    let is_error = |this: &Self, object: ObjectId| matches!(&this.log[object].kind, ObjectKind::Builtin(name) if name.contains("Error"));
                    let is_unseen = |object: ObjectId| {
                        matches!(self.log[object].kind, ObjectKind::Builtin(_)) && !is_error(self, object)
                    };
                    if matches!(key, Key::Name(name) if !name.starts_with("@@") && name != "valueOf" && name != "toString")
                        && (prototype.may_be(kinds::FOREIGN) || prototype.objects().any(is_unseen))
                    {
                        found = Some(Value::foreign());
                    }
                    next.extend(prototype.objects());
                }
                if let Some(own) = own {
                    found = Some(found.unwrap_or_default().join(&own));
                }
            }
            holders = next;
        }
        found
    }

    fn named(&mut self, holder: &Ref, name: &Atom, span: Span) -> Value {
        let (object, key) = (holder.object, Key::Name(name.clone()));
        let receiver = Value { refs: vec![holder.clone()], ..Value::default() };
        if let Some(getter) = self.inherited(object, &Key::Getter(name.clone()), span) {
            return self.call(&getter, &receiver, &Arguments::default(), span);
        }
        if let ObjectKind::Untyped(_) = self.log[object].kind {
            return self.untyped_part(object, key, span);
        }
        self.touched_shared |=
            self.log[object].origin.is_shared() && self.phase == Origin::Fresh && !self.log[object].frozen;
        let own = self.inherited(object, &key, span);
        let owner = match self.log[object].kind.clone() {
            ObjectKind::Data(Shape::Record) => {
                let is_sure =
                    !self.log[object].is_keyed && own.as_ref().is_some_and(|own| !own.may_be(kinds::UNDEFINED));
                let computed = if is_sure { None } else { self.load(object, &Key::Items, span) }.unwrap_or_default();
                let value = own.unwrap_or_else(|| self.method("Object#", name));
                return if computed.is_never() { value } else { value.join(&computed).tainted(taint::TABLE) };
            }
            _ if own.is_some() => return own.unwrap_or_default(),
            ObjectKind::Builtin(owner) => return self.builtin_member(&owner, name, span),
            ObjectKind::Data(Shape::Error) if matches!(&**name, "message" | "name" | "stack") => {
                return Value::of(kinds::STRING);
            }
            ObjectKind::Data(Shape::Array) if name == "index" => {
                return Value::number_in(Interval::LENGTHS).tainted(taint::DATA);
            }
            ObjectKind::Data(Shape::Host("URL")) if !matches!(&**name, "toString" | "searchParams") => {
                return Value::of(kinds::STRING);
            }
            ObjectKind::Data(Shape::Typed) if name == "buffer" => {
                return self.unknown("a view of a buffer".into(), &[&receiver], span);
            }
            ObjectKind::Data(shape) => owner_of(shape),
            _ if matches!(&**name, "call" | "apply" | "bind") => return self.builtin(&format!("Function#{name}")),
            _ if name == "name" => return Value::of(kinds::STRING),
            _ if name == "length" => return Value::number_in(Interval::whole(0.0, 255.0)),
            ObjectKind::Closure { .. } if name == "prototype" && self.phase == self.log[object].origin => {
                let prototype = Value::object(self.allocate(ObjectKind::Data(Shape::Record), span, 1));
                self.initialise(object, key, prototype.clone(), span);
                return prototype;
            }
            _ if name == "prototype" => return Value::foreign(),
            _ => "Object#".into(),
        };
        self.method(&owner, name)
    }

    fn builtin_member(&mut self, owner: &str, name: &str, span: Span) -> Value {
        if matches!(name, "call" | "apply" | "bind") && owner != "Reflect" {
            return self.builtin(&format!("Function#{name}"));
        }
        let full = builtins::canonical(&format!("{owner}.{name}"));
        if owner == "globalThis" && !crate::ir::is_builtin_global(name) {
            return Value::foreign();
        }
        if owner == "RegExp" && name != "prototype" && builtins::lookup(&full).is_none() {
            return self.unknown(format!("`{full}`"), &[], span);
        }
        let is_reading = builtins::lookup(&full).is_some_and(|builtin| builtin.effect == Some(Effect::InputOutput));
        if is_reading && !owner.starts_with("node:") && owner != "console" && owner != "globalThis" && name != "hrtime"
        {
            self.record(span, What::Effect(Effect::InputOutput, full.as_str().into()));
        }
        match builtins::constant(&full) {
            Some(number) => Value::number(number),
            None if owner == "process.env" => Value::of(kinds::STRING | kinds::UNDEFINED).tainted(taint::LOOSE),
            None => self.builtin(&full),
        }
    }

    /// `object[key]`, where the key is a number or is not known.
    fn keyed(&mut self, object: ObjectId, key: &Value, span: Span) -> Value {
        match self.log[object].kind.clone() {
            ObjectKind::Untyped(_) => return self.untyped_part(object, Key::Items, span),
            ObjectKind::Builtin(owner) if owner == "process.env" => return self.builtin_member(&owner, "", span),
            ObjectKind::Builtin(owner) => return self.unknown(format!("a computed member of `{owner}`"), &[], span),
            _ => {}
        }
        let at = key.constant().map(|at| {
            if self.is_list(object) { Key::Index(at as u32) } else { Key::Name(number_to_string(at).into()) }
        });
        if let Some(exact) =
            at.filter(|at| self.state.get(object, at).is_some() && key.range.low >= 0.0 && key.range.whole)
        {
            let stored = self.load(object, &Key::Items, span).unwrap_or_default();
            return self.load(object, &exact, span).unwrap_or_default().join(&stored);
        }
        let mut any = self.contents(object, span).or_undefined();
        self.doubt_mixed(&mut any);
        any.taint |= self.inheritance(object, key);
        if !key.is(kinds::NUMBER) && !self.is_list(object) {
            // A computed name may be that of a method.
            for prototype in self
                .state
                .get(object, &Key::Name(PROTO.into()))
                .iter()
                .flat_map(|found| found.objects())
                .collect::<Vec<_>>()
            {
                any = any.join(&self.contents(prototype, span));
            }
        }
        any
    }

    /// The taint of what a key finds in an object, which is set if the key may be `"constructor"` or its like.
    fn inheritance(&self, object: ObjectId, key: &Value) -> u8 {
        let may_spell = |name: &&str| match &key.options {
            Some(options) => options.iter().any(|option| option == *name),
            None => key.range.has(name.len() as f64) && name.bytes().all(|unit| key.alphabet.has(unit.into())),
        };
        let is_text = key.may_be(kinds::STRING) && self.shape(object) == Some(Shape::Record);
        if is_text && INHERITED_NAMES.iter().any(may_spell) { taint::INHERITED } else { 0 }
    }

    /// Any element or property value.
    pub fn contents(&mut self, object: ObjectId, span: Span) -> Value {
        if let ObjectKind::Untyped(_) = self.log[object].kind {
            return self.untyped_part(object, Key::Items, span);
        }
        let is_record = !self.is_list(object);
        let holds = |key: &Key| match key {
            Key::Name(name) => is_record && name != PROTO,
            other => matches!(other, Key::Index(_) | Key::Items | Key::Getter(_)),
        };
        let keys: Vec<Key> = self.state.cells(object).iter().map(|(key, _)| key.clone()).filter(holds).collect();
        self.load(object, &Key::Length, span);
        let mut any = Value::default();
        for key in keys {
            let mut value = self.load(object, &key, span).unwrap_or_default();
            if let Key::Getter(_) = key {
                value = self.call(&value, &Value::object(object), &Arguments::default(), span);
            }
            if key != Key::Items {
                value = self.pooled(object, Key::Items, value, span);
            }
            any = any.join(&value);
        }
        any
    }

    /// Marks a value as the answer of `table` for `key`.
    pub fn looked_up(&mut self, mut value: Value, table: &Value, key: &Value, presence: bool) -> Value {
        let row = table.determined_by.clone().unwrap_or_else(|| Rc::new([]));
        let key_symbols: Option<Rc<[_]>> = self.determiners(key).map(|own| union(&row, &own).into());
        value.taint = (value.taint | key.taint) & !taint::MAIN;
        let is_filled_here = |object: ObjectId| {
            let is_copy = table.taint & taint::MAIN != 0;
            self.log[object].origin == Origin::Fresh
                && !is_copy
                && (self.log[object].resized || self.overwritten.contains(&object))
        };
        if table.objects().any(is_filled_here) {
            // The caller decides whether a key that it supplies has been seen before, if there are enough keys.
            let is_counted =
                |symbol: crate::analysis::linear::Symbol| matches!(self.log[symbol].source, Source::Head(_));
            let is_walked = !presence && key.measure.as_ref().is_some_and(|key| key.symbols().all(is_counted));
            let has_many = key_count(key) > FEW_KEYS
                && !(presence && Reasoner::new(&self.log).confines(&self.state.facts, key, FEW_KEYS));
            let is_steered = key.taint & taint::DATA != 0 && has_many && !is_walked;
            let holds_data = value.taint & taint::DATA != 0
                && (!presence || has_many || table.objects().all(|object| !self.log[object].appended))
                && table.objects().all(|object| self.is_list(object) && !self.overwritten.contains(&object));
            value.taint =
                if is_steered || holds_data { value.taint & !taint::TABLE } else { value.taint | taint::TABLE };
        }
        value.determined_by = key_symbols.clone().filter(|_| !value.refs.is_empty());
        value.lookup =
            table.only_object().map(|table| Rc::new(Lookup { table, key: key_symbols, presence, key_kinds: 0 }));
        value
    }

    /// The same, where the search is by a method of a `Map` or a `Set`.
    pub fn by_method(&self, mut found: Value, key: &Value) -> Value {
        let is_keyed = |lookup: &&mut Rc<Lookup>| matches!(self.shape(lookup.table), Some(Shape::Map | Shape::Set));
        if let Some(lookup) = found.lookup.as_mut().filter(is_keyed) {
            Rc::make_mut(lookup).key_kinds = if key.is(kinds::STRING) { kinds::STRING } else { kinds::NUMBER };
        }
        found
    }

    pub fn has_key(&mut self, table: &Value, key: &Value, span: Span) -> Value {
        let is_absent = |object: ObjectId| {
            let (keys, text) =
                (self.state.get(object, &Key::Keys), key.text.as_ref().filter(|_| key.is(kinds::STRING)));
            let is_fixed = self.shape(object) == Some(Shape::Set) && !self.log[object].resized;
            is_fixed
                && keys
                    .and_then(|keys| keys.options.as_ref())
                    .zip(text)
                    .is_some_and(|(options, text)| !options.contains(text))
        };
        if let Some(object) = table.only_object().filter(|object| is_absent(*object)) {
            self.load(object, &Key::Length, span);
            return Value::boolean(false);
        }
        let mut present = Value::of(kinds::BOOL).tainted(table.taint);
        for object in table.objects() {
            self.load(object, &Key::Length, span);
            self.name_of(key).and_then(|name| self.load(object, &Key::Name(name), span));
            present.taint |= if matches!(self.log[object].origin, Origin::Input(_)) { taint::DATA } else { 0 };
        }
        let present = self.measured(present.tainted(taint::DATA & key.taint));
        self.looked_up(present, table, key, true)
    }
}

/// How many different keys a value can be.
pub fn key_count(key: &Value) -> f64 {
    let numbers = if key.may_be(kinds::NUMBER | kinds::BOOL | kinds::BIGINT) { key.range.count() } else { 0.0 };
    let strings = if let Some(options) = &key.options {
        options.len() as f64
    } else if key.may_be(kinds::STRING) {
        (key.alphabet.count() + f64::from(u8::from(key.range.high > 1.0))).powf(key.range.high.max(0.0))
    } else {
        0.0
    };
    if key.refs.is_empty() && !key.may_be(kinds::FOREIGN | kinds::SYMBOL) { numbers + strings } else { f64::INFINITY }
}

pub fn owner_of(shape: Shape) -> String {
    match shape {
        Shape::Typed => "TypedArray#".into(),
        Shape::Regex => "RegExp#".into(),
        Shape::Record | Shape::Error => "Object#".into(),
        Shape::Host(name) => format!("{name}#"),
        other => format!("{other:?}#"),
    }
}
