//! Walks one call of a function from outside: its arguments, its receiver, and the calls that may have come before.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::expressions::Arguments;
use super::functions::Receiver;
use super::inputs::Input;
use super::log::*;
use super::machine::{Machine, Target};
use super::state::{Facts, Key};
use super::value::{Value, taint};
use super::{Callable, Flow, Module, Signature, claims, statements};
use crate::analysis::linear::Symbol;
use crate::ir::{Atom, FnId, Kind, Node, Program, Span};
use crate::spec::{Domain, Param};

/// Expressions that one call, and all earlier calls together, may evaluate before the walk gives up.
const CALL_FUEL: u32 = 60_000;
const EARLIER_CALLS_FUEL: u32 = 300_000;

/// The most loops, recursions and linear built-ins, counted once per chain of calls, whose cost is worked out.
const MOST_COST_PARTS: usize = 400;

/// After this many walks whose claims fail, a last one makes none.
const MOST_HOPEFUL_WALKS: usize = 3;

impl<'p> Module<'p> {
    pub fn analyse(&self, callable: &Callable, signature: Signature) -> Flow {
        let mut refuted = FxHashSet::default();
        for _ in 0..if signature.for_cost { MOST_HOPEFUL_WALKS } else { 0 } {
            let mut flow = self.walk_in_use(callable, signature, Some(&refuted));
            if flow.obstacle.is_some() && claims::are_made(&flow) {
                break;
            }
            let failed = claims::check(&mut flow);
            if failed.is_empty() {
                return flow;
            }
            refuted.extend(failed);
        }
        self.walk_in_use(callable, signature, None)
    }

    fn walk_in_use(&self, callable: &Callable, signature: Signature, refuted: Option<&FxHashSet<Span>>) -> Flow {
        let mut machine = self.loaded.clone();
        machine.refuted_claims = refuted.cloned();
        let flow = self.walk(&mut machine, callable, signature);
        if !machine.touched_shared || machine.fuel == 0 {
            return flow;
        }
        let mut machine = self
            .in_use
            .get_or_init(|| self.after_calls(self.loaded.clone(), &self.roots(), Signature::UNKNOWN))
            .clone();
        if !self.roots_include(callable) {
            machine = self.after_calls(machine, std::slice::from_ref(callable), signature);
        }
        machine.refuted_claims = refuted.cloned();
        self.walk(&mut machine, callable, signature)
    }

    /// Readies it for a look at every function, in which each walk that runs out leaves less fuel to the next.
    pub fn for_survey(self) -> Self {
        Self { exhausted: Some(Default::default()), ..self }
    }

    fn allowance(&self, fuel: u32) -> u32 {
        self.exhausted.as_ref().map_or(fuel, |count| fuel >> count.get().min(5))
    }

    fn has_run_out(&self, machine: &Machine) -> bool {
        self.exhausted.iter().for_each(|count| count.update(|count| count + u32::from(machine.fuel == 0)));
        machine.fuel == 0
    }

    fn roots_include(&self, callable: &Callable) -> bool {
        self.in_use.get().is_some_and(|machine| machine.called_earlier.contains(&callable.closure))
    }

