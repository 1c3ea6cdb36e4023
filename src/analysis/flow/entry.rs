//! Walks one call of a function from outside: its arguments and its receiver.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::expressions::Arguments;
use super::functions::Receiver;
use super::inputs::Input;
use super::interpreter::Interpreter;
use super::log::*;
use super::state::Key;
use super::value::{Value, kinds, provenance};
use super::{Callable, Flow, Module, Obstacle, Signature, proof_obligations};
use crate::base::check_result::Cause;
use crate::builtins::Shape;
use crate::frontend::ir::{Atom, FnId, Kind, Node, Outline, PRIVATE, PROTO, Program, Span};
use crate::solver::linear::Symbol;
use crate::spec::{Domain, Param};

/// Expressions that one call may evaluate before the walk gives up.
pub const CALL_FUEL: u32 = 60_000;

/// The most loops, recursions and linear built-ins, counted once per chain of calls, whose cost is worked out.
const MOST_COST_PARTS: usize = 400;

/// After this many walks whose claims fail, a last one makes none.
const MOST_HOPEFUL_WALKS: usize = 3;

/// The most expressions of a program in which a survey follows earlier calls.
const SMALL_PROGRAM: usize = 1000;

/// How far a look at every function goes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Survey {
    AllCalls,
    /// Only a first call on a new instance is walked. That tells a replay what to try, but covers no later call.
    FirstCalls,
}

impl<'p> Module<'p> {
    pub fn analyse(&self, callable: &Callable, signature: Signature) -> Flow {
        let mut refuted = FxHashSet::default();
        for _ in 0..if signature.for_cost { MOST_HOPEFUL_WALKS } else { 0 } {
            let mut flow = self.walk_in_use(callable, signature, Some(&refuted));
            if flow.obstacle.is_some() && proof_obligations::are_made(&flow) {
                break;
            }
            let failed = proof_obligations::check(&mut flow);
            if failed.is_empty() {
                return flow;
            }
            refuted.extend(failed);
        }
        self.walk_in_use(callable, signature, None)
    }

    fn walk_in_use(&self, callable: &Callable, signature: Signature, refuted: Option<&FxHashSet<Span>>) -> Flow {
        let mut interpreter = self.loaded.clone();
        interpreter.refuted_claims = refuted.cloned();
        let is_hasty = self.survey == Some(Survey::FirstCalls);
        interpreter.seeks_witnesses = self.seeks_witnesses(callable);
        let mut flow = self.walk(&mut interpreter, callable, signature);
        if is_hasty && (interpreter.touched_shared || interpreter.seeks_witnesses) {
            let span = interpreter.program[callable.function].name_span;
            flow.obstacle =
                Some(Obstacle::new(span, Cause::AnalysisLimit, "there are too many earlier calls to follow"));
            flow.is_untrusted |= interpreter.has_hidden_load && interpreter.touched_shared;
            return flow;
        }
        if !interpreter.touched_shared || interpreter.fuel == 0 {
            return flow;
        }
        let in_use = self.in_use();
        let is_its_own = |other: &Callable| (other.closure, other.function) == (callable.closure, callable.function);
        let is_root = in_use.called_earlier.contains_key(&callable.closure);
        let may_write = in_use.writers.iter().any(|(writer, _)| is_its_own(writer)) || in_use.is_state_unknown;
        // Its own earlier calls keep to its domains, which the state that all functions share cannot allow for.
        let mut interpreter = if is_root && !(may_write && signature.params.is_some()) {
            in_use.clone()
        } else if is_root || (!in_use.writers.is_empty() && !self.is_survey()) {
            let mut all = self.roots();
            all.retain(|other| !is_its_own(other));
            all.push(callable.clone());
            self.after_calls(self.loaded.clone(), &all, Some(signature))
        } else {
            self.after_calls(in_use.clone(), std::slice::from_ref(callable), Some(signature))
        };
        interpreter.refuted_claims = refuted.cloned();
        self.walk(&mut interpreter, callable, signature)
    }

    /// Readies it for a look at every function.
    pub fn for_survey(self) -> Self {
        let is_small = self.loaded.program.exprs.len() <= SMALL_PROGRAM;
        Self { survey: Some(if is_small { Survey::AllCalls } else { Survey::FirstCalls }), ..self }
    }

