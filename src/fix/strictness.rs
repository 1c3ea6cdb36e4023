//! Turns `<` into `<=` and the like, in the code that findings point at.

use swc_common::Spanned;
use swc_ecma_ast::{BinExpr, BinaryOp};
use swc_ecma_visit::{Visit, VisitWith};

use super::Edit;
use crate::source::{Range, Source};
use crate::syntax::{Commented, range_of};

/// One edit for each comparison that lies within a suspect range.
pub fn edits(source: &Source, tree: &Commented, suspects: &[Range]) -> Vec<Edit> {
    let mut search = Search { source, tree, suspects, edits: Vec::new() };
    tree.program.visit_with(&mut search);
    search.edits
}

struct Search<'a> {
    source: &'a Source,
    tree: &'a Commented,
    suspects: &'a [Range],
    edits: Vec<Edit>,
}

impl Visit for Search<'_> {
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
