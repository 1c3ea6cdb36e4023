//! The methods of a list that call a function: `sort`, `map` and their kin.

use std::cmp::Ordering;

use super::super::expressions::Arguments;
use super::super::interpreter::Interpreter;
use super::super::library::Use;
use super::super::log::*;
use super::super::value::{Value, kinds};
use super::LONGEST_LIST;
use super::lists::Items;
use crate::builtins::{Calls, Gives, Member as M, Owner};
use crate::frontend::ir::Span;

impl Interpreter<'_> {
    /// Any stable sort agrees with the engine's, as long as the comparator gives numbers.
    pub(super) fn sort_exactly(&mut self, call: &Use, list: ObjectId, class: Option<Owner>) -> Option<Value> {
        let (comparator, span) = (call.args.get(0), call.span);
        let is_in_place = call.is(M::Sort);
        let items: Vec<Value> = self.exact_list(list, span)?.into_iter().collect::<Option<_>>()?;
        if items.iter().any(|item| item.may_be(kinds::UNDEFINED))
            || (is_in_place && self.open_list(&call.subject).is_none())
        {
            return None;
        }
        let (mut sorted, is_pair) = (Vec::<Value>::new(), items.len() == 2);
        for item in items {
            let (mut low, mut high) = (0, sorted.len());
            while low < high {
                let middle = (low + high) / 2;
                let Some(rank) = self.rank(&comparator, &item, &sorted[middle], class.is_some(), span)? else {
                    // One comparison is all that a pair takes, and it is stored whichever way that goes.
                    (is_pair && is_in_place).then_some(())?;
                    self.store_from(&call.subject, 0, vec![Some(item.join(&sorted[0])); 2], span);
                    return Some(call.subject.clone());
                };
                (low, high) = if rank.is_lt() { (low, middle) } else { (middle + 1, high) };
            }
            sorted.insert(low, item);
        }
        let sorted: Items = sorted.into_iter().map(Some).collect();
        if !is_in_place {
            return Some(self.new_list(class, sorted, span));
        }
        if sorted.len() > 1 {
            self.store_from(&call.subject, 0, sorted, span);
        }
        Some(call.subject.clone())
    }

    /// `Some(None)` if the comparator gives a number that is not known.
    fn rank(
        &mut self,
        comparator: &Value,
        first: &Value,
        second: &Value,
        by_number: bool,
        span: Span,
    ) -> Option<Option<Ordering>> {
        if comparator.kinds != kinds::UNDEFINED {
            let result =
                self.call(comparator, &Value::undefined(), &Arguments::of([first.clone(), second.clone()]), span);
            return match result.constant() {
                Some(number) => number.partial_cmp(&0.0).map(Some),
                None => (result.kinds == kinds::NUMBER).then_some(None),
            };
        }
        let (first, second) = (self.data_of(first, 0, span)?, self.data_of(second, 0, span)?);
        if by_number {
            first.to_number().partial_cmp(&second.to_number()).map(Some)
        } else {
            Some(Some(first.to_text().cmp(&second.to_text())))
        }
    }

    /// `map` and its kin. Once a callback has run there is no way back, so what cannot be followed ends the replay.
    pub(super) fn walk_list(&mut self, call: &Use, list: ObjectId, class: Option<Owner>) -> Option<Value> {
        let length = self.exact_length(list, call.span).filter(|length| *length <= LONGEST_LIST)?;
        call.callback().sure_object().filter(|callback| self.is_callable(*callback))?;
        let result = self.visit_elements(call, list, length, class);
        if result.is_none() && self.state.live {
            self.give_up();
            return None;
        }
        Some(result.unwrap_or_default())
    }

    fn visit_elements(&mut self, call: &Use, list: ObjectId, length: usize, class: Option<Owner>) -> Option<Value> {
        let (span, callback, member) = (call.span, call.callback(), call.member()?);
        let (mut kept, mut accumulator) = (Items::new(), call.args.fixed.get(1).cloned());
        for step in 0..length {
            let at = if call.is_backward() { length - 1 - step } else { step };
            (self.is_exact(list) && self.state.live).then_some(())?;
            let Some(item) = self.element(list, at, span).or((!call.skips_holes()).then(Value::undefined)) else {
                kept.extend((member == M::Map).then_some(None));
                continue;
            };
            let mut given = vec![item.clone(), Value::number(at as f64), call.subject.clone()];
            if call.row.calls == Calls::Reduce {
                let Some(before) = accumulator.replace(item.clone()) else { continue };
                given.insert(0, before);
            }
            let result =
                self.iteration(|this| this.call(&callback, &call.callback_receiver(), &Arguments::of(given), span));
            match member {
                M::Reduce | M::ReduceRight => accumulator = Some(result),
                M::Map => kept.push(Some(result)),
                M::FlatMap => kept.extend(self.flat_items(vec![Some(result)], 1.0, false, span)?),
                M::Filter => kept.extend(self.exact_truth(&result)?.then_some(Some(item))),
                M::ForEach => {}
                _ if self.stops_at(&result, member, span)? => {
                    return Some(match call.row.gives {
                        Gives::Element => item,
                        Gives::Position => Value::number(at as f64),
                        _ => Value::boolean(member == M::Some),
                    });
                }
                _ => {}
            }
        }
        Some(match call.row.gives {
            Gives::Accumulator => accumulator.unwrap_or_else(|| self.throws(Owner::TypeError, span)),
            Gives::Like(_) => self.new_list(class, kept, span),
            Gives::Position => Value::number(-1.0),
            Gives::Bool => Value::boolean(member == M::Every),
            _ => Value::undefined(),
        })
    }

    fn stops_at(&mut self, answer: &Value, member: M, span: Span) -> Option<bool> {
        let truth = self.exact_truth(answer)?;
        self.count_step(span);
        self.record(span, EventKind::Decides(truth));
        Some(truth != (member == M::Every))
    }
}
