//! What a newcomer reads: names, sizes, reasons and excerpts.

use serde_json::json;

use crate::support::{Project, assert_has};

fn lint_tagged(file: &str, tag: &str, code: &str) -> String {
    Project::new(&[(file, &format!("/** @bbcheck {{ {tag} }} */\n{code}"))]).run(&format!("lint {file}")).stdout
}

fn run(command: &str, spec: &str, code: &str) -> String {
    Project::new(&[("spec.yaml", spec), ("a.js", code)]).run(&format!("{command} a.js --spec spec.yaml")).stdout
}

#[test]
fn a_breach_names_the_function_and_what_it_must_not_do() {
    let code = "export function sign(payload) { payload.iat = 1; }";
    for (tag, line) in [
        ("keeps-input: true", "`sign` breaks keeps-input: it must not change its arguments"),
        ("keeps-input: [payload]", "`sign` breaks keeps-input: it must not change `payload`"),
        ("pure: true", "`sign` breaks pure: it must not change its arguments"),
    ] {
        assert_has(&lint_tagged("jwt.js", tag, code), line);
    }
    let open = lint_tagged("jwt.js", "no-io: true", "export const sign = (payload) => elsewhere(payload);");
    assert_has(&open, "unknown[no-io] `sign` in jwt.js: ");
    let rivals = "// ---- draft-1 ----\nconst f1 = (a) => a.pop();\n// ---- draft-2 ----\nconst f2 = (a) => a[0];";
    let spec = "entry: f*\nconstraints: { K: { text: Leaves it., keeps-input: true } }";
    assert_has(&run("lint", spec, rivals), "`f1` (draft-1) breaks K: Leaves it.");
}

#[test]
fn a_review_names_the_functions_of_a_project_and_json_keeps_the_stems() {
    let project = Project::new(&[
        ("jwt.js", "export const sign = (a) => { a.iat = 1; };"),
        ("math.js", "export const sum = (a, b) => a + b;"),
        ("spec.yaml", "entry: [sign, sum]\nconstraints: { keeps-input: { keeps-input: true } }"),
    ]);
    let judge = |format| project.run(&format!("judge jwt.js math.js --spec spec.yaml --format {format}"));
    assert_eq!(judge("json").column("candidates", "name"), ["jwt", "math"]);
    let review = judge("markdown").stdout;
    assert_has(&review, "| math | conforms | proved | sum |");
    assert_has(&review, "### `sign` (in `jwt.js`) breaks keeps-input");
}

#[test]
fn sizes_are_spelt_as_code_would_spell_them() {
    let pairs = "for (const x of a) for (const y of b) t += x * y;";
    for (bound, params, loops, words) in [
        ("n + b", "a: number[], b: number[]", pairs, "O(a.length × b.length), not O(a.length + b.length)"),
        ("n + b", "a: Set<number>, b: number[]", pairs, "O(a.size × b.length), not O(a.size + b.length)"),
        (
            "n + k",
            "a: number[], k: number",
            "for (const x of a) for (let i = 0; i < k; i++) t += x;",
            "O(a.length × k)",
        ),
        ("n", "a: number[][]", "for (const b of a) for (const y of b) t += y;", "O(a.length × a[i].length)"),
        ("log n", "a: { url: string }", "t = a.url.indexOf('?');", "O(a.url.length), not O(log a.url.length)"),
        ("1", "a", "for (let i = 0; i < a.length; i++) t += i;", "O(a.length), not O(1)"),
    ] {
        let code = format!("export function f({params}) {{ let t = 0; {loops} return t; }}");
        assert_has(&lint_tagged("a.ts", &format!("time: O({bound})"), &code), &format!("so time is {words}"));
    }
}

