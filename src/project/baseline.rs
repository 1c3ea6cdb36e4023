//! A list of findings that are known and put up with. It knows them by their code, so they may move.

use std::collections::BTreeMap;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::input;
use crate::report::Finding;
use crate::source::Source;

pub const NAME: &str = "bbcheck-baseline.json";

/// Users keep these files, so every version ever written has to stay readable.
const VERSION: u64 = 1;
/// How many characters of a line are kept, spaces apart.
const MAX_CODE: usize = 200;

pub struct Baseline {
    /// Absolute. The paths within start from its folder.
    path: PathBuf,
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
    count: usize,
}

impl Known {
    fn of(file: String, finding: &Finding) -> Self {
        let source = &finding.location.place.source;
        let words: Vec<&str> = source.slice(source.line_range(finding.location.line)).split_whitespace().collect();
        let mut kept = 0;
        let is_kept = |character: &char| {
            kept += usize::from(*character != ' ');
            kept <= MAX_CODE
        };
        let code = words.join(" ").chars().take_while(is_kept).collect();
        let (entry, constraint) = (finding.entry.clone(), finding.constraint.clone());
        Self { file, entry, constraint, rule: finding.rule.to_owned(), code, count: 1 }
    }

    /// A broken constraint stays the same finding when a later release explains it by another rule, and any finding
    /// does when a formatter changes spaces, quotes or semicolons.
    fn is_like(&self, other: &Self) -> bool {
        let bare = |known: &Self| known.code.replace([' ', ';'], "").replace('\'', "\"");
        (&self.entry, &self.constraint) == (&other.entry, &other.constraint)
            && (self.constraint.is_some() || self.rule == other.rule)
            && bare(self) == bare(other)
    }
}

impl Baseline {
    pub fn empty(path: PathBuf) -> Self {
        Self { path, by_file: BTreeMap::new() }
    }

    pub fn read(source: &Source, path: PathBuf) -> Result<Self> {
        let invalid = |error: serde_json::Error| {
            let help = "to start afresh, remove it and run `bbcheck lint --write-baseline`";
            Error::new(format!("{} is not a baseline: {error}", source.path)).help(help)
        };
        let json: serde_json::Value = serde_json::from_str(&source.text).map_err(invalid)?;
        if let Some(version) = json["version"].as_u64().filter(|version| *version > VERSION) {
            let message =
                format!("{} is a baseline of version {version}, and this bbcheck reads up to {VERSION}", source.path);
            return Err(Error::new(message).help("upgrade bbcheck"));
        }
        let mut baseline = Self::empty(path);
        for known in Stored::deserialize(json).map_err(invalid)?.findings {
            baseline.by_file.entry(known.file.clone()).or_default().push(known);
        }
        Ok(baseline)
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    fn name_of(&self, file: &Path) -> String {
        input::relative(file, self.folder()).to_string_lossy().replace(MAIN_SEPARATOR, "/")
    }

    /// A test for the findings of one file. It passes each known finding as often as that was recorded.
    pub fn allowance(&self, file: &Path) -> impl FnMut(&Finding) -> bool + use<> {
        let mut left = self.by_file.get(&self.name_of(file)).cloned().unwrap_or_default();
        move |finding| {
            let met = Known::of(String::new(), finding);
            left.iter_mut().find(|known| known.count > 0 && known.is_like(&met)).map(|known| known.count -= 1).is_some()
        }
    }

    /// Replaces what is known of the `checked` files, and forgets the files that are gone.
    pub fn update<'a>(&mut self, checked: impl Iterator<Item = &'a PathBuf>, findings: &[(PathBuf, &Finding)]) {
        let folder = self.folder().to_owned();
        self.by_file.retain(|name, _| folder.join(name).exists());
        for file in checked {
            self.by_file.remove(&self.name_of(file));
        }
        for (file, finding) in findings {
            let met = Known::of(self.name_of(file), finding);
            let all = self.by_file.entry(met.file.clone()).or_default();
            match all.iter_mut().find(|known| known.is_like(&met)) {
                Some(known) => known.count += 1,
                None => all.push(met),
            }
        }
    }

    pub fn text(&self) -> String {
        let mut findings: Vec<Known> = self.by_file.values().flatten().cloned().collect();
        findings.sort();
        format!("{:#}\n", serde_json::json!(Stored { version: VERSION, findings }))
    }
}
