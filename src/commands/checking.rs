//! What `lint` and `judge` share: their common flags, and the way from paths to printed reports.

use std::path::PathBuf;

use super::batch;
use super::output::Sink;
use super::printer::{Destination, Printer};
use crate::base::error::{Error, Result};
use crate::check::{Options, Spec};
use crate::tracer::Tracing;
use crate::verdict::report::Report;
use crate::workspace::files::{self, Found};
use crate::workspace::project::{Checker, Project, Purpose};

#[derive(clap::Args)]
pub struct Flags {
    /// The spec to check against, in place of those that would be found
    #[arg(long, value_name = "FILE")]
    pub spec: Option<PathBuf>,
    #[command(flatten)]
    destination: Destination,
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
    pub fn sink(&self, paths: &[PathBuf]) -> Result<Sink> {
        self.destination.sink(&[paths, self.spec.as_slice()].concat())
    }

    pub fn printer(&self, is_review: bool, paths: &[PathBuf]) -> Result<Printer> {
        self.destination.printer(is_review, &[paths, self.spec.as_slice()].concat())
    }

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

/// What a command is to check.
pub struct Selection {
    pub files: Vec<Found>,
    pub batches: Vec<Found>,
    pub errors: Vec<Error>,
    /// Whether it is fine to find no candidate, as it is in a commit.
    pub may_be_empty: bool,
}

impl Selection {
    pub fn of(paths: &[PathBuf], checker: Checker) -> Self {
        let (mut found, errors) = files::find(paths);
        checker.select(&mut found);
        let (batches, files): (Vec<Found>, Vec<Found>) = found.into_iter().partition(Found::is_batch);
        Self { may_be_empty: files.is_empty() && !batches.is_empty(), files, batches, errors }
    }

    pub fn are_all_files(&self) -> bool {
        self.batches.is_empty() && !self.files.iter().any(Found::is_standard_input)
    }

    /// The report on all but the batches.
    pub fn check(&self, checker: Checker) -> Report {
        let mut report = checker.check_files(&self.files);
        report.errors.retain(|error| self.errors.iter().all(|known| known.to_string() != error.to_string()));
        report.errors.splice(0..0, self.errors.iter().cloned());
        if report.candidates.is_empty() && report.errors.is_empty() && !self.may_be_empty {
            report.errors.extend(checker.no_candidates());
        }
        report
    }

    /// Prints that report, and then checks and prints the batches.
    pub fn print(&self, report: &Report, checker: Checker, printer: &mut Printer) {
        if self.batches.is_empty() || !self.files.is_empty() || !report.errors.is_empty() {
            printer.report(report);
        }
        for found in &self.batches {
            match found.open_batch() {
                Ok(opened) => batch::run(opened, checker, printer),
                Err(error) => printer.report(&Report::of_error(error)),
            }
        }
    }
}
