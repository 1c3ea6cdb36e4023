//! Follows the paths of one function, with the successes that each has reported and the flags that it has set.

use rustc_hash::{FxHashMap, FxHashSet};

use super::report::{self, Outcome, Report};
use super::state::{Flag, Flow, Guard, MOST_KEPT, Path, Success, join};
use crate::frontend::ir::{
    Assignment, BinaryOp, ExprId, Kind, Label, Literal, Node, Program, Property, Span, Stmt, UnaryOp, VarId,
};

/// Calls that tidy up or hand on. Their failure is not the action's.
const ASIDES: [&str; 14] = [
    "close",
    "cleanup",
    "unlink",
    "rm",
    "dispose",
    "end",
    "exit",
    "resolve",
    "done",
    "next",
    "callback",
    "cb",
    "clear",
    "stringify",
];

pub enum Contradiction {
    Retracted { success: Report, failure: Report },
    Stale { report: Span, flag: VarId, set: Span, failure: Span },
}

pub struct Walk<'p> {
    program: &'p Program,
    helpers: &'p FxHashMap<VarId, &'p Stmt>,
    breaks: Vec<(Label, Path)>,
    /// For each `try` around, its span and the paths on which a step within has thrown.
    thrown: Vec<(Span, Flow)>,
    /// Variables that hold the answer of a verification.
    verdicts: FxHashSet<VarId>,
    /// Each test that has a report of success on one side.
    passing: Vec<Guard>,
    retractions: Vec<(Report, Report, Option<Guard>)>,
    found: Vec<Contradiction>,
}

impl<'p> Walk<'p> {
    pub fn through(
        program: &'p Program,
        body: &'p [Stmt],
        helpers: &'p FxHashMap<VarId, &'p Stmt>,
    ) -> Vec<Contradiction> {
        let (breaks, thrown, verdicts, passing, retractions, found) = Default::default();
        let mut walk = Self { program, helpers, breaks, thrown, verdicts, passing, retractions, found };
        walk.block(body, Some(Path::default()));
        for (success, failure, guard) in walk.retractions {
            // A failure with a success on the other side of its test is one half of a verdict of its own.
            let has_twin = guard.is_some_and(|(test, holds)| walk.passing.contains(&(test, !holds)));
            if !has_twin || success.shares_a_thing(&failure) {
                walk.found.push(Contradiction::Retracted { success, failure });
            }
        }
        walk.found
    }

    fn block(&mut self, block: &'p [Stmt], flow: Flow) -> Flow {
        block.iter().try_fold(flow?, |path, statement| self.statement(statement, path))
    }

    fn statement(&mut self, statement: &'p Stmt, path: Path) -> Flow {
        let program = self.program;
        match statement {
            Stmt::Expr(value) => self.expression(*value, path),
            Stmt::If(test, then, otherwise) => self.either(*test, path, |this, holds, path| {
                let arm = if holds { then } else { otherwise };
                let earlier: Vec<Span> = path.successes.iter().map(|success| success.report.span).collect();
                let mut path = this.block(arm, Some(path))?;
                let own = path.successes.iter_mut().filter(|success| !earlier.contains(&success.report.span));
                own.for_each(|success| success.witnesses.extend(assigned(program, arm)));
                Some(path)
            }),
            Stmt::Loop(repeated) => self.repeat(repeated.label, repeated.test, &repeated.body, path),
            Stmt::Each(each) => self.repeat(each.label, Some(each.source), &each.body, path),
            Stmt::Labelled(label, body) => {
                let flow = self.block(body, Some(path));
                self.land(*label, flow)
            }
            Stmt::Break(label) => {
                self.breaks.push((*label, path));
                None
            }
            Stmt::Return(value, span) | Stmt::Throw(value, span) => {
                let mut path = self.expression(*value, path)?;
                if !matches!(program[*value].kind, Kind::Call { .. }) {
                    self.told(Report::of_values(program, [*value], false, *span), &[*value], *span, &mut path);
                }
                if matches!(statement, Stmt::Throw(..)) {
                    self.may_throw(*span, &path);
                }
                None
            }
            Stmt::Try { body, handler, finalizer, span } => {
                self.thrown.push((*span, None));
                let mut finished = self.block(body, Some(path));
                finished
                    .iter_mut()
                    .flat_map(|path| &mut path.successes)
                    .for_each(|it| it.witnesses.extend(assigned(program, body)));
                let thrown = self.thrown.pop().and_then(|(_, thrown)| thrown);
                let handled = match handler {
                    Some((_, handler)) => self.block(handler, thrown),
                    None => self.block(finalizer, thrown).and(None),
                };
                self.block(finalizer, join(finished, handled))
            }
        }
    }

    fn either(&mut self, test: ExprId, path: Path, mut arm: impl FnMut(&mut Self, bool, Path) -> Flow) -> Flow {
        let path = self.expression(test, path)?;
        let mut take = |holds: bool| {
            let mut path = path.clone();
            path.guards.push((test, holds));
            path.flags.retain(|flag| !self.affirms((test, !holds), flag.var));
            arm(self, holds, path)
        };
        let first = take(true);
        join(first, take(false))
    }

