//! `module-state`: something survives from one call to the next.

use rustc_hash::{FxHashMap, FxHashSet};
use swc_ecma_ast as ast;

use super::context::RuleContext;
use super::warnings::{Code, Mention, Name, Path, Role, Rule, Survey, bare};
use super::{CheckResult, Finding};
use crate::analysis::effects::{Answer, Effects, Occurrence};
use crate::analysis::flow::Flow;
use crate::analysis::flow::log::{EventKind, ObjectKind};
use crate::analysis::summaries;
use crate::analysis::value_graph::{Action, Call, Event, Graph, Loop, Node, Value};
use crate::builtins::{Member, Shape, Writes};
use crate::frontend::ir::{Atom, BinaryOp, ExprId, Kind, Program, Property, VarId};

pub const ID: &str = "module-state";
pub const PROOF: &str = "it reads nothing that an earlier call can change";
const CHANGES_INSTANCE: &str = "a call leaves its instance changed";
const LASTING_WRITE: &str = "this write outlives the call";
const USE_A_LOCAL: &str = "keep what changes in a local variable, or do not ask `stateless` or `pure` of this method";

pub fn decide(cx: &RuleContext, flow: &Flow, effects: &Effects) -> CheckResult {
    cx.decide(effects.carried_state(), PROOF, |found| word(cx, flow, found))
}

pub fn of_summary(cx: &RuleContext, answer: &summaries::Answer) -> CheckResult {
    cx.decide_by_summary(&answer.state, &answer.given, PROOF, |found| {
        cx.finding_of(ID, found, CHANGES_INSTANCE.into(), LASTING_WRITE).help(USE_A_LOCAL)
    })
}

/// For a function on its own, whose instance is state if it is a method. A class as a whole may keep what it likes.
pub fn decide_alone(cx: &RuleContext, flow: &Flow, effects: &Effects) -> CheckResult {
    let word = |found: &Occurrence| {
        let finding = cx.finding(ID, &flow.log, &found.event.at, CHANGES_INSTANCE.into(), LASTING_WRITE);
        Some(finding.help(USE_A_LOCAL))
    };
    match effects.instance_writes() {
        Answer::Never => decide(cx, flow, effects),
        answer => cx.decide(answer, "", word).and(decide(cx, flow, effects)),
    }
}

pub fn word(cx: &RuleContext, flow: &Flow, found: &Occurrence) -> Option<Finding> {
    let EventKind::ReadsCarried { object, name, write, declared, .. } = &found.event.what else { return None };
    let (at, name) = (&found.event.at, if name.is_empty() { "a shared object".into() } else { format!("`{name}`") });
    let is_regex = flow.log[*object].kind == ObjectKind::Data(Shape::Regex);
    let (message, help) = match is_regex {
        true => (
            format!("{name} has the `g` or `y` flag, so each search starts where the last one stopped"),
            "drop the flag, create the regex in the function, or set `lastIndex = 0` before each search".to_owned(),
        ),
        false => (
            format!("{name} keeps its value from one call to the next"),
            format!("create {name} inside the function, or reset it before anything reads it"),
        ),
    };
    // Where one construct both reads and writes, it is the whole story.
    let is_update = write.contains(at.span);
    let at = &crate::analysis::flow::log::Point { span: if is_update { *write } else { at.span }, ..at.clone() };
    let label =
        if is_update { "changes it, starting from what the last call left" } else { "reads what an earlier call left" };
    let mut finding = cx.finding(ID, &flow.log, at, message, label).help(help);
    if !is_update {
        finding = finding.related(cx.place(*write), "written here");
    }
    finding.related.splice(0..0, declared.map(|span| (cx.place(span), "lives as long as the module".to_owned())));
    Some(finding)
}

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

fn keeps_position(flags: &str) -> bool {
    flags.contains(['g', 'y'])
}

fn flags_of(program: &Program, regex: ExprId) -> Option<&str> {
    match &program[regex].kind {
        Kind::Regex { flags, .. } => Some(flags),
        Kind::New { args, .. } | Kind::Call { args, .. } if program.constructed(regex) == Some("RegExp") => {
            program.key_name(args.get(1)?.value).map(|flags| flags.as_str())
        }
        _ => None,
    }
}

