//! The time that a backtracking engine takes on a regex.
//!
//! The engine follows each path through the regex's automaton at most once, so its time is linear if only a bounded
//! number of paths can reach any one position of the text. A subset construction that counts paths decides that. A search
//! adds a path at each position, which is why `/\s+$/` is quadratic. A state from which the match is sure is reached at
//! most once for each position, which is why `/\s+/` is not.

use std::cell::RefCell;
use std::collections::{BTreeMap, BinaryHeap};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::automaton::{Automaton, MOST_STEPS, SetId, State, StateId, Test, effort};
use super::syntax::{Edge, Node, Tree};

/// More paths than this at one position are not a constant.
const MOST_PATHS: u32 = 256;
/// The work that deciding one regex may take.
const FUEL: u32 = 2_000_000;

/// In the length of the text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MatchTime {
    /// It looks only at a few characters, in one place.
    Constant,
    Linear,
    /// It may be worse than linear.
    Unknown,
}

impl MatchTime {
    /// For one search, or for finding every match in turn. With `y` and without `g`, it is for one attempt.
    pub fn of(source: &str, flags: &str) -> Self {
        // A fixpoint asks about one regex many times.
        thread_local!(static KNOWN: RefCell<FxHashMap<(String, String), MatchTime>> = RefCell::default());
        KNOWN.with_borrow_mut(|known| {
            if known.len() > 1000 {
                known.clear();
            }
            *known.entry((source.to_owned(), flags.to_owned())).or_insert_with(|| Self::decide(source, flags))
        })
    }

    fn decide(source: &str, flags: &str) -> Self {
        let Ok(Tree { root, .. }) = Tree::parse(source, flags) else { return Self::Unknown };
        let is_one_attempt = flags.contains('y') && !flags.contains('g');
        if effort(&root).steps <= MOST_STEPS {
            let stops_at_start = !flags.contains('g') && always_matches(&root);
            return if is_one_attempt || stops_at_start || is_anchored(&root) { Self::Constant } else { Self::Linear };
        }
        let is_linear = Automaton::of(&root).and_then(|automaton| Counting::new(&automaton, is_one_attempt).explore());
        is_linear.map_or(Self::Unknown, |()| Self::Linear)
    }
}

fn is_anchored(node: &Node) -> bool {
    match node {
        Node::Edge(edge) => *edge == Edge::TextStart,
        Node::Choice(options) => options.iter().all(is_anchored),
        Node::Sequence(_) | Node::Group(..) => node.children().first().is_some_and(is_anchored),
        _ => false,
    }
}

fn always_matches(node: &Node) -> bool {
    match node {
        Node::Choice(options) => options.iter().any(always_matches),
        Node::Sequence(_) | Node::Group(..) => node.children().iter().all(always_matches),
        Node::Repeat(repeat) => repeat.min == 0 || always_matches(&repeat.inner),
        _ => false,
    }
}

/// Characters that the regex does not tell apart, by their number. `None` is past an end of the text.
type Class = Option<usize>;

/// How many paths are in each state, in the order of the states.
type Paths = Vec<(StateId, u32)>;

struct Counting<'a> {
    automaton: &'a Automaton,
    is_one_attempt: bool,
    /// For each class, whether each set has it.
    classes: Vec<Vec<bool>>,
    /// For each class, the first that no test of the previous character tells from it.
    as_previous: Vec<usize>,
    is_sure: Vec<bool>,
    /// The states that one character leads to, once for each way there.
    moves: FxHashMap<(StateId, Class, Class), Rc<[StateId]>>,
    fuel: u32,
}

impl<'a> Counting<'a> {
    fn new(automaton: &'a Automaton, is_one_attempt: bool) -> Self {
        let ranges = automaton.sets.iter().flat_map(|set| set.ranges());
        let mut starts: Vec<u32> = ranges.flat_map(|&(low, high)| [low, high + 1]).chain([0]).collect();
        starts.sort_unstable();
        starts.dedup();
        starts.retain(|code| *code <= char::MAX.into());
        let members = |code: u32| automaton.sets.iter().map(|set| set.contains(code)).collect();
        let classes: Vec<Vec<bool>> =
            starts.into_iter().map(members).collect::<indexmap::IndexSet<_>>().into_iter().collect();
        let behind = |state: &State| match state {
            State::Test(Test::Neighbour { is_behind: true, set, .. } | Test::Boundary { word: set, .. }, _) => {
                Some(*set)
            }
            _ => None,
        };
        let (behind, mut firsts): (FxHashSet<SetId>, FxHashMap<Vec<bool>, usize>) =
            (automaton.states.iter().filter_map(behind).collect(), FxHashMap::default());
        let first_alike = |(at, class): (usize, &Vec<bool>)| {
            *firsts.entry(behind.iter().map(|set| class[*set]).collect()).or_insert(at)
        };
        let as_previous = classes.iter().enumerate().map(first_alike).collect();
        Self {
            automaton,
            is_one_attempt,
            classes,
            as_previous,
            is_sure: sure_states(automaton),
            moves: FxHashMap::default(),
            fuel: FUEL,
        }
    }

