//! Judges every side's entry against one spec, on the same inputs.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::code::Declaration;
use super::plan::{Found, Plan};
use super::{BASE, Side, giving, located, quoted};
use crate::base::error::Result;
use crate::base::source::{Loader, NoImports, Source};
use crate::frontend::parse::{self, Entry};
use crate::rules::{self, Cause, CheckResult};
use crate::spec::blame::checks;
use crate::spec::{BoundSpec, Check, Constraint};
use crate::tracer::joint::{self, Call, Outcome};
use crate::tracer::{Target, Trace, Tracing};
use crate::verdict::{self, EXAMPLES, Reading, Status, Subject};

/// What is weighed even where the spec does not ask for it.
pub const INPUT_MUTATION: &str = "input safety";
const STATE_OWNERSHIP: &str = "state ownership";

pub struct Evaluation {
    pub bound: Arc<BoundSpec>,
    pub seats: Vec<Participant>,
    pub roots: Vec<Vec<Declaration>>,
    /// Whether the base is the reference, for want of a spec.
    pub is_against_base: bool,
}

pub enum Participant {
    Judged(Judged),
    Absent(String),
    Unparsed(String),
}

pub struct Judged {
    pub source: Arc<Source>,
    pub entry: Entry,
    pub marks: Vec<Score>,
    /// The smallest first.
    pub calls: Vec<Call>,
    by_key: FxHashMap<String, usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Aspect {
    Behaviour,
    InputSafety,
    Structure,
}

/// The result on those checks of one constraint that share an aspect.
pub struct Score {
    pub id: String,
    pub aspect: Aspect,
    /// Whether the spec asks for it.
    pub is_asked: bool,
    pub result: CheckResult,
}

impl Aspect {
    fn of(check: Option<&Check>) -> Self {
        match check {
            Some(Check::KeepsInput(_)) => Self::InputSafety,
            Some(Check::Tests(_)) => Self::Behaviour,
            Some(check) if !check.is_behavioural() => Self::Structure,
            _ => Self::Behaviour,
        }
    }
}

/// What static analysis says of each check. A failure of the analysis leaves them unknown.
pub fn decide(source: &Arc<Source>, entry: &Entry, bound: &BoundSpec, loader: &dyn Loader) -> Vec<Vec<CheckResult>> {
    let analyse = || {
        let (reference, driver) =
            (bound.reference.as_ref().map(|it| (&it.0, &it.1)), bound.driver.as_ref().map(|it| (&it.0, &it.1)));
        let (parsed, spec, prelude) = (&parse::parse(source).ok()?, &bound.spec, &bound.prelude);
        Some(rules::decide(&rules::Case {
            source,
            parsed,
            entry,
            spec,
            prelude,
            reference,
            driver,
            loader,
            is_thorough: false,
        }))
    };
    let decided =
        crate::base::threads::guarded(analyse).and_then(|decided| decided.ok_or("the code does not parse".into()));
    decided.unwrap_or_else(|failure| undecided(bound, &failure))
}

pub fn undecided(bound: &BoundSpec, reason: &str) -> Vec<Vec<CheckResult>> {
    bound.spec.constraints.iter().map(|it| vec![CheckResult::unknown(Cause::NotRun, reason); it.checks.len()]).collect()
}

/// The same code, under a spec that `change` has altered.
pub fn altered(bound: &BoundSpec, change: impl FnOnce(&mut crate::spec::Spec)) -> BoundSpec {
    let mut spec = bound.spec.clone();
    change(&mut spec);
    BoundSpec { spec, prelude: bound.prelude.clone(), reference: bound.reference.clone(), driver: bound.driver.clone() }
}

impl Plan {
    pub fn sit(mut self, loader: &dyn Loader, tracing: &Tracing) -> Result<Evaluation> {
        let asked = self.bound.spec.constraints.len();
        self.add_unasked();
        let Self { bound, found, roots, export } = self;
        let bound = Arc::new(bound);
        let obstacle = export.as_ref().and_then(|export| export.obstacle.as_deref());
        let subject = |found: &Found| {
            let Found::Entry(source, entry) = found else { return None };
            let decisions =
                obstacle.map_or_else(|| decide(source, entry, &bound, loader), |why| undecided(&bound, why));
            let reading = Reading::Parsed { entry: entry.clone(), decisions, assumes: Vec::new() };
            Some(Subject {
                artifact: None,
                name: String::new(),
                source: source.clone(),
                bound: bound.clone(),
                loader: Arc::new(NoImports),
                reading,
                kin: Default::default(),
            })
        };
        let subjects: Vec<Option<Subject>> = found.par_iter().map(subject).collect();
        let targets = subjects.iter().flatten().filter_map(Subject::target).filter(|_| obstacle.is_none());
        let targets: Vec<Target> = targets.map(|target| Target { loader, ..target }).collect();
        let mut traced = joint::together(&targets, tracing)?.into_iter();
        let seat = |(found, subject): (Found, &Option<Subject>)| match found {
            Found::Absent(why) => Participant::Absent(why),
            Found::Unparsed(why) => Participant::Unparsed(why),
            Found::Entry(source, entry) => {
                let (trace, calls) = traced.next().unwrap_or_default();
                let by_key = calls.iter().enumerate().rev().map(|(at, call)| (call.key.clone(), at)).collect();
                let marks = subject.iter().flat_map(|subject| marks(subject, &trace, asked)).collect();
                Participant::Judged(Judged { source, entry, marks, calls, by_key })
            }
        };
        let seats = found.into_iter().zip(&subjects).map(seat).collect();
        let mut evaluation = Evaluation { bound: bound.clone(), seats, roots, is_against_base: export.is_some() };
        let has_effects = evaluation.waive(asked, loader);
        if let Some(export) = export {
            evaluation.qualify(export.is_kept, has_effects);
        }
        Ok(evaluation)
    }

