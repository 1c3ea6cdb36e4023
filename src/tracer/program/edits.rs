//! Changes to a text, gathered first and applied together.

use crate::base::source::Range;

#[derive(Default)]
pub struct Edits(Vec<(Range, String)>);

impl Edits {
    /// Insertions at one offset keep the order in which they were made.
    pub fn insert(&mut self, at: u32, text: impl Into<String>) {
        self.replace(Range { start: at, end: at }, text);
    }

    pub fn replace(&mut self, range: Range, text: impl Into<String>) {
        self.0.push((range, text.into()));
    }

    pub fn apply(mut self, text: &str) -> String {
        self.0.sort_by_key(|(range, _)| (range.start, range.end > range.start));
        let (mut out, mut at) = (String::with_capacity(2 * text.len()), 0);
        for (range, new) in &self.0 {
            out += text.get(at..range.start as usize).unwrap_or_default();
            out += new;
            at = at.max(range.end as usize);
        }
        out + &text[at..]
    }
}
