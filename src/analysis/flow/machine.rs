//! The walker's own state: the call stack, allocation, symbols and events.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::expressions::Arguments;
use super::hazards::Hazards;
use super::log::*;
use super::regions::{Recursion, Template};
use super::state::{Cell, Facts, Key, State};
use super::value::{Value, taint};
use crate::analysis::builtins::Shape;
use crate::analysis::interval::Interval;
use crate::analysis::linear::{Fact, Lin, Symbol};
use crate::ir::{Atom, FnId, Label, Program, Span, VarId};

#[derive(Clone)]
pub struct Machine<'p> {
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
    pub hazards: Hazards,
    /// Callbacks that may run after the call ends.
    pub deferred: Vec<Deferred>,
    /// Something has paused, or been left for later.
    pub is_interleaved: bool,
    /// Functions that unseen code may call at any time.
    pub escaped_closures: Vec<ObjectId>,
    /// The state in which the program loaded, once it has.
    pub loaded: Option<State>,
    /// Arrays in which this call has overwritten some element.
    pub overwritten: FxHashSet<ObjectId>,
    /// Whether the call has touched anything shared that could change.
    pub touched_shared: bool,
    /// Top-level variables that a function which could not be followed may change.
    pub unsettled: FxHashSet<VarId>,
    pub replaced_builtin: Option<Span>,
    /// The functions whose earlier calls the state allows for.
    pub called_earlier: Vec<ObjectId>,
    /// The numbers among the arguments.
    pub declared: Vec<Lin>,
    /// For each call that makes an iterator: the container, and the objects that it held then.
    pub views: Vec<(Span, ObjectId, IndexSet<ObjectId>)>,
    pub limited_sizes: Vec<Atom>,
    pub domain_limits: Vec<Fact>,
    pub shared_reads: FxHashSet<ObjectId>,
    /// Shared objects that some call writes to.
    pub changing: FxHashSet<ObjectId>,
    /// The claims that earlier walks could not uphold, or `None` if none may be made.
    pub refuted_claims: Option<FxHashSet<Span>>,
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

#[derive(Clone)]
pub struct Deferred {
    pub function: Value,
    pub receiver: Value,
    pub args: Arguments,
    pub span: Span,
    /// It has begun already, and only some of it may be left.
    pub is_resumed: bool,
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

impl<'p> Machine<'p> {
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
            hazards: Hazards::default(),
            deferred: Vec::new(),
            is_interleaved: false,
            escaped_closures: Vec::new(),
            loaded: None,
            overwritten: FxHashSet::default(),
            touched_shared: false,
            unsettled: FxHashSet::default(),
            replaced_builtin: None,
            called_earlier: Vec::new(),
            declared: Vec::new(),
            views: Vec::new(),
            limited_sizes: Vec::new(),
            domain_limits: Vec::new(),
            shared_reads: FxHashSet::default(),
            changing: FxHashSet::default(),
            refuted_claims: None,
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
        self.log.events.retain(|event| !matches!(event.what, What::Creates { object, .. } if is_closure(object)));
    }

    pub fn spend(&mut self, fuel: usize) {
        self.fuel = self.fuel.saturating_sub(fuel as u32);
    }

    pub fn point(&self, span: Span) -> Point {
        Point { span, facts: self.state.facts.clone(), region: self.region, context: self.context }
    }

    pub fn record(&mut self, span: Span, what: What) {
        if self.state.live {
            self.log.events.push(Event { at: self.point(span), what });
        }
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
        self.log.symbols.push(SymbolInfo { source, whole: range.whole, loose, facts, usually: None });
        symbol
    }

    /// A symbol that `define` ties to `operands`.
    pub fn derived(&mut self, range: Interval, operands: &[&Lin], define: impl FnOnce(&Lin) -> Vec<Fact>) -> Lin {
        let symbol = self.symbol(Source::Defined, range, operands.iter().any(|operand| self.is_loose(operand)));
        self.define(&symbol, define(&symbol));
        symbol
    }

    pub fn define(&mut self, symbol: &Lin, facts: Vec<Fact>) {
        if let Some(symbol) = symbol.symbols().next() {
            self.log.symbols[symbol as usize].facts.extend(facts);
        }
    }

    pub fn is_loose(&self, lin: &Lin) -> bool {
        lin.symbols().any(|symbol| self.log[symbol].loose)
    }

    /// The value with a measure, if it can have one.
    pub fn measured(&mut self, mut value: Value) -> Value {
        if value.measure.is_none() && !value.range.is_empty() {
            let is_data = value.pools.iter().all(|pool| *pool == UNBOUNDED)
                && value.taint & (taint::DATA | taint::LOOSE) == taint::DATA;
            let source = match &value.pools[..] {
                _ if is_data => Source::Data,
                [] => Source::Derived,
                pools => Source::Drawn(pools.to_vec()),
            };
            value.measure = Some(self.symbol(source, value.range, !is_data));
        }
        value
    }

