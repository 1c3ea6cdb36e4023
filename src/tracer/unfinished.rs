//! Tells a call that never ends from one that only needs more fuel, stack or memory.

use super::program::Linked;
use super::protocol::{Build, Effort, Ending, Observation, Probe, Progress};
use super::run::{NoAnswer, Run};
use super::search::{LONGEST_SHRUNK, Search};
use super::session::Session;
use super::{Target, Tracing, worker};
use crate::base::source::Range;
use crate::spec::{RowLimits, Value};

/// How many events are logged to see whether a call repeats itself, and how many if it is still running after those.
const EVENTS: [u32; 2] = [1_200, 40_000];
/// How many kinds of generated input that ran out of something are followed up.
const MAX_RETRIES: usize = 3;

/// Holds the build that logs comparisons, which is loaded only once something asks for it.
pub struct Inquest<'a> {
    target: Target<'a>,
    tracing: &'a Tracing,
    opened: Option<Option<(Session, Linked)>>,
    /// Whether some call is known to get no answer.
    pub has_found_one: bool,
    /// Whether a call has had all that Node could do in its time, and has not ended. That takes long, so it happens once.
    has_waited: bool,
}

impl<'a> Inquest<'a> {
    pub fn new(target: Target<'a>, tracing: &'a Tracing) -> Self {
        Self { target, tracing, opened: None, has_found_one: false, has_waited: false }
    }

    fn opened(&mut self) -> Option<&mut (Session, Linked)> {
        let open = || self.target.open(self.tracing, Build::Compared, self.tracing.time_per_program()).ok();
        self.opened.get_or_insert_with(open).as_mut()
    }

    /// The pairs of values that the reference and the candidate compare on an input.
    pub fn operands(&mut self, args: &str) -> Vec<(Value, Value)> {
        let Some((session, _)) = self.opened() else { return Vec::new() };
        let lists: Vec<Vec<[serde_json::Value; 2]>> = session.run_one(Probe::Operands { args: args.to_owned() });
        let value = |json: &serde_json::Value| match json.as_str() {
            Some(text) => Value::String(text.to_owned()),
            None => Value::Number(json.as_f64().unwrap_or_default()),
        };
        lists.iter().flatten().map(|[a, b]| (value(a), value(b))).collect()
    }

    /// The least number of steps that a call, or else loading, plainly has yet to take, and the loop that takes them.
    pub fn outlook(&mut self, args: Option<&str>) -> (f64, Option<Option<Range>>) {
        let Some((session, linked)) = self.opened() else { return (0.0, None) };
        let mut progress = Progress::default();
        for events in EVENTS {
            progress = session.run_one(Probe::Progress { args: args.map(str::to_owned), events });
            if !progress.is_cut_off || is_for_ever(progress.steps) {
                break;
            }
        }
        (progress.steps, progress.site.and_then(|site| linked.loops.get(site).copied()))
    }

    /// Notes in a run that it gets no answer, if that is plain without running it for longer.
    pub fn look_into(&mut self, run: &mut Run, effort: Effort) {
        // The engine has crashed, so nothing is known of the checks.
        if run.seen.actual.is_empty() {
            return;
        }
        let limits = self.target.bound.spec.limits;
        run.no_answer = match run.seen.ending {
            Ending::Overflowed if effort == Effort::Brief => None,
            Ending::Overflowed => {
                let is_fair = run.row.is_some() || run.is_small() || is_for_ever(self.outlook(Some(&run.text)).0);
                is_fair.then_some(NoAnswer::OverflowsStack)
            }
            ending => match self.outlook(Some(&run.text)) {
                (steps, Some(head)) if is_for_ever(steps) && ending == Ending::Starved => {
                    Some(NoAnswer::FillsMemory(head))
                }
                (steps, Some(head)) if is_for_ever(steps) => Some(NoAnswer::Endless(head)),
                (steps, Some(_)) if run.row.is_some() && steps > worker::full_steps(limits) => Some(NoAnswer::TooSlow),
                _ => None,
            },
        };
        self.has_found_one |= run.no_answer.is_some();
    }

