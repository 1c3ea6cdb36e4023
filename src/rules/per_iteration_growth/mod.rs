//! `per-iteration-growth`: working memory grows faster than a bound allows, or a collection grows to no purpose.

mod loops;
mod never_read;

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};
use swc_ecma_ast as ast;

use self::loops::{copied_each_step, feeds_itself, follows_input, searched_each_step};
use self::never_read::never_read;
use super::Finding;
use super::warnings::{Code, Header, Mention, Method, Name, Path, Role, Rule, Survey, bare};
use crate::analysis::value_graph::Graph;
use crate::base::source::Range;
use crate::builtins::{self, Member, Writes};
use crate::frontend::ir::{Assignment, Atom, ExprId, Kind, PRIVATE, Program, as_declared};
use crate::frontend::parse::range_of;

pub const ID: &str = "per-iteration-growth";

/// For memory that passes a bound: the rule, what takes the memory does, a label and the help.
type Words = (&'static str, &'static str, &'static str, &'static str);

pub const STACK: Words =
    (ID, "keeps a stack frame per step", "one more frame", "use a loop: tail calls keep their frames too");
pub const COPY: Words = (ID, "grows with the input", "as large as the input", "read the input in place");

pub fn in_each_step(is_text: bool) -> Words {
    let cause = if is_text { "grows in each step" } else { "gains an entry in each step" };
    (ID, cause, "grows here", "keep only the running values that the next step needs")
}

#[derive(Default)]
pub struct PerIterationGrowth {
    /// Each variable or field that starts as an empty collection, with its scope.
    empty: Vec<(Name, usize)>,
    /// The fields that only their class can see, with that class.
    private: Vec<(Atom, Range)>,
    /// What the loops around are going through or have searched, each with the end of its loop.
    scanned: Vec<(Path, u32)>,
    loop_end: u32,
}

fn grows(member: Member) -> bool {
    builtins::usual_row(member)
        .is_some_and(|row| matches!(row.writes, Writes::Appends | Writes::SetsKey | Writes::AddsKey))
}

fn searches(member: Member) -> bool {
    use Member::*;
    matches!(member, Includes | IndexOf | LastIndexOf | Some | Every | Find | FindIndex)
}

fn may_add(mention: &Mention) -> bool {
    match mention.role {
        Role::Called(member) => member.is_some_and(grows),
        role => mention.is_argument || (role == Role::Assigned && mention.path.tail() == 1),
    }
}

/// Whether a mention of a collection that is declared in `home` may leave most of what that holds unread.
fn may_be_idle(
    survey: &Survey,
    at: usize,
    home: usize,
    writers: &FxHashSet<Name>,
    has_promises: &dyn Fn() -> bool,
) -> bool {
    let Mention { path, role, scope, is_argument, .. } = survey.mentions[at];
    let callee = || survey.mentions[..at].iter().rfind(|it| matches!(it.role, Role::Called(_)));
    match (role, path.tail()) {
        (Role::Called(Some(Member::Slice | Member::At)), 1) => scope as usize != home,
        (Role::Called(Some(Member::Get | Member::Has)), 1) => has_promises(),
        (Role::Called(Some(member)), 1) => grows(member),
        (Role::Assigned, tail) => tail <= 1,
        (Role::Handed, 0) => is_argument && callee().is_some_and(|it| writers.contains(&it.path.head())),
        (_, tail) => tail == 1 && scope as usize != home && path.ends_with(&"length".into()),
    }
}

impl Rule for PerIterationGrowth {
    fn on_class(&mut self, class: &ast::Class, _: &mut Survey) {
        let name = |member: &ast::ClassMember| match member {
            ast::ClassMember::PrivateProp(field) => Some(field.key.name.clone()),
            ast::ClassMember::ClassProp(field)
                if field.accessibility == Some(ast::Accessibility::Private) && field.decorators.is_empty() =>
            {
                Some(field.key.as_ident()?.sym.clone())
            }
            _ => None,
        };
        self.private.extend(class.body.iter().filter_map(name).map(|name| (name, range_of(class.span))));
    }

