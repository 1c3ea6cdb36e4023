//! Chooses between two solutions on evidence, and audits a spec with the same mutants that try a solution's tests.

pub mod audit;
pub mod code;
pub mod command;
mod criteria;
mod decision;
mod difference;
pub mod document;
mod evaluation;
mod gate;
mod handling;
mod mutants;
mod plan;
mod report;
mod revision;
mod rows;
mod tree;
mod typed;

use std::path::Path;

use self::code::{Declaration, Library, Reach};
use self::evaluation::{Evaluation, Participant};
use self::report::{Change, Sides};
pub use self::report::{Comparison, Preference};
use self::tree::{Store, Tree};
use crate::base::error::Result;
use crate::base::source::{Place, shortened};
use crate::spec::Spec;
use crate::tracer::Tracing;
use crate::verdict::Status;

/// A position in the lists that hold something for each side.
type Side = usize;
const RED: Side = 0;
const BLUE: Side = 1;
const BASE: Side = 2;
const NAMES: [&str; 3] = ["red", "blue", "the base"];

/// All that the gate and the criteria draw on.
pub struct Case<'a> {
    trees: Vec<Tree>,
    library: &'a Library<'a>,
    tracing: &'a Tracing,
    /// One with a spec. Without, one for each export that a side changes.
    exams: Vec<Evaluation>,
    /// For each side, what its entries reach.
    reach: Vec<Reach>,
    /// For red and blue, a changed file that does not parse, if there is one.
    unparsed: [Option<String>; 2],
    change: Change,
}

/// `given` is red, blue and perhaps the base. Without a spec there must be a base.
pub fn compare(given: &[&Path], spec: Option<&Spec>, tracing: &Tracing) -> Result<Comparison> {
    let mut store = Store::default();
    let trees = given.iter().map(|path| store.read(path)).collect::<Result<Vec<_>>>()?;
    let library = Library::new(&store);
    let (trees, plans) = plan::make(trees, spec, &library)?;
    let exams = plans.into_iter().map(|plan| plan.sit(&store, tracing)).collect::<Result<Vec<_>>>()?;
    let reach = (0..trees.len())
        .map(|side| library.reach(exams.iter().flat_map(|evaluation| evaluation.roots[side].clone())))
        .collect();
    let base_is =
        |test: fn(&Participant) -> bool| exams.iter().any(|evaluation| evaluation.seats.get(BASE).is_some_and(test));
    let change = match spec {
        Some(_) if trees.len() == BASE || base_is(|seat| matches!(seat, Participant::Absent(_))) => Change::Feature,
        Some(_) if base_is(Participant::violates) => Change::BugFix,
        _ => Change::Refactor,
    };
    let unparsed = [RED, BLUE].map(|side| plan::unparsed(&trees, side, &library));
    Case { trees, library: &library, tracing, exams, reach, unparsed, change }.conclude()
}

impl Case<'_> {
    fn conclude(&self) -> Result<Comparison> {
        let difference = difference::between(self);
        let lost = self.exams.iter().map(|evaluation| handling::lost(self, evaluation)).collect::<Result<Vec<_>>>()?;
        let lost = [RED, BLUE].map(|side| lost.iter().find_map(|both| both[side].clone()));
        let criteria = criteria::all(self, &lost)?;
        let gate = gate::decide(self, &difference, &criteria);
        let outcome = decision::decide(&criteria, !difference.holds);
        let label = |side: Side| self.trees.get(side).map(|tree| tree.label.clone());
        let sides =
            Sides { red: label(RED).unwrap_or_default(), blue: label(BLUE).unwrap_or_default(), base: label(BASE) };
        Ok(Comparison::new(sides, self.change, gate, &criteria, outcome, self.doubts()))
    }

    /// What is unknown, though no criterion weighs it.
    fn doubts(&self) -> Vec<String> {
        let mut doubts = Vec::new();
        for evaluation in &self.exams {
            let open = evaluation.marks(BASE).filter(|mark| mark.is_asked && mark.result.status() == Status::Unknown);
            if self.change == Change::Refactor && !evaluation.is_against_base {
                doubts.extend(open.map(|mark| {
                    format!("the base: {} is unknown, so this may be a bug fix: {}", mark.id, mark.result.reason())
                }));
            }
            let manual = evaluation.bound.spec.constraints.iter().filter(|constraint| constraint.manual);
            doubts.extend(
                manual.map(|it| format!("{} is left to a person: {}", it.id, it.text.as_deref().unwrap_or_default())),
            );
        }
        doubts
    }

    fn base(&self) -> Option<&Tree> {
        self.trees.get(BASE)
    }

    /// The declarations of a side's file. One that is missing or does not parse has none.
    fn declarations(&self, side: Side, key: &str) -> Vec<Declaration> {
        let outline = self.trees[side].sources.get(key).and_then(|source| self.library.outline(source).ok());
        outline.iter().flat_map(Declaration::all).filter(|declaration| !declaration.is_test()).collect()
    }

    /// The keys of the code files that the two do not have alike.
    fn changed_files(&self, first: Side, second: Side) -> Vec<&str> {
        let lacking = |own: Side, other: Side| {
            self.trees[own]
                .code()
                .filter(move |(key, source)| !self.trees[other].has_same(key, source))
                .map(|(key, _)| &**key)
        };
        let keys: std::collections::BTreeSet<&str> = lacking(first, second).chain(lacking(second, first)).collect();
        keys.into_iter().collect()
    }
}

/// `file:line`
fn located(place: &Place) -> String {
    let Place { source, range } = place.in_file();
    format!("{}:{}", source.path, source.line_of(range.start))
}

/// Code or a value within a sentence: on one line, in backticks, and not too long.
fn quoted(code: &str) -> String {
    const LONGEST: usize = 120;
    let line = code.lines().map(str::trim).collect::<Vec<_>>().join(" ").replace('`', "\\x60");
    format!("`{}`", shortened(&line, LONGEST))
}

/// An outcome as the verb of a sentence about a call.
fn giving(outcome: &str) -> String {
    match outcome {
        "diverges" => "gives no answer".into(),
        _ if outcome.starts_with("throws ") => outcome.to_owned(),
        _ => format!("gives {}", quoted(outcome)),
    }
}
