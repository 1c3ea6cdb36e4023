//! One number for a candidate, to rank or reward it by.

use super::{Assessment, Status};
use crate::spec::{Check, Constraint, Spec};

/// Whether a candidate gets nothing unless it holds.
pub fn is_required(constraint: &Constraint) -> bool {
    constraint.required || constraint.checks.iter().any(|check| matches!(check, Check::Tests(_)))
}

/// The share of the constraints that hold, by weight. What is unknown counts as broken, so that it never pays to hide.
/// `None` for a spec that has no tests and says nothing of scores.
pub fn of(spec: &Spec, assessment: &Assessment) -> Option<f64> {
    spec.constraints.iter().find(|constraint| is_required(constraint) || constraint.weight.is_some())?;
    let (mut held, mut all) = (0.0, 0.0);
    for (id, result) in assessment {
        let (constraint, holds) = (spec.constraints.iter().find(|it| it.id == *id), result.status() > Status::Unknown);
        // The ids `syntax`, `load` and `examples` are listed only when they are broken, or are all there is.
        if !holds && constraint.is_none_or(is_required) {
            return Some(0.0);
        }
        let weight = constraint.and_then(|it| it.weight).unwrap_or(1.0);
        (held, all) = (held + if holds { weight } else { 0.0 }, all + weight);
    }
    Some(if all > 0.0 { held / all } else { 1.0 })
}
