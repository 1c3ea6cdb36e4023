//! Proofs assume that the stack does not overflow, unless the spec's own numbers say that it may.

use super::Behaviour;
use crate::analysis::symbolic::evaluate::{EvalEvent, Evaluator};
use crate::analysis::symbolic::sorts::Sort;
use crate::analysis::symbolic::term::Op;
use crate::analysis::symbolic::{Loop, all_loops};
use crate::base::js_value::Data;
use crate::frontend::ir::Span;
use crate::solver::linear::MAX_SAFE;

/// Node's stack holds about ten thousand small frames, and fewer large ones.
const SAFE_DEPTH: f64 = 3000.0;

impl Behaviour<'_> {
    /// A recursion that a declared length or range may drive deeper than is safe.
    pub(super) fn deep_recursion(&self, halves: &dyn Fn(&Loop) -> bool) -> Option<Span> {
        let terms = self.terms;
        let follows_length =
            |found: &Loop| terms.parts(found.roots()).iter().any(|it| terms.node(*it).op == Op::Length);
        let is_deep = |found: &&Loop| {
            (terms.declared_length() > SAFE_DEPTH && follows_length(found) && !halves(found))
                || self
                    .extremes()
                    .iter()
                    .any(|args| self.depth_on(found, args).map_or_else(|| !halves(found), |depth| depth > SAFE_DEPTH))
        };
        all_loops(&self.subject.form.steps)
            .into_iter()
            .filter(|found| found.is_recursion)
            .find(is_deep)
            .map(|it| it.span)
    }

    /// Plain inputs, each with one number at an end of its declared range.
    fn extremes(&self) -> Vec<Vec<Data>> {
        let plain = self.samples(16);
        let ends = self.params.iter().enumerate().flat_map(|(at, sort)| match *self.terms.sort(*sort) {
            Sort::Number(range) => vec![(at, range.low), (at, range.high)],
            _ => Vec::new(),
        });
        let with_end = |(at, end): (usize, f64)| {
            plain.iter().map(move |args| [&args[..at], &[Data::Number(end)], &args[at + 1..]].concat())
        };
        let declared = ends.filter(|(_, end)| (SAFE_DEPTH..MAX_SAFE).contains(&end.abs()));
        declared.flat_map(with_end).filter(|args| self.is_admitted(args)).collect()
    }

    /// The most steps that one run of a loop takes on an input, as far as the evaluator follows it. `None` if
    /// other loops use up its iterations before that shows anything.
    fn depth_on(&self, repeated: &Loop, args: &[Data]) -> Option<f64> {
        let (mut depth, mut deepest) = (0.0_f64, 0.0_f64);
        let mut evaluator = Evaluator::new(self.terms, args);
        evaluator.form(&self.subject.form, &mut |_, event| match event {
            EvalEvent::Head(found) if std::ptr::eq(found, repeated) => {
                depth += 1.0;
                deepest = deepest.max(depth);
            }
            EvalEvent::End(found) if std::ptr::eq(found, repeated) => depth = 0.0,
            _ => {}
        });
        Some(deepest).filter(|deepest| *deepest > SAFE_DEPTH || !evaluator.is_spent())
    }
}
