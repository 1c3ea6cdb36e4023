//! Values of a recursive domain, with about a given number of nodes.

use super::draw::Generator;
use crate::spec::{Domain, Limits, Value};

/// Engines read a literal by recursion, so none is nested more deeply than this.
const DEEPEST: usize = 600;

impl Generator<'_> {
    /// A tree that `is_thin` is as deep as it can be: one child of each node has all the rest, on each side in turn.
    pub(super) fn tree(&mut self, id: u32, body: &Domain, nodes: usize, is_thin: bool) -> Value {
        let forms = [body.leaves(id).unwrap_or(Domain::only(Value::Undefined)), branching(body, id, is_thin)];
        let size = self.mood.size;
        self.mood.size = size.min(2);
        let tree = self.subtree(id, &forms, nodes, 0, is_thin);
        self.mood.size = size;
        tree
    }

    fn subtree(&mut self, id: u32, forms: &[Domain; 2], nodes: usize, depth: usize, is_thin: bool) -> Value {
        self.is_cut_short |= nodes > 1 && depth == DEEPEST;
        let mut node = self.value(&forms[usize::from(nodes > 1 && depth < DEEPEST)]);
        let mut slots = Vec::new();
        find_slots(&mut node, &slot(id), &mut slots);
        let (mut left, count) = (nodes.saturating_sub(1), slots.len());
        for (at, slot) in slots.into_iter().enumerate() {
            let share = if is_thin { left * usize::from(at == depth % count) } else { left.div_ceil(count - at) };
            (*slot, left) = (self.subtree(id, forms, share, depth + 1, is_thin), left - share);
        }
        node
    }
}

/// What stands for a child until it is drawn.
pub(super) fn slot(id: u32) -> Value {
    Value::Code(format!("#{id}"))
}

fn find_slots<'v>(value: &'v mut Value, slot: &Value, found: &mut Vec<&'v mut Value>) {
    if value == slot {
        return found.push(value);
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| find_slots(item, slot, found)),
        Value::Object(fields) => fields.iter_mut().for_each(|(_, field)| find_slots(field, slot, found)),
        Value::Built(_, inner) | Value::Function(Some(inner)) => find_slots(inner, slot, found),
        _ => {}
    }
}

/// Those of the domain's values that have children.
fn branching(domain: &Domain, id: u32, is_thin: bool) -> Domain {
    let recurs = |part: &Domain| part.holds(&|it| *it == Domain::Again(id));
    match domain.with_parts(&|part| branching(part, id, is_thin)) {
        _ if !recurs(domain) => domain.clone(),
        Domain::AnyOf(options) => Domain::AnyOf(options.into_iter().filter(recurs).collect()),
        Domain::Array { item, sorted, unique, .. } => {
            Domain::Array { item, length: Limits::between(1.0, if is_thin { 1.0 } else { 3.0 }), sorted, unique }
        }
        // Its results are drawn as text, in which no child can be put.
        Domain::Function(_) if let Some(leaves) = domain.leaves(id) => leaves,
        other => other,
    }
}
