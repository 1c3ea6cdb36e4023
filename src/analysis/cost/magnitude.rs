//! How large an expression can get, in terms of the input's sizes.
//!
//! Under linear facts, an expression is `O(a + b)` exactly if keeping `a` and `b` bounded keeps it bounded. So the
//! question put to the solver is whether it can be huge while they are merely large.

use indexmap::IndexSet;

use super::counts::SLACK;
use super::{Cost, Upper};
use crate::analysis::flow::lineage::Lineage;
use crate::analysis::flow::log::*;
use crate::analysis::flow::state::Key;
use crate::analysis::flow::value::{Value, kinds};
use crate::analysis::flow::{FEW_KEYS, key_count};
use crate::analysis::reasoner::{HUGE, LARGE};
use crate::base::complexity::Bound;
use crate::builtins::Shape;
use crate::frontend::ir::Span;
use crate::solver::linear::{Fact, Lin, Symbol};

const UNBOUNDED: &str = "no bound in terms of the input is known for the cost of this";

const VAST: i128 = 1 << 20;
const MODEST: i128 = 1 << 10;

impl Cost<'_> {
    /// A bound on a count of steps or of elements. That a number has some vast limit is no bound that anyone means.
    pub(super) fn magnitude(&self, lin: &Lin, context: &[Fact], span: Span) -> Upper {
        let upper = self.by_any_limit(lin, context, span);
        if lin.as_constant().is_some() || !upper.is_known() {
            return upper;
        }
        let sizes =
            self.reasoner.relevant(context, &[lin.above(VAST)]).1.into_iter().filter(|it| self.reasoner.is_size(*it));
        let modest: Vec<Fact> =
            sizes.map(|size| Lin::symbol(size).at_most(MODEST)).chain(context.iter().cloned()).collect();
        let is_within = |limit: i128| self.reasoner.proves(&modest, &lin.at_most(limit));
        match !is_within(VAST) && is_within(HUGE) {
            true => Upper::Unknown(span, "this is limited only by how large a number in the input can be"),
            false => upper,
        }
    }

    /// The same where a vast limit counts, as it does under a logarithm.
    pub(super) fn by_any_limit(&self, lin: &Lin, context: &[Fact], span: Span) -> Upper {
        let bounded_by = |atoms: &[Symbol]| {
            let limits = atoms.iter().map(|atom| Lin::symbol(*atom).at_most(LARGE));
            self.reasoner
                .solve(&limits.chain(context.iter().cloned()).collect::<Vec<_>>(), &[lin.above(HUGE)])
                .is_impossible()
        };
        if lin.as_constant().is_some() || bounded_by(&[]) {
            return Upper::constant();
        }
        let related = self.reasoner.relevant(context, &[lin.above(HUGE)]).1;
        let (sizes, others): (Vec<Symbol>, Vec<Symbol>) =
            related.iter().partition(|symbol| self.reasoner.is_size(**symbol));
        let fewest = |mut atoms: Vec<Symbol>| {
            for atom in atoms.clone().into_iter().rev() {
                let without: Vec<Symbol> = atoms.iter().copied().filter(|other| *other != atom).collect();
                if !without.is_empty() && bounded_by(&without) {
                    atoms = without;
                }
            }
            Upper::sum(atoms.into_iter().map(|atom| self.atom(atom, context, span)))
        };
        let mut best = Upper::Unknown(span, UNBOUNDED);
        if !sizes.is_empty() && bounded_by(&sizes) {
            let alone = sizes.iter().filter(|size| sizes.len() == 1 || bounded_by(&[**size]));
            best = alone.fold(best, |best, size| best.and(&self.atom(*size, context, span)));
            best = if best.is_known() { best } else { fewest(sizes.clone()) };
        }
        // A root or a table of few keys is a tighter limit than the input's size, and a product a wider one.
        for &atom in &others {
            match &self.log[atom].source {
                Source::Product(left, right)
                    if left == right
                        && self.reasoner.proves(&[context, &[left.at_most(LARGE)]].concat(), &lin.at_most(HUGE)) =>
                {
                    best = best.and(&self.by_sizes(&Lin::symbol(atom), context, &sizes).map(Bound::sqrt));
                }
                _ if self.is_atom(atom) && self.may_be_tighter(atom) && bounded_by(&[atom]) => {
                    best = best.and(&self.atom(atom, context, span))
                }
                _ => {}
            }
        }
        if best.is_known() {
            return best;
        }
        let usable =
            others.into_iter().filter(|atom| self.is_atom(*atom) && self.atom(*atom, context, span).is_known());
        let atoms: Vec<Symbol> = sizes.into_iter().chain(usable).collect();
        if !atoms.is_empty() && bounded_by(&atoms) { fewest(atoms) } else { best }
    }

    /// A bound by single sizes alone.
    fn by_sizes(&self, lin: &Lin, context: &[Fact], sizes: &[Symbol]) -> Upper {
        let limits = |size: &&Symbol| {
            self.reasoner.proves(&[context, &[Lin::symbol(**size).at_most(LARGE)]].concat(), &lin.at_most(HUGE))
        };
        Upper::Known(
            sizes.iter().filter(limits).filter_map(|size| self.size_name(*size)).map(Bound::variable).collect(),
        )
    }

    pub(super) fn size_name(&self, symbol: Symbol) -> Option<&str> {
        if let Source::Size(name) = &self.log[symbol].source { Some(name) } else { None }
    }

    /// The size of the last input of this name.
    pub(super) fn size_named(&self, name: &str) -> Option<Symbol> {
        (0..self.log.symbols.len() as Symbol).rfind(|symbol| self.size_name(*symbol) == Some(name))
    }

    fn is_atom(&self, symbol: Symbol) -> bool {
        match self.log[symbol].source {
            _ if self.log[symbol].is_identity => false,
            Source::Data | Source::Derived => self.log.lineages.contains_key(&symbol),
            Source::Defined
            | Source::Remainder(..)
            | Source::Cofactor
            | Source::LowestBitCleared(_)
            | Source::Test(..) => false,
            _ => true,
        }
    }

    fn may_be_tighter(&self, symbol: Symbol) -> bool {
        match self.log[symbol].source {
            Source::LoopVariable(_) => self.container_of(symbol).is_some(),
            _ => !matches!(self.log[symbol].source, Source::Product(..) | Source::Data | Source::Derived),
        }
    }

    pub(super) fn head(&self, symbol: Symbol) -> Option<(RegionId, &LoopVariable)> {
        let Source::LoopVariable(region) = self.log[symbol].source else { return None };
        Some((region, self.log[region].heads.iter().find(|head| head.symbol == symbol)?))
    }

    /// The container whose length a head is.
    pub(super) fn container_of(&self, symbol: Symbol) -> Option<ObjectId> {
        self.head(symbol).filter(|(_, head)| head.cell.1 == Key::Length).map(|(_, head)| head.cell.0)
    }

    /// The bound that a symbol has by what it stands for.
    fn atom(&self, symbol: Symbol, context: &[Fact], span: Span) -> Upper {
        let unknown = Upper::Unknown(span, UNBOUNDED);
        let compute = || {
            let of = |lin: &Lin| self.magnitude(lin, context, span);
            let absolute = |lin: &Lin| of(lin).plus(&of(&-lin));
            let own = match &self.log[symbol].source {
                Source::Size(name) => Bound::variable(name).into(),
                Source::Product(left, right) => absolute(left).times(&absolute(right)).and(&self.weighed(symbol, span)),
                Source::Grows(order) => of(order.growth()),
                Source::Root(square) => of(square).map(Bound::sqrt),
                Source::Logarithm(operand) => self.by_any_limit(operand, context, span).map(Bound::log),
                Source::LengthOf(objects) => Upper::sum(objects.iter().map(|object| self.size(*object, span))),
                Source::Drawn(pools) => Upper::sum(pools.iter().map(|pool| self.pool(*pool, span))),
                Source::LoopVariable(region) => match self.container_of(symbol) {
                    Some(container) => self.size(container, span),
                    None => self.accumulated(*region, symbol, span),
                },
                Source::ExtentOf(objects) => self.extent(objects, span),
                _ => unknown.clone(),
            };
            match self.log.lineages.get(&symbol) {
                _ if own.is_known() => own,
                Some(Lineage::Length(_, objects)) => {
                    own.and(&Upper::sum(objects.iter().map(|it| self.longest(*it, span))))
                }
                _ => own.and(&self.copied_magnitude(symbol, span)),
            }
        };
        let upper = self.atoms.get(symbol, unknown.clone(), compute);
        // What is learnt from the facts at one point does not hold at another.
        if matches!(
            self.log[symbol].source,
            Source::Product(..) | Source::Grows(_) | Source::Root(_) | Source::Logarithm(_)
        ) && upper.is_known()
        {
            self.atoms.forget(&symbol);
        }
        upper
    }

    fn pool(&self, pool: PoolId, span: Span) -> Upper {
        let mut stores = self.log.events.iter().filter_map(|event| match &event.what {
            EventKind::Pools(found, lin) if *found == pool => {
                // A tally is no greater than all that is ever added to it.
                let (context, is_own) = (
                    self.reasoner.at(&event.at.facts),
                    |symbol: &Symbol| matches!(&self.log[*symbol].source, Source::Drawn(pools) if pools[..] == [pool]),
                );
                let earlier = self.reasoner.relevant(&context, &[lin.above(0)]).1.into_iter().find(is_own);
                let is_tally = earlier.is_some_and(|earlier| {
                    let is_more = [lin.above(Lin::symbol(earlier) + SLACK), lin.above(SLACK)];
                    self.reasoner.solve(&context, &is_more).is_impossible()
                });
                let own = if is_tally { self.count(event.at.region) } else { self.magnitude(lin, &context, span) };
                Some(if own.is_known() { own } else { own.and(&self.gathered(lin, &event.at)) })
            }
            _ => None,
        });
        stores.next().map_or(Upper::Unknown(span, UNBOUNDED), |first| first.plus(&Upper::sum(stores)))
    }

    /// The first value, and what all the steps add.
    fn accumulated(&self, id: RegionId, symbol: Symbol, span: Span) -> Upper {
        let (region, own) = (&self.log[id], Lin::symbol(symbol));
        if !region.tracked().any(|head| head.symbol == symbol) {
            return Upper::Unknown(span, UNBOUNDED);
        }
        let steps = region.edges.iter().map(|edge| {
            let (context, next) = (self.reasoner.at(&edge.at.facts), region.after(edge, &own));
            let added = self.magnitude(&(&next - &own), &context, span);
            let replaced = self.magnitude(&next, &[context, vec![next.above(&own)]].concat(), span);
            if added.is_known() { replaced.and(&added.times(&self.trips(id))) } else { replaced }
        });
        self.magnitude(&region.at_entry(&own), &self.reasoner.at(&region.entry), span).plus(&Upper::sum(steps))
    }

    /// The events that create or enlarge an object.
    pub(super) fn growth_of(&self, target: ObjectId) -> impl Iterator<Item = (&Event, &Lin, Option<&Growth>)> {
        self.log.events.iter().filter_map(move |event| match &event.what {
            EventKind::Creates { object, length } if *object == target => Some((event, length, None)),
            EventKind::Grows { object, length, growth } if *object == target => Some((event, length, Some(growth))),
            _ => None,
        })
    }

    /// The greatest length of an array that may have gaps.
    fn extent(&self, objects: &[ObjectId], span: Span) -> Upper {
        let (mut objects, mut at, mut all) =
            (IndexSet::<ObjectId>::from_iter(objects.iter().copied()), 0, Upper::constant());
        while let Some(&object) = objects.get_index(at) {
            at += 1;
            all = all.plus(&match self.log[object].origin {
                Origin::Fresh => Upper::constant(),
                _ => self.size(object, span),
            });
            for event in &self.log.events {
                let bound = |length: &Lin| self.magnitude(length, &self.reasoner.at(&event.at.facts), span);
                all = all.plus(&match &event.what {
                    EventKind::Puts { object: own, key: Key::Keys, value, .. } if *own == object => {
                        value.measure.as_ref().filter(|_| value.is(kinds::NUMBER)).map_or(Upper::NONE, bound)
                    }
                    // A copy is as long as its source.
                    EventKind::Creates { object: own, length } if *own == object => {
                        match length.as_symbol().map(|it| &self.log[it].source) {
                            Some(Source::ExtentOf(sources) | Source::LengthOf(sources)) => {
                                objects.extend(sources);
                                continue;
                            }
                            _ => bound(length),
                        }
                    }
                    EventKind::Grows { object: own, length, growth } if *own == object => match growth {
                        Growth::By(added) => self.summed(event, added),
                        Growth::AtIndex => bound(length),
                        Growth::ByKey(_) if self.is_initial(object, event) => bound(length),
                        Growth::ByKey(_) if self.log[object].kind != ObjectKind::Data(Shape::Array) => Upper::NONE,
                        Growth::ByKey(_) => Upper::constant(),
                    },
                    _ => continue,
                });
            }
        }
        if objects.iter().all(|it| matches!(self.log[*it].kind, ObjectKind::Data(_))) { all } else { Upper::NONE }
    }

    /// The same as [`Self::size`], where the lengths within a tree have no names of their own.
    fn longest(&self, object: ObjectId, span: Span) -> Upper {
        let info = &self.log[object];
        match info.tree.filter(|_| !info.resized) {
            Some(tree) => self.magnitude(&Lin::symbol(tree), &[], span),
            None if info.origin == Origin::Fresh && matches!(info.kind, ObjectKind::Data(_)) => self.size(object, span),
            None => Upper::NONE,
        }
    }

    /// The most elements that one object ever holds.
    pub(super) fn size(&self, object: ObjectId, span: Span) -> Upper {
        let unknown = Upper::Unknown(span, "no bound is known for the size of this collection");
        self.sizes.get(object, unknown.clone(), || {
            let info = &self.log[object];
            let first = match info.origin {
                Origin::Fresh | Origin::Module => Upper::constant(),
                Origin::Input(_) => Bound::variable(&info.name).into(),
                _ => return unknown.clone(),
            };
            if info.origin == Origin::Module && self.flow.changing.contains(&object) {
                return unknown.clone();
            }
            let keys = self.growth_of(object).filter_map(|(.., growth)| growth).map(|growth| match growth {
                Growth::ByKey(key) => key_count(key),
                _ => f64::INFINITY,
            });
            // A collection that gets its keys as it is made has as many as that write allows.
            let is_keyed = |it: (&Event, _, Option<&Growth>)| {
                self.is_initial(object, it.0) && matches!(it.2, Some(Growth::ByKey(_)))
            };
            let is_keyed_at_once =
                self.growth_of(object).any(is_keyed) && matches!(info.kind, ObjectKind::Data(Shape::Set | Shape::Map));
            let after = |(event, length, growth): (_, _, Option<&Growth>)| match growth {
                None if is_keyed_at_once => Upper::constant(),
                _ => self.size_after(object, event, length, growth),
            };
            let size = match keys.reduce(f64::max).is_some_and(|most| most <= FEW_KEYS) {
                true => first,
                false => {
                    let own = self.size_by_copies(object, span).filter(Upper::is_known);
                    own.unwrap_or_else(|| Upper::sum(self.growth_of(object).map(after))).plus(&first)
                }
            };
            if size.is_constant() && self.are_vast_together(object) { self.stores_into(object) } else { size }
        })
    }

    fn size_after(&self, object: ObjectId, event: &Event, length: &Lin, growth: Option<&Growth>) -> Upper {
        let (context, span) = (self.reasoner.at(&event.at.facts), event.at.span);
        let mut size = self.magnitude(length, &context, span);
        if let Some(Growth::ByKey(key)) = growth.filter(|_| !size.is_known() && self.runs_in_order) {
            let own = key.measure.clone().filter(|_| key.is(kinds::NUMBER)).or(key.identity.map(Lin::symbol));
            size = own.map_or(size.clone(), |own| size.and(&self.variety(&own, &event.at.facts, RegionId::ROOT, span)));
        }
        let added = match growth {
            Some(Growth::By(added)) => added.clone(),
            Some(Growth::ByKey(_)) if !self.is_initial(object, event) => Lin::from(1),
            Some(Growth::AtIndex) if !size.is_known() => {
                return size.and(&self.as_long_as_another(object, length, &context, span));
            }
            _ => return size,
        };
        if let Some(Growth::ByKey(key)) = growth {
            size = size.and(&self.distinct_keys(key, &context, span));
        }
        let each = self.magnitude(&added, &context, span);
        let info = &self.log[object];
        let is_later = |region: &RegionId| *region != info.region || (info.many && info.revisited);
        let since_creation = self.log.enclosing(event.at.region).take_while(is_later);
        let per_object = since_creation.fold(each.clone(), |all, region| all.times(&self.runs(region)));
        size.and(&per_object).and(&self.total(&event.at.facts, &event.at.facts, event.at.region, &added, &each))
    }

    /// A row that grows to no more than the length of one of its like makes none of them the longest.
    fn as_long_as_another(&self, object: ObjectId, length: &Lin, context: &[Fact], span: Span) -> Upper {
        let others = self.reasoner.relevant(context, &[length.above(0)]).1.into_iter().find_map(|symbol| {
            let Source::LengthOf(objects) = &self.log[symbol].source else { return None };
            (objects.contains(&object) && self.reasoner.proves(context, &length.at_most(Lin::symbol(symbol))))
                .then_some(objects)
        });
        others.map_or(Upper::NONE, |all| {
            Upper::sum(all.iter().filter(|it| **it != object).map(|it| self.size(*it, span)))
        })
    }

    /// `new Set(items)` gets all its keys at once.
    pub(super) fn is_initial(&self, object: ObjectId, event: &Event) -> bool {
        self.log[object].span == Some(event.at.span)
    }

    fn distinct_keys(&self, key: &Value, context: &[Fact], span: Span) -> Upper {
        let spread = |lin: &Lin| self.by_any_limit(lin, context, span).plus(&self.by_any_limit(&-lin, context, span));
        match (&key.measure, &key.determined_by) {
            (Some(number), _) if key.is(kinds::NUMBER) && key.range.whole => self.spread(number, context, span),
            (_, Some(symbols))
                if symbols.iter().all(|symbol| self.log[*symbol].whole && self.head(*symbol).is_some()) =>
            {
                symbols.iter().fold(Upper::constant(), |all, symbol| all.times(&spread(&Lin::symbol(*symbol))))
            }
            _ => Upper::Unknown(span, UNBOUNDED),
        }
    }
}
