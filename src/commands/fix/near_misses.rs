//! Turns `<` into `<=` and the like, and respells strings, in the code that findings point at.

use swc_common::Spanned;
use swc_ecma_ast::{BinExpr, BinaryOp, Str};
use swc_ecma_visit::{Visit, VisitWith};

use super::Edit;
use crate::base::error::nearest;
use crate::base::source::{Range, Source};
use crate::frontend::parse::{Commented, range_of};

/// One edit for each comparison within a suspect range, and for each string there that is nearly one of `tokens`.
pub fn edits(source: &Source, tree: &Commented, suspects: &[Range], tokens: &[&str]) -> Vec<Edit> {
    let mut search = Search { source, tree, suspects, tokens, edits: Vec::new() };
    tree.program.visit_with(&mut search);
    search.edits
}

struct Search<'a> {
    source: &'a Source,
    tree: &'a Commented,
    suspects: &'a [Range],
    tokens: &'a [&'a str],
    edits: Vec<Edit>,
}

impl Visit for Search<'_> {
    fn visit_str(&mut self, literal: &Str) {
        let whole = range_of(literal.span);
        let inside = Range { start: whole.start + 1, end: whole.end.saturating_sub(1) };
        if self.suspects.iter().any(|suspect| suspect.contains(whole)) {
            let meant = nearest(self.source.slice(inside), self.tokens.iter().copied());
            self.edits.extend(meant.map(|token| (inside, token.to_owned())));
        }
    }

    fn visit_bin_expr(&mut self, comparison: &BinExpr) {
        comparison.visit_children_with(self);
        let other = match comparison.op {
            BinaryOp::Lt => "<=",
            BinaryOp::LtEq => "<",
            BinaryOp::Gt => ">=",
            BinaryOp::GtEq => ">",
            _ => return,
        };
        if self.suspects.iter().any(|suspect| suspect.contains(range_of(comparison.span))) {
            let start = self.tree.next_token(self.source, range_of(comparison.left.span()).end);
            self.edits.push((Range { start, end: start + comparison.op.as_str().len() as u32 }, other.to_owned()));
        }
    }
}
