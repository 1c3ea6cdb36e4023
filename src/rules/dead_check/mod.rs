//! `dead-check`: a check that an earlier one makes unreachable, or that follows the access that it guards.

mod shadowed;
mod too_late;

use rustc_hash::FxHashSet;
use swc_common::Spanned;
use swc_ecma_ast as ast;

use self::shadowed::shadowed;
use self::too_late::too_late;
use super::Finding;
use super::warnings::{Code, Name, Path, Role, Rule, Survey, bare};
use crate::analysis::value_graph::{Action, Graph};
use crate::base::source::{Range, Source};
use crate::builtins::Member;
use crate::frontend::ir::BinaryOp;
use crate::frontend::parse::range_of;

pub const ID: &str = "dead-check";

/// How many earlier conditions are held against one, and how many mentions back an access is looked for.
const MOST_CONDITIONS: usize = 12;
const MOST_MENTIONS: usize = 48;

#[derive(Default)]
pub struct DeadCheck {
    /// The conditions that are known to have failed.
    failed: Vec<Failed>,
    /// The names that the top level gives to numbers.
    numbers: FxHashSet<Name>,
    parents: FxHashSet<Name>,

    /// Each class that a value has failed to be an instance of before another such test, with the scope.
    tried: Vec<(Name, usize)>,
}

