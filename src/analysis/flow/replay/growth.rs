//! Holds a lower bound against replays of growing inputs. They can only take an accusation back: they are too few to
//! show a bound, and where one cannot be followed to its end, the accusation stands unless the growth may have a cap.

use rustc_hash::FxHashSet;

use super::super::FEW_KEYS;
use super::super::log::{Log, ObjectKind, Origin};
use super::run::Plan;
use super::samples::admits;
use super::search::Replays;
use super::stretching::{Way, longer};
use super::tally::Tally;
use crate::frontend::ir::Span;
use crate::inputs::{Args, Family, Generator, count_of_values};
use crate::spec::{Domain, Param, Value as Sample};

const FIRST_SIZE: usize = 16;
const STEPS_PER_RUN: u32 = 30_000;

/// Counts below this are too coarse, so larger inputs are tried.
const FEW_STEPS: f64 = 14.0;

/// A list with no more values than this is made long enough to run out of them.
const FEW_VALUES: f64 = 64.0;

/// So many of the inputs that the search has kept are stretched, for work that lies behind a test.
const MOST_KEPT: usize = 8;

/// The largest cap that replays go past.
const HIGHEST_CAP: f64 = 64.0;

/// The most different items in an input that stands for one so long that its values repeat.
const PERIOD: usize = 4;

/// The cost that is in question.
#[derive(Clone, Copy)]
pub enum Accused {
    /// The steps of a loop, a function or a built-in.
    Steps(Span),
    /// What a write leaves in the objects that one place creates. `many` of them may be alive at once.
    Memory { site: Span, creator: Option<Span>, many: bool },
    /// The engine's copies of strings that were appended to. It copies each at most once.
    Flattening,
    /// The calls of a function that are under way at once.
    Depth(Span),
}

impl Accused {
    /// `None` if the site was not reached.
    fn amount(self, log: &Log, tally: &Tally) -> Option<f64> {
        let peaks = tally.peaks.iter().map(|(object, peak)| (&log[*object], peak.max(1.0)));
        match self {
            Self::Depth(site) | Self::Steps(site) => tally.steps.get(&site).copied(),
            Self::Memory { site, creator, many } => {
                let own = peaks.filter(|(object, _)| object.span == creator).map(|(_, peak)| peak);
                tally.steps.contains_key(&site).then(|| if many { own.sum() } else { own.fold(0.0, f64::max) })
            }
            Self::Flattening => peaks
                .filter(|(object, _)| object.kind == ObjectKind::Text)
                .map(|(_, peak)| peak)
                .reduce(|all, next| all + next),
        }
    }
}

/// What the growing arguments after the first are like.
#[derive(Clone, Copy, PartialEq)]
enum Others {
    Alike,
    Halved,
    OfNextFamily,
    /// Halved, and with an end that matches nothing, as the worst needle of a search has.
    Spoilt,
}

/// A way to make an input of any size.
enum Recipe {
    /// With a way, what runs out of values is stretched from a short member of the family.
    Family(usize, Others, Option<Way>),
    Stretched(Args, Way),
}

impl Replays<'_, '_> {
    /// `least` gives, for a size, the factor by which a real excess grows when that size is doubled.
    pub(super) fn measures_less(&self, accused: Accused, sizes: &[String], least: &dyn Fn(f64) -> f64) -> bool {
        let values =
            self.params().iter().filter_map(|param| number_of_values(&param.domain)).filter(|it| *it <= FEW_VALUES);
        let size = values.fold(FIRST_SIZE, |size, count| size.max(2 * count as usize));
        let grows_less = |size, repeats| self.grows_less_from(size, repeats, accused, sizes, least);
        if grows_less(size, false) == Some(true) {
            return true;
        }
        // Growth that may stop by itself counts only if it is seen to go on past that point.
        let repeats = self.flow.log.saturation.awaits_repeats()
            && self.params().iter().any(|param| is_growing(param, sizes) && runs_out(&param.domain));
        let allowance = repeats.then_some(self.flow.log.saturation.limit * PERIOD as f64 / 2.0);
        let cap = self.cap().into_iter().chain(allowance).reduce(f64::max);
        match cap.filter(|cap| 4.0 * cap > if repeats { 4 * PERIOD } else { size } as f64) {
            Some(cap) => cap > HIGHEST_CAP || grows_less(4 * cap as usize, repeats) != Some(false),
            // The shorter inputs are for work that is too costly to follow on the longer.
            None => repeats && [4, 2].into_iter().find_map(|times| grows_less(times * PERIOD, true)) != Some(false),
        }
    }

