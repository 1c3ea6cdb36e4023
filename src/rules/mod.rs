//! Rules hold facts against checks, and word the findings.

mod finding;
pub mod pages;

use std::sync::Arc;

pub use finding::{Decision, Finding, Witness};

use crate::source::{Loader, Source};
use crate::spec::Spec;
use crate::syntax::{Entry, Parsed};

/// One candidate with all that its spec brings.
pub struct Case<'a> {
    pub source: &'a Arc<Source>,
    pub parsed: &'a Parsed,
    pub entry: &'a Entry,
    pub spec: &'a Spec,
    /// The pieces of the prelude, in order, with `only:` applied.
    pub prelude: &'a [Arc<Source>],
    /// The reference as a program, and its entry. A bare expression has been given a declaration.
    pub reference: Option<(&'a Arc<Source>, &'a Entry)>,
    pub loader: &'a dyn Loader,
}

/// A decision for each check of each constraint, in the spec's order.
pub fn decide(case: &Case) -> Vec<Vec<Decision>> {
    let undecided = || Decision::Unknown("no rule decides this check yet".into());
    case.spec.constraints.iter().map(|constraint| constraint.checks.iter().map(|_| undecided()).collect()).collect()
}

/// The findings that need no spec.
pub fn warnings(_source: &Arc<Source>, _parsed: &Parsed) -> Vec<Finding> {
    Vec::new()
}
