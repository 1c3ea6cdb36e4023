//! How often a walk can come to one node of a tree.
//!
//! The variables and work lists that hold nodes are the states of an automaton, whose moves are labelled with the links
//! that they follow. A node is reached once for each way to read its path, so a walk is linear if that automaton is not
//! ambiguous. The same test tells a regex that cannot backtrack.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::copies::At;
use super::{Cost, Upper};
use crate::analysis::flow::lineage::{Lineage, Place, Read};
use crate::analysis::flow::log::*;
use crate::analysis::flow::state::Key;
use crate::solver::linear::{Lin, Symbol};

const MOST_STATES: usize = 64;

struct Move<'f> {
    from: Symbol,
    to: Symbol,
    /// `Key::Items` is any link.
    links: Vec<Key>,
    /// The node that it leads to is surely another.
    is_strict: bool,
    /// Each node of `from` leads to any one node at most once.
    is_once: bool,
    /// Where it starts, and where it ends.
    at: [At<'f>; 2],
}

/// For each state, the moves that lead to it. `None` for a state that may get its nodes in any way.
type Automaton<'f> = IndexMap<Symbol, Option<Vec<Move<'f>>>>;

impl<'f> Cost<'f> {
    /// How often a symbol can stand for one node.
    pub(super) fn laps(&self, node: Symbol) -> Upper {
        let (mut automaton, mut open) = (Automaton::new(), vec![node]);
        while let Some(state) = open.pop() {
            if !automaton.contains_key(&state) {
                let moves = self.moves_to(state).filter(|_| automaton.len() < MOST_STATES);
                open.extend(moves.iter().flatten().map(|it| it.from));
                automaton.insert(state, moves);
            }
        }
        self.arrivals(&automaton, node, false)
    }

    /// How often a state can stand for one node or, if `or_above`, for any of those on the way to it.
    fn arrivals(&self, automaton: &Automaton<'f>, state: Symbol, or_above: bool) -> Upper {
        if matches!(self.log.lineages.get(&state), Some(Lineage::New)) {
            return Upper::constant();
        }
        let cycle: Vec<Symbol> =
            ancestors(automaton, state).into_iter().filter(|it| ancestors(automaton, *it).contains(&state)).collect();
        let states = if cycle.is_empty() { &[state][..] } else { &cycle };
        let Some(moves) = states.iter().map(|it| automaton[it].as_ref()).collect::<Option<Vec<_>>>() else {
            return self.log.read_of(state).map_or(Upper::NONE, |read| self.arrivals_from_outside(state, read));
        };
        let (inner, entries): (Vec<&Move>, Vec<&Move>) =
            moves.into_iter().flatten().partition(|it| cycle.contains(&it.from));
        if !cycle.is_empty() && (or_above || !self.is_unambiguous(&inner)) {
            return Upper::NONE;
        }
        let entered = |entry: &Move| {
            let before = if entry.is_once {
                self.arrivals(automaton, entry.from, or_above || !cycle.is_empty())
            } else {
                Upper::NONE
            };
            match before.is_constant() || [entry.from, entry.to].iter().any(|it| self.log.is_each(*it)) {
                true => before,
                false => before.and(&self.visits(entry.at[1].facts, entry.at[1].region)),
            }
        };
        Upper::sum(entries.into_iter().map(entered))
    }

    /// The trees in a list or a record among the arguments lie apart.
    fn arrivals_from_outside(&self, state: Symbol, read: &Read) -> Upper {
        let is_apart = |it: &ObjectId| self.log[*it].tree.is_none();
        match self.sources(state).filter(|it| it.feeds.is_empty() && read.objects.iter().all(is_apart)) {
            Some(_) => self.place_repeats(read, (&read.at).into()),
            None => Upper::NONE,
        }
    }

