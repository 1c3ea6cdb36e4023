//! Where a form cannot be folded on an input, the code is reduced again with that input in place of its parameters.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use super::trial::Subject;
use super::{Behaviour, expected};
use crate::analysis::symbolic::Reduction;
use crate::analysis::symbolic::evaluate::{self, Evaluator, Folded};
use crate::base::js_value::Data;
use crate::frontend::ir::{ExprId, Span};

/// The expressions that one run may evaluate, and that all the runs of one candidate may.
const MOST_STEPS: u32 = 30_000;
const MOST_STEPS_IN_ALL: u32 = 400_000;
/// What a run costs before its first step, and what it costs more if it comes to nothing.
const START: u32 = 40;
const MISS: u32 = 600;
/// A list with more items than this is long, and a fold on it may take this many iterations.
const LONG: usize = 20;
const LONG_FUEL: u32 = 60_000;

/// A part of the search, with the expressions that its runs may evaluate.
#[derive(Clone, Copy)]
pub enum Stage {
    Samples = 40_000,
    MoreInputs = 50_000,
    EachInput = 90_000,
    LongInputs = 100_000,
    Shrinking = 12_000,
    Repairs = 80_000,
    Locating = 25_000,
}

#[derive(Default)]
pub struct Stepping {
    spent: Cell<u32>,
    /// Where the current stage ends.
    limit: Cell<u32>,
    /// Whether folds may take as long as long inputs need.
    pub is_patient: Cell<bool>,
    /// What the spec's own code has given, by that code and its arguments.
    known: RefCell<FxHashMap<String, Folded>>,
}

impl Stepping {
    pub fn begin(&self, stage: Stage) {
        self.limit.set(MOST_STEPS_IN_ALL.min(self.spent.get().saturating_add(stage as u32)));
    }

    pub fn left(&self) -> u32 {
        self.limit.get().saturating_sub(self.spent.get())
    }

    pub fn is_spent(&self) -> bool {
        self.left() == 0
    }

    /// Whether a fold on this input may take more iterations than others, and pays for them in steps.
    pub fn is_long(&self, args: &[Data]) -> bool {
        self.is_patient.get() && args.iter().any(|arg| matches!(arg, Data::Array(items) if items.len() > LONG))
    }

    pub fn charge(&self, steps: u32) {
        self.spent.set(self.spent.get().saturating_add(steps));
    }
}

/// The candidate on one input.
pub struct Stepped {
    pub outcome: Folded,
    pub exit: Option<Span>,
    pub steps: u32,
    pub visited: Vec<ExprId>,
}

impl<'a> Behaviour<'a> {
    pub(super) fn evaluator(&self, args: &[Data]) -> Evaluator<'a> {
        let mut fold = Evaluator::new(self.terms, args);
        fold.fuel = if self.stepping.is_long(args) { LONG_FUEL } else { evaluate::FUEL };
        fold
    }

    fn step(&self, reduce: impl FnOnce(u32) -> Option<Reduction>) -> Stepped {
        let Some(reduction) = Some(MOST_STEPS).filter(|_| !self.stepping.is_spent()).and_then(reduce) else {
            return Stepped { outcome: Folded::Stuck, exit: None, steps: 0, visited: Vec::new() };
        };
        let (outcome, exit) = Evaluator::new(self.terms, &[]).form(&reduction.form, &mut |_, _| {});
        let outcome = if reduction.returns_error && exit.is_some() { Folded::ReturnsError } else { outcome };
        self.stepping.charge(reduction.steps + if matches!(outcome, Folded::Stuck) { MISS } else { START });
        Stepped { outcome, exit, steps: reduction.steps, visited: reduction.visited }
    }

    pub(super) fn step_candidate(&self, subject: &Subject, args: &[Data]) -> Stepped {
        self.step(|fuel| {
            let mut reduction =
                subject.executor.call_on(self.access, self.oracle.linked.driver, args, fuel, self.cx.entry);
            expected::doubt_the_untracked(&mut reduction.form, self.oracle.spec, self.terms);
            Some(reduction)
        })
    }

    /// `name` tells this piece of the spec's code from the others.
    fn step_spec(&self, name: &str, args: &[Data], reduce: impl FnOnce(u32) -> Option<Reduction>) -> Folded {
        let key = format!("{name} {}", Data::array(args.iter().cloned()));
        if let Some(known) = self.stepping.known.borrow().get(&key) {
            return known.clone();
        }
        let stepped = self.step(reduce);
        let outcome = if matches!(stepped.outcome, Folded::ReturnsError) { Folded::Stuck } else { stepped.outcome };
        self.stepping.known.borrow_mut().extend((stepped.steps > 0).then(|| (key, outcome.clone())));
        outcome
    }

    pub(super) fn step_reference(&self, args: &[Data]) -> Folded {
        self.step_spec("reference:", args, |fuel| {
            let mut reduction = self.oracle.reference_on(args, fuel)?;
            if self.oracle.spec.signed_zero {
                reduction.form.doubt_negative_zeros(self.terms);
            }
            Some(reduction)
        })
    }

    pub(super) fn step_requires(&self, args: &[Data]) -> Folded {
        self.step_spec("requires:", args, |fuel| self.oracle.requires_on(args, fuel))
    }

    /// `given` is `result` and `expected`.
    pub(super) fn step_expression(&self, text: &str, given: [Data; 2], args: &[Data]) -> Folded {
        let args = [&given[..], &[Data::Undefined], args].concat();
        self.step_spec(text, &args, |fuel| self.oracle.expression_on(text, &args, fuel))
    }
}
