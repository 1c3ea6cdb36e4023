//! Each behavioural check as a formula that must hold of every input.

use super::Behaviour;
use super::decisions::Decisions;
use crate::analysis::symbolic::term::Term;
use crate::analysis::symbolic::{self, Summary, SymbolicSummary};
use crate::spec::Check;
use crate::spec::blame::CheckId;

impl Behaviour<'_> {
    /// The value of a spec's expression, if it has no loop and cannot fail.
    pub(super) fn plain_value(&self, form: &SymbolicSummary) -> Option<(Term, Term)> {
        let summary = form.summary(self.terms);
        symbolic::loops(&form.steps).next().is_none().then(|| (summary.returns(self.terms), summary.value))
    }

    /// Whether an expression folds without trouble, and whether it is then true.
    pub(super) fn condition(&self, text: &str) -> Option<(Term, Term)> {
        let (is_defined, value) = self.plain_value(&*self.expression(&self.subject, text)?)?;
        Some((is_defined, self.terms.truthy(value)))
    }

    /// `None` for a check that no single formula states.
    pub(super) fn obligation(
        &self,
        id: CheckId,
        check: &Check,
        outcome: &Summary,
        decisions: Option<&Decisions>,
    ) -> Option<Term> {
        let terms = self.terms;
        let is_listed = |values: &[String]| {
            Some(terms.any(values.iter().map(|text| self.equals(outcome.value, text)).collect::<Option<Vec<_>>>()?))
        };
        let of_result = match check {
            Check::Guards(_) | Check::Order(_) | Check::Otherwise(_) => {
                return Some(terms.implies(self.concerns_guards(id, check, outcome, decisions?), decisions?.is_right));
            }
            Check::MatchesReference(when) => {
                let applies = when.as_ref().map_or(Some(Term::TRUE), |when| self.applies(when))?;
                return Some(terms.implies(applies, outcome.is_same(&self.reference.as_ref()?.summary(terms), terms)));
            }
            Check::ResultOneOf(values) => is_listed(values)?,
            Check::ResultNever(values) if self.oracle.spec.tolerance.is_none() => terms.not(is_listed(values)?),
            Check::ResultType(domain) => terms.belongs(outcome.value, self.result_sort(domain)?)?,
            Check::Ensures(condition) => {
                self.condition(condition).map(|(is_defined, holds)| terms.all([is_defined, holds]))?
            }
            Check::ResultRange { low, high } => {
                let edge = |text: &Option<String>, open: f64| {
                    text.as_ref().map_or(Some((Term::TRUE, terms.number(open))), |text| {
                        self.plain_value(&*self.expression(&self.subject, text)?)
                    })
                };
                let (low, high) = (edge(low, f64::NEG_INFINITY)?, edge(high, f64::INFINITY)?);
                terms.all([
                    low.0,
                    high.0,
                    terms.is_type(outcome.value, "number"),
                    terms.at_most(low.1, outcome.value),
                    terms.at_most(outcome.value, high.1),
                ])
            }
            _ => return None,
        };
        let is_called_for = decisions.filter(|decisions| decisions.has_guards() || self.reference.is_some()).map_or(
            Term::FALSE,
            |decisions| {
                terms.all([
                    decisions.is_right,
                    if self.reference.is_some() { Term::TRUE } else { terms.not(decisions.none_matches) },
                ])
            },
        );
        Some(terms.choose(outcome.throws, is_called_for, terms.all([terms.not(outcome.unknown), of_result])))
    }

    /// Where `matches-reference: EXPR` may apply.
    pub(super) fn applies(&self, when: &str) -> Option<Term> {
        Some(self.condition(when).map_or(Term::TRUE, |(is_defined, holds)| self.terms.implies(is_defined, holds)))
    }
}