    /// Gives a run that has had `effort` more and more, until it has an outcome or may have no more. `row` is that of
    /// its probe.
    pub fn settle(&mut self, session: &mut Session, mut run: Run, row: Option<usize>, mut effort: Effort) -> Run {
        let mut is_looked_into = false;
        while run.is_exhausted() && !run.seen.actual.is_empty() && effort != Effort::Full {
            if !is_looked_into || run.seen.ending == Ending::Overflowed {
                self.look_into(&mut run, effort);
                is_looked_into = true;
            }
            effort = match effort {
                _ if run.no_answer.is_some() => break,
                Effort::Brief => Effort::Usual,
                _ if run.seen.ending == Ending::Overflowed => break,
                Effort::Usual => Effort::Patient,
                _ if self.has_waited || self.has_found_one || !(row.is_some() || run.is_small()) => break,
                _ => Effort::Full,
            };
            let probe = Probe::Call { args: run.text.clone(), row, effort };
            match effort {
                Effort::Full => self.wait_for(&mut run, probe, row.is_some()),
                _ => run = Run::new(run.args, run.text, run.row, session.run_one(probe)),
            }
        }
        run
    }

    /// The call runs without probes, and in a session of its own, so that its time is not taken from the search.
    fn wait_for(&mut self, run: &mut Run, probe: Probe, is_row: bool) {
        let limits = if is_row { self.target.bound.spec.limits } else { RowLimits::default() };
        let Ok((mut session, _)) = self.target.open(self.tracing, Build::Plain, worker::full_time(limits)) else {
            return;
        };
        let seen: Observation = session.run_one(probe);
        let is_out_of_memory = seen.ending == Ending::Starved && seen.actual == "diverges";
        run.no_answer = match seen.ending {
            Ending::Pending => Some(NoAnswer::TooSlow),
            Ending::Stalled => Some(NoAnswer::NeverSettles),
            Ending::Overflowed => Some(NoAnswer::OverflowsStack),
            _ => (is_out_of_memory && limits.megabytes.is_some()).then_some(NoAnswer::TooBig),
        };
        run.seen = Observation { hits: std::mem::take(&mut run.seen.hits), ..seen };
        self.has_found_one |= run.no_answer.is_some();
        self.has_waited |= run.is_exhausted();
    }
}

/// The harness has no way to write an infinity.
pub fn is_for_ever(steps: f64) -> bool {
    steps >= 1e300
}

/// Follows up the smallest of each kind of generated input that ran out of something. The result is a run that stays
/// without an outcome, if one does.
pub fn follow_up(search: &mut Search) -> Option<usize> {
    let kind = |run: &Run| (run.seen.checks.clone(), run.seen.guards.clone());
    let is_explained = |run: &&Run| run.no_answer.is_some() && (run.row.is_some() || run.is_small());
    let mut explained: Vec<_> = search.runs.iter().filter(is_explained).map(kind).collect();
    for _ in 0..MAX_RETRIES {
        let is_open = |run: &Run| {
            run.is_exhausted()
                && run.row.is_none()
                && run.text.len() <= LONGEST_SHRUNK
                && !run.seen.actual.is_empty()
                && !explained.contains(&kind(run))
        };
        let smallest = search.best(|_, run| is_open(run))?;
        let (wanted, ending) = (kind(&search.runs[smallest]), search.runs[smallest].seen.ending);
        let is_small = search.runs[smallest].is_small() && search.inquest.has_found_one;
        let shrunk =
            (!is_small).then(|| search.simplest(smallest, &|run| run.seen.ending == ending && kind(run) == wanted));
        let effort = search.effort();
        let run = shrunk.flatten().unwrap_or_else(|| search.run(search.runs[smallest].args.clone(), effort));
        let run = search.inquest.settle(&mut search.session, run, None, effort);
        match run.has_outcome() {
            true => search.runs.push(run),
            // A large input may need more stack or memory than Node has, and the spec did not ask about that.
            false if ending == Ending::Pending && search.runs[smallest].no_answer.is_none() => return Some(smallest),
            false => {}
        }
        explained.push(wanted);
    }
    None
}
