//! Decides from costs at doubling sizes whether they outgrow a bound.

#[derive(Clone, Copy, Debug)]
pub struct Point {
    pub size: f64,
    pub cost: f64,
    /// The base-2 logarithm of what the bound allows at this size.
    pub allowed: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trend {
    /// Too few sizes were measured.
    Unmeasured,
    Within,
    Unclear,
    /// The cost pulls away by about a factor of `log n`.
    Creeps,
    /// The cost pulls away by a power of `n`.
    Exceeds,
}

/// A square root adds 0.5 per doubling, and a logarithm at these sizes about 0.15.
const POWER_SLOPE: f64 = 0.33;

/// A cost below `floor` is too small to tell a power from a start-up effect.
pub fn trend(points: &[Point], floor: f64) -> Trend {
    let excess: Vec<f64> = points.iter().map(|point| point.cost.max(1.0).log2() - point.allowed).collect();
    let slope = |at: usize| (excess[at] - excess[at - 1]) / (points[at].size / points[at - 1].size).log2();
    let (count, Some(last)) = (points.len(), points.last()) else { return Trend::Unmeasured };
    if count < 4 {
        return Trend::Unmeasured;
    }
    // Growth that is levelling off, as a table does when it fills, has falling slopes.
    let is_steep =
        (count - 3..count).all(|at| slope(at) >= POWER_SLOPE) && slope(count - 1) >= 0.6 * slope(count - 3).min(1.0);
    if is_steep && last.cost >= floor {
        return Trend::Exceeds;
    }
    if count < 5 {
        return Trend::Unmeasured;
    }
    // A logarithm adds the same to the ratio at each doubling, where a lower-order term adds half as much each time.
    if count >= 8 {
        let ratios: Vec<f64> = excess[count - 7..].iter().map(|excess| excess.exp2()).collect();
        let gains: Vec<f64> = ratios.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let typical = (ratios[6] - ratios[0]) / 6.0;
        let is_even = gains.iter().all(|gain| *gain > 0.0 && (0.6 * typical..1.5 * typical).contains(gain));
        let earliest = excess[count.saturating_sub(16).max(1).min(count - 7)].exp2();
        if is_even && ratios[6] >= 1.3 * ratios[0].min(earliest) {
            return Trend::Creeps;
        }
    }
    let recent = &excess[count - 5..];
    let is_rising = recent[4] - recent[0] > 0.16 && recent.windows(2).filter(|pair| pair[1] >= pair[0]).count() >= 3;
    let is_levelling = recent[4] - recent[3] < 0.03 && recent[4] - recent[2] < 0.6 * (recent[2] - recent[0]);
    if is_rising && !is_levelling { Trend::Unclear } else { Trend::Within }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(cost: fn(f64) -> f64, bound: fn(f64) -> f64) -> Trend {
        let point = |power: i32| {
            let size = 2f64.powi(power);
            Point { size, cost: cost(size), allowed: bound(size).log2() }
        };
        trend(&(2..=12).map(point).collect::<Vec<_>>(), 100.0)
    }

    #[test]
    fn lower_order_terms_are_within_the_bound() {
        assert_eq!(of(|n| 5.0 * n - 12.0, |n| n), Trend::Within);
        assert_eq!(of(|n| n + 5000.0, |n| n), Trend::Within);
        assert_eq!(of(|n| n * n.log2() - 1.4 * n, |n| n * n.log2()), Trend::Within);
        assert_eq!(of(|n| n * (n - 1.0) / 2.0, |n| n * n), Trend::Within);
        assert_eq!(of(|n| n.min(256.0), |_| 1.0), Trend::Within);
    }

    #[test]
    fn powers_and_logarithms_are_told_apart() {
        assert_eq!(of(|n| n * n / 8.0 + 20.0 * n, |n| n * n.log2()), Trend::Exceeds);
        assert_eq!(of(|n| 3.0 * n.sqrt(), |_| 1.0), Trend::Exceeds);
        assert_eq!(of(|n| n * n.log2() + 4.0 * n, |n| n), Trend::Creeps);
        assert_eq!(of(|n| 4.0 * n.log2() + 3.0, |_| 1.0), Trend::Creeps);
    }

    #[test]
    fn a_table_that_is_still_filling_is_no_violation() {
        assert_eq!(of(|n| 2000.0 * (1.0 - (-n / 2000.0).exp()) + n, |n| n), Trend::Within);
        assert_eq!(of(|n| 1000.0 * (1.0 - (-n / 1000.0).exp()), |_| 1.0), Trend::Unclear);
    }
}
