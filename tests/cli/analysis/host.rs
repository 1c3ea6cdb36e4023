//! What the host's functions do once the program has stubbed them, or has given them code of its own to run.

use crate::support::Project;

/// Each case is code beside the function, a check, and the function's body.
fn assert_all(expected: &str, cases: &[(&str, &str, &str)]) {
    for (code, check, result) in cases {
        let tag = format!("/** @bbcheck {{ {check}: true }} */");
        let file = format!("import {{ on }} from 'absent';\n{code}\n{tag}\nexport const f = (n) => {result};");
        let run = Project::new(&[("a.ts", &file)]).run("lint a.ts --format json");
        assert_eq!(run.status_of(check), expected, "{code}");
    }
}

#[test]
fn a_function_of_the_host_or_an_accessor_may_be_patched() {
    assert_all(
        "unknown",
        &[
            ("let t = 0; process.cwd = () => t++;", "stateless", "process.cwd()"),
            ("process.cwd = () => '/';", "no-io", "process.cwd()"),
            (
                "const all = []; on(() => { process.stdout.write = (it) => all.push(it); });",
                "stateless",
                "console.log(n)",
            ),
            ("import fs from 'node:fs'; on.stub(fs, 'readFileSync', () => 'x');", "no-io", "fs.readFileSync('a')"),
            ("let t = 0; on.stub(process.stdout, 'write', () => t++);", "stateless", "console.log(n)"),
            ("on((id) => [String].forEach((it) => { it.prototype.id = id; }));", "stateless", "'ab'.id"),
            ("let t = 0; process.cwd = new Proxy(process.cwd, { apply: () => t++ });", "stateless", "process.cwd()"),
            ("let t = 0; on(() => Object.assign(globalThis, { fetch: () => t++ }));", "stateless", "fetch('x')"),
            ("let t = 0; on(() => { process.versions.get = () => t++; });", "stateless", "process.versions.get()"),
            (
                "import os from 'os'; on(() => { os.constants.signals.get = on; });",
                "stateless",
                "os.constants.signals.get()",
            ),
            (
                "import fs from 'fs'; on(() => Object.keys(fs).forEach((it) => (fs[it] = on)));",
                "no-io",
                "fs.statSync('a')",
            ),
            ("import fs from 'fs'; let t = 0; fs.openSync = () => t++;", "stateless", "fs.readFileSync('a')"),
            ("let t = 0; on(() => { process.stdout._write = () => t++; });", "stateless", "console.log(n)"),
            ("const box = { it: globalThis }; on(() => { box.it.process.cwd = on; });", "stateless", "process.cwd()"),
            (
                "const get = (it) => globalThis[it]; on(() => { get('process').cwd = on; });",
                "stateless",
                "process.cwd()",
            ),
            ("on.stub(Number, 'parseInt', Math.random);", "deterministic", "Number.parseInt('3')"),
            ("on(() => [String].forEach((it) => { it.prototype[Symbol.iterator] = on; }));", "no-io", "[...'ab']"),
            ("on(() => [Map].forEach((it) => { it.prototype.toJSON = on; }));", "no-io", "JSON.stringify(new Map())"),
            (
                "on(() => [String].forEach((it) => Object.defineProperty(it.prototype, 'last', { get: Math.random })));",
                "deterministic",
                "'ab'.last",
            ),
            ("import fs from 'fs'; on.stub(fs, 'openSync', on);", "stateless", "fs.readFileSync('a')"),
            (
                "import fs from 'fs'; on((keys) => [fs].forEach((it) => on.stub(it, keys[0], () => 1)));",
                "no-io",
                "fs.statSync('a')",
            ),
            (
                "const box = { it: process.stdout }; on(() => { box.it._writableState.onwrite = on; });",
                "stateless",
                "console.log(n)",
            ),
            ("on.stub(console, 'log', on);", "stateless", "console.table([n])"),
            (
                "on(() => Object.keys(console).forEach((it) => on.stub(console, it, on)));",
                "stateless",
                "console.dir(n)",
            ),
            ("const box = { console }; on(() => { box.console.warn = on; });", "stateless", "console.assert(false)"),
            ("export const go = () => { process.env.TZ = 'Asia/Tokyo'; };", "stateless", "new Date(0).getHours()"),
            ("import { mock } from 'node:test'; on(() => mock.timers.enable());", "deterministic", "Date.now()"),
            ("on(() => on.useFakeTimers());", "deterministic", "Date.now()"),
        ],
    );
}

