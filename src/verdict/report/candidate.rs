//! What a report says of one candidate.

use std::collections::BTreeSet;
use std::mem::Discriminant;

use serde::{Serialize, Serializer};

use super::finding::Finding;
use crate::base::check_result::Cause;
use crate::base::source::Place;
use crate::frontend::parse::WHOLE_FILE;
use crate::frontend::parse::module_syntax::DEFAULT;
use crate::spec::Check;
use crate::tracer::outcomes::Outcome;
use crate::tracer::tests::TestResult;
use crate::verdict::{Status, Verdict};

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
    /// Each test that the test programs name and do not skip.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tests: Option<Vec<TestResult>>,
    /// The share of the constraints that hold, if the spec has tests or says anything of scores.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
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

impl Candidate {
    /// The name of its function, if that has one.
    pub(crate) fn function(&self) -> Option<&str> {
        self.entry.as_deref().filter(|name| ![DEFAULT, WHOLE_FILE].contains(name))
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
    pub(super) fn free_id(&self, id: &str, spec: &str) -> String {
        let taken = || self.constraints.iter().map(|it| &it.0).chain(self.manual.iter().map(|it| &it.0));
        let stem = std::path::Path::new(spec).file_stem().unwrap_or_default().to_string_lossy();
        let mut options = [id.to_owned(), format!("{stem}/{id}")].into_iter();
        options.find(|option| taken().all(|other| other != option)).unwrap_or_else(|| format!("{spec}/{id}"))
    }

    pub(super) fn joined(mut self, other: Self) -> Self {
        self.constraints.extend(other.constraints);
        self.demands.extend(other.demands);
        self.reasons.extend(other.reasons);
        self.causes.extend(other.causes);
        self.assumes = indexmap::IndexSet::<String>::from_iter(self.assumes.into_iter().chain(other.assumes))
            .into_iter()
            .collect();
        self.manual.extend(other.manual);
        self.outcomes.extend(other.outcomes);
        self.tests = [self.tests.take(), other.tests].into_iter().flatten().reduce(|own, more| [own, more].concat());
        self.score = self.score.into_iter().chain(other.score).reduce(f64::min);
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

fn as_map<S: Serializer>(pairs: &[(String, impl Serialize)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}

fn as_set<S: Serializer>(items: &[String], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(BTreeSet::from_iter(items))
}
