//! Regex objects, their `lastIndex`, and what a search with one gives.

use super::expressions::Arguments;
use super::interpreter::Interpreter;
use super::library::Use;
use super::log::*;
use super::state::Key;
use super::value::{Lookup, Value, kinds, provenance};
use crate::base::interval::Interval;
use crate::base::regex::syntax::Tree;
use crate::builtins::{Member, Owner, Shape};
use crate::frontend::ir::{Assignment, Atom, Span};
use crate::solver::linear::Lin;

impl Use {
    /// The regex, or the string, that is searched for.
    pub fn pattern(&self) -> Value {
        if self.owner() == Owner::RegExp { self.receiver.clone() } else { self.args.get(0) }
    }
}

impl Interpreter<'_> {
    pub fn regex(&mut self, pattern: &Value, flags: &Value, span: Span) -> Value {
        let regex = self.create(Shape::Regex, Lin::default(), span, 0);
        let parts = [
            (Key::Source, pattern.clone()),
            (Key::Result, flags.clone()),
            (Key::Name("lastIndex".into()), Value::number(0.0)),
        ];
        for (key, value) in parts {
            self.initialise(regex.refs[0].object, key, value, span);
        }
        regex
    }

    pub fn construct_regex(&mut self, call: &Use) -> Value {
        let (source, span) = (&call.subject, call.span);
        let (mut pattern, mut flags) = (Value::default(), Value::default());
        for object in source.objects() {
            let [own, own_flags] = [Key::Source, Key::Result]
                .map(|key| self.load(object, &key, span).unwrap_or_else(|| Value::of(kinds::STRING)));
            (pattern, flags) = (pattern.join(&own), flags.join(&own_flags));
        }
        if source.kinds != 0 {
            let text = if source.may_be(kinds::UNDEFINED) {
                Value::of(kinds::STRING)
            } else {
                self.text_of(&source.narrowed(u8::MAX, false), span)
            };
            (pattern, flags) = (pattern.join(&text), flags.join(&Value::string("".into())));
            let size = self.order_of_text(&text, span);
            self.work("RegExp", source, size, Work::AtMost, span);
        }
        let given = call.args.get(0);
        if given.kinds != kinds::UNDEFINED {
            let own = self.text_of(&given.narrowed(!kinds::UNDEFINED, true), span);
            flags = if given.may_be(kinds::UNDEFINED) { flags.join(&own) } else { own };
        }
        let made = self.regex(&pattern, &flags, span);
        // Without `new`, a regex is handed back as it is.
        if call.is_new || !given.may_be(kinds::UNDEFINED) { made } else { made.join(&source.narrowed(0, true)) }
    }

    /// The pattern and the flags of a regex, if they are known.
    pub fn written_as(&self, regex: ObjectId) -> Option<(Atom, Atom)> {
        let text =
            |key: Key| self.state.get(regex, &key).filter(|it| it.is_constant() && it.carried.is_none())?.text.clone();
        text(Key::Source).zip(text(Key::Result))
    }

    /// `source` or `flags`, which the engine may spell in its own way.
    pub fn regex_part(&mut self, regex: ObjectId, is_source: bool) -> Value {
        let is_as_written = |source: &str| {
            !source.is_empty() && !source.replace("\\/", "").contains(['/', '\n', '\r', '\u{2028}', '\u{2029}'])
        };
        match self.written_as(regex) {
            Some((source, _)) if is_source && is_as_written(&source) => Value::string(source),
            Some((_, flags)) if !is_source && flags.chars().is_sorted() => Value::string(flags),
            _ => Value::of(kinds::STRING),
        }
    }

    /// Whether some regex that the value may be may have, or may lack, a flag.
    fn may_have_flag(&self, pattern: &Value, flag: char, wanted: bool) -> bool {
        let flags =
            |regex| self.state.get(regex, &Key::Result).filter(|it| it.is_constant()).and_then(|it| it.text.clone());
        pattern.objects().any(|regex| flags(regex).is_none_or(|flags| flags.contains(flag) == wanted))
    }

    /// `replace` stops at its first match, unless it is given a regex with `g`.
    pub fn matches_once(&self, call: &Use) -> bool {
        call.is(Member::Replace) && !self.may_have_flag(&call.pattern(), 'g', true)
    }

    /// How many groups a pattern has, and whether any has a name.
    fn groups_of(&self, call: &Use) -> Option<(usize, bool)> {
        let pattern = call.pattern();
        let is_literal = matches!(call.member(), Some(Member::Split | Member::Replace | Member::ReplaceAll));
        let (source, flags) = match pattern.only_object().filter(|_| !pattern.may_be(!kinds::NULLISH)) {
            Some(regex) => self.written_as(regex)?,
            None if is_literal && pattern.refs.is_empty() => return Some((0, false)),
            None => (pattern.text.clone().filter(|_| pattern.is_constant())?, Atom::default()),
        };
        let has_names = source.split("(?<").skip(1).any(|rest| !rest.starts_with(['=', '!']));
        Some((Tree::parse(&source, &flags).ok()?.groups, has_names))
    }

    /// A regex with `g` or `y` reads and moves its `lastIndex`.
    pub fn move_last_index(&mut self, call: &Use, mut result: Value) -> Value {
        let (pattern, span, key) = (call.pattern(), call.span, Value::string("lastIndex".into()));
        for found in &pattern.refs {
            let regex = pattern.part(found);
            self.constants.add_pattern(self.written_as(found.object));
            if self.is_untyped(found.object) {
                let may_move = matches!(call.member(), Some(Member::Match | Member::Replace | Member::ReplaceAll));
                if call.owner() == Owner::RegExp || (may_move && self.log[found.object].is_given) {
                    self.maybe(|this| (this.writes(found, span), Value::default()).1);
                }
                continue;
            }
            let [global, local, sticky] =
                [('g', true), ('g', false), ('y', true)].map(|(flag, is)| self.may_have_flag(&regex, flag, is));
            let (reads, moves) = match call.member() {
                Some(Member::Test | Member::Exec) => (global || sticky, global || sticky),
                Some(Member::MatchAll) => (true, false),
                Some(Member::Match | Member::Replace | Member::ReplaceAll) => (local && sticky, local && sticky),
                _ => continue,
            };
            if reads {
                self.member(&regex, &key, span);
            }
            if moves {
                // It is marked, so that a later test of this search knows it for its own.
                let mark: std::rc::Rc<[_]> = self.any_length().symbols().collect();
                let moved = Value { determined_by: Some(mark.clone()), ..Value::number_in(Interval::LENGTHS) };
                let step = |this: &mut Self| {
                    (this.set_member(&regex, &key, moved, Assignment::Replaces, span), Value::default()).1
                };
                let is_sure = pattern.refs.len() == 1 && self.written_as(found.object).is_some();
                if is_sure {
                    step(self)
                } else {
                    self.maybe(step)
                };
                let (table, read_in) = (found.object, (self.region, self.recursive_calls));
                let lookup = Lookup {
                    table,
                    key: Some(mark),
                    path: None,
                    read_in,
                    presence: true,
                    is_type: false,
                    may_be_other: false,
                };
                result.lookup = (is_sure && !call.is(Member::Replace)).then(|| lookup.into());
            } else if global && !reads {
                self.put(
                    found.object,
                    Key::Name("lastIndex".into()),
                    Value::number(0.0),
                    !local && pattern.refs.len() == 1,
                    span,
                );
            }
        }
        result
    }

    /// A part of the text that is searched.
    fn piece(&mut self, text: &Value, size: &Lin) -> Value {
        let alphabet = if text.kinds == kinds::STRING { text.alphabet } else { Value::of(kinds::STRING).alphabet };
        // No more is known than that it fits, so no lower bound may take it to be long.
        let length = self.symbol(Source::Derived, Interval::LENGTHS, true);
        self.define(&length, vec![length.at_most(size)]);
        if self.is_presumed(size) {
            self.presume(&length);
        }
        Value { measure: Some(length), alphabet, ..Value::of(kinds::STRING) }.with_provenance(text.provenance)
    }

    /// The object with the named groups of a match, which is undefined if there are none.
    fn named_groups(&mut self, call: &Use, piece: &Value) -> Value {
        let groups = self.groups_of(call);
        if groups.is_some_and(|(_, has_names)| !has_names) {
            return Value::undefined();
        }
        let record = self.inheriting(&Value::of(kinds::NULL), call.span, 21);
        let count = groups.map_or_else(|| self.any_length(), |(count, _)| Lin::from(count as i128));
        let length = Value::length(self.up_to(&count));
        for (key, value) in
            [(Key::Items, piece.clone().or_undefined()), (Key::Keys, Value::of(kinds::STRING)), (Key::Length, length)]
        {
            self.initialise(record.refs[0].object, key, value, call.span);
        }
        if groups.is_some() { record } else { record.or_undefined() }
    }

    /// What the callback of `replace` is given: the match, its groups, its position, the text, and the named groups.
    pub fn replacer_arguments(&mut self, call: &Use) -> Vec<Value> {
        let size = self.size(&call.subject, call.span);
        let (piece, position) =
            (self.piece(&call.subject, &size), Value::length(self.up_to(&size)).with_provenance(provenance::DATA));
        let named = self.named_groups(call, &piece);
        let Some((count, has_names)) = self.groups_of(call) else {
            let any =
                Value::of(kinds::UNDEFINED | kinds::NUMBER | kinds::STRING).join(&named).flagged(provenance::PRESUMED);
            return [piece].into_iter().chain(std::iter::repeat_n(any, 24)).collect();
        };
        let groups: Vec<Value> = (0..count).map(|_| self.piece(&call.subject, &size).or_undefined()).collect();
        [piece]
            .into_iter()
            .chain(groups)
            .chain([position, call.subject.clone()])
            .chain(has_names.then_some(named))
            .collect()
    }

    /// The array for one match.
    fn match_array(&mut self, call: &Use, size: &Lin) -> Value {
        let (span, groups, piece) = (call.span, self.groups_of(call), self.piece(&call.subject, size));
        let mut parts = Arguments::of([piece.clone()]);
        match groups.filter(|_| !self.may_have_flag(&call.pattern(), 'd', true)) {
            Some((count, _)) => (0..count).for_each(|_| parts.push(self.piece(&call.subject, size).or_undefined())),
            None => parts.more = Some((piece.clone().or_undefined(), self.any_length())),
        }
        let (array, named) = (self.array(&parts, span, 3), self.named_groups(call, &piece));
        let position = Value::length(self.up_to(size)).with_provenance(provenance::DATA);
        let text = self.text_of(&call.subject, span);
        for (name, value) in [("index", position), ("input", text), ("groups", named)] {
            self.initialise(array.refs[0].object, Key::Name(name.into()), value, span);
        }
        array.with_provenance(provenance::DATA)
    }

    /// The result of `exec`, `match`, `matchAll` or `split`.
    pub fn pieces(&mut self, call: &Use, shape: Shape, size: &Lin) -> Value {
        let (pattern, span) = (call.pattern(), call.span);
        let missed = Value::of(kinds::NULL).with_provenance(provenance::DATA);
        let is_single = !call.is(Member::Match) || pattern.kinds != 0 || self.may_have_flag(&pattern, 'g', false);
        let is_listed = call.is(Member::Match) && self.may_have_flag(&pattern, 'g', true);
        let (length, item) = match call.member() {
            Some(Member::Exec | Member::Match) if !is_listed => return self.match_array(call, size).join(&missed),
            Some(Member::MatchAll) => {
                (self.up_to(&(size + 1)), self.many_of(span, |this| this.match_array(call, size)))
            }
            Some(Member::Split) if pattern.is_constant() && pattern.text.as_deref() == Some("") => {
                let is_whole = call.args.count().as_constant() == Some(1);
                (if is_whole { size.clone() } else { self.up_to(size) }, self.any_character(&call.subject))
            }
            Some(Member::Split) => match self.groups_of(call).or(pattern.is_untyped().then_some((0, false))) {
                Some((0, _)) => (self.up_to(&(size + 1)), self.piece(&call.subject, size)),
                Some((count, _)) => {
                    (self.up_to(&((size + 1) * (count as i128 + 1))), self.piece(&call.subject, size).or_undefined())
                }
                None => (self.any_length(), self.piece(&call.subject, size).or_undefined()),
            },
            _ => (self.up_to(&(size + 1)), self.piece(&call.subject, size)),
        };
        let item = if pattern.is_untyped() { item.flagged(provenance::PRESUMED) } else { item };
        let mut made = self.filled(call, shape, length, item, Value::default());
        self.record(span, EventKind::Loads(made.refs[0].object, Load::Of(size.clone())));
        if call.is(Member::Match) {
            made = made.join(&missed).join(&if is_single { self.match_array(call, size) } else { Value::default() });
        }
        made
    }
}
