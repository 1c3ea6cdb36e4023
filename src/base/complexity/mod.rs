//! Orders of growth, such as `O(n log k + m^2)`: their algebra, their notation and how to read it.

mod notation;
mod prose;

use std::collections::BTreeMap;

pub use self::prose::Measure;

const PER_UNIT: u32 = 1000;

/// How one variable enters a product. Fields are in order of significance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Growth {
    factorials: u8,
    /// The base of an exponential in thousandths, or 0 for none.
    base: u32,
    /// The exponent in halves, so that a square root is 1.
    halves: u16,
    logs: u16,
    /// Factors of `log log n`.
    double_logs: u16,
}

type Product = BTreeMap<String, Growth>;

/// A sum of products, none of which dominates another. The empty sum is `O(1)`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bound(Vec<Product>);

impl Bound {
    pub const ONE: Self = Self(Vec::new());

    pub fn variable(name: &str) -> Self {
        Self::factor(name, Growth { halves: 2, ..Growth::default() })
    }

    fn factor(name: &str, growth: Growth) -> Self {
        Self(vec![Product::from([(name.to_owned(), growth)])])
    }

    fn sum(products: impl IntoIterator<Item = Product>) -> Self {
        let mut kept: Vec<Product> = Vec::new();
        for mut product in products {
            product.retain(|_, growth| *growth != Growth::default());
            if !product.is_empty() && !kept.iter().any(|other| dominates(other, &product)) {
                kept.retain(|other| !dominates(&product, other));
                kept.push(product);
            }
        }
        kept.sort();
        Self(kept)
    }

    pub fn is_constant(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_exponential(&self) -> bool {
        self.0.iter().flatten().any(|(_, growth)| growth.base > 0)
    }

    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(|product| product.keys().map(String::as_str))
    }

    pub fn plus(&self, other: &Self) -> Self {
        Self::sum(self.0.iter().chain(&other.0).cloned())
    }

    pub fn times(&self, other: &Self) -> Self {
        let pairs = self.0.iter().flat_map(|left| other.0.iter().map(move |right| multiply(left, right)));
        Self::sum(pairs.chain(self.0.iter().chain(&other.0).cloned()))
    }

    /// `log log log n` is rounded up to `log log n`.
    pub fn log(&self) -> Self {
        Self::sum(self.0.iter().flatten().map(|(name, growth)| {
            let explosive = growth.base > 0 || growth.factorials > 0;
            let own = match (explosive, growth.halves) {
                (true, _) => Growth { halves: 2, logs: u16::from(growth.factorials > 0), ..Growth::default() },
                (_, 0) => Growth { double_logs: 1, ..Growth::default() },
                _ => Growth { logs: 1, ..Growth::default() },
            };
            Product::from([(name.clone(), own)])
        }))
    }

    /// Rounds up where the root has no notation.
    pub fn sqrt(&self) -> Self {
        let root = |growth: &Growth| Growth { halves: growth.halves.div_ceil(2), ..*growth };
        Self::sum(
            self.0.iter().map(|product| product.iter().map(|(name, growth)| (name.clone(), root(growth))).collect()),
        )
    }

    /// `base` to the power of this sum, if it is a sum of plain variables. Further decimals are dropped, which only
    /// makes a spec's bound harder to prove.
    pub fn exponential(&self, base: f64) -> Option<Self> {
        let growth = Growth { base: (base * f64::from(PER_UNIT) + 1e-6).floor() as u32, ..Growth::default() };
        let names = self.plain_variables().filter(|_| growth.base > PER_UNIT)?;
        Some(Self::sum([names.into_iter().map(|name| (name.to_owned(), growth)).collect()]))
    }

    /// Of a single variable.
    pub fn factorial(&self) -> Option<Self> {
        let [name] = self.plain_variables()?[..] else { return None };
        Some(Self::factor(name, Growth { factorials: 1, ..Growth::default() }))
    }

    /// The highest whole power in it, unless it is exponential.
    pub fn degree(&self) -> Option<usize> {
        let of = |product: &Product| {
            let is_polynomial = product.values().all(|it| it.base == 0 && it.factorials == 0);
            is_polynomial.then(|| product.values().map(|it| usize::from(it.halves)).sum::<usize>() / 2)
        };
        self.0.iter().try_fold(0, |most, product| Some(of(product)?.max(most)))
    }

    fn plain_variables(&self) -> Option<Vec<&str>> {
        let plain = Growth { halves: 2, ..Growth::default() };
        let all_plain =
            self.0.iter().all(|product| product.len() == 1 && product.values().all(|growth| *growth == plain));
        all_plain.then(|| self.variables().collect())
    }

    /// Whether this grows no faster than `other`, however the variables relate.
    pub fn within(&self, other: &Self) -> bool {
        self.0.iter().all(|product| {
            other.0.iter().any(|ceiling| dominates(ceiling, product)) || dominated_by_largest(product, other)
        })
    }

    /// The bound as a function of one size `n`, when the variables that are `large` grow together.
    pub fn along(&self, large: impl Fn(&str) -> bool) -> Self {
        self.rename(|name| large(name).then(|| "n".to_owned()))
    }

