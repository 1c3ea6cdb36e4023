//! Follows a value back through the variables and containers that it was copied by: how large it can be, how many
//! values it can have, and how often it can have one of them.

use rustc_hash::FxHashSet;

use super::{Cost, Upper};
use crate::analysis::flow::FEW_KEYS;
use crate::analysis::flow::lineage::{Filling, Lineage, Place, Read};
use crate::analysis::flow::log::*;
use crate::analysis::flow::state::{Facts, Key};
use crate::analysis::flow::value::{Value, kinds};
use crate::base::complexity::Bound;
use crate::builtins::Shape;
use crate::frontend::ir::Span;
use crate::solver::linear::{Fact, Lin, Symbol};

/// A point of the walk.
#[derive(Clone, Copy)]
pub(super) struct At<'f> {
    pub facts: &'f Facts,
    pub region: RegionId,
}

impl<'f> From<&'f Point> for At<'f> {
    fn from(point: &'f Point) -> Self {
        Self { facts: &point.facts, region: point.region }
    }
}

/// One way in which a symbol gets its value.
#[derive(Clone)]
pub(super) struct Feed<'f> {
    pub from: Lin,
    pub at: At<'f>,
    /// It stands for any number of elements of this container.
    pub fills: Option<ObjectId>,
}

#[derive(Default)]
pub(super) struct Sources<'f> {
    pub feeds: Vec<Feed<'f>>,
    /// The arguments, or parts of them, in which it may have been from the start.
    pub given: Vec<(ObjectId, &'f Place)>,
}

