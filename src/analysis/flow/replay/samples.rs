//! Drawn values: whether they lie in their domains, and the objects that stand for them.

use super::super::interpreter::Interpreter;
use super::super::log::*;
use super::super::state::Key;
use super::super::typed_inputs::{class_of, shape_of};
use super::super::value::{Value, kinds, provenance};
use super::guesses::{ANY_NUMBER, ANY_RECORD, ANY_TEXT, ANY_VALUE, MARK};
use crate::base::js_value::text;
use crate::builtins::{Regex, Shape};
use crate::frontend::ir::{PROTO, Span};
use crate::inputs::arrange;
use crate::spec::{Domain, Maker, Value as Sample};

/// Drawing aims at a domain, and may miss.
pub fn admits(domain: &Domain, sample: &Sample) -> bool {
    match (domain, sample) {
        (Domain::Built(maker, contents), _) => maker.contents(sample).is_some_and(|it| admits(contents, &it)),
        (Domain::Recursive(..), _) => admits(&domain.unfolded(), sample),
        (Domain::Function(_), Sample::Function(_)) => true,
        (Domain::Any | Domain::Unread | Domain::Opaque | Domain::Generate(_), _)
        | (Domain::Float, Sample::Number(_)) => true,
        (Domain::Boolean, Sample::Bool(_))
        | (Domain::BigInt, Sample::BigInt(_))
        | (Domain::String(None), Sample::String(_)) => true,
        (Domain::Int(limits), Sample::Number(number)) => limits.interval(true).has(*number) && number.fract() == 0.0,
        (Domain::Number(limits), Sample::Number(number)) => limits.interval(false).has(*number) && number.is_finite(),
        (Domain::String(Some(pattern)), Sample::String(sample)) => {
            let (regex, sample) = (Regex::new(&format!("^(?:{pattern})$"), ""), text(sample));
            regex.is_some_and(|regex| regex.can_search(&sample) && regex.find(&sample, 0).is_some())
        }
        (Domain::OneOf(options), _) => {
            options.iter().any(|option| Sample::read(option).to_string() == sample.to_string())
        }
        (Domain::AnyOf(options), _) => options.iter().any(|option| admits(option, sample)),
        (Domain::Tuple(parts), Sample::Array(items)) => {
            parts.len() == items.len() && parts.iter().zip(items).all(|(part, item)| admits(part, item))
        }
        (Domain::Array { item, length, sorted, unique }, Sample::Array(items)) => {
            let is_arranged =
                || !(*sorted || *unique) || arrange(items.clone(), *sorted, *unique).to_string() == sample.to_string();
            length.interval(true).has(items.len() as f64)
                && items.iter().all(|sample| admits(item, sample))
                && is_arranged()
        }
        (Domain::Object(fields), Sample::Object(present)) => {
            let is_declared = |(name, _): &(String, Sample)| fields.iter().any(|field| field.name == *name);
            let value = |name: &str| present.iter().find(|(own, _)| own == name).map(|(_, value)| value);
            present.iter().all(is_declared)
                && fields.iter().all(|it| value(&it.name).map_or(it.optional, |value| admits(&it.domain, value)))
        }
        _ => false,
    }
}

/// Whether a sample has a list of values that are left open.
pub fn has_open_list(sample: &Sample, is_listed: bool) -> bool {
    let is_open = |name: &str| {
        name.strip_prefix(MARK).is_some_and(|it| [ANY_NUMBER, ANY_TEXT, ANY_VALUE, ANY_RECORD].contains(&it))
    };
    match sample {
        Sample::Array(items) => items.iter().any(|item| has_open_list(item, true)),
        Sample::Built(_, contents) => has_open_list(contents, is_listed),
        Sample::Object(fields) => {
            fields.iter().any(|it| (is_listed && is_open(&it.0)) || has_open_list(&it.1, is_listed))
        }
        _ => false,
    }
}

