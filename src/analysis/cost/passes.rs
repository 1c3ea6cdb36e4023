//! Passes over the main parameter. A pass is one sweep of a cursor in one direction, or one built-in that scans.

use indexmap::IndexSet;

use super::Cost;
use super::feasibility::FAR;
use super::lower::{Direction, Visit};
use crate::analysis::flow::Obstacle;
use crate::analysis::flow::log::*;
use crate::analysis::flow::state::Facts;
use crate::base::check_result::Cause;
use crate::base::complexity::Bound;
use crate::frontend::ir::{Atom, Span};
use crate::solver::linear::{Fact, Lin, Symbol};

/// A sweep may leave out this many elements at the ends and still be a whole pass.
const ENDS: i128 = 4;

#[derive(Clone)]
pub struct Sweep<'f> {
    /// The loop or the built-in.
    pub at: &'f Point,
    pub builtin: Option<Atom>,
    pub is_over_copy: bool,
    event: &'f Event,
    /// The head that the cursor starts from, and its offset without constants.
    cursor: Option<(Symbol, Lin)>,
}

pub enum Passes<'f> {
    AtMost(Vec<Sweep<'f>>),
    /// Some input causes all of these.
    Several(Vec<Sweep<'f>>),
    Sorts(Sweep<'f>),
    /// A scan, and the region that repeats it.
    Repeated(Sweep<'f>, Span),
    Unknown(Obstacle),
}

fn is_built(sequence: Sequence) -> bool {
    matches!(sequence, Sequence::Built(_))
}

impl<'f> Cost<'f> {
    /// Whether there are at most `allowed` passes.
    pub fn passes(&self, allowed: usize) -> Passes<'f> {
        let direction = self.along_main();
        let (mut sweeps, mut obstacle) = (Vec::<Sweep>::new(), self.flow.obstacle_to_cost());
        for event in &self.log.events[self.flow.first_own_event..] {
            match self.sweep(event) {
                Err((span, why)) => drop(obstacle.get_or_insert(Obstacle::new(span, Cause::NoBound, why))),
                Ok(Some(sweep)) if !sweeps.iter().any(|known| self.is_same_pass(known, &sweep)) => sweeps.push(sweep),
                Ok(_) => {}
            }
            if let Some(excess) = self.excess(event, allowed, &direction) {
                return excess;
            }
        }
        let mut certain: Vec<Sweep> = Vec::new();
        for sweep in sweeps.iter().filter(|sweep| self.is_whole(sweep.event, &direction)) {
            if certain.iter().all(|earlier| earlier.at.span != sweep.at.span || earlier.at.context != sweep.at.context)
                && certain.iter().all(|earlier| self.follows(earlier, sweep, &direction) && !self.may_resume(sweep))
            {
                certain.push(sweep.clone());
            }
        }
        if certain.len() > allowed && self.is_eager && !self.is_seen_within(&certain, allowed, &direction) {
            return Passes::Several(certain);
        }
        let together = |sweep: &Sweep| -> Vec<Sweep<'f>> {
            let is_compatible = |other: &&Sweep| {
                !self.reasoner.solve(&[], &self.reasoner.through(&[&sweep.at.facts, &other.at.facts])).is_impossible()
            };
            sweeps.iter().filter(is_compatible).cloned().collect()
        };
        let most = sweeps.iter().map(together).max_by_key(Vec::len).unwrap_or_default();
        if sweeps.is_empty() {
            obstacle = obstacle.or_else(|| self.scan_of_a_field());
        }
        match (obstacle.or_else(|| self.further_scan_of_rows(allowed)), most.get(allowed)) {
            (Some(obstacle), _) => Passes::Unknown(obstacle),
            (None, Some(extra)) => Passes::Unknown(Obstacle::new(
                extra.at.span,
                Cause::NoBound,
                "this may be one pass too many over the input",
            )),
            (None, None) => Passes::AtMost(most),
        }
    }

    /// Every sort and every repeated scan, of which [`Self::passes`] gives the first.
    pub fn excesses(&self, allowed: usize) -> impl Iterator<Item = Passes<'f>> {
        let (events, direction) = (&self.log.events[self.flow.first_own_event..], self.along_main());
        events.iter().filter_map(move |event| self.excess(event, allowed, &direction))
    }

    fn along_main(&self) -> Direction {
        Direction(self.flow.main.iter().map(|at| self.flow.params[*at].to_string()).collect())
    }

    /// Whether replays take the accusation back.
    fn is_seen_within(&self, sweeps: &[Sweep], allowed: usize, direction: &Direction) -> bool {
        let place = |sweep: &Sweep| match sweep.builtin {
            Some(_) => Some(sweep.at.span),
            None => self.log[sweep.event.at.region].span,
        };
        self.replays.scans_at_most(&sweeps.iter().filter_map(place).collect::<Vec<_>>(), &direction.0, allowed)
    }

    /// A place beyond the first `allowed` that scans the rows of a matrix, or one that scans a row many times.
    fn further_scan_of_rows(&self, allowed: usize) -> Option<Obstacle> {
        let mut places = IndexSet::new();
        let is_further = |event: &&Event| {
            let loops: Vec<RegionId> =
                self.log.enclosing(event.at.region).filter(|id| !self.log[*id].edges.is_empty()).collect();
            let (builtin, depth) = match event.what {
                EventKind::Work { over: Sequence::Row, .. } => {
                    (Some((event.at.span, event.at.context)), loops.len() + 1)
                }
                EventKind::ReadsElement { over: Sequence::Row, .. } => (None, loops.len()),
                _ => return false,
            };
            // The loop over the rows is a pass of its own, and may read some elements of each.
            places.extend((depth > 1 || builtin.is_some()).then_some((builtin, loops.first().copied())));
            let is_sort = matches!(event.what, EventKind::Work { kind: Work::Sort, .. });
            is_sort || depth > 2 || places.len() > allowed || loops.iter().any(|id| !self.is_chain(*id))
        };
        let event = self.log.events[self.flow.first_own_event..].iter().find(is_further)?;
        Some(Obstacle::new(event.at.span, Cause::NoBound, "this may be one pass too many over the rows"))
    }

    /// A scan that starts where the data says may go on from where a search stopped.
    fn may_resume(&self, next: &Sweep) -> bool {
        let start = match &next.event.what {
            EventKind::Work { size, .. } => Some(size.growth()),
            _ => next.cursor.as_ref().and_then(|(root, _)| self.head(*root)?.1.entry.as_ref()),
        };
        start.is_some_and(|start| {
            let inputs = self.reasoner.relevant(&[], &[start.at_least(0)]).1;
            inputs.iter().any(|symbol| matches!(self.log[*symbol].source, Source::Data))
        })
    }

    /// Passes are counted over an argument, and not over a list in one of its fields.
    fn scan_of_a_field(&self) -> Option<Obstacle> {
        let is_over_field =
            |part: &super::Part| part.upper.options().iter().any(|it| it.variables().any(|name| name.contains('.')));
        let part = self.time().into_iter().find(is_over_field)?;
        Some(Obstacle::new(
            part.at.span,
            Cause::NotModelled,
            "passes are counted only over an argument itself, and this list is a field of one",
        ))
    }

    fn entry_of(&self, id: RegionId) -> Option<&'f Point> {
        self.log.entered().find(|(_, region)| *region == id).map(|(at, _)| at)
    }

    fn sweep(&self, event: &'f Event) -> Result<Option<Sweep<'f>>, (Span, &'static str)> {
        let span = event.at.span;
        let (size, over) = match &event.what {
            EventKind::ScansOperand { is_once: false, .. } => {
                return Err((span, "this built-in may read the input more than once"));
            }
            EventKind::ScansOperand { name, .. } => {
                let builtin = Some(name.clone());
                let sweep = Sweep { at: &event.at, builtin, is_over_copy: false, event, cursor: None };
                return self.unless_repeated(sweep, event.at.region);
            }
            EventKind::Work { size, over, .. } if over.is_counted() => (size.growth(), *over),
            EventKind::ReadsElement { length, over, .. } if over.is_counted() => (length, *over),
            _ => return Ok(None),
        };
        let is_long = |id: &RegionId| !self.runs(*id).is_constant();
        let mut sweep = Sweep { at: &event.at, builtin: None, is_over_copy: is_built(over), event, cursor: None };
        if self.magnitude(size, &self.reasoner.at(&event.at.facts), span).is_constant() {
            return Ok(None);
        }
        let around = match &event.what {
            EventKind::Work { kind: Work::Sort, .. } => return Err((span, "a sort has no fixed number of passes")),
            EventKind::Work { name, .. } => {
                sweep.builtin = Some(name.clone());
                event.at.region
            }
            EventKind::ReadsElement { index, .. } => {
                let Some(innermost) = self.log.enclosing(event.at.region).find(is_long) else { return Ok(None) };
                let first_inside = self
                    .log
                    .enclosing(innermost)
                    .filter(is_long)
                    .filter_map(|id| self.log[id].heads.iter().find(|head| head.role == Role::Measure))
                    .map(|head| head.symbol)
                    .min();
                let moving: Vec<Symbol> = index
                    .symbols()
                    .filter(|symbol| Some(*symbol) >= first_inside && !self.reasoner.is_size(*symbol))
                    .collect();
                let is_short = self
                    .count(innermost)
                    .options()
                    .iter()
                    .any(|count| count.along(|_| true).within(&Bound::variable("n").log()));
                let in_long_loop = |symbol: &&Symbol| self.head(**symbol).is_none_or(|(id, _)| is_long(&id));
                let (root, id) = match moving.iter().filter(in_long_loop).collect::<Vec<_>>()[..] {
                    [] => return Ok(None),
                    _ if is_short => (None, innermost),
                    [&cursor] => self.origin_of(cursor).map(|(root, id)| (Some(root), id)).ok_or((
                        span,
                        "this index is not known to move in one direction only, so it may read an element twice",
                    ))?,
                    _ => {
                        return Err((
                            span,
                            "this index does not follow a single loop counter, so it may read an element twice",
                        ));
                    }
                };
                if self.log.enclosing(event.at.region).any(|around| !self.is_chain(around)) {
                    return Err((span, "this element may be read in several branches of the recursion"));
                }
                let offset = index.substitute(|symbol| moving.contains(&symbol).then(Lin::default));
                sweep.cursor = root.map(|root| (root, &offset - offset.constant));
                sweep.at = self.entry_of(id).unwrap_or(sweep.at);
                self.log[id].parent
            }
            _ => return Ok(None),
        };
        self.unless_repeated(sweep, around)
    }

    fn unless_repeated(&self, sweep: Sweep<'f>, around: RegionId) -> Result<Option<Sweep<'f>>, (Span, &'static str)> {
        match self.log.enclosing(around).find(|id| !self.log[*id].edges.is_empty()) {
            Some(_) => Err((sweep.at.span, "this traversal may run more than once")),
            None => Ok(Some(sweep)),
        }
    }

    /// +1 for a head that never falls, and -1 for one that never rises.
    fn heading(&self, symbol: Symbol) -> Option<i128> {
        let (id, _) = self.head(symbol)?;
        let region = &self.log[id];
        region.tracked().find(|head| head.symbol == symbol)?;
        [1, -1]
            .into_iter()
            .find(|sign| self.every_step(region, &(Lin::symbol(symbol) * *sign), |now, next| next.at_least(now)))
    }

    /// Follows a cursor back through the loops that hand it on.
    fn origin_of(&self, cursor: Symbol) -> Option<(Symbol, RegionId)> {
        let ((id, head), sign) = (self.head(cursor)?, self.heading(cursor)?);
        let region = &self.log[id];
        if let Some(entry) = &head.entry
            && let &[(earlier, 1)] = entry.terms()
            && let Some((outer, earlier_head)) = self.head(earlier)
            && self.heading(earlier) == Some(sign)
        {
            let covered = (Lin::symbol(cursor) - entry) * sign;
            let is_handed_on = match self.log.enclosing(region.parent).any(|found| found == outer) {
                true => {
                    outer == region.parent
                        && self.pays_for(&self.log[outer], &(Lin::symbol(earlier) * -sign), &region.entry, &covered, 1)
                }
                false => earlier_head.cell == head.cell,
            };
            if is_handed_on {
                return self.origin_of(earlier);
            }
        }
        Some((cursor, id))
    }

    fn is_same_pass(&self, first: &Sweep, second: &Sweep) -> bool {
        let same_place = (first.at.span, first.at.context) == (second.at.span, second.at.context);
        match (&first.event.what, &second.event.what) {
            (
                EventKind::ReadsElement { index: left, over: mine, .. },
                EventKind::ReadsElement { index: right, over: theirs, .. },
            ) if same_place => {
                // Two cursors that close in on each other share one pass.
                let never_cross = |low: &Lin, high: &Lin| {
                    let region = &self.log[second.event.at.region];
                    let apart = high - low;
                    self.every_step(region, &apart, |now, _| now.at_least(-1))
                        && self.every_step(region, low, |now, next| next.at_least(now))
                        && self.every_step(region, high, |now, next| next.at_most(now))
                };
                mine != theirs
                    && (is_built(*mine) || is_built(*theirs))
                    && first.event.at.region == second.event.at.region
                    || first.cursor == second.cursor
                    || never_cross(left, right)
                    || never_cross(right, left)
            }
            // The work of `[0].concat(xs)` is its scan of `xs`.
            (EventKind::Work { .. }, EventKind::ScansOperand { .. })
            | (EventKind::ScansOperand { .. }, EventKind::Work { .. }) => same_place,
            // A rest pattern is spelt out as a spread and a `slice`.
            _ => same_place && first.builtin != second.builtin,
        }
    }

    /// What makes an event's scan cover the whole sequence, and where that holds.
    fn whole_scan(&self, event: &'f Event) -> Option<(Vec<Fact>, &'f Facts)> {
        let n = self.flow.main.and_then(|at| self.size_named(&self.flow.params[at]));
        let nearly_all = n.map_or(Lin::from(FAR), |n| Lin::symbol(n) - ENDS);
        let is_copy = |over: &Sequence| match over {
            Sequence::Built(Some(object)) => self.is_copied_by_hand(*object),
            other => *other == Sequence::Main,
        };
        match &event.what {
            EventKind::Work { size, kind, over, .. } if *kind != Work::AtMost && is_copy(over) => {
                Some((vec![size.growth().at_least(nearly_all)], &event.at.facts))
            }
            EventKind::ReadsElement { index, over, .. } if is_copy(over) => {
                let id = self
                    .log
                    .enclosing(event.at.region)
                    .find(|id| self.log[*id].heads.iter().any(|head| index.coefficient(head.symbol) != 0))?;
                let (region, edge) = (&self.log[id], self.log[id].edges.first()?);
                let is_exact = region
                    .edges
                    .iter()
                    .all(|edge| (region.after(edge, index) - index).as_constant().is_some_and(|step| step.abs() == 1));
                let is_sure =
                    edge.at.facts.split(&event.at.facts).1[1].is_empty() && !self.is_blocked(&edge.at.facts, id);
                let moved = region.fall(index);
                (is_exact && is_sure).then(|| {
                    (vec![Fact::any([moved.at_least(&nearly_all), moved.at_most(-nearly_all)])], &edge.at.facts)
                })
            }
            _ => None,
        }
    }

    /// An array that gains an element in every step of a scan of the main parameter.
    fn is_copied_by_hand(&self, object: ObjectId) -> bool {
        self.growth_of(object).any(|(event, _, growth)| {
            let is_sure = self.log[event.at.region]
                .edges
                .first()
                .is_some_and(|edge| edge.at.facts.split(&event.at.facts).1[1].is_empty());
            let scans = |other: &Event| {
                other.at.region == event.at.region
                    && matches!(other.what, EventKind::ReadsElement { over: Sequence::Main, .. })
            };
            matches!(growth, Some(Growth::By(_) | Growth::AtIndex))
                && is_sure
                && !self.flow.returned.contains(&object)
                && self.log.events.iter().any(scans)
        })
    }

    fn is_whole(&self, event: &'f Event, direction: &Direction) -> bool {
        self.whole_scan(event).is_some_and(|(needs, facts)| self.can(&[facts], &needs, direction))
    }

    /// Whether `later` can be reached after `earlier` has covered the whole sequence.
    fn follows(&self, earlier: &Sweep<'f>, later: &Sweep<'f>, direction: &Direction) -> bool {
        let needs = [earlier, later]
            .map(|sweep| self.whole_scan(sweep.event).map(|(needs, _)| needs).unwrap_or_default())
            .concat();
        let end = self.whole_scan(later.event).map_or(&later.at.facts, |(_, facts)| facts);
        self.can(&[end, &earlier.at.facts], &needs, direction)
    }

    /// A sort, or a scan that a loop repeats more than `allowed` times.
    fn excess(&self, event: &'f Event, allowed: usize, direction: &Direction) -> Option<Passes<'f>> {
        let mut sweep = Sweep { at: &event.at, builtin: None, is_over_copy: false, event, cursor: None };
        let n = Bound::variable("n");
        let (visits, around) = match &event.what {
            _ if !self.is_eager => return None,
            EventKind::Work { name, kind, over, .. }
                if *over == Sequence::Main || (*kind == Work::Sort && self.whole_scan(event).is_some()) =>
            {
                sweep.builtin = Some(name.clone());
                let visits = self.work(event, direction);
                if *kind == Work::Sort && !visits.is_constant() {
                    return Some(Passes::Sorts(sweep));
                }
                (visits, event.at.region)
            }
            EventKind::ReadsElement { index, over: Sequence::Main, .. } => {
                let id =
                    self.log.enclosing(event.at.region).next().filter(|id| {
                        self.log[*id].kind == RegionKind::Loop && self.log[*id].parent != RegionId::ROOT
                    })?;
                self.log[id].heads.iter().find(|head| index.coefficient(head.symbol) != 0)?;
                sweep.at = self.entry_of(id)?;
                let visits = self.repetitions(Visit::at(&event.at, Vec::new()), direction);
                (
                    direction.limit(&self.count(id)).filter(|limit| limit.within(&visits)).unwrap_or(visits),
                    self.log[id].parent,
                )
            }
            _ => return None,
        };
        let outer = &self.log[around];
        let is_repeated = self.rank(around).zip(self.whole_scan(event)).is_some_and(|(rank, (whole, _))| {
            outer.edges.iter().any(|edge| {
                let often = [
                    outer.fall(&rank.measure).at_least(allowed as i128),
                    outer.after(edge, &rank.measure).at_least(&rank.measure - 1),
                ];
                let is_steady = self.trips(around).is_constant()
                    && !self.is_blocked(&edge.at.facts, around)
                    && !self.is_blocked(&sweep.at.facts, around);
                is_steady && self.can(&[&edge.at.facts, &sweep.at.facts], &[&often[..], &whole].concat(), direction)
            })
        });
        let is_repeated = is_repeated && !self.is_seen_within(std::slice::from_ref(&sweep), allowed, direction);
        (is_repeated || !visits.within(&n)).then_some(Passes::Repeated(sweep, outer.span?))
    }
}
