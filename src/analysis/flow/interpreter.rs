//! The walker's own state: the call stack, symbols and events.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::exceptions::Interruptions;
use super::functions::Callable;
use super::log::*;
use super::regions::{Recursion, Template};
use super::replay::{Constants, Replay};
use super::state::{Cell, Facts, State};
use super::tasks::Footprint;
use super::value::{Value, provenance};
use crate::base::assumption::Assumption;
use crate::base::check_result::Cause;
use crate::base::interval::Interval;
use crate::frontend::ir::{Atom, FnId, Label, Program, Span, VarId};
use crate::solver::linear::{Fact, Lin, Symbol};

#[derive(Clone)]
pub struct Interpreter<'p> {
    pub program: &'p Program,
    pub state: State,
    pub log: Log,
    /// The origin of whatever is created now.
    pub phase: Origin,
    pub region: RegionId,
    pub context: ContextId,
    pub stack: Vec<Activation>,
    /// Paths that have left their statement and wait for the construct that they leave.
    pub jumps: Vec<Jump>,
    /// Inside `try`: every state from which something could throw.
    pub attempt: Option<State>,
    pub interruptions: Interruptions,
    /// What the calls on the stack that may run later have touched so far.
    pub running: Vec<Footprint>,
    /// The call that is about to begin is the operand of an `await`.
    pub is_awaited: bool,
    /// Set when the walk follows one concrete input.
    pub replay: Option<Replay>,
    /// The constants that the call meets, near which its behaviour may change.
    pub constants: Constants,
    /// Functions that unseen code may call at any time.
    pub escaped_closures: Vec<ObjectId>,
    /// The state in which the program loaded, once it has.
    pub loaded: Option<State>,
    /// Arrays in which this call has overwritten some element.
    pub overwritten: FxHashSet<ObjectId>,
    /// Whether the call has touched anything shared that could change.
    pub touched_shared: bool,
    /// Nothing will be proved from this walk, so it may take its arguments for plain data whatever their types.
    pub seeks_witnesses: bool,
    /// Some earlier calls could not be followed, so any shared state may have changed.
    pub is_state_unknown: bool,
    pub tampering: Option<super::Obstacle>,
    /// Where, as the program loads, it writes to what a computed key may have found among the built-ins.
    pub inherited_write: Option<Span>,
    /// As the program loaded, functions of its own may have run that no replay runs.
    pub has_hidden_load: bool,
    /// What the main parameter may be.
    pub main_objects: Vec<ObjectId>,
    /// The functions whose earlier calls the state allows for, each with the object that it was called on.
    pub called_earlier: FxHashMap<ObjectId, Option<ObjectId>>,
    /// For each function that was handed out: through how many others that were.
    pub generations: FxHashMap<ObjectId, u8>,
    /// What those calls give to each function, and what the calls that prepare an instance do.
    pub earlier_arguments: FxHashMap<(ObjectId, bool), super::expressions::Arguments>,
    /// The shared objects that each of those functions writes to.
    pub writers: Vec<(Callable, FxHashSet<ObjectId>)>,
    pub contacts: Rc<super::contacts::Contacts>,
    /// What the checked method is called on.
    pub instance: Value,
    /// Names whose objects are not to be used, and the objects that have gone by them.
    pub watched: Vec<(Atom, Vec<ObjectId>)>,
    /// Top-level variables that hold a constant which is built on first use.
    pub lazy_constants: Rc<FxHashSet<VarId>>,
    /// How often a shared cell that calls may change has been read or written.
    pub mutable_uses: u32,
    /// Some untyped value holds an object that the program has made.
    pub has_filled_untyped: bool,
    /// The code with which the spec makes arguments.
    pub makers: Vec<String>,
    pub assumptions: Rc<[Assumption]>,
    /// While an argument is made: what stands for each recursive domain around.
    pub recursions: Vec<(u32, Value)>,
    pub limited_sizes: Vec<Atom>,
    pub domain_limits: Vec<Fact>,
    pub shared_reads: FxHashSet<ObjectId>,
    /// Shared objects that some call writes to.
    pub changing: FxHashSet<ObjectId>,
    /// The claims that earlier walks could not uphold, or `None` if none may be made.
    pub refuted_claims: Option<FxHashSet<Span>>,
    /// Whether to note where values are copied from and which marks are set, as only bounds on cost need.
    pub traces: bool,
    /// The first object and the size of each tree among the arguments.
    pub trees: Vec<(ObjectId, Symbol)>,
    /// While a precondition is walked: the calls of `every` that it needs to be true.
    pub preconditions: Vec<Span>,
    pub recursive_calls: u32,
    /// The identity of what is being written to.
    pub writing: Option<Symbol>,
    /// The object that is being written to, unless it is the newest from its place.
    pub writes_older: Option<ObjectId>,
    /// The objects of which an earlier one was alive when they were last made.
    pub made_again: FxHashSet<ObjectId>,
    /// The store that is being made is of an entry that exists.
    pub replaces_entry: bool,
    pub fuel: u32,
    /// Counts changes to what is known of objects, each of which calls for another round of a fixpoint.
    pub revisions: u32,
    pub templates: FxHashMap<RegionId, Template>,
    pub recursive: FxHashSet<ContextId>,
    /// The cells of untyped inputs, made when first read.
    pub defaults: FxHashMap<Cell, Value>,
    pub pools: IndexSet<Cell>,
    pub sites: FxHashMap<(Span, ContextId, u64), ObjectId>,
    pub builtins: FxHashMap<Atom, ObjectId>,
    pub top_frames: Rc<FxHashMap<Option<VarId>, ObjectId>>,
    pub region_sites: FxHashMap<(Span, ContextId, RegionId), RegionId>,
    pub context_sites: FxHashMap<(ContextId, Span, ObjectId), ContextId>,
}

