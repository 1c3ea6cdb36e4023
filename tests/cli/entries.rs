//! Which function a tag speaks of, and what that is called on.

use crate::support::{Project, assert_has, judge};

/// The verdicts of a file, in which `TAG` stands for a tag with these checks.
fn verdicts(name: &str, checks: &str, code: &str) -> Vec<String> {
    let code = code.replace("TAG", &format!("/** @bbcheck {{ {checks} }} */"));
    Project::new(&[(name, &code)]).run("lint --format json").column("candidates", "verdict")
}

/// What `infer` says of whether the function `f` keeps state.
fn inferred_state(name: &str, code: &str) -> String {
    let run = Project::new(&[(name, &code.replace("TAG ", ""))]).run("infer --function f --format json");
    run.json()["functions"][0]["effects"]["stateless"]["status"].as_str().unwrap().to_owned()
}

#[test]
fn state_that_is_read_through_this_is_shared() {
    for (name, code) in [
        ("a.js", "module.exports = { n: 0,\nTAG f() { return this.n; }, bump() { this.n++; } };"),
        ("a.js", "exports.n = 0;\nTAG exports.f = function () { return this.n; };\nexports.bump = () => exports.n++;"),
        ("a.js", "TAG function f() { return this?.n; }\nmodule.exports = { f, n: 0, bump() { this.n++; } };"),
        ("a.mjs", "export let n = 0;\nTAG export function f() { return this?.n; }\nexport const bump = () => n++;"),
        ("a.mjs", "TAG function f() { return this?.n; }\nexport const box = { f, n: 0, bump() { this.n++; } };"),
    ] {
        let found = verdicts(name, "pure: true", code);
        assert!(found.len() == 1 && found[0] != "conforms", "{found:?}: {code}");
        assert_ne!(inferred_state(name, code), "proved", "{code}");
    }
}

#[test]
fn a_function_on_the_exports_is_called_on_them() {
    let spec = "entry: twice\nparams: { x: int }\nconstraints: { A: { ensures: result === x + x } }";
    for code in [
        "module.exports = { twice(x) { return this.add(x, x); }, add: (a, b) => a + b };",
        "exports.add = (a, b) => a + b;\nexports.twice = function (x) { return this.add(x, x); };",
        "function twice(x) { return this.add(x, x); }\nmodule.exports = { twice, add(a, b) { return a + b; } };",
    ] {
        assert_eq!(judge(spec, code).status_of("A"), "held", "{code}");
        assert_eq!(judge(spec, &code.replace("a + b", "a * b")).status_of("A"), "violated", "{code}");
    }
}

#[test]
fn so_is_one_that_comes_from_another_file() {
    let spec = "entry: twice\nparams: { x: int }\nconstraints: { A: { ensures: result === x + x } }";
    for code in [
        "exports.twice = require('./b.js').twice;\nexports.add = (a, b) => a + b;",
        "const b = require('./b.js');\nmodule.exports = { twice: b.twice, add: (x, y) => x + y };",
        "const twice = require('./b.js').twice;\nmodule.exports = { twice, add: (a, b) => a + b };",
    ] {
        let helper = "exports.twice = function (x) { return this.add(x, x); };";
        let project = Project::new(&[("spec.yaml", spec), ("a.js", code), ("b.js", helper)]);
        assert_eq!(project.run("judge a.js --spec spec.yaml --format json").status_of("A"), "held", "{code}");
    }
}

#[test]
fn a_tag_that_is_on_no_function_is_an_error_and_passes_to_no_other() {
    for code in [
        "TAG module.exports = {\n  a() { return 1; },\n  b() { console.log(1); },\n};",
        "TAG f();\nfunction f() { return 1; }",
        "TAG f.count = 0;\nfunction f() { return 1; }",
        "export class A {\nTAG set v(x) { console.log(x); }\nget v() { return 1; } }",
        "const o = {\nTAG f() { console.log(1); } };\nexport function f() { return 1; }",
        "export function g() {\nTAG function f() { console.log(1); } }\nexport function f() { return 1; }",
    ] {
        let project = Project::new(&[("a.js", &code.replace("TAG", "/** @bbcheck { no-io: true } */"))]);
        let run = project.run("lint");
        assert_eq!(run.status, 2, "{code}");
        assert_has(&run.stderr, "a.js");
    }
}

