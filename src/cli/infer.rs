//! `bbcheck infer`

use crate::error::{Error, Result};

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: &Arguments) -> Result<u8> {
    Err(Error::new("`infer` is not built yet"))
}
