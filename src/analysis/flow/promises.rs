//! Promises and timers: the one way to await a value, and the work that is left for later.

use super::expressions::Arguments;
use super::interpreter::{Interpreter, Target};
use super::library::Use;
use super::log::*;
use super::state::Key;
use super::value::{Value, kinds, provenance};
use crate::base::check_result::Cause;
use crate::builtins::{Builtin, Member, Owner, Shape};
use crate::frontend::ir::{ExprId, Kind, Span};
use crate::solver::linear::Lin;

impl Interpreter<'_> {
    /// A new promise with these outcomes. What it is fulfilled with is no promise.
    pub fn promise(&mut self, value: &Value, reason: &Value, span: Span) -> Value {
        let promise = self.create(Shape::Promise, Lin::default(), span, 6);
        for (key, outcome) in [(Key::Result, value), (Key::Reason, reason)].into_iter().filter(|(_, it)| !it.is_never())
        {
            promise.objects().for_each(|object| self.initialise(object, key.clone(), outcome.clone(), span));
        }
        promise
    }

    /// What a value is, or is fulfilled with. It runs no code.
    pub fn settled(&self, value: &Value) -> Value {
        let mut result = value.clone();
        result.refs.retain(|found| self.shape(found.object) != Some(Shape::Promise));
        if result.refs.len() == value.refs.len() {
            return result;
        }
        let promises = value.objects().filter_map(|object| self.state.get(object, &Key::Result));
        promises.fold(if result.is_never() { Value::default() } else { result }, |all, next| all.join(next))
    }

    /// What a value is fulfilled with, and what it is rejected with. It calls the `then` of a thenable.
    fn outcomes(&mut self, value: &Value, span: Span) -> (Value, Value) {
        self.notice_unseen(value, span);
        self.notice_declared_hooks(value, &["then"], span);
        let (mut plain, mut fulfilled, mut reason) = (value.clone(), Value::default(), Value::default());
        for found in &value.refs {
            let promise = match self.shape(found.object) {
                Some(Shape::Promise) => found.object,
                // It may be a promise, and stands for what that is rejected with too.
                _ if self.is_untyped(found.object) && self.replay.is_none() => {
                    reason = reason.join(&value.part(found));
                    continue;
                }
                _ if self.is_untyped(found.object) || self.hook(found.object, "then", span).is_empty() => continue,
                _ => self.adopt(&value.part(found), value.refs.len() == 1 && value.kinds == 0, span),
            };
            let [own, own_reason] = [Key::Result, Key::Reason].map(|key| self.load(promise, &key, span));
            // Unseen code, or another call, may be the one to settle it.
            let is_open = (own.is_none() && own_reason.is_none()) || self.log[promise].escaped;
            if is_open || self.log[promise].is_inexact {
                self.give_up();
            }
            fulfilled = fulfilled.join(&own.unwrap_or_default()).join(&if is_open {
                Value::foreign()
            } else {
                Value::default()
            });
            reason = reason.join(&own_reason.unwrap_or_default());
            plain
                .refs
                .retain(|other| other.object != found.object || (promise != found.object && self.replay.is_none()));
        }
        (if plain.is_never() { fulfilled } else { fulfilled.join(&plain) }, reason)
    }

    /// Calls a thenable's `then`, and gives the promise that this settles.
    fn adopt(&mut self, thenable: &Value, is_sure: bool, span: Span) -> ObjectId {
        // One that resolves to itself leads straight back here.
        self.spend(400);
        self.state.live &= self.fuel > 0;
        let promise = self.with_settlers(span, 18, |this, settlers| {
            let follow = |this: &mut Self| {
                let then = this.member(thenable, &Value::string("then".into()), span);
                this.call(&then, thenable, &settlers, span)
            };
            this.task(true, span, |this| {
                this.pause(span);
                if is_sure { follow(this) } else { this.maybe(follow) }
            })
        });
        promise.refs[0].object
    }

    /// A new promise. `start` gets the two functions that settle it, and rejects it by throwing.
    fn with_settlers(&mut self, span: Span, part: u64, start: impl FnOnce(&mut Self, Arguments) -> Value) -> Value {
        let promise = self.create(Shape::Promise, Lin::default(), span, part);
        let settlers = [false, true].map(|rejects| {
            let settler = self.allocate(ObjectKind::Settler { rejects }, span, part + 1 + u64::from(rejects));
            self.initialise(settler, Key::Source, promise.clone(), span);
            Value::object(settler)
        });
        let (_, thrown) = self.caught(span, |this| start(this, Arguments::of(settlers)));
        self.settle(&promise, &Value::default(), &thrown, span);
        promise
    }

    pub fn call_settler(&mut self, settler: ObjectId, rejects: bool, value: &Value, span: Span) -> Value {
        let promise = self.load(settler, &Key::Source, span).unwrap_or_default();
        let (value, reason) = if rejects { (Value::default(), value.clone()) } else { self.outcomes(value, span) };
        self.settle(&promise, &value, &reason, span);
        Value::undefined()
    }

    /// Only the first outcome counts, which a replay alone can tell.
    fn settle(&mut self, promise: &Value, value: &Value, reason: &Value, span: Span) {
        for object in promise.objects() {
            let is_settled = [Key::Result, Key::Reason].iter().any(|key| self.state.get(object, key).is_some());
            if is_settled && self.is_exact(object) {
                continue;
            }
            for (key, outcome) in
                [(Key::Result, value), (Key::Reason, reason)].into_iter().filter(|(_, it)| !it.is_never())
            {
                self.put(object, key, outcome.clone(), !is_settled && promise.refs.len() == 1, span);
            }
        }
    }

    /// What an `async` function that returns this value is fulfilled with. It throws if that is rejected.
    pub fn resolved(&mut self, value: &Value, span: Span) -> Value {
        if !self.state.live {
            return Value::default();
        }
        let (fulfilled, reason) = self.outcomes(value, span);
        self.finish_tasks(value);
        if fulfilled.is_never() {
            self.jump(Target::Throw, reason);
        } else if !reason.is_never() {
            self.maybe(|this| (this.jump(Target::Throw, reason), Value::default()).1);
        }
        self.measured(fulfilled)
    }

    /// The throws of a call that is awaited at once reach its caller as those of any other call do.
    pub fn async_call(&mut self, is_awaited: bool, span: Span, body: impl FnOnce(&mut Self) -> Value) -> Value {
        let promise = if is_awaited {
            let result = body(self);
            self.promise(&result, &Value::default(), span)
        } else {
            self.task(false, span, |this| {
                let (result, thrown) = this.caught(span, body);
                this.promise(&result, &thrown, span)
            })
        };
        self.leave_pending(promise.only_object(), span);
        promise
    }

    /// `await operand`. Work that the operand starts, and that settles it, is no longer pending afterwards.
    pub fn wait_for(&mut self, operand: ExprId, span: Span) -> Value {
        let first_event = self.log.events.len();
        let promise = match &self.program[operand].kind {
            Kind::Call { callee, args } => {
                self.surely(|this| this.call_expression(*callee, args, true, this.program[operand].span))
            }
            _ => self.eval(operand),
        };
        let is_done = |event: &Event| {
            matches!(event.what, EventKind::Pends { settles: Some(own), .. } if promise.only_object() == Some(own))
                && event.at.region == self.region
        };
        if let Some(at) = self.log.events.iter().skip(first_event).position(is_done) {
            self.log.events.remove(first_event + at);
        }
        self.pause(span);
        self.resolved(&promise, span)
    }

    /// Other code runs here: the caller, and other calls, which may change shared state or see it half changed.
    pub fn pause(&mut self, span: Span) {
        if !self.state.live {
            return;
        }
        self.running.last_mut().into_iter().for_each(|footprint| footprint.is_delayed = true);
        self.note_interruption();
        if self.replay.is_some() {
            return self.let_another_call_in(span);
        }
        let Some(at_entry) = self.interruptions.at_entry.as_ref().filter(|_| self.phase == Origin::Fresh) else {
            return;
        };
        let mut shared = self.state.differing(at_entry);
        shared.retain(|object| self.log[*object].origin.is_shared() && at_entry.has(*object));
        let mut reset = self.state.clone();
        shared.iter().for_each(|object| reset.adopt(*object, at_entry));
        let is_own = |object: &ObjectId| self.shape(*object).is_some() && !self.log[*object].origin.is_shared();
        if self.reachable(&self.state, shared.iter().copied()).iter().any(is_own) {
            let what = "calls may overlap here, and shared state holds an object of this one";
            self.record(span, EventKind::MayLeak(Cause::SharedState, what));
        }
        if !shared.is_empty() {
            self.weak_join(&reset);
            self.state.forget_elements();
        }
    }

    /// Only work that is left again and again can pile up.
    pub fn leave_pending(&mut self, settles: Option<ObjectId>, span: Span) {
        if self.region != RegionId::ROOT {
            let task = self.allocate(ObjectKind::Data(Shape::Promise), span, 14);
            self.log.overlaps |= self.phase == Origin::Fresh;
            self.record(span, EventKind::Pends { task, settles });
        }
    }

    /// A promise keeps whatever waits for it until it settles, and one from outside a loop may outlast the loop.
    fn is_from_outside(&self, promises: &Value) -> bool {
        promises
            .objects()
            .any(|object| self.shape(object) == Some(Shape::Promise) && self.log[object].region != self.region)
    }

    /// The promise that this value resolves or rejects, if it is one of the two functions that do.
    fn settled_by(&self, function: &Value) -> Option<ObjectId> {
        let settler =
            function.only_object().filter(|object| matches!(self.log[*object].kind, ObjectKind::Settler { .. }))?;
        self.state.get(settler, &Key::Source)?.only_object()
    }

    pub fn call_promise(&mut self, call: &Use) -> Value {
        let Use { subject, span, .. } = call;
        let span = *span;
        match call.builtin {
            Builtin::Global(_) => {
                self.with_settlers(span, 20, |this, settlers| this.call(subject, &Value::undefined(), &settlers, span))
            }
            Builtin::Method(..) => self.react(call),
            Builtin::Static(Owner::Promise, Member::Reject) => self.promise(&Value::default(), subject, span),
            Builtin::Static(Owner::Promise, Member::All | Member::AllSettled | Member::Race | Member::Any) => {
                self.combine(call)
            }
            _ => {
                let given = call.given.get(usize::from(call.is(Member::SetTimeout)));
                let (value, reason) = self.outcomes(&given, span);
                let promise = self.promise(&value, &reason, span);
                self.chain_tasks(&given, &promise);
                // `Promise.resolve` hands a promise back as it is.
                let mut same = given.narrowed(0, true);
                same.refs.retain(|found| call.is(Member::Resolve) && self.shape(found.object) == Some(Shape::Promise));
                if same.refs.len() == 1 && given.sure_object().is_some() {
                    self.chain_tasks(&promise, &same);
                    same
                } else {
                    promise.join(&same)
                }
            }
        }
    }

    /// `then`, `catch` and `finally`.
    fn react(&mut self, call: &Use) -> Value {
        let Use { subject, given, span, .. } = call;
        let span = *span;
        let handlers = match call.member() {
            Some(Member::Then) => [given.get(0), given.get(1)],
            Some(Member::Catch) => [Value::undefined(), given.get(0)],
            _ => [given.get(0), given.get(0)],
        };
        let promise = self.task(true, span, |this| {
            let earlier = this.state.pending.clone();
            this.finish_tasks(subject);
            let (value, mut reason) = this.outcomes(subject, span);
            if this.replay.is_none() && !handlers[1].refs.is_empty() {
                reason = reason.join(&this.engine_error(Owner::Error, span));
            }
            let (is_sure, mut all) =
                (this.replay.is_some() && value.is_never() != reason.is_never(), [Value::default(), Value::default()]);
            for (side, outcome) in [value, reason].into_iter().enumerate().filter(|(_, outcome)| !outcome.is_never()) {
                let mut handle = |this: &mut Self| {
                    (this.handle(call, &handlers[side], &outcome, side, &mut all), Value::default()).1
                };
                if is_sure {
                    handle(this)
                } else {
                    this.possibly(handle)
                };
            }
            this.state.pending.extend(
                earlier.into_iter().filter(|task| task.handle.is_some() && task.handle == subject.sure_object()),
            );
            this.promise(&all[0], &all[1], span)
        });
        self.chain_tasks(subject, &promise);
        if handlers.iter().any(|handler| !handler.refs.is_empty()) {
            let settles = self.settled_by(&given.get(0)).filter(|_| !self.is_from_outside(subject));
            self.leave_pending(settles, span);
        }
        promise
    }

    /// Adds to `all` what one outcome becomes, as a value and as a reason.
    fn handle(&mut self, call: &Use, handler: &Value, outcome: &Value, side: usize, all: &mut [Value; 2]) {
        let is_function =
            handler.may_be(kinds::FOREIGN) || handler.objects().any(|it| self.is_callable(it) || self.is_untyped(it));
        let passes_on = !is_function || handler.kinds != 0 || call.is(Member::Finally);
        if passes_on {
            all[side] = all[side].join(outcome);
        }
        if is_function {
            let given = Arguments::of((!call.is(Member::Finally)).then(|| outcome.clone()));
            let (result, thrown) = self.call_later(handler, &given, true, call.span);
            all[0] = if call.is(Member::Finally) { all[0].clone() } else { all[0].join(&result) };
            all[1] = all[1].join(&thrown);
        }
    }

    /// A callback is walked when the caller has returned, as far as the stack is concerned.
    fn call_later(&mut self, callback: &Value, given: &Arguments, awaits: bool, span: Span) -> (Value, Value) {
        if self.phase == Origin::Module {
            self.escaped_closures.extend(
                callback
                    .objects()
                    .filter(|it| matches!(self.log[*it].kind, ObjectKind::Closure { .. }))
                    .collect::<Vec<_>>(),
            );
        }
        self.pause(span);
        self.caught(span, |this| {
            // The host calls its callbacks on objects of its own.
            let receiver = if awaits { Value::undefined() } else { Value::foreign() };
            let result = this.call(&callback.narrowed(0, true), &receiver, given, span);
            if awaits { this.resolved(&result, span) } else { result }
        })
    }

    /// `Promise.all` and its kin.
    fn combine(&mut self, call: &Use) -> Value {
        let (list, span) = (&call.subject, call.span);
        let (mut values, mut reason, mut promises) = (Arguments::default(), Value::default(), Arguments::default());
        self.spread(list, &mut promises, span);
        for promise in &promises.fixed {
            let (value, own_reason) = self.outcomes(promise, span);
            values.push(value);
            reason = reason.join(&own_reason);
        }
        if let Some((any, count)) = &promises.more {
            let (value, own_reason) = self.outcomes(any, span);
            (values.more, reason) = (Some((value, count.clone())), reason.join(&own_reason));
        }
        let may_fail = values.each().any(Value::is_never);
        let result = match call.member() {
            Some(Member::All) if may_fail && values.more.is_none() => Value::default(),
            Some(Member::All) => self.array(&values, span, 3),
            Some(Member::AllSettled) => self.settlements(&values, &std::mem::take(&mut reason), span),
            _ => values.rest(0).with_provenance(provenance::LOOSE),
        };
        if call.is(Member::Any) && !reason.is_never() {
            reason = self.unmodelled("the errors of `Promise.any`", &[&reason], span);
        }
        let promise = self.promise(&result, &reason, span);
        if matches!(call.member(), Some(Member::All | Member::AllSettled)) {
            promises.fixed.iter().for_each(|part| self.chain_tasks(part, &promise));
        } else if self.is_from_outside(&promises.rest(0)) {
            self.leave_pending(None, span);
        }
        promise
    }

    /// The records that `Promise.allSettled` lists.
    fn settlements(&mut self, values: &Arguments, reason: &Value, span: Span) -> Value {
        let record = self.many_of(span, |this| this.create(Shape::Record, Lin::default(), span, 19));
        let error = if self.replay.is_none() { self.engine_error(Owner::Error, span) } else { Value::default() };
        let status = Value::string("fulfilled".into()).join(&Value::string("rejected".into()));
        for (name, part) in [
            ("status", status),
            ("value", values.rest(0).or_undefined()),
            ("reason", reason.join(&error).or_undefined()),
        ] {
            record.objects().for_each(|object| self.initialise(object, Key::Name(name.into()), part.clone(), span));
        }
        self.array(&Arguments { more: Some((record, values.count())), ..Arguments::default() }, span, 3)
    }

    /// A timer, or a function of the host. The host may call a callback any number of times, with anything.
    pub fn defer(&mut self, call: &Use) -> Value {
        let span = call.span;
        let is_timer = call.row.argument(0) == Some(crate::builtins::Argument::Callback);
        let given = match call.owner() {
            Owner::SetTimeout | Owner::SetInterval => self.after(&call.given, 2),
            Owner::SetImmediate | Owner::QueueMicrotask => self.after(&call.given, 1),
            _ => Arguments { more: Some((Value::foreign(), self.any_length())), ..Arguments::default() },
        };
        let mut callbacks = if is_timer { call.subject.clone() } else { self.hand_to_host(call) };
        callbacks.refs.retain(|found| self.is_callable(found.object) || (is_timer && self.is_untyped(found.object)));
        if !callbacks.refs.is_empty() || (is_timer && callbacks.may_be(kinds::FOREIGN)) {
            let run = |this: &mut Self| this.call_later(&callbacks, &given, false, span).0;
            let is_repeated = !is_timer || call.owner() == Owner::SetInterval;
            self.note_timer(call);
            self.task(true, span, |this| {
                match this.replay.is_some() && is_timer {
                    true => drop(run(this)),
                    false if is_repeated => {
                        this.surely(|this| this.any_sequence(span, 1, &mut |this, _| drop(run(this))))
                    }
                    false => drop(this.possibly(run)),
                }
                Value::default()
            });
            self.leave_pending(self.settled_by(&call.subject), span);
            if is_repeated {
                self.record(
                    span,
                    EventKind::UnknownCost("a callback that Node or the browser may call again and again".into()),
                );
            }
        }
        match call.owner() {
            Owner::QueueMicrotask => Value::undefined(),
            // In Node a timer is an object.
            owner if is_timer => self.create(Shape::Host(owner), Lin::default(), span, 13),
            _ => Value::foreign(),
        }
    }

    /// The host may fill a buffer that it is given. This gives the functions among the arguments, at any depth.
    fn hand_to_host(&mut self, call: &Use) -> Value {
        let (mut functions, mut held) = (Value::default(), call.given.rest(0));
        let mut seen = rustc_hash::FxHashSet::default();
        while !held.refs.is_empty() {
            functions = functions.join(&held.narrowed(0, true));
            held.refs.retain(|found| self.shape(found.object).is_some() && seen.insert(found.object));
            held = self.own_values(&held.narrowed(0, true), call.span);
        }
        let reads_files = matches!(call.owner(), Owner::NodeFs | Owner::Deno | Owner::Bun);
        let mut buffers = self.after(&call.given, 1).rest(0).narrowed(0, true);
        let lists: Vec<ObjectId> = buffers.objects().filter(|it| self.shape(*it) == Some(Shape::Array)).collect();
        lists.into_iter().for_each(|list| buffers = buffers.join(&self.contents(list, call.span)));
        buffers.refs.retain(|found| {
            reads_files && (self.shape(found.object) == Some(Shape::Typed) || self.is_untyped(found.object))
        });
        if !buffers.refs.is_empty() {
            self.unknown(
                Cause::NotModelled,
                "what Node or the browser does with a buffer".into(),
                &[&buffers],
                call.span,
            );
        }
        functions
    }
}
