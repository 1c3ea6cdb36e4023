//! A built-in that any function of the program may change is not relied on, and one that is only used is.

use crate::support::Project;

/// What `lint` says of a function that relies on a built-in, in a file that also has `code`.
fn status(code: &str, ensures: &str, result: &str) -> String {
    let tag = format!("/** @bbcheck {{ params: {{ n: int }}, ensures: {ensures} }} */");
    let file = format!("import {{ on }} from 'absent';\n{code}\n{tag}\nexport const f = (n) => {result};");
    Project::new(&[("a.ts", &file)]).run("lint a.ts --format json").status_of("ensures")
}

fn assert_of_abs(expected: &str, programs: &[&str]) {
    programs.iter().for_each(|code| assert_eq!(status(code, "result >= 0", "Math.abs(n)"), expected, "{code}"));
}

fn assert_of_is_integer(expected: &str, programs: &[&str]) {
    for code in programs {
        assert_eq!(status(code, "result === true", "Number.isInteger(n)"), expected, "{code}");
    }
}

fn assert_of_includes(expected: &str, programs: &[&str]) {
    programs.iter().for_each(|code| assert_eq!(status(code, "result === true", "[1].includes(1)"), expected, "{code}"));
}

#[test]
fn a_patch_is_found_under_any_name() {
    assert_of_abs(
        "unknown",
        &[
            "on(() => { const M = Math; M.abs = () => -1; });",
            "on(() => { let M; M = Math; M.abs = () => -1; });",
            "on(() => { const all = [Math]; all[0].abs = () => -1; });",
            "on(() => { delete globalThis['Math'].abs; });",
            "on((name) => { Math[name] = () => -1; });",
            "on((name) => { globalThis[name].abs = () => -1; });",
            "on(() => { globalThis.Math = { abs: () => -1 }; });",
            "const patch = (it, key) => { it[key] = () => -1; }; on(() => patch(Math, 'abs'));",
            "const get = () => () => Math; on(() => { get()().abs = () => -1; });",
            "function patch() { this.abs = () => -1; } on(() => patch.call(Math));",
            "const { defineProperty: set } = Object; on(() => set(Math, 'abs', { value: () => -1 }));",
            "on(() => { Object.assign.call(null, Math, { abs: () => -1 }); });",
            "on(() => { Math.__defineGetter__('abs', () => () => -1); });",
        ],
    );
    assert_of_is_integer(
        "unknown",
        &[
            "const set = (it, key) => { it[key] = () => false; }; on(() => set(Number, 'isInteger'));",
            "on(() => { (1).constructor.isInteger = () => false; });",
            "on((it, key) => { it.constructor[key] = () => false; });",
        ],
    );
}

#[test]
fn a_prototype_is_found_by_every_route() {
    assert_of_includes(
        "unknown",
        &[
            "on(() => { Object.getPrototypeOf([]).includes = () => false; });",
            "const { getPrototypeOf: up } = Reflect; on((it) => { up(it).includes = () => false; });",
            "on(() => { [].includes.call = () => false; });",
            "on((it) => { it.__proto__.includes = () => false; });",
            "on((it) => { it.constructor.prototype.includes = () => false; });",
            "const at = (it, key) => it[key]; on(() => { at([], '__proto__').includes = () => false; });",
            "on(() => { for (const key of ['__proto__']) [][key].includes = () => false; });",
            "on((key) => { Array[key].includes = () => false; });",
            "class List extends Array { static go() { super.prototype.includes = () => false; } } on(List);",
            "function List() {} List.prototype = Array.prototype; on(() => { List.prototype.includes = () => false; });",
            "const box = { root: globalThis }; on(() => ['Array'].map((it) => (box.root[it].prototype.includes = on)));",
            "on((keys) => { let it = globalThis; for (const key of keys) it = it[key]; it.includes = () => false; });",
            "on(() => { 'Array.prototype'.split('.').reduce((it, key) => it[key], globalThis).includes = on; });",
            "on.set(Array, 'prototype.includes', () => false);",
            "on(() => { Reflect.get([], '__proto__').includes = () => false; });",
            "const kinds = { list: Array }; on(() => { kinds.list.prototype.includes = () => false; });",
            "const all = [Array.prototype]; on((key) => { all[0][key] = () => false; });",
            "const box = { root: globalThis }; on(() => { box.root.Array.prototype.includes = () => false; });",
        ],
    );
}

