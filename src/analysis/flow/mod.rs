//! Follows values through a function and all that it calls, by abstract interpretation.
//!
//! Every object has an origin: a parameter, the loaded program, an earlier call, or this call. Every count is a linear
//! expression under the facts of its path. The walk asks no solver: it leaves a [`Log`], which the analyses of effects
//! and cost then question.

mod branches;
mod calls;
mod cells;
mod expressions;
mod inputs;
mod join;
mod library;
pub mod log;
mod machine;
mod mutation;
mod operators;
mod properties;
mod regions;
mod results;
pub mod state;
mod statements;
pub mod value;

use std::cell::OnceCell;

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use self::expressions::Arguments;
use self::inputs::Input;
use self::log::*;
use self::machine::{Machine, Target};
pub use self::properties::{FEW_KEYS, key_count};
use self::state::{Facts, Key};
use self::value::{Value, kinds, taint};
use super::Access;
use super::data::Data;
use super::linear::{Fact, Symbol};
use crate::ir::{Atom, FnId, Kind, Node, Program, Span, UnitId, VarId};
use crate::spec::{Domain, Param};

/// Expressions that loading a program, or one call, may evaluate before the walk gives up.
const LOAD_FUEL: u32 = 400_000;
const CALL_FUEL: u32 = 60_000;
const EARLIER_CALLS_FUEL: u32 = 300_000;

/// A program whose top level has been walked.
pub struct Module<'p> {
    loaded: Machine<'p>,
    unit: UnitId,
    complete: bool,
    /// The same, after any number of calls of anything that it offers.
    in_use: OnceCell<Machine<'p>>,
}

/// What a call is given.
#[derive(Clone, Copy)]
pub struct Signature<'a> {
    /// `None` if nothing is known.
    pub params: Option<&'a [Param]>,
    /// A function of the parameters that holds for every input.
    pub requires: Option<VarId>,
    /// The parameters that some bound names.
    pub variables: &'a [String],
    pub literals: &'a dyn Fn(&str) -> Option<Data>,
}

impl Signature<'_> {
    pub const UNKNOWN: Signature<'static> =
        Signature { params: None, requires: None, variables: &[], literals: &|_| None };
}

/// All that one call may do.
pub struct Flow {
    pub log: Log,
    pub function: FnId,
    /// The name of each parameter's size, and which of them is `n`.
    pub params: Vec<Atom>,
    pub main: Option<usize>,
    /// Sizes that their domains limit, though not to a small constant.
    pub limited_sizes: Vec<Atom>,
    /// The result, and every object that can be reached from it.
    pub result: Value,
    pub returned: IndexSet<ObjectId>,
    /// The upper limits of the domains, which bounds of growth ignore.
    pub domain_limits: Vec<Fact>,
    /// Where the symbols and events of the call itself begin.
    pub first_own_symbol: Symbol,
    pub first_own_event: usize,
    /// The shared objects that the call reads, and those that calls change.
    pub shared_reads: FxHashSet<ObjectId>,
    pub changing: FxHashSet<ObjectId>,
    /// The program changes a built-in, so not even a finding can be trusted.
    pub is_tampered: bool,
    /// Why nothing at all can be proved, if so.
    pub obstacle: Option<(Span, String)>,
}

impl Flow {
    /// The size that `n` stands for. Failing a sequence or number among the parameters, it is the first within one.
    pub fn main_size(&self) -> Option<&str> {
        let mut sizes = self
            .log
            .symbols
            .iter()
            .filter_map(|symbol| if let Source::Size(name) = &symbol.source { Some(&**name) } else { None });
        self.main.map(|at| &*self.params[at]).or_else(|| sizes.next())
    }
}

/// A function to call, and what to call it on.
#[derive(Clone)]
pub struct Callable {
    closure: ObjectId,
    pub function: FnId,
    pub name: Atom,
    receiver: Receiver,
}

#[derive(Clone)]
enum Receiver {
    Plain(Value),
    /// The class itself is called with `new`.
    Constructs,
    NewInstance(ObjectId),
    /// An instance after any calls of its methods.
    UsedInstance(ObjectId),
}

impl<'p> Module<'p> {
    pub fn load(program: &'p Program, unit: UnitId) -> Self {
        let mut machine = Machine::new(program);
        machine.fuel = LOAD_FUEL;
        for statement in program.load_order.iter().flat_map(|unit| &program[*unit].body) {
            // A statement that never completes, such as a failing self-test, must not hide what follows.
            let before = machine.state.clone();
            machine.block(std::slice::from_ref(statement));
            if !machine.state.live {
                machine.state = before;
            }
            machine.state.facts = Facts::default();
            machine.jumps.clear();
        }
        let callbacks = std::mem::take(&mut machine.deferred);
        machine.escaped_closures.extend(callbacks.iter().flat_map(|(callback, ..)| callback.objects()));
        machine
            .log
            .events
            .retain(|event| matches!(event.what, What::Pools(..) | What::Creates { .. } | What::Grows { .. }));
        machine.loaded = Some(machine.state.clone());
        Self { complete: machine.fuel > 0, loaded: machine, unit, in_use: OnceCell::new() }
    }

