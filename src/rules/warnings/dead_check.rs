//! `dead-check`: a check that an earlier one makes unreachable, or that follows the access that it guards.

use crate::analysis::linear::{Aim, Fact, Lin, Solver};
use crate::ir::{BinaryOp, ExprId, Kind, Literal, Program, Stmt, UnaryOp, VarId};
use crate::rules::Finding;
use crate::rules::scene::Scene;

/// How many statements back an access or a check is looked for.
const REACH: usize = 8;

pub fn find(scene: &Scene, block: &[Stmt], findings: &mut Vec<Finding>) {
    let mut failed: Vec<ExprId> = Vec::new();
    for (at, statement) in block.iter().enumerate() {
        let Stmt::If(test, then, _) = statement else {
            failed.clear();
            continue;
        };
        if then.last().is_some_and(|last| matches!(last, Stmt::Return(..) | Stmt::Throw(..))) {
            findings.extend(comes_too_late(scene, &block[at.saturating_sub(REACH)..at], *test));
        }
        let (mut chain, mut leaves) = (std::slice::from_ref(statement), true);
        while let [Stmt::If(test, then, otherwise)] = chain {
            match is_comparison(scene.program, *test) {
                true => findings.extend(unreachable(scene, &failed[failed.len().saturating_sub(REACH)..], *test)),
                false => failed.clear(),
            }
            failed.extend(is_comparison(scene.program, *test).then_some(*test));
            leaves &= matches!(then.last(), Some(Stmt::Return(..) | Stmt::Throw(..) | Stmt::Break(_)));
            chain = otherwise;
        }
        if !leaves || !chain.is_empty() {
            failed.clear();
        }
    }
}

/// Comparisons of a variable, or of its length, with whole numbers.
fn is_comparison(program: &Program, test: ExprId) -> bool {
    fact(program, test).is_some()
}

/// The test as a fact, and whether failing it also tells something of NaN.
fn fact(program: &Program, test: ExprId) -> Option<Fact> {
    let Kind::Binary(op, left, right) = program[test].kind else { return None };
    let side = |id: ExprId| match program[id].kind {
        Kind::Literal(Literal::Number(number)) => Lin::exact(number),
        Kind::Var(var) => Some(Lin::symbol(var.0 * 2)),
        Kind::Member { object, key } if program.key_name(key).is_some_and(|name| name == "length") => {
            Some(Lin::symbol(program.as_var(object)?.0 * 2 + 1))
        }
        _ => None,
    };
    let sides = || side(left).zip(side(right)).filter(|(a, b)| a.as_constant().is_some() != b.as_constant().is_some());
    match op {
        BinaryOp::LogicalAnd => Some(Fact::either([vec![fact(program, left)?, fact(program, right)?]])),
        BinaryOp::LogicalOr => Some(Fact::any([fact(program, left)?, fact(program, right)?])),
        BinaryOp::Lt => sides().map(|(a, b)| a.below(b)),
        BinaryOp::LtEq => sides().map(|(a, b)| a.at_most(b)),
        BinaryOp::Gt => sides().map(|(a, b)| a.above(b)),
        BinaryOp::GtEq => sides().map(|(a, b)| a.at_least(b)),
        BinaryOp::EqEqEq => sides().map(|(a, b)| a.equals(b)),
        _ => None,
    }
}

/// NaN fails every comparison, so it cannot pass `test` either.
fn unreachable(scene: &Scene, failed: &[ExprId], test: ExprId) -> Option<Finding> {
    let program = scene.program;
    let own = fact(program, test).filter(|_| !failed.is_empty())?;
    // `"5"` fails `=== 5` and passes `>= 5`, so a failed equality rules out only itself.
    let is_equality = |id: ExprId| program.text(program[id].span).contains("===");
    let hides = |earlier: &&ExprId| {
        let same_subject =
            || program.mentioned(crate::ir::Node::Expr(**earlier)) == program.mentioned(crate::ir::Node::Expr(test));
        let is_comparable = !is_equality(**earlier) || !program.text(program[test].span).contains(['<', '>']);
        is_comparable
            && fact(program, **earlier).is_some_and(|fact| {
                Solver::new(1000).solve(vec![&own, &fact.negated()], &|_| false, Aim::Small).is_impossible()
            })
            && same_subject()
    };
    let (earlier, span) = (program[*failed.iter().find(hides)?].span, program[test].span);
    let finding = Finding::new(
        "dead-check",
        scene.place(span),
        format!("{} is never true here", scene.quote(span)),
        "unreachable",
    );
    Some(
        finding
            .related(scene.place(earlier), "already takes every such value")
            .help("put the narrower check first, or correct its condition"),
    )
}

/// The variable that a test finds to be missing, and whether it would also take `""` or `0` for missing.
fn missing(program: &Program, test: ExprId) -> Option<(VarId, bool)> {
    match program[test].kind {
        Kind::Unary(UnaryOp::Not, operand) => Some((program.as_var(operand)?, true)),
        Kind::Binary(BinaryOp::EqEq | BinaryOp::EqEqEq, left, right)
            if matches!(program[right].kind, Kind::Literal(Literal::Null | Literal::Undefined)) =>
        {
            Some((program.as_var(left)?, false))
        }
        _ => None,
    }
}

fn comes_too_late(scene: &Scene, before: &[Stmt], test: ExprId) -> Option<Finding> {
    let program = scene.program;
    let (var, takes_falsy) =
        missing(program, test).filter(|(var, _)| !program[*var].captured && program[*var].owner.is_some())?;
    let is_primitive_member = |name: &str| {
        name == "length"
            || ["String#", "Number#"]
                .iter()
                .any(|owner| crate::analysis::builtins::lookup(&format!("{owner}{name}")).is_some())
    };
    let mut access = None;
    for statement in before.iter().rev().take_while(|statement| {
        matches!(statement, Stmt::Expr(_)) && !program.assigns(std::slice::from_ref(statement), var)
    }) {
        program.walk_certain(statement.parts().0?, &mut |id| {
            if let Kind::Member { object, key } = program[id].kind
                && program.as_var(object) == Some(var)
                && program.key_name(key).is_some_and(|name| !takes_falsy || !is_primitive_member(name))
            {
                access = Some(program[id].span);
            }
        });
    }
    let (access, name) = (access?, &program[var].name);
    let message = format!("`{name}` is checked only after {} has used it, which throws first", scene.quote(access));
    let finding = Finding::new("dead-check", scene.place(program[test].span), message, "too late");
    Some(
        finding
            .related(scene.place(access), "throws if it is missing")
            .help("move the check above the access, or remove it"),
    )
}
