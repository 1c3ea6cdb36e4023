//! Tells bbcheck's files from other tools' of the same name. It goes by their keys, and takes a doubtful one for ours,
//! so that the spec's reader gets to name the mistake.

use std::sync::Arc;

use crate::base::error::nearest;
use crate::base::source::Source;
use crate::base::yaml::{self, Kind, Node};
use crate::spec::{checks::CHECKS, read::KEYS};

pub fn is_task(source: &Arc<Source>) -> bool {
    keys(source, &yaml::read(source).ok()).iter().any(|key| key == "artifacts")
}

/// `is_named_so` says that the file's name is that of a spec.
pub fn is_spec(source: &Arc<Source>, is_named_so: bool) -> bool {
    if !is_named_so && !source.text.contains("entry") {
        return false;
    }
    let root = yaml::read(source).ok();
    let written = keys(source, &root);
    let meant: Vec<Option<&str>> = written.iter().map(|key| nearest(key, KEYS.into_iter())).collect();
    let (has, means) = (|key| written.iter().any(|it| it == key), |key| meant.contains(&Some(key)));
    if !is_named_so {
        return has("entry") && (has("constraints") || has("examples"));
    }
    let asks = means("constraints") || means("examples");
    let constraints = root.iter().filter_map(|root| root.get("constraints")).flat_map(pairs);
    let has_check = constraints.flat_map(|(_, checks)| pairs(checks)).any(|(key, _)| CHECKS.contains(&key.key()));
    has("entry") || has_check || (asks && (means("entry") || meant.iter().all(Option::is_some)))
}

fn pairs(node: &Node) -> &[(Node, Node)] {
    if let Kind::Map(pairs) = &node.kind { pairs } else { &[] }
}

/// The keys at the top level. Where the YAML is broken, they are the words before a colon that are indented least.
fn keys(source: &Source, root: &Option<Node>) -> Vec<String> {
    if let Some(root) = root {
        return pairs(root).iter().map(|(key, _)| key.key().to_owned()).collect();
    }
    let lines = source.text.split(['\n', '\r']).filter(|line| line.contains(':') && !line.trim().starts_with('#'));
    let indent = |line: &str| line.len() - line.trim_start().len();
    let least = lines.clone().map(indent).min();
    let pieces = lines
        .filter(|line| Some(indent(line)) == least)
        .flat_map(|line| line.split(if line.trim_start().starts_with(['{', '"']) { &['{', ','][..] } else { &[] }));
    pieces.filter_map(|piece| Some(piece.split_once(':')?.0.trim().trim_matches(['"', '\'']).to_owned())).collect()
}
