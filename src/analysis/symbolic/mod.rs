//! Reduces a function to terms: one per way out, over its inputs and the state of its loops.
//!
//! Helpers are inlined, loops over constant tables are unrolled, and every other loop, callback or tail call becomes
//! a [`Loop`]. The result is exact: whatever cannot be reduced becomes an [`Outcome::Unknown`] on its own path.

pub mod evaluate;
mod operations;
mod reduce;
mod sequences;
mod simplify;
pub mod sorts;
pub mod term;
#[cfg(test)]
mod tests;
mod types;
mod zeros;

pub use self::reduce::{Patch, Reduction, SymbolicExecutor};
use self::term::{Op, Substitution, Term, Terms};
pub use self::types::{Type, kinds};
use crate::base::check_result::Cause;
use crate::frontend::ir::{Span, VarId};

#[derive(Clone, Default)]
pub struct SymbolicSummary {
    pub steps: Vec<Step>,
    /// Exactly one guard holds once the steps are done.
    pub exits: Vec<Exit>,
    /// Whether some term may stand for a zero of the other sign.
    loses_zero_signs: bool,
}

#[derive(Clone)]
pub enum Step {
    Loop(Loop),
    Read(Read),
}

/// If `guard` holds, the state starts at its initial values and moves on for as long as `continues` holds. Terms
/// after the loop see the state at the start of its last iteration.
#[derive(Clone)]
pub struct Loop {
    pub guard: Term,
    pub state: Vec<StateVar>,
    pub body: Vec<Step>,
    pub continues: Term,
    /// It was left by something other than its own test.
    pub interrupted: Term,
    /// It stands for tail calls, each of which takes room on the stack.
    pub is_recursion: bool,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub struct StateVar {
    pub term: Term,
    pub initial: Term,
    pub next: Term,
    /// The variable of the program that holds it.
    pub holder: Option<VarId>,
}

/// `sequence[index]`, or a built-in that reads all of it.
#[derive(Clone, Copy)]
pub struct Read {
    pub guard: Term,
    pub sequence: Term,
    pub index: Option<Term>,
    pub span: Span,
}

#[derive(Clone)]
pub struct Exit {
    pub guard: Term,
    pub outcome: Outcome,
    pub span: Span,
}

#[derive(Clone)]
pub enum Outcome {
    Returns(Term),
    /// `message` and the name of the `class` are strings, or undefined where they are not known.
    Throws {
        name: Term,
        class: Term,
        message: Term,
    },
    Unknown(Obstacle),
}

/// What ends a path that cannot be reduced.
#[derive(Clone)]
pub struct Obstacle {
    pub cause: Cause,
    /// A noun phrase that names it.
    pub what: String,
}

impl Obstacle {
    pub fn new(cause: Cause, what: impl Into<String>) -> Self {
        Self { cause, what: what.into() }
    }
}

impl Exit {
    pub fn obstacle(&self) -> Option<&Obstacle> {
        if let Outcome::Unknown(obstacle) = &self.outcome { Some(obstacle) } else { None }
    }
}

/// A form's exits as single terms.
#[derive(Clone, Copy)]
pub struct Summary {
    pub value: Term,
    pub throws: Term,
    pub error: Term,
    pub message: Term,
    pub unknown: Term,
}

impl SymbolicSummary {
    pub fn summary(&self, terms: &Terms) -> Summary {
        let chain = |select: &dyn Fn(&Outcome) -> Option<Term>| {
            let mut chosen = self.exits.iter().rev().filter_map(|exit| Some((exit.guard, select(&exit.outcome)?)));
            let last = chosen.next().map_or(Term::UNDEFINED, |(_, term)| term);
            chosen.fold(last, |later, (guard, term)| terms.choose(guard, term, later))
        };
        let any = |is: &dyn Fn(&Outcome) -> bool| {
            terms.any(self.exits.iter().filter(|exit| is(&exit.outcome)).map(|exit| exit.guard))
        };
        Summary {
            value: chain(&|outcome| if let Outcome::Returns(value) = outcome { Some(*value) } else { None }),
            error: chain(&|outcome| if let Outcome::Throws { name, .. } = outcome { Some(*name) } else { None }),
            message: chain(&|it| if let Outcome::Throws { message, .. } = it { Some(*message) } else { None }),
            throws: any(&|outcome| matches!(outcome, Outcome::Throws { .. })),
            unknown: any(&|outcome| matches!(outcome, Outcome::Unknown(_))),
        }
    }

