//! `bbcheck judge`

use std::path::PathBuf;
use std::sync::Arc;

use super::checking::{self, Flags};
use super::dataset;
use crate::base::error::Result;
use crate::base::threads;
use crate::check::Spec;
use crate::formats::Strictness;
use crate::spec;
use crate::verdict::report::Undecided;
use crate::workspace::files::{self, Disk};
use crate::workspace::project::{Project, Purpose, Selection};

#[derive(clap::Args)]
pub struct Arguments {
    /// Source files, folders, task files, `.jsonl` batches, or `-` for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    flags: Flags,
    /// A test file that has to pass: a script of assertions, or one for `node:test`, Jest or Vitest
    #[arg(long, value_name = "FILE")]
    tests: Option<PathBuf>,
    /// Run no candidate
    #[arg(long = "static")]
    is_static: bool,
    /// Also call each candidate with these arguments, written as JavaScript: '[1, 2], 5'. It may be repeated
    #[arg(long = "input", value_name = "ARGS", allow_hyphen_values = true, conflicts_with = "is_static")]
    inputs: Vec<String>,
    #[command(flatten)]
    dataset: dataset::Flags,
}

pub fn run(arguments: &Arguments) -> Result<u8> {
    let project = Project::here(Arc::new(Disk))?;
    let mut job = arguments.flags.job(!arguments.is_static, &project)?;
    if let Some(path) = &arguments.tests {
        job.spec = Some(Spec::with_tests(job.spec.as_ref(), files::read_file(path)?)?);
    }
    if let Some(tracing) = &mut job.options.tracing {
        let read = |text: &String| spec::arguments::read("--input", text);
        tracing.inputs = threads::run(|| arguments.inputs.iter().map(read).collect::<Result<_>>())?;
    }
    if arguments.flags.destination.format.is_for_ci() {
        job.options.undecided = Undecided::Unmasked;
    }
    if arguments.dataset.apply_to(&arguments.paths)? {
        job.options.keeps_files_whole = true;
        return dataset::run(&arguments.paths, &arguments.dataset, &job, &arguments.flags.destination);
    }
    let mut printer = arguments.flags.destination.printer(true, Strictness { undecided: true, warnings: false })?;
    let checker = job.checker(&project, Purpose::Judge);
    let selection = Selection::of(&arguments.paths, checker);
    checking::print(&selection, &selection.check(checker), checker, &mut printer);
    printer.finish()
}
