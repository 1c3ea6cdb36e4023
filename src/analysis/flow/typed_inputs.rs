//! The arguments that only a type describes: collections, recursive structures, and objects that have more than it lists.

use std::rc::Rc;

use super::inputs::Input;
use super::interpreter::Interpreter;
use super::log::*;
use super::mutation::any_element;
use super::state::Key;
use super::value::{Value, kinds, provenance};
use crate::base::interval::Interval;
use crate::builtins::Shape;
use crate::frontend::ir::Atom;
use crate::spec::{Domain, Maker};

/// Stands for any constant, as the number of the properties that a type does not list and the length of their names.
const MOST_UNLISTED: f64 = 256.0;

impl Interpreter<'_> {
    pub(super) fn input_built(&mut self, maker: Maker, contents: &Domain, input: &Input) -> Value {
        let (size, cells) = match contents {
            Domain::Array { item, .. } => (self.input_length(contents, input), self.entry_cells(maker, item, input)),
            _ => (Value::number(0.0), Vec::new()),
        };
        let value = self.input_object(shape_of(maker), size, cells, input);
        for object in value.objects() {
            let info = self.log.object_mut(object);
            (info.is_inexact, info.class) = (true, class_of(maker));
        }
        value
    }

    fn entry_cells(&mut self, maker: Maker, item: &Domain, input: &Input) -> Vec<(Key, Value)> {
        let (keys, values) = (input.part(".keys()[]", true), input.part("[]", true));
        match (maker, item) {
            (Maker::Typed(class), _) => vec![(Key::Items, any_element(Some(class)).with_provenance(provenance::DATA))],
            (Maker::Map | Maker::Table, Domain::Tuple(pair)) => {
                vec![(Key::Keys, self.input(&pair[0], &keys)), (Key::Items, self.input(&pair[1], &values))]
            }
            _ => vec![(Key::Keys, self.input(item, &values))],
        }
    }

    /// The first node is told from the rest, which all lead to each other. The lengths within those have no names,
    /// since together they are no more than the size of the whole.
    pub(super) fn input_recursive(&mut self, id: u32, body: &Domain, input: &Input) -> Value {
        let (first, stand_in) = (self.log.objects.len(), self.add_object(ObjectKind::Text, input.origin, None));
        self.recursions.push((id, Value::object(stand_in)));
        let within = Input { many: true, is_nameless: true, ..input.clone() };
        let rest = self.input(body, &if input.many { within } else { within.part("…", true) });
        let root = if input.many { rest.clone() } else { self.input(body, input) };
        self.recursions.pop();
        for object in (first..self.log.objects.len()).map(|id| ObjectId(id as u32)) {
            for (key, cell) in
                self.state.cells(object).to_vec().into_iter().filter(|it| it.1.objects().any(|it| it == stand_in))
            {
                let mut others = Value::clone(&cell);
                others.refs.retain(|found| found.object != stand_in);
                self.state.remove(object, &key);
                self.initialise(object, key, others.join(&rest), input.span);
            }
        }
        // A tree within a tree is a part of that.
        if self.recursions.is_empty() && !input.is_nameless {
            self.plant_tree(first, &input.path);
        }
        root
    }

    /// A type lists what an object has at least. The rest are of any kind, and no size of the input.
    pub(super) fn open_record(&mut self, listed: Rc<[Atom]>, mut cells: Vec<(Key, Value)>, input: &Input) -> Value {
        let few = Interval::whole(0.0, MOST_UNLISTED);
        let (keys, count) = (Value { range: few, ..Value::of(kinds::STRING) }, self.measured(Value::number_in(few)));
        cells.extend([(Key::Keys, keys), (Key::Items, self.untyped_input(&input.part("[]", true)))]);
        let record = self.input_object(Shape::Record, count, cells, input);
        self.log.object_mut(record.refs[0].object).listed = Some(listed);
        record
    }

    /// Whether an open record has nothing under this name but what its type says. A name that another alternative of
    /// its union lists is taken to tell them apart.
    pub fn is_as_listed(&self, object: ObjectId, name: &Atom) -> bool {
        let info = &self.log[object];
        let lists_it = |it: &Object| it.listed.as_ref().is_some_and(|all| it.name == info.name && all.contains(name));
        info.listed.is_some()
            && !info.resized
            && (super::globals::is_of_every_object(name) || self.log.objects.iter().any(lists_it))
    }
}

pub fn shape_of(maker: Maker) -> Shape {
    match maker {
        Maker::Map => Shape::Map,
        Maker::Table => Shape::Record,
        Maker::Set => Shape::Set,
        Maker::Date => Shape::Date,
        Maker::Typed(_) => Shape::Typed,
    }
}

pub fn class_of(maker: Maker) -> Option<crate::builtins::Owner> {
    (!matches!(maker, Maker::Table | Maker::Date)).then(|| maker.class())
}
