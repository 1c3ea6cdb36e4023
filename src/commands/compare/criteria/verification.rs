//! A side's own tests, which count only if they can fail.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Criterion, Standing};
use crate::base::error::Result;
use crate::base::source::{FileSettings, Loader, Source};
use crate::commands::compare::code::Declaration;
use crate::commands::compare::report::Change;
use crate::commands::compare::{BASE, BLUE, Case, RED, Side, mutants, quoted};
use crate::formats::text::counted;
use crate::frontend::input::is_test;
use crate::spec::{BoundSpec, Spec};
use crate::tracer::tests::{self, TestResult};
use crate::verdict::Status;

const MAX_MUTANTS: usize = 40;

pub fn criterion(case: &Case) -> Result<Criterion> {
    let prelude = case.exams.iter().take(1).flat_map(|evaluation| evaluation.bound.spec.prelude.clone()).collect();
    let bound = BoundSpec::new(&Spec { prelude, ..Spec::default() }, &[])?;
    let files = [RED, BLUE].map(|side| test_files(case, side));
    let standing = |side: Side| {
        let (mut standing, mut verdicts) = (Standing::default(), Vec::new());
        for file in &files[side] {
            verdicts.push(Trial { case, side, file, bound: &bound }.verdict());
            if verdicts.last().is_some_and(|(status, _)| *status == Status::Tested) {
                break;
            }
        }
        match verdicts.into_iter().rev().max_by_key(|(status, _)| *status) {
            Some((status, evidence)) => standing.add("tests", status, evidence),
            None if files[1 - side].is_empty() => {}
            None => standing.fault("tests", "has no `node:test` file of its own"),
        }
        standing
    };
    Ok(Criterion::new("verification", [RED, BLUE].map(standing), "neither has a `node:test` file of its own"))
}

/// The test files that a side adds or changes. Without a base, they are those that import what its entry reaches.
fn test_files<'c>(case: &'c Case, side: Side) -> Vec<&'c Arc<Source>> {
    let is_own = |key: &str, source: &Arc<Source>| match case.base() {
        Some(base) => !base.has_same(key, source),
        None => {
            let reach = case.library.reach(case.library.outline(source).iter().flat_map(Declaration::all));
            reach.is_empty() || reach.iter().any(|it| case.reach[side].contains(it))
        }
    };
    let uses_runner = |source: &Source| ["'node:test'", "\"node:test\""].iter().any(|name| source.text.contains(name));
    let own = case.trees[side].sources.iter().filter(|(key, source)| uses_runner(source) && is_own(key, source));
    own.map(|(_, source)| source).collect()
}

/// Loads other code in place of some files, by their paths.
struct Swapped<'a>(&'a dyn Loader, FxHashMap<&'a str, &'a Arc<Source>>);

impl Loader for Swapped<'_> {
    fn load(&self, importer: &Source, specifier: &str) -> Option<Result<Arc<Source>>> {
        let file = self.0.load(importer, specifier)?;
        Some(file.map(|file| self.1.get(&*file.path).map_or(file.clone(), |&other| other.clone())))
    }

    fn load_outside(&self, importer: &Source, specifier: &str, is_required: bool) -> Option<Arc<Source>> {
        self.0.load_outside(importer, specifier, is_required)
    }

    fn settings(&self, file: &Source) -> FileSettings {
        self.0.settings(file)
    }
}

struct Trial<'a> {
    case: &'a Case<'a>,
    side: Side,
    file: &'a Arc<Source>,
    bound: &'a BoundSpec,
}

impl Trial<'_> {
    fn run(&self, swaps: FxHashMap<&str, &Arc<Source>>) -> std::result::Result<Vec<TestResult>, String> {
        let file = swaps.get(&*self.file.path).copied().unwrap_or(self.file);
        tests::run_alone(file, self.bound, &Swapped(self.case.library.loader, swaps), self.case.tracing)
    }

    fn verdict(&self) -> (Status, String) {
        let (case, path) = (self.case, &self.file.path);
        if case.library.outline(self.file).is_err() {
            return (Status::Violated, format!("has tests that do not parse ({path})"));
        }
        let own = match self.run(FxHashMap::default()) {
            Ok(own) => own,
            Err(why) => return (Status::Unknown, format!("has tests that cannot be run ({path}): {why}")),
        };
        if let Some(failed) = own.iter().find(|test| test.error.is_some()) {
            return (Status::Violated, format!("fails its own test {} ({path})", quoted(&failed.name)));
        }
        let throws_by_hand = self.file.text.contains("throw ");
        if own.iter().all(|test| test.assertions == 0) && !throws_by_hand {
            return (Status::Violated, format!("has tests that assert nothing ({path})"));
        }
        // A crash fails any test, so on a mutant only the test's own complaint shows that it looks at anything.
        let failing = |results: &[TestResult], takes_crash: bool| {
            let counts = |test: &&TestResult| match test.error.as_deref() {
                Some("AssertionError") => true,
                Some("Error") if throws_by_hand => true,
                error => {
                    error.is_some() && takes_crash && own.iter().any(|it| it.name == test.name && it.assertions > 0)
                }
            };
            results
                .iter()
                .find(counts)
                .map(|test| format!("has a test, {} ({path}), that passes on it and fails", quoted(&test.name)))
        };
        let tree = &case.trees[self.side];
        if case.change != Change::Feature && tree.key_of(self.file).is_some_and(is_test) {
            let swaps = tree.code().filter_map(|(key, own)| Some((&*own.path, case.trees[BASE].sources.get(key)?)));
            return match self.run(swaps.collect()).map(|results| failing(&results, true)) {
                Ok(Some(test)) => (Status::Tested, format!("{test} on the base")),
                Ok(None) => (Status::Violated, format!("has tests that pass on the base too ({path})")),
                Err(why) => (Status::Unknown, format!("has tests that cannot be run on the base ({path}): {why}")),
            };
        }
        let mutants = mutants::of(&case.reach[self.side], MAX_MUTANTS);
        let caught = mutants.iter().find_map(|mutant| {
            let results = self.run([(&*mutant.source.path, &mutant.source)].into_iter().collect()).ok()?;
            Some(format!("{} on a mutant with {}", failing(&results, false)?, mutant.located()))
        });
        let missed = || format!("has tests that pass on all {} ({path})", counted(mutants.len(), "mutant"));
        caught.map_or_else(|| (Status::Violated, missed()), |evidence| (Status::Tested, evidence))
    }
}
