//! Two forms give one outcome if their loops run in step, keep equal values, and end alike.

use super::{Induction, Prover, shared};
use crate::analysis::symbolic::evaluate::{EvalEvent, Evaluator};
use crate::analysis::symbolic::term::{Substitution, Term, Terms};
use crate::analysis::symbolic::{self, Loop, StateVar, Step, SymbolicSummary};
use crate::base::interval::Interval;
use crate::base::js_value::Data;
use crate::frontend::ir::BinaryOp;

/// How many first iterations of the one loop and of the other may be taken out, to bring the two into step.
const PEELINGS: [(usize, usize); 5] = [(0, 0), (0, 1), (1, 0), (0, 2), (2, 0)];

/// Whether the outcomes are equal wherever `assumptions` hold and the second form ends.
pub fn proves(prover: &Prover, forms: [&SymbolicSummary; 2], assumptions: &[Term], samples: &[Vec<Data>]) -> bool {
    let terms = prover.terms;
    let apart_from_shared = |([mine, theirs], ended): ([SymbolicSummary; 2], Vec<Term>)| {
        let (prover, assumptions) = (Prover::new(terms, prover.params), [assumptions, &ended].concat());
        match [&mine, &theirs].map(|form| symbolic::loops(&form.steps).next().is_some()) {
            [false, false] => {
                let agree = mine.summary(terms).is_same(&theirs.summary(terms), terms);
                prover.proves(&assumptions, agree)
                    || shared::proves_in_outline(&prover, [&mine, &theirs], &assumptions, agree)
            }
            _ => loop_by_loop(&prover, [&mine, &theirs], &assumptions, samples),
        }
    };
    loop_by_loop(prover, forms, assumptions, samples)
        || shared::without_shared_loops(terms, forms).is_some_and(apart_from_shared)
}

fn loop_by_loop(prover: &Prover, forms: [&SymbolicSummary; 2], assumptions: &[Term], samples: &[Vec<Data>]) -> bool {
    let terms = prover.terms;
    let agree = forms[0].summary(terms).is_same(&forms[1].summary(terms), terms);
    let [mine, theirs] = forms.map(|form| symbolic::all_loops(&form.steps));
    let ([mine], [theirs]) = (&mine[..], &theirs[..]) else {
        let sides = [&forms[0].steps[..], &forms[1].steps];
        let counts = sides.map(|steps| symbolic::loops(steps).count());
        let attempt = |alone| in_step(prover, sides, alone, assumptions.to_vec(), samples, agree);
        return match counts[0].abs_diff(counts[1]) {
            0 => attempt(None),
            1 => counts[0].min(counts[1]) > 0 && (0..counts[0].max(counts[1])).map(Some).any(attempt),
            _ => false,
        };
    };
    PEELINGS.into_iter().any(|(first, second)| {
        let pair = [peeled(terms, mine, first), peeled(terms, theirs, second)];
        let both_run = terms.all([pair[0].guard, pair[1].guard]);
        let running: Vec<Vec<Data>> = samples
            .iter()
            .filter(|sample| Evaluator::new(terms, sample).holds(both_run) == Some(true))
            .cloned()
            .collect();
        // Where either loop is skipped, neither may take a step.
        let mut at_start: Substitution =
            pair.iter().flat_map(|each| &each.state).map(|var| (var.term, var.initial)).collect();
        let stays = pair.iter().map(|each| terms.not(terms.all([each.guard, each.continues])));
        let settled = terms.substitute(terms.all(stays.chain([agree])), &mut at_start);
        let steps = pair.map(|each| [Step::Loop(each)]);
        in_step(prover, [&steps[0], &steps[1]], None, [assumptions, &[both_run]].concat(), &running, agree)
            && prover.proves(&[assumptions, &[terms.not(both_run)]].concat(), settled)
    })
}

/// The loop after `count` iterations. If it ends sooner it is not entered, and its initial state is its last.
fn peeled(terms: &Terms, repeated: &Loop, count: usize) -> Loop {
    (0..count).fold(repeated.clone(), |repeated, _| {
        let mut at_start: Substitution = repeated.state.iter().map(|var| (var.term, var.initial)).collect();
        let guard = terms.all([repeated.guard, terms.substitute(repeated.continues, &mut at_start)]);
        let advanced = |var: &StateVar| StateVar {
            initial: terms.choose(guard, terms.substitute(var.next, &mut at_start), var.initial),
            ..*var
        };
        Loop { guard, state: repeated.state.iter().map(advanced).collect(), ..repeated }
    })
}

/// What must be shown of a pair of loops for their product to stand for both.
struct Pairing {
    enter_together: Term,
    leave_together: Term,
    /// How many of the product's variables are the first loop's.
    first_count: usize,
}

