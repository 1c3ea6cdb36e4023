//! What comes of a value that leaves the code in sight: for the caller, or for code that is not followed.

use super::*;

impl Solver<'_, '_> {
    /// In a summary, the caller's code may now get at these objects.
    pub(super) fn escape(&mut self, value: &Value) {
        let mut open: Vec<u32> = value.ids.to_vec();
        while let Some(node) = open.pop() {
            if node > POOL
                && !self.is_primitive(node)
                && !self.has_flag(node, Flags::ESCAPED)
                && self.local(node).is_some()
            {
                self.local_mut(node).into_iter().for_each(|it| it.flags |= Flags::ESCAPED);
                let cells = self.local(node).into_iter().flat_map(|it| it.cells.values());
                open.extend(cells.flat_map(Cell::values).flat_map(|it| it.ids.iter().copied()));
            }
        }
    }

    /// What other code can get from an object that it holds, apart from its prototype.
    fn parts(&mut self, node: u32, with_private: bool) -> Value {
        self.stored(node, &Key::Spread);
        let Some(object) = self.object(node) else { return Value::default() };
        let mut classes = object.cells.get(&Key::of("constructor")).into_iter().flat_map(|it| &it.data.ids);
        let is_prototype = self.shared(node).is_some()
            || classes.all(|it| self.function(*it).is_some_and(|it| self.program[it].is_constructor));
        let is_shown = |key: &Key| match key {
            Key::Name(name) => (key.is_public() || with_private) && (name != "constructor" || !is_prototype),
            Key::Inner(_) => false,
            other => other.is_public() || *other == Key::Spread,
        };
        let mut parts = Value::default();
        object.cells.iter().filter(|it| is_shown(it.0)).flat_map(|it| it.1.values()).for_each(|it| _ = parts.join(it));
        self.spend(parts.ids.len() / 4);
        let Some(shared) = self.shared(node) else { return parts };
        self.reads.insert(shared);
        let stored = self.cx.changes_to(shared).flat_map(|it| it.cells.values()).flat_map(|it| it.constants.clone());
        let stored: Vec<Constant> = stored.collect();
        stored.into_iter().fold(self.import(shared.group, &parts), |all, constant| all.or(self.constant(constant)))
    }

    /// The methods and accessors that an object inherits from prototypes which this solver has made. Those of a shared
    /// prototype are called on behalf of all its instances.
    fn inherited_methods(&mut self, node: u32, is_lost: bool) -> Value {
        let (mut methods, mut holders, mut at) = (Value::default(), vec![node], 0);
        while let Some(&holder) = holders.get(at) {
            at += 1;
            for prototype in self.stored(holder, &Key::Prototype).ids {
                match self.shared(prototype) {
                    Some(shared) => drop(self.handed.insert((shared, is_lost))),
                    None if !holders.contains(&prototype) => {
                        holders.push(prototype);
                        methods.join(&self.parts(prototype, false));
                    }
                    None => {}
                }
            }
        }
        methods
    }

    pub(super) fn has_shared_class(&mut self, object: u32) -> bool {
        self.shape(object).is_some()
            && self.stored(object, &Key::Prototype).ids.iter().any(|it| self.shared(*it).is_some())
    }

    /// Whether a function is only a method of a shared class, bound to an instance.
    pub(super) fn is_bound_method(&mut self, function: u32) -> bool {
        self.kind(function) == Some(&ObjectKind::Bound)
            && self.stored(function, &Key::Inner(2)).is_empty()
            && self
                .stored(function, &Key::Inner(1))
                .ids
                .into_iter()
                .all(|it| self.local(it).is_some() && self.has_shared_class(it))
            && self.stored(function, &Key::Inner(0)).ids.into_iter().all(|it| match self.function(it) {
                Some(method) => self.shared(it).is_some() && self.program[method].is_method,
                None => self.kind(it) == Some(&ObjectKind::Bound) && self.local(it).is_some(),
            })
    }

