//! `loop-bound`: a loop reads outside its list, or passes over an element of it.

use std::fmt::Display;

use crate::base::source::{Place, Range};
use crate::frontend::parse::range_of;
use rustc_hash::{FxHashMap, FxHashSet};
use swc_common::Spanned;
use swc_ecma_ast as ast;

use super::Finding;
use super::warnings::{Code, Header, Method, Path, Rule, Survey, bare};
use crate::analysis::value_graph::{Action, Event, Graph, Linear, Loop, LoopId, Node, Value};
use crate::builtins::{Member, Owner, Writes};
use crate::frontend::ir::{Assignment, BinaryOp, ExprId, Kind, UnaryOp};
use crate::solver::linear::{Fact, Lin};
use crate::spec::Check;

pub const ID: &str = "loop-bound";

/// Whether a check asks that no read be outside its array.
pub fn is_named(check: &Check) -> bool {
    matches!(check, Check::Rules(rules) if rules.iter().any(|rule| rule == ID))
}

pub fn stray_read(place: Place, read: &str, (index, length): (impl Display, impl Display), call: &str) -> Finding {
    let message = format!("{read} reads index {index} where the length is {length}, on {call}");
    Finding::new(ID, place, message, "outside the array").help("test the index before this read")
}

pub fn unread_element(place: Place, call: &str, index: impl Display) -> Finding {
    Finding::new(ID, place, format!("{call} never reads element {index}"), "ends without it")
        .help("let the loop reach both ends")
}

pub fn traced_stray_read(place: Place, index: impl Display) -> Finding {
    Finding::new(ID, place, format!("a call reads index {index}, which is outside the array"), "the read happens here")
}

/// `end` is "first" or "last".
pub fn traced_unread_end(place: Place, end: &str) -> Finding {
    Finding::new(ID, place, format!("no traced call reads the {end} element"), "this loop most likely leaves it out")
}

/// The counters of the loops around, as they are written.
#[derive(Default)]
pub struct LoopBound {
    counters: Vec<Written>,
    /// The variables that have been given the length of a list, and what was added to it.
    lengths: FxHashMap<Path, (Path, f64)>,
    /// The last variable that was given 0.
    last_zero: Option<Path>,
    /// The lists of which a loop leaves out an end, and those that are read at an end or beside a counter, by scope.
    skipping: Vec<(usize, Path)>,
    indexed: FxHashSet<(usize, Path)>,
}

struct Written {
    name: Path,
    /// Its least value, and its greatest as counted from the length of a list, where the header shows them.
    lowest: Option<f64>,
    highest: Option<(Path, f64)>,
    end: u32,
    /// Where the first condition of its body ends. What comes later may never happen.
    sure_until: u32,
}

/// `base + constant`.
fn offset(expression: &ast::Expr) -> (&ast::Expr, f64) {
    match bare(expression) {
        ast::Expr::Bin(ast::BinExpr { op: op @ (BinaryOp::Add | BinaryOp::Sub), left, right, .. })
            if let Some(amount) = number(right) =>
        {
            (bare(left), if *op == BinaryOp::Add { amount } else { -amount })
        }
        other => (other, 0.0),
    }
}

/// The `list` of `list.entries()`.
fn without_entries(source: &ast::Expr) -> &ast::Expr {
    source.as_call().and_then(|call| call.callee.as_expr()?.as_member()).map_or(source, |method| &method.obj)
}

fn number(expression: &ast::Expr) -> Option<f64> {
    if let ast::Expr::Lit(ast::Lit::Num(it)) = expression { Some(it.value) } else { None }
}

impl LoopBound {
    /// The list and the constant of `list.length + constant`.
    fn beyond_length(&self, expression: &ast::Expr) -> Option<(Path, f64)> {
        let (base, by) = offset(expression);
        let (list, further) = match base.as_member() {
            Some(length) => {
                (Some(length).filter(|it| it.prop.is_ident_with("length")).and_then(|it| Path::of(&it.obj))?, 0.0)
            }
            None => *self.lengths.get(&Path::of_name(&base.as_ident()?.sym))?,
        };
        Some((list, by + further))
    }

