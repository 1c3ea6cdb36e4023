//! From decisions on checks to one status per constraint.

mod merge;

use std::sync::Arc;

use serde::Serialize;

use crate::rules::{Decision, Finding};
use crate::source::{Loader, Place, Source};
use crate::spec::{BoundSpec, Check, Constraint};
use crate::syntax::Entry;
use crate::trace::{Target, Trace};

/// The id that a candidate breaks by not parsing.
pub const SYNTAX: &str = "syntax";
/// The id that a failing example counts against when no constraint answers for it.
pub const EXAMPLES: &str = "examples";

/// What is known of one constraint of one candidate. The strongest claim to attention comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// A named construct breaks it, or a concrete input does.
    Violated,
    Unknown,
    /// It held on every traced input that it applies to.
    Tested,
    /// Static analysis shows it for every input in the domain.
    Proved,
}

/// What is known of a candidate as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Violates,
    Inconclusive,
    Conforms,
}

impl Status {
    pub(crate) fn word(self) -> &'static str {
        ["violated", "unknown", "tested", "proved"][self as usize]
    }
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
    pub source: Arc<Source>,
    pub bound: Arc<BoundSpec>,
    pub loader: Arc<dyn Loader>,
    pub reading: Reading,
}

pub enum Reading {
    Parsed { entry: Entry, decisions: Vec<Vec<Decision>> },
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
        let Reading::Parsed { entry, decisions } = &self.reading else { return None };
        Some(Target { source: &self.source, entry, bound: &self.bound, loader: &*self.loader, decisions })
    }

    /// The entry's name, or else the syntax error.
    pub fn place(&self) -> Place {
        match &self.reading {
            Reading::Parsed { entry, .. } => self.source.place(entry.range),
            Reading::Unparsed(finding) => finding.place.clone(),
        }
    }
}

/// The status of a check or of a whole constraint, with its grounds.
#[derive(Clone, Debug)]
pub struct Ruling {
    pub status: Status,
    pub reason: String,
    pub findings: Vec<Finding>,
}

impl Ruling {
    pub fn new(status: Status, reason: impl Into<String>) -> Self {
        Self { status, reason: reason.into(), findings: Vec::new() }
    }

    pub fn violated(findings: Vec<Finding>) -> Self {
        Self { status: Status::Violated, reason: String::new(), findings }
    }

    /// Whether it is unknown only because the inputs that it fails on are blamed on another constraint.
    pub fn is_masked(&self) -> bool {
        self.status == Status::Unknown && self.reason.starts_with("masked by ")
    }

    fn of(decision: &Decision) -> Self {
        match decision {
            Decision::Proved(reason) => Self::new(Status::Proved, reason),
            Decision::Unknown(reason) => Self::new(Status::Unknown, reason),
            Decision::Violated(findings) => Self::violated(findings.clone()),
        }
    }

    /// A constraint stands as its weakest check does. A finding that several checks share is kept once.
    fn of_all(rulings: Vec<Self>) -> Option<Self> {
        let status = rulings.iter().map(|ruling| ruling.status).min()?;
        let (mut reasons, mut findings) = (Vec::new(), Vec::<Finding>::new());
        for ruling in rulings.into_iter().filter(|ruling| ruling.status == status) {
            if !ruling.reason.is_empty() && !reasons.contains(&ruling.reason) {
                reasons.push(ruling.reason);
            }
            for finding in ruling.findings {
                match findings
                    .iter_mut()
                    .find(|kept| kept.rule == finding.rule && kept.place.range == finding.place.range)
                {
                    Some(kept) => kept.witness = kept.witness.take().or(finding.witness),
                    None => findings.push(finding),
                }
            }
        }
        Some(Self { status, reason: reasons.join("; "), findings })
    }
}

/// A ruling for each id that counts towards the verdict, in the spec's order.
pub type Assessment = Vec<(String, Ruling)>;

