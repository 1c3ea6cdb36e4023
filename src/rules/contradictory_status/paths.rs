//! Follows the paths of one function, with the successes that each has reported and the flags that it has set.

use rustc_hash::FxHashSet;

use super::report::{self, Callee, Outcome, Report};
use super::state::{Flag, Flow, Guard, MOST_KEPT, Path, Success, join};
use crate::builtins::Member;
use crate::frontend::ir::{
    Assignment, BinaryOp, ExprId, Kind, Label, Literal, Node, Program, Property, Span, Stmt, UnaryOp, VarId,
    each_statement,
};

/// What becomes of an expression's value.
#[derive(Clone, Copy)]
struct Use {
    is_read: bool,
    is_awaited: bool,
}

const READ: Use = Use { is_read: true, is_awaited: false };
const DROPPED: Use = Use { is_read: false, is_awaited: false };

pub enum Contradiction {
    Retracted { success: Box<Report>, failure: Box<Report> },
    Stale { report: Span, flag: VarId, set: Span, failure: Span },
}

const MOST_FINALIZERS: usize = 3;

pub struct Walk<'p> {
    program: &'p Program,
    breaks: Vec<(Label, Path)>,
    /// For each `try` around, the paths on which a step within has thrown.
    thrown: Vec<Flow>,
    /// How many `finally` blocks are around. A step that fails in one only tidies up.
    finalizers: usize,
    /// What the handlers have caught.
    caught: FxHashSet<VarId>,
    /// Each test that has a report of success on one side.
    passing: Vec<Guard>,
    retractions: Vec<(Report, Report, Option<Guard>)>,
    found: Vec<Contradiction>,
    /// Whether a cap has dropped a success, a flag or a path.
    is_cut_short: bool,
}

impl<'p> Walk<'p> {
    /// What it finds, and whether a cap may have hidden more.
    pub fn through(program: &'p Program, body: &'p [Stmt]) -> (Vec<Contradiction>, bool) {
        let (breaks, thrown, caught, passing, retractions, found, is_cut_short) = Default::default();
        let mut walk =
            Self { program, breaks, thrown, finalizers: 0, caught, passing, retractions, found, is_cut_short };
        walk.block(body, Some(Path::default()));
        for (success, failure, guard) in walk.retractions {
            // A failure with a success on the other side of its test is one half of a verdict of its own.
            let has_twin = guard.is_some_and(|(test, holds)| walk.passing.contains(&(test, !holds)));
            if !has_twin || success.shares_things(program, &failure) {
                walk.found.push(Contradiction::Retracted { success: success.into(), failure: failure.into() });
            }
        }
        (walk.found, walk.is_cut_short)
    }

    fn block(&mut self, block: &'p [Stmt], flow: Flow) -> Flow {
        block.iter().try_fold(flow?, |path, statement| {
            let most = path.successes.len().max(path.flags.len());
            self.is_cut_short |= most >= MOST_KEPT || self.finalizers >= MOST_FINALIZERS;
            self.statement(statement, path)
        })
    }

