//! Turns spans of a linked program into the places and phrases of a finding.

use super::{Cause, CheckResult, Finding};
use crate::analysis::effects::{Answer, Occurrence};
use crate::analysis::flow::Obstacle;
use crate::analysis::flow::log::{Log, Point};
use crate::analysis::flow::value::Ref;
use crate::analysis::summaries::{self, Deed, Verdict};
use crate::base::source::{Place, Range};
use crate::frontend::ir::{Program, Span, UnitId};

const MOST_LINES: usize = 4;
const MOST_FINDINGS: usize = 5;
const MOST_LINKS: usize = 4;

pub struct RuleContext<'p> {
    pub program: &'p Program,
    /// The entry's name, which stands in where nothing in the candidate's own file is to blame.
    pub entry: Span,
    /// Whether further findings are wanted, because the first ones may be silenced.
    pub is_thorough: bool,
}

impl<'p> RuleContext<'p> {
    pub fn new(program: &'p Program, unit: UnitId, entry: Range) -> Self {
        Self { program, entry: Span { unit, range: entry }, is_thorough: false }
    }

    /// A construct of many lines is shown by its first.
    pub fn place(&self, span: Span) -> Place {
        let text = self.program.text(span);
        let first_line = text.lines().next().unwrap_or_default().trim_end().len() as u32;
        let is_long = text.lines().nth(MOST_LINES).is_some();
        self.program.place(if is_long { span.between(span.range.start, span.range.start + first_line) } else { span })
    }

    pub fn quote(&self, span: Span) -> String {
        self.program.quote(span)
    }

    pub fn is_own(&self, span: Span) -> bool {
        span.unit == self.entry.unit
    }

    /// Why a check is undecided, with the line that stands in the way.
    pub fn unknown(&self, span: Span, cause: Cause, reason: &str) -> CheckResult {
        CheckResult::Unknown(cause, self.placed(span, reason))
    }

    /// A reason is printed with no excerpt, so one that speaks of "this" or "here" quotes the code.
    pub fn placed(&self, span: Span, reason: &str) -> String {
        let mut prose = reason.split('`').step_by(2).flat_map(|text| text.split([' ', ',']));
        let (points, code) = (prose.any(|word| word == "this" || word == "here"), self.quote(span));
        let code = if points && !reason.contains(&code) { format!(": {code}") } else { String::new() };
        format!("{reason}{code} ({})", self.locate(span))
    }

    pub fn blocked(&self, obstacle: &Obstacle) -> CheckResult {
        self.unknown(obstacle.span, obstacle.cause, &obstacle.reason)
    }

    pub fn locate(&self, span: Span) -> String {
        let Place { source, range } = self.program.place(span).in_file();
        let line = source.position(range.start).line;
        if self.is_own(span) { format!("line {line}") } else { format!("{}, line {line}", source.path) }
    }

    /// A finding at a point, or at the candidate's own call that leads there, with the calls in between.
    pub fn finding(&self, rule: &'static str, log: &Log, at: &Point, message: String, label: &str) -> Finding {
        let mut calls: Vec<Span> = log.calls(at.context).collect();
        calls.pop();
        self.finding_through(rule, at.span, calls, message, label)
    }

    /// The same for what a summary has found.
    pub fn finding_of(
        &self,
        rule: &'static str,
        found: &summaries::Occurrence,
        message: String,
        label: &str,
    ) -> Finding {
        self.finding_through(rule, found.place(), found.at.spans().into_iter().rev().skip(1).collect(), message, label)
    }

    /// The innermost of `calls` comes first.
    fn finding_through(
        &self,
        rule: &'static str,
        at: Span,
        mut calls: Vec<Span>,
        message: String,
        label: &str,
    ) -> Finding {
        let own = calls.iter().position(|call| self.is_own(*call)).filter(|_| !self.is_own(at));
        let mut finding = match own {
            None if self.is_own(at) => Finding::new(rule, self.place(at), message, label),
            _ => {
                let call = own.map_or(self.entry, |own| calls.drain(..=own).next_back().unwrap_or(self.entry));
                let finding = Finding::new(rule, self.place(call), message, "through this call");
                Finding { culprit: Some(self.place(at)), ..finding.related(self.place(at), label) }
            }
        };
        for call in calls.into_iter().filter(|call| !call.contains(at)).take(MOST_LINKS) {
            finding = finding.related(self.place(call), "reached through this call");
        }
        finding
    }

