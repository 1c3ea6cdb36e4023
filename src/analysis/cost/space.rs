//! Working memory: for each place that creates objects, how many are alive at once and how large each gets.

use indexmap::IndexSet;

use super::lower::{Direction, Growing, Visit};
use super::{Cost, Part, PartKind, Upper};
use crate::analysis::flow::FEW_KEYS;
use crate::analysis::flow::log::*;
use crate::analysis::flow::state::Key;
use crate::analysis::flow::state::PathCondition;
use crate::analysis::flow::value::Value;
use crate::base::complexity::Bound;
use crate::solver::linear::Lin;

impl<'f> Cost<'f> {
    pub fn space(&self) -> Vec<Part<'f>> {
        let is_recursion = |(_, id): &(&Point, RegionId)| matches!(self.log[*id].kind, RegionKind::Recursion { .. });
        let stacks = self.log.entered().filter(is_recursion).map(|(at, id)| Part {
            at,
            kind: PartKind::Stack(id),
            upper: self.frames(id),
        });
        let mut parts: Vec<Part> = stacks.collect();
        let mut seen = rustc_hash::FxHashSet::default();
        for event in &self.log.events[self.flow.first_own_event..] {
            if let EventKind::Creates { object, .. } | EventKind::Grows { object, .. } = event.what
                && seen.insert(object)
                && !self.is_result(object)
            {
                parts.push(Part {
                    at: &event.at,
                    kind: PartKind::Holds(object),
                    upper: self.footprint(object, &event.at),
                });
            }
        }
        // A short array passes for a result even where some path drops it.
        let is_given_back = |object: ObjectId, at: &Point| {
            self.is_result(object)
                && (self.flow.result.sure_object() == Some(object) || !self.size(object, at.span).is_constant())
        };
        for event in &self.log.events[self.flow.first_own_event..] {
            if let EventKind::MayMissIndexes { object, keys, index } = &event.what
                && (*keys > FEW_KEYS || self.are_vast_together(*object))
                && !is_given_back(*object, &event.at)
            {
                let upper = self.beside_indexes(*object, index.as_ref(), &event.at);
                parts.extend((!upper.is_constant()).then_some(Part {
                    at: &event.at,
                    kind: PartKind::Holds(*object),
                    upper,
                }));
            }
        }
        parts.extend(self.pending().map(|(at, task)| Part {
            at,
            kind: PartKind::Holds(task),
            upper: self.count(at.region),
        }));
        parts
    }

    fn pending(&self) -> impl Iterator<Item = (&'f Point, ObjectId)> {
        let task = |event: &'f Event| {
            if let EventKind::Pends { task, .. } = event.what { Some((&event.at, task)) } else { None }
        };
        self.log.events[self.flow.first_own_event..].iter().filter_map(task)
    }

    /// Work that is left pending may keep all that was made in the loops around it.
    fn may_be_kept_waiting(&self, region: RegionId) -> bool {
        let outermost = |region| self.log.enclosing(region).last();
        region != RegionId::ROOT && self.pending().any(|(at, _)| outermost(at.region) == outermost(region))
    }

    /// The result is not working memory, unless only a few of these objects end up in it.
    fn is_result(&self, object: ObjectId) -> bool {
        let is_kept_elsewhere =
            self.holders(object).any(|(holder, many)| many && !self.flow.returned.contains(&holder));
        let is_own = self.log[object].origin == Origin::Fresh;

        self.flow.returned.contains(&object)
            && is_own
            && !self.is_dropped(object)
            && !self.log[object].is_passed_over
            && !self.shrinks(object)
            && !self.holders(object).any(|(holder, _)| self.flow.returned.contains(&holder) && self.shrinks(holder))
            && !self.is_outgrown(object)
            && !self.may_be_left_out(object)
            && !(self.log[object].many && is_kept_elsewhere && !self.is_always_listed(object))
    }

    /// Whether some path builds it up, and then returns something else.
    fn is_dropped(&self, object: ObjectId) -> bool {
        let made = self.events_of(object).next().map(|event| &event.at.facts);
        self.log.events.iter().any(|event| {
            let EventKind::Returns { value, holds, state } = &event.what else { return false };
            let is_always_made = made.is_some_and(|made| event.at.facts.split(made).1[1].is_empty());
            let is_choice = value.refs.len() + usize::from(value.kinds != 0) > 1 && !value.is_untyped();
            let is_optional = is_always_made && is_choice && value.objects().any(|own| own == object);
            let is_small = || {
                let length = state.get(object, &Key::Length).and_then(|length| length.measure.as_ref());
                length.filter(|_| !self.log[object].many).is_some_and(|length| {
                    self.magnitude(length, &self.reasoner.at(&event.at.facts), event.at.span).is_constant()
                })
            };
            state.has(object) && (!holds.contains(&object) || is_optional) && !is_small()
        })
    }

    /// Whether an object of some size may fail to end up in the result, alone or with a container around it.
    fn may_be_left_out(&self, object: ObjectId) -> bool {
        let is_given = |value: &Value, part: ObjectId| value.held().any(|own| own == part);
        let may_be_lost = |part: ObjectId| {
            let is_unplaced = |event: &Event| matches!(&event.what, EventKind::Returns { value, state, .. } if state.unplaced.contains(&part) && !is_given(value, part));
            let is_nested = !is_given(&self.flow.result, part) || self.is_always_listed(part);
            let Object { may_stray, is_passed_over, .. } = self.log[part];
            let is_lost = !self.flow.returned.contains(&part) || self.shrinks(part) || may_stray || is_passed_over;
            is_nested && (is_lost || self.may_be_overwritten(part) || self.log.events.iter().any(is_unplaced))
        };
        let (mut around, mut at) = (IndexSet::from([object]), 0);
        while let Some(&part) = around.get_index(at).filter(|part| !may_be_lost(**part)) {
            let is_container = |holder: &ObjectId| !matches!(self.log[*holder].kind, ObjectKind::Frame { .. });
            let holders = self.holders(part).map(|(holder, _)| holder).filter(is_container);
            around.extend(holders.filter(|_| !is_given(&self.flow.result, part)));
            at += 1;
        }
        let is_large = |made: &Event| !self.size(object, made.at.span).is_constant();
        at < around.len() && self.events_of(object).next().is_some_and(is_large)
    }

    /// Whether a store may replace one of these objects. None does at an index that each step of its loop moves on.
    fn may_be_overwritten(&self, target: ObjectId) -> bool {
        self.log.events.iter().any(|event| {
            let EventKind::MayOverwrite { object, index } = &event.what else { return false };
            let region = &self.log[event.at.region];
            let moves_on = |index: &Lin| {
                let is_own =
                    |symbol| region.tracked().any(|head| head.symbol == symbol) || self.reasoner.is_size(symbol);
                region.kind == RegionKind::Loop
                    && index.symbols().all(is_own)
                    && [1, -1]
                        .into_iter()
                        .any(|sign| self.every_step(region, &(index * sign), |now, next| next.at_least(now + 1)))
            };
            *object == target && !(region.parent == RegionId::ROOT && index.as_ref().is_some_and(moves_on))
        })
    }

    /// Whether the result has room for any number of these objects.
    fn is_always_listed(&self, object: ObjectId) -> bool {
        self.holders(object).any(|(holder, many)| many && self.flow.returned.contains(&holder))
    }

    pub(super) fn holders(&self, object: ObjectId) -> impl Iterator<Item = (ObjectId, bool)> {
        self.log.holdings.iter().filter(move |(_, held, _)| *held == object).map(|(holder, _, many)| (*holder, *many))
    }

    /// How many activations of the recursions around a region are under way at once.
    fn frames(&self, id: RegionId) -> Upper {
        let recursions =
            self.log.enclosing(id).filter(|region| matches!(self.log[*region].kind, RegionKind::Recursion { .. }));
        recursions.fold(Upper::constant(), |depth, region| depth.times(&self.trips(region)))
    }

    fn footprint(&self, object: ObjectId, at: &Point) -> Upper {
        if let Some(first) = self
            .size_named(&self.log[object].name)
            .filter(|_| matches!(self.log[object].origin, Origin::Input(_)) && !self.log[object].many)
        {
            // Only what an argument gains is the call's own.
            let gain = |(event, length, _): (&Event, &Lin, _)| {
                self.magnitude(&(length - Lin::symbol(first)), &self.reasoner.at(&event.at.facts), at.span)
            };
            return Upper::sum(self.growth_of(object).map(gain)).and(&self.size(object, at.span));
        }
        let size = self.size(object, at.span);
        let at_once = self.alive(object, at).times(&size);
        if at_once.is_constant() {
            at_once
        } else {
            at_once.and(&self.ever_held(object, at.span)).and(&self.halving_stack(object, &size))
        }
    }

    /// One object per activation, in proportion to a quantity that halves, adds up to a constant number of the first.
    fn halving_stack(&self, object: ObjectId, size: &Upper) -> Upper {
        let id = self.log[object].region;
        let is_proportional = self.rank(id).and_then(|rank| rank.geometric).is_some_and(|scale| {
            let is_within = |(event, length, _): (&Event, &Lin, _)| {
                self.reasoner.proves(&self.reasoner.at(&event.at.facts), &length.at_most(&scale * 4 + 64))
            };
            self.growth_of(object).all(is_within)
        });
        let is_only_in_variables = self
            .holders(object)
            .all(|(holder, _)| matches!(self.log[holder].kind, ObjectKind::Frame { .. }) && !self.log[holder].many);
        if is_proportional && is_only_in_variables && !self.may_be_kept_waiting(id) {
            self.frames(self.log[id].parent).times(size)
        } else {
            Upper::NONE
        }
    }

    /// How many of these objects can be reached at once.
    pub(super) fn alive(&self, object: ObjectId, at: &Point) -> Upper {
        let info = &self.log[object];
        if info.many && matches!(info.origin, Origin::Input(_)) {
            return Upper::Unknown(at.span, "this may be stored in any number of parts of the input");
        }
        let made = if info.origin == Origin::Fresh { self.count(info.region) } else { Upper::constant() };
        if self.may_be_kept_waiting(info.region) {
            return made;
        }
        if info.origin != Origin::Fresh || !info.many {
            return if info.origin == Origin::Fresh { self.frames(info.region) } else { made };
        }
        // A structure that holds its own kind, as a linked list does, is limited only by how many are made.
        let kept = self.instances.get(object, made.clone(), || {
            Upper::sum(self.holders(object).map(|(holder, many)| match many {
                true => self.alive(holder, at).times(&self.size(holder, at.span)),
                false => self.alive(holder, at),
            }))
        });
        made.and(&kept.plus(&self.frames(info.region)))
    }

    /// How much some input makes these objects hold, and the point that adds to them.
    pub(super) fn held(&self, object: ObjectId, direction: &Direction) -> Option<(Bound, &'f Point)> {
        if self.flow.returned.contains(&object) {
            return None;
        }
        let creation = self.events_of(object).find(|event| matches!(event.what, EventKind::Creates { .. }));
        let room = self.keepers(object, direction).fold(Bound::ONE, |most, (_, size, _)| most.plus(&size));
        let is_linked = self.holders(object).any(|(holder, _)| holder == object);
        let (size, at) = self.filled(object, direction).or(creation.map(|event| (Bound::ONE, &event.at)))?;
        let Some(event @ Event { what: EventKind::Creates { length, .. }, .. }) =
            creation.filter(|_| !room.is_constant() || is_linked)
        else {
            return Some((size, at));
        };
        let each = self.reaches(length, &event.at, direction);
        let needs = each.iter().map(|_| length.at_least(super::feasibility::FAR)).collect();
        let made = self.repetitions(Visit::at(&event.at, needs), direction);
        let kept = if is_linked || made.within(&room) { made } else { room };
        let all = kept.times(&each.unwrap_or_default());
        Some(if all.within(&size) { (size, at) } else { (all, &event.at) })
    }

    /// The containers that some input fills with these objects: how far, and at which point.
    pub(super) fn keepers(
        &self,
        object: ObjectId,
        direction: &Direction,
    ) -> impl Iterator<Item = (ObjectId, Bound, &'f Point)> {
        let keeps = move |(holder, many): &(ObjectId, bool)| *many && self.log[object].many && !self.shrinks(*holder);
        self.holders(object).filter(keeps).filter_map(|(holder, _)| {
            self.filled(holder, direction).filter(|(size, _)| !size.is_constant()).map(|(size, at)| (holder, size, at))
        })
    }

    /// The last point that makes one of these objects or adds to it.
    pub fn last_growth(&self, object: ObjectId) -> Option<&'f Point> {
        self.events_of(object).last().map(|event| &event.at)
    }

    fn events_of(&self, target: ObjectId) -> impl Iterator<Item = &'f Event> {
        self.log.events.iter().filter(move |event| matches!(event.what, EventKind::Creates { object, .. } | EventKind::Grows { object, .. } if object == target))
    }

    /// Whether one of these objects may be larger than the last, which alone is returned.
    fn is_outgrown(&self, object: ObjectId) -> bool {
        let info = &self.log[object];
        let first = self.growth_of(object).next().map(|(_, length, _)| length);
        let may_shrink = |id: RegionId| {
            let region = &self.log[id];
            let mut lengths =
                region.heads.iter().enumerate().filter(|(_, head)| head.is_length && head.cell.1 != Key::Length);
            let never_falls = |head: &LoopVariable| {
                self.every_step(region, &Lin::symbol(head.symbol), |now, next| next.at_least(now))
            };
            let is_tracked = |head: &LoopVariable| region.tracked().any(|own| own.symbol == head.symbol);
            match region.kind {
                RegionKind::Recursion { .. } => lengths.any(|(at, head)| {
                    region.edges.iter().any(|edge| edge.next[at].as_ref() == first) && !never_falls(head)
                }),
                // A copy of an array exists beside the last one, while a longer string takes the shorter one in.
                _ if info.kind != ObjectKind::Text => info.many,
                _ => info.many && !lengths.any(|(_, head)| is_tracked(head) && never_falls(head)),
            }
        };
        !self.is_always_listed(object) && self.log.enclosing(info.region).any(may_shrink)
    }

    fn shares_loop_with_growth(&self, event: &Event, object: ObjectId) -> bool {
        let outermost = |event: &Event| self.log.enclosing(event.at.region).last();
        self.growth_of(object).any(|(grows, ..)| outermost(grows) == outermost(event))
    }

    /// Whether it is shortened at a point that no input can avoid, and that its length does not decide.
    fn is_reset(&self, target: ObjectId, grows: &Event) -> bool {
        let is_periodic = |known: &PathCondition| {
            let mut found = false;
            if let Some(fact) = known.fact() {
                fact.each_symbol(&mut |symbol| found |= matches!(&self.log[symbol].source, Source::Remainder(top, _) if top.symbols().all(|part| self.head(part).is_some())));
            }
            found
        };
        // A stack that is kept in strict order is no deeper than its entries have values.
        let evicts_ties = |known: &PathCondition| matches!(known, PathCondition::Test(symbol, outcome) if matches!(&self.log[*symbol].source, Source::Test(test, _) if test.on_tie == Some(*outcome) && test.on_data));
        self.log.events.iter().filter(|event| matches!(event.what, EventKind::Shrinks(object) if object == target)).any(
            |event| {
                let own = &event.at.facts.split(&grows.at.facts).1[0];
                own.iter().any(is_periodic)
                    || (event.at.region != grows.at.region && own.iter().any(evicts_ties))
                    || (own.is_empty()
                        && self.log.enclosing(event.at.region).count() > 1
                        && self.is_chain(event.at.region))
            },
        )
    }

    /// Whether each step that adds to it goes on to put a new container where it was kept.
    fn is_replaced(&self, target: ObjectId, grows: &Event) -> bool {
        let shares_holder = |other: ObjectId| {
            self.holders(other).any(|(holder, many)| !many && self.holders(target).any(|own| own.0 == holder))
        };
        let is_successor =
            |other: ObjectId| other == target || (shares_holder(other) && self.is_carried_on(other, grows.at.region));
        let takes_over = |event: &Event| {
            matches!(&event.what, EventKind::Creates { object, length } if is_successor(*object) && length.as_constant().is_some())
                && event.at.region == grows.at.region
                && event.at.facts.split(&grows.at.facts).1[0].is_empty()
        };
        let mut later = self.log.events.iter().skip_while(|event| !std::ptr::eq(*event, grows));
        grows.at.region != RegionId::ROOT && later.any(takes_over)
    }

    /// Whether an object that one step makes is added to by the next.
    fn is_carried_on(&self, object: ObjectId, region: RegionId) -> bool {
        self.log[object].many
            && self.growth_of(object).any(|(event, _, growth)| growth.is_some() && event.at.region == region)
    }

    fn shrinks(&self, target: ObjectId) -> bool {
        self.log.events.iter().any(|event| matches!(event.what, EventKind::Shrinks(object) if object == target))
    }

    /// Whether a store's index is large only if the array is already, and the store is not sure to lengthen it.
    fn may_stay_inside(&self, object: ObjectId, end: &Lin, at: &Point) -> bool {
        let (context, goal) = (self.reasoner.at(&at.facts), [end.at_least(0)]);
        let related = self.reasoner.relevant(&context, &goal).1.into_iter();
        let lengths: Vec<Lin> = related.filter(|it| self.container_of(*it) == Some(object)).map(Lin::symbol).collect();
        lengths.iter().any(|length| self.reasoner.proves(&context, &end.at_most(length + 1)))
            && !lengths.iter().any(|length| self.reasoner.proves(&context, &end.above(length)))
    }

    /// How many elements some input puts in one object, or in all of its kind if all are kept.
    pub(super) fn filled(&self, object: ObjectId, direction: &Direction) -> Option<(Bound, &'f Point)> {
        let info = &self.log[object];
        let keys = |event: &Event| match &event.what {
            EventKind::Grows { growth: Growth::ByKey(key), .. } => self.keys_reached(key, &event.at, direction),
            _ => None,
        };
        let is_keyed_at_once = self
            .events_of(object)
            .any(|event| self.is_initial(object, event) && matches!(event.what, EventKind::Grows { .. }));
        let size_at = |event: &'f Event| {
            let reached = match &event.what {
                EventKind::Creates { .. } if is_keyed_at_once => return None,
                EventKind::Grows { growth: Growth::AtIndex, .. } if matches!(info.origin, Origin::Input(_)) => {
                    return None;
                }
                EventKind::Grows { growth: Growth::AtIndex, length, .. }
                    if self.may_stay_inside(object, length, &event.at) =>
                {
                    return None;
                }
                EventKind::Grows { growth: growth @ (Growth::By(_) | Growth::ByKey(_)), .. }
                    if !self.is_initial(object, event) =>
                {
                    let is_window = self.trims(object) || self.is_detailed(event.at.region);
                    if self.shrinks(object) && (info.many || matches!(growth, Growth::ByKey(_)) && is_window) {
                        return None;
                    }
                    if self.is_reset(object, event) || self.is_replaced(object, event) {
                        return None;
                    }
                    let each =
                        if let Growth::By(added) = growth { self.reaches(added, &event.at, direction) } else { None };
                    let visit = Visit {
                        grows: Some(Growing::Container(object)),
                        outside: if info.many { RegionId::ROOT } else { info.region },
                        ..Visit::at(&event.at, Vec::new())
                    };
                    let is_kept =
                        !info.many || self.holders(object).any(|(_, many)| many) || info.origin != Origin::Fresh;
                    let visit = if is_kept { visit } else { Visit { outside: info.region, ..visit } };
                    // What a branch of a recursion adds, it may take back before the next one starts.
                    let tree =
                        self.log.enclosing(event.at.region).find(|id| self.shrinks(object) && !self.is_chain(*id));
                    match tree {
                        Some(id) => self.depth_with(id, visit.facts, direction),
                        None => self.repetitions(visit, direction).plus(&each.unwrap_or_default()),
                    }
                }
                EventKind::Creates { length, .. } | EventKind::Grows { length, .. } => {
                    self.reaches(length, &event.at, direction).or_else(|| self.slowly_built(length, direction))?
                }
                _ => return None,
            };
            let reached = keys(event).filter(|keys| keys.within(&reached)).unwrap_or(reached);
            Some((reached, &event.at))
        };
        self.events_of(object).filter_map(size_at).reduce(|most, next| if next.0.within(&most.0) { most } else { next })
    }

    /// A table from which keys are deleted may be a window, unless only a key that comes again leads to a deletion.
    fn trims(&self, object: ObjectId) -> bool {
        let finds_key = |known: &PathCondition| {
            let PathCondition::Test(symbol, outcome) = known else { return false };
            matches!(&self.log[*symbol].source, Source::Test(Test { probe: Some(probe), .. }, _) if probe.lookup.presence && probe.on_miss == Some(!*outcome))
        };
        let mut deletions =
            self.log.events.iter().filter(|event| matches!(event.what, EventKind::Shrinks(found) if found == object));
        deletions.any(|event| self.shares_loop_with_growth(event, object) && !event.at.facts.iter().any(finds_key))
    }

    /// A string or array that gains a little in each step of a short loop.
    fn slowly_built(&self, length: &Lin, direction: &Direction) -> Option<Bound> {
        let rising = length
            .terms()
            .iter()
            .filter(|(_, coefficient)| *coefficient > 0)
            .filter_map(|(symbol, _)| self.head(*symbol));
        rising
            .filter(|(_, head)| head.is_length)
            .map(|(id, head)| self.accumulates(id, head.symbol, direction))
            .find(|size| !size.is_constant())
    }
}
