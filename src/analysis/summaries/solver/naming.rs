//! How a user would write the values that come from the caller, and their sizes in those terms.

use super::super::count::Measure;
use super::super::types::Traits;
use super::sizes::Expansion;
use super::*;
use crate::frontend::ir::{PRIVATE, SYMBOL_KEY, as_declared};

/// A symbol that is reached in more ways than this has no name for each.
const MOST_NAMES: usize = 4;

impl Solver<'_, '_> {
    /// Gives each part of the instance the shortest path that leads to it.
    pub(super) fn name_state(&mut self, instance: u32) -> FxHashMap<u32, (String, bool)> {
        let mut names = Map::<u32, (String, bool)>::from_iter([(instance, ("this".to_owned(), true))]);
        let mut at = 0;
        while let Some((&holder, (path, is_exact))) = names.get_index(at) {
            let (path, is_exact) = (path.clone(), *is_exact);
            at += 1;
            for (key, cell) in self.local(holder).into_iter().flat_map(|it| &it.cells) {
                let is_shown = is_exact && (key.is_public() || matches!(key, Key::Name(_) | Key::Spread));
                let path = if is_shown && *key != Key::Spread { extended(&path, key) } else { path.clone() };
                for part in cell.values().flat_map(|it| &it.ids).filter(|it| self.as_constant(**it).is_none()) {
                    names.entry(*part).or_insert_with(|| (path.clone(), is_shown));
                }
            }
        }
        names.into_iter().collect()
    }

    /// How a user would write each value that a node stands for, and whether that is exact. Empty if there is no way.
    pub(super) fn names(&self, node: u32, within: &mut Vec<u32>) -> Vec<(String, bool)> {
        let kept = self.instance.as_ref().and_then(|it| it.names.get(&node)).cloned();
        let Some(symbol) = self.symbol(node).filter(|it| it.is_state || it.owner == self.here.owner || kept.is_none())
        else {
            return Vec::from_iter(kept);
        };
        if let Some(root) = symbol.root.filter(|it| symbol.owner == self.here.owner && *it != Root::Left) {
            let own = symbol.var.map(|var| self.program[var].name.to_string()).filter(|it| !it.is_empty());
            let by_position = match root {
                Root::Param(at) | Root::Rest(at) => format!("argument{}", at + 1),
                _ => "this".to_owned(),
            };
            return vec![(own.unwrap_or(by_position), true)];
        }
        if within.is_empty()
            && let Some(names) = self.roots_of_tangle(node)
        {
            return names;
        }
        within.push(node);
        let (mut names, mut is_chain) = (Vec::new(), false);
        for (parent, link) in &symbol.sources {
            if within.contains(parent) {
                is_chain = true;
                continue;
            }
            let all = self.names(*parent, within);
            if all.is_empty() {
                names.clear();
                break;
            }
            names.extend(all.into_iter().map(|(path, is_exact)| match link {
                _ if !is_exact || path.ends_with('…') => (path, is_exact),
                Link::Get(key, _) => (extended(&path, key), true),
                Link::Invoke(key) => (format!("{}()", extended(&path, key)), true),
                Link::Call | Link::New => (format!("{path}()"), true),
                Link::Iterate | Link::Await => (path, true),
            }));
        }
        within.pop();
        if is_chain || names.len() > MOST_NAMES {
            names = roots(&names);
        }
        names
    }

    /// The names of a symbol to which the paths are too many to spell out.
    fn roots_of_tangle(&self, node: u32) -> Option<Vec<(String, bool)>> {
        let is_kept = |node: &u32| self.instance.as_ref().is_some_and(|it| it.names.contains_key(node));
        let (mut all, mut ends, mut forks, mut at) = (Set::from_iter([node]), Vec::new(), 0, 0);
        while let Some(&next) = all.get_index(at) {
            at += 1;
            let symbol = self.symbol(next).filter(|it| it.is_state || it.owner == self.here.owner || !is_kept(&next));
            match symbol.map(|it| &it.sources).filter(|sources| !sources.is_empty()) {
                Some(sources) => {
                    forks += sources.len() - 1;
                    all.extend(sources.iter().map(|it| it.0));
                }
                None => ends.push(next),
            }
        }
        (forks > 2 * MOST_NAMES).then_some(())?;
        let names: Vec<_> = ends.into_iter().map(|end| self.names(end, &mut vec![node])).collect();
        Some(if names.iter().any(Vec::is_empty) { Vec::new() } else { roots(&names.concat()) })
    }

