//! What a call does with a built-in that it is given.

use super::Harm;
use super::def_use::{CALLERS, as_function, global_path, may_be_function, name_of, origin};
use super::follow::Follower;
use super::reference::{FUNCTION, GLOBAL_OBJECT, REQUIRE, Reference, Referent, linked};
use super::writes::key_of_write;
use crate::builtins::{self, Argument, Builtin, Calls, Gives, Holds, Member, Owner, Row, Subject, Writes};
use crate::frontend::ir::*;

/// One argument of one call.
#[derive(Clone, Copy)]
struct Passed<'p> {
    call: ExprId,
    args: &'p [Element],
    at: usize,
    reference: Reference,
}

impl<'p> Follower<'p> {
    /// `value`, which is the callee or an argument, may be the reference.
    pub fn call(&mut self, call: ExprId, callee: ExprId, args: &'p [Element], value: ExprId, reference: Reference) {
        if callee == value && reference.calls > 0 {
            // A constructor that is given a literal text is taken to compile it, wherever the result goes.
            if reference.to == Referent::Compiled && args.last().is_some_and(|it| is_code(self.program, it.value)) {
                self.harm(Harm::Evaluation, call);
            }
            self.reach(call, Reference { calls: reference.calls - 1, ..reference });
            // What a parent's constructor returns becomes `this`.
            if self.program.is_super_call(call) {
                self.escape(reference.to, call);
            }
        } else if callee == value && reference.is_direct() && reference.to.is_evaluator() {
            match args {
                // The usual way to find the global object.
                [code]
                    if reference.to != Referent::Compiled
                        && name_of(self.program, code.value) == Some("return this") =>
                {
                    self.reach(call, Reference::from(GLOBAL_OBJECT).returned())
                }
                _ => self.harm(Harm::Evaluation, call),
            }
        }
        if callee == value && reference == REQUIRE.into() {
            args.iter().take(1).for_each(|specifier| self.load(specifier.value, call));
        }
        // A copy made by `new x.constructor(…)` is passed to all sorts of functions, some of which call their argument.
        if reference.to == Referent::Compiled {
            return;
        }
        for at in (0..args.len()).filter(|at| args[*at].value == value) {
            let is_placed = args[..=at].iter().all(|arg| !arg.spread);
            if !(is_placed && self.pass(callee, Passed { call, args, at, reference })) {
                self.escape(reference.to, value);
                self.stub(reference, &args[at + 1..], call);
                // It may be a callback.
                if reference == FUNCTION.into() && !self.is_call_of_package(call) {
                    self.harm(Harm::Evaluation, call);
                }
            }
        }
    }

    /// A package that is given an object of the host's, a key and a function may store that there.
    fn stub(&mut self, target: Reference, rest: &[Element], call: ExprId) {
        let program = self.program;
        if let [key, value, ..] = rest
            && target.is_direct()
            && may_be_function(program, value.value)
            && global_path(program, value.value)
                .as_deref()
                .and_then(|it| Referent::at(it, None))
                .is_none_or(|it| it.host().is_none())
            && self.is_call_of_package(call)
        {
            let (name, at) = (name_of(program, key.value), program[call].span);
            match target.to.host_path(program) {
                Some(holder) => self.found.host.add_direct(holder, name, self.writes, at),
                None if target.to == Referent::OfNode => self.found.host.add_to_node(name, self.writes, at),
                None => {}
            }
        }
    }

    /// Whether the argument stays in sight.
    fn pass(&mut self, callee: ExprId, passed: Passed<'p>) -> bool {
        let program = self.program;
        let method = match program[origin(program, callee)].kind {
            Kind::Function(function) => return self.pass_to_function(function, passed),
            Kind::Member { object, key } => name_of(program, key).map(|name| (object, name)),
            _ => None,
        };
        match (method, global_path(program, callee)) {
            (Some((function, name)), _) if passed.at == 0 && CALLERS.contains(&name) => {
                self.pass_as_this(function, passed)
            }
            (Some((function, "call")), _) => {
                self.pass(function, Passed { args: &passed.args[1..], at: passed.at - 1, ..passed })
            }
            (_, Some(path)) => self.pass_to_builtin(&path, passed),
            _ => self.writes.as_built_in_method(program, callee).is_some_and(|member| {
                builtins::methods(member).iter().all(|(it, row)| self.pass_by_row(Some(*it), row, passed))
            }),
        }
    }

