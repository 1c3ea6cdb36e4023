//! The types of the standard library, and the operations on types that its utilities stand for.

use crate::builtins::Owner;
use crate::spec::{Domain, Field, Limits, Maker, Value};

/// Those that are known by name, and whose values no domain describes.
const UNDESCRIBED: &str = "Iterable Iterator IterableIterator AsyncIterable AsyncIterator AsyncIterableIterator Generator \
    AsyncGenerator ArrayLike PromiseLike  Awaited Parameters ReturnType InstanceType Uppercase Lowercase";
/// The year 2100, in milliseconds.
const LATEST: f64 = 4_102_444_800_000.0;
/// A record over more keys than this is not read.
const MOST_KEYS: usize = 256;

pub fn is_known(name: &str) -> bool {
    crate::builtins::is_global(name) || UNDESCRIBED.split_whitespace().any(|it| it == name)
}

/// `None` if the library has no such type that can be read.
pub fn apply(name: &str, args: &[Domain]) -> Option<Domain> {
    Some(match (name, args) {
        ("Array" | "ReadonlyArray", [item]) => Domain::list(item.clone()),
        ("Set" | "ReadonlySet", [item]) => Domain::Built(Maker::Set, Domain::list(item.clone()).into()),
        ("Map" | "ReadonlyMap", [key, value]) => Domain::keyed(Maker::Map, key.clone(), value.clone()),
        ("Date", []) => Domain::Built(Maker::Date, Domain::Int(Limits::between(0.0, LATEST)).into()),
        ("Readonly" | "NoInfer", [same]) => same.clone(),
        ("Record", [key, value]) => record(key, value).unwrap_or(Domain::Opaque),
        ("Partial" | "Required", [Domain::Unread]) | ("Pick" | "Omit", [Domain::Unread, _]) => Domain::Unread,
        ("Partial", [table @ Domain::Built(Maker::Table, pairs)]) => match pairs.parts()[..] {
            [Domain::Tuple(pair)] => Domain::keyed(Maker::Table, pair[0].clone(), pair[1].clone().or_undefined()),
            _ => table.clone(),
        },
        ("Partial", [object]) => with_fields(object, |it| Some(Field { optional: true, ..it })),
        ("Required", [object]) => with_fields(object, |it| {
            let domain = if it.optional { without(&it.domain, &[Value::Undefined]) } else { it.domain };
            Some(Field { optional: false, domain, name: it.name })
        }),
        ("Pick" | "Omit", [object, keys]) => names(keys).map_or(Domain::Opaque, |names| {
            with_fields(object, |field| (names.contains(&field.name) == (name == "Pick")).then_some(field))
        }),
        ("NonNullable", [whole]) => without(whole, &[Value::Null, Value::Undefined]),
        ("Exclude" | "Extract", [whole, listed]) => {
            let (whole, listed) = (options(whole), options(listed));
            let are_literals = whole.iter().chain(&listed).all(|it| matches!(it, Domain::OneOf(_)));
            union(whole.into_iter().filter(|it| are_literals && listed.contains(it) == (name == "Extract")))
        }
        _ => return typed_array(name.parse().ok()?),
    })
}

fn without(whole: &Domain, values: &[Value]) -> Domain {
    let kept = options(whole).into_iter().filter(|option| values.iter().all(|it| Domain::only(it.clone()) != *option));
    union(kept.map(|option| if option == Domain::Any { Domain::Unread } else { option }))
}

fn typed_array(class: Owner) -> Option<Domain> {
    let element = match class {
        // These need no rounding.
        Owner::Float32Array => Domain::Int(Limits::between(-16_777_216.0, 16_777_216.0)),
        Owner::Float64Array => Domain::Number(Limits::default()),
        _ => class
            .element_range()
            .filter(|_| class != Owner::Buffer)
            .map(|it| Domain::Int(Limits::between(it.0, it.1)))?,
    };
    Some(Domain::Built(Maker::Typed(class), Domain::list(element).into()))
}

/// `Record<key, value>`.
pub fn record(key: &Domain, value: &Domain) -> Option<Domain> {
    let table =
        |pattern: Option<&str>| Domain::keyed(Maker::Table, Domain::String(pattern.map(Into::into)), value.clone());
    let is_any = |it: &Domain| matches!(it, Domain::String(_) | Domain::Float | Domain::Any | Domain::Unread);
    Some(match key {
        _ if options(key).iter().any(is_any) => table(None),
        Domain::Number(_) | Domain::Int(_) => table(Some("0|[1-9][0-9]*")),
        _ => Domain::Object(names(key)?.into_iter().map(|name| field(name, value.clone(), false)).collect()),
    })
}

