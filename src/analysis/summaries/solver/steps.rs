//! Takes the steps of one activation, on the nodes in its registers.

use super::*;

impl Solver<'_, '_> {
    pub(super) fn run(&mut self, activation: u32) -> Value {
        let (code, caller) = (self.activations[activation as usize].code.clone(), self.here.clone());
        self.here.outer = (caller.activation != OUTSIDE).then(|| self.trace());
        self.stack.push(activation);
        for (at, op) in (0..).zip(&code.ops) {
            if self.fuel == 0 {
                break;
            }
            self.spend(1);
            (self.here.activation, self.here.op, self.here.when) = (activation, at, caller.when.max(op.when));
            self.here.is_repeated = caller.is_repeated || op.is_repeated;
            (self.here.inner, self.here.restores) = (op.at.clone(), false);
            self.here.times =
                if op.times.is_one() { caller.times.clone() } else { caller.times.times(&self.count(&op.times)) };
            let result = self.step(&op.step);
            let own = &mut self.activations[activation as usize];
            self.again |= own.registers[op.to as usize].join(&result) && own.read[op.to as usize] == self.pass;
        }
        self.here.activation = activation;
        let result = self.value(&code.result);
        self.stack.pop();
        self.here = caller;
        result
    }

    fn step(&mut self, step: &Step) -> Value {
        match step {
            Step::Input(root) => return self.input(*root),
            Step::Constant(constant) => return self.constant(constant.clone()).into(),
            Step::TopLevel(unit) => {
                let group = self.cx.world.project.group_of(*unit) as u32;
                return self.constant(Constant::Shared(Shared { group, index: TOP })).into();
            }
            Step::Join(value) => return self.value(value),
            Step::New { kind, site } => return self.allocate_at(kind.clone(), *site).into(),
            Step::Restore { object, key, value, how } => {
                let (object, value) = (self.value(&(*object).into()), self.value(value));
                self.here.restores = true;
                object.ids.iter().for_each(|object| self.restore(*object, key, &value, *how));
                self.here.restores = false;
            }
            Step::Watch(object, keys) => {
                self.value(&(*object).into()).ids.iter().for_each(|object| self.watch(*object, keys))
            }
            Step::Grow(object, by) => {
                let (object, by) = (self.value(object), self.count(by));
                object.ids.iter().for_each(|object| self.grow(*object, &by));
            }
            Step::Get { object, key, how } => {
                let (object, keys) = (self.value(object), self.keys(key));
                return self.get_any(&object, &keys, *how);
            }
            Step::Set { object, key, value, how, reach } => {
                let (object, keys, value, reach) =
                    (self.value(object), self.keys(key), self.value(value), self.count(reach));
                self.set_any(&object, &keys, &value, *how, &reach);
            }
            Step::Call { callee, receiver, args } => {
                let (callee, receiver, args) =
                    (self.value(callee), receiver.as_ref().map(|it| self.value(it)), self.args(args));
                return self.call(&callee, receiver.as_ref(), &args);
            }
            Step::Invoke { receiver, key, args } => {
                let (receiver, keys, args) = (self.value(receiver), self.keys(key), self.args(args));
                return self.invoke(&receiver, &keys, &args);
            }
            Step::Iterate(source) => return self.with(source, Self::iterate),
            Step::Await(promise) => return self.with(promise, Self::resolve),
            Step::Catch => return self.catch(),
            Step::Add(parts, site) => {
                let parts: Vec<Value> = parts.iter().map(|part| self.value(part)).collect();
                return self.add(&parts, *site);
            }
            Step::Compare(left, right) => {
                let (left, right) = (self.value(left), self.value(right));
                self.compare(&left, &right);
            }
            Step::Use(value, how) => self.with(value, |this, value| this.apply(*how, value)),
            Step::Effect(effect) => self.effect(effect.clone()),
            Step::Work(count) => {
                let count = self.count(count);
                self.work(&count);
            }
            Step::Stop => self.is_blocked = true,
        }
        Value::default()
    }

    pub(super) fn with<T>(&mut self, operand: &Value, then: impl FnOnce(&mut Self, &Value) -> T) -> T {
        let value = self.value(operand);
        then(self, &value)
    }

    /// The nodes in the registers of an operand.
    pub(super) fn value(&mut self, operand: &Value) -> Value {
        let (own, mut value) = (&mut self.activations[self.here.activation as usize], Value::from(operand.kinds));
        for register in operand.ids.iter().map(|it| *it as usize) {
            own.read[register] = self.pass;
            value.join(&own.registers[register]);
        }
        self.spend(value.ids.len() / 2);
        value
    }

    fn args(&mut self, args: &Args) -> Args {
        let count = self.count(&args.count());
        args.map(|arg| self.value(arg), count)
    }

    fn input(&mut self, root: Root) -> Value {
        let own = &self.activations[self.here.activation as usize];
        match root {
            _ if self.mode == Mode::Summary && self.stack.len() == 1 => self.root(root).into(),
            Root::Left => self.constant(Constant::Left).into(),
            Root::This => own.receiver.clone(),
            Root::Scope => own.scope.clone(),
            Root::Param(at) => own.args.get(at as usize),
            Root::Rest(from) => {
                let rest = own.args.skip(from as usize);
                self.work(&rest.count());
                self.list(Shape::Array, &rest.any(), &rest.count(), 0).into()
            }
        }
    }
}
