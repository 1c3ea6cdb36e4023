//! Rare inputs, and what runs make of static verdicts.

use serde_json::json;

use crate::support::{Project, Run, assert_has, judge};

fn against(params: &str, reference: &str, code: &str) -> Run {
    let spec =
        format!("entry: f\n{params}\nreference: |\n  {reference}\nconstraints: {{ A: {{ matches-reference: true }} }}");
    // The call through `Reflect` keeps it from static analysis.
    let code = format!("const g = {code};\nconst f = (...args) => Reflect['app' + 'ly'](g, null, args);");
    Project::new(&[("spec.yaml", &spec), ("a.js", &code)]).run("judge a.js --spec spec.yaml --format json")
}

fn status(domain: &str, check: &str, code: &str) -> String {
    judge(&format!("entry: f\nparams: {{ xs: {domain} }}\nconstraints: {{ A: {{ {check} }} }}"), code).status_of("A")
}

#[test]
fn comparisons_lead_to_the_rare_input() {
    for (params, reference, code) in [
        ("{ a: int, b: int }", "(a, b) => 0", "(a, b) => +(a * 3 + b === 77 * 1013 + a % 1)"),
        ("{ n: int }", "(n) => n - 5 === parseInt('91234') ? 1 : 0", "(n) => 0"),
        ("{ xs: { array: int } }", "(xs) => 0", "(xs) => +(xs.length === 'x'.repeat(9).length ** 2)"),
        ("{ text: string }", "(text) => 0", "(text) => +(text.toLowerCase() === [...'terces'].reverse().join(''))"),
        (r"{ time: { string: '\d\d:\d{4}' } }", "(time) => +time.slice(3) < 4321", "(time) => +time.slice(3) <= 4321"),
    ] {
        assert_eq!(against(&format!("params: {params}"), reference, code).status_of("A"), "violated", "{code}");
    }
}

#[test]
fn long_lists_of_large_items_are_tried() {
    let (params, sum) = ("params: { xs: { array: { int: [0, 100000000] } } }", "(xs) => xs.reduce((a, b) => a + b, 0)");
    for code in [
        "(xs) => xs.reduce((a, b) => (a + b) | 0, 0)",
        "(xs) => new Int32Array([xs.reduce((a, b) => a + b, 0)])[0]",
        "(xs) => xs.reduce((a, b) => (a + b) % 2147483659, 0)",
    ] {
        assert_eq!(against(params, sum, code).status_of("A"), "violated", "{code}");
    }
    let product = |order| format!("(xs) => xs.{order}((a, b) => a * (b % 2 ? b : 1), 1) >= 0 && xs.length");
    assert_eq!(against(params, &product("reduce"), &product("reduceRight")).status_of("A"), "held");
}

#[test]
fn near_misses_of_a_regex_and_reordered_words_are_tried() {
    let code = "(text) => /^[A-F]{3}-[0-9]{3}$/.test(text)";
    for wrong in
        [code.replace("$/", "$/m"), code.replace("$/", "$/i"), code.replace("[0-9]", r"\p{Nd}").replace("$/", "$/u")]
    {
        assert_eq!(against("params: { text: string }", code, &wrong).status_of("A"), "violated", "{wrong}");
    }
    let params = "params: { text: string }\nexamples: [{ args: [green little frogs], returns: 5 }]";
    let (first, shortest) = ("(text) => text.split(' ')[0].length", "Math.min(...words.map((it) => it.length))");
    let wrong = format!(
        "(text, words = text.split(' ')) => /^[a-z]{{5,}} [a-z]{{5,}} [a-z]+s$/.test(text) ? {shortest} : words[0].length"
    );
    assert_eq!(against(params, first, &wrong).status_of("A"), "violated");
}

