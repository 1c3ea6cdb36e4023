//! The four exclusions, on the syntax tree.

use super::*;

#[test]
fn code_that_only_names_the_statuses_is_excluded_and_says_why() {
    let cases = [
        ("union", r#"type Verdict = { kind: "OK"; at: number } | { kind: "FAIL" };"#),
        ("union", r#"interface Reply { state: "SUCCESS" | "ERROR" }"#),
        ("union", r#"export function show(state: "MERGED" | "ORPHAN") {}"#),
        ("enum", "enum State {\n  Up = \"OK\",\n  Down = \"FAIL\",\n}"),
        ("enum", r#"const known = new Set(["OK", "FAIL"]);"#),
        ("enum", r#"const State = Object.freeze({ OK: 0, FAIL: 1 });"#),
        ("enum", r#"const words = { good: "SUCCESS", bad: "ERROR" };"#),
        ("enum", "console.log(\"OK: ready\");\nenum Level { ERROR }"),
        ("ternary", "const state = code === 0\n  ? \"SUCCESS\"\n  : \"ERROR\";"),
        ("ternary", "console.log(isUp ? `OK: ${name}` : `FAIL: ${name}`);"),
        ("single_reader", r#"if (reply.trim() === "OK") { go(); } else { stop("ERROR"); }"#),
        ("single_reader", "if (isUp) {\n  log(\"OK: up\");\n} else if (isSlow) {\n  log(\"FAIL slow\");\n}"),
        ("single_reader", r#"function f(up) { if (up) return "OK"; return "FAIL"; }"#),
        ("single_reader", r#"switch (state) { case "OK": go(); break; case "FAIL": stop(); }"#),
    ];
    for (exclusion, code) in cases {
        let project = Project::new(&[("a.ts", code)]);
        let run = project.run("scan a.ts --show-excluded --format json");
        assert_eq!((run.status, run.column("findings", "severity")), (0, vec!["warning".into()]), "{code}");
        let message = &run.column("findings", "message")[0];
        assert!(
            message.contains("is excluded by") && message.contains(exclusion) && message.ends_with('.'),
            "{code}: {message}"
        );
        assert_eq!(lines(&project.run("scan a.ts --format json")), "");
    }
}

#[test]
fn such_code_nearby_excuses_nothing() {
    for code in [
        "const steps = ['a', 'b']; log(\"OK: saved\"); if (!found()) log(\"FAIL\");",
        "log(\"OK: saved\"); // not an enum\nif (!found()) log(\"FAIL\");",
        "log(\"OK: saved\");\nif (!found()) log(\"FAIL\");\ntype State = \"UP\" | \"ERROR\";",
        "if (isUp) { log(\"OK: saved\"); check() || log(\"ERROR\"); } else { log(\"FAIL\"); }",
        "const isGood = reply === \"OK\" ? 1 : 0; log(\"SUCCESS: sent\"); log(\"FAIL\");",
        "log(cached ? \"OK: cached\" : \"built\");\nif (!found()) log(\"FAIL\");",
        "emit({ status: \"SUCCESS\" });\nemit({ status: \"FAIL\" });",
    ] {
        assert_eq!(lines(&scan("a.ts", code)), "1", "{code}");
    }
}

#[test]
fn without_a_tree_the_regexes_decide() {
    assert_eq!(lines(&scan("a.ts", "type State = \"OK\" | \"FAIL\" (((")), "");
    assert_eq!(lines(&scan("a.py", "STATES = [\"OK\", \"FAIL\"]\n")), "");
    assert_eq!(lines(&scan("a.py", "print(\"OK: saved\")\nprint(\"FAIL\")\n")), "1");
}
