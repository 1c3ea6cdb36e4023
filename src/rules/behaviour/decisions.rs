//! What the guards of a spec decide, as formulas.

use rustc_hash::FxHashMap;

use super::Behaviour;
use crate::analysis::symbolic::evaluate::Folded;
use crate::analysis::symbolic::term::Term;
use crate::analysis::symbolic::{Outcome, Summary, SymbolicSummary};
use crate::base::js_value::Data;
use crate::spec::blame::{self, CheckId, GuardId};
use crate::spec::{Check, Expected};

/// Beyond this many guards, a defect may hide behind another until that one is mended.
const MOST_GUARDS_APART: usize = 24;

struct GuardTerms<'s> {
    id: GuardId,
    outcome: &'s Expected,
    matches: Term,
    /// It matches, and none before it does.
    decides: Term,
    /// The candidate's outcome is this guard's.
    is_given: Term,
    /// The candidate has this very guard, and all before it.
    is_alike: bool,
}

pub struct Decisions<'s> {
    guards: Vec<GuardTerms<'s>>,
    /// The outcome is a right one.
    pub is_right: Term,
    /// Its opposite, without the first guards if the candidate has the very same ones.
    pub goes_wrong: Term,
    pub none_matches: Term,
}

impl Decisions<'_> {
    pub fn has_guards(&self) -> bool {
        !self.guards.is_empty()
    }

    /// A long chain is too much for the prover, so the conditions at which the candidate departs from it are tried alone.
    pub fn departures(&self) -> impl Iterator<Item = Term> {
        let unlike = self.guards.iter().filter(|guard| !guard.is_alike && self.guards.len() > MOST_GUARDS_APART);
        unlike.take(MOST_GUARDS_APART).map(|guard| guard.matches)
    }
}

