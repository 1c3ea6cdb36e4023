//! Which file a specifier names.

use super::{gives, is_unknown, lint_cannot_tell, run, runs_to, statuses};
use crate::support::Project;

const ONE: &str = "export const size = 1;";
const TWO: &str = "export const size = 2;";

fn importing(specifier: &str) -> String {
    format!("import {{ size }} from '{specifier}'; export const f = (n) => size;")
}

fn requiring(specifier: &str) -> String {
    format!("const {{ size }} = require('{specifier}'); exports.f = (n) => size;")
}

#[test]
fn typescript_takes_its_own_source_before_what_was_built_from_it() {
    gives("2", &[("a.ts", &importing("./b")), ("b.js", ONE), ("b.ts", TWO)]);
    gives("2", &[("a.mts", &importing("./b.mjs")), ("b.mjs", ONE), ("b.mts", TWO)]);
    gives("2", &[("a.tsx", &importing("./b")), ("b/index.js", ONE), ("b/index.tsx", TWO)]);
    gives("1", &[("a.mjs", &importing("./b.js")), ("b.js", ONE), ("b.ts", TWO)]);
}

#[test]
fn a_folder_is_entered_as_node_enters_it() {
    let (one, two) = ("exports.size = 1;", "exports.size = 2;");
    gives("2", &[("a.cjs", &requiring("./b/")), ("b.js", one), ("b/index.js", two)]);
    gives("2", &[("b/c/a.cjs", &requiring("..")), ("b.js", one), ("b/index.js", two)]);
    let main = ("b/package.json", r#"{ "main": "out/start" }"#);
    gives("2", &[("a.cjs", &requiring("./b")), main, ("b/index.js", one), ("b/out/start.js", two)]);
}

#[test]
fn manifests_give_files_other_names() {
    let package = ("package.json", r##"{ "name": "shop", "exports": "./b.js", "imports": { "#parts/*": "./*.js" } }"##);
    gives("2", &[("src/a.js", &importing("#parts/b")), package, ("b.js", TWO)]);
    gives("2", &[("src/a.js", &importing("shop")), package, ("b.js", TWO)]);
    let base = ("base.json", r#"{ "compilerOptions": { "paths": { "~/*": ["./lib/*"] } } } // shared"#);
    let tsconfig = ("tsconfig.json", r#"{ "extends": "./base.json" }"#);
    gives("2", &[("src/a.ts", &importing("~/b")), tsconfig, base, ("lib/b.ts", TWO)]);
}

#[test]
fn a_broken_manifest_stops_no_relative_import() {
    gives("2", &[("a.ts", &importing("./b")), ("b.ts", TWO), ("tsconfig.json", "{ nonsense")]);
    for name in ["tsconfig.json", "package.json"] {
        let checked = run("lint", "2", &[("a.ts", &importing("./b")), ("b.ts", TWO), (name, &"[".repeat(200_000))]);
        assert_ne!(statuses(&checked)[0], "violated");
    }
}

#[test]
fn only_the_tracer_loads_json() {
    let json = [("a.cjs", &*requiring("./b")), ("b.json", r#"{ "size": 1 }"#), ("b/index.js", "exports.size = 2;")];
    let package = [("a.js", &*importing("b")), ("node_modules/b/index.js", TWO)];
    lint_cannot_tell(&json);
    runs_to("1", &json);
    gives("2", &package);
    is_unknown(&[("a.cjs", &requiring("./spec.yaml"))]);
    is_unknown(&[("a.js", &importing("./b.js?raw")), ("b.js", TWO)]);
    let split = ("package.json", r##"{ "imports": { "#b": { "import": "./b.js", "require": "./c.js" } } }"##);
    is_unknown(&[("a.ts", &importing("#b")), split, ("b.js", ONE), ("c.js", TWO)]);
}

#[cfg(unix)]
#[test]
fn links_are_followed_on_the_disk_and_in_the_git_index() {
    let spec = "entry: f\nparams: { n: int }\nconstraints: { IS: { ensures: result === 2 } }";
    let project = Project::new(&[
        ("app/spec.yaml", spec),
        ("app/a.js", &importing("./linked/b.js")),
        ("app/size.js", ONE),
        ("kit/inner/b.js", "export * from '../size.js';"),
        ("kit/size.js", TWO),
    ]);
    std::os::unix::fs::symlink("../kit/inner", project.path().join("app/linked")).unwrap();
    assert_eq!(project.run("lint app/a.js --format json").status_of("IS"), "held");
    project.git("init");
    project.git("add .");
    project.write("kit/size.js", ONE);
    assert_eq!(project.run("lint --staged --format json").status_of("IS"), "held");
    assert_eq!(project.run("lint app/a.js --format json").status_of("IS"), "violated");
}
