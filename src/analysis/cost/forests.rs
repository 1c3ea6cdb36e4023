//! Union-find: a table of parents, in which a root is its own.
//!
//! No store closes a cycle if it gives a node itself, one of its ancestors or a root for its parent. So a climb ends,
//! within as many steps as there are links. If it moves each node on its way higher up, it takes a logarithm of that on
//! average: a step either doubles the nodes below it or halves those below its parent, and a link adds to one node only.

use super::copies::At;
use super::{Cost, Upper};
use crate::analysis::flow::forms::Piece;
use crate::analysis::flow::lineage::{Lineage, Place};
use crate::analysis::flow::log::*;
use crate::analysis::flow::marks::Store;
use crate::analysis::flow::questions::Question;
use crate::analysis::flow::state::{Facts, Key, PathCondition};
use crate::analysis::flow::value::{kinds, traits};
use crate::base::complexity::Bound;
use crate::builtins::Shape;
use crate::solver::linear::{Lin, Symbol};

/// The table and the key of an entry in a flat table.
fn entry_at(path: &[Piece]) -> Option<(ObjectId, &Lin)> {
    if let [Piece::Table(table), Piece::Number(_, key), _] = path { Some((*table, key)) } else { None }
}

impl<'f> Cost<'f> {
    /// The steps in the whole call of a region that climbs to a root, and the table that it climbs.
    pub(super) fn climbs(&self, id: RegionId) -> Option<(ObjectId, Upper)> {
        let region = &self.log[id];
        let ([edge], true) = (&region.edges[..], self.is_chain(id) && self.runs_in_order) else { return None };
        let (table, node, test) = self.root_tests(&edge.at.facts, false).find(|(table, node, test)| {
            let is_own = node.as_symbol().and_then(|it| self.log.head_of(it)).is_some_and(|it| it.0 == id);
            is_own
                && self.log[*test].region == id
                && self.height_above(&region.after(edge, node), node, *table) >= Some(1)
        })?;
        let links = self.links_of(table)?;
        if links.iter().any(|(event, _)| self.log.is_within(event.at.region, id)) {
            return None;
        }
        let span = edge.at.span;
        let made = Upper::sum(links.iter().map(|(event, _)| self.visits(&event.at.facts, event.at.region)));
        let keys = links.iter().map(|(event, key)| self.variety(key, &event.at.facts, RegionId::ROOT, span));
        let (nodes, starts) = (made.and(&Upper::sum(keys)), self.visits(&region.entry, region.parent));
        let moves_up = |(event, store): (&Event, &Store)| {
            let is_higher = |own: &Lin| {
                self.height_above(own, node, table) >= Some(2)
                    || self.root_since(own, (&event.at).into(), table, &mut Vec::new()).is_some()
            };
            store.value.measure.as_ref().is_some_and(is_higher)
        };
        let is_here = |(event, store): &(&Event, &Store)| {
            event.at.region == id && store.lookup.path.as_deref().and_then(entry_at) == Some((table, node))
        };
        let compresses =
            self.meeting(&edge.at.facts, test, false).next().is_none() && self.stores().filter(is_here).all(moves_up);
        let all = starts.times(&nodes);
        Some((
            table,
            if compresses && self.log[table].is_altered {
                all.and(&starts.plus(&made).times(&nodes.map(Bound::log)))
            } else {
                all
            },
        ))
    }

