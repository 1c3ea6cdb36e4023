//! Expressions.

use super::log::*;
use super::machine::{Machine, Target};
use super::properties::{FEW_KEYS, key_count};
use super::state::Key;
use super::value::{Value, kinds, taint};
use crate::analysis::builtins::Shape;
use crate::analysis::interval::Interval;
use crate::analysis::linear::Lin;
use crate::ir::{Atom, BinaryOp, Element, ExprId, FnId, Kind, Literal, Node, Property, Span, UnaryOp, VarId};

/// The elements of a longer array literal, or the fields of a larger object, are not told apart.
const MOST_SEPARATE: usize = 64;

impl Machine<'_> {
    pub fn eval(&mut self, id: ExprId) -> Value {
        // Whatever is done on a long path costs more, now and when its facts are read.
        self.spend(1 + self.state.facts.len() / 16);
        self.state.live &= self.fuel > 0;
        if !self.state.live {
            return Value::default();
        }
        let program = self.program;
        let span = program[id].span;
        match &program[id].kind {
            Kind::Literal(literal) => constant(literal),
            Kind::Regex { pattern, flags } => {
                self.regex(&Value::string(pattern.clone()), &Value::string(flags.clone()), span)
            }
            Kind::Var(var) => self.variable(*var, span),
            Kind::Global(name) => self.builtin(name),
            Kind::Function(function) => self.closure(*function, span),
            Kind::Array(elements) => {
                let elements = self.arguments(elements);
                self.array(&elements, span, 0)
            }
            Kind::Object(properties) => self.record_literal(properties, span),
            Kind::Member { object, key } => {
                let (object, key) = (self.eval(*object), self.eval(*key));
                self.member(&object, &key, span)
            }
            Kind::Item { source, position } => {
                let source = self.eval(*source);
                match source.objects().all(|object| self.is_list(object)) {
                    true => self.member(&source, &Value::number((*position).into()), span),
                    false => self.elements(&source, span).or_undefined(),
                }
            }
            Kind::SetVar { var, value, how } => {
                let value = self.eval(*value);
                self.assign(*var, value, *how, span)
            }
            Kind::SetMember { object, key, value, how } => {
                let (object, key, value) = (self.eval(*object), self.eval(*key), self.eval(*value));
                self.set_member(&object, &key, value.clone(), *how, span);
                value
            }
            Kind::Delete { object, key } => {
                let (object, key) = (self.eval(*object), self.eval(*key));
                self.delete(&object, &key, span);
                Value::of(kinds::BOOL)
            }
            Kind::Unary(UnaryOp::Not | UnaryOp::IsNullish, _) => self.truth_value(id),
            Kind::Unary(op, operand) => {
                let operand = self.eval(*operand);
                self.unary(*op, operand, span)
            }
            Kind::Binary(op, left, right) if op.may_short_circuit() => self.short_circuit(*op, *left, *right),
            Kind::Binary(op, ..) if super::branches::is_test(*op) => self.truth_value(id),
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
            Kind::Call { callee, args } => self.call_expression(*callee, args, span),
            Kind::New { callee, args } => {
                let (class, args) = (self.eval(*callee), self.arguments(args));
                self.construct(&class, &args, span)
            }
            Kind::Sequence(steps) => steps.iter().fold(Value::default(), |_, step| self.eval(*step)),
            Kind::Await(promise) => self.wait_for(*promise, span),
            Kind::Yield(yielded) => {
                let value = self.arguments(&[*yielded]).rest(0);
                if let Some(sink) = self.stack.last().and_then(|activation| activation.yields) {
                    self.initialise(sink, Key::Items, value, span);
                }
                // The caller need not come back for more.
                self.is_interleaved = true;
                let unlikely = (self.stack.len() > 1).then_some(true);
                let abandoned = self.split_on(None, None, Test { unlikely, ..Test::default() });
                self.leave(Target::Return, abandoned);
                Value::undefined().tainted(taint::LOOSE)
            }
            Kind::Opaque(what) => {
                // What is not reduced may use any variable in scope.
                let scope = Value::object(self.frame());
                let sees_scope = self.stack.last().is_some();
                self.unknown(what.clone(), &[&scope][..usize::from(sees_scope)], span)
            }
        }
    }

    fn truth_value(&mut self, test: ExprId) -> Value {
        let failed = self.branch(test);
        self.merge(Value::boolean(true), failed, Value::boolean(false))
    }

    fn short_circuit(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> Value {
        let value = self.eval(left);
        let (kept, done) = if op == BinaryOp::NullishCoalescing {
            (value.narrowed(!kinds::NULLISH, true), self.branch_on_nullish(&value, Some(left)))
        } else {
            let failed = self.branch_on_truth(&value, Some(left));
            match op {
                BinaryOp::LogicalAnd => (self.falsy_part(&value), failed),
                _ => (value.narrowed(!kinds::NULLISH, true), std::mem::replace(&mut self.state, failed)),
            }
        };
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
                let held = value.objects().chain(value.texts.iter().copied());
                self.log.holdings.extend(held.map(|held| (closure, held, false)));
            }
        }
    }

    pub fn closure(&mut self, function: FnId, span: Span) -> Value {
        let scope = self.stack.last().map(|activation| activation.frame);
        let object = self.allocate(ObjectKind::Closure { function, scope }, span, 0);
        self.log.holdings.extend(scope.map(|frame| (object, frame, false)));
        self.record(span, What::Creates { object, length: Lin::default() });
        if self.region != RegionId::ROOT {
            self.keep_copies_of_iteration(object, function);
        }
        let code = &self.program[function];
        if code.this.is_some() && !code.is_class {
            let prototype = self.allocate(ObjectKind::Data(Shape::Record), span, 1);
            self.initialise(object, Key::Name("prototype".into()), Value::object(prototype), span);
        }
        Value::object(object)
    }

    pub fn regex(&mut self, pattern: &Value, flags: &Value, span: Span) -> Value {
        let regex = self.create(Shape::Regex, Lin::default(), span, 0);
        for object in regex.objects() {
            self.initialise(object, Key::Name("source".into()), pattern.clone(), span);
            self.initialise(object, Key::Name("flags".into()), flags.clone(), span);
            self.initialise(object, Key::Name("lastIndex".into()), Value::number(0.0), span);
        }
        regex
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
        let mut size = self.size(source, span);
        if source.is(kinds::STRING) && source.alphabet.high >= 55_296.0 {
            size = self.about(&size);
        }
        let is_short = source
            .only_object()
            .is_some_and(|object| self.state.get(object, &Key::Items).is_none() && self.is_list(object));
        if let Some(count @ 0..=16) = size.as_constant().filter(|_| is_short) {
            return (0..count).for_each(|at| into.push(self.member(source, &Value::number(at as f64), span)));
        }
        self.work("...", source, size.clone(), Work::Scan, span);
        into.spread_from = source.only_object().filter(|_| into.more.is_none());
        let (element, count) = into.more.take().unwrap_or_default();
        into.more = Some((element.join(&self.elements(source, span)), count + size));
        into.taint |= source.taint & taint::MAIN;
    }

    pub fn array(&mut self, elements: &Arguments, span: Span, part: u64) -> Value {
        let mut array = self.create(Shape::Array, elements.count(), span, part);
        let separate = elements.more.is_none() && elements.fixed.len() <= MOST_SEPARATE;
        for object in array.objects() {
            self.loads_all(object, elements, span);
            for (at, element) in
                (0..).zip(elements.fixed.iter().chain(elements.more.iter().map(|(element, _)| element)))
            {
                self.initialise(object, if separate { Key::Index(at) } else { Key::Items }, element.clone(), span);
            }
        }
        array.taint |= elements.taint;
        array
    }

    fn record_literal(&mut self, properties: &[Property], span: Span) -> Value {
        let mut parts = Vec::new();
        for property in properties {
            parts.push(match *property {
                Property::Spread(source) => (Value::default(), self.eval(source)),
                Property::Value(key, value) | Property::Getter(key, value) | Property::Setter(key, value) => {
                    (self.eval(key), self.eval(value))
                }
            });
        }
        let record = self.create(Shape::Record, Lin::default(), span, 0);
        let Some(object) = record.only_object() else { return record };
        if properties.is_empty() {
            return Value { measure: Some(Lin::default()), range: Interval::point(0.0), ..record };
        }
        let names: Vec<Option<Atom>> = parts.iter().map(|(key, _)| self.name_of(key)).collect();
        let (first_event, was_resized, mut size) = (self.log.events.len(), self.log[object].resized, Lin::default());
        for (at, (property, (key, value))) in properties.iter().zip(parts).enumerate() {
            let name = self.name_of(&key).filter(|_| properties.len() <= 4 * MOST_SEPARATE);
            match (property, name) {
                (Property::Spread(_), _) => {
                    if names[..at].iter().any(Option::is_some) {
                        self.mark_keyed(object);
                    }
                    size = size + self.size_quietly(&value, span);
                    self.copy_properties(
                        &record,
                        &value,
                        &names[at..].iter().flatten().cloned().collect::<Vec<_>>(),
                        span,
                    );
                }
                (Property::Value(..), Some(name)) => self.initialise(object, Key::Name(name), value, span),
                (Property::Getter(..), Some(name)) => self.initialise(object, Key::Getter(name), value, span),
                (Property::Setter(..), Some(name)) => self.initialise(object, Key::Setter(name), value, span),
                (Property::Value(..), None) => {
                    let is_varied = key_count(&key) > FEW_KEYS * 32.0 && key.taint & taint::LOOSE == 0;
                    size = size + self.symbol(Source::Derived, Interval::whole(0.0, 1.0), !is_varied);
                    self.put_by_key(object, &key, value, span);
                }
                (_, None) => drop(self.unknown("an accessor with a computed name".into(), &[&record], span)),
            }
        }
        let is_extension = matches!(properties, [Property::Spread(_), Property::Value(..)]) && names[1].is_none();
        if !is_extension || !size.is_small() || self.is_loose(&size) {
            return record;
        }
        // `{ ...all, [key]: value }` carries its size along, as an array that is never resized does.
        let mut own = self.log.events.split_off(first_event);
        own.retain(|event| !matches!(event.what, What::Grows { object: grown, .. } if grown == object));
        self.log.events.extend(own);
        self.record(span, What::Creates { object, length: size.clone() });
        self.revisions -= u32::from(!was_resized);
        self.log.object_mut(object).resized = was_resized;
        Value { measure: Some(size), range: Interval::LENGTHS, ..record }
    }

    pub fn work(&mut self, name: &str, subject: &Value, size: Lin, kind: Work, span: Span) {
        if size.as_constant().is_none() {
            self.record(span, What::Work { name: name.into(), size, kind, over: self.sequence(subject) });
        }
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
    pub taint: u8,
}

impl Arguments {
    pub fn of(values: impl IntoIterator<Item = Value>) -> Self {
        Self { fixed: values.into_iter().collect(), ..Self::default() }
    }

    fn push(&mut self, value: Value) {
        match &mut self.more {
            Some((any, count)) => (*any, *count, self.spread_from) = (any.join(&value), &*count + 1, None),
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
        Literal::BigInt(number) => Value { kinds: kinds::BIGINT, ..Value::number(*number) },
    }
}
