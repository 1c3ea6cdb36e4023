//! What code other than an instance's own methods may leave in it: a factory, a copy, or a function that is given one.

use std::collections::BTreeMap;
use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::expressions::Arguments;
use super::inputs::Input;
use super::interpreter::{Interpreter, Jump};
use super::log::*;
use super::state::{Cell, Key};
use super::value::{Value, kinds, provenance};
use super::{Callable, Module};
use crate::base::check_result::Cause;
use crate::frontend::ir::{Atom, FnId, Kind, Node, PROTO, Span};
use crate::spec::Domain;

#[derive(Default)]
pub struct OutsideWrites {
    /// Each field that may be changed, and whether it may then hold more than plain data.
    fields: BTreeMap<Atom, bool>,
    /// Any field may hold any plain data.
    is_any_field: bool,
    /// The parameters of constructors and methods to which the program itself passes more than plain data.
    arguments: FxHashSet<(FnId, Option<usize>)>,
    is_unknown: bool,
}

impl OutsideWrites {
    /// Plain arguments for a function, and with them what the program passes to it.
    pub fn widen(&self, function: FnId, mut args: Arguments) -> Arguments {
        let is_passed = |position| self.arguments.contains(&(function, position));
        let count = args.fixed.len();
        for (at, arg) in args.fixed.iter_mut().enumerate() {
            if is_passed(Some(at)) || is_passed(None) {
                *arg = arg.join(&unseen());
            }
        }
        if let Some((more, _)) = &mut args.more
            && self.arguments.iter().any(|(own, at)| *own == function && at.is_none_or(|at| at >= count))
        {
            *more = more.join(&unseen());
        }
        args
    }

    fn add(&mut self, name: &Atom, holds_code: bool) {
        *self.fields.entry(name.clone()).or_default() |= holds_code;
    }
}

fn unseen() -> Value {
    Value::foreign().flagged(provenance::UNSEEN)
}

impl<'p> Module<'p> {
    pub(super) fn outside_writes(&self, class: ObjectId) -> Rc<OutsideWrites> {
        let known = self.outside_writes.borrow().get(&class).cloned();
        let writes = known.unwrap_or_else(|| Rc::new(self.find_outside_writes(class)));
        self.outside_writes.borrow_mut().insert(class, writes.clone());
        writes
    }

    fn find_outside_writes(&self, class: ObjectId) -> OutsideWrites {
        let members = self.closure(&Value::object(class)).map(|closure| self.members(closure)).unwrap_or_default();
        let (mut used, with_its_own);
        used = self.in_use();
        if !used.is_state_unknown && !used.called_earlier.contains_key(&class) {
            with_its_own = self.after_calls(used.clone(), &members, None);
            used = &with_its_own;
        }
        let prototypes = used.state.get(class, &Key::Name("prototype".into())).into_iter().flat_map(|it| it.objects());
        let mut writes = OutsideWrites {
            is_unknown: used.is_state_unknown
                || used.contacts.has_definition
                || members.first().is_none_or(|constructor| self.unlisted_member(constructor).is_some()),
            ..OutsideWrites::default()
        };
        let supplied = &used.contacts.supplied_fields;
        let read = if supplied.is_empty() { Vec::new() } else { self.names_read_from_this(&members) };
        read.iter()
            .filter(|name| supplied.contains(&None) || supplied.contains(&Some((*name).clone())))
            .for_each(|name| writes.add(name, true));
        for (function, position, object) in &used.contacts.method_arguments {
            if object.is_none_or(|object| used.changing.contains(&object)) {
                writes.arguments.insert((*function, *position));
            }
        }
        for prototype in prototypes {
            writes.is_unknown |= used.log[prototype].escaped;
            used.add_writes_to_instances(class, prototype, &mut writes);
            let is_inherited = |name: &Atom| {
                let keys = [Key::Name(name.clone()), Key::Getter(name.clone()), Key::Setter(name.clone())];
                used.chain(prototype).iter().any(|holder| keys.iter().any(|key| used.state.get(*holder, key).is_some()))
            };
            used.add_writes_to_arguments(is_inherited, &mut writes);
            let read = if writes.is_any_field { self.names_read_from_this(&members) } else { Vec::new() };
            read.iter().filter(|name| !is_inherited(name)).for_each(|name| writes.add(name, false));
        }
        writes
    }

    fn names_read_from_this(&self, members: &[Callable]) -> Vec<Atom> {
        let (program, mut names) = (self.loaded.program, Vec::new());
        for code in members.iter().map(|member| &program[member.function]) {
            for statement in &code.body {
                program.walk_deep(Node::Stmt(statement), &mut |node| {
                    if let Node::Expr(id) = node
                        && let Kind::Member { object, key } = program[id].kind
                        && matches!(program[object].kind, Kind::Var(var) if Some(var) == code.this)
                    {
                        names.extend(program.key_name(key).filter(|name| *name != PROTO).cloned());
                    }
                });
            }
        }
        names
    }
}

