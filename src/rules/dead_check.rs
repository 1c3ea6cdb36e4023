//! `dead-check`: a check that an earlier one makes unreachable, or that follows the access that it guards.

use rustc_hash::FxHashSet;
use swc_common::Spanned;
use swc_ecma_ast as ast;

use super::Finding;
use super::warnings::{Code, Name, Path, Role, Rule, Survey, bare};
use crate::analysis::value_graph::{Action, Ending, Event, Graph, Linear, Node, Value};
use crate::base::source::{Range, Source};
use crate::builtins::{Builtin, Member, Owner};
use crate::frontend::ir::{BinaryOp, ExprId, Kind, Literal, UnaryOp};
use crate::frontend::parse::range_of;

pub const ID: &str = "dead-check";

/// How many earlier conditions are held against one, and how many mentions back an access is looked for.
const MOST_CONDITIONS: usize = 12;
const MOST_MENTIONS: usize = 48;

#[derive(Default)]
pub struct DeadCheck {
    /// The conditions that are known to have failed.
    failed: Vec<Failed>,
    /// The names that the top level gives to numbers.
    numbers: FxHashSet<Name>,
    parents: FxHashSet<Name>,

    /// Each class that a value has failed to be an instance of before another such test, with the scope.
    tried: Vec<(Name, usize)>,
}

