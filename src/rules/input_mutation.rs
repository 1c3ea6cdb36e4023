//! `input-mutation`: a write to an argument, or to anything that it reaches.

use super::CheckResult;
use super::context::RuleContext;
use crate::analysis::effects::Effects;
use crate::analysis::flow::Flow;

pub fn decide(cx: &RuleContext, flow: &Flow, effects: &Effects, params: Option<&[usize]>) -> CheckResult {
    cx.decide(effects.input_writes(params), "no write reaches an argument", |found| {
        let (at, target) = (&found.event.at, found.target?);
        let path = &flow.log[target.object].name;
        let what = path.strip_suffix("[]").map_or(format!("`{path}`"), |list| format!("an element of `{list}`"));
        let message = format!("{} changes {what}, which belongs to the caller", cx.quote(at.span));
        let help = match flow.params.contains(path) {
            true => "work on a copy",
            false => "copy this part as well: a spread or `slice` copies one level, and shares all below it",
        };
        let finding = cx.finding("input-mutation", &flow.log, at, message, "writes to the caller's object").help(help);
        Some(cx.with_trail(finding, &flow.log, target, "it comes in here"))
    })
}
