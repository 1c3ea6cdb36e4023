//! The caller's values, in a call from outside. They are plain data, and any code that they carry is `given`.

use super::super::types::Traits;
use super::writes::Written;
use super::*;
use crate::builtins::{Builtin, Owner, USUAL_OWNERS};
use crate::frontend::ir::SYMBOL_KEY;

impl Solver<'_, '_> {
    /// Whether a node is part of the receiver, as it was before the call.
    pub(super) fn is_state(&self, node: u32) -> bool {
        match &self.nodes[node as usize] {
            Node::Symbol(symbol) => symbol.is_state || symbol.owner != self.here.owner,
            Node::Object(object) => object.owner != self.here.owner,
            Node::Constant(_) => false,
        }
    }

    fn give(&mut self, node: u32, key: Option<Key>) {
        self.log().given.insert((node, key), ());
    }

    /// What the call has stored under a key in any of the caller's objects, since two paths may lead to one.
    pub(super) fn stored_in_inputs(&mut self, key: &Key) -> Value {
        if self.mode != Mode::Outside {
            return Value::default();
        }
        self.of_this_call(POOL, if *key == Key::Keys { &Key::Index } else { key })
    }

    /// What an object has, without what other calls have put there.
    pub(super) fn of_this_call(&mut self, object: u32, key: &Key) -> Value {
        let mut stored = self.stored(object, key);
        let is_in_reach =
            |owner: u32| owner == self.here.owner || (self.instance.is_some() && owner == instances::CONSTRUCTOR);
        stored.ids.retain(|it| match &self.nodes[*it as usize] {
            Node::Symbol(symbol) => symbol.is_state || is_in_reach(symbol.owner),
            Node::Object(object) => is_in_reach(object.owner),
            Node::Constant(_) => true,
        });
        stored
    }

    pub(super) fn input_member(&mut self, node: u32, key: &Key, how: Read) -> Value {
        if matches!(how, Read::Plain | Read::Own | Read::Inherited)
            && key.is_public() | matches!(key, Key::Name(_))
            && self.may_have_accessor(node, key)
        {
            self.give(node, Some(key.clone()));
        }
        if how == Read::Presence {
            return Value::default();
        }
        let key = if *key == Key::Keys { &Key::Index } else { key };
        let (mut stored, part) = (self.stored_in_inputs(key), self.field(node, Link::Get(key.clone(), Read::Plain)));
        // What is moved about within the arguments, or within the receiver, is known by its new place too.
        let (mut moved, is_state) = (stored.clone().without(Kinds::all()), self.is_state(node));
        moved.ids.retain(|it| self.symbol(*it).is_some() && self.is_state(*it) == is_state && *it != part);
        stored.ids.retain(|it| moved.ids.binary_search(it).is_err());
        if self.symbol_mut(part).is_some_and(|it| it.moved.join(&moved)) {
            self.forget_typing(part);
        }
        stored.without(Kinds::NULLISH).or(part)
    }

    /// The built-ins that a method of plain data may be. `None` if it is the caller's own code.
    pub(super) fn method_by_name(&mut self, node: u32, key: &Key) -> Option<Vec<u32>> {
        let (Key::Name(name), is_symbol) = (key, self.symbol(node).is_some()) else { return None };
        if is_symbol && (self.mode == Mode::Summary || self.may_have_method(node, name)) {
            return None;
        }
        let owners = USUAL_OWNERS.iter().chain(is_symbol.then_some(&Owner::Function));
        let mut methods: Vec<Builtin> = owners.filter_map(|owner| Builtin::method(*owner, name)).collect();
        // Whether a search moves a regex depends on its flags.
        if methods.first().is_none_or(|it| it.owner() == Owner::RegExp) {
            return None;
        }
        if self.typing(node).is_primitive() && methods.iter().any(|it| it.owner() == Owner::String) {
            methods.retain(|it| matches!(it.owner(), Owner::String | Owner::Number));
        }
        if name == "set" && self.has_trait(node, Traits::MAY_BE_LIST) {
            methods.extend(Builtin::method(Owner::TypedArray, name));
        }
        if name == "slice" && self.cx.declared.has_buffers() {
            methods.extend(Builtin::method(Owner::TypedArray, "subarray"));
        }
        Some(methods.into_iter().filter_map(|it| self.known(it).only()).collect())
    }

