//! The spec in a doc tag, such as `{ pure: true, space: O(1) }`. Each check's name is its id.

use std::sync::Arc;

use super::read::from_tree;
use super::signatures::Carrier;
use super::{Spec, checks, fields};
use crate::base::error::Result;
use crate::base::source::{Loader, Source};
use crate::base::yaml::{self, Kind, Node};

/// The keys of a whole spec that a tag may hold beside its checks.
pub const SETTINGS: [&str; 6] = ["params", "requires", "assume", "reference", "tolerance", "examples"];

pub fn read(source: &Arc<Source>, carrier: Carrier, loader: &dyn Loader, rules: &[&str]) -> Result<Spec> {
    let tag = yaml::read(source)?;
    let pairs = fields::record(&tag, "the tag", &[checks::CHECKS.as_slice(), &SETTINGS].concat())?;
    let (mut settings, checks): (Vec<_>, Vec<_>) =
        pairs.iter().cloned().partition(|(key, _)| SETTINGS.contains(&key.key()));
    let map = |pairs| Node { kind: Kind::Map(pairs), place: tag.place.clone(), tag: None };
    let constraints = checks.into_iter().map(|(key, value)| (key.clone(), map(vec![(key, value)])));
    settings.push((Node::scalar("constraints", &tag.place), map(constraints.collect())));
    read_whole(&map(settings), carrier, loader, rules)
}

/// A whole spec, as if a tag held it.
pub fn read_whole(tree: &Node, carrier: Carrier, loader: &dyn Loader, rules: &[&str]) -> Result<Spec> {
    let mut spec = from_tree(tree, Some(&carrier), loader, rules)?;
    spec.takes_more |= carrier.takes_more && !spec.params_declared && spec.reference.is_none();
    (spec.is_tag, spec.lacks_instance) = (true, carrier.needs_instance);
    Ok(spec)
}