#[derive(Clone)]
pub struct Activation {
    pub closure: ObjectId,
    pub function: FnId,
    pub frame: ObjectId,
    pub context: ContextId,
    /// The functions among its arguments, which tell a helper's second use from recursion.
    pub callbacks: Vec<ObjectId>,
    pub recursion: Option<Recursion>,
    /// What a generator yields into.
    pub yields: Option<ObjectId>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Label(Label),
    Return,
    Throw,
}

#[derive(Clone)]
pub struct Jump {
    pub target: Target,
    pub state: State,
    pub value: Value,
}

/// The measures of values about which nothing is known.
pub const UNBOUNDED: PoolId = PoolId(u32::MAX);

impl<'p> Interpreter<'p> {
    pub fn new(program: &'p Program) -> Self {
        let root = Region {
            kind: RegionKind::Once,
            span: None,
            parent: RegionId::ROOT,
            entry: Facts::default(),
            heads: Vec::new(),
            edges: Vec::new(),
        };
        let mut state = State::default();
        state.live = true;
        Self {
            program,
            state,
            log: Log { regions: vec![root], contexts: vec![None], ..Log::default() },
            phase: Origin::Module,
            region: RegionId::ROOT,
            context: ContextId(0),
            stack: Vec::new(),
            jumps: Vec::new(),
            attempt: None,
            interruptions: Interruptions::default(),
            running: Vec::new(),
            is_awaited: false,
            replay: None,
            constants: Constants::default(),
            escaped_closures: Vec::new(),
            loaded: None,
            overwritten: FxHashSet::default(),
            touched_shared: false,
            seeks_witnesses: false,
            is_state_unknown: false,
            tampering: None,
            inherited_write: None,
            has_hidden_load: false,
            main_objects: Vec::new(),
            called_earlier: FxHashMap::default(),
            generations: FxHashMap::default(),
            earlier_arguments: FxHashMap::default(),
            writers: Vec::new(),
            contacts: Rc::default(),
            instance: Value::default(),
            watched: Vec::new(),
            lazy_constants: Rc::default(),
            mutable_uses: 0,
            has_filled_untyped: false,
            makers: Vec::new(),
            assumptions: Rc::default(),
            recursions: Vec::new(),
            limited_sizes: Vec::new(),
            domain_limits: Vec::new(),
            shared_reads: FxHashSet::default(),
            changing: FxHashSet::default(),
            refuted_claims: None,
            traces: false,
            trees: Vec::new(),
            preconditions: Vec::new(),
            recursive_calls: 0,
            writing: None,
            writes_older: None,
            made_again: FxHashSet::default(),
            replaces_entry: false,
            fuel: 0,
            revisions: 0,
            templates: FxHashMap::default(),
            recursive: FxHashSet::default(),
            defaults: FxHashMap::default(),
            pools: IndexSet::default(),
            sites: FxHashMap::default(),
            builtins: FxHashMap::default(),
            top_frames: Rc::default(),
            region_sites: FxHashMap::default(),
            context_sites: FxHashMap::default(),
        }
    }