    /// A call of the caller's own code, which may call the functions that it is handed.
    pub(super) fn call_given(&mut self, subject: u32, link: Link, receiver: &Value, args: &Args) -> Value {
        self.give(subject, if let Link::Invoke(key) = &link { Some(key.clone()) } else { None });
        self.work(&Count::One);
        let (result, mut handed) = (Value::from(self.field(subject, link)), args.any());
        // A method that is kept on the receiver is the caller's business, as the receiver is.
        handed.join(&Value {
            kinds: Kinds::empty(),
            ids: receiver.ids.iter().copied().filter(|it| !self.is_state(*it)).collect(),
        });
        let thrower = *self.log().thrower.get_or_insert(result.ids[0]);
        self.store(THROWN, &Key::Index, &thrower.into());
        let mut shared = handed.clone().without(Kinds::all());
        shared.ids.retain(|it| self.shared(*it).is_some() && !self.kind(*it).is_some_and(ObjectKind::is_callable));
        handed.ids.retain(|it| !self.is_instance(*it));
        self.lend(&handed);
        let (mut open, mut seen) = (self.hand_out(&handed, true), FxHashSet::default());
        while let Some((function, holder)) = open.pop() {
            if seen.insert(function) && !self.is_method(function) {
                let returned =
                    self.call_back(function, &holder.map_or(result.clone(), Value::from), &result, When::Maybe);
                self.lend(&returned);
                open.extend(self.hand_out(&returned, true));
            } else if self.local(function).is_some() {
                self.later.insert((function, holder));
            }
        }
        result.or(shared)
    }

    fn is_method(&self, node: u32) -> bool {
        self.function(node).is_some_and(|it| self.program[it].is_method || self.program[it].is_class)
    }

    pub(super) fn input_hook(&mut self, node: u32, name: &str) {
        let name = Atom::from(name.strip_prefix('@').map_or(name.to_owned(), |it| format!("{SYMBOL_KEY}{it}")));
        if self.mode == Mode::Outside && !self.typing(node).is_primitive() && self.may_have_hook(node, &name) {
            self.give(node, Some(Key::Name(name.clone())));
        }
        let mut stored = self.stored_in_inputs(&Key::Name(name)).without(Kinds::all());
        stored.ids.retain(|it| {
            self.symbol(*it).is_none() && !self.is_primitive(*it) && self.kind(*it).is_none_or(ObjectKind::is_callable)
        });
        if !stored.is_empty() {
            self.unmodelled("a method that is stored on an argument", &stored.or(node));
        }
    }

    pub(super) fn use_input(&mut self, node: u32, how: Use) {
        let typing = self.typing(node);
        match how {
            Use::Annotate(var) => {
                if let Some(symbol) =
                    self.symbol_mut(node).filter(|it| it.var != Some(var) && !it.annotated_by.contains(&var))
                {
                    symbol.annotated_by.push(var);
                    self.forget_typing(node);
                }
            }
            Use::Index | Use::Instead | Use::Default | Use::Throw | Use::Lose | Use::Call => {}
            _ if typing.is_primitive() => {}
            Use::Freeze => {
                self.branch(false, |this| this.set(&node.into(), Key::Any, &Value::default(), Write::Rearrange))
            }
            Use::Search => self.give(node, Some(Key::of("exec"))),
            Use::Replacer => self.call_replacer(node),
            Use::Pattern => {
                self.give(node, Some(Key::of("exec")));
                self.unbounded("the cost of a pattern that may be a regex is not known");
                self.use_input(node, Use::Convert);
            }
            Use::Convert | Use::Primitive | Use::Inspect => self.convert_input(node, how, typing),
        }
    }

