//! Follows each reference to a built-in, without regard to order or to which caller passed it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::def_use::{DefUse, Use, as_function, global_path, name_of, origin};
use super::reference::Referent::*;
use super::reference::*;
use super::writes::LooseWrites;
use super::{Harm, Patches};
use crate::builtins::{self, Builtin, Owner};
use crate::frontend::ir::*;

/// A function that returns a function, and so on, is followed this far.
const MOST_CALLS: u8 = 3;

/// Any further part counts as the whole object that it is in.
const MOST_HOST_PARTS: usize = 200;

pub struct Follower<'p> {
    pub program: &'p Program,
    pub graph: &'p DefUse,
    pub writes: &'p LooseWrites,
    seen: FxHashSet<(ExprId, Reference)>,
    stored: FxHashSet<(VarId, Reference)>,
    host_parts: FxHashMap<String, Referent>,
    open: Vec<(ExprId, Reference)>,
    pub escaped: FxHashSet<Referent>,
    /// The functions that have been given a built-in prototype as their own.
    pub adopted: FxHashSet<(ExprId, Referent)>,
    /// The escapes whose harm has been worked out, each with its unit, whether it was only to packages, and whether to any.
    pub settled: FxHashSet<(Referent, UnitId, bool, bool)>,
    /// Some `this` that may be the global object is stored or passed on.
    pub passes_sloppy_this: bool,
    pub has_computed_load: bool,
    /// The pieces of a link that each operand of a `+` may be.
    pub pieces: FxHashMap<ExprId, Vec<&'static str>>,
    pub has_lost_link: bool,
    /// Text that the program may have made into `__proto__` is out of sight.
    pub has_lost_proto: bool,
    pub harmless: FxHashSet<ExprId>,
    /// The reads of each name, and the keys, and what they lead to, that have been stored under one.
    pub fields: FxHashMap<Atom, Vec<ExprId>>,
    pub kept: FxHashSet<(Atom, Reference)>,
    /// The `this` of each sloppy function that has been seen as an argument.
    pub callbacks: FxHashSet<VarId>,
    pub found: Patches,
}

pub fn all(program: &Program, extent: &Extent) -> Patches {
    let graph = &DefUse::of(program, extent);
    let writes = LooseWrites::of(program, extent, graph);
    let plain = || program.plain_harms.iter().copied().filter(|(_, at)| extent.units.contains(&at.unit));
    let found = Patches { harm: plain().next(), harmful: plain().map(|it| it.1.unit).collect(), ..Patches::default() };
    let mut follower = Follower {
        program,
        graph,
        writes: &writes,
        seen: Default::default(),
        stored: Default::default(),
        host_parts: Default::default(),
        open: Default::default(),
        escaped: Default::default(),
        adopted: Default::default(),
        settled: Default::default(),
        callbacks: Default::default(),
        passes_sloppy_this: false,
        has_computed_load: false,
        pieces: Default::default(),
        has_lost_link: false,
        has_lost_proto: false,
        harmless: Default::default(),
        fields: Default::default(),
        kept: Default::default(),
        found,
    };
    let ids = || extent.exprs();
    ids().for_each(|id| follower.start_at(id));
    let revealing: Vec<ExprId> = ids().filter(|id| follower.may_reveal(*id)).collect();
    let (mut known, count) = (None, |it: &Follower| it.escaped.len() + it.adopted.len());
    while known.replace(count(&follower)) != Some(count(&follower)) {
        revealing.iter().for_each(|id| follower.recover_at(*id));
        follower.drain();
    }
    ids().for_each(|id| follower.start_at_text(id));
    follower.drain();
    ids().for_each(|id| follower.start_at_keyed(id));
    follower.drain();
    let found = follower.found;
    Patches { writes, ..found }
}