    /// The tests on a path that have found a node to be a root, or not to be one: its table, the node and the test.
    fn root_tests<'a>(
        &'a self,
        facts: &'a Facts,
        is_root: bool,
    ) -> impl Iterator<Item = (ObjectId, &'f Lin, Symbol)> + 'a {
        facts.tests().filter(move |(_, outcome)| *outcome == is_root).filter_map(|(test, _)| {
            let probe = self.log.probe_of(test).filter(|it| !it.lookup.may_be_other && !it.lookup.presence)?;
            let (table, node) = entry_at(probe.path.as_ref()?)?;
            matches!(&probe.question, Question::Equals(other) if other.measure.as_ref() == Some(node))
                .then_some((table, node, test))
        })
    }

    /// How many times the table was read to get from one node to another.
    fn height_above(&self, ancestor: &Lin, node: &Lin, table: ObjectId) -> Option<usize> {
        if ancestor == node {
            return Some(0);
        }
        let read = self.log.read_of(ancestor.as_symbol()?).filter(|read| read.objects == [table])?;
        let Place::At(Some(child)) = &read.place else { return None };
        Some(self.height_above(child, node, table)? + 1)
    }

    /// The stores that put a root below another, each with that root. `None` unless the table is always a forest.
    fn links_of(&self, table: ObjectId) -> Option<Vec<(&'f Event, &'f Lin)>> {
        let Object { origin, region, many, shrunk, escaped, ref kind, .. } = self.log[table];
        let is_plain = origin == Origin::Fresh && region == RegionId::ROOT && *kind == ObjectKind::Data(Shape::Array);
        (is_plain && !many && !shrunk && !escaped && !self.is_reordered(table, RegionId::ROOT)).then_some(())?;
        // Each store of another node, with the symbol that dates what is known of that node.
        let (mut links, mut dated) = (Vec::new(), Vec::new());
        for put in &self.log.events {
            let EventKind::Puts { object, value, .. } = &put.what else { continue };
            if *object != table
                || (value.is_undefined() && Some(put.at.span) == self.log[table].span)
                || self.is_own_position(put, value.measure.as_ref())
            {
                continue;
            }
            let (event, store) =
                self.stores().find(|(own, _)| (own.at.span, own.at.context) == (put.at.span, put.at.context))?;
            let ((own, node), parent) = (entry_at(store.lookup.path.as_ref()?)?, store.value.measure.as_ref()?);
            // NaN is not itself, so it would never be found to be a root.
            (!store.value.has(traits::NAN) && store.value.is(kinds::NUMBER)).then_some(())?;
            let since = match self.height_above(parent, node, table).filter(|_| own == table) {
                Some(0) => (links.push((event, node, store.step, false)), None).1,
                Some(_) => Some(self.log.read_of(parent.as_symbol()?).map(|_| node.as_symbol())??),
                None => Some(self.root_since(parent, (&event.at).into(), table, &mut Vec::new())?),
            };
            let is_below = self
                .root_tests(&event.at.facts, false)
                .any(|it| (it.0, it.1) == (table, node) && self.log[it.2].region == event.at.region);
            if let Some(since) = since {
                dated.push((event, since, store.step));
                links.extend((!is_below).then_some((event, node, store.step, true)));
            }
        }
        // A recursive call may make links between any two points of its caller.
        let recurses = |region: RegionId| matches!(self.log[region].kind, RegionKind::Recursion { .. });
        let is_reentered = links.iter().any(|(link, ..)| self.log.enclosing(link.at.region).any(recurses));
        // A root may have stopped being one by then, and a node that is cut off has lost its ancestors.
        let is_current = |&(event, since, until): &(&Event, Symbol, Symbol)| {
            let comes_between = |&(link, _, step, _): &(&Event, &Lin, Symbol, bool)| {
                (since..until).contains(&step)
                    && !self.log.exclude_each_other(&event.at.facts, &link.at.facts, event.at.region)
            };
            self.log.is_within(self.log[since].region, event.at.region)
                && !is_reentered
                && !links.iter().any(comes_between)
        };
        dated.iter().all(is_current).then(|| links.iter().filter(|it| it.3).map(|it| (it.0, it.1)).collect())
    }

    /// Whether a list is made by a callback that gives each element its position.
    fn is_own_position(&self, put: &Event, number: Option<&Lin>) -> bool {
        let copied = number.and_then(Lin::as_symbol).filter(|it| {
            self.log.read_of(*it).is_some_and(|read| read.at.span == put.at.span && read.place == Place::Each)
        });
        let is_position = |feed: &super::copies::Feed| {
            let head = feed.from.as_symbol().and_then(|it| self.head(it));
            head.is_some_and(|(_, head)| head.cell.1 == Key::Counter(put.at.span))
        };
        copied.and_then(|it| self.sources(it)).is_some_and(|it| it.given.is_empty() && it.feeds.iter().all(is_position))
    }

    /// The symbol from which on a node is known to be a root.
    fn root_since(&self, node: &Lin, at: At, table: ObjectId, assumed: &mut Vec<RegionId>) -> Option<Symbol> {
        let is_it =
            |(own, root, _): &(ObjectId, &Lin, Symbol)| *own == table && self.height_above(node, root, table).is_some();
        if let Some((.., test)) = self.root_tests(at.facts, true).find(is_it) {
            // The entry may have been read well before it is tested.
            let Source::Test(Test { equates: Some((left, right)), .. }, _) = &self.log[test].source else {
                return None;
            };
            let is_entry = |side: &&Lin| [left, right].iter().any(|key| self.height_above(side, key, table) == Some(1));
            return [left, right].into_iter().find(is_entry)?.as_symbol();
        }
        let own = node.as_symbol()?;
        match self.log.lineages.get(&own)? {
            Lineage::Either(sides) => {
                let side = |(from, facts): &(Option<Lin>, Facts)| {
                    self.root_since(from.as_ref()?, At { facts, ..at }, table, assumed)
                };
                sides.iter().map(side).collect::<Option<Vec<_>>>()?.into_iter().min()
            }
            Lineage::Result(id) if assumed.contains(id) => Some(own),
            Lineage::Result(id) => {
                assumed.push(*id);
                let exit =
                    self.log.events.iter().find(|it| it.at.region == *id && matches!(it.what, EventKind::Gives(_)))?;
                let EventKind::Gives(result) = &exit.what else { return None };
                let since = self.root_since(result, (&exit.at).into(), table, assumed)?;
                self.log.is_within(self.log[since].region, *id).then_some(since.min(own))
            }
            Lineage::Read(read) if read.objects == [table] => {
                // `if (parent[x] !== x) parent[x] = root` leaves a root in that entry either way.
                let Place::At(Some(key)) = &read.place else { return None };
                let is_earlier = |(event, store): &(&Event, &Store)| {
                    let tests = event.at.facts.split(&read.at.facts).1[0]
                        .iter()
                        .filter(|it| matches!(it, PathCondition::Test(..) | PathCondition::Either(_)))
                        .count();
                    store.lookup.path.as_deref().and_then(entry_at) == Some((table, key))
                        && (store.step < own && event.at.region == read.at.region && tests == 1)
                };
                let (event, store) = self.stores().find(is_earlier)?;
                let is_own_test = |it: &(ObjectId, &Lin, Symbol)| {
                    (it.0, it.1) == (table, key) && read.at.facts.tests().all(|known| known.0 != it.2)
                };
                let (.., test) = self.root_tests(&event.at.facts, false).find(is_own_test)?;
                Some(self.root_since(store.value.measure.as_ref()?, (&event.at).into(), table, assumed)?.min(test))
            }
            _ => None,
        }
    }
}
