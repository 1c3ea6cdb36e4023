//! The report, as a value.

use std::collections::BTreeSet;
use std::mem::Discriminant;

use serde::{Serialize, Serializer};

use crate::base::check_result::{Cause, CheckResult};
use crate::base::complexity::Bound;
use crate::base::error::Error;
use crate::base::source::{Place, Range, Source};
use crate::frontend::parse::module_syntax::DEFAULT;
use crate::rules;
use crate::spec::Check;
use crate::tracer::Trace;
pub use crate::tracer::outcomes::Outcome;
use crate::verdict::{
    Assessment, DROPPED_CONTRACT, LOST_PROOF, SYNTAX, Status, Subject, UNDECIDED, Verdict, broken_check,
};

/// A finding spans this many lines at most.
const MAX_LINES: usize = 4;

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

/// One function or class that was held against the spec.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Candidate {
    pub name: String,
    pub file: String,
    /// The id of the artifact that holds it, if it comes from a task file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub artifact: Option<String>,
    /// `None` if the code does not parse.
    pub entry: Option<String>,
    /// The first and last line of each part that was taken from a pasted answer with several versions.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<(usize, usize)>,
    pub verdict: Verdict,
    /// Each constraint's id and status, in the spec's order.
    #[serde(serialize_with = "as_map")]
    pub constraints: Vec<(String, Status)>,
    /// Why a constraint is proved, on what it was tested, or what left it unknown.
    #[serde(serialize_with = "as_map")]
    pub reasons: Vec<(String, String)>,
    /// For each constraint that is unknown: the cause, as a word that programs can rely on.
    #[serde(serialize_with = "as_map")]
    pub causes: Vec<(String, Cause)>,
    /// The names under `assume` that its proofs rest on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub assumes: Vec<String>,
    /// The id and text of each constraint that is left to a person.
    #[serde(serialize_with = "as_map", skip_serializing_if = "Vec::is_empty")]
    pub manual: Vec<(String, String)>,
    pub examples: Examples,
    /// What it gives on each example and each chosen input, if it was traced.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub outcomes: Vec<Outcome>,
    /// Each constraint that is unknown, at the entry's name and with its reason, if the options ask for that.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub undecided: Vec<Finding>,
    /// The constraint of each finding that a comment or the baseline keeps out of the report.
    #[serde(serialize_with = "as_set", skip_serializing_if = "Vec::is_empty")]
    pub(crate) silenced: Vec<String>,
    /// What each of `constraints` asks.
    #[serde(skip)]
    pub(crate) demands: Vec<Demand>,
    /// The entry's name.
    #[serde(skip)]
    pub(crate) place: Place,
}

/// A constraint's id in its own spec, and the kinds of its checks.
#[derive(Debug)]
pub(crate) struct Demand {
    pub id: String,
    pub kinds: Vec<Discriminant<Check>>,
    /// What static analysis says of each, with the reason if that is unknown.
    pub results: Vec<(Status, Option<String>)>,
}

/// How a candidate did on the spec's examples.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Examples {
    pub total: usize,
    pub run: usize,
    pub passed: usize,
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

/// An error breaks a constraint. A warning changes no verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

/// A stretch of a file. Lines and columns count from 1, columns in characters, and `end_column` is exclusive.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Location {
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
    #[serde(skip)]
    pub(crate) place: Place,
}

/// A defect, and where it is.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    pub rule: &'static str,
    pub severity: Severity,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub constraint: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub constraint_text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub candidate: Option<String>,
    #[serde(flatten)]
    pub location: Location,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    pub related: Vec<Related>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub witness: Option<Witness>,
    /// Whether a run showed it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub confirmed: bool,
    /// A few words to show under the location.
    #[serde(skip)]
    pub label: String,
    /// The construct to blame, if that lies in another file.
    #[serde(skip)]
    pub(crate) culprit: Option<Place>,
    /// How to write a call to the entry.
    #[serde(skip)]
    pub(crate) callee: String,
    /// The candidate's entry.
    #[serde(skip)]
    pub(crate) entry: Option<String>,
    /// How a sentence names the candidate.
    #[serde(skip)]
    pub(crate) title: Option<String>,
    /// What the broken check asks, as in `must not change its arguments`.
    #[serde(skip)]
    pub(crate) demand: Option<String>,
    /// Replacements that may mend it.
    #[serde(skip)]
    pub(crate) edits: Vec<(Place, String)>,
    #[serde(skip)]
    pub(crate) is_further: bool,
    #[serde(skip)]
    pub(crate) cost: Option<Bound>,
    /// A digest of the candidate's code, if a baseline is to be asked.
    #[serde(skip)]
    pub(crate) digest: Option<String>,
}

/// Another place that a finding involves.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Related {
    #[serde(flatten)]
    pub location: Location,
    pub message: String,
}

/// An input that shows a violation. Values are JavaScript source text.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Witness {
    /// The argument lists of earlier calls.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub before: Vec<Vec<String>>,
    /// Whether those calls begin after this one, while it waits.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub overlaps: bool,
    pub args: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actual: Option<String>,
    /// The id of the example row that the input is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub example: Option<String>,
}