impl Follower<'_> {
    fn drain(&mut self) {
        while let Some((value, reference)) = self.open.pop() {
            self.graph.uses(value).for_each(|used| self.step(value, reference, used));
        }
    }

    pub fn flow(&mut self, to: ExprId, referent: Option<Referent>) {
        let Some(mut referent) = referent else { return };
        // All mentions of one part are one referent, or a helper that is given each would be followed once for each.
        if let HostPart(owner, _) = referent
            && let Some(path) = referent.host_path(self.program)
        {
            let first = if self.host_parts.len() < MOST_HOST_PARTS { referent } else { HostPart(owner, None) };
            referent = *self.host_parts.entry(path).or_insert(first);
        }
        self.reach(to, referent.into());
    }

    pub fn reach(&mut self, value: ExprId, reference: Reference) {
        if reference.calls > MOST_CALLS {
            self.escape(reference.to, value);
        } else if self.seen.insert((value, reference)) {
            self.open.push((value, reference));
        }
    }

    pub fn store(&mut self, var: VarId, reference: Reference, at: ExprId) {
        let owner = self.program[var].owner.map(|it| &self.program[it]);
        // The global object, or `arguments`, has it too.
        let is_aliased = self.program[var].kind == VarKind::Undeclared
            || owner.is_some_and(|it| it.arguments.is_some() && it.params.contains(&var));
        if is_aliased {
            self.escape(reference.to, at);
        }
        if self.stored.insert((var, reference)) {
            self.graph.reads(var).for_each(|read| self.reach(read, reference));
        }
    }

    fn step(&mut self, value: ExprId, reference: Reference, used: Use) {
        let program = self.program;
        let element = (reference.is_listed && reference.calls == 0).then_some(reference.to);
        let user = match used {
            Use::Operand(user) => user,
            Use::Returned(id) if !program[id].is_async && !program[id].is_generator => {
                return self.graph.closures(id).for_each(|closure| self.reach(closure, reference.returned()));
            }
            Use::Iterated(item) => return element.into_iter().for_each(|it| self.store(item, it.into(), value)),
            Use::Returned(_) | Use::Thrown => return self.escape(reference.to, value),
        };
        match &program[user].kind {
            Kind::SetVar { var, .. } => {
                self.store(*var, reference, value);
                self.reach(user, reference);
            }
            Kind::Sequence(steps) if steps.last() == Some(&value) => self.reach(user, reference),
            Kind::Conditional(_, then, otherwise) if [*then, *otherwise].contains(&value) => {
                self.reach(user, reference)
            }
            Kind::Binary(op, ..) if op.may_short_circuit() => self.reach(user, reference),
            Kind::Binary(BinaryOp::Add, left, right) if let Link(piece) = reference.to => {
                self.join(user, [*left, *right], value, piece)
            }
            Kind::Await(_) => self.reach(user, reference),
            Kind::Binary(BinaryOp::InstanceOf, left, class)
                if *left == value && self.writes.has_instance_hook && global_path(program, *class).is_none() =>
            {
                self.escape(reference.to, value)
            }
            Kind::Sequence(_) | Kind::Conditional(..) | Kind::Binary(..) | Kind::Unary(..) => {}
            Kind::Item { .. } => self.flow(user, element),
            Kind::Array(_) if reference.is_direct() => self.reach(user, Reference { is_listed: true, ..reference }),
            Kind::Member { object, key } if *object == value => self.read(user, reference, *key),
            Kind::Member { object, key } if name_of(program, *key).is_none() => self.read_by(user, *object, reference),
            Kind::Delete { object, key } if *object == value => self.write(reference, name_of(program, *key), user),
            Kind::Member { .. } | Kind::Delete { .. } => {}
            Kind::SetMember { object, key, value: stored, how } => {
                if *object == value {
                    self.write(reference, name_of(program, *key), user);
                    self.lend(reference, *stored);
                }
                // A class has a `prototype` of its own, so it shows nothing more of its parent than `__proto__` does.
                let is_heritage = *how == Assignment::Declares && name_of(program, *key) == Some(PROTO);
                if *stored == value && !is_heritage {
                    self.keep(reference, *object, *key, value);
                    self.reach(user, reference);
                }
            }
            Kind::Object(properties) => properties.iter().for_each(|property| match *property {
                Property::Value(key, stored) if stored == value => self.keep(reference, user, key, value),
                Property::Getter(_, getter) if getter == value => self.escape(reference.to, value),
                Property::Spread(source) if source == value && (reference.to.holds_others() || reference.is_listed) => {
                    self.escape(reference.to, value)
                }
                _ => {}
            }),
            Kind::Call { callee, args } | Kind::New { callee, args } => {
                self.call(user, *callee, args, value, reference)
            }
            _ => self.escape(reference.to, value),
        }
    }

    fn read(&mut self, member: ExprId, holder: Reference, key: ExprId) {
        let name = name_of(self.program, key);
        match name {
            Some("call" | "apply") if holder.calls > 0 => self.reach(member, holder),
            Some("bind") if holder.calls > 0 => self.reach(member, holder.returned()),
            _ if holder.calls > 0 => {}
            Some("includes" | "indexOf" | "has" | "length") if holder.is_listed => {}
            None if holder.is_listed => self.reach(member, holder.to.into()),
            _ if holder.is_listed => self.escape(holder.to, member),
            _ => {
                self.flow(member, holder.to.under(self.program, Some(key)));
                let is_call =
                    |user: &ExprId| matches!(self.program[*user].kind, Kind::Call { callee, .. } if callee == member);
                let calls: Vec<ExprId> = self.graph.users(member).filter(is_call).collect();
                calls.into_iter().for_each(|call| self.call_method(call, holder, name));
            }
        }
    }

    /// A call of the built-in method of this name on a built-in.
    pub fn call_method(&mut self, call: ExprId, receiver: Reference, name: Option<&str>) {
        // `Array.prototype` is an array.
        let is_list = matches!(
            receiver.to,
            AnyPrototype | Recovered(Owner::Array) | Known(Builtin::Prototype(Owner::Array)) | Keyed(KeySource::Fixed)
        );
        match name {
            Some("call" | "apply" | "bind") if receiver.to.is_evaluator() => self.harm(Harm::Evaluation, call),
            Some("valueOf") => self.reach(call, receiver),
            Some("__defineGetter__" | "__defineSetter__") => self.write(receiver, None, call),
            Some(name) if is_list && builtins::writes_to_array(name) => self.write(receiver, None, call),
            _ => {}
        }
    }

    /// A function that is stored on a built-in gets that as `this`.
    fn lend(&mut self, holder: Reference, method: ExprId) {
        if let Some(function) = as_function(self.program, method)
            && let Some(this) = self.program[function].this
        {
            self.store(this, holder, method);
        }
    }

    /// A store into an object. Under `__proto__` a prototype is found again, as any read of that may give one.
    fn keep(&mut self, kept: Reference, holder: ExprId, key: ExprId, at: ExprId) {
        let (holder, is_prototype) = (origin(self.program, holder), kept.is_direct() && kept.to.is_prototype());
        match name_of(self.program, key) {
            Some(name) if matches!(kept.to, Text { spells_proto: false } | Keyed(_)) => self.keep_keyed(kept, name),
            Some(PROTO) if is_prototype => {}
            Some("prototype") if is_prototype && as_function(self.program, holder).is_some() => {
                self.adopted.insert((holder, kept.to));
            }
            _ => self.escape(kept.to, at),
        }
    }
}
