//! The one way to read a property. It follows prototypes and runs getters.

use smallvec::SmallVec;

use super::super::count::Measure;
use super::*;
use crate::frontend::ir::{Kind, Property, SYMBOL_KEY};

/// The keys that a step may use.
#[derive(Default)]
pub struct Keys {
    pub list: SmallVec<[Key; 2]>,
    /// Those that only the caller can tell.
    pub symbols: Value,
    /// The program may have made one, so it may name anything, a built-in method included.
    pub is_made: bool,
}

impl From<Key> for Keys {
    fn from(key: Key) -> Self {
        Self { list: SmallVec::from_iter([key]), ..Self::default() }
    }
}

impl Keys {
    fn add(&mut self, key: Key) {
        if !self.list.contains(&key) {
            self.list.push(key);
        }
    }

    /// What a step that is left has to keep of them, for `key`. It is empty if the key says all.
    pub fn residue(&self, key: &Key) -> Value {
        match (key, self.is_made, self.symbols.is_empty()) {
            (Key::Any, true, _) => self.symbols.clone().or(Kinds::WORD),
            (Key::Any, _, true) => Kinds::KEY.into(),
            (Key::Any, ..) => self.symbols.clone(),
            _ => Value::default(),
        }
    }
}

/// What a search finds under a key.
#[derive(Default)]
pub struct Found {
    pub data: Value,
    pub getters: Value,
    pub setters: Value,
    /// Some object that the program has made has it.
    pub is_own: bool,
}

/// What a search is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Search {
    Read(Read),
    /// A method that the language calls by itself, if the program has defined one.
    Hook,
    Setter,
}

impl Solver<'_, '_> {
    pub(super) fn keys(&mut self, selector: &Selector) -> Keys {
        match selector {
            Selector::Fixed(key) => key.clone().into(),
            Selector::Computed(key) => self.with(key, Self::keys_of),
        }
    }

    pub(super) fn keys_of(&mut self, value: &Value) -> Keys {
        self.apply(Use::Convert, value);
        let flattening = self.size(value, Measure::Built);
        self.work(&flattening);
        let (mut keys, mut all, mut at) = (Keys::default(), value.clone(), Vec::from_iter(value.ids.iter().copied()));
        while let Some(node) = at.pop() {
            match (&self.nodes[node as usize], self.kind(node)) {
                (Node::Constant(Constant::Word(name)), _) => keys.add(Key::named(name)),
                (_, Some(ObjectKind::Primitive(Derived::Length))) => all.kinds |= Kinds::NUMBER,
                (_, Some(ObjectKind::Primitive(Derived::Sum(false)))) => {
                    let operands = self.operands_of(node);
                    all.kinds |= operands.kinds;
                    at.extend(operands.ids.into_iter().filter(|it| all.insert(*it)));
                    // Strings of the caller's are joined into another key than either.
                    keys.symbols.kinds |= Kinds::NUMBER;
                }
                (Node::Symbol(_), _) if self.mode == Mode::Summary => drop(keys.symbols.insert(node)),
                (Node::Symbol(_) | Node::Constant(Constant::Host), _) => all.kinds |= Kinds::KEY,
                _ => all.kinds |= Kinds::TEXT,
            }
        }
        if !keys.symbols.kinds.is_empty() && !keys.symbols.ids.is_empty() {
            keys.symbols.ids =
                value.ids.iter().copied().filter(|it| self.symbol(*it).is_some() || self.is_primitive(*it)).collect();
        }
        keys.symbols.kinds = Kinds::empty();
        keys.is_made = all.kinds.intersects(Kinds::WORD | Kinds::TEXT);
        if all.kinds.intersects(Kinds::STRING) || !keys.symbols.is_empty() {
            keys.symbols.kinds = all.kinds & Kinds::KEY;
            keys.add(Key::Any);
        }
        // Any key stands for these too.
        for (kinds, key) in [(Kinds::BOOL | Kinds::NUMBER, Key::Index), (Kinds::NULLISH, Key::of("undefined"))] {
            if all.kinds.intersects(kinds) && !keys.list.contains(&Key::Any) {
                keys.add(key);
            }
        }
        keys
    }

    pub(super) fn get(&mut self, object: &Value, key: Key, how: Read) -> Value {
        self.get_any(object, &key.into(), how)
    }

