//! Evidence on `time` and `space`, from steps and memory measured at doubling sizes.

use super::Evidence;
use super::effects::unless_obstructed;
use super::protocol::{Measurement, Mode};
use super::search::Search;
use super::structure::Meter;
use super::trend::{Point, Trend, trend};
use crate::base::complexity::Bound;
use crate::base::finding::Finding;
use crate::inputs::{self, Family, Shape};
use crate::spec::{Domain, Param, Value};

/// The largest sizes tried, as powers of two.
const LIST_POWERS: u32 = 12;
const NUMBER_POWERS: u32 = 30;
/// The engine takes small blocks from arenas of this many bytes, so the allocator's count moves in such steps.
pub const ARENA_SLACK: f64 = 4096.0;
/// About what a call and the meter itself keep live, whatever the size.
const FRAME_NOISE: f64 = 1024.0;

struct Sample {
    size: f64,
    allowed: f64,
    seen: Measurement,
}

struct Series {
    family: Family,
    samples: Vec<Sample>,
}

impl Series {
    fn trend(&self, floor: f64, point: impl Fn(&Sample) -> (f64, f64)) -> Trend {
        let point = |sample: &Sample| Point { size: sample.size, cost: point(sample).0, allowed: point(sample).1 };
        trend(&self.samples.iter().map(point).collect::<Vec<_>>(), floor)
    }

    /// The last three measurements, in words.
    fn figures(&self, study: &Study, unit: &str, cost: impl Fn(&Measurement) -> f64) -> String {
        let last = &self.samples[self.samples.len().saturating_sub(3)..];
        let list = |each: &dyn Fn(&Sample) -> f64| {
            last.iter().map(|it| format!("{:.0}", each(it))).collect::<Vec<_>>().join(", ")
        };
        format!("{} {unit} at {} = {}", list(&|it| cost(&it.seen)), study.size("n"), list(&|it| it.size))
    }
}

fn size_of(value: &Value, requested: usize) -> f64 {
    match value {
        Value::Array(items) => items.len() as f64,
        Value::String(text) => text.len() as f64,
        Value::Number(number) => number.abs(),
        Value::BigInt(number) => *number as f64,
        _ => requested as f64,
    }
}

pub struct Study<'a> {
    params: &'a [Param],
    main: usize,
    bound: &'a Bound,
    powers: u32,
}

impl<'a> Study<'a> {
    pub fn new(params: Option<&'a [Param]>, bound: &'a Bound) -> Option<Self> {
        let params = params?;
        let is_known = bound.variables().all(|name| name == "n" || params.iter().any(|param| param.name == name));
        Some(Self { params, main: inputs::sized_param(params).filter(|_| is_known)?, bound, powers: LIST_POWERS })
    }

    /// The size that a bound calls `name`, as code would write it.
    fn size(&self, name: &str) -> String {
        self.params.iter().find(|param| name != "n" && param.name == name).unwrap_or(&self.params[self.main]).size()
    }

    fn is_numeric(&self) -> bool {
        matches!(self.params[self.main].domain, Domain::Int(_) | Domain::Number(_) | Domain::Float | Domain::BigInt)
    }

    /// The base-2 logarithm of what the bound allows on an input that was asked to have this size.
    pub fn allowed(&self, args: &[Value], requested: usize) -> f64 {
        let position = |name: &str| self.params.iter().position(|param| param.name == name).unwrap_or(self.main);
        self.bound.log2_at(|name| size_of(&args[position(name)], requested))
    }

    fn families(&self, search: &mut Search) -> Vec<Family> {
        let usual = match (self.is_numeric(), self.params.len()) {
            (true, 1) => &Family::ALL[..3],
            (true, _) => &Family::ALL[..4],
            (false, 1) => &Family::ALL[..8],
            (false, _) => &Family::ALL,
        };
        let linked = Vec::from_iter(search.generator.linked_family());
        [&search.generator.pumped_families(), usual, &linked, &search.costliest_families()].concat()
    }

    fn measure(&self, search: &mut Search, meter: &mut Meter, family: Family, mode: Mode) -> Series {
        let powers = 1..=if self.is_numeric() { NUMBER_POWERS } else { self.powers };
        self.measure_at(search, meter, family, mode, &powers.map(|power| 1 << power).collect::<Vec<_>>())
    }

    fn measure_at(
        &self,
        search: &mut Search,
        meter: &mut Meter,
        family: Family,
        mode: Mode,
        sizes: &[usize],
    ) -> Series {
        let mut samples: Vec<Sample> = Vec::new();
        for (step, &requested) in sizes.iter().enumerate() {
            let args = search.generator.sized(requested, family);
            if search.generator.is_cut_short {
                break;
            }
            let size = size_of(&args[self.main], requested);
            // A domain may keep the size from growing as it was asked to.
            let asked = requested as f64 / sizes[step.max(1) - 1] as f64;
            if size < (1.0 + asked) / 2.0 * samples.last().map_or(1.0, |last| last.size) {
                continue;
            }
            let allowed = self.allowed(&args, requested);
            let seen = meter.measure(inputs::text_of(&args), mode);
            let is_last = seen.capped;
            let runs_on = seen.deferred || (seen.is_async && search.target.bound.driver.is_some());
            if seen.calls == 1 && !runs_on && (seen.returned || seen.capped) {
                samples.push(Sample { size, allowed, seen });
            } else if size > 32.0 {
                break;
            }
            if is_last {
                break;
            }
        }
        Series { family, samples }
    }

