//! The labelled cases under `tests/cases`: no status contradicts its label, and each result is as its snapshot has it.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use bbcheck::{Finding, Input, Location, Options, Report, Spec, Status};
use rayon::prelude::*;
use serde::Serialize;

use super::marks;
use crate::support::files_under;

#[test]
fn every_case_agrees_with_its_labels_and_its_snapshot() {
    let wanted = std::env::var("BBCHECK_CASES").unwrap_or_default();
    let pages: Vec<PathBuf> = files("md").into_iter().filter(|page| name_of(page).contains(&wanted)).collect();
    assert!(!pages.is_empty(), "no file of cases has `{wanted}` in its name");
    let errors: Vec<String> = pages.iter().flat_map(|page| hold(page)).collect();
    assert!(errors.is_empty(), "\n{}", errors.join("\n"));
}

#[test]
fn no_summary_contradicts_a_label() {
    let mut options = Options::default();
    options.uses_only_summaries = true;
    let cases: Vec<Case> = files("md").iter().flat_map(|page| read(page)).collect();
    let reports: Vec<Report> = cases.par_iter().map(|case| case.lint(&options)).collect();
    let errors: Vec<String> =
        cases.iter().zip(&reports).flat_map(|(case, report)| case.contradictions(report)).collect();
    assert!(errors.is_empty(), "\n{}", errors.join("\n"));
    assert!(cases.iter().zip(&reports).any(|(case, report)| case.is_decided(report)));
}

#[test]
fn every_snapshot_has_its_cases() {
    for snapshot in files("snap") {
        assert!(snapshot.with_extension("md").exists(), "delete {}", snapshot.display());
    }
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")
}

fn files(extension: &str) -> Vec<PathBuf> {
    files_under(&root(), extension).into_iter().filter(|path| !path.ends_with("README.md")).collect()
}

fn name_of(page: &Path) -> String {
    page.strip_prefix(root()).unwrap().display().to_string()
}

/// What is wrong with one file of cases.
fn hold(page: &Path) -> Vec<String> {
    let (name, cases) = (name_of(page), read(page));
    assert!(!cases.is_empty(), "{name} holds no case");
    let reports: Vec<Report> = cases.par_iter().map(|case| case.lint(&Options::default())).collect();
    let results = || cases.iter().zip(&reports);
    // A test's output shows when it fails, and with `--nocapture`.
    println!("{name}: {} of {} decided", results().filter(|(case, it)| case.is_decided(it)).count(), cases.len());
    let mut errors: Vec<String> = results().flat_map(|(case, report)| case.errors(report)).collect();
    if !matches_snapshot(page, &results().map(|(case, report)| case.record(report)).collect::<String>()) {
        errors.push(format!("{name} differs from its snapshot: see tests/cases/README.md"));
    }
    errors
}

/// A difference is printed and does not end the test, so that one run shows them all.
fn matches_snapshot(page: &Path, text: &str) -> bool {
    let (folder, stem) = (page.parent().unwrap(), page.file_stem().unwrap().to_str().unwrap());
    let compare = || {
        insta::with_settings!({ snapshot_path => folder, prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(stem, text);
        });
    };
    std::panic::catch_unwind(compare).is_ok()
}

struct Case {
    /// The title, and which of its candidates this is. It survives edits elsewhere in the file.
    key: String,
    /// The file, the line of the opening fence and the key.
    place: String,
    spec: String,
    code: String,
    /// Each constraint's id and true status.
    labels: Vec<(String, Status)>,
}

fn read(page: &Path) -> Vec<Case> {
    let text = std::fs::read_to_string(page).unwrap();
    let (mut cases, mut title, mut spec, mut lines) = (Vec::new(), "", None, (1..).zip(text.lines()));
    let mut titles = Vec::new();
    while let Some((number, line)) = lines.next() {
        if let Some(heading) = line.strip_prefix("## ") {
            (title, spec) = (heading, None);
        }
        let Some(info) = line.strip_prefix("```") else { continue };
        let body = lines.by_ref().map(|(_, line)| line).take_while(|line| *line != "```");
        let body: String = body.flat_map(|line| [line, "\n"]).collect();
        let key = format!("{title} #{}", 1 + titles.iter().filter(|earlier| **earlier == title).count());
        let (place, mut words) = (format!("{}:{number} ({key})", name_of(page)), info.split_whitespace());
        match words.next() {
            Some("yaml") => spec = Some(body),
            Some("js" | "ts") => {
                let labels = words.map(|word| label(word).unwrap_or_else(|| panic!("{place}: `{word}` is no label")));
                let labels = labels.collect();
                let spec = spec.clone().unwrap_or_else(|| panic!("{place} has no spec"));
                titles.push(title);
                cases.push(Case { key, place, spec, code: body, labels });
            }
            _ => panic!("{place}: a block is yaml, js or ts"),
        }
    }
    cases
}

