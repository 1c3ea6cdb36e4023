//! The command line, one file per command.

mod batch;
mod checking;
mod explain;
mod judge;
mod lint;
mod output;
mod printer;
mod rules;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::error::Result;
use crate::trace::worker;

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
    /// Give each candidate a verdict, and each violator the input that shows it
    Judge(judge::Arguments),
    /// Print the page of a rule
    Explain(explain::Arguments),
    /// List the rules
    Rules,
}

/// Runs the command that the process was started with.
pub fn run() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|word| word == worker::COMMAND) {
        return worker::serve();
    }
    let command = Arguments::parse().command;
    let status: Result<u8> = crate::threads::run(|| match command {
        Command::Lint(arguments) => lint::run(&arguments),
        Command::Judge(arguments) => judge::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Rules => rules::run(),
    });
    ExitCode::from(status.unwrap_or_else(|error| {
        output::complain(&error);
        2
    }))
}
