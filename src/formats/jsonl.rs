//! One line of JSON per record of a batch, or per candidate.

use std::io::{self, Write};

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use crate::verdict::Verdict;
use crate::verdict::report::{Finding, Report};

fn joined(mut line: Value, more: Value) -> Value {
    if let (Some(line), Value::Object(more)) = (line.as_object_mut(), more) {
        line.extend(more);
    }
    line
}

pub fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let mut findings: FxHashMap<Option<&str>, Vec<&Finding>> = FxHashMap::default();
    report.findings.iter().for_each(|it| findings.entry(it.candidate.as_deref()).or_default().push(it));
    let findings_of = |name| findings.get(&name).map_or(&[][..], Vec::as_slice);
    for candidate in &report.candidates {
        writeln!(out, "{}", joined(json!(candidate), json!({ "findings": findings_of(Some(&candidate.name)) })))?;
    }
    if !findings_of(None).is_empty() {
        writeln!(out, "{}", json!({ "findings": findings_of(None) }))?;
    }
    if !report.passed_over.is_empty() {
        writeln!(out, "{}", json!({ "passed_over": report.passed_over }))?;
    }
    report.errors.iter().try_for_each(|error| writeln!(out, "{}", json!({ "error": error.to_string() })))
}

/// `record` is the record's line in its batch.
pub fn of_record(report: &Report, record: usize, name: &str) -> Value {
    let mut body = match &report.candidates[..] {
        [] => json!({}),
        [only] => json!(only),
        several => {
            let verdict =
                Verdict::of(several.iter().flat_map(|candidate| &candidate.constraints).map(|(_, status)| *status));
            json!({ "verdict": verdict, "candidates": several })
        }
    };
    body["findings"] = json!(report.findings);
    if let Some(error) = report.errors.first() {
        body["error"] = json!(error.to_string());
    }
    joined(json!({ "record": record, "name": name }), body)
}
