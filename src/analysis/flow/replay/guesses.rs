//! A domain to draw from for an argument of unknown type, from what the code does with it. Any value is a fair input
//! for such an argument, so a bad guess can only leave a path unconfirmed. That is not so of one whose type is written
//! but not read. Its uses vouch for its lists and records, and the values in those are left open.

use super::super::interpreter::Interpreter;
use super::super::log::*;
use super::super::value::Value;
use crate::builtins::{Builtin, Owner};
use crate::frontend::ir::Span;
use crate::spec::{Callback, Domain, Field, Limits, Maker};

/// What no domain can describe is drawn as a record with one field, whose name starts with this and says what it is.
pub const MARK: char = '\0';

/// The marks of values that are left open, so that a replay forks at any test of them.
pub const ANY_NUMBER: &str = "number";
pub const ANY_TEXT: &str = "text";
pub const ANY_VALUE: &str = "value";
/// It has the fields that are drawn, and may have others.
pub const ANY_RECORD: &str = "record";

impl Interpreter<'_> {
    pub fn note_use(&mut self, value: &Value, uses: Uses) {
        for object in value.objects() {
            if self.is_untyped(object) && !self.log[object].uses.contains(uses) {
                self.log.object_mut(object).uses |= uses;
            }
        }
    }

    /// `methods` are the built-ins that a method of this name may be.
    pub fn note_method(&mut self, receiver: &Value, methods: &[Builtin]) {
        let has = |owner: Owner| methods.iter().any(|method| method.owner() == owner);
        let uses = match methods.first().map(|method| method.owner()) {
            _ if has(Owner::Object) && methods.len() > 1 => Uses::empty(),
            Some(Owner::Array) if has(Owner::String) || has(Owner::Map) => Uses::SEQUENCE,
            Some(owner) => uses_of(owner),
            None => Uses::empty(),
        };
        self.note_use(receiver, uses);
    }

    pub fn note_class(&mut self, value: &Value, class: &Value) {
        let owner = class.only_object().and_then(|class| self.known_as(class)).map(Builtin::owner);
        self.note_use(value, Uses::TESTED | owner.map_or(Uses::empty(), uses_of));
    }
}

fn uses_of(owner: Owner) -> Uses {
    match owner {
        Owner::Array => Uses::LIST,
        Owner::String => Uses::TEXT | Uses::ONLY_TEXT,
        Owner::Map => Uses::MAP,
        Owner::Set => Uses::SET,
        Owner::RegExp => Uses::REGEX,
        Owner::Number => Uses::NUMBER,
        Owner::Date => Uses::DATE,
        _ => Uses::RECORD,
    }
}

/// The untyped objects under one parameter.
pub struct Guesser<'l>(Vec<&'l Object>);

impl<'l> Guesser<'l> {
    pub fn of(log: &'l Log, parameter: Span) -> Self {
        let is_part =
            |object: &&Object| matches!(object.kind, ObjectKind::Untyped(_)) && object.span == Some(parameter);
        Self(log.objects.iter().filter(is_part).collect())
    }

    /// The same domain, with a guess wherever it says nothing. `path` names the value, as in `order.lines[]`.
    pub fn refine(&self, domain: &Domain, path: &str) -> Domain {
        match domain {
            Domain::Any | Domain::Generate(_) => self.guess(path),
            Domain::Unread => vouched(&self.guess(path)),
            Domain::Opaque => open(ANY_VALUE),
            Domain::AnyOf(_) | Domain::Recursive(..) => domain.with_parts(&|part| self.refine(part, path)),
            Domain::Built(..) | Domain::Function(_) => domain.with_parts(&|part| self.refine(part, "")),
            Domain::Tuple(parts) => {
                Domain::Tuple((0..).zip(parts).map(|(at, part)| self.refine(part, &format!("{path}[{at}]"))).collect())
            }
            Domain::Object(fields) => {
                let refine = |field: &Field| Field {
                    domain: self.refine(&field.domain, &format!("{path}.{}", field.name)),
                    ..field.clone()
                };
                Domain::Object(fields.iter().map(refine).collect())
            }
            Domain::Array { item, length, sorted, unique } => Domain::Array {
                item: self.refine(item, &format!("{path}[]")).into(),
                length: *length,
                sorted: *sorted,
                unique: *unique,
            },
            _ => domain.clone(),
        }
    }

