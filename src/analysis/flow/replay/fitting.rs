//! Shows that a cost exceeds a polynomial where no formula for it is known: by the exact counts of replays, on inputs
//! of evenly spaced sizes. The differences of a polynomial's values vanish beyond its degree, and these must not.

use rustc_hash::FxHashSet;

use super::super::log::*;
use super::super::state::PathCondition;
use super::growth::{Accused, has_few_values, is_growing};
use super::run::Plan;
use super::search::Replays;
use super::tally::Tally;
use crate::frontend::ir::Span;
use crate::inputs::{Args, Family, Generator, Shape, sized_param};
use crate::spec::Domain;

/// Growth may stop at any constant of the program, so the sizes start beyond them all.
const LARGEST_CONSTANT: f64 = 32.0;
const FUEL: u32 = 120_000;
/// How many differences are looked at.
const WINDOWS: usize = 3;
const HIGHEST_DEGREE: usize = 3;

/// A cost that grows faster than it may.
pub struct Fit {
    /// Its position among the accused.
    pub accused: usize,
    /// `None` for exponential growth.
    pub degree: Option<usize>,
    /// The inputs in words, and the first and the last size with their counts.
    pub family: String,
    pub counts: [(usize, f64); 2],
}

/// Whether the counts grow at least as fast as a polynomial of the next degree.
fn exceeds(sizes: &[usize], counts: &[f64], degree: usize) -> bool {
    let mut differences = counts.to_vec();
    for _ in 0..=degree {
        differences = differences.windows(2).map(|pair| pair[1] - pair[0]).collect();
    }
    let (first, last) = (counts[0], counts[counts.len() - 1]);
    let stretch = sizes[sizes.len() - 1] as f64 / sizes[0] as f64;
    differences[0] > 0.0
        && differences.windows(2).all(|it| it[1] >= it[0])
        && last >= first * stretch.powf(degree as f64 + 0.6)
}

impl Replays<'_, '_> {
    pub(super) fn find_fit(&self, accused: &[Accused], sizes: &[String], degree: usize) -> Option<Fit> {
        let saturation = &self.flow.log.saturation;
        let counts = self.flow.constants.patterns.iter().flat_map(|(source, _)| source.split('{').skip(1));
        let counts = counts.flat_map(|rest| rest.split([',', '}']).take(2).filter_map(|it| it.parse::<f64>().ok()));
        let largest = counts.chain(saturation.own_values()).fold(self.flow.constants.largest, f64::max);
        let main = sized_param(self.params()).filter(|at| is_growing(&self.params()[*at], sizes))?;
        // Several numbers with few values each may take long to run out together.
        if saturation.is_narrowed() || largest > LARGEST_CONSTANT || degree > HIGHEST_DEGREE {
            return None;
        }
        let mut generator = Generator::new(&self.params()[main..=main], self.flow.constants.hints(), 1).without_code();
        let plain = [Shape::Rising, Shape::Constant, Shape::Falling, Shape::Scattered, Shape::Signed];
        let mut families = Vec::from_iter(
            generator.linked_family().into_iter().chain(plain.map(|shape| Family { shape, others: 0.0 })),
        );
        // What rests on values being new stops when they run out.
        if saturation.awaits_repeats() && self.params().iter().any(|it| it.domain.holds(&has_few_values)) {
            families.retain(|it| {
                it.shape == Shape::Constant
                    && !self.params()[main].domain.holds(&|it| {
                        matches!(it, Domain::Recursive(..) | Domain::Array { unique: true, .. } | Domain::Built(..))
                    })
            });
        }
        let families = [generator.pumped_families(), families].concat();
        families.into_iter().find_map(|family| {
            let description = generator.describe(family);
            let mut tallies = |from: usize, step: usize| {
                let all: Vec<usize> = (0..degree + 1 + WINDOWS).map(|at| from + at * step).collect();
                let tallies = all.iter().map(|size| {
                    let size = size * generator.period(family);
                    self.tally_of(self.beside(main, generator.sized(size, family), family, size, sizes)?, sizes)
                });
                let tallies: Vec<Tally> = tallies.collect::<Option<_>>()?;
                Some((all, tallies))
            };
            let fit = |(all, tallies): &(Vec<usize>, Vec<Tally>), own: usize| {
                let counts: Vec<f64> = tallies.iter().map(|tally| tally.surely(accused[own])).collect();
                exceeds(all, &counts, degree).then(|| {
                    let is_exponential = counts.windows(2).all(|it| it[1] >= 1.5 * it[0]) && all[1] == all[0] + 1;
                    let ends = [0, all.len() - 1].map(|at| (all[at], counts[at]));
                    Fit {
                        accused: own,
                        degree: (!is_exponential).then_some(degree + 1),
                        family: description.clone(),
                        counts: ends,
                    }
                })
            };
            let heaviest = |a: &Fit, b: &Fit| a.counts[1].1.total_cmp(&b.counts[1].1);
            let first = (largest as usize + 2).max(4);
            let near = tallies(first, 1);
            let fits = || near.iter().flat_map(|near| (0..accused.len()).filter_map(|own| fit(near, own)));
            if let Some(explosive) = fits().filter(|it| it.degree.is_none() && it.counts[1].1 >= 100.0).max_by(heaviest)
            {
                return Some(explosive);
            }
            // Only a family whose counts rise fast enough at first is followed further.
            let (all, runs) = near.as_ref()?;
            let rises = |own: &usize| {
                let [few, many] = [0, all.len() - 1].map(|at| runs[at].surely(accused[*own]));
                many >= few * (all[all.len() - 1] as f64 / all[0] as f64).powf(degree as f64 + 0.3) && many > few
            };
            let is_pumped = matches!(family.shape, Shape::Pumped(_));
            let suspects: Vec<usize> = (0..accused.len()).filter(|own| is_pumped || rises(own)).collect();
            let steps = if is_pumped { [12, 4] } else { [4, 2] };
            let far = (!suspects.is_empty())
                .then(|| steps.into_iter().find_map(|step| tallies(first.next_multiple_of(step) + step, step)))??;
            suspects.into_iter().filter_map(|own| fit(&far, own)).max_by(heaviest)
        })
    }

