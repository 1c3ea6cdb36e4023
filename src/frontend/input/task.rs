//! BridgeBench task files: YAML whose artifacts hold the candidates.

use std::sync::Arc;

use crate::base::error::Result;
use crate::base::source::Source;
use crate::base::yaml::{self, Kind, Node};

pub struct Task {
    pub path: String,
    /// Every artifact, by id. Places in them point into the YAML.
    pub artifacts: Vec<(String, Arc<Source>)>,
    /// The positions of those with `type: code`.
    pub code: Vec<usize>,
}

impl Task {
    pub fn read(source: &Arc<Source>) -> Result<Self> {
        let root = yaml::read(source)?;
        let Some(Node { kind: Kind::List(items), .. }) = root.get("artifacts") else {
            let error = root.error("this is not a task file: it has no list of `artifacts`");
            return Err(if root.get("constraints").is_some() {
                error.help("give a spec with `--spec`")
            } else {
                error
            });
        };
        let mut task = Self { path: source.path.clone(), artifacts: Vec::new(), code: Vec::new() };
        let mut ids = rustc_hash::FxHashSet::default();
        for item in items {
            let id = item.get("id").and_then(Node::text).ok_or_else(|| item.error("an artifact needs an `id`"))?;
            if !ids.insert(id) {
                return Err(item.error(format!("two artifacts have the id `{id}`")));
            }
            let is_code = item.get("type").and_then(Node::text) == Some("code");
            match item.get("content").and_then(Node::embedded) {
                Some(content) if is_code => {
                    task.code.push(task.artifacts.len());
                    task.artifacts.push((id.to_owned(), super::without_fences(&content)));
                }
                Some(content) => task.artifacts.push((id.to_owned(), content)),
                None if is_code => return Err(item.error(format!("the artifact `{id}` needs text as its `content`"))),
                None => {}
            }
        }
        Ok(task)
    }
}
