//! Evidence from which elements a call reads: `passes`, `covers` and `loop-bound`.

use super::effects::{broken, unless_obstructed};
use super::program::SiteKind;
use super::protocol::{Effort, Measurement, Mode};
use super::search::Search;
use super::structure::Meter;
use super::{Evidence, inputs_counted};
use crate::base::finding::Finding;
use crate::inputs::{self, Family};
use crate::rules::loop_bound;
use crate::spec::Value;

/// The two sizes at which passes are counted. Both are past the 256 values that a table of bytes has.
const SIZES: [usize; 2] = [300, 600];
/// A read of an element that was among this many last read belongs to the same step.
const STEP_READS: usize = 12;
/// How many inputs are changed at one end, to see whether that end is used.
const MOST_CHANGES: usize = 96;

pub fn passes(search: &mut Search, meter: &mut Meter, most: u32) -> Evidence {
    let spec = &search.target.bound.spec;
    let Some(param) = spec.params.as_deref().and_then(inputs::sized_param).filter(|_| spec.driver.is_none()) else {
        return Evidence::Open("the tracer cannot follow reads of this input".into());
    };
    let mut estimates = Vec::new();
    for family in &[&Family::ALL[..5], &search.costliest_families()].concat() {
        let [small, large] =
            SIZES.map(|size| meter.measure(inputs::text_of(&search.generator.sized(size, *family)), Mode::Watch));
        let length = |seen: &Measurement| seen.lengths.get(param).copied().flatten().filter(|length| *length >= 100);
        let (Some(short), Some(long)) = (length(&small), length(&large)) else { continue };
        let swept = sweeps(&small.reads[param], short).min(sweeps(&large.reads[param], long));
        if swept > most as usize {
            let busiest = (1..large.hits.len()).rev().max_by_key(|&probe| large.hits[probe]).unwrap_or(0);
            let message = format!(
                "reads its input from end to end {swept} times, on {long} {}",
                search.generator.describe(*family)
            );
            let finding =
                Finding::new("extra-pass", search.target.place_of(search.sites, busiest), message, "likely here");
            return Evidence::Broken(Box::new(finding.confirmed()));
        }
        // A copy is read unseen, so every turn of a loop and every item that a built-in handles may be part of a pass.
        let turns = |seen: &Measurement| {
            let loops =
                search.sites.iter().zip(seen.hits.iter().skip(1)).filter(|(site, _)| site.kind == SiteKind::Turn);
            (loops.map(|(_, count)| f64::from(*count)).sum::<f64>() + seen.work)
                .max(seen.pulls)
                .max(visits(&seen.reads[param]))
        };
        let is_complete = small.returned && large.returned && !large.deferred && !large.is_async && long > short;
        estimates.push(if is_complete {
            (turns(&large) - turns(&small)) / (long - short) as f64
        } else {
            f64::INFINITY
        });
    }
    match estimates.into_iter().reduce(f64::max) {
        Some(estimate) if estimate <= f64::from(most) + 0.2 => unless_obstructed(
            search,
            Evidence::Held(format!("counted on inputs of {} and {} items", SIZES[0], SIZES[1])),
        ),
        Some(_) => Evidence::Open("its loops and built-ins may add up to more passes than were seen".into()),
        None => Evidence::Open("the tracer cannot follow reads of this input".into()),
    }
}

/// How many times over the reads take in every element, but for two. Nothing less is held against a candidate.
pub fn sweeps(reads: &[usize], length: usize) -> usize {
    let (mut seen, mut count) = (rustc_hash::FxHashSet::default(), 0);
    for index in reads.iter().filter(|index| **index < length) {
        if seen.insert(*index) && seen.len() + 2 >= length {
            count += 1;
            seen.clear();
        }
    }
    count
}

fn visits(reads: &[usize]) -> f64 {
    (0..reads.len()).filter(|&at| !reads[at.saturating_sub(STEP_READS)..at].contains(&reads[at])).count() as f64
}

