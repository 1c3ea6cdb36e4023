//! Calls and loads that give no answer, and those that only look so.

use crate::support::{Project, Run, assert_has, judge};

const ROW: &str = "entry: f\nexamples: [{ args: [3], returns: 6 }]";
const PURE: &str = "entry: f\nparams: { n: int }\nconstraints: { P: { pure: true } }";
const TWICE: &str = "function f(n) { return 2 * n; }\n";

fn message(run: &Run) -> String {
    run.column("findings", "message").join("\n")
}

#[test]
fn code_that_node_cannot_load_violates_load() {
    for (tail, said) in [
        ("console.log(f(sample));", "ReferenceError: sample is not defined"),
        ("const size = JSON.parse('{').size;", "SyntaxError"),
        ("require('assert').equal(f(1), 3);", "AssertionError"),
        ("(async () => { throw new RangeError('late'); })();", "RangeError: late"),
        ("queueMicrotask(() => { throw 'text'; });", "text"),
        ("for (let i = 0; i < 9; i--) f(i);", "never ends"),
        ("(function again() { again(); })();", "overflows the stack"),
        ("process.exit();", "ends the process"),
    ] {
        let run = judge(PURE, &format!("{TWICE}{tail}"));
        assert_eq!((run.status_of("load"), &*run.column("findings", "line")[0]), ("violated".into(), "2"), "{tail}");
        assert_has(&message(&run), said);
    }
}

#[test]
fn a_load_that_node_may_get_through_is_unknown() {
    for tail in [
        "const text = require('fs').readFileSync(0);",
        "if (!process.env.TOKEN) throw new Error('no token');",
        "window.f = f;",
    ] {
        let run = judge(PURE, &format!("{TWICE}{tail}"));
        assert_eq!((run.status, run.status_of("load")), (3, "unknown".into()), "{tail}");
    }
    for tail in [
        "const { readFileSync } = require('fs');",
        "process.on('exit', () => {});",
        "setInterval(f, 9);",
        "require('readline').createInterface({ input: process.stdin }).on('line', f);",
        "const folder = require('path').dirname(__dirname);",
        "for (let i = 0; i < 6e6; i++);",
    ] {
        assert_eq!(judge(PURE, &format!("{TWICE}{tail}")).status, 0, "{tail}");
    }
}

#[test]
fn a_constraint_may_still_be_called_load() {
    let spec = PURE.replace("P:", "load:");
    assert_eq!(judge(&spec, TWICE).status_of("load"), "held");
    assert_eq!(judge(&spec, &format!("{TWICE}null.x;")).status_of("load"), "violated");
}

#[test]
fn ending_the_process_is_no_answer() {
    for body in [
        "process.exit(0);",
        "try { process.exit(0); } catch {}",
        "Promise.reject(new Error());",
        "(async () => { await null; throw 1; })();",
        "setTimeout(() => { throw new Error(); }, 50);",
        "const late = Promise.reject(1); setTimeout(() => late.catch(() => {}));",
        "process.nextTick(() => null.x);",
    ] {
        let run = judge(ROW, &format!("function f(n) {{ {body} return 2 * n; }}"));
        assert_has(&message(&run), "ends the process");
    }
    for body in [
        "Promise.reject(1).catch(() => {});",
        "const soon = Promise.reject(1); process.nextTick(() => soon.catch(() => {}));",
        "process.on('unhandledRejection', () => {}); Promise.reject(1);",
        "Promise.race([1, new Promise((_, fail) => setTimeout(fail, 9))]);",
        "setTimeout(() => null.x, 9).unref();",
    ] {
        assert_eq!(judge(ROW, &format!("function f(n) {{ {body} return 2 * n; }}")).status, 0, "{body}");
    }
}

#[test]
fn code_that_plainly_never_ends_violates_on_any_input() {
    let spec = "entry: f\nexamples: [{ args: [[5, 1000, 70000]], returns: 0 }]";
    for (body, said) in [
        ("for (let i = 0; i < xs.length; i--) xs.includes(i);", "never ends"),
        ("for (let i = 0, j = 0; j < xs.length; i++) if (i % 7) Math.abs(i);", "never ends"),
        ("let i = 0; while (xs[i] !== 9) i++;", "never ends"),
        ("let n = xs[0]; while (n !== 0) n = n % 2 ? 3 * n + 1 : n / 2;", "never ends"),
        ("let n = xs[0]; do { n -= 2; if (n === 0) break; } while (true);", "never ends"),
        ("let found; while ((found = /5/.exec(xs.join()))) xs.last = found;", "never ends"),
        ("for (const x of xs) xs.push(x);", "never ends"),
        ("const all = []; for (;;) all.push(new Array(1e5).fill(0));", "fills all memory"),
        ("let text = 'ab'; while (text.length > 0) text += text;", "fills all memory"),
        ("let done = false; setTimeout(() => (done = true)); while (!done);", "never ends"),
        ("return (async () => { while (xs.length > 0) await null; })();", "never ends"),
        ("return f(xs.slice(1));", "overflows the stack"),
        ("return new Promise(() => {});", "gives no answer"),
    ] {
        assert_has(&message(&judge(spec, &format!("function f(xs) {{ {body} }}"))), said);
    }
}