fn is_search(call: &Call) -> bool {
    matches!(call.method(), Some(Member::Test | Member::Exec))
}

/// A search that leaves `lastIndex` behind for a search of another text.
fn shared_regex(code: &Code, graph: &Graph, event: &Event) -> Option<Finding> {
    let call = event.as_call().filter(|call| is_search(call))?;
    let (regex, text, program) = (call.receiver?, *call.args.first()?, code.program);
    let (site, holder) = match graph[regex] {
        Node::Shared(site, holder) if graph.depends_on_parameter(text) => (site, holder),
        Node::Made { site, within, .. } if within != event.within => {
            let is_item =
                |it: Value| matches!(graph[it], Node::Item(id) | Node::Head(id, _) if Some(id) == event.within);
            let is_stepped = event
                .within
                .and_then(|id| graph[id].test)
                .is_some_and(|test| graph.depends_on(test, |it| it == call.result));
            Some((site, None)).filter(|_| graph.mentions(text, is_item) && !is_stepped)?
        }
        _ => return None,
    };
    let flags = flags_of(program, site).filter(|flags| keeps_position(flags))?;
    let is_position = |id: &ExprId| match program[*id].kind {
        Kind::Member { key, .. } | Kind::SetMember { key, .. } => {
            program.key_name(key).is_some_and(|it| it == "lastIndex")
        }
        _ => false,
    };
    let mentions = holder.map_or(Some(&[][..]), |var| code.mentions(var))?;
    let is_managed = graph.events().any(|it| is_position(&it.at) && it.operands().first() == Some(&regex))
        || mentions.iter().filter_map(|id| code.uses.around(*id)).any(|it| is_position(&it));
    let resets = |it: &Call| {
        matches!(it.method(), Some(Member::Replace | Member::ReplaceAll | Member::Match))
            && it.args.first() == Some(&regex)
    };
    let is_drained = graph.loops().any(|(_, repeated)| drains(graph, repeated, call));
    // A helper is judged where it is called, and a recursion may be what runs the search to its end.
    let recurses =
        graph.calls().any(|(_, it)| matches!(graph[it.callee], Node::Function(own) if Some(own) == graph.function));
    if is_managed
        || is_drained
        || recurses
        || (holder.is_some() && code.is_helper(graph))
        || graph.calls().any(|(_, it)| resets(it))
    {
        return None;
    }
    let (name, flag) = (code.quote(code.object_of(event.at)), if flags.contains('g') { 'g' } else { 'y' });
    let message =
        format!("{name} has the `{flag}` flag, so after a match the next search starts part of the way into its text");
    let mut finding = code.finding(ID, event, message, "leaves `lastIndex` behind");
    let is_searched = |id: &ExprId| {
        code.uses
            .around(*id)
            .and_then(|it| program.as_method_call(code.uses.around(it)?))
            .is_some_and(|it| it.1 == "test")
    };
    let is_only_tested = holder.is_some_and(|var| !code.is_exported(var)) && mentions.iter().all(is_searched);
    if let (true, Kind::Regex { pattern, .. }) = (
        is_only_tested && mentions.len() == 1 && event.through.is_none() && !code.is_called_here(graph) && flag == 'g',
        &program[site].kind,
    ) {
        finding.edits.push((program.place(program[site].span), format!("/{pattern}/{}", flags.replace('g', ""))));
    }
    let help = if is_only_tested {
        format!("drop the `{flag}` flag")
    } else {
        "set `lastIndex = 0` before each search, or use a regex without the flag here".into()
    };
    Some(finding.related(code.place(site), "one regex for every search").help(help))
}

