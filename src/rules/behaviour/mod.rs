//! The checks on outcomes, and those on which elements are read.
//!
//! The candidate is reduced to a form. Folding it on boundary inputs finds violations, and so does folding it on
//! what a failed proof suggests. A check that no input breaks is then proved for all inputs, or left unknown.

mod culprit;
mod decisions;
mod diagnosis;
mod guard_findings;
mod obligations;
pub mod oracle;
mod proofs;
mod trial;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::oracle::Oracle;
use self::proofs::Proofs;
use self::trial::{Subject, Trial};
use super::Decision;
use super::scene::Scene;
use crate::analysis::Access;
use crate::analysis::data::Data;
use crate::analysis::proof::first_index::{FirstIndex, ghost};
use crate::analysis::samples::{Sampler, simpler};
use crate::analysis::symbolic::sorts::SortId;
use crate::analysis::symbolic::term::{Op, Term, Terms};
use crate::analysis::symbolic::{self, Form, Outcome, Patch, Reducer};
use crate::ir::ExprId;
use crate::spec::blame::{self, CheckId, GuardId, Precedence};
use crate::spec::{Check, Domain};

const SAMPLES: usize = 240;
/// Samples stop being folded after this many iterations in all.
const MOST_ITERATIONS: u32 = 30_000;
const MOST_SHRINKS: usize = 300;

pub fn asks_for_bounds(check: &Check) -> bool {
    matches!(check, Check::Rules(rules) if rules.iter().any(|rule| rule == "loop-bound"))
}

pub fn concerns(check: &Check) -> bool {
    check.is_behavioural() || matches!(check, Check::Covers(_)) || asks_for_bounds(check)
}

/// A decision for each check that [`concerns`] this module.
pub fn decide(scene: &Scene, oracle: &Oracle, terms: &Terms, access: &Access) -> FxHashMap<CheckId, Decision> {
    let checks = || blame::checks(oracle.spec).filter(|(_, check)| concerns(check));
    let all_unknown = |reason: &str| checks().map(|(id, _)| (id, Decision::Unknown(reason.into()))).collect();
    let sort = |param: &crate::spec::Param| terms.sort_of(&param.domain, &|text| oracle.literal(text));
    let Some(params) =
        oracle.spec.params.as_ref().and_then(|params| params.iter().map(sort).collect::<Option<Vec<_>>>())
    else {
        return all_unknown("the spec gives no domain for each parameter that can be followed without running code");
    };
    if oracle.spec.driver.is_some() && oracle.linked.driver.is_none() {
        return all_unknown("the driver cannot be followed");
    }
    Behaviour::new(scene, oracle, terms, access, &params).decide()
}

struct Behaviour<'a> {
    scene: &'a Scene<'a>,
    oracle: &'a Oracle<'a>,
    terms: &'a Terms,
    access: &'a Access,
    params: &'a [SortId],
    args: Vec<Term>,
    precedence: Precedence,
    /// The condition of each guard, if it can be reduced.
    conditions: OnceCell<Vec<(GuardId, Option<Rc<Form>>)>>,
    subject: Subject,
    visited: Vec<ExprId>,
    reference: Option<Form>,
    requires: Option<Form>,
    searches: RefCell<FxHashMap<String, Option<Term>>>,
    result_sorts: RefCell<Vec<(Domain, Option<SortId>)>>,
}

impl<'a> Behaviour<'a> {
    fn new(
        scene: &'a Scene<'a>,
        oracle: &'a Oracle<'a>,
        terms: &'a Terms,
        access: &'a Access,
        params: &'a [SortId],
    ) -> Self {
        let args: Vec<Term> =
            params.iter().enumerate().map(|(at, sort)| terms.view(terms.apply(Op::Param(at), &[]), *sort)).collect();
        let (reference, requires) = (oracle.reference(&args), oracle.requires(&args));
        let subject = Subject::new(Form::default(), Term::UNDEFINED);
        let (visited, searches, result_sorts) = Default::default();
        let mut this = Self {
            scene,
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
        };
        (this.subject, this.visited) = this.reduce(None);
        this
    }

