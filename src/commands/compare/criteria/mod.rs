//! The six criteria. Each lists, for red and for blue, the points that it meets, breaks or leaves unknown.

mod compatibility;
mod completeness;
mod constraints;
pub mod scope;
mod verification;

use indexmap::IndexMap;

use super::{BLUE, Case, RED};
use crate::base::error::Result;
use crate::verdict::Status;

pub const COMPATIBILITY: &str = "compatibility";

pub struct Criterion {
    pub name: &'static str,
    /// For red and blue. A point that a side lacks is one that it meets.
    pub standings: [Standing; 2],
    /// Evidence that counts for neither.
    pub notes: Vec<String>,
    /// Whether its points are constraints, so that two sides which break different ones could be combined.
    pub is_of_constraints: bool,
}

#[derive(Default)]
pub struct Standing(pub IndexMap<String, Point>);

pub struct Point {
    pub status: Status,
    /// A sentence about the side, without its subject.
    pub evidence: String,
}

impl Standing {
    /// Of two findings on one point, the worse stands.
    fn add(&mut self, key: impl Into<String>, status: Status, evidence: impl Into<String>) {
        let key = key.into();
        if self.0.get(&key).is_none_or(|known| status < known.status) {
            self.0.insert(key, Point { status, evidence: evidence.into() });
        }
    }

    fn fault(&mut self, key: impl Into<String>, evidence: impl Into<String>) {
        self.add(key, Status::Violated, evidence);
    }

    pub fn with(&self, status: Status) -> impl Iterator<Item = &str> {
        self.0.values().filter(move |point| point.status == status).map(|point| &*point.evidence)
    }
}

impl Criterion {
    /// `clear` is what there is to say if neither side has a point.
    fn new(name: &'static str, standings: [Standing; 2], clear: &str) -> Self {
        let notes = standings.iter().all(|standing| standing.0.is_empty()).then(|| clear.to_owned());
        Self { name, standings, notes: notes.into_iter().collect(), is_of_constraints: false }
    }
}

/// `lost_handling` has, for red and blue, the error handling of the base's that it drops.
pub fn all(case: &Case, lost_handling: &[Option<String>; 2]) -> Result<Vec<Criterion>> {
    let has_base = case.base().is_some();
    let compatibility = [RED, BLUE].map(|side| compatibility::standing(case, side, lost_handling[side].as_deref()));
    let scope = [RED, BLUE].map(|side| scope::standing(case, side));
    let criteria = [
        Some(constraints::contract(case)),
        Some(constraints::architecture(case)),
        Some(verification::criterion(case)?),
        has_base.then(|| {
            Criterion::new(COMPATIBILITY, compatibility, "both keep the base's exports, signatures and error handling")
        }),
        Some(Criterion::new("scope", scope, "neither has unrelated changes, dead code or duplicated logic")),
        has_base.then(|| {
            Criterion::new("completeness", completeness::standings(case), "neither owes documentation or a changeset")
        }),
    ];
    Ok(criteria.into_iter().flatten().collect())
}
