//! The one way from an object to a primitive, and from there to a number, a string or a key. It calls the object's
//! own code where JavaScript would.

use std::rc::Rc;

use indexmap::IndexSet;

use super::expressions::Arguments;
use super::interpreter::Interpreter;
use super::log::*;
use super::sizes::Order;
use super::state::Key;
use super::value::{Value, kinds, provenance, traits};
use crate::base::check_result::Cause;
use crate::base::interval::Interval;
use crate::base::js_value::{Data, number_to_string};
use crate::builtins::Shape;
use crate::frontend::ir::{Atom, PROTO, SYMBOL_KEY, Span};
use crate::solver::linear::{Fact, Lin, Symbol};

/// No number is longer than this in decimal.
pub const LONGEST_NUMBER: f64 = 25.0;
const DIGITS: Interval = Interval::whole(48.0, 57.0);

pub const TO_PRIMITIVE: &str = "＠toPrimitive";
/// The methods, and the accessors, by which an object can take part in its own conversion.
pub const CONVERTERS: [&str; 4] = [TO_PRIMITIVE, "valueOf", "toString", "toLocaleString"];
const DESCRIBERS: [&str; 4] = ["＠toStringTag", "name", "message", "join"];

/// The symbol of the method by which an object tells Node how to print it.
pub const INSPECTOR: &str = "for nodejs.util.inspect.custom";

#[derive(Clone, Copy, PartialEq)]
pub enum Hint {
    Number,
    Text,
    Default,
}