    /// The largest size at which growth may stop: the number of values that the call makes and tests, or a constant
    /// of a call that prunes a sequence.
    fn cap(&self) -> Option<f64> {
        let log = &self.flow.log;
        let is_pruned = log.saturation.filters || log.objects.iter().any(|it| it.origin == Origin::Fresh && it.shrunk);
        is_pruned.then_some(self.flow.constants.largest).into_iter().chain(log.saturation.own_values()).reduce(f64::max)
    }

    fn grows_less_from(
        &self,
        first: usize,
        repeats: bool,
        accused: Accused,
        sizes: &[String],
        least: &dyn Fn(f64) -> f64,
    ) -> Option<bool> {
        let (recipes, mut size) = (self.recipes(sizes, repeats)?, first);
        loop {
            let mut most = None::<f64>;
            for recipe in &recipes {
                let amount = |size| {
                    Some(self.counted(recipe, sizes, size)?.and_then(|(log, tally)| accused.amount(&log, &tally)))
                };
                let Some(large) = amount(2 * size)? else {
                    // What only short inputs reach does not grow.
                    most = most.or(amount(4)?.map(|_| 0.0));
                    continue;
                };
                // A table of fixed size would hide what is added to it.
                let fixed =
                    if matches!(accused, Accused::Memory { .. }) { amount(2)?.unwrap_or_default() } else { 0.0 };
                let large = large - fixed;
                if large >= FEW_STEPS && amount(size)?.is_none_or(|small| large >= (small - fixed) * least(size as f64))
                {
                    return Some(false);
                }
                most = Some(large.max(most.unwrap_or_default()));
            }
            let outer: Vec<String> = sizes.iter().filter(|size| !size.ends_with("[]")).cloned().collect();
            if most.is_none() && outer.len() < sizes.len() {
                // Only short elements may get there.
                return self.grows_less_from(first, repeats, accused, &outer, least);
            }
            if most? >= FEW_STEPS || size >= 8 * FIRST_SIZE {
                return Some(true);
            }
            size = 10 * FIRST_SIZE;
        }
    }

    /// Whether replays get to each of these places, and none scans more there in all than `passes` allow.
    pub(super) fn scans_within(&self, sites: &[Span], sizes: &[String], passes: usize) -> Option<bool> {
        let sites: FxHashSet<Span> = sites.iter().copied().collect();
        let mut unseen = sites.clone();
        for (recipe, size) in
            self.recipes(sizes, false)?.iter().flat_map(|it| [(it, 2 * FIRST_SIZE), (it, 2 * FIRST_SIZE + 1)])
        {
            let Some((_, tally)) = self.counted(recipe, sizes, size)? else { continue };
            if sites.iter().filter_map(|site| tally.steps.get(site)).sum::<f64>() > (passes as f64 + 0.5) * size as f64
            {
                return Some(false);
            }
            unseen.retain(|site| !tally.steps.contains_key(site));
        }
        Some(unseen.is_empty())
    }

    /// `None` if a size lies too deep in its argument. Where the input `repeats`, it has no more values as it grows.
    fn recipes(&self, sizes: &[String], repeats: bool) -> Option<Vec<Recipe>> {
        let is_shallow = |size: &String| !size.strip_suffix("[]").unwrap_or(size).contains('[');
        let turns = &[Others::Alike, Others::Halved, Others::OfNextFamily, Others::Spoilt]
            [..if sizes.len() > 1 { 4 } else { 1 }];
        let (of_family, of_kept): (&[_], &[_]) = match repeats {
            true => (&[Some(Way::Whole), Some(Way::Each)], &[Way::Whole, Way::Each]),
            false => (&[None], &[Way::Whole, Way::Each, Way::Rising]),
        };
        let families = of_family.iter().flat_map(|way| {
            turns.iter().flat_map(|turns| (0..Family::ALL.len()).map(|at| Recipe::Family(at, *turns, *way)))
        });
        let is_short = |arg: &Sample| match arg {
            Sample::Array(items) => items.len() <= PERIOD,
            Sample::String(text) => text.chars().count() <= PERIOD,
            _ => true,
        };
        let kept = self.kept_inputs().into_iter().rev().filter(|args| !repeats || args.iter().all(is_short));
        let stretched =
            kept.take(MOST_KEPT).flat_map(|args| of_kept.iter().map(move |way| Recipe::Stretched(args.clone(), *way)));
        sizes.iter().all(is_shallow).then(|| families.chain(stretched).collect())
    }

