//! Which plausible bugs a spec's examples would let through, and the rows that catch them.

use std::sync::Arc;

use indexmap::IndexMap;
use rayon::prelude::*;
use serde::Serialize;

use super::code::Library;
use super::document::{Block, Tone};
use super::evaluation;
use super::mutants::{self, Mutant};
use super::{giving, quoted, rows};
use crate::base::error::{Error, Result};
use crate::base::regex::Pattern;
use crate::base::source::{Loader, Source};
use crate::formats::text::counted;
use crate::frontend::parse::{self, Entry};
use crate::spec::blame::{self, CheckId, checks};
use crate::spec::{BoundSpec, Check, Constraint, Expected, Value};
use crate::tracer::joint::{self, Call};
use crate::tracer::{Charge, Evidence, Target, Tracing, tests};
use crate::verdict::EXAMPLES;
use crate::verdict::report::Location;

const MAX_MUTANTS: usize = 200;
/// The id of the added check that tells a bug which no constraint notices from a change that makes no difference.
const AGREEMENT: &str = " agreement";

#[derive(Serialize)]
pub struct Audit {
    version: u8,
    examples: usize,
    mutants: usize,
    /// How many fail an example.
    caught: usize,
    /// How many behave as the original on every input that was tried.
    harmless: usize,
    /// How many the tracer could not run.
    unknown: usize,
    survivors: Vec<Survivor>,
    rows: Vec<String>,
}

#[derive(Serialize)]
struct Survivor {
    change: String,
    /// `None` where the original was made from the spec's checks.
    #[serde(flatten)]
    location: Option<Location>,
    /// `None` if the spec lets it through as well.
    constraint: Option<String>,
    witness: Shown,
    /// The position in `rows` of the one that catches it.
    row: Option<usize>,
}

#[derive(Serialize)]
struct Shown {
    args: Vec<String>,
    expected: String,
    actual: String,
}

enum Fate {
    Caught,
    Harmless,
    Unknown,
    /// With its smallest failing call.
    Survives(Box<Call>),
}

struct Bench<'a> {
    bound: BoundSpec,
    entry: Entry,
    loader: &'a dyn Loader,
    tracing: &'a Tracing,
    /// The spec's test programs, which catch a mutant as its examples do.
    programs: Vec<Arc<Source>>,
}

pub fn audit(given: &BoundSpec, loader: &dyn Loader, tracing: &Tracing) -> Result<Audit> {
    let (source, entry) = given.reference.clone().or_else(|| from_checks(given)).ok_or_else(|| {
        Error::new("the spec has no right answer to plant bugs in")
            .help("give it a `reference`, `guards` with `otherwise`, or `first-index`")
    })?;
    let mut bound = evaluation::altered(given, |spec| {
        spec.constraints.iter_mut().for_each(|constraint| constraint.checks.retain(Check::is_behavioural));
        let checks = vec![Check::MatchesReference(None)];
        spec.constraints.push(Constraint { id: AGREEMENT.into(), fallback: true, checks, ..Constraint::default() });
    });
    bound.reference = Some((source.clone(), entry.clone()));
    let bench = Bench { bound, entry, loader, tracing, programs: given.spec.test_programs().cloned().collect() };
    for evidence in bench.tested(&source) {
        match evidence {
            Evidence::Broken(it) => {
                return Err(Error::new(format!("the spec contradicts itself: on its right answer {}", it.message)));
            }
            Evidence::Open(why) => return Err(Error::new(format!("cannot run the tests on the reference: {why}"))),
            _ => {}
        }
    }
    let original = bench.calls(&source, None)?.map_err(|why| Error::new(format!("cannot run the reference: {why}")))?;
    if let Some(call) = original.iter().find(|call| !call.broken.is_empty()) {
        let (input, outcome) = (quoted(&format!("({})", call.args.join(", "))), giving(&call.actual));
        return Err(Error::new(format!(
            "the spec contradicts itself: on {input} its right answer {outcome}, which breaks {}",
            call.broken[0]
        )));
    }
    if original.is_empty() {
        return Err(Error::new("no input could be run on the reference")
            .help("say what the inputs are with `params` or `examples`"));
    }
    let library = Library::new(loader);
    let own =
        library.outline(&source).map(|file| library.reach(library.of_entry(&file, &bench.entry))).unwrap_or_default();
    let mutants = mutants::of(&own.into_iter().filter(|it| it.file.source.path == source.path).collect(), MAX_MUTANTS);
    let passed = rows_passed(&original);
    let fates =
        mutants.par_iter().with_max_len(1).map(|mutant| bench.fate(mutant, passed)).collect::<Result<Vec<_>>>()?;
    let count = |test: fn(&Fate) -> bool| fates.iter().filter(|fate| test(fate)).count();
    let surviving = mutants.iter().zip(&fates).filter_map(|(mutant, fate)| match fate {
        Fate::Survives(call) => Some((mutant, &**call)),
        _ => None,
    });
    let (survivors, rows) = bench.cover(&surviving.collect::<Vec<_>>(), given.reference.is_some())?;
    Ok(Audit {
        version: 1,
        examples: given.spec.examples.len(),
        mutants: mutants.len(),
        caught: count(|fate| matches!(fate, Fate::Caught)),
        harmless: count(|fate| matches!(fate, Fate::Harmless)),
        unknown: count(|fate| matches!(fate, Fate::Unknown)),
        survivors,
        rows,
    })
}