impl<'f> Cost<'f> {
    pub(super) fn way_into(&self, id: RegionId) -> At<'f> {
        At { facts: &self.log[id].entry, region: self.log[id].parent }
    }

    /// `None` for what is no copy, or may be one of something unknown.
    pub(super) fn sources(&self, symbol: Symbol) -> Option<Sources<'f>> {
        let feed = |from: &Option<Lin>, at: At<'f>| Some(Feed { from: from.clone()?, at, fills: None });
        let feeds = match (self.log.head_of(symbol), self.log.lineages.get(&symbol)) {
            (Some((id, at)), _) => {
                let region = &self.log[id];
                let later = region.edges.iter().map(|edge| feed(&edge.next[at], (&edge.at).into()));
                later.chain([feed(&region.heads[at].entry, self.way_into(id))]).collect::<Option<_>>()?
            }
            (_, Some(Lineage::Either(sides))) => {
                let region = self.log[symbol].region;
                sides.iter().map(|(from, facts)| feed(from, At { facts, region })).collect::<Option<_>>()?
            }
            (_, Some(Lineage::Copy(from, at))) => vec![Feed { from: from.clone(), at: at.into(), fills: None }],
            (_, Some(Lineage::Read(read))) => return self.stored_for(read, self.log[symbol].is_identity),
            _ => return None,
        };
        Some(Sources { feeds, given: Vec::new() })
    }

    fn stored_for(&self, read: &'f Read, is_identity: bool) -> Option<Sources<'f>> {
        let mut sources = Sources::default();
        for &object in &read.objects {
            let Object { origin, kind, view, escaped, .. } = &self.log[object];
            let is_made = || *kind == ObjectKind::Data(Shape::Iterator) || self.growth_of(object).next().is_some();
            match origin {
                _ if view.is_some() || *escaped => return None,
                Origin::Input(_) => sources.given.push((object, &read.place)),
                Origin::Fresh if matches!(kind, ObjectKind::Data(_)) && is_made() => {}
                _ => return None,
            }
            for event in &self.log.events {
                let EventKind::Puts { object: own, key, value, filling } = &event.what else { continue };
                let is_absent = value.refs.is_empty() && !value.may_be(!kinds::NULLISH);
                if *own == object && !is_absent && self.may_read(object, &read.place, key) {
                    let from = if is_identity { value.identity_or_zero() } else { number_in(value) }?;
                    let fills = (*filling == Filling::Any && !value.is_constant()).then_some(object);
                    sources.feeds.push(Feed { from, at: (&event.at).into(), fills });
                }
            }
        }
        Some(sources)
    }

    /// Whether a read in this place may give what was written under a key.
    fn may_read(&self, object: ObjectId, place: &Place, written: &Key) -> bool {
        let kind = &self.log[object].kind;
        let is_list = matches!(kind, ObjectKind::Data(Shape::Array | Shape::Typed));
        match (place, written) {
            (Place::At(_), Key::Keys) => false,
            (_, Key::Keys) => !matches!(place, Place::Field(_)) && !is_list,
            (_, Key::Items) => true,
            (Place::Field(own @ Key::Index(_)), Key::Index(_)) => {
                own == written || self.is_reordered(object, RegionId::ROOT)
            }
            (Place::Field(own), _) => own == written || !is_list && matches!(own, Key::Index(_)),
            _ => true,
        }
    }

    pub(super) fn is_reordered(&self, object: ObjectId, within: RegionId) -> bool {
        self.log.events.iter().any(|event| {
            matches!(event.what, EventKind::Reorders(own) if own == object)
                && self.log.is_within(event.at.region, within)
        })
    }

    /// Goes back from copy to copy, until `settle` answers for one. An argument's part is asked of `given`.
    fn traced<T>(
        &self,
        symbol: Symbol,
        settle: &dyn Fn(&Feed<'f>, bool) -> Option<T>,
        given: &dyn Fn(ObjectId, &Place) -> Option<T>,
    ) -> Option<Vec<T>> {
        let (mut open, mut seen, mut answers) =
            (vec![self.sources(symbol)?], FxHashSet::from_iter([symbol]), Vec::new());
        while let Some(Sources { feeds, given: parts }) = open.pop() {
            for (object, place) in parts {
                answers.push(given(object, place)?);
            }
            for feed in feeds.iter().filter(|feed| feed.from.as_symbol() != Some(symbol)) {
                let earlier = feed.from.as_symbol().and_then(|it| Some((it, self.sources(it)?)));
                match (settle(feed, earlier.is_none()), earlier) {
                    (Some(answer), _) => answers.push(answer),
                    (None, Some((own, sources))) => open.extend(seen.insert(own).then_some(sources)),
                    (None, None) => return None,
                }
            }
        }
        Some(answers)
    }

    /// What preconditions say of the numbers in one place of an argument: each with a symbol for any of them.
    fn accepted(&self, object: ObjectId, place: &Place) -> impl Iterator<Item = (Lin, Vec<Fact>)> {
        let is_tuple = self.log[object].given_length.as_ref().is_some_and(|it| it.as_constant().is_some());
        let is_about = move |it: &&Accepted| match (&it.cell.1, place) {
            _ if it.cell.0 != object => false,
            (Some(key), Place::Field(own)) => key == own && !(is_tuple && self.is_reordered(object, RegionId::ROOT)),
            (key, place) => key.is_none() && !matches!(place, Place::Field(Key::Name(_))),
        };
        self.log.accepted.iter().filter(is_about).map(|it| (Lin::symbol(it.number), self.reasoner.at(&it.facts)))
    }

    /// A bound on a number that is a copy, by what it is a copy of.
    pub(super) fn copied_magnitude(&self, symbol: Symbol, span: Span) -> Upper {
        let of = |lin: &Lin, context: &[Fact]| Some(self.magnitude(lin, context, span)).filter(Upper::is_known);
        let bounds =
            self.traced(symbol, &|feed, _| of(&feed.from, &self.reasoner.at(feed.at.facts)), &|object, place| {
                self.accepted(object, place).find_map(|(number, context)| of(&number, &context))
            });
        bounds.map_or(Upper::NONE, Upper::sum)
    }

    /// Whether a claim about a number holds at a point, or held of all that it may be a copy of. It may speak of no
    /// other number that changes.
    pub(super) fn holds_of(&self, number: &Lin, facts: &Facts, claim: &dyn Fn(&Lin) -> Fact) -> bool {
        let holds = |lin: &Lin, context: &[Fact]| {
            let goal = claim(lin);
            self.reasoner
                .proves(&[context, &self.reasoner.product_lemmas(context, &goal)].concat(), &goal)
                .then_some(())
        };
        let given =
            |object, place: &Place| self.accepted(object, place).find_map(|(own, context)| holds(&own, &context));
        let copied =
            |own: Symbol| self.traced(own, &|feed, _| holds(&feed.from, &self.reasoner.at(feed.at.facts)), &given);
        holds(number, &self.reasoner.at(facts)).is_some() || number.as_symbol().and_then(copied).is_some()
    }

    /// How many whole numbers lie between the least and the greatest that it can be.
    pub(super) fn spread(&self, number: &Lin, context: &[Fact], span: Span) -> Upper {
        if number.symbols().any(|symbol| !self.log[symbol].whole || self.log[symbol].is_identity) {
            return Upper::NONE;
        }
        let range = self.by_any_limit(number, context, span).plus(&self.by_any_limit(&-number, context, span));
        let is_few = |low: i128| {
            self.reasoner.proves(context, &number.at_least(low))
                && self.reasoner.proves(context, &number.at_most(low + FEW_KEYS as i128))
        };
        // A range that is constant but vast is no limit that anyone means.
        let is_vast =
            number.as_constant().is_none() && range.is_constant() && !is_few(-(FEW_KEYS as i128) / 2) && !is_few(0);
        if is_vast { Upper::NONE } else { range }
    }

    /// How many values a number or an identity can have at a point, in one run of `scope`.
    pub(super) fn variety(&self, value: &Lin, facts: &Facts, scope: RegionId, span: Span) -> Upper {
        let by_parts = self.variety_of_parts(value, facts, scope, span);
        match value.as_symbol().is_some_and(|it| !matches!(self.log[it].source, Source::Product(..))) {
            true => by_parts,
            false => by_parts.and(&self.spread(value, &self.reasoner.at(facts), span)),
        }
    }

    /// How many values its symbols can have together.
    pub(super) fn variety_of_parts(&self, value: &Lin, facts: &Facts, scope: RegionId, span: Span) -> Upper {
        let context = self.reasoner.at(facts);
        let of = |symbol: Symbol| {
            let own = Lin::symbol(symbol);
            if let Source::Product(left, right) = &self.log[symbol].source {
                return [left, right]
                    .map(|it| self.variety_of_parts(it, facts, scope, span))
                    .iter()
                    .fold(Upper::constant(), |all, it| all.times(it));
            }
            if self.log[symbol].is_node {
                return self.all_nodes(symbol, span);
            }
            let range = self.spread(&own, &context, span).and(&self.moves_within(symbol, scope));
            if range.is_constant() { range } else { range.and(&self.copied_variety(symbol, span)) }
        };
        let varying = value.symbols().filter(|symbol| self.log.is_within(self.log[*symbol].region, scope));
        varying.fold(Upper::constant(), |all, symbol| all.times(&of(symbol)))
    }

    /// How far a whole variable of `scope` itself gets from its first value.
    fn moves_within(&self, symbol: Symbol, scope: RegionId) -> Upper {
        let (region, info) = (&self.log[scope], &self.log[symbol]);
        if !info.whole || info.is_identity || !region.tracked().any(|head| head.symbol == symbol) {
            return Upper::NONE;
        }
        let own = Lin::symbol(symbol);
        let moved = |edge: &Edge| {
            let (context, fall) = (self.reasoner.at(&edge.at.facts), region.at_entry(&own) - region.after(edge, &own));
            self.magnitude(&fall, &context, edge.at.span).plus(&self.magnitude(&-fall, &context, edge.at.span))
        };
        Upper::sum(region.edges.iter().map(moved))
    }

    fn copied_variety(&self, symbol: Symbol, span: Span) -> Upper {
        let known = |upper: Upper| Some(upper).filter(Upper::is_known);
        let settle = |feed: &Feed, is_first: bool| {
            let range = self.spread(&feed.from, &self.reasoner.at(feed.at.facts), span);
            let made = match feed.fills {
                _ if !is_first || range.is_constant() => Upper::NONE,
                Some(container) => self.visits(feed.at.facts, feed.at.region).times(&self.size(container, span)),
                None if feed.from.symbols().any(|it| self.log.is_each(it)) => Upper::NONE,
                None => self.visits(feed.at.facts, feed.at.region),
            };
            known(range.and(&made))
        };
        let given = |object: ObjectId, place: &Place| {
            let is_field = matches!(place, Place::Field(Key::Name(_)));
            let places = if is_field { self.given_count(object, span) } else { self.all_elements(object, span) };
            known(
                self.accepted(object, place)
                    .fold(places, |all, (own, context)| all.and(&self.spread(&own, &context, span))),
            )
        };
        self.traced(symbol, &settle, &given).map_or(Upper::NONE, Upper::sum)
    }

    /// How many objects a part of an argument stands for.
    fn given_count(&self, object: ObjectId, span: Span) -> Upper {
        let info = &self.log[object];
        match info.kind {
            _ if !info.many => Upper::constant(),
            ObjectKind::Untyped(depth) if depth < 3 => {
                let lists = info.name.match_indices("[]").map(|(at, _)| Bound::variable(&info.name[..at]));
                lists.fold(Bound::ONE, |all, length| all.times(&length)).into()
            }
            _ if let Some(tree) = info.tree => self.forest(tree, span),
            ObjectKind::Untyped(_) => Upper::NONE,
            _ => match self.given_holder(object) {
                Some((holder, true)) => self.all_elements(holder, span),
                Some((holder, false)) => self.given_count(holder, span),
                None => Upper::NONE,
            },
        }
    }

    /// The object that was made around a part of an argument.
    fn given_holder(&self, object: ObjectId) -> Option<(ObjectId, bool)> {
        let is_around = |(holder, _): &(ObjectId, bool)| {
            let (own, outer) = (&self.log[object], &self.log[*holder]);
            outer.is_given
                && outer.origin == own.origin
                && own.name.len() > outer.name.len()
                && own.name.starts_with(&*outer.name)
        };
        self.holders(object).filter(is_around).max_by_key(|(holder, many)| (self.log[*holder].name.len(), *many))
    }

    /// How many nodes a symbol may stand for.
    pub(super) fn all_nodes(&self, node: Symbol, span: Span) -> Upper {
        Upper::sum(self.log.trees_of(node).into_iter().map(|size| self.forest(size, span)))
    }

    /// How many nodes the trees of this size have together.
    fn forest(&self, size: Symbol, span: Span) -> Upper {
        let nodes = (0..self.log.objects.len() as u32).map(ObjectId).filter(|it| self.log[*it].tree == Some(size));
        let outside = nodes.filter_map(|node| self.given_holder(node)).find(|it| self.log[it.0].tree != Some(size));
        let trees = match outside {
            Some((holder, true)) => self.all_elements(holder, span),
            Some((holder, false)) => self.given_count(holder, span),
            None => Upper::constant(),
        };
        trees.times(&self.magnitude(&Lin::symbol(size), &[], span))
    }

    /// How many elements these containers ever hold, all together.
    pub(super) fn all_elements(&self, object: ObjectId, span: Span) -> Upper {
        self.elements_but(object, span, &|_| false)
    }

    /// The same without those that some writes add.
    pub(super) fn elements_but(&self, object: ObjectId, span: Span, is_left_out: &dyn Fn(&Event) -> bool) -> Upper {
        let info = &self.log[object];
        let (first, count) = match (&info.given_length, info.tree, &info.kind) {
            (.., ObjectKind::Data(_)) if info.origin == Origin::Fresh => (Upper::constant(), None),
            _ if !matches!(info.origin, Origin::Input(_)) => return Upper::NONE,
            (.., ObjectKind::Untyped(0..3)) => {
                (Bound::variable(&info.name).into(), Some(self.given_count(object, span)))
            }
            (_, Some(tree), _) => return self.forest(tree, span).plus(&self.ever_added(object, is_left_out)),
            (Some(length), ..) => (self.magnitude(length, &[], span), Some(self.given_count(object, span))),
            _ => return Upper::NONE,
        };
        let all = count
            .as_ref()
            .map_or(first.clone(), |count| count.times(&first))
            .plus(&self.ever_added(object, is_left_out));
        // A store at an index may make an array long, but only once.
        let is_at_index =
            |it: (&Event, _, Option<&Growth>)| matches!(it.2, Some(Growth::AtIndex)) && !is_left_out(it.0);
        match self.growth_of(object).any(is_at_index) && !info.shrunk {
            true => all.and(&count.unwrap_or_else(|| self.count(info.region)).times(&self.size(object, span))),
            false => all,
        }
    }
}

fn number_in(value: &Value) -> Option<Lin> {
    let is_number = value.is(kinds::NUMBER | kinds::BOOL | kinds::BIGINT) || value.is_untyped();
    if is_number {
        value.measure.clone().or(value.is_constant().then(Lin::default))
    } else {
        value.is_constant().then(Lin::default)
    }
}