    /// Starts a chain of calls that shares no allocation with earlier ones.
    pub fn begin(&mut self, phase: Origin) {
        self.log.contexts.push(None);
        (self.phase, self.context) = (phase, ContextId(self.log.contexts.len() as u32 - 1));
    }

    /// Drops what only the chains of calls so far could use, as each later walk starts with a copy of the rest.
    pub fn finish_chains(&mut self) {
        (self.sites, self.region_sites, self.context_sites, self.templates, self.recursive) = Default::default();
        let objects = &self.log.objects;
        let is_variable =
            |object: ObjectId| matches!(objects[object.0 as usize].kind, ObjectKind::Frame { function: None, .. });
        let is_closure = |object: ObjectId| matches!(objects[object.0 as usize].kind, ObjectKind::Closure { .. });
        self.log.holdings = self
            .log
            .holdings
            .drain()
            .filter(|(holder, held, _)| !(is_variable(*holder) && is_closure(*held)))
            .collect();
        self.log.events.retain(|event| !matches!(event.what, EventKind::Creates { object, .. } if is_closure(object)));
    }

    pub fn spend(&mut self, fuel: usize) {
        self.fuel = self.fuel.saturating_sub(fuel as u32);
    }

    pub fn point(&self, span: Span) -> Point {
        Point { span, facts: self.state.facts.clone(), region: self.region, context: self.context }
    }

    /// A replay keeps only what is sure to happen.
    pub fn record(&mut self, span: Span, what: EventKind) {
        if let EventKind::Creates { object, .. } = what {
            self.await_place(object);
        }
        if self.state.live && (self.replay.is_none() || self.state.certain) {
            self.log.events.push(Event { at: self.point(span), what });
        }
    }

