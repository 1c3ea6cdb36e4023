//! Random values of a domain, drawn so that boundaries, ties and duplicates come up often.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::pumps::Pump;
use super::random::Random;
use super::regex_strings::{Pattern, Style};
use super::{Args, Hints, arrange, order};
use crate::spec::{Domain, Limits, Maker, Param, Value};

const ALPHABETS: [&str; 8] =
    ["ab", "abc", "aA1", "ab ", "abcdefghijklmnopqrstuvwxyz", "aeiouyAEIOUYbZz", "0123456789", "aZ09 _-.,!/\t\né"];
/// Capitals outside ASCII, a letter whose capital is two, and a character of two code units.
const FOREIGN_ALPHABET: &str = "aAéÉß😀";
/// Every plain object seems to have these keys.
const INHERITED_KEYS: [&str; 3] = ["constructor", "toString", "__proto__"];
const LARGE: [f64; 7] = [255.0, 256.0, 1000.0, 65536.0, 1e9, 2147483647.0, 4294967296.0];
const ODD_FLOATS: [f64; 8] =
    [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0, f64::MAX, f64::MIN, 5e-324, f64::EPSILON];
const LONG: [usize; 4] = [32, 64, 24, 260];
/// More than the calls that fit on the stack.
const LONGEST: usize = 30_000;
/// The ends of an open domain, for the items of those lists. A sum of them is still exact.
const EXTREMES: [f64; 2] = [2147483647.0, 1e9];
/// The longest list or string that a constant in the code can ask for.
pub const MAX_HINTED_LENGTH: f64 = 300.0;

pub struct Generator<'a> {
    pub(super) params: &'a [Param],
    pub(super) hints: Hints,
    pub(super) random: Random,
    /// The largest number to draw where the domain is open. It falls once large ones prove too slow.
    pub ceiling: f64,
    pub draws_foreign_text: bool,
    pub draws_inherited_keys: bool,
    /// Whether a function may be any code, which only an engine can run.
    pub draws_code: bool,
    /// Whether the last sized input is smaller than was asked, since it would have been too deep.
    pub is_cut_short: bool,
    patterns: FxHashMap<String, Rc<Pattern>>,
    literals: FxHashMap<String, Value>,
    pub(super) mood: Mood,
    /// Found when they are first asked for.
    pub(super) pumps: Option<Vec<Pump>>,
    /// The inputs that families are modelled on.
    pub(super) models: Vec<Args>,
}

/// What the values of one input have in common.
#[derive(Default)]
pub(super) struct Mood {
    pub size: usize,
    /// Most numbers lie within this of zero, or of the nearest bound.
    pub spread: f64,
    pub fractions: bool,
    /// Whether strings are whole words from the code and the examples, as operators and keys are.
    pub words: bool,
    /// The length of the outermost lists and strings, if they are to be long.
    pub length: Option<usize>,
    /// Which numbers the items of those lists are: the greatest, the least, either, or any.
    pub extreme: usize,
    pub is_in_list: bool,
    pub alphabet: Vec<char>,
    /// The numbers and strings drawn so far, to be drawn again.
    pub numbers: Vec<f64>,
    pub strings: Vec<String>,
}

impl<'a> Generator<'a> {
    pub fn new(params: &'a [Param], hints: Hints, seed: u64) -> Self {
        let (patterns, literals, mood, pumps, models) = Default::default();
        let (random, ceiling, draws_foreign_text, draws_inherited_keys) = (Random(seed), f64::MAX, false, false);
        Self {
            params,
            hints,
            random,
            ceiling,
            draws_foreign_text,
            draws_inherited_keys,
            draws_code: true,
            is_cut_short: false,
            patterns,
            literals,
            mood,
            pumps,
            models,
        }
    }

    /// For an analysis, which follows no more than data.
    pub fn without_code(self) -> Self {
        Self { draws_code: false, ..self }
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.random.below(count)
    }

    pub fn draw(&mut self) -> Args {
        self.change_mood();
        self.draw_in_mood()
    }

    /// Long lists of numbers at the ends of their domain, which differ with each `turn`. `None` if there is no list.
    pub fn long_and_extreme(&mut self, turn: usize) -> Option<Args> {
        self.change_mood();
        (self.mood.length, self.mood.extreme) = (Some(LONG[turn / 4 % LONG.len()]), turn % 4);
        self.params.iter().any(|param| holds_list(&param.domain)).then(|| self.draw_in_mood())
    }

