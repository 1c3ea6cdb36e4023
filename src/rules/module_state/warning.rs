//! The warning that needs no spec: which variables it watches, and what it asks of their uses.

use rustc_hash::{FxHashMap, FxHashSet};
use swc_ecma_ast as ast;

use super::outer_variable::{across_await, running_total};
use super::shared_default::shared_default;
use super::shared_regex::{keeps_position, shared_regex};
use crate::analysis::value_graph::{Action, Graph};
use crate::builtins::Member;
use crate::frontend::ir::Atom;
use crate::rules::Finding;
use crate::rules::warnings::{Code, Mention, Name, Path, Role, Rule, Survey, bare};

/// A longer list is a table to look things up in.
const LONGEST_DEFAULT: usize = 32;
const MOST_REGEX_USERS: usize = 8;

/// The variables that are watched if they are then used in the right way.
#[derive(Default)]
pub struct ModuleState {
    regexes: FxHashSet<Name>,
    /// With whether it holds other objects.
    objects: FxHashMap<Name, bool>,
    totals: FxHashSet<Name>,
    /// The classes that have a regex in a field.
    classes: Vec<usize>,
}

impl Rule for ModuleState {
    fn on_value(&mut self, target: Path, value: &ast::Expr, is_declared: bool, survey: &mut Survey) {
        let is_global = is_declared && survey.scope == 0;
        match bare(value) {
            value
                if target.name == Name::THIS && survey.scopes[survey.scope].is_class && holds_flagged_regex(value) =>
            {
                self.classes.push(survey.scope)
            }
            value if holds_flagged_regex(value) => _ = self.regexes.insert(target.head()),
            _ if !is_global => {}
            ast::Expr::Lit(_) | ast::Expr::Unary(_) | ast::Expr::Ident(_) => _ = self.totals.insert(target.name),
            ast::Expr::Object(object) => {
                let is_deep = object
                    .props
                    .iter()
                    .filter_map(|it| it.as_prop()?.as_key_value())
                    .any(|it| bare(&it.value).is_object() || bare(&it.value).is_array());
                self.objects.insert(target.name, is_deep);
                self.totals.extend(object.props.is_empty().then_some(target.name));
            }
            ast::Expr::Array(array) if array.elems.len() <= LONGEST_DEFAULT => {
                self.objects.insert(target.name, false);
                self.totals.extend(array.elems.is_empty().then_some(target.name));
            }
            ast::Expr::New(new) if new.callee.is_ident_ref_to("Map") || new.callee.is_ident_ref_to("Set") => {
                _ = self.objects.insert(target.name, false)
            }
            ast::Expr::Call(call) if call.args.first().is_some_and(|it| bare(&it.expr).is_object()) => {
                _ = self.objects.insert(target.name, true)
            }
            _ => {}
        }
    }

