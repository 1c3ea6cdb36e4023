//! Which positions of a sequence are read: none outside it, or every one within it.

use super::first_index::{all_reads, ghost};
use super::{Induction, Prover};
use crate::analysis::symbolic::evaluate::{EvalEvent, Evaluator, Folded};
use crate::analysis::symbolic::term::{Op, Term, Terms};
use crate::analysis::symbolic::{self, Loop, Read, StateVar, Step, SymbolicSummary, kinds};
use crate::base::js_value::Data;
use crate::builtins::{Builtin, Member as M, Owner};
use crate::frontend::ir::{BinaryOp, Span};

/// A read outside its array on one input.
pub struct Stray {
    pub span: Span,
    pub index: Data,
    pub length: f64,
}

pub fn stray_read(terms: &Terms, form: &SymbolicSummary, args: &[Data]) -> Option<Stray> {
    let mut found = None;
    Evaluator::new(terms, args).form(form, &mut |fold, sight| {
        if let EvalEvent::Read(&Read { guard, sequence, index: Some(index), span }) = sight
            && found.is_none()
            && fold.holds(terms.all([guard, terms.not(terms.is_index(sequence, index))])) == Some(true)
        {
            found = fold.value(index).zip(fold.value(terms.length(sequence))).map(|(index, length)| Stray {
                span,
                index,
                length: length.to_number(),
            });
        }
    });
    found
}

/// A read that is not known to stay within its array.
pub fn unsafe_read(terms: &Terms, induction: &Induction, form: &SymbolicSummary) -> Option<Span> {
    let is_safe = |read: &&Read| {
        let context = induction.at_step(&|step| matches!(step, Step::Read(found) if std::ptr::eq(found, *read)));
        read.index.is_none_or(|index| {
            induction.proves(&[&context[..], &[read.guard]].concat(), terms.is_index(read.sequence, index))
        })
    };
    all_reads(&form.steps).into_iter().find(|read| !is_safe(read)).map(|read| read.span)
}

/// A position that is never read although the loops run to their ends, with the first of those loops.
pub fn skipped(terms: &Terms, form: &SymbolicSummary, sequence: Term, args: &[Data]) -> Option<(usize, Span)> {
    let (mut fold, aliases) = (Evaluator::new(terms, args), aliases(terms, sequence));
    let mut unread = vec![true; fold.value(terms.length(sequence))?.to_number() as usize];
    let (mut first_loop, mut is_cut_short) = (None, false);
    let (outcome, _) = fold.form(form, &mut |fold, sight| match sight {
        EvalEvent::Read(read) if aliases.contains(&read.sequence) && fold.holds(read.guard) != Some(false) => {
            match read.index.and_then(|index| fold.value(index)) {
                Some(index) if index.to_number() >= 0.0 => {
                    unread.get_mut(index.to_number() as usize).into_iter().for_each(|unread| *unread = false)
                }
                Some(_) => {}
                None => unread.fill(false),
            }
        }
        EvalEvent::End(repeated) => {
            first_loop.get_or_insert(repeated.span);
            is_cut_short |= fold.holds(repeated.interrupted) != Some(false);
        }
        _ => {}
    });
    unread
        .iter()
        .position(|unread| *unread)
        .zip(first_loop)
        .filter(|_| !is_cut_short && matches!(outcome, Folded::Returns(_)) && !is_read_unseen(terms, form, &aliases))
}

/// A parameter, and each form that it takes in the arms of a union.
fn aliases(terms: &Terms, sequence: Term) -> Vec<Term> {
    let node = terms.node(sequence);
    let arms = if node.op == Op::Choose { &node.args[1..] } else { &[] };
    [sequence].into_iter().chain(arms.iter().flat_map(|arm| aliases(terms, *arm))).collect()
}

/// Whether elements may be read in a way that leaves no [`Read`] of the sequence itself, as through a copy.
fn is_read_unseen(terms: &Terms, form: &SymbolicSummary, aliases: &[Term]) -> bool {
    let carried = symbolic::all_loops(&form.steps).into_iter().flat_map(Loop::roots);
    let read = all_reads(&form.steps).into_iter().map(|read| read.sequence);
    let is_copy = |part: &Term| {
        let node = terms.node(*part);
        let only_looks =
            matches!(node.op, Op::Length | Op::Element | Op::Part | Op::Truthy | Op::TypeOf | Op::Identical);
        !only_looks && !aliases.contains(part) && node.args.iter().any(|arg| aliases.contains(arg))
    };
    // The elements of a tuple are terms of their own.
    aliases.iter().any(|alias| terms.node(*alias).op == Op::Array)
        || carried.into_iter().any(|term| aliases.contains(&term))
        || terms.parts(form.roots().into_iter().chain(read)).iter().any(is_copy)
}