    /// Turns each outcome into an obstacle where `doubt` holds of it.
    pub fn doubt(&mut self, terms: &Terms, what: &str, mut doubt: impl FnMut(&Outcome) -> Term) {
        let mut doubted = Vec::new();
        for exit in &mut self.exits {
            let condition = doubt(&exit.outcome);
            if condition != Term::FALSE {
                let outcome = Outcome::Unknown(Obstacle::new(Cause::NotModelled, what));
                doubted.push(Exit { guard: terms.all([exit.guard, condition]), outcome, span: exit.span });
                exit.guard = terms.all([exit.guard, terms.not(condition)]);
            }
        }
        self.exits.extend(doubted);
    }

    pub fn substitute(&mut self, terms: &Terms, replaced: &mut Substitution) {
        let mut replace = |term: &mut Term| *term = terms.substitute(*term, replaced);
        each_term(&mut self.steps, &mut replace);
        for exit in &mut self.exits {
            replace(&mut exit.guard);
            match &mut exit.outcome {
                Outcome::Returns(value) => replace(value),
                Outcome::Throws { name, class, message } => [name, class, message].into_iter().for_each(&mut replace),
                Outcome::Unknown(_) => {}
            }
        }
    }

    /// Takes out of later steps the condition that an earlier loop has ended, which always holds there.
    pub fn assume_loops_ended(&mut self, terms: &Terms) {
        let mut ended = Substitution::default();
        for step in &mut self.steps {
            each_term(std::slice::from_mut(step), &mut |term| *term = terms.substitute(*term, &mut ended.clone()));
            if let Step::Loop(Loop { guard: Term::TRUE, continues, .. }) = *step
                && terms.node(continues).has_state
            {
                ended.extend([(continues, Term::FALSE), (terms.not(continues), Term::TRUE)]);
            }
        }
    }

    /// What could not be reduced, in the order in which it was met.
    pub fn obstacles(&self) -> impl Iterator<Item = (Span, &Obstacle)> {
        self.exits.iter().filter_map(|exit| Some((exit.span, exit.obstacle()?)))
    }

    /// Every term that decides the outcome.
    pub fn roots(&self) -> Vec<Term> {
        let value = |exit: &Exit| if let Outcome::Returns(value) = exit.outcome { value } else { exit.guard };
        let exits = self.exits.iter().flat_map(|exit| [exit.guard, value(exit)]);
        exits.chain(all_loops(&self.steps).into_iter().flat_map(Loop::roots)).collect()
    }
}

impl Loop {
    pub fn roots(&self) -> impl Iterator<Item = Term> {
        self.state.iter().flat_map(|var| [var.initial, var.next]).chain([self.continues])
    }
}

impl Summary {
    pub fn returns(&self, terms: &Terms) -> Term {
        terms.not(terms.any([self.unknown, self.throws]))
    }

    pub fn is_same(&self, other: &Summary, terms: &Terms) -> Term {
        let both_throw = terms.all([self.throws, other.throws, terms.apply(Op::Same, &[self.error, other.error])]);
        let both_return =
            terms.all([self.returns(terms), other.returns(terms), terms.apply(Op::Same, &[self.value, other.value])]);
        terms.any([both_throw, both_return])
    }
}

fn each_term(steps: &mut [Step], visit: &mut dyn FnMut(&mut Term)) {
    for step in steps {
        match step {
            Step::Read(read) => {
                [&mut read.guard, &mut read.sequence].into_iter().chain(&mut read.index).for_each(&mut *visit)
            }
            Step::Loop(found) => {
                let state = found.state.iter_mut().flat_map(|var| [&mut var.initial, &mut var.next]);
                state.chain([&mut found.guard, &mut found.continues, &mut found.interrupted]).for_each(&mut *visit);
                each_term(&mut found.body, visit);
            }
        }
    }
}

/// The loops among these steps, without those inside them.
pub fn loops(steps: &[Step]) -> impl Iterator<Item = &Loop> {
    steps.iter().filter_map(|step| if let Step::Loop(found) = step { Some(found) } else { None })
}

pub fn all_loops(steps: &[Step]) -> Vec<&Loop> {
    loops(steps).flat_map(|found| [vec![found], all_loops(&found.body)].concat()).collect()
}

pub fn reads(steps: &[Step]) -> impl Iterator<Item = &Read> {
    steps.iter().filter_map(|step| if let Step::Read(read) = step { Some(read) } else { None })
}
