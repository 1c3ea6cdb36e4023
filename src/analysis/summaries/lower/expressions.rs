//! Expressions.

use super::super::code::*;
use super::super::count::{Count, Measure};
use super::{Local, Lowering, merge};
use crate::builtins::Shape;
use crate::frontend::ir::{
    Assignment, Atom, BinaryOp, Element, ExprId, Kind, Literal, NEW_TARGET, NO_PARENT, Property, SUPER_READ, Span,
    UnaryOp, VarKind,
};

/// A constant above this is no small count of steps.
const SMALL: f64 = (1 << 20) as f64;

/// The first of the numbers that tell object literals apart.
const LITERALS: u32 = 16;

impl Lowering<'_> {
    pub(super) fn expression(&mut self, id: ExprId) -> Local {
        let (program, span) = (self.program, self.program[id].span);
        match &program[id].kind {
            Kind::Literal(literal) => self.literal(literal, span),
            Kind::Regex { pattern, flags } => {
                self.allocate(ObjectKind::Regex(Some(pattern.clone()), Some(flags.clone())), (span, 0)).into()
            }
            Kind::Var(var) => self.read(*var, span),
            Kind::Global(name) => {
                self.constant(Constant::Builtin(crate::builtins::canonical(name).into()), span).into()
            }
            Kind::Function(function) => {
                let closure = self.allocate(ObjectKind::Closure(*function), (span, 0));
                if let Some(frame) = self.function.map(|own| self.frame(own, span)) {
                    self.set(closure.into(), Key::Scope, frame.into(), Write::Initial, span);
                }
                closure.into()
            }
            Kind::Array(elements) => self.array(elements, span).into(),
            Kind::Object(properties) => self.object(id, properties).into(),
            Kind::Member { object, key } => {
                let (object, selector) = (self.expression(*object).value, self.selector(*key));
                let is_natural = program.key_name(*key).is_some_and(|name| name == "length");
                Local { is_natural, ..self.emit(Step::Get { object, key: selector, how: Read::Plain }, span).into() }
            }
            Kind::Item { source, .. } => {
                let source = self.expression(*source).value;
                Value::from(self.emit(Step::Iterate(source), span)).or(Kinds::NULLISH).into()
            }
            Kind::SetVar { var, value, how } => {
                let local = self.expression(*value);
                self.assign(*var, local.clone(), *how == Assignment::Declares, span);
                local
            }
            Kind::SetMember { object, value, .. } if self.marks_own_class(*object, *value) => self.expression(*value),
            Kind::SetMember { object, key, value, how } => self.store([*object, *key, *value], *how, span),
            Kind::Delete { object, key } => {
                let (object, key, value) = (self.expression(*object).value, self.selector(*key), Value::default());
                self.emit(Step::Set { object, key, value, how: Write::Delete, reach: Count::One }, span);
                Kinds::BOOL.into()
            }
            Kind::Unary(op, operand) => self.unary(*op, *operand, span),
            Kind::Binary(BinaryOp::Add, ..) => self.sum(id),
            Kind::Binary(op, left, right) if op.may_short_circuit() => self.logical(*op, *left, *right),
            Kind::Binary(op, left, right) => self.binary(*op, *left, *right, span),
            // A class with no parent inherits less than a plain one, and its `super` call throws.
            Kind::Conditional(_, then, inherited) if matches!(&program[*then].kind, Kind::Opaque(it) if it == NO_PARENT) => {
                self.expression(*inherited)
            }
            Kind::Conditional(test, then, otherwise) => self.choose(*test, |this, is_taken| {
                let local = this.expression(if is_taken { *then } else { *otherwise });
                if is_taken && this.is_default(*test, *then, *otherwise) {
                    this.apply(Use::Default, &local.value, span);
                }
                local
            }),
            Kind::Call { callee, args }
                if let [_, parent, key] = &args[..]
                    && matches!(&program[*callee].kind, Kind::Opaque(what) if **what == *SUPER_READ) =>
            {
                self.read_super(parent.value, key.value, span).into()
            }
            Kind::Call { callee, args } => {
                let result = Value::from(self.call(*callee, args, span));
                if program.is_super_call(id)
                    && program.owner_of(*callee, "call").is_some_and(|it| program.as_var(it).is_some())
                {
                    self.apply(Use::Instead, &result, span);
                }
                result.into()
            }
            Kind::New { callee, args } => {
                let (callee, args) = (self.expression(*callee).value, self.arguments(args));
                self.emit(Step::Call { callee, receiver: None, args }, span).into()
            }
            Kind::Sequence(steps) => steps.iter().fold(Local::default(), |_, step| self.expression(*step)),
            Kind::Await(promise) => {
                let promise = self.expression(*promise).value;
                self.floor = if self.function.is_some() { When::Later } else { self.floor };
                self.emit(Step::Await(promise), span).into()
            }
            Kind::Yield(Element { value, spread }) => {
                let value = self.expression(*value).value;
                let value = if *spread { self.emit(Step::Iterate(value), span).into() } else { value };
                self.give(value.clone(), span);
                // What a generator returns is kept with what it yields.
                self.constant(Constant::Unknown, span).or(if *spread { value } else { Value::default() }).into()
            }
            Kind::Opaque(what) => self.opaque(id, what, span).into(),
        }
    }

    /// Whether a conditional gives a parameter a new object for its default.
    fn is_default(&self, test: ExprId, then: ExprId, otherwise: ExprId) -> bool {
        let program = self.program;
        let is_parameter =
            program.as_var(otherwise).zip(self.function).is_some_and(|(var, own)| program[own].params.contains(&var));
        is_parameter
            && matches!(program[then].kind, Kind::Array(_) | Kind::Object(_) | Kind::New { .. })
            && matches!(program[test].kind, Kind::Binary(BinaryOp::EqEqEq, left, right)
                if left == otherwise && matches!(program[right].kind, Kind::Literal(Literal::Undefined)))
    }

    /// Whether a constructor always stores a literal on its own prototype, so that every instance has it from the start.
    fn marks_own_class(&self, object: ExprId, value: ExprId) -> bool {
        let program = self.program;
        let class = program.owner_of(object, "prototype").map(|class| &program[program.defined(class)].kind);
        matches!((class, self.function), (Some(Kind::Function(class)), Some(own)) if *class == own && program[own].is_class)
            && matches!(program[value].kind, Kind::Literal(Literal::Bool(_)))
            && self.when.max(self.floor) == When::Always
    }

    fn literal(&mut self, literal: &Literal, span: Span) -> Local {
        let kinds = match literal {
            Literal::Undefined | Literal::Null => Kinds::NULLISH,
            Literal::Bool(false) | Literal::Number(0.0) => Kinds::FALSY,
            Literal::Bool(true) => Kinds::SMALL,
            Literal::Number(number) if number.abs() <= SMALL => Kinds::SMALL,
            Literal::Number(_) => Kinds::NUMBER,
            Literal::String(_) => Kinds::WORD,
            // Mixing it with a number throws.
            Literal::BigInt(_) => (self.emit(Step::Stop, span), Kinds::NUMBER).1,
        };
        let is_natural = matches!(literal, Literal::Number(number) if *number >= 0.0 && number.fract() == 0.0);
        Local { is_natural, ..kinds.into() }
    }

    fn opaque(&mut self, id: ExprId, what: &str, span: Span) -> Value {
        let own = self.function.filter(|it| what == NEW_TARGET && self.program[*it].is_constructor);
        if own.is_none() {
            return self.unknown(self.program.cause_of_opaque(id), what, span);
        }
        let instance = self.emit(Step::Input(Root::This), span).into();
        self.maybe(|this| this.get(instance, Key::of("constructor"), Read::Plain, span)).or(Kinds::NULLISH)
    }

    /// It looks in the parent class and in its prototype, as the method may be static or not.
    fn read_super(&mut self, parent: ExprId, key: ExprId, span: Span) -> Value {
        let (parent, key) = (self.expression(parent).value, self.selector(key));
        let object = self.get(parent.clone(), Key::of("prototype"), Read::Plain, span).or(parent);
        Value::from(self.emit(Step::Get { object, key, how: Read::Inherited }, span)).or(Kinds::NULLISH)
    }

    /// The text of a constant, or of constants that are joined.
    fn word(&self, id: ExprId, depth: u8) -> Option<Atom> {
        match &self.program[id].kind {
            Kind::Literal(Literal::String(text)) => Some(text.clone()),
            Kind::Var(var) if self.program[*var].kind == VarKind::Const => {
                self.word(self.program.definition(*var)?, depth.checked_sub(1)?)
            }
            Kind::Binary(BinaryOp::Add, left, right) => {
                let depth = depth.checked_sub(1)?;
                Some(format!("{}{}", self.word(*left, depth)?, self.word(*right, depth)?).into())
            }
            _ => None,
        }
    }

    fn selector(&mut self, key: ExprId) -> Selector {
        self.bounded_selector(key).0
    }

    /// With a bound on the key, if it is a number.
    fn bounded_selector(&mut self, key: ExprId) -> (Selector, Count) {
        if let Some(name) = self.word(key, 6) {
            return (Selector::Fixed(Key::named(&name)), Count::One);
        }
        let key = self.expression(key);
        let reach = Count::of(key.bound(), Measure::Magnitude);
        let is_number = key.value.ids.is_empty() && !key.value.kinds.intersects(Kinds::STRING | Kinds::NULLISH);
        (if is_number { Selector::Fixed(Key::Index) } else { Selector::Computed(key.value) }, reach)
    }

    fn store(&mut self, [object, key, value]: [ExprId; 3], how: Assignment, span: Span) -> Local {
        let original = |id: ExprId| {
            let copy = self.program.as_var(id).filter(|var| self.program[*var].kind == VarKind::Temporary);
            self.program.as_var(copy.and_then(|var| self.program.definition(var)).unwrap_or(id))
        };
        let (list, index) = (original(object), original(key));
        let is_inside = self.counters.iter().any(|it| Some(it.var) == index && it.below.is_some() && it.below == list);
        let position = self.program.as_number(key).filter(|at| (0.0..64.0).contains(at) && at.fract() == 0.0);
        let (object, (key, reach)) = (self.expression(object).value, self.bounded_selector(key));
        let key = position.map_or(key, |at| Selector::Fixed(Key::At(at as u8)));
        let local = self.expression(value);
        let (how, reach) = match (how, &key) {
            (Assignment::Declares, _) => (Write::Define, reach),
            (_, Selector::Fixed(Key::Name(name))) if name == "length" => {
                (Write::Assign, Count::of(local.bound(), Measure::Magnitude))
            }
            _ if is_inside => (Write::Overwrite, Count::One),
            _ => (Write::Assign, reach),
        };
        self.emit(Step::Set { object, key, value: local.value.clone(), how, reach }, span);
        local
    }

    fn array(&mut self, elements: &[Element], span: Span) -> Value {
        let (list, items) = (self.allocate(ObjectKind::Data(Shape::Array), (span, 0)), self.elements(elements, false));
        self.set(list.into(), Key::Index, items.any(), Write::Initial, span);
        if items.more.is_some() {
            self.emit(Step::Grow(list.into(), items.count()), span);
        }
        list.into()
    }

    fn arguments(&mut self, args: &[Element]) -> Args {
        self.elements(args, true)
    }

    /// With `keeps_words`, a string is told from others, since a built-in may take it as a key or as flags.
    fn elements(&mut self, elements: &[Element], keeps_words: bool) -> Args {
        let mut all = Args::default();
        for Element { value, spread } in elements {
            let (span, word) = (self.program[*value].span, keeps_words.then(|| self.word(*value, 6)).flatten());
            let (mut value, mut count) = match word {
                Some(word) => (self.constant(Constant::Word(word), span), Count::One),
                None => (self.expression(*value).value, Count::One),
            };
            if *spread {
                count = Count::of(&value, Measure::Length);
                self.emit(Step::Work(count.clone()), span);
                value = self.emit(Step::Iterate(value), span).into();
            }
            if *spread || all.more.is_some() {
                let (more, total) = all.more.get_or_insert_default();
                more.join(&value);
                *total = total.plus(&count);
            } else {
                all.fixed.push(value);
            }
        }
        all
    }

    fn object(&mut self, id: ExprId, properties: &[Property]) -> Value {
        let (span, has_spread) = (self.program[id].span, properties.iter().any(|it| matches!(it, Property::Spread(_))));
        let kind = if has_spread { ObjectKind::Literal(id) } else { ObjectKind::Data(Shape::Record) };
        // A class and its prototype have one place.
        let object = Value::from(self.allocate(kind, (span, LITERALS + id.0)));
        for property in properties {
            let (key, value, how) = match *property {
                Property::Value(key, value) => (self.selector(key), value, Write::Initial),
                Property::Getter(key, value) => (self.selector(key), value, Write::Getter),
                Property::Setter(key, value) => (self.selector(key), value, Write::Setter),
                Property::Spread(source) => (Selector::Fixed(Key::Spread), source, Write::Spread),
            };
            let (at, value) = (self.program[value].span, self.expression(value).value);
            self.emit(Step::Set { object: object.clone(), key, value, how, reach: Count::One }, at);
        }
        object
    }

    fn call(&mut self, callee: ExprId, args: &[Element], span: Span) -> u32 {
        let step = match self.program[callee].kind {
            Kind::Member { object, key } => {
                let (receiver, key) = (self.expression(object).value, self.selector(key));
                Step::Invoke { receiver, key, args: self.arguments(args) }
            }
            _ => {
                let callee = self.expression(callee).value;
                Step::Call { callee, receiver: Some(Kinds::NULLISH.into()), args: self.arguments(args) }
            }
        };
        self.emit(step, span)
    }

    fn unary(&mut self, op: UnaryOp, operand: ExprId, span: Span) -> Local {
        let is_undeclared =
            self.program.as_var(operand).is_some_and(|var| self.program[var].kind == VarKind::Undeclared);
        let is_only_asked = op == UnaryOp::TypeOf && is_undeclared && self.function.is_none();
        let operand = if is_only_asked { Local::default() } else { self.expression(operand) };
        match op {
            UnaryOp::Not | UnaryOp::IsNullish => Kinds::BOOL.into(),
            UnaryOp::TypeOf => Kinds::WORD.into(),
            UnaryOp::Negate | UnaryOp::Plus | UnaryOp::Numeric | UnaryOp::BitNot => {
                self.apply(Use::Convert, &operand.value, span);
                self.parse(&operand.value, span);
                number_within(operand.bound().clone())
            }
        }
    }

    /// To make a number of a string is to read all of it.
    fn parse(&mut self, value: &Value, span: Span) {
        let length = Count::of(value, Measure::Text);
        if !length.is_one() {
            self.emit(Step::Work(length), span);
        }
    }

    fn logical(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> Local {
        let (outcome, mut first) = (self.outcome(left), self.expression(left));
        if outcome.is_some_and(|outcome| outcome == (op != BinaryOp::LogicalAnd)) {
            return first;
        }
        if op != BinaryOp::LogicalAnd {
            first.value.kinds -= Kinds::NULLISH;
        }
        let skipped = self.environment.clone();
        let second = self.maybe(|this| this.expression(right));
        merge(&mut self.environment, skipped);
        first.or(&second)
    }

    /// A chain of `+`, as a template is.
    fn sum(&mut self, id: ExprId) -> Local {
        let (span, mut parts, mut rest) = (self.program[id].span, Vec::new(), id);
        while let Kind::Binary(BinaryOp::Add, left, right) = self.program[rest].kind {
            parts.push(right);
            rest = left;
        }
        let parts: Vec<Local> =
            [rest].into_iter().chain(parts.into_iter().rev()).map(|it| self.expression(it)).collect();
        let bound = parts.iter().fold(Value::default(), |all, part| all.or(part.bound().clone()));
        if parts.iter().all(|it| it.value.ids.is_empty() && !it.value.kinds.intersects(Kinds::STRING)) {
            return number_within(bound);
        }
        let sum = self.emit(Step::Add(parts.into_iter().map(|it| it.value).collect(), (span, 0)), span);
        Local { bound: Some(bound), ..sum.into() }
    }

    fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId, span: Span) -> Local {
        use BinaryOp::*;
        if op == In {
            let (key, object) = (self.selector(left), self.expression(right).value);
            self.emit(Step::Get { object, key, how: Read::Presence }, span);
            return Kinds::BOOL.into();
        }
        let (first, second) = (self.expression(left), self.expression(right));
        if op == InstanceOf {
            self.maybe(|this| {
                // The first search goes along the same prototypes.
                this.get(first.value.clone(), Key::of("constructor"), Read::Presence, span);
                this.get(second.value.clone(), Key::of("prototype"), Read::Presence, span);
                let callee = this.get(second.value.clone(), Key::symbol("hasInstance"), Read::Plain, span);
                this.emit(Step::Call { callee, receiver: Some(second.value), args: Args::of([first.value]) }, span);
            });
            return Kinds::BOOL.into();
        }
        let is_nullish = |it: &Local| it.value == Kinds::NULLISH.into();
        if !matches!(op, EqEqEq | NotEqEq)
            && !(matches!(op, EqEq | NotEq) && (is_nullish(&first) || is_nullish(&second)))
        {
            self.apply(Use::Convert, &first.value.clone().or(second.value.clone()), span);
        }
        if !matches!(op, EqEq | NotEq | EqEqEq | NotEqEq | Lt | LtEq | Gt | GtEq) && self.declared.has_types() {
            self.parse(&first.value.clone().or(second.value.clone()), span);
        }
        let by = self.program.as_number(right).filter(|by| (1.0..=SMALL).contains(by));
        match op {
            EqEq | NotEq | EqEqEq | NotEqEq | Lt | LtEq | Gt | GtEq => {
                let may_be_long = |it: &Value| !it.ids.is_empty() || it.kinds.contains(Kinds::TEXT);
                if may_be_long(&first.value) && may_be_long(&second.value) {
                    self.emit(Step::Compare(first.value, second.value), span);
                }
                Kinds::BOOL.into()
            }
            Sub => number_within(first.bound().clone().or(second.bound().clone())),
            Mul | Div | Mod if by.is_some() => number_within(first.bound().clone()),
            RShift => number_within(first.bound().clone()),
            _ => Kinds::NUMBER.into(),
        }
    }

    /// The outcome of a test that has no effect and is the same in every run, as those are that look for CommonJS.
    pub(super) fn outcome(&self, test: ExprId) -> Option<bool> {
        let program = self.program;
        let is_module = |id: ExprId| {
            let Some(var) = program.as_var(id).map(|var| &program[var]) else { return false };
            program[var.span.unit].commonjs.is_some()
                && var.span.range.end == 0
                && var.assignments == 1
                && (var.name == "module" || var.name == "exports")
        };
        match &program[test].kind {
            Kind::Literal(Literal::Bool(truth)) => Some(*truth),
            Kind::Var(_) if is_module(test) => Some(true),
            Kind::Unary(UnaryOp::Not, operand) => self.outcome(*operand).map(|outcome| !outcome),
            Kind::Binary(BinaryOp::LogicalAnd, left, right) => match self.outcome(*left)? {
                true if program.owner_of(*right, "exports").is_some_and(is_module) => Some(true),
                true => self.outcome(*right),
                false => Some(false),
            },
            Kind::Binary(
                op @ (BinaryOp::EqEq | BinaryOp::EqEqEq | BinaryOp::NotEq | BinaryOp::NotEqEq),
                left,
                right,
            ) => {
                let is_object = |asked: ExprId, word: ExprId| match program[asked].kind {
                    Kind::Unary(UnaryOp::TypeOf, it) if is_module(it) => Some(program.key_name(word)? == "object"),
                    _ => None,
                };
                let is_equal = is_object(*left, *right).or_else(|| is_object(*right, *left))?;
                Some(is_equal == matches!(op, BinaryOp::EqEq | BinaryOp::EqEqEq))
            }
            _ => None,
        }
    }
}

fn number_within(bound: Value) -> Local {
    Local { value: Kinds::NUMBER.into(), bound: Some(bound), is_natural: false }
}
