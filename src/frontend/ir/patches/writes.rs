//! What a program may write to objects that are not plainly its own, and so to a built-in that is out of sight.

use nodejs_built_in_modules::is_nodejs_builtin_module;
use rustc_hash::FxHashSet;

use super::def_use::*;
use crate::builtins::{self, Calls, Member, Row};
use crate::frontend::ir::*;
use crate::frontend::module_index::is_script_url;

#[derive(Default)]
pub struct LooseWrites {
    /// The names under which it may store a function, or that it passes around, as for a package to write under.
    spelt: FxHashSet<Atom>,
    /// Those that it passes around as strings, and the modules of Node's that it imports.
    strings: FxHashSet<Atom>,
    pub written: FxHashSet<Atom>,
    /// Some write is under a name that is not known.
    pub has_computed: bool,
    /// It may store a function under a key from data, or among the internals of an object.
    pub(super) has_blind_store: bool,
    /// One of them may define an accessor.
    pub(super) has_definition: bool,
    /// It may freeze an object that is not its own.
    pub(super) may_freeze: bool,
    /// It may define what `instanceof` does.
    pub(super) has_instance_hook: bool,
    /// It passes something to a function that cannot be resolved, which may be `Function`.
    pub(super) has_unresolved_call: bool,
    /// It may call a method of one of its classes on an object of another kind.
    pub(super) borrows_methods: bool,
    /// It passes something to an `x.constructor`, which compiles text if `x` is a function.
    pub(super) calls_a_constructor: bool,
}

/// The key that a built-in such as `Object.defineProperty` writes under, if it is one known name.
pub fn key_of_write<'p>(program: &'p Program, member: Option<Member>, args: &[Element]) -> Option<&'p str> {
    let has_key = matches!(member, Some(Member::DefineProperty | Member::Set | Member::DeleteProperty));
    args.get(1).filter(|it| has_key && !it.spread).and_then(|it| name_of(program, it.value))
}

impl LooseWrites {
    pub(super) fn of(program: &Program, extent: &Extent, graph: &DefUse) -> Self {
        let mut all = Self::default();
        let exports = extent.units.iter().flat_map(|unit| &program[*unit].exports).map(|(name, _)| name);
        let is_function = |var: &&Var| var.first_value.is_some_and(|it| as_function(program, it).is_some());
        let vars = extent.vars().map(|var| &program[var]);
        all.spelt.extend(vars.filter(is_function).map(|var| &var.name).chain(exports).cloned());
        let (mut on_instances, mut calls) = (Vec::new(), Vec::new());
        for (id, expr) in extent.exprs().map(|id| (id, &program[id])) {
            match &expr.kind {
                Kind::Opaque(_) => all.strings.extend(program.node_import(id).map(|it| it.0.clone())),
                Kind::Literal(Literal::String(text)) if graph.uses(id).any(|used| is_passed_on(program, id, used)) => {
                    all.spelt.insert(text.clone());
                    if !graph.users(id).any(|user| is_key(program, id, user)) {
                        all.strings.insert(text.clone());
                    }
                    if graph.users(id).any(|user| program.owner_of(user, "split").is_some()) {
                        all.spelt.extend(text.split(|it: char| !it.is_alphanumeric() && it != '_').map(Atom::from));
                    }
                }
                // The rest of the URL is added to it.
                Kind::Literal(Literal::String(text)) if is_script_url(text) => {
                    all.strings.insert(text.clone());
                }
                Kind::SetMember { object, key, .. } | Kind::Delete { object, key } => {
                    // No built-in has an index.
                    let name = name_of(program, *key).or(program.as_number(*key).map(|_| "0"));
                    let is_data =
                        matches!(expr.kind, Kind::SetMember { value, .. } if !may_be_function(program, value));
                    if is_instance(program, *object) {
                        on_instances.push((name, is_data));
                    } else if !is_own(program, *object) {
                        all.add(name, is_data);
                        all.has_blind_store |= !is_data && is_internal(program, *object);
                    }
                }
                Kind::Member { object, key } => all.read(program, graph, id, *object, name_of(program, *key)),
                Kind::Call { callee, args } | Kind::New { callee, args } if !args.is_empty() => {
                    calls.push((*callee, args));
                    let called = origin(program, called_through(program, *callee).unwrap_or(*callee));
                    all.calls_a_constructor |= program.owner_of(called, "constructor").is_some();
                    // As in `stub(object, key, () => {})`.
                    all.has_blind_store |= matches!(&args[..], [object, key, value]
                        if as_function(program, value.value).is_some()
                            && name_of(program, key.value).is_none()
                            && name_of(program, object.value).is_none()
                            && is_of_package(program, *callee, &all.written));
                    all.borrows_methods |= !program.is_super_call(id) && is_borrowed(program, *callee, args);
                }
                _ => {}
            }
        }
        all.has_unresolved_call = calls.into_iter().any(|(callee, args)| !all.is_resolved(program, callee, args));
        if all.borrows_methods {
            on_instances.into_iter().for_each(|(name, is_data)| all.add(name, is_data));
        }
        all
    }

    fn add(&mut self, name: Option<&str>, is_data: bool) {
        self.has_blind_store |= name.is_none() && !is_data;
        self.written.extend(name.map(Atom::from));
        self.has_computed |= name.is_none();
    }

