//! What a report says of one defect.

use serde::Serialize;

use crate::base::complexity::Bound;
use crate::base::source::Place;
use crate::rules;
use crate::verdict::{DROPPED_CONTRACT, LOST_PROOF, SYNTAX, UNDECIDED};

/// A finding spans this many lines at most.
const MAX_LINES: usize = 4;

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
    /// What a test calls, as it is written there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub callee: Option<String>,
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
                callee: it.callee,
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
