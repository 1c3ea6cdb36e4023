//! The first pass: shape, positions, tags and scalars as written.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use saphyr_parser::{Event, Parser, ScalarStyle, Tag};

use super::{Kind, Meaning, Node};
use crate::error::{Error, Result};
use crate::source::{Range, Source};

const MAX_DEPTH: usize = 100;
/// About how many bytes all aliases together may add.
const MAX_EXPANSION: usize = 32 << 20;

struct Open {
    node: Node,
    anchor: usize,
    children: Vec<Node>,
}

pub fn read(source: &Arc<Source>) -> Result<Node> {
    // The parser counts characters.
    let text = &source.text;
    let offsets: Option<Vec<u32>> = (!text.is_ascii()).then(|| text.char_indices().map(|(at, _)| at as u32).collect());
    let byte = |index: usize| match &offsets {
        Some(offsets) => offsets.get(index).map_or(text.len(), |&at| at as usize),
        None => index.min(text.len()),
    };
    let mut open: Vec<Open> = Vec::new();
    let mut anchors: FxHashMap<usize, (Node, usize)> = FxHashMap::default();
    let (mut root, mut expansion) = (None, 0);
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| {
            let at = byte(error.marker().index());
            malformed(source, at, error.info())
        })?;
        let start = byte(span.start.index());
        let place = source.place(Range::new(start, byte(span.end.index()).max(start)));
        let is_list = matches!(event, Event::SequenceStart(..));
        let (node, anchor) = match event {
            Event::Scalar(text, style, anchor, tag) => {
                let literal_block = style == ScalarStyle::Literal;
                let kind = Kind::Scalar { text: text.into_owned(), meaning: Meaning::Text, literal_block };
                (Node { place, tag: tag.as_deref().map(tag_name), kind }, anchor)
            }
            Event::Alias(anchor) => {
                let Some((node, weight)) = anchors.get(&anchor) else {
                    return Err(Error::at(place, "an alias cannot stand within the node that it names"));
                };
                expansion += weight;
                if expansion > MAX_EXPANSION || open.len() + depth(node) > MAX_DEPTH {
                    return Err(Error::at(place, "the aliases in this file expand to too much"));
                }
                (node.clone(), 0)
            }
            Event::SequenceStart(anchor, tag) | Event::MappingStart(anchor, tag) => {
                if open.len() == MAX_DEPTH {
                    return Err(Error::at(place, format!("YAML may nest {MAX_DEPTH} levels at most")));
                }
                let kind = if is_list { Kind::List(Vec::new()) } else { Kind::Map(Vec::new()) };
                let node = Node { place, tag: tag.as_deref().map(tag_name), kind };
                open.push(Open { node, anchor, children: Vec::new() });
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let Some(Open { mut node, anchor, children }) = open.pop() else { continue };
                node.place.range.end = place.range.end.max(node.place.range.start);
                let mut children = children.into_iter();
                match &mut node.kind {
                    Kind::Map(pairs) => pairs.extend(std::iter::from_fn(|| children.next().zip(children.next()))),
                    Kind::List(items) => items.extend(children),
                    Kind::Scalar { .. } => {}
                }
                (node, anchor)
            }
            Event::DocumentStart(_) if root.is_some() => {
                return Err(Error::at(place, "a second YAML document starts here; a file holds one"));
            }
            _ => continue,
        };
        if anchor != 0 {
            anchors.insert(anchor, (node.clone(), weight(&node)));
        }
        match open.last_mut() {
            Some(parent) => parent.children.push(node),
            None => root = Some(node),
        }
    }
    root.ok_or_else(|| Error::new(format!("{} is empty", source.path)))
}

pub fn malformed(source: &Arc<Source>, at: usize, cause: &str) -> Error {
    let at = source.text.floor_char_boundary(at);
    let place = source.place(Range::new(at, source.text.ceil_char_boundary(at + 1)));
    let line = source.slice(source.line_range(source.line_of(at as u32)));
    let error = Error::at(place, format!("this is not valid YAML: {cause}"));
    if line.trim_start_matches(' ').starts_with('\t') {
        error.help("indent with spaces, not tabs")
    } else {
        error.help("put quotes around JavaScript that starts with `!` or holds `: `, `#`, `,` or brackets")
    }
}

fn tag_name(tag: &Tag) -> String {
    let handle = if tag.handle == "tag:yaml.org,2002:" { "!!" } else { &tag.handle };
    format!("{handle}{}", tag.suffix)
}

fn weight(node: &Node) -> usize {
    size_of::<Node>()
        + match &node.kind {
            Kind::Scalar { text, .. } => text.len(),
            Kind::List(items) => items.iter().map(weight).sum(),
            Kind::Map(pairs) => pairs.iter().map(|(key, value)| weight(key) + weight(value)).sum(),
        }
}

fn depth(node: &Node) -> usize {
    match &node.kind {
        Kind::Scalar { .. } => 0,
        Kind::List(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Kind::Map(pairs) => 1 + pairs.iter().map(|(key, value)| depth(key).max(depth(value))).max().unwrap_or(0),
    }
}
