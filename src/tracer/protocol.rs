//! What the tracer and its workers say to each other, one line of JSON at a time.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::shims::Shims;
use crate::spec::RowLimits;

/// What is added to a program's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Build {
    #[default]
    Plain,
    /// Probes count how often each site of the subject runs.
    Covered,
    /// Probes call the meter, as do function bodies, indexing and spreads.
    Metered,
    /// Comparisons, conditions and loops are logged.
    Compared,
    /// Each statement of a candidate notes that it is the last to have begun.
    Placed,
}

/// A linked program, ready for an engine.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Script {
    pub text: String,
    pub build: Build,
    pub probes: usize,
    /// The packages and the modules of Node that it may load, as `modules.js` reads them.
    pub libraries: String,
    /// The text of each, by its key. A worker is sent one only once.
    #[serde(skip)]
    pub texts: BTreeMap<String, Arc<str>>,
    /// Whether the calls that it makes of what it is handed are logged.
    pub spies: bool,
    /// The names in each call whose result it drops, if they are.
    pub ignored: Vec<String>,
    /// The globals that it mentions, which its host has and the tracer does not.
    pub lacking: Vec<String>,
    pub shims: Shims,
    /// Whether it may change built-ins, so that each input needs a new realm.
    pub patches_realm: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Setup {
    /// The spec as `oracle.js` reads it.
    pub spec: String,
    pub prelude: Script,
    pub reference: Option<Script>,
    pub subject: Script,
    pub limits: RowLimits,
    /// Whether the subject is loaded only this once, and so may take longer over it.
    pub is_only_loaded: bool,
    pub seed: u32,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// The text of a library. There is no reply.
    Learn { key: String, text: String },
    /// Runs a test program in an engine of its own. Each reply is a [`TestReply`].
    Test(Box<TestSetup>),
    /// Replaces whatever was loaded. The reply is a `Result<Loading, String>`.
    Load(Box<Setup>),
    /// Each probe gets a reply of its own, which is empty if no time is left for it, and then comes a [`Spent`].
    /// With `stops_if_slow`, the calls after one that has run out of anything are skipped.
    Run { probes: Vec<Probe>, time_left: Duration, stops_if_slow: bool },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TestSetup {
    pub script: Script,
    pub run: TestRun,
    /// For each test.
    pub steps: u64,
    /// The tick of the tests after which to stop, once the candidate is slow there.
    pub stops_at: Option<u64>,
    /// Otherwise it gets about what Node has.
    pub has_whole_stack: bool,
    pub limits: RowLimits,
    pub seed: u32,
}

#[derive(Serialize, Deserialize)]
pub enum TestReply {
    /// The candidate has been running for long since this tick of the tests, and the run goes on. `steps` are all so far.
    Slow {
        ticks: u64,
        steps: u64,
    },
    Done(Result<Vec<TestEvent>, String>),
}

/// What `tests.js` is to do.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TestRun {
    /// Whether the candidate's changes to built-ins are undone whenever the tests go on.
    pub undoes: bool,
    /// The call at which to stop, and show the arguments.
    pub shows_call: Option<u64>,
    /// The tick of the tests from which comparisons are logged.
    pub watches_from: Option<u64>,
    pub milliseconds: Option<f64>,
    pub has_candidate: bool,
    /// Whether it is written for Jest or Vitest.
    pub has_runner: bool,
    pub is_jest: bool,
    /// Whether `limits` has `megabytes`.
    pub caps_memory: bool,
    /// Whether the text of the tests has a way to change a built-in. If not, every change is the candidate's.
    pub tests_may_patch: bool,
    /// Whether the clock of the tests counts the time that the tracer computes for.
    pub counts_time: bool,
    pub resets: Vec<String>,
}

