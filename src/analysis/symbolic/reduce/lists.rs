//! The methods of arrays. Those that search or take a callback are loops like any other.

use super::loops::BUILT_IN_LOOP;
use super::*;
use crate::analysis::symbolic::types::LONGEST;

/// A longer sequence is not taken apart.
const MOST_ELEMENTS: f64 = 4096.0;

impl SymbolicExecutor<'_> {
    /// The one way in for iteration: the array or string whose elements are what `value` yields.
    pub(super) fn iterable(&mut self, value: Term, span: Span) -> Term {
        let terms = self.terms;
        self.require_present(value, span);
        self.require_seen(value, span);
        match (self.object(value), terms.kind(self.contents(value)).kinds & !kinds::NULLISH) {
            (Some((_, Object::Keyed { .. } | Object::Cursor { .. })), _) => self.items_of(value, span),
            (None, kinds::STRING) if terms.may_have_pairs(value) => terms.apply(Op::CodePoints, &[value]),
            (_, kinds::ARRAY | kinds::STRING) => value,
            (None, kinds::NUMBER | kinds::BOOL) => self.throw(Owner::TypeError, span),
            _ => self.unknown("a loop over this value", span),
        }
    }

    pub(super) fn as_array(&self, sequence: Term) -> Term {
        let contents = self.contents(sequence);
        if self.terms.kind(contents).kinds == kinds::STRING {
            self.terms.apply(Op::Call(Builtin::Method(Owner::String, M::Split)), &[contents, self.terms.string("")])
        } else if let Some(items) = self.is_stepping.then(|| self.elements(contents)).flatten() {
            self.terms.apply(Op::Array, &items.into_iter().map(|item| self.unless_hole(item)).collect::<Vec<_>>())
        } else {
            contents
        }
    }

    /// What reading an element gives.
    pub(super) fn unless_hole(&self, element: Term) -> Term {
        if self.is_stepping && matches!(self.object(element), Some((_, Object::Hole))) {
            Term::UNDEFINED
        } else {
            element
        }
    }

    /// The elements of a sequence whose length is constant.
    pub(super) fn elements(&self, sequence: Term) -> Option<Vec<Term>> {
        let (terms, contents) = (self.terms, self.contents(sequence));
        let length = terms.as_number(terms.length(contents)).filter(|length| *length <= MOST_ELEMENTS)?;
        Some((0..length as u32).map(|at| terms.apply(Op::Element, &[contents, terms.number(at.into())])).collect())
    }

    pub(super) fn append(&mut self, first: Term, second: Term, span: Span) -> Term {
        let terms = self.terms;
        let (start, end) = (terms.node(first), terms.node(second));
        match (&start.op, &end.op) {
            (Op::Array, Op::Array) => terms.apply(Op::Array, &[&start.args[..], &end.args].concat()),
            (Op::Array, _) if start.args.is_empty() => second,
            (_, Op::Array) => end.args.iter().fold(first, |list, item| terms.apply(Op::Push, &[list, *item])),
            _ => self.on_data(Op::Call(Builtin::Method(Owner::Array, M::Concat)), &[first, second], span),
        }
    }

    /// An operation on arrays that no longer tells which object is where.
    pub(super) fn on_data(&mut self, op: Op, args: &[Term], span: Span) -> Term {
        match args.iter().map(|arg| self.plain(*arg)).collect::<Option<Vec<_>>>() {
            Some(args) => self.terms.apply(op, &args),
            None => self.unknown("a copy of values that are not plain data", span),
        }
    }

    fn is_length(&mut self, length: Term, span: Span) -> Term {
        let terms = self.terms;
        self.limit_size(length, LONGEST, "an array", span);
        terms.all([terms.apply(Op::IsInteger, &[length]), terms.at_most(terms.number(0.0), length)])
    }

    /// `Array(length)`.
    pub(super) fn new_holes(&mut self, length: Term, span: Span) -> Term {
        let is_length = self.is_length(length, span);
        self.throw_if(self.terms.not(is_length), Owner::RangeError, span);
        if let Some(length) = self.terms.as_number(length).filter(|it| self.is_stepping && *it <= MOST_ELEMENTS) {
            let hole = self.add_object(Object::Hole, None);
            return self.new_array(&vec![hole; length as usize]);
        }
        self.add_object(Object::Holes, Some(length))
    }

    /// The filled array is a new object, so the old one must not be used again.
    pub(super) fn fill_holes(&mut self, id: u32, value: Term, span: Span) -> Option<Term> {
        let length = self.get(Slot::Contents(id)).filter(|length| self.terms.kind(*length).kinds == kinds::NUMBER)?;
        self.set(Slot::Contents(id), Term::UNDEFINED);
        let filled = self.on_data(Op::Filled, &[length, value], span);
        Some(self.add_object(Object::Data, Some(filled)))
    }

    pub(super) fn array_from(&mut self, source: Term, map: Term, span: Span) -> Term {
        let terms = self.terms;
        if map != Term::UNDEFINED {
            self.require_callable(map, span);
        }
        let has_only_length = self.object(source).is_some_and(|(id, _)| self.is_plain(id))
            && self.names(self.contents(source)).is_some_and(|names| names.len() == 1);
        let sequence = match self.own_field(source, "length").filter(|_| has_only_length) {
            Some(length) => {
                let length = self.operand(length, span);
                let is_length = self.is_length(length, span);
                self.require(is_length, "this length", span);
                // The callback could add the elements that are read.
                self.plain(source);
                terms.apply(Op::Filled, &[length, Term::UNDEFINED])
            }
            None if terms.kind(source).kinds & (kinds::NUMBER | kinds::BOOL) != 0 => {
                self.unknown("`Array.from` of what may be a number", span)
            }
            None => source,
        };
        if map == Term::UNDEFINED {
            let sequence = self.iterable(sequence, span);
            return self.add_object(Object::Data, Some(self.as_array(sequence)));
        }
        let result = self.hidden(terms.apply(Op::Array, &[]));
        self.each_item(sequence, BUILT_IN_LOOP, span, &mut |this, element, index| {
            let item = this.call_value(map, Term::UNDEFINED, &[element, index], span);
            this.set(result, terms.apply(Op::Push, &[this.get(result).unwrap_or(Term::UNDEFINED), item]));
        });
        self.add_object(Object::Data, self.get(result))
    }

    /// `Object.keys`, `values` or `entries`.
    pub(super) fn listing(&mut self, member: M, object: Term, span: Span) -> Term {
        if self.uses_table(object, object, false) {
            return self.list_table(member, object, span);
        }
        let keys = self.keys(object, span);
        let listed = self.each_arm(keys, span, &|this, keys| {
            if member == M::Keys {
                return keys;
            }
            let Some(keys) = this.elements(keys) else { return this.unknown("the keys of this value", span) };
            let entry = |key: Term| {
                let value = this.member(object, key, span);
                if member == M::Values { value } else { this.new_array(&[key, value]) }
            };
            let entries: Vec<Term> = keys.into_iter().map(entry).collect();
            this.terms.apply(Op::Array, &entries)
        });
        self.add_object(Object::Data, Some(listed))
    }

    pub(super) fn list_method(&mut self, member: M, list: Term, args: &[Term], span: Span) -> Option<Term> {
        let (terms, contents) = (self.terms, self.contents(list));
        let new = match (member, args) {
            (M::Push, _) => {
                let push = |all, item: &Term| terms.apply(Op::Push, &[all, *item]);
                self.change(list, span, &|_, contents| args.iter().fold(contents, push));
                return Some(terms.length(self.contents(list)));
            }
            (M::Pop | M::Shift, _) => {
                return Some(self.take_end(list, member == M::Pop, span));
            }
            (M::Reverse, _) => {
                self.change(list, span, &|this, contents| this.reversed(contents, span));
                return Some(list);
            }
            (M::At, &[index]) if terms.kind(index).kinds == kinds::NUMBER => {
                let index = self.position(contents, index, true, span);
                return Some(self.member(list, index, span));
            }
            (M::Join, _) => {
                let given = args.first().filter(|separator| **separator != Term::UNDEFINED);
                let operands = [list, given.copied().unwrap_or(terms.string(","))].map(|it| self.operand(it, span));
                self.note_read(contents, None, span);
                return Some(terms.apply(Op::Call(Builtin::Method(Owner::Array, member)), &operands));
            }
            (M::Slice, []) => contents,
            (M::Slice, _) => {
                let bounds: Vec<Term> = args.iter().map(|arg| self.operand(*arg, span)).collect();
                self.slice(contents, &bounds, span)
            }
            (M::ToReversed, _) => self.reversed(contents, span),
            (M::Concat, _) => {
                args.iter().try_fold(contents, |all, part| match terms.kind(self.contents(*part)).kinds {
                    kinds::ARRAY => Some(self.append(all, self.contents(*part), span)),
                    kinds if kinds & (kinds::ARRAY | kinds::OTHER) == 0 => Some(terms.apply(Op::Push, &[all, *part])),
                    _ => None,
                })?
            }
            _ => {
                return self
                    .rearranging_method(member, list, args, span)
                    .or_else(|| self.scan(member, list, args, span));
            }
        };
        Some(self.add_object(Object::Data, Some(new)))
    }

    fn reversed(&mut self, contents: Term, span: Span) -> Term {
        let node = self.terms.node(contents);
        if node.op == Op::Array {
            return self.terms.apply(Op::Array, &node.args.iter().rev().copied().collect::<Vec<_>>());
        }
        self.on_data(Op::Call(Builtin::Method(Owner::Array, M::ToReversed)), &[contents], span)
    }

    /// `pop` or `shift`.
    fn take_end(&mut self, list: Term, is_last: bool, span: Span) -> Term {
        let (terms, contents) = (self.terms, self.contents(list));
        let (zero, length) = (terms.number(0.0), terms.length(contents));
        let (at, kept) = match is_last {
            true => (terms.offset(length, -1.0), [zero, terms.number(-1.0)]),
            false => (zero, [terms.number(1.0), length]),
        };
        self.change(list, span, &|this, contents| this.slice(contents, &kept, span));
        terms.choose(terms.less(zero, length), terms.apply(Op::Element, &[contents, at]), Term::UNDEFINED)
    }

    fn slice(&mut self, contents: Term, bounds: &[Term], span: Span) -> Term {
        let (terms, op) = (self.terms, Op::Call(Builtin::Method(Owner::Array, M::Slice)));
        // Slicing the positions keeps each object's identity.
        let by_position = self.elements(contents).and_then(|items| {
            let positions = Data::array((0..items.len()).map(|at| Data::Number(at as f64)));
            let operands: Vec<Data> = [Some(positions)]
                .into_iter()
                .chain(bounds.iter().map(|arg| terms.data(*arg)))
                .collect::<Option<_>>()?;
            let Data::Array(kept) = terms.evaluate(&op, &operands)? else { return None };
            Some(terms.apply(Op::Array, &kept.iter().map(|at| items[at.to_number() as usize]).collect::<Vec<_>>()))
        });
        by_position.unwrap_or_else(|| self.on_data(op, &[&[contents], bounds].concat(), span))
    }

    /// The methods that visit elements one by one.
    fn scan(&mut self, member: M, list: Term, args: &[Term], span: Span) -> Option<Term> {
        let (terms, contents) = (self.terms, self.contents(list));
        let (first, start) = match (member, args) {
            (M::ForEach | M::Find | M::FindLast, &[first]) => (first, Term::UNDEFINED),
            (M::Map | M::Filter, &[first]) => (first, terms.apply(Op::Array, &[])),
            (M::Some | M::Includes, &[first]) => (first, Term::FALSE),
            (M::Every, &[first]) => (first, Term::TRUE),
            (M::FindIndex | M::FindLastIndex | M::IndexOf | M::LastIndexOf, &[first]) => (first, terms.number(-1.0)),
            (M::Reduce | M::ReduceRight, &[first, seed]) => (first, seed),
            (M::Reduce, &[first]) => {
                self.throw_if(terms.not(terms.truthy(terms.length(contents))), Owner::TypeError, span);
                (first, terms.apply(Op::Element, &[contents, terms.number(0.0)]))
            }
            _ => return None,
        };
        if !matches!(member, M::Includes | M::IndexOf | M::LastIndexOf) {
            self.require_callable(first, span);
        }
        let backwards = matches!(member, M::FindLast | M::FindLastIndex | M::LastIndexOf | M::ReduceRight);
        let result = self.hidden(start);
        self.each_element(list, backwards, BUILT_IN_LOOP, span, &mut |this, element, index| {
            let so_far = this.get(result).unwrap_or(start);
            let answer = match member {
                M::Includes => this.same_value_zero(element, first, span),
                M::IndexOf | M::LastIndexOf => this.identical(element, first, span),
                M::Reduce | M::ReduceRight => {
                    let is_seed = if args.len() == 1 { terms.identical(index, terms.number(0.0)) } else { Term::FALSE };
                    let step = |this: &mut Self| {
                        this.call_value(first, Term::UNDEFINED, &[so_far, element, index, list], span)
                    };
                    this.either(is_seed, |_| so_far, step)
                }
                _ => this.call_value(first, Term::UNDEFINED, &[element, index, list], span),
            };
            this.take_answer(member, result, answer, [element, index], span);
        });
        let value = self.get(result).unwrap_or(Term::UNDEFINED);
        Some(if matches!(member, M::Map | M::Filter) { self.add_object(Object::Data, Some(value)) } else { value })
    }

    /// Updates the `result` of a scan with what one element gave, and leaves the scan if that settles it.
    fn take_answer(&mut self, member: M, result: Slot, answer: Term, [element, index]: [Term; 2], span: Span) {
        let (terms, so_far) = (self.terms, self.get(result).unwrap_or(Term::UNDEFINED));
        let (stops, found) = match member {
            M::ForEach => return,
            M::Reduce | M::ReduceRight => return self.set(result, answer),
            M::Map => return self.set(result, terms.apply(Op::Push, &[so_far, answer])),
            M::Filter => {
                let keeps = self.truth(answer, span);
                return self.set(result, terms.choose(keeps, terms.apply(Op::Push, &[so_far, element]), so_far));
            }
            M::Every => (terms.not(self.truth(answer, span)), Term::FALSE),
            M::Some | M::Includes => (self.truth(answer, span), Term::TRUE),
            M::Find | M::FindLast => (self.truth(answer, span), element),
            _ => (self.truth(answer, span), index),
        };
        self.when(stops, |this| {
            this.set(result, found);
            this.jump(Target::Label(BUILT_IN_LOOP), Term::UNDEFINED, span);
        });
    }
}
