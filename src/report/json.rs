//! The report as one JSON document.

use std::io::{self, Write};

use serde::Serialize;

use super::{Candidate, Finding, Report};

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    candidates: &'a [Candidate],
    findings: &'a [Finding],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    errors: Vec<String>,
}

impl<'a> Document<'a> {
    fn of(report: &'a Report) -> Self {
        let errors = report.errors.iter().map(ToString::to_string).collect();
        Self { version: 1, candidates: &report.candidates, findings: &report.findings, errors }
    }
}

pub fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, &Document::of(report))?;
    writeln!(out)
}