    fn spend(&mut self, work: usize) -> Option<()> {
        self.fuel.checked_sub(work as u32).map(|fuel| self.fuel = fuel)
    }

    /// Visits all that any text can lead to, the most crowded first. `None` if there can be too many paths.
    fn explore(&mut self) -> Option<()> {
        let first = if self.is_one_attempt { vec![(self.automaton.start, 1)] } else { Vec::new() };
        // One attempt may start anywhere.
        let starts = self.as_previous.iter().filter(|_| self.is_one_attempt).map(|class| Some(*class)).chain([None]);
        let mut queue: BinaryHeap<(u32, Class, Paths)> = starts.map(|previous| (0, previous, first.clone())).collect();
        let (mut seen, mut visited) = (FxHashSet::default(), Vec::<(Class, Paths)>::new());
        while let Some((_, previous, paths)) = queue.pop() {
            self.spend(visited.len())?;
            if visited.iter().any(|(class, more)| *class == previous && covers(more, &paths)) {
                continue;
            }
            self.step(&paths, previous, None)?;
            for class in 0..self.classes.len() {
                let next = self.step(&paths, previous, Some(class))?;
                let total = Some(next.iter().map(|(_, count)| count).sum()).filter(|total| *total <= MOST_PATHS)?;
                let entry = (total, Some(self.as_previous[class]), next);
                if seen.insert(entry.clone()) {
                    queue.push(entry);
                }
            }
            visited.push((previous, paths));
        }
        Some(())
    }

    fn step(&mut self, paths: &Paths, previous: Class, class: Class) -> Option<Paths> {
        let (mut next, attempt) = (BTreeMap::new(), (!self.is_one_attempt).then_some((self.automaton.start, 1)));
        for (state, count) in paths.iter().copied().chain(attempt) {
            let targets = self.moves(state, previous, class)?;
            self.spend(1 + targets.len())?;
            targets.iter().for_each(|target| *next.entry(*target).or_insert(0) += count);
        }
        Some(next.into_iter().map(|(state, count)| (state, if self.is_sure[state] { 1 } else { count })).collect())
    }

    fn moves(&mut self, from: StateId, previous: Class, class: Class) -> Option<Rc<[StateId]>> {
        if let Some(known) = self.moves.get(&(from, previous, class)) {
            return Some(known.clone());
        }
        let has = |class: Class, set: SetId| class.is_some_and(|class| self.classes[class][set]);
        // With each state goes the innermost turn that has taken nothing yet. No path gets past its end.
        let (mut pending, mut targets, mut steps) = (vec![(from, None)], Vec::new(), 0);
        while let Some((state, empty_turn)) = pending.pop() {
            steps = Some(steps + 1).filter(|steps| *steps <= MOST_STEPS)?;
            match &self.automaton.states[state] {
                State::Accept | State::Stop => {}
                State::Take(set, next) => targets.extend(has(class, *set).then_some(*next)),
                State::Fork(options) => pending.extend(options.iter().map(|option| (*option, empty_turn))),
                State::Enter { end, next } => pending.push((*next, Some(*end))),
                State::Leave(next) => pending.extend((empty_turn != Some(state)).then_some((*next, empty_turn))),
                State::Test(test, next) => {
                    let may_pass = match *test {
                        Test::Neighbour { is_behind, is_negated, set } => {
                            has(if is_behind { previous } else { class }, set) != is_negated
                        }
                        Test::Boundary { is_negated, word } => (has(previous, word) != has(class, word)) != is_negated,
                        Test::Unknown => true,
                    };
                    pending.extend(may_pass.then_some((*next, empty_turn)));
                }
            }
        }
        self.spend(steps as usize)?;
        Some(self.moves.entry((from, previous, class)).or_insert(targets.into()).clone())
    }
}

