//! Runs [`Code`] to a fixpoint over a heap that only ever grows: a points-to analysis in the manner of Andersen's.
//!
//! One solver serves three ends. To summarise a function, its arguments are symbols, and each step that meets one is
//! kept for the caller to take. To load a group of files, there are none. For a call from outside, the symbols are
//! plain data, and the steps that were kept say what the call does to them.

mod answering;
mod calls;
mod conversions;
mod escapes;
mod extract;
mod globals;
mod inputs;
mod instances;
mod library;
mod load;
mod naming;
mod outside;
mod reads;
mod residue;
mod results;
mod sizes;
mod typing;
mod watches;
mod writes;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::extract::summarise;
pub use self::load::{Loaded, load};
pub use self::outside::{Outcome, call_from_outside};
use self::residue::{Open, Question};
use super::code::*;
use super::context::Context;
use super::count::{Count, Product};
use super::heap::*;
use super::types::Typing;
use crate::base::check_result::Cause;
use crate::builtins::Shape;
use crate::frontend::ir::{Atom, FnId, Program, Span};

/// The activation that stands for code outside.
const OUTSIDE: u32 = u32::MAX;

/// A fixpoint that takes more passes than this is given up.
const MOST_PASSES: u32 = 40;

/// A solver that follows no call gets this many times the fuel, as no answer is left if it runs out.
const COARSE_SHARE: u32 = 50;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Summary,
    Load,
    Outside,
}

struct Solver<'c, 'p> {
    cx: &'c mut Context<'p>,
    program: &'p Program,
    mode: Mode,
    /// It follows no call, which is what is left to do once the fuel has run out.
    is_coarse: bool,
    fuel: u32,
    pass: u32,
    /// Something has changed since it was read.
    again: bool,
    /// No later step of this call is sure to be reached.
    is_blocked: bool,
    here: Here,
    nodes: Vec<Node>,
    constants: FxHashMap<Constant, u32>,
    activations: Vec<Activation>,
    /// The activations that are running.
    stack: Vec<u32>,
    /// By the activation and the step that call it, and the address of its code.
    callees: FxHashMap<(u32, u32, usize), u32>,
    /// For each owner and address: how many activations there are.
    uses: FxHashMap<(u32, usize), u32>,
    made: FxHashMap<(u32, u32, u32), u32>,
    /// For each site and owner: how many objects stand for it, and the last of them.
    copies: FxHashMap<(Site, u32), (u32, u32)>,
    fields: FxHashMap<(u32, Link), u32>,
    /// For each step: how many symbols it has made, and the last of them.
    symbols: FxHashMap<(u32, u32, bool), (u32, u32)>,
    /// The objects that a walk in this pass has met, each with what for.
    visited: FxHashSet<(u32, Visit)>,
    /// What is left to the caller, in order.
    residue: Map<Question, Open>,
    /// What each call from outside does. A summary has only one.
    logs: Vec<Log>,
    reads: FxHashSet<Shared>,
    /// It has looked into shared objects to any depth, so that any change may bear on it.
    reads_deeply: bool,
    news: Changes,
    /// The shared objects that other code gets, each with whether that code is not followed.
    handed: Set<(Shared, bool)>,
    watches: watches::Watches,
    typings: FxHashMap<u32, Typing>,
    has_old_types: bool,
    /// For each symbol that comes from no other: how many lie deep within it, and the one that stands for any more.
    depths: FxHashMap<u32, (u32, Option<u32>)>,
    /// The functions that the caller has been handed, each with its holder.
    later: Set<(u32, Option<u32>)>,
    closures: Set<FnId>,
    instance: Option<instances::Instance>,
    /// The sizes that the bound on cost speaks of.
    sizes: Set<String>,
}

/// The step that is being taken.
#[derive(Clone)]
struct Here {
    activation: u32,
    op: u32,
    outer: Option<Trace>,
    inner: Trace,
    when: When,
    times: Count,
    is_repeated: bool,
    /// It gives an object of a summary what it had in the function.
    restores: bool,
    owner: u32,
}

