//! Verdicts, blame, witnesses and the review.

use serde_json::json;

use crate::support::{Project, assert_has, judge};

const MODE: &str = "
params: { votes: { array: { int: [0, 99] } } }
reference: (votes) => new Set(votes).size
constraints: { A: { text: Counts <distinct> votes., matches-reference: true } }
examples: [{ id: some, args: [[4, 5]], returns: 2, for: A }]";
const RIGHT: &str = "function count(votes) {\n  const sorted = votes.toSorted();\n  return sorted.filter((vote, at) => vote !== sorted[at - 1]).length;\n}";
const WRONG: &str = "function count(votes) {\n  let found = 0;\n  votes.forEach((vote, at) => {\n    if (vote !== votes[at - 1]) found++;\n  });\n  return found;\n}";

#[test]
fn a_witness_is_shrunk_and_the_same_on_every_run() {
    let run = judge(MODE, WRONG);
    let witness = run.witness();
    assert!(witness["args"] == json!(["[0, 1, 0]"]) || witness["args"] == json!(["[1, 0, 1]"]), "{witness}");
    assert_eq!((run.status, &witness["expected"], &witness["actual"]), (1, &json!("2"), &json!("3")));
    assert_eq!(run.stdout, judge(MODE, WRONG).stdout);
}

#[test]
fn a_failing_example_is_the_witness() {
    let witness = judge(MODE, "const count = (votes) => Math.min(1, votes.join().length);").witness();
    assert_eq!(witness, json!({ "args": ["[4, 5]"], "expected": "2", "actual": "1", "example": "some" }));
}

#[test]
fn the_review_names_the_conformers_and_the_easiest_miss() {
    let project = Project::new(&[("spec.yaml", MODE), ("right.js", RIGHT), ("wrong.js", WRONG)]);
    let pretty = project.run("judge . --spec spec.yaml").stdout;
    assert!(
        pretty.contains("Conforming: right.") && pretty.contains("to miss: wrong, which passes 1 of 1"),
        "{pretty}"
    );
    let markdown = project.run("judge . --spec spec.yaml --format markdown").stdout;
    assert!(markdown.contains("| wrong | **violates** | **violated** | 1 of 1 |"), "{markdown}");
    assert!(markdown.contains("> Counts \\<distinct\\> votes.") && markdown.contains("- actual: `3`"), "{markdown}");
    assert_eq!(project.run("judge right.js --spec spec.yaml").status, 0);
    assert_eq!(project.run("lint wrong.js --spec spec.yaml --trace").status, 1);
}

#[test]
fn static_judging_runs_nothing() {
    let spec = "examples: [{ args: [1], returns: 2 }]";
    let project = Project::new(&[("spec.yaml", spec), ("a.js", "const f = (n) => n;")]);
    assert_eq!(project.run("judge a.js --spec spec.yaml --static").status, 3);
    assert_eq!(project.run("judge a.js --spec spec.yaml --format json").status_of("examples"), "violated");
}

#[test]
fn a_reference_that_contradicts_an_example_is_an_error_in_the_spec() {
    let run = judge(&MODE.replace("returns: 2", "returns: 7"), RIGHT);
    assert!(
        run.status == 2 && run.stderr.contains("spec.yaml:5:") && run.stderr.contains("it gives 2"),
        "{}",
        run.stderr
    );
}

#[test]
fn each_defect_is_blamed_on_one_constraint() {
    let spec = "
params: { age: { int: [0, 120] }, name: string }
constraints:
  minor: { guards: [{ when: age < 18, returns: young }] }
  blank: { guards: [{ when: name.trim() === '', throws: RangeError }] }
  rank: { order: [minor, blank] }
  rest: { otherwise: in, result-one-of: [in, young] }";
    let (minor, blank) = ("if (age < 18) return 'young';", "if (!name.trim()) throw new RangeError();");
    for (body, broken) in [
        (format!("{minor} {blank}"), vec![]),
        (format!("{blank} {minor}"), vec!["rank"]),
        (format!("{} {blank}", minor.replace('<', "<=")), vec!["minor"]),
        (format!("{} {blank}", minor.replace("young", "yung")), vec!["rest"]),
        (minor.to_owned(), vec!["blank"]),
    ] {
        let run = judge(spec, &format!("function admit(age, name) {{ {body} return 'in'; }}"));
        let violated: Vec<_> =
            ["minor", "blank", "rank", "rest"].into_iter().filter(|id| run.status_of(id) == "violated").collect();
        assert_eq!(violated, broken, "{body}");
    }
}

