//! The walk that builds a [`SymbolicSummary`]. Paths are merged as they meet, so each value is one term with choices in it.

mod accessors;
mod big_integers;
mod calls;
mod captures;
mod classes;
mod collections;
mod constants;
mod expressions;
mod intrinsics;
mod library;
mod lists;
mod loading;
mod loops;
mod needed;
mod numbers;
mod objects;
mod paths;
mod promises;
mod properties;
mod rearranging;
mod recursion;
mod regexes;
mod shapes;
mod statements;
mod strings;
mod tables;
mod variables;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::loading::Exposed;
use self::objects::Object;
use self::paths::{Jump, Path, Target};
use self::recursion::Pass;
use super::term::{Op, Term, Terms};
use super::{Exit, Obstacle, Outcome, Step, SymbolicSummary, kinds};
use crate::analysis::Access;
use crate::base::check_result::Cause;
use crate::base::js_value::{Data, Text, text};
use crate::builtins::{Builtin, Member as M, Owner};
use crate::frontend::ir::{
    Assignment, Atom, BinaryOp, ExprId, FnId, Kind, Label, Node, Program, Span, Stmt, UnitId, Var, VarId, VarKind,
};
use crate::frontend::parse::Method;

/// Expressions that one call, or one top-level statement, may evaluate.
const FUEL: u32 = 60_000;
/// The first object of every heap.
const UNINITIALISED: u32 = 0;

/// A small change to the program, for asking whether it would mend a defect.
#[derive(Clone, Debug)]
pub enum Patch {
    Operator(ExprId, BinaryOp),
    Offset(ExprId, f64),
    Replace(ExprId, Data),
    /// Two neighbouring statements, by their expressions, change places.
    Exchange(ExprId, ExprId),
    /// The first two arguments of a call change places.
    SwapArguments(ExprId),
    /// An expression is not evaluated.
    Omit(ExprId),
    /// A regex has these flags.
    Flags(ExprId, Atom),
}

/// One call, reduced.
pub struct Reduction {
    pub form: SymbolicSummary,
    /// Every expression that was evaluated.
    pub visited: Vec<ExprId>,
    pub steps: u32,
    /// On constants: it returns an error, which is no plain data, but is no throw either.
    pub returns_error: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Slot {
    Var(u32, VarId),
    Contents(u32),
    Hidden(u32),
}

#[derive(Clone)]
struct Frame {
    function: Option<FnId>,
    parent: u32,
    closure: Term,
    /// Its closure was made in an iteration that is over, whose variables have since been reused.
    is_stale: bool,
    loops_on_tail_calls: bool,
    /// What a call of itself does, while its recursion is being turned into loops.
    pass: Option<Pass>,
    /// Its caller waits for it, and so does every caller further out.
    is_awaited: bool,
    /// How many `finally` blocks are still to run in it.
    finalizers: u32,
}

#[derive(Clone)]
pub struct SymbolicExecutor<'a> {
    program: &'a Program,
    terms: &'a Terms,
    patch: Option<&'a Patch>,
    /// It runs an expression of the spec, as opposed to a program.
    is_in_spec: bool,
    /// It runs on constants, and so follows every step.
    is_stepping: bool,
    /// Whether recursion other than a tail call becomes loops. If not, it is inlined a few levels deep.
    pub folds_recursion: bool,
    /// The call that is about to be made is awaited.
    is_call_awaited: bool,
    /// The loading of the program may have left callbacks, which run when a call waits.
    has_background_work: bool,
    /// Where the program is sure to throw or to end the process as it loads.
    failed_load: Option<Span>,
    exposed: Exposed,
    path: Path,
    objects: Vec<Object>,
    prototypes: FxHashMap<u32, Term>,
    /// The class that `new` was used on, for each instance whose constructors are running.
    new_targets: Vec<(Term, Term)>,
    /// Objects whose contents have been copied into a term, and so must not change.
    sealed: FxHashSet<u32>,
    frozen: FxHashSet<u32>,
    shapes: Vec<shapes::Shape>,
    /// What comes of `Math.min`, `max` and `abs`, whose terms do not keep the sign of a zero.
    unsigned_zeros: FxHashSet<Term>,
    has_divided: bool,
    /// A loop has taken records with the same keys in different orders for one.
    has_lost_key_order: bool,
    defined_classes: FxHashSet<FnId>,
    has_repeated_class: bool,
    /// The variables that each iteration of their loop must find unset.
    reset_each_iteration: Rc<[VarId]>,
    frames: Vec<Frame>,
    stack: Vec<u32>,
    iterations: Vec<u32>,
    counter: u32,
    jumps: Vec<Jump>,
    steps: Vec<Step>,
    unknowns: Vec<Exit>,
    tail_recursive: FxHashSet<FnId>,
    /// Every expression that has been evaluated.
    visited: indexmap::IndexSet<ExprId>,
    fuel: u32,
}

