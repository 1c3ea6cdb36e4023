//! The effects that are read from a walk: `never`, `unknown`, or the code that has them.

use super::Module;
use crate::analysis::effects::{Answer, Effects};
use crate::analysis::tests::Example;
use crate::builtins::Effect;

#[track_caller]
fn assert_answers(params: &str, ask: impl for<'f> Fn(&Effects<'f>) -> Answer<'f> + Sync, rows: &[(&str, &str)]) {
    let answer = |example: &Example| {
        example.walk(false, |flow, replays| match ask(&Effects::new(flow, replays)) {
            Answer::Never => "never".to_owned(),
            Answer::Happens(found) => example.program.text(found[0].event.at.span).to_owned(),
            Answer::Unknown(..) => "unknown".to_owned(),
        })
    };
    for (code, expected) in rows {
        assert_eq!(Example::with(params, code, answer), *expected, "{code}");
    }
}

#[test]
fn a_write_reaches_an_argument_through_aliases_and_not_through_copies() {
    let rows = [
        ("function f(rows) { const same = rows; same.push([]); }", "same.push([])"),
        ("const add = (list) => list.push([]); function f(rows) { add(rows); }", "list.push([])"),
        ("function f(rows) { const box = { rows }; box.rows.push([]); }", "box.rows.push([])"),
        ("function f(rows) { const copy = [...rows]; copy.push([]); }", "never"),
        ("function f(rows) { for (const row of [...rows]) row.push(0); }", "row.push(0)"),
        ("function f(rows) { for (const row of rows.map((it) => [...it])) row.push(0); }", "never"),
        ("function f(rows) { let list = rows; list = []; list.push(0); }", "never"),
        ("import tidy from 'tidy'; function f(rows) { tidy(rows); }", "unknown"),
    ];
    assert_answers("rows: { array: { array: int } }", |effects| effects.input_writes(None), &rows);
}

#[test]
fn an_effect_counts_only_on_a_path_that_the_domain_allows() {
    let rows = [
        ("function f(n) { if (n === 9) Date.now(); }", "Date.now()"),
        ("function f(n) { if (n > 9) Date.now(); }", "never"),
        ("function f(n) { if (n < 5) return; if (n < 3) Date.now(); }", "never"),
        ("function f(n) { try { return n; } finally { Date.now(); } }", "Date.now()"),
        ("function f(n) { const later = () => Date.now(); return n; }", "never"),
        ("function f(n) { const Date = { now: () => n }; return Date.now(); }", "never"),
        ("const started = Date.now(); function f(n) { return started + n; }", "never"),
        ("import now from 'now'; function f(n) { return now(); }", "unknown"),
    ];
    assert_answers("n: { int: [0, 9] }", |effects| effects.uses(&[Effect::Clock]), &rows);
}

#[test]
fn implicit_calls_are_followed() {
    let rows = [
        ("function f(n) { return { get size() { return Date.now(); } }.size; }", "Date.now()"),
        ("function f(n) { const box = { set size(size) { Date.now(); } }; box.size = n; }", "Date.now()"),
        ("function f(n) { return n * { valueOf() { return Date.now(); } }; }", "Date.now()"),
        ("function f(n) { return n === { valueOf() { return Date.now(); } }; }", "never"),
    ];
    assert_answers("n: int", |effects| effects.uses(&[Effect::Clock]), &rows);
}

#[test]
fn state_is_carried_unless_it_is_constant_or_reset() {
    let rows = [
        ("let total = 0; function f(n) { return total += n; }", "total"),
        ("let total = 0; function f(n) { total = 0; return total += n; }", "never"),
        ("const f = (() => { let calls = 0; return () => ++calls; })();", "calls"),
        ("const table = [1, 2]; table.push(3); function f(n) { return table[n]; }", "never"),
    ];
    assert_answers("n: int", |effects| effects.carried_state(), &rows);
}

#[test]
fn a_result_is_stale_if_it_is_an_argument_or_shared() {
    let rows = [
        ("function f(xs) { if (xs.length < 2) return xs; return [...xs]; }", "return xs;"),
        ("const NONE = []; function f(xs) { return NONE; }", "return NONE;"),
        ("function f(xs) { return [xs]; }", "never"),
    ];
    assert_answers("xs: { array: int }", |effects| effects.stale_results(), &rows);
}

#[test]
fn loading_notices_a_changed_builtin() {
    let is_changed = |example: &Example| Module::load(&example.program, example.unit).tampering().is_some();
    assert!(Example::with("n: int", "Array.prototype.push = () => 0;", is_changed));
    assert!(!Example::with("n: int", "const list = []; list.push = () => 0;", is_changed));
}