#[test]
fn a_witness_looks_typed() {
    let spec = "params: { word: string }
constraints: { A: { guards: [{ when: word.length < 8, returns: too_short }, { when: '!/[A-Z]/.test(word)', returns: no_capital }], otherwise: fine } }";
    let code = "const f = (word) => word.length < 8 ? 'too_short' : !/[A-Z]/.test(word) ? 'no_capital' : word.length < 9 ? 'too_short' : 'fine';";
    assert_eq!(judge(spec, code).witness()["args"], json!(["\"Abcdefgh\""]));
}

#[test]
fn a_difference_outside_a_derived_domain_is_a_warning() {
    for (params, reference, code, args) in [
        ("examples: [{ args: [2], returns: 2 }]", "(n) => Math.abs(n)", "(n) => n", json!(["-1"])),
        ("examples: [{ args: [[2]], returns: 2 }]", "(xs) => xs[0] ?? 0", "(xs) => xs[0]", json!(["[]"])),
        ("", "function f(n: number) { return [n].includes(n); }", "(n) => n === n", json!(["NaN"])),
    ] {
        let run = against(params, reference, code);
        assert_eq!((run.outline(), &run.witness()["args"]), ((0, "outside-examples a.js".into()), &args), "{code}");
    }
}

#[test]
fn a_finding_that_a_run_shows_is_confirmed() {
    for (check, code) in [
        ("keeps-input: true", "const f = (xs) => xs.sort().length;"),
        ("time: O(n)", "const f = (xs) => xs.filter((x) => xs.indexOf(x) > 0).length;"),
        ("space: O(1)", "const f = (xs) => xs.map((x) => [x]).length;"),
        ("ensures: result > 0", "const f = (xs) => xs.length;"),
    ] {
        let spec = format!("params: {{ xs: {{ array: int }} }}\nconstraints: {{ A: {{ {check} }} }}");
        let project = Project::new(&[("spec.yaml", &spec), ("a.js", code)]);
        let confirmed = |command| {
            project.run(&format!("{command} a.js --spec spec.yaml --format json")).column("findings", "confirmed")
        };
        assert_eq!(
            (confirmed("lint"), confirmed("judge")),
            (vec!["null".to_owned()], vec!["true".to_owned()]),
            "{code}"
        );
    }
}

#[test]
fn the_meter_charges_what_hides_in_built_ins_and_regexes() {
    let status = |domain: &str, body: &str| {
        let code = format!("const f = (xs) => Reflect['app' + 'ly'](g, null, [xs]);\nfunction g(xs) {{ {body} }}");
        status(domain, "time: O(n)", &code)
    };
    for body in [
        "for (const x of xs) Math.min.apply(null, xs);",
        "for (const x of xs) xs.some(Number.isNaN);",
        "function* from(at) { if (at < xs.length) { yield at; yield* from(at + 1); } } return [...from(0)];",
        "const all = { ...xs }; for (const x of xs) for (const key in all) break;",
        "let text = ''; for (const x of xs) { text += 'ab'; if (text[0] === 'b') return; }",
    ] {
        assert_eq!(status("{ array: int }", body), "violated", "{body}");
    }
    for (body, wanted) in [
        (r"return /^(a|aa)+$/.exec(xs);", "violated"),
        (r"return xs.trim().split(/\s*,/);", "violated"),
        (r"return [...xs.matchAll(new RegExp('<[^>]*>', 'g'))];", "violated"),
        (r"while (xs.length) xs = xs.slice(1);", "held"),
        (r"for (let word; (word = /^./.exec(xs)); ) xs = xs.substring(word[0].length);", "held"),
        (r"return xs.replace(/\s+/g, ' ');", "held"),
        (r"const word = /\w+/g; while (word.exec(xs));", "held"),
        (r"let out = ''; for (const it of xs) out += it; return out[0];", "held"),
    ] {
        assert_eq!(status("string", body), wanted, "{body}");
    }
}

#[test]
fn cost_is_measured_on_inputs_that_get_past_the_checks() {
    let code = "function f(text) { if (/[^7]/.test(text)) return 0; let sum = 0; for (const it of text) sum += text['last' + 'IndexOf']('0'); return sum; }";
    assert_eq!(judge("params: { text: string }\nconstraints: { A: { time: O(n) } }", code).status_of("A"), "violated");
}

