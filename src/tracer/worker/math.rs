//! The functions of `Math`, rounded as Node 20 rounds them on x86-64.
//!
//! Node follows the methods of Sun's fdlibm, and the engine takes the system's library, so up to one result in seven
//! differs in its last digit. The `libm` crate agrees with Node on some functions. The others use fdlibm's polynomials
//! here, and the order of their operations matters.

use std::f64::consts::{E, FRAC_2_PI, FRAC_PI_2, LN_2, LOG2_E, LOG10_E};

use rquickjs::{Ctx, Function, Object, Result};

/// Gives nothing where Node's result is not known.
type Exact = fn(f64, f64) -> Option<f64>;

pub fn functions<'js>(ctx: &Ctx<'js>) -> Result<Object<'js>> {
    let all: [(&str, Exact); 21] = [
        ("sin", |x, _| sine(x, 0)),
        ("cos", |x, _| sine(x, 1)),
        ("tan", |x, _| tan(x)),
        ("asin", |x, _| Some(libm::asin(x))),
        ("acos", |x, _| Some(libm::acos(x))),
        ("atan", |x, _| Some(libm::atan(x))),
        ("atan2", |y, x| Some(atan2(y, x))),
        ("sinh", |x, _| sinh(x)),
        ("cosh", |x, _| cosh(x)),
        ("tanh", |x, _| Some(tanh(x))),
        ("asinh", |x, _| trivial(libm::asinh(x))),
        ("acosh", |x, _| trivial(libm::acosh(x))),
        ("atanh", |x, _| trivial(libm::atanh(x))),
        ("exp", |x, _| Some(exp(x))),
        ("expm1", |x, _| Some(libm::expm1(x))),
        ("log", |x, _| Some(log(x))),
        ("log2", |x, _| Some(libm::log2(x))),
        ("log10", |x, _| Some(log10(x))),
        ("log1p", |x, _| trivial(libm::log1p(x))),
        ("cbrt", |x, _| Some(libm::cbrt(x))),
        ("pow", |x, y| Some(power(x, y))),
    ];
    let object = Object::new(ctx.clone())?;
    for (name, function) in all {
        // A plain `f64` would come out as an integer where it can, and lose the sign of a zero.
        let call = move |ctx: Ctx<'js>, x, y| function(x, y).map(|result| rquickjs::Value::new_float(ctx, result));
        object.set(name, Function::new(ctx.clone(), call)?)?;
    }
    Ok(object)
}

/// C's `pow`, which the engine calls for `**`.
pub fn pow(x: f64, y: f64) -> f64 {
    if x == 1.0 || (x == -1.0 && y.is_infinite()) { 1.0 } else { power(x, y) }
}

/// A result that needed no rounding.
fn trivial(result: f64) -> Option<f64> {
    (result == 0.0 || !result.is_finite()).then_some(result)
}

/// The polynomial with these coefficients, the constant first.
fn series(x: f64, coefficients: &[f64]) -> f64 {
    coefficients.iter().rev().fold(0.0, |sum, coefficient| coefficient + x * sum)
}

/// The upper half of the bits of `x`, without its sign. The ranges of each method are marked off by it.
fn top(x: f64) -> u32 {
    (x.abs().to_bits() >> 32) as u32
}

fn from_top(bits: u32) -> f64 {
    f64::from_bits(u64::from(bits) << 32)
}

/// `x` with so few digits that a product of two such is exact.
fn head(x: f64) -> f64 {
    from_top(top(x)).copysign(x)
}

/// A positive `x` as a number in [1, 2) and a power of two.
fn split(x: f64) -> (f64, i32) {
    let (fraction, exponent) = libm::frexp(x);
    (2.0 * fraction, exponent - 1)
}

const LN_2_PARTS: [f64; 2] = [0.6931471803691238, 1.9082149292705877e-10];
const EXP_SERIES: [f64; 5] =
    [0.16666666666666602, -0.0027777777777015593, 6.613756321437934e-5, -1.6533902205465252e-6, 4.1381367970572385e-8];

