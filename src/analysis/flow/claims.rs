//! Facts that the walk assumes so as to stay precise, and that the solver must confirm afterwards.
//!
//! Up to the first claim that fails, a real run follows the walk. So if every claim follows from the walk, none fails.

use super::Flow;
use super::log::{Origin, What};
use super::machine::Machine;
use crate::analysis::invariants;
use crate::analysis::linear::{Fact, Lin};
use crate::analysis::reasoner::{HUGE, LARGE, Reasoner};
use crate::ir::Span;

impl Machine<'_> {
    /// Whether the walk may take `room` not to be negative. With `is_presumed`, it may unless a bound says otherwise.
    pub fn claim(&mut self, room: Lin, is_presumed: bool, span: Span) -> bool {
        let is_open = self.refuted_claims.as_ref().is_some_and(|refuted| !refuted.contains(&span));
        if is_open && self.phase == Origin::Fresh {
            self.record(span, What::Claims { room, is_presumed });
        }
        is_open && self.phase == Origin::Fresh
    }
}

pub fn are_made(flow: &Flow) -> bool {
    flow.log.events.iter().any(|event| matches!(event.what, What::Claims { .. }))
}

/// The places of the claims that do not follow.
pub fn check(flow: &mut Flow) -> Vec<Span> {
    if !are_made(flow) {
        return Vec::new();
    }
    let log = &flow.log;
    let reasoner = Reasoner::new(log);
    invariants::infer(&reasoner);
    let sizes = (0..log.symbols.len() as u32).filter(|symbol| reasoner.is_size(*symbol));
    let limits: Vec<Fact> = sizes.map(|size| Lin::symbol(size).at_most(LARGE)).collect();
    let failed = log.events.iter().filter(|event| {
        let What::Claims { room, is_presumed } = &event.what else { return false };
        let context = reasoner.at(&event.at.facts);
        !reasoner.proves(&context, &room.at_least(0))
            && (!is_presumed || reasoner.proves(&[&context[..], &limits].concat(), &room.at_least(-HUGE)))
    });
    let failed = failed.map(|event| event.at.span).collect();
    flow.invariants = Some(reasoner.invariants.take());
    failed
}