#[test]
fn a_fallback_answers_only_for_what_nothing_else_does() {
    let spec = "
params: { n: int }
reference: Math.abs
constraints: { sign: { ensures: result >= 0 }, all: { matches-reference: true, fallback: true } }"
        .replace("Math.abs", "(n) => Math.abs(n)");
    let run = judge(&spec, "const size = (n) => n;");
    assert_eq!(
        (run.status_of("sign"), &run.json()["candidates"][0]["reasons"]["all"]),
        (
            "violated".into(),
            &json!(
                "masked by sign. To decide it, fix that constraint first: it takes the blame wherever this \
                 one was seen to fail"
            )
        )
    );
    assert_eq!(judge(&spec, "const size = (n) => n * n;").status_of("all"), "violated");
}

#[test]
fn an_endless_loop_is_told_from_a_slow_one() {
    let spec = "params: { n: { int: [0, 60] } }\nconstraints: { A: { ensures: result >= 0 } }";
    let endless =
        judge(spec, "function halve(n) { let turns = 0; while (n !== 0) { n -= 2; turns++; } return turns; }");
    assert_eq!((&endless.witness()["actual"], endless.status_of("A")), (&json!("diverges"), "violated".into()));
    assert_eq!(judge(spec, "const fib = (n) => (n < 2 ? n : fib(n - 1) + fib(n - 2));").status_of("A"), "held");
}

#[test]
fn results_are_compared_in_depth() {
    for (expected, actual, status) in [
        ("[NaN, 0, new Map([[1, new Set([2, 3])]])]", "[NaN, -0, new Map([[1, new Set([3, 2])]])]", "held"),
        ("({ a: 1, b: 2 })", "Promise.resolve({ b: 2, a: 1 })", "held"),
        ("({ a: undefined })", "({})", "violated"),
        ("[1, 2]", "new Uint8Array([1, 2])", "violated"),
        ("[undefined]", "new Array(1)", "violated"),
        ("() => 1", "() => 2", "unknown"),
    ] {
        let spec =
            format!("params: {{}}\nreference: '() => {expected}'\nconstraints: {{ A: {{ matches-reference: true }} }}");
        assert_eq!(judge(&spec, &format!("const f = () => {actual};")).status_of("A"), status, "{actual}");
    }
}

#[test]
fn a_generator_supplies_inputs_and_the_witness_shows_their_values() {
    let spec = "
params: { words: { generate: '(random, size) => Array.from({ length: size }, () => random().toString(36).slice(2, 4))' } }
constraints: { A: { ensures: result === words.length } }";
    let witness = judge(spec, "const count = (words) => Math.min(words.join().length, 1);").witness();
    assert!(witness["args"][0].as_str().unwrap().starts_with("[\""), "{witness}");
}

#[test]
fn an_unexplained_failure_is_placed_at_the_branch_that_goes_with_it() {
    let spec =
        "params: { text: { string: '[a-z ]*' } }\nconstraints: { A: { ensures: result.length === text.length } }";
    let code = "function shout(text) {\n  let out = '';\n  for (const letter of text) {\n    const upper = letter.toUpperCase();\n\n\n\n\n    if (letter === 'q') out += 'U';\n\n\n\n\n    out += upper;\n  }\n  return out;\n}";
    assert_eq!(judge(spec, code).column("findings", "line"), ["9"]);
}

#[test]
fn text_outside_ascii_and_inherited_keys_are_tried_where_the_domain_is_declared() {
    let status = |params: &str, reference: &str, code: &str| {
        let rest = "constraints: { A: { matches-reference: true } }\nexamples: [{ args: [aba], returns: 2 }]";
        judge(&format!("{params}\nreference: |\n  {reference}\n{rest}"), code).status_of("A")
    };
    let (declared, letters) = ("params: { text: string }", "(text) => new Set(text).size");
    let units = "const count = (text) => new Set(text.split('')).size;";
    assert_eq!(status(declared, letters, units), "violated");
    assert_eq!(status("", letters, units), "held");

    let in_map = "(text) => new Map([['aba', 2]]).get(text) ?? 0";
    let in_object = "(text) => ({ aba: 2 })[text] ?? 0";
    assert_eq!(status(declared, in_map, &format!("const count = {in_object};")), "violated");
    assert_ne!(status(declared, in_object, &format!("const count = {in_map};")), "violated");
}