    fn statement(&mut self, statement: &'p Stmt, path: Path) -> Flow {
        let program = self.program;
        match statement {
            Stmt::Expr(value) => self.expression(*value, DROPPED, path),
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
                let mut path = self.expression(*value, READ, path)?;
                self.tell(*value, *span, &mut path);
                if matches!(statement, Stmt::Throw(..)) {
                    self.may_throw(*span, &path, |success| is_verified(program, success, &path));
                }
                None
            }
            Stmt::Try { body, handler, finalizer, .. } => {
                self.caught.extend(handler.as_ref().map(|(error, _)| *error));
                self.thrown.push(None);
                let mut finished = self.block(body, Some(path));
                finished
                    .iter_mut()
                    .flat_map(|path| &mut path.successes)
                    .for_each(|it| it.witnesses.extend(assigned(program, body)));
                let thrown = self.thrown.pop().flatten();
                let handled = match handler {
                    Some((_, handler)) => self.block(handler, thrown),
                    // Each level doubles the work.
                    None => self.finalizer(finalizer, thrown.filter(|_| self.finalizers < MOST_FINALIZERS)).and(None),
                };
                self.finalizer(finalizer, join(finished, handled))
            }
        }
    }

    fn finalizer(&mut self, block: &'p [Stmt], flow: Flow) -> Flow {
        self.finalizers += 1;
        let flow = self.block(block, flow);
        self.finalizers -= 1;
        flow
    }

    fn either(&mut self, test: ExprId, path: Path, mut arm: impl FnMut(&mut Self, bool, Path) -> Flow) -> Flow {
        let path = self.expression(test, READ, path)?;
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
        let before = head.into_iter().try_fold(path, |path, head| self.expression(head, READ, path))?;
        let turned = self.block(body, Some(before.clone()));
        let after = join(self.land(label, turned), Some(before.clone()))?;
        Some(Path { successes: before.successes, ..after })
    }

    fn expression(&mut self, id: ExprId, usage: Use, mut path: Path) -> Flow {
        let program = self.program;
        match program[id].kind {
            Kind::Conditional(test, then, otherwise) => {
                return self.either(test, path, |this, holds, path| {
                    this.expression(if holds { then } else { otherwise }, usage, path)
                });
            }
            Kind::Binary(op, left, right) if op.may_short_circuit() => {
                let goes_on = op == BinaryOp::LogicalAnd;
                return self.either(left, path, |this, holds, path| {
                    if holds == goes_on { this.expression(right, usage, path) } else { Some(path) }
                });
            }
            Kind::Await(value) => return self.expression(value, Use { is_awaited: true, ..usage }, path),
            Kind::Sequence(ref steps) if let Some((last, earlier)) = steps.split_last() => {
                path = earlier.iter().try_fold(path, |path, step| self.expression(*step, DROPPED, path))?;
                return self.expression(*last, usage, path);
            }
            _ => {}
        }
        let mut operands = Vec::new();
        program.operands(id, &mut |operand| operands.push(operand));
        path = operands.iter().try_fold(path, |path, operand| self.expression(*operand, READ, path))?;
        match program[id].kind {
            Kind::SetVar { var, value, .. } => self.assign(var, value, program[id].span, &mut path),
            Kind::Call { callee, .. } => return self.call(id, Callee::of(program, callee), usage, path),
            _ => {}
        }
        Some(path)
    }

    fn call(&mut self, id: ExprId, callee: Callee, usage: Use, mut path: Path) -> Flow {
        let (program, span) = (self.program, self.program[id].span);
        let is_report = callee.may_tell && !usage.is_read && self.tell(id, span, &mut path);
        if swallows(program, id) {
            path.fail(span);
        } else if callee.may_fail && !is_report {
            // Any other step after a success may only tidy up or hand on, and its failure is not the action's.
            self.may_throw(span, &path, |success| usage.is_awaited && is_about(program, id, &success.report));
            path.has_stepped = true;
            // A flag may stand for this step, and not for the one that failed.
            path.flags.retain(|flag| !usage.is_awaited || flag.failure.is_none());
        }
        (!callee.exits).then_some(path)
    }

    fn assign(&mut self, var: VarId, value: ExprId, span: Span, path: &mut Path) {
        let program = self.program;
        path.flags.retain(|flag| flag.var != var);
        path.guards.retain(|(test, _)| !program.mentioned(Node::Expr(*test)).contains(&var));
        let renews = |success: &&mut Success| is_news(program, value, success);
        path.successes.iter_mut().filter(renews).for_each(|success| success.renewed.push(var));
        self.caught.extend(program.root_of(value).is_some_and(|it| self.caught.contains(&it)).then_some(var));
        // A callback may lower a variable that it shares.
        let is_set_elsewhere = program[var].captured && program[var].assigned_in_function;
        if says_success(program, value) && !path.has_stepped && !is_set_elsewhere && path.flags.len() < MOST_KEPT {
            let is_word = matches!(program[value].kind, Kind::Literal(Literal::String(_)));
            path.flags.push(Flag { var, set: span, is_word, failure: None });
        }
    }

    /// The handler hears only of the successes that the step `verifies`.
    fn may_throw(&mut self, step: Span, path: &Path, verifies: impl Fn(&Success) -> bool) {
        let Some(thrown) = self.thrown.last_mut() else { return };
        let mut path = path.clone();
        if self.finalizers == 0 {
            path.fail(step);
        }
        path.successes.retain(verifies);
        path.successes.iter_mut().for_each(|success| success.is_doubted = true);
        *thrown = join(thrown.take(), Some(path));
    }

    /// Whether the guard holds only while the flag says success.
    fn affirms(&self, (test, holds): Guard, flag: VarId) -> bool {
        let is_success = |id| says_success(self.program, id);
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
                    let told = Report::of(program, arm, program[arm].span);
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

    /// Takes in that a value is told to somebody, and says whether it holds a status.
    fn tell(&mut self, value: ExprId, span: Span, path: &mut Path) -> bool {
        let report = Report::of(self.program, value, span);
        let is_success = report.as_ref().is_some_and(|report| report.outcome == Outcome::Success);
        let is_trusted = |flag: &Flag| {
            let is_asked = is_success && path.guards.last().is_some_and(|guard| self.affirms(*guard, flag.var));
            is_asked || (report.is_none() && self.shows(value, flag))
        };
        let stale = path.flags.iter().find_map(|flag| {
            let failure = flag.failure.filter(|_| is_trusted(flag))?;
            Some(Contradiction::Stale { report: span, flag: flag.var, set: flag.set, failure })
        });
        self.found.extend(stale);
        let Some(mut report) = report else { return false };
        // An error says why an action failed, and not which.
        report.content.things.retain(|it| self.program.root_of(*it).is_none_or(|var| !self.caught.contains(&var)));
        if is_success {
            self.succeed(report, path)
        } else {
            self.fail(report, path)
        }
        true
    }

    fn succeed(&mut self, report: Report, path: &mut Path) {
        self.passing.extend(path.guards.last());
        if path.successes.len() == MOST_KEPT {
            path.successes.remove(0);
        }
        let (guards, witnesses, renewed) = (path.guards.clone(), Vec::new(), Vec::new());
        path.successes.push(Success { report, guards, witnesses, renewed, is_doubted: false });
    }

    fn fail(&mut self, report: Report, path: &mut Path) {
        let program = self.program;
        // A status that is passed whatever happens is data, as in a table or an assertion.
        if !path.guards.is_empty() {
            path.fail(report.span);
        }
        let is_retracted = |success: &&Success| {
            success.report.is_of_same_action(program, &report)
                && (success.is_doubted || is_verified(program, success, path))
                && !path.tests_since(success).any(|test| may_exclude(program, test, success, path))
        };
        let success = path.successes.iter().rfind(is_retracted).map(|success| success.report.clone());
        self.retractions.extend(success.map(|success| (success, report, path.guards.last().copied())));
    }
}

