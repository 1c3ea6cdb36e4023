//! The heap. An object that the code makes is a reference to contents that may change. An input is a value, and may
//! not.

use super::*;
use crate::analysis::symbolic::term::Node as TermNode;
use crate::base::js_value::is_conversion_method;

/// Data that is nested deeper than this, or that holds itself, is not taken for plain.
const DEEPEST_DATA: u8 = 12;

#[derive(Clone)]
pub(super) enum Object {
    /// An array or a record, as its contents tell.
    Data,
    /// The record in a constructor's `prototype`, which does not list its members.
    Prototype,
    /// A `Set` or a `Map`, whose contents are an array of keys or of pairs.
    Keyed {
        is_map: bool,
    },
    Closure {
        function: FnId,
        frame: u32,
        iterations: Rc<[u32]>,
    },
    Regex {
        source: Atom,
        flags: Atom,
    },
    /// The array that a regex gives, with a record of its other properties.
    Match(Term),
    /// An iterator, whose contents are its position. `before` is what its `source` held when it was made.
    Cursor {
        source: Term,
        before: Term,
        items: Term,
    },
    /// A promise that is settled, with a value or with an error.
    Promise {
        is_rejected: Term,
        value: Term,
        error: Term,
    },
    Builtin(Builtin),
    /// An instance of this built-in class. It has more properties than its contents list.
    Error(Owner),
    /// A constant BigInt.
    Big(i128),
    /// Stands for a missing element, in a run on constants.
    Hole,
    /// `Array(n)`, whose contents are its length until it is filled.
    Holes,
    /// Stands in a record for a getter or a setter. `held` is an array of the two, and of what they may have replaced.
    Accessor {
        held: Term,
        is_followed: bool,
    },
    /// Stands in a variable that is in its temporal dead zone on some paths.
    Uninitialised,
    /// A value that cannot be reduced, which may still be passed around.
    Opaque(Obstacle),
}

impl Object {
    /// Why even its type and its truth are not known.
    pub fn obstacle(&self) -> Option<Obstacle> {
        let what = match self {
            Self::Opaque(obstacle) => return Some(obstacle.clone()),
            Self::Big(_) => "this use of a BigInt",
            Self::Holes | Self::Hole => "an array with holes",
            Self::Accessor { .. } => "a getter or setter",
            Self::Uninitialised => "a variable that may not be initialised",
            _ => return None,
        };
        Some(Obstacle::new(Cause::NotModelled, what))
    }

    /// Whether its contents hold its properties.
    pub fn has_properties(&self) -> bool {
        matches!(self, Self::Data | Self::Prototype | Self::Closure { .. } | Self::Error(_) | Self::Match(_))
    }
}

