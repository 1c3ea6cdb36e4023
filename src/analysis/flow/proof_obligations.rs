//! Facts that the walk assumes so as to stay precise, and that the solver must confirm afterwards.
//!
//! Up to the first claim that fails, a real run follows the walk. So if every claim follows from the walk, none fails.

use super::Flow;
use super::interpreter::Interpreter;
use super::log::{Claim, EventKind, Origin, Source};
use super::state::Key;
use crate::analysis::invariants;
use crate::analysis::reasoner::Reasoner;
use crate::frontend::ir::Span;
use crate::solver::linear::{Fact, Lin};

const USUAL_SIZE: i128 = 1 << 30;

impl Interpreter<'_> {
    /// Whether the walk may take `room` not to be negative.
    pub fn claim(&mut self, room: Lin, claim: Claim, span: Span) -> bool {
        let is_open = self.refuted_claims.as_ref().is_some_and(|refuted| !refuted.contains(&span));
        if is_open && self.phase == Origin::Fresh {
            self.record(span, EventKind::Claims { room, claim });
        } else if self.is_tracing() && claim == Claim::Always {
            self.record(span, EventKind::Suggests(room + 1));
        }
        is_open && self.phase == Origin::Fresh
    }
}

pub fn are_made(flow: &Flow) -> bool {
    flow.log.events.iter().any(|event| matches!(event.what, EventKind::Claims { .. }))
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
    let is_declared = |size: &Lin| {
        flow.domain_limits
            .iter()
            .any(|limit| matches!(limit, Fact::NonNegative(lin) if (lin + size).as_constant().is_some()))
    };
    let open = sizes.map(Lin::symbol).filter(|size| !is_declared(size));
    let is_length = |symbol: &u32| match log.head_of(*symbol) {
        Some((region, at)) => log[region].heads[at].cell.1 == Key::Length,
        None => matches!(log[*symbol].source, Source::LengthOf(_)),
    };
    let open = open.chain((0..log.symbols.len() as u32).filter(is_length).map(Lin::symbol));
    let limits: Vec<Fact> = open.map(|size| size.below(USUAL_SIZE)).chain(flow.domain_limits.iter().cloned()).collect();
    let failed = log.events.iter().filter(|event| {
        let EventKind::Claims { room, claim } = &event.what else { return false };
        let limits = if *claim == Claim::ForUsualSizes { &limits[..] } else { &[] };
        !reasoner.proves(&[&reasoner.at(&event.at.facts), limits].concat(), &room.at_least(0))
    });
    let failed: Vec<Span> = failed.map(|event| event.at.span).collect();
    flow.invariants = Some(reasoner.invariants.take());
    failed
}