fn rows_passed(calls: &[Call]) -> usize {
    calls.iter().filter(|call| call.passes_row == Some(true)).count()
}

/// The constraint that a failing call is blamed on, if the spec has one for it.
fn blamed(call: &Call) -> Option<&str> {
    call.broken.iter().map(String::as_str).find(|id| *id != AGREEMENT && *id != EXAMPLES)
}

impl Bench<'_> {
    /// The calls on the examples and then on `inputs`, or on those of a search.
    fn calls(&self, source: &Arc<Source>, inputs: Option<&[Vec<Value>]>) -> Result<joint::Calls> {
        let decisions = &evaluation::undecided(&self.bound, "");
        let target = Target { source, entry: &self.entry, bound: &self.bound, loader: self.loader, decisions };
        inputs.map_or_else(|| joint::survey(target, self.tracing), |inputs| joint::replay(target, inputs, self.tracing))
    }

    fn tested(&self, source: &Arc<Source>) -> Vec<Evidence> {
        let target = Target { source, entry: &self.entry, bound: &self.bound, loader: self.loader, decisions: &[] };
        self.programs.iter().map(|program| tests::judge(target, program, self.tracing).0).collect()
    }

    /// `passed` is how many examples the original passes.
    fn fate(&self, mutant: &Mutant, passed: usize) -> Result<Fate> {
        if self.calls(&mutant.source, Some(&[]))?.is_ok_and(|calls| rows_passed(&calls) < passed)
            || self.tested(&mutant.source).iter().any(|evidence| matches!(evidence, Evidence::Broken(_)))
        {
            return Ok(Fate::Caught);
        }
        let decisions = &evaluation::undecided(&self.bound, "");
        let target =
            Target { source: &mutant.source, entry: &self.entry, bound: &self.bound, loader: self.loader, decisions };
        let (trace, calls) = joint::together(&[target], self.tracing)?.pop().unwrap_or_default();
        let agreement = Charge::Check(CheckId { constraint: self.bound.spec.constraints.len() - 1, check: 0 });
        let is_open = !matches!(trace.evidence.get(&agreement), Some(Evidence::Held(_)));
        let failing =
            calls.into_iter().filter(|call| !call.broken.is_empty()).min_by_key(|call| blamed(call).is_none());
        Ok(failing.map_or(if is_open { Fate::Unknown } else { Fate::Harmless }, |call| Fate::Survives(Box::new(call))))
    }

    /// Picks few rows that catch all the survivors which break a constraint: each time, the one that catches most.
    fn cover(&self, surviving: &[(&Mutant, &Call)], has_places: bool) -> Result<(Vec<Survivor>, Vec<String>)> {
        let mut offered: Vec<&Call> =
            surviving.iter().map(|(_, call)| *call).filter(|call| blamed(call).is_some()).collect();
        offered.sort_by_key(|call| (call.key.len(), &call.key));
        offered.dedup_by_key(|call| &call.key);
        let inputs: Vec<Vec<Value>> = offered.iter().map(|call| call.input.clone()).collect();
        let replay =
            |(mutant, _): &(&Mutant, &Call)| Ok(self.calls(&mutant.source, Some(&inputs))?.unwrap_or_default());
        let replayed: Vec<Vec<Call>> = surviving.par_iter().map(replay).collect::<Result<_>>()?;
        let failure = |at: usize, row: &Call| {
            let mut calls = std::iter::once(surviving[at].1).chain(&replayed[at]);
            calls.find(|call| call.key == row.key && blamed(call).is_some())
        };
        let (mut rows, mut catches) = (Vec::new(), vec![None; surviving.len()]);
        loop {
            let caught = |row: &Call| {
                (0..surviving.len())
                    .filter(|at| catches[*at].is_none() && failure(*at, row).is_some())
                    .collect::<Vec<_>>()
            };
            let best = offered.iter().rev().map(|row| (row, caught(row))).max_by_key(|(_, caught)| caught.len());
            let Some((row, caught)) = best.filter(|(_, caught)| !caught.is_empty()) else { break };
            let constraint =
                blamed(row).filter(|id| caught.iter().all(|at| failure(*at, row).and_then(blamed) == Some(id)));
            caught.into_iter().for_each(|at| catches[at] = failure(at, row).map(|call| (rows.len(), call)));
            rows.push(rows::row(&row.args, row.reference.as_deref().unwrap_or_default(), constraint));
        }
        let survivor = |((mutant, own), caught): (&(&Mutant, &Call), Option<(usize, &Call)>)| {
            let call = caught.map_or(*own, |(_, call)| call);
            Survivor {
                change: mutant.change.clone(),
                location: has_places.then(|| Location::of(&mutant.place)),
                constraint: blamed(call).map(str::to_owned),
                witness: Shown {
                    args: call.args.clone(),
                    expected: call.reference.clone().unwrap_or_default(),
                    actual: call.actual.clone(),
                },
                row: caught.map(|(row, _)| row),
            }
        };
        let mut survivors: Vec<Survivor> = surviving.iter().zip(catches).map(survivor).collect();
        survivors.sort_by_key(|it| it.location.as_ref().map(|at| (at.line, at.column)));
        Ok((survivors, rows))
    }
}

