//! Loops. One that walks a collection, or moves a counter towards a limit, has a bound on its trips.

use indexmap::IndexMap;

use super::super::count::{Count, Measure};
use super::{Kinds, Local, Lowering, Read, Step, Value, When};
use crate::analysis::summaries::code::{Key, ObjectKind};
use crate::builtins::Shape;
use crate::frontend::ir::{BinaryOp, Each, ExprId, Kind, Label, Loop, Node, Program, Span, Stmt, UnaryOp, VarId};

/// A variable that each trip moves in one direction.
pub struct Counter {
    pub var: VarId,
    /// The list whose `length` it stays below.
    pub below: Option<VarId>,
}

/// What a loop's test says of a counter.
struct Limit {
    var: VarId,
    /// What it is compared with, or `None` if it is tested for 0.
    limit: Option<ExprId>,
    is_strict: bool,
}

/// The values that a loop assigns to each local variable.
type Assigned = IndexMap<VarId, Vec<ExprId>>;

impl Lowering<'_> {
    pub(super) fn each(&mut self, each: &Each) {
        let source = self.expression(each.source).value;
        let item: Value = if each.keys {
            self.get(source.clone(), Key::Any, Read::Presence, each.span);
            let names = self.allocate(ObjectKind::Data(Shape::Array), (each.span, 0));
            self.emit(Step::Grow(names.into(), Count::of(&source, Measure::Length)), each.span);
            Kinds::KEY.into()
        } else {
            self.emit(Step::Iterate(source.clone()), each.span).into()
        };
        let assigned = self.assigned(None, &each.body);
        let heads = self.widen(&assigned, None, each.span);
        self.trips(each.label, Count::of(&source, Measure::Length), &heads, &each.body, each.span, |this| {
            this.assign(each.item, item.into(), true, each.span);
            true
        });
    }

    pub(super) fn repeat(&mut self, repeat: &Loop) {
        let (assigned, span) = (self.assigned(repeat.test, &repeat.body), repeat.span);
        let mut conjuncts = Vec::new();
        repeat.test.into_iter().for_each(|test| split_conjunction(self.program, test, &mut conjuncts));
        let found = conjuncts.into_iter().find_map(|test| self.limit(test, repeat, &assigned));
        let (trips, counters) = (self.register(), self.counters.len());
        let mut count = Count::Unbounded(Some(span), "no counter was found that limits the steps of this loop");
        if let Some(Limit { var, limit, is_strict }) = found {
            let start = self.read(var, span);
            self.emit_to(trips, Step::Join(start.bound().clone()), span);
            let list = limit.filter(|_| is_strict).and_then(|it| self.program.owner_of(it, "length"));
            let is_local =
                |list: &VarId| self.is_constant(*list) || self.environment.iter().any(|it| it.contains_key(list));
            let moves_last = assigned[&var].len() == 1
                && repeat.body.len() == 2
                && self.program.assigns(&repeat.body[1..], var)
                && !self.program.contains(&repeat.body[1..], |kind| matches!(kind, Kind::SetMember { .. }));
            let list = list.and_then(|it| self.program.as_var(it));
            let below = list.filter(|list| moves_last && is_local(list) && !assigned.contains_key(list));
            self.counters.push(Counter { var, below });
            count = Count::factor(trips, Measure::Magnitude);
        }
        let counter = found.as_ref().map(|it| (it.var, trips));
        let heads = self.widen(&assigned, counter, span);
        self.trips(repeat.label, count, &heads, &repeat.body, span, |this| {
            repeat.test.into_iter().for_each(|test| drop(this.expression(test)));
            if let Some(limit) = found.as_ref().and_then(|it| it.limit) {
                let limit = this.expression(limit);
                this.emit_to(trips, Step::Join(limit.bound().clone()), span);
            }
            repeat.test.is_some()
        });
        self.counters.truncate(counters);
        if found.is_none() {
            self.emit(Step::Stop, span);
        }
    }

    /// `head` starts a trip, and tells whether the loop can end there.
    fn trips(
        &mut self,
        label: Label,
        count: Count,
        heads: &[(VarId, u32)],
        body: &[Stmt],
        span: Span,
        head: impl FnOnce(&mut Self) -> bool,
    ) {
        if self.function.is_some() && self.program.contains(body, |kind| matches!(kind, Kind::Await(_))) {
            self.floor = When::Later;
        }
        let times = self.times.times(&count.clone().blaming(span));
        let outer = std::mem::replace(&mut self.times, times);
        self.labelled(label, |this| {
            this.when = When::Maybe;
            this.emit(Step::Work(Count::One), span);
            let done = head(this).then(|| this.environment.clone()).flatten();
            this.block(body);
            for (var, register) in heads {
                if let Some(last) = this.environment.as_ref().and_then(|all| all.get(var)) {
                    this.emit_to(*register, Step::Join(last.value.clone()), span);
                }
            }
            this.environment = done;
        });
        self.times = outer;
    }

    fn assigned(&self, test: Option<ExprId>, body: &[Stmt]) -> Assigned {
        let (program, mut assigned) = (self.program, Assigned::new());
        let mut note = |node: Node| {
            if let Node::Expr(id) = node
                && let Kind::SetVar { var, value, .. } = program[id].kind
            {
                assigned.entry(var).or_default().push(value);
            }
        };
        test.into_iter().for_each(|test| program.walk(Node::Expr(test), &mut note));
        program.walk_block(body, &mut note);
        assigned
    }

    /// Gives each variable that the loop changes a register for all its values. A counter stays within its trips.
    fn widen(&mut self, assigned: &Assigned, counter: Option<(VarId, u32)>, span: Span) -> Vec<(VarId, u32)> {
        let mut heads = Vec::new();
        for (var, values) in assigned {
            let Some(first) = self.environment.as_ref().and_then(|all| all.get(var)).cloned() else { continue };
            let local = match counter.filter(|(counter, _)| counter == var && values.len() == 1) {
                Some((_, trips)) => {
                    Local { value: first.value.or(Kinds::NUMBER), bound: Some(trips.into()), is_natural: false }
                }
                None => {
                    let register = self.emit(Step::Join(first.value), span);
                    heads.push((*var, register));
                    register.into()
                }
            };
            self.assign(*var, local, true, span);
        }
        heads
    }

    fn limit(&self, test: ExprId, repeat: &Loop, assigned: &Assigned) -> Option<Limit> {
        let program = self.program;
        let moves = |operand: ExprId, rises: bool| {
            let (var, own_step) = counter_in(program, operand)?;
            let steps = assigned.get(&var)?;
            let local = self.environment.as_ref()?.get(&var)?;
            let is_onward = |value: &ExprId| step_of(program, var, *value).is_some_and(|by| (by > 0.0) == rises);
            let is_sure = own_step || always_assigns(program, &repeat.body, var);
            (steps.iter().all(is_onward) && is_sure).then_some((var, local, steps))
        };
        let Kind::Binary(op, left, right) = program[test].kind else {
            // `while (n--)` ends only if it meets 0.
            let (var, start, steps) = moves(test, false)?;
            let is_by_one = matches!(steps[..], [only] if step_of(program, var, only) == Some(-1.0));
            let is_postfix = matches!(program[test].kind, Kind::Sequence(_));
            return (start.is_natural && is_by_one && is_postfix).then_some(Limit {
                var,
                limit: None,
                is_strict: false,
            });
        };
        let (low, high) = match op {
            BinaryOp::Lt | BinaryOp::LtEq => (left, right),
            BinaryOp::Gt | BinaryOp::GtEq => (right, left),
            _ => return None,
        };
        let is_strict = matches!(op, BinaryOp::Lt | BinaryOp::Gt) && program.as_var(low).is_some();
        let rising = moves(low, true).map(|(var, ..)| Limit { var, limit: Some(high), is_strict });
        let found =
            rising.or_else(|| Some(Limit { var: moves(high, false)?.0, limit: Some(low), is_strict: false }))?;
        // The limit is lowered a second time.
        let mut is_plain = true;
        program.walk(Node::Expr(found.limit?), &mut |node| {
            is_plain &= !matches!(node, Node::Expr(id) if match program[id].kind {
                Kind::SetVar { var, .. } => !self.is_constant(var),
                Kind::Var(var) => var == found.var,
                _ => false,
            });
        });
        is_plain.then_some(found)
    }
}

