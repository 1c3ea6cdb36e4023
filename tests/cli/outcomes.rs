//! `judge --input`, a candidate's `outcomes`, and the review that is made of them.

use serde_json::{Value, json};

use crate::support::{Project, Run, assert_has};

const HALF: &str = "
params: { n: { int: [-50, 50] } }
requires: n !== 13
reference: (n) => n / 2
constraints: { H: { matches-reference: true } }
examples: [{ id: four, args: [4], returns: 2 }, { args: [1], returns: 0.5 }]";

fn judge_on(spec: &str, code: &str, format: &str, inputs: &[&str]) -> Run {
    let more: Vec<&str> = inputs.iter().flat_map(|input| ["--input", input]).collect();
    let words = format!("judge a.js --spec spec.yaml --budget 100 --format {format}");
    Project::new(&[("spec.yaml", spec), ("a.js", code)]).run_with(&words, &more)
}

fn outcomes(run: &Run) -> Vec<Value> {
    run.json()["candidates"][0]["outcomes"].as_array().unwrap().clone()
}

#[test]
fn each_example_and_chosen_input_has_an_outcome() {
    let run = judge_on(HALF, "const half = (n) => n >> 1;", "json", &["-3", "6", "0x4"]);
    let row = |id, arg, actual, expected| json!({ "id": id, "args": [arg], "actual": actual, "expected": expected, "passed": actual == expected });
    let wanted = [
        row("four", "4", "2", "2"),
        row("#2", "1", "0", "0.5"),
        row("input-1", "-3", "-2", "-1.5"),
        row("input-2", "6", "3", "3"),
        row("input-3", "4", "2", "2"),
    ];
    assert_eq!(outcomes(&run), wanted);
}

#[test]
fn an_input_outside_the_spec_is_answered_and_changes_no_verdict() {
    let code = "function half(n, more) {
        if (n === 13) throw new RangeError('unlucky');
        while (n === 0.5 || n === 1e9);
        return more ?? (Number.isInteger(n) && n <= 50 ? n / 2 : 'odd');
    }";
    let run = judge_on(HALF, code, "json", &["13", "51", "'a', ", "", "2, 7", "0.5", "1e9"]);
    assert_eq!((run.status, run.status_of("H")), (0, "held".into()));
    let chosen = &outcomes(&run)[2..];
    let actual: Vec<&Value> = chosen.iter().map(|it| &it["actual"]).collect();
    assert_eq!(
        json!(actual),
        json!(["throws RangeError", "\"odd\"", "\"odd\"", "\"odd\"", "7", "diverges", "diverges"])
    );
    assert!(chosen.iter().all(|it| it["passed"].is_null() && it["reason"].is_string()));
    assert_eq!((&chosen[0]["expected"], &chosen[1]["expected"]), (&json!("6.5"), &json!("25.5")));
}

#[test]
fn what_no_proof_covers_is_outside_the_domain() {
    let spec = "params: { it: { object: { n: int } } }\nconstraints: { P: { ensures: result } }";
    let code = "const f = (it) => it.n + 1 !== it.n && !it.more;";
    let run = judge_on(spec, code, "json", &["{ n: 2 ** 60 }", "{ n: 1, more: 1 }", "{ n: 2 ** 6 }"]);
    let passed: Vec<Value> = outcomes(&run).iter().map(|it| it["passed"].clone()).collect();
    assert_eq!((run.status, json!(passed)), (0, json!([null, null, true])));
}

#[test]
fn a_chosen_input_that_fails_is_a_witness() {
    let spec = "params: { n: int }\nconstraints: { P: { ensures: result >= 0 } }";
    let code =
        "const size = (n) => (new Set([(n * 7919) % 1000003]).has(653052) && n % 1000 === 457 ? -1 : Math.abs(n));";
    assert_eq!(judge_on(spec, code, "json", &[]).status_of("P"), "held");
    let run = judge_on(spec, code, "json", &["123457"]);
    assert_eq!((run.status_of("P"), &run.witness()["args"]), ("violated".into(), &json!(["123457"])));
    assert_eq!(outcomes(&run), [json!({ "id": "input-1", "args": ["123457"], "actual": "-1", "passed": false })]);
}

