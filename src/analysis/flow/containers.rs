//! The containers that built-ins make: how long they are, and what they share with their sources.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::callbacks::RESULTS;
use super::expressions::Arguments;
use super::interpreter::Interpreter;
use super::library::Use;
use super::lineage::Place;
use super::log::*;
use super::lookups::{FEW_KEYS, key_count};
use super::mutation::any_element;
use super::state::Key;
use super::value::{Value, kinds, provenance};
use crate::base::check_result::Cause;
use crate::base::interval::Interval;
use crate::builtins::{Builtin, Calls, Cost, Holds, Member, Owner, Part, Shape};
use crate::frontend::ir::{BinaryOp, ExprId, Kind, Node, PRIVATE, PROTO, SYMBOL_KEY, Span};
use crate::solver::linear::Lin;

impl Interpreter<'_> {
    /// `size` is that of the subject, and `results` what the callback returned.
    pub fn container(&mut self, call: &Use, shape: Shape, holds: Holds, size: &Lin, results: &Value) -> Value {
        let Use { subject, span, .. } = call;
        let span = *span;
        let (length, mut items, keys) = match holds {
            Holds::Arguments if shape == Shape::Array => return self.new_array(call),
            Holds::Pieces => return self.pieces(call, shape, size),
            Holds::Some if call.is(Member::Next) => return self.next_step(call),
            Holds::Arguments => (call.given.count(), Value::default(), Value::default()),
            Holds::Nothing => Default::default(),
            Holds::Numbers => {
                let may_be_plain = call.row.calls == Calls::Each && call.callback().may_be(kinds::UNDEFINED);
                let plain = if may_be_plain { self.yielded(subject, span) } else { Value::default() };
                (self.numbers_count(call, size), results.join(&plain), Value::default())
            }
            _ if subject.narrowed(!kinds::NULLISH, true).is_never() => Default::default(),
            Holds::All | Holds::Results if !results.is_never() => {
                let holes = call.skips_holes()
                    && self.elements(subject, span).may_be(kinds::UNDEFINED)
                    && !subject.is_untyped();
                let may_be_plain = call.is(Member::From) && call.callback().may_be(kinds::UNDEFINED);
                let plain = if may_be_plain { self.yielded(subject, span) } else { Value::default() };
                (
                    self.grown_meanwhile(call, size),
                    if holes { results.clone().or_undefined() } else { results.join(&plain) },
                    Value::default(),
                )
            }
            Holds::All | Holds::Results => (size.clone(), self.yielded(subject, span), Value::default()),
            Holds::Some => (self.part_count(call, size), self.yielded(subject, span), Value::default()),
            Holds::Own(part) => (size.clone(), self.own_parts(call, part), Value::default()),
            Holds::Pairs => self.pairs(call, shape, size),
            Holds::Groups => {
                let more = Some((self.yielded(subject, span), self.up_to(size)));
                let groups =
                    self.many_of(span, |this| this.array(&Arguments { more, ..Arguments::default() }, span, 3));
                (self.up_to(size), groups, results.clone())
            }
            Holds::Joined => self.joined(call, size),
            Holds::Flattened => self.flat(call, size, results),
        };
        if shape == Shape::Typed {
            self.convert_elements(call, holds, &items);
            items = any_element(self.class_of(call)).with_provenance(items.provenance | subject.provenance);
        }
        let (items, keys) = if shape == Shape::Set { (Value::default(), items) } else { (items, keys) };
        let made = self.filled(call, shape, length, items.clone(), keys.clone());
        let source = match results.is_never() || holds == Holds::Some {
            true => subject.only_object(),
            false => self.sites.get(&(span, self.context, RESULTS)).copied(),
        };
        match (holds, source) {
            (Holds::All | Holds::Some | Holds::Results | Holds::Own(Part::Keys | Part::Values), Some(source)) => {
                self.record(span, EventKind::Loads(made.refs[0].object, Load::From(source)));
            }
            _ => self.loads_many(made.refs[0].object, &items.join(&keys), span),
        }
        self.as_view_of_buffer(call, shape, made)
    }

    /// A new typed array makes a number of each thing that it is given.
    fn convert_elements(&mut self, call: &Use, holds: Holds, items: &Value) {
        let mut source = call.subject.narrowed(0, true);
        source.refs.retain(|found| matches!(self.shape(found.object), Some(Shape::Array | Shape::Set)));
        let given = match holds {
            Holds::Arguments => call.given.rest(0),
            Holds::Numbers if items.is_never() && !source.is_never() => self.elements(&source, call.span),
            _ => items.clone(),
        };
        if given.is_never() {
            return;
        }
        let is_long_text = given.may_be_text() && given.provenance & provenance::MAIN != 0;
        if is_long_text || given.objects().any(|object| !self.is_untyped(object)) {
            self.record(call.span, EventKind::UnknownCost("converting these elements to numbers".into()));
        }
        self.maybe(|this| this.number_for(this.class_of(call), &given, call.span));
    }

    /// Creates what a built-in gives.
    pub fn filled(&mut self, call: &Use, shape: Shape, length: Lin, items: Value, keys: Value) -> Value {
        let (subject, span) = (&call.subject, call.span);
        let length = match key_count(&keys) {
            count @ 1.0..=FEW_KEYS if !keys.may_be(kinds::NULLISH) && keys.traits == 0 && !keys.is_open() => {
                // A character may also be empty, or a pair of surrogates.
                let others = if keys.range.high > 1.0 { 1_048_577.0 } else { 1.0 };
                let most = if keys.is_character { count + others } else { count };
                self.extreme(&length, &Lin::from(most as i128), false, Interval::whole(0.0, most))
            }
            _ => length,
        };
        let is_sized =
            subject.is(kinds::NUMBER) || (subject.is_untyped() && matches!(call.builtin, Builtin::Global(_)));
        if call.row.cost == Cost::Result {
            self.work(call.name(), if is_sized { &items } else { subject }, length.clone(), Work::Scan, span);
        }
        let made = self.create(shape, length.clone(), span, 0);
        let object = made.refs[0].object;
        if let Some(Event { what: EventKind::Creates { length, .. }, .. }) =
            self.log.events.last_mut().filter(|_| shape == Shape::Iterator)
        {
            // An iterator takes no room for its elements.
            *length = Lin::default();
        }
        self.log.object_mut(object).class =
            self.class_of(call).filter(|_| matches!(shape, Shape::Typed | Shape::Map | Shape::Set));
        self.log.object_mut(object).is_inexact = true;
        for (key, value) in
            [(Key::Items, &items), (Key::Keys, &keys)].into_iter().filter(|(_, value)| !value.is_never())
        {
            let own = value.identity.or(value.measure.as_ref().and_then(Lin::as_symbol));
            let is_copy =
                own.and_then(|it| self.log.read_of(it)).is_some_and(|it| it.place == Place::Each && it.at.span == span);
            if is_copy {
                self.initialise_one(object, key, value.clone(), span)
            } else {
                self.initialise(object, key, value.clone(), span)
            }
        }
        if !keys.is_never() {
            self.notice_new_key(object, &keys);
            self.record(span, EventKind::Grows { object, length, growth: Growth::ByKey(keys.into()) });
        }
        let is_copy =
            !matches!(shape, Shape::Set | Shape::Map | Shape::Record) && !is_sized && !call.is(Member::MatchAll);
        made.flagged(if is_copy { subject.provenance & provenance::COPIED } else { 0 })
    }

    /// The class of the typed array or the collection that a built-in makes, if it is known.
    pub fn class_of(&self, call: &Use) -> Option<Owner> {
        match call.builtin {
            Builtin::Method(Owner::TypedArray, _) => self.log[call.subject.only_object()?].class,
            Builtin::Method(Owner::TextEncoder, _) => Some(Owner::Uint8Array),
            Builtin::Static(Owner::Crypto, _) => Some(Owner::Buffer),
            builtin => Some(builtin.owner()),
        }
    }

    /// A typed array that is made of an `ArrayBuffer` shares its memory, and an untyped value may be one.
    fn as_view_of_buffer(&mut self, call: &Use, shape: Shape, made: Value) -> Value {
        let takes_buffer = matches!(call.builtin, Builtin::Global(_) | Builtin::Static(Owner::Buffer, Member::From));
        let mut buffers = call.subject.narrowed(0, true);
        buffers.refs.retain(|found| {
            self.is_untyped(found.object)
                && matches!(self.log[found.object].origin, Origin::Input(_) | Origin::Instance)
        });
        if shape == Shape::Typed && takes_buffer && !buffers.is_never() {
            self.initialise(made.refs[0].object, Key::Source, buffers, call.span);
        }
        if shape == Shape::Typed && takes_buffer && call.subject.may_be(kinds::FOREIGN) {
            self.unknown(Cause::NotModelled, "what may be a view of a buffer".into(), &[&made], call.span);
        }
        made
    }

    /// The elements of the subject, for a container that holds them all at once.
    fn yielded(&mut self, source: &Value, span: Span) -> Value {
        self.each_element(&source.narrowed(!kinds::NULLISH, true), span)
    }

    /// `Array.from` sees what its callback adds to its source.
    fn grown_meanwhile(&mut self, call: &Use, size: &Lin) -> Lin {
        let is_live = call.is(Member::From) && self.size_quietly(&call.subject, call.span) != *size;
        if is_live && call.subject.objects().any(|object| self.log[object].resized && !self.log[object].many) {
            self.any_length()
        } else {
            size.clone()
        }
    }

    /// `Array(n)` has `n` holes, and `Array(a, b)` is `[a, b]`.
    fn new_array(&mut self, call: &Use) -> Value {
        let (first, span) = (&call.subject, call.span);
        let may_be_alone = call.given.fixed.len() == 1 || (call.given.fixed.is_empty() && call.given.more.is_some());
        if call.is(Member::Of) || !may_be_alone || !first.may_be(kinds::NUMBER) {
            return self.array(&call.given, span, 0);
        }
        let mut length = self.count_from(&first.narrowed(kinds::NUMBER, false), span);
        let mut items = Value::undefined().join(&first.narrowed(!kinds::NUMBER, true));
        if first.is_untyped() {
            items = Value { refs: items.refs, ..Value::undefined() }.flagged(provenance::PRESUMED);
        } else if first.kinds != kinds::NUMBER || !first.refs.is_empty() || call.given.more.is_some() {
            (length, items) = (self.any_length(), items.join(&call.given.rest(0)));
        }
        self.filled(call, Shape::Array, length, items, Value::default())
    }

    fn numbers_count(&mut self, call: &Use, size: &Lin) -> Lin {
        let (first, span) = (&call.subject, call.span);
        let is_counted =
            matches!(call.builtin, Builtin::Global(_)) || call.is(Member::Alloc) || call.is(Member::RandomBytes);
        match call.owner() {
            Owner::ProcessHrtime => Lin::from(2),
            _ if is_counted && (first.refs.is_empty() || first.is_untyped()) && !first.may_be(kinds::FOREIGN) => {
                self.count_from(first, span)
            }
            Owner::TextEncoder | Owner::Buffer if first.may_be(kinds::STRING) || first.refs.is_empty() => {
                self.recoded(size)
            }
            _ if first.kinds == 0
                || first.is_untyped() && !first.may_be(kinds::FOREIGN)
                || first.kinds == kinds::STRING =>
            {
                size.clone()
            }
            _ => self.any_length(),
        }
    }

    fn part_count(&mut self, call: &Use, size: &Lin) -> Lin {
        match call.member() {
            Some(Member::Slice) => self.slice_length(call, size),
            Some(Member::Splice) => self.spliced_count(call, size),
            Some(Member::Intersection | Member::Difference) => {
                self.open(&call.args.get(0), call.span);
                self.up_to(size)
            }
            _ => {
                let count = self.up_to(size);
                if call.args.get(0).objects().any(|callback| self.limits_index(callback)) {
                    self.loosen(&count);
                    count.symbols().for_each(|symbol| self.log.symbols[symbol as usize].source = Source::Derived);
                }
                count
            }
        }
    }

    /// What an iterator's `next` gives.
    fn next_step(&mut self, call: &Use) -> Value {
        let (iterator, span) = (&call.subject, call.span);
        let returned = iterator
            .objects()
            .fold(Value::undefined(), |any, it| any.join(&self.load(it, &Key::Result, span).unwrap_or_default()));
        let value = self.elements(iterator, span).join(&returned);
        let step = self.create(Shape::Record, Lin::default(), span, 0);
        for (name, part) in [("value", value), ("done", Value::of(kinds::BOOL).with_provenance(provenance::LOOSE))] {
            self.initialise(step.refs[0].object, Key::Name(name.into()), part, span);
        }
        step
    }

    fn own_parts(&mut self, call: &Use, part: Part) -> Value {
        let (subject, span) = (&call.subject, call.span);
        self.note_use(subject, Uses::RECORD);
        self.notice_unseen(subject, span);
        match (part, call.member()) {
            (Part::Keys, Some(Member::Keys)) => self.own_keys(subject, span),
            (Part::Keys, _) => self.own_keys(subject, span).join(&Value::of(kinds::STRING | kinds::SYMBOL)),
            (Part::Values, _) => self.own_values(subject, span),
            (Part::Entries, _) => {
                let (key, value) = (self.own_keys(subject, span), self.own_values(subject, span));
                self.many_of(span, |this| {
                    this.pair(key, if value.is_never() { Value::undefined() } else { value }, span)
                })
            }
        }
    }

    fn pairs(&mut self, call: &Use, shape: Shape, size: &Lin) -> (Lin, Value, Value) {
        let (span, events) = (call.span, self.log.events.len());
        let pair = self.elements(&call.subject.narrowed(!kinds::NULLISH, true), span);
        if pair.kinds != 0 {
            self.may_throw();
        }
        let pair = if pair.is_untyped() { pair } else { pair.narrowed(0, true) };
        if pair.is_never() {
            return Default::default();
        }
        let read = |this: &mut Self, at: f64| this.maybe(|this| this.member(&pair, &Value::number(at), span));
        let (key, value) = (read(self, 0.0), read(self, 1.0));
        let key = if shape == Shape::Record { self.maybe(|this| this.key_of(&key, span)) } else { key };
        if self.log.events[events.min(self.log.events.len())..]
            .iter()
            .any(|event| matches!(event.what, EventKind::CallsFunction(_)))
        {
            self.record(
                span,
                EventKind::UnknownCost("key-value pairs that have getters or an iterator of their own".into()),
            );
        }
        (self.up_to(size), value, key)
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
    pub fn many_of(&mut self, span: Span, create: impl FnOnce(&mut Self) -> Value) -> Value {
        let first = self.log.events.len();
        let made = create(self);
        let created = |event: &Event| match event.what {
            EventKind::Creates { object, .. } if event.at.span == span => Some(object),
            _ => None,
        };
        if self.replay.is_some() {
            made.objects()
                .filter(|it| self.log[*it].span == Some(span))
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|it| self.make_many(it));
        }
        for object in self.log.events.iter().skip(first).filter_map(created).collect::<Vec<_>>() {
            self.make_many(object);
        }
        made
    }

    fn joined(&mut self, call: &Use, size: &Lin) -> (Lin, Value, Value) {
        let (args, span) = (&call.args, call.span);
        let own = if size.as_constant() == Some(0) { Value::default() } else { self.elements(&call.subject, span) };
        let (length, added) = match call.member() {
            Some(Member::With) => (size.clone(), args.get(1)),
            Some(Member::ToSpliced) => {
                let added = self.after(args, 2);
                (size - self.spliced_count(call, size) + added.count(), added.rest(0))
            }
            Some(Member::Concat) => {
                let (mut length, mut added) = (size.clone(), Value::default());
                for (part, times) in args
                    .fixed
                    .iter()
                    .map(|part| (part, None))
                    .chain(args.more.iter().map(|(part, count)| (part, Some(count))))
                {
                    let (count, items) = self.flattened(part, span);
                    let count = if let Some(times) = times { self.sum_over(times, &count) } else { count };
                    (length, added) = (length + count, added.join(&items));
                }
                (length, added)
            }
            _ => {
                let other = self.open(&args.get(0), span);
                (self.up_to(&(size + other)), self.yielded(&args.get(0), span))
            }
        };
        (length, own.join(&added), Value::default())
    }

    /// The sum of `times` lengths, each of which is like `each`.
    fn sum_over(&mut self, times: &Lin, each: &Lin) -> Lin {
        match each.as_constant() {
            Some(each) => times * each,
            None => {
                let all = self.times(times.clone().into(), each.clone().into());
                self.length_like(all)
            }
        }
    }

    fn flat(&mut self, call: &Use, size: &Lin, results: &Value) -> (Lin, Value, Value) {
        let span = call.span;
        let outer = if results.is_never() { self.each_element(&call.subject, span) } else { results.clone() };
        let outer = self.measured(outer);
        let (widest, mut items) = self.flattened(&outer, span);
        let most = self.sum_over(size, &widest);
        if !call.is(Member::Flat)
            || call.args.count().as_constant() == Some(0)
            || call.args.get(0).constant() == Some(1.0)
        {
            // Holes are dropped.
            let length = self.up_to(&most);
            self.note_lengths(&outer, &length);
            return (length, items, Value::default());
        }
        self.record(span, EventKind::UnknownCost("`flat` with a depth".into()));
        let mut opened = IndexSet::new();
        items = items.join(&outer);
        while items.objects().fold(false, |is_new, object| opened.insert(object) | is_new) {
            items = items.join(&self.flattened(&items, span).1);
        }
        (self.any_length(), items, Value::default())
    }

    /// What `concat` makes of one argument: an array's elements, or else the value itself.
    fn flattened(&mut self, value: &Value, span: Span) -> (Lin, Value) {
        let is_plain_array =
            |this: &Self, object| this.shape(object) == Some(Shape::Array) && this.log[object].class.is_none();
        let has_mark = |this: &Self, object| {
            this.chain(object).iter().any(|it| this.own_names(*it).iter().any(|name| name == "＠isConcatSpreadable"))
        };
        if value.may_be(kinds::FOREIGN) || value.objects().any(|object| has_mark(self, object)) {
            return (self.any_length(), self.unmodelled("flattening this value", &[value], span));
        }
        let (mut arrays, mut others) = (value.narrowed(0, true), value.clone());
        arrays.refs.retain(|found| is_plain_array(self, found.object) || self.is_untyped(found.object));
        others.refs.retain(|found| !is_plain_array(self, found.object));
        if arrays.refs.is_empty() {
            return (Lin::from(1), others);
        }
        let size = self.size(&arrays, span);
        let count = if others.is_never() { size } else { self.up_to(&(size + 1)) };
        (count, self.each_element(&arrays, span).join(&if others.is_never() { Value::default() } else { others }))
    }

    /// `structuredClone`, which keeps neither prototypes nor accessors.
    pub fn deep_copy(&mut self, value: &Value, span: Span, copies: &mut FxHashMap<ObjectId, ObjectId>) -> Value {
        let mut copy = Value { refs: Vec::new(), identity: None, form: None, ..value.clone() };
        for found in &value.refs {
            let source = found.object;
            if let Some(known) = copies.get(&source) {
                copy.refs.extend(Value::object(*known).refs);
                continue;
            }
            let Some(shape) = self.shape(source) else {
                copy = copy.join(&self.untyped(self.phase, self.log[source].name.clone(), span));
                continue;
            };
            if self.has_accessors(source)
                || self.is_arguments(source)
                || matches!(shape, Shape::Error | Shape::Regex | Shape::Host(_))
            {
                return self.unmodelled("a clone of this object", &[value], span);
            }
            if self.log[source].has_non_indexes {
                self.record(span, EventKind::UnknownCost("a clone of an array that may have other keys".into()));
            }
            let length = self.size(&value.part(found), span);
            let object = self.allocate(ObjectKind::Data(shape), span, 32 + u64::from(source.0));
            self.record(span, EventKind::Creates { object, length });
            copies.insert(source, object);
            self.record(span, EventKind::Loads(object, Load::From(source)));
            let Object { many, class, is_inexact, has_windows, sparse, resized, has_non_indexes, .. } =
                self.log[source];
            let info = self.log.object_mut(object);
            info.has_non_indexes |= has_non_indexes;
            (info.class, info.is_inexact, info.has_windows, info.sparse, info.resized) =
                (class, is_inexact, has_windows, sparse, resized || info.resized);
            if many {
                self.make_many(object);
            }
            let is_kept =
                |key: &Key| !matches!(key, Key::Name(name) if name == PROTO || name.starts_with([PRIVATE, SYMBOL_KEY]));
            for key in self.state.cells(source).iter().map(|(key, _)| key.clone()).filter(is_kept).collect::<Vec<_>>() {
                let part = self.load(source, &key, span).unwrap_or_default();
                let part = self.deep_copy(&part, span, copies);
                self.initialise(object, key, part, span);
            }
            copy.refs.extend(Value::object(object).refs);
        }
        copy
    }
}
