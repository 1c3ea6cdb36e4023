//! A parameter whose type is not read is given no value that the type may lack.

use crate::support::Project;

const TYPES: &str = "export type Status = 'open' | 'paid'; export type Name = string;
export interface Item { id: string; price: number; tags: string[]; status: Status }
export interface Order { items: Item[]; total: number; paid: boolean }
export type Shape = { radius: number } | { side: number };
export enum Kind { A, B }
export type Pair = [number, number];";

fn status(name: &str, code: &str, check: &str) -> String {
    let code = format!("{code}\nconst log = () => console.error('unreachable');");
    let run = Project::new(&[("types.ts", TYPES), (name, &code)]).run(&format!("lint {name} --format json"));
    run.status_of(check.split(':').next().unwrap())
}

fn assert_all(is_violated: bool, cases: &[(&str, &str)]) {
    for (check, function) in cases {
        let import = "import type { Status, Name, Item, Order, Shape, Kind, Pair } from './types';";
        let code = format!("{import}\n/** @bbcheck {{ {check} }} */\nexport function f{function}");
        assert_eq!(status("a.ts", &code, check) == "violated", is_violated, "{function}");
    }
}

#[test]
fn an_input_outside_the_type_is_no_violation() {
    assert_all(
        false,
        &[
            ("ensures: result >= 0", "(xs: Item[]) { return xs.length }"),
            ("ensures: result >= 0", "<T>(xs: T[]) { return xs.length }"),
            ("result-type: string", "(s: string, sep = '-') { return s + sep.trim() }"),
            ("fresh-result: true", "(s: Name) { return s }"),
            ("time: O(1)", "(p: Pair) { let sum = 0; for (const it of p) sum += it; return sum }"),
            ("pure: true", "(p: Pair) { if (p.length !== 2) log(); return p.map((it) => it * 2) }"),
            ("pure: true", "(p: Pair) { const n = p.length; if (n < 2) log(); return p.map((it) => it * 2) }"),
            ("pure: true", "(box: { at: Pair }) { if (2 < box.at.length) log(); return box.at.join() }"),
            ("space: O(1)", "(p: Pair) { return p.map((it) => it * 2).length }"),
            ("pure: true", "(p: Pair) { if (p.length === 0) log(); return p.map((it) => it * 2) }"),
            ("fresh-result: true", "(s: Name) { if (s.length > 0) return s; return '' }"),
            ("fresh-result: true", "(s: Name) { const n = s.length; return s }"),
            ("fresh-result: true", "(s: Item) { return s.id }"),
            (
                "pure: true",
                "(s: Status) { switch (s) { case 'open': return 1; case 'paid': return 2; default: log(); return 0 } }",
            ),
            ("pure: true", "(o: Item) { const n = { open: 1, paid: 2 }[o.status]; if (!n) log(); return n }"),
            ("pure: true", "(o: Order) { if (!o) log(); return o.total }"),
            ("pure: true", "(o: Order) { if (!Array.isArray(o.items)) log(); return o.items.length }"),
            ("pure: true", "(o: Shape) { if ('radius' in o) return 1; if ('side' in o) return 2; log(); return 0 }"),
            (
                "pure: true",
                "(o: Shape) { if ('radius' in o) return o.radius; if ('side' in o) return o.side; log(); return 0 }",
            ),
            ("pure: true", "(o: Order) { if (Object.keys(o).length === 0) log(); return 0 }"),
            ("pure: true", "(o: Order) { if (typeof o.total !== 'number') log(); return o.total + 1 }"),
            ("pure: true", "(k: Kind) { if (k > 1) log(); return k }"),
        ],
    );
}

