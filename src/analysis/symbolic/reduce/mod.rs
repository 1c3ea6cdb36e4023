//! The walk that builds a [`Form`]. Paths are merged as they meet, so each value is one term with choices in it.

mod calls;
mod expressions;
mod library;
mod lists;
mod loops;
mod objects;
mod statements;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::term::{Op, Term, Terms};
use super::{Exit, Form, Outcome, Step};
use crate::analysis::Access;
use crate::analysis::data::Data;
use crate::ir::{Atom, BinaryOp, ExprId, FnId, Kind, Label, Node, Program, Span, Stmt, UnitId, VarId};
use crate::syntax::Method;

/// Expressions that one call, or one top-level statement, may evaluate.
const FUEL: u32 = 60_000;
/// Each path has its own copy of the variables, which counts in a file with thousands.
const COPIES_PER_FUEL: usize = 64;
const MOST_TERMS: usize = 1_500_000;

/// A small change to the program, for asking whether it would mend a defect.
#[derive(Clone, Debug)]
pub enum Patch {
    Operator(ExprId, BinaryOp),
    Offset(ExprId, f64),
    Replace(ExprId, Data),
    /// Two neighbouring statements, by their expressions, change places.
    Exchange(ExprId, ExprId),
    /// The first two arguments of a call change places.
    SwapArguments(ExprId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Slot {
    Var(u32, VarId),
    Contents(u32),
    Hidden(u32),
}

#[derive(Clone)]
enum Object {
    /// An array or a record, as its contents tell.
    Data,
    /// A `Set` or a `Map`, whose contents are an array of keys or of pairs.
    Keyed {
        is_map: bool,
    },
    Closure {
        function: FnId,
        frame: u32,
        iterations: Rc<[u32]>,
    },
    Regex {
        source: Atom,
        flags: Atom,
    },
    Builtin(String),
    /// The error's name is in its contents, as with any record.
    Error,
    /// A value that cannot be reduced, which may still be passed around.
    Opaque(String),
}

#[derive(Clone, Default)]
struct Path {
    slots: Rc<FxHashMap<Slot, Term>>,
    /// What holds on the way here, or `None` if nothing gets here.
    conditions: Option<Vec<Term>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Target {
    Label(Label),
    Return,
    Throw,
    /// A tail call of the current function.
    Again,
}

#[derive(Clone)]
struct Jump {
    target: Target,
    path: Path,
    value: Term,
    span: Span,
}

#[derive(Clone)]
struct Frame {
    function: Option<FnId>,
    parent: u32,
    closure: Term,
    /// Its closure was made in an iteration that is over, whose variables have since been reused.
    is_stale: bool,
    loops_on_tail_calls: bool,
}

#[derive(Clone)]
pub struct Reducer<'a> {
    program: &'a Program,
    terms: &'a Terms,
    patch: Option<&'a Patch>,
    path: Path,
    objects: Vec<Object>,
    /// Objects whose contents have been copied into a term, and so must not change.
    sealed: FxHashSet<u32>,
    frozen: FxHashSet<u32>,
    /// Results of `Math.min`, `max` and `abs`, whose terms do not keep the sign of a zero.
    unsigned_zeros: FxHashSet<Term>,
    frames: Vec<Frame>,
    stack: Vec<u32>,
    iterations: Vec<u32>,
    counter: u32,
    jumps: Vec<Jump>,
    steps: Vec<Step>,
    unknowns: Vec<Exit>,
    tail_recursive: FxHashSet<FnId>,
    /// Every expression that has been evaluated.
    pub visited: indexmap::IndexSet<ExprId>,
    fuel: u32,
}

impl<'a> Reducer<'a> {
    /// Reduces the top level of these units.
    pub fn load(program: &'a Program, units: &[UnitId], terms: &'a Terms, patch: Option<&'a Patch>) -> Self {
        let top =
            Frame { function: None, parent: 0, closure: Term::UNDEFINED, is_stale: false, loops_on_tail_calls: false };
        let mut reducer = Self {
            program,
            terms,
            patch,
            path: Path { slots: Rc::default(), conditions: Some(Vec::new()) },
            objects: Vec::new(),
            sealed: FxHashSet::default(),
            frozen: FxHashSet::default(),
            unsigned_zeros: FxHashSet::default(),
            frames: vec![top],
            stack: vec![0],
            iterations: Vec::new(),
            counter: 0,
            jumps: Vec::new(),
            steps: Vec::new(),
            unknowns: Vec::new(),
            tail_recursive: FxHashSet::default(),
            visited: Default::default(),
            fuel: 0,
        };
        units.iter().flat_map(|unit| &program[*unit].body).for_each(|statement| reducer.top_level(statement));
        reducer
    }

    /// A statement that does not reduce to constants spoils whatever it could have changed, and nothing else.
    fn top_level(&mut self, statement: &Stmt) {
        let is_function = matches!(statement, Stmt::Expr(id) if matches!(self.program[*id].kind, Kind::SetVar { value, .. } if matches!(self.program[value].kind, Kind::Function(_))));
        let before = (!is_function).then(|| self.path.clone());
        self.fuel = FUEL;
        self.block(std::slice::from_ref(statement));
        let has_loop = super::loops(&self.steps).next().is_some();
        let is_clean =
            self.path.conditions.as_ref().is_some_and(Vec::is_empty) && self.unknowns.is_empty() && !has_loop;
        let reason = self.unknowns.first().map(|exit| exit.outcome.clone());
        (self.jumps, self.steps, self.unknowns) = Default::default();
        let Some(before) = before.filter(|_| !is_clean) else { return };
        self.path = before;
        let what = if let Some(Outcome::Unknown(what)) = reason {
            what
        } else {
            "a value that is computed as the program loads".into()
        };
        self.spoil(Node::Stmt(statement), &what);
    }

    fn spoil(&mut self, code: Node, what: &str) {
        let mut pending = vec![code];
        let mut seen = FxHashSet::default();
        while let Some(code) = pending.pop() {
            let mut assigned = FxHashSet::default();
            self.program.walk_deep(code, &mut |node| {
                if let Node::Expr(id) = node
                    && let Kind::SetVar { var, .. } = self.program[id].kind
                {
                    assigned.insert(var);
                }
            });
            let mut values: Vec<Term> =
                self.program.mentioned(code).iter().filter_map(|var| self.get(Slot::Var(0, *var))).collect();
            while let Some(value) = values.pop() {
                for id in self.refs_in(value).into_iter().filter(|id| seen.insert(*id)) {
                    values.extend(self.get(Slot::Contents(id)));
                    match self.objects[id as usize].clone() {
                        Object::Closure { function, frame: 0, .. } => {
                            pending.extend(self.program[function].body.iter().map(Node::Stmt))
                        }
                        Object::Builtin(_) | Object::Regex { .. } => {}
                        // `module.exports` and the like only hold functions, which stay as they are.
                        _ if self.frozen.contains(&id) => {}
                        _ => self.objects[id as usize] = Object::Opaque(what.into()),
                    }
                }
            }
            for var in assigned.into_iter().filter(|var| self.program[*var].owner.is_none()) {
                let unknown = self.add_object(Object::Opaque(what.into()), None);
                self.set(Slot::Var(0, var), unknown);
            }
        }
    }

    /// The value of a top-level variable that holds plain data.
    pub fn data(&self, var: VarId) -> Option<Data> {
        let mut reducer = self.clone();
        let value = reducer.get(Slot::Var(0, var))?;
        self.terms.data(reducer.plain(value)?)
    }

    /// Reduces one call, from the state in which the program loaded. A `driver` is called with the entry first.
    pub fn call(&self, access: &Access, driver: Option<VarId>, args: &[Term], span: Span) -> (Form, Vec<ExprId>) {
        let mut this = self.clone();
        this.fuel = FUEL;
        let mut function = this.variable(access.var, span);
        for name in &access.fields {
            function = this.member(function, this.terms.string(name), span);
        }
        let mut receiver = Term::UNDEFINED;
        if let Some(Method { name, is_static }) = &access.method {
            let method = this.terms.string(name);
            let name = self.terms.as_text(method).unwrap_or_default();
            let is_static = is_static.unwrap_or_else(|| this.own_field(function, &name).is_some());
            receiver = if is_static { function } else { this.construct(function, &[], span) };
            function = this.member(receiver, method, span);
        }
        match driver.map(|driver| this.variable(driver, span)) {
            Some(_) if access.method.is_some() => drop(this.unknown("a method under a driver", span)),
            Some(driver) => this.enter(driver, Term::UNDEFINED, &[&[function], args].concat(), span),
            None => this.enter(function, receiver, args, span),
        }
        let mut exits = Vec::new();
        for jump in std::mem::take(&mut this.jumps) {
            this.path = jump.path;
            let value = if jump.target == Target::Throw { this.error_name(jump.value) } else { jump.value };
            let outcome = match (this.plain(value), jump.target) {
                (None, _) => Outcome::Unknown("a result that is not plain data".into()),
                (Some(name), Target::Throw) => Outcome::Throws(name),
                (Some(value), _) => Outcome::Returns(value),
            };
            let guard = this.path.conditions.take().map_or(Term::FALSE, |passed| self.terms.all_in_turn(passed));
            exits.push(Exit { guard, outcome, span: jump.span });
        }
        let exits = this.unknowns.into_iter().chain(exits).collect();
        (Form { steps: this.steps, exits }, this.visited.into_iter().collect())
    }

    fn is_live(&self) -> bool {
        self.path.conditions.is_some()
    }

    fn guard(&self) -> Term {
        self.path.conditions.as_ref().map_or(Term::FALSE, |conditions| self.terms.all(conditions.iter().copied()))
    }

    fn get(&self, slot: Slot) -> Option<Term> {
        self.path.slots.get(&slot).copied()
    }

    fn set(&mut self, slot: Slot, value: Term) {
        if Rc::strong_count(&self.path.slots) > 1 {
            self.fuel = self.fuel.saturating_sub((self.path.slots.len() / COPIES_PER_FUEL) as u32);
        }
        Rc::make_mut(&mut self.path.slots).insert(slot, value);
    }

    fn hidden(&mut self, value: Term) -> Slot {
        self.counter += 1;
        self.set(Slot::Hidden(self.counter), value);
        Slot::Hidden(self.counter)
    }

    /// Ends the current path as one that cannot be reduced.
    fn unknown(&mut self, what: impl Into<String>, span: Span) -> Term {
        if self.is_live() {
            self.unknowns.push(Exit { guard: self.guard(), outcome: Outcome::Unknown(what.into()), span });
            self.path.conditions = None;
        }
        Term::UNDEFINED
    }

    fn spend(&mut self, span: Span) {
        let depth =
            self.path.conditions.as_ref().map_or(0, Vec::len) + 16 * self.iterations.len().saturating_sub(4).pow(2);
        self.fuel = self.fuel.saturating_sub(1 + depth as u32 / 16);
        if self.fuel == 0 || self.terms.count() > MOST_TERMS {
            self.unknown("code with this many paths and calls", span);
        }
    }

    fn jump(&mut self, target: Target, value: Term, span: Span) {
        if self.is_live() {
            self.jumps.push(Jump { target, path: self.path.clone(), value, span });
            self.path.conditions = None;
        }
    }

    /// Goes on where `condition` holds, and gives the path on which it fails.
    fn split(&mut self, condition: Term) -> Path {
        let mut failed = self.path.clone();
        for (path, condition) in [(&mut self.path, condition), (&mut failed, self.terms.not(condition))] {
            let Some(conditions) = &mut path.conditions else { continue };
            if condition == Term::FALSE || conditions.contains(&self.terms.not(condition)) {
                path.conditions = None;
            } else if condition != Term::TRUE && !conditions.contains(&condition) {
                conditions.push(condition);
            }
        }
        failed
    }

    /// Joins another path into the current one, and gives the value that either brings.
    fn merge(&mut self, mine: Term, other: Path, theirs: Term) -> Term {
        let Some(their_conditions) = &other.conditions else { return mine };
        let Some(conditions) = &mut self.path.conditions else {
            self.path = other;
            return theirs;
        };
        let terms = self.terms;
        let shared = conditions.iter().zip(their_conditions).take_while(|(a, b)| a == b).count();
        let (own, rest) = (conditions.split_off(shared), &their_conditions[shared..]);
        let (is_mine, is_theirs) = (terms.all(own.iter().copied()), terms.all(rest.iter().copied()));
        let is_parted = own.first().zip(rest.first()).is_some_and(|(a, b)| terms.not(*a) == *b);
        let (selector, either) = match is_parted {
            true => (
                own[0],
                terms.choose(own[0], terms.all(own[1..].iter().copied()), terms.all(rest[1..].iter().copied())),
            ),
            false => (is_mine, terms.any([is_mine, is_theirs])),
        };
        conditions.extend((either != Term::TRUE).then_some(either));
        if !Rc::ptr_eq(&self.path.slots, &other.slots) {
            for (slot, &value) in other.slots.iter() {
                match self.get(*slot) {
                    Some(own) if own == value => {}
                    own => self.set(*slot, own.map_or(value, |own| terms.choose(selector, own, value))),
                }
            }
        }
        terms.choose(selector, mine, theirs)
    }

    fn either(
        &mut self,
        condition: Term,
        then: impl FnOnce(&mut Self) -> Term,
        otherwise: impl FnOnce(&mut Self) -> Term,
    ) -> Term {
        let failed = self.split(condition);
        let first = if self.is_live() { then(self) } else { Term::UNDEFINED };
        let passed = std::mem::replace(&mut self.path, failed);
        let second = if self.is_live() { otherwise(self) } else { Term::UNDEFINED };
        let failed = std::mem::replace(&mut self.path, passed);
        self.merge(first, failed, second)
    }

    /// Handles each arm of a choice on a path of its own.
    fn each_arm(&mut self, value: Term, span: Span, handle: &dyn Fn(&mut Self, Term) -> Term) -> Term {
        self.spend(span);
        let node = self.terms.node(value);
        match node.args[..] {
            _ if !self.is_live() => Term::UNDEFINED,
            [condition, then, otherwise]
                if node.op == Op::Choose && node.kind.kinds & !(super::kinds::NUMBER | super::kinds::BOOL) != 0 =>
            {
                self.either(
                    condition,
                    |this| this.each_arm(then, span, handle),
                    |this| this.each_arm(otherwise, span, handle),
                )
            }
            _ => handle(self, value),
        }
    }

    /// Joins the paths that jumped to `target` since `mark`.
    fn land(&mut self, target: Target, mark: usize, mut value: Term) -> Term {
        let arrived: Vec<Jump> = self.jumps.extract_if(mark.., |jump| jump.target == target).collect();
        for jump in arrived.into_iter().rev() {
            let later = std::mem::replace(&mut self.path, jump.path);
            value = self.merge(jump.value, later, value);
        }
        value
    }
}
