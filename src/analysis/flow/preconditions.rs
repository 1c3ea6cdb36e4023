//! What a precondition says of every element of a list, as `links.every(([a, b]) => a < count)` does.

use super::interpreter::Interpreter;
use super::lineage::{Lineage, Place, Read};
use super::log::*;
use super::state::Key;
use super::value::Value;
use crate::analysis::reasoner::Reasoner;
use crate::frontend::ir::{BinaryOp, ExprId, FnId, Kind, Program, Span, Stmt};
use crate::solver::linear::{Lin, Symbol};

/// The calls of `every` that are true whenever a function's result is.
fn sure_calls(program: &Program, function: FnId, found: &mut Vec<Span>) {
    fn within(program: &Program, test: ExprId, found: &mut Vec<Span>) {
        if let Kind::Binary(BinaryOp::LogicalAnd, left, right) = program[test].kind {
            [left, right].into_iter().for_each(|side| within(program, side, found));
        } else if let Some((_, "every", [callback])) = program.as_method_call(test)
            && let Some(callback) = program.as_function(callback.value)
        {
            found.push(program[test].span);
            sure_calls(program, callback, found);
        }
    }
    if let [start @ .., Stmt::Return(result, _)] = &program[function].body[..]
        && start.iter().all(|statement| matches!(statement, Stmt::Expr(_)))
        && !program[function].is_async
        && !program[function].is_generator
    {
        within(program, *result, found);
    }
}

impl Interpreter<'_> {
    /// Readies the walk for a call of a precondition.
    pub fn expect_precondition(&mut self, requires: &Value) {
        if let Some(&ObjectKind::Closure { function, .. }) = requires.sure_object().map(|it| &self.log[it].kind) {
            sure_calls(self.program, function, &mut self.preconditions);
        }
    }

    /// The callback of an `every` has just accepted an element. What it read from `first` on stands for all its like.
    pub fn note_accepted(&mut self, call: Span, first: usize) {
        if !self.preconditions.iter().any(|sure| sure.unit == call.unit && sure.range.end == call.range.end) {
            return;
        }
        for number in (first..self.log.symbols.len()).map(|symbol| symbol as Symbol) {
            self.limit_rows(number);
            let Some(read) = self.log.read_of(number).filter(|_| !self.log[number].is_identity) else { continue };
            if let ([object], true) = (&read.objects[..], self.stands_for_all(read, self.region)) {
                let cell = (*object, if let Place::Field(key) = &read.place { Some(key.clone()) } else { None });
                self.log.accepted.push(Accepted { cell, number, facts: self.state.facts.clone() });
            }
        }
    }

    /// If every row is within some size, so is the longest.
    fn limit_rows(&mut self, length: Symbol) {
        let Some(Lineage::Length(row, objects)) = self.log.lineages.get(&length) else { return };
        let ([rows], Some(read)) = (&objects[..], self.log.read_of(*row)) else { return };
        let Some(longest) = self.log[*rows].given_length.clone().filter(|_| self.stands_for_all(read, self.region))
        else {
            return;
        };
        // There may be no rows, and the longest is then as short as its domain allows.
        let least = self.state.get(*rows, &Key::Length).and_then(|it| Lin::exact(it.range.low)).unwrap_or_default();
        let reasoner = Reasoner::new(&self.log);
        let (context, own) = (reasoner.at(&self.state.facts), Lin::symbol(length));
        let sizes = reasoner
            .relevant(&context, &[own.above(0)])
            .1
            .into_iter()
            .filter(|it| reasoner.is_size(*it))
            .map(Lin::symbol);
        let limits = sizes.filter(|size| reasoner.proves(&context, &own.at_most(size)));
        let facts = limits.map(|size| longest.at_most(size + &least)).collect();
        if longest.as_symbol().is_some_and(|it| reasoner.is_size(it)) {
            self.define(&longest, facts);
        }
    }

    /// Whether the way from an argument goes through a list for each loop from `region` outwards, and through no other.
    /// A loop over any other list may take no step, and then says nothing.
    fn stands_for_all(&self, read: &Read, region: RegionId) -> bool {
        let is_sure = |span: Span| self.preconditions.iter().any(|sure| sure.range.end == span.range.end);
        let outer = match &read.place {
            Place::Next(_) if read.at.region == region && self.log[region].span.is_some_and(is_sure) => {
                self.log[region].parent
            }
            Place::Field(_) if read.objects.iter().all(|it| !self.has_any_length(*it)) => region,
            _ => return false,
        };
        let is_given = |it: &ObjectId| matches!(self.log[*it].origin, Origin::Input(_)) && self.log[*it].tree.is_none();
        read.objects.iter().all(is_given)
            && match read.holder.and_then(|holder| self.log.lineages.get(&holder)) {
                Some(Lineage::New) => outer == RegionId::ROOT && read.objects.iter().all(|it| !self.log[*it].many),
                Some(Lineage::Read(holder)) => self.stands_for_all(holder, outer),
                _ => false,
            }
    }

    fn has_any_length(&self, object: ObjectId) -> bool {
        self.is_untyped(object) || (self.is_list(object) && self.state.get(object, &Key::Items).is_some())
    }
}
