//! What `lint` and `judge` share: their common flags, and the way from paths to printed reports.

use std::path::PathBuf;

use super::batch;
use super::printer::{Destination, Printer};
use crate::base::error::{Error, Result};
use crate::check::{Options, Spec};
use crate::tracer::Tracing;
use crate::verdict::report::Report;
use crate::workspace::project::{Checker, Project, Purpose, Selection};

#[derive(clap::Args)]
pub struct Flags {
    /// The spec to check against, in place of those that would be found
    #[arg(long, value_name = "FILE")]
    pub spec: Option<PathBuf>,
    #[command(flatten)]
    pub destination: Destination,
    /// The seed of the tracer's inputs
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    /// How many inputs the tracer tries on a candidate, beyond the examples
    #[arg(long, default_value_t = Tracing::DEFAULT_BUDGET as u32, value_name = "N")]
    budget: u32,
}

pub struct Job {
    pub spec: Option<Spec>,
    pub options: Options,
}

impl Flags {
    pub fn job(&self, traces: bool, project: &Project) -> Result<Job> {
        let worker =
            || std::env::current_exe().map_err(|error| Error::new(format!("cannot find the bbcheck binary: {error}")));
        let tracing = |worker| Tracing { seed: self.seed, budget: self.budget as usize, ..Tracing::new(worker) };
        let options = Options { tracing: traces.then(worker).transpose()?.map(tracing), ..Options::default() };
        Ok(Job { spec: self.spec.as_ref().map(|path| project.read_spec(path)).transpose()?, options })
    }
}

impl Job {
    pub fn checker<'a>(&'a self, project: &'a Project, purpose: Purpose<'a>) -> Checker<'a> {
        Checker { project, spec: self.spec.as_ref(), options: &self.options, purpose }
    }
}

/// Prints the report on a selection's files, and then checks and prints its batches.
pub fn print(selection: &Selection, report: &Report, checker: Checker, printer: &mut Printer) {
    if selection.batches.is_empty() || !selection.files.is_empty() || !report.errors.is_empty() {
        printer.report(report);
    }
    for found in &selection.batches {
        match found.open_batch() {
            Ok(opened) => batch::run(opened, checker, printer),
            Err(error) => printer.report(&Report::of_error(error)),
        }
    }
}
