//! JUnit XML: a suite for each file, and a test case for each constraint and each other finding.
//!
//! A case fails exactly if it fails the run, so that a viewer and the exit status agree.

use std::io::{self, Seek, Write};

use indexmap::IndexMap;
use quick_xml::Writer;
use quick_xml::events::{BytesStart, BytesText, Event};
use rustc_hash::FxHashMap;
use tempfile::SpooledTempFile;

use super::Strictness;
use super::json::MAX_HELD;
use super::text::{plain, summary};
use crate::verdict::Status;
use crate::verdict::report::{Candidate, Finding, Location, Report, Severity};

/// The totals come first, so the suites wait.
pub struct Suites {
    held: SpooledTempFile,
    totals: Counts,
}

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Passed,
    Failed,
    Unchecked,
    Skipped,
}

/// How many cases have each outcome.
#[derive(Default)]
struct Counts([usize; 4]);

struct Case {
    name: String,
    line: Option<usize>,
    outcome: Outcome,
    /// The rule, or another word for what happened.
    kind: &'static str,
    message: String,
    details: Vec<String>,
}

impl Counts {
    fn opening(&self, element: &str, name: &str) -> BytesStart<'static> {
        let [passed, failures, errors, skipped] = self.0;
        let tests = passed + failures + errors + skipped;
        let mut start = BytesStart::new(element.to_owned()).with_attributes([("name", name)]);
        for (key, count) in [("tests", tests), ("failures", failures), ("errors", errors), ("skipped", skipped)] {
            start.push_attribute((key, &*count.to_string()));
        }
        start
    }
}

/// XML cannot hold these two, even as references.
fn text(users: &str) -> String {
    plain(users).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

impl Case {
    fn new(name: impl Into<String>, outcome: Outcome, kind: &'static str, message: &str) -> Self {
        Self { name: name.into(), line: None, outcome, kind, message: message.to_owned(), details: Vec::new() }
    }

    fn of_findings(name: String, outcome: Outcome, first: &Finding, all: &[&Finding]) -> Self {
        let details = all.iter().map(|it| format!("{}: {}", plain(&it.location.to_string()), summary(it))).collect();
        Self { line: Some(first.location.line), details, ..Self::new(name, outcome, first.rule, &first.message) }
    }

    fn of_constraint(candidate: &Candidate, (id, status): &(String, Status), findings: &[&Finding]) -> Self {
        let name = format!("{} {id}", candidate.title().replace('`', ""));
        let case = match (findings.first(), status) {
            (Some(first), _) => return Self::of_findings(name, Outcome::Failed, first, findings),
            (_, Status::Violated) => Self::new(name, Outcome::Skipped, "", "violated, and the finding is silenced"),
            (_, Status::Unknown) => Self::new(name, Outcome::Skipped, "", candidate.reason(id)),
            _ => Self::new(name, Outcome::Passed, "", ""),
        };
        Self { line: Some(Location::of(&candidate.place).line), ..case }
    }

    fn write(&self, out: &mut Writer<impl Write>, file: &str) -> io::Result<()> {
        let (name, line) = (text(&self.name), self.line.map(|line| line.to_string()));
        let attributes = [("name", &*name), ("classname", file), ("file", file)];
        let case = out
            .create_element("testcase")
            .with_attributes(attributes)
            .with_attributes(line.as_deref().map(|it| ("line", it)));
        let (message, lines) = (text(&self.message), self.details.iter().flat_map(|it| it.lines()).map(text));
        let details = Vec::from_iter(lines).join("\n");
        let both = [("message", &*message), ("type", self.kind)];
        let (element, attributes) = match self.outcome {
            Outcome::Passed if details.is_empty() => return case.write_empty().map(drop),
            Outcome::Passed => ("system-out", &both[..0]),
            Outcome::Failed => ("failure", &both[..]),
            Outcome::Unchecked => ("error", &both[..]),
            Outcome::Skipped => ("skipped", &both[..1]),
        };
        let inner = |out: &mut Writer<_>| {
            let element = out.create_element(element).with_attributes(attributes.iter().copied());
            element.write_text_content(BytesText::new(&details)).map(drop)
        };
        case.write_inner_content(inner).map(drop)
    }
}

fn cases_by_file(report: &Report, strictness: Strictness) -> IndexMap<String, Vec<Case>> {
    let mut files: IndexMap<String, Vec<Case>> = IndexMap::new();
    let mut add = |file: &str, case| files.entry(text(file)).or_default().push(case);
    let fails = |it: &Finding| it.severity == Severity::Error || strictness.warnings;
    let (mut owned, mut others) = (FxHashMap::<_, Vec<&Finding>>::default(), Vec::new());
    let constraints = report.candidates.iter().flat_map(|it| it.constraints.iter().map(move |own| (it, own)));
    owned.extend(constraints.clone().map(|(candidate, (id, _))| ((&candidate.name, id), Vec::new())));
    for finding in report.entries() {
        let key = finding.candidate.as_ref().zip(finding.constraint.as_ref()).filter(|_| fails(finding));
        key.and_then(|key| owned.get_mut(&key)).unwrap_or(&mut others).push(finding);
    }
    for (candidate, constraint) in constraints {
        add(&candidate.file, Case::of_constraint(candidate, constraint, &owned[&(&candidate.name, &constraint.0)]));
    }
    for finding in others {
        let Location { file, line, column, .. } = &finding.location;
        let outcome = if fails(finding) { Outcome::Failed } else { Outcome::Passed };
        add(file, Case::of_findings(format!("{} at {line}:{column}", finding.rule), outcome, finding, &[finding]));
    }
    for error in &report.errors {
        let (place, message) = (error.place.as_ref().map(Location::of), error.to_string());
        let case = Case::new(&message, Outcome::Unchecked, "not-checked", &message);
        add(place.as_ref().map_or("bbcheck", |it| &it.file), Case { line: place.as_ref().map(|it| it.line), ..case });
    }
    report.passed_over.iter().for_each(|it| add(&it.file, Case::new("skipped", Outcome::Skipped, "", &it.reason)));
    files
}

impl Suites {
    pub fn new() -> Self {
        Self { held: SpooledTempFile::new(MAX_HELD), totals: Counts::default() }
    }

    pub fn add(&mut self, report: &Report, strictness: Strictness) -> io::Result<()> {
        cases_by_file(report, strictness).iter().try_for_each(|(file, cases)| self.add_suite(file, cases))
    }

    fn add_suite(&mut self, file: &str, cases: &[Case]) -> io::Result<()> {
        let mut counts = Counts::default();
        for case in cases {
            counts.0[case.outcome as usize] += 1;
            self.totals.0[case.outcome as usize] += 1;
        }
        let (mut out, start) = (Writer::new_with_indent(Vec::new(), ' ', 2), counts.opening("testsuite", file));
        out.write_event(Event::Start(start.borrow()))?;
        cases.iter().try_for_each(|case| case.write(&mut out, file))?;
        out.write_event(Event::End(start.to_end()))?;
        self.held.write_all(&[b"\n", &out.into_inner()[..]].concat())
    }

    pub fn finish(&mut self, out: &mut dyn Write) -> io::Result<()> {
        // Jenkins fails a report that has no test.
        if self.totals.0 == [0; 4] {
            self.add_suite("bbcheck", &[Case::new("no findings", Outcome::Passed, "", "")])?;
        }
        writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        Writer::new(&mut *out).write_event(Event::Start(self.totals.opening("testsuites", "bbcheck")))?;
        self.held.rewind()?;
        io::copy(&mut self.held, out)?;
        writeln!(out, "\n</testsuites>")
    }
}
