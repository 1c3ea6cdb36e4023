//! Fields that are methods, decorators, inheritance, and the proofs that `lint` takes from summaries.

use super::{assert_tagged, lint_all};
use crate::support::Project;

fn status(entry: &str, check: &str, code: &str) -> String {
    let spec = format!("entry: {entry}\nconstraints:\n  C: {{ {check} }}");
    lint_all([(Some(&*spec), code)])[0]["constraints"]["C"].as_str().unwrap().to_owned()
}

/// With so many methods that summaries are asked first.
fn padded(members: &str) -> String {
    format!("export class A {{ {members} {} }}", (0..13).map(|at| format!("m{at}() {{}} ")).collect::<String>())
}

#[test]
fn a_field_that_starts_as_a_function_is_a_method() {
    for (expected, code) in [
        ("violated", "export class A { n = 0; f = () => this.n++; }"),
        ("violated", "export class A { all = []; f = (x) => this.all.push(x); }"),
        ("violated", "class B { n = 0; f = function () { return ++this.n; }; } export class A extends B {}"),
        ("proved", "export class A { n = 0; add = () => this.n++; f = () => this.n; }"),
    ] {
        assert_eq!(status("A.f", "stateless: true", code), expected, "{code}");
    }
}

#[test]
fn a_class_is_proved_only_with_every_function_that_it_offers() {
    assert_eq!(status("A", "keeps-input: true", &padded("f(list) { return list[0]; }")), "proved");
    for members in [
        "f(list) { list.pop(); }",
        "f = (list) => list.pop();",
        "f = drop;",
        "constructor() { this.f = tools.drop; }",
        "static f(list) { list.pop(); }",
    ] {
        let code = format!("const drop = (list) => list.pop(), tools = {{ drop }};\n{}", padded(members));
        assert_ne!(status("A", "keeps-input: true", &code), "proved", "{members}");
    }
}

#[test]
fn a_string_that_calls_add_to_has_no_bound() {
    for step in ["this.text.split('').length", "this.text.indexOf('a')", "[...this.text].length"] {
        let code = format!("export class A {{ text = ''; add(x) {{ this.text += x; }} f() {{ return {step}; }} }}");
        assert_ne!(status("A.f", "time: O(1)", &code), "proved", "{step}");
    }
}

#[test]
fn what_a_parent_writes_counts_for_its_child() {
    for (check, parent, body) in [
        ("no-io: true", "log = () => {}; debug() { this.log = console.log; }", "this.log(1)"),
        ("no-io: true", "out = null; set target(it) { this.out = console; }", "this.out?.log(1)"),
        (
            "deterministic: true",
            "constructor() { this.next = () => 4; } live() { this.next = Math.random; }",
            "return this.next()",
        ),
        (
            "time: O(1)",
            "n = 0; add() { this.n++; }",
            "let sum = 0; for (let i = 0; i < this.n; i++) sum += i; return sum",
        ),
        ("time: O(1)", "all = []; add = (x) => { this.all.push(x); };", "return this.all.indexOf(1)"),
    ] {
        let code = format!("class B {{ {parent} }} export class A extends B {{ f() {{ {body} }} }}");
        assert_ne!(status("A.f", check, &code), "proved", "{code}");
    }
    let parent = ("b.js", "export class B { constructor(n) { this.n = n; } twice() { return 2 * this.n; } }");
    let padding: String = (0..400).map(|at| format!("export const c{at} = [{at}, {at}];\n")).collect();
    let child = format!(
        "import {{ B }} from './b.js'; export class A extends B {{ f() {{ return super.twice() + 1; }} }}\n{padding}"
    );
    let report = Project::new(&[parent, ("a.js", &child)]).run("infer a.js --format json").json();
    let row = report["functions"].as_array().unwrap().iter().find(|it| it["name"] == "A.f").unwrap();
    assert_eq!(row["effects"]["stateless"]["status"], "proved", "{row}");
}

