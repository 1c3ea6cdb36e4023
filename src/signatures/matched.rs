//! A match, and the finding that it makes.

use std::ops::Range;
use std::sync::Arc;

use super::regex::Groups;
use super::signature::{Exclusion, Signature};
use crate::base::finding::Finding;
use crate::base::source::{self, Source, shortened};

/// How many characters of a half are quoted in a message.
const QUOTED: usize = 40;

pub struct Match<'s> {
    pub signature: &'s Signature,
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
            format!("`{}`", shortened(text, QUOTED))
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
