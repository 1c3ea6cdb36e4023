//! `bbcheck compare`

use std::io::Write;
use std::path::{Path, PathBuf};

use crate::base::error::{Error, Result};
use crate::check::Spec;
use crate::commands::compare::document::{self, Block};
use crate::commands::compare::{Preference, compare};
use crate::commands::output::Sink;
use crate::tracer::Tracing;

#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 a recommendation, 2 a wrong call, spec, path or revision, 3 inconclusive.")]
pub struct Arguments {
    /// The submitted solution: a file, a folder, a git revision or REVISION:PATH
    red: PathBuf,
    /// The alternative, in any of the same forms
    blue: PathBuf,
    /// The code before either change, in any of the same forms
    #[arg(long, value_name = "OLD")]
    base: Option<PathBuf>,
    /// The spec to judge both against. Without it, the base is the reference for each changed export
    #[arg(long, value_name = "FILE")]
    spec: Option<PathBuf>,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// For a terminal
    #[default]
    Pretty,
    /// A pull request comment
    Markdown,
    /// One document
    Json,
}

/// What `compare` and `audit` share.
#[derive(clap::Args)]
pub struct Flags {
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Write the report to this file, in place of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The seed of the tracer's inputs
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    /// How many inputs to generate for each program, beyond the examples
    #[arg(long, default_value_t = Tracing::DEFAULT_BUDGET as u32, value_name = "N")]
    budget: u32,
}

impl Flags {
    pub fn tracing(&self) -> Result<Tracing> {
        let worker =
            std::env::current_exe().map_err(|error| Error::new(format!("cannot find the bbcheck binary: {error}")))?;
        Ok(Tracing { seed: self.seed, budget: self.budget as usize, ..Tracing::new(worker) })
    }

    pub fn sink(&self) -> Result<Sink> {
        Sink::open(self.output.as_deref())
    }

    pub fn print(&self, sink: Sink, data: &impl serde::Serialize, blocks: &[Block]) -> Result<()> {
        let colour = sink.wants_colour();
        sink.print(|out: &mut dyn Write| match self.format {
            Format::Pretty => document::write_pretty(out, blocks, colour),
            Format::Markdown => document::write_markdown(out, blocks),
            Format::Json => writeln!(out, "{}", serde_json::to_string_pretty(data)?),
        })
    }
}

pub fn run(Arguments { red, blue, base, spec, flags }: &Arguments) -> Result<u8> {
    if spec.is_none() && base.is_none() {
        let help = "give `--spec`, or give `--base` to ask whether the two keep its behaviour";
        return Err(Error::new("there is nothing to check the two against").help(help));
    }
    let sides: Vec<&Path> = [red, blue].into_iter().chain(base).map(PathBuf::as_path).collect();
    let sink = flags.sink()?;
    let spec = spec.as_ref().map(Spec::read).transpose()?;
    let comparison = compare(&sides, spec.as_ref().map(|spec| &*spec.0), &flags.tracing()?)?;
    flags.print(sink, &comparison, &comparison.document())?;
    Ok(if comparison.recommendation == Preference::Inconclusive { 3 } else { 0 })
}