/// A function that an object has is a method, however its type is written.
pub fn field(name: String, domain: Domain, optional: bool) -> Field {
    fn as_method(domain: &Domain) -> Domain {
        match domain {
            Domain::Function(callback) => {
                Domain::Function(crate::spec::Callback { is_method: true, ..*callback.clone() }.into())
            }
            Domain::AnyOf(_) => domain.with_parts(&as_method),
            other => other.clone(),
        }
    }
    Field { name, optional, domain: as_method(&domain) }
}

/// The alternatives of a union, or else the one.
fn options(domain: &Domain) -> Vec<Domain> {
    match domain.unfolded() {
        Domain::AnyOf(all) => all.iter().flat_map(options).collect(),
        only => vec![only],
    }
}

pub fn union(options: impl IntoIterator<Item = Domain>) -> Domain {
    let mut all: Vec<Domain> = options.into_iter().collect();
    if all.len() > 1 { Domain::AnyOf(all) } else { all.pop().unwrap_or(Domain::Opaque) }
}

/// The property names that a union of literals lists.
fn names(keys: &Domain) -> Option<Vec<String>> {
    let name = |option: Domain| match &option {
        Domain::OneOf(values) if let [only] = &values[..] => match Value::read(only) {
            Value::String(name) => Some(name),
            number @ Value::Number(_) => Some(number.to_string()),
            _ => None,
        },
        _ => None,
    };
    options(keys).into_iter().map(name).collect::<Option<Vec<_>>>().filter(|names| names.len() <= MOST_KEYS)
}

fn with_fields(object: &Domain, change: impl Fn(Field) -> Option<Field>) -> Domain {
    let Domain::Object(fields) = object.unfolded() else { return Domain::Opaque };
    Domain::Object(fields.into_iter().filter_map(change).collect())
}

/// `keyof object`.
pub fn keys_of(object: &Domain) -> Option<Domain> {
    match object.unfolded() {
        // A name of digits may be a number or a string.
        Domain::Object(fields) if fields.iter().any(|it| it.name.parse::<f64>().is_ok()) => None,
        Domain::Object(fields) => Some(union(fields.into_iter().map(|it| Domain::only(Value::String(it.name))))),
        Domain::Unread => Some(Domain::Unread),
        _ => None,
    }
}

/// `object[key]`.
pub fn member(object: &Domain, key: &Domain) -> Option<Domain> {
    let find = |fields: &[Field], name: String| {
        let field = fields.iter().find(|field| field.name == name)?;
        Some(if field.optional { field.domain.clone().or_undefined() } else { field.domain.clone() })
    };
    match object.unfolded() {
        Domain::Unread => Some(Domain::Unread),
        Domain::Array { item, .. } if key.is_number() => Some(*item),
        Domain::Object(fields) => {
            names(key)?.into_iter().map(|it| find(&fields, it)).collect::<Option<Vec<_>>>().map(union)
        }
        _ => None,
    }
}

/// The objects that are of both types. With `overrides`, a field of the second takes the place of the first's.
pub fn both(first: &Domain, second: &Domain, overrides: bool) -> Option<Domain> {
    let each = |options: &[Domain], join: &dyn Fn(&Domain) -> Option<Domain>| {
        options.iter().map(join).collect::<Option<Vec<_>>>().map(union)
    };
    match (first.unfolded(), second.unfolded()) {
        (Domain::Unread, other) | (other, Domain::Unread) if !other.holds(&Domain::is_exotic) => Some(Domain::Unread),
        (Domain::AnyOf(options), Domain::Object(_)) => each(&options, &|option| both(option, second, overrides)),
        (Domain::Object(_), Domain::AnyOf(options)) => each(&options, &|option| both(first, option, overrides)),
        (Domain::Object(mut fields), Domain::Object(more)) => {
            for field in more {
                match fields.iter_mut().find(|own| own.name == field.name) {
                    Some(own) if overrides => *own = field,
                    Some(own) if own.domain == field.domain => own.optional &= field.optional,
                    Some(_) => return None,
                    None => fields.push(field),
                }
            }
            Some(Domain::Object(fields))
        }
        _ => None,
    }
}
