//! What loading and the earlier calls do to objects that may be instances, as far as the state they leave does not show it.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::expressions::Arguments;
use super::interpreter::Interpreter;
use super::log::*;
use super::state::{Cell, Key};
use super::value::{Value, kinds};
use crate::base::check_result::Cause;
use crate::frontend::ir::{Atom, FnId, PROTO, Span};

#[derive(Clone, Default)]
pub struct Contacts {
    /// For each object that is written: the receivers whose methods were running at every such write.
    pub receivers_at_writes: FxHashMap<ObjectId, Vec<ObjectId>>,
    /// The cells of untyped arguments that are written.
    pub argument_writes: FxHashSet<Cell>,
    /// The untyped arguments that are written under a name that is not known.
    pub any_name: FxHashSet<ObjectId>,
    /// The names under which what may be an instance is given a function or an object of the module's. `None` is any.
    pub supplied_fields: FxHashSet<Option<Atom>>,
    /// An untyped argument may be given an accessor or a prototype.
    pub has_definition: bool,
    /// Something of unknown origin is written to.
    pub has_blind_write: bool,
    /// The names under which an accessor of an untyped argument may have run.
    pub accessors: FxHashSet<Atom>,
    /// What a constructor or a method is given from outside its instance: an object of the module, or with `None` code.
    pub method_arguments: FxHashSet<(FnId, Option<usize>, Option<ObjectId>)>,
}

impl Interpreter<'_> {
    fn is_before_the_call(&self) -> bool {
        self.phase.is_shared() && self.replay.is_none()
    }

    fn is_earlier_argument(&self, object: ObjectId) -> bool {
        self.is_before_the_call() && self.is_untyped(object) && self.log[object].is_given
    }

    /// An object that has it may be an instance of any class.
    fn is_unknown_prototype(&self, prototype: &Value) -> bool {
        prototype.may_be(kinds::FOREIGN) || prototype.objects().any(|it| self.is_untyped(it))
    }

    /// What the calls on the stack are called on.
    fn receivers(&self) -> impl Iterator<Item = ObjectId> {
        let values = self.stack.iter().filter_map(|it| {
            // An arrow function in a field works on the instance that its constructor made.
            let class = self.program[it.function].parent.filter(|parent| self.program[*parent].is_class);
            match (self.program[it.function].this, &self.log[it.frame].kind) {
                (Some(this), _) => self.state.get(it.frame, &Key::Var(this)),
                (None, ObjectKind::Frame { parent, .. }) => {
                    self.state.get((*parent)?, &Key::Var(self.program[class?].this?))
                }
                _ => None,
            }
        });
        values.flat_map(|this| this.objects())
    }

    pub fn note_receivers(&mut self, written: ObjectId) {
        if !self.is_before_the_call() || matches!(self.log[written].kind, ObjectKind::Frame { .. }) {
            return;
        }
        let known = self.contacts.receivers_at_writes.get(&written);
        let common: Vec<ObjectId> = self.receivers().filter(|it| known.is_none_or(|all| all.contains(it))).collect();
        if known.is_none_or(|all| all.iter().any(|it| !common.contains(it))) {
            Rc::make_mut(&mut self.contacts).receivers_at_writes.insert(written, common);
        }
    }

    pub fn note_accessor(&mut self, name: Option<Atom>) {
        if self.is_before_the_call() {
            Rc::make_mut(&mut self.contacts).accessors.extend(name);
        }
    }

    pub fn note_definition(&mut self, object: ObjectId) {
        if self.is_earlier_argument(object) {
            Rc::make_mut(&mut self.contacts).has_definition = true;
        }
    }

    /// A store under a computed key, or into a value of unknown origin.
    pub fn note_assignment(&mut self, target: &Value, key: &Value, value: &Value) {
        let name = self.name_of(key);
        let is_computed =
            name.is_none() && key.may_be(kinds::STRING) && target.objects().any(|it| self.is_earlier_argument(it));
        if is_computed || (name.is_some() && target.may_be(kinds::FOREIGN)) {
            self.note_supply(name, value);
        }
    }

    fn note_supply(&mut self, name: Option<Atom>, value: &Value) {
        let is_supply =
            |it: &ObjectId| self.is_callable(*it) || (self.log[*it].origin == Origin::Module && !self.log[*it].frozen);
        if self.is_before_the_call()
            && !self.contacts.supplied_fields.contains(&name)
            && self.within(value).0.iter().any(is_supply)
        {
            Rc::make_mut(&mut self.contacts).supplied_fields.insert(name);
        }
    }

    pub fn note_store(&mut self, object: ObjectId, key: &Key, value: &Value, span: Span) {
        if let Key::Name(name) = key
            && self.phase == Origin::EarlierCall
            && name != PROTO
            && (self.is_earlier_argument(object)
                || self.state.get(object, &Key::Name(PROTO.into())).is_some_and(|it| self.is_unknown_prototype(it)))
        {
            self.note_supply(Some(name.clone()), value);
        }

        if self.phase == Origin::EarlierCall
            && matches!(key, Key::Name(name) if name == PROTO)
            && self.is_unknown_prototype(value)
        {
            self.note_blind_write();
        }
        if self.is_earlier_argument(object) {
            Rc::make_mut(&mut self.contacts).argument_writes.insert((object, key.clone()));
            // The argument may be an instance, whose methods are not followed with this in it.
            let is_data = |it: &ObjectId| self.log[*it].origin == Origin::Module && !self.is_callable(*it);
            let shared = self
                .within(value)
                .0
                .into_iter()
                .filter(is_data)
                .fold(Value::default(), |all, it| all.join(&Value::object(it)));
            if !shared.is_never() && self.program.functions.iter().any(|it| it.this.is_some()) {
                self.unknown(Cause::UnseenCode, "what an argument does with shared state".into(), &[&shared], span);
            }
        }
    }

    pub fn note_any_name(&mut self, object: ObjectId) {
        if self.is_earlier_argument(object) {
            Rc::make_mut(&mut self.contacts).any_name.insert(object);
        }
    }

    pub fn note_blind_write(&mut self) {
        if self.is_before_the_call() {
            Rc::make_mut(&mut self.contacts).has_blind_write = true;
        }
    }

    pub fn note_method_arguments(&mut self, function: FnId, receiver: &Value, args: &Arguments) {
        if !self.is_before_the_call() || receiver.objects().all(|own| self.receivers().any(|it| it == own)) {
            return;
        }
        for (at, arg) in args.each().enumerate() {
            let position = (at < args.fixed.len()).then_some(at);
            if self.contacts.method_arguments.contains(&(function, position, None)) {
                continue;
            }
            let (parts, holds_code) = self.within(arg);
            self.spend(parts.len() / 8);
            let lasting = parts.into_iter().filter(|part| self.log[*part].origin == Origin::Module).map(Some);
            for object in if holds_code { vec![None] } else { lasting.collect() } {
                Rc::make_mut(&mut self.contacts).method_arguments.insert((function, position, object));
            }
        }
    }
}
