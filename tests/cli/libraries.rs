//! What a candidate can import when it is run, and what it cannot.

use crate::support::{Project, assert_has};

const ROW: &str = "entry: f\nexamples: [{ args: [3], returns: 6 }]";

fn status(files: &[(&str, &str)]) -> String {
    let run = Project::new(&[&[("spec.yaml", ROW)], files].concat())
        .run(&format!("judge {} --spec spec.yaml --format json", files[0].0));
    run.status_of("examples")
}

#[test]
fn nodes_pure_modules_load_in_every_spelling() {
    for (name, code) in [
        ("a.js", "const f = (n) => Buffer.from('é').length * n;"),
        (
            "a.mjs",
            "import path, * as all from 'node:path'; export const f = (n) => path.join('a', all.sep, '..', 'bc').length * n;",
        ),
        (
            "a.ts",
            "import Emitter from 'events'; export const f = (n: number) => new Emitter().on('a', f).on('a', f).listenerCount('a') * n;",
        ),
        ("a.cjs", "const { format } = require('util'); exports.f = (n) => +format('%d', 2 * n);"),
        ("a.mjs", "export const f = async (n) => (await import('node:util')).isDeepStrictEqual([0], [-0]) || 2 * n;"),
        (
            "a.mjs",
            "import { fileURLToPath } from 'url'; if (process.argv[1] === fileURLToPath(import.meta.url)) throw 1; export const f = (n) => 2 * n;",
        ),
    ] {
        assert_eq!(status(&[(name, code)]), "held", "{code}");
    }
    assert_eq!(status(&[("a.cjs", "exports.f = (n) => require('zlib').gzipSync('a').length;")]), "unknown");
}

#[test]
fn a_package_loads_as_its_manifest_says() {
    let package = [
        ("node_modules/by/package.json", r#"{ "exports": { "import": "./new.mjs", "require": "./old.cjs" } }"#),
        ("node_modules/by/new.mjs", "import inner from 'inner'; export default (n) => inner.two * n;"),
        ("node_modules/by/old.cjs", "exports.twice = (n) => require('./table.json')[0] * n;"),
        ("node_modules/by/table.json", "[2]"),
        ("node_modules/inner/index.js", "exports.two = 2;"),
    ];
    for main in [
        ("a.mjs", "import by from 'by'; export const f = (n) => by(n);"),
        ("a.cjs", "const f = (n) => require('by').twice(n);"),
        ("a.mjs", "export const f = async (n) => (await import('by')).default(n);"),
    ] {
        assert_eq!(status(&[&[main], &package[..]].concat()), "held", "{}", main.1);
    }
}

#[test]
fn the_prelude_comes_before_a_package() {
    let project = Project::new(&[
        ("spec.yaml", &format!("{ROW}\nprelude: const by = 2;")),
        ("a.mjs", "import { by, one } from 'numbers'; export const f = (n) => by * one * n;"),
        ("node_modules/numbers/index.js", "exports.by = 5; exports.one = 1;"),
    ]);
    assert_eq!(project.run("judge a.mjs --spec spec.yaml").status, 0);
}

#[test]
fn a_candidate_cannot_import_its_answers() {
    let spec = r#"{ "entry": "f", "params": { "n": "int" }, "reference": { "file": "key/f.js" },
        "constraints": { "R": { "matches-reference": true } }, "examples": [{ "args": [3], "returns": 6 }] }"#;
    for (code, status) in [
        ("export { f } from './key/f.js';", 3),
        ("export const f = (n) => require('./key/../key/f').f(n);", 3),
        ("import { g } from './helper.js'; export const f = (n) => g(n);", 3),
        ("export const f = (n) => (n === 3 ? require('./spec.json').examples[0].returns : 2 * n);", 3),
        ("import { two } from './key/shared.js'; export const f = (n) => two * n;", 0),
    ] {
        let project = Project::new(&[
            ("spec.json", spec),
            ("a.js", code),
            ("helper.js", "export { f as g } from './key/f.js';"),
            ("key/f.js", "import { two } from './shared.js'; export const f = (n) => two * n;"),
            ("key/shared.js", "export const two = 2;"),
        ]);
        assert_eq!(project.run("judge a.js --spec spec.json").status, status, "{code}");
    }
}

