//! The time that a built-in takes.

use super::library::Use;
use super::log::*;
use super::machine::Machine;
use super::state::Key;
use super::value::{Value, kinds, taint};
use crate::analysis::builtins::{Cost, Shape, Subject, Writes};
use crate::analysis::interval::Interval;
use crate::analysis::pattern::Pattern;
use crate::ir::Atom;

impl Machine<'_> {
    /// Logs the time that a built-in takes, apart from its callback and its result.
    pub fn charge(&mut self, call: &Use) {
        let Use { member, subject, span, .. } = call;
        let kind = match call.row.cost {
            Cost::Constant | Cost::Result => return,
            Cost::Linear | Cost::Deep => Work::Scan,
            Cost::Search => Work::Search,
            Cost::Sort => Work::Sort,
            Cost::Match => self.match_cost(call),
        };
        if subject.refs.is_empty() && !subject.may_be(kinds::STRING) {
            return;
        }
        // These copy a range, and a view may be a small part of its array.
        let subject = &if call.name == "TypedArray#set" { call.args.get(0) } else { subject.clone() };
        let is_part = *member == "copyWithin"
            || (subject.taint & taint::LOOSE != 0
                && subject.objects().any(|object| self.shape(object) == Some(Shape::Typed)));
        let is_deep = call.row.cost == Cost::Deep || (*member == "join" && !subject.is_untyped());
        let mut size = if is_deep { self.deep_size(subject, *span, 0) } else { self.size(subject, *span) };
        let mut kind = kind;
        if matches!(*member, "indexOf" | "includes" | "fill" | "splice") && call.args.fixed.len() > 1 {
            // These start part of the way along.
            let from = call.args.get(usize::from(*member != "splice"));
            match self.numeric(&from).filter(|_| from.range.low >= 0.0 && *member != "fill") {
                Some(from) => (size, kind) = (size - from, if *member == "splice" { kind } else { Work::AtMost }),
                None if *member != "splice" => kind = Work::AtMost,
                None => {}
            }
        }
        let needle = call.args.get(0);
        if call.name.starts_with("String#")
            && needle.is(kinds::STRING)
            && !needle.range.is_finite()
            && call.row.cost != Cost::Linear
        {
            let needle = self.size(&needle, *span);
            let worst = self.product(size.clone(), needle, Interval::LENGTHS);
            self.work(member, &Value::default(), worst, Work::AtMost, *span);
        }
        if is_part || *member == "trim" || (call.name.ends_with("With") && call.row.subject == Subject::FirstArgument) {
            kind = Work::AtMost;
        }
        self.work(member, subject, size, kind, *span);
    }

    fn match_cost(&mut self, call: &Use) -> Work {
        let regex = if call.name.starts_with("RegExp#") { call.receiver.clone() } else { call.args.get(0) };
        let mut kind = Work::Search;
        for object in regex.objects() {
            let text =
                |name: &str| self.state.get(object, &Key::Name(name.into())).and_then(|value| value.text.clone());
            let (source, flags) = (text("source"), text("flags"));
            let plain = |flags: &Atom| flags.replace(['u', 'm', 'y'], "");
            let pattern = source
                .zip(flags.clone())
                .and_then(|(source, flags)| Pattern::parse(&source.replace("\\b", ""), &plain(&flags)));
            match pattern {
                Some(pattern)
                    if pattern.matches_in_linear_time(flags.as_ref().is_some_and(|flags| flags.contains('m'))) =>
                {
                    let is_anchored =
                        matches!(&pattern, Pattern::Sequence(parts) if parts.first() == Some(&Pattern::Start));
                    let resumes =
                        call.row.writes == Writes::Advances && flags.is_some_and(|flags| flags.contains(['g', 'y']));
                    if resumes || (is_anchored && pattern.lengths().1.is_finite()) {
                        kind = Work::AtMost;
                    }
                }
                _ => self.record(call.span, What::UnknownCost("a regex that may backtrack".into())),
            }
        }
        kind
    }
}