    pub(super) fn get_any(&mut self, object: &Value, keys: &Keys, how: Read) -> Value {
        if how == Read::Plain {
            self.require(object);
        }
        let (mut result, sole) = (Value::default(), self.sole(object).filter(|_| keys.list.len() == 1));
        for key in &keys.list {
            result.join(&self.primitive_member(&object.kinds.into(), key, keys));
            for node in object.ids.iter().copied() {
                result.join(&self.branch(sole == Some(node), |this| this.member(node, key, keys, how)));
            }
        }
        result
    }

    pub(super) fn member(&mut self, node: u32, key: &Key, keys: &Keys, how: Read) -> Value {
        if self.is_primitive(node) {
            return self.primitive_member(&node.into(), key, keys);
        }
        let Found { mut data, getters, setters, .. } = self.find(node, key, keys, Search::Read(how));
        match how {
            Read::Inherited if !getters.is_empty() || !setters.is_empty() => {
                data.join(
                    &self.unmodelled("an accessor of a prototype that is passed in", &getters.or(setters).or(node)),
                );
            }
            Read::Plain | Read::Own if !getters.is_empty() => {
                data.join(
                    &self.branch(data.is_empty(), |this| this.call(&getters, Some(&node.into()), &Args::default())),
                );
            }
            _ => {}
        }
        let may_be_absent = (data.is_empty() && key.is_public()) || (*key == Key::Index && self.local(node).is_some());
        if may_be_absent && how == Read::Plain { data.or(Kinds::NULLISH) } else { data }
    }

    /// Searches an object, and its prototypes.
    pub(super) fn find(&mut self, object: u32, key: &Key, keys: &Keys, search: Search) -> Found {
        let (mut found, mut holders, mut at) = (Found::default(), SmallVec::<[u32; 4]>::from_slice(&[object]), 0);
        let stays = matches!(search, Search::Read(Read::Own | Read::Stored)) || *key == Key::Prototype;
        while let Some(&holder) = holders.get(at) {
            at += 1;
            self.spend(1);
            if self.object(holder).is_none() {
                let how = match search {
                    Search::Read(how) if holder == object => how,
                    _ => Read::Inherited,
                };
                let member = self.foreign_member(holder, key, keys, how, search);
                found.data.join(&if search == Search::Setter { Value::default() } else { member });
                continue;
            }
            if self.own(holder, key, keys, search, &mut found) || (stays && *key != Key::Prototype) {
                continue;
            }
            let prototypes = self.stored(holder, &Key::Prototype);
            if let Search::Read(how) = search
                && (prototypes.is_empty() || self.shape(holder) != Some(Shape::Record))
                && how != Read::Presence
            {
                let member = self.inherent_member(holder, key, keys, found.is_own);
                found.data.join(&member);
            }
            let next: SmallVec<[u32; 4]> =
                prototypes.ids.into_iter().filter(|it| !stays && !holders.contains(it)).collect();
            holders.extend(next);
        }
        if matches!(search, Search::Read(how) if how != Read::Presence) && self.is_of_instance(object) {
            self.add_other_code(object, key, &mut found);
        }
        found
    }

    /// Adds what an object has itself, and tells whether it is sure to have it.
    fn own(&mut self, holder: u32, key: &Key, keys: &Keys, search: Search, found: &mut Found) -> bool {
        // It matters to these only that the object gets no accessor.
        let is_shallow = matches!(search, Search::Setter | Search::Read(Read::Presence));
        self.note_read(holder, if is_shallow { &Key::Prototype } else { key });
        let mut cell = self.cell(holder, key);
        if search == Search::Setter {
            cell.data = Value::default();
        }
        if let Some(shared) = self.shared(holder) {
            self.add_changes(shared, key, search, &mut cell);
        } else if self.has_flag(holder, Flags::LOST) && key.is_public() {
            cell.data.join(&self.lost_contents(holder));
        }
        if search != Search::Setter && self.is_of_instance(holder) {
            self.add_other_calls(holder, key, &mut cell);
        }
        found.is_own |= !cell.data.is_empty() || cell.accessors.is_some();
        found.data.join(&cell.data);
        if let Some(accessors) = cell.accessors {
            found.getters.join(&accessors[0]);
            found.setters.join(&accessors[1]);
        }
        if key.is_public() && search != Search::Setter && !self.defines_last(holder, key) {
            for source in self.stored(holder, &Key::Spread).ids {
                let copied = self.branch(false, |this| this.foreign_member(source, key, keys, Read::Own, search));
                found.data.join(&copied);
            }
        }
        cell.is_definite
    }

