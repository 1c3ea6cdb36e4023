//! `per-iteration-growth`: working memory grows faster than a bound allows, or a collection grows to no purpose.

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};
use swc_ecma_ast as ast;

use super::Finding;
use super::warnings::{Code, Header, Mention, Method, Name, Path, Role, Rule, Survey, bare};
use crate::analysis::value_graph::{Action, Event, Graph, Linear, Loop, LoopId, Node, Parent, Value};
use crate::base::source::Range;
use crate::builtins::{self, Member, Writes};
use crate::frontend::ir::{self, Assignment, Atom, BinaryOp, ExprId, FnId, Kind, PRIVATE, Program, VarId, as_declared};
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

#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Length,
    Latest,
    ByKey,
}

#[derive(Default)]
struct Usage {
    additions: Vec<ExprId>,
    /// What is read of it, apart from which there is no need to keep it all.
    read: Option<Reading>,
}

impl Usage {
    /// `None` if the collection's contents may be read through this expression.
    fn add(&mut self, code: &Code, id: ExprId, depth: usize) -> Option<()> {
        let (program, uses, depth) = (code.program, code.uses, depth.checked_sub(1)?);
        let mut follow = |var: VarId| uses.mentions(var).iter().try_for_each(|it| self.add(code, *it, depth));
        if let Kind::SetVar { value, .. } = program[id].kind {
            return (is_empty_collection(program, value) && uses.is_discarded(id)).then_some(());
        }
        // A short function gives what its one call does, whether or not anything wants that.
        let is_short = |call: ExprId| uses.function(call).is_some_and(|it| program[it].name.is_empty());
        let is_dropped =
            |call: ExprId| uses.is_discarded(call) || (uses.parent(call) == Parent::Returned && is_short(call));
        let parent = uses.around(id)?;
        match &program[parent].kind {
            Kind::SetVar { var, how: Assignment::Declares, .. } if program[*var].owner.is_some() => follow(*var)?,
            Kind::Call { callee, args } => {
                let helper = &program[program.as_function(program.defined(*callee))?];
                let is_seen = helper.arguments.is_none()
                    && args.iter().all(|it| !it.spread)
                    && code.survey.is_whole(helper.span.range);
                follow(*helper.params.get(args.iter().position(|it| it.value == id)?).filter(|_| is_seen)?)?
            }
            Kind::SetMember { object, key, .. } if *object == id && uses.is_discarded(parent) => {
                self.additions.push(program.key_name(*key).is_none().then_some(parent)?)
            }
            Kind::Member { .. } if program.owner_of(parent, "length") == Some(id) => {
                self.read = self.read.or(Some(Reading::Length))
            }
            Kind::Member { object, .. } if *object == id => {
                let call = uses.around(parent)?;
                let (_, name, args) = program.as_method_call(call).filter(|it| it.0 == id)?;
                let is_from_end = matches!(args, [only] if program.as_number(only.value).is_some_and(|it| it < 0.0));
                match builtins::method_named(name)? {
                    Member::Slice | Member::At if is_from_end => self.read = Some(Reading::Latest),
                    Member::Get | Member::Has => self.read = Some(Reading::ByKey),
                    member => self.additions.push(Some(call).filter(|_| grows(member) && is_dropped(call))?),
                }
            }
            _ => return None,
        }
        Some(())
    }
}

/// Whether a call stores a function that settles a promise, and so is of use only once.
fn keeps_resolver(code: &Code, call: ExprId) -> bool {
    let program = code.program;
    let is_executor = |function: FnId| {
        let around = code.uses.site(function).and_then(|site| code.uses.around(site));
        around.and_then(|it| program.constructed(it)) == Some("Promise")
    };
    let is_resolver = |var: &VarId| {
        program[*var].owner.is_some_and(|owner| program[owner].params.contains(var) && is_executor(owner))
    };
    program.as_method_call(call).is_some_and(|(_, _, args)| {
        args.iter().any(|it| program.mentioned(ir::Node::Expr(it.value)).iter().any(is_resolver))
    })
}

/// A collection that is added to, and whose contents nothing reads.
fn never_read(code: &Code, declaration: ExprId, name: &str, mentions: &[ExprId], is_lasting: bool) -> Option<Finding> {
    let mut usage = Usage::default();
    mentions.iter().try_for_each(|id| usage.add(code, *id, 4))?;
    let addition = *usage.additions.iter().min_by_key(|it| code.program[**it].span)?;
    let (message, help) = match (usage.read, is_lasting) {
        (None, false) => (format!("`{name}` is filled and never read"), "use what it holds, or remove it"),
        (None, true) => (format!("`{name}` only ever grows, and nothing reads it"), "use what it holds, or remove it"),
        (Some(_), false) => return None,
        (Some(Reading::Length), _) => {
            (format!("`{name}` keeps every item for good, though only its length is read"), "keep a count instead")
        }
        (Some(Reading::Latest), _) => (
            format!("`{name}` keeps every item for good, though only the latest are read"),
            "drop the oldest as you add",
        ),
        (Some(Reading::ByKey), _) if !usage.additions.iter().all(|it| keeps_resolver(code, *it)) => return None,
        (Some(Reading::ByKey), _) => (
            format!("`{name}` keeps an entry for each promise, and none is ever removed"),
            "delete the entry as the promise is settled",
        ),
    };
    Some(
        Finding::new(ID, code.place(addition), message, "grows here")
            .related(code.place(declaration), "the collection")
            .help(help),
    )
}