struct Failed {
    text: Range,
    subject: Option<(Path, Question)>,
    otherwise: Range,
    /// How many mentions came before it.
    mentions: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Question {
    /// The least and the greatest number that pass. One that is not written out is NaN.
    Within(f64, f64),
    Divisible,
    /// Each with where its text is written.
    HasPart(Range),
    IsText(Range),
    Falsy,
    IsEmpty,
    /// `typeof` is "object", or else a helper says yes.
    Object,
    Array,
    Class(Name),
}

impl Question {
    /// Whether a value that passes `later` may be sure to pass this.
    fn may_cover(self, later: Self, source: &Source) -> bool {
        use Question::*;
        let text = |literal: Range| source.slice(literal).trim_matches(['"', '\'']);
        match (self, later) {
            (Within(low, high), Within(least, most)) => low != high && !(least < low || most > high),
            (HasPart(part), HasPart(whole) | IsText(whole)) => text(whole).contains(text(part)),
            (Falsy, IsEmpty | Within(0.0, 0.0)) | (Divisible, Divisible) | (Object, Array) => true,
            _ => false,
        }
    }
}

/// Calls `visit` on the operands of these operators, at any depth.
fn each_operand<'e>(test: &'e ast::Expr, ops: &[BinaryOp], visit: &mut impl FnMut(&'e ast::Expr)) {
    match bare(test) {
        ast::Expr::Bin(both) if ops.contains(&both.op) => {
            [&both.left, &both.right].into_iter().for_each(|it| each_operand(it, ops, visit))
        }
        other => visit(other),
    }
}

/// The method that a condition calls, with its receiver and its first argument.
fn method_in(test: &ast::Expr) -> Option<(&str, &ast::Expr, &ast::Expr)> {
    let call = test.as_call()?;
    let member = call.callee.as_expr()?.as_member()?;
    Some((&member.prop.as_ident()?.sym, &member.obj, &call.args.first()?.expr))
}

/// Whether an expression is made of numbers, and of the names in `numbers`.
fn is_number(expression: &ast::Expr, numbers: &FxHashSet<Name>) -> bool {
    match bare(expression) {
        ast::Expr::Bin(both) => is_number(&both.left, numbers) && is_number(&both.right, numbers),
        ast::Expr::Unary(unary) => is_number(&unary.arg, numbers),
        ast::Expr::Ident(name) => numbers.contains(&Name::of(&name.sym)),
        other => matches!(other, ast::Expr::Lit(ast::Lit::Num(_))),
    }
}

fn question(test: &ast::Expr, numbers: &FxHashSet<Name>) -> Option<(Path, Question)> {
    use BinaryOp::*;
    let (subject, question) = match test {
        ast::Expr::Unary(not) if not.op == ast::UnaryOp::Bang => (&*not.arg, Question::Falsy),
        ast::Expr::Bin(both) => {
            let (subject, other, is_turned) =
                if both.left.is_lit() { (&*both.right, &*both.left, true) } else { (&*both.left, &*both.right, false) };
            let number = other.as_lit().and_then(|it| it.as_num()).map_or(f64::NAN, |it| it.value);
            let text = other.as_lit().and_then(|it| it.as_str());
            let is_falsy = matches!(other, ast::Expr::Lit(ast::Lit::Null(_) | ast::Lit::Bool(_)))
                || other.is_ident_ref_to("undefined");
            match (both.op, bare(subject)) {
                (LogicalAnd, _) => {
                    return match (question(bare(&both.left), numbers)?, question(bare(&both.right), numbers)) {
                        ((own, Question::Within(low, high)), Some((other, Question::Within(least, most))))
                            if own == other =>
                        {
                            Some((own, Question::Within(low.max(least), high.min(most))))
                        }
                        (first, _) => Some(first).filter(|it| it.1 == Question::Object),
                    };
                }
                (InstanceOf, _) => (subject, Question::Class(Path::of(other)?.name)),
                (_, ast::Expr::Bin(rest)) if rest.op == Mod => (&*rest.left, Question::Divisible),
                (_, ast::Expr::Unary(kind)) if other.as_lit()?.as_str()?.value == *"object" => {
                    (&*kind.arg, Question::Object)
                }
                (Lt | LtEq | Gt | GtEq, _) if !is_number(other, numbers) => return None,
                (op @ (Lt | LtEq | Gt | GtEq), _) if matches!(op, Gt | GtEq) != is_turned => (
                    subject,
                    Question::Within(if matches!(op, Lt | Gt) { number.next_up() } else { number }, f64::INFINITY),
                ),
                (op @ (Lt | LtEq | Gt | GtEq), _) => (
                    subject,
                    Question::Within(
                        f64::NEG_INFINITY,
                        if matches!(op, Lt | Gt) { number.next_down() } else { number },
                    ),
                ),
                (EqEq | EqEqEq, _) if !number.is_nan() => (subject, Question::Within(number, number)),
                (EqEq | EqEqEq, _) if is_falsy || text.is_some_and(|it| it.value.is_empty()) => {
                    (subject, Question::IsEmpty)
                }
                (EqEq | EqEqEq, _) => (subject, Question::IsText(range_of(text?.span))),
                _ => return None,
            }
        }
        ast::Expr::Call(call) => match method_in(test) {
            Some(("isArray", _, subject)) => (subject, Question::Array),
            Some(("startsWith" | "endsWith" | "includes", subject, part)) if part.is_lit() => {
                (subject, Question::HasPart(range_of(part.span())))
            }
            None if call.args.len() == 1 => (&*call.args[0].expr, Question::Object),
            _ => return None,
        },
        _ => return None,
    };
    Some((Path::of(subject)?, question))
}

/// The path whose parts a condition guards, and whether the condition holds where they may be read.
fn guarded(test: &ast::Expr) -> Option<(Path, bool)> {
    use BinaryOp::*;
    let is_nullish =
        |it: &ast::Expr| matches!(it, ast::Expr::Lit(ast::Lit::Null(_))) || it.is_ident_ref_to("undefined");
    let elements = |length: &ast::Expr| {
        Some(Path::of(&length.as_member().filter(|it| it.prop.is_ident_with("length"))?.obj)?.then(None))
    };
    match bare(test) {
        ast::Expr::Unary(not) if not.op == ast::UnaryOp::Bang => {
            guarded(&not.arg).map(|(path, is_safe)| (path, !is_safe))
        }
        ast::Expr::Bin(both) => match (&*both.left, matches!(both.op, EqEq | EqEqEq)) {
            (ast::Expr::Unary(kind), is_equal) => {
                Some((Path::of(&kind.arg)?, is_equal != (both.right.as_lit()?.as_str()?.value == *"undefined")))
            }
            (left, is_equal) if is_nullish(left) => Some((Path::of(&both.right)?, !is_equal)),
            (left, is_equal) if is_nullish(&both.right) => Some((Path::of(left)?, !is_equal)),
            (left, _) if let Some(path) = elements(left) => {
                Some((path, matches!(both.op, Gt | GtEq | NotEq | NotEqEq)))
            }
            _ => Some((elements(&both.right)?, both.op == Lt)),
        },
        call @ ast::Expr::Call(_) => match method_in(call)? {
            ("isArray", _, subject) => Some((Path::of(subject)?, true)),
            ("has", map, _) => Some((Path::of(map)?.then(Some(&"get".into())), true)),
            _ => None,
        },
        other => Some((elements(other).or_else(|| Path::of(other))?, true)),
    }
}

/// Whether the first thing that was done with a value, since it was last assigned, was to use it.
fn is_used_untested(survey: &Survey, path: Path) -> bool {
    let mut first = None;
    for mention in survey.earlier().iter().rev().take(MOST_MENTIONS).filter(|it| it.path.name == path.name) {
        match mention.role {
            Role::Declared | Role::Assigned if path.starts_with(mention.path) => break,
            Role::Tested if mention.path == path => first = Some(false),
            Role::Handed if mention.path == path && (mention.is_argument || path.depth > 0) => first = Some(true),
            Role::Called(Some(Member::Get)) if mention.path == path => first = Some(true),
            _ if mention.path.starts_with(path) && mention.path.depth > path.depth => first = Some(true),
            _ => {}
        }
    }
    first == Some(true)
}

impl Rule for DeadCheck {
    fn on_condition(&mut self, test: &ast::Expr, otherwise: Range, survey: &mut Survey) {
        let start = range_of(test.span()).start;
        self.failed.retain(|it| start < it.otherwise.end);
        self.failed.drain(..self.failed.len().saturating_sub(MOST_CONDITIONS));
        let (mut is_suspect, has_otherwise) = (false, otherwise.start < otherwise.end);
        let mut examine = |part: &ast::Expr| {
            let (subject, text) = (
                Some(part).filter(|_| !self.failed.is_empty()).and_then(|it| question(it, &self.numbers)),
                survey.text(part),
            );
            let is_stale = |earlier: &Failed| {
                let name = Path::of(leftmost(part)).map(|it| it.name);
                survey.mentions[earlier.mentions..]
                    .iter()
                    .take(4 * MOST_MENTIONS)
                    .any(|it| it.role == Role::Assigned && Some(it.path.name) == name && it.path.tail() == 0)
            };
            for earlier in self.failed.iter().filter(|it| it.otherwise.start <= start) {
                // A text may go by two names.
                match earlier
                    .subject
                    .zip(subject)
                    .filter(|(theirs, own)| theirs.0 == own.0 || matches!(own.1, Question::HasPart(_)))
                {
                    Some(((_, Question::Class(class)), (_, Question::Class(_)))) => {
                        self.tried.push((class, survey.scope))
                    }
                    Some(((_, broad), (_, narrow))) if broad.may_cover(narrow, survey.source) => {
                        is_suspect |= !is_stale(earlier)
                    }
                    _ => {
                        is_suspect |=
                            survey.source.slice(earlier.text) == text && !is_stale(earlier) && may_repeat(part)
                    }
                }
            }
            let first = test
                .as_bin()
                .filter(|it| it.op.may_short_circuit() && it.left.span().hi <= part.span().lo)
                .and_then(|it| Path::of(leftmost(&it.left)));
            is_suspect |= guarded(part).is_some_and(|(path, is_safe)| {
                first.is_some_and(|first| first.depth > path.depth && first.starts_with(path))
                    || (has_otherwise && !is_safe && is_used_untested(survey, path))
            });
        };
        each_operand(test, &[BinaryOp::LogicalAnd, BinaryOp::LogicalOr], &mut examine);
        test.as_bin().filter(|it| it.op == BinaryOp::LogicalAnd).into_iter().for_each(|_| examine(test));
        if is_suspect {
            survey.examine();
        }
        let mut note = |part: &ast::Expr| {
            let subject = question(part, &self.numbers);
            self.failed.push(Failed {
                text: range_of(part.span()),
                subject,
                otherwise,
                mentions: survey.mentions.len(),
            });
        };
        if has_otherwise {
            each_operand(test, &[BinaryOp::LogicalOr], &mut note);
        }
    }