fn exp(x: f64) -> f64 {
    if x == 1.0 {
        return E;
    }
    if !(-745.1332191019411..=709.782712893384).contains(&x) || top(x) < 0x3e30_0000 {
        return libm::exp(x);
    }
    let halvings = match top(x) {
        ..=0x3fd6_2e42 => 0.0,
        0x3fd6_2e43..0x3ff0_a2b2 => x.signum(),
        _ => (LOG2_E * x + 0.5_f64.copysign(x)).trunc(),
    };
    let (high, low) = (x - halvings * LN_2_PARTS[0], halvings * LN_2_PARTS[1]);
    let rest = high - low;
    let curve = rest - rest * rest * series(rest * rest, &EXP_SERIES);
    libm::scalbn(1.0 - ((low - rest * curve / (2.0 - curve)) - high), halvings as i32)
}

fn log(x: f64) -> f64 {
    const ODD: [f64; 4] = [0.6666666666666735, 0.2857142874366239, 0.1818357216161805, 0.14798198605116586];
    const EVEN: [f64; 3] = [0.3999999999940942, 0.22222198432149784, 0.15313837699209373];
    if !(x > 0.0 && x.is_finite()) {
        return libm::log(x);
    }
    let (mantissa, exponent) = split(x);
    let digits = top(mantissa) & 0xf_ffff;
    let (f, exponent) =
        if digits >= 0x6_a09c { (mantissa / 2.0 - 1.0, exponent + 1) } else { (mantissa - 1.0, exponent) };
    let [high, low] = LN_2_PARTS.map(|part| f64::from(exponent) * part);
    let s = f / (2.0 + f);
    let (square, fourth) = (s * s, (s * s) * (s * s));
    let tail = square * series(fourth, &ODD) + fourth * series(fourth, &EVEN);
    let shortfall = match digits {
        0 | 0xf_fffe.. => f * f * (0.5 - f * (1.0 / 3.0)) - low,
        0x6_147a..=0x6_b851 => 0.5 * f * f - (s * (0.5 * f * f + tail) + low),
        _ => s * (f - tail) - low,
    };
    high - (shortfall - f)
}

fn log10(x: f64) -> f64 {
    if !(x > 0.0 && x.is_finite()) {
        return libm::log10(x);
    }
    let (mantissa, exponent) = split(x);
    let (mantissa, exponent) = if exponent < 0 { (mantissa / 2.0, exponent + 1) } else { (mantissa, exponent) };
    let exponent = f64::from(exponent);
    exponent * 3.694239077158931e-13 + LOG10_E * log(mantissa) + exponent * 0.30102999566361177
}

/// The binary logarithm of a positive `x`, as a short head and the rest.
fn wide_log2(x: f64) -> (f64, f64) {
    const SERIES: [f64; 6] = [
        0.5999999999999946,
        0.4285714285785502,
        0.33333332981837743,
        0.272728123808534,
        0.23066074577556175,
        0.20697501780033842,
    ];
    /// 2 / (3 ln 2): whole, its head, and the rest.
    const SCALE: [f64; 3] = [0.9617966939259756, 0.9617967009544373, -7.028461650952758e-9];
    let (mantissa, exponent) = split(x);
    let (m, exponent, centre, centre_log) = match top(mantissa) & 0xf_ffff {
        ..=0x3_988e => (mantissa, exponent, 1.0, [0.0; 2]),
        0x3_988f..0xb_b67a => (mantissa, exponent, 1.5, [0.5849624872207642, 1.350039202129749e-8]),
        _ => (mantissa / 2.0, exponent + 1, 1.0, [0.0; 2]),
    };
    let (gap, inverse) = (m - centre, 1.0 / (m + centre));
    let s = gap * inverse;
    let sum_head = from_top(((top(m) >> 1) | 0x2000_0000) + if centre > 1.0 { 0xc_0000 } else { 0x8_0000 });
    let s_rest = inverse * ((gap - head(s) * sum_head) - head(s) * (m - (sum_head - centre)));
    let tail = (s * s) * (s * s) * series(s * s, &SERIES) + s_rest * (head(s) + s);
    let factor = head(3.0 + head(s) * head(s) + tail);
    let (major, minor) = (head(s) * factor, s_rest * factor + (tail - ((factor - 3.0) - head(s) * head(s))) * s);
    let product = head(major + minor);
    let high = SCALE[1] * product;
    let low = SCALE[2] * product + (minor - (product - major)) * SCALE[0] + centre_log[1];
    let whole = head(high + low + centre_log[0] + f64::from(exponent));
    (whole, low - (whole - f64::from(exponent) - centre_log[0] - high))
}

