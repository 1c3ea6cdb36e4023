//! The labelled cases under `tests/cases`: no status is wrong, no finding is misplaced, and enough are decided.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{findings, lint_all, marks, spans_line};

macro_rules! floors {
    ($($test:ident: $name:literal, $percent:literal;)*) => {
        const LISTED: &[&str] = &[$($name),*];
        $(
            #[test]
            fn $test() {
                hold($name, $percent);
            }
        )*
    };
}

// The least share of the candidates, in percent, that get every labelled status.
floors! {
    bounds: "bounds.md", 90;
    classics: "classics", 85;
    cost: "cost.md", 85;
    effects: "effects.md", 100;
    guards: "guards.md", 80;
    interview: "interview", 70;
    recurrences: "recurrences.md", 85;
    traps: "traps.md", 35;
}

#[test]
fn every_file_has_a_floor() {
    for path in entries(&root()) {
        let name = path.file_name().unwrap().to_str().unwrap();
        assert!(name == "README.md" || LISTED.contains(&name), "add {name} to `floors!`");
    }
}

struct Case {
    /// The file, the line of the opening fence and the title.
    place: String,
    spec: String,
    code: String,
    /// Each constraint's id and true status.
    labels: Vec<(String, String)>,
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn read(path: &Path) -> Vec<Case> {
    if path.is_dir() {
        return entries(path).iter().flat_map(|path| read(path)).collect();
    }
    let (text, file) = (std::fs::read_to_string(path).unwrap(), path.strip_prefix(root()).unwrap().display());
    let (mut cases, mut title, mut spec, mut lines) = (Vec::new(), "", None, (1..).zip(text.lines()));
    while let Some((number, line)) = lines.next() {
        if let Some(heading) = line.strip_prefix("## ") {
            (title, spec) = (heading, None);
        }
        let Some(info) = line.strip_prefix("```") else { continue };
        let body = lines.by_ref().map(|(_, line)| line).take_while(|line| *line != "```");
        let body: String = body.flat_map(|line| [line, "\n"]).collect();
        let (place, mut words) = (format!("{file}:{number} ({title})"), info.split_whitespace());
        match words.next() {
            Some("yaml") => spec = Some(body),
            Some("js" | "ts") => {
                let label = |word: &str| match word.split_once('=') {
                    Some((id, status @ ("proved" | "violated" | "unknown"))) => (id.to_owned(), status.to_owned()),
                    _ => panic!("{place}: `{word}` is not a label"),
                };
                let labels = words.map(label).collect();
                let spec = spec.clone().unwrap_or_else(|| panic!("{place} has no spec"));
                cases.push(Case { place, spec, code: body, labels });
            }
            _ => panic!("{place}: a block is yaml, js or ts"),
        }
    }
    cases
}

impl Case {
    fn errors(&self, result: &Value) -> Vec<String> {
        let statuses = result["constraints"].as_object().unwrap();
        let label_of = |id: &str| self.labels.iter().find(|(labelled, _)| labelled == id).map(|(_, label)| &**label);
        let findings_for = |id: &str| findings(result).iter().filter(|it| it["constraint"] == id).collect::<Vec<_>>();
        let mut errors = Vec::new();
        for (id, status) in statuses {
            let status = status.as_str().unwrap();
            let said = || findings_for(id).first().map_or(&result["reasons"][id], |finding| &finding["message"]);
            match label_of(id) {
                Some(label) if status == label || status == "unknown" => {}
                Some(label) => errors.push(format!("{id} is {status}, but labelled {label}: {}", said())),
                None => errors.push(format!("{id} has no label, and is {status}: {}", said())),
            }
        }
        let absent = self.labels.iter().filter(|(id, _)| !statuses.contains_key(id));
        errors.extend(absent.map(|(id, _)| format!("{id} is not in the spec")));
        for (line, id) in marks(&self.code) {
            let drawn = findings_for(id);
            if label_of(id) != Some("violated") {
                errors.push(format!("{id} marks a line, but is not labelled violated"));
            } else if let Some(first) = drawn.first().filter(|_| !drawn.iter().any(|it| spans_line(it, line))) {
                errors.push(format!("{id} is found on line {}, not {line}: {}", first["line"], first["message"]));
            }
        }
        errors.into_iter().map(|error| format!("{}: {error}", self.place)).collect()
    }

    fn miss(&self, result: &Value) -> Option<String> {
        let open =
            self.labels.iter().filter(|(id, label)| label != "unknown" && result["constraints"][id] == "unknown");
        let reasons: String = open.map(|(id, _)| format!("\n    {id}: {}", result["reasons"][id])).collect();
        (!reasons.is_empty()).then(|| format!("{}{reasons}", self.place))
    }
}

fn hold(name: &str, floor: usize) {
    let cases = read(&root().join(name));
    assert!(!cases.is_empty(), "{name} holds no case");
    let results = lint_all(cases.iter().map(|case| (Some(&*case.spec), &*case.code)));
    let errors: Vec<String> = cases.iter().zip(&results).flat_map(|(case, result)| case.errors(result)).collect();
    let misses: Vec<String> = cases.iter().zip(&results).filter_map(|(case, result)| case.miss(result)).collect();
    let (decided, total) = (cases.len() - misses.len(), cases.len());
    // A test's output shows when it fails, and with `--nocapture`.
    println!("{name}: {decided} of {total} decided\n{}", misses.join("\n"));
    assert!(errors.is_empty(), "\n{}", errors.join("\n"));
    assert!(decided * 100 >= total * floor, "{name}: {decided} of {total} are decided, which is under {floor}%");
}
