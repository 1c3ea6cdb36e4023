//! How often one and the same value can come by a point. Work on each row of a table adds up to the whole table if no
//! row comes by twice.

use super::copies::{At, Sources};
use super::counts::SLACK;
use super::{Cost, Upper};
use crate::analysis::flow::lineage::{Lineage, Place, Read};
use crate::analysis::flow::log::*;
use crate::analysis::flow::state::Facts;
use crate::frontend::ir::Span;
use crate::solver::linear::{Lin, Symbol};

impl<'f> Cost<'f> {
    /// How often a point in `inner` can be reached for each time that one in `outer` is.
    pub(super) fn fanout(&self, outer: RegionId, inner: RegionId) -> Upper {
        let between = self.log.enclosing(inner).take_while(|region| !self.log.is_within(outer, *region));
        between.fold(Upper::constant(), |all, region| all.times(&self.runs(region)))
    }

    pub(super) fn repeats(&self, value: &Lin, at: At) -> Upper {
        let mut best = Upper::NONE;
        if let Some(symbol) = value.as_symbol() {
            let (base, _) = self.log.base_of(symbol);
            best = match self.log.read_of(symbol) {
                // Visits are no limit on what stands for a whole list.
                Some(Read { place: Place::Each, .. }) if self.is_visible(symbol, at.region) => {
                    return self.bindings(symbol).times(&self.fanout(self.log[symbol].region, at.region));
                }
                Some(Read { place: Place::Each, .. }) => return Upper::NONE,
                _ if self.is_visible(base, at.region) => {
                    self.bindings(base).times(&self.fanout(self.log[base].region, at.region))
                }
                // A loop that reads `rows[k]` anew in each step starts once for it.
                Some(read) if self.is_placed_before(read, at.region) => self.read_repeats(symbol, read, at),
                _ => return self.visits(at.facts, at.region),
            };
        }
        if let Some(scan) = self.outermost_scan(value, at) {
            best = best.and(&self.visits(&self.log[scan].entry, self.log[scan].parent));
        }
        for gate in self.gates(at).iter().filter(|gate| gate.key.as_ref() == Some(value)) {
            best = best.and(&gate.per_key);
        }
        if best.is_constant() { best } else { best.and(&self.visits(at.facts, at.region)) }
    }

    fn is_visible(&self, symbol: Symbol, region: RegionId) -> bool {
        self.log.is_within(region, self.log[symbol].region)
    }

    fn is_placed_before(&self, read: &Read, region: RegionId) -> bool {
        let index = match &read.place {
            Place::At(Some(index)) => index.clone(),
            Place::Field(_) => Lin::default(),
            _ => return false,
        };
        index.symbols().chain(read.holder).all(|symbol| self.is_visible(symbol, region))
    }

    /// How often a symbol can get one value.
    pub(super) fn bindings(&self, symbol: Symbol) -> Upper {
        self.bindings.get(symbol, Upper::NONE, || match (self.log.lineages.get(&symbol), self.sources(symbol)) {
            (Some(Lineage::New), _) => Upper::constant(),
            _ if self.log[symbol].is_node => self.laps(symbol),
            (Some(Lineage::Read(read)), _) => self.read_repeats(symbol, read, (&read.at).into()),
            (_, Some(sources)) => self.fed(&sources),
            _ => Upper::NONE,
        })
    }

    fn fed(&self, sources: &Sources) -> Upper {
        let each = |feed: &super::copies::Feed| {
            if feed.fills.is_some() { Upper::NONE } else { self.repeats(&feed.from, feed.at) }
        };
        Upper::sum(sources.feeds.iter().map(each))
    }

    /// How often one place is read, times the number of places that hold one value.
    fn read_repeats(&self, symbol: Symbol, read: &Read, at: At) -> Upper {
        // An argument has each object in one place, and a number or a string in any.
        let is_spread =
            |sources: &Sources| !(sources.given.is_empty() || (self.log[symbol].is_identity && read.gives_object));
        match self.sources(symbol).filter(|sources| !is_spread(sources)) {
            Some(sources) => self.place_repeats(read, at).times(&self.fed(&sources)),
            None => Upper::NONE,
        }
    }

    pub(super) fn place_repeats(&self, read: &Read, at: At) -> Upper {
        let index = match &read.place {
            Place::Removed(_) => return Upper::constant(),
            Place::At(Some(index)) | Place::Next(index) => index,
            _ => return self.holder_repeats(read, at),
        };
        let mut best = Upper::NONE;
        if let Some(scan) = self.scan_over(read, index, at) {
            best = self.holder_repeats(read, self.way_into(scan));
        }
        let is_shuffled =
            |object: &ObjectId| self.log.enclosing(at.region).any(|region| self.is_reordered(*object, region));
        if !best.is_constant() && matches!(read.place, Place::At(_)) && !read.objects.iter().any(is_shuffled) {
            best = best.and(&self.repeats(index, at));
        }
        if best.is_constant() { best } else { best.and(&self.holder_repeats(read, at)) }
    }

    fn holder_repeats(&self, read: &Read, at: At) -> Upper {
        self.container_repeats(read.holder, &read.objects, at)
    }

