//! Calls of built-ins. One that has no arm here, or that is given arguments which its arm does not cover, is unknown.

use super::intrinsics::is_error;
use super::*;
use crate::builtins::Builtin::{Global, Static};

pub(super) fn argument(args: &[Term], at: usize) -> Term {
    args.get(at).copied().unwrap_or(Term::UNDEFINED)
}

impl SymbolicExecutor<'_> {
    pub(super) fn call_builtin(&mut self, builtin: Builtin, receiver: Term, args: &[Term], span: Span) -> Term {
        self.each_arm(receiver, span, &|this, receiver| {
            let result = this
                .big_function(builtin, argument(args, 0), span)
                .or_else(|| this.numeric_function(builtin, args, span))
                .or_else(|| this.object_function(builtin, receiver, args, span))
                .or_else(|| this.host_function(builtin, args, span))
                .or_else(|| this.method(builtin, receiver, args, span))
                .or_else(|| this.on_constants(builtin, receiver, args, span));
            result.unwrap_or_else(|| this.unmodelled(builtin, span))
        })
    }

    pub(super) fn unmodelled(&mut self, builtin: Builtin, span: Span) -> Term {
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
            (_, Some((_, Object::Keyed { .. }))) => self.keyed_method(member, receiver, args, span),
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
            Static(Owner::Object, M::Is) => self.same_value(first, second, span),
            Static(Owner::Object, M::Create) if args == [Term::NULL] => self.bare_record(self.record(&[])),
            Static(Owner::Object, M::FromEntries) => {
                let (record, entries) = (self.new_record(), self.iterable(first, span));
                for entry in self.elements(entries)? {
                    (terms.kind(self.contents(entry)).kinds == kinds::ARRAY).then_some(())?;
                    let [key, value] = [0.0, 1.0].map(|at| self.member(entry, terms.number(at), span));
                    self.with_name(key, span, &|this, name| this.edit_record(record, name, Some(value), span));
                }
                record
            }
            // Error classes do these two out of habit, and neither changes what is followed.
            Static(Owner::Object, M::SetPrototypeOf) if self.prototype_of(first) == Some(second) => first,
            Static(Owner::Error, M::CaptureStackTrace) => {
                let (id, Object::Error(_)) = self.object(first)? else { return None };
                (!self.frozen.contains(&id) && self.own_field(first, "stack").is_none()).then_some(Term::UNDEFINED)?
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
            Static(Owner::Json, M::Parse) if args.len() == 1 && terms.data(first).is_none() => {
                let text = self.string(first, span);
                self.throw_if(terms.not(terms.apply(Op::IsJson, &[text])), Owner::SyntaxError, span);
                terms.apply(Op::Call(builtin), &[text])
            }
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

    /// `Object.is`, which also tells 0 from -0.
    fn same_value(&mut self, left: Term, right: Term, span: Span) -> Term {
        let (terms, same) = (self.terms, self.same_value_zero(left, right, span));
        if ![left, right].iter().all(|side| terms.kind(*side).range.has(0.0)) {
            return same;
        }
        let are_zeros = terms.all([same, terms.identical(left, terms.number(0.0))]);
        let signs = |this: &mut Self| {
            let [left, right] = [left, right].map(|zero| this.divide(terms.number(1.0), zero, span));
            terms.identical(left, right)
        };
        self.either(are_zeros, signs, |_| same)
    }

    fn is_array(&mut self, value: Term, span: Span) -> Term {
        self.require_seen(value, span);
        self.each_arm(value, span, &|this, value| match this.object(value) {
            None | Some((_, Object::Data)) => {
                this.terms.apply(Op::Call(Builtin::Static(Owner::Array, M::IsArray)), &[this.contents(value)])
            }
            Some((_, Object::Match(_))) => Term::TRUE,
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
            (Owner::Set | Owner::Map, _) => Some(self.new_keyed(class == Owner::Map, argument(args, 0), span)),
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
        is_valid.then(|| self.regex_literal(source.into(), flags.into()))
    }
}