    /// The state after any sequence of calls of these functions.
    fn after_calls(&self, mut machine: Machine<'p>, callables: &[Callable], signature: Signature) -> Machine<'p> {
        let program = machine.program;
        let (start, events) = (machine.clone(), machine.log.events.len());
        let Some(first) = callables.first() else { return machine };
        machine.begin(Origin::EarlierCall);
        let mut given = Vec::new();
        for callable in callables {
            given.push(self.arguments(&mut machine, callable, signature, |_| Origin::EarlierCall).0);
            machine.called_earlier.push(callable.closure);
        }
        machine.fuel = self.allowance(if self.exhausted.is_some() { CALL_FUEL } else { EARLIER_CALLS_FUEL });
        machine.any_sequence(program[first.function].span, callables.len(), &mut |machine, at| {
            let result = self.call(machine, &callables[at], &given[at], false);
            machine.unsettle_by(&result);
        });
        if self.has_run_out(&machine) {
            machine = start;
            machine.unsettled = program
                .functions
                .iter()
                .flat_map(|function| &function.body)
                .flat_map(|statement| program.mentioned(Node::Stmt(statement)))
                .collect();
            machine.unsettled.retain(|var| program[*var].owner.is_none());
        }
        machine.log.events.truncate(events);
        machine.state.facts = Facts::default();
        machine.finish_chains();
        machine
    }

    fn arguments(
        &self,
        machine: &mut Machine,
        callable: &Callable,
        signature: Signature,
        origin: impl Fn(usize) -> Origin,
    ) -> (Arguments, Vec<Atom>, Option<usize>) {
        let code = &machine.program[callable.function];
        let own = |at: usize| code.params.get(at).or(code.rest.as_ref()).map(|var| &machine.program[*var]);
        let untyped: Vec<Param> = (0..code.params.len() + usize::from(code.rest.or(code.arguments).is_some()))
            .map(|at| Param {
                name: own(at)
                    .map(|var| var.name.to_string())
                    .filter(|name| !name.is_empty())
                    .unwrap_or(format!("argument{}", at + 1)),
                domain: Domain::Any,
            })
            .collect();
        let params = signature.params.unwrap_or(&untyped);
        let main = main_parameter(params, machine.program, callable.function);
        let spans: Vec<Span> = (0..params.len()).map(|at| own(at).map_or(code.name_span, |var| var.span)).collect();
        let mut args = Arguments::default();
        for (at, param) in params.iter().enumerate() {
            let is_variable = main == Some(at) || signature.variables.contains(&param.name);
            let input = Input {
                origin: origin(at),
                path: param.name.clone(),
                span: spans[at],
                many: false,
                is_variable,
                literals: signature.literals,
            };
            let mut value = machine.input(&param.domain, &input);
            value.taint |= if main == Some(at) { taint::MAIN } else { 0 };
            machine.declared.extend(value.measure.clone().filter(|_| matches!(param.domain, Domain::Int(_))));
            args.fixed.push(value);
        }
        if signature.params.is_none() && code.rest.or(code.arguments).is_some() {
            let rest = args.fixed.pop().unwrap_or_default();
            args.more = Some((machine.elements(&rest, code.name_span), machine.size(&rest, code.name_span)));
            args.taint = rest.taint & taint::MAIN;
        }
        (args, params.iter().map(|param| param.name.as_str().into()).collect(), main)
    }

    /// `is_checked` is false for the earlier calls that only prepare the state.
    fn call(&self, machine: &mut Machine<'p>, callable: &Callable, args: &Arguments, is_checked: bool) -> Value {
        let (function, span) = (Value::object(callable.closure), machine.program[callable.function].name_span);
        let receiver = match &callable.receiver {
            Receiver::Constructs => None,
            Receiver::Plain(receiver) => Some(Value::clone(receiver)),
            Receiver::NewInstance(class) => Some(self.new_instance(machine, *class, Arguments::default())),
            Receiver::UsedInstance(class) => Some(self.used_instance(machine, *class, is_checked)),
        };
        // A field, or the constructor, may put another function in a method's place.
        let key = Key::Name(callable.name.clone());
        let instance = receiver.as_ref().filter(|_| matches!(callable.receiver, Receiver::NewInstance(_)));
        let own = instance.filter(|it| it.objects().any(|object| machine.state.get(object, &key).is_some()));
        let function = own.map_or(function, |it| machine.member(it, &Value::string(callable.name.clone()), span));
        let (mark, first_deferred) = (machine.jumps.len(), machine.deferred.len());
        let result = match receiver {
            Some(receiver) => machine.call(&function, &receiver, args, span),
            None => machine.construct(&function, args, span),
        };
        let result = machine.awaited(&result, span);
        let is_own_method = |(_, value): &(Key, Rc<Value>)| {
            value.objects().any(|held| matches!(machine.log[held].kind, ObjectKind::Closure { scope: Some(_), .. }))
        };
        if is_checked
            && matches!(callable.receiver, Receiver::Constructs)
            && result.objects().any(|instance| machine.state.cells(instance).iter().any(is_own_method))
        {
            machine
                .record(span, What::Unknown { what: "a method that the constructor makes".into(), sees_input: true });
        }
        let thrown: Vec<_> = machine.jumps.drain(mark..).collect();
        let result =
            thrown.into_iter().fold(result, |result, jump| machine.merge(result, jump.state, Value::default()));
        for later in machine.deferred.split_off(first_deferred) {
            let (events, before) = (machine.log.events.len(), machine.state.clone());
            let args = Arguments::of(
                later
                    .args
                    .fixed
                    .iter()
                    .map(|arg| if later.is_resumed { arg.clone() } else { machine.awaited(arg, later.span) })
                    .collect::<Vec<_>>(),
            );
            machine.call(&later.function, &later.receiver, &args, later.span);
            machine.land(Target::Throw, mark, Value::default());
            machine.keep_effects_only(events, later.is_resumed);
            if later.is_resumed {
                machine.state = before;
            }
        }
        machine.deferred.truncate(first_deferred);
        result
    }

    /// The instance is the caller's, so making it is no part of the call.
    fn new_instance(&self, machine: &mut Machine<'p>, class: ObjectId, args: Arguments) -> Value {
        let span = machine.log[class].span.unwrap_or(Span { unit: self.unit, range: Default::default() });
        let events = machine.log.events.len();
        let instance = machine.construct(&Value::object(class), &args, span);
        let own = |event: &Event| matches!(event.what, What::Creates { object, .. } if Some(object) == instance.only_object());
        let kept: Vec<Event> = machine
            .log
            .events
            .drain(events..)
            .filter(|event| !own(event) && !matches!(event.what, What::Returns { .. }))
            .collect();
        machine.log.events.extend(kept);
        instance
    }

    fn used_instance(&self, machine: &mut Machine<'p>, class: ObjectId, is_checked: bool) -> Value {
        let Some(closure) = self.closure(&Value::object(class)) else { return Value::foreign() };
        let is_of_instance =
            |member: &Callable| !matches!(member.receiver, Receiver::Plain(_)) || member.closure == closure.0;
        let (members, (phase, context), events) = (
            self.members(closure).into_iter().filter(is_of_instance).collect::<Vec<_>>(),
            (machine.phase, machine.context),
            machine.log.events.len(),
        );
        if is_checked {
            machine.begin(Origin::Instance);
        }
        let origin = machine.phase;
        let given: Vec<_> = members
            .iter()
            .take(if is_checked { usize::MAX } else { 1 })
            .map(|member| self.arguments(machine, member, Signature::UNKNOWN, |_| origin).0)
            .collect();
        let instance = self.new_instance(machine, class, given[0].clone());
        if is_checked {
            machine.any_sequence(machine.program[closure.1].span, members.len() - 1, &mut |machine, at| {
                let method = Callable { receiver: Receiver::Plain(instance.clone().into()), ..members[at + 1].clone() };
                self.call(machine, &method, &given[at + 1], false);
            });
            machine.log.events.truncate(events);
            machine.state.facts = Facts::default();
        }
        (machine.phase, machine.context) = (phase, context);
        instance
    }

    fn walk(&self, machine: &mut Machine<'p>, callable: &Callable, signature: Signature) -> Flow {
        let span = machine.program[callable.function].name_span;
        machine.begin(Origin::Fresh);
        machine.fuel = self.allowance(CALL_FUEL);
        machine.domain_limits.clear();
        machine.is_interleaved = false;
        let (args, params, main) = self.arguments(machine, callable, signature, Origin::Input);
        if let Some(requires) = signature.requires.and_then(|var| self.value_of(var)) {
            let events = machine.log.events.len();
            let holds = machine.call(&requires, &Value::undefined(), &args, span);
            machine.branch_on_truth(&holds, None);
            machine.jumps.clear();
            machine.log.events.truncate(events);
        }
        let (first_own_symbol, first_own_event) = (machine.log.symbols.len() as Symbol, machine.log.events.len());
        let result = self.call(machine, callable, &args, true);
        let returned = machine.reachable(&machine.state, result.objects().chain(result.texts.iter().copied()));
        for object in
            returned.iter().filter(|object| machine.log[**object].origin == Origin::Module).copied().collect::<Vec<_>>()
        {
            // Handing shared state to the caller reads it.
            if machine.shape(object).is_some() && result.objects().any(|found| found == object) {
                machine.contents(object, span);
            }
        }
        let is_part = |event: &&Event| match &event.what {
            What::Creates { length, .. } => length.as_constant().is_none(),
            what => matches!(what, What::Enters(_) | What::Work { .. }),
        };
        let cost_parts = machine.log.events[first_own_event..].iter().filter(is_part).count();
        let obstacle = match self.replaced_builtin() {
            Some(span) => Some((span, "the program changes a built-in".into())),
            None if !self.complete => Some((span, "the program's top level is too large to follow".into())),
            None if self.has_run_out(machine) => Some((span, "there are too many paths and calls to follow".into())),
            None if signature.for_cost && cost_parts > MOST_COST_PARTS => {
                Some((span, "there are too many loops and copies to follow".into()))
            }
            None => None,
        };
        Flow {
            log: std::mem::take(&mut machine.log),
            function: callable.function,
            params,
            main,
            limited_sizes: std::mem::take(&mut machine.limited_sizes),
            result,
            returned,
            domain_limits: std::mem::take(&mut machine.domain_limits),
            first_own_symbol,
            first_own_event,
            shared_reads: std::mem::take(&mut machine.shared_reads),
            changing: std::mem::take(&mut machine.changing),
            is_tampered: self.replaced_builtin().or(machine.replaced_builtin).is_some(),
            is_interleaved: machine.is_interleaved,
            invariants: None,
            obstacle,
        }
    }
}

impl Machine<'_> {
    /// Reaches the state after any sequence of the `count` calls that `call` can make.
    fn any_sequence(&mut self, span: Span, count: usize, call: &mut dyn FnMut(&mut Self, usize)) {
        let (target, mark) = (Target::Label(statements::BUILT_IN_LOOP), self.jumps.len());
        self.repeat(RegionKind::Loop, span, &mut |this| {
            let head = this.state.clone();
            this.leave(target, head.clone());
            for at in 0..count {
                let before = this.state.clone();
                call(this, at);
                if this.state.live {
                    this.blur(&before)
                } else {
                    this.state = before
                }
                this.state.facts = head.facts.clone();
            }
        });
        self.land(target, mark, Value::default());
    }

