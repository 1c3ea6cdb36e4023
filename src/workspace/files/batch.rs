//! Batches: one JSON record per line, read one at a time.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;

use super::{Found, text};
use crate::base::error::{Error, Result};
use crate::base::source::{NoImports, Source};
use crate::frontend::input::{Content, Input};
use crate::frontend::parse::MAX_SOURCE_BYTES;

const FENCE: &str = "```";

pub struct Batch {
    pub path: String,
    /// The size of the file, where that is known.
    pub bytes: Option<u64>,
    reader: Box<dyn BufRead + Send>,
    line: usize,
}

/// One line of a batch, yet to be understood.
pub struct Line {
    pub number: usize,
    pub bytes: usize,
    content: Result<Vec<u8>>,
}

pub struct Record {
    pub input: Input,
    pub spec: Option<RecordSpec>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum RecordSpec {
    Text(String),
    Path(std::path::PathBuf),
}

#[derive(Deserialize)]
struct Fields {
    code: String,
    spec: Option<serde_json::Value>,
}

impl Found {
    /// Standard input is a batch if it opens as a record does, which no program can, or has a record after one bad line.
    pub fn is_batch(&self) -> bool {
        if !self.is_standard_input() {
            return matches!(crate::frontend::input::extension(&self.path).as_str(), "jsonl" | "ndjson");
        }
        let mut input = io::stdin().lock();
        let start = input.fill_buf().unwrap_or_default();
        let (start, ..) = text::encoding_of(start).0.decode(start);
        let start = start.trim_start();
        let start = if start.starts_with(FENCE) { start.split_once('\n').unwrap_or_default().1 } else { start };
        let is_record = |line: &str| line.starts_with('{') && serde_json::from_str::<Fields>(line).is_ok();
        let goes_on = start.lines().next().is_some_and(|line| line.trim_end().ends_with(['=', '(', '[', ',', '`']));
        start.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'))
            || (!goes_on && start.lines().nth(1).is_some_and(is_record))
    }

    pub fn open_batch(&self) -> Result<Batch> {
        if self.is_standard_input() {
            return Batch::open("<stdin>".into(), None, io::stdin());
        }
        let path = self.path.to_string_lossy().into_owned();
        let file = std::fs::File::open(&self.path).map_err(|error| text::unreadable(&path, &error))?;
        let bytes = file.metadata().ok().map(|metadata| metadata.len());
        Batch::open(path, bytes, file)
    }
}

impl Batch {
    fn open(path: String, bytes: Option<u64>, reader: impl Read + Send + 'static) -> Result<Self> {
        let mut reader = BufReader::new(reader);
        let start = reader.fill_buf().map_err(|error| text::unreadable(&path, &error))?;
        if text::encoding_of(start).0 != encoding_rs::UTF_8 {
            let decoded = text::read(&path, reader, 0)?.text.clone();
            return Ok(Self { path, bytes: None, reader: Box::new(io::Cursor::new(decoded)), line: 0 });
        }
        Ok(Self { path, bytes, reader: Box::new(reader), line: 0 })
    }
}

impl Iterator for Batch {
    type Item = Line;

    fn next(&mut self) -> Option<Line> {
        loop {
            let mut content = Vec::new();
            self.line += 1;
            let line = |bytes, content| Some(Line { number: self.line, bytes, content });
            match self.reader.by_ref().take(MAX_SOURCE_BYTES as u64).read_until(b'\n', &mut content) {
                Ok(0) => return None,
                Ok(MAX_SOURCE_BYTES) => {
                    let rest = self.reader.skip_until(b'\n').unwrap_or(0);
                    return line(
                        MAX_SOURCE_BYTES + rest,
                        Err(Error::new(format!("it is larger than {} MB", MAX_SOURCE_BYTES >> 20))),
                    );
                }
                Ok(_) if is_padding(&content) => {}
                Ok(bytes) => return line(bytes, Ok(content)),
                Err(error) => {
                    self.reader = Box::new(io::empty());
                    return line(0, Err(text::unreadable(&self.path, &error)));
                }
            }
        }
    }
}

/// Whether a line is blank, or the Markdown fence that a batch was pasted with.
fn is_padding(line: &[u8]) -> bool {
    let line = bare(line);
    line.is_empty() || line.strip_prefix(FENCE.as_bytes()).is_some_and(|tag| tag.iter().all(u8::is_ascii_alphabetic))
}

fn bare(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii()
}

fn parse(line: &[u8]) -> Result<serde_json::Value> {
    if line.starts_with(b"[") {
        let help = "a batch has one record on each line, as `jq -c '.[]'` prints them";
        return Err(Error::new("it is a JSON array").help(help));
    }
    serde_json::from_slice(line).map_err(|error| {
        let error = Error::new(format!("it is not JSON: {}", error.to_string().replace("line 1 ", "")));
        match line {
            _ if line.contains(&b'\r') => error.help("end each line with LF or CRLF, not CR alone"),
            b"{" => error.help("a batch has one record on each line, as `jq -c` prints them"),
            [b'/' | b'#', ..] => error.help("a batch has no comments"),
            _ => error,
        }
    })
}

impl Line {
    /// The record's name, which a bad record may have too, and the record. `batch` is the path of its file.
    pub fn read(self, batch: &str) -> (String, Result<Record>) {
        let json = self.content.and_then(|content| parse(bare(&content)));
        let name = match json.as_ref().map(|json| &json["name"]) {
            Ok(serde_json::Value::String(name)) => name.clone(),
            Ok(serde_json::Value::Number(number)) => number.to_string(),
            _ => format!("record-{}", self.number),
        };
        let record = json.and_then(|json| {
            let help = r#"a record is `{"name": …, "code": …}`, with `"spec"` if it has its own"#;
            let fields = Fields::deserialize(json).map_err(|error| Error::new(error.to_string()).help(help))?;
            let source =
                crate::frontend::input::without_fences(&Source::new(&name, fields.code.trim_start_matches('\u{feff}')));
            let input = Input {
                content: Content::Code { source, name: name.clone() },
                named: true,
                loader: Arc::new(NoImports),
            };
            let spec = fields.spec.map(|spec| match spec {
                serde_json::Value::String(text) if text.contains(['\n', '{']) || text.contains(": ") => {
                    RecordSpec::Text(text)
                }
                serde_json::Value::String(path) => RecordSpec::Path(Path::new(batch).with_file_name("").join(path)),
                other => RecordSpec::Text(format!("{other:#}")),
            });
            Ok(Record { input, spec })
        });
        (name, record)
    }
}
