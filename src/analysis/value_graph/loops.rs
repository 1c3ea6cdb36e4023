//! Loops, and the built-ins that are loops. A body is walked once, from a symbol for each value that it changes.

use super::builder::{Builder, UNDEFINED};
use super::*;
use crate::builtins::Calls;
use crate::frontend::ir::{self, Kind, Label, Stmt};

impl<'p> Builder<'p, '_> {
    pub fn while_loop(&mut self, repeated: &'p ir::Loop) {
        let assigned = self.assigned_in(&repeated.body, repeated.test);
        self.repeat(repeated.span, None, Some(repeated.label), assigned, repeated.test, |this, _| {
            this.block(&repeated.body)
        });
    }

    pub fn for_each(&mut self, each: &'p ir::Each) {
        let given = self.evaluate(each.source);
        self.log(each.source, Action::Iterate(given));
        let paired = self.graph.as_call(given).filter(|call| call.method() == Some(Member::Entries));
        let paired = paired.and_then(|call| call.receiver);
        let assigned = self.assigned_in(&each.body, None);
        self.repeat(each.span, paired.or(Some(given)), Some(each.label), assigned, None, |this, id| {
            let mut item = this.distinct(if each.keys { Node::Unknown } else { Node::Item(id) }, None);
            if paired.is_some() {
                let parts = [this.graph[id].position.unwrap_or(UNDEFINED), item];
                item = this.made(each.source, parts.map(|value| Part { key: None, value, is_spread: false }).into());
            }
            this.constants.insert(each.item, item);
            this.block(&each.body);
        });
    }

    /// Gives the result, if it is the callback's last.
    pub fn call_back(
        &mut self,
        at: ExprId,
        source: Value,
        calls: Calls,
        callback: FnId,
        first: Option<Value>,
    ) -> Option<Value> {
        let function = &self.program[callback];
        let accumulator = function.params.first().copied().filter(|_| calls == Calls::Reduce);
        let (assigned, mut result) = (self.assigned_in(&function.body, None), None);
        let first = first.unwrap_or_else(|| self.unknown());
        self.repeat(self.program[at].span, Some(source), None, assigned, None, |this, id| {
            let (item, position) = (this.distinct(Node::Item(id), None), this.graph[id].position.unwrap_or(UNDEFINED));
            result = accumulator.map(|var| this.carry(id, var, first));
            let args: Vec<Value> = result.into_iter().chain([item, position, source]).collect();
            let next = this.enter(at, callback, None, &args);
            if calls == Calls::Until || this.program.as_method_call(at).is_some_and(|(_, name, _)| name == "filter") {
                let result = this.program.results(callback).pop();
                this.log(result.unwrap_or(at), Action::Test(next));
            }
            let own = &mut this.graph.loops[id.0 as usize];
            own.may_stop = calls == Calls::Until;
            own.carried.iter_mut().filter(|it| Some(it.head) == result).for_each(|it| it.next = next);
        });
        result
    }

    fn carry(&mut self, id: LoopId, var: VarId, first: Value) -> Value {
        let head = self.distinct(Node::Head(id, self.graph[id].carried.len()), None);
        self.graph.loops[id.0 as usize].carried.push(Carried { var, head, first, next: head });
        head
    }

    fn repeat(
        &mut self,
        span: Span,
        source: Option<Value>,
        label: Option<Label>,
        assigned: Vec<VarId>,
        test: Option<ExprId>,
        body: impl FnOnce(&mut Self, LoopId),
    ) {
        let Some(entry) = self.state.as_ref().map(|state| state.point) else { return };
        let (id, first_event, first_jump) =
            (LoopId(self.graph.loops.len() as u32), self.graph.events.len(), self.jumps.len());
        let (parent, (carried, exits, events)) = (self.within.replace(id), Default::default());
        let (start, end, may_stop) = (entry, None, false);
        let (position, is_built_in) = (source.map(|_| self.distinct(Node::Position(id), None)), label.is_none());
        self.graph.loops.push(Loop {
            position,
            is_built_in,
            span,
            parent,
            source,
            test: None,
            carried,
            entry,
            start,
            end,
            exits,
            may_stop,
            events,
        });
        for var in assigned {
            if let Some(first) = self.variable(var) {
                let head = self.carry(id, var, first);
                self.set(var, head);
            }
        }
        let count = self.graph[id].carried.len();
        self.forget(|graph, cell| !cell.is_stored || !graph.is_object(cell.value));
        let condition = test.map(|test| self.condition(test));
        if let Some((test, condition)) = test.zip(condition) {
            self.log(test, Action::Branch(condition, [Ending::GoesOn; 2]));
        }
        let goes_on = condition.or_else(|| source.map(|_| self.unknown()));
        let mut after = goes_on.and_then(|goes_on| self.fork(goes_on, test));
        let start = self.state.as_ref().map_or(entry, |state| state.point);
        body(self, id);
        let nexts: Vec<_> = self.graph[id].carried[..count].iter().map(|it| self.variable(it.var)).collect();
        let own = &mut self.graph.loops[id.0 as usize];
        own.carried.iter_mut().zip(nexts).for_each(|(it, next)| it.next = next.unwrap_or(it.head));
        (own.test, own.start, own.events) = (condition, start, first_event..self.graph.events.len());
        own.end = self.state.as_ref().map(|state| state.point);
        own.exits = self.jumps[first_jump..].iter().map(|(_, state)| state.point).collect();
        // What a step does may come before all that follows the loop.
        if let Some((end, after)) = own.end.zip(after.as_mut()) {
            after.point.block = self.block_after([after.point.block, end.block]);
        }
        (self.state, self.within) = (after, parent);
        self.forget(|graph, cell| !cell.is_stored || !graph.is_object(cell.value));
        label.into_iter().for_each(|label| self.land(Some(label), first_jump));
        self.state.iter_mut().for_each(|state| state.result = UNDEFINED);
    }

    pub fn assigned_in(&self, block: &[Stmt], test: Option<ExprId>) -> Vec<VarId> {
        let (program, mut found) = (self.program, Vec::new());
        let live = self.state.as_ref().map_or(&[][..], |state| &state.variables);
        for node in block.iter().map(ir::Node::Stmt).chain(test.map(ir::Node::Expr)).filter(|_| !live.is_empty()) {
            program.walk_deep(node, &mut |node| {
                if let ir::Node::Expr(id) = node
                    && let Kind::SetVar { var, .. } = program[id].kind
                    && live.iter().any(|it| it.0 == var)
                    && !found.contains(&var)
                {
                    found.push(var);
                }
            });
        }
        found
    }
}
