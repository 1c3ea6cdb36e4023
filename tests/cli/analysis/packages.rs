//! The code of installed packages.

use crate::support::Project;

const DUAL: &str = r#"{ "exports": { "import": "./copy.mjs", "require": "./drop.cjs" } }"#;

fn status(name: &str, import: &str, files: &[(&str, &str)]) -> String {
    let project = Project::new(files);
    project.write("node_modules/p/copy.mjs", "export const last = (xs) => xs.at(-1);");
    project.write("node_modules/p/drop.cjs", "exports.last = (xs) => xs.pop();");
    project.write(
        name,
        format!("{import}\n/** @bbcheck {{ keeps-input: true }} */\nfunction f(xs) {{ return last(xs); }}"),
    );
    project.run(&format!("lint {name} --format json")).status_of("keeps-input")
}

#[test]
fn the_build_that_runs_is_the_one_that_is_read() {
    let (manifest, import) = (("node_modules/p/package.json", DUAL), "import { last } from 'p';");
    assert_eq!(status("a.mjs", import, &[manifest]), "held");
    assert_eq!(status("a.cjs", "const { last } = require(\n  'p'\n); // important", &[manifest]), "violated");
    for (module, expected) in [("esnext", "held"), ("commonjs", "violated"), ("nodenext", "violated")] {
        let settings = format!(r#"{{ "compilerOptions": {{ "module": "{module}" }} }}"#);
        assert_eq!(
            status("a.ts", import, &[manifest, ("tsconfig.json", &settings), ("package.json", "{}")]),
            expected,
            "{module}"
        );
    }
    assert_eq!(status("a.ts", import, &[manifest, ("tsconfig.json", "{}")]), "unknown");
}

#[test]
fn a_package_is_resolved_as_node_does() {
    let (manifest, require) = ("node_modules/p/package.json", "const { last } = require('p');");
    let addons = r#"{ "exports": { "node-addons": "./drop.cjs", "default": "./copy.mjs" } }"#;
    assert_eq!(status("a.cjs", require, &[(manifest, addons)]), "violated");
    let folder = [
        ("node_modules/p/index.js", "exports.last = require('./d').last;"),
        ("node_modules/p/d.mjs", "export const last = (xs) => xs.at(-1);"),
        ("node_modules/p/d/index.js", "exports.last = (xs) => xs.pop();"),
    ];
    assert_eq!(status("a.cjs", require, &folder), "violated");
}

#[test]
fn a_wrapper_for_several_module_systems_is_followed() {
    let wrapped = "(function (root, make) {
        if (typeof define === 'function' && define.amd) define([], make);
        else if (typeof module === 'object') module.exports = make();
        else root.p = make();
    })(this, function () { return { last: function (xs) { return xs.pop(); } }; });";
    assert_eq!(status("a.cjs", "const { last } = require('p');", &[("node_modules/p/index.js", wrapped)]), "violated");
}

#[test]
fn a_package_that_is_too_large_stays_unseen() {
    let large = format!("exports.last = (xs) => xs.at(-1);\n// {}", "x".repeat(1 << 20));
    assert_eq!(status("a.cjs", "const { last } = require('p');", &[("node_modules/p/index.js", &large)]), "unknown");
}