#[test]
fn a_defect_that_any_value_of_the_type_shows_is_one() {
    assert_all(
        true,
        &[
            ("pure: true", "(xs: Item[]) { return xs.pop() }"),
            ("pure: true", "(xs: Item[]) { return xs.sort((a, b) => a.price - b.price) }"),
            ("pure: true", "<T>(xs: T[]) { return xs.length < 2 ? xs : xs.reverse() }"),
            ("pure: true", "<T>(xs: T[], x: T) { xs.push(x); return xs.length }"),
            ("pure: true", "(o: Order) { o.total = 0; return 1 }"),
            ("pure: true", "(o: Order) { o.total += 1; return 1 }"),
            ("pure: true", "(o: Order) { for (const it of o.items) it.price *= 2; return 1 }"),
            ("pure: true", "(o: Order) { o.items.forEach((it) => { it.tags.push('a') }); return 1 }"),
            ("pure: true", "(o: Order) { console.log(o); return 1 }"),
            ("pure: true", "(o: Order) { console.log(`total ${o.total}`); return 1 }"),
            ("pure: true", "(o: Order) { return o.total * Math.random() }"),
            (
                "pure: true",
                "(o: Order) { const t = o.items.reduce((s, it) => s + it.price, 0); return { t, at: Date.now() } }",
            ),
            ("pure: true", "(m: Map<string, number>, k: string) { m.set(k, 1); return 1 }"),
            ("pure: true", "(m: Set<string>, k: string) { m.add(k); return 1 }"),
            ("pure: true", "(d: Date) { d.setHours(0); return d }"),
            ("pure: true", "(xs: number[], n = 1) { xs.splice(0, n); return 1 }"),
            ("fresh-result: true", "(xs: Item[]) { xs.forEach((it) => it.price); return xs }"),
            ("time: O(n)", "(xs: number[], o: Order) { return xs.map((a) => xs.indexOf(a)) }"),
            ("ensures: result >= 0", "(xs: unknown) { return (xs as string).length }"),
        ],
    );
}

#[test]
fn the_type_may_be_given_elsewhere() {
    for (name, doc, function, expected) in [
        ("a.ts", "", "export const f: Counter = (xs) => xs.length;", "unknown"),
        ("a.ts", "", "export const f = ((xs) => xs.length) satisfies Counter;", "unknown"),
        ("a.ts", "", "function f(xs: string): number;\nfunction f(xs: any) { return xs.length; }", "unknown"),
        ("a.js", "@param {Item[]} xs", "export const f = (xs) => xs.length;", "unknown"),
        ("a.js", "@param {Order} order", "export const f = ({ items }) => items.length;", "unknown"),
        ("a.js", "@type {Counter}", "export const f = (xs) => xs.length;", "unknown"),
        ("a.js", "@param {string} xs", "export const f = (xs = '') => xs.length;", "held"),
        ("a.js", "@param {*} arg0", "export const f = (arg0) => arg0.length;", "violated"),
        ("a.js", "@typeParam T", "export const f = (xs) => xs.length;", "violated"),
        ("a.js", "@param {*} xs", "export const f = (xs) => xs.length;", "violated"),
    ] {
        let code = format!("/** {doc}\n * @bbcheck {{ ensures: result >= 0 }} */\n{function}");
        assert_eq!(status(name, &code, "ensures"), expected, "{code}");
    }
}

#[test]
fn a_method_is_not_accused_of_what_its_constructor_was_not_given() {
    for (members, expected) in [
        ("constructor(private items: string[]) {}", "unknown"),
        ("items; constructor({ items }: Order) { this.items = items; }", "unknown"),
        ("items; constructor(items) { this.items = items; }", "unknown"),
        ("constructor(private items?: string[]) {}", "violated"),
        ("constructor(private items: string[] = []) {}", "held"),
    ] {
        let method = "/** @bbcheck { ensures: result >= 0 } */\ncount() { return this.items.length; }";
        let project = Project::new(&[("a.ts", &format!("export class Cart {{\n{members}\n{method}\n}}"))]);
        for flags in ["", "--trace"] {
            assert_eq!(project.run(&format!("lint {flags} --format json")).status_of("ensures"), expected, "{members}");
        }
    }
}

#[test]
fn the_types_of_a_class_and_of_earlier_calls_bind_them_under_a_tag() {
    let state = "let level = 'open';\nexport function set(s: Status) { level = s; }\nTAG\nexport function f()";
    for (check, code, expected) in [
        ("fresh-result: true", "TAG\nexport class A { id(s: string) { return s; } }", "unknown"),
        (
            "no-io: true",
            "TAG\nexport class A { go(s: Status) { if (s !== 'open' && s !== 'paid') log(); } }",
            "unknown",
        ),
        ("time: O(1)", "TAG\nexport class A { go(p: Pair) { return p.map((it) => it * 2); } }", "unknown"),
        ("no-io: true", &format!("{state} {{ if (level !== 'open' && level !== 'paid') log(); }}"), "unknown"),
        ("keeps-input: true", "TAG\nexport class A { go(xs: Item[]) { return xs.pop(); } }", "violated"),
        ("time: O(1)", "TAG\nexport class A { go(xs: number[]) { return xs.map((it) => it * 2); } }", "violated"),
        ("stateless: true", &format!("{state} {{ return level; }}"), "violated"),
    ] {
        let code = code.replace("TAG", &format!("/** @bbcheck {{ {check} }} */"));
        let code = format!("import type {{ Status, Item, Pair }} from './types';\n{code}");
        assert_eq!(status("a.ts", &code, check), expected, "{code}");
    }
}
