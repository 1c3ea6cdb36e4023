//! Ranges of numbers. NaN is left to whoever uses them.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
    /// Every finite member is an integer.
    pub whole: bool,
}

impl Default for Interval {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Interval {
    pub const EMPTY: Self = Self::whole(f64::INFINITY, f64::NEG_INFINITY);
    pub const ALL: Self = Self { whole: false, ..Self::INTEGERS };
    pub const INTEGERS: Self = Self::whole(f64::NEG_INFINITY, f64::INFINITY);
    pub const LENGTHS: Self = Self::whole(0.0, f64::INFINITY);
    pub const INT32: Self = Self::whole(i32::MIN as f64, i32::MAX as f64);
    pub const UINT32: Self = Self::whole(0.0, u32::MAX as f64);

    pub const fn whole(low: f64, high: f64) -> Self {
        Self { low, high, whole: true }
    }

    pub fn point(number: f64) -> Self {
        Self { low: number, high: number, whole: number.is_infinite() || number.fract() == 0.0 }
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn is_finite(self) -> bool {
        self.low.is_finite() && self.high.is_finite()
    }

    pub fn has(self, number: f64) -> bool {
        self.low <= number && number <= self.high
    }

    pub fn contains(self, other: Self) -> bool {
        other.is_empty() || (self.low <= other.low && other.high <= self.high && (other.whole || !self.whole))
    }

    /// How many members there are.
    pub fn count(self) -> f64 {
        if self.whole || self.low >= self.high { (self.high - self.low + 1.0).max(0.0) } else { f64::INFINITY }
    }

    /// Its members, with -0 beside 0, if they are whole and no more than `most`.
    pub fn whole_numbers(self, most: usize) -> Option<Vec<f64>> {
        let is_few = self.whole && self.count() <= most as f64 && self.magnitude() < 2_f64.powi(53);
        let numbers = || (0..self.count() as u32).map(|at| self.low + f64::from(at));
        is_few.then(|| numbers().map(|it| it + 0.0).chain(self.has(0.0).then_some(-0.0)).collect())
    }

    pub fn magnitude(self) -> f64 {
        self.low.abs().max(self.high.abs())
    }

    pub fn join(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high), whole: self.whole && other.whole }
    }

    /// The join, with every bound that moved sent to zero or infinity, so that repeating it ends.
    pub fn widen(self, other: Self) -> Self {
        if self.is_empty() {
            return other;
        }
        let floor = if other.low >= 0.0 { 0.0 } else { f64::NEG_INFINITY };
        let low = if other.low < self.low { floor } else { self.low };
        Self { low, high: if other.high > self.high { f64::INFINITY } else { self.high }, ..self.join(other) }
    }

    /// The members that are greater than `limit`.
    pub fn above(self, limit: f64) -> Self {
        Self { low: self.low.max(if self.whole { limit.floor() + 1.0 } else { limit.next_up() }), ..self }
    }

    pub fn meets(self, other: Self) -> bool {
        self.low.max(other.low) <= self.high.min(other.high)
    }

    pub fn negated(self) -> Self {
        Self { low: -self.high, high: -self.low, ..self }
    }

    /// The results of an operation that is monotone in each operand. Rounding is monotone too, so this is exact.
    fn corners(self, other: Self, whole: bool, operation: impl Fn(f64, f64) -> f64) -> Self {
        let ends = [(self.low, other.low), (self.low, other.high), (self.high, other.low), (self.high, other.high)];
        let results = ends.map(|(left, right)| operation(left, right));
        let (low, high) = (results.into_iter().fold(f64::NAN, f64::min), results.into_iter().fold(f64::NAN, f64::max));
        if low <= high { Self { low, high, whole } } else { Self { whole, ..Self::ALL } }
    }

    pub fn plus(self, other: Self) -> Self {
        self.corners(other, self.whole && other.whole, |left, right| left + right)
    }

    pub fn times(self, other: Self) -> Self {
        let product = |left: f64, right: f64| if left == 0.0 || right == 0.0 { 0.0 } else { left * right };
        self.corners(other, self.whole && other.whole, product)
    }

    pub fn over(self, other: Self) -> Self {
        match other.has(0.0) {
            true if self.low >= 0.0 && other.low >= 0.0 => Self { whole: false, ..Self::LENGTHS },
            true => Self::ALL,
            false => self.corners(other, false, |left, right| left / right),
        }
    }

    pub fn remainder(self, divisor: Self) -> Self {
        let whole = self.whole && divisor.whole;
        let most = (divisor.magnitude() - f64::from(u8::from(whole))).max(0.0);
        Self { low: self.low.min(0.0).max(-most), high: self.high.max(0.0).min(most), whole }
    }

    pub fn min(self, other: Self) -> Self {
        self.corners(other, self.whole && other.whole, f64::min)
    }

    pub fn max(self, other: Self) -> Self {
        self.corners(other, self.whole && other.whole, f64::max)
    }

    pub fn abs(self) -> Self {
        Self { low: self.low.max(-self.high).max(0.0), high: self.magnitude(), ..self }
    }

    pub fn rounded(self) -> Self {
        Self::whole(self.low.floor(), self.high.ceil())
    }

    /// The results of `&`.
    pub fn masked(self, other: Self) -> Self {
        let masks = [self, other].into_iter().filter(|mask| Self::whole(0.0, i32::MAX.into()).contains(*mask));
        masks.map(|mask| mask.high).reduce(f64::min).map_or(Self::INT32, |most| Self::whole(0.0, most))
    }

    /// The results of `|` and `^`.
    pub fn mixed(self, other: Self) -> Self {
        let both = self.join(other);
        let fits = Self::whole(0.0, i32::MAX.into()).contains(both);
        if fits { Self::whole(0.0, f64::from((both.high as u32 + 1).next_power_of_two() - 1)) } else { Self::INT32 }
    }
}
