//! Proofs about forms, for every input.
//!
//! [`Prover`] searches for an input that satisfies a formula, by case analysis over linear arithmetic, equality and
//! regular languages. [`Induction`] supplies what is true of loops. Only "there is none" is ever trusted: an input
//! that the search proposes is folded before it is reported.

mod bits;
pub mod coverage;
pub mod elementwise;
pub mod equivalence;
pub mod first_index;
mod guesses;
mod induction;
mod models;
pub mod shared;
mod theory;

use std::cell::Cell;

pub use self::guesses::from_claim;
pub use self::induction::{Induction, MOST_LOOPS};
use self::theory::Theory;
use super::symbolic::sorts::SortId;
use super::symbolic::term::{Op, Substitution, Term, Terms};
use crate::base::js_value::Data;
use crate::solver::linear::Solver;

/// The cases that one question, and all the questions about one candidate, may look at.
const MOST_CASES: u32 = 20_000;
const MOST_CASES_IN_ALL: u32 = 60_000;
const MOST_WORK: u64 = 1_000_000;
/// Each case rewrites its formulas, and no term is ever freed.
const MOST_TERMS: usize = 1_000_000;

pub struct Prover<'t> {
    pub terms: &'t Terms,
    /// The sorts of the parameters.
    pub params: &'t [SortId],
    budget: Cell<u32>,
    total: Cell<u32>,
    has_given_up: Cell<bool>,
    solver: Solver,
}

pub enum Search {
    Impossible,
    /// Arguments that may satisfy the formula.
    Perhaps(Vec<Data>),
    TooHard,
}

/// One case of the analysis.
#[derive(Clone)]
struct Case<'t> {
    theory: Theory<'t>,
    /// The atoms that have been decided.
    decided: Vec<(Term, bool)>,
    /// Formulas that must hold, and are not yet single atoms.
    pending: Vec<Term>,
    /// Terms that are simplified along the way.
    carried: Vec<Term>,
}

impl<'t> Prover<'t> {
    pub fn new(terms: &'t Terms, params: &'t [SortId]) -> Self {
        Self {
            terms,
            params,
            budget: Cell::new(0),
            total: Cell::new(0),
            has_given_up: Cell::new(false),
            solver: Solver::new(MOST_WORK),
        }
    }

    /// Looks for an input where `context` holds and `goal` does too.
    pub fn search(&self, context: &[Term], goal: Term) -> Search {
        self.budget.set(MOST_CASES);
        self.explore(self.case(context, Vec::new()), goal, true)
    }

    pub fn proves(&self, context: &[Term], claim: Term) -> bool {
        self.proves_each(context, &[], &[claim])[0]
    }

    /// Which claims follow from `context`. The cases of `shared` are gone through once for all of them.
    pub fn proves_each(&self, context: &[Term], shared: &[Term], claims: &[Term]) -> Vec<bool> {
        self.budget.set(MOST_CASES);
        let mut proved = vec![true; claims.len()];
        self.check_claims(self.case(context, [claims, shared].concat()), &mut proved);
        proved
    }

