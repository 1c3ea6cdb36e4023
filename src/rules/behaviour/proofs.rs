//! Which argument proves each kind of check for all inputs.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::trial::Trial;
use super::{Behaviour, concerns};
use crate::analysis::proof::first_index::FirstIndex;
use crate::analysis::proof::{Induction, Prover, Search, coverage, elementwise, equivalence, from_claim, shared};
use crate::analysis::symbolic::term::Term;
use crate::analysis::symbolic::{self, SymbolicSummary};
use crate::base::js_value::Data;
use crate::frontend::ir::Span;
use crate::rules::CheckResult;
use crate::spec::Check;
use crate::spec::blame::{self, CheckId};

const SEARCH: &str = "the first index that fits, or else the length, stays within the range that is searched, and each \
    step shrinks that range until the result is that index";

#[derive(Default)]
pub struct Proofs {
    /// Why each check that was proved holds.
    pub reasons: FxHashMap<CheckId, &'static str>,
    /// What further attempts have decided.
    pub retried: FxHashMap<CheckId, CheckResult>,
    /// A loop that stood in the way, as it is not known to end.
    pub endless: Option<Span>,
    /// The limit of the prover that was reached.
    pub limit: Option<String>,
    /// A recursion that may overflow the stack within the declared domain, and so undoes the proofs.
    pub overflow: Option<Span>,
}

