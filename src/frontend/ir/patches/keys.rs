//! The keys that a program may build with no input, and under which any object has a built-in.

use super::def_use::{global_path, name_of, origin};
use super::follow::Follower;
use super::reference::Referent::{self, AnyPrototype, Keyed, Link, Text};
use super::reference::{KeySource, Reference, linked};
use crate::builtins::{self, Gives};
use crate::frontend::ir::*;

/// An expression with more parts counts as constant.
const MOST_PARTS: usize = 200;

/// The link that a text is, or the piece of one.
pub fn as_link(text: &str) -> Option<Referent> {
    LINKS.into_iter().find_map(|link| link.find(text).map(|at| Link(&link[at..at + text.len()])))
}

impl Follower<'_> {
    /// An operand of `+` may be this piece.
    pub fn join(&mut self, sum: ExprId, [left, right]: [ExprId; 2], operand: ExprId, piece: &'static str) {
        self.pieces.entry(operand).or_default().push(piece);
        let is_left = operand == left;
        for other in self.pieces.get(if is_left { &right } else { &left }).cloned().unwrap_or_default() {
            self.flow(sum, as_link(&if is_left { [piece, other] } else { [other, piece] }.concat()));
        }
    }

    /// Built-ins can make any text out of constants, as `atob` and `join` do.
    pub fn start_at_decoding(&mut self, call: ExprId, callee: ExprId) {
        if self.is_constant(call, |_| false) && may_give_text(self.program, callee) {
            LINKS.into_iter().for_each(|link| self.flow(call, Some(Link(link))));
        }
    }

    /// Whether a call is given only constants, of which some are no numbers, and may give text.
    pub fn may_make_text(&self, call: ExprId, callee: ExprId, args: &[Element]) -> bool {
        args.iter().any(|arg| !is_numeric(self.program, arg.value))
            && self.is_constant(call, |kind| matches!(kind, Kind::Function(_)))
            && may_give_text(self.program, callee)
    }

    fn is_constant(&self, id: ExprId, is_allowed: fn(&Kind) -> bool) -> bool {
        let (program, mut open) = (self.program, vec![id]);
        for _ in 0..MOST_PARTS {
            let Some(part) = open.pop() else { break };
            let is_unchanged = || program.as_var(part).is_none_or(|var| self.graph.reads(var).nth(1).is_none());
            let made = origin(program, part);
            match program[made].kind {
                Kind::Literal(_) | Kind::Regex { .. } => {}
                ref other if is_allowed(other) => {}
                Kind::Global(ref name) if Referent::at(name, None).is_none_or(|it| it.host().is_none()) => {}
                Kind::Call { callee, .. } | Kind::New { callee, .. } if has_effect(program, callee) => return false,
                Kind::Array(_) | Kind::New { .. } if !is_unchanged() => return false,
                Kind::Array(_) | Kind::New { .. } | Kind::Call { .. } | Kind::Member { .. } | Kind::Binary(..) => {
                    program.operands(made, &mut |operand| open.push(operand))
                }
                _ => return false,
            }
        }
        true
    }

    /// A read under a key that may be one of the links.
    pub fn read_by(&mut self, read: ExprId, object: ExprId, key: Reference) {
        match key.to {
            Link("constructor") if key.is_direct() => self.start_at_constructor(read, object),
            Link(name) if key.is_direct() && LINKS.contains(&name) => {
                self.flow(read, linked(name).or(Some(AnyPrototype)))
            }
            Text { .. } if key.is_direct() => self.flow(read, Some(Keyed(KeySource::Fixed))),
            _ => {}
        }
    }
}

/// Whether a value is a number or a boolean, or has one in its text, which no link has.
pub fn is_numeric(program: &Program, id: ExprId) -> bool {
    let mut open = vec![id];
    for _ in 0..MOST_PARTS {
        let Some(part) = open.pop() else { break };
        match program[origin(program, part)].kind {
            Kind::Binary(BinaryOp::Add, left, right) => open.extend([left, right]),
            Kind::Binary(op, ..) if !op.may_short_circuit() => return true,
            Kind::Literal(Literal::Number(_)) | Kind::Unary(..) => return true,
            Kind::Call { callee, .. } if !may_give_text(program, callee) => return true,
            _ => {}
        }
    }
    false
}

fn has_effect(program: &Program, callee: ExprId) -> bool {
    global_path(program, callee).as_deref().and_then(builtins::lookup).is_some_and(|row| row.effect.is_some())
}

fn may_give_text(program: &Program, callee: ExprId) -> bool {
    use Gives::*;
    let is_other = |gives| matches!(gives, Undefined | Bool | Number | BigInt | Symbol | Position | Length | New(..));
    match (global_path(program, callee).as_deref().and_then(builtins::lookup), &program[origin(program, callee)].kind) {
        (Some(row), _) => !is_other(row.gives),
        (None, Kind::Function(function)) => {
            let mut may_be_text = false;
            each_statement(&program[*function].body, &mut |statement| {
                may_be_text |= matches!(statement, Stmt::Return(value, _) if !matches!(program[*value].kind, Kind::Object(_) | Kind::Unary(..)));
            });
            may_be_text
        }
        (None, Kind::Member { key, .. }) => name_of(program, *key)
            .and_then(builtins::method_named)
            .is_none_or(|member| !builtins::methods(member).iter().all(|it| is_other(it.1.gives))),
        _ => true,
    }
}
