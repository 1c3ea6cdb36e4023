//! Puts questions about the points of a [`Log`] to the linear solver.

use std::cell::{Cell, RefCell};

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::flow::log::{Log, RegionId, Source};
use super::flow::state::{Facts, PathCondition};
use super::flow::value::{Value, kinds};
use crate::solver::linear::{Aim, Answer, Fact, Lin, Solver, Symbol};

/// After this many different questions about one function, or this many in all, every new answer is `TooHard`.
const MOST_QUESTIONS: usize = 8000;
const MOST_ASKED: u32 = 40_000;
const MOST_PRODUCTS: usize = 3;
const MOST_WORK: u64 = 3_000_000;

/// Whatever is bounded while the sizes stay below `LARGE` stays below `HUGE`.
pub const LARGE: i128 = 1 << 36;
pub const HUGE: i128 = 1 << 48;

pub type Invariants = FxHashMap<RegionId, Vec<Fact>>;

pub struct Reasoner<'f> {
    pub log: &'f Log,
    pub invariants: RefCell<Invariants>,
    /// The regions in which the facts about elements that exist are read.
    pub detailed: Vec<RegionId>,
    /// Whether facts that ignore rounding are left out.
    pub is_exact: bool,
    asked: Cell<u32>,
    answers: RefCell<FxHashMap<Vec<Fact>, Answer>>,
    solver: Solver,
}

pub type Symbols = IndexSet<Symbol, FxBuildHasher>;

impl<'f> Reasoner<'f> {
    pub fn new(log: &'f Log) -> Self {
        Self {
            log,
            invariants: RefCell::default(),
            detailed: Vec::new(),
            is_exact: false,
            asked: Cell::new(0),
            answers: RefCell::default(),
            solver: Solver::new(MOST_WORK),
        }
    }

    /// What holds at one point, the latest first.
    pub fn at(&self, facts: &Facts) -> Vec<Fact> {
        self.translate(facts.iter(), None)
    }

    /// What holds on a path through all of these points, which must then agree on every test that they share.
    pub fn through(&self, points: &[&Facts]) -> Vec<Fact> {
        let Some((first, others)) = points.split_first() else { return Vec::new() };
        let own: Vec<PathCondition> = others.iter().flat_map(|facts| facts.split(first).1[0].clone()).collect();
        let mut tests = Symbols::default();
        tests.extend(
            own.iter()
                .chain(first.iter())
                .filter_map(|known| if let PathCondition::Test(test, _) = known { Some(*test) } else { None }),
        );
        self.translate(own.iter().chain(first.iter()), Some(&tests))
    }

