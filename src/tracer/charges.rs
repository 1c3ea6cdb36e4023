//! Says what one run counts for and against.

use super::run::Run;
use super::{Charge, oracle_config};
use crate::spec::blame::{self, Cause, CheckId, GuardId, Precedence};
use crate::spec::{Check, Expected, Spec};

#[derive(Default)]
pub struct Charges {
    /// Each with the outcome that was required, where that is one value.
    pub broken: Vec<(Charge, Option<String>)>,
    /// Checks that failed, on an input that is blamed elsewhere.
    pub masked: Vec<Charge>,
    pub held: Vec<Charge>,
    pub doubtful: Vec<Charge>,
}

impl Charges {
    pub fn breaks(&self, charge: Charge) -> bool {
        self.broken.iter().any(|(other, _)| *other == charge)
    }

    pub fn all(&self) -> impl Iterator<Item = Charge> {
        self.broken
            .iter()
            .map(|it| it.0)
            .chain([&self.masked, &self.held, &self.doubtful].into_iter().flatten().copied())
    }
}

pub struct Assessor<'a> {
    spec: &'a Spec,
    precedence: Precedence,
    guards: Vec<GuardId>,
    outcomes: Vec<Expected>,
    /// The guards that were not honoured on some input that only their own constraint's guards match.
    failing_alone: Vec<GuardId>,
}

impl<'a> Assessor<'a> {
    pub fn new(spec: &'a Spec, runs: &[Run]) -> Self {
        let guards = blame::guards(spec).map(|(id, _)| id).collect();
        let (precedence, outcomes) = (Precedence::of(spec), oracle_config::outcomes(spec));
        let mut assessor = Self { spec, precedence, guards, outcomes, failing_alone: Vec::new() };
        for run in runs.iter().filter(|run| run.has_outcome()) {
            let matching: Vec<_> = blame::guards(spec).filter(|(id, _)| assessor.matches(run, *id)).collect();
            if let Some(&(first, guard)) = matching.first()
                && matching.iter().all(|(id, _)| id.list == first.list)
                && !assessor.outcome_is(run, &guard.outcome)
                && !assessor.failing_alone.contains(&first)
            {
                assessor.failing_alone.push(first);
            }
        }
        assessor
    }

    fn matches(&self, run: &Run, guard: GuardId) -> bool {
        self.guards.binary_search(&guard).is_ok_and(|at| run.seen.guards.as_bytes().get(at) == Some(&b'1'))
    }

    fn outcome_is(&self, run: &Run, outcome: &Expected) -> bool {
        self.outcomes
            .iter()
            .position(|it| it == outcome)
            .is_some_and(|at| run.seen.outcomes.as_bytes().get(at) == Some(&b'1'))
    }

    pub fn charges(&self, run: &Run) -> Charges {
        let mut charges = Charges::default();
        let seen = &run.seen;
        for (position, ((id, check), mark)) in blame::checks(self.spec).zip(seen.checks.bytes()).enumerate() {
            let expected = || match check {
                Check::MatchesReference(_) => seen.expected.clone(),
                _ => seen.wanted.get(&position).cloned(),
            };
            match mark {
                b'p' => charges.held.push(Charge::Check(id)),
                b'f' => charges.broken.push((Charge::Check(id), expected())),
                b'?' => charges.doubtful.push(Charge::Check(id)),
                _ => {}
            }
        }
        if !self.outcomes.is_empty() && !seen.outcomes.is_empty() {
            self.apply_guards(run, &mut charges);
        }
        let named = self.apply_row(run, &mut charges);
        let is_fallback =
            |charge: Charge| matches!(charge, Charge::Check(id) if self.spec.constraints[id.constraint].fallback);
        if charges.broken.iter().any(|(charge, _)| !is_fallback(*charge)) {
            charges.masked.extend(charges.broken.extract_if(.., |(charge, _)| is_fallback(*charge)).map(|it| it.0));
        }
        if let Some(row) = run.row.filter(|_| seen.row == Some(false)) {
            if charges.broken.is_empty() && !named {
                charges.broken.push((Charge::Examples, None));
            }
            let written = self.spec.examples[row].outcome.to_string();
            charges.broken.iter_mut().for_each(|(_, expected)| *expected = Some(written.clone()));
        }
        charges
    }

