//! Regular expressions as data, over UTF-16 code units.

mod backtracking;
mod language;
mod parse;

pub use self::language::{Language, Languages};

/// Sorted, separate ranges of code units, with both ends included.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Units(Vec<(u16, u16)>);

impl Units {
    pub fn new(ranges: impl IntoIterator<Item = (u16, u16)>) -> Self {
        let mut sorted: Vec<_> = ranges.into_iter().filter(|(low, high)| low <= high).collect();
        sorted.sort_unstable();
        let mut merged: Vec<(u16, u16)> = Vec::new();
        for (low, high) in sorted {
            match merged.last_mut() {
                Some(last) if low <= last.1.saturating_add(1) => last.1 = last.1.max(high),
                _ => merged.push((low, high)),
            }
        }
        Self(merged)
    }

    pub fn all() -> Self {
        Self(vec![(0, u16::MAX)])
    }

    pub fn one(unit: u16) -> Self {
        Self(vec![(unit, unit)])
    }

    /// What `\s` matches and `trim` removes.
    pub fn spaces() -> Self {
        let singles = [0x20, 0xa0, 0x1680, 0x202f, 0x205f, 0x3000, 0xfeff].map(|unit| (unit, unit));
        Self::new(singles.into_iter().chain([(9, 13), (0x2000, 0x200a), (0x2028, 0x2029)]))
    }

    pub fn ranges(&self) -> &[(u16, u16)] {
        &self.0
    }

    pub fn contains(&self, unit: u16) -> bool {
        self.0.iter().any(|(low, high)| (*low..=*high).contains(&unit))
    }

    pub fn union(&self, other: &Self) -> Self {
        Self::new(self.0.iter().chain(&other.0).copied())
    }

    pub fn complement(&self) -> Self {
        let (mut gaps, mut next) = (Vec::new(), Some(0));
        for &(low, high) in &self.0 {
            gaps.extend(next.zip(low.checked_sub(1)));
            next = high.checked_add(1);
        }
        Self::new(gaps.into_iter().chain(next.map(|next| (next, u16::MAX))))
    }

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

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Pattern {
    Unit(Units),
    Sequence(Vec<Pattern>),
    Choice(Vec<Pattern>),
    Repeat { body: Box<Pattern>, min: u32, max: Option<u32> },
    Group(usize, Box<Pattern>),
    BackReference(usize),
    Start,
    End,
    Ahead { body: Box<Pattern>, negated: bool },
}

impl Pattern {
    /// `None` for what is not modelled: word boundaries, look-behind, properties, and some flags.
    pub fn parse(source: &str, flags: &str) -> Option<Self> {
        parse::parse(source, flags)
    }

    pub fn literal(text: &[u16]) -> Self {
        Self::Sequence(text.iter().map(|unit| Self::Unit(Units::one(*unit))).collect())
    }

    pub fn whole(self) -> Self {
        Self::Sequence(vec![Self::Start, self, Self::End])
    }

    fn children(&self) -> &[Pattern] {
        match self {
            Self::Sequence(parts) | Self::Choice(parts) => parts,
            Self::Repeat { body, .. } | Self::Group(_, body) | Self::Ahead { body, .. } => std::slice::from_ref(body),
            _ => &[],
        }
    }

    /// Every set of units that the pattern mentions.
    pub fn classes(&self) -> Vec<&Units> {
        match self {
            Self::Unit(units) => vec![units],
            _ => self.children().iter().flat_map(Self::classes).collect(),
        }
    }

    /// The least and the greatest length of a match.
    pub fn lengths(&self) -> (f64, f64) {
        let parts = self.children().iter().map(Self::lengths);
        match self {
            Self::Unit(_) => (1.0, 1.0),
            Self::BackReference(_) => (0.0, f64::INFINITY),
            Self::Start | Self::End | Self::Ahead { .. } => (0.0, 0.0),
            Self::Choice(_) => parts.fold((f64::INFINITY, 0.0), |all, part| (all.0.min(part.0), all.1.max(part.1))),
            Self::Sequence(_) | Self::Group(..) => parts.fold((0.0, 0.0), |all, part| (all.0 + part.0, all.1 + part.1)),
            Self::Repeat { body, min, max } => {
                let (least, most) = body.lengths();
                (least * f64::from(*min), max.map_or(f64::INFINITY, |max| (most * f64::from(max)).max(0.0)))
            }
        }
    }

    /// A string that probably matches. `draw(n)` gives a number below `n`.
    pub fn sample(&self, draw: &mut dyn FnMut(usize) -> usize) -> Vec<u16> {
        let mut text = Vec::new();
        self.write_sample(draw, &mut text, &mut Vec::new());
        text
    }

    fn write_sample(
        &self,
        draw: &mut dyn FnMut(usize) -> usize,
        text: &mut Vec<u16>,
        groups: &mut Vec<(usize, Vec<u16>)>,
    ) {
        const LONGEST: usize = 4096;
        match self {
            _ if text.len() > LONGEST => {}
            Self::Unit(units) => {
                let samples = units.samples();
                text.extend(samples.get(draw(samples.len().max(1))));
            }
            Self::Sequence(parts) => parts.iter().for_each(|part| part.write_sample(draw, text, groups)),
            Self::Choice(parts) => parts[draw(parts.len())].write_sample(draw, text, groups),
            Self::Repeat { body, min, max } => {
                let most = max.unwrap_or(min + 5).max(*min);
                (0..*min as usize + draw((most - min) as usize + 1))
                    .for_each(|_| body.write_sample(draw, text, groups));
            }
            Self::Group(number, body) => {
                let start = text.len();
                body.write_sample(draw, text, groups);
                groups.push((*number, text[start..].to_vec()));
            }
            Self::BackReference(number) => {
                text.extend(groups.iter().rfind(|group| group.0 == *number).iter().flat_map(|group| &group.1))
            }
            Self::Start | Self::End | Self::Ahead { .. } => {}
        }
    }

    /// A form that `test` cannot tell from this one, so that `(.)\1\1` and `(.)\1{2,}` become equal.
    pub fn normalised(&self) -> Self {
        let Self::Sequence(parts) = self else { return self.clone() };
        let mut flat = Vec::new();
        for (at, part) in parts.iter().enumerate() {
            match part {
                Self::Repeat { body, min: min @ ..=16, max }
                    if matches!(**body, Self::Unit(_) | Self::BackReference(_))
                        && (*max == Some(*min) || at + 1 == parts.len()) =>
                {
                    flat.extend((0..*min).map(|_| (**body).clone()));
                }
                _ => flat.push(part.clone()),
            }
        }
        Self::Sequence(flat)
    }
}