    pub fn add_object(&mut self, kind: ObjectKind, origin: Origin, span: Option<Span>) -> ObjectId {
        let (region, name) = (self.region, Atom::default());
        let object = Object {
            kind,
            origin,
            span,
            region,
            name,
            many: false,
            resized: false,
            appended: false,
            frozen: false,
            wraps: true,
            revisited: false,
            sparse: false,
            is_keyed: false,
            repeated: false,
            escaped: false,
        };
        self.log.objects.push(object);
        ObjectId(self.log.objects.len() as u32 - 1)
    }

    /// `part` tells apart the objects that one construct creates.
    pub fn allocate(&mut self, kind: ObjectKind, span: Span, part: u64) -> ObjectId {
        let site = (span, self.context, part);
        let object = match self.sites.get(&site) {
            Some(object) if self.log[*object].kind == kind => *object,
            Some(_) => return self.allocate(kind, span, part.wrapping_add(1 << 40)),
            None => self.add_object(kind, self.phase, Some(span)),
        };
        self.sites.insert(site, object);
        self.log.object_mut(object).region = self.region;
        if self.state.has(object) {
            // An earlier one is still alive, as after a recursive call or a second use of one callback.
            self.make_many(object);
        }
        self.state.cells_mut(object);
        object
    }

    pub fn make_many(&mut self, object: ObjectId) {
        self.revisions += u32::from(!std::mem::replace(&mut self.log.object_mut(object).many, true));
    }

    /// A new container of this length.
    pub fn create(&mut self, shape: Shape, length: Lin, span: Span, part: u64) -> Value {
        let object = self.allocate(ObjectKind::Data(shape), span, part);
        self.record(span, What::Creates { object, length: length.clone() });
        let length = Value::length(length);
        self.initialise(object, Key::Length, length.clone(), span);
        let mut made = Value::object(object);
        made.refs[0].is_newest = true;
        match shape {
            Shape::Array | Shape::Typed => Value { measure: length.measure, range: length.range, ..made },
            _ => made,
        }
    }

    pub fn builtin(&mut self, name: &str) -> Value {
        let name = Atom::from(crate::analysis::builtins::canonical(name));
        let known = self.builtins.get(&name).copied();
        let object = known.unwrap_or_else(|| self.add_object(ObjectKind::Builtin(name.clone()), Origin::Module, None));
        self.log.object_mut(object).region = RegionId::ROOT;
        self.builtins.insert(name, object);
        Value::object(object)
    }

    pub fn shape(&self, object: ObjectId) -> Option<Shape> {
        if let ObjectKind::Data(shape) = self.log[object].kind { Some(shape) } else { None }
    }

    pub fn is_list(&self, object: ObjectId) -> bool {
        matches!(self.shape(object), Some(Shape::Array | Shape::Typed))
    }

    pub fn is_callable(&self, object: ObjectId) -> bool {
        matches!(self.log[object].kind, ObjectKind::Closure { .. } | ObjectKind::Bound | ObjectKind::Builtin(_))
    }

    /// Every object that can be reached from these, through cells and the scopes of closures.
    pub fn reachable(&self, state: &State, roots: impl IntoIterator<Item = ObjectId>) -> IndexSet<ObjectId> {
        let mut found: IndexSet<ObjectId> = roots.into_iter().collect();
        let mut at = 0;
        while let Some(&object) = found.get_index(at) {
            for (_, value) in state.cells(object) {
                found.extend(value.objects().chain(value.texts.iter().copied()));
            }
            if let ObjectKind::Closure { scope: outer, .. } | ObjectKind::Frame { parent: outer, .. } =
                self.log[object].kind
            {
                found.extend(outer);
            }
            at += 1;
        }
        found
    }

    /// Notes that something cannot be followed, and that it has been handed `values`.
    pub fn unknown(&mut self, what: String, values: &[&Value], span: Span) -> Value {
        let mut sees_input = false;
        self.state.recent.clear();
        for object in self.reachable(&self.state, values.iter().flat_map(|value| value.objects())) {
            let info = self.log.object_mut(object);
            sees_input |= matches!(info.origin, Origin::Input(_));
            if !std::mem::replace(&mut info.escaped, true) && matches!(info.kind, ObjectKind::Closure { .. }) {
                self.escaped_closures.push(object);
            }
        }
        self.record(span, What::Unknown { what, sees_input });
        Value::foreign()
    }
}
