//! Builds strings that match a JavaScript regex. Assertions are passed over, so now and then one does not.

use super::random::Random;

/// What a class is sampled from, together with the characters that it names itself.
const OTHERS: &str = "\t\né\u{a0}ß中";
const MAX_NESTING: usize = 50;
const MAX_LENGTH: usize = 1 << 16;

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
        Self(Reader { rest: source, groups: 0 }.choice(0))
    }

    pub fn sample(&self, random: &mut Random, style: &Style) -> String {
        let mut builder = Builder { random, style, length: style.length, out: String::new(), groups: Vec::new() };
        builder.add(&self.0);
        builder.out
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
}

impl Builder<'_> {
    fn add(&mut self, node: &Node) {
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

struct Reader<'a> {
    rest: &'a str,
    groups: usize,
}

impl<'a> Reader<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.ceil_char_boundary(bytes));
        self.rest = rest;
        taken
    }

    fn choice(&mut self, depth: usize) -> Node {
        let mut options = Vec::new();
        loop {
            let mut parts = Vec::new();
            while !self.rest.is_empty() && !self.rest.starts_with(['|', ')']) {
                let atom = self.atom(depth);
                parts.push(self.repeated(atom));
            }
            options.push(Node::Sequence(parts));
            if !self.eat("|") {
                return Node::Choice(options);
            }
        }
    }

    fn repeated(&mut self, atom: Node) -> Node {
        let counted = self.rest.strip_prefix('{').and_then(|rest| {
            let inner = rest.split_once('}')?.0;
            let (least, most) = inner.split_once(',').unwrap_or((inner, inner));
            Some((inner.len() + 2, least.parse().ok()?, if most.is_empty() { usize::MAX } else { most.parse().ok()? }))
        });
        let (width, least, most) = match (self.rest.chars().next(), counted) {
            (Some('*'), _) => (1, 0, usize::MAX),
            (Some('+'), _) => (1, 1, usize::MAX),
            (Some('?'), _) => (1, 0, 1),
            (_, Some(counted)) => counted,
            _ => return atom,
        };
        self.take(width);
        self.eat("?");
        Node::Repeat(Box::new(atom), least.min(MAX_LENGTH), most)
    }

    fn atom(&mut self, depth: usize) -> Node {
        let nothing = Node::Characters(Vec::new());
        if depth < MAX_NESTING && self.eat("(") {
            let is_assertion = ["?=", "?!", "?<=", "?<!"].iter().any(|mark| self.eat(mark));
            let captures = !is_assertion && !self.eat("?:");
            if self.eat("?<") {
                self.take(self.rest.find('>').map_or(0, |at| at + 1));
            }
            self.groups += usize::from(captures);
            let number = if captures { self.groups } else { 0 };
            let inner = self.choice(depth + 1);
            self.eat(")");
            return if is_assertion { nothing } else { Node::Group(number, Box::new(inner)) };
        }
        let width = match self.rest.as_bytes() {
            [b'\\', digit @ b'1'..=b'9', ..] => {
                self.take(2);
                return Node::Backreference(usize::from(digit - b'0'));
            }
            [b'\\', b'u', ..] => 6,
            [b'\\', b'x', ..] => 4,
            [b'\\', ..] => 2,
            [b'[', inner @ ..] => {
                let mut at = 0;
                while inner.get(at).is_some_and(|byte| *byte != b']') {
                    at += if inner[at] == b'\\' { 2 } else { 1 };
                }
                at + 2
            }
            _ => 1,
        };
        match self.take(width) {
            "^" | "$" | "\\b" | "\\B" => nothing,
            atom if atom.chars().count() == 1 && atom != "." => Node::Characters(atom.chars().collect()),
            atom => Node::Characters(members(atom)),
        }
    }
}

/// The characters that a class or an escape matches, found by trying them.
fn members(atom: &str) -> Vec<char> {
    let Ok(regex) = regress::Regex::new(atom) else { return Vec::new() };
    let escaped = |mark: &'static str, digits: usize| {
        atom.split(mark)
            .skip(1)
            .filter_map(move |rest| char::from_u32(u32::from_str_radix(rest.get(..digits)?, 16).ok()?))
    };
    let named = atom.chars().filter(|it| !it.is_ascii()).chain(escaped("\\u", 4)).chain(escaped("\\x", 2));
    let tried =
        ('a'..='~').chain(' '..'a').chain(OTHERS.chars()).chain(atom.contains("\\r").then_some('\r')).chain(named);
    tried.filter(|character| regex.find(character.encode_utf8(&mut [0; 4])).is_some()).collect()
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
