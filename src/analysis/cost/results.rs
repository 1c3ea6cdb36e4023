//! How large the result of a recursion gets, if it is made of the results of its calls, each of them used once.

use super::copies::At;
use super::{Cost, Upper};
use crate::analysis::flow::lineage::Lineage;
use crate::analysis::flow::log::*;
use crate::frontend::ir::Span;
use crate::solver::linear::{Lin, Symbol};

impl Cost<'_> {
    /// What all the calls of a recursion add to the sizes that they are given back.
    pub(super) fn gathered(&self, result: &Lin, at: &Point) -> Upper {
        let is_its_result = matches!(self.log[at.region].kind, RegionKind::Recursion { .. })
            && self.log[at.region].span == Some(at.span);
        match is_its_result && self.runs_in_order {
            true => self.added_to(result, at.into(), at.region, &mut Vec::new(), at.span),
            false => Upper::NONE,
        }
    }

    fn added_to(&self, sum: &Lin, at: At, id: RegionId, used: &mut Vec<Symbol>, span: Span) -> Upper {
        let (mut rest, mut all) = (sum.clone(), Upper::constant());
        for &(symbol, _) in sum.terms().iter().filter(|term| term.1 == 1) {
            let (own, region) = (Lin::symbol(symbol), self.log[symbol].region);
            // One from further out would be added in each step of the loops between.
            if used.contains(&symbol) || !self.log.is_within(region, at.region) {
                continue;
            }
            let parts = match (self.log.lineages.get(&symbol), self.log.head_of(symbol), self.sources(symbol)) {
                (Some(Lineage::Result(of)), ..) if *of == id && self.log.is_within(region, id) => Upper::constant(),
                (Some(Lineage::Either(_)), _, Some(sides)) => {
                    let before = used.clone();
                    Upper::sum(sides.feeds.iter().map(|side| {
                        let mut own = before.clone();
                        let added = self.added_to(&side.from, side.at, id, &mut own, span);
                        used.extend(own);
                        added
                    }))
                }
                (_, Some((inner, _)), Some(steps)) if inner != id && self.log[inner].kind == RegionKind::Loop => {
                    used.push(symbol);
                    let gain =
                        |step: &super::copies::Feed| &step.from - &own * step.from.coefficient(symbol).clamp(0, 1);
                    Upper::sum(steps.feeds.iter().map(|step| self.added_to(&gain(step), step.at, id, used, span)))
                }
                _ => continue,
            };
            used.push(symbol);
            (rest, all) = (rest - own, all.plus(&parts));
        }
        let each = self.magnitude(&rest, &self.reasoner.at(at.facts), span);
        all.plus(&each.times(&self.visits(at.facts, at.region)))
    }
}