    /// Whether a factor of `log n` on this family can be put down to the size, and not to the length of its numbers.
    fn trusts_logarithms(&self, family: Family) -> bool {
        match &self.params[self.main].domain {
            Domain::Int(limits) | Domain::Number(limits) => limits.high.is_none(),
            Domain::Array { .. } => {
                matches!(family.shape, Shape::Scattered | Shape::Few | Shape::Constant)
                    && (family.others == 0.0 || self.params.len() == 1)
            }
            _ => true,
        }
    }

    /// Whether growth on this family might stop once every value of the domain has been seen.
    fn may_fill_up(&self, series: &Series) -> bool {
        let largest = series.samples.last().map_or(0.0, |sample| sample.size);
        let values = inputs::count_of_values(&self.params[self.main].domain).filter(|_| !self.is_numeric());
        !matches!(series.family.shape, Shape::Few | Shape::Constant | Shape::Like(_))
            && values.is_some_and(|count| count <= 65_536.0 && largest < 8.0 * count)
    }

    fn violation(&self, search: &Search, series: &Series, what: &str, figures: &str) -> Evidence {
        let hits = series.samples.last().map_or(&[][..], |sample| &sample.seen.hits);
        let busiest = (1..hits.len()).rev().max_by_key(|&probe| hits[probe]).unwrap_or(0);
        let on = format!(", on {}", search.generator.describe(series.family));
        let on = if self.is_numeric() { "" } else { &on };
        let message =
            format!("{what} grows faster than {}: {figures}{on}", self.bound.in_prose(|name| self.size(name)));
        let place = search.target.place_of(search.sites, busiest);
        let finding = Finding::new("measured-growth", place, message, "likely here: most of the work is done here");
        Evidence::Broken(Box::new(finding.confirmed()))
    }
}

/// What the trends of all families come to, when none was a violation.
fn summary(study: &Study, search: &Search, meter: &Meter, trends: &[(Trend, f64)]) -> Evidence {
    let largest = trends.iter().filter(|(trend, _)| *trend == Trend::Within).map(|(_, size)| *size).fold(0.0, f64::max);
    if trends.iter().any(|(trend, _)| !matches!(trend, Trend::Within | Trend::Unmeasured)) {
        Evidence::Open("the measured growth is too near the bound to tell".into())
    } else if let Some(obstacle) = meter.obstacle() {
        Evidence::Open(obstacle.into())
    } else if largest < 32.0 {
        Evidence::Open("growth could not be measured on large enough inputs".into())
    } else {
        unless_obstructed(search, Evidence::Held(format!("growth measured up to {} = {largest}", study.size("n"))))
    }
}

const NO_SIZE: &str = "`params` lists no array, string or number whose size could be varied";

pub fn time(search: &mut Search, meter: &mut Meter, bound: &Bound) -> Evidence {
    let Some(study) = Study::new(search.target.bound.spec.params.as_deref(), bound) else {
        return Evidence::Open(NO_SIZE.into());
    };
    let mut trends = Vec::new();
    for family in study.families(search) {
        let mut series = study.measure(search, meter, family, Mode::Time);
        // An exponential is cut off after so few doublings that it takes closer sizes to see its shape.
        if series.samples.last().is_some_and(|sample| sample.seen.capped && sample.size <= 64.0) {
            let mut close =
                study.measure_at(search, meter, family, Mode::Time, &[4, 6, 8, 10, 12, 14, 16, 19, 22, 26, 30, 36]);
            close.samples.retain(|sample| sample.seen.returned);
            if close.trend(10_000.0, |sample| (sample.seen.steps, sample.allowed + sample.size.log2()))
                == Trend::Exceeds
            {
                return study.violation(search, &close, "time", &close.figures(&study, "steps", |seen| seen.steps));
            }
        }
        let of = |series: &Series| series.trend(200.0, |sample| (sample.seen.steps, sample.allowed));
        // A call that was cut off took at least its steps, which can show a violation but never clear one.
        let with_cut = of(&series);
        let is_cut = series.samples.last().is_some_and(|sample| sample.seen.capped);
        let cut = series.samples.pop_if(|_| is_cut && with_cut != Trend::Exceeds);
        let trend = match of(&series) {
            Trend::Within | Trend::Unmeasured if cut.as_ref().is_some_and(|cut| is_leap(&series, cut)) => {
                Trend::Unclear
            }
            trend => trend,
        };
        if trend == Trend::Exceeds || (trend == Trend::Creeps && study.trusts_logarithms(family)) {
            return study.violation(search, &series, "time", &series.figures(&study, "steps", |seen| seen.steps));
        }
        trends.push((trend, series.samples.last().map_or(0.0, |sample| sample.size)));
    }
    summary(&study, search, meter, &trends)
}

