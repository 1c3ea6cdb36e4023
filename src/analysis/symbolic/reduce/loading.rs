//! The top level of a program. A statement that does not reduce to constants havocs what it could have changed.

use std::mem::take;

use super::*;

/// What a piece of code can reach, through the variables that it names and the closures in them.
#[derive(Default)]
struct Reach {
    mentioned: FxHashSet<Slot>,
    assigned: FxHashSet<Slot>,
    objects: FxHashSet<u32>,
    /// Whether it may set a property, which is all that can change a function or a regex.
    sets_properties: bool,
}

/// The variables of closures that code which was not followed may have kept, and may call at any time.
#[derive(Clone, Default)]
pub(super) struct Exposed {
    mentioned: FxHashSet<Slot>,
    assigned: FxHashSet<Slot>,
    sets_properties: bool,
    /// What the current statement has stored in them.
    values: Vec<Term>,
    /// Those of `assigned` that the current statement has set.
    overwritten: Vec<Slot>,
}

impl Exposed {
    pub fn is_empty(&self) -> bool {
        self.mentioned.is_empty()
    }
}

impl SymbolicExecutor<'_> {
    pub(super) fn top_level(&mut self, statement: &Stmt) {
        if self.failed_load.is_some() {
            return;
        }
        if let Stmt::Expr(id) = statement
            && self.program.meets_missing_variable(*id)
        {
            self.failed_load = Some(self.program[*id].span);
            return;
        }
        let before = (!self.only_declares_function(statement)).then(|| (self.path.clone(), self.frozen.clone()));
        self.fuel = FUEL;
        self.block(std::slice::from_ref(statement));
        let has_loop = crate::analysis::symbolic::loops(&self.steps).next().is_some();
        let obstacle = self.unknowns.first().and_then(|exit| exit.obstacle().cloned());
        let is_followed = obstacle.is_none() && !has_loop;
        if is_followed && let Some(jump) = self.jumps.first().filter(|_| !self.is_live()) {
            self.failed_load = Some(jump.span);
        }
        let is_clean = is_followed && self.path.conditions.as_ref().is_some_and(Vec::is_empty);
        (self.jumps, self.steps, self.unknowns) = Default::default();
        let (stored, overwritten) = (take(&mut self.exposed.values), take(&mut self.exposed.overwritten));
        if is_clean {
            let what = "a value that a callback from the loading of the program may change";
            let obstacle = Obstacle::new(Cause::SharedState, what);
            for slot in overwritten {
                let unknown = self.add_object(Object::Opaque(obstacle.clone()), None);
                self.set(slot, unknown);
            }
            return self.havoc(None, stored, &obstacle);
        }
        match before {
            Some(before) => (self.path, self.frozen) = before,
            None => self.path.conditions = Some(Vec::new()),
        }
        let computed = || Obstacle::new(Cause::AnalysisLimit, "a value that takes a long loop as the program loads");
        self.havoc(Some(statement), Vec::new(), &obstacle.unwrap_or_else(computed));
    }

    /// Such a statement has nothing to take back, which spares a copy of every variable.
    fn only_declares_function(&self, statement: &Stmt) -> bool {
        let Stmt::Expr(id) = statement else { return false };
        let Kind::SetVar { value, .. } = self.program[*id].kind else { return false };
        matches!(self.program[value].kind, Kind::Function(_))
    }

    /// Notes a store into a variable that a callback may read or set once the statement is done.
    pub(super) fn expose(&mut self, slot: Slot, value: Term) {
        if self.exposed.mentioned.contains(&slot) {
            self.exposed.values.push(value);
        }
        self.exposed.overwritten.extend(self.exposed.assigned.get(&slot));
    }

    /// Forgets what a statement, and code that holds these values, could change.
    fn havoc(&mut self, statement: Option<&Stmt>, values: Vec<Term>, obstacle: &Obstacle) {
        if statement.is_none() && values.is_empty() {
            return;
        }
        let reach = self.reach(statement, values);
        self.exposed.sets_properties |= reach.sets_properties;
        let unknown = self.add_object(Object::Opaque(obstacle.clone()), None);
        for &id in &reach.objects {
            match self.objects[id as usize] {
                Object::Builtin(_) | Object::Big(_) | Object::Uninitialised | Object::Accessor { .. } => {}
                // A search moves its `lastIndex`.
                Object::Regex { .. } if !reach.sets_properties && self.get(Slot::Contents(id)).is_some() => {
                    self.set(Slot::Contents(id), unknown)
                }
                Object::Closure { .. } | Object::Regex { .. } if !reach.sets_properties => {}
                Object::Data | Object::Closure { .. } if self.frozen.contains(&id) => {}
                Object::Closure { .. } => self.set(Slot::Contents(id), unknown),
                _ => self.objects[id as usize] = Object::Opaque(obstacle.clone()),
            }
        }
        reach.assigned.into_iter().for_each(|slot| self.set(slot, unknown));
    }

    fn reach(&mut self, statement: Option<&Stmt>, mut values: Vec<Term>) -> Reach {
        let mut reach =
            Reach { sets_properties: statement.is_none() && self.exposed.sets_properties, ..Reach::default() };
        if let Some(statement) = statement {
            values.extend(self.note_uses(Node::Stmt(statement), 0, false, &mut reach));
        }
        while let Some(value) = values.pop() {
            for id in self.refs_in(value) {
                if !reach.objects.insert(id) {
                    continue;
                }
                values.extend(self.get(Slot::Contents(id)).into_iter().chain(self.prototypes.get(&id).copied()));
                match self.objects[id as usize] {
                    Object::Closure { function, frame, .. } => {
                        for statement in &self.program[function].body {
                            values.extend(self.note_uses(Node::Stmt(statement), frame, true, &mut reach));
                        }
                    }
                    Object::Accessor { held, .. } | Object::Match(held) => values.push(held),
                    Object::Promise { value, error, .. } => values.extend([value, error]),
                    Object::Cursor { source, items, .. } => values.extend([source, items]),
                    _ => {}
                }
            }
        }
        reach
    }

    /// Adds what `code` does with the variables that `frame` sees, and gives the values of those that are new.
    fn note_uses(&mut self, code: Node, frame: u32, may_run_later: bool, reach: &mut Reach) -> Vec<Term> {
        let (program, mut uses) = (self.program, Vec::new());
        program.walk_deep(code, &mut |node| {
            let Node::Expr(id) = node else { return };
            match &program[id].kind {
                Kind::Var(var) => uses.push((*var, false, id)),
                Kind::SetVar { var, .. } => uses.push((*var, true, id)),
                Kind::SetMember { .. } | Kind::Delete { .. } => reach.sets_properties = true,
                Kind::Global(name) => reach.sets_properties |= intrinsics::may_set_properties(name),
                Kind::Opaque(_) if program.cause_of_opaque(id) != Cause::UnseenCode => {
                    reach.sets_properties = true;
                    uses.extend(self.hidden_uses(id, frame).map(|(var, sets)| (var, sets, id)))
                }
                _ => {}
            }
        });
        let closures = self.closures_in(code);
        let mut values = Vec::new();
        for (var, is_assigned, id) in uses {
            let slot = self.slot_from(frame, var);
            // A local of a call that has not begun.
            if program[var].owner.is_some() && slot == Slot::Var(0, var) {
                continue;
            }
            values.extend(self.get(slot).filter(|_| reach.mentioned.insert(slot)));
            reach.assigned.extend(is_assigned.then_some(slot));
            if may_run_later || closures.iter().any(|closure| closure.contains(program[id].span)) {
                self.exposed.mentioned.insert(slot);
                self.exposed.assigned.extend(is_assigned.then_some(slot));
            }
        }
        values
    }

    fn closures_in(&self, code: Node) -> Vec<Span> {
        let mut spans = Vec::new();
        self.program.walk(code, &mut |node| {
            if let Node::Expr(id) = node
                && let Kind::Function(function) = self.program[id].kind
            {
                spans.push(self.program[function].span);
            }
        });
        spans
    }

    /// An opaque node has no parts, so any word in its text may be a variable. Each comes with whether it may be set.
    fn hidden_uses(&self, id: ExprId, frame: u32) -> impl Iterator<Item = (VarId, bool)> {
        let program = self.program;
        let is_break = |c: char| !c.is_alphanumeric() && c != '_' && c != '$';
        let words: FxHashSet<&str> = program.text(program[id].span).split(is_break).collect();
        let named = self.path.slots.keys().filter_map(move |slot| match *slot {
            Slot::Var(_, var) if !program[var].name.is_empty() && words.contains(&*program[var].name) => {
                (self.slot_from(frame, var) == *slot).then_some(var)
            }
            _ => None,
        });
        let is_function = |var| program.definition(var).is_some_and(|it| matches!(program[it].kind, Kind::Function(_)));
        named.map(move |var| (var, program[var].kind != VarKind::Const && !is_function(var)))
    }
}
