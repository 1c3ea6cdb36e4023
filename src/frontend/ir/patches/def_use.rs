//! Where each value goes next, and where a name's one value comes from.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::check_result::Cause;
use crate::frontend::ir::*;

/// A chain of members may be a cycle, as in `var a = a.b`.
const DEEPEST_MEMBER: usize = 5;

/// The methods by which a function is called on a receiver.
pub const CALLERS: [&str; 3] = ["call", "apply", "bind"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    Operand(ExprId),
    Returned(FnId),
    Thrown,
    /// By a `for…of`, with this variable.
    Iterated(VarId),
}

#[derive(Default)]
pub struct DefUse {
    /// Sorted.
    uses: Vec<(ExprId, Use)>,
    /// Sorted.
    reads: Vec<(VarId, ExprId)>,
    closures: FxHashMap<FnId, Vec<ExprId>>,
}

/// The values under `key` in a sorted list.
fn under<K: Ord + Copy, V: Copy>(pairs: &[(K, V)], key: K) -> impl Iterator<Item = V> {
    pairs[pairs.partition_point(|it| it.0 < key)..].iter().take_while(move |it| it.0 == key).map(|it| it.1)
}

impl DefUse {
    pub fn of(program: &Program, extent: &Extent) -> Self {
        let mut all = Self::default();
        for id in extent.exprs() {
            match program[id].kind {
                Kind::Var(var) => all.reads.push((var, id)),
                Kind::Function(function) => all.closures.entry(function).or_default().push(id),
                _ => program.operands(id, &mut |operand| all.uses.push((operand, Use::Operand(id)))),
            }
        }
        let functions = extent.functions().map(|it| (Use::Returned(it), &program[it].body));
        for (returned, body) in functions.chain(extent.units.iter().map(|unit| (Use::Thrown, &program[*unit].body))) {
            each_statement(body, &mut |statement| match statement {
                Stmt::Return(value, _) => all.uses.push((*value, returned)),
                Stmt::Throw(value, _) => all.uses.push((*value, Use::Thrown)),
                Stmt::Each(each) if !each.keys => all.uses.push((each.source, Use::Iterated(each.item))),
                _ => {}
            });
        }
        all.uses.sort_unstable();
        all.reads.sort_unstable();
        all
    }

    pub fn uses(&self, value: ExprId) -> impl Iterator<Item = Use> {
        under(&self.uses, value)
    }

    pub fn users(&self, value: ExprId) -> impl Iterator<Item = ExprId> {
        self.uses(value).filter_map(|it| if let Use::Operand(user) = it { Some(user) } else { None })
    }

    pub fn reads(&self, var: VarId) -> impl Iterator<Item = ExprId> {
        under(&self.reads, var)
    }

    pub fn closures(&self, function: FnId) -> impl Iterator<Item = ExprId> {
        self.closures.get(&function).into_iter().flatten().copied()
    }
}

/// The expression that makes the value of this one, through variables that are given one value.
pub fn origin(program: &Program, mut id: ExprId) -> ExprId {
    let mut followed = FxHashSet::default();
    loop {
        let next = match &program[id].kind {
            Kind::Var(var) => program.definition(*var).filter(|_| followed.insert(*var)),
            Kind::SetVar { value, .. } => Some(*value),
            Kind::Sequence(steps) => steps.last().copied(),
            _ => None,
        };
        let Some(next) = next else { return id };
        id = next;
    }
}

/// The name that a key is sure to be. A symbol of the program's own has the empty one, like no built-in.
pub fn name_of(program: &Program, key: ExprId) -> Option<&str> {
    let is_symbol = |id: ExprId| matches!(&program[id].kind, Kind::Global(name) if name == "Symbol");
    match &program[origin(program, key)].kind {
        Kind::Literal(Literal::String(name)) => Some(name),
        Kind::Call { callee, .. } if is_symbol(program.owner_of(*callee, "for").unwrap_or(*callee)) => Some(""),
        _ => None,
    }
}

/// Whether a value is plainly one that the program has made.
pub fn is_own(program: &Program, id: ExprId) -> bool {
    match program[origin(program, id)].kind {
        Kind::Function(_) | Kind::Object(_) | Kind::Array(_) => true,
        Kind::New { callee, .. } => global_path(program, callee).is_some_and(|it| it != "Object" && it != "Proxy"),
        Kind::Call { callee, .. } => {
            global_path(program, callee).is_some_and(|it| it == "Object.create" || it == "Array")
        }
        _ => is_instance(program, id),
    }
}

pub fn may_be_function(program: &Program, id: ExprId) -> bool {
    match program[origin(program, id)].kind {
        Kind::Literal(_) | Kind::Array(_) | Kind::Object(_) | Kind::Unary(..) => false,
        Kind::Binary(op, ..) => op.may_short_circuit(),
        Kind::New { .. } => !is_own(program, id),
        _ => true,
    }
}

/// Whether it is the `this` of a class's constructor or method.
pub fn is_instance(program: &Program, id: ExprId) -> bool {
    as_this(program, id).is_some_and(|it| it.is_class || it.is_method)
}

/// The function whose `this` a value is.
pub fn as_this(program: &Program, id: ExprId) -> Option<&Function> {
    let var = program.as_var(origin(program, id))?;
    program[var].owner.map(|it| &program[it]).filter(|it| it.this == Some(var))
}

pub fn as_function(program: &Program, id: ExprId) -> Option<FnId> {
    if let Kind::Function(function) = program[origin(program, id)].kind { Some(function) } else { None }
}

/// The `f` of `f.call`, `f.apply` or `f.bind`.
pub fn called_through(program: &Program, callee: ExprId) -> Option<ExprId> {
    CALLERS.into_iter().find_map(|name| program.owner_of(callee, name))
}

/// The global, or the member of one, that an expression is sure to be. A method of `[]` or `{}` is one too.
pub fn global_path(program: &Program, mut id: ExprId) -> Option<String> {
    let mut names = Vec::new();
    let root = loop {
        match &program[origin(program, id)].kind {
            Kind::Global(name) => break name.as_str(),
            Kind::Array(elements) if elements.is_empty() && is_literal(program, id) => break "Array.prototype",
            Kind::Object(properties) if properties.is_empty() && is_literal(program, id) => break "Object.prototype",
            Kind::Member { object, key } if names.len() < DEEPEST_MEMBER => {
                names.push(name_of(program, *key)?);
                id = *object;
            }
            _ => return None,
        }
    };
    Some(names.iter().rev().fold(root.to_owned(), |path, name| format!("{path}.{name}")))
}

/// One that a variable holds may have been given methods since.
fn is_literal(program: &Program, id: ExprId) -> bool {
    origin(program, id) == id
}

/// Whether a function is an import that cannot be read, or a member of one under none of the names `written`.
pub fn is_of_package(program: &Program, mut id: ExprId, written: &FxHashSet<Atom>) -> bool {
    for _ in 0..DEEPEST_MEMBER {
        id = origin(program, id);
        match program[id].kind {
            Kind::Member { object, key }
                if name_of(program, key).is_some_and(|it| !written.contains(&Atom::from(it))) =>
            {
                id = object
            }
            _ => break,
        }
    }
    matches!(program[id].kind, Kind::Opaque(_)) && program.cause_of_opaque(id) == Cause::UnseenCode
}