    fn counter(&self, header: &Header) -> Option<Written> {
        if let Some(position) = header.position.and_then(ast::Pat::as_ident) {
            return Some(Written {
                name: Path::of_name(&position.sym),
                lowest: Some(0.0),
                highest: header.source.map(without_entries).and_then(Path::of).map(|list| (list, -1.0)),
                end: header.end,
                sure_until: header.end,
            });
        }
        let mut test = bare(header.test?).as_bin()?;
        while test.op == BinaryOp::LogicalAnd {
            test = bare(&test.left).as_bin()?;
        }
        if let Some(update) = test.left.as_update().filter(|it| it.prefix && (test.op != BinaryOp::GtEq)) {
            return Some(Written {
                name: Path::of(&update.arg)?,
                lowest: Some(1.0)
                    .filter(|_| update.op == ast::UpdateOp::MinusMinus || self.last_zero == Path::of(&update.arg)),
                highest: self
                    .beyond_length(&test.right)
                    .or_else(|| self.beyond_length(&update.arg))
                    .map(|(list, _)| (list, -1.0)),
                end: header.end,
                sure_until: header.end,
            });
        }
        let is_turned = !offset(&test.left).0.is_ident();
        let ((counter, ahead), limit) =
            if is_turned { (offset(&test.right), &test.left) } else { (offset(&test.left), &test.right) };
        let name = Path::of(counter)?;
        let start = header.init.and_then(|init| match init {
            ast::VarDeclOrExpr::VarDecl(all) => all
                .decls
                .iter()
                .find(|it| it.name.as_ident().is_some_and(|it| Path::of_name(&it.sym) == name))?
                .init
                .as_deref(),
            ast::VarDeclOrExpr::Expr(first) => Some(&*first.as_assign()?.right),
        });
        let strides = header
            .update
            .and_then(|it| it.as_assign())
            .is_some_and(|it| number(&it.right).is_some_and(|step| step != 1.0));
        let is_strict = f64::from(u8::from(matches!(test.op, BinaryOp::Lt | BinaryOp::Gt)));
        let (lowest, highest) = match (test.op, is_turned) {
            _ if strides => return None,
            (BinaryOp::Lt | BinaryOp::LtEq, false) | (BinaryOp::Gt | BinaryOp::GtEq, true)
                if number(limit).is_none() =>
            {
                (
                    start.and_then(number).or((self.last_zero == Some(name)).then_some(0.0)),
                    self.beyond_length(limit).map(|(list, by)| (list, by - ahead - is_strict)),
                )
            }
            (BinaryOp::Gt | BinaryOp::GtEq, false) => (
                Some(number(limit)? + is_strict),
                start.map_or(self.lengths.get(&name).copied(), |it| self.beyond_length(it)),
            ),
            _ => return None,
        };
        Some(Written { name, lowest, highest, end: header.end, sure_until: header.end })
    }
}

impl Rule for LoopBound {
    fn on_value(&mut self, target: Path, value: &ast::Expr, _: bool, _: &mut Survey) {
        match self.beyond_length(value) {
            Some(length) => _ = self.lengths.insert(target, length),
            None if number(value) == Some(0.0) => self.last_zero = Some(target),
            None => {}
        }
    }

    fn on_loop(&mut self, header: &Header, survey: &mut Survey) {
        self.counters.retain(|outer| header.end <= outer.end);
        self.counters.extend(self.counter(header));
        // A helper may be what reads the list.
        if header.test.and_then(|it| it.as_bin()).is_some_and(|it| {
            it.op == BinaryOp::LtEq && it.right.as_member().is_some_and(|it| it.prop.is_ident_with("length"))
        }) {
            survey.examine();
        }
    }

    fn on_condition(&mut self, test: &ast::Expr, otherwise: Range, _: &mut Survey) {
        // The test of a loop has no other way.
        if let Some(innermost) = self.counters.last_mut().filter(|_| otherwise != Range::default()) {
            innermost.sure_until = innermost.sure_until.min(range_of(test.span()).end);
        }
    }

    fn on_end(&mut self, survey: &mut Survey) {
        self.skipping
            .iter()
            .filter(|it| !self.indexed.contains(it))
            .for_each(|(scope, _)| survey.examine_scope(*scope));
    }

