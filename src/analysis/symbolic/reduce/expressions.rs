//! Expressions.

use super::calls::Position;
use super::*;
use crate::frontend::ir::{Element, Literal, NEW_TARGET, Property, UnaryOp};

impl SymbolicExecutor<'_> {
    pub(super) fn test(&mut self, id: ExprId) -> Term {
        let value = self.eval(id);
        self.truth(value, self.program[id].span)
    }

    pub(super) fn truth(&mut self, value: Term, span: Span) -> Term {
        if let Some(number) = self.big(value) {
            return Term(u32::from(number != 0));
        }
        self.require_seen(value, span);
        self.terms.truthy(value)
    }

    pub(super) fn eval(&mut self, id: ExprId) -> Term {
        self.spend(self.program[id].span);
        if !self.is_live() {
            return Term::UNDEFINED;
        }
        self.visited.insert(id);
        if matches!(self.patch, Some(Patch::Omit(patched)) if *patched == id) {
            return Term::UNDEFINED;
        }
        let value = self.unpatched(id);
        match self.patch {
            Some(Patch::Replace(patched, data)) if *patched == id => self.terms.constant(data),
            Some(Patch::Offset(patched, by)) if *patched == id => self.terms.offset(value, *by),
            _ => value,
        }
    }

    fn unpatched(&mut self, id: ExprId) -> Term {
        let (program, terms) = (self.program, self.terms);
        let span = program[id].span;
        match &program[id].kind {
            Kind::Literal(literal) => match literal {
                Literal::Undefined => Term::UNDEFINED,
                Literal::Null => Term::NULL,
                Literal::Bool(truth) => Term(u32::from(*truth)),
                Literal::Number(number) => terms.number(*number),
                Literal::String(text) => terms.string(text),
                Literal::BigInt(rounded) => self.big_literal(*rounded, span),
            },
            Kind::Regex { pattern, flags } => match self.patch {
                Some(Patch::Flags(patched, other)) if *patched == id => {
                    self.regex_literal(pattern.clone(), other.clone())
                }
                _ => self.regex_literal(pattern.clone(), flags.clone()),
            },
            Kind::Var(var) => self.variable(*var, span),
            Kind::Global(name) => self.global(name, span),
            Kind::Function(function) => self.closure(*function),
            Kind::Array(elements) => self.array_literal(elements, span),
            Kind::Object(properties) => self.record_literal(properties, span),
            Kind::Member { object, key } => {
                let (private, object, key) = (program.private_name(*key), self.eval(*object), self.eval(*key));
                match private {
                    Some(name) => self.private_member(object, name, span),
                    None => self.member(object, key, span),
                }
            }
            Kind::Item { source, position } => {
                let source = self.eval(*source);
                self.each_arm(source, span, &|this, source| this.item(source, *position, span))
            }
            Kind::SetVar { var, value, how } => {
                let value = self.eval(*value);
                self.assign(*var, value, *how, span);
                value
            }
            Kind::SetMember { object, key: name, value, how } => {
                let (object, key, value) = (self.eval(*object), self.eval(*name), self.eval(*value));
                match program.private_name(*name) {
                    _ if *how == Assignment::Declares => self.define(object, *name, key, value, span),
                    Some(private) => self.set_private(object, private, value, span),
                    None => self.set_member(object, key, Some(value), span),
                }
                value
            }
            Kind::Delete { object, key } => {
                let (object, key) = (self.eval(*object), self.eval(*key));
                self.set_member(object, key, None, span);
                Term::TRUE
            }
            Kind::Unary(op, operand) => {
                let operand = self.eval(*operand);
                self.big_unary(*op, operand).unwrap_or_else(|| self.unary(*op, operand, span))
            }
            Kind::Binary(BinaryOp::In, key, object) if let Some(name) = program.private_name(*key) => {
                let object = self.eval(*object);
                self.is_branded(object, name, span)
            }
            Kind::Binary(op, left, right) => {
                let op = if let Some(Patch::Operator(patched, other)) = self.patch
                    && *patched == id
                {
                    *other
                } else {
                    *op
                };
                let left = self.eval(*left);
                let goes_on = match op {
                    BinaryOp::LogicalAnd => self.truth(left, span),
                    BinaryOp::LogicalOr => terms.not(self.truth(left, span)),
                    BinaryOp::NullishCoalescing if self.big(left).is_some() => Term::FALSE,
                    BinaryOp::NullishCoalescing => self.unary(UnaryOp::IsNullish, left, span),
                    _ => {
                        let value = self.eval(*right);
                        let big = self.big_binary(op, [left, value], *right);
                        return big.unwrap_or_else(|| self.binary(op, left, value, span));
                    }
                };
                self.either(goes_on, |this| this.eval(*right), |_| left)
            }
            Kind::Conditional(test, then, otherwise) => {
                let condition = self.test(*test);
                self.either(condition, |this| this.eval(*then), |this| this.eval(*otherwise))
            }
            Kind::Call { callee, args } => self.call_expression(id, *callee, args, Position::Inner),
            Kind::New { callee, args } => {
                let (class, args) = (self.eval(*callee), self.arguments(args));
                self.construct(class, &args, span)
            }
            Kind::Sequence(steps) => steps.iter().fold(Term::UNDEFINED, |_, step| self.eval(*step)),
            Kind::Await(promise) => {
                let promise = self.eval_at(*promise, Position::Awaited);
                self.wait_for(promise, span)
            }
            Kind::Yield(_) => self.unknown("a generator", span),
            Kind::Opaque(what)
                if what == NEW_TARGET
                    && let Some(class) = self.new_target(span) =>
            {
                class
            }
            Kind::Opaque(what) => self.give_up(Obstacle::new(program.cause_of_opaque(id), what), span),
        }
    }

    /// What an array pattern finds at one position.
    fn item(&mut self, source: Term, position: u32, span: Span) -> Term {
        let (terms, sequence) = (self.terms, self.iterable(source, span));
        let (sequence, index) = (self.contents(sequence), terms.number(position.into()));
        let read = |this: &mut Self| {
            this.note_read(sequence, Some(index), span);
            terms.apply(Op::Element, &[sequence, index])
        };
        self.either(terms.is_index(sequence, index), read, |_| Term::UNDEFINED)
    }

    fn unary(&mut self, op: UnaryOp, operand: Term, span: Span) -> Term {
        let terms = self.terms;
        self.require_seen(operand, span);
        match op {
            UnaryOp::Not => terms.not(terms.truthy(operand)),
            UnaryOp::IsNullish => terms.is_nullish(operand),
            UnaryOp::TypeOf => self.each_arm(operand, span, &|this, value| match this.object(value) {
                Some((_, Object::Closure { .. })) => terms.string("function"),
                Some((_, Object::Builtin(builtin))) if intrinsics::is_function(builtin) => terms.string("function"),
                Some(_) => terms.string("object"),
                None => terms.apply(Op::TypeOf, &[value]),
            }),
            _ => {
                let number = self.number(operand, span);
                match op {
                    UnaryOp::Negate => terms.apply(Op::Negate, &[number]),
                    UnaryOp::BitNot => terms.arithmetic(BinaryOp::BitXor, number, terms.number(-1.0)),
                    _ => number,
                }
            }
        }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Term, right: Term, span: Span) -> Term {
        let terms = self.terms;
        let is_nullish = |value| !terms.kind(value).may_be(!kinds::NULLISH);
        match op {
            BinaryOp::NotEqEq => terms.not(self.binary(BinaryOp::EqEqEq, left, right, span)),
            BinaryOp::NotEq => terms.not(self.binary(BinaryOp::EqEq, left, right, span)),
            BinaryOp::EqEq if is_nullish(left) || is_nullish(right) => {
                self.unary(UnaryOp::IsNullish, if is_nullish(left) { right } else { left }, span)
            }
            BinaryOp::EqEqEq => self.identical(left, right, span),
            BinaryOp::In => self.has(right, left, span),
            BinaryOp::InstanceOf => self.is_instance(left, right, span),
            _ => {
                let (left, right) = (self.operand(left, span), self.operand(right, span));
                match op {
                    BinaryOp::EqEq
                        if terms.kind(left).may_be(kinds::OBJECT) && terms.kind(right).may_be(kinds::OBJECT) =>
                    {
                        self.unknown("whether two objects are the same one", span)
                    }
                    BinaryOp::EqEq => terms.apply(Op::LooselyEqual, &[left, right]),
                    BinaryOp::Lt => terms.less(left, right),
                    BinaryOp::Gt => terms.less(right, left),
                    BinaryOp::LtEq => terms.at_most(left, right),
                    BinaryOp::GtEq => terms.at_most(right, left),
                    BinaryOp::Div => self.divide(left, right, span),
                    _ => terms.arithmetic(op, left, right),
                }
            }
        }
    }

    pub(super) fn arguments(&mut self, elements: &[Element]) -> Vec<Term> {
        let mut values = Vec::new();
        for element in elements {
            let (value, span) = (self.eval(element.value), self.program[element.value].span);
            if !element.spread {
                values.push(value);
                continue;
            }
            let sequence = self.iterable(value, span);
            match self.elements(sequence) {
                Some(elements) => values.extend(elements),
                None => drop(self.unknown("a spread of unknown length", span)),
            }
        }
        values
    }

    fn array_literal(&mut self, elements: &[Element], span: Span) -> Term {
        let mut contents = self.terms.apply(Op::Array, &[]);
        let mut plain = Vec::new();
        for element in elements {
            let value = self.eval(element.value);
            if element.spread {
                contents = self.append(contents, self.terms.apply(Op::Array, &std::mem::take(&mut plain)), span);
                let more = self.each_arm(value, span, &|this, value| {
                    let sequence = this.iterable(value, span);
                    this.as_array(sequence)
                });
                contents = self.append(contents, more, span);
            } else {
                plain.push(value);
            }
        }
        let contents = self.append(contents, self.terms.apply(Op::Array, &plain), span);
        self.add_object(Object::Data, Some(contents))
    }

    fn record_literal(&mut self, properties: &[Property], span: Span) -> Term {
        let record = self.new_record();
        for property in properties {
            match *property {
                Property::Spread(source) => {
                    let source = self.eval(source);
                    self.each_field(source, span, &|this, key, value| {
                        this.with_name(key, span, &|this, name| this.edit_record(record, name, Some(value), span));
                    });
                }
                Property::Value(name, value) => {
                    let key = self.key(name);
                    let value = self.eval(value);
                    self.define(record, name, key, value, span);
                }
                Property::Getter(name, function) | Property::Setter(name, function) => {
                    let (key, function) = (self.key(name), self.eval(function));
                    let accessor = self.new_accessor(record, key, function, matches!(property, Property::Getter(..)));
                    self.define(record, name, key, accessor, span);
                }
            }
        }
        record
    }

    /// A literal converts each key before it evaluates the value.
    fn key(&mut self, id: ExprId) -> Term {
        let key = self.eval(id);
        self.operand(key, self.program[id].span)
    }
}