    /// The same at the greatest length that a parameter declares, if that is beyond those.
    pub fn longest(&mut self, turn: usize) -> Option<Args> {
        let declared = self.params.iter().filter_map(|param| match &param.domain {
            Domain::Array { length, item, unique: false, .. } if !holds_list(item) => length.high,
            _ => None,
        });
        let length = declared.reduce(f64::max).filter(|length| *length > LONG[3] as f64)?;
        self.change_mood();
        (self.mood.length, self.mood.extreme) = (Some((length as usize).min(LONGEST)), 3 * turn);
        Some(self.draw_in_mood())
    }

    fn draw_in_mood(&mut self) -> Args {
        let mut args: Args = Vec::new();
        for (index, param) in self.params.iter().enumerate() {
            // Two arguments of one domain are often alike, or at least as long as each other.
            let twin = self.params[..index].iter().rposition(|other| other.domain == param.domain);
            args.push(match (twin.map(|twin| &args[twin]), self.random.below(8)) {
                (Some(twin), 0) => twin.clone(),
                (Some(twin), 1 | 2) => self.mutated(twin, &param.domain),
                (Some(Value::Array(twin)), 3..=5) => self.list(&param.domain, twin.len()),
                // Operands are one more than their operators, and values as many as their keys.
                (None, choice @ 0..=2) if let Some(Value::Array(earlier)) = args.last() => {
                    let count = earlier.len() + choice / 2;
                    self.list(&param.domain, count)
                }
                _ => self.value(&param.domain),
            });
        }
        args
    }

    pub(super) fn change_mood(&mut self) {
        let random = &mut self.random;
        let mut alphabet: Vec<char> = ALPHABETS[random.below(ALPHABETS.len())].chars().collect();
        if self.draws_foreign_text && random.one_in(16) {
            alphabet = FOREIGN_ALPHABET.chars().collect();
        } else if random.one_in(2) {
            let kept = [0, 1, 2, 26][random.below(4)];
            alphabet.truncate(kept);
            for _ in 0..=random.below(5) {
                alphabet.extend(self.hinted_character());
            }
        }
        self.mood = Mood {
            size: [2, 3, 4, 5, 6, 8, 12, 20][self.random.below(8)],
            spread: [2.0, 3.0, 5.0, 10.0, 10.0, 30.0, 120.0, 1000.0][self.random.below(8)],
            fractions: self.random.one_in(2),
            // Code that hangs on many inputs may be waiting for a word that it knows.
            words: self.random.one_in(if self.ceiling <= 30.0 { 2 } else { 6 }),
            alphabet: if alphabet.is_empty() { vec!['a', 'b'] } else { alphabet },
            ..Mood::default()
        };
    }

    /// A character that the code singles out, by a string, a class or its code, or one right beside such a one.
    pub(super) fn hinted_character(&mut self) -> Option<char> {
        let random = &mut self.random;
        let code = match random.below(4) {
            0 => *random.pick(&self.hints.numbers).filter(|code| (32.0..127.0).contains(*code))? as u32,
            1 => {
                let classes = random.pick(&self.hints.patterns)?.classes();
                let class = *random.pick(&classes)?;
                *[class.first(), class.last(), random.pick(class)][random.below(3)]? as u32
            }
            _ => {
                let characters: Vec<char> = random.pick(&self.hints.strings)?.chars().collect();
                return random.pick(&characters).copied();
            }
        };
        char::from_u32((code + [1, 1, 0, 2][random.below(4)]).checked_sub(1)?).filter(|it| *it >= '\t')
    }

    pub(super) fn pattern(&mut self, source: &str) -> Rc<Pattern> {
        self.patterns.entry(source.to_owned()).or_insert_with(|| Rc::new(Pattern::new(source))).clone()
    }

    pub(super) fn literal(&mut self, js: &str) -> Value {
        self.literals.entry(js.to_owned()).or_insert_with(|| Value::read(js)).clone()
    }