#[test]
fn nothing_from_outside_the_job_gets_into_a_report() {
    for code in [
        "import { word } from '../../other/a.js'; export const f = () => word;",
        "export const f = () => require('../../other/b.json').word;",
        "export const f = async () => (await import('../../other/node_modules/c/index.js')).word;",
    ] {
        let project = Project::new(&[
            ("job/spec.yaml", "entry: f\nparams: {}\nconstraints: { R: { result-type: int } }"),
            ("job/in/a.js", code),
            ("other/a.js", "export const word = 'hidden';"),
            ("other/b.json", r#"{ "word": "hidden" }"#),
            ("other/node_modules/c/index.js", "export const word = 'hidden';"),
        ]);
        for flag in ["", "--static"] {
            let run = project.run_below("job", &format!("judge in/a.js --spec spec.yaml {flag}"));
            assert!(run.status == 3 && !run.stdout.contains("hidden"), "{}", run.stdout);
        }
        assert_has(&project.commit().run_below("job", "judge in/a.js --spec spec.yaml").stdout, "hidden");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_worker_runs_under_seccomp() {
    use std::io::{BufRead, Write};
    use std::process::Stdio;
    let project = Project::new(&[]);
    let mut worker = crate::support::bbcheck(project.path(), "__worker")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let script = r#"{ "text": "(", "build": "Plain", "probes": 0, "libraries": "", "spies": false, "ignored": [], "lacking": [], "shims": 0, "patches_realm": false }"#;
    let request = format!(
        r#"{{ "Load": {{ "spec": "", "prelude": {script}, "subject": {script}, "limits": {{}}, "is_only_loaded": false, "seed": 1 }} }}"#
    );
    writeln!(worker.stdin.as_ref().unwrap(), "{request}").unwrap();
    std::io::BufReader::new(worker.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    let status = std::fs::read_to_string(format!("/proc/{}/status", worker.id())).unwrap();
    worker.wait().unwrap();
    assert_has(&status, "NoNewPrivs:\t1\nSeccomp:\t2");
}

#[test]
fn a_module_looks_as_it_does_on_node_or_is_unknown() {
    let with = |name: &str, head: &str, test: &str, other: (&str, &str)| {
        status(&[
            (name, &format!("{head} export const f = (n) => ({test}) && 2 * n;")),
            other,
            ("s.ts", "export const s = { v: 1 };"),
        ])
    };
    for unnamed in ["function () {}", "() => {}", "class {}"] {
        let other = ("b.mjs", &*format!("export default {unnamed}"));
        assert_eq!(with("a.mjs", "import g from './b.mjs';", "g.name === 'default'", other), "held", "{unnamed}");
    }
    let (all, one) = ("import * as all from './b.mjs';", ("b.mjs", "export const a = 1;"));
    assert_eq!(with("a.mjs", all, "Object.getOwnPropertyDescriptor(all, 'a').value === 1", one), "held");
    let types = ("b.ts", "import { s } from './s'; s.v = 2; export type T = 1;");
    assert_eq!(with("a.ts", "import { s } from './s'; export { T } from './b';", "s.v === 1", types), "held");
    let hidden = ("b.cjs", "Object.assign(exports, { a: 1 });");
    assert_eq!(with("a.mjs", "import * as all from './b.cjs';", "Object.keys(all).length === 1", hidden), "unknown");
    for head in ["import * as all from 'absent';", "const all = require('absent');"] {
        assert_eq!(with("a.js", head, "typeof all === 'object'", one), "unknown", "{head}");
    }
}