    fn case(&self, context: &[Term], carried: Vec<Term>) -> Case<'_> {
        Case { theory: Theory::new(self.terms, &self.solver), decided: Vec::new(), pending: context.to_vec(), carried }
    }

    fn spend(&self) -> bool {
        self.budget.set(self.budget.get().saturating_sub(1));
        self.total.set(self.total.get() + 1);
        let has_room = self.total.get() < MOST_CASES_IN_ALL && self.terms.count() < MOST_TERMS;
        let may_go_on = self.budget.get() > 0 && has_room && !self.solver.is_spent();
        self.has_given_up.update(|earlier| earlier || !may_go_on);
        may_go_on
    }

    /// The limit that some question ran into.
    pub fn limit_reached(&self) -> Option<String> {
        self.has_given_up
            .get()
            .then(|| format!("{MOST_CASES} cases for one step of the proof, and {MOST_CASES_IN_ALL} in all"))
    }

    fn check_claims(&self, mut case: Case, proved: &mut [bool]) {
        if !self.spend() {
            return proved.fill(false);
        }
        if !proved.contains(&true) || !self.settle(&mut case) {
            return;
        }
        let is_open = |(claim, proved): (&Term, &bool)| *proved && *claim != Term::TRUE;
        if !case.carried.iter().zip(&*proved).any(is_open) {
            return;
        }
        if let Some(atom) = case.carried[proved.len()..].iter().find_map(|term| self.open_atom(*term)) {
            return self.halves(case, atom).for_each(|half| self.check_claims(half, proved));
        }
        let claims = std::mem::take(&mut case.carried);
        for (claim, proved) in claims.into_iter().zip(proved).filter(|(claim, proved)| **proved && *claim != Term::TRUE)
        {
            *proved = matches!(self.explore(case.clone(), self.terms.not(claim), false), Search::Impossible);
        }
    }

    fn open_atom(&self, term: Term) -> Option<Term> {
        let node = self.terms.node(term);
        node.condition.or((node.kind.is_bool() && !matches!(node.op, Op::Bool(_))).then_some(term))
    }

    fn halves<'c>(&self, case: Case<'c>, atom: Term) -> impl Iterator<Item = Case<'c>> {
        [(case.clone(), atom), (case, self.terms.not(atom))].into_iter().map(|(mut half, literal)| {
            half.pending.insert(0, literal);
            half
        })
    }

    fn explore(&self, mut case: Case, goal: Term, wants_input: bool) -> Search {
        if !self.spend() {
            return Search::TooHard;
        }
        // The context's plain facts are taken in first, as they show which arithmetic is exact.
        case.carried = vec![goal];
        if !self.settle(&mut case) {
            return Search::Impossible;
        }
        if case.carried[0] != Term::TRUE {
            case.pending.insert(0, std::mem::replace(&mut case.carried[0], Term::TRUE));
            if !self.settle(&mut case) {
                return Search::Impossible;
            }
        }
        let Some(atom) = case.pending.iter().find_map(|term| self.open_atom(*term)) else {
            return self.finish(case, wants_input);
        };
        let mut outcome = Search::Impossible;
        for half in self.halves(case, atom) {
            match self.explore(half, Term::TRUE, wants_input) {
                Search::Impossible => {}
                Search::TooHard => outcome = Search::TooHard,
                found => return found,
            }
        }
        outcome
    }

    /// Takes in every formula that has become a single atom, and tells whether the case is still possible.
    fn settle(&self, case: &mut Case) -> bool {
        let first = case.theory.facts.len();
        loop {
            let (mut rest, known) = (Vec::new(), case.decided.len());
            let mut again = Substitution::default();
            for formula in std::mem::take(&mut case.pending) {
                if !self.take_in(case, formula, true, &mut rest, &mut again) {
                    return false;
                }
            }
            // An atom that was decided earlier can turn up again once its operands have been simplified.
            let open = rest.iter().chain(&case.carried).filter_map(|term| self.open_atom(*term));
            again.extend(
                open.filter_map(|atom| case.decided.iter().find(|(found, _)| *found == atom))
                    .map(|(atom, truth)| (*atom, Term(u32::from(*truth)))),
            );
            again.extend(case.decided[known..].iter().map(|(atom, truth)| (*atom, Term(u32::from(*truth)))));
            case.pending = rest;
            if again.is_empty() {
                return case.theory.is_possible_since(first);
            }
            for term in case.pending.iter_mut().chain(&mut case.carried) {
                *term = self.terms.substitute(*term, &mut again);
            }
        }
    }

    fn take_in(
        &self,
        case: &mut Case,
        formula: Term,
        truth: bool,
        rest: &mut Vec<Term>,
        again: &mut Substitution,
    ) -> bool {
        let (node, broken) = (self.terms.node(formula), Term(u32::from(!truth)));
        match (&node.op, &node.args[..]) {
            (Op::Bool(value), _) => *value == truth,
            (Op::Choose, &[condition, then, otherwise]) if then == broken || otherwise == broken => {
                self.take_in(case, condition, otherwise == broken, rest, again)
                    && self.take_in(case, if then == broken { otherwise } else { then }, truth, rest, again)
            }
            _ if node.condition.is_some() => {
                rest.push(if truth { formula } else { self.terms.not(formula) });
                true
            }
            _ => match case.decided.iter().find(|(atom, _)| *atom == formula) {
                Some((_, earlier)) => {
                    again.insert(formula, Term(u32::from(*earlier)));
                    *earlier == truth
                }
                None => {
                    case.decided.push((formula, truth));
                    case.theory.assume(formula, truth);
                    true
                }
            },
        }
    }
}
