//! What one path has reported and set so far.

use super::report::Report;
use crate::frontend::ir::{ExprId, Span, VarId};

/// How many successes and flags a path keeps.
pub const MOST_KEPT: usize = 12;

/// A test, and how it came out.
pub type Guard = (ExprId, bool);

#[derive(Clone)]
pub struct Success {
    pub report: Report,
    pub guards: Vec<Guard>,
    /// Variables that record whether it was reported, so that a later test of one may exclude it.
    pub witnesses: Vec<VarId>,
    /// Variables that hold the answer of a call made since, so that a test of one is a new question.
    pub renewed: Vec<VarId>,
    /// Whether a verification of it has thrown.
    pub is_doubted: bool,
}

/// A variable that holds `true` or a word of success, and was set before any step that could have earned it.
#[derive(Clone)]
pub struct Flag {
    pub var: VarId,
    pub set: Span,
    pub is_word: bool,
    /// A failure that it has outlived.
    pub failure: Option<Span>,
}

#[derive(Clone, Default)]
pub struct Path {
    pub successes: Vec<Success>,
    pub flags: Vec<Flag>,
    pub guards: Vec<Guard>,
    pub has_stepped: bool,
}

impl Path {
    pub fn fail(&mut self, step: Span) {
        self.flags.iter_mut().for_each(|flag| flag.failure = flag.failure.or(Some(step)));
    }

    /// The tests that have been made since a success.
    pub fn tests_since(&self, success: &Success) -> impl Iterator<Item = ExprId> {
        self.guards.iter().filter(|guard| !success.guards.contains(guard)).map(|(test, _)| *test)
    }
}

/// `None` where nothing gets.
pub type Flow = Option<Path>;

pub fn join(first: Flow, second: Flow) -> Flow {
    let (mut own, other) = match (first, second) {
        (Some(own), Some(other)) => (own, other),
        (own, other) => return own.or(other),
    };
    for success in other.successes {
        let has_room = own.successes.len() < MOST_KEPT;
        match own.successes.iter_mut().find(|known| known.report.span == success.report.span) {
            Some(known) => known.is_doubted |= success.is_doubted,
            None => own.successes.extend(has_room.then_some(success)),
        }
    }
    // A flag that one path lowers after a failure has been thought about, and may let that failure pass on purpose.
    own.flags.retain(|flag| flag.failure.is_none() || other.flags.iter().any(|it| it.set == flag.set));
    for flag in other.flags {
        let has_room = own.flags.len() < MOST_KEPT;
        match own.flags.iter_mut().find(|known| known.set == flag.set) {
            Some(known) => known.failure = known.failure.or(flag.failure),
            None => own.flags.extend((has_room && flag.failure.is_none()).then_some(flag)),
        }
    }
    own.guards.retain(|guard| other.guards.contains(guard));
    own.has_stepped |= other.has_stepped;
    Some(own)
}
