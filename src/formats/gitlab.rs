//! A Code Quality report, which GitLab shows on a merge request. It is written as its parts arrive.

use std::io::{self, Write};

use serde_json::json;

use super::text::{passed_over, plain, summary};
use crate::verdict::identity::Fingerprints;
use crate::verdict::report::{Location, Report, Severity};
use crate::workspace::files::portable;

#[derive(Default)]
pub struct CodeQuality {
    has_begun: bool,
    fingerprints: Fingerprints,
}

struct Issue<'a> {
    check: &'a str,
    severity: &'a str,
    description: String,
    fingerprint: String,
    file: &'a str,
    lines: (usize, usize),
}

impl CodeQuality {
    pub fn add(&mut self, out: &mut dyn Write, report: &Report) -> io::Result<()> {
        for finding in report.entries() {
            let Location { file, line, end_line, .. } = &finding.location;
            let severity = if finding.severity == Severity::Error { "major" } else { "minor" };
            let (description, fingerprint) = (summary(finding), self.fingerprints.of(finding));
            let lines = (*line, *end_line);
            self.write(out, Issue { check: finding.rule, severity, description, fingerprint, file, lines })?;
        }
        for error in &report.errors {
            let (place, description) = (error.place.as_ref().map(Location::of), plain(&error.to_string()));
            // The format has no issue without a place.
            let (file, lines) = place.as_ref().map_or((".", (1, 1)), |at| (&at.file, (at.line, at.end_line)));
            let fingerprint = self.fingerprints.of_parts(&[&portable(file), &error.message]);
            self.write(
                out,
                Issue { check: "not-checked", severity: "blocker", description, fingerprint, file, lines },
            )?;
        }
        report.passed_over.iter().try_for_each(|it| {
            let (file, description) = (&it.file, passed_over(it));
            let fingerprint = self.fingerprints.of_parts(&[&portable(file), &it.reason]);
            self.write(out, Issue { check: "skipped", severity: "info", description, fingerprint, file, lines: (1, 1) })
        })
    }

    fn write(&mut self, out: &mut dyn Write, issue: Issue) -> io::Result<()> {
        let (path, (begin, end)) = (portable(issue.file), issue.lines);
        let issue = json!({
            "engine_name": "bbcheck",
            "check_name": issue.check,
            "description": issue.description,
            "severity": issue.severity,
            "fingerprint": issue.fingerprint,
            "location": { "path": path, "lines": { "begin": begin, "end": end } },
        });
        write!(out, "{}\n{issue}", if std::mem::replace(&mut self.has_begun, true) { ',' } else { '[' })
    }

    pub fn finish(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}\n]", if self.has_begun { "" } else { "[" })
    }
}
