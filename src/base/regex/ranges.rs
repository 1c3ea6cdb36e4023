//! Sets of characters, as ranges.

/// A number that stands for a character.
pub trait Code: Copy + Ord + Into<u32> + TryFrom<u32> + From<u16> {
    const LAST: Self;
}

impl Code for u16 {
    const LAST: Self = u16::MAX;
}

impl Code for u32 {
    const LAST: Self = char::MAX as u32;
}

/// Sorted, separate ranges, with both ends included.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Ranges<T>(Vec<(T, T)>);

/// UTF-16 code units.
pub type Units = Ranges<u16>;
/// Code points, lone surrogates included.
pub type Characters = Ranges<u32>;

impl<T: Code> Ranges<T> {
    pub fn new(ranges: impl IntoIterator<Item = (T, T)>) -> Self {
        let mut sorted: Vec<_> = ranges.into_iter().filter(|(low, high)| low <= high).collect();
        sorted.sort_unstable();
        let mut merged: Vec<(T, T)> = Vec::new();
        for (low, high) in sorted {
            match merged.last_mut() {
                Some(last) if low.into() <= last.1.into() + 1 => last.1 = last.1.max(high),
                _ => merged.push((low, high)),
            }
        }
        Self(merged)
    }

    fn of_units(ranges: &[(u16, u16)]) -> Self {
        Self::new(ranges.iter().map(|&(low, high)| (low.into(), high.into())))
    }

    pub fn all() -> Self {
        Self(vec![(0.into(), T::LAST)])
    }

    pub fn one(code: T) -> Self {
        Self(vec![(code, code)])
    }

    /// What `\s` matches and `trim` removes.
    pub fn spaces() -> Self {
        let singles = [0x20, 0xa0, 0x1680, 0x202f, 0x205f, 0x3000, 0xfeff].map(|unit| (unit, unit));
        Self::of_units(&singles).union(&Self::of_units(&[(9, 13), (0x2000, 0x200a), (0x2028, 0x2029)]))
    }

    pub fn digits() -> Self {
        Self::of_units(&[(48, 57)])
    }

    /// What `\w` matches.
    pub fn word() -> Self {
        Self::of_units(&[(48, 57), (65, 90), (95, 95), (97, 122)])
    }

    pub fn line_breaks() -> Self {
        Self::of_units(&[(10, 10), (13, 13), (0x2028, 0x2029)])
    }

    pub fn ranges(&self) -> &[(T, T)] {
        &self.0
    }

    pub fn contains(&self, code: T) -> bool {
        self.0.get(self.0.partition_point(|(_, high)| *high < code)).is_some_and(|(low, _)| *low <= code)
    }

    /// Its member, if it has exactly one.
    pub fn only(&self) -> Option<T> {
        if let [(low, high)] = self.0[..] { (low == high).then_some(low) } else { None }
    }

    pub fn union(&self, other: &Self) -> Self {
        Self::new(self.0.iter().chain(&other.0).copied())
    }

    pub fn intersection(&self, other: &Self) -> Self {
        self.complement().union(&other.complement()).complement()
    }

    pub fn complement(&self) -> Self {
        let code = |number: Option<u32>| T::try_from(number?).ok();
        let (mut gaps, mut next) = (Vec::new(), code(Some(0)));
        for &(low, high) in &self.0 {
            gaps.extend(next.zip(code(low.into().checked_sub(1))));
            next = code(Some(high.into() + 1));
        }
        Self::new(gaps.into_iter().chain(next.map(|next| (next, T::LAST))))
    }
}

impl Characters {
    /// Its members that are one code unit.
    pub fn units(&self) -> Units {
        let unit = |code: u32| u16::try_from(code).ok();
        Units::new(self.0.iter().filter_map(|&(low, high)| Some((unit(low)?, unit(high).unwrap_or(u16::MAX)))))
    }
}

impl Units {
    /// Members that read well in a report, the plainest first.
    pub fn samples(&self) -> Vec<u16> {
        let plain = "abcABC123 -_!".encode_utf16().filter(|unit| self.contains(*unit));
        let edges = self.0.iter().flat_map(|&(low, high)| [low, high, low.max(33).min(high)]);
        let mut samples: Vec<u16> = plain.chain(edges).collect();
        samples.sort_by_key(|unit| (!(32..127).contains(unit), (0xd800..0xe000).contains(unit)));
        let mut seen = Vec::new();
        samples.retain(|unit| !seen.contains(unit) && (seen.push(*unit), true).1);
        samples
    }
}
