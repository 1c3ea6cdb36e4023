//! Works out `params` when a spec leaves them out: from the reference's signature, else from the examples.

use std::sync::Arc;

use swc_common::Spanned;
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use super::signatures::{Signature, Signatures};
use super::types::Typed;
use super::{Domain, Example, Field, Limits, Param, Spec, Value};
use crate::base::source::{Loader, NoImports, Source};
use crate::frontend::parse::{self, Declarations, Entry};

/// The pattern of a string with at least one character.
pub const NON_EMPTY: &str = r"[\s\S]+";

type Given = (Arc<Source>, Entry);

pub type Derived = (String, Typed);

impl Spec {
    /// Takes `params` from the driver if there is one, else from the reference, and from the examples.
    pub(super) fn derive_params(&mut self, reference: Option<&Given>, driver: Option<&Given>, loader: &dyn Loader) {
        let given = driver.or(reference);
        let tree = given.and_then(|(source, entry)| Some((source, parse::parse_unresolved(source).ok()?, entry)));
        let signature =
            tree.as_ref().and_then(|(source, tree, entry)| Signatures::of(source, tree, loader).annotated(entry));
        // A driver's first parameter is its subject.
        let mut signature: Option<Signature> =
            signature.map(|all| all.into_iter().skip(driver.is_some().into()).collect());
        for (_, typed) in signature.iter_mut().flatten() {
            typed.take_if(|it| !it.is_complete() && !self.examples.is_empty());
        }
        self.note_types(signature.as_ref());
        self.takes_more = tree.is_some_and(|(_, tree, entry)| takes_more(&Declarations::of(&tree), entry));
        self.set_params(params(signature, &self.examples));
    }

    pub(super) fn take_signature(&mut self, signature: Signature) {
        self.note_types(Some(&signature));
        let typed = |(name, typed): (String, Option<Typed>)| (name, typed.unwrap_or(Domain::Any.into()));
        self.set_params(Some(signature.into_iter().map(typed).collect()));
    }

    fn note_types(&mut self, signature: Option<&Signature>) {
        let is_typed = |(_, typed): &(String, Option<Typed>)| typed.as_ref().is_some_and(|it| !it.likely.is_open());
        self.params_annotated = signature.is_some_and(|all| all.iter().all(is_typed));
        self.has_types = signature.is_some_and(|all| all.iter().any(is_typed));
    }

    pub(super) fn set_params(&mut self, params: Option<Vec<Derived>>) {
        let is_wider = |all: &&Vec<Derived>| all.iter().any(|(_, typed)| typed.likely != typed.whole);
        let whole = |(name, typed): &Derived| Param { name: name.clone(), domain: typed.whole.clone() };
        self.param_types = params.as_ref().filter(is_wider).map(|all| all.iter().map(whole).collect());
        self.params = params.map(|all| all.into_iter().map(|(name, it)| Param { name, domain: it.likely }).collect());
    }
}

/// The domain without its signs, ranges and lengths.
fn widened(domain: &Domain) -> Domain {
    match domain {
        Domain::Int(_) => Domain::Int(Limits::default()),
        Domain::Number(_) => Domain::Number(Limits::default()),
        Domain::String(_) => Domain::String(None),
        Domain::Array { item, .. } => Domain::list(widened(item)),
        other => other.with_parts(&widened),
    }
}

fn params(signature: Option<Signature>, examples: &[Example]) -> Option<Vec<Derived>> {
    if signature.is_none() && examples.is_empty() {
        return None;
    }
    let signature = signature.unwrap_or_default();
    let count = examples.iter().map(|example| example.args.len()).chain([signature.len()]).max().unwrap_or(0);
    let param = |index: usize| {
        let (name, annotation) = signature.get(index).cloned().unwrap_or_else(|| (format!("arg{index}"), None));
        let of_examples = || {
            let argument = |example: &Example| example.args.get(index).map_or(Value::Undefined, |js| Value::read(js));
            let likely = narrowest(&examples.iter().map(argument).collect::<Vec<_>>().iter().collect::<Vec<_>>());
            Typed { whole: widened(&likely), likely }
        };
        (name, annotation.unwrap_or_else(of_examples))
    };
    Some((0..count).map(param).collect())
}

pub fn signature((source, entry): &Given) -> Option<Signature> {
    Signatures::of(source, &parse::parse_unresolved(source).ok()?, &NoImports).annotated(entry)
}

/// Whether a function has a rest parameter, or reads `arguments`.
pub fn takes_more(declarations: &Declarations, entry: &Entry) -> bool {
    struct Search(bool);
    impl Visit for Search {
        fn visit_expr(&mut self, expr: &Expr) {
            self.0 |= expr.as_ident().is_some_and(|it| it.sym == "arguments");
            expr.visit_children_with(self);
        }
    }
    let Some((function, extent)) = declarations.function_of(entry) else { return false };
    let mut search = Search(function.params().iter().flatten().any(|param| param.is_rest()));
    let is_before = |span| parse::range_of(span).end <= extent.start;
    match declarations.program {
        Program::Module(Module { body, .. }) => {
            body[body.partition_point(|it| is_before(it.span()))].visit_with(&mut search)
        }
        Program::Script(Script { body, .. }) => {
            body[body.partition_point(|it| is_before(it.span()))].visit_with(&mut search)
        }
    }
    search.0
}

