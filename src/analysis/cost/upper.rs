//! Upper bounds that keep their options open: a heap of at most `k` of `n` elements is both `O(k)` and `O(n)`.

use crate::base::complexity::Bound;
use crate::frontend::ir::Span;

const MOST_OPTIONS: usize = 6;

#[derive(Clone, Debug, PartialEq)]
pub enum Upper {
    /// Each of these holds.
    Known(Vec<Bound>),
    Unknown(Span, &'static str),
}

impl From<Bound> for Upper {
    fn from(bound: Bound) -> Self {
        Self::Known(vec![bound])
    }
}

impl Upper {
    /// No bound, for a reason that another argument will give.
    pub const NONE: Self = Self::Known(Vec::new());

    pub fn constant() -> Self {
        Bound::ONE.into()
    }

    fn tightest(bounds: impl IntoIterator<Item = Bound>) -> Self {
        let mut kept: Vec<Bound> = Vec::new();
        for bound in bounds {
            if !kept.iter().any(|other| other.within(&bound)) {
                kept.retain(|other| !bound.within(other));
                kept.push(bound);
            }
        }
        kept.truncate(MOST_OPTIONS);
        Self::Known(kept)
    }

    pub fn options(&self) -> &[Bound] {
        if let Self::Known(bounds) = self { bounds } else { &[] }
    }

    pub fn is_known(&self) -> bool {
        !self.options().is_empty()
    }

    pub fn is_constant(&self) -> bool {
        self.options().iter().any(Bound::is_constant)
    }

    pub fn map(&self, change: impl Fn(&Bound) -> Bound) -> Self {
        if self.is_known() { Self::tightest(self.options().iter().map(change)) } else { self.clone() }
    }

    fn combine(&self, other: &Self, combine: fn(&Bound, &Bound) -> Bound) -> Self {
        match (self, other) {
            (Self::Known(mine), Self::Known(theirs)) => {
                Self::tightest(mine.iter().flat_map(|left| theirs.iter().map(move |right| combine(left, right))))
            }
            (Self::Known(_), unknown) | (unknown, _) => unknown.clone(),
        }
    }

    pub fn plus(&self, other: &Self) -> Self {
        self.combine(other, Bound::plus)
    }

    pub fn times(&self, other: &Self) -> Self {
        self.combine(other, Bound::times)
    }

    /// Both bounds hold.
    pub fn and(&self, other: &Self) -> Self {
        if other.is_known() {
            Self::tightest(self.options().iter().chain(other.options()).cloned())
        } else {
            self.clone()
        }
    }

    pub fn sum(parts: impl IntoIterator<Item = Self>) -> Self {
        parts.into_iter().fold(Self::constant(), |all, part| all.plus(&part))
    }
}
