//! From the criteria to a recommendation. Red and blue are treated alike throughout.

use std::collections::BTreeSet;

use super::criteria::Criterion;
use super::report::{Confidence, Preference};
use super::{BLUE, RED};
use crate::verdict::Status;

pub struct Outcome {
    pub recommendation: Preference,
    /// What each criterion prefers.
    pub preferences: Vec<Preference>,
    pub decided_by: Option<&'static str>,
    pub confidence: Confidence,
}

/// `are_copies` says that the two are the same code, so that what is unknown of both is alike in both.
pub fn decide(criteria: &[Criterion], are_copies: bool) -> Outcome {
    let possible: Vec<BTreeSet<Preference>> =
        criteria.iter().map(|criterion| possible(criterion, are_copies)).collect();
    let last = possible.iter().position(|it| !it.contains(&Preference::Either));
    let relevant = last.map_or(criteria.len(), |last| last + 1);
    let mut outcomes: BTreeSet<Preference> = possible[..relevant].iter().flatten().copied().collect();
    outcomes.retain(|outcome| last.is_none() || *outcome != Preference::Either);
    let points =
        criteria[..relevant].iter().flat_map(|criterion| &criterion.standings).flat_map(|standing| standing.0.values());
    let confidence = match points.map(|point| point.status).filter(|status| *status != Status::Violated).min() {
        Some(Status::Unknown) => Confidence::Low,
        Some(Status::Tested) => Confidence::Medium,
        _ => Confidence::High,
    };
    let recommendation = only(&outcomes);
    let decided_by = last.filter(|_| recommendation != Preference::Inconclusive).map(|last| criteria[last].name);
    Outcome { recommendation, preferences: possible.iter().map(only).collect(), decided_by, confidence }
}

fn only(possible: &BTreeSet<Preference>) -> Preference {
    possible.first().copied().filter(|_| possible.len() == 1).unwrap_or(Preference::Inconclusive)
}

/// What the criterion prefers under each way in which its unknowns could turn out.
fn possible(criterion: &Criterion, are_copies: bool) -> BTreeSet<Preference> {
    let keys: BTreeSet<&String> = criterion.standings.iter().flat_map(|standing| standing.0.keys()).collect();
    // Whether some point is broken by red alone, by blue alone, and by both.
    let mut states = BTreeSet::from([(false, false, false)]);
    for key in keys {
        let [red, blue] =
            [RED, BLUE].map(|side| match criterion.standings[side].0.get(key).map(|point| point.status) {
                Some(Status::Violated) => &[true][..],
                Some(Status::Unknown) => &[false, true],
                _ => &[false],
            });
        let mut ways: Vec<(bool, bool)> = red.iter().flat_map(|red| blue.iter().map(|blue| (*red, *blue))).collect();
        if are_copies && red.len() > 1 && blue.len() > 1 && criterion.is_of_constraints {
            ways.retain(|(red, blue)| red == blue);
        }
        let step = |&(only_red, only_blue, both): &(bool, bool, bool)| {
            ways.iter().map(move |&(red, blue)| {
                (only_red || (red && !blue), only_blue || (blue && !red), both || (red && blue))
            })
        };
        states = states.iter().flat_map(step).collect();
    }
    let preference = |state| match state {
        (true, false, _) => Preference::Blue,
        (false, true, _) => Preference::Red,
        (true, true, false) if criterion.is_of_constraints => Preference::Hybrid,
        _ => Preference::Either,
    };
    states.into_iter().map(preference).collect()
}
