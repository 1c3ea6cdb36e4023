//! Finds the matches of a signature in a piece of text, and the exclusions that silence them.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::matched::Match;
use super::naming::Naming;
use super::regex::{Groups, Regex, Step, TooSlow};
use super::signature::{Exclusion, Signature};
use crate::base::error::{Error, Result};
use crate::base::source::{Position, Source};
use crate::frontend::parse;

/// A match up to this long is found wherever the edges of the window fall. As much is kept before one.
pub const REACH: usize = 64 << 10;
/// The time that one signature may take on one window. An ordinary one takes a millisecond.
const PATIENCE: Duration = Duration::from_secs(10);

/// The hits in a candidate, as findings.
pub fn scan_source(source: &Arc<Source>, signature: &Signature) -> Result<Vec<crate::base::finding::Finding>> {
    let window = Window::new(&source.text, true, Some(&source.path));
    let (mut cursor, mut found) = (Cursor::default(), Vec::new());
    let searched = window.search(signature, &mut cursor, source.text.len(), &mut found);
    searched.map_err(|field| gave_up(signature, &field, &source.path, source.line_of(cursor.at as u32)))?;
    Ok(found.iter().filter(|found| found.silenced_by.is_none()).map(|found| found.finding(source, 0)).collect())
}

pub fn gave_up(signature: &Signature, field: &str, path: &str, line: usize) -> Error {
    Error::new(format!(
        "{}: `{field}` takes too long at {path}:{line}, so the rest of that file was not searched for it",
        signature.path
    ))
    .help("bound its repeats, or drop its lookarounds and backreferences")
}

/// The position after `text`, which starts at `from`.
pub fn advanced(from: Position, text: &str) -> Position {
    match memchr::memrchr(b'\n', text.as_bytes()) {
        Some(last) => {
            let line = from.line + memchr::memchr_iter(b'\n', text.as_bytes()).count();
            Position { line, column: text[last..].chars().count() }
        }
        None => Position { column: from.column + text.chars().count(), ..from },
    }
}

#[derive(Default)]
pub struct Cursor {
    pub at: usize,
    /// Whether the line that it is on has had its hit.
    is_line_done: bool,
}

pub struct Window<'a> {
    text: &'a str,
    is_source: bool,
    /// The path, if the text is a whole file of JavaScript or TypeScript.
    script: Option<&'a str>,
    naming: OnceCell<Option<Naming>>,
}

fn first_match(
    regex: &Regex,
    text: &str,
    from: &mut usize,
    until: usize,
    deadline: Instant,
) -> std::result::Result<Option<Groups>, TooSlow> {
    while *from < until {
        match regex.step(text, *from).inspect_err(|slow| *from = slow.0)? {
            _ if Instant::now() > deadline => return Err(TooSlow(*from)),
            Step::Match(groups) => return Ok(Some(groups).filter(|groups| whole(groups).start < until)),
            Step::Resume(next) => *from = next.min(until),
            Step::End => break,
        }
    }
    Ok(None)
}

fn whole(groups: &Groups) -> Range<usize> {
    groups.first().cloned().flatten().unwrap_or_default()
}

impl<'a> Window<'a> {
    pub fn new(text: &'a str, is_source: bool, script: Option<&'a str>) -> Self {
        Self { text, is_source, script, naming: OnceCell::new() }
    }

