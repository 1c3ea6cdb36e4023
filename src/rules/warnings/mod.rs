//! Findings that need no spec. Each is nearly always a bug, and cheap enough to look for in every file.

mod boolean_comparator;
mod contradictory_status;
mod dead_check;
mod endless_bisection;
mod leaked_state;
mod read_past_end;
mod screen;

use std::sync::Arc;

use super::Finding;
use super::context::RuleContext;
use crate::base::source::{NoImports, Source};
use crate::frontend::ir::{Linker, Stmt, each_statement};
use crate::frontend::parse::{self, Parsed};

/// Whether [`warnings`] may find anything, at a fraction of its cost. Names in `tree` are not yet resolved.
pub fn may_warn(source: &Arc<Source>, mut tree: swc_ecma_ast::Program) -> bool {
    screen::prune(source, &mut tree) && !warnings(source, &parse::resolve(tree, false)).is_empty()
}

pub fn warnings(source: &Arc<Source>, parsed: &Parsed) -> Vec<Finding> {
    let mut linker = Linker::new(&NoImports);
    let unit = linker.add(source, parsed);
    let program = linker.program;
    let (cx, mut findings) = (RuleContext::new(&program, unit, Default::default()), Vec::new());
    for body in program.functions.iter().map(|function| &function.body).chain([&program[unit].body]) {
        let mut in_block = |block: &[Stmt]| {
            dead_check::find(&cx, block, &mut findings);
            for (at, statement) in block.iter().enumerate() {
                if let Stmt::Loop(repeated) = statement {
                    findings.extend(read_past_end::find(&cx, &block[..at], repeated));
                    findings.extend(endless_bisection::find(&cx, repeated));
                }
            }
        };
        in_block(body);
        each_statement(body, &mut |statement| {
            statement.parts().1.into_iter().filter(|block| !block.is_empty()).for_each(&mut in_block)
        });
    }
    findings.extend(boolean_comparator::find(&cx));
    findings.extend(leaked_state::find(&cx, &program[unit]));
    findings.extend(contradictory_status::find(&cx, &program[unit]));
    findings.sort_by_key(|finding| finding.place.range);
    findings.dedup_by_key(|finding| finding.place.range);
    findings
}

/// A loop's own statements, without the block that `continue` leaves.
fn body_of(repeated: &crate::frontend::ir::Loop) -> &[Stmt] {
    if let Some(Stmt::Labelled(_, body)) = repeated.body.first() { body } else { &[] }
}