/// Whether `copy` holds all of one of these sequences, so that reading all of the one reads all of the other.
fn holds_all(terms: &Terms, copy: Term, aliases: &[Term]) -> bool {
    let node = terms.node(copy);
    let sources = match node.op {
        Op::Call(Builtin::Method(Owner::Array | Owner::String, M::Concat)) | Op::Arithmetic(BinaryOp::Add) => {
            &node.args[..]
        }
        Op::CodePoints
        | Op::Push
        | Op::Call(Builtin::Method(_, M::ToReversed | M::Split | M::ReplaceAll | M::PadStart | M::PadEnd))
        | Op::Call(Builtin::Method(_, M::ToLowerCase | M::ToUpperCase | M::Trim | M::TrimStart | M::TrimEnd)) => {
            &node.args[..1]
        }
        _ => &[],
    };
    sources.iter().any(|source| aliases.contains(source) || holds_all(terms, *source, aliases))
}

/// The position in one of these sequences at which `part` starts, if it is the same or a slice up to the end.
fn start_in(terms: &Terms, part: Term, aliases: &[Term]) -> Option<f64> {
    let node = terms.node(part);
    match (&node.op, &node.args[..]) {
        _ if aliases.contains(&part) => Some(0.0),
        (Op::Call(Builtin::Method(_, M::Slice)), &[whole, from]) => {
            let from = terms.as_number(from).filter(|from| *from >= 0.0 && from.fract() == 0.0)?;
            Some(start_in(terms, whole, aliases)? + from)
        }
        _ => None,
    }
}

/// Whether every position is read, in the sequence or in a copy of it. To make a copy is not to read it.
pub fn proves_covered(
    prover: &Prover,
    form: &SymbolicSummary,
    sequence: Term,
    assumptions: &[Term],
    samples: &[Vec<Data>],
) -> bool {
    let (terms, aliases) = (prover.terms, aliases(prover.terms, sequence));
    let read: indexmap::IndexSet<Term> = all_reads(&form.steps).into_iter().map(|read| read.sequence).collect();
    let copies = read.into_iter().filter(|copy| !terms.node(*copy).has_state && holds_all(terms, *copy, &aliases));
    [sequence].into_iter().chain(copies).any(|each| proves_all_read(prover, form, each, assumptions, samples))
}

/// Each loop gains a flag: whether some one position has been read so far.
fn proves_all_read(
    prover: &Prover,
    form: &SymbolicSummary,
    sequence: Term,
    assumptions: &[Term],
    samples: &[Vec<Data>],
) -> bool {
    let terms = prover.terms;
    let position = ghost(terms, prover.params.len());
    let aliases = aliases(terms, sequence);
    let hit = |read: &Read| match (start_in(terms, read.sequence, &aliases), read.index) {
        (Some(start), Some(index)) => {
            let is_inside = if start == 0.0 { Term::TRUE } else { terms.at_most(terms.number(0.0), index) };
            terms.all([read.guard, is_inside, terms.identical(terms.offset(index, start), position)])
        }
        (Some(start), None) => terms.all([read.guard, terms.at_most(terms.number(start), position)]),
        (None, _) => Term::FALSE,
    };
    let (mut seen, mut steps) = (Term::FALSE, Vec::new());
    for step in &form.steps {
        match step {
            Step::Read(read) => seen = terms.any([seen, hit(read)]),
            Step::Loop(repeated) => {
                let flag = terms.new_state(kinds::BOOL);
                let next =
                    terms.any([flag].into_iter().chain(symbolic::reads(&repeated.body).map(hit)).collect::<Vec<_>>());
                let state =
                    [&repeated.state[..], &[StateVar { term: flag, initial: seen, next, holder: None }]].concat();
                seen = terms.choose(repeated.guard, next, seen);
                steps.push(Step::Loop(Loop { state, ..repeated.clone() }));
            }
        }
    }
    let with_positions = |args: &Vec<Data>| {
        let length = Evaluator::new(terms, args).value(terms.length(sequence)).map_or(0.0, |length| length.to_number());
        (0..length as u32)
            .filter(|_| length <= 6.0)
            .map(|at| [&args[..], &[Data::Number(at.into())]].concat())
            .collect::<Vec<_>>()
    };
    let samples: Vec<Vec<Data>> = samples.iter().flat_map(with_positions).collect();
    let known = [assumptions, &[terms.less(position, terms.length(sequence))]].concat();
    let induction = Induction::new(prover, &steps, known, &samples, Some(&[position]), &|_| Vec::new());
    let loops: Vec<&Loop> = symbolic::loops(&steps).collect();
    let cut_short = terms.any(loops.iter().map(|repeated| terms.all([repeated.guard, repeated.interrupted])));
    let idle =
        if loops.is_empty() { Term::FALSE } else { terms.not(terms.any(loops.iter().map(|repeated| repeated.guard))) };
    induction.proves(
        &induction.at_end(),
        terms.all([terms.not(form.summary(terms).unknown), terms.any([cut_short, idle, seen])]),
    )
}
