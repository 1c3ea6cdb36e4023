//! The one way to write a property. It runs setters, and notes whose object is written to.

use super::naming::extended;
use super::reads::{Keys, Search};
use super::*;

use crate::frontend::ir::SYMBOL_KEY;

/// A write to something that the call has not made.
pub struct Written {
    pub object: u32,
    pub key: Key,
    pub is_state: bool,
    pub event: Event,
    pub is_repeated: bool,
    /// It can leave the object other than it was.
    pub may_differ: bool,
}

impl Solver<'_, '_> {
    pub(super) fn set(&mut self, object: &Value, key: Key, value: &Value, how: Write) {
        self.set_any(object, &key.into(), value, how, &Count::One);
    }

    /// `reach` bounds the key, for an assignment, or what is added, for `Append`.
    pub(super) fn set_any(&mut self, object: &Value, keys: &Keys, value: &Value, how: Write, reach: &Count) {
        self.require(object);
        let value = &self.without_words(value);
        let is_alike = |is_state: bool| object.ids.iter().all(|it| self.is_callers(*it) == Some(is_state));
        let (sole, is_uniform) = (self.sole(object), object.kinds.is_empty() && (is_alike(true) || is_alike(false)));
        for key in &keys.list {
            for node in object.ids.iter().copied() {
                let is_alone = (is_uniform || sole == Some(node)) && keys.list.len() == 1;
                self.branch(is_alone, |this| this.set_one(node, key, keys, value, how, reach));
            }
        }
    }

    fn set_one(&mut self, node: u32, key: &Key, keys: &Keys, value: &Value, how: Write, reach: &Count) {
        self.spend(1);
        let (exact, key) = (key, if matches!(key, Key::At(_)) { &Key::Index } else { key });
        let writes = self.log().writes.len();
        self.set_plain(node, [exact, key], keys, value, how, reach);
        self.log()
            .writes
            .iter_mut()
            .skip(writes)
            .filter(|it| it.object == node && it.key == *key)
            .for_each(|it| it.key = exact.clone());
    }

    fn set_plain(&mut self, node: u32, [exact, key]: [&Key; 2], keys: &Keys, value: &Value, how: Write, reach: &Count) {
        match &self.nodes[node as usize] {
            _ if *key == RESHAPED
                && self.shared(node).is_none()
                && (self.mode != Mode::Summary || self.symbol(node).is_none()) =>
            {
                return;
            }
            _ if self.is_primitive(node) => return self.is_blocked = true,
            Node::Constant(Constant::Builtin(path)) => return self.set_on_global(&path.clone(), key, value),
            Node::Constant(Constant::Unknown | Constant::Host) => {
                self.unknown(Cause::UnseenCode, |code| format!("{code}, which writes to a value of unknown origin,"));
                match self.mode {
                    Mode::Outside if *key != Key::Any => self.note_assignment(node, key, value),
                    Mode::Summary
                        if matches!(key, Key::Name(_)) && value.ids.iter().any(|it| self.shared(*it).is_some()) =>
                    {
                        self.leave(Question::Set(node, key.clone(), how)).value.join(value);
                    }
                    _ => {}
                }
                return self.apply(Use::Lose, value);
            }
            Node::Constant(Constant::Inherited) => {
                let mut code = value.clone();
                code.ids.retain(|it| self.kind(*it).is_some_and(ObjectKind::is_callable));
                return self.apply(Use::Call, &code);
            }
            _ if how == Write::Spread => return self.spread(node, value),
            _ => {}
        }
        if matches!(how, Write::Assign | Write::Overwrite)
            && key.is_public() | matches!(key, Key::Name(_))
            && self.object(node).is_some()
        {
            let found = self.find(node, key, keys, Search::Setter);
            if !found.setters.is_empty() || !found.getters.is_empty() {
                let is_alone = self.has_accessor_only(node, key);
                self.branch(is_alone, |this| this.call(&found.setters, Some(&node.into()), &Args::of([value.clone()])));
                if is_alone {
                    return;
                }
                self.is_blocked = true;
            }
        }
        self.set_implicitly(node, key, value, how);
        if *key == Key::Any && self.local(node).is_some() {
            self.note_reshaping(node);
        }
        match (&self.nodes[node as usize], self.mode) {
            (Node::Object(_), _) => self.set_local(node, key, value, how, reach),
            (_, Mode::Summary) => {
                self.escape(value);
                let open = self.leave(Question::Set(node, exact.clone(), how));
                open.keys.join(&keys.residue(key));
                open.value.join(value);
                open.reach = open.reach.plus(reach);
            }
            (Node::Symbol(_), _) => self.set_input(node, key, value, how, reach),
            (Node::Constant(_), _) => self.shared(node).into_iter().for_each(|it| self.set_shared(it, key, value, how)),
        }
    }

