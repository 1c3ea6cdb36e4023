//! Where QuickJS and Node differ. Each case is a program of its own, so it also shows that its shim is loaded.
//!
//! The expected texts are Node 20's. `scripts/check-engine.js` holds many more against it.

use serde_json::json;

use crate::support::judge;

fn status(expression: &str, expected: &str) -> String {
    let spec = json!({ "entry": "f", "examples": [{ "args": [], "returns": expected }] });
    judge(&spec.to_string(), &format!("const f = async () => String({expression});")).status_of("examples")
}

#[track_caller]
fn assert_gives(cases: &[(&str, &str)]) {
    for (expression, expected) in cases {
        assert_eq!(status(expression, expected), "held", "{expression}");
    }
}

#[test]
fn an_inconsistent_comparator_gives_the_order_of_node() {
    assert_gives(&[
        ("[3, 1, 2].sort((a, b) => a > b)", "3,1,2"),
        ("[3, 1, 2].toSorted(() => -1)", "2,1,3"),
        ("Int8Array.of(3, 1, 2)['sort'](() => 1)", "2,1,3"),
        ("Array.from({ length: 99 }, (_, at) => at).sort((a, b) => (a % 3 < b % 3 ? -1 : 1)).slice(0, 3)", "0,3,6"),
        ("Object.keys([, 2, undefined, 1].sort((a, b) => a - b))", "0,1,2"),
    ]);
}

#[test]
fn numbers_have_the_digits_of_node() {
    assert_gives(&[
        ("(0.1).toString(3)", "0.0022002200220022002200220022002201"),
        ("Number.prototype.toString.call(1e21, 7)", "5135235413265003022600000"),
        ("(-1 / 7)['toString'](36)", "-0.55555555553"),
        ("10 ** -5", "0.000009999999999999999"),
        ("((x) => (x **= -5))(10)", "0.000009999999999999999"),
        ("Math.pow(10, -5)", "0.000009999999999999999"),
        ("Math.hypot(0.1, 0.2, 0.3)", "0.37416573867739417"),
        ("Math.log10(0.6)", "-0.22184874961635637"),
        ("(({ cosh }) => cosh(2.5))(Math)", "6.132289479663686"),
    ]);
}

#[test]
fn dates_are_read_and_written_as_on_node() {
    assert_gives(&[
        ("new Date(0)", "Thu Jan 01 1970 00:00:00 GMT+0000 (Coordinated Universal Time)"),
        ("new Date(0).toTimeString()", "00:00:00 GMT+0000 (Coordinated Universal Time)"),
        ("new Date(0) + 1", "Thu Jan 01 1970 00:00:00 GMT+0000 (Coordinated Universal Time)1"),
        ("Date.parse('3/4/21')", "1614816000000"),
        ("+new Date('March 4, 2021 1:02 PM EST')", "1614880920000"),
        ("new (class extends Date {})(['4 Mar 2021']).getDay()", "4"),
    ]);
}

#[test]
fn text_is_encoded_as_on_node() {
    assert_gives(&[
        ("new TextDecoder('utf8', { ignoreBOM: true }).decode(Uint8Array.of(239, 187, 191)).length", "1"),
        ("escape(new TextDecoder().decode(Uint8Array.of(240, 159, 97)))", "%uFFFDa"),
        (
            "((it) => it.decode(Uint8Array.of(195), { stream: true }) + it.decode(Uint8Array.of(169)))(new TextDecoder())",
            "é",
        ),
        ("Object.values(new TextEncoder().encodeInto('aé€', new Uint8Array(4)))", "2,3"),
        (
            "await (async () => new TextDecoder('utf8', { fatal: true }).decode(Uint8Array.of(255)))().catch((e) => e.code)",
            "ERR_ENCODING_INVALID_ENCODED_DATA",
        ),
        ("await (async () => atob('*'))().catch((e) => [e.name, e.code])", "InvalidCharacterError,5"),
        ("await (async () => btoa('€'))().catch((e) => e instanceof DOMException)", "true"),
    ]);
}

#[test]
fn the_last_match_is_kept() {
    assert_gives(&[
        ("/(b)/.test('abc') && RegExp.$1", "b"),
        ("'a1b2'.replace(/\\d/g, '') + RegExp.lastMatch", "ab2"),
        ("'abc'.match(/b/) && RegExp['$`']", "a"),
    ]);
}

#[test]
fn english_order_and_numerals_are_those_of_node() {
    assert_gives(&[
        ("['b', 'A', '_', 'a', '1'].sort((a, b) => a.localeCompare(b))", "_,1,a,A,b"),
        ("'a10'.localeCompare('a9', 'en', { numeric: true })", "1"),
        ("'a'.localeCompare('A', undefined, { sensitivity: 'base' })", "0"),
        ("(1234.5678).toLocaleString()", "1,234.568"),
        ("(10n ** 6n).toLocaleString('en-US')", "1,000,000"),
        ("(-1.005).toLocaleString('en-US', { style: 'currency', currency: 'USD' })", "-$1.01"),
    ]);
}

