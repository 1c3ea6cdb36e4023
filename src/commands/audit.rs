//! `bbcheck audit`

use std::path::PathBuf;

use super::compare::command::Flags;
use crate::base::error::Result;
use crate::check::Spec;
use crate::commands::compare::audit::audit;
use crate::frontend::input::Task;
use crate::spec::BoundSpec;
use crate::workspace::files::{self, Importer};

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 the examples catch every bug, 1 some get through, 2 a wrong call, spec or path."
)]
pub struct Arguments {
    /// The spec whose examples are to be tried
    #[arg(long, value_name = "FILE")]
    spec: PathBuf,
    /// The task file, if the spec takes its code from artifacts
    task: Option<PathBuf>,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(Arguments { spec, task, flags }: &Arguments) -> Result<u8> {
    let sink = flags.sink()?;
    let spec = Spec::read(spec)?;
    let task = task.as_ref().map(|path| Task::read(&files::read_file(path)?)).transpose()?;
    let bound = BoundSpec::new(&spec.0, task.as_ref().map_or(&[], |task| &task.artifacts))?;
    let audit = audit(&bound, &Importer::default(), &flags.tracing()?)?;
    flags.print(sink, &audit, &audit.document())?;
    Ok(u8::from(audit.lets_bugs_through()))
}
