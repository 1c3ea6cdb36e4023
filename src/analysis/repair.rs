//! Small changes that may mend a wrong function, the likeliest first. One that mends every sample names the defect.

use rustc_hash::FxHashSet;

use super::symbolic::Patch;
use crate::base::js_value::Data;
use crate::frontend::ir::{Assignment, BinaryOp, ExprId, Kind, Literal, Node, Program, Span, Stmt, UnitId};

/// Built-ins that are easily taken for each other.
const KINDRED_NAMES: [&[&str]; 6] = [
    &["floor", "ceil", "round", "trunc"],
    &["min", "max"],
    &["some", "every"],
    &["indexOf", "lastIndexOf"],
    &["startsWith", "endsWith"],
    &["toLowerCase", "toUpperCase"],
];

type Edits = Vec<(Span, String)>;

pub struct Repair {
    pub patch: Patch,
    pub span: Span,
    /// The same change as replacements of text, where it can be written as such.
    pub edits: Edits,
    /// It concerns a loop's test, or a value that the test reads.
    pub moves_bound: bool,
    /// It turns an operation into quite another.
    pub is_drastic: bool,
}

/// `visited` is what the function evaluates, and `constants` are those that the right answer mentions.
pub fn repairs(program: &Program, unit: UnitId, visited: &[ExprId], constants: &[Data]) -> Vec<Repair> {
    let own: Vec<ExprId> = visited.iter().copied().filter(|id| program[*id].span.unit == unit).collect();
    let (mut neighbours, mut returned, mut bound_parts) = (Vec::new(), Vec::new(), FxHashSet::default());
    let mut updates = Vec::new();
    let mut note_pairs = |block: &[Stmt]| {
        updates.extend(block.iter().filter_map(|it| if let Stmt::Expr(id) = it { Some(*id) } else { None }));
        for pair in block.windows(2) {
            if let [Stmt::Expr(first), Stmt::Expr(second)] = pair
                && own.contains(first)
                && own.contains(second)
            {
                neighbours.push((*first, *second));
            }
        }
    };
    let mut bound_vars = FxHashSet::default();
    for function in program.functions.iter().filter(|function| function.span.unit == unit) {
        note_pairs(&function.body);
        program.walk_block(&function.body, &mut |node| {
            let Node::Stmt(statement) = node else { return };
            statement.parts().1.into_iter().for_each(&mut note_pairs);
            match statement {
                Stmt::Return(value, _) if own.contains(value) => returned.push(*value),
                Stmt::Loop(repeated) => {
                    if let Some(test) = repeated.test.or(repeated.body.last().and_then(|last| last.parts().0)) {
                        bound_vars.extend(program.mentioned(Node::Expr(test)));
                        program.walk(Node::Expr(test), &mut |part| {
                            bound_parts.extend(if let Node::Expr(id) = part { Some(id) } else { None })
                        });
                    }
                }
                _ => {}
            }
        });
    }
    for &id in &own {
        if matches!(program[id].kind, Kind::SetVar { var, .. } if bound_vars.contains(&var)) {
            program.walk(Node::Expr(id), &mut |part| {
                bound_parts.extend(if let Node::Expr(id) = part { Some(id) } else { None })
            });
        }
    }

    let mut ranked: Vec<(u8, Patch, ExprId, Edits)> = Vec::new();
    let text = |id: ExprId| program.text(program[id].span);
    for (first, second) in neighbours {
        let assigns = |id: ExprId| {
            matches!(
                program[id].kind,
                Kind::SetVar { how: Assignment::Replaces | Assignment::Updates, .. }
                    | Kind::SetMember { .. }
                    | Kind::Sequence(_)
            )
        };
        if assigns(first) && assigns(second) && program[first].span.range.end <= program[second].span.range.start {
            let edits =
                vec![(program[first].span, text(second).to_owned()), (program[second].span, text(first).to_owned())];
            ranked.push((0, Patch::Exchange(first, second), first, edits));
        }
    }
    for id in updates.into_iter().filter(|id| program.as_method_call(*id).is_some() && own.contains(id)) {
        ranked.push((7, Patch::Omit(id), id, Vec::new()));
    }
    let mut shifted: Vec<ExprId> = returned;
    for &id in &own {
        let span = program[id].span;
        match &program[id].kind {
            Kind::Binary(op, left, right) => {
                let gap = span.between(
                    program[*left].span.range.end,
                    program[*right].span.range.start.max(program[*left].span.range.end),
                );
                let Some(at) = program.text(gap).find(op.as_str()).filter(|_| program.text(gap).len() < 40) else {
                    continue;
                };
                let place = gap.between(gap.range.start + at as u32, gap.range.start + (at + op.as_str().len()) as u32);
                let is_on_text = [left, right].iter().any(|side| program.key_name(**side).is_some());
                for (rank, other) in other_operators(*op)
                    .into_iter()
                    .filter(|(_, other)| !is_on_text || other.precedence() == op.precedence())
                {
                    ranked.push((rank, Patch::Operator(id, other), id, vec![(place, other.as_str().to_owned())]));
                }
                shifted.extend(
                    [left, right]
                        .into_iter()
                        .filter(|_| matches!(op, BinaryOp::Lt | BinaryOp::LtEq | BinaryOp::Gt | BinaryOp::GtEq)),
                );
            }
            Kind::SetVar { value, how: Assignment::Declares | Assignment::Replaces, .. } => shifted.push(*value),
            Kind::Regex { pattern, flags } if text(id).starts_with('/') => {
                for flag in ['g', 'i', 'm'] {
                    let other = if flags.contains(flag) { flags.replace(flag, "") } else { format!("{flags}{flag}") };
                    ranked.push((
                        5,
                        Patch::Flags(id, other.as_str().into()),
                        id,
                        vec![(span, format!("/{pattern}/{other}"))],
                    ));
                }
            }
            Kind::Member { key, .. } => shifted.push(*key),
            Kind::Call { callee, args } => {
                shifted.extend(args.iter().map(|arg| arg.value));
                if let Kind::Member { key, .. } = program[*callee].kind {
                    let family =
                        KINDRED_NAMES.iter().find(|names| names.contains(&text(key))).copied().unwrap_or_default();
                    for other in family.iter().filter(|other| **other != text(key)) {
                        ranked.push((
                            5,
                            Patch::Replace(key, Data::string(other)),
                            id,
                            vec![(program[key].span, (*other).into())],
                        ));
                    }
                }
                if let [first, second, ..] = args[..] {
                    let edits = vec![
                        (program[first.value].span, text(second.value).to_owned()),
                        (program[second.value].span, text(first.value).to_owned()),
                    ];
                    ranked.push((6, Patch::SwapArguments(id), id, edits));
                }
            }
            _ => {}
        }
        let own_value = match &program[id].kind {
            Kind::Literal(Literal::Number(number))
                if text(id).starts_with(|c: char| c.is_ascii_digit() || "-.IN".contains(c)) =>
            {
                Data::Number(*number)
            }
            Kind::Literal(Literal::String(string)) if text(id).starts_with(['"', '\'']) => Data::string(string),
            Kind::Member { .. } if text(id).starts_with("Number.") => Data::Number(f64::NAN),
            _ => continue,
        };
        let near = if let Data::Number(number) = own_value {
            vec![Data::Number(number - 1.0), Data::Number(number + 1.0)]
        } else {
            Vec::new()
        };
        let mut alike: Vec<&Data> = constants
            .iter()
            .filter(|other| std::mem::discriminant(*other) == std::mem::discriminant(&own_value))
            .collect();
        alike.sort_by_cached_key(|other| strsim::levenshtein(&other.to_string(), &own_value.to_string()));
        for (rank, other) in near
            .iter()
            .map(|other| (3, other))
            .chain(alike.into_iter().map(|other| (5, other)))
            .filter(|(_, other)| !other.same(&own_value, 0.0))
        {
            let written = if text(id).starts_with('\'') && !other.to_string().contains('\'') {
                other.to_string().replace('"', "'")
            } else {
                other.to_string()
            };
            ranked.push((rank, Patch::Replace(id, other.clone()), id, vec![(span, written)]));
        }
    }
    for id in shifted {
        for by in [1.0, -1.0] {
            if let Some((rank, written)) = offset_text(program, id, by) {
                ranked.push((rank, Patch::Offset(id, by), id, vec![(program[id].span, written)]));
            }
        }
    }
    ranked.sort_by_key(|(rank, ..)| *rank);
    ranked
        .into_iter()
        .map(|(rank, patch, id, edits)| Repair {
            is_drastic: rank >= 6,
            patch,
            span: program[id].span,
            edits,
            moves_bound: bound_parts.contains(&id),
        })
        .collect()
}

