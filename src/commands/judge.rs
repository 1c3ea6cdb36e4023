//! `bbcheck judge`

use std::path::PathBuf;
use std::sync::Arc;

use super::checking::{self, Flags};
use crate::base::error::Result;
use crate::workspace::files::Disk;
use crate::workspace::project::{Project, Purpose, Selection};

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
    let project = Project::here(Arc::new(Disk))?;
    let job = arguments.flags.job(!arguments.is_static, &project)?;
    let mut printer = arguments.flags.destination.printer(true)?;
    let checker = job.checker(&project, Purpose::Judge);
    let selection = Selection::of(&arguments.paths, checker);
    checking::print(&selection, &selection.check(checker), checker, &mut printer);
    printer.finish(true)
}
