//! Diagnostics for a person, with the source drawn and labelled.

use std::io::{self, Write};

use super::excerpt::Drawing;
use super::short;
use super::text::{breach, counted, passed_over_by_reason, plain, witness_rows};
use crate::base::error::Error;
use crate::verdict::report::{Finding, Location, Report, Severity};
use crate::verdict::{Status, Verdict};

/// Drawing is slow, and nobody reads more than this.
const MAX_DRAWN: usize = 200;

pub fn write(out: &mut dyn Write, report: &Report, colour: bool) -> io::Result<()> {
    write_findings(out, report, colour)?;
    write_open_points(out, report, false)
}

pub fn write_findings(out: &mut dyn Write, report: &Report, colour: bool) -> io::Result<()> {
    for finding in report.findings.iter().take(MAX_DRAWN) {
        writeln!(out, "{}", diagnostic(finding, colour))?;
    }
    match report.findings.len().saturating_sub(MAX_DRAWN) {
        0 => Ok(()),
        more => writeln!(out, "{} not shown; `--format short` lists them all\n", counted(more, "more finding")),
    }
}

/// Which version of an answer was read, why constraints are unknown, and what is left to a person. The unknowns of
/// violators matter only beside a matrix.
pub fn write_open_points(out: &mut dyn Write, report: &Report, has_matrix: bool) -> io::Result<()> {
    for candidate in report.candidates.iter().filter(|it| !it.lines.is_empty()).take(MAX_DRAWN) {
        writeln!(out, "{}", plain(&format!("note {}: {}", candidate.name, chosen(&candidate.lines))))?;
    }
    let mut listed = report.candidates.iter().flat_map(|it| &it.undecided);
    listed.try_for_each(|entry| writeln!(out, "{}", short::line(entry)))?;
    let unlisted = report.open_candidates().filter(|it| it.undecided.is_empty());
    for candidate in unlisted.filter(|it| has_matrix || it.verdict == Verdict::Inconclusive).take(MAX_DRAWN) {
        for id in candidate.ids_with(Status::Unknown) {
            let (who, reason) = (candidate.title(), candidate.reason(id));
            writeln!(out, "{}", plain(&format!("unknown[{id}] {who} in {}: {reason}", candidate.file)))?;
        }
    }
    write_passed_over(out, report)?;
    let mut manual = report.candidates.iter().take(1).flat_map(|candidate| &candidate.manual);
    manual.try_for_each(|(id, text)| writeln!(out, "{}", plain(&format!("manual[{id}] {text}"))))
}

pub fn write_passed_over(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    passed_over_by_reason(report, &plain).iter().try_for_each(|line| writeln!(out, "{line}"))
}

fn chosen(lines: &[(usize, usize)]) -> String {
    let part =
        |&(first, last): &(usize, usize)| if first == last { first.to_string() } else { format!("{first}-{last}") };
    let noun = if matches!(lines, [(first, last)] if first == last) { "line" } else { "lines" };
    format!("the answer has several versions; took {noun} {}", lines.iter().map(part).collect::<Vec<_>>().join(", "))
}

fn diagnostic(finding: &Finding, colour: bool) -> String {
    let mut message = plain(&finding.message);
    if let Some(breach) = breach(finding) {
        message = format!("{message}\n{}", plain(&breach));
    }
    let (near, far): (Vec<_>, Vec<_>) =
        finding.related.iter().partition(|it| it.location.file == finding.location.file);
    let mut labels = vec![(&finding.location, finding.label.as_str())];
    labels.extend(near.iter().map(|related| (&related.location, related.message.as_str())));
    let mut out = Drawing {
        code: plain(&format!("{} {}", finding.heading(), finding.rule)),
        severity: if finding.severity == Severity::Error { miette::Severity::Error } else { miette::Severity::Warning },
        message,
        labels,
        help: finding.help.as_deref().map(plain),
    }
    .render(colour);
    for related in far {
        out += &format!("  note: {}\n", plain(&format!("{}: {}", related.location, related.message)));
    }
    for (label, value) in witness_rows(finding) {
        out += &format!("  {:<9} {}\n", format!("{label}:"), plain(&value));
    }
    out
}

pub fn error(error: &Error, colour: bool) -> String {
    let help = error.help.as_deref().map(plain);
    let Some(location) = error.place.as_ref().map(Location::of) else {
        let help = help.map(|help| format!("  help: {help}\n")).unwrap_or_default();
        return format!("error: {}\n{help}", plain(&error.message));
    };
    let (message, labels) = (plain(&error.message), vec![(&location, "")]);
    Drawing { code: "error".into(), severity: miette::Severity::Error, message, labels, help }.render(colour)
}
