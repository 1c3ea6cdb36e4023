//! A file whose banners set several candidates apart, as one program for each.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::versions::{self, Piece};
use crate::base::source::{Range, Source};
use crate::frontend::parse::{self, Pattern};

/// The program under each banner, with the banner's name. There are none unless functions of one name stand under two
/// banners, or the file as a whole does not parse, in which case one candidate's typo should not condemn its neighbours.
pub fn under_banners(source: &Arc<Source>, patterns: &[String], parses: bool) -> Vec<(String, Arc<Source>)> {
    let banners = parse::banners(&source.text);
    if banners.len() < 2 {
        return Vec::new();
    }
    let starts: Vec<u32> =
        [0].into_iter().chain(banners.iter().map(|it| it.0)).chain([source.text.len() as u32]).collect();
    let pieces: Vec<Piece> =
        starts.windows(2).map(|it| Piece::read(source, Range { start: it[0], end: it[1] })).collect();
    let redeclared = versions::redeclared(&pieces[1..]);
    let is_entry = |name: &str| patterns.is_empty() || patterns.iter().any(|pattern| Pattern(pattern).matches(name));
    let functions = pieces.iter().flat_map(Piece::functions);
    let rivals: FxHashSet<&str> =
        functions.filter(|it| redeclared.contains(it) && is_entry(it)).map(|it| &**it).collect();
    let holds_entry = |at: &usize| {
        let text = source.slice(pieces[*at].range);
        patterns.iter().map(String::as_str).chain(rivals.iter().copied()).any(|it| Pattern(it).is_mentioned(text))
    };
    let (own, shared): (Vec<usize>, Vec<usize>) = (0..pieces.len()).partition(|at| *at > 0 && holds_entry(at));
    // A banner within a function cuts it in two.
    if own.len() < 2 || (parses && (rivals.is_empty() || pieces.iter().any(|piece| !piece.parses))) {
        return Vec::new();
    }
    let program = |at: usize| {
        let chosen = [&[at], &shared[..]].concat();
        if !parses {
            return source.keeping(&chosen.iter().map(|at| pieces[*at].range).collect::<Vec<_>>());
        }
        let text = versions::excerpt(&source.text, &versions::assemble(&pieces, &chosen), |_| true);
        Source::embedded(source, text, vec![(0, 0)])
    };
    own.into_iter().map(|at| (banners[at - 1].1.clone(), program(at))).collect()
}