    fn moves_to(&self, to: Symbol) -> Option<Vec<Move<'f>>> {
        let step = |source: Symbol, at: [At<'f>; 2], is_once: bool| {
            let (from, links) = self.log.base_of(source);
            let is_strict = links.iter().any(|link| matches!(link, Key::Name(_)));
            let is_once = is_once && self.log.is_within(self.log[from].region, at[0].region);
            Move { from, to, links, is_strict, is_once, at }
        };
        let read = self.log.read_of(to);
        if let Some(read) = read.filter(|read| read.descends) {
            let own = At::from(&read.at);
            let start = self.start_of(read, own);
            let mut only = step(read.holder?, [start, own], true);
            only.links.push(if let Place::Field(key) = &read.place { key.clone() } else { Key::Items });
            only.is_strict |= !read.may_stay;
            return Some(vec![only]);
        }
        let sources = self.sources(to).filter(|sources| sources.given.is_empty())?;
        let is_once = read.is_none_or(|read| self.is_read_once(read, &mut Vec::new()));
        let feeds = sources.feeds.iter().filter(|feed| feed.from.as_constant().is_none());
        let end = |at: At<'f>| read.map_or(at, |read| At::from(&read.at));
        feeds
            .map(|feed| Some(step(feed.from.as_symbol()?, [feed.at, end(feed.at)], is_once && feed.fills.is_none())))
            .collect()
    }

    /// The point from which a read takes each element at most once.
    fn start_of(&self, read: &Read, own: At<'f>) -> At<'f> {
        let (Place::At(Some(index)) | Place::Next(index)) = &read.place else { return own };
        self.scan_over(read, index, own).map_or(own, |scan| self.way_into(scan))
    }

    /// Whether nothing that is put in a container comes out by this read twice.
    fn is_read_once(&self, read: &'f Read, seen: &mut Vec<Symbol>) -> bool {
        let region = self.start_of(read, (&read.at).into()).region;
        let is_made_here =
            |object: &ObjectId| !self.log[*object].many && self.log.is_within(self.log[*object].region, region);
        matches!(read.place, Place::Removed(_))
            || read.objects.iter().all(is_made_here)
            || read.holder.is_some_and(|holder| self.comes_once(&Lin::symbol(holder), region, seen))
    }

    /// Whether no object that the call makes comes by a point in this region twice.
    fn comes_once(&self, object: &Lin, region: RegionId, seen: &mut Vec<Symbol>) -> bool {
        let Some(own) = object.as_symbol() else { return true };
        if seen.contains(&own) || !self.log.is_within(self.log[own].region, region) {
            return false;
        }
        seen.push(own);
        match (self.log.lineages.get(&own), self.sources(own)) {
            (Some(Lineage::New), _) => true,
            (_, Some(sources)) if sources.given.is_empty() => {
                self.log.read_of(own).is_none_or(|read| self.is_read_once(read, seen))
                    && sources
                        .feeds
                        .iter()
                        .all(|it| it.fills.is_none() && self.comes_once(&it.from, it.at.region, seen))
            }
            _ => false,
        }
    }

    /// For the moves of one cycle: whether no two ways that part can lead to the same node in the same state.
    fn is_unambiguous(&self, moves: &[&Move]) -> bool {
        // Moves that may stay on a node are peeled off from the ends, which leaves any that go round.
        let (mut idle, mut count) = (Vec::from_iter(moves.iter().filter(|it| !it.is_strict)), usize::MAX);
        while std::mem::replace(&mut count, idle.len()) != idle.len() {
            idle = idle.iter().copied().filter(|own| idle.iter().any(|next| next.from == own.to)).collect();
        }
        if moves.iter().any(|it| !it.is_once) || !idle.is_empty() {
            return false;
        }
        let may_both_happen = |first: &Move, second: &Move| {
            first.from == second.from
                && !self.log.exclude_each_other(first.at[0].facts, second.at[0].facts, self.log[first.from].region)
        };
        // A position is a move, and how many of its links have been followed.
        let pairs = (0..moves.len()).flat_map(|first| (0..first).map(move |second| [(first, 0), (second, 0)]));
        let mut open: Vec<[(usize, usize); 2]> =
            pairs.filter(|[a, b]| may_both_happen(moves[a.0], moves[b.0])).collect();
        let mut seen = FxHashSet::default();
        while let Some(pair) = open.pop() {
            if pair[0] == pair[1] {
                return false;
            }
            if !seen.insert(pair) {
                continue;
            }
            let links = pair.map(|(own, done)| moves[own].links.get(done));
            if let [Some(first), Some(second)] = links {
                let may_agree = first == second || [first, second].contains(&&Key::Items);
                open.extend(may_agree.then(|| pair.map(|(own, done)| (own, done + 1))));
            }
            for side in (0..2).filter(|side| links[*side].is_none()) {
                let onward = (0..moves.len()).filter(|next| moves[*next].from == moves[pair[side].0].to);
                open.extend(onward.map(|next| [(next, 0), pair[1 - side]]));
            }
        }
        true
    }
}

/// The states from which one or more moves lead to this one.
fn ancestors(automaton: &Automaton, state: Symbol) -> Vec<Symbol> {
    let (mut found, mut open) = (Vec::new(), vec![state]);
    while let Some(state) = open.pop() {
        for earlier in automaton[&state].iter().flatten().map(|it| it.from) {
            if !found.contains(&earlier) {
                found.push(earlier);
                open.push(earlier);
            }
        }
    }
    found
}