impl SymbolicExecutor<'_> {
    pub(super) fn add_object(&mut self, object: Object, contents: Option<Term>) -> Term {
        let id = self.objects.len() as u32;
        self.objects.push(object);
        if let Some(contents) = contents {
            self.set(Slot::Contents(id), contents);
        }
        self.terms.apply(Op::Ref(id), &[])
    }

    pub(super) fn opaque(&mut self, what: impl Into<String>) -> Term {
        self.add_object(Object::Opaque(Obstacle::new(Cause::NotModelled, what)), None)
    }

    pub(super) fn record(&self, fields: &[(&str, Term)]) -> Term {
        let (names, values): (Vec<Text>, Vec<Term>) = fields.iter().map(|(name, value)| (text(name), *value)).unzip();
        self.terms.apply(Op::Record(names.into()), &values)
    }

    pub(super) fn new_record(&mut self) -> Term {
        self.add_object(Object::Data, Some(self.record(&[])))
    }

    /// An object without a prototype.
    pub(super) fn bare_record(&mut self, contents: Term) -> Term {
        self.prototypes.insert(self.objects.len() as u32, Term::NULL);
        self.add_object(Object::Data, Some(contents))
    }

    pub(super) fn new_array(&mut self, items: &[Term]) -> Term {
        self.add_object(Object::Data, Some(self.terms.apply(Op::Array, items)))
    }

    pub(super) fn object(&self, value: Term) -> Option<(u32, Object)> {
        if let Op::Ref(id) = self.terms.node(value).op { Some((id, self.objects[id as usize].clone())) } else { None }
    }

    /// The parts of a value that may be objects.
    fn objects_in(&self, value: Term) -> Vec<Rc<TermNode>> {
        let may_be_object = |term: &Term| self.terms.kind(*term).may_be(kinds::OBJECT);
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending = Vec::from_iter(Some(value).filter(may_be_object));
        while let Some(node) = pending.pop().map(|term| self.terms.node(term)) {
            pending.extend(node.args.iter().filter(|arg| may_be_object(arg) && seen.insert(**arg)));
            found.push(node);
        }
        found
    }

    pub(super) fn refs_in(&self, value: Term) -> Vec<u32> {
        let id = |node: Rc<TermNode>| if let Op::Ref(id) = node.op { Some(id) } else { None };
        self.objects_in(value).into_iter().filter_map(id).collect()
    }

    /// What an object holds now. Any other value is its own contents.
    pub(super) fn contents(&self, value: Term) -> Term {
        let holder = self.object(value).filter(|(_, object)| object.has_properties());
        holder.and_then(|(id, _)| self.get(Slot::Contents(id))).unwrap_or(value)
    }

    /// Ends the paths on which a value is opaque. Such a value may be passed around, but not looked at.
    pub(super) fn require_seen(&mut self, value: Term, span: Span) {
        let obstacle = |this: &Self, value: Term| {
            let refs = if this.terms.kind(value).may_be(kinds::OTHER) { this.refs_in(value) } else { Vec::new() };
            refs.into_iter().find_map(|id| this.objects[id as usize].obstacle())
        };
        if obstacle(self, value).is_some() {
            self.each_arm(value, span, &|this, arm| obstacle(this, arm).map_or(arm, |it| this.give_up(it, span)));
        }
    }

    /// The value with every object replaced by its contents, unless it holds something that is not plain data.
    pub(super) fn snapshot(&self, value: Term) -> Option<Term> {
        self.snapshot_within(value, DEEPEST_DATA)
    }

    fn snapshot_within(&self, value: Term, depth: u8) -> Option<Term> {
        let mut replaced = FxHashMap::default();
        for node in self.objects_in(value) {
            match &node.op {
                Op::Record(names) if names.iter().any(|name| is_conversion_method(name)) => return None,
                &Op::Ref(id) => {
                    let contents = self.get(Slot::Contents(id)).filter(|_| self.is_plain(id))?;
                    let copy = self.snapshot_within(contents, depth.checked_sub(1)?)?;
                    replaced.insert(self.terms.apply(Op::Ref(id), &[]), copy);
                }
                _ => {}
            }
        }
        Some(if replaced.is_empty() { value } else { self.terms.substitute(value, &mut replaced) })
    }

    /// Whether an object is an array or a record with the usual prototype.
    pub(super) fn is_plain(&self, id: u32) -> bool {
        matches!(self.objects[id as usize], Object::Data) && !self.prototypes.contains_key(&id)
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

    /// The one way in for a conversion to a primitive. Only plain data converts without running code or throwing.
    pub(super) fn operand(&mut self, value: Term, span: Span) -> Term {
        let terms = self.terms;
        if !terms.kind(value).may_be(kinds::OBJECT) {
            return value;
        }
        self.require_seen(value, span);
        let unusual = if terms.has_other_sort() { kinds::OTHER | kinds::ARRAY } else { kinds::OTHER };
        self.each_arm(value, span, &|this, value| {
            const OBSTACLE: &str = "the conversion of this object";
            if let Some((_, Object::Promise { .. })) = this.object(value) {
                return terms.string("[object Promise]");
            }
            let Some(plain) = this.snapshot(value) else { return this.unknown(OBSTACLE, span) };
            if terms.kind(plain).may_be(unusual) {
                this.require(terms.apply(Op::IsConvertible, &[plain]), OBSTACLE, span);
            }
            plain
        })
    }

    pub(super) fn number(&mut self, value: Term, span: Span) -> Term {
        self.terms.apply(Op::ToNumber, &[self.operand(value, span)])
    }

    pub(super) fn string(&mut self, value: Term, span: Span) -> Term {
        self.terms.apply(Op::ToText, &[self.operand(value, span)])
    }

    /// Replaces the contents of an object that may change.
    pub(super) fn change(&mut self, object: Term, span: Span, change: &dyn Fn(&mut Self, Term) -> Term) {
        match self.object(object) {
            Some((id, found)) if found.has_properties() && !self.sealed.contains(&id) && !self.frozen.contains(&id) => {
                let changed = change(self, self.contents(object));
                self.set(Slot::Contents(id), changed);
            }
            _ => _ = self.unknown("a write to this object", span),
        }
    }

    /// `left === right`.
    pub(super) fn identical(&mut self, left: Term, right: Term, span: Span) -> Term {
        let terms = self.terms;
        self.require_seen(left, span);
        self.require_seen(right, span);
        let are_objects = |left, right| [left, right].iter().all(|side| terms.kind(*side).may_be(kinds::OBJECT));
        if !are_objects(left, right) {
            return terms.identical(left, right);
        }
        self.each_arm(left, span, &|this, left| {
            this.each_arm(right, span, &|this, right| match (this.object(left), this.object(right)) {
                _ if !are_objects(left, right) => terms.identical(left, right),
                (Some((_, Object::Builtin(first))), Some((_, Object::Builtin(second)))) if first == second => {
                    Term::TRUE
                }
                (Some((_, Object::Builtin(_))), Some((_, Object::Builtin(_)))) => {
                    this.unknown("whether two built-ins are the same one", span)
                }
                (Some((first, _)), Some((second, _))) if ![first, second].iter().any(|id| this.sealed.contains(id)) => {
                    Term(u32::from(first == second))
                }
                // Elements whose types are not known. A term cannot tell copies of a new object apart.
                (None, None)
                    if this.sealed.is_empty()
                        && [left, right].iter().any(|side| terms.kind(*side).kinds == kinds::DATA) =>
                {
                    terms.identical(left, right)
                }
                _ => this.unknown("whether two objects are the same one", span),
            })
        })
    }
}
