//! The calls that may have come before the checked one: of the program's exports, and of whatever those hand out.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::entry::CALL_FUEL;
use super::expressions::Arguments;
use super::functions::Receiver;
use super::interpreter::{Interpreter, Target};
use super::iteration::BUILT_IN_LOOP;
use super::log::*;
use super::state::Key;
use super::value::Value;
use super::{Callable, Module, Signature};
use crate::base::check_result::Cause;
use crate::frontend::ir::{PRIVATE, PROTO, Span};

/// Expressions that all of them together may evaluate before the walk gives up.
const EARLIER_CALLS_FUEL: u32 = 300_000;

/// A function that a handed-out function hands out, and so on, is followed this far.
const MOST_GENERATIONS: u8 = 3;

impl<'p> Module<'p> {
    /// The state after any calls of anything that the program offers.
    pub(super) fn in_use(&self) -> &Interpreter<'p> {
        self.in_use.get_or_init(|| self.after_calls(self.loaded.clone(), &self.roots(), None))
    }

    /// The state after any sequence of calls of these functions. `last` is the signature of the last one.
    pub(super) fn after_calls(
        &self,
        mut interpreter: Interpreter<'p>,
        callables: &[Callable],
        last: Option<Signature>,
    ) -> Interpreter<'p> {
        let (start, events) = (interpreter.clone(), interpreter.log.events.len());
        let Some(first) = callables.first() else { return interpreter };
        interpreter.begin(Origin::EarlierCall);
        last.iter().for_each(|it| interpreter.assumptions = it.assumptions.into());
        let mut given = Vec::new();
        for (at, callable) in callables.iter().enumerate() {
            let signature = last.filter(|_| at + 1 == callables.len()).unwrap_or(Signature::UNKNOWN);
            given.push(self.arguments(&mut interpreter, callable, signature, |_| Origin::EarlierCall).0);
            let holder = if let Receiver::Plain(holder) = &callable.receiver { holder.only_object() } else { None };
            interpreter.called_earlier.insert(callable.closure, holder);
        }
        interpreter.fuel = if self.is_survey() { CALL_FUEL } else { EARLIER_CALLS_FUEL };
        let (span, offered) = (interpreter.program[first.function].span, self.offered_variables());
        interpreter.any_sequence(span, callables.len() + 1, &mut |interpreter, at| match callables.get(at) {
            Some(callable) => self.earlier_call(interpreter, callable, &given[at]),
            None => {
                let values = offered.iter().filter_map(|var| interpreter.top_value(*var)).collect::<Vec<_>>();
                values.iter().chain([&interpreter.public_objects()]).for_each(|value| interpreter.hand_over(value, 0));
                self.call_handed(interpreter, &|interpreter, callable, args| {
                    self.earlier_call(interpreter, callable, args)
                });
            }
        });
        if interpreter.fuel == 0 {
            interpreter = Interpreter { is_state_unknown: true, ..start };
        }
        interpreter.log.events.truncate(events);
        (interpreter.state.facts, interpreter.interruptions) = Default::default();
        interpreter.finish_chains();
        interpreter
    }

    /// An earlier call leaves the state in which it ends, or any in which it throws or pauses.
    fn earlier_call(&self, interpreter: &mut Interpreter<'p>, callable: &Callable, args: &Arguments) {
        let changing = std::mem::take(&mut interpreter.changing);
        interpreter.interruptions = Default::default();
        self.call_and_hand_over(interpreter, callable, args);
        match interpreter.interruptions.states.take() {
            Some(stopped) if interpreter.state.live => interpreter.weak_join(&stopped),
            Some(stopped) => interpreter.state = stopped,
            None => {}
        }
        interpreter.state.pending.clear();
        let written = std::mem::replace(&mut interpreter.changing, changing);
        interpreter.changing.extend(&written);
        let is_same = |writer: &Callable| {
            writer.closure == callable.closure
                && std::mem::discriminant(&writer.receiver) == std::mem::discriminant(&callable.receiver)
        };
        interpreter.writers.retain(|(writer, _)| !is_same(writer));
        interpreter.writers.extend((!written.is_empty()).then(|| (callable.clone(), written)));
    }

    fn call_and_hand_over(&self, interpreter: &mut Interpreter<'p>, callable: &Callable, args: &Arguments) {
        let result = self.call(interpreter, callable, args, false);
        let generation = interpreter.generations.get(&callable.closure).map_or(0, |own| own + 1);
        if interpreter.log[callable.closure].escaped
            && interpreter.phase == Origin::EarlierCall
            && interpreter.state.live
        {
            let span = interpreter.program[callable.function].name_span;
            interpreter.unknown(Cause::UnseenCode, "what unreadable code does with a result".into(), &[&result], span);
        }
        let is_alive = |closure: &&ObjectId| {
            // What unseen code got while the program loaded is among the roots already.
            let is_new = match interpreter.log[**closure].origin {
                Origin::Module => !self.loaded.log[**closure].escaped,
                origin => origin == interpreter.phase,
            };
            is_new && interpreter.state.has(**closure)
        };
        let escaped: Vec<Value> =
            interpreter.escaped_closures.iter().filter(is_alive).copied().map(Value::object).collect();
        // A function may have been stored in an argument.
        escaped.iter().chain([&result]).chain(args.each()).for_each(|value| interpreter.hand_over(value, generation));
    }

    /// Makes, or does not make, one call of each function that other code has got hold of.
    fn call_handed(
        &self,
        interpreter: &mut Interpreter<'p>,
        call: &dyn Fn(&mut Interpreter<'p>, &Callable, &Arguments),
    ) {
        let (outside, origin) = (interpreter.frame(), interpreter.phase);
        for (key, mut holders) in interpreter.state.cells(outside).to_vec() {
            let Key::Entry(id) = key else { continue };
            let closure = ObjectId(id);
            let ObjectKind::Closure { function, .. } = interpreter.log[closure].kind else { continue };
            if origin == Origin::Instance && interpreter.log[closure].origin != origin {
                let mut own = holders.narrowed(0, true);
                own.refs.retain(|holder| interpreter.log[holder.object].origin == origin);
                if own.refs.is_empty() {
                    continue;
                }
                holders = own.into();
            }
            let code = &interpreter.program[function];
            let receiver = if code.is_class { Receiver::Constructs } else { Receiver::Plain(holders) };
            let callable = Callable { closure, function, name: code.name.clone(), receiver };
            let args = self.lasting_arguments(interpreter, &callable);
            interpreter.optionally(|interpreter| call(interpreter, &callable, &args));
        }
    }

    /// Each round of a fixpoint must get the same arguments, or it would never settle.
    fn lasting_arguments(&self, interpreter: &mut Interpreter<'p>, callable: &Callable) -> Arguments {
        let origin = interpreter.phase;
        let key = (callable.closure, origin == Origin::Instance);
        if !interpreter.earlier_arguments.contains_key(&key) {
            let args = self.arguments(interpreter, callable, Signature::UNKNOWN, |_| origin).0;
            interpreter.earlier_arguments.insert(key, args);
        }
        interpreter.earlier_arguments[&key].clone()
    }

    /// A new instance, and for the checked call one after any calls of its methods.
    pub(super) fn used_instance(&self, interpreter: &mut Interpreter<'p>, class: ObjectId, is_checked: bool) -> Value {
        let members = self.instance_members(class);
        let Some((constructor, methods)) = members.split_first() else { return Value::foreign() };
        let (phase, context, events) = (interpreter.phase, interpreter.context, interpreter.log.events.len());
        // What `requires` says of the checked call's arguments holds whatever came before.
        let facts = interpreter.state.facts.clone();
        if is_checked {
            interpreter.begin(Origin::Instance);
        }
        let is_used = is_checked && !interpreter.seeks_witnesses;
        let writes = if is_used { self.outside_writes(class) } else { Rc::default() };
        let args = writes.widen(constructor.function, self.lasting_arguments(interpreter, constructor));
        let instance = self.new_instance(interpreter, class, args);
        if is_checked && !is_used {
            interpreter.log.events.truncate(events);
        }
        if is_used {
            interpreter.instance = instance.clone();
            let (outside, span) = (interpreter.frame(), interpreter.program[constructor.function].span);
            interpreter.allow_for(&writes, &instance, span);
            if interpreter.is_published(&instance) {
                interpreter.lose_track_of(&instance, span);
            }
            let new = interpreter.clone();
            let call = |interpreter: &mut Interpreter<'p>, callable: &Callable, args: &Arguments| {
                let args = writes.widen(callable.function, args.clone());
                interpreter.call_and_catch(|interpreter| self.call_and_hand_over(interpreter, callable, &args));
            };
            interpreter.any_sequence(span, members.len(), &mut |interpreter, at| {
                let Some(method) = methods.get(at) else {
                    interpreter.hand_over(&instance, 0);
                    return self.call_handed(interpreter, &call);
                };
                let method = Callable { receiver: Receiver::Plain(instance.clone().into()), ..method.clone() };
                let args = self.lasting_arguments(interpreter, &method);
                call(interpreter, &method, &args);
            });
            // Calls that leave no trace would only blur what is known of the checked one.
            if interpreter.fuel > 0 && interpreter.is_as_it_was(&new, outside) {
                *interpreter = Interpreter { touched_shared: interpreter.touched_shared, ..new };
            }
            let reads_unknown_state =
                |event: &Event| matches!(event.what, EventKind::Unknown { cause: Cause::AnalysisLimit, .. });
            if interpreter.log.events[events..].iter().any(reads_unknown_state) {
                interpreter.lose_track_of(&instance, span);
            }
            interpreter.log.events.truncate(events);
            interpreter.state.facts = facts;
        }
        (interpreter.phase, interpreter.context) = (phase, context);
        instance
    }
}

