//! The functions that a loaded program offers, and what each is called on.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::Module;
use super::interpreter::Interpreter;
use super::log::*;
use super::state::Key;
use super::value::{Value, kinds, provenance};
use crate::analysis::Access;
use crate::frontend::ir::{Atom, FnId, Kind, Node, PRIVATE, Span, VarId};
use crate::frontend::parse::Method;

/// A function to call, and what to call it on.
#[derive(Clone)]
pub struct Callable {
    pub(super) closure: ObjectId,
    pub function: FnId,
    pub name: Atom,
    pub(super) receiver: Receiver,
}

impl Callable {
    pub(super) fn is_field(&self) -> bool {
        self.class() == Some(self.closure)
    }

    /// The class of a method.
    fn class(&self) -> Option<ObjectId> {
        if let Receiver::Instance(class) = self.receiver { Some(class) } else { None }
    }
}

#[derive(Clone)]
pub(super) enum Receiver {
    Plain(Rc<Value>),
    /// The class itself is called with `new`.
    Constructs,
    /// An instance of this class, after any calls of its methods.
    Instance(ObjectId),
}

impl Interpreter<'_> {
    /// Whether a function may be called as a method of an object.
    fn holds(&self, object: ObjectId, function: ObjectId) -> bool {
        let is_method = |key: &Key| match key {
            Key::Name(name) => name != "constructor",
            other => *other == Key::Items,
        };
        self.state.cells(object).iter().any(|(key, value)| is_method(key) && value.objects().any(|it| it == function))
    }
}