    /// Adds where an object came from and the names that it went by.
    pub fn with_trail(&self, mut finding: Finding, log: &Log, target: &Ref, origin: &str) -> Finding {
        let start = log[target.object].span;
        let mut names: Vec<_> =
            std::iter::successors(target.trail.as_deref(), |step| step.before.as_deref()).take(MOST_LINKS).collect();
        names.retain(|step| Some(step.span) != start && !start.is_some_and(|start| step.span.contains(start)));
        let steps = names.iter().rev().map(|step| (self.place(step.span), format!("here it is `{}`", step.name)));
        finding
            .related
            .splice(0..0, start.map(|start| (self.place(start), origin.to_owned())).into_iter().chain(steps));
        finding
    }

    /// What a summary says of a check. `word` makes the finding for what is sure.
    pub fn decide_by_summary(
        &self,
        verdict: &Verdict,
        given: &[String],
        proof: &str,
        word: impl Fn(&summaries::Occurrence) -> Finding,
    ) -> CheckResult {
        match verdict {
            Verdict::Never if given.is_empty() => CheckResult::Proved(proof.into()),
            Verdict::Never => CheckResult::Unknown(Cause::SuppliedCode, on_trust(proof, given, &[])),
            Verdict::Unknown(obstacle) => self.blocked(obstacle),
            Verdict::Sure(found) => CheckResult::Violated(vec![word(found)]),
            Verdict::Possible(found) => {
                let (name, code) = (&found.name, self.quote(found.place()));
                let name = if name.is_empty() { "an object".into() } else { format!("`{name}`") };
                let (cause, doubt) = match found.what {
                    Deed::WritesReceiver => (Cause::InstanceState, format!("{code} may leave {name} changed")),
                    Deed::WritesInput => (Cause::UnconfirmedPath, format!("{code} may change {name}")),
                    Deed::ReadsShared => (Cause::SharedState, format!("{code} may read {name}, which calls change")),
                    Deed::WritesShared => (Cause::SharedState, format!("{code} may change {name}, which calls share")),
                    Deed::Uses(_) => (Cause::UnconfirmedPath, format!("{code} may run")),
                    Deed::Returns => (Cause::UnconfirmedPath, format!("the result may be {name}")),
                };
                self.unknown(found.place(), cause, &format!("{doubt}, but no call was found that shows it"))
            }
        }
    }

    pub fn decide(&self, answer: Answer, proof: &str, word: impl Fn(&Occurrence) -> Option<Finding>) -> CheckResult {
        match answer {
            Answer::Never => CheckResult::Proved(proof.into()),
            Answer::Unknown(obstacle) => self.blocked(&obstacle),
            Answer::Happens(occurrences) => {
                let (mut findings, mut further) = (Vec::<Finding>::new(), Vec::new());
                for finding in occurrences.iter().filter_map(word) {
                    if findings.len() < MOST_FINDINGS
                        && findings.iter().all(|known| {
                            known.message != finding.message && known.place.range.start != finding.place.range.start
                        })
                    {
                        findings.push(finding);
                    } else if self.is_thorough {
                        further.push(finding.further());
                    }
                }
                CheckResult::Violated([findings, further].concat())
            }
        }
    }
}

/// `` `keyOf` is ``, or `` `a`, `b` and 3 more are ``.
pub fn subject(names: &[String]) -> String {
    const MOST_NAMES: usize = 3;
    let mut parts: Vec<String> = names.iter().take(MOST_NAMES).map(|name| format!("`{name}`")).collect();
    if names.len() > MOST_NAMES {
        parts[MOST_NAMES - 1] = format!("{} more", names.len() + 1 - MOST_NAMES);
    }
    match parts.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last} are", others.join(", ")),
        _ => format!("{} is", parts.concat()),
    }
}

/// The reason for a proof, with what it takes on trust.
pub fn on_trust(reason: &str, callbacks: &[String], assumed: &[String]) -> String {
    let parts = [(callbacks, "pure"), (assumed, "as assumed")];
    let parts: Vec<String> =
        parts.iter().filter(|it| !it.0.is_empty()).map(|it| format!("{} {}", subject(it.0), it.1)).collect();
    if parts.is_empty() { reason.to_owned() } else { format!("{reason}, if {}", parts.join(" and ")) }
}
