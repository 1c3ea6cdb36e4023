//! The built-ins on numbers, strings, regexes and keyed collections that can be reduced exactly.

use super::*;
use crate::analysis::linear::MAX_SAFE;
use crate::analysis::pattern::Pattern;
use crate::analysis::symbolic::kinds;
use crate::analysis::symbolic::operations::TEXT_METHODS;

impl Reducer<'_> {
    pub(super) fn call_builtin(&mut self, name: &str, receiver: Term, args: &[Term], span: Span) -> Term {
        let terms = self.terms;
        let arg = |at: usize| args.get(at).copied().unwrap_or(Term::UNDEFINED);
        let first = arg(0);
        let is_finite = |number| {
            terms.all([
                terms.less(terms.number(f64::NEG_INFINITY), number),
                terms.less(number, terms.number(f64::INFINITY)),
            ])
        };
        let is_nan = |number| terms.not(terms.at_most(number, terms.number(f64::INFINITY)));
        let if_number = |this: &mut Self, test: &dyn Fn(Term) -> Term| {
            this.each_arm(first, span, &|this, value| match this.object(value) {
                Some((_, Object::Opaque(what))) => this.unknown(what, span),
                Some(_) => Term::FALSE,
                None => terms.all([terms.is_type(value, "number"), test(value)]),
            })
        };
        let whole = |number| terms.apply(Op::IsInteger, &[number]);
        match name {
            _ if name.starts_with("Math.") => self.math(name, args, span),
            "console.log" | "console.info" | "console.warn" | "console.error" | "console.debug" => Term::UNDEFINED,
            "Number.isInteger" => if_number(self, &whole),
            "Number.isSafeInteger" => if_number(self, &|n| {
                terms.all([
                    whole(n),
                    terms.at_most(terms.number(-MAX_SAFE), n),
                    terms.at_most(n, terms.number(MAX_SAFE)),
                ])
            }),
            "Number.isFinite" => if_number(self, &is_finite),
            "Number.isNaN" => if_number(self, &is_nan),
            "isFinite" => is_finite(self.number(first, span)),
            "isNaN" => is_nan(self.number(first, span)),
            "Number" if !args.is_empty() => self.number(first, span),
            "String" if !args.is_empty() => terms.apply(Op::ToText, &[self.operand(first, span)]),
            "Boolean" => self.truth(first, span),
            "parseInt" if arg(1) == Term::UNDEFINED || terms.as_number(arg(1)) == Some(10.0) => {
                let operand = self.operand(first, span);
                let may_be_hex = arg(1) == Term::UNDEFINED && terms.kind(operand).may_be(kinds::STRING | kinds::OBJECT);
                let is_hex = if may_be_hex {
                    terms.test(r"^\s*[+-]?0[xX]", "", terms.apply(Op::ToText, &[operand]))
                } else {
                    Term::FALSE
                };
                self.either(
                    is_hex,
                    |this| this.unknown("`parseInt` of hexadecimal text", span),
                    |_| terms.apply(Op::Pure("parseInt"), &[operand]),
                )
            }
            "String.fromCharCode" if args.len() == 1 => {
                terms.apply(Op::Pure("fromCharCode"), &[self.number(first, span)])
            }
            "Object.is"
                if !terms.kind(first).may_be(kinds::OBJECT)
                    && terms.as_number(arg(1)).is_some_and(|number| number != 0.0) =>
            {
                terms.same(first, arg(1))
            }
            "Object.freeze" if self.object(first).is_some() => {
                self.frozen.extend(self.object(first).map(|(id, _)| id));
                first
            }
            "Object.assign" => (args.iter().skip(1).for_each(|source| self.copy_fields(first, *source, span)), first).1,
            "node:util.isDeepStrictEqual" => match self.snapshot(first).zip(self.snapshot(arg(1))) {
                Some((left, right)) => terms.same(left, right),
                None => self.unknown("a comparison of values that are not plain data", span),
            },
            "Object.hasOwn" => self.has_own(first, arg(1), span),
            "Object#hasOwnProperty" => self.has_own(receiver, first, span),
            "Object.keys" | "Object.values" | "Object.entries" => self.listing(name, first, span),
            "Array.isArray" => self.each_arm(first, span, &|this, value| match this.object(value) {
                Some((_, Object::Opaque(what))) => this.unknown(what, span),
                Some((_, Object::Regex { .. })) => this.unknown("a regex or its match, as an array", span),
                _ => terms.apply(Op::Pure("isArray"), &[this.contents(value)]),
            }),
            "Array.of" => self.new_array(args),
            "Array.from" => self.array_from(first, args.get(1).copied(), span),
            "Array" | "RegExp" => self.construct_builtin(name, args, span),
            _ if name.ends_with("Error") && receiver == Term::UNDEFINED => self.new_error(name),
            _ => self.unknown(format!("`{}`", crate::analysis::builtins::display(name)), span),
        }
    }

    fn number(&mut self, value: Term, span: Span) -> Term {
        self.terms.apply(Op::ToNumber, &[self.operand(value, span)])
    }

    fn math(&mut self, name: &str, args: &[Term], span: Span) -> Term {
        let terms = self.terms;
        let numbers: Vec<Term> = args.iter().map(|arg| self.number(*arg, span)).collect();
        let Some(&first) = numbers.first() else { return self.unknown(format!("`{name}`"), span) };
        let (zero, negated) = (terms.number(0.0), terms.apply(Op::Negate, &[first]));
        let (floor, ceiling) =
            (terms.apply(Op::Floor, &[first]), terms.apply(Op::Negate, &[terms.apply(Op::Floor, &[negated])]));
        let result = match (&name[5..], &numbers[1..]) {
            ("floor", _) => floor,
            ("ceil", _) => ceiling,
            ("trunc", _) => terms.choose(terms.less(first, zero), ceiling, floor),
            ("abs", _) => terms.apply(Op::Max, &[first, negated]),
            ("sign", _) => terms.choose(
                terms.less(first, zero),
                terms.number(-1.0),
                terms.choose(terms.less(zero, first), terms.number(1.0), first),
            ),
            ("max", others) => others.iter().fold(first, |most, next| terms.apply(Op::Max, &[most, *next])),
            ("min", others) => others.iter().fold(first, |least, next| terms.apply(Op::Min, &[least, *next])),
            ("pow", [exponent]) => terms.arithmetic(BinaryOp::Exp, first, *exponent),
            ("imul", [other]) => terms.apply(Op::Pure("imul"), &[first.min(*other), first.max(*other)]),
            ("round", _) => terms.apply(Op::Pure("round"), &[first]),
            ("sqrt", _) => terms.apply(Op::Pure("sqrt"), &[first]),
            _ => self.unknown(format!("`{name}`"), span),
        };
        if matches!(&name[5..], "abs" | "min" | "max") {
            self.unsigned_zeros.insert(result);
        }
        result
    }

    /// Dividing by a zero tells its sign.
    pub(super) fn divide(&mut self, top: Term, bottom: Term, span: Span) -> Term {
        let terms = self.terms;
        if !self.unsigned_zeros.is_empty()
            && terms.kind(bottom).range.has(0.0)
            && terms.parts([bottom]).iter().any(|part| self.unsigned_zeros.contains(part))
        {
            let is_zero = terms.identical(terms.apply(Op::ToNumber, &[bottom]), terms.number(0.0));
            self.either(is_zero, |this| this.unknown("the sign of a zero", span), |_| Term::UNDEFINED);
        }
        terms.arithmetic(BinaryOp::Div, top, bottom)
    }

    pub(super) fn construct_builtin(&mut self, name: &str, args: &[Term], span: Span) -> Term {
        let terms = self.terms;
        let constant =
            |at: usize| args.get(at).map_or(Some(String::new()), |arg| String::from_utf16(&terms.as_text(*arg)?).ok());
        match (name, args) {
            ("RegExp", _)
                if constant(0)
                    .zip(constant(1))
                    .is_some_and(|(source, flags)| regress::Regex::with_flags(&source, flags.as_str()).is_ok()) =>
            {
                let [source, flags] = [0, 1].map(|at| constant(at).unwrap_or_default().into());
                self.add_object(Object::Regex { source, flags }, None)
            }
            // Its holes can only be filled, which `fill` recognises.
            ("Array", [length]) if terms.kind(*length).kinds == kinds::NUMBER => {
                let is_length =
                    terms.all([terms.apply(Op::IsInteger, args), terms.at_most(terms.number(0.0), *length)]);
                self.either(is_length, |_| *length, |this| (this.throw("RangeError", span), *length).1);
                self.add_object(Object::Opaque(lists::HOLES.into()), Some(*length))
            }
            ("Set" | "Map", _) => {
                let given = args.first().map_or(terms.apply(Op::Array, &[]), |source| self.iterable(*source, span));
                let entries = self.snapshot_entries(given, name == "Map");
                match entries {
                    Some(entries) => {
                        self.add_object(Object::Keyed { is_map: name == "Map" }, Some(terms.apply(Op::Array, &entries)))
                    }
                    None => self.unknown(format!("a `{name}` whose keys are not constant"), span),
                }
            }
            _ if name.ends_with("Error") => self.new_error(name),
            _ => self.unknown(format!("`new {name}`"), span),
        }
    }

    /// The keys or pairs of a collection, if its keys are distinct constants.
    fn snapshot_entries(&self, given: Term, is_map: bool) -> Option<Vec<Term>> {
        let entries: Vec<Term> =
            self.elements(given)?.into_iter().map(|entry| if is_map { self.contents(entry) } else { entry }).collect();
        let key = |entry: &Term| {
            if is_map { self.elements(*entry).filter(|pair| pair.len() == 2).map(|pair| pair[0]) } else { Some(*entry) }
        };
        let keys: Vec<Data> = entries
            .iter()
            .map(|entry| self.terms.data(key(entry)?).filter(|key| !key.is_object()))
            .collect::<Option<_>>()?;
        (1..keys.len()).all(|at| !keys[..at].iter().any(|earlier| earlier.same(&keys[at], 0.0))).then_some(entries)
    }

    /// Calls a method of something that has no members of its own.
    pub(super) fn call_method(&mut self, receiver: Term, name: &str, args: &[Term], span: Span) -> Term {
        let terms = self.terms;
        let first = args.first().copied().unwrap_or(Term::UNDEFINED);
        let result = match (self.object(receiver), terms.kind(self.contents(receiver)).kinds & !kinds::NULLISH) {
            _ if !self.is_live() => Some(Term::UNDEFINED),
            (Some((_, Object::Closure { .. } | Object::Builtin(_))), _) if name == "call" => {
                Some(self.call_value(receiver, first, args.get(1..).unwrap_or_default(), span))
            }
            (Some((_, Object::Regex { source, flags })), _) if name == "test" && !flags.contains(['g', 'y']) => {
                Some(self.each_arm(first, span, &|this, text| {
                    terms.test(&source, &flags, terms.apply(Op::ToText, &[this.operand(text, span)]))
                }))
            }
            (Some((_, Object::Regex { .. })), _) if name == "exec" => self.search(first, receiver, name, span),
            (Some((id, Object::Keyed { is_map })), _) => self.keyed_method(id, is_map, name, first, span),
            (Some((id, Object::Opaque(what))), _) if what == lists::HOLES && name == "fill" && args.len() == 1 => {
                self.fill_holes(id, first, span)
            }
            (Some((_, Object::Opaque(what))), _) => Some(self.unknown(what, span)),
            (_, kinds::RECORD) if name == "hasOwnProperty" => Some(self.has_own(receiver, first, span)),
            (_, kinds::ARRAY) => self.list_method(receiver, name, args, span),
            (None, kinds::STRING) => self.text_method(receiver, name, args, span),
            (None, kinds::NUMBER | kinds::BOOL) if name == "toString" && args.is_empty() => {
                Some(terms.apply(Op::ToText, &[receiver]))
            }
            _ => None,
        };
        result.unwrap_or_else(|| self.unknown(format!("`{name}`"), span))
    }

    fn keyed_method(&mut self, id: u32, is_map: bool, name: &str, key: Term, span: Span) -> Option<Term> {
        let terms = self.terms;
        let entries = self.elements(self.get(Slot::Contents(id))?)?;
        let key = if terms.kind(key).may_be(kinds::OTHER) { self.operand(key, span) } else { key };
        let pair =
            |entry: Term| if is_map { (terms.node(entry).args[0], terms.node(entry).args[1]) } else { (entry, entry) };
        match name {
            "has" => Some(terms.any(entries.into_iter().map(|entry| terms.same(key, pair(entry).0)))),
            "get" if is_map => Some(
                entries
                    .into_iter()
                    .map(pair)
                    .rev()
                    .fold(Term::UNDEFINED, |later, (own, value)| terms.choose(terms.same(key, own), value, later)),
            ),
            _ => None,
        }
    }

    /// `match`, `exec` and `search`, as far as whether they find something.
    fn search(&mut self, text: Term, regex: Term, name: &str, span: Span) -> Option<Term> {
        let (_, Object::Regex { source, flags }) = self.object(regex)? else { return None };
        if flags.contains('y')
            || (flags.contains('g') && name == "exec")
            || self.terms.kind(text).kinds != kinds::STRING
        {
            return None;
        }
        self.note_read(text, None, span);
        let found = self.terms.test(&source, &flags, text);
        if name == "search" {
            // The position is not negative, and no more is known of it.
            let id = self.terms.number(self.terms.regex(&source, &flags, None) as f64);
            return Some(self.terms.choose(
                found,
                self.terms.apply(Op::Pure("position"), &[text, id]),
                self.terms.number(-1.0),
            ));
        }
        let groups = self.add_object(Object::Regex { source: "".into(), flags: "gy".into() }, None);
        Some(self.terms.choose(found, groups, Term::NULL))
    }

    fn text_method(&mut self, text: Term, name: &str, args: &[Term], span: Span) -> Option<Term> {
        let terms = self.terms;
        let index = args.first().copied().unwrap_or(terms.number(0.0));
        let needle = args
            .first()
            .and_then(|needle| terms.as_text(*needle))
            .filter(|_| args.len() == 1)
            .map(|needle| Pattern::literal(&needle));
        let is_character = terms.as_number(terms.length(index)) == Some(1.0);
        match (name, needle) {
            ("match" | "search", _) => return self.search(text, index, name, span),
            ("toString" | "valueOf", _) => return Some(text),
            ("charAt" | "charCodeAt" | "codePointAt" | "at", _)
                if terms.kind(index).kinds == kinds::NUMBER
                    && (name != "codePointAt" || !terms.may_have_pairs(text)) =>
            {
                self.either(
                    terms.apply(Op::IsInteger, &[index]),
                    |_| index,
                    |this| this.unknown("a position that is not whole", span),
                );
                let index = if name == "at" { self.counted_from_end(text, index) } else { index };
                self.note_read(text, Some(index), span);
                let character = terms.apply(Op::Element, &[text, index]);
                let (inside, outside) = match name {
                    "charAt" => (character, terms.string("")),
                    "at" => (character, Term::UNDEFINED),
                    "charCodeAt" => (terms.apply(Op::Code, &[character]), terms.number(f64::NAN)),
                    _ => (terms.apply(Op::Code, &[character]), Term::UNDEFINED),
                };
                return Some(terms.choose(terms.is_index(text, index), inside, outside));
            }
            ("includes" | "startsWith" | "endsWith", Some(needle)) => {
                let anchored = [
                    (name == "startsWith").then_some(Pattern::Start),
                    Some(needle),
                    (name == "endsWith").then_some(Pattern::End),
                ];
                self.note_read(text, None, span);
                return terms.matches(&Pattern::Sequence(anchored.into_iter().flatten().collect()), text);
            }
            ("indexOf", Some(needle)) if terms.as_text(text).is_none() => {
                self.note_read(text, None, span);
                return Some(terms.choose(
                    terms.matches(&needle, text)?,
                    terms.apply(Op::Pure("foundAt"), &[text, index]),
                    terms.number(-1.0),
                ));
            }
            ("includes", None)
                if args.len() == 1
                    && is_character
                    && terms.kind(index).kinds == kinds::STRING
                    && terms.as_text(text).is_some() =>
            {
                return Some(
                    terms.any(self.elements(text)?.into_iter().map(|character| terms.identical(character, index))),
                );
            }
            _ => {}
        }
        let name = TEXT_METHODS
            .into_iter()
            .find(|known| *known == name)
            .filter(|_| args.iter().all(|arg| !terms.kind(*arg).may_be(kinds::OBJECT)))?;
        if name == "repeat" {
            self.either(
                terms.at_most(terms.number(0.0), index),
                |_| index,
                |this| this.unknown("a negative count", span),
            );
        }
        self.note_read(text, None, span);
        let result = terms.apply(Op::Pure(name), &[&[text], args].concat());
        Some(if name == "split" { self.add_object(Object::Data, Some(result)) } else { result })
    }

    pub(super) fn counted_from_end(&self, sequence: Term, index: Term) -> Term {
        let terms = self.terms;
        terms.choose(
            terms.less(index, terms.number(0.0)),
            terms.arithmetic(BinaryOp::Add, index, terms.length(sequence)),
            index,
        )
    }
}
