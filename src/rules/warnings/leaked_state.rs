//! `module-state`, where it is all but surely a slip: a running total that is never reset, and a `/g` regex whose
//! only use is `test`.

use rustc_hash::FxHashMap;

use crate::frontend::ir::{Assignment, ExprId, Kind, Literal, Node, Stmt, Unit, VarId, each_statement};
use crate::rules::Finding;
use crate::rules::context::RuleContext;

pub fn find(cx: &RuleContext, unit: &Unit) -> Vec<Finding> {
    let program = cx.program;
    let is_global_regex = |value: ExprId| match &program[value].kind {
        Kind::Regex { flags, .. } => flags.contains('g'),
        Kind::New { callee, args } if matches!(&program[*callee].kind, Kind::Global(name) if name == "RegExp") => {
            args.get(1).and_then(|flags| program.key_name(flags.value)).is_some_and(|flags| flags.contains('g'))
        }
        _ => false,
    };
    let is_suspect = |value: ExprId| match &program[value].kind {
        Kind::Literal(Literal::Number(number)) => *number == 0.0 || *number == 1.0 || number.is_infinite(),
        Kind::Literal(Literal::String(text)) => text.is_empty(),
        Kind::Array(items) => items.is_empty(),
        _ => is_global_regex(value),
    };
    let declared = unit.body.iter().filter_map(|statement| match program[statement.parts().0?].kind {
        Kind::SetVar { var, value, how: Assignment::Declares } if is_suspect(value) && program[var].captured => {
            Some((var, (value, Vec::new())))
        }
        _ => None,
    });
    let mut suspects: FxHashMap<VarId, (ExprId, Vec<ExprId>)> = declared.collect();
    suspects
        .retain(|var, (value, _)| is_global_regex(*value) || unit.exports.iter().all(|(_, exported)| exported != var));
    for (id, expr) in (0..).map(ExprId).zip(&program.exprs).take_while(|_| !suspects.is_empty()).collect::<Vec<_>>() {
        if let Kind::Var(var) = expr.kind {
            suspects.get_mut(&var).into_iter().for_each(|(_, uses)| uses.push(id));
        }
    }
    let examine = |(var, (value, uses)): (VarId, (ExprId, Vec<ExprId>))| match is_global_regex(value) {
        _ if uses.is_empty() || uses.len() > 8 => None,
        true => shared_regex(cx, var, &uses),
        false => accumulator(cx, var, &uses),
    };
    suspects.into_iter().filter_map(examine).collect()
}

fn shared_regex(cx: &RuleContext, var: VarId, uses: &[ExprId]) -> Option<Finding> {
    let program = cx.program;
    let mut tests = Vec::new();
    for id in uses {
        // A loop that tests until it fails leaves the regex as it found it.
        let (body, mut is_drained) = (&program[program.function_at(program[*id].span)?].body, false);
        each_statement(body, &mut |statement| {
            is_drained |= matches!(statement, Stmt::Loop(repeated) if repeated.span.contains(program[*id].span))
        });
        program.walk_block(body, &mut |node| {
            if let Node::Expr(call) = node
                && matches!(program.as_method_call(call), Some((regex, "test", _)) if regex == *id)
                && !is_drained
            {
                tests.push(program[call].span);
            }
        });
    }
    let span = *tests.first().filter(|_| tests.len() == uses.len())?;
    let message = format!("`{}` has the `g` flag, so each `test` starts where the last match ended", program[var].name);
    Some(
        Finding::new("module-state", cx.place(span), message, "depends on earlier calls")
            .related(cx.place(program[var].span), "shared by all calls")
            .help("drop the `g` flag"),
    )
}

/// The variable's only uses are to take in an argument's elements, and to give the result of the same function.
fn accumulator(cx: &RuleContext, var: VarId, uses: &[ExprId]) -> Option<Finding> {
    let program = cx.program;
    let outermost =
        std::iter::successors(program.function_at(program[uses[0]].span), |id| program[*id].parent).last()?;
    let (function, mentions) =
        (&program[outermost], |id: ExprId, var: &VarId| program.mentioned(Node::Expr(id)).contains(var));
    let mut updates: Vec<ExprId> = Vec::new();
    each_statement(&function.body, &mut |statement| {
        let source = match statement {
            Stmt::Loop(_) | Stmt::Each(_) => statement.parts().0,
            Stmt::Expr(call) if let Some((list, "forEach", _)) = program.as_method_call(*call) => Some(list),
            _ => None,
        };
        if source.is_some_and(|source| function.params.iter().any(|param| mentions(source, param))) {
            program.walk_deep(Node::Stmt(statement), &mut |node| {
                let Node::Expr(id) = node else { return };
                let adds = matches!(program[id].kind, Kind::SetVar { var: set, value, .. } if set == var && mentions(value, &var))
                    || matches!(program.as_method_call(id), Some((list, "push", _)) if program.as_var(list) == Some(var));
                updates.extend((adds && !updates.contains(&id)).then_some(id));
            });
        }
    });
    let results: Vec<ExprId> =
        program.results(outermost).into_iter().filter(|result| mentions(*result, &var)).collect();
    let is_accounted =
        |id: &ExprId| updates.iter().chain(&results).any(|around| program[*around].span.contains(program[*id].span));
    let assignments = updates.iter().filter(|id| matches!(program[**id].kind, Kind::SetVar { .. })).count();
    let is_leak =
        !results.is_empty() && uses.iter().all(is_accounted) && program[var].assignments as usize == assignments + 1;
    // A counter that hands out ids is meant to go on.
    let is_id = |id: &ExprId| {
        program.text(program[*id].span).contains("++")
            && results.iter().all(|result| program.as_var(*result) != Some(var))
    };
    let (span, name) = (program[*updates.first().filter(|first| is_leak && !is_id(first))?].span, &program[var].name);
    let finding = Finding::new(
        "module-state",
        cx.place(span),
        format!("`{name}` is never reset, so each call's result includes all the earlier ones"),
        "adds to what the last call left",
    );
    Some(
        finding
            .related(cx.place(program[var].span), "lives as long as the module")
            .help(format!("declare `{name}` inside the function")),
    )
}