    /// Adds the matches that start before `horizon`, one for each line. The error is the field that took too long.
    pub fn search<'s>(
        &self,
        signature: &'s Signature,
        cursor: &mut Cursor,
        horizon: usize,
        found: &mut Vec<Match<'s>>,
    ) -> std::result::Result<(), String> {
        let (text, deadline) = (self.text, Instant::now() + PATIENCE * (1 + self.text.len() as u32 / (1 << 20)));
        let line_end = |at: usize| memchr::memchr(b'\n', &text.as_bytes()[at..]).map(|offset| at + offset);
        // The line of the last match, while all on it are silenced.
        let mut silenced_until = None;
        loop {
            if cursor.is_line_done {
                let end = line_end(cursor.at);
                *cursor = Cursor { at: end.map_or(text.len(), |end| end + 1), is_line_done: end.is_none() };
            }
            let groups =
                first_match(&signature.regex, text, &mut cursor.at, horizon, deadline).map_err(|_| "log_regex")?;
            let Some(groups) = groups else {
                cursor.at = cursor.at.max(horizon);
                return Ok(());
            };
            cursor.at = whole(&groups).start;
            let own = self.judge(signature, groups, deadline)?;
            // In a source file, each statement on a line has a context of its own.
            cursor.is_line_done = own.silenced_by.is_none() || self.naming().is_none();
            let is_repeat = silenced_until.is_some_and(|end| cursor.at <= end);
            if !is_repeat {
                silenced_until = (!cursor.is_line_done).then(|| line_end(cursor.at).unwrap_or(text.len()));
                found.push(own);
            } else if let Some(last) = found.last_mut().filter(|_| own.silenced_by.is_none()) {
                *last = own;
            }
            if !cursor.is_line_done {
                cursor.at = text.ceil_char_boundary(cursor.at + 1);
            }
        }
    }

    fn naming(&self) -> Option<&Naming> {
        let parse =
            || parse::parse_unresolved(&Source::new(self.script?, self.text)).ok().map(|program| Naming::of(&program));
        self.naming.get_or_init(parse).as_ref()
    }

    /// Finds the exclusion that silences a match, if any does.
    fn judge<'s>(
        &self,
        signature: &'s Signature,
        mut groups: Groups,
        deadline: Instant,
    ) -> std::result::Result<Match<'s>, String> {
        let (text, start) = (self.text, whole(&groups).start);
        let applies = |(_, exclusion): &(usize, &Exclusion)| self.is_source || !exclusion.is_for_source_only;
        let mut hidden = Vec::new();
        for (index, exclusion) in signature.exclusions.iter().enumerate().filter(applies) {
            let is_silenced = match exclusion.construct.and_then(|construct| Some((construct, self.naming()?))) {
                Some((construct, naming)) if naming.reports_nothing_at(construct, start) => true,
                Some((construct, naming)) => {
                    hidden.extend(naming.apart_from(construct, start..self.text.len().min(start + REACH)));
                    let remaining = self.without(&signature.regex, &groups, &hidden).map_err(|_| "log_regex")?;
                    remaining.map(|remaining| groups = remaining).is_none()
                }
                None => {
                    let statement = self.naming().and_then(|naming| naming.statement_at(start));
                    let statement = statement.map(|range| range.start as usize..range.end as usize);
                    let mut is_found = false;
                    for context in
                        [lines_around(text, whole(&groups))].into_iter().chain(statement).map(|range| &text[range])
                    {
                        let found = first_match(&exclusion.regex, context, &mut 0, context.len(), deadline);
                        is_found |= found.map_err(|_| format!("context_exclusions[{index}].match"))?.is_some();
                    }
                    is_found
                }
            };
            if is_silenced {
                return Ok(Match::new(signature, text, &groups, Some(exclusion)));
            }
        }
        Ok(Match::new(signature, text, &groups, None))
    }

    /// The match from the same start once the `hidden` text is blanked out, if there still is one.
    fn without(
        &self,
        regex: &Regex,
        groups: &Groups,
        hidden: &[crate::base::source::Range],
    ) -> std::result::Result<Option<Groups>, TooSlow> {
        let found = whole(groups);
        let overlapping: Vec<_> = hidden.iter().filter(|range| (range.start as usize) < found.end).collect();
        if overlapping.is_empty() {
            return Ok(Some(groups.clone()));
        }
        let around = lines_around(self.text, found.clone());
        let is_hidden =
            |at: usize| overlapping.iter().any(|range| (range.start as usize..range.end as usize).contains(&at));
        // Only ASCII is blanked, so that each character keeps its length, and with something that no status holds.
        let blanked = |(at, character): (usize, char)| {
            if character.is_ascii_alphanumeric() && is_hidden(around.start + at) { '_' } else { character }
        };
        let text: String = self.text[around.clone()].char_indices().map(blanked).collect();
        let shifted =
            |group: Option<Range<usize>>| group.map(|range| range.start + around.start..range.end + around.start);
        Ok(regex.match_at(&text, found.start - around.start)?.map(|groups| groups.into_iter().map(shifted).collect()))
    }
}

/// The whole lines that a range touches, as far as they lie within reach.
fn lines_around(text: &str, range: Range<usize>) -> Range<usize> {
    let last = if range.end > range.start && text[..range.end].ends_with('\n') { range.end - 1 } else { range.end };
    let (floor, ceiling) =
        (text.ceil_char_boundary(range.start.saturating_sub(REACH)), text.floor_char_boundary(last + REACH));
    let start = memchr::memrchr(b'\n', &text.as_bytes()[floor..range.start]).map_or(floor, |at| floor + at + 1);
    start..memchr::memchr(b'\n', &text.as_bytes()[last..ceiling]).map_or(ceiling, |at| last + at)
}
