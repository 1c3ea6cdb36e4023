use super::assert_warns;

#[test]
fn a_check_that_an_earlier_one_hides() {
    assert_warns(
        "dead-check",
        &[
            "function f(n) { if (n > 10) return 'big'; if (n > 100) return 'huge'; return 'small'; }",
            "function f(n) { let grade; if (n >= 50) grade = 'C'; else if (n >= 90) grade = 'A'; return grade; }",
            "function f(s) { if (s.length < 8) throw new Error('short'); \
             if (s.length === 0) throw new Error('empty'); }",
            "function f(n) { if (0 < n) return 1; if (n >= 5 && n <= 9) return 2; return 0; }",
            "const f = (n) => (n > 10 ? 'big' : n > 100 ? 'huge' : 'small');",
        ],
        &[
            "function f(n) { if (n > 100) return 'huge'; if (n > 10) return 'big'; return 'small'; }",
            "function f(n) { let fee = 0; if (n > 10) fee += 1; if (n > 100) fee += 2; return fee; }",
            "function f(n) { if (n > 10) return 1; n *= 50; if (n > 100) return 2; return 0; }",
            "function f(n) { if (n >= 1) return 'whole'; if (n > 0) return 'fraction'; return 'none'; }",
            "function f(xs) { if (xs.length > 3) return 1; refill(xs); if (xs.length > 5) return 2; return 0; }",
            "function f(a, b) { if (a > 10) return 1; if (b > 100) return 2; return 0; }",
            "function f(n, lax) { out: if (n > 10) { if (lax) break out; return 1; } if (n > 100) return 2; }",
        ],
    );
}

#[test]
fn a_check_after_the_access_that_it_guards() {
    assert_warns(
        "dead-check",
        &[
            "function f(user) { const name = user.name; if (!user) return ''; return name; }",
            "function f(xs) { const n = xs.length; if (xs === null) throw new TypeError('no list'); return n; }",
            "function f(job) { job.start(); log('started'); if (job == undefined) return false; return true; }",
        ],
        &[
            "function f(user) { const name = user?.name; if (!user) return ''; return name; }",
            "function f(user) { const name = user && user.name; if (!user) return ''; return name; }",
            "function f(text) { const n = text.length; if (!text) return 0; return n; }",
            "function f(node) { node = node.next; if (node === null) return 0; return node.value; }",
            "function f(user) { try { show(user.name); } catch {} if (!user) return 0; return 1; }",
        ],
    );
}

#[test]
fn dead_checks_on_fractions_fields_and_multiples() {
    assert_warns(
        "dead-check",
        &[
            "function f(x) { if (x > 0.5) return 'likely'; if (x > 0.9) return 'sure'; }",
            "function f(o) { if (o.age > 10) return 'child'; else if (o.age > 60) return 'senior'; }",
            "function f(n) { if (n % 3 === 0) return 'fizz'; if (n % 15 === 0) return 'fizzbuzz'; }",
            "function f(s) { if (s === 'a') return 1; if (s === 'a') return 2; }",
            "function f(user) { const { name } = user; if (!user) return null; return name; }",
            "function f(xs) { if (xs.length === 0) return 0; if (null === xs) return -1; }",
            "function f(xs) { if (xs.length === 0 || xs === null) return 0; }",
        ],
        &[
            "function f(n) { if (n % 15 === 0) return 'fizzbuzz'; if (n % 3 === 0) return 'fizz'; }",
            "function f(next) { if (next() === 1) return 1; if (next() === 1) return 2; }",
            "function f(o) { if (o.low > 10) return 1; if (o.high > 60) return 2; }",
        ],
    );
}

#[test]
fn a_late_guard_through_paths_helpers_and_lengths() {
    assert_warns(
        "dead-check",
        &[
            "export function f(o) { const zip = o.home.zip; if (!o.home) return ''; return zip; }",
            "const nameOf = (user) => user.name; export function f(user) { const name = nameOf(user); if (!user) return ''; return name; }",
            "export function f(rows) { const id = rows[0].id; if (rows.length === 0) return null; return id; }",
            "export function f(s) { const t = s.trim(); if (typeof s !== 'string') throw new TypeError('text'); return t; }",
            "export function f(map, k) { const n = map.get(k).size; if (!map.has(k)) return 0; return n; }",
            "export function f(ts, i) { while (ts[i].isSpace && i < ts.length) i++; return i; }",
        ],
        &[
            "export function f(o) { const zip = o.home.zip; move(o); if (!o.home) return ''; return zip; }",
            "export function f(rows) { const id = rows[0].id; rows.shift(); if (rows.length === 0) return null; return id; }",
            "export function f(rows) { const first = rows[0]; if (rows.length === 0) return null; return first; }",
            "export class C { f() { this.job.run(); if (!this.job) return 0; return 1; } }",
        ],
    );
}

#[test]
fn a_broad_test_of_a_text_or_a_class() {
    assert_warns(
        "dead-check",
        &[
            "export function f(p) { if (p.endsWith('.ts')) return 1; if (p.endsWith('.d.ts')) return 2; return 0; }",
            "class A extends Error {} export function f(e) { if (e instanceof Error) return 1; if (e instanceof A) return 2; return 0; }",
            "export function f(x) { if (typeof x === 'object') return 1; if (Array.isArray(x)) return 2; return 0; }",
            "const K = 1024; export function f(n) { if (n >= K) return 1; if (n >= K * K) return 2; return 0; }",
            "export function f(u) { if (u.paid) return 1; if (u.paid && u.old) return 2; return 0; }",
            "export function f(n) { switch (true) { case n > 1: return 1; case n > 9: return 2; } }",
        ],
        &[
            "export function f(p) { if (p.endsWith('.d.ts')) return 2; if (p.endsWith('.ts')) return 1; return 0; }",
            "class A extends Error {} export function f(e) { if (e instanceof A) return 2; if (e instanceof Error) return 1; return 0; }",
            "export function f(p) { if (p.startsWith('/a')) return 1; if (p.endsWith('/a/b')) return 2; return 0; }",
            "export async function f(job) { if (job.done) return 1; await job.step; if (job.done) return 2; return 0; }",
        ],
    );
}

#[test]
fn a_value_that_may_have_changed_between_two_tests() {
    assert_warns(
        "dead-check",
        &[],
        &[
            "let i = 0; const T = { get n() { return i++; } }; export function f() { if (T.n > 3) return 1; if (T.n > 3) return 2; }",
            "export function f(el, x) { if (el.scrollTop > 0) return 1; el.innerHTML = x; if (el.scrollTop > 0) return 2; }",
            "export function f(xs) { const n = xs.length; if (!Array.isArray(xs)) throw new Error('list'); return n; }",
        ],
    );
}