/// What happens in a run of a test program. A `site` is a probe of the tests, and a `limit` says where the tracer has
/// fallen short so far.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "event")]
pub enum TestEvent {
    Listed {
        name: String,
    },
    Skipped {
        test: usize,
    },
    Began {
        test: usize,
    },
    Done {
        test: usize,
        assertions: usize,
        limit: Option<String>,
    },
    /// `kind` names the error. With `is_inside`, the candidate was running.
    Failed {
        test: Option<usize>,
        kind: String,
        site: usize,
        candidate_site: usize,
        is_inside: bool,
        limit: Option<String>,
    },
    /// These three follow a failure: what went wrong, the last call that ran the candidate, and its arguments.
    Account {
        expected: Option<String>,
        actual: Option<String>,
        note: Option<String>,
    },
    Call {
        id: u64,
        site: usize,
        result: Option<String>,
        is_subject: bool,
        is_shown: bool,
    },
    Argument {
        text: String,
        is_asked: bool,
    },
    /// The tests have timed the candidate.
    Timed,
    Overflowed,
    /// A built-in has changed, or `Object.prototype` has gained a name with no meaning of its own.
    Changed {
        name: String,
        is_addition: bool,
        site: usize,
    },
    /// A [`Progress`], as JSON.
    Outlook {
        progress: String,
    },
    Exhausted {
        ticks: u64,
        site: usize,
        candidate_site: usize,
        call: Option<u64>,
        is_memory: bool,
        limit: Option<String>,
    },
    /// `lost` is the site of a failed assertion whose error never reached the tests.
    Ended {
        assertions: usize,
        has_candidate_run: bool,
        is_candidate_loaded: bool,
        lost: Option<usize>,
        limit: Option<String>,
    },
}

/// How the loading of a program went.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Loading {
    pub ending: Ending,
    /// What it threw, or where the tracer fell short.
    pub detail: String,
    /// The last of the subject's top-level statements to begin.
    pub statement: Option<usize>,
}

impl Loading {
    /// A program that ends the process does so in place of every answer.
    pub fn can_be_called(&self) -> bool {
        matches!(self.ending, Ending::Returned | Ending::Exited)
    }

