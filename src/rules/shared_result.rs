//! `shared-result`: the caller gets an argument back, or an object that other callers get too.

use super::CheckResult;
use super::context::RuleContext;
use crate::analysis::effects::Effects;
use crate::analysis::flow::Flow;
use crate::analysis::summaries::Answer;

pub const PROOF: &str = "every object that it returns is made in the call";

pub fn of_summary(cx: &RuleContext, answer: &Answer) -> CheckResult {
    // What the caller's functions give is not made in the call, so nothing rests on them.
    cx.decide_by_summary(&answer.stale_result, &[], PROOF, |found| {
        cx.finding_of("shared-result", found, format!("the result can be `{}`", found.name), "not a new object")
    })
}

pub fn decide(cx: &RuleContext, flow: &Flow, effects: &Effects) -> CheckResult {
    cx.decide(effects.stale_results(), PROOF, |found| {
        let target = found.target?;
        let object = &flow.log[target.object];
        let name = if object.name.is_empty() { "an object".into() } else { format!("`{}`", object.name) };
        let (message, origin) = match object.origin.is_shared() {
            true => (format!("the result can be {name}, which all calls share"), "made once, here"),
            false => (format!("the result can be the argument {name} itself"), "it comes in here"),
        };
        let finding = cx.finding("shared-result", &flow.log, &found.event.at, message, "not a new object");
        Some(cx.with_trail(finding.help("return a copy on this path too"), &flow.log, target, origin))
    })
}
