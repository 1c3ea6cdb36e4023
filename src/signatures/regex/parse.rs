//! JavaScript's regex syntax to a tree. The text is known to be valid, and `^` and `$` speak of lines.

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind, Look};

pub enum Node {
    Set(ClassUnicode),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    Repeat(Box<Repeat>),
    Group(usize, Box<Node>),
    Edge(Look),
    Around { is_behind: bool, is_negated: bool, inner: Box<Node> },
    Backreference { group: usize, ignores_case: bool },
}

pub struct Repeat {
    pub inner: Node,
    pub min: u32,
    pub max: Option<u32>,
    pub is_greedy: bool,
}

/// The tree, and how many groups it has. The error names what is not supported.
pub fn parse(source: &str) -> Result<(Node, usize), String> {
    let mut parser =
        Parser { rest: source, names: Vec::new(), ignores_case: false, dot_is_all: false, highest_reference: 0 };
    let node = parser.choice()?;
    match parser.highest_reference {
        group if group > parser.names.len() => Err(format!("`\\{group}` refers to no group")),
        _ => Ok((node, parser.names.len())),
    }
}

struct Parser<'a> {
    rest: &'a str,
    /// The name of each group so far, or nothing.
    names: Vec<&'a str>,
    ignores_case: bool,
    dot_is_all: bool,
    highest_reference: usize,
}

fn set(ranges: &[(char, char)]) -> ClassUnicode {
    ClassUnicode::new(ranges.iter().map(|&(low, high)| ClassUnicodeRange::new(low, high)))
}

fn single(character: char) -> ClassUnicode {
    set(&[(character, character)])
}

fn only(class: &ClassUnicode) -> Option<char> {
    if let [range] = class.ranges() { Some(range.start()).filter(|start| *start == range.end()) } else { None }
}

fn negated(mut class: ClassUnicode, is_negated: bool) -> ClassUnicode {
    if is_negated {
        class.negate();
    }
    class
}

