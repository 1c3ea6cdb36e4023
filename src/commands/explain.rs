//! `bbcheck explain`

use super::output;
use crate::base::error::{Error, Result};
use crate::base::pages::PAGES;

#[derive(clap::Args)]
pub struct Arguments {
    /// The rule's id, as `bbcheck rules` lists it
    rule: String,
}

pub fn run(Arguments { rule }: &Arguments) -> Result<u8> {
    let unknown = || Error::new(format!("unknown rule `{rule}`")).suggest(rule, PAGES.iter().map(|page| page.id));
    let page = PAGES.iter().find(|page| page.id == rule).ok_or_else(unknown)?;
    output::print(|out| out.write_all(page.text.as_bytes())).map(|()| 0)
}
