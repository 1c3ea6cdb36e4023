//! The one way to write or delete a property or an element. It calls setters.

use super::expressions::Arguments;
use super::interpreter::Interpreter;
use super::log::*;
use super::lookups::may_spell;
use super::properties::may_be_a_word;
use super::state::Key;
use super::value::{Ref, Value, kinds, provenance};
use crate::base::check_result::Cause;
use crate::base::interval::Interval;
use crate::builtins::{Owner, Shape};
use crate::frontend::ir::{Assignment, Atom, PRIVATE, PROTO, Span, UNLISTED};

impl Interpreter<'_> {
    /// Notes a write to each object that `target` may be, and calls `write` with whether it is sure to change that one.
    pub fn each_written(
        &mut self,
        target: &Value,
        stored: &[&Value],
        span: Span,
        mut write: impl FnMut(&mut Self, &Ref, bool),
    ) {
        self.note_inherited_write(target, span);
        if target.may_be(kinds::FOREIGN) || (target.provenance & provenance::PRESUMED != 0 && target.refs.is_empty()) {
            self.note_blind_write();
            let what = "a write to a value of unknown origin".to_owned();
            self.record(
                span,
                EventKind::Unknown {
                    cause: Cause::UnseenCode,
                    what: what.clone(),
                    sees_input: target.provenance & provenance::UNSEEN == 0,
                },
            );
            self.unknown(Cause::UnseenCode, what, stored, span);
            self.may_throw_on(target);
        }
        let is_alone = target.refs.len() == 1 && !target.may_be(kinds::FOREIGN);
        let outer = std::mem::replace(&mut self.writing, target.identity);
        for found in &target.refs {
            let Object { frozen, locked, has_windows, .. } = self.log[found.object];
            if (frozen || locked) && self.state.get(found.object, &Key::Name(UNLISTED.into())).is_some() {
                self.changes_variables("the program writes to the exports of another module", span);
            }
            if frozen && !self.is_collection(found.object) {
                self.may_throw();
                continue;
            }
            self.log.object_mut(found.object).revisited |= !found.is_newest;
            let was_certain = self.state.certain;
            self.state.certain &= is_alone && !locked;
            self.writes(found, span);
            self.state.certain = was_certain;
            self.write_through_view(found.object, span);
            let older = std::mem::replace(&mut self.writes_older, (!found.is_newest).then_some(found.object));
            write(self, found, is_alone && !locked && !has_windows);
            self.writes_older = older;
            if locked {
                self.peek(found.object, &Key::Lock, span);
                self.may_throw();
            }
        }
        self.writing = outer;
    }

    /// A write to an object whose properties stand for variables leaves nothing known of the code that reads those.
    pub fn changes_variables(&mut self, reason: &'static str, span: Span) {
        self.tampering.get_or_insert_with(|| super::Obstacle::new(span, Cause::NotModelled, reason));
        self.give_up();
    }

    /// `super` is taken to be the parent that a class names.
    pub fn notice_new_parent(&mut self, object: ObjectId, span: Span) {
        let is_class = |it: ObjectId| matches!(self.log[it].kind, ObjectKind::Closure { function, .. } if self.program[function].is_class);
        let classes = self.state.get(object, &Key::Name("constructor".into())).into_iter().flat_map(|it| it.objects());
        if self.state.get(object, &Key::Name(PROTO.into())).is_some() && classes.chain([object]).any(is_class) {
            self.changes_variables("the program gives a class another parent", span);
        }
    }

    /// A typed array may be a view of a buffer among the arguments.
    fn write_through_view(&mut self, object: ObjectId, span: Span) {
        let buffers =
            self.state.get(object, &Key::Source).filter(|_| self.shape(object) == Some(Shape::Typed)).cloned();
        buffers.iter().flat_map(|buffers| &buffers.refs).for_each(|buffer| self.writes(buffer, span));
    }

    pub fn is_collection(&self, object: ObjectId) -> bool {
        matches!(self.shape(object), Some(Shape::Map | Shape::Set))
    }

    pub fn is_weak(&self, object: ObjectId) -> bool {
        matches!(self.log[object].class, Some(Owner::WeakMap | Owner::WeakSet))
    }

    pub fn is_arguments(&self, object: ObjectId) -> bool {
        self.is_list(object) && self.log[object].class == Some(Owner::Object)
    }

    /// What comes before any write to a property: it may throw, or land on a built-in.
    fn approach(&mut self, target: &Value, span: Span) {
        let inherits_lock =
            |object| self.chain(object).into_iter().skip(1).any(|it| self.log[it].frozen || self.log[it].locked);
        if target.narrowed(!kinds::NULLISH, true).is_never() && !target.is_open() {
            self.throws(Owner::TypeError, span);
        } else if (target.kinds != 0 && !target.may_be(kinds::FOREIGN)) || target.objects().any(inherits_lock) {
            self.may_throw();
        } else {
            self.may_fail_unforeseen();
        }
        if target.provenance & provenance::INHERITED != 0 {
            self.record(
                span,
                EventKind::MayLeak(Cause::ChangedBuiltin, crate::frontend::ir::Harm::KeyedPrototype.reason()),
            );
        }
    }

    pub fn set_member(&mut self, target: &Value, key: &Value, value: Value, how: Assignment, span: Span) {
        self.approach(target, span);
        let (key, mut value) = (&self.key_of(key, span), self.measured(value));
        self.unseen_accessor(target, key, Some(&value), span);
        self.note_assignment(target, key, &value);
        let name = self.name_of(key);
        self.note_use(
            target,
            if name.as_ref().is_some_and(|name| name != "length") && key.constant().is_none()
                || key.is(kinds::STRING) && name.is_none()
            {
                Uses::RECORD
            } else {
                Uses::LIST
            },
        );
        let plain =
            if how == Assignment::Declares { target.clone() } else { self.call_setters(target, key, &value, span) };
        if let Some(name) =
            name.as_ref().filter(|name| *name != PROTO && *name != "prototype" && key.constant().is_none())
        {
            self.name(&mut value, name, span);
        }
        if self.set_exactly(&plain, key, &value, span) {
            return;
        }
        if name.as_ref().is_some_and(|name| name.starts_with(PRIVATE)) {
            // Freezing an object leaves its private members open.
            plain.objects().for_each(|object| self.thaw(object));
        }
        self.saves(target, key, Some(&value), false, span);
        self.replaces_entry = self.has_found(target, key);
        let is_alone = plain.refs.len() == target.refs.len();
        self.each_written(&plain, &[&value], span, |this, found, certain| {
            this.store(&plain.part(found), key, value.clone(), how, certain && is_alone, span);
        });
        self.replaces_entry = false;
        let keeps = |object: ObjectId| {
            let info = &self.log[object];
            !info.frozen
                && !info.locked
                && !self.has_accessors(object)
                && (self.shape(object) != Some(Shape::Typed) || fits(&value, info.class))
        };
        if plain.objects().all(keeps) {
            // A typed array drops what is stored outside it.
            let is_typed = plain.objects().any(|object| self.shape(object) == Some(Shape::Typed));
            let value = if is_typed { value.or_undefined() } else { value };
            self.note_stored(&plain, key, &value, false);
            self.state.remember(&Value { slot: self.slot(&plain, key), ..value });
        }
    }

    fn thaw(&mut self, object: ObjectId) {
        if std::mem::take(&mut self.log.object_mut(object).frozen) {
            self.learn(object, |info| &mut info.locked);
        }
    }

    /// Gives the objects on which the write may still be a plain one.
    fn call_setters(&mut self, target: &Value, key: &Value, value: &Value, span: Span) -> Value {
        let mut plain = target.clone();
        for found in target.refs.iter().filter(|found| self.has_accessors(found.object)).collect::<Vec<_>>() {
            let (mut setters, mut may_be_plain) = (Value::default(), true);
            if let Some(name) = self.name_of(key) {
                let found = self.find(found.object, &name, true, span);
                (setters, may_be_plain) = (found.accessors, found.may_be_plain);
            } else {
                let cells = self.chain(found.object).into_iter().flat_map(|holder| self.state.cells(holder));
                let named = cells.filter(|(cell, _)| matches!(cell, Key::Setter(name) if may_spell(key, name)));
                setters = named.fold(setters, |all, (_, setter)| all.join(&setter.narrowed(0, true)));
            }
            let set = |this: &mut Self| this.call(&setters, &target.part(found), &Arguments::of([value.clone()]), span);
            match setters.is_never() {
                true if may_be_plain => {}
                true => self.may_throw(),
                false if may_be_plain || target.refs.len() > 1 => drop(self.maybe(set)),
                false => drop(set(self)),
            }
            plain.refs.retain(|other| may_be_plain || other.object != found.object);
        }
        plain
    }

    fn store(&mut self, target: &Value, key: &Value, value: Value, how: Assignment, certain: bool, span: Span) {
        let object = target.refs[0].object;
        self.loads(object, &value, span);
        let (name, kind) = (self.name_of(key), self.log[object].kind.clone());
        if name.is_none() && key.may_be(kinds::STRING) {
            self.note_any_name(object);
        }
        let is_list = self.is_list(object) || self.is_untyped(object);
        let is_record = matches!(kind, ObjectKind::Data(Shape::Record | Shape::Error) | ObjectKind::Closure { .. });
        match (kind, name.as_ref()) {
            (ObjectKind::Builtin(global), name) => self.set_on_builtin(object, &global, name, &value, span),
            (ObjectKind::Data(Shape::Typed), Some(name)) if name == "length" => self.may_throw(),
            (_, Some(name)) if is_list && name == "length" => self.truncate(object, &value, certain, span),
            (_, None) if !is_record && (!is_list || (self.is_list(object) && may_be_a_word(key))) => {
                self.unmodelled("a write under a computed name", &[&Value::object(object), &value], span);
            }
            (_, name) if is_list && (name.is_none() || key.constant().is_some()) => {
                self.set_element(target, key, value, how, certain, span);
            }
            (ObjectKind::Data(shape @ (Shape::Promise | Shape::Iterator | Shape::Date)), Some(name))
                if shape.is_asked_for(name) =>
            {
                self.changes_variables("the program replaces a method of a promise, an iterator or a date", span);
            }
            (_, Some(name)) if name == PROTO => {
                if how != Assignment::Declares {
                    self.notice_new_parent(object, span);
                }
                let is_object = value.kinds & !(kinds::NULL | kinds::FOREIGN) == 0;
                self.put(object, Key::Name(name.clone()), value, certain && is_object, span);
            }
            (kind, Some(name)) => {
                if matches!(kind, ObjectKind::Data(Shape::Host(_))) {
                    // It may be a setter of the host's, as `url.search` is.
                    self.rearrange(object, span);
                }
                let is_plain = match kind {
                    ObjectKind::Closure { .. } => how == Assignment::Declares || !matches!(&**name, "name" | "length"),
                    ObjectKind::Data(Shape::Regex) => name == "lastIndex",
                    _ => is_record || is_list,
                };
                if !is_plain {
                    self.may_throw();
                }
                self.put_named(
                    object,
                    name,
                    if is_plain { value } else { value.join(&Value::foreign()) },
                    certain,
                    span,
                );
            }
            (_, None) => self.put_by_key(object, key, value, span),
        }
    }

    pub fn put_named(&mut self, object: ObjectId, name: &Atom, value: Value, certain: bool, span: Span) {
        if self.is_untyped(object) {
            let events = self.log.events.len();
            self.untyped_part(object, Key::Name(name.clone()), span);
            self.log.events.truncate(events);
        }
        for accessor in [Key::Getter(name.clone()), Key::Setter(name.clone())] {
            if self.state.get(object, &accessor).is_some() {
                self.put(object, accessor, Value::undefined(), certain, span);
            }
        }
        let is_new_to_many = self.log[object].many && self.state.get(object, &Key::Name(name.clone())).is_none();
        self.put_one(object, Key::Name(name.clone()), value, certain && !is_new_to_many, span);
    }

    /// What a typed array holds once `value` is stored in it.
    pub fn as_element(&mut self, class: Option<Owner>, value: &Value, span: Span) -> Value {
        let number = self.number_for(class, value, span);
        as_held(&number, class).with_provenance(value.provenance)
    }

    /// An array of BigInts takes no number, and any other takes no BigInt.
    pub fn number_for(&mut self, class: Option<Owner>, value: &Value, span: Span) -> Value {
        let number = self.number_of(value, span);
        if number.kinds != any_element(class).kinds && !value.is_untyped() {
            self.may_throw();
        }
        number
    }

    fn set_element(&mut self, list: &Value, key: &Value, mut value: Value, how: Assignment, certain: bool, span: Span) {
        let object = list.refs[0].object;
        let is_typed = self.shape(object) == Some(Shape::Typed);
        if is_typed {
            value = self.as_element(self.log[object].class, &value, span);
        }
        if let Some(exact) = self.placed(object, key) {
            return self.put_one(object, exact, value, certain, span);
        }
        self.forget_positions(object, span);
        self.displace(object, key, &value, span);
        if self.phase == Origin::Fresh && (how != Assignment::Updates || !self.log[object].origin.is_shared()) {
            self.revisions += u32::from(self.overwritten.insert(object));
        }
        self.put_one(object, Key::Items, value, true, span);
        if !is_typed && !self.replaces_entry {
            self.note_non_index(object, key);
            self.make_room(list, key, certain, span);
        }
    }

    pub fn put_by_key(&mut self, object: ObjectId, key: &Value, value: Value, span: Span) {
        self.displace(object, key, &value, span);
        self.put_under_any_name(object, key, &value, span);
        self.put_one(object, Key::Items, value, true, span);
        self.add_key(object, key, true, span);
    }

    /// A computed key may be the name of a property that is there.
    pub fn put_under_any_name(&mut self, object: ObjectId, key: &Value, value: &Value, span: Span) {
        let is_named = |cell: &Key| matches!(cell, Key::Name(name) if name != PROTO && may_spell(key, name));
        let named: Vec<Key> = self.state.cells(object).iter().map(|(cell, _)| cell.clone()).filter(is_named).collect();
        self.spend(named.len());
        for name in named {
            self.put_back(object, name, value.clone().detached().with_provenance(provenance::TABLE), false, span);
        }
    }

    pub fn delete(&mut self, target: &Value, key: &Value, span: Span) -> Value {
        self.approach(target, span);
        let key = &self.key_of(key, span);
        self.note_use(target, Uses::RECORD);
        if self.delete_exactly(target, key, span) {
            return Value::boolean(true);
        }
        let name = self.name_of(key);
        self.each_written(target, &[], span, |this, found, certain| {
            let object = found.object;
            match (this.log[object].kind.clone(), &name) {
                (ObjectKind::Builtin(global), name) => {
                    this.set_on_builtin(object, &global, name.as_ref(), &Value::undefined(), span)
                }
                (ObjectKind::Data(Shape::Typed), _) => this.may_throw(),
                (ObjectKind::Data(Shape::Array), Some(name)) if name == "length" => this.may_throw(),
                (_, Some(name)) if name == PROTO => {}
                (_, Some(name)) if !this.is_list(object) || key.constant().is_none() => {
                    this.log.object_mut(object).is_inexact = true;
                    this.record(span, EventKind::Discards(object));
                    this.put_named(object, name, Value::undefined(), certain, span);
                }
                (ObjectKind::Data(Shape::Array), _) => {
                    this.forget_positions(object, span);
                    this.displace(object, key, &Value::undefined(), span);
                    this.put(object, Key::Items, Value::undefined(), true, span);
                }
                (ObjectKind::Data(Shape::Map | Shape::Set), _) => {}
                _ if this.has_accessors(object) => {
                    drop(this.unmodelled("a `delete` under a computed name", &[target], span))
                }
                _ => {
                    this.put_under_any_name(object, key, &Value::undefined(), span);
                    this.put(object, Key::Items, Value::undefined(), true, span);
                    this.remove_key(object, certain, span);
                }
            }
        });
        Value::of(kinds::BOOL)
    }
}

