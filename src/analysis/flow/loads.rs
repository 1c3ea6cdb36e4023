//! How long the elements of a container are, taken together. The words of a text are each as long as the text at
//! worst, but so are they all.

use super::expressions::Arguments;
use super::interpreter::Interpreter;
use super::lineage::Place;
use super::log::*;
use super::value::{Table, Value, kinds};
use crate::frontend::ir::Span;
use crate::solver::linear::Lin;

impl Interpreter<'_> {
    /// Notes that one element is stored.
    pub fn loads(&mut self, container: ObjectId, element: &Value, span: Span) {
        for found in element.refs.iter().filter(|found| !found.is_newest) {
            self.log.object_mut(found.object).repeated = true;
        }
        if element.may_be_unlimited_text() {
            let length = element.measure.clone().filter(|_| !element.is_untyped());
            self.record(span, EventKind::Loads(container, length.map_or(Load::Unknown, Load::Of)));
        }
    }

    /// Notes that any number of elements are stored, each of which is like `element`.
    pub fn loads_many(&mut self, container: ObjectId, element: &Value, span: Span) {
        element.objects().for_each(|object| self.log.object_mut(object).repeated = true);
        if element.may_be(kinds::STRING) && !element.range.is_finite() {
            self.record(span, EventKind::Loads(container, Load::Unknown));
        }
    }

    pub fn loads_all(&mut self, container: ObjectId, elements: &Arguments, span: Span) {
        elements.fixed.iter().for_each(|element| self.loads(container, element, span));
        match (&elements.more, elements.spread_from) {
            (Some(_), Some(source)) => self.record(span, EventKind::Loads(container, Load::From(source))),
            (Some((element, _)), None) => self.loads_many(container, element, span),
            (None, _) => {}
        }
    }

    /// Notes that `length` is the length of an element that has just been read.
    pub fn takes(&mut self, element: &Value, length: Option<&Lin>, span: Span) {
        if let Some(slot) = element.slot.as_ref().filter(|slot| slot.row.is_none())
            && let Table::Object(from) = slot.table
            && let Some(&[(length, 1)]) = length.map(Lin::terms)
            && matches!(self.log[length].source, Source::Drawn(_) | Source::LengthOf(_))
        {
            self.record(
                span,
                EventKind::Takes { length, index: slot.index.clone(), from, rows: element.objects().collect() },
            );
        }
    }

    /// What stands for all the elements of `source`, in a container that takes them at once.
    pub fn each_element(&mut self, source: &Value, span: Span) -> Value {
        let first = self.log.symbols.len();
        let elements = Value { identity: None, ..self.many_of(span, |this| this.elements(source, span)) };
        self.as_read(elements, source, Place::Each, first, span)
    }

    /// The element that a loop over `source` has reached.
    pub fn element_at(&mut self, source: &Value, position: &Value, span: Span) -> Value {
        let first = self.log.symbols.len();
        let element = Value { slot: self.slot(source, position), ..self.elements(source, span) };
        let place = position.measure.clone().map_or(Place::At(None), Place::Next);
        self.note_opening(source);
        let element = self.as_read(element, source, place, first, span);
        if element.is(kinds::STRING) {
            self.takes(&element, element.measure.as_ref(), span);
        }
        element
    }
}