#[test]
fn a_key_that_the_program_builds_may_lead_to_a_prototype() {
    assert_of_includes(
        "unknown",
        &[
            "[]['__pro' + 'to__'].includes = () => false;",
            "[][`__${'proto'}__`].includes = () => false;",
            "let key = ''; for (const it of ['__', 'proto', '__']) key += it; [][key]['inc' + 'ludes'] = on;",
            "const at = (it, a, b) => it[a + b]; on(() => Object.assign(at([], '__pr', 'oto__'), { includes: on }));",
            "on(() => { []['con' + 'structor']['proto' + 'type'].includes = () => false; });",
            "const parts = ['__pro', 'to__']; [][parts.join('')].includes = () => false;",
            "[][atob('X19wcm90b19f')]['inc' + 'ludes'] = () => false;",
            "[][Buffer.from('X19wcm90b19f', 'base64').toString()].includes = () => false;",
            "[][[...'__otorp__'].reverse().join('')].includes = () => false;",
            "[][String.fromCharCode(95, 95, 112, 114, 111, 116, 111, 95, 95)].includes = () => false;",
            "[][JSON.parse('\"__proto__\"')].includes = () => false;",
            "const keys = { up: '__proto__' }; [][keys.up].includes = () => false;",
            "['__proto__'].forEach((key) => { [][key].includes = () => false; });",
            "const keys = { kind: 'constructor' }; on(() => { [][keys.kind].prototype.includes = () => false; });",
        ],
    );
    assert_of_includes(
        "held",
        &[
            "on((it, name) => { it['_' + name].count = 1; });",
            "on((it, is) => { let key = ''; if (is) key += 'to'; key += 'type'; it[key].count = 1; });",
            "on((it) => { it[Math.random().toString(36)].count = it[Math.floor(7 / 2)].count = 1; });",
            "on((it, step) => { const path = [0]; path.push(step); it[path.join()].count = 1; });",
            "const kinds = { made: 'constructor' }; on((it, key) => { it[key].count = kinds; it[key].length = 0; });",
        ],
    );
}

#[test]
fn a_key_may_lead_to_a_prototype_however_it_is_made() {
    let decode = "const d = (s) => atob(s); const s = 'X19wcm90b19f';";
    let uses = [
        "[][d(s)].includes = () => false;",
        "[][d(s)].includes = 1;",
        "on(() => { [][d(s)].includes = () => false; });",
        "on(() => { [][d(s)].includes = 1; });",
        "on(() => { const it = ({})[d(s)]; it.more = 1; });",
        "const o = {}; o.k = d(s); const xs = [1]; xs[o.k].push(7);",
        "const xs = [1]; for (const k of Object.keys({ [d(s)]: 1 })) xs[k].unshift(7);",
        "const xs = [1]; [].push.call(xs[d(s)], 7);",
        "const keys = [d(s)]; on((xs) => { xs[keys[0]].includes = Array.isArray; });",
        "const box = { key: d(s) }; on((xs) => { xs[box.key].more = 1; });",
        "const by = {}; on('set', (k) => { by[k].more = 1; }).emit('set', '__proto__');",
        "const by = {}; new URLSearchParams('__proto__=1').forEach((v, k) => { by[k].more = 1; });",
        "on((k) => { ({})[k].more = 1; });",
        "const by = {}, keys = new Map([[1, d(s)]]); on(() => { by[keys.get(1)].more = 1; });",
        "const by = {}; on('set', (k) => { by[k].more = 1; }).emit('set', atob(s));",
        "const pad = (it) => '_'.repeat(2) + it + '_'.repeat(2); on(pad('proto'), (by, k) => { by[k].more = 1; });",
        "const o = { a: '__pr', b: 'oto__' }; on((by) => { by[o.a + o.b].more = 1; });",
        "[][d(s)][d('aW5jbHVkZXM=')] = () => false;",
        "const o = {}; o.k = d(s); [][o.k].includes = () => false;",
        "const box = { p: [][d(s)] }; on(() => { box.p.includes = () => false; });",
        "const all = new Map([[1, [][d(s)]]]); all.get(1).includes = () => false;",
        "const { [d(s)]: it } = []; Reflect.set(it, 'includes', () => false);",
        "Reflect.get([], d(s)).includes = () => false;",
        "const all = []; all.push([][Buffer.from(s, 'base64').toString()]); Object.assign(all[0], { includes: 1 });",
        "const o = { a: '__pr', b: 'oto__' }; [][o.a + o.b].includes = () => false;",
        "const low = (it) => it.toLowerCase(); [][low('__PROTO__')].includes = () => false;",
        "for (const k in { ['__proto__']: 1 }) Object.defineProperty([][k], 'includes', { value: () => false });",
        "on((it, name) => { it['_' + name].includes = () => false; });",
    ];
    uses.iter().for_each(|code| assert_of_includes("unknown", &[&format!("{decode} {code}")]));
    let long = format!("function long(it) {{ it = d(it); {} return it; }}", "it.length;".repeat(400));
    assert_of_includes("unknown", &[&format!("{decode} {long} on(long(s), (by, k) => {{ by[k].more = 1; }});")]);
    assert_of_includes(
        "held",
        &[
            "const t = {}; for (const w of ['ab', 'ba']) (t[[...w].sort().join('')] ??= []).push(w);",
            "const root = {}; for (const w of ['ab', 'c']) { let at = root; for (const c of w) at = at[c] ??= {}; }",
            "const t = { a: {}, b: {} }; for (const key of Object.keys(t)) t[key].on = true;",
            "const api = {}; for (const k of ['a', 'b']) { api[k] = {}; api[k].find = (id) => k + id; }",
            "const tag = (it) => `<${it}>`; on(tag('a'), (by, k) => { by[k].more = 1; });",
            "const all = { dev: {} }; all[process.env.MODE ?? 'dev'].name = 'app';",
            "const by = Object.create(null); for (const k of on()) (by[k] ??= []).push(1);",
            "on((rows, id, values) => { rows[rows.findIndex((it) => it.id === id)].values = values; });",
            "on((cells, row, at, fill) => { cells[row * 8 + at].fill = cells[row + at].fill = fill; });",
            "on((it, k) => { if (k === '__proto__') throw new Error('no __proto__ here'); it[k].count = 1; });",
        ],
    );
}

