//! The expressions that may give a built-in without being handed one.

use super::def_use::*;
use super::follow::Follower;
use super::keys::as_link;
use super::reference::Referent::*;
use super::reference::*;
use crate::builtins::{self, Builtin};
use crate::frontend::ir::modules::DYNAMIC_IMPORT;
use crate::frontend::ir::*;

impl Follower<'_> {
    pub fn start_at(&mut self, id: ExprId) {
        let program = self.program;
        match &program[id].kind {
            Kind::Global(path) => self.flow(id, Referent::at(path, Some(id))),
            Kind::Opaque(what) if what == GLOBAL_THIS => self.flow(id, Some(GLOBAL_OBJECT)),
            Kind::Opaque(_) if let Some((specifier, name)) = program.node_import(id) => {
                self.start_at_import(id, specifier, name.as_deref())
            }
            Kind::Sequence(steps)
                if let [specifier, .., last] = steps[..]
                    && matches!(&program[last].kind, Kind::Opaque(what) if what == DYNAMIC_IMPORT) =>
            {
                self.load(specifier, id)
            }
            Kind::Literal(Literal::String(text)) => self.flow(id, as_link(text)),
            Kind::Function(_) if self.writes.calls_a_constructor => self.flow(id, Some(OwnFunction)),
            Kind::Member { object, key } => match name_of(program, *key) {
                Some("constructor") => self.start_at_constructor(id, *object),
                Some("prototype") if is_host_class(program, *object) => self.flow(id, Some(HostPrototype)),
                Some("getPrototypeOf") => self.reach(id, Reference::from(AnyPrototype).returned()),
                Some(name) => {
                    self.flow(id, linked(name));
                    self.start_at_name(id, name);
                    if matches!(program[*object].kind, Kind::Array(_) | Kind::Object(_)) {
                        self.flow(id, global_path(program, id).and_then(|path| Referent::at(&path, None)));
                    }
                }
                None => {}
            },
            Kind::Call { callee, args } => {
                self.start_at_call(*callee, args);
                self.start_at_decoding(id, *callee);
                // Vitest's way to replace a global.
                if let Some(name) =
                    args.first().filter(|_| program.owner_of(origin(program, *callee), "stubGlobal").is_some())
                {
                    self.write(GLOBAL_OBJECT.into(), name_of(program, name.value), id);
                }
            }
            Kind::Var(_) if is_sloppy_this(program, id) => {
                self.passes_sloppy_this |= self.graph.uses(id).any(|used| is_handed_on(program, id, used));
            }
            _ => {}
        }
    }

    pub fn start_at_constructor(&mut self, id: ExprId, object: ExprId) {
        if is_function(self.program, object) {
            return self.flow(id, Some(FUNCTION));
        }
        self.reach(id, Reference::from(Compiled).returned());
        if !is_instance(self.program, object) || self.writes.borrows_methods {
            self.flow(id, Some(AnyConstructor));
        }
    }

    /// Sloppy code that is called on nothing gets the global object as `this`.
    fn start_at_call(&mut self, callee: ExprId, args: &[Element]) {
        let program = self.program;
        let is_nothing = |arg: &Element| matches!(program[origin(program, arg.value)].kind, Kind::Literal(_));
        let called = called_through(program, callee).filter(|_| args.first().is_none_or(is_nothing)).unwrap_or(callee);
        sloppy_this(program, called).into_iter().for_each(|this| self.store(this, GLOBAL_OBJECT.into(), callee));
        // A callback may be called so as well.
        for (arg, this) in args.iter().filter_map(|arg| Some((arg.value, sloppy_this(program, arg.value)?))) {
            if self.callbacks.insert(this) && !self.is_constructor(arg) {
                self.store(this, GLOBAL_OBJECT.into(), callee);
            }
        }
    }

    /// Whether a variable holds a function that the program constructs, or gives methods.
    fn is_constructor(&self, id: ExprId) -> bool {
        let program = self.program;
        let Some(var) = program.as_var(id) else { return false };
        self.graph.reads(var).any(|read| {
            self.graph.users(read).any(|user| match program[user].kind {
                Kind::New { callee, .. } => callee == read,
                _ => as_access(program, user) == Some((read, "prototype")),
            })
        })
    }

    /// What has got out of sight may come back in any value, which the name that is then used on it gives away.
    pub fn may_reveal(&self, id: ExprId) -> bool {
        as_access(self.program, id).is_some_and(|(_, name)| name == "prototype" || builtins::is_global(name))
    }

    pub fn recover_at(&mut self, id: ExprId) {
        let (program, kind) = (self.program, &self.program[id].kind);
        let Some((object, name)) = as_access(program, id) else { return };
        let is_read = matches!(kind, Kind::Member { .. });
        if name == "prototype" && is_read {
            let made = origin(program, object);
            let is_known = matches!(program[made].kind, Kind::Function(_) | Kind::Object(_) | Kind::Global(_));
            let of_escaped = self.escaped.iter().filter_map(|it| it.member(Some(name))).filter(|_| !is_known);
            let adopted = self.adopted.iter().filter(|(heir, _)| !is_known || *heir == made).map(|it| it.1);
            for prototype in of_escaped.chain(adopted).collect::<Vec<_>>() {
                self.flow(id, Some(if let Known(it) = prototype { Recovered(it.owner()) } else { prototype }));
            }
        } else if name != "prototype" && self.may_be_global_object(object) {
            match GLOBAL_OBJECT.member(Some(name)) {
                global if is_read => self.flow(id, global),
                Some(GLOBAL_OBJECT) => {}
                _ => self.write(GLOBAL_OBJECT.into(), Some(name), id),
            }
        }
    }

    fn may_be_global_object(&self, id: ExprId) -> bool {
        let program = self.program;
        match program[origin(program, id)].kind {
            Kind::Function(_) | Kind::Object(_) | Kind::Array(_) | Kind::Global(_) => false,
            _ if as_this(program, id).is_some() => is_sloppy_this(program, id),
            _ => self.passes_sloppy_this || self.escaped.contains(&GLOBAL_OBJECT),
        }
    }
}

