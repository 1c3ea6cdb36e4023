//! Turns the IR of one function, or of one file's top level, into [`Code`].
//!
//! Local variables are followed in order, so `xs = [...xs]` leaves the argument behind. All else is left to the solver.

mod expressions;
mod loops;
mod statements;

use rustc_hash::{FxHashMap, FxHashSet};

use self::loops::Counter;
use super::code::*;
use super::count::Count;
use crate::base::check_result::Cause;
use crate::builtins::Shape;
use crate::frontend::ir::{Declared, FnId, Kind, Label, Node, Program, Span, UnitId, VarId, VarKind};

const ALIASED: &str = "`arguments`, which in sloppy code changes with the parameters,";

/// What the lowering of any function has to know of the whole program.
pub struct Variables {
    /// Those that a function other than their own uses.
    captured: FxHashSet<VarId>,
}

impl Variables {
    pub fn of(program: &Program) -> Self {
        let mut captured = FxHashSet::default();
        for (id, function) in (0..).map(FnId).zip(&program.functions).filter(|(_, it)| it.parent.is_some()) {
            program.walk_block(&function.body, &mut |node| {
                if let Node::Expr(expr) = node
                    && let Kind::Var(var) | Kind::SetVar { var, .. } = program[expr].kind
                    && program[var].owner.is_some_and(|owner| owner != id)
                {
                    captured.insert(var);
                }
            });
        }
        Self { captured }
    }
}

/// The value of an expression or of a local variable.
#[derive(Clone, Default)]
struct Local {
    value: Value,
    /// For a number: values whose magnitudes bound its own, if those are not just `value`.
    bound: Option<Value>,
    /// It is a whole number that is not negative.
    is_natural: bool,
}

impl<T: Into<Value>> From<T> for Local {
    fn from(value: T) -> Self {
        Self { value: value.into(), bound: None, is_natural: false }
    }
}

impl Local {
    fn bound(&self) -> &Value {
        self.bound.as_ref().unwrap_or(&self.value)
    }

    fn join(&mut self, other: &Self) {
        if self.bound.is_some() || other.bound.is_some() {
            self.bound = Some(self.bound().clone().or(other.bound().clone()));
        }
        self.value.join(&other.value);
        self.is_natural &= other.is_natural;
    }

    fn or(mut self, other: &Self) -> Self {
        self.join(other);
        self
    }
}

/// The local variables that change. `None` where no path leads.
type Environment = Option<FxHashMap<VarId, Local>>;

fn merge(into: &mut Environment, other: Environment) {
    match (into.as_mut(), other) {
        (Some(own), Some(other)) => {
            for (var, local) in other {
                own.entry(var).and_modify(|own| own.join(&local)).or_insert(local);
            }
        }
        (None, other) => *into = other,
        (_, None) => {}
    }
}

struct Lowering<'p> {
    program: &'p Program,
    declared: &'p Declared,
    variables: &'p Variables,
    function: Option<FnId>,
    code: Code,
    when: When,
    /// The least `when` for the rest of the function, after a statement that may return or pause.
    floor: When,
    times: Count,
    environment: Environment,
    /// The local variables that get one value.
    constants: FxHashMap<VarId, Local>,
    /// The paths that wait at the end of each labelled statement around.
    exits: Vec<(Label, Environment)>,
    /// For each `try` around, all the values that variables have had in it.
    attempts: Vec<Environment>,
    counters: Vec<Counter>,
    /// The register that holds the variables of each function around, and those of each top level.
    frames: FxHashMap<Result<FnId, UnitId>, u32>,
    /// The iterator of a generator, or the promise of an `async` function.
    outlet: Option<u32>,
}

pub fn function(program: &Program, declared: &Declared, variables: &Variables, id: FnId) -> Code {
    let (mut lowering, code) = (Lowering::new(program, declared, variables, Some(id)), &program[id]);
    lowering.begin(id);
    lowering.block(&code.body);
    if lowering.environment.is_some() {
        lowering.give(Kinds::NULLISH.into(), code.name_span);
    }
    lowering.code
}

pub fn top_level(program: &Program, declared: &Declared, variables: &Variables, unit: UnitId) -> Code {
    let mut lowering = Lowering::new(program, declared, variables, None);
    for statement in &program[unit].body {
        // The program is taken to finish loading.
        (lowering.environment, lowering.floor) = (Some(FxHashMap::default()), When::Always);
        lowering.statement(statement);
    }
    lowering.code
}

impl<'p> Lowering<'p> {
    fn new(program: &'p Program, declared: &'p Declared, variables: &'p Variables, function: Option<FnId>) -> Self {
        Self {
            program,
            declared,
            variables,
            function,
            code: Code::default(),
            when: When::Always,
            floor: When::Always,
            times: Count::One,
            environment: Some(FxHashMap::default()),
            constants: FxHashMap::default(),
            exits: Vec::new(),
            attempts: Vec::new(),
            counters: Vec::new(),
            frames: FxHashMap::default(),
            outlet: None,
        }
    }