    pub(super) fn value(&mut self, domain: &Domain) -> Value {
        match domain {
            Domain::Int(limits) => Value::Number(self.number(*limits, true)),
            Domain::Number(limits) => Value::Number(self.number(*limits, false)),
            Domain::Float if self.random.one_in(4) => Value::Number(ODD_FLOATS[self.random.below(ODD_FLOATS.len())]),
            Domain::Float => Value::Number(self.number(Limits::default(), false)),
            Domain::BigInt if self.random.one_in(10) && self.ceiling == f64::MAX => {
                Value::BigInt(i128::from(self.random.next()))
            }
            Domain::BigInt => Value::BigInt(self.number(Limits::default(), true) as i128),
            Domain::Boolean => Value::Bool(self.random.one_in(2)),
            Domain::String(pattern) => {
                let text = self.string(pattern.as_deref());
                self.mood.strings.push(text.clone());
                Value::String(text)
            }
            Domain::Any | Domain::Unread | Domain::Opaque => self.anything(2),
            Domain::Built(Maker::Date, _) => {
                let days = 20_000.0 + self.number(Limits::between(-20_000.0, 20_000.0), true);
                Maker::Date.make(Value::Number(864e5 * days + [0.0, 0.0, 432e5, 864e5 - 1.0][self.random.below(4)]))
            }
            Domain::Built(maker, contents) => maker.make(self.value(contents)),
            Domain::Function(callback) => self.function(callback),
            Domain::Recursive(id, body) => {
                let (nodes, is_thin) = (1 + self.random.below(self.mood.size), self.random.one_in(4));
                self.tree(*id, body, nodes, is_thin)
            }
            Domain::Again(id) => super::trees::slot(*id),
            Domain::OneOf(values) => self.random.pick(values).map_or(Value::Undefined, |js| self.literal(js)),
            Domain::AnyOf(options) => self.random.pick(options).map_or(Value::Undefined, |option| self.value(option)),
            Domain::Tuple(items) => Value::Array(items.iter().map(|item| self.value(item)).collect()),
            Domain::Object(fields) => {
                let mut present = Vec::new();
                for field in fields {
                    if !field.optional || !self.random.one_in(4) {
                        present.push((field.name.clone(), self.value(&field.domain)));
                    }
                }
                Value::Object(present)
            }
            Domain::Array { length, item, .. } => {
                let is_flat = !matches!(**item, Domain::Array { .. });
                let count = self.length(*length, is_flat);
                self.list(domain, count)
            }
            Domain::Generate(code) => {
                let size = self.random.below(self.mood.size + 1);
                self.generated(code, size)
            }
        }
    }

    /// Code that calls the spec's generator, and so gives the same value in every realm and engine.
    pub(super) fn generated(&mut self, code: &str, size: usize) -> Value {
        let seed = 1 + self.random.below(2_147_483_646);
        Value::Code(format!("({code})(((s) => () => (s = s * 48271 % 2147483647) / 2147483647)({seed}), {size})"))
    }

    fn anything(&mut self, depth: usize) -> Value {
        let count = self.random.below(3);
        match self.random.below(if depth == 0 { 7 } else { 9 }) {
            0 => Value::Null,
            1 => Value::Undefined,
            2 => self.value(&Domain::Boolean),
            3 | 4 => self.value(&Domain::Number(Limits::default())),
            5 | 6 => self.value(&Domain::String(None)),
            7 => Value::Array((0..count).map(|_| self.anything(depth - 1)).collect()),
            _ => Value::Object(
                ["a", "b"][..count].iter().map(|key| ((*key).to_owned(), self.anything(depth - 1))).collect(),
            ),
        }
    }

    pub(super) fn length(&mut self, limits: Limits, may_be_long: bool) -> usize {
        let (low, high) = (limits.low.unwrap_or(0.0), limits.high.unwrap_or(f64::MAX));
        let hinted = self
            .random
            .pick(&self.hints.numbers)
            .copied()
            .filter(|it| may_be_long && *it <= MAX_HINTED_LENGTH.min(self.ceiling));
        let length = match hinted {
            _ if let Some(length) = self.mood.length.filter(|_| !self.mood.is_in_list) => {
                (if may_be_long { length } else { length.min(LONG[0]) }) as f64
            }
            Some(hinted) if self.random.one_in(10) => hinted + self.random.below(3) as f64 - 1.0,
            _ => low + self.random.below(self.mood.size + 1) as f64,
        };
        length.clamp(low, high).min(100_000.0) as usize
    }

