//! `extra-pass`: the input is traversed more often than allowed.

use super::context::RuleContext;
use super::{CheckResult, Finding};
use crate::analysis::cost::Cost;
use crate::analysis::cost::passes::{Passes, Sweep};
use crate::analysis::flow::Flow;

const RULE: &str = "extra-pass";

pub fn decide(cx: &RuleContext, flow: &Flow, cost: &Cost, allowed: usize) -> CheckResult {
    let passes = cost.passes(allowed);
    let others: Vec<CheckResult> = match &passes {
        _ if !cx.is_thorough => Vec::new(),
        Passes::Several(all) => (allowed + 1..all.len()).map(|at| several(cx, flow, all, allowed, at)).collect(),
        Passes::Sorts(_) | Passes::Repeated(..) => {
            cost.excesses(allowed).map(|it| word(cx, flow, it, allowed)).collect()
        }
        Passes::AtMost(_) | Passes::Unknown(_) => Vec::new(),
    };
    let first = word(cx, flow, passes, allowed);
    let is_apart = |other: &&Finding| first.findings().iter().all(|it| it.place.range != other.place.range);
    let further: Vec<Finding> =
        others.iter().flat_map(CheckResult::findings).filter(is_apart).cloned().map(Finding::further).collect();
    if further.is_empty() { first } else { first.and(CheckResult::Violated(further)) }
}

pub fn word(cx: &RuleContext, flow: &Flow, passes: Passes, allowed: usize) -> CheckResult {
    let input = input(flow);
    let finding = match passes {
        Passes::Unknown(obstacle) => return cx.blocked(&obstacle),
        Passes::AtMost(sweeps) if sweeps.is_empty() => {
            return CheckResult::Proved(format!("nothing traverses {input}"));
        }
        Passes::AtMost(sweeps) => {
            let names: Vec<String> =
                sweeps.iter().map(|sweep| format!("{} at {}", name(sweep), cx.locate(sweep.at.span))).collect();
            let verb = if names.len() == 1 { "traverses" } else { "traverse" };
            return CheckResult::Proved(format!("only {} {verb} {input}", names.join(" and ")));
        }
        Passes::Sorts(sort) => {
            let message = format!("{} sorts {input}, which takes more than any fixed number of passes", name(&sort));
            cx.finding(RULE, &flow.log, sort.at, message, "sorts").help("keep running values in one loop instead")
        }
        Passes::Repeated(scan, around) => {
            let message = format!("{} scans {input} again in each step of an outer loop", name(&scan));
            let finding = cx.finding(RULE, &flow.log, scan.at, message, "the inner scan");
            finding
                .related(cx.place(around), "repeated by this")
                .help("carry what the inner scan finds from one step to the next")
        }
        Passes::Several(sweeps) => return several(cx, flow, &sweeps, allowed, allowed),
    };
    CheckResult::Violated(vec![finding])
}

/// The finding lies on the sweep at the position `blamed`.
fn several(cx: &RuleContext, flow: &Flow, sweeps: &[Sweep], allowed: usize, blamed: usize) -> CheckResult {
    let times =
        |count: usize| ["never", "once", "twice"].get(count).map_or(format!("{count} times"), |word| (*word).into());
    let limit = if allowed == 0 { "may not be".into() } else { format!("may be only {}", times(allowed)) };
    let message = format!("{} is traversed {}, and {limit}", input(flow), times(sweeps.len()));
    let label = |at: usize| format!("pass {}{}", at + 1, if sweeps[at].is_over_copy { ", over a copy" } else { "" });
    let finding =
        cx.finding(RULE, &flow.log, sweeps[blamed].at, message, &label(blamed)).help("do all the work in one loop");
    let others = (0..sweeps.len()).filter(|at| *at != blamed);
    CheckResult::Violated(vec![
        others.fold(finding, |finding, at| finding.related(cx.place(sweeps[at].at.span), label(at))),
    ])
}

fn input(flow: &Flow) -> String {
    flow.main.map_or("the input".into(), |at| format!("`{}`", flow.params[at]))
}

fn name(sweep: &Sweep) -> String {
    match sweep.builtin.as_deref() {
        None => "the loop".into(),
        Some("...") => "the spread".into(),
        Some(builtin) => format!("`{builtin}`"),
    }
}
