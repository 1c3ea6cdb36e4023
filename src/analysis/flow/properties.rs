//! The one way to read a property or an element. It follows prototypes and calls getters.

use std::rc::Rc;

use indexmap::IndexSet;

use super::expressions::Arguments;
use super::interpreter::Interpreter;
use super::log::*;
use super::lookups::may_spell;
use super::state::Key;
use super::value::{Value, kinds, provenance, traits, union};
use crate::base::check_result::Cause;
use crate::base::interval::Interval;
use crate::builtins::{Owner, Shape};
use crate::frontend::ir::{Atom, PRIVATE, PROTO, Span, as_declared};
use crate::solver::linear::{Fact, Lin};

/// What a search along the prototypes of an object finds under a name.
#[derive(Default)]
pub struct Found {
    pub data: Value,
    /// The getters, or for a write the setters.
    pub accessors: Value,
    /// The search may end at a plain property, or find none.
    pub may_be_plain: bool,
    /// The objects at which it may leave what the program has made.
    ends: Vec<ObjectId>,
}

impl Found {
    pub fn is_empty(&self) -> bool {
        self.data.refs.is_empty() && self.accessors.is_never()
    }
}

impl Interpreter<'_> {
    pub fn member(&mut self, object: &Value, key: &Value, span: Span) -> Value {
        self.notice_unseen(object, span);
        self.notice_watched(object, span);
        if object.narrowed(!kinds::NULLISH, true).is_never() && !object.is_open() {
            return self.throws(Owner::TypeError, span);
        }
        if object.may_be(kinds::NULLISH) && !object.may_be(kinds::FOREIGN) {
            self.may_throw();
        } else if object.may_be(kinds::FOREIGN) || object.is_open() {
            self.may_fail_unforeseen();
        }
        let key = &self.key_of(key, span);
        if let Some(result) = self.unseen_accessor(object, key, None, span) {
            return result;
        }
        if let Some(element) = self.exact_element(object, key, span) {
            return element;
        }
        if object.may_be(kinds::UNDEFINED) {
            self.is_present(object);
        }
        let first = self.log.symbols.len();
        let result = match self.name_of(key).filter(|_| key.constant().is_none()) {
            Some(name) => {
                let member = self.named_member(object, &name, span);
                self.notice_extension(&member, &name, span);
                member
            }
            None => self.computed_member(object, key, span),
        };
        // Only a getter that always throws gives nothing.
        let result = if result.is_never() && self.state.live { Value::foreign() } else { self.measured(result) };
        let is_size =
            self.name_of(key).is_some_and(|name| name == "length" || name == "size") && result.refs.is_empty();
        let result = if is_size { result } else { self.as_read(result, object, self.place_of(key), first, span) };
        if self.may_be_prototype(object, key, &result) { result.flagged(provenance::INHERITED) } else { result }
    }

    /// An untyped value is taken for plain data, unless a type says that it may have an accessor under this key.
    pub fn unseen_accessor(
        &mut self,
        object: &Value,
        key: &Value,
        stored: Option<&Value>,
        span: Span,
    ) -> Option<Value> {
        object
            .objects()
            .find(|it| !self.seeks_witnesses && (self.is_untyped(*it) || self.log[*it].listed.is_some()))?;
        let exact = self.name_of(key);
        let is_named = |name: &Atom| match &exact {
            Some(exact) => as_declared(exact) == name.as_str(),
            None => key.may_be(kinds::STRING) && may_spell(key, name) && !name.starts_with(PRIVATE),
        };
        (self.may_carry_code(object) || self.program.declared.has_accessor(is_named, &self.makers)).then_some(())?;
        self.note_accessor(exact);
        let what = format!("{}, which may run a getter or setter,", self.program.quote(span));
        self.may_throw();
        Some(self.unknown(Cause::UnseenCode, what, &Vec::from_iter([object].into_iter().chain(stored)), span))
    }

    /// The language calls these methods by itself. A type may say that an untyped value has one of its own.
    pub fn notice_declared_hooks(&mut self, value: &Value, names: &[&str], span: Span) -> bool {
        let declared = &self.program.declared;
        // A conversion goes on to the parts.
        let has_one = value.objects().any(|it| self.is_untyped(it) && self.log[it].is_given)
            && (if names.contains(&"toString") { self.may_hold_code(value) } else { self.may_carry_code(value) }
                || declared.has_accessor(|name| names.contains(&name.as_str()), &self.makers)
                || names.iter().any(|name| declared.has_method(&Atom::from(*name), &self.makers)));
        if has_one {
            self.may_throw();
            let what = format!("{}, which may run a method of an argument's class,", self.program.quote(span));
            self.unknown(Cause::UnseenCode, what, &[value], span);
        }
        has_one
    }

    fn named_member(&mut self, object: &Value, name: &Atom, span: Span) -> Value {
        let is_sized = |this: &Self, object: ObjectId| match &this.log[object].kind {
            ObjectKind::Data(Shape::Array | Shape::Typed) => name == "length",
            ObjectKind::Data(Shape::Map | Shape::Set) => name == "size",
            ObjectKind::Untyped(_) => name == "length" || name == "size",
            _ => false,
        };
        let is_text = object.may_be(kinds::STRING) && name == "length";
        let has_only_sizes =
            object.is_untyped() || object.kinds & !kinds::NULLISH == if is_text { kinds::STRING } else { 0 };
        if object.objects().all(|it| is_sized(self, it)) && has_only_sizes && (is_text || !object.refs.is_empty()) {
            return self.length_property(object, name, span);
        }
        self.of_each(object, Some(name), span, |this, part, holder| match is_sized(this, holder) {
            true => this.length_property(part, name, span),
            false => this.named(part, holder, name, span),
        })
    }

    fn length_property(&mut self, object: &Value, name: &str, span: Span) -> Value {
        self.note_use(object, if name == "size" { Uses::MAP } else { Uses::SEQUENCE });
        let length = self.length(object, span);
        let is_presumed =
            object.is_untyped() || object.is_open() || object.objects().any(|found| self.is_untyped(found));
        if is_presumed { length.flagged(provenance::PRESUMED).with_traits(traits::INEXACT) } else { length }
    }

    /// Joins what `read` gives for each object that a value may be, and what its primitives have.
    fn of_each(
        &mut self,
        object: &Value,
        name: Option<&Atom>,
        span: Span,
        mut read: impl FnMut(&mut Self, &Value, ObjectId) -> Value,
    ) -> Value {
        let mut result = self.primitive_member(object, name, span);
        let is_alone = object.refs.len() == 1 && result.is_never();
        for found in &object.refs {
            let part = object.part(found);
            let runs_code = !is_alone && self.has_accessors(found.object);
            let mut value = if runs_code {
                self.maybe(|this| read(this, &part, found.object))
            } else {
                read(self, &part, found.object)
            };
            for inner in &mut value.refs {
                inner.branches = union(&inner.branches, &found.branches);
                inner.trail = inner.trail.take().or(found.trail.clone());
            }
            result = result.join(&value);
            self.spend(result.refs.len() / 4);
        }
        // What a built-in holds is one too.
        result.flagged(object.provenance & provenance::INHERITED)
    }

    fn computed_member(&mut self, object: &Value, key: &Value, span: Span) -> Value {
        self.note_use(object, if key.is(kinds::STRING) { Uses::RECORD } else { Uses::SEQUENCE });
        self.flatten(object, span);
        self.flatten(key, span);
        let if_present = self.reads_element(object, key, span);
        let mut result = match if_present.as_deref().is_some_and(|inside| self.is_inside(object, key, inside)) {
            true => self.existing_element(object, key, span),
            false => self.of_each(object, None, span, |this, part, holder| this.keyed(part, holder, key, span)),
        };
        if object.refs.is_empty() && may_be_a_word(key) {
            result = result.join(&Value::foreign());
        }
        let if_present = match (if_present, &object.if_present) {
            (Some(own), Some(outer)) if outer.len() <= 4 => Some([&*own, outer].concat().into()),
            (own, _) => own,
        };
        result = Value { if_present, ..self.looked_up(result, object, key, false, false) };
        result = self.recalled(object, key, result);
        result = self.as_last_seen(result, key);
        if result.is(kinds::STRING) {
            self.takes(&result, result.measure.as_ref(), span);
        }
        result
    }

    fn existing_element(&mut self, sequence: &Value, key: &Value, span: Span) -> Value {
        if sequence.refs.is_empty() {
            self.record(span, EventKind::MayAllocate);
            return self.any_character(sequence);
        }
        let is_placed = key.constant().is_some();
        self.of_each(sequence, None, span, |this, part, list| match is_placed {
            true => this.keyed(part, list, key, span),
            false => this.contents(list, span),
        })
    }

    /// Logs the read, and gives what holds if the element exists.
    pub fn reads_element(&mut self, object: &Value, key: &Value, span: Span) -> Option<Rc<[Fact]>> {
        let is_sequence = |found| self.is_list(found) || self.is_untyped(found);
        if !(object.may_be(kinds::STRING) || object.objects().any(is_sequence)) || self.phase != Origin::Fresh {
            return None;
        }
        let index = match self.numeric(key).filter(|_| !key.may_be(kinds::NULL)) {
            Some(index) => index,
            None => self.symbol(Source::Derived, Interval::ALL, true),
        };
        let over = self.sequence(object);
        let length = if over.is_counted() { self.size(object, span) } else { self.size_quietly(object, span) };
        let if_present = self.inside(object, &index, &length);
        if over != Sequence::Other {
            self.record(span, EventKind::ReadsElement { index, length, over });
        }
        if_present
    }

    /// One code unit of a string.
    pub fn any_character(&self, text: &Value) -> Value {
        let alphabet = if text.alphabet.is_empty() { Value::of(kinds::STRING).alphabet } else { text.alphabet };
        let character = Value { range: Interval::point(1.0), alphabet, is_character: true, ..Value::of(kinds::STRING) };
        Value { measure: Some(Lin::from(1)), ..character }.with_provenance(text.provenance)
    }

    fn primitive_member(&mut self, object: &Value, name: Option<&Atom>, span: Span) -> Value {
        if object.may_be(kinds::FOREIGN) {
            return Value::foreign().flagged(object.provenance & (provenance::UNSEEN | provenance::UNMODELLED));
        }
        // The parts of an untyped value may be anything already.
        if object.is_untyped() && object.objects().any(|found| self.is_untyped(found)) {
            return Value::default();
        }
        let mut result = Value::default();
        if object.may_be(kinds::STRING) {
            result = match name {
                Some(name) if name == "length" => self.length(&object.narrowed(kinds::STRING, false), span),
                Some(name) => self.prototype_member(Owner::String, name),
                None => {
                    self.record(span, EventKind::MayAllocate);
                    self.any_character(object).or_undefined()
                }
            };
        }
        if object.may_be(kinds::NUMBER | kinds::BIGINT | kinds::BOOL | kinds::SYMBOL) {
            let own = match name {
                Some(name) if crate::builtins::Builtin::method(Owner::Number, name).is_some() || result.is_never() => {
                    self.prototype_member(Owner::Number, name)
                }
                _ => Value::undefined(),
            };
            // The others have few of a number's methods.
            let is_shared = name.is_none_or(|name| super::globals::is_of_every_object(name));
            result = result.join(&if is_shared || !object.may_be(kinds::BIGINT | kinds::BOOL | kinds::SYMBOL) {
                own
            } else {
                own.or_undefined()
            });
        }
        result
    }

    /// The object and its prototypes, nearest first.
    pub fn chain(&self, object: ObjectId) -> IndexSet<ObjectId> {
        let (mut holders, mut at) = (IndexSet::from([object]), 0);
        while let Some(&holder) = holders.get_index(at) {
            holders.extend(self.state.get(holder, &Key::Name(PROTO.into())).iter().flat_map(|found| found.objects()));
            at += 1;
        }
        holders
    }

    pub fn has_accessors(&self, object: ObjectId) -> bool {
        let is_accessor = |(key, _): &(Key, Rc<Value>)| matches!(key, Key::Getter(_) | Key::Setter(_));
        self.chain(object).into_iter().any(|holder| self.state.cells(holder).iter().any(is_accessor))
    }

    /// Searches the object and the prototypes that the program has given it. A search for a write reads no data.
    pub fn find(&mut self, object: ObjectId, name: &Atom, is_write: bool, span: Span) -> Found {
        let (mut found, mut holders, mut at) = (Found::default(), vec![object], 0);
        let keys = [Key::Name(name.clone()), Key::Getter(name.clone()), Key::Setter(name.clone())];
        while let Some(&holder) = holders.get(at) {
            at += 1;
            self.spend(self.state.cells(holder).len() / 64);
            let [data, getter, setter] = keys.each_ref().map(|key| self.state.get(holder, key).cloned());
            if !is_write && !self.is_untyped(holder) {
                found.data = found.data.join(&self.load(holder, &keys[0], span).unwrap_or_default());
            }
            let wanted = if is_write { &setter } else { &getter };
            found.accessors = found.accessors.join(&wanted.as_ref().map(|it| it.narrowed(0, true)).unwrap_or_default());
            if !is_write && setter.is_some() && getter.as_ref().is_none_or(|it| it.kinds != 0) {
                found.data = found.data.or_undefined();
            }
            found.may_be_plain |= data.is_some();
            let is_sure =
                |cell: &Rc<Value>| !cell.may_be_unset && (!cell.may_be(kinds::UNDEFINED) || self.is_exact(holder));
            if [data, getter, setter].iter().flatten().any(is_sure) {
                // What is stored on an untyped value is read along with its other parts.
                found.ends.extend((!is_write && self.is_untyped(holder)).then_some(holder));
                continue;
            }
            if !is_write {
                found.data = found.data.join(&self.stored_by_key(holder, name, span));
            }
            let Some(prototype) = self.peek(holder, &Key::Name(PROTO.into()), span) else {
                found.ends.push(holder);
                found.may_be_plain = true;
                continue;
            };
            let next: Vec<ObjectId> = prototype.objects().filter(|next| !holders.contains(next)).collect();
            holders.extend(next);
            found.may_be_plain |= prototype.kinds != 0;
            found.ends.extend(prototype.may_be(!kinds::NULL).then_some(holder));
            if prototype.may_be(kinds::FOREIGN) {
                found.data = found.data.join(&Value::foreign().flagged(provenance::UNSEEN));
            } else if prototype.may_be(kinds::NULL) {
                found.data = found.data.or_undefined();
            }
        }
        found
    }

    /// What may have been stored under this name by a computed key, or by unseen code.
    fn stored_by_key(&mut self, holder: ObjectId, name: &str, span: Span) -> Value {
        let info = &self.log[holder];
        if info.escaped
            && !info.frozen
            && !self.is_inherent(holder, &Key::Name(name.into()))
            && !name.starts_with(PRIVATE)
        {
            return Value::foreign().flagged(provenance::UNSEEN);
        }
        let takes_keys =
            matches!(info.kind, ObjectKind::Data(Shape::Record | Shape::Error) | ObjectKind::Closure { .. });
        if !takes_keys
            || self.is_as_listed(holder, &name.into())
            || self.state.get(holder, &Key::Keys).is_some_and(|keys| !may_spell(keys, name))
        {
            return Value::default();
        }
        self.load(holder, &Key::Items, span).map(|stored| stored.with_provenance(provenance::TABLE)).unwrap_or_default()
    }

    /// The functions that the program has given an object under a name which the language calls by itself.
    pub fn hook(&mut self, object: ObjectId, name: &str, span: Span) -> Found {
        let events = self.log.events.len();
        let mut found = self.find(object, &name.into(), false, span);
        found.data.refs.retain(|hook| self.is_callable(hook.object) || self.may_be_given_function(hook.object));
        if found.data.provenance & provenance::UNSEEN != 0 && found.data.may_be(kinds::FOREIGN) {
            let what = "a method that this object may have got from unreadable code".into();
            self.unknown(Cause::UnseenCode, what, &[&Value::object(object)], span);
        } else if found.is_empty() {
            self.log.events.truncate(events);
        }
        found
    }

    fn named(&mut self, receiver: &Value, object: ObjectId, name: &Atom, span: Span) -> Value {
        self.touched_shared |=
            self.log[object].origin.is_shared() && self.phase == Origin::Fresh && !self.log[object].frozen;
        let Found { mut data, accessors, may_be_plain, ends } = self.find(object, name, false, span);
        // A subclass does not inherit a static private member.
        let is_inherited = self.is_callable(object) && self.chain(object).len() > 1;
        if name.starts_with(PRIVATE) && (!ends.is_empty() || is_inherited) {
            self.may_throw();
        }
        for end in ends {
            data = data.join(&self.built_in_property(end, name, span));
        }
        if accessors.is_never() {
            return data;
        }
        let get = |this: &mut Self| this.call(&accessors, receiver, &Arguments::default(), span);
        data.join(&if may_be_plain { self.maybe(get) } else { get(self) })
    }

    /// `object[key]`, where the key is a number or is not known.
    fn keyed(&mut self, receiver: &Value, object: ObjectId, key: &Value, span: Span) -> Value {
        let is_list = self.is_list(object);
        match (self.log[object].kind.clone(), key.options.clone().filter(|_| key.is(kinds::STRING) && !key.is_open())) {
            (ObjectKind::Untyped(_), _) => return self.untyped_part(object, Key::Items, span),
            (ObjectKind::Builtin(global), _) if global.path == "process.env" => {
                return self.global_member(&global, "", span);
            }
            (ObjectKind::Builtin(global), _) => {
                return self.unknown(Cause::NotModelled, format!("a computed member of `{}`", global.path), &[], span);
            }
            (ObjectKind::Data(Shape::Record | Shape::Error) | ObjectKind::Closure { .. }, _) => {}
            _ if is_list && !may_be_a_word(key) => {}
            (_, Some(options)) if !key.may_be(kinds::NULLISH) => {
                let read = |this: &mut Self, name: &Atom| this.member(receiver, &Value::string(name.clone()), span);
                return self.alternatives(options.iter().collect(), read);
            }
            _ => return self.contents(object, span).join(&Value::foreign()),
        }
        if let Some(name) = self.name_of(key).filter(|_| !is_list) {
            return self.named(receiver, object, &name, span);
        }
        if !is_list {
            return self.any_property(receiver, object, key, span);
        }
        match self.placed(object, key) {
            Some(at) => self
                .load(object, &at, span)
                .unwrap_or_default()
                .join(&self.load(object, &Key::Items, span).unwrap_or_default()),
            None => self.contents(object, span).or_undefined().flagged(if key.is_untyped() {
                provenance::PRESUMED
            } else {
                0
            }),
        }
    }

    /// The cell of an element that is told apart by its position, and lies inside the list on every path.
    pub fn placed(&self, list: ObjectId, key: &Value) -> Option<Key> {
        let (at, length) = (index_of(key)?, self.state.get(list, &Key::Length)?);
        let is_inside = f64::from(at) < length.range.low && !self.log[list].has_windows;
        Some(Key::Index(at)).filter(|cell| is_inside && self.state.get(list, cell).is_some())
    }

    /// Any property of a record, or of its prototypes, that the key may name.
    fn any_property(&mut self, receiver: &Value, object: ObjectId, key: &Value, span: Span) -> Value {
        self.notice_names(object);
        let mut any = Value::undefined();
        for holder in self.chain(object) {
            self.peek(holder, &Key::Length, span);
            let is_named = |cell: &Key| match cell {
                Key::Name(name) | Key::Getter(name) => name != PROTO && may_spell(key, name),
                _ => false,
            };
            let named = self.state.cells(holder).iter().map(|(cell, _)| cell.clone()).filter(is_named);
            for cell in named.chain([Key::Items]).collect::<Vec<_>>() {
                any = any.join(&self.cell_as_item(receiver, holder, &cell, span));
            }
            let prototype = self.state.get(holder, &Key::Name(PROTO.into()));
            let is_plain = self.shape(holder) == Some(Shape::Record) && !self.log[holder].escaped;
            if prototype.is_some_and(|it| it.may_be(kinds::FOREIGN)) || (!is_plain && !key.is(kinds::NUMBER)) {
                any = any.join(&Value::foreign());
            } else if prototype.is_none_or(|it| it.may_be(kinds::UNDEFINED))
                && super::globals::may_be_inherited(key)
                && !(self.phase == Origin::Module && key.is(kinds::NUMBER))
            {
                any = any.flagged(provenance::INHERITED);
            }
        }
        any
    }

    /// What one cell gives to a read that may as well be of another.
    pub fn cell_as_item(&mut self, receiver: &Value, holder: ObjectId, cell: &Key, span: Span) -> Value {
        let events = self.log.events.len();
        let mut value = self.load(holder, cell, span).unwrap_or_default();
        if self.replay.is_some() {
            self.log.events.truncate(events);
        }
        if matches!(cell, Key::Getter(_)) && !value.is_never() {
            value = self.maybe(|this| this.call(&value.narrowed(0, true), receiver, &Arguments::default(), span));
        }
        if *cell == Key::Items { value } else { self.pooled(holder, Key::Items, value, span) }
    }
}

/// The index that a key is, if it is a constant one.
pub fn index_of(key: &Value) -> Option<u32> {
    key.constant().filter(|at| (0.0..f64::from(u32::MAX)).contains(at) && at.fract() == 0.0).map(|at| at as u32)
}

/// Whether a key of a list may name a method or its length. One of unknown type is taken for an index.
pub fn may_be_a_word(key: &Value) -> bool {
    let has_letters = key.may_be(kinds::STRING) && key.alphabet.high >= f64::from(b'i') && !key.is_character;
    key.may_be(kinds::FOREIGN) || (!key.is_untyped() && (has_letters || key.may_be(kinds::SYMBOL)))
}
