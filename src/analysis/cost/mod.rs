//! Time, space and passes, read from a [`Flow`].
//!
//! A cost is a sum of parts, one per loop, built-in, container or recursion. Each part has an upper bound, which
//! holds for every input, and on demand a lower bound, which some input reaches.

mod arguments;
mod backtracking;
mod capacity;
mod copies;
mod counts;
mod credits;
mod feasibility;
mod forests;
mod gates;
mod lower;
mod magnitude;
mod memo;
pub mod passes;
mod ranks;
mod recursion;
mod refutation;
mod repeats;
mod results;
mod series;
mod space;
#[cfg(test)]
mod tests;
mod trees;
mod upper;
mod weights;

use std::rc::Rc;

pub use self::arguments::Argument;
pub use self::credits::Credit;
use self::gates::Gate;
pub use self::lower::Direction;
use self::memo::Memo;
use self::ranks::Rank;
pub use self::upper::Upper;
use super::flow::log::*;
use super::flow::{Flow, Reachability};
use super::reasoner::Reasoner;
use crate::base::complexity::Bound;
use crate::solver::linear::Symbol;

/// What tells one point of the log from another: its facts and its region.
type PointKey = ([usize; 2], RegionId);

pub struct Cost<'f> {
    flow: &'f Flow,
    log: &'f Log,
    reasoner: Reasoner<'f>,
    replays: &'f dyn Reachability,
    is_eager: bool,
    /// No code waits while other code runs.
    runs_in_order: bool,
    ranks: Memo<RegionId, Option<Rank>>,
    counts: Memo<RegionId, Upper>,
    sizes: Memo<ObjectId, Upper>,
    weights: Memo<ObjectId, Upper>,
    atoms: Memo<Symbol, Upper>,
    instances: Memo<ObjectId, Upper>,
    can_be_large: Memo<(Symbol, Direction), bool>,
    bindings: Memo<Symbol, Upper>,
    gates_by_store: Memo<Symbol, Vec<Gate>>,
    credits: Memo<PointKey, Vec<(Credit, Upper)>>,
}

pub struct Part<'f> {
    pub at: &'f Point,
    pub kind: PartKind<'f>,
    pub upper: Upper,
}

#[derive(Clone, Copy)]
pub enum PartKind<'f> {
    /// The iterations of a loop, or the calls of a recursive function.
    Repeats(RegionId),
    Builtin(&'f Event),
    Holds(ObjectId),
    Stack(RegionId),
}

impl<'f> Cost<'f> {
    pub fn new(flow: &'f Flow, replays: &'f dyn Reachability) -> Self {
        let mut cost = Self::with_details(flow, replays, Vec::new());
        // A cursor that nothing else limits may be limited by the array whose elements it tests.
        for _ in 0..2 {
            let has_details = |id: &RegionId| flow.log[*id].edges.iter().any(|edge| edge.at.facts.has_elements_in(*id));
            let regions = flow.log.entered().map(|(_, id)| id).filter(|id| !cost.is_detailed(*id)).filter(has_details);
            let open: Vec<RegionId> = regions.filter(|id| !cost.counted_trips(*id).is_known()).collect();
            if !open.is_empty() {
                cost = Self::with_details(flow, replays, [open, cost.reasoner.detailed].concat());
            }
        }
        cost
    }

    fn with_details(flow: &'f Flow, replays: &'f dyn Reachability, regions: Vec<RegionId>) -> Self {
        let mut reasoner = Reasoner::new(&flow.log);
        reasoner.detailed = regions;
        match flow.invariants.clone().filter(|_| reasoner.detailed.is_empty()) {
            Some(known) => drop(reasoner.invariants.replace(known)),
            None => super::invariants::infer(&reasoner),
        }
        let inquiry = Rc::default();
        Self {
            flow,
            log: &flow.log,
            reasoner,
            replays,
            is_eager: flow.is_eager(),
            runs_in_order: !flow.log.overlaps,
            ranks: Memo::new(&inquiry),
            counts: Memo::new(&inquiry),
            sizes: Memo::new(&inquiry),
            weights: Memo::new(&inquiry),
            atoms: Memo::new(&inquiry),
            instances: Memo::new(&inquiry),
            can_be_large: Memo::new(&inquiry),
            bindings: Memo::new(&inquiry),
            gates_by_store: Memo::new(&inquiry),
            credits: Memo::new(&inquiry),
        }
    }

    /// Whether only the elements that this region tests give it a bound.
    fn is_detailed(&self, id: RegionId) -> bool {
        self.reasoner.detailed.contains(&id)
    }

    pub fn time(&self) -> Vec<Part<'f>> {
        let part = |event: &'f Event| {
            let (kind, upper) = match &event.what {
                EventKind::Enters(region) => (PartKind::Repeats(*region), self.count(*region)),
                EventKind::Work { size, kind, .. } => {
                    let size = size.growth();
                    let each = self.magnitude(size, &self.reasoner.at(&event.at.facts), event.at.span);
                    let all = self.total(&event.at.facts, &event.at.facts, event.at.region, size, &each);
                    (PartKind::Builtin(event), if *kind == Work::Sort { all.times(&each.map(Bound::log)) } else { all })
                }
                _ => return None,
            };
            Some(Part { at: &event.at, kind, upper })
        };
        self.log.events.iter().filter_map(part).collect()
    }
}
