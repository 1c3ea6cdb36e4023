//! The expressions that may give a built-in without being handed one.

use super::def_use::{global_path, is_instance, name_of, origin};
use super::follow::Follower;
use super::reference::Referent::*;
use super::reference::*;
use crate::builtins::{self, Builtin, Owner};
use crate::frontend::ir::*;

impl Follower<'_> {
    pub fn start_at(&mut self, id: ExprId) {
        let program = self.program;
        match &program[id].kind {
            Kind::Global(path) => self.flow(id, Referent::at(path)),
            Kind::Opaque(what) if what == GLOBAL_THIS => self.flow(id, Some(GLOBAL_OBJECT)),
            Kind::Literal(Literal::String(text)) => self.flow(id, LINKS.into_iter().find(|it| text == it).map(Link)),
            Kind::Member { object, key } => match name_of(program, *key) {
                Some("constructor") if is_function(program, *object) => self.flow(id, Some(FUNCTION)),
                Some("constructor") if is_instance(program, *object) && !self.writes.borrows_methods => {}
                Some("getPrototypeOf") => self.reach(id, Reference::from(AnyPrototype).returned()),
                name => self.flow(id, name.and_then(linked)),
            },
            Kind::Call { callee, args } => self.start_at_call(*callee, args),
            _ => {}
        }
    }

    /// Sloppy code that is called on nothing gets the global object as `this`.
    fn start_at_call(&mut self, callee: ExprId, args: &[Element]) {
        let program = self.program;
        let is_nothing = |arg: &Element| matches!(program[origin(program, arg.value)].kind, Kind::Literal(_));
        let called = ["call", "apply", "bind"].into_iter().find_map(|name| program.owner_of(callee, name));
        let called = called.filter(|_| args.first().is_none_or(is_nothing)).unwrap_or(callee);
        if let Kind::Function(function) = program[origin(program, called)].kind
            && let Some(this) = program[function].this.filter(|_| !program[function].is_strict)
        {
            self.store(this, GLOBAL_OBJECT.into(), callee);
        }
    }

    /// What has got out of sight may come back in any value, which the name that is then used on it gives away.
    pub fn recover_at(&mut self, id: ExprId) {
        let (program, kind) = (self.program, &self.program[id].kind);
        let (Kind::Member { object, key } | Kind::SetMember { object, key, .. } | Kind::Delete { object, key }) = *kind
        else {
            return;
        };
        let Some(name) = name_of(program, key) else { return };
        let is_read = matches!(kind, Kind::Member { .. });
        if name == "prototype" && is_read {
            let made = origin(program, object);
            let is_known = matches!(program[made].kind, Kind::Function(_) | Kind::Object(_) | Kind::Global(_));
            let of_escaped = self.escaped.iter().filter_map(|it| it.member(Some(name))).filter(|_| !is_known);
            let adopted = self.adopted.iter().filter(|(heir, _)| !is_known || *heir == made).map(|it| it.1);
            for prototype in of_escaped.chain(adopted).collect::<Vec<_>>() {
                self.flow(id, Some(if let Known(it) = prototype { Recovered(it.owner()) } else { prototype }));
            }
        } else if self.may_be_global_object(object) && builtins::is_global(name) {
            match GLOBAL_OBJECT.member(Some(name)) {
                Some(Known(global)) if is_of_host(global.owner()) || global.owner() == Owner::GlobalThis => {}
                global if is_read => self.flow(id, global),
                _ => self.write(GLOBAL_OBJECT.into(), Some(name), id),
            }
        }
    }

    /// Other code may call a sloppy function on nothing.
    fn may_be_global_object(&self, id: ExprId) -> bool {
        let program = self.program;
        match program[origin(program, id)].kind {
            Kind::Function(_) | Kind::Object(_) | Kind::Array(_) | Kind::Global(_) => false,
            Kind::Var(var) if let Some(owner) = program[var].owner.filter(|it| program[*it].this == Some(var)) => {
                !program[owner].is_strict
            }
            _ => self.escaped.contains(&GLOBAL_OBJECT),
        }
    }
}

/// Whether a value is plainly a function or the prototype of one, whose `constructor` runs text as `Function` does.
fn is_function(program: &Program, id: ExprId) -> bool {
    let is_written = |id: ExprId| matches!(program[origin(program, id)].kind, Kind::Function(_));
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
