//! A piece of JavaScript or TypeScript text, and ranges within it.

use std::sync::{Arc, OnceLock};

use super::error::Result;

/// A byte range of a [`Source`]'s text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Range {
    pub start: u32,
    pub end: u32,
}

impl Range {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub fn contains(self, inner: Self) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }
}

/// A line and a column, both from 1. Columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// Where a text that was taken out of a larger one, such as a YAML file, came from.
#[derive(Debug)]
struct Embedding {
    host: Arc<Source>,
    /// Ascending pairs of an offset in the text and its offset in the host. Between two, both advance together.
    anchors: Vec<(u32, u32)>,
    /// The parts of the host that it has, if they were chosen among several versions of the code.
    chosen: Option<Vec<Range>>,
}

#[derive(Debug)]
pub struct Source {
    /// The path as shown to the user. Its extension picks the dialect, and imports start from it.
    pub path: String,
    pub text: String,
    embedding: Option<Embedding>,
    line_starts: OnceLock<Vec<u32>>,
    /// How many characters come before each block of the text, so that columns far into a line are quick to count.
    characters: OnceLock<Vec<u32>>,
}

impl Source {
    pub fn new(path: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self {
            path: path.into(),
            text: text.into(),
            embedding: None,
            line_starts: OnceLock::new(),
            characters: OnceLock::new(),
        })
    }

    /// Text that something else has decoded, and that may still start with its byte order mark.
    pub fn of_text(path: impl Into<String>, text: &str) -> Arc<Self> {
        Self::new(path, text.strip_prefix('\u{feff}').unwrap_or(text))
    }

    /// Text whose places are reported in `host`. `anchors` pairs offsets in the text with offsets in the host.
    pub fn embedded(host: &Arc<Self>, text: String, anchors: Vec<(u32, u32)>) -> Arc<Self> {
        Self::within(Embedding { host: host.clone(), anchors, chosen: None }, text)
    }

    /// One of several versions of the code in `host`. The text has the `chosen` parts at their own offsets.
    pub fn chosen(host: &Arc<Self>, text: String, chosen: Vec<Range>) -> Arc<Self> {
        Self::within(Embedding { host: host.clone(), anchors: vec![(0, 0)], chosen: Some(chosen) }, text)
    }

    /// What this code was chosen from and the parts that were taken, if there was a choice.
    pub fn choice(&self) -> Option<(&Arc<Self>, &[Range])> {
        self.embedding.as_ref().and_then(|embedding| Some((&embedding.host, embedding.chosen.as_deref()?)))
    }

    fn within(embedding: Embedding, text: String) -> Arc<Self> {
        Arc::new(Self {
            path: embedding.host.path.clone(),
            text,
            embedding: Some(embedding),
            line_starts: OnceLock::new(),
            characters: OnceLock::new(),
        })
    }

    /// The same text with all but `kept` turned to spaces, so that offsets and lines stay as they are.
    pub fn keeping(self: &Arc<Self>, kept: &[Range]) -> Arc<Self> {
        let blank = |byte: u8| if matches!(byte, b'\n' | b'\r') { byte } else { b' ' };
        let mut bytes: Vec<u8> = self.text.bytes().map(blank).collect();
        for range in kept {
            let text = self.slice(*range).as_bytes();
            bytes[range.start as usize..][..text.len()].copy_from_slice(text);
        }
        Self::embedded(self, String::from_utf8_lossy(&bytes).into_owned(), vec![(0, 0)])
    }

    /// Whether its name says so. Other files may have type annotations too.
    pub fn is_typescript(&self) -> bool {
        [".ts", ".tsx", ".mts", ".cts"].iter().any(|suffix| self.path.ends_with(suffix))
    }

    pub fn place(self: &Arc<Self>, range: Range) -> Place {
        Place { source: self.clone(), range }
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
            std::iter::once(0).chain(ends.map(|at| at as u32 + 1)).collect()
        })
    }

    pub fn line_count(&self) -> usize {
        self.line_starts().len()
    }

    /// The line that holds `offset`, from 1.
    pub fn line_of(&self, offset: u32) -> usize {
        self.line_starts().partition_point(|&start| start <= offset)
    }

    /// A line, counted from 1, without its ending.
    pub fn line_range(&self, line: usize) -> Range {
        let offset = |index: usize| self.line_starts().get(index).map_or(self.text.len(), |&start| start as usize);
        let start = offset(line - 1);
        Range::new(start, start + self.text[start..offset(line)].trim_end_matches(['\n', '\r']).len())
    }

    /// The position within this text. For the one that a user sees, go through [`Place::in_file`].
    pub fn position(&self, offset: u32) -> Position {
        let offset = self.text.floor_char_boundary(offset as usize);
        let line = self.line_of(offset as u32);
        Position { line, column: self.characters_between(self.line_starts()[line - 1] as usize, offset) + 1 }
    }

    fn characters_between(&self, start: usize, end: usize) -> usize {
        const BLOCK: usize = 1024;
        let (bytes, count) =
            (self.text.as_bytes(), |bytes: &[u8]| bytes.iter().filter(|byte| **byte & 0xc0 != 0x80).count());
        if end - start <= BLOCK {
            return count(&bytes[start..end]);
        }
        let totals = self.characters.get_or_init(|| {
            let add = |total: &mut u32, block: &[u8]| Some((*total += count(block) as u32, *total).1);
            [0].into_iter().chain(bytes.chunks(BLOCK).scan(0, add)).collect()
        });
        let before = |at: usize| totals[at / BLOCK] as usize + count(&bytes[at / BLOCK * BLOCK..at]);
        before(end) - before(start)
    }

    pub fn slice(&self, range: Range) -> &str {
        self.text.get(range.start as usize..range.end as usize).unwrap_or_default()
    }
}