#[test]
fn long_work_that_looks_the_same_from_turn_to_turn_gets_its_answer() {
    for body in [
        "for (let i = 0; i < 6e6; i++);",
        "for (let sum = 1; sum < 1e15; ) sum += sum * 1e-4;",
        "for (let sum = 1; sum !== Infinity; ) sum *= 1.002;",
        "for (let i = 10n ** 20n, end = i + 300000n; i < end; i++);",
        "const ends = new Set([3e5]); for (let i = 0; !ends?.has(i); ) i++;",
        "const ends = { 3e5: { ok: 1 } }; for (let i = 0; !ends?.[i]?.ok; ) i++;",
        "for (let i = 7e5; ('' + i).length < 7; ) i++;",
        "for (let i = 1e5; `${i}`[0] !== '4'; ) i++;",
        "const { max } = Math; for (let i = 0; max(i, 3e5) === 3e5; ) i++;",
        "const cell = new Int32Array(1); while (cell[0] >= 0) cell[0] += 9000;",
        "for (let i = 0; i * i * 3e5 - i * i * i >= 0 && i < 1e12; ) i++;",
        "const marks = {}; for (let i = 0; !marks[3e5]; i++) marks[i] = true;",
        "let i = 0; while (Math.floor(i * 1e-6) < 1) i++;",
        "let i = 1; while (![2, 3, 5, 7, 11, 13, 17].every((by) => i % by === 0)) i++;",
        "for (let height = 1, speed = 1; height > 0; speed -= 4e-6) height += speed;",
        "const all = new Array(4e5).fill(0).values(); while (!all.next().done);",
        "for (const day = new Date(0), end = new Date(4e5); day < end; ) day.setTime(+day + 1);",
        "for (let i = 0, seen = 0; seen < 2; ) if (++i % 4e5 === 0) seen++;",
        "function* all() { for (;;) yield 1; } const each = all(); Array.from({ length: 3e5 }, () => each.next());",
    ] {
        assert_eq!(
            judge(ROW, &format!("function f(n) {{ {body} return 2 * n; }}")).status_of("examples"),
            "held",
            "{body}"
        );
    }
}

#[test]
fn a_row_fails_past_its_limits() {
    let status = |limits: &str, body: &str| {
        judge(&format!("{ROW}\nlimits: {limits}"), &format!("async function f(n) {{ {body} return 2 * n; }}"))
            .status_of("examples")
    };
    for (limits, over, under) in [
        ("{ seconds: 0.002 }", "for (let i = 1; i < 9e6; i += 1 + (i & 1));", "for (let i = 0; i < 3e5; i++);"),
        ("{ seconds: 1 }", "for (let i = 0; i < 1e12; i++);", ""),
        (
            "{ seconds: 1 }",
            "await new Promise((go) => setTimeout(go, 2e3));",
            "await new Promise((go) => setTimeout(go, 900));",
        ),
        ("{ megabytes: 4 }", "new Float64Array(6e5);", "new Float64Array(4e5);"),
        ("{ megabytes: 4 }", "new Array(4e6).fill(0.5);", "new Array(2e5).fill(0.5);"),
    ] {
        assert_eq!((status(limits, over), status(limits, under)), ("violated".into(), "held".into()), "{over}");
    }
    assert_has(
        &judge(&format!("{ROW}\nlimits: {{ seconds: 0 }}"), TWICE).stderr,
        "`seconds` must be finite, and above 0",
    );
}

#[test]
fn callbacks_run_in_nodes_order() {
    let code = "async function f() {
        const order = [], note = (name) => () => order.push(name);
        await new Promise((done) => setTimeout(() => {
          setTimeout(note('timer'), 2.9);
          setTimeout(() => { order.push('same'); process.nextTick(note('between')); }, 2);
          setTimeout(() => done(), 5);
          setImmediate(() => { order.push('first'); setImmediate(note('third')); queueMicrotask(note('job')); });
          setImmediate(note('second'));
          clearImmediate(setImmediate(note('never')));
          Promise.resolve().then(() => { process.nextTick(note('late tick')); queueMicrotask(note('late job')); });
          process.nextTick(note('tick'));
        }));
        return order.join();
    }";
    let order = "tick,late job,late tick,first,job,second,third,timer,same,between";
    assert_eq!(judge(&format!("examples: [{{ args: [], returns: '{order}' }}]"), code).status, 0);
    let ready = "const ready = new Promise((go) => setTimeout(go, 9));\nconst f = (n) => ready.then(() => 2 * n);";
    assert_eq!(judge(ROW, ready).status, 0);
}

#[test]
fn a_name_that_typescript_declares_is_the_hosts() {
    let project = Project::new(&[
        ("spec.yaml", ROW),
        ("a.ts", "declare const by: number;\nexport const f = (n: number) => by * n;"),
    ]);
    assert_eq!(project.run("judge a.ts --spec spec.yaml").status, 3);
}

#[test]
fn a_module_that_node_refuses_violates_load() {
    for code in [
        "function f(n) { return 2 * n; }\nmodule.exports = { f };",
        "import { g } from './b.mjs'; export const f = (n) => 2 * n;",
    ] {
        let project = Project::new(&[("spec.yaml", ROW), ("a.mjs", code), ("b.mjs", "export const h = 1;")]);
        assert_eq!(project.run("judge a.mjs --spec spec.yaml --format json").status_of("load"), "violated", "{code}");
    }
}