#[test]
fn calls_that_overlap_are_tried() {
    let spec = "entry: f\nparams: { n: int }\nconstraints: { A: { stateless: true } }";
    let run = judge(
        spec,
        "const box = {}; async function f(n) { Reflect['s' + 'et'](box, 'n', n); await null; return box.n; }",
    );
    assert_eq!((run.status_of("A"), &run.witness()["overlaps"]), ("violated".into(), &json!(true)));
}

#[test]
fn a_reference_that_mostly_cannot_be_followed_tests_nothing() {
    let run =
        against("params: { xs: { array: int } }", "(xs) => xs.length && new Intl.NumberFormat().format(1)", "() => 0");
    assert_has(&run.stdout, "the reference could not be followed on most inputs");
}

#[test]
fn effects_are_held_against_the_references() {
    let spec = "
entry: f
params: { xs: { array: int }, store: { one-of: [!js 'new (class Store { put() {} })()', !js '({ put() {} })'] } }
prelude: function audit() {}
reference: |
  import { log } from 'logging';
  export function f(xs, store) { audit(xs.length); xs.sort(); for (const x of xs) store.put({ x }); log('done'); }
constraints: { A: { same-effects: true } }";
    let right = "import { log } from 'logging';
function f(xs, store) { audit(xs.length); xs.sort().forEach((x) => store.put({ x: x })); log('done'); }";
    assert_eq!(judge(spec, right).status_of("A"), "held");
    for (old, new, said) in [
        ("xs.sort()", "xs.toSorted()", "leaves `xs` as"),
        ("x: x", "x: x + 1", "calls argument 2.put({ x: 1 })"),
        ("audit(xs.length);", "", "where the reference calls audit(0)"),
        ("log('done');", "", "makes no further call"),
        ("log('done');", "log('done'); setTimeout(() => audit(1), 5);", "calls audit(1)"),
    ] {
        assert_has(&judge(spec, &right.replace(old, new)).column("findings", "message")[0], said);
    }
    assert_eq!(
        judge(spec, &right.replace("log('done');", "log('done'); return log('a').b;")).status_of("A"),
        "unknown"
    );
}

#[test]
fn a_method_is_called_twice_on_one_instance_and_never_on_none() {
    let spec =
        "entry: Tally.add\nparams: { n: int }\nconstraints: { A: { stateless: true }, B: { ensures: result === n } }";
    let run = judge(
        spec,
        "class Tally { all = 0; add(n) { Reflect['s' + 'et'](this, 'all', this.all + n); return this.all; } }",
    );
    assert_eq!((run.status_of("A"), run.status_of("B")), ("violated".into(), "held".into()));
    let tagged =
        "/** @bbcheck { result-type: number } */\nexport function f(this: { n: number }, k: number) { return this.n; }";
    assert_eq!(Project::new(&[("a.ts", tagged)]).run("lint a.ts --trace").status, 0);
}

#[test]
fn a_slice_of_a_string_and_garbage_in_cycles_break_no_bound() {
    for step in ["xs.slice(1)", "xs.substring(1)", "xs.substr(1)"] {
        let code = format!(
            "function f(xs) {{ let sum = 0; while (xs.length) {{ sum += xs.charCodeAt(0); xs = {step}; }} return sum; }}"
        );
        assert_eq!(status("string", "time: O(n)", &code), "held", "{step}");
    }
    for made in [
        "function go(k) { return k ? go(k - 1) : x; } return go(2);",
        "const it = { x, get() { return it.x; } }; return it.get();",
        "const it = [x]; it[1] = it; return it[0];",
    ] {
        let code = format!(
            "function step(x) {{ {made} }} function f(xs) {{ let sum = 0; for (const x of xs) sum += step(x); return sum; }}"
        );
        assert_eq!(status("{ array: int }", "space: O(1)", &code), "held", "{made}");
    }
}