    /// The outcomes of `tests` become facts too.
    pub fn translate<'k>(&self, known: impl Iterator<Item = &'k PathCondition>, tests: Option<&Symbols>) -> Vec<Fact> {
        let mut facts = Vec::new();
        for known in known {
            match known {
                PathCondition::Linear(fact) => facts.push(fact.clone()),
                PathCondition::Test(test, outcome) => facts.extend(
                    tests
                        .is_some_and(|tests| tests.contains(test))
                        .then(|| Lin::symbol(*test).equals(i128::from(*outcome))),
                ),
                PathCondition::Idealised(fact) => facts.extend((!self.is_exact).then(|| fact.clone())),
                PathCondition::Exists(region, fact) => {
                    facts.extend(self.detailed.contains(region).then(|| fact.clone()))
                }
                PathCondition::Invariants(region) => {
                    facts.extend(self.invariants.borrow().get(region).into_iter().flatten().cloned())
                }
                PathCondition::Either(arms) => {
                    let arms = arms.each_ref().map(|arm| {
                        self.translate(arm.iter().by_ref() as &mut dyn Iterator<Item = &PathCondition>, tests)
                    });
                    facts.extend(arms.iter().all(|arm| !arm.is_empty()).then(|| Fact::either(arms.clone())));
                }
            }
        }
        facts
    }

    /// The facts that bear on `seeds`, nearest first, with the definitions of their symbols. Sizes connect
    /// everything, so the search does not go on through them.
    pub fn relevant<'a>(&'a self, context: &'a [Fact], seeds: &'a [Fact]) -> (Vec<&'a Fact>, Symbols) {
        let mut users: FxHashMap<Symbol, Vec<usize>> = FxHashMap::default();
        let mut about_sizes = Vec::new();
        for (at, fact) in context.iter().enumerate() {
            let mut only_sizes = true;
            fact.each_symbol(&mut |symbol| {
                only_sizes &= self.is_size(symbol);
                users.entry(symbol).or_default().push(at);
                if let Source::Product(left, right) = &self.log[symbol].source {
                    left.symbols().chain(right.symbols()).for_each(|factor| users.entry(factor).or_default().push(at));
                }
            });
            about_sizes.extend((only_sizes || self.compares_sizes(fact)).then_some(fact));
        }
        let (mut chosen, mut taken) = (seeds.iter().chain(about_sizes).collect::<Vec<_>>(), vec![false; context.len()]);
        let (mut symbols, mut scanned, mut expanded) = (Symbols::default(), 0, 0);
        loop {
            for fact in &chosen[scanned..] {
                fact.each_symbol(&mut |symbol| _ = symbols.insert(symbol));
            }
            scanned = chosen.len();
            let Some(&symbol) = symbols.get_index(expanded) else { return (chosen, symbols) };
            expanded += 1;
            chosen.extend(&self.log[symbol].facts);
            for &at in users.get(&symbol).filter(|_| !self.is_size(symbol)).into_iter().flatten() {
                chosen.extend((!std::mem::replace(&mut taken[at], true)).then(|| &context[at]));
            }
        }
    }

    /// Whether an alternative relates two sizes, as the result of `k <= list.length` does.
    fn compares_sizes(&self, fact: &Fact) -> bool {
        let is_number = |symbol: Symbol| {
            self.is_size(symbol)
                || self.log[symbol].facts.iter().any(
                    |fact| matches!(fact, Fact::NonNegative(lin) if lin.symbols().any(|other| self.is_size(other))),
                ) && !matches!(self.log[symbol].source, Source::LoopVariable(_))
        };
        match fact {
            Fact::Either(options) => options.iter().flatten().any(|fact| self.compares_sizes(fact)),
            Fact::NonNegative(lin) | Fact::Positive(lin) | Fact::Zero(lin) => {
                lin.terms().len() > 1 && lin.symbols().all(is_number)
            }
        }
    }

    pub fn is_size(&self, symbol: Symbol) -> bool {
        matches!(self.log[symbol].source, Source::Size(_))
    }

    /// Whether `goal` can hold along with the part of `context` that bears on it.
    pub fn solve(&self, context: &[Fact], goal: &[Fact]) -> Answer {
        self.asked.set(self.asked.get() + 1);
        if self.asked.get() > MOST_ASKED {
            return Answer::TooHard;
        }
        let facts = self.relevant(context, goal).0;
        // Bounds that depend on each other ask the same things many times.
        let question: Vec<Fact> = facts.iter().copied().cloned().collect();
        let mut answers = self.answers.borrow_mut();
        if !answers.contains_key(&question) && (answers.len() >= MOST_QUESTIONS || self.solver.is_spent()) {
            return Answer::TooHard;
        }
        let solve = || self.solver.solve(facts, &|symbol| self.log[symbol].whole, Aim::Small);
        answers.entry(question).or_insert_with(solve).clone()
    }

    /// Whether the tests on a path leave a whole number fewer values than `count`, around zero.
    pub fn confines(&self, path: &Facts, value: &Value, count: f64) -> bool {
        let most = (count / 2.0) as i128;
        let number = value.measure.as_ref().filter(|_| value.is(kinds::NUMBER) && value.range.whole);
        number.is_some_and(|number| {
            let path = self.at(path);
            // A test of `Math.abs(x)` names `x` only in a definition, so all of the path is part of the question.
            [number.above(most), number.below(-most)]
                .into_iter()
                .all(|far| self.solve(&[], &[&path[..], &[far]].concat()).is_impossible())
        })
    }

    /// What linear facts do not say of the products that bear on a goal: with one factor in common, they are in the order
    /// of the others.
    pub fn product_lemmas(&self, context: &[Fact], goal: &Fact) -> Vec<Fact> {
        let factors = |symbol: Symbol| match &self.log[symbol].source {
            Source::Product(left, right) if self.log[symbol].whole => Some((Lin::symbol(symbol), left, right)),
            _ => None,
        };
        let related = self.relevant(context, std::slice::from_ref(goal)).1;
        let products = related.into_iter().filter_map(factors).take(MOST_PRODUCTS);
        let products: Vec<_> =
            products.flat_map(|(own, left, right)| [(own.clone(), left, right), (own, right, left)]).collect();
        let mut lemmas = Vec::new();
        for (first, shared, low) in &products {
            lemmas.push(Fact::any([first.at_least(0), shared.below(0), low.below(0)]));
            for (second, _, high) in products.iter().filter(|it| it.0 != *first && it.1 == *shared) {
                lemmas.push(Fact::any([first.at_most(second), shared.below(0), low.above(*high)]));
                lemmas.push(Fact::any([(first + *shared).at_most(second), shared.below(0), (*low + 1).above(*high)]));
            }
        }
        lemmas
    }

    pub fn proves(&self, context: &[Fact], claim: &Fact) -> bool {
        match claim {
            Fact::NonNegative(lin) if lin.as_constant().is_some_and(|constant| constant >= 0) => true,
            _ => self.solve(context, &[claim.negated()]).is_impossible(),
        }
    }
}
