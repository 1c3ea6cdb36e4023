use super::assert_warns;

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
fn a_stray_read_through_helpers_and_callbacks() {
    assert_warns(
        "loop-bound",
        &[
            "const at = (list, i) => list[i].size; export function f(xs) { let n = 0; for (let i = 0; i <= xs.length; i++) n += at(xs, i); return n; }",
            "export const f = (ps) => ps.map((p, i) => ps[i + 1].x - p.x);",
            "export function f(s) { let h = 0; for (let i = 0; i <= s.length; i++) h = h * 31 + s.charCodeAt(i); return h; }",
            "export const f = (xs) => xs[xs.length];",
            "export function f(xs) { for (let i = 0; i < xs.length / 2; i++) show(xs[xs.length - i].name); }",
        ],
        &[
            "export const f = (ps) => ps.map((p, i) => (i + 1 < ps.length ? ps[i + 1].x - p.x : 0));",
            "export const f = (ps) => ps.map((p, i) => (i ? p.x - ps[i - 1].x : 0));",
            "export function f(xs, x) { xs[xs.length] = x; }",
            "export function f(ts) { for (let i = 0; i < ts.length; i++) if (ts[i].isEscape) show(ts[i + 1].text); }",
        ],
    );
}

#[test]
fn a_skipped_first_or_last_element() {
    assert_warns(
        "loop-bound",
        &[
            "export function f(xs) { let sum = 0; for (let i = 1; i < xs.length; i++) sum += xs[i]; return sum / xs.length; }",
            "export function f(rows, id) { for (let i = 0; i < rows.length - 1; i++) if (rows[i].id === id) return i; return -1; }",
            "export function f(s) { let back = ''; for (let i = s.length - 1; i > 0; i--) back += s[i]; return back; }",
            "export function f(xs) { let sum = 0, i = 0; while (++i < xs.length) sum += xs[i]; return sum; }",
        ],
        &[
            "export function f(xs) { let top = xs[0]; for (let i = 1; i < xs.length; i++) top = Math.max(top, xs[i]); return top; }",
            "export function f(xs) { let n = 0; for (let i = 1; i < xs.length; i++) n += xs[i] - xs[i - 1]; return n; }",
            "export function f(lines) { let n = 0; for (let i = 1; i < lines.length; i++) n += Number(lines[i].split(',')[1]); return n; }",
            "export function f(o, keys) { for (let i = 0; i < keys.length - 1; i++) o = o[keys[i]]; return o; }",
        ],
    );
}

#[test]
fn a_removal_while_going_forward() {
    assert_warns(
        "loop-bound",
        &[
            "export function f(xs, x) { for (let i = 0; i < xs.length; i++) if (xs[i] === x) xs.splice(i, 1); }",
            "export function f(xs) { xs.forEach((x, i) => { if (x.old) xs.splice(i, 1); }); }",
            "function drop(list, x) { const i = list.indexOf(x); if (i >= 0) list.splice(i, 1); } export function f(xs) { for (const x of xs) if (x.old) drop(xs, x); }",
            "export function f(jobs) { for (let i = 0; i < jobs.length; i++) run(jobs.shift()); }",
        ],
        &[
            "export function f(xs, x) { for (let i = 0; i < xs.length; i++) if (xs[i] === x) { xs.splice(i, 1); i -= 1; } }",
            "export function f(xs, x) { for (let i = 0; i < xs.length; ) { if (xs[i] === x) xs.splice(i, 1); else i++; } }",
            "export function f(xs, x) { for (let i = xs.length - 1; i >= 0; i--) if (xs[i] === x) xs.splice(i, 1); }",
            "export function f(xs, x) { for (let i = 0; i < xs.length; i++) if (xs[i] === x) { xs.splice(i, 1); break; } }",
            "export function f(xs) { for (const x of [...xs]) if (x.old) xs.splice(xs.indexOf(x), 1); }",
        ],
    );
}

#[test]
fn a_read_or_a_removal_that_does_no_harm() {
    assert_warns(
        "loop-bound",
        &[],
        &[
            "export function f(xs) { const o = []; let s = 0; for (let i = 0; i <= xs.length; i++) { o.push(s); s += xs[i]; } return o; }",
            "export function f(xs) { const o = []; for (let i = 0; i < xs.length; i++) { if (o.length && xs[i - 1].k === xs[i].k) continue; o.push(xs[i]); } return o; }",
            "export function f(xs) { let s = 0; for (let i = 0; i < xs.length; i++) { const gap = xs[i + 1] - xs[i]; if (i < xs.length - 1) s += gap; } return s; }",
            "export function f(xs) { let s = 0; for (let i = 1; i < xs.length; i++) s += i * xs[i]; return s; }",
            "export function f(xs) { const c = xs.slice(); for (const k of xs.slice()) c.splice(c.indexOf(k), 1); return c; }",
            "export function f(xs) { for (let i = 0; i < xs.length; i++) while (i < xs.length && xs[i] < 0) xs.splice(i, 1); }",
            "export function f(xs, x) { let done = false; xs.forEach((v, i) => { if (done) return; if (v === x) { xs.splice(i, 1); done = true; } }); }",
        ],
    );
}
