//! The state of the walk, and how paths part and join.

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::memory::Cell;
use super::*;
use crate::frontend::ir::{Label, UnitId};

/// The length in bytes of the longest function that is walked where it is called.
pub const LONGEST_HELPER: u32 = 700;

pub(super) struct Builder<'p, 'u> {
    pub graph: Graph<'p>,
    pub program: &'p Program,
    pub uses: &'u Uses<'p>,
    interned: FxHashMap<u64, Value>,
    /// The variables that are given a value only once, which need no place in a [`State`].
    pub constants: FxHashMap<VarId, Value>,
    /// The properties of new objects that have been written, and with no key, those objects that unseen code has had.
    pub touched: FxHashSet<(Value, Option<Value>)>,
    /// `None` where nothing gets.
    pub state: Option<State>,
    /// The paths that have left for a label, or with `None`, for the end of the function that is being walked.
    pub jumps: Vec<(Option<Label>, State)>,
    pub throws: usize,
    /// How the last path ended.
    pub ending: Ending,
    pub stack: Vec<FnId>,
    pub within: Option<LoopId>,
    pub through: Option<ExprId>,
    pub is_caught: bool,
}

#[derive(Clone)]
pub(super) struct State {
    pub point: Point,
    pub variables: Vec<(VarId, Value)>,
    pub memory: Vec<Cell>,
    pub result: Value,
}

pub(super) const ALWAYS: GuardId = GuardId(0);
pub(super) const UNDEFINED: Value = Value(0);
pub(super) const SCOPE: Value = Value(1);
pub(super) const THIS: Value = Value(2);

pub(super) fn hash(parts: impl Hash) -> u64 {
    // The hasher leaves small inputs too alike to be hashed again.
    let mixed = FxBuildHasher.hash_one(parts).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    mixed ^ (mixed >> 29)
}

/// A hash of a node, with `of` for each operand.
fn digest(node: &Node, of: impl Fn(Value) -> u64) -> u64 {
    let own = match node {
        Node::Constant(Literal::Number(number)) => hash((0, number.to_bits())),
        Node::Constant(Literal::String(text)) | Node::Global(text) => hash((1, text)),
        Node::Constant(Literal::BigInt(number)) => hash((2, number.to_bits())),
        Node::Constant(other) => hash((3, std::mem::discriminant(other), *other == Literal::Bool(true))),
        Node::Parameter(var) | Node::Variable(var) => hash(var),
        Node::Function(function) => hash(function),
        Node::Shared(site, _) => hash(site),
        Node::Unary(op, operand) => hash((op, of(*operand))),
        Node::Binary(op, left, right) => hash((op, of(*left), of(*right))),
        Node::Choice(test, then, otherwise) => hash((of(*test), of(*then), of(*otherwise))),
        _ => 0,
    };
    hash((std::mem::discriminant(node), own))
}

impl<'p> Graph<'p> {
    /// `function` is `None` for the top level of `unit`.
    pub fn of(program: &'p Program, uses: &Uses<'p>, unit: UnitId, function: Option<FnId>) -> Self {
        let mut builder = Builder::new(program, uses, function);
        match function {
            Some(function) => builder.root(function),
            None => builder.block(&program[unit].body),
        }
        builder.graph
    }
}

impl<'p, 'u> Builder<'p, 'u> {
    fn new(program: &'p Program, uses: &'u Uses<'p>, function: Option<FnId>) -> Self {
        let length = function.map_or(0, |it| program[it].span.range.end - program[it].span.range.start) as usize;
        let (nodes, shapes, events) =
            (Vec::with_capacity(length / 12), Vec::with_capacity(length / 12), Vec::with_capacity(length / 12));
        let (loops, entered, is_cut_short) = Default::default();
        let guards = vec![Guard { parent: ALWAYS, depth: 0, test: UNDEFINED, holds: false, at: None }];
        let graph = Graph {
            program,
            function,
            nodes,
            shapes,
            events,
            guards,
            loops,
            predecessors: vec![[0; 2]],
            entered,
            is_cut_short,
        };
        let point = Point { guard: ALWAYS, block: 0 };
        let mut builder = Self {
            graph,
            program,
            uses,
            interned: FxHashMap::with_capacity_and_hasher(length / 24, FxBuildHasher),
            constants: Default::default(),
            touched: Default::default(),
            state: Some(State { point, variables: Vec::new(), memory: Vec::new(), result: UNDEFINED }),
            jumps: Vec::new(),
            throws: 0,
            ending: Ending::GoesOn,
            stack: Vec::new(),
            within: None,
            through: None,
            is_caught: false,
        };
        [Node::Constant(Literal::Undefined), Node::Scope, Node::This].into_iter().for_each(|it| _ = builder.value(it));
        builder
    }

    /// A value that is equal to no other. Those with one `shape` are computed alike.
    pub fn distinct(&mut self, node: Node, shape: Option<u64>) -> Value {
        let value = Value(self.graph.nodes.len() as u32);
        self.graph.nodes.push(node);
        self.graph.shapes.push(shape.unwrap_or_else(|| hash(("distinct", value))));
        value
    }

