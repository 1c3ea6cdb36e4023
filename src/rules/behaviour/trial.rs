//! Holds the candidate's form against every check on one input.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Behaviour;
use super::fault_localization::WorksAlone;
use crate::analysis::proof::coverage::{self, Stray};
use crate::analysis::symbolic::evaluate::{Evaluator, Folded};
use crate::analysis::symbolic::term::Term;
use crate::analysis::symbolic::{Exit, Obstacle, Outcome, SymbolicExecutor, SymbolicSummary};
use crate::base::js_value::Data;
use crate::frontend::ir::Span;
use crate::spec::blame::{self, Cause, CheckId, Evidence, GuardId};
use crate::spec::{Check, Expected, Guard};

pub struct Trial {
    pub args: Vec<Data>,
    pub outcome: Folded,
    /// The return, throw or endless loop that gives the outcome.
    pub exit: Option<Span>,
    /// Where the form gives out on this input. The outcome then comes from following the code step by step.
    pub obstacle: Option<Span>,
    /// The same has happened to the reference's form.
    pub is_reference_stepped: bool,
    pub failures: Vec<Failure>,
    /// The checks on results that fail too, where the blame lies elsewhere.
    pub masked: Vec<CheckId>,
    /// Whether the outcome is the reference's.
    pub agrees: Option<bool>,
    /// The guards that match, in order. It is empty if the outcome was held against nothing.
    pub matching: Vec<GuardId>,
    pub iterations: u32,
    /// Whether every check on results is sure to hold.
    pub is_flawless: bool,
    /// Whether the outcome was held against the checks.
    is_judged: bool,
}

impl Trial {
    pub fn breaks(&self, check: CheckId) -> bool {
        self.failures.iter().any(|failure| failure.check == check)
    }

    /// The failure that its outcome is blamed on.
    pub fn culprit(&self) -> Option<&Failure> {
        self.failures.iter().find(|failure| matches!(failure.kind, FailureKind::Outcome | FailureKind::Guards(_)))
    }

    /// The construct by which it breaks a check.
    pub fn route(&self, check: CheckId) -> Option<Span> {
        match &self.failures.iter().find(|failure| failure.check == check)?.kind {
            FailureKind::Stray(Stray { span, .. }) | FailureKind::Skips(_, span) => Some(*span),
            FailureKind::Outcome | FailureKind::Guards(_) => self.exit,
        }
    }
}

pub struct Failure {
    pub check: CheckId,
    pub kind: FailureKind,
    /// What the outcome should have been, as JavaScript where there is one right answer.
    pub expected: Option<String>,
}

pub enum FailureKind {
    Outcome,
    Guards(Cause),
    Stray(Stray),
    Skips(usize, Span),
}

/// The forms that depend on the candidate: its own, and the spec's expressions over its result.
pub struct Subject<'p> {
    /// The program, loaded.
    pub executor: SymbolicExecutor<'p>,
    pub form: SymbolicSummary,
    pub value: Term,
    expressions: RefCell<FxHashMap<String, Option<Rc<SymbolicSummary>>>>,
}

impl<'p> Subject<'p> {
    pub fn new(executor: SymbolicExecutor<'p>, form: SymbolicSummary, value: Term) -> Self {
        Self { executor, form, value, expressions: RefCell::default() }
    }
}

/// A run counts as one iteration for this many of its steps.
const STEPS_PER_ITERATION: u32 = 30;