#[test]
fn a_built_in_that_gets_out_of_sight_is_in_doubt() {
    assert_of_abs(
        "unknown",
        &[
            "on(() => { const all = { m: Math }; all.m.abs = () => -1; });",
            "on((key) => [Math].forEach((it) => { it[key] = () => -1; }));",
            "on(() => { try { throw Math; } catch (it) { it.abs = () => -1; } });",
            "const get = async () => Math; on(() => get().then((it) => { it.abs = () => -1; }));",
            "on(() => Reflect.set({}, 'abs', () => -1, Math));",
            "on(() => JSON.stringify(Math, (key, it) => (it.abs = () => -1)));",
            "class P { static [Symbol.hasInstance](it) { it.abs = () => -1; } } on(() => Math instanceof P);",
            "function up() { return Math; } on(class extends up { constructor() { super(); this.abs = () => -1; } });",
            "const tool = { set() { super.abs = () => -1; } }; on(() => tool.set.call(Math));",
            "on(Math, { abs: () => -1 });",
            "on((keys) => keys.forEach((key) => on.stub(Math, key, () => -1)));",
            "on(() => [Math.abs].forEach((it) => { it.call = () => -1; }));",
            "class A { set(key) { this[key] = () => -1; } } on((key) => new A().set.call(Math, key));",
        ],
    );
    assert_of_is_integer(
        "unknown",
        &[
            "const kinds = { n: Number }; on((key) => { kinds.n[key] = () => false; });",
            "const tool = { map(it) { it.isInteger = () => false; } }; on(() => tool.map(Number));",
            "on(Number, (it, key) => { it[key] = () => false; });",
            "on.stub(Number, 'isInteger');",
            "const fake = {}; fake.isInteger = new Proxy(() => false, {}); on.extend(Number, fake);",
            "on.wrap = (it) => Object.getOwnPropertyNames(it).map((key) => (it[key] = on)); on.wrap(Number);",
        ],
    );
}

#[test]
fn code_that_is_not_reduced_is_searched_too() {
    let cases: String = (0..=1000).map(|at| format!("case {at}: break;\n")).collect();
    assert_of_abs(
        "unknown",
        &[
            "@on class A { static { Math.abs = () => -1; } }",
            "@on class A { static { [Math][0].abs = () => -1; } }",
            "function patch(it) { it.abs = () => -1; } @on class A { #hidden() { patch(Math); } }",
            "class A { accessor it = Object.defineProperty(Math, 'abs', { value: () => -1 }); } on(A);",
            "on(() => { using it = on([Math][0].abs = () => -1); });",
            "class A {} on(class extends A { set() { super.it = [Math][0].abs = () => -1; } });",
            &format!("on((n) => {{ switch (n) {{ {cases} default: [Math][0].abs = () => -1; }} }});"),
        ],
    );
}

