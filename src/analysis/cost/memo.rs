//! Answers that are worked out once, where questions may depend on each other in a circle.
//!
//! A question that comes up while it is being answered gets a stand-in, which is safe but weak. The outermost question is
//! then asked again, with the answers of the last round for stand-ins, until none of them changes.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

const MOST_ROUNDS: usize = 4;

struct Entry<V> {
    value: V,
    /// The round that gave it, unless it rests on no stand-in.
    round: Option<usize>,
    is_underway: bool,
}

/// The questions that are underway, in all the tables that ask each other.
#[derive(Default)]
pub struct Inquiry {
    depth: Cell<u32>,
    /// For each round that has ended, whether its answers were kept.
    rounds: RefCell<Vec<bool>>,
    rests_on_stand_in: Cell<bool>,
    has_news: Cell<bool>,
}

pub struct Memo<K, V> {
    entries: RefCell<FxHashMap<K, Entry<V>>>,
    inquiry: Rc<Inquiry>,
}

impl<K: Clone + Eq + std::hash::Hash, V: Clone + PartialEq> Memo<K, V> {
    pub fn new(inquiry: &Rc<Inquiry>) -> Self {
        Self { entries: RefCell::default(), inquiry: inquiry.clone() }
    }

    /// While `compute` first runs, asking for the same key gives `stand_in`.
    pub fn get(&self, key: K, stand_in: V, compute: impl Fn() -> V) -> V {
        let inquiry = &self.inquiry;
        for tries in 1.. {
            let value = self.in_this_round(&key, &stand_in, &compute);
            if inquiry.depth.get() > 0 || !inquiry.rests_on_stand_in.take() {
                return value;
            }
            let is_settled = !inquiry.has_news.take() || tries == MOST_ROUNDS;
            inquiry.rounds.borrow_mut().push(is_settled);
            if is_settled {
                return value;
            }
        }
        stand_in
    }

    fn in_this_round(&self, key: &K, stand_in: &V, compute: &dyn Fn() -> V) -> V {
        let (inquiry, round) = (&self.inquiry, self.inquiry.rounds.borrow().len());
        let earlier = match self.entries.borrow().get(key) {
            Some(known) if known.is_underway || known.round == Some(round) => {
                inquiry.rests_on_stand_in.set(true);
                return known.value.clone();
            }
            Some(known) if known.round.is_none_or(|own| inquiry.rounds.borrow()[own]) => return known.value.clone(),
            known => known.map_or(stand_in, |known| &known.value).clone(),
        };
        self.entries.borrow_mut().insert(key.clone(), Entry { value: earlier.clone(), round: None, is_underway: true });
        let outer = inquiry.rests_on_stand_in.take();
        inquiry.depth.set(inquiry.depth.get() + 1);
        let value = compute();
        inquiry.depth.set(inquiry.depth.get() - 1);
        let is_provisional = inquiry.rests_on_stand_in.replace(outer || inquiry.rests_on_stand_in.get());
        inquiry.has_news.set(inquiry.has_news.get() || (is_provisional && value != earlier));
        let entry = Entry { value: value.clone(), round: is_provisional.then_some(round), is_underway: false };
        self.entries.borrow_mut().insert(key.clone(), entry);
        value
    }

    pub fn forget(&self, key: &K) {
        self.entries.borrow_mut().remove(key);
    }
}
