//! Names the construct behind a failing input, and with it the rule.
//!
//! A small change that mends every sample is taken to be the defect. Failing that, a test is to blame if forcing it
//! the other way gives the right outcome, and otherwise the return is.

use std::cell::OnceCell;

use super::Behaviour;
use super::trial::{Failure, FailureKind, Subject, Trial, describe};
use crate::analysis::data::Data;
use crate::analysis::repair::{self, Repair};
use crate::analysis::proof::{Prover, Search};
use crate::analysis::symbolic::{Form, Patch, all_loops};
use crate::analysis::symbolic::fold::{Fold, Folded, Sight};
use crate::ir::{Assignment, ExprId, Kind, Literal, Span, VarId};
use crate::rules::{Finding, Witness};
use crate::spec::blame::{self, Cause, CheckId, GuardId};
use crate::spec::{Check, Expected};

/// Expressions that all the changed versions of one candidate may evaluate.
const MOST_WORK: usize = 40_000;
const MOST_SAMPLES: usize = 120;

#[derive(Default)]
pub struct Repairs(OnceCell<Vec<Repair>>);

type WorksAlone<'w> = &'w dyn Fn(GuardId) -> bool;

impl Behaviour<'_> {
    pub(super) fn diagnose(
        &self,
        id: CheckId,
        trial: &Trial,
        all: &[Trial],
        works_alone: WorksAlone,
        repairs: &mut Repairs,
    ) -> Finding {
        let (scene, spec) = (self.scene, self.oracle.spec);
        let failure = trial.failures.iter().find(|failure| failure.check == id).unwrap_or(&trial.failures[0]);
        let call = format!("({})", trial.args.iter().map(Data::to_string).collect::<Vec<_>>().join(", "));
        let call = if call.len() > 70 {
            "the input shown".into()
        } else {
            format!("`{}{call}`", scene.program.text(scene.entry))
        };
        let gives = match &trial.outcome {
            Folded::Returns(value) => format!("gives `{value}`"),
            Folded::Diverges => "never ends".into(),
            other => describe(other),
        };
        let symptom = format!(
            "{call} {gives}{}",
            failure.expected.as_ref().map_or(String::new(), |expected| match expected.strip_prefix("throws ") {
                Some(error) => format!(", where it should throw {error}"),
                None => format!(", not `{expected}`"),
            })
        );
        let exit = trial.exit.filter(|exit| scene.is_own(*exit)).unwrap_or(scene.entry);
        let mend = || self.repair(id, trial, all, works_alone, repairs);
        let check = &spec.constraints[id.constraint].checks[id.check];
        let is_sentinel = matches!(&trial.outcome, Folded::Returns(Data::Null | Data::Undefined | Data::Number(-1.0)))
            && matches!(
                check,
                Check::FirstIndex { .. } | Check::ResultRange { .. } | Check::ResultNever(_) | Check::ResultType(_)
            );
        let mut finding = match &failure.kind {
            FailureKind::Stray(stray) => {
                let message = format!(
                    "{} reads index {} where the length is {}, on {call}",
                    scene.quote(stray.span),
                    stray.index,
                    stray.length
                );
                let read = Finding::new("loop-bound", self.own_place(stray.span), message.clone(), "outside the array");
                match mend() {
                    Some(repair) if !repair.span.contains(stray.span) => {
                        self.mended("loop-bound", repair, &message).related(read.place, read.label)
                    }
                    _ => read.help("test the index before this read"),
                }
            }
            FailureKind::Skips(at, span) => {
                let message = format!("{call} never reads element {at}");
                let skips = || {
                    Finding::new("loop-bound", self.own_place(*span), message.clone(), "ends without it")
                        .help("let the loop reach both ends")
                };
                mend().map_or_else(skips, |repair| self.mended("loop-bound", repair, &message))
            }
            FailureKind::Guards(cause) => self.guard_finding(cause, failure, trial, all, &symptom, exit, &mend),
            FailureKind::Outcome if matches!(check, Check::ResultOneOf(_)) && !is_sentinel && self.token_of(trial).is_some() => {
                self.unlisted(failure, trial, &symptom, exit)
            }
            FailureKind::Outcome if is_sentinel => self.sentinel(trial, &symptom, exit),
            FailureKind::Outcome => {
                let is_search = matches!(check, Check::FirstIndex { .. });
                let rule = |repair: Option<&Repair>| match repair {
                    _ if matches!(trial.outcome, Folded::Diverges) => "endless-loop",
                    Some(Repair { patch: Patch::Exchange(..), .. }) => "update-order",
                    _ if is_search || repair.is_some_and(|repair| repair.moves_bound) => "loop-bound",
                    _ => "wrong-result",
                };
                match mend() {
                    Some(repair) => self.mended(rule(Some(repair)), repair, &symptom),
                    None if matches!(trial.outcome, Folded::Diverges) => {
                        Finding::new(rule(None), scene.place(exit), symptom, "comes back to the same state")
                            .help("make every step shrink what is left")
                    }
                    None => self.unmended(rule(None), id, trial, all, symptom, exit),
                }
            }
        };
        let args = trial.args.iter().map(Data::to_string).collect();
        let has_outcome = matches!(failure.kind, FailureKind::Outcome | FailureKind::Guards(_));
        finding.witness = Some(Witness {
            args,
            expected: failure.expected.clone(),
            actual: has_outcome.then(|| describe(&trial.outcome)),
            ..Witness::default()
        });
        finding
    }

    fn own_place(&self, span: Span) -> crate::source::Place {
        self.scene.place(if self.scene.is_own(span) { span } else { self.scene.entry })
    }

    /// The first change after which no sample breaks this check, or any check that it did not break before.
    fn repair<'r>(
        &self,
        id: CheckId,
        witness: &Trial,
        all: &[Trial],
        works_alone: WorksAlone,
        repairs: &'r Repairs,
    ) -> Option<&'r Repair> {
        let repairs = repairs.0.get_or_init(|| {
            let parts =
                self.terms.parts(self.spec_roots()).into_iter().filter(|part| self.terms.node(*part).args.is_empty());
            let constants: Vec<Data> = parts.filter_map(|part| self.terms.data(part)).take(24).collect();
            repair::repairs(self.scene.program, self.scene.entry.unit, &self.visited, &constants)
        });
        let mut cheap: Vec<&Trial> =
            all.iter().filter(|trial| trial.iterations < 100 && !matches!(trial.outcome, Folded::Stuck)).collect();
        cheap.sort_by_key(|trial| trial.failures.is_empty() && trial.matching.len() != 1);
        let mends = |repair: &&Repair| {
            let (subject, _) = self.reduce(Some(&repair.patch));
            [witness].into_iter().chain(cheap.iter().copied().take(MOST_SAMPLES)).all(|before| {
                self.trial(&subject, &before.args, works_alone).is_some_and(|after| {
                    let is_old = |failure: &Failure| {
                        failure.check != id && before.failures.iter().any(|old| old.check == failure.check)
                    };
                    // A loose check can be met by a change that wrecks the function.
                    let is_wrecked = repair.is_drastic && before.failures.is_empty() && describe(&before.outcome) != describe(&after.outcome);
                    !matches!(after.outcome, Folded::Stuck) && after.failures.iter().all(is_old) && !is_wrecked
                })
            }) && !self.still_breaks(&subject, id, works_alone)
        };
        repairs.iter().take(MOST_WORK / self.visited.len().max(1)).find(mends)
    }

    /// Whether a change has only moved the defect away from the samples.
    fn still_breaks(&self, subject: &Subject, id: CheckId, works_alone: WorksAlone) -> bool {
        let check = &self.oracle.spec.constraints[id.constraint].checks[id.check];
        if matches!(check, Check::Ensures(_)) || !all_loops(&subject.form.steps).is_empty() {
            return false;
        }
        let outcome = subject.form.summary(self.terms);
        let Some(holds) = self.obligation(id, check, &outcome, self.decisions(&outcome).as_ref()) else { return false };
        let Search::Perhaps(args) = Prover::new(self.terms, self.params).search(&[], self.terms.not(holds)) else { return false };
        let trial = self.trial(subject, &args, works_alone).filter(|_| self.is_admitted(&args));
        trial.is_some_and(|trial| trial.failures.iter().any(|failure| failure.check == id))
    }

    fn mended(&self, rule: &'static str, repair: &Repair, symptom: &str) -> Finding {
        let (scene, program) = (self.scene, self.scene.program);
        let (old, new) = repair.edits.first().map(|(span, new)| (scene.quote(*span), new.clone())).unwrap_or_default();
        let mut finding = match repair.patch {
            Patch::Exchange(_, second) => {
                let message = format!(
                    "{old} runs before {}, so one reads a value of the wrong step: {symptom}",
                    scene.quote(program[second].span)
                );
                Finding::new(rule, scene.place(repair.span), message, "comes too early")
                    .related(scene.place(program[second].span), "should come first")
                    .help("swap the two updates")
            }
            Patch::SwapArguments(_) => Finding::new(
                rule,
                scene.place(repair.span),
                format!("the arguments of {} are the wrong way round: {symptom}", scene.quote(repair.span)),
                "swapped",
            )
            .help("swap the first two arguments"),
            Patch::Operator(..) => {
                let message = format!("{} has {old} where `{new}` is needed: {symptom}", scene.quote(repair.span));
                Finding::new(rule, scene.place(repair.span), message, format!("should use `{new}`"))
                    .help(format!("write `{new}` for {old}"))
            }
            _ => Finding::new(
                rule,
                scene.place(repair.span),
                format!("{old} should be `{new}`: {symptom}"),
                format!("should be `{new}`"),
            )
            .help(format!("write `{new}` for {old}")),
        };
        finding.edits = repair.edits.iter().map(|(span, text)| (program.place(*span), text.clone())).collect();
        finding
    }

    /// The test which, forced one way, gives `is_wanted` on the witness. Of several, the one that does least harm.
    fn deciding_test(
        &self,
        witness: &Trial,
        all: &[Trial],
        is_wanted: &dyn Fn(&Trial) -> bool,
        merit: &dyn Fn(&Trial) -> bool,
    ) -> Option<(ExprId, usize)> {
        let tests = repair::tests(self.scene.program, self.scene.entry.unit, &self.visited);
        let forced = tests
            .into_iter()
            .take(MOST_WORK / 2 / self.visited.len().max(1))
            .flat_map(|test| [true, false].map(|truth| (test, truth)));
        let scored = forced.filter_map(|(test, truth)| {
            let (subject, _) = self.reduce(Some(&Patch::Replace(test, Data::Bool(truth))));
            self.trial(&subject, &witness.args, &|_| true).filter(is_wanted)?;
            let cheap = all.iter().filter(|trial| trial.iterations < 100).take(MOST_SAMPLES);
            Some((test, truth, cheap.filter_map(|trial| self.trial(&subject, &trial.args, &|_| true)).filter(merit).count()))
        });
        let mut scored: Vec<_> = scored.collect();
        let best = scored.iter().map(|(.., score)| *score).max()?;
        scored.retain(|(.., score)| *score == best);
        // A test that all the rows of a table share does more harm, when switched off, than one row's own. Of a
        // predicate and the test that calls it, the caller says more.
        let is_tied = scored.len() > 1;
        let rank = |&(test, truth, _): &(ExprId, bool, usize)| {
            let (subject, _) = self.reduce(Some(&Patch::Replace(test, Data::Bool(!truth))));
            let cheap = all.iter().filter(|trial| trial.iterations < 100 && is_tied).take(MOST_SAMPLES);
            let unharmed = cheap.filter_map(|trial| self.trial(&subject, &trial.args, &|_| true)).filter(|trial| trial.failures.is_empty());
            (unharmed.count(), self.scene.program[test].span.range.start)
        };
        scored.into_iter().max_by_key(rank).map(|(test, _, score)| (test, score))
    }

    fn unmended(
        &self,
        rule: &'static str,
        id: CheckId,
        trial: &Trial,
        all: &[Trial],
        symptom: String,
        exit: Span,
    ) -> Finding {
        let passes = |trial: &Trial| {
            !matches!(trial.outcome, Folded::Stuck) && trial.failures.iter().all(|failure| failure.check != id)
        };
        let sampled = all.iter().filter(|trial| trial.iterations < 100).take(MOST_SAMPLES).count();
        match self.deciding_test(trial, all, &passes, &passes).filter(|(_, score)| *score == sampled) {
            Some((test, _)) => {
                let span = self.scene.program[test].span;
                let message = format!("{} takes a way out that is not always right: {symptom}", self.scene.quote(span));
                Finding::new(rule, self.scene.place(span), message, "decides too soon").help("remove this special case")
            }
            None => match self.first_wrong_step(trial) {
                Some(step) => {
                    let message = format!("{} gives a value that the reference never holds: {symptom}", self.scene.quote(step));
                    Finding::new(rule, self.scene.place(step), message, "first differs here")
                        .related(self.scene.place(exit), "gives this outcome")
                        .help("compare this step with the reference's")
                }
                None => Finding::new(rule, self.scene.place(exit), symptom, "gives this outcome")
                    .help("compare each step with what the spec asks for"),
            },
        }
    }

    /// The assignment to the first variable of a loop that takes a value which no variable of the reference's takes.
    fn first_wrong_step(&self, trial: &Trial) -> Option<Span> {
        let history = |form: &Form| {
            let mut held = Vec::new();
            Fold::new(self.terms, &trial.args).form(form, &mut |fold, sight| {
                if let Sight::Head(repeated) = sight {
                    held.extend(repeated.state.iter().filter_map(|var| Some((var.holder, fold.value(var.term)?, fold.value(var.initial)?))));
                }
            });
            held
        };
        let theirs = history(self.reference.as_ref()?);
        let is_stray = |(_, value, initial): &&(_, Data, Data)| !value.same(initial, 0.0) && theirs.iter().all(|(_, other, _)| !other.same(value, 0.0));
        let program = self.scene.program;
        let update = |var: VarId| {
            let sets = |id: &&ExprId| matches!(program[**id].kind, Kind::SetVar { var: set, how, .. } if set == var && how != Assignment::Declares);
            let is_count = |id: &ExprId| program.text(program[*id].span).contains("++") || program.text(program[*id].span).contains("--");
            self.visited.iter().rfind(sets).filter(|id| !is_count(id)).map(|id| program[*id].span)
        };
        history(&self.subject.form).iter().filter(|_| !theirs.is_empty()).filter(is_stray).find_map(|(var, ..)| update((*var)?)).filter(|span| self.scene.is_own(*span))
    }

    /// The literal in the candidate that spells a value.
    fn literal_for(&self, value: &Data) -> Option<Span> {
        let spells = |id: &&ExprId| match (&self.scene.program[**id].kind, value) {
            (Kind::Literal(Literal::Number(own)), Data::Number(number)) => own == number,
            (Kind::Literal(Literal::String(own)), Data::String(_)) => Data::string(own).same(value, 0.0),
            (Kind::Literal(Literal::Null), Data::Null) => true,
            _ => false,
        };
        self.visited.iter().filter(spells).map(|id| self.scene.program[*id].span).find(|span| self.scene.is_own(*span))
    }

    /// The literal that a trial's result is, if it is a string.
    fn token_of(&self, trial: &Trial) -> Option<Span> {
        if let Folded::Returns(token @ Data::String(_)) = &trial.outcome { self.literal_for(token) } else { None }
    }

    fn sentinel(&self, trial: &Trial, symptom: &str, exit: Span) -> Finding {
        let Folded::Returns(value) = &trial.outcome else {
            return Finding::new("sentinel-return", self.scene.place(exit), symptom, "");
        };
        let label =
            if self.scene.program.text(exit) == "}" { "falls off the end".into() } else { format!("gives `{value}`") };
        let finding = Finding::new(
            "sentinel-return",
            self.scene.place(exit),
            format!("{symptom}, and the contract allows no such sentinel"),
            label,
        );
        let origin = self.literal_for(value).filter(|origin| !exit.contains(*origin));
        origin
            .into_iter()
            .fold(finding.help("return the result that the spec gives for this case"), |finding, origin| {
                finding.related(self.scene.place(origin), "the sentinel comes from here")
            })
    }

    #[expect(clippy::too_many_arguments)]
    fn guard_finding<'r>(
        &self,
        cause: &Cause,
        failure: &Failure,
        trial: &Trial,
        all: &[Trial],
        symptom: &str,
        exit: Span,
        mend: &dyn Fn() -> Option<&'r Repair>,
    ) -> Finding {
        let (scene, spec) = (self.scene, self.oracle.spec);
        let guard = |id: GuardId| blame::guards(spec).find(|(found, _)| *found == id).map(|(_, guard)| guard);
        let name = |id: GuardId| &spec.constraints[id.list.constraint].id;
        let is_right = |trial: &Trial| trial.failures.is_empty() && !matches!(trial.outcome, Folded::Stuck);
        let test_span = |found: Option<(ExprId, usize)>| found.map(|(test, _)| scene.program[test].span);
        // The test that stands for a guard is the one that, forced, gives its outcome most often.
        let test_for = |id: GuardId| {
            let gives = |trial: &Trial| {
                guard(id).and_then(|guard| self.is_expected(&trial.outcome, &guard.outcome)) == Some(true)
            };
            let quiet = all.iter().find(|other| is_right(other) && other.matching.is_empty());
            test_span(
                self.deciding_test(trial, all, &gives, &gives)
                    .filter(|_| quiet.is_none())
                    .or_else(|| self.deciding_test(quiet?, all, &gives, &gives)),
            )
        };
        match cause {
            Cause::Unlisted => self.unlisted(failure, trial, symptom, exit),
            Cause::Order { early, late } => {
                let late_test = test_for(*late);
                let message =
                    format!("the check for {} comes after the one for {}: {symptom}", name(*late), name(*early));
                let finding =
                    Finding::new("check-order", scene.place(late_test.unwrap_or(exit)), message, "checked too late");
                let finding = finding.help(format!("test {} before {}", name(*late), name(*early)));
                let early_test = test_for(*early).filter(|early| Some(*early) != late_test);
                early_test
                    .into_iter()
                    .fold(finding, |finding, early| finding.related(scene.place(early), "decides first"))
            }
            _ if let Some(repair) = mend() => self.mended(
                if matches!(cause, Cause::Otherwise) { "wrong-result" } else { "check-boundary" },
                repair,
                symptom,
            ),
            // Just the inputs of this case end here, so the test is right and what it gives is wrong.
            Cause::Missed(_) | Cause::Otherwise if exit != scene.entry && all.iter().filter(|other| other.matching.len() < 2).all(|other| (other.exit == trial.exit) == (other.matching.first() == trial.matching.first())) => {
                self.wrong_token("wrong-result", "this is not the outcome that the spec asks for", failure, trial, symptom, exit)
            }
            Cause::Missed(id) => {
                let when = guard(*id).map_or("", |guard| &guard.when);
                match test_for(*id) {
                    Some(test) => Finding::new(
                        "check-boundary",
                        scene.place(test),
                        format!("{} lets through what {} refuses: {symptom}", scene.quote(test), name(*id)),
                        "too narrow",
                    ),
                    None => Finding::new(
                        "missing-check",
                        scene.place(scene.entry),
                        format!("nothing checks {}: {symptom}", name(*id)),
                        "lacks this check",
                    )
                    .related(scene.place(exit), "the input gets here"),
                }
                .help(format!("test `{when}`"))
            }
            Cause::Unearned(_) | Cause::Otherwise => {
                let test = test_span(self.deciding_test(trial, all, &is_right, &is_right));
                let message =
                    format!("{} refuses more than the spec does: {symptom}", scene.quote(test.unwrap_or(exit)));
                Finding::new("extra-check", scene.place(test.unwrap_or(exit)), message, "too wide")
                    .help("narrow this test to the spec's condition, or remove it")
            }
        }
    }

    fn unlisted(&self, failure: &Failure, trial: &Trial, symptom: &str, exit: Span) -> Finding {
        self.wrong_token("unlisted-result", "this result is not one that the spec lists", failure, trial, symptom, exit)
    }

    fn wrong_token(&self, rule: &'static str, fault: &str, failure: &Failure, trial: &Trial, symptom: &str, exit: Span) -> Finding {
        let scene = self.scene;
        let expected = failure
            .expected
            .as_ref()
            .and_then(|text| self.oracle.literal(text))
            .filter(|_| self.is_expected(&trial.outcome, &Expected::Throws(None)) == Some(false));
        let (token, right) = match (&trial.outcome, expected) {
            (Folded::Returns(actual), Some(expected)) => first_difference(actual, &expected).unzip(),
            _ => (None, None),
        };
        let literal = token.as_ref().and_then(|token| self.literal_for(token));
        let place = scene.place(literal.or(self.token_of(trial)).unwrap_or(exit));
        let mut finding = Finding::new(rule, place, format!("{fault}: {symptom}"), "the wrong outcome");
        finding.help = Some(
            failure
                .expected
                .as_ref()
                .map_or("return one of the listed results".into(), |expected| match expected.strip_prefix("throws ") {
                    Some(error) => format!("throw {error}"),
                    None => format!("return `{expected}`"),
                }),
        );
        if let (Some(literal), Some(right)) = (literal, right) {
            let written = right.to_string();
            let is_single_quoted = scene.program.text(literal).starts_with('\'') && !written.contains('\'');
            finding.edits.push((
                scene.program.place(literal),
                if is_single_quoted { written.replace('"', "'") } else { written },
            ));
        }
        finding
    }
}

/// The first primitive in which two values of one shape differ, on each side.
fn first_difference(actual: &Data, expected: &Data) -> Option<(Data, Data)> {
    match (actual, expected) {
        (Data::Record(fields), Data::Record(_)) => {
            fields.iter().find_map(|(name, value)| first_difference(value, expected.field(name)?))
        }
        (Data::Array(items), Data::Array(others)) => {
            items.iter().zip(others.iter()).find_map(|(item, other)| first_difference(item, other))
        }
        _ => (!actual.same(expected, 0.0) && !actual.is_object()).then(|| (actual.clone(), expected.clone())),
    }
}
