//! The open documents, and which of their reports are out of date.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use lsp_types::{Diagnostic, DidChangeTextDocumentParams, TextDocumentItem, Url};

use super::buffers::Buffers;
use super::client::Client;
use super::dependents::Dependents;
use super::{diagnostics, positions};
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::base::threads::guarded;
use crate::check::{Options, Spec};
use crate::frontend::input;
use crate::verdict::report::{Report, Undecided};
use crate::workspace::files::{self, Found, uri};
use crate::workspace::project::baseline::Baseline;
use crate::workspace::project::{Checker, Project, Purpose, recognise};

pub struct Document {
    pub uri: Url,
    pub version: i32,
    pub source: Arc<Source>,
    pub is_code: bool,
    /// Whether its path is its own. Otherwise it must not hide a file that has that path.
    is_file: bool,
    /// Whether the editor's text starts with a byte order mark, which `source` leaves out.
    has_mark: bool,
    /// `None` until it is checked.
    pub report: Option<Report>,
    /// On the constructs that break a contract of another file.
    pub marks: Vec<Diagnostic>,
    is_published: bool,
}

pub struct Workspace {
    /// The one edited last comes last.
    documents: Vec<Document>,
    buffers: Arc<Buffers>,
    pub project: Project,
    pub client: Client,
    pub dependents: Dependents,
    spec: Option<PathBuf>,
    baseline: Option<PathBuf>,
    /// Those two, as they were read.
    given: OnceLock<Result<(Option<Spec>, Option<Baseline>)>>,
    here: PathBuf,
}

impl Document {
    pub fn path(&self) -> &Path {
        Path::new(&self.source.path)
    }

    fn set_text(&mut self, text: &str) {
        self.source = Source::of_text(&self.source.path, text);
        self.has_mark = self.source.text.len() < text.len();
    }

    /// The text as the editor has it.
    pub fn as_edited(&self, text: &str) -> Arc<Source> {
        Source::new("", format!("{}{text}", if self.has_mark { "\u{feff}" } else { "" }))
    }

    /// A range of `source` as the editor counts it.
    pub fn shift(&self, mut range: lsp_types::Range) -> lsp_types::Range {
        for position in [&mut range.start, &mut range.end] {
            position.character += u32::from(self.has_mark && position.line == 0);
        }
        range
    }

    pub fn offset(&self, mut position: lsp_types::Position) -> u32 {
        position.character = position.character.saturating_sub(u32::from(self.has_mark && position.line == 0));
        positions::offset(&self.source, position)
    }
}

impl Workspace {
    pub fn new(spec: Option<&Path>, baseline: Option<&Path>) -> Result<Self> {
        let (buffers, here) = (Arc::new(Buffers::default()), files::current_folder()?);
        let [spec, baseline] = [spec, baseline].map(|path| path.map(|path| files::normalise(&here.join(path))));
        let project = Project::anywhere(buffers.clone());
        Ok(Self {
            documents: Vec::new(),
            buffers,
            project,
            client: Client::default(),
            dependents: Dependents::default(),
            spec,
            baseline,
            given: OnceLock::new(),
            here,
        })
    }

    pub fn open(&mut self, item: TextDocumentItem) {
        let extension = match item.language_id.as_str() {
            "typescript" => Some("ts"),
            "typescriptreact" | "tsx" => Some("tsx"),
            "javascript" | "javascriptreact" | "jsx" => Some("js"),
            _ => None,
        };
        let saved = uri::path(&item.uri);
        let (is_file, unsaved) =
            (saved.is_some(), || self.here.join("untitled").with_extension(extension.unwrap_or("")));
        let path = saved.unwrap_or_else(unsaved);
        // A script may have no extension.
        let is_code = input::is_source(&path) || (extension.is_some() && path.extension().is_none());
        let (uri, version, source) = (item.uri, item.version, Source::new(path.to_string_lossy(), ""));
        let mut document = Document {
            uri,
            version,
            source,
            is_code,
            is_file,
            has_mark: false,
            report: None,
            marks: Vec::new(),
            is_published: false,
        };
        document.set_text(&item.text);
        self.take(&document.uri);
        self.put(document);
    }

    pub fn change(&mut self, params: DidChangeTextDocumentParams) {
        let Some(mut document) = self.take(&params.text_document.uri) else { return };
        for change in params.content_changes {
            let Some(range) = change.range else {
                document.set_text(&change.text);
                continue;
            };
            let old = document.as_edited(&document.source.text);
            let [start, end] = [range.start, range.end].map(|position| positions::offset(&old, position) as usize);
            document.set_text(&[&old.text[..start], &change.text, &old.text[end.max(start)..]].concat());
        }
        self.put(Document { version: params.text_document.version, report: None, is_published: false, ..document });
    }

    pub fn close(&mut self, uri: &Url) {
        if self.take(uri).is_some_and(|document| document.is_file && self.buffers.set(document.path(), None)) {
            self.start_afresh();
        }
        self.dependents.forget_importers();
        self.mark_culprits();
    }

    /// A file may have gained a contract or an import.
    pub fn note_save(&mut self) {
        self.dependents.forget_importers();
        self.look_at_disk();
    }

    fn take(&mut self, uri: &Url) -> Option<Document> {
        Some(self.documents.remove(self.documents.iter().position(|document| document.uri == *uri)?))
    }

