//! What a built-in gives.

use super::super::count::Measure;
use super::library::Call;
use super::*;
use crate::builtins::{Builtin, Cost, Gives, Holds, Member, Owner, Part};
use crate::frontend::ir::SYMBOL_KEY;

impl Solver<'_, '_> {
    pub(super) fn result_of(&mut self, call: &Call, receiver: &Value) -> Value {
        let subject = &call.subject;
        match call.row.gives {
            Gives::Undefined => Kinds::NULLISH.into(),
            Gives::Bool => {
                if matches!(
                    call.member(),
                    Some(Member::HasOwn | Member::Has | Member::IsFrozen | Member::IsSealed | Member::IsExtensible)
                ) {
                    self.get(subject, Key::Any, Read::Presence);
                }
                Kinds::BOOL.into()
            }
            Gives::Number | Gives::BigInt | Gives::Position | Gives::Length => Kinds::NUMBER.into(),
            Gives::Character | Gives::ShortText if call.args.more.is_none() => Kinds::WORD.into(),
            Gives::Character | Gives::ShortText => self.derived(Derived::Text, &call.args.count()),
            Gives::Symbol => self.symbol_of(call),
            Gives::Text => {
                let size = self.text_size(call);
                self.work(&if call.row.cost == Cost::Constant { Count::One } else { size.clone() });
                self.derived(Derived::Text, &size)
            }
            Gives::Subject | Gives::Window => subject.clone(),
            Gives::Element => self.elements(call).or(Kinds::NULLISH),
            Gives::Lookup if call.owner() == Some(Owner::Reflect) => {
                let keys = self.keys_of(&call.args.get(1));
                self.get_any(subject, &keys, Read::Plain)
            }
            Gives::Lookup => self.elements(call).or(Kinds::NULLISH),
            Gives::Accumulator => call.results.clone(),
            Gives::New(Shape::Promise, Holds::Nothing) => call.results.clone(),
            Gives::New(Shape::Error, _) => self.error(call, receiver),
            Gives::New(Shape::Regex, _) => {
                let word = |at: usize| match call.args.get(at).only().and_then(|it| self.as_constant(it)) {
                    Some(Constant::Word(word)) => Some(word.clone()),
                    _ => None,
                };
                let is_plain = call.args.get(1) == Kinds::NULLISH.into()
                    && call.args.get(0).ids.iter().all(|it| self.is_primitive(*it));
                let regex = self.allocate(ObjectKind::Regex(word(0), word(1).or(is_plain.then(Atom::default))), 0);
                // Without `new`, it gives a regex back as it is.
                let mut same = subject.clone().without(Kinds::all());
                same.ids.retain(|it| !receiver.is_empty() && !self.is_primitive(*it));
                same.or(regex)
            }
            Gives::New(shape, holds) => self.container(shape, holds, call),
            Gives::Like(holds) => {
                let shape = match call.owner() {
                    Some(Owner::TypedArray) => Shape::Typed,
                    Some(Owner::Set) => Shape::Set,
                    Some(Owner::Iterator) => Shape::Iterator,
                    _ => Shape::Array,
                };
                // The `slice` of a `Buffer` is a view.
                let view = if shape == Shape::Typed && call.member() == Some(Member::Slice) {
                    subject.clone()
                } else {
                    Value::default()
                };
                self.container(shape, holds, call).or(view)
            }
            Gives::View(part) => {
                let (values, size) = (self.elements(call), self.extent(call));
                let keys = match call.owner() {
                    Some(Owner::Map) => self.get(subject, Key::Keys, Read::Stored),
                    Some(Owner::Set) => values.clone(),
                    _ => Kinds::NUMBER.into(),
                };
                let items = self.part(part, keys, values);
                self.list(Shape::Iterator, &items, &size, 0).into()
            }
            Gives::DeepCopy => {
                let copy = self.allocate(ObjectKind::Parsed, 0);
                self.grow(copy, &Count::UNKNOWN);
                Value::from(copy).or(Kinds::all() - Kinds::NULLISH)
            }
            Gives::Foreign => self.constant(Constant::Host).into(),
            Gives::Delegated => self.unmodelled("this call", &call.args.any().or(receiver.clone())),
        }
    }

