//! The function that a call names, where the text alone shows that.

use super::{Atom, ExprId, FnId, Kind, Program, Property, UnitId};
use crate::base::source::Range;

/// A longer chain of aliases is a cycle, as in `var a = b, b = a`.
const MOST_ALIASES: usize = 32;

pub enum Callee {
    Function(FnId),
    /// A class or one of its methods, and the name of a method of that class.
    Member(FnId, Atom),
}

impl Callee {
    pub fn function(&self) -> FnId {
        let (Self::Function(function) | Self::Member(function, _)) = self;
        *function
    }
}

impl Program {
    /// What is called by the name at a byte offset, and where that name is.
    pub fn callee_at(&self, unit: UnitId, offset: u32) -> Option<(Callee, Range)> {
        self.exprs.iter().filter(|it| it.span.unit == unit).find_map(|expr| {
            let (Kind::Call { callee, .. } | Kind::New { callee, .. }) = expr.kind else { return None };
            let whole = self[callee].span;
            let text = self.text(whole);
            let length =
                text.len() - text.trim_end_matches(|it: char| it.is_alphanumeric() || "_$#".contains(it)).len();
            let name = Range { start: whole.range.end - length as u32, end: whole.range.end };
            (whole.unit == unit && length > 0 && (name.start..=name.end).contains(&offset)).then_some(())?;
            Some((self.callee(callee)?, name))
        })
    }

    /// Whether a call is of a property to which the program assigns something other than this function.
    pub fn may_call_another(&self, unit: UnitId, name: Range, function: FnId) -> bool {
        let source = &self[unit].source;
        let replaces = |kind: &Kind| match *kind {
            Kind::SetMember { key, value, .. } => {
                self.key_name(key).is_some_and(|it| it == source.slice(name))
                    && self.as_function(self.origin(value, MOST_ALIASES)) != Some(function)
            }
            _ => false,
        };
        source.text[..name.start as usize].trim_end().ends_with('.') && self.exprs.iter().any(|it| replaces(&it.kind))
    }

    fn callee(&self, id: ExprId) -> Option<Callee> {
        let (object, key) = match self[self.origin(id, MOST_ALIASES)].kind {
            Kind::Function(function) => return Some(Callee::Function(function)),
            Kind::Member { object, key } => (self.origin(object, MOST_ALIASES), self.key_name(key)?.clone()),
            _ => return self.class_of(id).map(Callee::Function),
        };
        let holder = match self[object].kind {
            Kind::Var(var) if self[var].name == "this" => self[var].owner,
            Kind::New { callee, .. } => self.class_of(callee),
            _ => self.class_of(object),
        };
        Some(Callee::Member(holder?, key))
    }

    fn class_of(&self, id: ExprId) -> Option<FnId> {
        self.as_function(self.origin(id, MOST_ALIASES)).filter(|function| self[*function].is_class)
    }

    /// What an expression stands for, through constants and the properties of object literals.
    fn origin(&self, id: ExprId, aliases: usize) -> ExprId {
        let Some(aliases) = aliases.checked_sub(1) else { return id };
        let next = match &self[id].kind {
            Kind::Var(var) => self.definition(*var),
            Kind::Sequence(parts) => parts.last().copied(),
            Kind::SetVar { value, .. } => Some(*value),
            Kind::Call { callee, args }
                if let [frozen] = args[..]
                    && self.is_freeze(*callee) =>
            {
                Some(frozen.value)
            }
            Kind::Member { object, key } => self.literal_property(self.origin(*object, aliases), *key),
            _ => None,
        };
        next.map_or(id, |next| self.origin(next, aliases))
    }

    fn is_freeze(&self, callee: ExprId) -> bool {
        self.owner_of(callee, "freeze")
            .is_some_and(|it| matches!(&self[it].kind, Kind::Global(name) if name == "Object"))
    }

    fn literal_property(&self, object: ExprId, key: ExprId) -> Option<ExprId> {
        let (Kind::Object(properties), name) = (&self[object].kind, self.key_name(key)?) else { return None };
        // A later spread may replace it.
        let mut last = properties.iter().rev().take_while(|it| !matches!(it, Property::Spread(_)));
        last.find_map(|property| match *property {
            Property::Value(own, value) if self.key_name(own) == Some(name) => Some(value),
            Property::Getter(own, getter) if self.key_name(own) == Some(name) => {
                Some(self.results(self.as_function(getter)?)).filter(|all| all.len() == 1)?.pop()
            }
            _ => None,
        })
    }
}
