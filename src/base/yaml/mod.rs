//! YAML as a tree whose every node knows where it stands.
//!
//! One pass over `saphyr-parser`'s events takes the shape, the positions and the scalars as written, and caps
//! aliases. `serde_yaml` then reads the text, and says what each scalar means.

mod outline;
mod typing;

use std::sync::Arc;

use crate::base::error::{Error, Result};
use crate::base::markdown;
use crate::base::source::{Place, Range, Source};

/// The parser may hold all the tokens of a file at once.
const MAX_BYTES: usize = 2 << 20;

#[derive(Clone, Debug)]
pub struct Node {
    pub place: Place,
    pub tag: Option<String>,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Scalar { text: String, meaning: Meaning, literal_block: bool },
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meaning {
    Null,
    Bool(bool),
    Number(f64),
    Text,
}

pub fn read(source: &Arc<Source>) -> Result<Node> {
    read_if_any(source)?.ok_or_else(|| Error::new(format!("{} is empty", source.path)))
}

/// `None` if the text has nothing but comments.
pub fn read_if_any(source: &Arc<Source>) -> Result<Option<Node>> {
    if source.text.len() > MAX_BYTES {
        return Err(Error::new(format!("cannot read {}: it is YAML larger than {} MB", source.path, MAX_BYTES >> 20)));
    }
    let source = &without_surrogate_pairs(&without_fence(source));
    let Some(mut root) = outline::read(source)? else { return Ok(None) };
    typing::apply(source, &mut root)?;
    root.merge_keys()?;
    Ok(Some(root))
}

/// What is within the Markdown fence, if the whole text was pasted with one.
fn without_fence(source: &Arc<Source>) -> Arc<Source> {
    let blocks = if markdown::is_fence(&source.text) { markdown::fenced(&source.text) } else { Vec::new() };
    match &blocks[..] {
        [only] if source.text[only.extent.end as usize..].trim().is_empty() => source.keeping(&only.lines),
        _ => source.clone(),
    }
}

/// JSON writes an astral character as two escapes, which YAML does not allow.
fn without_surrogate_pairs(source: &Arc<Source>) -> Arc<Source> {
    let suspect = source.text.contains("\\ud") || source.text.contains("\\uD");
    match suspect.then(|| serde_json::from_str(&source.text)) {
        Some(Ok(json)) => Source::new(&source.path, of_json(&json)),
        _ => source.clone(),
    }
}

/// JSON as text that YAML reads alike. YAML wants more characters escaped.
pub fn of_json(json: &serde_json::Value) -> String {
    let mut text = String::new();
    for character in format!("{json:#}").chars() {
        match character {
            '\x7f'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
                text += &format!("\\u{:04x}", u32::from(character));
            }
            _ => text.push(character),
        }
    }
    text
}

impl Node {
    /// Text that is not written in the file, but belongs at `place`.
    pub fn scalar(text: &str, place: &Place) -> Self {
        let kind = Kind::Scalar { text: text.to_owned(), meaning: Meaning::Text, literal_block: false };
        Self { place: place.clone(), tag: None, kind }
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::at(self.place.clipped(1), message)
    }

    pub fn meaning(&self) -> Option<Meaning> {
        match self.kind {
            Kind::Scalar { meaning, .. } if self.tag.is_none() => Some(meaning),
            _ => None,
        }
    }

    /// Any scalar but null, as it was written.
    pub fn text(&self) -> Option<&str> {
        match &self.kind {
            Kind::Scalar { text, meaning, .. } if *meaning != Meaning::Null => Some(text),
            _ => None,
        }
    }

    /// A scalar as it was written, null included, for use as a key.
    pub fn key(&self) -> &str {
        match &self.kind {
            Kind::Scalar { text, .. } => text,
            _ => "",
        }
    }

    /// Whether it is digits such as `007` without quotes, which YAML 1.1 reads as octal and YAML 1.2 as decimal.
    pub fn has_leading_zero(&self) -> bool {
        let digits = self.key().strip_prefix(['+', '-']).unwrap_or(self.key());
        self.meaning() == Some(Meaning::Text)
            && digits.starts_with('0')
            && digits.bytes().all(|byte| byte.is_ascii_digit())
            && self.place.source.slice(self.place.range) == self.key()
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        let Kind::Map(pairs) = &self.kind else { return None };
        pairs.iter().find(|(name, _)| name.key() == key).map(|(_, value)| value)
    }

