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
    /// Variables that have been assigned since, so that a later test of one is a new question.
    pub renewed: Vec<VarId>,
}

/// A variable that holds `true` or a word of success.
#[derive(Clone)]
pub struct Flag {
    pub var: VarId,
    pub set: Span,
    pub is_word: bool,
    /// Whether a step came before it, which it may rightly stand for.
    pub is_earned: bool,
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

/// `None` where nothing gets.
pub type Flow = Option<Path>;

pub fn join(first: Flow, second: Flow) -> Flow {
    let (mut own, other) = match (first, second) {
        (Some(own), Some(other)) => (own, other),
        (own, other) => return own.or(other),
    };
    for success in other.successes {
        let is_new = own.successes.iter().all(|known| known.report.span != success.report.span);
        own.successes.extend((is_new && own.successes.len() < MOST_KEPT).then_some(success));
    }
    for flag in other.flags {
        let is_new =
            own.flags.iter().all(|known| (known.set, known.failure.is_some()) != (flag.set, flag.failure.is_some()));
        own.flags.extend((is_new && own.flags.len() < MOST_KEPT).then_some(flag));
    }
    own.guards.retain(|guard| other.guards.contains(guard));
    own.has_stepped |= other.has_stepped;
    Some(own)
}
