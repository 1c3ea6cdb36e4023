//! A stream of text as a reader sees it: with plain line ends and no colour codes.

use std::borrow::Cow;
use std::io::{self, Read};

use anstream::adapter::strip_str;

const CHUNK_BYTES: usize = 512 << 10;
const ESCAPE: u8 = 0x1b;
/// An escape that has not ended within this many bytes may be cut by the end of a chunk.
const MAX_ESCAPE_BYTES: usize = 2048;

pub struct Cleaner<R> {
    reader: R,
    /// Read, but held back because what follows may belong to it.
    held: Vec<u8>,
    /// Whether lines end in a carriage return alone. It is not known before the first chunk.
    has_bare_returns: Option<bool>,
    /// Whether the first chunk is not text.
    pub is_binary: bool,
}

impl<R: Read> Cleaner<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, held: Vec::new(), has_bare_returns: None, is_binary: false }
    }

    /// Appends the next piece of text, and says whether it was the last. What was read before an error is appended too.
    pub fn read_into(&mut self, text: &mut String) -> io::Result<bool> {
        let mut bytes = std::mem::take(&mut self.held);
        let read = self.reader.by_ref().take(CHUNK_BYTES as u64).read_to_end(&mut bytes);
        let is_last = !matches!(read, Ok(CHUNK_BYTES));
        if self.has_bare_returns.is_none() {
            // A log that was emptied under its writer starts with NULs.
            self.is_binary = bytes.iter().skip_while(|byte| **byte == 0).take(1024).any(|byte| *byte == 0);
            let has = |byte| memchr::memchr(byte, &bytes).is_some();
            self.has_bare_returns = Some(has(b'\r') && !has(b'\n'));
        }
        let whole = if is_last { bytes.len() } else { finished(&bytes) };
        let piece = &bytes[..whole];
        // The strict check is much the faster.
        self.strip(&str::from_utf8(piece).map_or_else(|_| String::from_utf8_lossy(piece), Cow::from), text);
        bytes.drain(..whole);
        self.held = bytes;
        read.map(|_| is_last)
    }

    /// Appends `raw` without its escapes and the returns of its line ends.
    fn strip(&self, mut raw: &str, text: &mut String) {
        while let Some(at) = memchr::memchr2(ESCAPE, b'\r', raw.as_bytes()) {
            text.push_str(&raw[..at]);
            raw = &raw[at..];
            if let Some(rest) = raw.strip_prefix('\r') {
                let stand_in = if self.has_bare_returns == Some(true) { '\n' } else { '\r' };
                text.extend((!rest.starts_with('\n')).then_some(stand_in));
                raw = rest;
            } else {
                // A line at a time, so that a broken escape hides no other.
                let (line, rest) = raw.split_at(memchr::memchr2(b'\n', b'\r', raw.as_bytes()).unwrap_or(raw.len()));
                text.extend(strip_str(line));
                raw = rest;
            }
        }
        text.push_str(raw);
    }
}

/// How much of a chunk comes before a character, a line end or an escape that the next one may continue.
fn finished(bytes: &[u8]) -> usize {
    let tail = |length: usize| bytes.len().saturating_sub(length)..bytes.len();
    let escape =
        tail(MAX_ESCAPE_BYTES).rev().take_while(|at| bytes[*at] != b'\n').filter(|at| bytes[*at] == ESCAPE).last();
    escape.or_else(|| tail(3).rfind(|at| bytes[*at] >= 0xc0 || bytes[*at] == b'\r')).unwrap_or(bytes.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_text_is_the_same_wherever_a_chunk_ends() {
        let raw = "a\x1b[1;32mé\x1b(B\x1b[m\r\n\x1b]8;;link\x1b\\c\x1b]0;title\x07d\re\x1b]broken\n😀\x1b";
        for cut in 0..=raw.len() {
            let padding = "\n".repeat(CHUNK_BYTES - cut);
            let (mut cleaner, mut text) = (Cleaner::new(padding.as_bytes().chain(raw.as_bytes())), String::new());
            while !cleaner.read_into(&mut text).unwrap() {}
            assert_eq!(text.strip_prefix(&padding), Some("aé\ncd\re\n😀"), "cut at {cut}");
        }
    }
}
