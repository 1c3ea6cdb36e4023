//! Joins what static analysis decided of a constraint with what the tracer saw.

use super::{Ruling, Status};
use crate::rules::Finding;
use crate::spec::Constraint;
use crate::spec::blame::CheckId;
use crate::trace::{Charge, Evidence, Trace};

/// A ruling for each check of the constraint at `position`, and one for its example rows if it has any.
pub fn with_trace(mut rulings: Vec<Ruling>, position: usize, constraint: &Constraint, trace: &Trace) -> Vec<Ruling> {
    let is_behavioural = |check: usize| constraint.checks.get(check).is_none_or(|check| check.is_behavioural());
    let charges = (0..rulings.len()).map(|check| Charge::Check(CheckId { constraint: position, check }));
    let evidence: Vec<Option<&Evidence>> =
        charges.chain([Charge::Rows(position)]).map(|charge| trace.evidence.get(&charge)).collect();

    for (check, ruling) in rulings.iter_mut().enumerate() {
        let is_refuted =
            |finding: &Finding| finding.witness.as_ref().is_some_and(|it| trace.refuted.contains(&it.args));
        if is_behavioural(check) && ruling.status == Status::Violated {
            ruling.findings.retain(|finding| !is_refuted(finding));
            if ruling.findings.is_empty() {
                *ruling = Ruling::new(Status::Unknown, "the input that static analysis suspects passes when it is run");
                continue;
            }
        }
        match (ruling.status, evidence[check], &trace.failure) {
            (Status::Unknown, Some(Evidence::Held(reason)), _) => *ruling = Ruling::new(Status::Tested, reason),
            (Status::Unknown, Some(Evidence::Open(reason)), _) | (Status::Unknown, None, Some(reason)) => {
                ruling.reason = format!("{}; {reason}", ruling.reason);
            }
            (Status::Unknown | Status::Proved, Some(Evidence::Masked(id)), _) => {
                *ruling = Ruling::new(Status::Unknown, format!("masked by {id}"));
            }
            _ => {}
        }
    }
    // Rows add nothing to a proof, but they are all that a constraint without behavioural checks has of outcomes.
    let rests_on_rows = !constraint.checks.iter().any(|check| check.is_behavioural());
    match evidence[constraint.checks.len()] {
        Some(Evidence::Held(reason)) if rulings.is_empty() => rulings.push(Ruling::new(Status::Tested, reason)),
        Some(Evidence::Open(reason)) if rests_on_rows => rulings.push(Ruling::new(Status::Unknown, reason)),
        _ => {}
    }

    for (check, evidence) in evidence.iter().enumerate() {
        let Some(Evidence::Broken(traced)) = evidence else { continue };
        let is_violated = |other: &usize| rulings.get(*other).is_some_and(|ruling| ruling.status == Status::Violated);
        let akin = (0..rulings.len()).filter(|other| is_behavioural(check) && is_behavioural(*other));
        match [check].into_iter().filter(|check| *check < constraint.checks.len()).chain(akin).find(is_violated) {
            Some(explained) => attach(&mut rulings[explained].findings, traced, is_behavioural(check)),
            None if check < constraint.checks.len() => rulings[check] = Ruling::violated(vec![(**traced).clone()]),
            None => rulings.push(Ruling::violated(vec![(**traced).clone()])),
        }
    }
    rulings
}

/// A finding that is there already keeps its place and words. An example row is the best witness, and then its own.
fn attach(findings: &mut [Finding], traced: &Finding, is_behavioural: bool) {
    let (Some(first), Some(witness)) = (findings.first_mut(), &traced.witness) else { return };
    let is_better = match &first.witness {
        None => true,
        Some(own) if own.example.is_some() => false,
        Some(own) => witness.example.is_some() || (!is_behavioural && own.actual.is_none()),
    };
    if is_better {
        first.witness = Some(witness.clone());
    }
}

/// The ruling on the id `examples`. It is left out while it holds, unless nothing else is checked.
pub fn examples(trace: &Trace, stands_alone: bool) -> Option<Ruling> {
    match (trace.evidence.get(&Charge::Examples), &trace.failure) {
        (Some(Evidence::Broken(finding)), _) => Some(Ruling::violated(vec![(**finding).clone()])),
        _ if !stands_alone => None,
        (Some(Evidence::Held(reason)), _) => Some(Ruling::new(Status::Tested, reason)),
        (Some(Evidence::Open(reason)), _) | (_, Some(reason)) => Some(Ruling::new(Status::Unknown, reason)),
        _ => None,
    }
}
