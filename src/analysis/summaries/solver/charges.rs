//! What a call of a built-in costs.

use super::super::count::Measure;
use super::library::Call;
use super::*;
use crate::builtins::{Argument, Builtin, Cost, Gives, Member, Owner, Subject};

impl Solver<'_, '_> {
    pub(super) fn charge(&mut self, call: &Call, receiver: &Value) {
        let is_text = call.owner() == Some(Owner::String) && matches!(call.builtin, Some(Builtin::Method(..)));
        let mut work = match call.row.cost {
            _ if self.mode == Mode::Load => return,
            // With one argument, it is rather that of a typed array.
            _ if call.builtin == Some(Builtin::Method(Owner::Map, Member::Set)) && call.args.fixed.len() == 1 => {
                Count::UNKNOWN
            }
            _ if call.builtin == Some(Builtin::Method(Owner::Map, Member::Set)) => {
                self.note_possible_copy(call);
                Count::One
            }
            Cost::Unknown => Count::Unbounded(None, "the cost of this built-in is not known"),
            Cost::Constant if is_text && call.member() != Some(Member::Concat) => self.size(receiver, Measure::Built),
            Cost::Constant => Count::One,
            // It reads text, which a number is too short to count as.
            Cost::Linear | Cost::Search
                if matches!(call.row.argument(0), Some(Argument::Text | Argument::Number))
                    && matches!(call.builtin, Some(Builtin::Global(Owner::String | Owner::Number | Owner::BigInt))) =>
            {
                self.size(&call.subject, Measure::Text)
            }
            // These make a regex of a string.
            Cost::Match
                if matches!(call.member(), Some(Member::Match | Member::MatchAll | Member::Search))
                    && !self.is_regex(&call.args.get(0)) =>
            {
                Count::Unbounded(None, "the cost of a regex that may backtrack is not known")
            }
            Cost::Search if is_text && call.member() == Some(Member::LastIndexOf) => {
                self.extent(call).times(&self.length(&call.args.get(0)))
            }
            Cost::Search if is_text => self.extent(call).times(&self.size(&call.args.get(0), Measure::Text)),
            Cost::Match
                if self.is_quick_pattern(if is_text {
                    call.args.fixed.first().unwrap_or(receiver)
                } else {
                    receiver
                }) && !matches!(call.row.gives, Gives::Text | Gives::New(..)) =>
            {
                self.size(&call.subject, Measure::Built)
            }
            Cost::Linear | Cost::Search | Cost::Match | Cost::Sort => self.extent(call),
            Cost::Result => Count::One,
            Cost::Deep if matches!(call.builtin, Some(Builtin::Method(..))) => {
                let (items, count) = (self.elements(call), self.extent(call));
                self.repeat(&count, |this| this.apply(Use::Convert, &items));
                self.text_size(call)
            }
            Cost::Deep if call.args.each().all(|it| it.ids.iter().all(|it| self.is_primitive(*it))) => {
                self.length(&call.args.any())
            }
            Cost::Deep => Count::UNKNOWN,
        };
        if is_text && call.row.cost != Cost::Constant {
            work = work.plus(&self.size(&call.args.any(), Measure::Text)).plus(&self.size(receiver, Measure::Built));
        }
        if call.row.subject == Subject::Receiver && call.row.argument(0) == Some(Argument::Iterable) {
            work = work.plus(&self.length(&call.args.get(0)));
        }
        if call.row.rest == Some(Argument::Inspected)
            || call.member() == Some(Member::Set) && call.owner() == Some(Owner::TypedArray)
        {
            work = work.plus(
                &self.size(&call.args.any(), if call.row.rest.is_some() { Measure::Text } else { Measure::Length }),
            );
        }
        self.work(&work.plus(&call.args.count()));
    }

    /// The `set` of a value of unknown type may be a typed array's, if it is given a list and a number.
    fn note_possible_copy(&mut self, call: &Call) {
        let offset = call.args.get(1);
        let may_be_number = offset.kinds.intersects(Kinds::NUMBER | Kinds::BOOL)
            || offset.ids.iter().any(|it| self.symbol(*it).is_some() || self.is_primitive(*it));
        if may_be_number && call.subject.ids.iter().any(|it| self.symbol(*it).is_some() && self.typing(*it).is_partial)
        {
            let at = self.span();
            self.log().possible_copies.extend(call.args.get(0).ids.into_iter().map(|it| (it, at)));
        }
    }

    fn is_regex(&self, value: &Value) -> bool {
        value.kinds.is_empty() && value.ids.iter().all(|it| self.shape(*it) == Some(Shape::Regex))
    }
}