#[test]
fn a_property_is_the_entry_whatever_its_name() {
    for layout in [
        "module.exports = function () TWO;\nTAG module.exports.default = function () ONE;",
        "TAG exports.default = () => ONE;",
        "module.exports = { other() TWO,\nTAG default() ONE };",
        "module.exports = { fa() TWO,\nTAG 'f*'() ONE };",
        "module.exports = { a() TWO,\nTAG '[a]'() ONE };",
    ] {
        let (loud, quiet) = ("{ console.log(1); }", "{ return 1; }");
        for (own, other, verdict) in [(loud, quiet, "violates"), (quiet, loud, "conforms")] {
            let code = layout.replace("ONE", own).replace("TWO", other);
            assert_eq!(verdicts("a.js", "no-io: true", &code), [verdict], "{code}");
        }
    }
}

#[test]
fn a_tag_is_not_proved_of_the_function_that_takes_its_name() {
    for code in [
        "TAG function f() { console.log(1); }\nexports.f = f;\n[f] = [() => 1];",
        "TAG let f = () => { console.log(1); };\nexport default f;\nconst quiet = () => 1;\nf = quiet;",
        "TAG exports.f = function () { console.log(1); };\nexports.g = exports.f;\nexports['f'] = () => 1;",
        "export class A {\nTAG m() { console.log(1); } }\nexport const old = A.prototype.m;\nA.prototype.m = () => 1;",
    ] {
        let found = verdicts("a.js", "no-io: true", code);
        assert!(found.len() == 1 && found[0] != "conforms", "{found:?}: {code}");
    }
}

#[test]
fn a_tag_on_a_decorated_method_is_of_what_the_decorator_gives() {
    for member in ["@wrap m() { return 1; }", "@wrap static m() { return 1; }", "@wrap @wrap m() { return 1; }"] {
        for (step, verdict) in [("", "conforms"), ("console.log(1);", "violates")] {
            let wrap = format!("const wrap = (m: any) => function (this: any) {{ {step} return m.call(this); }};");
            let code = format!("{wrap}\nexport class A {{\nTAG {member} }}");
            assert_eq!(verdicts("a.ts", "no-io: true", &code), [verdict], "{code}");
        }
    }
}

#[test]
fn the_exports_may_be_written_to_by_way_of_the_module_cache() {
    let code =
        |write: &str| format!("exports.n = 0;\nTAG exports.f = () => exports.n;\nexports.bump = () => {{ {write} }};");
    for test in ["!module.parent", "require.main === module", "module && module.id", "require.main?.filename"] {
        assert_eq!(verdicts("a.js", "pure: true", &code(&format!("if ({test}) return 1;"))), ["conforms"], "{test}");
    }
    for own in ["const module = { parent: 1 }; return module.parent;", "return module['exports'].f();"] {
        assert_eq!(verdicts("a.js", "pure: true", &code(own)), ["conforms"], "{own}");
    }
    for write in [
        "require.cache[__filename].exports.n++;",
        "require(__filename).n++;",
        "module.parent.children[0].exports.n++;",
        "require('./' + 'a.js').n++;",
        "require.main.children[0].exports.n++;",
        "process.mainModule.children[0].exports.n++;",
        "require('node:module')._cache[__filename].exports.n++;",
        "module.constructor._cache[__filename].exports.n++;",
        "module.valueOf().parent.children[0].exports.n++;",
        "const { mainModule } = process; mainModule.children[0].exports.n++;",
        "process['mainModule'].children[0].exports.n++;",
        "const { parent } = module; parent.children[0].exports.n++;",
        "const main = require.main || module; main.children[0].exports.n++;",
    ] {
        assert_eq!(verdicts("a.js", "pure: true", &code(write)), ["inconclusive"], "{write}");
        assert_eq!(inferred_state("a.js", &code(write)), "unknown", "{write}");
    }
}
