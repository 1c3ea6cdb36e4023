//! A call on one input. Every test is then constant, so loops and recursion are followed step by step, and objects
//! keep their identity. That reaches much that no formula for all inputs does.

use super::*;
use crate::base::js_value::property_rank;
use crate::builtins::{self, Evaluated};

impl SymbolicExecutor<'_> {
    /// A copy for one run on constants, which may evaluate this many expressions.
    fn stepping(&self, fuel: u32) -> Self {
        Self { is_stepping: true, fuel, ..self.clone() }
    }

    /// The same as [`Self::call`]. The function may change its arguments.
    pub fn call_on(&self, access: &Access, driver: Option<VarId>, args: &[Data], fuel: u32, span: Span) -> Reduction {
        let mut this = self.stepping(fuel);
        let args: Vec<Term> = args.iter().map(|arg| this.allocate(arg)).collect();
        this.run(access, driver, &args, span)
    }

    /// The same as [`Self::expression`]. The arguments stay values, since a result may share objects with an input.
    pub fn expression_on(&self, function: VarId, args: &[Data], fuel: u32, span: Span) -> Reduction {
        let args: Vec<Term> = args.iter().map(|arg| self.terms.constant(arg)).collect();
        Self { is_in_spec: true, ..self.stepping(fuel) }.run(&Access::var(function), None, &args, span)
    }

    /// Plain data as new objects.
    pub(super) fn allocate(&mut self, data: &Data) -> Term {
        match data {
            Data::Array(items) => {
                let items: Vec<Term> = items.iter().map(|item| self.allocate(item)).collect();
                self.new_array(&items)
            }
            Data::Record(fields) => {
                let values: Vec<Term> = fields.iter().map(|(_, value)| self.allocate(value)).collect();
                let names = fields.iter().map(|(name, _)| name.clone()).collect();
                self.add_object(Object::Data, Some(self.terms.apply(Op::Record(names), &values)))
            }
            primitive => self.terms.constant(primitive),
        }
    }

    /// A built-in that depends on its operands alone, where they are constant.
    pub(super) fn on_constants(&mut self, builtin: Builtin, receiver: Term, args: &[Term], span: Span) -> Option<Term> {
        let data = |value: &Term| self.terms.data(self.snapshot(*value)?);
        let receiver = if matches!(builtin, Builtin::Method(..)) { data(&receiver)? } else { Data::Undefined };
        let args: Vec<Data> = args.iter().map(data).collect::<Option<_>>()?;
        if args.iter().any(|arg| arg.is_object() && (self.has_lost_key_order || has_index_key(arg))) {
            return None;
        }
        Some(match builtins::evaluate(builtin, &receiver, &args)? {
            Evaluated::Returns(value) => self.allocate(&value),
            Evaluated::Throws(class) => self.throw(class, span),
        })
    }
}

/// Such a key is listed before the others, wherever the record has it.
fn has_index_key(data: &Data) -> bool {
    match data {
        Data::Array(items) => items.iter().any(has_index_key),
        Data::Record(fields) => {
            fields.iter().any(|(name, value)| property_rank(name) < u32::MAX || has_index_key(value))
        }
        _ => false,
    }
}
