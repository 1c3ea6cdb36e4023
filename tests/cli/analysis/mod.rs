//! What static analysis decides.

mod caps;
mod cases;
mod evidence;
mod host;
mod infer;
mod layers;
mod patches;
mod respelling;
mod summaries;
mod unread_types;
mod warnings;

use serde_json::{Value, json};

use crate::support::Project;

/// Lints each piece of code against its spec, if it has one, in a single run. Gives a line of `jsonl` for each.
fn lint_all<'a>(candidates: impl IntoIterator<Item = (Option<&'a str>, &'a str)>) -> Vec<Value> {
    let record = |(spec, code)| json!({ "name": "candidate", "code": code, "spec": spec }).to_string();
    let records: Vec<String> = candidates.into_iter().map(record).collect();
    let run = Project::new(&[("all.jsonl", &records.join("\n"))]).run("lint all.jsonl --format jsonl");
    let results: Vec<Value> = run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(results.len(), records.len(), "{}", run.stderr);
    for (record, result) in records.iter().zip(&results) {
        assert!(result.get("error").is_none(), "{record}: {}", result["error"]);
    }
    results
}

fn findings(result: &Value) -> &[Value] {
    result["findings"].as_array().unwrap()
}

/// The line of each `// <- TEXT` in the code, with that text.
fn marks(code: &str) -> impl Iterator<Item = (u64, &str)> {
    (1..).zip(code.lines()).filter_map(|(number, line)| Some((number, line.split_once("// <- ")?.1.trim())))
}
