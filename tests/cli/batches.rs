//! Batches of records.

use serde_json::{Value, json};

use crate::support::{Project, assert_has};

const SPEC: (&str, &str) = ("spec.yaml", "examples: [{ args: [3], returns: 6 }]");

fn lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn results_stream_in_order_and_a_bad_record_stops_nothing() {
    let record =
        |n: usize| json!({ "name": format!("r{n}"), "code": format!("const f = (n) => n * {};", n % 3) }).to_string();
    let mut records: Vec<String> = (0..20).map(record).collect();
    records[7] = "{\"name\": \"r7\"}".into();
    records[9] = "not json".into();
    let run = Project::new(&[SPEC]).pipe("judge - --spec spec.yaml --format jsonl --budget 5", &records.join("\r\n"));
    let results = lines(&run.stdout);
    assert_eq!((run.status, results.len()), (2, 20));
    for (n, result) in results.iter().enumerate() {
        assert_eq!(result["record"], n + 1);
        match n {
            7 => assert!(result["name"] == "r7" && result["error"].as_str().unwrap().contains("missing field `code`")),
            9 => assert!(result["error"].as_str().unwrap().starts_with("<stdin>:10:")),
            _ => assert_eq!(result["verdict"], if n % 3 == 2 { "conforms" } else { "violates" }),
        }
    }
}

#[test]
fn a_record_may_bring_its_own_spec() {
    let specs = [
        json!("../spec.yaml"),
        json!("examples: [{ args: [3], returns: 5 }]"),
        json!({ "examples": [{ "args": [1], "returns": 2 }] }),
    ];
    let batch = specs
        .map(|spec| json!({ "name": "a", "code": "const f = (n) => n * 2;", "spec": spec }).to_string())
        .join("\n");
    let run = Project::new(&[SPEC, ("in/all.jsonl", &batch)]).run("judge in/all.jsonl --format json --budget 5");
    assert_eq!((run.status, run.column("candidates", "verdict").join(" ")), (1, "conforms violates conforms".into()));
    assert_eq!(run.column("findings", "constraint"), ["examples"]);
}

#[test]
fn markdown_has_a_verdict_for_each_record_and_names_a_bad_first_one() {
    let batch = "name,code\n{\"name\": \"a\", \"code\": \"const f = (n) => n * 2;\"}\n{\"name\": \"b\", \"code\": \"const f = (n) => n;\"}";
    let run = Project::new(&[SPEC]).pipe("judge - --spec spec.yaml --format markdown --budget 5", batch);
    for part in ["**Not checked:** \\<stdin\\>:1:", "## `a`: conforms\n", "## `b`: violates examples\n"] {
        assert_has(&run.stdout, part);
    }
    assert_eq!(run.status, 2);
}
