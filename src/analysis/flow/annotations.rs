//! What TypeScript annotations add to an untyped argument: that it may carry code, or be a list or a long string.

use super::inputs::DEEPEST_PART;
use super::interpreter::{Interpreter, UNBOUNDED};
use super::log::*;
use super::state::Key;
use super::value::{Value, provenance};
use crate::frontend::ir::{Outline, VarId, as_declared};

impl Interpreter<'_> {
    /// Gives a new argument, or a new part of one, its type.
    pub fn take_as(&mut self, value: &mut Value, outline: &Outline) {
        let Some(object) = value.only_object().filter(|it| self.is_untyped(*it)) else { return };
        self.add_outline(object, outline);
        for form in self.program.declared.types.forms(outline) {
            match form {
                Outline::List => self.note_use(value, Uses::LIST),
                // An element counts as one step.
                Outline::Text if !self.log[object].many => {
                    value.provenance |= provenance::PARSED;
                    // The number that a string spells is not within its length.
                    (value.measure, value.pools) = (None, vec![UNBOUNDED]);
                }
                _ => {}
            }
        }
    }

    /// An argument has come to a variable whose annotation may say more of it.
    pub fn notice_annotation(&mut self, var: VarId, value: &Value) {
        let Some(outline) = &self.program[var].outline else { return };
        for object in value.objects() {
            let info = &self.log[object];
            if self.is_untyped(object) && info.is_given && !info.annotated_by.contains(&var) {
                self.log.object_mut(object).annotated_by.push(var);
                if self.program.declared.types.holds_code(outline) {
                    self.revisions += 1;
                    self.add_outline(object, outline);
                }
            }
        }
    }

    fn add_outline(&mut self, object: ObjectId, outline: &Outline) {
        let types = &self.program.declared.types;
        let info = self.log.object_mut(object);
        // The deepest part stands for all that lies within it.
        let is_last = info.kind == ObjectKind::Untyped(DEEPEST_PART);
        info.carries_code |= if is_last { types.holds_code(outline) } else { types.carries_code(outline) };
        info.outline = Some(Outline::any(info.outline.take().into_iter().chain([outline.clone()])));
        let parts = self.defaults.iter().filter(|((holder, _), _)| *holder == object && !is_last);
        let parts: Vec<_> = parts.filter_map(|((_, key), part)| Some((key.clone(), part.objects().next()?))).collect();
        for (key, part) in parts.into_iter().filter(|(_, part)| *part != object) {
            self.add_outline(part, &self.outline_of_part(outline, &key));
        }
    }

    pub(super) fn outline_of_part(&self, outline: &Outline, key: &Key) -> Outline {
        let name = if let Key::Name(name) = key { Some(as_declared(name)) } else { None };
        self.program
            .declared
            .types
            .part(outline, name.map(|name| name.trim_start_matches(crate::frontend::ir::PRIVATE)))
    }

    /// Whether its annotation makes the elements of an untyped list strings or lists.
    pub fn may_have_long_elements(&self, value: &Value) -> bool {
        let types = &self.program.declared.types;
        let outlines = value.objects().filter_map(|object| self.log[object].outline.as_ref());
        let mut forms = outlines
            .filter(|it| types.forms(it).contains(&Outline::List))
            .flat_map(|it| types.forms(&types.part(it, None)));
        forms.any(|form| matches!(form, Outline::Text | Outline::List))
    }

    /// Whether its annotation lets an untyped value have a method or an accessor by any name.
    pub fn may_carry_code(&self, value: &Value) -> bool {
        value.objects().any(|object| self.log[object].carries_code)
    }

    /// The same for the value or any part of it.
    pub fn may_hold_code(&self, value: &Value) -> bool {
        let mut outlines = value.objects().filter_map(|object| self.log[object].outline.as_ref());
        outlines.any(|outline| self.program.declared.types.holds_code(outline))
    }
}