impl Interpreter<'_> {
    /// A primitive on its way to a number or a string, which a symbol cannot become.
    pub fn primitive(&mut self, value: &Value, hint: Hint, span: Span) -> Value {
        let primitive = self.primitive_or_symbol(value, hint, span);
        if primitive.may_be(kinds::SYMBOL) && !primitive.is_untyped() {
            self.may_throw();
        } else if primitive.may_be(kinds::SYMBOL | kinds::BIGINT) {
            self.may_fail_unforeseen();
        }
        primitive
    }

    /// The same where a BigInt is refused too, as in most built-ins that take a number.
    pub fn primitive_for_number(&mut self, value: &Value, span: Span) -> Value {
        let primitive = self.primitive(value, Hint::Number, span);
        self.refuse_bigint(&primitive);
        primitive
    }

    pub fn refuse_bigint(&mut self, value: &Value) {
        if value.may_be(kinds::BIGINT) && !value.is_untyped() {
            self.may_throw();
        }
    }

    /// An untyped value stays as it is: unless a type says otherwise it is plain data, whose conversion runs only the
    /// code that the program has put in it.
    pub fn primitive_or_symbol(&mut self, value: &Value, hint: Hint, span: Span) -> Value {
        self.notice_unseen(value, span);
        self.notice_declared_hooks(value, &CONVERTERS, span);
        if self.has_filled_untyped && value.objects().any(|object| self.is_untyped(object)) {
            self.inspect(value, span);
        }
        self.charge_for_untyped_list(value, span);
        if value.objects().all(|object| self.is_untyped(object)) {
            return value.clone();
        }
        if let Some(exact) = self.exact_primitive(value, hint, span) {
            return exact;
        }
        let mut result = Value::of(value.kinds)
            .flagged(value.provenance & (provenance::UNION | provenance::TEXT | provenance::PARSED));
        self.in_any_order(span, &mut |this| {
            for found in &value.refs {
                let part = value.part(found);
                let own =
                    if this.is_untyped(found.object) { part } else { this.converted(&part, found.object, hint, span) };
                result = result.join(&own);
            }
        });
        self.measured(result.with_provenance(value.provenance))
    }

    /// A built-in may call the program's hooks any number of times, in any order. That shows only if they change
    /// something.
    pub fn in_any_order(&mut self, span: Span, walk: &mut dyn FnMut(&mut Self)) {
        let (before, first) = (self.state.clone(), self.log.events.len());
        walk(self);
        let has_called = self.log.events.iter().skip(first).any(|it| matches!(it.what, EventKind::CallsFunction(_)));
        if has_called && self.state.live && self.has_changed_since(&before) {
            self.any_sequence(span, 1, &mut |this, _| walk(this));
        }
    }

    /// Reading or converting such a value may run code that cannot be seen.
    pub fn notice_unseen(&mut self, value: &Value, span: Span) {
        self.may_throw_on(value);
        if value.provenance & provenance::UNSEEN != 0 && value.may_be(kinds::FOREIGN) {
            self.unknown(Cause::UnseenCode, "a use of a value from unreadable code".into(), &[], span);
        }
        value.objects().for_each(|object| self.notice_host(object, span));
    }

    fn converted(&mut self, value: &Value, object: ObjectId, hint: Hint, span: Span) -> Value {
        let is_custom = self.run_hooks(value, object, &CONVERTERS, span).is_some();
        if is_custom || self.may_lack_conversion(object) {
            self.may_throw();
        }
        let any = Value::of(kinds::PRIMITIVE).flagged(provenance::LOOSE | provenance::UNION);
        match self.shape(object) {
            _ if is_custom || value.is_open() => any,
            _ if self.has_unusual_description(object) => {
                any.join(&self.unmodelled("an error whose name or message is no string", &[value], span))
            }
            Some(Shape::Array | Shape::Typed) => self.list_as_text(value, span),
            _ if self.chain(object).into_iter().any(|it| self.is_list(it)) => {
                any.join(&self.unmodelled("the text of an object that inherits from a list", &[value], span))
            }
            Some(Shape::Date) => {
                self.load(object, &Key::Length, span);
                if hint == Hint::Number { Value::of(kinds::NUMBER) } else { self.text_like(Order::constant()) }
            }
            Some(Shape::Record) if self.state.get(object, &Key::Name(PROTO.into())).is_none() => {
                self.text_like(Order::constant())
            }
            _ => {
                self.load(object, &Key::Length, span);
                for name in ["name", "message"].into_iter().filter(|_| self.is_error(object)).collect::<Vec<_>>() {
                    self.find(object, &name.into(), false, span);
                }
                Value::of(kinds::STRING).with_provenance(provenance::LOOSE)
            }
        }
    }

    /// Whether the methods that convert any object may be missing from this one, or hidden by what is no function.
    pub fn may_lack_conversion(&self, object: ObjectId) -> bool {
        let is_function = |value: &Value| value.kinds == 0 && value.objects().all(|it| self.is_callable(it));
        self.has_cell_in_chain(object, |name, value| match name {
            PROTO => value.may_be(kinds::NULL),
            _ => CONVERTERS.contains(&name) && !is_function(value),
        })
    }

    fn has_unusual_description(&self, object: ObjectId) -> bool {
        let is_unusual = |value: &Value| !value.is_untyped() && (value.may_be(kinds::SYMBOL) || !value.refs.is_empty());
        self.is_error(object)
            && self.has_cell_in_chain(object, |name, value| matches!(name, "name" | "message") && is_unusual(value))
    }

    fn has_cell_in_chain(&self, object: ObjectId, is_wanted: impl Fn(&str, &Value) -> bool) -> bool {
        self.cells_in_chain(object)
            .any(|(key, value)| matches!(key, Key::Name(name) | Key::Getter(name) if is_wanted(name, value)))
    }

    fn cells_in_chain(&self, object: ObjectId) -> impl Iterator<Item = (&Key, &Value)> {
        self.chain(object).into_iter().flat_map(|holder| self.state.cells(holder)).map(|(key, value)| (key, &**value))
    }

    /// Making a list's elements into text throws on a symbol, and may on an object that converts in its own way.
    pub fn may_throw_on_elements(&mut self, list: &Value) {
        let (mut lists, mut at): (IndexSet<ObjectId>, _) = (list.objects().collect(), 0);
        while let Some(&list) = lists.get_index(at) {
            at += 1;
            let is_unusual = |object| {
                self.may_lack_conversion(object) || self.has_cell_in_chain(object, |name, _| CONVERTERS.contains(&name))
            };
            let mut may_throw = false;
            for (_, element) in self.state.cells(list).iter().filter(|(key, _)| !matches!(key, Key::Name(_))) {
                may_throw |= element.may_be(kinds::SYMBOL) && !element.is_untyped();
                may_throw |= element.objects().any(is_unusual);
                lists.extend(element.objects().filter(|object| self.is_list(*object)));
            }
            if may_throw {
                return self.may_throw();
            }
        }
    }

    fn text_like(&mut self, order: Order) -> Value {
        Value { measure: Some(self.length_like(order)), ..Value::of(kinds::STRING) }
    }

    fn list_as_text(&mut self, list: &Value, span: Span) -> Value {
        self.inspect(list, span);
        self.may_throw_on_elements(list);
        let size = self.deep_size(list, span);
        self.work("toString", list, size.clone(), Work::Scan, span);
        self.notice_scans_below("toString", list, span);
        let provenance = list.objects().fold(0, |all, object| all | self.contents(object, span).provenance);
        let text =
            Value { determined_by: self.determiners(list), form: self.form_of_text(list, ','), ..self.text_like(size) };
        self.built(text, span).with_provenance(provenance)
    }

    /// May call the methods of these names that the program has given an object. It gives
    /// what they return, if there are any.
    fn run_hooks(&mut self, value: &Value, object: ObjectId, names: &[&str], span: Span) -> Option<Value> {
        let mut results = None::<Value>;
        for name in names.iter().chain(&DESCRIBERS) {
            let found = self.hook(object, name, span);
            if found.accessors.is_never() && (found.data.refs.is_empty() || DESCRIBERS[..3].contains(name)) {
                continue;
            }
            // A hook that is itself a conversion leads straight back here.
            self.spend(200);
            self.state.live &= self.fuel > 0;
            let result = self.maybe(|this| {
                let hook = this.member(value, &Value::string((*name).into()), span);
                let given = Arguments::of([Value::of(kinds::STRING)]);
                let is_method = hook.objects().any(|hook| this.is_callable(hook) || this.is_untyped(hook));
                if is_method { this.call(&hook.narrowed(0, true), value, &given, span) } else { hook }
            });
            results = Some(results.unwrap_or_default().join(&result));
        }
        results
    }

    /// Reads all that a value holds, as printing, comparing or cloning it does. It tells whether that ran any code.
    pub fn inspect(&mut self, value: &Value, span: Span) -> bool {
        self.notice_unseen(value, span);
        let mut has_run = false;
        self.in_any_order(span, &mut |this| has_run |= this.read_all(value, span));
        if has_run {
            self.record(
                span,
                EventKind::UnknownCost("printing or copying objects that have getters or methods of their own".into()),
            );
        }
        has_run
    }

    /// Node calls an inspector, reads what an error inherits, and asks a class for its name and for its instances.
    fn has_printing_hook(&mut self, object: ObjectId, span: Span) -> bool {
        let is_getter = |key: &Key, names: &[&str]| matches!(key, Key::Getter(name) if names.contains(&name.as_str()));
        let cells = |of: ObjectId| self.cells_in_chain(of);
        let is_asked =
            |key: &Key| is_getter(key, &["name", "＠hasInstance"]) || *key == Key::Name("＠hasInstance".into());
        let has_own_way = cells(object).any(|(key, value)| match key {
            Key::Name(name) if name == "constructor" => value.objects().flat_map(cells).any(|(key, _)| is_asked(key)),
            _ => is_getter(key, &["cause", "errors", "stack", "constructor"]),
        });
        has_own_way || !self.hook(object, &format!("{SYMBOL_KEY}{INSPECTOR}"), span).is_empty()
    }

    fn read_all(&mut self, value: &Value, span: Span) -> bool {
        let hooks = [&CONVERTERS[..], &["toJSON"]].concat();
        let (mut objects, mut at, mut has_run): (IndexSet<ObjectId>, _, _) = (value.objects().collect(), 0, false);
        while let Some(&object) = objects.get_index(at).filter(|_| self.fuel > 0) {
            at += 1;
            has_run |= self.notice_declared_hooks(&Value::object(object), &hooks, span);
            if self.is_untyped(object) {
                let stored = self.stored_in_untyped(object);
                if stored.objects().any(|it| !self.is_untyped(it) && self.shape(it).is_none()) {
                    has_run = true;
                    self.unmodelled("a function that is stored in a value of unknown type", &[&stored], span);
                }
                objects.extend(stored.objects());
                continue;
            }
            if self.shape(object).is_none() && !matches!(self.log[object].kind, ObjectKind::Closure { .. }) {
                continue;
            }
            let own = Value::object(object);
            self.load(object, &Key::Keys, span);
            self.notice_key_order(object, span);
            if self.has_printing_hook(object, span) {
                has_run = true;
                self.unmodelled("an object that runs code of its own when Node prints it", &[&own], span);
            }
            let results = self.run_hooks(&own, object, &hooks, span);
            has_run |= results.is_some();
            objects.extend(results.iter().flat_map(Value::objects));
            let is_link = |key: &Key| matches!(key, Key::Name(name) if name == PROTO || name == "prototype");
            let keys = self.state.cells(object).iter().map(|(key, _)| key.clone()).filter(|key| !is_link(key));
            for key in keys.collect::<Vec<_>>() {
                self.spend(1);
                let mut part = self.load(object, &key, span).unwrap_or_default();
                if let Key::Getter(_) = key {
                    has_run = true;
                    part = self.maybe(|this| this.call(&part.narrowed(0, true), &own, &Arguments::default(), span));
                }
                self.notice_unseen(&part, span);
                objects.extend(part.objects());
            }
        }
        has_run
    }

    /// The value as a number, if it is one, or if nothing says otherwise.
    pub fn numeric(&self, value: &Value) -> Option<Lin> {
        let is_number = value.is(kinds::NUMBER | kinds::BOOL | kinds::BIGINT) || value.is_untyped();
        value.measure.clone().filter(|_| is_number)
    }

    pub fn number_of(&mut self, value: &Value, span: Span) -> Value {
        self.note_use(value, Uses::NUMBER);
        let value = self.primitive(value, Hint::Number, span);
        if let Some(exact) = value.exact() {
            return Value::number(exact.to_number()).with_provenance(value.provenance);
        }
        self.charge_for_parsing(&value, true, span);
        let mut number = Value::of(kinds::NUMBER);
        if value.is(kinds::NUMBER | kinds::BOOL | kinds::BIGINT) || value.is_untyped() {
            number = Value { measure: self.numeric(&value), ..Value::number_in(value.range) }.with_traits(value.traits);
        } else if value.is(kinds::STRING) && DIGITS.contains(value.alphabet) {
            number = Value::number_in(Interval::whole(0.0, 10_f64.powf(value.range.high) - 1.0));
            number.traits = if value.range.high > 14.0 { traits::WIDE | traits::INEXACT } else { 0 };
        }
        if !value.is_untyped() {
            number.traits |= if value.may_be(kinds::UNDEFINED) { traits::NAN } else { 0 };
            if value.may_be(kinds::NULL) {
                (number.range, number.measure) = (number.range.join(Interval::point(0.0)), None);
            }
        }
        number.traits |= if value.is_open() { traits::INEXACT } else { 0 };
        if value.is(kinds::BIGINT) && !value.may_be(kinds::NULLISH) {
            number.kinds = kinds::BIGINT;
        } else if value.may_be(kinds::BIGINT) {
            number = number.flagged(provenance::PRESUMED);
        }
        self.measured(
            Value { if_present: value.if_present.clone().filter(|_| !value.may_be(kinds::NULL)), ..number }
                .with_provenance(value.provenance),
        )
    }

    /// An argument as a whole number, with NaN as 0.
    pub fn count_from(&mut self, count: &Value, span: Span) -> Lin {
        let number = self.number_of(count, span);
        self.refuse_bigint(&number);
        if number.is_nan {
            return Lin::default();
        }
        let whole = self.rounded(&number, super::arithmetic::Rounding::Trunc);
        let count = whole.measure.clone().unwrap_or_else(|| self.symbol(Source::Derived, whole.range, true));
        if !whole.has(traits::NAN | traits::INEXACT) {
            return count;
        }
        let may_be_zero = whole.has(traits::NAN);
        let range = if may_be_zero { whole.range.join(Interval::point(0.0)) } else { whole.range };
        let own = self.derived(range, &[&count], |own| {
            vec![Fact::any([own.equals(&count)].into_iter().chain(may_be_zero.then(|| own.equals(0))))]
        });
        if whole.has(traits::INEXACT) {
            self.presume(&own);
        }
        own
    }

    /// The value as a string, without counting the string as built.
    pub fn text_of(&mut self, value: &Value, span: Span) -> Value {
        self.note_use(value, Uses::TEXT);
        let value = self.primitive(value, Hint::Text, span);
        if let Some(exact) = value.exact().and_then(|exact| Value::primitive(&Data::String(exact.to_text()))) {
            return Value { texts: value.texts.clone(), provenance: value.provenance, ..exact };
        }
        if value.kinds == kinds::STRING && value.refs.is_empty() && !value.is_open() {
            return self.measured(value);
        }
        let mut text = Value {
            texts: value.texts.clone(),
            determined_by: self.determiners(&value),
            form: self.form_of(&value).and_then(|own| super::forms::composed(&[&own], "text")),
            ..Value::of(kinds::STRING)
        };
        if value.is_untyped() {
            let size = self.size(&value, span);
            text.measure = Some(self.length_like(Order::from(size) + Order::constant()));
        } else if value.may_be(kinds::BIGINT | kinds::SYMBOL) {
            let own = if value.may_be(kinds::STRING) { self.any_length().into() } else { Order::constant() };
            text.measure = Some(self.length_like(own));
        } else {
            (text.range, text.alphabet) = spelling(&value);
            if value.may_be(kinds::STRING) {
                let value = value.narrowed(kinds::STRING, false);
                let own = self.size(&value, span);
                let most = text.range.high as i128;
                (text.range, text.alphabet) = (text.range.join(value.range), text.alphabet.join(value.alphabet));
                text.measure =
                    Some(self.derived(text.range, &[&own], |it| vec![Fact::any([it.equals(&own), it.at_most(most)])]));
            }
        }
        // The letters of "undefined" say nothing of which strings an input can give.
        let is_mixed = value.may_be(kinds::STRING) && !value.is_untyped();
        let text = self.measured(text.with_provenance(value.provenance | if is_mixed { provenance::LOOSE } else { 0 }));
        if value.is_open() {
            self.presume(&text.measure.clone().unwrap_or_default());
        }
        text
    }

    /// A key as a primitive. The name of a number becomes that number.
    pub fn key_of(&mut self, key: &Value, span: Span) -> Value {
        let key = self.primitive_or_symbol(key, Hint::Text, span);
        let Some(text) = key.exact().filter(|_| key.kinds != kinds::NUMBER || key.is_nan).map(|key| key.to_text())
        else {
            return key;
        };
        let name = String::from_utf16_lossy(&text);
        match name.parse::<f64>() {
            Ok(number) if number.is_finite() && number_to_string(number) == name => {
                Value::number(number).with_provenance(key.provenance)
            }
            _ if key.kinds == kinds::STRING => key,
            _ => Value::string(name.into()).with_provenance(key.provenance),
        }
    }

    /// The one property name that a key stands for.
    pub fn name_of(&self, key: &Value) -> Option<Atom> {
        let is_named = matches!(key.kinds, kinds::STRING | kinds::SYMBOL) && key.refs.is_empty() && !key.is_open();
        key.text.clone().filter(|_| is_named).or(key.constant().map(|number| number_to_string(number).into()))
    }

    /// The symbols that alone determine a key.
    pub fn determiners(&self, key: &Value) -> Option<Rc<[Symbol]>> {
        if let Some(number) = self.numeric(key) {
            return Some(number.symbols().collect());
        }
        let Some(list) = key.only_object().filter(|object| self.is_list(*object)) else {
            return key.determined_by.clone();
        };
        let symbols = |(_, part): &(Key, Rc<Value>)| Some(self.numeric(part)?.symbols().collect::<Vec<_>>());
        Some(self.state.cells(list).iter().map(symbols).collect::<Option<Vec<_>>>()?.concat().into())
    }
}

/// The length and the code units of a value that is no string, as text.
fn spelling(value: &Value) -> (Interval, Interval) {
    let is_count = value.kinds == kinds::NUMBER && value.traits == 0 && Interval::LENGTHS.contains(value.range);
    let is_finite = value.kinds == kinds::NUMBER && !value.has(traits::NAN | traits::INFINITE);
    let longest = match value.may_be(kinds::NUMBER) {
        true if is_count && value.range.is_finite() => number_to_string(value.range.high).len() as f64,
        true => LONGEST_NUMBER,
        false => "undefined".len() as f64,
    };
    let last = f64::from(if is_finite { b'e' } else { b'y' });
    (Interval::whole(1.0, longest), if is_count { DIGITS } else { Interval::whole(b'+'.into(), last) })
}
