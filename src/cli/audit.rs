//! `bbcheck audit`

use crate::error::{Error, Result};

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: &Arguments) -> Result<u8> {
    Err(Error::new("`audit` is not built yet"))
}
