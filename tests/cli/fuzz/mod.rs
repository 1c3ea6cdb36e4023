//! Mutated inputs never crash bbcheck. `BBCHECK_FUZZ=N` runs N rounds of each test, and `BBCHECK_FUZZ_SEED` picks others.

mod mutate;

use std::path::Path;

use serde_json::{Value, json};

use self::mutate::Mutator;
use crate::support::{Project, Run};

const CODE: &str =
    "function total(xs) {\n  let sum = 0;\n  for (let i = 0; i <= xs.length; i++) sum += xs[i];\n  return sum;\n}\n";

fn rounds(mut round: impl FnMut(&mut Mutator)) {
    let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse().expect(name));
    let first: u64 = setting("BBCHECK_FUZZ_SEED", 0);
    for seed in first..first + setting("BBCHECK_FUZZ", 1) {
        // A failure shows this, and so how to get it again.
        println!("BBCHECK_FUZZ_SEED={seed}");
        round(&mut Mutator(seed));
    }
}

/// Each spec in the labelled cases and the rules' pages, with each program that follows it.
fn seeds() -> Vec<(String, String)> {
    fn collect(path: &Path, seeds: &mut Vec<(String, String)>) {
        if path.is_dir() {
            let mut paths: Vec<_> = path.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
            paths.sort();
            return paths.iter().for_each(|path| collect(path, seeds));
        }
        let (text, mut spec) = (std::fs::read_to_string(path).unwrap(), None);
        for (info, body) in text.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')) {
            match info.split(' ').next() {
                Some("yaml") => spec = Some(format!("{body}\n")),
                Some("js" | "ts") => seeds.extend(spec.clone().map(|spec| (spec, format!("{body}\n")))),
                _ => {}
            }
        }
    }
    let mut seeds = Vec::new();
    for folder in ["tests/cases", "rules"] {
        collect(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder), &mut seeds);
    }
    seeds
}

fn has_crashed(output: &str) -> bool {
    output.contains("panicked at") || output.contains("a bug in bbcheck")
}

#[track_caller]
fn survive(project: &Project, words: &str, inputs: &impl std::fmt::Debug) -> Run {
    let run = project.run(words);
    let panics: Vec<_> =
        run.stderr.split("\nthread ").skip(1).map(|it| it.lines().take(2).collect::<Vec<_>>()).collect();
    let is_sound = run.status <= 3 && !has_crashed(&run.stderr) && !has_crashed(&run.stdout);
    assert!(is_sound, "`{words}` ended with {} {panics:?} on {inputs:#?}", run.status);
    run
}

/// Lints each pair of a spec and code as a record, and gives the results. A crash is narrowed down to its record.
fn lint_all(records: &[(Option<String>, String)]) -> Vec<Value> {
    let line = |(spec, code): &(Option<String>, String)| json!({ "code": code, "spec": spec }).to_string() + "\n";
    let (project, words) = (Project::new(&[]), "lint all.jsonl --format jsonl");
    project.write("all.jsonl", records.iter().map(line).collect::<String>());
    let run = project.run(words);
    if has_crashed(&run.stderr) {
        for record in records {
            project.write("all.jsonl", line(record));
            survive(&project, words, record);
        }
    }
    assert!(run.status <= 3 && !has_crashed(&run.stderr), "{}", run.stderr);
    let results: Vec<Value> = run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(results.len(), records.len());
    results
}

/// Mutations that are all refused at once, or all harmless, would test little.
#[track_caller]
fn assert_mixed(results: &[Value]) {
    let refused = results.iter().filter(|result| result.get("error").is_some()).count();
    assert!(0 < refused && refused < results.len(), "{refused} of {} were refused", results.len());
}

#[test]
fn programs() {
    let seeds = seeds();
    rounds(|mutator| {
        let mut records = Vec::new();
        for _ in 0..60 {
            let (spec, code) = mutator.pick(&seeds);
            records.push((Some(spec.clone()).filter(|_| mutator.below(8) > 0), mutator.program(code)));
        }
        let results = lint_all(&records);
        let parses = |result: &Value| result["findings"][0]["rule"] != "syntax";
        let valid: Vec<_> = records.iter().zip(&results).filter(|(_, result)| parses(result)).map(|it| it.0).collect();
        assert!(valid.len() * 3 > records.len(), "only {} programs parse", valid.len());
        for (spec, code) in &valid[..3] {
            let project = Project::new(&[("a.js", code), ("b.js", &mutator.program(code))]);
            project.write("given.yaml", spec.as_deref().unwrap_or("constraints: { A: { pure: true } }"));
            let inputs = (spec, code, project.read("b.js"));
            for words in ["infer a.js", "init a.js -o -", "lint a.js --spec given.yaml --diff"] {
                survive(&project, words, &inputs);
            }
            survive(&project, "compare a.js b.js --spec given.yaml --budget 5", &inputs);
        }
    });
}

