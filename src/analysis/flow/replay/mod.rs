//! Shows that some input takes a path.
//!
//! The abstract walk says what may happen. A replay is the same walk from one concrete input, with loops unrolled.
//! Where it knows too little it forks like any walk, so an event on a path that never forked is sure to happen.

mod domains;
mod fitting;
mod growth;
mod guesses;
mod run;
mod samples;
mod search;
mod sites;
mod stretching;
mod tally;

use std::ops::Range;
use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

pub use self::fitting::Fit;
pub use self::growth::Accused;
pub use self::search::{Reachability, Replays};
pub use self::sites::{Sighting, Site};
use super::exact::HeldEvents;
use super::expressions::Arguments;
use super::interpreter::Interpreter;
use super::library::Use;
use super::log::*;
use super::state::{Key, State};
use super::value::{Value, kinds};
use crate::frontend::ir::{Atom, ExprId, Span};
use crate::inputs::{Hints, Random};

/// How many constants of each kind are kept.
const MOST_CONSTANTS: usize = 64;

#[derive(Clone, Default)]
pub struct Replay {
    /// What the clock and the random source give is ours to choose.
    seed: u64,
    ticks: u32,
    /// An argument holds a list whose type is not read, and may be a tuple.
    may_have_tuple: bool,
    /// Set when growth is measured.
    tally: Option<tally::Tally>,
    /// The objects that were made in steps of loops which have ended, in order.
    past: Vec<Range<u32>>,
    pub generators: FxHashMap<ObjectId, HeldEvents>,
    /// How many events had been logged when the first timer was set.
    first_timer: Option<usize>,
    /// A call that begins when the checked one first pauses: the function, its receiver and its arguments.
    intruder: Option<Rc<(Value, Value, Arguments)>>,
    /// While that call runs: the state in which it has paused in its turn, once it has.
    intrusion: Option<Option<State>>,
}

impl Replay {
    pub fn random(&mut self) -> f64 {
        let mut random = Random(self.seed);
        let unit = random.unit();
        self.seed = random.0;
        unit
    }

    pub fn now(&mut self) -> f64 {
        self.ticks += 1 + (self.random().powi(8) * 1e7) as u32 % 10_000_000;
        self.ticks %= 1 << 31;
        1_700_000_000_000.0 + f64::from(self.ticks)
    }

    pub fn end_iteration(&mut self, made: Range<u32>) {
        self.past.truncate(self.past.partition_point(|range| range.start < made.start));
        match self.past.last_mut() {
            Some(last) if last.end == made.start => last.end = made.end,
            _ => self.past.extend((!made.is_empty()).then_some(made)),
        }
    }

    pub fn is_from_past_iteration(&self, object: ObjectId) -> bool {
        self.past.get(self.past.partition_point(|range| range.end <= object.0)).is_some_and(|it| it.contains(&object.0))
    }
}

/// The constants that a call meets, near which its behaviour may change.
#[derive(Clone, Default)]
pub struct Constants {
    numbers: IndexSet<u64>,
    texts: IndexSet<Atom>,
    patterns: IndexSet<(Atom, Atom)>,
    /// The largest that could cap a size, whether or not `numbers` had room for it.
    largest: f64,
}

impl Constants {
    pub fn add(&mut self, value: &Value) {
        let size = value.constant().map(f64::abs).filter(|size| *size <= super::MANY_KEYS);
        self.largest = self.largest.max(size.unwrap_or_default());
        if let Some(number) =
            value.constant().filter(|number| number.is_finite() && self.numbers.len() < MOST_CONSTANTS)
        {
            self.numbers.insert(number.to_bits());
        }
        self.add_texts(value.options.iter().filter(|_| value.is(kinds::STRING)).flat_map(|options| options.iter()));
    }

