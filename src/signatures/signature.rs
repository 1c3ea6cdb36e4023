//! Reads signatures in the JSON of the ALEF catalog.

use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex};

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::naming::Construct;
use super::regex::Regex;
use crate::base::error::{Error, Result};
use crate::base::source::{Range, Source};
use crate::spec::Spec;

/// The name and text of each `.json` file under `rules/`.
const BUNDLED: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/signatures.rs"));

pub struct Signature {
    pub id: &'static str,
    /// The file that it was read from.
    pub path: String,
    pub regex: Regex,
    pub exclusions: Vec<Exclusion>,
    pub message: Option<String>,
    /// What to call the two halves of a match.
    pub labels: [String; 2],
    pub help: Option<String>,
}

pub struct Exclusion {
    pub name: String,
    pub regex: Regex,
    pub rationale: String,
    pub is_for_source_only: bool,
    /// What it stands for in JavaScript and TypeScript, where the syntax tree then decides in place of the regex.
    pub construct: Option<Construct>,
}

pub fn bundled() -> impl Iterator<Item = Result<Arc<[Signature]>>> {
    BUNDLED.iter().map(|(name, text)| Signature::read(&Source::new(*name, *text)))
}

/// The signatures that an item of a spec's `rules` stands for, if it is a signature's file or a bundled one's id.
pub fn named(rule: &str, spec: &Spec) -> Option<Result<Arc<[Signature]>>> {
    let file = spec.signatures.iter().find(|(name, _)| name == rule).map(|(_, source)| source.clone());
    let own = || {
        BUNDLED
            .iter()
            .find(|(name, _)| name.strip_suffix(".json") == Some(rule))
            .map(|(name, text)| Source::new(*name, *text))
    };
    file.or_else(own).map(|source| Signature::read(&source))
}

/// The catalog gives its exclusions no `syntax`, so one takes that of the bundled exclusion with its name.
fn inherited_construct(name: &str) -> Option<Construct> {
    let documents = BUNDLED.iter().filter_map(|(_, text)| serde_json::from_str::<Value>(text).ok());
    let mut exclusions = documents.filter_map(|it| it["context_exclusions"].as_array().cloned()).flatten();
    Construct::named(exclusions.find(|exclusion| exclusion["name"] == name)?["syntax"].as_str()?)
}

/// A part of a signature file, with the path that leads to it.
struct Field<'a> {
    file: &'a Arc<Source>,
    path: String,
    value: &'a Value,
}

impl<'a> Field<'a> {
    fn get(&self, key: &str) -> Self {
        let path = if self.path.is_empty() { key.to_owned() } else { format!("{}.{key}", self.path) };
        Self { file: self.file, path, value: &self.value[key] }
    }

    fn error(&self, complaint: &str) -> Error {
        let written = self.value.as_str().map(|_| self.value.to_string()).unwrap_or_default();
        match self.file.text.find(&written).filter(|_| written.len() > 2) {
            Some(at) => {
                Error::at(self.file.place(Range::new(at, at + written.len())), format!("`{}` {complaint}", self.path))
            }
            None => Error::new(format!("{}: `{}` {complaint}", self.file.path, self.path)),
        }
    }

    fn optional_text(&self) -> Result<Option<&'a str>> {
        if self.value.is_null() { Ok(None) } else { self.text().map(Some) }
    }

    fn text(&self) -> Result<&'a str> {
        self.value
            .as_str()
            .ok_or_else(|| self.error(if self.value.is_null() { "is missing" } else { "must be a string" }))
    }

    fn items(&self) -> Result<Vec<Self>> {
        let item = |(at, value)| Self { file: self.file, path: format!("{}[{at}]", self.path), value };
        match self.value {
            Value::Null => Ok(Vec::new()),
            Value::Array(items) => Ok(items.iter().enumerate().map(item).collect()),
            _ => Err(self.error("must be a list")),
        }
    }

    fn regex(&self) -> Result<Regex> {
        let regex = Regex::new(self.text()?).map_err(|why| self.error(&format!("is not a usable regex: {why}")))?;
        match self.text()? {
            "" => Err(self.error("is empty, so it would match every line")),
            _ => Ok(regex),
        }
    }
}

