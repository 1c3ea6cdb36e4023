use super::assert_warns;

#[test]
fn an_accumulator_that_is_never_reset() {
    assert_warns(
        "module-state",
        &[
            "let sum = 0; function f(xs) { for (const x of xs) sum += x; return sum; }",
            "const out = []; export function f(xs) { for (let i = 0; i < xs.length; i++) out.push(xs[i]); \
             return out; }",
            "var text = ''; const f = (words) => { let i = 0; while (i < words.length) text += words[i++]; \
             return text; };",
            "let n = 0; function f(xs) { for (const x of xs) if (x > 0) n++; return n; }",
        ],
        &[
            "let sum = 0; function f(xs) { sum = 0; for (const x of xs) sum += x; return sum; }",
            "let id = 0; function next() { id += 1; return id; }",
            "const out = []; function f(xs) { out.length = 0; for (const x of xs) out.push(x); return out; }",
            "let sum = 0; function f(xs) { for (const x of xs) sum += x; return sum; } function reset() { sum = 0; }",
            "let sum = 0; function f(xs) { let sum = 0; for (const x of xs) sum += x; return sum; }",
            "const memo = []; function f(n) { while (memo.length <= n) memo.push(memo.length ** 2); return memo; }",
        ],
    );
}

#[test]
fn a_shared_global_regex_used_with_test() {
    assert_warns(
        "module-state",
        &[
            "const DIGIT = /\\d/g; function f(s) { return DIGIT.test(s); }",
            "var word = /^[a-z]+$/gi; export const f = (s) => (word.test(s) ? 'word' : 'other');",
            "const BLANK = /\\s/g; const f = (lines) => lines.filter((line) => !BLANK.test(line));",
            "const DIGIT = /\\d/g; function f(xs) { let n = 0; for (const x of xs) if (DIGIT.test(x)) n++; \
             return n; }",
            "const DIGIT = /\\d/g; function f(xs) { let n = 0; for (let i = 0; i < xs.length; \
             i++) if (DIGIT.test(xs[i])) n++; return n; }",
        ],
        &[
            "const DIGIT = /\\d/; const f = (s) => DIGIT.test(s);",
            "function f(s) { const digit = /\\d/g; return digit.test(s); }",
            "const DIGIT = /\\d/g; function f(s) { DIGIT.lastIndex = 0; return DIGIT.test(s); }",
            "const DIGIT = /\\d/g; function f(s) { let n = 0; while (DIGIT.test(s)) n++; return n; }",
            "const DIGIT = /\\d/g; const f = (s) => (DIGIT.test(s) ? s.replace(DIGIT, '#') : s);",
        ],
    );
}

#[test]
fn state_that_leaks_through_a_callback_or_a_maximum() {
    assert_warns(
        "module-state",
        &[
            "let sum = 0; function mean(xs) { xs.forEach((x) => { sum = sum + x; }); return sum / xs.length; }",
            "let best = -Infinity; function top(xs) { for (const x of xs) best = Math.max(best, x); return best; }",
            "export const DIGIT = new RegExp('[0-9]', 'g'); export const has = (s) => DIGIT.test(s);",
        ],
        &["const out = []; function f(xs) { out.splice(0); for (const x of xs) out.push(x); return out; }"],
    );
}

#[test]
fn shared_defaults_that_a_call_writes_into() {
    assert_warns(
        "module-state",
        &[
            "const BASE = { depth: 1 }; export function f(given) { const all = Object.assign(BASE, given); return run(all); }",
            "const BASE = { depth: 1 }; const mix = (to, from) => { for (const k in from) to[k] = from[k]; return to; }; export const f = (given) => run(mix(BASE, given));",
            "const BASE = { tags: ['a'] }; export function f(tag) { const own = { ...BASE }; own.tags.push(tag); return own; }",
            "const BASE = { css: { gap: 1 } }; export function f(given) { const own = Object.assign({}, BASE, given); own.css.gap += 1; return own; }",
            "const SIZES = { s: { w: 1, h: 1 }, l: { w: 9, h: 9 } }; export function f(k, w) { const own = SIZES[k]; if (w) own.w = w; return own; }",
            "const NONE = []; export function f(x, into = NONE) { into.push(x); return into; }",
            "const BASE = { a: 1, b: 2 }; export function f(a) { const own = BASE; if (a) own.a = a; return own; }",
            "const BASE = { css: { gap: 1 } }; export class C { constructor(o) { this.o = { ...BASE, ...o }; } set(gap) { this.o.css.gap = gap; } }",
            "const ROWS = [{ on: false }]; export function f(on) { const rows = [...ROWS]; for (const row of rows) row.on = on; return rows; }",
        ],
        &[
            "const BASE = { depth: 1 }; export function f(given) { return run(Object.assign({}, BASE, given)); }",
            "const live = { depth: 1 }; export function set(given) { Object.assign(live, given); } export const get = () => live.depth;",
            "const BASE = { tags: ['a'] }; export function f(tag) { const own = { ...BASE, tags: [...BASE.tags] }; own.tags.push(tag); return own; }",
            "const BASE = { tags: ['a'] }; export function f(tag) { const own = structuredClone(BASE); own.tags.push(tag); return own; }",
            "const MEMO = {}; export function f(n, memo = MEMO) { if (memo[n]) return memo[n]; memo[n] = slow(n); return memo[n]; }",
            "const HITS = { s: { n: 0, at: 0 } }; export function hit(k) { const own = HITS[k]; own.n += 1; }",
            "const OUT = [0, 0]; export function f(x, y, into = OUT) { into[0] = x; into[1] = y; return into; }",
            "const ALL = []; export function add(x, list = ALL) { list.push(x); } export const each = (g) => ALL.forEach(g);",
            "const NONE = []; export function f(x, list = NONE) { const own = x ? list.slice() : list; if (x) own.push(x); return own; }",
        ],
    );
}

