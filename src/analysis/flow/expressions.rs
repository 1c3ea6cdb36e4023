//! Expressions.

use super::interpreter::Interpreter;
use super::lineage::Filling;
use super::log::*;
use super::lookups::{MANY_KEYS, key_count};
use super::saturation::marked_if_few;
use super::state::Key;
use super::value::{Value, kinds, provenance};
use crate::base::check_result::Cause;
use crate::base::interval::Interval;
use crate::builtins::Shape;
use crate::frontend::ir::{
    Assignment, Atom, BinaryOp, Element, ExprId, FnId, Kind, Literal, NEW_TARGET, Node, PROTO, Property, Span,
    UNLISTED, UnaryOp, VarId,
};
use crate::solver::linear::Lin;

/// The elements of a longer array literal, or the fields of a larger object, are not told apart.
const MOST_SEPARATE: usize = 64;

impl Interpreter<'_> {
    pub fn eval(&mut self, id: ExprId) -> Value {
        // Whatever is done on a long path costs more, now and when its facts are read.
        self.spend(1 + self.state.facts.len() / 16);
        self.state.live &= self.fuel > 0;
        if !self.state.live {
            return Value::default();
        }
        let value = self.surely(|this| this.evaluate(id));
        if self.phase == Origin::Fresh && self.replay.is_none() {
            self.constants.add(&value);
            return marked_if_few(value);
        }
        value
    }

    /// The name in `object.name` is no constant that an input could be compared with.
    pub fn eval_key(&mut self, key: ExprId) -> Value {
        match self.program.key_name(key) {
            Some(name) => Value::string(name.clone()),
            None => self.eval(key),
        }
    }

    fn evaluate(&mut self, id: ExprId) -> Value {
        let program = self.program;
        let span = program[id].span;
        match &program[id].kind {
            Kind::Literal(literal) => constant(literal),
            Kind::Regex { pattern, flags } => {
                self.regex(&Value::string(pattern.clone()), &Value::string(flags.clone()), span)
            }
            Kind::Var(var) => self.variable(*var, span),
            Kind::Global(name) => self.global(name, span),
            Kind::Function(function) => self.closure(*function, span),
            Kind::Array(elements) => {
                let elements = self.arguments(elements);
                self.array(&elements, span, 0)
            }
            Kind::Object(properties) => self.record_literal(properties, span),
            Kind::Member { object, key } => {
                let (object, key) = (self.eval(*object), self.eval_key(*key));
                let member = self.member(&object, &key, span);
                self.note_opening(&object);
                member
            }
            Kind::Item { source, position } => {
                let source = self.eval(*source);
                self.item(&source, *position, span)
            }
            Kind::SetVar { var, value, how } => {
                let is_lazy = self.phase == Origin::EarlierCall && self.lazy_constants.contains(var);
                let value = if is_lazy { self.build_constant(*var, *value) } else { self.eval(*value) };
                self.assign(*var, value, *how, span)
            }
            Kind::SetMember { object, key, value, how } => {
                let (object, key, value) = (self.eval(*object), self.eval_key(*key), self.eval(*value));
                self.set_member(&object, &key, value.clone(), *how, span);
                value
            }
            Kind::Delete { object, key } => {
                let (object, key) = (self.eval(*object), self.eval_key(*key));
                self.delete(&object, &key, span)
            }
            Kind::Unary(UnaryOp::Not | UnaryOp::IsNullish, _) => self.truth_value(id),
            Kind::Unary(UnaryOp::TypeOf, operand) if self.is_absent_global(*operand) => {
                Value::string("undefined".into())
            }
            Kind::Unary(op, operand) => {
                let operand = self.eval(*operand);
                self.unary(*op, operand, span)
            }
            Kind::Binary(op, left, right) if op.may_short_circuit() => self.short_circuit(*op, *left, *right),
            Kind::Binary(op, ..) if super::comparisons::is_test(*op) => self.truth_value(id),
            Kind::Binary(op, left, right) => {
                let (left, right) = (self.eval(*left), self.eval(*right));
                self.binary(*op, left, right, span)
            }
            Kind::Conditional(test, then, otherwise) => {
                let failed = self.branch(*test);
                let first = self.eval(*then);
                let passed = std::mem::replace(&mut self.state, failed);
                let second = self.eval(*otherwise);
                self.merge(second, passed, first)
            }
            Kind::Call { callee, args } => {
                let result = self.call_expression(*callee, args, false, span);
                if program.is_super_call(id) && !program.text(span).starts_with("super.") && !result.refs.is_empty() {
                    self.check_super(&result, span);
                }
                result
            }
            Kind::New { callee, args } => {
                let (class, args) = (self.eval(*callee), self.arguments(args));
                self.construct(&class, &args, span)
            }
            Kind::Sequence(steps) => steps.iter().fold(Value::default(), |_, step| self.eval(*step)),
            Kind::Await(promise) => self.wait_for(*promise, span),
            Kind::Yield(yielded) => self.yield_to_caller(*yielded, span),
            Kind::Opaque(_) if let Some(assumption) = program.assumption(id) => self.assumed_import(assumption),
            Kind::Opaque(what) => {
                if program.hides_own_code(id) {
                    self.has_hidden_load |= self.phase == Origin::Module;
                    self.give_up();
                }
                // What is not reduced may use any variable in scope.
                let scope = Value::object(self.frame());
                let scope = &[&scope][..usize::from(self.stack.last().is_some())];
                let result = match program.cause_of_opaque(id) {
                    Cause::NotModelled if self.phase != Origin::Module => self.unmodelled(what, scope, span),
                    cause => self.unknown(cause, what.clone(), scope, span),
                };
                // The class that `new` was used on is among the functions that are running.
                let running = self.stack.iter().filter(|it| what == NEW_TARGET && program[it.function].is_constructor);
                running.fold(result, |any, it| any.join(&Value::object(it.closure)))
            }
        }
    }

    fn truth_value(&mut self, test: ExprId) -> Value {
        let failed = self.branch(test);
        self.merge(Value::boolean(true), failed, Value::boolean(false))
    }

    fn short_circuit(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> Value {
        let (value, span) = (self.eval(left), self.program[left].span);
        let (kept, done) = if op == BinaryOp::NullishCoalescing {
            (
                value.narrowed(!kinds::NULLISH, true),
                self.observed(span, |this| this.branch_on_kinds(&value, Some(left), kinds::NULLISH)),
            )
        } else {
            let failed = self.observed(span, |this| this.branch_on_truth(&value, Some(left)));
            match op {
                BinaryOp::LogicalAnd => (self.falsy_part(&value), failed),
                _ => (value.narrowed(!kinds::NULLISH, true), std::mem::replace(&mut self.state, failed)),
            }
        };
        // Its kinds may leave nothing on the path that keeps it, and then it is of some other kind.
        let kept = if kept.is_never() && value.is_open() { Value::foreign() } else { kept };
        let other = self.eval(right);
        let lookup = value.lookup.filter(|_| op == BinaryOp::LogicalAnd);
        let merged = self.merge(other, done, kept);
        Value { lookup: lookup.and(merged.lookup.clone()), ..merged }
    }

    /// A frame holds one value per variable, but each closure has its own copy of those that a loop declares.
    fn keep_copies_of_iteration(&mut self, closure: ObjectId, function: FnId) {
        let (program, Some(activation)) = (self.program, self.stack.last()) else { return };
        let is_copied = |var: VarId| program[var].per_iteration && program[var].captured;
        let uses =
            |var: VarId| program[function].body.iter().any(|it| program.mentioned(Node::Stmt(it)).contains(&var));
        for (key, value) in self.state.cells(activation.frame) {
            if matches!(key, Key::Var(var) if is_copied(*var) && uses(*var)) {
                let held = value.held();
                self.log.holdings.extend(held.map(|held| (closure, held, false)));
            }
        }
    }

    pub fn closure(&mut self, function: FnId, span: Span) -> Value {
        let scope = self.stack.last().map(|activation| activation.frame);
        let object = self.allocate(ObjectKind::Closure { function, scope }, span, 0);
        self.log.holdings.extend(scope.map(|frame| (object, frame, false)));
        self.record(span, EventKind::Creates { object, length: Lin::default() });
        if self.region != RegionId::ROOT {
            self.keep_copies_of_iteration(object, function);
        }
        let code = &self.program[function];
        if code.is_constructor && !code.is_class {
            let prototype = self.allocate(ObjectKind::Data(Shape::Record), span, 1);
            self.initialise(prototype, Key::Name("constructor".into()), Value::object(object), span);
            self.initialise(object, Key::Name("prototype".into()), Value::object(prototype), span);
        }
        Value::object(object)
    }

    pub fn arguments(&mut self, elements: &[Element]) -> Arguments {
        let mut all = Arguments::default();
        for element in elements {
            let (value, span) = (self.eval(element.value), self.program[element.value].span);
            if element.spread { self.spread(&value, &mut all, span) } else { all.push(value) }
        }
        all
    }

    pub fn spread(&mut self, source: &Value, into: &mut Arguments, span: Span) {
        if let Some(all) = self.exact_elements(source, span) {
            self.count_surely(span, all.len() as f64);
            return all.into_iter().for_each(|element| into.push(element));
        }
        let count = self.open(source, span);
        let is_short = source
            .sure_object()
            .is_some_and(|object| self.state.get(object, &Key::Items).is_none() && self.is_list(object));
        if let Some(count @ 0..=16) = count.as_constant().filter(|_| is_short) {
            return (0..count).for_each(|at| into.push(self.member(source, &Value::number(at as f64), span)));
        }
        self.work("...", source, count.clone(), Work::Scan, span);
        into.spread_from = source.only_object().filter(|_| into.more.is_none());
        let (earlier, earlier_count) = into.more.take().unwrap_or_default();
        let elements = self.each_element(source, span);
        if earlier.is_never() || !into.parts.is_empty() {
            into.parts.push(elements.clone());
        }
        into.more = Some((earlier.join(&elements), earlier_count + count));
        into.provenance |= source.provenance & provenance::COPIED;
        self.finish_tasks(source);
    }

    /// What an array pattern binds at a position.
    fn item(&mut self, source: &Value, position: u32, span: Span) -> Value {
        let has_own_iterator = |this: &mut Self, object| !this.hook(object, "＠iterator", span).is_empty();
        if !source.may_be(!kinds::NULLISH)
            && source.objects().all(|object| self.is_list(object) && !has_own_iterator(self, object))
        {
            let element = self.member(source, &Value::number(position.into()), span);
            self.note_opening(source);
            return element;
        }
        if let Some(element) = self.exact_item(source, position as usize, span) {
            return element;
        }
        self.open(source, span);
        self.elements(source, span).or_undefined()
    }

    /// The arguments from this position on.
    pub fn after(&mut self, args: &Arguments, position: usize) -> Arguments {
        let (mut rest, missing) = (args.skip(position), position.saturating_sub(args.fixed.len()));
        if let Some((_, count)) = rest.more.as_mut().filter(|_| missing > 0) {
            *count = self.extreme(&(&*count - missing as i128), &Lin::default(), true, Interval::LENGTHS);
        }
        rest
    }

    pub fn array(&mut self, elements: &Arguments, span: Span, part: u64) -> Value {
        let mut array = self.create(Shape::Array, elements.count(), span, part);
        let separate = elements.more.is_none() && (elements.fixed.len() <= MOST_SEPARATE || self.is_unrolling());
        for object in array.objects() {
            self.loads_all(object, elements, span);
            if !separate {
                self.put_all(object, elements, span);
                continue;
            }
            for (at, element) in (0..).zip(&elements.fixed) {
                self.initialise_one(object, Key::Index(at), element.clone(), span);
            }
        }
        array.provenance |= elements.provenance;
        array
    }

    /// Adds values to a list, at positions that are not told apart.
    pub fn put_all(&mut self, list: ObjectId, values: &Arguments, span: Span) {
        let Some((any, _)) = values.more.as_ref().filter(|_| !values.parts.is_empty()) else {
            values.fixed.iter().for_each(|value| self.put_one(list, Key::Items, value.clone(), true, span));
            return values.more.iter().for_each(|(any, _)| self.put(list, Key::Items, any.clone(), true, span));
        };
        values.fixed.iter().for_each(|value| self.put_one(list, Key::Items, value.clone(), true, span));
        values.parts.iter().for_each(|part| self.note_put(list, &Key::Items, part, Filling::One, span));
        self.put_back(list, Key::Items, any.clone(), true, span);
    }

    fn record_literal(&mut self, properties: &[Property], span: Span) -> Value {
        let record = self.create(Shape::Record, Lin::default(), span, 0);
        let Some(object) = record.only_object() else { return record };
        if properties.is_empty() {
            return Value { measure: Some(Lin::default()), range: Interval::point(0.0), ..record };
        }
        let (first_event, was_resized) = (self.log.events.len(), self.log[object].resized);
        // The number of its computed keys, if each part tells how many it adds.
        let sizes: Vec<Option<Lin>> =
            (0..properties.len()).map(|at| self.define_property(&record, properties, at, span)).collect();
        let ([Property::Spread(_), Property::Value(..)], [Some(kept), Some(added)]) = (properties, &sizes[..]) else {
            return record;
        };
        let size = kept + added;
        if !size.is_small() || self.is_loose(&size) || self.replay.is_some() {
            return record;
        }
        // `{ ...all, [key]: value }` carries its size along, as an array that is never resized does.
        let mut own = self.log.events.split_off(first_event.min(self.log.events.len()));
        own.retain(|event| !matches!(event.what, EventKind::Grows { object: grown, .. } if grown == object));
        self.log.events.extend(own);
        self.record(span, EventKind::Creates { object, length: size.clone() });
        self.revisions -= u32::from(!was_resized);
        self.log.object_mut(object).resized = was_resized;
        Value { measure: Some(size), range: Interval::LENGTHS, ..record }
    }

    fn define_property(&mut self, record: &Value, all: &[Property], at: usize, span: Span) -> Option<Lin> {
        let (object, property, count) = (record.only_object()?, all[at], all.len());
        let (key, value) = match property {
            Property::Spread(source) => return self.spread_properties(record, source, &all[at + 1..], span),
            Property::Value(key, value) | Property::Getter(key, value) | Property::Setter(key, value) => (key, value),
        };
        if self.program.private_name(key).is_some_and(|name| name == UNLISTED) {
            self.put_by_key(object, &Value::of(kinds::STRING), Value::foreign().flagged(provenance::UNSEEN), span);
            let count = self.any_length();
            self.set_length(object, Value::length(count), true, span);
        }
        let key = self.eval_key(key);
        let (key, value) = (self.key_of(&key, span), self.eval(value));
        let is_data = matches!(property, Property::Value(..));
        let is_listed = |name: &Atom| count <= 4 * MOST_SEPARATE || !is_data || name == PROTO || self.is_unrolling();
        let Some(name) = self.name_of(&key).filter(is_listed) else {
            if !is_data {
                self.unmodelled("an accessor with a computed name", &[record, &value], span);
                return None;
            }
            let is_varied = key_count(&key) > MANY_KEYS && key.provenance & provenance::LOOSE == 0;
            self.put_by_key(object, &key, value, span);
            return Some(self.symbol(Source::Derived, Interval::whole(0.0, 1.0), !is_varied));
        };
        for held in value.objects().filter(|_| self.phase == Origin::Module).collect::<Vec<_>>() {
            if self.log[held].name.is_empty() && self.shape(held).is_some() && name != PROTO {
                self.log.object_mut(held).name = name.clone();
            }
        }
        if name == PROTO && value.may_be(!kinds::NULL) && !value.may_be(kinds::FOREIGN) {
            // This is also how a class extends another, which must have a prototype.
            self.may_throw();
        }
        // A later definition replaces an earlier one, whichever of them is an accessor.
        let [data, getter, setter] = [Key::Name, Key::Getter, Key::Setter].map(|key| key(name.clone()));
        let (own, replaced) = match property {
            Property::Getter(..) => (getter, vec![data]),
            Property::Setter(..) => (setter, vec![data]),
            _ => (data, vec![getter, setter]),
        };
        for key in replaced.iter().filter(|_| !self.log[object].many).collect::<Vec<_>>() {
            self.state.remove(object, key);
        }
        self.initialise_one(object, own, value, span);
        None
    }

    /// Gives the number of computed keys that it copies, if that is known.
    fn spread_properties(&mut self, record: &Value, source: ExprId, later: &[Property], span: Span) -> Option<Lin> {
        let (object, source) = (record.only_object()?, self.eval(source));
        let is_record = source.objects().all(|it| self.shape(it) == Some(Shape::Record));
        let size = is_record.then(|| self.size_quietly(&source, span));
        // Where a write keeps old values, what the literal goes on to replace must not be written at all.
        let replaced = later.iter().filter(|_| self.log[object].many).filter_map(|property| match property {
            Property::Value(key, _) => self.program.key_name(*key).cloned().map(Key::Name),
            _ => None,
        });
        let before: Vec<_> = replaced.map(|key| (self.state.get(object, &key).cloned(), key)).collect();
        self.copy_properties(record, &source, Assignment::Declares, span);
        for (value, key) in before {
            match value {
                Some(value) => self.state.set(object, key, Value::clone(&value)),
                None => self.state.remove(object, &key),
            }
        }
        size
    }
}

