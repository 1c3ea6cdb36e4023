//! `boolean-comparator`: a comparator that can never give a negative number.

use crate::ir::{BinaryOp, ExprId, Kind, Stmt, each_statement};
use crate::rules::Finding;
use crate::rules::scene::Scene;

pub fn find(scene: &Scene) -> Vec<Finding> {
    let program = scene.program;
    let defined = |var| {
        let values = program.exprs.iter().filter_map(|expr| {
            if let Kind::SetVar { var: set, value, .. } = expr.kind
                && set == var
            {
                Some(value)
            } else {
                None
            }
        });
        if let [only] = values.collect::<Vec<_>>()[..] { Some(only) } else { None }
    };
    let check = |id: ExprId| {
        let (_, "sort" | "toSorted", [comparator]) = program.as_method_call(id)? else { return None };
        let comparator = program.as_var(comparator.value).map_or(Some(comparator.value), defined)?;
        let Kind::Function(function) = program[comparator].kind else { return None };
        let mut results = Vec::new();
        each_statement(&program[function].body, &mut |statement| {
            results.extend(if let Stmt::Return(value, _) = statement { Some(*value) } else { None })
        });
        let compares = |value: &ExprId| {
            matches!(
                program[*value].kind,
                Kind::Binary(BinaryOp::Lt | BinaryOp::Gt | BinaryOp::LtEq | BinaryOp::GtEq, ..)
            )
        };
        let span = program[*results.first().filter(|_| results.iter().all(compares))?].span;
        let message = format!(
            "the comparator gives the boolean {}, so it never says that an element comes first",
            scene.quote(span)
        );
        Some(
            Finding::new("boolean-comparator", scene.place(span), message, "never negative")
                .help("return a negative number, zero or a positive number, as `a - b` does"),
        )
    };
    (0..program.exprs.len() as u32).map(ExprId).filter_map(check).collect()
}
