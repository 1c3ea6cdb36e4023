//! The check `tests`: runs a test program on a candidate, for as long and as often as it takes to tell.

mod findings;
mod record;
mod settings;

use std::sync::Arc;

pub use findings::FAILED_TEST;
pub use record::TestResult;
use record::{Exhaustion, Record};
use settings::Settings;

use super::program::Unlinked;
use super::program::tests::{self, LinkedTests};
use super::protocol::{Build, TestRun, TestSetup};
use super::unfinished::is_for_ever;
use super::{Charge, Evidence, Target, Trace, Tracing, session, worker};
use crate::base::source::{Loader, Source};
use crate::frontend::parse::Entry;
use crate::spec::blame::checks;
use crate::spec::{BoundSpec, Check};

/// The steps that a test gets where no verdict rests on its being slow.
const SOME_STEPS: u64 = 10_000_000;

struct Trial<'a> {
    program: &'a Arc<Source>,
    candidate: Option<(&'a Arc<Source>, &'a Entry)>,
    bound: &'a BoundSpec,
    loader: &'a dyn Loader,
    tracing: &'a Tracing,
    settings: Settings,
    linked: LinkedTests,
    /// Whether runs undo the candidate's changes to built-ins.
    undoes: bool,
    /// These are as in [`TestRun`] and [`TestSetup`].
    counts_time: bool,
    has_whole_stack: bool,
}

/// Runs each test program of the spec.
pub fn add_to(trace: &mut Trace, target: Target, tracing: &Tracing) {
    for (id, check) in checks(&target.bound.spec) {
        if let Check::Tests(program) = check {
            let (evidence, results) = judge(target, program, tracing);
            trace.evidence.insert(Charge::Check(id), evidence);
            trace.tests.extend(results);
        }
    }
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
    let record = Trial::new(program, None, bound, loader, tracing)?.run(|setup| setup.steps = SOME_STEPS)?;
    match (&record.limit, record.failures.iter().find(|failure| failure.test.is_none())) {
        (Some(limit), _) => Err(limit.clone()),
        (_, Some(failure)) => Err(findings::account(failure)),
        _ if !record.has_ended => Err("it does not end within the tracer's limits".into()),
        _ => Ok(record.results()),
    }
}

/// Whether a built-in is a clock, a timer or a random source, with which no result is compared.
fn is_ambient(name: &str) -> bool {
    ["Date", "Date.now", "Math.random"].contains(&name) || ["set", "clear"].iter().any(|start| name.starts_with(start))
}

impl<'a> Trial<'a> {
    fn new(
        program: &'a Arc<Source>,
        candidate: Option<(&'a Arc<Source>, &'a Entry)>,
        bound: &'a BoundSpec,
        loader: &'a dyn Loader,
        tracing: &'a Tracing,
    ) -> Result<Self, String> {
        let linked = tests::link(program, candidate, &bound.prelude, loader, Build::Placed, &|| {
            settings::uses_babel(program, loader)
        })
        .map_err(|(Unlinked::Unsupported(why) | Unlinked::Import(why))| why)?;
        let settings = linked.testing.runner.map(|runner| Settings::of(program, runner, loader)).unwrap_or_default();
        Ok(Self {
            program,
            candidate,
            bound,
            loader,
            tracing,
            settings,
            linked,
            undoes: false,
            counts_time: false,
            has_whole_stack: false,
        })
    }

    fn full_steps(&self) -> u64 {
        worker::full_steps(self.bound.spec.limits) as u64
    }

    fn setup(&self) -> TestSetup {
        let limits = self.bound.spec.limits;
        let run = TestRun {
            undoes: self.undoes,
            milliseconds: limits.seconds.map(|seconds| 1e3 * seconds),
            has_candidate: self.candidate.is_some(),
            has_runner: self.linked.testing.runner.is_some(),
            is_jest: self.linked.testing.runner == Some(tests::JEST),
            caps_memory: limits.megabytes.is_some(),
            tests_may_patch: self.linked.testing.tests_may_patch,
            counts_time: self.counts_time,
            resets: self.settings.resets.clone(),
            ..TestRun::default()
        };
        let (script, seed) = (self.linked.linked.script.clone(), self.tracing.seed_of_engine());
        TestSetup {
            script,
            run,
            steps: self.full_steps(),
            stops_at: None,
            has_whole_stack: self.has_whole_stack,
            limits,
            seed,
        }
    }

