//! `unknown-name`: `forbid` lists something that does not exist, so that nothing can break it.

use super::Finding;
use super::context::RuleContext;
use crate::builtins::{self, Builtin, Member, Owner};
use crate::frontend::ir::{Kind, Literal, Program};
use crate::spec::blame::checks;
use crate::spec::{Check, Spec};

pub fn find(cx: &RuleContext, spec: &Spec) -> Vec<Finding> {
    let lists = checks(spec).filter_map(|(_, check)| if let Check::Forbid(names) = check { Some(names) } else { None });
    let unknown: indexmap::IndexSet<&str> =
        lists.flatten().map(String::as_str).filter(|name| !exists(cx.program, name)).collect();
    if unknown.is_empty() {
        return Vec::new();
    }
    let message = format!(
        "`forbid` lists `{}`, which {} neither a known built-in nor in the program",
        Vec::from_iter(unknown.iter().copied()).join("`, `"),
        if unknown.len() == 1 { "is" } else { "are each" }
    );
    let finding = Finding::new("unknown-name", cx.place(cx.entry), message, "nothing here can break that `forbid`");
    vec![finding.help("check the spelling in the spec")]
}

fn exists(program: &Program, name: &str) -> bool {
    let path = builtins::canonical(name.trim_end_matches("()"));
    let is_of_host = Owner::at_root_of(&path).is_some_and(Owner::is_outside_world);
    let has_row = Builtin::parse(&path).and_then(Builtin::row).is_some();
    let is_own = |part: &str| {
        program.vars.iter().any(|var| var.name == part)
            || program.functions.iter().any(|function| function.name == part)
            || program.exprs.iter().any(|expr| matches!(&expr.kind, Kind::Literal(Literal::String(key)) if key == part))
    };
    let is_known =
        |part: &str| part.is_empty() || builtins::is_global(part) || part.parse::<Member>().is_ok() || is_own(part);
    path == "unary+" || is_of_host || has_row || path.split(['.', '#']).all(is_known)
}
