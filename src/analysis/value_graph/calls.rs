//! Calls: of helpers, which are walked, of built-ins, which do what their rows say, and of anything else.

use super::builder::{Builder, THIS, UNDEFINED, hash};
use super::memory::Cell;
use super::*;
use crate::builtins::{self, Builtin, Calls, Gives};
use crate::frontend::ir::{Assignment, Element, Kind};

const DEEPEST: usize = 5;
/// No helper is walked once the log is this long.
const MOST_EVENTS: usize = 6000;

impl Builder<'_, '_> {
    pub fn root(&mut self, id: FnId) {
        let (function, Some(site)) = (&self.program[id], self.uses.site(id)) else { return };
        self.construct(id, site);
        for &var in &function.params {
            let value = self.value(Node::Parameter(var));
            self.assign(site, var, value, Assignment::Declares);
        }
        self.graph.events.clear();
        self.stack.push(id);
        self.block(&function.body);
    }

    /// Takes over the fields in which the constructor leaves a regex, or a shallow copy of something shared.
    fn construct(&mut self, method: FnId, site: ExprId) {
        let Some(class) = self.uses.sibling(method, "constructor").filter(|it| self.program[*it].is_class) else {
            return;
        };
        let Some(start) = self.state.clone() else { return };
        let args: Vec<Value> = self.program[class].params.iter().map(|_| self.unknown()).collect();
        self.stack.push(method);
        self.enter(site, class, Some(THIS), &args);
        self.stack.pop();
        let fields = self.state.replace(start).map(|state| state.memory).unwrap_or_default();
        // Values may point into the log, so only those that do not are kept.
        self.graph.nodes.iter_mut().filter(|it| matches!(it, Node::Result(_))).for_each(|it| *it = Node::Unknown);
        self.graph.loops.iter_mut().for_each(|it| (it.events, it.source, it.test) = (0..0, None, None));
        self.graph.entered.clear();
        for cell in fields.into_iter().filter(|cell| cell.object == THIS) {
            let Node::Made { site, parts, .. } = &self.graph[cell.value] else { continue };
            let value = match self.program[*site].kind {
                Kind::Regex { .. } => self.value(Node::Shared(*site, None)),
                Kind::Object(_) if parts.iter().any(|it| it.is_spread && self.graph.is_shared(it.value)) => cell.value,
                _ => continue,
            };
            self.remember(Cell { value, ..cell });
        }
    }

    /// Walks a function, and gives its result. `at` is the call.
    pub fn enter(&mut self, at: ExprId, id: FnId, this: Option<Value>, args: &[Value]) -> Value {
        let function = &self.program[id];
        let through = self.through;
        self.through = through.or(Some(at).filter(|_| !self.program[at].span.contains(function.span)));
        self.stack.push(id);
        self.graph.entered.push(id);
        for (position, &var) in function.params.iter().enumerate() {
            self.assign(at, var, args.get(position).copied().unwrap_or(UNDEFINED), Assignment::Declares);
        }
        for var in function.rest.into_iter().chain(function.arguments) {
            let given = args.iter().skip(if Some(var) == function.rest { function.params.len() } else { 0 });
            let parts = given.map(|&value| Part { key: None, value, is_spread: false }).collect();
            let list = self.distinct(Node::Made { site: at, parts, within: self.within }, None);
            self.constants.insert(var, list);
        }
        self.constants.extend(function.this.map(|var| (var, this.unwrap_or(UNDEFINED))));
        let result = self.enclosed(|this| {
            let start = this.jumps.len();
            this.block(&function.body);
            this.state.iter_mut().for_each(|state| state.result = UNDEFINED);
            this.land(None, start);
            this.state.as_mut().map_or(UNDEFINED, |state| std::mem::replace(&mut state.result, UNDEFINED))
        });
        self.state.iter_mut().for_each(|it| it.variables.retain(|(var, _)| self.program[*var].owner != Some(id)));
        self.stack.pop();
        self.through = through;
        result
    }

    /// The function that a value is, if it can be walked. One that is written at `call` may be of any length.
    fn walkable(&self, value: Value, call: ExprId) -> Option<FnId> {
        let Node::Function(id) = self.graph[value] else { return None };
        let (function, span) = (&self.program[id], self.program[id].span);
        let is_small = span.range.end - span.range.start <= LONGEST_HELPER
            && self.stack.len() < DEEPEST
            && self.graph.events.len() < MOST_EVENTS;
        // A body that was cut away is empty.
        let is_plain = !function.body.is_empty() && !function.is_generator && !function.is_class;
        let (is_new, fits) =
            (is_plain && !self.stack.contains(&id), is_small || self.program[call].span.contains(span));
        self.graph.is_cut_short.update(|was| was || (is_new && !fits));
        (is_new && fits).then_some(id)
    }