    /// All the cells of an object that a key may name, as one.
    fn cell(&mut self, holder: u32, key: &Key) -> Cell {
        let (pass, shared) = (self.pass, self.shared(holder));
        self.local_mut(holder).into_iter().for_each(|object| object.read = pass);
        let Some(object) = self.object(holder) else { return Cell::default() };
        let mut all = object.cells.get(key).cloned().unwrap_or_default();
        all.is_definite |= all.is_set_at_load && shared.is_some();
        let mut add = |other: &Cell| {
            all.data.join(&other.data);
            for (at, accessor) in other.accessors.iter().flat_map(|both| both.iter().enumerate()) {
                all.accessors.get_or_insert_default()[at].join(accessor);
            }
        };
        let others = if *key == Key::Any { object.cells.len() } else { 0 };
        match key {
            Key::Any => object.cells.iter().filter(|(own, _)| own.may_be(key)).for_each(|(_, cell)| add(cell)),
            _ => object.cells.get(&Key::Any).filter(|_| key.may_be(&Key::Any)).into_iter().for_each(add),
        }
        self.spend(others / 16);
        if let Some(shared) = shared {
            all.data = self.import(shared.group, &all.data);
            all.accessors
                .iter_mut()
                .flat_map(|both| both.iter_mut())
                .for_each(|it| *it = self.import(shared.group, it));
        }
        all
    }

    /// What an object has in a cell that the program cannot name, or can only change in plain sight.
    pub(super) fn stored(&mut self, holder: u32, key: &Key) -> Value {
        self.note_read(holder, key);
        self.cell(holder, key).data
    }

    /// A value of a heap, in this solver's nodes.
    pub(super) fn import(&mut self, group: u32, value: &Value) -> Value {
        let (heap, mut own) = (self.cx.world.heaps[group as usize].get(), Value::from(value.kinds));
        for (index, node) in value.ids.iter().filter_map(|index| Some((*index, &heap?.nodes[*index as usize]))) {
            match node {
                Node::Object(object) if matches!(object.kind, ObjectKind::Primitive(_)) => {
                    own.kinds |= Kinds::WORD | Kinds::NUMBER
                }
                Node::Constant(constant) => drop(own.insert(self.constant(constant.clone()))),
                _ => drop(own.insert(self.constant(Constant::Shared(Shared { group, index })))),
            }
        }
        own
    }

    /// Adds what calls may have stored in a shared object.
    pub(super) fn add_changes(&mut self, shared: Shared, key: &Key, search: Search, cell: &mut Cell) {
        let object = self.cx.world.object(shared);
        match key {
            Key::Var(var) if !self.program[*var].assigned_in_function => return,
            Key::Scope | Key::Inner(_) | Key::Spread => return,
            _ => self.reads.insert(shared),
        };
        let is_fixed = object.is_some_and(Object::is_frozen);
        let (mut lost, mut is_lent, mut changes) = (None, false, Vec::new());
        for change in self.cx.changes_to(shared).filter(|_| !is_fixed || !key.is_public()) {
            lost = lost.or(change.lost.filter(|_| key.is_public()));
            is_lent |= change.is_lent;
            // A change of prototype is kept as an accessor under any key.
            let is_meant = |own: &Key, stored: &Stored| {
                own.may_be(key) || (*key == Key::Prototype && *own == Key::Any && stored.is_accessor)
            };
            changes.extend(
                change.cells.iter().filter(|(own, stored)| is_meant(own, stored)).map(|(_, stored)| stored.clone()),
            );
        }
        let name = match key {
            Key::Var(var) => self.program[*var].name.clone(),
            _ => object.map(|it| it.name.clone()).unwrap_or_default(),
        };
        let is_inherent = matches!(key, Key::Name(name) if name == "prototype" || name.starts_with(SYMBOL_KEY) || crate::builtins::of_any_function(name).is_some());
        if key.is_public()
            && !is_inherent
            && matches!(search, Search::Read(_))
            && self.cx.allows_for(shared, &PASSED, &Stored::default())
        {
            cell.data.join(&self.unknown(Cause::UnseenCode, |_| {
                format!("a property of `{name}`, which is handed to unreadable code,")
            }));
        }
        if lost.is_some() || changes.iter().any(|it| it.is_accessor) {
            cell.data.join(&self.changed_unseen(&name, lost));
        }
        if is_lent && search != Search::Setter && *key != Key::Prototype {
            self.effect(Effect::ReadsLent(name.clone()));
        }
        cell.is_definite &= changes.is_empty();
        for Stored { kinds, constants, is_by_call, .. } in changes.into_iter().filter(|_| search != Search::Setter) {
            cell.data.kinds |= kinds;
            constants.into_iter().for_each(|constant| _ = cell.data.insert(self.constant(constant)));
            if is_by_call {
                self.effect(Effect::ReadsState(name.clone()));
            }
        }
    }

