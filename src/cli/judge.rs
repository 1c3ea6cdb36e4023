//! `bbcheck judge`

use std::path::PathBuf;

use super::checking::Flags;
use crate::error::Result;

#[derive(clap::Args)]
pub struct Arguments {
    /// Source files, folders, task files, `.jsonl` batches, or `-` for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    flags: Flags,
    /// Run no candidate
    #[arg(long = "static")]
    is_static: bool,
}

pub fn run(arguments: &Arguments) -> Result<u8> {
    let mut printer = arguments.flags.printer(true, &arguments.paths)?;
    arguments.flags.job(!arguments.is_static, true)?.run(&arguments.paths, &mut printer)?;
    printer.finish(true)
}
