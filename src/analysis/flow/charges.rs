//! The time that a built-in takes.

use super::interpreter::Interpreter;
use super::library::Use;
use super::log::*;
use super::sizes::Order;
use super::value::{Value, kinds};
use crate::base::interval::Interval;
use crate::base::regex::MatchTime;
use crate::builtins::{Builtin, Cost, Member, Owner, Shape, Subject, Writes};
use crate::solver::linear::{Fact, Lin};

impl Interpreter<'_> {
    /// Logs the time that a built-in takes, apart from its callback and its result. `count` is the subject's size.
    pub fn charge(&mut self, call: &Use, count: &Lin) {
        let Use { subject, span, .. } = call;
        let compares = call.is(Member::Is) || (call.owner() == Owner::Array && call.row.cost == Cost::Search);
        let sought = call.args.get(0);
        if compares && sought.is(kinds::STRING) && sought.provenance & super::value::provenance::MAIN != 0 {
            // As for `===`, each comparison may go through the whole string.
            let (each, times) =
                (self.size(&sought, *span), if call.is(Member::Is) { Lin::from(1) } else { count.clone() });
            let all = self.times(each.into(), times.into());
            self.work(call.name(), &Value::default(), all, Work::AtMost, *span);
        }
        let kind = match call.row.cost {
            _ if call.owner() == Owner::Console => return self.charge_for_printing(call),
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

    /// Node prints a string whole, and every key of a record. Of anything else it prints a bounded part, unless it is
    /// asked for a table or for JSON.
    fn charge_for_printing(&mut self, call: &Use) {
        let first = call.given.get(0);
        let has_mark = match first.text.as_ref().filter(|_| first.is_constant()) {
            Some(text) => text.contains('%'),
            None => first.is(kinds::STRING) && first.alphabet.has(f64::from(b'%')),
        };
        let may_format = has_mark && call.given.count().as_constant() != Some(1);
        let prints_all = may_format || call.is(Member::Table) || call.is(Member::Dir);
        for value in call.given.each() {
            let is_table = |object| self.shape(object) == Some(Shape::Record) && self.has_computed_properties(object);
            if value.is(kinds::STRING) || prints_all || value.objects().any(is_table) {
                let size = self.deep_size(value, call.span);
                self.work(call.name(), value, size, Work::AtMost, call.span);
                self.notice_scans_below(call.name(), value, call.span);
            }
        }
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
        if searches && needle.is(kinds::STRING) && !needle.range.is_finite() {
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
            let time = regex.map_or(MatchTime::Unknown, |(source, flags)| match call.is(Member::Split) {
                // It tries every position, whatever the flags say.
                true => MatchTime::of(&source, &format!("{}g", flags.replace('g', ""))),
                false => MatchTime::of(&source, &flags),
            });
            match time {
                MatchTime::Linear if !resumes => {}
                MatchTime::Linear | MatchTime::Constant => kind = Work::AtMost,
                MatchTime::Unknown => {
                    self.record(call.span, EventKind::UnknownCost("a regex that may backtrack".into()))
                }
            }
        }
        kind
    }
}
