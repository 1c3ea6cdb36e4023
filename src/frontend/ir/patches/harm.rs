//! What comes of a write to a built-in, and of one that gets out of sight.

use strum::IntoEnumIterator;

use super::def_use::{CALLERS, Use, as_function, is_of_package, name_of, origin};
use super::follow::Follower;
use super::host::{Names, is_of_host};
use super::keyed::key_of_read;
use super::reference::Referent::*;
use super::reference::*;
use super::{Harm, callers_of};
use crate::builtins::{self, Builtin, Owner};
use crate::frontend::ir::*;

impl Follower<'_> {
    pub fn harm(&mut self, harm: Harm, at: ExprId) {
        self.found.harm = self.found.harm.into_iter().chain([(harm, self.program[at].span)]).min();
        self.found.harmful.insert(self.program[at].span.unit);
    }

    /// A write under a name, or with `None` under any.
    pub fn write(&mut self, target: Reference, name: Option<&str>, at: ExprId) {
        self.doubt_named_hosts(target.to, at);
        let is_patch = match (target.to, name) {
            _ if !target.is_direct() => false,
            (AnyPrototype, _) if self.is_under_computed_key(at) => return self.harm(Harm::KeyedPrototype, at),
            (AnyPrototype, _) => return self.harm(Harm::AnyPrototype, at),
            (Known(Builtin::Prototype(_)), _) => true,
            (Recovered(owner), _) => {
                self.found.may_extend_prototype = true;
                may_matter(owner, name)
            }
            (GLOBAL_OBJECT, Some(name)) => return self.doubt_global(name, at),
            (GLOBAL_OBJECT, None) => return self.escape(GLOBAL_OBJECT, at),
            (Known(Builtin::Global(_)), None) if target.to.host().is_none() => true,
            (Known(_), Some(name)) if CALLERS.contains(&name) => true,
            (Known(_), _) if matches!(target.to.member(name), Some(Known(member)) if member.row().is_some()) => true,
            _ if let Some(holder) = target.to.host_path(self.program) => {
                return self.found.host.add_direct(holder, name, self.writes, self.program[at].span);
            }
            (Keyed(source), _) => return self.write_to_keyed(source, at),
            (OfNode, _) => return self.found.host.add_to_node(name, self.writes, self.program[at].span),
            (AnyConstructor | AnyGlobal, _) => {
                return self.doubt(at, |owner, member| target.to.may_be(owner) && name.is_none_or(|it| it == member));
            }
            (Known(_) | HostPart(..) | HostPrototype | Compiled | OwnFunction | Link(_) | Text { .. }, _) => false,
        };
        if is_patch {
            self.harm(Harm::Patch, at);
        }
    }

    /// As in `table[key].name = …`.
    fn is_under_computed_key(&self, write: ExprId) -> bool {
        let program = self.program;
        matches!(program[write].kind, Kind::SetMember { object, .. } | Kind::Delete { object, .. }
            if key_of_read(program, origin(program, object)).is_some_and(|key| name_of(program, key).is_none()))
    }

    pub fn escape(&mut self, referent: Referent, at: ExprId) {
        match referent {
            Link(name) => return self.has_lost_link |= LINKS.contains(&name),
            Text { spells_proto } => return self.has_lost_proto |= spells_proto,
            OwnFunction | Keyed(_) => return,
            _ => {}
        }
        // A package is often handed a constructor as a type. It is taken to change only what the program names in that.
        let is_lent = self.goes_only_to_packages(at);
        let is_handed = is_lent || self.graph.users(at).any(|user| self.is_call_of_package(user));
        if let Known(function) = referent
            && function.row().is_some()
            && CALLERS.iter().any(|name| self.writes.may_write(name))
        {
            match function {
                Builtin::Method(..) => self.doubt_path(callers_of(&function.to_string()), at),
                _ => self.doubt_path(function.to_string(), at),
            }
        }
        if let Some(holder) = referent.host_path(self.program) {
            if referent.host() == Some(Owner::NodeUtil) {
                self.escaped.extend([Owner::TextEncoder, Owner::TextDecoder].map(|it| Known(Builtin::Global(it))));
            }
            let names = if self.writes.has_blind_store && !is_lent { Names::Any } else { Names::Loose };
            return self.found.host.add(holder, names, self.program[at].span);
        }
        self.escaped.insert(referent);
        if !self.settled.insert((referent, self.program[at].span.unit, is_lent, is_handed)) {
            return;
        }
        self.doubt_named_hosts(referent, at);
        let writes = self.writes;
        let is_open = (is_handed && !referent.is_constructor()) || (!is_lent && writes.has_computed);
        if writes.names().any(|name| name.starts_with("prototype.")) && referent.is_constructor() {
            self.harm(Harm::EscapedPrototype, at);
        }
        match referent {
            REQUIRE => self.load(at, at),
            EVAL => self.harm(Harm::Evaluation, at),
            FUNCTION if writes.has_unresolved_call && !is_lent => self.harm(Harm::Evaluation, at),
            GLOBAL_OBJECT => writes.names().for_each(|path| self.lay_open(path, at)),
            AnyPrototype | Recovered(_) | Known(Builtin::Prototype(_)) => {
                let is_hit = match referent.prototype_owner().filter(|it| !matches!(it, Owner::Object | Owner::Array)) {
                    Some(owner) => {
                        ((is_open || writes.has_definition) && may_matter(owner, None))
                            || writes.names().any(|it| may_matter(owner, Some(it)))
                    }
                    None => {
                        is_open
                            || !writes.written.is_empty()
                            || writes.names().any(|it| builtins::method_named(it).is_some())
                    }
                };
                self.found.may_extend_prototype = true;
                if is_hit || writes.may_freeze {
                    self.harm(Harm::EscapedPrototype, at);
                }
            }
            _ => self.doubt(at, |owner, member| referent.may_be(owner) && (is_open || writes.has_name(member))),
        }
    }

    /// The program may look up a name, or a path such as `Array.prototype`, in a global object that is out of sight.
    fn lay_open(&mut self, path: &str, at: ExprId) {
        match Builtin::parse(path).filter(|it| it.owner() != Owner::GlobalThis) {
            Some(global @ Builtin::Global(_)) => {
                self.doubt_global(path, at);
                self.escaped.insert(Known(global));
            }
            Some(Builtin::Static(owner, _)) => self.doubt(at, |own, _| own == owner),
            Some(Builtin::Prototype(_) | Builtin::Method(..)) => self.harm(Harm::EscapedPrototype, at),
            None if let Some(owner) = Owner::at_root_of(path).filter(|it| is_of_host(*it)) => {
                self.doubt_global(owner.into(), at)
            }
            None => {}
        }
    }

    /// Whether a value, or the literal that it is put in, is used only as an argument of code that cannot be read, which
    /// is given no other function to pass it back to.
    fn goes_only_to_packages(&self, value: ExprId) -> bool {
        let is_callback = |arg: &Element| arg.value != value && as_function(self.program, arg.value).is_some();
        self.graph.uses(value).next().is_some()
            && self.graph.uses(value).all(|used| {
                let Use::Operand(user) = used else { return false };
                match &self.program[user].kind {
                    Kind::Array(_) | Kind::Object(_) => self.goes_only_to_packages(user),
                    Kind::Call { args, .. } | Kind::New { args, .. } => {
                        self.is_call_of_package(user) && !args.iter().any(is_callback)
                    }
                    _ => false,
                }
            })
    }

    pub fn is_call_of_package(&self, id: ExprId) -> bool {
        matches!(self.program[id].kind, Kind::Call { callee, .. } | Kind::New { callee, .. }
            if is_of_package(self.program, callee, &self.writes.written))
    }

    fn doubt_path(&mut self, path: String, at: ExprId) {
        self.found.doubtful.entry(path).or_insert(self.program[at].span);
    }

    fn doubt_global(&mut self, name: &str, at: ExprId) {
        if builtins::is_global(name) {
            self.doubt_path(name.to_owned(), at);
        }
    }

    /// `globalThis[name]` is one of the host's objects only if the program spells its name.
    fn doubt_named_hosts(&mut self, referent: Referent, at: ExprId) {
        if referent == AnyGlobal {
            let (hosts, writes) = (Owner::iter().filter(|it| is_of_host(*it)).map(<&str>::from), self.writes);
            hosts.filter(|name| writes.has_name(name)).for_each(|it| self.doubt_global(it, at));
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