/// Whether the call that was cut off took far more than the sizes before it would suggest.
fn is_leap(series: &Series, cut: &Sample) -> bool {
    let excess = |sample: &Sample| sample.seen.steps.max(1.0).log2() - sample.allowed;
    series.samples.last().is_some_and(|last| excess(cut) - excess(last) > 1.0)
}

pub fn space(search: &mut Search, meter: &mut Meter, bound: &Bound) -> Evidence {
    let Some(study) = Study::new(search.target.bound.spec.params.as_deref(), bound) else {
        return Evidence::Open(NO_SIZE.into());
    };
    // A string takes a byte per item, so it has to be longer than a list for its copy to stand out.
    let study = Study {
        powers: study.powers + if matches!(study.params[study.main].domain, Domain::String(_)) { 3 } else { 0 },
        ..study
    };
    // Cycles are freed only by a collection, so where a call leaves them, only what was sampled after one counts.
    let has_cycles = |seen: &Measurement| seen.garbage > ARENA_SLACK;
    let least = |seen: &Measurement| {
        if has_cycles(seen) { 0.0 } else { seen.peak - seen.garbage - ARENA_SLACK }.max(seen.sampled).max(0.0)
    };
    // The result does not count, so the least that was live has to outgrow both the bound and the result.
    let at_least = |series: &Series| {
        let allowed = |it: &Sample| (it.allowed.exp2() + it.seen.retained.max(0.0) / FRAME_NOISE).log2();
        series.trend(8.0 * FRAME_NOISE, |it| (FRAME_NOISE + least(&it.seen), allowed(it)))
    };
    let mut trends = Vec::new();
    for family in study.families(search) {
        let mut measure = |search: &mut Search, mode| {
            let mut series = study.measure(search, meter, family, mode);
            series.samples.retain(|sample| sample.seen.returned);
            series
        };
        // The digits of a number, and lists that slow code keeps short, are too small for the allocator's count to show.
        let counted = (!study.is_numeric()).then(|| measure(search, Mode::Count));
        let is_telling = |sample: &Sample| sample.size >= 2048.0 && !has_cycles(&sample.seen);
        let counted = counted.filter(|series| series.samples.last().is_none_or(is_telling));
        let is_exact = counted.is_none();
        let mut series = counted.unwrap_or_else(|| measure(search, Mode::Sample));
        let depth = series.trend(24.0, |sample| (sample.seen.depth, sample.allowed));
        if depth == Trend::Exceeds || (depth == Trend::Creeps && study.trusts_logarithms(family)) {
            return study.violation(search, &series, "the stack", &series.figures(&study, "frames", |seen| seen.depth));
        }
        let beyond_result = |it: &Sample, bytes: f64| (bytes - 1.25 * it.seen.retained).max(0.0);
        let most =
            |seen: &Measurement| if is_exact && (has_cycles(seen) || seen.is_async) { seen.sampled } else { seen.peak };
        let mut at_most = series.trend(0.0, |it| (ARENA_SLACK + beyond_result(it, most(&it.seen)), it.allowed));
        let sampled = |it: &Sample| (FRAME_NOISE + beyond_result(it, it.seen.sampled)).log2() - it.allowed;
        if is_exact
            && series
                .samples
                .get(3)
                .zip(series.samples.last())
                .is_some_and(|(early, last)| sampled(last) > sampled(early) + 0.2)
        {
            at_most = Trend::Unclear;
        }
        if !matches!(at_most, Trend::Within | Trend::Unmeasured) {
            if at_least(&series) != Trend::Exceeds && !is_exact {
                series = measure(search, Mode::Sample);
            }
            // What a built-in sort needs is up to the engine.
            let sorts = series.samples.iter().any(|sample| sample.seen.sorts);
            if at_least(&series) == Trend::Exceeds && !sorts && !study.may_fill_up(&series) && is_confirmed(&series) {
                return study.violation(search, &series, "working memory", &series.figures(&study, "bytes", least));
            }
        }
        let largest = series.samples.last().map_or(0.0, |sample| sample.size);
        // A family that was cut off early may well be the one that needs the memory.
        let is_cut_short =
            depth == Trend::Unmeasured && series.samples.last().is_some_and(|last| last.seen.steps > 1000.0);
        trends.extend([(if is_cut_short { Trend::Unclear } else { depth }, largest), (at_most, largest)]);
    }
    summary(&study, search, meter, &trends)
}

/// Taking the slack off the peak makes any growth look steeper, so the peak as it is has to outgrow the bound too.
fn is_confirmed(series: &Series) -> bool {
    series.trend(0.0, |it| (ARENA_SLACK + it.seen.peak, it.allowed)) == Trend::Exceeds
}
