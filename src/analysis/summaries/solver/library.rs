//! Calls of built-ins, by their rows.

use super::super::count::Measure;
use super::*;
use crate::builtins::{self, Argument, Builtin, Calls, Member, Owner, Row, Subject};

/// One call of a built-in.
pub struct Call<'a> {
    pub builtin: Option<Builtin>,
    pub row: &'static Row,
    pub subject: Value,
    pub args: &'a Args,
    /// What an argument that is iterated gives.
    pub items: Value,
    /// What its callback gives.
    pub results: Value,
}

impl Call<'_> {
    pub fn owner(&self) -> Option<Owner> {
        self.builtin.map(Builtin::owner)
    }

    pub fn member(&self) -> Option<Member> {
        self.builtin.and_then(Builtin::member)
    }
}

impl Solver<'_, '_> {
    pub(super) fn call_builtin(&mut self, path: &Atom, receiver: Option<&Value>, args: &Args) -> Value {
        let (builtin, this) = (Builtin::at(path), receiver.cloned().unwrap_or_default());
        self.effect(Effect::Builtin(path.clone(), true));
        if let Some(result) = self.call_reflective(path, builtin, &this, args) {
            return result;
        }
        let Some(row) = builtin.and_then(Builtin::row).or_else(|| builtins::lookup(path)) else {
            return self.unmodelled(&format!("the built-in `{}`", builtins::display(path)), &args.any().or(this));
        };
        let is_extra =
            |at: usize, arg: &Value| row.argument(at) == Some(Argument::Missing) && *arg != Kinds::NULLISH.into();
        // These make what they are called on, or work on it.
        let is_parent = match builtin {
            Some(Builtin::Global(owner)) if !owner.is_error() => {
                this.ids.iter().any(|it| self.as_constant(*it).is_none())
            }
            Some(Builtin::Static(Owner::Array | Owner::Promise, _)) => {
                this.ids.iter().any(|it| !matches!(self.as_constant(*it), Some(Constant::Builtin(_))))
            }
            _ => false,
        };
        let is_revived = builtin == Some(Builtin::Static(Owner::Json, Member::Parse)) && !args.get(1).ids.is_empty();
        if (0..row.takes.len()).any(|at| is_extra(at, &args.get(at))) || is_parent || is_revived {
            return self.unmodelled(&format!("this use of `{}`", builtins::display(path)), &args.any().or(this));
        }
        let reads_clock =
            builtin == Some(Builtin::Global(Owner::Date)) && (args.fixed.is_empty() || receiver.is_some());
        if let Some(effect) = row.effect.or(reads_clock.then_some(builtins::Effect::Clock)) {
            let is_sure =
                (!reads_clock || args.more.is_none()) && builtin.and_then(Builtin::member) != Some(Member::Assert);
            self.branch(is_sure, |this| this.effect(Effect::World(effect, path.clone())));
        }
        let subject = if row.subject == Subject::Receiver { this.clone() } else { args.get(0) };
        let mut call = Call { builtin, row, subject, args, items: Value::default(), results: Value::default() };
        if let Some(Builtin::Method(owner, _)) = builtin {
            self.require(&this);
            self.use_receiver(owner, &this, &call);
        }
        self.take_arguments(&mut call);
        self.call_callbacks(&mut call);
        // A range may be empty.
        let has_range = matches!(call.member(), Some(Member::Fill | Member::CopyWithin)) && args.each().count() > 1;
        self.branch(!has_range, |solver| solver.write_subject(&call));
        self.is_blocked |= !row.is_total;
        self.charge(&call, &this);
        self.result_of(&call, &this)
    }

    fn use_receiver(&mut self, owner: Owner, receiver: &Value, call: &Call) {
        match (owner, call.member()) {
            (Owner::String, _) => self.apply(Use::Convert, receiver),
            (Owner::RegExp, _) => self.apply(Use::Search, receiver),
            (Owner::Object, Some(Member::ToString)) => {
                drop(self.branch(false, |this| this.get(receiver, Key::symbol("toStringTag"), Read::Inherited)))
            }
            (Owner::Iterator, _) => {
                let mut made = receiver.clone();
                made.ids.retain(|it| self.shape(*it) == Some(Shape::Iterator));
                if made.ids.len() < receiver.ids.len() {
                    self.unmodelled("a helper of an iterator that is passed in", receiver);
                }
                made.ids.into_iter().for_each(|it| drop(self.advance(it)));
                // A generator gets what `next` is given.
                if call.row.calls == Calls::Never {
                    self.apply(Use::Lose, &call.args.any());
                }
                self.unbounded("the cost of an iterator is not known");
            }
            // It depends on what the object holds.
            _ => drop(self.get(receiver, Key::Any, Read::Presence)),
        }
    }

    fn take_arguments(&mut self, call: &mut Call) {
        let (row, args) = (call.row, call.args);
        for at in 0..args.fixed.len().max(args.more.as_ref().map_or(0, |_| args.fixed.len().max(row.takes.len()) + 1)) {
            let arg = args.get(at);
            match row.argument(at) {
                Some(Argument::Number | Argument::Text) => self.apply(Use::Convert, &arg),
                Some(Argument::Inspected) => self.apply(Use::Inspect, &arg),
                Some(Argument::Primitive) => self.apply(Use::Primitive, &arg),
                Some(Argument::Pattern) => self.apply(Use::Pattern, &arg),
                Some(Argument::Iterable) if arg != Kinds::NULLISH.into() => {
                    call.items.join(&self.iterate(&arg.without(Kinds::NULLISH)));
                }
                _ => {}
            }
        }
        if call.member() == Some(Member::From) && row.takes.first() == Some(&Argument::Any) {
            let is_blocked = self.is_blocked;
            self.get(&call.subject, Key::of("length"), Read::Plain);
            call.items = self.iterate(&call.subject).or(self.get(&call.subject, Key::Index, Read::Plain));
            self.is_blocked = is_blocked;
        }
    }

    /// What the subject holds.
    pub(super) fn elements(&mut self, call: &Call) -> Value {
        let is_generic = call.owner() == Some(Owner::Array);
        match call.row.argument(0) == Some(Argument::Iterable) && call.row.subject == Subject::FirstArgument
            || call.member() == Some(Member::From)
        {
            true => call.items.clone(),
            false => self.get(&call.subject, Key::Index, if is_generic { Read::Own } else { Read::Stored }),
        }
    }

    /// How many elements the subject has. That of an object which is like a list is its `length`.
    pub(super) fn extent(&mut self, call: &Call) -> Count {
        let mut records = call.subject.clone().without(Kinds::all());
        records
            .ids
            .retain(|it| call.owner() == Some(Owner::Array) && self.kind(*it).is_some_and(ObjectKind::is_record));
        let length = if records.is_empty() { records } else { self.get(&records, Key::of("length"), Read::Plain) };
        self.apply(Use::Convert, &length);
        self.length(&call.subject).plus(&self.size(&length, Measure::Magnitude))
    }
}