    /// Whether a walk of a function will prove nothing, whatever it finds.
    pub fn seeks_witnesses(&self, callable: &Callable) -> bool {
        self.survey == Some(Survey::FirstCalls) && matches!(callable.receiver, Receiver::Instance(_))
    }

    pub(super) fn is_survey(&self) -> bool {
        self.survey.is_some()
    }

    pub(super) fn arguments(
        &self,
        interpreter: &mut Interpreter,
        callable: &Callable,
        signature: Signature,
        origin: impl Fn(usize) -> Origin,
    ) -> (Arguments, Vec<Atom>, Option<usize>) {
        let program = interpreter.program;
        let code = &program[callable.function];
        let own = |at: usize| code.params.get(at).or(code.rest.as_ref()).map(|var| &program[*var]);
        let untyped = untyped_params(interpreter.program, callable.function);
        let params = signature.params.unwrap_or(&untyped);
        let main = main_parameter(params, interpreter.program, callable.function);
        let spans: Vec<Span> = (0..params.len()).map(|at| own(at).map_or(code.name_span, |var| var.span)).collect();
        let mut args = Arguments::default();
        for (at, param) in params.iter().enumerate() {
            let is_variable = main == Some(at) || signature.variables.contains(&param.name);
            let input = Input {
                is_variable,

                literals: signature.literals,
                ..Input::new(origin(at), param.name.clone(), spans[at])
            };
            let first = interpreter.log.objects.len();
            let value = interpreter.input(&param.domain, &input);
            if value.is_untyped() && interpreter.log.objects.len() == first + 1 {
                interpreter.plant_tree(first, &param.name);
            }
            let mut value = interpreter.as_new(value);
            let inferred = program[code.span.unit].may_infer_code.then_some(Outline::Open);
            if let Some(outline) = own(at).and_then(|param| param.outline.clone()).or(inferred) {
                interpreter.take_as(&mut value, &outline);
            }
            if main == Some(at) {
                value.provenance |= provenance::MAIN;
                interpreter.main_objects = value.objects().collect();
            }
            args.fixed.push(value);
        }
        if signature.params.is_none() && code.rest.or(code.arguments).is_some() {
            let rest = args.fixed.pop().unwrap_or_default();
            interpreter.note_use(&rest, Uses::LIST);
            args.more = Some((interpreter.elements(&rest, code.name_span), interpreter.size(&rest, code.name_span)));
            args.provenance = rest.provenance & provenance::MAIN;
        }
        (args, params.iter().map(|param| param.name.as_str().into()).collect(), main)
    }

    /// `is_checked` is false for the earlier calls that only prepare the state.
    pub(super) fn call(
        &self,
        interpreter: &mut Interpreter<'p>,
        callable: &Callable,
        args: &Arguments,
        is_checked: bool,
    ) -> Value {
        let (function, span) = (Value::object(callable.closure), interpreter.program[callable.function].name_span);
        let mark = interpreter.jumps.len();
        let is_seen = is_checked && interpreter.replay.is_none();
        let receiver = match &callable.receiver {
            Receiver::Constructs => None,
            Receiver::Plain(usual) if is_seen => Some(self.any_receiver(interpreter, callable, usual)),
            Receiver::Plain(receiver) => Some(Value::clone(receiver)),
            Receiver::Instance(class) => Some(self.used_instance(interpreter, *class, is_checked)),
        };
        let instance = receiver.as_ref().filter(|_| matches!(callable.receiver, Receiver::Instance(_)));
        let own = instance.and_then(|it| interpreter.own_method(it, &callable.name, span));
        let function = own.unwrap_or(if callable.is_field() { Value::foreign() } else { function });
        interpreter.is_awaited = true;
        let result = match receiver {
            Some(receiver) => interpreter.call(&function, &receiver, args, span),
            None => interpreter.construct(&function, args, span),
        };
        interpreter.is_awaited = false;
        if is_seen {
            interpreter.hand_out(&result, span);
            let mut promises = interpreter.reachable(&interpreter.state, result.objects());
            promises.retain(|it| interpreter.shape(*it) == Some(Shape::Promise));
            interpreter.notice_late_delivery(promises, span);
        }
        let is_earlier = !is_checked && interpreter.replay.is_none();
        let rejections =
            result.objects().filter(|_| is_earlier).filter_map(|promise| interpreter.state.get(promise, &Key::Reason));
        let rejected = rejections.fold(Value::default(), |any, reason| any.join(reason));
        let result = interpreter.settled(&result);
        if is_checked
            && matches!(callable.receiver, Receiver::Constructs)
            && self.has_unlisted_method(interpreter, callable, &result)
        {
            let what = "a method that the constructor makes".into();
            interpreter.record(span, EventKind::Unknown { cause: Cause::NotModelled, what, sees_input: true });
        }
        let thrown: Vec<_> = interpreter.jumps.drain(mark.min(interpreter.jumps.len())..).collect();
        let reasons: Vec<ObjectId> = thrown.iter().flat_map(|jump| jump.value.objects()).collect();
        let result =
            thrown.into_iter().fold(result, |result, jump| interpreter.merge(result, jump.state, Value::default()));
        if is_earlier {
            // The caller of an earlier call gets what it throws or rejects with as well.
            return reasons.into_iter().fold(result.join(&rejected), |any, reason| any.join(&Value::object(reason)));
        }
        if is_seen && interpreter.program[callable.function].is_async {
            interpreter.notice_late_delivery(reasons, span);
        }
        args.each().filter(|_| is_seen).for_each(|arg| interpreter.hand_out(arg, span));
        result
    }

