//! Reads the answer for one call from outside out of the solver's log.

use super::super::answer::{Answer, Cost, Deed, Occurrence, Verdict};
use super::super::count::{Factor, Measure};
use super::naming::extended;
use super::sizes::Expansion;
use super::*;
use crate::analysis::Obstacle;
use crate::base::complexity::Bound;
use crate::builtins;

impl Solver<'_, '_> {
    pub(super) fn answer(&mut self, owner: u32, function: FnId) -> Answer {
        self.here.owner = owner;
        let (cost, span) = (self.cost(), self.program[function].name_span);
        let (given, unnamed) = self.given(span);
        let log = &self.logs[owner as usize];
        let world = |wanted: &[builtins::Effect]| {
            log.effects.iter().fold(Verdict::Never, |all, (effect, event)| match effect {
                Effect::World(own, name) if wanted.contains(own) => {
                    all.or(verdict(event, Deed::Uses(*own), name.to_string()))
                }
                _ => all,
            })
        };
        let used = |(effect, event): (&Effect, &Event)| match effect {
            Effect::Builtin(path, is_called) => Some((path.clone(), *is_called, event.at.place())),
            Effect::Unlisted(name) => Some((format!("#{name}").into(), false, event.at.place())),
            _ => None,
        };
        let mut answer = Answer {
            function,
            state: self.writes(log, true).or(shared_state(log)),
            input_writes: self.writes(log, false),
            clock_or_random: world(&[builtins::Effect::Clock, builtins::Effect::Random]),
            io: world(&[builtins::Effect::InputOutput]),
            stale_result: Verdict::Never,
            given,
            builtins: log.effects.iter().filter_map(used).collect(),
            cost,
        };
        let unknown = log.effects.iter().find_map(|(effect, event)| match effect {
            Effect::Unknown(cause, reason) => Some(Obstacle::new(event.at.place(), *cause, &**reason)),
            _ => None,
        });
        // An earlier call may have stored an argument.
        let may_reach_input = log.exposes_input || unnamed.is_some() || !matches!(shared_state(log), Verdict::Never);
        if let Some(at) = log.lost_input.filter(|_| unknown.is_none()) {
            let obstacle =
                Obstacle::new(at, Cause::NotModelled, "what Node or the browser does with an argument is not known");
            answer.input_writes = answer.input_writes.or(Verdict::Unknown(obstacle));
        }
        if let Some(write) = log.writes.iter().find(|it| it.is_state && self.is_stored_argument(it.object)) {
            let reason = "this may change an argument that an earlier call has stored";
            let obstacle = Obstacle::new(write.event.at.place(), Cause::SharedState, reason);
            answer.input_writes = answer.input_writes.or(Verdict::Unknown(obstacle));
        }
        answer.stale_result = self.stale_result(span);
        if let Some(obstacle) = unknown.or(unnamed) {
            let input_writes = answer.input_writes.clone();
            answer.obstruct(&obstacle);
            if !may_reach_input && obstacle.cause == Cause::UnseenCode {
                answer.input_writes = input_writes;
            }
        }
        answer
    }

    /// The names of the caller's functions that it runs, and an obstacle if one of them has none.
    fn given(&self, span: Span) -> (Vec<String>, Option<Obstacle>) {
        let (mut all, mut unnamed) = (Set::default(), None);
        for (node, key) in self.logs[self.here.owner as usize].given.keys() {
            let names = self.names(*node, &mut Vec::new());
            if names.is_empty() {
                unnamed = Some(Obstacle::new(
                    span,
                    Cause::InstanceState,
                    "it may call a function that an earlier call was given",
                ));
            }
            all.extend(names.into_iter().map(|(path, is_exact)| match key {
                Some(key) if is_exact => extended(&path, key).replace("….", "…"),
                _ => path,
            }));
        }
        (all.into_iter().collect(), unnamed)
    }

    /// A write to the receiver is sure to last only if no other write of the call can undo it.
    fn writes(&self, log: &Log, is_state: bool) -> Verdict {
        let mut all = Verdict::Never;
        let is_meant = |it: &&writes::Written| it.is_state == is_state || (is_state && !self.is_reached(it.object));
        for write in log.writes.iter().filter(is_meant) {
            let is_rival = |other: &&writes::Written| {
                let is_whole = |key: &Key| !matches!(key, Key::Name(name) if name != "length");
                let is_apart = matches!((&other.key, &write.key), (Key::At(one), Key::At(other)) if one != other);
                let is_same_step = other.event.at.place() == write.event.at.place()
                    && other.event.at.spans() == write.event.at.spans();
                let drops = other.is_state
                    && self.name(write.object).starts_with(&extended(&self.name(other.object), &other.key));
                drops
                    || (other.key.may_be(&write.key) || (is_whole(&other.key) && is_whole(&write.key)))
                        && (other.object == write.object
                            || self.symbol(other.object).or(self.symbol(write.object)).is_some()
                                && self.name(other.object) == self.name(write.object))
                        && !is_same_step
                        && !is_apart
            };
            let is_sure = write.event.is_sure
                && (!is_state
                    || (write.may_differ && !write.is_repeated && log.writes.iter().find(is_rival).is_none()));
            if is_sure || matches!(all, Verdict::Never) {
                let deed = if is_state { Deed::WritesReceiver } else { Deed::WritesInput };
                all = verdict(&Event { at: write.event.at.clone(), is_sure }, deed, self.name(write.object));
            }
            if is_sure {
                break;
            }
        }
        all
    }