    /// Code that is not followed gets a value. With [`Use::Call`], it only calls it.
    pub(super) fn lose(&mut self, node: u32, how: Use) {
        if self.mode == Mode::Summary {
            if self.symbol(node).is_some() || self.object(node).is_some() {
                self.escape(&node.into());
                self.leave(Question::Use(node, how));
            }
            return;
        }
        if self.fuel == 0 || !self.visited.insert((node, Visit::Use(how, self.here.owner))) {
            return;
        }
        if self.symbol(node).is_some() {
            let is_input = !self.is_state(node) && !self.typing(node).is_primitive();
            self.log().exposes_input |= is_input;
            let at = self.span();
            self.log().lost_input = self.log().lost_input.or(is_input.then_some(at));
            let stored = self.stored_in_inputs(&Key::Any);
            return self.apply(Use::Lose, &stored);
        }
        let Some(object) = self.object(node) else { return };
        let is_callable = object.kind.is_callable();
        let is_bare = is_callable && !object.cells.keys().any(Key::is_public);
        let shared =
            self.shared(node).or((self.mode == Mode::Load).then_some(Shared { group: self.cx.group, index: node }));
        if self.local(node).is_some_and(|it| it.cells.contains_key(&Key::of(supplies::ANY_FIELD))) {
            self.note_supplies(node);
        }
        if how == Use::Lose && !is_bare {
            // It is as an object is made that other code changes how it works.
            match self.is_of_instance(node) || (self.is_instance(node) && self.is_coarse) {
                true => self.open_instance(node),
                false => drop(self.flag(node, Flags::LOST)),
            }
            let at = self.span();
            self.local_mut(node).into_iter().for_each(|it| _ = it.lost.get_or_insert(at));
            if let Some(shared) = shared.filter(|it| !self.cx.is_lost(*it)) {
                self.news.lose(shared, at);
                if self.mode == Mode::Load && shared.group != self.cx.group {
                    self.cx.changes.lose(shared, at);
                    self.again = true;
                }
            }
        }
        if let Some(shared) =
            shared.filter(|it| how == Use::Lose && is_bare && !self.cx.allows_for(*it, &PASSED, &Stored::default()))
        {
            self.news.store(shared, PASSED, &Stored::default());
        }
        self.handed.extend(shared.map(|it| (it, true)));
        let (mut parts, methods) = (self.parts(node, false), self.inherited_methods(node, true));
        if self.has_shared_class(node) {
            parts.ids.retain(|it| !self.is_bound_method(*it));
        }
        if how == Use::Lose {
            self.at_most(When::Later, |this| this.apply(Use::Lose, &parts));
        }
        let own = if is_callable { Value::from(node) } else { Value::default() };
        let held = methods.or(parts).ids.into_iter().map(|it| (it, Some(node)));
        let mut functions: Vec<_> = own.ids.into_iter().map(|it| (it, None)).chain(held).collect();
        functions.retain(|(it, _)| self.local(node).is_some() && self.kind(*it).is_some_and(ObjectKind::is_callable));
        // Nothing is proved of the call now, so it is left to find what they may change.
        if self.mode == Mode::Outside {
            self.log().exposes_input |= !functions.is_empty();
            return self.later.extend(functions);
        }
        let unknown = Value::from(self.constant(Constant::Unknown));
        for (function, holder) in functions {
            let result = self.call_back(function, &holder.map_or(unknown.clone(), Value::from), &unknown, When::Later);
            self.at_most(When::Later, |this| this.apply(Use::Lose, &result));
        }
    }

    /// A call from other code, with any number of `argument`.
    pub(super) fn call_back(&mut self, callee: u32, receiver: &Value, argument: &Value, when: When) -> Value {
        let (args, is_blocked) = (Args::all(argument.clone()), self.is_blocked);
        let result = self.at_most(when, |this| match this.function(callee) {
            Some(function) if this.is_coarse => {
                let scope = this.stored(callee, &Key::Scope);
                this.enter_anyway(function, &scope, receiver, &args)
            }
            Some(function) if this.program[function].is_class => this.call(&callee.into(), None, &args),
            _ => this.call(&callee.into(), Some(receiver), &args),
        });
        self.is_blocked = is_blocked;
        result
    }

    /// The caller gets a value, and so reads all the shared state in it. Gives the functions in it, each with its
    /// holder. With `is_used`, those that are shared count too.
    pub(super) fn hand_out(&mut self, value: &Value, is_used: bool) -> Vec<(u32, Option<u32>)> {
        let (mut functions, owner) = (Vec::new(), self.here.owner);
        let mut open: Vec<(u32, Option<u32>)> = value.ids.iter().map(|it| (*it, None)).collect();
        while let Some((node, holder)) = open.pop() {
            let is_callable = self.kind(node).is_some_and(ObjectKind::is_callable);
            if is_callable
                && (self.local(node).is_some() || is_used)
                && !(holder.is_some() && self.is_bound_method(node))
            {
                functions.push((node, holder));
            }
            if self.is_primitive(node)
                || self.is_instance(node)
                || !self.visited.insert((node, Visit::Hand(owner, is_used)))
            {
                continue;
            }
            match (self.shared(node), self.as_constant(node)) {
                (Some(shared), _) => {
                    self.handed.insert((shared, false));
                    self.read_deeply(node);
                }
                (_, Some(Constant::Builtin(path))) => self.use_global(&path.clone()),
                _ if self.local(node).is_some() => {
                    self.flag(node, Flags::HANDED);
                    let (parts, methods) = (self.parts(node, false), self.inherited_methods(node, false));
                    self.lend_shared_parts(node);
                    self.read_inherited(node);
                    if self.is_bound_method(node) {
                        open.extend(self.stored(node, &Key::Inner(1)).ids.into_iter().map(|it| (it, None)));
                    }
                    open.extend(parts.or(methods).ids.into_iter().map(|it| (it, Some(node))));
                }
                _ => {}
            }
        }
        if !is_used {
            self.later.extend(functions.iter().copied());
        }
        functions
    }