    fn on_value(&mut self, target: Path, value: &ast::Expr, is_declared: bool, survey: &mut Survey) {
        let started_empty =
            |path: Path| path.depth == 0 && self.empty.iter().rev().take(8).any(|it| *it == (path.name, survey.scope));
        let is_own = |source: &ast::Expr| Path::of(source) == Some(target);
        let (is_empty, may_copy) = match bare(value) {
            ast::Expr::Array(array) => {
                (array.elems.is_empty(), array.elems.iter().flatten().any(|it| it.spread.is_some() && is_own(&it.expr)))
            }
            ast::Expr::Object(object) => (
                object.props.is_empty(),
                object.props.iter().filter_map(|it| it.as_spread()).any(|it| is_own(&it.expr)),
            ),
            ast::Expr::New(new) => {
                let is_collection = ["Map", "Set", "Array"].iter().any(|name| new.callee.is_ident_ref_to(*name));
                let is_empty = new.args.as_ref().is_none_or(Vec::is_empty);
                (
                    is_collection && is_empty,
                    is_collection
                        && new
                            .args
                            .iter()
                            .flatten()
                            .any(|it| Path::of(&it.expr).map_or(it.expr.is_array() && !is_declared, started_empty)),
                )
            }
            ast::Expr::Call(call) if survey.loop_depth > 0 && !is_declared => {
                let method = call.callee.as_expr().and_then(|it| it.as_member()?.prop.as_ident());
                let is_given = call.args.iter().any(|it| Path::of(&it.expr) == Some(target));
                (
                    false,
                    method
                        .map_or(is_given && started_empty(target), |name| name.sym == "concat" || name.sym == "assign"),
                )
            }
            _ => return,
        };
        if is_empty && is_declared {
            self.empty.push((target.head(), survey.scope));
        } else if may_copy && survey.loop_depth > 0 {
            survey.examine();
        }
    }

    fn on_loop(&mut self, header: &Header, survey: &mut Survey) {
        self.loop_end = if survey.loop_depth == 0 { header.end } else { self.loop_end };
        let limit = header.test.and_then(|test| bare(test).as_bin()?.right.as_member()).map(|length| &*length.obj);
        self.scanned.truncate(if survey.loop_depth == 0 { 0 } else { usize::MAX });
        self.scanned.extend(header.source.or(limit).and_then(Path::of).map(|path| (path, header.end)));
    }

    fn on_method(&mut self, call: &Method, survey: &mut Survey) {
        let is_scanned =
            |path: Path| self.scanned.iter().rev().take(16).any(|(own, end)| *own == path && call.end <= *end);
        match call.member {
            Member::Reduce | Member::ReduceRight => survey.examine(),
            _ if survey.loop_depth == 0 => {}
            Member::Push | Member::Unshift if Path::of(call.receiver).is_some_and(is_scanned) => survey.examine(),
            member if searches(member) => {
                self.scanned.extend(Path::of(call.receiver).map(|path| (path, self.loop_end)))
            }
            _ => {}
        }
    }

