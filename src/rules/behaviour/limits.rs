//! Proofs assume that the stack does not overflow, unless the spec's own numbers say that it may.

use super::Behaviour;
use crate::analysis::proof::Induction;
use crate::analysis::symbolic::sorts::{Sort, SortId};
use crate::analysis::symbolic::term::Op;
use crate::analysis::symbolic::{Loop, all_loops};
use crate::frontend::ir::Span;
use crate::solver::linear::MAX_SAFE;

/// Node's stack holds about ten thousand small frames, and fewer large ones.
const SAFE_DEPTH: f64 = 3000.0;
/// A depth below this rests on numbers in the spec or the code, and not on a size that nothing limits.
const BELOW_ANY_SIZE: f64 = (1 << 29) as f64;

impl Behaviour<'_> {
    /// A recursion that a declared length or range may drive deeper than is safe.
    pub(super) fn deep_recursion<'i>(&self, induction: &dyn Fn() -> &'i Induction<'i>) -> Option<Span> {
        let terms = self.terms;
        let follows_length =
            |found: &Loop| terms.parts(found.roots()).iter().any(|it| terms.node(*it).op == Op::Length);
        let is_deep = |found: &&Loop| {
            let is_declared = (follows_length(found) && terms.declared_length() > SAFE_DEPTH)
                || self.params.iter().any(|it| self.has_large_number(*it));
            !induction().halves(found)
                && !induction().ends_within(found, SAFE_DEPTH)
                && (is_declared || induction().ends_within(found, BELOW_ANY_SIZE))
        };
        all_loops(&self.subject.form.steps)
            .into_iter()
            .filter(|found| found.is_recursion)
            .find(is_deep)
            .map(|it| it.span)
    }

    fn has_large_number(&self, sort: SortId) -> bool {
        let is_large = |end: &f64| (SAFE_DEPTH..MAX_SAFE).contains(&end.abs());
        match &*self.terms.sort(sort) {
            Sort::Number(range) => [range.low, range.high].iter().any(is_large),
            Sort::Union(parts) | Sort::Tuple(parts) => parts.iter().any(|it| self.has_large_number(*it)),
            Sort::Record(fields, _) => fields.iter().any(|it| self.has_large_number(it.2)),
            Sort::Array { item, .. } => self.has_large_number(*item),
            Sort::Boolean | Sort::String { .. } | Sort::Constant(_) | Sort::Other => false,
        }
    }
}
