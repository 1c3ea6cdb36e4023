//! How built-ins call the functions that they are given.

use super::library::Call;
use super::*;
use crate::builtins::{Argument, Calls, Member, Owner, Subject};

impl Solver<'_, '_> {
    pub(super) fn call_callbacks(&mut self, call: &mut Call) {
        let (args, nothing) = (call.args, Value::from(Kinds::NULLISH));
        let at = call.row.takes.iter().position(|it| *it == Argument::Callback).unwrap_or(0);
        let callback = args.get(at);
        match call.row.calls {
            Calls::Never if call.row.takes == [Argument::Callback] => {
                let (promise, settler) = self.promise();
                self.call(&callback, Some(&nothing), &Args::of([settler.into(), settler.into()]));
                call.results = promise.into();
            }
            Calls::Never => {}
            Calls::Each | Calls::Until => {
                let (items, count) = (self.elements(call), self.extent(call));
                let key = match call.owner() {
                    Some(Owner::Map) if call.row.subject == Subject::Receiver => {
                        self.get(&call.subject, Key::Keys, Read::Stored)
                    }
                    Some(Owner::Set) => items.clone(),
                    _ => Kinds::NUMBER.into(),
                };
                self.is_blocked |= callback.ids.is_empty() && at == 0;
                let given = Args::of([items, key, call.subject.clone()]);
                call.results = self.lazily(call, &count, |this| this.call(&callback, Some(&args.get(at + 1)), &given));
            }
            Calls::Reduce => {
                let (items, count) = (self.elements(call), self.extent(call));
                let first = if args.fixed.len() > 1 { args.get(1) } else { items.clone().or(args.get(1)) };
                let total = self.list(Shape::Array, &first, &Count::One, 3);
                let given =
                    Args::of([self.stored(total, &Key::Index), items, Kinds::NUMBER.into(), call.subject.clone()]);
                let next = self.repeat(&count, |this| this.call(&callback, Some(&nothing), &given));
                self.store(total, &Key::Index, &next);
                call.results = self.stored(total, &Key::Index);
            }
            Calls::Compare => {
                let (items, count) = (self.elements(call), self.extent(call));
                self.repeat(&count.times(&count.log()), |this| {
                    let order = this.call(&callback, Some(&nothing), &Args::of([items.clone(), items.clone()]));
                    this.apply(
                        Use::Convert,
                        &if callback.kinds.contains(Kinds::NULLISH)
                            || callback.ids.iter().any(|it| this.symbol(*it).is_some())
                        {
                            order.or(items)
                        } else {
                            order
                        },
                    );
                });
            }
            Calls::Replace if call.owner() == Some(Owner::Json) => {
                let (mut own, mut given, mut names) = (args.get(1), args.get(1), args.get(1));
                names.ids.retain(|it| self.shape(*it) == Some(Shape::Array));
                self.apply(Use::Inspect, &names);
                given.ids.retain(|it| self.symbol(*it).is_some());
                own.ids.retain(|it| !names.ids.contains(it) && !self.is_primitive(*it));
                if !own.ids.is_empty() && (own.ids.len() > given.ids.len() || self.mode == Mode::Summary) {
                    self.repeat(&Count::UNKNOWN, |this| this.replace_parts(&call.subject, &own.without(Kinds::all())));
                } else {
                    self.apply(Use::Replacer, &given);
                }
            }
            Calls::Replace => {
                let count = self.length(&call.subject);
                let mut replacer = args.get(1);
                replacer.ids.retain(|it| !self.is_primitive(*it));
                if !replacer.ids.is_empty() {
                    self.repeat(&count, |this| this.apply(Use::Replacer, &replacer));
                }
            }
            Calls::Later => call.results = self.at_most(When::Later, |this| this.call_later(call)),
        }
    }

    /// The replacer of `JSON.stringify` gets every part of the value, and of what it or a `toJSON` gives.
    fn replace_parts(&mut self, value: &Value, replacer: &Value) {
        let all = self.list(Shape::Array, value, &Count::One, 4);
        let (parts, key) = (self.stored(all, &Key::Index), Value::from(Kinds::KEY));
        let (objects, is_blocked) = (parts.clone().without(Kinds::all()), self.is_blocked);
        let hooks = self.get(&objects, Key::of("toJSON"), Read::Plain).without(Kinds::all());
        let mut more = self.call(&hooks, Some(&objects), &Args::of([key.clone()]));
        more.join(&self.call(replacer, Some(&objects.clone().or(all)), &Args::of([key, parts.clone()])));
        more.join(&self.get(&objects, Key::Any, Read::Own));
        self.store(all, &Key::Index, &more);
        self.apply(Use::Inspect, &parts);
        self.is_blocked = is_blocked;
    }

    /// The helpers of an iterator call their callback as they are read.
    fn lazily(&mut self, call: &Call, count: &Count, step: impl FnOnce(&mut Self) -> Value) -> Value {
        let when = if call.owner() == Some(Owner::Iterator) { When::Later } else { When::Maybe };
        self.at_most(when, |this| this.repeat(count, step))
    }

    fn call_later(&mut self, call: &Call) -> Value {
        let (args, nothing, is_blocked) = (call.args, Value::from(Kinds::NULLISH), self.is_blocked);
        let result = match (call.owner(), call.row.takes.first()) {
            (Some(Owner::Promise), _) => {
                let (value, reason) = (self.resolve(&call.subject), self.catch());
                let mut results = value.clone();
                let handlers = match call.member() {
                    Some(Member::Then) => vec![(args.get(0), value), (args.get(1), reason)],
                    Some(Member::Catch) => vec![(args.get(0), reason)],
                    _ => vec![(args.get(0), nothing.clone())],
                };
                for (handler, given) in handlers {
                    let result = self.call(&handler, Some(&nothing), &Args::of([given]));
                    results.join(&self.resolve(&result));
                }
                results
            }
            (owner, Some(Argument::Callback)) => {
                let host = Value::from(self.constant(Constant::Host));
                let count = if owner == Some(Owner::SetInterval) { Count::UNKNOWN } else { Count::One };
                self.repeat(&count, |this| {
                    this.call(&args.get(0), Some(&host), &Args::all(args.skip(1).any().or(Kinds::NUMBER)))
                })
            }
            // The host may keep, call or fill what it is given.
            _ => {
                self.apply(Use::Lose, &args.any());
                self.unbounded("the cost of a call into Node or the browser is not known");
                Value::default()
            }
        };
        self.is_blocked = is_blocked;
        result
    }
}
