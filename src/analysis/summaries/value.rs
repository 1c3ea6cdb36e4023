//! Sets of values, and the arguments of a call.

use smallvec::SmallVec;

use super::count::Count;

bitflags::bitflags! {
    /// The primitives that a value may be.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Kinds: u8 {
        const NULLISH = 1;
        /// `false` or 0.
        const FALSY = 1 << 1;
        /// `true`, or a constant that is no great number.
        const SMALL = 1 << 2;
        const NUMBER = 1 << 3;
        /// A string of bounded length.
        const WORD = 1 << 4;
        /// A key of some object, which is compared in one step.
        const KEY = 1 << 5;
        const TEXT = 1 << 6;
        const BOOL = Self::FALSY.bits() | Self::SMALL.bits();
        const STRING = Self::WORD.bits() | Self::KEY.bits() | Self::TEXT.bits();
    }
}

/// Any of some primitives and of some others: registers in code, and nodes in a solver.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Value {
    pub kinds: Kinds,
    /// Sorted.
    pub ids: SmallVec<[u32; 4]>,
}

impl From<Kinds> for Value {
    fn from(kinds: Kinds) -> Self {
        Self { kinds, ids: SmallVec::new() }
    }
}

impl From<u32> for Value {
    fn from(id: u32) -> Self {
        Self { kinds: Kinds::empty(), ids: SmallVec::from_slice(&[id]) }
    }
}

impl Value {
    pub fn is_empty(&self) -> bool {
        self.kinds.is_empty() && self.ids.is_empty()
    }

    pub fn only(&self) -> Option<u32> {
        if let ([only], true) = (&self.ids[..], self.kinds.is_empty()) { Some(*only) } else { None }
    }

    /// Tells whether that is news.
    pub fn insert(&mut self, id: u32) -> bool {
        self.ids.binary_search(&id).map_err(|at| self.ids.insert(at, id)).is_err()
    }

    /// Tells whether anything was added.
    pub fn join(&mut self, other: &Self) -> bool {
        let before = (self.kinds, self.ids.len());
        self.kinds |= other.kinds;
        match other.ids.len() {
            _ if self.ids.is_empty() => self.ids = SmallVec::from_slice(&other.ids),
            0..4 => other.ids.iter().for_each(|id| _ = self.insert(*id)),
            _ if self.ids == other.ids => {}
            _ => {
                self.ids.extend_from_slice(&other.ids);
                self.ids.sort();
                self.ids.dedup();
            }
        }
        before != (self.kinds, self.ids.len())
    }

    pub fn or(mut self, other: impl Into<Self>) -> Self {
        self.join(&other.into());
        self
    }

    pub fn without(mut self, kinds: Kinds) -> Self {
        self.kinds -= kinds;
        self
    }
}

#[derive(Clone, Default)]
pub struct Args {
    pub fixed: Vec<Value>,
    /// Any number of further ones, and a bound on that number.
    pub more: Option<(Value, Count)>,
}

impl Args {
    pub fn of(fixed: impl IntoIterator<Item = Value>) -> Self {
        Self { fixed: fixed.into_iter().collect(), more: None }
    }

    /// Any number of one value.
    pub fn all(value: Value) -> Self {
        Self { fixed: Vec::new(), more: Some((value, Count::One)) }
    }

    pub fn get(&self, at: usize) -> Value {
        match (self.fixed.get(at), &self.more) {
            (Some(value), _) => value.clone(),
            (None, Some((more, _))) => more.clone().or(Kinds::NULLISH),
            (None, None) => Kinds::NULLISH.into(),
        }
    }

    pub fn skip(&self, count: usize) -> Self {
        Self { fixed: self.fixed.iter().skip(count).cloned().collect(), more: self.more.clone() }
    }

    pub fn each(&self) -> impl Iterator<Item = &Value> {
        self.fixed.iter().chain(self.more.iter().map(|(more, _)| more))
    }

    pub fn any(&self) -> Value {
        self.each().fold(Value::default(), |any, value| any.or(value.clone()))
    }

    pub fn count(&self) -> Count {
        self.more.as_ref().map_or(Count::One, |(_, count)| count.clone())
    }

    /// Makes it stand for the arguments of another call too, and tells whether anything was added.
    pub fn join(&mut self, other: &Self) -> bool {
        let mut is_new = false;
        while self.fixed.len() < other.fixed.len() {
            self.fixed.push(self.get(self.fixed.len()));
        }
        for (at, own) in self.fixed.iter_mut().enumerate() {
            is_new |= own.join(&other.get(at));
        }
        if let Some((more, count)) = &other.more {
            let (own, own_count) = self.more.get_or_insert_default();
            is_new |= own.join(more);
            *own_count = own_count.plus(count);
        }
        is_new
    }

    pub fn map(&self, mut value: impl FnMut(&Value) -> Value, count: Count) -> Self {
        Self {
            fixed: self.fixed.iter().map(&mut value).collect(),
            more: self.more.as_ref().map(|(more, _)| (value(more), count)),
        }
    }
}
