//! Makes the walker's objects, and tells their kind and what they lead to.

use indexmap::IndexSet;

use super::interpreter::Interpreter;
use super::log::*;
use super::state::{Key, State};
use super::value::Value;
use crate::builtins::Shape;
use crate::frontend::ir::{Atom, Span};
use crate::solver::linear::Lin;

impl Interpreter<'_> {
    pub fn add_object(&mut self, kind: ObjectKind, origin: Origin, span: Option<Span>) -> ObjectId {
        let (region, context, name) = (self.region, self.context, Atom::default());
        let object = Object {
            kind,
            origin,
            span,
            region,
            context,
            name,
            many: false,
            shrunk: false,
            locked: false,
            class: None,
            has_windows: false,
            view: None,
            is_lazy: false,
            is_inexact: false,
            may_stray: false,
            has_non_indexes: false,
            is_given: false,
            outline: None,
            annotated_by: Vec::new(),
            carries_code: false,
            listed: None,
            supply: None,
            constructor: None,
            aliases_parameters: false,
            converted_at: None,
            is_passed_over: false,
            uses: Uses::empty(),
            resized: false,
            appended: false,
            filled: false,
            frozen: false,
            revisited: false,
            sparse: false,
            repeated: false,
            escaped: false,
            is_altered: false,
            given_length: None,
            tree: None,
        };
        self.log.objects.push(object);
        ObjectId(self.log.objects.len() as u32 - 1)
    }

    /// `part` tells apart the objects that one construct creates.
    pub fn allocate(&mut self, kind: ObjectKind, span: Span, part: u64) -> ObjectId {
        let site = (span, self.context, part);
        let object = match self.sites.get(&site) {
            Some(_) if self.is_unrolling() => self.add_object(kind, self.phase, Some(span)),
            Some(object) if self.log[*object].kind == kind => *object,
            Some(_) => return self.allocate(kind, span, part.wrapping_add(1 << 40)),
            None => self.add_object(kind, self.phase, Some(span)),
        };
        self.sites.insert(site, object);
        let info = self.log.object_mut(object);
        (info.region, info.origin) = (self.region, self.phase);
        if self.state.has(object) {
            // An earlier one is still alive, as after a recursive call or a second use of one callback.
            self.make_many(object);
            self.made_again.insert(object);
            for (key, value) in self.state.cells(object).to_vec().into_iter().filter(|it| matches!(it.0, Key::Name(_)))
            {
                self.state.set(object, key, Value { may_be_unset: true, ..Value::clone(&value).or_unset() });
            }
        } else {
            self.made_again.remove(&object);
            self.state.forget_in_tasks(object);
        }
        self.state.cells_mut(object);
        object
    }

    pub fn make_many(&mut self, object: ObjectId) {
        self.learn(object, |info| &mut info.many);
    }

    /// A new container of this length.
    pub fn create(&mut self, shape: Shape, length: Lin, span: Span, part: u64) -> Value {
        let object = self.allocate(ObjectKind::Data(shape), span, part);
        self.record(span, EventKind::Creates { object, length: length.clone() });
        let length = Value::length(length);
        self.initialise(object, Key::Length, length.clone(), span);
        let mut made = Value::object(object);
        made.refs[0].is_newest = true;
        let made = self.as_new(made);
        match shape {
            Shape::Array | Shape::Typed => Value { measure: length.measure, range: length.range, ..made },
            _ => made,
        }
    }

    /// Sets a flag of an object, which calls for another round of the fixpoints around if it is news.
    pub fn learn(&mut self, object: ObjectId, flag: fn(&mut Object) -> &mut bool) {
        self.revisions += u32::from(!std::mem::replace(flag(self.log.object_mut(object)), true));
    }

    pub fn is_untyped(&self, object: ObjectId) -> bool {
        matches!(self.log[object].kind, ObjectKind::Untyped(_))
    }

    pub fn shape(&self, object: ObjectId) -> Option<Shape> {
        if let ObjectKind::Data(shape) = self.log[object].kind { Some(shape) } else { None }
    }

    pub fn is_list(&self, object: ObjectId) -> bool {
        matches!(self.shape(object), Some(Shape::Array | Shape::Typed))
    }

    pub fn is_callable(&self, object: ObjectId) -> bool {
        matches!(
            self.log[object].kind,
            ObjectKind::Closure { .. }
                | ObjectKind::Bound
                | ObjectKind::Builtin(_)
                | ObjectKind::Settler { .. }
                | ObjectKind::Supplied
        )
    }

    /// Every object that can be reached from these, through cells and the scopes of closures.
    pub fn reachable(&self, state: &State, roots: impl IntoIterator<Item = ObjectId>) -> IndexSet<ObjectId> {
        let mut found: IndexSet<ObjectId> = roots.into_iter().collect();
        let mut at = 0;
        while let Some(&object) = found.get_index(at) {
            for (_, value) in state.cells(object) {
                found.extend(value.held());
            }
            if let ObjectKind::Closure { scope: outer, .. } | ObjectKind::Frame { parent: outer, .. } =
                self.log[object].kind
            {
                found.extend(outer);
            }
            at += 1;
        }
        found
    }
}
