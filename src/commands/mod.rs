//! The command line, one file per command.

mod audit;
mod batch;
mod checking;
mod compare;
mod completions;
mod dataset;
mod draft;
mod explain;
mod fix;
mod fixing;
mod help;
mod infer;
mod init;
mod judge;
mod lint;
mod lsp;
mod output;
mod pin;
mod printer;
mod proved;
mod rules;
mod scan;
mod schema;
mod summary;
mod tagging;

use std::io::Write;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::base::error::Result;
use crate::builtins::Builtin;
use crate::tracer::worker;

/// For `scripts/check-builtins.js`. Clap does not know it, as it would offer even a hidden command in completions.
const LIST_BUILTINS: &str = "__builtins";

/// Checks JavaScript and TypeScript against contracts, such as `pure` or `time: O(n)`, without running it.
#[derive(Parser)]
#[command(version, after_help = help::MAIN)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// How many threads to work on [default: one for each processor]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Neither read nor write the cache
    #[arg(long, global = true)]
    no_cache: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Report which constraints each candidate breaks, and where, without running it
    #[command(after_help = help::LINT)]
    Lint(lint::Arguments),
    /// Give each candidate a verdict, and each violator the input that shows it
    #[command(after_help = help::JUDGE)]
    Judge(judge::Arguments),
    /// Give pass@k and the totals for the results of `judge` on a data set
    Summary(summary::Arguments),
    /// Choose between two solutions, on evidence
    #[command(after_help = help::COMPARE)]
    Compare(compare::command::Arguments),
    /// Look for text signatures in logs and sources
    #[command(after_help = help::SCAN)]
    Scan(scan::command::Arguments),
    /// Print each function's effects, passes, time and space, with no spec
    #[command(after_help = help::INFER)]
    Infer(infer::Arguments),
    /// Tag functions with what is proved of them, draft a spec, or install the git hook
    #[command(after_help = help::INIT)]
    Init(init::Arguments),
    /// Show which plausible bugs a spec's examples would let through
    #[command(after_help = help::AUDIT)]
    Audit(audit::Arguments),
    /// Explain a rule, or a check of a spec such as `pure`
    #[command(after_help = help::EXPLAIN)]
    Explain(explain::Arguments),
    /// List the rules; `explain` describes each, and the checks of a spec too
    Rules,
    /// Print the JSON Schema of a spec, or of bbcheck.yaml
    #[command(after_help = help::SCHEMA)]
    Schema(schema::Arguments),
    /// Serve an editor, over standard input and output
    Lsp(lsp::command::Arguments),
    /// Print a shell's completion script
    #[command(after_help = help::COMPLETIONS)]
    Completions(completions::Arguments),
}

fn list_builtins() -> ExitCode {
    let written = Builtin::all().try_for_each(|(builtin, _)| writeln!(std::io::stdout(), "{builtin}"));
    if written.is_ok() { ExitCode::SUCCESS } else { ExitCode::from(2) }
}

/// Runs the command that the process was started with.
pub fn run() -> ExitCode {
    match std::env::args_os().nth(1) {
        Some(word) if word == worker::COMMAND => return worker::serve(),
        Some(word) if word == LIST_BUILTINS => return list_builtins(),
        _ => {}
    }
    let Arguments { command, jobs, no_cache } = Arguments::parse();
    jobs.into_iter().for_each(|count| crate::base::threads::limit(count.into()));
    let status: Result<u8> = crate::base::threads::run(|| match command {
        Command::Lint(arguments) => lint::run(&arguments),
        Command::Judge(arguments) => judge::run(&arguments),
        Command::Summary(arguments) => summary::run(&arguments),
        Command::Compare(arguments) => compare::command::run(&arguments),
        Command::Scan(arguments) => scan::command::run(&arguments),
        Command::Infer(arguments) => infer::run(&arguments, !no_cache),
        Command::Audit(arguments) => audit::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Rules => rules::run(),
        Command::Init(arguments) => init::run(&arguments),
        Command::Schema(arguments) => schema::run(&arguments),
        Command::Lsp(arguments) => lsp::command::run(&arguments),
        Command::Completions(arguments) => completions::run(&arguments),
    });
    ExitCode::from(status.unwrap_or_else(|error| {
        output::complain(&error);
        2
    }))
}
