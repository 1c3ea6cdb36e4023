//! One replay: the earlier calls, if any, and then the checked one.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::super::expressions::Arguments;
use super::super::functions::Receiver;
use super::super::interpreter::Interpreter;
use super::super::log::*;
use super::super::lookups::fingerprint;
use super::super::state::{Key, State};
use super::super::value::Value;
use super::super::{Callable, Module};
use super::Replay;
use super::samples::has_open_list;
use super::tally::Tally;
use crate::builtins::Effect;
use crate::frontend::ir::{Atom, Outline, VarId};
use crate::inputs::Args;

/// How far below an object its fingerprint looks.
const DEEPEST_PRINT: u32 = 4;

#[derive(Clone)]
pub struct Call {
    pub callable: Callable,
    pub names: Rc<[Atom]>,
    pub args: Args,
    /// For a method of an instance that has been used: its constructor, and then the methods that were called on it.
    pub preparation: Vec<Call>,
}

pub struct Plan<'a> {
    pub history: &'a [Call],
    pub call: &'a Call,
    pub intruder: Option<&'a Call>,
    pub requires: Option<VarId>,
    pub watched: &'a [String],
    pub seed: u64,
    pub fuel: u32,
    pub is_counted: bool,
}

/// Fingerprints of what a caller can see of a call, as far as it is known.
#[derive(Clone, Copy, Default)]
pub struct Outcome {
    result: Option<u64>,
    effects: Option<u64>,
}

impl Outcome {
    pub fn differs(self, other: Self) -> bool {
        [self.result.zip(other.result), self.effects.zip(other.effects)]
            .iter()
            .flatten()
            .any(|(own, other)| own != other)
    }
}

/// Fingerprints of one known part of a value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Print {
    /// The way to the part.
    pub path: u64,
    pub content: u64,
    /// The key of the value's own cell that the way starts with. `None` for the value's size.
    pub cell: Option<u64>,
}

pub type Prints = Vec<Print>;

pub struct Run {
    pub log: Log,
    pub outcome: Outcome,
    /// What the shared objects in which the call read what an earlier one left hold, before it and after it.
    pub states: Vec<(ObjectId, Prints)>,
    /// The objects of the instance that the call is seen to leave changed.
    pub changed: FxHashSet<ObjectId>,
    pub spent: u32,
    /// If that was asked for, and the call was followed to its end.
    pub tally: Option<Tally>,
}

