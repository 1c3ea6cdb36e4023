//! What Jest and Vitest do to a test file so that it can mock modules.

use std::fmt::Write;
use std::sync::Arc;

use swc_atoms::Atom;
use swc_common::Spanned;
use swc_ecma_ast::{CallExpr, Expr, Stmt};
use swc_ecma_visit::{Visit, VisitWith};

use super::edits::Edits;
use super::mentions::words;
use super::quoted;
use super::tests::VITEST;
use crate::base::source::{Range, Source};
use crate::frontend::parse::module_syntax::{self, Item};
use crate::frontend::parse::{Parsed, range_of};

/// The name of the method of `jest` or `vi` that a call is of.
fn method(call: &CallExpr) -> Option<&str> {
    let callee = call.callee.as_expr()?.as_member()?;
    let is_runner = ["jest", "vi"].iter().any(|name| callee.obj.is_ident_ref_to(*name));
    callee.prop.as_ident().filter(|_| is_runner).map(|name| &*name.sym)
}

/// The program with a `require` that never runs for each module that it names only to the runner, so that those are
/// linked. `None` if there is none.
pub fn with_mocked_modules(program: &Arc<Source>, parsed: &Parsed, runner: &str) -> Option<Arc<Source>> {
    struct Search(Vec<Atom>);
    impl Visit for Search {
        fn visit_call_expr(&mut self, call: &CallExpr) {
            let takes_module = |name: &str| ["mock", "Mock", "Actual"].iter().any(|end| name.ends_with(end));
            self.0.extend(module_syntax::named_module(&call.args).filter(|_| method(call).is_some_and(takes_module)));
            call.visit_children_with(self);
        }
    }
    let mut search = Search(Vec::new());
    parsed.program.visit_with(&mut search);
    let with_manual_mocks = |specifier: &Atom| match specifier.rsplit_once('/').filter(|_| specifier.starts_with('.')) {
        Some((folder, name)) => vec![specifier.to_string(), format!("{folder}/__mocks__/{name}")],
        None => ["", "./__mocks__/", "../__mocks__/"].map(|folder| format!("{folder}{specifier}")).into(),
    };
    let uses_chai = runner == VITEST && words(&parsed.program).iter().any(|word| word == "to" || word == "assert");
    let all = search.0.iter().flat_map(with_manual_mocks).chain(uses_chai.then(|| "chai".into()));
    let calls: String = all.map(|specifier| format!("require({});", quoted(&specifier))).collect();
    (!calls.is_empty())
        .then(|| Source::embedded(program, format!("{}\n;() => {{ {calls} }};", program.text), vec![(0, 0)]))
}

/// Puts each `mock` and `hoisted` of the top level in a function declaration, and gives the calls of those, which are to
/// run before the imports.
pub fn hoist(parsed: &Parsed, edits: &mut Edits) -> String {
    let is_call_of =
        |value: &Expr, names: &[&str]| value.as_call().and_then(method).is_some_and(|it| names.contains(&it));
    let mut calls = String::new();
    for (at, item) in module_syntax::items(&parsed.program).enumerate() {
        let Item::Statement(statement) = item else { continue };
        let (whole, opening) = (range_of(statement.span()), format!("function $bb$hoisted{at}() {{"));
        let variables = item.declaration().and_then(|it| it.as_var()).map_or(&[][..], |all| &all.decls);
        match (statement, variables) {
            (Stmt::Expr(it), _) if is_call_of(&it.expr, &["mock", "hoisted"]) => edits.insert(whole.start, opening),
            (_, [only]) if only.init.as_ref().is_some_and(|it| is_call_of(it, &["hoisted"])) => {
                let names = Vec::from_iter(item.declared_names().iter().map(|name| &*name.sym)).join(", ");
                edits.replace(Range { end: range_of(only.span).start, ..whole }, format!("var {names}; {opening}("));
                edits.close(range_of(only.span).end, ")");
            }
            _ => continue,
        }
        // What ends where the statement does comes before the brace, and what starts there comes after.
        let is_ended = statement
            .as_expr()
            .map_or(variables.last().map(|it| it.span), |it| Some(it.expr.span()))
            .is_some_and(|inner| inner.hi < statement.span().hi);
        if is_ended {
            edits.insert(whole.end, "}")
        } else {
            edits.close(whole.end, "}")
        }
        let _ = write!(calls, "$bb$hoisted{at}();");
    }
    calls
}