/// What a typed array of this class holds once a value is stored in it.
pub fn as_held(value: &Value, class: Option<Owner>) -> Value {
    if fits(value, class) { value.clone() } else { any_element(class) }
}

/// Whether a typed array of this class holds a value unchanged.
fn fits(value: &Value, class: Option<Owner>) -> bool {
    let is_number = value.kinds == kinds::NUMBER && value.refs.is_empty() && !value.is_open();
    let is_within = |(low, high)| Interval::whole(low, high).contains(value.range) && value.traits == 0;
    is_number && (class == Some(Owner::Float64Array) || class.and_then(Owner::element_range).is_some_and(is_within))
}

/// Any element of a typed array. All of 32 bits is no bound that a user would call constant, so that is left open.
pub fn any_element(class: Option<Owner>) -> Value {
    match (class.and_then(Owner::element_range), class) {
        (Some((low, high)), _) if high <= f64::from(u16::MAX) => Value::number_in(Interval::whole(low, high)),
        (Some((low, _)), _) => Value::number_in(if low == 0.0 { Interval::LENGTHS } else { Interval::INTEGERS }),
        (_, Some(Owner::BigInt64Array | Owner::BigUint64Array)) => Value::of(kinds::BIGINT),
        _ => Value::of(kinds::NUMBER),
    }
}
