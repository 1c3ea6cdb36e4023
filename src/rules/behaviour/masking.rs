//! Tells a check that one defect really disturbs from one that it leaves whole.

use super::Behaviour;
use super::trial::Trial;
use crate::rules::CheckResult;
use crate::spec::blame::{self, CheckId, Evidence};

impl Behaviour<'_> {
    /// `None` unless the check fails on some input, which is then blamed on another.
    pub(super) fn masked(&self, id: CheckId, trials: &[Trial]) -> Option<CheckResult> {
        let spec = self.oracle.spec;
        let is_disturbed = |trial: &Trial| {
            let evidence = Evidence {
                matches: &|guard| trial.matching.binary_search(&guard).is_ok(),
                outcome_is: &|expected| self.is_expected(&trial.outcome, expected) == Some(true),
                works_alone: &|_| true,
                agrees_with_reference: trial.agrees,
                breaks_reference: &|| false,
            };
            trial.masked.contains(&id) || blame::disturbed(spec, &self.precedence, &evidence).contains(&id)
        };
        let culprit = trials.iter().find_map(|trial| trial.culprit().filter(|_| is_disturbed(trial)))?;
        Some(CheckResult::masked(&spec.constraints[culprit.check.constraint].id))
    }
}
