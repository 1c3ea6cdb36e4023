//! The types that annotations give, numbered, with all that the solver asks of them worked out once.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::heap::Map;
use crate::frontend::ir::{Atom, Declared, Outline};

/// The alternatives of a union, by number, sorted.
pub type Union = SmallVec<[u32; 4]>;

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq)]
    pub struct Traits: u8 {
        /// It may have a method or an accessor by any name.
        const CARRIES_CODE = 1;
        /// It or anything within it may.
        const HOLDS_CODE = 1 << 1;
        const MAY_BE_TEXT = 1 << 2;
        const MAY_BE_LIST = 1 << 3;
        const MAY_BE_OBJECT = 1 << 4;
        /// It may be something else than a string, a list or a collection of the language's.
        const MAY_BE_CUSTOM = 1 << 5;
        /// It may be memory that a typed array would share.
        const MAY_BE_MEMORY = 1 << 6;
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct Typing {
    pub union: Union,
    /// It may also be a value that has no type.
    pub is_partial: bool,
    pub traits: Traits,
}

impl Typing {
    /// Tells whether anything was added.
    pub fn join(&mut self, other: &Self) -> bool {
        let before = (self.union.len(), self.is_partial);
        join(&mut self.union, &other.union);
        (self.is_partial, self.traits) = (self.is_partial || other.is_partial, self.traits | other.traits);
        before != (self.union.len(), self.is_partial)
    }

    fn rules_out(&self, traits: Traits) -> bool {
        !self.union.is_empty() && !self.is_partial && !self.traits.intersects(traits)
    }

    pub fn is_primitive(&self) -> bool {
        self.rules_out(Traits::MAY_BE_OBJECT)
    }

    pub fn is_scalar(&self) -> bool {
        self.rules_out(Traits::MAY_BE_OBJECT | Traits::MAY_BE_TEXT)
    }

    pub fn is_standard(&self) -> bool {
        self.rules_out(Traits::MAY_BE_CUSTOM)
    }
}

/// Which part of a value is meant.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Part {
    Named(Atom),
    Element,
    /// Any, at any depth, or the result of a method.
    Any,
}

#[derive(Default)]
pub struct Types {
    all: Map<Outline, Traits>,
    parts: FxHashMap<(u32, Part), Union>,
}

impl Types {
    pub fn add(&mut self, declared: &Declared, outline: &Outline, union: &mut Union) {
        if let Outline::Any(options) = outline {
            return options.iter().for_each(|option| self.add(declared, option, union));
        }
        let known = self.all.get_index_of(outline);
        let id = known.unwrap_or_else(|| self.all.insert_full(outline.clone(), traits(declared, outline)).0);
        join(union, &[id as u32]);
    }

    pub fn traits(&self, union: &Union) -> Traits {
        union.iter().fold(Traits::empty(), |all, id| all | self.all[*id as usize])
    }

    pub fn add_part(&mut self, declared: &Declared, whole: u32, part: &Part, union: &mut Union) {
        let key = (whole, part.clone());
        if !self.parts.contains_key(&key) {
            let Some((outline, traits)) = self.all.get_index(whole as usize) else { return };
            let inner = match part {
                Part::Named(name)
                    if name == "length"
                        && !traits.contains(Traits::MAY_BE_CUSTOM)
                        && traits.intersects(Traits::MAY_BE_LIST | Traits::MAY_BE_TEXT) =>
                {
                    Outline::Scalar
                }
                _ if !traits.contains(Traits::MAY_BE_OBJECT) => Outline::Plain,
                Part::Named(name) => declared.types.part(outline, Some(name)),
                Part::Element => declared.types.part(outline, None),
                Part::Any if matches!(outline, Outline::Inferred(_)) => outline.clone(),
                Part::Any => Outline::Inferred(outline.clone().into()),
            };
            let mut found = Union::new();
            self.add(declared, &inner, &mut found);
            if found.is_empty() {
                self.add(declared, &Outline::Plain, &mut found);
            }
            self.parts.insert(key.clone(), found);
        }
        join(union, &self.parts[&key]);
    }
}

fn join(union: &mut Union, more: &[u32]) {
    more.iter().for_each(|id| _ = union.binary_search(id).map_err(|at| union.insert(at, *id)));
}

fn traits(declared: &Declared, outline: &Outline) -> Traits {
    let (types, mut traits) = (&declared.types, Traits::empty());
    let (forms, holds_code) = (types.forms(outline), types.holds_code(outline));
    traits.set(Traits::HOLDS_CODE, holds_code);
    traits.set(Traits::CARRIES_CODE, holds_code && types.carries_code(outline));
    traits.set(Traits::MAY_BE_TEXT, forms.contains(&Outline::Text));
    traits.set(Traits::MAY_BE_LIST, forms.contains(&Outline::List));
    traits.set(Traits::MAY_BE_OBJECT, !matches!(outline, Outline::Scalar | Outline::Text));
    traits.set(Traits::MAY_BE_CUSTOM, !types.is_standard(outline));
    traits.set(Traits::MAY_BE_MEMORY, matches!(outline, Outline::Named(name, _) if name.contains("ArrayBuffer")));
    traits
}
