//! Arrays and typed arrays. Each element has a cell, or is the `Rest`, or else is a hole.

use super::super::expressions::Arguments;
use super::super::interpreter::Interpreter;
use super::super::library::Use;
use super::super::log::*;
use super::super::mutation::any_element;
use super::super::properties::index_of;
use super::super::state::Key;
use super::super::value::{Value, kinds};
use super::LONGEST_LIST;
use crate::base::js_value::{Data, to_int32};
use crate::builtins::{Builtin, Calls, Gives, Member as M, Owner, Shape, slice_range};
use crate::frontend::ir::Span;
use crate::solver::linear::Lin;

pub const LISTS: &[Shape] = &[Shape::Array, Shape::Typed];

/// `None` is a hole.
pub type Items = Vec<Option<Value>>;

impl Interpreter<'_> {
    pub(super) fn exact_length(&mut self, list: ObjectId, span: Span) -> Option<usize> {
        self.load(list, &Key::Length, span)?.constant().map(|length| length as usize)
    }

    /// The length, without counting as a read of it.
    fn quiet_length(&self, list: ObjectId) -> Option<usize> {
        self.state.get(list, &Key::Length)?.constant().map(|length| length as usize)
    }

    pub(super) fn element(&mut self, list: ObjectId, at: usize, span: Span) -> Option<Value> {
        self.spend(self.state.cells(list).len() / 64);
        let is_inside = self.quiet_length(list).is_some_and(|length| at < length);
        is_inside
            .then(|| self.load(list, &Key::Index(at as u32), span).or_else(|| self.load(list, &Key::Rest, span)))?
    }

    pub(super) fn exact_list(&mut self, list: ObjectId, span: Span) -> Option<Items> {
        let length = self.exact_length(list, span).filter(|length| *length <= LONGEST_LIST)?;
        self.spend(length);
        Some((0..length).map(|at| self.element(list, at, span)).collect())
    }

    pub fn exact_element(&mut self, object: &Value, key: &Value, span: Span) -> Option<Value> {
        let is_no_name = key.constant().is_some() || matches!(key.text.as_deref(), Some("NaN" | "undefined" | "null"));
        if self.replay.is_none() || !is_no_name || !key.is_constant() {
            return None;
        }
        if let Some(Data::String(text)) = object.exact() {
            let unit = index_of(key).and_then(|at| text.get(at as usize));
            return unit.map_or(Some(Value::undefined()), |unit| Value::primitive(&Data::String([*unit].into())));
        }
        let list = self.exact_object(object, LISTS).filter(|list| self.quiet_length(*list).is_some())?;
        let named = self.name_of(key).and_then(|name| self.load(list, &Key::Name(name), span));
        Some(
            index_of(key)
                .and_then(|at| self.element(list, at as usize, span))
                .or(named)
                .unwrap_or_else(Value::undefined),
        )
    }

    pub(super) fn open_list(&self, value: &Value) -> Option<ObjectId> {
        let is_open =
            |list: &ObjectId| !self.log[*list].frozen && !self.log[*list].locked && self.quiet_length(*list).is_some();
        self.exact_object(value, LISTS).filter(is_open)
    }

    pub fn set_exactly(&mut self, target: &Value, key: &Value, value: &Value, span: Span) -> bool {
        let Some((list, length)) = self.open_list(target).and_then(|list| Some((list, self.quiet_length(list)?)))
        else {
            return false;
        };
        let is_array = self.shape(list) == Some(Shape::Array);
        let (at, new_length) = match index_of(key).map(|at| at as usize) {
            Some(at) if !is_array && at >= length => return true,
            Some(at) => (Some(at), length.max(at + 1)),
            None if is_array
                && key.text.as_deref() == Some("length")
                && let Some(length) = index_of(value) =>
            {
                (None, length as usize)
            }
            None => return false,
        };
        if new_length > length && self.state.get(list, &Key::Rest).is_some() && !self.spell_out(list, span) {
            return false;
        }
        self.writes(&target.refs[0], span);
        if let Some(at) = at {
            let value = self.stored_in(list, value, span);
            self.put(list, Key::Index(at as u32), value, true, span);
        }
        self.resize(list, new_length, span);
        if at.is_none_or(|at| is_array && at + 1 == length && self.log[list].resized) {
            // Even a length that stays the same is now this call's own.
            self.set_length(list, Value::number(new_length as f64), true, span);
        }
        true
    }

    /// Gives each element a cell of its own.
    fn spell_out(&mut self, list: ObjectId, span: Span) -> bool {
        let events = self.log.events.len();
        let Some(items) = self.exact_list(list, span) else { return false };
        self.log.events.truncate(events);
        self.state.remove(list, &Key::Rest);
        (0..)
            .zip(items)
            .for_each(|(at, item)| item.into_iter().for_each(|item| self.state.set(list, Key::Index(at), item)));
        true
    }

    fn resize(&mut self, list: ObjectId, length: usize, span: Span) {
        if self.quiet_length(list) != Some(length) {
            self.state.cells_mut(list).retain(|(key, _)| !matches!(key, Key::Index(at) if *at as usize >= length));
            self.set_length(list, Value::number(length as f64), true, span);
        }
    }

    fn stored_in(&mut self, list: ObjectId, value: &Value, span: Span) -> Value {
        if self.shape(list) != Some(Shape::Typed) {
            return value.clone();
        }
        let class = self.log[list].class;
        let number = self.number_for(class, value, span);
        let exact = number.exact().map(|it| it.to_number()).and_then(|number| match (class?, class?.element_range()) {
            (Owner::Float64Array, _) => Some(number),
            (Owner::Float32Array, _) => Some(f64::from(number as f32)),
            (Owner::Uint8ClampedArray, _) | (_, None) => None,
            (_, Some((low, high))) => Some((f64::from(to_int32(number)) - low).rem_euclid(high - low + 1.0) + low),
        });
        exact.map_or_else(|| any_element(class), Value::number)
    }

    /// Replaces the elements from `start` on.
    pub(super) fn store_from(&mut self, target: &Value, start: usize, items: Items, span: Span) {
        let list = target.refs[0].object;
        self.writes(&target.refs[0], span);
        if self.state.get(list, &Key::Rest).is_some() {
            self.spell_out(list, span);
        }
        self.resize(list, start + items.len(), span);
        for (at, item) in (start as u32..).zip(items) {
            match item.map(|item| self.stored_in(list, &item, span)) {
                Some(item) => self.put(list, Key::Index(at), item, true, span),
                None => self.state.remove(list, &Key::Index(at)),
            }
        }
    }

    pub(super) fn append(&mut self, list: ObjectId, item: Value, span: Span) -> Option<usize> {
        let length = self.quiet_length(list)?;
        self.put(list, Key::Index(length as u32), item, true, span);
        self.resize(list, length + 1, span);
        Some(length + 1)
    }

    pub(super) fn new_list(&mut self, class: Option<Owner>, items: Items, span: Span) -> Value {
        let shape = if class.is_some() { Shape::Typed } else { Shape::Array };
        let list = self.create(shape, Lin::from(items.len() as i128), span, 0);
        let object = list.refs[0].object;
        self.log.object_mut(object).class = class;
        for (at, item) in (0..).zip(items) {
            if let Some(item) = item.or(class.map(|_| Value::undefined())) {
                let item = self.stored_in(object, &item, span);
                self.initialise(object, Key::Index(at), item, span);
            }
        }
        list
    }

    pub(super) fn on_list(&mut self, call: &Use) -> Option<Value> {
        let typed = Some(call.owner()).filter(|owner| Owner::TYPED_ARRAYS.contains(owner));
        let (given, span) = (&call.given.fixed, call.span);
        match call.builtin {
            Builtin::Method(Owner::Array | Owner::TypedArray, member) => {
                let list = self.exact_object(&call.subject, LISTS)?;
                let class = self.log[list].class.filter(|_| self.shape(list) == Some(Shape::Typed));
                match call.row.calls {
                    Calls::Never => {
                        self.change_list(call, member).or_else(|| self.read_list(call, member, list, class))
                    }
                    Calls::Compare => self.sort_exactly(call, list, class),
                    _ => self.walk_list(call, list, class),
                }
            }
            _ if typed.is_none() && call.owner() != Owner::Array => None,
            Builtin::Global(_) if given.len() == 1 && given[0].may_be(kinds::NUMBER) => {
                let length = index_of(&given[0])?;
                let list = self.new_list(typed, Vec::new(), span);
                self.initialise(list.refs[0].object, Key::Length, Value::number(length.into()), span);
                if typed.is_some() {
                    let zero = self.stored_in(list.refs[0].object, &Value::number(0.0), span);
                    self.initialise(list.refs[0].object, Key::Rest, zero, span);
                }
                Some(Value::object(list.refs[0].object))
            }
            Builtin::Global(Owner::Array) | Builtin::Static(_, M::Of) => {
                Some(self.new_list(typed, given.iter().cloned().map(Some).collect(), span))
            }
            Builtin::Global(_) | Builtin::Static(_, M::From) => self.list_from(call, typed),
            _ => None,
        }
    }

    fn list_from(&mut self, call: &Use, class: Option<Owner>) -> Option<Value> {
        let (source, span) = (&call.subject, call.span);
        let items = match self.exact_object(source, &[Shape::Record]) {
            Some(record) if self.own_names(record) == ["length"] && !self.has_accessors(record) => {
                let length = self.load(record, &Key::Name("length".into()), span)?.exact()?.to_number();
                vec![Value::undefined(); Some(length.max(0.0) as usize).filter(|length| *length <= LONGEST_LIST)?]
            }
            _ if source.kinds != 0 && matches!(call.builtin, Builtin::Global(_)) => return None,
            _ => self.exact_elements(source, span)?,
        };
        let callback = call.args.get(0);
        let mapped = (0..).zip(items).map(|(at, item)| match callback.kinds == kinds::UNDEFINED {
            true => Some(item),
            false => Some(self.call(
                &callback,
                &call.callback_receiver(),
                &Arguments::of([item, Value::number(f64::from(at))]),
                span,
            )),
        });
        let mapped = mapped.collect();
        Some(self.new_list(class, mapped, span))
    }

    fn change_list(&mut self, call: &Use, member: M) -> Option<Value> {
        let (target, args, span) = (&call.subject, &call.args.fixed, call.span);
        let list = self.open_list(target)?;
        let added = || args.iter().cloned().map(Some);
        Some(match member {
            M::Push | M::Unshift if args.is_empty() => Value::number(self.exact_length(list, span)? as f64),
            M::Push => {
                let length = self.exact_length(list, span)?;
                self.store_from(target, length, added().collect(), span);
                Value::number((length + args.len()) as f64)
            }
            M::Pop | M::Shift if self.exact_length(list, span)? == 0 => Value::undefined(),
            M::Pop => {
                let last = self.quiet_length(list)? - 1;
                let item = self.element(list, last, span);
                self.store_from(target, last, Vec::new(), span);
                item.unwrap_or_else(Value::undefined)
            }
            M::Fill => {
                let length = self.quiet_length(list)?;
                let range = slice_range(length, &args.iter().skip(1).map(Value::exact).collect::<Option<Vec<_>>>()?);
                self.fill_exactly(target, range, &call.args.get(0), span)?
            }
            M::Splice if args.len() == 1 && args[0].constant() == Some(0.0) && self.log[list].origin.is_shared() => {
                // It is a way to empty a list, and what it hands back is as a rule dropped.
                self.store_from(target, 0, Vec::new(), span);
                Value::foreign()
            }
            M::CopyWithin => {
                let numbers: Vec<Data> = args.iter().map(Value::exact).collect::<Option<_>>()?;
                let mut items = self.exact_list(list, span)?;
                let to = slice_range(items.len(), numbers.get(..1)?).start;
                let moved = items[slice_range(items.len(), &numbers[1..])].to_vec();
                if items.iter_mut().skip(to).zip(moved).map(|(item, new)| *item = new).count() > 0 {
                    self.store_from(target, 0, items, span);
                }
                target.clone()
            }
            M::Shift | M::Unshift | M::Reverse | M::Splice => self.reorder(call, member, list)?,
            _ => return None,
        })
    }

    fn fill_exactly(
        &mut self,
        target: &Value,
        range: std::ops::Range<usize>,
        value: &Value,
        span: Span,
    ) -> Option<Value> {
        let list = target.refs[0].object;
        let (value, is_whole) = (self.stored_in(list, value, span), Some(range.len()) == self.quiet_length(list));
        if !is_whole && range.len() > LONGEST_LIST {
            return None;
        }
        if !range.is_empty() {
            self.writes(&target.refs[0], span);
        }
        if is_whole {
            self.state.cells_mut(list).retain(|(key, _)| !matches!(key, Key::Index(_)));
            self.put(list, Key::Rest, value, true, span);
        } else {
            range.for_each(|at| self.put(list, Key::Index(at as u32), value.clone(), true, span));
        }
        Some(target.clone())
    }

    fn reorder(&mut self, call: &Use, member: M, list: ObjectId) -> Option<Value> {
        let (args, span) = (&call.args.fixed, call.span);
        let mut items = self.exact_list(list, span)?;
        let (result, is_changed) = match member {
            M::Shift => (items.remove(0).unwrap_or_else(Value::undefined), true),
            M::Unshift => {
                items.splice(0..0, args.iter().cloned().map(Some));
                (Value::number(items.len() as f64), true)
            }
            M::Reverse => {
                items.reverse();
                (call.subject.clone(), items.len() > 1)
            }
            _ => {
                let removed = spliced(&mut items, args)?;
                let is_changed = !removed.is_empty() || args.len() > 2;
                (self.new_list(None, removed, span), is_changed)
            }
        };
        if is_changed {
            self.store_from(&call.subject, 0, items, span);
        }
        Some(result)
    }

    fn read_list(&mut self, call: &Use, member: M, list: ObjectId, class: Option<Owner>) -> Option<Value> {
        let (args, span) = (&call.args.fixed, call.span);
        let numbers = |from: usize| args.iter().skip(from).map(Value::exact).collect::<Option<Vec<Data>>>();
        if member == M::At {
            let (at, length) =
                (call.args.get(0).constant().filter(|at| at.fract() == 0.0)?, self.exact_length(list, span)?);
            let at = if at < 0.0 { at + length as f64 } else { at };
            return Some(self.element(list, at as usize, span).filter(|_| at >= 0.0).unwrap_or_else(Value::undefined));
        }
        if !matches!(call.row.gives, Gives::Like(_) | Gives::Position | Gives::Bool) || member == M::Splice {
            return None;
        }
        let mut items = self.exact_list(list, span)?;
        let dense = |items: Items| items.into_iter().map(|item| item.or(Some(Value::undefined()))).collect::<Items>();
        let result = match member {
            M::Includes | M::IndexOf | M::LastIndexOf if member != M::LastIndexOf || args.len() == 1 => {
                let start = slice_range(items.len(), &numbers(1)?).start;
                return self.search_list(
                    if member == M::Includes { dense(items) } else { items },
                    start,
                    &call.args.get(0),
                    member,
                );
            }
            M::Slice => items[slice_range(items.len(), &numbers(0)?)].to_vec(),
            M::ToReversed => dense(items.into_iter().rev().collect()),
            M::With => {
                *items.get_mut(index_of(args.first()?)? as usize)? = Some(call.args.get(1));
                dense(items)
            }
            M::ToSpliced => spliced(&mut items, args).map(|_| dense(items))?,
            M::Concat => [items, self.flat_items(args.iter().cloned().map(Some).collect(), 1.0, true, span)?].concat(),
            M::Flat => self.flat_items(items, args.first().map_or(Some(1.0), Value::constant)?, false, span)?,
            _ => return None,
        };
        Some(self.new_list(class, result, span))
    }

    fn search_list(&self, items: Items, start: usize, wanted: &Value, member: M) -> Option<Value> {
        let mut places: Vec<usize> = (start..items.len()).collect();
        if member == M::LastIndexOf {
            places.reverse();
        }
        let mut found = None;
        for (at, item) in places.into_iter().filter_map(|at| Some((at, items[at].as_ref()?))) {
            if self.exactly_equal(item, wanted, member == M::Includes)? {
                found = Some(at as f64);
                break;
            }
        }
        Some(if member == M::Includes { Value::boolean(found.is_some()) } else { Value::number(found.unwrap_or(-1.0)) })
    }

    pub(super) fn flat_items(&mut self, items: Items, depth: f64, keeps_holes: bool, span: Span) -> Option<Items> {
        let mut flat = Items::new();
        for item in items.into_iter().filter(|item| keeps_holes || item.is_some()) {
            let may_open = |item: &&Value| {
                depth >= 1.0
                    && (item.may_be(kinds::FOREIGN) || item.objects().any(|it| self.shape(it) == Some(Shape::Array)))
            };
            match item.as_ref().filter(may_open) {
                Some(inner) => {
                    let inner = self
                        .exact_object(inner, &[Shape::Array])
                        .filter(|it| self.log[*it].class.is_none() && self.fuel > 0)?;
                    let inner = self.exact_list(inner, span)?;
                    self.spend(50);
                    flat.extend(self.flat_items(inner, depth - 1.0, keeps_holes, span)?);
                }
                None => flat.push(item),
            }
        }
        Some(flat)
    }
}

/// Does to `items` what `splice` does, and gives what it removes.
fn spliced(items: &mut Items, args: &[Value]) -> Option<Items> {
    let numbers: Vec<Data> = args.iter().take(2).map(Value::exact).collect::<Option<_>>()?;
    let start = slice_range(items.len(), &numbers[..numbers.len().min(1)]).start;
    let count = match &numbers[..] {
        [] => 0,
        [_] => usize::MAX,
        [_, count, ..] => count.to_number().max(0.0) as usize,
    };
    let end = start.saturating_add(count).min(items.len());
    Some(items.splice(start..end, args.iter().skip(2).cloned().map(Some)).collect())
}
