//! Finds the candidates of one input, names them, and has the static rules decide them.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Assignment;
use crate::error::Error;
use crate::input::{Content, Input};
use crate::rules::{self, Case, Decisions, Finding};
use crate::source::{Range, Source};
use crate::spec::{BoundSpec, Code, CodeOrigin};
use crate::syntax::{self, Entry, Parsed, Pattern, SyntaxError};
use crate::threads::guarded;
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

/// A duty whose spec has its code in hand.
#[derive(Clone, Copy)]
struct Charge<'a> {
    bound: &'a Arc<BoundSpec>,
    patterns: &'a [String],
    is_required: bool,
}

/// `bound` holds the spec of each duty.
pub fn examine(Assignment { input, duties, always_warns }: &Assignment, bound: &[Arc<BoundSpec>]) -> Examined {
    let mut charges = Vec::new();
    for (duty, bound) in duties.iter().zip(bound) {
        let patterns = duty.entry.as_ref().unwrap_or(&bound.spec.entry);
        charges.push(Charge { bound, patterns, is_required: duty.is_required });
    }
    let units = match &input.content {
        Content::Code { source, name } => vec![Unit { input, source, name, artifact: None }],
        Content::Task(task) => {
            let artifacts = task.code.iter().map(|&index| &task.artifacts[index]);
            artifacts.map(|(id, source)| Unit { input, source, name: id, artifact: Some(id) }).collect()
        }
    };
    let mut examined = Examined::default();
    for unit in units {
        unit.examine(&charges, *always_warns, &mut examined, true);
    }
    if let (Some(Charge { bound, .. }), Content::Task(task)) =
        (charges.iter().find(|it| it.is_required), &input.content)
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
    fn warnings(self, parsed: &Parsed) -> Examined {
        match guarded(|| rules::warnings(self.source, parsed)) {
            Ok(findings) => Examined { findings, ..Examined::default() },
            Err(failure) => {
                Examined { errors: vec![Error::new(format!("{}: {failure}", self.source.path))], ..Examined::default() }
            }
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

    fn examine(self, charges: &[Charge], always_warns: bool, examined: &mut Examined, may_split: bool) {
        let must_hold_entry = |charge: &Charge| charge.is_required && self.artifact.is_none() && may_split;
        let applies = |charge: &&Charge| {
            !self.is_claimed(charge.bound, None)
                && (must_hold_entry(charge) || syntax::may_declare(charge.patterns, &self.source.text))
        };
        let charges: Vec<&Charge> = charges.iter().filter(applies).collect();
        if charges.is_empty() && !always_warns {
            return;
        }
        let is_harmless = |tree| guarded(|| !rules::may_warn(self.source, tree)) == Ok(true);
        if charges.is_empty() && syntax::parse_unresolved(self.source).is_ok_and(is_harmless) {
            return;
        }
        let subject = |name: &str, charge: &Charge, reading| Subject {
            name: name.to_owned(),
            source: self.source.clone(),
            bound: charge.bound.clone(),
            loader: self.input.loader.clone(),
            reading,
        };
        let parsed = match (syntax::parse(self.source), charges.first()) {
            (Ok(parsed), _) => parsed,
            (Err(error), _) if error.is_limit => return examined.errors.push(self.refusal(error)),
            // An artifact may be a fragment, or in another language.
            (Err(_), None) if self.artifact.is_some() => return,
            (Err(error), None) => return examined.findings.push(self.syntax_finding(error)),
            (Err(_), Some(charge)) if may_split && self.split_at_banners(charge, examined) => return,
            (Err(error), Some(charge)) => {
                let reading = Reading::Unparsed(self.syntax_finding(error));
                return examined.subjects.push(subject(self.name, charge, reading));
            }
        };
        let (mut found, mut taken) = (Vec::<(Entry, &Charge)>::new(), FxHashSet::default());
        for charge in &charges {
            let mut entries = match charge.patterns {
                [] => syntax::default_entry(&parsed).into_iter().collect(),
                patterns => syntax::find_entries(&parsed, patterns),
            };
            entries.retain(|entry| !self.is_claimed(charge.bound, entry.name.split('.').next()));
            if entries.is_empty() && must_hold_entry(charge) {
                let advice = "name it with `entry` in the spec";
                examined.errors.push(missing_entry(self.source, &parsed, charge.patterns, advice));
            }
            entries.retain(|entry| taken.insert((entry.range, entry.method.clone())));
            found.extend(entries.into_iter().map(|entry| (entry, *charge)));
        }
        if charges.len() > 1 {
            found.sort_by_key(|(entry, _)| entry.range);
        }
        let (entries, charges): (Vec<Entry>, Vec<&Charge>) = found.into_iter().unzip();
        let (decided, warned) = match charges.is_empty() {
            true => (Vec::new(), always_warns.then(|| self.warnings(&parsed))),
            false => rayon::join(|| self.decide(&parsed, &entries, &charges), || Some(self.warnings(&parsed))),
        };
        for (((name, entry), charge), decisions) in self.names(&entries).iter().zip(entries).zip(&charges).zip(decided)
        {
            examined.subjects.push(subject(name, charge, Reading::Parsed { entry, decisions }));
        }
        examined.absorb(warned.unwrap_or_default());
    }

    /// Reads each section under a banner apart, so that one candidate's typo does not condemn its neighbours.
    fn split_at_banners(self, charge: &Charge, examined: &mut Examined) -> bool {
        let mut banners = syntax::banners(&self.source.text);
        let ends: Vec<u32> =
            banners.iter().skip(1).map(|banner| banner.0).chain([self.source.text.len() as u32]).collect();
        let holds_entry = |range| charge.patterns.iter().any(|it| Pattern(it).is_mentioned(self.source.slice(range)));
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
            Unit { source: &source, name, ..self }.examine(&[*charge], false, examined, false);
        }
        true
    }

    fn names(self, entries: &[Entry]) -> Vec<String> {
        if entries.len() <= 1 {
            return vec![self.name.to_owned(); entries.len()];
        }
        let banners = syntax::banners(&self.source.text);
        let name = |(index, entry): (usize, &Entry)| {
            let floor = index.checked_sub(1).map_or(0, |previous| entries[previous].range.end);
            let above = banners.iter().rfind(|(offset, _)| (floor..entry.range.start).contains(offset));
            above.map_or(&entry.name, |(_, name)| name).clone()
        };
        entries.iter().enumerate().map(name).collect()
    }

    /// Neighbours share the loading of the file, in as many groups as there are threads, unless their specs bring
    /// different programs.
    fn decide(self, parsed: &Parsed, entries: &[Entry], charges: &[&Charge]) -> Vec<Decisions> {
        let all: Vec<(&Entry, &BoundSpec)> = entries.iter().zip(charges.iter().map(|charge| &**charge.bound)).collect();
        let is_bare =
            |bound: &BoundSpec| bound.prelude.is_empty() && bound.reference.is_none() && bound.driver.is_none();
        let alike =
            all.chunk_by(|first, second| std::ptr::eq(first.1, second.1) || (is_bare(first.1) && is_bare(second.1)));
        let groups: Vec<_> =
            alike.flat_map(|group| group.chunks(group.len().div_ceil(rayon::current_num_threads()))).collect();
        let decide = |group: &[(&Entry, &BoundSpec)]| {
            let cases = group.iter().map(|&(entry, bound)| Case {
                source: self.source,
                parsed,
                entry,
                spec: &bound.spec,
                prelude: &bound.prelude,
                reference: bound.reference.as_ref().map(|(source, entry)| (source, entry)),
                driver: bound.driver.as_ref().map(|(source, entry)| (source, entry)),
                loader: &*self.input.loader,
            });
            rules::decide_each(&cases.collect::<Vec<_>>())
        };
        groups.into_par_iter().with_max_len(1).flat_map_iter(decide).collect()
    }
}

/// `advice` is for a file with several functions and no pattern to choose by.
pub fn missing_entry(source: &Source, parsed: &Parsed, patterns: &[String], advice: &str) -> Error {
    let path = &source.path;
    match (patterns, syntax::default_entry(parsed)) {
        ([], Err(rivals)) if !rivals.is_empty() => {
            Error::new(format!("cannot tell which function of {path} to check: `{}`", rivals.join("`, `"))).help(advice)
        }
        ([], _) => Error::new(format!("{path} declares no function to check")),
        ([first, ..], _) => {
            let declared = syntax::top_level_names(parsed);
            let error = Error::new(format!("{path} does not declare `{}`", patterns.join("` or `")));
            error.suggest(first, declared.iter().map(String::as_str))
        }
    }
}

fn same_name(a: &Source, b: &Source) -> bool {
    Path::new(&a.path).file_name() == Path::new(&b.path).file_name()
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
