use super::assert_warns;

#[test]
fn a_collection_that_is_never_read() {
    assert_warns(
        "per-iteration-growth",
        &[
            "export function f(xs) { const seen = []; let sum = 0; for (const x of xs) { sum += x; seen.push(sum); } return sum; }",
            "const calls = new Map(); export function f(id) { calls.set(id, Date.now()); return id; }",
            "const note = (list, x) => { list.push(x); }; export function f(xs) { const log = []; xs.forEach((x) => note(log, x)); return xs.length; }",
            "export class C { #past = []; add(x) { this.#past.push(x); } }",
            "const hits = []; export function hit(x) { hits.push(x); } export const count = () => hits.length;",
            "const hits = []; export function hit(x) { hits.push(x); } export const latest = () => hits.slice(-5);",
            "const open = new Map(); export const ask = (id) => new Promise((done) => { open.set(id, done); }); export const answer = (id, x) => open.get(id)(x);",
        ],
        &[
            "export function f(xs) { const out = []; for (const x of xs) out.push(x); return out; }",
            "export function f(xs) { const out = []; for (const x of xs) out.push(x); return () => show(out); }",
            "export const all = []; export function f(x) { all.push(x); }",
            "const all = []; function f(x) { all.push(x); } module.exports = { f, all };",
            "const memo = new Map(); export function f(k) { if (!memo.has(k)) memo.set(k, slow(k)); return memo.get(k); }",
            "const memo = {}; export const f = (k) => (memo[k] ??= slow(k));",
            "export class C { past = []; add(x) { this.past.push(x); } }",
            "export class C { #past = []; add(x) { this.#past.push(x); } same(other) { return other.#past[0]; } }",
        ],
    );
}

#[test]
fn an_accumulator_that_is_copied_or_searched_in_each_step() {
    assert_warns(
        "per-iteration-growth",
        &[
            "export const f = (xs) => xs.reduce((all, x) => [...all, x * 2], []);",
            "export function f(xs) { let by = {}; for (const x of xs) by = { ...by, [x.id]: x }; return by; }",
            "const plus = (list, x) => list.concat([x]); export function f(xs) { let all = []; for (const x of xs) all = plus(all, x); return all; }",
            "export const f = (xs) => xs.reduce((by, x) => Object.assign({}, by, { [x]: 1 }), {});",
            "export function f(xs) { const once = []; for (const x of xs) if (!once.includes(x)) once.push(x); return once; }",
            "export function f(xs) { const all = xs.slice(); for (let i = 0; i < all.length; i++) all.push(all[i] + 1); return all; }",
        ],
        &[
            "export const f = (xs) => xs.reduce((sum, x) => ({ ...sum, n: sum.n + x }), { n: 0 });",
            "export const f = (x) => ['a', 'b'].reduce((by, k) => ({ ...by, [k]: x }), {});",
            "export function f(xs) { let last = []; for (const x of xs) last = [...last, x].slice(-3); return last; }",
            "export function f(xs) { let run = []; for (const x of xs) run = x ? [...run, x] : []; return run; }",
            "export function f(xs) { const few = []; for (const x of xs) { if (!few.includes(x)) few.push(x); if (few.length > 4) break; } return few; }",
            "export function f(root) { const all = [root]; for (const node of all) all.push(...node.children); return all; }",
        ],
    );
}

#[test]
fn growth_that_is_needed_or_undone() {
    assert_warns(
        "per-iteration-growth",
        &[],
        &[
            "export class S { #all = []; add(x) { this.#all.push(x); } undo() { this.#all.length--; } top() { return this.#all.at(-1); } }",
            "export class S { private all: number[] = []; add(x: number) { this.all.push(x); } save() { return JSON.stringify(this); } }",
            "export function* f() { const all = [1]; for (const n of all) { yield n; all.push(n * 2); } }",
            "export function* f(xs) { let p = []; for (const x of xs) { p = [...p, x]; yield p; } }",
            "export function f(xs) { const o = []; let p = []; for (const x of xs) { p = [...p, x]; o.push(p); } return o; }",
            "export function f(xs) { let r = [[]]; for (const x of xs) r = [...r, ...r.map((s) => [...s, x])]; return r; }",
        ],
    );
}