    fn land(&mut self, label: Label, flow: Flow) -> Flow {
        self.breaks.extract_if(.., |(own, _)| *own == label).fold(flow, |flow, (_, path)| join(flow, Some(path)))
    }

    /// Each turn is about an item of its own, so what one reports ends with it.
    fn repeat(&mut self, label: Label, head: Option<ExprId>, body: &'p [Stmt], path: Path) -> Flow {
        let before = head.into_iter().try_fold(path, |path, head| self.expression(head, path))?;
        let turned = self.block(body, Some(before.clone()));
        let after = join(self.land(label, turned), Some(before.clone()))?;
        Some(Path { successes: before.successes, ..after })
    }

    fn expression(&mut self, id: ExprId, mut path: Path) -> Flow {
        let (program, span) = (self.program, self.program[id].span);
        match program[id].kind {
            Kind::Conditional(test, then, otherwise) => {
                return self.either(test, path, |this, holds, path| {
                    this.expression(if holds { then } else { otherwise }, path)
                });
            }
            Kind::Binary(op, left, right) if op.may_short_circuit() => {
                let goes_on = op == BinaryOp::LogicalAnd;
                return self.either(left, path, |this, holds, path| {
                    if holds == goes_on { this.expression(right, path) } else { Some(path) }
                });
            }
            _ => {}
        }
        let mut operands = Vec::new();
        program.operands(id, &mut |operand| operands.push(operand));
        path = operands.iter().try_fold(path, |path, operand| self.expression(*operand, path))?;
        match &program[id].kind {
            Kind::SetVar { var, value, .. } => self.assign(*var, *value, span, &mut path),
            Kind::Call { callee, .. } => {
                let name = report::callee_name(program, *callee).unwrap_or_default();
                let told = Report::of_call(program, id, &|var| self.helpers.get(&var).copied());
                if told.is_some() || (report::is_teller(name) && name != "push" && name != "publish") {
                    self.told(told, &operands[1..], span, &mut path);
                } else if name == "exit" {
                    return None;
                } else if name == "catch" && self.swallows(&operands[1..]) {
                    path.flags.iter_mut().filter(|flag| !flag.is_earned).for_each(|flag| flag.failure = Some(span));
                } else if !ASIDES.iter().any(|aside| name.starts_with(aside)) {
                    self.may_throw(span, &path);
                    path.has_stepped = true;
                }
            }
            _ => {}
        }
        Some(path)
    }

    fn assign(&mut self, var: VarId, value: ExprId, span: Span, path: &mut Path) {
        path.flags.retain(|flag| flag.var != var);
        path.guards.retain(|(test, _)| !self.program.mentioned(Node::Expr(*test)).contains(&var));
        let is_word = match &self.program[value].kind {
            Kind::Literal(Literal::String(text)) if report::bare_status(text) == Some(Outcome::Success) => Some(true),
            Kind::Literal(Literal::Bool(true)) => Some(false),
            Kind::Literal(_) => None,
            _ => {
                path.successes.iter_mut().for_each(|success| success.renewed.push(var));
                self.verdicts.extend(report::verifies(self.program, value).then_some(var));
                None
            }
        };
        // A callback may lower a variable that it shares.
        if let Some(is_word) = is_word.filter(|_| !self.is_set_elsewhere(var) && path.flags.len() < MOST_KEPT) {
            path.flags.push(Flag { var, set: span, is_word, is_earned: path.has_stepped, failure: None });
        }
    }

    fn is_set_elsewhere(&self, var: VarId) -> bool {
        self.program[var].captured && self.program[var].assigned_in_function
    }

    /// Whether these arguments of `.catch` are a function that lets the run go on.
    fn swallows(&self, args: &[ExprId]) -> bool {
        let [handler] = args else { return false };
        let Kind::Function(function) = self.program[*handler].kind else { return false };
        let mut ends = false;
        self.program.walk_block(&self.program[function].body, &mut |node| {
            ends |= matches!(node, Node::Stmt(Stmt::Throw(..)))
                || matches!(node, Node::Expr(id) if report::callee_name(self.program, id) == Some("exit"));
        });
        !ends
    }

    fn may_throw(&mut self, step: Span, path: &Path) {
        let Some((around, thrown)) = self.thrown.last_mut() else { return };
        let mut path = path.clone();
        // A flag that an earlier step has earned says nothing of a later `try`.
        path.flags
            .iter_mut()
            .filter(|flag| !flag.is_earned || around.contains(flag.set))
            .for_each(|flag| flag.failure = flag.failure.or(Some(step)));
        *thrown = join(thrown.take(), Some(path));
    }

