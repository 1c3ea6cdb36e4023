//! Structural checks. Computed names keep most of these from static analysis, so that the tracer has to decide.

use serde_json::json;

use crate::support::judge;

fn spec(check: &str) -> String {
    format!("entry: f\nparams: {{ xs: {{ array: int }} }}\nconstraints: {{ A: {{ {check} }} }}")
}

#[test]
fn effects_are_seen() {
    for (check, code, status) in [
        ("pure: true", "const f = (xs) => xs.map(String).join();", "held"),
        ("deterministic: true", "const f = (xs) => Math['ran' + 'dom']();", "violated"),
        ("no-io: true", "const f = (xs) => { if (xs.length === 3) globalThis['con' + 'sole'].log(1); };", "violated"),
        ("keeps-input: true", "const f = (xs) => { xs['pu' + 'sh'](0); xs['po' + 'p'](); };", "violated"),
        ("fresh-result: true", "const kept = []; const f = (xs) => Reflect.get({ kept }, 'kept');", "violated"),
        (
            "covers: xs",
            "const f = (xs) => { let n = 0; for (let i = 1; i < xs.length; i++) n += xs[i]; return n; };",
            "violated",
        ),
        ("passes: 1", "const f = (xs) => xs['inc' + 'ludes'](NaN) || xs['inc' + 'ludes'](NaN);", "violated"),
    ] {
        assert_eq!(judge(&spec(check), code).status_of("A"), status, "{code}");
    }
}

#[test]
fn leaked_state_is_shown_by_a_sequence_and_mutation_by_before_and_after() {
    let with_row = |check| spec(check) + "\nexamples: [{ args: [[2, 1]], returns: 2 }]";
    let leak = judge(&with_row("stateless: true"), "let total = 0; const f = (xs) => (total += xs.length);").witness();
    assert_eq!((&leak["before"], &leak["expected"], &leak["actual"]), (&json!([["[2, 1]"]]), &json!("2"), &json!("4")));
    let change = judge(&with_row("keeps-input: true"), "const f = (xs) => xs.sort().length;").witness();
    assert_eq!((&change["expected"], &change["actual"]), (&json!("[2, 1]"), &json!("[1, 2]")));
}

#[test]
fn growth_counts_what_built_ins_hide() {
    let distinct =
        "const f = (xs) => { let n = 0; for (const x of xs) if (xs['index' + 'Of'](x) > 0) n++; return n; };";
    let sorting = "const f = (xs) => xs['toSor' + 'ted']((a, b) => a - b)[0];";
    let copying = "const f = (xs) => xs['sli' + 'ce']().length;";
    let summing = "const f = (xs) => xs['red' + 'uce']((sum, x) => [sum[0] + x], [0])[0];";
    for (check, code, status) in [
        ("time: O(n log n)", distinct, "violated"),
        ("time: O(n^2)", distinct, "held"),
        ("time: O(n)", sorting, "violated"),
        ("time: O(n log n)", sorting, "held"),
        ("space: O(1)", copying, "violated"),
        ("space: O(n)", copying, "held"),
        ("space: O(1)", summing, "held"),
    ] {
        assert_eq!(judge(&spec(check), code).status_of("A"), status, "{check}: {code}");
    }
}
