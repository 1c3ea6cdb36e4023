//! Bounds on regions that no counter limits. Each step must use up something of which the whole call has only so much:
//! a node of a tree, an element of a work list, or a key that is not marked yet.

use super::copies::At;
use super::{Cost, Upper};
use crate::analysis::flow::lineage::{Place, Read};
use crate::analysis::flow::log::*;
use crate::analysis::flow::passed::Step;
use crate::analysis::flow::state::PathCondition;
use crate::frontend::ir::Span;
use crate::solver::linear::{Lin, Symbol};

/// What a step uses up.
#[derive(Clone, Copy, PartialEq)]
pub enum Credit {
    Node,
    Element(ObjectId),
    Key(ObjectId),
}

impl<'f> Cost<'f> {
    /// How often a region's body runs in the whole call.
    pub(super) fn paid_count(&self, id: RegionId) -> Upper {
        let steps = self.paid_steps(id);
        if steps.is_known() { steps.plus(&self.visits(&self.log[id].entry, self.log[id].parent)) } else { steps }
    }

    fn paid_steps(&self, id: RegionId) -> Upper {
        let region = &self.log[id];
        if region.kind == RegionKind::Comparisons || !self.runs_in_order {
            return Upper::NONE;
        }
        let mut all = Upper::constant();
        for edge in &region.edges {
            let paid = match self.paid((&edge.at).into()) {
                paid if edge.at.region != id => paid.and(&self.visits(&edge.at.facts, edge.at.region)),
                paid if paid.is_known() || self.rank(id).is_some() => paid,
                _ => self.paid_by_contents(id, edge),
            };
            all = all.plus(&paid);
            if !all.is_known() {
                break;
            }
        }
        all
    }

    /// How often a point is reached in the whole call.
    pub(super) fn paid(&self, at: At) -> Upper {
        self.credits(at).iter().fold(Upper::NONE, |best, (_, total)| best.and(total))
    }

    pub(super) fn credits(&self, at: At) -> Vec<(Credit, Upper)> {
        let Some(span) = self.log[at.region].span.filter(|_| self.runs_in_order) else { return Vec::new() };
        self.credits.get((at.facts.key(), at.region), Vec::new(), || {
            let mut all = Vec::from_iter(self.gates(at).into_iter().map(|gate| (Credit::Key(gate.table), gate.total)));
            for clause in at.facts.passed.clauses().iter().filter(|clause| !matches!(clause[..], [Step::Stores(_)])) {
                let each: Option<Vec<_>> = clause.iter().map(|step| self.credit_of(*step, at, span)).collect();
                all.extend(each.map(|each| (each[0].0, Upper::sum(each.into_iter().map(|it| it.1)))));
            }
            all.retain(|(_, total)| total.is_known());
            all
        })
    }

    fn credit_of(&self, step: Step, at: At, span: Span) -> Option<(Credit, Upper)> {
        let own = step.symbol();
        let removal = |is_sure: bool| {
            let Some(Read { place: Place::Removed(length), objects, at: taken, .. }) = self.log.read_of(own) else {
                return None;
            };
            let finds_one = |facts| self.reasoner.proves(&self.reasoner.at(facts), &length.at_least(1));
            let all = || Upper::sum(objects.iter().map(|list| self.all_elements(*list, span)));
            (is_sure || finds_one(&taken.facts))
                .then(|| (Credit::Element(objects[0]), all()))
                .filter(|it| it.1.is_known())
        };
        let (credit, total) = match step {
            Step::Stores(_) => {
                let gates = self.gates_of_store(own, at);
                return Some((
                    Credit::Key(gates.first()?.table),
                    gates.iter().fold(Upper::NONE, |best, it| best.and(&it.total)),
                ));
            }
            Step::Removes(_) => removal(false)?,
            Step::Opens(_) => self.nodes_in(own, span).map(|all| (Credit::Node, all)).or_else(|| removal(true))?,
        };
        Some((credit, total.times(&self.fanout(self.log[own].region, at.region))))
    }

    /// How often a symbol stands for any node.
    fn nodes_in(&self, node: Symbol, span: Span) -> Option<Upper> {
        let laps = self.log[node].is_node.then(|| self.bindings(node)).filter(Upper::is_known)?;
        Some(laps.times(&self.all_nodes(node, span))).filter(Upper::is_known)
    }

    /// For a step that has found a container not empty, or in which an inner loop that is paid for has taken a step.
    fn paid_by_contents(&self, id: RegionId, edge: &Edge) -> Upper {
        let (context, own) = (self.reasoner.at(&edge.at.facts), &edge.at.facts.split(&self.log[id].entry).1[0]);
        let mut lengths = Vec::new();
        own.iter().filter_map(PathCondition::fact).for_each(|fact| fact.each_symbol(&mut |it| lengths.push(it)));
        lengths.retain(|it| {
            self.container_with_length(*it).is_some() && self.reasoner.proves(&context, &Lin::symbol(*it).at_least(1))
        });
        let by_lengths = lengths.into_iter().map(|length| self.all_lengths(length, (&edge.at).into(), edge.at.span));
        let has_stepped = |inner: &RegionId| {
            let region = &self.log[*inner];
            let has_moved = |head: &LoopVariable| {
                self.reasoner.proves(&context, &region.fall(&Lin::symbol(head.symbol)).equals(0).negated())
            };
            *inner != id && region.kind == RegionKind::Loop && region.tracked().any(has_moved)
        };
        let loops = own
            .iter()
            .filter_map(|known| if let PathCondition::Invariants(inner) = known { Some(*inner) } else { None });
        by_lengths
            .chain(loops.filter(has_stepped).map(|inner| self.paid_steps(inner)))
            .fold(Upper::NONE, |best, it| best.and(&it))
    }
}