    pub fn call(&mut self, at: ExprId, callee: ExprId, elements: &[Element]) -> Value {
        let (receiver, key, function) = match self.program[callee].kind {
            Kind::Member { object, key } => {
                let (object, key) = (self.evaluate(object), self.evaluate(key));
                (Some(object), Some(key), self.read(callee, object, key))
            }
            _ => (None, None, self.evaluate(callee)),
        };
        let args: Values = elements.iter().map(|it| self.evaluate(it.value)).collect();
        for (element, value) in elements.iter().zip(&args).filter(|(element, _)| element.spread) {
            self.log(element.value, Action::Iterate(*value));
        }
        let is_spread = elements.iter().any(|it| it.spread);
        let is_awaited = || match self.uses.parent(at) {
            Parent::Expr(parent) => matches!(self.program[parent].kind, Kind::Await(_)),
            parent => parent == Parent::Returned,
        };
        let helper =
            self.walkable(function, at).filter(|it| !is_spread && (!self.program[*it].is_async || is_awaited()));
        let (member, owner, row) = self.graph.built_in(function, receiver, key);
        let call = Call {
            callee: function,
            receiver,
            args: args[..].into(),
            result: UNDEFINED,
            member,
            owner,
            row,
            is_walked: helper.is_some(),
        };
        let Some(event) = self.log(at, Action::Call(call)) else { return UNDEFINED };
        let result = match (helper, row) {
            (Some(helper), _) => self.enter(at, helper, receiver, &args),
            (_, Some(row)) => self.built_in(event, row, &args),
            _ => self.unseen(event, function, receiver, &args),
        };
        if let Action::Call(call) = &mut self.graph.events[event.0 as usize].action {
            call.result = result;
        }
        result
    }

    fn result(&mut self, event: EventId) -> Value {
        let parts =
            self.graph[event].as_call().into_iter().flat_map(|it| [it.callee].into_iter().chain(it.args.clone()));
        let shape = hash(parts.map(|it| self.graph.shape(it)).collect::<SmallVec<[_; 8]>>());
        self.distinct(Node::Result(event), Some(shape))
    }

    fn unseen(&mut self, event: EventId, function: Value, receiver: Option<Value>, args: &[Value]) -> Value {
        let given: Values = receiver.iter().chain(args).copied().collect();
        let runs_closure = given.iter().chain([&function]).any(|it| matches!(self.graph[*it], Node::Function(_)));
        self.expose(&given);
        self.forget(|graph, cell| match graph[graph.root(cell.object)] {
            Node::Made { .. } => false,
            // What was taken over from the constructor stays.
            Node::This if cell.is_stored && graph.is_object(cell.value) => false,
            Node::This | Node::Scope | Node::Variable(_) | Node::Shared(..) => true,
            _ => runs_closure,
        });
        self.result(event)
    }

    fn built_in(&mut self, event: EventId, row: &Row, args: &[Value]) -> Value {
        let Event { at, action: Action::Call(call), .. } = &self.graph[event] else { return UNDEFINED };
        let (at, subject, callee, is_method) = (*at, call.subject(), call.callee, call.owner.is_none());
        let callback = args.first().and_then(|it| self.walkable(*it, at));
        match (row.calls, callback, subject) {
            (Calls::Each | Calls::Until | Calls::Reduce, Some(callback), Some(source)) if is_method => {
                let accumulated =
                    self.enclosed(|this| this.call_back(at, source, row.calls, callback, args.get(1).copied()));
                return accumulated.unwrap_or_else(|| self.result(event));
            }
            (Calls::Later, Some(callback), _) => self.later(at, callback),
            _ => {}
        }
        match (row.writes, subject) {
            (Writes::Assigns, Some(target)) => {
                self.forget(|graph, cell| graph.alike(cell.object, target));
                if let Node::Made { parts, .. } = &mut self.graph.nodes[target.0 as usize] {
                    parts.extend(args[1..].iter().map(|&value| Part { key: None, value, is_spread: true }));
                }
                return target;
            }
            (Writes::Nothing, Some(subject)) if is_repeatable(row) => {
                let key = args.iter().fold(callee, |key, arg| self.value(Node::Binary(BinaryOp::In, *arg, key)));
                return self.recall(subject, key).unwrap_or_else(|| {
                    let value = self.result(event);
                    self.remember(Cell { object: subject, key, value, is_stored: false });
                    value
                });
            }
            (Writes::Nothing, _) if row.gives == Gives::Delegated => return self.unseen(event, callee, subject, args),
            (Writes::Nothing, _) | (_, None) => {}
            (_, Some(subject)) => self.expose(&[subject]),
        }
        self.result(event)
    }

    /// A callback that runs after the call has returned is a path of its own, which starts by waiting.
    fn later(&mut self, at: ExprId, callback: FnId) {
        let (is_later, throws) = (self.unknown(), self.throws);
        let now = self.fork(is_later, None);
        self.wait(at);
        let args: Vec<Value> = self.program[callback].params.iter().map(|_| self.unknown()).collect();
        self.enter(at, callback, None, &args);
        (self.state, self.throws) = (now, throws);
        self.state
            .iter_mut()
            .for_each(|state| state.point.guard = self.graph.guards[state.point.guard.0 as usize].parent);
    }
}

/// Whether two calls with the same values give the same result.
fn is_repeatable(row: &Row) -> bool {
    use Gives::*;
    row.effect.is_none()
        && matches!(row.calls, Calls::Never)
        && matches!(row.gives, Bool | Number | Position | Character | ShortText | Text | Lookup | Element)
}

impl Graph<'_> {
    fn built_in(
        &self,
        function: Value,
        receiver: Option<Value>,
        key: Option<Value>,
    ) -> (Option<Member>, Option<Owner>, Option<&'static Row>) {
        let name = key.and_then(|key| self.text(key));
        match (&self[receiver.unwrap_or(function)], &self[function]) {
            (Node::Global(global), _) if let Ok(owner) = global.parse() => {
                let member = name.and_then(|name| name.parse().ok());
                let builtin = if receiver.is_some() {
                    member.map(|it| Builtin::Static(owner, it))
                } else {
                    Some(Builtin::Global(owner))
                };
                (member, Some(owner), builtin.and_then(Builtin::row))
            }
            (Node::This, _) | (_, Node::Function(_)) => (None, None, None),
            _ => {
                let member = name.and_then(|name| builtins::method_named(name));
                (member, None, member.and_then(builtins::usual_row))
            }
        }
    }
}