    /// What a write does besides filling its cell, where the language gives the object or the key a meaning.
    fn set_implicitly(&mut self, node: u32, key: &Key, value: &Value, how: Write) {
        let Some(kind) = self.kind(node).cloned() else { return };
        let (both, shape) = (value.clone().or(node), kind.shape().filter(|_| !kind.is_record()));
        match (key, shape) {
            (Key::Index, None) if kind.is_record() && matches!(how, Write::Append | Write::Rearrange) => {
                self.unmodelled("a method of arrays on another object", &both);
            }
            // `super` is taken to be the parent that the class names.
            (Key::Prototype, _) if how == Write::Assign && self.is_part_of_class(node) => {
                self.unmodelled("a class that gets another parent", &both);
            }
            (Key::Index | Key::Any, Some(Shape::Typed)) => self.branch(false, |this| this.apply(Use::Convert, value)),
            (Key::Name(name), Some(Shape::Array)) if name == "length" => self.branch(false, |this| {
                this.apply(Use::Convert, value);
                this.set(&node.into(), Key::Index, &Value::default(), Write::Rearrange)
            }),
            // The rows of built-ins say what they do with the methods that the language has given an object.
            (Key::Name(name), Some(shape)) if is_consulted(shape, name) => {
                self.unmodelled(
                    &format!("a built-in object with its own `{}`", extended("", key).trim_start_matches('.')),
                    &both,
                );
            }
            _ => {}
        }
    }

    /// Whether it is a class, or the prototype of one.
    fn is_part_of_class(&mut self, node: u32) -> bool {
        let classes = self.stored(node, &Key::of("constructor")).or(node);
        classes.ids.iter().any(|it| self.function(*it).is_some_and(|it| self.program[it].is_class))
    }

    /// Whether some call leaves a cell other than it was, where `known` is all that it may have held.
    pub(super) fn may_differ(&self, object: u32, value: &Value, how: Write, known: &Value) -> bool {
        let is_argument = |node: &u32| self.symbol(*node).is_some() && !self.is_state(*node) && self.is_reached(*node);
        let constants = Kinds::BOOL | Kinds::NULLISH | Kinds::WORD;
        let is_constant = |it: &Value| it.ids.is_empty() && !it.kinds.is_empty() && constants.contains(it.kinds);
        (how == Write::Append && self.shape(object) == Some(Shape::Array))
            || (!value.ids.is_empty() && value.kinds.is_empty() && value.ids.iter().all(is_argument))
            || (how == Write::Assign
                && is_constant(value)
                && is_constant(known)
                && !value.kinds.intersects(known.kinds))
    }

    /// Whether an object has no plain property by a name, and the nearest prototype that has the name has an accessor.
    fn has_accessor_only(&mut self, object: u32, key: &Key) -> bool {
        let (mut holder, mut seen) = (Some(object), Vec::new());
        while let Some(next) = holder.filter(|it| matches!(key, Key::Name(_)) && !seen.contains(it)) {
            seen.push(next);
            if let Some(cell) = self.object(next).and_then(|it| it.cells.get(key)) {
                return cell.is_definite && cell.data.is_empty();
            }
            holder = self.stored(next, &Key::Prototype).only();
        }
        false
    }

