//! Each behavioural check as a formula that must hold of every input.

use rustc_hash::FxHashMap;

use super::Behaviour;
use crate::analysis::symbolic::fold::Folded;
use crate::analysis::symbolic::term::Term;
use crate::analysis::symbolic::{self, Form, Outcome, Summary};
use crate::spec::blame::{self, CheckId, GuardId};
use crate::spec::{Check, Expected, Guard};

/// Beyond this many guards, a defect may hide behind another until that one is mended.
const MOST_GUARDS_APART: usize = 24;

/// A guard, whether it matches, and whether the outcome is its own.
type Match = (GuardId, Term, Term);
/// The same, with whether it may decide in the middle.
type Decider = (GuardId, Term, Term, Term);

/// What the guards of a spec say, as formulas.
pub struct Decisions {
    guards: Vec<Decider>,
    /// The outcome is a right one.
    pub is_right: Term,
    /// Its opposite, without the first guards if the candidate has the very same ones.
    pub goes_wrong: Term,
    none_matches: Term,
}

impl Decisions {
    pub fn has_guards(&self) -> bool {
        !self.guards.is_empty()
    }
}

impl Behaviour<'_> {
    /// The value of a spec's expression, if it has no loop and cannot fail.
    pub(super) fn plain_value(&self, form: &Form) -> Option<(Term, Term)> {
        let summary = form.summary(self.terms);
        symbolic::loops(&form.steps).next().is_none().then(|| (summary.returns(self.terms), summary.value))
    }

    /// Whether an expression folds without trouble, and whether it is then true.
    pub(super) fn condition(&self, text: &str) -> Option<(Term, Term)> {
        let (is_defined, value) = self.plain_value(&*self.expression(&self.subject, text)?)?;
        Some((is_defined, self.terms.truthy(value)))
    }

    fn gives(&self, outcome: &Summary, expected: &Expected) -> Option<Term> {
        let terms = self.terms;
        Some(match expected {
            Expected::Returns(text) => terms
                .all([outcome.returns(terms), terms.same(outcome.value, terms.constant(&self.oracle.literal(text)?))]),
            Expected::Throws(name) => terms.all([
                outcome.throws,
                name.as_ref().map_or(Term::TRUE, |name| terms.same(outcome.error, terms.string(name))),
            ]),
        })
    }

    pub(super) fn decisions(&self, form: &Form, outcome: &Summary) -> Option<Decisions> {
        let (terms, spec) = (self.terms, self.oracle.spec);
        let (mut matches, mut defined) = (Vec::new(), Vec::new());
        for (id, guard) in blame::guards(spec) {
            let (is_defined, holds) = self.condition(&guard.when)?;
            matches.push((id, terms.all([is_defined, holds]), self.gives(outcome, &guard.outcome)?));
            defined.push(terms.not(self.expression(&self.subject, &guard.when)?.summary(terms).unknown));
        }
        if terms.all(defined) != Term::TRUE {
            return None;
        }
        let (guards, past_alike) = match self.sequence() {
            Some(sequence) => self.in_turn(form, &matches, &sequence),
            None => (self.by_rank(&matches), Term::TRUE),
        };
        let none_matches = terms.not(terms.any(guards.iter().map(|guard| guard.1)));
        let otherwise = blame::checks(spec)
            .find_map(|(_, check)| if let Check::Otherwise(value) = check { Some(value) } else { None });
        let by_default = match (otherwise, &self.reference) {
            (Some(value), _) => self.gives(outcome, &Expected::Returns(value.clone()))?,
            (None, Some(reference)) => outcome.is_same(&reference.summary(terms), terms),
            (None, None) => terms.not(outcome.unknown),
        };
        let decided = terms.any(guards.iter().map(|(_, _, decides, gives)| terms.all([*decides, *gives])));
        let is_right = terms.choose(none_matches, by_default, decided);
        Some(Decisions { is_right, goes_wrong: terms.all([past_alike, terms.not(is_right)]), guards, none_matches })
    }

    /// The guards with their positions in the spec, in the order in which they apply, if that is settled for all.
    fn sequence(&self) -> Option<Vec<(usize, &Guard)>> {
        let guards: Vec<_> = blame::guards(self.oracle.spec).enumerate().collect();
        let mut lists: Vec<_> = guards.chunk_by(|(_, first), (_, second)| first.0.list == second.0.list).collect();
        let heads: Vec<GuardId> = lists.iter().map(|list| list[0].1.0).collect();
        let place = |own: GuardId| heads.iter().filter(|other| self.precedence.precedes(**other, own)).count();
        lists.sort_by_cached_key(|list| place(list[0].1.0));
        let heads: Vec<GuardId> = lists.iter().map(|list| list[0].1.0).collect();
        let is_in_place = |(at, own): (usize, &GuardId)| {
            heads.iter().enumerate().all(|(other, head)| self.precedence.precedes(*head, *own) == (other < at))
        };
        let sequence = lists.into_iter().flatten().map(|(at, (_, guard))| (*at, *guard));
        heads.iter().enumerate().all(is_in_place).then(|| sequence.collect())
    }

    /// When each guard decides, and that an input gets past the first guards for which `form` has the same exits.
    fn in_turn(&self, form: &Form, matches: &[Match], sequence: &[(usize, &Guard)]) -> (Vec<Decider>, Term) {
        let terms = self.terms;
        let exits: FxHashMap<Term, &Outcome> = form.exits.iter().map(|exit| (exit.guard, &exit.outcome)).collect();
        let (mut guards, mut is_reached, mut past_alike) = (Vec::new(), Term::TRUE, Term::TRUE);
        for &(at, guard) in sequence {
            let (id, holds, gives) = matches[at];
            let decides = terms.all_in_turn([is_reached, holds]);
            let is_alike = past_alike == is_reached
                && exits.get(&decides).is_some_and(|outcome| self.is_written_as(outcome, &guard.outcome));
            is_reached = terms.all_in_turn([is_reached, terms.not(holds)]);
            past_alike = if is_alike { is_reached } else { past_alike };
            guards.push((id, holds, decides, gives));
        }
        guards.sort_by_key(|guard| guard.0);
        (guards, past_alike)
    }

    fn is_written_as(&self, outcome: &Outcome, expected: &Expected) -> bool {
        let constant = match outcome {
            Outcome::Returns(value) => self.terms.data(*value).map(Folded::Returns),
            Outcome::Throws(name) => self.terms.data(*name).map(Folded::Throws),
            Outcome::Unknown(_) => None,
        };
        constant.is_some_and(|constant| self.is_expected(&constant, expected) == Some(true))
    }

    /// When each guard may decide, where some lists of guards are in no order.
    fn by_rank(&self, matches: &[Match]) -> Vec<Decider> {
        // The guards of one list share the formula for "none before this one matches", which keeps it small.
        let (terms, mut guards, mut is_reached) = (self.terms, Vec::new(), Term::TRUE);
        for &(id, holds, gives) in matches {
            is_reached = if id.index == 0 { Term::TRUE } else { is_reached };
            let outranks = |(other, ..): &&Match| self.precedence.ordering(*other, id).is_some();
            let others = matches.iter().filter(outranks).map(|(_, holds, _)| terms.not(*holds));
            guards.push((id, holds, terms.all(others.chain([is_reached, holds]).collect::<Vec<_>>()), gives));
            is_reached = terms.all([is_reached, terms.not(holds)]);
        }
        guards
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
            Some(
                terms.any(
                    values
                        .iter()
                        .map(|text| Some(terms.same(outcome.value, terms.constant(&self.oracle.literal(text)?))))
                        .collect::<Option<Vec<_>>>()?,
                ),
            )
        };
        let of_result = match check {
            Check::Guards(_) => {
                let decisions = decisions?;
                let own = decisions
                    .guards
                    .iter()
                    .filter(|guard| guard.0.list == id)
                    .map(|(_, _, decides, gives)| terms.any([*decides, *gives, outcome.unknown]));
                return Some(terms.implies(terms.any(own.collect::<Vec<_>>()), decisions.is_right));
            }
            Check::Order(_) => {
                let guards = &decisions?.guards;
                let pairs = guards.iter().flat_map(|first| guards.iter().map(move |second| (first, second)));
                let ranked = pairs.filter(|(first, second)| self.precedence.ordering(first.0, second.0).is_some());
                let both = ranked.map(|(first, second)| terms.all([first.1, second.1]));
                return Some(terms.implies(terms.any(both.collect::<Vec<_>>()), decisions?.is_right));
            }
            Check::Otherwise(_) => return Some(terms.implies(decisions?.none_matches, decisions?.is_right)),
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
        let is_called_for = decisions
            .filter(|decisions| !decisions.guards.is_empty() || self.reference.is_some())
            .map_or(Term::FALSE, |decisions| {
                terms.all([
                    decisions.is_right,
                    if self.reference.is_some() { Term::TRUE } else { terms.not(decisions.none_matches) },
                ])
            });
        Some(terms.choose(outcome.throws, is_called_for, terms.all([terms.not(outcome.unknown), of_result])))
    }

    /// Where `matches-reference: EXPR` may apply.
    pub(super) fn applies(&self, when: &str) -> Option<Term> {
        Some(self.condition(when).map_or(Term::TRUE, |(is_defined, holds)| self.terms.implies(is_defined, holds)))
    }

    /// Ways to go wrong that are blamed differently, so that one defect does not hide another, and the plain cases
    /// against which a test or a repair is judged.
    pub(super) fn telling_cases(&self, decisions: &Decisions) -> Vec<Term> {
        let (terms, guards) = (self.terms, &decisions.guards);
        let wrong = terms.not(decisions.is_right);
        let unearned = |at: usize| {
            terms.all(
                [guards[at].3]
                    .into_iter()
                    .chain(guards.iter().filter(|other| other.3 == guards[at].3).map(|other| terms.not(other.1)))
                    .collect::<Vec<_>>(),
            )
        };
        let alone = |at: usize| {
            terms
                .all((0..guards.len()).map(|other| if other == at { guards[at].1 } else { terms.not(guards[other].1) }))
        };
        let overtaken = |at: usize| terms.all([guards[at].1, guards[at].3]);
        (0..guards.len().min(MOST_GUARDS_APART))
            .flat_map(|at| {
                [alone(at), unearned(at), overtaken(at)]
                    .map(|case| terms.all([case, wrong]))
                    .into_iter()
                    .chain([alone(at)])
            })
            .chain([decisions.none_matches])
            .filter(|_| decisions.has_guards())
            .collect()
    }
}
