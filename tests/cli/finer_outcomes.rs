//! Specs that tell more outcomes apart: by an error's message, and by the sign of a zero.

use serde_json::json;

use crate::blame::unproved;
use crate::support::{Project, assert_has, judge};

/// What `lint` and `judge` make of the constraint `G`.
#[track_caller]
fn assert_statuses(spec: &str, code: &str, wanted: [&str; 2]) {
    let status = |command| unproved(command, spec, code).strip_prefix("G ").unwrap_or("proved").to_owned();
    assert_eq!(["lint", "judge"].map(status), wanted, "{code}\n{spec}");
}

const PROVED: [&str; 2] = ["proved", "proved"];
const VIOLATED: [&str; 2] = ["violated", "violated"];
const TESTED: [&str; 2] = ["unknown", "tested"];
const CAUGHT: [&str; 2] = ["unknown", "violated"];

fn refusing(throws: &str) -> String {
    format!("entry: f\nparams: {{ n: int }}\nconstraints: {{ G: {{ guards: [{{ when: n < 0, throws: {throws} }}] }} }}")
}

fn throwing(statements: &str) -> String {
    format!("function f(n) {{ if (n < 0) {{ {statements} }} return n; }}")
}

#[test]
fn a_message_is_matched_however_it_is_made() {
    let spec = refusing("{ name: RangeError, message: ^below zero }");
    for (statements, wanted) in [
        ("throw new RangeError('below zero');", PROVED),
        ("throw RangeError('below' + ' zero!');", PROVED),
        ("throw new RangeError(`below zero: ${n}`);", PROVED),
        ("throw new RangeError(n < -5 ? 'below zero, far' : 'below zero');", PROVED),
        ("const e = new RangeError('no'); e.message = 'below zero'; throw e;", PROVED),
        ("try { throw new Error('below zero'); } catch (e) { throw new RangeError(e.message); }", PROVED),
        ("throw new RangeError('Below zero');", VIOLATED),
        ("throw new RangeError();", VIOLATED),
        ("throw new Error('below zero');", VIOLATED),
        ("throw new RangeError(`${n} below zero`);", VIOLATED),
        ("throw new RangeError(n === -77 ? 'odd' : 'below zero');", VIOLATED),
        ("const e = new RangeError('below zero'); e.message = 'no'; throw e;", VIOLATED),
        ("const e = new RangeError('below zero'); delete e.message; throw e;", CAUGHT),
        // The tracer's engine words this error differently from Node.
        ("'x'.repeat(n);", ["unknown", "unknown"]),
        ("throw { name: 'RangeError', message: 'below zero' };", TESTED),
    ] {
        assert_statuses(&spec, &throwing(statements), wanted);
    }
}

#[test]
fn either_key_of_throws_may_be_left_out() {
    let class = "class Low extends Error { constructor(n) { super('too low: ' + n); this.name = 'Low'; } }\n";
    for (throws, statement, wanted) in [
        ("{ name: Low, message: too low }", "throw new Low(n);", PROVED),
        ("{ name: Low }", "throw new Low(n);", PROVED),
        ("{ message: low }", "throw new TypeError('low');", PROVED),
        ("{ message: 'low: $' }", "throw new Low(n);", VIOLATED),
        ("{ message: ^low$ }", "throw 'low';", TESTED),
        ("{ message: '^-\\d+$' }", "throw n;", TESTED),
        ("{ message: ^low$ }", "throw 'high';", CAUGHT),
        ("{ name: Error, message: low }", "throw 'low';", CAUGHT),
    ] {
        assert_statuses(&refusing(throws), &(class.to_owned() + &throwing(statement)), wanted);
    }
}

#[test]
fn a_witness_shows_the_message() {
    let rows = "examples: [{ args: [-1], throws: { message: below } }]";
    for (spec, expected) in [(rows, "an error"), (&refusing("{ name: Error, message: below }"), "Error")] {
        let witness = judge(spec, &throwing("throw new Error('under');")).witness();
        let wanted = json!([format!("throws {expected} matching /below/"), "throws Error(\"under\")"]);
        assert_eq!(json!([witness["expected"], witness["actual"]]), wanted);
        assert_eq!(judge(spec, &throwing("throw new Error('far below');")).status, 0);
    }
}

#[test]
fn a_wrong_throws_is_an_error_in_the_spec() {
    for (throws, message) in [
        ("{ message: '(' }", "invalid regular expression"),
        ("{ mesage: low }", "did you mean `message`?"),
        ("{ name: [Low] }", "`name` must be text"),
    ] {
        let run = Project::new(&[("spec.yaml", &refusing(throws)), ("a.js", "")]).run("lint a.js --spec spec.yaml");
        assert_eq!(run.status, 2);
        assert_has(&run.stderr, message);
    }
}

#[test]
fn signed_zero_tells_zeros_apart() {
    let zero = "guards: [{ when: n === 0, returns: 0 }]";
    let minus = "guards: [{ when: n === 0, returns: !js '-0' }]";
    let reference = "matches-reference: true";
    for (check, result, wanted) in [
        (zero, "n === 0 ? 0 : -n", PROVED),
        (zero, "0 - n", PROVED),
        (zero, "-n | 0", PROVED),
        (zero, "-n", CAUGHT),
        (zero, "n * -1", CAUGHT),
        (zero, "n ? 1 : -0", CAUGHT),
        (zero, "Math.min(0, -n * n) + (n ? 1 : -0)", CAUGHT),
        (minus, "n ? 1 : 0", VIOLATED),
        (minus, "n ? 1 : -0", TESTED),
        (reference, "[0 - n]", PROVED),
        (reference, "[-n]", CAUGHT),
        ("result-never: [!js '-0']", "n + 0", PROVED),
        ("result-never: [!js '-0']", "n % 2", CAUGHT),
        ("result-one-of: [0, 1, -1]", "n % 2", CAUGHT),
        ("result-type: { one-of: [0, 1, -1] }", "n % 2", CAUGHT),
        ("ensures: 'equal(result, -n)'", "0 - n", CAUGHT),
    ] {
        let more = if check == reference { "reference: (n) => [0 - n]" } else { "" };
        let spec = format!("params: {{ n: {{ int: [-9, 9] }} }}\n{more}\nconstraints: {{ G: {{ {check} }} }}");
        let code = format!("const f = (n) => {result};");
        assert_statuses(&format!("signed-zero: true\n{spec}"), &code, wanted);
        assert_eq!(judge(&spec, &code).status, i32::from(check.starts_with("result-never")), "{result}");
    }
}

#[test]
fn a_sum_that_starts_at_zero_is_never_negative_zero() {
    let spec = "
signed-zero: true
params: { xs: { array: int } }
reference: (xs) => xs.reduce((sum, x) => sum + x, 0)
constraints: { G: { matches-reference: true } }";
    let sum = |start| format!("function f(xs) {{ let sum = {start}; for (const x of xs) sum += x; return sum; }}");
    assert_statuses(spec, &sum("0"), PROVED);
    assert_statuses(spec, &sum("-0"), CAUGHT);
}
