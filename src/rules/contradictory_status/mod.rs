//! `contradictory-status`: one path reports success and then failure for one action, or trusts a flag that a failure
//! left standing.

mod paths;
mod report;
mod state;

use std::sync::LazyLock;

use regex_automata::meta::Regex;

use self::paths::{Contradiction, Walk};
use crate::base::source::Range;
use crate::frontend::ir::ExprId;
use crate::rules::Finding;
use crate::rules::context::RuleContext;
use crate::rules::warnings::{Code, Rule, Survey};
use crate::signatures::STATUSES;

pub const ID: &str = "contradictory-status";

#[derive(Default)]
pub struct ContradictoryStatus {
    /// Whether the file has a word of success, once that has been asked.
    has_success: Option<bool>,
}

impl Rule for ContradictoryStatus {
    fn on_text(&mut self, text: &str, survey: &mut Survey) {
        if *self.has_success.get_or_insert_with(|| may_report_success(&survey.source.text)) && may_report_success(text)
        {
            survey.keep(survey.scope);
            survey.examine_callers(survey.scope);
        }
    }

    fn in_file(&self, code: &Code, findings: &mut Vec<Finding>) {
        findings.extend(find(code));
    }
}

/// Most files have no word of success, and this is all that they cost.
fn may_report_success(text: &str) -> bool {
    // In source, an escape such as `\n` may stand right before the word, so only its end is a boundary.
    static SUCCESS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!(r"(?:{})(?-u:\b)", STATUSES.success.join("|"))).expect("statuses are plain words")
    });
    SUCCESS.is_match(text)
}

fn find(code: &Code) -> Vec<Finding> {
    let Code { cx, program, unit, survey, .. } = *code;
    let all = (0..program.exprs.len() as u32).map(ExprId);
    let mut successes: Vec<u32> =
        all.filter(|id| report::names_success(program, *id)).map(|id| program[id].span.range.start).collect();
    successes.sort_unstable();
    let has_success = |range: Range| {
        successes.get(successes.partition_point(|at| *at < range.start)).is_some_and(|at| *at < range.end)
    };
    let is_examined = |range: Range| has_success(range) && survey.is_whole(range);
    let functions = program.functions.iter().filter(|function| is_examined(function.span.range));
    let (whole, mut findings) = (survey.scopes[0].range, Vec::new());
    let bodies = functions.map(|function| (&function.body, function.span.range));
    for (body, range) in bodies.chain(is_examined(whole).then_some((&unit.body, whole))) {
        let (found, is_cut_short) = Walk::through(program, body);
        findings.extend(found.iter().map(|found| word(cx, found)));
        code.cut_short.update(|first| first.or(is_cut_short.then_some(range)));
    }
    findings
}

fn word(cx: &RuleContext, found: &Contradiction) -> Finding {
    match found {
        Contradiction::Retracted { success, failure } => {
            let message =
                format!("one run can report `{}` and then `{}` for the same action", success.word, failure.word);
            Finding::new(ID, cx.place(success.span), message, "success is reported here")
                .related(cx.place(failure.span), "and failure can follow here")
                .help("report a single status, once the last check is done")
        }
        Contradiction::Stale { report, flag, set, failure } => {
            let message = format!(
                "success is reported from `{}`, which was set before a step that can still fail",
                cx.program[*flag].name
            );
            Finding::new(ID, cx.place(*report), message, "this trusts the flag")
                .related(cx.place(*set), "it is set here")
                .related(cx.place(*failure), "and stays set after a failure here")
                .help("set the flag after the step, or check that the step took effect before reporting")
        }
    }
}
