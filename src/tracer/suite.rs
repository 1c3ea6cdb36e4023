//! Runs a file of `node:test` tests in the tracer.

use std::sync::Arc;

use serde::Deserialize;

use super::behaviour::quoted;
use super::program::Build;
use super::protocol::{Ending, Observation, Probe};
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

/// Supplies `node:test` and `node:assert`, beside the files of another loader.
pub struct WithTestModules<'a>(pub &'a dyn Loader);

impl Loader for WithTestModules<'_> {
    fn load(&self, importer: &Source, specifier: &str) -> Option<Result<Arc<Source>, Error>> {
        let (name, text) = match specifier {
            "node:test" => ("node:test", include_str!("harness/test.cjs")),
            "node:assert" | "assert" => ("node:assert", include_str!("harness/assert.cjs")),
            "node:assert/strict" | "assert/strict" => {
                ("node:assert/strict", "module.exports = require('assert').strict;")
            }
            "./assert.cjs" if importer.path == "node:test" => return self.load(importer, "node:assert"),
            "./values.js" if importer.path == "node:assert" => ("bbcheck:values", include_str!("harness/values.js")),
            _ => return self.0.load(importer, specifier),
        };
        Some(Ok(Source::new(name, text)))
    }

    fn settings(&self, file: &Source) -> FileSettings {
        self.0.settings(file)
    }
}

struct WithFile<'a>(&'a Arc<Source>, WithTestModules<'a>);

impl Loader for WithFile<'_> {
    fn load(&self, importer: &Source, specifier: &str) -> Option<Result<Arc<Source>, Error>> {
        if specifier == FILE { Some(Ok(self.0.clone())) } else { self.1.load(importer, specifier) }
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
    let entry =
        Entry { name: "run".into(), binding: EntryBinding::Local("run".into()), method: None, range: Range::default() };
    let loader = WithFile(file, WithTestModules(loader));
    let target = Target { source: &source, entry: &entry, bound, loader: &loader, decisions: &[] };
    let (mut session, _) = target.open(tracing, Build::Plain, tracing.time_per_program())?;
    let seen: Observation = session.run_one(Probe::Call { args: "[]".into(), row: None, patient: true });
    match (seen.ending, seen.limit) {
        (_, Some(limit)) => Err(limit),
        (Ending::Returned, _) => serde_json::from_str::<String>(&seen.actual)
            .and_then(|text| serde_json::from_str(&text))
            .map_err(|_| "its results cannot be read".into()),
        (Ending::Threw, _) => Err(format!("it {}", quoted(&seen.actual))),
        _ => Err("it does not end within the tracer's limits".into()),
    }
}
