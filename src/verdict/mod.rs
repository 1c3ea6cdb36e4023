//! From decisions on checks to one status per constraint.

pub mod identity;
mod merge;
pub mod report;
pub mod score;

use std::sync::Arc;

use serde::Serialize;

pub use crate::base::check_result::Status;
use crate::base::check_result::{Cause, CheckResult};
use crate::base::source::{Loader, Place, Source};
use crate::frontend::parse::{Entry, EntryBinding, Statements};
use crate::rules::Finding;
use crate::spec::blame::CheckId;
use crate::spec::{BoundSpec, Check, Constraint};
use crate::tracer::{Charge, Evidence, Target, Trace};

/// The id that a candidate breaks by not parsing.
pub const SYNTAX: &str = "syntax";
/// The id that a sample of a data set breaks by having no code, or no entry.
pub const NO_ANSWER: &str = "no-answer";
/// The id that a failing example counts against when no constraint answers for it.
pub const EXAMPLES: &str = "examples";
/// The id that a candidate breaks by throwing or hanging while it loads.
const LOAD: &str = "load";
/// The rules that hold a candidate against what it was before a change.
pub const LOST_PROOF: &str = "lost-proof";
pub const DROPPED_CONTRACT: &str = "dropped-contract";
/// What stands for the rule where an unknown constraint is listed among findings.
pub const UNDECIDED: &str = "undecided";

/// What is known of a candidate as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Violates,
    Inconclusive,
    Conforms,
}

impl Verdict {
    pub(crate) fn word(self) -> &'static str {
        ["violates", "inconclusive", "conforms"][self as usize]
    }

    pub(crate) fn of(statuses: impl Iterator<Item = Status>) -> Self {
        match statuses.min() {
            Some(Status::Violated) => Self::Violates,
            Some(Status::Unknown) => Self::Inconclusive,
            _ => Self::Conforms,
        }
    }
}

/// One candidate, after static analysis.
pub struct Subject {
    pub name: String,
    pub artifact: Option<String>,
    pub source: Arc<Source>,
    pub bound: Arc<BoundSpec>,
    pub loader: Arc<dyn Loader>,
    pub reading: Reading,
    pub kin: Kin,
}

/// How a candidate stands to the others of its run.
#[derive(Default)]
pub struct Kin {
    /// The path of its spec, if that was found and not given.
    pub spec: String,
    /// Whether it is the function before it, held against one more spec.
    pub is_joined: bool,
    /// The real path of the file that declares it, and its names there, if its own file only passes it on.
    pub origin: Option<(String, Vec<EntryBinding>)>,
    /// Those of its file, if the tracer may leave out the other candidates.
    pub statements: Option<Arc<Statements>>,
}

pub enum Reading {
    Parsed { entry: Entry, decisions: Vec<Vec<CheckResult>>, assumes: Vec<String> },
    Unparsed(Finding),
}

impl Subject {
    pub fn entry(&self) -> Option<&Entry> {
        match &self.reading {
            Reading::Parsed { entry, .. } => Some(entry),
            Reading::Unparsed(_) => None,
        }
    }

    /// `None` if the code does not parse.
    pub fn target(&self) -> Option<Target<'_>> {
        let Reading::Parsed { entry, decisions, .. } = &self.reading else { return None };
        Some(Target { source: &self.source, entry, bound: &self.bound, loader: &*self.loader, decisions })
    }

    pub fn discard_static_results(&mut self) {
        if let Reading::Parsed { decisions, .. } = &mut self.reading {
            decisions
                .iter_mut()
                .for_each(|checks| checks.fill(CheckResult::unknown(Cause::NotRun, "left to the tracer")));
        }
    }

    /// The entry's name, or else the syntax error.
    pub fn place(&self) -> Place {
        match &self.reading {
            Reading::Parsed { entry, .. } => self.source.place(entry.range),
            Reading::Unparsed(finding) => finding.place.clone(),
        }
    }
}

/// A result for each id that counts towards the verdict, in the spec's order.
pub type Assessment = Vec<(String, CheckResult)>;

