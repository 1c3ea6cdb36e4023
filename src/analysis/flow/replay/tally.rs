//! What a replay counts, by which growth is measured. A count may be too high, and is never too low, unless it
//! is called sure.

use rustc_hash::FxHashMap;

use super::super::interpreter::Interpreter;
use super::super::library::Use;
use super::super::log::{ObjectId, Origin};
use super::super::state::Key;
use super::super::value::{Value, kinds};
use super::growth::Accused;
use crate::base::js_value::Data;
use crate::base::regex::Matcher;
use crate::builtins::{Calls, Cost, Gives, Member};
use crate::frontend::ir::{FnId, Span};

const MOST_MATCH_STEPS: u64 = 200_000;

#[derive(Clone, Default)]
pub struct Tally {
    /// The steps of each loop, the calls of each function, and the elements that each built-in goes through.
    pub steps: FxHashMap<Span, f64>,
    /// The most that each object has held.
    pub peaks: FxHashMap<ObjectId, f64>,
    /// Some of the call was not followed step by step.
    pub is_rough: bool,
    /// Counts that are never too high: of steps, of the calls under way, and of what one object of a place holds.
    sure_steps: FxHashMap<Span, f64>,
    depths: FxHashMap<Span, f64>,
    sure_peaks: FxHashMap<Option<Span>, f64>,
}

impl Tally {
    pub fn surely(&self, accused: Accused) -> f64 {
        let count = match accused {
            Accused::Steps(site) => self.sure_steps.get(&site),
            Accused::Depth(function) => self.depths.get(&function),
            Accused::Memory { creator, .. } => self.sure_peaks.get(&creator),
            Accused::Flattening => None,
        };
        count.copied().unwrap_or_default()
    }
}

impl Interpreter<'_> {
    fn tally(&mut self) -> Option<&mut Tally> {
        self.replay.as_mut().filter(|_| self.phase == Origin::Fresh)?.tally.as_mut()
    }

    /// `None` is an amount that is not known.
    pub fn count_steps(&mut self, span: Span, amount: Option<f64>) {
        if let Some(tally) = self.tally() {
            *tally.steps.entry(span).or_default() += amount.unwrap_or_default();
            tally.is_rough |= amount.is_none();
        }
    }

    /// Steps that the call is sure to take.
    pub fn count_surely(&mut self, span: Span, amount: f64) {
        let is_sure = self.state.certain && self.state.live;
        if let Some(tally) = self.tally().filter(|_| is_sure) {
            *tally.sure_steps.entry(span).or_default() += amount;
        }
    }

    /// One step of a loop.
    pub fn count_step(&mut self, span: Span) {
        self.count_steps(span, Some(1.0));
        self.count_surely(span, 1.0);
    }

    pub fn count_call(&mut self, function: FnId) {
        if self.tally().is_some() {
            let (span, depth) =
                (self.program[function].name_span, self.stack.iter().filter(|it| it.function == function).count());
            self.count_step(span);
            let (is_sure, tally) = (self.state.certain, self.tally());
            tally
                .filter(|_| is_sure)
                .into_iter()
                .map(|it| it.depths.entry(span).or_default())
                .for_each(|it| *it = it.max(depth as f64));
        }
    }

    /// What a backtracking engine does on one search.
    pub fn count_match(&mut self, source: &str, flags: &str, text: &[u16], finds_all: bool, span: Span) {
        if self.tally().is_some()
            && let (Some(matcher), Ok(text)) = (Matcher::new(source, flags), String::from_utf16(text))
        {
            self.count_surely(span, matcher.steps(&text, 0, finds_all, MOST_MATCH_STEPS) as f64);
        }
    }

    /// `before` is the size that the subject had.
    pub fn count_builtin(&mut self, call: &Use, before: Option<f64>, result: &Value) {
        if self.tally().is_some() {
            let amount =
                match call.row.cost {
                    // The steps of a search with a callback are counted one by one.
                    Cost::Constant if matches!(call.row.calls, Calls::Never | Calls::Until) => Some(0.0),
                    Cost::Search
                        if call.row.gives == Gives::Position
                            && let Some(at) = result.constant().filter(|at| *at >= 0.0) =>
                    {
                        if call.is(Member::LastIndexOf) { before.map(|length| length - at) } else { Some(at + 1.0) }
                    }
                    Cost::Result if call.builtin.gives_view_of_text() => Some(1.0),
                    Cost::Result if call.row.calls == Calls::Never => self.extent_of(result),
                    _ => before.zip(self.extent_of(result)).map(|(subject, result)| subject.max(result)),
                };
            self.count_steps(call.span, amount);
            let has_missed = result.exact().is_some_and(|it| matches!(it, Data::Bool(false) | Data::Number(-1.0)));
            let is_whole = match call.row.cost {
                Cost::Search => has_missed && call.args.fixed.len() == 1 && call.row.calls == Calls::Never,
                Cost::Linear | Cost::Sort => call.args.fixed.len() < 2 || call.is(Member::Concat),
                cost => cost == Cost::Result,
            };
            if is_whole && !call.subject.may_be(kinds::STRING) {
                self.count_surely(call.span, amount.unwrap_or_default());
            }
        }
    }

    /// Notes how much an object holds after a write at `span`.
    pub fn count_held(&mut self, object: ObjectId, length: Option<f64>, span: Span) {
        if self.tally().is_some() {
            let held = length.or_else(|| self.extent_of(&Value::object(object)));
            self.count_steps(span, held.map(|_| 0.0));
            let (creator, length) =
                (self.log[object].span, self.state.get(object, &Key::Length).and_then(|it| it.constant()));
            let is_dense = self.state.certain && length.is_some_and(|it| it <= self.state.cells(object).len() as f64);
            let sure = self.tally().filter(|_| is_dense).map(|tally| tally.sure_peaks.entry(creator).or_default());
            sure.into_iter().for_each(|peak| *peak = peak.max(length.unwrap_or_default()));
            let peak = self.tally().map(|tally| tally.peaks.entry(object).or_default());
            peak.into_iter().for_each(|peak| *peak = peak.max(held.unwrap_or_default()));
        }
    }

    /// How many elements, properties or code units a value has.
    pub fn extent_of(&self, value: &Value) -> Option<f64> {
        let Some(object) = value.sure_object() else {
            let length = if value.may_be(kinds::STRING) { value.range.high } else { 0.0 };
            return Some(length).filter(|length| length.is_finite() && value.refs.is_empty());
        };
        let cells = self.state.cells(object);
        match (self.state.get(object, &Key::Source), self.state.get(object, &Key::Length)) {
            (Some(source), _) if self.log[object].view.is_some() => self.extent_of(source),
            (_, Some(length)) => length.constant().map(|length| if length > 0.0 { length } else { cells.len() as f64 }),
            _ => Some(if self.is_callable(object) { 0.0 } else { cells.len() as f64 }),
        }
    }
}
