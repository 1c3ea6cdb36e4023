//! `async` functions, for as long as one thing happens at a time.
//!
//! An `await` is followed only where every caller is waiting too, so that nothing else can run in between. Each
//! promise is therefore settled from the moment that it is made.

use super::calls::Position;
use super::*;

impl SymbolicExecutor<'_> {
    /// Makes a promise of what `work` gives or throws.
    pub(super) fn promise_of(&mut self, is_awaited: bool, span: Span, work: impl FnOnce(&mut Self) -> Term) -> Term {
        let mark = self.jumps.len();
        let value = work(self);
        let value = self.settled(value, span);
        let fulfilled = std::mem::take(&mut self.path);
        let error = self.join_jumps(Target::Throw, mark, Term::UNDEFINED);
        if !is_awaited {
            self.unknown("a rejection that may go unhandled", span);
        }
        let is_rejected = self.merge(Term::TRUE, fulfilled, Term::FALSE);
        self.add_object(Object::Promise { is_rejected, value, error }, None)
    }

    /// Whether all the callers wait for what a call in this position gives, before anything else runs.
    pub(super) fn is_awaited(&self, position: Position) -> bool {
        let frame = &self.frames[self.frame() as usize];
        frame.is_awaited && (position == Position::Awaited || (position == Position::Returned && frame.finalizers == 0))
    }

    /// `promise.then(…callbacks)`, which is awaited.
    pub(super) fn chained(&mut self, promise: Term, callbacks: &[Term], span: Span) -> Term {
        self.wait_for(Term::UNDEFINED, span);
        let Some((_, Object::Promise { is_rejected, value, error })) = self.object(promise) else {
            return Term::UNDEFINED;
        };
        let pass_to = |this: &mut Self, at: usize| match library::argument(callbacks, at) {
            Term::UNDEFINED => promise,
            callback => {
                this.is_call_awaited = true;
                this.call_value(callback, Term::UNDEFINED, &[[value, error][at]], span)
            }
        };
        self.promise_of(true, span, |this| this.either(is_rejected, |this| pass_to(this, 1), |this| pass_to(this, 0)))
    }

    /// `await value`.
    pub(super) fn wait_for(&mut self, value: Term, span: Span) -> Term {
        if !self.frames[self.frame() as usize].is_awaited {
            return self.unknown("an `await` while the caller goes on", span);
        }
        if self.has_background_work {
            let what = "an `await`, during which a callback from the loading of the program may run,";
            return self.give_up(Obstacle::new(Cause::SharedState, what), span);
        }
        self.settled(value, span)
    }

    /// What a promise holds, which is thrown if it is rejected. Any other value is itself.
    pub(super) fn settled(&mut self, value: Term, span: Span) -> Term {
        let terms = self.terms;
        if !terms.kind(value).may_be(kinds::OBJECT) {
            return value;
        }
        self.require_seen(value, span);
        self.each_arm(value, span, &|this, value| match this.object(value) {
            Some((_, Object::Promise { is_rejected, value, error })) => {
                this.when(is_rejected, |this| this.jump(Target::Throw, error, span));
                value
            }
            _ if this.may_be_thenable(value) => this.unknown("a value that may have a `then` method", span),
            _ => value,
        })
    }

    fn may_be_thenable(&self, value: Term) -> bool {
        let terms = self.terms;
        self.chain(value).any(|holder| match (self.object(holder), self.contents(holder)) {
            (Some((_, found)), _) if !found.has_properties() => found.obstacle().is_some(),
            (_, contents) if terms.kind(contents).kinds == kinds::RECORD => {
                terms.kind(terms.apply(Op::Field(text("then")), &[contents])).may_be(kinds::OTHER)
                    || self.own_field(holder, crate::frontend::ir::UNLISTED).is_some()
            }
            (_, contents) => terms.kind(contents).may_be(kinds::OTHER),
        })
    }

    /// `Promise.resolve`, `reject` and `all`.
    pub(super) fn promise_function(&mut self, member: M, first: Term, is_awaited: bool, span: Span) -> Option<Term> {
        Some(match (member, self.object(first)) {
            (M::Resolve, Some((_, Object::Promise { .. }))) => first,
            (M::Resolve, _)
                if self
                    .refs_in(first)
                    .iter()
                    .any(|id| matches!(self.objects[*id as usize], Object::Promise { .. })) =>
            {
                return None;
            }
            (M::Resolve, _) => self.promise_of(is_awaited, span, |_| first),
            (M::Reject, _) => {
                self.promise_of(is_awaited, span, |this| (this.jump(Target::Throw, first, span), Term::UNDEFINED).1)
            }
            // A promise that can be put in a list is fulfilled, as a rejection is followed only if it is awaited at once.
            (M::All, _) => self.promise_of(is_awaited, span, |this| {
                let items = this.iterable(first, span);
                let Some(items) = this.elements(items) else {
                    return this.unknown("`Promise.all` of a list of unknown length", span);
                };
                let values: Vec<Term> = items.into_iter().map(|item| this.settled(item, span)).collect();
                this.new_array(&values)
            }),
            _ => return None,
        })
    }
}