    fn on_index(&mut self, object: &ast::Expr, key: &ast::Expr, survey: &mut Survey) {
        let (base, by) = offset(key);
        let counter = |name: &ast::Expr| {
            let name = name.as_ident()?;
            self.counters.iter().rfind(|it| it.name == Path::of_name(&name.sym) && name.span.lo.0 <= it.end)
        };
        if by.abs() == 1.0 || number(base) == Some(0.0) {
            self.indexed.extend(Path::of(object).map(|list| (survey.scope, list)));
        }
        let is_odd = match base {
            ast::Expr::Member(member) => by == 0.0 && member.prop.is_ident_with("length") && !survey.is_assigning,
            _ if survey.loop_depth == 0 => false,
            ast::Expr::Bin(mirror)
                if by == 0.0
                    && mirror.op == BinaryOp::Sub
                    && self.beyond_length(&mirror.left).is_some_and(|it| it.1 == 0.0) =>
            {
                counter(&mirror.right).is_some_and(|it| it.lowest == Some(0.0))
            }
            _ => counter(base).is_some_and(|it| {
                let Some((list, highest)) = it.highest.filter(|(list, _)| Path::of(object) == Some(*list)) else {
                    return false;
                };
                let skips = by == 0.0 && matches!((it.lowest, highest), (Some(0.0), -2.0) | (Some(1.0), -1.0));
                self.skipping.extend(skips.then_some((survey.scope, list)));
                let is_outside = highest + by >= 0.0 || it.lowest.is_some_and(|lowest| lowest + by < 0.0);
                is_outside && (by == 0.0 || range_of(key.span()).start < it.sure_until)
            }),
        };
        if is_odd {
            survey.examine();
        }
    }

    fn on_method(&mut self, call: &Method, survey: &mut Survey) {
        match (call.member, call.args) {
            (Member::Splice, [_, _]) if survey.loop_depth == 0 => survey.examine_callers(survey.scope),
            (Member::Splice, [_, _]) => survey.examine(),
            (Member::Shift | Member::Pop, [])
                if survey.loop_depth > 0 && self.counters.iter().any(|it| call.end <= it.end) =>
            {
                survey.examine()
            }
            (Member::CharCodeAt | Member::CharAt | Member::At, [index]) => {
                self.on_index(call.receiver, &index.expr, survey)
            }
            _ => {}
        }
    }

    fn in_function(&self, code: &Code, graph: &Graph, findings: &mut Vec<Finding>) {
        findings.extend(graph.events().filter_map(|read| read_at_length(code, graph, read)));
        for (id, repeated) in graph.loops() {
            let counters: Vec<Value> =
                repeated.position.into_iter().chain(repeated.carried.iter().map(|it| it.head)).collect();
            for &counter in &counters {
                let sweep = Sweep::of(code, graph, id, counter);
                findings.extend(sweep.and_then(|mut sweep| sweep.read_outside().or_else(|| sweep.skipped_end())));
            }
            findings.extend(graph.events_of(repeated).find_map(|event| removal(code, graph, id, &counters, event)));
        }
    }
}

/// The list, the index and the result of a read of an element.
fn element_read(graph: &Graph, event: &Event) -> Option<(Value, Value, Value)> {
    match &event.action {
        Action::Read { object, key, value } if graph.text(*key).is_none() && graph.cell(*object, *key).is_none() => {
            Some((*object, *key, *value))
        }
        Action::Call(call) if matches!(call.method(), Some(Member::CharCodeAt | Member::CharAt)) => {
            Some((call.receiver?, *call.args.first()?, call.result))
        }
        _ => None,
    }
}

fn measures(graph: &Graph, event: &Event, list: Value) -> bool {
    event.read().is_some_and(|(_, _, value)| graph.is_length(value, list))
}

fn may_resize(graph: &Graph, event: &Event, list: Value) -> bool {
    let is_given = event.as_call().is_some_and(|call| {
        !call.is_walked && call.row.is_none() && event.operands().iter().any(|it| graph.alike(*it, list))
    });
    is_given || event.target().is_some_and(|it| graph.alike(it, list))
}

/// `list[list.length]`, read.
fn read_at_length(code: &Code, graph: &Graph, event: &Event) -> Option<Finding> {
    let Action::Read { object, key, .. } = event.action else { return None };
    let Kind::Member { key: index, .. } = code.program[event.at].kind else { return None };
    if graph.owner_of(key, "length") != Some(object) || code.program.owner_of(index, "length").is_none() {
        return None;
    }
    let message = format!("{} is one past the last element, so it is always `undefined`", code.quote(event.at));
    let mut finding = code.finding(ID, event, message, "outside the list").help("read at `length - 1`, the last index");
    finding.edits.push(code.insertion(index, " - 1"));
    Some(finding)
}

