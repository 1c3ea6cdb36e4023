//! The report as one JSON document, written as its parts arrive.

use std::io::{self, Seek, Write};

use serde::Serialize;
use tempfile::SpooledTempFile;

use crate::verdict::report::Report;

/// Findings come after all candidates, so they wait: in memory up to this many bytes, and then on disk.
pub(super) const MAX_HELD: usize = 8 << 20;

pub struct Document {
    findings: SpooledTempFile,
    errors: SpooledTempFile,
    passed_over: SpooledTempFile,
    /// How many candidates have been written, and how many of each of those.
    counts: [usize; 4],
}

const OPENING: &str = "{\n  \"version\": 1,\n  \"candidates\": [";

fn append(out: &mut dyn Write, count: &mut usize, item: &impl Serialize) -> io::Result<()> {
    let separator = if *count == 0 { "" } else { "," };
    *count += 1;
    out.write_all(format!("{separator}\n{}", serde_json::to_string_pretty(item)?).replace('\n', "\n    ").as_bytes())
}

impl Document {
    pub fn new() -> Self {
        let [findings, errors, passed_over] = [MAX_HELD; 3].map(SpooledTempFile::new);
        Self { findings, errors, passed_over, counts: [0; 4] }
    }

    pub fn add(&mut self, out: &mut dyn Write, report: &Report) -> io::Result<()> {
        if self.counts[0] == 0 && !report.candidates.is_empty() {
            out.write_all(OPENING.as_bytes())?;
        }
        report.candidates.iter().try_for_each(|candidate| append(out, &mut self.counts[0], candidate))?;
        report.findings.iter().try_for_each(|finding| append(&mut self.findings, &mut self.counts[1], finding))?;
        report.passed_over.iter().try_for_each(|file| append(&mut self.passed_over, &mut self.counts[3], file))?;
        report.errors.iter().try_for_each(|error| append(&mut self.errors, &mut self.counts[2], &error.to_string()))
    }

    pub fn finish(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let close = |count: usize| if count == 0 { "]" } else { "\n  ]" };
        write!(out, "{}{}", if self.counts[0] == 0 { OPENING } else { "" }, close(self.counts[0]))?;
        for (name, held, count) in [
            ("findings", &mut self.findings, self.counts[1]),
            ("errors", &mut self.errors, self.counts[2]),
            ("passed_over", &mut self.passed_over, self.counts[3]),
        ] {
            if count > 0 || name == "findings" {
                write!(out, ",\n  \"{name}\": [")?;
                held.rewind()?;
                io::copy(held, out)?;
                out.write_all(close(count).as_bytes())?;
            }
        }
        writeln!(out, "\n}}")
    }
}
