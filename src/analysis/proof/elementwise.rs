//! Two arrays are equal if they have one length, and agree at any one position. That compares a loop which pushes
//! with one that runs another way, or with slices.

use super::first_index::ghost;
use super::{Induction, Prover};
use crate::analysis::symbolic::term::{Op, Substitution, Term, Terms};
use crate::analysis::symbolic::{Loop, StateVar, SymbolicSummary, kinds};
use crate::base::js_value::Data;
use crate::builtins::{Builtin, Member as M, Owner};
use crate::frontend::ir::BinaryOp::{Add, Sub};

/// Whether both forms end, and return equal arrays or throw alike, wherever `assumptions` hold.
pub fn proves(prover: &Prover, forms: [&SymbolicSummary; 2], assumptions: &[Term], samples: &[Vec<Data>]) -> bool {
    let terms = prover.terms;
    let [mine, theirs] = forms.map(|form| form.summary(terms));
    if [mine, theirs].iter().any(|side| terms.kind(side.value).kinds != kinds::ARRAY) {
        return false;
    }
    let (at, steps) = (ghost(terms, prover.params.len()), [&forms[0].steps[..], &forms[1].steps].concat());
    let [length, other_length] = [mine, theirs].map(|side| parts(terms, side.value, at).0);
    let [element, other_element] = [mine, theirs].map(|side| parts(terms, side.value, at).1);
    let are_equal = terms.all([
        mine.returns(terms),
        theirs.returns(terms),
        terms.same(length, other_length),
        terms.implies(terms.less(at, length), terms.same(element, other_element)),
    ]);
    let both_throw = terms.all([mine.throws, theirs.throws, terms.same(mine.error, theirs.error)]);
    let induction =
        Induction::new(prover, &steps, assumptions.to_vec(), samples, Some(&[]), &|it| pushed(terms, it, at));
    induction.proves(&induction.at_end(), terms.any([both_throw, are_equal])) && induction.endless().is_none()
}

/// Guesses for a list that gets one element in each step: its length, and what it holds at one position.
fn pushed(terms: &Terms, repeated: &Loop, at: Term) -> Vec<Term> {
    let direction = |var: &StateVar| {
        let is_step = |op, by: f64| var.next == terms.arithmetic(op, var.term, terms.number(by));
        [(is_step(Add, 1.0), Add), (is_step(Sub, 1.0) || is_step(Add, -1.0), Sub)]
            .into_iter()
            .find(|it| it.0)
            .map(|it| it.1)
    };
    let mut guesses = Vec::new();
    for list in &repeated.state {
        let node = terms.node(list.next);
        let (Op::Push, &[_, item]) = (&node.op, &node.args[..]) else { continue };
        let (length, mut then) = (terms.length(list.term), Substitution::default());
        for (counter, op) in repeated.state.iter().filter_map(|var| Some((var, direction(var)?))) {
            guesses.push(terms.same(counter.term, terms.arithmetic(op, counter.initial, length)));
            then.insert(counter.term, terms.arithmetic(op, counter.initial, at));
        }
        let element = terms.apply(Op::Element, &[list.term, at]);
        guesses.push(terms.implies(terms.less(at, length), terms.same(element, terms.substitute(item, &mut then))));
    }
    guesses
}

/// The length of an array, and its element at a position that exists.
fn parts(terms: &Terms, list: Term, at: Term) -> (Term, Term) {
    let (node, plain) = (terms.node(list), (terms.length(list), terms.apply(Op::Element, &[list, at])));
    let choose =
        |test, (a, b): (Term, Term), (c, d): (Term, Term)| (terms.choose(test, a, c), terms.choose(test, b, d));
    let length_of = |list: Term| parts(terms, list, at).0;
    match (&node.op, &node.args[..]) {
        _ if terms.parts([list]).len() > 400 => plain,
        (Op::Choose, &[test, then, otherwise]) => choose(test, parts(terms, then, at), parts(terms, otherwise, at)),
        (Op::Call(Builtin::Method(Owner::Array, M::Concat)), &[first, second]) => {
            let (length, element) = parts(terms, first, at);
            let (more, later) = parts(terms, second, terms.arithmetic(Sub, at, length));
            (terms.arithmetic(Add, length, more), terms.choose(terms.less(at, length), element, later))
        }
        (Op::Call(Builtin::Method(Owner::Array, M::ToReversed)), &[whole]) => {
            parts(terms, whole, terms.arithmetic(Sub, terms.offset(length_of(whole), -1.0), at))
        }
        (Op::Call(Builtin::Method(Owner::Array, M::Slice)), &[whole, ref bounds @ ..])
            if (1..=2).contains(&bounds.len()) =>
        {
            let (length, zero) = (length_of(whole), terms.number(0.0));
            let at_least = |low: Term, value: Term| terms.choose(terms.less(value, low), low, value);
            let edge = |bound: &Term| {
                let from_end = at_least(zero, terms.arithmetic(Add, length, *bound));
                terms.choose(
                    terms.less(*bound, zero),
                    from_end,
                    terms.choose(terms.less(length, *bound), length, *bound),
                )
            };
            let (start, end) = (edge(&bounds[0]), bounds.get(1).map_or(length, edge));
            let cut = (
                at_least(zero, terms.arithmetic(Sub, end, start)),
                parts(terms, whole, terms.arithmetic(Add, start, at)).1,
            );
            choose(terms.all(bounds.iter().map(|bound| terms.apply(Op::IsInteger, &[*bound]))), cut, plain)
        }
        _ => plain,
    }
}
