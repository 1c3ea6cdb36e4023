//! Calls. A function of the program's own is walked afresh at each call, with the values that it gets there.

use super::expressions::Arguments;
use super::interpreter::{Activation, Interpreter, Target};
use super::log::*;
use super::state::Key;
use super::value::{Ref, Value, kinds};
use crate::base::check_result::Cause;
use crate::builtins::{Builtin, Owner, Shape, USUAL_OWNERS};
use crate::frontend::ir::{Assignment, Element, ExprId, FnId, Kind, PROTO, Span};
use crate::solver::linear::Lin;

const DEEPEST_CALL: usize = 200;

impl Interpreter<'_> {
    /// `is_awaited` says that the caller does nothing else until the call's promise has settled.
    pub fn call_expression(&mut self, callee: ExprId, args: &[Element], is_awaited: bool, span: Span) -> Value {
        let (mut receiver, mut span) = (Value::undefined(), span);
        let function = match self.program[callee].kind {
            Kind::Member { object, key } => {
                receiver = self.eval(object);
                // In a chain that spans lines, the call is its own link.
                let own = span.between(self.program[key].span.range.start, span.range.end);
                let before = self.program.text(span.between(span.range.start, own.range.start.max(span.range.start)));
                span = if before.contains('\n') { own } else { span };
                let key = self.eval_key(key);
                let method = self.method(&receiver, &key, self.program[callee].span);
                receiver = receiver.narrowed(!kinds::NULLISH, true);
                method
            }
            _ => self.eval(callee),
        };
        let args = self.arguments(args);
        self.is_awaited =
            is_awaited && function.objects().all(|it| matches!(self.log[it].kind, ObjectKind::Closure { .. }));
        let result = self.call(&function, &receiver, &args, span);
        self.is_awaited = false;
        result
    }

    /// A method of an untyped value that has the name of a built-in one is taken for that, unless a type says otherwise.
    fn method(&mut self, receiver: &Value, key: &Value, span: Span) -> Value {
        self.note_inherited_method(receiver, key, span);
        if let Some(method) =
            self.name_of(key).filter(|_| !self.assumptions.is_empty()).and_then(|it| self.assumed_method(receiver, &it))
        {
            self.may_throw();
            return method;
        }
        let is_untyped = |object: ObjectId| self.is_untyped(object);
        let is_own = |name: &crate::frontend::ir::Atom| {
            self.may_carry_code(receiver) || self.program.declared.has_method(name, &self.makers)
        };
        let name = self.name_of(key).filter(|name| receiver.objects().any(is_untyped) && !is_own(name));
        let owners = name.iter().flat_map(|name| USUAL_OWNERS.iter().filter_map(|owner| Builtin::method(*owner, name)));
        let (Some(name), usual @ [first, ..]) = (&name, &owners.collect::<Vec<_>>()[..]) else {
            return self.member(receiver, key, span);
        };
        self.note_method(receiver, usual);
        if receiver.may_be(kinds::NULLISH) {
            self.may_throw();
            self.is_present(receiver);
        }
        let (mut method, mut typed) = (self.known(*first), receiver.narrowed(0, true));
        for object in receiver.objects().filter(|object| self.is_untyped(*object)) {
            // What the program has stored there counts too.
            let mut stored =
                self.state.get(object, &Key::Name(name.clone())).map(|it| it.narrowed(0, true)).unwrap_or_default();
            stored.refs.retain(|found| self.is_callable(found.object));
            method = method.join(&stored);
        }
        typed.refs.retain(|found| !self.is_untyped(found.object));
        let is_own = |found: &Ref| !self.is_list(found.object) || first.owner() != Owner::Array;
        typed.refs.retain(is_own);
        if typed.is_never() { method } else { method.join(&self.member(&typed, key, span)) }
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
        self.note_attempt();
        self.note_use(function, Uses::FUNCTION);
        if !self.stack.is_empty() {
            self.notice_watched(function, span);
        }
        let mut options: Vec<Option<ObjectId>> =
            function.objects().filter(|it| self.is_callable(*it)).map(Some).collect();
        let is_unseen = function.may_be(kinds::FOREIGN) || function.objects().any(|object| self.is_untyped(object));
        if options.is_empty() && !is_unseen && self.replay.is_some() && !function.is_open() {
            return self.throws(Owner::TypeError, span);
        }
        let is_recent = function.objects().any(|it| self.known_as(it).is_some_and(Builtin::is_recent));
        if (function.kinds != 0 || options.len() < function.refs.len() || is_recent) && !function.may_be(kinds::FOREIGN)
        {
            self.may_throw();
        }
        self.may_throw_on(function);
        options.extend((is_unseen || options.is_empty()).then_some(None));
        let is_choice = options.len() > 1;
        self.alternatives(options, |this, option| {
            let chosen = function.refs.iter().filter(|found| is_choice && Some(found.object) == option);
            for (selector, side) in chosen.flat_map(|found| &found.branches) {
                this.state.assume(Lin::symbol(*selector).equals(i128::from(*side)));
            }
            this.invoke_one(option, function, receiver, args, span)
        })
    }

    /// No `callee` means code that cannot be seen.
    fn invoke_one(
        &mut self,
        callee: Option<ObjectId>,
        function: &Value,
        receiver: Option<&Value>,
        args: &Arguments,
        span: Span,
    ) -> Value {
        match (callee.map(|it| (it, self.log[it].kind.clone())), receiver) {
            (Some((closure, ObjectKind::Closure { function, .. })), Some(receiver)) => {
                if self.program[function].is_class && receiver.refs.is_empty() {
                    return self.throws(Owner::TypeError, span);
                }
                self.call_closure(closure, function, receiver, args, span)
            }
            (Some((closure, ObjectKind::Closure { function, .. })), None) => {
                self.instantiate(closure, function, args, span)
            }
            (Some((_, ObjectKind::Builtin(global))), _) => self.call_builtin(&global, receiver, args, span),
            (Some((settler, ObjectKind::Settler { rejects })), Some(_)) => {
                self.call_settler(settler, rejects, &args.get(0), span)
            }
            (Some((supplied, ObjectKind::Supplied)), Some(receiver)) => {
                self.call_supplied(supplied, receiver, args, span)
            }
            (Some((bound, ObjectKind::Bound)), Some(_)) => self.call_bound(bound, args, span),
            _ => {
                let text = self.program.text(span);
                let start =
                    if text.starts_with('(') { crate::frontend::parse::bracketed(text).unwrap_or(0) } else { 0 };
                let callee =
                    (start + text[start..].split('(').next().unwrap_or_default().trim_end_matches("?.").len()) as u32;
                let what = format!(
                    "the call of {}",
                    self.program.quote(span.between(span.range.start, span.range.start + callee))
                );
                let handed: Vec<&Value> = args.each().chain(receiver).chain([function]).collect();
                self.note_interruption();
                self.unknown(Cause::UnseenCode, what, &handed, span)
            }
        }
    }

    fn instantiate(&mut self, class: ObjectId, function: FnId, args: &Arguments, span: Span) -> Value {
        if !self.program[function].is_constructor {
            return self.throws(Owner::TypeError, span);
        }
        let instance = self.create(Shape::Record, Lin::default(), span, 0);
        let prototype = self.load(class, &Key::Name("prototype".into()), span);
        if let Some((object, mut prototype)) = instance.only_object().zip(prototype) {
            self.log.object_mut(object).constructor = Some(class);
            // Anything but an object stands for the usual prototype.
            prototype.kinds =
                prototype.kinds & kinds::FOREIGN | if prototype.kinds == 0 { 0 } else { kinds::UNDEFINED };
            self.initialise(object, Key::Name(PROTO.into()), prototype, span);
        }
        let returned = self.call_closure(class, function, &instance, args, span);
        let replacement = returned.narrowed(0, true);
        if returned.kinds == 0 { replacement } else { instance.join(&replacement) }
    }

    /// An object that a parent's constructor returns takes the place of `this`.
    pub fn check_super(&mut self, result: &Value, span: Span) {
        let Some(&Activation { function, frame, .. }) = self.stack.last() else { return };
        let this = self.program[function].this.and_then(|this| self.state.get(frame, &Key::Var(this)));
        if self.program[function].is_class
            && !this.is_some_and(|this| result.objects().all(|it| this.objects().any(|own| own == it)))
        {
            self.unmodelled("a parent constructor that returns another object", &[result], span);
            self.give_up();
        }
    }

    /// `function.bind(receiver, ...args)`.
    pub fn bind(&mut self, function: &Value, args: &Arguments, span: Span) -> Value {
        if args.more.is_some() {
            return self.unmodelled(
                "a `bind` with any number of arguments",
                &args.each().chain([function]).collect::<Vec<_>>(),
                span,
            );
        }
        let bound = self.allocate(ObjectKind::Bound, span, 0);
        self.record(span, EventKind::Creates { object: bound, length: Lin::default() });
        self.initialise(bound, Key::Source, function.clone(), span);
        for (at, value) in (0..).zip(args.each()) {
            self.initialise(bound, Key::Index(at), value.clone(), span);
        }
        Value::object(bound)
    }

    fn call_bound(&mut self, bound: ObjectId, args: &Arguments, span: Span) -> Value {
        let mut function = self.load(bound, &Key::Source, span).unwrap_or_default();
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
        let is_awaited = std::mem::take(&mut self.is_awaited);
        self.record(span, EventKind::CallsFunction(function));
        self.note_method_arguments(function, receiver, args);
        self.count_call(function);
        let callbacks: Vec<ObjectId> =
            args.each().flat_map(Value::objects).filter(|object| self.is_callable(*object)).collect();
        let is_earlier =
            |at: &usize| self.stack[*at].function == function && !(self.is_unrolling() && self.state.certain);
        let earlier: Vec<usize> = (0..self.stack.len()).filter(is_earlier).collect();
        let same =
            earlier.iter().rfind(|at| self.stack[**at].closure == closure && self.stack[**at].callbacks == callbacks);
        if let Some(&depth) = same {
            self.give_up();
            self.log.overlaps |= self.program[function].is_async && !is_awaited;
            return self.call_again(depth, receiver, args, span);
        }
        if earlier.len() > 2 || self.stack.len() > DEEPEST_CALL {
            self.give_up();
            let closure = Value::object(closure);
            let handed: Vec<&Value> = args.each().chain([receiver, &closure]).collect();
            return self.unknown(Cause::AnalysisLimit, "a call that is nested this deeply".into(), &handed, span);
        }

        let fresh = ContextId(self.log.contexts.len() as u32);
        let context = *self.context_sites.entry((self.context, span, closure)).or_insert(fresh);
        self.log.contexts.extend((context == fresh).then_some(Some((self.context, span))));
        let outer = std::mem::replace(&mut self.context, context);
        let (code, mark) = (&self.program[function], self.jumps.len());
        let parent = if let ObjectKind::Closure { scope, .. } = self.log[closure].kind { scope } else { None };
        let frame = self.allocate(ObjectKind::Frame { function: Some(function), parent }, code.span, 4);
        self.log.holdings.extend(parent.map(|parent| (frame, parent, false)));
        self.stack.push(Activation { closure, function, frame, context, callbacks, recursion: None, yields: None });
        self.bind_parameters(function, receiver, args, span);
        let writing = self.writing.take();
        let result = self.surely(|this| match (code.is_generator, code.is_async) {
            (true, _) => this.generator(span, |this| this.body()),
            (_, true) => this.async_call(is_awaited, span, |this| this.body()),
            _ => this.body(),
        });
        self.stack.pop();
        self.writing = writing;
        if !code.has_closures {
            self.state.forget(frame);
            self.state.forget_in_tasks(frame);
            self.jumps.iter_mut().skip(mark).for_each(|jump| jump.state.forget(frame));
        }
        self.context = outer;
        result
    }

    /// Walks the function on top of the stack, and again as a recursion if it turns out to be one.
    fn body(&mut self) -> Value {
        let Some(&Activation { function, context, .. }) = self.stack.last() else { return Value::default() };
        let code = &self.program[function];
        let body = |this: &mut Self| {
            let mark = this.jumps.len();
            this.block(&code.body[code.prologue..]);
            if this.jumps.iter().skip(mark).any(|jump| jump.target == Target::Return) && !code.is_class {
                this.note_result(&Value::undefined(), code.name_span);
            }
            let result = this.join_jumps(Target::Return, mark, Value::undefined());
            if code.is_async && !code.is_generator { this.resolved(&result, code.name_span) } else { result }
        };
        if self.is_unrolling() && self.phase != Origin::Module {
            return body(self);
        }
        let (start, mark) = (self.state.clone(), self.mark());
        let result = if self.recursive.contains(&context) { Value::default() } else { body(self) };
        if !self.recursive.contains(&context) {
            return result;
        }
        self.rewind(mark);
        self.state = start;
        self.recurse(code.name_span, &body)
    }

    /// Sets the parameters of the function on top of the stack.
    fn bind_parameters(&mut self, function: FnId, receiver: &Value, args: &Arguments, span: Span) {
        let code = &self.program[function];
        let mut bound: Vec<_> = code.params.iter().enumerate().map(|(at, param)| (*param, args.get(at))).collect();
        // Sloppy code gets the global object, or a wrapper, in place of a primitive. A caller outside may pass anything.
        let is_replaced = receiver.kinds != 0 && !receiver.is_untyped() && (!code.is_strict || self.stack.len() == 1);
        bound.extend(code.this.map(|this| {
            (this, if is_replaced { receiver.narrowed(0, true).join(&Value::foreign()) } else { receiver.clone() })
        }));
        if let Some(rest) = code.rest {
            let values = self.after(args, code.params.len());
            bound.push((rest, self.array(&values, self.program[rest].span, 7)));
        }
        if let Some(all) = code.arguments {
            let list = self.array(args, self.program[all].span, 8);
            list.objects().for_each(|object| self.log.object_mut(object).class = Some(Owner::Object));
            if !code.is_strict && code.params.iter().any(|param| self.program[*param].assignments > 0) {
                self.unmodelled("`arguments` beside a parameter that changes", &[&list], self.program[all].span);
            }
            let aliases = !code.is_strict && !code.params.is_empty();
            list.objects().for_each(|object| self.log.object_mut(object).aliases_parameters = aliases);
            bound.push((all, list));
        }
        for (var, value) in bound {
            self.assign(var, value, Assignment::Declares, span);
        }
        self.block(&code.body[..code.prologue]);
    }

    /// A recursive call of the activation at `depth`.
    fn call_again(&mut self, depth: usize, receiver: &Value, args: &Arguments, span: Span) -> Value {
        let activation = Activation { recursion: None, ..self.stack[depth].clone() };
        let Some((summary, region)) = self.stack[depth].recursion.as_ref().map(|it| (it.summary.clone(), it.region))
        else {
            self.recursive.insert(activation.context);
            self.state.live = false;
            return Value::default();
        };
        let caller = self.state.clone();
        self.report_unanswered(&caller, region, EventKind::Reenters, span);
        self.state.cells_mut(activation.frame).clear();
        self.stack.push(activation.clone());
        self.bind_parameters(activation.function, receiver, args, span);
        self.stack.pop();
        let at = self.point(span);
        let call = (self.flip(caller), at);
        if let Some(recursion) = &mut self.stack[depth].recursion {
            recursion.calls.push(call);
            recursion.is_guarded |= self.attempt.is_some();
        }
        (self.state.calls, self.recursive_calls) = (self.state.calls + 1, self.recursive_calls + 1);
        let result = self.after_call(&summary, region, true);
        match (activation.yields, self.program[activation.function].is_async) {
            (Some(sink), _) => Value::object(sink),
            (None, true) => self.promise(&result, &Value::default(), span),
            (None, false) => result,
        }
    }
}
