//! What a candidate that does not load is charged with.

use super::program::Linked;
use super::protocol::{Build, Ending, Loading, Setup};
use super::session::Session;
use super::unfinished::{Inquest, is_for_ever};
use super::{Target, Tracing};
use crate::base::check_result::{Cause, CheckResult};
use crate::base::finding::Finding;

const MAX_DETAIL: usize = 200;

/// The result on the id `load`, for a candidate whose loading did not go well. `None` if it only takes long.
pub fn result(target: Target, tracing: &Tracing, linked: &Linked, loading: &Loading) -> Option<CheckResult> {
    let statement = loading.statement.and_then(|at| linked.statements.get(at).copied());
    let violated = |range: Option<_>, message: String, label: &str| {
        let finding = Finding::new("load", target.source.place(range.unwrap_or(target.entry.range)), message, label);
        Some(CheckResult::Violated(vec![finding.confirmed()]))
    };
    let label =
        if statement.is_some() { "this runs as the file loads" } else { "a file that this one imports is the cause" };
    match loading.ending {
        Ending::Threw => violated(
            statement,
            format!("loading throws {}", loading.detail.chars().take(MAX_DETAIL).collect::<String>()),
            label,
        ),
        Ending::Overflowed => violated(statement, "loading overflows the stack".into(), label),
        Ending::Exited => violated(statement, "loading ends the process".into(), label),
        Ending::Pending | Ending::Starved
            if let (steps, Some(head)) = Inquest::new(target, tracing).outlook(None)
                && is_for_ever(steps) =>
        {
            violated(head.or(statement), "loading never ends".into(), label)
        }
        Ending::Pending if ends_in_the_end(target, tracing) => None,
        _ => Some(CheckResult::unknown(Cause::NotRun, loading.trouble())),
    }
}

fn ends_in_the_end(target: Target, tracing: &Tracing) -> bool {
    target.setup(tracing, Build::Plain).is_ok_and(|(setup, _)| {
        let session =
            Session::begin(&tracing.worker, Setup { is_only_loaded: true, ..setup }, tracing.time_per_program());
        session.loaded().is_ok_and(|session| session.loading.ending == Ending::Returned)
    })
}
