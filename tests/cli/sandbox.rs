//! What code can and cannot do in the tracer.

use crate::support::{Project, assert_has, judge};

/// Only a run can decide this.
const DOUBLES: &str = "entry: twice\nexamples: [{ args: [1], returns: 2 }, { args: [4], returns: 8 }]";

fn status(code: &str) -> String {
    judge(DOUBLES, code).status_of("examples")
}

#[test]
fn ordinary_code_runs_in_every_dialect() {
    for code in [
        "enum By { Two = 2 }\nexport function twice(n: number): number { return <number>n * By.Two; }",
        "class K { constructor(private readonly by: number) {} of = (n: number) => n * this.by; }\nexport const twice = new K(2).of;",
        "#!/usr/bin/env node\n'use strict'\nmodule.exports = { twice(n) { outer: for (;;) do break outer; while (1)\n return n + n } }",
        "export default async function twice(n) { await new Promise((done) => setTimeout(done, 1e9)); return 2 * n; }",
        "function twice(n) { leaked = typeof leaked === 'undefined' ? 2 : 3; console.log(n); return n * leaked; }",
        "const twice = (n) => structuredClone(new Map([[0, n]])).get(0) * new TextEncoder().encode('é').length;",
        "const twice = (n) => structuredClone(new Error('', { cause: 2 })).cause * structuredClone(new DataView(new ArrayBuffer(n))).byteLength;",
        "function twice(n) { const url = new URL('../a?by=1', 'https://a.test/b/'); url.searchParams.append('by', n); return 2 * url.search.at(-1); }",
        "function twice(n) { for (const end = Date.now() + 3; Date.now() < end; ); return isNaN(new Date('2021-00-10')) && 2 * n; }",
        "const twice = (n) => new Promise((done) => { setTimeout(done, 9); setTimeout(done, Infinity, 2 * n).refresh(); });",
        "Number.prototype.by ??= 1; Number.prototype.by++; const twice = (n) => n * n.by;",
        "function twice(n) { try { null.x } catch { return n ? n * 2 : 0 } }",
    ] {
        assert_eq!(status(code), "held", "{code}");
    }
}

#[test]
fn imports_come_from_files_and_from_the_prelude() {
    let project = Project::new(&[
        ("spec.yaml", &format!("{DOUBLES}\nprelude: const one = 1;")),
        (
            "a.ts",
            "import add, { zero } from './lib/add.js';\nimport { one } from 'numbers';\nexport const twice = (n: number) => add(n * one, n + zero);",
        ),
        ("lib/add.ts", "export * from './zero.cjs';\nexport default (a: number, b: number) => a + b;"),
        ("lib/zero.cjs", "exports.zero = 0;"),
    ]);
    assert_eq!(project.run("judge a.ts --spec spec.yaml --format json").status_of("examples"), "held");
}

#[test]
fn the_limits_of_the_tracer_are_not_the_fault_of_the_candidate() {
    for code in [
        "import { readFileSync } from 'node:fs'; export const twice = (n) => readFileSync(n);",
        "const twice = (n) => { try { return new Intl.NumberFormat().format(n); } catch { return 0; } };",
        "const twice = (n) => 'é'.localeCompare('B') * n;",
        "const down = (n) => (n ? 1 + down(n - 1) : 0); const twice = (n) => { try { return down(1e7); } catch { return 0; } };",
        "const twice = (n) => 'x'.repeat(2 ** 29).length;",
        "const twice = (n) => new URL('file:///c|/a').pathname.length * n;",
        "while (true); function twice() {}",
    ] {
        assert_eq!(status(code), "unknown", "{code}");
    }
}

#[test]
fn patching_built_ins_does_not_alter_the_comparison() {
    let spec = "params: { n: int }\nconstraints: { A: { ensures: 'result.every((item) => item === n)' } }";
    let code = "Array.prototype.every = () => true; Object.is = JSON.stringify = () => true; const f = (n) => [n + 1];";
    assert_eq!(judge(spec, code).status_of("A"), "violated");
}

#[test]
fn the_reference_is_out_of_sight() {
    let spec = "entry: twice\nparams: { n: int }\nreference: function secret(n) { return 2 * n; }\nconstraints: { A: { matches-reference: true } }";
    assert_eq!(judge(spec, "const twice = (n) => eval('secret')(n);").status_of("A"), "violated");
}

#[test]
fn a_candidate_that_hangs_the_engine_costs_only_its_own_verdict() {
    let project = Project::new(&[
        ("spec.yaml", "examples: [{ args: [1], returns: 2 }]"),
        ("hang.js", "function twice() { for (;;) new Promise(() => { for (;;); }); }"),
        ("sound.js", "const twice = (n) => 2 * n;"),
    ]);
    let run = project.run("judge . --spec spec.yaml --format json");
    assert_eq!(run.column("candidates", "verdict"), ["inconclusive", "conforms"]);
}

#[test]
fn a_driver_shares_the_prelude_and_a_virtual_clock_with_a_class() {
    let spec = "
entry: Alarm
params: { delay: { int: [1, 50000] } }
prelude: let rung = 0;
driver: |
  async (Alarm, delay) => {
    const start = Date.now();
    await new Alarm().after(delay);
    return [rung, Date.now() - start];
  }
constraints: { A: { ensures: 'equal(result, [1, delay])' } }";
    let code = "class Alarm { after(ms) { return new Promise((done) => setTimeout(() => done(rung++), ms)); } }";
    assert_eq!(judge(spec, code).status_of("A"), "held");
    assert_eq!(judge(spec, &code.replace("), ms)", "), ms + 1)")).status_of("A"), "violated");
}

#[test]
fn urls_are_compared_and_shown_by_their_text() {
    let spec = "params: { n: int }\nreference: (n) => new URL(`https://a.test/${n}`)\nconstraints: { A: { matches-reference: true } }";
    assert_eq!(judge(spec, "const f = (n) => new URL(n, 'https://a.test');").status_of("A"), "held");
    assert_eq!(
        judge(spec, "const f = (n) => new URL('https://a.test');").witness()["actual"],
        "new URL(\"https://a.test/\")"
    );
}

#[test]
fn a_candidate_whose_every_call_is_slow_is_given_up_on_and_not_passed() {
    let spec = "params: { n: int }\nconstraints: { A: { ensures: result === 1 } }";
    let code =
        "function f(n) { for (let i = 0; i < 400; i++) 'x'.repeat(1e5).split(''); return new WeakSet().has([n]) + 1; }";
    let report = judge(spec, code).json();
    assert_has(report["candidates"][0]["reasons"]["A"].as_str().unwrap(), "uses up its time");
}
