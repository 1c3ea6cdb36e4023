//! `loop-bound`: a counted loop that is sure to read outside its array, and to use the `undefined` that it gets.

use crate::frontend::ir::{BinaryOp, ExprId, Kind, Loop, Program, Stmt, VarId};
use crate::rules::Finding;
use crate::rules::context::RuleContext;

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

/// `list.length + constant`, perhaps through a variable.
fn from_length(program: &Program, id: ExprId) -> Option<(ExprId, f64)> {
    let (base, by) = offset(program, id);
    let (base, further) = offset(program, program.defined(base));
    program.owner_of(base, "length").filter(|list| program.root_of(*list).is_some()).map(|list| (list, by + further))
}

/// A loop that moves a counter by one along a list.
struct Sweep {
    counter: VarId,
    list: ExprId,
    rises: bool,
    /// The counter's greatest value, counted from the length.
    highest: f64,
    /// The first value of a counter that rises.
    lowest: Option<f64>,
}

fn sweep(program: &Program, before: &[Stmt], repeated: &Loop) -> Option<Sweep> {
    let Some(Stmt::Expr(update)) = repeated.body.get(1).or(super::body_of(repeated).last()) else { return None };
    let Kind::SetVar { var: counter, value, .. } = program[*update].kind else { return None };
    let step = Some(offset(program, value)).filter(|(base, _)| program.as_var(*base) == Some(counter))?.1;
    let Kind::Binary(op @ (BinaryOp::Lt | BinaryOp::LtEq | BinaryOp::Gt | BinaryOp::GtEq), left, right) =
        program[repeated.test?].kind
    else {
        return None;
    };
    let is_first = program.as_var(left) == Some(counter);
    let limit = if is_first { right } else { Some(left).filter(|_| program.as_var(right) == Some(counter))? };
    let rises = is_first == matches!(op, BinaryOp::Lt | BinaryOp::LtEq);
    let start = before
        .iter()
        .rev()
        .take(3)
        .map_while(|statement| if let Stmt::Expr(id) = statement { Some(*id) } else { None })
        .find_map(|id| match program[id].kind {
            Kind::SetVar { var, value, .. } if var == counter => Some(value),
            _ => None,
        });
    let (list, highest) = match (step, rises) {
        (1.0, true) => from_length(program, limit)
            .map(|(list, by)| (list, by - f64::from(u8::from(matches!(op, BinaryOp::Lt | BinaryOp::Gt)))))?,
        (-1.0, false) => from_length(program, start?)?,
        _ => return None,
    };
    Some(Sweep {
        counter,
        list,
        rises,
        highest,
        lowest: start.and_then(|start| program.as_number(start)).filter(|_| rises),
    })
}

/// The reads of the list that a statement is sure to take a property of, or to compute with, each with its offset.
fn used_reads(program: &Program, statement: &Stmt, sweep: &Sweep) -> Vec<(ExprId, f64)> {
    let mut used = Vec::new();
    if let Some(expression) = statement.parts().0 {
        program.walk_certain(expression, &mut |id| match program[id].kind {
            Kind::Member { object, .. } => used.push(program.defined(object)),
            Kind::SetVar { value, .. } | Kind::SetMember { value, .. } => {
                if let Kind::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div, left, right) =
                    program[value].kind
                {
                    used.extend([left, right].map(|operand| program.defined(operand)));
                }
            }
            _ => {}
        });
    }
    let position = |read: ExprId| {
        let Kind::Member { object, key } = program[read].kind else { return None };
        let (index, by) = offset(program, key);
        (program.is_same(object, sweep.list) && program.as_var(index) == Some(sweep.counter)).then_some((read, by))
    };
    used.into_iter().filter_map(position).collect()
}

pub fn find(cx: &RuleContext, before: &[Stmt], repeated: &Loop) -> Option<Finding> {
    let (program, body) = (cx.program, super::body_of(repeated));
    let sweep = sweep(program, before, repeated)?;
    let work = &body[..body.len() - usize::from(repeated.body.len() == 1)];
    let reached = work.iter().position(Stmt::may_jump).map_or(work.len(), |jump| jump + 1);
    // A search may count on finding something before the end, but not with a bound that is one too high.
    let gets_to_end = !sweep.rises || sweep.highest >= 0.0 || !work.iter().any(Stmt::may_jump);
    let is_past_end = |by: f64| sweep.highest + by >= 0.0 && gets_to_end;
    let mut reads = work[..reached].iter().flat_map(|statement| used_reads(program, statement, &sweep));
    let (read, by) = reads.find(|(_, by)| is_past_end(*by) || sweep.lowest.is_some_and(|lowest| lowest + by < 0.0))?;
    let is_list = |id: ExprId| program.is_same(id, sweep.list);
    let may_resize = |kind: &Kind| match kind {
        Kind::Call { callee, args } => {
            matches!(program[*callee].kind, Kind::Member { object, .. } if is_list(object))
                || args.iter().any(|arg| is_list(arg.value))
        }
        Kind::SetMember { object, .. } => is_list(*object),
        _ => false,
    };
    let root = program.root_of(sweep.list)?;
    // A length that was taken earlier may be that of a list which has since grown.
    let since = &before[before.len().saturating_sub(32)..];
    let is_stale = !program.text(repeated.span).contains("length")
        && (program.contains(since, may_resize) || program.assigns(since, root) && program.definition(root).is_none());
    if is_stale
        || program.assigns(work, sweep.counter)
        || program.assigns(work, root)
        || program.contains(work, may_resize)
    {
        return None;
    }
    let (side, label, help) = match is_past_end(by) {
        true => ("past the end", "goes too far", "the last index is `length - 1`"),
        false => ("before the start", "starts too early", "the first index is 0"),
    };
    let (read, list) = (program[read].span, cx.quote(program[sweep.list].span));
    let message = format!("{} reads {side} of {list}, and uses the `undefined` that it gets", cx.quote(read));
    Some(
        Finding::new("loop-bound", cx.place(repeated.span), message, label)
            .related(cx.place(read), "outside the array")
            .help(help),
    )
}
