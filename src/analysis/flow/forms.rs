//! Names for keys and entries, by how they are made, which tell that a test and a store mean the same entry.

use std::rc::Rc;

use super::interpreter::Interpreter;
use super::log::*;
use super::lookups::{FEW_KEYS, fingerprint, key_count};
use super::state::Key;
use super::value::Value;
use crate::solver::linear::{Lin, Symbol};

const LONGEST_FORM: usize = 40;

/// How a key is made, or the way to an entry. Two with equal forms are the same.
pub type Form = Rc<[Piece]>;

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    Table(ObjectId),
    /// With its kinds, as an `undefined` has the measure of the NaN that is made of it.
    Number(u8, Lin),
    /// What has this identity, and whether it has few values.
    Other(Symbol, bool),
    /// A fingerprint of constant text, or of how the pieces before it are put together.
    Fixed(u64),
}

/// The pieces of several forms, followed by how they are put together.
pub fn composed(parts: &[&[Piece]], how: impl std::hash::Hash) -> Option<Form> {
    let lengths: Vec<usize> = parts.iter().map(|part| part.len()).collect();
    let pieces = [&parts.concat()[..], &[Piece::Fixed(fingerprint((lengths, how)))]].concat();
    (pieces.len() <= LONGEST_FORM).then(|| pieces.into())
}

/// The tables on the way to an entry, the outermost first.
pub fn tables_in(path: &[Piece]) -> impl DoubleEndedIterator<Item = ObjectId> {
    path.iter().filter_map(|piece| if let Piece::Table(table) = piece { Some(*table) } else { None })
}

impl Log {
    /// The same for two forms that are equal once `change` is applied to the first.
    pub fn print_of(&self, form: &[Piece], change: &dyn Fn(&Lin) -> Lin) -> u64 {
        let print = |piece: &Piece| match piece {
            Piece::Table(table) => fingerprint((0, table)),
            Piece::Number(kinds, number) => fingerprint((1, kinds, self.multiplied_out(number, change))),
            Piece::Other(identity, _) => fingerprint((2, change(&Lin::symbol(*identity)))),
            Piece::Fixed(print) => *print,
        };
        fingerprint(form.iter().map(print).collect::<Vec<_>>())
    }

    pub fn is_same_form(&self, left: &[Piece], right: &[Piece]) -> bool {
        self.print_of(left, &Lin::clone) == self.print_of(right, &Lin::clone)
    }

    /// Each evaluation of a product has a symbol of its own, so numbers are compared as polynomials.
    fn multiplied_out(&self, number: &Lin, change: &dyn Fn(&Lin) -> Lin) -> Vec<(Vec<Symbol>, i128)> {
        let mut terms = std::collections::BTreeMap::from([(Vec::new(), number.constant)]);
        let mut add = |mut factors: Vec<Symbol>, coefficient: i128| {
            factors.sort_unstable();
            let sum = terms.entry(factors).or_default();
            *sum = sum.wrapping_add(coefficient);
        };
        for &(symbol, coefficient) in number.terms() {
            let own = Lin::symbol(symbol);
            let parts = match (&self[symbol].source, change(&own)) {
                (Source::Product(left, right), _) if self.degree(&own) <= 4 => {
                    let right = self.multiplied_out(right, change);
                    let times = |(factors, by): (Vec<Symbol>, i128)| {
                        right.iter().map(move |(more, and)| ([&factors[..], more].concat(), by.wrapping_mul(*and)))
                    };
                    self.multiplied_out(left, change).into_iter().flat_map(times).collect()
                }
                (_, changed) if changed != own => self.multiplied_out(&changed, &Lin::clone),
                _ => vec![(vec![symbol], 1)],
            };
            parts.into_iter().for_each(|(factors, by)| add(factors, by.wrapping_mul(coefficient)));
        }
        terms.into_iter().filter(|(_, coefficient)| *coefficient != 0).collect()
    }

    /// Up to five.
    fn degree(&self, number: &Lin) -> usize {
        fn within(log: &Log, number: &Lin, depth: usize) -> usize {
            let of = |symbol: Symbol| match &log[symbol].source {
                Source::Product(..) if depth == 0 => 5,
                Source::Product(left, right) => within(log, left, depth - 1) + within(log, right, depth - 1),
                _ => 1,
            };
            number.symbols().map(of).max().unwrap_or(0)
        }
        within(self, number, 3)
    }

    /// The outermost region around another in which a table stays the same one.
    pub fn scope(&self, path: &[Piece], inner: RegionId) -> Option<RegionId> {
        let made_in = self[tables_in(path).next()?].region;
        self.enclosing(inner).take_while(|region| !self.is_within(made_in, *region)).last()
    }
}

impl Interpreter<'_> {
    pub fn form_of(&self, key: &Value) -> Option<Form> {
        let piece = match (self.numeric(key), &key.text, key.identity) {
            (Some(number), ..) => Piece::Number(key.kinds, number),
            (_, Some(text), _) if key.is_constant() => Piece::Fixed(fingerprint(text.as_str())),
            _ if key.form.is_some() && key.refs.is_empty() => return key.form.clone(),
            (.., Some(identity)) => Piece::Other(identity, key_count(key) <= FEW_KEYS),
            _ => return None,
        };
        Some([piece].into())
    }

    /// The form of the text that a short list is made into.
    pub fn form_of_text(&self, list: &Value, how: impl std::hash::Hash) -> Option<Form> {
        if list.refs.is_empty() {
            return composed(&[&self.form_of(list)?], how);
        }
        let part = |(key, part): &(Key, Rc<Value>)| {
            self.form_of(part).filter(|_| matches!(key, Key::Index(_) | Key::Length) && part.refs.is_empty())
        };
        let list = list.only_object().filter(|it| self.is_list(*it))?;
        let parts: Vec<Form> = self.state.cells(list).iter().map(part).collect::<Option<_>>()?;
        composed(&parts.iter().map(|part| &**part).collect::<Vec<_>>(), how)
    }

    /// The way to an entry: from a table of which there is one, through its rows.
    pub fn path_to(&self, table: &Value, key: &Value, by_method: bool) -> Option<Form> {
        let object = table.only_object()?;
        let row = if self.log[object].many { table.form.clone()? } else { Rc::new([]) };
        // A `Map`'s entries are not its properties.
        let path = composed(&[&row, &[Piece::Table(object)], &self.form_of(key)?], by_method);
        path.filter(|_| !self.log[object].has_windows)
    }

    /// Writes to a table are watched only within its scope, so rows that were read in different ones may differ.
    pub fn form_of_row(&self, path: &[Piece]) -> Option<Form> {
        composed(&[path], self.log.scope(path, self.region)?)
    }
}
