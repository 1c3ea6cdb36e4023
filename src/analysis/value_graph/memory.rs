//! Properties. A read gives what the last read or write of that place did, until something may have changed it.

use super::builder::{Builder, SCOPE, THIS, hash};
use super::*;
use crate::frontend::ir::{Kind, Property};

/// Past this, the oldest reads are forgotten.
const MOST_CELLS: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub object: Value,
    pub key: Value,
    pub value: Value,
    pub is_stored: bool,
}

impl Builder<'_, '_> {
    pub fn read(&mut self, at: ExprId, object: Value, key: Value) -> Value {
        let value = self.load(object, key);
        self.log(at, Action::Read { object, key, value });
        value
    }

    pub fn recall(&self, object: Value, key: Value) -> Option<Value> {
        self.state.as_ref()?.memory.iter().find(|cell| (cell.object, cell.key) == (object, key)).map(|cell| cell.value)
    }

    pub fn remember(&mut self, cell: Cell) {
        let Some(state) = &mut self.state else { return };
        if state.memory.len() >= MOST_CELLS {
            self.graph.is_cut_short.set(true);
            state.memory.remove(state.memory.iter().position(|it| !it.is_stored).unwrap_or(0));
        }
        state.memory.push(cell);
    }

    pub fn load(&mut self, object: Value, key: Value) -> Value {
        if self.graph.text(key).is_some_and(|name| self.uses.is_computed(name)) {
            return self.unread(object, key);
        }
        self.recall(object, key).unwrap_or_else(|| {
            let value = self.initial(object, key, 4).unwrap_or_else(|| self.unread(object, key));
            self.remember(Cell { object, key, value, is_stored: false });
            value
        })
    }

    fn unread(&mut self, object: Value, key: Value) -> Value {
        self.distinct(Node::Load { object, key }, Some(hash(("load", self.graph.shape(object), self.graph.shape(key)))))
    }

    /// What an object was made with under a key, unless that is a constant, which it may well have lost.
    fn initial(&mut self, object: Value, key: Value, depth: usize) -> Option<Value> {
        let (name, depth) = (self.graph.text(key)?.clone(), depth.checked_sub(1)?);
        if self.touched.contains(&(object, Some(key))) || self.touched.contains(&(object, None)) {
            return None;
        }
        let found = match self.graph[object].clone() {
            Node::This => {
                let method = self.stack.iter().find_map(|it| self.uses.sibling(*it, &name))?;
                self.value(Node::Function(method))
            }
            Node::Shared(site, holder) => {
                let Kind::Object(properties) = &self.program[site].kind else { return None };
                let is_it = |key: ExprId| self.program.key_name(key) == Some(&name);
                let value = properties.iter().rev().find_map(|it| match *it {
                    Property::Value(key, value) if is_it(key) => Some(value),
                    _ => None,
                })?;
                self.outer_value(value, holder, depth)?
            }
            Node::Function(class) if self.program[class].is_class => {
                self.outer_value(self.program.static_field(class, &name)?, None, depth)?
            }
            Node::Made { parts, .. } => self.among(&parts, key, depth)?,
            _ => {
                let (test, arms) = self.graph.arms(object)?;
                let [then, otherwise] = arms.map(|arm| self.recall(arm, key).or_else(|| self.initial(arm, key, depth)));
                then.or(otherwise)?;
                let [then, otherwise] =
                    [(then, arms[0]), (otherwise, arms[1])].map(|it| it.0.unwrap_or_else(|| self.unread(it.1, key)));
                self.choice(test, then, otherwise)
            }
        };
        Some(found).filter(|it| !matches!(self.graph[*it], Node::Constant(_)))
    }

    fn among(&mut self, parts: &[Part], key: Value, depth: usize) -> Option<Value> {
        let last = parts.iter().rposition(|part| part.is_spread || part.key == Some(key))?;
        let Part { value, is_spread, .. } = parts[last];
        if let Some(sure) = if is_spread { self.initial(value, key, depth) } else { Some(value) } {
            return Some(sure);
        }
        if last == 0 {
            return Some(self.unread(value, key));
        }
        let earlier = self.among(&parts[..last], key, depth)?;
        let (has_it, own) = (self.unknown(), self.unread(value, key));
        Some(self.choice(has_it, own, earlier))
    }

    pub fn write(&mut self, at: ExprId, object: Value, key: Value, value: Value) {
        self.log(at, Action::Write { object, key, value });
        let is_named =
            |graph: &Graph, key: Value| matches!(graph[key], Node::Constant(Literal::String(_)) | Node::Variable(_));
        // An object from elsewhere may have setters, as those of the DOM do.
        let is_plain = self.graph.is_object(object) || object == SCOPE;
        self.forget(|graph, cell| {
            let is_apart = is_named(graph, key)
                && is_named(graph, cell.key)
                && (is_plain || cell.is_stored || graph.is_object(cell.value));
            cell.key == key || (graph.alike(cell.object, object) && !is_apart)
        });
        self.touched.insert((object, is_named(&self.graph, key).then_some(key)));
        self.remember(Cell { object, key, value, is_stored: true });
    }

    /// Code that is not walked has these values, and may change all that they lead to.
    pub fn expose(&mut self, values: &[Value]) {
        self.touched.extend(values.iter().filter(|it| **it != THIS).map(|it| (*it, None)));
        self.forget(|graph, cell| graph.path(cell.object).any(|step| values.iter().any(|it| graph.alike(*it, step))));
    }

    pub fn forget(&mut self, is_stale: impl Fn(&Graph, &Cell) -> bool) {
        self.state.iter_mut().for_each(|state| state.memory.retain(|cell| !is_stale(&self.graph, cell)));
    }

    pub fn joined_memory(&mut self, gate: Value, mut own: Vec<Cell>, other: &[Cell]) -> Vec<Cell> {
        own.retain_mut(|cell| {
            let theirs = other.iter().find(|it| (it.object, it.key) == (cell.object, cell.key));
            let theirs = theirs.filter(|it| it.value == cell.value || it.is_stored || cell.is_stored);
            theirs
                .map(|it| {
                    (cell.value, cell.is_stored) =
                        (self.choice(gate, cell.value, it.value), cell.is_stored || it.is_stored)
                })
                .is_some()
        });
        own
    }
}
