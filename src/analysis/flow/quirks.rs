//! What built-ins do beyond their rows in the table: hidden state, code that they call, and throws.

use indexmap::IndexSet;

use super::expressions::Arguments;
use super::library::Use;
use super::log::*;
use super::machine::{Machine, Target};
use super::state::Key;
use super::value::{Value, kinds};
use crate::analysis::builtins::{Gives, Shape, Writes};
use crate::ir::Span;

/// These throw on ordinary bad input, which leaves a call's other work half done.
const REFUSERS: [&str; 7] =
    ["JSON.parse", "URL", "BigInt", "decodeURI", "decodeURIComponent", "atob", "structuredClone"];

/// These call the `toString` or `toJSON` of what they are given.
const PRINTERS: [&str; 4] = ["stringify", "join", "toString", "String"];

impl Machine<'_> {
    /// A noun phrase for a use of a built-in that its row does not describe.
    pub fn unmodelled(&self, call: &Use) -> Option<&'static str> {
        let Use { subject, args, .. } = call;
        let is_buffer = |object: ObjectId| {
            matches!(self.log[object].kind, ObjectKind::Untyped(_)) && self.log[object].name.ends_with("buffer")
        };
        let has_setter =
            |object: ObjectId| self.state.cells(object).iter().any(|(key, _)| matches!(key, Key::Setter(_)));
        let is_made_here = |object: ObjectId| self.log[object].origin == self.phase;
        Some(match call.name {
            "Array#slice" if subject.objects().any(|object| self.may_be_buffer(object)) => "a slice of a `Buffer`",
            "JSON.parse" if !args.get(0).refs.is_empty() => "a reviver",
            "Date" if call.given.more.is_some() => "a date of any number of parts",
            "Object.create" => "a property definition",
            "Object.assign" if subject.objects().any(has_setter) => "a setter",
            "Iterator#next" if !args.get(0).refs.is_empty() => "an object sent to a generator",
            "Promise.reject" if !subject.objects().all(is_made_here) => "a rejection with this object",
            "TextDecoder#decode" if !args.fixed.is_empty() => "a decoder with options",
            _ if matches!(call.row.gives, Gives::New(Shape::Typed, _))
                && (subject.may_be(kinds::FOREIGN) || subject.objects().any(is_buffer)) =>
            {
                "a view of a buffer"
            }
            _ => return None,
        })
    }

    /// The `slice` of a `Buffer` is a view. An argument may be one if its file names that type, if only in a comment.
    fn may_be_buffer(&self, object: ObjectId) -> bool {
        let Object { kind: ObjectKind::Untyped(_), span: Some(span), .. } = self.log[object] else { return false };
        let text = &self.program[span.unit].source.text;
        memchr::memmem::find_iter(text.as_bytes(), "Buffer").any(|at| {
            !text[..at].ends_with(char::is_alphanumeric) && !text[at + 6..].starts_with(char::is_alphanumeric)
        })
    }

    /// `list.splice(0)` and `map.set("key", x)` look at what was there, but mostly serve to replace it.
    pub fn notice_reset(&mut self, call: &Use, first_event: usize) {
        let first = call.args.get(0);
        let empties = call.row.writes == Writes::Splices && call.args.fixed.len() == 1 && first.constant() == Some(0.0);
        let replaces = call.row.writes == Writes::SetsKey && first.is_same_constant(&first);
        if replaces && self.phase == Origin::Fresh {
            self.overwritten.extend(call.subject.objects().filter(|object| self.log[*object].origin.is_shared()));
        }
        let is_overwritten =
            |this: &Self, object| this.shape(object) == Some(Shape::Map) && this.overwritten.contains(&object);
        self.doubt_carried(first_event, |this, object| {
            call.subject.objects().any(|own| own == object) && (empties || is_overwritten(this, object))
        });
    }

    pub fn hidden_steps(&mut self, call: &Use) {
        let (span, subject) = (call.span, &call.subject);
        if call.name.starts_with("URL") && call.member != "canParse" {
            self.record(span, What::UnknownCost("a URL or its query".into()));
        }
        let is_converted = matches!(call.name, "isNaN" | "isFinite") || call.name.ends_with("Error");
        if is_converted && call.name != "AggregateError" {
            self.converts(subject, span);
        }
        for object in call.receiver.objects().chain(subject.objects()) {
            if matches!(self.shape(object), Some(Shape::Date | Shape::Host(_) | Shape::Iterator)) {
                self.load(object, &Key::Length, span);
            }
        }
        if matches!(call.row.gives, Gives::New(Shape::Iterator, _)) {
            self.views.retain(|(made, ..)| *made != span);
            for object in subject.objects().filter(|object| self.shape(*object).is_some()).collect::<Vec<_>>() {
                self.views.push((span, object, self.reachable(&self.state, [object])));
            }
        }
        let regex = call.args.get(0);
        let is_sticky = |object: ObjectId| {
            self.state
                .get(object, &Key::Name("flags".into()))
                .and_then(|flags| flags.text.clone())
                .is_some_and(|flags| flags.contains('y') && !flags.contains('g'))
        };
        if matches!(call.member, "match" | "replace") && regex.objects().any(is_sticky) {
            self.advance(&regex, Value::default(), span);
        }
        if PRINTERS.contains(&call.member) && call.member != "String" {
            let hook = Key::Name(if call.member == "stringify" { "toJSON" } else { "toString" }.into());
            let records = self
                .reachable(&self.state, subject.objects())
                .into_iter()
                .filter(|object| self.shape(*object) == Some(Shape::Record));
            for object in records.take(64).collect::<Vec<_>>() {
                let mut method = self.inherited(object, &hook, span).unwrap_or_default();
                // A hook that is itself one of these would lead straight back here.
                method.refs.retain(|found| {
                    !matches!(&self.log[found.object].kind, ObjectKind::Builtin(name) if PRINTERS.iter().any(|it| name.ends_with(it)))
                });
                if !method.refs.is_empty() {
                    self.call(&method, &Value::object(object), &Arguments::default(), span);
                }
            }
        }
        if REFUSERS.contains(&call.name) && self.phase == Origin::EarlierCall {
            let refused = self.split_on(None, None, Test::default());
            self.leave(Target::Throw, refused);
        }
    }

    /// Whether a value is an argument whose domain holds whole numbers only.
    pub fn is_declared_integer(&self, value: &Value) -> bool {
        let is_plain = value.kinds == kinds::NUMBER && value.refs.is_empty() && value.range.whole;
        is_plain && value.measure.as_ref().is_some_and(|own| self.declared.contains(own))
    }

    /// A query's pairs are not modelled. An iterator's elements are taken when it is made, though it would see later ones.
    pub fn notice_unseen_elements(&mut self, source: &Value, span: Span) {
        if source.objects().any(|object| self.shape(object) == Some(Shape::Host("URLSearchParams"))) {
            self.record(span, What::Unknown { what: "the pairs of a query".into(), sees_input: true });
        }
        let is_stale = |(made, container, held): &(Span, ObjectId, IndexSet<ObjectId>)| {
            source.objects().any(|object| self.log[object].span == Some(*made))
                && !self.reachable(&self.state, [*container]).is_subset(held)
        };
        if self.views.iter().any(is_stale) {
            self.record(
                span,
                What::Unknown { what: "an iterator over a container that has changed".into(), sees_input: true },
            );
        }
    }

    /// Reading an iterator uses it up, which matters if it outlives the call.
    pub fn consume(&mut self, source: &Value, span: Span) {
        self.notice_unseen_elements(source, span);
        let mut shared = source.narrowed(0, true);
        shared.refs.retain(|found| {
            self.shape(found.object) == Some(Shape::Iterator) && self.log[found.object].origin == Origin::Module
        });
        if !shared.refs.is_empty() && self.phase != Origin::Module {
            self.mutate(Writes::InPlace, &shared, &Arguments::default(), span);
        }
    }
}
