//! The first pass: shape, positions, tags and scalars as written.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use saphyr_parser::{Event, Parser, ScalarStyle, Tag};

use super::{Kind, Meaning, Node};
use crate::base::error::{Error, Result};
use crate::base::source::{Place, Range, Source};

const MAX_DEPTH: usize = 100;
/// Each value costs the two parsers several hundred bytes.
const MAX_VALUES: usize = 250_000;
/// About how many bytes all anchors and aliases together may add.
const MAX_EXPANSION: usize = 32 << 20;

struct Open {
    node: Node,
    anchor: usize,
    children: Vec<Node>,
}

pub fn read(source: &Arc<Source>) -> Result<Option<Node>> {
    // The parser counts characters.
    let text = &source.text;
    let offsets: Option<Vec<u32>> = (!text.is_ascii()).then(|| text.char_indices().map(|(at, _)| at as u32).collect());
    let byte = |index: usize| match &offsets {
        Some(offsets) => offsets.get(index).map_or(text.len(), |&at| at as usize),
        None => index.min(text.len()),
    };
    let mut open: Vec<Open> = Vec::new();
    let mut anchors: FxHashMap<usize, (Node, usize)> = FxHashMap::default();
    let (mut root, mut expansion, mut values) = (None, 0, 0);
    let mut copy = |node: &Node, weight: usize, place: &Place| {
        expansion += weight;
        let refusal = || {
            Error::at(
                place.clipped(1),
                format!("the anchors and aliases in this file expand to more than {} MB", MAX_EXPANSION >> 20),
            )
        };
        (expansion <= MAX_EXPANSION).then(|| node.clone()).ok_or_else(refusal)
    };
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
                if open.len() + depth(node) > MAX_DEPTH {
                    return Err(too_deep(place));
                }
                (copy(node, *weight, &place)?, 0)
            }
            Event::SequenceStart(anchor, tag) | Event::MappingStart(anchor, tag) => {
                if open.len() == MAX_DEPTH {
                    return Err(too_deep(place));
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
        values += 1;
        if values > MAX_VALUES {
            return Err(node.error(format!("YAML may hold {MAX_VALUES} values at most")));
        }
        if anchor != 0 {
            let weight = weight(&node);
            anchors.insert(anchor, (copy(&node, weight, &node.place)?, weight));
        }
        match open.last_mut() {
            Some(parent) => parent.children.push(node),
            None => root = Some(node),
        }
    }
    Ok(root)
}

fn too_deep(place: Place) -> Error {
    Error::at(place, format!("YAML may nest {MAX_DEPTH} levels at most"))
}

pub fn malformed(source: &Arc<Source>, at: usize, cause: &str) -> Error {
    let at = source.text.floor_char_boundary(at);
    let place = source.place(Range::new(at, source.text.ceil_char_boundary(at + 1)));
    let (opening, number) = (source.text.trim_start(), source.line_of(at as u32));
    let line = |number| source.slice(source.line_range(number));
    // The parser reads a line that lacks its colon as text, and only fails on the next.
    let near = |is_odd: fn(&str) -> bool| (number.saturating_sub(1).max(1)..=number).find(|&it| is_odd(line(it)));
    let error = Error::at(place, format!("this is not valid YAML: {cause}"));
    if let Some(odd) = near(|line| line.contains(":\u{a0}") || line.trim_start_matches(' ').starts_with('\u{a0}')) {
        error.help(format!("line {odd} has a no-break space, as text copied from a web page does; type a plain one"))
    } else if opening.starts_with("//") || (opening.starts_with('{') && near(|line| line.contains("//")).is_some()) {
        error.help("a comment starts with `#`, not `//`")
    } else if crate::base::markdown::is_fence(line(number)) {
        error.help("remove the Markdown fence, and the text around it")
    } else if line(number).trim_start_matches(' ').starts_with('\t') {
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