/// Without a trace, this is what static analysis alone can say.
pub fn assess(subject: &Subject, trace: Option<&Trace>) -> Assessment {
    let spec = &subject.bound.spec;
    let counted = || spec.constraints.iter().enumerate().filter(|(_, constraint)| !constraint.manual);
    if let Reading::Unparsed(finding) = &subject.reading {
        let open = counted().map(|(_, it)| (it.id.clone(), Ruling::new(Status::Unknown, "the code does not parse")));
        return [(SYNTAX.to_owned(), Ruling::violated(vec![finding.clone()]))].into_iter().chain(open).collect();
    }
    let ruling = |index: usize, constraint: &Constraint| {
        assess_part(subject, trace, index, |_| true).unwrap_or_else(|| {
            let has_rows = spec.examples.iter().any(|example| example.constraints.contains(&constraint.id));
            let unrun = trace
                .and_then(|trace| trace.failure.as_deref())
                .unwrap_or("only examples check it, and they were not run");
            Ruling::new(Status::Unknown, if has_rows { unrun } else { NO_CHECK })
        })
    };
    let mut assessment: Assessment = counted().map(|(index, it)| (it.id.clone(), ruling(index, it))).collect();
    let stands_alone = assessment.is_empty() && !spec.examples.is_empty();
    let examples = match trace {
        Some(trace) => merge::examples(trace, stands_alone),
        None => stands_alone.then(|| Ruling::new(Status::Unknown, "the examples were not run")),
    };
    assessment.extend(examples.map(|ruling| (EXAMPLES.to_owned(), ruling)));
    assessment
}

/// The ruling on those checks of the constraint at `index` that `keep` picks, if there are any. `None` stands for the
/// constraint's example rows.
pub fn assess_part(
    subject: &Subject,
    trace: Option<&Trace>,
    index: usize,
    keep: impl Fn(Option<&Check>) -> bool,
) -> Option<Ruling> {
    let Reading::Parsed { decisions, .. } = &subject.reading else { return None };
    let constraint = &subject.bound.spec.constraints[index];
    let of_check = |(check, decision): (&Check, &Decision)| match (decision, rival_of_fallback(subject, index)) {
        (Decision::Violated(_), Some(reason)) if check.is_behavioural() => Ruling::new(Status::Unknown, reason),
        _ => Ruling::of(decision),
    };
    let mut rulings = constraint.checks.iter().zip(&decisions[index]).map(of_check).collect();
    if let Some(trace) = trace {
        rulings = merge::with_trace(rulings, index, constraint, trace);
    }
    let kept = rulings.into_iter().enumerate().filter(|(check, _)| keep(constraint.checks.get(*check)));
    Ruling::of_all(kept.map(|(_, ruling)| ruling).collect())
}

/// The ruling on the example rows that name no constraint, whether they hold or not.
pub fn assess_examples(trace: &Trace) -> Option<Ruling> {
    merge::examples(trace, true)
}

const NO_CHECK: &str = "the spec gives it no check";

/// A fallback answers only for inputs that break nothing else, so statically only once all else is proved.
fn rival_of_fallback(subject: &Subject, index: usize) -> Option<String> {
    let Reading::Parsed { decisions, .. } = &subject.reading else { return None };
    let constraints = &subject.bound.spec.constraints;
    if !constraints[index].fallback {
        return None;
    }
    let rival = |test: fn(&Decision) -> bool| {
        let mut others = constraints.iter().zip(decisions).filter(|(other, _)| !other.fallback && !other.manual);
        let fails = |(check, decision): (&Check, &Decision)| check.is_behavioural() && test(decision);
        others.find(|(other, decisions)| other.checks.iter().zip(*decisions).any(fails)).map(|(other, _)| &other.id)
    };
    rival(|decision| matches!(decision, Decision::Violated(_))).map(|id| format!("masked by {id}")).or_else(|| {
        rival(|decision| matches!(decision, Decision::Unknown(_)))
            .map(|id| format!("it fails, but {id} may be to blame"))
    })
}
