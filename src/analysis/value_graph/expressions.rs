//! Expressions and variables.

use super::builder::{Builder, SCOPE, THIS, UNDEFINED, hash};
use super::*;
use crate::base::js_value::arithmetic;
use crate::frontend::ir::{Assignment, Element, Kind, Property, VarKind};

/// How many constants are followed to find what one outside the function is.
const MOST_HOPS: usize = 6;

impl Builder<'_, '_> {
    pub fn evaluate(&mut self, id: ExprId) -> Value {
        let program = self.program;
        match &program[id].kind {
            _ if self.state.is_none() => UNDEFINED,
            Kind::Literal(literal) => self.value(Node::Constant(literal.clone())),
            Kind::Global(name) => self.value(Node::Global(name.clone())),
            Kind::Function(function) => self.value(Node::Function(*function)),
            Kind::Var(var) => self.read_variable(id, *var),
            Kind::SetVar { var, value, how } => {
                let value = self.evaluate(*value);
                self.assign(id, *var, value, *how);
                value
            }
            Kind::Regex { pattern, flags } => {
                let within = self.within;
                self.distinct(Node::Made { site: id, parts: Vec::new(), within }, Some(hash((pattern, flags))))
            }
            Kind::Array(elements) => self.list(id, elements),
            Kind::Object(properties) => self.object(id, properties),
            Kind::New { callee, args } => {
                let class = self.evaluate(*callee);
                if !matches!(self.graph[class], Node::Global(_)) {
                    self.forget(|graph, cell| graph.root(cell.object) == SCOPE);
                }
                self.list(id, args)
            }
            Kind::Member { object, key } => {
                let (object, key) = (self.evaluate(*object), self.evaluate(*key));
                self.read(id, object, key)
            }
            Kind::Item { source, position } => {
                let source = self.evaluate(*source);
                self.log(id, Action::Iterate(source));
                let key = self.value(Node::Constant(Literal::Number(f64::from(*position))));
                self.element(source, *position as usize).unwrap_or_else(|| self.load(source, key))
            }
            Kind::SetMember { object, key, value, .. } => {
                let [object, key, value] = [object, key, value].map(|part| self.evaluate(*part));
                self.write(id, object, key, value);
                value
            }
            Kind::Delete { object, key } => {
                let [object, key] = [object, key].map(|part| self.evaluate(*part));
                let gone = self.unknown();
                self.write(id, object, key, gone);
                gone
            }
            Kind::Unary(UnaryOp::Numeric, operand) => self.evaluate(*operand),
            Kind::Unary(op, operand) => {
                let operand = if *op == UnaryOp::Not { self.condition(*operand) } else { self.evaluate(*operand) };
                self.value(Node::Unary(*op, operand))
            }
            Kind::Binary(op, left, right) if op.may_short_circuit() => self.short_circuit(*op, *left, *right, false),
            Kind::Binary(op, left, right) => {
                let (left, right) = (self.evaluate(*left), self.evaluate(*right));
                self.log(id, Action::Compute(*op, left, right));
                self.compute(*op, left, right)
            }
            Kind::Conditional(test, then, otherwise) => {
                let (test, [then, otherwise]) =
                    self.branch(*test, |this, holds| this.evaluate(*if holds { then } else { otherwise }));
                match self.graph.truth(test) {
                    Some(holds) => {
                        if holds {
                            then
                        } else {
                            otherwise
                        }
                    }
                    None => self.choice(test, then, otherwise),
                }
            }
            Kind::Call { callee, args } => self.call(id, *callee, args),
            Kind::Sequence(steps) => steps.iter().fold(UNDEFINED, |_, step| self.evaluate(*step)),
            Kind::Await(promise) => {
                let value = self.evaluate(*promise);
                self.wait(id);
                value
            }
            Kind::Yield(Element { value, .. }) => {
                let value = self.evaluate(*value);
                self.log(id, Action::Keep(value));
                self.forget(|_, _| true);
                self.unknown()
            }
            Kind::Opaque(_) => self.unknown(),
        }
    }

    fn element(&mut self, list: Value, position: usize) -> Option<Value> {
        let Node::Choice(test, then, otherwise) = self.graph[list] else { return self.graph.element(list, position) };
        Some(self.choice(test, self.graph.element(then, position)?, self.graph.element(otherwise, position)?))
    }

    fn compute(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        let constant =
            self.graph.number(left).zip(self.graph.number(right)).and_then(|(left, right)| arithmetic(op, left, right));
        self.value(constant.map_or(Node::Binary(op, left, right), |it| Node::Constant(Literal::Number(it))))
    }

    pub fn wait(&mut self, at: ExprId) {
        self.log(at, Action::Await);
        self.forget(|graph, cell| !matches!(graph[cell.object], Node::Made { .. }));
    }

    /// A value of which only the truth is used.
    pub fn condition(&mut self, id: ExprId) -> Value {
        match self.program[id].kind {
            Kind::Binary(op @ (BinaryOp::LogicalAnd | BinaryOp::LogicalOr), left, right) => {
                self.short_circuit(op, left, right, true)
            }
            Kind::Unary(UnaryOp::Not, _) => self.evaluate(id),
            _ => {
                let value = self.evaluate(id);
                self.log(id, Action::Test(value));
                value
            }
        }
    }

    fn short_circuit(&mut self, op: BinaryOp, left: ExprId, right: ExprId, is_condition: bool) -> Value {
        let is_nullish = op == BinaryOp::NullishCoalescing;
        let first = if is_nullish { self.evaluate(left) } else { self.condition(left) };
        let goes_on = match op {
            BinaryOp::LogicalAnd => first,
            _ => self.value(Node::Unary(if is_nullish { UnaryOp::IsNullish } else { UnaryOp::Not }, first)),
        };
        if is_nullish {
            self.log(left, Action::Test(goes_on));
        }
        let stopped = self.fork(goes_on, Some(left));
        let second = if is_condition { self.condition(right) } else { self.evaluate(right) };
        self.join(stopped);
        match self.graph.truth(goes_on) {
            Some(true) => second,
            Some(false) => first,
            None => self.value(Node::Binary(op, first, second)),
        }
    }

