//! Where values are copied from, which tells how often one value can come by again.
//!
//! A number is known by its measure, and anything else by its identity: a symbol that names it from where it is read or
//! made. The identity of a node of a tree is also a number, that of the nodes below it.

use std::rc::Rc;

use super::forms::Form;
use super::interpreter::Interpreter;
use super::links::{Hope, Link};
use super::log::*;
use super::passed::Step;
use super::state::{Facts, Key, PathCondition, State};
use super::value::{Value, kinds};
use crate::base::interval::Interval;
use crate::builtins::Shape;
use crate::frontend::ir::Span;
use crate::solver::linear::{Lin, Symbol};

#[derive(Clone)]
pub enum Lineage {
    /// An argument, or an object that is made here.
    New,
    /// What it is on each of two paths.
    Either(Rc<[(Option<Lin>, Facts); 2]>),
    Copy(Lin, Point),
    Read(Rc<Read>),
    /// The measure of what a call of this recursion gives.
    Result(RegionId),
    /// The length of the container that has this identity, and is one of these objects.
    Length(Symbol, Rc<[ObjectId]>),
    /// The sum of such lengths, where the identity stands for each element of a list.
    Lengths(Symbol, Rc<[ObjectId]>),
}

pub struct Read {
    pub holder: Option<Symbol>,
    pub objects: Vec<ObjectId>,
    pub place: Place,
    pub path: Option<Form>,
    pub at: Point,
    /// It follows a link of a tree that is still as the caller gave it.
    pub descends: bool,
    /// The holder may be a string, whose character is its own first character.
    pub may_stay: bool,
    pub gives_object: bool,
}

#[derive(Clone, PartialEq)]
pub enum Place {
    Field(Key),
    /// Under a key that has this measure or identity.
    At(Option<Lin>),
    /// At the position that a built-in loop has reached.
    Next(Lin),
    /// It stands for all the elements, each of them once.
    Each,
    /// It is taken off a list of this length.
    Removed(Lin),
}

/// How many places a write fills.
#[derive(Clone, Copy, PartialEq)]
pub enum Filling {
    Any,
    One,
}

impl Value {
    /// A constant needs no identity, and counts as a tree of no nodes.
    pub fn identity_or_zero(&self) -> Option<Lin> {
        let is_absent = self.refs.is_empty() && !self.may_be(!kinds::NULLISH) && !self.is_open();
        if is_absent || self.is_constant() { Some(Lin::default()) } else { self.identity.map(Lin::symbol) }
    }

    pub fn can_have_identity(&self) -> bool {
        !self.refs.is_empty() || (self.may_be(kinds::STRING) && !self.is_constant())
    }
}

impl Log {
    pub fn read_of(&self, symbol: Symbol) -> Option<&Read> {
        if let Some(Lineage::Read(read)) = self.lineages.get(&symbol) { Some(read) } else { None }
    }

    /// Whether a symbol stands for all the elements of a list at once, so that one visit may bring many values.
    pub fn is_each(&self, symbol: Symbol) -> bool {
        self.read_of(symbol).is_some_and(|read| read.place == Place::Each)
    }

    pub fn head_of(&self, symbol: Symbol) -> Option<(RegionId, usize)> {
        let Source::LoopVariable(region) = self[symbol].source else { return None };
        Some((region, self[region].heads.iter().position(|head| head.symbol == symbol)?))
    }

    /// Follows fields up to the node that they are read from, and gives them from there down.
    pub fn base_of(&self, mut node: Symbol) -> (Symbol, Vec<Key>) {
        let mut fields = Vec::new();
        while let Some(Read { holder: Some(holder), place: Place::Field(key), descends: true, .. }) = self.read_of(node)
            && self[node].is_identity
        {
            fields.insert(0, key.clone());
            node = *holder;
        }
        (node, fields)
    }

    /// Whether a node may be one of the variables of a region, or lie below one.
    fn leads_back(&self, node: &Lin, region: RegionId, seen: &mut Vec<Symbol>) -> bool {
        let Some(node) = node.symbols().next().filter(|it| !seen.contains(it)) else { return false };
        seen.push(node);
        let earlier: Vec<Lin> = match (self.lineages.get(&node), self.head_of(node)) {
            (_, Some((own, _))) if own == region => return true,
            (_, Some((own, at))) => self[own].heads[at].entry.iter().cloned().collect(),
            (Some(Lineage::Either(sides)), _) => sides.iter().filter_map(|side| side.0.clone()).collect(),
            (Some(Lineage::Copy(own, _)), _) => vec![own.clone()],
            (Some(Lineage::Read(read)), _) if read.descends => read.holder.into_iter().map(Lin::symbol).collect(),
            _ => Vec::new(),
        };
        earlier.iter().any(|node| self.leads_back(node, region, seen))
    }

