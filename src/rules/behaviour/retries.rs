//! Further attempts at a proof, each of which reduces the code in another way.

use rustc_hash::FxHashMap;

use super::Behaviour;
use super::exhaustion::product;
use super::trial::Trial;
use crate::analysis::symbolic::sorts::{Sort, SortId};
use crate::analysis::symbolic::term::{Op, Term};
use crate::analysis::symbolic::{SymbolicSummary, all_loops};
use crate::base::js_value::Data;
use crate::frontend::ir::BinaryOp;
use crate::rules::{Cause, CheckResult};
use crate::spec::blame::CheckId;

/// A whole number with no more values than this is tried value by value, as long as the cases are few in all.
const MOST_VALUES: usize = 40;
const MOST_CASES: usize = 160;
/// Expressions that all those cases may evaluate.
const MOST_WORK: usize = 40_000;
const SAMPLES_PER_CASE: usize = 24;

impl Behaviour<'_> {
    /// Decisions for some of the `open` checks. None is a violation, but one may be added to the trials.
    pub(super) fn retry(&self, mut open: Vec<CheckId>, trials: &mut Vec<Trial>) -> FxHashMap<CheckId, CheckResult> {
        let spec = self.oracle.spec;
        open.retain(|id| spec.constraints[id.constraint].checks[id.check].is_behavioural());
        if !open.is_empty()
            && trials.iter().all(|trial| trial.failures.is_empty() && trial.masked.is_empty())
            && self.holds_of_each_input(trials)
        {
            let proved = CheckResult::Proved("it holds for each of the few inputs that there are".into());
            return open.into_iter().map(|id| (id, proved.clone())).collect();
        }
        let mut decisions = self.by_induction_on_depth(&open);
        open.retain(|id| !decisions.contains_key(id));
        decisions.extend(self.case_by_case(open));
        decisions
    }

    fn forms(&self) -> impl Iterator<Item = &SymbolicSummary> {
        [&self.subject.form].into_iter().chain(&self.reference)
    }

    fn by_induction_on_depth(&self, open: &[CheckId]) -> FxHashMap<CheckId, CheckResult> {
        let is_cut_short =
            self.forms().flat_map(SymbolicSummary::obstacles).any(|(_, it)| it.cause == Cause::AnalysisLimit);
        if open.is_empty() || !is_cut_short {
            return FxHashMap::default();
        }
        Behaviour::new(self.cx, self.oracle, self.terms, self.access, self.params, true).proofs_of(open, super::SAMPLES)
    }

    fn proofs_of(&self, open: &[CheckId], samples: usize) -> FxHashMap<CheckId, CheckResult> {
        let has_loops = self.forms().any(|form| !all_loops(&form.steps).is_empty());
        let mut trials = if has_loops { self.sample_trials(samples) } else { Vec::new() };
        let proofs = self.prove(&mut trials, &|id| open.contains(&id));
        open.iter().filter_map(|id| Some((*id, self.proved(*id, &proofs)?))).collect()
    }

    /// Takes apart the small numbers that count a loop's steps, or that are part of a power.
    fn case_by_case(&self, mut open: Vec<CheckId>) -> FxHashMap<CheckId, CheckResult> {
        let (terms, mut decisions) = (self.terms, FxHashMap::default());
        // The depth of a recursion is checked against the declared ranges, which the cases no longer have.
        if open.is_empty() || all_loops(&self.subject.form.steps).iter().any(|found| found.is_recursion) {
            return decisions;
        }
        let tests = self.forms().flat_map(|form| all_loops(&form.steps)).map(|found| found.continues);
        let parts = terms.parts([self.subject.form.roots(), self.spec_roots()].concat());
        let powers = parts.into_iter().filter(|part| terms.node(*part).op == Op::Arithmetic(BinaryOp::Exp));
        let telling = terms.parts(tests.chain(powers).collect::<Vec<_>>());
        let each = (self.params.iter().enumerate())
            .map(|(at, sort)| self.cases(terms.apply(Op::Param(at), &[]), *sort, &|view| telling.contains(&view)));
        let cases = product(&each.collect::<Vec<_>>(), MOST_CASES)
            .filter(|all| all.len() > 1 && all.len() * self.visited.len() <= MOST_WORK);
        for params in cases.iter().flatten() {
            let case = Behaviour::new(self.cx, self.oracle, terms, self.access, params, false);
            decisions = case.proofs_of(&open, SAMPLES_PER_CASE);
            decisions.retain(|_, decision| matches!(decision, CheckResult::Proved(_)));
            open.retain(|id| decisions.contains_key(id));
            if open.is_empty() {
                break;
            }
        }
        decisions
    }

    /// Sorts that together make up the sort of one input.
    fn cases(&self, raw: Term, id: SortId, is_telling: &dyn Fn(Term) -> bool) -> Vec<SortId> {
        let (terms, view) = (self.terms, self.terms.view(raw, id));
        let constant = |number: f64| terms.add_sort(Sort::Constant(Data::Number(number)));
        match &*terms.sort(id) {
            Sort::Number(range)
                if is_telling(view)
                    && let Some(values) = range.whole_numbers(MOST_VALUES) =>
            {
                values.into_iter().map(constant).collect()
            }
            Sort::Record(fields, is_open) => {
                let part = |name| terms.apply(Op::Part, &[view, terms.apply(Op::String(name), &[])]);
                let each = fields.iter().map(|(name, _, sort)| self.cases(part(name.clone()), *sort, is_telling));
                let record = |sorts: Vec<SortId>| {
                    let fields =
                        fields.iter().zip(sorts).map(|((name, optional, _), sort)| (name.clone(), *optional, sort));
                    terms.add_sort(Sort::Record(fields.collect(), *is_open))
                };
                product(&each.collect::<Vec<_>>(), MOST_CASES)
                    .filter(|all| all.len() > 1)
                    .map_or(vec![id], |all| all.into_iter().map(record).collect())
            }
            _ => vec![id],
        }
    }
}
