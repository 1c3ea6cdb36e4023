//! What a candidate that does not load is charged with.

use super::behaviour::quoted;
use super::program::Linked;
use super::protocol::{Ending, Loading};
use super::unfinished::{Inquest, is_for_ever};
use super::{Target, Tracing};
use crate::base::check_result::{Cause, CheckResult};
use crate::base::finding::Finding;

/// The result on the id `load`, for a candidate whose loading did not go well.
pub fn result(target: Target, tracing: &Tracing, linked: &Linked, loading: &Loading) -> CheckResult {
    let statement = loading.statement.and_then(|at| linked.statements.get(at).copied());
    let violated = |range: Option<_>, message: String, label: &str| {
        let finding = Finding::new("load", target.source.place(range.unwrap_or(target.entry.range)), message, label);
        CheckResult::Violated(vec![finding.help("remove it, or move it into a function").confirmed()])
    };
    let label =
        if statement.is_some() { "this runs as the file loads" } else { "a file that this one imports is the cause" };
    match loading.ending {
        Ending::Threw => violated(statement, format!("loading throws {}", quoted(&loading.detail)), label),
        Ending::Overflowed => violated(statement, "loading overflows the stack".into(), label),
        Ending::Exited => violated(statement, "loading ends the process".into(), label),
        Ending::Pending | Ending::Starved
            if let (steps, Some(head)) = Inquest::new(target, tracing).outlook(None)
                && is_for_ever(steps) =>
        {
            violated(head.or(statement), "loading never ends".into(), label)
        }
        _ => CheckResult::unknown(Cause::NotRun, loading.trouble()),
    }
}
