//! Calls of the program's own functions, which are inlined. A function that calls itself last becomes a loop.

use super::*;
use crate::frontend::ir::Element;

/// Other recursion is inlined this deep, which is enough to fold small inputs.
const DEEPEST_RECURSION: usize = 5;
const DEEPEST_CALL: usize = 300;

impl SymbolicExecutor<'_> {
    pub(super) fn closure(&mut self, function: FnId) -> Term {
        let closure = Object::Closure { function, frame: self.frame(), iterations: self.iterations.as_slice().into() };
        let (code, closure) = (&self.program[function], self.add_object(closure, None));
        let contents = if code.is_constructor && !code.is_class {
            let prototype = self.add_object(Object::Prototype, Some(self.record(&[("constructor", closure)])));
            self.record(&[("prototype", prototype)])
        } else {
            self.record(&[])
        };
        self.object(closure).into_iter().for_each(|(id, _)| self.set(Slot::Contents(id), contents));
        self.has_repeated_class |= code.is_class && !self.defined_classes.insert(function);
        closure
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
        let receiver = self.eval(object);
        if self.program.is_super_call(id) {
            let args = arguments(self);
            return self.call_super(object, receiver, &args, span);
        }
        let (private, key) = (self.program.private_name(key), self.eval(key));
        let name = self.terms.as_text(key).map(|name| String::from_utf16_lossy(&name)).unwrap_or_default();
        self.each_arm(receiver, span, &|this, receiver| {
            this.require_present(receiver, span);
            if let Some(builtin) = this.method_of(receiver, &name) {
                let args = arguments(this);
                return this.call_builtin(builtin, receiver, &args, span);
            }
            if name.parse() == Ok(M::Call) && this.leaves_to_functions(receiver, &name) {
                let args = arguments(this);
                let (own, rest) = args.split_first().unwrap_or((&Term::UNDEFINED, &[]));
                return this.call_value(receiver, *own, rest, span);
            }
            let function = match private {
                Some(name) => this.private_member(receiver, name, span),
                None => this.method_value(receiver, key, &name, span),
            };
            if let Some((_, Object::Builtin(Builtin::Static(Owner::Math, member)))) = this.object(function)
                && let (M::Max | M::Min, [Element { value, spread: true }]) = (member, args)
            {
                let list = this.eval(*value);
                return this.extreme_of(member, list, span);
            }
            let args = arguments(this);
            this.call_last(function, receiver, &args, is_tail, span)
        })
    }

    /// Only an object with properties has methods other than the built-in ones.
    fn method_value(&mut self, receiver: Term, key: Term, name: &str, span: Span) -> Term {
        self.require_seen(receiver, span);
        let has_members = matches!(self.object(receiver), Some((_, Object::Builtin(_))))
            || self.terms.kind(self.contents(receiver)).may_be(kinds::RECORD);
        if has_members || name.is_empty() {
            self.member(receiver, key, span)
        } else {
            self.unknown(format!("`{name}`"), span)
        }
    }

    /// `super(…)`, whose `callee` is the variable that holds the parent, or `super.name(…)`. `this` comes first.
    fn call_super(&mut self, callee: ExprId, function: Term, args: &[Term], span: Span) -> Term {
        let Some((&instance, args)) = args.split_first() else { return Term::UNDEFINED };
        if !matches!(self.program[callee].kind, Kind::Var(_)) {
            return self.call_value(function, instance, args, span);
        }
        self.initialise(function, instance, args, span);
        instance
    }

    fn call_last(&mut self, function: Term, receiver: Term, args: &[Term], is_tail: bool, span: Span) -> Term {
        let frame = self.frames[self.frame() as usize].clone();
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
        !code.has_closures && !code.is_class && !has_try
    }

    /// The one way in for a call, whether the program or a built-in makes it.
    pub(super) fn call_value(&mut self, function: Term, receiver: Term, args: &[Term], span: Span) -> Term {
        self.require_seen(function, span);
        self.each_arm(function, span, &|this, function| match this.object(function) {
            Some((_, Object::Closure { function: code, .. })) if this.program[code].is_class => {
                this.throw(Owner::TypeError, span)
            }
            Some((_, Object::Closure { function: code, .. })) if !this.program[code].is_async => {
                this.inline(function, receiver, args, span)
            }
            Some((_, Object::Builtin(builtin))) => this.call_builtin(builtin, receiver, args, span),
            _ => this.unknown(format!("the call {}", this.program.quote(span)), span),
        })
    }

    /// A built-in refuses a callback that is no function, even if it would never call it.
    pub(super) fn require_callable(&mut self, function: Term, span: Span) {
        self.require_seen(function, span);
        self.each_arm(function, span, &|this, function| match this.object(function) {
            Some((_, Object::Closure { .. })) => function,
            Some((_, Object::Builtin(builtin))) if intrinsics::is_function(builtin) => function,
            None if !this.terms.kind(function).may_be(kinds::OTHER) => this.throw(Owner::TypeError, span),
            _ => this.unknown("this callback", span),
        });
    }

    pub(super) fn inline(&mut self, closure: Term, receiver: Term, args: &[Term], span: Span) -> Term {
        let mark = self.jumps.len();
        self.enter(closure, receiver, args, span);
        self.join_jumps(Target::Return, mark, Term::UNDEFINED)
    }

    /// The caller of an entry awaits it, so it may be `async`.
    pub(super) fn enter_from_outside(&mut self, entry: Term, receiver: Term, args: &[Term], span: Span) {
        self.require_seen(entry, span);
        match self.object(entry) {
            Some((_, Object::Closure { function, .. })) if !self.program[function].is_class => {
                self.enter(entry, receiver, args, span);
            }
            _ => _ = self.unknown("a class or a value in place of a plain function", span),
        }
    }

    /// Runs a function's body, and leaves its returns among the jumps.
    fn enter(&mut self, closure: Term, receiver: Term, args: &[Term], span: Span) {
        let Some((_, Object::Closure { function, frame: parent, iterations })) = self.object(closure) else { return };
        let code = &self.program[function];
        let depth = self.stack.iter().filter(|frame| self.frames[**frame as usize].function == Some(function)).count();
        if depth >= DEEPEST_RECURSION {
            self.past_limit(format!("recursion, other than a tail call, more than {DEEPEST_RECURSION} deep"), span);
        } else if self.stack.len() > DEEPEST_CALL {
            self.past_limit(format!("a chain of more than {DEEPEST_CALL} calls"), span);
        } else if code.is_generator {
            self.unknown("a generator", span);
        }
        if !self.is_live() {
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
                this.join_jumps(Target::Again, mark, Term::UNDEFINED);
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
        // Sloppy code boxes a primitive receiver, and takes the global object for a missing one.
        let is_changed = code.this.is_some() && !code.is_strict && self.terms.kind(receiver).may_be(!kinds::OBJECT);
        let receiver = if is_changed { self.opaque("`this`") } else { receiver };
        bound.extend(code.this.map(|this| (this, receiver)));
        bound.extend(code.rest.map(|rest| (rest, self.new_array(args.get(code.params.len()..).unwrap_or_default()))));
        bound.extend(code.arguments.map(|all| (all, self.opaque("`arguments`"))));
        bound.into_iter().for_each(|(var, value)| self.assign(var, value, Assignment::Declares, span));
        self.block(&code.body[..code.prologue]);
    }
}
