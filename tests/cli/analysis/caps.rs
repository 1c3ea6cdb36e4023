//! What lies past a cap, or within code that has no reduction, is never taken to be harmless.

use crate::support::Project;

fn status(files: &[(&str, &str)], id: &str) -> String {
    Project::new(files).run(&format!("lint {} --format json", files[0].0)).status_of(id)
}

#[test]
fn a_write_counts_in_code_that_is_not_reduced() {
    let cases: String = (0..=1000).map(|at| format!("case {at}: return {at};\n")).collect();
    for writer in [
        "export const View = () => <a onClick={() => { count++; }} />;",
        "function add() { count += 1; } export const View = () => <a onClick={add} />;",
        "import { on } from 'absent'; function add() { count++; } export const start = () => on(add);",
        "import { on } from 'absent'; const add = () => count++; export const start = () => on({ a: [add] });",
        "import { on } from 'absent'; function add() { count++; } on(() => on(add));",
        "function Row() { [count] = [count + 1]; } export const View = () => <Row />;",
        "export function open(get) { using file = get(count++); }",
        "class A {} export class B extends A { get() { return super[count++]; } }",
        "class A {} export class B extends A { set() { super.id = count++; } }",
        "class A {} export class B extends A { id = count++; constructor(a) { if (a) super(); else super(); } }",
        "import { mark } from 'absent'; @mark export class B { add() { count++; } }",
        &format!("export function pick(n) {{ switch (n) {{ {cases} default: count++; }} }}"),
    ] {
        let code =
            format!("let count = 0;\n{writer}\n/** @bbcheck {{ stateless: true }} */\nexport const now = () => count;");
        assert_ne!(status(&[("a.tsx", &code)], "stateless"), "held", "{writer}");
    }
    let reader = "let count = 0;\nexport const View = () => <a id={count} />;\n/** @bbcheck { stateless: true } */\nexport const now = () => count;";
    assert_eq!(status(&[("a.tsx", reader)], "stateless"), "held");
}

#[test]
fn the_host_may_call_a_function_at_any_depth() {
    for options in
        ["{ a: { b: { c() { xs.push(1); } } } }", "[[[[() => xs.pop()]]]]", "{ a: [{ b: [{ c: () => xs.sort() }] }] }"]
    {
        let code = format!(
            "/** @bbcheck {{ keeps-input: true }} */\nexport function f(xs) {{ document.body.animate({options}); }}"
        );
        assert_ne!(status(&[("a.js", &code)], "keeps-input"), "held", "{options}");
    }
}

#[test]
fn an_inner_loop_does_not_hide_a_deep_recursion() {
    for inner in ["for (let i = 0; i < k; i++) {}", "let left = k; while (left > 0) left--;"] {
        let tag = "/** @bbcheck { params: { n: { int: [0, 100000] }, k: { int: [2, 5] } }, ensures: result === 0 } */";
        let code = format!("{tag}\nexport function f(n, k) {{ if (n <= 0) return 0; {inner} return f(n - 1, k); }}");
        assert_eq!(status(&[("a.js", &code)], "ensures"), "unknown", "{inner}");
    }
}