#[test]
fn an_entry_that_calls_replace_is_not_proved() {
    for code in [
        "export let f = (a) => 1; export function on() { f = (a) => console.log(a); }",
        "export function f(a) { return 1; } export const on = () => { f = console.log; };",
        "exports.f = (a) => 1; exports.on = () => { exports.f = (a) => console.log(a); };",
    ] {
        assert_eq!(status("f", "no-io: true", code), "unknown", "{code}");
    }
}

#[test]
fn calls_that_are_too_many_to_walk_are_summarised() {
    let chain = |leaf: &str| {
        let levels: String =
            (1..16).map(|at| format!("function h{at}(p) {{ return h{0}(p) + h{0}(p); }}\n", at - 1)).collect();
        format!("function h0(p) {{ {leaf} }}\n{levels}export function f(p) {{ return h15(p); }}")
    };
    assert_eq!(status("f", "pure: true", &chain("return p.x * 2;")), "proved");
    for leaf in ["return p.x++;", "return Math.random();", "return p.run();"] {
        assert_ne!(status("f", "pure: true", &chain(leaf)), "proved", "{leaf}");
    }
}

#[test]
fn the_users_of_one_barrel_get_the_verdicts_that_each_gets_alone() {
    let (project, count) = (Project::new(&[]), 80);
    project.write("index.js", (0..count).map(|at| format!("export * from './m{at}.js';\n")).collect::<String>());
    for at in 0..count {
        project.write(
            &format!("m{at}.js"),
            format!("export const f{at} = (xs) => xs.{}();", if at == 7 { "pop" } else { "slice" }),
        );
        let user = format!(
            "import {{ f{at} }} from './index.js';\n/** @bbcheck {{ pure: true }} */\nexport const u = (xs) => f{at}(xs);"
        );
        project.write(&format!("u{at}.js"), user);
    }
    for candidate in project.run("lint --format json").json()["candidates"].as_array().unwrap() {
        assert_eq!(candidate["constraints"]["pure"], if candidate["file"] == "u7.js" { "violated" } else { "proved" });
    }
}

#[test]
fn a_tag_stands_above_a_decorator_whose_code_counts() {
    let decorators = "const same = (method: any, _: any) => method;
const logged = (method: any, _: any) => function (this: any, n: number) { console.log(n); return method.call(this, n); };";
    for (expected, decorator) in [("proved", "same"), ("violated", "logged")] {
        let preamble = format!("{decorators}\nexport class A {{");
        assert_tagged(
            expected,
            &preamble,
            &[("no-io: true", &format!("@{decorator}\nf(n: number) {{ return n; }} }}"))],
        );
    }
}

#[test]
fn what_the_program_puts_in_an_instance_counts() {
    let state = "const shared = { n: 0 }; export function add() { shared.n++; }";
    let class = "export class A { c = { n: 0 }; f() { return this.c.n; } }";
    let programs = [
        "class B { c = { n: 0 }; use() { this.c = shared; } } export class A extends B { f() { return this.c.n; } }"
            .to_owned(),
        format!("{class} export function use(a) {{ a.c = shared; }}"),
        format!("{class} export const use = (all) => all.forEach((a) => Object.assign(a, {{ c: shared }}));"),
        format!("{class} export const use = () => (a) => {{ a.c = shared; }};"),
        format!("{class} export function use() {{ this.c = shared; }}"),
        format!("{class} import {{ get }} from 'absent'; export function use() {{ get().c = shared; }}"),
        format!("{class} export function use(a, key) {{ a[key] = shared; }}"),
    ];
    for code in programs.map(|code| format!("{state} {code}")) {
        assert_ne!(status("A.f", "stateless: true", &code), "proved", "{code}");
        let report = Project::new(&[("a.js", &code)]).run("infer a.js --format json").json();
        let row = report["functions"].as_array().unwrap().iter().find(|it| it["name"] == "A.f").unwrap();
        assert_ne!(row["effects"]["stateless"]["status"], "proved", "{code}");
    }
}