    fn add_unasked(&mut self) {
        let spec = &mut self.bound.spec;
        let has = |test: fn(&Check) -> bool| checks(spec).any(|(_, check)| test(check));
        let unasked = [
            (INPUT_MUTATION, Check::KeepsInput(None), has(|check| matches!(check, Check::KeepsInput(_)))),
            (STATE_OWNERSHIP, Check::Stateless, has(|check| matches!(check, Check::Stateless))),
            ("freedom from I/O", Check::NoIo, self.export.is_none()),
        ];
        for (id, check, _) in unasked.into_iter().filter(|(.., is_left_out)| !is_left_out) {
            spec.constraints.push(Constraint { id: id.into(), checks: vec![check], ..Constraint::default() });
        }
    }
}

fn marks(subject: &Subject, trace: &Trace, asked: usize) -> Vec<Score> {
    let spec = &subject.bound.spec;
    let whole = verdict::assess(subject, Some(trace));
    let mut marks = Vec::new();
    for (index, constraint) in spec.constraints.iter().enumerate().filter(|(_, constraint)| !constraint.manual) {
        let mark = |aspect, result| Score { id: constraint.id.clone(), aspect, is_asked: index < asked, result };
        let part = |aspect| {
            Some(mark(aspect, verdict::assess_part(subject, Some(trace), index, |it| Aspect::of(it) == aspect)?))
        };
        let parts: Vec<Score> =
            [Aspect::Behaviour, Aspect::InputSafety, Aspect::Structure].into_iter().filter_map(part).collect();
        if parts.is_empty() {
            let has_rows = spec.examples.iter().any(|row| row.constraints.contains(&constraint.id));
            let aspect = if has_rows { Aspect::Behaviour } else { Aspect::Structure };
            marks.extend(
                whole.iter().find(|(id, _)| *id == constraint.id).map(|(_, result)| mark(aspect, result.clone())),
            );
        }
        marks.extend(parts);
    }
    let rests_on_rows = marks.iter().all(|mark| mark.aspect != Aspect::Behaviour) && !spec.examples.is_empty();
    let rows = verdict::assess_examples(trace).filter(|result| rests_on_rows || result.status() == Status::Violated);
    marks.extend(rows.map(|result| Score { id: EXAMPLES.into(), aspect: Aspect::Behaviour, is_asked: true, result }));
    marks
}

impl Participant {
    pub fn violates(&self) -> bool {
        match self {
            Self::Judged(judged) => judged.marks.iter().any(|mark| mark.is_asked && mark.is_broken()),
            Self::Absent(_) => false,
            Self::Unparsed(_) => true,
        }
    }
}

impl Score {
    pub fn is_broken(&self) -> bool {
        self.result.status() == Status::Violated
    }

