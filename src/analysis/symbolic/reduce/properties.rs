//! Reading, writing and listing the properties of objects.

use super::*;
use crate::analysis::symbolic::sorts::Sort;
use crate::base::js_value::property_rank;
use crate::frontend::ir::{PRIVATE, PROTO, UNLISTED};

/// What every object inherits.
pub(super) const INHERITED: [&str; 12] = [
    "constructor",
    "toString",
    "toLocaleString",
    "valueOf",
    "hasOwnProperty",
    "isPrototypeOf",
    "propertyIsEnumerable",
    PROTO,
    "__defineGetter__",
    "__defineSetter__",
    "__lookupGetter__",
    "__lookupSetter__",
];

/// What the engine gives a function or an error, and the contents do not list.
const OF_FUNCTIONS: [&str; 4] = ["name", "length", "caller", "arguments"];
const OF_ERRORS: [&str; 3] = ["message", "stack", "cause"];
const OF_PROMISES: [&str; 3] = ["then", "catch", "finally"];

/// A store at an unknown position is spelt out for each element of an array no longer than this.
const LONGEST_SPELT_OUT: usize = 8;

pub(super) fn is_among(name: &[u16], names: &[&str]) -> bool {
    names.iter().any(|known| known.encode_utf16().eq(name.iter().copied()))
}

fn is_private(name: &[u16]) -> bool {
    name.first() == Some(&(PRIVATE as u16))
}

/// A name that is not an ordinary property here.
fn is_reserved(name: &[u16]) -> bool {
    is_private(name) || is_among(name, &[PROTO])
}

