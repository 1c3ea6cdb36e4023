//! Writes to the links of a tree among the arguments.
//!
//! A link that may have been written leads to no known part. But a walk that relinks only the node it stands on, or
//! those it has left, finds all below it as the caller gave it. The walk hopes for that, and checks it at the end.

use std::rc::Rc;

use super::interpreter::Interpreter;
use super::lineage::{Lineage, Place, Read};
use super::log::*;
use super::state::{Facts, Key, State};
use super::value::Value;
use crate::builtins::{Builtin, Owner, Shape};
use crate::frontend::ir::{PROTO, Span};
use crate::solver::linear::{Fact, Lin, Symbol};

/// A link that some path has written.
#[derive(Clone, PartialEq)]
pub struct Relink {
    tree: Symbol,
    /// `Key::Items` is any.
    key: Key,
    region: RegionId,
    /// The node, if it was written in this step.
    node: Option<Symbol>,
}

/// What a read of a link is known to give.
#[derive(Clone, PartialEq)]
pub enum Link {
    Unknown,
    Part,
    /// A part, if the writes in this region keep behind the walk.
    HopedPart(RegionId),
    /// What this step has stored there, on the same condition.
    Stored(Lin),
}

/// A value that a cursor goes on to, or that is written to, with what holds where it is chosen.
type Choice<'l> = (Lin, &'l Facts);

/// Takes over the links that earlier steps have written, and tells whether any is news.
pub fn inherit(known: &mut Vec<Relink>, earlier: &[Relink]) -> bool {
    let count = known.len();
    for relink in earlier.iter().map(|it| Relink { node: None, ..it.clone() }) {
        known.extend((!known.contains(&relink)).then_some(relink));
    }
    known.len() > count
}

impl State {
    pub fn join_links(&mut self, other: &State) {
        self.links.retain(|link| other.links.contains(link));
        for relink in &other.relinked {
            self.relinked.extend((!self.relinked.contains(relink)).then(|| relink.clone()));
        }
    }
}

impl Interpreter<'_> {
    pub fn note_relink(&mut self, object: ObjectId, key: &Key, value: &Value, span: Span) {
        let Some(tree) = self.log[object].tree.filter(|_| self.is_tracing() && !self.stack.is_empty()) else { return };
        let (key, node) = (if matches!(key, Key::Name(_)) { key.clone() } else { Key::Items }, self.writing);
        self.state.links.retain(|(_, own, _)| *own != key && key != Key::Items);
        let is_plain = key != Key::Items && !self.log[object].locked;
        self.state
            .links
            .extend(node.zip(value.identity_or_zero()).filter(|_| is_plain).map(|it| (it.0, key.clone(), it.1)));
        self.record(span, EventKind::Relinks { node, key: key.clone() });
        let relink = Relink { tree, key, region: self.region, node };
        self.state.relinked.extend((!self.state.relinked.contains(&relink)).then_some(relink));
    }

    pub fn link(&self, holder: &Value, place: &Place) -> Link {
        let Some(node) = holder.identity else { return Link::Unknown };
        let name = if let Place::Field(key @ Key::Name(_)) = place { Some(key) } else { None };
        if let Some((.., stored)) = self.state.links.iter().find(|it| it.0 == node && Some(&it.1) == name) {
            return Link::Stored(stored.clone());
        }
        let is_inherited = matches!(name, Some(Key::Name(name))
            if super::globals::is_of_every_object(name) || name == PROTO || Builtin::method(Owner::Function, name).is_some());
        if !self.log[node].is_node || is_inherited || matches!(place, Place::Removed(_)) {
            return Link::Unknown;
        }
        let is_list = holder.objects().all(|it| self.shape(it) == Some(Shape::Array));
        let may_be_it = |it: &&Relink| {
            holder.objects().any(|object| self.log[object].tree == Some(it.tree))
                && (it.key == Key::Items || name.map_or(!is_list, |name| *name == it.key))
        };
        let mut written = self.state.relinked.iter().filter(may_be_it).peekable();
        let region = self.log[self.log.base_of(node).0].region;
        match () {
            _ if written.peek().is_none() => Link::Part,
            _ if name.is_none() || region == RegionId::ROOT || !self.log.is_within(self.region, region) => {
                Link::Unknown
            }
            _ if written.all(|it| it.region == region && it.key != Key::Items && it.node != Some(node)) => {
                Link::HopedPart(region)
            }
            _ => Link::Unknown,
        }
    }

    /// Keeps what the walk has hoped for where that holds, and takes it back elsewhere.
    pub fn settle_hopes(&mut self) {
        let hope = |event: &Event| if let EventKind::Hopes(hope) = &event.what { Some(hope.clone()) } else { None };
        let hopes: Vec<Rc<Hope>> = self.log.events.iter().filter_map(hope).collect();
        let regions: indexmap::IndexSet<RegionId> = hopes.iter().map(|hope| hope.region).collect();
        let own = |region: RegionId| hopes.iter().filter(move |hope| hope.region == region);
        let failed: Vec<RegionId> = regions
            .into_iter()
            .filter(|region| self.log.keeps_behind(*region, &Vec::from_iter(own(*region))).is_none())
            .collect();
        for hope in &hopes {
            match failed.contains(&hope.region) {
                true => drop(self.log.lineages.remove(&hope.read)),
                false => self.define(&Lin::symbol(hope.read), Vec::from_iter(hope.fact.clone())),
            }
        }
    }
}

/// A read that is right only if the writes in a region keep behind its walk.
pub struct Hope {
    pub region: RegionId,
    pub read: Symbol,
    pub key: Key,
    /// The node that it starts from, unless it gives what was just stored.
    pub cursor: Option<Symbol>,
    pub fact: Option<Fact>,
}

