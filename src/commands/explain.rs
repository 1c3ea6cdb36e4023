//! `bbcheck explain`

use super::output;
use crate::base::error::{Error, Result};
use crate::base::pages::{self, PAGES};
use crate::spec::checks::CHECKS;
use crate::spec::manual;

#[derive(clap::Args)]
pub struct Arguments {
    /// A rule's id, as `bbcheck rules` lists it, or a check of a spec, such as `pure` or `time`
    #[arg(value_name = "RULE_OR_CHECK")]
    name: String,
}

pub fn run(Arguments { name }: &Arguments) -> Result<u8> {
    let unknown =
        || Error::new(format!("`{name}` is neither a rule nor a check")).suggest(name, pages::ids().chain(CHECKS));
    let of_rule = PAGES.iter().find(|page| page.id == name).map(|page| page.text.to_owned());
    let text = of_rule.or_else(|| manual::page(name)).ok_or_else(unknown)?;
    output::print(|out| out.write_all(text.as_bytes())).map(|()| 0)
}