fn as_map<S: Serializer>(pairs: &[(String, impl Serialize)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}

fn as_set<S: Serializer>(items: &[String], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(BTreeSet::from_iter(items))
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

impl Severity {
    pub(crate) fn word(self) -> &'static str {
        if self == Self::Error { "error" } else { "warning" }
    }
}

impl std::fmt::Display for Location {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl Location {
    pub(crate) fn of(place: &Place) -> Self {
        let place = place.in_file().clipped(MAX_LINES);
        let (start, end) = (place.source.position(place.range.start), place.source.position(place.range.end));
        let file = place.source.path.clone();
        Self { file, line: start.line, column: start.column, end_line: end.line, end_column: end.column, place }
    }
}

impl Finding {
    pub(crate) fn of(finding: &rules::Finding) -> Self {
        let related =
            |(place, message): &(Place, String)| Related { location: Location::of(place), message: message.clone() };
        let is_syntax = finding.rule == SYNTAX;
        Self {
            rule: finding.rule,
            severity: if is_syntax { Severity::Error } else { Severity::Warning },
            constraint: is_syntax.then(|| SYNTAX.to_owned()),
            constraint_text: None,
            candidate: None,
            location: Location::of(&finding.place),
            message: finding.message.clone(),
            help: finding.help.clone(),
            related: finding.related.iter().map(related).collect(),
            witness: finding.witness.clone().map(|it| Witness {
                before: it.before,
                overlaps: it.overlaps,
                args: it.args,
                expected: it.expected,
                actual: it.actual,
                example: it.example,
            }),
            confirmed: finding.is_confirmed,
            label: finding.label.clone(),
            culprit: finding.culprit.as_ref().map(Place::in_file),
            callee: String::new(),
            entry: None,
            title: None,
            demand: None,
            edits: finding.edits.clone(),
            is_further: finding.is_further,
            cost: finding.cost.clone(),
            digest: None,
        }
    }

    /// Whether it says that its constraint is broken, and not that it is undecided or has gone.
    pub(crate) fn is_breach(&self) -> bool {
        self.constraint.is_some() && ![LOST_PROOF, DROPPED_CONTRACT, UNDECIDED].contains(&self.rule)
    }

    /// The places that it involves in other files.
    pub(crate) fn elsewhere(&self) -> impl Iterator<Item = &Location> {
        self.related.iter().map(|it| &it.location).filter(|it| it.file != self.location.file)
    }

    /// `error[C2]`, or `warning`.
    pub(crate) fn heading(&self) -> String {
        let severity = self.severity.word();
        self.constraint.as_ref().map_or(severity.to_owned(), |id| format!("{severity}[{id}]"))
    }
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

impl Candidate {
    /// The name of its function, if that has one.
    pub(crate) fn function(&self) -> Option<&str> {
        self.entry.as_deref().filter(|name| *name != DEFAULT)
    }

    pub(crate) fn is_named_after_file(&self) -> bool {
        let stem = std::path::Path::new(&self.file).file_stem();
        self.artifact.is_none() && stem.is_some_and(|stem| *stem == *self.name)
    }

    /// How a sentence names it: by its function, and by its own name too if that says more than its file's does.
    pub(crate) fn title(&self) -> String {
        match self.function() {
            Some(function) if function == self.name || self.is_named_after_file() => format!("`{function}`"),
            Some(function) => format!("`{function}` ({})", self.name),
            None => self.name.clone(),
        }
    }

    /// The id for a constraint of one more spec. Where its own is taken, the spec's name goes before it.
    fn free_id(&self, id: &str, spec: &str) -> String {
        let taken = || self.constraints.iter().map(|it| &it.0).chain(self.manual.iter().map(|it| &it.0));
        let stem = std::path::Path::new(spec).file_stem().unwrap_or_default().to_string_lossy();
        let mut options = [id.to_owned(), format!("{stem}/{id}")].into_iter();
        options.find(|option| taken().all(|other| other != option)).unwrap_or_else(|| format!("{spec}/{id}"))
    }

    fn joined(mut self, other: Self) -> Self {
        self.constraints.extend(other.constraints);
        self.demands.extend(other.demands);
        self.reasons.extend(other.reasons);
        self.causes.extend(other.causes);
        self.assumes = indexmap::IndexSet::<String>::from_iter(self.assumes.into_iter().chain(other.assumes))
            .into_iter()
            .collect();
        self.manual.extend(other.manual);
        self.outcomes.extend(other.outcomes);
        let (own, more) = (self.examples, other.examples);
        let examples =
            Examples { total: own.total + more.total, run: own.run + more.run, passed: own.passed + more.passed };
        Self { verdict: Verdict::of(self.constraints.iter().map(|(_, status)| *status)), examples, ..self }
    }

    pub(crate) fn reason(&self, id: &str) -> &str {
        self.reasons.iter().find(|(other, _)| other == id).map_or("", |(_, reason)| reason)
    }

    pub(crate) fn ids_with(&self, status: Status) -> Vec<&str> {
        self.constraints.iter().filter(|it| it.1 == status).map(|it| it.0.as_str()).collect()
    }
}
