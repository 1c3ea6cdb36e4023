//! Workflow commands, which GitHub Actions shows as annotations.

use std::io::{self, Write};

use super::text::{passed_over, plain, summary};
use crate::verdict::report::{Location, Report};

pub fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    for finding in report.entries() {
        let title = ["bbcheck", finding.constraint.as_deref().unwrap_or_default(), finding.rule];
        let title = title.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ");

        // The log shows the message alone, so it repeats the place.
        let message = format!("{}: {}", plain(&finding.location.to_string()), summary(finding));
        let (level, place) = (finding.severity.word(), properties(&finding.location));
        writeln!(out, "::{level} title={}{place}::{}", property(&title), data(&message))?;
    }
    for it in &report.passed_over {
        writeln!(out, "::notice title=bbcheck,file={}::{}", property(&it.file), data(&passed_over(it)))?;
    }
    report.errors.iter().try_for_each(|error| {
        let place = error.place.as_ref().map(|place| properties(&Location::of(place))).unwrap_or_default();
        writeln!(out, "::error title=bbcheck{place}::{}", data(&plain(&error.to_string())))
    })
}

fn properties(Location { file, line, column, end_line, end_column, .. }: &Location) -> String {
    // GitHub refuses columns on an annotation of several lines.
    let columns = if line == end_line { format!(",col={column},endColumn={end_column}") } else { String::new() };
    format!(",file={},line={line},endLine={end_line}{columns}", property(file))
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(&plain(text)).replace(':', "%3A").replace(',', "%2C")
}
