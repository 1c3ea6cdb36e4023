//! An object that starts empty and is written to under computed keys. It holds its entries as a `Map` does, so that a
//! proof can compare the two. Its keys are all numbers or all strings, since `1` and `"1"` are one property.

use super::*;
use crate::analysis::symbolic::term::Column;

const DEEPEST_CHOICE: u8 = 8;

impl SymbolicExecutor<'_> {
    /// Whether contents are a table on some path.
    pub(super) fn table_in(&self, contents: Term) -> Option<Op> {
        let (mut pending, mut seen) = (vec![contents], FxHashSet::default());
        while let Some(node) = pending.pop().map(|term| self.terms.node(term)) {
            match node.op {
                Op::Table { .. } => return Some(node.op.clone()),
                Op::Choose if node.kind.kinds == kinds::RECORD => {
                    pending.extend(node.args[1..].iter().filter(|arm| seen.insert(**arm)))
                }
                _ => {}
            }
        }
        None
    }

    /// Whether this use of a key is one of a table. A write under a computed key makes an empty object one.
    pub(super) fn uses_table(&self, object: Term, key: Term, is_write: bool) -> bool {
        let Some((_, Object::Data)) = self.object(object).filter(|_| !self.is_stepping) else { return false };
        let contents = self.contents(object);
        self.table_in(contents).is_some()
            || (is_write && contents == self.record(&[]) && self.is_computed(key, DEEPEST_CHOICE))
    }

    /// Whether a key is more than a choice of names.
    fn is_computed(&self, key: Term, depth: u8) -> bool {
        let node = self.terms.node(key);
        match node.op {
            Op::Choose if node.kind.kinds != kinds::NUMBER => {
                depth > 0 && node.args[1..].iter().any(|arm| self.is_computed(*arm, depth - 1))
            }
            _ => node.constant.is_none(),
        }
    }

    /// Hands `handle` the entries and each value that the key may be, if that is of the table's kind.
    fn with_entries(
        &mut self,
        object: Term,
        key: Term,
        span: Span,
        handle: &dyn Fn(&mut Self, Op, Term, Term) -> Term,
    ) -> Term {
        const OBSTACLE: &str = "a key of this type";
        let (terms, prototype) = (self.terms, self.prototype_of(object));
        self.each_arm(key, span, &|this, key| {
            let kinds = terms.kind(key).kinds;
            let op = Op::Table { is_numeric: kinds == kinds::NUMBER };
            match (kinds, prototype) {
                (kinds::NUMBER, None | Some(Term::NULL)) | (kinds::STRING, Some(Term::NULL)) => {}
                (kinds::STRING, None) => {
                    let is_inherited =
                        terms.any(properties::INHERITED.map(|name| terms.identical(key, terms.string(name))));
                    this.require(terms.not(is_inherited), "a key that every object inherits", span);
                }
                _ => return this.unknown(OBSTACLE, span),
            }
            this.each_arm(
                this.contents(object),
                span,
                &|this, contents| match this.parts(contents, &op, 1).as_deref() {
                    Some(&[entries]) => handle(this, op.clone(), entries, key),
                    _ => this.unknown(OBSTACLE, span),
                },
            )
        })
    }

    pub(super) fn read_table(&mut self, object: Term, key: Term, span: Span) -> Term {
        // No write to such a name is followed.
        let name = self.terms.as_text(key).filter(|name| properties::is_among(name, &properties::INHERITED));
        if let Some(name) = name.filter(|_| self.prototype_of(object).is_none()) {
            return self.inherited(object, &name, span);
        }
        self.with_entries(object, key, span, &|this, _, entries, key| this.value_under(entries, key, span))
    }

    pub(super) fn table_has(&mut self, object: Term, key: Term, span: Span) -> Term {
        self.with_entries(object, key, span, &|this, _, entries, key| this.has_key((entries, true), key, span))
    }

    /// With no `value`, the key is deleted.
    pub(super) fn write_table(&mut self, object: Term, key: Term, value: Option<Term>, span: Span) {
        self.with_entries(object, key, span, &|this, op, entries, key| {
            let entries = match value {
                Some(value) => this.with_key((entries, true), key, value, span),
                None => this.without_key((entries, true), key, span),
            };
            this.change(object, span, &|this, _| this.terms.apply(op.clone(), &[entries]));
            Term::UNDEFINED
        });
    }

    /// `Object.keys`, `values` or `entries`.
    pub(super) fn list_table(&mut self, member: M, object: Term, span: Span) -> Term {
        let terms = self.terms;
        let column = match member {
            M::Keys => Column::Keys,
            M::Values => Column::Values,
            _ => Column::Both,
        };
        let Some(entries) =
            self.table_in(self.contents(object)).and_then(|op| self.parts(self.contents(object), &op, 1))
        else {
            return self.unknown("the keys of this value", span);
        };
        let listed = terms.apply(Op::Listed(column), &[self.on_data(Op::InPropertyOrder, &entries, span)]);
        self.add_object(Object::Data, Some(listed))
    }
}
