//! The criterion `verification`.

use super::*;

fn suite(body: &str) -> String {
    format!(
        "import {{ test, describe, it, beforeEach }} from 'node:test';\nimport assert from 'node:assert/strict';\nimport {{ widest }} from '../a.js';\n{body}"
    )
}

/// Only blue has tests.
fn tested(base: Option<&str>, body: &str) -> Value {
    let tests = suite(body);
    let mut files = vec![("spec.yaml", SPEC), ("red/a.js", LOOP), ("blue/a.js", SORT), ("blue/test/a.js", &tests)];
    files.extend(base.map(|base| ("base/a.js", base)));
    compare(&files)
}

#[test]
fn a_test_that_fails_on_the_base_decides() {
    for body in [
        "test('none', () => assert.equal(widest([]), 0));",
        "describe('widest', () => { let words; beforeEach(() => { words = []; }); it('none', async () => assert.deepEqual([widest(words)], [0])); });",
        "test('outer', async (t) => { await t.test('none', (t) => t.assert.ok(widest([]) >= 0)); });",
        "test('none', (t, done) => { setTimeout(() => done(widest([]) === 0 ? null : new Error()), 5); assert.throws(() => widest(null), TypeError); });",
    ] {
        assert_outcome(&tested(Some(BASE), body), "blue verification", "fails on the base");
    }
}

#[test]
fn tests_that_cannot_fail_do_not_count() {
    for (base, body, evidence) in [
        (Some(BASE), "test('runs', () => { widest([]); });", "assert nothing"),
        (Some(BASE), "test.skip('none', () => assert.equal(widest([]), 0));", "assert nothing"),
        (Some(BASE), "test('some', () => assert.equal(widest(['ab']), 2));", "pass on the base too"),
        (Some(BASE), "test('none', () => assert.equal(widest([]), 1));", "fails its own test `none`"),
        (None, "test('truth', () => { widest(['a', 'bc']); assert.ok(true); });", "pass on all"),
        (Some("export {};"), "test('exists', () => assert.ok(widest));", "pass on all"),
    ] {
        assert_outcome(&tested(base, body), "either", evidence);
    }
}

#[test]
fn without_a_base_a_test_has_to_catch_a_mutant() {
    assert_outcome(
        &tested(None, "test('two', () => assert.equal(widest(['a', 'bc']), 2));"),
        "blue verification",
        "on a mutant with",
    );
}

#[test]
fn tests_that_cannot_be_run_are_unknown() {
    let body = "import fs from 'node:fs'; test('saved', () => assert.equal(widest(fs.readdirSync('.')), 0));";
    assert_outcome(&tested(Some(BASE), body), "inconclusive", "cannot be run");
}

#[test]
fn a_file_has_the_tests_beside_it_or_within_it() {
    let tests = "const test = require('node:test'), assert = require('assert');\ntest('none', () => assert.strictEqual(require('./red.js').widest([]), 0));";
    let report =
        compare(&[("spec.yaml", SPEC), ("base.js", BASE), ("red.js", LOOP), ("red.test.js", tests), ("blue.js", SORT)]);
    assert_outcome(&report, "red verification", "red.test.js");
    let within = format!(
        "import test from 'node:test'; import assert from 'node:assert';\n{SORT}test('none', () => assert.equal(widest([]), 0));"
    );
    let report = pair(LOOP, &within);
    assert_outcome(&report, "blue verification", "on a mutant");
    assert_eq!(closed(&report), "");
}
