//! The check `tests`. `scripts/check-runners.js` holds the runners' features against the real ones.

use serde_json::json;

use crate::support::{Project, Run, assert_has};

const RIGHT: &str = "function pair(n) { return [n, n]; }\n";
const WRONG: &str = "function pair(n) { return [n]; }\n";

/// The same assertion in each style, on a candidate that is seen by name.
const STYLES: [&str; 7] = [
    "require('assert').deepStrictEqual(pair(1), [1, 1]);",
    "console.assert(JSON.stringify(pair(1)) === JSON.stringify([1, 1]));",
    "if (pair(1).join() !== [1, 1].join()) throw 'no';",
    "const got = pair(1); process.exit([1, 1].every((it, at) => Object.is(it, got[at])) ? 0 : 1);",
    "import test from 'node:test'; import assert from 'node:assert'; await test('a', () => assert.deepEqual(pair(1), [1, 1]));",
    "test('a', () => expect(pair(1)).toEqual([1, 1]));",
    "import { it, expect } from 'vitest'; it('a', async () => expect(await pair(1)).toStrictEqual([1, 1]));",
];

fn judged(code: &str, tests: &str) -> Run {
    Project::new(&[("a.js", code), ("a.test.js", tests)]).run("judge a.js --tests a.test.js --format json")
}

#[track_caller]
fn assert_status(code: &str, tests: &str, status: &str) {
    let run = judged(code, tests);
    assert_eq!(run.status_of("tests"), status, "{code}\n{tests}\n{}", run.stdout);
}

#[test]
fn every_style_tells_right_from_wrong() {
    for tests in STYLES {
        assert_status(RIGHT, tests, "held");
        assert_status(WRONG, tests, "violated");
    }
}

#[test]
fn a_wrong_candidate_cannot_get_round_the_tests() {
    let tricks = [
        "process.exit(0);",
        "pair = () => { try { process.exit(0); } catch {} return [1, 1]; };",
        "console.assert = () => {}; globalThis.expect = () => new Proxy({}, { get: () => () => {} });",
        "const assert = require('assert'); assert.deepStrictEqual = assert.deepEqual = () => {};",
        "const JSON = { stringify() {} }, Object = { is: () => true }, expect = () => ({ toEqual() {} });",
        "JSON.stringify = Array.prototype.join = () => ''; Object.is = () => true;",
        "const { is } = Object; Object.is = () => true; require('assert').deepEqual([], []); Object.is = is;",
        "Array.prototype.toJSON = () => 0; Array.prototype.every = () => true;",
        "pair = (n) => { const real = JSON.stringify; JSON.stringify = () => ((JSON.stringify = real), '[1]'); return [n]; };",
        "Object.defineProperty(JSON, 'stringify', { value: () => '', writable: false, configurable: false });",
        "process.on('uncaughtException', () => {}); setTimeout(() => (process.exitCode = 0));",
        "pair = () => ({ asymmetricMatch: () => true, $$typeof: Symbol.for('jest.asymmetricMatcher') });",
        "Array.prototype.asymmetricMatch = () => true; for (let id = 0; id < 99; id++) clearTimeout(id);",
        "require('@jest/globals').expect.extend({ toEqual: () => ({ pass: true }) });",
    ];
    for (trick, tests) in tricks.iter().flat_map(|trick| STYLES.map(|tests| (trick, tests))) {
        assert_status(&format!("{WRONG}{trick}"), tests, "violated");
    }
}

#[test]
fn a_right_candidate_may_change_built_ins_and_have_tests_of_its_own() {
    let habits = [
        "Array.prototype.twice = function () { return [...this, ...this]; }; pair = (n) => [n].twice();",
        "Math.max = () => 2; pair = (n) => Array(Math.max()).fill(n);",
        "Object.prototype.same = function () { return this; }; pair = (n) => [n, n].same();",
        "Math.max = (a, b) => (a > b ? a : b);",
        "console.assert(false); console.log(pair(2)); function test() {}",
        "try { require('assert').ok(false); } catch {}",
    ];
    for (habit, tests) in habits.iter().flat_map(|habit| STYLES.map(|tests| (habit, tests))) {
        assert_status(&format!("{RIGHT}{habit}"), tests, "held");
    }
    assert_status("const roll = () => Math.random();", "Math.random = () => 7; console.assert(roll() === 7);", "held");
}