/// A loop that moves a counter by one, from `first` to `last`.
struct Sweep<'a> {
    code: &'a Code<'a>,
    graph: &'a Graph<'a>,
    linear: Linear<'a>,
    id: LoopId,
    counter: Value,
    rises: bool,
    first: Lin,
    last: Lin,
}

impl<'a> Sweep<'a> {
    fn of(code: &'a Code<'a>, graph: &'a Graph<'a>, id: LoopId, counter: Value) -> Option<Self> {
        let (mut linear, repeated) = (Linear::of_counts(graph), &graph[id]);
        let (rises, first, last) = match (graph.carried(counter), repeated.test) {
            (Some((_, carried)), Some(test)) => {
                let (own, symbol) = (linear.term(counter), linear.symbol(counter));
                let step = linear.step(counter).filter(|step| step.abs() == 1)?;
                let slack = graph.conjuncts(test, true).into_iter().find_map(|(test, holds)| {
                    match linear.fact(test, holds)? {
                        Fact::NonNegative(slack) if slack.coefficient(symbol) == -step => Some(slack),
                        Fact::Positive(slack) if slack.coefficient(symbol) == -step => Some(slack - 1),
                        _ => None,
                    }
                })?;
                (step == 1, linear.term(carried.first), own + slack * step)
            }
            (None, _) => (true, Lin::from(0), linear.length(repeated.source?) - 1),
            _ => return None,
        };
        Some(Self { code, graph, linear, id, counter, rises, first, last })
    }

    /// The values of the counter at which an index is least and greatest, each with that index.
    fn ends(&mut self, index: Value) -> Option<[(Lin, Lin); 2]> {
        let (index, counter) = (self.linear.term(index), self.linear.symbol(self.counter));
        let slope = Some(index.coefficient(counter)).filter(|slope| slope.abs() == 1)?;
        let ends = if self.rises == (slope == 1) { [&self.first, &self.last] } else { [&self.last, &self.first] };
        Some(ends.map(|end| (end.clone(), index.substitute(|it| (it == counter).then(|| end.clone())))))
    }

    fn read_outside(&mut self) -> Option<Finding> {
        let (graph, repeated) = (self.graph, &self.graph[self.id]);
        graph.events_of(repeated).find_map(|read| {
            let (list, index, element) = element_read(graph, read)?;
            let [lowest, highest] = self.ends(index)?;
            let beyond = (highest.1 - self.linear.length(list)).as_constant()?;
            let is_past = beyond >= 0;
            let edge =
                if is_past { highest.0 } else { lowest.1.as_constant().filter(|it| *it < 0).map(|_| lowest.0)? };
            let is_first = edge == self.first;
            let harm = self.harmful_use(read, element, index == self.counter).filter(|it| !self.is_spare(read, it))?;
            let is_ahead =
                |it: &Event| it.id > read.id && it.written().is_some_and(|it| graph.alike(it.1, self.counter));
            let measured = graph.events().position(|it| measures(graph, it, list));
            let mut changes = graph.before(read).skip(measured.unwrap_or(usize::MAX)).chain(graph.events_of(repeated));
            let is_resized = changes.any(|it| may_resize(graph, it, list) && !is_ahead(it));
            (!is_resized && !harm.is_caught && self.gets_to(harm, edge, list))
                .then(|| self.word_outside(read, is_past, is_first, beyond))
        })
    }