fn label(text: &str) -> Option<(String, Status)> {
    let (id, written) = text.split_once('=')?;
    let status = [Status::Proved, Status::Violated, Status::Unknown].into_iter().find(|it| word(it) == written)?;
    Some((id.to_owned(), status))
}

/// A status or a cause, as reports spell it.
fn word(value: impl Serialize) -> String {
    serde_json::json!(value).as_str().unwrap().to_owned()
}

fn value_of<'a, T>(pairs: &'a [(String, T)], id: &str) -> Option<&'a T> {
    pairs.iter().find(|(key, _)| key == id).map(|(_, value)| value)
}

fn findings_for<'a>(report: &'a Report, id: &'a str) -> impl Iterator<Item = &'a Finding> {
    report.findings.iter().filter(move |finding| finding.constraint.as_deref() == Some(id))
}

impl Case {
    fn lint(&self, options: &Options) -> Report {
        let spec = Spec::parse("spec.yaml", &self.spec).unwrap_or_else(|error| panic!("{}: {error}", self.place));
        let report = bbcheck::check(&[Input::code("candidate", &self.code)], Some(&spec), options);
        assert!(report.errors.is_empty() && report.candidates.len() == 1, "{}: {:?}", self.place, report.errors);
        report
    }

    fn is_decided(&self, report: &Report) -> bool {
        self.labels.iter().all(|(id, label)| value_of(&report.candidates[0].constraints, id) == Some(label))
    }

    /// Proofs of what is labelled as violated.
    fn contradictions(&self, report: &Report) -> Vec<String> {
        let is_proved = |id: &str| value_of(&report.candidates[0].constraints, id) == Some(&Status::Proved);
        let wrong = self.labels.iter().filter(|(id, label)| *label == Status::Violated && is_proved(id));
        wrong.map(|(id, _)| format!("{}: {id} is proved", self.place)).collect()
    }

    fn errors(&self, report: &Report) -> Vec<String> {
        let candidate = &report.candidates[0];
        let mut errors = Vec::new();
        for (id, status) in &candidate.constraints {
            let message = findings_for(report, id).next().map(|finding| &finding.message);
            let said = message.or(value_of(&candidate.reasons, id)).map_or("", String::as_str);
            match value_of(&self.labels, id) {
                Some(label) if status == label || *status == Status::Unknown => {}
                Some(label) => errors.push(format!("{id} is {}, but labelled {}: {said}", word(status), word(label))),
                None => errors.push(format!("{id} has no label, and is {}: {said}", word(status))),
            }
        }
        let absent = self.labels.iter().filter(|(id, _)| value_of(&candidate.constraints, id).is_none());
        errors.extend(absent.map(|(id, _)| format!("{id} is not in the spec")));
        errors.extend(marks(&self.code).filter_map(|(line, id)| self.misplacement(report, id, line as usize)));
        errors.into_iter().map(|error| format!("{}: {error}", self.place)).collect()
    }

    fn misplacement(&self, report: &Report, id: &str, line: usize) -> Option<String> {
        if value_of(&self.labels, id) != Some(&Status::Violated) {
            return Some(format!("{id} marks a line, but is not labelled violated"));
        }
        let first = findings_for(report, id).next()?;
        let is_placed = findings_for(report, id).any(|it| (it.location.line..=it.location.end_line).contains(&line));
        (!is_placed).then(|| format!("{id} is found on line {}, not {line}: {}", first.location.line, first.message))
    }

    /// A line per constraint, and below it a line per label of its findings.
    fn record(&self, report: &Report) -> String {
        let (candidate, mut out) = (&report.candidates[0], String::new());
        for (id, status) in &candidate.constraints {
            let cause = value_of(&candidate.causes, id).map_or(String::new(), |cause| format!(" ({})", word(cause)));
            writeln!(out, "{} {id}: {}{cause}", self.key, word(status)).unwrap();
            for finding in findings_for(report, id) {
                writeln!(out, "  {} {} {}", finding.rule, self.show(&finding.location), finding.label).unwrap();
                for related in &finding.related {
                    writeln!(out, "    {} {}", self.show(&related.location), related.message).unwrap();
                }
            }
        }
        out + "\n"
    }

    /// The position within the candidate, and the start of the code there.
    fn show(&self, at: &Location) -> String {
        const LONGEST: usize = 40;
        if at.file != "candidate" {
            return at.file.clone();
        }
        let rest = self.code.lines().nth(at.line - 1).unwrap_or_default().chars().skip(at.column - 1);
        let width = if at.end_line == at.line { at.end_column - at.column } else { usize::MAX };
        let code: String = rest.take(width.min(LONGEST)).collect();
        format!("{}:{} `{code}{}`", at.line, at.column, if width > LONGEST { "…" } else { "" })
    }
}
