//! Likely facts about a loop, fitted to the states that it goes through on sample inputs.

use crate::analysis::symbolic::sorts::{Sort, SortId};
use crate::analysis::symbolic::term::{Op, Term, Terms};
use crate::analysis::symbolic::{Loop, StateVar, kinds};
use crate::base::interval::Interval;
use crate::base::js_value::Data;
use crate::frontend::ir::BinaryOp;

/// A bound is guessed only if it lies this close to another quantity.
const NEAR: f64 = 2.0;
const MOST_COUNTERS: usize = 8;
const MOST_FROM_CLAIM: usize = 200;

/// The values of some terms at the start of many iterations.
pub struct Observations {
    pub watched: Vec<Term>,
    pub rows: Vec<Vec<Option<Data>>>,
}

impl Observations {
    /// What to watch in a loop: its state, where that comes from and goes, and these further terms.
    pub fn of(repeated: &Loop, more: &[Term]) -> Self {
        let state = repeated.state.iter().flat_map(|var| [var.term, var.initial, var.next]);
        Self { watched: state.chain([repeated.continues]).chain(more.iter().copied()).collect(), rows: Vec::new() }
    }

    pub fn column(&self, term: Term) -> Vec<Option<&Data>> {
        let at = self.watched.iter().position(|watched| *watched == term);
        self.rows.iter().map(|row| row[at?].as_ref()).collect()
    }

    /// NaN wherever the value is not a finite number.
    fn numbers(&self, term: Term) -> Vec<f64> {
        self.column(term)
            .into_iter()
            .map(|value| {
                if let Some(Data::Number(number)) = value
                    && number.is_finite()
                {
                    *number
                } else {
                    f64::NAN
                }
            })
            .collect()
    }

    pub fn always(&self, condition: Term) -> bool {
        self.column(condition).iter().all(|value| value.is_none_or(Data::is_truthy))
    }
}

/// The sorts that a variable may keep to, the narrowest first. `ranges` are those of the input's numbers.
pub fn sorts(terms: &Terms, var: &StateVar, seen: &Observations, ranges: &[Interval]) -> Vec<SortId> {
    if terms.kind(var.term).kinds == kinds::ARRAY {
        let lists: Vec<&Data> = seen.column(var.term).into_iter().flatten().collect();
        return sorts_of_items(terms, &lists, ranges)
            .into_iter()
            .map(|item| terms.add_sort(Sort::list_of(item)))
            .collect();
    }
    let (mut options, mut hull, mut constants) = (Vec::new(), Interval::EMPTY, Vec::<Data>::new());
    let (initial, mut seen_kinds) = (terms.data(var.initial), 0);
    for value in seen.column(var.term).into_iter().flatten().chain(&initial) {
        match value {
            Data::Number(number) if number.is_finite() => hull = hull.join(Interval::point(*number)),
            Data::String(_) => seen_kinds |= kinds::STRING,
            Data::Bool(_) => seen_kinds |= kinds::BOOL,
            Data::Array(_) | Data::Record(_) => return Vec::new(),
            other if !constants.iter().any(|known| known.same(other, 0.0)) => constants.push(other.clone()),
            _ => {}
        }
    }
    if hull.is_empty() && constants.is_empty() && seen_kinds == terms.kind(var.term).kinds {
        return Vec::new();
    }
    options.extend(constants.into_iter().map(|constant| terms.add_sort(Sort::Constant(constant))));
    options.extend((seen_kinds & kinds::BOOL != 0).then(|| terms.add_sort(Sort::Boolean)));
    options.extend(
        terms.sort_of(&crate::spec::Domain::String(None), &|_| None).filter(|_| seen_kinds & kinds::STRING != 0),
    );
    let start = initial.and_then(|initial| {
        if let Data::Number(number) = initial
            && number.is_finite()
        {
            Some(Interval::point(number))
        } else {
            None
        }
    });
    let wide = [(1_u64 << 32) as f64, (1_u64 << 52) as f64].map(|most| Interval::whole(-most, most));
    let steady = if seen.rows.len() > 20 && hull.count() <= 4.0 { hull } else { Interval::EMPTY };
    let mut ladder: Vec<Interval> = ranges
        .iter()
        .map(|range| range.join(start.unwrap_or_default()))
        .chain(wide)
        .chain(Some(terms.kind(var.next).range).filter(|range| [Interval::INT32, Interval::UINT32].contains(range)))
        .chain([steady, Interval::whole(0.0, wide[0].high)])
        .collect();
    ladder.extend([Interval { low: -f64::MAX, high: f64::MAX, whole: false }, Interval::ALL]);
    ladder.retain(|range| range.contains(hull) && !range.is_empty());
    ladder.sort_by(|left, right| {
        (!left.whole, left.high - left.low)
            .partial_cmp(&(!right.whole, right.high - right.low))
            .unwrap_or(std::cmp::Ordering::Equal)
    });
    ladder.dedup();
    let with = |number: Option<Interval>| {
        terms.add_sort(Sort::Union(
            options.iter().copied().chain(number.map(|range| terms.add_sort(Sort::Number(range)))).collect(),
        ))
    };
    if hull.is_empty() { vec![with(None)] } else { ladder.into_iter().map(|range| with(Some(range))).collect() }
}