impl Log {
    /// `Some` if no node comes to a cursor once it has been written to.
    fn keeps_behind(&self, id: RegionId, hopes: &[&Rc<Hope>]) -> Option<()> {
        let cursors: indexmap::IndexSet<Symbol> = hopes.iter().filter_map(|hope| hope.cursor).collect();
        let (mut trees, mut stays) = (Vec::new(), Vec::new());
        for &cursor in &cursors {
            // Two cursors in one tree may follow each other.
            let first = self.head_of(cursor).map(|(own, at)| self[own].heads[at].entry.as_ref().map(Lin::as_symbol));
            let own = first.map_or(Some(Some(cursor)), |first| first)?.map(|it| self.trees_of(it)).unwrap_or_default();
            own.iter().all(|tree| !trees.contains(tree)).then_some(())?;
            trees.extend(own);
            let moves = self.moves_of(cursor, id)?;
            let links: Vec<(Option<Key>, &Facts)> = moves
                .iter()
                .filter_map(|(next, facts)| Some((self.base_of(next.as_symbol()?), *facts)))
                .map(|((base, fields), facts)| (base == cursor).then(|| (fields.first().cloned(), facts)))
                .collect::<Option<_>>()?;
            for (at, (first, here)) in links.iter().enumerate() {
                let is_apart = |(second, there): &(Option<Key>, &Facts)| {
                    first.as_ref().zip(second.as_ref()).is_some_and(|(a, b)| a != b)
                        || self.exclude_each_other(here, there, id)
                };
                links[..at].iter().all(is_apart).then_some(())?;
            }
            stays.extend(links.into_iter().filter(|it| it.0.is_none()).map(|it| (cursor, it.1)));
        }
        let is_left = |node: Symbol, facts: &Facts| {
            cursors.contains(&node) && stays.iter().all(|it| it.0 != node || self.exclude_each_other(facts, it.1, id))
        };
        for event in self.events.iter().filter(|event| self.is_within(event.at.region, id)) {
            let EventKind::Relinks { node, key } = &event.what else { continue };
            if *key == Key::Items || hopes.iter().any(|hope| hope.key == *key) {
                let node = node.filter(|_| event.at.region == id)?;
                (is_left(node, &event.at.facts) || self.trails(node, id, &is_left)).then_some(())?;
            }
        }
        Some(())
    }

    /// What a cursor may be in later steps. It must start from one node.
    fn moves_of(&self, cursor: Symbol, id: RegionId) -> Option<Vec<Choice<'_>>> {
        let mut later = Vec::new();
        if let Some((_, at)) = self.head_of(cursor) {
            for edge in &self[id].edges {
                later.push((edge.next[at].clone().filter(|_| edge.at.region == id)?, &edge.at.facts));
            }
        } else {
            let Read { place: Place::Removed(_), objects, .. } = self.read_of(cursor)? else { return None };
            let mut starts = 0;
            for event in &self.events {
                let EventKind::Puts { object, value, filling, .. } = &event.what else { continue };
                match value.identity_or_zero().filter(|_| *filling == super::lineage::Filling::One) {
                    _ if !objects.contains(object) => {}
                    Some(next) if event.at.region == id => later.push((next, &event.at.facts)),
                    Some(next) if event.at.region == self[id].parent && self[*object].origin == Origin::Fresh => {
                        let is_many =
                            next.as_symbol().and_then(|it| self.read_of(it)).is_some_and(|it| it.place == Place::Each);
                        starts += usize::from(next.as_constant().is_none()) + usize::from(is_many);
                    }
                    _ => return None,
                }
            }
            (starts == 1 && objects.iter().all(|it| self[*it].origin == Origin::Fresh)).then_some(())?;
        }
        self.choices(later)
    }

    /// Takes each value that is one of two apart.
    fn choices<'l>(&'l self, mut open: Vec<Choice<'l>>) -> Option<Vec<Choice<'l>>> {
        let mut all = Vec::new();
        while let Some((value, facts)) = open.pop() {
            match value.as_symbol().and_then(|it| self.lineages.get(&it)) {
                Some(Lineage::Either(sides)) if all.len() + open.len() < 32 => {
                    for (own, facts) in sides.iter() {
                        open.push((own.clone()?, facts));
                    }
                }
                Some(Lineage::Copy(own, _)) => open.push((own.clone(), facts)),
                _ => all.push((value, facts)),
            }
        }
        Some(all)
    }

    /// Whether a variable of a loop holds only what the call has made, or nodes that a cursor has left.
    fn trails(&self, variable: Symbol, id: RegionId, is_left: &dyn Fn(Symbol, &Facts) -> bool) -> bool {
        let region = &self[id];
        let Some((_, at)) = self.head_of(variable).filter(|it| it.0 == id && region.kind == RegionKind::Loop) else {
            return false;
        };
        let is_foreign = |value: &Lin| {
            value.as_symbol().is_none_or(|it| !self[it].is_node && matches!(self.lineages.get(&it), Some(Lineage::New)))
        };
        let is_behind = |(value, facts): &Choice| {
            is_foreign(value) || value.as_symbol().is_some_and(|node| node == variable || is_left(node, facts))
        };
        region.heads[at].entry.as_ref().is_some_and(is_foreign)
            && self.moves_of(variable, id).is_some_and(|moves| moves.iter().all(is_behind))
    }

    /// The sizes of the trees that a node may be in.
    pub fn trees_of(&self, node: Symbol) -> Vec<Symbol> {
        let mut sizes = Vec::new();
        self[node].facts.iter().for_each(|fact| fact.each_symbol(&mut |it| sizes.push(it)));
        sizes.retain(|it| !self[*it].is_identity);
        sizes
    }
}
