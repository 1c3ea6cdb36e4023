//! Records: which properties they have, in which order, and what they are as primitives.

use super::super::coercion::{Hint, TO_PRIMITIVE};
use super::super::expressions::Arguments;
use super::super::globals::is_of_every_object;
use super::super::interpreter::Interpreter;
use super::super::library::Use;
use super::super::log::EventKind;
use super::super::properties::index_of;
use super::super::state::Key;
use super::super::value::{Value, kinds};
use super::lists::LISTS;
use crate::base::js_value::Data;
use crate::builtins::{Builtin, Member as M, Owner, Shape};
use crate::frontend::ir::{Assignment, Atom, PROTO, SYMBOL_KEY, Span};
use crate::solver::linear::Lin;

impl Interpreter<'_> {
    /// What `Object.keys` gives.
    pub(super) fn exact_keys(&mut self, value: &Value) -> Option<Vec<Atom>> {
        if let Some(exact) = value.exact().filter(|_| self.is_unrolling()) {
            let length = if let Data::String(text) = exact { text.len() } else { 0 };
            return Some((0..length).map(|at| at.to_string().into()).collect());
        }
        let object = self.exact_object(value, &[Shape::Record, Shape::Array])?;
        let has = |key: Key| self.state.get(object, &key).is_some();
        // What is on a prototype, or on an error, need not be enumerable.
        (!has(Key::Name("constructor".into())) && !has(Key::Rest) && !self.is_error(object)).then_some(())?;
        let indexes = self
            .state
            .cells(object)
            .iter()
            .filter_map(|(key, _)| if let Key::Index(at) = key { Some(at.to_string().into()) } else { None });
        let mut keys: Vec<Atom> =
            indexes.chain(self.own_names(object)).filter(|name| !name.starts_with(SYMBOL_KEY)).collect();
        keys.sort_by_key(|name| {
            name.parse::<u32>().ok().filter(|at| at.to_string() == name.as_str()).unwrap_or(u32::MAX)
        });
        Some(keys)
    }

    pub fn exactly_has(&mut self, value: &Value, key: &Value, is_own: bool, span: Span) -> Option<bool> {
        if let Some((list, at)) = self.exact_object(value, LISTS).zip(index_of(key)) {
            let (is_inside, own) = ((at as usize) < self.exact_length(list, span)?, Key::Index(at));
            let cell = [own, Key::Rest].into_iter().find(|key| is_inside && self.state.get(list, key).is_some());
            return Some(cell.inspect(|key| self.read_presence(list, key, span)).is_some());
        }
        let (object, name) =
            (self.exact_object(value, &[Shape::Record])?, self.name_of(key).filter(|name| name != PROTO)?);
        for holder in self.chain(object).into_iter().take(if is_own { 1 } else { usize::MAX }) {
            (self.is_exact(holder) && self.shape(holder) == Some(Shape::Record)).then_some(())?;
            if self.own_names(holder).contains(&name) {
                self.read_presence(holder, &Key::Name(name), span);
                return Some(true);
            }
        }
        (is_own || !is_of_every_object(&name)).then_some(false)
    }

    pub fn delete_exactly(&mut self, target: &Value, key: &Value, span: Span) -> bool {
        let Some((object, name)) = self.exact_object(target, &[Shape::Record]).zip(self.name_of(key)) else {
            return false;
        };
        // A later call must be able to tell that a property which the program loaded with has gone.
        let is_original =
            self.loaded.as_ref().is_some_and(|loaded| loaded.get(object, &Key::Name(name.clone())).is_some());
        if self.log[object].frozen
            || self.log[object].locked
            || self.has_accessors(object)
            || name == PROTO
            || is_original
        {
            return false;
        }
        if self.state.get(object, &Key::Name(name.clone())).is_some() {
            self.writes(&target.refs[0], span);
            self.record(span, EventKind::Discards(object));
            self.state.remove(object, &Key::Name(name));
        }
        true
    }

    pub fn copy_exactly(&mut self, target: &Value, source: &Value, how: Assignment, span: Span) -> bool {
        let Some((mut keys, object)) = self.exact_keys(source).zip(target.sure_object()) else { return false };
        keys.extend(source.objects().flat_map(|it| self.own_names(it)).filter(|name| name.starts_with(SYMBOL_KEY)));
        self.count_steps(span, Some(keys.len() as f64));
        for name in keys {
            let value = self.member(source, &Value::string(name.clone()), span);
            match how {
                Assignment::Declares => self.put_named(object, &name, value, true, span),
                _ => self.set_member(target, &Value::string(name), value, how, span),
            }
        }
        true
    }

    pub(super) fn on_object(&mut self, call: &Use) -> Option<Value> {
        let (subject, span) = (&call.subject, call.span);
        let Builtin::Static(Owner::Object, member) = call.builtin else {
            return match call.builtin {
                Builtin::Global(Owner::Boolean) => self.exact_truth(subject).map(Value::boolean),
                Builtin::Global(Owner::StructuredClone) if !call.given.fixed.is_empty() => {
                    self.data_of(subject, 0, span).and_then(|data| self.value_of_data(&data, span))
                }
                _ => None,
            };
        };
        Some(match member {
            _ if subject.may_be(kinds::NULLISH) && member != M::Is => return None,
            M::Keys | M::Values | M::Entries => self.list_properties(subject, member, span)?,
            M::Assign
                if subject.sure_object().is_some()
                    && call.args.fixed.iter().all(|source| self.exact_keys(source).is_some()) =>
            {
                call.args
                    .fixed
                    .iter()
                    .for_each(|source| self.copy_properties(subject, source, Assignment::Replaces, span));
                subject.clone()
            }
            M::FromEntries => {
                let (pairs, record) =
                    (self.exact_elements(subject, span)?, self.create(Shape::Record, Lin::default(), span, 0));
                for pair in pairs {
                    let (key, value) =
                        self.exact_pair(&pair, span).filter(|(key, _)| key.text.as_deref() != Some(PROTO))?;
                    self.set_member(&record, &key, value, Assignment::Declares, span);
                }
                record
            }
            M::Is => {
                let (other, sign) = (call.args.get(0), |value: &Value| value.constant().map(f64::is_sign_negative));
                Value::boolean(self.exactly_equal(subject, &other, true)? && sign(subject) == sign(&other))
            }
            _ => return None,
        })
    }

    fn list_properties(&mut self, object: &Value, member: M, span: Span) -> Option<Value> {
        let mut parts = Arguments::default();
        for key in self.exact_keys(object)?.into_iter().map(Value::string) {
            let value = match member {
                M::Keys => self.exactly_has(object, &key, true, span).map(|_| Value::default()).unwrap_or_default(),
                _ => self.member(object, &key, span),
            };
            parts.push(match member {
                M::Keys => key,
                M::Values => value,
                _ => self.pair(key, value, span),
            });
        }
        Some(self.array(&parts, span, 0))
    }

    pub fn exact_instance(&mut self, value: &Value, class: &Value, span: Span) -> Option<bool> {
        let class = class.sure_object().filter(|class| self.is_unrolling() && self.is_callable(*class))?;
        if value.is_constant() {
            return Some(false);
        }
        let object = value.sure_object().filter(|object| !self.is_untyped(*object))?;
        let (chain, link) = (self.chain(object), |object| self.state.get(object, &Key::Name(PROTO.into())));
        chain.iter().all(|holder| link(*holder).is_none_or(|it| it.sure_object().is_some())).then_some(())?;
        let Some(Builtin::Global(owner)) = self.known_as(class) else {
            let prototype = self.load(class, &Key::Name("prototype".into()), span)?.sure_object()?;
            return Some(chain.into_iter().skip(1).any(|holder| holder == prototype));
        };
        let last = *chain.last()?;
        let own =
            self.known_as(last).map(Builtin::owner).or(self.log[last].class).or(self.shape(last).map(Shape::owner));
        let own = own.unwrap_or(Owner::Function);
        (own != Owner::TypedArray && own != Owner::Buffer)
            .then_some(own == owner || owner == Owner::Object || (owner == Owner::Error && own.is_error()))
    }

    pub fn exact_primitive(&mut self, value: &Value, hint: Hint, span: Span) -> Option<Value> {
        let object = self.exact_object(value, &[Shape::Array, Shape::Record, Shape::Date])?;
        if self.may_lack_conversion(object) {
            return None;
        }
        self.count_steps(span, self.extent_of(value));
        let mut own = |name: &str| Some(self.hook(object, name, span)).filter(|found| !found.is_empty());
        let (first, value_of, to_string) = (own(TO_PRIMITIVE), own("valueOf"), own("toString"));
        let (hook, given) = match (first, hint) {
            (Some(hook), _) => {
                let name = ["number", "string", "default"][hint as usize];
                (Some(hook), Arguments::of([Value::string(name.into())]))
            }
            (None, Hint::Text) => (to_string, Arguments::default()),
            (None, _) => (value_of.or(to_string), Arguments::default()),
        };
        let Some(hook) = hook else {
            return match self.shape(object) {
                Some(Shape::Date) => self.load(object, &Key::Result, span).filter(|_| hint == Hint::Number),
                Some(Shape::Record)
                    if self.chain(object).len() == 1 && self.state.get(object, &Key::Name(PROTO.into())).is_none() =>
                {
                    let is_plain = self
                        .own_names(object)
                        .iter()
                        .all(|name| !name.starts_with(SYMBOL_KEY) && !is_of_every_object(name));
                    is_plain.then(|| Value::string("[object Object]".into()))
                }
                _ => Value::primitive(&Data::String(self.data_of(value, 0, span)?.to_text())),
            };
        };
        hook.data.sure_object().filter(|_| hook.accessors.is_never() && self.shape(object) == Some(Shape::Record))?;
        let result = self.call(&hook.data, value, &given, span);
        if !result.refs.is_empty() {
            self.give_up();
        }
        Some(result.narrowed(u8::MAX, false))
    }
}
