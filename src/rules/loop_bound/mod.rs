//! `loop-bound`: a loop reads outside its list, or passes over an element of it.

mod removal;
mod sweep;

use std::fmt::Display;

use crate::base::source::{Place, Range};
use crate::frontend::parse::range_of;
use rustc_hash::{FxHashMap, FxHashSet};
use swc_common::Spanned;
use swc_ecma_ast as ast;

use self::removal::removal;
use self::sweep::Sweep;
use super::Finding;
use super::warnings::{Code, Header, Method, Path, Rule, Survey, bare};
use crate::analysis::value_graph::{Action, Event, Graph, Value};
use crate::builtins::Member;
use crate::frontend::ir::{BinaryOp, Kind};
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
