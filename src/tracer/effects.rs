//! Evidence on the checks that make up `pure`, and on `fresh-result`.

use super::behaviour::{quoted, why_no_outcome};
use super::protocol::{Ending, Mode, Probe, Repetition};
use super::search::Search;
use super::structure::Meter;
use super::{Evidence, inputs_counted};
use crate::base::finding::{Finding, Witness};
use crate::rules::{input_mutation, module_state};
use crate::spec::Check;

/// How many inputs are called twice, for a check that static analysis left open and for one that it proved.
const PAIRS: [usize; 2] = [24, 4];

/// `is_open` says that static analysis did not prove the check, so that it is worth a closer look.
pub fn check(search: &mut Search, meter: &mut Meter, check: &Check, is_open: bool) -> Option<Evidence> {
    let evidence = match check {
        Check::Stateless => stateless(search, is_open),
        Check::KeepsInput(params) => keeps_input(search, meter, params.as_deref(), is_open),
        Check::FreshResult => fresh_result(search, meter, is_open),
        Check::Deterministic | Check::NoIo => uses_nothing(search, check),
        _ => return None,
    };
    Some(unless_obstructed(search, evidence))
}

/// Of a class, only the clock and I/O can be watched from outside its driver.
pub fn of_class(search: &Search, check: &Check) -> Option<Evidence> {
    let is_whole = search.target.bound.spec.constraints.iter().all(|constraint| constraint.method.is_none());
    (is_whole && matches!(check, Check::Deterministic | Check::NoIo))
        .then(|| unless_obstructed(search, uses_nothing(search, check)))
}

/// Code that was not followed to its end may do anything after that.
pub fn unless_obstructed(search: &Search, evidence: Evidence) -> Evidence {
    let Evidence::Held(_) = evidence else { return evidence };
    match search.runs.iter().find(|run| run.seen.ending == Ending::Limited) {
        Some(run) => Evidence::Open(why_no_outcome(run)),
        None if search.runs.iter().any(|run| run.seen.ending == Ending::Returned) => evidence,
        None => Evidence::Open(search.obstacle.unwrap_or("no traced call returned").into()),
    }
}

pub fn broken(finding: Finding, witness: Witness) -> Evidence {
    Evidence::Broken(Box::new(Finding { witness: Some(witness), ..finding.confirmed() }))
}

fn held_on_all(search: &Search) -> Evidence {
    Evidence::Held(format!("held on {}", inputs_counted(search.runs.iter().filter(|run| run.has_outcome()).count())))
}

fn uses_nothing(search: &Search, check: &Check) -> Evidence {
    let (kind, rule) = if matches!(check, Check::NoIo) { ("io", "io-access") } else { ("clock", "nondeterminism") };
    let Some(index) = search.best(|_, run| run.seen.effects.contains_key(kind)) else {
        let unwritten = search.runs.iter().find_map(|run| run.seen.effects.get("memory")).filter(|_| kind == "clock");
        let doubt = |(name, _): &(String, usize)| {
            Evidence::Open(format!("`{name}` gives memory that was not cleared, which the call may read"))
        };
        return unwritten.map_or_else(|| held_on_all(search), doubt);
    };
    let (name, probe) = &search.runs[index].seen.effects[kind];
    let bound = search.target.bound;
    let last_word = name.rsplit([' ', '.']).next().unwrap_or_default();
    if let Some((driver, _)) = &bound.driver
        && bound.prelude.iter().chain([driver]).any(|code| code.text.contains(last_word))
    {
        return Evidence::Open(format!("`{name}` is used, but perhaps by the driver"));
    }
    let place = search.target.place_of(search.sites, *probe);
    broken(Finding::new(rule, place, format!("a call uses `{name}`"), "it is reached from here"), search.witness(index))
}

fn keeps_input(search: &mut Search, meter: &mut Meter, params: Option<&[usize]>, is_open: bool) -> Evidence {
    let is_kept = |param: usize| params.is_none_or(|params| params.contains(&param));
    let has_driver = search.target.bound.driver.is_some();
    let changes = |run: &super::run::Run| run.seen.changed.iter().any(|change| has_driver || is_kept(change.0));
    let changed = search.best(|_, run| changes(run));
    let name = |search: &Search, param: usize| {
        let declared =
            search.target.bound.spec.params.as_ref().and_then(|params| params.get(param)).filter(|_| !has_driver);
        declared.map_or(format!("argument {}", param + 1), |param| format!("`{}`", param.name))
    };
    let finding = |search: &Search, param: usize, probe: usize, verb: &str| {
        let message = format!("a call {verb} {}", name(search, param));
        let label = if probe == 0 { "the write happens in this function" } else { "the first write happens here" };
        Finding::new(input_mutation::ID, search.target.place_of(search.sites, probe), message, label)
            .help("work on a copy")
    };
    if let Some(mut index) = changed.filter(|_| !has_driver) {
        if search.runs[index].row.is_none() {
            index = search.shrink(index, &changes);
        }
        let Some((param, before, after)) =
            search.runs[index].seen.changed.iter().find(|change| is_kept(change.0)).cloned()
        else {
            return held_on_all(search);
        };
        let write = if is_open { meter.measure(search.runs[index].text.clone(), Mode::Watch).write } else { None };
        let mut found = finding(search, param, write.map_or(0, |(_, probe)| probe), "changes");
        found.message += &format!(" from {} to {}", quoted(&before), quoted(&after));
        return broken(found, Witness { expected: Some(before), actual: Some(after), ..search.witness(index) });
    }
    // A write that is undone, or that stores what was there, leaves no difference to see.
    let watched = if is_open { meter.watch(search) } else { &[] };
    if let Some((index, (param, probe))) =
        watched.iter().find_map(|(index, seen)| Some((*index, seen.write.filter(|it| is_kept(it.0))?)))
    {
        return broken(finding(search, param, probe, "writes to"), search.witness(index));
    }
    match changed {
        Some(_) => Evidence::Open("the driver's arguments change, but perhaps by its own doing".into()),
        None if has_driver && watched.is_empty() => Evidence::Open("the driver's calls could not be watched".into()),
        None => held_on_all(search),
    }
}

