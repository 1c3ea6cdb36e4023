//! `contradictory-status`: one path reports success and then failure for one action, or trusts a flag that a failure
//! left standing.

mod paths;
mod report;
mod state;

use std::sync::LazyLock;

use memchr::memmem::Finder;
use rustc_hash::FxHashMap;

use self::paths::{Contradiction, Walk};
pub use self::report::is_teller;
use crate::frontend::ir::{Assignment, Kind, Literal, Stmt, Unit, VarId};
use crate::rules::Finding;
use crate::rules::context::RuleContext;

const RULE: &str = "contradictory-status";

/// Most files have no word of success, and this is all that they cost.
pub fn may_report_success(text: &str) -> bool {
    const PIECES: [&str; 8] = ["OK", "SUCCE", "MERGED", "PASS", "uccessfully", "succeeded", "success\"", "success'"];
    static FINDERS: LazyLock<[Finder; 8]> = LazyLock::new(|| PIECES.map(Finder::new));
    // Most texts are short names, and one pass spares them eight.
    text.bytes().any(|byte| matches!(byte, b'K' | b'S' | b'G' | b'c'))
        && FINDERS.iter().any(|finder| finder.find(text.as_bytes()).is_some())
}

pub fn find(cx: &RuleContext, unit: &Unit) -> Vec<Finding> {
    let program = cx.program;
    if !may_report_success(&unit.source.text) {
        return Vec::new();
    }
    let mut successes: Vec<u32> = Vec::new();
    let mut helpers: FxHashMap<VarId, &Stmt> = FxHashMap::default();
    for expression in &program.exprs {
        match &expression.kind {
            Kind::Literal(Literal::String(text)) if report::speaks_of_success(text) => {
                successes.push(expression.span.range.start)
            }
            Kind::SetVar { var, value, how: Assignment::Declares } => {
                if let Kind::Function(function) = program[*value].kind
                    && let [only] = &program[function].body[..]
                {
                    helpers.insert(*var, only);
                }
            }
            _ => {}
        }
    }
    successes.sort_unstable();
    let has_success = |range: crate::base::source::Range| {
        successes.get(successes.partition_point(|at| *at < range.start)).is_some_and(|at| *at < range.end)
    };
    helpers.retain(|_, only| {
        only.parts().0.is_some_and(|call| report::Report::of_call(program, call, &|_| None).is_some())
    });
    let functions = program.functions.iter().filter(|function| !helpers.is_empty() || has_success(function.span.range));
    let bodies = functions.map(|function| &function.body).chain((!successes.is_empty()).then_some(&unit.body));
    bodies.flat_map(|body| Walk::through(program, body, &helpers)).map(|found| word(cx, &found)).collect()
}

fn word(cx: &RuleContext, found: &Contradiction) -> Finding {
    match found {
        Contradiction::Retracted { success, failure } => {
            let message =
                format!("one run can report `{}` and then `{}` for the same action", success.word, failure.word);
            Finding::new(RULE, cx.place(success.span), message, "success is reported here")
                .related(cx.place(failure.span), "and failure can follow here")
                .help("report a single status, once the last check is done")
        }
        Contradiction::Stale { report, flag, set, failure } => {
            let message = format!(
                "success is reported from `{}`, which was set before a step that can still fail",
                cx.program[*flag].name
            );
            Finding::new(RULE, cx.place(*report), message, "this trusts the flag")
                .related(cx.place(*set), "it is set here")
                .related(cx.place(*failure), "and stays set after a failure here")
                .help("set the flag after the step, or ask the source of truth again before reporting")
        }
    }
}
