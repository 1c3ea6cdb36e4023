//! The spec's own code, linked into the candidate's program and reduced beside it.

use rustc_hash::FxHashMap;

use crate::analysis::Access;
use crate::analysis::symbolic::term::{Term, Terms};
use crate::analysis::symbolic::{Reduction, SymbolicExecutor, SymbolicSummary};
use crate::base::js_value::Data;
use crate::frontend::ir::{Linker, Node, Program, Span, UnitId, VarId};
use crate::rules::Case;
use crate::spec::{Check, Domain, Expected, Spec};

/// The variables that hold the spec's code.
#[derive(Default)]
pub struct Linked {
    /// Functions of `result`, `expected`, `item` and the parameters.
    expressions: FxHashMap<String, VarId>,
    values: FxHashMap<String, VarId>,
    /// A function of the parameters alone.
    pub requires: Option<VarId>,
    pub driver: Option<VarId>,
    pub reference: Option<Access>,
    /// The units that the spec's code needs, in order.
    pub units: Vec<UnitId>,
    prelude_units: usize,
    /// How many units come before the candidate's, those of other specs included.
    spec_units: usize,
}

impl Linked {
    /// The code of each case's spec, linked after the prelude. If there are several, none imports a file.
    pub fn each<'c>(linker: &mut Linker, cases: impl Iterator<Item = &'c Case<'c>>) -> Vec<Self> {
        let prelude_units = linker.program.load_order.len();
        let link = |case| {
            let start = linker.program.load_order.len();
            let linked = Self::new(linker, case);
            let order = &linker.program.load_order;
            Self { units: [&order[..prelude_units], &order[start..]].concat(), prelude_units, ..linked }
        };
        let all: Vec<Self> = cases.map(link).collect();
        all.into_iter().map(|linked| Self { spec_units: linker.program.load_order.len(), ..linked }).collect()
    }

    fn new(linker: &mut Linker, case: &Case) -> Self {
        let (spec, mut linked) = (case.spec, Self::default());
        let names: Vec<&str> = spec.params.iter().flatten().map(|param| &*param.name).collect();
        let names = names.join(", ");
        let (mut expressions, mut values): (Vec<&String>, Vec<&String>) = Default::default();
        spec.params.iter().chain(&spec.param_types).flatten().for_each(|param| listed(&param.domain, &mut values));
        for check in spec.constraints.iter().flat_map(|constraint| &constraint.checks) {
            match check {
                Check::ResultRange { low, high } => expressions.extend(low.iter().chain(high)),
                Check::ResultOneOf(listed) | Check::ResultNever(listed) => values.extend(listed),
                Check::ResultType(domain) => listed(domain, &mut values),
                Check::FirstIndex { condition, .. }
                | Check::Ensures(condition)
                | Check::MatchesReference(Some(condition)) => expressions.push(condition),
                Check::Otherwise(value) => values.push(value),
                Check::Guards(guards) => {
                    expressions.extend(guards.iter().map(|guard| &guard.when));
                    values.extend(guards.iter().filter_map(|guard| {
                        if let Expected::Returns(value) = &guard.outcome { Some(value) } else { None }
                    }));
                }
                _ => {}
            }
        }
        let mut function = |params: String, body: &str| {
            // The model of `equal` takes -0 for 0.
            (!spec.signed_zero || !body.contains("equal")).then_some(())?;
            linker.add_value(&format!(
                "((equal) => function ({params}) {{ return ({body}\n); }})(require('node:util').isDeepStrictEqual)"
            ))
        };
        for text in expressions {
            linked
                .expressions
                .extend(function(format!("result, expected, item, {names}"), text).map(|var| (text.clone(), var)));
        }
        linked.requires = spec.requires.as_ref().and_then(|text| function(names.clone(), text));
        for text in values {
            if !linked.values.contains_key(text) {
                linked.values.extend(linker.add_value(text).map(|var| (text.clone(), var)));
            }
        }
        if spec.constraints.iter().flat_map(|constraint| &constraint.checks).any(Check::is_behavioural) {
            let mut link =
                |(source, entry)| linker.add_source(source).and_then(|unit| Access::of(&linker.program, unit, entry));
            linked.driver =
                case.driver.and_then(&mut link).filter(|driver| driver.fields.is_empty()).map(|driver| driver.var);
            linked.reference = case.reference.and_then(link);
        }
        linked
    }

    /// Whether an expression of the spec uses the reference's result.
    pub fn reads_expected(&self, program: &Program, text: &str) -> bool {
        let value = self.expressions.get(text).and_then(|var| program.definition(*var));
        value.is_some_and(|value| {
            program.mentioned(Node::Expr(value)).iter().any(|var| program[*var].name == "expected")
        })
    }

    /// The units to load for a call of the candidate, which is linked after the spec's code.
    pub fn candidate_units(&self, program: &Program) -> Vec<UnitId> {
        let shared = if self.driver.is_some() { self.units.len() } else { self.prelude_units };
        [&self.units[..shared], &program.load_order[self.spec_units..]].concat()
    }
}