#[test]
fn common_errors_have_the_messages_of_node() {
    assert_gives(&[
        (
            "(() => { try { null.a; } catch (e) { return e.message; } })()",
            "Cannot read properties of null (reading 'a')",
        ),
        (
            "(() => { try { [].reduce(Math.max); } catch ({ message }) { return message; } })()",
            "Reduce of empty array with no initial value",
        ),
        (
            "await Promise.resolve('[1,').then(JSON.parse).then(null, String)",
            "SyntaxError: Unexpected end of JSON input",
        ),
        (
            "(await Promise.allSettled([(async () => JSON.parse('{a}'))()]))[0].reason",
            "SyntaxError: Expected property name or '}' in JSON at position 1",
        ),
        ("(() => { try { throw new TypeError('mine'); } catch (e) { return e.message; } })()", "mine"),
        ("(() => { try { 1n + 1; } catch (e) { return e.name; } })()", "TypeError"),
        ("{}.constructor + 1", "function Object() { [native code] }1"),
    ]);
}

#[test]
fn a_value_that_may_differ_from_that_of_node_decides_nothing() {
    for expression in [
        "(() => { try { 1n + 1; } catch (e) { return e.message; } })()",
        "await (async () => 'a'.repeat(-1))().catch(String)",
        "new Error('a').stack",
        "((holder) => (Error.captureStackTrace(holder), Object.getOwnPropertyNames(holder).map((key) => holder[key])))({})",
        "(a) => a + 1",
        "'é'.localeCompare('f')",
        "(1.5).toLocaleString('de')",
        "Math.sin(1e22)",
        "Array(2e5).fill(0).sort((a, b) => a - b)[0]",
    ] {
        assert_eq!(status(expression, ""), "unknown", "{expression}");
    }
}

#[test]
fn the_last_match_outlives_a_call_and_not_a_load() {
    let spec = "entry: f\nexamples: [{ args: [a], returns: '' }, { args: [b], returns: '' }]";
    let code = "function f(text) { const before = RegExp.$1; /(.)/.test(text); return before; }";
    assert_eq!(judge(spec, code).status_of("examples"), "held");
    assert_eq!(judge(&format!("{spec}\nconstraints: {{ A: {{ stateless: true }} }}"), code).status_of("A"), "violated");
}

#[test]
fn the_spec_computes_as_the_candidate_does() {
    let spec =
        "params: { n: { int: [1, 99] } }\nconstraints: { A: { ensures: 'result === Math.cosh(n / 9) + n ** 0.3' } }";
    assert_eq!(judge(spec, "const f = (n) => Math.cosh(n / 9) + Math.pow(n, 0.3);").status_of("A"), "held");
}

#[test]
fn words_in_a_comment_do_not_change_what_is_measured() {
    let spec = "params: { xs: { array: int } }\nconstraints: { A: { time: O(n) }, B: { time: O(n log n) } }";
    let code = "const f = (xs) => xs['sli' + 'ce']().sort((a, b) => a - b).join().replace(/\\d/g, '').length;";
    for comment in ["", "// eval"] {
        let run = judge(spec, &format!("{code}{comment}"));
        assert_eq!([run.status_of("A"), run.status_of("B")], ["violated", "held"], "{comment}");
    }
}

#[test]
fn a_negative_bigint_and_a_negative_double_are_put_in_order() {
    for test in
        ["-1n > -1000.5", "-100n < -1.5", "-1e10 <= BigInt(-1)", "!(-(2n ** 70n) >= -3e9)", "-5n >= -5.5 && -6n < -5.5"]
    {
        let run = judge("examples: [{ args: [], returns: true }]", &format!("const f = () => {test};"));
        assert_eq!(run.status_of("examples"), "held", "{test}");
    }
    let spec = "params: { n: bigint }\nconstraints: { A: { ensures: result > -1e10, result-range: [-1e10, null] } }";
    assert_eq!(judge(spec, "const f = (n) => -BigInt(String(n).length);").status_of("A"), "held");
}

#[test]
fn a_built_in_whose_name_is_made_at_run_time_is_mended_too() {
    let code = "const f = () => [3, 1, 2]['so' + 'rt']((a, b) => a > b).join();";
    assert_eq!(judge("examples: [{ args: [], returns: '3,1,2' }]", code).status_of("examples"), "held");
}

#[test]
fn a_made_name_may_come_by_any_way() {
    assert_gives(&[
        ("((key) => [3, 1, 2][key]((a, b) => a > b))('so' + 'rt')", "3,1,2"),
        ("[][['so', 'rt'].join('')].call([3, 1, 2], (a, b) => a > b)", "3,1,2"),
        ("(({ ['SORT'.toLowerCase()]: method }) => method.call([3, 1, 2], (a, b) => a > b))([])", "3,1,2"),
        ("Reflect.get(Object(''), 'locale' + 'Compare').call('a', 'B')", "-1"),
        ("((all) => all['structured' + 'Clone'])(globalThis)([1])", "1"),
    ]);
}

#[test]
fn a_message_that_depends_on_the_engine_decides_nothing() {
    let spec = "examples: [{ args: [], throws: { message: is not iterable } }]";
    assert_eq!(judge(spec, "const f = () => [...f.missing];").status_of("examples"), "unknown");
}
