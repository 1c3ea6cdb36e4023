//! Verdicts on cost and effects, on mutants with a statement added. `judge` does not measure what is decided, and keeps
//! a violation that it cannot reproduce, so here the tracer works with no static results.

use bbcheck::{Candidate, Input, Options, Spec, Status, Tracing};
use serde_json::{Value, json};

use super::{Random, setting, tasks};

/// Statements that alter cost or effects, or only seem to. `INPUT` is the first parameter, an array or a string. What
/// they do shows in a run: state changes the outcome, and a scan finds nothing.
const STATEMENTS: &[&str] = &[
    "INPUT.indexOf(0.5);",
    "for (const item of INPUT) if (item === null) break;",
    "for (let step = 0; step < 3; step++) Math.abs(step);",
    "for (let step = INPUT.length; step > 0; step >>= 1) Math.abs(step);",
    "var copy = [...INPUT]; copy.pop();",
    "var pair = [INPUT[0], INPUT[0]]; pair.pop();",
    "var kept = kept ?? []; kept.push(0);",
    "(function dive(depth) { return depth > 0 ? 1 + dive(depth - 1) : 0; })(INPUT.length);",
    "console.log(0);",
    "Math.random();",
    "Date.now();",
    "new Date(0);",
    "if (Array.isArray(INPUT) && INPUT.length > 0) INPUT[0] += 1;",
    "if (calls++ > 0) throw new RangeError();",
    "calls = 0; if (calls++ > 0) throw new RangeError();",
    "if (Array.isArray(INPUT)) return INPUT;",
];

/// The last two let no input through, so that an alarm behind them is false.
const GUARDS: &[&str] = &["true", "true", "INPUT.length >= 0", "INPUT.length < 0", "INPUT.length === -1"];

fn constraints() -> Value {
    json!({
        "logarithmic": { "time": "O(log n)" },
        "linear": { "time": "O(n)" },
        "space": { "space": "O(1)" },
        "passes": { "passes": 1 },
        "no-io": { "no-io": true },
        "deterministic": { "deterministic": true },
        "keeps-input": { "keeps-input": true },
        "stateless": { "stateless": true },
        "fresh-result": { "fresh-result": true },
    })
}

/// `None` if no block of the code sees the input.
fn mutate(code: &str, input: &str, random: &mut Random) -> Option<String> {
    let (mut lines, mut openings, mut sees_input) = (Vec::from_iter(code.lines()), Vec::new(), false);
    for (at, line) in lines.iter().enumerate() {
        if !line.starts_with(' ') {
            sees_input = line.contains(&format!("({input}"));
        }
        openings.extend((sees_input && line.ends_with('{')).then_some(at));
    }
    let at = *openings.get(random.below(openings.len().max(1)))?;
    let (guard, statement) = (GUARDS[random.below(GUARDS.len())], STATEMENTS[random.below(STATEMENTS.len())]);
    let added = format!("if ({guard}) {{ {statement} }}").replace("INPUT", input);
    lines.insert(at + 1, &added);
    Some(format!("let calls = 0;\n{}", lines.join("\n")))
}

/// What static analysis alone says of each program, and what the tracer alone says.
fn examine(entry: &Value, params: &Value, programs: &[String]) -> Vec<(Candidate, Candidate)> {
    let spec = json!({ "entry": entry, "params": params, "constraints": constraints() });
    let spec = Spec::parse("spec.json", &spec.to_string()).unwrap();
    let inputs: Vec<Input> = (0..).zip(programs).map(|(at, code)| Input::code(&format!("{at}.ts"), code)).collect();
    let (mut blind, mut tracing) = (Options::default(), Tracing::new(env!("CARGO_BIN_EXE_bbcheck")));
    tracing.budget = 100;
    (blind.tracing, blind.discards_static_results) = (Some(tracing), true);
    let [claimed, traced] = [Options::default(), blind].map(|options| bbcheck::check(&inputs, Some(&spec), &options));
    assert_eq!((claimed.candidates.len(), traced.candidates.len()), (programs.len(), programs.len()));
    claimed.candidates.into_iter().zip(traced.candidates).collect()
}

/// The ids on which the runs contradict the claims.
fn contradicted<'a>(claims: &'a [(String, Status)], traced: &Candidate) -> Vec<&'a str> {
    let clash = |pair| matches!(pair, (Status::Proved, Status::Violated) | (Status::Violated, Status::Tested));
    claims.iter().zip(&traced.constraints).filter(|(claim, seen)| clash((claim.1, seen.1))).map(|it| &*it.0.0).collect()
}

#[test]
fn the_tracer_contradicts_no_verdict_on_cost_or_effects() {
    let mut random = Random(setting("BBCHECK_SEED", 1));
    let (mut wrong, mut agreed) = (Vec::new(), 0);
    for task in tasks() {
        let spec: Value = serde_yaml::from_str(&task.spec).unwrap();
        let input = spec["params"].as_object().unwrap().keys().next().unwrap();
        let copies =
            task.programs.iter().flat_map(|code| std::iter::repeat_n(code, setting("BBCHECK_MUTANTS", 3) as usize));
        let mutants: Vec<String> = copies.filter_map(|code| mutate(code, input, &mut random)).collect();
        for (code, (claimed, traced)) in mutants.iter().zip(examine(&spec["entry"], &spec["params"], &mutants)) {
            let said = |id| format!("the runs contradict {id}:\n{code}\n{}\n{}", json!(claimed), json!(traced));

            wrong.extend(contradicted(&claimed.constraints, &traced).into_iter().map(said));
            agreed += claimed
                .constraints
                .iter()
                .filter(|it| it.1 == Status::Violated && traced.constraints.contains(it))
                .count();
        }
    }
    assert!(agreed > 0, "no mutant broke anything");
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn a_planted_verdict_is_caught_on_every_check() {
    let all = constraints().as_object().unwrap().keys().cloned().collect::<Vec<_>>().join(" ");
    let plants = [
        ("function f(xs) { return xs.length > 0 ? xs[0] : 0; }", Status::Violated, &*all),
        ("function f(xs) { for (const x of xs) xs.indexOf(x + 0.5); }", Status::Proved, "logarithmic linear passes"),
        (
            "let calls = 0; function f(xs) { console.log(Date.now()); xs.push([...xs].length, calls++); return xs; }",
            Status::Proved,
            "logarithmic space no-io deterministic keeps-input stateless fresh-result",
        ),
    ];
    let results = examine(&json!("f"), &json!({ "xs": { "array": "int" } }), &plants.map(|it| it.0.to_owned()));
    for ((claimed, traced), (code, planted, caught)) in results.iter().zip(plants) {
        assert_eq!(contradicted(&claimed.constraints, traced), [""; 0], "{code}");
        let claims: Vec<(String, Status)> = all.split(' ').map(|id| (id.to_owned(), planted)).collect();
        assert_eq!(contradicted(&claims, traced).join(" "), caught, "{}", json!(traced));
    }
}