    fn on_end(&mut self, survey: &mut Survey) {
        let fields: FxHashSet<Name> = self.private.iter().map(|(own, _)| Name::of_member(own)).collect();
        self.empty.retain(|(name, scope)| !survey.scopes[*scope].is_class || fields.contains(name));
        if self.empty.is_empty() {
            return;
        }
        let mut places: FxHashMap<Name, Vec<usize>> = self.empty.iter().map(|(name, _)| (*name, Vec::new())).collect();
        for (at, mention) in survey.mentions.iter().enumerate().filter(|(_, it)| it.role != Role::Declared) {
            places.get_mut(&mention.path.head()).into_iter().for_each(|all| all.push(at));
        }
        let writers = survey.helpers(|it| it.writes);
        let has_promises =
            LazyCell::new(|| memchr::memmem::find(survey.source.text.as_bytes(), b"new Promise").is_some());
        let mut idle = Vec::new();
        for &(name, scope) in &self.empty {
            let (all, within) = (&places[&name], &survey.scopes[scope].mentions);
            let uses = &all[all.partition_point(|at| *at < within.start)..all.partition_point(|at| *at < within.end)];
            let is_idle = |at: &usize| may_be_idle(survey, *at, scope, &writers, &|| *has_promises);
            let is_open = |it: &Mention| {
                it.path.name == Name::THIS
                    && ((it.path.depth == 0 && it.role == Role::Read) || it.path.is_computed_first())
            };
            let is_field = survey.scopes[scope].is_class;
            if uses.iter().all(is_idle)
                && uses.iter().any(|at| may_add(&survey.mentions[*at]))
                && !(is_field && survey.mentions_in(scope).iter().any(is_open))
            {
                // A helper is kept with the functions that call it.
                let givers =
                    uses.iter().map(|at| &survey.mentions[*at]).filter(|it| it.is_argument).map(|it| it.scope as usize);
                idle.push((name, givers.chain(is_field.then_some(scope)).collect::<Vec<_>>()));
            }
        }
        for (name, scopes) in idle {
            survey.keep_uses(name);
            scopes.into_iter().for_each(|scope| survey.keep(scope));
        }
    }

    fn in_function(&self, code: &Code, graph: &Graph, findings: &mut Vec<Finding>) {
        for (id, repeated) in graph.loops() {
            findings.extend(feeds_itself(code, graph, repeated));
            let is_outermost = graph.function.is_some_and(|it| code.program[it].parent.is_none());
            if is_outermost && follows_input(graph, repeated) {
                let found = copied_each_step(code, graph, id).or_else(|| searched_each_step(code, graph, id));
                findings.extend(found.filter(|_| code.is_public(graph)));
            }
        }
    }

    fn in_file(&self, code: &Code, findings: &mut Vec<Finding>) {
        let program = code.program;
        for id in (0..program.exprs.len() as u32).map(ExprId) {
            let (name, mentions, is_lasting) = match program[id].kind {
                Kind::SetVar { var, value, how: Assignment::Declares } if is_empty_collection(program, value) => {
                    let Some(mentions) = code.mentions(var).filter(|_| !code.is_exported(var)) else { continue };
                    let home = code.uses.host(program[var].owner);
                    let is_lasting = mentions.iter().any(|it| code.uses.host(code.uses.function(*it)) != home);
                    (program[var].name.to_string(), mentions.to_vec(), is_lasting)
                }
                Kind::SetMember { key, value, .. } if is_empty_collection(program, value) => {
                    let Some((name, mentions)) = self.field_mentions(code, id, key) else { continue };
                    (name, mentions, true)
                }
                _ => continue,
            };
            findings.extend(never_read(code, id, &name, &mentions, is_lasting));
        }
    }
}

impl PerIterationGrowth {
    fn field_mentions(&self, code: &Code, declaration: ExprId, key: ExprId) -> Option<(String, Vec<ExprId>)> {
        let (program, own) = (code.program, code.program.key_name(key)?);
        let is_it = |(name, class): &&(Atom, Range)| {
            name == as_declared(own).trim_start_matches(PRIVATE) && class.contains(program[declaration].span.range)
        };
        self.private.iter().find(is_it).filter(|(_, class)| code.survey.is_whole(*class))?;
        let reads = (0..program.exprs.len() as u32).map(ExprId).filter(|id| program.owner_of(*id, own).is_some());
        Some((as_declared(own).replace(PRIVATE, "#"), reads.collect()))
    }
}

fn is_empty_collection(program: &Program, id: ExprId) -> bool {
    match &program[id].kind {
        Kind::Array(items) => items.is_empty(),
        Kind::Object(properties) => properties.is_empty(),
        Kind::New { args, .. } => args.is_empty() && matches!(program.constructed(id), Some("Map" | "Set" | "Array")),
        _ => false,
    }
}
