//! `bbcheck lint`

use std::path::PathBuf;

use super::checking::Flags;
use crate::error::Result;

#[derive(clap::Args)]
pub struct Arguments {
    /// Source files, folders, task files, `.jsonl` batches, or `-` for standard input
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    flags: Flags,
    /// Also run each candidate, in the sealed tracer
    #[arg(long)]
    trace: bool,
    /// Exit with status 3 if a constraint is left undecided
    #[arg(long)]
    strict: bool,
}

pub fn run(arguments: &Arguments) -> Result<u8> {
    let mut printer = arguments.flags.printer(false, &arguments.paths)?;
    arguments.flags.job(arguments.trace, false)?.run(&arguments.paths, &mut printer)?;
    printer.finish(arguments.strict)
}
