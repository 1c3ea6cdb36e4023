//! `bbcheck lsp`

use std::path::PathBuf;

use crate::base::error::Result;

#[derive(clap::Args)]
pub struct Arguments {
    /// The spec to check every file against, in place of those that would be found
    #[arg(long, value_name = "FILE")]
    spec: Option<PathBuf>,
    /// Leave out the findings that this file lists [default: the nearest bbcheck-baseline.json]
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Changes nothing. Some clients pass it to every server.
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run(arguments: &Arguments) -> Result<u8> {
    crate::commands::lsp::serve(arguments.spec.as_deref(), arguments.baseline.as_deref())
}
