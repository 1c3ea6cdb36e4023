//! Where each expression stands, and where each variable is used.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::builtins::{self, Calls};
use crate::frontend::ir::{
    Assignment, Atom, ExprId, FnId, Kind, Program, Property, Stmt, UnitId, VarId, each_statement,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Parent {
    Expr(ExprId),
    /// Nothing takes its value.
    Discarded,
    Returned,
    Statement,
}

pub struct Uses<'p> {
    program: &'p Program,
    places: Vec<(Parent, Option<FnId>)>,
    /// Each read and each assignment of a variable, apart from its declaration.
    mentions: FxHashMap<VarId, Vec<ExprId>>,
    /// The expression that makes each function.
    sites: FxHashMap<FnId, ExprId>,
    /// The variables that a function assigns which may run at another time than their own.
    cells: FxHashSet<VarId>,
    /// The names of getters.
    computed: FxHashSet<Atom>,
}

impl<'p> Uses<'p> {
    pub fn of(program: &'p Program, unit: UnitId) -> Self {
        let (mentions, sites, cells, computed) = Default::default();
        let mut uses = Self {
            program,
            places: vec![(Parent::Statement, None); program.exprs.len()],
            mentions,
            sites,
            cells,
            computed,
        };
        let functions = (0..).map(FnId).zip(&program.functions).map(|(id, function)| (Some(id), &function.body));
        for (function, body) in functions.chain([(None, &program[unit].body)]) {
            each_statement(body, &mut |statement| {
                let parent = match statement {
                    Stmt::Expr(_) => Parent::Discarded,
                    Stmt::Return(..) => Parent::Returned,
                    _ => Parent::Statement,
                };
                statement.parts().0.into_iter().for_each(|id| uses.note(id, parent, function));
            });
        }
        let is_cell = |(var, all): &(&VarId, &Vec<ExprId>)| {
            let home = uses.host(program[**var].owner);
            all.iter()
                .any(|id| matches!(program[*id].kind, Kind::SetVar { .. }) && uses.host(uses.function(*id)) != home)
        };
        uses.cells = uses.mentions.iter().filter(is_cell).map(|(var, _)| *var).collect();
        uses
    }

    fn note(&mut self, id: ExprId, parent: Parent, function: Option<FnId>) {
        let program = self.program;
        // The object of `a.b += 1` is both read and written. The write says more.
        if !self.around(id).is_some_and(|it| matches!(program[it].kind, Kind::SetMember { .. })) {
            self.places[id.0 as usize] = (parent, function);
        }
        match &program[id].kind {
            Kind::SetVar { how: Assignment::Declares, .. } => {}
            Kind::Var(var) | Kind::SetVar { var, .. } => self.mentions.entry(*var).or_default().push(id),
            Kind::Object(properties) => self.computed.extend(properties.iter().filter_map(|it| match it {
                Property::Getter(key, _) => program.key_name(*key).cloned(),
                _ => None,
            })),
            Kind::Function(made) => _ = self.sites.insert(*made, id),
            _ => {}
        }
        program.operands(id, &mut |operand| self.note(operand, Parent::Expr(id), function));
    }

    pub fn parent(&self, id: ExprId) -> Parent {
        self.places[id.0 as usize].0
    }

    /// The expression that it is an operand of.
    pub fn around(&self, id: ExprId) -> Option<ExprId> {
        if let Parent::Expr(parent) = self.parent(id) { Some(parent) } else { None }
    }

    pub fn function(&self, id: ExprId) -> Option<FnId> {
        self.places[id.0 as usize].1
    }

    pub fn mentions(&self, var: VarId) -> &[ExprId] {
        self.mentions.get(&var).map_or(&[], Vec::as_slice)
    }

    pub fn site(&self, function: FnId) -> Option<ExprId> {
        self.sites.get(&function).copied()
    }

    /// Whether a property of this name may give something else each time.
    pub(super) fn is_computed(&self, name: &Atom) -> bool {
        self.computed.contains(name)
    }

    pub(super) fn is_cell(&self, var: VarId) -> bool {
        self.cells.contains(&var)
    }

    /// The function whose work this one is a part of: itself, unless it is written as the callback of a built-in.
    pub fn host(&self, mut function: Option<FnId>) -> Option<FnId> {
        while let Some(callback) = function.filter(|it| self.caller_of_callback(*it).is_some()) {
            function = self.program[callback].parent;
        }
        function
    }

    fn caller_of_callback(&self, function: FnId) -> Option<&'p str> {
        let (_, name, _) = self.program.as_method_call(self.around(self.site(function)?)?)?;
        Some(name).filter(|name| builtins::calls_back(name) != Calls::Never)
    }

    pub fn is_discarded(&self, id: ExprId) -> bool {
        match self.parent(id) {
            Parent::Discarded => true,
            Parent::Returned => self.function(id).and_then(|it| self.caller_of_callback(it)) == Some("forEach"),
            Parent::Statement => false,
            Parent::Expr(parent) => match &self.program[parent].kind {
                Kind::Sequence(steps) => steps.last() != Some(&id) || self.is_discarded(parent),
                Kind::Conditional(test, ..) => *test != id && self.is_discarded(parent),
                Kind::Binary(op, left, _) => op.may_short_circuit() && *left != id && self.is_discarded(parent),
                _ => false,
            },
        }
    }

    /// The properties of the prototype or the literal that a method belongs to.
    fn siblings(&self, method: FnId) -> &'p [Property] {
        let holder = self.site(method).and_then(|site| self.around(site));
        if let Some(Kind::Object(properties)) = holder.map(|it| &self.program[it].kind) { properties } else { &[] }
    }

    /// What `this.name` is within a method, if that is another method.
    pub fn sibling(&self, method: FnId, name: &str) -> Option<FnId> {
        let program = self.program;
        self.siblings(method).iter().find_map(|property| match *property {
            Property::Value(key, value) if program.key_name(key).is_some_and(|own| own == name) => {
                program.as_function(program.defined(value))
            }
            _ => None,
        })
    }
}