    fn guess(&self, path: &str) -> Domain {
        let uses =
            self.0.iter().filter(|object| object.name == path).fold(Uses::empty(), |all, object| all | object.uses);
        let names = self.0.iter().filter_map(|object| object.name.strip_prefix(path)?.strip_prefix('.'));
        let names: indexmap::IndexSet<&str> = names.filter(|name| !name.contains(['.', '['])).collect();
        let item_path = format!("{path}[]");
        let has_items = self.0.iter().any(|object| object.name == item_path.as_str());
        let (int, text) = (Domain::Int(Limits::default()), Domain::String(None));
        let item = || {
            if has_items { self.guess(&item_path) } else { Domain::AnyOf(vec![int.clone(), int.clone(), text.clone()]) }
        };
        let list = Domain::list;
        let record = || {
            let named = names.iter().map(|name| field(name, self.guess(&format!("{path}.{name}")), false));
            let others = ["a", "b"].into_iter().filter(|name| (has_items || names.is_empty()) && !names.contains(name));
            Domain::Object(named.chain(others.map(|name| field(name, item(), true))).collect())
        };
        let is = |kind: Uses| uses.intersects(kind);
        let mut options = Vec::new();
        let function = |result: Domain| {
            Domain::Function(Callback { params: vec![result.clone()], result, is_method: false }.into())
        };
        options.extend(
            is(Uses::FUNCTION).then(|| function(Domain::OneOf(["true", "false", "1", "-1"].map(String::from).into()))),
        );
        options.extend(
            is(Uses::MAP).then(|| Domain::keyed(Maker::Map, Domain::AnyOf(vec![int.clone(), text.clone()]), item())),
        );
        options.extend(
            (is(Uses::SET) || is(Uses::MAP) && !has_items).then(|| Domain::Built(Maker::Set, list(item()).into())),
        );
        options.extend(is(Uses::DATE).then(|| Domain::Built(Maker::Date, int.clone().into())));
        options.extend(
            is(Uses::REGEX).then(|| marked("regex", Domain::OneOf(["\"g\"", "\"\""].map(String::from).into()))),
        );
        options.extend(is(Uses::ONLY_TEXT).then(|| text.clone()));
        if options.is_empty() || is(Uses::TESTED) {
            options.extend(is(Uses::LIST | Uses::SEQUENCE).then(|| list(item())));
            options.extend((is(Uses::RECORD) || !names.is_empty()).then(record));
            options.extend((is(Uses::SEQUENCE) && !is(Uses::LIST) && names.is_empty()).then(|| text.clone()));
        }
        if options.is_empty() {
            let numbers = [int.clone(), int.clone(), int.clone(), Domain::Number(Limits::default())];
            options
                .extend(numbers.into_iter().filter(|_| is(Uses::NUMBER)).chain(is(Uses::TEXT).then(|| text.clone())));
        }
        if options.is_empty() {
            options = vec![int.clone(), text.clone(), Domain::Boolean, record()];
        }
        if is(Uses::TESTED) {
            let odd = Domain::OneOf(
                ["undefined", "undefined", "null", "true", "0", "1.5", "NaN", "\"a\""].map(String::from).into(),
            );
            options = [options.clone(), options.clone(), options, vec![odd]].concat();
        }
        Domain::AnyOf(options)
    }
}

fn field(name: &str, domain: Domain, optional: bool) -> Field {
    Field { name: name.to_owned(), optional, domain }
}

fn marked(kind: &str, domain: Domain) -> Domain {
    Domain::Object(vec![field(&format!("{MARK}{kind}"), domain, false)])
}

fn open(kind: &str) -> Domain {
    marked(kind, Domain::OneOf(vec!["undefined".into()]))
}

/// A guess with only the containers that it is sure of.
fn vouched(guess: &Domain) -> Domain {
    let is_marked = |it: &Domain| matches!(it, Domain::Object(all) if all.iter().any(|it| it.name.starts_with(MARK)));
    match guess {
        Domain::AnyOf(options) => {
            let mut kinds: Vec<&Domain> = Vec::new();
            for option in options.iter().filter(|it| !matches!(it, Domain::OneOf(_))) {
                kinds.extend((!kinds.contains(&option)).then_some(option));
            }
            match kinds[..] {
                [only] => vouched(only),
                [list @ Domain::Array { .. }, Domain::String(_)] => vouched(list),
                [map @ Domain::Built(..), Domain::Built(..)] => vouched(map),
                [Domain::Int(_), Domain::Number(_)] => open(ANY_NUMBER),
                _ => open(ANY_VALUE),
            }
        }
        Domain::Array { item, .. } => {
            // The type may forbid an empty one.
            let length = Limits { low: Some(1.0), high: None };
            Domain::Array { item: vouched(item).into(), length, sorted: false, unique: false }
        }
        Domain::Tuple(_) | Domain::Built(..) => guess.with_parts(&vouched),
        Domain::Function(_) => {
            Domain::Function(Callback { params: Vec::new(), result: open(ANY_VALUE), is_method: false }.into())
        }
        Domain::Object(fields) => {
            let parts = fields.iter().map(|it| Field { domain: vouched(&it.domain), ..it.clone() }).collect();
            if is_marked(guess) { Domain::Object(parts) } else { marked(ANY_RECORD, Domain::Object(parts)) }
        }
        Domain::Int(_) | Domain::Number(_) => open(ANY_NUMBER),
        Domain::String(_) => open(ANY_TEXT),
        _ => open(ANY_VALUE),
    }
}
