//! Writing properties and elements, and the built-ins that change a container.

use super::expressions::Arguments;
use super::log::*;
use super::machine::Machine;
use super::state::{Key, Known};
use super::value::{Lookup, Ref, Value, kinds, taint};
use crate::analysis::builtins::{self, Effect, Shape, Writes};
use crate::analysis::interval::Interval;
use crate::analysis::linear::{Fact, Lin};
use crate::ir::{Assignment, Atom, PROTO, Span};

impl Machine<'_> {
    /// Notes a write to each object that `target` may be, and calls `write` for those that it changes.
    fn each_written(
        &mut self,
        target: &Value,
        stored: &[&Value],
        span: Span,
        mut write: impl FnMut(&mut Self, &Ref, bool),
    ) {
        if target.may_be(kinds::FOREIGN) {
            self.unknown("a write to a value from unseen code".into(), stored, span);
        }
        for found in &target.refs {
            self.log.object_mut(found.object).revisited |= !found.is_newest;
            if self.writes(found, span) {
                write(self, found, target.refs.len() == 1);
            }
        }
    }

    pub fn set_member(&mut self, target: &Value, key: &Value, mut value: Value, how: Assignment, span: Span) {
        if value.constant().is_none() {
            value = self.measured(value);
        }
        let name = self.name_of(key);
        let mut plain = target.clone();
        for found in &target.refs {
            if let Some(setter) = name.clone().and_then(|name| self.inherited(found.object, &Key::Setter(name), span)) {
                let receiver = Value { refs: vec![found.clone()], ..Value::default() };
                self.call(&setter, &receiver, &Arguments::of([value.clone()]), span);
                plain.refs.retain(|other| other.object != found.object);
            }
        }
        if let Some(name) =
            name.as_ref().filter(|name| *name != PROTO && *name != "prototype" && key.constant().is_none())
        {
            self.name(&mut value, name, span);
        }
        if self
            .stack
            .last()
            .and_then(|call| self.program[call.function].arguments)
            .is_some_and(|all| target.objects().any(|object| self.log[object].span == Some(self.program[all].span)))
        {
            self.unknown("a write to `arguments`".into(), &[&value], span);
        }
        self.saves(target, key, &value, false, span);
        self.relies_on(key);
        if how == Assignment::Updates {
            self.relies_on_result(&value);
        }
        self.each_written(&plain, &[&value], span, |this, found, certain| {
            let object = found.object;
            this.loads(object, &value, span);
            let is_list = this.is_list(object) || matches!(this.log[object].kind, ObjectKind::Untyped(_));
            match (this.log[object].kind.clone(), &name) {
                (ObjectKind::Builtin(owner), _) => this.set_on_builtin(object, &owner, name.as_ref(), &value, span),
                (_, Some(name)) if is_list && name == "length" => this.truncate(object, &value, certain, span),
                (_, name) if is_list && (name.is_none() || key.constant().is_some()) => {
                    this.set_element(object, key, value.clone(), how, certain, span);
                }
                (_, Some(name)) => this.put_named(object, name, value.clone(), certain, span),
                (_, None) => this.put_by_key(object, key, value.clone(), span),
            }
        });
        let is_exact = |object: ObjectId| {
            !self.log[object].frozen && (self.shape(object) != Some(Shape::Typed) || !self.log[object].wraps)
        };
        if plain.objects().all(is_exact) {
            let slot = self.slot(&plain, key);
            self.state.remember(&Value { slot, ..value });
        }
    }

    fn put_named(&mut self, object: ObjectId, name: &Atom, value: Value, certain: bool, span: Span) {
        if let ObjectKind::Untyped(_) = self.log[object].kind {
            self.untyped_part(object, Key::Name(name.clone()), span);
        }
        self.doubt_replaced(object, &Key::Name(name.clone()), &value);
        let is_new_to_many = self.log[object].many && self.state.get(object, &Key::Name(name.clone())).is_none();
        self.put(object, Key::Name(name.clone()), value, certain && !is_new_to_many, span);
    }

    fn saves(&mut self, table: &Value, key: &Value, value: &Value, by_method: bool, span: Span) {
        let found = self.looked_up(Value::default(), table, key, false);
        let found = if by_method { self.by_method(found, key) } else { found }.lookup;
        if let Some(lookup) = found.filter(|lookup| lookup.key.as_ref().is_some_and(|key| !key.is_empty())) {
            self.state.unsaved = false;
            let range = if value.refs.is_empty() { value.range } else { Interval::EMPTY };
            let erases = value.refs.is_empty() && value.kinds != 0 && value.kinds & !kinds::NULLISH == 0;
            self.record(span, What::Saves { lookup: Lookup::clone(&lookup), range, erases });
        }
    }

    fn set_on_builtin(&mut self, object: ObjectId, owner: &str, name: Option<&Atom>, value: &Value, span: Span) {
        match name {
            _ if builtins::is_host_io(owner) && owner != "console" => {
                self.record(span, What::Effect(Effect::InputOutput, owner.into()))
            }
            Some(name) if owner == "globalThis" && !crate::ir::is_builtin_global(name) => {
                self.put(object, Key::Name(name.clone()), value.clone(), true, span);
            }
            _ => self.replaces_builtin(owner, span),
        }
    }

    fn replaces_builtin(&mut self, owner: &str, span: Span) {
        self.replaced_builtin.get_or_insert(span);
        self.record(span, What::Unknown { what: format!("a change to the built-in `{owner}`"), sees_input: true });
    }

    fn set_length(&mut self, object: ObjectId, length: Value, certain: bool, span: Span) {
        self.revisions += u32::from(!std::mem::replace(&mut self.log.object_mut(object).resized, true));
        let is_empty = length.constant() == Some(0.0) && certain && self.is_strong(object, &Key::Length);
        self.put(object, Key::Length, length, certain, span);
        if is_empty {
            self.state.cells_mut(object).retain(|(key, _)| !matches!(key, Key::Items | Key::Keys | Key::Index(_)));
        }
    }

    fn own_length(&mut self, object: ObjectId, span: Span) -> Lin {
        match self.shape(object) {
            Some(Shape::Record) => self.load(object, &Key::Length, span).and_then(|length| length.measure),
            _ => None,
        }
        .unwrap_or_else(|| self.size(&Value::object(object), span))
    }

    /// Elements that were told apart by position no longer are.
    fn forget_positions(&mut self, object: ObjectId, span: Span) {
        if self.state.cells(object).iter().any(|(key, _)| matches!(key, Key::Index(_))) {
            let any = self.contents(object, span);
            self.state.cells_mut(object).retain(|(key, _)| !matches!(key, Key::Index(_)));
            self.put(object, Key::Items, any, true, span);
        }
    }

    fn truncate(&mut self, object: ObjectId, length: &Value, certain: bool, span: Span) {
        let length = self.number_of(length, span).measure.unwrap_or_default();
        if length.as_constant() != Some(0) {
            self.forget_positions(object, span);
            self.record(span, What::Grows { object, length: length.clone(), growth: Growth::AtIndex });
        }
        self.record(span, What::Shrinks(object));
        self.set_length(object, Value::length(length), certain, span);
    }

    fn set_element(&mut self, object: ObjectId, key: &Value, value: Value, how: Assignment, certain: bool, span: Span) {
        let exact = key.constant().map(|at| Key::Index(at as u32)).filter(|at| self.state.get(object, at).is_some());
        if let Some(exact) = exact.filter(|_| key.range.low >= 0.0 && key.range.whole) {
            self.doubt_replaced(object, &exact, &value);
            return self.put(object, exact, value, certain, span);
        }
        self.forget_positions(object, span);
        let length = self.size_quietly(&Value::object(object), span);
        if self.phase == Origin::Fresh && (how != Assignment::Updates || !self.log[object].origin.is_shared()) {
            self.revisions += u32::from(self.overwritten.insert(object));
        }
        self.doubt_replaced(object, &Key::Items, &value);
        let value = match self.shape(object) {
            Some(Shape::Typed) if self.log[object].wraps || !value.is(kinds::NUMBER) || !value.range.whole => {
                Value::number_in(Interval::ALL).tainted(value.taint)
            }
            _ => value,
        };
        self.put(object, Key::Items, value, true, span);

        // `counts[k] += 1` is meant for an element that exists, as is a place in a sized table that the data picks.
        let is_sized = length.as_constant().is_none_or(|length| length > 1) && !self.log[object].resized;
        let is_picked = key.taint & (taint::DATA | taint::TABLE) != 0;
        if how == Assignment::Updates || self.shape(object) == Some(Shape::Typed) || (is_sized && is_picked) {
            return;
        }
        let Some(index) = self.numeric(key).filter(|_| !is_picked) else {
            self.revisions +=
                u32::from(!key.range.is_finite() && !std::mem::replace(&mut self.log.object_mut(object).sparse, true));
            return self.add_key(object, key, certain, span);
        };
        let room = &length - &index;
        let is_tested = |known: &Known| matches!(known, Known::Linear(Fact::Positive(slack)) if (&room - slack).as_constant().is_some_and(|gap| gap >= 0));
        if room.as_constant().is_some_and(|room| room > 0) || self.state.facts.iter().take(64).any(is_tested) {
            return;
        }
        let is_input = matches!(self.log[object].origin, Origin::Input(_));
        if length.as_constant().is_none_or(|length| length > 1) && self.claim(room - 1, is_input, span) {
            return;
        }
        self.record(span, What::Grows { object, length: &index + 1, growth: Growth::AtIndex });
        let grown = self.extreme(&length, &(index + 1), true, Interval::LENGTHS);
        self.set_length(object, Value::length(grown), certain, span);
    }

    /// The length, without counting as a read of it.
    pub fn size_quietly(&mut self, value: &Value, span: Span) -> Lin {
        let events = self.log.events.len();
        let length = self.size(value, span);
        self.log.events.truncate(events);
        length
    }

    /// Objects in a cell that stands for many may all have been replaced by now.
    fn doubt_replaced(&mut self, object: ObjectId, key: &Key, value: &Value) {
        let Some(old) = self.state.get(object, key).filter(|old| !old.refs.is_empty() && !self.is_strong(object, key))
        else {
            return;
        };
        let mut old = (**old).clone();
        old.refs.iter_mut().for_each(|found| found.doubtful |= !value.objects().any(|object| object == found.object));
        self.state.set(object, key.clone(), old);
    }

    pub fn put_by_key(&mut self, object: ObjectId, key: &Value, value: Value, span: Span) {
        if key.objects().any(|list| self.is_list(list)) {
            self.text_of(key, span);
        } else {
            self.converts(key, span);
        }
        self.mark_keyed(object);
        let named: Vec<Key> = self.state.cells(object).iter().map(|(key, _)| key.clone()).collect();
        for name in named.iter().filter(|key| matches!(key, Key::Name(_) | Key::Items)) {
            if let Some(old) = self.state.get(object, name).filter(|old| !old.refs.is_empty()) {
                let mut old = (**old).clone();
                old.refs
                    .iter_mut()
                    .for_each(|found| found.doubtful |= !value.objects().any(|object| object == found.object));
                self.state.set(object, name.clone(), old);
            }
        }
        self.put(object, Key::Items, value, true, span);
        self.add_key(object, key, true, span);
    }

    pub fn mark_keyed(&mut self, object: ObjectId) {
        self.revisions += u32::from(!std::mem::replace(&mut self.log.object_mut(object).is_keyed, true));
    }

    fn add_key(&mut self, object: ObjectId, key: &Value, certain: bool, span: Span) {
        let old = self.own_length(object, span);
        let length = self.derived(Interval::LENGTHS, &[&old], |new| vec![new.at_least(&old), new.at_most(&old + 1)]);
        self.record(span, What::Grows { object, length: length.clone(), growth: Growth::ByKey(key.clone().into()) });
        self.put(object, Key::Keys, key.clone(), true, span);
        self.set_length(object, Value::length(length), certain, span);
    }

    pub fn delete(&mut self, target: &Value, key: &Value, span: Span) {
        let name = self.name_of(key);
        self.relies_on(key);
        self.each_written(target, &[], span, |this, found, certain| match (&name, this.shape(found.object)) {
            (Some(name), Some(Shape::Record) | None) => {
                this.put_named(found.object, name, Value::undefined(), certain, span)
            }
            (_, shape) => {
                if matches!(shape, Some(Shape::Record | Shape::Array)) {
                    this.put(found.object, Key::Items, Value::undefined(), true, span);
                }
                let old = this.own_length(found.object, span);
                let length =
                    this.derived(Interval::LENGTHS, &[&old], |new| vec![new.at_most(&old), new.at_least(&old - 1)]);
                this.log
                    .symbols
                    .last_mut()
                    .into_iter()
                    .for_each(|symbol| symbol.usually = Some(length.equals(&old - 1)));
                this.record(span, What::Shrinks(found.object));
                this.set_length(found.object, Value::length(length), certain, span);
            }
        });
    }

    /// `Object.assign(target, source)`, and a spread in an object literal, which goes on to set `replaced`.
    pub fn copy_properties(&mut self, target: &Value, source: &Value, replaced: &[Atom], span: Span) {
        let mut computed = if source.may_be(kinds::FOREIGN) { Value::foreign() } else { Value::default() };
        for found in &source.refs {
            let one = Value { refs: vec![found.clone()], ..Value::default() };
            for (key, _) in self.state.cells(found.object).to_vec() {
                let (Key::Name(name) | Key::Getter(name)) = key else { continue };
                if name != PROTO && !replaced.contains(&name) {
                    let value = self.member(&one, &Value::string(name.clone()), span);
                    // A property that may be missing leaves the old one in place.
                    let is_sure = source.refs.len() == 1 && source.kinds == 0 && !value.may_be(kinds::UNDEFINED);
                    for object in target.objects().filter(|object| !self.log[*object].frozen).collect::<Vec<_>>() {
                        self.put_named(object, &name, value.clone(), is_sure && target.refs.len() == 1, span);
                    }
                }
            }
            if self.state.get(found.object, &Key::Items).is_some() || self.shape(found.object) != Some(Shape::Record) {
                computed = computed.join(&self.contents(found.object, span));
            }
        }
        if computed.is_never() {
            return;
        }
        let (size, keys) = (self.size(source, span), self.keys(source, span));
        self.work("...", source, size.clone(), Work::Scan, span);
        for object in target.objects() {
            let length = self.own_length(object, span) + &size;
            self.record(span, What::Grows { object, length: length.clone(), growth: Growth::By(size.clone()) });
            self.loads_many(object, &computed, span);
            self.put(object, Key::Items, computed.clone(), true, span);
            self.put(object, Key::Keys, keys.clone(), true, span);
            self.set_length(object, Value::length(length), target.refs.len() == 1, span);
        }
    }

    /// What a built-in does to its subject. `args` are those after the subject.
    pub fn mutate(&mut self, writes: Writes, subject: &Value, args: &Arguments, span: Span) {
        let (first, second) = (args.get(0), args.get(1));
        match writes {
            Writes::Nothing | Writes::Advances => return,
            Writes::SetsProperty => return self.set_member(subject, &first, second, Assignment::Replaces, span),
            Writes::RemovesKey => return self.delete(subject, &first, span),
            Writes::SetsKey => {
                self.relies_on(&first);
                self.saves(subject, &first, &second, true, span);
            }
            Writes::AddsKey => self.saves(subject, &first, &Value::default(), true, span),
            _ => {}
        }
        let stored: Vec<&Value> = args.each().collect();
        self.each_written(subject, &stored, span, |this, found, certain| {
            let object = found.object;
            if let ObjectKind::Builtin(owner) = this.log[object].kind.clone() {
                return this.replaces_builtin(&owner, span);
            }
            match writes {
                Writes::Assigns => args.each().for_each(|source| {
                    let mut target = subject.clone();
                    target.refs.retain(|other| certain || !this.log[other.object].frozen);
                    this.mark_keyed(object);
                    this.copy_properties(&target, source, &[], span);
                }),
                Writes::Defines if first.text.as_deref() == Some("__esModule") => {}
                Writes::Defines => {
                    drop(this.unknown("a property definition".into(), &[subject, &first, &second], span))
                }
                Writes::SetsKey | Writes::AddsKey => {
                    this.loads(object, &first, span);
                    if writes == Writes::SetsKey {
                        this.loads(object, &second, span);
                        this.put(object, Key::Items, second.clone(), true, span);
                    }
                    this.add_key(object, &first, certain, span);
                }
                Writes::Clears => this.truncate(object, &Value::number(0.0), certain, span),
                Writes::Splices if args.fixed.len() == 1 && first.constant() == Some(0.0) => {
                    this.truncate(object, &first, certain, span)
                }
                Writes::Fills => this.fill(object, args, certain && subject.taint & taint::LOOSE == 0, span),
                Writes::Freezes => {}
                _ => this.rearrange(writes, object, args, certain, span),
            }
        });
    }

    fn fill(&mut self, object: ObjectId, args: &Arguments, certain: bool, span: Span) {
        let events = self.log.events.len();
        self.forget_positions(object, span);
        self.log.events.extract_if(events.., |event| matches!(event.what, What::ReadsCarried { .. })).for_each(drop);
        if args.fixed.len() == 1 && certain && !self.log[object].many {
            self.state.remove(object, &Key::Items);
        } else if self.phase == Origin::Fresh {
            self.overwritten.insert(object);
        }
        self.loads_many(object, &args.get(0), span);
        self.put(object, Key::Items, args.get(0), true, span);
    }

    fn rearrange(&mut self, writes: Writes, object: ObjectId, args: &Arguments, certain: bool, span: Span) {
        self.forget_positions(object, span);
        if writes == Writes::InPlace {
            let key = if self.is_list(object) { Key::Items } else { Key::Length };
            let same = self.load(object, &key, span).unwrap_or_default();
            return self.put(object, key, same, false, span);
        }
        let old = self.size(&Value::object(object), span);
        let added = if writes == Writes::Splices { args.skip(2) } else { args.clone() };
        let removed = match (writes, self.numeric(&args.get(1))) {
            (Writes::Appends, _) => Lin::default(),
            (Writes::RemovesOne, _) => self.extreme(&old, &Lin::from(1), false, Interval::whole(0.0, 1.0)),
            (_, Some(count)) if count.as_constant() == Some(0) => count,
            (_, count)
                if args.get(0).is(kinds::NUMBER)
                    && args.get(0).range.low >= 0.0
                    && (args.fixed.len() == 1 || args.get(1).range.low >= 0.0 && count.is_some()) =>
            {
                let start = self.count_from(&args.get(0), span);
                let rest = if start.as_constant() == Some(0) {
                    old.clone()
                } else {
                    self.extreme(&(&old - start), &Lin::default(), true, Interval::LENGTHS)
                };
                count.map_or(rest.clone(), |count| self.extreme(&rest, &count, false, Interval::LENGTHS))
            }
            (_, count) => self.derived(Interval::LENGTHS, &[&old], |removed| {
                let most = count.map(|count| Fact::any([removed.at_most(count), removed.equals(0)]));
                most.into_iter().chain([removed.at_most(&old)]).collect()
            }),
        };
        let length = &old - &removed + added.count();
        if removed.as_constant() != Some(0) {
            self.record(span, What::Shrinks(object));
        }
        if added.count().as_constant() != Some(0) {
            self.log.object_mut(object).appended = true;
            self.record(span, What::Grows { object, length: length.clone(), growth: Growth::By(added.count()) });
        }
        self.loads_all(object, &added, span);
        added.each().for_each(|value| self.put(object, Key::Items, value.clone(), true, span));
        let length = if length.is_small() {
            length
        } else {
            self.derived(Interval::LENGTHS, &[&length], |same| vec![same.equals(&length)])
        };
        self.set_length(object, Value::length(length), certain, span);
    }
}