    fn list(&mut self, domain: &Domain, count: usize) -> Value {
        let Domain::Array { item, sorted, unique, .. } = domain else { return self.value(domain) };
        let size = self.mood.size;
        self.mood.size = size.min(5);
        let was_in_list = std::mem::replace(&mut self.mood.is_in_list, true);
        if *unique {
            self.mood.spread = self.mood.spread.max(2.0 * count as f64);
        }
        // The rows of a table are usually as long as each other.
        let width = match &**item {
            Domain::Array { length, .. } if !self.random.one_in(3) => {
                let square = (count as f64).clamp(length.low.unwrap_or(0.0), length.high.unwrap_or(f64::MAX)) as usize;
                Some(if count <= 8 && self.random.one_in(2) { square } else { self.length(*length, false) })
            }
            _ => None,
        };
        let mut items: Vec<Value> = Vec::new();
        for _ in 0..4 * count {
            let next = match (width, self.random.pick(&items)) {
                (_, Some(earlier)) if self.random.one_in(8) => earlier.clone(),
                (Some(width), _) => self.list(item, width),
                _ => self.value(item),
            };
            items.extend((!unique || !items.contains(&next)).then_some(next));
            if items.len() == count {
                break;
            }
        }
        (self.mood.size, self.mood.is_in_list) = (size, was_in_list);
        self.mood.numbers.push(count as f64);
        match self.random.below(12) {
            0 | 1 => items.sort_by(order),
            2 => items.sort_by(|a, b| order(b, a)),
            3 if !unique => {
                let length = items.len();
                (0..length / 2).for_each(|at| items[length - 1 - at] = items[at].clone());
            }
            // A precondition may ask for records in the order of one field.
            4..=6 => {
                let field = self.random.below(4);
                items.sort_by(|a, b| order(field_of(a, field), field_of(b, field)));
            }
            _ => {}
        }
        arrange(items, *sorted, *unique)
    }

    pub(super) fn number(&mut self, limits: Limits, whole: bool) -> f64 {
        let (low, high) = (limits.low.unwrap_or(f64::MIN), limits.high.unwrap_or(f64::MAX));
        let centre = 0f64.clamp(low, high);
        if self.mood.length.is_some() && self.mood.is_in_list {
            return self.extreme(low, high).clamp(low, high);
        }
        let (from, to) = ((centre - self.mood.spread).max(low), (centre + self.mood.spread).min(high));
        let random = &mut self.random;
        let nudge = [0.0, 0.0, 1.0, -1.0, 0.0, if whole { 0.0 } else { 0.5 }][random.below(6)];
        let sign = if random.one_in(4) { -1.0 } else { 1.0 };
        let special = match random.below(24) {
            0..=2 => random.pick(&self.hints.numbers).map(|hint| sign * hint + nudge),
            3..=6 => random.pick(&self.mood.numbers).map(|earlier| earlier + nudge),
            7 => random.pick(&self.mood.numbers).zip(random.pick(&self.mood.numbers)).map(|(a, b)| sign * a + b),
            8 => [limits.low, limits.high][random.below(2)].map(|bound| bound + nudge),
            9 if self.mood.spread > 100.0 => Some(sign * LARGE[random.below(LARGE.len())] + nudge),
            10..=12 if self.mood.spread > 20.0 => {
                limits.low.zip(limits.high).map(|_| (low + (high - low) * random.unit()).round())
            }
            _ => None,
        };
        let fits = |it: &f64| {
            (low..=high).contains(it) && (!whole || it.fract() == 0.0) && (it - centre).abs() <= self.ceiling
        };
        let number = special.filter(fits).unwrap_or_else(|| {
            let (from, to) = (from.max(centre - self.ceiling), to.min(centre + self.ceiling));
            let steps = if whole || (!self.mood.fractions && to - from >= 2.0) {
                1.0
            } else {
                [2.0, 4.0, 10.0, 10.0, 100.0, 1000.0][random.below(6)]
            };
            ((from * steps + ((to - from) * steps + 1.0) * random.unit()).floor() / steps).clamp(from, to)
        });
        // The least positive double stands for "above zero", and is no value that anyone means.
        let number = if number.abs() == f64::MIN_POSITIVE { number.signum().clamp(low, high) } else { number + 0.0 };
        self.mood.numbers.push(number);
        number
    }

