//! The engine's own objects, as values. Only those that Node is sure to have are: reading any other is unknown.

use super::*;
use crate::builtins;

/// The classes that take a message and options.
pub(super) fn is_error(class: Owner) -> bool {
    Owner::ERRORS.contains(&class)
}

pub(super) fn is_constructor(class: Owner) -> bool {
    use Owner::{Array, Boolean, Map, Number, Object, RegExp, Set, String};
    matches!(class, Array | Boolean | Map | Number | Object | RegExp | Set | String) || is_error(class)
}

pub(super) fn is_function(builtin: Builtin) -> bool {
    use Owner::{BigInt, IsFinite, IsNaN, ParseFloat, ParseInt, Promise};
    match builtin {
        Builtin::Global(owner) => {
            is_constructor(owner) || matches!(owner, BigInt | IsFinite | IsNaN | ParseFloat | ParseInt | Promise)
        }
        Builtin::Prototype(_) => false,
        Builtin::Static(..) | Builtin::Method(..) => true,
    }
}

fn is_there(builtin: Builtin) -> bool {
    match builtin {
        Builtin::Global(Owner::Math | Owner::Json | Owner::Console | Owner::Process | Owner::NodeUtil) => true,
        Builtin::Global(_) => is_function(builtin),
        Builtin::Prototype(class) => is_constructor(class),
        Builtin::Static(Owner::Process, member) => member == M::Exit,
        Builtin::Static(Owner::Console, member) => matches!(member, M::Log | M::Info | M::Warn | M::Error | M::Debug),
        // Some releases lack these.
        Builtin::Static(_, M::GroupBy | M::F16round | M::Escape) | Builtin::Method(Owner::Set, _) => false,
        Builtin::Static(..) | Builtin::Method(..) => builtins::lookup(&builtin.to_string()).is_some(),
    }
}

/// Whether code that names this global could set a property without an assignment.
pub(super) fn may_set_properties(global: &str) -> bool {
    matches!(Builtin::parse(global), Some(Builtin::Global(Owner::Object | Owner::Reflect | Owner::GlobalThis)))
}

impl SymbolicExecutor<'_> {
    /// `path` is such as `Math` or `Math.PI`.
    pub(super) fn global(&mut self, path: &str, span: Span) -> Term {
        if let Some(what) = self.program.doubt_about(path, span) {
            return self.unknown(what, span);
        }
        match (builtins::constant(path), Builtin::parse(path).filter(|builtin| is_there(*builtin))) {
            (Some(number), _) => self.terms.number(number),
            (_, Some(builtin)) => self.add_object(Object::Builtin(builtin), None),
            _ => self.unknown(format!("`{}`", builtins::display(path)), span),
        }
    }

    pub(super) fn builtin_member(&mut self, owner: Builtin, name: &str, span: Span) -> Term {
        match owner {
            Builtin::Global(class) | Builtin::Prototype(class)
                if name == "name"
                    && is_error(class)
                    && self.program.doubt_about(&format!("{owner}.name"), span).is_none() =>
            {
                self.terms.string(class.into())
            }
            Builtin::Global(_) | Builtin::Prototype(_) if !name.contains(['.', '#']) => {
                self.global(&format!("{owner}.{name}"), span)
            }
            _ => self.unknown("this property", span),
        }
    }

    /// The built-in that `receiver.name` is, for a receiver that has no methods of its own.
    pub(super) fn method_of(&self, receiver: Term, name: &str) -> Option<Builtin> {
        Some(Builtin::Method(self.class_of(receiver)?, name.parse().ok()?))
    }

    pub(super) fn class_of(&self, value: Term) -> Option<Owner> {
        Some(match (self.object(value), self.terms.kind(self.contents(value)).kinds & !kinds::NULLISH) {
            (Some((_, Object::Regex { .. })), _) => Owner::RegExp,
            (Some((_, Object::Keyed { is_map: true })), _) => Owner::Map,
            (Some((_, Object::Keyed { is_map: false })), _) => Owner::Set,
            (Some((_, Object::Holes)), _) | (_, kinds::ARRAY) => Owner::Array,
            (None, kinds::STRING) => Owner::String,
            (None, kinds::NUMBER) => Owner::Number,
            (None, kinds::BOOL) => Owner::Boolean,
            _ => return None,
        })
    }
}
