//! Between byte offsets and the protocol's positions, which count lines from 0 and columns in UTF-16 units.

use lsp_types::{Position, TextEdit};

use crate::base::source::{Place, Range, Source};

pub fn position(source: &Source, offset: u32) -> Position {
    let offset = source.text.floor_char_boundary(offset as usize) as u32;
    let line = source.line_of(offset);
    let before = source.slice(Range { start: source.line_range(line).start, end: offset });
    Position::new(line as u32 - 1, before.encode_utf16().count() as u32)
}

pub fn range(place: &Place) -> lsp_types::Range {
    lsp_types::Range::new(position(&place.source, place.range.start), position(&place.source, place.range.end))
}

/// A position past the end of its line, or of the text, stands for that end.
pub fn offset(source: &Source, position: Position) -> u32 {
    let line = source.line_range(position.line as usize + 1);
    let mut units = 0;
    let is_reached = |(_, character): &(usize, char)| {
        units += character.len_utf16();
        units > position.character as usize
    };
    source.slice(line).char_indices().find(is_reached).map_or(line.end, |(at, _)| line.start + at as u32)
}

/// The smallest one edit that turns `old` into `new`.
pub fn edit(old: &Source, new: &str) -> TextEdit {
    // The two characters of a line end have no position between them.
    let is_cut = |text: &str, at: usize| text.is_char_boundary(at) && !text[..at].ends_with('\r');
    let shared = old.text.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
    let start = (0..=shared).rfind(|&at| is_cut(&old.text, at)).unwrap_or(0);
    let shared = old.text[start..].bytes().rev().zip(new[start..].bytes().rev()).take_while(|(a, b)| a == b).count();
    let kept = (0..=shared).rfind(|kept| is_cut(&old.text, old.text.len() - kept)).unwrap_or(0);
    let range = lsp_types::Range::new(position(old, start as u32), position(old, (old.text.len() - kept) as u32));
    TextEdit::new(range, new[start..new.len() - kept].to_owned())
}
