//! Counts the steps that a backtracking engine takes on one text, by taking them.

use super::Characters;
use super::syntax::{Edge, Node, Tree};

pub struct Matcher {
    program: Vec<Step>,
    registers: usize,
    has_code_points: bool,
    is_sticky: bool,
}

enum Step {
    Read {
        set: Characters,
        is_backwards: bool,
    },
    /// Goes on, and on failure to this step.
    Fork(usize),
    Jump(usize),
    Edge(Edge),
    Mark(usize),
    /// Matches again the text between the marks in this register and the next.
    Reread(usize),
    /// Runs the steps up to `end` as a match of their own.
    Around {
        is_negated: bool,
        end: usize,
    },
    Reset(usize),
    /// The head of a repeat. `count` is the register of its turns, and the next holds where this turn began.
    Repeat {
        count: usize,
        min: usize,
        max: usize,
        is_greedy: bool,
        exit: usize,
    },
    Turned {
        count: usize,
        min: usize,
        head: usize,
    },
    Accept,
}

enum Undo {
    Resume { step: usize, at: usize },
    Restore { register: usize, value: usize },
}

struct Attempt<'a> {
    program: &'a [Step],
    text: &'a [u32],
    registers: Vec<usize>,
    steps_left: u64,
}

impl Matcher {
    pub fn new(source: &str, flags: &str) -> Option<Self> {
        let Tree { root, groups } = Tree::parse(source, flags).ok()?;
        let (has_code_points, is_sticky) = (flags.contains(['u', 'v']), flags.contains('y'));
        let mut matcher = Self { program: Vec::new(), registers: 2 * groups + 2, has_code_points, is_sticky };
        matcher.add(&root, false);
        matcher.program.push(Step::Accept);
        Some(matcher)
    }

    /// The steps to find the first match from `start` on, or with `finds_all` every match. It stops at `most`.
    pub fn steps(&self, text: &str, start: usize, finds_all: bool, most: u64) -> u64 {
        let text: Vec<u32> = match self.has_code_points {
            true => text.chars().map(u32::from).collect(),
            false => text.encode_utf16().map(u32::from).collect(),
        };
        let mut attempt = Attempt { program: &self.program, text: &text, registers: Vec::new(), steps_left: most };
        let is_anchored = matches!(self.program[0], Step::Edge(Edge::TextStart));
        let mut at = start;
        while at <= text.len() && attempt.steps_left > 0 {
            attempt.registers.clear();
            attempt.registers.resize(self.registers, 0);
            match attempt.run(0, at) {
                Some(end) if finds_all && !is_anchored => at = end.max(at + 1),
                None if !self.is_sticky && !is_anchored => at += 1,
                _ => break,
            }
        }
        most - attempt.steps_left
    }

    /// Leaves room for a step that has yet to learn where it leads.
    fn reserve(&mut self) -> usize {
        self.program.push(Step::Accept);
        self.program.len() - 1
    }

    fn add(&mut self, node: &Node, is_backwards: bool) {
        match node {
            Node::Set(set) => self.program.push(Step::Read { set: set.clone(), is_backwards }),
            Node::Edge(edge) => self.program.push(Step::Edge(*edge)),
            Node::Backreference { group, .. } => self.program.push(Step::Reread(2 * group)),
            Node::Sequence(parts) if is_backwards => parts.iter().rev().for_each(|part| self.add(part, true)),
            Node::Sequence(parts) => parts.iter().for_each(|part| self.add(part, false)),
            Node::Choice(options) => {
                let Some((last, others)) = options.split_last() else { return };
                let mut jumps = Vec::new();
                for option in others {
                    let fork = self.reserve();
                    self.add(option, is_backwards);
                    jumps.push(self.reserve());
                    self.program[fork] = Step::Fork(self.program.len());
                }
                self.add(last, is_backwards);
                jumps.into_iter().for_each(|jump| self.program[jump] = Step::Jump(self.program.len()));
            }
            Node::Group(number, inner) => {
                self.program.push(Step::Mark(2 * number + usize::from(is_backwards)));
                self.add(inner, is_backwards);
                self.program.push(Step::Mark(2 * number + usize::from(!is_backwards)));
            }
            Node::Around { is_behind, is_negated, inner } => {
                let head = self.reserve();
                self.add(inner, *is_behind);
                self.program.push(Step::Accept);
                self.program[head] = Step::Around { is_negated: *is_negated, end: self.program.len() };
            }
            Node::Repeat(repeat) => {
                let (count, min) = (self.registers, repeat.min as usize);
                self.registers += 2;
                self.program.push(Step::Reset(count));
                let head = self.reserve();
                self.program.push(Step::Mark(count + 1));
                self.add(&repeat.inner, is_backwards);
                self.program.push(Step::Turned { count, min, head });
                let (max, exit) = (repeat.max.map_or(usize::MAX, |max| max as usize), self.program.len());
                self.program[head] = Step::Repeat { count, min, max, is_greedy: repeat.is_greedy, exit };
            }
        }
    }
}

