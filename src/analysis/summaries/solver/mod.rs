//! Runs [`Code`] to a fixpoint over a heap that only ever grows: a points-to analysis in the manner of Andersen's.
//!
//! One solver serves three ends. To summarise a function, its arguments are symbols, and each step that meets one is
//! kept for the caller to take. To load a group of files, there are none. For a call from outside, the symbols are
//! plain data, and the steps that were kept say what the call does to them.

mod answering;
mod callbacks;
mod calls;
mod charges;
mod conversions;
mod escapes;
mod extract;
mod globals;
mod inputs;
mod instances;
mod library;
mod load;
mod mutation;
mod naming;
mod nodes;
mod outside;
mod reads;
mod reflection;
mod residue;
mod results;
mod sizes;
mod steps;
mod supplies;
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
    /// It follows a `new` that code which is not followed may make.
    is_made_by_unseen_code: bool,
    /// The first step that could not be followed, in any pass.
    first_unknown: Option<(Effect, Span)>,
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
    /// What a step copies if it is a list, which only the whole call may show.
    possible_copies: Vec<(u32, Span)>,
    /// The same for what is made into text, and how often.
    conversions: Vec<(u32, Count, Trace)>,
    /// Where code that is not followed gets an argument.
    lost_input: Option<Span>,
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
            first_unknown: None,
            is_made_by_unseen_code: false,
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
            let fuel = self.fuel;
            pass(self);
            self.cx.spent += if self.mode == Mode::Outside { fuel.saturating_sub(self.fuel).into() } else { 0 };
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
        if self.first_unknown.is_none() && matches!(effect, Effect::Unknown(..)) {
            self.first_unknown = Some((effect.clone(), self.span()));
        }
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

    /// A step on a value that is not known. It is the step which gave that value that a user can mend.
    fn use_unknown(&mut self) -> Value {
        let Some((Effect::Unknown(_, reason), at)) = self.first_unknown.clone() else {
            return self.unknown(Cause::UnseenCode, |code| format!("{code}, which uses a value from unreadable code,"));
        };
        let own = std::mem::replace(&mut self.here.inner, Trace::At(at));
        self.effect(Effect::Unknown(Cause::UnseenCode, reason));
        self.here.inner = own;
        self.constant(Constant::Unknown).into()
    }

    /// A step that has no model, and so does the worst with these values.
    fn unmodelled(&mut self, what: &str, values: &Value) -> Value {
        let result = self.unknown(Cause::NotModelled, |_| what.to_owned());
        self.apply(Use::Lose, values);
        result
    }
}
