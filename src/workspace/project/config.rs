//! `bbcheck.yaml`: which spec is for which files, what to pass over, and how much each rule matters.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde_json::{Value, json};

use super::Mapping;
use crate::base::error::Result;
use crate::base::pages;
use crate::base::source::Source;
use crate::base::yaml::{self, Meaning, Node};
use crate::spec::{fields, schema};
use crate::verdict::SYNTAX;
use crate::verdict::report::Severity;
use crate::workspace::files::{self, Files};

pub const NAMES: [&str; 2] = ["bbcheck.yaml", "bbcheck.yml"];
const KEYS: [&str; 3] = ["specs", "ignore", "rules"];
const LEVELS: [&str; 3] = ["off", "warning", "error"];

pub struct Config {
    /// Absolute, as are all paths here.
    pub path: PathBuf,
    specs: Vec<Section>,
    ignored: Gitignore,
    /// `None` turns the rule off.
    severities: Vec<(String, Option<Severity>)>,
}

struct Section {
    files: Gitignore,
    /// The one file that the pattern names, if it is no glob.
    named: Option<PathBuf>,
    specs: Vec<PathBuf>,
}

impl Config {
    pub fn read(source: &Arc<Source>, path: &Path, files: &dyn Files) -> Result<Self> {
        let mut config =
            Self { path: path.to_owned(), specs: Vec::new(), ignored: Gitignore::empty(), severities: Vec::new() };
        if source.text.lines().map(str::trim).all(|line| line.is_empty() || line == "---" || line.starts_with('#')) {
            return Ok(config);
        }
        let root = yaml::read(source)?;
        fields::check_tags(&root)?;
        fields::record(&root, "the settings", &KEYS)?;
        let get = |key| root.get(key).filter(|node| node.meaning() != Some(Meaning::Null));
        let pairs = |key| get(key).map_or(Ok(&[][..]), |node| fields::pairs(node, &format!("`{key}`")));
        let folder = path.parent().unwrap_or(path);
        for (pattern, specs) in pairs("specs")? {
            let spec = |node: &Node| {
                let written = fields::text(node, "a spec's path")?;
                let missing = || node.error(format!("there is no file `{written}`")).help(files.advice());
                Some(files::normalise(&folder.join(&written))).filter(|spec| files.is_file(spec)).ok_or_else(missing)
            };
            let is_glob = pattern.key().contains(['*', '?', '[', '{']);
            config.specs.push(Section {
                files: matcher(std::slice::from_ref(pattern))?,
                named: (!is_glob).then(|| files::normalise(&folder.join(pattern.key().trim_start_matches('/')))),
                specs: specs.one_or_many().iter().map(spec).collect::<Result<_>>()?,
            });
        }
        config.ignored = matcher(get("ignore").map_or(&[][..], Node::one_or_many))?;
        config.severities = pairs("rules")?.iter().map(|(rule, level)| severity(rule, level)).collect::<Result<_>>()?;
        Ok(config)
    }

    fn matches(&self, patterns: &Gitignore, file: &Path) -> bool {
        let within = self.path.parent().and_then(|folder| file.strip_prefix(folder).ok());
        within.is_some_and(|within| patterns.matched_path_or_any_parents(within, false).is_ignore())
    }

    pub fn ignores(&self, file: &Path) -> bool {
        self.matches(&self.ignored, file)
    }

    pub(super) fn mappings(&self, file: &Path) -> Vec<Mapping> {
        let mut mappings = Vec::new();
        for section in self.specs.iter().filter(|section| self.matches(&section.files, file)) {
            let is_exact = section.named.as_deref() == Some(file);
            mappings.extend(section.specs.iter().map(|spec| Mapping { spec: spec.clone(), is_exact }));
        }
        mappings
    }

    /// What becomes of a finding that no constraint asks for. `None` drops it.
    pub fn severity(&self, rule: &str) -> Option<Severity> {
        self.severities.iter().find(|(id, _)| id == rule).map_or(Some(Severity::Warning), |(_, level)| *level)
    }
}

fn matcher(patterns: &[Node]) -> Result<Gitignore> {
    let mut builder = GitignoreBuilder::new(".");
    let invalid = |node: &Node, error: ignore::Error| node.error(format!("this is not a glob: {error}"));
    for node in patterns {
        let text = fields::text(node, "a glob")?;
        if text.starts_with("../") {
            return Err(node.error("a glob cannot leave this file's folder").help("move the settings up"));
        }
        let anchored = text.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(&text);
        builder.add_line(None, anchored).map_err(|error| invalid(node, error))?;
    }
    patterns.first().map_or(Ok(Gitignore::empty()), |first| builder.build().map_err(|error| invalid(first, error)))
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
    let mut root = schema::record(
        json!({
            "specs": schema::key(map(texts()), "The spec, or specs, for each glob.", json!({ "src/**": "spec.yaml" })),
            "ignore": schema::key(texts(), "Globs of files to pass over.", json!(["dist"])),
            "rules": schema::key(
                schema::record(rules.collect(), &[]),
                "The severity of findings that no constraint asks for.",
                json!({ "loop-bound": "error" }),
            ),
        }),
        &[],
    );
    root["$schema"] = json!(schema::DIALECT);
    root["title"] = json!("bbcheck settings");
    root
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_schema_has_the_keys_of_the_reader() {
        assert!(super::schema()["properties"].as_object().unwrap().keys().eq(super::KEYS));
    }
}
