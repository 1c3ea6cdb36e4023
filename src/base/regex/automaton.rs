//! A regex as Thompson's automaton, with one path for each way in which a backtracking engine can go.
//!
//! Where it cannot be exact it has more paths than the engine, and never fewer.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::syntax::{Edge, Node, Repeat};
use super::{Characters, unicode};

/// A count above this is taken for no bound at all.
const MOST_REPEATS: u32 = 100;
const MOST_STATES: usize = 5000;
/// How many steps an attempt at one position may take, and still count as constant.
pub const MOST_STEPS: u64 = 10_000;

pub type StateId = usize;
pub type SetId = usize;

pub enum State {
    Accept,
    /// The end of a lookahead's own paths.
    Stop,
    Take(SetId, StateId),
    Fork(Vec<StateId>),
    Test(Test, StateId),
    /// The start of an optional turn of a loop, which is named by the state that ends the turn.
    Enter {
        end: StateId,
        next: StateId,
    },
    /// The end of such a turn, which fails if the turn took nothing.
    Leave(StateId),
}

#[derive(Clone, Copy)]
pub enum Test {
    /// Whether the character before or after is in the set. There is none past the ends of the text.
    Neighbour {
        is_behind: bool,
        is_negated: bool,
        set: SetId,
    },
    Boundary {
        is_negated: bool,
        word: SetId,
    },
    /// One that may go either way.
    Unknown,
}

pub struct Automaton {
    pub states: Vec<State>,
    pub sets: IndexSet<Characters, FxBuildHasher>,
    pub start: StateId,
}

impl Automaton {
    /// `None` if it would be too large, or if a lookbehind has no bound.
    pub fn of(root: &Node) -> Option<Self> {
        let mut builder =
            Builder { root, automaton: Self { states: vec![State::Accept], sets: IndexSet::default(), start: 0 } };
        builder.automaton.start = builder.node(root, 0)?;
        Some(builder.automaton)
    }
}

struct Builder<'a> {
    root: &'a Node,
    automaton: Automaton,
}

impl Builder<'_> {
    fn add(&mut self, state: State) -> Option<StateId> {
        self.automaton.states.push(state);
        Some(self.automaton.states.len() - 1).filter(|id| *id < MOST_STATES)
    }

    fn set(&mut self, set: Characters) -> SetId {
        self.automaton.sets.insert_full(set).0
    }

    /// The state at which `node` starts, when `next` follows it.
    fn node(&mut self, node: &Node, next: StateId) -> Option<StateId> {
        let state = match node {
            Node::Set(set) => State::Take(self.set(set.clone()), next),
            Node::Sequence(parts) => return parts.iter().rev().try_fold(next, |next, part| self.node(part, next)),
            Node::Choice(options) => State::Fork(options.iter().map(|it| self.node(it, next)).collect::<Option<_>>()?),
            Node::Group(_, inner) => return self.node(inner, next),
            Node::Repeat(repeat) => return self.repeat(repeat, next),
            Node::Edge(edge) => State::Test(self.edge(*edge), next),
            &Node::Around { is_behind, is_negated, ref inner } => match only_set(inner) {
                Some(set) => State::Test(Test::Neighbour { is_behind, is_negated, set: self.set(set.clone()) }, next),
                None if is_behind => {
                    State::Test(Test::Unknown, Some(next).filter(|_| effort(inner).steps <= MOST_STEPS)?)
                }
                None => {
                    let stop = self.add(State::Stop)?;
                    State::Fork(vec![self.node(inner, stop)?, self.add(State::Test(Test::Unknown, next))?])
                }
            },
            Node::Backreference { group, .. } => State::Test(Test::Unknown, self.echo(*group, next)?),
        };
        self.add(state)
    }

    fn edge(&mut self, edge: Edge) -> Test {
        let (is_behind, ordinary) = match edge {
            Edge::TextStart | Edge::TextEnd => (edge == Edge::TextStart, Characters::all()),
            Edge::LineStart | Edge::LineEnd => (edge == Edge::LineStart, Characters::line_breaks().complement()),
            Edge::Word { is_negated, is_folded } => {
                return Test::Boundary {
                    is_negated,
                    word: self.set(unicode::in_any_case(&Characters::word(), is_folded)),
                };
            }
        };
        Test::Neighbour { is_behind, is_negated: true, set: self.set(ordinary) }
    }

    /// Any text that is no longer than the group can be. Only its last character leads on, as a comparison may fail.
    fn echo(&mut self, group: usize, next: StateId) -> Option<StateId> {
        let (longest, any) = (self.root.group(group).map_or(0, |it| effort(it).longest), self.set(Characters::all()));
        let last = self.add(State::Take(any, next))?;
        let max = u32::try_from(longest.saturating_sub(1)).ok();
        let before =
            self.repeat(&Repeat { inner: Node::Set(Characters::all()), min: 0, max, is_greedy: true }, last)?;
        self.add(State::Fork(vec![next, before]))
    }

    fn repeat(&mut self, repeat: &Repeat, mut next: StateId) -> Option<StateId> {
        if repeat.min > MOST_REPEATS {
            // The loop stands for the turns that are left out, which need not be empty and may be too few.
            next = self.add(State::Test(Test::Unknown, next)).filter(|_| !may_be_empty(&repeat.inner))?;
        }
        let mut start = next;
        match repeat.max.filter(|max| *max <= MOST_REPEATS) {
            Some(max) => {
                for _ in repeat.min..max {
                    let turn = self.turn(&repeat.inner, start)?;
                    start = self.add(State::Fork(vec![turn, next]))?;
                }
            }
            None => {
                start = self.add(State::Stop)?;
                self.automaton.states[start] = State::Fork(vec![self.turn(&repeat.inner, start)?, next]);
            }
        }
        (0..repeat.min.min(MOST_REPEATS)).try_fold(start, |next, _| self.node(&repeat.inner, next))
    }

    fn turn(&mut self, inner: &Node, next: StateId) -> Option<StateId> {
        let end = self.add(State::Leave(next))?;
        let next = self.node(inner, end)?;
        self.add(State::Enter { end, next })
    }
}

