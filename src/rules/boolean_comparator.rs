//! `boolean-comparator`: a comparator that can never give a negative number.

use rustc_hash::FxHashSet;
use swc_ecma_ast as ast;

use super::Finding;
use super::context::RuleContext;
use super::warnings::{Code, Method, Name, Rule, Survey, bare};
use crate::base::source::Range;
use crate::builtins::Member;
use crate::frontend::ir::{BinaryOp, ExprId, Kind, Literal, Program, Property, UnaryOp};

pub const ID: &str = "boolean-comparator";

const SORTS: [&str; 2] = ["sort", "toSorted"];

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

fn is_number(program: &Program, id: ExprId) -> bool {
    use BinaryOp::*;
    match &program[id].kind {
        Kind::Literal(Literal::Number(_)) | Kind::Binary(Sub, ..) | Kind::Unary(UnaryOp::Negate, _) => true,
        Kind::Binary(Mul, ..) => has_a_sign(program, id),
        Kind::Binary(LogicalAnd | LogicalOr, left, right) | Kind::Conditional(_, left, right) => {
            is_number(program, *left) && is_number(program, *right)
        }
        _ => matches!(program.as_method_call(id), Some((_, "localeCompare", _))),
    }
}

/// Whether the program gives some object or class a `sort` of its own, which may want a predicate.
pub fn has_own_sort(program: &Program) -> bool {
    let is_sort = |key: ExprId| program.key_name(program.defined(key)).is_some_and(|it| SORTS.contains(&it.as_str()));
    program.exprs.iter().any(|expr| match &expr.kind {
        Kind::Object(all) => all.iter().any(|it| matches!(it, Property::Value(key, _) if is_sort(*key))),
        other => matches!(other, Kind::SetMember { key, .. } if is_sort(*key)),
    })
}

/// A use of `sort`, or a call by a computed name, whose comparator is not seen to give numbers of either sign.
fn unclear_sort(program: &Program) -> Option<Range> {
    let all = || (0..program.exprs.len() as u32).map(ExprId);
    let is_sound = |comparator: ExprId| {
        let results = program.as_function(program.defined(comparator)).map(|it| program.results(it));
        let results: Vec<ExprId> = results.into_iter().flatten().map(|it| program.defined(it)).collect();
        results.iter().any(|it| has_a_sign(program, *it)) && results.iter().all(|it| is_number(program, *it))
    };
    let cleared = all().filter_map(|id| match &program[id].kind {
        Kind::Call { callee, args } if args.first().is_none_or(|it| is_sound(it.value)) => Some(*callee),
        _ => None,
    });
    let cleared: FxHashSet<ExprId> = cleared.collect();
    let is_computed =
        |id: ExprId| matches!(program[id].kind, Kind::Member { key, .. } if program.key_name(key).is_none());
    let sort = |id: ExprId| match program[id].kind {
        Kind::Call { callee, .. } => is_computed(callee).then_some(callee),
        _ => SORTS.iter().any(|name| program.owner_of(id, name).is_some()).then_some(id),
    };
    all().filter_map(sort).find(|id| !cleared.contains(id)).map(|id| program[id].span.range)
}

fn find(cx: &RuleContext) -> Vec<Finding> {
    let program = cx.program;
    let check = |id: ExprId| {
        let call = program.as_method_call(id).filter(|(_, name, _)| SORTS.contains(name));
        let (list, _, [comparator]) = call? else { return None };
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
