//! `boolean-comparator`: a comparator that can never give a negative number.

use rustc_hash::FxHashSet;
use swc_ecma_ast as ast;

use super::Finding;
use super::context::RuleContext;
use super::warnings::{Code, Method, Name, Rule, Survey, bare};
use crate::base::source::Range;
use crate::builtins::Member;
use crate::frontend::ir::{BinaryOp, ExprId, Kind, Literal, Program, UnaryOp};

pub const ID: &str = "boolean-comparator";

#[derive(Default)]
pub struct BooleanComparator {
    /// The comparators that are given by name, each with the scope that sorts.
    named: Vec<(Name, usize)>,
}

/// Whether a comparator is written as `(a, b) => … - …`, as most are.
fn is_difference(comparator: &ast::Expr) -> bool {
    let result = comparator.as_arrow().and_then(|arrow| arrow.body.as_expr());
    result.and_then(|it| bare(it).as_bin()).is_some_and(|it| it.op == BinaryOp::Sub)
}

impl Rule for BooleanComparator {
    fn on_method(&mut self, call: &Method, survey: &mut Survey) {
        if let (Member::Sort | Member::ToSorted, [comparator]) = (call.member, call.args) {
            match bare(&comparator.expr) {
                ast::Expr::Ident(name) => self.named.push((Name::of(&name.sym), survey.scope)),
                inline if !is_difference(inline) => survey.keep(survey.scope),
                _ => {}
            }
        }
    }

    fn on_end(&mut self, survey: &mut Survey) {
        for &(name, sorter) in &self.named {
            for at in 0..survey.scopes.len() {
                if survey.scopes[at].name == Some(name) {
                    survey.keep(at);
                    survey.keep(sorter);
                }
            }
        }
    }

    fn in_file(&self, code: &Code, findings: &mut Vec<Finding>) {
        findings.extend(find(code.cx));
        code.cut_short.update(|first| first.or_else(|| unclear_sort(code.program)));
    }
}

fn is_never_negative(program: &Program, id: ExprId) -> bool {
    use BinaryOp::*;
    let all = |parts: [ExprId; 2]| parts.into_iter().all(|part| is_never_negative(program, part));
    match &program[id].kind {
        Kind::Unary(UnaryOp::Plus, operand) => is_never_negative(program, *operand),
        Kind::Call { callee, args } if let (Kind::Global(name), [only]) = (&program[*callee].kind, &args[..]) => {
            name == "Boolean" || (name == "Number" && is_never_negative(program, only.value))
        }
        Kind::Literal(Literal::Bool(_)) | Kind::Unary(UnaryOp::Not, _) => true,
        Kind::Literal(Literal::Number(number)) => *number >= 0.0,
        Kind::Binary(LogicalAnd | LogicalOr, left, right) | Kind::Conditional(_, left, right) => all([*left, *right]),
        Kind::Binary(op, ..) => matches!(op, Lt | Gt | LtEq | GtEq | EqEq | EqEqEq | NotEq | NotEqEq),
        _ => false,
    }
}

fn has_a_sign(program: &Program, id: ExprId) -> bool {
    use BinaryOp::*;
    match &program[id].kind {
        Kind::Literal(Literal::Number(number)) => *number < 0.0,
        Kind::Binary(Sub, ..) | Kind::Unary(UnaryOp::Negate, _) => true,
        Kind::Binary(LogicalAnd | LogicalOr | Mul, left, right) | Kind::Conditional(_, left, right) => {
            has_a_sign(program, *left) || has_a_sign(program, *right)
        }
        _ => matches!(program.as_method_call(id), Some((_, "localeCompare", _))),
    }
}

/// A use of `sort` whose comparator is not seen to give a negative number.
fn unclear_sort(program: &Program) -> Option<Range> {
    let all = || (0..program.exprs.len() as u32).map(ExprId);
    let is_sound = |comparator: ExprId| {
        let results = program.as_function(program.defined(comparator)).map(|it| program.results(it));
        results.into_iter().flatten().any(|it| has_a_sign(program, program.defined(it)))
    };
    let cleared = all().filter_map(|id| match &program[id].kind {
        Kind::Call { callee, args } if args.first().is_none_or(|it| is_sound(it.value)) => Some(*callee),
        _ => None,
    });
    let cleared: FxHashSet<ExprId> = cleared.collect();
    let sorts = |id: &ExprId| ["sort", "toSorted"].iter().any(|name| program.owner_of(*id, name).is_some());
    all().filter(sorts).find(|id| !cleared.contains(id)).map(|id| program[id].span.range)
}

fn find(cx: &RuleContext) -> Vec<Finding> {
    let program = cx.program;
    let check = |id: ExprId| {
        let (list, "sort" | "toSorted", [comparator]) = program.as_method_call(id)? else { return None };
        let Kind::Function(function) = program[program.defined(comparator.value)].kind else { return None };
        let results = program.results(function);
        // Another class may have a `sort` that wants a predicate, and a comparator that is always 0 is no slip.
        let is_own_class = match &program[program.defined(list)].kind {
            Kind::New { callee, .. } => !matches!(program[*callee].kind, Kind::Global(_)),
            kind => matches!(kind, Kind::Object(_)),
        };
        let compares = |value: &&ExprId| program.as_number(**value) != Some(0.0);
        let is_wrong = !is_own_class
            && program[function].params.len() == 2
            && results.iter().all(|value| is_never_negative(program, program.defined(*value)));
        let span = program[*results.iter().find(compares).filter(|_| is_wrong)?].span;
        let message = format!(
            "the comparator gives {} and never a negative number, so it cannot say that an element comes first",
            cx.quote(span)
        );
        Some(
            Finding::new(ID, cx.place(span), message, "never negative")
                .help("return a negative number, zero or a positive number, as `a - b` does"),
        )
    };
    (0..program.exprs.len() as u32).map(ExprId).filter_map(check).collect()
}