    /// An instance that gets a property under any name may be other than its class leaves it.
    fn note_reshaping(&mut self, object: u32) {
        if self.is_instance(object) {
            return;
        }
        let mut prototypes = self.stored(object, &Key::Prototype).without(Kinds::all());
        prototypes.ids.retain(|it| {
            self.shared(*it).is_some()
                || (self.mode == Mode::Load && self.local(*it).is_some())
                || (self.mode == Mode::Summary && self.symbol(*it).is_some())
        });
        for prototype in prototypes.ids {
            match (self.mode, self.shared(prototype)) {
                (Mode::Summary, _) => drop(self.leave(Question::Set(prototype, RESHAPED, Write::Define))),
                (_, shared) => {
                    let shared = shared.unwrap_or(Shared { group: self.cx.group, index: prototype });
                    self.set_shared(shared, &RESHAPED, &Value::default(), Write::Define)
                }
            }
        }
    }

    fn set_local(&mut self, node: u32, key: &Key, value: &Value, how: Write, reach: &Count) {
        let Some(Object { kind, flags, .. }) = self.local(node) else { return };
        let (is_record, flags) = (kind.is_record(), *flags);
        if flags.contains(Flags::LOST) && key.is_public() {
            self.apply(Use::Lose, value);
        }
        self.is_blocked |=
            flags.contains(Flags::MAY_BE_FROZEN) && matches!(how, Write::Assign | Write::Append | Write::Delete);
        let is_state = self.is_callers(node).is_some();
        if is_state {
            let known = self.find(node, key, &Keys::default(), Search::Read(Read::Stored)).data;
            let may_differ = self.may_differ(node, value, how, &known);
            self.note_write(node, key, may_differ);
            if self.is_of_instance(node) {
                self.note_field(node, key, value, how);
            }
        }
        if self.mode == Mode::Load && self.here.when == When::Later && !matches!(how, Write::Initial) {
            self.change_after_load(node, key, value, how);
        }
        let growth = self.growth(key, how, reach, Some(is_record));
        self.grow(node, &growth);
        if !growth.is_one()
            || how == Write::Append
            || !matches!(how, Write::Initial | Write::Overwrite)
                && !reach.is_one() | is_record
                && !matches!(key, Key::Name(name) if name != "length")
        {
            self.flag(node, Flags::GROWN);
        }
        self.put(node, key, value, how);
    }

    pub(super) fn restore(&mut self, object: u32, key: &Key, value: &Value, how: Write) {
        let value = &self.without_words(value);
        match how {
            Write::Spread => self.branch(false, |this| this.spread(object, value)),
            _ if self.has_flag(object, Flags::LOST) && key.is_public() => self.apply(Use::Lose, value),
            _ => {}
        }
        if how != Write::Spread {
            self.branch(how == Write::Initial, |this| this.put(object, key, value, how));
        }
    }

    /// By how much a write may add to an object, which is a record, a list, or with `None` either.
    pub(super) fn growth(&self, key: &Key, how: Write, reach: &Count, is_record: Option<bool>) -> Count {
        let times = &self.here.times;
        match (how, key, is_record) {
            (Write::Append, ..) => times.times(reach),
            (Write::Assign | Write::Define, Key::Index | Key::Any, Some(true)) => times.clone(),
            (Write::Assign | Write::Define, Key::Index | Key::Any, Some(false)) => reach.clone(),
            (Write::Assign | Write::Define, Key::Index | Key::Any, None) => times.plus(reach),
            (Write::Assign | Write::Define, Key::Name(name), Some(false) | None) if name == "length" => reach.clone(),
            _ => Count::One,
        }
    }

    pub(super) fn store(&mut self, object: u32, key: &Key, value: &Value) {
        let value = self.without_words(value);
        self.put(object, key, &value, Write::Define);
    }

