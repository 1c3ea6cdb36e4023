//! Bytes as people save them, to clean text.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::frontend::parse::MAX_SOURCE_BYTES;

pub fn read_file(path: &Path) -> Result<Arc<Source>> {
    let shown = path.strip_prefix(".").unwrap_or(path).to_string_lossy();
    let file = std::fs::File::open(path).map_err(|error| unreadable(&shown, &error))?;
    let length = file.metadata().map_or(0, |metadata| metadata.len() as usize);
    read(&shown, file, length)
}

pub fn read_standard_input() -> Result<Arc<Source>> {
    read("<stdin>", std::io::stdin().lock(), 0)
}

pub fn unreadable(path: &str, error: &std::io::Error) -> Error {
    Error::new(format!("cannot read {path}: {}", cause(error)))
}

pub fn cause(error: &std::io::Error) -> String {
    error.to_string().to_lowercase().split(" (os error").next().unwrap_or_default().to_owned()
}

pub fn read(path: &str, reader: impl Read, length: usize) -> Result<Arc<Source>> {
    let mut bytes = Vec::with_capacity(length.min(MAX_SOURCE_BYTES) + 1);
    reader.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(|error| unreadable(path, &error))?;
    if bytes.len() > MAX_SOURCE_BYTES {
        return Err(Error::new(format!("cannot read {path}: it is larger than {} MB", MAX_SOURCE_BYTES >> 20)));
    }
    decode(path, bytes).map(|text| Source::new(path, text))
}

/// The encoding, and the length of the byte order mark.
pub fn encoding_of(bytes: &[u8]) -> (&'static encoding_rs::Encoding, usize) {
    encoding_rs::Encoding::for_bom(bytes).unwrap_or(match bytes {
        [1..=255, 0, 1..=255, 0, ..] => (encoding_rs::UTF_16LE, 0),
        [0, 1..=255, 0, 1..=255, ..] => (encoding_rs::UTF_16BE, 0),
        _ => (encoding_rs::UTF_8, 0),
    })
}

pub fn has_utf8_mark(path: &Path) -> bool {
    let mut start = [0; 3];
    std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *b"\xef\xbb\xbf"
}

/// Replaces the text of the file that `old` was read from, in the encoding that it has.
pub fn rewrite(old: &Source, new: &str) -> Result<()> {
    let mut bytes = std::fs::read(&old.path).map_err(|error| unreadable(&old.path, &error))?;
    if decode(&old.path, bytes.clone())? != old.text {
        return Err(Error::new(format!("{} changed while it was checked, and was left as it is", old.path)));
    }
    let (encoding, mark) = encoding_of(&bytes);
    bytes.truncate(mark);
    match encoding {
        _ if encoding == encoding_rs::UTF_16LE => bytes.extend(new.encode_utf16().flat_map(u16::to_le_bytes)),
        _ if encoding == encoding_rs::UTF_16BE => bytes.extend(new.encode_utf16().flat_map(u16::to_be_bytes)),
        _ => bytes.extend(new.bytes()),
    }
    super::save(Path::new(&old.path), &bytes)
}

fn decode(path: &str, mut bytes: Vec<u8>) -> Result<String> {
    let (encoding, mark) = encoding_of(&bytes);
    bytes.drain(..mark);
    if encoding != encoding_rs::UTF_8 {
        let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes);
        return text.map(String::from).ok_or_else(|| Error::new(format!("cannot read {path}: it is not valid UTF-16")));
    }
    String::from_utf8(bytes).map_err(|error| {
        let line = 1 + memchr::memchr_iter(b'\n', &error.as_bytes()[..error.utf8_error().valid_up_to()]).count();
        Error::new(format!("cannot read {path}: line {line} is not valid UTF-8")).help("save the file as UTF-8")
    })
}
