//! `endless-loop`: a bisection with a step that leaves its range as it was.

use crate::base::js_value::arithmetic;
use crate::frontend::ir::{BinaryOp, ExprId, Kind, Loop, Node, Program, Stmt, UnaryOp, VarId, each_statement};
use crate::rules::Finding;
use crate::rules::context::RuleContext;

pub fn find(cx: &RuleContext, repeated: &Loop) -> Option<Finding> {
    let program = cx.program;
    let Kind::Binary(op, left, right) = program[repeated.test?].kind else { return None };
    let (left, right) = (program.as_var(left)?, program.as_var(right)?);
    // The narrowest range on which the loop still runs.
    let ends = match op {
        BinaryOp::Lt | BinaryOp::NotEqEq => [(left, 4.0), (right, 5.0)],
        BinaryOp::Gt => [(left, 5.0), (right, 4.0)],
        BinaryOp::LtEq | BinaryOp::GtEq => [(left, 4.0), (right, 4.0)],
        _ => return None,
    };
    let body = super::body_of(repeated);
    let (middle, at) = body.iter().find_map(|statement| {
        let Stmt::Expr(id) = statement else { return None };
        let Kind::SetVar { var, value, .. } = program[*id].kind else { return None };
        let halves = fold(program, value, &[(left, 10.0), (right, 20.0)]) == Some(15.0)
            || fold(program, value, &[(left, 20.0), (right, 10.0)]) == Some(15.0);
        Some((var, fold(program, value, &ends).filter(|at| halves && at.fract() == 0.0)?))
    })?;
    let moves = |block: &[Stmt]| program.assigns(block, left) || program.assigns(block, right);
    // A way out that does not ask about the element in the middle may be the one that ends the loop.
    let is_watch = |statement: &Stmt| {
        let Stmt::If(test, ..) = statement else { return false };
        let mut asks = false;
        program.walk(Node::Expr(*test), &mut |node| {
            asks |= matches!(node, Node::Expr(id) if matches!(program[program.defined(id)].kind, Kind::Member { .. } | Kind::Call { .. }));
        });
        (statement.may_jump() && !asks)
            || program.mentioned(Node::Expr(*test)).iter().any(|var| [left, right].contains(var))
    };
    let stalls = |id: ExprId| matches!(program[id].kind, Kind::SetVar { var, value, .. } if program.as_var(value) == Some(middle) && ends.contains(&(var, at)));
    let is_choice =
        |statement: &Stmt| matches!(statement, Stmt::Expr(id) if matches!(program[*id].kind, Kind::Conditional(..)));
    let always_moves = |statement: &Stmt| {
        matches!(statement, Stmt::Expr(_)) && !is_choice(statement) && moves(std::slice::from_ref(statement))
    };
    let (mut stalled, mut is_watched) = (None, moves(&repeated.body[1..]) || body.iter().any(always_moves));
    each_statement(body, &mut |statement| {
        is_watched |= is_watch(statement);
        match statement {
            Stmt::Expr(id) if let Kind::Conditional(_, then, otherwise) = program[*id].kind => {
                stalled = stalled.or([then, otherwise].into_iter().find(|arm| stalls(*arm)));
            }
            Stmt::If(_, then, otherwise) => {
                for arm in [then, otherwise].into_iter().filter(|arm| !arm.iter().any(Stmt::may_jump)) {
                    let steps: Vec<&Stmt> = arm.iter().filter(|step| moves(std::slice::from_ref(step))).collect();
                    stalled = stalled.or(if let [Stmt::Expr(id)] = steps[..] {
                        Some(*id).filter(|id| stalls(*id))
                    } else {
                        None
                    });
                }
            }
            _ => {}
        }
    });
    let span = program[stalled.filter(|_| !is_watched)?].span;
    let message = format!(
        "{} changes nothing once the range is down to its last element, so the loop never ends",
        cx.quote(span)
    );
    Some(
        Finding::new("endless-loop", cx.place(span), message, "makes no progress")
            .related(cx.place(repeated.span), "still true")
            .help("step past the middle, or round it the other way"),
    )
}

/// The value of arithmetic over these variables.
fn fold(program: &Program, id: ExprId, values: &[(VarId, f64)]) -> Option<f64> {
    let of = |operand| fold(program, operand, values);
    match (&program[id].kind, program.as_method_call(id)) {
        (Kind::Var(var), _) => values.iter().find(|(found, _)| found == var).map(|(_, value)| *value),
        (Kind::Binary(op, left, right), _) => arithmetic(*op, of(*left)?, of(*right)?),
        (Kind::Unary(UnaryOp::BitNot, operand), _) => arithmetic(BinaryOp::BitXor, of(*operand)?, -1.0),
        (_, Some((owner, name, [operand]))) if matches!(&program[owner].kind, Kind::Global(global) if global == "Math") => {
            match name {
                "floor" | "trunc" => of(operand.value).map(f64::floor),
                "ceil" | "round" => of(operand.value).map(f64::ceil),
                _ => None,
            }
        }
        _ => program.as_number(id),
    }
}