/// The same for an `x` within a millionth of 1.
fn wide_log2_near_one(x: f64) -> (f64, f64) {
    let t = x - 1.0;
    let high = 1.4426950216293335 * t;
    let low = t * 1.9259629911266175e-8 - t * t * (0.5 - t * (1.0 / 3.0 - t * 0.25)) * LOG2_E;
    (head(high + low), low - (head(high + low) - high))
}

fn power(x: f64, y: f64) -> f64 {
    if x.abs() == 1.0 && !y.is_finite() {
        return f64::NAN;
    }
    let is_huge = top(y) > 0x41e0_0000;
    let is_extreme = !x.is_finite() || !y.is_finite() || (is_huge && !(0x3fef_ffff..=0x3ff0_0000).contains(&top(x)));
    if is_extreme || x == 0.0 || [0.0, 0.5, 1.0, -1.0, 2.0].contains(&y) || (x < 0.0 && y.fract() != 0.0) {
        return if y == 2.0 { x * x } else { libm::pow(x, y) };
    }
    let sign = if x < 0.0 && y % 2.0 != 0.0 { -1.0 } else { 1.0 };
    let (log_head, log_rest) = if is_huge { wide_log2_near_one(x.abs()) } else { wide_log2(x.abs()) };
    let (high, low) = (head(y) * log_head, (y - head(y)) * log_head + y * log_rest);
    if (high + low).abs() > 1100.0 {
        return sign * if high + low > 0.0 { f64::INFINITY } else { 0.0 };
    }
    let doublings = if top(high + low) > 0x3fe0_0000 { head(high + low).round() } else { 0.0 };
    let rest = head(low + (high - doublings));
    let major = rest * 0.6931471824645996;
    let minor = (low - (rest - (high - doublings))) * LN_2 + rest * -1.904654299957768e-9;
    let z = major + minor;
    let lost = minor - (z - major);
    let curve = z - z * z * series(z * z, &EXP_SERIES);
    // Node has the correction in the divisor, which is why its `10 ** -5` is not 0.00001.
    sign * libm::scalbn(1.0 - (z * curve / ((curve - 2.0) - (lost + z * lost)) - z), doublings as i32)
}

/// `x` less a number of quarter turns, as two parts, and that number. Nothing where π is not known here to enough digits.
fn reduce(x: f64) -> Option<(f64, f64, i32)> {
    /// Ever smaller pieces of π/2, each with all that follows it.
    const PIECES: [(f64, f64); 3] = [
        (1.5707963267341256, 6.077100506506192e-11),
        (6.077100506303966e-11, 2.0222662487959506e-21),
        (2.0222662487111665e-21, 8.4784276603689e-32),
    ];
    if top(x) <= 0x3fe9_21fb {
        return Some((x, 0.0, 0));
    }
    if top(x) > 0x4139_21fb {
        return None;
    }
    let turns = (x.abs() * FRAC_2_PI + 0.5).trunc();
    let (mut left, mut owed) = (x.abs() - turns * PIECES[0].0, turns * PIECES[0].1);
    let may_cancel = turns >= 32.0 || top(x) == top(turns * FRAC_PI_2);
    for (&(piece, after), spare_bits) in PIECES[1..].iter().zip([16, 49]) {
        if !may_cancel || top(x) >> 20 <= (top(left - owed) >> 20) + spare_bits {
            break;
        }
        let less = left - turns * piece;
        (left, owed) = (less, turns * after - ((left - less) - turns * piece));
    }
    let sign = x.signum();
    Some((sign * (left - owed), sign * ((left - (left - owed)) - owed), (sign * turns) as i32))
}