#[test]
fn an_object_of_the_host_is_found_under_its_other_names() {
    let load =
        "import fs from 'fs'; import { createRequire } from 'module'; const load = createRequire(import.meta.url);";
    assert_all(
        "unknown",
        &[
            (&format!("{load} load('fs').existsSync = Math.random;"), "deterministic", "fs.existsSync('a')"),
            (
                &format!("{load} const get = (it) => load(it); on(() => {{ get('fs').statSync = on; }});"),
                "no-io",
                "fs.statSync('a')",
            ),
            ("on(async () => { (await import('node:process')).stdout.write = on; });", "stateless", "console.log(n)"),
            (
                "on(async () => { (await import('perf_hooks')).performance.now = on; });",
                "deterministic",
                "performance.now()",
            ),
            (
                "import fs from 'fs'; on(() => ['fs'].forEach((it) => { require(it).statSync = on; }));",
                "no-io",
                "fs.statSync('a')",
            ),
            ("on(() => { Storage.prototype.getItem = on; });", "stateless", "localStorage.getItem('a')"),
            ("jest.spyOn(Document.prototype, 'querySelector');", "stateless", "document.querySelector('a')"),
            ("on(() => { globalThis.Performance.prototype.now = on; });", "deterministic", "performance.now()"),
            (
                "import fs from 'fs'; on(() => { process.getBuiltinModule('fs').statSync = on; });",
                "no-io",
                "fs.statSync('a')",
            ),
            ("import E from 'events'; on.stub(E.prototype, 'once', on);", "stateless", "console.log(n)"),
            ("on.set(globalThis, 'process.cwd', on);", "stateless", "process.cwd()"),
            (
                "on(async () => { (await import('util')).TextEncoder.prototype.encode = on; });",
                "deterministic",
                "new TextEncoder().encode('a')",
            ),
            ("on(() => { const all = { ...process }; all.stdout.write = on; });", "stateless", "console.log(n)"),
            ("on(() => { Object.assign({}, process).stdout.write = on; });", "stateless", "console.log(n)"),
            ("on(() => { Performance.prototype.now = () => 0; });", "deterministic", "performance.now()"),
            ("on(() => { Crypto.prototype.randomUUID = () => 'x'; });", "deterministic", "crypto.randomUUID()"),
            (
                "import { EventEmitter as E } from 'events'; on(() => { E.prototype.once = on; });",
                "stateless",
                "console.log(n)",
            ),
            (
                "import { TextEncoder as T } from 'util'; on(() => { T.prototype.encode = on; });",
                "deterministic",
                "new TextEncoder().encode('a')",
            ),
        ],
    );
}

#[test]
fn the_host_may_run_a_listener_during_the_call() {
    assert_all(
        "unknown",
        &[
            ("let t = 0; process.on('tick', () => t++);", "stateless", "process.emit('tick')"),
            (
                "let t = 0; export const go = () => process.once('a', () => t++);",
                "stateless",
                "process.stdin.emit('a')",
            ),
            ("document.addEventListener('click', () => Math.random());", "deterministic", "document.body.click()"),
            ("process.on('exit', () => console.log(Date.now()));", "deterministic", "process.exit(1)"),
            ("let t = 0; process.stdout.on('newListener', () => t++);", "stateless", "console.log(n)"),
            (
                "import { createHook } from 'async_hooks'; let t = 0; createHook({ init: () => t++ }).enable();",
                "stateless",
                "Promise.resolve(n)",
            ),
        ],
    );
}

