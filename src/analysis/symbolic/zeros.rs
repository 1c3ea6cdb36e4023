//! Where a result may hold -0. The prover takes that for 0, which is wrong for a spec that tells them apart.

use rustc_hash::{FxHashMap, FxHashSet};

use super::term::{Op, Term, Terms};
use super::{Outcome, SymbolicSummary, all_loops, kinds};
use crate::frontend::ir::BinaryOp;

impl SymbolicSummary {
    /// Leaves only results that are free of -0, at any depth.
    pub fn doubt_negative_zeros(&mut self, terms: &Terms) {
        let vars: Vec<_> = all_loops(&self.steps).into_iter().flat_map(|found| found.state.clone()).collect();
        let states = vars.iter().map(|var| var.term).collect();
        let mut signs = Signs { terms, are_kept: !self.loses_zero_signs, states, known: FxHashMap::default() };
        while let Some(var) = vars
            .iter()
            .find(|var| signs.states.contains(&var.term) && !(signs.is_free(var.initial) && signs.is_free(var.next)))
        {
            signs.states.remove(&var.term);
            signs.known.clear();
        }
        let mut doubts = FxHashMap::default();
        self.doubt(terms, "the difference between 0 and -0", |outcome| match outcome {
            Outcome::Returns(value) => signs.may_hold(*value, &mut doubts),
            _ => Term::FALSE,
        });
    }
}

struct Signs<'t> {
    terms: &'t Terms,
    /// Whether each term has the sign that the program's value has.
    are_kept: bool,
    /// The variables of loops that are taken to be free of -0.
    states: FxHashSet<Term>,
    known: FxHashMap<Term, bool>,
}

impl Signs<'_> {
    /// A condition that is true wherever the value holds -0.
    fn may_hold(&mut self, value: Term, doubts: &mut FxHashMap<Term, Term>) -> Term {
        if let Some(known) = doubts.get(&value) {
            return *known;
        }
        let (terms, node) = (self.terms, self.terms.node(value));
        let doubt = match (&node.op, &node.args[..]) {
            _ if self.is_free(value) => Term::FALSE,
            (Op::Choose, &[test, then, otherwise]) => {
                terms.choose(test, self.may_hold(then, doubts), self.may_hold(otherwise, doubts))
            }
            (Op::Array | Op::Record(_), parts) => {
                terms.any(parts.iter().map(|part| self.may_hold(*part, doubts)).collect::<Vec<_>>())
            }
            _ if node.kind.may_be(kinds::OBJECT) => Term::TRUE,
            _ => terms.identical(value, terms.number(0.0)),
        };
        doubts.insert(value, doubt);
        doubt
    }

    fn is_free(&mut self, term: Term) -> bool {
        if let Some(known) = self.known.get(&term) {
            return *known;
        }
        let node = self.terms.node(term);
        let may_be_zero = node.kind.may_be(kinds::NUMBER) && node.kind.range.has(0.0);
        let is_free = match (&node.op, &node.args[..]) {
            _ if !may_be_zero && !node.kind.may_be(kinds::OBJECT) => true,
            _ if !self.are_kept => false,
            (Op::Number(bits), _) => f64::from_bits(*bits).is_sign_positive(),
            (Op::State(..), _) => self.states.contains(&term),
            (Op::Length | Op::Code | Op::FoundAt | Op::Searched(..) | Op::CodePoints, _) => true,
            (Op::Choose, [_, parts @ ..]) | (Op::Array | Op::Record(_) | Op::Push, parts) => {
                parts.iter().all(|part| self.is_free(*part))
            }
            (Op::Element | Op::Field(_), [whole, ..]) => self.is_free(*whole),
            (Op::Remainder, [left, _]) => self.is_positive(*left),
            (Op::Floor, [number]) => self.is_free_number(*number),
            (Op::Arithmetic(op), &[left, right]) => match op {
                BinaryOp::Add => self.is_free(left) || self.is_free(right),
                BinaryOp::Sub => self.is_free_number(left),
                BinaryOp::Mod => self.is_positive(left),
                BinaryOp::Mul | BinaryOp::Div => self.is_positive(left) && self.is_positive(right),
                BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor => true,
                BinaryOp::LShift | BinaryOp::RShift | BinaryOp::ZeroFillRShift => true,
                _ => false,
            },
            _ => false,
        };
        self.known.insert(term, is_free);
        is_free
    }

    /// Text may turn into -0.
    fn is_free_number(&mut self, term: Term) -> bool {
        self.terms.kind(term).kinds == kinds::NUMBER && self.is_free(term)
    }

    fn is_positive(&mut self, term: Term) -> bool {
        self.terms.kind(term).range.low >= 0.0 && self.is_free_number(term)
    }
}
