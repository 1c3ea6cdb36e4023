//! What the reduced form of one declaration shows: its normal forms, its dead code and the hosts that it needs.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::form::{Builder, Form, Shape, Token, node};
use super::outline::{Item, Kind as ItemKind};
use crate::base::source::{NoImports, Range, Source};
use crate::frontend::ir::{Assignment, ExprId, Kind, Linker, Literal, Node, Program, Span, Stmt, UnaryOp, VarKind};
use crate::frontend::parse::Parsed;

/// Globals that only some runtimes have.
const HOST_GLOBALS: [&str; 13] = [
    "process",
    "Buffer",
    "global",
    "setImmediate",
    "require",
    "__dirname",
    "__filename",
    "Deno",
    "Bun",
    "window",
    "document",
    "localStorage",
    "sessionStorage",
];

#[derive(Default)]
pub struct Body {
    /// Equal for code that differs in local names, layout and comments alone.
    pub exact: Form,
    /// Equal for code that also differs in spelling.
    pub loose: Form,
    /// The loose form of each outermost loop.
    pub loops: Vec<Form>,
    pub dead: Vec<(String, Range)>,
    /// The host globals that it uses without asking whether they exist.
    pub hosts: Vec<(String, Range)>,
}

impl Body {
    pub fn fill(items: &mut [Item], source: &Arc<Source>, parsed: &Parsed) {
        let mut linker = Linker::new(&NoImports);
        let unit = linker.add(source, parsed);
        let program = &linker.program;
        let mut statements: Vec<(Range, &Stmt)> =
            program[unit].body.iter().filter_map(|it| Some((span_of(program, it)?.range, it))).collect();
        statements.sort_by_key(|(range, _)| range.start);
        for item in items {
            let from = statements.partition_point(|(range, _)| range.start < item.range.start);
            let own = statements[from..].iter().take_while(|(range, _)| range.start < item.range.end);
            let own: Vec<&Stmt> = own.filter(|(range, _)| range.end > 0).map(|(_, statement)| *statement).collect();
            item.body = match &item.kind {
                ItemKind::Import { specifier, name } => Self::of_text(format!("import {specifier} {name:?}")),
                ItemKind::Type => Self::of_text(
                    source.slice(item.range).replace([';', ',', '"', '\''], "").split_whitespace().collect(),
                ),
                // A property of `module.exports = { … }` is only a part of its statement.
                _ if own.is_empty() => {
                    Self::of(program, &widest(program, item.range).map(Stmt::Expr).iter().collect::<Vec<_>>())
                }
                _ => Self::of(program, &own),
            };
        }
    }

    fn of_text(text: String) -> Self {
        let form = vec![Token::Word(text, 0)];
        Self { exact: form.clone(), loose: form, ..Self::default() }
    }

    fn of(program: &Program, statements: &[&Stmt]) -> Self {
        let [exact, loose] = [false, true].map(|respells| Builder { program, respells });
        let shape = value_of(loose.block(statements.iter().copied()));
        let mut loops = Vec::new();
        outermost_loops(&shape, &mut |found| loops.push(loose.form(found)));
        let mut nodes = Vec::new();
        statements.iter().for_each(|statement| program.walk_deep(Node::Stmt(statement), &mut |node| nodes.push(node)));
        Self {
            exact: exact.form(&exact.block(statements.iter().copied())),
            loose: loose.form(&shape),
            loops,
            dead: [unreachable(program, &nodes), unused(program, &nodes)].concat(),
            hosts: hosts(program, &nodes),
        }
    }

    /// Whether it is a function that does its work in one loop, which others could call for it.
    pub fn is_one_loop(&self) -> bool {
        /// What a function has besides its loop if it only sets a starting value and returns.
        const MOST_AROUND: usize = 18;
        matches!(&self.loops[..], [only] if self.loose.len() <= only.len() + MOST_AROUND)
    }
}

/// What a declaration binds, however it is declared or exported.
fn value_of(shape: Shape) -> Shape {
    match (shape.parts_of("block"), shape.parts_of("set").or(shape.parts_of("set member"))) {
        (Some([only]), _) | (_, Some([_, only] | [_, _, only]))
            if only.count(&|it| it.parts_of("function").is_some()) > 0 =>
        {
            value_of(only.clone())
        }
        (Some([only]), _) => only.parts_of("set").map_or(only.clone(), |set| node("value", [set[1].clone()])),
        _ => shape,
    }
}

fn outermost_loops(shape: &Shape, visit: &mut dyn FnMut(&Shape)) {
    match shape.parts_of("loop").or(shape.parts_of("each")) {
        Some(_) => visit(shape),
        None => shape.parts().iter().for_each(|part| outermost_loops(part, visit)),
    }
}

