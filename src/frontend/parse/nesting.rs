//! A scan that refuses text deep enough to overflow the parser's stack, before the parser sees it.

use super::SyntaxError;
use crate::base::source::Range;

/// The deepest tree that is accepted.
pub const MAX_DEPTH: usize = 2000;
/// Each takes a hundred bytes in the tree, however short it is in the text.
const MAX_ITEMS: usize = 4_000_000;
/// A bracket costs the parser several frames, and an operator or a keyword about one.
const BRACKET_WEIGHT: usize = 4;
const MAX_WEIGHT: usize = MAX_DEPTH * (BRACKET_WEIGHT + 1);

/// A table, since a branch for each kind of byte is most of the scan's time.
const IS_IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

pub fn too_deep(range: Range) -> SyntaxError {
    SyntaxError { range, message: format!("the code nests more than {MAX_DEPTH} levels deep"), is_limit: true }
}

struct Bracket {
    /// The weight outside it, and where the chain that holds it began.
    outer: (usize, usize),
    /// The byte that opened it, `$` for a template's hole, or `i` for the head of an `if` or a loop.
    kind: u8,
}

/// How many `<` are open. One may as well be a comparison, so there is more room for them than for brackets.
#[derive(Default)]
struct Angles {
    of_types: usize,
    of_tags: usize,
}

impl Angles {
    /// Whether both counts are still within bounds.
    fn take(&mut self, byte: u8, next: u8, may_open_tag: bool) -> bool {
        match byte {
            b'<' => {
                self.of_types += 1;
                self.of_tags +=
                    usize::from((may_open_tag || self.of_tags > 0) && (next.is_ascii_alphabetic() || next == b'>'));
            }
            b'>' => self.of_types = self.of_types.saturating_sub(1),
            _ => {}
        }
        self.of_types <= 2 * MAX_DEPTH && self.of_tags <= 5 * MAX_DEPTH
    }
}

/// The parser takes up to 5 KB of stack for a bracket, and about 1 KB for any other byte. The walk that follows it
/// refuses what is too deep for the rest of the program.
fn is_too_small_to_overflow(bytes: &[u8]) -> bool {
    let openers = |chunk: &[u8]| {
        chunk.iter().map(|it| u8::from(*it == b'(') + u8::from(*it | 32 == b'{') + u8::from(*it == b'<')).sum::<u8>()
    };
    bytes.len() <= 48 << 10
        && bytes.chunks(u8::MAX.into()).map(|it| usize::from(openers(it))).sum::<usize>() <= MAX_DEPTH
}