/// Whether a loop takes a step for each part of an argument, and so as many as the caller likes.
fn follows_input(graph: &Graph, repeated: &Loop) -> bool {
    let made_from = |value: &Value| match graph[*value] {
        Node::Load { object, .. } => Some(object),
        _ => graph.as_call(*value).filter(|call| call.row.is_some() && call.member != Some(Member::Get))?.subject(),
    };
    let limit = repeated.test.and_then(|test| match graph[test] {
        Node::Binary(BinaryOp::Lt | BinaryOp::LtEq, _, limit) => Some(limit),
        _ => graph.as_call(test)?.receiver,
    });
    let is_given =
        |value: Value| std::iter::successors(Some(value), made_from).any(|it| matches!(graph[it], Node::Parameter(_)));
    let without_default = |value: Value| {
        graph.arms(value).filter(|(_, arms)| graph.is_object(arms[0])).map_or(value, |(_, arms)| arms[1])
    };
    repeated.exits.is_empty() && repeated.source.or(limit).map(without_default).is_some_and(is_given)
}

/// A loop that adds to the list that it goes through, in every step.
fn feeds_itself(code: &Code, graph: &Graph, repeated: &Loop) -> Option<Finding> {
    let is_unconditional = |it: &&Event| graph.guards_since(repeated.start, it.point).next().is_none();
    let push = graph.events_of(repeated).filter(is_unconditional).find(|it| it.appends())?;
    let (list, program) = (push.target()?, code.program);
    let is_single = matches!(&program[push.at].kind, Kind::Call { args, .. } if args.iter().any(|it| !it.spread));
    let is_chased = match repeated.test.map(|test| &graph[test]) {
        // A built-in stops at the length that it started with.
        None => repeated.source == Some(list) && !repeated.is_built_in,
        Some(&Node::Binary(BinaryOp::Lt | BinaryOp::LtEq, counter, limit)) => {
            let is_fresh =
                graph.events_of(repeated).any(|it| matches!(it.action, Action::Read { value, .. } if value == limit));
            let step = Linear::of_counts(graph).step(counter);
            is_fresh && step == Some(1) && graph.is_length(limit, list)
        }
        _ => false,
    };
    let may_shrink = graph.events_of(repeated).any(|it| {
        it.id != push.id
            && it.target().is_some_and(|it| graph.alike(it, list))
            && it.as_call().is_none_or(|it| it.writes() != Writes::Appends)
    });
    let yields = graph.function.is_some_and(|it| program[it].is_generator);
    let is_left = yields
        || !repeated.exits.is_empty()
        || repeated.end.is_none_or(|end| graph.guards_since(repeated.start, end).next().is_some());
    (is_single && is_chased && !may_shrink && !is_left).then(|| {
        let message = format!(
            "the loop adds to {} in every step while it goes through it, so it never ends",
            code.quote(code.object_of(push.at))
        );
        let finding = code
            .finding(ID, push, message, "one more to visit")
            .related(code.cx.place(repeated.span), "also visits what is added");
        finding.help("loop over a copy, or add to another list")
    })
}

/// Where a value is made as a copy of `old`, and whether the copy has a new entry that no literal names.
fn copy_of(graph: &Graph, repeated: &Loop, new: Value, is_old: &dyn Fn(Value) -> bool) -> Option<ExprId> {
    let is_old = |value: Value| graph.alternatives(value).into_iter().any(is_old);
    let is_extended = graph.events_of(repeated).any(|it| {
        it.target() == Some(new)
            && match &it.action {
                Action::Write { key, .. } => !graph.is_constant(*key),
                _ => it.as_call().and_then(|it| it.method()).is_some_and(grows),
            }
    });
    match &graph[new] {
        Node::Made { site, parts, .. } => {
            let is_new = graph.program.constructed(*site).is_some();
            let is_list = matches!(graph.program[*site].kind, Kind::Array(_));
            let has_new_key =
                |value: Value| graph.parts(value).iter().filter_map(|it| it.key).any(|key| !graph.is_constant(key));
            let copies = parts.iter().any(|it| (it.is_spread || is_new) && is_old(it.value));
            let adds = has_new_key(new)
                || parts.iter().any(|it| !is_old(it.value) && (is_list || (it.is_spread && has_new_key(it.value))));
            let inner = parts.first().filter(|_| is_new).and_then(|it| copy_of(graph, repeated, it.value, &is_old));
            inner.or((copies && (adds || is_extended)).then_some(*site))
        }
        Node::Result(event) => {
            let call = graph[*event].as_call()?;
            match call.method()? {
                Member::Concat if call.receiver.iter().chain(&call.args).any(|it| is_old(*it)) => {
                    Some(graph[*event].at)
                }
                Member::Slice if is_extended && call.args.is_empty() && is_old(call.receiver?) => {
                    Some(graph[*event].at)
                }
                Member::Set | Member::Add => copy_of(graph, repeated, call.receiver?, &is_old),
                _ => None,
            }
        }
        _ => None,
    }
}

