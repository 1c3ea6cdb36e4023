//! The warnings that need no spec, each in several spellings, beside correct code that looks like it.

use super::{findings, lint_all};

fn assert_warns(rule: &str, guilty: &[&str], innocent: &[&str]) {
    let results = lint_all(guilty.iter().chain(innocent).map(|code| (None, *code)));
    for (at, (code, result)) in guilty.iter().chain(innocent).zip(&results).enumerate() {
        let drawn: Vec<_> = findings(result)
            .iter()
            .map(|it| (it["rule"].as_str().unwrap(), it["severity"].as_str().unwrap()))
            .collect();
        assert_eq!(drawn, Vec::from_iter((at < guilty.len()).then_some((rule, "warning"))), "{code}");
    }
}

#[test]
fn a_read_past_the_end() {
    assert_warns(
        "loop-bound",
        &[
            "function f(xs) { let sum = 0; for (let i = 0; i <= xs.length; i++) sum += xs[i]; return sum; }",
            "function f(rows) { let i = 0; while (i < rows.length + 1) { show(rows[i].name); i += 1; } }",
            "function f(rows) { for (let i = rows.length; i >= 0; i--) show(rows[i].name); }",
            "(() => { const rows = load(), count = rows.length; start(); exports.f = () => { let sum = 0; \
             for (let i = 0; i <= count; i++) sum += rows[i]; return sum; }; })();",
            "class Table { constructor(rows) { for (let i = 0; i <= rows.length; i++) show(rows[i].name); } }",
            "function f(stops) { for (let i = 0; i < stops.length; ++i) show(stops[i + 1].at - stops[i].at); }",
        ],
        &[
            "function f(xs) { let sum = 0; for (let i = 1; i <= xs.length; i++) sum += xs[i - 1]; return sum; }",
            "function f(xs) { let sum = 0; for (let i = 0; i <= xs.length - 1; i++) sum += xs[i]; return sum; }",
            "function f(xs) { let sum = 0; for (let i = 0; i <= xs.length; i++) sum += xs[i] ?? 0; return sum; }",
            "function f(xs) { for (let i = 0; i <= xs.length; i++) show(i < xs.length ? xs[i].name : 'end'); }",
            "function f(xs) { for (let i = 0; i <= xs.length; i++) { if (i === xs.length) break; \
             show(xs[i].name); } }",
            "function f(xs) { for (let i = 0; i < xs.length; i++) show(xs[i + 1]?.name); }",
            "function f(xs) { let runs = 0; for (let i = 0; i < xs.length; i++) if (xs[i] !== xs[i + 1]) runs++; }",
            "function f(xs) { for (let i = xs.length; i > 0; i--) show(xs[i - 1].name); }",
            "function f(xs) { for (let i = 0; i < xs.length; i += 2) show(xs[i + 1].name); }",
            "function f(xs) { let s = ''; for (let i = 0; i < xs.length; i++) { s += xs[i + 1]; i++; } }",
        ],
    );
}

#[test]
fn a_bisection_that_cannot_end() {
    assert_warns(
        "endless-loop",
        &[
            "function f(xs, t, lo, hi) { while (lo < hi) { const m = (lo + hi) >> 1; if (xs[m] < t) lo = m; \
             else hi = m; } }",
            "function f(ok, l, r) { while (l <= r) { let m = l + Math.floor((r - l) / 2); if (ok(m)) r = m; \
             else l = m + 1; } }",
            "function f(ok, a, b) { for (; b > a; ) { const m = Math.ceil((a + b) / 2); if (ok(m)) b = m; \
             else a = m; } }",
            "function f(ok, a, b) { let m; while (a !== b) { m = ((a + b) / 2) | 0; if (ok(m)) a = m; \
             else b = m - 1; } }",
        ],
        &[
            "function f(ok, a, b) { while (a < b) { const m = (a + b + 1) >> 1; if (ok(m)) a = m; else b = m - 1; } }",
            "function f(ok, a, b) { while (a < b) { const m = (a + b) >> 1; if (ok(m)) b = m; else a = m + 1; } }",
            "function f(ok, a, b) { while (b - a > 1) { const m = (a + b) >> 1; if (ok(m)) a = m; else b = m; } }",
            "function f(ok, a, b) { while (a < b) { const m = (a + b) >> 1; if (m === a) break; \
             if (ok(m)) a = m; else b = m; } }",
            "function f(ok, a, b) { while (a < b) { const m = (a + b) / 2; if (near(m)) return m; \
             if (ok(m)) a = m; else b = m; } }",
        ],
    );
}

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
fn a_comparator_that_returns_a_boolean() {
    assert_warns(
        "boolean-comparator",
        &[
            "const f = (xs) => xs.sort((a, b) => a > b);",
            "function f(rows) { return rows.toSorted(function (a, b) { return a.age <= b.age; }); }",
            "function byName(a, b) { return a.name < b.name; } const f = (rows) => [...rows].sort(byName);",
            "const later = (a, b) => a.at >= b.at; const f = (rows) => rows.sort(later);",
        ],
        &[
            "const f = (xs) => xs.sort((a, b) => (a > b ? 1 : -1));",
            "const f = (xs) => xs.sort((a, b) => (a > b) - (a < b));",
            "const f = (xs) => xs.sort((a, b) => { if (a < b) return -1; return a > b; });",
            "const f = (xs) => xs.filter((a, b) => a > b);",
        ],
    );
}

#[test]
fn a_stray_read_through_names_and_paths() {
    assert_warns(
        "loop-bound",
        &[
            "function f(xs) { let sum = 0; for (let i = 0; xs.length >= i; i++) sum = sum + xs[i]; return sum; }",
            "function f(rows) { const n = rows.length; for (let i = 0; i <= n; i++) { const row = rows[i]; show(row.name); } }",
            "function f(o, id) { for (let i = 0; i <= o.rows.length; i++) if (o.rows[i].id === id) return i; }",
            "function f(rows) { for (let i = 0; i < rows.length; i++) show(rows[i - 1].name); }",
        ],
        &[
            "function f(xs) { for (let i = 0; i < xs.length; i++) { grow(xs, i); show(xs[i + 1].name); } }",
            "function f(xs) { const n = xs.length; xs.push(END); for (let i = 0; i <= n; i++) show(xs[i].name); }",
            "function f(xs) { for (let i = 0; i < xs.length; i++) { if (i === 0) continue; show(xs[i - 1].name); } }",
        ],
    );
}

#[test]
fn a_stalled_step_in_a_ternary_or_beside_an_answer() {
    assert_warns(
        "endless-loop",
        &[
            "function f(ok, a, b) { while (a < b) { const m = (a + b) >> 1; ok(m) ? (a = m) : (b = m - 1); } }",
            "function f(ok, a, b, r) { while (a < b) { const m = (a + b) >> 1; if (ok(m)) { r = m; a = m; } else b = m; } }",
        ],
        &[
            "function f(ok, a, b, n) { while (a < b) { const m = (a + b) >> 1; if (++n > 64) break; if (ok(m)) a = m; else b = m; } }",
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
fn a_comparator_that_is_never_negative() {
    assert_warns(
        "boolean-comparator",
        &[
            "xs.sort((a, b) => !(a < b));",
            "xs.sort((a, b) => a.x > b.x || a.y > b.y);",
            "xs.sort((a, b) => (a > b ? 1 : 0));",
        ],
        &[
            "xs.sort((a, b) => (a > b ? 1 : -1));",
            "const heap = new Heap(); heap.sort((a, b) => a < b);",
            "xs.sort((a, b) => 0);",
        ],
    );
}
