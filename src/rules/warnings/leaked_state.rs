//! `module-state`, where it is all but surely a slip: a running total that is never reset, and a `/g` regex whose
//! only use is `test`.

use rustc_hash::FxHashMap;

use crate::ir::{Assignment, ExprId, Kind, Literal, Node, Stmt, Unit, VarId, each_statement};
use crate::rules::Finding;
use crate::rules::scene::Scene;

pub fn find(scene: &Scene, unit: &Unit) -> Vec<Finding> {
    let program = scene.program;
    let is_suspect = |value: ExprId| match &program[value].kind {
        Kind::Regex { flags, .. } => flags.contains('g'),
        Kind::Literal(Literal::Number(number)) => *number == 0.0 || *number == 1.0,
        Kind::Literal(Literal::String(text)) => text.is_empty(),
        Kind::Array(items) => items.is_empty(),
        _ => false,
    };
    let declared = unit.body.iter().filter_map(|statement| match program[statement.parts().0?].kind {
        Kind::SetVar { var, value, how: Assignment::Declares } if is_suspect(value) && program[var].captured => {
            Some((var, (value, Vec::new())))
        }
        _ => None,
    });
    let mut suspects: FxHashMap<VarId, (ExprId, Vec<ExprId>)> = declared.collect();
    suspects.retain(|var, _| unit.exports.iter().all(|(_, exported)| exported != var));
    for (id, expr) in (0..).map(ExprId).zip(&program.exprs).take_while(|_| !suspects.is_empty()).collect::<Vec<_>>() {
        if let Kind::Var(var) | Kind::SetVar { var, how: Assignment::Replaces, .. } = expr.kind {
            suspects.get_mut(&var).into_iter().for_each(|(_, uses)| uses.push(id));
        }
    }
    let examine = |(var, (value, uses)): (VarId, (ExprId, Vec<ExprId>))| match program[value].kind {
        _ if uses.is_empty() || uses.len() > 8 => None,
        Kind::Regex { .. } => shared_regex(scene, var, &uses),
        _ => accumulator(scene, var, &uses),
    };
    suspects.into_iter().filter_map(examine).collect()
}

fn shared_regex(scene: &Scene, var: VarId, uses: &[ExprId]) -> Option<Finding> {
    let program = scene.program;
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
        Finding::new("module-state", scene.place(span), message, "depends on earlier calls")
            .related(scene.place(program[var].span), "shared by all calls")
            .help("drop the `g` flag"),
    )
}

fn accumulator(scene: &Scene, var: VarId, uses: &[ExprId]) -> Option<Finding> {
    let program = scene.program;
    let function = &program[program.function_at(program[uses[0]].span)?];
    if uses.iter().any(|id| !function.span.contains(program[*id].span) || !matches!(program[*id].kind, Kind::Var(_))) {
        return None;
    }
    let (mut update, mut returns, mut is_tested) = (None, false, false);
    each_statement(&function.body, &mut |statement| {
        let mentions = |id| program.mentioned(Node::Expr(id)).contains(&var);
        match statement {
            Stmt::Return(value, _) => returns |= program.as_var(*value) == Some(var),
            Stmt::If(test, ..) => is_tested |= mentions(*test),
            Stmt::Loop(_) | Stmt::Each(_) => {
                is_tested |= statement.parts().0.is_some_and(mentions);
                let over_argument = statement.parts().0.is_some_and(|header| {
                    program.mentioned(Node::Expr(header)).iter().any(|used| function.params.contains(used))
                });
                program.walk(Node::Stmt(statement), &mut |node| {
                    let Node::Expr(id) = node else { return };
                    let adds = matches!(program[id].kind, Kind::SetVar { var: set, how: Assignment::Updates, .. } if set == var)
                        || matches!(program.as_method_call(id), Some((list, "push", _)) if program.as_var(list) == Some(var));
                    update = update.or((adds && over_argument).then(|| program[id].span));
                });
            }
            _ => {}
        }
    });
    let is_emptied = program.contains(
        &function.body,
        |kind| matches!(kind, Kind::SetMember { object, .. } if program.as_var(*object) == Some(var)),
    );
    let (span, name) = (update.filter(|_| returns && !is_tested && !is_emptied)?, &program[var].name);
    let finding = Finding::new(
        "module-state",
        scene.place(span),
        format!("`{name}` is never reset, so each call's result includes all the earlier ones"),
        "adds to what the last call left",
    );
    Some(
        finding
            .related(scene.place(program[var].span), "lives as long as the module")
            .help(format!("declare `{name}` inside the function")),
    )
}
