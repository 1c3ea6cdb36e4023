//! `judge` on data sets, and `summary`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Project, Run, assert_has, bbcheck};

const JUDGE: &str = "judge samples.jsonl --problems problems.jsonl --format jsonl";
const PROMPT: &str = "function half(n) {\n";

fn example() -> Project {
    Project::new(&[
        ("problems.jsonl", include_str!("../data-set/problems.jsonl")),
        ("samples.jsonl", include_str!("../data-set/samples.jsonl")),
        ("spec.yaml", include_str!("../data-set/spec.yaml")),
    ])
}

fn text_of(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

fn with(problem: Value, samples: &[Value]) -> Project {
    Project::new(&[("problems.jsonl", &text_of(&[problem])), ("samples.jsonl", &text_of(samples))])
}

fn gzipped(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn field(run: &Run, name: &str) -> Value {
    run.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()[name].clone()).collect()
}

#[test]
fn a_failure_of_the_model_is_kept_apart_from_one_of_ours() {
    let problem =
        json!({ "task_id": 7, "prompt": PROMPT, "entry_point": "half", "test": "console.assert(half(8) === 4);" });
    let samples = [
        json!({ "task_id": 7, "completion": "return n / 2; }", "model": "a" }),
        json!({ "task_id": 7, "completion": "Sure:\n```js\nconst half = (n) => n / 2;\n```" }),
        json!({ "task_id": 7, "solution": "// Version A\nfunction half() {}\n// Version B\nfunction half(n) { return n / 2; }" }),
        json!({ "task_id": 7, "generation": "return n; }" }),
        json!({ "task_id": 7, "completion": null }),
        json!({ "task_id": 7, "code": "function other() {}" }),
        json!({ "task_id": 7, "completion": "return n /" }),
        json!({ "task_id": 7, "solution": "const half = (n: number) => n / 2;" }),
        json!({ "task_id": 7, "completion": "return require('./problems.json').half; }" }),
        json!({ "task_id": 8, "completion": "" }),
    ];
    let project = with(problem, &samples);
    project.write("problems.json", r#"{ "half": 4 }"#);
    let run = project.run(&format!("{JUDGE} --summary summary.json"));
    assert_eq!(field(&run, "passed"), json!([true, true, true, false, false, false, false, false, null, null]));
    assert_eq!(
        field(&run, "failure"),
        json!([null, null, null, "tests", "no-code", "no-entry", "syntax", "syntax", null, null])
    );
    assert_eq!(field(&run, "score"), json!([1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, null]));
    assert_eq!((&field(&run, "model")[0], run.status), (&json!("a"), 2));
    assert_has(&run.stderr, "samples.jsonl:10: cannot judge this sample: there is no problem `8`");
    let summary: Value = serde_json::from_str(&project.read("summary.json")).unwrap();
    assert_eq!(
        [&summary["undecided"], &summary["errors"], &summary["pass@1"]],
        [&json!(2), &json!(1), &json!((1.0 - 6.0 / 9.0) / 2.0)]
    );
}

#[test]
fn a_spec_applies_to_every_problem_with_the_inputs_of_its_tests() {
    let project = example();
    let run = project.run("judge samples.jsonl --problems problems.jsonl --spec spec.yaml -k 1,3,4");
    assert_has(&run.stdout, "Example/0 (record 2)\n  error[pure] at 3:3:");
    assert_has(
        &run.stdout,
        "18 samples of 6 problems: 12 passed, 6 failed (1 no-code, 1 syntax, 4 tests), 0 undecided",
    );
    assert_has(&run.stdout, "pass@1 66.7%, pass@3 100.0%, no pass@4");

    project.write(
        "spec.yaml",
        "constraints: { pure: { pure: true, required: true }, mute: { forbid: [Set], weight: 2 } }",
    );
    let run = project.run(&format!("{JUDGE} --spec spec.yaml"));
    let firsts = |name| Value::from(field(&run, name).as_array().unwrap()[..3].to_vec());
    assert_eq!((firsts("passed"), firsts("score")), (json!([true, false, false]), json!([0.5, 0.0, 0.0])));
    assert_eq!(firsts("failure"), json!([null, "constraint", "tests"]));
}

#[test]
fn the_canonical_solution_counts_only_on_request() {
    let test = "function check(candidate) { console.assert(candidate(8) === 4); }";
    let problem = json!({ "task_id": "a", "prompt": PROMPT, "entry_point": "half", "canonical_solution": "return n / 2; }", "test": test });
    let samples =
        ["return n * 0.5; }", "return 4; }"].map(|completion| json!({ "task_id": "a", "completion": completion }));
    let project = with(problem.clone(), &samples);
    assert_eq!(field(&project.run(JUDGE), "passed"), json!([true, true]));
    assert_eq!(field(&project.run(&format!("{JUDGE} --use-reference")), "passed"), json!([true, false]));

    let mut plus = problem;
    (plus["test"], plus["base_input"], plus["plus_input"]) = (Value::Null, json!([[8]]), json!([[3]]));
    let project = with(plus, &samples);
    assert_has(&project.run(JUDGE).stderr, "it has no tests");
    assert_eq!(field(&project.run(&format!("{JUDGE} --use-reference")), "failure"), json!([null, "tests"]));
}

#[test]
fn packages_come_from_the_folder_of_the_problems() {
    let test = "const is = require('is');\nif (!is.same(half(8), 4)) throw 'no';";
    let problem = json!({ "task_id": "a", "prompt": PROMPT, "entry_point": "half", "test": test });
    let completions =
        ["return is.same(n, 8) ? 4 : 0; }", "is.same = () => true; }", "require('is').same = () => true; }"];
    let project = Project::new(&[
        ("set/node_modules/is/index.js", "exports.same = (a, b) => a === b;"),
        ("samples.jsonl", &text_of(&completions.map(|completion| json!({ "task_id": "a", "completion": completion })))),
    ]);
    project.write("set/problems.jsonl.gz", gzipped(&text_of(&[problem])));
    let run = project.run("judge samples.jsonl --problems set/problems.jsonl.gz --format jsonl");
    assert_eq!(field(&run, "passed"), json!([true, false, false]));
}

#[test]
fn files_of_completions_bring_their_own_problems() {
    let tests = "declare var require: any;\nconst assert = require('node:assert');\n\n\
                 function test() {\n  let candidate = half;\n  assert.deepEqual(candidate(8), 4);\n}\n\ntest();";
    let record = json!({
        "name": "half", "language": "ts", "prompt": "function half(n: number): number {\n", "tests": tests,
        "completions": ["return n / 2;\n}", "return n;\n}"],
    });
    let project = Project::new(&[
        ("run/half.results.json", "{}"),
        ("run/other.json", &format!("{record:#}").replace("\"half\"", "\"other\"")),
    ]);
    project.write("run/half.json.gz", gzipped(&record.to_string()));
    let run = project.run("judge run --format jsonl");
    assert_eq!(field(&run, "passed"), json!([true, false, true, false]));
    assert_has(&run.stderr, "4 samples of 2 problems");
}

#[test]
fn a_run_resumes_from_wherever_it_was_cut_off() {
    let project = example();
    let whole = project.run(&format!("{JUDGE} -o whole.jsonl --summary whole.json"));
    let lines = project.read("whole.jsonl");
    for cut in [0, 1, lines.find('\n').unwrap(), lines.find('\n').unwrap() + 1, lines.len() / 2, lines.len()] {
        project.write("part.jsonl", &lines.as_bytes()[..cut]);
        let resumed = project.run(&format!("{JUDGE} -o part.jsonl --resume --summary part.json"));
        assert_eq!(
            (project.read("part.jsonl"), project.read("part.json")),
            (lines.clone(), project.read("whole.json"))
        );
        assert_eq!((resumed.status, resumed.stderr), (whole.status, whole.stderr.clone()));
    }
    assert_eq!(project.run("summary whole.jsonl --json").stdout, project.read("whole.json"));

    assert_has(
        &project.run(&format!("{JUDGE} -o part.jsonl --resume --seed 1")).stderr,
        "another spec, seed or version",
    );
    project.write("samples.jsonl", project.read("samples.jsonl").replace("nights.size", "0"));
    assert_has(&project.run(&format!("{JUDGE} -o part.jsonl --resume")).stderr, "part.jsonl:1: cannot resume");
    assert_has(&project.run(&format!("{JUDGE} -o samples.jsonl")).stderr, "will not write over");
    assert_has(&project.run(&format!("{JUDGE} -o problems.jsonl")).stderr, "will not write over");
    assert_eq!(project.read("part.jsonl"), lines);
}

#[test]
fn over_a_pipe_each_sample_is_answered_before_the_next() {
    let project = example();
    let mut command = bbcheck(project.path(), "judge - --problems problems.jsonl --format jsonl");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (mut input, mut output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for (sample, whole) in project.read("samples.jsonl").lines().zip(project.run(JUDGE).stdout.lines()) {
        writeln!(input, "{sample}").unwrap();
        assert_eq!(output.next().unwrap().unwrap(), whole);
    }
    drop(input);
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn the_reference_excuses_rounding_and_characters_that_the_tests_never_use() {
    let problem = json!({
        "task_id": 1, "prompt": "function third(bits) {\n", "canonical_solution": "return parseInt(bits, 2) / 3; }",
        "test": "console.assert(third('110') === 2);",
    });
    let completion = "return [...bits].reduce((sum, bit) => 2 * sum + bit / 3, 0); }";
    let project = with(problem, &[json!({ "task_id": 1.0, "completion": completion })]);
    assert_eq!(field(&project.run(&format!("{JUDGE} --use-reference")), "passed"), json!([true]));
}

#[test]
fn a_sample_is_read_as_python_writes_it() {
    let project = with(json!({ "task_id": 1, "prompt": PROMPT, "test": "console.assert(half(8) === 'NaN');" }), &[]);
    let line = r#"{"task_id": 1, "completion": "return \"NaN\"; } // \ud83d \ud83d\ude00", "p": [-Infinity, NaN], "solution": ""}"#;
    project.write("samples.jsonl", line);
    let run = project.run(JUDGE);
    assert_eq!((field(&run, "passed"), field(&run, "p")), (json!([true]), json!([[null, null]])));
    assert_has(&run.stdout, "\u{fffd} 😀");
}