/// Whether a loop goes on with this search until it fails, which sets `lastIndex` back.
fn drains(graph: &Graph, repeated: &Loop, first: &Call) -> bool {
    let is_same = |it: &&Call| is_search(it) && it.receiver == first.receiver;
    let Some(search) = graph.events_of(repeated).filter_map(Event::as_call).find(is_same) else { return false };
    let is_result = |test: Value| {
        // A count of matches may take the first by itself.
        let counts = [first, search].iter().all(|it| it.member == Some(Member::Test));
        let is_found = |it: Value| {
            graph.origins(it).contains(&search.result) && (counts || graph.origins(it).contains(&first.result))
        };
        match graph[test] {
            Node::Binary(_, left, right) => is_found(left) || is_found(right),
            _ => is_found(test),
        }
    };
    let decides = |test: Value| graph.conjuncts(test, true).iter().any(|it| is_result(it.0));
    let is_new_text = search.args.iter().any(|text| {
        graph.mentions(*text, |it| matches!(graph[it], Node::Item(id) if std::ptr::eq(&graph[id], repeated)))
    });
    let exits = repeated.exits.iter().map(|exit| graph.guards(*exit).next().is_some_and(|last| decides(last.test)));
    !is_new_text
        && (repeated.test.is_some_and(decides) || !repeated.exits.is_empty())
        && exits.into_iter().all(|is_at_end| is_at_end)
}

/// How a function came by a shared object that it then changes.
#[derive(Clone, Copy, PartialEq)]
enum Route {
    /// Out of a copy of the object that holds it.
    Copy(ExprId),
    /// In place of a value that is missing.
    Fallback,
    Name,
}

/// A write to an object of the module's by a function that takes it for its own.
fn shared_default(code: &Code, graph: &Graph, event: &Event) -> Option<Finding> {
    let (target, program) = (event.target()?, code.program);
    let (shared, route) = route_to(graph, event, target)?;
    let (site, var) = match graph[shared] {
        Node::Shared(site, holder) => (site, holder?),
        _ => preset(graph, shared)?,
    };
    let is_data = matches!(program[site].kind, Kind::Object(_) | Kind::Array(_))
        || matches!(program.constructed(site), Some("Map" | "Set"));
    let is_it = |value: Value| value == target || graph.alternatives(value).contains(&shared);
    let is_holder = |value: Value| {
        is_it(value)
            || graph
                .alternatives(value)
                .iter()
                .any(|it| matches!(graph[*it], Node::Shared(_, holder) if holder == Some(var)))
    };
    let is_reused = || is_looked_up(graph, &is_it) || is_scratch(graph, &is_it, site);
    let is_taken_for_own = || match route {
        Route::Copy(_) => true,
        // Code that compares with the object knows that it is shared.
        _ if graph.events().any(|it| matches!(it.action, Action::Compute(_, _, other) if other == shared)) => false,
        Route::Fallback => is_handed_on(graph, event, &is_holder) && !fills_in(graph, event) && !is_reused(),
        Route::Name => {
            let mut inputs = event.operands().into_iter().chain(graph.guards(event.point).map(|it| it.test));
            is_renamed(code, graph, event, shared, var)
                && inputs.any(|it| graph.depends_on_parameter(it))
                && !is_reused()
        }
    };
    if !is_data || program[var].owner.is_some() || !is_taken_for_own() {
        return None;
    }
    let name = &program[var].name;
    let what = if program.definition(var) == Some(site) { format!("`{name}`") } else { format!("a part of `{name}`") };
    let message = format!("{} changes {what}, which every later call starts from", code.quote(event.at));
    let mut finding = code.finding(ID, event, message, "writes to the shared object");
    let help = match (route, program.as_method_call(event.at)) {
        (Route::Copy(copy), _) => {
            finding = finding.related(code.place(copy), "copies one level, and shares all below it");
            "copy this part as well, or use `structuredClone`"
        }
        (Route::Name, Some((_, "assign", _))) => "merge into a new object: put `{}` first",
        _ => "work on a copy, or make a new one in each call",
    };
    Some(finding.related(code.cx.place(program[var].span), "lives as long as the module").help(help))
}

