//! A write, as the program loads, to what a computed key may have found among the built-in prototypes.

use super::interpreter::Interpreter;
use super::log::*;
use super::lookups::may_spell;
use super::state::Key;
use super::value::{Value, kinds, provenance};
use super::{Module, Obstacle, globals};
use crate::builtins::{self, Gives};
use crate::frontend::ir::{LINKS, PROTO, Span};

impl Interpreter<'_> {
    /// Whether a read that runs as the program loads may give a prototype.
    pub fn may_be_prototype(&self, object: &Value, key: &Value, found: &Value) -> bool {
        let inherits_nothing = |it| self.state.get(it, &Key::Name(PROTO.into())).is_some_and(|it| it.is(kinds::NULL));
        self.phase == Origin::Module
            && object.provenance & provenance::UNSEEN == 0
            && (object.kinds & !kinds::NULLISH != 0 || !object.objects().all(inherits_nothing))
            && match self.name_of(key) {
                Some(name) => (name == PROTO || name == "constructor") && found.may_be(kinds::FOREIGN),
                None => !key.is(kinds::NUMBER) && LINKS.iter().any(|link| may_spell(key, link)),
            }
    }

    /// Until the program has read from the host it has no input, so no assumption keeps a key from being `__proto__`.
    pub fn note_inherited_write(&mut self, target: &Value, span: Span) {
        let is_input = |event: &Event| match &event.what {
            EventKind::Effect(_, path) => builtins::lookup(path).is_none_or(|row| row.gives != Gives::Undefined),
            _ => false,
        };
        if self.phase == Origin::Module
            && target.provenance & provenance::INHERITED != 0
            && self.inherited_write.is_none()
            && !self.log.events.iter().any(is_input)
        {
            self.inherited_write = Some(span);
        }
    }

    /// `Array.prototype` is an array, so its own methods write to it.
    pub fn note_inherited_method(&mut self, receiver: &Value, key: &Value, span: Span) {
        if receiver.provenance & provenance::INHERITED != 0
            && self.name_of(key).is_none_or(|name| builtins::writes_to_array(&name))
        {
            self.note_inherited_write(receiver, span);
        }
    }
}

impl Module<'_> {
    /// A replay knows most of the keys that the walk can only suspect.
    pub(super) fn patch_by_key(&self) -> Option<Obstacle> {
        let (suspected, replay) = (self.loaded.inherited_write?, self.replay_start());
        let found = replay.inherited_write.or((replay.fuel == 0).then_some(suspected));
        replay.tampering.clone().or(found.map(globals::keyed_patch))
    }
}