/// An accumulator that each step replaces with a longer copy.
fn copied_each_step(code: &Code, graph: &Graph, id: LoopId) -> Option<Finding> {
    let repeated = &graph[id];
    let is_collection = |value: Value| graph.origins(value).iter().any(|it| matches!(graph[*it], Node::Made { .. }));
    let mut carried = repeated.carried.iter().filter(|it| is_collection(it.first));
    let (var, copy) = carried.find_map(|it| {
        let nexts = graph.alternatives(it.next);
        // One that is sometimes started afresh need not get long.
        let copies: Option<Vec<ExprId>> = nexts
            .iter()
            .filter(|next| **next != it.head)
            .map(|next| copy_of(graph, repeated, *next, &|old| old == it.head))
            .collect();
        let copy = *copies?.first()?;
        // Joining a few lists now and then is an everyday thing.
        let is_joining = code.program.as_method_call(copy).is_some_and(|(_, name, args)| {
            name == "concat" && !args.iter().any(|it| matches!(code.program[it.value].kind, Kind::Array(_)))
        });
        // Each copy is needed if it is kept, and one that doubles costs no more than its result.
        let is_kept = graph.events_of(repeated).any(|event| match &event.action {
            Action::Keep(value) | Action::Write { value, .. } => *value != it.head && nexts.contains(value),
            Action::Call(call) => {
                !call.is_walked
                    && call.member != Some(Member::Assign)
                    && call.member != Some(Member::Concat)
                    && call.args.iter().any(|it| nexts.contains(it))
            }
            _ => false,
        });
        let doubles = graph.loops().any(|(_, inner)| inner.parent == Some(id) && inner.source == Some(it.head));
        (!is_kept && !doubles && (!is_joining || !nexts.contains(&it.head))).then_some((it.var, copy))
    })?;
    let name = &code.program[var].name;
    let name = if name.is_empty() { "the accumulator".into() } else { format!("`{name}`") };
    let message = format!(
        "each step copies all of {name} to add to it, so the time grows with the square of the number of steps"
    );
    let finding = Finding::new(ID, code.place(copy), message, "copies all the entries so far");
    Some(
        finding
            .related(code.cx.place(repeated.span), "in each step of this loop")
            .help("add to the one collection, with `push`, `set` or an assignment"),
    )
}

/// A list that each step searches before it adds to it.
fn searched_each_step(code: &Code, graph: &Graph, id: LoopId) -> Option<Finding> {
    use BinaryOp::*;
    let repeated = &graph[id];
    let (search, push) = graph.events_of(repeated).find_map(|search| {
        let call = search.as_call().filter(|call| call.method().is_some_and(searches))?;
        // Only a search for something equal can be left to a `Set`.
        let is_equality =
            |it: ExprId| matches!(code.program[it].kind, Kind::Binary(EqEq | EqEqEq | NotEq | NotEqEq, ..));
        let is_key = |id| matches!(code.program.results(id)[..], [only] if is_equality(only));
        let is_by_key = call.args.iter().all(|it| !matches!(graph[*it], Node::Function(id) if !is_key(id)));
        let list = call.receiver.filter(|_| {
            is_by_key && search.within == Some(id) && graph.guards_since(repeated.start, search.point).next().is_none()
        })?;
        let first = graph.carried(list).map_or(list, |(_, it)| it.first);
        let is_new =
            matches!(&graph[first], Node::Made { parts, within, .. } if parts.is_empty() && *within == repeated.parent);
        let is_own = is_new && graph.is_list(first);
        let is_capped =
            |it: &Event| graph.guards(it.point).any(|guard| graph.mentions(guard.test, |it| graph.is_length(it, list)));
        let is_decided =
            |it: &Event| graph.guards(it.point).any(|guard| graph.mentions(guard.test, |it| it == call.result));
        let appends = |it: &&Event| it.target() == Some(list) && it.appends() && is_decided(it) && !is_capped(it);
        Some((search, graph.events_of(repeated).filter(|_| is_own).find(appends)?))
    })?;
    let message = format!(
        "each step searches all of {} before it adds to it, so the time grows with the square of the number of steps",
        code.quote(code.object_of(search.at))
    );
    let finding = code
        .finding(ID, search, message, "goes through all the entries so far")
        .related(code.place(push.at), "grows here");
    Some(finding.help("keep what has been seen in a `Set` or a `Map`"))
}