/// The function that the spec's guards or its `first-index` describe.
fn from_checks(bound: &BoundSpec) -> Option<(Arc<Source>, Entry)> {
    let spec = &bound.spec;
    let names: Vec<&str> =
        spec.params.as_ref().filter(|_| bound.driver.is_none())?.iter().map(|param| &*param.name).collect();
    let body = checks(spec).find_map(|(_, check)| match check {
        Check::FirstIndex { param, condition } => {
            let list = names.get(*param)?;
            Some(format!("for (let index = 0; index < {list}.length; index++) {{\nconst item = {list}[index];\nif ({condition}) return index;\n}}\nreturn {list}.length;"))
        }
        Check::Otherwise(value) => {
            let mut guards: Vec<_> = blame::guards(spec).collect();
            let precedence = blame::Precedence::of(spec);
            let earlier = |id| blame::guards(spec).filter(|(other, _)| precedence.ordering(*other, id).is_some()).count();
            guards.sort_by_key(|(id, _)| earlier(*id));
            let statements = guards.iter().map(|(_, guard)| match &guard.outcome {
                Expected::Returns(value) => Some(format!("if ({}) return {value};\n", guard.when)),
                Expected::Throws { name, message } => {
                    let name = Value::String(name.clone().unwrap_or("Error".into()));
                    let pattern = Pattern::parse(message.as_deref().unwrap_or_default(), "")?;
                    let message = Value::String(String::from_utf16_lossy(&pattern.sample(&mut |_| 0)));
                    Some(format!("if ({}) throw {{ name: {name}, message: {message} }};\n", guard.when))
                }
            });
            Some(format!("{}return {value};", statements.collect::<Option<String>>()?))
        }
        _ => None,
    })?;
    let source = Source::new("checks.js", format!("function $answer({}) {{\n{body}\n}}", names.join(", ")));
    let entry = parse::default_entry(&parse::parse(&source).ok()?).ok()?;
    Some((source, entry))
}

impl Audit {
    pub fn lets_bugs_through(&self) -> bool {
        self.survivors.iter().any(|survivor| survivor.constraint.is_some())
    }

    pub fn document(&self) -> Vec<Block> {
        let bugs = self.caught + self.survivors.len();
        let title = format!(
            "The {} {} {} of {}",
            counted(self.examples, "example"),
            if self.examples == 1 { "catches" } else { "catch" },
            self.caught,
            counted(bugs, "planted bug")
        );
        let mut blocks = vec![Block::Title(title)];
        let rest =
            [(self.harmless, "made no difference on any input tried"), (self.unknown, "could not be run to the end")];
        let rest = rest.into_iter().filter(|(count, _)| *count > 0);
        blocks.extend(rest.map(|(count, what)| Block::Text(format!("{} {what}.", counted(count, "more change")))));
        for (is_broken, heading) in
            [(true, "Bugs that pass the examples"), (false, "Changes of behaviour that no constraint forbids")]
        {
            // Bugs that go wrong alike are one gap in the examples.
            let mut gaps: IndexMap<_, Vec<&Survivor>> = IndexMap::new();
            for survivor in self.survivors.iter().filter(|it| it.constraint.is_some() == is_broken) {
                gaps.entry((&survivor.witness.args, &survivor.witness.actual)).or_default().push(survivor);
            }
            let listed: Vec<Block> = gaps.values().map(|alike| gap(alike)).collect();
            blocks.extend((!listed.is_empty()).then(|| Block::Heading(heading.into())).into_iter().chain(listed));
        }
        if !self.rows.is_empty() {
            blocks.extend([
                Block::Heading("Rows to add under `examples`, which catch these bugs".into()),
                Block::Code("yaml", self.rows.clone()),
            ]);
        }
        blocks
    }
}

fn gap(alike: &[&Survivor]) -> Block {
    let Survivor { constraint, witness: Shown { args, expected, actual }, .. } = alike[0];
    let right = expected.strip_prefix("throws ").map_or_else(|| quoted(expected), |name| format!("a throw of {name}"));
    let name = format!("{} {}, where {right} is right", quoted(&format!("({})", args.join(", "))), giving(actual));
    let change = |it: &&Survivor| {
        it.location.as_ref().map_or(it.change.clone(), |at| format!("{} ({}:{})", it.change, at.file, at.line))
    };
    let (answer, tone) =
        constraint.as_ref().map_or(("allowed".into(), Tone::Plain), |id| (format!("breaks {id}"), Tone::Bad));
    Block::Point { name, answer, tone, details: alike.iter().map(change).collect() }
}
