//! The words that are statuses, which the bundled signature `status-contradiction` lists.

use std::sync::LazyLock;

use serde::Deserialize;

#[derive(Deserialize)]
pub struct Statuses {
    pub success: Vec<String>,
    pub failure: Vec<String>,
}

/// Read apart from the signature, whose regexes take far longer to compile than a small file takes to check.
pub static STATUSES: LazyLock<Statuses> = LazyLock::new(|| {
    let text = include_str!("../../rules/status-contradiction.json");
    let signature: serde_json::Value = serde_json::from_str(text).expect("a bundled signature is JSON");
    Statuses::deserialize(&signature["statuses"]).expect("the signature lists its statuses")
});
