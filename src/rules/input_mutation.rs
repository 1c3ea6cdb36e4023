//! `input-mutation`: a write to an argument, or to anything that it reaches.

use super::CheckResult;
use super::context::RuleContext;
use crate::analysis::effects::Effects;
use crate::analysis::flow::Flow;
use crate::analysis::summaries::Answer;
use crate::frontend::ir::Span;

pub const PROOF: &str = "no write reaches an argument";
const LABEL: &str = "writes to the caller's object";

pub fn decide(cx: &RuleContext, flow: &Flow, effects: &Effects, params: Option<&[usize]>) -> CheckResult {
    cx.decide(effects.input_writes(params), PROOF, |found| {
        let (at, target) = (&found.event.at, found.target?);
        let path = &flow.log[target.object].name;
        let finding = cx.finding("input-mutation", &flow.log, at, message(cx, at.span, path), LABEL).help(help(path));
        Some(cx.with_trail(finding, &flow.log, target, "it comes in here"))
    })
}

pub fn of_summary(cx: &RuleContext, answer: &Answer) -> CheckResult {
    cx.decide_by_summary(&answer.input_writes, &answer.given, PROOF, |found| {
        cx.finding_of("input-mutation", found, message(cx, found.place(), &found.name), LABEL).help(help(&found.name))
    })
}

fn message(cx: &RuleContext, write: Span, path: &str) -> String {
    let what = path.strip_suffix("[]").map_or(format!("`{path}`"), |list| format!("an element of `{list}`"));
    format!("{} changes {what}, which belongs to the caller", cx.quote(write))
}

fn help(path: &str) -> &'static str {
    match path.contains(['.', '[']) {
        true => "copy this part as well: a spread or `slice` copies one level, and shares all below it",
        false => "work on a copy",
    }
}