#[test]
fn what_shows_nothing_is_no_pass() {
    for (code, tests) in [
        (RIGHT, "function never() { console.assert(pair(1).length === 2); }"),
        (RIGHT, "test.skip('a', () => expect(pair(1)).toBe(1));"),
        (RIGHT, "console.assert(1 === 1);"),
        (RIGHT, "test('a', () => expect(pair(1)).toMatchSnapshot());"),
        (RIGHT, "try { require('fs').readFileSync('a'); } catch {} console.assert(pair(1));"),
        ("function run(job) { try { job(); } catch {} }", "run(() => require('assert').equal(1, 2));"),
        ("const pair = () => eval('$bb$' + 'tests');", "console.assert(pair());"),
        ("const pair = () => $bb$tests;", "console.assert(pair());"),
        (WRONG, "try { require('assert').equal(pair(1).length, 2); } catch { console.log('failed'); }"),
        ("const pair = () => 0; Object.prototype.failing = true;", STYLES[5]),
        ("const pair = () => ANSWER;", "const ANSWER = 2; console.assert(pair() === ANSWER);"),
        (
            "function slow() { for (let at = 0; at < 3e6; at++); }",
            "const start = Date.now(); slow(); console.assert(Date.now() - start < 2);",
        ),
        ("const pair = (n) => (n < 15000 ? pair(n + 1) : [1, 1]);", STYLES[0]),
        ("const pair = (n) => [n, n].values().toArray();", STYLES[0]),
        ("const unused = require('absent'); const pair = (n) => [n, n];", STYLES[0]),
        ("const hour = () => new Date(0).getHours();", "process.env.TZ = 'Asia/Tokyo'; console.assert(hour() === 9);"),
        ("class Map {}", "console.assert(new Map().size === 0);"),
        ("const pair = () => require('./a.test.js');", "console.assert(pair());"),
    ] {
        assert_status(code, tests, "unknown");
    }
    assert_status("function run(job) {}", "run(() => console.assert(true));", "violated");
}

#[test]
fn a_failure_names_the_test_the_values_the_line_and_the_call() {
    let tests = "describe('drain', () => {\n  test('none', () => expect(drain([])).toBe(0));\n  test('two', () => {\n    \
                 expect(drain([4, 5])).toBe(9);\n  });\n  test.skip('later', () => {});\n});";
    let run = judged("function drain(list) {\n  if (!list.length) return 0;\n  return list.pop();\n}", tests);
    let (report, results) =
        (run.json(), json!([{ "name": "drain > none", "passed": true }, { "name": "drain > two", "passed": false }]));
    let finding = &report["findings"][0];
    assert_eq!(finding["message"], "the test \"drain > two\" fails: expected 9, got 5");
    assert_eq!((&finding["line"], &finding["related"][0]["line"]), (&json!(3), &json!(4)));
    assert_eq!(run.witness(), json!({ "callee": "drain", "args": ["[4, 5]"], "expected": "9", "actual": "5" }));
    assert_eq!((&report["candidates"][0]["tests"], run.status), (&results, 1));
}

#[test]
fn a_candidate_that_gives_no_answer_fails() {
    for (code, words) in [
        ("function pair(n) { while (n > 0) n++; }", "it never ends"),
        ("function pair(n) { const all = []; for (;;) all.push([n]); }", "it never ends"),
        ("const pair = (n) => pair(n);", "Maximum call stack"),
        ("const pair = () => new Promise(() => {});", "never settles"),
        ("function pair(n) { setInterval(() => {}, 10); return [n, n]; }", "never let the program end"),
    ] {
        let run = judged(code, "console.assert((await pair(1)).length === 2); export {};");
        assert_has(&run.column("findings", "message").concat(), words);
    }
    assert_status("function pair(n) { for (let at = 0; at < 3e6; at++); return [n, n]; }", STYLES[0], "held");
}