    pub(super) fn lost_contents(&mut self, object: u32) -> Value {
        let (name, lost) = self.object(object).map(|it| (it.name.clone(), it.lost)).unwrap_or_default();
        self.changed_unseen(&name, lost)
    }

    fn changed_unseen(&mut self, name: &Atom, lost: Option<Span>) -> Value {
        let (program, name) = (self.program, if name.is_empty() { "an object".into() } else { format!("`{name}`") });
        self.unknown(Cause::UnseenCode, |_| match lost.map(|at| program.place(at).in_file()) {
            Some(at) => format!(
                "{name}, which {}:{} hands to unreadable code,",
                at.source.path,
                at.source.position(at.range.start).line
            ),
            None => format!("{name}, which a call may give a getter or setter,"),
        })
    }

    /// Whether an object comes from a literal that defines this key after its last spread.
    pub(super) fn defines_last(&self, object: u32, key: &Key) -> bool {
        let (Some(ObjectKind::Literal(literal)), Key::Name(name)) = (self.kind(object), key) else { return false };
        let Kind::Object(properties) = &self.program[*literal].kind else { return false };
        let mut last = properties.iter().rev().take_while(|it| !matches!(it, Property::Spread(_)));
        last.any(|it| matches!(it, Property::Value(own, _) if self.program.key_name(*own) == Some(name)))
    }

    /// A member of anything that is not an object of the program's.
    fn foreign_member(&mut self, holder: u32, key: &Key, keys: &Keys, how: Read, search: Search) -> Value {
        match &self.nodes[holder as usize] {
            // `apply` goes on to the symbols that an object has its properties from.
            Node::Symbol(_) if search == Search::Hook => Value::default(),
            Node::Symbol(_) if self.mode == Mode::Summary && how == Read::Presence => {
                self.leave(Question::Link(holder, Link::Get(key.clone(), how))).keys.join(&keys.residue(key));
                Value::default()
            }
            Node::Symbol(_) if self.mode == Mode::Summary => {
                let (result, open) = self.ask(holder, Link::Get(key.clone(), how));
                open.keys.join(&keys.residue(key));
                result.into()
            }
            Node::Symbol(_) => self.input_member(holder, key, how),
            Node::Constant(Constant::Builtin(path)) if matches!(search, Search::Read(_)) => {
                self.global_member(&path.clone(), key)
            }
            Node::Constant(Constant::Unknown) => self.use_unknown(),
            Node::Constant(Constant::Host) if search != Search::Hook => holder.into(),
            Node::Constant(Constant::Inherited) if search != Search::Hook => self.member_of_inherited(key),
            _ => Value::default(),
        }
    }

    /// The functions that the program has given an object under a name which the language calls by itself.
    pub(super) fn hooks(&mut self, object: u32, name: &str) -> Value {
        let key = name.strip_prefix('@').map_or_else(|| Key::of(name), Key::symbol);
        let Found { mut data, getters, .. } = self.find(object, &key, &Keys::default(), Search::Hook);
        if !getters.is_empty() {
            data.join(&self.branch(false, |this| this.call(&getters, Some(&object.into()), &Args::default())));
        }
        data.ids.retain(|it| !self.is_primitive(*it) && self.kind(*it).is_none_or(ObjectKind::is_callable));
        Value { kinds: Kinds::empty(), ids: data.ids }
    }

    /// A string stays itself only if it is a symbol, or an object would gather all that are ever stored in it.
    pub(super) fn without_words(&self, value: &Value) -> Value {
        let mut plain = value.clone();
        plain
            .ids
            .retain(|it| !matches!(self.as_constant(*it), Some(Constant::Word(word)) if !word.starts_with(SYMBOL_KEY)));
        if plain.ids.len() < value.ids.len() { plain.or(Kinds::WORD) } else { plain }
    }
}