#[test]
fn infer_spells_sizes_out_for_people_and_not_for_programs() {
    let project = Project::new(&[("a.js", "export const common = (a, b) => a.filter((x) => b.includes(x));")]);
    assert_has(&project.run("infer a.js").stdout, "O(a.length × b.length)");
    project
        .write("b.ts", "export function f(seen: Set<number>) { let t = 0; for (const x of seen) t += x; return t; }");
    assert_has(&project.run("infer b.ts").stdout, "O(seen.size)");
    let row = &project.run("infer a.js --format json").json()["functions"][0];
    assert_eq!((&row["time"]["bound"], &row["n"]), (&json!("O(n b)"), &json!("a")));
}

#[test]
fn an_open_bound_says_what_is_known_and_what_to_write() {
    let spec =
        |bound| format!("params: {{ a: {{ array: int }}, b: string }}\nconstraints: {{ T: {{ time: {bound} }} }}");
    let code = "const f = (a, b) => b.indexOf('?');";
    let open = run("lint", &spec("O(n)"), "const f = (a, b) => a.length > 5 ? 0 : b.indexOf('?');");
    assert_has(&open, "`indexOf` takes at most O(b.length) time, and is shown neither to stay within O(a.length) nor");
    assert_has(&open, "to allow that, write `time: O(n + b)`, where n is `a.length`");
    assert_has(&run("lint", &spec("O(n + b)"), code), "1 conforms");
    let code = "export const f = (a: number[], request: { url: string }) => request.url.indexOf('?');";
    assert_has(&lint_tagged("a.ts", "time: O(n)", code), "a bound cannot name `request.url.length`, so pass that");
}

#[test]
fn a_wrong_result_names_the_condition_that_it_fails() {
    let code = "const f = (n) => Math.abs(n) * Math.abs(n);";
    for (check, message, help) in [
        ("ensures: result % 2 === 7", "for which `result % 2 === 7` is false", "a result for which `result % 2 === 7`"),
        ("result-range: [-9, -7]", "which is not a number from `-9` to `-7`", "a number from `-9` to `-7`"),
    ] {
        let spec = format!("params: {{ n: {{ int: [0, 9] }} }}\nconstraints: {{ R: {{ {check} }} }}");
        let out = run("lint", &spec, code);
        assert_has(&out, &format!("`f(0)` gives `0`, {message}"));
        assert_has(&out, &format!("help: the function must give {help}"));
    }
}

#[test]
fn every_check_is_explained_and_points_to_its_rules() {
    let project = Project::new(&[]);
    let schema = project.run("schema").json();
    let keys = schema["definitions"]["constraint"]["properties"].as_object().unwrap().keys();
    for key in keys.filter(|key| !["text", "in", "manual", "fallback", "weight", "required"].contains(&key.as_str())) {
        let page = project.run(&format!("explain {key}")).stdout;
        assert!(page.starts_with(&format!("# {key}\n")), "{key}: {page}");
        assert!(key == "rules" || page.contains("is reported by one of these rules"), "{page}");
    }
    let pure = project.run("explain pure").stdout;
    assert_has(&pure, "- `keeps-input`: No write to the arguments");
    assert_has(&pure, "- `input-mutation`: ");
    assert_has(&project.run("explain puer").stderr, "is neither a rule nor a check");
    assert_has(&project.run("explain --help").stdout, "or a check of a spec");
}

#[test]
fn an_excerpt_draws_only_true_lines() {
    for gap in 1..9 {
        let (lead, filler) = ("t++;\n".repeat(9), "t--;\n".repeat(gap));
        let code = format!(
            "export function f(xs) {{\nconst out = []; let t = 0;\n{lead}for (const x of xs) \
             {{\n{filler}out.push(x);\n}}\nreturn out.length + t;\n}}"
        );
        let out = lint_tagged("a.js", "space: O(1)", &code);
        assert!(!out.lines().any(|line| line.trim_end().ends_with('│') && !line.contains('·')), "{out}");
        assert_eq!(out.matches("t--;").count(), if gap <= 4 { gap } else { 2 }, "{out}");
    }
}