    pub fn add_texts<'t>(&mut self, texts: impl Iterator<Item = &'t Atom>) {
        let room = MOST_CONSTANTS.saturating_sub(self.texts.len());
        self.texts.extend(texts.filter(|text| !text.is_empty() && text.len() <= 64).take(room).cloned());
    }

    pub fn add_pattern(&mut self, regex: Option<(Atom, Atom)>) {
        self.patterns.extend(regex);
    }

    fn hints(&self) -> Hints {
        let numbers = self.numbers.iter().copied().map(f64::from_bits);
        let regexes = self.patterns.iter().map(|(source, flags)| (source.to_string(), flags.to_string()));
        Hints::of(numbers, self.texts.iter().map(|text| text.as_str()), regexes.collect())
    }
}

impl Interpreter<'_> {
    /// Whether each object stands for itself, and each step is taken on its own.
    pub fn is_unrolling(&self) -> bool {
        self.replay.is_some() && self.region == RegionId::ROOT
    }

    /// Ends a replay that cannot tell what happens next, or whether anything does.
    pub fn give_up(&mut self) {
        if self.replay.is_some() && self.phase != Origin::Module {
            (self.fuel, self.state.live) = (0, false);
        }
    }

    /// A list was drawn with a length that its type may rule out, so a test for a certain length shows nothing.
    pub fn doubt_length(&mut self, operands: [ExprId; 2]) {
        let (program, [left, right]) = (self.program, operands);
        let is_test = |length, other| {
            program.owner_of(program.defined(length), "length").is_some()
                && program.as_number(program.defined(other)).is_some_and(|it| it > 0.0)
        };
        if self.replay.as_ref().is_some_and(|it| it.may_have_tuple) && (is_test(left, right) || is_test(right, left)) {
            self.give_up();
        }
    }

    /// The names of a table that is searched are worth trying as inputs.
    pub fn notice_names(&mut self, table: ObjectId) {
        if self.replay.is_none() && self.phase == Origin::Fresh && self.log[table].origin != Origin::Fresh {
            let names = self.own_names(table);
            self.constants.add_texts(names.iter().take(8));
        }
    }

    /// So are the keys of a `Map`, and the elements of a list.
    pub fn notice_keys(&mut self, table: ObjectId) {
        let cells =
            self.state.cells(table).iter().filter(|(key, _)| matches!(key, Key::Keys | Key::Items | Key::Index(_)));
        cells.take(8).for_each(|(_, value)| self.constants.add(value));
    }

    pub fn note_timer(&mut self, call: &Use) {
        let events = self.log.events.len();
        if let Some(replay) = self.replay.as_mut().filter(|_| call.row.effect.is_some()) {
            replay.first_timer.get_or_insert(events);
        }
    }

    /// A timer's callback was taken to run when it was set, which it may now never do.
    pub(super) fn cancel_timers(&mut self) -> Option<Value> {
        let first = self.replay.as_ref()?.first_timer?;
        self.log.events.truncate(first);
        self.give_up();
        Some(Value::undefined())
    }

    /// A caller may start a second call as soon as the first has paused, and that runs until it pauses too.
    pub fn let_another_call_in(&mut self, span: Span) {
        let Some(replay) = self.replay.as_mut().filter(|_| self.running.is_empty() && self.state.certain) else {
            return;
        };
        if let Some(paused) = &mut replay.intrusion {
            *paused = Some(self.state.clone());
            self.state.live = false;
            return;
        }
        let Some(intruder) = replay.intruder.take().filter(|_| self.phase == Origin::Fresh) else { return };
        replay.intrusion = Some(None);
        let (stack, jumps) = (std::mem::take(&mut self.stack), std::mem::take(&mut self.jumps));
        let (context, events) = (self.context, self.log.events.len());
        self.begin(Origin::EarlierCall);
        self.is_awaited = true;
        self.call(&intruder.0, &intruder.1, &intruder.2, span);
        let paused = self.replay.as_mut().and_then(|replay| replay.intrusion.take()).flatten();
        let is_lost = !self.jumps.is_empty();
        (self.stack, self.jumps, self.phase, self.context) = (stack, jumps, Origin::Fresh, context);
        self.log.events.truncate(events);
        paused.into_iter().for_each(|state| self.state = state);
        if is_lost {
            self.give_up();
        }
    }
}
