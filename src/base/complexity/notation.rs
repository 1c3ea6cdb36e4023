//! Big-O notation, read and written.

use std::fmt;

use super::{Bound, Growth, Product};

const LONGEST: usize = 200;
const HIGHEST_POWER: f64 = 16.0;
/// A power of a sum multiplies out to exponentially many terms.
const MOST_TERMS: usize = 32;
const LOGARITHMS: [&str; 6] = ["log2", "log₂", "log10", "log", "lg", "ln"];

impl Bound {
    /// Reads `O(…)` over `n` and the given parameter names.
    pub fn parse(text: &str, params: &[&str]) -> Result<Self, String> {
        if text.len() > LONGEST {
            return Err(format!("a bound has at most {LONGEST} characters"));
        }
        let spelt = text.replace('²', "^2").replace('³', "^3").replace('ⁿ', "^n").replace("**", "^");
        let spelt = spelt.replace(['·', '×', '⋅'], "*").replace('√', " sqrt ").replace(".length", "");
        let inner = spelt.trim().strip_prefix(['O', 'o', 'Θ']).filter(|rest| rest.trim_start().starts_with('('));
        let mut reader = Reader { rest: inner.ok_or("a bound is written like `O(n log n)`")?, params };
        let bound = reader.atom()?;
        match reader.rest.trim() {
            "" => Ok(bound),
            rest => Err(format!("`{rest}` follows the bound")),
        }
    }
}

struct Reader<'a> {
    rest: &'a str,
    params: &'a [&'a str],
}

impl Reader<'_> {
    fn eat(&mut self, token: &str) -> bool {
        let rest = self.rest.trim_start().strip_prefix(token);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn sum(&mut self) -> Result<Bound, String> {
        let mut sum = self.product()?;
        while self.eat("+") {
            sum = sum.plus(&self.product()?);
        }
        Ok(sum)
    }

    fn product(&mut self) -> Result<Bound, String> {
        let mut product = self.power()?;
        while self.eat("*") || self.rest.trim_start().starts_with(|c: char| c == '(' || c.is_alphanumeric()) {
            product = times(&product, &self.power()?)?;
        }
        Ok(product)
    }

    fn power(&mut self) -> Result<Bound, String> {
        if let Some(base) = self.number() {
            if !self.eat("^") {
                return Ok(Bound::ONE);
            }
            let exponential = self.atom()?.exponential(base.min(1000.0));
            return exponential.ok_or_else(|| "an exponential is written like `2^n`".into());
        }
        let atom = self.atom()?;
        if self.eat("!") {
            return atom.factorial().ok_or_else(|| "a factorial is written like `n!`".into());
        }
        let halves = self.exponent()?;
        raise(&atom, halves)
    }

    /// An optional `^2`, in halves.
    fn exponent(&mut self) -> Result<u32, String> {
        if !self.eat("^") {
            return Ok(2);
        }
        let usable = |power: &f64| *power <= HIGHEST_POWER && (power * 2.0).fract() == 0.0;
        let power =
            self.number().filter(usable).ok_or(format!("an exponent is a multiple of 0.5, up to {HIGHEST_POWER}"))?;
        Ok((power * 2.0) as u32)
    }

    fn number(&mut self) -> Option<f64> {
        let text = self.rest.trim_start();
        let (digits, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
        let number = digits.parse().ok()?;
        self.rest = rest;
        Some(number)
    }

    fn atom(&mut self) -> Result<Bound, String> {
        let text = self.rest.trim_start();
        let word = &text[..text.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').unwrap_or(text.len())];
        // A parameter called `log` does not make `log n` a product.
        let after = text[word.len()..].trim_start();
        let has_operand = after.starts_with(|c: char| c == '(' || c.is_alphanumeric());
        let is_function = has_operand && (LOGARITHMS.contains(&word) || word == "sqrt");
        if word != "n" && !is_function && self.params.contains(&word) {
            self.eat(word);
            let mut path = word.to_owned();
            while self.eat("[]") || self.eat("[i]") || self.eat("[0]") {
                path.push_str("[]");
            }
            return Ok(Bound::variable(&path));
        }
        if self.eat("(") || self.eat("max(") {
            let mut sum = self.sum()?;
            while self.eat(",") {
                sum = sum.plus(&self.sum()?);
            }
            return if self.eat(")") { Ok(sum) } else { Err("a `)` is missing".into()) };
        }
        if LOGARITHMS.iter().any(|name| self.eat(name)) {
            let halves = self.exponent()?;
            return raise(&self.atom()?.log(), halves);
        }
        if self.eat("sqrt") {
            return Ok(self.atom()?.sqrt());
        }
        // Letters run together in `nlogn` and `mn`.
        let is_variable = |name: &str| name.eq_ignore_ascii_case("n") || self.params.contains(&name);
        let letters = word.replace("log", "");
        match word.chars().next().map(String::from) {
            Some(first) if is_variable(&first) && letters.chars().all(|c| is_variable(&c.to_string())) => {
                self.eat(&first);
                Ok(Bound::variable(if first == "N" { "n" } else { &first }))
            }
            Some(_) => Err(format!("`{word}` is neither `n` nor a parameter")),
            None => Err("a size such as `n` is missing".into()),
        }
    }
}

fn times(left: &Bound, right: &Bound) -> Result<Bound, String> {
    let product = Some(left.times(right)).filter(|product| product.0.len() <= MOST_TERMS);
    product.ok_or_else(|| format!("a bound multiplies out to at most {MOST_TERMS} terms"))
}

fn raise(bound: &Bound, halves: u32) -> Result<Bound, String> {
    let start = if halves % 2 == 1 { bound.sqrt() } else { Bound::ONE };
    (0..halves / 2).try_fold(start, |power, _| times(&power, bound))
}

impl fmt::Display for Bound {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let products: Vec<String> = self.0.iter().rev().map(spell).collect();
        write!(out, "O({})", if products.is_empty() { "1".into() } else { products.join(" + ") })
    }
}

fn spell(product: &Product) -> String {
    factors(&Vec::from_iter(product.clone().into_iter().rev())).join(" ")
}

/// The powers of these variables, and then their logarithms, exponentials and factorials.
pub(super) fn factors(variables: &[(String, Growth)]) -> Vec<String> {
    let mut factors = Vec::new();
    for (name, growth) in variables {
        match growth.halves {
            0 => {}
            1 => factors.push(format!("sqrt({name})")),
            2 => factors.push(name.clone()),
            halves => factors.push(format!("{name}^{}", f64::from(halves) / 2.0)),
        }
    }
    for (name, growth) in variables {
        match growth.logs {
            0 => {}
            1 => factors.push(format!("log {name}")),
            logs => factors.push(format!("log^{logs} {name}")),
        }
        factors.extend((0..growth.double_logs).map(|_| format!("log log {name}")));
        if growth.base > 0 {
            factors.push(format!("{}^{name}", f64::from(growth.base) / f64::from(super::PER_UNIT)));
        }
        factors.extend((0..growth.factorials).map(|_| format!("{name}!")));
    }
    factors
}
