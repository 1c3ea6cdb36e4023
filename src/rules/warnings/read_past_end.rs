//! `loop-bound`: a counted loop that is sure to read outside its array, and to use the `undefined` that it gets.

use crate::ir::{Assignment, BinaryOp, ExprId, Kind, Loop, Program, Stmt, VarId};
use crate::rules::Finding;
use crate::rules::scene::Scene;

/// `base + constant`.
fn offset(program: &Program, id: ExprId) -> (ExprId, f64) {
    match program[id].kind {
        Kind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), base, amount)
            if let Some(amount) = program.as_number(amount) =>
        {
            (base, if op == BinaryOp::Add { amount } else { -amount })
        }
        _ => (id, 0.0),
    }
}

/// `list.length + constant`.
fn from_length(program: &Program, id: ExprId) -> Option<(VarId, f64)> {
    let (base, by) = offset(program, id);
    let Kind::Member { object, key } = program[base].kind else { return None };
    Some((program.as_var(object).filter(|_| program.key_name(key).is_some_and(|name| name == "length"))?, by))
}

pub fn find(scene: &Scene, before: &[Stmt], repeated: &Loop) -> Option<Finding> {
    let (program, body) = (scene.program, super::body_of(repeated));
    let Some(Stmt::Expr(update)) = repeated.body.get(1).or(body.last()) else { return None };
    let Kind::SetVar { var: counter, value, .. } = program[*update].kind else { return None };
    let (base, step) = offset(program, value);
    let Kind::Binary(op, left, right) = program[repeated.test?].kind else { return None };
    if program.as_var(base) != Some(counter) || program.as_var(left) != Some(counter) {
        return None;
    }
    // The counter's greatest value, counted from the length.
    let (list, last) = match (step, op, before.last()) {
        (1.0, BinaryOp::Lt | BinaryOp::LtEq, _) => {
            from_length(program, right).map(|(list, by)| (list, by - f64::from(u8::from(op == BinaryOp::Lt))))?
        }
        (-1.0, BinaryOp::Gt | BinaryOp::GtEq, Some(Stmt::Expr(start))) => match program[*start].kind {
            Kind::SetVar { var, value, .. } if var == counter => from_length(program, value)?,
            _ => return None,
        },
        _ => return None,
    };
    let work = &body[..body.len() - usize::from(repeated.body.len() == 1)];
    let mut found = None;
    for statement in work.iter().take(if step > 0.0 { usize::MAX } else { 1 }) {
        program.walk_certain(statement.parts().0.unwrap_or(left), &mut |id| {
            let is_stray = |read: ExprId| match program[read].kind {
                Kind::Member { object, key } if program.as_var(object) == Some(list) => {
                    let (index, by) = offset(program, key);
                    program.as_var(index) == Some(counter) && last + by >= 0.0
                }
                _ => false,
            };
            let used = match program[id].kind {
                Kind::Member { object, .. } => vec![object],
                Kind::SetVar { value, how: Assignment::Updates, .. }
                | Kind::SetMember { value, how: Assignment::Updates, .. } => match program[value].kind {
                    Kind::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div, _, operand) => {
                        vec![operand]
                    }
                    _ => Vec::new(),
                },
                _ => Vec::new(),
            };
            found = found.or(used.into_iter().find(|read| is_stray(*read)));
        });
    }
    let read = program[found?].span;
    let resizes = |kind: &Kind| matches!(kind, Kind::Call { callee, .. } if matches!(program[*callee].kind, Kind::Member { object, .. } if program.as_var(object) == Some(list)));
    let leaves_early = step > 0.0 && work.iter().any(Stmt::may_jump);
    if leaves_early || program.assigns(work, counter) || program.assigns(work, list) || program.contains(work, resizes)
    {
        return None;
    }
    let message = format!(
        "{} reads past the end of `{}`, and uses the `undefined` that it gets",
        scene.quote(read),
        program[list].name
    );
    Some(
        Finding::new("loop-bound", scene.place(repeated.span), message, "goes too far")
            .related(scene.place(read), "outside the array")
            .help("the last index is `length - 1`"),
    )
}
