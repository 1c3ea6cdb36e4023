//! Time, space and passes, read from a [`Flow`].
//!
//! A cost is a sum of parts, one per loop, built-in, container or recursion. Each part has an upper bound, which
//! holds for every input, and on demand a lower bound, which some input reaches.

mod counts;
mod lower;
mod magnitude;
mod memo;
pub mod passes;
mod ranks;
mod recursion;
mod space;
mod upper;
mod weights;

use std::rc::Rc;

pub use self::lower::Direction;
use self::memo::Memo;
use self::ranks::Rank;
pub use self::upper::Upper;
use super::flow::Flow;
use super::flow::log::*;
use super::linear::Symbol;
use super::reasoner::Reasoner;
use crate::complexity::Bound;

pub struct Cost<'f> {
    flow: &'f Flow,
    log: &'f Log,
    reasoner: Reasoner<'f>,
    ranks: Memo<RegionId, Option<Rank>>,
    counts: Memo<RegionId, Upper>,
    sizes: Memo<ObjectId, Upper>,
    weights: Memo<ObjectId, Upper>,
    atoms: Memo<Symbol, Upper>,
    instances: Memo<ObjectId, Upper>,
    can_be_large: Memo<(Symbol, Direction), bool>,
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
    pub fn new(flow: &'f Flow) -> Self {
        let mut cost = Self::presuming(flow, Vec::new());
        // A cursor that nothing else limits is limited by the array whose elements it uses.
        for _ in 0..2 {
            let is_presuming = |id: &RegionId| flow.log[*id].edges.iter().any(|edge| edge.at.facts.presume_in(*id));
            let regions = flow.log.entered().map(|(_, id)| id).filter(|id| !cost.presumes(*id)).filter(is_presuming);
            let open: Vec<RegionId> = regions.filter(|id| !cost.trips(*id).is_known()).collect();
            if !open.is_empty() {
                cost = Self::presuming(flow, [open, cost.reasoner.presuming].concat());
            }
        }
        cost
    }

    fn presuming(flow: &'f Flow, regions: Vec<RegionId>) -> Self {
        let mut reasoner = Reasoner::new(&flow.log);
        reasoner.presuming = regions;
        match flow.invariants.clone().filter(|_| reasoner.presuming.is_empty()) {
            Some(known) => drop(reasoner.invariants.replace(known)),
            None => super::invariants::infer(&reasoner),
        }
        let inquiry = Rc::default();
        Self {
            flow,
            log: &flow.log,
            reasoner,
            ranks: Memo::new(&inquiry),
            counts: Memo::new(&inquiry),
            sizes: Memo::new(&inquiry),
            weights: Memo::new(&inquiry),
            atoms: Memo::new(&inquiry),
            instances: Memo::new(&inquiry),
            can_be_large: Memo::new(&inquiry),
        }
    }

    /// Whether this region's bound rests on the elements that it uses being there.
    pub fn presumes(&self, id: RegionId) -> bool {
        self.reasoner.presuming.contains(&id)
    }

    pub fn time(&self) -> Vec<Part<'f>> {
        let part = |event: &'f Event| {
            let (kind, upper) = match &event.what {
                What::Enters(region) => (PartKind::Repeats(*region), self.count(*region)),
                What::Work { size, kind, .. } => {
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