/// The sine of `x` and some quarter turns.
fn sine(x: f64, quarters: i32) -> Option<f64> {
    const SINE: [f64; 5] = [
        0.00833333333332249,
        -0.0001984126982985795,
        2.7557313707070068e-6,
        -2.5050760253406863e-8,
        1.58969099521155e-10,
    ];
    const COSINE: [f64; 6] = [
        0.0416666666666666,
        -0.001388888888887411,
        2.480158728947673e-5,
        -2.7557314351390663e-7,
        2.087572321298175e-9,
        -1.1359647557788195e-11,
    ];
    const SIXTH: f64 = 0.16666666666666632;
    if !x.is_finite() {
        return Some(f64::NAN);
    }
    let (x, rest, turns) = reduce(x)?;
    let (square, cube) = (x * x, x * x * x);
    let size = if (turns + quarters) % 2 != 0 {
        // Taking a round number off both terms keeps their difference exact.
        let shift = match top(x) {
            ..0x3fd3_3333 => 0.0,
            bits @ 0x3fd3_3333..=0x3fe9_0000 => from_top(bits - 0x20_0000),
            _ => 0.28125,
        };
        (1.0 - shift) - ((0.5 * square - shift) - (square * (square * series(square, &COSINE)) - x * rest))
    } else if top(x) < 0x3e40_0000 {
        x
    } else if turns == 0 {
        x + cube * (square * series(square, &SINE) - SIXTH)
    } else {
        x - ((square * (0.5 * rest - cube * series(square, &SINE)) - rest) + cube * SIXTH)
    };
    Some(if (turns + quarters) & 2 == 0 { size } else { -size })
}

fn tan(x: f64) -> Option<f64> {
    // Right beside a quarter turn, Node leaves out the polynomial.
    if let Some((near, rest, turns)) = reduce(x).filter(|(near, ..)| top(*near) < 0x3e30_0000) {
        let slope = -1.0 / near;
        let error = 1.0 + head(slope) * head(near) + head(slope) * (rest - (head(near) - near));
        return Some(if turns % 2 == 0 { near } else { head(slope) + slope * error });
    }
    // Close to one of the first quarter turns, but not very close, the crate takes more digits of π than Node does.
    let nearest = (x * FRAC_2_PI).round() * FRAC_PI_2;
    let is_unsure = x.abs() < 50.0 && top(x) != top(nearest) && (x - nearest).abs() < x.abs() / 32768.0;
    (!is_unsure).then(|| libm::tan(x))
}

fn atan2(y: f64, x: f64) -> f64 {
    let is_steep = x != 0.0 && y.is_finite() && (top(y) as i32 - top(x) as i32) >> 20 > 60;
    if is_steep { FRAC_PI_2.copysign(y) } else { libm::atan2(y, x) }
}

/// Above this, `exp` is about to overflow, and the hyperbolic functions go another way.
const HYPERBOLIC_LIMIT: f64 = 709.0;

fn sinh(x: f64) -> Option<f64> {
    let (half, grown) = (0.5_f64.copysign(x), libm::expm1(x.abs()));
    match x.abs() {
        _ if top(x) < 0x3e30_0000 => Some(x),
        ..1.0 => Some(half * (2.0 * grown - grown * grown / (grown + 1.0))),
        ..22.0 => Some(half * (grown + grown / (grown + 1.0))),
        size @ ..HYPERBOLIC_LIMIT => Some(half * exp(size)),
        _ => trivial(libm::sinh(x)),
    }
}

fn cosh(x: f64) -> Option<f64> {
    let grown = libm::expm1(x.abs());
    match x.abs() {
        _ if top(x) < 0x3fd6_2e43 => Some(1.0 + grown * grown / (2.0 * (1.0 + grown))),
        size @ ..22.0 => Some(0.5 * exp(size) + 0.5 / exp(size)),
        size @ ..HYPERBOLIC_LIMIT => Some(0.5 * exp(size)),
        _ => trivial(libm::cosh(x)),
    }
}

fn tanh(x: f64) -> f64 {
    match x.abs() {
        _ if x.is_nan() || top(x) < 0x3e30_0000 => x,
        size @ ..1.0 => (libm::expm1(-2.0 * size) / (libm::expm1(-2.0 * size) + 2.0)).copysign(x),
        size @ ..22.0 => (1.0 - 2.0 / (libm::expm1(2.0 * size) + 2.0)).copysign(x),
        _ => x.signum(),
    }
}
