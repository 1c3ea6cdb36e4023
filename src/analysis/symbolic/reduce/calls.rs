//! Calls of the program's own functions, which are inlined. A function that calls itself last becomes a loop.

use super::*;
use crate::analysis::data::text;
use crate::analysis::symbolic::kinds;
use crate::ir::{Assignment, Element, PROTO};

/// Other recursion is inlined this deep, which is enough to fold small inputs.
const DEEPEST_RECURSION: usize = 5;
const DEEPEST_CALL: usize = 300;

impl Reducer<'_> {
    pub(super) fn closure(&mut self, function: FnId) -> Term {
        let closure = Object::Closure {
            function,
            frame: *self.stack.last().unwrap_or(&0),
            iterations: self.iterations.as_slice().into(),
        };
        let code = &self.program[function];
        let prototype = (code.this.is_some() && !code.is_class).then(|| self.new_record());
        let names = prototype.iter().map(|_| text("prototype")).collect();
        self.add_object(closure, Some(self.terms.apply(Op::Record(names), prototype.as_slice())))
    }

    /// The value of `return expression`.
    pub(super) fn returned(&mut self, id: ExprId) -> Term {
        match &self.program[id].kind {
            Kind::Call { callee, args } if !matches!(self.patch, Some(Patch::Replace(at, _) | Patch::Offset(at, _)) if *at == id) =>
            {
                self.visited.insert(id);
                self.call_expression(id, *callee, args, true)
            }
            _ => self.eval(id),
        }
    }

    pub(super) fn call_expression(&mut self, id: ExprId, callee: ExprId, args: &[Element], is_tail: bool) -> Term {
        let span = self.program[id].span;
        let arguments = |this: &mut Self| {
            let mut values = this.arguments(args);
            if matches!(this.patch, Some(Patch::SwapArguments(patched)) if *patched == id) && values.len() > 1 {
                values.swap(0, 1);
            }
            values
        };
        let Kind::Member { object, key } = self.program[callee].kind else {
            let (function, args) = (self.eval(callee), arguments(self));
            return self.call_last(function, Term::UNDEFINED, &args, is_tail, span);
        };
        let (receiver, key) = (self.eval(object), self.eval(key));
        let name = self.terms.as_text(key).map(|name| String::from_utf16_lossy(&name)).unwrap_or_default();
        if let (Some((_, Object::Builtin(owner))), "max" | "min", [spread @ Element { spread: true, .. }]) =
            (self.object(receiver), &*name, args)
            && owner == "Math"
        {
            let list = self.eval(spread.value);
            return self.extreme_of(list, name == "max", span);
        }
        self.each_arm(receiver, span, &|this, receiver| {
            this.require_present(receiver, span);
            let is_record = this.terms.kind(this.contents(receiver)).kinds == kinds::RECORD;
            let has_members = match this.object(receiver) {
                Some((_, Object::Builtin(_) | Object::Closure { .. })) => !matches!(&*name, "call" | "apply" | "bind"),
                _ => is_record && name != "hasOwnProperty",
            };
            if has_members {
                let (function, args) = (this.member(receiver, key, span), arguments(this));
                return this.call_last(function, receiver, &args, is_tail, span);
            }
            let args = arguments(this);
            this.call_method(receiver, &name, &args, span)
        })
    }

    fn call_last(&mut self, function: Term, receiver: Term, args: &[Term], is_tail: bool, span: Span) -> Term {
        let frame = self.frames[*self.stack.last().unwrap_or(&0) as usize].clone();
        let Some(own) = frame.function.filter(|own| is_tail && frame.closure == function && self.can_loop(*own)) else {
            return self.call_value(function, receiver, args, span);
        };
        if frame.loops_on_tail_calls {
            self.bind(own, receiver, args, span);
            self.jump(Target::Again, Term::UNDEFINED, span);
        } else {
            self.tail_recursive.insert(own);
            self.path.conditions = None;
        }
        Term::UNDEFINED
    }

    /// Whether one frame can serve every tail call: nothing captures it, and nothing is waiting to catch.
    fn can_loop(&self, function: FnId) -> bool {
        let (code, mut has_try) = (&self.program[function], false);
        self.program.walk_block(&code.body, &mut |node| has_try |= matches!(node, Node::Stmt(Stmt::Try { .. })));
        !code.has_closures && !has_try
    }

    pub(super) fn call_value(&mut self, function: Term, receiver: Term, args: &[Term], span: Span) -> Term {
        self.each_arm(function, span, &|this, function| match this.object(function) {
            Some((_, Object::Closure { function: code, .. })) if !this.program[code].is_async => {
                let mark = this.jumps.len();
                this.enter(function, receiver, args, span);
                this.land(Target::Return, mark, Term::UNDEFINED)
            }
            Some((_, Object::Builtin(name))) => this.call_builtin(&name, receiver, args, span),
            Some((_, Object::Opaque(what))) => this.unknown(what, span),
            _ => this.unknown(format!("the call {}", this.program.quote(span)), span),
        })
    }

    /// Runs a function's body, and leaves its returns among the jumps.
    pub(super) fn enter(&mut self, closure: Term, receiver: Term, args: &[Term], span: Span) {
        let Some((_, Object::Closure { function, frame: parent, iterations })) = self.object(closure) else {
            self.unknown("an entry that is not a plain function", span);
            return;
        };
        let code = &self.program[function];
        let depth = self.stack.iter().filter(|frame| self.frames[**frame as usize].function == Some(function)).count();
        if depth >= DEEPEST_RECURSION || self.stack.len() > DEEPEST_CALL {
            self.unknown("recursion that is not a tail call", span);
            return;
        }
        if code.is_generator || (code.is_class && receiver == Term::UNDEFINED) {
            self.unknown("a generator or a class, called as a function", span);
            return;
        }
        let is_stale = !self.iterations.starts_with(&iterations);
        let end = code.span.between(code.span.range.end.saturating_sub(1), code.span.range.end);
        let run = |this: &mut Self| {
            let loops = this.tail_recursive.contains(&function);
            this.stack.push(this.frames.len() as u32);
            this.frames.push(Frame { function: Some(function), parent, closure, is_stale, loops_on_tail_calls: loops });
            this.bind(function, receiver, args, span);
            let mut body = |this: &mut Self, _: &mut dyn FnMut(&mut Self, Term)| {
                let mark = this.jumps.len();
                this.block(&code.body[code.prologue..]);
                this.jump(Target::Return, Term::UNDEFINED, end);
                this.land(Target::Again, mark, Term::UNDEFINED);
            };
            if loops {
                this.repeat(None, code.name_span, &mut body)
            } else {
                body(this, &mut |_, _| {})
            }
            this.stack.pop();
            loops == this.tail_recursive.contains(&function)
        };
        if !self.attempt(run) {
            run(self);
        }
    }

    fn bind(&mut self, function: FnId, receiver: Term, args: &[Term], span: Span) {
        let code = &self.program[function];
        let mut bound: Vec<_> = code
            .params
            .iter()
            .enumerate()
            .map(|(at, param)| (*param, args.get(at).copied().unwrap_or(Term::UNDEFINED)))
            .collect();
        // In sloppy mode a missing receiver is the global object.
        let receiver = if receiver == Term::UNDEFINED && code.this.is_some() {
            self.add_object(Object::Opaque("`this`".into()), None)
        } else {
            receiver
        };
        bound.extend(code.this.map(|this| (this, receiver)));
        bound.extend(code.rest.map(|rest| (rest, self.new_array(args.get(code.params.len()..).unwrap_or_default()))));
        bound.extend(code.arguments.map(|all| (all, self.add_object(Object::Opaque("`arguments`".into()), None))));
        bound.into_iter().for_each(|(var, value)| self.assign(var, value, Assignment::Declares, span));
        self.block(&code.body[..code.prologue]);
    }

    pub(super) fn new_array(&mut self, items: &[Term]) -> Term {
        self.add_object(Object::Data, Some(self.terms.apply(Op::Array, items)))
    }

    pub(super) fn construct(&mut self, class: Term, args: &[Term], span: Span) -> Term {
        let prototype = match self.object(class) {
            Some((_, Object::Builtin(name))) => return self.construct_builtin(&name, args, span),
            Some((_, Object::Closure { .. })) => self.own_field(class, &text("prototype")),
            _ => None,
        };
        let Some(prototype) = prototype else { return self.unknown(self.program.quote(span), span) };
        let instance = self.new_record();
        self.define(instance, self.terms.string(PROTO), prototype, span);
        let returned = self.call_value(class, instance, args, span);
        if self.terms.kind(returned).may_be(kinds::OBJECT) {
            self.unknown("a constructor that returns an object", span)
        } else {
            instance
        }
    }
}