impl Module<'_> {
    fn stored(&self, object: ObjectId, name: &str) -> Option<Value> {
        self.loaded.state.get(object, &Key::Name(name.into())).map(|value| (**value).clone())
    }

    pub(super) fn value_of(&self, var: VarId) -> Option<Value> {
        self.loaded.top_value(var)
    }

    pub(super) fn closure(&self, value: &Value) -> Option<(ObjectId, FnId)> {
        let object = value.only_object().filter(|_| !value.may_be(kinds::FOREIGN))?;
        if let ObjectKind::Closure { function, .. } = self.loaded.log[object].kind {
            Some((object, function))
        } else {
            None
        }
    }

    /// The methods that instances of a class have, its own first, and without those that it overrides.
    fn methods(&self, class: ObjectId) -> Vec<(Atom, ObjectId, FnId)> {
        let first = self.stored(class, "prototype").and_then(|prototype| prototype.only_object());
        let chain = first.into_iter().flat_map(|first| self.loaded.chain(first));
        let mut seen = FxHashSet::default();
        let cells = chain.flat_map(|prototype| self.loaded.state.cells(prototype)).filter(|(key, _)| seen.insert(key));
        // An entry that names a pair of accessors is the getter.
        let (setters, others): (Vec<_>, Vec<_>) = cells.partition(|(key, _)| matches!(key, Key::Setter(_)));
        let methods = others.into_iter().chain(setters).filter_map(|(key, value)| match key {
            Key::Name(name) | Key::Getter(name) | Key::Setter(name)
                if name != "constructor" && !name.starts_with(PRIVATE) =>
            {
                self.closure(value).map(|(closure, function)| (name.clone(), closure, function))
            }
            _ => None,
        });
        methods.collect()
    }

    fn commonjs_exports(&self) -> Option<ObjectId> {
        let module = self.value_of(self.loaded.program[self.unit].commonjs?)?;
        self.stored(module.only_object()?, "exports")?.only_object()
    }

    /// All that `this` may be in a function that belongs to no class: any object that holds the function. The namespace
    /// of an ES module is one, and is not modelled.
    pub(super) fn any_receiver(&self, interpreter: &Interpreter, callable: &Callable, usual: &Value) -> Value {
        let (program, closure) = (interpreter.program, callable.closure);
        let is_class = |it| self.closure(&Value::object(it)).is_some_and(|(_, code)| program[code].is_class);
        if program[callable.function].this.is_none() || usual.objects().any(is_class) {
            return usual.clone();
        }
        let objects = (0..interpreter.log.objects.len() as u32).map(ObjectId);
        let holders = objects.filter(|it| interpreter.holds(*it, closure)).map(Value::object);
        let mut exported = program.units.iter().flat_map(|it| &it.exports).filter_map(|(_, var)| self.value_of(*var));
        let is_exported = exported.any(|it| it.objects().any(|it| it == closure));
        let namespace = is_exported.then(|| Value::foreign().flagged(provenance::UNSEEN));
        holders.chain(namespace).fold(usual.clone(), |any, holder| any.join(&holder))
    }

    /// Whether a callable, or the field that hides it on each instance, is written within `code`.
    pub fn is_written_at(&self, callable: &Callable, code: Span) -> bool {
        let program = self.loaded.program;
        let class = callable.class().and_then(|it| self.closure(&Value::object(it)));
        let fields = class.into_iter().flat_map(|(_, class)| program.field_functions(class));
        let hiding = fields.filter(|(name, _)| *name == callable.name).map(|(_, function)| function);
        hiding.chain([callable.function]).any(|it| program[it].is_written_at(code))
    }

    /// Whether other code can call a function that is written within `code`.
    pub fn offers(&self, code: Span) -> bool {
        self.roots().iter().any(|it| self.loaded.program[it.function].is_written_at(code))
    }

    /// The functions that an entry stands for: itself, one method, or a class's constructor and every method.
    pub fn callables(&self, access: &Access) -> Vec<Callable> {
        let step = |value: Value, name: &Atom| self.stored(value.only_object()?, name);
        let Some(value) = self.value_of(access.var).and_then(|root| access.fields.iter().try_fold(root, step)) else {
            return Vec::new();
        };
        let mut members = self.closure(&value).map(|closure| self.members(closure)).unwrap_or_default();
        members.extend(self.fields(&members));
        let Some(Method { name, is_static }) = &access.method else {
            if let [Callable { closure, function, receiver: Receiver::Plain(receiver), .. }] = &mut members[..]
                && self.loaded.program[*function].this.is_some()
                && let Some(exports) = self.commonjs_exports().filter(|it| self.loaded.holds(*it, *closure))
            {
                *receiver = Value::object(exports).into();
            }
            return members;
        };
        let name = &Atom::from(name.as_str());
        let method = members.into_iter().find(|member| member.name == *name && member.class().is_some());
        let own = step(value.clone(), name).and_then(|own| self.closure(&own));
        let own = own.map(|(closure, function)| Callable {
            closure,
            function,
            name: name.clone(),
            receiver: Receiver::Plain(value.into()),
        });
        method.filter(|_| *is_static != Some(true)).or(own.filter(|_| *is_static != Some(false))).into_iter().collect()
    }

    pub(super) fn members(&self, (closure, function): (ObjectId, FnId)) -> Vec<Callable> {
        let (code, methods) = (&self.loaded.program[function], self.methods(closure));
        let receiver = if code.is_class || !methods.is_empty() {
            Receiver::Constructs
        } else {
            Receiver::Plain(Value::undefined().into())
        };
        // A static method that it inherits is called on it, too.
        let (cells, mut seen) =
            (self.loaded.chain(closure).into_iter().flat_map(|it| self.loaded.state.cells(it)), FxHashSet::default());
        let statics = cells.filter(|(key, _)| code.is_class && seen.insert(key)).filter_map(|(key, value)| {
            let (Key::Name(name) | Key::Getter(name) | Key::Setter(name), Some((own, function))) =
                (key, self.closure(value))
            else {
                return None;
            };
            let is_offered = !name.starts_with(PRIVATE)
                && name != crate::frontend::ir::PROTO
                && !self.loaded.program[function].is_class;
            is_offered.then(|| Callable {
                closure: own,
                function,
                name: name.clone(),
                receiver: Receiver::Plain(Value::object(closure).into()),
            })
        });
        let method = |(name, method, function)| Callable {
            closure: method,
            function,
            name,
            receiver: Receiver::Instance(closure),
        };
        [Callable { closure, function, name: code.name.clone(), receiver }]
            .into_iter()
            .chain(methods.into_iter().map(method))
            .chain(statics)
            .collect()
    }

    /// The public functions that the constructor stores, other than in place of one of `members`. Each instance has
    /// closures of its own, so the class stands in for them.
    pub(super) fn fields(&self, members: &[Callable]) -> Vec<Callable> {
        let Some(class) = members.first().map(|constructor| constructor.closure) else { return Vec::new() };
        let mut seen: FxHashSet<Atom> =
            members.iter().filter(|it| it.class().is_some()).map(|it| it.name.clone()).collect();
        let classes = self.loaded.chain(class).into_iter().filter_map(|it| self.closure(&Value::object(it)));
        let all = classes.flat_map(|(_, code)| self.loaded.program.field_functions(code));
        let field = |(name, function)| Callable { closure: class, function, name, receiver: Receiver::Instance(class) };
        all.filter(|(name, _)| !name.starts_with(PRIVATE) && seen.insert(name.clone())).map(field).collect()
    }

    /// The constructor of a class, and then the methods of its instances.
    pub(super) fn instance_members(&self, class: ObjectId) -> Vec<Callable> {
        let mut members = self.closure(&Value::object(class)).map(|closure| self.members(closure)).unwrap_or_default();
        members.retain(|member| !matches!(member.receiver, Receiver::Plain(_)) || member.closure == class);
        members
    }

    /// Those of them that other code may call, or none if it may not make an instance.
    pub(super) fn open_members(&self, class: ObjectId) -> Vec<Callable> {
        let is_open = |member: &Callable| !self.loaded.program[member.function].is_restricted;
        let mut members = self.instance_members(class);
        members.extend(self.fields(&members));
        if members.first().is_some_and(is_open) { members.into_iter().filter(is_open).collect() } else { Vec::new() }
    }

    /// A member of a class that is not one known function, so that checking the others does not cover the class.
    pub fn unlisted_member(&self, class: &Callable) -> Option<Atom> {
        let prototypes =
            self.stored(class.closure, "prototype").filter(|_| matches!(class.receiver, Receiver::Constructs))?;
        let is_vague = |(key, value): &(Key, Rc<Value>)| match key {
            Key::Name(name) if name == crate::frontend::ir::PROTO => {
                value.may_be(kinds::FOREIGN) || value.refs.len() > 1
            }
            Key::Name(_) | Key::Getter(_) | Key::Setter(_) => {
                self.closure(value).is_none()
                    && (value.may_be(kinds::FOREIGN) || value.objects().any(|it| self.loaded.is_callable(it)))
            }
            other => *other == Key::Items,
        };
        let holders: Vec<ObjectId> = prototypes.objects().flat_map(|prototype| self.loaded.chain(prototype)).collect();
        let name = |(key, _): &(Key, Rc<Value>)| if let Key::Name(name) = key { name.clone() } else { Atom::default() };
        let escaped = holders.iter().any(|holder| self.loaded.log[*holder].escaped).then(Atom::default);
        holders
            .iter()
            .flat_map(|holder| self.loaded.state.cells(*holder))
            .find(|cell| is_vague(cell))
            .map(name)
            .or(escaped)
    }

    /// The functions and methods that these values are or hold.
    fn offered(&self, roots: impl IntoIterator<Item = Value>) -> Vec<Callable> {
        let interpreter = &self.loaded;
        let mut objects: IndexSet<(ObjectId, Option<ObjectId>)> = IndexSet::new();
        objects.extend(
            roots.into_iter().flat_map(|value| value.objects().map(|object| (object, None)).collect::<Vec<_>>()),
        );
        let (mut found, mut seen, mut at) = (Vec::new(), IndexSet::new(), 0);
        while let Some(&(object, holder)) = objects.get_index(at) {
            at += 1;
            if let Some(closure) = self.closure(&Value::object(object)) {
                for mut callable in self.members(closure) {
                    let mut class = None;
                    match (&mut callable.receiver, holder) {
                        (Receiver::Plain(_), _) if callable.closure != object => {
                            class = interpreter.program[callable.function].this.map(|_| object)
                        }
                        (Receiver::Plain(receiver), Some(holder)) => *receiver = Value::object(holder).into(),
                        _ => {}
                    }
                    let is_known = seen.contains(&(callable.closure, class));
                    seen.extend([(callable.closure, class), (callable.closure, None)]);
                    found.extend((!is_known).then_some(callable));
                }
            }
            for (key, value) in interpreter.state.cells(object) {
                let is_link = matches!(key, Key::Name(name) if name == "prototype" || name == "constructor");
                let holder = holder.filter(|_| *key == Key::Name(crate::frontend::ir::PROTO.into())).unwrap_or(object);
                objects.extend(value.objects().filter(|_| !is_link).map(|held| (held, Some(holder))));
            }
        }
        found
    }

    /// Every function of the unit that exists once it has loaded.
    pub fn functions(&self) -> Vec<Callable> {
        let unit = &self.loaded.program[self.unit];
        let vars =
            unit.top_level.values().copied().chain(unit.exports.iter().map(|(_, var)| *var)).chain(unit.commonjs);
        let mut found = self.offered(vars.filter_map(|var| self.value_of(var)));
        // A wrapper that runs as the file loads keeps its functions in a scope of its own.
        let hidden = (0..self.loaded.log.objects.len() as u32).map(|id| Value::object(ObjectId(id)));
        let is_named =
            |value: &Value| self.closure(value).is_some_and(|(_, id)| !self.loaded.program[id].name.is_empty());
        found.extend(self.offered(hidden.filter(is_named)));
        found.retain(|callable| self.loaded.program[callable.function].span.unit == self.unit);
        found.sort_by_key(|callable| self.loaded.program[callable.function].span);
        found.dedup_by_key(|callable| callable.function);
        found
    }

    /// What other code can call: what it is offered, and the callbacks that were handed out as the program loaded.
    pub(super) fn roots(&self) -> Vec<Callable> {
        let escaped = self.loaded.escaped_closures.iter().map(|closure| Value::object(*closure));
        self.offered(self.offered_variables().into_iter().filter_map(|var| self.value_of(var)).chain(escaped))
    }

    /// Whether a function is called only because unseen code holds it, which may never call it.
    pub(super) fn is_only_held(&self, closure: ObjectId) -> bool {
        let offered = || self.offered(self.offered_variables().into_iter().filter_map(|var| self.value_of(var)));
        (closure.0 as usize) < self.loaded.log.objects.len()
            && self.in_use.get().unwrap_or(&self.loaded).log[closure].escaped
            && offered().iter().all(|callable| callable.closure != closure)
    }

    /// The exports, or those of a script's variables that nothing in it uses.
    pub(super) fn offered_variables(&self) -> Vec<VarId> {
        let program = self.loaded.program;
        let unit = &program[self.unit];
        let mut vars: Vec<VarId> = program
            .units
            .iter()
            .flat_map(|unit| unit.exports.iter().map(|(_, var)| *var).chain(unit.commonjs))
            .collect();
        if unit.exports.is_empty() && unit.commonjs.is_none() {
            let mut used = rustc_hash::FxHashSet::default();
            for statement in &unit.body {
                let mut declared = Vec::new();
                program.walk(Node::Stmt(statement), &mut |node| {
                    if let Node::Expr(id) = node
                        && let Kind::SetVar { var, .. } = program[id].kind
                    {
                        declared.push(var);
                    }
                });
                used.extend(program.mentioned(Node::Stmt(statement)).into_iter().filter(|var| !declared.contains(var)));
            }
            vars.extend(unit.top_level.values().filter(|var| !used.contains(*var)));
        }
        vars
    }
}
