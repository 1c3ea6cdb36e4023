//! JavaScript's regex syntax to a [`Pattern`]. Anything doubtful is refused.

use super::{Pattern, Units};

const LONGEST: usize = 2000;
const MOST_REPEATS: u32 = 1000;

pub fn parse(source: &str, flags: &str) -> Option<Pattern> {
    let has = |flag| flags.contains(flag);
    let unicode = has('u') || has('v');
    if source.len() > LONGEST || has('y') || has('v') || (unicode && has('i')) {
        return None;
    }
    let units: Vec<u16> = source.encode_utf16().collect();
    let mut parser = Parser { rest: &units, groups: 0, ignore_case: has('i'), dot_all: has('s'), multiline: has('m') };
    let pattern = parser.choice().filter(|_| parser.rest.is_empty())?;
    // With `u`, a class that holds surrogates matches pairs as one.
    let splits_pairs = |units: &&Units| units.ranges().iter().any(|&(low, high)| low < 0xe000 && high >= 0xd800);
    (!unicode || !pattern.classes().iter().any(splits_pairs)).then_some(pattern)
}

struct Parser<'a> {
    rest: &'a [u16],
    groups: usize,
    ignore_case: bool,
    dot_all: bool,
    multiline: bool,
}

impl Parser<'_> {
    fn peek(&self) -> Option<char> {
        self.rest.first().map(|unit| char::from_u32((*unit).into()).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    fn next(&mut self) -> Option<(u16, char)> {
        let next = (*self.rest.first()?, self.peek()?);
        self.rest = &self.rest[1..];
        Some(next)
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.rest.len() >= text.len() && text.encode_utf16().eq(self.rest[..text.len()].iter().copied());
        self.rest = &self.rest[if found { text.len() } else { 0 }..];
        found
    }

    fn choice(&mut self) -> Option<Pattern> {
        let mut options = vec![self.sequence()?];
        while self.eat("|") {
            options.push(self.sequence()?);
        }
        if options.len() == 1 { options.pop() } else { Some(Pattern::Choice(options)) }
    }

    fn sequence(&mut self) -> Option<Pattern> {
        let mut parts = Vec::new();
        while !matches!(self.peek(), None | Some('|' | ')')) {
            let atom = self.atom()?;
            parts.push(self.repeated(atom)?);
        }
        Some(Pattern::Sequence(parts))
    }

    fn repeated(&mut self, body: Pattern) -> Option<Pattern> {
        let (min, max) = if self.eat("*") {
            (0, None)
        } else if self.eat("+") {
            (1, None)
        } else if self.eat("?") {
            (0, Some(1))
        } else if self.eat("{") {
            let min = self.number(10, 6)?;
            let max = if self.eat(",") { self.number(10, 6) } else { Some(min) };
            (self.eat("}") && max.unwrap_or(min) <= MOST_REPEATS && min <= max.unwrap_or(min)).then_some((min, max))?
        } else {
            return Some(body);
        };
        self.eat("?");
        Some(Pattern::Repeat { body: Box::new(body), min, max })
    }

    fn number(&mut self, radix: u32, most_digits: usize) -> Option<u32> {
        let mut number = None;
        for _ in 0..most_digits {
            let Some(digit) = self.peek().and_then(|next| next.to_digit(radix)) else { break };
            number = Some(number.unwrap_or(0) * radix + digit);
            self.next();
        }
        number
    }

    fn atom(&mut self) -> Option<Pattern> {
        let units = match self.next()? {
            (_, '^') => return (!self.multiline).then_some(Pattern::Start),
            (_, '$') => return (!self.multiline).then_some(Pattern::End),
            (_, '(') => return self.group(),
            (_, '[') => return self.class().map(Pattern::Unit),
            (_, '*' | '+' | '?' | '{') => return None,
            (_, '.') if self.dot_all => Units::all(),
            (_, '.') => Units::new([(10, 10), (13, 13), (0x2028, 0x2029)]).complement(),
            (_, '\\') if matches!(self.peek(), Some('1'..='9')) => {
                let number = self.number(10, 2)? as usize;
                return (number <= self.groups && !self.ignore_case).then_some(Pattern::BackReference(number));
            }
            (_, '\\') => self.escape()?,
            (unit, _) => self.folded(unit, unit)?,
        };
        Some(Pattern::Unit(units))
    }

    fn group(&mut self) -> Option<Pattern> {
        let negated = self.eat("?!");
        let pattern = if negated || self.eat("?=") {
            Pattern::Ahead { body: Box::new(self.choice()?), negated }
        } else if self.eat("?:") {
            self.choice()?
        } else {
            if self.eat("?<") {
                self.peek().filter(|first| first.is_alphabetic())?;
                while self.next()?.1 != '>' {}
            }
            self.groups += 1;
            Pattern::Group(self.groups, Box::new(self.choice()?))
        };
        self.eat(")").then_some(pattern)
    }

    fn class(&mut self) -> Option<Units> {
        let (negated, mut units) = (self.eat("^"), Units::default());
        while !self.eat("]") {
            let (low, mut member) = self.class_member()?;
            if self.peek() == Some('-') && self.rest.get(1) != Some(&u16::from(b']')) && low.is_some() {
                self.next();
                let high = self.class_member()?.0?;
                member = self.folded(low?, high)?;
            }
            units = units.union(&member);
        }
        Some(if negated { units.complement() } else { units })
    }

    /// The member's own unit if it is a single one, and all that it matches.
    fn class_member(&mut self) -> Option<(Option<u16>, Units)> {
        match self.next()? {
            (_, '\\') => {
                let ignore_case = std::mem::take(&mut self.ignore_case);
                let units = self.escape()?;
                self.ignore_case = ignore_case;
                match *units.ranges() {
                    [(low, high)] if low == high => Some((Some(low), self.folded(low, low)?)),
                    _ => Some((None, units)),
                }
            }
            (unit, _) => Some((Some(unit), self.folded(unit, unit)?)),
        }
    }

    fn escape(&mut self) -> Option<Units> {
        let (unit, letter) = self.next()?;
        let class = match letter.to_ascii_lowercase() {
            'd' => Some(Units::new([(48, 57)])),
            'w' => Some(Units::new([(48, 57), (65, 90), (95, 95), (97, 122)])),
            's' => Some(Units::spaces()),
            _ => None,
        };
        if let Some(class) = class {
            return Some(if letter.is_ascii_uppercase() { class.complement() } else { class });
        }
        let unit = match letter {
            't' => 9,
            'n' => 10,
            'v' => 11,
            'f' => 12,
            'r' => 13,
            '0' if !self.peek().is_some_and(|next| next.is_ascii_digit()) => 0,
            'x' | 'u' => {
                let (digits, before) = (if letter == 'x' { 2 } else { 4 }, self.rest.len());
                self.number(16, digits).filter(|_| before - self.rest.len() == digits)? as u16
            }
            _ if letter.is_ascii_alphanumeric() => return None,
            _ => unit,
        };
        self.folded(unit, unit)
    }

    /// The range, in both cases if case is ignored. Only ASCII is folded.
    fn folded(&self, low: u16, high: u16) -> Option<Units> {
        if !self.ignore_case {
            return Some(Units::new([(low, high)]));
        }
        let (upper, lower) = ((low.max(65), high.min(90)), (low.max(97), high.min(122)));
        let swapped = [(upper.0.saturating_add(32), upper.1 + 32), (lower.0 - 32, lower.1.saturating_sub(32))];
        (high < 128).then(|| Units::new(swapped.into_iter().chain([(low, high)])))
    }
}
