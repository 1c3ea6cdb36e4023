//! What is to be checked: a source file or a task file, with the loader for its imports.

mod markdown;
mod sections;
mod task;
mod versions;

use std::path::Path;
use std::sync::Arc;

pub use self::markdown::{for_entries, without_fences};
pub use self::sections::under_banners;
pub use self::task::Task;
use crate::base::error::Result;
use crate::base::source::{Loader, NoImports, Source};

pub const SOURCE_EXTENSIONS: [&str; 8] = ["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx"];

/// A source file or a task file, read and ready to be checked.
#[derive(Clone)]
pub struct Input {
    pub(crate) content: Content,
    /// Whether it was asked for by name, in which case it has to hold the entry.
    pub(crate) named: bool,
    pub(crate) loader: Arc<dyn Loader>,
}

#[derive(Clone)]
pub enum Content {
    Code {
        source: Arc<Source>,
        /// What a lone candidate in it is called.
        name: String,
    },
    Task(Arc<Task>),
}

impl Input {
    /// Code held in memory. `path` is what reports call it. It can import nothing.
    pub fn code(path: &str, text: &str) -> Self {
        let source = Source::of_text(path, text);
        crate::base::threads::run(|| Self::from_source(&source, Arc::new(NoImports)))
    }

    pub(crate) fn of_file(source: &Arc<Source>, loader: Arc<dyn Loader>) -> Result<Self> {
        if !is_yaml(Path::new(&source.path)) {
            return Ok(Self::from_source(source, loader));
        }
        Ok(Self { content: Content::Task(Arc::new(Task::read(source)?)), named: true, loader: Arc::new(NoImports) })
    }

    pub(crate) fn path(&self) -> &str {
        match &self.content {
            Content::Code { source, .. } => &source.path,
            Content::Task(task) => &task.path,
        }
    }

    /// `None` for a task file.
    pub(crate) fn source(&self) -> Option<&Arc<Source>> {
        if let Content::Code { source, .. } = &self.content { Some(source) } else { None }
    }

    pub(crate) fn from_source(source: &Arc<Source>, loader: Arc<dyn Loader>) -> Self {
        let stem = Path::new(&source.path).file_stem().unwrap_or_default().to_string_lossy();
        let name = stem.trim_matches(['<', '>']).to_owned();
        Self { content: Content::Code { source: without_fences(source), name }, named: true, loader }
    }
}

pub fn is_source(path: &Path) -> bool {
    SOURCE_EXTENSIONS.contains(&extension(path).as_str())
}

pub fn is_markdown(path: &Path) -> bool {
    matches!(extension(path).as_str(), "md" | "markdown")
}

/// Whether a file has scripts within markup, which are not read.
pub fn is_component(path: &Path) -> bool {
    matches!(extension(path).as_str(), "vue" | "svelte" | "astro")
}

/// Whether a file that is no source file may be a spec or the settings, or carry a tag.
pub fn may_hold_contract(path: &Path) -> bool {
    is_yaml(path) || is_component(path)
}

pub fn is_yaml(path: &Path) -> bool {
    matches!(extension(path).as_str(), "yaml" | "yml")
}

pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// Whether a relative path, with `/` between its parts, is that of a test or of what only tests use.
pub fn is_test(path: &str) -> bool {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    folders
        .split('/')
        .any(|folder| ["test", "tests", "__tests__", "__mocks__", "__fixtures__", "fixtures"].contains(&folder))
        || [".test", ".spec", "-test", "_test"].iter().any(|suffix| stem.ends_with(suffix))
        || stem == "test"
        || stem.starts_with("test-")
}
