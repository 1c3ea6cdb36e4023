//! The patterns of `bbcheck.yaml`, and the specs that they map files to.

use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rustc_hash::FxHashMap;

use crate::base::error::Result;
use crate::base::source::Place;
use crate::base::yaml::Node;
use crate::spec::fields;
use crate::workspace::files::{self, Files};

const WILDCARDS: [char; 3] = ['*', '?', '{'];

/// One pattern under `specs`. All paths here are absolute.
pub struct Section {
    pub place: Place,
    pub pattern: String,
    /// `None` if it is a path from the settings' folder, and no glob.
    glob: Option<Gitignore>,
    /// Text that each path has which the glob matches. It is much quicker to look for.
    fixed: String,
    /// The file or folder that all its files are, or lie below.
    pub start: PathBuf,
    /// What it names, taken as it is written.
    pub path: PathBuf,
    pub specs: Vec<PathBuf>,
}

/// Finds a file's sections without trying each.
#[derive(Default)]
pub struct Sections {
    pub all: Vec<Section>,
    by_start: FxHashMap<PathBuf, Vec<usize>>,
    /// A bare name matches at any depth.
    by_name: FxHashMap<PathBuf, Vec<usize>>,
}

impl Section {
    pub fn has_wildcard(&self) -> bool {
        self.pattern.contains(WILDCARDS)
    }
}

impl Sections {
    pub fn add(&mut self, node: &Node, specs: Vec<PathBuf>, folder: &Path, files: &dyn Files) -> Result<()> {
        let pattern = line_of(node)?;
        let path = files::normalise(&folder.join(pattern.trim_start_matches('/')));
        let is_special = |text: &str| text.contains(WILDCARDS) || text.contains(['[', '\\']) || text.starts_with('!');
        // The folders of a web framework's routes have brackets in their names.
        let is_plain = !is_special(&pattern) || files.is_file(&path) || files.is_folder(&path);
        let is_anchored = pattern.trim_end_matches('/').contains('/');
        let fixed = pattern.split('/').take_while(|part| is_anchored && (is_plain || !is_special(part)));
        let start = files::normalise(&folder.join(fixed.collect::<PathBuf>()));
        match is_plain && !is_anchored {
            true => self.by_name.entry(pattern.trim_end_matches('/').into()).or_default().push(self.all.len()),
            false => self.by_start.entry(start.clone()).or_default().push(self.all.len()),
        }
        let glob = (!is_plain).then(|| matcher(std::slice::from_ref(node))).transpose()?;
        let runs = pattern.split(['[', '{', '\\']).take(1).flat_map(|start| start.split(['*', '?', '/', '!']));
        let fixed = runs.max_by_key(|run| run.len()).unwrap_or_default().trim_end().to_owned();
        self.all.push(Section {
            fixed,
            place: node.place.clone(),
            pattern: node.key().into(),
            glob,
            start,
            path,
            specs,
        });
        Ok(())
    }

    /// The positions of those that match a file below the settings' `folder`, in order.
    pub fn matching(&self, file: &Path, folder: &Path) -> Vec<usize> {
        let Some(within) = file.strip_prefix(folder).ok().filter(|_| !self.all.is_empty()) else { return Vec::new() };
        let text = within.to_string_lossy();
        let by_start = file.ancestors().filter_map(|start| self.by_start.get(start));
        let by_name = within.iter().filter_map(|name| self.by_name.get(Path::new(name)));
        let matches = |at: &usize| {
            let Section { glob, fixed, .. } = &self.all[*at];
            glob.as_ref().is_none_or(|glob| text.contains(fixed) && lists(glob, within))
        };
        let mut found: Vec<usize> = by_start.chain(by_name).flatten().copied().filter(matches).collect();
        found.sort_unstable();
        found.dedup();
        found
    }
}

pub fn lists(patterns: &Gitignore, within: &Path) -> bool {
    patterns.matched_path_or_any_parents(within, false).is_ignore()
}

/// A pattern as a line of `.gitignore`.
fn line_of(node: &Node) -> Result<String> {
    let text = fields::text(node, "a glob")?;
    if text.starts_with("../") {
        return Err(node.error("a glob cannot leave this file's folder").help("move the settings up"));
    }
    Ok(text.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(&text).to_owned())
}

/// Brackets match themselves, as well as the characters that they list.
pub fn matcher(patterns: &[Node]) -> Result<Gitignore> {
    let mut builder = GitignoreBuilder::new(".");
    let invalid = |node: &Node, error: ignore::Error| node.error(format!("this is not a glob: {error}"));
    for node in patterns {
        let line = line_of(node)?;
        let as_written = builder.add_line(None, &line).map(drop);
        match line.contains('[') && line.contains(']') && !line.contains('\\') {
            true => builder.add_line(None, &line.replace('[', "\\[")).map(drop),
            false => as_written,
        }
        .map_err(|error| invalid(node, error))?;
    }
    patterns.first().map_or(Ok(Gitignore::empty()), |first| builder.build().map_err(|error| invalid(first, error)))
}
