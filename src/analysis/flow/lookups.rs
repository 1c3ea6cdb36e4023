//! Searches by key, and what they tell of who decides a test on their result.

use std::hash::{BuildHasher, Hash};
use std::rc::Rc;

use rustc_hash::FxBuildHasher;

use super::interpreter::Interpreter;
use super::log::*;
use super::saturation::relation;
use super::state::Key;
use super::value::{Lookup, Value, kinds, provenance, union};
use crate::analysis::reasoner::Reasoner;
use crate::builtins::Shape;
use crate::frontend::ir::{PRIVATE, SYMBOL_KEY, Span};

/// A table with no more keys than this is of constant size.
pub const FEW_KEYS: f64 = 65_536.0;
/// Fewer possible keys than this may run out before the input does.
pub const MANY_KEYS: f64 = (1 << 21) as f64;

impl Interpreter<'_> {
    /// Marks a value as the answer of `table` for `key`.
    pub fn looked_up(
        &mut self,
        mut value: Value,
        table: &Value,
        key: &Value,
        presence: bool,
        by_method: bool,
    ) -> Value {
        let row = table.determined_by.clone().unwrap_or_else(|| Rc::new([]));
        let key_symbols: Option<Rc<[_]>> = self.determiners(key).map(|own| union(&row, &own).into());
        value = value.with_provenance(key.provenance);
        let is_filled_here = |object: ObjectId| {
            let is_copy = table.provenance & provenance::MAIN != 0;
            self.log[object].origin == Origin::Fresh
                && !is_copy
                && (self.log[object].resized || self.overwritten.contains(&object))
        };
        if table.objects().any(|object| is_filled_here(object) || self.is_made_in_loop(object)) {
            value = value.with_provenance(relation([table, key]));
        }
        if table.objects().any(is_filled_here) {
            // The caller decides whether a key that it supplies has been seen before, if there are enough keys.
            let is_counted =
                |symbol: crate::solver::linear::Symbol| matches!(self.log[symbol].source, Source::LoopVariable(_));
            let is_walked = !presence && key.measure.as_ref().is_some_and(|key| key.symbols().all(is_counted));
            let has_many = key_count(key) > FEW_KEYS
                && !(presence && Reasoner::new(&self.log).confines(&self.state.facts, key, FEW_KEYS));
            let is_steered = key.provenance & provenance::DATA != 0 && has_many && !is_walked;
            let holds_data = value.provenance & provenance::DATA != 0
                && (!presence || has_many || table.objects().all(|object| !self.log[object].appended))
                && table.objects().all(|object| self.is_list(object) && !self.overwritten.contains(&object));
            value.provenance = if is_steered || holds_data {
                value.provenance & !provenance::TABLE
            } else {
                value.provenance | provenance::TABLE
            };
        }
        let path = self.path_to(table, key, by_method);
        value.form = path.as_ref().filter(|_| !value.refs.is_empty()).and_then(|path| self.form_of_row(path));
        value.determined_by = key_symbols.clone().filter(|_| !value.refs.is_empty());
        let read_in = (self.region, self.recursive_calls);
        let lookup = |table| {
            Rc::new(Lookup { table, key: key_symbols, path, read_in, presence, is_type: false, may_be_other: false })
        };
        value.lookup = table.only_object().map(lookup);
        value
    }

    /// `key in object`, or the same for own properties alone.
    pub fn has_property(&mut self, object: &Value, key: &Value, is_own: bool, span: Span) -> Value {
        self.note_use(object, Uses::RECORD);
        self.notice_unseen(object, span);
        let key = self.key_of(key, span);
        if let Some(is_there) = self.exactly_has(object, &key, is_own, span) {
            return Value::boolean(is_there);
        }
        if object.kinds != 0 && !object.may_be(kinds::FOREIGN) {
            self.may_throw();
        }
        for object in object.objects() {
            let is_meant = |cell: &Key| match cell {
                Key::Name(name) => may_spell(&key, name),
                other => matches!(other, Key::Index(_) | Key::Items) && self.is_list(object),
            };
            let cells = self.state.cells(object).iter().map(|(cell, _)| cell.clone()).filter(is_meant);
            let cells: Vec<Key> =
                cells.filter(|_| self.replay.is_none()).chain(self.name_of(&key).map(Key::Name)).collect();
            cells.iter().for_each(|cell| self.read_presence(object, cell, span));
            self.notice_names(object);
        }
        self.has_key(object, &key, false, span)
    }

    pub fn has_key(&mut self, table: &Value, key: &Value, by_method: bool, span: Span) -> Value {
        self.flatten(key, span);
        let mut present = Value::of(kinds::BOOL).with_provenance(table.provenance);
        for object in table.objects() {
            self.peek(object, &Key::Length, span);
            let keys = self.load(object, &Key::Keys, span).filter(|keys| keys.is(kinds::STRING) && !keys.is_open());
            let options = keys.and_then(|keys| keys.options);
            self.constants.add_texts(options.iter().flat_map(|options| options.iter()));
            let is_fixed = self.shape(object) == Some(Shape::Set) && !self.log[object].resized && self.replay.is_none();
            let is_absent = options.zip(key.text.as_ref()).is_some_and(|(options, text)| !options.contains(text));
            if is_fixed && is_absent && key.is_constant() && table.refs.len() == 1 {
                return Value::boolean(false);
            }
            present.provenance |=
                if matches!(self.log[object].origin, Origin::Input(_)) { provenance::DATA } else { 0 };
        }
        let present = self.measured(present.with_provenance(provenance::DATA & key.provenance));
        self.looked_up(present, table, key, true, by_method)
    }
}

pub fn fingerprint(parts: impl Hash) -> u64 {
    FxBuildHasher.hash_one(parts)
}

/// Whether a key may be this name.
pub fn may_spell(key: &Value, name: &str) -> bool {
    if name.starts_with(PRIVATE) {
        return false;
    }
    if key.may_be(kinds::FOREIGN) || key.is_untyped() || key.is_open() || !key.refs.is_empty() {
        return true;
    }
    let as_text = match &key.options {
        Some(options) => options.iter().any(|option| option == name),
        None => {
            key.range.has(name.encode_utf16().count() as f64)
                && name.encode_utf16().all(|unit| key.alphabet.has(unit.into()))
        }
    };
    let kind = match name {
        _ if name.starts_with(SYMBOL_KEY) => return key.may_be(kinds::SYMBOL),
        "undefined" => kinds::UNDEFINED,
        "null" => kinds::NULL,
        "true" | "false" => kinds::BOOL,
        _ if name.parse::<f64>().is_ok() => kinds::NUMBER | kinds::BIGINT,
        _ => 0,
    };
    key.may_be(kind) || (key.may_be(kinds::STRING) && as_text)
}

/// How many different keys a value can be.
pub fn key_count(key: &Value) -> f64 {
    let numbers = if key.may_be(kinds::NUMBER | kinds::BOOL | kinds::BIGINT) { key.range.count() } else { 0.0 };
    let strings = if let Some(options) = &key.options {
        options.len() as f64
    } else if key.is_character {
        key.alphabet.count()
    } else if key.may_be(kinds::STRING) {
        (key.alphabet.count() + f64::from(u8::from(key.range.high > 1.0))).powf(key.range.high.max(0.0))
    } else {
        0.0
    };
    if key.refs.is_empty() && !key.may_be(kinds::FOREIGN | kinds::SYMBOL) { numbers + strings } else { f64::INFINITY }
}
