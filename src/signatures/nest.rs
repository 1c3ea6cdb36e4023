//! Ranges that nest, as those of a syntax tree do, to be looked up by position.

use std::cmp::Reverse;

use crate::base::source::Range;

pub struct Nest<T> {
    /// By start, the outer before the inner.
    items: Vec<(Range, T)>,
    /// For each, the position of the nearest one around it.
    parents: Vec<Option<usize>>,
}

impl<T> Default for Nest<T> {
    fn default() -> Self {
        Self { items: Vec::new(), parents: Vec::new() }
    }
}

impl<T: Copy> Nest<T> {
    pub fn add(&mut self, range: Range, value: T) {
        self.items.push((range, value));
    }

    /// Call this after the last addition. Of equal ranges, the later is the inner.
    pub fn arrange(&mut self) {
        self.items.sort_by_key(|(range, _)| (range.start, Reverse(range.end)));
        for at in 0..self.items.len() {
            let parent = self.outwards(at).find(|outer| self.items[*outer].0.contains(self.items[at].0));
            self.parents.push(parent);
        }
    }

    /// The item before `next`, and those around that one.
    fn outwards(&self, next: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(next.checked_sub(1), |at| self.parents[*at])
    }

    fn count_before(&self, offset: usize) -> usize {
        self.items.partition_point(|(range, _)| (range.start as usize) < offset)
    }

    /// The innermost comes first.
    pub fn around(&self, offset: usize) -> impl Iterator<Item = (Range, T)> {
        let earlier = self.outwards(self.count_before(offset + 1)).map(|at| self.items[at]);
        earlier.filter(move |(range, _)| offset < range.end as usize)
    }

    pub fn starting_in(&self, offsets: std::ops::Range<usize>) -> impl Iterator<Item = (Range, T)> {
        self.items[..self.count_before(offsets.end)].iter().skip(self.count_before(offsets.start)).copied()
    }
}
