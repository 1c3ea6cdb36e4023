//! What `tsc` emits, under the settings of the project.

use super::{gives, is_unknown, lint_cannot_tell, purity, runs_to};
use crate::support::Project;

const OLD: (&str, &str) = ("tsconfig.json", r#"{ "compilerOptions": { "target": "es2019" } }"#);
const NEW: (&str, &str) = ("tsconfig.json", r#"{ "compilerOptions": { "target": "ESNext" } }"#);

fn program(head: &str, result: &str) -> String {
    format!("{head}\nexport const f = (n: number) => {result};")
}

#[test]
fn enums_merge_and_compute() {
    gives("7", &[("a.ts", &program("enum E { A = 3 } enum E { B = 4 }", "E.A + E.B"))]);
    gives("4", &[("a.ts", &program("const A = 9; enum E { A = 1, B = A << 1 } enum E { C = A | E.B, D }", "E.D"))]);
    gives("'x/y'", &[("a.ts", &program("const x = 'x'; enum E { A = `${x}/y` }", "E.A"))]);
    runs_to("'A'", &[("a.ts", &program("enum E { A = 'a' + 'b' }", "Object.keys(E).join()"))]);
    runs_to("'B'", &[("a.ts", &program("enum E { A = 'abc'.length, B = A + 1 }", "E[4]"))]);
    gives("1", &[("a.ts", &program("import { E } from './b';", "E.B")), ("b.ts", "export const enum E { A, B }")]);
}

#[test]
fn namespaces_merge_with_each_other_and_with_functions() {
    let blocks =
        "const size = 9; namespace N { export const read = () => size; } namespace N { export const size = 2; }";
    gives("2", &[("a.ts", &program(blocks, "N.read()"))]);
    let nested = "namespace A.B { export const x = 1; } namespace A { export namespace B { export const y = x + 1; } }";
    gives("3", &[("a.ts", &program(nested, "A.B.x + A.B.y"))]);
    runs_to(
        "2",
        &[("a.ts", &program("function g() { return g.size; } namespace g { export const size = 2; }", "g()"))],
    );
    let variable = "namespace N { export let a = 1, b = a + 1; export function sum() { return a + b; } } N.a = 5;";
    gives("7", &[("a.ts", &program(variable, "N.sum()"))]);
    let hidden = "namespace N { const size = 1; export const twice = (size: number) => 2 * size; } const size = 2;";
    gives("4", &[("a.ts", &program(hidden, "N.twice(size)"))]);
}

#[test]
fn class_fields_follow_the_target() {
    let redeclared = program("class A { size = 2; } class B extends A { size!: number; }", "new B().size");
    runs_to("2", &[("a.ts", &redeclared), OLD]);
    runs_to("undefined", &[("a.ts", &redeclared), NEW]);
    runs_to("undefined", &[("a.ts", &redeclared)]);
    let early = program("class A { copy = this.size; constructor(public size: number) {} }", "new A(2).copy");
    runs_to("2", &[("a.ts", &early), OLD]);
    runs_to("undefined", &[("a.ts", &early), NEW]);
    let order = "class Z {} class A extends Z { c = 0; constructor(public a = 0, readonly b = 0) { super(); } }";
    for settings in [OLD, NEW] {
        runs_to("'a,b,c'", &[("a.ts", &program(order, "Object.keys(new A()).join()")), settings]);
    }
}

#[test]
fn a_decorator_anywhere_makes_a_class_unknown() {
    for member in ["@two #size = 1;", "@two static #size() {}", "constructor(@two size: number) {}"] {
        is_unknown(&[("a.ts", &program(&format!("const two = () => () => 2; class A {{ {member} }}"), "new A().x"))]);
    }
}

#[test]
fn typescripts_own_imports_and_exports_are_followed() {
    let assigned = ("b.ts", "const b = { size: 2 }; export = b;");
    gives("2", &[("a.cts", &program("import b = require('./b');", "b.size")), assigned]);
    gives("2", &[("a.ts", &program("import { size } from './b';", "size")), assigned]);
    let namespace = ("b.ts", "export namespace N { export const size = 2; }");
    gives("2", &[("a.ts", &program("import * as b from './b'; import size = b.N.size;", "size")), namespace]);
    let types =
        ("b.ts", "interface I {} export { I }; export type T = 1; export declare const d: 1; export const v = 1;");
    runs_to("'v'", &[("a.ts", &program("import * as b from './b';", "Object.keys(b).join()")), types]);
}

#[test]
fn an_import_of_types_alone_runs_nothing_unless_the_settings_say_so() {
    let main = program("import { box } from './box'; import { Kind } from './b'; let kind: Kind;", "box.size");
    let setup = ("b.ts", "import { box } from './box'; box.size = 2; export class Kind {}");
    let files = [("a.ts", &*main), ("box.ts", "export const box = { size: 1 };"), setup];
    gives("1", &files);
    let verbatim = ("tsconfig.json", r#"{ "compilerOptions": { "verbatimModuleSyntax": true } }"#);
    gives("2", &[&files[..], &[verbatim]].concat());
}

#[test]
fn an_import_that_only_some_compilers_keep_leaves_its_effects_unknown() {
    let setup = "import { box } from './box'; box.size = 2; export const enum E { A } export interface I {}
        export namespace N { export const enum F { A } }";
    for head in [
        "import { E } from './b'; const first = E.A;",
        "import { N } from './b'; const first = N.F.A;",
        "import * as b from './b'; const first = b.E.A;",
        "export { I } from './b';",
        "import { I } from './b'; export { I };",
        "import {} from './b';",
    ] {
        let main = program(&format!("import {{ box }} from './box'; {head}"), "box.size");
        lint_cannot_tell(&[("a.ts", &main), ("box.ts", "export const box = { size: 1 };"), ("b.ts", setup)]);
    }
    let flagged = program("import { E } from './b';", "{ if (globalThis.isReady) console.log(E.A); }");
    assert_eq!(
        purity(&[("a.ts", &flagged), ("b.ts", "globalThis.isReady = true; export const enum E { A }")]).0,
        "unknown"
    );
    let main = program("import { box } from './box'; import './b';", "box.size");
    gives("2", &[("a.ts", &main), ("box.ts", "export const box = { size: 1 };"), ("b.ts", setup)]);
}

#[test]
fn the_exports_of_a_compiled_module_have_no_known_order_or_prototype() {
    let other = ("b.ts", "export let z = 1; export const a = 2; export const read = () => z;");
    for result in ["Object.keys(b)[0]", "Object.values(b)[0]", "b.hasOwnProperty('a')", "'toString' in b"] {
        lint_cannot_tell(&[("a.ts", &program("import * as b from './b';", result)), other]);
    }
    lint_cannot_tell(&[("a.ts", &program("import b = require('./b'); b.z = 5;", "b.read()")), other]);
    gives("3", &[("a.ts", &program("import * as b from './b';", "b.a + b.read()")), other]);
    let assigned = ("b.ts", "function b() {} b.size = 2; export = b;");
    for result in ["typeof b", "Object.keys(b).length", "b.default"] {
        lint_cannot_tell(&[("a.ts", &program("import * as b from './b';", result)), assigned]);
    }
}

#[test]
fn a_namespace_reads_its_exported_constants_from_itself() {
    let changed = "namespace N { export const a = 1; export const read = () => a; } (N as any).a = 5;";
    gives("5", &[("a.ts", &program(changed, "N.read()"))]);
    let called =
        "namespace N { export const a = 2, own = function (this: any) { return this.a; }, read = () => own(); }";
    runs_to("2", &[("a.ts", &program(called, "N.read()"))]);
}

#[test]
fn an_assigned_field_calls_an_inherited_setter() {
    let classes = "let calls = 0; class A { set size(value: number) { calls++; } } class B extends A { size = 2; }";
    let main = program(classes, "{ calls = 0; new B(); return calls; }");
    runs_to("1", &[("a.ts", &main), OLD]);
    runs_to("0", &[("a.ts", &main), NEW]);
}

#[test]
fn what_es5_does_otherwise_is_unknown() {
    let es5 = ("tsconfig.json", r#"{ "compilerOptions": { "target": "ES5" } }"#);
    for (head, result) in [
        ("class E extends Error {}", "new E() instanceof E"),
        ("const Base = Error; class E extends Base {}", "new E() instanceof E"),
        ("", "{ let count = 0; for (const c of '😀') count++; return count; }"),
        ("class A { m() {} }", "{ let count = 0; for (const key in new A()) count++; return count; }"),
    ] {
        lint_cannot_tell(&[("a.ts", &program(head, result)), es5]);
    }
    let plain = program(
        "class A { a = 1; } class B extends A {}",
        "{ let s = new B().a; for (const x of [1, 2]) s += x; return s; }",
    );
    gives("4", &[("a.ts", &plain), es5]);
}

#[test]
fn a_class_that_is_imported_only_as_a_type_still_has_its_accessors_and_methods() {
    let class = "export class Box { width = 1; get size() { console.log(1); return 1; } push(x) { console.log(x); } }";
    let status = |name: &str, code: &str| {
        let spec = "entry: f\nconstraints: { C: { no-io: true } }";
        let files = [(name, code), ("box.js", class), ("all.ts", "export type * from './box';"), ("spec.yaml", spec)];
        Project::new(&files).run(&format!("lint {name} --spec spec.yaml --format json")).status_of("C")
    };
    for (name, head, signature) in [
        ("a.ts", "import type { Box } from './box';", "(box: Box)"),
        ("a.ts", "import { Box } from './box.js';", "(box: Box)"),
        ("a.ts", "import type { Box as Crate } from './all';", "(box: Crate)"),
        ("a.ts", "", "(box: import('./box').Box)"),
        ("a.js", "/** @param {import('./box.js').Box} box */", "(box)"),
        ("a.js", "/** @import { Box } from './box.js' */\n/** @param {Box} box */", "(box)"),
    ] {
        for (body, expected) in [("box.size", "unknown"), ("box.push(1)", "unknown"), ("box.width", "held")] {
            let code = format!("{head}\nexport function f{signature} {{ return {body}; }}");
            assert_eq!(status(name, &code), expected, "{code}");
        }
    }
}

#[test]
fn a_type_from_a_file_that_is_not_read_may_have_any_accessor() {
    let status = |depth: usize, last: &str| {
        let code = "import type { Box } from './t0';\nexport const f = (box: Box) => box.width;";
        let project = Project::new(&[("a.ts", code), ("spec.yaml", "entry: f\nconstraints: { C: { no-io: true } }")]);
        (0..depth).for_each(|at| project.write(&format!("t{at}.ts"), format!("export type * from './t{}';", at + 1)));
        project.write(&format!("t{depth}.ts"), last);
        project.run("lint a.ts --spec spec.yaml --format json").status_of("C")
    };
    assert_eq!(status(255, "export class Box { width = 1; }"), "held");
    assert_eq!(status(256, "export class Box { get width() { return console.log(1); } }"), "unknown");
    assert_eq!(status(0, "export class Box { get width( }"), "unknown");
}
