//! `bbcheck summary`

use std::path::PathBuf;

use super::dataset::summary::Summary;
use super::dataset::{Rates, sample};
use super::output::{self, Sink};
use crate::base::error::{Error, Result};

#[derive(clap::Args)]
pub struct Arguments {
    /// What `judge --format jsonl` wrote for a data set or for its parts, or `-` for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print it as JSON, as `judge --summary` writes it
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rates: Rates,
}

pub fn run(Arguments { paths, json, rates }: &Arguments) -> Result<u8> {
    let mut summary = Summary::default();
    for result in sample::files(paths).into_iter().flat_map(sample::records) {
        let added = result.record.and_then(|line| summary.add(&line).map_err(Error::new));
        let placed = |error| Error::new(format!("{}:{}: cannot count this line: {error}", result.file, result.line));
        added.map_err(|error| if result.line == 0 { error } else { placed(error) })?;
    }
    if summary.is_empty() {
        return Err(Error::new(format!("there is no result in {}", output::shell_words(paths))));
    }
    let colour = Sink::Standard.wants_colour();
    output::print(|out| {
        if *json { writeln!(out, "{:#}", summary.to_json(&rates.k)) } else { summary.write(out, &rates.k, colour) }
    })?;
    Ok(0)
}
