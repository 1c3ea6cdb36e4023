//! Works out `params` when a spec leaves them out: from the reference's signature, else from the examples.

use std::sync::Arc;

use swc_common::Spanned;
use swc_ecma_ast::TsKeywordTypeKind::{TsAnyKeyword, TsUnknownKeyword};
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use super::documented::Signature;
use super::{Domain, Example, Field, Limits, Param, Spec, Value};
use crate::base::source::Source;
use crate::frontend::parse::{self, Declarations, Entry};

/// The pattern of a string with at least one character.
pub const NON_EMPTY: &str = r"[\s\S]+";
/// How far named types are followed, which also ends a recursive one.
const MAX_TYPE_DEPTH: usize = 6;

type Given = (Arc<Source>, Entry);

/// A parameter, and the whole type of which its domain is the likely part.
pub type Derived = (Param, Domain);

impl Spec {
    /// Takes `params` from the driver if there is one, else from the reference, and from the examples.
    pub(super) fn derive_params(&mut self, reference: Option<&Given>, driver: Option<&Given>) {
        let tree =
            driver.or(reference).and_then(|(source, entry)| Some((parse::parse_unresolved(source).ok()?, entry)));
        let signature = tree.as_ref().and_then(|(tree, entry)| signature_in(tree, entry));
        // A driver's first parameter is its subject.
        let signature: Option<Signature> = signature.map(|all| all.into_iter().skip(driver.is_some().into()).collect());
        let is_typed = |(_, domain): &(String, Option<Domain>)| domain.as_ref().is_some_and(|it| !it.is_open());
        self.params_annotated = signature.as_ref().is_some_and(|all| all.iter().all(is_typed));
        self.takes_more = tree.is_some_and(|(tree, entry)| takes_more(&Declarations::of(&tree), entry));
        self.set_derived(params(signature, &self.examples));
    }

    pub(super) fn set_derived(&mut self, derived: Option<Vec<Derived>>) {
        let is_wider = |all: &&Vec<Derived>| all.iter().any(|(param, whole)| param.domain != *whole);
        let whole = |(param, whole): &Derived| Param { name: param.name.clone(), domain: whole.clone() };
        self.param_types = derived.as_ref().filter(is_wider).map(|all| all.iter().map(whole).collect());
        self.params = derived.map(|all| all.into_iter().map(|(param, _)| param).collect());
    }
}

/// An annotation means the whole type, so `number` takes in NaN and the infinities.
pub fn annotated(param: Param) -> Derived {
    let whole = widened(&param.domain, &Domain::Float);
    (param, whole)
}

/// The domain without its signs, ranges and lengths, and with `number` for each that is not whole.
fn widened(domain: &Domain, number: &Domain) -> Domain {
    let all = |domains: &[Domain]| domains.iter().map(|domain| widened(domain, number)).collect();
    match domain {
        Domain::Int(_) => Domain::Int(Limits::default()),
        Domain::Number(_) => number.clone(),
        Domain::String(_) => Domain::String(None),
        Domain::AnyOf(options) => Domain::AnyOf(all(options)),
        Domain::Tuple(parts) => Domain::Tuple(all(parts)),
        Domain::Object(fields) => Domain::Object(
            fields.iter().map(|it| Field { domain: widened(&it.domain, number), ..it.clone() }).collect(),
        ),
        Domain::Array { item, .. } => Domain::Array {
            item: Box::new(widened(item, number)),
            length: Limits::default(),
            sorted: false,
            unique: false,
        },
        other => other.clone(),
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
        if let Some(domain) = annotation.filter(|it| *it != Domain::Unread || examples.is_empty()) {
            return annotated(Param { name, domain });
        }
        let argument = |example: &Example| example.args.get(index).map_or(Value::Undefined, |js| Value::read(js));
        let domain = narrowest(&examples.iter().map(argument).collect::<Vec<_>>().iter().collect::<Vec<_>>());
        let whole = widened(&domain, &Domain::Number(Limits::default()));
        (Param { name, domain }, whole)
    };
    Some((0..count).map(param).collect())
}

/// The name of each parameter, and its domain if a type annotation gives one.
pub fn signature((source, entry): &Given) -> Option<Vec<(String, Option<Domain>)>> {
    signature_in(&parse::parse_unresolved(source).ok()?, entry)
}

pub fn signature_in(program: &Program, entry: &Entry) -> Option<Vec<(String, Option<Domain>)>> {
    signature_of(parse::function_of(program, entry)?.0, &NamedTypes::of(program))
}