/// The sorts that the elements of some lists may keep to: numbers, strings, or pairs of those as a `Map` has them.
fn sorts_of_items(terms: &Terms, lists: &[&Data], ranges: &[Interval]) -> Vec<SortId> {
    fn elements<'d>(list: &&'d Data) -> &'d [Data] {
        if let Data::Array(items) = list { items } else { &[] }
    }
    let of_primitives = |values: &[&Data]| -> Vec<SortId> {
        let number = |value: &&Data| {
            if let Data::Number(it) = value { Some(Interval::point(*it)).filter(|_| it.is_finite()) } else { None }
        };
        match values
            .iter()
            .map(number)
            .collect::<Option<Vec<_>>>()
            .and_then(|all| all.into_iter().reduce(Interval::join))
        {
            Some(hull) => {
                let narrow = ranges.iter().copied().find(|range| range.contains(hull) && (hull.whole || !range.whole));
                narrow.into_iter().chain([Interval::ALL]).map(|range| terms.add_sort(Sort::Number(range))).collect()
            }
            None if !values.is_empty() && values.iter().all(|value| matches!(value, Data::String(_))) => {
                Vec::from_iter(terms.sort_of(&crate::spec::Domain::String(None), &|_| None))
            }
            None => Vec::new(),
        }
    };
    let items: Vec<&Data> = lists.iter().flat_map(elements).collect();
    if items.is_empty() || items.iter().any(|item| elements(item).len() != 2) {
        return of_primitives(&items);
    }
    let [keys, values] =
        [0, 1].map(|at| of_primitives(&items.iter().map(|pair| &elements(pair)[at]).collect::<Vec<_>>()));
    let pairs = keys.iter().flat_map(|key| values.iter().map(move |value| vec![*key, *value]));
    pairs.map(|pair| terms.add_sort(Sort::Tuple(pair))).collect()
}

/// What a claim about the end of a loop may say of its variables all along, as the ends of a bisection enclose the answer.
pub fn from_claim(terms: &Terms, repeated: &Loop, claim: Term) -> Vec<Term> {
    let numbers = || repeated.state.iter().map(|var| var.term).filter(|it| terms.kind(*it).kinds == kinds::NUMBER);
    let mut guesses = Vec::new();
    for atom in terms.parts([claim]) {
        let node = terms.node(atom);
        if !matches!(node.op, Op::Less | Op::AtMost | Op::Identical) || !node.has_state {
            continue;
        }
        let parts = terms.parts([atom]);
        let [named] = numbers().filter(|var| parts.contains(var)).collect::<Vec<_>>()[..] else { continue };
        for var in repeated.state.iter().filter(|var| terms.kind(var.term).kinds == kinds::NUMBER) {
            for other in [0.0, -1.0, 1.0].map(|by| terms.offset(var.term, by)) {
                let moved = terms.substitute(atom, &mut [(named, other)].into_iter().collect());
                // An end that has not moved yet may lie outside what the claim makes sense of.
                let is_unmoved = terms.same(var.term, var.initial);
                guesses.extend([moved, terms.not(moved)].into_iter().flat_map(|it| [it, terms.any([is_unmoved, it])]));
            }
        }
    }
    guesses.truncate(MOST_FROM_CLAIM);
    guesses
}

struct Quantity {
    term: Term,
    values: Vec<f64>,
}

