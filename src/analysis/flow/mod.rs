//! Follows values through a function and all that it calls, by abstract interpretation.
//!
//! Every object has an origin: a parameter, the loaded program, an earlier call, or this call. Every count is a linear
//! expression under the facts of its path. The walk leaves a [`Log`] of all that may happen, in which whatever is not
//! modelled does the worst. The analyses of effects and cost question it, and ask [`Replays`] what must happen.

mod annotations;
mod arithmetic;
mod branches;
mod callbacks;
mod calls;
mod cells;
mod charges;
mod coercion;
mod collections;
mod comparisons;
mod contacts;
mod containers;
mod earlier_calls;
mod element_cache;
mod entry;
mod events;
mod exact;
mod exceptions;
mod expressions;
mod flags;
pub mod forms;
mod functions;
mod generators;
mod globals;
mod indexed_stores;
mod inherited_writes;
mod inputs;
mod interpreter;
mod iteration;
mod join;
mod lattice;
mod lazy_constants;
mod library;
pub mod lineage;
mod links;
mod loads;
pub mod log;
mod lookups;
pub mod marks;
mod measures;
mod mutation;
mod numbers;
mod objects;
mod operand_scans;
mod operands;
mod operators;
mod other_instances;
pub mod passed;
mod placement;
mod preconditions;
mod promises;
mod proof_obligations;
mod properties;
mod property_copies;
pub mod questions;
mod regexes;
mod regions;
mod replay;
mod resizing;
mod results;
mod saturation;
mod shared_list;
mod sizes;
pub mod state;
mod statements;
mod strings;
mod supplied;
mod tasks;
#[cfg(test)]
mod tests;
mod typed_inputs;
pub mod value;
mod watching;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::entry::main_parameter_name;
pub use self::functions::Callable;
use self::interpreter::Interpreter;
pub use self::interpreter::UNBOUNDED;
use self::log::*;
pub use self::lookups::{FEW_KEYS, MANY_KEYS, key_count};
pub use self::operators::FLATTENING;
pub use self::replay::{Accused, Fit, Reachability, Replays, Sighting, Site};
use self::state::Facts;
pub use self::supplied::Supply;
use self::value::Value;
pub use super::Obstacle;
use super::reasoner::Invariants;
use crate::base::assumption::Assumption;
use crate::base::check_result::Cause;
use crate::base::js_value::Data;
use crate::frontend::ir::{Atom, FnId, Program, UnitId, VarId};
use crate::solver::linear::{Fact, Lin, Symbol};
use crate::spec::Param;

/// Expressions that loading a program may evaluate before the walk gives up.
const LOAD_FUEL: u32 = 400_000;

/// A program whose top level has been walked.
pub struct Module<'p> {
    loaded: Interpreter<'p>,
    unit: UnitId,
    complete: bool,
    /// The same, after any number of calls of anything that it offers.
    in_use: OnceCell<Interpreter<'p>>,
    /// For each class that has been asked about.
    outside_writes: RefCell<FxHashMap<ObjectId, Rc<other_instances::OutsideWrites>>>,
    /// The program once more, as a replay loads it.
    for_replays: OnceCell<Interpreter<'p>>,
    survey: Option<entry::Survey>,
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
    /// Names of objects whose every use is to be logged.
    pub watched: &'a [String],
    /// Whether the program's annotations bind its callers, as they do under a tag of its own.
    pub heeds_types: bool,

    pub assumptions: &'a [Assumption],
}