pub(super) fn signature_of(function: parse::Function, types: &NamedTypes) -> Option<Vec<(String, Option<Domain>)>> {
    let params = function.params()?;
    let describe = |(index, param): (usize, &&Pat)| {
        let pattern = param.as_assign().map_or(*param, |with_default| &with_default.left);
        let (name, annotation, optional) = match pattern {
            Pat::Ident(name) => (Some(name.sym.to_string()), &name.type_ann, name.optional),
            Pat::Array(array) => (None, &array.type_ann, false),
            Pat::Object(object) => (None, &object.type_ann, false),
            _ => (None, &None, false),
        };
        let or_absent = |domain| Domain::AnyOf(vec![domain, Domain::OneOf(vec!["undefined".into()])]);
        let domain = match annotation.as_ref().map(|it| &*it.type_ann) {
            Some(TsType::TsKeywordType(TsKeywordType { kind: TsAnyKeyword | TsUnknownKeyword, .. })) => None,
            Some(written) => {
                Some(types.domain(written, 0).map_or(Domain::Unread, |it| if optional { or_absent(it) } else { it }))
            }
            // Its type is that of its default value.
            None => param.is_assign().then_some(Domain::Unread),
        };
        (name.unwrap_or_else(|| format!("arg{index}")), domain)
    };
    Some(params.iter().take_while(|param| !param.is_rest()).enumerate().map(describe).collect())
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

#[derive(Default)]
pub(super) struct NamedTypes(Vec<(String, TsType)>);

impl Visit for NamedTypes {
    fn visit_ts_type_alias_decl(&mut self, alias: &TsTypeAliasDecl) {
        self.0.push((alias.id.sym.to_string(), (*alias.type_ann).clone()));
    }

    fn visit_ts_interface_decl(&mut self, interface: &TsInterfaceDecl) {
        if interface.extends.is_empty() {
            let literal = TsTypeLit { span: interface.span, members: interface.body.body.clone() };
            self.0.push((interface.id.sym.to_string(), literal.into()));
        }
    }
}

impl NamedTypes {
    pub(super) fn of(program: &Program) -> Self {
        let mut types = Self::default();
        program.visit_with(&mut types);
        types
    }

    fn domain(&self, annotation: &TsType, depth: usize) -> Option<Domain> {
        let inner = |annotation: &TsType| self.domain(annotation, depth);
        let array =
            |item| Domain::Array { item: Box::new(item), length: Limits::default(), sorted: false, unique: false };
        let only = |value: Value| Domain::OneOf(vec![value.to_string()]);
        Some(match annotation {
            TsType::TsKeywordType(keyword) => match keyword.kind {
                TsKeywordTypeKind::TsNumberKeyword => Domain::Number(Limits::default()),
                TsKeywordTypeKind::TsStringKeyword => Domain::String(None),
                TsKeywordTypeKind::TsBooleanKeyword => Domain::Boolean,
                TsKeywordTypeKind::TsBigIntKeyword => Domain::BigInt,
                TsKeywordTypeKind::TsNullKeyword => only(Value::Null),
                TsKeywordTypeKind::TsUndefinedKeyword => only(Value::Undefined),
                _ => return None,
            },
            TsType::TsLitType(literal) => only(match &literal.lit {
                TsLit::Number(number) => Value::Number(number.value),
                TsLit::Str(text) => Value::String(text.value.as_str()?.to_owned()),
                TsLit::Bool(value) => Value::Bool(value.value),
                _ => return None,
            }),
            TsType::TsArrayType(list) => array(inner(&list.elem_type)?),
            TsType::TsTupleType(tuple) => {
                Domain::Tuple(tuple.elem_types.iter().map(|it| inner(&it.ty)).collect::<Option<_>>()?)
            }
            TsType::TsParenthesizedType(TsParenthesizedType { type_ann, .. })
            | TsType::TsTypeOperator(TsTypeOperator { op: TsTypeOperatorOp::ReadOnly, type_ann, .. }) => {
                inner(type_ann)?
            }
            TsType::TsUnionOrIntersectionType(TsUnionOrIntersectionType::TsUnionType(union)) => {
                Domain::AnyOf(union.types.iter().map(|option| inner(option)).collect::<Option<_>>()?)
            }
            TsType::TsTypeLit(object) => {
                let field = |member: &TsTypeElement| {
                    let property = member.as_ts_property_signature()?;
                    let domain = inner(&property.type_ann.as_ref()?.type_ann)?;
                    Some(Field { name: property.key.as_ident()?.sym.to_string(), optional: property.optional, domain })
                };
                Domain::Object(object.members.iter().map(field).collect::<Option<_>>()?)
            }
            TsType::TsTypeRef(named) => {
                let argument = named.type_params.as_ref().and_then(|arguments| arguments.params.first());
                match named.type_name.as_ident()?.sym.as_str() {
                    "Array" | "ReadonlyArray" => array(inner(argument?)?),
                    "Readonly" => inner(argument?)?,
                    name if depth < MAX_TYPE_DEPTH => {
                        self.domain(&self.0.iter().find(|it| it.0 == name)?.1, depth + 1)?
                    }
                    _ => return None,
                }
            }
            _ => return None,
        })
    }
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