struct Failed {
    text: Range,
    subject: Option<(Path, Question)>,
    otherwise: Range,
    /// How many mentions came before it.
    mentions: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Question {
    /// The least and the greatest number that pass. One that is not written out is NaN.
    Within(f64, f64),
    Divisible,
    /// Each with where its text is written.
    HasPart(Range),
    IsText(Range),
    Falsy,
    IsEmpty,
    /// `typeof` is "object", or else a helper says yes.
    Object,
    Array,
    Class(Name),
}

impl Question {
    /// Whether a value that passes `later` may be sure to pass this.
    fn may_cover(self, later: Self, source: &Source) -> bool {
        use Question::*;
        let text = |literal: Range| source.slice(literal).trim_matches(['"', '\'']);
        match (self, later) {
            (Within(low, high), Within(least, most)) => low != high && !(least < low || most > high),
            (HasPart(part), HasPart(whole) | IsText(whole)) => text(whole).contains(text(part)),
            (Falsy, IsEmpty | Within(0.0, 0.0)) | (Divisible, Divisible) | (Object, Array) => true,
            _ => false,
        }
    }
}

/// Calls `visit` on the operands of these operators, at any depth.
fn each_operand<'e>(test: &'e ast::Expr, ops: &[BinaryOp], visit: &mut impl FnMut(&'e ast::Expr)) {
    match bare(test) {
        ast::Expr::Bin(both) if ops.contains(&both.op) => {
            [&both.left, &both.right].into_iter().for_each(|it| each_operand(it, ops, visit))
        }
        other => visit(other),
    }
}

/// The method that a condition calls, with its receiver and its first argument.
fn method_in(test: &ast::Expr) -> Option<(&str, &ast::Expr, &ast::Expr)> {
    let call = test.as_call()?;
    let member = call.callee.as_expr()?.as_member()?;
    Some((&member.prop.as_ident()?.sym, &member.obj, &call.args.first()?.expr))
}

/// Whether an expression is made of numbers, and of the names in `numbers`.
fn is_number(expression: &ast::Expr, numbers: &FxHashSet<Name>) -> bool {
    match bare(expression) {
        ast::Expr::Bin(both) => is_number(&both.left, numbers) && is_number(&both.right, numbers),
        ast::Expr::Unary(unary) => is_number(&unary.arg, numbers),
        ast::Expr::Ident(name) => numbers.contains(&Name::of(&name.sym)),
        other => matches!(other, ast::Expr::Lit(ast::Lit::Num(_))),
    }
}

fn question(test: &ast::Expr, numbers: &FxHashSet<Name>) -> Option<(Path, Question)> {
    use BinaryOp::*;
    let (subject, question) = match test {
        ast::Expr::Unary(not) if not.op == ast::UnaryOp::Bang => (&*not.arg, Question::Falsy),
        ast::Expr::Bin(both) => {
            let (subject, other, is_turned) =
                if both.left.is_lit() { (&*both.right, &*both.left, true) } else { (&*both.left, &*both.right, false) };
            let number = other.as_lit().and_then(|it| it.as_num()).map_or(f64::NAN, |it| it.value);
            let text = other.as_lit().and_then(|it| it.as_str());
            let is_falsy = matches!(other, ast::Expr::Lit(ast::Lit::Null(_) | ast::Lit::Bool(_)))
                || other.is_ident_ref_to("undefined");
            match (both.op, bare(subject)) {
                (LogicalAnd, _) => {
                    return match (question(bare(&both.left), numbers)?, question(bare(&both.right), numbers)) {
                        ((own, Question::Within(low, high)), Some((other, Question::Within(least, most))))
                            if own == other =>
                        {
                            Some((own, Question::Within(low.max(least), high.min(most))))
                        }
                        (first, _) => Some(first).filter(|it| it.1 == Question::Object),
                    };
                }
                (InstanceOf, _) => (subject, Question::Class(Path::of(other)?.name)),
                (_, ast::Expr::Bin(rest)) if rest.op == Mod => (&*rest.left, Question::Divisible),
                (_, ast::Expr::Unary(kind)) if other.as_lit()?.as_str()?.value == *"object" => {
                    (&*kind.arg, Question::Object)
                }
                (Lt | LtEq | Gt | GtEq, _) if !is_number(other, numbers) => return None,
                (op @ (Lt | LtEq | Gt | GtEq), _) if matches!(op, Gt | GtEq) != is_turned => (
                    subject,
                    Question::Within(if matches!(op, Lt | Gt) { number.next_up() } else { number }, f64::INFINITY),
                ),
                (op @ (Lt | LtEq | Gt | GtEq), _) => (
                    subject,
                    Question::Within(
                        f64::NEG_INFINITY,
                        if matches!(op, Lt | Gt) { number.next_down() } else { number },
                    ),
                ),
                (EqEq | EqEqEq, _) if !number.is_nan() => (subject, Question::Within(number, number)),
                (EqEq | EqEqEq, _) if is_falsy || text.is_some_and(|it| it.value.is_empty()) => {
                    (subject, Question::IsEmpty)
                }
                (EqEq | EqEqEq, _) => (subject, Question::IsText(range_of(text?.span))),
                _ => return None,
            }
        }
        ast::Expr::Call(call) => match method_in(test) {
            Some(("isArray", _, subject)) => (subject, Question::Array),
            Some(("startsWith" | "endsWith" | "includes", subject, part)) if part.is_lit() => {
                (subject, Question::HasPart(range_of(part.span())))
            }
            None if call.args.len() == 1 => (&*call.args[0].expr, Question::Object),
            _ => return None,
        },
        _ => return None,
    };
    Some((Path::of(subject)?, question))
}

/// The path whose parts a condition guards, and whether the condition holds where they may be read.
fn guarded(test: &ast::Expr) -> Option<(Path, bool)> {
    use BinaryOp::*;
    let is_nullish =
        |it: &ast::Expr| matches!(it, ast::Expr::Lit(ast::Lit::Null(_))) || it.is_ident_ref_to("undefined");
    let elements = |length: &ast::Expr| {
        Some(Path::of(&length.as_member().filter(|it| it.prop.is_ident_with("length"))?.obj)?.then(None))
    };
    match bare(test) {
        ast::Expr::Unary(not) if not.op == ast::UnaryOp::Bang => {
            guarded(&not.arg).map(|(path, is_safe)| (path, !is_safe))
        }
        ast::Expr::Bin(both) => match (&*both.left, matches!(both.op, EqEq | EqEqEq)) {
            (ast::Expr::Unary(kind), is_equal) => {
                Some((Path::of(&kind.arg)?, is_equal != (both.right.as_lit()?.as_str()?.value == *"undefined")))
            }
            (left, is_equal) if is_nullish(left) => Some((Path::of(&both.right)?, !is_equal)),
            (left, is_equal) if is_nullish(&both.right) => Some((Path::of(left)?, !is_equal)),
            (left, _) if let Some(path) = elements(left) => {
                Some((path, matches!(both.op, Gt | GtEq | NotEq | NotEqEq)))
            }
            _ => Some((elements(&both.right)?, both.op == Lt)),
        },
        call @ ast::Expr::Call(_) => match method_in(call)? {
            ("isArray", _, subject) => Some((Path::of(subject)?, true)),
            ("has", map, _) => Some((Path::of(map)?.then(Some(&"get".into())), true)),
            _ => None,
        },
        other => Some((elements(other).or_else(|| Path::of(other))?, true)),
    }
}

/// Whether the first thing that was done with a value, since it was last assigned, was to use it.
fn is_used_untested(survey: &Survey, path: Path) -> bool {
    let mut first = None;
    for mention in survey.earlier().iter().rev().take(MOST_MENTIONS).filter(|it| it.path.name == path.name) {
        match mention.role {
            Role::Declared | Role::Assigned if path.starts_with(mention.path) => break,
            Role::Tested if mention.path == path => first = Some(false),
            Role::Handed if mention.path == path && (mention.is_argument || path.depth > 0) => first = Some(true),
            Role::Called(Some(Member::Get)) if mention.path == path => first = Some(true),
            _ if mention.path.starts_with(path) && mention.path.depth > path.depth => first = Some(true),
            _ => {}
        }
    }
    first == Some(true)
}

impl Rule for DeadCheck {
    fn on_condition(&mut self, test: &ast::Expr, otherwise: Range, survey: &mut Survey) {
        let start = range_of(test.span()).start;
        self.failed.retain(|it| start < it.otherwise.end);
        self.failed.drain(..self.failed.len().saturating_sub(MOST_CONDITIONS));
        let (mut is_suspect, has_otherwise) = (false, otherwise.start < otherwise.end);
        let mut examine = |part: &ast::Expr| {
            let (subject, text) = (
                Some(part).filter(|_| !self.failed.is_empty()).and_then(|it| question(it, &self.numbers)),
                survey.text(part),
            );
            let is_stale = |earlier: &Failed| {
                let name = Path::of(leftmost(part)).map(|it| it.name);
                survey.mentions[earlier.mentions..]
                    .iter()
                    .take(4 * MOST_MENTIONS)
                    .any(|it| it.role == Role::Assigned && Some(it.path.name) == name && it.path.tail() == 0)
            };
            for earlier in self.failed.iter().filter(|it| it.otherwise.start <= start) {
                // A text may go by two names.
                match earlier
                    .subject
                    .zip(subject)
                    .filter(|(theirs, own)| theirs.0 == own.0 || matches!(own.1, Question::HasPart(_)))
                {
                    Some(((_, Question::Class(class)), (_, Question::Class(_)))) => {
                        self.tried.push((class, survey.scope))
                    }
                    Some(((_, broad), (_, narrow))) if broad.may_cover(narrow, survey.source) => {
                        is_suspect |= !is_stale(earlier)
                    }
                    _ => {
                        is_suspect |=
                            survey.source.slice(earlier.text) == text && !is_stale(earlier) && may_repeat(part)
                    }
                }
            }
            let first = test
                .as_bin()
                .filter(|it| it.op.may_short_circuit() && it.left.span().hi <= part.span().lo)
                .and_then(|it| Path::of(leftmost(&it.left)));
            is_suspect |= guarded(part).is_some_and(|(path, is_safe)| {
                first.is_some_and(|first| first.depth > path.depth && first.starts_with(path))
                    || (has_otherwise && !is_safe && is_used_untested(survey, path))
            });
        };
        each_operand(test, &[BinaryOp::LogicalAnd, BinaryOp::LogicalOr], &mut examine);
        test.as_bin().filter(|it| it.op == BinaryOp::LogicalAnd).into_iter().for_each(|_| examine(test));
        if is_suspect {
            survey.examine();
        }
        let mut note = |part: &ast::Expr| {
            let subject = question(part, &self.numbers);
            self.failed.push(Failed {
                text: range_of(part.span()),
                subject,
                otherwise,
                mentions: survey.mentions.len(),
            });
        };
        if has_otherwise {
            each_operand(test, &[BinaryOp::LogicalOr], &mut note);
        }
    }