/// One use of some code.
struct Activation {
    code: Arc<Code>,
    /// `None` for the code that a solver starts with.
    function: Option<FnId>,
    registers: Vec<Value>,
    /// The last pass in which each register was read.
    read: Vec<u32>,
    receiver: Value,
    scope: Value,
    args: Args,
    result: Value,
    pass: u32,
    is_running: bool,
    /// Its result was taken before it was worked out.
    is_recursive: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Visit {
    Use(Use, u32),
    Hand(u32, bool),
    Read(u32),
}

#[derive(Default)]
struct Log {
    effects: Map<Effect, Event>,
    work: Map<Product, Trace>,
    unbounded: Option<(Span, &'static str)>,
    /// It makes objects in a loop, or of a size that may grow.
    allocates: bool,
    writes: Vec<writes::Written>,
    /// The first write to something shared, with its name.
    shared_write: Option<(Atom, Trace)>,
    /// The functions of the caller's that it runs: a symbol, or a member of one.
    given: Map<(u32, Option<Key>), ()>,
    /// The first of them, whose result stands for all that they throw.
    thrower: Option<u32>,
    /// An argument may get to code that is not followed.
    exposes_input: bool,
    result: Value,
}

#[derive(Clone)]
struct Event {
    at: Trace,
    is_sure: bool,
}

/// The objects that every solver starts with: the variables of the top level, what is thrown, and what is stored in
/// the caller's objects.
const TOP: u32 = 0;
const THROWN: u32 = 1;
const POOL: u32 = 2;

impl<'c, 'p> Solver<'c, 'p> {
    /// Solves with `fuel`, and if that runs out, once more without following calls.
    fn solve<T: Default>(
        cx: &mut Context<'p>,
        mode: Mode,
        span: Span,
        fuel: u32,
        job: impl Fn(Solver<'_, 'p>) -> Option<T>,
    ) -> T {
        let exact =
            (!cx.too_costly.contains(&(span, mode as u8))).then(|| job(Solver::new(cx, mode, span, fuel, false)));
        exact.flatten().unwrap_or_else(|| {
            cx.too_costly.insert((span, mode as u8));
            Self::solve_coarsely(cx, mode, span, fuel, job)
        })
    }

    fn solve_coarsely<T: Default>(
        cx: &mut Context<'p>,
        mode: Mode,
        span: Span,
        fuel: u32,
        job: impl Fn(Solver<'_, 'p>) -> Option<T>,
    ) -> T {
        let result = job(Solver::new(cx, mode, span, fuel.saturating_mul(COARSE_SHARE), true));
        cx.is_unsettled |= result.is_none();
        result.unwrap_or_default()
    }

    fn new(cx: &'c mut Context<'p>, mode: Mode, span: Span, fuel: u32, is_coarse: bool) -> Self {
        let here = Here {
            activation: OUTSIDE,
            op: 0,
            outer: None,
            inner: Trace::At(span),
            when: When::Always,
            times: Count::One,
            is_repeated: false,
            restores: false,
            owner: 0,
        };
        let mut solver = Self {
            program: cx.program,
            cx,
            mode,
            is_coarse,
            fuel,
            pass: 0,
            again: false,
            is_blocked: false,
            here,
            nodes: Vec::new(),
            constants: Default::default(),
            activations: Vec::new(),
            stack: Vec::new(),
            callees: Default::default(),
            uses: Default::default(),
            made: Default::default(),
            copies: Default::default(),
            fields: Default::default(),
            symbols: Default::default(),
            visited: Default::default(),
            residue: Default::default(),
            logs: Vec::new(),
            reads: Default::default(),
            reads_deeply: false,
            news: Changes::default(),
            handed: Set::default(),
            watches: Default::default(),
            typings: Default::default(),
            has_old_types: false,
            depths: Default::default(),
            later: Set::default(),
            closures: Set::default(),
            instance: None,
            sizes: Set::default(),
        };
        [TOP, THROWN, POOL].into_iter().for_each(|_| _ = solver.add_object(ObjectKind::Frame, (span, 0)));
        solver
    }

