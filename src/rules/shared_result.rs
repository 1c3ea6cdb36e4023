//! `shared-result`: the caller gets an argument back, or an object that other callers get too.

use super::CheckResult;
use super::context::RuleContext;
use crate::analysis::effects::Effects;
use crate::analysis::flow::Flow;

pub fn decide(cx: &RuleContext, flow: &Flow, effects: &Effects) -> CheckResult {
    cx.decide(effects.stale_results(), "every object that it returns is made in the call", |found| {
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