/// The values of an argument list or an array literal.
#[derive(Clone, Default)]
pub struct Arguments {
    pub fixed: Vec<Value>,
    /// After a spread of unknown length: any of the remaining values, and how many there are.
    pub more: Option<(Value, Lin)>,
    /// The container that `more` is a copy of, if there is just one.
    pub spread_from: Option<ObjectId>,
    /// The spreads and the single values that make up `more`, if they are known.
    pub parts: Vec<Value>,
    pub provenance: u16,
}

impl Arguments {
    pub fn of(values: impl IntoIterator<Item = Value>) -> Self {
        Self { fixed: values.into_iter().collect(), ..Self::default() }
    }

    pub fn push(&mut self, value: Value) {
        match &mut self.more {
            Some((any, count)) => {
                (*any, *count, self.spread_from) = (any.join(&value), &*count + 1, None);
                self.parts.extend((!self.parts.is_empty()).then_some(value));
            }
            None => self.fixed.push(value),
        }
    }

    pub fn get(&self, at: usize) -> Value {
        let beyond = || self.more.as_ref().map(|(any, _)| any.clone()).unwrap_or_default().or_undefined();
        self.fixed.get(at).cloned().unwrap_or_else(beyond)
    }

    pub fn count(&self) -> Lin {
        self.more.as_ref().map(|(_, count)| count.clone()).unwrap_or_default() + self.fixed.len() as i128
    }

    pub fn skip(&self, count: usize) -> Self {
        Self { fixed: self.fixed.iter().skip(count).cloned().collect(), ..self.clone() }
    }

    pub fn each(&self) -> impl Iterator<Item = &Value> {
        self.fixed.iter().chain(self.more.iter().map(|(any, _)| any))
    }

    /// Any of the values from this position on.
    pub fn rest(&self, from: usize) -> Value {
        self.skip(from).each().fold(Value::default(), |any, value| any.join(value))
    }
}

fn constant(literal: &Literal) -> Value {
    match literal {
        Literal::Undefined => Value::undefined(),
        Literal::Null => Value::of(kinds::NULL),
        Literal::Bool(truth) => Value::boolean(*truth),
        Literal::Number(number) => Value::number(*number),
        Literal::String(text) => Value::string(text.clone()),
        Literal::BigInt(number) if Lin::exact(*number).is_none() => Value::of(kinds::BIGINT),
        Literal::BigInt(number) => Value { kinds: kinds::BIGINT, ..Value::number(*number) },
    }
}