    /// All the arguments, around the main one.
    fn beside(&self, main: usize, mut own: Args, family: Family, size: usize, sizes: &[String]) -> Option<Args> {
        let argument = |(at, param)| {
            let mut generator =
                Generator::new(std::slice::from_ref(param), self.flow.constants.hints(), 1).without_code();
            let shape = if matches!(family.shape, Shape::Pumped(_)) { Shape::Constant } else { family.shape };
            match at == main {
                true => own.pop(),
                false => {
                    generator.sized(if is_growing(param, sizes) { size } else { 3 }, Family { shape, ..family }).pop()
                }
            }
        };
        self.params().iter().enumerate().map(argument).collect::<Option<Args>>().filter(|args| self.is_allowed(args))
    }

    fn tally_of(&self, args: Args, sizes: &[String]) -> Option<Tally> {
        let call = self.call_with(args, sizes)?;
        let run = self.module.replay(&Plan { is_counted: true, ..self.plan(&call, FUEL) })?;
        run.tally.filter(|_| !self.may_yet_turn(&run.log))
    }

    /// Whether a test in a loop has always come out one way, and may come out the other once it has gone on for longer,
    /// as that of a budget or a tolerance does.
    fn may_yet_turn(&self, replayed: &Log) -> bool {
        let outcome =
            |event: &Event| if let EventKind::Decides(is) = event.what { Some((event.at.span, is)) } else { None };
        let seen: FxHashSet<(Span, bool)> = replayed.events.iter().filter_map(outcome).collect();
        let log = &self.flow.log;
        let ways = log
            .regions
            .iter()
            .flat_map(|region| &region.edges)
            .map(|edge| &edge.at)
            .chain(log.events.iter().map(|it| &it.at));
        let mut open: Vec<&PathCondition> = ways.flat_map(|at| at.facts.iter()).collect();
        let mut known = FxHashSet::default();
        while let Some(condition) = open.pop() {
            match condition {
                PathCondition::Either(arms) if known.insert(std::ptr::from_ref(condition)) => {
                    open.extend(arms.iter().flatten())
                }
                PathCondition::Test(test, _)
                    if let Source::Test(Test { site: Some((span, _)), is_timeless: false, .. }, region) =
                        &log[*test].source
                        && *region != RegionId::ROOT
                        && seen.contains(&(*span, true)) != seen.contains(&(*span, false)) =>
                {
                    return true;
                }
                _ => {}
            }
        }
        false
    }
}
