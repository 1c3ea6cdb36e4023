//! A matcher for what no automaton can do: lookarounds and backreferences. It gives up rather than take long.

use regex_automata::util::look::{Look as Edge, LookMatcher};

use super::{Groups, TooSlow, look};
use crate::base::regex::Characters;
use crate::base::regex::syntax::{Node, Repeat};

const MAX_STEPS: usize = 2_000_000;
/// Within what the stacks of `threads` hold.
const MAX_DEPTH: usize = 30_000;

/// The groups of the match that starts at `start`, with the whole first.
pub fn match_at(node: &Node, groups: usize, text: &str, start: usize) -> Result<Option<Groups>, TooSlow> {
    let mut matcher = Matcher { text, groups: vec![None; groups + 1], steps: 0, depth: 0 };
    let is_found = matcher.run(node, start, false, &mut |this, end| {
        this.groups[0] = Some(start..end);
        true
    });
    if matcher.steps > MAX_STEPS { Err(TooSlow(start)) } else { Ok(is_found.then_some(matcher.groups)) }
}

struct Matcher<'t> {
    text: &'t str,
    groups: Groups,
    steps: usize,
    depth: usize,
}

/// The rest of the match, from a position.
type Then<'a, 't> = &'a mut dyn FnMut(&mut Matcher<'t>, usize) -> bool;

impl<'t> Matcher<'t> {
    /// The position past one character of the class. Within a lookbehind, matching runs backwards.
    fn step(&mut self, class: &Characters, at: usize, backwards: bool) -> Option<usize> {
        self.steps += 1;
        let character = if backwards { self.text[..at].chars().next_back() } else { self.text[at..].chars().next() }?;
        class
            .contains(character.into())
            .then(|| if backwards { at - character.len_utf8() } else { at + character.len_utf8() })
    }

    fn run(&mut self, node: &Node, at: usize, backwards: bool, then: Then<'_, 't>) -> bool {
        self.steps += if self.depth > MAX_DEPTH { MAX_STEPS } else { 1 };
        if self.steps > MAX_STEPS {
            return false;
        }
        self.depth += 1;
        let is_found = match node {
            Node::Set(class) => self.step(class, at, backwards).is_some_and(|next| then(self, next)),
            Node::Sequence(parts) => self.sequence(parts, at, backwards, then),
            Node::Choice(options) => options.iter().any(|option| self.run(option, at, backwards, then)),
            Node::Repeat(repeat) => match &repeat.inner {
                Node::Set(class) => self.repeat_set(repeat, class, at, backwards, then),
                _ => self.repeat(repeat, 0, at, backwards, then),
            },
            Node::Group(index, inner) => self.run(inner, at, backwards, &mut |this, end| {
                let earlier = this.groups[*index].replace(at.min(end)..at.max(end));
                let is_found = then(this, end);
                if !is_found {
                    this.groups[*index] = earlier;
                }
                is_found
            }),
            Node::Edge(edge) => {
                let holds = |edge| LookMatcher::new().matches(edge, self.text.as_bytes(), at);
                Edge::from_repr(look(*edge).as_repr()).is_some_and(holds) && then(self, at)
            }
            Node::Around { is_behind, is_negated, inner } => {
                let earlier = self.groups.clone();
                let is_found = self.run(inner, at, *is_behind, &mut |_, _| true) != *is_negated && then(self, at);
                if !is_found {
                    self.groups = earlier;
                }
                is_found
            }
            Node::Backreference { group, ignores_case } => {
                let wanted = &self.text[self.groups[*group].clone().unwrap_or_default()];
                let next = if backwards { at.checked_sub(wanted.len()) } else { Some(at + wanted.len()) };
                let is_same = |next: &usize| {
                    let found = self.text.get(at.min(*next)..at.max(*next));
                    found.is_some_and(|found| found == wanted || (*ignores_case && found.eq_ignore_ascii_case(wanted)))
                };
                next.filter(is_same).is_some_and(|next| then(self, next))
            }
        };
        self.depth -= 1;
        is_found
    }

    fn sequence(&mut self, parts: &[Node], at: usize, backwards: bool, then: Then<'_, 't>) -> bool {
        match if backwards { parts.split_last() } else { parts.split_first() } {
            Some((first, rest)) => {
                self.run(first, at, backwards, &mut |this, next| this.sequence(rest, next, backwards, then))
            }
            None => then(self, at),
        }
    }

    fn repeat(&mut self, repeat: &Repeat, count: u32, at: usize, backwards: bool, then: Then<'_, 't>) -> bool {
        let may_stop = count >= repeat.min;
        let again = |this: &mut Self, then: Then<'_, 't>| {
            // A turn that takes nothing would go round for ever.
            let turn = &mut |this: &mut Self, next| {
                (next != at || !may_stop) && this.repeat(repeat, count + 1, next, backwards, then)
            };
            repeat.max.is_none_or(|max| count < max) && this.run(&repeat.inner, at, backwards, turn)
        };
        match repeat.is_greedy {
            true => again(self, then) || (may_stop && then(self, at)),
            false => (may_stop && then(self, at)) || again(self, then),
        }
    }

    /// As `repeat`, without a frame for each character.
    fn repeat_set(
        &mut self,
        repeat: &Repeat,
        class: &Characters,
        at: usize,
        backwards: bool,
        then: Then<'_, 't>,
    ) -> bool {
        let (mut stops, mut next) = (Vec::new(), Some(at));
        for count in 0..=repeat.max.unwrap_or(u32::MAX) {
            let Some(at) = next.filter(|_| self.steps <= MAX_STEPS) else { break };
            if count >= repeat.min && !repeat.is_greedy && then(self, at) {
                return true;
            }
            stops.extend((count >= repeat.min && repeat.is_greedy).then_some(at));
            next = self.step(class, at, backwards);
        }
        stops.into_iter().rev().any(|stop| then(self, stop))
    }
}
