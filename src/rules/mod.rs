//! Rules hold facts against checks, and word the findings.

mod allocation;
mod ambient;
mod behaviour;
mod boolean_comparator;
pub mod check_order;
mod context;
mod contradictory_status;
mod dead_check;
pub mod endless_loop;
mod extra_pass;
mod forbidden_call;
mod growth;
pub mod infer;
pub mod input_mutation;
pub mod loop_bound;
pub mod module_state;
mod named;
mod packages;
mod per_iteration_growth;
mod sentinel_return;
mod shared_result;
mod structural;
mod summarised;
mod unknown_name;
mod warnings;

use std::cell::{LazyCell, OnceCell};
use std::sync::Arc;

pub use crate::base::check_result::{Cause, CheckResult};
pub use crate::base::finding::{Finding, Witness};

pub use self::summarised::{Batch, with_batch};
pub use self::warnings::{warnings, warnings_of_tree};
use rustc_hash::FxHashMap;

use self::behaviour::oracle::{Linked, Oracle};
use self::context::RuleContext;
use self::structural::Structural;
use self::summarised::Proofs;
use crate::analysis::Access;
use crate::analysis::flow::Module;
use crate::analysis::symbolic::term::Terms;
use crate::base::source::{Loader, Source};
use crate::base::threads::guarded;
use crate::frontend::ir::{Linker, Span};
use crate::frontend::parse::{Entry, Parsed};
use crate::spec::blame::{CheckId, checks};
use crate::spec::{Check, Spec};

/// A walk of each method follows all the others first, so for a class with more than this, summaries come first.
const FEW_METHODS: usize = 12;
/// The most expressions of a program that is summarised for one file alone.
const MOST_SUMMARISED: usize = 200_000;

/// One candidate with all that its spec brings.
#[derive(Clone, Copy)]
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
    /// The names under `assume` that its proofs rest on.
    pub assumes: Vec<String>,
    /// What is amiss with the spec, as it applies to this candidate.
    pub warnings: Vec<Finding>,
}

pub fn decide(case: &Case) -> CheckResults {
    decide_each(std::slice::from_ref(case), None).remove(0).results
}

/// The same for several entries of one file, prelude and `assume`, which are reduced and loaded once for them all.
pub fn decide_each(cases: &[Case], batch: Option<&Batch>) -> Vec<Decided> {
    let mut all = match cases.iter().all(|case| case.spec.has_only_tests()) {
        true => cases.iter().filter_map(|case| gathered(case, |_| Some(tests_not_run()))).collect(),
        false => analyse_each(cases, batch),
    };
    for (case, decided) in cases.iter().zip(&mut all) {
        for (id, _) in checks(case.spec).filter(|(_, check)| matches!(check, Check::Tests(_))) {
            decided.results[id.constraint][id.check] = tests_not_run();
        }
    }
    all
}

fn tests_not_run() -> CheckResult {
    CheckResult::unknown(Cause::NotRun, "the tests were not run")
}

fn analyse_each(cases: &[Case], batch: Option<&Batch>) -> Vec<Decided> {
    let batch = batch.filter(|batch| cases.iter().all(|case| batch.has(case)));
    let by_batch = |case: &Case| proved_in_full(case, batch?.prove(case));
    if let Some(all) = cases.iter().map(by_batch).collect() {
        return all;
    }
    let mut all = walk_each(cases, batch);
    packages::decide_with_their_code(cases, &mut all, |cases| walk_each(cases, None));
    all
}

/// What summaries alone can prove of a case, so that tests can hold them against cases that a walk would decide first.
pub fn decide_by_summaries(case: &Case) -> Decided {
    let (project, units) = summarised::alone(case);
    let mut proofs = if project.program.patches().is_left_to_load {
        Proofs::default()
    } else {
        Batch::of(&project, units).prove(case)
    };
    let open = || CheckResult::unknown(Cause::NoProof, "no summary proves it");
    gathered(case, |id| Some(proofs.remove(&id).unwrap_or_else(open))).expect("each check has a result")
}

fn proved_in_full(case: &Case, mut proofs: Proofs) -> Option<Decided> {
    gathered(case, |id| proofs.remove(&id))
}

fn gathered(case: &Case, mut result: impl FnMut(CheckId) -> Option<CheckResult>) -> Option<Decided> {
    let mut results: CheckResults = vec![Vec::new(); case.spec.constraints.len()];
    for (id, _) in checks(case.spec) {
        results[id.constraint].push(result(id)?);
    }
    Some(Decided { results, assumes: Vec::new(), warnings: Vec::new() })
}

