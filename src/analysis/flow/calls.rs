//! Calls. A function of the program's own is walked afresh at each call, with the values that it gets there.

use super::expressions::Arguments;
use super::log::*;
use super::machine::{Activation, Deferred, Machine, Target};
use super::state::Key;
use super::value::{Value, kinds};
use crate::analysis::builtins::{self, Shape};
use crate::analysis::linear::Lin;
use crate::ir::{Assignment, Element, ExprId, FnId, Kind, PROTO, Span};

const DEEPEST_CALL: usize = 200;

/// The prototypes in which a method of an untyped input is looked for.
const USUAL_OWNERS: [&str; 9] =
    ["Array#", "String#", "Map#", "Set#", "RegExp#", "Number#", "Date#", "Promise#", "Object#"];

impl Machine<'_> {
    pub fn call_expression(&mut self, callee: ExprId, args: &[Element], span: Span) -> Value {
        let Kind::Member { object, key } = self.program[callee].kind else {
            let (function, args) = (self.eval(callee), self.arguments(args));
            return self.call(&function, &Value::undefined(), &args, span);
        };
        let (receiver, key_value) = (self.eval(object), self.eval(key));
        let is_untyped = |object: ObjectId| matches!(self.log[object].kind, ObjectKind::Untyped(_));
        let usual = self.name_of(&key_value).filter(|_| receiver.objects().any(is_untyped)).and_then(|name| {
            USUAL_OWNERS.iter().map(|owner| format!("{owner}{name}")).find(|full| builtins::lookup(full).is_some())
        });
        let function = match usual {
            Some(full) => self.builtin(&full),
            None => self.member(&receiver, &key_value, self.program[callee].span),
        };
        let args = self.arguments(args);
        // In a chain that spans lines, the call is its own link.
        let own = span.between(self.program[key].span.range.start, span.range.end);
        let before = self.program.text(span.between(span.range.start, own.range.start.max(span.range.start)));
        self.call(&function, &receiver, &args, if before.contains('\n') { own } else { span })
    }

    pub fn call(&mut self, function: &Value, receiver: &Value, args: &Arguments, span: Span) -> Value {
        self.invoke(function, Some(receiver), args, span)
    }

    pub fn construct(&mut self, class: &Value, args: &Arguments, span: Span) -> Value {
        self.invoke(class, None, args, span)
    }

    /// No `receiver` means `new`.
    fn invoke(&mut self, function: &Value, receiver: Option<&Value>, args: &Arguments, span: Span) -> Value {
        if !self.state.live {
            return Value::default();
        }
        self.may_throw_here();
        let mut options: Vec<Option<ObjectId>> =
            function.objects().filter(|object| self.is_callable(*object)).map(Some).collect();
        let is_untyped = |object: ObjectId| matches!(self.log[object].kind, ObjectKind::Untyped(_));
        if function.may_be(kinds::FOREIGN) || function.objects().any(is_untyped) || options.is_empty() {
            options.push(None);
        }
        // Of the functions in a list, each is walked with what any of them may have left.
        let takes_turns = options.len() > 1 && self.region != RegionId::ROOT;
        let doubted = takes_turns.then(|| {
            let mut args = args.clone();
            args.fixed.iter_mut().for_each(|arg| self.doubt_mixed(arg));
            args
        });
        let args = doubted.as_ref().unwrap_or(args);
        self.alternatives(options, |this, option| match option.map(|object| (object, this.log[object].kind.clone())) {
            Some((closure, ObjectKind::Closure { function, .. })) => match receiver {
                Some(receiver) => this.call_closure(closure, function, receiver, args, span),
                None => this.instantiate(closure, function, args, span),
            },
            Some((_, ObjectKind::Builtin(name))) => this.call_builtin(&name, receiver, args, span),
            Some((bound, _)) => this.call_bound(bound, args, span),
            None => {
                let callee = this.program.text(span).split('(').next().unwrap_or_default().len() as u32;
                let what = format!(
                    "the call of {}",
                    this.program.quote(span.between(span.range.start, span.range.start + callee))
                );
                let handed: Vec<&Value> = args.each().chain(receiver).chain([function]).collect();
                this.unknown(what, &handed, span)
            }
        })
    }

    fn instantiate(&mut self, class: ObjectId, function: FnId, args: &Arguments, span: Span) -> Value {
        let instance = self.create(Shape::Record, Lin::default(), span, 0);
        if let (Some(object), Some(prototype)) =
            (instance.only_object(), self.load(class, &Key::Name("prototype".into()), span))
        {
            self.initialise(object, Key::Name(PROTO.into()), prototype, span);
        }
        let returned = self.call_closure(class, function, &instance, args, span);
        let replacement = returned.narrowed(0, true);
        if returned.kinds == 0 { replacement } else { instance.join(&replacement) }
    }

    /// `function.bind(receiver, ...args)`.
    pub fn bind(&mut self, function: &Value, args: &Arguments, span: Span) -> Value {
        let bound = self.allocate(ObjectKind::Bound, span, 0);
        self.record(span, What::Creates { object: bound, length: Lin::default() });
        self.initialise(bound, Key::Keys, function.clone(), span);
        for (at, value) in (0..).zip(args.each()) {
            self.initialise(bound, Key::Index(at), value.clone(), span);
        }
        Value::object(bound)
    }

    fn call_bound(&mut self, bound: ObjectId, args: &Arguments, span: Span) -> Value {
        let mut function = self.load(bound, &Key::Keys, span).unwrap_or_default();
        function.refs.retain(|found| found.object != bound);
        let earlier = Arguments::of((0..).map_while(|at| self.load(bound, &Key::Index(at), span)));
        let fixed = earlier.skip(1).fixed.into_iter().chain(args.fixed.iter().cloned()).collect();
        self.spend(100);
        self.state.live &= self.fuel > 0;
        self.call(&function, &earlier.get(0), &Arguments { fixed, ..args.clone() }, span)
    }

    fn call_closure(
        &mut self,
        closure: ObjectId,
        function: FnId,
        receiver: &Value,
        args: &Arguments,
        span: Span,
    ) -> Value {
        self.record(span, What::CallsFunction(function));
        let callbacks: Vec<ObjectId> =
            args.each().flat_map(Value::objects).filter(|object| self.is_callable(*object)).collect();
        let earlier: Vec<usize> = (0..self.stack.len()).filter(|at| self.stack[*at].function == function).collect();
        let same =
            earlier.iter().rfind(|at| self.stack[**at].closure == closure && self.stack[**at].callbacks == callbacks);
        if let Some(&depth) = same {
            return self.call_again(depth, receiver, args, span);
        }
        if earlier.len() > 2 || self.stack.len() > DEEPEST_CALL {
            return self.unknown(
                "calls nested this deeply".into(),
                &args.each().chain([receiver]).collect::<Vec<_>>(),
                span,
            );
        }

        let fresh = ContextId(self.log.contexts.len() as u32);
        let context = *self.context_sites.entry((self.context, span, closure)).or_insert(fresh);
        self.log.contexts.extend((context == fresh).then_some(Some((self.context, span))));
        let outer = std::mem::replace(&mut self.context, context);
        let code = &self.program[function];
        let parent = if let ObjectKind::Closure { scope, .. } = self.log[closure].kind { scope } else { None };
        let frame = self.allocate(ObjectKind::Frame { function: Some(function), parent }, code.span, 4);
        self.log.holdings.extend(parent.map(|parent| (frame, parent, false)));
        let sink = code.is_generator.then(|| self.create(Shape::Iterator, Lin::default(), span, 5));
        let yields = sink.as_ref().and_then(Value::only_object);
        self.stack.push(Activation { closure, function, frame, context, callbacks, recursion: None, yields });
        self.bind_parameters(function, receiver, args, span);

        let body = |this: &mut Self| {
            let mark = this.jumps.len();
            this.block(&code.body[code.prologue..]);
            let result = this.land(Target::Return, mark, Value::undefined());
            if code.is_async { this.land(Target::Throw, mark, result) } else { result }
        };
        let (start, mark) = (self.state.clone(), self.mark());
        let mut result = if self.recursive.contains(&context) { Value::default() } else { body(self) };
        if self.recursive.contains(&context) {
            self.rewind(mark);
            self.state = start;
            result = self.recurse(code.name_span, &body);
        }
        self.stack.pop();
        if !code.has_closures {
            self.state.forget(frame);
            self.jumps[mark.jumps..].iter_mut().for_each(|jump| jump.state.forget(frame));
        }
        // What it has left to do sees the variables around it as they are later on.
        if (code.is_async || code.is_generator) && parent.is_some() && self.phase == Origin::Fresh {
            let (function, receiver) = (Value::object(closure), receiver.clone());
            self.deferred.push(Deferred { function, receiver, args: args.clone(), span, is_resumed: true });
        }
        if let Some(sink) = sink {
            sink.objects()
                .filter(|_| !result.refs.is_empty())
                .for_each(|object| self.initialise(object, Key::Items, result.clone(), span));
            self.record(span, What::UnknownCost("a generator".into()));
            let length = self.symbol(Source::Derived, crate::analysis::interval::Interval::LENGTHS, true);
            sink.objects().for_each(|object| self.initialise(object, Key::Length, Value::length(length.clone()), span));
            result = sink;
        } else if code.is_async {
            result = self.promise(&result, span);
            self.leave_pending(result.only_object(), span);
        }
        self.context = outer;
        result
    }

    /// Sets the parameters of the function on top of the stack.
    fn bind_parameters(&mut self, function: FnId, receiver: &Value, args: &Arguments, span: Span) {
        let code = &self.program[function];
        let mut bound: Vec<_> = code.params.iter().enumerate().map(|(at, param)| (*param, args.get(at))).collect();
        bound.extend(code.this.map(|this| {
            (
                this,
                if receiver.narrowed(!kinds::NULLISH, true).is_never() { Value::foreign() } else { receiver.clone() },
            )
        }));
        bound.extend(
            code.rest.map(|rest| (rest, self.array(&args.skip(code.params.len()), self.program[rest].span, 7))),
        );
        bound.extend(code.arguments.map(|all| (all, self.array(args, self.program[all].span, 8))));
        for (var, value) in bound {
            self.assign(var, value, Assignment::Declares, span);
        }
        self.block(&code.body[..code.prologue]);
    }

    /// A recursive call of the activation at `depth`.
    fn call_again(&mut self, depth: usize, receiver: &Value, args: &Arguments, span: Span) -> Value {
        let activation = Activation { recursion: None, ..self.stack[depth].clone() };
        let Some(summary) = self.stack[depth].recursion.as_ref().map(|recursion| recursion.summary.clone()) else {
            self.recursive.insert(activation.context);
            self.state.live = false;
            return Value::default();
        };
        args.each().for_each(|value| self.relies_on_result(value));
        let caller = self.state.clone();
        self.state.cells_mut(activation.frame).clear();
        self.stack.push(activation.clone());
        self.bind_parameters(activation.function, receiver, args, span);
        self.stack.pop();
        let at = self.point(span);
        let call = (self.flip(caller), at);
        self.stack[depth].recursion.iter_mut().for_each(|recursion| recursion.calls.push(call.clone()));
        (self.state.calls, self.state.unsaved) = (self.state.calls + 1, true);
        let result = self.after_call(summary.as_ref());
        match (activation.yields, self.program[activation.function].is_async) {
            (Some(sink), _) => Value::object(sink),
            (None, true) => self.promise(&result, span),
            (None, false) => result,
        }
    }
}