/// Without a trace, this is what static analysis alone can say.
pub fn assess(subject: &Subject, trace: Option<&Trace>) -> Assessment {
    let spec = &subject.bound.spec;
    let counted = || spec.constraints.iter().enumerate().filter(|(_, constraint)| !constraint.manual);
    if let Reading::Unparsed(finding) = &subject.reading {
        let result = match finding.rule {
            SYNTAX => CheckResult::unknown(Cause::Syntax, "the code does not parse"),
            _ => CheckResult::unknown(Cause::Syntax, "there is no code to check"),
        };
        let open = counted().map(|(_, it)| (it.id.clone(), result.clone()));
        return [(finding.rule.to_owned(), CheckResult::Violated(vec![finding.clone()]))]
            .into_iter()
            .chain(open)
            .collect();
    }
    let result = |index: usize, constraint: &Constraint| {
        assess_part(subject, trace, index, |_| true).unwrap_or_else(|| {
            let has_rows = spec.examples.iter().any(|example| example.constraints.contains(&constraint.id));
            let unrun = trace
                .and_then(|trace| trace.failure.as_deref())
                .unwrap_or("only examples check it, and they were not run");
            if has_rows {
                CheckResult::unknown(Cause::NotRun, unrun)
            } else {
                CheckResult::unknown(Cause::IncompleteSpec, NO_CHECK)
            }
        })
    };
    let mut assessment: Assessment = counted().map(|(index, it)| (it.id.clone(), result(index, it))).collect();
    let stands_alone = assessment.is_empty() && !spec.examples.is_empty();
    let examples = match trace {
        Some(trace) => merge::examples(trace, stands_alone),
        None => stands_alone.then(|| CheckResult::unknown(Cause::NotRun, "the examples were not run")),
    };
    assessment.extend(examples.map(|result| (EXAMPLES.to_owned(), result)));
    if let Some(load) = trace.and_then(|trace| trace.load.clone()) {
        // A spec may have a constraint of that name.
        match assessment.iter_mut().find(|(id, _)| id == LOAD) {
            Some((_, own)) => *own = own.clone().and(load),
            None => assessment.insert(0, (LOAD.to_owned(), load)),
        }
    }
    assessment
}

/// The result on those checks of the constraint at `index` that `keep` picks, if there are any. `None` stands for the
/// constraint's example rows.
pub fn assess_part(
    subject: &Subject,
    trace: Option<&Trace>,
    index: usize,
    keep: impl Fn(Option<&Check>) -> bool,
) -> Option<CheckResult> {
    let Reading::Parsed { decisions, .. } = &subject.reading else { return None };
    let constraint = &subject.bound.spec.constraints[index];
    let of_check = |(check, decision): (&Check, &CheckResult)| match (decision, rival_of_fallback(subject, index)) {
        (CheckResult::Violated(_), Some(open)) if check.is_behavioural() => open,
        _ => decision.clone(),
    };
    let mut results = constraint.checks.iter().zip(&decisions[index]).map(of_check).collect();
    if let Some(trace) = trace {
        results = merge::with_trace(results, index, constraint, trace);
    }
    let kept = results.into_iter().enumerate().filter(|(check, _)| keep(constraint.checks.get(*check)));
    CheckResult::of_all(kept.map(|(_, result)| result).collect())
}

/// The result on the example rows that name no constraint, whether they hold or not.
pub fn assess_examples(trace: &Trace) -> Option<CheckResult> {
    merge::examples(trace, true)
}

/// The check of the constraint at `index` that a finding is about, unless that is about an example.
fn broken_check<'s>(subject: &'s Subject, trace: Option<&Trace>, index: usize, finding: &Finding) -> Option<&'s Check> {
    let Reading::Parsed { decisions, .. } = &subject.reading else { return None };
    let is_it = |other: &Finding| (other.rule, other.place.range) == (finding.rule, finding.place.range);
    let is_broken = |check: &usize| {
        let traced = trace.and_then(|it| it.evidence.get(&Charge::Check(CheckId { constraint: index, check: *check })));
        decisions[index][*check].findings().iter().any(is_it)
            || matches!(traced, Some(Evidence::Broken(it)) if is_it(it))
    };
    let checks = &subject.bound.spec.constraints[index].checks;
    (0..checks.len()).find(is_broken).map(|check| &checks[check])
}

const NO_CHECK: &str = "the spec gives it no check; add one, or `manual: true` to leave it to a person";

/// A fallback answers only for inputs that break nothing else, so statically only once all else is proved.
fn rival_of_fallback(subject: &Subject, index: usize) -> Option<CheckResult> {
    let Reading::Parsed { decisions, .. } = &subject.reading else { return None };
    let constraints = &subject.bound.spec.constraints;
    if !constraints[index].fallback {
        return None;
    }
    let rival = |test: fn(&CheckResult) -> bool| {
        let mut others = constraints.iter().zip(decisions).filter(|(other, _)| !other.fallback && !other.manual);
        let fails = |(check, decision): (&Check, &CheckResult)| check.is_behavioural() && test(decision);
        others.find(|(other, decisions)| other.checks.iter().zip(*decisions).any(fails)).map(|(other, _)| &other.id)
    };
    rival(|decision| matches!(decision, CheckResult::Violated(_))).map(|id| CheckResult::masked(id)).or_else(|| {
        rival(|decision| matches!(decision, CheckResult::Unknown(..))).map(|id| {
            CheckResult::unknown(Cause::NoProof, format!("it fails, but {id} is undecided and may be to blame"))
        })
    })
}
