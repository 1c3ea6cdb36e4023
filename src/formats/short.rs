//! One line per finding, in the form that editors and compilers use.

use std::io::{self, Write};

use super::text::plain;
use crate::verdict::report::{Location, Report};

pub fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    report.findings.iter().try_for_each(|finding| {
        let Location { file, line, column, .. } = &finding.location;
        let (heading, rule, message) = (finding.heading(), finding.rule, &finding.message);
        writeln!(out, "{}", plain(&format!("{file}:{line}:{column}: {heading} {rule}: {message}")))
    })
}
