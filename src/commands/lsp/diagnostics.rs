//! A report in the protocol's terms.

use std::collections::BTreeMap;
use std::path::Path;

use lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, Location, NumberOrString,
};

use super::client::Client;
use super::positions;
use super::workspace::Document;
use crate::base::error::Error;
use crate::base::source::{Place, Range};
use crate::formats::text::{breach, counted, plain, summary};
use crate::verdict::UNDECIDED;
use crate::verdict::report::{Finding, Severity};
use crate::workspace::files::{Disk, Files, uri};
use crate::workspace::project::ignores::UNUSED;

/// A minified file may have many thousands, on one line that is measured anew for each.
const MAX_FINDINGS: usize = 500;

pub fn of_document(document: &Document, client: Client) -> Vec<Diagnostic> {
    let Some(report) = &document.report else { return Vec::new() };
    let own = report.entries().filter(|finding| finding.location.file == document.source.path);
    let mut own: Vec<&Finding> = own.collect();
    let rest = (own.len() > MAX_FINDINGS).then(|| {
        own.sort_by_key(|finding| (finding.rule == UNDECIDED, finding.severity != Severity::Error));
        let more = counted(own.split_off(MAX_FINDINGS).len(), "more finding");
        let note = Error::new(format!("{more} not shown")).help("`bbcheck lint --format short` lists them all");
        Diagnostic { severity: Some(DiagnosticSeverity::INFORMATION), ..of_error(document, &note) }
    });
    let errors = report.errors.iter().map(|error| of_error(document, error));
    own.into_iter()
        .map(|finding| of_finding(document, finding))
        .chain(document.marks.iter().cloned())
        .chain(errors)
        .chain(rest)
        .map(|it| fitted(it, client))
        .collect()
}

/// Without what the client has not declared.
pub fn fitted(diagnostic: Diagnostic, client: Client) -> Diagnostic {
    Diagnostic {
        related_information: diagnostic.related_information.filter(|_| client.takes_related_places),
        tags: diagnostic.tags.filter(|_| client.takes_tags),
        ..diagnostic
    }
}

pub fn of_finding(document: &Document, finding: &Finding) -> Diagnostic {
    let severity = match finding.severity {
        _ if finding.rule == UNDECIDED => DiagnosticSeverity::HINT,
        Severity::Error => DiagnosticSeverity::ERROR,
        Severity::Warning => DiagnosticSeverity::WARNING,
    };
    let others = finding.related.iter().filter_map(|it| related(document, &it.location.place, &it.message));
    Diagnostic {
        range: document.shift(positions::range(&finding.location.place)),
        severity: Some(severity),
        code: Some(NumberOrString::String(finding.constraint.clone().unwrap_or_else(|| finding.rule.into()))),
        source: Some("bbcheck".into()),
        message: match &finding.candidate {
            Some(_) if finding.rule != UNDECIDED => format!("{}: {}", finding.rule, summary(finding)),
            _ => summary(finding),
        },
        related_information: Some(others.collect()),
        tags: (finding.rule == UNUSED).then(|| vec![DiagnosticTag::UNNECESSARY]),
        ..Diagnostic::default()
    }
}

/// One for each construct of the document that the findings of other files blame. It leads to their calls.
pub fn of_culprits(document: &Document, findings: &[&Finding]) -> Vec<Diagnostic> {
    let real = Disk.real_path(document.path());
    let is_own = |place: &&Place| {
        let path = Path::new(&place.source.path);
        (path == document.path() || path == real) && place.source.text == document.source.text
    };
    let mut by_place: BTreeMap<Range, Vec<&Finding>> = BTreeMap::new();
    for finding in findings {
        finding.culprit.iter().filter(is_own).for_each(|at| by_place.entry(at.range).or_default().push(finding));
    }
    let mark = |(range, mut all): (Range, Vec<&Finding>)| {
        all.sort_by_key(|it| (&it.location.file, it.location.line, &it.constraint));
        let calls = all.iter().filter_map(|it| related(document, &it.location.place, &breach(it)?));
        let file = Path::new(&all[0].location.file).file_name().unwrap_or_default().to_string_lossy();
        let more = if all.len() > 1 { format!(", and {} more", all.len() - 1) } else { String::new() };
        let own = of_finding(document, all[0]);
        Diagnostic {
            range: document.shift(positions::range(&document.source.place(range))),
            message: format!("{}\n{}", own.message, plain(&format!("reached from {file}{more}"))),
            related_information: Some(calls.collect()),
            ..own
        }
    };
    by_place.into_iter().map(mark).collect()
}

/// A mistake in another file, such as the spec, is shown on the first line, and leads to its place.
fn of_error(document: &Document, error: &Error) -> Diagnostic {
    let (source, place) = (&document.source, error.place.as_ref().map(Place::in_file));
    let own = place.clone().filter(|place| place.source.path == source.path);
    let message = if own.is_some() { Error { place: None, ..error.clone() }.to_string() } else { error.to_string() };
    let elsewhere = place.filter(|_| own.is_none()).and_then(|place| related(document, &place, &error.message));
    Diagnostic {
        range: document.shift(positions::range(&own.unwrap_or_else(|| source.place(source.line_range(1))))),
        severity: Some(DiagnosticSeverity::ERROR),
        source: Some("bbcheck".into()),
        message: plain(&message),
        related_information: Some(elsewhere.into_iter().collect()),
        ..Diagnostic::default()
    }
}

fn related(document: &Document, place: &Place, message: &str) -> Option<DiagnosticRelatedInformation> {
    let location = match positions::range(place) {
        range if place.source.path == document.source.path => {
            Location::new(document.uri.clone(), document.shift(range))
        }
        range => Location::new(uri::of(Path::new(&place.source.path)).parse().ok()?, range),
    };
    Some(DiagnosticRelatedInformation { location, message: plain(message) })
}
