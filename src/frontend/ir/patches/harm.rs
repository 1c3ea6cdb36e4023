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
            (Recovered(owner), _) => {
                self.found.may_extend_prototype = true;
                may_matter(owner, name)
            }
            (GLOBAL_OBJECT, Some(name)) => return self.doubt_global(name, at),
            (GLOBAL_OBJECT, None) => return self.escape(GLOBAL_OBJECT, at),
            (_, None) if target.to.host_path().is_some() => return self.escape(target.to, at),
            (Known(Builtin::Global(_)), None) => true,
            (Known(_), Some("call" | "apply" | "bind")) => true,
            (Known(_), _) if matches!(target.to.member(name), Some(Known(member)) if member.row().is_some()) => true,
            (_, Some(name)) if let Some(holder) = target.to.host_path() => return self.doubt_host(holder, name, at),
            (AnyConstructor | AnyGlobal, _) => {
                return self.doubt(at, |owner, member| target.to.may_be(owner) && name.is_none_or(|it| it == member));
            }
            (Known(_) | HostPart(_) | Link(_), _) => false,
        };
        if is_patch {
            self.harm(Harm::Patch, at);
        }
    }

    pub fn escape(&mut self, referent: Referent, at: ExprId) {
        // A package is often handed a constructor as a type. It is taken to change only what the program names in that.
        let is_lent = self.goes_only_to_packages(at);
        self.escaped.insert(referent);
        if !self.settled.insert((referent, is_lent)) {
            return;
        }
        let writes = self.writes;
        let is_open = if is_lent { !referent.is_constructor() } else { writes.has_computed };
        if writes.names().any(|name| name.starts_with("prototype.")) && referent.is_constructor() {
            self.harm(Harm::EscapedPrototype, at);
        }
        match referent {
            _ if let Some(holder) = referent.host_path() => {
                for holder in HOST_PARTS.into_iter().filter(|part| part.starts_with(holder)).chain([holder]) {
                    writes.names().for_each(|name| self.doubt_host(holder, name, at));
                }
            }
            EVAL => self.harm(Harm::Evaluation, at),
            FUNCTION if writes.calls_a_result && !is_lent => self.harm(Harm::Evaluation, at),
            GLOBAL_OBJECT => writes.names().for_each(|path| self.lay_open(path, at)),
            AnyPrototype | Recovered(_) | Known(Builtin::Prototype(_)) => {
                let is_hit = match referent.prototype_owner().filter(|it| !matches!(it, Owner::Object | Owner::Array)) {
                    Some(owner) => {
                        ((is_open || writes.has_definition) && may_matter(owner, None))
                            || writes.names().any(|it| may_matter(owner, Some(it)))
                    }
                    None => is_open || !writes.written.is_empty() || writes.names().any(is_method),
                };
                self.found.may_extend_prototype = true;
                if is_hit {
                    self.harm(Harm::EscapedPrototype, at);
                }
            }
            _ => self.doubt(at, |owner, member| referent.may_be(owner) && (is_open || writes.has_name(member))),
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
            Some(Builtin::Prototype(_) | Builtin::Method(..)) => self.harm(Harm::EscapedPrototype, at),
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
                        is_of_package(self.program, *callee, &self.writes.written) && !args.iter().any(is_callback)
                    }
                    _ => false,
                }
            })
    }

    fn doubt_path(&mut self, path: String, at: ExprId) {
        self.found.doubtful.entry(path).or_insert(self.program[at].span);
    }

    fn doubt_global(&mut self, name: &str, at: ExprId) {
        if builtins::is_global(name) {
            self.doubt_path(name.to_owned(), at);
        }
    }

    /// The host's objects hold data as well, such as `process.exitCode`, which programs set freely.
    fn doubt_host(&mut self, holder: &str, name: &str, at: ExprId) {
        if !self.writes.is_spelt(name) {
            return;
        }
        self.doubt_path(format!("{holder}.{name}"), at);
        // `console` prints by way of these.
        if matches!(holder, "process.stdout" | "process.stderr") && name == "write" {
            self.doubt(at, |owner, _| owner == Owner::Console);
        }
    }

    fn doubt(&mut self, at: ExprId, is_hit: impl Fn(Owner, &str) -> bool) {
        let functions = Builtin::all().filter_map(|(builtin, _)| match builtin {
            Builtin::Static(owner, _) => Some((owner, builtin.short_name())),
            Builtin::Global(Owner::ParseInt | Owner::ParseFloat) => Some((Owner::Number, builtin.short_name())),
            _ => None,
        });
        for (owner, member) in functions.filter(|(owner, member)| is_hit(*owner, member)) {
            self.doubt_path(format!("{}.{member}", <&str>::from(owner)), at);
        }
    }
}

fn is_method(name: &str) -> bool {
    name.parse()
        .is_ok_and(|member| Builtin::all().any(|(it, _)| matches!(it, Builtin::Method(_, own) if own == member)))
}