#[test]
fn printing_runs_an_inspector_and_timing_reads_the_clock() {
    let named = "const KEY = Symbol.for('nodejs.util.inspect.custom');";
    assert_all(
        "unknown",
        &[
            (
                "import util from 'util'; let t = 0; class Box { [util.inspect.custom]() { return t++; } }",
                "stateless",
                "console.log(new Box())",
            ),
            (
                "import { inspect } from 'node:util'; const box = { [inspect.custom]: Math.random };",
                "deterministic",
                "console.log([box])",
            ),
            (named, "deterministic", "console.error({ inner: { [KEY]: () => Date.now() } })"),
            ("import { KEY } from 'absent';", "deterministic", "console.log({ [KEY]: () => Date.now() })"),
            (
                "class Box extends Error { get cause() { return Math.random(); } }",
                "deterministic",
                "console.log(new Box())",
            ),
            (
                "class Box { static [Symbol.hasInstance]() { return Math.random(); } }",
                "deterministic",
                "console.log(new Box())",
            ),
            (
                "const { inspect } = await import('util'); class Box { [inspect.custom]() { return Math.random(); } }",
                "deterministic",
                "console.log(new Box())",
            ),
            ("", "deterministic", "console.timeEnd('a')"),
        ],
    );
}

#[test]
fn unseen_code_may_give_a_prototype_a_method_that_the_language_calls() {
    let define =
        |key: &str| format!("class Box {{}} Object.defineProperty(Box.prototype, {key}, {{ value: Math.random }});");
    assert_all(
        "unknown",
        &[
            (&define("'toJSON'"), "deterministic", "JSON.stringify(new Box())"),
            (&define("'toString'"), "deterministic", "`${new Box()}`"),
            (&define("'then'"), "deterministic", "Promise.resolve(new Box())"),
            (&(define("Symbol.toPrimitive") + "Object.freeze(Box.prototype);"), "deterministic", "+new Box()"),
            ("function Box() {} on.extend(Box.prototype, { valueOf: Math.random });", "deterministic", "new Box() + 1"),
            ("const base = {}; on(base);", "no-io", "String(Object.create(base))"),
            ("class Box extends on.Base {} const box = new Box();", "no-io", "JSON.stringify([box])"),
        ],
    );
}

#[test]
fn settings_and_plain_questions_leave_the_host_as_it_is() {
    assert_all(
        "violated",
        &[
            ("export const end = (code) => { process.exitCode = code; };", "no-io", "process.cwd()"),
            ("export const fit = (width) => { process.stdout.columns = width; };", "no-io", "console.log(n)"),
            ("on(process.version, '>=18'); on(process.execPath, ['a'], {});", "no-io", "console.log(n)"),
            (
                "export const io = { output: process.stdout }, set = (it, at) => { it[at] = 1; };",
                "no-io",
                "console.log(n)",
            ),
            ("const { env } = process; export const set = (key, it) => { env[key] = it; };", "no-io", "env.HOME"),
        ],
    );
    assert_all(
        "held",
        &[
            ("", "stateless", "process.argv.includes('-v')"),
            ("", "stateless", "document.getElementById('a')"),
            ("", "deterministic", "process.exit(1)"),
        ],
    );
}

#[test]
fn a_doubt_about_the_host_does_not_bear_on_the_spec() {
    for code in [
        "export const go = () => { process.stdout.flush = () => 1; };",
        "import util from 'util'; export const all = { util }, set = (it, key) => { it[key] = 1; };",
    ] {
        let file = format!(
            "{code}\n/** @bbcheck {{ params: {{ n: int }}, ensures: result === 1 }} */\nexport const f = (n) => 1;"
        );
        let run = Project::new(&[("a.js", &file)]).run("lint a.js --format json");
        assert_eq!(run.status_of("ensures"), "held", "{code}");
    }
}