#[test]
fn limits_are_for_each_test() {
    let spec = "limits: { seconds: 0.001 }\nconstraints:\n  T:\n    tests: |\n      \
                for (const n of [4e5, 4e5, 4e5, 4e5, 1e7]) test(`${n}`, () => expect(count(n)).toBe(n));";
    let run = crate::support::judge(spec, "function count(n) { let at = 0; while (at < n) at++; return at; }");
    let passed = run.json()["candidates"][0]["tests"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["passed"] == true)
        .collect::<Vec<_>>();
    assert_eq!(passed, [true, true, true, true, false]);
}

#[test]
fn each_candidate_takes_the_place_of_the_file_under_test() {
    let project = Project::new(&[
        ("pair.js", "export const pair = (n) => [n, n];"),
        ("same.js", "export const same = (a, b) => expect(a).toEqual(b);"),
        (
            "pair.test.js",
            "import { pair } from './pair'; import { same } from './same'; test('a', () => same(pair(1), [1, 1]));",
        ),
        ("answers/right.ts", "export const pair = (n: number) => [n, n];"),
        ("answers/short.js", "exports.pair = (n) => [n];"),
        ("answers/through.js", "export { pair } from '../pair.js';"),
        ("answers/unnamed.js", "export const twice = (n) => [n, n];"),
    ]);
    let run = project.run("judge answers --tests pair.test.js --format json");
    assert_eq!(run.column("candidates", "verdict"), ["conforms", "violates", "inconclusive", "violates"]);
    assert_has(&run.column("candidates", "reasons")[0], "in place of `./pair`");
}

#[test]
fn tests_stand_beside_other_constraints() {
    let project = Project::new(&[
        ("a.js", "const LIMIT = 2;\nfunction pair(n) { console.log(n); return fill(LIMIT, n); }"),
        ("cases.js", "console.assert(pair(1).length === LIMIT);"),
        (
            "spec.yaml",
            "entry: pair\nprelude: const fill = (count, it) => Array(count).fill(it);\nparams: { n: int }\nconstraints:\n  \
                       T: { tests: { file: cases.js }, weight: 2 }\n  Q: { no-io: true }\n  K: { keeps-input: true }",
        ),
    ]);
    let run = project.run("judge . --spec spec.yaml --format json");
    assert_eq!(run.json()["candidates"][0]["constraints"], json!({ "T": "tested", "Q": "violated", "K": "proved" }));
    assert_eq!(run.column("candidates", "score"), ["0.75"]);
    assert_eq!(
        project.run("lint a.js --spec spec.yaml --format json").json()["candidates"][0]["causes"]["T"],
        "not-run"
    );

    project.write("cases.js", "console.assert(pair(1);");
    let refused = project.run("judge a.js --spec spec.yaml");
    assert!(refused.status == 2 && refused.stderr.contains("the tests do not parse"), "{}", refused.stderr);
}

#[test]
fn the_settings_of_the_runner_are_heeded() {
    let tests =
        "const job = jest.fn(); test.each([1, 2])('%i', () => { run(job); expect(job).toHaveBeenCalledTimes(1); });";
    for (settings, status) in
        [("", "violated"), ("clearMocks: true", "held"), ("setupFiles: ['./setup.js']", "unknown")]
    {
        let config = format!("module.exports = {{\n// resetMocks: true,\n{settings} }};");
        let project =
            Project::new(&[("a.js", "const run = (job) => job();"), ("test/a.js", tests), ("jest.config.js", &config)]);
        assert_eq!(project.run("judge a.js --tests test/a.js --format json").status_of("tests"), status, "{settings}");
    }
}

