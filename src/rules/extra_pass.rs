//! `extra-pass`: the input is traversed more often than allowed.

use super::CheckResult;
use super::context::RuleContext;
use crate::analysis::cost::Cost;
use crate::analysis::cost::passes::{Passes, Sweep};
use crate::analysis::flow::Flow;

const RULE: &str = "extra-pass";

pub fn decide(cx: &RuleContext, flow: &Flow, cost: &Cost, allowed: usize) -> CheckResult {
    word(cx, flow, cost.passes(allowed), allowed)
}

pub fn word(cx: &RuleContext, flow: &Flow, passes: Passes, allowed: usize) -> CheckResult {
    let input = flow.main.map_or("the input".into(), |at| format!("`{}`", flow.params[at]));
    let finding = match passes {
        Passes::Unknown(obstacle) => return cx.blocked(&obstacle),
        Passes::AtMost(sweeps) if sweeps.is_empty() => {
            return CheckResult::Proved(format!("nothing traverses {input}"));
        }
        Passes::AtMost(sweeps) => {
            let names: Vec<String> =
                sweeps.iter().map(|sweep| format!("{} at {}", name(sweep), cx.locate(sweep.at.span))).collect();
            return CheckResult::Proved(format!("only {} traverses {input}", names.join(" and ")));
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
        Passes::Several(sweeps) => {
            let times = |count: usize| {
                ["never", "once", "twice"].get(count).map_or(format!("{count} times"), |word| (*word).into())
            };
            let limit = if allowed == 0 { "may not be".into() } else { format!("may be only {}", times(allowed)) };
            let message = format!("{input} is traversed {}, and {limit}", times(sweeps.len()));
            let label =
                |at: usize| format!("pass {}{}", at + 1, if sweeps[at].is_over_copy { ", over a copy" } else { "" });
            let finding = cx
                .finding(RULE, &flow.log, sweeps[allowed].at, message, &label(allowed))
                .help("do all the work in one loop");
            let others = (0..sweeps.len()).filter(|at| *at != allowed);
            others.fold(finding, |finding, at| finding.related(cx.place(sweeps[at].at.span), label(at)))
        }
    };
    CheckResult::Violated(vec![finding])
}

fn name(sweep: &Sweep) -> String {
    match sweep.builtin.as_deref() {
        None => "the loop".into(),
        Some("...") => "the spread".into(),
        Some(builtin) => format!("`{builtin}`"),
    }
}