impl SymbolicExecutor<'_> {
    /// The one way in for `object[key]`.
    pub(super) fn member(&mut self, object: Term, key: Term, span: Span) -> Term {
        self.each_arm(object, span, &|this, object| this.each_arm(key, span, &|this, key| this.read(object, key, span)))
    }

    /// Throws where the object is null or undefined.
    pub(super) fn require_present(&mut self, object: Term, span: Span) {
        self.throw_if(self.terms.is_nullish(object), Owner::TypeError, span);
    }

    fn read(&mut self, object: Term, key: Term, span: Span) -> Term {
        let terms = self.terms;
        self.require_present(object, span);
        self.require_seen(object, span);
        let name = terms.as_text(key).map(|name| String::from_utf16_lossy(&name));
        match (self.object(object), name.as_deref()) {
            _ if !self.is_live() => return Term::UNDEFINED,
            _ if self.uses_table(object, key, false) => return self.read_table(object, key, span),
            (Some((_, Object::Builtin(owner))), Some(name)) => return self.builtin_member(owner, name, span),
            (Some((id, Object::Keyed { .. })), Some("size")) => {
                return terms.length(self.get(Slot::Contents(id)).unwrap_or(object));
            }
            (Some((_, Object::Match(extras))), Some(name @ ("index" | "input" | "groups"))) => {
                return terms.apply(Op::Field(text(name)), &[extras]);
            }
            (Some((_, Object::Promise { .. })), Some(name))
                if !is_among(&text(name), &[&INHERITED[..], &OF_PROMISES].concat()) =>
            {
                return Term::UNDEFINED;
            }
            (Some((_, Object::Closure { .. })), Some("name")) if let Some(name) = self.class_name(object) => {
                return name;
            }
            (_, Some(name)) if let Some([getter, _]) = self.accessor(object, &text(name)) => {
                return if getter == Term::UNDEFINED { getter } else { self.call_value(getter, object, &[], span) };
            }
            (Some((_, found)), _) if !found.has_properties() => return self.unknown("this property", span),
            _ => {}
        }
        let is_position = !terms.kind(key).may_be(!(kinds::NUMBER | kinds::UNDEFINED));
        self.each_arm(self.contents(object), span, &|this, contents| {
            this.require_seen(contents, span);
            match terms.kind(contents).kinds & !kinds::NULLISH {
                kinds::ARRAY | kinds::STRING if name.as_deref() == Some("length") => terms.length(contents),
                kinds::ARRAY | kinds::STRING if is_position => {
                    this.note_read(contents, Some(key), span);
                    let element = this.unless_hole(terms.apply(Op::Element, &[contents, key]));
                    terms.choose(terms.is_index(contents, key), element, Term::UNDEFINED)
                }
                kinds::RECORD => {
                    let key = this.string(key, span);
                    this.field(object, contents, key, span)
                }
                _ => this.unknown("this property", span),
            }
        })
    }

    /// `record` is the contents of `object`.
    fn field(&mut self, object: Term, record: Term, key: Term, span: Span) -> Term {
        let terms = self.terms;
        let Some(name) = terms.as_text(key) else { return self.computed_field(object, record, key, span) };
        match terms.apply(Op::Has(name.clone()), &[record]) {
            _ if is_reserved(&name) => self.unknown("this property", span),
            Term::FALSE => self.inherited(object, &name, span),
            _ if terms.is_open_record(record)
                && matches!(terms.node(terms.apply(Op::Field(name.clone()), &[record])).op, Op::Field(_)) =>
            {
                self.unknown("a property that the type does not list", span)
            }
            is_own if is_own == Term::TRUE || (self.is_ordinary(object) && !is_among(&name, &INHERITED)) => {
                self.own_value(record, name, span)
            }
            _ => self.unknown("this property", span),
        }
    }

    pub(super) fn own_value(&mut self, record: Term, name: Text, span: Span) -> Term {
        let value = self.terms.apply(Op::Field(name), &[record]);
        if self.may_be_accessor(value) { self.unknown("a getter or setter", span) } else { value }
    }

    /// Whether a value has no properties but its contents and those of `Object.prototype`.
    fn is_ordinary(&self, value: Term) -> bool {
        self.object(value).is_none_or(|(id, _)| self.is_plain(id))
    }

    pub(super) fn inherited(&mut self, object: Term, name: &Text, span: Span) -> Term {
        let is_unlisted = match self.object(object) {
            Some((_, Object::Closure { .. })) => {
                self.prototype_of(object).is_none() || is_among(name, &OF_FUNCTIONS) || is_among(name, &["prototype"])
            }
            Some((_, Object::Error(_))) => self.prototype_of(object).is_none() || is_among(name, &OF_ERRORS),
            _ => self.own_field(object, UNLISTED).is_some(),
        };
        match self.prototype_of(object) {
            _ if is_unlisted => self.unknown("this property", span),
            Some(Term::NULL) => Term::UNDEFINED,
            Some(prototype) if self.may_have_accessor(prototype, name) => self.unknown("a getter or setter", span),
            Some(prototype) => self.member(prototype, self.terms.apply(Op::String(name.clone()), &[]), span),
            None if is_among(name, &INHERITED) => {
                self.builtin_member(Builtin::Prototype(Owner::Object), &String::from_utf16_lossy(name), span)
            }
            None => Term::UNDEFINED,
        }
    }

    /// A lookup in a table: the key is each name in turn, or none.
    fn computed_field(&mut self, object: Term, record: Term, key: Term, span: Span) -> Term {
        let terms = self.terms;
        let inherited = match self.prototype_of(object) {
            Some(Term::NULL) => self.own_field(object, UNLISTED).is_none().then_some(&[][..]),
            _ => self.is_ordinary(object).then_some(&INHERITED[..]),
        };
        let (Op::Record(names), Some(inherited)) = (&terms.node(record).op, inherited) else {
            return self.unknown("a computed property", span);
        };
        let known = names.iter().cloned().chain(inherited.iter().map(|name| text(name)));
        let known = known.map(|name| terms.apply(Op::String(name), &[]));
        let chosen = known.rfold(Term::UNDEFINED, |later, name| terms.choose(terms.identical(key, name), name, later));
        self.each_arm(chosen, span, &|this, name| {
            if name == Term::UNDEFINED { name } else { this.field(object, record, name, span) }
        })
    }

    /// An own property of an object whose names are the same on every path.
    pub(super) fn own_field(&self, object: Term, name: &str) -> Option<Term> {
        let (terms, contents) = (self.terms, self.contents(object));
        let is_own =
            terms.kind(contents).kinds == kinds::RECORD && terms.apply(Op::Has(text(name)), &[contents]) == Term::TRUE;
        is_own.then(|| terms.apply(Op::Field(text(name)), &[contents]))
    }

    /// Whether a function is sure to get `name` from `Function.prototype`.
    pub(super) fn leaves_to_functions(&self, function: Term, name: &str) -> bool {
        self.chain(function).all(|holder| match self.object(holder) {
            Some((_, Object::Builtin(_))) => true,
            Some((_, Object::Closure { .. })) => {
                self.terms.apply(Op::Has(text(name)), &[self.contents(holder)]) == Term::FALSE
            }
            _ => false,
        })
    }

    /// `key in object`.
    pub(super) fn has(&mut self, object: Term, key: Term, span: Span) -> Term {
        if self.uses_table(object, key, false) {
            return self.table_has(object, key, span);
        }
        let (terms, key) = (self.terms, self.string(key, span));
        self.each_arm(object, span, &|this, object| {
            let own = this.has_own(object, key, span);
            let inherited = match this.prototype_of(object) {
                Some(Term::NULL) => Term::FALSE,
                Some(_) => this.unknown("`in` on an object with a prototype", span),
                None => terms.any(INHERITED.map(|name| terms.identical(key, terms.string(name)))),
            };
            terms.any([own, inherited])
        })
    }

    pub(super) fn has_own(&mut self, object: Term, key: Term, span: Span) -> Term {
        if self.uses_table(object, key, false) {
            return self.table_has(object, key, span);
        }
        let (terms, key) = (self.terms, self.string(key, span));
        self.with_names(object, span, &|_, record, names| {
            terms.any(names.into_iter().map(|name| {
                let is_it = terms.identical(key, terms.apply(Op::String(name.clone()), &[]));
                terms.all([is_it, terms.apply(Op::Has(name), &[record])])
            }))
        })
    }

    /// Handles each record that an object may hold, with the names that it may have in the order that JavaScript lists.
    fn with_names(&mut self, object: Term, span: Span, handle: &dyn Fn(&mut Self, Term, Vec<Text>) -> Term) -> Term {
        self.require_seen(object, span);
        self.each_arm(object, span, &|this, object| {
            let is_listed = matches!(this.object(object), None | Some((_, Object::Data)))
                && this.own_field(object, UNLISTED).is_none();
            this.each_arm(this.contents(object), span, &|this, record| match this.names(record) {
                Some(names) if is_listed => handle(this, record, names),
                _ => this.unknown("the keys of this value", span),
            })
        })
    }

    pub(super) fn names(&self, record: Term) -> Option<Vec<Text>> {
        let mut names: Vec<Text> = match &self.terms.node(record).op {
            Op::Record(names) => names.iter().filter(|name| !is_private(name)).cloned().collect(),
            Op::View(sort) => match &*self.terms.sort(*sort) {
                Sort::Record(fields, false) => fields.iter().map(|field| field.0.clone()).collect(),
                _ => return None,
            },
            _ => return None,
        };
        names.sort_by_key(|name| property_rank(name));
        Some(names)
    }

    /// An array of an object's own names.
    pub(super) fn keys(&mut self, object: Term, span: Span) -> Term {
        let terms = self.terms;
        if self.has_lost_key_order {
            return self.unknown("the order of keys that a loop rearranges", span);
        }
        self.with_names(object, span, &|_, record, names| {
            names.into_iter().fold(terms.apply(Op::Array, &[]), |keys, name| {
                let with = terms.apply(Op::Push, &[keys, terms.apply(Op::String(name.clone()), &[])]);
                terms.choose(terms.apply(Op::Has(name), &[record]), with, keys)
            })
        })
    }

    /// Hands `store` each own key of `source` and its value, as a spread or `Object.assign` reads them.
    pub(super) fn each_field(&mut self, source: Term, span: Span, store: &dyn Fn(&mut Self, Term, Term)) {
        let terms = self.terms;
        self.each_arm(source, span, &|this, source| {
            if !terms.kind(source).may_be(kinds::OBJECT | kinds::STRING) {
                return Term::UNDEFINED;
            }
            this.with_names(source, span, &|this, record, names| {
                for name in names {
                    this.when(terms.apply(Op::Has(name.clone()), &[record]), |this| {
                        let value = this.own_value(record, name.clone(), span);
                        store(this, terms.apply(Op::String(name), &[]), value);
                    });
                }
                Term::UNDEFINED
            })
        });
    }

    /// The one way in for `object[key] = value`, or with no `value` for `delete object[key]`.
    pub(super) fn set_member(&mut self, object: Term, key: Term, value: Option<Term>, span: Span) {
        self.each_arm(object, span, &|this, object| {
            this.require_present(object, span);
            this.require_seen(object, span);
            if this.terms.kind(this.contents(object)).kinds == kinds::ARRAY {
                this.set_element(object, key, value, span);
                return Term::UNDEFINED;
            }
            if this.uses_table(object, key, true) {
                this.write_table(object, key, value, span);
                return Term::UNDEFINED;
            }
            this.with_name(key, span, &|this, name| {
                let is_function = matches!(this.object(object), Some((_, Object::Closure { .. })));
                let setter = this.accessor(object, name).map(|[_, setter]| setter).filter(|it| *it != Term::UNDEFINED);
                if let Some((setter, value)) = setter.zip(value) {
                    this.call_value(setter, object, &[value], span);
                } else if this.chain(object).all(|holder| this.lets_through(holder, name, holder == object))
                    && (value.is_some() || !is_function)
                {
                    this.edit_record(object, name, value, span);
                } else {
                    this.unknown("a write that a setter or a fixed property may stop", span);
                }
            })
        });
    }

    /// Whether an object or one of its prototypes leaves an assignment to `name` to do the plain thing.
    fn lets_through(&self, holder: Term, name: &Text, is_target: bool) -> bool {
        let is_plain_property = || {
            let contents = self.contents(holder);
            self.terms.kind(contents).kinds == kinds::RECORD
                && !self.may_be_accessor(self.terms.apply(Op::Field(name.clone()), &[contents]))
        };
        match self.object(holder) {
            // What is no object refuses the write itself, and null ends a chain.
            None => true,
            Some((id, _)) if self.frozen.contains(&id) => is_target,
            Some((_, Object::Closure { function, .. })) => {
                let is_fixed = is_among(name, &OF_FUNCTIONS)
                    || (self.program[function].is_class && is_among(name, &["prototype"]));
                !is_fixed && is_plain_property()
            }
            Some((_, Object::Builtin(Builtin::Prototype(class)))) => !is_target && intrinsics::is_error(class),
            Some((_, found)) => found.has_properties() && is_plain_property(),
        }
    }

    /// Handles each name that a key may be, if they are all constant and ordinary.
    pub(super) fn with_name(&mut self, key: Term, span: Span, handle: &dyn Fn(&mut Self, &Text)) -> Term {
        self.each_arm(key, span, &|this, key| {
            let key = this.string(key, span);
            match this.terms.as_text(key) {
                Some(name) if !is_reserved(&name) => handle(this, &name),
                _ => _ = this.unknown("a write under a computed key", span),
            }
            Term::UNDEFINED
        })
    }

    fn set_element(&mut self, object: Term, key: Term, value: Option<Term>, span: Span) {
        let terms = self.terms;
        let kept = value.filter(|_| key == terms.string("length")).and_then(|length| terms.as_number(length));
        let kept = kept.filter(|length| *length >= 0.0 && length.fract() == 0.0).and_then(|length| {
            let items = if length == 0.0 { Vec::new() } else { self.elements(object)? };
            Some(terms.apply(Op::Array, items.get(..length as usize)?))
        });
        if let Some(kept) = kept {
            return self.change(object, span, &|_, _| kept);
        }
        let Some(value) = value.filter(|_| terms.kind(key).kinds == kinds::NUMBER) else {
            self.unknown("this write to an array", span);
            return;
        };
        self.change(object, span, &|this, array| {
            let append = |this: &mut Self| {
                this.require(terms.identical(key, terms.length(array)), "a hole in an array", span);
                terms.apply(Op::Push, &[array, value])
            };
            this.either(terms.is_index(array, key), |this| this.stored(array, key, value), append)
        });
    }

    fn stored(&self, array: Term, index: Term, value: Term) -> Term {
        let node = self.terms.node(array);
        if node.op != Op::Array || (node.args.len() > LONGEST_SPELT_OUT && self.terms.as_number(index).is_none()) {
            return self.terms.apply(Op::Store, &[array, index, value]);
        }
        let element = |(at, old): (u32, &Term)| {
            self.terms.choose(self.terms.identical(index, self.terms.number(at.into())), value, *old)
        };
        self.terms.apply(Op::Array, &(0..).zip(&node.args).map(element).collect::<Vec<_>>())
    }

    /// Sets or removes an own property, whatever the prototypes say.
    pub(super) fn edit_record(&mut self, object: Term, name: &Text, value: Option<Term>, span: Span) {
        let terms = self.terms;
        self.change(object, span, &|this, contents| {
            this.each_arm(contents, span, &|this, record| {
                let node = terms.node(record);
                let Op::Record(names) = &node.op else { return this.unknown("a write to this object", span) };
                let mut fields: Vec<(Text, Term)> = names.iter().cloned().zip(node.args.iter().copied()).collect();
                match (fields.iter().position(|(found, _)| found == name), value) {
                    (Some(at), Some(value)) => fields[at].1 = value,
                    (Some(at), None) => _ = fields.remove(at),
                    (None, value) => fields.extend(value.map(|value| (name.clone(), value))),
                }
                let (names, values): (Vec<Text>, Vec<Term>) = fields.into_iter().unzip();
                terms.apply(Op::Record(names.into()), &values)
            })
        });
    }
}
