//! One line per finding, in the form that editors and compilers use.

use std::io::{self, Write};

use super::text::plain;
use crate::verdict::report::{Finding, Report};

pub fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    report.entries().try_for_each(|finding| writeln!(out, "{}", line(finding)))
}

pub fn line(finding: &Finding) -> String {
    plain(&format!("{}: {} {}: {}", finding.location, finding.heading(), finding.rule, finding.message))
}
