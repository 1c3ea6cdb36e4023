//! The uses of names in a file, as hashes. Two names may be taken for one, which only keeps more code.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use swc_atoms::Atom;
use swc_ecma_ast as ast;

use super::walk::bare;
use crate::builtins::Member;

/// The hash of a name is odd.
const COMPUTED: u16 = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Name(u32);

impl Name {
    pub const THIS: Self = Self(1);

    pub fn of(name: &Atom) -> Self {
        Self((FxBuildHasher.hash_one(name) >> 16) as u32 | 1 << 31)
    }

    /// The name by which `this.name` finds a method.
    pub fn of_member(name: &Atom) -> Self {
        Self::of_field(Self::field(name))
    }

    fn of_field(field: u16) -> Self {
        Self(u32::from(field) | 1 << 30)
    }

    fn field(name: &Atom) -> u16 {
        Self::of(name).0 as u16 | 1
    }
}

/// A name and the properties that are read from it in turn, of which the first two are told apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Path {
    pub name: Name,
    fields: [u16; 2],
    pub depth: u8,
}

impl Path {
    pub fn of(expression: &ast::Expr) -> Option<Self> {
        Self::default().of_object(expression)
    }

    pub fn of_name(name: &Atom) -> Self {
        Self::default().from(Name::of(name))
    }

    pub fn of_member(member: &ast::MemberExpr) -> Option<Self> {
        Self::default().under(&member.prop).of_object(&member.obj)
    }

    fn of_object(mut self, mut object: &ast::Expr) -> Option<Self> {
        loop {
            match bare(object) {
                ast::Expr::Ident(name) => return Some(self.from(Name::of(&name.sym))),
                ast::Expr::This(_) => return Some(self.from(Name::THIS)),
                ast::Expr::Member(member) => (self, object) = (self.under(&member.prop), &member.obj),
                _ => return None,
            }
        }
    }

    pub fn from(self, name: Name) -> Self {
        Self { name, ..self }
    }

    /// With a property put before the others.
    pub fn under(self, property: &ast::MemberProp) -> Self {
        self.under_name(match property {
            ast::MemberProp::Ident(name) => Some(&name.sym),
            ast::MemberProp::PrivateName(private) => Some(&private.name),
            ast::MemberProp::Computed(_) => None,
        })
    }

    /// `None` for a key that is computed.
    pub fn under_name(self, name: Option<&Atom>) -> Self {
        Self {
            fields: [name.map_or(COMPUTED, Name::field), self.fields[0]],
            depth: self.depth.saturating_add(1),
            ..self
        }
    }

    /// With a property put after the others.
    pub fn then(mut self, name: Option<&Atom>) -> Self {
        self.fields
            .get_mut(usize::from(self.depth))
            .into_iter()
            .for_each(|it| *it = name.map_or(COMPUTED, Name::field));
        Self { depth: self.depth.saturating_add(1), ..self }
    }

    pub fn starts_with(self, start: Self) -> bool {
        let known = usize::from(start.depth).min(2);
        self.name == start.name && self.depth >= start.depth && self.fields[..known] == start.fields[..known]
    }

    /// The variable, or the member of `this`, that it starts with.
    pub fn head(self) -> Name {
        if self.name == Name::THIS { Name::of_field(self.fields[0]) } else { self.name }
    }

    /// How many properties are read from that.
    pub fn tail(self) -> u8 {
        self.depth.saturating_sub(u8::from(self.name == Name::THIS))
    }

    pub fn is_computed(self) -> bool {
        self.fields.contains(&COMPUTED)
    }

    pub fn is_computed_first(self) -> bool {
        self.fields[0] == COMPUTED
    }

    pub fn ends_with(self, property: &Atom) -> bool {
        usize::from(self.depth).checked_sub(1).and_then(|last| self.fields.get(last)) == Some(&Name::field(property))
    }
}

#[derive(Clone, Copy)]
pub struct Mention {
    pub path: Path,
    pub role: Role,
    /// Whether it is given to a function that is called by its name.
    pub is_argument: bool,
    pub is_in_loop: bool,
    pub at: u32,
    pub scope: u32,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    #[default]
    Read,
    Discarded,
    Declared,
    Assigned,
    /// With the built-in method that has the name of its last property.
    Called(Option<Member>),
    /// Its truth, its type, or its being null decides something.
    Tested,
    /// It is compared, or else moved off -1, as by `~` or `+ 1`.
    Compared,
    /// It may go on under another name: as an argument, a value of a variable, a result, or one of two choices.
    Handed,
}
