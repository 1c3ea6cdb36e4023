//! What is decided of a violator's other constraints. `lint` and `judge` say the same.

use crate::support::Project;

/// The ids that are not proved, each with its status.
#[track_caller]
pub fn unproved(command: &str, spec: &str, code: &str) -> String {
    let project = Project::new(&[("spec.yaml", spec), ("a.js", code)]);
    let report = project.run(&format!("{command} a.js --spec spec.yaml --format json --budget 400")).json();
    let candidate = &report["candidates"][0];
    let statuses = candidate["constraints"].as_object().unwrap().iter().filter(|(_, status)| *status != "proved");
    let word = |id: &str, status| if candidate["causes"][id] == "masked" { "masked" } else { status };
    statuses.map(|(id, status)| format!("{id} {}", word(id, status.as_str().unwrap()))).collect::<Vec<_>>().join(", ")
}

#[track_caller]
fn assert_both(spec: &str, body: &str, wanted: &str) {
    let code = format!("function f(n, m) {{ {body} }}");
    assert_eq!([unproved("lint", spec, &code), unproved("judge", spec, &code)], [wanted; 2], "{body}");
}

const THREE: &str = "
params: { n: int, m: int }
constraints:
  A: { guards: [{ when: n < 0, returns: low }] }
  B: { guards: [{ when: m < 0, returns: thin }] }
  C: { guards: [{ when: n + m > 900, returns: high }] }
  O: { order: [A, B, C] }
  E: { otherwise: ok }
  L: { result-one-of: [low, thin, high, ok] }";
const REST: &str = "return n + m > 900 ? 'high' : 'ok';";

#[test]
fn a_wrong_order_masks_only_the_guard_that_is_overtaken() {
    for start in [
        "if (m < 0) return 'thin'; if (n < 0) return 'low';",
        "if (m < 0 || n < 0) return m >= 0 ? 'low' : 'thin';",
        "for (const [bad, word] of [[m <= -1, 'thin'], [n <= -1, 'low']]) if (bad) return word;",
    ] {
        assert_both(THREE, &format!("{start} {REST}"), "A masked, O violated");
    }
}

#[test]
fn a_constraint_that_an_input_really_breaks_is_not_proved() {
    for (start, wanted) in [
        ("if (n <= 0) return 'low'; if (m < 0) return 'thin';", "A violated, B masked, C masked, E masked"),
        ("if (n < 0) return 'low'; if (m < 0) return 'slim';", "B masked, L violated"),
        ("if (m < 0) return 'thin';", "A violated, O masked"),
        ("return 'low';", "A violated, B masked, C masked, E masked"),
        (
            "if (n < 0 && m < 0) throw new Error(); if (n < 0) return 'low'; if (m < 0) return 'thin';",
            "A masked, O masked, L violated",
        ),
    ] {
        assert_both(THREE, &format!("{start} {REST}"), wanted);
    }
}

#[test]
fn a_throw_that_no_guard_matches_is_charged_to_the_reference() {
    let spec = |throws: &str, applies: &str| {
        format!(
            "params: {{ n: {{ int: [-20, 20] }} }}
reference: (n) => {{ if (n > 10) throw new RangeError(); return -n; }}
constraints: {{ G: {{ guards: [{{ when: n > 10, throws: {throws} }}] }}, R: {{ matches-reference: {applies} }} }}"
        )
    };
    let guard = "if (n > 10) throw new RangeError();";
    for stray in ["if (n === 3) throw new TypeError();", "if (n === 3) null.size;", "if (n * n === 9) throw Error();"] {
        for (throws, applies) in [("true", "n <= 10"), ("true", "true"), ("RangeError", "n <= 10")] {
            assert_both(&spec(throws, applies), &format!("{guard} {stray} return -n;"), "R violated");
        }
    }
    let wide = "if (n >= 10) throw new RangeError(); return -n;";
    assert_both(&spec("RangeError", "n <= 10"), wide, "G masked, R violated");
    assert_both(&spec("true", "n < 0"), wide, "G violated");
    assert_both(&spec("true", "true, fallback: true"), wide, "G violated, R masked");
}