/// The narrowest domain that holds all the values, keeping integers integral, signs, and non-empty where all are.
pub fn narrowest(values: &[&Value]) -> Domain {
    let (mut numbers, mut strings, mut arrays, mut objects) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let (mut options, mut others) = (Vec::new(), Vec::new());
    for value in values {
        match value {
            Value::Number(number) => numbers.push(*number),
            Value::String(text) => strings.push(text),
            Value::Array(items) => arrays.push(items),
            Value::Object(fields) => objects.push(fields),
            Value::Bool(_) if !options.contains(&Domain::Boolean) => options.push(Domain::Boolean),
            Value::BigInt(_) if !options.contains(&Domain::BigInt) => options.push(Domain::BigInt),
            Value::Bool(_) | Value::BigInt(_) => {}
            other if !others.contains(&other.to_string()) => others.push(other.to_string()),
            _ => {}
        }
    }
    if !numbers.is_empty() {
        options.push(of_numbers(&numbers));
    }
    if !strings.is_empty() {
        options.push(Domain::String(strings.iter().all(|text| !text.is_empty()).then(|| NON_EMPTY.to_owned())));
    }
    if !arrays.is_empty() {
        options.push(of_arrays(&arrays));
    }
    if !objects.is_empty() {
        options.push(of_objects(&objects));
    }
    if !others.is_empty() {
        options.push(Domain::OneOf(others));
    }
    if options.len() > 1 { Domain::AnyOf(options) } else { options.pop().unwrap_or(Domain::Any) }
}

fn of_numbers(numbers: &[f64]) -> Domain {
    let all = |test: fn(f64) -> bool| numbers.iter().copied().all(test);
    if !all(f64::is_finite) {
        return Domain::Float;
    }
    let whole = all(|number| number.fract() == 0.0);
    let least = if whole { 1.0 } else { f64::MIN_POSITIVE };
    let low = if all(|number| number > 0.0) { Some(least) } else { all(|number| number >= 0.0).then_some(0.0) };
    let high = if all(|number| number < 0.0) {
        Some(-least)
    } else {
        (low.is_none() && all(|number| number <= 0.0)).then_some(0.0)
    };
    if whole { Domain::Int(Limits { low, high }) } else { Domain::Number(Limits { low, high }) }
}

fn of_arrays(arrays: &[&Vec<Value>]) -> Domain {
    // Rows such as `["put", 3]`, whose kinds differ by position and agree across rows, are tuples.
    let kinds = |items: &[Value]| items.iter().map(std::mem::discriminant).collect::<Vec<_>>();
    let first = kinds(arrays[0]);
    if arrays.len() > 1
        && first.iter().any(|kind| *kind != first[0])
        && arrays.iter().all(|items| kinds(items) == first)
    {
        let column = |index: usize| narrowest(&arrays.iter().map(|items| &items[index]).collect::<Vec<_>>());
        return Domain::Tuple((0..first.len()).map(column).collect());
    }
    let item = Box::new(narrowest(&arrays.iter().copied().flatten().collect::<Vec<_>>()));
    let length = Limits { low: arrays.iter().all(|items| !items.is_empty()).then_some(1.0), high: None };
    Domain::Array { item, length, sorted: false, unique: false }
}

fn of_objects(objects: &[&Vec<(String, Value)>]) -> Domain {
    let mut columns: indexmap::IndexMap<&str, Vec<&Value>> = indexmap::IndexMap::new();
    for (key, value) in objects.iter().copied().flatten() {
        columns.entry(key).or_default().push(value);
    }
    let field = |(name, values): (&&str, &Vec<&Value>)| Field {
        name: (*name).to_owned(),
        optional: values.len() < objects.len(),
        domain: narrowest(values),
    };
    Domain::Object(columns.iter().map(field).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::source::NoImports;

    fn derived(yaml: &str) -> Vec<Param> {
        crate::spec::read(&Source::new("spec.yaml", yaml), &NoImports, &[]).unwrap().params.unwrap()
    }

    #[test]
    fn examples_give_the_narrowest_domain() {
        let params = derived("examples: [{ args: [[3], -1.5, a], returns: 0 }, { args: [[0, 2], 2, ''], returns: 0 }]");
        let item = Box::new(Domain::Int(Limits { low: Some(0.0), high: None }));
        let length = Limits { low: Some(1.0), high: None };
        assert_eq!(params[0].domain, Domain::Array { item, length, sorted: false, unique: false });
        assert_eq!(params[1].domain, Domain::Number(Limits::default()));
        assert_eq!(params[2].domain, Domain::String(None));
    }

    #[test]
    fn annotations_come_before_examples() {
        let params = derived(
            "reference: 'type On = boolean; const f = (on: On, size) => 0'\nexamples: [{ args: [1, 2], returns: 0 }]",
        );
        assert_eq!((params[0].name.as_str(), &params[0].domain), ("on", &Domain::Boolean));
        assert_eq!(params[1].domain, Domain::Int(Limits { low: Some(1.0), high: None }));
    }
}