impl<'a> Parser<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn next(&mut self) -> Result<char, String> {
        let character = self.rest.chars().next().ok_or("it ends too soon")?;
        self.rest = &self.rest[character.len_utf8()..];
        Ok(character)
    }

    fn until(&mut self, end: char) -> &'a str {
        let (taken, rest) = self.rest.split_once(end).unwrap_or((self.rest, ""));
        self.rest = rest;
        taken
    }

    fn choice(&mut self) -> Result<Node, String> {
        let mut options = vec![self.sequence()?];
        while self.eat("|") {
            options.push(self.sequence()?);
        }
        Ok(if options.len() == 1 { options.remove(0) } else { Node::Choice(options) })
    }

    fn sequence(&mut self) -> Result<Node, String> {
        let mut parts = Vec::new();
        while !self.rest.is_empty() && !self.rest.starts_with(['|', ')']) {
            let inner = self.atom()?;
            parts.push(match self.bounds() {
                Some((min, max)) => Node::Repeat(Box::new(Repeat { inner, min, max, is_greedy: !self.eat("?") })),
                None => inner,
            });
        }
        Ok(Node::Sequence(parts))
    }

    fn bounds(&mut self) -> Option<(u32, Option<u32>)> {
        if let Some((_, min, max)) =
            [("*", 0, None), ("+", 1, None), ("?", 0, Some(1))].into_iter().find(|it| self.eat(it.0))
        {
            return Some((min, max));
        }
        let (written, rest) = self.rest.strip_prefix('{')?.split_once('}')?;
        let number = |text: &str| {
            (!text.is_empty() && text.bytes().all(|it| it.is_ascii_digit())).then(|| text.parse().unwrap_or(u32::MAX))
        };
        let (min, max) = written.split_once(',').unwrap_or((written, written));
        let bounds = (number(min)?, if max.is_empty() { None } else { Some(number(max)?) });
        self.rest = rest;
        Some(bounds)
    }

    fn cased(&self, mut class: ClassUnicode) -> ClassUnicode {
        if self.ignores_case {
            class.case_fold_simple();
        }
        class
    }

    fn atom(&mut self) -> Result<Node, String> {
        Ok(match self.next()? {
            '^' => Node::Edge(Look::StartCRLF),
            '$' => Node::Edge(Look::EndCRLF),
            '.' if self.dot_is_all => Node::Set(negated(set(&[]), true)),
            '.' => Node::Set(negated(set(&[('\n', '\n'), ('\r', '\r'), ('\u{2028}', '\u{2029}')]), true)),
            '(' => self.group()?,
            '[' => Node::Set(self.class()?),
            '\\' if self.eat("b") => Node::Edge(Look::WordAscii),
            '\\' if self.eat("B") => Node::Edge(Look::WordAsciiNegate),
            '\\' if self.eat("k<") => {
                let name = self.until('>');
                let earlier = self.names.iter().rposition(|own| *own == name);
                let group = earlier.ok_or_else(|| format!("`\\k<{name}>` refers to no earlier group"))? + 1;
                Node::Backreference { group, ignores_case: self.ignores_case }
            }
            '\\' if self.rest.starts_with(|digit| ('1'..='9').contains(&digit)) => {
                let (digits, rest) = self.rest.split_at(self.rest.bytes().take_while(u8::is_ascii_digit).count());
                let group = digits.parse().unwrap_or(usize::MAX);
                (self.rest, self.highest_reference) = (rest, self.highest_reference.max(group));
                Node::Backreference { group, ignores_case: self.ignores_case }
            }
            '\\' => Node::Set(self.escape().map(|class| self.cased(class))?),
            other => Node::Set(self.cased(single(other))),
        })
    }

    fn group(&mut self) -> Result<Node, String> {
        let arounds = [("?=", false, false), ("?!", false, true), ("?<=", true, false), ("?<!", true, true)];
        let node = if let Some((_, is_behind, is_negated)) = arounds.into_iter().find(|it| self.eat(it.0)) {
            Node::Around { is_behind, is_negated, inner: Box::new(self.choice()?) }
        } else if !self.rest.starts_with("?<") && self.eat("?") {
            let outer = (self.ignores_case, self.dot_is_all);
            let flags = self.until(':');
            let (on, off) = flags.split_once('-').unwrap_or((flags, ""));
            let switched = |was: bool, flag: char| (was || on.contains(flag)) && !off.contains(flag);
            (self.ignores_case, self.dot_is_all) = (switched(outer.0, 'i'), switched(outer.1, 's'));
            let inner = self.choice()?;
            (self.ignores_case, self.dot_is_all) = outer;
            inner
        } else {
            let name = if self.eat("?<") { self.until('>') } else { "" };
            self.names.push(name);
            Node::Group(self.names.len(), Box::new(self.choice()?))
        };
        self.next().map(|_| node)
    }

    fn class(&mut self) -> Result<ClassUnicode, String> {
        let (is_negated, mut all) = (self.eat("^"), set(&[]));
        while !self.eat("]") {
            let first = self.member()?;
            all.union(&first);
            if self.rest.starts_with('-') && !self.rest.starts_with("-]") && self.eat("-") {
                let last = self.member()?;
                all.union(&last);
                all.union(&only(&first).zip(only(&last)).map_or(single('-'), |range| set(&[range])));
            }
        }
        Ok(negated(self.cased(all), is_negated))
    }

    fn member(&mut self) -> Result<ClassUnicode, String> {
        match self.next()? {
            '\\' if self.eat("b") => Ok(single('\u{8}')),
            '\\' => self.escape(),
            other => Ok(single(other)),
        }
    }

    fn hex(&mut self, digits: usize) -> Option<u32> {
        let written = self.rest.get(..digits).filter(|text| text.bytes().all(|it| it.is_ascii_hexdigit()))?;
        self.rest = &self.rest[digits..];
        u32::from_str_radix(written, 16).ok()
    }

    fn escape(&mut self) -> Result<ClassUnicode, String> {
        const SPACES: [(char, char); 10] = [
            ('\t', '\r'),
            (' ', ' '),
            ('\u{a0}', '\u{a0}'),
            ('\u{1680}', '\u{1680}'),
            ('\u{2000}', '\u{200a}'),
            ('\u{2028}', '\u{2029}'),
            ('\u{202f}', '\u{202f}'),
            ('\u{205f}', '\u{205f}'),
            ('\u{3000}', '\u{3000}'),
            ('\u{feff}', '\u{feff}'),
        ];
        let letter = self.next()?;
        let class = match letter {
            'd' | 'D' => set(&[('0', '9')]),
            'w' | 'W' => set(&[('0', '9'), ('A', 'Z'), ('_', '_'), ('a', 'z')]),
            's' | 'S' => set(&SPACES),
            'p' | 'P' if self.eat("{") => {
                let property = format!("\\p{{{}}}", self.until('}'));
                match regex_syntax::parse(&property).map(|hir| hir.into_kind()) {
                    Ok(HirKind::Class(Class::Unicode(class))) => class,
                    _ => return Err(format!("`{property}` is not a known property")),
                }
            }
            _ => return self.character(letter).map(single),
        };
        Ok(negated(class, letter.is_ascii_uppercase()))
    }

    fn character(&mut self, letter: char) -> Result<char, String> {
        let code = match letter {
            't' => Some(9),
            'n' => Some(10),
            'v' => Some(11),
            'f' => Some(12),
            'r' => Some(13),
            '0'..='7' => {
                let (more, rest) =
                    self.rest.split_at(self.rest.bytes().take(2).take_while(|it| (b'0'..=b'7').contains(it)).count());
                self.rest = rest;
                u32::from_str_radix(&format!("{letter}{more}"), 8).ok()
            }
            'c' if self.rest.starts_with(|next: char| next.is_ascii_alphabetic()) => Some(self.next()? as u32 % 32),
            'x' => self.hex(2),
            'u' if self.eat("{") => u32::from_str_radix(self.until('}'), 16).ok(),
            'u' => match self.hex(4) {
                Some(high @ 0xd800..0xdc00) if self.eat("\\u") => {
                    self.hex(4).and_then(|low| Some(0x10000 + ((high - 0xd800) << 10) + low.checked_sub(0xdc00)?))
                }
                other => other,
            },
            _ => None,
        };
        code.map_or(Some(letter), char::from_u32).ok_or_else(|| "half of a surrogate pair can match nothing".into())
    }
}
