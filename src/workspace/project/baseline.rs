//! A list of findings that are known and put up with. It knows them by their code, so they may move.

use std::collections::BTreeMap;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::digest::unformatted;
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::verdict::identity::{self, shortened};
use crate::verdict::report::Finding;
use crate::workspace::files;

pub const NAME: &str = "bbcheck-baseline.json";

/// Users keep these files, so every version ever written has to stay readable.
const VERSION: u64 = 1;

pub struct Baseline {
    /// Absolute. The paths within start from its folder.
    pub(super) path: PathBuf,
    by_file: BTreeMap<String, Vec<Known>>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u64,
    findings: Vec<Known>,
}

#[derive(Clone, Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
pub struct Known {
    file: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    entry: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    constraint: Option<String>,
    rule: String,
    /// The line on which the finding starts.
    code: String,
    /// The constructs that it involves in other files. A call that leads to another defect is a new finding.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    through: Vec<String>,
    /// The growth that it found. A line that gets costlier is a new finding.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cost: Option<String>,
    /// That of the function's code and then of what it imports, if other defects can hide behind this finding.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    digest: Option<String>,
    count: usize,
}

impl Known {
    fn of(file: String, finding: &Finding) -> Self {
        let code = identity::first_line(finding);
        let through = finding.elsewhere().map(|it| shortened(it.place.source.slice(it.place.range))).collect();
        let (entry, constraint) = (finding.entry.clone(), finding.constraint.clone());
        let (cost, digest) = (finding.cost.as_ref().map(ToString::to_string), finding.digest.clone());
        Self { file, entry, constraint, rule: finding.rule.to_owned(), code, through, cost, digest, count: 1 }
    }

    /// A broken constraint stays the same finding when a later release explains it by another rule, and any finding
    /// does when a formatter changes spaces, quotes or semicolons.
    fn identity(&self) -> Identity {
        let cause = self.constraint.clone().ok_or_else(|| self.rule.clone());
        (self.entry.clone(), cause, identity::without_layout(&self.code))
    }

    fn is_on_same_way(&self, met: &Self) -> bool {
        // A construct of many lines is known by its first alone.
        let is_alike = |(old, new): (&String, &String)| {
            let (old, new) = (unformatted(old), unformatted(new));
            old.starts_with(&new) || new.starts_with(&old)
        };
        self.through.len() == met.through.len() && self.through.iter().zip(&met.through).all(is_alike)
    }

    /// What an earlier release did not record is not held against a finding.
    fn allows(&self, met: &Self) -> bool {
        (self.cost.is_none() || self.cost == met.cost)
            && self.digest.as_ref().is_none_or(|old| met.digest.as_ref().is_some_and(|new| new.starts_with(old)))
            && (self.through.is_empty() || self.is_on_same_way(met))
    }
}

/// Whether two findings involve the same constructs in other files.
pub(super) fn is_on_same_way(old: &Finding, new: &Finding) -> bool {
    Known::of(String::new(), old).is_on_same_way(&Known::of(String::new(), new))
}

/// The entry, the constraint or else the rule, and the code.
type Identity = (Option<String>, std::result::Result<String, String>, String);

impl Baseline {
    pub fn empty(path: PathBuf) -> Self {
        Self { path, by_file: BTreeMap::new() }
    }

    pub fn read(source: &Source, path: PathBuf) -> Result<Self> {
        let invalid = |error: serde_json::Error| {
            let help = match path.ends_with(NAME) {
                true => "to start afresh, remove it and run `bbcheck lint --write-baseline`",
                false => "the word after the flag is the baseline's own path; put the files to check before the flag",
            };
            Error::new(format!("{} is not a baseline: {error}", source.path)).help(help)
        };
        let json: serde_json::Value = serde_json::from_str(&source.text).map_err(invalid)?;
        if let Some(version) = json["version"].as_u64().filter(|version| *version > VERSION) {
            let message =
                format!("{} is a baseline of version {version}, and this bbcheck reads up to {VERSION}", source.path);
            return Err(Error::new(message).help("upgrade bbcheck"));
        }
        let mut baseline = Self::empty(path.clone());
        for known in Stored::deserialize(json).map_err(invalid)?.findings {
            baseline.by_file.entry(known.file.clone()).or_default().push(known);
        }
        Ok(baseline)
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    fn name_of(&self, file: &Path) -> String {
        files::relative(file, self.folder()).to_string_lossy().replace(MAIN_SEPARATOR, "/")
    }

    pub fn lists(&self, file: &Path) -> bool {
        !self.by_file.is_empty() && self.by_file.contains_key(&self.name_of(file))
    }

    /// A test for the findings of one file. It passes each known finding as often as that was recorded.
    pub fn allowance(&self, file: &Path) -> impl FnMut(&Finding) -> bool + use<> {
        let mut left: FxHashMap<Identity, Vec<Known>> = FxHashMap::default();
        for known in self.by_file.get(&self.name_of(file)).into_iter().flatten() {
            left.entry(known.identity()).or_default().push(known.clone());
        }
        move |finding| {
            let met = Known::of(String::new(), finding);
            let known = left.get_mut(&met.identity()).into_iter().flatten().find(|it| it.count > 0 && it.allows(&met));
            known.map(|known| known.count -= 1).is_some()
        }
    }

    /// Forgets the files that are gone. One that git tracks may only be left out of a sparse checkout.
    pub fn prune(&mut self, tracked: &[PathBuf]) {
        let folder = self.folder().to_owned();
        let tracked: FxHashSet<String> = tracked.iter().map(|file| self.name_of(file)).collect();
        self.by_file.retain(|name, _| folder.join(name).exists() || tracked.contains(name));
    }

    /// Replaces what is known of the `checked` files.
    pub fn update<'a>(&mut self, checked: impl Iterator<Item = &'a PathBuf>, findings: &[(PathBuf, &Finding)]) {
        let replaced: FxHashSet<String> = checked.map(|file| self.name_of(file)).collect();
        self.by_file.retain(|name, _| !replaced.contains(name));
        let mut counted: FxHashMap<_, Known> = FxHashMap::default();
        for (file, finding) in findings {
            let met = Known::of(self.name_of(file), finding);
            counted
                .entry((met.file.clone(), met.identity(), met.cost.clone(), met.through.clone()))
                .and_modify(|known| known.count += 1)
                .or_insert(met);
        }
        for ((file, identity, ..), met) in counted {
            // A file that was only imported keeps its entries, which must not be counted twice.
            let all = self.by_file.entry(file.clone()).or_default();
            if !replaced.contains(&file) {
                all.retain(|known| known.identity() != identity);
            }
            all.push(met);
        }
    }

    pub fn text(&self) -> String {
        let mut findings: Vec<Known> = self.by_file.values().flatten().cloned().collect();
        findings.sort();
        format!("{:#}\n", serde_json::json!(Stored { version: VERSION, findings }))
    }
}

/// Whether a file holds a baseline, whatever its name.
pub fn is_in(path: &Path) -> bool {
    let json = || serde_json::from_slice::<serde_json::Value>(&std::fs::read(path).ok()?).ok();
    json().is_some_and(|json| json.get("candidates").is_none() && Stored::deserialize(json).is_ok())
}
