//! Moves a check that comes too late in front of the one that it has to precede.

use swc_common::{Span, Spanned};
use swc_ecma_ast::{ArrayLit, CondExpr, IfStmt, Stmt, SwitchStmt};
use swc_ecma_visit::{Visit, VisitWith};

use super::Edit;
use crate::base::source::{Range, Source};
use crate::frontend::parse::{Commented, range_of};
use crate::verdict::report::Finding;

/// How many of the following checks are tried too, since it is not always plain which test stands for a guard.
const MAX_FOLLOWING: usize = 3;

/// The ways to move a check up, the likeliest first.
pub fn edits(source: &Source, tree: &Commented, finding: &Finding) -> Vec<Vec<Edit>> {
    let early = finding
        .related
        .first()
        .filter(|it| finding.rule == crate::rules::check_order::ID && it.location.file == finding.location.file);
    let late = finding.location.place.range;
    let Some(early) = early.map(|it| it.location.place.range) else { return Vec::new() };
    let mut search = Search { early, late, runs: Vec::new() };
    tree.program.visit_with(&mut search);
    let rotated = |run: &[Range]| -> Vec<Edit> {
        let moved = run.last().into_iter().chain(run).map(|&range| source.slice(range).to_owned());
        run.iter().copied().zip(moved).collect()
    };
    let moves = |run: Vec<Range>| {
        let each = |part: fn(&Source, &[Range], Range) -> Option<Range>| {
            run.iter().map(|&piece| part(source, &tree.comments, piece)).collect::<Option<Vec<_>>>()
        };
        let (pieces, ends) = (each(with_comments_above).unwrap_or(run.clone()), each(line_end).unwrap_or_default());
        [rotated(&pieces), rotated(&ends)].concat()
    };
    search.runs.into_iter().map(moves).collect()
}

/// A piece that starts its line, with the comments above it.
fn with_comments_above(source: &Source, comments: &[Range], piece: Range) -> Option<Range> {
    let line_of = |offset| source.line_range(source.line_of(offset));
    let is_blank = |start, end| source.slice(Range { start, end }).trim().is_empty();
    let Range { mut start, end } = Some(piece).filter(|it| is_blank(line_of(it.start).start, it.start))?;
    for comment in comments.iter().rev().filter(|comment| comment.end <= piece.start) {
        let is_above = source.line_of(comment.end) + 1 == source.line_of(start) && is_blank(comment.end, start);
        if is_above && is_blank(line_of(comment.start).start, comment.start) {
            start = comment.start;
        }
    }
    Some(Range { start, end })
}

/// The rest of a piece's last line, past any comma, if it holds no code.
fn line_end(source: &Source, comments: &[Range], piece: Range) -> Option<Range> {
    let line = Range { start: piece.end, end: source.line_range(source.line_of(piece.end)).end };
    let start = line.start + u32::from(source.slice(line).starts_with(','));
    let is_blank = |start, end| source.slice(Range { start, end }).trim().is_empty();
    let comment = comments.iter().find(|it| it.start >= start && it.end <= line.end && is_blank(start, it.start));
    let end = comment.map_or(start, |comment| comment.end);
    is_blank(end, line.end).then_some(Range { start, end })
}

/// Finds the innermost list of like pieces in which the two checks lie apart.
struct Search {
    early: Range,
    late: Range,
    /// Neighbouring pieces, of which the last is to come first.
    runs: Vec<Vec<Range>>,
}

impl Search {
    fn consider(&mut self, pieces: impl Iterator<Item = Span>) {
        let pieces: Vec<Range> = pieces.map(range_of).collect();
        let position = |check: Range| pieces.iter().position(|piece| piece.contains(check));
        if let (Some(early), Some(late)) = (position(self.early), position(self.late))
            && early < late
        {
            let following = (late + 1..pieces.len()).take(MAX_FOLLOWING).map(|end| late..=end);
            self.runs = [early..=late].into_iter().chain(following).map(|run| pieces[run].to_vec()).collect();
        }
    }
}

impl Visit for Search {
    fn visit_stmts(&mut self, statements: &[Stmt]) {
        self.consider(statements.iter().map(Stmt::span));
        statements.visit_children_with(self);
    }

    fn visit_array_lit(&mut self, table: &ArrayLit) {
        self.consider(table.elems.iter().flatten().map(Spanned::span));
        table.visit_children_with(self);
    }

    fn visit_switch_stmt(&mut self, switch: &SwitchStmt) {
        self.consider(switch.cases.iter().map(Spanned::span));
        switch.visit_children_with(self);
    }

    fn visit_if_stmt(&mut self, first: &IfStmt) {
        let chain = std::iter::successors(Some(first), |arm| arm.alt.as_ref()?.as_if_stmt());
        self.consider(chain.map(|arm| arm.span.with_hi(arm.cons.span_hi())));
        first.visit_children_with(self);
    }

    fn visit_cond_expr(&mut self, first: &CondExpr) {
        let chain = std::iter::successors(Some(first), |arm| arm.alt.unwrap_parens().as_cond());
        self.consider(chain.map(|arm| arm.span.with_hi(arm.cons.span_hi())));
        first.visit_children_with(self);
    }
}
