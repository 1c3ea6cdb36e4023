//! Facts that hold at the start of every iteration. Likely ones are guessed for all regions at once, and those that
//! do not follow from the rest are dropped until the rest support each other.

use crate::analysis::flow::log::{Claim, Edge, EventKind, LoopVariable, Region, RegionId, Role, Source};
use crate::analysis::flow::state::{Key, PathCondition};
use crate::analysis::reasoner::Reasoner;
use crate::solver::linear::{Fact, Lin};

/// Relations are guessed between this many counters at most.
const MOST_RELATED: usize = 7;

impl Region {
    pub fn at_entry(&self, lin: &Lin) -> Lin {
        lin.substitute(|symbol| self.heads.iter().find(|head| head.symbol == symbol)?.entry.clone())
    }

    pub fn after(&self, edge: &Edge, lin: &Lin) -> Lin {
        lin.substitute(|symbol| edge.next[self.heads.iter().position(|head| head.symbol == symbol)?].clone())
    }

    /// The heads whose first and next values are known.
    pub fn tracked(&self) -> impl Iterator<Item = &LoopVariable> {
        let is_tracked = |(at, head): &(usize, &LoopVariable)| {
            head.role != Role::Identity
                && head.entry.is_some()
                && self.edges.iter().all(|edge| edge.next[*at].is_some())
        };
        self.heads.iter().enumerate().filter(is_tracked).map(|(_, head)| head)
    }
}

pub fn infer(reasoner: &Reasoner) {
    let regions: Vec<RegionId> = reasoner.log.entered().map(|(_, region)| region).collect();
    reasoner.invariants.take();
    let mut guesses: Vec<Vec<Lin>> = regions.iter().map(|region| guess(reasoner, *region, &regions)).collect();
    let publish = |region: RegionId, guesses: &[Lin]| {
        reasoner.invariants.borrow_mut().insert(region, guesses.iter().cloned().map(Fact::NonNegative).collect());
    };
    for (id, guesses) in regions.iter().zip(&mut guesses) {
        // What fails at the entry by its constants alone would only slow the solver down.
        guesses.retain(|guess| reasoner.log[*id].at_entry(guess).as_constant().is_none_or(|first| first >= 0));
        publish(*id, guesses);
    }
    // Outer regions go first, so that false guesses there do not prop up others for long.
    let mut unchanged = 0;
    for at in (0..regions.len()).cycle() {
        let (region, before) = (&reasoner.log[regions[at]], guesses[at].len());
        let survivors = |guesses: &mut Vec<Lin>, facts, substitute: &dyn Fn(&Lin) -> Lin| {
            retain_proved(reasoner, &reasoner.at(facts), guesses, substitute);
            publish(regions[at], guesses);
        };
        survivors(&mut guesses[at], &region.entry, &|lin| region.at_entry(lin));
        for edge in &region.edges {
            survivors(&mut guesses[at], &edge.at.facts, &|lin| region.after(edge, lin));
        }
        unchanged = if guesses[at].len() == before { unchanged + 1 } else { 0 };
        if unchanged >= regions.len() {
            break;
        }
    }
    // Every later question carries the invariants along, so those that the others imply are worth dropping.
    for (id, mut guesses) in regions.iter().zip(guesses) {
        guesses.sort_by_key(|guess| guess.terms().len());
        for at in (0..guesses.len()).rev() {
            let guess = guesses.remove(at);
            let others: Vec<Fact> = guesses.iter().cloned().map(Fact::NonNegative).collect();
            if guess.terms().len() == 1 || !reasoner.proves(&others, &guess.at_least(0)) {
                guesses.insert(at, guess);
            }
        }
        publish(*id, &guesses);
    }
}

fn retain_proved(reasoner: &Reasoner, context: &[Fact], guesses: &mut Vec<Lin>, substitute: &dyn Fn(&Lin) -> Lin) {
    // Guesses that differ in their constants follow from the tightest.
    let mut proved: Vec<Lin> = Vec::new();
    guesses.retain(|guess| {
        let claim = substitute(guess);
        let holds = match (claim.as_constant(), (&claim - guess).as_constant()) {
            (Some(constant), _) => constant >= 0,
            (_, Some(gain)) if gain >= 0 && claim != *guess => true,
            _ if proved.iter().any(|known| known.terms() == claim.terms() && known.constant <= claim.constant) => true,
            _ if context.contains(&Fact::NonNegative(claim.clone())) => true,
            _ => reasoner.solve(context, &[claim.below(0)]).is_impossible(),
        };
        proved.extend(holds.then_some(claim));
        holds
    });
}

