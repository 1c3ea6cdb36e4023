//! The spec for one problem of a data set.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use swc_common::Spanned;
use swc_ecma_ast::{CallExpr, Expr, Id, VarDeclarator};
use swc_ecma_visit::{Visit, VisitWith};

use super::derive::NON_EMPTY;
use super::types::Typed;
use super::{Check, Code, CodeOrigin, Constraint, Domain, Example, Expected, Js, Param, Spec, Value, code};
use crate::base::error::Result;
use crate::base::source::{NoImports, Source};
use crate::frontend::parse::{self, range_of};

/// The id under which a problem's own solution is the reference.
const REFERENCE: &str = "reference";
/// How many variables an argument may pass through.
const MOST_HOPS: usize = 4;

impl Spec {
    /// `stub` declares the entry with its parameters. With `is_reference`, it is a solution that results have to match.
    /// `inputs` are lists of arguments that the problem has apart from its tests.
    pub fn adapt_to_problem(
        &mut self,
        entry: &str,
        stub: Option<Arc<Source>>,
        is_reference: bool,
        inputs: Vec<Vec<Js>>,
    ) -> Result<()> {
        if self.entry.is_empty() {
            self.entry = vec![globset::escape(entry)];
        }
        let as_code = |source: Arc<Source>| Code {
            origin: CodeOrigin::Inline,
            only: None,
            place: source.place(Default::default()),
            source: Some(source),
        };
        let stub = stub.map(|source| (as_code(source.clone()), source));
        let given = stub.as_ref().map(|(piece, source)| code::program(piece, source, &self.entry));
        let given = if is_reference { given.transpose()? } else { given.and_then(Result::ok) };
        if is_reference {
            self.reference = stub.map(|(piece, _)| piece);
            let checks = vec![Check::MatchesReference(None)];
            self.constraints.push(Constraint { id: REFERENCE.into(), required: true, checks, ..Constraint::default() });
        }
        if self.params.is_none() && !self.has_only_tests() {
            let row =
                |args| Example { id: None, args, outcome: Expected::ANY_THROW, constraints: Vec::new(), place: None };
            self.examples =
                self.test_programs().flat_map(|program| calls(program, entry)).chain(inputs).map(row).collect();
            self.derive_params(given.as_ref(), None, &NoImports);
            self.keep_to_alphabets();
            // They show what the inputs are like, and nothing of the outcomes.
            self.examples.clear();
        }
        Ok(())
    }

    /// A task on binary numerals or on brackets says nothing of other characters, and its solution may do anything there.
    fn keep_to_alphabets(&mut self) {
        let Some(params) = self.params.clone().filter(|_| !self.params_annotated) else { return };
        let wholes = self.param_types.clone().unwrap_or(params.clone());
        let typed = |(at, (param, whole)): (usize, (Param, Param))| {
            let mut seen = BTreeSet::new();
            self.examples
                .iter()
                .filter_map(|row| row.args.get(at))
                .for_each(|js| add_characters(&Value::read(js), &mut seen));
            (param.name, Typed { likely: within(&param.domain, &seen), whole: whole.domain })
        };
        self.set_params(Some(params.into_iter().zip(wholes).enumerate().map(typed).collect()));
    }
}

fn add_characters(value: &Value, seen: &mut BTreeSet<u16>) {
    match value {
        Value::String(text) => seen.extend(text.encode_utf16()),
        Value::Array(items) => items.iter().for_each(|item| add_characters(item, seen)),
        Value::Object(fields) => fields.iter().for_each(|(_, item)| add_characters(item, seen)),
        _ => {}
    }
}

fn within(domain: &Domain, alphabet: &BTreeSet<u16>) -> Domain {
    let class = || alphabet.iter().map(|unit| format!("\\u{unit:04x}")).collect::<String>();
    match domain {
        Domain::String(None) if !alphabet.is_empty() => Domain::String(Some(format!("[{}]*", class()))),
        Domain::String(Some(pattern)) if pattern == NON_EMPTY => Domain::String(Some(format!("[{}]+", class()))),
        other => other.with_parts(&|part| within(part, alphabet)),
    }
}

/// The arguments of each call of the entry in a test program, where they are plain data.
fn calls(program: &Source, entry: &str) -> Vec<Vec<Js>> {
    let Ok(parsed) = parse::parse(program) else { return Vec::new() };
    let mut search = Search { text: program, entry, values: FxHashMap::default(), calls: Vec::new() };
    parsed.program.visit_with(&mut search);
    search.calls
}

struct Search<'a> {
    text: &'a Source,
    entry: &'a str,
    /// What each variable was last declared as.
    values: FxHashMap<Id, Box<Expr>>,
    calls: Vec<Vec<Js>>,
}

impl Search<'_> {
    fn followed<'e>(&'e self, expression: &'e Expr) -> &'e Expr {
        let next = |it: &&'e Expr| self.values.get(&it.as_ident()?.to_id()).map(|value| &**value);
        std::iter::successors(Some(expression), next).take(MOST_HOPS).last().unwrap_or(expression)
    }
}

impl Visit for Search<'_> {
    fn visit_var_declarator(&mut self, declared: &VarDeclarator) {
        declared.visit_children_with(self);
        self.values.extend(declared.name.as_ident().map(|name| name.to_id()).zip(declared.init.clone()));
    }

    fn visit_call_expr(&mut self, call: &CallExpr) {
        call.visit_children_with(self);
        // HumanEval's tests take the entry as a parameter of this name.
        let is_entry = |callee: &Expr| [self.entry, "candidate"].iter().any(|name| callee.is_ident_ref_to(*name));
        if call.callee.as_expr().is_some_and(|callee| is_entry(self.followed(callee))) {
            let text = |argument: &Expr| self.text.slice(range_of(self.followed(argument).span())).to_owned();
            let args: Vec<Js> = call.args.iter().map(|it| text(&it.expr)).collect();
            let is_plain =
                call.args.iter().all(|it| it.spread.is_none()) && args.iter().all(|js| is_data(&Value::read(js)));
            self.calls.extend(is_plain.then_some(args));
        }
    }
}

fn is_data(value: &Value) -> bool {
    match value {
        Value::Code(_) => false,
        Value::Array(items) => items.iter().all(is_data),
        Value::Object(fields) => fields.iter().all(|(_, item)| is_data(item)),
        _ => true,
    }
}