fn split_conjunction(program: &Program, test: ExprId, found: &mut Vec<ExprId>) {
    match program[test].kind {
        Kind::Binary(BinaryOp::LogicalAnd, left, right) => {
            [left, right].into_iter().for_each(|part| split_conjunction(program, part, found))
        }
        _ => found.push(test),
    }
}

/// The variable in `i`, `++i` or `i--`, and whether that moves it.
fn counter_in(program: &Program, operand: ExprId) -> Option<(VarId, bool)> {
    match &program[operand].kind {
        Kind::Var(var) => Some((*var, false)),
        Kind::SetVar { var, .. } => Some((*var, true)),
        Kind::Sequence(steps) if let [_, write, old] = steps[..] => match program[write].kind {
            Kind::SetVar { var, .. } if old_value_of(program, old) == Some(var) => Some((var, true)),
            _ => None,
        },
        _ => None,
    }
}

/// The variable of which this is the value, or the copy that a postfix `++` keeps.
fn old_value_of(program: &Program, id: ExprId) -> Option<VarId> {
    let var = program.as_var(id)?;
    let copy = program.definition(var).filter(|_| program[var].name.is_empty());
    match copy.map(|it| &program[it].kind) {
        Some(Kind::Unary(UnaryOp::Numeric, original)) => program.as_var(*original),
        _ => Some(var),
    }
}

/// How far `var = value` moves the variable, if that is a constant of at least 1 either way.
fn step_of(program: &Program, var: VarId, value: ExprId) -> Option<f64> {
    let Kind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), old, by) = program[value].kind else { return None };
    let by = program.as_number(by).filter(|by| (1.0..1e6).contains(by) && old_value_of(program, old) == Some(var))?;
    Some(if op == BinaryOp::Add { by } else { -by })
}

/// Whether every trip that gets to its end assigns the variable.
fn always_assigns(program: &Program, body: &[Stmt], var: VarId) -> bool {
    let assigns = |statement: &Stmt| {
        let mut found = false;
        if let Stmt::Expr(id) = statement {
            program.walk_certain(*id, &mut |it| {
                found |= matches!(program[it].kind, Kind::SetVar { var: own, .. } if own == var)
            });
        }
        found
    };
    body.iter().any(|statement| match statement {
        Stmt::Labelled(label, inner) => {
            let skips = |statement: &Stmt| {
                let mut found = false;
                crate::frontend::ir::each_statement(std::slice::from_ref(statement), &mut |it| {
                    found |= matches!(it, Stmt::Break(own) if own == label)
                });
                found
            };
            inner.iter().take_while(|it| !skips(it)).any(assigns)
        }
        other => assigns(other),
    })
}