/// Expressions that may never be negative.
fn guess(reasoner: &Reasoner, id: RegionId, regions: &[RegionId]) -> Vec<Lin> {
    let region = &reasoner.log[id];
    let moved = |head: &LoopVariable| Lin::symbol(head.symbol) - head.entry.clone().unwrap_or_default();
    let mut guesses: Vec<Lin> = region.tracked().flat_map(|head| [moved(head), -moved(head)]).collect();
    let is_counter = |head: &&LoopVariable| {
        let info = &reasoner.log[head.symbol];
        info.whole && !info.loose && (info.facts.len() < 2 || head.is_length)
    };
    let counters: Vec<&LoopVariable> = region.tracked().filter(is_counter).take(MOST_RELATED).collect();
    for (at, first) in counters.iter().enumerate() {
        for second in &counters[at + 1..] {
            let (sum, difference) = (moved(first) + moved(second), moved(first) - moved(second));
            guesses.extend([-&difference, difference, -&sum, sum]);
        }
    }
    // A merge moves one counter for each step of either of two others.
    let is_exact = |head: &&LoopVariable| {
        region.edges.iter().all(|edge| (region.after(edge, &moved(head)) - moved(head)).as_constant().is_some())
    };
    let (steady, uneven): (Vec<&LoopVariable>, Vec<&LoopVariable>) = counters.iter().partition(|head| is_exact(head));
    if let [first, second, ref more @ ..] = uneven[..]
        && more.len() < 2
    {
        for total in steady.iter().chain(more) {
            for parts in [moved(first) + moved(second), moved(first) - moved(second), moved(second) - moved(first)] {
                guesses.extend([&parts - moved(total), moved(total) - &parts]);
            }
        }
    }
    let divides = reasoner.log.symbols.iter().any(|it| matches!(it.source, Source::Cofactor));
    for head in region.tracked() {
        let own = Lin::symbol(head.symbol);
        guesses.extend(divides.then(|| &own - 1));
        // A store one past the end grows a list once, however often it is made.
        guesses.extend((head.cell.1 == Key::Length && region.parent != RegionId::ROOT).then(|| -moved(head) + 1));
        let constants = region.edges.iter().filter_map(|edge| region.after(edge, &own).as_constant());
        guesses.extend(constants.flat_map(|constant| [-&own + constant, &own - constant]));
        guesses.extend(reasoner.log[head.symbol].facts.is_empty().then_some(own));
    }
    let Some(first_head) = region.heads.iter().map(|head| head.symbol).min() else { return guesses };
    let is_head = |symbol| region.tracked().any(|head| head.symbol == symbol);
    let claimed = reasoner.log.events.iter().filter_map(|event| match &event.what {
        EventKind::Claims { room, claim: Claim::Always } | EventKind::Suggests(room) => Some((room.clone(), 0)),
        _ => None,
    });
    for (lin, most_slack) in tests_within(reasoner, id, regions).into_iter().map(|lin| (lin, 2)).chain(claimed) {
        if lin.symbols().any(is_head)
            && lin.symbols().all(|symbol| symbol < first_head || is_head(symbol) || reasoner.is_size(symbol))
        {
            guesses.extend((0..=most_slack).map(|slack| &lin + slack));
        }
    }
    let mut seen = rustc_hash::FxHashSet::default();
    guesses.retain(|guess| guess.is_small() && seen.insert(guess.clone()));
    guesses.truncate(120);
    guesses
}

/// What the tests of a region say is not negative. A loop's test usually still nearly holds when it ends, and so
/// holds of a counter that an outer loop hands to it again.
fn tests_within(reasoner: &Reasoner, id: RegionId, regions: &[RegionId]) -> Vec<Lin> {
    let (region, mut tested) = (&reasoner.log[id], Vec::new());
    for edge in &region.edges {
        let own = &edge.at.facts.split(&region.entry).1[0];
        collect_tests(
            &reasoner.translate(own.iter().filter(|known| !matches!(known, PathCondition::Invariants(_))), None),
            &mut tested,
        );
    }
    for &inner in regions.iter().filter(|inner| reasoner.log[**inner].parent == id && **inner != id) {
        tested.extend(tests_within(reasoner, inner, regions).iter().map(|lin| reasoner.log[inner].at_entry(lin)));
    }
    tested
}

fn collect_tests(facts: &[Fact], tested: &mut Vec<Lin>) {
    for fact in facts {
        match fact {
            Fact::NonNegative(lin) => tested.push(lin.clone()),
            Fact::Positive(lin) => tested.push(lin - 1),
            Fact::Either(options) => options.iter().for_each(|option| collect_tests(option, tested)),
            Fact::Zero(_) => {}
        }
    }
}