fn says_success(program: &Program, id: ExprId) -> bool {
    match &program[id].kind {
        Kind::Literal(Literal::String(text)) => matches!(report::status(text), Some((Outcome::Success, _))),
        other => matches!(other, Kind::Literal(Literal::Bool(true))),
    }
}

/// Whether a call is a promise's `catch`, with a function that lets the run go on.
fn swallows(program: &Program, call: ExprId) -> bool {
    let Some((_, name, [handler])) = program.as_method_call(call) else { return false };
    let (Ok(Member::Catch), &Kind::Function(function)) = (name.parse(), &program[handler.value].kind) else {
        return false;
    };
    let body = &program[function].body;
    let mut throws = false;
    each_statement(body, &mut |statement| throws |= matches!(statement, Stmt::Throw(..)));
    !throws
        && !program
            .contains(body, |kind| matches!(kind, Kind::Call { callee, .. } if Callee::of(program, *callee).exits))
}

/// Whether a call is given something that the report shows.
fn is_about(program: &Program, call: ExprId, report: &Report) -> bool {
    let Kind::Call { args, .. } = &program[call].kind else { return false };
    args.iter().any(|arg| report.content.things.iter().any(|thing| program.is_same(arg.value, *thing)))
}

/// Whether a value that is computed after a success depends on a call that is made after it.
fn is_news(program: &Program, value: ExprId, success: &Success) -> bool {
    let mut found = false;
    program.walk(Node::Expr(value), &mut |node| {
        let Node::Expr(id) = node else { return };
        found |= match program[id].kind {
            Kind::Call { callee, .. } => Callee::of(program, callee).may_tell,
            Kind::Var(var) => success.renewed.contains(&var),
            _ => false,
        }
    });
    found
}

fn is_verified(program: &Program, success: &Success, path: &Path) -> bool {
    path.tests_since(success).any(|test| is_news(program, test, success))
}

/// Whether a later test reads what decided the success, so that the two may be sides of one question.
fn may_exclude(program: &Program, test: ExprId, success: &Success, path: &Path) -> bool {
    let (asked, mentioned) = (questions(program, test), program.mentioned(Node::Expr(test)));
    let own = success.guards.iter().filter(|guard| !path.guards.contains(guard));
    let is_asked_again = own.flat_map(|(test, _)| questions(program, *test)).any(|it| asked.contains(&it));
    let is_renewed = mentioned.iter().any(|var| success.renewed.contains(var));
    mentioned.iter().any(|var| success.witnesses.contains(var)) || (is_asked_again && !is_renewed)
}

/// The variables and the calls that a test is made of, each as the variables in it.
fn questions(program: &Program, test: ExprId) -> Vec<FxHashSet<VarId>> {
    let mut found = Vec::new();
    match program[test].kind {
        Kind::Var(_) | Kind::Call { .. } => found.push(program.mentioned(Node::Expr(test))),
        _ => program.operands(test, &mut |operand| found.extend(questions(program, operand))),
    }
    found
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
