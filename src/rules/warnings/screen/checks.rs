//! The loose form of `dead-check`.

use swc_common::Spanned;
use swc_ecma_ast::*;

use crate::base::source::{Range, Source};
use crate::frontend::parse::range_of;
use crate::rules::warnings::dead_check;

pub struct Checks<'a>(pub &'a Source);

/// Calls `visit` on the operands of `&&` and `||`, at any depth.
fn each_condition<'e>(test: &'e Expr, visit: &mut impl FnMut(&'e Expr)) {
    match test.unwrap_parens() {
        Expr::Bin(both) if both.op.may_short_circuit() => {
            [&both.left, &both.right].into_iter().for_each(|side| each_condition(side, visit))
        }
        other => visit(other),
    }
}

/// The variable in `x`, `!x`, `x == null` and the like.
fn tested_name(test: &Expr) -> Option<&Ident> {
    let is_nullish = |side: &Expr| matches!(side, Expr::Lit(Lit::Null(_))) || side.is_ident_ref_to("undefined");
    match test.unwrap_parens() {
        Expr::Unary(UnaryExpr { op: UnaryOp::Bang, arg, .. }) => arg.as_ident(),
        Expr::Bin(both) if is_nullish(&both.right) => both.left.as_ident(),
        Expr::Bin(both) if is_nullish(&both.left) => both.right.as_ident(),
        other => other.as_ident(),
    }
}

impl Checks<'_> {
    pub fn text(&self, node: &impl Spanned) -> &str {
        self.0.slice(range_of(node.span()))
    }

    /// Whether the text from `start` up to a test of `name` may use it as an object.
    fn is_used_since(&self, start: u32, name: &Ident) -> bool {
        let before = self.0.slice(Range { start, end: range_of(name.span).start });
        memchr::memmem::find_iter(before.as_bytes(), name.sym.as_bytes()).any(|at| {
            let (left, right) =
                (before[..at].trim_end(), before[at + name.sym.len()..].trim_start_matches('!').trim_start());
            let is_whole = !before[..at].ends_with(|previous: char| previous.is_alphanumeric() || previous == '.');
            is_whole
                && (right.starts_with(['.', '['])
                    || left.strip_suffix('=').is_some_and(|left| left.trim_end().ends_with('}')))
        })
    }

    /// Whether `later` repeats a condition of `earlier`, or orders or divides the same thing.
    pub fn may_hide(&self, earlier: &Expr, later: &Expr) -> bool {
        let numeric_subject = |condition: &Expr| {
            let both = condition.as_bin()?;
            let is_number = |side: &Expr| matches!(side, Expr::Lit(Lit::Num(_)) | Expr::Unary(_));
            let subject = if is_number(&both.right) {
                &both.left
            } else {
                Some(&both.right).filter(|_| is_number(&both.left))?
            };
            let dividend =
                subject.as_bin().filter(|remainder| remainder.op == BinaryOp::Mod).map(|remainder| &remainder.left);
            Some((self.text(dividend.unwrap_or(subject)), dividend.is_some() || both.op != BinaryOp::EqEqEq))
        };
        let mut found = self.text(earlier) == self.text(later);
        each_condition(later, &mut |mine| {
            if let Some((subject, is_ordered)) = numeric_subject(mine) {
                each_condition(earlier, &mut |theirs| {
                    found |= self.text(mine) == self.text(theirs)
                        || numeric_subject(theirs)
                            .is_some_and(|(other, is_too)| other == subject && (is_ordered || is_too));
                });
            }
        });
        found
    }

    pub fn may_be_dead(&self, block: &[Stmt]) -> bool {
        let mut earlier: Vec<&Expr> = Vec::new();
        for (at, statement) in block.iter().enumerate() {
            let Stmt::If(first) = statement else {
                earlier.clear();
                continue;
            };
            let start = range_of(block[at.saturating_sub(dead_check::REACH)].span()).start;
            let late = match first.test.unwrap_parens() {
                Expr::Bin(both) if both.op.may_short_circuit() => {
                    tested_name(&both.right).map(|name| (range_of(both.span).start, name))
                }
                Expr::Ident(_) => None,
                other => tested_name(other).map(|name| (start, name)),
            };
            let mut is_suspect = late.is_some_and(|(start, name)| self.is_used_since(start, name));
            for link in std::iter::successors(Some(first), |link| link.alt.as_deref()?.as_if_stmt()) {
                is_suspect |= earlier.iter().rev().take(dead_check::REACH).any(|test| self.may_hide(test, &link.test));
                earlier.push(&link.test);
            }
            if is_suspect {
                return true;
            }
        }
        false
    }
}