fn route_to(graph: &Graph, event: &Event, target: Value) -> Option<(Value, Route)> {
    let copy_of_shared = |copy: Value| match &graph[copy] {
        Node::Made { site, parts, .. } => parts.iter().filter(|it| it.is_spread).find_map(|part| {
            graph
                .alternatives(part.value)
                .into_iter()
                .find(|it| graph.is_shared(*it))
                .map(|source| (source, Route::Copy(*site)))
        }),
        Node::Result(made) if graph[*made].as_call()?.method() == Some(Member::Slice) => graph[*made]
            .as_call()?
            .receiver
            .filter(|it| graph.is_shared(*it))
            .map(|source| (source, Route::Copy(graph[*made].at))),
        _ => None,
    };
    match graph[target] {
        Node::Item(id) => return copy_of_shared(graph[id].source?),
        Node::Load { object, key } if graph.number(key).is_some() => return copy_of_shared(object),
        Node::Load { .. } if preset(graph, target).is_some() => return Some((target, Route::Name)),
        _ => {}
    }
    graph.alternatives(target).iter().find(|it| graph.is_shared(**it))?;
    let alternatives = graph.alternatives(graph.chosen(target, &graph.facts(event.point)));
    let shared = *alternatives.iter().find(|it| graph.is_shared(**it))?;
    let holder = |value: Value| {
        graph.before(event).rev().find_map(|it| match it.action {
            Action::Read { object, value: read, .. } if read == value => Some(object),
            _ => None,
        })
    };
    let is_spread = |it: &Value| graph.parts(*it).iter().all(|part| part.is_spread || part.value != target);
    let copy =
        std::iter::successors(holder(target), |it| holder(*it)).take(4).filter(is_spread).find_map(copy_of_shared);
    let has_other =
        alternatives.iter().any(|it| !graph.is_shared(*it) && !graph.is_constant(*it) && !graph.is_object(*it));
    Some((shared, copy.map_or(if has_other { Route::Fallback } else { Route::Name }, |it| it.1)))
}

/// For an object that is picked from a shared table of literals, one of those and the table's variable.
fn preset(graph: &Graph, value: Value) -> Option<(ExprId, VarId)> {
    let Node::Load { object, key } = graph[value] else { return None };
    let (Node::Shared(_, holder), Kind::Object(rows)) = (&graph[object], graph.site(object)?) else { return None };
    let Property::Value(_, first) = *rows.first().filter(|_| !graph.is_constant(key))? else { return None };
    Some((first, (*holder)?)).filter(|_| matches!(graph.program[first].kind, Kind::Object(_)))
}

/// Whether a write gives a missing property the same value in every call.
fn fills_in(graph: &Graph, event: &Event) -> bool {
    let Action::Write { object, key, value } = event.action else { return false };
    let is_old = |it: Value| matches!(graph[it], Node::Load { object: own, key: name } if (own, name) == (object, key));
    let is_own = |it: Value| {
        it == object
            || !graph.mentions(it, |it| matches!(graph[it], Node::Parameter(_)))
            || graph.mentions(it, |it| it == object)
    };
    is_own(value) && graph.guards(event.point).next().is_some_and(|it| graph.mentions(it.test, is_old))
}

/// Whether the object is searched by key, as a cache is.
fn is_looked_up(graph: &Graph, is_it: &dyn Fn(Value) -> bool) -> bool {
    graph.events().any(|event| match &event.action {
        Action::Read { object, key, .. } => {
            !graph.is_constant(*key) && graph.depends_on_parameter(*key) && is_it(*object)
        }
        Action::Compute(BinaryOp::In, _, object) => is_it(*object),
        Action::Call(call) => {
            matches!(call.method(), Some(Member::Get | Member::Has)) && call.receiver.is_some_and(is_it)
        }
        _ => false,
    })
}

/// Whether the function goes on to use the object for its own work.
fn is_handed_on(graph: &Graph, write: &Event, is_it: &dyn Fn(Value) -> bool) -> bool {
    graph.events().filter(|it| it.id != write.id).any(|event| match &event.action {
        Action::Return(value) | Action::Keep(value) | Action::Iterate(value) | Action::Write { value, .. } => {
            is_it(*value)
        }
        Action::Call(_) => event.target().is_none_or(|it| !is_it(it)) && event.operands().into_iter().any(is_it),
        Action::Read { object, key, .. } => {
            event.id > write.id
                && is_it(*object)
                && graph.text(*key).is_some_and(|it| it != "length" && it != "size")
                && graph.call_of(event).is_none()
        }
        _ => false,
    })
}