    pub fn made(&mut self, site: ExprId, parts: Vec<Part>) -> Value {
        for part in &parts {
            self.log(site, if part.is_spread { Action::Iterate(part.value) } else { Action::Keep(part.value) });
        }
        self.distinct(Node::Made { site, parts, within: self.within }, None)
    }

    fn list(&mut self, site: ExprId, elements: &[Element]) -> Value {
        let parts = elements.iter().map(|it| Part { key: None, value: self.evaluate(it.value), is_spread: it.spread });
        let parts = parts.collect();
        self.made(site, parts)
    }

    fn object(&mut self, site: ExprId, properties: &[Property]) -> Value {
        let part = |property: &Property| match *property {
            Property::Spread(source) => Part { key: None, value: self.evaluate(source), is_spread: true },
            Property::Value(key, value) => {
                Part { key: Some(self.evaluate(key)), value: self.evaluate(value), is_spread: false }
            }
            Property::Getter(key, _) | Property::Setter(key, _) => {
                Part { key: Some(self.evaluate(key)), value: self.unknown(), is_spread: false }
            }
        };
        let parts = properties.iter().map(part).collect();
        self.made(site, parts)
    }

    /// The value of a local variable that changes.
    pub fn variable(&self, var: VarId) -> Option<Value> {
        self.state.as_ref()?.variables.iter().find(|it| it.0 == var).map(|it| it.1)
    }

    pub fn set(&mut self, var: VarId, value: Value) {
        let Some(state) = &mut self.state else { return };
        match state.variables.iter_mut().find(|it| it.0 == var) {
            Some(known) => known.1 = value,
            None => state.variables.push((var, value)),
        }
    }

    fn read_variable(&mut self, at: ExprId, var: VarId) -> Value {
        if let Some(value) = self.constants.get(&var).copied().or_else(|| self.variable(var)) {
            return value;
        }
        self.outer_constant(var, MOST_HOPS).unwrap_or_else(|| {
            let key = self.value(Node::Variable(var));
            self.read(at, SCOPE, key)
        })
    }

    pub fn assign(&mut self, at: ExprId, var: VarId, value: Value, how: Assignment) {
        let is_own = how == Assignment::Declares || self.variable(var).is_some();
        if !is_own || self.uses.is_cell(var) {
            let key = self.value(Node::Variable(var));
            return self.write(at, SCOPE, key, value);
        }
        let declared = &self.program[var];
        if declared.kind != VarKind::Temporary {
            self.log(at, Action::Bind(var, value));
        }
        let is_constant = declared.kind != VarKind::Mutable || declared.assignments == 0;
        if is_constant { _ = self.constants.insert(var, value) } else { self.set(var, value) }
    }

    /// `None` for a variable that may change.
    fn outer_constant(&mut self, var: VarId, hops: usize) -> Option<Value> {
        let declared = &self.program[var];
        if declared.name == "this" {
            return Some(THIS);
        }
        let is_assigned = |id: &ExprId| matches!(self.program[*id].kind, Kind::SetVar { .. });
        let is_constant = match declared.kind {
            VarKind::Undeclared => false,
            VarKind::Mutable => declared.assignments <= 1 && !self.uses.mentions(var).iter().any(is_assigned),
            VarKind::Const | VarKind::Temporary => true,
        };
        let definition = self.program.definition(var).filter(|_| is_constant);
        self.graph.is_cut_short.update(|was| was || (definition.is_some() && hops == 0));
        let known = definition.and_then(|it| self.outer_value(it, Some(var), hops.checked_sub(1)?));
        is_constant.then(|| known.unwrap_or_else(|| self.value(Node::Variable(var))))
    }

    /// What an expression outside the function gave, if that can be told without running it.
    pub fn outer_value(&mut self, id: ExprId, holder: Option<VarId>, hops: usize) -> Option<Value> {
        let program = self.program;
        Some(match &program[id].kind {
            Kind::Literal(literal) => self.value(Node::Constant(literal.clone())),
            Kind::Function(function) => self.value(Node::Function(*function)),
            Kind::Global(name) => self.value(Node::Global(name.clone())),
            Kind::Var(var) => self.outer_constant(*var, hops)?,
            Kind::SetVar { value, .. } => self.outer_value(*value, holder, hops)?,
            Kind::Binary(op, left, right) => {
                let [left, right] = [left, right].map(|it| self.outer_value(*it, None, hops.checked_sub(1)?));
                Some(self.compute(*op, left?, right?)).filter(|it| self.graph.is_constant(*it))?
            }
            Kind::Object(_) | Kind::Array(_) | Kind::Regex { .. } | Kind::New { .. } => {
                self.value(Node::Shared(id, holder))
            }
            Kind::Member { .. } if let Some(list) = program.owner_of(id, "length") => {
                let list = self.outer_value(list, None, hops).filter(|it| !self.graph.is_shared(*it))?;
                let key = self.value(Node::Constant(Literal::String("length".into())));
                self.load(list, key)
            }
            Kind::Call { .. } if program.constructed(id).is_some() => self.value(Node::Shared(id, holder)),
            // What a frozen object holds is not frozen.
            Kind::Call { .. } if let Some((_, "freeze", [only])) = program.as_method_call(id) => {
                self.outer_value(only.value, holder, hops)?
            }
            _ => return None,
        })
    }
}
