//! Finds the candidates of one input, names them, and has the static rules decide them.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{CheckJob, Options, SpecBinding, kin};
use crate::base::error::Error;
use crate::base::source::Source;
use crate::base::threads::guarded;
use crate::frontend::input::{self, Content, Input};
use crate::frontend::parse::{self, Declarations, Entry, Parsed, SyntaxError};
use crate::rules::{self, Batch, Case, Decided, Finding};
use crate::spec::{BoundSpec, Code, CodeOrigin};
use crate::verdict::{Kin, Reading, Subject};

#[derive(Default)]
pub struct Examined {
    pub subjects: Vec<Subject>,
    /// Findings that no constraint asks for.
    pub findings: Vec<Finding>,
    pub errors: Vec<Error>,
    /// Whether the input is a spec's reference, prelude or driver.
    pub is_spec_code: bool,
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
    is_thorough: bool,
    options: &'a Options,
    batch: Option<&'a Batch<'a>>,
    source: &'a Arc<Source>,
    /// What a lone candidate is called.
    name: &'a str,
    artifact: Option<&'a str>,
}

/// A binding whose spec has its code in hand.
#[derive(Clone, Copy)]
struct Charge<'a> {
    bound: &'a Arc<BoundSpec>,
    patterns: &'a [String],
    binding: &'a SpecBinding,
}

struct Found<'a> {
    entry: Entry,
    bound: Arc<BoundSpec>,
    binding: &'a SpecBinding,
}

/// `bound` holds the spec of each binding.
pub fn examine(job: &CheckJob, bound: &[Arc<BoundSpec>], options: &Options, batch: Option<&Batch>) -> Examined {
    let CheckJob { input, bindings, always_warns, is_thorough } = job;
    let unit =
        |source, name, artifact| Unit { input, is_thorough: *is_thorough, options, batch, source, name, artifact };
    let mut charges = Vec::new();
    for (binding, bound) in bindings.iter().zip(bound) {
        let patterns = binding.entry.as_ref().unwrap_or(&bound.spec.entry);
        charges.push(Charge { bound, patterns, binding });
    }
    let units = match &input.content {
        Content::Code { source, name } => vec![unit(source, name, None)],
        Content::Task(task) => {
            let artifacts = task.code.iter().map(|&index| &task.artifacts[index]);
            artifacts.map(|(id, source)| unit(source, id, Some(id))).collect()
        }
    };
    let mut examined = Examined::default();
    let patterns = patterns_of(&charges);
    for unit in units {
        let source = &input::for_entries(unit.source, &patterns);
        Unit { source, ..unit }.examine(&charges, *always_warns, &mut examined, true);
    }
    if let (Some(Charge { bound, .. }), Content::Task(task)) =
        (charges.iter().find(|it| it.binding.is_required), &input.content)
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

fn patterns_of<'a>(charges: impl IntoIterator<Item = &'a Charge<'a>>) -> Vec<String> {
    charges.into_iter().flat_map(|charge| charge.patterns).cloned().collect()
}