#[test]
fn a_long_chain_of_guards_is_proved_and_a_slip_anywhere_in_it_is_found() {
    let guards: String = (0..150).map(|at| format!("      - {{ when: n < {}, returns: {at} }}\n", at * 10)).collect();
    let spec = format!("params: {{ n: int }}\nconstraints:\n  Z: {{ otherwise: -1 }}\n  G:\n    guards:\n{guards}");
    let checks: String = (0..150).map(|at| format!("if (n < {}) return {at};\n", at * 10)).collect();
    let code = format!("function grade(n) {{\n{checks}return -1; }}");
    assert_eq!(judge(&spec, &code).json()["candidates"][0]["constraints"]["G"], "proved");
    for (right, wrong, id) in [("< 0)", "<= 0)", "G"), ("return 149", "return 148", "G"), ("-1", "-2", "Z")] {
        assert_eq!(judge(&spec, &code.replace(right, wrong)).status_of(id), "violated", "{wrong}");
    }
}

#[test]
fn an_answer_whose_fence_parses_as_a_template_is_still_unwrapped() {
    for opening in ["Solution:", "Sure!", "count.js", "<think>a set</think>"] {
        assert_eq!(judge(MODE, &format!("{opening}\n\n```js\n{WRONG}\n```\n")).status_of("A"), "violated", "{opening}");
    }
}

#[test]
fn the_blocks_of_an_answer_make_one_program_without_its_usage_and_output() {
    let spec = "params: { xs: { array: int } }\nentry: sum\nreference: (xs) => xs.reduce((a, b) => a + b, 0)
constraints: { A: { matches-reference: true } }";
    let (whole, helped) =
        ("const sum = (xs) => xs.reduce((a, b) => a + b, 0)", "const sum = (xs) => xs.reduce(add, 0)");
    for blocks in [
        [("js", whole), ("js", "[1, 2].forEach((x) => sum([x]))")],
        [("js", helped), ("", "function add(a, b) { return a + b; }")],
        [("", "function sum(xs) { return 0; }"), ("js", whole)],
        [("", whole), ("", "The total is 3")],
        [("js", whole), ("js", "{ total: 3, count: 2 }")],
        [("js", whole), ("js", "const { sum } = require(\"./sum\");\nsum([1]);")],
    ] {
        let answer = blocks.map(|(language, code)| format!("Like so:\n```{language}\n{code}\n```\n")).concat();
        assert_eq!(judge(spec, &answer).status_of("A"), "held", "{answer}");
    }
}

#[test]
fn a_tag_speaks_of_its_own_method_where_a_static_one_has_the_same_name() {
    let tag = "/** @bbcheck { params: { xs: { array: int } }, keeps-input: true } */";
    let (keeps, changes) = ("last(xs) { return xs.at(-1); }", "last(xs) { return xs.pop(); }");
    for (members, status) in [
        (format!("{tag} static {changes}\n{keeps}"), 1),
        (format!("{tag} static {keeps}\n{changes}"), 0),
        (format!("static {keeps}\n{tag} {changes}"), 1),
        (format!("static {changes}\n{tag} {keeps}"), 0),
    ] {
        let project = Project::new(&[("a.js", &format!("export class Lists {{\n{members}\n}}"))]);
        for command in ["lint a.js", "lint a.js --trace"] {
            let run = project.run(command);
            assert_eq!(run.status, status, "{command}: {members}\n{}", run.stdout);
        }
    }
}

#[test]
fn the_search_tries_what_a_built_in_treats_specially() {
    let filled = "params: { value: string }\nreference: (value) => `<${value}>`\nconstraints: { A: { matches-reference: true } }";
    for code in [r#"(value) => "<x>".replace("x", value)"#, r#"(value) => "<x>".replaceAll(/x/g, `${value}`)"#] {
        assert_eq!(judge(filled, &format!("const f = {code};")).status_of("A"), "violated", "{code}");
    }
    let parsed = "params: { query: string }\nreference: (query) => Object.fromEntries(new URLSearchParams(query))
constraints: { A: { matches-reference: true } }";
    let first_wins = "const f = (query) => Object.fromEntries([...new URLSearchParams(query)].reverse());";
    assert_eq!(judge(parsed, first_wins).status_of("A"), "violated");
}

#[test]
fn urls_refuse_and_cost_what_they_do_in_node() {
    let spec = "params: { xs: { array: int } }\nconstraints: { A: { ensures: result !== null }, T: { time: O(n) } }";
    let with = |body: &str| {
        judge(
            spec,
            &format!("export function f(xs) {{ const url = new URL('https://example.com'); {body} return url.href; }}"),
        )
    };
    assert_eq!(with("url.origin = 'https://example.org';").status_of("A"), "violated");
    assert_eq!(with("url.searchParams.append('key');").status_of("A"), "violated");
    assert_eq!(with("for (const x of xs) url.searchParams.append('key', x);").status_of("T"), "held");
    assert_eq!(with("xs.forEach((x, at) => url.searchParams.set(at, x));").status_of("T"), "violated");
}