/// The label under the first line that holds `code`.
fn label_of<'a>(out: &'a str, code: &str) -> &'a str {
    let mut below = out.lines().skip_while(|line| !line.contains(code));
    below.find_map(|line| line.split_once("╰── ")).map_or("", |(_, label)| label)
}

#[test]
fn only_a_check_that_comes_later_is_called_late() {
    let spec = |rest| {
        format!(
            "params: {{ a: int, b: int }}\nconstraints:\n  A: {{ guards: [{{ when: a < 0, returns: x }}] }}\n  \
             B: {{ guards: [{{ when: b < 0, returns: y }}] }}\n{rest}"
        )
    };
    let by_default = spec("  O: { order: [A, B] }\n  E: { otherwise: z }");
    let by_guard = spec("  C: { guards: [{ when: 'true', returns: z }] }\n  O: { order: [A, B, C] }");
    let swapped = "function f(a, b) {\nif (b < 0) return 'y';\nif (a < 0) return 'x';\nreturn 'z';\n}";
    let overriding = "function f(a, b) {\nlet it = 'z';\nif (a < 0) it = 'x';\nif (b < 0) it = 'y';\nreturn it;\n}";
    for (spec, code, labels) in [
        (&by_default, swapped, ["checked too late", "decides first"]),
        (&by_guard, swapped, ["checked too late", "decides first"]),
        (&by_default, overriding, ["matches first, but does not decide", "decides instead"]),
    ] {
        let out = run("lint", spec, code);
        assert_eq!([label_of(&out, "if (a < 0)"), label_of(&out, "if (b < 0)")], labels, "{out}");
    }
}

#[test]
fn a_reason_names_the_construct_that_is_there() {
    let text = "export function f(xs: string[]) { let t = ''; for (const x of xs) t += 'a'; return t.indexOf('b'); }";
    assert_has(&lint_tagged("a.ts", "space: O(1)", text), "`t` grows in each step");
    let keyed = "export const f = (a) => a;\nconst roles = { admin: {} };\nroles['ADMIN'.toLowerCase()].level = 1;";
    let out = lint_tagged("a.js", "pure: true", keyed);
    assert_has(&out, "a computed key is not known to differ from `__proto__`");
    assert_has(&out, ": `roles['ADMIN'.toLowerCase()].level = 1` (line 4)");
    let pattern = "const inner = (n, { ...rest }) => rest.limit ?? n;\nexport const f = (n) => inner(n);";
    let spec = "entry: f\nparams: { n: int }\nreference: (n) => n\nconstraints: { M: { matches-reference: true } }";
    assert_has(&run("lint", spec, pattern), "`{ ...rest }` is given no object to destructure");
}

#[test]
fn a_refused_import_is_named_once_in_a_reason() {
    let spec = "params: { n: int }\nreference: { file: right.js }\nconstraints: { M: { matches-reference: true } }";
    let code = "import { f as right } from './right.js';\nexport const f = (n) => right(n);";
    let project = Project::new(&[("spec.yaml", spec), ("right.js", "export const f = (n) => n;"), ("a.js", code)]);
    let report = project.run("judge a.js --spec spec.yaml --format json").json();
    let reason = report["candidates"][0]["reasons"]["M"].as_str().unwrap();
    assert_eq!(reason.matches("cannot import").count(), 1, "{reason}");
}

#[test]
fn each_part_of_a_wide_table_has_the_inputs() {
    let long = "w".repeat(40);
    let rivals: String = (1..5).map(|at| format!("const f{at} = (s) => '{long}{at}';\n")).collect();
    let out = run("judge", "entry: f*\nexamples: [{ args: [abc], returns: abc }]", &rivals);
    let headings: Vec<&str> = out.lines().filter(|line| line.starts_with("row ")).collect();
    assert!(headings.len() > 1 && headings.iter().all(|line| line.contains("input")), "{out}");
}
