//! Time, space and passes, read from a [`Flow`].
//!
//! A cost is a sum of parts, one per loop, built-in, container or recursion. Each part has an upper bound, which
//! holds for every input, and on demand a lower bound, which some input reaches.

mod counts;
mod invariants;
mod lower;
mod magnitude;
pub mod passes;
mod ranks;
mod space;
mod upper;

use std::cell::RefCell;

use rustc_hash::FxHashMap;

pub use self::lower::Direction;
use self::ranks::Rank;
pub use self::upper::Upper;
use super::flow::Flow;
use super::flow::log::*;
use super::linear::Symbol;
use super::reasoner::Reasoner;
use crate::complexity::Bound;
use crate::ir::Span;

pub struct Cost<'f> {
    flow: &'f Flow,
    log: &'f Log,
    reasoner: Reasoner<'f>,
    ranks: Memo<RegionId, Option<Rank>>,
    counts: Memo<RegionId, Upper>,
    sizes: Memo<ObjectId, Upper>,
    atoms: Memo<Symbol, Upper>,
    instances: Memo<ObjectId, Upper>,
    can_be_large: Memo<(Symbol, Direction), bool>,
}

/// Answers that are worked out once. While one is, asking for it again gives `circular`.
struct Memo<K, V>(RefCell<FxHashMap<K, V>>);

impl<K: Clone + Eq + std::hash::Hash, V: Clone> Memo<K, V> {
    fn new() -> Self {
        Self(RefCell::default())
    }

    fn get(&self, key: K, circular: V, compute: impl FnOnce() -> V) -> V {
        if let Some(known) = self.0.borrow().get(&key) {
            return known.clone();
        }
        self.0.borrow_mut().insert(key.clone(), circular);
        let value = compute();
        self.0.borrow_mut().insert(key, value.clone());
        value
    }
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
        let reasoner = Reasoner::new(&flow.log);
        invariants::infer(&reasoner, &regions(&flow.log).map(|(_, region)| region).collect::<Vec<_>>());
        let (ranks, counts, sizes, atoms, instances) =
            (Memo::new(), Memo::new(), Memo::new(), Memo::new(), Memo::new());
        Self { flow, log: &flow.log, reasoner, ranks, counts, sizes, atoms, instances, can_be_large: Memo::new() }
    }

    /// What keeps any upper bound from being proved.
    pub fn obstacle(&self) -> Option<(Span, String)> {
        self.flow.obstacle.clone().or_else(|| {
            self.log.events.iter().find_map(|event| match &event.what {
                What::Unknown { what, .. } => Some((event.at.span, format!("{what} cannot be followed"))),
                What::UnknownCost(what) => Some((event.at.span, format!("the cost of {what} is not known"))),
                _ => None,
            })
        })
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

/// The regions of the last walk, outer ones first, each with the point where it is entered.
fn regions(log: &Log) -> impl Iterator<Item = (&Point, RegionId)> {
    log.events
        .iter()
        .filter_map(|event| if let What::Enters(region) = event.what { Some((&event.at, region)) } else { None })
}