    fn begin(&mut self, id: FnId) {
        let code = &self.program[id];
        let span = code.name_span;
        if let Some(parent) = code.parent {
            let scope = self.emit(Step::Input(Root::Scope), span);
            self.frames.insert(Ok(parent), scope);
        }
        if code.has_closures {
            let frame = self.allocate(ObjectKind::Frame, (code.span, 1));
            self.frames.insert(Ok(id), frame);
            if let Some(scope) = code.parent.map(|parent| self.frames[&Ok(parent)]) {
                self.set(frame.into(), Key::Scope, scope.into(), Write::Initial, span);
            }
        }
        let params = (0..).map(Root::Param).zip(code.params.iter().copied());
        let rest = code.rest.map(|var| (Root::Rest(code.params.len() as u32), var));
        let others = [rest, code.arguments.map(|var| (Root::Rest(0), var)), code.this.map(|var| (Root::This, var))];

        let alias = self.aliases_parameters(id).then(|| self.unknown(Cause::NotModelled, ALIASED, span));
        for (root, var) in params.chain(others.into_iter().flatten()) {
            let mut value = Value::from(self.emit(Step::Input(root), span));
            if let Some(alias) = &alias {
                self.apply(Use::Lose, &value, span);
                value.join(alias);
            }
            self.assign(var, value.into(), true, span);
        }
        if code.is_generator || code.is_async {
            let shape = if code.is_generator { Shape::Iterator } else { Shape::Promise };
            let outlet = self.allocate(ObjectKind::Data(shape), (code.span, 2));
            (self.outlet, self.code.result) = (Some(outlet), outlet.into());
        }
        if code.is_generator {
            self.emit(Step::Work(Count::Unbounded(None, "the cost of a generator is not known")), span);
            self.floor = When::Later;
        }
    }

    /// Whether a write to a parameter or to `arguments` may show in the other.
    fn aliases_parameters(&self, id: FnId) -> bool {
        let (program, code) = (self.program, &self.program[id]);
        let Some(all) = code.arguments.filter(|_| !code.is_strict && !code.params.is_empty()) else { return false };
        let (is_all, mut loose) = (|id| program.as_var(id) == Some(all), 0);
        let mut count = |node: Node| {
            let Node::Expr(id) = node else { return };
            loose += match &program[id].kind {
                Kind::Var(var) => i32::from(*var == all),
                Kind::Member { object, .. } => -i32::from(is_all(*object)),
                Kind::Call { callee, args } => {
                    let is_read = |name| program.owner_of(*callee, name).is_some();
                    let is_sliced = program.owner_of(*callee, "call").and_then(|it| program.owner_of(it, "slice"));
                    let copied = args.get(if is_read("apply") { 1 } else { 0 }).filter(|it| is_all(it.value));
                    -i32::from(copied.is_some_and(|it| it.spread || is_read("apply") || is_sliced.is_some()))
                }
                _ => 0,
            }
        };
        code.body.iter().for_each(|statement| program.walk_deep(Node::Stmt(statement), &mut count));
        loose > 0 || code.params.iter().any(|param| program[*param].assignments > 0)
    }

    fn register(&mut self) -> u32 {
        self.code.registers += 1;
        self.code.registers - 1
    }

    fn emit(&mut self, step: Step, span: Span) -> u32 {
        let to = self.register();
        self.emit_to(to, step, span);
        to
    }

    fn emit_to(&mut self, to: u32, step: Step, span: Span) {
        let (when, times) = (self.when.max(self.floor), self.times.clone());
        self.code.ops.push(Op { step, to, at: Trace::At(span), when, times, is_repeated: false });
    }

    fn allocate(&mut self, kind: ObjectKind, site: Site) -> u32 {
        self.emit(Step::New { kind, site }, site.0)
    }

    fn get(&mut self, object: Value, key: Key, how: Read, span: Span) -> Value {
        self.emit(Step::Get { object, key: Selector::Fixed(key), how }, span).into()
    }

    fn set(&mut self, object: Value, key: Key, value: Value, how: Write, span: Span) {
        self.emit(Step::Set { object, key: Selector::Fixed(key), value, how, reach: Count::One }, span);
    }

    fn apply(&mut self, how: Use, value: &Value, span: Span) {
        if !value.ids.is_empty() {
            self.emit(Step::Use(value.clone(), how), span);
        }
    }

    fn constant(&mut self, constant: Constant, span: Span) -> Value {
        self.emit(Step::Constant(constant), span).into()
    }