    fn put(&mut self, document: Document) {
        if document.is_file && self.buffers.set(document.path(), Some(document.source.clone())) {
            self.start_afresh();
        }
        self.documents.push(document);
    }

    pub fn look_at_disk(&mut self) {
        if self.buffers.has_disk_changed() {
            self.start_afresh();
        }
    }

    /// A spec, the settings, a baseline or an import has changed.
    fn start_afresh(&mut self) {
        self.buffers.forget_consulted();
        self.dependents.reports.clear();
        (self.project, self.given) = (Project::anywhere(self.buffers.clone()), OnceLock::new());
        self.documents.iter_mut().for_each(|document| (document.report, document.is_published) = (None, false));
    }

    pub fn has_news(&self) -> bool {
        self.documents.iter().any(|document| !document.is_published)
    }

    /// The open files of which it is not known what imports them.
    fn unexplored(&self) -> impl Iterator<Item = &Document> {
        self.documents
            .iter()
            .filter(|it| it.is_code && it.is_file && self.spec.is_none() && !self.dependents.is_known(it.path()))
    }

    fn next_closed(&self) -> Option<&PathBuf> {
        self.dependents.unchecked().find(|file| self.documents.iter().all(|open| open.path() != *file))
    }

    pub fn has_closed_work(&self) -> bool {
        self.unexplored().next().is_some() || self.next_closed().is_some()
    }

    /// Takes one step in checking the closed files whose contracts rest on the open ones.
    pub fn check_next_closed(&mut self) {
        let unexplored: Vec<Arc<Source>> = self.unexplored().map(|it| it.source.clone()).collect();
        if !unexplored.is_empty() {
            self.dependents.find(&Vec::from_iter(unexplored.iter().map(|it| Path::new(&it.path))));
        } else if let Some(path) = self.next_closed().cloned() {
            let file = (!self.project.is_ignored(&path)).then(|| Found { path: path.clone(), named: false });
            let check = || self.with_checker(|checker| checker.check_files(file.as_slice()));
            // Its mistakes are shown when it is opened.
            let report = guarded(check).ok().and_then(Result::ok).unwrap_or_default();
            self.dependents.reports.insert(path, report);
            self.mark_culprits();
        }
    }

    fn mark_culprits(&mut self) {
        let is_closed = |(path, _): &(&PathBuf, &Report)| self.documents.iter().all(|open| open.path() != *path);
        let closed = self.dependents.reports.iter().filter(is_closed).map(|(_, report)| report);
        let reports = self.documents.iter().flat_map(|it| &it.report).chain(closed);
        let blaming: Vec<_> = reports.flat_map(|it| &it.findings).filter(|it| it.culprit.is_some()).collect();
        let all: Vec<_> = self.documents.iter().map(|document| diagnostics::of_culprits(document, &blaming)).collect();
        for (document, marks) in self.documents.iter_mut().zip(all).filter(|(document, marks)| document.marks != *marks)
        {
            (document.marks, document.is_published) = (marks, false);
        }
    }

    /// Code comes first, because checking it shows which of the other files are specs.
    pub fn next_unpublished(&self) -> Option<Url> {
        let waiting = self.documents.iter().filter(|document| !document.is_published);
        waiting.max_by_key(|document| document.is_code).map(|document| document.uri.clone())
    }

    pub fn take_news(&mut self, uri: &Url) -> Option<&Document> {
        let document = self.documents.iter_mut().find(|document| document.uri == *uri)?;
        document.is_published = true;
        Some(document)
    }

    /// Brings a document's report up to date.
    pub fn check(&mut self, uri: &Url) {
        let Some(at) = self.documents.iter().position(|it| it.uri == *uri && it.report.is_none()) else { return };
        let report = guarded(|| self.report_on(&self.documents[at])).unwrap_or_else(|bug| Err(Error::new(bug)));
        self.documents[at].report = Some(report.unwrap_or_else(Report::of_error));
        self.mark_culprits();
    }

    pub fn document(&self, uri: &Url) -> Option<&Document> {
        self.documents.iter().find(|document| document.uri == *uri)
    }

    fn report_on(&self, document: &Document) -> Result<Report> {
        let (path, source) = (document.path(), &document.source);
        let is_code = document.is_code || (input::is_yaml(path) && recognise::is_task(source));
        let mistake = match is_code {
            true if self.project.is_ignored(path) => None,
            true => return self.with_checker(|checker| checker.check_text(path, &source.text)),
            false if self.spec.as_deref() == Some(path) => self.project.read_spec(path).err(),
            false => self.project.mistake_in(source),
        };
        mistake.map_or(Ok(Report::default()), Err)
    }

    pub fn with_checker<T>(&self, job: impl FnOnce(Checker) -> T) -> Result<T> {
        let read = || {
            let spec = self.spec.as_ref().map(|path| self.project.read_spec(path)).transpose()?;
            Ok((spec, self.baseline.as_ref().map(|path| self.project.baseline(path)).transpose()?))
        };
        let (spec, baseline) = self.given.get_or_init(read).as_ref().map_err(Error::clone)?;
        let purpose = Purpose::Lint(baseline.as_ref());
        let options = &Options { undecided: Undecided::Unmasked, ..Options::default() };
        Ok(job(Checker { project: &self.project, spec: spec.as_ref(), options, purpose }))
    }
}
