//! Objects. One that the code makes is a reference to contents that may change. An input is a value, and may not.

use super::*;
use crate::analysis::builtins;
use crate::analysis::data::{Text, text};
use crate::analysis::symbolic::kinds;
use crate::analysis::symbolic::sorts::Sort;
use crate::ir::PROTO;

pub const ACCESSOR: &str = "a getter or setter";

/// What every object inherits.
const INHERITED: [&str; 12] = [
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

impl Reducer<'_> {
    pub(super) fn add_object(&mut self, object: Object, contents: Option<Term>) -> Term {
        let id = self.objects.len() as u32;
        self.objects.push(object);
        if let Some(contents) = contents {
            self.set(Slot::Contents(id), contents);
        }
        self.terms.apply(Op::Ref(id), &[])
    }

    pub(super) fn new_record(&mut self) -> Term {
        self.add_object(Object::Data, Some(self.terms.apply(Op::Record(Rc::new([])), &[])))
    }

    pub(super) fn builtin(&mut self, name: &str) -> Term {
        let name = builtins::canonical(name);
        builtins::constant(&name)
            .map(|number| self.terms.number(number))
            .unwrap_or_else(|| self.add_object(Object::Builtin(name), None))
    }

    pub(super) fn object(&self, value: Term) -> Option<(u32, Object)> {
        if let Op::Ref(id) = self.terms.node(value).op { Some((id, self.objects[id as usize].clone())) } else { None }
    }

    pub(super) fn refs_in(&self, value: Term) -> Vec<u32> {
        if !self.terms.kind(value).may_be(kinds::OBJECT) {
            return Vec::new();
        }
        let (mut found, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![value]);
        while let Some(node) = pending.pop().map(|term| self.terms.node(term)) {
            found.extend(if let Op::Ref(id) = node.op { Some(id) } else { None });
            pending.extend(
                node.args.iter().filter(|arg| self.terms.kind(**arg).may_be(kinds::OBJECT) && seen.insert(**arg)),
            );
        }
        found
    }

    /// What an object holds now. Any other value is its own contents.
    pub(super) fn contents(&self, value: Term) -> Term {
        match self.object(value) {
            Some((id, Object::Data | Object::Closure { .. } | Object::Error)) => {
                self.get(Slot::Contents(id)).unwrap_or(value)
            }
            _ => value,
        }
    }

    /// The value with every object replaced by its contents, unless it holds something that is not plain data.
    pub(super) fn snapshot(&self, value: Term) -> Option<Term> {
        fn within(reducer: &Reducer, value: Term, depth: u8) -> Option<Term> {
            let mut replaced = FxHashMap::default();
            for id in reducer.refs_in(value) {
                let is_data = matches!(reducer.objects[id as usize], Object::Data) && depth < 12;
                let contents = reducer.get(Slot::Contents(id)).filter(|_| is_data)?;
                replaced.insert(reducer.terms.apply(Op::Ref(id), &[]), within(reducer, contents, depth + 1)?);
            }
            Some(if replaced.is_empty() { value } else { reducer.terms.substitute(value, &mut replaced) })
        }
        within(self, value, 0)
    }

    /// A snapshot that stays true, because the objects in it are sealed.
    pub(super) fn plain(&mut self, value: Term) -> Option<Term> {
        let (snapshot, mut pending) = (self.snapshot(value)?, self.refs_in(value));
        while let Some(id) = pending.pop() {
            self.sealed.insert(id);
            pending.extend(self.get(Slot::Contents(id)).map(|contents| self.refs_in(contents)).unwrap_or_default());
        }
        Some(snapshot)
    }

    pub(super) fn throw(&mut self, name: &str, span: Span) {
        let error = self.new_error(name);
        self.jump(Target::Throw, error, span);
    }

    pub(super) fn new_error(&mut self, name: &str) -> Term {
        self.add_object(
            Object::Error,
            Some(self.terms.apply(Op::Record(Rc::new([text("name")])), &[self.terms.string(name)])),
        )
    }

    /// The name by which a thrown value is compared, or something that is not plain data if that is not known.
    pub(super) fn error_name(&mut self, error: Term) -> Term {
        let node = self.terms.node(error);
        match (self.object(error), &node.args[..]) {
            (None, &[condition, then, otherwise]) if node.op == Op::Choose => {
                self.terms.choose(condition, self.error_name(then), self.error_name(otherwise))
            }
            (Some((_, Object::Error)), _) if self.own_field(error, &text(PROTO)).is_none() => {
                self.own_field(error, &text("name")).unwrap_or(error)
            }
            _ => self.builtin("Error"),
        }
    }

    pub(super) fn own_field(&self, object: Term, name: &Text) -> Option<Term> {
        let contents = self.terms.node(self.contents(object));
        let Op::Record(names) = &contents.op else { return None };
        Some(contents.args[names.iter().position(|found| found == name)?])
    }

    pub(super) fn member(&mut self, object: Term, key: Term, span: Span) -> Term {
        self.each_arm(object, span, &|this, object| this.each_arm(key, span, &|this, key| this.read(object, key, span)))
    }

    /// Throws where the object is null or undefined.
    pub(super) fn require_present(&mut self, object: Term, span: Span) {
        self.either(
            self.terms.is_nullish(object),
            |this| (this.throw("TypeError", span), Term::UNDEFINED).1,
            |_| Term::UNDEFINED,
        );
    }

    fn read(&mut self, object: Term, key: Term, span: Span) -> Term {
        let terms = self.terms;
        self.require_present(object, span);
        let name = terms.as_text(key).map(|name| String::from_utf16_lossy(&name));
        match (self.object(object), name.as_deref()) {
            _ if !self.is_live() => return Term::UNDEFINED,
            (Some((_, Object::Opaque(what))), _) => return self.unknown(what, span),
            (Some((_, Object::Builtin(owner))), Some(name))
                if builtins::constant(&format!("{owner}.{name}")).is_some()
                    || name == "prototype"
                    || builtins::lookup(&builtins::canonical(&format!("{owner}.{name}"))).is_some() =>
            {
                return self.builtin(&format!("{owner}.{name}"));
            }
            (Some((id, Object::Keyed { .. })), Some("size")) => {
                return terms.length(self.get(Slot::Contents(id)).unwrap_or(object));
            }
            (Some((_, Object::Data | Object::Closure { .. } | Object::Error)) | None, _) => {}
            _ => return self.unknown("this property", span),
        }
        let is_open = !matches!(self.object(object), Some((_, Object::Data)) | None);
        self.each_arm(self.contents(object), span, &|this, contents| match (
            terms.kind(contents).kinds & !kinds::NULLISH,
            name.as_deref(),
        ) {
            (kinds::ARRAY | kinds::STRING, Some("length")) => terms.length(contents),
            (kinds::ARRAY | kinds::STRING, None) if !terms.kind(key).may_be(!(kinds::NUMBER | kinds::UNDEFINED)) => {
                this.note_read(contents, Some(key), span);
                terms.choose(terms.is_index(contents, key), terms.apply(Op::Element, &[contents, key]), Term::UNDEFINED)
            }
            (kinds::RECORD, _) if !terms.kind(key).may_be(kinds::OBJECT) => {
                this.field(contents, terms.apply(Op::ToText, &[key]), is_open, span)
            }
            _ => this.unknown("this property", span),
        })
    }

    /// `is_open` is for functions and errors, which have properties that their contents do not list.
    fn field(&mut self, record: Term, key: Term, is_open: bool, span: Span) -> Term {
        let (terms, node) = (self.terms, self.terms.node(record));
        let Some(name) = terms.as_text(key) else {
            let Op::Record(names) = &node.op else { return self.unknown("a computed property", span) };
            let inherited = INHERITED.map(text);
            let known: Vec<Term> =
                names.iter().chain(&inherited).map(|name| terms.apply(Op::String(name.clone()), &[])).collect();
            if is_open || names.contains(&text(PROTO)) {
                return self.unknown("a computed property", span);
            }
            let chosen = known
                .into_iter()
                .rev()
                .fold(Term::UNDEFINED, |later, name| terms.choose(terms.identical(key, name), name, later));
            return self.each_arm(chosen, span, &|this, name| {
                if name == Term::UNDEFINED { name } else { this.field(record, name, false, span) }
            });
        };
        let is_own = terms.apply(Op::Has(name.clone()), &[record]);
        let is_inherited = INHERITED.iter().any(|inherited| text(inherited) == name);
        let value = match self.own_field(record, &text(PROTO)) {
            _ if is_own == Term::TRUE => terms.apply(Op::Field(name), &[record]),
            Some(prototype) if prototype != Term::NULL => return self.member(prototype, key, span),
            _ if name == text("constructor") => return self.unknown("`constructor`", span),
            // An inherited method is some function, which is enough to tell it from undefined.
            None if is_inherited && name != text(PROTO) && is_own == Term::FALSE => {
                self.builtin(&format!("Object#{}", String::from_utf16_lossy(&name)))
            }
            None if is_open || is_inherited => return self.unknown("this property", span),
            _ => terms.apply(Op::Field(name), &[record]),
        };
        match self.object(value) {
            Some((_, Object::Opaque(what))) if what == ACCESSOR => self.unknown(what, span),
            _ => value,
        }
    }

    /// `key in object`.
    pub(super) fn has(&mut self, object: Term, key: Term, span: Span) -> Term {
        let own = self.has_own(object, key, span);
        let key = self.terms.apply(Op::ToText, &[self.operand(key, span)]);
        if self.own_field(object, &text(PROTO)).is_some() {
            return self.unknown("`in` on an object with a prototype", span);
        }
        self.terms
            .any([own].into_iter().chain(INHERITED.map(|name| self.terms.identical(key, self.terms.string(name)))))
    }

    pub(super) fn has_own(&mut self, object: Term, key: Term, span: Span) -> Term {
        let (terms, key) = (self.terms, self.terms.apply(Op::ToText, &[self.operand(key, span)]));
        self.each_arm(object, span, &|this, object| {
            this.each_arm(this.contents(object), span, &|this, record| match this
                .names(record)
                .filter(|_| matches!(this.object(object), None | Some((_, Object::Data))))
            {
                Some(names) => terms.any(names.into_iter().map(|name| {
                    terms.all([
                        terms.identical(key, terms.apply(Op::String(name.clone()), &[])),
                        terms.apply(Op::Has(name), &[record]),
                    ])
                })),
                None => this.unknown("the keys of this value", span),
            })
        })
    }

    /// The names that a record may have, in the order in which JavaScript lists them.
    fn names(&self, record: Term) -> Option<Vec<Text>> {
        let mut names: Vec<Text> = match &self.terms.node(record).op {
            Op::Record(names) => names.iter().filter(|name| **name != text(PROTO)).cloned().collect(),
            Op::View(sort) => match &*self.terms.sort(*sort) {
                Sort::Record(fields) => fields.iter().map(|field| field.0.clone()).collect(),
                _ => return None,
            },
            _ => return None,
        };
        names.retain(|name| name.first() != Some(&(crate::ir::PRIVATE as u16)));
        let index = |name: &Text| {
            String::from_utf16_lossy(name).parse::<u32>().ok().filter(|index| text(&index.to_string()) == *name)
        };
        names.sort_by_key(|name| index(name).unwrap_or(u32::MAX));
        Some(names)
    }

    /// An array of an object's own names.
    pub(super) fn keys(&mut self, object: Term, span: Span) -> Term {
        let terms = self.terms;
        let is_plain = matches!(self.object(object), None | Some((_, Object::Data)))
            && self.own_field(object, &text(PROTO)).is_none();
        self.each_arm(self.contents(object), span, &|this, record| match this.names(record).filter(|_| is_plain) {
            Some(names) => names.into_iter().fold(terms.apply(Op::Array, &[]), |keys, name| {
                let with = terms.apply(Op::Push, &[keys, terms.apply(Op::String(name.clone()), &[])]);
                terms.choose(terms.apply(Op::Has(name), &[record]), with, keys)
            }),
            None => this.unknown("the keys of this value", span),
        })
    }

    pub(super) fn copy_fields(&mut self, target: Term, source: Term, span: Span) {
        let terms = self.terms;
        self.each_arm(source, span, &|this, source| {
            if !terms.kind(source).may_be(kinds::OBJECT | kinds::STRING) {
                return Term::UNDEFINED;
            }
            this.each_arm(this.contents(source), span, &|this, record| {
                let Some(names) =
                    this.names(record).filter(|_| matches!(this.object(source), None | Some((_, Object::Data))))
                else {
                    return this.unknown("the keys of this value", span);
                };
                for name in names {
                    let key = terms.apply(Op::String(name.clone()), &[]);
                    let copy = |this: &mut Self| {
                        let value = this.field(record, key, false, span);
                        this.set_member(target, key, Some(value), span);
                        Term::UNDEFINED
                    };
                    this.either(terms.apply(Op::Has(name), &[record]), copy, |_| Term::UNDEFINED);
                }
                Term::UNDEFINED
            })
        });
    }

    /// Replaces the contents of an object that may change.
    pub(super) fn change(&mut self, object: Term, span: Span, change: &dyn Fn(&mut Self, Term) -> Term) {
        match self.object(object) {
            Some((id, Object::Data | Object::Closure { .. } | Object::Error))
                if !self.sealed.contains(&id) && !self.frozen.contains(&id) =>
            {
                let changed = change(self, self.contents(object));
                self.set(Slot::Contents(id), changed);
            }
            _ => _ = self.unknown("a write to this object", span),
        }
    }

    /// Sets a property, or with no `value` deletes it.
    pub(super) fn set_member(&mut self, object: Term, key: Term, value: Option<Term>, span: Span) {
        let terms = self.terms;
        self.each_arm(object, span, &|this, object| {
            this.require_present(object, span);
            if terms.kind(this.contents(object)).kinds == kinds::ARRAY {
                let Some(value) = value.filter(|_| terms.kind(key).kinds == kinds::NUMBER) else {
                    return this.unknown("this write to an array", span);
                };
                this.change(object, span, &|this, array| {
                    let append = |this: &mut Self| {
                        this.either(
                            terms.identical(key, terms.length(array)),
                            |_| terms.apply(Op::Push, &[array, value]),
                            |this| this.unknown("a hole in an array", span),
                        )
                    };
                    this.either(terms.is_index(array, key), |this| this.stored(array, key, value), append)
                });
                return Term::UNDEFINED;
            }
            this.each_arm(key, span, &|this, key| {
                if terms.as_text(key).is_some_and(|name| name != text(PROTO) && this.inherits_accessor(object, &name)) {
                    return this.unknown(ACCESSOR, span);
                }
                match value {
                    Some(value) => this.define(object, key, value, span),
                    None => this.edit_record(object, key, None, span),
                }
                Term::UNDEFINED
            })
        });
    }

    fn inherits_accessor(&self, object: Term, name: &Text) -> bool {
        let chain = std::iter::successors(Some(object), |object| self.own_field(*object, &text(PROTO))).take(8);
        chain
            .filter_map(|holder| self.object(self.own_field(holder, name)?))
            .any(|(_, found)| matches!(found, Object::Opaque(what) if what == ACCESSOR))
    }

    fn stored(&self, array: Term, index: Term, value: Term) -> Term {
        let node = self.terms.node(array);
        if node.op != Op::Array || (node.args.len() > 8 && self.terms.as_number(index).is_none()) {
            return self.terms.apply(Op::Store, &[array, index, value]);
        }
        let element = |(at, old): (u32, &Term)| {
            self.terms.choose(self.terms.identical(index, self.terms.number(at.into())), value, *old)
        };
        self.terms.apply(Op::Array, &(0..).zip(&node.args).map(element).collect::<Vec<_>>())
    }

    pub(super) fn define(&mut self, object: Term, key: Term, value: Term, span: Span) {
        self.edit_record(object, key, Some(value), span);
    }

    fn edit_record(&mut self, object: Term, key: Term, value: Option<Term>, span: Span) {
        let terms = self.terms;
        let Some(name) = terms.data(key).filter(|key| !key.is_object()).map(|key| key.to_text()) else {
            self.unknown("a write under a computed key", span);
            return;
        };
        self.change(object, span, &|this, contents| {
            this.each_arm(contents, span, &|this, record| {
                let node = terms.node(record);
                let Op::Record(names) = &node.op else { return this.unknown("a write to this object", span) };
                let mut fields: Vec<(Text, Term)> = names.iter().cloned().zip(node.args.iter().copied()).collect();
                match (fields.iter().position(|(found, _)| *found == name), value) {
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
