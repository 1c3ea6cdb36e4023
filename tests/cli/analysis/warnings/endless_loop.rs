use super::assert_warns;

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
fn a_stalled_step_through_a_helper_a_pair_or_a_call() {
    assert_warns(
        "endless-loop",
        &[
            "const mid = (a, b) => (a + b) >> 1; export function f(ok, a, b) { while (a < b) { const m = mid(a, b); if (ok(m)) a = m; else b = m - 1; } }",
            "export function f(ok, a, b) { while (a < b) { const m = (a + b) >> 1; [a, b] = ok(m) ? [m, b] : [a, m - 1]; } }",
            "export function f(ok, a, b) { if (a >= b) return a; const m = (a + b) >> 1; return ok(m) ? f(ok, m, b) : f(ok, a, m - 1); }",
        ],
        &[
            "export function f(ok, a, b) { if (a >= b) return a; const m = (a + b) >> 1; return ok(m) ? f(ok, m + 1, b) : f(ok, a, m); }",
            "export function f(xs, a, b) { if (b - a === 1) return xs[a]; const m = (a + b) >> 1; return f(xs, a, m) + f(xs, m, b); }",
            "export function f(ok, a, b) { while (a !== b) { const m = (a + b) >>> 1; if (ok(m)) b = m; else a = m + 1; } }",
            "export function f(ok, n) { let b = n, a = 0; while (b != a) { const m = (a + b + 1) >> 1; if (ok(m)) a = m; else b = m - 1; } }",
            "export function f(xs, a, b) { if (b - a < 2) return; const m = (a + b) >> 1; f(xs, a, m); f(xs, m, b); }",
        ],
    );
}

#[test]
fn a_step_that_cannot_be_taken_on_the_narrowest_range() {
    assert_warns(
        "endless-loop",
        &[],
        &[
            "export function f(xs, a, b) { while (a < b) { const m = (a + b) >> 1; if (xs[m] > xs[a]) a = m; else b = m; } }",
            "export function f(xs) { let a = 0, b = xs.length; while (b - a !== 1) { const m = (a + b) >> 1; if (xs[m]) a = m; else b = m; } }",
            "export function f(xs, a, b) { while (xs[a] > xs[b]) { const m = (a + b) >> 1; if (b - a === 1) return b; if (xs[m] >= xs[a]) a = m; else b = m; } }",
            "export function f(xs, a, b) { while (a < b) { let m = (a + b) >> 1; if (m === a) m++; if (xs[m]) a = m; else b = m - 1; } }",
        ],
    );
}