    /// Whether every function that a call runs, callbacks included, is known or is a package's.
    fn is_resolved(&self, program: &Program, callee: ExprId, args: &[Element]) -> bool {
        let callee = called_through(program, callee).unwrap_or(callee);
        let is_known = |it: ExprId| {
            as_function(program, it).is_some()
                || global_path(program, it).is_some_and(|it| builtins::lookup(&it).is_some())
        };
        let has_plain_arguments =
            args.iter().all(|it| !it.spread && (is_known(it.value) || !may_be_function(program, it.value)));
        let calls_back = |row: &Row| row.calls != Calls::Never && !has_plain_arguments;
        match global_path(program, callee) {
            _ if as_function(program, callee).is_some() || is_of_package(program, callee, &self.written) => true,
            Some(path) if path.starts_with("Reflect.") || path.starts_with("Function.") => has_plain_arguments,
            Some(path) if let Some(row) = builtins::lookup(&path) => !calls_back(row),
            _ => self.unspelt_method(program, callee).is_some_and(|name| {
                !builtins::method_named(name).into_iter().flat_map(builtins::methods).any(|it| calls_back(it.1))
            }),
        }
    }

    /// The name of a method that the program stores no function under.
    fn unspelt_method<'p>(&self, program: &'p Program, callee: ExprId) -> Option<&'p str> {
        let Kind::Member { key, .. } = program[origin(program, callee)].kind else { return None };
        name_of(program, key).filter(|name| !self.is_spelt(name))
    }

    /// As everywhere, a method is the built-in of its name unless the program may have one.
    pub(super) fn as_built_in_method(&self, program: &Program, callee: ExprId) -> Option<Member> {
        self.unspelt_method(program, callee).and_then(builtins::method_named)
    }

    /// A built-in that writes to its argument may be used on anything, unless it is called there and then.
    fn read(&mut self, program: &Program, graph: &DefUse, id: ExprId, object: ExprId, name: Option<&str>) {
        use Member::{Assign, DefineProperties, DefineProperty, DeleteProperty, Freeze, Set, SetPrototypeOf};
        self.has_instance_hook |= name == Some("hasInstance");
        self.has_computed |= matches!(name, Some("__defineGetter__" | "__defineSetter__"));
        let member = name.and_then(|name| name.parse().ok());
        let holder = || global_path(program, object);
        let is_writer = match member {
            Some(Freeze) => true,
            Some(DefineProperty | DefineProperties | DeleteProperty | SetPrototypeOf | Assign) => true,
            Some(Set) => holder().is_some_and(|it| it == "Reflect"),
            _ => name.is_none() && holder().is_some_and(|it| it == "Object" || it == "Reflect"),
        };
        for used in graph.uses(id).filter(|_| is_writer) {
            let args = match if let Use::Operand(user) = used { Some(&program[user].kind) } else { None } {
                Some(Kind::Call { callee, args }) if *callee == id => &args[..],
                _ => &[],
            };
            match member {
                _ if args.first().is_some_and(|target| !target.spread && is_own(program, target.value)) => {}
                Some(Freeze) => self.may_freeze = true,
                _ => {
                    self.add(key_of_write(program, member, args), false);
                    self.has_definition |= member == Some(DefineProperty);
                }
            }
        }
    }

    pub(super) fn may_write(&self, name: &str) -> bool {
        self.written.contains(&Atom::from(name)) || (self.has_computed && self.is_spelt(name))
    }

    pub fn has_string(&self, text: &str) -> bool {
        self.strings.contains(&Atom::from(text))
    }

    pub(super) fn strings(&self) -> impl Iterator<Item = &str> {
        self.strings.iter().map(Atom::as_str)
    }

    /// Whether it may load this module of Node's.
    pub(super) fn mentions(&self, module: &str) -> bool {
        (is_nodejs_builtin_module(module) && self.has_string(module)) || self.has_string(&format!("node:{module}"))
    }

    pub(super) fn is_spelt(&self, name: &str) -> bool {
        self.spelt.contains(&Atom::from(name))
    }

    pub(super) fn has_name(&self, name: &str) -> bool {
        self.is_spelt(name) || self.written.contains(&Atom::from(name))
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.spelt.union(&self.written).map(Atom::as_str)
    }
}

/// Whether a use of a string may store a function under it, or hand it to other code.
fn is_passed_on(program: &Program, text: ExprId, used: Use) -> bool {
    let Use::Operand(user) = used else { return true };
    match &program[user].kind {
        Kind::Member { object, .. } => *object == text,
        Kind::Binary(op, ..) => op.may_short_circuit(),
        Kind::SetMember { key, value, .. } if *key == text => may_be_function(program, *value),
        _ => true,
    }
}

/// Node keeps what is private to its objects under names such as `_writableState`.
fn is_internal(program: &Program, id: ExprId) -> bool {
    matches!(program[origin(program, id)].kind, Kind::Member { object, key }
        if name_of(program, key).is_some_and(|it| it.starts_with('_')) && !is_own(program, object))
}

fn is_key(program: &Program, text: ExprId, user: ExprId) -> bool {
    match &program[user].kind {
        Kind::SetMember { key, .. } => *key == text,
        Kind::Object(properties) => {
            !properties.iter().any(|it| matches!(it, Property::Value(_, value) if *value == text))
        }
        _ => false,
    }
}

/// Whether a call is such as `own.method.call(other)`.
fn is_borrowed(program: &Program, callee: ExprId, args: &[Element]) -> bool {
    let is_reflect = |it: ExprId| global_path(program, it).is_some_and(|it| it == "Reflect");
    let (method, receiver) = match (called_through(program, callee), args) {
        (Some(holder), [method, receiver, ..]) if is_reflect(holder) => (method.value, receiver.value),
        (Some(method), [receiver, ..]) => (method, receiver.value),
        _ => return false,
    };
    let Kind::Member { object, .. } = program[origin(program, method)].kind else { return false };
    global_path(program, method).is_none() && !is_instance(program, receiver) && !program.is_same(object, receiver)
}