/// Whether the function gives the object a name of its own, or takes the result of merging into it. One that is only
/// returned may be a registry, if other functions use that.
fn is_renamed(code: &Code, graph: &Graph, event: &Event, shared: Value, var: VarId) -> bool {
    let merge = event.through.unwrap_or(event.at);
    let is_merge =
        |(it, call): (&Event, &Call)| it.at == merge && call.result == shared && call.args.first() == Some(&shared);
    let gives_it = !code.uses.is_discarded(merge) && graph.calls().any(is_merge);
    let names = |it: &Event| match it.action {
        Action::Bind(_, value) | Action::Write { value, .. } => it.through.is_none() && value == shared,
        _ => false,
    };
    // Options that each call sets anew leave nothing behind, unless the caller keeps them.
    let is_kept = || {
        graph.events().any(|it| match it.action {
            Action::Return(value) | Action::Keep(value) | Action::Write { value, .. } => value == shared,
            _ => false,
        })
    };
    let is_set_anew = || {
        let place = |it: &Event| it.written().filter(|it| graph.is_constant(it.1)).map(|it| (it.0, it.1));
        place(event).is_some()
            && graph.events().any(|it| place(it) == place(event) && graph.is_unconditional(it))
            && !is_kept()
    };
    let is_captured = || {
        graph
            .events()
            .any(|it| matches!(it.action, Action::Bind(own, value) if value == shared && code.program[own].captured))
    };
    let is_named = || graph.events().any(names) && !is_set_anew() && is_handed_on(graph, event, &|it| it == shared);
    let is_result = |it: &Event| matches!(it.action, Action::Return(_) | Action::Bind(..));
    let is_put_to_use =
        || graph.after(event).any(|it| it.through.is_none() && !is_result(it) && it.operands().contains(&shared));
    let is_private = || code.is_only_user(graph, var) && !code.is_used_on_load(var);
    (gives_it && (is_put_to_use() || is_captured())) || (is_private() && (gives_it || is_named()))
}

/// Whether each call empties the object or sets all that it has, so that nothing is left over.
fn is_scratch(graph: &Graph, is_it: &dyn Fn(Value) -> bool, site: ExprId) -> bool {
    let changes = || graph.events().filter(|it| it.target().is_some_and(is_it));
    let written = |it: &Event| if let Action::Write { key, .. } = it.action { Some(key) } else { None };
    changes().any(|it| empties(graph, it))
        || match &graph.program[site].kind {
            Kind::Object(properties) => {
                let keys: FxHashSet<_> = changes()
                    .filter(|it| graph.is_unconditional(it))
                    .filter_map(written)
                    .filter(|it| graph.is_constant(*it))
                    .collect();
                !properties.is_empty() && keys.len() >= properties.len()
            }
            _ => changes()
                .filter_map(written)
                .any(|key| graph.text(key).is_none() && matches!(graph.program[site].kind, Kind::Array(_))),
        }
}

fn empties(graph: &Graph, event: &Event) -> bool {
    match &event.action {
        Action::Write { key, value, .. } => {
            graph.text(*key).is_some_and(|it| it == "length") && graph.number(*value) == Some(0.0)
        }
        Action::Call(call) => {
            call.writes() == Writes::Clears || (call.writes() == Writes::Splices && call.args.len() == 1)
        }
        _ => false,
    }
}

/// The variable outside the function that a place is, or belongs to.
fn outer_variable(graph: &Graph, object: Value, key: Option<Value>) -> Option<VarId> {
    let var = match graph[object] {
        Node::Shared(_, holder) => holder.filter(|_| key.is_none_or(|key| graph.text(key).is_some()))?,
        _ => graph.cell(object, key?)?,
    };
    let (program, own) = (graph.program, graph.program[graph.function?].span);
    Some(var).filter(|var| {
        !own.contains(program[*var].span) && program[*var].owner.is_none_or(|it| !graph.entered.contains(&it))
    })
}

/// Whether two calls of the function can be at work on a variable at once.
fn may_overlap(code: &Code, graph: &Graph, store: &Event, var: VarId) -> bool {
    let Some((id, function)) = graph.function.map(|id| (id, &code.program[id])) else { return false };
    // The helpers within one call of a function share its variables with no other call.
    let is_handler = code.program[var].owner.is_none() || code.uses.site(id).is_some_and(|site| code.is_returned(site));
    let is_flag = |it: Value| matches!(graph[it], Node::Load { object, key } if graph.cell(object, key).is_some());
    let is_locked = graph.facts(store.point).iter().any(|(test, holds)| !holds && is_flag(*test));
    let runs_once = || {
        let calls: Vec<_> = code.survey.callers(&function.name).collect();
        !code.is_public(graph) && matches!(calls[..], [only] if only.scope == 0 && !only.is_in_loop)
    };
    is_handler && !is_locked && !function.params.is_empty() && !runs_once()
}