/// Relations between the loop's whole numbers, and between them and `anchors`, that no sample breaks.
pub fn relations(terms: &Terms, repeated: &Loop, seen: &Observations, anchors: &[Term]) -> Vec<Term> {
    let quantity = |term: Term| Quantity { term, values: seen.numbers(term) };
    let is_whole = |values: &[f64]| {
        values.iter().any(|value| !value.is_nan()) && values.iter().all(|value| value.is_nan() || value.fract() == 0.0)
    };
    let counters: Vec<&StateVar> =
        repeated.state.iter().filter(|var| is_whole(&seen.numbers(var.term))).take(MOST_COUNTERS).collect();
    let zero = || Quantity { term: terms.number(0.0), values: vec![0.0; seen.rows.len()] };
    let sum = |left: Term, right: Term| Quantity {
        term: terms.arithmetic(BinaryOp::Add, left, right),
        values: seen.numbers(left).iter().zip(seen.numbers(right)).map(|(a, b)| a + b).collect(),
    };
    let mut pairs: Vec<(Quantity, Quantity, Term)> = Vec::new();
    for (at, var) in counters.iter().enumerate() {
        let start = Some(var.initial).filter(|initial| terms.data(*initial).is_none() && !anchors.contains(initial));
        let others = anchors.iter().copied().chain(start).chain(counters[at + 1..].iter().map(|other| other.term));
        pairs.extend(others.map(quantity).chain([zero()]).map(|other| (quantity(var.term), other, var.term)));
        for other in &counters[at + 1..] {
            let totals = anchors.iter().map(|anchor| quantity(*anchor)).chain([sum(var.initial, other.initial)]);
            pairs.extend(totals.map(|total| (sum(var.term, other.term), total, Term::FALSE)));
            pairs.push((sum(var.term, other.initial), sum(other.term, var.initial), Term::FALSE));
        }
    }
    let fit = |rows: &[bool]| -> Vec<(Term, usize)> {
        let mut bounds = Vec::new();
        for (at, (left, right, _)) in pairs.iter().enumerate() {
            let gaps: Vec<f64> = left
                .values
                .iter()
                .zip(&right.values)
                .zip(rows)
                .filter(|(_, chosen)| **chosen)
                .map(|((a, b), _)| a - b)
                .collect();
            if !gaps.is_empty() && !gaps.iter().any(|gap| gap.is_nan()) {
                let (least, most) = (
                    gaps.iter().copied().fold(f64::INFINITY, f64::min),
                    gaps.iter().copied().fold(f64::NEG_INFINITY, f64::max),
                );
                bounds.extend(
                    (least.abs() <= NEAR).then(|| (terms.at_most(terms.offset(right.term, least), left.term), at)),
                );
                bounds.extend(
                    (most.abs() <= NEAR).then(|| (terms.at_most(left.term, terms.offset(right.term, most)), at)),
                );
            }
        }
        bounds
    };
    let mut guesses: Vec<Term> = fit(&vec![true; seen.rows.len()]).into_iter().map(|(bound, _)| bound).collect();

    // An answer or a flag that the loop's test does not read may say different things before and after it is set.
    let tested = terms.parts([repeated.continues]);
    let is_unset = |var: &StateVar| -> (Term, Vec<bool>) {
        let is_flag = terms.kind(var.term).is_bool();
        let rows = seen.column(var.term).into_iter().zip(seen.column(var.initial)).map(|(now, first)| {
            now.zip(first).is_some_and(|(now, first)| if is_flag { !now.is_truthy() } else { now.same(first, 0.0) })
        });
        (if is_flag { terms.not(var.term) } else { terms.same(var.term, var.initial) }, rows.collect())
    };
    let is_answer = |var: &&StateVar| {
        let node = terms.node(var.next);
        !tested.contains(&var.term)
            && (node.kind.is_bool() || (node.op == Op::Choose && terms.parts([var.next]).contains(&var.term)))
    };
    let plain = guesses.clone();
    for var in repeated.state.iter().filter(is_answer).take(3) {
        let (unset, rows) = is_unset(var);
        let set_rows: Vec<bool> = rows.iter().map(|row| !row).collect();
        let before = fit(&rows).into_iter().filter(|(_, at)| ![var.term, Term::FALSE].contains(&pairs[*at].2));
        let after =
            fit(&set_rows).into_iter().filter(|(_, at)| pairs[*at].2 == var.term || pairs[*at].1.term == var.term);
        guesses
            .extend(before.filter(|(bound, _)| !plain.contains(bound)).map(|(bound, _)| terms.implies(unset, bound)));
        guesses.extend(after.filter(|(bound, _)| !plain.contains(bound)).map(|(bound, _)| terms.any([unset, bound])));
        for (also, other_rows) in repeated.state.iter().filter(|other| other.term != var.term).map(is_unset) {
            guesses.extend(
                rows.iter().zip(other_rows).all(|(mine, theirs)| !mine || theirs).then(|| terms.implies(unset, also)),
            );
        }
    }
    guesses
}

/// Quantities that fall in every sampled step, with their next values.
pub fn measures(terms: &Terms, repeated: &Loop, seen: &Observations) -> Vec<(Term, Term)> {
    let goes_on: Vec<bool> =
        seen.column(repeated.continues).iter().map(|value| value.is_some_and(Data::is_truthy)).collect();
    let step = |var: &StateVar| -> Vec<f64> {
        seen.numbers(var.next).iter().zip(seen.numbers(var.term)).map(|(next, now)| next - now).collect()
    };
    let (zero, still) = (terms.number(0.0), vec![0.0; seen.rows.len()]);
    let sides: Vec<(Term, Term, Vec<f64>)> = [(zero, zero, still)]
        .into_iter()
        .chain(repeated.state.iter().map(|var| (var.term, var.next, step(var))))
        .collect();
    let mut found = Vec::new();
    for (high, next_high, rises) in &sides {
        for (low, next_low, falls) in &sides {
            if high != low
                && rises.iter().zip(falls).zip(&goes_on).all(|((up, down), goes_on)| !goes_on || up - down <= -1.0)
            {
                found.push((
                    terms.arithmetic(BinaryOp::Sub, *high, *low),
                    terms.arithmetic(BinaryOp::Sub, *next_high, *next_low),
                ));
            }
        }
    }
    found
}