    /// The first use of an element that goes wrong with `undefined`, unless some test is ready for that.
    fn harmful_use(&self, read: &'a Event, element: Value, is_current: bool) -> Option<&'a Event> {
        use BinaryOp::*;
        let graph = self.graph;
        let is_element = |it: Value| graph.alike(it, element);
        let is_expected = |test: Value| match graph[test] {
            Node::Unary(UnaryOp::IsNullish, operand) => is_element(operand),
            Node::Binary(EqEq | EqEqEq | NotEq | NotEqEq, left, right) => {
                [(left, right), (right, left)].iter().any(|(own, other)| {
                    (is_element(*own) && graph.is_nullish(*other))
                        || matches!(graph[*own], Node::Unary(UnaryOp::TypeOf, it) if is_element(it))
                })
            }
            Node::Binary(Add | Sub | Mul | Div, left, right) => is_element(left) || is_element(right),
            _ => is_element(test),
        };
        let is_compared = |value: Value| {
            graph
                .after(read)
                .any(|it| matches!(it.action, Action::Test(test) if graph.mentions(test, |it| it == value)))
        };
        let is_harm = |event: &&Event| match &event.action {
            Action::Read { object: used, .. } | Action::Iterate(used) | Action::Write { object: used, .. } => {
                *used == element
            }
            Action::Compute(op @ (Add | Sub | Mul | Div | Mod), left, right) if [*left, *right].contains(&element) => {
                let is_result =
                    |it: Value| matches!(graph[it], Node::Binary(own, a, b) if (own, a, b) == (*op, *left, *right));
                !graph.events().filter_map(Event::tested).any(|test| graph.mentions(test, is_result))
                    && read.as_call().is_none_or(|call| call.member != Some(Member::CharAt))
            }
            Action::Call(call) if call.args.contains(&element) && !call.is_walked => {
                call.owner == Some(Owner::Math) || (is_current && !is_compared(element))
            }
            _ => false,
        };
        let is_ready =
            graph.events_of(&graph[self.id]).any(|it| matches!(it.action, Action::Test(test) if is_expected(test)));
        let harm = graph.after(read).find(is_harm).filter(|_| !is_ready)?;
        // A sum that is only given a name does harm where that is used.
        match (&harm.action, graph.after(harm).next().map(|it| &it.action)) {
            (Action::Compute(..), Some(&Action::Bind(var, value)))
                if graph[self.id].carried.iter().all(|it| it.var != var) && self.code.program[var].per_iteration =>
            {
                graph.after(harm).find(|it| it.operands().contains(&value))
            }
            _ => Some(harm),
        }
    }

    /// Whether the step has already given its result, so that a sum which is spoilt after that may never be read.
    fn is_spare(&self, read: &Event, harm: &Event) -> bool {
        matches!(harm.action, Action::Compute(..)) && self.works_before(read)
    }

    fn works_before(&self, read: &Event) -> bool {
        let mut earlier = self.graph.events_of(&self.graph[self.id]).take_while(|it| it.id < read.id);
        earlier.any(|it| {
            it.target().is_some()
                || it.as_call().is_some_and(|call| call.row.is_none_or(|row| row.effect.is_some()) && !call.is_walked)
        })
    }

    /// Whether the conditions on the way to an event let it happen with the counter at `edge`, whatever the list holds.
    fn gets_to(&mut self, event: &Event, edge: Lin, list: Value) -> bool {
        let (graph, id) = (self.graph, self.id);
        let mut facts = vec![self.linear.term(self.counter).equals(edge), self.linear.length(list).at_least(4)];
        let varies = |it: Value| match graph[it] {
            Node::Head(own, _) | Node::Item(own) | Node::Position(own) => own == id,
            Node::Load { object, .. } => {
                graph.events_of(&graph[id]).any(|it| it.target().is_some_and(|it| graph.alike(it, object)))
            }
            _ => false,
        };
        let is_one_test = graph[id].test.is_none_or(|test| graph.conjuncts(test, true).len() == 1);
        for (test, holds) in graph
            .guards_since(if is_one_test { graph[id].start } else { graph[id].entry }, event.point)
            .flat_map(|it| graph.conjuncts(it.test, it.holds))
        {
            let mut is_plain = true;
            let fact = self.linear.fact(test, holds).inspect(|fact| {
                fact.each_symbol(&mut |it| {
                    is_plain &= self.linear.value(it) == self.counter || graph.alike(self.linear.value(it), list)
                })
            });
            match fact.filter(|_| is_plain) {
                Some(fact) => facts.push(fact),
                None if graph.mentions(test, varies) => return false,
                None => {}
            }
        }
        self.linear.is_possible(&facts) == Some(true)
    }

    fn word_outside(&self, read: &Event, is_past: bool, is_first: bool, beyond: i128) -> Finding {
        let (code, repeated) = (self.code, &self.graph[self.id]);
        let (side, rule) = if is_past {
            ("past the end", "the last index is `length - 1`")
        } else {
            ("before the start", "the first index is 0")
        };
        let (step, label, mend) = if is_first {
            ("first", "starts outside the list", "start one step later")
        } else {
            ("last", "goes too far", "stop one step sooner")
        };
        let help = format!("{mend}: {rule}");
        let list = code.quote(code.object_of(read.at));
        let message = format!(
            "in the {step} step, {} reads {side} of {list}, and uses the `undefined` that it gets",
            code.quote(read.at)
        );

        let mut finding = Finding::new(ID, code.cx.place(repeated.span), message, label)
            .related(code.place(read.at), "outside the list");
        let is_only_offset =
            self.graph.events_of(repeated).filter_map(|it| element_read(self.graph, it)).all(|it| it.1 == self.counter);
        let test = self.graph.guards(repeated.start).next().and_then(|it| it.at);
        if let Some(test) = test.filter(|_| !is_first && beyond == 0 && is_only_offset && !self.works_before(read)) {
            finding.edits.extend(made_strict(code, test));
        }
        finding.help(help)
    }

    /// A sum, an extreme or a search that starts at the second element or stops before the last.
    fn skipped_end(&mut self) -> Option<Finding> {
        let (code, graph, repeated) = (self.code, self.graph, &self.graph[self.id]);
        let (read, (list, index, element)) =
            graph.events_of(repeated).find_map(|it| Some((it, element_read(graph, it)?)))?;
        let [lowest, highest] = self.ends(index)?;
        let (which, help) = match (lowest.1.as_constant()?, (highest.1 - self.linear.length(list)).as_constant()?) {
            (1, -1) => ("first", "let the loop take in index 0"),
            (0, -2) if index == self.counter => ("last", "let the loop take in index `length - 1`"),
            _ => return None,
        };
        let is_length = |it: &Event| {
            it.read().and_then(|it| graph.text(it.1)).is_some_and(|it| it == "length" || it == "charCodeAt")
        };
        let is_step = |it: &Event| {
            code.uses
                .around(it.at)
                .is_some_and(|it| matches!(code.program[it].kind, Kind::SetVar { how: Assignment::Updates, .. }))
        };
        let is_elsewhere = graph.events().any(|it| {
            let is_own = it.within.is_some() && element_read(graph, it).is_some_and(|it| it.1 == index);
            let is_moved =
                matches!(it.action, Action::Compute(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul, left, _) if left == index);
            let is_neighbour = is_moved && !is_step(it);
            is_neighbour
                || (it.operands().iter().any(|it| graph.alike(*it, list))
                    && !is_own
                    && !is_length(it)
                    && !matches!(it.action, Action::Test(_)))
        });
        // What the loop's own header is written with may be meant.
        let is_plain = index == self.counter || graph.carried(self.counter).is_some_and(|it| it.1.next == index);
        let is_part = |value: Value| {
            graph
                .path(value)
                .take_while(|it| !graph.alike(*it, element))
                .all(|it| matches!(graph[it], Node::Load { key, .. } if graph.text(key).is_some()))
        };
        let is_sum = repeated.carried.iter().any(|it| {
            it.head != self.counter
                && graph.number(it.first).is_some()
                && graph.mentions(it.next, |it| graph.alike(it, element))
        }) && graph.events_of(repeated).all(|it| {
            element_read(graph, it).is_none_or(|it| !graph.alike(it.0, element))
                && it.as_call().is_none_or(|it| it.owner == Some(Owner::Math) || it.result == element)
        });
        let is_search = graph.events_of(repeated).any(|it| match it.action {
            Action::Compute(BinaryOp::EqEq | BinaryOp::EqEqEq, left, right) => [(left, right), (right, left)]
                .iter()
                .any(|(own, other)| is_part(*own) && matches!(graph[*other], Node::Parameter(_))),
            _ => false,
        });
        let is_reversal = !self.rises
            && which == "first"
            && graph
                .events_of(repeated)
                .filter(|it| matches!(it.action, Action::Test(_)) && code.is_written_condition(it.at))
                .count()
                == 1;
        let is_validation = which == "last"
            && repeated.carried.len() == 1
            && !repeated.exits.is_empty()
            && graph.events_of(repeated).all(|it| it.as_call().is_none_or(|it| it.row.is_some()));
        let is_given = matches!(graph[graph.root(list)], Node::Parameter(_))
            || (is_reversal && matches!(graph[graph.root(list)], Node::This));
        (is_plain
            && is_given
            && code.is_public(graph)
            && !is_elsewhere
            && (is_sum || is_search || is_reversal || is_validation))
            .then(|| {
                let message = format!(
                    "the loop skips the {which} element of {}, and nothing else reads it",
                    code.quote(code.object_of(read.at))
                );
                let finding =
                    Finding::new(ID, code.cx.place(repeated.span), message, format!("leaves out the {which}"));
                finding.related(code.place(read.at), "reads all the others").help(help)
            })
    }
}

/// The edit from `<=` to `<`.
fn made_strict(code: &Code, test: ExprId) -> Option<(Place, String)> {
    let program = code.program;
    let Kind::Binary(BinaryOp::LtEq, left, right) = program[test].kind else { return None };
    let between = program[test].span.between(program[left].span.range.end, program[right].span.range.start);
    (program.text(between).trim() == "<=").then(|| (program.place(between), program.text(between).replace("<=", "<")))
}

/// A removal that moves the next element into a place which the loop has passed.
fn removal(code: &Code, graph: &Graph, id: LoopId, counters: &[Value], event: &Event) -> Option<Finding> {
    let (repeated, call, mut linear): (&Loop, _, _) =
        (&graph[id], event.as_call().filter(|it| it.writes() != Writes::Nothing)?, Linear::of_counts(graph));
    let list = call
        .receiver
        .filter(|_| !repeated.may_stop && repeated.end.is_some_and(|end| graph.leads_to(event.point, end)))?;
    // Two calls that are written alike make two lists.
    let is_list = |it: Value| it == list || (graph.alike(it, list) && graph.as_call(graph.root(it)).is_none());
    let is_flag = |it: Value| {
        graph.carried(it).is_some_and(|(_, it)| graph.alternatives(it.next).iter().any(|it| graph.is_constant(*it)))
    };
    if event.within != Some(id)
        || graph.guards_since(repeated.start, event.point).any(|it| graph.mentions(it.test, is_flag))
    {
        return None;
    }
    let steps_on = |counter: &&Value| match (graph.carried(**counter), repeated.test.map(|it| &graph[it])) {
        (Some((_, carried)), Some(&Node::Binary(BinaryOp::Lt | BinaryOp::LtEq, own, limit))) => {
            let step = linear.term_at(carried.next, event.point) - linear.term(carried.head);
            own == **counter && step.as_constant() == Some(1) && graph.mentions(limit, |it| graph.is_length(it, list))
        }
        (carried, _) => carried.is_none() && repeated.source.is_some_and(is_list),
    };
    let counter = *counters.iter().find(steps_on)?;
    let is_current = |it: Value| {
        matches!(graph[it], Node::Item(own) if own == id)
            || matches!(graph[it], Node::Load { object, key } if is_list(object) && key == counter)
    };
    let removes_current = match (call.writes(), &call.args[..]) {
        (Writes::Splices, [index, count]) if graph.number(*count).is_some_and(|count| count >= 1.0) => {
            *index == counter
                || graph.as_call(*index).is_some_and(|search| {
                    search.method() == Some(Member::IndexOf) && search.args.first().copied().is_some_and(is_current)
                })
        }
        (Writes::RemovesOne, []) => {
            let is_live = graph.events_of(repeated).any(|it| measures(graph, it, list));
            is_live && graph.guards_since(repeated.start, event.point).next().is_none()
        }
        _ => false,
    };
    let is_refilled = graph.events_of(repeated).any(|it| {
        it.target().is_some_and(is_list)
            && it.as_call().is_some_and(|it| it.writes() == Writes::Appends || it.args.len() > 2)
    });
    (removes_current && !is_refilled).then(|| {
        let name = code.quote(code.object_of(event.at));
        let harm =
            if call.args.is_empty() { "so the loop stops half way" } else { "so the element after it is skipped" };
        let finding = code.finding(
            ID,
            event,
            format!("this removes from {name} while the loop goes forward through it, {harm}"),
            "shortens the list",
        );
        let help = if call.args.is_empty() {
            "loop while the list is not empty"
        } else {
            "go backwards, step back after a removal, or use `filter`"
        };
        finding.related(code.cx.place(repeated.span), "still moves on by one").help(help)
    })
}
