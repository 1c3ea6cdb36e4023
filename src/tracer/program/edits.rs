//! Changes to a text, gathered first and applied together.

use swc_common::Spanned;
use swc_ecma_ast::BinExpr;

use crate::base::source::Range;
use crate::frontend::parse::range_of;

#[derive(Default)]
pub struct Edits {
    all: Vec<(Range, String)>,
    closings: Vec<(Range, String)>,
}

impl Edits {
    /// Insertions at one offset keep the order in which they were made.
    pub fn insert(&mut self, at: u32, text: impl Into<String>) {
        self.replace(Range { start: at, end: at }, text);
    }

    pub fn replace(&mut self, range: Range, text: impl Into<String>) {
        self.all.push((range, text.into()));
    }

    /// An insertion that comes after all others at its offset, whenever those are made.
    pub fn close(&mut self, at: u32, text: &str) {
        self.closings.push((Range { start: at, end: at }, text.into()));
    }

    /// Turns `left op right` into `left), (right`, the middle of a call.
    pub fn part_operands(&mut self, both: &BinExpr) {
        let (start, end) = (range_of(both.left.span()).end, range_of(both.right.span()).start);
        self.replace(Range { start, end }, "), (");
    }

    pub fn apply(mut self, text: &str) -> String {
        self.all.append(&mut self.closings);
        self.all.sort_by_key(|(range, _)| (range.start, range.end > range.start));
        let (mut out, mut at) = (String::with_capacity(2 * text.len()), 0);
        for (range, new) in &self.all {
            out += text.get(at..range.start as usize).unwrap_or_default();
            out += new;
            at = at.max(range.end as usize);
        }
        out + &text[at..]
    }
}
