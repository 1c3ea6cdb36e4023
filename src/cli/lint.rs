//! `bbcheck lint`

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use rayon::prelude::*;

use super::output;
use crate::check::{Options, Spec, check};
use crate::error::Result;
use crate::input::{self, Found};
use crate::report::{self, Report, Totals};

#[derive(Args)]
pub struct Arguments {
    /// Source files, folders, task files, or `-` for standard input
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The spec to check against
    #[arg(long, value_name = "FILE")]
    spec: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Exit with status 3 if a constraint is left undecided
    #[arg(long)]
    strict: bool,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Format {
    #[default]
    Pretty,
    Short,
    Json,
}

pub fn run(arguments: &Arguments) -> Result<u8> {
    let spec = arguments.spec.as_ref().map(Spec::read).transpose()?;
    let (files, errors) = input::find(&arguments.paths);
    let mut report = Report { errors, ..Report::default() };
    let check_files = |files: &[Found]| {
        let (inputs, errors): (Vec<_>, Vec<_>) = files
            .par_iter()
            .map(Found::read)
            .partition_map(|it| it.map_or_else(rayon::iter::Either::Right, rayon::iter::Either::Left));
        let mut report = Report { errors, ..Report::default() };
        if !inputs.is_empty() || files.is_empty() {
            report.absorb(check(&inputs, spec.as_ref(), &Options::default()));
        }
        report
    };
    if spec.is_none() {
        files.par_chunks(1).map(check_files).collect::<Vec<_>>().into_iter().for_each(|part| report.absorb(part));
    } else if !files.is_empty() || report.errors.is_empty() {
        report.absorb(check_files(&files));
    }
    let totals = Totals::of(&report);
    report.errors.iter().for_each(output::complain);
    if report.errors.is_empty() || !report.candidates.is_empty() || (spec.is_none() && report.files > 0) {
        output::print(|out| match arguments.format {
            Format::Pretty => {
                report::pretty::write(out, &report, output::wants_colour(&std::io::stdout()))?;
                writeln!(out, "{}", totals.closing_line())
            }
            Format::Short => report::short::write(out, &report),
            Format::Json => report::json::write(out, &report),
        })?;
        if arguments.format != Format::Pretty {
            output::remark(&totals.closing_line());
        }
    }
    Ok(totals.exit_status(arguments.strict))
}
