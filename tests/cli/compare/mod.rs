//! `compare` and `audit`.

mod audit;
mod criteria;
mod gate;
mod own_tests;
mod sides;
mod symmetry;
mod without_spec;

use serde_json::Value;

use crate::support::Project;

const SPEC: &str = "
entry: widest
params: { words: { array: { string: '[a-c]{0,4}' }, length: [0, 6] } }
reference: '(words) => words.reduce((most, word) => Math.max(most, word.length), 0)'
constraints:
  W1: { text: No words give 0., matches-reference: words.length === 0 }
  W2: { text: Gives the length of the longest word., matches-reference: words.length > 0 }
examples:
  - { args: [[a, abc]], returns: 3, for: W2 }
";

/// Breaks W1.
const BASE: &str = "export function widest(words) { return Math.max(...words.map((word) => word.length)); }\n";
const LOOP: &str = "export function widest(words) {
  let most = 0;
  for (let at = 0; at < words.length; at++) if (words[at].length > most) most = words[at].length;
  return most;
}\n";
const SORT: &str =
    "export function widest(words) { return words.map((word) => word.length).sort((a, b) => b - a)[0] ?? 0; }\n";
/// Breaks W2.
const SKIP: &str = "export function widest(words) { return Math.max(0, ...words.slice(1).map((word) => word.length), Math.min(words[0]?.length ?? 0, 3)); }\n";
const BYSTANDER: &str = "export function shout(word, mark) { return word.toUpperCase() + mark; }\n";

/// Compares `red` and `blue`, which are folders or else `.js` files, with `base` and `spec.yaml` if there are such.
fn compare(files: &[(&str, &str)]) -> Value {
    let path = |side: &str| {
        let first = files.iter().map(|(name, _)| *name).find(|name| name.starts_with(side))?;
        first.split('/').next()
    };
    let base = path("base").map_or(String::new(), |base| format!("--base {base}"));
    let spec = if path("spec.yaml").is_some() { "--spec spec.yaml" } else { "" };
    let (red, blue) = (path("red").unwrap(), path("blue").unwrap());
    let run = Project::new(files).run(&format!("compare {red} {blue} {base} {spec} --format json --budget 150"));
    let report = run.json();
    assert_eq!(run.status, if report["recommendation"] == "inconclusive" { 3 } else { 0 });
    report
}

fn pair(red: &str, blue: &str) -> Value {
    compare(&[("spec.yaml", SPEC), ("red.js", red), ("blue.js", blue)])
}

fn with_base(base: &str, red: &str, blue: &str) -> Value {
    compare(&[("spec.yaml", SPEC), ("base.js", base), ("red.js", red), ("blue.js", blue)])
}

/// `outcome` is the recommendation and then the deciding criterion, whose evidence has to hold `evidence`.
#[track_caller]
fn assert_outcome(report: &Value, outcome: &str, evidence: &str) {
    let words = [&report["recommendation"], &report["decidedBy"]].map(|word| word.as_str().unwrap_or_default());
    assert_eq!(words.join(" ").trim(), outcome, "{report:#}");
    let criteria =
        report["criteria"].as_array().unwrap().iter().filter(|it| words[1].is_empty() || it["name"] == words[1]);
    let mut said = criteria.flat_map(|it| it["evidence"].as_array().unwrap());
    assert!(said.any(|line| line.as_str().unwrap().contains(evidence)), "no {evidence:?} in {report:#}");
}

/// The fields of the gate that are false, with spaces between.
fn closed(report: &Value) -> String {
    let fields = report["qualification"].as_object().unwrap();
    assert!(fields.keys().all(|field| report["qualificationEvidence"][field][0].is_string()), "{report:#}");
    let closed: Vec<&str> = fields.iter().filter(|(_, holds)| **holds == false).map(|(field, _)| &**field).collect();
    assert_eq!(report["qualifies"], closed.is_empty());
    closed.join(" ")
}
