//! Calls of the program's own functions, which are inlined. A function that calls itself last becomes a loop.

use super::*;
use crate::frontend::ir::Element;

/// Other recursion is inlined this deep, which is enough to fold small inputs.
const DEEPEST_RECURSION: usize = 5;
const DEEPEST_CALL: usize = 300;

/// What is done with the result of a call.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Position {
    Inner,
    Returned,
    Awaited,
}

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

    /// The value of an expression that is returned or awaited.
    pub(super) fn eval_at(&mut self, id: ExprId, position: Position) -> Term {
        match &self.program[id].kind {
            Kind::Call { callee, args } if !matches!(self.patch, Some(Patch::Replace(at, _) | Patch::Offset(at, _)) if *at == id) =>
            {
                self.visited.insert(id);
                self.call_expression(id, *callee, args, position)
            }
            _ => self.eval(id),
        }
    }

    pub(super) fn call_expression(&mut self, id: ExprId, callee: ExprId, args: &[Element], position: Position) -> Term {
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
            return self.call_last(function, Term::UNDEFINED, &args, position, span);
        };
        // Nothing runs between a call and a `then` on its result, if the callbacks are written in place.
        let is_chained = self.is_awaited(position)
            && self.program.key_name(key).is_some_and(|name| matches!(name.parse(), Ok(M::Then | M::Catch)))
            && args.iter().all(|arg| !arg.spread && matches!(self.program[arg.value].kind, Kind::Function(_)));
        let receiver = if is_chained { self.eval_at(object, Position::Awaited) } else { self.eval(object) };
        if self.program.is_super_call(id) {
            let args = arguments(self);
            return self.call_super(object, receiver, &args, span);
        }
        let (private, key) = (self.program.private_name(key), self.eval(key));
        let name = self.terms.as_text(key).map(|name| String::from_utf16_lossy(&name)).unwrap_or_default();
        self.each_arm(receiver, span, &|this, receiver| {
            this.require_present(receiver, span);
            if name.parse() == Ok(M::ToString)
                && args.is_empty()
                && let Some(number) = this.big(receiver)
            {
                return this.terms.string(&number.to_string());
            }
            if is_chained && matches!(this.object(receiver), Some((_, Object::Promise { .. }))) {
                let callbacks = arguments(this);
                let skipped = &[Term::UNDEFINED][..usize::from(name.parse() == Ok(M::Catch))];
                return this.chained(receiver, &[skipped, &callbacks].concat(), span);
            }
            if name.parse() == Ok(M::Next) && matches!(this.object(receiver), Some((_, Object::Cursor { .. }))) {
                arguments(this);
                return this.next_item(receiver, span);
            }
            if let Some(builtin) = this.method_of(receiver, &name) {
                let args = arguments(this);
                return this.call_builtin(builtin, receiver, &args, span);
            }
            if name.parse() == Ok(M::Call) && this.leaves_to_functions(receiver, &name) {
                let args = arguments(this);
                let (own, rest) = args.split_first().unwrap_or((&Term::UNDEFINED, &[]));
                return this.call_value(receiver, *own, rest, span);
            }
            if name.parse() == Ok(M::Apply) && this.leaves_to_functions(receiver, &name) && args.len() == 2 {
                let args = arguments(this);
                let given = args.get(1).filter(|it| this.terms.kind(this.contents(**it)).kinds == kinds::ARRAY);
                return match given.and_then(|list| this.elements(*list)) {
                    Some(given) => this.call_value(receiver, args[0], &given, span),
                    None => this.unknown("a spread of unknown length", span),
                };
            }
            let function = match private {
                Some(name) => this.private_member(receiver, name, span),
                None => this.method_value(receiver, key, &name, span),
            };
            if let Some((_, Object::Builtin(Builtin::Static(Owner::Math, member)))) = this.object(function)
                && let (M::Max | M::Min, [Element { value, spread: true }]) = (member, args)
            {
                let list = this.eval(*value);
                return this.each_arm(list, span, &|this, list| this.extreme_of(member, list, span));
            }
            let args = arguments(this);
            this.call_last(function, receiver, &args, position, span)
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

    fn call_last(&mut self, function: Term, receiver: Term, args: &[Term], position: Position, span: Span) -> Term {
        let frame = self.frames[self.frame() as usize].clone();
        if let Some(pass) = frame.pass.filter(|_| frame.closure == function) {
            return self.call_itself(pass, args, span);
        }
        let is_tail = position == Position::Returned && !self.is_stepping && frame.closure == function;
        let Some(own) = frame.function.filter(|own| is_tail && self.can_loop(*own)) else {
            self.is_call_awaited = self.is_awaited(position);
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
        let code = &self.program[function];
        !code.has_closures && !code.is_class && !self.has_try(function)
    }

    pub(super) fn has_try(&self, function: FnId) -> bool {
        let mut has_try = false;
        let mut note = |node| has_try |= matches!(node, Node::Stmt(Stmt::Try { .. }));
        self.program.walk_block(&self.program[function].body, &mut note);
        has_try
    }

    /// The one way in for a call, whether the program or a built-in makes it.
    pub(super) fn call_value(&mut self, function: Term, receiver: Term, args: &[Term], span: Span) -> Term {
        let is_awaited = std::mem::take(&mut self.is_call_awaited);
        self.require_seen(function, span);
        self.each_arm(function, span, &|this, function| match this.object(function) {
            Some((_, Object::Closure { function: code, .. })) if this.program[code].is_class => {
                this.throw(Owner::TypeError, span)
            }
            Some((_, Object::Closure { function: code, .. })) => {
                let call = |this: &mut Self| this.inline(function, receiver, args, is_awaited, span);
                if this.program[code].is_async { this.promise_of(is_awaited, span, call) } else { call(this) }
            }
            Some((_, Object::Builtin(builtin @ Builtin::Static(Owner::Promise, member)))) => {
                let is_plain =
                    matches!(this.object(receiver), Some((_, Object::Builtin(Builtin::Global(Owner::Promise)))));
                let promise =
                    is_plain.then(|| this.promise_function(member, library::argument(args, 0), is_awaited, span));
                promise.flatten().unwrap_or_else(|| this.unmodelled(builtin, span))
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

    pub(super) fn inline(
        &mut self,
        closure: Term,
        receiver: Term,
        args: &[Term],
        is_awaited: bool,
        span: Span,
    ) -> Term {
        let mark = self.jumps.len();
        self.enter(closure, receiver, args, is_awaited, span);
        self.join_jumps(Target::Return, mark, Term::UNDEFINED)
    }

    /// The caller of an entry awaits it, so it may be `async`.
    pub(super) fn enter_from_outside(&mut self, entry: Term, receiver: Term, args: &[Term], span: Span) {
        self.require_seen(entry, span);
        match self.object(entry) {
            Some((_, Object::Closure { function, .. })) if !self.program[function].is_class => {
                self.enter(entry, receiver, args, true, span);
            }
            _ => _ = self.unknown("a class or a value in place of a plain function", span),
        }
    }

    /// Runs a function's body, and leaves its returns among the jumps.
    fn enter(&mut self, closure: Term, receiver: Term, args: &[Term], is_awaited: bool, span: Span) {
        let Some((_, Object::Closure { function, frame: parent, iterations })) = self.object(closure) else { return };
        let code = &self.program[function];
        let depth = self.stack.iter().filter(|frame| self.frames[**frame as usize].function == Some(function)).count();
        if depth >= DEEPEST_RECURSION && !self.is_stepping {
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
        let (function, finalizers) = (Some(function), 0);
        let frame = Frame {
            function,
            parent,
            closure,
            is_stale,
            loops_on_tail_calls: false,
            pass: None,
            is_awaited,
            finalizers,
        };
        if self.is_stepping {
            return self.run_body(frame, receiver, args, span);
        }
        if self.folds_recursion && depth <= 1 && self.attempt(|this| this.fold_recursion(&frame, receiver, args, span))
        {
            return;
        }
        let run = |this: &mut Self| {
            let loops = |this: &Self| function.is_some_and(|it| this.tail_recursive.contains(&it));
            let loops_on_tail_calls = loops(this);
            this.run_body(Frame { loops_on_tail_calls, ..frame.clone() }, receiver, args, span);
            loops_on_tail_calls == loops(this)
        };
        if !self.attempt(run) {
            run(self);
        }
    }

    pub(super) fn run_body(&mut self, frame: Frame, receiver: Term, args: &[Term], span: Span) {
        let (Some(function), loops) = (frame.function, frame.loops_on_tail_calls) else { return };
        let code = &self.program[function];
        let end = code.span.between(code.span.range.end.saturating_sub(1), code.span.range.end);
        self.stack.push(self.frames.len() as u32);
        self.frames.push(frame);
        self.bind(function, receiver, args, span);
        let body = |this: &mut Self| {
            this.block(&code.body[code.prologue..]);
            this.jump(Target::Return, Term::UNDEFINED, end);
        };
        if loops {
            self.repeat(None, code.name_span, &mut |this, _| {
                let mark = this.jumps.len();
                body(this);
                this.join_jumps(Target::Again, mark, Term::UNDEFINED);
            });
        } else {
            body(self);
        }
        self.stack.pop();
    }

    pub(super) fn bind(&mut self, function: FnId, receiver: Term, args: &[Term], span: Span) {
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
