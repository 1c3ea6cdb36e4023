//! What an imported name stands for, and when each file runs.

use super::{gives, is_never_wrong, is_unknown, purity, runs_to};

const SIZE: (&str, &str) = ("a.mjs", "import { size } from './b.mjs'; export const f = (n) => size;");
const ONE: (&str, &str) = ("c.mjs", "export const size = 1;");

#[test]
fn a_files_own_export_hides_one_behind_a_star() {
    gives("2", &[SIZE, ("b.mjs", "export * from './c.mjs'; export const size = 2;"), ONE]);
    gives("2", &[SIZE, ("b.mjs", "const own = 2; export * from './c.mjs'; export { own as size };"), ONE]);
    let middle = ("d.mjs", "export * from './c.mjs'; export var size = 2;");
    gives("2", &[SIZE, ("b.mjs", "export * from './d.mjs';"), middle, ONE]);
}

#[test]
fn two_stars_may_supply_a_name_only_if_it_is_the_same_one() {
    let both = ("b.mjs", "export * from './c.mjs'; export * from './d.mjs';");
    gives("1", &[SIZE, both, ONE, ("d.mjs", "export { size } from './c.mjs';")]);
    is_unknown(&[SIZE, both, ONE, ("d.mjs", "export const size = 2;")]);
}

#[test]
fn an_export_that_is_not_found_is_never_undefined() {
    is_unknown(&[SIZE, ("b.mjs", "export const other = 1;")]);
    is_unknown(&[SIZE, ("b.mjs", "export * from 'some-package';")]);
    is_unknown(&[SIZE, ("b.mjs", "export { size } from './b.mjs';")]);
    is_unknown(&[SIZE, ("b.mjs", "export const size = ;")]);
    let whole = ("a.mjs", "import * as b from './b.mjs'; export const f = (n) => b.size;");
    is_unknown(&[whole, ("b.mjs", "export * from 'some-package';")]);
}

#[test]
fn a_long_chain_of_barrels_is_followed_to_its_end() {
    let link = |at: usize| (format!("m{at}.mjs"), format!("export * from './m{}.mjs';", at + 1));
    let mut chain: Vec<_> = (0..300).map(link).collect();
    chain.push(("m300.mjs".into(), "export const far = (list) => list.pop();".into()));
    let check = |name: &str| {
        let main = format!(
            "import {{ far }} from './m0.mjs'; import {{ near }} from './b.mjs'; export const f = (x) => {name}(x);"
        );
        let own = [("a.mjs", &*main), ("b.mjs", "export const near = (list) => list.length;")];
        purity(&own.into_iter().chain(chain.iter().map(|(name, text)| (&**name, &**text))).collect::<Vec<_>>())
    };
    assert_eq!(check("far").0, "violated");
    assert_eq!(check("near").0, "held");
}

#[test]
fn a_cycle_shares_its_variables_and_its_hoisted_functions() {
    let main = (
        "a.mjs",
        "import { box } from './b.mjs'; export function grow(it) { it.size++; } export const f = (n) => box.size;",
    );
    gives("2", &[main, ("b.mjs", "import { grow } from './a.mjs'; export const box = { size: 1 }; grow(box);")]);
    let main = ("a.mjs", "import { read } from './b.mjs'; export const size = 2; export const f = (n) => read();");
    gives("2", &[main, ("b.mjs", "import { size } from './a.mjs'; export const read = () => size;")]);
    runs_to("2", &[main, ("b.mjs", "import * as a from './a.mjs'; export const read = () => a.size;")]);
}

#[test]
fn a_namespace_is_live_sorted_and_inherits_nothing() {
    let giving = |result: &str| format!("import * as b from './b.mjs'; export const f = (n) => {result};");
    let counter = ("b.mjs", "export let size = 1; export function grow() { size = 2; }");
    gives("1", &[("a.mjs", &giving("b.size")), ("b.mjs", ONE.1)]);
    runs_to("2", &[("a.mjs", &giving("(b.grow(), b.size)")), counter]);
    runs_to("'grow,size'", &[("a.mjs", &giving("Object.keys(b).join()")), counter]);
    runs_to("false", &[("a.mjs", &giving("'toString' in b")), ("b.mjs", ONE.1)]);
    assert_eq!(
        purity(&[("a.mjs", &giving("b.count(n)")), ("b.mjs", "export const count = (x) => x.length;")]).0,
        "held"
    );
}