    /// All the symbols that one place makes are one key, and so are those of one name in the registry.
    fn symbol_of(&mut self, call: &Call) -> Value {
        let Span { unit, range } = self.span();
        let name = match (call.member(), call.args.get(0).only().and_then(|it| self.as_constant(it))) {
            (None, _) => format!("{SYMBOL_KEY}{}:{}", unit.0, range.start),
            (_, Some(Constant::Word(word))) => format!("{SYMBOL_KEY}for {word}"),
            _ => return Kinds::WORD.into(),
        };
        self.constant(Constant::Word(name.into())).into()
    }

    pub(super) fn text_size(&mut self, call: &Call) -> Count {
        let (args, texts) = (call.args, self.length(&call.args.any()));
        match (call.owner(), call.member()) {
            (Some(Owner::String), None) => texts,
            (_, Some(Member::Repeat)) => self.length(&call.subject).times(&self.size(&args.get(0), Measure::Magnitude)),
            (_, Some(Member::PadStart | Member::PadEnd)) => {
                self.length(&call.subject).plus(&self.size(&args.get(0), Measure::Magnitude))
            }
            (_, Some(Member::Replace | Member::ReplaceAll)) => {
                // A replacement may ask for all that precedes or follows the match.
                let is_plain = |node: &u32| match self.as_constant(*node) {
                    Some(Constant::Word(word)) => !word.contains("$`") && !word.contains("$'"),
                    _ => self.kind(*node).is_some_and(ObjectKind::is_callable),
                };
                let replacement = args.get(1);
                let is_plain = !replacement.kinds.intersects(Kinds::STRING) && replacement.ids.iter().all(is_plain);
                let length = self.length(&call.subject);
                if is_plain { length } else { length.times(&length).times(&self.length(&replacement)) }
            }
            (Some(Owner::String), Some(Member::Concat)) => {
                self.length(&args.any().or(call.subject.clone())).times(&args.count())
            }
            (Some(Owner::Array | Owner::TypedArray), _) => {
                let items = self.elements(call);
                self.extent(call).times(&self.length(&items).plus(&texts))
            }
            (Some(Owner::Json), _) if !call.subject.ids.iter().all(|it| self.is_primitive(*it)) => Count::UNKNOWN,
            (Some(Owner::Url | Owner::UrlSearchParams), _) => Count::UNKNOWN,
            _ => self.length(&call.subject),
        }
    }

    /// The parent of a class of errors works on the instance that it is called on.
    fn error(&mut self, call: &Call, receiver: &Value) -> Value {
        let mut own = receiver.clone().without(Kinds::all());
        own.ids.retain(|it| self.as_constant(*it).is_none());
        let error = self.allocate(ObjectKind::Data(Shape::Error), 0);
        let options = call.args.get(call.row.takes.len() - 1).without(Kinds::all());
        let cause = if options.is_empty() {
            options
        } else {
            self.branch(false, |this| this.get(&options, Key::of("cause"), Read::Plain))
        };
        let errors = if call.items.is_empty() {
            Value::default()
        } else {
            self.list(Shape::Array, &call.items, &Count::UNKNOWN, 0).into()
        };
        for (name, value) in [("stack", Kinds::TEXT.into()), ("cause", cause), ("errors", errors)] {
            if !value.is_empty() {
                self.store(error, &Key::of(name), &value);
                if !own.is_empty() {
                    self.branch(false, |this| this.set(&own, Key::of(name), &value, Write::Define));
                }
            }
        }
        if own.is_empty() { error.into() } else { Kinds::NULLISH.into() }
    }

    fn part(&mut self, part: Part, keys: Value, values: Value) -> Value {
        match part {
            Part::Keys => keys,
            Part::Values => values,
            Part::Entries => self.list(Shape::Array, &keys.or(values), &Count::One, 1).into(),
        }
    }