    fn put(&mut self, node: u32, key: &Key, value: &Value, how: Write) {
        let (pass, is_sure) = (self.pass, self.mode == Mode::Load && self.here.when == When::Always);
        self.note_store(node, key, value, how);
        if *key == Key::Prototype
            && value.ids.iter().any(|it| self.kind(*it).is_some_and(|it| it.shape().is_some() && !it.is_record()))
        {
            self.unmodelled("an object that inherits from a list or a collection", &value.clone().or(node));
        }
        // The symbols that one place makes share a key, so one does not hide another.
        let is_named = matches!(key, Key::Name(name) if !(name.starts_with(SYMBOL_KEY) && name.contains(':')));
        let Some(object) = self.local_mut(node) else { return };
        let cell = object.cells.entry(key.clone()).or_default();
        let is_new = cell.data.is_empty() && cell.accessors.is_none();
        let is_changed = match how {
            Write::Getter | Write::Setter => {
                cell.accessors.get_or_insert_default()[usize::from(how == Write::Setter)].join(value)
            }
            Write::Delete => {
                cell.data.join(&Kinds::NULLISH.into())
                    | std::mem::take(&mut cell.is_definite)
                    | std::mem::take(&mut cell.is_set_at_load)
            }
            _ => cell.data.join(value),
        };
        cell.is_definite |= is_named && is_new && matches!(how, Write::Initial | Write::Getter | Write::Setter);
        cell.is_set_at_load |= is_named && is_new && is_sure && how != Write::Delete;
        if how == Write::Delete && *key == Key::Any {
            object.cells.values_mut().for_each(|cell| (cell.is_definite, cell.is_set_at_load) = (false, false));
        }
        let (is_escaped, was_read) = (object.flags.contains(Flags::ESCAPED), object.read == pass);
        self.again |= is_changed && was_read;
        if is_changed {
            self.christen(key, value);
        }
        if is_escaped {
            self.escape(value);
        }
    }

    fn christen(&mut self, key: &Key, value: &Value) {
        let name = match key {
            Key::Var(var) => &self.program[*var].name,
            Key::Name(name) if name != "constructor" => name,
            _ => return,
        };
        for node in value.ids.iter() {
            self.local_mut(*node).filter(|it| it.name.is_empty()).into_iter().for_each(|it| it.name = name.clone());
        }
    }

    /// `{ ...source }`. The properties of a symbol are looked up there when they are read.
    fn spread(&mut self, target: u32, source: &Value) {
        let size = self.length(source);
        self.work(&size);
        self.grow(target, &size);
        self.branch(source.only().is_some(), |this| this.get(source, Key::Any, Read::Own));
        let mut links = Value::default();
        for node in source.ids.iter().copied() {
            if self.is_primitive(node) {
                self.store(target, &Key::Index, &Kinds::WORD.into());
            } else if self.object(node).is_none() {
                links.insert(node);
            } else {
                links.join(&self.stored(node, &Key::Spread));
                for key in
                    self.own_keys(node).into_iter().filter(|key| !self.defines_last(target, key)).collect::<Vec<_>>()
                {
                    let value = self.branch(false, |this| this.copied_member(node, &key));
                    self.store(target, &key, &value);
                }
            }
        }
        if !links.is_empty() {
            self.store(target, &Key::Spread, &links);
        }
    }

    fn copied_member(&mut self, object: u32, key: &Key) -> Value {
        self.member(object, key, &Keys::default(), Read::Own)
    }

    /// The keys under which an object may have properties that a copy gets.
    pub(super) fn own_keys(&mut self, node: u32) -> Vec<Key> {
        self.stored(node, &Key::Spread);
        self.note_read(node, &Key::Any);
        let Some(object) = self.object(node) else { return Vec::new() };
        let is_listed =
            |key: &&Key| key.may_be(&Key::Any) && !(object.kind.is_callable() && **key == Key::of("prototype"));
        let mut keys: Vec<Key> = object.cells.keys().filter(is_listed).cloned().collect();
        let is_changed = self
            .shared(node)
            .is_some_and(|it| self.cx.changes_to(it).any(|it| it.is_real() || it.cells.contains_key(&PASSED)));
        if is_changed
            || object.flags.contains(Flags::LOST)
            || self.is_of_instance(node)
            || object.kind == ObjectKind::Parsed
        {
            keys.push(Key::Any);
        }
        keys
    }

    /// `Object.assign(target, source)`.
    pub(super) fn assign(&mut self, target: &Value, source: &Value) {
        let size = self.length(source);
        for node in target.ids.iter().filter(|it| self.local(**it).is_some()).collect::<Vec<_>>() {
            self.note_reshaping(*node);
        }
        self.repeat(&size, |this| {
            for node in source.ids.iter().copied() {
                let is_listed = this.object(node).is_some() && this.stored(node, &Key::Spread).is_empty();
                this.get(&node.into(), Key::Any, Read::Presence);
                for key in if is_listed { this.own_keys(node) } else { vec![Key::Any] } {
                    let value = this.copied_member(node, &key);
                    this.set_any(target, &key.into(), &value, Write::Assign, &Count::UNKNOWN);
                }
            }
        });
    }

