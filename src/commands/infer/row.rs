//! One function, as each format prints it.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::base::complexity::Bound;
use crate::formats::text::plain;
use crate::rules::infer::{Estimate, Growth, Inferred, PassCount};
use crate::rules::{Cause, CheckResult};

pub const HEADING: [&str; 6] = ["line", "function", "effects", "passes", "time", "space"];
pub const UNKNOWN: &str = "unknown";

#[derive(Clone, Serialize, Deserialize)]
pub struct Row {
    pub file: String,
    pub cells: [String; 6],
    /// What `--why` adds.
    pub reasons: Vec<String>,
    pub json: Value,
    pub is_impure: bool,
    pub is_superlinear: bool,
}

impl Row {
    pub fn of(function: &Inferred) -> Self {
        let place = function.place.in_file();
        let (file, start) = (place.source.path.clone(), place.source.position(place.range.start));
        let [time, space] = [&function.time, &function.space].map(|bound| plain(&cell(bound)));
        let effects = plain(&function.effects_in_words());
        let cells = [start.line.to_string(), plain(&function.name), effects, cell(&function.passes), time, space];
        let reasons =
            reasons(function).into_iter().map(|(topic, reason)| format!("{topic}: {}", plain(&reason))).collect();
        let passes = function.passes.value.map(|count| match count {
            PassCount::AtMost(count) => count.into(),
            PassCount::Unlimited => count.to_string().into(),
        });
        let growth = |it: &Estimate<Growth>| {
            estimate(it.value.as_ref().map(|it| it.bound.to_string().into()), it, &function.given)
        };
        let json = json!({
            "name": function.name,
            "file": file,
            "line": start.line,
            "column": start.column,
            "n": function.main,
            "effects": Value::Object(function.effects.iter().map(|it| effect(it, &function.given)).collect()),
            "passes": estimate(passes, &function.passes, &function.given),
            "time": growth(&function.time),
            "space": growth(&function.space),
        });
        let is_superlinear =
            function.time.value.as_ref().is_some_and(|it| !it.bound.along(|_| true).within(&Bound::variable("n")));
        Self { file, cells, reasons, json, is_impure: function.is_impure(), is_superlinear }
    }

    pub fn name(&self) -> &str {
        &self.cells[1]
    }
}

fn estimate<T>(bound: Option<Value>, it: &Estimate<T>, given: &[String]) -> Value {
    let mut entry = json!({ "bound": bound, "tight": it.is_tight, "reason": it.reason });
    if bound.is_some() && !given.is_empty() {
        entry["given"] = json!(given);
    }
    entry
}

fn effect((check, decision): &(&str, CheckResult), given: &[String]) -> (String, Value) {
    let reason = decision.findings().first().map_or(decision.reason(), |finding| &finding.message);
    let mut entry = json!({ "status": decision.status(), "reason": reason });
    if let Some(cause) = decision.cause() {
        entry["cause"] = json!(cause);
    }
    if decision.cause() == Some(Cause::SuppliedCode) {
        entry["given"] = json!(given);
    }
    (check.to_string(), entry)
}

fn cell<T: ToString>(estimate: &Estimate<T>) -> String {
    match &estimate.value {
        Some(value) if estimate.is_tight => value.to_string(),
        Some(value) => format!("≤ {}", value.to_string()),
        None => UNKNOWN.into(),
    }
}

fn reasons(function: &Inferred) -> Vec<(&'static str, String)> {
    let mut lines = Vec::new();
    for (_, decision) in &function.effects {
        if let CheckResult::Violated(findings) = decision {
            lines.extend(findings.first().map(|finding| ("effects", finding.message.clone())));
        }
    }
    lines.extend(function.open_effect().map(|reason| ("effects", reason.to_owned())));
    if !function.given.is_empty() {
        lines.push((
            "runs",
            format!("`{}`, which its caller supplies; each call counts as one step", function.given.join("`, `")),
        ));
    }
    let costs =
        [("passes", &function.passes.reason), ("time", &function.time.reason), ("space", &function.space.reason)];
    lines.extend(costs.map(|(topic, reason)| (topic, reason.clone())));
    lines.dedup_by(|later, earlier| later.1 == earlier.1);
    lines
}