/// A value of this call's that is left in a shared place while other calls run.
fn across_await(code: &Code, graph: &Graph, store: &Event) -> Option<Finding> {
    let (object, place) = match store.action {
        _ if empties(graph, store) => (store.target()?, None),
        Action::Write { object, key, value } => (object, Some((key, value))),
        _ => return None,
    };
    let var =
        outer_variable(graph, object, place.map(|it| it.0)).filter(|var| may_overlap(code, graph, store, *var))?;
    let read = |event: &Event| match event.action {
        Action::Read { object: own, key, value } if own == object && place.is_none_or(|it| it.0 == key) => Some(value),
        Action::Return(value) | Action::Iterate(value) if place.is_none() && value == object => Some(value),
        _ => None,
    };
    let (name, is_wait) = (&code.program[var].name, |it: &&Event| matches!(it.action, Action::Await));
    let worded = |event: &Event, message: String, label: &str, wait: &Event| {
        code.finding(ID, event, message, label).related(code.place(wait.at), "other calls run here")
    };
    let declared = |it: Finding| it.related(code.cx.place(code.program[var].span), "one variable for all calls");
    let is_reread =
        |value: Value| graph.before(store).find(|it| read(it).is_some_and(|old| graph.mentions(value, |it| it == old)));
    if let Some((old, value)) = place.and_then(|(_, value)| Some((is_reread(value)?, value))) {
        let wait = graph.after(old).find(is_wait).filter(|wait| graph.dominates(wait, store))?;
        let is_update = matches!(graph[value], Node::Binary(BinaryOp::Add | BinaryOp::Sub, ..) | Node::Made { .. });
        let message = format!(
            "`{name}` is set from what it was before an `await`, so an update that another call made meanwhile is lost"
        );
        let read = Some(old).filter(|old| !graph.span(store).contains(graph.span(old)));
        let finding = worded(store, message, "overwrites it", wait);
        let finding = read.into_iter().fold(finding, |finding, read| finding.related(code.place(read.at), "read here"));
        return is_update
            .then(|| declared(finding.help("wait first, and then read and update the variable in one step")));
    }
    let is_own = |value: Value| {
        graph.depends_on_parameter(value)
            || matches!(graph[value], Node::Made { .. })
            || graph.as_call(value).is_some_and(|it| it.row.is_none_or(|row| row.effect.is_some()))
    };
    let wait = graph.after(store).find(is_wait).filter(|_| place.is_none_or(|it| is_own(it.1)))?;
    let is_renewed = |late: &Event| {
        let is_same_place =
            |it: &&Event| it.written().is_some_and(|(own, key, _)| own == object && Some(key) == place.map(|it| it.0));
        graph.after(wait).filter(is_same_place).any(|it| graph.dominates(it, late))
    };
    let late = graph.after(wait).find(|it| read(it).is_some() && !is_renewed(it))?;
    // To test the variable is to know that calls share it.
    let all: Vec<Value> = graph.events().filter_map(read).filter(|_| place.is_some()).collect();
    let is_tested = graph.events().any(|it| match it.action {
        Action::Test(value) => it.id < store.id && graph.mentions(value, |it| all.contains(&it)),
        Action::Compute(BinaryOp::EqEq | BinaryOp::EqEqEq | BinaryOp::NotEq | BinaryOp::NotEqEq, left, right) => {
            [(left, right), (right, left)].iter().any(|(own, other)| all.contains(own) && !graph.is_constant(*other))
        }
        _ => false,
    });
    let is_argument = place.is_some_and(|(_, value)| {
        graph.alternatives(value).iter().any(|it| matches!(graph[graph.root(*it)], Node::Parameter(_)))
    });
    let shapes_result = graph.results().any(|value| graph.depends_on(value, |it| Some(it) == read(late)));
    let others = code.other_users(graph, var)?.into_iter().collect::<FxHashSet<_>>().len();
    if is_tested || others > usize::from(is_argument && shapes_result) {
        return None;
    }
    let message =
        format!("`{name}` is set before an `await` and read after it, so calls that overlap get each other's value");
    let finding = worded(late, message, "may be another call's", wait).related(code.place(store.at), "set here");
    Some(declared(finding.help("keep the value in a local variable, and pass it to the functions that need it")))
}

