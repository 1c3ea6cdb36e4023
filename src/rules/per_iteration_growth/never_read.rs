//! A collection that grows and is never read.

use super::{ID, grows, is_empty_collection};
use crate::analysis::value_graph::Parent;
use crate::builtins::{self, Member};
use crate::frontend::ir::{self, Assignment, ExprId, FnId, Kind, VarId};
use crate::rules::Finding;
use crate::rules::warnings::Code;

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
pub(super) fn never_read(
    code: &Code,
    declaration: ExprId,
    name: &str,
    mentions: &[ExprId],
    is_lasting: bool,
) -> Option<Finding> {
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