    /// The items of a list, or else the node by itself.
    pub fn one_or_many(&self) -> &[Self] {
        match &self.kind {
            Kind::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// A scalar's text as a source whose places point into the YAML.
    pub fn embedded(&self) -> Option<Arc<Source>> {
        let Kind::Scalar { text, literal_block, .. } = &self.kind else { return None };
        let host = &self.place.source;
        let anchors = if *literal_block {
            anchor_lines(text, host, self.place.range)
        } else {
            anchor_characters(text, host.slice(self.place.range), self.place.range.start)
        };
        Some(Source::embedded(host, text.clone(), anchors))
    }

    /// Applies `<<` and refuses a key that is given twice.
    fn merge_keys(&mut self) -> Result<()> {
        match &mut self.kind {
            Kind::Scalar { .. } => Ok(()),
            Kind::List(items) => items.iter_mut().try_for_each(Self::merge_keys),
            Kind::Map(pairs) => {
                let mut seen = rustc_hash::FxHashSet::default();
                for (key, value) in pairs.iter_mut() {
                    if !matches!(key.kind, Kind::Scalar { .. }) {
                        return Err(key.error("a key must be plain text").help("put it in quotes"));
                    }
                    if !seen.insert(key.key().to_owned()) {
                        return Err(key.error(format!("the key `{}` is given twice", key.key())));
                    }
                    value.merge_keys()?;
                }
                let is_merge = |key: &Self| key.place.source.slice(key.place.range) == "<<";
                if let Some(at) = pairs.iter().position(|(key, _)| is_merge(key)) {
                    for base in pairs.remove(at).1.one_or_many() {
                        let Kind::Map(more) = &base.kind else { return Err(base.error("`<<` merges only mappings")) };
                        pairs.extend(more.iter().filter(|(key, _)| seen.insert(key.key().to_owned())).cloned());
                    }
                }
                Ok(())
            }
        }
    }
}

/// Each line of a literal block is the end of a line of the file.
fn anchor_lines(text: &str, host: &Source, range: Range) -> Vec<(u32, u32)> {
    let blank_lines = text.split('\n').take_while(|line| line.trim().is_empty()).count();
    let opening = text.split('\n').nth(blank_lines).unwrap_or_default();
    let near = host.line_of(range.start);
    let first = (near..=host.line_count()).find(|&line| host.slice(host.line_range(line)).ends_with(opening));
    let first = first.unwrap_or(near).saturating_sub(blank_lines).max(1);
    let mut offset = 0;
    let anchor = |(index, line): (usize, &str)| {
        let outer = host.line_range(first + index);
        let pair = (offset, outer.end.saturating_sub(line.len() as u32).max(outer.start));
        offset += line.len() as u32 + 1;
        pair
    };
    text.split_terminator('\n').enumerate().map(anchor).collect()
}

/// Walks a quoted or folded scalar beside its written form, stepping over quotes, escapes and indentation.
fn anchor_characters(text: &str, written: &str, start: u32) -> Vec<(u32, u32)> {
    let escapes = written.starts_with('"');
    let mut at = usize::from(written.starts_with(['"', '\'']));
    let mut anchors = vec![(0, start + at as u32)];
    for (offset, character) in text.char_indices().filter(|(_, character)| !character.is_whitespace()) {
        let mut width = 0;
        while let Some(next) = written[at..].chars().next() {
            let escaped = written[at + next.len_utf8()..].chars().next().filter(|_| escapes && next == '\\');
            width = match escaped {
                Some('x') => 4,
                Some('u') => 6,
                Some('U') => 10,
                Some(other) => 1 + other.len_utf8(),
                None => next.len_utf8(),
            };
            if escaped.map_or(next == character, |letter| !"ntr \t\r\n".contains(letter)) {
                break;
            }
            at = written.floor_char_boundary(at + width);
        }
        let pair = (offset as u32, start + at as u32);
        if anchors.last().is_none_or(|last| last.1.wrapping_sub(last.0) != pair.1.wrapping_sub(pair.0)) {
            anchors.push(pair);
        }
        at = written.floor_char_boundary(at + width);
    }
    anchors
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn embedded_code_points_into_the_file() {
        for yaml in [
            "é: 1\ncode: |\n  let é;\n\n    needle();\n",
            "code: |\r\n\r\n  let a;\r\n  needle();\r\n",
            "code: >-\n  let a;\n  needle();\n",
            "code: \"let a = \\\"\\u00e9\\\";\\n  needle();\"\n",
            "code: 'f(''a''); needle()'\n",
            "code: f(); needle()\n",
        ] {
            let code = read(&Source::new("a.yaml", yaml)).unwrap().get("code").unwrap().embedded().unwrap();
            let at = code.text.find("needle").unwrap();
            let place = code.place(Range::new(at, at + 6)).in_file();
            assert_eq!((place.source.text.as_str(), place.source.slice(place.range)), (yaml, "needle"));
        }
    }

    #[test]
    fn aliases_are_capped() {
        let yaml = format!("a: &a [{}]\nb: [{}]", "1,".repeat(3000), "*a,".repeat(3000));
        assert!(read(&Source::new("a.yaml", yaml)).unwrap_err().message.contains("aliases"));
    }

    #[test]
    fn merged_keys_give_way_to_written_ones() {
        let root = read(&Source::new("a.yaml", "a: &a { x: 1, y: 2 }\nb: { <<: *a, y: 3 }")).unwrap();
        let value = |key| root.get("b").unwrap().get(key).unwrap().text();
        assert_eq!((value("x"), value("y")), (Some("1"), Some("3")));
    }
}
