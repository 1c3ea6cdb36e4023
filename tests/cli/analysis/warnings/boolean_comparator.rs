use super::assert_warns;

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
