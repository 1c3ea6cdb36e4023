//! Finds the candidates of one input, names them, and has the static rules decide them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::error::Error;
use crate::input::{Content, Input};
use crate::rules::{self, Case, Decision, Finding};
use crate::source::{Range, Source};
use crate::spec::{BoundSpec, Code, CodeOrigin};
use crate::syntax::{self, Entry, Parsed, Pattern, SyntaxError};
use crate::verdict::{Reading, Subject};

#[derive(Default)]
pub struct Examined {
    pub subjects: Vec<Subject>,
    /// Findings that no constraint asks for.
    pub findings: Vec<Finding>,
    pub errors: Vec<Error>,
}

impl Examined {
    pub fn absorb(&mut self, other: Self) {
        self.subjects.extend(other.subjects);
        self.findings.extend(other.findings);
        self.errors.extend(other.errors);
    }
}

/// A source file, or one artifact of a task file.
#[derive(Clone, Copy)]
struct Unit<'a> {
    input: &'a Input,
    source: &'a Arc<Source>,
    /// What a lone candidate is called.
    name: &'a str,
    artifact: Option<&'a str>,
}

pub fn examine(input: &Input, bound: Option<&Arc<BoundSpec>>) -> Examined {
    let units = match &input.content {
        Content::Code { source, name } => vec![Unit { input, source, name, artifact: None }],
        Content::Task(task) => {
            let artifacts = task.code.iter().map(|&index| &task.artifacts[index]);
            artifacts.map(|(id, source)| Unit { input, source, name: id, artifact: Some(id) }).collect()
        }
    };
    let mut examined = Examined::default();
    for unit in units {
        match bound {
            Some(bound) => unit.with_spec(bound, &mut examined, true),
            None => unit.without_spec(&mut examined),
        }
    }
    if let (Some(bound), Content::Task(task)) = (bound, &input.content)
        && examined.subjects.is_empty()
        && examined.errors.is_empty()
    {
        let wanted = if bound.spec.entry.is_empty() {
            "a function".into()
        } else {
            format!("`{}`", bound.spec.entry.join("` or `"))
        };
        examined.errors.push(Error::new(format!("no code artifact of {} declares {wanted}", task.path)));
    }
    examined
}