impl Signature<'_> {
    pub const UNKNOWN: Signature<'static> = Signature {
        params: None,
        requires: None,
        variables: &[],
        literals: &|_| None,
        for_cost: false,
        watched: &[],
        heeds_types: false,

        assumptions: &[],
    };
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
    /// What a replay starts from: the function, its domains and precondition, and the measure of each argument.
    callable: Callable,
    declared: Option<Vec<Param>>,
    heeds_types: bool,
    guessed: OnceCell<Vec<Param>>,
    requires: Option<VarId>,
    watched: Vec<String>,
    measures: Vec<Option<Lin>>,
    constants: replay::Constants,
    /// The functions whose earlier calls can change what this one reads.
    writers: Vec<Callable>,
    /// It can pause while it uses shared state.
    is_overlapped: bool,
    /// Not even a finding can be trusted: the program changes a built-in, or code that no replay runs changes what it reads.
    pub is_untrusted: bool,
    /// The invariants of its regions, if checking the walk has called for them already.
    pub invariants: Option<Invariants>,
    /// Why nothing at all can be proved, if so.
    pub obstacle: Option<Obstacle>,
}

impl Flow {
    /// What keeps any upper bound from being proved.
    pub fn obstacle_to_cost(&self) -> Option<Obstacle> {
        let of_event = |event: &Event| match &event.what {
            EventKind::UnknownCost(what) => Some((Cause::NotModelled, format!("the cost of {what} is not known"))),
            EventKind::RunsLazily(what) => Some((Cause::NotModelled, format!("the cost of {what} is not known"))),
            EventKind::Unknown { cause, what, .. } => Some((*cause, format!("{what} cannot be followed"))),
            _ => None,
        };
        let first = || {
            self.log
                .events
                .iter()
                .find_map(|event| of_event(event).map(|(cause, why)| Obstacle::new(event.at.span, cause, why)))
        };
        self.obstacle.clone().or_else(first)
    }

    /// The functions that it calls on trust.
    pub fn trusted(&self) -> impl Iterator<Item = &Supply> {
        self.log
            .events
            .iter()
            .filter_map(|event| if let EventKind::Trusts(supply) = &event.what { Some(&**supply) } else { None })
    }

    /// Whether what the log holds is done as it is logged, which a lower bound on cost needs.
    pub fn is_eager(&self) -> bool {
        !self.is_untrusted && !self.log.events.iter().any(|event| matches!(event.what, EventKind::RunsLazily(_)))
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
        let mut loaded = Interpreter::loaded(program, None);
        loaded.lazy_constants = lazy_constants::find(program).into();
        loaded.tampering = loaded.tampering.take().or_else(|| globals::patch_in(program));
        let mut module = Self {
            complete: loaded.fuel > 0,
            loaded,
            unit,
            in_use: OnceCell::new(),
            outside_writes: RefCell::default(),
            for_replays: OnceCell::new(),
            survey: None,
        };
        if module.loaded.tampering.is_none() {
            module.loaded.tampering = module.patch_by_key();
        }
        module
    }

    /// Where the program changes what every answer relies on: a built-in, or the variables behind a module's exports.
    pub fn tampering(&self) -> Option<&Obstacle> {
        self.loaded.tampering.as_ref()
    }
}

impl<'p> Interpreter<'p> {
    /// Walks the program's top level.
    fn loaded(program: &'p Program, replay: Option<replay::Replay>) -> Self {
        let mut interpreter = Self::new(program);
        (interpreter.fuel, interpreter.replay) = (LOAD_FUEL, replay);
        for statement in program.load_order.iter().flat_map(|unit| &program[*unit].body) {
            interpreter.state.certain = true;
            // A statement that never completes, such as a failing self-test, must not hide what follows.
            let before = interpreter.state.clone();
            interpreter.block(std::slice::from_ref(statement));
            if !interpreter.state.live {
                interpreter.state = before;
            }
            interpreter.state.facts = Facts::default();
            interpreter.jumps.clear();
        }
        interpreter.state.pending.clear();
        let is_lasting = |event: &Event| {
            matches!(event.what, EventKind::Pools(..) | EventKind::Creates { .. } | EventKind::Grows { .. })
        };
        interpreter.log.events.retain(is_lasting);
        interpreter.finish_chains();
        interpreter.loaded = Some(interpreter.state.clone());
        interpreter
    }
}
