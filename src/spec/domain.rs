//! The values that a parameter or a result may take.

use super::{Js, Value};
use crate::base::interval::Interval;
use crate::builtins::Owner;
use crate::frontend::ir::PROTO;

/// Closed bounds, where `None` is open.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Limits {
    pub low: Option<f64>,
    pub high: Option<f64>,
}

impl Limits {
    pub fn between(low: f64, high: f64) -> Self {
        Self { low: Some(low), high: Some(high) }
    }

    pub fn interval(self, whole: bool) -> Interval {
        Interval { low: self.low.unwrap_or(f64::NEG_INFINITY), high: self.high.unwrap_or(f64::INFINITY), whole }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Domain {
    Int(Limits),
    /// Finite numbers.
    Number(Limits),
    /// Every double, with NaN, the infinities and -0.
    Float,
    BigInt,
    /// Strings, which match the pattern as a whole if there is one.
    String(Option<String>),
    Boolean,
    Any,
    /// A proof covers any plain data that the code's own annotations allow, and no value is known to be a fair input.
    Unread,
    /// A type that cannot be read. It is like `Unread`, and may have any method or accessor.
    Opaque,
    OneOf(Vec<Js>),
    AnyOf(Vec<Domain>),
    Tuple(Vec<Domain>),
    Object(Vec<Field>),
    Array {
        item: Box<Domain>,
        length: Limits,
        sorted: bool,
        unique: bool,
    },
    Generate(Js),
    /// What is made of each value of the inner domain.
    Built(Maker, Box<Domain>),
    Function(Box<Callback>),
    /// Finite values with no sharing. Within it, `Again` with the same number stands for the whole.
    Recursive(u32, Box<Domain>),
    Again(u32),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    pub optional: bool,
    pub domain: Domain,
}

impl Field {
    /// The name of a last field that stands for all those which a type does not list.
    pub const UNLISTED: &str = "\0unlisted";
}

#[derive(Clone, Debug, PartialEq)]
pub struct Callback {
    pub params: Vec<Domain>,
    pub result: Domain,
    /// Nothing is known of what a member of an object does. Any other function is pure, and takes constant time.
    pub is_method: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Maker {
    /// Of a list of pairs.
    Map,
    /// A plain object with any keys, of a list of pairs.
    Table,
    Set,
    /// Of a number of milliseconds.
    Date,
    Typed(Owner),
}

impl Maker {
    pub fn class(self) -> Owner {
        match self {
            Self::Map => Owner::Map,
            Self::Table => Owner::Object,
            Self::Set => Owner::Set,
            Self::Date => Owner::Date,
            Self::Typed(class) => class,
        }
    }

    pub fn make(self, contents: Value) -> Value {
        let (Self::Table, Value::Array(pairs)) = (self, &contents) else { return Value::Built(self, contents.into()) };
        let field = |pair: &Value| match pair {
            Value::Array(pair) if let [Value::String(key), value] = &pair[..] => Some((key.clone(), value.clone())),
            _ => None,
        };
        let fields: indexmap::IndexMap<_, _> = pairs.iter().filter_map(field).filter(|it| it.0 != PROTO).collect();
        Value::Object(fields.into_iter().collect())
    }

    /// What a value was made of, if this made it.
    pub fn contents(self, value: &Value) -> Option<Value> {
        let pair = |(key, value): &(String, Value)| Value::Array(vec![Value::String(key.clone()), value.clone()]);
        match value {
            Value::Built(own, contents) if *own == self => Some(Value::clone(contents)),
            Value::Object(fields) if self == Self::Table => Some(Value::Array(fields.iter().map(pair).collect())),
            _ => None,
        }
    }
}

impl Domain {
    pub fn list(item: Self) -> Self {
        Self::Array { item: item.into(), length: Limits::default(), sorted: false, unique: false }
    }

    pub fn only(value: Value) -> Self {
        Self::OneOf(vec![value.to_string()])
    }

    pub fn or_undefined(self) -> Self {
        Self::AnyOf(vec![self, Self::only(Value::Undefined)])
    }

    /// A `Map` or a table.
    pub fn keyed(maker: Maker, key: Self, value: Self) -> Self {
        Self::Built(maker, Self::list(Self::Tuple(vec![key, value])).into())
    }

    /// What a type of this form allows too: further properties, and `undefined` for one that is optional.
    pub fn opened(&self) -> Self {
        let mut copy = self.with_parts(&Self::opened);
        let Self::Object(fields) = &mut copy else { return copy };
        fields.iter_mut().filter(|it| it.optional).for_each(|it| it.domain = it.domain.clone().or_undefined());
        fields.push(Field { name: Field::UNLISTED.into(), optional: true, domain: Self::only(Value::Undefined) });
        copy
    }

    /// Without the further properties, which cannot be drawn.
    pub fn closed(&self) -> Self {
        let mut copy = self.with_parts(&Self::closed);
        if let Self::Object(fields) = &mut copy {
            fields.retain(|it| it.name != Field::UNLISTED);
        }
        copy
    }

    /// Whether it says nothing of its values.
    pub fn is_open(&self) -> bool {
        matches!(self, Self::Any | Self::Unread | Self::Opaque)
    }

    pub fn is_unread(&self) -> bool {
        matches!(self, Self::Unread | Self::Opaque)
    }

    /// Whether its values are no literals, or no literals of a bounded depth.
    pub fn is_exotic(&self) -> bool {
        matches!(self, Self::Built(..) | Self::Function(_) | Self::Recursive(..) | Self::Again(_) | Self::Opaque)
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Int(_) | Self::Number(_) | Self::Float | Self::BigInt)
    }

    /// Whether some of its values have a length, or a number of entries or of nodes.
    pub fn is_sized(&self) -> bool {
        match self {
            Self::AnyOf(options) => options.iter().any(Self::is_sized),
            Self::Built(maker, _) => *maker != Maker::Date,
            other => matches!(other, Self::Array { .. } | Self::String(_) | Self::Generate(_) | Self::Recursive(..)),
        }
    }

    pub fn is_primitive(&self) -> bool {
        let is_object = |js: &Js| matches!(Value::read(js), Value::Array(_) | Value::Object(_) | Value::Code(_));
        match self {
            Self::AnyOf(options) => options.iter().all(Self::is_primitive),
            Self::OneOf(values) => !values.iter().any(is_object),
            other => other.is_number() || matches!(other, Self::String(_) | Self::Boolean),
        }
    }

    /// The domains of the values that its own are, hold or give.
    pub fn parts(&self) -> Vec<&Self> {
        match self {
            Self::AnyOf(parts) | Self::Tuple(parts) => parts.iter().collect(),
            Self::Object(fields) => fields.iter().map(|field| &field.domain).collect(),
            Self::Array { item: inner, .. } | Self::Built(_, inner) | Self::Recursive(_, inner) => vec![inner],
            Self::Function(callback) => vec![&callback.result],
            _ => Vec::new(),
        }
    }

    /// The same with something else for each of its parts.
    pub fn with_parts(&self, change: &dyn Fn(&Self) -> Self) -> Self {
        let mut copy = self.clone();
        let parts = match &mut copy {
            Self::AnyOf(parts) | Self::Tuple(parts) => parts.iter_mut().collect(),
            Self::Object(fields) => fields.iter_mut().map(|field| &mut field.domain).collect(),
            Self::Array { item: inner, .. } | Self::Built(_, inner) | Self::Recursive(_, inner) => vec![&mut **inner],
            Self::Function(callback) => vec![&mut callback.result],
            _ => Vec::new(),
        };
        parts.into_iter().for_each(|part| *part = change(part));
        copy
    }

    /// Whether it, or a part at any depth, passes the test.
    pub fn holds(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        test(self) || self.parts().into_iter().any(|part| part.holds(test))
    }

    /// With `new` for the outermost parts that pass the test.
    pub fn replacing(&self, test: &dyn Fn(&Self) -> bool, new: &Self) -> Self {
        if test(self) { new.clone() } else { self.with_parts(&|part| part.replacing(test, new)) }
    }

    /// The same values, with no recursion at the top.
    pub fn unfolded(&self) -> Self {
        match self {
            Self::Recursive(id, body) => body.replacing(&|part| *part == Self::Again(*id), self),
            other => other.clone(),
        }
    }

    /// Those of its values that hold no value of the recursive domain `id`, if there are any.
    pub fn leaves(&self, id: u32) -> Option<Self> {
        if !self.holds(&|part| *part == Self::Again(id)) {
            return Some(self.clone());
        }
        match self {
            Self::AnyOf(options) => {
                let left: Vec<Self> = options.iter().filter_map(|option| option.leaves(id)).collect();
                (!left.is_empty()).then_some(Self::AnyOf(left))
            }
            Self::Tuple(parts) => parts.iter().map(|part| part.leaves(id)).collect::<Option<_>>().map(Self::Tuple),
            Self::Object(fields) => {
                let left = fields.iter().filter_map(|field| match field.domain.leaves(id) {
                    None if field.optional => None,
                    domain => Some(domain.map(|domain| Field { domain, ..field.clone() })),
                });
                left.collect::<Option<_>>().map(Self::Object)
            }
            Self::Array { item, .. } => Some(item.leaves(id).map_or(Self::Tuple(Vec::new()), Self::list)),
            Self::Built(maker, contents) => Some(Self::Built(*maker, contents.leaves(id)?.into())),
            Self::Recursive(own, body) => {
                let body = body.leaves(id).filter(|body| body.leaves(*own).is_some())?;
                Some(Self::Recursive(*own, body.into()))
            }
            Self::Function(callback) => Some(Self::Function(
                Callback { result: callback.result.leaves(id)?, ..Callback::clone(callback) }.into(),
            )),
            _ => None,
        }
    }
}