impl Behaviour<'_> {
    pub(super) fn expression(&self, subject: &Subject, text: &str) -> Option<Rc<SymbolicSummary>> {
        let (value, expressions) = match text.contains("result") {
            true => (subject.value, &subject.expressions),
            false => (self.subject.value, &self.subject.expressions),
        };
        if let Some(known) = expressions.borrow().get(text) {
            return known.clone();
        }
        let reference = self.reference.as_ref().map(|reference| reference.summary(self.terms));
        let expected = reference.map_or(Term::UNDEFINED, |reference| reference.value);
        let mut form = self.oracle.expression(text, [value, expected, Term::UNDEFINED], &self.args);
        if let Some(form) = form.as_mut().filter(|_| self.needs_reference(text)) {
            let is_missing = reference.map_or(Term::TRUE, |reference| self.terms.not(reference.returns(self.terms)));
            let outcome = Outcome::Unknown(Obstacle::new(crate::rules::Cause::NotModelled, "the reference's result"));
            form.exits.splice(
                ..0,
                (is_missing != Term::FALSE).then_some(Exit { guard: is_missing, outcome, span: self.cx.entry }),
            );
        }
        let form = form.map(Rc::new);
        expressions.borrow_mut().insert(text.to_owned(), form.clone());
        form
    }

    fn needs_reference(&self, text: &str) -> bool {
        self.oracle.spec.reference.is_some() && self.oracle.linked.reads_expected(self.cx.program, text)
    }

    /// The guards that match, or `None` if one cannot be folded.
    fn matching(&self, fold: &mut Evaluator, args: &[Data]) -> Option<Vec<GuardId>> {
        let reduce = |(_, guard): (GuardId, &Guard)| self.expression(&self.subject, &guard.when);
        let conditions = self.conditions.get_or_init(|| blame::guards(self.oracle.spec).map(reduce).collect());
        let mut matching = Vec::new();
        for ((id, guard), condition) in blame::guards(self.oracle.spec).zip(conditions) {
            let outcome = match fold.outcome(condition.as_ref()?) {
                Folded::Stuck if !guard.when.contains("result") && !self.needs_reference(&guard.when) => {
                    self.step_expression(&guard.when, Default::default(), args)
                }
                outcome => outcome,
            };
            let Folded::Returns(value) = outcome else { return None };
            matching.extend(value.is_truthy().then_some(id));
        }
        Some(matching)
    }

    pub(super) fn is_admitted(&self, args: &[Data]) -> bool {
        let is_in_domain = args.len() == self.params.len()
            && args.iter().zip(self.params).all(|(arg, sort)| self.terms.is_of(arg, *sort) == Some(true));
        is_in_domain && self.is_required(args) == Some(true)
    }

    /// Whether an input meets `requires`, or `None` if that is not known.
    pub(super) fn is_required(&self, args: &[Data]) -> Option<bool> {
        let Some(requires) = &self.requires else { return self.oracle.spec.requires.is_none().then_some(true) };
        let outcome = Some(self.evaluator(args).outcome(requires)).filter(|it| !matches!(it, Folded::Stuck));
        match outcome.unwrap_or_else(|| self.step_requires(args)) {
            Folded::Returns(value) => Some(value.is_truthy()),
            _ => None,
        }
    }

    /// `None` if anything that decides the blame cannot be folded.
    pub(super) fn trial(
        &self,
        subject: &Subject,
        args: &[Data],
        works_alone: &dyn Fn(GuardId) -> bool,
    ) -> Option<Trial> {
        self.run(subject, args, None, works_alone)
    }

    /// The same on the input of an earlier trial, which spares the work that they share.
    pub(super) fn retrial(&self, subject: &Subject, before: &Trial, works_alone: WorksAlone) -> Option<Trial> {
        self.run(subject, &before.args, Some(before).filter(|before| before.is_judged), works_alone)
    }

    fn run(&self, subject: &Subject, args: &[Data], before: Option<&Trial>, works_alone: WorksAlone) -> Option<Trial> {
        let is_long = self.stepping.is_long(args);
        if is_long && self.stepping.is_spent() {
            return None;
        }
        let (spec, mut fold) = (self.oracle.spec, self.evaluator(args));
        let (mut outcome, mut exit) = fold.form(&subject.form, &mut |_, _| {});
        let (is_stepped, mut iterations) = (matches!(outcome, Folded::Stuck) && !fold.is_spent(), fold.iterations);
        let obstacle = exit.filter(|_| matches!(outcome, Folded::Stuck));
        self.stepping.charge(if is_long { iterations } else { 0 });
        if is_stepped {
            let stepped = self.step_candidate(subject, args);
            (outcome, exit, iterations) = (stepped.outcome, stepped.exit, stepped.steps / STEPS_PER_ITERATION);
        }
        let (failures, masked, agrees, matching, is_judged) = Default::default();
        let mut trial = Trial {
            args: args.to_vec(),
            outcome,
            exit,
            obstacle,
            is_reference_stepped: false,
            is_flawless: false,
            failures,
            masked,
            agrees,
            matching,
            iterations,
            is_judged,
        };
        self.check_reads(subject, &mut trial);
        if let Some(before) = before.filter(|before| before.failures.is_empty())
            && let (Folded::Returns(old), Folded::Returns(new)) = (&before.outcome, &trial.outcome)
            && old.same(new, 0.0)
        {
            return Some(Trial { matching: before.matching.clone(), is_judged: true, ..trial });
        }
        if matches!(trial.outcome, Folded::Stuck) {
            return Some(trial);
        }
        let reference = self.reference.as_ref().map(|reference| fold.outcome(reference));
        let is_reference_stepped = matches!(reference, Some(Folded::Stuck)) && !fold.is_spent();
        trial.is_reference_stepped = is_reference_stepped;
        let reference = if is_reference_stepped { Some(self.step_reference(args)) } else { reference };
        if matches!(reference, Some(Folded::Diverges)) {
            return Some(trial);
        }
        let agrees = reference.as_ref().and_then(|reference| match (&trial.outcome, reference) {
            (_, Folded::Stuck) => None,
            (Folded::ReturnsError, Folded::Returns(theirs)) if theirs.is_object() => None,
            (Folded::Returns(mine), Folded::Returns(theirs))
            | (Folded::Throws { name: mine, .. }, Folded::Throws { name: theirs, .. }) => {
                Some(mine.same(theirs, self.tolerance()))
            }
            _ => Some(false),
        });
        trial.matching =
            before.map_or_else(|| self.matching(&mut fold, args), |before| Some(before.matching.clone()))?;
        (trial.agrees, trial.is_judged) = (agrees, true);
        let fold = RefCell::new(fold);
        let value_of = |text: &str| {
            let (needs_result, needs_reference) = (text.contains("result"), self.needs_reference(text));
            let given = |is_needed: bool, outcome: Option<&Folded>| match outcome {
                Some(Folded::Returns(value)) if is_needed => Some(value.clone()),
                _ => (!is_needed).then_some(Data::Undefined),
            };
            let outcome = match (is_stepped && needs_result) || (is_reference_stepped && needs_reference) {
                true => Folded::Stuck,
                false => fold.borrow_mut().outcome(&*self.expression(subject, text)?),
            };
            let outcome = match outcome {
                _ if matches!(reference, Some(Folded::Stuck)) && needs_reference => return None,
                Folded::Stuck if !fold.borrow().is_spent() => {
                    let given =
                        [given(needs_result, Some(&trial.outcome))?, given(needs_reference, reference.as_ref())?];
                    self.step_expression(text, given, args)
                }
                outcome => outcome,
            };
            if let Folded::Returns(value) = outcome { Some(value) } else { None }
        };
        let is_readable = std::cell::Cell::new(true);
        let outcome_is = |expected: &Expected| {
            self.is_expected(&trial.outcome, expected).unwrap_or_else(|| is_readable.replace(false))
        };
        let applies =
            |when: &Option<String>| when.as_ref().map_or(Some(true), |when| Some(value_of(when)?.is_truthy()));
        let breaks_reference = || {
            blame::checks(spec).filter(|(id, _)| !spec.constraints[id.constraint].fallback).any(|(_, check)| {
                matches!(check, Check::MatchesReference(when) if applies(when).unwrap_or_else(|| is_readable.replace(false)))
            })
        };
        let evidence = Evidence {
            matches: &|guard| trial.matching.binary_search(&guard).is_ok(),
            outcome_is: &outcome_is,
            works_alone,
            agrees_with_reference: agrees,
            breaks_reference: &breaks_reference,
        };
        let blamed = blame::blame(spec, &self.precedence, &evidence);
        if !is_readable.get() {
            return None;
        }
        let reference_text = || reference.as_ref().filter(|_| agrees.is_some()).map(|outcome| self.describe(outcome));
        // A throw is excused where a guard or the reference calls for it, or may do.
        let is_excused =
            blamed.is_none() && (!trial.matching.is_empty() || (spec.reference.is_some() && agrees != Some(false)));
        let (mut found, mut is_complete) = (Vec::new(), true);
        let has_outcome = matches!(trial.outcome, Folded::Returns(_) | Folded::Throws { .. });
        let mut is_flawless = has_outcome && blamed.is_none() && (spec.reference.is_none() || agrees.is_some());
        for (id, check) in blame::checks(spec) {
            let (holds, expected) = match (check, &trial.outcome) {
                (Check::MatchesReference(when), _) => {
                    let applied = || applies(when).and_then(|applies| if applies { agrees } else { Some(true) });
                    let holds = agrees.filter(|agrees| *agrees).or_else(applied);
                    (holds, (holds == Some(false)).then(reference_text).flatten())
                }
                (Check::Guards(_) | Check::Order(_) | Check::Otherwise(_), _) => continue,
                (Check::SameEffects, _) => (None, None),
                _ if !check.is_behavioural() => continue,
                (_, Folded::Returns(result)) => self.holds_of_result(check, result, args, &value_of),
                (_, Folded::ReturnsError) => (None, None),
                _ => (Some(is_excused), None),
            };
            is_flawless &= holds == Some(true);
            is_complete &= holds.is_some() || spec.constraints[id.constraint].fallback;
            found.extend((holds == Some(false)).then_some(Failure { check: id, kind: FailureKind::Outcome, expected }));
        }
        let is_fallback = |failure: &Failure| spec.constraints[failure.check.constraint].fallback;
        let is_last_resort = is_complete && found.iter().all(is_fallback);
        let (own, masked): (Vec<_>, Vec<_>) =
            found.into_iter().partition(|failure| blamed.is_none() && (is_last_resort || !is_fallback(failure)));
        trial.is_flawless = is_flawless;
        trial.masked = masked.iter().map(|failure| failure.check).collect();
        trial.failures.extend(own);
        trial.failures.extend(blamed.map(|blamed| {
            let expected = blamed.expected.as_ref().map(Expected::to_string).or_else(reference_text);
            Failure { check: blamed.check, kind: FailureKind::Guards(blamed.cause), expected }
        }));
        Some(trial)
    }

    fn holds_of_result(
        &self,
        check: &Check,
        result: &Data,
        args: &[Data],
        value_of: &dyn Fn(&str) -> Option<Data>,
    ) -> (Option<bool>, Option<String>) {
        let is_listed =
            |values: &[String]| values.iter().try_fold(false, |any, text| Some(any || self.is_equal(result, text)?));
        let holds = match check {
            Check::ResultOneOf(values) => is_listed(values),
            Check::ResultNever(values) => is_listed(values).map(|listed| !listed),
            Check::ResultType(domain) => self.result_sort(domain).and_then(|sort| self.terms.is_of(result, sort)),
            Check::Ensures(condition) => value_of(condition).map(|value| value.is_truthy()),
            Check::ResultRange { low, high } => {
                let edge = |text: &Option<String>, open: f64| {
                    text.as_ref().map_or(Some(open), |text| Some(value_of(text)?.to_number()))
                };
                let slack = |edge: f64| if edge.is_finite() { self.tolerance() * edge.abs().max(1.0) } else { 0.0 };
                let within = |(low, high): (f64, f64)| matches!(result, Data::Number(number) if low - slack(low) <= *number && *number <= high + slack(high));
                edge(low, f64::NEG_INFINITY).zip(edge(high, f64::INFINITY)).map(within)
            }
            Check::FirstIndex { param, condition } => {
                let answer = self
                    .first_index(*param, condition)
                    .and_then(|search| search.answer(self.terms, args))
                    .map(Data::Number);
                return (
                    answer.as_ref().map(|answer| answer.same(result, 0.0)),
                    answer.map(|answer| answer.to_string()),
                );
            }
            _ => None,
        };
        (holds, None)
    }

    fn check_reads(&self, subject: &Subject, trial: &mut Trial) {
        for (id, check) in blame::checks(self.oracle.spec).filter(|_| self.oracle.spec.driver.is_none()) {
            let kind = match check {
                Check::Covers(param) => coverage::skipped(self.terms, &subject.form, self.args[*param], &trial.args)
                    .map(|(at, span)| FailureKind::Skips(at, span)),
                _ if crate::rules::loop_bound::is_named(check) => {
                    coverage::stray_read(self.terms, &subject.form, &trial.args).map(FailureKind::Stray)
                }
                _ => None,
            };
            trial.failures.extend(kind.map(|kind| Failure { check: id, kind, expected: None }));
        }
    }
}