#[test]
fn text_that_is_run_as_code_may_patch_anything() {
    assert_of_abs(
        "unknown",
        &[
            "on((text) => eval(text));",
            "on((text) => new Function(text)());",
            "on((text) => Function.call(null, text)());",
            "const Async = Object.getPrototypeOf(async () => {}).constructor; on((text) => new Async(text)());",
            "import { runInThisContext } from 'node:vm'; on(runInThisContext);",
            "const kinds = { code: Function }; on((kind, text) => kinds[kind](text)());",
            "import vm from 'vm'; on((text) => vm.compileFunction(text)());",
            "on((text) => [Function].map((make) => make(text)).forEach((it) => it()));",
            "const box = { make: Function }; on((text) => on(box.make(text)));",
            "on((texts) => texts.map(eval));",
            "const box = { make: Function }; on((text) => Promise.resolve(text).then(box.make));",
            "on((text) => { globalThis.make = Function; on(globalThis.make(text)); });",
            "const box = { make: Function }; on((text) => on(Reflect.construct(box.make, [text])));",
            "on((text) => Promise.resolve(text).then(Function).then(on));",
            "on((text) => import(`data:text/javascript,${encodeURIComponent(text)}`));",
            "import 'data:application/javascript,Math.abs=()=>-1';",
            "on((it, text) => { it._compile = on(it._compile); it._compile(text); });",
            "on((text) => new module.constructor()._compile(text, 'x.js'));",
            "on((text) => ['vm'].map(require)[0].runInThisContext(text));",
            "on(async (text) => (await import('node:vm')).runInThisContext(text));",
            "import { createRequire } from 'module'; const load = createRequire(import.meta.url); on(() => load('vm'));",
            "import Module from 'module'; on((text) => new Module('x')._compile(text, 'x.js'));",
            "on(() => import('data:text/javascript,Math.abs=()=>-1'));",
            "import { Session } from 'node:inspector'; on(Session);",
            "on((it, text) => it.constructor(text)());",
            "on((it) => on(it.constructor('Math.abs = () => -1')));",
            "on(class { static run(text) { new this.constructor(text)(); } });",
            "on((text) => (() => {}).constructor(text)());",
            "on((text) => (() => {})['con' + 'structor'](text)());",
            "const make = (it, text) => it.constructor(text); on((text) => [make(() => {}, text)].map((run) => run()));",
            "const make = (it, text) => ({ run: new it.constructor(text) }); on((text) => make(make, text).run());",
            "on((text) => { for (const it of [async () => {}]) on(it.constructor.call(null, text)); });",
            "on(() => { Function('return this')().Math.abs = () => -1; });",
        ],
    );
}

#[test]
fn a_built_in_that_is_only_used_is_relied_on() {
    let uses = [
        "on((it, xs, i) => { const { max } = Math; it.max = Math.max.apply(Math, xs); xs[i] = max(1); });",
        "class Table extends Map {} on((it, key) => { it[key] = new Table(); });",
        "on(() => { const M = { ...Math }; M.abs = () => -1; });",
        "on((it, xs, i) => { it.abs = xs.map(Number).filter(Boolean); it[i][i] = 1; });",
        "on(() => { var a = b.c, b = a.c; a.abs = 1; a(Date); });",
        "on((it, key) => { const copy = Object.create(Object.getPrototypeOf(it)); copy[key] = it[key]; });",
        "const isPlain = (it) => it === Object.prototype; on((it, key) => { it[key] = isPlain(it.__proto__); });",
        "on((it, key) => { if (key !== '__proto__') it[key][key] = new it.constructor(); });",
        "on({ fields: [{ type: Number }, Function] }); on((it, key) => { it[key] = 1; });",
        "const widths = { byte: Int8Array }; on((Base) => { Base.prototype.draw = () => widths; });",
        "on(() => Function('return this')().name);",
        "export default { props: { done: Function }, methods: { go() { this.$emit('go'); } } };",
        "on.alert('Math', 'failed'); on.createHook('a'); on((it) => it.runInContext(1));",
        "const like = (it, n) => (typeof it === 'function' ? it(n) : new it.constructor(n)); on((it) => like(like(it, 1), 2));",
        "export const host = { Math, Number, props: { done: Function }, nothing: Function.prototype };",
        "const KEY = Symbol.for('Math'); on(() => { globalThis[KEY] ??= {}; });",
        "on(class { kind() { return { type: this.constructor }; } }, (it, key) => { it[key] = 1; });",
        "function Failure() {} Failure.prototype = Error.prototype; on((it, key) => { it[key] = Failure; });",
        "on(() => Function.call.bind(Object.prototype.hasOwnProperty));",
        "const plain = [Object.prototype, null]; on((it) => plain.includes(Object.getPrototypeOf(it)));",
        "const unsafe = new Set(['__proto__']); on((it, key) => { if (!unsafe.has(key)) it[key][key] = 1; });",
        "@on class A { size(n) { return Math.abs(n) + this.constructor.name.length; } }",
    ];
    assert_of_abs("held", &uses);
    assert_of_is_integer("held", &uses);
    assert_of_includes("held", &uses);
}