    pub fn trouble(&self) -> String {
        match self.ending {
            Ending::Threw => format!("it throws while loading: {}", self.detail),
            Ending::Exited => "it ends the process while loading".into(),
            Ending::Pending => "it does not finish loading".into(),
            _ if self.detail.is_empty() => "it hangs or crashes the tracer's engine while loading".into(),
            _ => format!("while loading, {}", self.detail),
        }
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Spent {
    /// The processor's.
    pub time: Duration,
    pub steps: u64,
}

/// One experiment on freshly loaded code. Arguments are the source text of a list.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Probe {
    /// Gives an [`Observation`]. `row` is the example that the arguments come from. A row is run even outside the
    /// domain, so one past the last stands for an input that the user chose.
    Call { args: String, row: Option<usize>, effort: Effort },
    /// Gives a [`Repetition`]. With `overlaps`, the call on `earlier` begins just after the other, and runs beside it.
    Repeat { earlier: String, args: String, overlaps: bool },
    /// Gives a [`Measurement`] of a call that is stopped after `steps`.
    Measure { args: String, mode: Mode, steps: u32 },
    /// Gives the pairs that were compared, in a list for the reference and one for the subject.
    Operands { args: String },
    /// Gives the [`Progress`] in the first `events` of a call, or without one, of loading.
    Progress { args: Option<String>, events: u32 },
}

/// How much a call may use. `allowance.rs` has the amounts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Effort {
    /// For code that is known not to end on some input.
    Brief,
    Usual,
    Patient,
    /// As much as Node does within an example's limits.
    Full,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// The least number of steps that are yet to come, as far as the log shows.
    pub steps: f64,
    /// The loop that is going round.
    pub site: Option<usize>,
    /// Whether it was still running when the log ended.
    pub is_cut_off: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Mode {
    /// Follows reads of the arguments and writes to them.
    Watch,
    /// Counts steps.
    Time,
    /// Counts steps and memory.
    Count,
    /// As `Count`, and also collects garbage along the way to see what is really live.
    Sample,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ending {
    Returned,
    Threw,
    /// It ended the process, on purpose or by an error that nothing handled.
    Exited,
    /// Its promise has not settled, and nothing is left to run.
    Stalled,
    /// It ran out of fuel.
    Pending,
    /// It threw for want of stack.
    Overflowed,
    /// It ran out of memory or time, caught an overflow of the stack, or crashed the engine.
    #[default]
    Starved,
    /// It used something that the tracer lacks, or that differs between engines.
    Limited,
    /// The input lies outside the domain.
    Refused,
    /// The reference has no answer for the input.
    Unanswered,
    /// It was not run.
    Skipped,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Observation {
    pub ending: Ending,
    pub limit: Option<String>,
    /// Whether the reference ran out of fuel.
    pub is_slow: bool,
    /// Whether the entry gave a promise.
    pub is_async: bool,
    pub actual: String,
    /// What the reference does and what the call does instead, where their effects first differ.
    pub other_effect: Option<(String, String)>,
    /// The reference's outcome.
    pub expected: Option<String>,
    pub agrees: Option<bool>,
    /// Whether the outcome is the example's.
    pub row: Option<bool>,
    /// The reference's outcome, if it is not the example's.
    pub contradiction: Option<String>,
    /// A mark per check: `p` holds, `f` fails, `-` does not apply, `?` cannot tell. Empty if none was applied.
    pub checks: String,
    /// The value that a check asks for, by its position.
    pub wanted: BTreeMap<usize, String>,
    /// Why a check could not be told.
    pub doubt: Option<String>,
    /// A `1` for each guard that matches.
    pub guards: String,
    /// A `1` for each of the spec's listed outcomes that this one is.
    pub outcomes: String,
    /// The last probe that ran, and then how often each did.
    pub hits: Vec<u32>,
    /// For `clock` and `io`, the first thing used and the probe at which.
    pub effects: BTreeMap<String, (String, usize)>,
    /// Each argument that the call changed: its position, and its value before and after.
    pub changed: Vec<(usize, String, String)>,
    pub returns_argument: bool,
    /// The arguments as values, where they were given as code that generates them.
    pub shown: Option<Vec<String>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Repetition {
    pub usable: bool,
    pub differs: bool,
    pub same_path: bool,
    pub shares_result: bool,
    pub expected: String,
    pub actual: String,
    pub hits: Vec<u32>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Measurement {
    /// Whether the call ran to its end.
    pub returned: bool,
    /// Whether it was stopped for taking too many steps.
    pub capped: bool,
    /// How often the entry was called, which is up to the driver.
    pub calls: u32,
    /// Whether the result is an iterator or a function, which does its work later.
    pub deferred: bool,
    /// Whether it is a promise, whose work is measured together with all else that runs meanwhile.
    pub is_async: bool,
    /// Whether it ran a regex whose cost is not known.
    pub unpriced: bool,
    /// Whether it used something that the tracer lacks.
    pub limited: bool,
    pub steps: f64,
    /// The part of the steps that built-ins took.
    pub work: f64,
    /// How many items iterators gave.
    pub pulls: f64,
    pub depth: f64,
    /// Bytes: the most that were allocated at once, what the result keeps, the garbage left, the most seen live.
    pub peak: f64,
    pub retained: f64,
    pub garbage: f64,
    pub sampled: f64,
    pub sorts: bool,
    /// The first write to an argument: its position, and the probe.
    pub write: Option<(usize, usize)>,
    /// The first read outside an array of the input: the index, and the probe.
    pub outside: Option<(String, usize)>,
    /// Whether it read outside a string or an array of its own.
    pub strays: bool,
    pub returns_argument: bool,
    /// For each argument, the indexes read in order, and its length.
    pub reads: Vec<Vec<usize>>,
    pub lengths: Vec<Option<usize>>,
    pub hits: Vec<u32>,
}