    /// A callback's second walk looks for effects. Its cost has been counted.
    fn keep_effects_only(&mut self, from: usize, is_resumed: bool) {
        let is_kept = |event: &mut Event| match &mut event.what {
            What::Writes(target) => (target.doubtful |= is_resumed, true).1,
            what => !is_resumed && matches!(what, What::ReadsCarried { .. } | What::Effect(..) | What::Unknown { .. }),
        };
        let mut walked = self.log.events.split_off(from);
        walked.retain_mut(is_kept);
        self.log.events.extend(walked);
    }

    /// Functions that a call hands out may be called at any time, so what they mention is no longer known.
    fn unsettle_by(&mut self, result: &Value) {
        let program = self.program;
        for object in self.reachable(&self.state, result.objects()) {
            if let (ObjectKind::Closure { function, .. }, Origin::EarlierCall) =
                (&self.log[object].kind, self.log[object].origin)
            {
                let mentioned =
                    program[*function].body.iter().flat_map(|statement| program.mentioned(Node::Stmt(statement)));
                self.unsettled.extend(
                    mentioned.filter(|var| program[*var].owner.is_none() && program[*var].assigned_in_function),
                );
            }
        }
    }
}

/// The parameter whose size is `n`: the first array or string, else the first number.
fn main_parameter(params: &[Param], program: &Program, function: FnId) -> Option<usize> {
    fn is_sequence(domain: &Domain) -> bool {
        match domain {
            Domain::AnyOf(options) => options.iter().any(is_sequence),
            other => matches!(other, Domain::Array { .. } | Domain::String(_) | Domain::Generate(_)),
        }
    }
    let is_used_as_sequence = |at: usize| {
        let Some(&param) = program[function].params.get(at) else { return true };
        let is_param = |id: crate::ir::ExprId| matches!(program[id].kind, Kind::Var(var) if var == param);
        let mut found = false;
        for statement in &program[function].body {
            program.walk_deep(Node::Stmt(statement), &mut |node| {
                found |= match node {
                    Node::Stmt(crate::ir::Stmt::Each(each)) => is_param(each.source),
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
    let is_number = |domain: &Domain| {
        matches!(domain, Domain::Int(_) | Domain::Number(_) | Domain::Float | Domain::BigInt | Domain::Any)
    };
    let sequence = (0..params.len())
        .find(|at| is_sequence(&params[*at].domain) || (params[*at].domain == Domain::Any && is_used_as_sequence(*at)));
    sequence.or_else(|| params.iter().position(|param| is_number(&param.domain)))
}
