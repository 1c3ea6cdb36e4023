//! Runs a file of `node:test` tests in the tracer.

use std::sync::Arc;

use serde::Deserialize;

use super::behaviour::quoted;
use super::protocol::{Build, Effort, Ending, Observation, Probe};
use super::{Target, Tracing};
use crate::base::error::Error;
use crate::base::source::{FileSettings, Loader, Range, Source};
use crate::frontend::parse::{Entry, EntryBinding};
use crate::spec::BoundSpec;

/// The name by which the runner imports the file under test.
const FILE: &str = "bbcheck:file";

#[derive(Deserialize)]
pub struct TestResult {
    pub name: String,
    /// The name of what it threw, if it failed.
    pub error: Option<String>,
    pub assertions: usize,
}

struct WithFile<'a>(&'a Arc<Source>, &'a dyn Loader);

impl Loader for WithFile<'_> {
    fn load(&self, importer: &Source, specifier: &str) -> Option<Result<Arc<Source>, Error>> {
        if specifier == FILE { Some(Ok(self.0.clone())) } else { self.1.load(importer, specifier) }
    }

    fn load_outside(&self, importer: &Source, specifier: &str, is_required: bool) -> Option<Arc<Source>> {
        self.1.load_outside(importer, specifier, is_required)
    }

    fn settings(&self, file: &Source) -> FileSettings {
        self.1.settings(file)
    }
}

/// The tests of `file` in order, without those that it skips. `bound` supplies the prelude, and must hold nothing else.
/// The error says why they could not be run to the end.
pub fn run(
    file: &Arc<Source>,
    bound: &BoundSpec,
    loader: &dyn Loader,
    tracing: &Tracing,
) -> Result<Vec<TestResult>, String> {
    let source = Source::new("runner.js", format!("require('{FILE}'); const run = require('node:test').runAll;"));
    let entry = Entry::named("run", EntryBinding::Local("run".into()), Range::default());
    let loader = WithFile(file, loader);
    let target = Target { source: &source, entry: &entry, bound, loader: &loader, decisions: &[] };
    let (mut session, _) = target.open(tracing, Build::Plain, tracing.time_per_program()).map_err(|it| it.reason)?;
    if !session.loading.can_be_called() {
        return Err(session.loading.trouble());
    }
    let seen: Observation = session.run_one(Probe::Call { args: "[]".into(), row: None, effort: Effort::Patient });
    match (seen.ending, seen.limit) {
        (_, Some(limit)) => Err(limit),
        (Ending::Returned, _) => serde_json::from_str::<String>(&seen.actual)
            .and_then(|text| serde_json::from_str(&text))
            .map_err(|_| "its results cannot be read".into()),
        (Ending::Threw | Ending::Exited, _) => Err(format!("it {}", quoted(&seen.actual))),
        _ => Err("it does not end within the tracer's limits".into()),
    }
}
