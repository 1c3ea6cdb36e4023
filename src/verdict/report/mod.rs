//! The report, as a value.

mod candidate;
mod finding;

use serde::Serialize;

pub(crate) use self::candidate::Demand;
pub use self::candidate::{Candidate, Examples};
pub use self::finding::{Finding, Location, Related, Severity, Witness};
use crate::base::check_result::{Cause, CheckResult};
use crate::base::error::Error;
use crate::base::source::{Range, Source};
use crate::rules;
use crate::tracer::Trace;
pub use crate::tracer::outcomes::Outcome;
pub use crate::tracer::tests::TestResult;
use crate::verdict::{Assessment, Status, Subject, UNDECIDED, Verdict, broken_check};

/// All that one call found.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Report {
    pub candidates: Vec<Candidate>,
    pub findings: Vec<Finding>,
    /// What could not be checked.
    pub errors: Vec<Error>,
    pub(crate) files: usize,
    /// How many of the errors are for paths that are not among those files.
    pub(crate) unread: usize,
    /// The files that might have been meant, and were not checked.
    pub(crate) passed_over: Vec<PassedOver>,
    pub(crate) traced: bool,
    /// How many findings a comment silenced, and how many the baseline did.
    pub(crate) ignored: usize,
    pub(crate) baselined: usize,
    /// The ignore comments and what they silence, by which a change is judged.
    pub(crate) comments: Vec<Comment>,
    pub(crate) ignored_findings: Vec<Ignored>,
}

/// An ignore comment and the line that it speaks of, without their layout.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Comment(pub String);

#[derive(Debug)]
pub(crate) struct Ignored {
    pub finding: Finding,
    pub by: Vec<Comment>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct PassedOver {
    pub file: String,
    pub reason: String,
}

/// Which unknown constraints a report lists at their places.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Undecided {
    #[default]
    None,
    /// Not those that only the violation of another keeps undecided.
    Unmasked,
    All,
}

fn callee_of(subject: &Subject) -> String {
    let name = subject.entry().map_or("", |entry| &entry.name);
    if subject.bound.spec.driver.is_some() { "driver" } else { name }.to_owned()
}

fn chosen_lines(code: &Source) -> Vec<(usize, usize)> {
    let Some((answer, parts)) = code.choice() else { return Vec::new() };
    let lines = |part: &Range| {
        let text = code.slice(*part);
        let start = part.end as usize - text.trim_start().len();
        let place = answer.place(Range::new(start, start + text.trim().len())).in_file();
        (place.source.line_of(place.range.start), place.source.line_of(place.range.end))
    };
    parts.iter().map(lines).collect()
}

impl Report {
    pub(crate) fn of_error(error: Error) -> Self {
        Self { errors: vec![error], unread: 1, ..Self::default() }
    }

    pub(crate) fn add_candidate(&mut self, subject: &Subject, assessment: &Assessment, trace: Option<&Trace>) {
        let spec = &subject.bound.spec;
        let entry = subject.entry().map(|entry| entry.name.clone());
        let callee = callee_of(subject);
        let earlier = self
            .candidates
            .pop_if(|last| subject.kin.is_joined && (&last.file, &last.entry) == (&subject.source.path, &entry));
        let name = earlier.as_ref().map_or(&subject.name, |it| &it.name).clone();
        let shown = |id: &String| earlier.as_ref().map_or(id.clone(), |it| it.free_id(id, &subject.kin.spec));
        let reasoned = assessment.iter().filter(|(_, result)| !result.reason().is_empty());
        let advised = |result: &CheckResult| match result.cause().and_then(|cause| cause.remedy(trace.is_some())) {
            Some(remedy) => format!("{}. To decide it, {remedy}", result.reason()),
            None => result.reason().to_owned(),
        };
        let demand = |id: &String| {
            let at = spec.constraints.iter().position(|it| it.id == *id);
            let kinds = at.iter().flat_map(|at| &spec.constraints[*at].checks).map(std::mem::discriminant).collect();
            let results = at.zip(subject.target()).into_iter().flat_map(|(at, target)| &target.decisions[at]);
            Demand {
                id: id.clone(),
                kinds,
                results: results.map(|it| (it.status(), it.cause().map(|_| advised(it)))).collect(),
            }
        };
        let manual = spec.constraints.iter().filter(|constraint| constraint.manual);
        let (run, passed) = trace.map(|trace| (trace.rows_run, trace.rows_passed)).unwrap_or_default();
        let candidate = Candidate {
            assumes: if let super::Reading::Parsed { assumes, .. } = &subject.reading {
                assumes.clone()
            } else {
                Vec::new()
            },
            name: name.clone(),
            file: subject.source.path.clone(),
            artifact: subject.artifact.clone(),
            entry: entry.clone(),
            lines: chosen_lines(&subject.source),
            verdict: Verdict::of(assessment.iter().map(|(_, result)| result.status())),
            constraints: assessment.iter().map(|(id, result)| (shown(id), result.status())).collect(),
            reasons: reasoned.map(|(id, result)| (shown(id), advised(result))).collect(),
            causes: assessment.iter().filter_map(|(id, result)| Some((shown(id), result.cause()?))).collect(),
            manual: manual.map(|it| (shown(&it.id), it.text.clone().unwrap_or_default())).collect(),
            examples: Examples { total: spec.examples.len(), run, passed },
            outcomes: trace.map(|trace| trace.outcomes.clone()).unwrap_or_default(),
            tests: spec.test_programs().next().map(|_| trace.map(|trace| trace.tests.clone()).unwrap_or_default()),
            score: super::score::of(spec, assessment),
            undecided: Vec::new(),
            silenced: Vec::new(),
            demands: assessment.iter().map(|(id, _)| demand(id)).collect(),
            place: subject.place().in_file(),
        };
        for (id, result) in assessment {
            let at = spec.constraints.iter().position(|it| it.id == *id);
            self.findings.extend(result.findings().iter().map(|finding| Finding {
                severity: Severity::Error,
                constraint: Some(shown(id)),
                constraint_text: at.and_then(|at| spec.constraints[at].text.clone()),
                candidate: Some(name.clone()),
                callee: callee.clone(),
                entry: entry.clone(),
                title: Some(candidate.title()),
                demand: at.and_then(|at| broken_check(subject, trace, at, finding)).map(|check| check.demand(spec)),
                ..Finding::of(finding)
            }));
        }
        self.candidates.push(earlier.into_iter().fold(candidate, |later, earlier| earlier.joined(later)));
    }