    /// Repeats `pass` until nothing that it reads changes. `None` if the fuel runs out.
    fn fixpoint(&mut self, mut pass: impl FnMut(&mut Self)) -> Option<()> {
        for round in 0.. {
            (self.pass, self.again, self.is_blocked) = (self.pass + 1, false, false);
            self.residue.clear();
            self.visited.clear();
            self.logs.clear();
            pass(self);
            self.renew_typings();
            self.check_watches();
            if self.fuel == 0 || (round > MOST_PASSES && !self.is_coarse) {
                return None;
            }
            if !self.again {
                break;
            }
        }
        Some(())
    }

    fn spend(&mut self, fuel: usize) {
        self.fuel = self.fuel.saturating_sub(fuel as u32);
    }

    fn run(&mut self, activation: u32) -> Value {
        let (code, caller) = (self.activations[activation as usize].code.clone(), self.here.clone());
        self.here.outer = (caller.activation != OUTSIDE).then(|| self.trace());
        self.stack.push(activation);
        for (at, op) in (0..).zip(&code.ops) {
            if self.fuel == 0 {
                break;
            }
            self.spend(1);
            (self.here.activation, self.here.op, self.here.when) = (activation, at, caller.when.max(op.when));
            self.here.is_repeated = caller.is_repeated || op.is_repeated;
            (self.here.inner, self.here.restores) = (op.at.clone(), false);
            self.here.times =
                if op.times.is_one() { caller.times.clone() } else { caller.times.times(&self.count(&op.times)) };
            let result = self.step(&op.step);
            let own = &mut self.activations[activation as usize];
            self.again |= own.registers[op.to as usize].join(&result) && own.read[op.to as usize] == self.pass;
        }
        self.here.activation = activation;
        let result = self.value(&code.result);
        self.stack.pop();
        self.here = caller;
        result
    }

    fn step(&mut self, step: &Step) -> Value {
        match step {
            Step::Input(root) => return self.input(*root),
            Step::Constant(constant) => return self.constant(constant.clone()).into(),
            Step::TopLevel(unit) => {
                let group = self.cx.world.project.group_of(*unit) as u32;
                return self.constant(Constant::Shared(Shared { group, index: TOP })).into();
            }
            Step::Join(value) => return self.value(value),
            Step::New { kind, site } => return self.allocate_at(kind.clone(), *site).into(),
            Step::Restore { object, key, value, how } => {
                let (object, value) = (self.value(&(*object).into()), self.value(value));
                self.here.restores = true;
                object.ids.iter().for_each(|object| self.restore(*object, key, &value, *how));
                self.here.restores = false;
            }
            Step::Watch(object, keys) => {
                self.value(&(*object).into()).ids.iter().for_each(|object| self.watch(*object, keys))
            }
            Step::Grow(object, by) => {
                let (object, by) = (self.value(object), self.count(by));
                object.ids.iter().for_each(|object| self.grow(*object, &by));
            }
            Step::Get { object, key, how } => {
                let (object, keys) = (self.value(object), self.keys(key));
                return self.get_any(&object, &keys, *how);
            }
            Step::Set { object, key, value, how, reach } => {
                let (object, keys, value, reach) =
                    (self.value(object), self.keys(key), self.value(value), self.count(reach));
                self.set_any(&object, &keys, &value, *how, &reach);
            }
            Step::Call { callee, receiver, args } => {
                let (callee, receiver, args) =
                    (self.value(callee), receiver.as_ref().map(|it| self.value(it)), self.args(args));
                return self.call(&callee, receiver.as_ref(), &args);
            }
            Step::Invoke { receiver, key, args } => {
                let (receiver, keys, args) = (self.value(receiver), self.keys(key), self.args(args));
                return self.invoke(&receiver, &keys, &args);
            }
            Step::Iterate(source) => return self.with(source, Self::iterate),
            Step::Await(promise) => return self.with(promise, Self::resolve),
            Step::Catch => return self.catch(),
            Step::Add(parts, site) => {
                let parts: Vec<Value> = parts.iter().map(|part| self.value(part)).collect();
                return self.add(&parts, *site);
            }
            Step::Compare(left, right) => {
                let (left, right) = (self.value(left), self.value(right));
                self.compare(&left, &right);
            }
            Step::Use(value, how) => self.with(value, |this, value| this.apply(*how, value)),
            Step::Effect(effect) => self.effect(effect.clone()),
            Step::Work(count) => {
                let count = self.count(count);
                self.work(&count);
            }
            Step::Stop => self.is_blocked = true,
        }
        Value::default()
    }

