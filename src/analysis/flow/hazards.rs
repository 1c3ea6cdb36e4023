//! Shared state that a call changes and puts back is left changed if something throws in between.

use rustc_hash::{FxHashMap, FxHashSet};

use super::log::ObjectId;
use super::state::{Cell, Key};
use crate::ir::Span;

#[derive(Clone, Default)]
pub struct Hazards {
    /// How many operations have been passed that throw on some argument, with no `try` around them.
    passed: u32,
    /// For each cell that is yet to be put back: the write that changed it, and the count at that time.
    changed: FxHashMap<Cell, (Span, u32)>,
    interrupted: FxHashSet<Cell>,
}

impl Hazards {
    pub fn pass(&mut self) {
        self.passed += 1;
    }

    /// The write whose effect may outlast the call, after one at `span` that may restore the cell's first value.
    pub fn write_left(&mut self, cell: Cell, restores: bool, span: Span) -> Option<Span> {
        if !restores {
            self.changed.entry(cell).or_insert((span, self.passed));
            return Some(span);
        }
        let (change, _) = self.changed.remove(&cell).filter(|(_, passed)| *passed != self.passed)?;
        self.interrupted.insert(cell);
        Some(change)
    }

    /// Whether it may take a throw for the cell to keep a change.
    pub fn may_interrupt(&self, object: ObjectId, key: &Key) -> bool {
        self.interrupted.contains(&(object, key.clone()))
    }
}
