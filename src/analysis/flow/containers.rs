//! The containers that built-ins make: how long they are, and what they share with their sources.

use rustc_hash::FxHashMap;

use super::expressions::Arguments;
use super::library::{RESULTS, Use};
use super::log::*;
use super::machine::Machine;
use super::properties::{FEW_KEYS, key_count};
use super::state::Key;
use super::value::{Value, kinds, taint};
use crate::analysis::builtins::{Cost, Holds, Shape};
use crate::analysis::interval::Interval;
use crate::analysis::linear::Lin;
use crate::ir::{BinaryOp, ExprId, Kind, Node, Span};

impl Machine<'_> {
    pub fn container(&mut self, call: &Use, shape: Shape, holds: Holds, results: &Value) -> Value {
        let Use { member, subject, args, span, .. } = call;
        let span = *span;
        let is_count = |value: &Value| value.is(kinds::NUMBER) || value.is_untyped();
        let is_sized =
            call.given.fixed.len() == 1 && is_count(subject) && (call.name == "Array" || shape == Shape::Typed);
        let is_absent = subject.narrowed(!kinds::NULLISH, true).is_never();
        let size =
            if is_absent || is_sized || holds == Holds::Nothing { Lin::default() } else { self.size(subject, span) };
        let whole = size.clone();
        let (length, mut items, mut keys) = match holds {
            _ if is_sized => (self.count_from(subject, span), Value::default(), Value::default()),
            Holds::Arguments if shape == Shape::Array => return self.array(call.given, span, 0),
            Holds::Arguments if shape == Shape::Promise => return self.promise(subject, span),
            Holds::Results if shape == Shape::Promise => return self.promise(results, span),
            Holds::Arguments => (call.given.count(), Value::default(), Value::default()),
            _ if is_absent => Default::default(),
            Holds::Numbers if *member == "encode" => (self.about(&size), Value::default(), Value::default()),
            Holds::Nothing | Holds::Numbers => (size, Value::default(), Value::default()),
            Holds::All | Holds::Results if !results.is_never() => (size, results.clone(), Value::default()),
            Holds::All | Holds::Results => (size, self.elements(subject, span), Value::default()),
            Holds::Some if *member == "slice" => {
                (self.slice_length(call, &size), self.elements(subject, span), Value::default())
            }
            Holds::Some if *member == "splice" && args.get(1).constant().is_some() => {
                (self.count_from(&args.get(1), span), self.elements(subject, span), Value::default())
            }
            Holds::Some if *member == "next" => {
                (Lin::default(), self.elements(subject, span).join(&Value::of(kinds::BOOL)), Value::default())
            }
            Holds::Some if args.get(0).objects().any(|callback| self.limits_index(callback)) => {
                let count = self.symbol(Source::Derived, Interval::LENGTHS, true);
                self.define(&count, vec![count.at_most(&size)]);
                (count, self.elements(subject, span), Value::default())
            }
            Holds::Some => (self.up_to(&size), self.elements(subject, span), Value::default()),
            Holds::Keys => (size, self.keys(subject, span), Value::default()),
            Holds::Values => (size, self.values(subject, span), Value::default()),
            Holds::Entries => (size, self.many_of(span, |this| this.entry(subject, span)), Value::default()),
            Holds::Pairs => {
                let pair = self.elements(subject, span);
                let [key, value] = [0.0, 1.0]
                    .map(|at| self.member(&pair.clone().join(&Value::string("".into())), &Value::number(at), span));
                (self.up_to(&size), value, key)
            }
            Holds::Groups => {
                let members =
                    Arguments { more: Some((self.elements(subject, span), self.up_to(&size))), ..Arguments::default() };
                (self.up_to(&size), self.many_of(span, |this| this.array(&members, span, 3)), results.clone())
            }
            Holds::Pieces => self.pieces(call, size),
            Holds::Joined => self.joined(call, size),
            Holds::Flattened => {
                let outer = if results.is_never() { self.elements(subject, span) } else { results.clone() };
                let outer = self.measured(outer);
                let (widest, mut items) = self.flattened(&outer, span);
                for _ in 0..if call.member == "flat" && !args.fixed.is_empty() { 3 } else { 0 } {
                    items = items.join(&self.flattened(&items, span).1);
                    self.record(span, What::UnknownCost("`flat` with a depth".into()));
                }
                (self.product(size, widest, Interval::LENGTHS), items, Value::default())
            }
        };
        match shape {
            Shape::Set => keys = std::mem::take(&mut items),
            Shape::Typed => items = Value::number_in(typed_range(call.name)).tainted(items.taint | subject.taint),
            Shape::Promise => items = self.all_settled(&items, length.clone(), span),
            _ => {}
        }
        let length = match key_count(&keys) {
            most @ 1.0..=FEW_KEYS => self.extreme(&length, &Lin::from(most as i128), false, Interval::whole(0.0, most)),
            _ => length,
        };
        if call.row.cost == Cost::Result {
            self.work(member, if is_sized { &items } else { subject }, length.clone(), Work::Scan, span);
        }
        let mut made = self.create(shape, length.clone(), span, 0);
        for object in made.objects() {
            if let Some(Event { what: What::Creates { length, .. }, .. }) =
                self.log.events.last_mut().filter(|_| shape == Shape::Iterator)
            {
                // An iterator is a view, and takes no room for its elements.
                *length = Lin::default();
            }
            let source = if results.is_never() || holds == Holds::Some {
                subject.only_object()
            } else {
                self.sites.get(&(span, self.context, RESULTS)).copied()
            };
            match (holds, source) {
                (Holds::Pieces, _) if *member != "exec" => {
                    self.record(span, What::Loads(object, Load::Of(whole.clone())))
                }
                (Holds::All | Holds::Some | Holds::Results | Holds::Keys | Holds::Values, Some(source)) => {
                    self.record(span, What::Loads(object, Load::From(source)));
                }
                _ => self.loads_many(object, &items.join(&keys), span),
            }
            self.log.object_mut(object).wraps = !matches!(call.name, "Int32Array" | "Float64Array");
            for (key, value) in [(Key::Items, &items), (Key::Keys, &keys)] {
                if !value.is_never() {
                    self.initialise(object, key, value.clone(), span);
                }
            }
            if !keys.is_never() {
                self.record(
                    span,
                    What::Grows { object, length: length.clone(), growth: Growth::ByKey(keys.clone().into()) },
                );
            }
        }
        let is_copy = !matches!(shape, Shape::Set | Shape::Map | Shape::Record) && !is_sized;
        made.taint |= if is_copy { subject.taint & taint::MAIN } else { 0 };
        if matches!(*member, "match" | "exec") {
            made.kinds |= kinds::NULL;
            made.taint |= taint::DATA;
        }
        made
    }

    /// Whether a callback holds its second parameter against a limit, and so may pass few elements however many it sees.
    fn limits_index(&self, callback: ObjectId) -> bool {
        let (ObjectKind::Closure { function, .. }, program) = (&self.log[callback].kind, self.program) else {
            return false;
        };
        let Some(&index) = program[*function].params.get(1) else { return false };
        let is_index = |id: ExprId| matches!(program[id].kind, Kind::Var(var) if var == index);
        let is_literal = |id: ExprId| matches!(program[id].kind, Kind::Literal(_));
        let mut found = false;
        for statement in &program[*function].body {
            program.walk(Node::Stmt(statement), &mut |node| {
                let Node::Expr(id) = node else { return };
                found |= match program[id].kind {
                    Kind::Binary(BinaryOp::Lt | BinaryOp::LtEq, low, high)
                    | Kind::Binary(BinaryOp::Gt | BinaryOp::GtEq, high, low) => {
                        is_index(low) || (is_index(high) && !is_literal(low))
                    }
                    Kind::Binary(BinaryOp::EqEq | BinaryOp::EqEqEq, left, right) => [(left, right), (right, left)]
                        .into_iter()
                        .any(|(own, other)| is_index(own) && !matches!(program[other].kind, Kind::Call { .. })),
                    _ => false,
                };
            });
        }
        found
    }

    /// Creates objects that stand for one per element of a result.
    fn many_of(&mut self, span: Span, create: impl FnOnce(&mut Self) -> Value) -> Value {
        let made = create(self);
        for object in made.objects().filter(|object| self.log[*object].span == Some(span)).collect::<Vec<_>>() {
            self.make_many(object);
        }
        made
    }

    fn all_settled(&mut self, promises: &Value, count: Lin, span: Span) -> Value {
        let settled = self.awaited(promises, span);
        let all = Arguments { more: Some((settled.clone(), count)), ..Arguments::default() };
        self.array(&all, span, 3).join(&settled)
    }

    fn pieces(&mut self, call: &Use, size: Lin) -> (Lin, Value, Value) {
        if call.member == "split" && call.args.get(0).text.as_deref() == Some("") {
            return (size, self.any_character(&call.subject), Value::default());
        }
        let alphabet =
            if call.subject.is(kinds::STRING) { call.subject.alphabet } else { Value::of(kinds::STRING).alphabet };
        let measure = Some(self.up_to(&size));
        let mut piece = Value { measure, alphabet, ..Value::of(kinds::STRING) }.tainted(call.subject.taint);
        if call.member == "matchAll" {
            let groups = Arguments { more: Some((piece, Lin::from(16))), ..Arguments::default() };
            piece = self.many_of(call.span, |this| this.array(&groups, call.span, 3));
        }
        (if call.member == "exec" { Lin::from(16) } else { self.up_to(&(size + 1)) }, piece, Value::default())
    }

    fn joined(&mut self, call: &Use, mut length: Lin) -> (Lin, Value, Value) {
        let mut items =
            if length.as_constant() == Some(0) { Value::default() } else { self.elements(&call.subject, call.span) };
        for part in call.args.fixed.iter() {
            let (count, added) = match call.member {
                "with" | "toSpliced" => (Lin::from(1), part.clone()),
                "concat" => self.flattened(part, call.span),
                _ => (self.size(part, call.span), self.elements(part, call.span)),
            };
            (length, items) = (length + count, items.join(&added));
        }
        if let Some((part, count)) = &call.args.more {
            let (widest, added) = self.flattened(part, call.span);
            (length, items) = (length + self.product(count.clone(), widest, Interval::LENGTHS), items.join(&added));
        }
        (length, items, Value::default())
    }

    /// What `concat` makes of one argument: an array's elements, or else the value itself.
    fn flattened(&mut self, value: &Value, span: Span) -> (Lin, Value) {
        let (mut arrays, mut others) = (value.narrowed(0, true), value.clone());
        arrays.refs.retain(|found| {
            self.is_list(found.object) || self.shape(found.object).is_none() && !self.is_callable(found.object)
        });
        others.refs.retain(|found| !self.is_list(found.object));
        if arrays.refs.is_empty() {
            return (Lin::from(1), others);
        }
        let count = self.size(&arrays, span) + i128::from(!others.narrowed(!kinds::NULLISH, true).is_never());
        (count, self.elements(&arrays, span).join(&others))
    }

    pub fn deep_copy(&mut self, value: &Value, span: Span, copies: &mut FxHashMap<ObjectId, ObjectId>) -> Value {
        let mut copy = Value { refs: Vec::new(), ..value.clone() };
        for source in value.objects() {
            if let Some(known) = copies.get(&source) {
                copy = copy.join(&Value::object(*known));
                continue;
            }
            let Some(shape) = self.shape(source) else {
                copy = copy.join(&self.untyped(self.phase, self.log[source].name.clone(), span));
                continue;
            };
            let length = self.size(&Value { refs: Value::object(source).refs, ..value.narrowed(0, true) }, span);
            let object = self.allocate(ObjectKind::Data(shape), span, 16 + u64::from(source.0));
            self.record(span, What::Creates { object, length });
            copies.insert(source, object);
            self.record(span, What::Loads(object, Load::From(source)));
            if self.log[source].many {
                self.make_many(object);
            }
            for (key, _) in self.state.cells(source).to_vec() {
                let part = self.load(source, &key, span).unwrap_or_default();
                let part = self.deep_copy(&part, span, copies);
                self.initialise(object, key, part, span);
            }
            copy.refs.extend(Value::object(object).refs);
        }
        copy
    }
}

fn typed_range(name: &str) -> Interval {
    match name.split('.').next() {
        Some("Uint8Array" | "Uint8ClampedArray" | "Buffer") => Interval::whole(0.0, 255.0),
        _ if name.starts_with("Uint") => Interval::LENGTHS,
        _ if name.starts_with("Int") => Interval::INTEGERS,
        _ => Interval::ALL,
    }
}
