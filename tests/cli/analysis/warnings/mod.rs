//! The warnings that need no spec, each in several spellings, beside correct code that looks like it.

mod boolean_comparator;
mod check_order;
mod dead_check;
mod endless_loop;
mod input_mutation;
mod loop_bound;
mod module_state;
mod per_iteration_growth;
mod sentinel_return;

use super::{findings, lint_all};
use crate::support::Project;

fn assert_warns(rule: &str, guilty: &[&str], innocent: &[&str]) {
    let results = lint_all(guilty.iter().chain(innocent).map(|code| (None, *code)));
    let is_wrong = |(at, (code, result)): (usize, (&&str, _))| {
        let drawn: Vec<_> = findings(result)
            .iter()
            .map(|it| (it["rule"].as_str().unwrap(), it["severity"].as_str().unwrap()))
            .collect();
        (drawn != Vec::from_iter((at < guilty.len()).then_some((rule, "warning"))))
            .then(|| format!("{drawn:?}: {code}"))
    };
    let wrong: Vec<String> = guilty.iter().chain(innocent).zip(&results).enumerate().filter_map(is_wrong).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_warning_is_the_same_among_other_code_and_beside_a_spec() {
    let defect = "const BASE = { tags: [] };\nconst copy = () => ({ ...BASE });\n\
                  function f(tag) { const own = copy(); own.tags.push(tag); return own; }\n";
    let others: String = (0..2000).map(|at| format!("function g{at}(own) {{ return own.tags[{at}]; }}\n")).collect();
    let project = Project::new(&[("alone.js", defect), ("among.js", &format!("{defect}{others}"))]);
    project.write("given.yaml", "entry: g1\nconstraints: { D: { deterministic: true } }");
    for words in ["alone.js", "among.js", "among.js --spec given.yaml"] {
        let run = project.run(&format!("lint {words} --format json"));
        assert_eq!(
            [run.column("findings", "rule"), run.column("findings", "line")],
            [["module-state"], ["3"]],
            "{words}"
        );
    }
}

#[test]
fn a_certain_fix_is_made_and_no_other() {
    for (before, after) in [
        ("const D = /\\d/gi; export const f = (s) => D.test(s);", Some(("/gi", "/i"))),
        ("const B = { a: 1 }; export const f = (o) => run(Object.assign(B, o));", None),
        ("export const L = ({ xs }) => <p>{xs.sort().join()}</p>;", Some(("xs.sort", "xs.slice().sort"))),
        ("export const L = ({ xs }) => <p>{xs?.sort().join()}</p>;", None),
        ("export function f(xs) { const s = xs.sort(); return [s[0], xs[0]]; }", None),
        ("export function f(xs) { for (let i = 0; i <= xs.length; i++) g(xs[i].a); }", Some(("<=", "<"))),
        ("export const f = (xs) => xs[xs.length];", Some(("length]", "length - 1]"))),
        ("export const D = /\\d/g; export const f = (s) => D.test(s);", None),
        ("export function f(xs) { for (let i = 0; i <= xs.length; i++) g(xs[i].a, xs[i - 1]); }", None),
        ("export function f(xs, x) { xs.splice(xs.indexOf(x), 1); }", None),
    ] {
        let project = Project::new(&[("a.js", before)]);
        let left = project.run("lint --fix --format json").column("findings", "rule").len();
        let wanted = after.map_or((before.to_owned(), 1), |(old, new)| (before.replace(old, new), 0));
        assert_eq!((project.read("a.js"), left), wanted);
    }
}

#[test]
fn a_warning_with_no_failing_input_breaks_no_check_and_leaves_it_unproved() {
    let spec = "params: { xs: { array: int }, x: int }\nconstraints:\n  R: { result-type: int }\n  S: { rules: [sentinel-return] }";
    let project =
        Project::new(&[("spec.yaml", spec), ("a.js", "export function f(xs, x) { return xs.indexOf(x) ? 1 : 0; }")]);
    let run = project.run("lint a.js --spec spec.yaml --format json");
    assert_eq!(run.column("findings", "severity"), ["warning"]);
    assert!(run.stdout.contains(r#""S": "unknown""#), "{}", run.stdout);
}

#[test]
fn length_never_proves_a_constraint_that_names_a_rule() {
    let verdict = |rule: &str, code: &str, length: usize| {
        let spec = format!("entry: f\nconstraints: {{ S: {{ rules: [{rule}] }} }}");
        let code = code.replace("PAD", &"0;".repeat(length / 2));
        let run =
            Project::new(&[("spec.yaml", &spec), ("a.js", &code)]).run("lint a.js --spec spec.yaml --format json");
        ["proved", "violated", "unknown"].into_iter().find(|it| run.stdout.contains(&format!(r#""S": "{it}""#)))
    };
    let named = "function by(a, b) { PAD return a > b; }\nexport function f(xs) { return [...xs].sort(by); }";
    for (rule, code) in [
        ("dead-check", "export function f(n) { PAD if (n < 0) return 1; if (n < -5) return 2; return 3; }"),
        (
            "endless-loop",
            "export function f(ok, a, b) { PAD while (a < b) { const m = (a + b) >> 1; if (ok(m)) a = m; else b = m; } }",
        ),
        ("boolean-comparator", "export function f(xs) { PAD return [...xs].sort((a, b) => a > b); }"),
        ("boolean-comparator", named),
    ] {
        let verdicts = [1000, 70_000].map(|length| verdict(rule, code, length));
        assert_eq!(verdicts, [Some("violated"), Some("unknown")], "{code}");
    }
    assert_eq!([100, 70_000].map(|length| verdict("dead-check", named, length)), [Some("proved"), Some("unknown")]);

    let tests: String = (1..15).map(|at| format!("if (s === 'k{at}') return {at};")).collect();
    for (rule, code) in [
        ("dead-check", format!("export function f(s) {{ {tests} if (s === 'k1') return 0; }}")),
        (
            "dead-check",
            "function len(s) { PAD return s.length; }\nexport function f(s) { const n = len(s); return s ? n : 0; }"
                .into(),
        ),
        ("endless-loop", "export function f() { while (true) {} }".into()),
        ("unknown-name", "export function f() {}".into()),
        ("boolean-comparator", "export const f = (xs) => [].sort.call([...xs], (a, b) => a > b);".into()),
        ("boolean-comparator", "export const f = (xs) => [...xs].sort((a, b) => a.includes(b));".into()),
        (
            "boolean-comparator",
            "const by = { up: (a, b) => a > b }; export const f = (xs) => [...xs].sort(by.up);".into(),
        ),
    ] {
        assert_ne!(verdict(rule, &code, 1000), Some("proved"), "{code}");
    }
    for comparison in [
        "a.at(-1) > b.at(-1)",
        "a.x - b.x > 0",
        "+(a > b)",
        "Number(a > b)",
        "{ const later = a > b; return later; }",
        "a[a.length - 1] >= b[b.length - 1]",
    ] {
        let code = format!("export const f = (xs) => [...xs].sort((a, b) => {comparison});");
        assert_eq!(verdict("boolean-comparator", &code, 0), Some("violated"), "{code}");
    }
}

#[test]
fn no_endless_loop_is_proved_only_of_a_function_that_is_shown_to_end() {
    let status = |check: &str, body: &str| {
        let spec = format!("params: {{ n: int }}\nconstraints: {{ S: {{ rules: [endless-loop] }}, T: {{ {check} }} }}");
        let project = Project::new(&[("spec.yaml", &spec), ("a.js", &format!("export function f(n) {{ {body} }}"))]);
        project.run("lint a.js --spec spec.yaml --format json").status_of("S")
    };
    assert_eq!(status("ensures: result > 0", "return 1;"), "held");
    let hangs = "if (n < 0) return 0; for (let i = 0; i < n; i++); for (let i = 1n; n > 5; i++); return 1;";
    for check in ["time: O(1)", "ensures: result > 0", "guards: [{ when: n < 0, returns: 0 }]"] {
        assert_ne!(status(check, hangs), "held", "{check}");
    }
    for stands_still in [
        "for (let i = 2 ** 53; i < 2 ** 53 + 4; i++); return 1;",
        "let i = 1e17; while (i <= 1e17 + 64) i += 1; return 1;",
        "for (let i = -1e16; i >= -1e16 - 8; i--); return 1;",
    ] {
        for check in ["time: O(1)", "result-type: int", "ensures: result === 1"] {
            assert_ne!(status(check, stands_still), "held", "{check}: {stands_still}");
        }
    }
}

#[test]
fn a_comparator_is_cleared_only_if_it_is_seen_to_give_numbers() {
    let status = |code: &str| {
        let helper = "export const up = (xs) => [...xs].sort((a, b) => a > b);";
        let spec = "entry: f\nconstraints: { S: { rules: [boolean-comparator] } }";
        let project = Project::new(&[("spec.yaml", spec), ("a.js", code), ("b.js", helper)]);
        project.run("lint a.js --spec spec.yaml --format json").status_of("S")
    };
    let sorted_by = |comparator| format!("export const f = (xs) => [...xs].sort((a, b) => {comparator});");
    for sound in ["a - b", "a.x - b.x || a.y - b.y", "a < b ? -1 : a > b ? 1 : 0"] {
        assert_eq!(status(&sorted_by(sound)), "held", "{sound}");
    }
    for mixed in
        ["a.x - b.x || a.y > b.y", "a.x === b.x ? a.y > b.y : a.x - b.x", "{ if (!a) return -1; return a > b; }"]
    {
        assert_ne!(status(&sorted_by(mixed)), "held", "{mixed}");
    }
    for code in [
        "import { up } from './b.js'; export const f = (xs) => up(xs);",
        "import * as all from './b.js'; export const f = (xs) => all.up(xs);",
        "export const f = (xs) => [...xs]['so' + 'rt']((a, b) => a > b);",
        "const own = { sort: (is) => is(1, 2) }; export const f = () => own.sort((a, b) => a > b);",
        "class Own { sort(is) { return is(1, 2); } } export const f = () => new Own().sort((a, b) => a > b);",
    ] {
        assert_eq!(status(code), "unknown", "{code}");
    }
}
