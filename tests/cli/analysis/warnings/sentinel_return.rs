use super::assert_warns;

#[test]
fn a_miss_that_is_used_as_a_position() {
    assert_warns(
        "sentinel-return",
        &[
            "export function f(xs, x) { xs.splice(xs.indexOf(x), 1); }",
            "export function f(rows, row) { const at = rows.findIndex((it) => it.id === row.id); rows[at] = row; }",
            "export const f = (name) => name.slice(0, name.lastIndexOf('.'));",
            "function find(rows, id) { for (let i = 0; i < rows.length; i++) if (rows[i].id === id) return i; return -1; } export const f = (rows, id) => rows[find(rows, id)].name;",
            "export function f(rows, id) { let at = -1; rows.forEach((it, i) => { if (it.id === id) at = i; }); rows.splice(at, 1); }",
            r"export const f = (line) => ' '.repeat(line.search(/\S/));",
        ],
        &[
            "export function f(xs, x) { const at = xs.indexOf(x); if (at >= 0) xs.splice(at, 1); }",
            "export function f(xs, x) { if (!xs.includes(x)) return; xs.splice(xs.indexOf(x), 1); }",
            "export const f = (name) => name.slice(name.lastIndexOf('.') + 1);",
            "export function f(node) { node.parent.children.splice(node.parent.children.indexOf(node), 1); }",
            "export function f(xs) { xs.splice(xs.indexOf(Math.max(...xs)), 1); }",
            "export function f(rows, id) { const at = rows.findIndex((it) => it.id === id); return rows[at]?.name; }",
        ],
    );
}

#[test]
fn a_position_that_is_used_as_a_truth_value() {
    assert_warns(
        "sentinel-return",
        &[
            "export const f = (tags) => (tags.indexOf('new') ? 1 : 0);",
            "export const f = (names, part) => names.filter((name) => name.indexOf(part));",
            "export function f(xs, x) { const at = xs.indexOf(x); return at === undefined ? 'none' : at; }",
            "function find(xs, x) { for (let i = 0; i < xs.length; i++) if (xs[i] === x) return i; } export const f = (xs, x) => (find(xs, x) ? 1 : 0);",
        ],
        &[
            "export const f = (tags) => (~tags.indexOf('new') ? 1 : 0);",
            "export const f = (tags) => (tags.indexOf('new') + 1 ? 1 : 0);",
            "function order(a, b) { for (let i = 0; i < a.length; i++) { if (a[i] < b[i]) return -1; if (a[i] > b[i]) return 1; } return 0; } export const f = (a, b) => order(a, b) || 1;",
            "export const f = (index, q) => (index.search(q) ? 1 : 0);",
        ],
    );
}

#[test]
fn a_search_that_cannot_miss_or_asks_for_a_start() {
    assert_warns(
        "sentinel-return",
        &[],
        &[
            "export function f(t) { const s = t + ';'; return s.slice(0, s.indexOf(';')); }",
            r"export const f = (line) => line.slice(0, line.search(/\S|$/));",
            "export function f(day) { const s = day.toISOString(); return s.slice(0, s.indexOf('T')); }",
            "export const f = (paths, root) => paths.filter((path) => !path.indexOf(root));",
        ],
    );
}