impl Interpreter<'_> {
    /// `None` for a sample that only running code could give.
    pub(super) fn sample(&mut self, sample: &Sample, origin: Origin, path: &str, span: Span) -> Option<Value> {
        let value = match sample {
            Sample::Undefined => Value::undefined(),
            Sample::Null => Value::of(kinds::NULL),
            Sample::Bool(truth) => Value::boolean(*truth),
            Sample::Number(number) => Value::number(*number),
            Sample::BigInt(number) => {
                Value { kinds: kinds::BIGINT, ..Value::number(i32::try_from(*number).ok()?.into()) }
            }
            Sample::String(text) => Value::string(text.as_str().into()),
            Sample::Array(items) => {
                let list = self.sample_object(ObjectKind::Data(Shape::Array), items.len(), origin, path, span);
                for (at, item) in (0..).zip(items) {
                    let item = self.sample(item, origin, &format!("{path}[]"), span)?;
                    self.state.cells_mut(list).push((Key::Index(at), item.into()));
                }
                Value::object(list)
            }
            Sample::Object(fields)
                if let [(name, part)] = &fields[..]
                    && let Some(kind) = name.strip_prefix(MARK) =>
            {
                match kind {
                    ANY_NUMBER => Value::of(kinds::NUMBER),
                    ANY_TEXT => Value::of(kinds::STRING),
                    ANY_VALUE => self.untyped(origin, path.into(), span),
                    ANY_RECORD => {
                        let record = self.sample(part, origin, path, span)?;
                        let (object, rest) =
                            (record.only_object()?, self.untyped(origin, format!("{path}[]").into(), span));
                        self.log.object_mut(object).is_inexact = true;
                        self.state.set(object, Key::Rest, rest.or_undefined());
                        record
                    }
                    _ => Value::object(self.regex_sample(part, origin, path, span)?),
                }
            }
            Sample::Object(fields) => {
                let record = self.sample_object(ObjectKind::Data(Shape::Record), 0, origin, path, span);
                for (name, field) in fields.iter().filter(|(name, _)| name != PROTO) {
                    let field = self.sample(field, origin, &format!("{path}.{name}"), span)?;
                    self.state.set(record, Key::Name(name.as_str().into()), field);
                }
                Value::object(record)
            }
            Sample::Built(maker, contents) => Value::object(self.built_sample(*maker, contents, origin, path, span)?),
            Sample::Function(result) => {
                let function = self.sample_object(ObjectKind::Supplied, 0, origin, path, span);
                if let Some(result) = result {
                    // Each call gives a new object, so none stands for them all.
                    let result = self.sample(result, origin, &format!("{path}()"), span)?;
                    self.state.set(
                        function,
                        Key::Result,
                        if result.refs.is_empty() { result } else { Value::foreign() },
                    );
                }
                Value::object(function)
            }
            Sample::Code(_) => return None,
        };
        Some(value.with_provenance(provenance::DATA))
    }

    fn sample_object(&mut self, kind: ObjectKind, length: usize, origin: Origin, path: &str, span: Span) -> ObjectId {
        let object = self.add_object(kind, origin, Some(span));
        self.log.object_mut(object).name = path.into();
        self.state.set(object, Key::Length, Value::number(length as f64));
        object
    }

    fn built_sample(
        &mut self,
        maker: Maker,
        contents: &Sample,
        origin: Origin,
        path: &str,
        span: Span,
    ) -> Option<ObjectId> {
        let inner = |this: &mut Self, part: &Sample| this.sample(part, origin, &format!("{path}[]"), span);
        let length = if let (Maker::Typed(_), Sample::Array(items)) = (maker, contents) { items.len() } else { 0 };
        let object = self.sample_object(ObjectKind::Data(shape_of(maker)), length, origin, path, span);
        self.log.object_mut(object).class = class_of(maker);
        let Sample::Array(items) = contents else {
            let time = inner(self, contents)?;
            self.state.set(object, Key::Result, time);
            return Some(object);
        };
        for (at, item) in (0..).zip(items) {
            let (key, value) = match item {
                Sample::Array(pair) if maker == Maker::Map => {
                    (inner(self, pair.first()?)?, Some(inner(self, pair.get(1)?)?))
                }
                _ => (inner(self, item)?, None),
            };
            match maker {
                Maker::Typed(_) => self.state.cells_mut(object).push((Key::Index(at), key.into())),
                _ => _ = self.insert(object, &key, value, span)?,
            }
        }
        Some(object)
    }

    fn regex_sample(&mut self, flags: &Sample, origin: Origin, path: &str, span: Span) -> Option<ObjectId> {
        let object = self.sample_object(ObjectKind::Data(Shape::Regex), 0, origin, path, span);
        let flags = self.sample(flags, origin, path, span)?;
        self.state.set(object, Key::Result, flags);
        self.state.set(object, Key::Source, Value::string(".".into()));
        self.state.set(object, Key::Name("lastIndex".into()), Value::number(0.0));
        Some(object)
    }
}
