//! The lengths of a container's elements, taken together, which pay for a loop that works on each in turn.

use super::counts::SLACK;
use super::{Cost, Upper};
use crate::analysis::flow::log::*;
use crate::analysis::flow::state::Facts;
use crate::frontend::ir::Span;
use crate::solver::linear::{Lin, Symbol};

const UNKNOWN: &str = "no bound is known for the sizes of this collection's elements";

impl Cost<'_> {
    /// The sum of `amount` over all visits of an event.
    pub(super) fn summed(&self, event: &Event, amount: &Lin) -> Upper {
        let each = self.magnitude(amount, &self.reasoner.at(&event.at.facts), event.at.span);
        self.total(&event.at.facts, &event.at.facts, event.at.region, amount, &each)
    }

    /// The total length of the strings in a container, short ones apart.
    fn weight(&self, container: ObjectId, span: Span) -> Upper {
        let unknown = Upper::Unknown(span, UNKNOWN);
        if self.log[container].origin != Origin::Fresh || !matches!(self.log[container].kind, ObjectKind::Data(_)) {
            return unknown;
        }
        let load = |event: &Event| match &event.what {
            EventKind::Loads(object, load) if *object == container => Some(match load {
                Load::Of(length) => self.summed(event, length),
                Load::From(source) => self.visits(&event.at.facts, event.at.region).times(&self.weight(*source, span)),
                Load::Unknown => unknown.clone(),
            }),
            _ => None,
        };
        self.weights.get(container, unknown.clone(), || Upper::sum(self.log.events.iter().filter_map(load)))
    }

    /// A bound for the product that stands for all the elements of some container.
    pub(super) fn weighed(&self, product: Symbol, span: Span) -> Upper {
        let container = self.log.events.iter().find_map(|event| match event.what {
            EventKind::Totals(symbol, container) if symbol == product => Some(container),
            _ => None,
        });
        container.map_or(Upper::Unknown(span, UNKNOWN), |container| {
            self.weight(container, span).plus(&self.size(container, span))
        })
    }

    /// The sum of `amount` over one run of a loop, if each step takes another element that is at least as long.
    pub(super) fn paid_by_elements(&self, id: RegionId, during: &Facts, amount: &Lin) -> Option<Upper> {
        let region = &self.log[id];
        let pays = |event: &Event| {
            let EventKind::Takes { length, index, from, rows } = &event.what else { return None };
            let is_within = || {
                self.reasoner.proves(&self.reasoner.at(during), &amount.at_most(Lin::symbol(*length) * SLACK + SLACK))
            };
            let is_steady = index.symbols().all(|symbol| self.head(symbol).is_some() || self.reasoner.is_size(symbol));
            let moves_on = |sign: i128| self.every_step(region, &(index * sign), |now, next| next.above(now));
            let is_inside = self.log.enclosing(event.at.region).any(|found| found == id);
            (is_inside && is_steady && is_within() && (moves_on(1) || moves_on(-1))).then(|| {
                let span = event.at.span;
                let held = |row: &ObjectId| {
                    if self.log[*row].many && !self.log[*row].repeated {
                        self.ever_held(*row, span)
                    } else {
                        Upper::Unknown(span, UNKNOWN)
                    }
                };
                if rows.is_empty() { self.weight(*from, span) } else { Upper::sum(rows.iter().map(held)) }
            })
        };
        self.log.events.iter().filter_map(pays).find(Upper::is_known)
    }

    /// How many elements are ever added to these objects, all together.
    pub(super) fn ever_held(&self, object: ObjectId, span: Span) -> Upper {
        if self.log[object].origin != Origin::Fresh {
            return Upper::Unknown(span, UNKNOWN);
        }
        Upper::sum(
            self.growth_of(object)
                .filter(|it| it.2.is_none())
                .map(|(made, ..)| self.visits(&made.at.facts, made.at.region)),
        )
        .plus(&self.ever_added(object, &|_| false))
    }

    /// The same, where an object that stays empty counts for nothing.
    pub(super) fn ever_added(&self, object: ObjectId, is_left_out: &dyn Fn(&Event) -> bool) -> Upper {
        let growth =
            self.growth_of(object).filter(|(_, length, growth)| growth.is_some() || length.as_constant() != Some(0));
        Upper::sum(growth.filter(|it| !is_left_out(it.0)).map(|(event, length, growth)| match growth {
            Some(Growth::By(added)) => self.summed(event, added),
            Some(Growth::ByKey(_)) if !self.is_initial(object, event) => self.summed(event, &Lin::from(1)),
            _ => self.summed(event, length),
        }))
    }
}
