//! JavaScript's regular expressions: their syntax, their cost, and the part of them that proofs can reason about.

mod automaton;
mod backtracking;
mod ranges;
mod steps;
pub mod syntax;
mod unicode;

pub use self::backtracking::MatchTime;
pub use self::ranges::{Characters, Units};
pub use self::steps::Matcher;
use self::syntax::{Edge, Node, Tree};

const LONGEST_SOURCE: usize = 2000;
/// Proofs and samples spell a repeat out, and one within another multiplies.
const MOST_REPEATS: u32 = 1000;
const MOST_NESTED_REPEATS: u32 = 100_000;

/// A regex over UTF-16 code units, for which only what it matches counts, and not how.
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
    /// `None` for what is not modelled: word boundaries, the ends of lines, look-behind, code points, and `y`.
    pub fn parse(source: &str, flags: &str) -> Option<Self> {
        let tree =
            Tree::parse(source, flags).ok().filter(|_| source.len() <= LONGEST_SOURCE && !flags.contains('y'))?;
        Self::of(&tree.root, flags.contains(['u', 'v']), 1, &mut 0)
    }

    /// `copies` is how often the repeats around the node ask for it, and `groups` counts those that have begun.
    fn of(node: &Node, has_code_points: bool, copies: u32, groups: &mut usize) -> Option<Self> {
        if let Node::Group(number, _) = node {
            *groups = *number;
        }
        let count = if let Node::Repeat(repeat) = node { repeat.max.unwrap_or(repeat.min).max(1) } else { 1 };
        let copies =
            Some(copies.saturating_mul(count)).filter(|all| count <= MOST_REPEATS && *all <= MOST_NESTED_REPEATS)?;
        let parts = node.children().iter().map(|part| Self::of(part, has_code_points, copies, groups));
        let mut parts: Vec<Self> = parts.collect::<Option<_>>()?;
        // With `u`, a surrogate pair is matched as one.
        let may_be_pair = |&(low, high): &(u32, u32)| {
            high > 0xffff || (low <= unicode::SURROGATES.1 && high >= unicode::SURROGATES.0)
        };
        Some(match node {
            Node::Set(set) if has_code_points && set.ranges().iter().any(may_be_pair) => return None,
            Node::Set(set) => Self::Unit(set.units()),
            Node::Sequence(_) => Self::Sequence(parts),
            Node::Choice(options) if options.len() == 1 => parts.pop()?,
            Node::Choice(_) => Self::Choice(parts),
            Node::Repeat(repeat) => Self::Repeat { body: parts.pop()?.into(), min: repeat.min, max: repeat.max },
            Node::Group(number, _) => Self::Group(*number, parts.pop()?.into()),
            Node::Edge(Edge::TextStart) => Self::Start,
            Node::Edge(Edge::TextEnd) => Self::End,
            Node::Around { is_behind: false, is_negated, .. } => {
                Self::Ahead { body: parts.pop()?.into(), negated: *is_negated }
            }
            Node::Backreference { group, ignores_case: false } if group <= groups => Self::BackReference(*group),
            Node::Edge(_) | Node::Around { .. } | Node::Backreference { .. } => return None,
        })
    }

    pub fn literal(text: &[u16]) -> Self {
        Self::Sequence(text.iter().map(|unit| Self::Unit(Units::one(*unit))).collect())
    }

    pub fn whole(self) -> Self {
        Self::Sequence(vec![Self::Start, self, Self::End])
    }

    pub fn children(&self) -> &[Pattern] {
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