pub fn covers(search: &mut Search, meter: &mut Meter, param: usize) -> Evidence {
    // For each run, its length and the indexes that it left unread.
    let gaps = meter.watch(search).iter().filter(|(_, seen)| seen.returned).filter_map(|(index, seen)| {
        let length = seen.lengths.get(param).copied().flatten().filter(|length| *length >= 3)?;
        let read: rustc_hash::FxHashSet<usize> = seen.reads[param].iter().copied().collect();
        Some((*index, length, (0..length).filter(|at| !read.contains(at)).collect::<Vec<_>>()))
    });
    let gaps: Vec<(usize, usize, Vec<usize>)> = gaps.collect();
    // A loop that stops early stops at different places. One with a wrong bound always misses the same end.
    for (end, is_last) in [("first", false), ("last", true)] {
        let misses =
            |(_, length, unread): &(usize, usize, Vec<usize>)| *unread == [if is_last { length - 1 } else { 0 }];
        if gaps.len() >= 8 && gaps.iter().all(misses) {
            let turn = search
                .sites
                .iter()
                .enumerate()
                .position(|(at, site)| site.kind == SiteKind::Turn && search.runs[gaps[0].0].hit(at));
            let place = search.target.place_of(search.sites, turn.map_or(0, |at| at + 1));
            let finding = loop_bound::traced_unread_end(place, end);
            return broken(finding, search.witness(gaps[0].0));
        }
    }
    if gaps.is_empty() || gaps.iter().any(|(.., unread)| !unread.is_empty()) {
        return Evidence::Open("some calls leave elements unread, perhaps by stopping early".into());
    }
    let is_copied = meter.watch(search).iter().any(|(_, seen)| seen.work + seen.pulls > 0.0);
    let runs: Vec<usize> = gaps.iter().map(|gap| gap.0).collect();
    for (end, is_last) in [("first", false), ("last", true)] {
        if is_copied && !end_matters(search, &runs, param, is_last) {
            return Evidence::Open(format!("the {end} element is copied or passed on, and no change to it shows"));
        }
    }
    unless_obstructed(search, Evidence::Held(format!("read every element of {}", inputs_counted(gaps.len()))))
}

/// To copy an element is not to read it. This says whether, in one of `runs`, the call goes otherwise once the element
/// at one end is another's.
fn end_matters(search: &mut Search, runs: &[usize], param: usize, is_last: bool) -> bool {
    let neighbours = runs.iter().flat_map(|own| runs.iter().take(4).map(move |other| (*own, *other)));
    neighbours.take(MOST_CHANGES).collect::<Vec<_>>().into_iter().any(|(own, other)| {
        let mut args = search.runs[own].args.clone();
        match (args.get_mut(param), search.runs[other].args.get(param)) {
            (Some(Value::Array(items)), Some(Value::Array(donor))) => {
                let at = if is_last { items.len() - 1 } else { 0 };
                items[at] = donor[1].clone();
            }
            (Some(Value::String(text)), Some(Value::String(donor))) => {
                let mut characters: Vec<char> = text.chars().collect();
                let at = if is_last { characters.len() - 1 } else { 0 };
                characters[at] = donor.chars().nth(1).unwrap_or('a');
                *text = characters.into_iter().collect();
            }
            _ => return false,
        }
        let (changed, seen) = (search.run(args, Effort::Usual), &search.runs[own].seen);
        changed.has_outcome() && (changed.seen.actual != seen.actual || changed.seen.hits != seen.hits)
    })
}

pub fn rules(search: &Search, meter: &mut Meter, rules: &[String]) -> Option<Evidence> {
    if !rules.iter().any(|rule| rule == loop_bound::ID) {
        return None;
    }
    let watched = meter.watch(search);
    if let Some((index, (key, probe))) = watched.iter().find_map(|(index, seen)| Some((*index, seen.outside.as_ref()?)))
    {
        let finding = loop_bound::traced_stray_read(search.target.place_of(search.sites, *probe), key);
        return Some(broken(finding, search.witness(index)));
    }
    let is_clear = rules.len() == 1 && !watched.is_empty() && watched.iter().all(|(_, seen)| !seen.strays);
    is_clear.then(|| {
        unless_obstructed(
            search,
            Evidence::Held(format!("no read outside an array on {}", inputs_counted(watched.len()))),
        )
    })
}
