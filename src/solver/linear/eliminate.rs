//! Fourier–Motzkin elimination for facts without alternatives, rounding wherever all symbols are whole.

use super::{Aim, Answer, Fact, Lin, Model, Symbol};

const MOST_ROWS: usize = 400;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    Zero,
    Positive,
    NonNegative,
}

type Row = (Lin, Sign);

struct Contradiction;

#[derive(Default)]
struct Unknown {
    /// Its name outside the system. Inside, it goes by its position.
    symbol: Symbol,
    is_integer: bool,
    /// Its tightest lower and upper bound by a constant. Most facts are such bounds, so they are kept out of the way.
    bounds: [Option<Row>; 2],
}

struct System {
    unknowns: Vec<Unknown>,
    equations: Vec<Lin>,
    /// Inequalities between several symbols.
    rows: Vec<Row>,
    /// The rows that each eliminated symbol had, from which a model is built backwards.
    eliminated: Vec<(Symbol, Vec<Row>)>,
    work: u64,
}

/// The answer, and how many rows were handled to reach it.
pub fn eliminate(facts: &[&Fact], is_integer: &dyn Fn(Symbol) -> bool, aim: Aim) -> (Answer, u64) {
    let plain = || {
        facts.iter().filter_map(|fact| match fact {
            Fact::NonNegative(lin) => Some((lin, Sign::NonNegative)),
            Fact::Positive(lin) => Some((lin, Sign::Positive)),
            Fact::Zero(lin) => Some((lin, Sign::Zero)),
            Fact::Either(_) => None,
        })
    };
    let mut symbols: Vec<Symbol> = plain().flat_map(|(lin, _)| lin.symbols()).collect();
    symbols.sort_unstable();
    symbols.dedup();
    let unknown = |&symbol: &Symbol| Unknown { symbol, is_integer: is_integer(symbol), ..Unknown::default() };
    let (equations, rows, eliminated) = Default::default();
    let mut system = System { unknowns: symbols.iter().map(unknown).collect(), equations, rows, eliminated, work: 0 };
    let loaded = plain().try_for_each(|(lin, sign)| {
        let mut lin = lin.clone();
        lin.terms
            .iter_mut()
            .for_each(|(symbol, _)| *symbol = symbols.partition_point(|other| other < symbol) as Symbol);
        system.add(lin, sign)
    });
    let answer = match loaded.and_then(|()| system.run()) {
        Err(Contradiction) => Answer::Impossible,
        Ok(()) if system.rows.is_empty() => Answer::Possible(system.model(aim)),
        Ok(()) => Answer::TooHard,
    };
    (answer, system.work)
}

impl System {
    fn run(&mut self) -> Result<(), Contradiction> {
        while let Some(equation) = self.equations.pop() {
            self.substitute(equation)?;
        }
        let mut tallies = Vec::new();
        while self.rows.len() < MOST_ROWS
            && let Some(symbol) = self.cheapest_symbol(&mut tallies)
        {
            self.project(symbol)?;
        }
        Ok(())
    }

    fn is_integer(&self, symbol: Symbol) -> bool {
        self.unknowns[symbol as usize].is_integer
    }

    fn add(&mut self, mut lin: Lin, mut sign: Sign) -> Result<(), Contradiction> {
        self.work += 1;
        if let Some(constant) = lin.as_constant() {
            let holds = if constant == 0 { sign != Sign::Positive } else { constant > 0 && sign != Sign::Zero };
            return if holds { Ok(()) } else { Err(Contradiction) };
        }
        let mut divisor = lin.terms.iter().fold(0, |divisor, (_, coefficient)| gcd(divisor, *coefficient));
        if !lin.symbols().all(|symbol| self.is_integer(symbol)) {
            divisor = gcd(divisor, lin.constant);
        } else if sign == Sign::Positive {
            (lin.constant, sign) = (lin.constant.saturating_sub(1), Sign::NonNegative);
        } else if sign == Sign::Zero && divisor > 1 && lin.constant % divisor != 0 {
            return Err(Contradiction);
        }
        if divisor > 1 {
            lin.terms.iter_mut().for_each(|(_, coefficient)| *coefficient /= divisor);
            lin.constant = lin.constant.div_euclid(divisor);
        }
        if sign == Sign::Zero {
            self.equations.push(lin);
        } else if let [(symbol, coefficient)] = lin.terms[..] {
            return self.bound(symbol, usize::from(coefficient < 0), (lin, sign));
        } else {
            self.work += self.rows.len() as u64 / 16;
            match self.rows.iter_mut().find(|(other, _)| other.terms == lin.terms) {
                Some(row) if (lin.constant, sign) < (row.0.constant, row.1) => *row = (lin, sign),
                Some(_) => {}
                None => self.rows.push((lin, sign)),
            }
        }
        Ok(())
    }

    /// A bound that cannot be compared without overflow is dropped, which only weakens the system.
    fn bound(&mut self, symbol: Symbol, side: usize, row: Row) -> Result<(), Contradiction> {
        let constant_beside = |own: &Row, other: &Row| own.0.constant.checked_mul(other.0.terms[0].1.abs());
        let constants = |other: &Row| constant_beside(&row, other).zip(constant_beside(other, &row));
        let bounds = &mut self.unknowns[symbol as usize].bounds;
        if let Some(opposite) = &bounds[1 - side]
            && let Some(room) = constants(opposite).and_then(|(own, other)| own.checked_add(other))
            && (room < 0 || (room == 0 && row.1.min(opposite.1) == Sign::Positive))
        {
            return Err(Contradiction);
        }
        let is_tighter = |old: &Row| constants(old).is_some_and(|(own, other)| (own, row.1) < (other, old.1));
        if bounds[side].as_ref().is_none_or(is_tighter) {
            bounds[side] = Some(row);
        }
        Ok(())
    }

