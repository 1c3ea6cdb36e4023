//! The check `tests`: runs a test program on a candidate, for as long and as often as it takes to tell.

mod findings;
mod record;
mod settings;

use std::sync::Arc;

pub use record::TestResult;
use record::{Exhaustion, Record};
use settings::Settings;

use super::program::Unlinked;
use super::program::tests::{self, LinkedTests};
use super::protocol::{Build, Effort, TestRun, TestSetup};
use super::unfinished::is_for_ever;
use super::{Evidence, Target, Tracing, session, worker};
use crate::base::source::{Loader, Source};
use crate::frontend::parse::Entry;
use crate::spec::BoundSpec;

/// The steps that each test gets before it has all that Node could take. A loop that never ends is looked for after each.
const STAGES: [u64; 2] = [1_500_000, 100_000_000];

struct Trial<'a> {
    program: &'a Arc<Source>,
    candidate: Option<(&'a Arc<Source>, &'a Entry)>,
    bound: &'a BoundSpec,
    loader: &'a dyn Loader,
    tracing: &'a Tracing,
    settings: Settings,
    linked: LinkedTests,
    /// The steps and the kind of run that gave the result.
    steps: u64,
    undoes: bool,
}

/// What the tests show of a candidate, and how each of them ends.
pub fn judge(target: Target, program: &Arc<Source>, tracing: &Tracing) -> (Evidence, Vec<TestResult>) {
    let judged = Trial::new(program, Some((target.source, target.entry)), target.bound, target.loader, tracing)
        .and_then(|mut trial| {
            let record = trial.settle_fairly()?;
            Ok((findings::evidence(&trial, target, &record), record.results()))
        });
    judged.unwrap_or_else(|reason| (Evidence::Open(reason), Vec::new()))
}

/// The tests of a program that brings the code under test itself. `bound` supplies the prelude. The error says why they
/// could not be run to the end.
pub fn run_alone(
    program: &Arc<Source>,
    bound: &BoundSpec,
    loader: &dyn Loader,
    tracing: &Tracing,
) -> Result<Vec<TestResult>, String> {
    let record = Trial::new(program, None, bound, loader, tracing)?.run(STAGES[1] / 10, |_| {})?;
    match (&record.limit, record.failures.iter().find(|failure| failure.test.is_none())) {
        (Some(limit), _) => Err(limit.clone()),
        (_, Some(failure)) => Err(findings::account(failure)),
        _ if !record.has_ended => Err("it does not end within the tracer's limits".into()),
        _ => Ok(record.results()),
    }
}

impl<'a> Trial<'a> {
    fn new(
        program: &'a Arc<Source>,
        candidate: Option<(&'a Arc<Source>, &'a Entry)>,
        bound: &'a BoundSpec,
        loader: &'a dyn Loader,
        tracing: &'a Tracing,
    ) -> Result<Self, String> {
        let linked = tests::link(program, candidate, &bound.prelude, loader, Build::Placed)
            .map_err(|(Unlinked::Unsupported(why) | Unlinked::Import(why))| why)?;
        let settings = linked.testing.runner.map(|runner| Settings::of(program, runner, loader)).unwrap_or_default();
        Ok(Self { program, candidate, bound, loader, tracing, settings, linked, steps: 0, undoes: false })
    }

    fn full_steps(&self) -> u64 {
        worker::full_steps(self.bound.spec.limits) as u64
    }

    fn run(&self, steps: u64, adjust: impl FnOnce(&mut TestSetup)) -> Result<Record, String> {
        let limits = self.bound.spec.limits;
        let run = TestRun {
            undoes: self.undoes,
            milliseconds: limits.seconds.map(|seconds| 1e3 * seconds),
            has_candidate: self.candidate.is_some(),
            has_runner: self.linked.testing.runner.is_some(),
            resets: self.settings.resets.clone(),
            ..TestRun::default()
        };
        let effort = if steps >= self.full_steps() { Effort::Full } else { Effort::Patient };
        let (script, seed) = (self.linked.linked.script.clone(), self.tracing.seed_of_engine());
        let mut setup = TestSetup { script, run, steps, effort, limits, seed };
        adjust(&mut setup);
        session::run_tests(&self.tracing.worker, &setup).map(Record::of)
    }

    /// The program runs as on Node. If it passes with a built-in changed, it has to pass without that change too.
    fn settle_fairly(&mut self) -> Result<Record, String> {
        let record = self.settle()?;
        if record.changed.is_none() || !record.failures.is_empty() {
            return Ok(Record { changed: None, ..record });
        }
        self.undoes = true;
        let fair = self.settle()?;
        Ok(if fair.changed.is_some() { fair } else { Record { changed: None, ..record } })
    }

    /// Gives the tests more and more steps, until they end, fail, or may have no more.
    fn settle(&mut self) -> Result<Record, String> {
        let (full, mut looked_at) = (self.full_steps(), None);
        let mut stages = STAGES.into_iter().filter(|steps| *steps < full);
        loop {
            self.steps = stages.next().unwrap_or(full);
            let mut record = self.run(self.steps, |_| {})?;
            let is_decided = !record.failures.is_empty() && self.steps >= STAGES[1];
            let Some(stop) = record.exhaustion.clone().filter(|_| !is_decided && record.limit.is_none()) else {
                return Ok(record);
            };
            let Exhaustion { failure, ticks, is_memory } = stop;
            let seconds = self.bound.spec.limits.seconds.unwrap_or(1.0);
            let slow = format!("it takes more steps than Node does in {seconds} s");
            let outlook = (self.steps < full && looked_at.replace(ticks) != Some(ticks)).then(|| self.outlook(ticks));
            match outlook.unwrap_or_default() {
                steps if is_for_ever(steps) => record.fail(failure, "it never ends"),
                steps if steps > full as f64 => record.fail(failure, slow),
                _ if self.steps < full => continue,
                _ if !is_memory => record.fail(failure, slow),
                _ if self.bound.spec.limits.megabytes.is_some() => {
                    record.fail(failure, "it takes more memory than `limits` allows")
                }
                _ => record.limit = Some("it exceeds the tracer's memory".into()),
            }
            return Ok(record);
        }
    }

    /// The least number of steps that the candidate plainly has yet to take, after this step of the tests.
    fn outlook(&self, ticks: u64) -> f64 {
        // A library's state is not logged, and may be what ends the loop.
        let linked = (!self.linked.testing.has_libraries)
            .then(|| tests::link(self.program, self.candidate, &self.bound.prelude, self.loader, Build::Compared).ok());
        let Some(LinkedTests { linked, .. }) = linked.flatten() else { return 0.0 };
        let record =
            self.run(4 * self.steps, |setup| (setup.script, setup.run.watches_from) = (linked.script, Some(ticks)));
        record.iter().flat_map(|record| &record.outlooks).fold(0.0, |most, progress| progress.steps.max(most))
    }

    /// The arguments of a call as they were before it. To read them may change the run, so that takes one of its own.
    fn arguments(&self, call: u64) -> Option<Vec<String>> {
        self.run(self.steps, |setup| setup.run.shows_call = Some(call)).ok().map(|record| record.arguments)
    }
}
