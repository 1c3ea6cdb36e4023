//! Visiting every part of a piece of code.

use rustc_hash::FxHashSet;

use super::*;

#[derive(Clone, Copy)]
pub enum Node<'p> {
    Stmt(&'p Stmt),
    Expr(ExprId),
}

impl Program {
    /// The functions that the constructor of a class stores in its instance, as a field with an arrow function does.
    pub fn field_functions(&self, class: FnId) -> Vec<(Atom, FnId)> {
        let (code, mut found) = (&self[class], Vec::new());
        self.walk_block(if code.is_class { &code.body } else { &[] }, &mut |node| {
            if let Node::Expr(id) = node
                && let Kind::SetMember { object, key, value, .. } = self[id].kind
                && let (Some(name), &Kind::Function(function)) = (self.key_name(key), &self[value].kind)
                && self.as_var(object) == code.this
            {
                found.push((name.clone(), function));
            }
        });
        found
    }

    /// Calls `visit` on `node` and all below it, parents first, without entering the functions that it creates.
    pub fn walk<'p>(&'p self, node: Node<'p>, visit: &mut dyn FnMut(Node<'p>)) {
        visit(node);
        match node {
            Node::Expr(id) => self.operands(id, &mut |operand| self.walk(Node::Expr(operand), visit)),
            Node::Stmt(statement) => {
                let (expression, blocks) = statement.parts();
                if let Some(expression) = expression {
                    self.walk(Node::Expr(expression), visit);
                }
                for block in blocks {
                    self.walk_block(block, visit);
                }
            }
        }
    }

    pub fn walk_block<'p>(&'p self, block: &'p [Stmt], visit: &mut dyn FnMut(Node<'p>)) {
        for statement in block {
            self.walk(Node::Stmt(statement), visit);
        }
    }

    /// Like [`Self::walk`], but also through the functions that `node` creates.
    pub fn walk_deep<'p>(&'p self, node: Node<'p>, visit: &mut dyn FnMut(Node<'p>)) {
        self.walk(node, &mut |node| {
            visit(node);
            if let Node::Expr(id) = node
                && let Kind::Function(function) = self[id].kind
            {
                self[function].body.iter().for_each(|statement| self.walk_deep(Node::Stmt(statement), visit));
            }
        });
    }

    /// Calls `visit` on each expression that runs whenever `id` does, parents first.
    pub fn walk_certain(&self, id: ExprId, visit: &mut dyn FnMut(ExprId)) {
        visit(id);
        match self[id].kind {
            Kind::Conditional(first, ..) => self.walk_certain(first, visit),
            Kind::Binary(op, first, _) if op.may_short_circuit() => self.walk_certain(first, visit),
            _ => self.operands(id, &mut |operand| self.walk_certain(operand, visit)),
        }
    }

    /// Whether any expression within these statements, outside the functions that they create, passes `test`.
    pub fn contains(&self, block: &[Stmt], test: impl Fn(&Kind) -> bool) -> bool {
        let mut found = false;
        self.walk_block(block, &mut |node| found |= matches!(node, Node::Expr(id) if test(&self[id].kind)));
        found
    }

    pub fn assigns(&self, block: &[Stmt], var: VarId) -> bool {
        self.contains(block, |kind| matches!(kind, Kind::SetVar { var: assigned, .. } if *assigned == var))
    }

    /// The variables that `node` reads or assigns, at any depth.
    pub fn mentioned(&self, node: Node) -> FxHashSet<VarId> {
        let mut found = FxHashSet::default();
        self.walk_deep(node, &mut |node| {
            if let Node::Expr(id) = node
                && let Kind::Var(var) | Kind::SetVar { var, .. } = self[id].kind
            {
                found.insert(var);
            }
        });
        found
    }

    pub fn operands(&self, id: ExprId, visit: &mut dyn FnMut(ExprId)) {
        match &self[id].kind {
            Kind::Literal(_)
            | Kind::Regex { .. }
            | Kind::Var(_)
            | Kind::Global(_)
            | Kind::Function(_)
            | Kind::Opaque(_) => {}
            Kind::Array(elements) => elements.iter().for_each(|element| visit(element.value)),
            Kind::Object(properties) => properties.iter().for_each(|property| match *property {
                Property::Spread(source) => visit(source),
                Property::Value(key, value) | Property::Getter(key, value) | Property::Setter(key, value) => {
                    visit(key);
                    visit(value);
                }
            }),
            Kind::Item { source: only, .. }
            | Kind::SetVar { value: only, .. }
            | Kind::Unary(_, only)
            | Kind::Await(only)
            | Kind::Yield(Element { value: only, .. }) => visit(*only),
            Kind::Member { object: left, key: right }
            | Kind::Delete { object: left, key: right }
            | Kind::Binary(_, left, right) => [*left, *right].into_iter().for_each(visit),
            Kind::SetMember { object: first, key: second, value: third, .. }
            | Kind::Conditional(first, second, third) => {
                [*first, *second, *third].into_iter().for_each(visit);
            }
            Kind::Call { callee, args } | Kind::New { callee, args } => {
                visit(*callee);
                args.iter().for_each(|arg| visit(arg.value));
            }
            Kind::Sequence(steps) => steps.iter().copied().for_each(visit),
        }
    }
}

/// Calls `visit` on each statement of a block and of the blocks within it.
pub fn each_statement<'p>(block: &'p [Stmt], visit: &mut dyn FnMut(&'p Stmt)) {
    for statement in block {
        visit(statement);
        statement.parts().1.into_iter().for_each(|inner| each_statement(inner, visit));
    }
}

impl Stmt {
    /// Whether anything in the statement returns, throws or breaks.
    pub fn may_jump(&self) -> bool {
        matches!(self, Stmt::Break(_) | Stmt::Return(..) | Stmt::Throw(..))
            || self.parts().1.into_iter().flatten().any(Stmt::may_jump)
    }

    /// The statement's own expression and its blocks.
    pub fn parts(&self) -> (Option<ExprId>, [&[Stmt]; 3]) {
        match self {
            Stmt::Expr(value) | Stmt::Return(value, _) | Stmt::Throw(value, _) => (Some(*value), [&[]; 3]),
            Stmt::If(test, then, otherwise) => (Some(*test), [then, otherwise, &[]]),
            Stmt::Loop(repeat) => (repeat.test, [&repeat.body, &[], &[]]),
            Stmt::Each(each) => (Some(each.source), [&each.body, &[], &[]]),
            Stmt::Labelled(_, block) => (None, [block, &[], &[]]),
            Stmt::Break(_) => (None, [&[]; 3]),
            Stmt::Try { body, handler, finalizer, .. } => {
                (None, [body, handler.as_ref().map_or(&[], |(_, block)| block), finalizer])
            }
        }
    }
}
