//! Domains that come from types, functions among the arguments, `assume` and JSX.

use super::{assert_tagged, lint_all};
use crate::support::{Project, assert_has, judge};

const TYPES: &str = "interface User { id: number; name: string; tags: string[] }
type Tree = { value: number; children: Tree[] }; type Pair = [number, number];
interface Store { get(key: string): number } enum Kind { A, B } enum Bits { Read = 1, Write = 2 }";

#[test]
fn a_proof_covers_the_type() {
    assert_tagged(
        "proved",
        TYPES,
        &[
            ("ensures: result >= 0", "(users: User[]) { return users.length }"),
            ("time: O(1)", "(p: Pair) { let sum = 0; for (const it of p) sum += it; return sum }"),
            ("time: O(n)", "(users: User[]) { return users.map((it) => ({ ...it, id: 1 })) }"),
            ("pure: true", "(k: Kind) { if (k > 1) console.log(k); return k }"),
            ("pure: true", "(t: Tree): number { return t.children.reduce((sum, it) => sum + f(it), t.value) }"),
            ("pure: true", "(m: Map<string, number>, d: Date) { return (m.get('a') ?? 0) + d.getTime() }"),
            ("pure: true", "<T, K>(xs: T[], keyOf: (x: T) => K) { return new Set(xs.map(keyOf)) }"),
            ("time: O(n)", "<T,>(xs: T[], keep: (x: T) => boolean) { return xs.filter((x) => keep(x)) }"),
        ],
    );
}

#[test]
fn a_witness_is_of_the_type() {
    assert_tagged(
        "violated",
        TYPES,
        &[
            ("keeps-input: true", "(u: User) { u.tags.sort(); return u }"),
            ("keeps-input: true", "(t: Tree) { for (const it of t.children) it.value++ }"),
            ("keeps-input: true", "(m: Map<string, number>) { m.clear() }"),
            ("keeps-input: true", "(d: Date) { d.setUTCDate(1); return d }"),
            ("keeps-input: true", "<T,>(xs: T[], order: (a: T, b: T) => number) { return xs.sort(order) }"),
        ],
    );
    assert_tagged(
        "!violated",
        TYPES,
        &[
            ("ensures: result", "(s: NonNullable<unknown>) { return s != null }"),
            ("ensures: result", "(s: Required<{ a?: number | undefined }>) { return s.a !== undefined }"),
            ("ensures: result >= 0", "<T,>(xs: T[]) { return xs.length }"),
        ],
    );
}

#[test]
fn a_value_may_have_more_than_its_type_lists() {
    assert_tagged(
        "!proved",
        &format!("{TYPES} class Own {{ id = 1 }}"),
        &[
            ("ensures: \"!('password' in result)\"", "(u: { id: number }) { return { ...u } }"),
            ("ensures: result", "(u: { id: number }) { return { admin: false, ...u }.admin === false }"),
            ("ensures: result", "(o: Omit<User, 'name'>) { return !('name' in o) }"),
            ("ensures: result", "(o: { id: number }) { return !(o instanceof Own) }"),
            ("ensures: result", "(o: { length: number }) { return typeof o !== 'string' }"),
            ("ensures: result", "(o: { a?: number }) { return ('a' in o ? o.a : 1) !== undefined }"),
            ("ensures: result", "(key: keyof { 0: 1; 1: 2 }) { return typeof key === 'string' }"),
            (
                "keeps-input: true",
                "(u: { id: number }) { for (const v of Object.values(u)) if (Array.isArray(v)) v.sort() }",
            ),
            ("keeps-input: true", "(u: { id: number }) { (u as any).list?.pop() }"),
            ("keeps-input: true", "(u: { id: number }) { ({ ...u } as any).list?.pop() }"),
            ("keeps-input: true", "(bytes: Uint8Array) { bytes.slice(1).fill(0) }"),
            ("no-io: true", "(s: { a: number }) { if (Object.keys(s).length > 1) console.log(1) }"),
            ("no-io: true", "(s: { a: number }) { for (const key in s) if (key !== 'a') console.log(1) }"),
            ("no-io: true", "(bits: Bits) { if (bits === (Bits.Read | Bits.Write)) console.log(1) }"),
            ("no-io: true", "(store: Store) { return store.get('a') }"),
        ],
    );
}