fn other_operators(op: BinaryOp) -> Vec<(u8, BinaryOp)> {
    use BinaryOp::*;
    match op {
        Lt => vec![(1, LtEq), (6, Gt), (6, GtEq)],
        LtEq => vec![(1, Lt), (6, Gt), (6, GtEq)],
        Gt => vec![(1, GtEq), (6, Lt), (6, LtEq)],
        GtEq => vec![(1, Gt), (6, Lt), (6, LtEq)],
        EqEqEq => vec![(6, NotEqEq), (6, GtEq), (6, LtEq)],
        NotEqEq => vec![(6, EqEqEq)],
        LogicalAnd => vec![(4, LogicalOr)],
        LogicalOr => vec![(4, LogicalAnd), (4, NullishCoalescing)],
        Add => vec![(6, Sub), (6, Mul)],
        Sub | Mul => vec![(6, Add)],
        RShift => vec![(6, ZeroFillRShift)],
        BitOr => vec![(6, BitXor)],
        _ => Vec::new(),
    }
}

/// The text of an expression with 1 or -1 added, and how likely that is to be the fix.
fn offset_text(program: &Program, id: ExprId, by: f64) -> Option<(u8, String)> {
    let text = program.text(program[id].span);
    let suffix = if by > 0.0 { "+ 1" } else { "- 1" };
    match &program[id].kind {
        Kind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), _, right)
            if matches!(program[*right].kind, Kind::Literal(Literal::Number(1.0))) =>
        {
            let kept = text.strip_suffix('1')?.trim_end().strip_suffix(op.as_str())?.trim_end();
            ((*op == BinaryOp::Sub) == (by > 0.0)).then(|| (2, kept.to_owned()))
        }
        Kind::Var(var) if program[*var].name == text => Some((4, format!("{text} {suffix}"))),
        Kind::Member { .. } | Kind::Call { .. } | Kind::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul, ..)
            if text.contains(|c: char| !c.is_alphanumeric()) =>
        {
            Some((4, format!("{text} {suffix}")))
        }
        _ => None,
    }
}

/// The tests that the function evaluates: whole conditions, their parts, and what predicates return.
pub fn tests(program: &Program, unit: UnitId, visited: &[ExprId]) -> Vec<ExprId> {
    let mut found = Vec::new();
    let is_boolean = |id: ExprId| match &program[id].kind {
        Kind::Binary(op, ..) => op.precedence() <= 2 || (6..=7).contains(&op.precedence()),
        kind => matches!(kind, Kind::Unary(crate::frontend::ir::UnaryOp::Not, _) | Kind::Call { .. }),
    };
    for function in program.functions.iter().filter(|function| function.span.unit == unit) {
        program.walk_block(&function.body, &mut |node| match node {
            Node::Stmt(Stmt::If(test, ..)) => found.push(*test),
            Node::Stmt(Stmt::Return(value, _)) if is_boolean(*value) => found.push(*value),
            Node::Expr(id) => {
                found.extend(if let Kind::Conditional(test, ..) = program[id].kind { Some(test) } else { None })
            }
            Node::Stmt(_) => {}
        });
    }
    found.retain(|id| visited.contains(id));
    found
}
