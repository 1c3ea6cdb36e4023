//! Small changes to an input that has proved interesting.

use super::draw::{Generator, MAX_HINTED_LENGTH};
use super::near_misses::{is_word, words};
use super::{Args, arrange};
use crate::spec::{Domain, Limits, Value};

impl Generator<'_> {
    pub fn mutate(&mut self, parent: &[Value]) -> Args {
        self.change_mood();
        parent.iter().for_each(|value| self.remember(value));
        let mut args = parent.to_vec();
        args.resize(self.params.len(), Value::Undefined);
        for _ in 0..[1, 1, 2, 3][self.random.below(4)] {
            let index = self.random.below(args.len());
            if let Some(param) = self.params.get(index) {
                args[index] = self.mutated(&args[index], &param.domain);
            }
        }
        args
    }

    fn remember(&mut self, value: &Value) {
        match value {
            Value::Number(number) if number.is_finite() => self.mood.numbers.push(*number),
            Value::String(text) => self.mood.strings.push(text.clone()),
            Value::Array(items) => {
                self.mood.numbers.push(items.len() as f64);
                items.iter().for_each(|item| self.remember(item));
            }
            Value::Object(fields) => fields.iter().for_each(|(_, item)| self.remember(item)),
            Value::Built(_, contents) => self.remember(contents),
            _ => {}
        }
    }

    pub(super) fn mutated(&mut self, value: &Value, domain: &Domain) -> Value {
        match (value, domain) {
            (Value::Number(number), Domain::Int(limits) | Domain::Number(limits)) if self.random.one_in(2) => {
                let moved = [number + 1.0, number - 1.0, 0.0 - number, number * 2.0, (number / 2.0).trunc()]
                    [self.random.below(5)];
                let fits = moved >= limits.low.unwrap_or(f64::MIN) && moved <= limits.high.unwrap_or(f64::MAX);
                if fits && moved.abs() <= self.ceiling.min(9e15) {
                    Value::Number(moved + 0.0)
                } else {
                    self.value(domain)
                }
            }
            (Value::String(text), Domain::String(_)) if self.hints.has_phrases && self.random.one_in(4) => {
                Value::String(self.reworded(text))
            }
            (Value::String(text), Domain::String(_)) if !self.random.one_in(8) => Value::String(self.edited(text)),
            (Value::Array(items), Domain::Array { item, length, sorted, unique }) => {
                arrange(self.rearranged(items.clone(), item, *length), *sorted, *unique)
            }
            (Value::Array(items), Domain::Tuple(domains)) if items.len() == domains.len() && !items.is_empty() => {
                let (mut items, index) = (items.clone(), self.random.below(items.len()));
                items[index] = self.mutated(&items[index], &domains[index]);
                Value::Array(items)
            }
            (Value::Object(present), Domain::Object(fields)) if !fields.is_empty() => {
                let (mut present, field) = (present.clone(), &fields[self.random.below(fields.len())]);
                match present.iter().position(|(name, _)| *name == field.name) {
                    Some(at) if field.optional && self.random.one_in(4) => drop(present.remove(at)),
                    Some(at) => present[at].1 = self.mutated(&present[at].1, &field.domain),
                    None => present.push((field.name.clone(), self.value(&field.domain))),
                }
                Value::Object(present)
            }
            (_, Domain::Built(maker, domain)) if let Some(contents) = maker.contents(value) => {
                maker.make(self.mutated(&contents, domain))
            }
            (_, Domain::Recursive(..)) if !self.random.one_in(4) => self.mutated(value, &domain.unfolded()),
            (_, Domain::AnyOf(options)) if !options.is_empty() && !self.random.one_in(3) => {
                let option = &options[self.random.below(options.len())];
                if matches!(option, Domain::Object(_)) { self.value(option) } else { self.mutated(value, option) }
            }
            _ => self.value(domain),
        }
    }

    fn rearranged(&mut self, mut items: Vec<Value>, item: &Domain, length: Limits) -> Vec<Value> {
        let (at, other, count) = (self.random.below(items.len()), self.random.below(items.len()), items.len() as f64);
        let can_grow = count < length.high.unwrap_or(MAX_HINTED_LENGTH);
        match self.random.below(8) {
            _ if items.is_empty() => items.extend(can_grow.then(|| self.value(item))),
            0 | 1 if can_grow => items.insert(self.random.below(items.len() + 1), self.value(item)),
            2 if can_grow => items.insert(other, items[at].clone()),
            3 if count > length.low.unwrap_or(0.0) => drop(items.remove(at)),
            4 => items.swap(at, other),
            5 => items[at] = items[other].clone(),
            _ => items[at] = self.mutated(&items[at], item),
        }
        items
    }

    /// With two words exchanged, or one replaced.
    fn reworded(&mut self, text: &str) -> String {
        let mut pieces = words(text);
        let places: Vec<usize> = (0..pieces.len()).filter(|at| is_word(&pieces[*at])).collect();
        match self.random.pick(&places).zip(self.random.pick(&places)) {
            Some((first, second)) if first != second => pieces.swap(*first, *second),
            Some((only, _)) => pieces[*only] = self.fragment(),
            None => pieces.push(self.fragment()),
        }
        pieces.concat()
    }

    fn edited(&mut self, text: &str) -> String {
        let mut characters: Vec<char> = text.chars().collect();
        let at = match self.random.below(5) {
            0 => 0,
            1 => characters.len(),
            _ => self.random.below(characters.len() + 1),
        };
        let end = (at + 1).min(characters.len());
        let hinted = self.hinted_character().unwrap_or_else(|| self.character());
        match self.random.below(12) {
            0 => drop(characters.splice(at..at, self.fragment().chars())),
            1 => {
                let fragment: Vec<char> = self.fragment().chars().collect();
                characters.splice(at..(at + fragment.len()).min(characters.len()), fragment);
            }
            2 => characters.insert(at, hinted),
            3 => drop(characters.splice(at..end, [hinted])),
            4 => drop(characters.splice(at..end, [self.character()])),
            5 => drop(characters.drain(at..(at + 1 + self.random.below(3)).min(characters.len()))),
            6 => drop(characters.splice(at..at, characters[at..end].repeat(1 + self.random.below(2)))),
            // Digits of a number, or letters of a word, are replaced by their like, so that the format survives.
            7 | 8 => {
                if let Some(character) = characters.get_mut(at) {
                    let like = [(b'0', 10), (b'a', 26), (b'A', 26)].into_iter().find(|(first, count)| {
                        (u32::from(*first)..u32::from(first + count)).contains(&(*character as u32))
                    });
                    *character =
                        like.map_or(hinted, |(first, count)| char::from(first + self.random.below(count.into()) as u8));
                }
            }
            // Without one class of characters, the checks for that class fail and the others still pass.
            9 => {
                let classes =
                    self.random.pick(&self.hints.patterns).map(|pattern| pattern.classes()).unwrap_or_default();
                let class = self.random.pick(&classes).copied().unwrap_or_default();
                let others: Vec<char> = characters.iter().copied().filter(|it| !class.contains(it)).collect();
                for character in characters.iter_mut().filter(|it| class.contains(it)) {
                    *character = self.random.pick(&others).copied().unwrap_or(hinted);
                }
            }
            _ => {
                let length =
                    self.random.pick(&self.hints.numbers).map_or(3.0, |hint| hint + self.random.below(4) as f64 - 1.0);
                let pattern = if characters.is_empty() { vec![hinted, 'a'] } else { characters.clone() };
                if length <= MAX_HINTED_LENGTH {
                    characters = pattern.into_iter().cycle().take(length as usize).collect();
                }
            }
        }
        characters.into_iter().take(2 * MAX_HINTED_LENGTH as usize).collect()
    }
}