    /// The size of a node in terms of named ones, which are the factors of the result.
    pub(super) fn size_from_outside(&mut self, node: u32, measure: Measure, known: &mut Expansion) -> Count {
        let is_of_text = matches!(measure, Measure::Text | Measure::Built);
        let Some(symbol) = self.symbol(node) else {
            return if self.is_state(node) {
                self.size_in_instance(node, measure, known)
            } else {
                self.own_size(node, measure, known)
            };
        };
        let sources = symbol.sources.clone();
        let is_length =
            |it: &(u32, Link)| matches!(&it.1, Link::Get(Key::Name(name), _) if name == "length" || name == "size");
        if measure == Measure::Magnitude
            && !sources.is_empty()
            && sources.iter().all(|it| is_length(it) && self.symbol(it.0).is_some())
        {
            let lengths = sources.iter().fold(Count::One, |sum, it| sum.plus(&Count::factor(it.0, Measure::Length)));
            return self.expand(&lengths, known);
        }
        if measure == Measure::Magnitude && self.has_trait(node, Traits::MAY_BE_TEXT) {
            return Count::UNKNOWN;
        }
        let is_element = self.path_to(node).any(|it| {
            self.symbol(it).is_some_and(|it| {
                it.sources.len() > 1 || it.sources.iter().any(|it| matches!(it.1, Link::Get(Key::Index | Key::Any, _)))
            })
        });
        if is_of_text
            && (is_element
                || !(self.has_trait(node, Traits::MAY_BE_TEXT) && (measure == Measure::Text || self.is_state(node))))
        {
            return Count::One;
        }
        if measure == Measure::Length && self.typing(node).is_scalar() {
            return Count::One;
        }
        if self.path_to(node).skip(1).any(|it| self.symbol(it).is_some_and(|it| !it.moved.is_empty())) {
            return Count::UNKNOWN;
        }
        let moved = self.symbol(node).map(|it| it.moved.clone()).unwrap_or_default();
        let aliases = (0..self.nodes.len() as u32).filter(|it| {
            self.symbol(*it).is_some_and(|own| {
                !own.growth.is_one() && own.moved.ids.iter().chain([it]).any(|it| self.may_alias(node, *it, 0))
            })
        });
        let growth = aliases.filter_map(|it| self.symbol(it)).fold(Count::One, |sum, it| sum.plus(&it.growth));
        let is_grown_here = self.log().writes.iter().any(|it| !matches!(&it.key, Key::Name(name) if name != "length"));
        let growth = if is_grown_here { self.expand(&growth, known) } else { Count::One };
        let sizes = moved.ids.into_iter().chain([node]).map(|it| self.named_size(it));
        sizes.fold(growth, |sum, size| sum.plus(&size))
    }

    /// The size of a part of the instance: what it was before the call, and what the call adds.
    fn size_in_instance(&mut self, node: u32, measure: Measure, known: &mut Expansion) -> Count {
        let is_private = self.instance.as_ref().and_then(|it| it.names.get(&node)).is_some_and(|it| it.0.contains('#'));
        let is_constant = |it: &Object| {
            it.size.is_one()
                && !it.flags.intersects(Flags::GROWN | Flags::HANDED | Flags::LOST)
                && it.kind.shape().is_some()
        };
        if self.local(node).is_some_and(is_constant)
            && (is_private || !self.cx.members().has_blind_write(&self.cx.visible))
        {
            return Count::One;
        }
        let is_written = self.log().writes.iter().any(|it| it.object == node);
        let added = if is_written { self.own_size(node, measure, known) } else { Count::One };
        added.plus(&self.named_size(node))
    }

    fn named_size(&mut self, node: u32) -> Count {
        let names = self.names(node, &mut Vec::new());
        if names.is_empty() || names.iter().any(|(name, is_exact)| !is_exact || name.contains('…')) {
            return Count::UNKNOWN;
        }
        let factors =
            names.into_iter().map(|(name, _)| Count::factor(self.sizes.insert_full(name).0 as u32, Measure::Length));
        factors.fold(Count::One, |sum, factor| sum.plus(&factor))
    }

    fn may_alias(&self, one: u32, other: u32, depth: u32) -> bool {
        let (Some(own), Some(theirs)) = (self.symbol(one), self.symbol(other)) else { return one == other };
        let is_alike = |own: &(u32, Link), theirs: &(u32, Link)| match (&own.1, &theirs.1) {
            (Link::Get(key, _), Link::Get(same, _)) => key.may_be(same) && self.may_alias(own.0, theirs.0, depth + 1),
            _ => false,
        };
        let is_result = |it: &Symbol| it.sources.iter().any(|it| !matches!(it.1, Link::Get(..)));
        one == other
            || depth > 6
            || is_result(own)
            || is_result(theirs)
            || own.sources.iter().any(|own| theirs.sources.iter().any(|theirs| is_alike(own, theirs)))
    }
}

/// `a.b`, or `a[]` for any element.
pub fn extended(path: &str, key: &Key) -> String {
    match key {
        Key::Name(name) if let Some(symbol) = name.strip_prefix(SYMBOL_KEY) => {
            if symbol.contains([':', ' ']) {
                format!("{path}[]")
            } else {
                format!("{path}[Symbol.{symbol}]")
            }
        }
        Key::Name(name) => format!("{path}.{}", as_declared(name).replace(PRIVATE, "#")),
        Key::Prototype => format!("{path}.__proto__"),
        _ => format!("{path}[]"),
    }
}

/// `a.…` for anything within `a`.
fn roots(names: &[(String, bool)]) -> Vec<(String, bool)> {
    let root = |path: &str| path.split(['.', '[', '(']).next().unwrap_or_default().to_owned() + ".…";
    Set::<(String, bool)>::from_iter(names.iter().map(|(path, _)| (root(path), true))).into_iter().collect()
}
