//! Comments, which the tree leaves out.

use swc_common::comments::SingleThreadedComments;
use swc_ecma_ast::Program;

use super::{SyntaxError, parse_in_any_dialect, range_of};
use crate::base::source::{Range, Source};

/// A tree whose names are not resolved, and where its comments are.
pub struct Commented {
    pub program: Program,
    /// In order, each with its delimiters.
    pub comments: Vec<Range>,
}

pub fn parse_commented(source: &Source) -> Result<Commented, SyntaxError> {
    let store = SingleThreadedComments::default();
    let (program, _) = parse_in_any_dialect(source, Some(&store))?;
    let (leading, trailing) = store.borrow_all();
    let mut comments: Vec<Range> =
        leading.values().chain(trailing.values()).flatten().map(|comment| range_of(comment.span)).collect();
    comments.sort();
    comments.dedup();
    Ok(Commented { program, comments })
}

impl Commented {
    /// The comments between a token and the code before it, without those that end that code's line.
    pub fn leading(&self, source: &Source, token: u32) -> &[Range] {
        let end = self.comments.partition_point(|comment| comment.start < token);
        let (mut first, mut next) = (end, token);
        while first > 0 && source.slice(Range { start: self.comments[first - 1].end, end: next }).trim().is_empty() {
            first -= 1;
            next = self.comments[first].start;
        }
        let code = source.text[..next as usize].trim_end();
        let line =
            Some(source.line_of(code.len() as u32)).filter(|it| !code.is_empty() && *it != source.line_of(token));
        let trailing = self.comments[first..end].iter().take_while(|it| Some(source.line_of(it.start)) == line).count();
        &self.comments[first + trailing..end]
    }

    /// Where the first token at or after `offset` starts.
    pub fn next_token(&self, source: &Source, mut offset: u32) -> u32 {
        loop {
            offset = (source.text.len() - source.text[offset as usize..].trim_start().len()) as u32;
            match self.comments.binary_search_by_key(&offset, |comment| comment.start) {
                Ok(index) => offset = self.comments[index].end,
                Err(_) => return offset,
            }
        }
    }
}