    fn on_end(&mut self, survey: &mut Survey) {
        self.classes.iter().for_each(|class| survey.examine_class(*class));
        let waits = survey.scopes.iter().any(|scope| scope.waits);
        if !waits && self.regexes.is_empty() && self.objects.is_empty() && self.totals.is_empty() {
            return;
        }
        let writers = survey.helpers(|it| it.writes);
        // Code that sets or reads `lastIndex` knows of it.
        let position = Atom::from("lastIndex");
        if !self.regexes.is_empty() {
            survey
                .mentions
                .iter()
                .filter(|it| it.path.depth == 1 && it.path.ends_with(&position))
                .for_each(|it| _ = self.regexes.remove(&it.path.name));
        }
        let called = |test: &dyn Fn(&Mention) -> bool| -> FxHashSet<Option<Name>> {
            survey
                .mentions
                .iter()
                .filter(|it| matches!(it.role, Role::Called(_)) && it.path.tail() == 0 && test(it))
                .map(|it| Some(it.path.head()))
                .collect()
        };
        let repeated = if self.totals.is_empty() { FxHashSet::default() } else { called(&|it| it.is_in_loop) };
        let waiting = if waits { called(&|it| survey.scopes[it.scope as usize].waits) } else { FxHashSet::default() };
        for at in 0..survey.mentions.len() {
            let (mention, name) = (survey.mentions[at], survey.mentions[at].path.head());
            if matches!(mention.role, Role::Read | Role::Declared | Role::Tested | Role::Compared | Role::Called(None))
            {
                continue;
            }
            let (id, scope) = (mention.scope as usize, &survey.scopes[mention.scope as usize]);
            let is_outer = || survey.mentions_in(id).iter().all(|it| it.role != Role::Declared || it.path.name != name);
            let is_object = |is_deep: &bool| {
                mention.path.depth == 0
                    || mention.role != Role::Handed
                    || (*is_deep && (mention.path.depth == 1 || !mention.path.is_computed()))
            };
            match mention.role {
                Role::Called(Some(Member::Test | Member::Exec)) if self.regexes.contains(&name) => {
                    survey.watch(name, MOST_REGEX_USERS)
                }
                _ if id == 0 => {}
                Role::Handed if self.regexes.contains(&name) => survey.watch(name, MOST_REGEX_USERS),
                Role::Handed | Role::Called(Some(Member::Slice)) if self.objects.get(&name).is_some_and(is_object) => {
                    let calls_writer = || {
                        survey
                            .mentions_in(id)
                            .iter()
                            .any(|it| matches!(it.role, Role::Called(_)) && writers.contains(&it.path.head()))
                    };
                    if scope.is_class {
                        survey.watch(name, 1);
                        survey.examine_class(id);
                    } else if scope.writes || (scope.is_helper() && !mention.is_argument) || calls_writer() {
                        survey.watch(name, 1);
                        survey.examine_scope(id);
                        survey.examine_callers(id);
                    }
                }
                Role::Assigned | Role::Called(Some(Member::Push | Member::Clear))
                    if mention.path.name != Name::THIS =>
                {
                    let recurses = || survey.mentions_in(id).iter().any(|it| Some(it.path.name) == scope.name);
                    let adds_up = self.totals.contains(&name)
                        && (mention.is_in_loop
                            || (scope.is_helper() && (repeated.contains(&scope.name) || recurses())));
                    let may_overlap =
                        (scope.waits || (scope.is_helper() && waiting.contains(&scope.name))) && is_outer();
                    if adds_up || may_overlap {
                        survey.watch(name, 1 + usize::from(may_overlap));
                    }
                }
                _ => {}
            }
        }
    }

    fn in_function(&self, code: &Code, graph: &Graph, findings: &mut Vec<Finding>) {
        let (mut seen, mut totals) = (FxHashSet::default(), FxHashSet::default());
        let (has_objects, waits) =
            (graph.has_shared_object(), graph.events().any(|it| matches!(it.action, Action::Await)));
        for event in graph.events().filter(|_| graph.function.is_some()) {
            let found = shared_regex(code, graph, event)
                .or_else(|| has_objects.then(|| shared_default(code, graph, event))?)
                .or_else(|| waits.then(|| across_await(code, graph, event))?)
                .or_else(|| running_total(code, graph, event, &mut totals));
            findings.extend(found.filter(|it| seen.insert(it.related.last().map(|declared| declared.0.range))));
        }
    }
}

fn holds_flagged_regex(value: &ast::Expr) -> bool {
    let first = |args: &[ast::ExprOrSpread]| {
        args.first().is_some_and(|it| bare(&it.expr).is_object() && holds_flagged_regex(&it.expr))
    };
    match bare(value) {
        ast::Expr::Lit(ast::Lit::Regex(regex)) => keeps_position(&regex.flags),
        ast::Expr::New(new) => {
            new.callee.is_ident_ref_to("RegExp") && new.args.as_ref().is_some_and(|args| args.len() == 2)
        }
        ast::Expr::Object(object) => object
            .props
            .iter()
            .filter_map(|it| it.as_prop()?.as_key_value())
            .any(|it| !it.value.is_object() && holds_flagged_regex(&it.value)),
        ast::Expr::Call(call) if call.callee.as_expr().is_some_and(|it| it.is_ident_ref_to("RegExp")) => {
            call.args.len() == 2
        }
        ast::Expr::Call(call) => first(&call.args),
        _ => false,
    }
}
