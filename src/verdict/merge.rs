//! Joins what static analysis decided of a constraint with what the tracer saw.

use crate::base::check_result::{Cause, CheckResult, Status};
use crate::rules::Finding;
use crate::spec::blame::CheckId;
use crate::spec::{Check, Constraint};
use crate::tracer::{Charge, Evidence, Trace, UNLOADABLE};

/// A result for each check of the constraint at `position`, and one for its example rows if it has any.
pub fn with_trace(
    mut results: Vec<CheckResult>,
    position: usize,
    constraint: &Constraint,
    trace: &Trace,
) -> Vec<CheckResult> {
    let is_behavioural = |check: usize| constraint.checks.get(check).is_none_or(|check| check.is_behavioural());
    let charges = (0..results.len()).map(|check| Charge::Check(CheckId { constraint: position, check }));
    let evidence: Vec<Option<&Evidence>> =
        charges.chain([Charge::Rows(position)]).map(|charge| trace.evidence.get(&charge)).collect();

    for (check, result) in results.iter_mut().enumerate() {
        let is_refuted =
            |finding: &Finding| finding.witness.as_ref().is_some_and(|it| trace.refuted.contains(&it.args));
        if is_behavioural(check)
            && let CheckResult::Violated(findings) = result
        {
            findings.retain(|finding| !is_refuted(finding));
            for finding in findings.iter_mut() {
                finding.is_confirmed |= finding.witness.as_ref().is_some_and(|it| trace.confirmed.contains(&it.args));
            }
            if findings.is_empty() {
                *result = CheckResult::unknown(
                    Cause::Contradicted,
                    "static analysis found a failing input, but that input passes when it is run",
                );
                continue;
            }
        }
        // The tracer's engine has other limits than Node's, and its inputs are small, so a run shows nothing of them.
        // Nor does it watch the built-ins for changes, or call a method twice on one instance.
        // The methods that it gives an argument are stand-ins, which do nothing.
        let is_untestable = match result.cause() {
            Some(Cause::EngineDependent) => is_behavioural(check),
            Some(Cause::ChangedBuiltin | Cause::InstanceState | Cause::SuppliedCode) => !is_behavioural(check),
            _ => false,
        };
        match (result.status(), evidence[check], &trace.failure) {
            // An input is known on which it fails, whether or not the search came upon one.
            _ if result.is_masked() => {}
            (Status::Unknown, Some(Evidence::Held(_)), _) if is_untestable => {}
            (Status::Unknown, Some(Evidence::Held(reason)), _) => *result = CheckResult::Tested(reason.clone()),
            (_, Some(Evidence::Open(reason)), _) if matches!(constraint.checks[check], Check::Tests(_)) => {
                *result = CheckResult::unknown(Cause::NotRun, reason);
            }
            (Status::Unknown, Some(Evidence::Open(reason)), _) | (Status::Unknown, None, Some(reason)) => {
                if let CheckResult::Unknown(_, own) = result {
                    *own = with_traced_reason(own, reason);
                }
            }
            (Status::Unknown | Status::Proved, Some(Evidence::Masked(id)), _) => {
                *result = CheckResult::masked(id);
            }
            (Status::Violated, Some(Evidence::Contradicts), _) => {
                let reason = "calls reach the place that static analysis suspects, and show no such effect";
                *result = CheckResult::unknown(Cause::Contradicted, reason);
            }
            _ => {}
        }
    }
    // Rows add nothing to a proof, but they are all that a constraint without behavioural checks has of outcomes.
    let rests_on_rows = !constraint.checks.iter().any(|check| check.is_behavioural());
    match evidence[constraint.checks.len()] {
        Some(Evidence::Held(reason)) if results.is_empty() => results.push(CheckResult::Tested(reason.clone())),
        Some(Evidence::Open(reason)) if rests_on_rows => results.push(CheckResult::unknown(Cause::NotRun, reason)),
        _ => {}
    }

    for (check, evidence) in evidence.iter().enumerate() {
        let Some(Evidence::Broken(traced)) = evidence else { continue };
        // Growth is a guess from a few sizes, so against a proof it is reason only for doubt.
        if traced.rule == "measured-growth" && results[check].status() == Status::Proved {
            let reason = format!("static analysis proves it, but as measured, {}", traced.message);
            results[check] = CheckResult::unknown(Cause::Contradicted, reason);
            continue;
        }
        let is_violated = |other: &usize| results.get(*other).is_some_and(|result| result.status() == Status::Violated);
        let akin = (0..results.len()).filter(|other| is_behavioural(check) && is_behavioural(*other));
        match [check].into_iter().filter(|check| *check < constraint.checks.len()).chain(akin).find(is_violated) {
            Some(explained) => attach(&mut results[explained], traced, is_behavioural(check)),
            None if check < constraint.checks.len() => results[check] = CheckResult::Violated(vec![(**traced).clone()]),
            None => results.push(CheckResult::Violated(vec![(**traced).clone()])),
        }
    }
    results
}

/// A finding that is there already keeps its place and words. An example row is the best witness, and then its own.
fn attach(result: &mut CheckResult, traced: &Finding, is_behavioural: bool) {
    let CheckResult::Violated(findings) = result else { return };
    let Some(first) = findings.first_mut() else { return };
    first.is_confirmed = true;
    let Some(witness) = &traced.witness else { return };
    let is_better = match &first.witness {
        None => true,
        Some(own) if own.example.is_some() => false,
        Some(own) => witness.example.is_some() || (!is_behavioural && own.actual.is_none()),
    };
    if is_better {
        first.witness = Some(witness.clone());
    }
}

/// The result on the id `examples`. It is left out while it holds, unless nothing else is checked.
pub fn examples(trace: &Trace, stands_alone: bool) -> Option<CheckResult> {
    match (trace.evidence.get(&Charge::Examples), &trace.failure) {
        (Some(Evidence::Broken(finding)), _) => Some(CheckResult::Violated(vec![(**finding).clone()])),
        _ if !stands_alone => None,
        (Some(Evidence::Held(reason)), _) => Some(CheckResult::Tested(reason.clone())),
        (Some(Evidence::Open(reason)), _) | (_, Some(reason)) => Some(CheckResult::unknown(Cause::NotRun, reason)),
        _ => None,
    }
}

/// Both halves may stop at the same import, which is then named once.
fn with_traced_reason(own: &str, traced: &str) -> String {
    match traced.strip_suffix(UNLOADABLE) {
        Some(import) if own.contains(import) => format!("{own}; nor can the tracer load it"),
        _ => format!("{own}; {traced}"),
    }
}