    fn take_rows(&mut self, symbol: Symbol) -> Vec<Row> {
        self.work += self.rows.len() as u64 / 4;
        let bounds = std::mem::take(&mut self.unknowns[symbol as usize].bounds);
        self.rows.extract_if(.., |(lin, _)| lin.coefficient(symbol) != 0).chain(bounds.into_iter().flatten()).collect()
    }

    fn substitute(&mut self, equation: Lin) -> Result<(), Contradiction> {
        let preference = |(symbol, coefficient): &&(Symbol, i128)| (self.is_integer(*symbol), coefficient.abs());
        let Some(&(symbol, own)) = equation.terms.iter().rev().min_by_key(preference) else { return Ok(()) };
        let mut rows = self.take_rows(symbol);
        rows.extend(self.equations.extract_if(.., |lin| lin.coefficient(symbol) != 0).map(|lin| (lin, Sign::Zero)));
        for (lin, sign) in rows {
            // A row that overflows is dropped, which only weakens the system.
            if let Some(lin) = lin.combine(own.abs(), &equation, -lin.coefficient(symbol) * own.signum()) {
                self.add(lin, sign)?;
            }
        }
        self.eliminated.push((symbol, vec![(equation, Sign::Zero)]));
        Ok(())
    }

    /// Fractions go first and unit coefficients next, because those steps lose nothing about whole numbers.
    fn cheapest_symbol(&self, tallies: &mut Vec<[i32; 3]>) -> Option<Symbol> {
        tallies.clear();
        tallies.resize(self.unknowns.len(), [0; 3]);
        for &(symbol, coefficient) in self.rows.iter().flat_map(|(lin, _)| &lin.terms) {
            let tally = &mut tallies[symbol as usize];
            tally[usize::from(coefficient < 0)] += 1;
            tally[2] |= i32::from(coefficient.abs() > 1);
        }
        let cost = |&at: &usize| {
            let (unknown, [lower, upper, scaled]) = (&self.unknowns[at], tallies[at]);
            let [low, high] = unknown.bounds.each_ref().map(|bound| i32::from(bound.is_some()));
            let pairs = (lower + low) * (upper + high) - low * high;
            (pairs > 0 && unknown.is_integer, pairs - lower - upper + 4 * scaled, usize::MAX - at)
        };
        (0..tallies.len()).filter(|at| tallies[*at] != [0; 3]).min_by_key(cost).map(|at| at as Symbol)
    }

    fn project(&mut self, symbol: Symbol) -> Result<(), Contradiction> {
        let rows = self.take_rows(symbol);
        for (lower, lower_sign) in rows.iter().filter(|(lin, _)| lin.coefficient(symbol) > 0) {
            for (upper, upper_sign) in rows.iter().filter(|(lin, _)| lin.coefficient(symbol) < 0) {
                if self.rows.len() < MOST_ROWS
                    && let Some(lin) = lower.combine(-upper.coefficient(symbol), upper, lower.coefficient(symbol))
                {
                    self.add(lin, *lower_sign.min(upper_sign))?;
                }
            }
        }
        self.eliminated.push((symbol, rows));
        Ok(())
    }

    fn model(&self, aim: Aim) -> Model {
        let mut values = vec![0.0; self.unknowns.len()];
        let mut settle = |at: usize, rows: &mut dyn Iterator<Item = &Row>| {
            let (mut low, mut high) = (f64::NEG_INFINITY, f64::INFINITY);
            let (mut whole_low, mut whole_high) = (low, high);
            values[at] = 0.0;
            for (lin, sign) in rows {
                let rest: f64 = lin.terms.iter().map(|&(other, factor)| factor as f64 * values[other as usize]).sum();
                let coefficient = lin.coefficient(at as Symbol) as f64;
                let (edge, strict) = (-(rest + lin.constant as f64) / coefficient, *sign == Sign::Positive);
                if coefficient > 0.0 || *sign == Sign::Zero {
                    low = low.max(edge);
                    whole_low = whole_low.max(if strict { edge.floor() + 1.0 } else { edge.ceil() });
                }
                if coefficient < 0.0 || *sign == Sign::Zero {
                    high = high.min(edge);
                    whole_high = whole_high.min(if strict { edge.ceil() - 1.0 } else { edge.floor() });
                }
            }
            let symbol = self.unknowns[at].symbol;
            values[at] = 0.0
                + if whole_low <= whole_high { aim.pick(symbol, whole_low, whole_high) } else { low.midpoint(high) };
        };
        for (at, unknown) in self.unknowns.iter().enumerate() {
            settle(at, &mut unknown.bounds.iter().flatten());
        }
        for (symbol, rows) in self.eliminated.iter().rev() {
            settle(*symbol as usize, &mut rows.iter());
        }
        Model { values: self.unknowns.iter().map(|unknown| unknown.symbol).zip(values).collect(), aim }
    }
}

fn gcd(left: i128, right: i128) -> i128 {
    match (left, right) {
        (0, other) | (other, 0) => other.abs(),
        (1 | -1, _) | (_, 1 | -1) => 1,
        _ => gcd(right, left % right),
    }
}
