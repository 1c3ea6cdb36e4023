//! Whether each object that one place makes is sure to be put in a container, and to stay there. Only then can a part of
//! the result be told from working memory.

use super::interpreter::Interpreter;
use super::log::*;
use super::state::{Key, PathCondition, State};
use super::value::{Value, kinds};
use crate::frontend::ir::Span;

/// How many objects may wait for their place at once.
const MOST_UNPLACED: usize = 24;

impl Interpreter<'_> {
    fn tracks_places(&self) -> bool {
        self.phase == Origin::Fresh && self.replay.is_none()
    }

    pub fn await_place(&mut self, object: ObjectId) {
        if self.tracks_places() && !self.state.unplaced.contains(&object) {
            self.state.unplaced.push(object);
            while self.state.unplaced.len() > MOST_UNPLACED {
                let oldest = self.state.unplaced.remove(0);
                self.log.object_mut(oldest).may_stray = true;
            }
        }
    }

    /// Notes a store into a cell that held `old`.
    pub fn place(&mut self, holder: ObjectId, key: &Key, old: Option<&Value>, value: &Value, certain: bool) {
        if !self.tracks_places() || matches!(self.log[holder].kind, ObjectKind::Frame { .. }) {
            return;
        }
        if let (Key::Name(_) | Key::Index(_), Some(old)) = (key, old) {
            self.replace(old, value);
        }
        let is_this_one = |object: &ObjectId| !self.log[*object].many || value.refs[0].is_newest;
        match value.sure_object().filter(is_this_one) {
            _ if !certain => {}
            Some(object) => self.state.unplaced.retain(|own| *own != object),
            None if value.kinds == kinds::STRING => self.state.unplaced.retain(|own| value.texts != [*own]),
            None => {}
        }
    }

    /// A store under a computed key may take the place of any element, unless the key is new.
    pub fn displace(&mut self, holder: ObjectId, key: &Value, value: &Value, span: Span) {
        let Some(old) = self.state.get(holder, &Key::Items).filter(|_| self.tracks_places()).cloned() else { return };
        if old.held().next().is_none() {
            return;
        }
        self.replace(&old, value);
        let path = self.path_to(&Value::object(holder), key, self.is_collection(holder));
        let is_miss = |known: &PathCondition| {
            let PathCondition::Test(symbol, outcome) = known else { return false };
            matches!(&self.log[*symbol].source, Source::Test(Test { probe: Some(probe), .. }, _)
                if probe.on_miss == Some(*outcome) && !probe.lookup.may_be_other
                    && probe.lookup.path.as_ref().zip(path.as_ref()).is_some_and(|(own, path)| self.log.is_same_form(own, path)))
        };
        if !self.state.facts.iter().any(is_miss) {
            let index = self.numeric(key);
            old.held().for_each(|object| self.record(span, EventKind::MayOverwrite { object, index: index.clone() }));
        }
    }

    /// Notes a string that two paths have built, where only one of them goes on with it. `shared` is unplaced on both.
    pub fn choose_text(&mut self, left: &Value, right: &Value, shared: &[ObjectId]) {
        for (kept, other) in [(left, right), (right, left)] {
            let is_of_past_loop =
                |info: &Object| info.may_stray && self.log.enclosing(self.region).all(|around| around != info.region);
            let is_built = |text: &ObjectId| shared.contains(text) || is_of_past_loop(&self.log[*text]);
            // A string that the other path builds may take this one in.
            let is_choice = !other.is_never() && other.texts.iter().all(is_built);
            let dropped = kept.texts.iter().filter(|text| is_choice && is_built(text) && !other.texts.contains(text));
            for text in dropped.collect::<Vec<_>>() {
                self.log.object_mut(*text).is_passed_over = true;
            }
        }
    }

    fn replace(&mut self, old: &Value, value: &Value) {
        for object in old.held().filter(|object| value.held().all(|own| own != *object)) {
            self.log.object_mut(object).is_passed_over = true;
        }
    }

    /// What a step has made and not placed by its end may never be.
    pub fn end_step(&mut self, region: RegionId, state: &State) {
        for &object in &state.unplaced {
            if self.log.enclosing(self.log[object].region).any(|around| around == region) {
                self.log.object_mut(object).may_stray = true;
            }
        }
    }
}
