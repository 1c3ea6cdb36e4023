//! `bbcheck schema`

use clap::ValueEnum;

use super::output;
use crate::base::error::Result;
use crate::spec::schema;

#[derive(Clone, Copy, Default, ValueEnum)]
enum Subject {
    /// A spec
    #[default]
    Spec,
    /// bbcheck.yaml
    Config,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// Which kind of file to describe
    #[arg(value_enum, default_value_t)]
    kind: Subject,
}

pub fn run(arguments: &Arguments) -> Result<u8> {
    let schema = match arguments.kind {
        Subject::Spec => schema::of_spec(),
        Subject::Config => crate::workspace::project::config::schema(),
    };
    output::print(|out| writeln!(out, "{schema:#}")).map(|()| 0)
}
