//! Rules hold facts against checks, and word the findings.

mod allocation;
mod ambient;
mod behaviour;
mod context;
mod extra_pass;
mod forbidden_call;
mod growth;
pub mod infer;
mod input_mutation;
mod module_state;
mod named;
mod shared_result;
mod structural;
mod unknown_name;
mod warnings;

use std::cell::OnceCell;
use std::sync::Arc;

pub use crate::base::check_result::{Cause, CheckResult};
pub use crate::base::finding::{Finding, Witness};

pub use self::warnings::{may_warn, warnings};
use rustc_hash::FxHashMap;

use self::behaviour::oracle::{Linked, Oracle};
use self::context::RuleContext;
use self::structural::Structural;
use crate::analysis::Access;
use crate::analysis::flow::Module;
use crate::analysis::symbolic::term::Terms;
use crate::base::source::{Loader, Source};
use crate::base::threads::guarded;
use crate::frontend::ir::Linker;
use crate::frontend::parse::{Entry, Parsed};
use crate::spec::Spec;
use crate::spec::blame::checks;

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
    pub driver: Option<(&'a Arc<Source>, &'a Entry)>,
    pub loader: &'a dyn Loader,
    /// Whether to go on to further findings of a constraint that is broken.
    pub is_thorough: bool,
}

/// A decision for each check of each constraint, in the spec's order.
pub type CheckResults = Vec<Vec<CheckResult>>;

#[derive(Clone)]
pub struct Decided {
    pub results: CheckResults,
    /// What is amiss with the spec, as it applies to this candidate.
    pub warnings: Vec<Finding>,
}

pub fn decide(case: &Case) -> CheckResults {
    decide_each(std::slice::from_ref(case)).remove(0).results
}

/// The same for several entries of one file and prelude, which are reduced and loaded once for them all.
pub fn decide_each(cases: &[Case]) -> Vec<Decided> {
    let Some(first) = cases.first() else { return Vec::new() };
    let load = || {
        let mut linker = Linker::new(first.loader);
        first.prelude.iter().for_each(|piece| linker.add_prelude(piece));
        let by_spec = || cases.chunk_by(|one, next| std::ptr::eq(one.spec, next.spec));
        let linked = Linked::each(&mut linker, by_spec().map(|alike| &alike[0]));
        let unit = linker.add(first.source, first.parsed);
        let (module, warnings) = (Module::load(&linker.program, unit), OnceCell::new());
        let decide = |(case, linked): (&Case, &Linked)| {
            let cx = RuleContext {
                is_thorough: case.is_thorough,
                ..RuleContext::new(&linker.program, unit, case.entry.range)
            };
            guarded(|| Decided {
                results: decide_entry(case, &cx, &module, linked, &warnings),
                warnings: unknown_name::find(&cx, case.spec),
            })
        };
        let pairs = by_spec().zip(&linked).flat_map(|(alike, linked)| alike.iter().map(move |case| (case, linked)));
        pairs.map(decide).collect()
    };
    let give_up = |case: &Case, failure: String| {
        let checks = case.spec.constraints.iter().map(|constraint| constraint.checks.len());
        let results = checks.map(|count| vec![CheckResult::unknown(Cause::Internal, &failure); count]).collect();
        Decided { results, warnings: Vec::new() }
    };
    let outcomes: Vec<_> = guarded(load).unwrap_or_else(|failure| vec![Err(failure); cases.len()]);
    cases.iter().zip(outcomes).map(|(case, outcome)| outcome.unwrap_or_else(|failure| give_up(case, failure))).collect()
}

fn decide_entry(
    case: &Case,
    cx: &RuleContext,
    module: &Module,
    linked: &Linked,
    warnings: &OnceCell<Vec<Finding>>,
) -> CheckResults {
    let (mut decisions, terms) = (FxHashMap::default(), Terms::new());
    if let Some(obstacle) = module.tampering() {
        decisions.extend(checks(case.spec).map(|(id, _)| (id, cx.blocked(obstacle))));
    } else if let Some(access) = Access::of(cx.program, cx.entry.unit, case.entry) {
        let oracle = Oracle::new(case.spec, linked, cx.program, &terms, cx.entry);
        let literals = |text: &str| oracle.literal(text);
        decisions = Structural::new(cx, module, &access, case.spec, linked.requires, &literals).decide();
        if checks(case.spec).any(|(_, check)| behaviour::concerns(check)) {
            for (id, decision) in behaviour::decide(cx, &oracle, &terms, &access) {
                let both = decisions.remove(&id).map_or(decision.clone(), |structural| structural.and(decision));
                decisions.insert(id, both);
            }
        }
    }
    named::decide(case, warnings, &mut decisions);
    let mut all: CheckResults = vec![Vec::new(); case.spec.constraints.len()];
    for (id, _) in checks(case.spec) {
        let unseen = || cx.unknown(cx.entry, Cause::UnseenCode, "the entry is not a function that can be followed");
        all[id.constraint].push(decisions.remove(&id).unwrap_or_else(unseen));
    }
    all
}