#[test]
fn an_annotation_can_make_a_value_long() {
    let count = "let steps = 0; for (let i = 0; i < LIMIT; i++) steps++; return steps";
    let bodies = [
        ("parts: string[]", "parts.join('').length"),
        ("rows: number[][]", "('' + rows).length"),
        ("text: string", "+text"),
    ];
    for (param, limit) in bodies {
        let code = format!("export function f({param}) {{ {} }}", count.replace("LIMIT", limit));
        let report = Project::new(&[("a.ts", &code)]).run("infer a.ts --format json").json();
        assert_ne!(report["functions"][0]["time"]["bound"], "O(n)", "{code}");
    }
    let copies = [
        ("time: O(1)", "function f(out, part, at) { out.set(part, at); return at + part.length }"),
        ("time: O(1)", "function f(out, part) { if (part.length) out.set(part, 0) }"),
        ("fresh-result: true", "function f(box) { return box.size }"),
        ("fresh-result: true", "function f(box) { const { length } = box; return length }"),
        ("space: O(1)", "function f(all) { let n = 0; for (const key in all) n++; return n }"),
    ];
    for (check, code) in copies {
        let result = &lint_all([(Some(&*format!("constraints:\n  C: {{ {check} }}")), code)])[0];
        assert_ne!(result["constraints"]["C"], "proved", "{code}");
    }
}

#[test]
fn a_spec_names_a_type_of_its_prelude() {
    let spec = |params: &str, check: &str| {
        format!(
            "prelude: 'interface Item {{ price: number }}'\nparams: {{ items: {{ type: '{params}' }} }}\nconstraints:\n  C: {{ {check} }}"
        )
    };
    let code = "export const f = (items) => items.reduce((sum, it) => sum + it.price, 0);";
    assert_eq!(judge(&spec("Item[]", "ensures: result >= 0"), code).status_of("C"), "violated");
    assert_eq!(
        judge(&spec("Set<Item>", "ensures: result === 0"), "export const f = (all) => all.size;").status_of("C"),
        "violated"
    );
    assert_has(&judge(&spec("Iten[]", "pure: true"), code).stderr, "no type `Iten` is declared");
    for vague in ["object", "{}", "{ length: number }"] {
        assert_has(
            &judge(&spec("Item[]", &format!("result-type: {{ type: '{vague}' }}")), code).stderr,
            "cannot be read in full",
        );
    }
}

#[test]
fn growth_is_measured_on_the_nodes_that_an_input_really_has() {
    let prelude =
        "prelude: 'type List = { v: number; next: List | null }; type Tree = { l: Tree | null; r: Tree | null }'";
    let space = |params: &str, bound: &str, code: &str| {
        let spec = format!("{prelude}\nparams: {{ {params} }}\nconstraints:\n  S: {{ space: {bound} }}");
        judge(&spec, &format!("export function f{code}")).status_of("S")
    };
    let (list, tree) = ("a: { type: 'List | null' }", "a: { type: 'Tree | null' }");
    let beside = "xs: { array: int }, a: { type: List }";
    assert_eq!(space(list, "O(1)", "(a) { return a ? a.v + f(a.next) : 0 }"), "violated");
    assert_eq!(space(beside, "O(1)", "(xs, a) { return a ? 1 + f(xs, a.next) : 0 }"), "violated");
    assert_eq!(space(tree, "O(log n)", "(a) { return a ? 1 + f(a.l) + f(a.r) : 0 }"), "violated");
    let copying = space(list, "O(1)", "(a) { const all = []; for (; a; a = a.next) all.push(a.v); return all.length }");
    assert!(["violated", "unknown"].contains(&&*copying), "{copying}");
    let walking = space(list, "O(1)", "(a) { let sum = 0; for (; a; a = a.next) sum += a.v; return sum }");
    assert_eq!(walking, "held");
}