    /// Whether a constructor gives its instance a function that is not checked as a method.
    fn has_unlisted_method(&self, interpreter: &Interpreter, constructor: &Callable, instance: &Value) -> bool {
        let mut methods = self.instance_members(constructor.closure);
        methods.extend(self.fields(&methods));
        let is_unlisted = |(key, value): &(Key, Rc<Value>)| {
            let is_checked = matches!(key, Key::Name(name) if name.starts_with(PRIVATE) || methods.iter().skip(1).any(|it| it.name == *name));
            let is_closure = |held: ObjectId| match &interpreter.log[held].kind {
                ObjectKind::Closure { function, .. } => !interpreter.program[*function].is_class,
                ObjectKind::Supplied => false,
                _ => interpreter.is_callable(held) && *key != Key::Name(PROTO.into()),
            };
            !is_checked && value.objects().any(is_closure)
        };
        instance.objects().any(|it| interpreter.state.cells(it).iter().any(is_unlisted))
    }

    /// The instance is the caller's, so making it is no part of the call.
    pub(super) fn new_instance(&self, interpreter: &mut Interpreter<'p>, class: ObjectId, args: Arguments) -> Value {
        let span = interpreter.log[class].span.unwrap_or(Span { unit: self.unit, range: Default::default() });
        let events = interpreter.log.events.len();
        let instance = interpreter.construct(&Value::object(class), &args, span);
        let own = |event: &Event| matches!(event.what, EventKind::Creates { object, .. } if Some(object) == instance.only_object());
        let kept: Vec<Event> = interpreter
            .log
            .events
            .drain(events..)
            .filter(|event| !own(event) && !matches!(event.what, EventKind::Returns { .. }))
            .collect();
        interpreter.log.events.extend(kept);
        instance
    }

