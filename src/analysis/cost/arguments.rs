//! Which argument gives a part its bound, for a derivation in words.

use super::{Cost, Credit, Part, PartKind, Upper};
use crate::analysis::flow::log::*;
use crate::base::complexity::Bound;

#[derive(Clone, Copy, PartialEq)]
pub enum Argument {
    /// Each step takes a range to a fraction or a multiple of itself.
    Scales,
    /// The calls share out their range.
    Splits,
    Subsets,
    Arrangements,
    Harmonic,
    LateDoublings,
    SharedHalvings,
    Climbs(ObjectId),
    /// Each run goes through another container.
    Rows,
    Spends(Credit),
}

impl Cost<'_> {
    /// `None` if a plain counter is all there is to it.
    pub fn argument(&self, part: &Part, bound: &Bound) -> Option<Argument> {
        let fits = |upper: &Upper| upper.options().iter().any(|option| option.within(bound));
        let (PartKind::Repeats(id) | PartKind::Stack(id)) = part.kind else {
            let at = part.at.into();
            return self
                .credits(at)
                .into_iter()
                .find(|it| fits(&it.1) && matches!(part.kind, PartKind::Builtin(_)))
                .map(|it| Argument::Spends(it.0));
        };
        let (region, rank) = (&self.log[id], self.rank(id));
        let starts = self.visits(&region.entry, region.parent);
        let descends = |head: &LoopVariable| {
            head.role == Role::Cursor && rank.iter().any(|it| it.measure.coefficient(head.symbol) != 0)
        };
        let is_stack = matches!(part.kind, PartKind::Stack(_));
        if (self.is_chain(id) || is_stack)
            && fits(&self.counted_trips(id).times(&if is_stack { Upper::constant() } else { starts.clone() }))
        {
            let scales = rank.as_ref().is_some_and(|it| it.geometric.is_some());
            return scales.then_some(Argument::Scales).or(region
                .heads
                .iter()
                .any(descends)
                .then_some(Argument::Spends(Credit::Node)));
        }
        let search = if self.loop_of_choices(region.parent) == Some(id) { region.parent } else { id };
        let spent = region.edges.iter().flat_map(|edge| self.credits((&edge.at).into()));
        let spent =
            spent.chain(self.credits(self.way_into(id)).into_iter().filter(|_| self.counted_trips(id).is_constant()));
        let mut all = Vec::from_iter(spent.map(|(credit, total)| (Argument::Spends(credit), total)));
        all.extend(self.climbs(id).map(|(table, steps)| (Argument::Climbs(table), steps)));
        all.extend(self.series(id));
        let tried = self.choices_tried(search);
        all.push((
            if bound.is_exponential() { Argument::Subsets } else { Argument::Arrangements },
            tried.and(&self.arrangements(search)),
        ));
        if let Some((rank, edge)) = rank.zip(region.edges.first()) {
            let rows =
                self.paid_by_length(self.way_into(id), &edge.at.facts, &region.fall(&rank.measure), part.at.span);
            all.push((Argument::Rows, rows));
            all.extend(self.splits(id, &rank.measure).then(|| (Argument::Splits, self.calls(id))));
        }
        all.into_iter()
            .find(|(argument, upper)| fits(upper) && (*argument != Argument::Arrangements || bound.degree().is_none()))
            .map(|it| it.0)
    }
}
