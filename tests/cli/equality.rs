//! When two results are the same, and how they are shown. `scripts/check-equality.js` holds many more against Node.

use crate::support::{Run, judge};

fn against(reference: &str, result: &str, settings: &str) -> Run {
    let constraints = "{ A: { matches-reference: true }, B: { ensures: 'equal(result, expected)' } }";
    let spec =
        format!("params: {{ n: {{ int: [1, 1] }} }}\nreference: |\n  (n) => ({reference})\nconstraints: {constraints}");
    judge(&format!("{spec}\n{settings}"), &format!("const f = (n) => ({result});"))
}

/// Each value is written as it is shown, with `1` where its twin has `2`.
#[test]
fn a_difference_anywhere_is_seen_copied_and_shown() {
    for value in [
        "new DataView(new Uint8Array([1]).buffer)",
        "new Uint8Array([1]).buffer",
        "{ [Symbol.for(\"k\")]: 1 }",
        "Object.assign([0], { [Symbol.iterator]: 1 })",
        "Object.assign(new Date(0), { a: 1 })",
        "new Error(\"a\", { cause: 1 })",
        "new AggregateError([1], \"a\")",
        "Object.assign(new (class Failure extends TypeError {})(\"a\"), { code: 1 })",
        "Object.defineProperty(/a/g, \"lastIndex\", { value: 1 })",
        "Object.defineProperty({}, Symbol.toStringTag, { value: \"1\" })",
        "Object(1n)",
        "Object(Symbol.for(\"1\"))",
        "Symbol(\"1\")",
        "{ __proto__: Map.prototype, a: 1 }",
    ] {
        let twin = value.replace('1', "2");
        let run = against(value, &twin, "");
        assert_eq!([run.status_of("A"), run.status_of("B")], ["violated"; 2], "{value}");
        assert_eq!([&run.witness()["expected"], &run.witness()["actual"]], [value, &twin]);
    }
}

#[test]
fn a_look_alike_is_not_the_real_thing() {
    for (real, fake) in [
        ("new Map()", "Object.create(Map.prototype)"),
        ("[]", "Object.create(Array.prototype)"),
        (
            "new TypeError('a')",
            "Object.defineProperty(new (class extends Error {})('a'), 'name', { value: 'TypeError' })",
        ),
        ("{ a: 1 }", "Object.defineProperty({ b: 1 }, 'a', { value: 1 })"),
        ("{}", "(function () { return arguments; })()"),
    ] {
        assert_eq!(against(real, fake, "").status_of("A"), "violated", "{fake}");
    }
}

#[test]
fn equal_values_may_be_made_in_any_way() {
    for (one, other) in [
        ("new DataView(Uint8Array.of(1).buffer)", "new DataView(Uint8Array.of(0, n).buffer, 1)"),
        ("new Set([[1], [2], 3])", "new Set([3, [2], [n]])"),
        ("[0, new Date(NaN)]", "[-0, new Date(n / 0)]"),
        ("{ a: 1 }", "Object.defineProperty({ a: n }, 'b', { value: 2 })"),
        ("((a) => (a.next = a))({})", "((a) => (a.next = { next: a }))({})"),
    ] {
        assert_eq!(against(one, other, "").status_of("A"), "held", "{other}");
    }
}

#[test]
fn large_collections_in_another_order_are_compared_in_time() {
    let numbers = "Array.from({ length: 20000 }, (_, at) => at)";
    for (made, settings) in
        [("new Set($)", ""), ("new Map($.map((x) => ['k' + x, x]))", ""), ("new Set($)", "tolerance: 1e-9")]
    {
        let run = against(&made.replace('$', numbers), &made.replace('$', &format!("{numbers}.reverse()")), settings);
        assert_eq!(run.status_of("A"), "held", "{made} {settings}");
    }
}

#[test]
fn a_buffer_is_shown_as_one() {
    let run = against("Uint8Array.of(1)", "(class Buffer extends Uint8Array {}).of(n)", "");
    assert_eq!(run.witness()["actual"], "Buffer.from([1])");
}