impl Behaviour<'_> {
    /// Tries each wanted check that no trial breaks. The inputs that failed proofs suggest are added to the trials.
    pub(super) fn prove(&self, trials: &mut Vec<Trial>, is_wanted: &dyn Fn(CheckId) -> bool) -> Proofs {
        let (terms, spec, form) = (self.terms, self.oracle.spec, &self.subject.form);
        let prover = Prover::new(terms, self.params);
        let samples: Vec<Vec<Data>> =
            trials.iter().filter(|trial| trial.iterations < 200).map(|trial| trial.args.clone()).collect();
        let required = self.requires.as_ref().and_then(|requires| self.plain_value(requires));
        let assumptions: Vec<Term> =
            required.map(|(is_defined, value)| terms.implies(is_defined, terms.truthy(value))).into_iter().collect();
        let outcome = form.summary(terms);
        let decisions = self.decisions(form, &outcome);
        let induction = OnceCell::new();
        let induction = || {
            induction.get_or_init(|| {
                Induction::new(&prover, &form.steps, assumptions.clone(), &samples, Some(&[]), &|_| Vec::new())
            })
        };
        let endless = OnceCell::new();
        let ends = || endless.get_or_init(|| induction().endless()).is_none();
        let refute = |goal: Term, trials: &mut Vec<Trial>| match induction().search(&induction().at_end(), goal) {
            Search::Impossible => true,
            Search::TooHard => false,
            Search::Perhaps(args) => {
                trials.extend(
                    Some(&args)
                        .filter(|args| self.is_admitted(args))
                        .and_then(|args| self.trial(&self.subject, args, &|_| true)),
                );
                false
            }
        };
        for condition in decisions.iter().flat_map(|decisions| decisions.departures()) {
            refute(condition, trials);
        }
        let is_all_right =
            decisions.as_ref().is_some_and(|decisions| decisions.has_guards() && refute(decisions.goes_wrong, trials));
        for failure in decisions.iter().filter(|_| !is_all_right).flat_map(|decisions| self.telling_cases(decisions)) {
            refute(failure, trials);
        }

        // Inducting over loops is slow, and in vain once some input is known to leave what can be followed.
        let is_lost = |trial: &Trial| trial.obstacle.is_some();
        let is_hopeless = !symbolic::all_loops(&form.steps).is_empty() && trials.iter().any(is_lost);
        let mut reasons = FxHashMap::default();
        for (id, check) in blame::checks(spec).filter(|(_, check)| concerns(check) && !is_hopeless) {
            if !is_wanted(id) || trials.iter().any(|trial| trial.breaks(id)) {
                continue;
            }
            let is_reference_lost = self.reference.as_ref().is_some_and(|it| it.obstacles().next().is_some())
                && trials.iter().any(|trial| trial.is_reference_stepped);
            if is_reference_lost
                && matches!(check, Check::MatchesReference(_))
                && self.reference.iter().chain([form]).any(has_loops)
            {
                continue;
            }
            let proof = match check {
                Check::Covers(_) | Check::Rules(_) if spec.driver.is_some() => None,
                Check::Covers(param) => {
                    coverage::proves_covered(&prover, form, self.args[*param], &assumptions, &samples)
                        .then_some("every position is read")
                }
                Check::Rules(_) => {
                    let is_seen = induction().proves(&induction().at_end(), terms.not(outcome.unknown));
                    (is_seen && coverage::unsafe_read(terms, induction(), form).is_none())
                        .then_some("every index is within its array")
                }
                Check::FirstIndex { param, condition } => {
                    let proves = |search: FirstIndex| {
                        search.proves(&prover, form, self.requires.as_ref(), &assumptions, &samples)
                    };
                    self.first_index(*param, condition).is_some_and(proves).then_some(SEARCH)
                }
                Check::MatchesReference(when) if self.reference.as_ref().is_some_and(has_loops) => {
                    let assumptions: Vec<Term> =
                        assumptions.iter().copied().chain(when.iter().filter_map(|when| self.applies(when))).collect();
                    let proves = |reference: &SymbolicSummary| {
                        equivalence::proves(&prover, [form, reference], &assumptions, &samples)
                    };
                    self.reference
                        .as_ref()
                        .is_some_and(proves)
                        .then_some("its loop and the reference's start alike, step alike and end alike")
                }
                Check::Guards(_) | Check::Order(_) | Check::Otherwise(_) if is_all_right => {
                    ends().then_some("it decides every input as the guards do")
                }
                _ => {
                    let obligation = self.obligation(id, check, &outcome, decisions.as_ref());
                    obligation
                        .is_some_and(|holds| refute(terms.not(holds), trials) && ends())
                        .then(|| on_every_path(check))
                }
            };
            let proof = proof.or_else(|| {
                let is_open = !trials.iter().any(|trial| trial.breaks(id) || is_lost(trial));
                let obligation = || self.obligation(id, check, &outcome, decisions.as_ref());
                is_open.then(|| {
                    self.prove_otherwise(check, &obligation, &assumptions, &samples, prover.limit_reached().is_some())
                })?
            });
            reasons.extend(proof.map(|proof| (id, proof)));
        }

        let overflow = if reasons.is_empty() { None } else { self.deep_recursion(&induction) };
        Proofs {
            reasons,
            retried: FxHashMap::default(),
            endless: endless.get().copied().flatten(),
            limit: prover.limit_reached(),
            overflow,
        }
    }

    /// The arguments that cost more, and apply less often.
    fn prove_otherwise(
        &self,
        check: &Check,
        obligation: &dyn Fn() -> Option<Term>,
        assumptions: &[Term],
        samples: &[Vec<Data>],
        was_too_hard: bool,
    ) -> Option<&'static str> {
        let (terms, form, prover) = (self.terms, &self.subject.form, Prover::new(self.terms, self.params));
        match check {
            Check::MatchesReference(when) => {
                let forms = [form, self.reference.as_ref()?];
                if was_too_hard && !forms.into_iter().any(has_loops) {
                    let is_proved = shared::proves_in_outline(&prover, forms, assumptions, obligation()?);
                    return is_proved.then_some("apart from what it works out just as the reference does, every path gives the reference's outcome");
                }
                let applies = when.iter().filter_map(|when| self.applies(when));
                let assumptions: Vec<Term> = assumptions.iter().copied().chain(applies).collect();
                elementwise::proves(&prover, forms, &assumptions, samples)
                    .then_some("its result has the length of the reference's, and the same element at every position")
            }
            Check::Ensures(condition) if has_loops(form) => {
                let (claim, holds) = (self.condition(condition)?.1, obligation()?);
                let guesses = |repeated: &symbolic::Loop| from_claim(terms, repeated, claim);
                symbolic::all_loops(&form.steps).into_iter().find(|repeated| !guesses(repeated).is_empty())?;
                let induction =
                    Induction::new(&prover, &form.steps, assumptions.to_vec(), samples, Some(&[]), &guesses);
                (induction.proves(&induction.at_end(), holds) && induction.endless().is_none()).then_some(
                    "each step of its loop keeps a part of the condition, and at the end those parts make the whole",
                )
            }
            _ => None,
        }
    }
}

fn has_loops(form: &SymbolicSummary) -> bool {
    symbolic::loops(&form.steps).next().is_some()
}

/// What a proof by cases has shown.
fn on_every_path(check: &Check) -> &'static str {
    match check {
        Check::Guards(_) => {
            "on every path, its guards give their outcomes wherever they decide, and only where they match"
        }
        Check::Order(_) => "no path gives the outcome of a guard where an earlier one matches too",
        Check::Otherwise(_) => "every path on which no guard matches gives this result",
        Check::MatchesReference(_) => "every path that it applies to gives the reference's outcome",
        Check::ResultOneOf(_) => "every result is a listed one",
        Check::ResultNever(_) => "no path gives a forbidden result",
        Check::ResultRange { .. } => "every result is within the bounds",
        Check::ResultType(_) => "every result is of that type",
        _ => "it holds on every path",
    }
}
