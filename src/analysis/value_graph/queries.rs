//! Questions about values, conditions and the order of events.

use smallvec::{SmallVec, smallvec};

use super::builder::{ALWAYS, SCOPE};
use super::*;
use crate::builtins::{self, Builtin};
use crate::frontend::ir::{Kind, Outline};

/// A search of the graph ends after this many values.
const MOST_VISITED: usize = 160;

impl Graph<'_> {
    pub fn events(&self) -> std::slice::Iter<'_, Event> {
        self.events.iter()
    }

    pub fn before(&self, event: &Event) -> std::slice::Iter<'_, Event> {
        self.events[..event.id.0 as usize].iter()
    }

    /// The events that can come after this one without a loop going round.
    pub fn after<'g>(&'g self, event: &'g Event) -> impl Iterator<Item = &'g Event> {
        let reached = self.reached_from(event.point);
        self.events[event.id.0 as usize + 1..].iter().filter(move |later| reached[later.point.block as usize])
    }

    pub fn events_of(&self, repeated: &Loop) -> std::slice::Iter<'_, Event> {
        self.events[repeated.events.clone()].iter()
    }

    pub fn calls(&self) -> impl Iterator<Item = (&Event, &Call)> {
        self.events.iter().filter_map(|event| Some((event, event.as_call()?)))
    }

    /// What the function returns.
    pub fn results(&self) -> impl Iterator<Item = Value> {
        self.events().filter_map(|it| if let Action::Return(value) = it.action { Some(value) } else { None })
    }

    pub fn has_shared_object(&self) -> bool {
        self.nodes.iter().any(|it| matches!(it, Node::Shared(..)))
    }

    pub fn loops(&self) -> impl Iterator<Item = (LoopId, &Loop)> {
        (0..).map(LoopId).zip(&self.loops).filter(|(_, repeated)| !repeated.events.is_empty())
    }

    /// From the innermost loop outwards.
    pub fn loops_around(&self, event: &Event) -> impl Iterator<Item = (LoopId, &Loop)> {
        std::iter::successors(event.within, |id| self[*id].parent).map(|id| (id, &self[id]))
    }

    pub fn span(&self, event: &Event) -> Span {
        self.program[event.at].span
    }

    pub fn shape(&self, value: Value) -> u64 {
        self.shapes[value.0 as usize]
    }

    /// Whether both are computed in the same way, though perhaps at times between which something has changed.
    pub fn alike(&self, first: Value, second: Value) -> bool {
        self.shape(first) == self.shape(second)
    }

    pub fn number(&self, value: Value) -> Option<f64> {
        if let Node::Constant(Literal::Number(number)) = self[value] { Some(number) } else { None }
    }

    pub fn text(&self, value: Value) -> Option<&Atom> {
        if let Node::Constant(Literal::String(text)) = &self[value] { Some(text) } else { None }
    }

    pub fn is_constant(&self, value: Value) -> bool {
        matches!(self[value], Node::Constant(_))
    }

    pub fn is_nullish(&self, value: Value) -> bool {
        matches!(self[value], Node::Constant(Literal::Null | Literal::Undefined))
    }

    pub fn is_object(&self, value: Value) -> bool {
        matches!(self[value], Node::Made { .. } | Node::Shared(..) | Node::Function(_))
    }

    pub fn is_shared(&self, value: Value) -> bool {
        matches!(self[value], Node::Shared(..))
    }

    /// An argument, or its default.
    pub fn parameter(&self, position: usize) -> Option<Value> {
        let var = *self.program[self.function?].params.get(position)?;
        let given = Value(self.nodes.iter().position(|it| matches!(it, Node::Parameter(own) if *own == var))? as u32);
        let with_default = self.events().find_map(|it| match it.action {
            Action::Bind(own, value) if self.program[own].name == self.program[var].name => Some(value),
            _ => None,
        });
        Some(with_default.filter(|it| self.arms(*it).is_some_and(|(_, arms)| arms[1] == given)).unwrap_or(given))
    }

    /// Whether a value is declared or made as an array, or has a method of one called on it.
    pub fn is_list(&self, value: Value) -> bool {
        let is_of_lists =
            |member| builtins::methods(member).iter().all(|(it, _)| !matches!(it, Builtin::Method(Owner::String, _)));
        match self[value] {
            Node::Parameter(var) if self.program[var].outline.as_ref().is_some_and(Outline::is_list) => true,
            Node::Made { site, .. } | Node::Shared(site, _) => matches!(self.program[site].kind, Kind::Array(_)),
            _ => self.calls().any(|(_, call)| {
                matches!(call.method(), Some(Member::Split)) && call.result == value
                    || call.receiver == Some(value) && call.method().is_some_and(is_of_lists)
            }),
        }
    }

    /// Whether one class is known to extend another, at any remove.
    pub fn is_subclass(&self, class: Value, ancestor: Value) -> bool {
        let program = self.program;
        let is_within = |name: &str| match &self[ancestor] {
            Node::Global(own) => {
                own == name || own == "Object" || (own == "Error" && name.parse().is_ok_and(Owner::is_error))
            }
            _ => false,
        };
        let parent = |class: &ExprId| program.parent_class(program.as_function(*class)?);
        let first = match &self[class] {
            Node::Global(name) => return is_within(name),
            Node::Function(class) => program.parent_class(*class),
            _ => None,
        };
        std::iter::successors(first, parent).take(8).any(|it| match (&program[it].kind, &self[ancestor]) {
            (Kind::Function(own), Node::Function(other)) => own == other,
            (Kind::Global(name), _) => is_within(name),
            _ => false,
        })
    }

    /// The call that a value is the result of.
    pub fn as_call(&self, value: Value) -> Option<&Call> {
        if let Node::Result(event) = self[value] { self[event].as_call() } else { None }
    }

    /// The call that a read gets its callee for.
    pub fn call_of(&self, read: &Event) -> Option<&Call> {
        let is_it = |it: &&Event| matches!(self.program[it.at].kind, Kind::Call { callee, .. } if callee == read.at);
        self.events[read.id.0 as usize..].iter().find(is_it)?.as_call()
    }

    /// The `object` of `object.name`.
    pub fn owner_of(&self, value: Value, name: &str) -> Option<Value> {
        let Node::Load { object, key } = self[value] else { return None };
        self.text(key).is_some_and(|own| own == name).then_some(object)
    }

    pub fn is_length(&self, value: Value, list: Value) -> bool {
        self.owner_of(value, "length").is_some_and(|own| self.alike(own, list))
    }

    /// The expression that made an object.
    pub fn site(&self, value: Value) -> Option<&Kind> {
        if let Node::Made { site, .. } | Node::Shared(site, _) = self[value] {
            Some(&self.program[site].kind)
        } else {
            None
        }
    }

    /// What an object was made of, if this call made it.
    pub fn parts(&self, value: Value) -> &[Part] {
        if let Node::Made { parts, .. } = &self[value] { parts } else { &[] }
    }

    /// The variable that a place is, if other functions may assign it.
    pub fn cell(&self, object: Value, key: Value) -> Option<VarId> {
        if let (SCOPE, Node::Variable(var)) = (object, &self[key]) { Some(*var) } else { None }
    }

    /// An element of a list that is written out.
    pub(super) fn element(&self, list: Value, position: usize) -> Option<Value> {
        let Node::Made { site, parts, .. } = &self[list] else { return None };
        let is_listed = !matches!(self.program[*site].kind, Kind::New { .. })
            && parts.iter().all(|it| !it.is_spread && it.key.is_none());
        parts.get(position).filter(|_| is_listed).map(|part| part.value)
    }

    /// A value, the object that it was read from, and so on.
    pub fn path(&self, value: Value) -> impl Iterator<Item = Value> {
        std::iter::successors(Some(value), |step| match self[*step] {
            Node::Load { object, .. } => Some(object),
            _ => None,
        })
    }

    pub fn root(&self, value: Value) -> Value {
        self.path(value).last().unwrap_or(value)
    }

    /// The two values that this may be, and what decides between them.
    pub fn arms(&self, value: Value) -> Option<(Value, [Value; 2])> {
        match self[value] {
            Node::Choice(test, then, otherwise) => Some((test, [then, otherwise])),
            Node::Binary(BinaryOp::LogicalOr | BinaryOp::NullishCoalescing, first, second) => {
                Some((first, [first, second]))
            }
            Node::Binary(BinaryOp::LogicalAnd, first, second) => Some((first, [second, first])),
            _ => None,
        }
    }

    /// A value without the choices that these facts decide.
    pub fn chosen(&self, mut value: Value, facts: &[(Value, bool)]) -> Value {
        while let (Node::Choice(test, then, otherwise), false) = (&self[value], facts.is_empty()) {
            let parts = self.conjuncts(*test, true);
            value = match parts.iter().any(|(part, holds)| facts.contains(&(*part, !holds))) {
                true => *otherwise,
                false if parts.iter().all(|it| facts.contains(it)) => *then,
                false => break,
            };
        }
        value
    }

    /// All that a value may be, with no choice left in it.
    pub fn alternatives(&self, value: Value) -> Values {
        let mut all = self.closure(value, |value, next| next.extend(self.arms(value).into_iter().flat_map(|it| it.1)));
        all.retain(|it| self.arms(*it).is_none());
        all
    }

    pub fn carried(&self, value: Value) -> Option<(&Loop, &Carried)> {
        if let Node::Head(id, at) = self[value] { Some((&self[id], &self[id].carried[at])) } else { None }
    }

    /// The same, and what the variables of loops among them start as and become.
    pub fn origins(&self, value: Value) -> Values {
        self.closure(value, |value, next| {
            next.extend(self.arms(value).into_iter().flat_map(|it| it.1));
            next.extend(self.carried(value).into_iter().flat_map(|(_, it)| [it.first, it.next]));
        })
    }

    /// Whether a value is computed from one that passes `test`, or is one.
    pub fn depends_on(&self, value: Value, test: impl Fn(Value) -> bool) -> bool {
        self.closure(value, |value, next| self.inputs(value, true, next)).into_iter().any(test)
    }

    /// The same within one step of each loop.
    pub fn mentions(&self, value: Value, test: impl Fn(Value) -> bool) -> bool {
        self.closure(value, |value, next| self.inputs(value, false, next)).into_iter().any(test)
    }

    /// Whether `value` is made from `source`, and not just chosen by it.
    pub fn flows_into(&self, source: Option<Value>, value: Value) -> bool {
        let all = self.closure(value, |value, next| match self[value] {
            Node::Choice(_, then, otherwise) => next.extend([then, otherwise]),
            Node::Binary(op, ..) if op != BinaryOp::Add && !op.may_short_circuit() => {}
            _ => self.inputs(value, true, next),
        });
        source.is_some_and(|source| all.contains(&source))
    }

    pub fn depends_on_parameter(&self, value: Value) -> bool {
        self.depends_on(value, |it| matches!(self[it], Node::Parameter(_)))
    }

    fn inputs(&self, value: Value, follows_loops: bool, next: &mut Values) {
        match &self[value] {
            Node::Made { parts, .. } => next.extend(parts.iter().flat_map(|it| it.key.into_iter().chain([it.value]))),
            Node::Load { object: first, key: second } | Node::Binary(_, first, second) => {
                next.extend([*first, *second])
            }
            Node::Unary(_, operand) => next.push(*operand),
            Node::Choice(test, then, otherwise) => next.extend([*test, *then, *otherwise]),
            Node::Result(_) => {
                next.extend(self.as_call(value).iter().flat_map(|it| it.args.iter().copied().chain([it.callee])))
            }
            Node::Head(id, at) if follows_loops => {
                next.extend([self[*id].carried[*at].first, self[*id].carried[*at].next])
            }
            Node::Item(id) | Node::Position(id) if follows_loops => next.extend(self[*id].source),
            _ => {}
        }
    }

    fn closure(&self, start: Value, expand: impl Fn(Value, &mut Values)) -> Values {
        let (mut found, mut next): (Values, Values) = (smallvec![start], Values::new());
        for at in 0..MOST_VISITED {
            let Some(&value) = found.get(at) else { break };
            expand(value, &mut next);
            for value in next.drain(..) {
                if found.len() < MOST_VISITED && !found.contains(&value) {
                    found.push(value);
                }
            }
        }
        self.is_cut_short.update(|was| was || found.len() == MOST_VISITED);
        found
    }

    /// Whether a value is truthy, if that shows without any condition.
    pub fn truth(&self, value: Value) -> Option<bool> {
        let is_settled = |it: Value| self.is_constant(it) || self.is_object(it);
        match &self[value] {
            Node::Constant(Literal::Bool(holds)) => Some(*holds),
            Node::Constant(Literal::Number(number) | Literal::BigInt(number)) => {
                Some(*number != 0.0 && !number.is_nan())
            }
            Node::Constant(Literal::String(text)) => Some(!text.is_empty()),
            Node::Unary(UnaryOp::Not, operand) => self.truth(*operand).map(|holds| !holds),
            Node::Unary(UnaryOp::IsNullish, operand) => is_settled(*operand).then(|| self.is_nullish(*operand)),
            Node::Binary(op @ (BinaryOp::EqEqEq | BinaryOp::NotEqEq), left, right) if self.is_constant(*right) => {
                is_settled(*left).then_some((left == right) == (*op == BinaryOp::EqEqEq))
            }
            _ => is_settled(value).then(|| self.is_object(value)),
        }
    }

    /// From the last condition back to the first.
    pub fn guards(&self, point: Point) -> impl Iterator<Item = &Guard> {
        self.chain(point.guard).map(|id| &self[id])
    }

    /// The conditions at `point` that did not yet hold at `start`.
    pub fn guards_since(&self, start: Point, point: Point) -> impl Iterator<Item = &Guard> {
        let common = self.common_guard(start.guard, point.guard);
        self.chain(point.guard).take_while(move |id| *id != common).map(|id| &self[id])
    }

    fn chain(&self, last: GuardId) -> impl Iterator<Item = GuardId> {
        std::iter::successors(Some(last), |id| Some(self[*id].parent)).take_while(|id| *id != ALWAYS)
    }

    pub(super) fn common_guard(&self, mut first: GuardId, mut second: GuardId) -> GuardId {
        while first != second {
            let deeper = if self[first].depth > self[second].depth { &mut first } else { &mut second };
            *deeper = self[*deeper].parent;
        }
        first
    }

    /// What follows from a condition's coming out one way, with no `!` left: `a && !b` gives `a`, and not `b`.
    pub fn conjuncts(&self, test: Value, holds: bool) -> SmallVec<[(Value, bool); 4]> {
        let (mut open, mut found): (SmallVec<[_; 4]>, SmallVec<_>) = (smallvec![(test, holds)], SmallVec::new());
        while let Some((test, holds)) = open.pop() {
            if found.len() == MOST_VISITED {
                self.is_cut_short.set(true);
                break;
            }
            match (&self[test], holds) {
                (Node::Unary(UnaryOp::Not, operand), _) => open.push((*operand, !holds)),
                (Node::Binary(BinaryOp::LogicalAnd, left, right), true)
                | (Node::Binary(BinaryOp::LogicalOr, left, right), false) => {
                    open.extend([(*right, holds), (*left, holds)])
                }
                _ => found.push((test, holds)),
            }
        }
        found
    }

    /// The same for all the conditions on the way to a point.
    pub fn facts(&self, point: Point) -> Vec<(Value, bool)> {
        self.guards(point).flat_map(|guard| self.conjuncts(guard.test, guard.holds)).collect()
    }

    /// Whether `first` has happened whenever `second` does.
    pub fn dominates(&self, first: &Event, second: &Event) -> bool {
        first.id < second.id && self.common_guard(first.point.guard, second.point.guard) == first.point.guard
    }

    /// Whether it happens in every call, or every step of its loops, that has not left early.
    pub fn is_unconditional(&self, event: &Event) -> bool {
        let leaves = |guard: &Guard| {
            let is_it = |it: &Event| {
                Some(it.at) == guard.at
                    && matches!(it.action, Action::Branch(_, ends) if ends[usize::from(guard.holds)] != Ending::GoesOn)
            };
            guard.at.is_none() || self.before(event).any(is_it)
        };
        let is_step = |guard: &Guard| self.loops_around(event).any(|(_, it)| it.test == Some(guard.test));
        self.guards(event.point).all(|it| is_step(it) || leaves(it))
    }

    pub fn leads_to(&self, first: Point, second: Point) -> bool {
        self.reached_from(first)[second.block as usize]
    }

    fn reached_from(&self, start: Point) -> Vec<bool> {
        let mut reached = vec![false; self.predecessors.len()];
        reached[start.block as usize] = true;
        for block in start.block as usize + 1..reached.len() {
            reached[block] = self.predecessors[block].iter().any(|from| reached[*from as usize]);
        }
        reached
    }
}
