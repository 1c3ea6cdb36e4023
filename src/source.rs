//! A piece of JavaScript or TypeScript text, and ranges within it.

use std::sync::Arc;

/// A byte range of a [`Source`]'s text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Range {
    pub start: u32,
    pub end: u32,
}

#[derive(Debug)]
pub struct Source {
    /// The path as shown to the user. Its extension picks the dialect, and imports start from it.
    pub path: String,
    pub text: String,
}

impl Source {
    pub fn new(path: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { path: path.into(), text: text.into() })
    }

    pub fn slice(&self, range: Range) -> &str {
        self.text.get(range.start as usize..range.end as usize).unwrap_or_default()
    }
}

/// A range together with the source that it lies in.
#[derive(Clone, Debug)]
pub struct Place {
    pub source: Arc<Source>,
    pub range: Range,
}

/// Supplies the files that a candidate imports, so that the core opens none itself.
pub trait Loader: Sync {
    /// The file that `specifier` names when `importer` asks for it. One file has one `path`.
    fn load(&self, importer: &Source, specifier: &str) -> Option<Arc<Source>>;
}

/// A loader for code that stands alone.
pub struct NoImports;

impl Loader for NoImports {
    fn load(&self, _: &Source, _: &str) -> Option<Arc<Source>> {
        None
    }
}