#[test]
fn require_runs_its_file_on_the_spot() {
    let (store, bump) = (("s.cjs", "exports.size = 1;"), ("t.cjs", "require('./s.cjs').size += 10;"));
    let main = |middle: &str| format!("const s = require('./s.cjs'); {middle} exports.f = (n) => s.size;");
    gives("12", &[("a.cjs", &main("s.size = 2; require('./t.cjs');")), store, bump]);
    gives("2", &[("a.cjs", &main("require('./t.cjs'); s.size = 2;")), store, bump]);
    gives("1", &[("a.cjs", &main("function never() { require('./t.cjs'); }")), store, bump]);
    runs_to("11", &[("a.cjs", &main("if (s.size === 1) require('./t.cjs');")), store, bump]);
    runs_to("11", &[("a.cjs", &main("(() => require('./t.cjs'))();")), store, bump]);
    gives("1", &[("a.cjs", "exports.f = (n) => require('./s.cjs').size;"), store]);
}

#[test]
fn a_file_whose_turn_is_not_known_may_have_changed_what_the_others_export() {
    let (store, bump) = (("s.cjs", "exports.size = 1;"), ("t.cjs", "require('./s.cjs').size += 10;"));
    for (middle, value) in [
        ("function load() { require('./t.cjs'); } load(); s.size = 2; require('./t.cjs');", "2"),
        ("require('./' + 't.cjs');", "11"),
        ("['./t.cjs'].forEach((name) => module.require(name));", "11"),
    ] {
        let main = format!("const s = require('./s.cjs'); {middle} exports.f = (n) => s.size;");
        is_never_wrong("judge --budget 10", value, &[("a.cjs", &main), store, bump]);
    }
    is_unknown(&[
        ("a.mjs", "import s from './s.cjs'; import './b.mjs'; import './t.cjs'; export const f = (n) => s.size;"),
        ("b.mjs", "import s from './s.cjs'; await null; s.size = 2;"),
        store,
        bump,
    ]);
}

#[test]
fn a_late_require_of_a_file_with_effects_is_not_pure() {
    let noisy = ("b.cjs", "console.log('loading'); exports.size = 1;");
    assert_eq!(purity(&[("a.cjs", "exports.f = (list) => require('./b.cjs').size;"), noisy]).0, "unknown");
}

#[test]
fn commonjs_has_its_own_this_and_may_return_early() {
    gives("2", &[("a.cjs", "const b = require('./b.cjs'); exports.f = (n) => b.size;"), ("b.cjs", "this.size = 2;")]);
    let early = "let size = 1; exports.f = (n) => size; if (require.main !== module) return; size = 2;";
    runs_to("1", &[("a.js", early)]);
    runs_to("1", &[("a.cjs", "let size = 1; exports.f = (n) => size; if (!module.parent) size = 2;")]);
    runs_to("1", &[("a.js", "var size = 1; function f(n) { return size; } return; size = 2;")]);
}

#[test]
fn an_es_module_takes_commonjs_as_node_gives_it() {
    let marked = (
        "c.cjs",
        "Object.defineProperty(exports, '__esModule', { value: true }); exports.default = 1; exports.size = 2;",
    );
    runs_to("2", &[("a.mjs", "import c from './c.cjs'; export const f = (n) => c.size;"), marked]);
    is_unknown(&[("a.ts", "import c from './c.cjs'; export const f = (n) => c.size;"), marked]);
    gives("2", &[SIZE, ("b.mjs", "export * from './c.cjs';"), ("c.cjs", "exports.size = 2;")]);
    let counter = ("c.cjs", "exports.size = 1; exports.grow = () => { exports.size = 2; };");
    let main = "import { size, grow } from './c.cjs'; export const f = (n) => (grow(), size);";
    runs_to("1", &[("a.mjs", main), counter]);
    runs_to("2", &[("a.cts", main), counter]);
}

#[test]
fn the_tracer_follows_a_dynamic_import() {
    runs_to("1", &[("a.mjs", "export const f = async (n) => (await import('./c.mjs')).size;"), ONE]);
    runs_to("1", &[("a.cjs", "exports.f = (n) => import(`./c.mjs`).then((c) => c.size);"), ONE]);
}

#[test]
fn no_use_of_a_module_that_is_not_loaded_is_blamed_on_the_candidate() {
    for result in ["Object.keys(data).length", "'size' in data ? 1 : 0", "({ ...data }).size"] {
        let main = format!("const data = require('./data.json'); exports.f = (n) => {result};");
        is_never_wrong("judge --budget 10", "1", &[("a.cjs", &main), ("data.json", r#"{ "size": 1 }"#)]);
    }
}

#[test]
fn a_namespace_of_commonjs_has_only_the_names_that_node_finds() {
    let main = ("a.mjs", "import * as b from './b.cjs'; export const f = (n) => b.size;");
    for hidden in [
        "module.exports = { first: 1, size: 2 };",
        "Object.assign(exports, { size: 2 });",
        "const all = { size: 2 }; module.exports = all;",
    ] {
        is_never_wrong("lint", "undefined", &[main, ("b.cjs", hidden)]);
    }
    for found in ["exports.size = 2;", "const first = 1, size = 2; module.exports = { first, size };"] {
        gives("2", &[main, ("b.cjs", found)]);
    }
}
