//! Says why a behavioural check is undecided.

use super::Behaviour;
use super::proofs::Proofs;
use super::trial::Trial;
use crate::analysis::proof::MOST_LOOPS;
use crate::analysis::symbolic::{Obstacle, all_loops};
use crate::base::js_value::Data;
use crate::frontend::ir::Span;
use crate::rules::{Cause, CheckResult};
use crate::spec::blame::CheckId;

impl Behaviour<'_> {
    pub(super) fn why_unknown(&self, id: CheckId, trials: &[Trial], proofs: &Proofs) -> CheckResult {
        let (cx, form) = (self.cx, &self.subject.form);
        let is_met = |(span, _): &(Span, &Obstacle)| trials.iter().any(|trial| trial.obstacle == Some(*span));
        if let Some((span, obstacle)) = form.obstacles().find(is_met).or(form.obstacles().next()) {
            return cx.unknown(span, obstacle.cause, &describe(obstacle));
        }
        if let Some(masked) = self.masked(id, trials) {
            return masked;
        }
        if let Some((_, obstacle)) = self.reference.as_ref().and_then(|reference| reference.obstacles().next()) {
            return CheckResult::unknown(obstacle.cause, format!("in the reference, {}", describe(obstacle)));
        }
        match (all_loops(&form.steps).get(MOST_LOOPS), &proofs.limit, proofs.endless) {
            (Some(extra), ..) => cx.unknown(
                extra.span,
                Cause::AnalysisLimit,
                &format!("a proof follows no more than {MOST_LOOPS} loops"),
            ),
            (_, Some(limit), _) => {
                CheckResult::unknown(Cause::AnalysisLimit, format!("no proof was found within the limit of {limit}"))
            }
            (.., Some(span)) => cx.unknown(span, Cause::NoProof, "this loop is not known to end"),
            _ => CheckResult::unknown(
                Cause::NoProof,
                "no proof was found, and none of the edge cases that were tried breaks it",
            ),
        }
    }
}

fn describe(Obstacle { cause, what }: &Obstacle) -> String {
    match cause {
        Cause::AnalysisLimit => format!("{what} is past a limit of the analysis"),
        Cause::EngineDependent => format!("{what} may be more than the engine allows"),
        Cause::UnseenCode => format!("{what} cannot be followed"),
        _ => format!("{what} cannot be followed without running it"),
    }
}

/// For a check that is proved of a derived domain, and not of the rest of its types.
pub fn outside_domain(witness: Option<Vec<Data>>) -> CheckResult {
    let elsewhere = match witness {
        Some(args) => format!("fails on ({})", args.iter().map(Data::to_string).collect::<Vec<_>>().join(", ")),
        None => "is not proved of other values of their types".into(),
    };
    let reason = format!(
        "it holds for inputs like those of the examples and the reference, but {elsewhere}; declare \
         `params` to say which inputs count"
    );
    CheckResult::unknown(Cause::IncompleteSpec, reason)
}
