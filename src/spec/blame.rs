//! Which constraint a wrong outcome is blamed on, in a spec with guards. Static rules and the tracer both ask here.

use rustc_hash::FxHashMap;

use super::{Check, Expected, Guard, Spec};

/// A check, by the positions of its constraint in the spec and of itself in the constraint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CheckId {
    pub constraint: usize,
    pub check: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GuardId {
    pub list: CheckId,
    pub index: usize,
}

/// What is known of one input and of the outcome that the candidate gave for it.
pub struct Evidence<'a> {
    pub matches: &'a dyn Fn(GuardId) -> bool,
    /// Whether the candidate's outcome is this one.
    pub outcome_is: &'a dyn Fn(&Expected) -> bool,
    /// Whether the candidate honours the guard on inputs that it alone matches.
    pub works_alone: &'a dyn Fn(GuardId) -> bool,
    /// Whether the outcome is the reference's. It counts only when no guard matches and there is no `otherwise`.
    pub agrees_with_reference: Option<bool>,
    /// Whether a `matches-reference` that is no fallback applies to the input, and fails.
    pub breaks_reference: &'a dyn Fn() -> bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Blame {
    pub check: CheckId,
    pub cause: Cause,
    /// The right outcome, or `None` where it is the reference's.
    pub expected: Option<Expected>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    /// `result-one-of` does not list the outcome.
    Unlisted,
    /// The outcome belongs to these guards, and none of them matches. The first is blamed.
    Unearned(Vec<GuardId>),
    /// The guard `early` decided, where `late` should have.
    Order {
        early: GuardId,
        late: GuardId,
    },
    /// The deciding guard did not give its outcome.
    Missed(GuardId),
    Otherwise,
}

pub fn checks(spec: &Spec) -> impl Iterator<Item = (CheckId, &Check)> {
    spec.constraints.iter().enumerate().flat_map(|(constraint, it)| {
        it.checks.iter().enumerate().map(move |(check, it)| (CheckId { constraint, check }, it))
    })
}

/// Every guard, in the order of the spec.
pub fn guards(spec: &Spec) -> impl Iterator<Item = (GuardId, &Guard)> {
    checks(spec).flat_map(|(list, check)| {
        let guards = if let Check::Guards(guards) = check { &guards[..] } else { &[] };
        guards.iter().enumerate().map(move |(index, guard)| (GuardId { list, index }, guard))
    })
}

/// Which guards come before which.
pub struct Precedence {
    /// For each constraint: the `order` checks that list it, with its place in each.
    ranks: Vec<Vec<(CheckId, usize)>>,
}

impl Precedence {
    pub fn of(spec: &Spec) -> Self {
        let mut ranks: FxHashMap<&str, Vec<(CheckId, usize)>> = FxHashMap::default();
        for (id, check) in checks(spec) {
            let Check::Order(names) = check else { continue };
            for (rank, name) in names.iter().enumerate() {
                let own = ranks.entry(name).or_default();
                own.extend(own.last().is_none_or(|last| last.0 != id).then_some((id, rank)));
            }
        }
        Self { ranks: spec.constraints.iter().map(|it| ranks.remove(&*it.id).unwrap_or_default()).collect() }
    }

    /// The `order` check that puts the constraint of `first` before that of `second`.
    pub fn ordering(&self, first: GuardId, second: GuardId) -> Option<CheckId> {
        let [mine, theirs] = [first, second].map(|guard| &self.ranks[guard.list.constraint]);
        mine.iter().find(|(id, rank)| theirs.iter().any(|other| other.0 == *id && other.1 > *rank)).map(|it| it.0)
    }

    pub fn precedes(&self, first: GuardId, second: GuardId) -> bool {
        (first.list == second.list && first.index < second.index) || self.ordering(first, second).is_some()
    }

    /// The guards that may decide an input: those that match, and that no other match comes before.
    pub fn deciding<'a>(&self, spec: &'a Spec, matches: &dyn Fn(GuardId) -> bool) -> Vec<(GuardId, &'a Guard)> {
        let matching: Vec<_> = guards(spec).filter(|(id, _)| matches(*id)).collect();
        let is_first = |(id, _): &(GuardId, &Guard)| !matching.iter().any(|(other, _)| self.precedes(*other, *id));
        matching.iter().copied().filter(is_first).collect()
    }
}

pub fn otherwise(spec: &Spec) -> Option<(CheckId, Expected)> {
    checks(spec).find_map(|(id, check)| match check {
        Check::Otherwise(value) => Some((id, Expected::Returns(value.clone()))),
        _ => None,
    })
}

/// An outcome that is not the right one.
struct Wrong<'a> {
    deciding: Vec<(GuardId, &'a Guard)>,
    /// `otherwise`, if it decides.
    otherwise: Option<CheckId>,
    /// The guards that it is the outcome of.
    owners: Vec<GuardId>,
    expected: Option<Expected>,
    /// It is a throw on an input that is left to the reference. Anything may throw, so no guard need have let it.
    is_references: bool,
}