    fn container_repeats(&self, identity: Option<Symbol>, objects: &[ObjectId], at: At) -> Upper {
        let alone = |object: &ObjectId| match &self.log[*object] {
            Object { many: true, .. } => Upper::NONE,
            info => self.fanout(info.region, at.region),
        };
        let best = Upper::sum(objects.iter().map(alone));
        identity
            .filter(|_| !best.is_constant())
            .map_or(best.clone(), |it| best.and(&self.repeats(&Lin::symbol(it), at)))
    }

    /// The same as [`Self::outermost_scan`], as far out as the list is the same one and keeps its order.
    pub(super) fn scan_over(&self, read: &Read, index: &Lin, at: At) -> Option<RegionId> {
        let outermost = self.outermost_scan(index, at)?;
        let made_in = |symbol: Symbol| self.log[self.log.base_of(symbol).0].region;
        let is_steady = |region: &RegionId| {
            let is_outside =
                |object: &ObjectId| !self.log[*object].many && !self.log.is_within(self.log[*object].region, *region);
            let is_same = read.holder.is_some_and(|it| !self.log.is_within(made_in(it), *region))
                || matches!(&read.objects[..], [only] if is_outside(only));
            is_same && !read.objects.iter().any(|object| self.is_reordered(*object, *region))
        };
        self.log.enclosing(at.region).take_while(|it| self.log.is_within(*it, outermost)).take_while(is_steady).last()
    }

    /// The outermost loop in one run of which a counter has another value each time that it comes by a point.
    pub(super) fn outermost_scan(&self, counter: &Lin, at: At) -> Option<RegionId> {
        let moves_on = |id: RegionId, own: &Lin, last: &Lin| {
            let region = &self.log[id];
            let is_known = |symbol: Symbol| {
                !self.log[symbol].is_identity
                    && (region.tracked().any(|head| head.symbol == symbol)
                        || !self.log.is_within(self.log[symbol].region, id))
            };
            let passes_it = |edge: &Edge| {
                let next = region.after(edge, own);
                let through = self.reasoner.through(&[&edge.at.facts, at.facts]);
                self.reasoner.proves(&through, &next.above(last))
                    && (own == last || self.reasoner.proves(&self.reasoner.at(&edge.at.facts), &next.at_least(last)))
            };
            region.kind == RegionKind::Loop
                && own.symbols().all(is_known)
                && own.symbols().any(|symbol| self.log[symbol].region == id)
                && self.every_step(region, own, |now, next| next.at_least(now))
                && region.edges.iter().all(passes_it)
        };
        [1, -1].into_iter().find_map(|sign| {
            let (mut own, mut found) = (counter * sign, None);
            let mut last = own.clone();
            for id in self.log.enclosing(at.region) {
                if !moves_on(id, &own, &last) {
                    break;
                }
                (found, last) = (Some(id), own.clone());
                own = self.log[id].at_entry(&own);
                // What holds of a point is tied to the loop around its own, and to none further out.
                if id != at.region {
                    break;
                }
            }
            found
        })
    }

    /// The sum of `amount` over the visits of a point, if it is within the length of a container that comes by seldom.
    /// `during` holds while the work goes on.
    pub(super) fn paid_by_length(&self, at: At, during: &Facts, amount: &Lin, span: Span) -> Upper {
        let context = self.reasoner.at(during);
        let related = self.reasoner.relevant(&context, &[amount.above(0)]).1;
        let lengths = related.into_iter().filter(|it| self.container_with_length(*it).is_some());
        let is_within =
            |length: &Symbol| self.reasoner.proves(&context, &amount.at_most(Lin::symbol(*length) * SLACK + SLACK));
        lengths.filter(is_within).fold(Upper::NONE, |best, length| best.and(&self.all_lengths(length, at, span)))
    }

    pub(super) fn container_with_length(&self, length: Symbol) -> Option<(Option<Symbol>, Vec<ObjectId>)> {
        match (self.log.lineages.get(&length), self.container_of(length)) {
            (Some(Lineage::Length(identity, objects) | Lineage::Lengths(identity, objects)), _) => {
                Some((Some(*identity), objects.to_vec()))
            }
            (_, Some(object)) if self.log[object].region != RegionId::ROOT => Some((None, vec![object])),
            _ => None,
        }
    }

    /// The sum of a container's length over the visits of a point.
    pub(super) fn all_lengths(&self, length: Symbol, at: At, span: Span) -> Upper {
        let Some((identity, objects)) = self.container_with_length(length) else { return Upper::NONE };
        let is_made_before = |it: &ObjectId| self.log[*it].many || self.log.is_within(at.region, self.log[*it].region);
        if !objects.iter().all(is_made_before) {
            return Upper::NONE;
        }
        let repeats = match self.log.lineages.get(&length) {
            Some(Lineage::Lengths(each, _)) => self.repeats(&Lin::symbol(*each), at),
            _ => self.container_repeats(identity, &objects, at),
        };
        if !repeats.is_known() {
            return repeats;
        }
        repeats.times(&Upper::sum(objects.iter().map(|object| self.all_elements(*object, span))))
    }
}