    /// Gives variables other names. One that is given none counts as a constant.
    pub fn rename(&self, rename: impl Fn(&str) -> Option<String>) -> Self {
        Self::sum(self.0.iter().map(|product| {
            let factors = product.iter().filter_map(|(name, growth)| Some(Product::from([(rename(name)?, *growth)])));
            factors.fold(Product::new(), |all, factor| multiply(&all, &factor))
        }))
    }

    /// The base-2 logarithm of the bound's value, which stays finite for exponentials.
    pub fn log2_at(&self, size: impl Fn(&str) -> f64) -> f64 {
        let factor = |(name, growth): (&String, &Growth)| {
            let n = size(name).max(2.0);
            let exponential =
                if growth.base > 0 { n * (f64::from(growth.base) / f64::from(PER_UNIT)).log2() } else { 0.0 };
            let power = f64::from(growth.factorials) * n + f64::from(growth.halves) / 2.0;
            let logs = f64::from(growth.logs) * n.log2().log2()
                + f64::from(growth.double_logs) * n.log2().log2().max(1.0).log2();
            exponential + power * n.log2() + logs
        };
        self.0.iter().map(|product| product.iter().map(factor).sum()).fold(0.0, f64::max)
    }
}

fn dominates(large: &Product, small: &Product) -> bool {
    small.iter().all(|(name, growth)| large.get(name).is_some_and(|other| growth <= other))
}

/// `n m` is within `n^2 + m^2`, because it is at most the square of the larger.
fn dominated_by_largest(product: &Product, ceiling: &Bound) -> bool {
    let whole = Bound(vec![product.clone()]);
    product.len() > 1 && product.keys().all(|largest| whole.rename(|_| Some(largest.clone())).within(ceiling))
}

fn multiply(left: &Product, right: &Product) -> Product {
    let mut product = left.clone();
    for (name, other) in right {
        let growth = product.entry(name.clone()).or_default();
        *growth = Growth {
            factorials: growth.factorials.saturating_add(other.factorials),
            base: if growth.base > 0 && other.base > 0 {
                (u64::from(growth.base) * u64::from(other.base))
                    .div_ceil(PER_UNIT.into())
                    .try_into()
                    .unwrap_or(u32::MAX)
            } else {
                growth.base.max(other.base)
            },
            halves: growth.halves.saturating_add(other.halves),
            logs: growth.logs.saturating_add(other.logs),
            double_logs: growth.double_logs.saturating_add(other.double_logs),
        };
    }
    product
}

#[cfg(test)]
mod tests {
    use super::Bound;

    fn bound(text: &str) -> Bound {
        Bound::parse(text, &["k", "m", "rows"]).unwrap()
    }

    #[test]
    fn the_usual_classes_are_strictly_ordered() {
        let ladder = ["1", "log log n", "log n", "sqrt(n)", "n", "n log n", "n^2", "n^3", "2^n", "n 2^n", "3^n", "n!"];
        for pair in ladder.windows(2) {
            let (small, large) = (bound(&format!("O({})", pair[0])), bound(&format!("O({})", pair[1])));
            assert!(small.within(&large) && !large.within(&small), "{pair:?}");
        }
    }

    #[test]
    fn spellings_agree() {
        for (left, right) in [
            ("O(n²)", "O(n * n)"),
            ("O(N)", "O(2n + 1)"),
            ("O(nlogn)", "O(n · log2(n))"),
            ("O(n^2 + n)", "O(n**2)"),
            ("O(√n)", "O(n^0.5)"),
            ("O(max(n, m))", "O(m + n)"),
            ("O(rows.length × n)", "O(n rows)"),
            ("O(log^2 n)", "O((log n)^2)"),
        ] {
            assert_eq!(bound(left), bound(right), "{left}");
        }
    }

    #[test]
    fn a_parameter_does_not_hide_the_function_of_its_name() {
        let read = |text| Bound::parse(text, &["log", "sqrt"]).unwrap();
        assert_eq!(read("O(n log n + sqrt(n))"), bound("O(n log n)"));
        assert_eq!(read("O(n + log)"), bound("O(n)").plus(&Bound::variable("log")));
    }

    #[test]
    fn two_variables_are_not_ranked() {
        assert!(!bound("O(n log n)").within(&bound("O(n log k)")));
        assert!(bound("O(n m)").within(&bound("O(n^2 + m^2)")));
        assert!(!bound("O(n m)").within(&bound("O(n^2 + m)")));
    }

    #[test]
    fn printed_bounds_read_back() {
        for text in
            ["O(1)", "O(n log k)", "O(m + n^2)", "O(n 2^n)", "O(sqrt(n))", "O(n!)", "O(n log^2 n)", "O(n log log n)"]
        {
            assert_eq!(bound(&bound(text).to_string()), bound(text));
        }
    }

    #[test]
    fn mistakes_are_named() {
        assert!(Bound::parse("O(q)", &["k"]).unwrap_err().contains("`q`"));
        for text in ["", "n", "O(", "O()", "O(n", "O(n^)", "O(n) x", "O(n^999999)", "O(n^n)"] {
            assert!(Bound::parse(text, &[]).is_err(), "{text}");
        }
    }
}
