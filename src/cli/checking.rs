//! What `lint` and `judge` share: their common flags, and the way from paths to printed reports.

use std::path::PathBuf;

use rayon::iter::Either;
use rayon::prelude::*;

use super::batch;
use super::printer::{Destination, Printer};
use crate::check::{Options, Spec, check};
use crate::error::{Error, Result};
use crate::input::{self, Found};
use crate::report::Report;
use crate::trace::Tracing;

#[derive(clap::Args)]
pub struct Flags {
    /// The spec to check against
    #[arg(long, value_name = "FILE")]
    spec: Option<PathBuf>,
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
    pub needs_spec: bool,
}

impl Flags {
    pub fn printer(&self, is_review: bool, paths: &[PathBuf]) -> Result<Printer> {
        self.destination.printer(is_review, &[paths, self.spec.as_slice()].concat())
    }

    pub fn job(&self, traces: bool, needs_spec: bool) -> Result<Job> {
        let worker =
            || std::env::current_exe().map_err(|error| Error::new(format!("cannot find the bbcheck binary: {error}")));
        let tracing = |worker| Tracing { seed: self.seed, budget: self.budget as usize, ..Tracing::new(worker) };
        let options = Options { tracing: traces.then(worker).transpose()?.map(tracing) };
        Ok(Job { spec: self.spec.as_ref().map(Spec::read).transpose()?, options, needs_spec })
    }
}

impl Job {
    pub fn required<'a>(&self, spec: Option<&'a Spec>) -> Result<Option<&'a Spec>> {
        match spec {
            None if self.needs_spec => {
                Err(Error::new("there is no spec to judge against").help("give one with `--spec`"))
            }
            _ => Ok(spec),
        }
    }

    pub fn run(&self, paths: &[PathBuf], printer: &mut Printer) -> Result<()> {
        let (found, errors) = input::find(paths);
        let (batches, files): (Vec<Found>, Vec<Found>) = found.into_iter().partition(Found::is_batch);
        let mut report = Report { errors, ..Report::default() };
        if !files.is_empty() || (batches.is_empty() && report.errors.is_empty()) {
            match self.required(self.spec.as_ref())? {
                Some(_) => report.absorb(self.check_files(&files)),
                // Files have no bearing on each other here, so each can be dropped as soon as it is done.
                None => files
                    .par_chunks(1)
                    .map(|file| self.check_files(file))
                    .collect::<Vec<_>>()
                    .into_iter()
                    .for_each(|part| report.absorb(part)),
            }
        }
        if batches.is_empty() || !files.is_empty() || !report.errors.is_empty() {
            printer.report(&report);
        }
        for found in batches {
            match found.open_batch() {
                Ok(opened) => batch::run(opened, self, printer),
                Err(error) => printer.report(&Report { errors: vec![error], ..Report::default() }),
            }
        }
        Ok(())
    }

    fn check_files(&self, files: &[Found]) -> Report {
        let (inputs, errors): (Vec<_>, Vec<_>) =
            files.par_iter().partition_map(|file| file.read().map_or_else(Either::Right, Either::Left));
        let mut report = Report { errors, ..Report::default() };
        if !inputs.is_empty() || files.is_empty() {
            report.absorb(check(&inputs, self.spec.as_ref(), &self.options));
        }
        report
    }
}