/// At most this many characters, and an ellipsis if there are more.
pub fn shortened(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or(text.to_owned(), |(cut, _)| format!("{}…", &text[..cut]))
}

/// A range together with the source that it lies in.
#[derive(Clone, Debug)]
pub struct Place {
    pub source: Arc<Source>,
    pub range: Range,
}

impl Place {
    /// The same place in the file as it was saved, which differs for embedded code.
    pub fn in_file(&self) -> Self {
        let Some(Embedding { host, anchors, .. }) = &self.source.embedding else { return self.clone() };
        let map = |offset: u32, is_end: bool| {
            let after = anchors.partition_point(|&(own, _)| own < offset || (own == offset && !is_end));
            let (own, outer) = anchors.get(after.saturating_sub(1)).copied().unwrap_or_default();
            host.text.floor_char_boundary((outer + offset.saturating_sub(own)) as usize)
        };
        let start = map(self.range.start, false);
        host.place(Range::new(start, map(self.range.end, true).max(start))).in_file()
    }

    /// At most the first `lines` lines of the place.
    pub fn clipped(&self, lines: usize) -> Self {
        let last = self.source.line_range(self.source.line_of(self.range.start) + lines - 1);
        self.source.place(Range { start: self.range.start, end: self.range.end.min(last.end).max(self.range.start) })
    }
}

/// Supplies the files that a candidate imports, so that the core opens none itself.
pub trait Loader: Send + Sync {
    /// The file that `specifier` names when `importer` asks for it, if there is one. It may be unreadable.
    fn load(&self, importer: &Source, specifier: &str) -> Option<Result<Arc<Source>>>;

    /// What Node would run where [`Self::load`] finds no file of the project: an installed package, or JSON.
    fn load_outside(&self, _importer: &Source, _specifier: &str, _is_required: bool) -> Option<Arc<Source>> {
        None
    }

    fn settings(&self, file: &Source) -> FileSettings;
}

/// What a file's surroundings say of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FileSettings {
    /// The same by whatever links the file is reached. Without it, the file's own path stands in.
    pub real_path: Option<String>,
    pub class_fields: ClassFields,
    pub decorators: Decorators,
    /// Whether TypeScript loads a module of which only types are used.
    pub keeps_unused_imports: bool,
    /// Whether TypeScript is told to emit ES5, in which some classes and loops behave otherwise.
    pub is_es5: bool,
    /// Whether its `import`s run as calls of `require`, if that is known.
    pub requires_imports: Option<bool>,
    pub is_installed: bool,
    pub jsx_factory: Option<String>,
    pub jsx_import_source: Option<String>,
}

impl FileSettings {
    /// A name for the file that is the same by whatever path it is reached.
    pub fn identity<'f>(&'f self, source: &'f Source) -> &'f str {
        self.real_path.as_ref().unwrap_or(&source.path)
    }
}

/// What TypeScript makes of the fields of a class.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ClassFields {
    /// JavaScript's fields, which are set before parameter properties.
    Defined,
    /// Assignments in the constructor, after parameter properties. A field with no value is only a type.
    Assigned,
    /// No `tsconfig.json` says. Every field exists, as when Node strips the types, and may read a parameter property.
    #[default]
    Unstated,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Decorators {
    #[default]
    Standard,
    /// Those of `experimentalDecorators`.
    Experimental,
    /// The `tsconfig.json` extends one that cannot be read, or the file is JavaScript, for which Babel has several kinds.
    Unstated,
}

/// A loader for code that stands alone.
pub struct NoImports;

impl Loader for NoImports {
    fn load(&self, _: &Source, _: &str) -> Option<Result<Arc<Source>>> {
        None
    }

    fn settings(&self, _: &Source) -> FileSettings {
        FileSettings::default()
    }
}
