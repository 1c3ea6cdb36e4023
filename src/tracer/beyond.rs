//! Looks for a failure outside a derived domain, among the other values of its types.

use super::behaviour::{finding, id_of};
use super::charges::Assessor;
use super::run::Run;
use super::search::Search;
use super::{Charge, Target, Tracing};
use crate::base::finding::Finding;
use crate::spec::{BoundSpec, Spec};

/// It gets this fraction of the budget.
const SHARE: usize = 4;

/// The warning `outside-examples`, for a candidate on which nothing failed within the domain.
pub fn warning(target: Target, tracing: &Tracing) -> Option<Finding> {
    let BoundSpec { spec, prelude, reference, driver } = target.bound;
    let spec = Spec { params: Some(spec.further_values()?), ..spec.clone() };
    spec.why_no_fair_input().is_none().then_some(())?;
    let bound = &BoundSpec { spec, prelude: prelude.clone(), reference: reference.clone(), driver: driver.clone() };
    let (target, tracing) =
        (Target { bound, ..target }, Tracing { budget: tracing.budget.div_ceil(SHARE), ..tracing.clone() });
    let (session, linked) = target.start(&tracing).ok()?;
    let mut search = Search::new(target, session, &linked, &[target.source], &tracing);
    search.explore_fully();
    let assessor = Assessor::new(&bound.spec, &search.runs);
    let charge_of = |run: &Run| {
        let broken = assessor.charges(run).broken.into_iter().filter(|_| run.has_outcome());
        broken.into_iter().find(|(charge, _)| matches!(charge, Charge::Check(_)))
    };
    let mut shown = search.best(|_, run| charge_of(run).is_some())?;
    if search.runs[shown].no_answer.is_none() {
        shown = search.shrink(shown, &|run| charge_of(run).is_some());
    }
    let (charge, expected) = charge_of(&search.runs[shown])?;
    let found = finding(&search, shown, charge, expected);
    let basis = if bound.spec.has_stated_domains() { "the finite numbers" } else { "the range of the examples" };
    let message = format!("{} would fail outside {basis}: it {}", id_of(&bound.spec, charge), found.message);
    Some(
        Finding { rule: "outside-examples", message, ..found }
            .help("declare `params`, to say whether such inputs count"),
    )
}
