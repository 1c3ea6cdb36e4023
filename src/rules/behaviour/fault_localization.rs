//! Finds the construct behind a failing input, by trying the function with one thing changed.

use std::cell::OnceCell;

use indexmap::IndexMap;

use super::Behaviour;
use super::trial::{Failure, Subject, Trial};
use crate::analysis::proof::{Prover, Search, coverage};
use crate::analysis::repair::{self, Repair};
use crate::analysis::symbolic::evaluate::{EvalEvent, Evaluator, Folded};
use crate::analysis::symbolic::term::Term;
use crate::analysis::symbolic::{Patch, SymbolicSummary, all_loops};
use crate::base::js_value::Data;
use crate::frontend::ir::{Assignment, Expr, ExprId, Kind, Span, VarId};
use crate::spec::Check;
use crate::spec::blame::{CheckId, GuardId};

/// Expressions that all the changed versions of one candidate may evaluate.
const MOST_WORK: usize = 40_000;
pub const MOST_SAMPLES: usize = 120;

#[derive(Default)]
pub struct Repairs(OnceCell<Vec<Repair>>);

pub type WorksAlone<'w> = &'w dyn Fn(GuardId) -> bool;

impl Behaviour<'_> {
    /// The first change after which no sample breaks this check, or any check that it did not break before.
    pub(super) fn repair<'r>(
        &self,
        id: CheckId,
        witness: &Trial,
        all: &[Trial],
        works_alone: WorksAlone,
        repairs: &'r Repairs,
    ) -> Option<&'r Repair> {
        let repairs = repairs.0.get_or_init(|| {
            let parts =
                self.terms.parts(self.spec_roots()).into_iter().filter(|part| self.terms.node(*part).args.is_empty());
            let constants: Vec<Data> = parts.filter_map(|part| self.terms.data(part)).take(24).collect();
            repair::repairs(self.cx.program, self.cx.entry.unit, &self.visited, &constants)
        });
        let mut cheap: Vec<&Trial> =
            all.iter().filter(|trial| trial.iterations < 100 && !matches!(trial.outcome, Folded::Stuck)).collect();
        cheap.sort_by_key(|trial| trial.failures.is_empty() && trial.matching.len() != 1);
        let mends = |repair: &Repair, subject: &Subject| {
            [witness].into_iter().chain(cheap.iter().copied().take(MOST_SAMPLES)).all(|before| {
                self.retrial(subject, before, works_alone).is_some_and(|after| {
                    let is_old = |failure: &Failure| {
                        failure.check != id && before.failures.iter().any(|old| old.check == failure.check)
                    };
                    // A loose check can be met by a change that wrecks the function.
                    let is_wrecked = repair.is_drastic
                        && before.failures.is_empty()
                        && self.describe(&before.outcome) != self.describe(&after.outcome);
                    !matches!(after.outcome, Folded::Stuck) && after.failures.iter().all(is_old) && !is_wrecked
                })
            }) && !self.still_breaks(subject, id, works_alone)
        };
        // One mistake can make up for another, as a step past the end does for an update that comes late.
        let mut untidy = None;
        for repair in repairs.iter().take(MOST_WORK / self.visited.len().max(1)) {
            let subject = self.reduce(&repair.patch);
            if mends(repair, &subject) {
                let strays = |trial: &&Trial| coverage::stray_read(self.terms, &subject.form, &trial.args).is_some();
                if !cheap.iter().take(MOST_SAMPLES).any(strays) {
                    return Some(repair);
                }
                untidy = untidy.or(Some(repair));
            }
        }
        untidy
    }

    /// Whether a change has only moved the defect away from the samples.
    pub(super) fn still_breaks(&self, subject: &Subject, id: CheckId, works_alone: WorksAlone) -> bool {
        let check = &self.oracle.spec.constraints[id.constraint].checks[id.check];
        if matches!(check, Check::Ensures(_)) || !all_loops(&subject.form.steps).is_empty() {
            return false;
        }
        let outcome = subject.form.summary(self.terms);
        let Some(holds) = self.obligation(id, check, &outcome, self.decisions(&subject.form, &outcome).as_ref()) else {
            return false;
        };
        let Search::Perhaps(args) = Prover::new(self.terms, self.params).search(&[], self.terms.not(holds)) else {
            return false;
        };
        let trial = self.trial(subject, &args, works_alone).filter(|_| self.is_admitted(&args));
        trial.is_some_and(|trial| trial.breaks(id))
    }

    /// The test which, forced one way, gives `is_wanted` on the witness. Of several, the one that does least harm.
    pub(super) fn deciding_test(
        &self,
        witness: &Trial,
        all: &[Trial],
        is_wanted: &dyn Fn(&Trial) -> bool,
        merit: &dyn Fn(&Trial) -> bool,
    ) -> Option<(ExprId, usize)> {
        let tests = repair::tests(self.cx.program, self.cx.entry.unit, &self.visited);
        let forced = tests
            .into_iter()
            .take(MOST_WORK / 2 / self.visited.len().max(1))
            .flat_map(|test| [true, false].map(|truth| (test, truth)));
        let scored = forced.filter_map(|(test, truth)| {
            let patch = Patch::Replace(test, Data::Bool(truth));
            let subject = self.reduce(&patch);
            self.retrial(&subject, witness, &|_| true).filter(is_wanted)?;
            let cheap = all.iter().filter(|trial| trial.iterations < 100).take(MOST_SAMPLES);
            Some((
                test,
                truth,
                cheap.filter_map(|trial| self.retrial(&subject, trial, &|_| true)).filter(merit).count(),
            ))
        });
        let mut scored: Vec<_> = scored.collect();
        let best = scored.iter().map(|(.., score)| *score).max()?;
        scored.retain(|(.., score)| *score == best);
        // A test that all the rows of a table share does more harm, when switched off, than one row's own. Of a
        // predicate and the test that calls it, the caller says more.
        let is_tied = scored.len() > 1;
        let rank = |&(test, truth, _): &(ExprId, bool, usize)| {
            let patch = Patch::Replace(test, Data::Bool(!truth));
            let subject = self.reduce(&patch);
            let cheap = all.iter().filter(|trial| trial.iterations < 100 && is_tied).take(MOST_SAMPLES);
            let unharmed = cheap
                .filter_map(|trial| self.retrial(&subject, trial, &|_| true))
                .filter(|trial| trial.failures.is_empty());
            (unharmed.count(), self.cx.program[test].span.range.start)
        };
        scored.into_iter().max_by_key(rank).map(|(test, _, score)| (test, score))
    }

    /// The first update of a loop's variable that starts as one of the reference's does, and then goes its own way.
    pub(super) fn first_wrong_step(&self, trial: &Trial) -> Option<Span> {
        let histories = |form: &SymbolicSummary| {
            let mut held: IndexMap<Term, (Option<VarId>, Vec<String>)> = IndexMap::new();
            Evaluator::new(self.terms, &trial.args).form(form, &mut |fold, sight| {
                let EvalEvent::Head(repeated) = sight else { return };
                for var in &repeated.state {
                    let values = &mut held.entry(var.term).or_insert((var.holder, Vec::new())).1;
                    values.extend(fold.value(var.term).map(|value| value.to_string()));
                    values.dedup();
                }
            });
            held.into_values().collect::<Vec<_>>()
        };
        let (mine, theirs) = (histories(&self.subject.form), histories(self.reference.as_ref()?));
        let parts_ways = |values: &Vec<String>| {
            theirs.iter().any(|(_, other)| other.first() == values.first())
                && theirs.iter().all(|(_, other)| other != values)
        };
        let strays: Vec<VarId> =
            mine.iter().filter(|(_, values)| parts_ways(values)).filter_map(|(var, _)| *var).collect();
        let update = |id: &ExprId| match &self.cx.program[*id] {
            Expr { kind: Kind::SetVar { var, how, .. }, span }
                if strays.contains(var) && *how != Assignment::Declares =>
            {
                Some(*span)
            }
            _ => None,
        };
        let is_count = |span: &Span| ["++", "--"].iter().any(|step| self.cx.program.text(*span).contains(step));
        self.visited.iter().filter_map(update).find(|span| self.cx.is_own(*span) && !is_count(span))
    }
}