fn only_set(node: &Node) -> Option<&Characters> {
    match (node, node.children()) {
        (Node::Set(set), _) => Some(set),
        (Node::Sequence(_) | Node::Choice(_), [only]) => only_set(only),
        _ => None,
    }
}

fn may_be_empty(node: &Node) -> bool {
    match node {
        Node::Set(_) => false,
        Node::Choice(options) => options.iter().any(may_be_empty),
        Node::Edge(_) | Node::Around { .. } | Node::Backreference { .. } => true,
        Node::Repeat(repeat) if repeat.min == 0 => true,
        _ => node.children().iter().all(may_be_empty),
    }
}

/// Bounds on trying a node at one position. `u64::MAX` stands for none.
#[derive(Clone, Copy)]
pub struct Effort {
    pub steps: u64,
    /// How often what follows it is tried.
    ways: u64,
    longest: u64,
}

impl Effort {
    const NOTHING: Self = Self { steps: 1, ways: 1, longest: 0 };
    const UNBOUNDED: Self = Self { steps: u64::MAX, ways: u64::MAX, longest: u64::MAX };

    fn then(self, next: Self) -> Self {
        let steps = self.steps.saturating_add(self.ways.saturating_mul(next.steps));
        Self { steps, ways: self.ways.saturating_mul(next.ways), longest: self.longest.saturating_add(next.longest) }
    }

    fn or(self, other: Self) -> Self {
        let (steps, ways) = (self.steps.saturating_add(other.steps), self.ways.saturating_add(other.ways));
        Self { steps, ways, longest: self.longest.max(other.longest) }
    }
}

pub fn effort(node: &Node) -> Effort {
    let parts = node.children().iter().map(effort);
    match node {
        Node::Set(_) => Effort { longest: 1, ..Effort::NOTHING },
        Node::Edge(_) => Effort::NOTHING,
        Node::Backreference { .. } => Effort::UNBOUNDED,
        Node::Sequence(_) | Node::Group(..) => parts.fold(Effort::NOTHING, Effort::then),
        Node::Choice(_) => parts.reduce(Effort::or).unwrap_or(Effort::NOTHING),
        Node::Around { inner, .. } => Effort { steps: effort(inner).steps, ..Effort::NOTHING },
        Node::Repeat(repeat) => {
            let Some(max) = repeat.max.filter(|max| *max <= MOST_REPEATS) else { return Effort::UNBOUNDED };
            let once = effort(&repeat.inner);
            let optional = (repeat.min..max).fold(Effort::NOTHING, |rest, _| once.then(rest).or(Effort::NOTHING));
            (0..repeat.min).fold(optional, |rest, _| once.then(rest))
        }
    }
}
