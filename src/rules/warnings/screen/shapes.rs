//! The loose forms of the rules on loops, comparators, shared variables and status reports.

use rustc_hash::FxHashSet;
use swc_atoms::Atom;
use swc_ecma_ast::*;

/// Top-level variables that could be accumulators or regexes.
pub fn shared_names(program: &Program) -> FxHashSet<Atom> {
    let declarations: Vec<&Decl> = match program {
        Program::Script(script) => script.body.iter().filter_map(Stmt::as_decl).collect(),
        Program::Module(module) => {
            let declared = module.body.iter().filter_map(|item| match item {
                ModuleItem::Stmt(statement) => statement.as_decl(),
                ModuleItem::ModuleDecl(item) => item.as_export_decl().map(|export| &export.decl),
            });
            declared.collect()
        }
    };
    let may_leak = |variable: &&VarDeclarator| match variable.init.as_deref().map(Expr::unwrap_parens) {
        Some(Expr::Lit(Lit::Regex(regex))) => regex.flags.contains('g'),
        Some(Expr::New(new)) => new.callee.is_ident_ref_to("RegExp"),
        Some(Expr::Lit(_) | Expr::Array(_) | Expr::Unary(_) | Expr::Ident(_) | Expr::TsAs(_)) => true,
        _ => false,
    };
    let variables = declarations.into_iter().filter_map(Decl::as_var).flat_map(|variables| &variables.decls);
    variables.filter(may_leak).filter_map(|variable| Some(variable.name.as_ident()?.sym.clone())).collect()
}

/// Whether a kept function could look through one of these variables to its value.
pub fn may_be_looked_up(declaration: &Decl) -> bool {
    let is_plain = |variable: &VarDeclarator| match variable.init.as_deref().map(Expr::unwrap_parens) {
        Some(Expr::Array(array)) => array.elems.is_empty(),
        Some(Expr::New(new)) => new.callee.is_ident_ref_to("RegExp"),
        Some(Expr::Call(_) | Expr::Object(_) | Expr::Fn(_) | Expr::Arrow(_) | Expr::Class(_)) => false,
        _ => true,
    };
    declaration.as_var().is_some_and(|variables| variables.decls.iter().any(is_plain))
}

/// Whether a counter with this test may get to the length of a list. `start` is its first value.
pub fn may_reach_length(test: &BinExpr, start: Option<&Expr>) -> bool {
    let is_below_length = |value: &Expr| {
        matches!(value.unwrap_parens(), Expr::Bin(BinExpr { op: BinaryOp::Sub, left, right, .. })
            if left.is_member() && matches!(&**right, Expr::Lit(Lit::Num(by)) if by.value >= 1.0))
    };
    match test.op {
        BinaryOp::Lt => test.right.unwrap_parens().is_bin() && !is_below_length(&test.right),
        BinaryOp::LtEq => !is_below_length(&test.right) && !test.right.is_lit(),
        BinaryOp::Gt | BinaryOp::GtEq => {
            !(test.left.is_ident() && test.right.is_lit() && start.is_some_and(is_below_length))
        }
        _ => false,
    }
}

/// `i + 1` or `i - 1`.
pub fn is_offset(index: &Expr) -> bool {
    matches!(index.unwrap_parens(), Expr::Bin(BinExpr { op: BinaryOp::Add | BinaryOp::Sub, left, right, .. })
        if left.unwrap_parens().is_ident() && !right.is_ident())
}

/// Whether a comparator that gives this is beyond suspicion.
pub fn may_be_negative(result: &Expr) -> bool {
    match result.unwrap_parens() {
        Expr::Bin(both) if both.op.may_short_circuit() => may_be_negative(&both.left) || may_be_negative(&both.right),
        Expr::Bin(both) => matches!(both.op, BinaryOp::Sub | BinaryOp::Add | BinaryOp::Mul),
        Expr::Cond(choice) => may_be_negative(&choice.cons) || may_be_negative(&choice.alt),
        Expr::Unary(UnaryExpr { op: UnaryOp::Minus, arg, .. }) => {
            !matches!(&**arg, Expr::Lit(Lit::Num(it)) if it.value == 0.0)
        }
        Expr::Call(_) | Expr::Ident(_) | Expr::Member(_) | Expr::Object(_) | Expr::Array(_) | Expr::New(_) => true,
        _ => false,
    }
}

/// Whether a function that does only this could be what a status is reported through.
pub fn may_print(action: &Expr) -> bool {
    action.unwrap_parens().is_call()
}