    fn with<T>(&mut self, operand: &Value, then: impl FnOnce(&mut Self, &Value) -> T) -> T {
        let value = self.value(operand);
        then(self, &value)
    }

    /// The nodes in the registers of an operand.
    fn value(&mut self, operand: &Value) -> Value {
        let (own, mut value) = (&mut self.activations[self.here.activation as usize], Value::from(operand.kinds));
        for register in operand.ids.iter().map(|it| *it as usize) {
            own.read[register] = self.pass;
            value.join(&own.registers[register]);
        }
        self.spend(value.ids.len() / 2);
        value
    }

    fn args(&mut self, args: &Args) -> Args {
        let count = self.count(&args.count());
        args.map(|arg| self.value(arg), count)
    }

    fn input(&mut self, root: Root) -> Value {
        let own = &self.activations[self.here.activation as usize];
        match root {
            _ if self.mode == Mode::Summary && self.stack.len() == 1 => self.root(root).into(),
            Root::Left => self.constant(Constant::Left).into(),
            Root::This => own.receiver.clone(),
            Root::Scope => own.scope.clone(),
            Root::Param(at) => own.args.get(at as usize),
            Root::Rest(from) => {
                let rest = own.args.skip(from as usize);
                self.work(&rest.count());
                self.list(Shape::Array, &rest.any(), &rest.count(), 0).into()
            }
        }
    }

    fn constant(&mut self, constant: Constant) -> u32 {
        match constant {
            Constant::Shared(Shared { group, index }) if self.mode == Mode::Load && group == self.cx.group => index,
            Constant::Left if self.mode == Mode::Load => self.constant(Constant::Unknown),
            Constant::Left => self.root(Root::Left),
            _ => *self.constants.entry(constant).or_insert_with_key(|constant| {
                self.nodes.push(Node::Constant(constant.clone()));
                self.nodes.len() as u32 - 1
            }),
        }
    }

    fn add_object(&mut self, kind: ObjectKind, site: Site) -> u32 {
        let (name, cells, size, flags) = Default::default();
        self.nodes.push(Node::Object(Box::new(Object {
            kind,
            site,
            name,
            owner: self.here.owner,
            cells,
            size,
            flags,
            lost: None,
            read: 0,
        })));
        self.nodes.len() as u32 - 1
    }

    /// An object for this step. `part` tells apart those that one step makes.
    fn allocate(&mut self, kind: ObjectKind, part: u32) -> u32 {
        // A step may call several built-ins.
        let shape = match &kind {
            ObjectKind::Data(shape) => shape.owner() as u32,
            ObjectKind::Primitive(derived) => {
                200 + u32::from(*derived == Derived::Piece) + 2 * u32::from(*derived == Derived::Length)
            }
            ObjectKind::Regex(..) => 210,
            ObjectKind::Parsed => 211,
            ObjectKind::Bound => 212,
            ObjectKind::Settler => 213,
            _ => 214,
        };
        self.allocate_at(kind, (self.span(), u32::MAX - (shape << 4 | part)))
    }

    fn allocate_at(&mut self, kind: ObjectKind, site: Site) -> u32 {
        if !self.here.times.is_one() && !matches!(kind, ObjectKind::Primitive(Derived::Length | Derived::Sum(false))) {
            self.log().allocates = true;
        }
        let step = (self.here.activation, self.here.op, site.1);
        if let Some(known) = self.made.get(&step).copied() {
            self.generalise(known, &kind);
            return known;
        }
        let most = if self.is_coarse {
            1
        } else if self.mode == Mode::Load {
            2000
        } else {
            4
        };
        let object = match self.copies.get(&(site, self.here.owner)).copied() {
            Some((count, last)) if count >= most => (self.generalise(last, &kind), last).1,
            known => {
                let object = self.add_object(kind, site);
                self.copies.insert((site, self.here.owner), (known.map_or(1, |it| it.0 + 1), object));
                object
            }
        };
        self.made.insert(step, object);
        object
    }

