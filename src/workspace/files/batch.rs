//! Batches: one JSON record per line, read one at a time.

use std::io::{self, BufRead, Read};
use std::path::Path;
use std::sync::{Arc, LazyLock};

use regex_automata::meta::Regex;
use serde::Deserialize;

use super::{Found, reads, text};
use crate::base::error::{Error, Result};
use crate::base::source::{NoImports, Source};
use crate::base::{markdown, yaml};
use crate::frontend::input::{self, Content, Input};
use crate::frontend::parse::MAX_SOURCE_BYTES;

pub struct Batch {
    pub path: String,
    /// The size of the file, where that is known.
    pub bytes: Option<u64>,
    reader: Box<dyn BufRead + Send>,
    line: usize,
    /// Whether one JSON document over many lines is taken for one line.
    takes_documents: bool,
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
    /// Standard input is a batch if it opens as a record or a list of them does, or has a record after one bad line.
    pub fn is_batch(&self) -> bool {
        if !self.is_standard_input() {
            return is_json_name(&self.path);
        }
        let mut input = io::stdin().lock();
        let mut start = Vec::new();
        // What has arrived so far may end anywhere.
        let _ = text::stream("", input.fill_buf().unwrap_or_default()).map(|mut text| text.read_to_end(&mut start));
        let start = String::from_utf8_lossy(&start);
        let start = start.trim_start();
        let start = if markdown::is_fence(start) { start.split_once('\n').unwrap_or_default().1 } else { start };
        let is_record = |line: &str| line.starts_with('{') && serde_json::from_str::<Fields>(line).is_ok();
        let goes_on = start.lines().next().is_some_and(|line| line.trim_end().ends_with(['=', '(', '[', ',', '`']));
        let first = start.strip_prefix('[').unwrap_or(start).trim_start();
        first.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'))
            || (!goes_on && start.lines().nth(1).is_some_and(is_record))
    }

    pub fn open_batch(&self) -> Result<Batch> {
        if self.is_standard_input() {
            return Batch::open("<stdin>".into(), None, reads::standard_input());
        }
        let path = self.path.to_string_lossy().into_owned();
        let file = reads::open(&self.path).map_err(|error| text::unreadable(&path, &error))?;
        Batch::open(path, size_as_text(&self.path), file)
    }
}

pub fn is_batch_name(path: &Path) -> bool {
    matches!(input::extension(unzipped(path)).as_str(), "jsonl" | "ndjson")
}

pub fn is_json_name(path: &Path) -> bool {
    is_batch_name(path) || input::extension(unzipped(path)) == "json"
}

/// `None` if only reading the file would tell.
pub fn size_as_text(path: &Path) -> Option<u64> {
    path.metadata().ok().filter(|_| unzipped(path) == path).map(|metadata| metadata.len())
}

fn unzipped(path: &Path) -> &Path {
    path.file_stem().filter(|_| input::extension(path) == "gz").map_or(path, Path::new)
}

impl Batch {
    fn open(path: String, bytes: Option<u64>, reader: impl Read + Send + 'static) -> Result<Self> {
        Ok(Self { reader: text::stream(&path, reader)?, path, bytes, line: 0, takes_documents: false })
    }

    pub fn taking_documents(self) -> Self {
        Self { takes_documents: true, ..self }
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
                Ok(bytes) => {
                    // One JSON document over many lines is one mistake.
                    if self.line == 1 && matches!(bare(&content), b"[" | b"{" | b"[{") {
                        if self.takes_documents
                            && let Err(error) = self.reader.read_to_end(&mut content)
                        {
                            return line(0, Err(text::unreadable(&self.path, &error)));
                        }
                        self.reader = Box::new(io::empty());
                    }
                    return line(bytes, Ok(content));
                }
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
    str::from_utf8(bare(line)).is_ok_and(|line| line.is_empty() || (markdown::is_fence(line) && !line.contains('{')))
}

/// Files that were joined into one each bring their byte order mark.
fn bare(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii()
}

fn parse(line: &[u8]) -> Result<serde_json::Value> {
    if str::from_utf8(line).is_err() {
        return Err(Error::new("it is not valid UTF-8").help("save the file as UTF-8"));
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

fn as_standard(json: &[u8]) -> Vec<u8> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?i:\\ud[89ab]..\\ud[c-f]..|\\ud[89a-f]..)|\\.|"|-?Infinity|NaN"#;
        Regex::new(pattern).expect("the pattern is valid")
    });
    let (mut out, mut done, mut is_in_string) = (Vec::new(), 0, false);
    for found in TOKEN.find_iter(json) {
        let token = &json[found.range()];
        is_in_string ^= token == b"\"";
        out.extend(&json[done..found.start()]);
        out.extend(match token {
            [b'\\', _, _, _, _, _] => br"\ufffd",
            [b'-' | b'I' | b'N', ..] if !is_in_string => b"null".as_slice(),
            _ => token,
        });
        done = found.end();
    }
    [&out, &json[done..]].concat()
}

impl Line {
    /// It takes what Python's `json` writes too: `NaN` and the infinities as `null`, and half a surrogate pair as U+FFFD.
    pub fn json(self) -> Result<serde_json::Value> {
        let content = self.content?;
        parse(bare(&content)).or_else(|error| parse(&as_standard(bare(&content))).map_err(|_| error))
    }

    /// The record's name, which a bad record may have too, and the record. `batch` is the path of its file.
    pub fn read(self, batch: &str) -> (String, Result<Record>) {
        let (number, is_array) = (self.number, self.content.as_ref().is_ok_and(|it| bare(it).starts_with(b"[")));
        let help = "a batch has one record on each line, as `jq -c '.[]'` prints them";
        let json =
            if is_array { Err(Error::new("it is a JSON array, not JSON Lines").help(help)) } else { self.json() };
        let name = match json.as_ref().map(|json| &json["name"]) {
            Ok(serde_json::Value::String(name)) => name.clone(),
            Ok(serde_json::Value::Number(number)) => number.to_string(),
            _ => format!("record-{number}"),
        };
        let record = json.and_then(|json| {
            let help = r#"a record is `{"name": …, "code": …}`, with `"spec"` if it has its own"#;
            let help =
                if json.get("task_id").is_some() { "for the samples of a data set, give `--problems`" } else { help };
            let fields = Fields::deserialize(json).map_err(|error| Error::new(error.to_string()).help(help))?;
            let source = input::without_fences(&Source::of_text(&name, &fields.code));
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
                other => RecordSpec::Text(yaml::of_json(&other)),
            });
            Ok(Record { input, spec })
        });
        (name, record)
    }
}