    pub fn is_met(&self) -> bool {
        self.result.status() >= Status::Tested
    }
}

impl Judged {
    /// Its own call on the input of another's.
    pub fn on(&self, call: &Call) -> Option<&Call> {
        self.by_key.get(&call.key).map(|at| &self.calls[*at])
    }
}

impl Evaluation {
    /// Drops what the spec does not ask for and the reference, or else the base, does not keep to: a function that
    /// sorts in place is meant to. The result is whether anything was dropped.
    fn waive(&mut self, asked: usize, loader: &dyn Loader) -> bool {
        let waived: Vec<String> = match self.bound.reference.as_ref().filter(|_| !self.is_against_base) {
            Some((source, entry)) => {
                let unasked = altered(&self.bound, |spec| drop(spec.constraints.drain(..asked)));
                let decided = unasked.spec.constraints.iter().zip(decide(source, entry, &unasked, loader));
                decided
                    .filter(|(_, it)| matches!(it[..], [CheckResult::Violated(_)]))
                    .map(|(it, _)| it.id.clone())
                    .collect()
            }
            None => {
                let is_the_job = |mark: &&Score| mark.id == INPUT_MUTATION || self.is_against_base;
                self.marks(BASE)
                    .filter(|mark| !mark.is_asked && mark.is_broken())
                    .filter(is_the_job)
                    .map(|mark| mark.id.clone())
                    .collect()
            }
        };
        for seat in &mut self.seats {
            if let Participant::Judged(judged) = seat {
                judged.marks.retain(|mark| mark.is_asked || !waived.contains(&mark.id));
            }
        }
        !waived.is_empty()
    }

    /// Equal results say that behaviour is kept only if results are all that the base has to show.
    fn qualify(&mut self, is_kept: [bool; 2], has_effects: bool) {
        for (seat, is_kept) in self.seats.iter_mut().zip(is_kept) {
            let Participant::Judged(judged) = seat else { continue };
            for mark in judged.marks.iter_mut().filter(|mark| mark.is_asked) {
                if is_kept {
                    mark.result = CheckResult::Proved("its code is the base's".into());
                } else if has_effects && mark.is_met() {
                    let reason = "its results agree, but the base also has effects, which only a spec with a `driver` can observe";
                    mark.result = CheckResult::unknown(Cause::NoProof, reason);
                }
            }
        }
    }

    pub fn judged(&self, side: Side) -> Option<&Judged> {
        if let Participant::Judged(judged) = self.seats.get(side)? { Some(judged) } else { None }
    }

    pub fn marks(&self, side: Side) -> impl Iterator<Item = &Score> {
        self.judged(side).into_iter().flat_map(|judged| &judged.marks)
    }

    /// The same part of the same constraint, on another side.
    pub fn counterpart(&self, side: Side, mark: &Score) -> Option<&Score> {
        self.marks(side).find(|other| other.id == mark.id && other.aspect == mark.aspect)
    }

    /// A call of a side's entry as code.
    pub fn written(&self, side: Side, args: &[String]) -> String {
        let entry =
            self.judged(side).filter(|_| self.bound.driver.is_none()).map_or("driver", |judged| &judged.entry.name);
        quoted(&format!("{entry}({})", args.join(", ")))
    }

    /// What a mark says of a side, as a sentence without its subject.
    pub fn describe(&self, side: Side, mark: &Score) -> String {
        let is_export = self.is_against_base && mark.is_asked;
        let id = if is_export { format!("the behaviour of `{}`", mark.id) } else { mark.id.clone() };
        let Some(finding) = mark.result.findings().first() else {
            let is_part = self.marks(side).filter(|other| other.id == mark.id).count() > 1;
            let id = if is_part { format!("part of {id}") } else { id };
            return match mark.result.status() {
                Status::Unknown => format!("{id} is unknown: {}", mark.result.reason()),
                status => format!(
                    "{} {id} ({}: {})",
                    if is_export { "keeps" } else { "meets" },
                    status.word(),
                    mark.result.reason()
                ),
            };
        };
        let what = match (&finding.witness, mark.aspect) {
            (Some(rules::Witness { args, actual: Some(actual), expected, .. }), Aspect::Behaviour) => {
                let source = if is_export { "the base" } else { "the spec" };
                let wanted = expected
                    .as_ref()
                    .map_or("which the spec does not allow".into(), |it| format!("where {source} {}", giving(it)));
                format!("{} {}, {wanted}", self.written(side, args), giving(actual))
            }
            (Some(witness), _) => format!("{}, as {} shows", finding.message, self.written(side, &witness.args)),
            (None, _) => finding.message.clone(),
        };
        format!("{} {id}: {what} ({})", if is_export { "changes" } else { "breaks" }, located(&finding.place))
    }

    /// The calls on which a side throws or hangs, though the spec does not call for that and the base does not do it.
    pub fn refusals(&self, side: Side) -> impl Iterator<Item = &Call> {
        let calls = self.judged(side).into_iter().flat_map(|judged| &judged.calls);
        calls.filter(|call| {
            let is_inherited =
                || self.judged(BASE).and_then(|base| base.on(call)).is_some_and(|old| old.outcome == call.outcome);
            call.outcome != Outcome::Returned
                && !call.is_approved
                && !call.expected.as_ref().is_some_and(|expected| expected.starts_with("throws "))
                && (!call.broken.is_empty() || !is_inherited())
        })
    }
}