/// `alone` is the position of a loop that has no partner, on the side that has one more.
fn product(terms: &Terms, sides: [&[Step]; 2], alone: Option<usize>, pairings: &mut Vec<Pairing>) -> Option<Vec<Step>> {
    let [mut mine, mut theirs] = sides.map(|steps| symbolic::loops(steps).collect::<Vec<_>>());
    let single = alone.map(|at| (at, if mine.len() > theirs.len() { mine.remove(at) } else { theirs.remove(at) }));
    if mine.len() != theirs.len() {
        return None;
    }
    let pair = |first: &Loop, second: &Loop, pairings: &mut Vec<Pairing>| {
        let (enter_together, leave_together) =
            (terms.identical(first.guard, second.guard), terms.identical(first.continues, second.continues));
        pairings.push(Pairing { enter_together, leave_together, first_count: first.state.len() });
        let body = product(terms, [&first.body, &second.body], None, pairings)?;
        let (guard, continues) =
            (terms.all([first.guard, second.guard]), terms.all([first.continues, second.continues]));
        Some(Step::Loop(Loop {
            guard,
            state: [&first.state[..], &second.state].concat(),
            body,
            continues,
            ..first.clone()
        }))
    };
    let mut steps = Vec::new();
    for at in 0..=mine.len() {
        if let Some((_, single)) = single.filter(|(own, _)| *own == at) {
            steps.push(Step::Loop(single.clone()));
            let unpaired = |_| Pairing { enter_together: Term::TRUE, leave_together: Term::TRUE, first_count: 0 };
            pairings.extend(symbolic::all_loops(&steps[at..]).into_iter().map(unpaired));
        }
        if let Some((first, second)) = mine.get(at).zip(theirs.get(at)) {
            steps.push(pair(first, second, pairings)?);
        }
    }
    Some(steps)
}

fn in_step(
    prover: &Prover,
    sides: [&[Step]; 2],
    alone: Option<usize>,
    assumptions: Vec<Term>,
    samples: &[Vec<Data>],
    agree: Term,
) -> bool {
    let (terms, mut pairings) = (prover.terms, Vec::new());
    let Some(steps) = product(terms, sides, alone, &mut pairings) else { return false };
    let loops = symbolic::all_loops(&steps);
    let pairing =
        |repeated: &Loop| loops.iter().position(|found| std::ptr::eq(*found, repeated)).map(|at| &pairings[at]);
    let mut is_plausible = true;
    for sample in samples.iter().take(40) {
        let _ = Evaluator::new(terms, sample).steps(&steps, &mut |fold, sight| {
            if let EvalEvent::End(repeated) = sight {
                is_plausible &=
                    pairing(repeated).is_none_or(|pairing| fold.holds(pairing.leave_together) != Some(false));
            }
        });
    }
    if !is_plausible {
        return false;
    }
    // One side may keep a value that the other is about to compute.
    let equalities = |repeated: &Loop| {
        let (mine, theirs) = repeated.state.split_at(pairing(repeated).map_or(0, |pairing| pairing.first_count));
        let pairs = mine.iter().flat_map(|own| {
            theirs.iter().flat_map(|other| [(own.term, other.term), (own.next, other.term), (own.term, other.next)])
        });
        let is_own = |term: &Term| {
            symbolic::loops(&repeated.body).next().is_none() || repeated.state.iter().any(|var| var.term == *term)
        };
        // One may keep a hash as signed and the other as unsigned.
        let word = |var: &StateVar| terms.arithmetic(BinaryOp::BitOr, var.term, terms.number(0.0));
        let hashes = |vars: &[StateVar]| Vec::from_iter(vars.iter().filter(|var| is_word(terms, var.next)).map(word));
        let words = hashes(mine).into_iter().flat_map(|own| hashes(theirs).into_iter().map(move |other| (own, other)));
        pairs
            .filter(|(left, right)| is_own(left) && is_own(right))
            .chain(words)
            .map(|(left, right)| terms.same(left, right))
            .collect()
    };
    // Loops that are written alike need no more than the equalities.
    [None, Some(&[][..])].into_iter().any(|ghosts| {
        let induction = Induction::new(prover, &steps, assumptions.clone(), samples, ghosts, &equalities);
        let is_paired = |(repeated, pairing): (&&Loop, &Pairing)| {
            induction.proves(&induction.before(repeated), pairing.enter_together)
                && induction.proves(&induction.within(repeated), pairing.leave_together)
        };
        loops.iter().zip(&pairings).all(is_paired)
            && induction.proves(&induction.at_end(), agree)
            && (alone.is_none() || induction.endless().is_none())
    })
}

fn is_word(terms: &Terms, value: Term) -> bool {
    let kind = terms.kind(value);
    kind.is_integer() && [Interval::INT32, Interval::UINT32].contains(&kind.range)
}