#[test]
fn specs() {
    let seeds = seeds();
    rounds(|mutator| {
        let record = |_| {
            let (spec, code) = mutator.pick(&seeds);
            (Some(mutator.text(spec) + "\n"), code.clone())
        };
        assert_mixed(&lint_all(&(0..150).map(record).collect::<Vec<_>>()));
    });
}

#[test]
fn bounds() {
    let seeds =
        ["O(n log k)", "O(n^2 + k!)", "O(2^n · √k)", "O(max(n, k) log^2 (n k))", "O((n + k)^3)", "O(xs.length²)"];
    rounds(|mutator| {
        let record = |_| {
            let bound = *mutator.pick(&seeds);
            let checks = json!({ "time": mutator.text(bound), "space": bound });
            let spec = json!({ "params": { "xs": { "array": "int" }, "k": "int" }, "constraints": { "A": checks } });
            (Some(spec.to_string()), CODE.to_owned())
        };
        assert_mixed(&lint_all(&(0..150).map(record).collect::<Vec<_>>()));
    });
}

#[test]
fn task_files() {
    let task = "\
id: sums
artifacts:
  - id: rules
    type: spec
    content: |
      Write `total(xs: number[]): number`.
      C1. It makes a single pass, in O(n) time — é.
      C2. It uses O(1) memory, and no `parseInt`.
  - id: rows
    type: table
    content: |
      | input | expected |
      |---|---|
      | [1, 2] | 3 |
      total([]) -> 0
  - { id: quoted, type: code, content: \"// try-1: \\u00e9\\nconst totalA = (xs) => xs[0];\" }
  - id: block
    type: code
    content: >-
      function totalB(xs) {
        return xs.sort()[0]; }
";
    rounds(|mutator| {
        for _ in 0..15 {
            let task = mutator.text(task);
            let project = Project::new(&[("task.yaml", &task)]);
            project.write("given.yaml", "entry: total*\nconstraints: { A: { pure: true } }");
            survive(&project, "lint task.yaml --spec given.yaml", &task);
            survive(&project, "init --from task.yaml -o -", &task);
        }
    });
}

#[test]
fn signatures() {
    let regexes = [r"(took (\d+))[\s\S]{0,50}?(lost \2)", r"(?<!no )\b(?i:ok|é)+$", r"^(?<a>[^a-f\s]*)\k<a>(?=\p{L})"];
    rounds(|mutator| {
        for _ in 0..20 {
            let mut regex = || {
                let regex = *mutator.pick(&regexes);
                if mutator.below(2) == 0 { mutator.text(regex) } else { regex.to_owned() }
            };
            let exclusion = json!({ "name": "drill", "match": regex(), "rationale": "On purpose.", "only": "source" });
            let signature = json!({ "id": "a", "log_regex": regex(), "context_exclusions": [exclusion] }).to_string();
            let signature = if mutator.below(3) == 0 { mutator.text(&signature) } else { signature };
            let log = mutator.text("say('took 12 é OK'); // ok\r\nsay('lost 12', `xyxyz`);\n");
            let project = Project::new(&[("it.json", &signature), ("a.log", &log), ("a.js", &log)]);
            survive(&project, "scan a.log a.js --signatures it.json --show-excluded", &(signature, log));
        }
    });
}

#[test]
fn settings_baselines_and_comments() {
    let settings = "specs:\n  'src/**/*.{js,ts}': [../given.yaml]\n  ./a.js: ../given.yaml\nignore: [dist, '!*.js']\nrules: { loop-bound: error }\n";
    let baseline =
        r#"{ "version": 1, "findings": [{ "file": "a.js", "rule": "loop-bound", "code": "sum", "count": 1 }] }"#;
    let comments = "// bbcheck-ignore pure, loop-bound: é\n/**\n * @param {number[]} xs\n * @bbcheck { pure: true,\n *   time: O(n) }\n */\n";
    rounds(|mutator| {
        let project = Project::new(&[("given.yaml", "constraints: { A: { passes: 1 } }")]);
        let mut written = Vec::new();
        for folder in 0..60 {
            let (name, text) = match folder % 3 {
                0 => ("bbcheck.yaml", mutator.text(settings)),
                1 => ("bbcheck-baseline.json", mutator.text(baseline)),
                _ => ("a.js", mutator.text(comments) + CODE),
            };
            project.write(&format!("{folder}/a.js"), CODE);
            project.write(&format!("{folder}/{name}"), &text);
            written.push(text);
        }
        assert_eq!(survive(&project, "lint", &written).status, 2);
    });
}
