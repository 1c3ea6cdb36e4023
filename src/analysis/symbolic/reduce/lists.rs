//! The methods of arrays. Those that search or take a callback are loops like any other.

use super::loops::BUILT_IN_LOOP;
use super::*;
use crate::analysis::data::text;
use crate::analysis::symbolic::kinds;

pub const HOLES: &str = "an array with holes";

impl Reducer<'_> {
    /// The array or string whose elements are what iterating over `value` yields.
    pub(super) fn iterable(&mut self, value: Term, span: Span) -> Term {
        let terms = self.terms;
        self.require_present(value, span);
        match (self.object(value), terms.kind(self.contents(value)).kinds & !kinds::NULLISH) {
            (Some((id, Object::Keyed { .. })), _) => self.get(Slot::Contents(id)).unwrap_or(value),
            (None, kinds::STRING) if terms.may_have_pairs(value) => {
                self.note_read(value, None, span);
                terms.apply(Op::Pure("codePoints"), &[value])
            }
            (_, kinds::ARRAY | kinds::STRING) => value,
            _ => self.unknown("a loop over this value", span),
        }
    }

    pub(super) fn as_array(&self, sequence: Term) -> Term {
        let contents = self.contents(sequence);
        if self.terms.kind(contents).kinds == kinds::STRING {
            self.terms.apply(Op::Pure("split"), &[contents, self.terms.string("")])
        } else {
            contents
        }
    }

    /// The elements of a sequence whose length is constant.
    pub(super) fn elements(&self, sequence: Term) -> Option<Vec<Term>> {
        let (terms, contents) = (self.terms, self.contents(sequence));
        let length = terms.as_number(terms.length(contents)).filter(|length| *length <= 4096.0)?;
        Some((0..length as u32).map(|at| terms.apply(Op::Element, &[contents, terms.number(at.into())])).collect())
    }

    pub(super) fn append(&mut self, first: Term, second: Term, span: Span) -> Term {
        let terms = self.terms;
        let (start, end) = (terms.node(first), terms.node(second));
        match (&start.op, &end.op) {
            (Op::Array, Op::Array) => terms.apply(Op::Array, &[&start.args[..], &end.args].concat()),
            (Op::Array, _) if start.args.is_empty() => second,
            (_, Op::Array) => end.args.iter().fold(first, |list, item| terms.apply(Op::Push, &[list, *item])),
            _ => self.pure("concat", &[first, second], span),
        }
    }

    /// An operation on arrays that no longer tells which object is where.
    fn pure(&mut self, name: &'static str, args: &[Term], span: Span) -> Term {
        args.iter()
            .filter(|arg| self.terms.kind(**arg).kinds == kinds::ARRAY)
            .for_each(|list| self.note_read(*list, None, span));
        match args.iter().map(|arg| self.plain(*arg)).collect::<Option<Vec<_>>>() {
            Some(args) => self.terms.apply(Op::Pure(name), &args),
            None => self.unknown(format!("`{name}` of values that are not plain data"), span),
        }
    }

    pub(super) fn fill_holes(&mut self, id: u32, value: Term, span: Span) -> Option<Term> {
        let length = self.get(Slot::Contents(id))?;
        let filled = self.pure("filled", &[length, value], span);
        Some(self.add_object(Object::Data, Some(filled)))
    }

    pub(super) fn array_from(&mut self, source: Term, map: Option<Term>, span: Span) -> Term {
        let terms = self.terms;
        let contents = match self.own_field(source, &text("length")) {
            Some(length) => {
                let is_length =
                    terms.all([terms.apply(Op::IsInteger, &[length]), terms.at_most(terms.number(0.0), length)]);
                self.either(
                    is_length,
                    |_| terms.apply(Op::Pure("filled"), &[length, Term::UNDEFINED]),
                    |this| this.unknown("this length", span),
                )
            }
            None => {
                let sequence = self.iterable(source, span);
                self.as_array(sequence)
            }
        };
        let copy = self.add_object(Object::Data, Some(contents));
        map.and_then(|map| self.list_method(copy, "map", &[map], span)).unwrap_or(copy)
    }

    /// `Object.keys`, `values` or `entries`.
    pub(super) fn listing(&mut self, name: &str, object: Term, span: Span) -> Term {
        let keys = self.each_arm(object, span, &|this, object| this.keys(object, span));
        let listed = self.each_arm(keys, span, &|this, keys| {
            let Some(keys) = this.elements(keys).filter(|_| name != "Object.keys") else {
                return if name == "Object.keys" { keys } else { this.unknown("the keys of this value", span) };
            };
            let entry = |key: Term| {
                let value = this.member(object, key, span);
                if name == "Object.values" { value } else { this.new_array(&[key, value]) }
            };
            let entries: Vec<Term> = keys.into_iter().map(entry).collect();
            this.terms.apply(Op::Array, &entries)
        });
        self.add_object(Object::Data, Some(listed))
    }

    /// `Math.max(...list)`.
    pub(super) fn extreme_of(&mut self, list: Term, largest: bool, span: Span) -> Term {
        let (terms, list) = (self.terms, self.iterable(list, span));
        let best = self.hidden(terms.number(if largest { f64::NEG_INFINITY } else { f64::INFINITY }));
        self.each_element(list, false, BUILT_IN_LOOP, span, &mut |this, element, _| {
            let number = terms.apply(Op::ToNumber, &[this.operand(element, span)]);
            this.set(
                best,
                terms.apply(if largest { Op::Max } else { Op::Min }, &[this.get(best).unwrap_or(number), number]),
            );
        });
        self.get(best).unwrap_or(Term::UNDEFINED)
    }

    pub(super) fn list_method(&mut self, list: Term, name: &str, args: &[Term], span: Span) -> Option<Term> {
        let (terms, contents) = (self.terms, self.contents(list));
        let first = args.first().copied().unwrap_or(Term::UNDEFINED);
        let (zero, length) = (terms.number(0.0), terms.length(contents));
        let new = match (name, args.len()) {
            ("push", _) => {
                self.change(list, span, &|_, contents| {
                    args.iter().fold(contents, |all, item| terms.apply(Op::Push, &[all, *item]))
                });
                return Some(terms.length(self.contents(list)));
            }
            ("pop" | "shift", _) => {
                let (at, kept) = if name == "pop" {
                    (terms.offset(length, -1.0), [zero, terms.number(-1.0)])
                } else {
                    (zero, [terms.number(1.0), length])
                };
                self.change(list, span, &|this, contents| this.slice(contents, &kept, span));
                return Some(terms.choose(
                    terms.less(zero, length),
                    terms.apply(Op::Element, &[contents, at]),
                    Term::UNDEFINED,
                ));
            }
            ("reverse", _) => {
                self.change(list, span, &|this, contents| this.pure("toReversed", &[contents], span));
                return Some(list);
            }
            ("at", 1) if terms.kind(first).kinds == kinds::NUMBER => {
                self.either(
                    terms.apply(Op::IsInteger, &[first]),
                    |_| first,
                    |this| this.unknown("a position that is not whole", span),
                );
                return Some(self.member(list, self.counted_from_end(contents, first), span));
            }
            ("join", _) => {
                return Some(self.pure(
                    "join",
                    &[contents, if first == Term::UNDEFINED { terms.string(",") } else { first }],
                    span,
                ));
            }
            ("slice", 0) => contents,
            ("slice", _) => self.slice(contents, args, span),
            ("toReversed", _) => self.pure("toReversed", &[contents], span),
            ("concat", _) => {
                args.iter().try_fold(contents, |all, part| match terms.kind(self.contents(*part)).kinds {
                    kinds::ARRAY => Some(self.append(all, self.contents(*part), span)),
                    kinds if kinds & (kinds::ARRAY | kinds::OTHER) == 0 => Some(terms.apply(Op::Push, &[all, *part])),
                    _ => None,
                })?
            }
            ("entries" | "keys" | "values", _) => return None,
            _ => return self.scan(list, name, args, span),
        };
        Some(self.add_object(Object::Data, Some(new)))
    }

    fn slice(&mut self, contents: Term, args: &[Term], span: Span) -> Term {
        let terms = self.terms;
        // Slicing the positions keeps each object's identity.
        let by_position = self.elements(contents).and_then(|items| {
            let positions = Data::array((0..items.len()).map(|at| Data::Number(at as f64)));
            let operands: Vec<Data> =
                [Some(positions)].into_iter().chain(args.iter().map(|arg| terms.data(*arg))).collect::<Option<_>>()?;
            let Data::Array(kept) = terms.evaluate(&Op::Pure("slice"), &operands)? else { return None };
            Some(terms.apply(Op::Array, &kept.iter().map(|at| items[at.to_number() as usize]).collect::<Vec<_>>()))
        });
        by_position.unwrap_or_else(|| self.pure("slice", &[&[contents], args].concat(), span))
    }

    /// The methods that visit elements one by one.
    fn scan(&mut self, list: Term, name: &str, args: &[Term], span: Span) -> Option<Term> {
        let terms = self.terms;
        let (&first, is_reduce) = (args.first()?, name.starts_with("reduce"));
        let backwards = name.contains("Last") || name.starts_with("last") || name == "reduceRight";
        let is_unseeded = is_reduce && args.len() == 1;
        let start = match name {
            _ if args.len() > 1 + usize::from(is_reduce) => return None,
            "forEach" | "find" | "findLast" => Term::UNDEFINED,
            "map" | "filter" => terms.apply(Op::Array, &[]),
            "some" | "includes" => Term::FALSE,
            "every" => Term::TRUE,
            "findIndex" | "findLastIndex" | "indexOf" | "lastIndexOf" => terms.number(-1.0),
            "reduce" if is_unseeded => {
                self.either(
                    terms.truthy(terms.length(self.contents(list))),
                    |_| list,
                    |this| (this.throw("TypeError", span), list).1,
                );
                terms.apply(Op::Element, &[self.contents(list), terms.number(0.0)])
            }
            "reduce" | "reduceRight" if !is_unseeded => args[1],
            _ => return None,
        };
        let result = self.hidden(start);
        self.each_element(list, backwards, BUILT_IN_LOOP, span, &mut |this, element, index| {
            let so_far = this.get(result).unwrap_or(start);
            let answer = match name {
                "includes" if !terms.kind(first).may_be(kinds::OBJECT) => terms.same(element, first),
                "includes" | "indexOf" | "lastIndexOf" => this.binary(BinaryOp::EqEqEq, element, first, span),
                _ if is_reduce => {
                    let is_seed = if is_unseeded { terms.identical(index, terms.number(0.0)) } else { Term::FALSE };
                    this.either(
                        is_seed,
                        |_| so_far,
                        |this| this.call_value(first, Term::UNDEFINED, &[so_far, element, index, list], span),
                    )
                }
                _ => this.call_value(first, Term::UNDEFINED, &[element, index, list], span),
            };
            let (stops, found) = match name {
                "forEach" => return,
                _ if is_reduce => return this.set(result, answer),
                "map" => return this.set(result, terms.apply(Op::Push, &[so_far, answer])),
                "filter" => {
                    let keeps = this.truth(answer, span);
                    return this.set(result, terms.choose(keeps, terms.apply(Op::Push, &[so_far, element]), so_far));
                }
                "every" => (terms.not(this.truth(answer, span)), Term::FALSE),
                "some" | "includes" => (this.truth(answer, span), Term::TRUE),
                "find" | "findLast" => (this.truth(answer, span), element),
                _ => (this.truth(answer, span), index),
            };
            let stop = |this: &mut Self| {
                this.set(result, found);
                this.jump(Target::Label(BUILT_IN_LOOP), Term::UNDEFINED, span);
                Term::UNDEFINED
            };
            this.either(stops, stop, |_| Term::UNDEFINED);
        });
        let value = self.get(result).unwrap_or(Term::UNDEFINED);
        Some(if matches!(name, "map" | "filter") { self.add_object(Object::Data, Some(value)) } else { value })
    }
}
