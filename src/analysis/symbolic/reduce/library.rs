//! Calls of built-ins. One that has no arm here, or that is given arguments which its arm does not cover, is unknown.

use super::intrinsics::is_error;
use super::*;
use crate::builtins::Builtin::{Global, Static};

fn argument(args: &[Term], at: usize) -> Term {
    args.get(at).copied().unwrap_or(Term::UNDEFINED)
}

impl SymbolicExecutor<'_> {
    pub(super) fn call_builtin(&mut self, builtin: Builtin, receiver: Term, args: &[Term], span: Span) -> Term {
        self.each_arm(receiver, span, &|this, receiver| {
            let result = this
                .numeric_function(builtin, args, span)
                .or_else(|| this.object_function(builtin, receiver, args, span))
                .or_else(|| this.host_function(builtin, args, span))
                .or_else(|| this.method(builtin, receiver, args, span));
            result.unwrap_or_else(|| this.unmodelled(builtin, span))
        })
    }

    fn unmodelled(&mut self, builtin: Builtin, span: Span) -> Term {
        self.unknown(format!("`{}`", crate::builtins::display(&builtin.to_string())), span)
    }

    /// A method is modelled on its own kind of receiver alone.
    fn method(&mut self, builtin: Builtin, receiver: Term, args: &[Term], span: Span) -> Option<Term> {
        let Builtin::Method(class, member) = builtin else { return None };
        let first = argument(args, 0);
        self.class_of(receiver).filter(|own| *own == class)?;
        self.require_present(receiver, span);
        match (class, self.object(receiver)) {
            (Owner::RegExp, _) => self.regex_method(member, receiver, first, span),
            (_, Some((id, Object::Keyed { is_map }))) => self.keyed_method(member, id, is_map, first, span),
            (_, Some((id, Object::Holes))) => {
                (member == M::Fill && args.len() == 1).then(|| self.fill_holes(id, first, span))?
            }
            (Owner::Array, _) => self.list_method(member, receiver, args, span),
            (Owner::String, _) => self.text_method(member, receiver, args, span),
            _ => (member == M::ToString && args.is_empty()).then(|| self.string(receiver, span)),
        }
    }

    fn object_function(&mut self, builtin: Builtin, receiver: Term, args: &[Term], span: Span) -> Option<Term> {
        let (terms, first, second) = (self.terms, argument(args, 0), argument(args, 1));
        // On another constructor, `Array.from` and `Array.of` make an instance of that.
        let makes_array = receiver == Term::UNDEFINED
            || matches!(self.object(receiver), Some((_, Object::Builtin(Global(Owner::Array)))));
        Some(match builtin {
            Global(Owner::String) if !args.is_empty() => self.string(first, span),
            Global(Owner::Boolean) => self.truth(first, span),
            Static(Owner::Object, M::Is) if terms.as_number(second).is_some_and(|number| number != 0.0) => {
                self.same_value_zero(first, second, span)
            }
            Static(Owner::Object, M::Freeze) => {
                let (id, _) = self.object(first).filter(|(_, object)| object.obstacle().is_none())?;
                matches!(self.objects[id as usize], Object::Data | Object::Closure { .. } | Object::Keyed { .. })
                    .then(|| self.frozen.insert(id))?;
                first
            }
            Static(Owner::Object, M::Assign)
                if self.object(first).is_some_and(|(_, target)| target.has_properties()) =>
            {
                for source in &args[1..] {
                    self.each_field(*source, span, &|this, key, value| this.set_member(first, key, Some(value), span));
                }
                first
            }
            Static(Owner::Object, M::HasOwn) => self.has_own(first, second, span),
            Builtin::Method(Owner::Object, M::HasOwnProperty) => self.has_own(receiver, first, span),
            Static(Owner::Object, member @ (M::Keys | M::Values | M::Entries)) => self.listing(member, first, span),
            Static(Owner::Array, M::IsArray) => self.is_array(first, span),
            Static(Owner::Array, M::Of) if makes_array => self.new_array(args),
            Static(Owner::Array, M::From) if makes_array && args.len() <= 2 => self.array_from(first, second, span),
            Global(class @ (Owner::Array | Owner::RegExp)) => self.instantiate(class, args, span)?,
            Global(class) if is_error(class) => self.new_error(class, args, span),
            _ => return None,
        })
    }

    fn host_function(&mut self, builtin: Builtin, args: &[Term], span: Span) -> Option<Term> {
        match builtin {
            Static(Owner::Console, M::Log | M::Info | M::Warn | M::Error | M::Debug) => {
                self.print(args, span);
                Some(Term::UNDEFINED)
            }
            // Node's tells 0 from -0, and the `equal` of a spec does not.
            Static(Owner::NodeUtil, M::IsDeepStrictEqual) if self.is_in_spec => {
                Some(self.terms.same(self.snapshot(argument(args, 0))?, self.snapshot(argument(args, 1))?))
            }
            Static(Owner::Process, M::Exit) if self.guard() == Term::TRUE => {
                self.failed_load = Some(span);
                None
            }
            _ => None,
        }
    }

    /// Printing calls none of the program's code, unless a format such as `%s` converts an argument.
    fn print(&mut self, args: &[Term], span: Span) {
        let format = argument(args, 0);
        let may_format = match self.terms.as_text(format) {
            Some(text) => text.contains(&u16::from(b'%')),
            None => self.terms.kind(format).may_be(kinds::STRING),
        };
        for (at, &arg) in args.iter().enumerate() {
            self.require_seen(arg, span);
            if may_format && at > 0 {
                self.operand(arg, span);
            }
        }
    }

    /// Equality as `includes` and the keys of a `Map` have it: NaN is equal to itself.
    pub(super) fn same_value_zero(&mut self, left: Term, right: Term, span: Span) -> Term {
        let terms = self.terms;
        self.require_seen(left, span);
        self.require_seen(right, span);
        if ![left, right].iter().all(|side| terms.kind(*side).may_be(kinds::OBJECT)) {
            return terms.same(left, right);
        }
        let are_nan = terms.all([left, right].map(|side| terms.same(side, terms.number(f64::NAN))));
        terms.any([self.identical(left, right, span), are_nan])
    }

    fn is_array(&mut self, value: Term, span: Span) -> Term {
        self.require_seen(value, span);
        self.each_arm(value, span, &|this, value| match this.object(value) {
            None | Some((_, Object::Data)) => {
                this.terms.apply(Op::Call(Builtin::Static(Owner::Array, M::IsArray)), &[this.contents(value)])
            }
            Some((_, Object::Match)) => Term::TRUE,
            Some((_, Object::Builtin(_))) => this.unknown("a built-in that is used as an array", span),
            Some(_) => Term::FALSE,
        })
    }

    pub(super) fn construct_builtin(&mut self, class: Builtin, args: &[Term], span: Span) -> Term {
        let instance = if let Global(class) = class { self.instantiate(class, args, span) } else { None };
        instance.unwrap_or_else(|| self.unknown(format!("`new {class}`"), span))
    }

    fn instantiate(&mut self, class: Owner, args: &[Term], span: Span) -> Option<Term> {
        match (class, args) {
            (Owner::RegExp, _) => self.new_regex(args),
            (Owner::Array, &[length]) if self.terms.kind(length).kinds == kinds::NUMBER => {
                Some(self.new_holes(length, span))
            }
            (Owner::Array, [] | [_, _, ..]) => Some(self.new_array(args)),
            (Owner::Set | Owner::Map, _) => Some(self.new_keyed(class, argument(args, 0), span)),
            _ => is_error(class).then(|| self.new_error(class, args, span)),
        }
    }

    fn new_regex(&mut self, args: &[Term]) -> Option<Term> {
        let constant = |at: usize| match args.get(at) {
            Some(arg) => String::from_utf16(&self.terms.as_text(*arg)?).ok(),
            None => Some(String::new()),
        };
        let (source, flags) = constant(0).zip(constant(1))?;
        let is_valid = crate::builtins::Regex::is_valid(&source, &flags);
        is_valid.then(|| self.add_object(Object::Regex { source: source.into(), flags: flags.into() }, None))
    }

    fn new_keyed(&mut self, class: Owner, source: Term, span: Span) -> Term {
        let (terms, is_map) = (self.terms, class == Owner::Map);
        let given = match source {
            Term::UNDEFINED | Term::NULL => terms.apply(Op::Array, &[]),
            _ => {
                self.require(
                    terms.not(terms.is_nullish(source)),
                    "a collection that is made from what may be `undefined`",
                    span,
                );
                self.iterable(source, span)
            }
        };
        match self.constant_entries(given, is_map) {
            Some(entries) => self.add_object(Object::Keyed { is_map }, Some(terms.apply(Op::Array, &entries))),
            None => self.unknown(format!("a `{}` whose keys are not constant", Global(class)), span),
        }
    }

    /// The keys or pairs of a collection, if its keys are distinct constants.
    fn constant_entries(&self, given: Term, is_map: bool) -> Option<Vec<Term>> {
        let entry = |element: Term| {
            if !is_map {
                return Some((element, element));
            }
            let pair = self.terms.node(self.contents(element));
            (pair.op == Op::Array && pair.args.len() == 2).then(|| (pair.args[0], self.contents(element)))
        };
        let (keys, entries): (Vec<Term>, Vec<Term>) =
            self.elements(given)?.into_iter().map(entry).collect::<Option<_>>()?;
        // A key of -0 would be stored as 0.
        let is_constant =
            |key: &Term| self.terms.data(*key).is_some_and(|it| !it.is_object()) && *key != self.terms.number(-0.0);
        (keys.iter().all(is_constant) && FxHashSet::from_iter(&keys).len() == keys.len()).then_some(entries)
    }

    fn keyed_method(&mut self, member: M, id: u32, is_map: bool, key: Term, span: Span) -> Option<Term> {
        let terms = self.terms;
        self.require_seen(key, span);
        let pair =
            |entry: Term| if is_map { (terms.node(entry).args[0], terms.node(entry).args[1]) } else { (entry, entry) };
        let pairs = self.elements(self.get(Slot::Contents(id))?)?.into_iter().map(pair);
        match member {
            M::Has => Some(terms.any(pairs.map(|(own, _)| terms.same(key, own)))),
            M::Get if is_map => Some(
                pairs.rfold(Term::UNDEFINED, |later, (own, value)| terms.choose(terms.same(key, own), value, later)),
            ),
            _ => None,
        }
    }
}