    fn run(&self, adjust: impl FnOnce(&mut TestSetup)) -> Result<Record, String> {
        let mut setup = self.setup();
        adjust(&mut setup);
        session::run_tests(&self.tracing.worker, &setup, &mut |_, _| false).map(Record::of)
    }

    /// The program runs as on Node. If it passes with a built-in changed, it has to pass without that change too.
    fn settle_fairly(&mut self) -> Result<Record, String> {
        let mut record = self.settle()?;
        // Node's stack holds at least about as many calls as the first run's, and fewer than the second's.
        self.has_whole_stack = record.has_overflowed;
        if record.has_overflowed {
            let shallow = std::mem::replace(&mut record, self.settle()?);
            if shallow.failures.is_empty() != record.failures.is_empty() {
                return Ok(record.doubted("it recurses about as deeply as Node's stack allows".into()));
            }
        }
        // Node takes somewhere between no time and the tracer's.
        self.counts_time = record.is_timed;
        if record.is_timed && self.settle()?.failures.is_empty() != record.failures.is_empty() {
            return Ok(record.doubted("a test times it, and the result depends on the machine".into()));
        }
        self.counts_time = false;
        if record.changed.is_none() || !record.failures.is_empty() {
            return Ok(Record { changed: None, ..record });
        }
        self.undoes = true;
        let fair = self.settle()?;
        Ok(match &fair.changed {
            // That may be just what the task asks for.
            Some(change) if (change.is_addition || is_ambient(&change.name)) && !fair.failures.is_empty() => {
                record.doubted(format!("the tests pass only with its change to `{}`", change.name))
            }
            _ => fair,
        })
    }

    /// Runs the tests until they end, or the candidate is known to take longer than Node may.
    fn settle(&self) -> Result<Record, String> {
        let (full, limits, mut outlook) = (self.full_steps(), self.bound.spec.limits, 0.0);
        let mut is_hopeless = |ticks, steps| {
            outlook = self.outlook(ticks, steps);
            outlook > full as f64
        };
        let mut record = Record::of(session::run_tests(&self.tracing.worker, &self.setup(), &mut is_hopeless)?);
        let Some(Exhaustion { failure, ticks, is_memory }) =
            record.exhaustion.clone().filter(|_| record.limit.is_none())
        else {
            return Ok(record);
        };
        if is_memory {
            is_hopeless(ticks, SOME_STEPS);
        }
        match () {
            _ if is_for_ever(outlook) => record.fail(failure, "it never ends"),
            _ if is_memory && limits.megabytes.is_some() => {
                record.fail(failure, "it takes more memory than `limits` allows")
            }
            _ if is_memory => record.limit = Some("it exceeds the tracer's memory".into()),
            // Once a test has failed, the others get fewer steps.
            _ if !record.failures.is_empty() && outlook <= full as f64 => {}
            _ => record
                .fail(failure, format!("it takes more steps than Node does in {} s", limits.seconds.unwrap_or(1.0))),
        }
        Ok(record)
    }

    /// The least number of steps that the candidate plainly has yet to take after this tick, which came within `steps`.
    fn outlook(&self, ticks: u64, steps: u64) -> f64 {
        // A library's state is not logged, and may be what ends the loop.
        let linked = (!self.linked.testing.has_libraries).then(|| {
            tests::link(self.program, self.candidate, &self.bound.prelude, self.loader, Build::Compared, &|| {
                settings::uses_babel(self.program, self.loader)
            })
            .ok()
        });
        let Some(LinkedTests { linked, .. }) = linked.flatten() else { return 0.0 };
        let record = self.run(|setup| {
            (setup.script, setup.steps, setup.run.watches_from) = (linked.script, 4 * steps, Some(ticks));
        });
        record.iter().flat_map(|record| &record.outlooks).fold(0.0, |most, progress| progress.steps.max(most))
    }

    /// The arguments of a call as they were before it. To read them may change the run, so that takes one of its own.
    fn arguments(&self, call: u64) -> Option<Vec<String>> {
        self.run(|setup| setup.run.shows_call = Some(call)).ok().map(|record| record.arguments)
    }
}