impl<'a> Behaviour<'a> {
    pub(super) fn decisions(&self, form: &SymbolicSummary, outcome: &Summary) -> Option<Decisions<'a>> {
        let (terms, spec, mut guards) = (self.terms, self.oracle.spec, Vec::new());
        for (id, guard) in blame::guards(spec) {
            let (is_defined, holds) = self.condition(&guard.when)?;
            if self.expression(&self.subject, &guard.when)?.summary(terms).unknown != Term::FALSE {
                return None;
            }
            let (matches, is_given) = (terms.all([is_defined, holds]), self.gives(outcome, &guard.outcome)?);
            guards.push(GuardTerms {
                id,
                outcome: &guard.outcome,
                matches,
                decides: Term::FALSE,
                is_given,
                is_alike: false,
            });
        }
        let past_alike = match self.sequence(&guards) {
            Some(sequence) => self.decide_in_turn(form, &mut guards, &sequence),
            None => (self.decide_by_rank(&mut guards), Term::TRUE).1,
        };
        let none_matches = terms.not(terms.any(guards.iter().map(|guard| guard.matches)));
        let by_default = match (blame::otherwise(spec), &self.reference) {
            (Some((_, expected)), _) => self.gives(outcome, &expected)?,
            (None, Some(reference)) => outcome.is_same(&reference.summary(terms), terms),
            (None, None) => terms.not(outcome.unknown),
        };
        let decided = terms.any(guards.iter().map(|guard| terms.all([guard.decides, guard.is_given])));
        let is_right = terms.choose(none_matches, by_default, decided);
        Some(Decisions { is_right, goes_wrong: terms.all([past_alike, terms.not(is_right)]), guards, none_matches })
    }

    /// The positions of the guards, in the order in which they apply, if that is settled for every two.
    fn sequence(&self, guards: &[GuardTerms]) -> Option<Vec<usize>> {
        let heads = || guards.iter().map(|guard| guard.id).filter(|id| id.index == 0);
        let lists_before =
            |own: GuardId| heads().filter(|other| self.precedence.ordering(*other, own).is_some()).count();
        let mut sequence: Vec<usize> = (0..guards.len()).collect();
        sequence.sort_by_cached_key(|at| lists_before(guards[*at].id));
        let sorted: Vec<GuardId> = sequence.iter().map(|at| guards[*at].id).filter(|id| id.index == 0).collect();
        let is_in_place = |(at, own): (usize, &GuardId)| {
            sorted.iter().enumerate().all(|(other, head)| self.precedence.precedes(*head, *own) == (other < at))
        };
        sorted.iter().enumerate().all(is_in_place).then_some(sequence)
    }

    /// Gives the condition that an input gets past those first guards for which `form` has the same exits.
    fn decide_in_turn(&self, form: &SymbolicSummary, guards: &mut [GuardTerms], sequence: &[usize]) -> Term {
        let terms = self.terms;
        let exits: FxHashMap<Term, &Outcome> = form.exits.iter().map(|exit| (exit.guard, &exit.outcome)).collect();
        let (mut is_reached, mut past_alike) = (Term::TRUE, Term::TRUE);
        for &at in sequence {
            let guard = &mut guards[at];
            guard.decides = terms.all_in_turn([is_reached, guard.matches]);
            guard.is_alike = past_alike == is_reached
                && exits.get(&guard.decides).is_some_and(|outcome| self.is_written_as(outcome, guard.outcome));
            is_reached = terms.all_in_turn([is_reached, terms.not(guard.matches)]);
            past_alike = if guard.is_alike { is_reached } else { past_alike };
        }
        past_alike
    }

    fn is_written_as(&self, outcome: &Outcome, expected: &Expected) -> bool {
        let constant = match outcome {
            Outcome::Returns(value) => self.terms.data(*value).map(Folded::Returns),
            Outcome::Throws { name, message, .. } => {
                let message = self.terms.as_text(*message).map(Data::String);
                self.terms.data(*name).map(|name| Folded::Throws { name, message })
            }
            Outcome::Unknown(_) => None,
        };
        constant.is_some_and(|constant| self.is_expected(&constant, expected) == Some(true))
    }

    /// Where some lists of guards are in no order, several may decide one input.
    fn decide_by_rank(&self, guards: &mut [GuardTerms]) {
        // The guards of one list share the formula for "none before this one matches", which keeps it small.
        let (terms, mut is_reached) = (self.terms, Term::TRUE);
        for at in 0..guards.len() {
            let GuardTerms { id, matches, .. } = guards[at];
            if id.index == 0 {
                let outranking = guards.iter().filter(|other| self.precedence.ordering(other.id, id).is_some());
                is_reached = terms.all_in_turn(outranking.map(|other| terms.not(other.matches)));
            }
            guards[at].decides = terms.all_in_turn([is_reached, matches]);
            is_reached = terms.all_in_turn([is_reached, terms.not(matches)]);
        }
    }

    /// The inputs on which a wrong outcome may break a `guards`, `order` or `otherwise` check in its own right. It is
    /// [`blame::disturbed`] as a formula, and takes in every input that can be blamed on the check.
    pub(super) fn concerns_guards(&self, id: CheckId, check: &Check, outcome: &Summary, decisions: &Decisions) -> Term {
        let (terms, guards) = (self.terms, &decisions.guards);
        // Within a tolerance, an outcome may be a guard's though the terms differ.
        let is_exact = self.oracle.spec.tolerance.is_none();
        let earns = |guard: &GuardTerms| terms.all([guard.matches, guard.is_given]);
        let after = |first: GuardId| guards.iter().filter(move |it| self.precedence.ordering(first, it.id).is_some());
        match check {
            Check::Guards(_) => {
                let is_earned = terms.any(guards.iter().map(earns));
                let concerns = |own: &GuardTerms| {
                    let is_any_throw = *own.outcome == Expected::ANY_THROW;
                    let is_excused = if is_any_throw { self.is_left_to_reference(decisions) } else { Term::FALSE };
                    let is_unearned = terms.all([own.is_given, terms.not(is_earned), terms.not(is_excused)]);
                    terms.any([own.decides, is_unearned, outcome.unknown])
                };
                terms.any(guards.iter().filter(|guard| guard.id.list == id).map(concerns))
            }
            Check::Order(_) => {
                let answers = terms.any([outcome.returns(terms), terms.any(guards.iter().map(|it| it.is_given))]);
                let is_stray = if is_exact { terms.not(answers) } else { Term::TRUE };
                let overtakes = |later: &GuardTerms| terms.all([later.matches, terms.any([later.is_given, is_stray])]);
                terms.any(
                    guards.iter().map(|first| terms.all([first.matches, terms.any(after(first.id).map(overtakes))])),
                )
            }
            _ => decisions.none_matches,
        }
    }

    /// The inputs on which a `matches-reference` is sure to answer for a wrong throw.
    fn is_left_to_reference(&self, decisions: &Decisions) -> Term {
        let (terms, spec) = (self.terms, self.oracle.spec);
        let applies = |(id, check): (CheckId, &Check)| match check {
            _ if spec.constraints[id.constraint].fallback || blame::otherwise(spec).is_some() => None,
            Check::MatchesReference(None) => Some(Term::TRUE),
            Check::MatchesReference(Some(when)) if !when.contains("result") => {
                self.condition(when).map(|(is_defined, holds)| terms.all([is_defined, holds]))
            }
            _ => None,
        };
        terms.all([decisions.none_matches, terms.any(blame::checks(spec).filter_map(applies).collect::<Vec<_>>())])
    }

    /// Ways to go wrong that are blamed differently, so that one defect does not hide another, and the plain cases
    /// against which a test or a repair is judged.
    pub(super) fn telling_cases(&self, decisions: &Decisions) -> Vec<Term> {
        let (terms, guards) = (self.terms, &decisions.guards);
        let cases = |own: &GuardTerms| {
            let alike = guards.iter().filter(|other| other.is_given == own.is_given);
            let unearned = terms.all([own.is_given].into_iter().chain(alike.map(|other| terms.not(other.matches))));
            let alone =
                terms.all(guards.iter().map(|it| if it.id == own.id { it.matches } else { terms.not(it.matches) }));
            let overtaken = terms.all([own.matches, own.is_given]);
            [alone, unearned, overtaken].map(|case| terms.all([case, decisions.goes_wrong])).into_iter().chain([alone])
        };
        let apart = guards.iter().take(MOST_GUARDS_APART).flat_map(cases);
        apart.chain([decisions.none_matches]).filter(|_| decisions.has_guards()).collect()
    }
}