    /// The inner `None` is for an input that cannot be made or is not allowed, and the outer for a rough run.
    fn counted(&self, recipe: &Recipe, sizes: &[String], size: usize) -> Option<Option<(Log, Tally)>> {
        let args = self.params().iter().enumerate().map(|(at, param)| self.argument(recipe, at, param, sizes, size));
        let Some(call) = args.collect::<Option<Args>>().and_then(|args| self.call_with(args, sizes)) else {
            return Some(None);
        };
        let Some(run) = self.module.replay(&Plan { is_counted: true, ..self.plan(&call, STEPS_PER_RUN) }) else {
            return Some(None);
        };
        run.tally.filter(|tally| !tally.is_rough).map(|tally| Some((run.log, tally)))
    }

    fn argument(&self, recipe: &Recipe, at: usize, param: &Param, sizes: &[String], size: usize) -> Option<Sample> {
        let grows = is_growing(param, sizes);
        let stretch = |short: &Sample, way: Way, size: usize| {
            let mut domain = param.domain.clone();
            if let Domain::Array { length, .. } = &mut domain {
                length.high = None;
            }
            longer(short, way, size, size).filter(|long| admits(&domain, long))
        };
        let mut sample = match recipe {
            Recipe::Family(family, turns, way) => {
                let others = if Some(at) == self.flow.main { Others::Alike } else { *turns };
                let family = Family::ALL[(family + usize::from(others == Others::OfNextFamily)) % Family::ALL.len()];
                let size = if matches!(others, Others::Halved | Others::Spoilt) { size / 2 } else { size };
                let mut generator =
                    Generator::new(std::slice::from_ref(param), self.flow.constants.hints(), 1).without_code();
                let mut sample = match way.filter(|_| grows && runs_out(&param.domain)) {
                    Some(way) => stretch(&generator.sized(PERIOD.min(size), family).pop()?, way, size)?,
                    None => generator.sized(if grows { size } else { 4 }, family).pop()?,
                };
                if let (Others::Spoilt, Sample::String(text), Sample::String(end)) =
                    (others, &mut sample, generator.sized(2, Family::ALL[0]).pop()?)
                {
                    text.push_str(&end);
                }
                sample
            }
            Recipe::Stretched(args, way) if grows => stretch(&args[at], *way, size)?,
            Recipe::Stretched(args, _) => args[at].clone(),
        };
        if let Sample::Array(items) = &mut sample
            && sizes_in(param, sizes).any(|rest| rest == "[]")
        {
            items.iter_mut().for_each(|item| *item = longer(item, Way::Whole, size, size).unwrap_or(item.clone()));
        }
        Some(sample)
    }
}

/// The sizes that lie in a parameter, without its name.
fn sizes_in<'s>(param: &'s Param, sizes: &'s [String]) -> impl Iterator<Item = &'s str> {
    sizes.iter().filter_map(|size| size.strip_prefix(param.name.trim_start_matches("...")))
}

pub fn is_growing(param: &Param, sizes: &[String]) -> bool {
    sizes_in(param, sizes).any(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Whether it is a list or a string in which some part must repeat once it is long.
fn runs_out(domain: &Domain) -> bool {
    match domain {
        Domain::Array { item, unique, .. } => !unique && has_few_values(item),
        _ => matches!(domain, Domain::String(_)),
    }
}

pub fn has_few_values(domain: &Domain) -> bool {
    match domain {
        Domain::Int(limits) | Domain::Number(limits) => {
            limits.low.zip(limits.high).is_some_and(|(low, high)| high - low < FEW_KEYS)
        }
        Domain::Boolean | Domain::OneOf(_) => true,
        Domain::AnyOf(parts) | Domain::Tuple(parts) => parts.iter().any(has_few_values),
        Domain::Object(fields) => fields.iter().any(|field| has_few_values(&field.domain)),
        _ => runs_out(domain),
    }
}

fn number_of_values(domain: &Domain) -> Option<f64> {
    let Domain::String(Some(pattern)) = domain else {
        return count_of_values(domain).filter(|_| matches!(domain, Domain::Array { .. }));
    };
    let pattern = crate::base::regex::Pattern::parse(pattern, "")?;
    let ranges = pattern.classes().into_iter().flat_map(|units| units.ranges());
    Some(ranges.map(|(low, high)| f64::from(high - low) + 1.0).sum())
}
