//! The bounds that are read from a walk, in terms of the parameters' own names.

use super::passes::Passes;
use super::{Cost, Direction, Part, Upper};
use crate::analysis::tests::Example;
use crate::base::complexity::Bound;

/// The function takes a list called `n`, so that the bounds read as usual.
fn with_cost<T: Send>(body: &str, examine: impl FnOnce(&Cost) -> T + Send) -> T {
    let code = format!("function f(n) {{ {body} }}");
    Example::with("n: { array: int }", &code, |example| {
        example.walk(true, |flow, replays| examine(&Cost::new(flow, replays)))
    })
}

/// The lower bound that some input reaches, and the upper bound if that differs.
fn bounds<'f>(cost: &Cost<'f>, parts: &[Part<'f>]) -> String {
    let direction = Direction(vec!["n".into()]);
    let lower = parts.iter().fold(Bound::ONE, |sum, part| sum.plus(&cost.lower(part, &direction).0));
    match Upper::sum(parts.iter().map(|part| part.upper.clone())).options().first() {
        Some(upper) if *upper == lower => lower.to_string(),
        Some(upper) => format!("{lower} to {upper}"),
        None => format!("{lower} or more"),
    }
}

#[test]
fn time_follows_loops_builtins_and_recursion() {
    for (body, expected) in [
        ("for (let i = 0; i < 8; i++);", "O(1)"),
        ("for (let i = n.length; i > 0; i >>= 1);", "O(log n)"),
        ("for (const x of n); for (const x of n);", "O(n)"),
        ("return n.toSorted((a, b) => a - b);", "O(n log n)"),
        ("for (let i = 0; i < n.length; i++) for (let j = 0; j < i; j++);", "O(n^2)"),
        ("return n.map((x) => n.indexOf(x));", "O(n^2)"),
        ("let j = 0; for (let i = 0; i < n.length; i++) while (j < i) j++;", "O(n)"),
        ("const sum = (i) => (i < n.length ? n[i] + sum(i + 1) : 0); return sum(0);", "O(n)"),
        ("for (let i = 0; n[i] !== 0; i = n[i]);", "O(1) or more"),
    ] {
        assert_eq!(with_cost(body, |cost| bounds(cost, &cost.time())), expected, "{body}");
    }
}

#[test]
fn space_counts_what_is_held_at_once_apart_from_the_result() {
    for (body, expected) in [
        ("let last; for (const x of n) last = { x }; return last.x;", "O(1)"),
        ("return [...n];", "O(1)"),
        ("return [...n].length;", "O(n)"),
        ("const seen = new Set(); for (const x of n) seen.add(x); return seen.size;", "O(n)"),
        ("const sum = (i) => (i < n.length ? n[i] + sum(i + 1) : 0); return sum(0);", "O(n)"),
        ("return n.map(() => [...n]).length;", "O(n^2)"),
    ] {
        assert_eq!(with_cost(body, |cost| bounds(cost, &cost.space())), expected, "{body}");
    }
}

#[test]
fn passes_count_sweeps_of_the_input_and_of_its_copies() {
    let passes = |cost: &Cost| match cost.passes(1) {
        Passes::AtMost(sweeps) | Passes::Several(sweeps) => sweeps.len().to_string(),
        Passes::Sorts(..) => "a sort".into(),
        Passes::Repeated(..) => "a scan in each step".into(),
        Passes::Unknown(..) => "unknown".into(),
    };
    for (body, expected) in [
        ("return n[0];", "0"),
        ("let sum = 0; for (let i = 1; i < n.length; i++) sum += n[i] - n[i - 1]; return sum;", "1"),
        ("return Math.max(...n) - Math.min(...n);", "2"),
        ("return n.map((x) => x + 1).map((x) => x * 2);", "2"),
        ("return n.sort((a, b) => a - b);", "a sort"),
        ("return n.map((x) => n.indexOf(x));", "a scan in each step"),
    ] {
        assert_eq!(with_cost(body, passes), expected, "{body}");
    }
}