    /// Call this right after the candidate is added.
    pub(crate) fn add_warnings_of<'w>(
        &mut self,
        subject: &Subject,
        warnings: impl Iterator<Item = &'w rules::Finding>,
    ) {
        let Some(Candidate { name, entry, .. }) = self.candidates.last() else { return };
        let (candidate, callee) = (Some(name.clone()), callee_of(subject));
        let of = |warning| Finding {
            candidate: candidate.clone(),
            callee: callee.clone(),
            entry: entry.clone(),
            ..Finding::of(warning)
        };
        self.findings.extend(warnings.map(of));
    }

    /// Adds the findings that no constraint asks for, apart from those already reported against one.
    pub(crate) fn add_unasked(&mut self, findings: &[rules::Finding]) {
        let key = |it: &Finding| (it.rule, it.location.file.clone(), it.location.place.range);
        let mut seen: rustc_hash::FxHashSet<_> = self.findings.iter().map(key).collect();
        self.findings.extend(findings.iter().map(Finding::of).filter(|finding| seen.insert(key(finding))));
    }

    /// Gives each unknown constraint a place. Code that does not parse has its syntax error already.
    pub(crate) fn list_undecided(&mut self, which: Undecided) {
        for candidate in self.candidates.iter_mut().filter(|it| which != Undecided::None && it.entry.is_some()) {
            let entry = |id: &str| {
                let message = format!("{id} is undecided for {}: {}", candidate.title(), candidate.reason(id));
                Finding {
                    severity: Severity::Error,
                    constraint: Some(id.to_owned()),
                    candidate: Some(candidate.name.clone()),
                    entry: candidate.entry.clone(),
                    ..Finding::of(&rules::Finding::new(UNDECIDED, candidate.place.clone(), message, "undecided"))
                }
            };
            let listed =
                candidate.causes.iter().filter(|(_, cause)| which == Undecided::All || *cause != Cause::Masked);
            candidate.undecided = listed.map(|(id, _)| entry(id)).collect();
        }
    }

    /// The findings, and then the undecided constraints that are listed.
    pub(crate) fn entries(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().chain(self.candidates.iter().flat_map(|it| &it.undecided))
    }

    /// The candidates that parse and have an unknown constraint.
    pub(crate) fn open_candidates(&self) -> impl Iterator<Item = &Candidate> {
        self.candidates.iter().filter(|it| it.entry.is_some() && !it.ids_with(Status::Unknown).is_empty())
    }

    pub(crate) fn absorb(&mut self, other: Self) {
        self.candidates.extend(other.candidates);
        self.findings.extend(other.findings);
        self.errors.extend(other.errors);
        self.files += other.files;
        self.unread += other.unread;
        self.passed_over.extend(other.passed_over);
        self.traced |= other.traced;
        self.ignored += other.ignored;
        self.baselined += other.baselined;
        self.comments.extend(other.comments);
        self.ignored_findings.extend(other.ignored_findings);
    }
}