    /// The outcome that the spec asks for on a run's input, where that is one value.
    pub fn required(&self, run: &Run) -> Option<String> {
        let seen = &run.seen;
        let deciding = self.precedence.deciding(self.spec, &|guard| self.matches(run, guard));
        let honoured = deciding.iter().find(|(_, guard)| self.outcome_is(run, &guard.outcome));
        let by_guard = honoured.or(deciding.first()).map(|(_, guard)| guard.outcome.to_string());
        let by_check = |(position, ((_, check), mark)): (usize, ((CheckId, &Check), u8))| match check {
            Check::Otherwise(value) => Some(value.clone()),
            Check::MatchesReference(_) => seen.expected.clone().filter(|_| mark != b'-'),
            _ => seen.wanted.get(&position).cloned(),
        };
        by_guard.or_else(|| blame::checks(self.spec).zip(seen.checks.bytes()).enumerate().find_map(by_check))
    }

    /// Whether the row names its constraints.
    fn apply_row(&self, run: &Run, charges: &mut Charges) -> bool {
        let Some(example) = run.row.map(|row| &self.spec.examples[row]) else { return false };
        let named = self
            .spec
            .constraints
            .iter()
            .enumerate()
            .filter(|(_, it)| !it.manual && example.constraints.contains(&it.id));
        let rows: Vec<Charge> = named.map(|(position, _)| Charge::Rows(position)).collect();
        match run.seen.row {
            Some(true) if rows.is_empty() => charges.held.push(Charge::Examples),
            Some(true) => charges.held.extend(&rows),
            _ => charges.broken.extend(rows.iter().map(|charge| (*charge, None))),
        }
        !rows.is_empty()
    }

    fn apply_guards(&self, run: &Run, charges: &mut Charges) {
        let matches = |guard| self.matches(run, guard);
        let deciding = self.precedence.deciding(self.spec, &matches);
        let is_listed = |ids: &[String]| {
            deciding.iter().any(|(guard, _)| ids.contains(&self.spec.constraints[guard.list.constraint].id))
        };
        let concerned = blame::checks(self.spec).filter(|(id, check)| match check {
            Check::Guards(_) => deciding.iter().any(|(guard, _)| guard.list == *id),
            Check::Order(ids) => is_listed(ids),
            Check::Otherwise(_) => deciding.is_empty(),
            _ => false,
        });
        let concerned: Vec<(CheckId, &Check)> = concerned.collect();
        let is_reference = |id: &CheckId| {
            let constraint = &self.spec.constraints[id.constraint];
            !constraint.fallback && matches!(constraint.checks[id.check], Check::MatchesReference(_))
        };
        let breaks_reference = charges.broken.iter().any(|it| matches!(&it.0, Charge::Check(id) if is_reference(id)));
        let evidence = blame::Evidence {
            matches: &matches,
            outcome_is: &|outcome| self.outcome_is(run, outcome),
            works_alone: &|guard| !self.failing_alone.contains(&guard),
            agrees_with_reference: run.seen.agrees,
            breaks_reference: &|| breaks_reference,
        };
        charges.masked.extend(blame::disturbed(self.spec, &self.precedence, &evidence).into_iter().map(Charge::Check));
        let Some(found) = blame::blame(self.spec, &self.precedence, &evidence) else {
            let is_honoured =
                |id: CheckId| deciding.iter().any(|(guard, it)| guard.list == id && self.outcome_is(run, &it.outcome));
            let honoured =
                concerned.iter().filter(|(id, check)| !matches!(check, Check::Guards(_)) || is_honoured(*id));
            charges.held.extend(honoured.map(|(id, _)| Charge::Check(*id)));
            return;
        };
        // Of several guards with the one outcome, that whose constraint this input breaks in another way too is meant.
        let also_broken = |guard: &&GuardId| {
            charges
                .broken
                .iter()
                .any(|(it, _)| matches!(it, Charge::Check(id) if id.constraint == guard.list.constraint))
        };
        let blamed = match &found.cause {
            Cause::Unearned(owners) => owners.iter().find(also_broken).map_or(found.check, |guard| guard.list),
            _ => found.check,
        };
        charges.masked.extend(charges.broken.drain(..).map(|it| it.0));
        charges.masked.retain(|it| *it != Charge::Check(blamed));
        let expected = found.expected.as_ref().map(Expected::to_string).or_else(|| run.seen.expected.clone());
        charges.broken.push((Charge::Check(blamed), expected));
    }
}
