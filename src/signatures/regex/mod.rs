//! JavaScript regexes that cannot hang.
//!
//! An automaton finds matches in linear time. Where the regex needs more than an automaton has, that finds only the
//! places where a match may start, and a matcher with a limit on its steps decides.

mod backtrack;

use std::ops::Range;

use regex_automata::{Anchored, Input, meta};
use regex_syntax::hir::{Capture, Class, Dot, Hir, Look, Repetition};

use crate::base::regex::syntax::{Edge, Node, Tree};

/// The time that an automaton takes for a byte grows with its size.
const MAX_AUTOMATON_BYTES: usize = 4 << 20;
/// Groups take much longer to find than the match does, so a longer match goes without them.
const MAX_GROUPED_BYTES: usize = 4096;

/// The whole match, and then each group.
pub type Groups = Vec<Option<Range<usize>>>;

/// With the position at which the search gave up.
#[derive(Debug)]
pub struct TooSlow(pub usize);

pub struct Regex {
    automaton: meta::Regex,
    /// The tree and its number of groups, if the automaton accepts more than the regex does.
    exact: Option<(Node, usize)>,
}

/// What one step of a search found.
pub enum Step {
    Match(Groups),
    /// No match starts before this position.
    Resume(usize),
    End,
}

impl Regex {
    /// The error says what is wrong with it.
    pub fn new(source: &str) -> Result<Self, String> {
        let Tree { root: node, groups } = Tree::parse_lenient(source, "m")?;
        let mut translation = Translation { root: &node, is_exact: true };
        let hir = translation.hir(&node, false);
        let config = meta::Config::new()
            .utf8_empty(false)
            .nfa_size_limit(Some(MAX_AUTOMATON_BYTES))
            .hybrid_cache_capacity(8 << 20);
        let automaton = meta::Builder::new().configure(config).build_from_hir(&hir);
        let automaton = automaton.map_err(|_| "it is too large; lower its `{…}` counts")?;
        Ok(Self { automaton, exact: (!translation.is_exact).then_some((node, groups)) })
    }

    /// Looks for the first match from `from` on. A step takes bounded time, and a search may take many.
    pub fn step(&self, text: &str, from: usize) -> Result<Step, TooSlow> {
        let Some(found) = self.automaton.search(&Input::new(text).range(from..)) else { return Ok(Step::End) };
        let is_whole = text.is_char_boundary(found.start());
        let groups = if is_whole { self.confirm(text, found.range())? } else { None };
        Ok(match groups {
            Some(groups) => Step::Match(groups),
            None if found.start() == text.len() => Step::End,
            None => Step::Resume(text.ceil_char_boundary(found.start() + 1)),
        })
    }

    pub fn match_at(&self, text: &str, start: usize) -> Result<Option<Groups>, TooSlow> {
        let found = self.automaton.search(&Input::new(text).range(start..).anchored(Anchored::Yes));
        found.map_or(Ok(None), |found| self.confirm(text, found.range()))
    }

    fn confirm(&self, text: &str, found: Range<usize>) -> Result<Option<Groups>, TooSlow> {
        if let Some((node, groups)) = &self.exact {
            return backtrack::match_at(node, *groups, text, found.start);
        }
        if found.len() > MAX_GROUPED_BYTES || self.automaton.captures_len() == 1 {
            return Ok(Some(vec![Some(found)]));
        }
        let mut captures = self.automaton.create_captures();
        self.automaton.search_captures(&Input::new(text).range(found).anchored(Anchored::Yes), &mut captures);
        Ok(Some(captures.iter().map(|span| span.map(|span| span.range())).collect()))
    }
}

struct Translation<'a> {
    root: &'a Node,
    is_exact: bool,
}

fn repeated(sub: Hir, min: u32, max: Option<u32>, greedy: bool) -> Hir {
    Hir::repetition(Repetition { min, max, greedy, sub: Box::new(sub) })
}

fn look(edge: Edge) -> Look {
    match edge {
        Edge::TextStart => Look::Start,
        Edge::TextEnd => Look::End,
        Edge::LineStart => Look::StartCRLF,
        Edge::LineEnd => Look::EndCRLF,
        Edge::Word { is_negated: false, .. } => Look::WordAscii,
        Edge::Word { is_negated: true, .. } => Look::WordAsciiNegate,
    }
}

