//! Batches: one JSON record per line, read one at a time.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;

use super::{Content, Found, Input, text};
use crate::error::{Error, Result};
use crate::source::{NoImports, Source};
use crate::syntax::MAX_SOURCE_BYTES;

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
    /// Standard input is a batch if it opens as a record does, which no program can.
    pub fn is_batch(&self) -> bool {
        if !self.is_standard_input() {
            return matches!(super::extension(&self.path).as_str(), "jsonl" | "ndjson");
        }
        let mut input = io::stdin().lock();
        let start = input.fill_buf().unwrap_or_default();
        let start = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start).trim_ascii_start();
        start.strip_prefix(b"{").is_some_and(|rest| rest.trim_ascii_start().starts_with(b"\""))
    }

    pub fn open_batch(&self) -> Result<Batch> {
        if self.is_standard_input() {
            return Ok(Batch {
                path: "<stdin>".into(),
                bytes: None,
                reader: Box::new(BufReader::new(io::stdin())),
                line: 0,
            });
        }
        let path = self.path.to_string_lossy().into_owned();
        let file = std::fs::File::open(&self.path).map_err(|error| text::unreadable(&path, &error))?;
        let bytes = file.metadata().ok().map(|metadata| metadata.len());
        let mut reader = BufReader::new(file);
        if reader.fill_buf().is_ok_and(|start| start.starts_with(b"\xff\xfe") || start.starts_with(b"\xfe\xff")) {
            let decoded = super::read_file(&self.path)?.text.clone();
            return Ok(Batch { path, bytes: None, reader: Box::new(io::Cursor::new(decoded)), line: 0 });
        }
        Ok(Batch { path, bytes, reader: Box::new(reader), line: 0 })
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
                Ok(_) if content.trim_ascii().is_empty() => {}
                Ok(bytes) => return line(bytes, Ok(content)),
                Err(error) => {
                    self.reader = Box::new(io::empty());
                    return line(0, Err(text::unreadable(&self.path, &error)));
                }
            }
        }
    }
}

impl Line {
    /// The record's name, which a bad record may have too, and the record. `batch` is the path of its file.
    pub fn read(self, batch: &str) -> (String, Result<Record>) {
        let json = self.content.and_then(|content| {
            let content = content.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&content);
            serde_json::from_slice::<serde_json::Value>(content.trim_ascii())
                .map_err(|error| Error::new(format!("it is not JSON: {}", error.to_string().replace("line 1 ", ""))))
        });
        let name = match json.as_ref().map(|json| &json["name"]) {
            Ok(serde_json::Value::String(name)) => name.clone(),
            Ok(serde_json::Value::Number(number)) => number.to_string(),
            _ => format!("record-{}", self.number),
        };
        let record = json.and_then(|json| {
            let help = r#"a record is `{"name": …, "code": …}`, with `"spec"` if it has its own"#;
            let fields = Fields::deserialize(json).map_err(|error| Error::new(error.to_string()).help(help))?;
            let source = text::without_fences(&Source::new(&name, fields.code.trim_start_matches('\u{feff}')));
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
