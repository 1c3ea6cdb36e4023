//! The checks on outcomes, and those on which elements are read.
//!
//! The candidate is reduced to a form. Folding it on boundary inputs finds violations, and so does folding it on
//! what a failed proof suggests. A check that no input breaks is then proved for all inputs, or left unknown.

mod decisions;
mod diagnosis;
mod exhaustion;
mod expected;
mod fault_localization;
mod guard_findings;
mod limits;
mod masking;
mod obligations;
pub mod oracle;
mod proofs;
mod retries;
mod stepping;
mod trial;
mod unknowns;
mod wider_search;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::oracle::Oracle;
use self::proofs::Proofs;
use self::stepping::{Stage, Stepping};
use self::trial::{Subject, Trial};
use super::context::RuleContext;
use super::{Cause, CheckResult};
use crate::analysis::Access;
use crate::analysis::proof::first_index::{FirstIndex, ghost};
use crate::analysis::samples::{Sampler, simpler};
use crate::analysis::symbolic::evaluate::Folded;
use crate::analysis::symbolic::sorts::SortId;
use crate::analysis::symbolic::term::{Op, Term, Terms};
use crate::analysis::symbolic::{self, Exit, Obstacle, Outcome, Patch, Reduction, SymbolicExecutor, SymbolicSummary};
use crate::base::check_result::Status;
use crate::base::js_value::Data;
use crate::frontend::ir::ExprId;
use crate::spec::blame::{self, CheckId, GuardId, Precedence};
use crate::spec::{Check, Domain, Param};

const SAMPLES: usize = 240;
/// Samples stop being folded after this many iterations in all.
const MOST_ITERATIONS: u32 = 30_000;
const MOST_SHRINKS: usize = 300;
/// A form that takes more steps than this is not built again for each change that is tried.
const COSTLY_FORM: u32 = 2500;
const MOST_VISITS: usize = 6;

/// Whether a result such as -1 or null that breaks the check is reported as a sentinel.
pub fn forbids_sentinels(check: &Check) -> bool {
    matches!(check, Check::FirstIndex { .. } | Check::ResultRange { .. } | Check::ResultNever(_) | Check::ResultType(_))
}

pub fn concerns(check: &Check) -> bool {
    check.is_behavioural() || matches!(check, Check::Covers(_)) || crate::rules::loop_bound::is_named(check)
}

/// A decision for each check that [`concerns`] this module.
pub fn decide(cx: &RuleContext, oracle: &Oracle, terms: &Terms, access: &Access) -> FxHashMap<CheckId, CheckResult> {
    let checks = || blame::checks(oracle.spec).filter(|(_, check)| concerns(check));
    let all_unknown =
        |reason: &str| checks().map(|(id, _)| (id, CheckResult::unknown(Cause::IncompleteSpec, reason))).collect();
    let sorts = |params: &[Param]| -> Option<Vec<SortId>> {
        // Terms have no such values, so what is proved of anything is all that can be said of them.
        let plain = |param: &Param| param.domain.replacing(&Domain::is_exotic, &Domain::Unread);
        params.iter().map(|param| terms.sort_of(&plain(param), &|text| oracle.literal(text))).collect()
    };
    let Some(params) = oracle.spec.params.as_deref().and_then(sorts) else {
        return all_unknown(
            "what the parameters can be is not known without running code; give each a type such as `int` \
             or `{ array: string }` under `params`",
        );
    };
    if oracle.spec.driver.is_some() && oracle.linked.driver.is_none() {
        return all_unknown("the spec's `driver` cannot be followed without running it");
    }
    let mut decisions = Behaviour::new(cx, oracle, terms, access, &params, false).decide();
    let exotic = oracle.spec.params.iter().flatten().find(|param| param.domain.holds(&Domain::is_exotic));
    let needs_run = exotic
        .map(|it| (Cause::NotRun, format!("the values of `{}` cannot be followed without running code", it.name)));
    if let Some((cause, reason)) = oracle.spec.why_no_fair_input().map(|it| (Cause::IncompleteSpec, it)).or(needs_run) {
        let unproved = decisions.values_mut().filter(|it| it.status() == Status::Violated || it.is_masked());
        unproved.for_each(|decision| *decision = CheckResult::unknown(cause, &reason));
    }
    // Only an input of the derived domain is a violation, but a proof has to hold for the whole of its type.
    let is_proved = |decision: &CheckResult| decision.status() == Status::Proved;
    if oracle.spec.takes_more {
        let open = CheckResult::unknown(Cause::IncompleteSpec, super::structural::FURTHER_ARGUMENTS);
        decisions.values_mut().filter(|decision| is_proved(decision)).for_each(|decision| *decision = open.clone());
    }
    if let Some(types) = oracle.spec.param_types.as_deref().filter(|_| decisions.values().any(is_proved)) {
        let decide =
            |types: Vec<SortId>| Behaviour::new(cx, oracle, terms, access, &types, false).decide_outside_domain();
        let mut outside = sorts(types).map(decide).unwrap_or_default();
        for (id, decision) in decisions.iter_mut().filter(|(_, decision)| is_proved(decision)) {
            *decision = outside.remove(id).unwrap_or_else(|| unknowns::outside_domain(None));
        }
    }
    decisions
}

