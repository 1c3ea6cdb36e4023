//! What the tracer and its workers say to each other, one line of JSON at a time.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::shims::Shims;

/// A linked program, ready for an engine.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Script {
    pub text: String,
    pub probes: usize,
    /// The globals of other engines that it mentions.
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
    /// Whether the subject is the build that is measured.
    pub metered: bool,
    pub seed: u32,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// Replaces whatever was loaded. The reply is why it could not be, or `null`.
    Load(Box<Setup>),
    /// Each probe gets a reply of its own, which is empty if no time is left for it.
    Run { probes: Vec<Probe>, time_left: std::time::Duration },
}

/// One experiment on freshly loaded code. Arguments are the source text of a list.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Probe {
    /// Gives an [`Observation`]. `row` is the example that the arguments come from.
    Call { args: String, row: Option<usize>, patient: bool },
    /// Gives a [`Repetition`].
    Repeat { earlier: String, args: String },
    /// Gives a [`Measurement`].
    Measure { args: String, mode: Mode },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Mode {
    /// Follows reads of the arguments and writes to them.
    Watch,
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
    /// It ran out of fuel, or its promise never settled.
    Pending,
    /// It ran out of stack, memory or time, or crashed the engine.
    #[default]
    Starved,
    /// It used something that the tracer lacks, or that differs between engines.
    Limited,
    /// The input lies outside the domain.
    Refused,
    /// The reference has no answer for the input.
    Unanswered,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Observation {
    pub ending: Ending,
    pub limit: Option<String>,
    /// Whether the reference ran out of fuel.
    pub is_slow: bool,
    pub actual: String,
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
    /// Whether the result is a promise, an iterator or a function, which does its work later.
    pub deferred: bool,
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
