//! Builds strings that match a JavaScript regex. Assertions are passed over, so now and then one does not.

use super::random::Random;
use crate::base::regex::Characters;
use crate::base::regex::syntax::{self, Tree};

/// What a class is sampled from, together with the characters that it names itself.
const OTHERS: &str = "\t\né\u{a0}ß中";
const MAX_LENGTH: usize = 1 << 16;
/// Repeats of nothing within each other take time without adding length.
const MAX_STEPS: usize = 16 * MAX_LENGTH;

pub struct Pattern(Node);

enum Node {
    /// Any one of these characters. There are none for an assertion.
    Characters(Vec<char>),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    Group(usize, Box<Node>),
    Backreference(usize),
    Repeat(Box<Node>, usize, usize),
}

/// How a string is to be built.
pub struct Style<'a> {
    /// How often each unbounded repeat goes round, at most.
    pub repeats: usize,
    /// The characters to use where a class allows them, so that runs and ties come up.
    pub favourites: &'a [char],
    /// The length at which the outermost repeat stops, in place of a random count.
    pub length: Option<usize>,
}

impl Pattern {
    pub fn new(source: &str) -> Self {
        let tree = Tree::parse_lenient(source, "").or_else(|_| Tree::parse(source, ""));
        Self(tree.map_or(Node::Sequence(Vec::new()), |tree| Node::of(&tree.root)))
    }

    pub fn sample(&self, random: &mut Random, style: &Style) -> String {
        let mut builder =
            Builder { random, style, length: style.length, out: String::new(), groups: Vec::new(), steps: 0 };
        builder.add(&self.0);
        builder.out
    }

    /// For each long repeat, a short text that leads up to it and one turn of it.
    pub fn repeats(&self) -> Vec<(String, String)> {
        fn walk(node: &Node, text: &mut String, found: &mut Vec<(String, String)>) {
            match node {
                Node::Characters(members) => text.extend(members.first()),
                Node::Sequence(parts) => parts.iter().for_each(|part| walk(part, text, found)),
                Node::Choice(options) => {
                    options.iter().skip(1).for_each(|option| walk(option, &mut text.clone(), found));
                    options.iter().take(1).for_each(|option| walk(option, text, found));
                }
                Node::Group(_, inner) => walk(inner, text, found),
                Node::Backreference(_) => {}
                Node::Repeat(inner, least, most) => {
                    let mut longer = text.clone();
                    walk(inner, &mut longer, found);
                    let turn = longer.split_off(text.len());
                    found.extend((*most > 16).then(|| (longer, turn.clone())));
                    *text += &turn.repeat((*least).min(if turn.len() < 64 { 16 } else { 1 }));
                }
            }
        }
        let mut found = Vec::new();
        walk(&self.0, &mut String::new(), &mut found);
        found
    }

    /// The characters of each class.
    pub fn classes(&self) -> Vec<&[char]> {
        fn collect<'a>(node: &'a Node, classes: &mut Vec<&'a [char]>) {
            match node {
                Node::Characters(members) if !members.is_empty() => classes.push(members),
                Node::Sequence(parts) | Node::Choice(parts) => parts.iter().for_each(|part| collect(part, classes)),
                Node::Group(_, inner) | Node::Repeat(inner, ..) => collect(inner, classes),
                _ => {}
            }
        }
        let mut classes = Vec::new();
        collect(&self.0, &mut classes);
        classes
    }
}

struct Builder<'a> {
    random: &'a mut Random,
    style: &'a Style<'a>,
    length: Option<usize>,
    out: String,
    groups: Vec<(usize, String)>,
    steps: usize,
}