#[test]
fn guards_and_searches_say_what_is_expected() {
    let guards = "
params: { n: int }
constraints:
  G: { guards: [{ when: n < 0, throws: RangeError }, { when: n > 9, returns: big }] }
  E: { otherwise: small }";
    let search = "params: { xs: { array: int } }\nconstraints: { F: { first-index: { in: xs, where: item > 0 } } }";
    for (spec, code, input, expected, passed) in [
        (guards, "const f = (n) => 'big';", "-1", json!("throws RangeError"), json!(false)),
        (guards, "const f = (n) => 'big';", "10", json!("\"big\""), json!(true)),
        (guards, "const f = (n) => 'small';", "3", json!("\"small\""), json!(true)),
        (search, "const f = (xs) => xs.findIndex((x) => x > 0);", "[0, 0]", json!("2"), json!(false)),
        (
            "params: { n: int }\nconstraints: { P: { pure: true } }",
            "const f = (n) => n;",
            "1",
            json!(null),
            json!(null),
        ),
    ] {
        let outcome = &outcomes(&judge_on(spec, code, "json", &[input]))[0];
        assert_eq!((&outcome["expected"], &outcome["passed"]), (&expected, &passed), "{code} on {input}");
    }
}

#[test]
fn a_call_that_cannot_be_followed_says_why() {
    for (code, input, reason) in [
        ("const half = (n) => Intl.half(n);", "2", "Intl"),
        ("const half = (n) => n / 2;", "nowhere", "nowhere"),
        ("export const half = (n) => <b>{n}</b>;", "2", "it uses JSX"),
    ] {
        let outcome = &outcomes(&judge_on(HALF, code, "json", &[input]))[2];
        assert!(outcome["passed"].is_null() && outcome["actual"].is_null(), "{outcome}");
        assert_has(outcome["reason"].as_str().unwrap(), reason);
    }
}

#[test]
fn text_that_is_no_list_of_arguments_is_an_error() {
    for (input, message) in [
        ("'é', 2 3", "--input:1:8"),
        ("[1, 2", "a value is unfinished"),
        ("1], [2", "never opened"),
        ("1,, 2", "no argument before it"),
        ("...[1]", "a spread"),
    ] {
        let run = judge_on(HALF, "const half = (n) => n / 2;", "json", &[input]);
        assert_eq!((run.status, run.stdout.as_str()), (2, ""), "{input}");
        assert_has(&run.stderr, message);
    }
}

const TASK: &str = "
artifacts:
  - id: entries
    type: code
    content: |
      // ---- first ----
      const join1 = (a, b) => a + '|' + b;
      // ---- second ----
      const join2 = (a, b) => (a ? a + '|' + b : b);
";
const JOIN: &str = "
entry: join*
params: { a: string, b: string }
reference: (a, b) => a + '|' + b
constraints: { J: { matches-reference: true }, K: { keeps-input: true } }
examples: [{ id: both, args: [x, y], returns: x|y }, { id: blank, args: ['', '`'], returns: '|`' }]";

#[test]
fn the_review_cites_artifacts_and_gives_outcomes_and_grounds() {
    let project = Project::new(&[("task.yaml", TASK), ("spec.yaml", JOIN)]);
    let judge = |format| project.run_with("judge task.yaml --spec spec.yaml --input 1,2 --format", &[format]);
    assert_eq!(judge("json").column("candidates", "artifact"), ["entries", "entries"]);
    insta::assert_snapshot!("review_in_markdown", judge("markdown").stdout);
    assert_has(
        &judge("pretty").stdout,
        "row      input     expected  first  second\n\
         both     \"x\", \"y\"  \"x|y\"     ok     ok\n\
         blank    \"\", \"`\"   \"|`\"      ok     fails: \"`\"\n\
         input-1  1, 2      \"1|2\"     \"1|2\"  \"1|2\"\n",
    );
}

#[test]
fn a_long_table_keeps_the_failures_and_the_chosen_inputs() {
    let rows: Vec<String> = (0..60).map(|n| format!("{{ args: [{n}], returns: {n} }}")).collect();
    let spec = format!("examples: [{}]", rows.join(", "));
    let run = judge_on(&spec, "const same = (n) => (n === 58 ? 0 : n);", "markdown", &["7"]);
    assert_has(
        &run.stdout,
        "|---|\n| \\#59 | `58` | `58` | **fails:** `0` |\n| input-1 | `7` | `7` | `7` |\n\n59 examples",
    );
}