    /// Only a variable that moves down a tree is worth the solver's time.
    pub(super) fn find_cursors(&mut self, id: RegionId) {
        for at in 0..self[id].heads.len() {
            let Region { heads, edges, .. } = &self[id];
            let descends =
                |edge: &Edge| edge.next[at].as_ref().is_some_and(|it| self.leads_back(it, id, &mut Vec::new()));
            if heads[at].role == Role::Identity && self[heads[at].symbol].is_node && edges.iter().any(descends) {
                self.regions[id.0 as usize].heads[at].role = Role::Cursor;
            }
        }
    }
}

impl Interpreter<'_> {
    pub fn is_tracing(&self) -> bool {
        self.traces && self.phase == Origin::Fresh && self.state.live
    }

    /// A symbol to name a value by. No node has more below it than the trees that it may be in.
    pub fn identity_for(&mut self, value: &Value, source: Source, is_whole_count: bool) -> Symbol {
        let trees: Option<Vec<Symbol>> =
            value.objects().filter(|it| !self.is_ever_empty(*it)).map(|object| self.log[object].tree).collect();
        let mut trees = trees.filter(|_| !value.may_be(kinds::FOREIGN)).unwrap_or_default();
        trees.sort_unstable();
        trees.dedup();
        let own = self.symbol(source, if is_whole_count { Interval::LENGTHS } else { Interval::INTEGERS }, true);
        let symbol = self.log.symbols.len() as Symbol - 1;
        self.log.symbols[symbol as usize].is_identity = true;
        if !trees.is_empty() {
            self.log.symbols[symbol as usize].is_node = true;
            let all = trees.into_iter().fold(Lin::default(), |all, tree| all + Lin::symbol(tree));
            self.define(&own, vec![own.at_most(all)]);
        }
        symbol
    }

    /// The `[]` of `node.children ?? []` is as good as a null.
    fn is_ever_empty(&self, list: ObjectId) -> bool {
        let Object { origin, resized, .. } = self.log[list];
        let is_empty = matches!(self.state.cells(list), [(Key::Length, length)] if length.constant() == Some(0.0));
        origin == Origin::Fresh && !resized && is_empty && self.shape(list) == Some(Shape::Array)
    }

    /// An argument, or an object that has just been made.
    pub fn as_new(&mut self, mut value: Value) -> Value {
        if self.is_tracing() && value.can_have_identity() {
            let identity = self.identity_for(&value, Source::Derived, true);
            self.log.lineages.insert(identity, Lineage::New);
            value.identity = Some(identity);
        }
        value
    }

    /// The identity of a value that is `left` on one path and `right` on the other, with what it equals on each.
    pub fn either_identity(&mut self, joined: &Value, sides: [(&Value, &Facts); 2]) -> Option<Symbol> {
        (self.is_tracing() && joined.can_have_identity()).then_some(())?;
        let sides = sides.map(|(value, facts)| (value.identity_or_zero(), facts.clone()));
        (sides.iter().all(|side| side.0.is_some())).then(|| {
            let identity = self.identity_for(joined, Source::Derived, true);
            self.log.lineages.insert(identity, Lineage::Either(Rc::new(sides)));
            identity
        })
    }

    /// Notes where a value has just been read. The symbols from `first` on were made by that read.
    pub fn as_read(&mut self, mut value: Value, holder: &Value, place: Place, first: usize, span: Span) -> Value {
        if !self.is_tracing() || holder.refs.is_empty() || holder.may_be(kinds::FOREIGN) {
            return value;
        }
        let (link, is_removal) = (self.link(holder, &place), matches!(place, Place::Removed(_)));
        let is_own_link = holder.objects().any(|it| self.log[it].tree.is_some());
        let is_named = (value.can_have_identity() && (value.identity.is_none() || is_own_link)) || is_removal;
        let number = value.measure.as_ref().and_then(Lin::as_symbol).filter(|it| *it as usize >= first);
        if !(is_named || number.is_some()) || !holder.objects().all(|object| self.holds_it_itself(object, &place)) {
            return value;
        }
        let may_stay = holder.may_be(kinds::STRING) && !matches!(place, Place::Field(Key::Name(_)));
        let (objects, gives_object) = (holder.objects().collect(), !value.may_be(kinds::STRING) || value.is_untyped());
        let descends = matches!(link, Link::Part | Link::HopedPart(_)) && is_named && gives_object;
        let path = value.lookup.as_ref().filter(|it| !it.may_be_other).and_then(|it| it.path.clone());
        let read = Rc::new(Read {
            holder: holder.identity,
            objects,
            place,
            path,
            at: self.point(span),
            descends,
            may_stay,
            gives_object,
        });
        if is_named {
            value.identity = Some(self.name_part(&value, &read, link));
        }
        match number {
            Some(number) if self.numeric(&value).is_some() => {
                self.log.lineages.entry(number).or_insert(Lineage::Read(read));
            }
            Some(_) if !value.may_be(kinds::STRING) => self.note_length(&value, value.measure.clone(), first),
            _ => {}
        }
        value
    }

    /// For a read that would throw on a null. A node or a removed element that is not null is one of only so many.
    pub fn note_opening(&mut self, holder: &Value) {
        let is_traced = self.is_tracing() && !holder.refs.is_empty() && !holder.may_be(kinds::FOREIGN);
        let Some(opened) = holder.identity.filter(|_| is_traced).map(|it| self.log.base_of(it).0) else { return };
        let is_node = self.log[opened].is_node && holder.objects().all(|it| self.log[it].tree.is_some());
        let is_removed = matches!(self.log.read_of(opened), Some(Read { place: Place::Removed(_), .. }))
            && !self.log[opened].is_node;
        if self.log[opened].region != RegionId::ROOT && (is_node || is_removed) {
            self.state.facts.passed.add(Step::Opens(opened));
        }
    }

    fn name_part(&mut self, part: &Value, read: &Rc<Read>, link: Link) -> Symbol {
        // The part of a null does not exist, so its count must be free to be negative.
        let identity = self.identity_for(part, Source::Derived, link == Link::Unknown);
        let own = Lin::symbol(identity);
        let is_below = read.holder.map(|above| own.at_most(Lin::symbol(above) - i128::from(!read.may_stay)));
        self.log.lineages.insert(identity, Lineage::Read(read.clone()));
        let hope = match (link, &read.place) {
            (Link::Part, _) => (self.define(&own, Vec::from_iter(is_below)), None).1,
            (Link::HopedPart(region), Place::Field(key)) => {
                Some((region, key, read.holder.map(|it| self.log.base_of(it).0), is_below))
            }
            (Link::Stored(stored), Place::Field(key)) => {
                self.log.lineages.insert(identity, Lineage::Copy(stored.clone(), read.at.clone()));
                let is_node = stored.as_symbol().is_none_or(|it| self.log[it].is_node);
                Some((self.region, key, None, is_node.then(|| own.equals(stored))))
            }
            (_, Place::Removed(_)) => (self.state.facts.passed.add(Step::Removes(identity)), None).1,
            _ => None,
        };
        if let Some((region, key, cursor, fact)) = hope {
            let hope = Hope { region, read: identity, key: key.clone(), cursor, fact };
            self.record(read.at.span, EventKind::Hopes(Rc::new(hope)));
        }
        identity
    }

    /// Where a member lies, by its key.
    pub fn place_of(&self, key: &Value) -> Place {
        match (super::properties::index_of(key), self.name_of(key)) {
            (Some(index), _) => Place::Field(Key::Index(index)),
            (_, Some(name)) if key.constant().is_none() => Place::Field(Key::Name(name)),
            _ => Place::At(self.numeric(key).or_else(|| key.identity.map(Lin::symbol))),
        }
    }

    pub fn note_length(&mut self, container: &Value, length: Option<Lin>, first: usize) {
        let length = length.as_ref().and_then(Lin::as_symbol).filter(|it| *it as usize >= first);
        let is_plain = |object: ObjectId| !self.log[object].sparse && self.log[object].view.is_none();
        if let Some((length, identity)) = length.zip(container.identity)
            && self.is_tracing()
            && (container.is_untyped() || !container.may_be(!kinds::NULLISH))
            && container.objects().all(is_plain)
        {
            self.log.lineages.insert(length, Lineage::Length(identity, container.objects().collect()));
        }
    }

    /// Notes that a length is at most that of all the rows together.
    pub fn note_lengths(&mut self, rows: &Value, length: &Lin) {
        let is_plain = |it: ObjectId| {
            self.shape(it) == Some(Shape::Array)
                && !self.log[it].sparse
                && self.log[it].view.is_none()
                && self.log[it].class.is_none()
        };
        let each = rows.identity.filter(|it| self.log.is_each(*it));
        if let Some((length, each)) =
            length.as_symbol().zip(each).filter(|_| rows.kinds == 0 && rows.objects().all(is_plain))
        {
            self.log.lineages.insert(length, Lineage::Lengths(each, rows.objects().collect()));
        }
    }

    /// Whether no getter or prototype may give what is read in this place.
    fn holds_it_itself(&self, object: ObjectId, place: &Place) -> bool {
        let may_give = |(key, _): &(Key, Rc<Value>)| match (place, key) {
            (Place::Field(Key::Name(wanted)), Key::Name(name) | Key::Getter(name)) => name == wanted,
            (_, key) => *key != Key::Length,
        };
        let chain = self.chain(object).into_iter();
        let cells = chain.flat_map(|holder| self.state.cells(holder).iter().map(move |cell| (holder, cell)));
        !cells.filter(|(holder, cell)| *holder != object || matches!(cell.0, Key::Getter(_))).any(|it| may_give(it.1))
    }

    /// Notes a write to a cell. Unless its writer says otherwise, it may fill any number of places.
    pub fn note_put(&mut self, object: ObjectId, key: &Key, value: &Value, filling: Filling, span: Span) {
        if !self.is_tracing() || self.stack.is_empty() || matches!(self.log[object].kind, ObjectKind::Frame { .. }) {
            return;
        }
        if matches!(key, Key::Name(_) | Key::Index(_) | Key::Items | Key::Keys) {
            self.record(span, EventKind::Puts { object, key: key.clone(), value: Rc::new(value.clone()), filling });
        }
    }

    /// A node has a part at least, which is itself, and a null has none.
    pub fn note_nullness(&mut self, value: &Value, is_null_here: bool, other: &mut State) {
        let is_cursor = |node: &Symbol| self.log[*node].is_node && self.log.read_of(*node).is_none();
        if let Some(node) = value.identity.filter(is_cursor).filter(|_| !value.may_be(!kinds::NULLISH)).map(Lin::symbol)
            && value.objects().all(|it| self.log[it].tree.is_some())
            && self.region != RegionId::ROOT
        {
            for (state, is_null) in [(&mut self.state, is_null_here), (other, !is_null_here)] {
                state.facts.push(PathCondition::Idealised(if is_null { node.at_most(0) } else { node.at_least(1) }));
            }
        }
    }

    /// Makes the objects from `first` on the nodes of one tree, whose size has this name.
    pub fn plant_tree(&mut self, first: usize, name: &str) {
        if self.is_tracing() {
            self.symbol(Source::Size(name.into()), Interval::LENGTHS, false);
            let size = self.log.symbols.len() as Symbol - 1;
            self.trees.push((ObjectId(first as u32), size));
            for object in (first..self.log.objects.len()).map(|id| ObjectId(id as u32)) {
                self.log.object_mut(object).tree = Some(size);
            }
        }
    }

    /// The size of an untyped argument is its length or its value, unless the code uses it as neither.
    pub fn name_trees(&mut self) {
        let others = Uses::LIST | Uses::SEQUENCE | Uses::MAP | Uses::SET | Uses::NUMBER | Uses::TEXT;
        for (root, size) in std::mem::take(&mut self.trees) {
            let is_walked = |read: &Read| read.descends && read.objects.contains(&root);
            let is_walked = self.log.lineages.values().any(|it| matches!(it, Lineage::Read(read) if is_walked(read)));
            if self.is_untyped(root) && (!is_walked || self.log[root].uses.intersects(others)) {
                let info = &mut self.log.symbols[size as usize];
                (info.source, info.loose) = (Source::Derived, true);
            }
        }
    }
}
