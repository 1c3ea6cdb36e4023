//! What a function does when it is called from outside.

use super::code::Trace;
use crate::analysis::Obstacle;
use crate::base::complexity::{Bound, Measure};
use crate::builtins::Effect;
use crate::frontend::ir::{Atom, FnId, Program, Span};

#[derive(Clone)]
pub struct Answer {
    pub function: FnId,
    /// Whether it reads or leaves anything that outlives the call.
    pub state: Verdict,
    pub input_writes: Verdict,
    pub clock_or_random: Verdict,
    pub io: Verdict,
    /// Whether it returns an object that it has not made.
    pub stale_result: Verdict,
    /// The functions of the caller's that it runs. They are taken to be pure, and each call to be one step.
    pub given: Vec<String>,
    /// The paths of the built-ins that it uses, each with whether it calls that, and where.
    pub builtins: Vec<(Atom, bool, Span)>,
    pub cost: Cost,
}

#[derive(Clone)]
pub enum Verdict {
    Never,
    /// Nothing rules it out.
    Possible(Occurrence),
    /// Every call gets there, unless its arguments make it throw before.
    Sure(Occurrence),
    Unknown(Obstacle),
}

#[derive(Clone)]
pub struct Occurrence {
    pub at: Trace,
    pub what: Deed,
    /// What it is done to, as a user would write that. It may be empty.
    pub name: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Deed {
    WritesReceiver,
    WritesInput,
    ReadsShared,
    WritesShared,
    Uses(Effect),
    Returns,
}

#[derive(Clone)]
pub enum Cost {
    /// The parts that are not constant, and whether it makes more than a fixed amount of memory.
    Bounded {
        parts: Vec<(Bound, Trace)>,
        allocates: bool,
    },
    Unbounded(Obstacle),
}

impl Cost {
    pub fn total(&self) -> Option<Bound> {
        let Self::Bounded { parts, .. } = self else { return None };
        Some(parts.iter().fold(Bound::ONE, |sum, (part, _)| sum.plus(part)))
    }
}

impl Verdict {
    pub fn is_decided(&self) -> bool {
        matches!(self, Self::Never | Self::Sure(_))
    }

    fn rank(&self) -> u8 {
        match self {
            Self::Never => 0,
            Self::Possible(_) => 1,
            Self::Unknown(_) => 2,
            Self::Sure(_) => 3,
        }
    }

    /// For either of two things.
    pub fn or(self, other: Self) -> Self {
        if other.rank() > self.rank() { other } else { self }
    }
}

impl Answer {
    pub fn unknown(function: FnId, obstacle: Obstacle) -> Self {
        let [state, input_writes, clock_or_random, io, stale_result] =
            [(); 5].map(|()| Verdict::Unknown(obstacle.clone()));
        let (given, builtins, cost) = (Vec::new(), Vec::new(), Cost::Unbounded(obstacle));
        Self { function, state, input_writes, clock_or_random, io, stale_result, given, builtins, cost }
    }

    /// A bound on its cost, as a message spells it. A summary keeps no types, so this goes by what the code writes.
    pub fn prose(&self, program: &Program, bound: &Bound) -> String {
        let code = program.text(program[self.function].span);
        let is_written = |size: &String| {
            code.match_indices(size).any(|(at, _)| !code[..at].ends_with(|it: char| it.is_alphanumeric() || it == '.'))
        };
        bound.in_prose(|path| {
            let mut sizes = [Measure::Length, Measure::Size].into_iter().map(|measure| measure.of(path));
            sizes.find(is_written).unwrap_or_else(|| Measure::Other.of(path))
        })
    }

    fn verdicts(&mut self) -> [&mut Verdict; 5] {
        [&mut self.state, &mut self.input_writes, &mut self.clock_or_random, &mut self.io, &mut self.stale_result]
    }

    /// Something else may happen too, which is not known.
    pub fn obstruct(&mut self, obstacle: &Obstacle) {
        for verdict in self.verdicts() {
            *verdict = verdict.clone().or(Verdict::Unknown(obstacle.clone()));
        }
        self.cost = Cost::Unbounded(obstacle.clone());
    }

    pub(super) fn has_open_write(&self) -> bool {
        let is_write = |it: &Verdict| matches!(it, Verdict::Possible(it) if matches!(it.what, Deed::WritesReceiver | Deed::WritesInput));
        is_write(&self.state) || is_write(&self.input_writes)
    }

    /// Takes what is sure from the answer for one of the instances that this one speaks of.
    pub(super) fn confirm_with(&mut self, mut trial: Self) {
        for (own, shown) in self.verdicts().into_iter().zip(trial.verdicts()) {
            if matches!((&own, &shown), (Verdict::Possible(_), Verdict::Sure(_))) {
                *own = shown.clone();
            }
        }
    }

    /// Makes it speak of another closure of the same function too.
    pub(super) fn add(&mut self, mut other: Self) {
        for (own, theirs) in self.verdicts().into_iter().zip(other.verdicts()) {
            *own = own.clone().or(theirs.clone());
        }
        self.given.extend(other.given.into_iter().filter(|it| !self.given.contains(it)).collect::<Vec<_>>());
        match (&mut self.cost, other.cost) {
            (Cost::Bounded { parts, allocates }, Cost::Bounded { parts: more, allocates: too }) => {
                parts.extend(more);
                *allocates |= too;
            }
            (own @ Cost::Bounded { .. }, unbounded) => *own = unbounded,
            (Cost::Unbounded(_), _) => {}
        }
    }
}

impl Occurrence {
    pub fn place(&self) -> Span {
        self.at.place()
    }
}