fn walk_each(cases: &[Case], batch: Option<&Batch>) -> Vec<Decided> {
    let Some(first) = cases.first() else { return Vec::new() };
    let load = || {
        let mut linker = Linker::new(first.loader);
        first.prelude.iter().for_each(|piece| linker.add_prelude(piece));
        let by_spec = || cases.chunk_by(|one, next| std::ptr::eq(one.spec, next.spec));
        let linked = Linked::each(&mut linker, by_spec().map(|alike| &alike[0]));
        let unit = linker.add(first.source, first.parsed);
        linker.program.assume(&first.spec.assume);
        let (module, warnings) = (Module::load(&linker.program, unit), OnceCell::new());
        let project = LazyCell::new(|| summarised::alone(first));
        let own_batch = LazyCell::new(|| Batch::of(&project.0, project.1.clone()));
        let summarise = |case: &Case| match batch {
            Some(batch) => batch.prove(case),
            None if linker.program.exprs.len() <= MOST_SUMMARISED && summarised::may_cover(case) => {
                own_batch.prove(case)
            }
            None => Proofs::default(),
        };
        let decide = |(case, linked): (&Case, &Linked)| {
            let cx = RuleContext {
                is_thorough: case.is_thorough,
                ..RuleContext::new(&linker.program, unit, case.entry.range)
            };
            guarded(|| decide_entry(case, &cx, &module, linked, &warnings, &|| summarise(case)))
        };
        let pairs = by_spec().zip(&linked).flat_map(|(alike, linked)| alike.iter().map(move |case| (case, linked)));
        pairs.map(decide).collect()
    };
    let give_up = |case: &Case, failure: String| {
        let checks = case.spec.constraints.iter().map(|constraint| constraint.checks.len());
        let results = checks.map(|count| vec![CheckResult::unknown(Cause::Internal, &failure); count]).collect();
        Decided { results, assumes: Vec::new(), warnings: Vec::new() }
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
    summarise: &dyn Fn() -> Proofs,
) -> Decided {
    let (mut decisions, terms, mut assumes) = (FxHashMap::default(), Terms::new(), Vec::new());
    if let Some(obstacle) = module.tampering() {
        decisions.extend(checks(case.spec).map(|(id, _)| (id, cx.blocked(obstacle))));
    } else if let Some(access) = Access::of(cx.program, cx.entry.unit, case.entry) {
        if module.callables(&access).len() > FEW_METHODS
            && let Some(decided) = proved_in_full(case, summarise())
        {
            return decided;
        }
        let oracle = Oracle::new(case.spec, linked, cx.program, &terms, cx.entry);
        let literals = |text: &str| oracle.literal(text);
        (decisions, assumes) = Structural::new(cx, module, &access, case.spec, linked.requires, &literals).decide();
        add_proofs(&mut decisions, summarise);
        if let Some(write) = access.replacement(cx.program) {
            let proofs = decisions.values_mut().filter(|it| matches!(it, CheckResult::Proved(_)));
            proofs.for_each(|it| {
                *it = cx.unknown(write, Cause::SharedState, "a call may put another function in its place")
            });
        }
        if checks(case.spec).any(|(_, check)| behaviour::concerns(check)) {
            for (id, decision) in behaviour::decide(cx, &oracle, &terms, &access) {
                let both = decisions.remove(&id).map_or(decision.clone(), |structural| structural.and(decision));
                decisions.insert(id, both);
            }
        }
        if is_displaced(case, cx, module, &access) {
            let reason = "once the file has loaded, this name holds another function than the one written here";
            let proofs = decisions.values_mut().filter(|it| matches!(it, CheckResult::Proved(_)));
            proofs.for_each(|it| *it = cx.unknown(cx.entry, Cause::NotModelled, reason));
        }
    }
    named::decide(case, cx, warnings, &mut decisions);
    let mut all: CheckResults = vec![Vec::new(); case.spec.constraints.len()];
    for (id, _) in checks(case.spec) {
        let unseen = || {
            cx.unknown(
                cx.entry,
                Cause::UnseenCode,
                "the name to check does not lead to a function that can be followed",
            )
        };
        all[id.constraint].push(decisions.remove(&id).unwrap_or_else(unseen));
    }
    Decided { results: all, assumes, warnings: unknown_name::find(cx, case.spec) }
}

/// Whether the entry's name has passed to another function, while a tag or an export still speaks of the first.
fn is_displaced(case: &Case, cx: &RuleContext, module: &Module, access: &Access) -> bool {
    let Some(code) = case.entry.code.map(|range| Span { range, ..cx.entry }) else { return false };
    module.callables(access).first().is_some_and(|it| !module.is_written_at(it, code))
        && (case.spec.is_tag || module.offers(code))
}

/// Where the walk has run out, and so has seen nothing that speaks against a check, summaries may prove it.
fn add_proofs(decisions: &mut Proofs, summarise: &dyn Fn() -> Proofs) {
    let is_open = |result: &CheckResult| result.cause() == Some(Cause::AnalysisLimit);
    if decisions.values().any(is_open) {
        let mut proofs = summarise();
        proofs.retain(|id, _| decisions.get(id).is_some_and(is_open));
        decisions.extend(proofs);
    }
}