fn wrong<'a>(spec: &'a Spec, precedence: &Precedence, evidence: &Evidence) -> Option<Wrong<'a>> {
    let is = evidence.outcome_is;
    let deciding = precedence.deciding(spec, evidence.matches);
    let otherwise = otherwise(spec).filter(|_| deciding.is_empty());
    let (is_right, expected) = match (deciding.first(), &otherwise) {
        (Some((_, first)), _) => (deciding.iter().any(|(_, guard)| is(&guard.outcome)), Some(first.outcome.clone())),
        (None, Some((_, outcome))) => (is(outcome), Some(outcome.clone())),
        (None, None) => (evidence.agrees_with_reference != Some(false), None),
    };
    (!is_right).then(|| {
        let owners = guards(spec).filter(|(_, guard)| is(&guard.outcome)).map(|(id, _)| id).collect();
        let is_references = expected.is_none() && is(&Expected::ANY_THROW) && (evidence.breaks_reference)();
        Wrong { deciding, otherwise: otherwise.map(|it| it.0), owners, expected, is_references }
    })
}

/// The `guards`, `order` and `otherwise` checks that an outcome breaks in their own right, wherever it is blamed.
pub fn disturbed(spec: &Spec, precedence: &Precedence, evidence: &Evidence) -> Vec<CheckId> {
    let Some(Wrong { deciding, otherwise, owners, is_references, .. }) = wrong(spec, precedence, evidence) else {
        return Vec::new();
    };
    let matching: Vec<GuardId> = guards(spec).map(|(id, _)| id).filter(|id| (evidence.matches)(*id)).collect();
    let earned: Vec<GuardId> = owners.iter().copied().filter(|owner| matching.contains(owner)).collect();
    let missed = deciding.iter().map(|it| it.0);
    let is_claimed = |guard: &Guard| !is_references || guard.outcome != Expected::ANY_THROW;
    let unearned = guards(spec).filter(|(id, guard)| earned.is_empty() && owners.contains(id) && is_claimed(guard));
    let is_stray_throw = owners.is_empty() && (evidence.outcome_is)(&Expected::ANY_THROW);
    let later = if is_stray_throw { &matching } else { &earned };
    let orders = matching.iter().flat_map(|first| later.iter().filter_map(|later| precedence.ordering(*first, *later)));
    missed.chain(unearned.map(|it| it.0)).map(|guard| guard.list).chain(orders).chain(otherwise).collect()
}

/// `None` if the outcome is right, or if it only differs from the reference's and no guard has a claim on it.
pub fn blame(spec: &Spec, precedence: &Precedence, evidence: &Evidence) -> Option<Blame> {
    let is = evidence.outcome_is;
    let Wrong { deciding, otherwise, owners, expected, .. } =
        wrong(spec, precedence, evidence).filter(|it| !it.is_references)?;
    let on = |check, cause| Some(Blame { check, cause, expected: expected.clone() });

    // A list of results cannot name a throw, so one that some guard calls for is not held against it.
    let is_guarded_throw = !owners.is_empty() && is(&Expected::ANY_THROW);
    let omits = |check: &Check| match check {
        Check::ResultOneOf(values) => !values.iter().any(|value| is(&Expected::Returns(value.clone()))),
        _ => false,
    };
    if let Some((id, _)) = checks(spec).find(|(_, check)| !is_guarded_throw && omits(check)) {
        return on(id, Cause::Unlisted);
    }
    if !owners.is_empty() && !owners.iter().any(|owner| (evidence.matches)(*owner)) {
        return on(owners[0].list, Cause::Unearned(owners));
    }
    for &early in owners.iter().filter(|owner| (evidence.matches)(**owner)) {
        for &(late, _) in &deciding {
            if let Some(order) = precedence.ordering(late, early).filter(|_| (evidence.works_alone)(late)) {
                return on(order, Cause::Order { early, late });
            }
        }
    }
    match (deciding.first(), otherwise) {
        (Some((guard, _)), _) => on(guard.list, Cause::Missed(*guard)),
        (None, Some(id)) => on(id, Cause::Otherwise),
        (None, None) => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::source::{NoImports, Source};

    const SPEC: &str = "
        params: { kilos: number }
        constraints:
          heavy: { guards: [{ when: kilos > 30, returns: 1 }] }
          odd: { guards: [{ when: kilos % 2, returns: 2 }] }
          rank: { order: [heavy, odd] }
          rest: { otherwise: 0 }
          codes: { result-one-of: [0, 1, 2] }";

    fn blamed(matching: &[usize], outcome: &str, works_alone: bool) -> Option<String> {
        let spec = crate::spec::read(&Source::new("spec.yaml", SPEC), &NoImports, &[]).unwrap();
        let evidence = Evidence {
            matches: &|guard| matching.contains(&guard.list.constraint),
            outcome_is: &|expected| *expected == Expected::Returns(outcome.into()),
            works_alone: &|_| works_alone,
            agrees_with_reference: None,
            breaks_reference: &|| false,
        };
        blame(&spec, &Precedence::of(&spec), &evidence).map(|blame| spec.constraints[blame.check.constraint].id.clone())
    }

    #[test]
    fn each_step_of_the_blame_is_taken_in_turn() {
        assert_eq!(blamed(&[0, 1], "1", true), None);
        assert_eq!(blamed(&[], "0", true), None);
        assert_eq!(blamed(&[0], "9", true).unwrap(), "codes");
        assert_eq!(blamed(&[0], "2", true).unwrap(), "odd");
        assert_eq!(blamed(&[0, 1], "2", true).unwrap(), "rank");
        assert_eq!(blamed(&[0, 1], "2", false).unwrap(), "heavy");
        assert_eq!(blamed(&[1], "0", true).unwrap(), "odd");
    }
}