impl<'p> Module<'p> {
    pub fn replay_start(&self) -> &Interpreter<'p> {
        self.for_replays.get_or_init(|| {
            let mut interpreter = Interpreter::loaded(self.loaded.program, Some(Replay::default()));
            interpreter.log.events.clear();
            interpreter.log.holdings.clear();
            interpreter.lazy_constants = self.loaded.lazy_constants.clone();
            interpreter.state.certain = interpreter.fuel > 0;
            interpreter
        })
    }

    /// The object that the same place made under the same calls, as the program loaded for replays.
    fn twin(&self, object: ObjectId) -> Option<ObjectId> {
        let (own, other) = (&self.loaded.log, &self.replay_start().log);
        ((object.0 as usize) < own.objects.len()).then_some(())?;
        let is_alike = |twin: &Object| match (&own[object].kind, &twin.kind) {
            (ObjectKind::Closure { function, .. }, ObjectKind::Closure { function: same, .. }) => function == same,
            (kind, same) => kind == same,
        };
        let is_twin = |twin: &Object| {
            twin.span == own[object].span
                && is_alike(twin)
                && own.calls(own[object].context).eq(other.calls(twin.context))
        };
        let twins: Vec<ObjectId> =
            (0..).map(ObjectId).zip(other.objects.iter()).filter(|(_, it)| is_twin(it)).map(|(id, _)| id).collect();
        // The exports of a module and their holder come from one place, and are told apart by their names.
        let named: Vec<ObjectId> = twins.iter().copied().filter(|twin| other[*twin].name == own[object].name).collect();
        [twins, named].into_iter().find(|found| found.len() == 1).map(|found| found[0])
    }

    pub(super) fn twin_callable(&self, callable: &Callable) -> Option<Callable> {
        let receiver = match &callable.receiver {
            Receiver::Plain(holder) if holder.refs.is_empty() => callable.receiver.clone(),
            Receiver::Plain(holder) => {
                let twin = holder.only_object().and_then(|holder| self.twin(holder));
                Receiver::Plain(twin.map_or_else(Value::foreign, Value::object).into())
            }
            Receiver::Constructs => Receiver::Constructs,
            Receiver::Instance(class) => Receiver::Instance(self.twin(*class)?),
        };
        Some(Callable { closure: self.twin(callable.closure)?, receiver, ..callable.clone() })
    }

    /// `None` if the input is not known to be allowed, or what comes before the call cannot be followed.
    pub(super) fn replay(&self, plan: &Plan) -> Option<Run> {
        let mut interpreter = self.replay_start().clone();
        interpreter.fuel = plan.fuel;
        let own = |call: &&Call| call.callable.closure == plan.call.callable.closure;
        for call in plan.history.iter().chain(plan.intruder).filter(own).chain([plan.call]) {
            self.meets(&mut interpreter, call, plan.requires)?;
        }
        interpreter.replay.as_mut()?.seed = !plan.seed;
        for earlier in plan.history {
            interpreter.begin(Origin::EarlierCall);
            let callable = self.prepare(&mut interpreter, earlier, Origin::EarlierCall)?;
            self.make_call(&mut interpreter, &callable, earlier, |_| Origin::EarlierCall)?;
            interpreter.end_of_call()?;
        }
        interpreter.forget_what_was_put_back();
        let intruder = match plan.intruder.map(|call| (call, &call.callable.receiver)) {
            Some((call, Receiver::Plain(receiver))) => {
                let args = interpreter.samples(call, |_| Origin::EarlierCall)?;
                Some(Rc::new((Value::object(call.callable.closure), Value::clone(receiver), args)))
            }
            _ => None,
        };
        let replay = interpreter.replay.as_mut()?;
        (replay.seed, replay.intruder, replay.first_timer) = (plan.seed, intruder, None);
        replay.tally = plan.is_counted.then(Tally::default);
        let before = interpreter.state.clone();
        interpreter.watch(plan.watched);
        let callable = self.prepare(&mut interpreter, plan.call, Origin::Instance)?;
        let prepared = interpreter.state.clone();
        interpreter.begin(Origin::Fresh);
        let result = self.make_call(&mut interpreter, &callable, plan.call, Origin::Input)?;
        if result.sure_object().is_some() {
            interpreter.hand_out(&result, interpreter.program[plan.call.callable.function].name_span);
        }
        let carried =
            |event: &Event| if let EventKind::ReadsCarried { object, .. } = event.what { Some(object) } else { None };
        let read: FxHashSet<ObjectId> = interpreter.log.events.iter().filter_map(carried).collect();
        let has_ended = interpreter.state.live && interpreter.state.certain && interpreter.fuel > 0;
        let outcome = Outcome {
            result: Some(interpreter.prints(&result))
                .filter(|(_, is_whole)| has_ended && *is_whole)
                .map(|(all, _)| fingerprint(all)),
            effects: has_ended.then(|| interpreter.print_of_effects()),
        };
        let changed = if has_ended { interpreter.changed_in_instance(prepared) } else { FxHashSet::default() };
        let mut states = Vec::new();
        for state in
            has_ended.then(|| interpreter.state.clone()).into_iter().chain(plan.intruder.is_none().then_some(before))
        {
            interpreter.state = state;
            states.extend(read.iter().map(|object| (*object, interpreter.prints(&Value::object(*object)).0)));
        }
        let tally = interpreter.replay.and_then(|replay| replay.tally).filter(|_| has_ended);
        Some(Run { tally, spent: plan.fuel - interpreter.fuel, log: interpreter.log, outcome, states, changed })
    }

    fn meets(&self, interpreter: &mut Interpreter<'p>, call: &Call, requires: Option<VarId>) -> Option<()> {
        let Some(requires) = requires else { return Some(()) };
        interpreter.begin(Origin::Instance);
        let (condition, args) = (interpreter.top_value(requires)?, interpreter.samples(call, |_| Origin::Instance)?);
        let span = interpreter.program[call.callable.function].name_span;
        let holds = interpreter.call(&condition, &Value::undefined(), &args, span);
        (interpreter.jumps.is_empty() && interpreter.state.certain && holds.exact()?.is_truthy()).then_some(())
    }

    /// What to call, on an instance that is made and used in the phase `setting` if it needs one.
    fn prepare(&self, interpreter: &mut Interpreter<'p>, call: &Call, setting: Origin) -> Option<Callable> {
        let Some((constructor, methods)) = call.preparation.split_first() else {
            return (!matches!(call.callable.receiver, Receiver::Instance(_))).then(|| call.callable.clone());
        };
        interpreter.begin(setting);
        let args = interpreter.samples(constructor, |_| setting)?;
        let span = interpreter.program[constructor.callable.function].name_span;
        let instance = interpreter.construct(&Value::object(constructor.callable.closure), &args, span);
        (interpreter.jumps.is_empty() && instance.sure_object().is_some()).then_some(())?;
        let bound = |interpreter: &mut Interpreter, method: &Callable| {
            let own = interpreter.own_method(&instance, &method.name, span);
            let closure = own.map_or(Some(method.closure).filter(|_| !method.is_field()), |own| own.sure_object())?;
            Some(Callable { closure, receiver: Receiver::Plain(instance.clone().into()), ..method.clone() })
        };
        for method in methods {
            let (callable, args) = (bound(interpreter, &method.callable)?, interpreter.samples(method, |_| setting)?);
            self.call(interpreter, &callable, &args, false);
            interpreter.end_of_call()?;
        }
        bound(interpreter, &call.callable)
    }

    fn make_call(
        &self,
        interpreter: &mut Interpreter<'p>,
        callable: &Callable,
        call: &Call,
        origin: impl Fn(usize) -> Origin,
    ) -> Option<Value> {
        let args = interpreter.samples(call, origin)?;
        interpreter.log.events.clear();
        Some(interpreter.surely(|interpreter| self.call(interpreter, callable, &args, false)))
    }
}

