//! `bbcheck rules`

use super::output;
use crate::base::error::Result;
use crate::base::pages::PAGES;

pub fn run() -> Result<u8> {
    let width = PAGES.iter().map(|page| page.id.len()).max().unwrap_or(0);
    output::print(|out| PAGES.iter().try_for_each(|page| writeln!(out, "{:width$}  {}", page.id, page.summary())))?;
    Ok(0)
}