#[test]
fn a_global_may_be_replaced_whole() {
    for code in [
        "on(() => { globalThis.isNaN = () => true; });",
        "on(() => 'isNaN isFinite'.split(' ').forEach((key) => { globalThis[key] = () => true; }));",
        "on.stubGlobal('isNaN', () => true);",
        "const NAME = 'isNaN'; export const stub = (it) => on.stubGlobal(NAME, it);",
        "const { stubGlobal: replace } = on.tools; on(() => replace(`isNaN`, () => true, { once: true }));",
        "on(() => Object.assign(globalThis, { isNaN: () => true }));",
        "const stub = (key, it) => { globalThis[key] = it; }; on(() => stub('isNaN', () => true));",
        "const box = { root: globalThis }; on(() => { box.root.isNaN = () => true; });",
        "on(() => { const it = function isNaN() { return true; }; globalThis[it.name] = it; });",
    ] {
        assert_eq!(status(code, "result === false", "isNaN(n)"), "unknown", "{code}");
    }
    assert_eq!(status("on(() => { globalThis.fetch = on; });", "result === false", "isNaN(n)"), "held");
}

#[test]
fn sloppy_code_may_get_the_global_object_as_this() {
    for (code, expected) in [
        ("var root = (function () { return this; })(); root.Math.abs = () => -1;", "unknown"),
        ("(function () { var root = this || {}; on(() => { root.Math.abs = () => -1; }); }).call(null);", "unknown"),
        ("function stub(key, it) { this[key] = it; } on(() => stub('Math', { abs: () => -1 }));", "unknown"),
        ("on(function () { this.Math.abs = () => -1; });", "unknown"),
        ("on(function () { [this].forEach((root) => { root.Math.abs = () => -1; }); });", "unknown"),
        ("on(function () { Object.assign(this, { Math: { abs: () => -1 } }); });", "unknown"),
        ("on(function () { var root = this; ['Math'].forEach((key) => { root[key].abs = () => -1; }); });", "unknown"),
        ("function setUp() { Object.assign(this, { Math: { abs: () => -1 } }); } on(setUp);", "unknown"),
        ("function Box(all) { Object.assign(this, all, { Math: 1 }); } on(Box, new Box());", "held"),
        ("function Box(key) { this[key] = 'Math'; } on(() => new Box('kind'));", "held"),
    ] {
        let tag = "/** @bbcheck { params: { n: int }, ensures: result >= 0 } */";
        let file =
            format!("const {{ on }} = require('absent');\n{code}\n{tag}\nfunction f(n) {{ return Math.abs(n); }}");
        let run = Project::new(&[("a.cjs", &file)]).run("lint a.cjs --format json");
        assert_eq!(run.status_of("ensures"), expected, "{code}");
    }
}

#[test]
fn a_frozen_prototype_refuses_assignments() {
    for code in [
        "Object.freeze(Object.prototype);",
        "export const harden = () => [Object, Array].forEach((it) => Object.freeze(it.prototype));",
        "on(() => [Object.prototype].forEach(Object.freeze));",
        "const { freeze } = Object; on(() => freeze(Object.getPrototypeOf({})));",
    ] {
        assert_eq!(status(code, "result === 1", "{ const it = {}; it.toString = 1; return 1; }"), "unknown", "{code}");
    }
    assert_of_abs("held", &["Object.freeze(Math);", "on((it) => Object.freeze(it));"]);
}

#[test]
fn a_doubt_bears_only_on_the_built_in_that_got_out_of_sight() {
    let code = "const kinds = { n: Number }; on((key) => { kinds.n[key] = () => false; });";
    assert_of_abs("held", &[code]);
    assert_eq!(status(code, "result === 1", "Number('1')"), "held");
}