    /// A whole number, unless the bounds hold none.
    fn extreme(&mut self, low: f64, high: f64) -> f64 {
        let (centre, reach) = (0f64.clamp(low, high), EXTREMES[self.mood.size % 2].min(self.ceiling));
        let bound = |own: f64, open: f64| if own.abs() < 1e15 { own } else { open };
        let (low, high) = (bound(low, centre - reach).ceil(), bound(high, centre + reach).floor());
        let (random, width) = (&mut self.random, (high - low).max(0.0));
        // A count of equal items can overflow too.
        let spread = if self.mood.length == Some(LONG[3]) { 0.0 } else { (width / 64.0).min(200.0) };
        let inset = (random.unit() * spread).round();
        match self.mood.extreme {
            0 => high - inset,
            1 => low + inset,
            2 => [low + inset, high - inset][random.below(2)],
            _ => (low + width * random.unit()).round(),
        }
    }

    fn string(&mut self, pattern: Option<&str>) -> String {
        // A pattern that allows every character is better served by the general strings.
        if let Some(source) = pattern.filter(|source| !source.starts_with(r"[\s\S]") && !matches!(*source, ".*" | ".+"))
        {
            let pattern = self.pattern(source);
            let classes = pattern.classes();
            let mut favourites = self.mood.alphabet.clone();
            favourites.extend(
                classes
                    .iter()
                    .filter(|class| class.len() > 1)
                    .map(|class| class[self.random.below(class.len().min(3))]),
            );
            let is_long = self.random.one_in(8) || (self.mood.length.is_some() && !self.mood.is_in_list);
            let length = is_long.then(|| self.length(Limits::default(), true));
            let repeats = if classes.len() > 2 { self.mood.size.min(1 + self.random.below(4)) } else { self.mood.size };
            return pattern.sample(&mut self.random, &Style { repeats, favourites: &favourites, length });
        }
        let text: String = match self.random.below(10) {
            _ if let Some(length) = self.mood.length.filter(|_| !self.mood.is_in_list && self.mood.extreme < 2) => {
                [self.character(), 'a'][self.mood.extreme].to_string().repeat(length.min(LONG[3]))
            }
            _ if self.mood.words && !self.hints.strings.is_empty() => {
                self.random.pick(&self.hints.strings).cloned().unwrap_or_default()
            }
            0 if self.draws_inherited_keys && self.random.one_in(6) => INHERITED_KEYS[self.random.below(3)].into(),
            0 | 1 => self.fragment(),
            2 if self.hints.has_phrases => {
                let words =
                    (0..2 + self.random.below(3)).filter_map(|_| self.random.pick(&self.hints.strings).cloned());
                words.collect::<Vec<_>>().join(" ")
            }
            2 | 3 => (0..2 + self.random.below(4)).map(|_| self.fragment()).collect(),
            _ => (0..self.length(Limits::default(), true)).map(|_| self.character()).collect(),
        };
        if text.is_empty() && pattern.is_some() { self.character().into() } else { text }
    }

    pub(super) fn character(&mut self) -> char {
        match self.random.pick(&self.mood.alphabet) {
            Some(character) if !self.random.one_in(16) => *character,
            _ => char::from(b' ' + self.random.below(95) as u8),
        }
    }

    /// A piece of text that the code may care about.
    pub(super) fn fragment(&mut self) -> String {
        let random = &mut self.random;
        let found = match random.below(8) {
            0..=2 => random.pick(&self.hints.strings).cloned(),
            3 | 4 => random.pick(&self.hints.patterns).map(|pattern| {
                pattern.sample(
                    random,
                    &Style { repeats: self.mood.size.min(4), favourites: &self.mood.alphabet, length: None },
                )
            }),
            5 => random.pick(&self.mood.strings).map(|earlier| {
                let skipped = random.below(earlier.len());
                earlier.chars().skip(skipped).take(1 + random.below(earlier.len())).collect()
            }),
            6 => random
                .pick(&self.hints.numbers)
                .map(|hint| Value::Number(hint + random.below(3) as f64 - 1.0).to_string()),
            _ => None,
        };
        found.unwrap_or_else(|| (0..=self.random.below(3)).map(|_| self.character()).collect())
    }
}

fn holds_list(domain: &Domain) -> bool {
    match domain {
        Domain::AnyOf(parts) | Domain::Tuple(parts) => parts.iter().any(holds_list),
        Domain::Object(fields) => fields.iter().any(|field| holds_list(&field.domain)),
        Domain::Built(_, contents) => holds_list(contents),
        other => matches!(other, Domain::Array { .. } | Domain::String(_)),
    }
}

fn field_of(record: &Value, index: usize) -> &Value {
    match record {
        Value::Object(fields) if !fields.is_empty() => &fields[index % fields.len()].1,
        _ => &Value::Null,
    }
}