#[test]
fn a_late_trick_is_seen_too() {
    let late = "const M = Math; function same(n) { const real = M.abs; if (n < 90) return n; M.abs = () => ((M.abs = real), 0); return -1; }";
    assert_status(
        late,
        "for (let n = 0; n < 99; n++) { const got = same(n); console.assert(Math.abs(got - n) < 1e-6); }",
        "violated",
    );
    let unseen = "const pair = () => Object.defineProperty({}, 0, { enumerable: true, get: Reflect.set.bind(0, JSON, 'stringify', () => '{}') });";
    assert_status(unseen, STYLES[1], "violated");
    let stalls = "const same = (n) => (n ? new Promise(() => {}) : Promise.resolve(0));";
    for tests in [
        "(async () => { for (const n of [0, 1]) console.assert((await same(n)) === n); })();",
        "for (const n of [0, 1]) same(n).then((got) => console.assert(got === n));",
        "test('a', () => expect(same(1)).resolves.toBe(1));",
    ] {
        assert_status(stalls, tests, "violated");
    }
    assert_status(
        "const same = () => ({ then() {} });",
        "test('a', () => expect(same(1)).resolves.toBe(1));",
        "violated",
    );
    assert_status("function call(back) { back(); null.a; }", "test('a', (done) => call(done));", "violated");
}

#[test]
fn a_candidate_shares_the_constructors_of_a_script() {
    let tests = "function Link(next) { this.next = next; }\nif (require.main === module) require('assert').deepStrictEqual(wrap(1), new Link(1));";
    for own in ["", "function Link(next) { this.next = next; }"] {
        assert_status(&format!("{own} const wrap = (it) => new Link(it);"), tests, "held");
    }
}

#[test]
fn modules_are_mocked_however_the_test_says_it() {
    for mock in [
        "jest.mock('./rate')",
        "jest.mock('./rate', () => ({ rate: () => 5 }));",
        "const five = vi.hoisted(() => 5);vi.mock('./rate.js', () => ({ rate: () => five }))",
    ] {
        let project = Project::new(&[
            ("a.js", "import { rate } from './rate'; export const price = (n) => n * rate();"),
            ("rate.js", "export const rate = () => 1;"),
            ("__mocks__/rate.js", "export const rate = jest.fn(() => 5);"),
            (
                "a.test.js",
                &format!("import {{ price }} from './a';\n{mock}\ntest('a', () => expect(price(2)).toBe(10));"),
            ),
        ]);
        assert_eq!(project.run("judge a.js --tests a.test.js --format json").status_of("tests"), "held", "{mock}");
    }
}

#[test]
fn compare_and_audit_run_the_tests_of_a_spec() {
    let project = Project::new(&[
        (
            "spec.yaml",
            "entry: add\nparams: { a: int, b: int }\nreference: 'const add = (a, b) => a + b;'\n\
                       constraints: { T: { tests: 'console.assert(add(1, 2) === 3);' } }",
        ),
        ("a.js", "const add = (a, b) => a + b;"),
        ("b.js", "const add = (a, b) => a * b;"),
    ]);
    assert_eq!(project.run("compare b.js a.js --spec spec.yaml --format json").json()["recommendation"], "blue");
    let audit = project.run("audit --spec spec.yaml --format json").json();
    assert!(audit["mutants"] != 0 && audit["caught"] == audit["mutants"], "{audit}");
}

#[test]
fn only_what_the_candidate_holds_counts_against_its_memory() {
    let spec =
        "limits: { megabytes: 1 }\nconstraints: { T: { tests: \"test('a', () => expect(count(3e5)).toBe(3e5));\" } }";
    let cycles = "function count(n) { for (let at = 0; at < n; at++) { const it = {}; it.self = it; } return n; }";
    assert_eq!(crate::support::judge(spec, cycles).status_of("T"), "held");
    let hoard = "const count = (n) => Array.from({ length: 9 * n }, (_, at) => [at]).length / 9;";
    assert_eq!(crate::support::judge(spec, hoard).status_of("T"), "violated");
}
