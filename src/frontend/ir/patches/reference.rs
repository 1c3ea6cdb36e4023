//! What a value that is followed may be.

use super::def_use::name_of;
use super::host::{INHERITED, is_of_host};
use crate::builtins::{self, Builtin, Owner};
use crate::frontend::ir::{ExprId, Kind, PROTO, Program, SYMBOL_KEY};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Referent {
    Known(Builtin),
    /// What `x.__proto__` may be.
    AnyPrototype,
    /// What may be the prototype of this constructor, as `x.prototype` may once that is out of sight.
    Recovered(Owner),
    /// What `x.constructor` may be.
    AnyConstructor,
    /// What `globalThis[name]` may be.
    AnyGlobal,
    /// An object of the host's or anything under it. With a key or an import, only what is at or under that member.
    HostPart(Owner, Option<ExprId>),
    /// Anything under a module of Node's that is not modelled, such as `events`.
    OfNode,
    /// The prototype of a global class that is not modelled, such as `Storage`.
    HostPrototype,
    /// What `x.constructor(text)` gives where `x` is a function.
    Compiled,
    /// A function of the program's, whose `constructor` is `Function`.
    OwnFunction,
    /// A string under which any object may have a built-in, or a piece of one.
    Link(&'static str),
    /// Text that the program's own functions make out of constants, or the literal `__proto__`.
    Text {
        spells_proto: bool,
    },
    /// What `x[key]` may be.
    Keyed(KeySource),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum KeySource {
    /// The program takes the key as it comes.
    Given,
    /// It may have had a hand in it.
    Built,
    /// It may be fixed text, so no assumption about inputs applies.
    Fixed,
}

use Referent::*;

pub const GLOBAL_OBJECT: Referent = Known(Builtin::Global(Owner::GlobalThis));
pub const EVAL: Referent = Known(Builtin::Global(Owner::Eval));
pub const REQUIRE: Referent = Known(Builtin::Global(Owner::Require));
pub const FUNCTION: Referent = Known(Builtin::Global(Owner::Function));

impl Referent {
    pub fn at(path: &str, import: Option<ExprId>) -> Option<Self> {
        let part = || Owner::at_root_of(path).filter(|it| is_of_host(*it)).map(|it| HostPart(it, import));
        Builtin::parse(path).map(Known).or_else(part)
    }

    pub fn host(self) -> Option<Owner> {
        match self {
            Known(Builtin::Global(owner) | Builtin::Static(owner, _) | Builtin::Prototype(owner))
            | HostPart(owner, _) => Some(owner).filter(|it| is_of_host(*it)),
            _ => None,
        }
    }

    /// The path that it is at or under, if it is the host's.
    pub fn host_path(self, program: &Program) -> Option<String> {
        if self == HostPrototype {
            return Some(INHERITED.to_owned());
        }
        let root = <&str>::from(self.host()?);
        Some(match self {
            Known(builtin) => builtin.to_string(),
            HostPart(_, Some(import)) if let Kind::Global(path) = &program[import].kind => path.to_string(),
            HostPart(_, Some(key)) if let Some(name) = name_of(program, key) => format!("{root}.{name}"),
            _ => root.to_owned(),
        })
    }

    /// Whether other built-ins are among its enumerable properties.
    pub fn holds_others(self) -> bool {
        self == GLOBAL_OBJECT || self.host().is_some()
    }

    pub fn is_prototype(self) -> bool {
        matches!(self, AnyPrototype | Recovered(_) | Known(Builtin::Prototype(_)))
    }

    pub fn prototype_owner(self) -> Option<Owner> {
        if let Recovered(owner) | Known(Builtin::Prototype(owner)) = self { Some(owner) } else { None }
    }

    /// Whether it runs text as code.
    pub fn is_evaluator(self) -> bool {
        self == EVAL || self == FUNCTION || self == Compiled
    }

    pub fn is_constructor(self) -> bool {
        self == AnyConstructor || matches!(self, Known(Builtin::Global(owner)) if has_prototype(owner))
    }

    /// Whether it may be the global of this name.
    pub fn may_be(self, owner: Owner) -> bool {
        match self {
            Known(builtin) => builtin == Builtin::Global(owner),
            AnyConstructor => has_prototype(owner),
            AnyGlobal => !is_of_host(owner),
            AnyPrototype | Recovered(_) | HostPart(..) | OfNode | HostPrototype => false,
            Compiled | OwnFunction | Link(_) | Text { .. } | Keyed(_) => false,
        }
    }

    /// What it has under a key, or with `None` under any.
    pub fn under(self, program: &Program, key: Option<ExprId>) -> Option<Self> {
        let name = key.and_then(|key| name_of(program, key));
        match (self, self.member(name)) {
            (Known(Builtin::Global(_)), Some(HostPart(owner, None))) if name.is_some() => Some(HostPart(owner, key)),
            (_, member) => member,
        }
    }

    /// What it has under a name, or with `None` under any. `__proto__` and `constructor` are alike for all objects.
    pub fn member(self, name: Option<&str>) -> Option<Self> {
        match (self, name) {
            (HostPart(..) | OfNode, _) => Some(self),
            (_, None | Some("prototype")) if let Some(owner) = self.host() => Some(HostPart(owner, None)),
            (GLOBAL_OBJECT, None) => Some(AnyGlobal),
            (OwnFunction, Some("constructor")) => Some(FUNCTION),
            (AnyGlobal, None) => Some(AnyPrototype),
            (Known(Builtin::Global(owner)), Some("prototype")) if !has_prototype(owner) => None,
            (Known(Builtin::Global(owner)), None) if has_prototype(owner) => Some(Recovered(owner)),
            // That was `Symbol.species`.
            (Recovered(_), Some("prototype")) => Some(self),
            (Keyed(_), None | Some("prototype")) => Some(self),
            (Known(holder), Some(name)) => Self::at(&format!("{holder}.{name}"), None),
            (AnyPrototype | AnyConstructor | AnyGlobal, Some("prototype")) => Some(AnyPrototype),
            _ => None,
        }
    }
}

fn has_prototype(owner: Owner) -> bool {
    <&str>::from(owner).starts_with(char::is_uppercase) && !matches!(owner, Owner::Math | Owner::Json | Owner::Reflect)
}

const CALLED_BY_THE_LANGUAGE: [&str; 7] = ["toJSON", "then", "constructor", "size", "length", "next", "return"];

/// Whether some built-in prototype has a method of this name, or the language would call one.
pub fn is_relied_on(name: &str) -> bool {
    builtins::method_named(name).is_some() || name.starts_with(SYMBOL_KEY) || ["toJSON", "then"].contains(&name)
}

/// Whether any answer may rest on what the prototype of `owner` has under a name, or with `None` under any.
pub fn may_matter(owner: Owner, name: Option<&str>) -> bool {
    let holder = if Owner::TYPED_ARRAYS.contains(&owner) { Owner::TypedArray } else { owner };
    match name {
        // `for…in` lists what a record or a list inherits.
        _ if matches!(owner, Owner::Object | Owner::Array) => true,
        Some("name" | "message") => owner.is_error(),
        Some(name) if name.starts_with(SYMBOL_KEY) || CALLED_BY_THE_LANGUAGE.contains(&name) => true,
        // Its own methods read its flags and its position.
        Some(_) if owner == Owner::RegExp => true,
        Some(name) => Builtin::method(holder, name).or(Builtin::method(Owner::Object, name)).is_some(),
        None => {
            owner.is_error() || Builtin::all().any(|(it, _)| matches!(it, Builtin::Method(own, _) if own == holder))
        }
    }
}

/// What any object may have under a name.
pub fn linked(name: &str) -> Option<Referent> {
    match name {
        PROTO => Some(AnyPrototype),
        "constructor" => Some(AnyConstructor),
        _ => None,
    }
}

/// A value that is the referent, or a list that holds it, or that gives one of those after so many calls.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Reference {
    pub to: Referent,
    pub is_listed: bool,
    pub calls: u8,
}

impl Reference {
    pub fn is_direct(self) -> bool {
        self.calls == 0 && !self.is_listed
    }

    /// A function that gives this.
    pub fn returned(self) -> Self {
        Self { calls: self.calls + 1, ..self }
    }
}

impl From<Referent> for Reference {
    fn from(to: Referent) -> Self {
        Self { to, is_listed: false, calls: 0 }
    }
}
