//! `bbcheck scan`

use crate::error::{Error, Result};

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: &Arguments) -> Result<u8> {
    Err(Error::new("`scan` is not built yet"))
}