    /// Whether the guard holds only while the flag says success.
    fn affirms(&self, (test, holds): Guard, flag: VarId) -> bool {
        let is_success = |id: ExprId| match &self.program[id].kind {
            Kind::Literal(Literal::String(text)) => report::bare_status(text) == Some(Outcome::Success),
            other => matches!(other, Kind::Literal(Literal::Bool(true))),
        };
        match self.program[test].kind {
            Kind::Var(var) => var == flag && holds,
            Kind::Unary(UnaryOp::Not, inner) => self.affirms((inner, !holds), flag),
            Kind::Binary(BinaryOp::EqEq | BinaryOp::EqEqEq, left, right) if is_success(right) => {
                self.affirms((left, holds), flag)
            }
            Kind::Binary(BinaryOp::NotEq | BinaryOp::NotEqEq, left, right) if is_success(right) => {
                self.affirms((left, !holds), flag)
            }
            _ => false,
        }
    }

    /// Whether a value passes on what the flag says, as a status.
    fn shows(&self, id: ExprId, flag: &Flag) -> bool {
        let program = self.program;
        match &program[id].kind {
            Kind::Var(var) => *var == flag.var && flag.is_word,
            Kind::Conditional(test, then, otherwise) => {
                [(*then, true), (*otherwise, false)].into_iter().any(|(arm, holds)| {
                    let told = Report::of_values(program, [arm], true, program[arm].span);
                    told.is_some_and(|it| it.outcome == Outcome::Success) && self.affirms((*test, holds), flag.var)
                })
            }
            Kind::Object(properties) => {
                properties.iter().any(|it| matches!(it, Property::Value(_, value) if self.shows(*value, flag)))
            }
            Kind::Binary(BinaryOp::Add, left, right) => self.shows(*left, flag) || self.shows(*right, flag),
            Kind::Call { args, .. } => args.iter().any(|arg| self.shows(arg.value, flag)),
            _ => false,
        }
    }

    /// Takes in that these values are told to somebody.
    fn told(&mut self, report: Option<Report>, values: &[ExprId], span: Span, path: &mut Path) {
        let is_success = report.as_ref().is_some_and(|report| report.outcome == Outcome::Success);
        let is_trusted = |flag: &Flag| {
            let is_asked = is_success && path.guards.last().is_some_and(|guard| self.affirms(*guard, flag.var));
            is_asked || (report.is_none() && values.iter().any(|value| self.shows(*value, flag)))
        };
        let stale = path.flags.iter().find_map(|flag| Some((flag, flag.failure.filter(|_| is_trusted(flag))?)));
        self.found.extend(stale.map(|(flag, failure)| Contradiction::Stale {
            report: span,
            flag: flag.var,
            set: flag.set,
            failure,
        }));
        let Some(report) = report else { return };
        if is_success {
            self.passing.extend(path.guards.last());
            if path.successes.len() == MOST_KEPT {
                path.successes.remove(0);
            }
            return path.successes.push(Success {
                report,
                guards: path.guards.clone(),
                witnesses: Vec::new(),
                renewed: Vec::new(),
            });
        }
        path.flags
            .iter_mut()
            .filter(|flag| !flag.is_earned)
            .for_each(|flag| flag.failure = flag.failure.or(Some(span)));
        let is_retracted = |success: &&Success| {
            let asked: Vec<ExprId> =
                path.guards.iter().filter(|it| !success.guards.contains(it)).map(|(test, _)| *test).collect();
            let is_verdict = asked.iter().any(|test| {
                report::verifies(self.program, *test)
                    || self.program.mentioned(Node::Expr(*test)).iter().any(|var| self.verdicts.contains(var))
            });
            success.report.is_contradicted_by(&report, is_verdict)
                && !asked.iter().any(|test| self.may_exclude(*test, success, path))
        };
        let success = path.successes.iter().rfind(is_retracted).map(|success| success.report.clone());
        self.retractions.extend(success.map(|success| (success, report, path.guards.last().copied())));
    }

    /// Whether a later test reads what decided the success, so that the two may be sides of one question.
    fn may_exclude(&self, test: ExprId, success: &Success, path: &Path) -> bool {
        let asked = self.questions(test);
        let own = success
            .guards
            .iter()
            .filter(|guard| !path.guards.contains(guard))
            .flat_map(|(test, _)| self.questions(*test));
        let mentioned = self.program.mentioned(Node::Expr(test));
        let is_renewed = mentioned.iter().any(|var| success.renewed.contains(var));
        mentioned.iter().any(|var| success.witnesses.contains(var))
            || (!is_renewed && own.into_iter().any(|it| asked.contains(&it)))
    }

    /// The variables, the objects of properties, and the calls that a test is made of, as text.
    fn questions(&self, test: ExprId) -> Vec<&'p str> {
        let mut found = Vec::new();
        match &self.program[test].kind {
            Kind::Var(_) | Kind::Call { .. } => found.push(self.program.text(self.program[test].span)),
            _ => self.program.operands(test, &mut |operand| found.extend(self.questions(operand))),
        }
        found
    }
}

/// The variables that these statements themselves set to a constant, or count in.
fn assigned(program: &Program, block: &[Stmt]) -> Vec<VarId> {
    let target = |statement: &Stmt| match program[statement.parts().0?].kind {
        Kind::SetVar { var, value, how }
            if matches!(program[value].kind, Kind::Literal(_)) || how == Assignment::Updates =>
        {
            Some(var)
        }
        _ => None,
    };
    block.iter().filter_map(target).collect()
}