/// Whether a value is a global that the program does not declare, and that is not modelled.
fn is_host_class(program: &Program, id: ExprId) -> bool {
    program.as_var(origin(program, id)).is_some_and(|var| program[var].kind == VarKind::Undeclared)
        || global_path(program, id).is_some_and(|path| Referent::at(&path, None).is_none())
}

/// The object and the name of a read, a write or a `delete`.
fn as_access(program: &Program, id: ExprId) -> Option<(ExprId, &str)> {
    let (Kind::Member { object, key } | Kind::SetMember { object, key, .. } | Kind::Delete { object, key }) =
        program[id].kind
    else {
        return None;
    };
    Some((object, name_of(program, key)?))
}

/// The `this` of a sloppy function that uses it.
fn sloppy_this(program: &Program, function: ExprId) -> Option<VarId> {
    as_function(program, function).map(|it| &program[it]).filter(|it| !it.is_strict)?.this
}

/// Other code may call a sloppy function on nothing.
fn is_sloppy_this(program: &Program, id: ExprId) -> bool {
    as_this(program, id).is_some_and(|it| !it.is_strict)
}

/// Whether a use of a value puts it where `origin` does not find it again.
fn is_handed_on(program: &Program, value: ExprId, used: Use) -> bool {
    let Use::Operand(user) = used else { return true };
    match program[user].kind {
        Kind::Member { .. } | Kind::Delete { .. } | Kind::Unary(..) => false,
        Kind::SetMember { value: stored, .. } => stored == value,
        Kind::SetVar { var, .. } => program.definition(var).is_none(),
        Kind::Binary(op, ..) => op.may_short_circuit(),
        _ => true,
    }
}

/// Whether a value is plainly a function or the prototype of one, whose `constructor` runs text as `Function` does.
fn is_function(program: &Program, id: ExprId) -> bool {
    let is_written = |id: ExprId| as_function(program, id).is_some();
    let is_builtin = global_path(program, id).as_deref().and_then(Builtin::parse).and_then(Builtin::row).is_some();
    is_builtin
        || match &program[origin(program, id)].kind {
            Kind::Member { object, key } => match name_of(program, *key) {
                Some(PROTO) => is_written(*object),
                name => name == Some("constructor"),
            },
            Kind::Call { callee, args } => {
                global_path(program, *callee).is_some_and(|path| path.ends_with(".getPrototypeOf"))
                    && args.first().is_some_and(|arg| is_written(arg.value))
            }
            _ => is_written(id),
        }
}
