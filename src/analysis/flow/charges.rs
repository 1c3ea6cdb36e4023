//! The time that a built-in takes.

use super::interpreter::Interpreter;
use super::library::Use;
use super::log::*;
use super::sizes::Order;
use super::state::Key;
use super::value::{Value, kinds, provenance};
use crate::base::interval::Interval;
use crate::base::regex::MatchTime;
use crate::builtins::{Builtin, Cost, Member, Owner, Shape, Subject, Writes};
use crate::frontend::ir::{Outline, Span};
use crate::solver::linear::{Fact, Lin};

impl Interpreter<'_> {
    /// Logs the time that a built-in takes, apart from its callback and its result. `count` is the subject's size.
    pub fn charge(&mut self, call: &Use, count: &Lin) {
        let Use { subject, span, .. } = call;
        if call.is(Member::Is) {
            self.charge_for_comparison(call.name(), subject, &call.args.get(0), *span);
        }
        if call.builtin == Builtin::Method(Owner::Map, Member::Set) && subject.is_untyped() {
            self.charge_for_untyped_set(call);
        }
        let searches = call.owner() == Owner::Array && call.row.cost == Cost::Search;
        // The methods of a list stand in for those of an argument that is annotated as a string.
        let is_text = subject.is_untyped() && subject.long_text().is_some();
        if let Some(sought) =
            call.args.get(0).long_text().filter(|it| searches && (is_text || it.provenance & provenance::MAIN != 0))
        {
            // As for `===`, each comparison may go through the whole string.
            let each = self.size(&sought, *span);
            let all = self.times(each.into(), count.clone().into());
            self.work(call.name(), &Value::default(), all, Work::AtMost, *span);
        }
        let kind = match call.row.cost {
            // The conversion itself charges for a list.
            _ if call.builtin == Builtin::Global(Owner::String)
                && !subject.is_untyped()
                && !subject.may_be(kinds::BIGINT | kinds::FOREIGN) =>
            {
                return;
            }
            Cost::Constant | Cost::Result => return,
            Cost::Unknown => return self.record(*span, EventKind::UnknownCost(format!("`{}`", call.name()))),
            // A value of unknown type may be a `Set`, whose text does not list its elements.
            _ if call.builtin == Builtin::Global(Owner::String) && subject.is_untyped() => Work::AtMost,
            Cost::Linear | Cost::Deep => Work::Scan,
            Cost::Search => Work::Search,
            Cost::Sort => Work::Sort,
            Cost::Match => self.match_cost(call),
        };
        if subject.refs.is_empty() && !subject.may_be(kinds::STRING) {
            return;
        }
        self.charge_for_needle(call, count);
        if call.is(Member::IndexOf) && call.args.fixed.len() == 1 {
            return;
        }
        let (size, is_part) = self.extent(call, count);
        let subject =
            if call.builtin == Builtin::Method(Owner::TypedArray, Member::Set) { &call.args.get(0) } else { subject };
        let is_window = subject.objects().any(|object| self.log[object].has_windows);
        self.work(call.name(), subject, size, if is_part || is_window { Work::AtMost } else { kind }, *span);
    }

    /// It may be the `set` of a typed array, which copies a list to an offset.
    fn charge_for_untyped_set(&mut self, Use { subject, args, span, .. }: &Use) {
        let types = &self.program.declared.types;
        let outlines = || subject.objects().filter_map(|it| self.log[it].outline.as_ref());
        let is_list = outlines().any(|it| types.forms(it).contains(&Outline::List));
        let may_copy = outlines().next().is_none() && args.get(1).may_be(kinds::NUMBER);
        let (untyped, typed): (Vec<_>, Vec<_>) =
            args.get(0).objects().filter(|_| may_copy).partition(|it| self.is_untyped(*it));
        if args.fixed.len() == 1 || is_list || typed.into_iter().any(|it| self.is_list(it)) {
            self.record(*span, EventKind::UnknownCost("what may be the `set` of a typed array".into()));
        } else if self.phase == Origin::Fresh {
            untyped.into_iter().for_each(|it| _ = self.log.object_mut(it).converted_at.get_or_insert(*span));
        }
    }

    /// Making a number of a string reads all of it. It `is_pass` unless that is counted elsewhere.
    pub fn charge_for_parsing(&mut self, value: &Value, is_pass: bool, span: Span) {
        if let Some(text) = value.long_text().filter(|text| !text.range.is_finite()) {
            let size = self.size(&text, span);
            self.work("Number", &if is_pass { text } else { Value::default() }, size, Work::AtMost, span);
        }
    }

    /// Making a primitive of a list joins its elements, and an untyped value may be one if the code uses it as one.
    pub fn charge_for_untyped_list(&mut self, value: &Value, span: Span) {
        for found in value.refs.iter().filter(|found| self.is_untyped(found.object)).collect::<Vec<_>>() {
            let Object { is_given, uses, .. } = self.log[found.object];
            if uses.may_be_list() || (!is_given && !uses.contains(Uses::ONLY_TEXT)) {
                let list = value.part(found);
                let size = if self.may_have_long_elements(&list) { self.any_length() } else { self.size(&list, span) };
                self.work("toString", &list, size.clone(), Work::AtMost, span);
                let length = self.up_to(&size);
                self.loosen(&length);
                self.build_text(length, Interval::LENGTHS, span);
            } else if self.phase == Origin::Fresh {
                self.log.object_mut(found.object).converted_at.get_or_insert(span);
            }
        }
    }

    /// The same for the values that only a later use showed to be lists.
    pub fn charge_for_late_lists(&mut self) {
        let late = self.log.objects.iter().filter(|it| it.uses.may_be_list()).find_map(|it| it.converted_at);
        late.into_iter()
            .for_each(|span| self.record(span, EventKind::UnknownCost("this use of what may be a list".into())));
    }

    /// Two strings may be compared to their ends.
    pub fn charge_for_comparison(&mut self, name: &str, left: &Value, right: &Value, span: Span) {
        if let Some(text) = right.long_text().and(left.long_text()) {
            let length = self.size(&text, span);
            self.work(name, &Value::default(), length, Work::AtMost, span);
        }
    }

    /// Output costs the size of all that it is given, unless the console is known to print only a bounded part.
    pub fn charge_for_output(&mut self, call: &Use) {
        let first = call.given.get(0);
        let has_mark = match first.text.as_ref().filter(|_| first.is_constant()) {
            Some(text) => text.contains('%'),
            None => first.may_be_text() && first.alphabet.has(f64::from(b'%')),
        };
        let may_format = has_mark && call.given.count().as_constant() != Some(1);
        let may_shorten =
            call.owner() == Owner::Console && !may_format && !call.is(Member::Table) && !call.is(Member::Dir);
        for value in call.given.each() {
            if !(may_shorten && self.is_shortened_in_print(value)) {
                let size = self.deep_size(value, call.span);
                self.work(call.name(), value, size, Work::AtMost, call.span);
                self.notice_scans_below(call.name(), value, call.span);
            }
        }
    }

    /// Node prints the first 100 entries of a list or a collection. An element of unknown type counts as one step.
    fn is_shortened_in_print(&self, value: &Value) -> bool {
        if value.is_untyped() {
            return value.provenance & (provenance::MAIN | provenance::PARSED) == 0;
        }
        let is_shortened = |object: ObjectId| match self.shape(object) {
            Some(Shape::Array | Shape::Typed | Shape::Map | Shape::Set | Shape::Date) | None => true,
            Some(Shape::Record) => self.state.get(object, &Key::Keys).is_none() && !self.is_error(object),
            Some(_) => false,
        };
        !value.may_be(kinds::STRING) && self.reachable(&self.state, value.objects()).into_iter().all(is_shortened)
    }

    /// `indexOf` stops at what it finds.
    pub fn charge_search(&mut self, call: &Use, position: &Lin, size: &Lin) {
        if call.args.fixed.len() == 1 && size.as_constant().is_none() {
            let scanned = self.derived(Interval::LENGTHS, &[position, size], |scanned| {
                let missed = vec![position.equals(-1), scanned.equals(size)];
                vec![Fact::either([missed, vec![position.at_least(0), scanned.equals(position)]])]
            });
            self.work(call.name(), &call.subject, scanned, Work::Search, call.span);
        }
    }

    /// How much of its subject a built-in goes through, and whether it may well be less.
    fn extent(&mut self, call: &Use, count: &Lin) -> (Order, bool) {
        let (args, span) = (&call.args, call.span);
        match call.member() {
            _ if call.row.cost == Cost::Deep => {
                if matches!(call.builtin, Builtin::Method(..)) {
                    self.inspect(&call.subject, span);
                    self.may_throw_on_elements(&call.subject);
                }
                (self.serialised_size(call), false)
            }
            Some(Member::Set) => (self.size(&args.get(0), span).into(), false),
            Some(Member::Splice) => ((count - self.edge(&args.get(0), count, count.clone(), true, span)).into(), false),
            Some(Member::IndexOf | Member::Includes) if args.fixed.len() > 1 => {
                let counts_back = call.owner() != Owner::String;
                ((count - self.edge(&args.get(1), count, Lin::default(), counts_back, span)).into(), true)
            }
            Some(Member::Fill | Member::LastIndexOf | Member::Split) => (count.clone().into(), args.fixed.len() > 1),
            Some(Member::StartsWith | Member::EndsWith) => {
                self.flatten(&call.receiver, span);
                if !args.get(0).is_constant() {
                    self.reads_element(&call.receiver, &args.get(0), span);
                }
                (count.clone().into(), true)
            }
            Some(Member::CopyWithin | Member::Trim | Member::TrimStart | Member::TrimEnd | Member::LocaleCompare) => {
                (count.clone().into(), true)
            }
            _ => (count.clone().into(), false),
        }
    }

    /// A search for a string may compare it at each position.
    fn charge_for_needle(&mut self, call: &Use, count: &Lin) {
        let needle = call.args.get(0);
        let searches =
            call.owner() == Owner::String && call.row.subject == Subject::Receiver && call.row.cost != Cost::Linear;
        if searches && needle.long_text().is_some() && !needle.range.is_finite() {
            let needle = self.size(&needle, call.span);
            let worst = self.product(count.clone(), needle, Interval::LENGTHS);
            self.work(call.name(), &Value::default(), worst, Work::AtMost, call.span);
        }
    }

    fn match_cost(&mut self, call: &Use) -> Work {
        let pattern = call.pattern();
        let mut regexes: Vec<_> = pattern.objects().map(|object| self.written_as(object)).collect();
        // These make a regex of a string.
        if matches!(call.member(), Some(Member::Match | Member::MatchAll | Member::Search)) && pattern.kinds != 0 {
            regexes.push(pattern.text.clone().filter(|_| pattern.is_constant()).map(|source| (source, "g".into())));
        }
        let mut kind = Work::Search;
        for regex in regexes {
            let resumes = call.row.writes == Writes::Advances
                && regex.as_ref().is_some_and(|(_, flags)| flags.contains(['g', 'y']));
            let written = regex.clone();
            let time = regex.map_or(MatchTime::Unknown, |(source, flags)| match call.is(Member::Split) {
                // It tries every position, whatever the flags say.
                true => MatchTime::of(&source, &format!("{}g", flags.replace('g', ""))),
                false => MatchTime::of(&source, &flags),
            });
            match time {
                MatchTime::Linear if !resumes => {}
                MatchTime::Linear | MatchTime::Constant => kind = Work::AtMost,
                MatchTime::Unknown => {
                    // A search makes one attempt at each position.
                    let is_quadratic = written.is_some_and(|(source, flags)| {
                        MatchTime::of(&source, &format!("{}y", flags.replace(['g', 'y'], ""))) != MatchTime::Unknown
                    });
                    let size = self.size(&call.subject, call.span);
                    let steps = if is_quadratic {
                        self.times(size.clone().into(), size.into())
                    } else {
                        self.any_length().into()
                    };
                    self.work(call.name(), &Value::default(), steps, Work::Backtracking, call.span);
                    if !is_quadratic {
                        self.record(call.span, EventKind::UnknownCost("a regex that may backtrack".into()));
                    }
                }
            }
        }
        kind
    }
}
