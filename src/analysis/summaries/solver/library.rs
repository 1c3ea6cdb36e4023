//! Calls of built-ins, by their rows.

use super::super::count::Measure;
use super::*;
use crate::builtins::{self, Argument, Builtin, Calls, Cost, Gives, Member, Owner, Row, Subject, Writes};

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

    fn call_callbacks(&mut self, call: &mut Call) {
        let (args, nothing) = (call.args, Value::from(Kinds::NULLISH));
        let at = call.row.takes.iter().position(|it| *it == Argument::Callback).unwrap_or(0);
        let callback = args.get(at);
        match call.row.calls {
            Calls::Never if call.row.takes == [Argument::Callback] => {
                let (promise, settler) = self.promise();
                self.call(&callback, Some(&nothing), &Args::of([settler.into(), settler.into()]));
                call.results = promise.into();
            }
            Calls::Never => {}
            Calls::Each | Calls::Until => {
                let (items, count) = (self.elements(call), self.extent(call));
                let key = match call.owner() {
                    Some(Owner::Map) if call.row.subject == Subject::Receiver => {
                        self.get(&call.subject, Key::Keys, Read::Stored)
                    }
                    Some(Owner::Set) => items.clone(),
                    _ => Kinds::NUMBER.into(),
                };
                self.is_blocked |= callback.ids.is_empty() && at == 0;
                let given = Args::of([items, key, call.subject.clone()]);
                call.results = self.lazily(call, &count, |this| this.call(&callback, Some(&args.get(at + 1)), &given));
            }
            Calls::Reduce => {
                let (items, count) = (self.elements(call), self.extent(call));
                let first = if args.fixed.len() > 1 { args.get(1) } else { items.clone().or(args.get(1)) };
                let total = self.list(Shape::Array, &first, &Count::One, 3);
                let given =
                    Args::of([self.stored(total, &Key::Index), items, Kinds::NUMBER.into(), call.subject.clone()]);
                let next = self.repeat(&count, |this| this.call(&callback, Some(&nothing), &given));
                self.store(total, &Key::Index, &next);
                call.results = self.stored(total, &Key::Index);
            }
            Calls::Compare => {
                let (items, count) = (self.elements(call), self.extent(call));
                self.repeat(&count.times(&count.log()), |this| {
                    let order = this.call(&callback, Some(&nothing), &Args::of([items.clone(), items.clone()]));
                    this.apply(
                        Use::Convert,
                        &if callback.kinds.contains(Kinds::NULLISH)
                            || callback.ids.iter().any(|it| this.symbol(*it).is_some())
                        {
                            order.or(items)
                        } else {
                            order
                        },
                    );
                });
            }
            Calls::Replace if call.owner() == Some(Owner::Json) => {
                let (mut own, mut given, mut names) = (args.get(1), args.get(1), args.get(1));
                names.ids.retain(|it| self.shape(*it) == Some(Shape::Array));
                self.apply(Use::Inspect, &names);
                given.ids.retain(|it| self.symbol(*it).is_some());
                own.ids.retain(|it| !names.ids.contains(it) && !self.is_primitive(*it));
                if !own.ids.is_empty() && (own.ids.len() > given.ids.len() || self.mode == Mode::Summary) {
                    self.repeat(&Count::UNKNOWN, |this| this.replace_parts(&call.subject, &own.without(Kinds::all())));
                } else {
                    self.apply(Use::Replacer, &given);
                }
            }
            Calls::Replace => {
                let count = self.length(&call.subject);
                let mut replacer = args.get(1);
                replacer.ids.retain(|it| !self.is_primitive(*it));
                if !replacer.ids.is_empty() {
                    self.repeat(&count, |this| this.apply(Use::Replacer, &replacer));
                }
            }
            Calls::Later => call.results = self.at_most(When::Later, |this| this.call_later(call)),
        }
    }

    /// The replacer of `JSON.stringify` gets every part of the value, and of what it or a `toJSON` gives.
    fn replace_parts(&mut self, value: &Value, replacer: &Value) {
        let all = self.list(Shape::Array, value, &Count::One, 4);
        let (parts, key) = (self.stored(all, &Key::Index), Value::from(Kinds::KEY));
        let (objects, is_blocked) = (parts.clone().without(Kinds::all()), self.is_blocked);
        let hooks = self.get(&objects, Key::of("toJSON"), Read::Plain).without(Kinds::all());
        let mut more = self.call(&hooks, Some(&objects), &Args::of([key.clone()]));
        more.join(&self.call(replacer, Some(&objects.clone().or(all)), &Args::of([key, parts.clone()])));
        more.join(&self.get(&objects, Key::Any, Read::Own));
        self.store(all, &Key::Index, &more);
        self.apply(Use::Inspect, &parts);
        self.is_blocked = is_blocked;
    }

    /// The helpers of an iterator call their callback as they are read.
    fn lazily(&mut self, call: &Call, count: &Count, step: impl FnOnce(&mut Self) -> Value) -> Value {
        let when = if call.owner() == Some(Owner::Iterator) { When::Later } else { When::Maybe };
        self.at_most(when, |this| this.repeat(count, step))
    }

    fn call_later(&mut self, call: &Call) -> Value {
        let (args, nothing, is_blocked) = (call.args, Value::from(Kinds::NULLISH), self.is_blocked);
        let result = match (call.owner(), call.row.takes.first()) {
            (Some(Owner::Promise), _) => {
                let (value, reason) = (self.resolve(&call.subject), self.catch());
                let mut results = value.clone();
                let handlers = match call.member() {
                    Some(Member::Then) => vec![(args.get(0), value), (args.get(1), reason)],
                    Some(Member::Catch) => vec![(args.get(0), reason)],
                    _ => vec![(args.get(0), nothing.clone())],
                };
                for (handler, given) in handlers {
                    let result = self.call(&handler, Some(&nothing), &Args::of([given]));
                    results.join(&self.resolve(&result));
                }
                results
            }
            (owner, Some(Argument::Callback)) => {
                let host = Value::from(self.constant(Constant::Host));
                let count = if owner == Some(Owner::SetInterval) { Count::UNKNOWN } else { Count::One };
                self.repeat(&count, |this| {
                    this.call(&args.get(0), Some(&host), &Args::all(args.skip(1).any().or(Kinds::NUMBER)))
                })
            }
            // The host may keep, call or fill what it is given.
            _ => {
                self.apply(Use::Lose, &args.any());
                self.unbounded("the cost of a call of the host's is not known");
                Value::default()
            }
        };
        self.is_blocked = is_blocked;
        result
    }

    fn write_subject(&mut self, call: &Call) {
        let (subject, args, nothing) = (&call.subject, call.args, &Value::default());
        let append = |this: &mut Self, key: Key, value: &Value, count: &Count| {
            this.set_any(subject, &key.into(), value, Write::Append, count)
        };
        match call.row.writes {
            Writes::Nothing | Writes::Advances => {}
            Writes::InPlace if call.member() == Some(Member::CaptureStackTrace) => {
                self.set(subject, Key::of("stack"), &Kinds::TEXT.into(), Write::Define)
            }
            Writes::InPlace if call.owner() == Some(Owner::UrlSearchParams) => {
                append(self, Key::Index, &Kinds::TEXT.into(), &Count::One)
            }
            Writes::InPlace if call.owner() == Some(Owner::Date) => {
                self.set(subject, Key::Index, &Kinds::NUMBER.into(), Write::Overwrite)
            }
            Writes::InPlace | Writes::RemovesOne | Writes::RemovesKey | Writes::Clears => {
                self.set(subject, Key::Index, nothing, Write::Rearrange)
            }
            Writes::Appends => {
                self.branch(!args.fixed.is_empty(), |this| append(this, Key::Index, &args.any(), &args.count()))
            }
            Writes::Splices => self.branch(false, |this| append(this, Key::Index, &args.skip(2).any(), &args.count())),
            Writes::Fills => {
                let is_array = call.owner() == Some(Owner::Array);
                self.set(
                    subject,
                    Key::Index,
                    &if is_array { args.get(0) } else { Kinds::NUMBER.into() },
                    Write::Overwrite,
                )
            }
            Writes::SetsKey => {
                append(self, Key::Index, &args.get(1), &Count::One);
                self.branch(false, |this| this.set(subject, Key::Keys, &args.get(0), Write::Overwrite));
            }
            Writes::AddsKey => append(self, Key::Index, &args.get(0), &Count::One),
            Writes::Assigns => args.skip(1).each().for_each(|source| self.assign(subject, source)),
            Writes::SetsProperty | Writes::RemovesProperty => {
                let (keys, how) = (
                    self.keys_of(&args.get(1)),
                    if call.row.writes == Writes::SetsProperty { Write::Assign } else { Write::Delete },
                );
                self.set_any(subject, &keys, &args.get(2), how, &Count::UNKNOWN);
            }
            Writes::Defines => self.define(call),
            Writes::Freezes => {
                self.branch(call.member() == Some(Member::Freeze), |this| this.apply(Use::Freeze, subject))
            }
        }
    }

    fn define(&mut self, call: &Call) {
        let (subject, args) = (&call.subject, call.args);
        let mut descriptors = vec![];
        match call.member() {
            Some(Member::SetPrototypeOf) => return self.set(subject, Key::Prototype, &args.get(1), Write::Assign),
            Some(Member::DefineProperty) => descriptors.push((self.keys_of(&args.get(1)), args.get(2))),
            _ => {
                for node in args.get(1).ids {
                    let is_listed = self.object(node).is_some() && self.stored(node, &Key::Spread).is_empty();
                    for key in if is_listed { self.own_keys(node) } else { vec![Key::Any] } {
                        descriptors.push((key.clone().into(), self.get(&node.into(), key, Read::Own)));
                    }
                }
                self.work(&Count::UNKNOWN);
            }
        }
        for (keys, descriptor) in descriptors {
            for name in ["configurable", "enumerable", "writable"] {
                self.get(&descriptor, Key::of(name), Read::Plain);
            }
            for (name, how) in [("value", Write::Define), ("get", Write::Getter), ("set", Write::Setter)] {
                let value = self.get(&descriptor, Key::of(name), Read::Plain);
                if how == Write::Define || !value.ids.is_empty() {
                    self.branch(false, |this| {
                        this.set_any(subject, &keys, &value.clone().or(Kinds::NULLISH), how, &Count::UNKNOWN)
                    });
                }
            }
        }
        // The property may be read-only.
        subject.ids.iter().for_each(|it| _ = self.flag(*it, Flags::MAY_BE_FROZEN));
    }

    fn charge(&mut self, call: &Call, receiver: &Value) {
        let is_text = call.owner() == Some(Owner::String) && matches!(call.builtin, Some(Builtin::Method(..)));
        let mut work = match call.row.cost {
            _ if self.mode == Mode::Load => return,
            // With one argument, it is rather that of a typed array.
            _ if call.builtin == Some(Builtin::Method(Owner::Map, Member::Set)) && call.args.fixed.len() == 1 => {
                Count::UNKNOWN
            }
            _ if call.builtin == Some(Builtin::Method(Owner::Map, Member::Set)) => {
                self.note_possible_copy(call);
                Count::One
            }
            Cost::Unknown => Count::Unbounded(None, "the cost of this built-in is not known"),
            Cost::Constant if is_text && call.member() != Some(Member::Concat) => self.size(receiver, Measure::Built),
            Cost::Constant => Count::One,
            // It reads text, which a number is too short to count as.
            Cost::Linear | Cost::Search
                if matches!(call.row.argument(0), Some(Argument::Text | Argument::Number))
                    && matches!(call.builtin, Some(Builtin::Global(Owner::String | Owner::Number | Owner::BigInt))) =>
            {
                self.size(&call.subject, Measure::Text)
            }
            // These make a regex of a string.
            Cost::Match
                if matches!(call.member(), Some(Member::Match | Member::MatchAll | Member::Search))
                    && !self.is_regex(&call.args.get(0)) =>
            {
                Count::Unbounded(None, "the cost of a regex that may backtrack is not known")
            }
            Cost::Search if is_text && call.member() == Some(Member::LastIndexOf) => {
                self.extent(call).times(&self.length(&call.args.get(0)))
            }
            Cost::Search if is_text => self.extent(call).times(&self.size(&call.args.get(0), Measure::Text)),
            Cost::Match
                if self.is_quick_pattern(if is_text {
                    call.args.fixed.first().unwrap_or(receiver)
                } else {
                    receiver
                }) && !matches!(call.row.gives, Gives::Text | Gives::New(..)) =>
            {
                self.size(&call.subject, Measure::Built)
            }
            Cost::Linear | Cost::Search | Cost::Match | Cost::Sort => self.extent(call),
            Cost::Result => Count::One,
            Cost::Deep if matches!(call.builtin, Some(Builtin::Method(..))) => {
                let (items, count) = (self.elements(call), self.extent(call));
                self.repeat(&count, |this| this.apply(Use::Convert, &items));
                self.text_size(call)
            }
            Cost::Deep if call.args.each().all(|it| it.ids.iter().all(|it| self.is_primitive(*it))) => {
                self.length(&call.args.any())
            }
            Cost::Deep => Count::UNKNOWN,
        };
        if is_text && call.row.cost != Cost::Constant {
            work = work.plus(&self.size(&call.args.any(), Measure::Text)).plus(&self.size(receiver, Measure::Built));
        }
        if call.row.subject == Subject::Receiver && call.row.argument(0) == Some(Argument::Iterable) {
            work = work.plus(&self.length(&call.args.get(0)));
        }
        if call.row.rest == Some(Argument::Inspected)
            || call.member() == Some(Member::Set) && call.owner() == Some(Owner::TypedArray)
        {
            work = work.plus(
                &self.size(&call.args.any(), if call.row.rest.is_some() { Measure::Text } else { Measure::Length }),
            );
        }
        self.work(&work.plus(&call.args.count()));
    }

    /// The `set` of a value of unknown type may be a typed array's, if it is given a list and a number.
    fn note_possible_copy(&mut self, call: &Call) {
        let offset = call.args.get(1);
        let may_be_number = offset.kinds.intersects(Kinds::NUMBER | Kinds::BOOL)
            || offset.ids.iter().any(|it| self.symbol(*it).is_some() || self.is_primitive(*it));
        if may_be_number && call.subject.ids.iter().any(|it| self.symbol(*it).is_some() && self.typing(*it).is_partial)
        {
            let at = self.span();
            self.log().possible_copies.extend(call.args.get(0).ids.into_iter().map(|it| (it, at)));
        }
    }

    /// The built-ins that work on functions and prototypes.
    fn call_reflective(&mut self, path: &str, builtin: Option<Builtin>, this: &Value, args: &Args) -> Option<Value> {
        Some(match (builtin, path) {
            (Some(Builtin::Method(Owner::Function, Member::Call)), _) => {
                self.nested(|solver| solver.call(this, Some(&args.get(0)), &args.skip(1)))
            }
            (Some(Builtin::Method(Owner::Function, Member::Bind)), _) => self.bind(this, args),
            (Some(Builtin::Method(Owner::Function, _)), _) => {
                self.call_with_list(this, Some(&args.get(0)), &args.get(1))
            }
            (Some(Builtin::Static(Owner::Reflect, Member::Apply)), _) => {
                self.call_with_list(&args.get(0), Some(&args.get(1)), &args.get(2))
            }
            (Some(Builtin::Static(Owner::Reflect, Member::Construct)), _)
                if args.fixed.len() < 3 && args.more.is_none() =>
            {
                self.call_with_list(&args.get(0), None, &args.get(1))
            }
            (Some(Builtin::Static(Owner::Reflect, Member::Construct)), _) => {
                self.unmodelled("a constructor with another `new.target`", &args.any())
            }
            (Some(Builtin::Global(Owner::Object)), _) => {
                let record = self.allocate(ObjectKind::Data(Shape::Record), 0);
                args.get(0).without(Kinds::NULLISH).or(record)
            }
            (Some(Builtin::Global(Owner::Function)), _)
                if self.is_word(&args.get(0), "return this") && args.fixed.len() == 1 =>
            {
                self.builtin("Function#return this")
            }
            (_, "Function#return this") => self.builtin("globalThis"),
            (_, "Object.getPrototypeOf" | "Reflect.getPrototypeOf") => {
                self.get(&args.get(0), Key::Prototype, Read::Plain)
            }
            (_, _) if path.ends_with("Error#toString") => {
                for name in ["name", "message"] {
                    self.branch(false, |solver| {
                        let part = solver.get(this, Key::of(name), Read::Plain);
                        solver.apply(Use::Convert, &part);
                    });
                }
                Kinds::TEXT.into()
            }
            (
                _,
                "Function#toString" | "RegExp#toString" | "Boolean#toString" | "Boolean#valueOf" | "Symbol#toString",
            ) => Kinds::TEXT.into(),
            _ => return None,
        })
    }

    fn is_regex(&self, value: &Value) -> bool {
        value.kinds.is_empty() && value.ids.iter().all(|it| self.shape(*it) == Some(Shape::Regex))
    }

    fn is_word(&self, value: &Value, text: &str) -> bool {
        matches!(value.only().and_then(|it| self.as_constant(it)), Some(Constant::Word(word)) if word == text)
    }

    fn call_with_list(&mut self, callee: &Value, receiver: Option<&Value>, list: &Value) -> Value {
        let length = self.branch(false, |this| this.get(list, Key::of("length"), Read::Own));
        self.apply(Use::Convert, &length);
        let (items, count) = (self.get(list, Key::Index, Read::Own), self.length(list));
        self.work(&count);
        self.nested(|this| this.call(callee, receiver, &Args { fixed: Vec::new(), more: Some((items, count)) }))
    }
}