impl<'a> SymbolicExecutor<'a> {
    /// Reduces the top level of these units.
    pub fn load(program: &'a Program, units: &[UnitId], terms: &'a Terms, patch: Option<&'a Patch>) -> Self {
        Self::load_statements(program, units.iter().flat_map(|unit| &program[*unit].body).collect(), terms, patch)
    }

    /// The same for calls of these variables alone.
    pub fn load_for(
        program: &'a Program,
        units: &[UnitId],
        called: Vec<VarId>,
        terms: &'a Terms,
        patch: Option<&'a Patch>,
    ) -> Self {
        let statements = units.iter().flat_map(|unit| &program[*unit].body).collect();
        Self::load_statements(program, needed::statements(program, statements, called), terms, patch)
    }

    fn load_statements(
        program: &'a Program,
        statements: Vec<&Stmt>,
        terms: &'a Terms,
        patch: Option<&'a Patch>,
    ) -> Self {
        let top = Frame {
            function: None,
            parent: 0,
            closure: Term::UNDEFINED,
            is_stale: false,
            loops_on_tail_calls: false,
            pass: None,
            is_awaited: false,
            finalizers: 0,
        };
        let reset =
            (0..).map(VarId).zip(&program.vars).filter(|(_, var)| var.per_iteration && var.may_be_uninitialised);
        let mut executor = Self {
            program,
            terms,
            patch,
            is_in_spec: false,
            is_stepping: false,
            folds_recursion: false,
            is_call_awaited: false,
            has_background_work: false,
            new_targets: Vec::new(),
            shapes: Vec::new(),
            failed_load: None,
            exposed: Exposed::default(),
            path: Path { slots: Rc::default(), conditions: Some(Vec::new()) },
            objects: vec![Object::Uninitialised],
            prototypes: FxHashMap::default(),
            sealed: FxHashSet::default(),
            frozen: FxHashSet::default(),
            unsigned_zeros: FxHashSet::default(),
            has_divided: false,
            has_lost_key_order: false,
            defined_classes: FxHashSet::default(),
            has_repeated_class: false,
            reset_each_iteration: reset.map(|(id, _)| id).collect(),
            frames: vec![top],
            stack: vec![0],
            iterations: Vec::new(),
            counter: 0,
            jumps: Vec::new(),
            steps: Vec::new(),
            unknowns: Vec::new(),
            tail_recursive: FxHashSet::default(),
            visited: Default::default(),
            fuel: 0,
        };
        statements.into_iter().for_each(|statement| executor.top_level(statement));
        // No callback runs in the middle of a call, unless that waits.
        executor.has_background_work = !std::mem::take(&mut executor.exposed).is_empty();
        executor.fuel = FUEL;
        executor
    }

    /// The value of a top-level variable that holds plain data.
    pub fn data(&self, var: VarId) -> Option<Data> {
        self.terms.data(self.snapshot(self.get(Slot::Var(0, var))?)?)
    }

