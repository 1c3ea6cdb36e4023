//! Tells an earlier report from an input, where one lies in a folder that is being checked.

use std::path::Path;
use std::sync::LazyLock;

use regex_automata::meta::Regex;

const MAX_BYTES: u64 = 64 << 20;

/// JUnit, GitLab, JSON, SARIF, the formats with a line for each finding, and those with a closing line.
const SHAPES: [&str; 6] = [
    r#"\A<\?xml .*\n<testsuites name="bbcheck""#,
    r#"\A\[\n(\{"engine_name":"bbcheck"|\]\n\z)"#,
    r#"\A\{\s*"version": 1,\s*"candidates": \["#,
    r#"(?s)\A\{"\$schema":.*"driver":\{"name":"bbcheck""#,
    r#"\A((\{"(findings|error|passed_over)":|\{.*"verdict":.*"findings":|::[a-z]+ title=bbcheck|.+:[0-9]+:[0-9]+: (error|warning)(\[.+\])? [^ :]+: ).*\n)*\z"#,
    r"(\A|\n)[0-9]+ (files?: [0-9]+ (hits?|errors?, )|candidates?: .* undecided).*\n\z",
];

/// Whether a file holds nothing but a report, in any format. An empty one does.
pub fn is_report(path: &Path) -> bool {
    static REPORT: LazyLock<Regex> = LazyLock::new(|| Regex::new_many(&SHAPES).expect("valid regexes"));
    path.metadata().is_ok_and(|it| it.is_file() && it.len() <= MAX_BYTES)
        && std::fs::read(path).is_ok_and(|bytes| REPORT.is_match(&bytes))
}