#[test]
fn a_list_outgrows_the_capacity_that_the_code_names() {
    let spec = "
params: { moves: { array: { any-of: [{ int: [0, 9] }, { one-of: [out] }] } } }
driver: |
  (Line, moves) => { const line = new Line(); return moves.map((it) => it === 'out' ? line.out() : void line.add(it)); }
reference: class { all = []; add(it) { this.all.push(it); } out() { return this.all.shift(); } }
constraints: { A: { matches-reference: true } }";
    for members in [
        "add(it) { this.all[this.end++ % 200] = it; } out() { return this.at < this.end ? this.all[this.at++ % 200] : undefined; }",
        "add(it) { if (this.all.length < 1000) this.all.push(it); } out() { return this.all.shift(); }",
        "add(it) { this.all.push(it); } out() { if (this.at > 500) this.all.splice(0, this.at); return this.at < this.all.length ? this.all[this.at++] : undefined; }",
    ] {
        let project = Project::new(&[
            ("spec.yaml", spec),
            ("a.js", &format!("class Line {{ all = []; at = 0; end = 0; {members} }}")),
        ]);
        assert_eq!(project.run("judge a.js --spec spec.yaml --format json").status_of("A"), "violated", "{members}");
    }
}

#[test]
fn growth_is_measured_on_the_pairs_of_characters_that_the_code_names() {
    let code = "function f(text) { while (text.includes('<>')) text = text.replace('<>', ''); return text === ''; }";
    assert_eq!(judge("params: { text: string }\nconstraints: { A: { time: O(n) } }", code).status_of("A"), "violated");
}

#[test]
fn a_spec_that_lets_no_input_through_is_named_as_the_cause() {
    for (fault, reason) in [
        ("requires: xs.lenght > 0\nreference: (xs) => 0", "`params` and `requires` allow"),
        ("reference: (xs) => { for (;;); }", "the reference gives no answer"),
    ] {
        let spec =
            format!("params: {{ xs: {{ array: int }} }}\n{fault}\nconstraints: {{ A: {{ matches-reference: true }} }}");
        assert_has(&judge(&spec, "const f = (xs) => new Set(xs).size;").stdout, reason);
    }
}

#[test]
fn a_candidate_among_many_keeps_what_loading_and_its_helpers_do() {
    let code = "import { twice } from './b.js';\nlet by = 1\nfunction unused() {}\nconst set = () => { by = 2; }\nset();\n\
                export function tryA(n) { return n * by; }\nexport function tryB(n) { return add(n, n); }\n\
                export function tryC(n) { return twice(n); }\nexport function add(a, b) { return a + b; }\n";
    let spec = "entry: try*\nexamples: [{ args: [4], returns: 8 }]";
    for helper in
        ["export const twice = (n) => n * 2;", "import { add } from './a.js';\nexport const twice = (n) => add(n, n);"]
    {
        let run = Project::new(&[("spec.yaml", spec), ("a.js", code), ("b.js", helper)])
            .run("judge a.js --budget 5 --format json");
        assert_eq!(run.column("candidates", "verdict"), ["conforms"; 3], "{}", run.stdout);
    }
}

#[test]
fn a_candidate_among_many_stays_strict_and_keeps_the_exports_that_it_reads() {
    let strict = "const where = () => import.meta.url;\nfunction tryA() { return this === undefined; }\nconst tryB = () => tryA();";
    let listed = "const yes = () => true;\nconst tryA = () => module.exports.yes();\nconst tryB = () => yes();\nmodule.exports = { yes, tryA };";
    for code in [
        strict,
        listed,
        &listed
            .replace("module.exports.yes", "this.yes")
            .replace("module.exports = { yes, tryA }", "exports.yes = yes"),
        &listed.replace("module.exports.yes", "arguments[2].exports.yes"),
    ] {
        let project =
            Project::new(&[("spec.yaml", "entry: try*\nexamples: [{ args: [], returns: true }]"), ("a.js", code)]);
        assert_eq!(
            project.run("judge a.js --budget 5 --format json").column("candidates", "verdict"),
            ["conforms"; 2],
            "{code}"
        );
    }
}