    fn reduce(&self, patch: Option<&Patch>) -> (Subject, Vec<ExprId>) {
        let (program, linked) = (self.scene.program, self.oracle.linked);
        let units = linked.candidate_units(program);
        let (form, visited) = Reducer::load(program, &units, self.terms, patch).call(
            self.access,
            linked.driver,
            &self.args,
            self.scene.entry,
        );
        let value = form.summary(self.terms).value;
        (Subject::new(form, value), visited)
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
            known.push((domain.clone(), self.terms.sort_of(domain, &|text| self.oracle.literal(text))));
        }
        known.iter().find(|(found, _)| found == domain)?.1
    }

    /// Every term that decides the outcome of a form.
    fn roots(form: &Form) -> Vec<Term> {
        let exits = form
            .exits
            .iter()
            .flat_map(|exit| [exit.guard, if let Outcome::Returns(value) = exit.outcome { value } else { exit.guard }]);
        let loops = symbolic::all_loops(&form.steps)
            .into_iter()
            .flat_map(|each| each.state.iter().flat_map(|var| [var.initial, var.next]).chain([each.continues]));
        exits.chain(loops).collect()
    }

    /// The terms of the reference and of the spec's conditions.
    fn spec_roots(&self) -> Vec<Term> {
        let conditions = blame::checks(self.oracle.spec).flat_map(|(_, check)| match check {
            Check::Guards(guards) => guards.iter().map(|guard| &guard.when).collect(),
            Check::MatchesReference(Some(condition)) | Check::Ensures(condition) => vec![condition],
            _ => Vec::new(),
        });
        let conditions =
            conditions.filter_map(|text| self.expression(&self.subject, text)).flat_map(|form| Self::roots(&form));
        self.reference.iter().chain(&self.requires).flat_map(Self::roots).chain(conditions).collect()
    }

    fn sample_trials(&self) -> Vec<Trial> {
        let mut samples = Sampler::new(self.terms, [Self::roots(&self.subject.form), self.spec_roots()].concat())
            .samples(self.params, SAMPLES);
        let (mut seen, mut iterations) = (rustc_hash::FxHashSet::default(), 0);
        samples.retain(|args| seen.insert(Data::array(args.iter().cloned()).to_string()));
        let affordable = |args: &Vec<Data>| {
            let trial = self.trial(&self.subject, args, &|_| true).filter(|_| iterations < MOST_ITERATIONS);
            iterations += trial.as_ref().map_or(0, |trial| trial.iterations);
            (iterations < MOST_ITERATIONS).then_some(trial)
        };
        samples.iter().filter(|args| self.is_admitted(args)).map_while(affordable).flatten().collect()
    }

    fn decide(&self) -> FxHashMap<CheckId, Decision> {
        let form = &self.subject.form;
        let is_opaque =
            form.exits.iter().all(|exit| matches!(exit.outcome, Outcome::Unknown(_))) && form.steps.is_empty();
        let mut trials = if is_opaque { Vec::new() } else { self.sample_trials() };
        let proofs = if is_opaque { Proofs::default() } else { self.prove(&mut trials) };

        let fails_alone: Vec<GuardId> = trials
            .iter()
            .filter(|trial| !trial.failures.is_empty())
            .filter_map(|trial| if let [only] = trial.matching[..] { Some(only) } else { None })
            .collect();
        let works_alone = |guard: GuardId| !fails_alone.contains(&guard);
        if !fails_alone.is_empty() {
            trials = trials.iter().filter_map(|trial| self.retrial(&self.subject, trial, &works_alone)).collect();
        }
        let mut repairs = culprit::Repairs::default();
        let decide = |(id, _): (CheckId, &Check)| {
            let failing = trials.iter().filter(|trial| trial.breaks(id));
            let lightest = failing.min_by(|left, right| weight(&left.args).total_cmp(&weight(&right.args)));
            let decision = match (lightest, proofs.reasons.get(&id)) {
                (Some(trial), _) => {
                    let shrunk = self.shrink(trial, id, &works_alone);
                    let witness = shrunk.as_ref().unwrap_or(trial);
                    Decision::Violated(vec![self.diagnose(id, witness, &trials, &works_alone, &mut repairs)])
                }
                (None, Some(reason)) => Decision::Proved((*reason).into()),
                (None, None) => self.why_unknown(&trials, proofs.endless),
            };
            (id, decision)
        };
        blame::checks(self.oracle.spec).filter(|(_, check)| concerns(check)).map(decide).collect()
    }

    fn shrink(&self, trial: &Trial, id: CheckId, works_alone: &dyn Fn(GuardId) -> bool) -> Option<Trial> {
        let (mut best, mut tries) = (None::<Trial>, 0);
        loop {
            let current = best.as_ref().unwrap_or(trial);
            let options = simpler(&Data::array(current.args.iter().cloned()))
                .into_iter()
                .filter_map(|args| if let Data::Array(args) = args { Some(args) } else { None });
            let lighter = options
                .filter(|args| weight(args) < weight(&current.args) && self.is_admitted(args))
                .take_while(|_| (tries += 1, tries < MOST_SHRINKS).1);
            let is_alike = |other: &Trial| {
                std::mem::discriminant(&other.outcome) == std::mem::discriminant(&trial.outcome) && other.breaks(id)
            };
            match lighter.filter_map(|args| self.trial(&self.subject, &args, works_alone)).find(is_alike) {
                Some(smaller) => best = Some(smaller),
                None => return best,
            }
        }
    }

    fn why_unknown(&self, trials: &[Trial], endless: Option<crate::ir::Span>) -> Decision {
        let blamed = trials
            .iter()
            .flat_map(|trial| &trial.failures)
            .find(|failure| matches!(failure.kind, trial::FailureKind::Guards(_)));
        match (self.subject.form.obstacle(), self.reference.as_ref().and_then(Form::obstacle), blamed, endless) {
            (Some((span, what)), ..) => {
                self.scene.unknown(span, &format!("{what} cannot be followed without running it"))
            }
            (_, _, Some(failure), _) => Decision::masked(&self.oracle.spec.constraints[failure.check.constraint].id),
            (_, Some((_, what)), ..) => {
                Decision::Unknown(format!("in the reference, {what} cannot be followed without running it"))
            }
            (.., Some(span)) => self.scene.unknown(span, "this loop is not known to end"),
            _ => Decision::Unknown("no proof was found, and no boundary input breaks it".into()),
        }
    }
}

fn weight(args: &[Data]) -> f64 {
    args.iter().map(Data::weight).sum()
}