impl Signature {
    /// A file holds one signature, or a list of them.
    pub fn read(file: &Arc<Source>) -> Result<Arc<[Self]>> {
        type Known = FxHashMap<(String, String), Arc<[Signature]>>;
        // A batch asks for the same ones for each candidate.
        static KNOWN: LazyLock<Mutex<Known>> = LazyLock::new(Mutex::default);
        let key = (file.path.clone(), file.text.clone());
        if let Some(known) = KNOWN.lock().ok().and_then(|known| known.get(&key).cloned()) {
            return Ok(known);
        }
        let value: Value = serde_json::from_str(&file.text).map_err(|error| {
            let line = file.line_range(error.line().clamp(1, file.line_count()));
            let start = file
                .text
                .floor_char_boundary((line.start as usize + error.column().saturating_sub(1)).min(line.end as usize));
            let cause = error.to_string();
            Error::at(
                file.place(Range::new(start, start)),
                format!("this is not JSON: {}", cause.split(" at line").next().unwrap_or_default()),
            )
        })?;
        let root = Field { file, path: String::new(), value: &value };
        let stem = Path::new(&file.path).file_stem().unwrap_or_default().to_string_lossy();
        let all: Arc<[Self]> = match value.is_array() {
            true => root
                .items()?
                .iter()
                .enumerate()
                .map(|(at, item)| Self::of(item, &format!("{stem}-{}", at + 1)))
                .collect::<Result<_>>()?,
            false => [Self::of(&root, &stem)?].into(),
        };
        KNOWN.lock().into_iter().for_each(|mut known| drop(known.insert(key.clone(), all.clone())));
        Ok(all)
    }

    fn of(root: &Field, default_id: &str) -> Result<Self> {
        let fix = |fix: &Field| {
            let cost = fix.get("cost").optional_text()?.map_or(String::new(), |cost| format!(" ({cost} cost)"));
            let advice = fix.get("advice").optional_text()?.map_or_else(|| fix.get("name").text(), Ok)?;
            Ok(format!("{}{cost}", advice.trim_end_matches('.')))
        };
        let fixes = root.get("fixes").items()?.iter().map(fix).collect::<Result<Vec<_>>>()?;
        let labels = match &root.get("labels").items()?[..] {
            [] => ["first this", "and then this"],
            [first, second] => [first.text()?, second.text()?],
            _ => return Err(root.get("labels").error("must have two items, one for each half of a match")),
        };
        Ok(Self {
            id: String::leak(root.get("id").optional_text()?.unwrap_or(default_id).to_owned()),
            path: root.file.path.clone(),
            regex: root.get("log_regex").regex()?,
            exclusions: root.get("context_exclusions").items()?.iter().map(Exclusion::of).collect::<Result<_>>()?,
            message: root.get("message").optional_text()?.map(str::to_owned),
            labels: labels.map(str::to_owned),
            help: (!fixes.is_empty()).then(|| fixes.join("; or ")),
        })
    }
}

impl Exclusion {
    fn of(field: &Field) -> Result<Self> {
        let (name, only, syntax) = (field.get("name").text()?, field.get("only"), field.get("syntax"));
        if only.optional_text()?.is_some_and(|only| only != "source") {
            return Err(only.error("can only be \"source\""));
        }
        let unknown =
            |word: &str| syntax.error("names no construct").suggest(word, Construct::ALL.map(|(name, _)| name));
        let construct =
            syntax.optional_text()?.map(|word| Construct::named(word).ok_or_else(|| unknown(word))).transpose()?;
        Ok(Self {
            name: name.to_owned(),
            regex: field.get("match").regex()?,
            rationale: field.get("rationale").optional_text()?.unwrap_or_default().to_owned(),
            is_for_source_only: !only.value.is_null(),
            construct: construct.or_else(|| inherited_construct(name)),
        })
    }
}