/// A result that is added up from the arguments, in a variable that nothing resets.
fn running_total(code: &Code, graph: &Graph, update: &Event, tried: &mut FxHashSet<VarId>) -> Option<Finding> {
    let object = update.target()?;
    let key = if let Action::Write { key, .. } = update.action {
        Some(key).filter(|it| graph.cell(object, *it).is_some())
    } else {
        None
    };
    let var =
        outer_variable(graph, object, key).filter(|var| code.program[*var].owner.is_none() && tried.insert(*var))?;
    let starts_empty = code.program[var].first_value.is_some_and(|first| match &code.program[first].kind {
        Kind::Array(items) => items.is_empty(),
        Kind::Object(properties) => properties.is_empty(),
        kind => key.is_some() && !matches!(kind, Kind::New { .. } | Kind::Call { .. }),
    });
    if !starts_empty || !code.is_only_user(graph, var) {
        return None;
    }
    let reads = graph.events().filter_map(Event::read).filter(|it| (it.0, Some(it.1)) == (object, key));
    let totals: FxHashSet<Value> = reads.map(|it| it.2).chain(key.is_none().then_some(object)).collect();
    let is_total = |value: Value| totals.contains(&value);
    let follows_input = |repeated: &Loop| {
        let mut heads = repeated.source.iter().chain(&repeated.test);
        heads.clone().any(|it| graph.depends_on_parameter(*it)) && !heads.any(|it| graph.depends_on(*it, is_total))
    };
    let recurses = |function| {
        graph
            .calls()
            .any(|(_, call)| !call.is_walked && matches!(graph[call.callee], Node::Function(it) if it == function))
    };
    let is_repeated = |it: &Event| {
        graph.loops_around(it).any(|it| follows_input(it.1))
            || graph.entered.iter().chain(&graph.function).any(|it| recurses(*it))
    };
    let adds = |it: &Event| match &it.action {
        Action::Write { value, .. } if !code.uses.is_discarded(it.at) => matches!(graph[*value], Node::Made { .. }),
        Action::Write { value, .. } => {
            let is_record = key.is_some()
                && graph.guards(it.point).next().is_some_and(|it| {
                    matches!(
                        graph[it.test],
                        Node::Binary(BinaryOp::Lt | BinaryOp::Gt | BinaryOp::LtEq | BinaryOp::GtEq, ..)
                    ) && graph.mentions(it.test, is_total)
                });
            is_record || (graph.mentions(*value, is_total) && graph.as_call(*value).is_none_or(|it| it.row.is_some()))
        }
        Action::Call(call) => call.writes() == Writes::Appends,
        _ => false,
    };
    let is_change = |it: &&Event| it.target() == Some(object) && key.is_none_or(|key| it.operands()[1] == key);
    let is_result = graph.events().any(|it| match it.action {
        Action::Return(value) if key.is_none() => {
            graph.mentions(value, |it| it == object)
                && !matches!(graph[value], Node::Load { key, .. } if !graph.is_constant(key))
        }
        Action::Return(value) => it.within.is_none() && graph.mentions(value, is_total),
        _ => false,
    });
    // A counter that hands out ids is meant to go on.
    let is_handed_out = key.is_some()
        && graph.events().any(|it| {
            it.within.is_some()
                && matches!(it.action, Action::Keep(_) | Action::Write { .. } | Action::Call(_))
                && it.target() != Some(object)
                && it.as_call().is_none_or(|call| call.owner.is_none())
                && it.operands().into_iter().any(is_total)
        });
    let is_leak = is_result && !is_handed_out && graph.events().filter(is_change).all(|it| adds(it) && is_repeated(it));
    if !is_leak || code.is_used_on_load(var) {
        return None;
    }
    let name = &code.program[var].name;
    let message = format!("`{name}` is never reset, so each call's result includes all the earlier ones");
    let finding = code.finding(ID, update, message, "adds to what the last call left");
    Some(
        finding
            .related(code.cx.place(code.program[var].span), "lives as long as the module")
            .help(format!("declare `{name}` inside the function")),
    )
}