fn span_of(program: &Program, statement: &Stmt) -> Option<Span> {
    match statement {
        Stmt::Expr(value) | Stmt::If(value, ..) => Some(program[*value].span),
        Stmt::Loop(repeated) => Some(repeated.span),
        Stmt::Each(each) => Some(each.span),
        Stmt::Return(_, span) | Stmt::Throw(_, span) | Stmt::Try { span, .. } => Some(*span),
        Stmt::Labelled(_, body) => body.iter().find_map(|inner| span_of(program, inner)),
        Stmt::Break(_) => None,
    }
}

/// The expression that ends last within `range`, and of those the longest.
fn widest(program: &Program, range: Range) -> Option<ExprId> {
    let within = (0..program.exprs.len() as u32).map(ExprId).filter(|id| range.contains(program[*id].span.range));
    within.max_by_key(|id| (program[*id].span.range.end, std::cmp::Reverse(program[*id].span.range.start)))
}

fn expressions<'n>(nodes: &'n [Node]) -> impl Iterator<Item = ExprId> + 'n {
    nodes.iter().filter_map(|node| if let Node::Expr(id) = node { Some(*id) } else { None })
}

fn leaves(statement: &Stmt) -> bool {
    match statement {
        Stmt::If(_, then, otherwise) => then.iter().any(leaves) && otherwise.iter().any(leaves),
        other => matches!(other, Stmt::Return(..) | Stmt::Throw(..) | Stmt::Break(_)),
    }
}

fn unreachable(program: &Program, nodes: &[Node]) -> Vec<(String, Range)> {
    let mut dead: Vec<&[Stmt]> = Vec::new();
    for node in nodes {
        let blocks = match *node {
            Node::Stmt(statement) => statement.parts().1.to_vec(),
            Node::Expr(id) => match program[id].kind {
                Kind::Function(function) => vec![&program[function].body[..]],
                _ => continue,
            },
        };
        dead.extend(blocks.iter().filter_map(|block| Some(&block[block.iter().position(leaves)? + 1..])));
        if let Node::Stmt(Stmt::If(test, then, otherwise)) = node
            && let Kind::Literal(Literal::Bool(truth)) = program[*test].kind
        {
            dead.push(if truth { otherwise } else { then });
        }
    }
    let first = |block: &[Stmt]| block.iter().find_map(|statement| span_of(program, statement));
    dead.into_iter().filter_map(first).map(|span| ("code that cannot be reached".to_owned(), span.range)).collect()
}

fn unused(program: &Program, nodes: &[Node]) -> Vec<(String, Range)> {
    // What is not modelled may read any variable.
    if expressions(nodes).any(|id| matches!(program[id].kind, Kind::Opaque(_))) {
        return Vec::new();
    }
    let read: FxHashSet<_> = expressions(nodes).filter_map(|id| program.as_var(id)).collect();
    let declaration = |node: &Node| {
        let Node::Stmt(Stmt::Expr(id)) = node else { return None };
        let Kind::SetVar { var, value, how: Assignment::Declares } = program[*id].kind else { return None };
        let declared = &program[var];
        // A pattern may have to name a part in order to get at the next, and a loop has to name its item.
        let is_part = matches!(program[value].kind, Kind::Item { .. } | Kind::Member { .. } | Kind::Var(_))
            && program[value].span.contains(declared.span);
        let is_own = declared.owner.is_some() && declared.kind != VarKind::Temporary && !declared.name.starts_with('_');
        (is_own && !is_part && !read.contains(&var))
            .then(|| (format!("the unused `{}`", declared.name), declared.span.range))
    };
    nodes.iter().filter_map(declaration).collect()
}

fn hosts(program: &Program, nodes: &[Node]) -> Vec<(String, Range)> {
    let host = |id: ExprId| {
        let name = match &program[id].kind {
            Kind::Global(name) => name,
            Kind::Var(var) if program[*var].kind == VarKind::Undeclared => &program[*var].name,
            _ => return None,
        };
        (HOST_GLOBALS.contains(&name.as_str()) || name.starts_with("node:")).then(|| name.to_string())
    };
    let asked =
        |id: ExprId| if let Kind::Unary(UnaryOp::TypeOf, operand) = program[id].kind { host(operand) } else { None };
    let guarded: Vec<String> = expressions(nodes).filter_map(asked).collect();
    let used = expressions(nodes).filter_map(|id| Some((host(id)?, program[id].span.range)));
    used.filter(|(name, _)| !guarded.contains(name)).collect()
}
