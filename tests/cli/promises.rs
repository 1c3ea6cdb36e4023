//! What `proved` has to cover: whole types, declared lengths, and rules that were put to work.

use crate::support::{Project, judge};

/// The status of the constraint `C` under `lint`, or its cause if it is unknown.
fn lint(spec: &str, code: &str) -> String {
    let run = Project::new(&[("spec.yaml", spec), ("a.js", code)]).run("lint a.js --spec spec.yaml --format json");
    let candidate = &run.json()["candidates"][0];
    candidate["causes"]["C"].as_str().or(candidate["constraints"]["C"].as_str()).unwrap().to_owned()
}

const MATCHES: &str = "entry: f\nconstraints: { C: { matches-reference: true } }\n";

#[test]
fn a_proof_covers_the_types_of_the_examples_and_a_violation_stays_near_them() {
    for (reference, example, code, expected) in [
        ("(n) => Math.abs(n)", "[3], returns: 3", "const f = (n) => n;", "incomplete-spec"),
        ("(s) => s.length > 0", "[ab], returns: true", "const f = (s) => true;", "incomplete-spec"),
        ("(xs) => xs[0] ?? 0", "[[4]], returns: 4", "const f = (xs) => xs[0];", "incomplete-spec"),
        ("(n) => Math.abs(n)", "[3], returns: 3", "const f = (n) => (n < 0 ? -n : n);", "proved"),
        ("(n) => Math.floor(n)", "[3], returns: 3", "const f = (n) => n;", "proved"),
        ("(n) => Math.abs(n)", "[3], returns: 3", "const f = (n) => (n > 5 ? 5 : n);", "violated"),
    ] {
        let spec = format!("{MATCHES}reference: '{reference}'\nexamples: [{{ args: {example} }}]");
        assert_eq!(lint(&spec, code), expected, "{code}");
    }
}

#[test]
fn an_annotation_takes_in_nan_and_the_infinities() {
    for (reference, code, expected) in [
        ("(x: number) => x === x", "const f = (x) => true;", "incomplete-spec"),
        ("(p: { x: number }) => p.x < 0", "const f = (p) => !(p.x >= 0);", "incomplete-spec"),
        ("(x: number) => Number.isFinite(x)", "const f = (x) => !Number.isNaN(x);", "incomplete-spec"),
        ("(x: number) => x < 0", "const f = (x) => 0 > x;", "proved"),
    ] {
        assert_eq!(lint(&format!("{MATCHES}reference: '{reference}'"), code), expected, "{code}");
    }
}

#[test]
fn the_limits_of_the_engine_count_where_the_spec_reaches_them() {
    let list = |most: &str| format!("{{ xs: {{ array: {{ int: [0, 9] }}, length: [1, {most}] }} }}");
    let count = |most: &str| format!("{{ n: {{ int: [0, {most}] }} }}");
    let halving = "function f(xs, low = 0, high = xs.length) {
        if (low >= high) return true;
        const middle = (low + high) >>> 1;
        return xs[middle] < 5 ? f(xs, middle + 1, high) : f(xs, low, middle);
    }";
    type Params<'a> = &'a dyn Fn(&str) -> String;
    let cases: [(Params, &str, &str, &str); 5] = [
        (&list, "500000", "const f = (xs) => Math.min(...xs) < 5;", "engine-dependent"),
        (&list, "50000", "const f = (xs, i = 0) => (i >= xs.length ? true : f(xs, i + 1));", "engine-dependent"),
        (&list, "50000", halving, "proved"),
        (&count, "50000", "const f = (n) => (n <= 0 ? true : f(n - 1));", "engine-dependent"),
        (&count, "1000000000", "const f = (n) => '-'.repeat(n) === '';", "engine-dependent"),
    ];
    for (params, most, code, expected) in cases {
        let spec = |most| format!("params: {}\nconstraints: {{ C: {{ result-type: boolean }} }}", params(most));
        assert_eq!(lint(&spec(most), code), expected, "{code}");
        assert_eq!(lint(&spec("100"), code), "proved", "{code}");
        assert_eq!(lint(&spec("null"), code), "proved", "{code}");
    }
    let spec = format!("params: {}\nconstraints: {{ C: {{ result-type: boolean }} }}", list("500000"));
    assert_eq!(judge(&spec, cases[0].2).status_of("C"), "unknown");
}

#[test]
fn a_rule_is_silent_only_if_some_check_put_it_to_work() {
    for (rule, other, expected) in [
        ("time-bound", "{ pure: true }", "incomplete-spec"),
        ("forbidden-call", "{ pure: true }", "incomplete-spec"),
        ("check-order", "{ result-type: int }", "incomplete-spec"),
        ("time-bound", "{ time: O(1) }", "proved"),
        ("wrong-result", "{ ensures: 'Math.sin(result) < 2' }", "no-proof"),
        ("dead-check", "{ pure: true }", "proved"),
    ] {
        let spec = format!("params: {{ n: int }}\nconstraints: {{ C: {{ rules: [{rule}] }}, D: {other} }}");
        assert_eq!(lint(&spec, "const f = (n) => n;"), expected, "{rule}");
    }
}

#[test]
fn an_unknown_has_its_cause() {
    for (code, cause) in [
        ("import { twice } from 'some-package';\nexport const f = (n) => twice(n);", "unseen-code"),
        ("const f = (n) => twice(n);", "unseen-code"),
        ("const f = (n) => (n > 0 ? f(n - 1) + f(n - 2) : 0);", "analysis-limit"),
        ("const START = Date.now();\nconst f = (n) => n + START - START;", "not-modelled"),
    ] {
        assert_eq!(
            lint("params: { n: { int: [0, 99] } }\nconstraints: { C: { result-type: int } }", code),
            cause,
            "{code}"
        );
    }
}

#[test]
fn a_result_that_the_reference_does_not_give_is_not_expected() {
    let spec = "params: { n: { int: [0, 9] } }\nreference: '(n) => (n > 5 ? Math.hypot(n) : 0)'
constraints: { C: { ensures: result === expected } }";
    assert_eq!(lint(spec, "const f = (n) => 0;"), "not-modelled");
}
