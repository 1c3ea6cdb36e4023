//! Reads `assume`, of a spec or of the settings.

use super::value::is_identifier;
use super::{checks, fields};
use crate::base::assumption::{Assumption, Trust};
use crate::base::complexity::Bound;
use crate::base::error::Result;
use crate::base::yaml::Node;

const FLAGS: [(&str, Trust); 6] = [
    ("pure", Trust::PURE),
    ("stateless", Trust::STATELESS),
    ("keeps-input", Trust::KEEPS_INPUT),
    ("deterministic", Trust::DETERMINISTIC),
    ("no-io", Trust::NO_IO),
    ("fresh-result", Trust::FRESH_RESULT),
];
pub const BOUNDS: [&str; 2] = ["time", "space"];

pub fn flags() -> impl Iterator<Item = &'static str> {
    FLAGS.into_iter().map(|(key, _)| key)
}

/// `params` are the names that a path may start from, if they are known.
pub fn read(node: &Node, params: Option<&[&str]>) -> Result<Vec<Assumption>> {
    let one = |(key, value): &(Node, Node)| {
        let assumption = Assumption { name: key.key().to_owned(), trust: trust(value)? };
        let (name, mut path) = (&assumption.name, assumption.name.split('.'));
        let is_valid = match assumption.import() {
            Some((module, export)) => !module.is_empty() && is_identifier(export),
            None => path.clone().all(|part| is_identifier(part.trim_end_matches("[]"))),
        };
        if !is_valid {
            let error = key.error(format!("`{name}` is neither a path from a parameter nor an import"));
            return Err(error.help("write one such as `store.get` or `some-package#clamp`"));
        }
        let root = path.next().unwrap_or_default().trim_end_matches("[]");
        match params.filter(|params| assumption.import().is_none() && !params.contains(&root)) {
            Some(params) => {
                Err(key.error(format!("`{root}` is not a parameter")).suggest(root, params.iter().copied()))
            }
            None => Ok(assumption),
        }
    };
    fields::pairs(node, "`assume`")?.iter().map(one).collect()
}

fn trust(node: &Node) -> Result<Trust> {
    let mut trust = Trust::empty();
    for (key, value) in fields::record(node, "an assumption", &Vec::from_iter(flags().chain(BOUNDS)))? {
        let key = key.key();
        trust |= match FLAGS.iter().find(|(own, _)| *own == key) {
            Some((_, flag)) if fields::flag(value, &format!("`{key}`"))? => *flag,
            Some(_) => Trust::empty(),
            None => match (key, checks::growth(value, &format!("`{key}`"), &[])?) {
                ("time", bound) if bound.is_constant() => Trust::CONSTANT_TIME,
                ("time", bound) if bound.within(&Bound::variable("n")) => Trust::LINEAR_TIME,
                ("space", bound) if bound.is_constant() => Trust::CONSTANT_SPACE,
                _ => Trust::empty(),
            },
        };
    }
    Ok(trust)
}
