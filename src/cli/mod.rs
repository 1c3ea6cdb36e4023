//! The command line, one file per command.

mod explain;
mod lint;
mod output;
mod rules;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::error::Result;

const EXIT_STATUSES: &str = "Exit status: 0 nothing violated, 1 something violated, 2 a wrong call, spec or path, \
                             3 nothing violated but something undecided.";

/// Checks JavaScript and TypeScript against the numbered constraints of a spec.
#[derive(Parser)]
#[command(version, after_help = EXIT_STATUSES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Report which constraints each candidate breaks, and where, without running it
    Lint(lint::Arguments),
    /// Print the page of a rule
    Explain(explain::Arguments),
    /// List the rules
    Rules,
}

/// Runs the command that the process was started with.
pub fn run() -> ExitCode {
    let command = Arguments::parse().command;
    let status: Result<u8> = crate::threads::run(|| match command {
        Command::Lint(arguments) => lint::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Rules => rules::run(),
    });
    ExitCode::from(status.unwrap_or_else(|error| {
        output::complain(&error);
        2
    }))
}