    fn on_value(&mut self, target: Path, value: &ast::Expr, is_declared: bool, survey: &mut Survey) {
        if is_declared && survey.scope == 0 && is_number(value, &self.numbers) {
            self.numbers.insert(target.name);
        }
    }

    fn on_class(&mut self, class: &ast::Class, _: &mut Survey) {
        self.parents.extend(class.super_class.as_deref().and_then(Path::of).map(|parent| parent.name));
    }

    fn on_end(&mut self, survey: &mut Survey) {
        let built_in = ["Error", "Object"].map(|name| Name::of(&name.into()));
        for (_, scope) in
            self.tried.iter().filter(|(class, _)| self.parents.contains(class) || built_in.contains(class))
        {
            survey.examine_scope(*scope);
            self.parents.iter().for_each(|class| survey.need(*class));
        }
    }

    fn in_function(&self, code: &Code, graph: &Graph, findings: &mut Vec<Finding>) {
        for event in graph.events().filter(|it| it.through.is_none()) {
            if let Action::Branch(test, endings) = event.action
                && code.is_written_condition(event.at)
            {
                findings
                    .extend(shadowed(code, graph, event, test).or_else(|| too_late(code, graph, event, test, endings)));
            }
        }
    }
}

/// Whether a test may give the same each time, as far as shows here.
fn may_repeat(test: &ast::Expr) -> bool {
    let compared = test.as_bin().map_or(test, |it| &it.left);
    compared
        .as_call()
        .is_none_or(|call| !call.args.is_empty() || call.callee.as_expr().is_some_and(|it| it.is_member()))
}

/// The first thing that an expression reads.
fn leftmost(expression: &ast::Expr) -> &ast::Expr {
    match bare(expression) {
        ast::Expr::Bin(both) => leftmost(&both.left),
        ast::Expr::Unary(unary) => leftmost(&unary.arg),
        ast::Expr::Call(ast::CallExpr { callee: ast::Callee::Expr(callee), .. }) => leftmost(callee),
        other => other,
    }
}
