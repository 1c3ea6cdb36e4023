//! Regexes, matched exactly.

use std::ops::Range;

use crate::base::regex::MatchTime;
use crate::base::regex::syntax::Tree;

/// A regex that may backtrack badly is tried only on strings this short.
const SHORT_TEXT: usize = 20;

pub struct Regex {
    engine: regress::Regex,
    /// The longest text in which a search is sure to end soon.
    longest: usize,
    is_unicode: bool,
    pub is_global: bool,
    pub is_sticky: bool,
}

pub struct Match {
    pub range: Range<usize>,
    pub captures: Vec<Option<Range<usize>>>,
    pub groups: Vec<(String, Option<Range<usize>>)>,
}

fn are_among(flags: &str, known: &str) -> bool {
    flags.chars().all(|flag| known.contains(flag) && flags.matches(flag).count() == 1)
}

impl Regex {
    /// Whether `new RegExp` is sure to accept it, even if it cannot be matched here.
    pub fn is_valid(source: &str, flags: &str) -> bool {
        are_among(flags, "dgimsuy") && regress::Regex::with_flags(source, flags).is_ok()
    }

    /// `None` for a regex that is not valid, or that gives the positions of its groups.
    pub fn new(source: &str, flags: &str) -> Option<Self> {
        // The engine misses some matches of counted repeats that are nested.
        Tree::parse(source, flags).ok().filter(|_| are_among(flags, "gimsuy") && !source.contains("}){"))?;
        let engine = regress::Regex::with_flags(source, flags).ok()?;
        let repeats = source.matches(['*', '+', '{']).count();
        // Without a repeated group, each repeat multiplies the time by the length of the text at most.
        let is_polynomial = repeats <= 3 && ![")*", ")+", "){"].iter().any(|group| source.contains(group));
        let longest = match MatchTime::of(source, flags) {
            MatchTime::Constant | MatchTime::Linear => 200 * SHORT_TEXT,
            MatchTime::Unknown if is_polynomial => 16 * SHORT_TEXT,
            MatchTime::Unknown => SHORT_TEXT,
        };
        let (is_unicode, is_global, is_sticky) = (flags.contains('u'), flags.contains('g'), flags.contains('y'));
        Some(Self { engine, longest, is_unicode, is_global, is_sticky })
    }

    pub fn can_search(&self, text: &[u16]) -> bool {
        text.len() <= self.longest
    }

    /// The first match that starts at `from` or, unless the regex is sticky, after it.
    pub fn find(&self, text: &[u16], from: usize) -> Option<Match> {
        let found = match self.is_unicode {
            _ if from > text.len() => None,
            true => self.engine.find_from_utf16(text, from).next(),
            false => self.engine.find_from_ucs2(text, from).next(),
        };
        let found = found.filter(|found| !self.is_sticky || found.start() == from)?;
        let groups = found.named_groups().map(|(name, range)| (name.to_owned(), range)).collect();
        Some(Match { range: found.range(), groups, captures: found.captures })
    }

    /// The matches that a search with `g` finds in turn.
    pub fn find_all(&self, text: &[u16], mut from: usize) -> Vec<Match> {
        let mut all = Vec::new();
        while let Some(found) = self.find(text, from) {
            let is_pair = self.is_unicode && text.get(found.range.end).is_some_and(|unit| unit & 0xfc00 == 0xd800);
            from = found.range.end + if found.range.is_empty() { 1 + usize::from(is_pair) } else { 0 };
            all.push(found);
        }
        all
    }
}
