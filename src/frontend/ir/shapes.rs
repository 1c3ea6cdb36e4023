//! Recognising small expressions, for rules that look at code as it is written.

use super::*;

impl Program {
    pub fn as_var(&self, id: ExprId) -> Option<VarId> {
        match self[id].kind {
            Kind::Var(var) => Some(var),
            Kind::Unary(UnaryOp::Numeric, operand) => self.as_var(operand),
            _ => None,
        }
    }

    pub fn as_number(&self, id: ExprId) -> Option<f64> {
        if let Kind::Literal(Literal::Number(number)) = self[id].kind { Some(number) } else { None }
    }

    pub fn as_function(&self, id: ExprId) -> Option<FnId> {
        if let Kind::Function(function) = self[id].kind { Some(function) } else { None }
    }

    /// The global class that a `new` makes an instance of.
    pub fn constructed(&self, id: ExprId) -> Option<&str> {
        let (Kind::New { callee, .. } | Kind::Call { callee, .. }) = self[id].kind else { return None };
        let Kind::Global(name) = &self[callee].kind else { return None };
        // `RegExp` needs no `new`.
        (matches!(self[id].kind, Kind::New { .. }) || name == "RegExp").then_some(name)
    }

    pub fn is_parameter(&self, var: VarId) -> bool {
        self[var].owner.is_some_and(|owner| self[owner].params.contains(&var))
    }

    /// The receiver, name and arguments of a method call.
    pub fn as_method_call(&self, id: ExprId) -> Option<(ExprId, &str, &[Element])> {
        let Kind::Call { callee, args } = &self[id].kind else { return None };
        let Kind::Member { object, key } = self[*callee].kind else { return None };
        Some((object, self.key_name(key)?, args))
    }

    /// Whether a call is `super(…)` or `super.name(…)`. Both become `f.call(this, …)`, in which `call` has no text.
    pub fn is_super_call(&self, id: ExprId) -> bool {
        let Kind::Call { callee, .. } = self[id].kind else { return false };
        let Kind::Member { key, .. } = self[callee].kind else { return false };
        self[key].span == self[id].span && self.key_name(key).is_some_and(|name| name == "call")
    }

    /// The key that `#name` became. A string that only looks like one does not count.
    pub fn private_name(&self, key: ExprId) -> Option<&Atom> {
        // A key that stands in no file's text is the linker's own.
        let is_written_so = || self.text(self[key].span).chars().next().is_none_or(|first| first == '#');
        self.key_name(key).filter(|name| name.starts_with(PRIVATE) && is_written_so())
    }

    /// The value of a variable that is declared with one and never changes.
    pub fn definition(&self, var: VarId) -> Option<ExprId> {
        self[var].first_value.filter(|_| self[var].assignments == 1)
    }

    /// What an expression stands for: the definition of such a variable, or else itself.
    pub fn defined(&self, id: ExprId) -> ExprId {
        self.as_var(id).and_then(|var| self.definition(var)).unwrap_or(id)
    }

    /// The `object` of `object.name`.
    pub fn owner_of(&self, id: ExprId, name: &str) -> Option<ExprId> {
        let Kind::Member { object, key } = self[id].kind else { return None };
        self.key_name(key).is_some_and(|own| own == name).then_some(object)
    }

    /// The variable that a path such as `order.lines` starts from.
    pub fn root_of(&self, id: ExprId) -> Option<VarId> {
        match self[id].kind {
            Kind::Member { object, key } => self.key_name(key).and_then(|_| self.root_of(object)),
            _ => self.as_var(id),
        }
    }

    /// Whether two expressions are written alike, and only read and compute.
    pub fn is_same(&self, left: ExprId, right: ExprId) -> bool {
        match (&self[left].kind, &self[right].kind) {
            (Kind::Literal(mine), Kind::Literal(theirs)) => mine == theirs,
            (Kind::Var(mine), Kind::Var(theirs)) => mine == theirs,
            (Kind::Member { object: a, key: b }, Kind::Member { object: c, key: d }) => {
                self.is_same(*a, *c) && self.is_same(*b, *d)
            }
            (Kind::Binary(mine, a, b), Kind::Binary(theirs, c, d)) => {
                mine == theirs && self.is_same(*a, *c) && self.is_same(*b, *d)
            }
            (Kind::Unary(mine, a), Kind::Unary(theirs, b)) => mine == theirs && self.is_same(*a, *b),
            _ => false,
        }
    }

    /// What a class extends: a function of the program's, a global, or an expression that is neither.
    pub fn parent_class(&self, class: FnId) -> Option<ExprId> {
        Some(self.defined(self.defined(self.static_field(class, PROTO)?)))
    }

    /// The value that a class declares a static member with.
    pub fn static_field(&self, class: FnId, name: &str) -> Option<ExprId> {
        let is_class = |object: ExprId| self.as_function(self.defined(object)) == Some(class);
        self.exprs.iter().find_map(|it| match it.kind {
            Kind::SetMember { object, key, value, how: Assignment::Declares }
                if is_class(object) && self.key_name(key)? == name =>
            {
                Some(value)
            }
            _ => None,
        })
    }

    /// The values that a function's own `return`s give.
    pub fn results(&self, function: FnId) -> Vec<ExprId> {
        let mut results = Vec::new();
        each_statement(&self[function].body, &mut |statement| {
            results.extend(if let Stmt::Return(value, _) = statement { Some(*value) } else { None })
        });
        results
    }
}
