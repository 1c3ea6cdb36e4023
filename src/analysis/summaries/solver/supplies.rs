//! What the program itself puts in the instances of its classes, beyond plain data: shared objects, and unseen values.
//!
//! It is kept as a change under a private name for each field: to the prototype, or where the class is not known, to
//! [`BUILTINS`]. There `is_by_call` says that it lies within the field's value, and `is_accessor` that it is a function.

use super::*;

pub const ANY_FIELD: &str = "";

impl Solver<'_, '_> {
    /// A value and all the objects of this call within it, as far as no function stands between.
    pub(super) fn within(&self, value: &Value) -> Set<u32> {
        let (mut all, mut at) = (Set::from_iter(value.ids.iter().copied()), 0);
        while let Some(&node) = all.get_index(at) {
            at += 1;
            let object = self.local(node).filter(|it| !it.kind.is_callable() && !self.is_primitive(node));
            let cells = object.into_iter().flat_map(|it| &it.cells).filter(|it| *it.0 != Key::Prototype);
            all.extend(cells.flat_map(|(_, cell)| cell.data.ids.iter().copied()));
        }
        all
    }

    /// The shared object or the unseen value that a node is. As the program loads, a variable makes an object shared.
    fn as_supply(&self, node: u32) -> Option<Constant> {
        let is_data =
            !self.kind(node).is_some_and(ObjectKind::is_callable) && !self.is_primitive(node) && !self.is_fixed(node);
        let is_named = || self.local(TOP).is_some_and(|top| top.cells.values().any(|it| it.data.ids.contains(&node)));
        let own = Constant::Shared(Shared { group: self.cx.group, index: node });
        let constant = self.as_constant(node).cloned().filter(|it| match it {
            // What unseen code passes to a constructor is plain data.
            Constant::Unknown => !self.is_made_by_unseen_code,
            other => *other != Constant::Inherited,
        });
        constant.or_else(|| (self.mode == Mode::Load && is_data && is_named()).then_some(own)).filter(|_| is_data)
    }

    /// A constructor that is not followed may put the shared objects that it is given in any field.
    pub(super) fn supply_blindly(&mut self, instance: u32, args: &Value) {
        let mut shared = Value::default();
        shared.ids.extend(
            self.within(args).into_iter().filter(|it| self.shared(*it).is_some() && self.as_supply(*it).is_some()),
        );
        shared.ids.sort_unstable();
        if !shared.is_empty() {
            self.store(instance, &Key::of(ANY_FIELD), &shared);
            self.note_supplies(instance);
        }
    }

    /// Other code gets an object, which may be an instance.
    pub(super) fn note_supplies(&mut self, object: u32) {
        let Some(Object { cells, kind, .. }) = self.local(object) else { return };
        let own = |node: &u32| match self.mode {
            Mode::Load if self.local(*node).is_some() => Some(Shared { group: self.cx.group, index: *node }),
            _ => self.shared(*node).filter(|it| it.group == self.cx.group),
        };
        let prototypes = cells.get(&Key::Prototype).filter(|_| !kind.is_callable());
        let mut supplies = Vec::new();
        for prototype in prototypes.iter().flat_map(|it| &it.data.ids).filter_map(own) {
            for (key, cell) in cells {
                let Key::Name(field) = key else { continue };
                let constants = Vec::from_iter(cell.data.ids.iter().filter_map(|it| self.as_supply(*it)));
                let is_nested = |it: &u32| !cell.data.ids.contains(it) && self.as_supply(*it).is_some();
                let mut direct = cell.data.clone();
                direct.ids.retain(|it| self.as_supply(*it).is_none());
                let stored = Stored {
                    constants,
                    is_by_call: field == ANY_FIELD || self.within(&direct).iter().any(is_nested),
                    ..Stored::default()
                };
                supplies.extend((stored != Stored::default()).then(|| (prototype, key_of_supply(field), stored)));
            }
        }
        for (prototype, key, stored) in supplies.into_iter().filter(|it| !self.cx.allows_for(it.0, &it.1, &it.2)) {
            self.news.store(prototype, key, &stored);
        }
    }

    /// A call stores a value in an argument or in what is not known, which may be an instance of any class, or in its own instance, whose
    /// class may have heirs.
    pub(super) fn note_assignment(&mut self, object: u32, key: &Key, value: &Value) {
        let field = match key {
            Key::Name(field) => field.clone(),
            Key::Any => ANY_FIELD.into(),
            _ => return,
        };
        let holders = match self.is_instance(object) {
            true => self.stored(object, &Key::Prototype).ids.iter().filter_map(|it| self.shared(*it)).collect(),
            false => Vec::from_iter(self.object(object).is_none().then_some(BUILTINS)),
        };
        // Once a step was not followed, this has been reported, and what it gave stands for arguments too.
        let is_seen = |it: &Constant| *it != Constant::Unknown || self.first_unknown.is_none();
        let supply = |node: &u32| self.as_supply(*node).filter(is_seen);
        let mut own = value.clone();
        own.ids.retain(|it| self.local(*it).is_some());
        let stored = Stored {
            constants: value.ids.iter().filter_map(supply).collect(),
            is_by_call: self.within(&own).iter().any(|it| supply(it).is_some()),
            is_accessor: value.ids.iter().any(|it| self.kind(*it).is_some_and(ObjectKind::is_callable)),
            ..Stored::default()
        };
        let key = key_of_supply(&field);
        for holder in
            holders.into_iter().filter(|it| stored != Stored::default() && !self.cx.allows_for(*it, &key, &stored))
        {
            self.news.store(holder, key.clone(), &stored);
        }
    }

    /// Adds to a field of the instance what the program may have put there in place of plain data. It tells whether
    /// that may be a function.
    pub(super) fn add_supplies(&mut self, holder: u32, key: &Key, cell: &mut Cell) -> bool {
        let (Key::Name(field), true) = (key, self.is_instance(holder)) else { return false };
        let (mut chain, mut at) = (Set::from_iter([holder]), 0);
        while let Some(&next) = chain.get_index(at) {
            at += 1;
            chain.extend(self.stored(next, &Key::Prototype).ids);
        }
        let holders: Vec<Shared> = chain.iter().filter_map(|it| self.shared(*it)).chain([BUILTINS]).collect();
        self.reads.extend(&holders);
        let is_own = self.local(holder).is_some_and(|it| it.cells.contains_key(key));
        let keys = [Some(key_of_supply(field)), is_own.then(|| key_of_supply(&ANY_FIELD.into()))];
        let changes = holders.iter().flat_map(|it| self.cx.changes_to(*it));
        let all: Vec<Stored> =
            changes.flat_map(|it| keys.iter().flatten().filter_map(|key| it.cells.get(key).cloned())).collect();
        for constant in all.iter().flat_map(|it| &it.constants) {
            cell.data.insert(self.constant(constant.clone()));
        }
        if all.iter().any(|it| it.is_by_call) {
            self.effect(Effect::ReadsLent(field.clone()));
        }
        is_own && all.iter().any(|it| it.is_accessor)
    }
}
