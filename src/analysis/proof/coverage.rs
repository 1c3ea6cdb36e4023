//! Which positions of a sequence are read: none outside it, or every one within it.

use super::first_index::{all_reads, ghost};
use super::{Induction, Prover};
use crate::analysis::data::Data;
use crate::analysis::symbolic::fold::{Fold, Folded, Sight};
use crate::analysis::symbolic::term::{Term, Terms};
use crate::analysis::symbolic::{self, Form, Loop, Read, StateVar, Step, kinds};
use crate::ir::Span;

/// A read outside its array on one input.
pub struct Stray {
    pub span: Span,
    pub index: Data,
    pub length: f64,
}

pub fn stray_read(terms: &Terms, form: &Form, args: &[Data]) -> Option<Stray> {
    let mut found = None;
    Fold::new(terms, args).form(form, &mut |fold, sight| {
        if let Sight::Read(&Read { guard, sequence, index: Some(index), span }) = sight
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
pub fn unsafe_read(terms: &Terms, induction: &Induction, form: &Form) -> Option<Span> {
    let is_safe = |read: &&Read| {
        let context = induction.at_step(&|step| matches!(step, Step::Read(found) if std::ptr::eq(found, *read)));
        read.index.is_none_or(|index| {
            induction.proves(&[&context[..], &[read.guard]].concat(), terms.is_index(read.sequence, index))
        })
    };
    all_reads(&form.steps).into_iter().find(|read| !is_safe(read)).map(|read| read.span)
}

/// A position that is never read although the loops run to their ends, with the first of those loops.
pub fn skipped(terms: &Terms, form: &Form, sequence: Term, args: &[Data]) -> Option<(usize, Span)> {
    let mut fold = Fold::new(terms, args);
    let mut unread = vec![true; fold.value(terms.length(sequence))?.to_number() as usize];
    let (mut first_loop, mut is_cut_short) = (None, false);
    let (outcome, _) = fold.form(form, &mut |fold, sight| match sight {
        Sight::Read(read) if read.sequence == sequence && fold.holds(read.guard) != Some(false) => {
            match read.index.and_then(|index| fold.value(index)) {
                Some(index) if index.to_number() >= 0.0 => {
                    unread.get_mut(index.to_number() as usize).into_iter().for_each(|unread| *unread = false)
                }
                Some(_) => {}
                None => unread.fill(false),
            }
        }
        Sight::End(repeated) => {
            first_loop.get_or_insert(repeated.span);
            is_cut_short |= fold.holds(repeated.interrupted) != Some(false);
        }
        _ => {}
    });
    unread
        .iter()
        .position(|unread| *unread)
        .zip(first_loop)
        .filter(|_| !is_cut_short && matches!(outcome, Folded::Returns(_)))
}

/// Whether every position is read. Each loop gains a flag: whether some one position has been read so far.
pub fn proves_covered(
    prover: &Prover,
    form: &Form,
    sequence: Term,
    assumptions: &[Term],
    samples: &[Vec<Data>],
) -> bool {
    let terms = prover.terms;
    let position = ghost(terms, prover.params.len());
    let hit = |read: &Read| match read.sequence == sequence {
        true => terms.all([read.guard, read.index.map_or(Term::TRUE, |index| terms.identical(index, position))]),
        false => Term::FALSE,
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
        let length = Fold::new(terms, args).value(terms.length(sequence)).map_or(0.0, |length| length.to_number());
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
