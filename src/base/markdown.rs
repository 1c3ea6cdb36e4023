//! Reads Markdown.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use super::source::Range;

pub const FENCES: [&str; 2] = ["```", "~~~"];

pub struct Fenced {
    /// In lower case, and empty if the fence names none.
    pub language: String,
    /// The block with its fences.
    pub extent: Range,
    /// Its lines, without what a list or a quotation puts before them.
    pub lines: Vec<Range>,
}

/// Whether a line, taken alone, could open or close a block.
pub fn is_fence(line: &str) -> bool {
    FENCES.iter().any(|fence| line.trim_start_matches(|it: char| it.is_whitespace() || it == '>').starts_with(fence))
}

pub fn fenced(text: &str) -> Vec<Fenced> {
    // The parser takes no carriage return alone for the end of a fence's line. Only places are taken from the copy.
    let text = if text.contains('\n') { text.into() } else { std::borrow::Cow::from(text.replace('\r', "\n")) };
    let (mut blocks, mut open) = (Vec::new(), None);
    for (event, range) in Parser::new(&text).into_offset_iter() {
        let range = Range::new(range.start, range.end);
        match (event, &mut open) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))), _) => {
                let language = info.split_whitespace().next().unwrap_or_default().to_lowercase();
                open = Some(Fenced { language, extent: range, lines: Vec::new() });
            }
            (Event::Text(_), Some(block)) => block.lines.push(range),
            (Event::End(TagEnd::CodeBlock), _) => blocks.extend(open.take()),
            _ => {}
        }
    }
    blocks
}

/// Paragraphs and lists without their markup.
pub fn as_plain_text(text: &str) -> String {
    let mut plain = String::new();
    for event in Parser::new(text) {
        plain += match &event {
            Event::Text(text) | Event::Code(text) => text,
            Event::Start(Tag::Item) => "- ",
            Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::List(_)) | Event::SoftBreak => "\n",
            _ => "",
        };
    }
    plain.trim_end().to_owned()
}
