//! Searches with a known regex in a known text.

use std::ops::Range;

use super::super::expressions::Arguments;
use super::super::interpreter::Interpreter;
use super::super::library::Use;
use super::super::properties::index_of;
use super::super::state::Key;
use super::super::value::{Value, kinds};
use crate::base::js_value::{Data, Text};
use crate::builtins::{Match, Member as M, Regex, Shape};
use crate::frontend::ir::{Assignment, Span};
use crate::solver::linear::Lin;

fn part(text: &[u16], range: Option<Range<usize>>) -> Option<Value> {
    range.map_or(Some(Value::undefined()), |range| Value::primitive(&Data::String(text[range].into())))
}

fn values(parts: Vec<Data>) -> Option<Vec<Value>> {
    parts.iter().map(Value::primitive).collect()
}

impl Interpreter<'_> {
    /// `new RegExp` does not throw on a pattern that is valid.
    pub(super) fn exact_regex(&mut self, call: &Use) -> Option<Value> {
        let [source, flags] = [0, 1].map(|at| call.given.get(at));
        let copied = source.sure_object().and_then(|regex| self.written_as(regex));
        let source = copied.map(|(source, _)| source).or(source.text.clone().filter(|_| source.is_constant()))?;
        let flags = if flags.kinds == kinds::UNDEFINED { Default::default() } else { flags.text? };
        Regex::new(&source, &flags).map(|_| self.construct_regex(call))
    }

    pub(super) fn match_exactly(&mut self, call: &Use) -> Option<Value> {
        let (pattern, span, member) = (call.pattern(), call.span, call.member()?);
        let text = call.subject.exact()?.to_text();
        let Some(object) = pattern.sure_object() else { return self.replace_text(call, &text) };
        let (source, flags) = self.written_as(object)?;
        let regex = Regex::new(&source, &flags).filter(|regex| regex.can_search(&text))?;
        self.spend(20 + text.len() / 4);
        let is_listing = regex.is_global && matches!(member, M::Match | M::Replace | M::ReplaceAll);
        let resumes = (regex.is_global || regex.is_sticky) && !is_listing && !matches!(member, M::Search | M::Split);
        let last_index = Value::string("lastIndex".into());
        let from = if resumes { index_of(&self.member(&pattern, &last_index, span))? as usize } else { 0 };
        if from == 0 {
            self.count_match(
                &source,
                &flags,
                &text,
                is_listing || (member == M::Split && call.args.fixed.len() == 1),
                span,
            );
        }
        let all = match member {
            M::MatchAll | M::ReplaceAll if !regex.is_global => return None,
            M::Split if regex.is_sticky => return None,
            _ if is_listing || matches!(member, M::MatchAll | M::Split) => regex.find_all(&text, from),
            _ => Vec::from_iter(regex.find(&text, from)),
        };
        if is_listing {
            self.put(object, Key::Name("lastIndex".into()), Value::number(0.0), true, span);
        } else if resumes && member != M::MatchAll {
            let end = all.first().map_or(0, |found| found.range.end);
            self.set_member(&pattern, &last_index, Value::number(end as f64), Assignment::Replaces, span);
        }
        let result = self.result_of_matches(call, &regex, &text, &all, is_listing);
        if result.is_none() {
            self.give_up();
        }
        result
    }

    fn result_of_matches(
        &mut self,
        call: &Use,
        regex: &Regex,
        text: &Text,
        all: &[Match],
        is_listing: bool,
    ) -> Option<Value> {
        let span = call.span;
        Some(match call.member()? {
            M::Test => Value::boolean(!all.is_empty()),
            M::Search => Value::number(all.first().map_or(-1.0, |found| found.range.start as f64)),
            M::Replace | M::ReplaceAll => match call.callback().exact() {
                Some(template) => {
                    Value::primitive(&Data::String(Match::replace_all(all, text, &template.to_text())?.into()))?
                }
                None => self.replace_matches(call, text, all)?,
            },
            M::Split => {
                let pieces = values(regex.split(text)).filter(|_| call.args.fixed.len() == 1)?;
                self.array(&Arguments::of(pieces), span, 0)
            }
            M::MatchAll => {
                let arrays = all.iter().map(|found| self.exact_match(text, found, span)).collect::<Option<_>>()?;
                let iterator = self.create(Shape::Iterator, Lin::default(), span, 0);
                self.iterator_over(iterator.refs[0].object, arrays, span);
                iterator
            }
            _ if all.is_empty() => Value::of(kinds::NULL),
            _ if is_listing => {
                let texts: Vec<Value> =
                    all.iter().map(|found| part(text, Some(found.range.clone()))).collect::<Option<_>>()?;
                self.array(&Arguments::of(texts), span, 0)
            }
            _ => self.exact_match(text, &all[0], span)?,
        })
    }

    fn exact_groups(&mut self, text: &[u16], found: &Match, span: Span) -> Option<Value> {
        if found.groups.is_empty() {
            return Some(Value::undefined());
        }
        let record = self.inheriting(&Value::of(kinds::NULL), span, 0);
        for (name, range) in &found.groups {
            self.initialise(record.refs[0].object, Key::Name(name.as_str().into()), part(text, range.clone())?, span);
        }
        Some(record)
    }

    fn exact_match(&mut self, text: &[u16], found: &Match, span: Span) -> Option<Value> {
        let (array, groups) =
            (self.array(&Arguments::of(values(found.parts(text))?), span, 0), self.exact_groups(text, found, span)?);
        let position = Value::number(found.range.start as f64);
        for (name, value) in [("index", position), ("input", part(text, Some(0..text.len()))?), ("groups", groups)] {
            self.initialise(array.refs[0].object, Key::Name(name.into()), value, span);
        }
        Some(array)
    }

    /// `replace` with a string and a callback.
    fn replace_text(&mut self, call: &Use, text: &Text) -> Option<Value> {
        call.callback().sure_object().filter(|_| call.is(M::Replace))?;
        let needle = call.pattern().exact()?.to_text();
        let start = (0..=text.len()).find(|at| text[*at..].starts_with(&needle));
        let found = start.map(|at| Match { range: at..at + needle.len(), captures: Vec::new(), groups: Vec::new() });
        self.replace_matches(call, text, found.as_slice())
    }

    fn replace_matches(&mut self, call: &Use, text: &Text, all: &[Match]) -> Option<Value> {
        let (replacement, span) = (call.callback(), call.span);
        let (mut result, mut end) = (Value::string("".into()), 0);
        for found in all {
            replacement.sure_object().filter(|callback| self.is_callable(*callback))?;
            let mut given = values(found.parts(text))?;
            given.extend([Value::number(found.range.start as f64), call.subject.clone()]);
            given.extend(self.exact_groups(text, found, span).filter(|_| !found.groups.is_empty()));
            let inserted =
                self.iteration(|this| this.call(&replacement, &Value::undefined(), &Arguments::of(given), span));
            let inserted = self.text_of(&inserted, span);
            let before = self.concatenate(&result, &part(text, Some(end..found.range.start))?, span);
            (result, end) = (self.concatenate(&before, &inserted, span), found.range.end);
        }
        Some(self.concatenate(&result, &part(text, Some(end..text.len()))?, span))
    }
}
