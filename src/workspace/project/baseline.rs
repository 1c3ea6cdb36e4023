//! A list of findings that are known and put up with. It knows them by their code, so they may move.

use std::collections::BTreeMap;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::base::source::{Range, Source};
use crate::frontend::parse::{self, Statements};
use crate::verdict::report::{Candidate, Finding};
use crate::workspace::files;

pub const NAME: &str = "bbcheck-baseline.json";

/// Users keep these files, so every version ever written has to stay readable.
const VERSION: u64 = 1;
/// How many characters of a line are kept, spaces apart.
const MAX_CODE: usize = 200;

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
    /// The growth that it found. A line that gets costlier is a new finding.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cost: Option<String>,
    /// That of the function's code, if other defects can hide behind this finding.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    digest: Option<String>,
    count: usize,
}

impl Known {
    fn of(file: String, finding: &Finding) -> Self {
        let source = &finding.location.place.source;
        let line = source.slice(source.line_range(finding.location.line)).trim();
        // A minified line is long, and has many findings, so it is read no further than it is kept.
        let mut last = ' ';
        let spaced = line.chars().map(|it| if it.is_whitespace() { ' ' } else { it });
        let spaced = spaced.filter(|it| (std::mem::replace(&mut last, *it), *it) != (' ', ' '));
        let mut kept = 0;
        let is_kept = |character: &char| {
            kept += usize::from(*character != ' ');
            kept <= MAX_CODE
        };
        let code = spaced.take_while(is_kept).collect();
        let (entry, constraint) = (finding.entry.clone(), finding.constraint.clone());
        let (cost, digest) = (finding.cost.clone(), finding.digest.clone().filter(|_| stands_for_others(finding)));
        Self { file, entry, constraint, rule: finding.rule.to_owned(), code, cost, digest, count: 1 }
    }

    /// A broken constraint stays the same finding when a later release explains it by another rule, and any finding
    /// does when a formatter changes spaces, quotes or semicolons.
    fn identity(&self) -> Identity {
        let cause = self.constraint.clone().ok_or_else(|| self.rule.clone());
        (self.entry.clone(), cause, self.code.replace([' ', ';'], "").replace('\'', "\""))
    }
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
            let fits = |recorded: &Option<String>, now: &Option<String>| recorded.is_none() || recorded == now;
            let mut alike = left.get_mut(&Known::of(String::new(), finding).identity()).into_iter().flatten();
            let known =
                alike.find(|it| it.count > 0 && fits(&it.cost, &finding.cost) && fits(&it.digest, &finding.digest));
            known.map(|known| known.count -= 1).is_some()
        }
    }

    /// Replaces what is known of the `checked` files, and forgets the files that are gone.
    pub fn update<'a>(&mut self, checked: impl Iterator<Item = &'a PathBuf>, findings: &[(PathBuf, &Finding)]) {
        let folder = self.folder().to_owned();
        self.by_file.retain(|name, _| folder.join(name).exists());
        let replaced: FxHashSet<String> = checked.map(|file| self.name_of(file)).collect();
        self.by_file.retain(|name, _| !replaced.contains(name));
        let mut counted: FxHashMap<(String, Identity, Option<String>), Known> = FxHashMap::default();
        for (file, finding) in findings {
            let met = Known::of(self.name_of(file), finding);
            counted
                .entry((met.file.clone(), met.identity(), met.cost.clone()))
                .and_modify(|known| known.count += 1)
                .or_insert(met);
        }
        for ((file, identity, _), met) in counted {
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

/// A failing input is one of all that fail, and a count of passes is one for the whole function.
fn stands_for_others(finding: &Finding) -> bool {
    finding.witness.is_some() || finding.rule == "extra-pass"
}

/// Gives each finding of one file a digest of its function and of what that uses there, whatever their layout.
pub fn add_digests(findings: &mut [Finding], candidates: &[&mut Candidate]) {
    let Some(source) = candidates.first().map(|it| crate::frontend::input::without_fences(&it.place.source)) else {
        return;
    };
    let Ok(tree) = parse::parse_commented(&source) else { return };
    let starts = std::iter::once(0).chain(tree.comments.iter().map(|comment| comment.end));
    let ends = tree.comments.iter().map(|comment| comment.start).chain([source.text.len() as u32]);
    let code = source.keeping(&starts.zip(ends).map(|(start, end)| Range { start, end }).collect::<Vec<_>>());
    let statements = Statements::of(&source, &tree.program);
    let places: FxHashMap<&String, u32> = candidates.iter().map(|it| (&it.name, it.place.range.start)).collect();
    let tidy = |at: usize| unformatted(code.slice(statements.ranges[at]));
    for finding in findings {
        let Some(offset) = finding.candidate.as_ref().and_then(|name| places.get(name)) else { continue };
        let mut texts: Vec<String> = statements.used_at(*offset).into_iter().map(tidy).collect();
        texts.sort();
        let mut sum = flate2::Crc::new();
        sum.update(texts.concat().as_bytes());
        finding.digest = Some(format!("{:08x}", sum.sum()));
    }
}

/// Code without what a formatter may change.
fn unformatted(code: &str) -> String {
    let bare = code.replace(|it: char| it.is_whitespace() || ";,".contains(it), "").replace('\'', "\"");
    let without_brackets = |before: &str| {
        let (start, params) = before.strip_suffix(")=>")?.rsplit_once('(')?;
        Some(format!("{start}{params}=>"))
    };
    bare.split_inclusive("=>").map(|piece| without_brackets(piece).unwrap_or_else(|| piece.to_owned())).collect()
}

/// Whether a file holds a baseline, whatever its name.
pub fn is_in(path: &Path) -> bool {
    let json = || serde_json::from_slice::<serde_json::Value>(&std::fs::read(path).ok()?).ok();
    json().is_some_and(|json| json.get("candidates").is_none() && Stored::deserialize(json).is_ok())
}