impl Translation<'_> {
    /// `is_echo` asks for the texts that the node can match in any context, to stand for a backreference to it.
    fn hir(&mut self, node: &Node, is_echo: bool) -> Hir {
        self.is_exact &= !matches!(node, Node::Around { .. } | Node::Backreference { .. });
        let mut each = |parts: &[Node]| parts.iter().map(|part| self.hir(part, is_echo)).collect();
        match node {
            Node::Set(set) => Hir::class(Class::Unicode(set.into())),
            Node::Sequence(parts) => Hir::concat(each(parts)),
            Node::Choice(options) => Hir::alternation(each(options)),
            Node::Repeat(repeat) => {
                repeated(self.hir(&repeat.inner, is_echo), repeat.min, repeat.max, repeat.is_greedy)
            }
            Node::Group(_, inner) if is_echo => self.hir(inner, true),
            Node::Group(index, inner) => {
                Hir::capture(Capture { index: *index as u32, name: None, sub: Box::new(self.hir(inner, false)) })
            }
            Node::Edge(edge) if !is_echo => Hir::look(look(*edge)),
            Node::Edge(_) | Node::Around { .. } => Hir::empty(),
            Node::Backreference { group: index, ignores_case } => {
                match self.root.group(*index).filter(|_| !is_echo && !ignores_case) {
                    Some(inner) => repeated(self.hir(inner, true), 0, Some(1), true),
                    None => repeated(Hir::dot(Dot::AnyByte), 0, None, false),
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first(regex: &Regex, text: &str) -> Option<Range<usize>> {
        let mut from = 0;
        loop {
            match regex.step(text, from).unwrap() {
                Step::Match(groups) => return groups[0].clone(),
                Step::Resume(next) => from = next,
                Step::End => return None,
            }
        }
    }

    #[test]
    fn code_points_and_properties_go_with_lenient_syntax() {
        for (source, text) in
            [(r#"{\"\p{Lu}+\"}"#, r#"{"ÉA"}"#), (r"[\p{L}-_]{3}", "é-_"), (r"[😀-\u{1f64f}]{2}\ud83d\ude00", "😁😂😀")]
        {
            assert_eq!(first(&Regex::new(source).unwrap(), text), Some(0..text.len()), "{source}");
        }
        assert!(Regex::new(&"(".repeat(9000)).is_err_and(|why| why.contains("levels deep")));
    }

    #[test]
    fn random_regexes_match_where_a_javascript_engine_does() {
        let atoms = r"a b é . \w \W \d \s \S [ab] [^a] [a-c1] [\w-] [^] \x61 \u0062 \n \. a{ (a|b) (?:ab|a) (?<n>\w) (?i:A) \cJ";
        let edges = r"\b \B ^ $ (?=a) (?!b) (?<=a) (?<!\s) (?<=(a|é)b) (\w)\1 (?=(b+))";
        let (atoms, edges): (Vec<_>, Vec<_>) = (atoms.split(' ').collect(), edges.split(' ').collect());
        let mut state = 7_u64;
        let mut pick = |options: &[&'static str]| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            options[(state >> 33) as usize % options.len()]
        };
        let mut matched = 0;
        for _ in 0..400 {
            let mut part = || match pick(&["edge", "atom", "atom"]) {
                "edge" => pick(&edges).to_owned(),
                _ => [pick(&atoms), pick(&["", "", "*", "+", "?", "{2}", "{0,2}", "+?", "{1,}?"])].concat(),
            };
            let source = [part(), part(), part()].concat();
            let Ok(engine) = regress::Regex::with_flags(&source, "m") else { continue };
            let regex = Regex::new(&source).unwrap();
            for _ in 0..12 {
                let text: String =
                    (0..8).map(|_| pick(&["a", "a", "b", "b", "é", "€", "1", " ", "\n", ".", "{"])).collect();
                let expected = engine.find(&text).map(|found| found.range());
                matched += usize::from(expected.is_some());
                assert_eq!(first(&regex, &text), expected, "/{source}/ on {text:?}");
            }
        }
        assert!(matched > 1000);
    }
}
