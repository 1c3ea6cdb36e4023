//! Bytes to text. A file is UTF-8, unless its byte order mark says that it is UTF-16.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::{reads, save};
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::frontend::parse::MAX_SOURCE_BYTES;

const GZIP: &[u8] = b"\x1f\x8b";
const ARCHIVES: [(&[u8], &str); 7] = [
    (GZIP, "gzip"),
    (b"\xfd7zXZ\0", "xz"),
    (b"\x28\xb5\x2f\xfd", "zstd"),
    (b"BZh", "bzip2"),
    (b"\x04\x22\x4d\x18", "lz4"),
    (b"PK\x03\x04", "zip"),
    (b"7z\xbc\xaf\x27\x1c", "7z"),
];
/// Enough of a file's start to tell those apart.
const MAGIC_BYTES: u64 = 10;

pub fn read_file(path: &Path) -> Result<Arc<Source>> {
    let shown = path.strip_prefix(".").unwrap_or(path).to_string_lossy();
    let file = reads::open(path).map_err(|error| unreadable(&shown, &error))?;
    let length = file.metadata().map_or(0, |metadata| metadata.len() as usize);
    read(&shown, file, length)
}

pub fn read_standard_input() -> Result<Arc<Source>> {
    read("<stdin>", reads::standard_input(), 0)
}

pub fn unreadable(path: &str, error: &io::Error) -> Error {
    Error::new(format!("cannot read {path}: {}", cause(error)))
}

pub fn cause(error: &io::Error) -> String {
    let text = error.to_string();
    let (first, rest) = text.split_at(text.ceil_char_boundary(1));
    first.to_lowercase() + rest.split(" (os error").next().unwrap_or_default()
}

pub fn read(path: &str, reader: impl Read, length: usize) -> Result<Arc<Source>> {
    let mut bytes = Vec::with_capacity(length.min(MAX_SOURCE_BYTES) + 1);
    reader.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(|error| unreadable(path, &error))?;
    if bytes.len() > MAX_SOURCE_BYTES {
        return Err(Error::new(format!("cannot read {path}: it is larger than {} MB", MAX_SOURCE_BYTES >> 20)));
    }
    decode(path, &bytes).map(|text| Source::new(path, text))
}

fn decode(path: &str, bytes: &[u8]) -> Result<String> {
    refuse_foreign(path, bytes)?;
    let (text, encoding, is_malformed) = UTF_8.decode(bytes);
    if is_malformed {
        let line = Source::new(path, &*text).line_of(text.find('\u{fffd}').unwrap_or_default() as u32);
        let error = Error::new(format!("cannot read {path}: line {line} is not valid {}", encoding.name()));
        return Err(error.help("save the file as UTF-8"));
    }
    Ok(text.into_owned())
}

/// The text of a file that is too large to hold, unzipped if it is gzipped. It is UTF-8 as far as the file is valid.
pub fn stream<'r>(path: &str, reader: impl Read + Send + 'r) -> Result<Box<dyn BufRead + Send + 'r>> {
    let peek = |mut reader: Box<dyn Read + Send + 'r>| {
        let mut start = Vec::new();
        reader.by_ref().take(MAGIC_BYTES).read_to_end(&mut start).map_err(|error| unreadable(path, &error))?;
        Ok((start.clone(), Cursor::new(start).chain(reader)))
    };
    let (mut start, mut whole) = peek(Box::new(reader))?;
    if start.starts_with(GZIP) {
        (start, whole) = peek(Box::new(MultiGzDecoder::new(whole)))?;
    }
    refuse_foreign(path, &start)?;
    Ok(Box::new(BufReader::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(whole))))
}

/// Names what a file is, if reading it as text would find nothing or blame the wrong cause.
pub fn refuse_foreign(path: &str, start: &[u8]) -> Result<()> {
    let refusal = |what: &str, help: &str| Err(Error::new(format!("cannot read {path}: it is {what}")).help(help));
    // Text could start as bzip2 does, but not go on as its first block does.
    let is_it = |(magic, _): &&(&[u8], &str)| {
        start.starts_with(magic) && (magic != b"BZh" || start.get(4..10) == Some(b"1AY&SY"))
    };
    let is_wide = |bytes: &[u8]| bytes.chunks(2).all(|unit| matches!(unit, [b' '..=b'~', 0]));
    match (start, ARCHIVES.iter().find(is_it)) {
        (_, Some((_, tool))) => refusal(&format!("compressed with {tool}"), "unpack it, or pipe it in as `-`"),
        _ if Encoding::for_bom(start).is_none() && start.windows(6).take(64).any(is_wide) => {
            refusal("UTF-16 without a byte order mark", "save the file as UTF-8")
        }
        ([0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..], _) => refusal("UTF-32", "save the file as UTF-8"),
        _ => Ok(()),
    }
}

pub fn has_utf8_mark(path: &Path) -> bool {
    std::fs::read(path).is_ok_and(|bytes| Encoding::for_bom(&bytes).is_some_and(|(encoding, _)| encoding == UTF_8))
}

/// Replaces the text of the file that `old` was read from, in the encoding that it has.
pub fn rewrite(old: &Source, new: &str) -> Result<()> {
    let mut bytes = std::fs::read(&old.path).map_err(|error| unreadable(&old.path, &error))?;
    // Another name of the same file may have had the edit already.
    if ![&old.text, new].contains(&&*decode(&old.path, &bytes)?) {
        return Err(Error::new(format!("{} changed while it was checked, and was left as it is", old.path)));
    }
    let (encoding, mark) = Encoding::for_bom(&bytes).unwrap_or((UTF_8, 0));
    bytes.truncate(mark);
    match encoding {
        _ if encoding == UTF_16LE => bytes.extend(new.encode_utf16().flat_map(u16::to_le_bytes)),
        _ if encoding == UTF_16BE => bytes.extend(new.encode_utf16().flat_map(u16::to_be_bytes)),
        _ => bytes.extend(new.bytes()),
    }
    save(Path::new(&old.path), &bytes)
}
