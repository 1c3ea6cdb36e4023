//! The report as a SARIF 2.1.0 log, written as its parts arrive.

use std::io::{self, Write};
use std::path::Path;

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::text::{passed_over, plain, summary};
use crate::base::pages::PAGES;
use crate::verdict::identity::Fingerprints;
use crate::verdict::report::{Finding, Location, Report};
use crate::workspace::files::uri;

const OPENING: &str =
    r#"{"$schema":"https://json.schemastore.org/sarif-2.1.0.json","version":"2.1.0","runs":[{"results":["#;

#[derive(Default)]
pub struct Log {
    /// The rules that have a result so far.
    rules: IndexSet<&'static str>,
    notifications: Vec<Value>,
    fingerprints: Fingerprints,
}

impl Log {
    pub fn add(&mut self, out: &mut dyn Write, report: &Report) -> io::Result<()> {
        for finding in report.entries() {
            let before = if self.rules.is_empty() { OPENING } else { "," };
            let mut result = result(finding, self.rules.insert_full(finding.rule).0);
            result["partialFingerprints"] = json!({ "bbcheckFinding/v1": self.fingerprints.of(finding) });
            write!(out, "{before}\n{result}")?;
        }
        self.notifications.extend(report.errors.iter().map(|error| {
            let places: Vec<Value> = error.place.iter().map(|place| location(&Location::of(place))).collect();
            json!({ "level": "error", "message": message(&plain(&error.to_string())), "locations": places })
        }));
        self.notifications.extend(report.passed_over.iter().map(|it| {
            let place = json!({ "physicalLocation": { "artifactLocation": { "uri": uri::of(Path::new(&it.file)) } } });
            json!({ "level": "note", "message": message(&passed_over(it)), "locations": [place] })
        }));
        Ok(())
    }

    pub fn finish(&self, out: &mut dyn Write) -> io::Result<()> {
        let rules: Vec<Value> = self.rules.iter().map(|id| rule(id)).collect();
        let tool = json!({ "driver": { "name": "bbcheck", "version": env!("CARGO_PKG_VERSION"), "rules": rules } });
        let invocation = json!({
            "executionSuccessful": self.notifications.iter().all(|it| it["level"] != "error"),
            "toolExecutionNotifications": self.notifications,
        });
        writeln!(out, "{}\n],", if self.rules.is_empty() { OPENING } else { "" })?;
        writeln!(out, r#""columnKind":"unicodeCodePoints","tool":{tool},"invocations":[{invocation}]}}]}}"#)
    }
}

fn rule(id: &str) -> Value {
    let Some(page) = PAGES.iter().find(|page| page.id == id) else {
        return json!({ "id": id, "shortDescription": message("A constraint is neither proved nor violated.") });
    };
    let summary = message(&page.summary());
    json!({
        "id": id,
        "shortDescription": summary,
        "fullDescription": summary,
        "help": { "text": page.text, "markdown": page.text },
    })
}

fn result(finding: &Finding, rule_index: usize) -> Value {
    let related = finding.related.iter().enumerate().map(|(index, related)| {
        let mut place = location(&related.location);
        place["id"] = json!(index + 1);
        place["message"] = message(&plain(&related.message));
        place
    });
    let mut properties =
        json!({ "constraint": finding.constraint, "candidate": finding.candidate, "witness": finding.witness });
    properties.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    json!({
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": finding.severity.word(),
        "message": message(&summary(finding)),
        "locations": [location(&finding.location)],
        "relatedLocations": related.collect::<Vec<_>>(),
        "properties": properties,
    })
}

fn location(at: &Location) -> Value {
    let region =
        json!({ "startLine": at.line, "startColumn": at.column, "endLine": at.end_line, "endColumn": at.end_column });
    json!({ "physicalLocation": { "artifactLocation": { "uri": uri::of(Path::new(&at.file)) }, "region": region } })
}

/// In SARIF, `{0}` is a placeholder and `[text](target)` a link.
fn message(text: &str) -> Value {
    let text = text.replace('{', "{{").replace('}', "}}");
    json!({ "text": if text.contains("](") { text.replace('[', "\\[").replace(']', "\\]") } else { text } })
}