    fn on_value(&mut self, target: Path, value: &ast::Expr, is_declared: bool, survey: &mut Survey) {
        if is_declared && survey.scope == 0 && is_number(value, &self.numbers) {
            self.numbers.insert(target.name);
        }
    }

    fn on_class(&mut self, class: &ast::Class, _: &mut Survey) {
        self.parents.extend(class.super_class.as_deref().and_then(Path::of).map(|parent| parent.name));
    }

    fn on_end(&mut self, survey: &mut Survey) {
        let built_in = ["Error", "Object"].map(|name| Name::of(&name.into()));
        for (_, scope) in
            self.tried.iter().filter(|(class, _)| self.parents.contains(class) || built_in.contains(class))
        {
            survey.examine_scope(*scope);
            self.parents.iter().for_each(|class| survey.need(*class));
        }
    }

    fn in_function(&self, code: &Code, graph: &Graph, findings: &mut Vec<Finding>) {
        for event in graph.events().filter(|it| it.through.is_none()) {
            if let Action::Branch(test, endings) = event.action
                && code.is_written_condition(event.at)
            {
                findings
                    .extend(shadowed(code, graph, event, test).or_else(|| too_late(code, graph, event, test, endings)));
            }
        }
    }
}

/// Whether a test may give the same each time, as far as shows here.
fn may_repeat(test: &ast::Expr) -> bool {
    let compared = test.as_bin().map_or(test, |it| &it.left);
    compared
        .as_call()
        .is_none_or(|call| !call.args.is_empty() || call.callee.as_expr().is_some_and(|it| it.is_member()))
}

/// The first thing that an expression reads.
fn leftmost(expression: &ast::Expr) -> &ast::Expr {
    match bare(expression) {
        ast::Expr::Bin(both) => leftmost(&both.left),
        ast::Expr::Unary(unary) => leftmost(&unary.arg),
        ast::Expr::Call(ast::CallExpr { callee: ast::Callee::Expr(callee), .. }) => leftmost(callee),
        other => other,
    }
}

/// A test that cannot pass, since every value that would has passed an earlier one.
fn shadowed(code: &Code, graph: &Graph, event: &Event, test: Value) -> Option<Finding> {
    let test = match graph[test] {
        Node::Binary(BinaryOp::EqEqEq, subject, case)
            if matches!(graph[subject], Node::Constant(Literal::Bool(true))) =>
        {
            case
        }
        _ => test,
    };
    // A test for null that is not needed does no harm, and compilers write one for each `?.`.
    if matches!(code.uses.around(event.at).map(|it| &code.program[it].kind), Some(Kind::Conditional(..)))
        && graph.mentions(test, |it| graph.is_nullish(it))
    {
        return None;
    }
    graph.is_cut_short.update(|was| was || graph.guards(event.point).nth(MOST_CONDITIONS).is_some());
    let failed =
        graph.guards(event.point).take(MOST_CONDITIONS).filter(|it| !it.holds).filter_map(|it| Some((it.test, it.at?)));
    let (_, earlier) = failed
        .filter(|(_, at)| code.is_written_condition(*at) && code.uses.function(*at) == code.uses.function(event.at))
        .find(|(earlier, _)| implies(graph, test, *earlier, 6))?;
    let (own, other) = (code.quote(event.at), code.quote(earlier));
    let message = match own == other {
        true => format!("{own} is never true here, since the same test has already been made"),
        false => format!("{own} is never true here, since every value that passes it has passed {other}"),
    };
    let finding = code.finding(ID, event, message, "never true").related(code.place(earlier), "takes them first");
    Some(finding.help("put the narrower check first, or correct its condition"))
}

/// Whether every value that passes `narrow` passes `broad` too.
fn implies(graph: &Graph, narrow: Value, broad: Value, depth: usize) -> bool {
    use BinaryOp::*;
    let Some(depth) = depth.checked_sub(1) else { return false };
    let holds = |narrow, broad| implies(graph, narrow, broad, depth);
    match (&graph[narrow], &graph[broad]) {
        _ if narrow == broad => !graph.is_constant(narrow),
        (_, &Node::Binary(EqEqEq, subject, case)) if matches!(graph[subject], Node::Constant(Literal::Bool(true))) => {
            holds(narrow, case)
        }
        _ if is_within_range(graph, narrow, broad) => true,
        (&Node::Binary(LogicalOr, left, right), _) => holds(left, broad) && holds(right, broad),
        (_, &Node::Binary(LogicalAnd, left, right)) => holds(narrow, left) && holds(narrow, right),
        (_, &Node::Binary(LogicalOr, left, right)) if holds(narrow, left) || holds(narrow, right) => true,
        (&Node::Binary(LogicalAnd, left, right), _) => holds(left, broad) || holds(right, broad),
        _ => is_special_case(graph, narrow, broad).unwrap_or(false),
    }
}

/// For tests that compare one value with numbers. NaN passes none of them, so it is no exception.
fn is_within_range(graph: &Graph, narrow: Value, broad: Value) -> bool {
    let mut linear = Linear::of_numbers(graph);
    let is_inequality = |it: Value| {
        matches!(graph[it], Node::Binary(BinaryOp::NotEq | BinaryOp::NotEqEq, ..) | Node::Unary(UnaryOp::Not, _))
    };
    let is_order = |it: Value| {
        matches!(graph[it], Node::Binary(BinaryOp::Lt | BinaryOp::LtEq | BinaryOp::Gt | BinaryOp::GtEq, ..))
    };
    let Some(facts) = linear.fact(narrow, true).zip(linear.fact(broad, false)) else { return false };
    let mut is_one_value = true;
    [&facts.0, &facts.1].into_iter().for_each(|fact| fact.each_symbol(&mut |symbol| is_one_value &= symbol == 0));
    // `"5"` fails `=== 5` and passes `>= 5`, so only an order is broad.
    is_one_value
        && graph.mentions(broad, is_order)
        && !graph.mentions(narrow, is_inequality)
        && linear.is_possible(std::slice::from_ref(&facts.0)) == Some(true)
        && linear.is_possible(&[facts.0, facts.1]) == Some(false)
}

fn is_special_case(graph: &Graph, narrow: Value, broad: Value) -> Option<bool> {
    use BinaryOp::*;
    let equality = |test: Value| {
        if let Node::Binary(EqEq | EqEqEq, left, right) = graph[test] {
            Some(if graph.is_constant(left) { (right, left) } else { (left, right) })
        } else {
            None
        }
    };
    let multiple = |test: Value| match equality(test).map(|(left, zero)| (&graph[left], graph.number(zero)))? {
        (&Node::Binary(Mod, number, divisor), Some(0.0)) => Some((number, graph.number(divisor)?)),
        _ => None,
    };
    let part = |test: Value| {
        graph
            .as_call(test)
            .filter(|it| it.args.len() == 1)
            .and_then(|it| Some((it.method()?, it.receiver?, graph.text(it.args[0])?)))
    };
    let whole = || equality(narrow).and_then(|(subject, text)| Some((Member::Is, subject, graph.text(text)?)));
    if let Some((how, subject, piece)) = part(broad) {
        let (own, _, text) = part(narrow).or_else(whole).filter(|it| it.1 == subject)?;
        return Some(match (how, own) {
            (Member::StartsWith, Member::StartsWith | Member::Is) => text.starts_with(&**piece),
            (Member::EndsWith, Member::EndsWith | Member::Is) => text.ends_with(&**piece),
            // A list has `includes` too.
            (Member::Includes, Member::Includes) => text.contains(&**piece) && !graph.is_list(subject),
            (Member::Includes, Member::StartsWith | Member::EndsWith | Member::Is) => text.contains(&**piece),
            _ => false,
        });
    }
    if let Some(((number, large), (other, small))) = multiple(narrow).zip(multiple(broad)) {
        return Some(number == other && large % small == 0.0);
    }
    let is_array =
        graph.as_call(narrow).filter(|it| it.member == Some(Member::IsArray)).and_then(|it| it.args.first().copied());
    Some(match (&graph[narrow], &graph[broad]) {
        (&Node::Binary(InstanceOf, value, class), &Node::Binary(InstanceOf, other, parent)) => {
            value == other && graph.is_subclass(class, parent)
        }
        (Node::Binary(EqEqEq, ..), &Node::Unary(UnaryOp::Not, value)) => {
            equality(narrow).is_some_and(|(own, constant)| own == value && graph.truth(constant) == Some(false))
        }
        (_, &Node::Binary(NotEq | NotEqEq, value, other)) => is_array == Some(value) && graph.is_nullish(other),
        _ if is_array == Some(broad) => true,
        (_, Node::Binary(EqEq | EqEqEq, ..)) => {
            let (kind, _) = equality(broad).filter(|it| graph.text(it.1).is_some_and(|it| it == "object"))?;
            let null = equality(narrow).filter(|it| {
                matches!((&graph[narrow], &graph[it.1]), (Node::Binary(EqEqEq, ..), Node::Constant(Literal::Null)))
            });
            let Node::Unary(UnaryOp::TypeOf, value) = graph[kind] else { return None };
            is_array.or(null.map(|it| it.0)) == Some(value)
        }
        _ => false,
    })
}

/// What a check makes sure of.
#[derive(Clone, Copy)]
enum Assurance {
    /// With whether it would also turn away `""` and `0`.
    Present(Value, bool),
    /// It is of a type, whose methods others lack.
    Typed(Value),
    /// A list has this index, or with `None`, any.
    Reaches(Value, Option<Value>),
    HasKey(Value, Value),
}

impl Assurance {
    fn of(graph: &Graph, test: Value, holds: bool) -> Option<Self> {
        use BinaryOp::*;
        let list = |length: Value| graph.owner_of(length, "length");
        Some(match (&graph[test], holds) {
            (&Node::Binary(op @ (EqEq | EqEqEq | NotEq | NotEqEq), left, right), _) => {
                let (subject, other) = if graph.is_constant(left) { (right, left) } else { (left, right) };
                match (&graph[subject], holds == matches!(op, EqEq | EqEqEq)) {
                    (&Node::Unary(UnaryOp::TypeOf, value), false) if graph.text(other)? == "undefined" => {
                        Self::Present(value, false)
                    }
                    (&Node::Unary(UnaryOp::TypeOf, value), true) if graph.text(other)? != "undefined" => {
                        Self::Typed(value)
                    }
                    (_, false) if graph.is_nullish(other) => Self::Present(subject, false),
                    (_, false) if graph.number(other) == Some(0.0) => Self::Reaches(list(subject)?, None),
                    _ => return None,
                }
            }
            (&Node::Binary(Lt, index, length) | &Node::Binary(Gt, length, index), true)
            | (&Node::Binary(GtEq, index, length) | &Node::Binary(LtEq, length, index), false) => {
                Self::Reaches(list(length)?, Some(index).filter(|it| graph.number(*it) != Some(0.0)))
            }
            (&Node::Binary(Lt, length, one), false) if graph.number(one) == Some(1.0) => {
                Self::Reaches(list(length)?, None)
            }
            (Node::Result(_), true)
                if let Some(call) =
                    graph.as_call(test).filter(|it| matches!(it.member, Some(Member::IsArray | Member::Has))) =>
            {
                match call.method() {
                    Some(_) => Self::HasKey(call.receiver?, *call.args.first()?),
                    None => Self::Typed(*call.args.first()?),
                }
            }
            (_, true) => list(test).map_or(Self::Present(test, true), |list| Self::Reaches(list, None)),
            _ => return None,
        })
    }