#[test]
fn a_shared_regex_through_tables_fields_and_helpers() {
    assert_warns(
        "module-state",
        &[
            r"const RE = { id: /^\d+$/g }; export const f = (s) => RE.id.test(s);",
            r"const ID = /(\d+)/g; const first = (re, s) => re.exec(s); export const f = (s) => first(ID, s);",
            "const RE = RegExp('a', 'g'); export const f = (s) => RE.test(s);",
            "export class C { re = /a/g; has(s) { return this.re.test(s); } }",
            r"const W = /\w+/g; export function f(s) { let m; while ((m = W.exec(s))) if (m[0] === 'x') return true; return false; }",
            "export function f(lines) { const re = /a/g; return lines.filter((line) => re.test(line)); }",
        ],
        &[
            r"const W = /\w+/g; export function f(s) { const all = []; let m = W.exec(s); while (m) { all.push(m[0]); m = W.exec(s); } return all; }",
            r"const W = /\w+/g; export function f(s) { const all = []; for (;;) { const m = W.exec(s); if (!m) break; all.push(m[0]); } return all; }",
            r"const W = /\w+/y; export function f(s, at) { W.lastIndex = at; return W.exec(s); }",
            "export function f(lines) { return lines.filter((line) => /a/g.test(line)); }",
        ],
    );
}

#[test]
fn state_that_is_set_before_an_await_and_read_after_it() {
    assert_warns(
        "module-state",
        &[
            "let who; export async function f(call) { who = call.user; await load(); return greet(who); }",
            "const now = { id: 0 }; const tag = (s) => now.id + s; export async function f(id) { now.id = id; await load(); return tag('!'); }",
            "let who; export function f(call) { who = call.user; return load().then(() => greet(who)); }",
            "const out = []; export async function f(ids) { out.length = 0; for (const id of ids) out.push(await load(id)); return out; }",
            "export function make() { let who; return async (call) => { who = call.user; await load(); return greet(who); }; }",
            "let link; export async function f(sql) { link = await open(); await link.run(sql); link.close(); }",
            "let sum = 0; export async function f(id) { sum += await load(id); }",
        ],
        &[
            "let last; export async function f(q) { last = q; const r = await load(q); if (last === q) show(r); }",
            "let link; export async function f(url) { if (!link) link = open(url); await link; return link; }",
            "let busy = false; export async function f(x) { busy = true; await load(x); show(busy); busy = false; }",
            "let who; export async function f(call) { await load(); who = call.user; return greet(who); }",
            "let db; export async function start(url) { db = new Db(url); await db.open(); db.warm(); } export const get = () => db;",
        ],
    );
}

#[test]
fn state_that_no_other_call_can_disturb() {
    assert_warns(
        "module-state",
        &[],
        &[
            "let port; async function main(args) { port = args.port; await start(); listen(port); } main(process.argv);",
            "let busy = false, job; export async function f(next) { if (busy) return; busy = true; job = next; await go(); done(job); busy = false; }",
            "const R = /a/g; const has = (s) => R.test(s); export function f(s) { let n = 0; while (has(s)) n++; return n; }",
            "const R = /a/g; export function f(s) { return R.test(s) ? 1 + f(s) : 0; }",
            "const R = /a/g; export function f(s) { if (!R.test(s)) return 0; let n = 1; while (R.test(s)) n++; return n; }",
            "const NONE = []; export function f(list, x) { let own = list ?? NONE; if (own === NONE) own = []; own.push(x); return own; }",
            "const live = { a: 1 }; export function set(o) { const all = Object.assign(live, o); return all; } export default live;",
        ],
    );
}