struct Behaviour<'a> {
    cx: &'a RuleContext<'a>,
    oracle: &'a Oracle<'a>,
    terms: &'a Terms,
    access: &'a Access,
    params: &'a [SortId],
    args: Vec<Term>,
    precedence: Precedence,
    /// The condition of each guard, if it can be reduced.
    conditions: OnceCell<Vec<Option<Rc<SymbolicSummary>>>>,
    subject: Subject<'a>,
    stepping: Stepping,
    /// Whether a changed candidate is only followed on single inputs, as a form of it is of no use or costs too much.
    steps_when_changed: bool,
    visited: Vec<ExprId>,
    reference: Option<SymbolicSummary>,
    requires: Option<SymbolicSummary>,
    searches: RefCell<FxHashMap<String, Option<Term>>>,
    result_sorts: RefCell<Vec<(Domain, Option<SortId>)>>,
}

impl<'a> Behaviour<'a> {
    fn new(
        cx: &'a RuleContext<'a>,
        oracle: &'a Oracle<'a>,
        terms: &'a Terms,
        access: &'a Access,
        params: &'a [SortId],
        folds_recursion: bool,
    ) -> Self {
        let args: Vec<Term> =
            params.iter().enumerate().map(|(at, sort)| terms.view(terms.apply(Op::Param(at), &[]), *sort)).collect();
        let (mut reference, requires) = (oracle.reference(&args, folds_recursion), oracle.requires(&args));
        reference.iter_mut().filter(|_| oracle.spec.signed_zero).for_each(|form| form.doubt_negative_zeros(terms));
        let mut executor = load(cx, oracle, terms, access, None);
        executor.folds_recursion = folds_recursion;
        let (subject, visited, steps) = reduce(cx, oracle, terms, access, executor, &args);
        let steps_when_changed = steps > COSTLY_FORM && !symbolic::all_loops(&subject.form.steps).is_empty();
        let (stepping, searches, result_sorts) = Default::default();
        Self {
            cx,
            oracle,
            terms,
            access,
            params,
            args,
            precedence: Precedence::of(oracle.spec),
            conditions: OnceCell::new(),
            subject,
            visited,
            reference,
            requires,
            searches,
            result_sorts,
            stepping,
            steps_when_changed,
        }
    }