impl Builder<'_> {
    fn add(&mut self, node: &Node) {
        self.steps += 1;
        match node {
            Node::Characters(members) => {
                let favourite =
                    (0..4).filter_map(|_| self.random.pick(self.style.favourites)).find(|it| members.contains(it));
                let is_strict = self.style.length.is_some();
                let fallback = || members.iter().find(|it| self.style.favourites.contains(it)).or(members.first());
                match favourite {
                    Some(favourite) if is_strict || !self.random.one_in(8) => self.out.push(*favourite),
                    None if is_strict && self.style.favourites.len() < 3 => self.out.extend(fallback()),
                    _ => self.out.extend(self.random.pick(members)),
                }
            }
            Node::Sequence(parts) => parts.iter().for_each(|part| self.add(part)),
            Node::Choice(options) => self.random.pick(options).into_iter().for_each(|option| self.add(option)),
            Node::Group(number, inner) => {
                let start = self.out.len();
                self.add(inner);
                self.groups.push((*number, self.out[start..].to_owned()));
            }
            Node::Backreference(number) => {
                self.out.extend(self.groups.iter().rfind(|it| it.0 == *number).map(|it| it.1.as_str()))
            }
            Node::Repeat(inner, least, most) => {
                let goal = if *most > 16 { self.length.take() } else { None };
                let count = match goal {
                    Some(length) => least + 2 * length,
                    None if *most < 100 && self.random.one_in(12) => *most,
                    None => least + self.random.below(self.style.repeats + 1),
                };
                for done in 0..count.min(*most).min(MAX_LENGTH) {
                    if self.out.len() > MAX_LENGTH
                        || self.steps > MAX_STEPS
                        || (done >= *least && goal.is_some_and(|goal| self.out.len() >= goal))
                    {
                        break;
                    }
                    self.add(inner);
                }
            }
        }
    }
}

impl Node {
    fn of(node: &syntax::Node) -> Self {
        let parts = || node.children().iter().map(Self::of).collect();
        match node {
            syntax::Node::Set(set) => Self::Characters(members(set)),
            syntax::Node::Sequence(_) => Self::Sequence(parts()),
            syntax::Node::Choice(_) => Self::Choice(parts()),
            syntax::Node::Group(number, inner) => Self::Group(*number, Box::new(Self::of(inner))),
            syntax::Node::Backreference { group, .. } => Self::Backreference(*group),
            syntax::Node::Edge(_) | syntax::Node::Around { .. } => Self::Characters(Vec::new()),
            syntax::Node::Repeat(repeat) => {
                let (least, most) =
                    (MAX_LENGTH.min(repeat.min as usize), repeat.max.map_or(usize::MAX, |it| it as usize));
                Self::Repeat(Box::new(Self::of(&repeat.inner)), least, most)
            }
        }
    }
}

/// Some characters of a set, the plainest first.
fn members(set: &Characters) -> Vec<char> {
    const MOST_NAMED: usize = 32;
    let plain = || ('a'..='~').chain(' '..'a').chain(OTHERS.chars());
    // The ends of its ranges are what a class names, unless they come from `\s` or from a negation.
    let has_spaces = set.union(&Characters::spaces()) == *set;
    let own = if has_spaces { set.intersection(&Characters::spaces().complement()) } else { set.clone() };
    let ends = own.ranges().iter().filter(|_| !set.contains(char::MAX.into())).flat_map(|&(low, high)| [low, high]);
    let mut named: Vec<char> =
        ends.filter_map(char::from_u32).filter(|it| !plain().any(|known| known == *it)).take(MOST_NAMED).collect();
    named.dedup();
    plain().filter(|character| set.contains((*character).into())).chain(named).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn samples_match_their_pattern() {
        for source in
            [r"#[0-9a-f]{6}", r"(ab|c)+\.\d?", r"^(\w)\1{2,}$", r"[^\s\]]*[\u0400-\u04ff]", r"(?:x(?<n>y))?\/"]
        {
            let (pattern, whole) = (Pattern::new(source), regress::Regex::new(&format!("^(?:{source})$")).unwrap());
            for seed in 0..50 {
                let text = pattern.sample(&mut Random(seed), &Style { repeats: 3, favourites: &['a'], length: None });
                assert!(whole.find(&text).is_some(), "{source}: {text:?}");
            }
        }
    }
}
