//! What static analysis decides.

mod cache;
mod caps;
mod cases;
mod classes;
mod evidence;
mod host;
mod infer;
mod layers;
mod packages;
mod patches;
mod respelling;
mod summaries;
mod types;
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

/// Lints each case, which is the checks of a tag and the code after it, below `preamble`. The first check must come out
/// as `expected`, or with a `!` in front of that, as anything else.
fn assert_tagged(expected: &str, preamble: &str, cases: &[(&str, &str)]) {
    let project = Project::new(&[]);
    for (at, (checks, code)) in cases.iter().enumerate() {
        let export = if code.starts_with(['(', '<']) { "export function f" } else { "" };
        project.write(&format!("{at}.tsx"), format!("{preamble}\n/** @bbcheck {{ {checks} }} */\n{export}{code}"));
    }
    let run = project.run("lint --format json");
    let report = run.json();
    for (at, (checks, code)) in cases.iter().enumerate() {
        let candidate = report["candidates"].as_array().unwrap().iter().find(|it| it["file"] == format!("{at}.tsx"));
        let candidate = candidate.unwrap_or_else(|| panic!("{code}\n{}", run.stderr));
        let is_so = candidate["constraints"][checks.split(':').next().unwrap()] == expected.trim_start_matches('!');
        assert!(is_so != expected.starts_with('!'), "not {expected}: {checks}\n{code}\n{candidate}");
    }
}
