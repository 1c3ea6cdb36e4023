//! Whether an outcome is the one that the spec names: as a formula, and on one input.

use super::Behaviour;
use super::oracle::Oracle;
use crate::analysis::symbolic::evaluate::Folded;
use crate::analysis::symbolic::term::{Op, Term, Terms};
use crate::analysis::symbolic::{Outcome, Summary, SymbolicSummary, kinds};
use crate::base::js_value::Data;
use crate::frontend::ir::BinaryOp;
use crate::spec::{Expected, Spec, blame};

/// Puts an obstacle wherever the spec tells apart outcomes that the form does not.
pub(super) fn doubt_the_untracked(form: &mut SymbolicSummary, spec: &Spec, terms: &Terms) {
    if spec.signed_zero {
        form.doubt_negative_zeros(terms);
    }
    name_by_class(form, spec, terms);
    let needs_message = |thrown: Term| {
        let named = blame::guards(spec).filter_map(|(_, guard)| match &guard.outcome {
            Expected::Throws { name, message: Some(_) } => Some(is_named(terms, thrown, name)),
            _ => None,
        });
        terms.any(named.collect::<Vec<_>>())
    };
    form.doubt(terms, "the message of this error", |outcome| match *outcome {
        Outcome::Throws { name, message, .. } => match needs_message(name) {
            Term::FALSE => Term::FALSE,
            is_needed => terms.all([is_needed, terms.not(terms.is_type(message, "string"))]),
        },
        _ => Term::FALSE,
    });
}

/// A guard may name an error by its `name` or by its class, so each throw goes by the one that the guards use.
fn name_by_class(form: &mut SymbolicSummary, spec: &Spec, terms: &Terms) {
    let names = blame::guards(spec).filter_map(|(_, guard)| match &guard.outcome {
        Expected::Throws { name: Some(name), .. } => Some(terms.string(name)),
        _ => None,
    });
    let names: rustc_hash::FxHashSet<Term> = names.collect();
    let is_used = |name: Term| terms.any(Vec::from_iter(names.iter().map(|used| terms.same(name, *used))));
    form.doubt(terms, "an error whose name is not that of its class", |outcome| match *outcome {
        Outcome::Throws { name, class, .. } if name != class && !names.is_empty() => {
            // The reference's errors are told by their `name`.
            let needs_name = if spec.reference.is_some() { Term::TRUE } else { is_used(name) };
            let needs_both = terms.all([is_used(class), needs_name, terms.not(terms.same(name, class))]);
            terms.any([terms.is_nullish(class), needs_both])
        }
        _ => Term::FALSE,
    });
    for exit in &mut form.exits {
        if let Outcome::Throws { name, class, .. } = &mut exit.outcome {
            *name = terms.choose(is_used(*class), *class, *name);
        }
    }
}

fn is_named(terms: &Terms, thrown: Term, name: &Option<String>) -> Term {
    name.as_ref().map_or(Term::TRUE, |name| terms.same(thrown, terms.string(name)))
}

/// Whether the regex is found in a message.
fn is_found(terms: &Terms, pattern: &str, message: Term) -> Term {
    let node = terms.node(message);
    match node.args[..] {
        [test, then, otherwise] if node.op == Op::Choose => {
            terms.choose(test, is_found(terms, pattern, then), is_found(terms, pattern, otherwise))
        }
        _ if node.kind.kinds != kinds::STRING => Term::FALSE,
        _ if is_found_in_part(terms, pattern, message, true) => Term::TRUE,
        _ => terms.test(pattern, "", message),
    }
}

/// Whether a constant part of a template has a match that the text around it cannot undo.
fn is_found_in_part(terms: &Terms, pattern: &str, text: Term, is_first: bool) -> bool {
    let node = terms.node(text);
    match (&node.op, &node.args[..]) {
        (Op::Arithmetic(BinaryOp::Add), &[left, right]) if node.kind.kinds == kinds::STRING => {
            is_found_in_part(terms, pattern, left, is_first) || is_found_in_part(terms, pattern, right, false)
        }
        (Op::String(_), _) => {
            let looks_around = ["$", "\\b", "\\B", "(?=", "(?!", "(?<"].iter().any(|sign| pattern.contains(sign));
            !looks_around && (is_first || !pattern.contains('^')) && terms.test(pattern, "", text) == Term::TRUE
        }
        _ => false,
    }
}

/// `None` if the spec's value is not plain data, and `Some(None)` if no result that is followed equals it.
fn comparable(oracle: &Oracle, text: &str) -> Option<Option<Data>> {
    oracle.literal(text).map(Some).or((oracle.is_signed(text) && oracle.spec.tolerance.is_none()).then_some(None))
}

impl Behaviour<'_> {
    /// That a result equals one of the spec's values.
    pub(super) fn equals(&self, result: Term, text: &str) -> Option<Term> {
        let terms = self.terms;
        Some(comparable(self.oracle, text)?.map_or(Term::FALSE, |value| terms.same(result, terms.constant(&value))))
    }

    pub(super) fn is_equal(&self, result: &Data, text: &str) -> Option<bool> {
        Some(comparable(self.oracle, text)?.is_some_and(|value| result.same(&value, self.tolerance())))
    }

    pub(super) fn gives(&self, outcome: &Summary, expected: &Expected) -> Option<Term> {
        let terms = self.terms;
        Some(match expected {
            Expected::Returns(text) => terms.all([outcome.returns(terms), self.equals(outcome.value, text)?]),
            Expected::Throws { name, message } => terms.all([
                outcome.throws,
                is_named(terms, outcome.error, name),
                message.as_ref().map_or(Term::TRUE, |pattern| is_found(terms, pattern, outcome.message)),
            ]),
        })
    }

    /// `None` if the spec's value is not plain data, or the message that it asks about is not known.
    pub(super) fn is_expected(&self, outcome: &Folded, expected: &Expected) -> Option<bool> {
        let terms = self.terms;
        match (outcome, expected) {
            (Folded::Returns(value), Expected::Returns(text)) => self.is_equal(value, text),
            (Folded::Throws { name, message }, Expected::Throws { name: wanted, message: pattern }) => {
                let is_named = wanted.as_ref().is_none_or(|wanted| name.same(&Data::string(wanted), 0.0));
                let Some(pattern) = pattern.as_ref().filter(|_| is_named) else { return Some(is_named) };
                terms.data(terms.test(pattern, "", terms.constant(message.as_ref()?))).map(|found| found.is_truthy())
            }
            (Folded::ReturnsError, Expected::Returns(text)) => {
                (!self.oracle.literal(text)?.is_object()).then_some(false)
            }
            _ => Some(false),
        }
    }

    /// As a witness gives it.
    pub(super) fn describe(&self, outcome: &Folded) -> String {
        match outcome {
            Folded::Returns(value) => value.to_string(),
            Folded::Throws { name, message } => {
                let shown = message.as_ref().filter(|_| self.oracle.spec.reads_messages());
                let name = String::from_utf16_lossy(&name.to_text());
                format!("throws {name}{}", shown.map_or(String::new(), |message| format!("({message})")))
            }
            Folded::ReturnsError => "returns an error".into(),
            Folded::Diverges => "diverges".into(),
            Folded::Stuck => "unknown".into(),
        }
    }

    pub(super) fn tolerance(&self) -> f64 {
        self.oracle.spec.tolerance.unwrap_or(0.0)
    }
}
