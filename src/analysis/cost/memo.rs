//! Answers that are worked out once, where questions may depend on each other in a circle.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

/// After this many circles, answers are kept even if they were worked out within one.
const MOST_CIRCLES: u32 = 300;

enum Entry<V> {
    Underway {
        depth: u32,
    },
    /// It rests on a stand-in for the question at `depth`, so it lasts only until the next circle is closed.
    Provisional {
        value: V,
        depth: u32,
        circles: u32,
    },
    Done(V),
}

/// The questions that are underway, in all the tables that ask each other.
#[derive(Default)]
pub struct Inquiry {
    depth: Cell<u32>,
    /// The outermost question whose stand-in the current answer rests on.
    rests_on: Cell<Option<u32>>,
    circles: Cell<u32>,
}

impl Inquiry {
    fn rest_on(&self, depth: u32) {
        self.rests_on.set(Some(self.rests_on.get().map_or(depth, |known| known.min(depth))));
    }
}

pub struct Memo<K, V> {
    entries: RefCell<FxHashMap<K, Entry<V>>>,
    inquiry: Rc<Inquiry>,
}

impl<K: Clone + Eq + std::hash::Hash, V: Clone> Memo<K, V> {
    pub fn new(inquiry: &Rc<Inquiry>) -> Self {
        Self { entries: RefCell::default(), inquiry: inquiry.clone() }
    }

    /// While `compute` runs, asking for the same key gives `stand_in`.
    pub fn get(&self, key: K, stand_in: V, compute: impl FnOnce() -> V) -> V {
        let inquiry = &self.inquiry;
        match self.entries.borrow().get(&key) {
            Some(Entry::Done(known)) => return known.clone(),
            Some(Entry::Underway { depth }) => {
                inquiry.rest_on(*depth);
                return stand_in;
            }
            Some(Entry::Provisional { value, depth, circles }) if *circles == inquiry.circles.get() => {
                inquiry.rest_on(*depth);
                return value.clone();
            }
            _ => {}
        }
        let (own, outer) = (inquiry.depth.replace(inquiry.depth.get() + 1), inquiry.rests_on.take());
        self.entries.borrow_mut().insert(key.clone(), Entry::Underway { depth: own });
        let value = compute();
        inquiry.depth.set(own);
        let entry = match inquiry.rests_on.replace(outer) {
            Some(depth) if depth < own && inquiry.circles.get() < MOST_CIRCLES => {
                inquiry.rest_on(depth);
                Entry::Provisional { value: value.clone(), depth, circles: inquiry.circles.get() }
            }
            closed => {
                inquiry.circles.set(inquiry.circles.get() + u32::from(closed.is_some()));
                Entry::Done(value.clone())
            }
        };
        self.entries.borrow_mut().insert(key, entry);
        value
    }

    pub fn forget(&self, key: &K) {
        self.entries.borrow_mut().remove(key);
    }
}
