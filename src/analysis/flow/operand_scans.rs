//! The passes that a built-in makes over something other than its subject: an argument as in `ys.concat(xs)`, what a
//! callback returns as in `ys.flatMap(() => xs)`, or a part of the subject as in `JSON.stringify([xs, xs])`.

use rustc_hash::FxHashMap;

use super::interpreter::Interpreter;
use super::library::Use;
use super::log::*;
use super::state::Key;
use super::value::{Value, kinds, provenance};
use crate::builtins::{Argument, Calls, Cost, Gives, Holds, Member};
use crate::frontend::ir::{PROTO, Span};

/// Scans are counted up to this, which stands for any number.
const MANY: u8 = 2;

fn repeated(scans: u8) -> u8 {
    scans.min(1) * MANY
}

fn sum(first: u8, second: u8) -> u8 {
    (first + second).min(MANY)
}

impl Interpreter<'_> {
    /// `results` is what the callback returned.
    pub fn notice_operand_scans(&mut self, call: &Use, results: &Value) {
        if self.replay.is_some() || call.row.cost == Cost::Constant {
            return;
        }
        let is_flat = call.row.gives == Gives::Like(Holds::Flattened);
        let is_deep = call.row.cost == Cost::Deep || call.is(Member::Flat);
        let scans = |value: &Value| {
            if is_deep { self.scans_below(value, &mut FxHashMap::default()) } else { self.scans(value) }
        };
        let first = call.given.fixed.len() - call.args.fixed.len().min(call.given.fixed.len());
        let of_argument = |at: usize, value: &Value| match call.row.argument(first + at) {
            // A separator, a filler or a replacement is copied each time it is used.
            Some(Argument::Text | Argument::Primitive | Argument::Any) if call.row.gives == Gives::Text => {
                repeated(self.scans(value))
            }
            Some(Argument::Any) if !call.is(Member::Concat) => 0,
            Some(Argument::Number | Argument::Callback) | None => 0,
            // It is the one sequence that `set` reads, and is charged as its subject.
            _ if call.is(Member::Set) => 0,
            Some(_) => scans(value),
        };
        let own = if call.is(Member::Set) { 0 } else { self.scans(&call.subject) };
        let counts = [
            if call.is(Member::Repeat) { repeated(own) } else { own.max(u8::from(is_deep) * scans(&call.subject)) },
            call.args.more.as_ref().map_or(0, |(any, _)| repeated(of_argument(call.args.fixed.len(), any))),
            if is_flat || call.row.calls == Calls::Replace { repeated(scans(results)) } else { 0 },
        ];
        let arguments = call.args.fixed.iter().enumerate().map(|(at, value)| of_argument(at, value));
        let all = counts.into_iter().chain(arguments).fold(0, sum);
        self.record_scans(call.name(), all, own, call.span);
    }

    /// For a container that is made into text.
    pub fn notice_scans_below(&mut self, name: &str, list: &Value, span: Span) {
        self.record_scans(name, self.scans_below(list, &mut FxHashMap::default()), self.scans(list), span);
    }

    /// For a replacement that quotes the text beside each match.
    pub fn notice_rescans(&mut self, call: &Use) {
        let own = self.scans(&call.subject);
        self.record_scans(call.name(), repeated(own), own, call.span);
    }

    /// For a concatenation: one scan of `s + s` reads the input twice.
    pub fn notice_repeated_input(&mut self, first: &Value, second: &Value, span: Span) {
        if (first.provenance | second.provenance) & provenance::MAIN != 0 {
            self.record_scans("+", sum(self.scans(first), self.scans(second)), 1, span);
        }
    }

    fn record_scans(&mut self, name: &str, all: u8, of_subject: u8, span: Span) {
        if all > of_subject {
            self.record(span, EventKind::ScansOperand { name: name.into(), is_once: all < MANY });
        }
    }

    /// 1 if reading through a value may be a pass over the main parameter.
    fn scans(&self, value: &Value) -> u8 {
        let is_long = |object: ObjectId| {
            self.is_untyped(object) || self.state.get(object, &Key::Length).is_some_and(|it| !it.is_constant())
        };
        // A declared length bounds the main parameter too, and does not make it short.
        let is_short = value.is_constant() || (value.range.is_finite() && value.provenance & provenance::MAIN == 0);
        let is_long_text = value.may_be(kinds::STRING) && !is_short;
        u8::from((is_long_text || value.objects().any(is_long)) && self.sequence(value).is_counted())
    }

    /// The passes that reading a value and all that it holds may make. `known` has the count within each object.
    fn scans_below(&self, value: &Value, known: &mut FxHashMap<ObjectId, u8>) -> u8 {
        let mut most = 0;
        for object in value.objects().filter(|object| self.shape(*object).is_some()) {
            if !known.contains_key(&object) {
                known.insert(object, 0);
                let mut within = 0;
                for (key, part) in self.state.cells(object).iter().filter(|(key, _)| *key != Key::Name(PROTO.into())) {
                    let scans = self.scans_below(part, known);
                    within = sum(within, if matches!(key, Key::Items | Key::Keys) { repeated(scans) } else { scans });
                }
                known.insert(object, within);
            }
            most = most.max(known[&object]);
        }
        sum(self.scans(value), most)
    }
}