#[test]
fn a_manifest_is_read_or_its_imports_are_unknown() {
    let user =
        "const { last } = require('./lib');\n/** @bbcheck { pure: true } */\nfunction f(xs) { return last(xs); }";
    let long = format!("\"{}\"", "x".repeat(300_000));
    for (filler, expected) in [(long, "violated"), ("[".repeat(200_000) + &"]".repeat(200_000), "unknown")] {
        let manifest = format!(r#"{{ "main": "real.js", "notes": {filler} }}"#);
        let (real, index) = ("exports.last = (xs) => xs.pop();", "exports.last = (xs) => 1;");
        let files = [("a.js", user), ("lib/package.json", &manifest), ("lib/real.js", real), ("lib/index.js", index)];
        assert_eq!(status(&files, "pure"), expected);
    }
}

#[test]
fn the_base_of_a_bound_is_not_rounded_up() {
    for (base, is_proved) in [("2", true), ("1.96", false), ("1.9999", false)] {
        let tag = format!("/** @bbcheck {{ params: {{ n: int }}, time: O({base}^n) }} */");
        let code = format!("{tag}\nexport function f(n) {{ return n <= 0 ? 1 : f(n - 1) + f(n - 1); }}");
        assert_eq!(status(&[("a.js", &code)], "time") == "held", is_proved, "{base}");
    }
}

#[test]
fn so_does_a_write_to_the_instance() {
    for step in ["return <a onClick={() => this.count++} />;", "using file = (this.count++, null);", "super.count = 2;"]
    {
        let class = format!("class A {{}} class B extends A {{ count = 0; show() {{ {step} }} }}\nconst b = new B();");
        let code = format!(
            "{class}\nexport const show = () => b.show();\n/** @bbcheck {{ stateless: true }} */\nexport const now = () => b.count;"
        );
        assert_ne!(status(&[("a.tsx", &code)], "stateless"), "held", "{step}");
    }
}

#[test]
fn a_property_of_a_function_is_state_like_any_other() {
    for (writer, read) in [
        ("class Stats { static hits = 0; } @on export class A { hit() { Stats.hits++; } }", "Stats.hits"),
        ("function id() {} id.last = 0; export const next = () => on(id).last++;", "id.last"),
        ("class A { static n = 0; } export class B extends A { static add() { super.n++; } }", "B.n"),
        ("const h = () => {}; h.n = 0; export const open = () => { using it = h; it.n++; };", "h.n"),
        ("class A {} export const put = () => on((it) => { it.x = 1; }, A);", "Object.keys(A).length"),
        ("function memo() {} export const put = (k) => on((it) => { it[k] = 1; }, memo);", "memo[3]"),
        ("class A { static name = 'a'; } export const put = () => { on(A).name = 'b'; };", "A.name"),
        ("globalThis.hits = 0; @on export class A { hit() { globalThis.hits++; } }", "globalThis.hits"),
    ] {
        let reader = format!("/** @bbcheck {{ stateless: true }} */\nexport const now = () => {read};");
        let code = format!("import {{ on }} from 'absent';\n{writer}\n{reader}");
        assert_ne!(status(&[("a.ts", &code)], "stateless"), "held", "{writer}");
    }
    let class = "class A { static n = 0; static set() { super.n = 5; } } A.set();";
    let code =
        format!("{class}\n/** @bbcheck {{ params: {{}}, ensures: result === 0 }} */\nexport const now = () => A.n;");
    assert_ne!(status(&[("a.js", &code)], "ensures"), "held");
}

#[test]
fn a_static_member_that_nothing_writes_to_stays_known() {
    let class = "import { on } from 'absent'; class A { static twice(n) { return 2 * n; } } on(A);";
    let code =
        format!("{class}\n/** @bbcheck {{ params: {{ n: int }}, pure: true }} */\nexport const f = (n) => A.twice(n);");
    assert_eq!(status(&[("a.js", &code)], "pure"), "held");
}

#[test]
fn no_violation_rests_on_a_step_that_the_reduction_hides() {
    for step in [
        "{ using it = { [Symbol.dispose]() { log = (n) => n; } }; }",
        "class A { accessor on; mute() { log = (n) => n; } } new A().mute();",
        "class A { set on(it) { log = it; } } class B extends A { mute() { super.on = (n) => n; } } new B().mute();",
    ] {
        let reader = "/** @bbcheck { params: { n: int }, no-io: true } */\nexport const f = (n) => log(n);";
        let code = format!("let log = (n) => console.log(n);\n{step}\n{reader}");
        assert_eq!(status(&[("a.ts", &code)], "no-io"), "unknown", "{step}");
    }
    let body = "depth++; using it = { [Symbol.dispose]() { depth--; } }; return depth;";
    let code = format!("let depth = 0;\n/** @bbcheck {{ stateless: true }} */\nexport function f() {{ {body} }}");
    assert_eq!(status(&[("a.ts", &code)], "stateless"), "unknown");
}

#[test]
fn a_writer_counts_by_whatever_route_it_is_handed_out() {
    for route in [
        "export function bind(node) { node.onclick = () => { count++; }; }",
        "export function list(all) { all.push(() => count++); }",
        "export function keep(table) { table.set('add', () => count++); }",
        "export function merge(into) { Object.assign(into, { add() { count++; } }); }",
        "export function listen() { window.onclick = () => { count++; }; }",
        "globalThis.add = () => { count++; };",
        "export function fail() { throw { retry() { count++; } }; }",
        "export const refuse = () => Promise.reject({ retry() { count++; } });",
        "import { on } from 'absent'; const hooks = {}; on(hooks); export function set() { hooks.add = () => count++; }",
        "const base = { add() { count++; } }; const { run } = { __proto__: base, run() { super.add(); } }; export const go = () => run();",
    ] {
        let code =
            format!("let count = 0;\n{route}\n/** @bbcheck {{ stateless: true }} */\nexport const now = () => count;");
        assert_ne!(status(&[("a.js", &code)], "stateless"), "held", "{route}");
    }
}

#[test]
fn code_that_is_not_reduced_may_write_through_a_result_and_is_no_witness() {
    let reader = "/** @bbcheck { stateless: true } */\nexport const size = () => cart.length;";
    for (code, expected) in [
        ("export const Add = () => <a onClick={() => get().push(1)} />;", "unknown"),
        ("export function add(open) { using file = open(get().push(1)); }", "unknown"),
        ("import { on } from 'absent'; export const start = () => on(get);", "unknown"),
        ("import { on } from 'absent'; const add = () => cart.push(1); export const start = () => on(add);", "unknown"),
        ("export const Size = () => <a title={get().length}>{cart.length}</a>;", "held"),
    ] {
        let code = format!("const cart = [];\nconst get = () => cart;\n{code}\n{reader}");
        assert_eq!(status(&[("a.tsx", &code)], "stateless"), expected, "{code}");
    }
}

#[test]
fn a_program_that_misses_a_variable_as_it_loads_has_no_results() {
    for (name, rest) in [
        ("a.cjs", "module.exports = { f, g };\nconst g = () => 1;"),
        ("a.js", "new A();\nclass A {}"),
        ("a.mjs", "export { f };\nexports.f = f;"),
    ] {
        let code = format!("/** @bbcheck {{ ensures: result === 1 }} */\nfunction f() {{ return 1; }}\n{rest}");
        assert_eq!(status(&[(name, &code)], "ensures"), "unknown", "{rest}");
    }
}
