//! What comes of a write to a built-in, and of one that gets out of sight.

use super::Harm;
use super::def_use::{Use, is_of_package, origin};
use super::follow::Follower;
use super::reference::Referent::*;
use super::reference::*;
use crate::builtins::{self, Builtin, Owner};
use crate::frontend::ir::*;

impl Follower<'_> {
    pub fn harm(&mut self, harm: Harm, at: ExprId) {
        self.found.harm = self.found.harm.into_iter().chain([(harm, self.program[at].span)]).min();
    }

    /// A write under a name, or with `None` under any.
    pub fn write(&mut self, target: Reference, name: Option<&str>, at: ExprId) {
        let is_patch = match (target.to, name) {
            _ if !target.is_direct() => false,
            (AnyPrototype | Known(Builtin::Prototype(_)), _) => true,
            (Recovered(owner), _) => may_matter(owner, name),
            (GLOBAL_OBJECT, Some(name)) => return self.doubt_global(name, at),
            (GLOBAL_OBJECT, None) => return self.escape(GLOBAL_OBJECT, at),
            (Known(Builtin::Global(owner)), None) => !owner.is_outside_world(),
            (Known(_), Some("call" | "apply" | "bind")) => true,
            (Known(_), _) => matches!(target.to.member(name), Some(Known(member)) if member.row().is_some()),
            (AnyConstructor | AnyGlobal, _) => {
                return self.doubt(at, |owner, member| target.to.may_be(owner) && name.is_none_or(|it| it == member));
            }
            (Link(_), _) => false,
        };
        if is_patch {
            self.harm(Harm::Patch, at);
        }
    }

    pub fn escape(&mut self, referent: Referent, at: ExprId) {
        // A package is taken to leave the built-ins alone, unless the program names what it is to change.
        let is_lent = self.goes_only_to_packages(at);
        self.escaped.insert(referent);
        if !self.settled.insert((referent, is_lent)) {
            return;
        }
        let writes = self.writes;
        let is_open = writes.has_computed && !(is_lent && referent.is_constructor());
        match referent {
            EVAL => self.harm(Harm::Evaluation, at),
            FUNCTION if writes.calls_a_result && !is_lent => self.harm(Harm::Evaluation, at),
            GLOBAL_OBJECT => writes.names().for_each(|path| self.lay_open(path, at)),
            AnyPrototype | Recovered(_) | Known(Builtin::Prototype(_)) => {
                let is_hit = match referent.prototype_owner().filter(|it| !matches!(it, Owner::Object | Owner::Array)) {
                    Some(owner) => {
                        (is_open && may_matter(owner, None)) || writes.names().any(|it| may_matter(owner, Some(it)))
                    }
                    None => !writes.is_empty() || writes.names().any(is_method),
                };
                if is_hit {
                    self.harm(Harm::EscapedPrototype, at);
                }
            }
            _ => self.doubt(at, |owner, member| {
                referent.may_be(owner) && (writes.has_name(member) || (is_open && !is_of_host(owner)))
            }),
        }
    }

    /// The program may look up a name, or a path such as `Array.prototype`, in a global object that is out of sight.
    fn lay_open(&mut self, path: &str, at: ExprId) {
        let is_standard = |it: &Builtin| !is_of_host(it.owner()) && it.owner() != Owner::GlobalThis;
        match Builtin::parse(path).filter(is_standard) {
            Some(global @ Builtin::Global(_)) => {
                self.doubt_global(path, at);
                self.escaped.insert(Known(global));
            }
            Some(Builtin::Static(owner, _)) => self.doubt(at, |own, _| own == owner),
            Some(Builtin::Prototype(_) | Builtin::Method(..)) => self.escape(AnyPrototype, at),
            None => {}
        }
    }

    /// Whether a value, or the literal that it is put in, is used only as an argument of code that cannot be read, which
    /// is given no other function to pass it back to.
    fn goes_only_to_packages(&self, value: ExprId) -> bool {
        let is_callback = |arg: &Element| {
            arg.value != value && matches!(self.program[origin(self.program, arg.value)].kind, Kind::Function(_))
        };
        self.graph.uses(value).next().is_some()
            && self.graph.uses(value).all(|used| {
                let Use::Operand(user) = used else { return false };
                match &self.program[user].kind {
                    Kind::Array(_) | Kind::Object(_) => self.goes_only_to_packages(user),
                    Kind::Call { callee, args } | Kind::New { callee, args } => {
                        is_of_package(self.program, *callee) && !args.iter().any(is_callback)
                    }
                    _ => false,
                }
            })
    }

    fn doubt_global(&mut self, name: &str, at: ExprId) {
        if let Some(global @ Builtin::Global(_)) = Builtin::parse(name).filter(|_| builtins::is_global(name)) {
            self.found.doubtful.entry(global).or_insert(self.program[at].span);
        }
    }

    fn doubt(&mut self, at: ExprId, is_hit: impl Fn(Owner, &str) -> bool) {
        let is_hit = |it: &Builtin| matches!(it, Builtin::Static(owner, _) if is_hit(*owner, it.short_name()));
        for builtin in Builtin::all().map(|(builtin, _)| builtin).filter(is_hit) {
            self.found.doubtful.entry(builtin).or_insert(self.program[at].span);
        }
    }
}

fn is_method(name: &str) -> bool {
    name.parse()
        .is_ok_and(|member| Builtin::all().any(|(it, _)| matches!(it, Builtin::Method(_, own) if own == member)))
}
