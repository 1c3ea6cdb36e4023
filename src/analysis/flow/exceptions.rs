//! Throws that no `throw` makes, and the states that they leave behind.

use super::interpreter::{Interpreter, Target};
use super::log::*;
use super::state::{Key, State};
use super::value::{Value, kinds, provenance};
use crate::builtins::{Builtin, Owner, Shape};
use crate::frontend::ir::{Assignment, Block, PROTO, Span, VarId};
use crate::solver::linear::Lin;

/// Shared state that a call changes and puts back is seen changed if the call throws or pauses in between.
#[derive(Clone, Default)]
pub struct Interruptions {
    /// The states in which an earlier call may have stopped.
    pub states: Option<State>,
    pub has_written_shared: bool,
    /// The state in which the checked call began, which covers all that other calls can leave.
    pub at_entry: Option<State>,
}

impl Interpreter<'_> {
    /// An operation that throws on some values.
    pub fn may_throw(&mut self) {
        if self.replay.is_some() {
            let thrown = self.fork(Test::default());
            let going_on = self.flip(thrown);
            self.jump(Target::Throw, Value::foreign());
            self.state = going_on;
        } else if self.attempt.is_some() {
            self.note_attempt();
        } else {
            self.note_interruption();
        }
    }

    /// An operation whose ways to throw are too many to list. No proof rests on its getting through.
    pub fn may_fail_unforeseen(&mut self) {
        if self.replay.is_none() && self.attempt.is_none() {
            self.note_interruption();
        }
    }

    /// A proxy, for one, runs the program's own code, which a replay cannot take to return as it does unseen code.
    pub fn may_throw_on(&mut self, value: &Value) {
        if value.provenance & provenance::UNMODELLED != 0 && value.may_be(kinds::FOREIGN) {
            self.may_throw();
        }
    }

    /// An operation that is sure to throw.
    pub fn throws(&mut self, class: Owner, span: Span) -> Value {
        self.note_attempt();
        let error = self.engine_error(class, span);
        self.jump(Target::Throw, error);
        Value::default()
    }

    pub fn engine_error(&mut self, class: Owner, span: Span) -> Value {
        let events = self.log.events.len();
        let error = self.error(class, span, 15);
        self.log.events.truncate(events);
        error.with_provenance(provenance::LOOSE)
    }

    pub fn error(&mut self, class: Owner, span: Span, part: u64) -> Value {
        let (error, prototype) =
            (self.create(Shape::Error, Lin::default(), span, part), self.known(Builtin::Prototype(class)));
        error.objects().for_each(|object| self.initialise(object, Key::Name(PROTO.into()), prototype.clone(), span));
        error
    }

    pub fn is_error(&self, object: ObjectId) -> bool {
        self.chain(object).into_iter().any(|it| self.known_as(it).is_some_and(|it| it.owner().is_error()))
    }

    pub fn note_interruption(&mut self) {
        if self.phase == Origin::EarlierCall && self.state.live && self.interruptions.has_written_shared {
            let earlier = self.interruptions.states.take();
            self.interruptions.states = Some(self.joined_with(earlier.as_ref()));
        }
    }

    /// Almost anything can throw, so a handler must expect every state that its `try` block passes through.
    pub fn note_attempt(&mut self) {
        if self.state.live
            && let Some(earlier) = self.attempt.take()
        {
            self.attempt = Some(self.joined_with(Some(&earlier)));
        }
    }

    fn joined_with(&mut self, other: Option<&State>) -> State {
        let now = self.state.clone();
        other.into_iter().for_each(|other| self.weak_join(other));
        self.flip(now)
    }

    /// Walks `body`. It leaves the state in which that completes, and gives the state in which it throws, and what.
    pub fn attempting<T>(&mut self, span: Span, body: impl FnOnce(&mut Self) -> T) -> (T, State, Value) {
        let mark = self.jumps.len();
        let start = self.replay.is_none().then(|| self.state.clone());
        let outer = std::mem::replace(&mut self.attempt, start);
        let result = body(self);
        let interrupted = std::mem::replace(&mut self.attempt, outer).unwrap_or_default();
        let (completed, mut error) = (self.flip(interrupted), Value::default());
        if self.state.live {
            self.fork(Test { doubtful: true, ..Test::default() });
            error = self.engine_error(Owner::Error, span);
            self.record(span, EventKind::MayAllocate);
        }
        let error = self.join_jumps(Target::Throw, mark, error);
        (result, self.flip(completed), error)
    }

    /// Walks code whose throws end it, and go no further. It gives the result, and what may be thrown.
    pub fn caught(&mut self, span: Span, body: impl FnOnce(&mut Self) -> Value) -> (Value, Value) {
        self.surely(|this| {
            let (result, thrown, error) = this.attempting(span, body);
            let (result, error) = (
                if this.state.live { result } else { Value::default() },
                if thrown.live { error } else { Value::default() },
            );
            let facts = this.state.live.then(|| this.state.facts.split(&thrown.facts).0).filter(|_| thrown.live);
            this.merge(Value::default(), thrown, Value::default());
            // Where it stopped says nothing of what follows.
            facts.into_iter().for_each(|facts| this.state.facts = facts);
            (result, error)
        })
    }

    pub fn try_statement(&mut self, body: &Block, handler: Option<&(VarId, Block)>, finalizer: &Block, span: Span) {
        let (mark, is_certain) = (self.jumps.len(), self.state.certain);
        let guarded = |this: &mut Self| {
            let Some((caught, block)) = handler else { return this.block(body) };
            let ((), thrown, error) = this.attempting(span, |this| this.block(body));
            let completed = this.flip(thrown);
            this.assign(*caught, error, Assignment::Declares, span);
            this.block(block);
            this.merge(Value::default(), completed, Value::default());
        };
        if finalizer.is_empty() {
            return guarded(self);
        }
        let first_event = self.log.events.len();
        let ((), thrown, error) = self.attempting(span, guarded);
        let completed = self.flip(thrown);
        self.jump(Target::Throw, error);
        self.state = completed;
        self.finalize(finalizer, mark, first_event, is_certain);
    }

    /// Runs a `finally` block once for all the paths that leave its `try`, then sends each on its way.
    fn finalize(&mut self, finalizer: &Block, mark: usize, first_event: usize, is_certain: bool) {
        let guarded = first_event.min(self.log.events.len())..self.log.events.len();
        let falls_through = self.state.live;
        let leaving = self.jumps.split_off(mark);
        for jump in &leaving {
            self.merge(Value::default(), jump.state.clone(), Value::default());
        }
        self.state.certain = is_certain && self.fuel > 0;
        self.block(finalizer);
        if self.replay.is_some() && !(self.state.live && self.state.certain) {
            // The block may have thrown or returned in place of the `return` that led here.
            let guarded = guarded.start.min(self.log.events.len())..guarded.end.min(self.log.events.len());
            self.log.events.extract_if(guarded, |event| matches!(event.what, EventKind::Returns { .. })).for_each(drop);
        }
        self.state.certain &= leaving.len() + usize::from(falls_through) == 1;
        for jump in leaving {
            let state = self.state.clone();
            self.jump(jump.target, jump.value);
            self.state = state;
        }
        self.state.live &= falls_through;
    }
}