#[test]
fn a_declared_length_a_long_run_and_fields_of_a_text_are_tried() {
    let (long, sum) = (
        "params: { xs: { array: { int: [0, 1000000] }, length: [0, 100000] } }",
        "(xs) => xs.reduce((a, b) => a + b, 0)",
    );
    let date = "params: { day: string }\nexamples: [{ args: ['2023-02-28'], returns: true }]";
    let valid =
        r"(day, [, y, m, d] = /^(\d{4})-(\d\d)-(\d\d)$/.exec(day) ?? []) => m === '02' && +d <= (y % 4 ? 28 : 29)";
    for (params, reference, code) in [
        (long, sum, "(xs) => xs.reduce((a, b) => (a + b) | 0, 0)"),
        (long, sum, "function from(xs, at = 0) { return at < xs.length ? xs[at] + from(xs, at + 1) : 0; }"),
        (
            "params: { text: string }",
            "(text) => text.split('a').length - 1",
            "(text) => Uint8Array.of(text.split('a').length - 1)[0]",
        ),
        (date, valid, &valid.replace(": 29", ": 28")),
        ("params: { day: string }", valid, &valid.replace("y % 4", "y % 4 || y % 100 === 0")),
        (
            "params: { text: string }",
            "(text) => text.split('.').length === 4",
            "(text) => text.split('.').length === 4 && text.length < 15",
        ),
    ] {
        assert_eq!(against(params, reference, code).status_of("A"), "violated", "{code}");
    }
}

#[test]
fn equal_items_that_are_far_apart_are_tried() {
    let (params, distinct) = ("params: { xs: { array: int } }", "(xs) => new Set(xs).size === xs.length");
    for code in [
        "(xs) => xs.every((x, at) => !xs.slice(Math.max(0, at - 90), at).includes(x))",
        "(xs) => new Set(xs.slice(-500)).size === xs.slice(-500).length",
        "(xs) => xs.every((x, at) => xs.indexOf(x) === at || at - xs.lastIndexOf(x, at - 1) > 9 * xs.length ** 0.5)",
    ] {
        assert_eq!(against(params, distinct, code).status_of("A"), "violated", "{code}");
    }
}

#[test]
fn a_graph_search_is_measured_where_it_visits_everything() {
    let walk = |has: &str, add: &str| {
        format!(
            "function f(next) {{ const queue = [0], seen = new Set(queue); for (const from of queue) \
             for (const to of next[from] ?? []) if (!{has}) {{ {add}; queue.push(to); }} return queue.length; }}"
        )
    };
    for rows in ["{ array: { int: [0, null] }, length: [0, 3] }", "{ tuple: [{ int: [0, null] }, { int: [0, null] }] }"]
    {
        let of = |code: String| status(&format!("{{ array: {rows} }}"), "time: O(n)", &code);
        assert_eq!(of(walk("queue.includes(to)", "")), "violated");
        assert_eq!(of(walk("[...seen].some((it) => it === to)", "seen.add(to)")), "violated");
        assert_eq!(of(walk("new Set(queue).has(to)", "")), "violated");
        assert_eq!(of(walk("seen.has(to)", "seen.add(to)")), "held");
    }
}

#[test]
fn a_date_keeps_its_milliseconds_on_its_way_to_the_spec() {
    for (made, condition) in [
        ("new Date(2)", "result.getTime() === 2"),
        ("[new Date(2)]", "+result[0] === 2"),
        ("new (class extends Date {})(2)", "+new Date(result) === 2"),
        ("new Date(Object.setPrototypeOf(new Date(2), null))", "+result === 2"),
    ] {
        let spec = format!(
            "entry: f\nparams: {{ n: int }}\nprelude: const start = Date.parse('2020');\nconstraints: {{ A: {{ ensures: '{condition}' }} }}"
        );
        assert_eq!(judge(&spec, &format!("const f = (n) => {made};")).status_of("A"), "held", "{made}");
    }
}
