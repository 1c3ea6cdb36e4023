//! `bbcheck judge`

use std::path::PathBuf;
use std::sync::Arc;

use super::checking::{Flags, Selection};
use crate::base::error::Result;
use crate::workspace::files::Disk;
use crate::workspace::project::{Project, Purpose};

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
    let mut printer = arguments.flags.printer(true, &arguments.paths)?;
    let checker = job.checker(&project, Purpose::Judge);
    let selection = Selection::of(&arguments.paths, checker);
    selection.print(&selection.check(checker), checker, &mut printer);
    printer.finish(true)
}
