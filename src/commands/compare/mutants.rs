//! Plausible bugs: small changes to the text of a program.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::code::Reach;
use super::code::outline::Outline;
use super::{located, quoted};
use crate::analysis::repair;
use crate::base::source::{NoImports, Place, Range, Source};
use crate::frontend::ir::{Assignment, BinaryOp, ExprId, Kind, Linker, Node, Program, Span, Stmt, UnitId};
use crate::frontend::parse;

/// Built-ins that are easily taken for each other.
const CONFUSED: [(&str, &str); 10] = [
    ("floor", "ceil"),
    ("round", "floor"),
    ("trunc", "floor"),
    ("min", "max"),
    ("some", "every"),
    ("indexOf", "lastIndexOf"),
    ("startsWith", "includes"),
    ("push", "unshift"),
    ("pop", "shift"),
    ("replaceAll", "replace"),
];

pub struct Mutant {
    /// The whole file, under its own path.
    pub source: Arc<Source>,
    /// In the original.
    pub place: Place,
    /// A noun phrase, such as "`a <= b` for `a < b`".
    pub change: String,
}

impl Mutant {
    pub fn located(&self) -> String {
        format!("{} ({})", self.change, located(&self.place))
    }
}

/// One change: the code that it alters, and the replacements within that.
type Change = (Range, Vec<(Range, String)>);

/// At most `limit` mutants of the declarations, the likeliest bugs first.
pub fn of(declarations: &Reach, limit: usize) -> Vec<Mutant> {
    let mut files: Vec<&Rc<Outline>> = Vec::new();
    for declaration in declarations {
        if !files.iter().any(|file| Rc::ptr_eq(file, &declaration.file)) {
            files.push(&declaration.file);
        }
    }
    let mut seen = FxHashSet::default();
    let changes = files.into_iter().flat_map(|file| {
        let own = declarations.iter().filter(|it| Rc::ptr_eq(&it.file, file) && !it.is_import());
        changes(file, &own.map(|it| it.range).collect::<Vec<_>>()).into_iter().map(move |change| (file, change))
    });
    let mutants = changes.filter_map(|(file, change)| apply(&file.source, change));
    mutants.filter(|mutant| seen.insert(mutant.source.text.clone())).take(limit).collect()
}

fn apply(original: &Arc<Source>, (range, mut edits): Change) -> Option<Mutant> {
    edits.sort_by_key(|(range, _)| *range);
    let (first, last) = (edits.first()?.0, edits.last()?.0);
    let range = Range { start: range.start.min(first.start), end: range.end.max(last.end) };
    let (mut altered, mut at) = (String::new(), range.start);
    for (replaced, text) in &edits {
        altered = altered + original.text.get(at as usize..replaced.start as usize)? + text;
        at = replaced.end;
    }
    altered += original.slice(Range { start: at, end: range.end });
    let (before, after) = (original.text.get(..range.start as usize)?, original.text.get(range.end as usize..)?);
    let source = Source::new(&original.path, format!("{before}{altered}{after}"));
    let change = match &*altered {
        "void 0" => format!("{} left out", quoted(original.slice(range))),
        _ => format!("{} for {}", quoted(&altered), quoted(original.slice(range))),
    };
    (source.text != original.text && parse::parse_unresolved(&source).is_ok()).then(|| Mutant {
        source,
        place: original.place(range),
        change,
    })
}

fn changes(file: &Outline, ranges: &[Range]) -> Vec<Change> {
    let mut linker = Linker::new(&NoImports);
    let unit = linker.add(&file.source, &file.parsed);
    let program = &linker.program;
    let is_own = |id: &ExprId| ranges.iter().any(|range| range.contains(program[*id].span.range));
    let own: Vec<ExprId> = (0..program.exprs.len() as u32).map(ExprId).filter(is_own).collect();
    // A literal says little by itself, so a change to one is shown with the expression around it.
    let context = |span: Span| {
        let around = own.iter().map(|id| program[*id].span).filter(|outer| outer.contains(span) && *outer != span);
        let nearest = around.min_by_key(|outer| outer.range.end - outer.range.start);
        nearest.filter(|outer| program.text(span).len() < 12 && program.text(*outer).len() < 50).unwrap_or(span).range
    };
    // What would mend a wrong function is as likely to break a right one.
    let slips = repair::repairs(program, unit, &own, &[]).into_iter().map(|repair| {
        (context(repair.span), repair.edits.into_iter().map(|(span, text)| (span.range, text)).collect::<Vec<_>>())
    });
    let others = forgotten(program, unit, &own).into_iter().chain(own.iter().flat_map(|id| confused(program, *id)));
    others.map(|(span, text)| (context(span), vec![(span.range, text)])).chain(slips).collect()
}

/// A check or a step that was left out.
fn forgotten(program: &Program, unit: UnitId, own: &[ExprId]) -> Vec<(Span, String)> {
    let tests =
        repair::tests(program, unit, own).into_iter().filter(|id| !matches!(program[*id].kind, Kind::Sequence(_)));
    let mut found: Vec<(Span, String)> =
        tests.flat_map(|id| ["false", "true"].map(|it| (program[id].span, it.to_owned()))).collect();
    for function in &program.functions {
        program.walk_block(&function.body, &mut |node| match node {
            Node::Stmt(Stmt::Expr(id)) if own.contains(id) => {
                let is_step = match &program[*id].kind {
                    Kind::SetVar { how, .. } | Kind::SetMember { how, .. } => *how != Assignment::Declares,
                    other => matches!(other, Kind::Call { .. }),
                };
                found.extend(is_step.then(|| (program[*id].span, "void 0".to_owned())));
            }
            Node::Expr(id) if own.contains(&id) => {
                if let Kind::Binary(op, left, right) = program[id].kind
                    && (op.may_short_circuit() || op == BinaryOp::Mod)
                    && program.text(program[id].span).contains(op.as_str())
                    && !program.text(program[id].span).contains(&format!("{}=", op.as_str()))
                {
                    let kept = if op == BinaryOp::Mod { &[left][..] } else { &[left, right] };
                    found.extend(
                        kept.iter().map(|part| (program[id].span, format!("({})", program.text(program[*part].span)))),
                    );
                }
            }
            _ => {}
        });
    }
    found
}

/// A built-in taken for its sibling, or a regex that lost an anchor or a flag.
fn confused(program: &Program, id: ExprId) -> Vec<(Span, String)> {
    let span = program[id].span;
    match &program[id].kind {
        Kind::Member { key, .. } => {
            let (span, name) = (program[*key].span, program.text(program[*key].span));
            let pairs = CONFUSED.iter().flat_map(|(a, b)| [(a, b), (b, a)]).filter(|(own, _)| **own == name);
            pairs.map(|(_, other)| (span, (*other).to_owned())).collect()
        }
        Kind::Regex { pattern, flags } => {
            let patterns = [pattern.strip_prefix('^'), pattern.strip_suffix('$')].into_iter().flatten();
            let unanchored = patterns.map(|pattern| format!("/{pattern}/{flags}"));
            let case = if flags.contains('i') { flags.replace('i', "") } else { format!("{flags}i") };
            let reflagged = [case, flags.replace('g', "")].map(|flags| format!("/{pattern}/{flags}"));
            unanchored.chain(reflagged).map(|text| (span, text)).collect()
        }
        Kind::Binary(BinaryOp::Div, ..) if !program.text(span).contains("/=") => {
            vec![(span, format!("Math.floor({})", program.text(span)))]
        }
        _ => Vec::new(),
    }
}