    /// Lets an object stand for one of another kind too.
    fn generalise(&mut self, object: u32, other: &ObjectKind) {
        let Some(own) = self.local_mut(object).filter(|own| own.kind != *other) else { return };
        let general = match &own.kind {
            ObjectKind::Regex(_, flags) => ObjectKind::Regex(
                None,
                flags.clone().filter(|_| matches!(other, ObjectKind::Regex(_, same) if same == flags)),
            ),
            ObjectKind::Primitive(Derived::Sum(_)) => ObjectKind::Primitive(Derived::Sum(true)),
            same => same.clone(),
        };
        self.again |= std::mem::replace(&mut own.kind, general.clone()) != general;
    }

    fn list(&mut self, shape: Shape, items: &Value, size: &Count, part: u32) -> u32 {
        let list = self.allocate(ObjectKind::Data(shape), part);
        self.store(list, &Key::Index, items);
        self.grow(list, size);
        list
    }

    fn local(&self, node: u32) -> Option<&Object> {
        if let Node::Object(object) = &self.nodes[node as usize] { Some(object) } else { None }
    }

    fn local_mut(&mut self, node: u32) -> Option<&mut Object> {
        if let Node::Object(object) = &mut self.nodes[node as usize] { Some(object) } else { None }
    }

    fn symbol(&self, node: u32) -> Option<&Symbol> {
        if let Node::Symbol(symbol) = &self.nodes[node as usize] { Some(symbol) } else { None }
    }

    fn symbol_mut(&mut self, node: u32) -> Option<&mut Symbol> {
        if let Node::Symbol(symbol) = &mut self.nodes[node as usize] { Some(symbol) } else { None }
    }

    fn as_constant(&self, node: u32) -> Option<&Constant> {
        if let Node::Constant(constant) = &self.nodes[node as usize] { Some(constant) } else { None }
    }

    fn shared(&self, node: u32) -> Option<Shared> {
        if let Some(Constant::Shared(shared)) = self.as_constant(node) { Some(*shared) } else { None }
    }

    /// An object of this solver's, or a shared one.
    fn object(&self, node: u32) -> Option<&Object> {
        self.local(node).or_else(|| self.cx.world.object(self.shared(node)?))
    }

    fn kind(&self, node: u32) -> Option<&ObjectKind> {
        self.object(node).map(|object| &object.kind)
    }

    fn shape(&self, node: u32) -> Option<Shape> {
        self.kind(node)?.shape()
    }

    fn function(&self, node: u32) -> Option<FnId> {
        if let ObjectKind::Closure(function) = self.kind(node)? { Some(*function) } else { None }
    }

    fn is_primitive(&self, node: u32) -> bool {
        matches!(self.kind(node), Some(ObjectKind::Primitive(_)))
            || matches!(self.as_constant(node), Some(Constant::Word(_)))
    }

    /// The one node that a value is, unless a parameter takes its default.
    fn sole(&self, value: &Value) -> Option<u32> {
        let mut nodes =
            value.ids.iter().copied().filter(|it| value.ids.len() == 1 || !self.has_flag(*it, Flags::DEFAULT));
        nodes.next().filter(|it| {
            value.kinds.is_empty() && nodes.next().is_none() && (value.ids.len() == 1 || self.symbol(*it).is_some())
        })
    }

    /// Whether an object is frozen, and has no inner storage.
    fn is_frozen(&self, node: u32) -> bool {
        self.object(node).is_some_and(|it| {
            it.flags.contains(Flags::FROZEN) && (it.kind.is_record() || it.kind.shape() == Some(Shape::Array))
        })
    }