impl Interpreter<'_> {
    /// Makes a new instance stand for those too that other code of the program has written to.
    pub fn allow_for(&mut self, writes: &OutsideWrites, instance: &Value, span: Span) {
        if writes.is_unknown {
            return self.lose_track_of(instance, span);
        }
        for object in instance.objects().filter(|it| self.log[*it].origin == Origin::Instance).collect::<Vec<_>>() {
            let own = self.fields(object).filter(|_| writes.is_any_field).map(|(name, _)| (name.clone(), false));
            let mut fields: BTreeMap<Atom, bool> = own.collect();
            fields.extend(writes.fields.clone());
            for (name, holds_code) in fields {
                let input = Input::new(Origin::Instance, format!("this.{name}"), span);
                let value = if holds_code { unseen() } else { self.input(&Domain::Any, &input) };
                self.put(object, Key::Name(name), value, false, span);
            }
        }
    }

    /// Whether the constructor stores or throws its instance where others can get it, even if it is half made.
    pub fn is_published(&self, instance: &Value) -> bool {
        let (mut holders, mut at): (IndexSet<ObjectId>, _) = (instance.objects().collect(), 0);
        while let Some(&part) = holders.get_index(at) {
            at += 1;
            holders.extend(self.log.holdings.iter().filter(|(_, held, _)| *held == part).map(|(holder, ..)| *holder));
        }
        let is_thrown = |jump: &Jump| {
            let reached = self.reachable(&jump.state, jump.value.objects());
            instance.objects().any(|it| reached.contains(&it))
        };
        holders.iter().any(|it| self.log[*it].origin == Origin::Module || self.log[*it].is_given)
            || self.jumps.iter().any(is_thrown)
    }

    pub fn has_prototype(&self, class: ObjectId, prototype: ObjectId) -> bool {
        let own = self.state.get(class, &Key::Name("prototype".into()));
        self.is_callable(class) && own.is_some_and(|it| it.only_object() == Some(prototype))
    }

    /// From here on the instance may hold anything.
    pub fn lose_track_of(&mut self, instance: &Value, span: Span) {
        self.unknown(Cause::UnseenCode, "the instance".into(), &[instance], span);
    }

    fn fields(&self, object: ObjectId) -> impl Iterator<Item = (&Atom, &Value)> {
        self.state.cells(object).iter().filter_map(|(key, value)| match key {
            Key::Name(name) if name != PROTO => Some((name, &**value)),
            _ => None,
        })
    }

    /// The objects within a value, with whether it is more than plain data: code, or state that calls change.
    pub fn within(&self, value: &Value) -> (IndexSet<ObjectId>, bool) {
        let (mut parts, mut at) = (IndexSet::from_iter(value.objects()), 0);
        let mut holds_code = value.may_be(kinds::FOREIGN);
        while let Some(&part) = parts.get_index(at) {
            at += 1;
            holds_code |= self.is_callable(part) || self.changing.contains(&part);
            for (key, inner) in self.state.cells(part).iter().filter(|_| !self.is_callable(part)) {
                let is_link = *key == Key::Name(PROTO.into());
                holds_code |= inner.may_be(kinds::FOREIGN) || (is_link && !inner.refs.is_empty());
                parts.extend(inner.objects().filter(|_| !is_link));
            }
        }
        (parts, holds_code)
    }

    fn add_writes_to_instances(&self, class: ObjectId, prototype: ObjectId, writes: &mut OutsideWrites) {
        // The prototype of a subclass lies between it and the instances of that.
        let is_instance = |object: &ObjectId| {
            let links =
                |it: ObjectId| self.state.get(it, &Key::Name(PROTO.into())).into_iter().flat_map(|it| it.objects());
            let is_prototype = |it: &ObjectId| {
                let class = self.state.get(*it, &Key::Name("constructor".into()));
                class.is_some_and(|class| class.objects().any(|class| self.has_prototype(class, *it)))
            };
            links(*object).next().is_some()
                && self
                    .chain(*object)
                    .into_iter()
                    .take_while(|it| !is_prototype(it))
                    .flat_map(links)
                    .any(|it| it == prototype)
        };
        for instance in (0..self.log.objects.len() as u32).map(ObjectId).filter(is_instance) {
            writes.is_unknown |= self.log[instance].constructor != Some(class);
            let is_written =
                |object| self.contacts.receivers_at_writes.get(&object).is_some_and(|all| !all.contains(&instance));
            let is_field = |(key, _): &(Key, Rc<Value>)| matches!(key, Key::Name(_) | Key::Length | Key::Lock);
            writes.is_any_field |= is_written(instance);
            writes.is_unknown |= is_written(instance) && !self.state.cells(instance).iter().all(is_field);
            for (name, value) in self.fields(instance) {
                let (parts, holds_code) = self.within(value);
                // What is older than the instance is an argument of its constructor, or the module's state.
                if is_written(instance) || parts.iter().any(|part| *part > instance && is_written(*part)) {
                    writes.add(name, holds_code);
                }
            }
        }
    }

    /// An argument, or a part of one, may be an instance. `is_inherited` tells the names of its methods and accessors.
    fn add_writes_to_arguments(&self, is_inherited: impl Fn(&Atom) -> bool, writes: &mut OutsideWrites) {
        let places = self.defaults.iter().filter_map(|(cell, value)| value.objects().next().map(|part| (part, cell)));
        let places: FxHashMap<ObjectId, &Cell> = places.filter(|(part, cell)| *part != cell.0).collect();
        for cell @ (written, key) in &self.contacts.argument_writes {
            let holds_code = self.state.get(*written, key).is_some_and(|value| self.within(value).1);
            for (holder, key) in std::iter::successors(Some(cell), |(holder, _)| places.get(holder).copied()) {
                // What is found under a computed key may be any field.
                writes.is_any_field |= holder != written && !matches!(key, Key::Name(_));
                if let Key::Name(name) = key {
                    writes.add(name, holds_code);
                    writes.is_any_field |= is_inherited(name);
                }
            }
        }
        // What a method of an argument returns is not followed, and may be a part of it.
        let calls_method = |(object, key): &Cell| {
            self.log[*object].escaped && matches!(key, Key::Name(name) if name != "constructor" && is_inherited(name))
        };
        writes.is_any_field |= self.contacts.has_blind_write
            || self.contacts.any_name.iter().any(|object| !places.contains_key(object))
            || self.contacts.accessors.iter().any(&is_inherited)
            || self.defaults.keys().any(calls_method);
    }
}