    /// `what` is a noun phrase.
    fn unknown(&mut self, cause: Cause, what: &str, span: Span) -> Value {
        self.emit(Step::Effect(Effect::Unknown(cause, format!("{what} cannot be followed").into())), span);
        self.constant(Constant::Unknown, span)
    }

    /// Lowers code that some calls skip.
    fn maybe<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.when, When::Maybe);
        let result = lower(self);
        self.when = outer;
        result
    }

    /// The register for the object that holds a variable, unless it is local.
    fn frame_of(&mut self, var: VarId, span: Span) -> Option<Value> {
        let info = &self.program[var];
        let frame = match info.owner {
            Some(_) if !self.variables.captured.contains(&var) => return None,
            Some(owner) => self.frame(owner, span),
            None => match self.frames.get(&Err(info.span.unit)) {
                Some(known) => *known,
                None => self.emit(Step::TopLevel(info.span.unit), span),
            },
        };
        self.frames.insert(info.owner.ok_or(info.span.unit), frame);
        Some(frame.into())
    }

    fn frame(&mut self, owner: FnId, span: Span) -> u32 {
        if let Some(known) = self.frames.get(&Ok(owner)) {
            return *known;
        }
        let mut around = std::iter::successors(self.function, |inner| self.program[*inner].parent);
        let Some(inner) = around.find(|inner| self.program[*inner].parent == Some(owner)) else {
            return self.emit(Step::Constant(Constant::Unknown), span);
        };
        let (object, key) = (self.frame(inner, span).into(), Selector::Fixed(Key::Scope));
        let frame = self.emit(Step::Get { object, key, how: Read::Stored }, span);
        self.frames.insert(Ok(owner), frame);
        frame
    }

    fn is_constant(&self, var: VarId) -> bool {
        let info = &self.program[var];
        let is_parameter = || self.function.is_some_and(|it| self.program[it].params.contains(&var));
        match info.kind {
            VarKind::Const | VarKind::Temporary => info.assignments <= 1 && !info.assigned_in_function,
            _ => info.assignments == 0 && is_parameter(),
        }
    }

    fn read(&mut self, var: VarId, span: Span) -> Local {
        if self.program[var].kind == VarKind::Undeclared {
            let what = format!("`{}`, which is not declared here,", self.program[var].name);
            return self.unknown(Cause::UnseenCode, &what, span).into();
        }
        let outer =
            self.program[var].owner.filter(|it| Some(*it) != self.function && self.program[*it].params.contains(&var));
        if outer.is_some_and(|it| self.aliases_parameters(it)) {
            return self.unknown(Cause::NotModelled, ALIASED, span).into();
        }
        let changing = self.environment.as_ref().and_then(|all| all.get(&var));
        if let Some(local) = self.constants.get(&var).or(changing) {
            return local.clone();
        }
        match self.frame_of(var, span) {
            Some(frame) => self.get(frame, Key::Var(var), Read::Stored, span).into(),
            None => Kinds::NULLISH.into(),
        }
    }

    fn assign(&mut self, var: VarId, local: Local, is_declaration: bool, span: Span) {
        let info = &self.program[var];
        if info.kind == VarKind::Undeclared {
            self.read(var, span);
            return self.apply(Use::Lose, &local.value, span);
        }
        if !local.value.ids.is_empty() && info.outline.as_ref().is_some_and(|it| self.declared.types.holds_code(it)) {
            self.apply(Use::Annotate(var), &local.value, span);
        }
        if !is_declaration && info.kind == VarKind::Const {
            self.emit(Step::Stop, span);
        }
        let frame = self.frame_of(var, span);
        if let Some(frame) = frame.clone() {
            let how = if is_declaration { Write::Define } else { Write::Assign };
            self.set(frame, Key::Var(var), local.value.clone(), how, span);
        }
        if info.owner == self.function && self.is_constant(var) {
            self.constants.insert(var, local);
        } else if frame.is_none() {
            for attempt in self.attempts.iter_mut().flatten() {
                attempt.entry(var).and_modify(|known| known.join(&local)).or_insert_with(|| local.clone());
            }
            self.environment.iter_mut().for_each(|all| _ = all.insert(var, local.clone()));
        }
    }

    /// Returns a value.
    fn give(&mut self, value: Value, span: Span) {
        let Some(outlet) = self.outlet else {
            self.code.result.join(&value);
            return;
        };
        let value = self.settled(value, span);
        self.set(outlet.into(), Key::Index, value, Write::Define, span);
    }

    /// What an `async` function makes of a value that it hands on.
    fn settled(&mut self, value: Value, span: Span) -> Value {
        let is_async = self.function.is_some_and(|it| self.program[it].is_async);
        if is_async && !value.ids.is_empty() { self.emit(Step::Await(value), span).into() } else { value }
    }
}