    fn walk(&self, interpreter: &mut Interpreter<'p>, callable: &Callable, signature: Signature) -> Flow {
        let span = interpreter.program[callable.function].name_span;
        interpreter.begin(Origin::Fresh);
        interpreter.fuel = if self.survey == Some(Survey::FirstCalls) { CALL_FUEL / 10 } else { CALL_FUEL };
        interpreter.domain_limits.clear();
        interpreter.traces = signature.for_cost;
        interpreter.interruptions.at_entry = Some(interpreter.state.clone());
        interpreter.watch(signature.watched);
        interpreter.assumptions = signature.assumptions.into();
        let (args, params, main) = self.arguments(interpreter, callable, signature, Origin::Input);
        if let Some(requires) = signature.requires.and_then(|var| self.value_of(var)) {
            let events = interpreter.log.events.len();
            interpreter.expect_precondition(&requires);
            let holds = interpreter.call(&requires, &Value::undefined(), &args, span);
            interpreter.branch_on_truth(&holds, None);
            interpreter.preconditions.clear();
            interpreter.state.pending.clear();
            interpreter.jumps.clear();
            interpreter.log.events.truncate(events);
        }
        let (first_own_symbol, first_own_event) =
            (interpreter.log.symbols.len() as Symbol, interpreter.log.events.len());
        let result = self.call(interpreter, callable, &args, true);
        interpreter.charge_for_late_lists();
        interpreter.settle_hopes();
        interpreter.name_trees();
        let returned = interpreter.reachable(&interpreter.state, result.held());
        let is_part = |event: &&Event| match &event.what {
            EventKind::Creates { length, .. } => length.as_constant().is_none(),
            what => matches!(what, EventKind::Enters(_) | EventKind::Work { .. }),
        };
        let cost_parts = interpreter.log.events[first_own_event..].iter().filter(is_part).count();
        let limit = match () {
            _ if !self.complete => Some("the program's top level is too large to follow"),
            _ if interpreter.fuel == 0 => Some("there are too many paths and calls to follow"),
            _ if signature.for_cost && cost_parts > MOST_COST_PARTS => {
                Some("there are too many loops and copies to follow")
            }
            _ => None,
        };
        let obstacle =
            interpreter.tampering.clone().or(limit.map(|limit| Obstacle::new(span, Cause::AnalysisLimit, limit)));
        let is_relevant =
            |(_, written): &&(Callable, FxHashSet<ObjectId>)| !written.is_disjoint(&interpreter.shared_reads);
        let writers: Vec<Callable> =
            interpreter.writers.iter().filter(is_relevant).map(|(writer, _)| writer.clone()).collect();
        let is_hidden = |it: &Callable| {
            it.closure.0 as usize >= self.loaded.log.objects.len() || self.loaded.log[it.closure].escaped
        };
        let has_hidden_writer = interpreter.has_hidden_load
            && (interpreter.is_state_unknown && interpreter.touched_shared || writers.iter().any(is_hidden));
        Flow {
            log: std::mem::take(&mut interpreter.log),
            function: callable.function,
            params,
            main,
            limited_sizes: std::mem::take(&mut interpreter.limited_sizes),
            result,
            returned,
            domain_limits: std::mem::take(&mut interpreter.domain_limits),
            first_own_symbol,
            first_own_event,
            shared_reads: std::mem::take(&mut interpreter.shared_reads),
            changing: std::mem::take(&mut interpreter.changing),
            is_untrusted: interpreter.tampering.is_some() || has_hidden_writer,
            callable: callable.clone(),
            declared: signature.params.map(<[Param]>::to_vec),
            heeds_types: signature.heeds_types,
            guessed: Default::default(),
            requires: signature.requires,
            watched: signature.watched.to_vec(),
            measures: args.fixed.iter().map(|arg| arg.measure.clone()).collect(),
            constants: std::mem::take(&mut interpreter.constants),
            is_overlapped: !writers.is_empty() && interpreter.program[callable.function].is_async,
            writers,
            invariants: None,
            obstacle,
        }
    }
}