    fn name(&self, node: u32) -> String {
        self.names(node, &mut Vec::new()).into_iter().next().map(|it| it.0).unwrap_or_default()
    }

    fn stale_result(&mut self, span: Span) -> Verdict {
        let mut result = self.log().result.clone();
        for promise in
            result.ids.clone().into_iter().filter(|it| self.shape(*it) == Some(Shape::Promise)).collect::<Vec<_>>()
        {
            result.join(&self.stored(promise, &Key::Index));
        }
        for node in result.ids.iter().copied().filter(|it| !self.is_primitive(*it)).collect::<Vec<_>>() {
            let is_fresh =
                self.local(node).is_some() && !self.is_state(node) && !self.has_flag(node, Flags::LOST | Flags::KEPT);
            if !is_fresh && !self.typing(node).is_primitive() {
                let name = self.object(node).map_or_else(|| self.name(node), |it| it.name.to_string());
                return Verdict::Possible(Occurrence { at: Trace::At(span), what: Deed::Returns, name });
            }
        }
        // What it stores in the receiver, another call may hand out too.
        let stores = self.log().writes.iter().any(|it| it.is_state)
            && result.ids.iter().any(|it| self.local(*it).is_some() && !self.is_primitive(*it));
        if stores || self.log().effects.contains_key(&Effect::Builtin(super::globals::ANY_INHERITED.into(), false)) {
            Verdict::Possible(Occurrence { at: Trace::At(span), what: Deed::Returns, name: String::new() })
        } else {
            Verdict::Never
        }
    }

    fn cost(&mut self) -> Cost {
        let unbounded = |at, reason: &str| Cost::Unbounded(Obstacle::new(at, Cause::NoBound, reason));
        for (node, times, at) in std::mem::take(&mut self.log().conversions) {
            if [Key::Index, Key::of("length")]
                .into_iter()
                .any(|key| self.fields.contains_key(&(node, Link::Get(key, Read::Plain))))
            {
                let own = std::mem::replace(&mut self.here.inner, at);
                self.work(&times.times(&Count::factor(node, Measure::Length)));
                (self.here.inner, self.log().allocates) = (own, true);
            }
        }
        if let Some((at, reason)) = self.log().unbounded {
            return unbounded(at, reason);
        }
        for (node, at) in self.log().possible_copies.clone() {
            if matches!(self.shape(node), Some(Shape::Array | Shape::Typed))
                || self.has_trait(node, super::super::types::Traits::MAY_BE_LIST)
                || self.fields.contains_key(&(node, Link::Get(Key::of("length"), Read::Plain)))
            {
                return unbounded(at, "the cost of what may be the `set` of a typed array is not known");
            }
        }
        let (mut known, mut parts) = (Expansion::default(), Vec::new());
        for (product, at) in self.log().work.clone() {
            let count = self.expand(&Count::sum([product]), &mut known);
            if let Count::Unbounded(blamed, reason) = count {
                return unbounded(blamed.unwrap_or(at.place()), reason);
            }
            let size = |it: &Factor| {
                let size = Bound::variable(&self.sizes[it.of as usize]);
                if it.is_log { size.log() } else { size }
            };
            let product = |product: &Product| product.iter().fold(Bound::ONE, |all, it| all.times(&size(it)));
            let bound = count.products().iter().fold(Bound::ONE, |sum, it| sum.plus(&product(it)));
            parts.extend((!bound.is_constant()).then_some((bound, at)));
        }
        Cost::Bounded { allocates: self.log().allocates && !parts.is_empty(), parts }
    }
}

fn verdict(event: &Event, what: Deed, name: String) -> Verdict {
    let occurrence = Occurrence { at: event.at.clone(), what, name };
    if event.is_sure { Verdict::Sure(occurrence) } else { Verdict::Possible(occurrence) }
}

fn shared_state(log: &Log) -> Verdict {
    let read = log.effects.iter().find_map(|(effect, event)| match effect {
        Effect::ReadsState(name) | Effect::ReadsLent(name) => Some((Deed::ReadsShared, name, &event.at)),
        _ => None,
    });
    let found = read.or(log.shared_write.as_ref().map(|(name, at)| (Deed::WritesShared, name, at)));
    found.map_or(Verdict::Never, |(what, name, at)| {
        Verdict::Possible(Occurrence { at: at.clone(), what, name: name.to_string() })
    })
}
