//! `dead-check`: a check that an earlier one makes unreachable, or that follows the access that it guards.

use crate::builtins;
use crate::frontend::ir::{BinaryOp, ExprId, Kind, Literal, Program, Span, Stmt, UnaryOp, VarId, VarKind};
use crate::rules::Finding;
use crate::rules::context::RuleContext;
use crate::solver::linear::{Aim, Fact, Lin, Solver};

/// How many statements back an access or a check is looked for.
pub const REACH: usize = 8;

/// Constants are compared in thousandths.
const SCALE: f64 = 1000.0;

pub fn find(cx: &RuleContext, block: &[Stmt], findings: &mut Vec<Finding>) {
    let (program, mut failed) = (cx.program, Vec::new());
    for (at, statement) in block.iter().enumerate() {
        let Stmt::If(test, then, _) = statement else {
            failed.clear();
            continue;
        };
        findings.extend(late_within(cx, *test));
        if then.last().is_some_and(|last| matches!(last, Stmt::Return(..) | Stmt::Throw(..))) {
            findings.extend(comes_too_late(cx, &block[at.saturating_sub(REACH)..at], *test));
        }
        let (mut chain, mut leaves) = (std::slice::from_ref(statement), true);
        while let [Stmt::If(test, then, otherwise)] = chain
            && failed.len() < 2 * REACH
        {
            if program.is_same(*test, *test) {
                findings.extend(unreachable(cx, &failed[failed.len().saturating_sub(REACH)..], *test));
                failed.push(*test);
            } else {
                failed.clear();
            }
            leaves &= matches!(then.last(), Some(Stmt::Return(..) | Stmt::Throw(..) | Stmt::Break(_)));
            chain = otherwise;
        }
        if !leaves || !chain.is_empty() {
            failed.clear();
        }
        failed.drain(..failed.len().saturating_sub(REACH));
    }
}

/// A test that compares one thing with numbers, as a fact about symbol 0. `subject` becomes that thing.
fn fact(program: &Program, test: ExprId, subject: &mut Option<ExprId>) -> Option<Fact> {
    let Kind::Binary(op, left, right) = program[test].kind else { return None };
    if matches!(op, BinaryOp::LogicalAnd | BinaryOp::LogicalOr) {
        let parts = [fact(program, left, subject)?, fact(program, right, subject)?];
        return Some(if op == BinaryOp::LogicalAnd { Fact::either([parts.to_vec()]) } else { Fact::any(parts) });
    }
    let mut side = |id: ExprId| match program.as_number(id) {
        Some(number) => Lin::exact((number * SCALE).round()).filter(|_| (number * SCALE).round() / SCALE == number),
        None => program.is_same(*subject.get_or_insert(id), id).then(|| Lin::symbol(0)),
    };
    let (first, second) =
        side(left).zip(side(right)).filter(|(a, b)| a.as_constant().is_some() != b.as_constant().is_some())?;
    Some(match op {
        BinaryOp::Lt => first.below(second),
        BinaryOp::LtEq => first.at_most(second),
        BinaryOp::Gt => first.above(second),
        BinaryOp::GtEq => first.at_least(second),
        BinaryOp::EqEqEq => first.equals(second),
        _ => return None,
    })
}

/// The `n` and the 3 of `n % 3 === 0`.
fn divisibility(program: &Program, test: ExprId) -> Option<(ExprId, f64)> {
    let Kind::Binary(BinaryOp::EqEqEq | BinaryOp::EqEq, remainder, zero) = program[test].kind else { return None };
    let Kind::Binary(BinaryOp::Mod, number, divisor) = program[remainder].kind else { return None };
    Some((number, program.as_number(divisor).filter(|_| program.as_number(zero) == Some(0.0))?))
}

/// Whether every value that passes `test` passes `earlier` too. NaN passes no comparison, so it is no exception.
fn implies(program: &Program, test: ExprId, earlier: ExprId) -> bool {
    let divides = divisibility(program, test).zip(divisibility(program, earlier));
    let is_multiple =
        divides.is_some_and(|((mine, large), (theirs, small))| program.is_same(mine, theirs) && large % small == 0.0);
    let is_within = || {
        let mut subject = None;
        let (own, other) = (fact(program, test, &mut subject)?, fact(program, earlier, &mut subject)?);
        // `"5"` fails `=== 5` and passes `>= 5`, so a failed equality rules out only equalities.
        let text = |id: ExprId| program.text(program[id].span);
        let is_comparable = !text(earlier).contains("===") || !text(test).contains(['<', '>']);
        Some(
            is_comparable
                && Solver::new(1000).solve(vec![&own, &other.negated()], &|_| false, Aim::Small).is_impossible(),
        )
    };
    // Two plain equalities hide each other only if they are the same.
    let is_equality = |id: ExprId| matches!(program[id].kind, Kind::Binary(BinaryOp::EqEqEq, ..));
    let is_within = || if is_equality(test) && is_equality(earlier) { None } else { is_within() };
    let is_constant = matches!(program[test].kind, Kind::Literal(_));
    !is_constant && (program.is_same(test, earlier) || is_multiple || is_within() == Some(true))
}

