//! `bbcheck.yaml`: which spec is for which files, what to pass over, and how much each rule matters.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::Gitignore;
use serde_json::{Value, json};

use super::sections::{self, Sections};
use crate::base::assumption::Assumption;
use crate::base::error::Result;
use crate::base::pages;
use crate::base::source::Source;
use crate::base::yaml::{self, Meaning, Node};
use crate::spec::{assume, fields, schema};
use crate::verdict::SYNTAX;
use crate::verdict::report::Severity;
use crate::workspace::files::{self, Files};

pub const NAMES: [&str; 2] = ["bbcheck.yaml", "bbcheck.yml"];
const KEYS: [&str; 4] = ["specs", "ignore", "rules", "assume"];
const LEVELS: [&str; 3] = ["off", "warning", "error"];

pub fn is_settings(path: &Path) -> bool {
    NAMES.iter().any(|name| path.ends_with(name))
}

pub struct Config {
    /// Absolute, as are all paths here.
    pub path: PathBuf,
    pub(super) sections: Sections,
    ignored: Gitignore,
    pub assume: Vec<Assumption>,
    /// `None` turns the rule off.
    severities: Vec<(String, Option<Severity>)>,
}

impl Config {
    pub fn read(source: &Arc<Source>, path: &Path, files: &dyn Files) -> Result<Self> {
        let (sections, severities) = Default::default();
        let mut config =
            Self { path: path.to_owned(), sections, ignored: Gitignore::empty(), assume: Vec::new(), severities };
        let is_set = |node: &&Node| node.meaning() != Some(Meaning::Null);
        let root = yaml::read_if_any(source)?;
        let Some(root) = root.as_ref().filter(is_set) else { return Ok(config) };
        fields::check_tags(root)?;
        fields::record(root, "the settings", &KEYS)?;
        let get = |key| root.get(key).filter(is_set);
        let pairs = |key| get(key).map_or(Ok(&[][..]), |node| fields::pairs(node, &format!("`{key}`")));
        let folder = path.parent().unwrap_or(path);
        for (pattern, specs) in pairs("specs")? {
            let spec = |node: &Node| {
                let written = fields::text(node, "a spec's path")?;
                let spec = files::normalise(&folder.join(&written));
                match files.is_file(&spec) {
                    true => Ok(spec),
                    false => Err(node.error(format!("there is no file `{written}`")).help(files.advice(&spec))),
                }
            };
            config.sections.add(
                pattern,
                specs.one_or_many().iter().map(spec).collect::<Result<_>>()?,
                folder,
                files,
            )?;
        }
        config.ignored = sections::matcher(get("ignore").map_or(&[][..], Node::one_or_many))?;
        config.severities = pairs("rules")?.iter().map(|(rule, level)| severity(rule, level)).collect::<Result<_>>()?;
        config.assume = get("assume").map(|node| assume::read(node, None)).transpose()?.unwrap_or_default();
        Ok(config)
    }

    pub(super) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    pub fn ignores(&self, file: &Path) -> bool {
        file.strip_prefix(self.folder()).is_ok_and(|within| sections::lists(&self.ignored, within))
    }

    /// The positions of the sections that match a file.
    pub(super) fn matching(&self, file: &Path) -> Vec<usize> {
        self.sections.matching(file, self.folder())
    }

    /// The rules that it makes errors.
    pub(super) fn errors(&self) -> impl Iterator<Item = &str> {
        self.severities.iter().filter(|it| it.1 == Some(Severity::Error)).map(|it| it.0.as_str())
    }

    /// The level that is set for a rule, if one is. Within that, `None` turns the rule off.
    pub(super) fn level(&self, rule: &str) -> Option<Option<Severity>> {
        self.severities.iter().find(|(id, _)| id == rule).map(|(_, level)| *level)
    }
}

fn severity(rule: &Node, level: &Node) -> Result<(String, Option<Severity>)> {
    if rule.key() == SYNTAX {
        return Err(rule.error("code that does not parse is always an error").help("list the file under `ignore`"));
    }
    if !pages::ids().any(|id| id == rule.key()) {
        return Err(rule.error(format!("unknown rule `{}`", rule.key())).suggest(rule.key(), pages::ids()));
    }
    let severity = match level.key() {
        "off" => None,
        "warning" => Some(Severity::Warning),
        "error" => Some(Severity::Error),
        other => return Err(level.error(format!("unknown severity `{other}`")).suggest(other, LEVELS)),
    };
    Ok((rule.key().to_owned(), severity))
}

/// The JSON Schema of the settings, for editors.
pub fn schema() -> Value {
    let texts = || schema::one_or_many(json!({ "type": "string" }));
    let map = |value: Value| json!({ "type": "object", "additionalProperties": value });
    let rules = schema::rule_ids().into_iter().filter(|id| *id != SYNTAX).map(|id| (id, json!({ "enum": LEVELS })));
    let or_empty = |mut schema: Value| {
        match schema.get_mut("anyOf").and_then(Value::as_array_mut) {
            Some(options) => options.push(json!({ "type": "null" })),
            None => schema["type"] = json!(["object", "null"]),
        }
        schema
    };
    let mut root = schema::record(
        json!({
            "specs": schema::key(or_empty(map(texts())), "The spec, or specs, for each glob.", json!({ "src/**": "spec.yaml" })),
            "ignore": schema::key(or_empty(texts()), "Globs of files to skip.", json!(["dist"])),
            "rules": schema::key(
                or_empty(schema::record(rules.collect(), &[])),
                "The severity of findings that no constraint asks for.",
                json!({ "loop-bound": "error" }),
            ),
            "assume": or_empty(schema::assume()),
        }),
        &[],
    );
    root["$schema"] = json!(schema::DIALECT);
    root["title"] = json!("bbcheck settings");
    or_empty(root)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_schema_has_the_keys_of_the_reader() {
        assert!(super::schema()["properties"].as_object().unwrap().keys().eq(super::KEYS));
    }
}