    /// Whether nothing that calls can see of an object can change.
    fn is_fixed(&self, node: u32) -> bool {
        let is_flat = |it: &Object| it.cells.values().all(|cell| cell.data.ids.is_empty() && cell.accessors.is_none());
        let is_stateless =
            |it: &Object| matches!(&it.kind, ObjectKind::Regex(_, Some(flags)) if !flags.contains(['g', 'y']));
        self.object(node).is_some_and(|it| is_flat(it) && (self.is_frozen(node) || is_stateless(it)))
    }

    fn has_flag(&self, node: u32, flag: Flags) -> bool {
        self.object(node).is_some_and(|object| object.flags.intersects(flag))
    }

    /// Tells whether that is news.
    fn flag(&mut self, node: u32, flag: Flags) -> bool {
        let pass = self.pass;
        let Some(object) = self.local_mut(node).filter(|object| !object.flags.contains(flag)) else { return false };
        object.flags |= flag;
        self.again |= object.read == pass;
        true
    }

    fn span(&self) -> Span {
        self.here.inner.place()
    }

    fn trace(&self) -> Trace {
        self.here.inner.within(self.here.outer.as_ref())
    }

    fn when(&self) -> When {
        if self.is_blocked { self.here.when.max(When::Maybe) } else { self.here.when }
    }

    fn log(&mut self) -> &mut Log {
        let owner = self.here.owner as usize;
        if self.logs.len() <= owner {
            self.logs.resize_with(owner + 1, Log::default);
        }
        &mut self.logs[owner]
    }

    /// Takes a step that is no surer than `when`.
    fn at_most<T>(&mut self, when: When, step: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.here.when;
        self.here.when = outer.max(when);
        let result = step(self);
        self.here.when = outer;
        result
    }

    /// Takes a step on one of several alternatives, or on the only one.
    fn branch<T>(&mut self, is_alone: bool, step: impl FnOnce(&mut Self) -> T) -> T {
        self.at_most(if is_alone { When::Always } else { When::Maybe }, step)
    }

    /// Takes a step up to `count` times, or not at all.
    fn repeat<T>(&mut self, count: &Count, step: impl FnOnce(&mut Self) -> T) -> T {
        let times = self.here.times.times(&count.clone().blaming(self.span()));
        let outer = std::mem::replace(&mut self.here.times, times);
        self.work(&Count::One);
        let result = self.branch(false, step);
        self.here.times = outer;
        result
    }

    /// The step throws if its operand is null or undefined.
    fn require(&mut self, value: &Value) {
        let is_absent = value.ids.is_empty() && (value.kinds - Kinds::NULLISH).is_empty();
        self.is_blocked |= is_absent || (value.kinds.contains(Kinds::NULLISH) && self.here.when == When::Always);
    }

    fn effect(&mut self, effect: Effect) {
        self.is_blocked |= matches!(effect, Effect::Unknown(cause, _) if cause != Cause::UnseenCode);
        if self.mode == Mode::Summary {
            return self.leave_effect(effect);
        }
        let is_sure = self.when() == When::Always;
        if self.mode == Mode::Outside && self.log().effects.get(&effect).is_none_or(|known| is_sure && !known.is_sure) {
            let at = self.trace();
            self.log().effects.insert(effect, Event { at, is_sure });
        }
    }

    /// Notes that the step is not followed. `what` makes a noun phrase of its text.
    fn unknown(&mut self, cause: Cause, what: impl FnOnce(String) -> String) -> Value {
        let is_told = match self.mode {
            Mode::Summary => self.residue.contains_key(&Question::Unknown),
            Mode::Load => true,
            Mode::Outside => self.log().effects.keys().any(|it| matches!(it, Effect::Unknown(..))),
        };
        self.is_blocked |= cause != Cause::UnseenCode;
        if !is_told {
            let what = what(self.program.quote(self.span()));
            self.effect(Effect::Unknown(cause, format!("{what} cannot be followed").into()));
        }
        self.constant(Constant::Unknown).into()
    }

    /// A step that has no model, and so does the worst with these values.
    fn unmodelled(&mut self, what: &str, values: &Value) -> Value {
        let result = self.unknown(Cause::NotModelled, |_| what.to_owned());
        self.apply(Use::Lose, values);
        result
    }
}