impl Interpreter<'_> {
    /// Reaches the state after any sequence of the `count` calls that `call` can make.
    pub fn any_sequence(&mut self, span: Span, count: usize, call: &mut dyn FnMut(&mut Self, usize)) {
        let (target, mark) = (Target::Label(BUILT_IN_LOOP), self.jumps.len());
        self.repeat(RegionKind::Loop, span, &mut |this| {
            this.leave(target, this.state.clone());
            (0..count).for_each(|at| this.optionally(|this| call(this, at)));
        });
        self.join_jumps(target, mark, Value::default());
    }

    /// Whether nothing that was there before has been changed, or handed to unseen code. `outside` is the top frame.
    fn is_as_it_was(&self, before: &Self, outside: ObjectId) -> bool {
        let flags = |it: &Object| {
            [it.escaped, it.frozen, it.locked, it.resized, it.shrunk, it.appended, it.sparse, it.has_non_indexes]
        };
        let is_kept = |object: ObjectId| {
            let (old, now) = (before.state.cells(object), self.state.cells(object));
            let is_same = |(key, value): &(Key, Rc<Value>)| {
                before.state.get(object, key).is_some_and(|old| old.covers(value) && old.measure == value.measure)
            };
            object.0 as usize >= before.log.objects.len() || (old.len() == now.len() && now.iter().all(is_same))
        };
        self.state.differing(&before.state).into_iter().filter(|object| *object != outside).all(is_kept)
            && before.log.objects.iter().zip(self.log.objects.iter()).all(|(old, now)| flags(old) == flags(now))
            && self.top_frames.len() <= before.top_frames.len()
            && self.escaped_closures == before.escaped_closures
            && (self.tampering.is_some(), self.is_state_unknown)
                == (before.tampering.is_some(), before.is_state_unknown)
    }

    fn optionally(&mut self, call: impl FnOnce(&mut Self)) {
        let before = self.state.clone();
        call(self);
        if self.state.live {
            self.weak_join(&before);
            self.state.facts = before.facts;
        } else {
            self.state = before;
        }
    }

    /// A method that throws half way leaves its instance as it is then.
    fn call_and_catch(&mut self, call: impl FnOnce(&mut Self)) {
        let outer = self.attempt.replace(self.state.clone());
        call(self);
        match std::mem::replace(&mut self.attempt, outer) {
            Some(stopped) if self.state.live => self.weak_join(&stopped),
            Some(stopped) => self.state = stopped,
            None => {}
        }
        self.state.pending.clear();
    }

    /// Other code has got hold of a value. Each function in it, and what that is called on, is kept in the top frame.
    fn hand_over(&mut self, value: &Value, generation: u8) {
        let (outside, mut helpers) = (self.frame(), FxHashMap::default());
        for (closure, holder) in self.functions_in(value).into_iter().filter(|_| self.state.live).collect::<Vec<_>>() {
            let ObjectKind::Closure { function, .. } = self.log[closure].kind else { continue };
            let holder = holder.filter(|_| self.program[function].this.is_some() && !self.program[function].is_class);
            let is_called = self.called_earlier.get(&closure).is_some_and(|own| holder.is_none() || *own == holder);
            let is_unrelated = self.phase == Origin::Instance
                && self.log[closure].origin != Origin::Instance
                && !holder
                    .is_some_and(|holder| *helpers.entry(holder).or_insert_with(|| self.shares_with_instance(holder)));
            if is_called || is_unrelated {
                continue;
            }
            if *self.generations.entry(closure).or_insert(generation) > MOST_GENERATIONS {
                self.is_state_unknown = true;
                continue;
            }
            let holder = holder.map_or_else(Value::undefined, Value::object);
            for (key, value) in [(Key::Index(closure.0), Value::object(closure)), (Key::Entry(closure.0), holder)] {
                match self.state.get(outside, &key) {
                    Some(known) if known.covers(&value) => {}
                    known => self.state.set(outside, key, known.map_or(value.clone(), |known| known.join(&value))),
                }
            }
        }
    }

    /// The built-ins, and the objects that unseen code holds, as far as the program has stored something in them.
    fn public_objects(&self) -> Value {
        let is_public = |object: &ObjectId| {
            let info = &self.log[*object];
            matches!(info.kind, ObjectKind::Builtin(_)) || (info.escaped && self.shape(*object).is_some())
        };
        let all = (0..self.log.objects.len() as u32).map(ObjectId).filter(is_public);
        all.filter(|it| !self.state.cells(*it).is_empty())
            .fold(Value::default(), |any, it| any.join(&Value::object(it)))
    }

    /// Whether the methods of another object can reach the checked instance, or a part of it.
    fn shares_with_instance(&self, other: ObjectId) -> bool {
        let is_made = |object: &ObjectId| self.log[*object].origin == Origin::Instance && self.shape(*object).is_some();
        is_made(&other) && self.instance.objects().all(|own| own != other) && {
            let own = self.reachable(&self.state, self.instance.objects());
            self.reachable(&self.state, [other]).iter().any(|part| is_made(part) && own.contains(part))
        }
    }

    /// The functions that a holder of this value can reach, each with the object on which it is found.
    fn functions_in(&mut self, value: &Value) -> Vec<(ObjectId, Option<ObjectId>)> {
        let (mut found, mut at) = (IndexSet::<_>::from_iter(value.objects().map(|object| (object, None))), 0);
        while let Some(&(object, holder)) = found.get_index(at) {
            at += 1;
            for (key, part) in self.state.cells(object) {
                let holder = match key {
                    Key::Name(name) if name == "prototype" || name == "constructor" => continue,
                    Key::Name(name) | Key::Getter(name) | Key::Setter(name) if name.starts_with(PRIVATE) => continue,
                    Key::Source if self.log[object].kind == ObjectKind::Bound => {
                        self.state.get(object, &Key::Index(0)).and_then(|receiver| receiver.only_object())
                    }
                    // What a prototype has is called on the object that inherits it.
                    _ => holder.filter(|_| !self.is_callable(object)).or(Some(object)),
                };
                let is_link = *key == Key::Name(PROTO.into());
                found.extend(part.objects().map(|held| (held, holder.filter(|_| is_link || self.is_callable(held)))));
            }
        }
        self.spend(found.len() / 8);
        found.into_iter().filter(|(object, _)| self.is_callable(*object)).collect()
    }
}
