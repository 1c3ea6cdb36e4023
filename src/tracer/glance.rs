//! A quick look at a proof of cost or of reads. Only one that looks wrong is measured in full.

use super::growth::{ARENA_SLACK, Study};
use super::protocol::{Measurement, Mode};
use super::reads::sweeps;
use super::search::Search;
use super::structure::Meter;
use crate::base::complexity::Bound;
use crate::inputs::{self, Family};
use crate::rules::loop_bound;
use crate::spec::Check;

const SIZES: [usize; 2] = [24, 384];
const STEPS: u32 = 30_000;
/// How far the larger size may outrun what the bound makes of the smaller, for terms of a lower order.
const SLACK: f64 = 1.5;

pub fn agrees(search: &mut Search, meter: &mut Meter, check: &Check) -> bool {
    let Some(param) = search.target.bound.spec.params.as_deref().and_then(inputs::sized_param) else { return true };
    let mut watched = |search: &mut Search| {
        meter.measure_up_to(inputs::text_of(&search.generator.sized(SIZES[0], Family::ALL[0])), Mode::Watch, STEPS)
    };
    let swept = |seen: &Measurement, param: usize| Some(sweeps(seen.reads.get(param)?, (*seen.lengths.get(param)?)?));
    match check {
        Check::Time(bound) => is_within(search, meter, bound, &|seen| seen.steps + 8.0),
        Check::Space(bound) => {
            let bytes = |seen: &Measurement| (seen.peak - 1.25 * seen.retained).max(ARENA_SLACK);
            is_within(search, meter, bound, &bytes) && is_within(search, meter, bound, &|seen| seen.depth + 2.0)
        }
        Check::Passes(most) => swept(&watched(search), param).is_none_or(|count| count <= *most as usize),
        Check::Covers(param) => {
            let seen = watched(search);
            let is_read = |at: usize| seen.reads[*param].contains(&at);
            seen.lengths.get(*param).copied().flatten().is_none_or(|length| (0..length).all(is_read))
        }
        _ if loop_bound::is_named(check) => {
            let mut strays =
                |index: usize| meter.measure(search.runs[index].text.clone(), Mode::Watch).outside.is_some();
            !search.sample(6).into_iter().any(&mut strays)
        }
        _ => true,
    }
}

fn is_within(search: &mut Search, meter: &mut Meter, bound: &Bound, cost: &dyn Fn(&Measurement) -> f64) -> bool {
    let Some(study) = Study::new(search.target.bound.spec.params.as_deref(), bound) else { return true };
    let families = [Family::ALL[0], Family::ALL[3]].into_iter().chain(search.generator.pumped_families());
    families.collect::<Vec<_>>().into_iter().all(|family| {
        let [small, large] = SIZES.map(|size| {
            let args = search.generator.sized(size, family);
            (meter.measure_up_to(inputs::text_of(&args), Mode::Count, STEPS), study.allowed(&args, size))
        });
        !small.0.returned || cost(&large.0) <= SLACK * cost(&small.0) * (large.1 - small.1).exp2()
    })
}