    /// The methods of a shared class are followed only on instances that it makes from plain data. So they may do
    /// anything with a shared object that another instance has been given.
    fn lend_shared_parts(&mut self, object: u32) {
        if self.has_shared_class(object) {
            self.lend(&object.into());
            self.note_supplies(object);
        }
        // What inherits from a value of the caller's may be an instance of any class.
        if let Some(prototype) =
            self.stored(object, &Key::Prototype).ids.into_iter().find(|it| self.symbol(*it).is_some())
        {
            for (key, cell) in self.local(object).map(|it| it.cells.clone()).unwrap_or_default() {
                self.note_assignment(prototype, &key, &cell.data);
            }
        }
    }

    /// The shared objects within a value, as far as no function stands between.
    fn shared_within(&mut self, value: &Value, is_deep: bool) -> Vec<u32> {
        let (mut seen, mut at) = (Set::<u32>::from_iter(value.ids.iter().copied()), 0);
        while let Some(&part) = seen.get_index(at) {
            at += 1;
            let is_known = self.shared(part).is_some_and(|it| !is_deep || self.cx.changes_to(it).any(|it| it.is_lent));
            if !is_known && !self.is_primitive(part) && !self.kind(part).is_some_and(ObjectKind::is_callable) {
                seen.extend(self.parts(part, true).ids);
            }
        }
        seen.into_iter().filter(|it| self.shared(*it).is_some()).collect()
    }

    /// Code that is followed only on other values, or that the caller supplies, gets a value.
    pub(super) fn lend(&mut self, value: &Value) {
        for node in self.shared_within(value, true) {
            let (Some(shared), Some(object)) = (self.shared(node), self.object(node)) else { continue };
            let is_fixed = self.is_frozen(node) || self.is_fixed(node);
            if object.kind.is_callable() {
                self.handed.insert((shared, false));
            } else if !is_fixed && !self.cx.changes_to(shared).any(|it| it.is_lent) {
                self.news.0.entry(shared).or_default().is_lent = true;
            }
        }
    }

    /// A value is stored in a shared object. Gives what stands for it there.
    pub(super) fn keep(&mut self, value: &Value) -> Constant {
        let carries_code = |this: &mut Self, node: u32| this.has_trait(node, super::super::types::Traits::HOLDS_CODE);
        if self.mode == Mode::Load
            || value.ids.iter().any(|it| carries_code(self, *it) || self.shape(*it) == Some(Shape::Iterator))
        {
            self.apply(Use::Lose, value);
            return Constant::Unknown;
        }
        self.log().exposes_input = true;
        // Those who find it there do not know it for a shared one.
        for node in self.shared_within(value, false) {
            self.lose(node, if self.kind(node).is_some_and(ObjectKind::is_callable) { Use::Call } else { Use::Lose });
        }
        self.hand_out(value, false);
        let mut open = value.ids.to_vec();
        while let Some(node) = open.pop() {
            if !self.is_primitive(node) && self.flag(node, Flags::KEPT) {
                self.again = true;
                open.extend(self.parts(node, true).ids);
            }
        }
        Constant::Left
    }

    /// Who has an object can read the data that it inherits. A class answers for its own prototype.
    fn read_inherited(&mut self, object: u32) {
        for prototype in self.stored(object, &Key::Prototype).ids {
            if self.shared(prototype).is_some() && self.stored(prototype, &Key::of("constructor")).is_empty() {
                self.read_deeply(prototype);
            }
        }
    }

    fn read_deeply(&mut self, node: u32) {
        let mut open = vec![node];
        self.reads_deeply = true;
        while let Some(node) = open.pop() {
            let Some(shared) = self.shared(node).filter(|_| self.visited.insert((node, Visit::Read(self.here.owner))))
            else {
                continue;
            };
            let is_frozen = self.is_frozen(node);
            let is_changed =
                |it: &Change| it.lost.is_some() || it.cells.iter().any(|(key, it)| it.is_by_call && !is_mark(key));
            if !is_frozen && self.cx.changes_to(shared).any(is_changed) {
                let name = self.object(node).map(|it| it.name.clone()).unwrap_or_default();
                return self.effect(Effect::ReadsState(name));
            }
            if self.cx.changes_to(shared).any(|it| it.is_lent) {
                let name = self.object(node).map(|it| it.name.clone()).unwrap_or_default();
                self.effect(Effect::ReadsLent(name));
            }
            if !self.kind(node).is_some_and(ObjectKind::is_callable) {
                let fuel = self.fuel;
                open.extend(self.parts(node, true).ids);
                self.read_inherited(node);
                self.fuel = fuel;
            }
        }
    }
}
