//! A match, and the finding that it makes.

use std::ops::Range;
use std::sync::Arc;

use super::regex::Groups;
use super::search::advanced;
use super::signature::{Exclusion, Signature};
use crate::report::{self, Location, Related, Severity};
use crate::rules::Finding;
use crate::source::{self, Position, Source};

/// How many bytes of its first and last line are kept before and after a hit.
const MARGIN: usize = 200;
/// Halves that are more bytes apart than this each get an excerpt of their own.
const MAX_GAP: usize = 4096;
/// How many characters of a half are quoted in a message.
const QUOTED: usize = 40;

pub struct Match<'s> {
    signature: &'s Signature,
    /// The start of the match, and then its end if that can be told from the start. Neither crosses a line.
    pub halves: Vec<Range<usize>>,
    pub silenced_by: Option<&'s Exclusion>,
}

impl<'s> Match<'s> {
    /// The halves are the first and the last group, or else the first and the last line.
    pub fn new(signature: &'s Signature, text: &str, groups: &Groups, silenced_by: Option<&'s Exclusion>) -> Self {
        let whole = groups[0].clone().unwrap_or_default();
        let first_line =
            |range: Range<usize>| range.start..range.start + text[range].lines().next().map_or(0, str::len);
        let mut inner =
            groups[1..].iter().flatten().filter(|it| !it.is_empty() && whole.start <= it.start && it.end <= whole.end);
        let first = inner.next();
        let last =
            inner.filter(|last| first.is_some_and(|first| first.end <= last.start)).max_by_key(|it| (it.end, it.len()));
        let halves = match (first.zip(last), text[whole.clone()].trim_end().rfind('\n')) {
            (Some((first, last)), _) => vec![whole.start..first.end, last.clone()],
            (None, Some(at)) => vec![whole.clone(), whole.start + at + 1..whole.end],
            (None, None) => vec![whole],
        };
        Self { signature, halves: halves.into_iter().map(first_line).collect(), silenced_by }
    }

    /// `source` holds the searched text from `offset` on.
    pub fn finding(&self, source: &Arc<Source>, offset: usize) -> Finding {
        let places: Vec<_> =
            self.halves.iter().map(|it| source.place(source::Range::new(it.start - offset, it.end - offset))).collect();
        let quoted = places.iter().map(|place| {
            let text = source.slice(place.range).trim();
            text.char_indices().nth(QUOTED).map_or(format!("`{text}`"), |(cut, _)| format!("`{}…`", &text[..cut]))
        });
        let (quoted, signature) = (quoted.collect::<Vec<_>>().join(" and then "), self.signature);
        let (message, help) = match (self.silenced_by, &signature.message) {
            (Some(exclusion), _) => {
                let why = Some(exclusion.rationale.clone()).filter(|why| !why.is_empty());
                (
                    format!(
                        "{quoted} is excluded by `{}`{}",
                        exclusion.name,
                        why.map_or(String::new(), |why| format!(": {why}"))
                    ),
                    None,
                )
            }
            (None, Some(message)) => (message.clone(), signature.help.clone()),
            (None, None) => (format!("{quoted} matches the signature"), signature.help.clone()),
        };
        let label = if places.len() > 1 { &signature.labels[0] } else { "here" };
        let related = places[1..].iter().map(|place| (place.clone(), signature.labels[1].clone())).collect();
        Finding { help, related, ..Finding::new(signature.id, places[0].clone(), message, label) }
    }
}

/// A finding in a file that may be too large to hold. Its places lie in an excerpt, and its positions are the file's.
pub struct Hit {
    pub finding: report::Finding,
    pub is_silenced: bool,
}

impl Hit {
    /// `position` is that of the start of the match.
    pub(super) fn new(found: &Match, path: &str, text: &str, position: Position) -> Self {
        if let [first, second] = &found.halves[..]
            && second.start - first.end > MAX_GAP
        {
            let alone = |half: &Range<usize>, position| {
                Self::new(&Match { halves: vec![half.clone()], ..*found }, path, text, position)
            };
            let (mut hit, later) =
                (alone(first, position), alone(second, advanced(position, &text[first.start..second.start])));
            let [label, message] = found.signature.labels.clone();
            (hit.finding.label, hit.finding.related) =
                (label, vec![Related { location: later.finding.location, message }]);
            return hit;
        }
        let (first, last) = (found.halves[0].start, found.halves.last().map_or(0, |half| half.end));
        let before = &text[text.ceil_char_boundary(first.saturating_sub(MARGIN))..first];
        let start = first - before.rsplit('\n').next().map_or(0, str::len);
        let end = last + text[last..text.floor_char_boundary(last + MARGIN)].split('\n').next().map_or(0, str::len);
        // A bare return is no line end in a log, as it is in a source.
        let excerpt = Source::new(path, text[start..end].replace('\r', " "));
        let mut finding = report::Finding::of(&found.finding(&excerpt, start));
        let skipped_columns = position.column - finding.location.column;
        let move_to_file = |at: &mut Location| {
            let shift = if at.line == 1 { skipped_columns } else { 0 };
            (at.column, at.end_column) = (at.column + shift, at.end_column + shift);
            (at.line, at.end_line) = (at.line + position.line - 1, at.end_line + position.line - 1);
        };
        move_to_file(&mut finding.location);
        finding.related.iter_mut().for_each(|related| move_to_file(&mut related.location));
        let is_silenced = found.silenced_by.is_some();
        finding.severity = if is_silenced { Severity::Warning } else { Severity::Error };
        Self { finding, is_silenced }
    }
}
