//! Writes what is proved of functions into their doc comments, as tags.

mod comment;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::proved::{Check, Gap, Probes, Proved};
use crate::base::error::{Error, Result};
use crate::base::source::{Range, Source};
use crate::frontend::parse::{self, Commented, Definition, Function};
use crate::rules::infer::Inferred;
use crate::spec::signatures::Signatures;
use crate::verdict::Status;
use crate::verdict::report::{Candidate, Report};
use crate::workspace::files::Importer;
use crate::workspace::project::Checker;

/// What became of one file.
pub struct Pinned {
    pub text: String,
    /// Those that were wanted and had no contract.
    pub functions: Vec<Pin>,
    /// How many had one.
    pub with_contract: usize,
}

pub struct Pin {
    pub name: String,
    pub line: usize,
    /// With none, it has got no tag.
    pub checks: Vec<Check>,
    pub gaps: Vec<Gap>,
}

impl Pin {
    pub fn tag(&self) -> String {
        let checks: Vec<String> = self.checks.iter().map(|it| format!("{}: {}", it.key, it.written())).collect();
        format!("@bbcheck {{ {} }}", checks.join(", "))
    }

    /// Drops the checks that `lint` does not prove once they are written.
    fn confirm(&mut self, candidate: Option<&Candidate>) {
        let is_proved = |check: &Check| candidate.is_some_and(|it| it.ids_with(Status::Proved).contains(&check.key));
        for Check { key, value } in self.checks.extract_if(.., |check| !is_proved(check)) {
            let reason = candidate.map_or("a tag here would be for another function", |it| it.reason(key));
            let inferred = ["time", "space"].contains(&key).then_some(value);
            self.gaps.push(Gap { key, inferred, reason: format!("not proved in a tag, as {reason}") });
        }
    }
}

/// `inferred` is asked only if there is something to pin.
pub fn pin<I: AsRef<[Inferred]>>(
    checker: Checker,
    source: &Arc<Source>,
    is_wanted: impl Fn(&Definition) -> bool,
    inferred: impl FnOnce() -> I,
) -> Result<Pinned> {
    let tree = parse::parse_commented(source).map_err(|error| Error::at(source.place(error.range), error.message))?;
    let loader = Importer::new(checker.project.files.clone());
    let signatures = Signatures::of(source, &tree.program, &loader);
    let mut wanted = signatures.declarations.definitions(source);
    wanted.retain(is_wanted);
    // A tag would take the place of a spec that the function has from elsewhere.
    let present = if wanted.is_empty() { Report::default() } else { checked(checker, source, &source.text)? };
    let bound: FxHashSet<_> = present.candidates.iter().map(|it| it.place.range).collect();
    let has_contract = |it: &mut Definition| it.class.iter().chain([&it.entry.range]).any(|name| bound.contains(name));
    let with_contract = wanted.extract_if(.., has_contract).count();
    if wanted.is_empty() {
        return Ok(Pinned { text: source.text.clone(), functions: Vec::new(), with_contract });
    }

    let inferred = inferred();
    let inferred_of = |it: &Definition| {
        let all = || inferred.as_ref().iter();
        all().find(|own| own.is_named_at(it.entry.range)).or_else(|| all().find(|own| own.name == it.entry.name))
    };
    // A value that is computed may be no function at all.
    wanted.retain(|it| !matches!(it.function, Function::Computed) || inferred_of(it).is_some());
    let (mut probes, mut specs) = (Vec::new(), Vec::new());
    for definition in &wanted {
        let carrier = signatures.carrier(&definition.entry);
        let params = carrier.signature.iter().flatten();
        let params: Vec<_> = params.map(|(name, typed)| (name.as_str(), typed.as_ref().map(|it| &it.likely))).collect();
        let own = Probes::new(&params, inferred_of(definition), false);
        specs.push((definition.entry.clone(), own.as_tag(carrier)?));
        probes.push(own);
    }
    let report = checker.check_as_tagged(source, specs);
    let candidates = by_start(&report);
    let pin = |(definition, probes): (&Definition, &Probes)| {
        let name = definition.entry.name.clone();
        let missing = || report.errors.first().cloned().unwrap_or_else(|| Error::new(format!("cannot check `{name}`")));
        let Proved { mut checks, gaps } =
            probes.read(candidates.get(&definition.entry.range.start).ok_or_else(missing)?, &report);
        // A tag holds what callers rely on, so that a harmless rewrite keeps it.
        checks.retain(|it| {
            it.key != "allocates" && (it.key != "fresh-result" || !definition.function.returns_primitive())
        });
        Ok(Pin { name, line: source.line_of(definition.entry.range.start), checks, gaps })
    };
    let mut functions = wanted.iter().zip(&probes).map(pin).collect::<Result<Vec<_>>>()?;

    let trial = edits(source, &tree, &wanted, &functions);
    let report = checked(checker, source, &edited(source, &trial))?;
    let candidates = by_start(&report);
    for (pin, definition) in functions.iter_mut().zip(&wanted) {
        let start = definition.entry.range.start;
        let above = trial.iter().take_while(|(range, _)| range.end <= start);
        let moved = above.fold(start, |at, (range, new)| at + new.len() as u32 - (range.end - range.start));
        pin.confirm(candidates.get(&moved).copied());
    }
    Ok(Pinned { text: edited(source, &edits(source, &tree, &wanted, &functions)), functions, with_contract })
}

fn checked(checker: Checker, source: &Source, text: &str) -> Result<Report> {
    let report = checker.check_text(source.path.as_ref(), text);
    report.errors.first().cloned().map_or(Ok(report), Err)
}

/// By where each is named, as two may have one name.
fn by_start(report: &Report) -> FxHashMap<u32, &Candidate> {
    report.candidates.iter().map(|it| (it.place.range.start, it)).collect()
}

fn edits(source: &Source, tree: &Commented, definitions: &[Definition], pins: &[Pin]) -> Vec<(Range, String)> {
    let pinned = definitions.iter().zip(pins).filter(|(_, pin)| !pin.checks.is_empty());
    let mut edits: Vec<_> =
        pinned.map(|(definition, pin)| comment::edit(source, tree, definition, &pin.tag())).collect();
    edits.sort_by_key(|(range, _)| *range);
    edits
}

fn edited(source: &Source, edits: &[(Range, String)]) -> String {
    let (mut text, mut done) = (String::new(), 0);
    for (range, new) in edits {
        text.extend([&source.text[done..range.start as usize], new]);
        done = range.end as usize;
    }
    text + &source.text[done..]
}
