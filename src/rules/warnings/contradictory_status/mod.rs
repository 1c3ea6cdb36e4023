//! `contradictory-status`: one path reports success and then failure for one action, or trusts a flag that a failure
//! left standing.

mod paths;
mod report;
mod state;

use std::sync::LazyLock;

use regex_automata::meta::Regex;

use self::paths::{Contradiction, Walk};
use crate::base::source::Range;
use crate::frontend::ir::{ExprId, Unit};
use crate::rules::Finding;
use crate::rules::context::RuleContext;
use crate::signatures::STATUSES;

const RULE: &str = "contradictory-status";

/// Most files have no word of success, and this is all that they cost.
pub fn may_report_success(text: &str) -> bool {
    // In source, an escape such as `\n` may stand right before the word, so only its end is a boundary.
    static SUCCESS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!(r"(?:{})(?-u:\b)", STATUSES.success.join("|"))).expect("statuses are plain words")
    });
    SUCCESS.is_match(text)
}

pub fn find(cx: &RuleContext, unit: &Unit) -> Vec<Finding> {
    let program = cx.program;
    if !may_report_success(&unit.source.text) {
        return Vec::new();
    }
    let all = (0..program.exprs.len() as u32).map(ExprId);
    let mut successes: Vec<u32> =
        all.filter(|id| report::names_success(program, *id)).map(|id| program[id].span.range.start).collect();
    successes.sort_unstable();
    let has_success = |range: Range| {
        successes.get(successes.partition_point(|at| *at < range.start)).is_some_and(|at| *at < range.end)
    };
    let functions = program.functions.iter().filter(|function| has_success(function.span.range));
    let bodies = functions.map(|function| &function.body).chain((!successes.is_empty()).then_some(&unit.body));
    bodies.flat_map(|body| Walk::through(program, body)).map(|found| word(cx, &found)).collect()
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