    /// What is sure to start is sure to end, if no path through it has gone elsewhere.
    pub fn surely<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let (was_certain, jumps) = (self.state.certain, self.jumps.len());
        let result = walk(self);
        self.state.certain |= was_certain && self.jumps.len() == jumps && self.fuel > 0;
        result
    }

    /// Walks something that may not happen, and that no input is known to bring about.
    pub fn maybe(&mut self, walk: impl FnOnce(&mut Self) -> Value) -> Value {
        self.behind(Test { doubtful: true, ..Test::default() }, walk)
    }

    /// Walks something that some input may well lead to.
    pub fn possibly(&mut self, walk: impl FnOnce(&mut Self) -> Value) -> Value {
        self.behind(Test::default(), walk)
    }

    fn behind(&mut self, test: Test, walk: impl FnOnce(&mut Self) -> Value) -> Value {
        self.surely(|this| {
            let skipped = this.fork(test);
            let value = walk(this);
            this.merge(value, skipped, Value::default())
        })
    }

    pub fn jump(&mut self, target: Target, value: Value) {
        if self.state.live {
            self.jumps.push(Jump { target, state: self.state.clone(), value });
            self.state.live = false;
        }
    }

    pub fn symbol(&mut self, source: Source, range: Interval, loose: bool) -> Lin {
        let symbol = Lin::symbol(self.log.symbols.len() as Symbol);
        let low = Lin::exact(range.low.floor()).map(|low| symbol.at_least(low));
        let facts = low.into_iter().chain(Lin::exact(range.high.ceil()).map(|high| symbol.at_most(high))).collect();
        self.log.symbols.push(SymbolInfo {
            source,
            region: self.region,
            whole: range.whole,
            is_identity: false,
            is_node: false,
            loose,
            is_presumed: false,
            facts,
            usually: None,
        });
        symbol
    }

    /// A symbol that `define` ties to `operands`.
    pub fn derived(&mut self, range: Interval, operands: &[&Lin], define: impl FnOnce(&Lin) -> Vec<Fact>) -> Lin {
        let symbol = self.symbol(Source::Defined, range, operands.iter().any(|operand| self.is_loose(operand)));
        self.define(&symbol, define(&symbol));
        if operands.iter().any(|operand| self.is_presumed(operand)) {
            self.presume(&symbol);
        }
        symbol
    }

    pub fn define(&mut self, symbol: &Lin, facts: Vec<Fact>) {
        if let Some(symbol) = symbol.symbols().next() {
            self.log.symbols[symbol as usize].facts.extend(facts);
        }
    }

    pub fn usually(&mut self, symbol: &Lin, fact: Fact) {
        symbol.symbols().take(1).for_each(|symbol| self.log.symbols[symbol as usize].usually = Some(fact.clone()));
    }

    pub fn is_loose(&self, lin: &Lin) -> bool {
        lin.symbols().any(|symbol| self.log[symbol].loose)
    }

    pub fn is_presumed(&self, lin: &Lin) -> bool {
        lin.symbols().any(|symbol| self.log[symbol].is_presumed)
    }

    pub fn presume(&mut self, symbol: &Lin) {
        symbol.symbols().for_each(|symbol| self.log.symbols[symbol as usize].is_presumed = true);
    }

    pub fn loosen(&mut self, symbol: &Lin) {
        symbol.symbols().for_each(|symbol| self.log.symbols[symbol as usize].loose = true);
    }

    /// The value with a measure, if it can have one.
    pub fn measured(&mut self, mut value: Value) -> Value {
        if value.is_constant() && !value.is_nan {
            value.measure = Lin::exact(value.range.low).filter(|_| !value.range.is_empty());
        } else if value.measure.is_none() && !value.range.is_empty() {
            let is_data = value.pools.iter().all(|pool| *pool == UNBOUNDED)
                && value.provenance & (provenance::DATA | provenance::LOOSE) == provenance::DATA;
            let source = match &value.pools[..] {
                _ if is_data => Source::Data,
                [] => Source::Derived,
                pools => Source::Drawn(pools.to_vec()),
            };
            value.measure = Some(self.symbol(source, value.range, !is_data));
        }
        value
    }

    /// Notes that something cannot be followed, and that it has been handed `values`.
    pub fn unknown(&mut self, cause: Cause, what: String, values: &[&Value], span: Span) -> Value {
        let mut sees_input = false;
        self.state.forget_elements();
        for object in self.reachable(&self.state, values.iter().flat_map(|value| value.objects())) {
            let info = &self.log[object];
            sees_input |= matches!(info.origin, Origin::Input(_));
            if !info.escaped && !matches!(info.kind, ObjectKind::Builtin(_) | ObjectKind::Text) {
                self.escaped_closures.extend(matches!(info.kind, ObjectKind::Closure { .. }).then_some(object));
                self.learn(object, |info| &mut info.escaped);
                if self.log[object].aliases_parameters {
                    self.changes_variables("unreadable code may write to `arguments`", span);
                }
            }
        }
        // A function that it has been handed may reach the input by way of the module's state.
        sees_input |= values.iter().any(|value| !value.is_never()) && !self.escaped_closures.is_empty();
        self.record(span, EventKind::Unknown { cause, what, sees_input });
        Value::foreign()
            .flagged(provenance::UNSEEN | if cause == Cause::NotModelled { provenance::UNMODELLED } else { 0 })
    }

    pub fn unmodelled(&mut self, what: &str, values: &[&Value], span: Span) -> Value {
        self.may_throw();
        self.unknown(Cause::NotModelled, what.into(), values, span)
    }
}