    /// Reduces a call of the function that holds one of the spec's expressions.
    pub fn expression(&self, function: VarId, args: &[Term], span: Span) -> SymbolicSummary {
        Self { is_in_spec: true, ..self.clone() }.run(&Access::var(function), None, args, span).form
    }

    /// Reduces one call, from the state in which the program loaded. A `driver` is called with the entry first.
    pub fn call(&self, access: &Access, driver: Option<VarId>, args: &[Term], span: Span) -> Reduction {
        self.clone().run(access, driver, args, span)
    }

    fn run(mut self, access: &Access, driver: Option<VarId>, args: &[Term], span: Span) -> Reduction {
        let fuel = self.fuel;
        if let Some(failure) = self.failed_load {
            self.unknown("a program that throws or ends the process as it loads", failure);
        }
        let (function, receiver) = self.entry(access, span);
        match driver.map(|driver| self.variable(driver, span)) {
            Some(_) if access.method.is_some() => _ = self.unknown("a method that a `driver` calls", span),
            Some(driver) => self.enter_from_outside(driver, receiver, &[&[function], args].concat(), span),
            None => self.enter_from_outside(function, receiver, args, span),
        }
        for jump in std::mem::take(&mut self.jumps) {
            self.path = jump.path;
            let is_promise = |id: &u32| matches!(self.objects[*id as usize], Object::Promise { .. });
            let waits = jump.target == Target::Return && self.refs_in(jump.value).iter().any(is_promise);
            let value = if waits { self.settled(jump.value, jump.span) } else { jump.value };
            self.jump(jump.target, value, jump.span);
        }
        let returns_error = matches!(&self.jumps[..], [only] if only.target == Target::Return
            && self.unknowns.is_empty()
            && matches!(self.object(only.value), Some((_, Object::Error(_)))));
        let exits: Vec<Exit> = std::mem::take(&mut self.jumps).into_iter().map(|jump| self.exit(jump)).collect();
        let exits = self.unknowns.into_iter().chain(exits).collect();
        let form = SymbolicSummary { steps: self.steps, exits, loses_zero_signs: !self.unsigned_zeros.is_empty() };
        Reduction { form, visited: self.visited.into_iter().collect(), steps: fuel - self.fuel, returns_error }
    }

    /// The function that an entry names, and its receiver.
    fn entry(&mut self, access: &Access, span: Span) -> (Term, Term) {
        let mut function = self.variable(access.var, span);
        for name in &access.fields {
            function = self.member(function, self.terms.string(name), span);
        }
        let Some(Method { name, is_static }) = &access.method else { return (function, self.opaque("`this`")) };
        let is_static = is_static.unwrap_or_else(|| self.own_field(function, name).is_some());
        let receiver = if is_static { function } else { self.construct(function, &[], span) };
        (self.member(receiver, self.terms.string(name), span), receiver)
    }

    fn exit(&mut self, jump: Jump) -> Exit {
        self.path = jump.path;
        let (value, message) = match jump.target {
            Target::Throw => (self.error_name(jump.value, jump.span), Some(self.error_message(jump.value))),
            _ => (jump.value, None),
        };
        let class = if message.is_some() { self.error_class(jump.value) } else { Term::UNDEFINED };
        let outcome =
            |value| message.map_or(Outcome::Returns(value), |message| Outcome::Throws { name: value, class, message });
        let outcome = self.snapshot(value).map(outcome).unwrap_or_else(|| {
            let unseen = self.refs_in(value).into_iter().find_map(|id| self.objects[id as usize].obstacle());
            Outcome::Unknown(unseen.unwrap_or(Obstacle::new(Cause::NotModelled, "a result that is not plain data")))
        });
        let guard = self.path.conditions.take().map_or(Term::FALSE, |passed| self.terms.all_in_turn(passed));
        Exit { guard, outcome, span: jump.span }
    }
}
