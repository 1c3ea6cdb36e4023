//! `bbcheck completions`

use clap::CommandFactory;
use clap_complete::Shell;

use super::output;
use crate::base::error::Result;

#[derive(clap::Args)]
pub struct Arguments {
    /// The shell to write the script for
    shell: Shell,
}

pub fn run(arguments: &Arguments) -> Result<u8> {
    // The generator panics if a write fails, so it is given memory to write to.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut super::Arguments::command(), "bbcheck", &mut script);
    output::print(|out| out.write_all(&script)).map(|()| 0)
}