    fn pass_to_function(&mut self, function: FnId, passed: Passed) -> bool {
        let code = &self.program[function];
        let param = code.params.get(passed.at);
        param.into_iter().for_each(|param| self.store(*param, passed.reference, passed.call));
        param.is_some() || code.rest.or(code.arguments).is_none()
    }

    fn pass_as_this(&mut self, function: ExprId, Passed { call, reference, .. }: Passed) -> bool {
        let program = self.program;
        if let Some(function) = as_function(program, function) {
            program[function].this.into_iter().for_each(|this| self.store(this, reference, call));
            return true;
        }
        match global_path(program, function).as_deref().and_then(Builtin::parse) {
            Some(method @ Builtin::Method(owner, _)) if owner != Owner::Function && reference.is_direct() => {
                self.call_method(call, reference, Some(method.short_name()));
                true
            }
            builtin => matches!(builtin, Some(Builtin::Static(..) | Builtin::Global(_))),
        }
    }

    fn pass_to_builtin(&mut self, path: &str, passed: Passed) -> bool {
        let Passed { call, at, reference, .. } = passed;
        let held = reference.to.under(self.program, passed.args.get(1).map(|key| key.value));
        let member = path.strip_prefix("Object.").or(path.strip_prefix("Reflect."));
        match (member, at) {
            _ if path == "Object" => self.reach(call, reference),
            (Some("getPrototypeOf"), _) => {}
            _ if path == "Set" && reference.is_listed => self.reach(call, reference),
            (Some("get"), 0) if reference.is_direct() => self.flow(call, held),
            (Some("get"), 1) => self.read_by(call, passed.args[0].value, reference),
            // A descriptor holds the property.
            (Some("getOwnPropertyDescriptor"), 0) if reference.is_direct() => {
                held.into_iter().for_each(|held| self.escape(held, call));
            }
            (Some("getOwnPropertyDescriptor"), 1) if let Referent::Link(name) = reference.to => {
                self.escape(linked(name).unwrap_or(Referent::AnyPrototype), call);
            }
            (Some("getOwnPropertyDescriptors" | "create"), 0) | (Some("setPrototypeOf"), 1) => {
                return reference.to.is_prototype() && reference.is_direct();
            }
            _ => return builtins::lookup(path).is_some_and(|row| self.pass_by_row(Builtin::parse(path), row, passed)),
        }
        true
    }

    fn pass_by_row(&mut self, builtin: Option<Builtin>, row: &Row, passed: Passed) -> bool {
        let Passed { call, args, at, reference } = passed;
        let member = builtin.and_then(Builtin::member);
        if at == 0 && row.subject == Subject::FirstArgument && row.writes != Writes::Nothing {
            // An assignment fails where the object inherits a frozen property of that name.
            if row.writes != Writes::Freezes || (reference.to.is_prototype() && member == Some(Member::Freeze)) {
                // An accessor matters under any name.
                let is_named = row.writes != Writes::Defines || !reference.to.is_prototype();
                self.write(reference, key_of_write(self.program, member, args).filter(|_| is_named), call);
            }
            if row.gives == Gives::Subject {
                self.reach(call, reference);
            }
            return true;
        }
        match row.argument(at) {
            _ if !reference.is_direct() || reference.to.is_evaluator() => false,
            Some(Argument::Any) if reference.to.holds_others() && row.gives != Gives::Bool => false,
            Some(Argument::Any) => match (row.gives, row.writes) {
                (Gives::New(_, Holds::Own(_)), _) | (_, Writes::Assigns) => true,
                (Gives::New(_, Holds::Results), _) => row.calls == Calls::Later,
                (Gives::Bool | Gives::Position | Gives::Lookup | Gives::Undefined, Writes::Nothing) => {
                    row.calls == Calls::Never
                }
                _ => member == Some(Member::CaptureStackTrace),
            },
            Some(Argument::Inspected) => row.calls == Calls::Never || args.len() == 1,
            argument => argument != Some(Argument::Missing),
        }
    }
}

/// Whether a value is a literal text that may call or assign.
fn is_code(program: &Program, id: ExprId) -> bool {
    name_of(program, id).is_some_and(|text| text.contains(['(', '=', '`']) || text.contains("delete"))
}
