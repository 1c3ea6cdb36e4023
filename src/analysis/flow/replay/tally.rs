//! What a replay counts, by which growth is measured. A count may be too high, and is never too low.

use rustc_hash::FxHashMap;

use super::super::interpreter::Interpreter;
use super::super::library::Use;
use super::super::log::{ObjectId, Origin};
use super::super::state::Key;
use super::super::value::{Value, kinds};
use crate::builtins::{Calls, Cost, Gives, Member};
use crate::frontend::ir::Span;

#[derive(Clone, Default)]
pub struct Tally {
    /// The steps of each loop, the calls of each function, and the elements that each built-in goes through.
    pub steps: FxHashMap<Span, f64>,
    /// The most that each object has held.
    pub peaks: FxHashMap<ObjectId, f64>,
    /// Some of the call was not followed step by step.
    pub is_rough: bool,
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
        }
    }

    /// Notes how much an object holds after a write at `span`.
    pub fn count_held(&mut self, object: ObjectId, length: Option<f64>, span: Span) {
        if self.tally().is_some() {
            let held = length.or_else(|| self.extent_of(&Value::object(object)));
            self.count_steps(span, held.map(|_| 0.0));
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