    /// For a node that the call has not made and that is not shared: whether it is part of the receiver.
    pub(super) fn is_callers(&self, node: u32) -> Option<bool> {
        match &self.nodes[node as usize] {
            _ if self.mode != Mode::Outside => None,
            Node::Symbol(_) => Some(self.is_state(node)),
            Node::Object(object) => (object.owner != self.here.owner && node > POOL).then_some(true),
            Node::Constant(_) => None,
        }
    }

    pub(super) fn note_write(&mut self, object: u32, key: &Key, may_differ: bool) {
        let written = self.written(object, key, may_differ);
        self.log().writes.push(written);
    }

    pub(super) fn written(&self, object: u32, key: &Key, may_differ: bool) -> Written {
        let (event, is_state) =
            (Event { at: self.trace(), is_sure: self.when() == When::Always }, self.is_state(object));
        Written { object, key: key.clone(), is_state, event, is_repeated: self.here.is_repeated, may_differ }
    }

    /// As the program loads, code that may run later writes to one of its objects.
    fn change_after_load(&mut self, node: u32, key: &Key, value: &Value, how: Write) {
        let is_declaration = how == Write::Define && matches!(key, Key::Var(_) | Key::Prototype);
        let is_text = value.kinds.intersects(Kinds::STRING) || value.ids.iter().any(|it| self.is_primitive(*it));
        let kinds = value.kinds | if is_text { Kinds::TEXT | Kinds::NUMBER } else { Kinds::empty() };
        if !is_declaration {
            let stored = Stored { kinds, is_by_call: true, ..Stored::default() };
            self.news.store(Shared { group: self.cx.group, index: node }, key.clone(), &stored);
        }
    }

    fn set_shared(&mut self, object: Shared, key: &Key, value: &Value, how: Write) {
        if *key != RESHAPED && self.mode == Mode::Outside && self.log().shared_write.is_none() {
            let name = match key {
                Key::Var(var) => self.program[*var].name.clone(),
                _ => self.cx.world.object(object).map(|it| it.name.clone()).unwrap_or_default(),
            };
            self.log().shared_write = Some((name, self.trace()));
        }
        let is_accessor = matches!(how, Write::Getter | Write::Setter) || *key == Key::Prototype;
        let is_by_call = self.mode != Mode::Load || self.here.when == When::Later;
        let mut stored = Stored { kinds: value.kinds | Kinds::NULLISH, is_accessor, is_by_call, ..Stored::default() };
        let mut lost = Value::default();
        for node in value.ids.iter().copied() {
            let is_scalar = self.symbol(node).is_some() && self.typing(node).is_primitive();
            match self.as_constant(node) {
                // The functions of its own group do not look out for what others store there.
                Some(constant) if object.group == self.cx.group || self.shared(node).is_none() => {
                    stored.constants.push(constant.clone())
                }
                _ if is_scalar || self.is_primitive(node) => stored.kinds = Kinds::all(),
                _ => drop(lost.insert(node)),
            }
        }
        if !lost.is_empty() {
            stored.kinds |=
                if lost.ids.iter().any(|it| self.symbol(*it).is_some()) { Kinds::all() } else { Kinds::empty() };
            stored.constants.push(self.keep(&lost));
        }
        let key = if *key == Key::Prototype { &Key::Any } else { key };
        if !self.cx.allows_for(object, key, &stored) {
            self.news.store(object, key.clone(), &stored);
            if self.mode == Mode::Load {
                self.cx.changes.store(object, key.clone(), &stored);
                self.again = true;
            }
        }
    }
}

/// Whether the language, or a built-in, may look up this name in an object of a shape.
fn is_consulted(shape: Shape, name: &Atom) -> bool {
    let is_well_known = name.starts_with(SYMBOL_KEY) && !name.contains([':', ' ']);
    is_well_known || shape.is_asked_for(name)
}
