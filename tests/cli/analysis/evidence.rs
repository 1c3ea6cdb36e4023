//! What a static finding offers in support: a failing input, or the chain from a value's origin to its write.

use serde_json::Value;

use super::{findings, lint_all, marks};
use crate::support::Project;

/// A check on `f(xs, n)`, code that breaks it, and the rule that says so.
const VIOLATIONS: &[(&str, &str, &str)] = &[
    ("result-range: [0, xs.length]", "const f = (xs, n) => xs.indexOf(n);", "sentinel-return"),
    ("result-never: [null]", "const f = (xs, n) => (xs.length > n ? xs[n] : null);", "sentinel-return"),
    ("result-type: int", "const f = (xs, n) => n / 2;", "wrong-result"),
    (
        "result-one-of: [low, high], guards: [{ when: n > 5, returns: high }]",
        "const f = (xs, n) => (n > 5 ? 'High' : 'low');",
        "unlisted-result",
    ),
    ("ensures: result >= n", "const f = (xs, n) => (n === 37 ? 0 : n);", "wrong-result"),
    ("guards: [{ when: n < 10, returns: low }]", "const f = (xs, n) => (n < 9 ? 'low' : 'ok');", "check-boundary"),
    ("guards: [{ when: n === 0, throws: RangeError }]", "const f = (xs, n) => 1 / n;", "missing-check"),
    (
        "guards: [{ when: n > 50, returns: high }], otherwise: ok",
        "const f = (xs, n) => (n > 50 ? 'high' : xs.includes(n) ? 'seen' : 'ok');",
        "extra-check",
    ),
    (
        "first-index: { in: xs, where: item >= n }",
        "function f(xs, n) { let i = 0; while (i < xs.length && xs[i] <= n) i++; return i; }",
        "loop-bound",
    ),
    (
        "matches-reference: true",
        "function f(xs, n) { for (let i = 1; i < xs.length; i++) n += xs[i]; return n; }",
        "loop-bound",
    ),
    ("matches-reference: true", "const f = (xs, n) => xs.reduce((sum, x) => sum + x) + n;", "wrong-result"),
];

/// A reference would decide the inputs that guards leave open, so only the check that needs one gets it.
fn spec(check: &str) -> String {
    let params = "params: { xs: { array: { int: [0, 99] }, sorted: true }, n: { int: [0, 99] } }";
    let reference =
        if check.contains("reference") { "reference: (xs, n) => xs.reduce((a, x) => a + x, n)" } else { "" };
    format!("entry: f\n{params}\n{reference}\nconstraints: {{ A: {{ {check} }} }}")
}

/// The arguments of a witness, and the outcome that it claims, as an example row.
fn as_example(witness: &Value) -> String {
    let tagged = |value: &Value| format!("!js {value}");
    let args: Vec<String> = witness["args"].as_array().unwrap().iter().map(tagged).collect();
    let outcome = match witness["actual"].as_str().unwrap().strip_prefix("throws ") {
        Some(error) => format!("throws: {error}"),
        None => format!("returns: {}", tagged(&witness["actual"])),
    };
    format!("entry: f\nexamples: [{{ args: [{}], {outcome} }}]", args.join(", "))
}

#[test]
fn a_behavioural_violation_has_a_witness_that_a_run_confirms() {
    let specs: Vec<String> = VIOLATIONS.iter().map(|(check, ..)| spec(check)).collect();
    let results = lint_all(specs.iter().zip(VIOLATIONS).map(|(spec, (_, code, _))| (Some(&**spec), *code)));
    for ((_, code, rule), result) in VIOLATIONS.iter().zip(&results) {
        let [finding] = findings(result) else { panic!("{code}: {result}") };
        let witness = &finding["witness"];
        assert_eq!(finding["rule"], *rule, "{code}");
        assert!(witness["actual"].is_string() && witness["actual"] != witness["expected"], "{code}: {finding}");
        let project = Project::new(&[("spec.yaml", &as_example(witness)), ("a.js", code)]);
        let replay = project.run("judge a.js --spec spec.yaml --format json --budget 1");
        assert_eq!(replay.json()["candidates"][0]["examples"]["passed"], 1, "{code}: {witness}");
    }
}

#[test]
fn a_witness_lies_on_the_boundary_and_gives_both_outcomes() {
    let spec = spec("guards: [{ when: n < 73, returns: low }], otherwise: ok");
    let results = lint_all([(Some(&*spec), "const f = (xs, n) => (n < 72 ? 'low' : 'ok');")]);
    let expected = serde_json::json!({ "args": ["[]", "72"], "expected": "\"low\"", "actual": "\"ok\"" });
    assert_eq!(findings(&results[0])[0]["witness"], expected);
}

/// The code marks each line of its one finding: the finding's own with its rule, and the others with their labels.
fn assert_chain(check: &str, code: &str) {
    let spec = "entry: f\nparams: { cart: { object: { prices: { array: int } } } }\n";
    let results = lint_all([(Some(&*format!("{spec}constraints: {{ A: {{ {check} }} }}")), code)]);
    let [finding] = findings(&results[0]) else { panic!("{code}: {}", results[0]) };
    let related = finding["related"].as_array().unwrap().iter().map(|place| (&place["line"], &place["message"]));
    let places = related.chain([(&finding["line"], &finding["rule"])]);
    let shown: Vec<_> = places.map(|(line, text)| (line.as_u64().unwrap(), text.as_str().unwrap())).collect();
    for mark in marks(code) {
        assert!(shown.contains(&mark), "{mark:?} is not among {shown:?}");
    }
}

#[test]
fn a_write_to_an_input_shows_its_origin_and_its_way() {
    assert_chain(
        "keeps-input: true",
        "function order(list) {
           list.sort(); // <- input-mutation
         }
         function f(cart) { // <- it comes in here
           const copy = { ...cart };
           const amounts = copy.prices; // <- here it is `amounts`
           order(amounts); // <- reached through this call
         }",
    );
}

#[test]
fn carried_state_shows_its_declaration_its_write_and_its_read() {
    assert_chain(
        "stateless: true",
        "let last = 0; // <- lives as long as the module
         function remember(count) {
           last = count; // <- written here
         }
         function f(cart) {
           const change = cart.prices.length - last; // <- module-state
           remember(cart.prices.length);
           return change;
         }",
    );
}

#[test]
fn a_shared_result_shows_where_it_was_made() {
    assert_chain(
        "fresh-result: true",
        "const NONE = []; // <- made once, here
         function f(cart) {
           const fallback = NONE; // <- here it is `fallback`
           return cart.prices.length ? [...cart.prices] : fallback; // <- shared-result
         }",
    );
}

#[test]
fn an_effect_in_a_helper_shows_the_calls_that_lead_to_it() {
    assert_chain(
        "deterministic: true",
        "const roll = () => Math.random(); // <- nondeterminism
         const pick = (list) => list[Math.floor(roll() * list.length)]; // <- reached through this call
         const f = (cart) => pick(cart.prices); // <- reached through this call",
    );
}

#[test]
fn growth_shows_the_collection_and_the_loop() {
    assert_chain(
        "space: O(1)",
        "function f(cart) {
           const seen = []; // <- the collection
           for (const price of cart.prices) { // <- in each step of this loop
             seen.push(price); // <- per-iteration-growth
           }
           return seen.length;
         }",
    );
}
