use super::assert_warns;

#[test]
fn a_list_that_is_reordered_in_passing() {
    assert_warns(
        "input-mutation",
        &[
            "export function f(xs) { const up = xs.sort((a, b) => a - b); return [up[0], xs[0]]; }",
            "const up = (list) => list.sort((a, b) => a - b); export function f(xs) { const s = up(xs); return s[0] === xs[0]; }",
            "export function f(s) { const cs = [...s]; const back = cs.reverse(); return back.join('') === cs.join(''); }",
            "export function f(xs, all) { const shown = all ? xs : xs.filter(isOpen); shown.sort(byDate); return shown.map(title); }",
            "export function f(query) { const own = { ...query }; return own.fields.sort().join(); }",
            "export const List = ({ rows }) => <ul>{rows.reverse().map((row) => <li>{row}</li>)}</ul>;",
            "export function f(xs) { const up = xs.sort((a, b) => a - b); return up[up.length >> 1]; }",
        ],
        &[
            "export function f(xs) { return xs.sort((a, b) => a - b); }",
            "export function f(xs, inPlace) { const list = inPlace ? xs : xs.slice(); list.sort(); return list; }",
            "export function f(xs) { xs.sort((a, b) => a - b); return xs[0]; }",
            "export function f(xs) { const up = [...xs].sort((a, b) => a - b); return [up[0], xs[0]]; }",
            "export function f(o) { o.xs = o.xs.sort((a, b) => a - b); return o.xs[0]; }",
            "export const List = ({ rows }) => <ul>{rows.slice().reverse().map((row) => <li>{row}</li>)}</ul>;",
            "export function f(query) { const sorted = query.sort('age'); return [sorted.slice(0, 1), query.slice(0, 1)]; }",
        ],
    );
}

#[test]
fn a_reordering_that_is_meant_or_is_not_of_a_list() {
    assert_warns(
        "input-mutation",
        &[],
        &[
            "export const Play = ({ player }) => <button onClick={() => player.reverse()} />;",
            "export const Grid = ({ table }) => <Head onSort={(by) => table.sort(by)} />;",
            "export function f(node) { const up = []; while (node) { up.push(node); node = node.up; } const ids = up.reverse().map((it) => it.id); return { ids, up }; }",
        ],
    );
}