/// Two calls on one load, by their positions among the runs.
struct Pair {
    earlier: usize,
    later: usize,
    /// Whether the call on `earlier` is in fact made while the other is waiting.
    overlaps: bool,
    seen: Repetition,
}

/// Each sampled input after itself, then each after another, and then each beside another if it gives a promise.
fn repetitions(search: &mut Search, is_open: bool) -> Vec<Pair> {
    let sample = search.sample(PAIRS[usize::from(!is_open)]);
    let others =
        || sample.iter().copied().zip(sample.iter().copied().cycle().skip(1)).flat_map(|(a, b)| [(a, b), (b, a)]);
    let in_turn = sample.iter().map(|&at| (at, at)).chain(others()).map(|(earlier, later)| (earlier, later, false));
    // A driver's calls share its stand-ins, which are not made to be used twice at once.
    let waits = |&(_, later): &(usize, usize)| search.runs[later].seen.is_async && search.target.bound.driver.is_none();
    let pairs: Vec<_> = in_turn.chain(others().filter(waits).map(|(earlier, later)| (earlier, later, true))).collect();
    let text = |index: usize| search.runs[index].text.clone();
    let probe = |&(earlier, later, overlaps): &_| Probe::Repeat { earlier: text(earlier), args: text(later), overlaps };
    let replies: Vec<Repetition> = search.session.run(&pairs.iter().map(probe).collect::<Vec<_>>());
    let pair = |((earlier, later, overlaps), seen)| Pair { earlier, later, overlaps, seen };
    pairs.into_iter().zip(replies).map(pair).filter(|pair| pair.seen.usable).collect()
}

fn after(search: &Search, earlier: usize, later: usize) -> Witness {
    Witness { before: vec![search.witness(earlier).args], ..search.witness(later) }
}

fn stateless(search: &mut Search, is_open: bool) -> Evidence {
    let repeated = repetitions(search, is_open);
    let bound = search.target.bound;
    // Two calls that overlap draw from one source of random numbers, and wait on one clock.
    let is_fair = |pair: &Pair| !pair.overlaps || !search.runs[pair.later].seen.effects.contains_key("clock");
    if let Some(Pair { earlier, later, overlaps, seen }) = repeated.iter().find(|it| it.seen.differs && is_fair(it)) {
        if bound.driver.is_some() {
            return Evidence::Open("a second run differs, but the driver may be what carries the state".into());
        }
        let was_run =
            |at: usize| seen.hits.get(at + 1).is_some_and(|count| *count > 0) || search.runs[*earlier].hit(at);
        let write = search.sites.iter().enumerate().find(|(at, site)| site.assigns_shared && was_run(*at));
        let message = format!(
            "{} it gives {}, where fresh code gives {}",
            if *overlaps { "if another call begins while it waits," } else { "after an earlier call" },
            quoted(&seen.actual),
            quoted(&seen.expected)
        );
        let label = if write.is_some() {
            "likely here: this outlives the call"
        } else {
            "this function carries state between calls"
        };
        let finding = Finding::new(
            module_state::ID,
            search.target.place_of(search.sites, write.map_or(0, |(at, _)| at + 1)),
            message,
            label,
        );
        let (expected, actual) = (Some(seen.expected.clone()), Some(seen.actual.clone()));
        return broken(
            finding.help("keep the state in the function"),
            Witness { expected, actual, overlaps: *overlaps, ..after(search, *earlier, *later) },
        );
    }
    let is_unreached = |at: usize| !search.runs.iter().any(|run| run.hit(at));
    if repeated.iter().any(|pair| !pair.overlaps && !pair.seen.same_path) {
        Evidence::Open("a second call gives the same result by another path, as a cache would".into())
    } else if search.sites.iter().enumerate().any(|(at, site)| site.assigns_shared && is_unreached(at)) {
        Evidence::Open("code that no traced call reached assigns to a top-level variable".into())
    } else if repeated.is_empty() {
        Evidence::Open("no call could be repeated".into())
    } else {
        Evidence::Held(format!("held on {} pairs of calls", repeated.len()))
    }
}

fn fresh_result(search: &mut Search, meter: &mut Meter, is_open: bool) -> Evidence {
    let finding = |search: &Search, index: usize, message: &str| {
        let last = search.runs[index].last_probe();
        Finding::new("shared-result", search.target.place_of(search.sites, last), message, "the call ends here")
            .help("return a copy")
    };
    let has_driver = search.target.bound.driver.is_some();
    let returned = match has_driver {
        true => meter.watch(search).iter().find(|(_, seen)| seen.returns_argument).map(|(index, _)| *index),
        false => search.best(|_, run| run.seen.returns_argument),
    };
    if let Some(index) = returned {
        return broken(finding(search, index, "a call returns its own argument"), search.witness(index));
    }
    if has_driver {
        return Evidence::Open("the driver hides whether two calls share a result".into());
    }
    match repetitions(search, is_open).iter().find(|pair| pair.seen.shares_result && !pair.overlaps) {
        Some(Pair { earlier, later, .. }) => {
            broken(finding(search, *later, "two calls return the same object"), after(search, *earlier, *later))
        }
        None => held_on_all(search),
    }
}