    /// Where the program changes a built-in as it loads, after which no model of one can be trusted.
    pub fn replaced_builtin(&self) -> Option<Span> {
        self.loaded.replaced_builtin.or(self.loaded.program.replaced_global)
    }

    fn stored(&self, object: ObjectId, name: &str) -> Option<Value> {
        self.loaded.state.get(object, &Key::Name(name.into())).map(|value| (**value).clone())
    }

    fn value_of(&self, var: VarId) -> Option<Value> {
        let frame = self.loaded.top_frames.get(&Some(var))?;
        self.loaded.state.get(*frame, &Key::Var(var)).map(|value| (**value).clone())
    }

    fn closure(&self, value: &Value) -> Option<(ObjectId, FnId)> {
        let object = value.only_object().filter(|_| !value.may_be(kinds::FOREIGN))?;
        if let ObjectKind::Closure { function, .. } = self.loaded.log[object].kind {
            Some((object, function))
        } else {
            None
        }
    }

    /// The methods that instances of a class have, its own first.
    fn methods(&self, class: ObjectId) -> Vec<(Atom, ObjectId, FnId)> {
        let first = self.stored(class, "prototype").and_then(|prototype| prototype.only_object());
        let chain =
            std::iter::successors(first, |object| self.stored(*object, crate::ir::PROTO)?.only_object()).take(8);
        let cells = chain.flat_map(|prototype| self.loaded.state.cells(prototype));
        let methods = cells.filter_map(|(key, value)| match key {
            Key::Name(name) | Key::Getter(name) | Key::Setter(name)
                if name != "constructor" && !name.starts_with('#') =>
            {
                self.closure(value).map(|(closure, function)| (name.clone(), closure, function))
            }
            _ => None,
        });
        methods.collect()
    }

    /// The functions that an entry stands for: itself, one method, or a class's constructor and every method.
    pub fn callables(&self, access: &Access) -> Vec<Callable> {
        let step = |value: Value, name: &Atom| self.stored(value.only_object()?, name);
        let Some(value) = self.value_of(access.var).and_then(|root| access.fields.iter().try_fold(root, step)) else {
            return Vec::new();
        };
        let members = self.closure(&value).map(|closure| self.members(closure)).unwrap_or_default();
        let Some(name) = &access.method else { return members };
        let method = members.iter().skip(1).find(|member| member.name == *name).zip(value.only_object());
        let method =
            method.map(|(method, class)| Callable { receiver: Receiver::NewInstance(class), ..method.clone() });
        let own = step(value.clone(), name).and_then(|own| self.closure(&own));
        let own = own.map(|(closure, function)| Callable {
            closure,
            function,
            name: name.clone(),
            receiver: Receiver::Plain(value),
        });
        method.or(own).into_iter().collect()
    }

    fn members(&self, (closure, function): (ObjectId, FnId)) -> Vec<Callable> {
        let (code, methods) = (&self.loaded.program[function], self.methods(closure));
        let receiver = if code.is_class || !methods.is_empty() {
            Receiver::Constructs
        } else {
            Receiver::Plain(Value::undefined())
        };
        let method = |(name, method, function)| Callable {
            closure: method,
            function,
            name,
            receiver: Receiver::UsedInstance(closure),
        };
        [Callable { closure, function, name: code.name.clone(), receiver }]
            .into_iter()
            .chain(methods.into_iter().map(method))
            .collect()
    }

    /// The functions and methods that these values are or hold.
    fn offered(&self, roots: impl IntoIterator<Item = Value>) -> Vec<Callable> {
        let machine = &self.loaded;
        let mut objects: IndexSet<(ObjectId, Option<ObjectId>)> = IndexSet::new();
        objects.extend(
            roots.into_iter().flat_map(|value| value.objects().map(|object| (object, None)).collect::<Vec<_>>()),
        );
        let (mut found, mut seen, mut at) = (Vec::new(), IndexSet::new(), 0);
        while let Some(&(object, holder)) = objects.get_index(at) {
            at += 1;
            if let Some(closure) = self.closure(&Value::object(object)) {
                for mut callable in self.members(closure).into_iter().filter(|callable| seen.insert(callable.closure)) {
                    if let (Receiver::Plain(receiver), Some(holder)) = (&mut callable.receiver, holder) {
                        *receiver = Value::object(holder);
                    }
                    found.push(callable);
                }
            }
            for (key, value) in machine.state.cells(object) {
                let is_link = matches!(key, Key::Name(name) if name == "prototype" || name == "constructor");
                let holder = holder.filter(|_| *key == Key::Name(crate::ir::PROTO.into())).unwrap_or(object);
                objects.extend(value.objects().filter(|_| !is_link && at < 4096).map(|held| (held, Some(holder))));
            }
        }
        found
    }