fn unreachable(cx: &RuleContext, failed: &[ExprId], test: ExprId) -> Option<Finding> {
    let program = cx.program;
    let (earlier, span) =
        (program[*failed.iter().find(|earlier| implies(program, test, **earlier))?].span, program[test].span);
    let message = format!("{} is never true here", cx.quote(span));
    Some(
        Finding::new("dead-check", cx.place(span), message, "unreachable")
            .related(cx.place(earlier), "already takes every such value")
            .help("put the narrower check first, or correct its condition"),
    )
}

/// A test of whether a local variable is missing.
#[derive(Clone, Copy)]
struct Absence {
    var: VarId,
    /// It would also take `""` or `0` for missing.
    takes_falsy: bool,
}

/// With `is_present`, the test holds where the variable is there.
fn absence(program: &Program, test: ExprId, is_present: bool) -> Option<Absence> {
    let is_nullish = |id: ExprId| matches!(program[id].kind, Kind::Literal(Literal::Null | Literal::Undefined));
    let (subject, takes_falsy) = match program[test].kind {
        Kind::Unary(UnaryOp::Not, operand) if !is_present => (operand, true),
        Kind::Var(_) if is_present => (test, true),
        Kind::Binary(op @ (BinaryOp::EqEq | BinaryOp::EqEqEq | BinaryOp::NotEq | BinaryOp::NotEqEq), left, right)
            if is_present == matches!(op, BinaryOp::NotEq | BinaryOp::NotEqEq)
                && is_nullish(left) != is_nullish(right) =>
        {
            (if is_nullish(left) { right } else { left }, false)
        }
        _ => return None,
    };
    let is_local = |var: &VarId| {
        !program[*var].captured && program[*var].owner.is_some() && program[*var].kind != VarKind::Temporary
    };
    Some(Absence { var: program.as_var(subject).filter(is_local)?, takes_falsy })
}

/// A property read that `expression` is sure to make, and that would throw where the check is meant to apply.
fn access(program: &Program, expression: ExprId, absence: Absence) -> Option<Span> {
    let is_of_primitives = |name: &str| {
        name == "length"
            || ["String#", "Number#"].iter().any(|owner| builtins::lookup(&format!("{owner}{name}")).is_some())
    };
    let is_subject = |id: ExprId| {
        let is_copy = program.as_var(id).is_some_and(|var| program[var].kind == VarKind::Temporary);
        program.as_var(if is_copy { program.defined(id) } else { id }) == Some(absence.var)
    };
    let mut found = None;
    program.walk_certain(expression, &mut |id| {
        if let Kind::Member { object, key } = program[id].kind
            && is_subject(object)
            && program.key_name(key).is_some_and(|name| !absence.takes_falsy || !is_of_primitives(name))
        {
            found = Some(program[id].span);
        }
    });
    found
}

fn comes_too_late(cx: &RuleContext, before: &[Stmt], test: ExprId) -> Option<Finding> {
    let (program, absence) = (cx.program, absence(cx.program, test, false)?);
    let is_plain = |statement: &&Stmt| {
        matches!(statement, Stmt::Expr(_) | Stmt::If(..))
            && !program.assigns(std::slice::from_ref(statement), absence.var)
    };
    let accesses =
        before.iter().rev().take_while(is_plain).filter_map(|statement| access(program, statement.parts().0?, absence));
    accesses.last().map(|access| too_late(cx, test, absence, access))
}

/// `user.name && user`, and `xs.length === 0 || xs === null`.
fn late_within(cx: &RuleContext, test: ExprId) -> Option<Finding> {
    let program = cx.program;
    let Kind::Binary(op @ (BinaryOp::LogicalAnd | BinaryOp::LogicalOr), first, second) = program[test].kind else {
        return None;
    };
    let absence = absence(program, second, op == BinaryOp::LogicalAnd).filter(|_| program.is_same(first, first))?;
    access(program, first, absence).map(|access| too_late(cx, second, absence, access))
}

fn too_late(cx: &RuleContext, test: ExprId, absence: Absence, access: Span) -> Finding {
    let name = &cx.program[absence.var].name;
    let message = format!("`{name}` is checked only after {} has used it, which throws first", cx.quote(access));
    Finding::new("dead-check", cx.place(cx.program[test].span), message, "too late")
        .related(cx.place(access), "throws if it is missing")
        .help("move the check above the access, or remove it")
}
