//! Expressions and variables.

use super::*;
use crate::analysis::symbolic::kinds;
use crate::ir::{Assignment, Element, Literal, Property, UnaryOp, VarKind};

impl Reducer<'_> {
    pub(super) fn test(&mut self, id: ExprId) -> Term {
        let value = self.eval(id);
        self.truth(value, self.program[id].span)
    }

    pub(super) fn truth(&mut self, value: Term, span: Span) -> Term {
        self.require_seen(value, span);
        self.terms.truthy(value)
    }

    /// An opaque value may be passed around, but not looked at.
    fn require_seen(&mut self, value: Term, span: Span) {
        if self.terms.kind(value).may_be(kinds::OTHER)
            && self.refs_in(value).iter().any(|id| matches!(self.objects[*id as usize], Object::Opaque(_)))
        {
            self.each_arm(value, span, &|this, arm| match this.object(arm) {
                Some((_, Object::Opaque(what))) => this.unknown(what, span),
                _ => Term::UNDEFINED,
            });
        }
    }

    pub(super) fn eval(&mut self, id: ExprId) -> Term {
        self.spend(self.program[id].span);
        if !self.is_live() {
            return Term::UNDEFINED;
        }
        self.visited.insert(id);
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
                Literal::BigInt(_) => self.unknown("a BigInt", span),
            },
            Kind::Regex { pattern, flags } => {
                self.add_object(Object::Regex { source: pattern.clone(), flags: flags.clone() }, None)
            }
            Kind::Var(var) => self.variable(*var, span),
            Kind::Global(name) => self.builtin(name),
            Kind::Function(function) => self.closure(*function),
            Kind::Array(elements) => self.array_literal(elements, span),
            Kind::Object(properties) => self.record_literal(properties, span),
            Kind::Member { object, key } => {
                let (object, key) = (self.eval(*object), self.eval(*key));
                self.member(object, key, span)
            }
            Kind::Item { source, position } => {
                let (source, index) = (self.eval(*source), terms.number((*position).into()));
                self.each_arm(source, span, &|this, source| {
                    let sequence = this.iterable(source, span);
                    let sequence = this.contents(sequence);
                    let exists = terms.is_index(sequence, index);
                    this.either(
                        exists,
                        |this| {
                            (this.note_read(sequence, Some(index), span), terms.apply(Op::Element, &[sequence, index]))
                                .1
                        },
                        |_| Term::UNDEFINED,
                    )
                })
            }
            Kind::SetVar { var, value, how } => {
                let value = self.eval(*value);
                self.assign(*var, value, *how, span);
                value
            }
            Kind::SetMember { object, key, value, .. } => {
                let (object, key, value) = (self.eval(*object), self.eval(*key), self.eval(*value));
                self.set_member(object, key, Some(value), span);
                value
            }
            Kind::Delete { object, key } => {
                let (object, key) = (self.eval(*object), self.eval(*key));
                self.set_member(object, key, None, span);
                Term::TRUE
            }
            Kind::Unary(op, operand) => {
                let operand = self.eval(*operand);
                self.unary(*op, operand, span)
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
                    BinaryOp::NullishCoalescing => self.unary(UnaryOp::IsNullish, left, span),
                    _ => {
                        let right = self.eval(*right);
                        return self.binary(op, left, right, span);
                    }
                };
                self.either(goes_on, |this| this.eval(*right), |_| left)
            }
            Kind::Conditional(test, then, otherwise) => {
                let condition = self.test(*test);
                self.either(condition, |this| this.eval(*then), |this| this.eval(*otherwise))
            }
            Kind::Call { callee, args } => self.call_expression(id, *callee, args, false),
            Kind::New { callee, args } => {
                let (class, args) = (self.eval(*callee), self.arguments(args));
                self.construct(class, &args, span)
            }
            Kind::Sequence(steps) => steps.iter().fold(Term::UNDEFINED, |_, step| self.eval(*step)),
            Kind::Await(_) => self.unknown("`await`", span),
            Kind::Yield(_) => self.unknown("a generator", span),
            Kind::Opaque(what) => self.unknown(what, span),
        }
    }

    fn slot_of(&self, var: VarId) -> Slot {
        let mut frame = *self.stack.last().unwrap_or(&0);
        while frame != 0 && self.frames[frame as usize].function != self.program[var].owner {
            frame = self.frames[frame as usize].parent;
        }
        Slot::Var(frame, var)
    }

    fn is_stale(&self, var: VarId) -> bool {
        let Slot::Var(home, _) = self.slot_of(var) else { return false };
        let mut between = self.stack.iter().rev().take_while(|frame| **frame != home);
        self.program[var].per_iteration
            && self.program[var].captured
            && between.any(|frame| self.frames[*frame as usize].is_stale)
    }

    pub(super) fn variable(&mut self, var: VarId, span: Span) -> Term {
        match self.get(self.slot_of(var)).filter(|_| !self.is_stale(var)) {
            Some(value) => value,
            None => self.unknown(format!("the value of `{}`", self.program[var].name), span),
        }
    }

    pub(super) fn assign(&mut self, var: VarId, value: Term, how: Assignment, span: Span) {
        let (info, slot) = (&self.program[var], self.slot_of(var));
        let unit = &self.program[info.span.unit];
        let is_strict = || {
            !unit.exports.is_empty()
                || ["use strict", "import ", "class "].iter().any(|word| unit.source.text.contains(word))
        };
        // An undeclared name that a loop sets first would be lost between iterations.
        let is_undeclared = info.kind == VarKind::Undeclared
            && (is_strict() || (!self.iterations.is_empty() && self.get(slot).is_none()));
        let is_early = info.kind == VarKind::Mutable && self.get(slot).is_none();
        match how {
            _ if !self.is_live() => {}
            Assignment::Declares => self.set(slot, value),
            _ if info.kind == VarKind::Const => self.throw("TypeError", span),
            _ if is_undeclared || is_early || self.is_stale(var) => {
                _ = self.unknown(format!("the assignment to `{}`", info.name), span)
            }
            _ => self.set(slot, value),
        }
    }

    fn unary(&mut self, op: UnaryOp, operand: Term, span: Span) -> Term {
        let terms = self.terms;
        self.require_seen(operand, span);
        match op {
            UnaryOp::Not => terms.not(terms.truthy(operand)),
            UnaryOp::IsNullish => terms.is_nullish(operand),
            UnaryOp::TypeOf => self.each_arm(operand, span, &|this, value| match this.object(value) {
                Some((_, Object::Closure { .. })) => terms.string("function"),
                Some((_, Object::Builtin(_))) => this.unknown("`typeof` of a built-in", span),
                Some(_) => terms.string("object"),
                None => terms.apply(Op::TypeOf, &[value]),
            }),
            _ => {
                let number = terms.apply(Op::ToNumber, &[self.operand(operand, span)]);
                match op {
                    UnaryOp::Negate => terms.apply(Op::Negate, &[number]),
                    UnaryOp::BitNot => terms.arithmetic(BinaryOp::BitXor, number, terms.number(-1.0)),
                    _ => number,
                }
            }
        }
    }

    /// A value about to be converted. Objects with methods of their own could convert in any way.
    pub(super) fn operand(&mut self, value: Term, span: Span) -> Term {
        if !self.terms.kind(value).may_be(kinds::OTHER) {
            return value;
        }
        self.each_arm(value, span, &|this, value| match this.snapshot(value) {
            Some(plain) if !this.terms.kind(plain).may_be(kinds::OTHER) => plain,
            _ => this.unknown("the conversion of this object", span),
        })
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
            BinaryOp::EqEqEq => {
                self.require_seen(left, span);
                self.require_seen(right, span);
                if !terms.kind(left).may_be(kinds::OBJECT) || !terms.kind(right).may_be(kinds::OBJECT) {
                    return terms.identical(left, right);
                }
                self.each_arm(left, span, &|this, left| {
                    this.each_arm(right, span, &|this, right| match (this.object(left), this.object(right)) {
                        (Some((_, Object::Builtin(first))), Some((_, Object::Builtin(second)))) => {
                            Term(u32::from(first == second))
                        }
                        (Some((first, _)), Some((second, _)))
                            if !this.sealed.contains(&first) && !this.sealed.contains(&second) =>
                        {
                            Term(u32::from(first == second))
                        }
                        (None, None)
                            if terms.kind(left).kinds == kinds::DATA || terms.kind(right).kinds == kinds::DATA =>
                        {
                            terms.identical(left, right)
                        }
                        _ if terms.kind(left).may_be(kinds::OBJECT) && terms.kind(right).may_be(kinds::OBJECT) => {
                            this.unknown("the identity of objects", span)
                        }
                        _ => terms.identical(left, right),
                    })
                })
            }
            BinaryOp::In => self.has(right, left, span),
            BinaryOp::InstanceOf => self.unknown("`instanceof`", span),
            _ => {
                let (left, right) = (self.operand(left, span), self.operand(right, span));
                match op {
                    BinaryOp::EqEq
                        if terms.kind(left).may_be(kinds::OBJECT) && terms.kind(right).may_be(kinds::OBJECT) =>
                    {
                        self.unknown("the identity of objects", span)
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
                    self.copy_fields(record, source, span);
                }
                Property::Value(key, value) => {
                    let (key, value) = (self.eval(key), self.eval(value));
                    self.set_member(record, key, Some(value), span);
                }
                Property::Getter(key, _) | Property::Setter(key, _) => {
                    // The accessor is not followed, but the object's other members are.
                    let (key, accessor) =
                        (self.eval(key), self.add_object(Object::Opaque(objects::ACCESSOR.into()), None));
                    self.define(record, key, accessor, span);
                }
            }
        }
        record
    }
}