/// Adds up what is open at each point: brackets, and the links of a chain such as `a=>a=>…` or `!!!…`.
pub fn scan(text: &str, has_jsx: bool) -> Result<(), SyntaxError> {
    let bytes = text.as_bytes();
    if is_too_small_to_overflow(bytes) {
        return Ok(());
    }
    if bytes.len() > MAX_ITEMS && memchr::memchr2_iter(b';', b',', bytes).count() > MAX_ITEMS {
        let message = "the file has more than four million statements and list items".into();
        return Err(SyntaxError { range: Range::default(), message, is_limit: true });
    }
    let mut open: Vec<Bracket> = Vec::new();
    let (mut weight, mut floor, mut at) = (0, 0, 0);
    // The weight of the statement that has just ended, which an `else` takes up again.
    let (mut ended, mut angles) = (0, Angles::default());
    // Whether the last token can end an expression, and whether it was a keyword that takes a parenthesised head.
    let (mut after_value, mut after_head_keyword) = (false, false);
    while let Some(&byte) = bytes.get(at) {
        at += 1;
        let mut opened = None;
        match byte {
            b' ' | b'\t' | b'\r' | b'\n' => {
                at += bytes[at..].iter().take_while(|byte| **byte == b' ').count();
                continue;
            }
            b'/' if bytes.get(at) == Some(&b'/') => {
                at = memchr::memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |length| at + length);
                continue;
            }
            b'/' if bytes.get(at) == Some(&b'*') => {
                at = memchr::memmem::find(&bytes[at + 1..], b"*/").map_or(bytes.len(), |length| at + length + 3);
                continue;
            }
            b'/' if angles.of_tags > 0 && (bytes[at - 2] == b'<' || bytes.get(at) == Some(&b'>')) => {
                angles.of_tags -= 1
            }
            b'/' if !after_value => (at, after_value) = (end_of_quoted(bytes, at, b'/'), true),
            b'"' | b'\'' => (at, after_value) = (end_of_quoted(bytes, at, byte), true),
            b'`' => (at, opened, after_value) = end_of_template(bytes, at),
            b'(' if after_head_keyword => opened = Some(b'i'),
            b'(' | b'[' | b'{' => opened = Some(byte),
            b')' | b']' | b'}' => {
                let kind = open.pop().map(|bracket| {
                    (weight, floor) = bracket.outer;
                    bracket.kind
                });
                after_value = kind != Some(b'i');
                if kind == Some(b'$') {
                    (at, opened, after_value) = end_of_template(bytes, at);
                }
            }
            b',' => (weight, after_value) = (floor, false),
            b';' => (ended, weight, after_value, angles.of_types) = (weight, floor, false, 0),
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' | 0x80.. => {
                let start = at - 1;
                at += bytes[at..].iter().take_while(|byte| IS_IN_WORD[usize::from(**byte)]).count();
                let word = &bytes[start..at];
                // A word after a complete value starts a new statement, unless it goes on with the old one.
                if after_value && !matches!(word, b"else" | b"in" | b"instanceof" | b"as" | b"extends") {
                    weight = floor;
                }
                if word == b"else" {
                    weight = weight.max(std::mem::take(&mut ended));
                }
                after_head_keyword = matches!(word, b"if" | b"while" | b"for" | b"with");
                after_value = !after_head_keyword && !takes_operand(word);
                weight += usize::from(!after_value);
                if weight <= MAX_WEIGHT {
                    continue;
                }
            }
            _ => {
                let may_open_tag =
                    has_jsx && !after_value && at.checked_sub(2).is_none_or(|before| bytes[before] != b'<');
                if !angles.take(byte, bytes.get(at).copied().unwrap_or_default(), may_open_tag) {
                    weight += MAX_WEIGHT;
                }
                // `===` is one link, and `!!!` is three.
                weight += usize::from(after_value || !matches!(byte, b'=' | b'&' | b'|' | b'>' | b'.'));
                after_value = false;
            }
        }
        after_head_keyword = false;
        if let Some(kind) = opened {
            open.push(Bracket { outer: (weight, floor), kind });
            weight += BRACKET_WEIGHT;
            (floor, after_value) = (weight, false);
        }
        if weight > MAX_WEIGHT {
            let start = text.floor_char_boundary(at - 1);
            return Err(too_deep(Range::new(start, text.ceil_char_boundary(at))));
        }
    }
    Ok(())
}

fn takes_operand(word: &[u8]) -> bool {
    matches!(
        word,
        b"new" | b"typeof" | b"void" | b"delete" | b"await" | b"yield" | b"return" | b"do" | b"else" | b"extends"
    ) || matches!(word, b"keyof" | b"async" | b"in" | b"instanceof")
}

/// The end of a string or a regex. A quote that is not closed on its line, as in JSX text, is passed over.
fn end_of_quoted(bytes: &[u8], start: usize, quote: u8) -> usize {
    let (mut at, mut in_class) = (start, false);
    while let Some(&byte) = bytes.get(at) {
        at += 1;
        match byte {
            b'\\' => at += 1,
            b'\n' => return at,
            b'[' | b']' if quote == b'/' => in_class = byte == b'[',
            _ if byte == quote && !in_class => return at,
            _ => {}
        }
    }
    bytes.len()
}

/// Where a template's text ends, the hole that opens there if one does, and whether the template is complete.
fn end_of_template(bytes: &[u8], mut at: usize) -> (usize, Option<u8>, bool) {
    while let Some(&byte) = bytes.get(at) {
        at += 1;
        match byte {
            b'\\' => at += 1,
            b'`' => return (at, None, true),
            b'$' if bytes.get(at) == Some(&b'{') => return (at + 1, Some(b'$'), false),
            _ => {}
        }
    }
    (bytes.len(), None, true)
}
