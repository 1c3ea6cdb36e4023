//! `module-state`: something survives from one call to the next.

mod outer_variable;
mod shared_default;
mod shared_regex;
mod warning;

pub use self::warning::ModuleState;
use super::context::RuleContext;
use super::{CheckResult, Finding};
use crate::analysis::effects::{Answer, Effects, Occurrence};
use crate::analysis::flow::Flow;
use crate::analysis::flow::log::{EventKind, ObjectKind};
use crate::analysis::summaries;
use crate::builtins::Shape;

pub const ID: &str = "module-state";
pub const PROOF: &str = "it reads nothing that an earlier call can change";
const CHANGES_INSTANCE: &str = "a call leaves its instance changed";
const LASTING_WRITE: &str = "this write outlives the call";
const USE_A_LOCAL: &str = "keep what changes in a local variable, or do not ask `stateless` or `pure` of this method";

pub fn decide(cx: &RuleContext, flow: &Flow, effects: &Effects) -> CheckResult {
    cx.decide(effects.carried_state(), PROOF, |found| word(cx, flow, found))
}

pub fn of_summary(cx: &RuleContext, answer: &summaries::Answer) -> CheckResult {
    cx.decide_by_summary(&answer.state, &answer.given, PROOF, |found| {
        cx.finding_of(ID, found, CHANGES_INSTANCE.into(), LASTING_WRITE).help(USE_A_LOCAL)
    })
}

/// For a function on its own, whose instance is state if it is a method. A class as a whole may keep what it likes.
pub fn decide_alone(cx: &RuleContext, flow: &Flow, effects: &Effects) -> CheckResult {
    let word = |found: &Occurrence| {
        let finding = cx.finding(ID, &flow.log, &found.event.at, CHANGES_INSTANCE.into(), LASTING_WRITE);
        Some(finding.help(USE_A_LOCAL))
    };
    match effects.instance_writes() {
        Answer::Never => decide(cx, flow, effects),
        answer => cx.decide(answer, "", word).and(decide(cx, flow, effects)),
    }
}

pub fn word(cx: &RuleContext, flow: &Flow, found: &Occurrence) -> Option<Finding> {
    let EventKind::ReadsCarried { object, name, write, declared, .. } = &found.event.what else { return None };
    let (at, name) = (&found.event.at, if name.is_empty() { "a shared object".into() } else { format!("`{name}`") });
    let is_regex = flow.log[*object].kind == ObjectKind::Data(Shape::Regex);
    let (message, help) = match is_regex {
        true => (
            format!("{name} has the `g` or `y` flag, so each search starts where the last one stopped"),
            "drop the flag, create the regex in the function, or set `lastIndex = 0` before each search".to_owned(),
        ),
        false => (
            format!("{name} keeps its value from one call to the next"),
            format!("create {name} inside the function, or reset it before anything reads it"),
        ),
    };
    // Where one construct both reads and writes, it is the whole story.
    let is_update = write.contains(at.span);
    let at = &crate::analysis::flow::log::Point { span: if is_update { *write } else { at.span }, ..at.clone() };
    let label =
        if is_update { "changes it, starting from what the last call left" } else { "reads what an earlier call left" };
    let mut finding = cx.finding(ID, &flow.log, at, message, label).help(help);
    if !is_update {
        finding = finding.related(cx.place(*write), "written here");
    }
    finding.related.splice(0..0, declared.map(|span| (cx.place(span), "lives as long as the module".to_owned())));
    Some(finding)
}