/// Whether `more` has at least as many paths in each state, so that `fewer` can lead to nothing worse.
fn covers(more: &Paths, fewer: &Paths) -> bool {
    let count = |state: StateId| more.binary_search_by_key(&state, |(own, _)| *own).map_or(0, |at| more[at].1);
    fewer.len() <= more.len() && fewer.iter().all(|&(state, paths)| count(state) >= paths)
}

/// For each state, whether it leads to a match with no further character, test or turn.
fn sure_states(automaton: &Automaton) -> Vec<bool> {
    let mut is_sure = vec![false; automaton.states.len()];
    // Every state is made after those that it leads to, apart from the turn of a loop.
    for (id, state) in automaton.states.iter().enumerate() {
        is_sure[id] = match state {
            State::Accept => true,
            State::Fork(options) => options.iter().any(|option| is_sure[*option]),
            State::Leave(next) => is_sure[*next],
            State::Stop | State::Take(..) | State::Test(..) | State::Enter { .. } => false,
        };
    }
    is_sure
}

#[cfg(test)]
mod tests {
    use super::MatchTime;

    #[track_caller]
    fn assert_each(time: MatchTime, regexes: &str) {
        for regex in regexes.split_whitespace() {
            let (source, flags) = regex[1..].rsplit_once('/').unwrap();
            assert_eq!(MatchTime::of(source, flags), time, "{regex}");
        }
    }

    #[test]
    fn a_short_look_in_one_place_is_constant() {
        assert_each(MatchTime::Constant, r"/^\d{3}/ /^a|^b/ /\w\b/y /a|/ /(ab)?/");
    }

    #[test]
    fn runs_that_are_never_retried_are_linear() {
        assert_each(
            MatchTime::Linear,
            r#"/\s+/g /[^a-z]/i /^\d+$/ /^[^@]+@[^@]+$/ /^a+(-[a-z]+)*$/ /^(?=.*\d)\w{8,}$/ /^.*\.js$/ /(.)\1\1/ /(.)\1+/g
            /\b\w+\b/g /(?<!x)x+$/ /"[^"]*"/g /^#+/gm /^\d/m /\s+$/y /\p{L}+/gu /^\w{1,5000}$/ /a.{20}b/ /(a+)+/ /^(\w+)=\1$/
            /^(?:[a-z\d]{1,63}\.)+[a-z]{2,}$/i /-?\d+(\.\d+)?/g /^.*x$/m /^[\p{L}--[a-z]]+$/v"#,
        );
    }

    #[test]
    fn runs_that_may_be_retried_are_not() {
        assert_each(
            MatchTime::Unknown,
            r"/^(\w|\d)+$/ /^(\d{1,3})+$/ /(\s+$)/ /^(.*a.*b)/ /a(?=.*b)/ /^(a+)+$/ /\d+x/ /^(a*)*$/ /<[^>]*>/g /\w+\b!/
            /a(.*b)?/g /a.*b|a/g /(?<=a.*)b/ /^(a+)\1$/ /\s+$/gy /\B(?=(\d{3})+$)/g /^(a?b?)*$/ /^(?:x(?:|))*$/",
        );
    }

    #[test]
    fn flags_change_the_answer() {
        assert_each(MatchTime::Linear, r"/^\s*x/ /^(a|A)+$/ /^(.|\n)+x/ /^(k|\u212a)+$/i /^(é|É)+$/");
        assert_each(MatchTime::Unknown, r"/^\s*x/m /^(a|A)+$/i /^(.|\n)+x/s /^(k|\u212a)+$/iu /^(é|É)+$/i");
    }

    #[test]
    fn a_vast_constant_is_not_linear() {
        assert_each(
            MatchTime::Unknown,
            r"/\s{1,50000}$/ /^(a|a){40}$/ /^(a?){40}a{40}$/ /a{9999}/ /(|){60}x/ /(){999999999}/",
        );
        assert_each(MatchTime::Unknown, r"/^a{0,90}a{0,90}a{0,90}a{0,90}$/ /(((((){99}){99}){99}){99}){99}x+y/");
    }

    #[test]
    fn hostile_nesting_is_refused() {
        for (open, close, flags) in [("(", ")", ""), ("(?=[)]", ")", ""), ("[", "]", "v")] {
            assert_eq!(
                MatchTime::of(&format!("{}a{}", open.repeat(1400), close.repeat(1400)), flags),
                MatchTime::Unknown
            );
        }
    }
}
