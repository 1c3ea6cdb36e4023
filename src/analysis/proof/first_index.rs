//! Searches. The right answer is named as an unknown, so that a bisection's invariant is `low <= answer <= high`.

use super::{Induction, Prover};
use crate::analysis::symbolic::evaluate::Evaluator;
use crate::analysis::symbolic::sorts::Sort;
use crate::analysis::symbolic::term::{Op, Substitution, Term, Terms};
use crate::analysis::symbolic::{self, Outcome, Read, Step, SymbolicSummary};
use crate::base::interval::Interval;
use crate::base::js_value::Data;

/// A position, as the argument after the last real one.
pub fn ghost(terms: &Terms, params: usize) -> Term {
    terms
        .view(terms.apply(Op::Param(params), &[]), terms.add_sort(Sort::Number(Interval::whole(0.0, (1 << 30).into()))))
}

pub struct FirstIndex {
    pub sequence: Term,
    /// Whether the element at the [`ghost`] position is a match.
    pub condition: Term,
}

impl FirstIndex {
    pub fn answer(&self, terms: &Terms, args: &[Data]) -> Option<f64> {
        let length = Evaluator::new(terms, args).value(terms.length(self.sequence))?.to_number();
        for at in (0..length as u32).map(f64::from) {
            if Evaluator::new(terms, &[args, &[Data::Number(at)]].concat()).holds(self.condition)? {
                return Some(at);
            }
        }
        Some(length)
    }

    fn matches_at(&self, prover: &Prover, index: Term) -> Term {
        prover.terms.substitute(
            self.condition,
            &mut Substitution::from_iter([(ghost(prover.terms, prover.params.len()), index)]),
        )
    }

    pub fn proves(
        &self,
        prover: &Prover,
        form: &SymbolicSummary,
        requires: Option<&SymbolicSummary>,
        assumptions: &[Term],
        samples: &[Vec<Data>],
    ) -> bool {
        let terms = prover.terms;
        let answer = ghost(terms, prover.params.len());
        let is_monotone = self.is_monotone(prover, requires, assumptions);
        let mut known = [assumptions, &[terms.at_most(answer, terms.length(self.sequence))]].concat();
        for index in all_reads(&form.steps)
            .into_iter()
            .filter(|read| read.sequence == self.sequence)
            .filter_map(|read| read.index)
        {
            let matches = self.matches_at(prover, index);
            let later = if is_monotone { matches } else { terms.implies(terms.identical(index, answer), matches) };
            known.push(terms.implies(
                terms.is_index(self.sequence, index),
                terms.choose(terms.less(index, answer), terms.not(matches), later),
            ));
        }
        let with_answer = |args: &Vec<Data>| Some([&args[..], &[Data::Number(self.answer(terms, args)?)]].concat());
        let samples: Vec<Vec<Data>> = samples.iter().filter_map(with_answer).collect();
        let (induction, outcome) = (
            Induction::new(prover, &form.steps, known, &samples, Some(&[answer]), &|_| Vec::new()),
            form.summary(terms),
        );
        induction.proves(&induction.at_end(), terms.all([outcome.returns(terms), terms.same(outcome.value, answer)]))
            && induction.endless().is_none()
    }

    /// Whether every element after a match is a match too.
    fn is_monotone(&self, prover: &Prover, requires: Option<&SymbolicSummary>, assumptions: &[Term]) -> bool {
        let terms = prover.terms;
        let (here, next) = (ghost(terms, prover.params.len()), terms.offset(ghost(terms, prover.params.len()), 1.0));
        let element = |at: Term| terms.apply(Op::Element, &[self.sequence, at]);
        let mut known = [assumptions, &[terms.less(next, terms.length(self.sequence))]].concat();
        if let Op::View(sort) = terms.node(self.sequence).op
            && let Sort::Array { sorted: true, .. } = *terms.sort(sort)
            && !terms.kind(element(here)).may_be(symbolic::kinds::OBJECT)
        {
            known.push(terms.at_most(element(here), element(next)));
        }
        known.extend([here, next].into_iter().filter_map(|at| every_step(prover, requires?, at)));
        prover.proves(&known, terms.implies(self.condition, self.matches_at(prover, next)))
    }
}

/// What a precondition of the form `list.every(…)` says of one position.
fn every_step(prover: &Prover, requires: &SymbolicSummary, at: Term) -> Option<Term> {
    let terms = prover.terms;
    let [repeated] = symbolic::all_loops(&requires.steps)[..] else { return None };
    let [cursor] = repeated.state[..] else { return None };
    let start = terms.as_number(cursor.initial).filter(|_| cursor.next == terms.offset(cursor.term, 1.0))?;
    let accepts = requires.exits.iter().filter_map(|exit| match exit.outcome {
        Outcome::Returns(value) => Some(terms.all([exit.guard, terms.truthy(value)])),
        Outcome::Throws { .. } => None,
        Outcome::Unknown(_) => Some(exit.guard),
    });
    let mut there = Substitution::from_iter([(cursor.term, at)]);
    let accepts = terms.substitute(terms.any(accepts.collect::<Vec<_>>()), &mut there);
    let (continues, interrupted) =
        (terms.substitute(repeated.continues, &mut there), terms.substitute(repeated.interrupted, &mut there));
    // It accepts only once its own test has failed, and that test fails from some position on.
    let following =
        terms.substitute(repeated.interrupted, &mut Substitution::from_iter([(cursor.term, terms.offset(at, 1.0))]));
    let is_exhaustive =
        prover.proves(&[accepts, terms.not(continues)], terms.all([repeated.guard, terms.not(interrupted)]));
    let holds_here = terms.implies(terms.all([terms.at_most(terms.number(start), at), interrupted]), continues);
    (is_exhaustive && prover.proves(&[following], interrupted)).then_some(holds_here)
}

pub fn all_reads(steps: &[Step]) -> Vec<&Read> {
    symbolic::reads(steps).chain(symbolic::loops(steps).flat_map(|repeated| all_reads(&repeated.body))).collect()
}