    pub fn unknown(&mut self) -> Value {
        self.distinct(Node::Unknown, None)
    }

    /// The one value for a node that depends on nothing but its operands.
    pub fn value(&mut self, node: Node) -> Value {
        let identity = digest(&node, hash);
        if let Some(known) = self.interned.get(&identity) {
            return *known;
        }
        let shape = digest(&node, |operand| self.graph.shape(operand));
        let value = self.distinct(node, Some(shape));
        self.interned.insert(identity, value);
        value
    }

    pub fn choice(&mut self, test: Value, then: Value, otherwise: Value) -> Value {
        if then == otherwise { then } else { self.value(Node::Choice(test, then, otherwise)) }
    }

    pub fn log(&mut self, at: ExprId, action: Action) -> Option<EventId> {
        let (id, point) = (EventId(self.graph.events.len() as u32), self.state.as_ref()?.point);
        let (within, through, is_caught) = (self.within, self.through, self.is_caught);
        self.graph.events.push(Event { id, action, at, point, within, through, is_caught });
        Some(id)
    }

    pub fn block_after(&mut self, predecessors: [u32; 2]) -> u32 {
        self.graph.predecessors.push(predecessors);
        self.graph.predecessors.len() as u32 - 1
    }

    fn guard(&mut self, parent: GuardId, test: Value, holds: bool, at: Option<ExprId>) -> GuardId {
        self.graph.guards.push(Guard { parent, depth: self.graph[parent].depth + 1, test, holds, at });
        GuardId(self.graph.guards.len() as u32 - 1)
    }

    /// Goes on where `test` holds, and gives the state in which it does not.
    pub fn fork(&mut self, test: Value, at: Option<ExprId>) -> Option<State> {
        let mut taken = self.state.take()?;
        match self.graph.truth(test) {
            Some(true) => self.state.replace(taken),
            Some(false) => Some(taken),
            None => {
                let (mut other, Point { guard, block }) = (taken.clone(), taken.point);
                for (state, holds) in [(&mut taken, true), (&mut other, false)] {
                    state.point =
                        Point { guard: self.guard(guard, test, holds, at), block: self.block_after([block; 2]) };
                }
                self.state = Some(taken);
                Some(other)
            }
        }
    }

    /// Goes on along both the present path and another.
    pub fn join(&mut self, other: Option<State>) {
        self.state = match (self.state.take(), other) {
            (Some(own), Some(other)) => Some(self.joined(own, other)),
            (own, other) => own.or(other),
        };
    }

    fn joined(&mut self, own: State, other: State) -> State {
        let common = self.graph.common_guard(own.point.guard, other.point.guard);
        let [gate, other_gate] = [&own, &other].map(|state| self.condition_since(common, state.point.guard));
        let is_exhaustive = [&own, &other].iter().all(|it| self.graph[it.point.guard].parent == common)
            || [&own, &other].iter().any(|it| it.point.guard == common);
        let either = self.value(Node::Binary(BinaryOp::LogicalOr, gate, other_gate));
        let guard = if is_exhaustive { common } else { self.guard(common, either, true, None) };
        let point = Point { guard, block: self.block_after([own.point.block, other.point.block]) };
        let mut variables = own.variables;
        variables.retain_mut(|(var, value)| {
            let theirs = other.variables.iter().find(|it| it.0 == *var);
            theirs.map(|theirs| *value = self.choice(gate, *value, theirs.1)).is_some()
        });
        let memory = self.joined_memory(gate, own.memory, &other.memory);
        State { point, variables, memory, result: self.choice(gate, own.result, other.result) }
    }

    /// The conjunction of the conditions after `start`, up to `end`.
    fn condition_since(&mut self, start: GuardId, mut end: GuardId) -> Value {
        const MOST_CONDITIONS: usize = 8;
        if self.graph[end].depth - self.graph[start].depth > MOST_CONDITIONS as u32 {
            self.graph.is_cut_short.set(true);
            return self.unknown();
        }
        let mut all = None;
        while end != start {
            let Guard { parent, test, holds, .. } = self.graph[end];
            let own = if holds { test } else { self.value(Node::Unary(UnaryOp::Not, test)) };
            all = Some(all.map_or(own, |later| self.value(Node::Binary(BinaryOp::LogicalAnd, own, later))));
            end = parent;
        }
        all.unwrap_or_else(|| self.unknown())
    }

    /// Joins the paths that have left for `label` since there were `start` of them.
    pub fn land(&mut self, label: Option<Label>, start: usize) {
        let arrivals: Vec<_> = self.jumps.extract_if(start.., |(own, _)| *own == label).collect();
        arrivals.into_iter().rev().for_each(|(_, state)| self.join(Some(state)));
    }

    /// Walks a construct. If every path gets through it, what it has tested says nothing of the code after it.
    pub fn enclosed<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let (before, left) = (self.state.as_ref().map(|it| it.point.guard), (self.jumps.len(), self.throws));
        let result = walk(self);
        if let Some((state, guard)) =
            self.state.as_mut().zip(before).filter(|_| left == (self.jumps.len(), self.throws))
        {
            state.point.guard = guard;
        }
        result
    }
}
