//! The built-ins that work on functions and prototypes.

use super::*;
use crate::builtins::{Builtin, Member, Owner};

impl Solver<'_, '_> {
    /// `None` for any other built-in.
    pub(super) fn call_reflective(
        &mut self,
        path: &str,
        builtin: Option<Builtin>,
        this: &Value,
        args: &Args,
    ) -> Option<Value> {
        Some(match (builtin, path) {
            (Some(Builtin::Method(Owner::Function, Member::Call)), _) => {
                self.nested(|solver| solver.call(this, Some(&args.get(0)), &args.skip(1)))
            }
            (Some(Builtin::Method(Owner::Function, Member::Bind)), _) => self.bind(this, args),
            (Some(Builtin::Method(Owner::Function, _)), _) => {
                self.call_with_list(this, Some(&args.get(0)), &args.get(1))
            }
            (Some(Builtin::Static(Owner::Reflect, Member::Apply)), _) => {
                self.call_with_list(&args.get(0), Some(&args.get(1)), &args.get(2))
            }
            (Some(Builtin::Static(Owner::Reflect, Member::Construct)), _)
                if args.fixed.len() < 3 && args.more.is_none() =>
            {
                self.call_with_list(&args.get(0), None, &args.get(1))
            }
            (Some(Builtin::Static(Owner::Reflect, Member::Construct)), _) => {
                self.unmodelled("a constructor with another `new.target`", &args.any())
            }
            (Some(Builtin::Global(Owner::Object)), _) => {
                let record = self.allocate(ObjectKind::Data(Shape::Record), 0);
                args.get(0).without(Kinds::NULLISH).or(record)
            }
            (Some(Builtin::Global(Owner::Function)), _)
                if self.is_word(&args.get(0), "return this") && args.fixed.len() == 1 =>
            {
                self.builtin("Function#return this")
            }
            (_, "Function#return this") => self.builtin("globalThis"),
            (_, "Object.getPrototypeOf" | "Reflect.getPrototypeOf") => {
                self.get(&args.get(0), Key::Prototype, Read::Plain)
            }
            (_, _) if path.ends_with("Error#toString") => {
                for name in ["name", "message"] {
                    self.branch(false, |solver| {
                        let part = solver.get(this, Key::of(name), Read::Plain);
                        solver.apply(Use::Convert, &part);
                    });
                }
                Kinds::TEXT.into()
            }
            (
                _,
                "Function#toString" | "RegExp#toString" | "Boolean#toString" | "Boolean#valueOf" | "Symbol#toString",
            ) => Kinds::TEXT.into(),
            _ => return None,
        })
    }

    fn is_word(&self, value: &Value, text: &str) -> bool {
        matches!(value.only().and_then(|it| self.as_constant(it)), Some(Constant::Word(word)) if word == text)
    }

    fn call_with_list(&mut self, callee: &Value, receiver: Option<&Value>, list: &Value) -> Value {
        let length = self.branch(false, |this| this.get(list, Key::of("length"), Read::Own));
        self.apply(Use::Convert, &length);
        let (items, count) = (self.get(list, Key::Index, Read::Own), self.length(list));
        self.work(&count);
        self.nested(|this| this.call(callee, receiver, &Args { fixed: Vec::new(), more: Some((items, count)) }))
    }
}
