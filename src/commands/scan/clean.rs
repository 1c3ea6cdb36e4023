//! A stream of bytes as a reader sees it: unzipped, decoded, with plain line ends and no colour codes.

use std::io::{self, Cursor, Read};

use encoding_rs::{Decoder, UTF_8, UTF_16BE, UTF_16LE};
use flate2::read::MultiGzDecoder;

const CHUNK_BYTES: usize = 512 << 10;
/// An escape that has not ended within this many bytes is taken for text.
const MAX_ESCAPE_BYTES: usize = 2048;

pub struct Cleaner<'r> {
    reader: Box<dyn Read + 'r>,
    bytes: Vec<u8>,
    decoder: Option<Decoder>,
    /// Decoded, but held back because what follows may belong to it.
    held: String,
    /// Whether lines end in a carriage return alone.
    has_bare_returns: bool,
    /// Whether the first chunk is not text.
    pub is_binary: bool,
}

impl<'r> Cleaner<'r> {
    pub fn new(mut reader: impl Read + 'r) -> io::Result<Self> {
        let mut magic = Vec::new();
        reader.by_ref().take(2).read_to_end(&mut magic)?;
        let is_zipped = magic == [0x1f, 0x8b];
        let whole = Cursor::new(magic).chain(reader);
        let reader: Box<dyn Read> = if is_zipped { Box::new(MultiGzDecoder::new(whole)) } else { Box::new(whole) };
        Ok(Self {
            reader,
            bytes: Vec::new(),
            decoder: None,
            held: String::new(),
            has_bare_returns: false,
            is_binary: false,
        })
    }

    /// Appends the next piece of text, and says whether it was the last. What was read before an error is appended too.
    pub fn read_into(&mut self, text: &mut String) -> io::Result<bool> {
        self.bytes.clear();
        let read = self.reader.by_ref().take(CHUNK_BYTES as u64).read_to_end(&mut self.bytes);
        let is_last = self.bytes.len() < CHUNK_BYTES;
        let decoder = self.decoder.get_or_insert_with(|| {
            let encoding = encoding_rs::Encoding::for_bom(&self.bytes).map_or_else(
                || match self.bytes[..] {
                    [1..=255, 0, 1..=255, 0, ..] => UTF_16LE,
                    [0, 1..=255, 0, 1..=255, ..] => UTF_16BE,
                    _ => UTF_8,
                },
                |(encoding, _)| encoding,
            );
            self.is_binary = encoding == UTF_8 && self.bytes.iter().take(1024).any(|byte| *byte == 0);
            self.has_bare_returns = memchr::memchr(b'\n', &self.bytes).is_none();
            encoding.new_decoder_with_bom_removal()
        });
        self.held.reserve(decoder.max_utf8_buffer_length(self.bytes.len()).unwrap_or_default());
        // There is room for all of it, and what is malformed is replaced.
        let _ = decoder.decode_to_string(&self.bytes, &mut self.held, is_last);
        let done = strip(&self.held, is_last, self.has_bare_returns, text);
        self.held.drain(..done);
        read.map(|_| is_last)
    }
}

/// Appends `raw` without its escapes and the returns of its line ends, and says how much of it that took.
fn strip(raw: &str, is_last: bool, has_bare_returns: bool, text: &mut String) -> usize {
    let (bytes, mut done) = (raw.as_bytes(), 0);
    while let Some(at) = memchr::memchr2(0x1b, b'\r', &bytes[done..]).map(|offset| done + offset) {
        text.push_str(&raw[done..at]);
        let length = match &bytes[at..] {
            [b'\r'] => None,
            [b'\r', next, ..] => Some(usize::from(*next == b'\n')),
            escape => escape_length(escape),
        };
        done = match length {
            None if !is_last => return at,
            Some(length @ 1..) => at + length,
            _ => {
                text.push(if bytes[at] == b'\r' && has_bare_returns { '\n' } else { bytes[at].into() });
                at + 1
            }
        };
    }
    text.push_str(&raw[done..]);
    raw.len()
}

/// 0 if these bytes start no escape, and `None` if it takes more of them to tell.
fn escape_length(bytes: &[u8]) -> Option<usize> {
    let rest = bytes.get(2..)?;
    let first = |ends: fn(&u8) -> bool| {
        let found = rest.iter().take(MAX_ESCAPE_BYTES).position(ends).map(|at| (at + 3, rest[at]));
        found.or((rest.len() >= MAX_ESCAPE_BYTES).then_some((0, 0)))
    };
    Some(match bytes[1] {
        b'[' => first(|byte| !(0x20..0x40).contains(byte))
            .map(|(length, last)| if (0x40..0x7f).contains(&last) { length } else { 0 })?,
        // A title or a link, which ends in a bell or in the escape `\`.
        b']' => match first(|byte| *byte < 0x20)? {
            (length, 0x07) => length,
            (length, 0x1b) => length - 1,
            _ => 0,
        },
        b'(' | b')' => 3 * usize::from(rest.first()?.is_ascii_alphanumeric()),
        b'\\' | b'7' | b'8' | b'=' | b'>' => 2,
        _ => 0,
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_text_is_the_same_wherever_a_chunk_ends() {
        let raw = "a\x1b[1;32mb\x1b(B\x1b[m\r\n\x1b]8;;link\x1b\\c\x1b]0;title\x07d\re\x1b[\nf\x1b";
        for cut in 0..=raw.len() {
            let mut text = String::new();
            let done = super::strip(&raw[..cut], false, false, &mut text);
            super::strip(&raw[done..], true, false, &mut text);
            assert_eq!(text, "ab\ncd\re\x1b[\nf\x1b", "cut at {cut}");
        }
    }
}