#[test]
fn only_what_is_assumed_is_taken_on_trust() {
    let preamble = format!("import {{ clamp }} from 'absent'; {TYPES}");
    let (get, call) = ("(store: Store) { return store.get('a') }", "(n: number) { return clamp(0, n) }");
    assert_tagged(
        "proved",
        &preamble,
        &[
            ("pure: true, assume: { store.get: { pure: true } }", get),
            ("no-io: true, assume: { 'absent#clamp': { pure: true } }", call),
            ("time: O(1), assume: { 'absent#clamp': { pure: true, time: O(1) } }", call),
        ],
    );
    assert_tagged(
        "unknown",
        &preamble,
        &[
            ("pure: true, assume: { store.get: { no-io: true } }", get),
            ("time: O(1), assume: { store.get: { pure: true } }", get),
            ("time: O(1), assume: { 'absent#clamp': { pure: true, time: O(n) } }", call),
            ("pure: true, assume: { g: { pure: false } }", "(g: () => number) { return g() }"),
        ],
    );
    let settings = ("bbcheck.yaml", "assume:\n  'absent#clamp': { pure: true }");
    let code = format!("{preamble}\n/** @bbcheck {{ pure: true }} */\nexport function f{call}");
    let report = Project::new(&[settings, ("a.ts", &code)]).run("lint --format json").json();
    assert_eq!(report["candidates"][0]["assumes"], serde_json::json!(["absent#clamp"]));
}

#[test]
fn jsx_is_data_unless_the_program_has_its_own_factory() {
    let list = [("pure: true", "(names: string[]) { return <ul>{names.map((it) => <li>{it}</li>)}</ul> }")];
    assert_tagged("proved", "", &list);
    assert_tagged("violated", "", &[("pure: true", "(names: string[]) { return <ul>{names.sort().join()}</ul> }")]);
    for preamble in [
        "/** @jsx h */ function h(tag) { console.log(tag) }",
        "const React = { createElement(tag) { console.log(tag) } };",
        "/** @jsxImportSource ./runtime */",
        "/* @jsx dom.make */ import * as dom from './dom';",
    ] {
        assert_tagged("unknown", preamble, &list);
    }
}

#[test]
fn a_loop_that_copies_what_it_builds_is_quadratic_unless_that_stays_small() {
    let lint = |steps: &[&str]| -> Vec<String> {
        let spec = "params: { xs: { array: int } }\nconstraints:\n  T: { time: O(n) }";
        let code: Vec<_> = steps.iter().map(|step| format!("function f(xs) {{ {step} return all; }}")).collect();
        lint_all(code.iter().map(|code| (Some(spec), &**code)))
            .iter()
            .map(|it| it["constraints"]["T"].to_string())
            .collect()
    };
    let growing = [
        "let all = []; for (const x of xs) { all = [...all]; all.push(x); }",
        "const all = xs.reduce((seen, x) => new Map(seen).set(x, 1), new Map());",
        "let all = new Set(); for (const x of xs) all = new Set(all).add(x);",
    ];
    assert_eq!(lint(&growing), ["\"violated\""; 3]);
    let small = [
        "let all = []; for (const x of xs) { all = [...all]; if (all.length < 50) all.push(x); }",
        "let all = []; for (const x of xs) { all = [...all]; all.push(x); if (all.length > 500) break; }",
        "let all = []; for (const x of xs) { all = [...all]; all.push(x); if (all.length > 500) all = []; }",
        "let all = []; for (const x of xs) { if (all.length < 500) all = [...all]; all.push(x); }",
        "let all = new Set(); for (const x of xs) all = new Set(all).add(new Date(x).getMinutes());",
    ];
    assert!(lint(&small).iter().all(|it| it != "\"violated\""), "{:?}", lint(&small));
}