    fn container(&mut self, shape: Shape, holds: Holds, call: &Call) -> Value {
        let (made, args) = (self.allocate(ObjectKind::Data(shape), 0), call.args);
        let key = if shape == Shape::Record { Key::Any } else { Key::Index };
        let (items, size) = match holds {
            Holds::Nothing => {
                if call.member() == Some(Member::Create) {
                    self.store(made, &Key::Prototype, &args.get(0));
                }
                (Value::default(), if matches!(shape, Shape::Host(_)) { Count::UNKNOWN } else { Count::One })
            }
            Holds::All | Holds::Some if shape == Shape::Promise => return self.combined_promise(made, call),
            Holds::All | Holds::Some if shape == Shape::Record => {
                let items = self.elements(call);
                self.store(made, &Key::of("value"), &items.or(Kinds::NULLISH));
                self.store(made, &Key::of("done"), &Kinds::BOOL.into());
                return made.into();
            }
            Holds::All | Holds::Some => (
                self.elements(call).or(call
                    .results
                    .clone()
                    .without(Kinds::BOOL)
                    .only_if(call.member() == Some(Member::From))),
                self.extent(call),
            ),
            Holds::Joined => {
                let mut lists = args.any().without(Kinds::all());
                lists.ids.retain(|it| !self.is_primitive(*it));
                let spread = self.get(&lists, Key::Index, Read::Own);
                self.get(&lists, Key::symbol("isConcatSpreadable"), Read::Own);
                let size = self.extent(call).plus(&self.length(&lists).times(&args.count())).plus(&args.count());
                (self.elements(call).or(args.any()).or(spread).or(call.items.clone()), size)
            }
            Holds::Arguments if shape == Shape::Promise => {
                if call.member() == Some(Member::Reject) {
                    self.apply(Use::Throw, &args.get(0));
                }
                // A promise is given back as it is.
                let mut same = args.get(0).without(Kinds::all());
                same.ids.retain(|it| self.shape(*it) == Some(Shape::Promise) || self.symbol(*it).is_some());
                let value = self.resolve(&args.any());
                self.store(made, &Key::Index, &value);
                return Value::from(made).or(same);
            }
            Holds::Arguments => {
                let is_length = matches!(call.builtin, Some(Builtin::Global(_))) && args.fixed.len() <= 1;
                let length = if is_length { self.size(&args.get(0), Measure::Magnitude) } else { Count::One };
                (args.any(), length.plus(&args.count()))
            }
            Holds::Flattened => {
                let outer =
                    if call.member() == Some(Member::FlatMap) { call.results.clone() } else { self.elements(call) };
                let mut lists = outer
                    .clone()
                    .or(self.stored(made, &Key::Index).only_if(!args.fixed.is_empty() && call.results.is_empty()))
                    .without(Kinds::all());
                lists.ids.retain(|it| !self.is_primitive(*it));
                let size = if lists.ids.is_empty() || args.fixed.is_empty() || !call.results.is_empty() {
                    self.length(&lists)
                } else {
                    Count::UNKNOWN
                };
                let inner = if shape == Shape::Iterator {
                    self.iterate(&lists)
                } else {
                    self.get(&lists, Key::Index, Read::Own)
                };
                (outer.or(inner), self.extent(call).times(&size))
            }
            Holds::Results => {
                (call.results.clone(), if shape == Shape::Promise { Count::One } else { self.extent(call) })
            }
            Holds::Own(part) => {
                let values =
                    self.get(&call.subject, Key::Any, if part == Part::Keys { Read::Presence } else { Read::Own });
                let keys = if call.member() == Some(Member::Keys) || part != Part::Keys {
                    Kinds::KEY
                } else {
                    Kinds::KEY | Kinds::WORD
                };
                (self.part(part, keys.into(), values), self.length(&call.subject))
            }
            Holds::Pairs => {
                let both = if call.items.is_empty() {
                    Value::default()
                } else {
                    self.branch(false, |this| this.get(&call.items, Key::Index, Read::Plain))
                };
                match shape {
                    Shape::Map => self.store(made, &Key::Keys, &both),
                    _ => self.convert_keys(&call.items),
                }
                (both, self.length(&call.subject))
            }
            Holds::Groups => {
                let size = self.length(&call.subject);
                match shape {
                    Shape::Map => self.store(made, &Key::Keys, &call.results),
                    _ => self.branch(false, |this| this.apply(Use::Convert, &call.results)),
                }
                (self.list(Shape::Array, &call.items, &size, 1).into(), size)
            }
            Holds::Pieces => return self.pieces(made, shape, call),
            // It may be memory, of which this makes a view.
            Holds::Numbers if call.subject.ids.iter().any(|it| self.as_constant(*it) == Some(&Constant::Unknown)) => {
                return self.unmodelled("a view of a buffer", &Value::default());
            }
            Holds::Numbers => {
                let elements = if call.member() == Some(Member::From) {
                    call.items.clone().or(call.results.clone())
                } else {
                    Value::default()
                };
                self.branch(false, |this| this.apply(Use::Convert, &elements));
                let mut numbers = call.subject.clone();
                numbers.ids.retain(|it| self.shape(*it).is_none());
                (
                    Kinds::NUMBER.into(),
                    self.length(&call.subject).plus(&self.size(&numbers.without(Kinds::STRING), Measure::Magnitude)),
                )
            }
        };
        if !items.is_empty() {
            self.store(made, &key, &items);
        }
        self.grow(made, &size);
        self.work(&size);
        // What comes from the caller may be memory too.
        let mut viewed = call.subject.clone().without(Kinds::all());
        viewed.ids.retain(|it| holds == Holds::Numbers && self.symbol(*it).is_some());
        viewed.or(made)
    }