    fn convert_input(&mut self, node: u32, how: Use, typing: Typing) {
        ["toString", "valueOf", "@toPrimitive"].into_iter().for_each(|name| self.input_hook(node, name));
        if typing.traits.contains(Traits::HOLDS_CODE) {
            self.give(node, Some(Key::of("toString")));
        }
        if how == Use::Convert {
            let conversion = (node, self.here.times.clone(), self.trace());
            self.log().conversions.push(conversion);
        }
        if how == Use::Convert && self.has_trait(node, Traits::MAY_BE_LIST) {
            self.unbounded("the cost of converting an array to a string is not known");
        }
        let mut stored = self.stored_in_inputs(if how == Use::Convert { &Key::Index } else { &Key::Any });
        stored.ids.retain(|it| self.symbol(*it).is_none());
        self.branch(false, |this| this.apply(if how == Use::Convert { how } else { Use::Inspect }, &stored));
        if how == Use::Convert {
            return;
        }
        self.input_hook(node, "toJSON");
        if self.may_have_accessor(node, &Key::Any) {
            self.give(node, Some(Key::Any));
        }
        let is_buffer = |link: &(u32, Link)| matches!(&link.1, Link::Get(Key::Name(name), _) if name == "buffer");
        let is_memory = typing.traits.contains(Traits::MAY_BE_MEMORY);
        if is_memory || self.symbol(node).is_some_and(|it| it.sources.iter().any(is_buffer)) {
            self.unmodelled("a view of a buffer", &node.into());
        }
    }

    pub(super) fn set_input(&mut self, node: u32, key: &Key, value: &Value, how: Write, reach: &Count) {
        if matches!(how, Write::Getter | Write::Setter) || *key == Key::Prototype {
            self.unmodelled("a property definition", &value.clone().or(node));
        }
        let may_run_code = matches!(how, Write::Assign | Write::Overwrite) && self.may_have_accessor(node, key);
        if may_run_code {
            self.give(node, Some(key.clone()));
        }

        if self.is_left_over(node) {
            self.keep(value);
            let kept =
                (0..self.nodes.len() as u32).filter(|it| self.local(*it).is_some() && self.has_flag(*it, Flags::KEPT));
            kept.collect::<Vec<_>>().into_iter().for_each(|it| self.store(it, key, value));
            // It may be an argument of an earlier call.
            let written = Written { is_state: false, ..self.branch(false, |this| this.written(node, key, false)) };
            self.log().writes.push(written);
        }
        let is_sure =
            self.is_reached(node) && !may_run_code && !self.is_left_over(node) && !self.typing(node).is_primitive();
        let may_differ = self.may_differ(node, value, how, &Value::default());
        self.branch(is_sure, |this| this.note_write(node, key, may_differ));
        let growth = self.growth(key, how, reach, None);
        self.grow(node, &growth);
        self.store(POOL, if *key == Key::Keys { &Key::Index } else { key }, value);
        self.note_assignment(node, key, value);
        self.lend(value);
        self.hand_out(value, false);
    }

    /// Whether only properties lead to a node. What the caller's code gives may be new, or anything that it was handed.
    pub(super) fn is_reached(&self, node: u32) -> bool {
        let mut links = self.path_to(node).filter_map(|it| self.symbol(it)).flat_map(|it| &it.sources);
        links.all(|it| matches!(it.1, Link::Get(..)))
    }

    /// Whether a symbol is, or is within, what earlier calls have left in a shared object.
    pub(super) fn is_left_over(&self, node: u32) -> bool {
        self.path_to(node).last().and_then(|it| self.symbol(it)).is_some_and(|it| it.root == Some(Root::Left))
    }

    /// A symbol, and those that it was first reached through.
    pub(super) fn path_to(&self, node: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(node), |it| Some(self.symbol(*it)?.sources.first()?.0))
    }
}