    /// Every function of the unit that exists once it has loaded.
    pub fn functions(&self) -> Vec<Callable> {
        let unit = &self.loaded.program[self.unit];
        let vars =
            unit.top_level.values().copied().chain(unit.exports.iter().map(|(_, var)| *var)).chain(unit.commonjs);
        let mut found = self.offered(vars.filter_map(|var| self.value_of(var)));
        found.retain(|callable| self.loaded.program[callable.function].span.unit == self.unit);
        found.sort_by_key(|callable| self.loaded.program[callable.function].span);
        found
    }

    /// What other code can call: exports, a script's functions that nothing in it uses, and callbacks handed out.
    fn roots(&self) -> Vec<Callable> {
        let program = self.loaded.program;
        let unit = &program[self.unit];
        let mut vars: Vec<VarId> = program
            .units
            .iter()
            .flat_map(|unit| unit.exports.iter().map(|(_, var)| *var).chain(unit.commonjs))
            .collect();
        if unit.exports.is_empty() && unit.commonjs.is_none() {
            let mut used = rustc_hash::FxHashSet::default();
            for statement in &unit.body {
                let mut declared = Vec::new();
                program.walk(Node::Stmt(statement), &mut |node| {
                    if let Node::Expr(id) = node
                        && let Kind::SetVar { var, .. } = program[id].kind
                    {
                        declared.push(var);
                    }
                });
                used.extend(program.mentioned(Node::Stmt(statement)).into_iter().filter(|var| !declared.contains(var)));
            }
            vars.extend(unit.top_level.values().filter(|var| !used.contains(*var)));
        }
        let escaped = self.loaded.escaped_closures.iter().map(|closure| Value::object(*closure));
        self.offered(vars.into_iter().filter_map(|var| self.value_of(var)).chain(escaped))
    }

    pub fn analyse(&self, callable: &Callable, signature: Signature) -> Flow {
        let mut machine = self.loaded.clone();
        let flow = self.walk(&mut machine, callable, signature);
        if !machine.touched_shared {
            return flow;
        }
        let mut machine = self
            .in_use
            .get_or_init(|| self.after_calls(self.loaded.clone(), &self.roots(), Signature::UNKNOWN))
            .clone();
        if !self.roots_include(callable) {
            machine = self.after_calls(machine, std::slice::from_ref(callable), signature);
        }
        self.walk(&mut machine, callable, signature)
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
        machine.fuel = EARLIER_CALLS_FUEL;
        machine.any_sequence(program[first.function].span, callables.len(), &mut |machine, at| {
            self.call(machine, &callables[at], &given[at], false);
        });
        if machine.fuel == 0 {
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
            Receiver::Plain(receiver) => Some(receiver.clone()),
            Receiver::NewInstance(class) => Some(self.new_instance(machine, *class, Arguments::default())),
            Receiver::UsedInstance(class) => Some(self.used_instance(machine, *class, is_checked)),
        };
        let (mark, first_deferred) = (machine.jumps.len(), machine.deferred.len());
        let result = match receiver {
            Some(receiver) => machine.call(&function, &receiver, args, span),
            None => machine.construct(&function, args, span),
        };
        let result = machine.awaited(&result, span);
        let thrown: Vec<_> = machine.jumps.drain(mark..).collect();
        let result =
            thrown.into_iter().fold(result, |result, jump| machine.merge(result, jump.state, Value::default()));
        for (callback, value, span) in machine.deferred.split_off(first_deferred) {
            let events = machine.log.events.len();
            machine.call(&callback, &Value::undefined(), &Arguments::of([value]), span);
            machine.land(Target::Throw, mark, Value::default());
            machine.keep_effects_only(events);
        }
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
            .filter(|event| !own(event) && !matches!(event.what, What::Returns(_)))
            .collect();
        machine.log.events.extend(kept);
        instance
    }

    fn used_instance(&self, machine: &mut Machine<'p>, class: ObjectId, is_checked: bool) -> Value {
        let Some(closure) = self.closure(&Value::object(class)) else { return Value::foreign() };
        let (members, (phase, context), events) =
            (self.members(closure), (machine.phase, machine.context), machine.log.events.len());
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
                let method = Callable { receiver: Receiver::Plain(instance.clone()), ..members[at + 1].clone() };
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
        machine.fuel = CALL_FUEL;
        machine.domain_limits.clear();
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
        let obstacle = match self.replaced_builtin() {
            Some(span) => Some((span, "the program changes a built-in".into())),
            None if !self.complete => Some((span, "the program's top level is too large to follow".into())),
            None if machine.fuel == 0 => Some((span, "there are too many paths and calls to follow".into())),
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
    fn keep_effects_only(&mut self, from: usize) {
        let is_effect = |event: &Event| {
            matches!(event.what, What::Writes(_) | What::ReadsCarried { .. } | What::Effect(..) | What::Unknown { .. })
        };
        let kept: Vec<Event> = self.log.events.drain(from..).filter(is_effect).collect();
        self.log.events.extend(kept);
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