impl Attempt<'_> {
    /// Where the match ends, if there is one within the steps.
    fn run(&mut self, mut step: usize, mut at: usize) -> Option<usize> {
        let mut trail: Vec<Undo> = Vec::new();
        loop {
            self.steps_left = self.steps_left.checked_sub(1)?;
            let mut set = |registers: &mut [usize], register: usize, new: usize| {
                trail.push(Undo::Restore { register, value: std::mem::replace(&mut registers[register], new) });
                true
            };
            step += 1;
            let goes_on = match self.program[step - 1] {
                Step::Accept => return Some(at),
                Step::Read { ref set, is_backwards } => {
                    let (read, next) =
                        if is_backwards { (at.wrapping_sub(1), at.wrapping_sub(1)) } else { (at, at + 1) };
                    at = next;
                    self.text.get(read).is_some_and(|code| set.contains(*code))
                }
                Step::Fork(other) => {
                    trail.push(Undo::Resume { step: other, at });
                    true
                }
                Step::Jump(to) => {
                    step = to;
                    true
                }
                Step::Edge(edge) => self.is_at(edge, at),
                Step::Mark(register) => set(&mut self.registers, register, at),
                Step::Reset(register) => set(&mut self.registers, register, 0),
                Step::Reread(register) => {
                    let marks = self.registers.get(register).zip(self.registers.get(register + 1));
                    let earlier = marks.and_then(|(start, end)| self.text.get(*start..*end)).unwrap_or_default();
                    let same = earlier.iter().zip(&self.text[at..]).take_while(|(a, b)| a == b).count();
                    (self.steps_left, at) = (self.steps_left.saturating_sub(same as u64), at + same);
                    same == earlier.len()
                }
                Step::Around { is_negated, end } => {
                    self.run(std::mem::replace(&mut step, end), at).is_some() != is_negated
                }
                Step::Repeat { count, min, max, is_greedy, exit } => {
                    match self.registers[count] {
                        turns if turns < min => {}
                        turns if turns >= max => step = exit,
                        _ if is_greedy => trail.push(Undo::Resume { step: exit, at }),
                        _ => trail.push(Undo::Resume { step: std::mem::replace(&mut step, exit), at }),
                    }
                    true
                }
                Step::Turned { count, min, head } => {
                    let turns = self.registers[count];
                    step = head;
                    // A turn that is not needed has to read something.
                    (turns < min || at != self.registers[count + 1]) && set(&mut self.registers, count, turns + 1)
                }
            };
            if !goes_on {
                (step, at) = self.back(&mut trail)?;
            }
        }
    }

    fn back(&mut self, trail: &mut Vec<Undo>) -> Option<(usize, usize)> {
        loop {
            match trail.pop()? {
                Undo::Restore { register, value } => self.registers[register] = value,
                Undo::Resume { step, at } => return Some((step, at)),
            }
        }
    }

    fn is_at(&self, edge: Edge, at: usize) -> bool {
        let (before, after) = (self.text.get(at.wrapping_sub(1)), self.text.get(at));
        let is_break = |code: &u32| Characters::line_breaks().contains(*code);
        let is_word = |code: Option<&u32>| code.is_some_and(|code| Characters::word().contains(*code));
        match edge {
            Edge::TextStart => before.is_none(),
            Edge::TextEnd => after.is_none(),
            Edge::LineStart => before.is_none_or(is_break),
            Edge::LineEnd => after.is_none_or(is_break),
            Edge::Word { is_negated, .. } => (is_word(before) != is_word(after)) != is_negated,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// By what factor the steps grow when the repeated part of the text doubles.
    fn growth(source: &str, flags: &str, repeated: &str, end: &str) -> u64 {
        let matcher = Matcher::new(source, flags).unwrap();
        let steps = |count| matcher.steps(&(repeated.repeat(count) + end), 0, flags.contains('g'), 1 << 24) as f64;
        (steps(200) / steps(100)).round() as u64
    }

    #[test]
    fn steps_grow_as_backtracking_does() {
        assert_eq!(growth("^a", "", "a", "!"), 1);
        assert_eq!(growth("^(a|b)*$", "", "ab", "!"), 2);
        assert_eq!(growth("a+", "g", "aab", ""), 2);
        assert_eq!(growth("(?<!0)0+$", "", "0", "1"), 2);
        assert_eq!(growth(r"\s+$", "", " ", "!"), 4);
        assert_eq!(growth(r"^(\d*?)0*$", "", "0", "1"), 4);
        assert_eq!(growth("(?=.*x)", "", "a", ""), 4);
        assert_eq!(growth("a*a*b", "", "a", ""), 8);
        assert_eq!(Matcher::new("^(a+)+$", "").unwrap().steps(&("a".repeat(40) + "!"), 0, false, 9999), 9999);
    }

    #[test]
    fn it_matches_what_another_engine_does() {
        for source in [r"^(a|ab)(c|bcd)?\1$", r"^(a*)*b{1,2}?$", r"^\w+\b(?<=b|cd)(?!a)", r"^(?:a?){2}(b|)+c"] {
            let (matcher, other) = (Matcher::new(source, "").unwrap(), regress::Regex::new(source).unwrap());
            for text in ["", "aa", "abab", "abcda", "aab", "abb", "abbb", "c", "aabc", "aaac", "ab cd"] {
                let units: Vec<u32> = text.chars().map(u32::from).collect();
                let registers = vec![0; matcher.registers];
                let end = Attempt { program: &matcher.program, text: &units, registers, steps_left: 9999 }.run(0, 0);
                assert_eq!(end, other.find(text).map(|found| found.end()), "{source} on {text:?}");
            }
        }
    }
}
