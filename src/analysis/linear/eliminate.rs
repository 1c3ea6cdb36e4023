//! Fourier–Motzkin elimination for facts without alternatives, rounding wherever all symbols are whole.

use rustc_hash::FxHashMap;

use super::{Answer, Fact, Lin, Model, Symbol};

const MOST_ROWS: usize = 600;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    Zero,
    Positive,
    NonNegative,
}

type Row = (Lin, Sign);

struct Contradiction;

struct System<'a> {
    rows: Vec<Row>,
    /// The rows that each eliminated symbol had, from which a model is built backwards.
    eliminated: Vec<(Symbol, Vec<Row>)>,
    is_integer: &'a dyn Fn(Symbol) -> bool,
}

pub fn eliminate(facts: &[&Fact], is_integer: &dyn Fn(Symbol) -> bool) -> Answer {
    let mut system = System { rows: Vec::with_capacity(facts.len()), eliminated: Vec::new(), is_integer };
    match system.run(facts) {
        Err(Contradiction) => Answer::Impossible,
        Ok(()) if system.rows.is_empty() => Answer::Possible(system.model()),
        Ok(()) => Answer::TooHard,
    }
}

impl System<'_> {
    fn run(&mut self, facts: &[&Fact]) -> Result<(), Contradiction> {
        for fact in facts {
            match fact {
                Fact::NonNegative(lin) => self.add(lin.clone(), Sign::NonNegative)?,
                Fact::Positive(lin) => self.add(lin.clone(), Sign::Positive)?,
                Fact::Zero(lin) => self.add(lin.clone(), Sign::Zero)?,
                Fact::Either(_) => {}
            }
        }
        while let Some(at) = self.rows.iter().position(|(_, sign)| *sign == Sign::Zero) {
            let (equation, _) = self.rows.swap_remove(at);
            self.substitute(equation)?;
        }
        while self.rows.len() < MOST_ROWS
            && let Some(symbol) = self.cheapest_symbol()
        {
            self.project(symbol)?;
        }
        Ok(())
    }

    fn add(&mut self, mut lin: Lin, mut sign: Sign) -> Result<(), Contradiction> {
        if let Some(constant) = lin.as_constant() {
            let holds = if constant == 0 { sign != Sign::Positive } else { constant > 0 && sign != Sign::Zero };
            return if holds { Ok(()) } else { Err(Contradiction) };
        }
        let mut divisor = lin.terms.iter().fold(0, |divisor, (_, coefficient)| gcd(divisor, *coefficient));
        if !lin.symbols().all(self.is_integer) {
            divisor = gcd(divisor, lin.constant);
        } else if sign == Sign::Positive {
            (lin.constant, sign) = (lin.constant.saturating_sub(1), Sign::NonNegative);
        } else if sign == Sign::Zero && lin.constant % divisor != 0 {
            return Err(Contradiction);
        }
        if divisor > 1 {
            lin.terms.iter_mut().for_each(|(_, coefficient)| *coefficient /= divisor);
            lin.constant = lin.constant.div_euclid(divisor);
        }
        let parallel = |(other, other_sign): &&mut Row| *other_sign != Sign::Zero && other.terms == lin.terms;
        match self.rows.iter_mut().find(parallel).filter(|_| sign != Sign::Zero) {
            Some(row) if (lin.constant, sign) < (row.0.constant, row.1) => *row = (lin, sign),
            Some(_) => {}
            None => self.rows.push((lin, sign)),
        }
        Ok(())
    }

    fn take_rows(&mut self, symbol: Symbol) -> Vec<Row> {
        self.rows.extract_if(.., |(lin, _)| lin.coefficient(symbol) != 0).collect()
    }

    fn substitute(&mut self, equation: Lin) -> Result<(), Contradiction> {
        let preference = |(symbol, coefficient): &&(Symbol, i128)| ((self.is_integer)(*symbol), coefficient.abs());
        let Some(&(symbol, own)) = equation.terms.iter().rev().min_by_key(preference) else { return Ok(()) };
        for (lin, sign) in self.take_rows(symbol) {
            // A row that overflows is dropped, which only weakens the system.
            if let Some(lin) = lin.combine(own.abs(), &equation, -lin.coefficient(symbol) * own.signum()) {
                self.add(lin, sign)?;
            }
        }
        self.eliminated.push((symbol, vec![(equation, Sign::Zero)]));
        Ok(())
    }

    /// Fractions go first and unit coefficients next, because those steps lose nothing about whole numbers.
    fn cheapest_symbol(&self) -> Option<Symbol> {
        let mut counts: FxHashMap<Symbol, (i64, i64, bool)> = FxHashMap::default();
        for &(symbol, coefficient) in self.rows.iter().flat_map(|(lin, _)| &lin.terms) {
            let (lower, upper, scaled) = counts.entry(symbol).or_default();
            *(if coefficient > 0 { lower } else { upper }) += 1;
            *scaled |= coefficient.abs() > 1;
        }
        let cost = |(symbol, (lower, upper, scaled)): &(Symbol, (i64, i64, bool))| {
            let growth = lower * upper - lower - upper;
            (lower * upper > 0 && (self.is_integer)(*symbol), growth + 4 * i64::from(*scaled), Symbol::MAX - symbol)
        };
        counts.into_iter().min_by_key(cost).map(|(symbol, _)| symbol)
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

    /// Picks values as near to zero as the rows allow.
    fn model(&self) -> Model {
        let mut model = Model::default();
        for (symbol, rows) in self.eliminated.iter().rev() {
            let (mut low, mut high) = (f64::NEG_INFINITY, f64::INFINITY);
            let (mut whole_low, mut whole_high) = (low, high);
            for (lin, sign) in rows {
                let coefficient = lin.coefficient(*symbol) as f64;
                let (edge, strict) = (-model.value(lin) / coefficient, *sign == Sign::Positive);
                if coefficient > 0.0 || *sign == Sign::Zero {
                    low = low.max(edge);
                    whole_low = whole_low.max(if strict { edge.floor() + 1.0 } else { edge.ceil() });
                }
                if coefficient < 0.0 || *sign == Sign::Zero {
                    high = high.min(edge);
                    whole_high = whole_high.min(if strict { edge.ceil() - 1.0 } else { edge.floor() });
                }
            }
            let value = if whole_low <= whole_high { 0.0_f64.clamp(whole_low, whole_high) } else { low.midpoint(high) };
            model.0.insert(*symbol, value + 0.0);
        }
        model
    }
}

fn gcd(left: i128, right: i128) -> i128 {
    match right {
        0 => left.abs(),
        1 | -1 => 1,
        _ => gcd(right, left % right),
    }
}