    /// The first of each pair becomes a key. It is not told from the second, which has to be plain too for a proof.
    fn convert_keys(&mut self, pairs: &Value) {
        if !pairs.is_empty() {
            let mut both = self.get(pairs, Key::Index, Read::Own);
            both.ids.retain(|it| self.shape(*it) != Some(Shape::Array));
            self.branch(false, |this| this.apply(Use::Convert, &both));
        }
    }

    /// `Promise.all` and its like.
    fn combined_promise(&mut self, promise: u32, call: &Call) -> Value {
        let (values, size) = (self.resolve(&call.items), self.length(&call.subject));
        let items = match call.member() {
            Some(Member::AllSettled) => {
                let (outcome, reason) = (self.allocate(ObjectKind::Data(Shape::Record), 0), self.catch());
                self.store(outcome, &Key::Any, &values.clone().or(reason));
                outcome.into()
            }
            _ => values.clone(),
        };
        let list = self.list(Shape::Array, &items, &size, 0);
        self.store(
            promise,
            &Key::Index,
            &if matches!(call.member(), Some(Member::All | Member::AllSettled)) { list.into() } else { values },
        );
        promise.into()
    }

    /// What `split` and the searches with a regex give.
    fn pieces(&mut self, made: u32, shape: Shape, call: &Call) -> Value {
        let size = self.length(&call.subject);
        let piece = self.derived(Derived::Piece, &size);
        let is_match = call.member() != Some(Member::Split);
        let list = if shape == Shape::Iterator { self.list(Shape::Array, &piece, &Count::One, 1) } else { made };
        self.store(made, &Key::Index, &if list == made { piece.clone() } else { list.into() });
        if is_match {
            let groups = self.allocate(ObjectKind::Parsed, 1);
            self.grow(groups, &Count::UNKNOWN);
            for (name, value) in [
                ("index", Kinds::NUMBER.into()),
                ("input", piece),
                ("groups", groups.into()),
                ("indices", groups.into()),
            ] {
                self.store(list, &Key::of(name), &value);
            }
        }
        self.grow(made, &if call.member() == Some(Member::Exec) { Count::One } else { size });
        Value::from(made).or(if is_match && list == made { Kinds::NULLISH } else { Kinds::empty() })
    }
}

impl Value {
    fn only_if(self, is_kept: bool) -> Self {
        if is_kept { self } else { Self::default() }
    }
}
