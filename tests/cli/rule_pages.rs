//! Runs the examples on the pages under `rules/`.

use crate::support::Project;

fn pages() -> Vec<(String, String)> {
    let paths = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/rules")).unwrap().map(|it| it.unwrap().path());
    let pages = paths.filter(|path| path.extension().is_some_and(|it| it == "md") && !path.ends_with("README.md"));
    pages
        .map(|path| (path.file_stem().unwrap().to_str().unwrap().into(), std::fs::read_to_string(&path).unwrap()))
        .collect()
}

/// Each fenced block, with the heading above it and its language.
fn blocks(page: &str) -> Vec<(&str, &str, String)> {
    let (mut heading, mut blocks, mut lines) = ("", Vec::new(), page.lines());
    while let Some(line) = lines.next() {
        if let Some(language) = line.strip_prefix("```") {
            let body = lines.by_ref().take_while(|line| *line != "```").collect::<Vec<_>>().join("\n");
            blocks.push((heading, language, body));
        } else if let Some(title) = line.strip_prefix("## ") {
            heading = title;
        }
    }
    blocks
}

#[test]
fn examples_fail_and_pass_as_their_pages_say() {
    let mut wrong = Vec::new();
    for (id, page) in pages() {
        assert!(page.starts_with(&format!("# {id}\n")), "{id} has the wrong title");
        let command = if page.contains("Only the tracer reports this rule") { "judge" } else { "lint" };
        let (project, mut spec, mut seen) = (Project::new(&[]), "", Vec::new());
        for (heading, language, body) in blocks(&page) {
            let words = match language {
                "yaml" => {
                    project.write("given.yaml", &body);
                    spec = "--spec given.yaml";
                    continue;
                }
                _ if !["Fails", "Passes"].contains(&heading) => continue,
                "js" | "ts" => {
                    project.write(&format!("example.{language}"), &body);
                    format!("{command} example.{language} {spec}")
                }
                "json" if page.contains("Only `judge` on a") => {
                    project.write("samples.jsonl", &body);
                    "judge samples.jsonl".into()
                }
                "yaml bbcheck.yaml" => {
                    project.write("specs/total.yaml", "entry: total\nconstraints: { P: { pure: true } }");
                    project.write("src/total.js", "export const total = (a, b) => a + b;");
                    project.write("bbcheck.yaml", &body);
                    "lint".into()
                }
                "diff" => {
                    let without = |mark| {
                        body.lines()
                            .filter(|line| !line.starts_with(mark))
                            .map(|line| format!("{}\n", &line[1..]))
                            .collect::<String>()
                    };
                    project.write("example.js", without('+'));
                    project.commit();
                    project.write("example.js", without('-'));
                    "lint --since HEAD".into()
                }
                _ => continue,
            };
            let run = project.run(&format!("{words} --format json"));
            let rules = if run.status == 2 { vec![run.stderr.clone()] } else { run.column("findings", "rule") };
            if if heading == "Fails" { !rules.contains(&id) } else { !rules.is_empty() } {
                wrong.push(format!("{id}, under {heading}, draws {rules:?}:\n{body}"));
            }
            seen.push(heading);
        }
        assert!(seen.contains(&"Fails") && seen.contains(&"Passes"), "{id} needs an example of each kind");
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn every_page_is_listed_and_explained() {
    let project = Project::new(&[]);
    let listing = project.run("rules").stdout;
    for (id, page) in pages() {
        assert!(listing.lines().any(|line| line.starts_with(&format!("{id} "))), "{id}");
        assert_eq!(project.run(&format!("explain {id}")).stdout, page);
    }
    let typo = project.run("explain syntx");
    assert!(typo.status == 2 && typo.stderr.contains("did you mean `syntax`?"));
}
