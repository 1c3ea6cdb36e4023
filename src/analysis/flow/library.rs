//! Calls of built-ins, as the table describes them.

use super::expressions::Arguments;
use super::log::*;
use super::machine::{Machine, Target};
use super::state::Key;
use super::statements::BUILT_IN_LOOP;
use super::value::{Lookup, Ref, Value, kinds, taint};
use crate::analysis::builtins::{self, Builtin, Calls, Cost, Effect, Gives, Holds, Shape, Subject, Writes};
use crate::analysis::interval::Interval;
use crate::analysis::linear::Lin;
use crate::ir::{Assignment, Atom, PROTO, Span};

/// The part of a call that holds what its callback returns.
pub const RESULTS: u64 = 10;

/// One call of a built-in.
pub struct Use<'a> {
    pub name: &'a str,
    /// The name without its owner: `slice`, `max`.
    pub member: &'a str,
    pub row: &'static Builtin,
    pub receiver: Value,
    pub subject: Value,
    /// The arguments after the subject.
    pub args: Arguments,
    /// All the arguments.
    pub given: &'a Arguments,
    pub span: Span,
}

impl Machine<'_> {
    /// No `receiver` means `new`.
    pub fn call_builtin(&mut self, name: &Atom, receiver: Option<&Value>, given: &Arguments, span: Span) -> Value {
        self.record(span, What::UsesBuiltin(name.clone()));
        let this = receiver.cloned().unwrap_or_default();
        if let Some(result) = self.call_special(name, receiver.is_none(), &this, given, span) {
            return result;
        }
        let Some(row) = builtins::lookup(name) else {
            let handed: Vec<&Value> = given.each().chain(receiver).collect();
            return self.unknown(format!("the built-in `{}`", builtins::display(name)), &handed, span);
        };
        let reads_clock = name == "Date" && (receiver.is_some() || given.count().as_constant() == Some(0));
        if let Some(effect) = row.effect.or(reads_clock.then_some(Effect::Clock)) {
            self.record(span, What::Effect(effect, name.clone()));
        }
        let (subject, args) = match row.subject {
            Subject::Receiver => (this.narrowed(!kinds::NULLISH, true), given.clone()),
            Subject::FirstArgument => (given.get(0), given.skip(1)),
        };
        let member = name.rsplit(['.', '#']).next().unwrap_or(name);
        let mut call = Use { name, member, row, receiver: this, subject, args, given, span };
        if matches!(&**name, "Array.from" | "TypedArray.from") {
            call.subject = self.array_like(&call.subject, span);
        }
        if let Some(what) = self.unmodelled(&call) {
            return self.unknown(what.into(), &given.each().chain(receiver).collect::<Vec<_>>(), span);
        }
        let first_event = self.log.events.len();
        self.hidden_steps(&call);
        if call.subject.may_be(kinds::FOREIGN) && (row.cost != Cost::Constant || row.calls != Calls::Never) {
            self.record(span, What::UnknownCost("a value from unseen code".into()));
        }
        self.charge(&call);
        let results = self.run_callback(&call);
        let removed =
            matches!(row.writes, Writes::RemovesOne | Writes::Splices).then(|| self.result_of(&call, &results));
        if row.writes == Writes::Freezes && member == "freeze" {
            return self.freeze(call.subject, span);
        }
        self.mutate(row.writes, &call.subject, &call.args, span);
        let mut result = removed.unwrap_or_else(|| self.result_of(&call, &results));
        self.notice_reset(&call, first_event);
        if row.gives == Gives::New(Shape::Error, Holds::Nothing) {
            self.keep_causes(&result, given, span);
        }
        if (receiver.is_none() && !matches!(row.gives, Gives::New(..)))
            || (name.starts_with("set") && row.calls == Calls::Later)
        {
            // A boxed primitive, and a timer in Node, is an object.
            self.create(Shape::Host("Object"), Lin::default(), span, 13);
        }
        if row.writes == Writes::Advances {
            result = self.advance(&call.receiver, result, span);
        }
        result.kinds |= match &**name {
            "String#codePointAt" => kinds::UNDEFINED,
            "JSON.stringify" if call.subject.may_be(kinds::UNDEFINED) => kinds::UNDEFINED,
            "URLSearchParams#get" => kinds::NULL,
            _ => 0,
        };
        result.taint |= if member == "subarray" { taint::LOOSE } else { 0 };
        if result.constant().is_some() { result } else { self.measured(result) }
    }

    /// The built-ins that call functions or tie objects together in ways of their own.
    fn call_special(&mut self, name: &str, is_new: bool, this: &Value, args: &Arguments, span: Span) -> Option<Value> {
        let spread = |machine: &mut Self, list: Value| {
            let mut all = Arguments::default();
            machine.spread(&list, &mut all, span);
            all
        };
        Some(match name {
            "Function#call" => self.call(this, &args.get(0), &args.skip(1), span),
            "Function#bind" => self.bind(this, args, span),
            "Function#apply" => {
                let all = spread(self, args.get(1));
                self.call(this, &args.get(0), &all, span)
            }
            "Reflect.apply" => {
                let all = spread(self, args.get(2));
                self.call(&args.get(0), &args.get(1), &all, span)
            }
            "Reflect.construct" => {
                let all = spread(self, args.get(1));
                self.construct(&args.get(0), &all, span)
            }
            "Promise" if is_new => {
                let promise = self.create(Shape::Promise, Lin::default(), span, 0);
                let settle = self.builtin("Promise#settle");
                let settle = self.bind(&settle, &Arguments::of([promise.clone()]), span);
                self.call(&args.get(0), &Value::undefined(), &Arguments::of([settle.clone(), settle]), span);
                promise
            }
            "Promise#settle" => {
                let value = self.awaited(&args.get(0), span);
                this.objects().for_each(|promise| self.put(promise, Key::Items, value.clone(), true, span));
                Value::undefined()
            }
            "Object.create" if args.fixed.len() == 1 => {
                let record = self.create(Shape::Record, Lin::default(), span, 0);
                let prototype = args.get(0).narrowed(0, true);
                if let Some(object) = record.only_object().filter(|_| !prototype.is_never()) {
                    let is_untyped =
                        prototype.objects().any(|found| matches!(self.log[found].kind, ObjectKind::Untyped(_)));
                    let inherited = if is_untyped {
                        (Key::Items, self.values(&prototype, span))
                    } else {
                        (Key::Name(PROTO.into()), prototype)
                    };
                    self.initialise(object, inherited.0, inherited.1, span);
                }
                record
            }
            "RegExp" => {
                let source = args.get(0);
                let part = |machine: &mut Self, name: &str| machine.member(&source, &Value::string(name.into()), span);
                let copied = !source.refs.is_empty() && !source.is_untyped();
                let pattern = if copied { part(self, "source") } else { source.clone() };
                let flags = args
                    .fixed
                    .get(1)
                    .cloned()
                    .unwrap_or_else(|| if copied { part(self, "flags") } else { Value::string("".into()) });
                self.regex(&pattern, &flags, span)
            }
            "Array.isArray" => {
                let value = args.get(0);
                let arrays = value.objects().filter(|object| self.shape(*object) == Some(Shape::Array)).count();
                match arrays {
                    _ if value.is_untyped() => Value::of(kinds::BOOL).tainted(value.taint),
                    0 => Value::boolean(false),
                    _ if arrays == value.refs.len() && value.kinds == 0 => Value::boolean(true),
                    _ => Value::of(kinds::BOOL).tainted(taint::DATA),
                }
            }
            "Number.isInteger" | "Number.isFinite" if self.is_declared_integer(&args.get(0)) => Value::boolean(true),
            "eval" | "Function" => {
                self.replaced_builtin.get_or_insert(span);
                self.record(span, What::Unknown { what: format!("`{name}`"), sees_input: true });
                Value::foreign()
            }
            _ => return None,
        })
    }

    /// An error holds on to its `cause`, and an `AggregateError` to its list.
    fn keep_causes(&mut self, error: &Value, given: &Arguments, span: Span) {
        for (at, argument) in given.fixed.iter().enumerate().filter(|(_, argument)| !argument.refs.is_empty()) {
            let (name, held) = match at {
                0 if argument.objects().any(|object| self.is_list(object)) || argument.is_untyped() => {
                    let more = Some((self.elements(argument, span), Lin::from(1)));
                    ("errors", self.array(&Arguments { more, ..Arguments::default() }, span, 3))
                }
                0 => continue,
                _ => ("cause", self.member(&argument.narrowed(0, true), &Value::string("cause".into()), span)),
            };
            error.objects().for_each(|object| self.initialise(object, Key::Name(name.into()), held.clone(), span));
        }
    }

    /// `{ length: n }` as the array that it stands for.
    fn array_like(&mut self, source: &Value, span: Span) -> Value {
        let has_length = |object| {
            self.shape(object) == Some(Shape::Record) && self.state.get(object, &Key::Name("length".into())).is_some()
        };
        if !source.only_object().is_some_and(has_length) {
            return source.clone();
        }
        let length = self.member(source, &Value::string("length".into()), span);
        let length = self.count_from(&length, span);
        let events = self.log.events.len();
        let stand_in = self.create(Shape::Array, length, span, 9);
        let held = source
            .objects()
            .fold(Value::default(), |any, object| any.join(&self.contents(object, span)))
            .narrowed(0, true);
        stand_in
            .objects()
            .filter(|_| !held.is_never())
            .for_each(|object| self.initialise(object, Key::Items, held.clone(), span));
        self.log.events.truncate(events);
        stand_in
    }

    pub fn count_from(&mut self, count: &Value, span: Span) -> Lin {
        let number = self.number_of(count, span);
        let whole = self.rounded(&number, "floor");
        self.measured(whole).measure.unwrap_or_default()
    }

    fn freeze(&mut self, subject: Value, span: Span) -> Value {
        for found in &subject.refs {
            let is_own = self.log[found.object].origin == self.phase;
            // A frozen `Map` still takes entries, and a call may freeze an object that it has written to.
            if is_own && self.phase == Origin::Module && subject.refs.len() == 1 && !self.log[found.object].many {
                self.log.object_mut(found.object).frozen =
                    matches!(self.shape(found.object), Some(Shape::Record | Shape::Array));
            } else if !is_own {
                self.writes(found, span);
            }
        }
        subject
    }

    /// A regex with `g` or `y` reads and moves its `lastIndex`.
    pub fn advance(&mut self, regex: &Value, mut result: Value, span: Span) -> Value {
        let mut stateful = regex.clone();
        for found in regex
            .refs
            .iter()
            .filter(|found| matches!(self.log[found.object].kind, ObjectKind::Untyped(_)))
            .collect::<Vec<_>>()
        {
            self.writes(&Ref { doubtful: true, ..found.clone() }, span);
        }
        stateful.refs.retain(|found| {
            let flags = self.state.get(found.object, &Key::Name("flags".into()));
            flags.is_some_and(|flags| flags.text.as_ref().is_none_or(|flags| flags.contains(['g', 'y'])))
        });
        if !stateful.refs.is_empty() {
            let key = Value::string("lastIndex".into());
            self.member(&stateful.narrowed(0, true), &key, span);
            self.set_member(&stateful, &key, Value::number_in(Interval::LENGTHS), Assignment::Replaces, span);
            result.lookup =
                regex.only_object().map(|table| Lookup { table, key: None, presence: true, key_kinds: 0 }.into());
        }
        result
    }

    /// Runs the callback as the built-in would, and gives what it returns.
    fn run_callback(&mut self, call: &Use) -> Value {
        let Use { subject, args, span, row, .. } = call;
        let (span, callback) =
            (*span, args.get(usize::from(row.calls == Calls::Replace && call.member != "stringify")));
        if row.calls == Calls::Later {
            return self.defer(call);
        }
        let is_function = callback.is_untyped() && row.calls != Calls::Replace
            || callback.objects().any(|object| self.is_callable(object));
        if row.calls == Calls::Never || !is_function {
            return Value::default();
        }
        let (frame, slot) = (self.frame(), Key::Accumulator(span));
        let start = match row.calls {
            Calls::Reduce if args.fixed.len() > 1 && self.holds_functions(subject) => args.get(1).doubted(),
            Calls::Reduce if args.fixed.len() > 1 => args.get(1),
            Calls::Reduce => self.elements(subject, span),
            _ => Value::default(),
        };
        // Results wait in an object of their own, so that what the callback creates is seen to be kept.
        let results = self.allocate(ObjectKind::Data(Shape::Iterator), span, RESULTS);
        let start = self.measured(start);
        self.state.set(frame, slot.clone(), start);
        let keeps = matches!(row.gives, Gives::Like(Holds::Results | Holds::Flattened) | Gives::New(..) | Gives::Text);
        let kind = if row.calls == Calls::Compare { RegionKind::Comparisons } else { RegionKind::Loop };
        self.iterate(kind, BUILT_IN_LOOP, subject, span, &mut |this, position| {
            let is_keyed = subject.objects().any(|object| matches!(this.shape(object), Some(Shape::Map | Shape::Set)));
            let (element, position) = match is_keyed && call.member == "forEach" {
                true => (this.values(subject, span), this.keys(subject, span)),
                false if row.calls == Calls::Compare => (this.elements(subject, span), position),
                false => (this.element_at(subject, &position, span), position),
            };
            let piece = Value::of(kinds::STRING).tainted(subject.taint);
            let given = match row.calls {
                Calls::Reduce => {
                    vec![this.load(frame, &slot, span).unwrap_or_default(), element, position, subject.clone()]
                }
                Calls::Compare => vec![element, this.elements(subject, span)],
                Calls::Replace if call.member == "stringify" => vec![piece, this.values(subject, span).join(subject)],
                Calls::Replace => vec![piece; 6],
                _ => vec![element, position, subject.clone()],
            };
            let result = this.call(&callback, &args.get(1), &Arguments::of(given), span);
            match row.calls {
                Calls::Reduce => {
                    let result = this.measured(result);
                    this.state.set(frame, slot.clone(), result);
                }
                Calls::Until => {
                    let failed = this.branch_on_truth(&result, None);
                    let stops = if call.member == "every" { failed } else { this.flip(failed) };
                    this.leave(Target::Label(BUILT_IN_LOOP), stops);
                }
                _ if keeps => {
                    this.loads(results, &result, span);
                    this.put(results, Key::Items, result, true, span);
                }
                _ => {}
            }
        });
        let accumulator = self.load(frame, &slot, span).unwrap_or_default();
        let kept = self.load(results, &Key::Items, span).unwrap_or_default();
        self.state.remove(frame, &slot);
        self.state.forget(results);
        self.log.holdings.retain(|(holder, ..)| *holder != results);
        match row.calls {
            Calls::Reduce => accumulator,
            Calls::Compare => Value::default(),
            _ if kept.is_never() => Value::undefined(),
            _ => kept,
        }
    }

    /// Functions that are applied in turn are walked in any order, so it is not known which gets the first value.
    fn holds_functions(&self, list: &Value) -> bool {
        let cells = list.objects().flat_map(|object| self.state.cells(object));
        cells.flat_map(|(_, element)| element.objects()).any(|held| self.is_callable(held))
    }
}
