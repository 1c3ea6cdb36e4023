//! Follows values through a function and all that it calls, by abstract interpretation.
//!
//! Every object has an origin: a parameter, the loaded program, an earlier call, or this call. Every count is a linear
//! expression under the facts of its path. The walk asks no solver: it leaves a [`Log`], which the analyses of effects
//! and cost then question.

mod branches;
mod calls;
mod cells;
mod charges;
mod claims;
mod collections;
mod containers;
mod entry;
mod expressions;
mod functions;
mod hazards;
mod inputs;
mod join;
mod library;
mod loads;
pub mod log;
mod machine;
mod mutation;
mod operators;
mod promises;
mod properties;
mod quirks;
mod recall;
mod regions;
mod results;
mod shared_list;
pub mod state;
mod statements;
pub mod value;

use std::cell::{Cell, OnceCell};

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

pub use self::functions::Callable;
use self::log::*;
use self::machine::Machine;
pub use self::properties::{FEW_KEYS, key_count};
use self::state::Facts;
use self::value::Value;
use super::data::Data;
use super::linear::{Fact, Symbol};
use super::reasoner::Invariants;
use crate::ir::{Atom, FnId, Program, Span, UnitId, VarId};
use crate::spec::Param;

/// Expressions that loading a program may evaluate before the walk gives up.
const LOAD_FUEL: u32 = 400_000;

/// A program whose top level has been walked.
pub struct Module<'p> {
    loaded: Machine<'p>,
    unit: UnitId,
    complete: bool,
    /// The same, after any number of calls of anything that it offers.
    in_use: OnceCell<Machine<'p>>,
    /// In a survey of every function: how many walks have run out of fuel.
    exhausted: Option<Cell<u32>>,
}

/// What a call is given.
#[derive(Clone, Copy)]
pub struct Signature<'a> {
    /// `None` if nothing is known.
    pub params: Option<&'a [Param]>,
    /// A function of the parameters that holds for every input.
    pub requires: Option<VarId>,
    /// The parameters that some bound names.
    pub variables: &'a [String],
    pub literals: &'a dyn Fn(&str) -> Option<Data>,
    /// Whether costs will be asked for, which makes it worth proving that stores stay inside their arrays.
    pub for_cost: bool,
}

impl Signature<'_> {
    pub const UNKNOWN: Signature<'static> =
        Signature { params: None, requires: None, variables: &[], literals: &|_| None, for_cost: false };
}

/// All that one call may do.
pub struct Flow {
    pub log: Log,
    pub function: FnId,
    /// The name of each parameter's size, and which of them is `n`.
    pub params: Vec<Atom>,
    pub main: Option<usize>,
    /// Sizes that their domains limit, though not to a small constant.
    pub limited_sizes: Vec<Atom>,
    /// The result, and every object that can be reached from it.
    pub result: Value,
    pub returned: IndexSet<ObjectId>,
    /// The upper limits of the domains, which bounds of growth ignore.
    pub domain_limits: Vec<Fact>,
    /// Where the symbols and events of the call itself begin.
    pub first_own_symbol: Symbol,
    pub first_own_event: usize,
    /// The shared objects that the call reads, and those that calls change.
    pub shared_reads: FxHashSet<ObjectId>,
    pub changing: FxHashSet<ObjectId>,
    /// The call pauses, or leaves work for later, so another may run in between.
    pub is_interleaved: bool,
    /// The program changes a built-in, so not even a finding can be trusted.
    pub is_tampered: bool,
    /// The invariants of its regions, if checking the walk has called for them already.
    pub invariants: Option<Invariants>,
    /// Why nothing at all can be proved, if so.
    pub obstacle: Option<(Span, String)>,
}

impl Flow {
    /// What keeps any upper bound from being proved.
    pub fn obstacle_to_cost(&self) -> Option<(Span, String)> {
        self.obstacle.clone().or_else(|| {
            self.log.events.iter().find_map(|event| match &event.what {
                What::Unknown { what, .. } => Some((event.at.span, format!("{what} cannot be followed"))),
                What::UnknownCost(what) => Some((event.at.span, format!("the cost of {what} is not known"))),
                _ => None,
            })
        })
    }

    /// The size that `n` stands for. Failing a sequence or number among the parameters, it is the first within one.
    pub fn main_size(&self) -> Option<&str> {
        let mut sizes = self
            .log
            .symbols
            .iter()
            .filter_map(|symbol| if let Source::Size(name) = &symbol.source { Some(&**name) } else { None });
        self.main.map(|at| &*self.params[at]).or_else(|| sizes.next())
    }
}

impl<'p> Module<'p> {
    pub fn load(program: &'p Program, unit: UnitId) -> Self {
        let mut machine = Machine::new(program);
        machine.fuel = LOAD_FUEL;
        for statement in program.load_order.iter().flat_map(|unit| &program[*unit].body) {
            // A statement that never completes, such as a failing self-test, must not hide what follows.
            let before = machine.state.clone();
            machine.block(std::slice::from_ref(statement));
            if !machine.state.live {
                machine.state = before;
            }
            machine.state.facts = Facts::default();
            machine.jumps.clear();
        }
        let callbacks = std::mem::take(&mut machine.deferred);
        machine
            .escaped_closures
            .extend(callbacks.iter().flat_map(|later| later.function.objects().filter(|_| !later.is_resumed)));
        machine
            .log
            .events
            .retain(|event| matches!(event.what, What::Pools(..) | What::Creates { .. } | What::Grows { .. }));
        machine.finish_chains();
        machine.loaded = Some(machine.state.clone());
        Self { complete: machine.fuel > 0, loaded: machine, unit, in_use: OnceCell::new(), exhausted: None }
    }

    /// Where the program changes a built-in as it loads, after which no model of one can be trusted.
    pub fn replaced_builtin(&self) -> Option<Span> {
        self.loaded.replaced_builtin.or(self.loaded.program.replaced_global)
    }
}