    /// The candidate with one thing changed.
    fn reduce<'p>(&self, patch: &'p Patch) -> Subject<'p>
    where
        'a: 'p,
    {
        let executor = load(self.cx, self.oracle, self.terms, self.access, Some(patch));
        if self.steps_when_changed {
            let outcome = Outcome::Unknown(Obstacle::new(Cause::AnalysisLimit, "a changed candidate"));
            let mut form = SymbolicSummary::default();
            form.exits.push(Exit { guard: Term::TRUE, outcome, span: self.cx.entry });
            return Subject::new(executor, form, Term::UNDEFINED);
        }
        reduce(self.cx, self.oracle, self.terms, self.access, executor, &self.args).0
    }

    fn first_index(&self, param: usize, condition: &str) -> Option<FirstIndex> {
        let (terms, sequence) = (self.terms, *self.args.get(param)?);
        let reduce = || {
            let item = terms.apply(Op::Element, &[sequence, ghost(terms, self.params.len())]);
            let (is_defined, value) = self.plain_value(&self.oracle.expression(
                condition,
                [Term::UNDEFINED, Term::UNDEFINED, item],
                &self.args,
            )?)?;
            (is_defined == Term::TRUE && terms.kind(sequence).kinds == symbolic::kinds::ARRAY)
                .then(|| terms.truthy(value))
        };
        let condition = (*self.searches.borrow_mut().entry(format!("{param} {condition}")).or_insert_with(reduce))?;
        Some(FirstIndex { sequence, condition })
    }

    fn result_sort(&self, domain: &Domain) -> Option<SortId> {
        let mut known = self.result_sorts.borrow_mut();
        if !known.iter().any(|(found, _)| found == domain) {
            known.push((domain.clone(), self.terms.result_sort_of(domain, &|text| self.oracle.literal(text))));
        }
        known.iter().find(|(found, _)| found == domain)?.1
    }

    /// The terms of the reference and of the spec's conditions.
    fn spec_roots(&self) -> Vec<Term> {
        let conditions = blame::checks(self.oracle.spec).flat_map(|(_, check)| match check {
            Check::Guards(guards) => guards.iter().map(|guard| &guard.when).collect(),
            Check::MatchesReference(Some(condition)) | Check::Ensures(condition) => vec![condition],
            _ => Vec::new(),
        });
        let conditions =
            conditions.filter_map(|text| self.expression(&self.subject, text)).flat_map(|form| form.roots());
        self.reference.iter().chain(&self.requires).flat_map(SymbolicSummary::roots).chain(conditions).collect()
    }

    fn samples(&self, count: usize) -> Vec<Vec<Data>> {
        Sampler::new(self.terms, [self.subject.form.roots(), self.spec_roots()].concat()).samples(self.params, count)
    }

    fn sample_trials(&self, count: usize) -> Vec<Trial> {
        let mut samples = self.samples(count);
        let (mut seen, mut iterations) = (rustc_hash::FxHashSet::default(), 0);
        samples.retain(|args| seen.insert(Data::array(args.iter().cloned()).to_string()));
        let affordable = |args: &Vec<Data>| {
            let trial = self.trial(&self.subject, args, &|_| true).filter(|_| iterations < MOST_ITERATIONS);
            iterations += trial.as_ref().map_or(0, |trial| trial.iterations);
            (iterations < MOST_ITERATIONS).then_some(trial)
        };
        // Runs that are followed step by step are spread over all the samples, from the plainest to the most varied.
        self.stepping.begin(Stage::Samples);
        let is_due = |at: usize| {
            self.stepping.left() as usize >= Stage::Samples as usize * (samples.len() - 1 - at) * 3 / 4 / samples.len()
        };
        let due = samples.iter().enumerate().filter(|(at, args)| is_due(*at) && self.is_admitted(args));
        let trials = due.map(|(_, args)| args).map_while(affordable).flatten().collect();
        self.stepping.begin(Stage::Locating);
        trials
    }

    /// Looks for inputs that break the checks, and for proofs of the others.
    fn explore(&self) -> (Vec<Trial>, Proofs) {
        let (form, mut trials) = (&self.subject.form, self.sample_trials(SAMPLES));
        let is_blocked =
            form.exits.iter().all(|exit| matches!(exit.outcome, Outcome::Unknown(_))) && form.steps.is_empty();
        let mut proofs = if is_blocked { Proofs::default() } else { self.prove(&mut trials, &|_| true) };
        let is_disturbed = |id: &CheckId| trials.iter().any(|trial| trial.masked.contains(id));
        let open = self.open(&trials, &proofs).into_iter().filter(|id| !is_disturbed(id)).collect();
        proofs.retried = self.retry(open, &mut trials);
        (trials, proofs)
    }

    /// The checks that are neither proved nor broken.
    fn open(&self, trials: &[Trial], proofs: &Proofs) -> Vec<CheckId> {
        let is_open =
            |id: &CheckId| self.proved(*id, proofs).is_none() && !trials.iter().any(|trial| trial.breaks(*id));
        blame::checks(self.oracle.spec).filter(|(_, check)| concerns(check)).map(|(id, _)| id).filter(is_open).collect()
    }

    /// Adds the code that lies beyond the obstacles of the form, so that a defect can be found there too.
    fn visit_beyond_obstacles(&mut self, trials: &[Trial]) {
        let mut visited: indexmap::IndexSet<ExprId> = self.visited.iter().copied().collect();
        let failing = trials.iter().rev().filter(|trial| trial.obstacle.is_some() && !trial.failures.is_empty());
        self.stepping.begin(Stage::Locating);
        visited.extend(
            failing.take(MOST_VISITS).flat_map(|trial| self.step_candidate(&self.subject, &trial.args).visited),
        );
        self.visited = visited.into_iter().collect();
        self.steps_when_changed |= trials.iter().any(|trial| trial.obstacle.is_some() && !trial.failures.is_empty());
        // Only a form shows which elements are read.
        self.steps_when_changed &=
            blame::checks(self.oracle.spec).all(|(_, check)| check.is_behavioural() || !concerns(check));
    }

    /// The same as [`Self::decide`], for inputs that the spec may not mean, and that therefore refute nothing.
    fn decide_outside_domain(&self) -> FxHashMap<CheckId, CheckResult> {
        let (trials, proofs) = self.explore();
        let decide = |(id, _): (CheckId, &Check)| {
            let witness = lightest(&trials, id)
                .map(|trial| self.shrink(trial, id, &|_| true).map_or(trial.args.clone(), |it| it.args));
            (
                id,
                self.proved(id, &proofs)
                    .filter(|_| witness.is_none())
                    .unwrap_or_else(|| unknowns::outside_domain(witness)),
            )
        };
        blame::checks(self.oracle.spec).filter(|(_, check)| concerns(check)).map(decide).collect()
    }

    /// `None` if no proof was found.
    fn proved(&self, id: CheckId, proofs: &Proofs) -> Option<CheckResult> {
        const TOO_DEEP: &str =
            "on inputs that `params` allows, this recursion may go deeper than the engine's stack allows";
        let Some(reason) = proofs.reasons.get(&id) else { return proofs.retried.get(&id).cloned() };
        Some(match proofs.overflow {
            Some(span) => self.cx.unknown(span, Cause::EngineDependent, TOO_DEEP),
            None => CheckResult::Proved((*reason).into()),
        })
    }

    fn decide(mut self) -> FxHashMap<CheckId, CheckResult> {
        let (mut trials, proofs) = self.explore();
        if trials.is_empty() || trials.iter().any(|trial| !matches!(trial.outcome, Folded::Stuck)) {
            trials.extend(self.search_wider(self.open(&trials, &proofs), &trials));
        }
        self.visit_beyond_obstacles(&trials);
        let fails_alone: Vec<GuardId> = trials
            .iter()
            .filter(|trial| !trial.failures.is_empty())
            .filter_map(|trial| if let [only] = trial.matching[..] { Some(only) } else { None })
            .collect();
        let works_alone = |guard: GuardId| !fails_alone.contains(&guard);
        if !fails_alone.is_empty() {
            self.stepping.begin(Stage::Repairs);
            let is_settled = |trial: &Trial| trial.obstacle.is_some() && trial.failures.is_empty();
            let again = |trial: Trial| {
                if is_settled(&trial) { Some(trial) } else { self.retrial(&self.subject, &trial, &works_alone) }
            };
            trials = trials.into_iter().filter_map(again).collect();
        }
        let mut repairs = fault_localization::Repairs::default();
        let decide = |(id, _): (CheckId, &Check)| {
            let mut diagnose = |trial: &Trial| {
                let shrunk = self.shrink(trial, id, &works_alone);
                self.diagnose(id, shrunk.as_ref().unwrap_or(trial), &trials, &works_alone, &mut repairs)
            };
            let decision = match lightest(&trials, id).map(&mut diagnose) {
                Some(first) => {
                    // An edit that mends every sample leaves no other defect to be found.
                    let others = match self.cx.is_thorough && first.edits.is_empty() {
                        true => lightest_by_route(&trials, id),
                        false => Vec::new(),
                    };
                    let further = others
                        .into_iter()
                        .map(|it| self.diagnose(id, it, &trials, &works_alone, &mut repairs).further());
                    let is_apart = |other: &super::Finding| other.place.range != first.place.range;
                    CheckResult::Violated([first.clone()].into_iter().chain(further.filter(is_apart)).collect())
                }
                None => self.proved(id, &proofs).unwrap_or_else(|| self.why_unknown(id, &trials, &proofs)),
            };
            (id, decision)
        };
        blame::checks(self.oracle.spec).filter(|(_, check)| concerns(check)).map(decide).collect()
    }

    fn shrink(&self, trial: &Trial, id: CheckId, works_alone: &dyn Fn(GuardId) -> bool) -> Option<Trial> {
        let (mut best, mut tries) = (None::<Trial>, 0);
        self.stepping.begin(Stage::Shrinking);
        let is_alike = |other: &Trial| {
            std::mem::discriminant(&other.outcome) == std::mem::discriminant(&trial.outcome) && other.breaks(id)
        };
        loop {
            let current = best.as_ref().unwrap_or(trial);
            let options = simpler(&Data::array(current.args.iter().cloned()))
                .into_iter()
                .filter_map(|args| if let Data::Array(args) = args { Some(args) } else { None });
            let lighter = options
                .filter(|args| weight(args) < weight(&current.args) && self.is_admitted(args))
                .take_while(|_| (tries += 1, tries < MOST_SHRINKS).1);
            match lighter.filter_map(|args| self.trial(&self.subject, &args, works_alone)).find(is_alike) {
                Some(smaller) => best = Some(smaller),
                None => break,
            }
        }
        crate::inputs::make_readable(best.as_ref().unwrap_or(trial).args.to_vec(), &mut |args| {
            let other = self.is_admitted(args).then(|| self.trial(&self.subject, args, works_alone)).flatten();
            other.filter(is_alike).map(|other| best = Some(other)).is_some()
        });
        best
    }
}

