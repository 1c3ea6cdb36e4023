//! A match in a file that may be too large to hold.

use std::ops::Range;

use crate::base::source::{Position, Source};
use crate::signatures::{Match, advanced};
use crate::verdict::report::{self, Location, Related, Severity};

/// How many bytes of its first and last line are kept before and after a hit.
const MARGIN: usize = 200;
/// Halves that are more bytes apart than this each get an excerpt of their own.
const MAX_GAP: usize = 4096;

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
