//! Finds and reads what is to be checked.

mod batch;
mod files;
pub mod git;
mod loader;
mod markdown;
mod paths;
mod save;
mod task;
mod text;
pub mod uri;
mod walk;

use std::path::Path;
use std::sync::Arc;

pub use batch::{Batch, Line, RecordSpec};
pub use files::{Disk, Files};
pub use loader::{FileLoader, Importer, SpecLoader};
pub use markdown::without_fences;
pub use paths::{current_folder, normalise, relative};
pub use save::{Replacement, save, unwritable};
pub use task::Task;
pub use text::{has_utf8_mark, read_file, read_standard_input, rewrite};
pub use walk::{Found, find};

use crate::error::Result;
use crate::source::{Loader, NoImports, Source};

const SOURCE_EXTENSIONS: [&str; 8] = ["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx"];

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
        let source = Source::new(path, text.trim_start_matches('\u{feff}'));
        crate::threads::run(|| Self::from_source(&source, Arc::new(NoImports)))
    }

    /// Reads a source file, or a task file if its name ends in `.yaml` or `.yml`.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let source = read_file(path.as_ref())?;
        crate::threads::run(|| Self::of_file(&source, Arc::new(FileLoader)))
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

    pub(crate) fn from_source(source: &Arc<Source>, loader: Arc<dyn Loader>) -> Self {
        let stem = Path::new(&source.path).file_stem().unwrap_or_default().to_string_lossy();
        let name = stem.trim_matches(['<', '>']).to_owned();
        Self { content: Content::Code { source: without_fences(source), name }, named: true, loader }
    }
}

pub fn is_source(path: &Path) -> bool {
    SOURCE_EXTENSIONS.contains(&extension(path).as_str())
}

pub fn is_yaml(path: &Path) -> bool {
    matches!(extension(path).as_str(), "yaml" | "yml")
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
