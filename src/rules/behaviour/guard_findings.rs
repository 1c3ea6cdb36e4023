//! Words the findings on guards: a check that is late, missing, too narrow or too wide, and a wrong outcome.

use super::Behaviour;
use super::trial::{Failure, Trial};
use crate::analysis::repair::Repair;
use crate::analysis::symbolic::evaluate::Folded;
use crate::base::js_value::Data;
use crate::frontend::ir::{ExprId, Span};
use crate::rules::{Finding, check_order};
use crate::spec::Expected;
use crate::spec::blame::{self, Cause, GuardId};

impl Behaviour<'_> {
    #[expect(clippy::too_many_arguments)]
    pub(super) fn guard_finding<'r>(
        &self,
        cause: &Cause,
        failure: &Failure,
        trial: &Trial,
        all: &[Trial],
        symptom: &str,
        exit: Span,
        mend: &dyn Fn() -> Option<&'r Repair>,
    ) -> Finding {
        let (cx, spec) = (self.cx, self.oracle.spec);
        let guard = |id: GuardId| blame::guards(spec).find(|(found, _)| *found == id).map(|(_, guard)| guard);
        let name = |id: GuardId| &spec.constraints[id.list.constraint].id;
        let is_right = |trial: &Trial| trial.failures.is_empty() && !matches!(trial.outcome, Folded::Stuck);
        let test_span = |found: Option<(ExprId, usize)>| found.map(|(test, _)| cx.program[test].span);
        // The test that stands for a guard is the one that, forced, gives its outcome most often.
        let test_on = |base: &Trial, id: GuardId| {
            let gives = |trial: &Trial| {
                guard(id).and_then(|guard| self.is_expected(&trial.outcome, &guard.outcome)) == Some(true)
            };
            self.deciding_test(base, all, &gives, &gives)
        };
        let quiet = all.iter().find(|other| is_right(other) && other.matching.is_empty());
        let test_for = |id: GuardId| test_span(test_on(quiet.unwrap_or(trial), id));
        match cause {
            Cause::Unlisted => self.unlisted(failure, trial, symptom, exit),
            Cause::Order { early, late } => {
                // On an input that both match, to switch one test off looks just like switching the other on.
                let is_apart = |it: &&Trial| is_right(it) && [early, late].iter().all(|id| !it.matching.contains(id));
                let base = quiet.or_else(|| all.iter().filter(is_apart).max_by_key(|it| it.matching.first()));
                let late_test = base.and_then(|base| test_on(base, *late));
                let tests = [late_test, test_on(base.unwrap_or(trial), *early)].map(|it| it.map(|(test, _)| test));
                let at = if quiet.is_some() { test_span(late_test) } else { test_for(*late) };
                check_order::out_of_order(
                    cx,
                    &self.visited,
                    [name(*late), name(*early)],
                    tests,
                    at.unwrap_or(exit),
                    symptom,
                )
            }
            _ if let Some(repair) = mend() => self.mended(
                if matches!(cause, Cause::Otherwise) { "wrong-result" } else { "check-boundary" },
                repair,
                symptom,
            ),
            // Just the inputs of this case end here, so the test is right and what it gives is wrong.
            Cause::Missed(_) | Cause::Otherwise
                if exit != cx.entry
                    && all.iter().filter(|other| other.matching.len() < 2).all(|other| {
                        (other.exit == trial.exit) == (other.matching.first() == trial.matching.first())
                    }) =>
            {
                self.wrong_token(
                    "wrong-result",
                    "this is not the outcome that the spec asks for",
                    failure,
                    trial,
                    symptom,
                    exit,
                )
            }
            Cause::Missed(id) => {
                let when = guard(*id).map_or("", |guard| &guard.when);
                match test_for(*id) {
                    Some(test) => Finding::new(
                        "check-boundary",
                        cx.place(test),
                        format!("{} lets through what {} refuses: {symptom}", cx.quote(test), name(*id)),
                        "too narrow",
                    ),
                    None => Finding::new(
                        "missing-check",
                        cx.place(cx.entry),
                        format!("nothing checks {}: {symptom}", name(*id)),
                        "lacks this check",
                    )
                    .related(cx.place(exit), "the input gets here"),
                }
                .help(format!("test `{when}`"))
            }
            Cause::Unearned(_) | Cause::Otherwise => {
                let test = test_span(self.deciding_test(trial, all, &is_right, &is_right));
                let message = format!("{} refuses more than the spec does: {symptom}", cx.quote(test.unwrap_or(exit)));
                Finding::new("extra-check", cx.place(test.unwrap_or(exit)), message, "too wide")
                    .help("narrow this test to the spec's condition, or remove it")
            }
        }
    }

    pub(super) fn unlisted(&self, failure: &Failure, trial: &Trial, symptom: &str, exit: Span) -> Finding {
        self.wrong_token("unlisted-result", "this result is not one that the spec lists", failure, trial, symptom, exit)
    }

    pub(super) fn wrong_token(
        &self,
        rule: &'static str,
        fault: &str,
        failure: &Failure,
        trial: &Trial,
        symptom: &str,
        exit: Span,
    ) -> Finding {
        let cx = self.cx;
        let expected = failure
            .expected
            .as_ref()
            .and_then(|text| self.oracle.literal(text))
            .filter(|_| self.is_expected(&trial.outcome, &Expected::ANY_THROW) == Some(false));
        let (token, right) = match (&trial.outcome, expected) {
            (Folded::Returns(actual), Some(expected)) => first_difference(actual, &expected).unzip(),
            _ => (None, None),
        };
        let literal = token.as_ref().and_then(|token| self.literal_for(token));
        let place = cx.place(literal.or(self.token_of(trial)).unwrap_or(exit));
        let mut finding = Finding::new(rule, place, format!("{fault}: {symptom}"), "the wrong outcome");
        finding.help = Some(failure.expected.as_ref().map_or("return one of the listed results".into(), |expected| {
            match expected.strip_prefix("throws ") {
                Some(error) => format!("throw {error}"),
                None => format!("return `{expected}`"),
            }
        }));
        if let (Some(literal), Some(right)) = (literal, right) {
            let written = right.to_string();
            let is_single_quoted = cx.program.text(literal).starts_with('\'') && !written.contains('\'');
            finding
                .edits
                .push((cx.program.place(literal), if is_single_quoted { written.replace('"', "'") } else { written }));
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
