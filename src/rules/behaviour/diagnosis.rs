//! Names the construct behind a failing input, and with it the rule.
//!
//! A small change that mends every sample is taken to be the defect. Failing that, a test is to blame if forcing it
//! the other way gives the right outcome, and otherwise the return is.

use super::Behaviour;
use super::fault_localization::{MOST_SAMPLES, Repairs, WorksAlone};
use super::stepping::Stage;
use super::trial::{Failure, FailureKind, Trial};
use crate::analysis::repair::Repair;
use crate::analysis::symbolic::Patch;
use crate::analysis::symbolic::evaluate::Folded;
use crate::base::js_value::Data;
use crate::frontend::ir::{ExprId, Kind, Literal, Span};
use crate::rules::{Finding, Witness, endless_loop, loop_bound, sentinel_return};
use crate::spec::Check;
use crate::spec::blame::CheckId;

impl Behaviour<'_> {
    pub(super) fn diagnose(
        &self,
        id: CheckId,
        trial: &Trial,
        all: &[Trial],
        works_alone: WorksAlone,
        repairs: &mut Repairs,
    ) -> Finding {
        let (cx, spec) = (self.cx, self.oracle.spec);
        let failure = trial.failures.iter().find(|failure| failure.check == id).unwrap_or(&trial.failures[0]);
        let call = format!("({})", trial.args.iter().map(Data::to_string).collect::<Vec<_>>().join(", "));
        let call =
            if call.len() > 70 { "the failing input".into() } else { format!("`{}{call}`", cx.program.text(cx.entry)) };
        let gives = match &trial.outcome {
            Folded::Returns(value) => format!("gives `{value}`"),
            Folded::Diverges => "never ends".into(),
            other => self.describe(other),
        };
        let exit = trial.exit.filter(|exit| cx.is_own(*exit)).unwrap_or(cx.entry);
        let mend = || {
            self.stepping.begin(Stage::Repairs);
            let repair = self.repair(id, trial, all, works_alone, repairs);
            self.stepping.begin(Stage::Locating);
            repair
        };
        self.stepping.begin(Stage::Locating);
        let check = &spec.constraints[id.constraint].checks[id.check];
        let is_sentinel = matches!(&trial.outcome, Folded::Returns(Data::Null | Data::Undefined | Data::Number(-1.0)))
            && super::forbids_sentinels(check);
        let symptom = format!("{call} {gives}{}", contrast(check, failure, &trial.outcome));
        let mut finding = match &failure.kind {
            FailureKind::Stray(stray) => {
                let read = loop_bound::stray_read(
                    self.own_place(stray.span),
                    &cx.quote(stray.span),
                    (&stray.index, &stray.length),
                    &call,
                );
                match mend() {
                    Some(repair) if !repair.span.contains(stray.span) => {
                        self.mended(loop_bound::ID, repair, &read.message).related(read.place, read.label)
                    }
                    _ => read,
                }
            }
            FailureKind::Skips(at, span) => {
                let skip = loop_bound::unread_element(self.own_place(*span), &call, at);
                mend().map(|repair| self.mended(loop_bound::ID, repair, &skip.message)).unwrap_or(skip)
            }
            FailureKind::Guards(cause) => self.guard_finding(cause, failure, trial, all, &symptom, exit, &mend),
            FailureKind::Outcome
                if matches!(check, Check::ResultOneOf(_)) && !is_sentinel && self.token_of(trial).is_some() =>
            {
                self.unlisted(failure, trial, &symptom, exit)
            }
            FailureKind::Outcome if let (true, Folded::Returns(value)) = (is_sentinel, &trial.outcome) => {
                sentinel_return::returned(cx, exit, value, self.literal_for(value), &symptom)
            }
            FailureKind::Outcome => {
                let is_search = matches!(check, Check::FirstIndex { .. });
                let rule = |repair: Option<&Repair>| match repair {
                    _ if matches!(trial.outcome, Folded::Diverges) => endless_loop::ID,
                    Some(Repair { patch: Patch::Exchange(..), .. }) => "update-order",
                    _ if is_search || repair.is_some_and(|repair| repair.moves_bound) => loop_bound::ID,
                    _ => "wrong-result",
                };
                match mend() {
                    Some(repair) => self.mended(rule(Some(repair)), repair, &symptom),
                    None if matches!(trial.outcome, Folded::Diverges) => {
                        endless_loop::same_state(cx.place(exit), symptom)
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
            actual: has_outcome.then(|| self.describe(&trial.outcome)),
            ..Witness::default()
        });
        finding
    }

    fn own_place(&self, span: Span) -> crate::base::source::Place {
        self.cx.place(if self.cx.is_own(span) { span } else { self.cx.entry })
    }

    pub(super) fn mended(&self, rule: &'static str, repair: &Repair, symptom: &str) -> Finding {
        let (cx, program) = (self.cx, self.cx.program);
        let (old, new) = repair.edits.first().map(|(span, new)| (cx.quote(*span), new.clone())).unwrap_or_default();
        let mut finding = match repair.patch {
            Patch::Exchange(_, second) => {
                let message = format!(
                    "{old} runs before {}, so one of them reads a value from the wrong iteration: {symptom}",
                    cx.quote(program[second].span)
                );
                Finding::new(rule, cx.place(repair.span), message, "comes too early")
                    .related(cx.place(program[second].span), "should come first")
                    .help("swap the two updates")
            }
            Patch::SwapArguments(_) => Finding::new(
                rule,
                cx.place(repair.span),
                format!("the arguments of {} are the wrong way round: {symptom}", cx.quote(repair.span)),
                "swapped",
            )
            .help("swap the first two arguments"),
            Patch::Omit(_) => {
                let message = format!("{} changes what it should leave alone: {symptom}", cx.quote(repair.span));
                Finding::new(rule, cx.place(repair.span), message, "should not run").help("remove this step")
            }
            Patch::Operator(..) => {
                let message = format!("{} has {old} where `{new}` is needed: {symptom}", cx.quote(repair.span));
                Finding::new(rule, cx.place(repair.span), message, format!("should use `{new}`"))
                    .help(format!("write `{new}` for {old}"))
            }
            _ => Finding::new(
                rule,
                cx.place(repair.span),
                format!("{old} should be `{new}`: {symptom}"),
                format!("should be `{new}`"),
            )
            .help(format!("write `{new}` for {old}")),
        };
        finding.edits = repair.edits.iter().map(|(span, text)| (program.place(*span), text.clone())).collect();
        finding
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
            Some((test, _)) => self.wrong_branch(rule, self.cx.program[test].span, &symptom),
            None => match self.first_wrong_step(trial) {
                Some(step) => {
                    let message =
                        format!("{} is the first step that differs from the reference: {symptom}", self.cx.quote(step));
                    Finding::new(rule, self.cx.place(step), message, "first differs here")
                        .related(self.cx.place(exit), "gives this outcome")
                        .help("compare this step with the reference's")
                }
                None => Finding::new(rule, self.cx.place(exit), symptom, "gives this outcome").help(self.demand(id)),
            },
        }
    }

    fn wrong_branch(&self, rule: &'static str, test: Span, symptom: &str) -> Finding {
        let (place, code) = (self.cx.place(test), self.cx.quote(test));
        // An object pattern has a test that nobody wrote, for `null` and `undefined`.
        if self.cx.program.text(test).starts_with('{') {
            let message = format!("{code} is given no object to destructure: {symptom}");
            return Finding::new(rule, place, message, "throws here").help("pass an object, or give it a default");
        }
        let message = format!("{code} picks a branch that is not always right: {symptom}");
        Finding::new(rule, place, message, "decides too soon").help("remove this special case")
    }

    fn demand(&self, id: CheckId) -> String {
        let spec = self.oracle.spec;
        format!("the function {}", spec.constraints[id.constraint].checks[id.check].demand(spec))
    }

    /// The literal in the candidate that spells a value.
    pub(super) fn literal_for(&self, value: &Data) -> Option<Span> {
        let spells = |id: &&ExprId| match (&self.cx.program[**id].kind, value) {
            (Kind::Literal(Literal::Number(own)), Data::Number(number)) => own == number,
            (Kind::Literal(Literal::String(own)), Data::String(_)) => Data::string(own).same(value, 0.0),
            (Kind::Literal(Literal::Null), Data::Null) => true,
            _ => false,
        };
        self.visited.iter().filter(spells).map(|id| self.cx.program[*id].span).find(|span| self.cx.is_own(*span))
    }

    /// The literal that a trial's result is, if it is a string.
    pub(super) fn token_of(&self, trial: &Trial) -> Option<Span> {
        if let Folded::Returns(token @ Data::String(_)) = &trial.outcome { self.literal_for(token) } else { None }
    }
}

/// What follows a wrong outcome: the right one, or else the condition that it fails.
fn contrast(check: &Check, failure: &Failure, outcome: &Folded) -> String {
    match (&failure.expected, outcome) {
        (Some(expected), _) if let Some(error) = expected.strip_prefix("throws ") => {
            format!(", where it should throw {error}")
        }
        (Some(expected), Folded::Returns(_)) => format!(", not `{expected}`"),
        (Some(expected), _) => format!(", where it should give `{expected}`"),
        (None, Folded::Returns(_)) => format!(", {}", check.shortfall()),
        (None, Folded::Throws { .. }) => ", where it should give a result".into(),
        (None, _) => String::new(),
    }
}