fn listed<'s>(domain: &'s Domain, values: &mut Vec<&'s String>) {
    match domain {
        Domain::OneOf(options) => values.extend(options),
        other => other.parts().into_iter().for_each(|part| listed(part, values)),
    }
}

/// The spec's code, loaded.
pub struct Oracle<'a> {
    pub spec: &'a Spec,
    pub linked: &'a Linked,
    reducer: SymbolicExecutor<'a>,
    literals: FxHashMap<&'a str, Data>,
    /// Stands for every place in the spec's own code.
    span: Span,
}

impl<'a> Oracle<'a> {
    pub fn new(spec: &'a Spec, linked: &'a Linked, program: &'a Program, terms: &'a Terms, span: Span) -> Self {
        let reducer = SymbolicExecutor::load(program, &linked.units, terms, None);
        let literals = linked.values.iter().filter_map(|(text, var)| Some((&**text, reducer.data(*var)?))).collect();
        Self { spec, linked, reducer, literals, span }
    }

    /// `None` for a value that is not plain data, or that [`Self::is_signed`].
    pub fn literal(&self, text: &str) -> Option<Data> {
        self.literals.get(text).filter(|_| !self.is_signed(text)).cloned()
    }

    /// Whether a value holds a -0 that the spec tells from 0, which terms do not.
    pub fn is_signed(&self, text: &str) -> bool {
        self.spec.signed_zero && self.literals.get(text).is_some_and(Data::holds_negative_zero)
    }

    /// `given` is `result`, `expected` and `item`.
    pub fn expression(&self, text: &str, given: [Term; 3], args: &[Term]) -> Option<SymbolicSummary> {
        Some(self.reducer.expression(*self.linked.expressions.get(text)?, &[&given, args].concat(), self.span))
    }

    pub fn requires(&self, args: &[Term]) -> Option<SymbolicSummary> {
        Some(self.reducer.expression(self.linked.requires?, args, self.span))
    }

    pub fn reference(&self, args: &[Term], folds_recursion: bool) -> Option<SymbolicSummary> {
        let (access, mut reducer) = (self.linked.reference.as_ref()?, self.reducer.clone());
        reducer.folds_recursion = folds_recursion;
        Some(reducer.call(access, self.linked.driver, args, self.span).form)
    }

    /// `args` begin with `result`, `expected` and `item`.
    pub fn expression_on(&self, text: &str, args: &[Data], fuel: u32) -> Option<Reduction> {
        Some(self.reducer.expression_on(*self.linked.expressions.get(text)?, args, fuel, self.span))
    }

    pub fn requires_on(&self, args: &[Data], fuel: u32) -> Option<Reduction> {
        Some(self.reducer.expression_on(self.linked.requires?, args, fuel, self.span))
    }

    pub fn reference_on(&self, args: &[Data], fuel: u32) -> Option<Reduction> {
        Some(self.reducer.call_on(self.linked.reference.as_ref()?, self.linked.driver, args, fuel, self.span))
    }
}