impl Unit<'_> {
    fn warnings(self, find: impl FnOnce() -> Vec<Finding>) -> Examined {
        match guarded(find) {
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
        let is_tests = |program: &Arc<Source>| program.text == self.source.text && same_name(program, self.source);
        bound.claims(is_it, name) || bound.spec.test_programs().any(is_tests)
    }

    fn examine(self, charges: &[Charge], always_warns: bool, examined: &mut Examined, may_split: bool) {
        let must_hold_entry = |charge: &Charge| charge.binding.is_required && self.artifact.is_none() && may_split;
        let applies = |charge: &&Charge| {
            !self.is_claimed(charge.bound, None)
                && (must_hold_entry(charge) || parse::may_declare(charge.patterns, &self.source.text))
        };
        examined.is_spec_code |= charges.iter().any(|charge| self.is_claimed(charge.bound, None));
        let charges: Vec<&Charge> = charges.iter().filter(applies).collect();
        if charges.is_empty() && !always_warns {
            return;
        }
        if charges.is_empty()
            && let Ok(tree) = parse::parse_unresolved(self.source)
        {
            return examined.absorb(self.warnings(|| rules::warnings_of_tree(self.source, tree)));
        }
        let subject = |name: &str, bound: &Arc<BoundSpec>, reading, kin| Subject {
            name: name.to_owned(),
            artifact: self.artifact.map(str::to_owned),
            source: self.source.clone(),
            bound: bound.clone(),
            loader: self.input.loader.clone(),
            reading,
            kin,
        };
        let parsed = parse::parse(self.source);
        let is_readable = !parsed.as_ref().is_err_and(|error| error.is_limit);
        if may_split
            && is_readable
            && !self.options.keeps_files_whole
            && self.split_at_banners(&charges, parsed.is_ok(), examined)
        {
            return;
        }
        let parsed = match (parsed, charges.first()) {
            (Ok(parsed), _) => parsed,
            (Err(error), _) if error.is_limit => return examined.errors.push(self.refusal(error)),
            // An artifact may be a fragment, or in another language.
            (Err(_), None) if self.artifact.is_some() => return,
            (Err(error), None) => return examined.findings.push(self.syntax_finding(error)),
            (Err(error), Some(charge)) => {
                let reading = Reading::Unparsed(self.syntax_finding(error));
                return examined.subjects.push(subject(self.name, charge.bound, reading, Kin::default()));
            }
        };
        let found = self.entries(&parsed, &charges, &must_hold_entry, &mut examined.errors);
        let warn = || self.warnings(|| rules::warnings(self.source, &parsed));
        let (decided, warned) = match found.is_empty() {
            true => (Vec::new(), always_warns.then(warn)),
            false => rayon::join(|| self.decide(&parsed, &found), || Some(warn())),
        };
        let mut found: Vec<(Found, Decided)> = found.into_iter().zip(decided).collect();
        if charges.len() > 1 {
            found.sort_by_key(|(it, _)| (it.entry.range, it.entry.method.as_ref().map(|method| method.name.clone())));
        }
        let names = self.names(found.iter().map(|(it, _)| &it.entry).collect());
        let kin_of =
            kin::of_file(self.source, &parsed, &*self.input.loader, self.options.tracing.is_some() && found.len() > 1);
        for (name, (Found { entry, bound, binding }, decided)) in names.iter().zip(found) {
            let Kin { origin, statements, .. } = kin_of(&entry);
            let origin = origin.filter(|_| !binding.is_required);
            let kin = Kin { spec: binding.path.clone(), is_joined: false, origin, statements };
            examined.subjects.push(subject(
                name,
                &bound,
                Reading::Parsed { entry, decisions: decided.results, assumes: decided.assumes },
                kin,
            ));
            examined.findings.extend(decided.warnings);
        }
        examined.absorb(warned.unwrap_or_default());
    }

    /// Each function with each spec that it is held against, spec by spec.
    fn entries<'c>(
        self,
        parsed: &Parsed,
        charges: &[&Charge<'c>],
        must_hold_entry: &dyn Fn(&Charge) -> bool,
        errors: &mut Vec<Error>,
    ) -> Vec<Found<'c>> {
        let declarations = std::cell::LazyCell::new(|| Declarations::of(&parsed.program));
        let (mut found, mut claims) = (Vec::new(), FxHashMap::default());
        for &charge @ Charge { bound, patterns, binding } in charges {
            let mut entries = match patterns {
                [] if bound.spec.has_only_tests() => {
                    let first = parse::module_syntax::items(&parsed.program).next();
                    let range = first.map(|item| self.source.place(parse::range_of(item.span())).clipped(1).range);
                    vec![Entry::whole_file(range.unwrap_or_default())]
                }
                [] => parse::default_entry(parsed).into_iter().collect(),
                patterns => declarations.find(patterns),
            };
            entries.retain(|entry| binding.declaration.as_ref().is_none_or(|it| *it == entry.binding));
            entries.retain(|entry| !self.is_claimed(bound, entry.name.split('.').next()));
            if entries.is_empty() && must_hold_entry(charge) {
                errors.push(missing_entry(self.source, parsed, patterns, "name it with `entry` in the spec"));
            }
            entries.retain(|it| *claims.entry(it.identity()).or_insert(binding.claim) == binding.claim);
            for entry in entries {
                match if patterns.is_empty() { Ok(None) } else { bound.paired_with(&entry) } {
                    Ok(paired) => {
                        found.push(Found { entry, bound: paired.map_or_else(|| Arc::clone(bound), Arc::new), binding })
                    }
                    Err(error) => errors.push(error),
                }
            }
        }
        found
    }

    /// Examines the section under each banner apart, if they have to be, and says whether it did.
    fn split_at_banners(self, charges: &[&Charge], parses: bool, examined: &mut Examined) -> bool {
        let charges: Vec<Charge> = charges.iter().map(|charge| **charge).collect();
        if charges.is_empty() {
            return false;
        }
        let (sections, mut all) =
            (input::under_banners(self.source, &patterns_of(&charges), parses), Examined::default());
        for (name, source) in &sections {
            Unit { source, name, ..self }.examine(&charges, false, &mut all, false);
        }
        // What the sections share is in each of their programs.
        let mut seen = FxHashSet::default();
        all.subjects.retain(|it| it.entry().is_none_or(|entry| seen.insert((entry.identity(), it.kin.spec.clone()))));
        examined.absorb(all);
        !sections.is_empty()
    }

    /// A function that has several specs comes once for each.
    fn names(self, entries: Vec<&Entry>) -> Vec<String> {
        if entries.iter().all(|entry| entry.identity() == entries[0].identity()) {
            return vec![self.name.to_owned(); entries.len()];
        }
        let banners = parse::banners(&self.source.text);
        let name = |(index, entry): (usize, &&Entry)| {
            let floor = index.checked_sub(1).map_or(0, |previous| entries[previous].range.end);
            let above = banners[..banners.partition_point(|(offset, _)| *offset < entry.range.start)].last();
            above.filter(|(offset, _)| *offset >= floor).map_or(&entry.name, |(_, name)| name).clone()
        };
        entries.iter().enumerate().map(name).collect()
    }

    /// Neighbours share the loading of the file, in as many groups as there are threads, unless their specs bring
    /// different programs.
    fn decide(self, parsed: &Parsed, found: &[Found]) -> Vec<Decided> {
        let all: Vec<(&Entry, &BoundSpec)> = found.iter().map(|it| (&it.entry, &*it.bound)).collect();
        let is_bare =
            |bound: &BoundSpec| bound.prelude.is_empty() && bound.reference.is_none() && bound.driver.is_none();
        let alike = all.chunk_by(|first, second| {
            std::ptr::eq(first.1, second.1)
                || (is_bare(first.1) && is_bare(second.1) && first.1.spec.assume == second.1.spec.assume)
        });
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
                is_thorough: self.is_thorough,
            });
            match self.options.uses_only_summaries {
                true => cases.map(|case| rules::decide_by_summaries(&case)).collect(),
                false => rules::decide_each(&cases.collect::<Vec<_>>(), self.batch),
            }
        };
        groups.into_par_iter().with_max_len(1).flat_map_iter(decide).collect()
    }
}

/// `advice` is for a file with several functions and no pattern to choose by.
pub fn missing_entry(source: &Source, parsed: &Parsed, patterns: &[String], advice: &str) -> Error {
    let path = &source.path;
    match (patterns, parse::default_entry(parsed)) {
        ([], Err(rivals)) if !rivals.is_empty() => {
            Error::new(format!("cannot tell which function of {path} to check: `{}`", rivals.join("`, `"))).help(advice)
        }
        ([], _) => Error::new(format!("{path} declares no function to check")),
        ([first, ..], _) => {
            let declared = parse::top_level_names(parsed);
            let error = Error::new(format!("{path} does not declare `{}`", patterns.join("` or `")));
            error.suggest(first, declared.iter().map(String::as_str))
        }
    }
}

fn same_name(a: &Source, b: &Source) -> bool {
    Path::new(&a.path).file_name() == Path::new(&b.path).file_name()
}
