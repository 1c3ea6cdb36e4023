//! Regexes, matched exactly.

use std::ops::Range;

use crate::base::js_value::Data;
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

impl Match {
    /// Its text, and that of each group.
    pub fn parts(&self, text: &[u16]) -> Vec<Data> {
        let ranges = [Some(self.range.clone())].into_iter().chain(self.captures.iter().cloned());
        ranges.map(|range| range.map_or(Data::Undefined, |range| Data::String(text[range].into()))).collect()
    }

    /// The text with each match replaced. `None` for a use of `$` other than `$$`, `$&` and `$1` to `$9`.
    pub fn replace_all(all: &[Self], text: &[u16], template: &[u16]) -> Option<Vec<u16>> {
        let (mut result, mut end) = (Vec::new(), 0);
        for found in all {
            result.extend(&text[end..found.range.start]);
            let mut units = template.iter().copied();
            while let Some(unit) = units.next() {
                let range = match (unit == u16::from(b'$')).then(|| units.next().and_then(|it| u8::try_from(it).ok())) {
                    None | Some(Some(b'$')) => {
                        result.push(unit);
                        None
                    }
                    Some(Some(b'&')) => Some(found.range.clone()),
                    Some(Some(digit @ b'1'..=b'9')) if found.captures.len() < 10 => {
                        found.captures.get(usize::from(digit - b'1'))?.clone()
                    }
                    _ => return None,
                };
                result.extend(range.map_or(&[][..], |range| &text[range]));
            }
            end = found.range.end;
        }
        Some([&result, &text[end..]].concat())
    }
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

    /// The matches that `replace` works on: all of them with `g`, and otherwise the first.
    pub fn find_each(&self, text: &[u16]) -> Vec<Match> {
        if self.is_global { self.find_all(text, 0) } else { Vec::from_iter(self.find(text, 0)) }
    }

    /// `text.split(regex)`, for a regex that is not sticky.
    pub fn split(&self, text: &[u16]) -> Vec<Data> {
        let (all, piece) = (self.find_all(text, 0), |range: Range<usize>| Data::String(text[range].into()));
        let (mut pieces, mut start) = (Vec::new(), 0);
        // An empty match splits nothing off at the start of a piece, or at the end of the text.
        for found in all.iter().filter(|found| found.range.start < text.len()) {
            if found.range.end > start {
                pieces.push(piece(start..found.range.start));
                pieces.extend(found.parts(text).into_iter().skip(1));
                start = found.range.end;
            }
        }
        pieces.extend((!text.is_empty() || all.is_empty()).then(|| piece(start..text.len())));
        pieces
    }
}