impl Unit<'_> {
    fn without_spec(self, examined: &mut Examined) {
        match syntax::parse(self.source) {
            Ok(parsed) => self.warn(&parsed, examined),
            Err(error) if error.is_limit => examined.errors.push(self.refusal(error)),
            // An artifact may be a fragment, or in another language.
            Err(_) if self.artifact.is_some() => {}
            Err(error) => examined.findings.push(self.syntax_finding(error)),
        }
    }

    fn warn(self, parsed: &Parsed, examined: &mut Examined) {
        match guarded(|| rules::warnings(self.source, parsed)) {
            Ok(findings) => examined.findings.extend(findings),
            Err(failure) => examined.errors.push(Error::new(format!("{}: {failure}", self.source.path))),
        }
    }

    fn refusal(self, error: SyntaxError) -> Error {
        Error::at(self.source.place(error.range), format!("cannot check this file: {}", error.message))
    }

    fn syntax_finding(self, error: SyntaxError) -> Finding {
        Finding::new("syntax", self.source.place(error.range), error.message, "the code stops making sense here")
    }

    /// Whether the spec uses this declaration as its own code, or with `None`, the whole unit.
    fn is_claimed(self, bound: &BoundSpec, name: Option<&str>) -> bool {
        let is_it = |code: &Code| match (&code.origin, &code.source) {
            (CodeOrigin::Artifact(id), _) => self.artifact == Some(id),
            (CodeOrigin::File, Some(file)) => {
                !self.input.named && file.text == self.source.text && same_name(file, self.source)
            }
            _ => false,
        };
        bound.claims(is_it, name)
    }

    fn with_spec(self, bound: &Arc<BoundSpec>, examined: &mut Examined, may_split: bool) {
        let patterns = &bound.spec.entry;
        let must_hold_entry = self.input.named && self.artifact.is_none() && may_split;
        let is_mentioned = patterns.is_empty() || patterns.iter().any(|it| Pattern(it).is_mentioned(&self.source.text));
        if self.is_claimed(bound, None) || (!is_mentioned && !must_hold_entry) {
            return;
        }
        let subject = |name: &str, reading| Subject {
            name: name.to_owned(),
            source: self.source.clone(),
            bound: bound.clone(),
            loader: self.input.loader.clone(),
            reading,
        };
        let parsed = match syntax::parse(self.source) {
            Ok(parsed) => parsed,
            Err(error) if error.is_limit => return examined.errors.push(self.refusal(error)),
            Err(_) if may_split && self.split_at_banners(bound, examined) => return,
            Err(error) => {
                return examined.subjects.push(subject(self.name, Reading::Unparsed(self.syntax_finding(error))));
            }
        };
        let mut entries = match &patterns[..] {
            [] => syntax::default_entry(&parsed).into_iter().collect(),
            _ => syntax::find_entries(&parsed, patterns),
        };
        entries.retain(|entry| !self.is_claimed(bound, entry.name.split('.').next()));
        if entries.is_empty() {
            return examined.errors.extend(must_hold_entry.then(|| self.missing_entry(&parsed, patterns)));
        }
        for (name, entry) in self.names(&entries).iter().zip(entries) {
            let decisions = self.decide(&parsed, &entry, bound);
            examined.subjects.push(subject(name, Reading::Parsed { entry, decisions }));
        }
        self.warn(&parsed, examined);
    }

    /// Reads each section under a banner apart, so that one candidate's typo does not condemn its neighbours.
    fn split_at_banners(self, bound: &Arc<BoundSpec>, examined: &mut Examined) -> bool {
        let mut banners = syntax::banners(&self.source.text);
        let ends: Vec<u32> =
            banners.iter().skip(1).map(|banner| banner.0).chain([self.source.text.len() as u32]).collect();
        let holds_entry = |range| bound.spec.entry.iter().any(|it| Pattern(it).is_mentioned(self.source.slice(range)));
        let mut shared = vec![Range { start: 0, end: banners.first().map_or(0, |banner| banner.0) }];
        let mut sections = Vec::new();
        for ((start, name), end) in banners.drain(..).zip(ends) {
            let range = Range { start, end };
            if holds_entry(range) { sections.push((name, range)) } else { shared.push(range) }
        }
        if sections.len() < 2 {
            return false;
        }
        for (name, range) in &sections {
            let source = self.source.keeping(&[&shared[..], &[*range]].concat());
            Unit { source: &source, name, ..self }.with_spec(bound, examined, false);
        }
        true
    }

    fn missing_entry(self, parsed: &Parsed, patterns: &[String]) -> Error {
        let path = &self.source.path;
        match (patterns, syntax::default_entry(parsed)) {
            ([], Err(rivals)) if !rivals.is_empty() => {
                Error::new(format!("cannot tell which function of {path} to check: `{}`", rivals.join("`, `")))
                    .help("name it with `entry` in the spec")
            }
            ([], _) => Error::new(format!("{path} declares no function to check")),
            ([first, ..], _) => {
                let declared = syntax::top_level_names(parsed);
                let error = Error::new(format!("{path} does not declare `{}`", patterns.join("` or `")));
                error.suggest(first, declared.iter().map(String::as_str))
            }
        }
    }

    fn names(self, entries: &[Entry]) -> Vec<String> {
        if entries.len() == 1 {
            return vec![self.name.to_owned()];
        }
        let banners = syntax::banners(&self.source.text);
        let name = |(index, entry): (usize, &Entry)| {
            let floor = index.checked_sub(1).map_or(0, |previous| entries[previous].range.end);
            let above = banners.iter().rfind(|(offset, _)| (floor..entry.range.start).contains(offset));
            above.map_or(&entry.name, |(_, name)| name).clone()
        };
        entries.iter().enumerate().map(name).collect()
    }

    fn decide(self, parsed: &Parsed, entry: &Entry, bound: &BoundSpec) -> Vec<Vec<Decision>> {
        let case = Case {
            source: self.source,
            parsed,
            entry,
            spec: &bound.spec,
            prelude: &bound.prelude,
            reference: bound.reference.as_ref().map(|(source, entry)| (source, entry)),
            driver: bound.driver.as_ref().map(|(source, entry)| (source, entry)),
            loader: &*self.input.loader,
        };
        guarded(|| rules::decide(&case)).unwrap_or_else(|failure| {
            let checks = bound.spec.constraints.iter().map(|constraint| constraint.checks.len());
            checks.map(|count| vec![Decision::Unknown(failure.clone()); count]).collect()
        })
    }
}

fn same_name(a: &Source, b: &Source) -> bool {
    Path::new(&a.path).file_name() == Path::new(&b.path).file_name()
}

/// A bug in the analysis costs one candidate its verdict, and no more.
pub fn guarded<T>(job: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(job)).map_err(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        format!("the analysis failed, which is a bug in bbcheck ({})", message.unwrap_or("no message"))
    })
}

/// Tells apart candidates of the same name by their files, and failing that by their lines.
pub fn make_names_distinct(subjects: &mut [Subject]) {
    let by_file = |subject: &Subject| {
        let path = Path::new(&subject.source.path);
        match path.file_stem() {
            Some(stem) if *stem == *subject.name => subject.source.path.clone(),
            _ => format!("{}:{}", subject.source.path, subject.name),
        }
    };
    let by_line = |subject: &Subject| {
        let place = subject.place().in_file();
        format!("{}:{}", subject.name, place.source.line_of(place.range.start))
    };
    for longer in [&by_file as &dyn Fn(&Subject) -> String, &by_line] {
        let mut counts: FxHashMap<String, usize> = FxHashMap::default();
        subjects.iter().for_each(|subject| *counts.entry(subject.name.clone()).or_default() += 1);
        for subject in subjects.iter_mut().filter(|subject| counts[&subject.name] > 1) {
            subject.name = longer(subject);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_becomes_a_reason() {
        assert!(super::guarded::<()>(|| panic!("out of {}", "range")).unwrap_err().contains("out of range"));
    }
}