impl Interpreter<'_> {
    fn samples(&mut self, call: &Call, origin: impl Fn(usize) -> Origin) -> Option<Arguments> {
        let code = &self.program[call.callable.function];
        let mut args = Arguments::default();
        for (at, (sample, name)) in call.args.iter().zip(&*call.names).enumerate() {
            let span = code.params.get(at).or(code.rest.as_ref()).map_or(code.name_span, |var| self.program[*var].span);
            let outline = code.params.get(at).and_then(|var| self.program[*var].outline.as_ref());
            let is_list = matches!(outline, Some(Outline::Any(all)) if matches!(all.first(), Some(Outline::List)));
            self.replay.as_mut()?.may_have_tuple |= !is_list && has_open_list(sample, false);
            match sample {
                crate::spec::Value::Array(items) if name.starts_with("...") => {
                    for item in items {
                        args.push(self.sample(item, origin(at), &format!("{}[]", &name[3..]), span)?);
                    }
                }
                _ => args.push(self.sample(sample, origin(at), name, span)?),
            }
        }
        Some(args)
    }

    /// By the next call, all that one call left to do has been done.
    fn end_of_call(&mut self) -> Option<()> {
        self.state.pending.retain(|task| task.handle.is_some_and(|handle| self.log[handle].is_lazy));
        (self.state.live && self.state.certain && self.fuel > 0).then_some(())
    }

    /// A cell that holds what it held once the program had loaded carries nothing over.
    fn forget_what_was_put_back(&mut self) {
        let Some(loaded) = self.loaded.clone() else { return };
        for object in self.state.differing(&loaded).into_iter().filter(|object| loaded.has(*object)) {
            for (key, value) in
                self.state.cells(object).to_vec().into_iter().filter(|(_, value)| value.carried.is_some())
            {
                let first = loaded
                    .get(object, &key)
                    .or_else(|| loaded.get(object, &Key::Rest).filter(|_| matches!(key, Key::Index(_))));
                if first.is_some_and(|first| {
                    first.is_same_constant(&value) || self.sure_equality(first, &value, false) == Some(true)
                }) {
                    self.state.set(object, key, Value { carried: None, ..(*value).clone() });
                }
            }
        }
    }

    /// The objects of the instance that were written, and in which a known part is not what it was `before`.
    fn changed_in_instance(&mut self, mut before: State) -> FxHashSet<ObjectId> {
        let target = |event: &Event| if let EventKind::Writes(it) = &event.what { Some(it.object) } else { None };
        let mut written: FxHashSet<ObjectId> =
            self.log.events.iter().filter_map(target).filter(|it| self.log[*it].origin == Origin::Instance).collect();
        written.retain(|object| {
            let now = self.prints(&Value::object(*object)).0;
            let now: FxHashMap<u64, u64> = now.into_iter().map(|it| (it.path, it.content)).collect();
            std::mem::swap(&mut self.state, &mut before);
            let then = self.prints(&Value::object(*object)).0;
            std::mem::swap(&mut self.state, &mut before);
            then.iter().any(|it| now.get(&it.path).is_some_and(|other| *other != it.content))
        });
        written
    }

    fn print_of_effects(&self) -> u64 {
        let is_effect = |event: &&Event| matches!(event.what, EventKind::Effect(Effect::InputOutput, _));
        fingerprint(self.log.events.iter().filter(is_effect).map(|event| event.at.span).collect::<Vec<_>>())
    }

    /// With whether every part is known.
    fn prints(&self, value: &Value) -> (Prints, bool) {
        let (mut prints, mut is_whole, mut open) = (Prints::new(), true, vec![(0, None, value, DEEPEST_PRINT)]);
        while let Some((path, cell, value, depth)) = open.pop() {
            if let Some(exact) = value.exact() {
                prints.push(Print { path, content: fingerprint(exact.to_string()), cell });
            } else if let Some(object) = value.sure_object().filter(|object| self.is_exact(*object)) {
                // No caller can see how many entries a collection has ever had.
                let (cells, is_table) = (self.state.cells(object), self.is_collection(object));
                prints.push(Print { path, content: self.extent_of(value).map_or(0, f64::to_bits), cell });
                open.extend(cells.iter().filter(|(key, _)| depth > 0 && !(is_table && *key == Key::Position)).map(
                    |(key, part)| (fingerprint((path, key)), cell.or(Some(fingerprint(key))), &**part, depth - 1),
                ));
            } else {
                is_whole = false;
            }
        }
        prints.sort_unstable();
        (prints, is_whole)
    }
}
