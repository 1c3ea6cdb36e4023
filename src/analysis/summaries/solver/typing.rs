//! What annotations say of the caller's values.

use super::super::types::{Part, Traits};
use super::*;
use crate::frontend::ir::{Outline, PRIVATE, as_declared};

impl Solver<'_, '_> {
    pub(super) fn typing(&mut self, node: u32) -> Typing {
        if let Some(known) = self.typings.get(&node) {
            return known.clone();
        }
        let Some(symbol) = self.symbol(node).filter(|_| self.mode == Mode::Outside) else { return Typing::default() };
        let (program, declared, mut own) = (self.program, self.cx.declared, symbol.typing.clone().unwrap_or_default());
        let (sources, others) = (symbol.sources.clone(), symbol.moved.clone());
        let mut written: Vec<&Outline> =
            symbol.annotated_by.iter().filter_map(|var| program[*var].outline.as_ref()).collect();
        if let Some(var) = symbol.var.map(|var| &program[var]) {
            let outline = var.outline.as_ref().or(program[var.span.unit].may_infer_code.then_some(&Outline::Open));
            own.is_partial |= outline.is_none();
            written.extend(outline);
        }
        // It is its own source, if it stands for a chain.
        self.typings.insert(node, Typing::default());
        for (parent, link) in &sources {
            let whole = self.typing(*parent);
            let part = match link {
                _ if sources.len() > 1 => Part::Any,
                Link::Get(Key::Name(name), _) => Part::Named(as_declared(name).trim_start_matches(PRIVATE).into()),
                Link::Get(..) | Link::Iterate => Part::Element,
                _ => Part::Any,
            };
            own.is_partial |= whole.is_partial;
            whole.union.iter().for_each(|it| self.cx.types.add_part(declared, *it, &part, &mut own.union));
        }
        own.join(&self.typing_of(&others));
        written.into_iter().for_each(|outline| self.cx.types.add(declared, outline, &mut own.union));
        (own.is_partial, own.traits) = (own.is_partial || own.union.is_empty(), self.cx.types.traits(&own.union));
        self.typings.insert(node, own.clone());
        own
    }

    pub(super) fn typing_of(&mut self, value: &Value) -> Typing {
        let mut all = Typing::default();
        for (kinds, outline) in [(Kinds::TEXT, Outline::Text), (Kinds::all() - Kinds::TEXT, Outline::Scalar)] {
            if value.kinds.intersects(kinds) {
                all.join(&self.typing_of_outline(&outline));
            }
        }
        for node in value.ids.iter().copied() {
            let outline = match self.kind(node).cloned() {
                None if self.symbol(node).is_some() => {
                    all.join(&self.typing(node));
                    continue;
                }
                Some(ObjectKind::Primitive(Derived::Sum(false))) if self.may_join_text(node) => Outline::Text,
                Some(ObjectKind::Primitive(Derived::Length | Derived::Sum(false))) => Outline::Scalar,
                Some(ObjectKind::Primitive(_)) => Outline::Text,
                Some(ObjectKind::Data(Shape::Array | Shape::Typed)) => Outline::List,
                Some(ObjectKind::Data(Shape::Map | Shape::Set | Shape::Date | Shape::Promise)) => {
                    Outline::Holds(None, Default::default())
                }
                _ => Outline::Plain,
            };
            all.join(&self.typing_of_outline(&outline));
        }
        all
    }

    /// Whether a sum that was taken for one of numbers has turned out to have a string among its operands.
    fn may_join_text(&mut self, sum: u32) -> bool {
        let (mut parts, mut at) = (Set::from_iter([sum]), 0);
        while let Some(&part) = parts.get_index(at) {
            at += 1;
            let operands = if self.is_primitive(part) { self.operands_of(part) } else { Value::default() };
            let is_object = self.symbol(part).is_none() && !self.is_primitive(part);
            if is_object
                || self.is_text(part)
                || operands.kinds.intersects(Kinds::STRING)
                || self.has_trait(part, Traits::MAY_BE_TEXT)
            {
                return true;
            }
            parts.extend(operands.ids);
        }
        false
    }

    pub(super) fn typing_of_outline(&mut self, outline: &Outline) -> Typing {
        let mut typing = Typing::default();
        self.cx.types.add(self.cx.declared, outline, &mut typing.union);
        Typing { traits: self.cx.types.traits(&typing.union), ..typing }
    }

    /// Something that the type of a symbol comes from has changed, which shows once the pass has ended.
    pub(super) fn forget_typing(&mut self, node: u32) {
        self.has_old_types |= self.typings.contains_key(&node);
    }

    /// Works out the types anew, and asks for another pass if that changes what any of them says.
    pub(super) fn renew_typings(&mut self) {
        if std::mem::take(&mut self.has_old_types) {
            let mut old = Vec::from_iter(std::mem::take(&mut self.typings));
            old.sort_unstable_by_key(|(node, _)| *node);
            for (node, old) in old {
                let new = self.typing(node);
                self.again |= !old.traits.contains(new.traits) || (new.is_partial && !old.is_partial);
            }
        }
    }

    pub(super) fn has_trait(&mut self, node: u32, traits: Traits) -> bool {
        self.typing(node).traits.intersects(traits)
    }

    /// Whether a value of the caller's may have a method of its own by this name. An instance may have been given any
    /// object of the program's, and a receiver with no class may be of any.
    pub(super) fn may_have_method(&mut self, node: u32, name: &Atom) -> bool {
        let is_of_receiver =
            self.path_to(node).last().and_then(|it| self.symbol(it)).is_some_and(|it| it.root == Some(Root::This));
        is_of_receiver || self.may_have_hook(node, name)
    }

    /// The same for a method that the language calls by itself.
    pub(super) fn may_have_hook(&mut self, node: u32, name: &Atom) -> bool {
        let (typing, declared) = (self.typing(node), self.cx.declared);
        let is_declared = *self
            .cx
            .methods
            .entry(name.clone())
            .or_insert_with(|| declared.has_method(name, &[]) || declared.has_accessor_named(name));
        let is_defined = self.is_state(node) && self.cx.members().has_method(name, &self.cx.visible);
        typing.traits.contains(Traits::CARRIES_CODE) || ((is_defined || is_declared) && !typing.is_standard())
    }

    pub(super) fn may_have_accessor(&mut self, node: u32, key: &Key) -> bool {
        let (typing, declared) = (self.typing(node), self.cx.declared);
        let is_declared = *self.cx.accessors.entry(key.clone()).or_insert_with(|| match key {
            Key::Name(name) => declared.has_accessor_named(&as_declared(name).into()),
            Key::Any => declared.has_accessor(|name| !name.starts_with(PRIVATE), &[]),
            Key::Index => declared.has_accessor(|name| Key::named(name) == Key::Index, &[]),
            _ => false,
        });
        let is_defined = self.is_state(node)
            && match key {
                Key::Name(name) => self.cx.members().has_accessor(Some(name), &self.cx.visible),
                Key::Any => self.cx.members().has_accessor(None, &self.cx.visible),
                _ => false,
            };
        typing.traits.contains(Traits::CARRIES_CODE) || ((is_defined || is_declared) && !typing.is_standard())
    }
}
