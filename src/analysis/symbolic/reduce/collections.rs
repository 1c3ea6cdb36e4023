//! `Map`, `Set`, and the iterators over them and over arrays.
//!
//! A collection's contents are an array of its keys or of its pairs, in order of insertion.

use super::loops::BUILT_IN_LOOP;
use super::*;
use crate::analysis::symbolic::term::Column;

/// The contents of a collection, and whether they are pairs.
type Entries = (Term, bool);

impl SymbolicExecutor<'_> {
    pub(super) fn new_keyed(&mut self, is_map: bool, source: Term, span: Span) -> Term {
        let terms = self.terms;
        let keyed = self.add_object(Object::Keyed { is_map }, Some(terms.apply(Op::Array, &[])));
        let add = |this: &mut Self, item: Term| {
            if !is_map {
                return this.insert(keyed, item, item, span);
            }
            this.require(Term(u32::from(terms.kind(this.contents(item)).kinds == kinds::ARRAY)), "this entry", span);
            let [key, value] = [0.0, 1.0].map(|at| this.member(item, terms.number(at), span));
            this.insert(keyed, key, value, span);
        };
        self.when(terms.not(terms.is_nullish(source)), |this| {
            this.each_arm(source, span, &|this, source| {
                let items = this.iterable(source, span);
                match this.elements(items) {
                    Some(items) => items.into_iter().for_each(|item| add(this, item)),
                    None => this.each_element(items, false, BUILT_IN_LOOP, span, &mut |this, item, _| add(this, item)),
                }
                Term::UNDEFINED
            });
        });
        keyed
    }

    /// What a collection holds, and whether it is a `Map`.
    fn entries(&self, keyed: Term) -> Option<(u32, Term, bool)> {
        let (id, Object::Keyed { is_map }) = self.object(keyed)? else { return None };
        Some((id, self.get(Slot::Contents(id))?, is_map))
    }

    pub(super) fn keyed_method(&mut self, member: M, keyed: Term, args: &[Term], span: Span) -> Option<Term> {
        let (terms, (id, entries, is_map)) = (self.terms, self.entries(keyed)?);
        let [key, value] = [0, 1].map(|at| library::argument(args, at));
        Some(match member {
            M::Has => self.has_key((entries, is_map), key, span),
            M::Get if is_map => self.value_under(entries, key, span),
            M::Set | M::Add if is_map == (member == M::Set) => (self.insert(keyed, key, value, span), keyed).1,
            M::Delete => {
                let (had, rest) =
                    (self.has_key((entries, is_map), key, span), self.without_key((entries, is_map), key, span));
                self.shrink(id, rest);
                had
            }
            M::Clear => (self.shrink(id, terms.apply(Op::Array, &[])), Term::UNDEFINED).1,
            M::Keys | M::Values if !is_map => self.new_cursor(keyed, entries),
            M::Keys => self.new_cursor(keyed, terms.apply(Op::Listed(Column::Keys), &[entries])),
            M::Values => self.new_cursor(keyed, terms.apply(Op::Listed(Column::Values), &[entries])),
            M::Entries if is_map => self.new_cursor(keyed, terms.apply(Op::Listed(Column::Both), &[entries])),
            M::ForEach if args.len() == 1 => {
                let callback = key;
                self.require_callable(callback, span);
                self.each_item(keyed, BUILT_IN_LOOP, span, &mut |this, item, _| {
                    let [key, value] = if is_map { [0, 1].map(|at| terms.column(item, at)) } else { [item; 2] };
                    this.call_value(callback, Term::UNDEFINED, &[value, key, keyed], span);
                });
                Term::UNDEFINED
            }
            _ => return None,
        })
    }

    /// Iterators visit an entry again that is removed and put back, though the contents are as before. So a removal
    /// leaves none of them usable.
    fn shrink(&mut self, id: u32, rest: Term) {
        self.set(Slot::Contents(id), rest);
        for (cursor, object) in (0..).zip(self.objects.clone()) {
            if let Object::Cursor { source, .. } = object
                && self.origin(source) == Some(id)
                && self.get(Slot::Contents(cursor)).is_some()
            {
                self.set(Slot::Contents(cursor), Term::UNDEFINED);
            }
        }
    }

    fn insert(&mut self, keyed: Term, key: Term, value: Term, span: Span) {
        let Some((id, entries, is_map)) = self.entries(keyed) else { return };
        let entries = self.with_key((entries, is_map), key, value, span);
        self.set(Slot::Contents(id), entries);
    }

    pub(super) fn has_key(&mut self, entries: Entries, key: Term, span: Span) -> Term {
        self.look_up(entries, key, span, &|_, _, _| Term::TRUE, &|_, _| Term::FALSE)
    }

    pub(super) fn value_under(&mut self, pairs: Term, key: Term, span: Span) -> Term {
        let found = |this: &mut Self, pairs, at| this.terms.column(this.terms.apply(Op::Element, &[pairs, at]), 1);
        self.look_up((pairs, true), key, span, &found, &|_, _| Term::UNDEFINED)
    }

    pub(super) fn with_key(&mut self, (entries, is_map): Entries, key: Term, value: Term, span: Span) -> Term {
        let (terms, zero) = (self.terms, self.terms.number(0.0));
        // A key of -0 is stored as 0.
        let stored =
            if terms.kind(key).range.has(0.0) { terms.choose(terms.identical(key, zero), zero, key) } else { key };
        let replace =
            |_: &mut Self, entries, at| if is_map { terms.apply(Op::Rebind, &[entries, at, value]) } else { entries };
        let entry = if is_map { terms.apply(Op::Array, &[stored, value]) } else { stored };
        self.look_up((entries, is_map), key, span, &replace, &|_, entries| terms.apply(Op::Push, &[entries, entry]))
    }

    pub(super) fn without_key(&mut self, entries: Entries, key: Term, span: Span) -> Term {
        let remove = |this: &mut Self, entries, at| match this.terms.node(entries).op {
            Op::Array => this.terms.apply(Op::Without, &[entries, at]),
            _ => this.on_data(Op::Without, &[entries, at], span),
        };
        self.look_up(entries, key, span, &remove, &|_, entries| entries)
    }

    /// Hands `found` the entries and the position of the key, or else `missing` the entries.
    fn look_up(
        &mut self,
        (entries, is_map): Entries,
        key: Term,
        span: Span,
        found: &dyn Fn(&mut Self, Term, Term) -> Term,
        missing: &dyn Fn(&mut Self, Term) -> Term,
    ) -> Term {
        let terms = self.terms;
        self.require_seen(key, span);
        self.each_arm(entries, span, &|this, entries| {
            let node = terms.node(entries);
            if node.op != Op::Array {
                let is_primitive = |this: &mut Self, key: Term| match this.object(key) {
                    Some(_) => Term::FALSE,
                    None if !terms.kind(key).may_be(kinds::OBJECT) => Term::TRUE,
                    None => terms.any(
                        ["number", "string", "boolean"]
                            .map(|it| terms.is_type(key, it))
                            .into_iter()
                            .chain([terms.is_nullish(key)]),
                    ),
                };
                let is_primitive = this.each_arm(key, span, &is_primitive);
                this.require(is_primitive, "an object as a key", span);
                let at = terms.apply(Op::KeyAt { is_map }, &[entries, key]);
                let is_missing = terms.less(at, terms.number(0.0));
                return this.either(is_missing, |this| missing(this, entries), |this| found(this, entries, at));
            }
            let mut hits = Vec::new();
            let is_settled = |term: Term| terms.data(term).is_some_and(|it| !it.is_object() && it.is_truthy());
            let is_key_settled = is_settled(key);
            for (at, entry) in (0..).zip(&node.args) {
                let own = if is_map { terms.column(*entry, 0) } else { *entry };
                let is_it = match is_key_settled && is_settled(own) {
                    true => Term(u32::from(own == key)),
                    false => this.same_value_zero(key, own, span),
                };
                if is_it != Term::FALSE {
                    let others = this.split(is_it);
                    let value = if this.is_live() { found(this, entries, terms.number(f64::from(at))) } else { key };
                    hits.push((std::mem::replace(&mut this.path, others), value));
                }
                if !this.is_live() {
                    break;
                }
            }
            let otherwise = if this.is_live() { missing(this, entries) } else { Term::UNDEFINED };
            hits.into_iter().rfold(otherwise, |later, (path, value)| {
                let others = std::mem::replace(&mut this.path, path);
                this.merge(value, others, later)
            })
        })
    }

    /// An iterator over `items`, which holds for as long as `source` stays as it is.
    pub(super) fn new_cursor(&mut self, source: Term, items: Term) -> Term {
        let cursor = Object::Cursor { source, before: self.backing(source).unwrap_or(source), items };
        self.add_object(cursor, Some(self.terms.number(0.0)))
    }

    /// The collection that a value is, or that it iterates over.
    fn origin(&self, value: Term) -> Option<u32> {
        match self.object(value)? {
            (_, Object::Cursor { source, .. }) => self.origin(source),
            (id, _) => Some(id),
        }
    }

    /// Its present contents.
    fn backing(&self, value: Term) -> Option<Term> {
        self.get(Slot::Contents(self.origin(value)?))
    }

    /// The items of an iterator, and how many of them it has given.
    fn progress(&mut self, cursor: Term, span: Span) -> Option<(u32, Term, Term)> {
        let (id, Object::Cursor { source, before, items }) = self.object(cursor)? else { return None };
        self.require_seen(source, span);
        let is_unchanged = self.backing(source).is_none_or(|now| now == before);
        let position = self.get(Slot::Contents(id)).filter(|it| self.terms.kind(*it).kinds == kinds::NUMBER)?;
        is_unchanged.then_some((id, items, position))
    }

    /// `cursor.next()`.
    pub(super) fn next_item(&mut self, cursor: Term, span: Span) -> Term {
        let (terms, Some((id, items, position))) = (self.terms, self.progress(cursor, span)) else {
            return self.unknown("this use of an iterator", span);
        };
        let has_more = terms.less(position, terms.length(items));
        let value = terms.choose(has_more, terms.apply(Op::Element, &[items, position]), Term::UNDEFINED);
        self.set(Slot::Contents(id), terms.offset(position, 1.0));
        self.add_object(Object::Data, Some(self.record(&[("value", value), ("done", terms.not(has_more))])))
    }

    /// What a collection or an iterator yields. An iterator cannot be used again.
    pub(super) fn items_of(&mut self, value: Term, span: Span) -> Term {
        if let Some((_, entries, is_map)) = self.entries(value) {
            return if is_map { self.terms.apply(Op::Listed(Column::Both), &[entries]) } else { entries };
        }
        match self.progress(value, span).filter(|(.., position)| self.terms.as_number(*position) == Some(0.0)) {
            Some((id, items, _)) => (self.set(Slot::Contents(id), Term::UNDEFINED), items).1,
            None => self.unknown("this use of an iterator", span),
        }
    }

    /// Runs `body` with each item that a value yields, and its position.
    pub(super) fn each_item(
        &mut self,
        value: Term,
        label: Label,
        span: Span,
        body: &mut dyn FnMut(&mut Self, Term, Term),
    ) {
        let is_copied = matches!(self.object(value), Some((_, Object::Keyed { .. } | Object::Cursor { .. })));
        let (items, before) = (self.iterable(value, span), self.backing(value));
        self.each_element(items, false, label, span, &mut |this, item, index| {
            let cursor = is_copied.then(|| this.new_cursor(value, items));
            body(this, item, index);
            if cursor.is_some_and(|cursor| {
                this.is_live() && (this.backing(value) != before || this.progress(cursor, span).is_none())
            }) {
                this.unknown("a collection that changes during a loop over it", span);
            }
        });
    }
}
