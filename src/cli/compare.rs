//! `bbcheck compare`

use crate::error::{Error, Result};

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: &Arguments) -> Result<u8> {
    Err(Error::new("`compare` is not built yet"))
}