impl Interpreter<'_> {
    /// The class's code may put another function in a method's place.
    pub(super) fn own_method(&mut self, instance: &Value, name: &Atom, span: Span) -> Option<Value> {
        let may_hide = |object: ObjectId| {
            let is_its_key = |(key, _): &(Key, Rc<Value>)| match key {
                Key::Name(own) | Key::Getter(own) => own == name,
                other => *other == Key::Items,
            };
            self.state.cells(object).iter().any(is_its_key)
        };
        let accessors = [Key::Getter(name.clone()), Key::Setter(name.clone())];
        let is_accessor = |object: ObjectId| {
            let mut prototypes = self.chain(object).into_iter().filter(|it| *it != object);
            prototypes.any(|it| accessors.iter().any(|key| self.state.get(it, key).is_some()))
        };
        let is_hidden = instance.objects().any(may_hide) && !instance.objects().any(is_accessor);
        is_hidden.then(|| self.member(instance, &Value::string(name.clone()), span))
    }

    /// Other calls may run before the caller gets what a promise holds.
    fn notice_late_delivery(&mut self, outcomes: impl IntoIterator<Item = ObjectId>, span: Span) {
        if self
            .reachable(&self.state, outcomes)
            .iter()
            .any(|it| self.shape(*it).is_some() && self.changing.contains(it))
        {
            let what = "a call that overlaps may change the result before its caller gets it";
            self.record(span, EventKind::MayLeak(Cause::SharedState, what));
        }
    }

    /// Handing shared state to the caller reads it, however deep it lies in the result.
    pub fn hand_out(&mut self, result: &Value, span: Span) {
        let is_unseen = |value: &Value| value.may_be(kinds::FOREIGN) && value.provenance & provenance::UNSEEN != 0;
        let (mut objects, mut at): (IndexSet<ObjectId>, _) = (result.objects().collect(), 0);
        let mut holds_unseen = is_unseen(result);
        while let Some(&object) = objects.get_index(at) {
            at += 1;
            if self.is_untyped(object) && self.replay.is_none() {
                objects.extend(self.stored_in_untyped(object).objects());
            }
            let is_function = matches!(self.log[object].kind, ObjectKind::Closure { .. });
            if self.shape(object).is_none() && !(is_function && self.replay.is_none()) {
                continue;
            }
            self.notice_key_order(object, span);
            for (key, part) in self.state.cells(object).to_vec() {
                if self.log[object].origin == Origin::Module {
                    self.peek(object, &key, span);
                }
                holds_unseen |= is_unseen(&part);
                // A replay must be sure that the caller gets the part.
                let is_sure = part.sure_object().is_some() && key != Key::Name(PROTO.into()) && key != Key::Source;
                // An instance is not taken to show its class.
                let is_class = part.objects().all(|it| self.has_prototype(it, object));
                objects.extend(part.objects().filter(|_| !is_class && (self.replay.is_none() || is_sure)));
            }
        }
        if holds_unseen && self.instance.objects().next().is_some() {
            self.record(
                span,
                EventKind::MayLeak(Cause::SharedState, "this may return something that later calls share"),
            );
        }
    }
}

/// A function's own parameters, with one more for the rest of its arguments if it reads them.
pub fn untyped_params(program: &Program, function: FnId) -> Vec<Param> {
    let code = &program[function];
    let param = |at: usize| {
        let name = code.params.get(at).or(code.rest.as_ref()).map(|var| program[*var].name.to_string());
        Param {
            name: name.filter(|name| !name.is_empty()).unwrap_or(format!("argument{}", at + 1)),
            domain: Domain::Any,
        }
    };
    (0..code.params.len() + usize::from(code.rest.or(code.arguments).is_some())).map(param).collect()
}

/// The name of the parameter whose size is `n`, where no domain is declared.
pub fn main_parameter_name(program: &Program, function: FnId) -> Option<String> {
    let mut params = untyped_params(program, function);
    main_parameter(&params, program, function).map(|at| params.swap_remove(at).name)
}

/// The parameter whose size is `n`: the first array or string, else the first number.
fn main_parameter(params: &[Param], program: &Program, function: FnId) -> Option<usize> {
    let is_used_as_sequence = |at: usize| {
        let Some(&param) = program[function].params.get(at) else { return true };
        let is_param = |id: crate::frontend::ir::ExprId| matches!(program[id].kind, Kind::Var(var) if var == param);
        let mut found = false;
        for statement in &program[function].body {
            program.walk_deep(Node::Stmt(statement), &mut |node| {
                found |= match node {
                    Node::Stmt(crate::frontend::ir::Stmt::Each(each)) => is_param(each.source),
                    Node::Stmt(_) => false,
                    Node::Expr(id) => match &program[id].kind {
                        Kind::Member { object, .. } => is_param(*object),
                        Kind::Array(elements) | Kind::Call { args: elements, .. } => {
                            elements.iter().any(|element| element.spread && is_param(element.value))
                        }
                        _ => false,
                    },
                };
            });
        }
        found
    };
    let sequence = (0..params.len())
        .find(|at| params[*at].domain.is_sized() || (params[*at].domain.is_open() && is_used_as_sequence(*at)));
    sequence.or_else(|| params.iter().position(|param| param.domain.is_number() || param.domain.is_open()))
}