fn load<'p>(
    cx: &RuleContext<'p>,
    oracle: &Oracle,
    terms: &'p Terms,
    access: &Access,
    patch: Option<&'p Patch>,
) -> SymbolicExecutor<'p> {
    let (units, called) =
        (oracle.linked.candidate_units(cx.program), oracle.linked.driver.into_iter().chain([access.var]));
    SymbolicExecutor::load_for(cx.program, &units, called.collect(), terms, patch)
}

/// The candidate's form, the expressions that it evaluates, and the steps that this takes.
fn reduce<'p>(
    cx: &RuleContext,
    oracle: &Oracle,
    terms: &Terms,
    access: &Access,
    executor: SymbolicExecutor<'p>,
    args: &[Term],
) -> (Subject<'p>, Vec<ExprId>, u32) {
    let Reduction { mut form, visited, steps, .. } = executor.call(access, oracle.linked.driver, args, cx.entry);
    expected::doubt_the_untracked(&mut form, oracle.spec, terms);
    let value = form.summary(terms).value;
    (Subject::new(executor, form, value), visited, steps)
}

/// The simplest input that breaks a check.
fn lightest(trials: &[Trial], id: CheckId) -> Option<&Trial> {
    let failing = trials.iter().filter(|trial| trial.breaks(id));
    failing.min_by(|left, right| weight(&left.args).total_cmp(&weight(&right.args)))
}

/// The same for each other way to break it: by another exit, or by another stray read.
fn lightest_by_route(trials: &[Trial], id: CheckId) -> Vec<&Trial> {
    let mut failing: Vec<&Trial> = trials.iter().filter(|trial| trial.breaks(id)).collect();
    failing.sort_by(|left, right| weight(&left.args).total_cmp(&weight(&right.args)));
    let mut routes = rustc_hash::FxHashSet::default();
    failing.into_iter().filter(|trial| routes.insert(trial.route(id))).skip(1).collect()
}

fn weight(args: &[Data]) -> f64 {
    args.iter().map(Data::weight).sum()
}