    /// Whether an access throws where this does not hold.
    fn is_needed_by(self, graph: &Graph, access: &Event) -> bool {
        let (Action::Read { object, key, .. } | Action::Write { object, key, .. }) = access.action else {
            return false;
        };
        let is_of_primitives = |name: &str| {
            name == "length" || [Owner::String, Owner::Number].into_iter().any(|it| Builtin::method(it, name).is_some())
        };
        match (self, &graph[object]) {
            (Self::Present(value, takes_falsy), _) => {
                object == value
                    && (!takes_falsy || graph.is_list(value) || graph.text(key).is_some_and(|it| !is_of_primitives(it)))
            }
            (Self::Typed(value), _) => object == value && graph.call_of(access).is_some(),
            (Self::Reaches(list, index), &Node::Load { object, key }) => {
                let is_last =
                    matches!(graph[key], Node::Binary(BinaryOp::Sub, length, _) if graph.is_length(length, list));
                object == list && index.map_or(graph.number(key).is_some() || is_last, |index| index == key)
            }
            (Self::HasKey(map, key), _) => graph
                .as_call(object)
                .is_some_and(|it| it.method() == Some(Member::Get) && it.receiver == Some(map) && it.args[..] == [key]),
            _ => false,
        }
    }

    fn subject(self) -> Value {
        let (Self::Present(value, _) | Self::Typed(value) | Self::Reaches(value, _) | Self::HasKey(value, _)) = self;
        value
    }
}

/// A check for a case in which an earlier access has already thrown.
fn too_late(code: &Code, graph: &Graph, branch: &Event, test: Value, endings: [Ending; 2]) -> Option<Finding> {
    let whole = code.program[branch.at].span;
    let assured = [true, false]
        .into_iter()
        .flat_map(|holds| graph.conjuncts(test, holds).into_iter().map(move |it| (it, endings[usize::from(holds)])));
    assured.into_iter().find_map(|((part, holds), otherwise)| {
        let assurance = Assurance::of(graph, part, holds)?;
        let check = graph
            .before(branch)
            .rev()
            .find(|it| it.through.is_none() && matches!(it.action, Action::Test(own) if own == part))?;
        let access = graph
            .before(check)
            .filter(|it| assurance.is_needed_by(graph, it))
            .find(|it| graph.dominates(it, check) && !it.is_caught)?;
        let subject = assurance.subject();
        let is_same_check = |own: Value| {
            [true, false].into_iter().any(|holds| {
                Assurance::of(graph, own, holds).is_some_and(|it| {
                    it.subject() == subject && std::mem::discriminant(&it) == std::mem::discriminant(&assurance)
                })
            })
        };
        let was_checked = graph.before(access).any(|it| matches!(it.action, Action::Test(own) if is_same_check(own)));
        let is_changed = matches!(assurance, Assurance::Reaches(..) | Assurance::HasKey(..))
            && graph
                .after(access)
                .take_while(|it| it.id < check.id)
                .any(|it| it.target() == Some(subject) || it.as_call().is_some_and(|it| it.row.is_none()));
        // A way out that still uses the value is one case among others, and no guard.
        let leaves = match otherwise {
            Ending::Returns(result) => {
                !graph.mentions(result, |it| it == subject) || matches!(graph[result], Node::Made { .. })
            }
            ending => ending != Ending::GoesOn,
        };
        let is_within = whole.contains(graph.span(access));
        ((leaves || is_within) && !was_checked && !is_changed).then(|| word_late(code, check.at, access))
    })
}

fn word_late(code: &Code, check: ExprId, access: &Event) -> Finding {
    let check = code
        .uses
        .around(check)
        .filter(|it| matches!(code.program[*it].kind, Kind::Unary(UnaryOp::Not, _)))
        .unwrap_or(check);
    let message = format!(
        "{} comes too late: in the case that it looks for, {} has already thrown",
        code.quote(check),
        code.quote(access.at)
    );
    let finding =
        Finding::new(ID, code.place(check), message, "too late").related(code.place(access.at), "throws first");
    let finding =
        access.through.into_iter().fold(finding, |finding, call| finding.related(code.place(call), "called from here"));
    finding.help("move the check above the access, or remove it")
}
