//! Calls. A function of the program's enters by its summary.

use smallvec::SmallVec;

use super::reads::Keys;
use super::*;

/// Summaries that run within each other, through the calls that they leave open.
const DEEPEST_CALL: usize = 400;

/// Code of more than so many steps is run apart for this many calls. Any more share one activation.
const SHORT: usize = 24;
const MOST_USES: u32 = 3;

/// The callees of one step, each with its receivers.
type Targets = SmallVec<[(u32, Value); 2]>;

impl Solver<'_, '_> {
    pub(super) fn invoke(&mut self, receiver: &Value, keys: &Keys, args: &Args) -> Value {
        self.require(receiver);
        let (mut targets, mut result, mut is_alone) = (Targets::new(), Value::default(), keys.list.len() == 1);
        let mut add = |methods: Value, receiver: Value| {
            for method in methods.ids.iter().copied() {
                match targets.iter_mut().find(|it| it.0 == method) {
                    Some((_, receivers)) => drop(receivers.join(&receiver)),
                    None => targets.push((method, receiver.clone())),
                }
            }
            !methods.ids.is_empty()
        };
        // A key that names a method of a list is rare, unless the result is called.
        let made = Keys {
            list: SmallVec::new(),
            symbols: keys.symbols.clone(),
            is_made: keys.is_made || keys.symbols.kinds == Kinds::KEY,
        };
        let (mut others, mut opened): (Targets, _) = (Targets::new(), Vec::new());
        for key in &keys.list {
            let primitives = Value::from(receiver.kinds - Kinds::NULLISH);
            if !primitives.is_empty() {
                is_alone &= add(self.primitive_member(&primitives, key, &made), primitives);
            }
            for node in receiver.ids.iter().copied() {
                let is_only = receiver.only().is_some();
                if self.symbol(node).is_some() || self.kind(node) == Some(&ObjectKind::Parsed) {
                    match self.method_by_name(node, key) {
                        Some(methods) => {
                            others.extend(methods.iter().skip(1).map(|it| (*it, node.into())));
                            add(methods.first().copied().map(Value::from).unwrap_or_default(), node.into());
                        }
                        None => opened.push((node, key)),
                    }
                    if self.symbol(node).is_some() {
                        let stored = self.stored_in_inputs(key);
                        others.extend(
                            stored
                                .ids
                                .into_iter()
                                .filter(|it| self.symbol(*it).is_none() && !self.is_primitive(*it))
                                .map(|it| (it, node.into())),
                        );
                        continue;
                    }
                }
                let keys = if self.kind(node).is_some_and(ObjectKind::is_record) { keys } else { &made };
                is_alone &= add(self.branch(is_only, |this| this.member(node, key, keys, Read::Plain)), node.into());
            }
        }
        let count = targets.len() + opened.len();
        let is_default =
            |it: &&(u32, Value)| receiver.ids.len() > 1 && it.1.ids.iter().all(|it| self.has_flag(*it, Flags::DEFAULT));
        let has_default =
            self.sole(receiver).is_some() && targets.iter().filter(|it| !is_default(it)).count() + opened.len() == 1;
        let is_sure = |this: &Self, own: &Value| {
            is_alone && (count == 1 || (has_default && own.ids.iter().any(|it| this.symbol(*it).is_some())))
        };
        self.is_blocked |= targets.is_empty() && opened.is_empty();
        for (node, key) in opened.into_iter().filter(|(node, _)| self.symbol(*node).is_some()).collect::<Vec<_>>() {
            result.join(&self.branch(is_sure(self, &node.into()), |this| match this.mode {
                Mode::Summary => {
                    this.leave_call(node, Link::Invoke(key.clone()), &keys.residue(key), &Value::default(), args)
                }
                _ => this.call_given(node, Link::Invoke(key.clone()), &Value::default(), args),
            }));
        }
        for (callee, receiver) in targets {
            result.join(&self.branch(is_sure(self, &receiver), |this| this.call_one(callee, Some(&receiver), args)));
        }
        // Other kinds of input may not make these calls.
        let is_blocked = self.is_blocked;
        for (callee, receiver) in others {
            result.join(&self.branch(false, |this| this.call_one(callee, Some(&receiver), args)));
        }
        self.is_blocked = is_blocked;
        result
    }

    /// No `receiver` means `new`.
    pub(super) fn call(&mut self, callee: &Value, receiver: Option<&Value>, args: &Args) -> Value {
        self.is_blocked |= !callee.kinds.is_empty() && self.here.when == When::Always;
        let mut result = Value::default();
        for node in callee.ids.iter().copied() {
            result.join(&self.branch(callee.only().is_some(), |this| this.call_one(node, receiver, args)));
        }
        result
    }

    fn call_one(&mut self, callee: u32, receiver: Option<&Value>, args: &Args) -> Value {
        self.spend(1);
        let this = receiver.cloned().unwrap_or_default();
        match (&self.nodes[callee as usize], self.kind(callee)) {
            _ if self.fuel == 0 => Value::default(),
            (_, Some(&ObjectKind::Closure(function))) => {
                let scope = self.stored(callee, &Key::Scope);
                // Only `super` may call a class without `new`.
                self.is_blocked |= self.program[function].is_class && receiver.is_some_and(|it| !it.kinds.is_empty());
                match receiver {
                    Some(receiver) => self.enter(callee, function, &scope, receiver, args),
                    None => self.construct(callee, function, &scope, args),
                }
            }
            (_, Some(ObjectKind::Bound)) => self.call_bound(callee, receiver.is_none(), args),
            (_, Some(ObjectKind::Settler)) => {
                let (promise, value) = (self.stored(callee, &Key::Inner(0)), self.resolve(&args.get(0)));
                self.branch(false, |this| this.set(&promise, Key::Index, &value, Write::Overwrite));
                self.apply(Use::Throw, &args.get(0));
                Kinds::NULLISH.into()
            }
            (Node::Constant(Constant::Builtin(path)), _) => self.call_builtin(&path.clone(), receiver, args),
            (Node::Constant(Constant::Inherited), _) => {
                self.branch(false, |solver| solver.apply(Use::Convert, &args.any()));
                args.any().or(this).or(callee).or(Kinds::WORD | Kinds::BOOL)
            }
            (Node::Constant(Constant::Unknown | Constant::Host), _) => {
                let result = self.unknown(Cause::UnseenCode, |code| format!("the call of {}", callee_in(&code)));
                self.apply(Use::Lose, &args.any().or(this));
                self.apply(Use::Throw, &result);
                result
            }
            (Node::Symbol(symbol), _) => match (symbol.known, receiver, self.mode) {
                (Some((function, scope)), Some(receiver), Mode::Summary) => {
                    self.enter(callee, function, &scope.into(), receiver, args)
                }
                (_, _, Mode::Summary) => {
                    self.leave_call(callee, receiver.map_or(Link::New, |_| Link::Call), &Value::default(), &this, args)
                }
                _ => self.call_given(callee, receiver.map_or(Link::New, |_| Link::Call), &this, args),
            },
            _ => (self.is_blocked = true, Value::default()).1,
        }
    }

    fn construct(&mut self, class: u32, function: FnId, scope: &Value, args: &Args) -> Value {
        self.is_blocked |= !self.program[function].is_constructor;
        let instance = self.allocate_at(ObjectKind::Data(Shape::Record), (self.span(), (1 << 31) + function.0));
        let mut prototype = self.get(&class.into(), Key::of("prototype"), Read::Own).without(Kinds::all());
        prototype.ids.retain(|it| self.as_constant(*it) != Some(&Constant::Inherited));
        // Code that has had the class may have given it another parent.
        if prototype.ids.iter().any(|it| self.as_constant(*it) == Some(&Constant::Unknown)) {
            self.apply(Use::Lose, &args.any());
        }
        if !prototype.is_empty() {
            self.store(instance, &Key::Prototype, &prototype);
        }
        if self.is_coarse {
            self.supply_blindly(instance, &args.any());
        }
        let mut result = self.enter(class, function, scope, &instance.into(), args).without(Kinds::all());
        result.ids.retain(|it| !self.is_primitive(*it));
        result.or(instance)
    }

    pub(super) fn bind(&mut self, function: &Value, args: &Args) -> Value {
        if args.more.is_some() || args.fixed.len() > 16 {
            return self.unmodelled("a `bind` with any number of arguments", &args.any().or(function.clone()));
        }
        let bound = self.allocate(ObjectKind::Bound, args.fixed.len().min(15) as u32);
        for (at, value) in (0..).zip([function, &args.get(0)].into_iter().chain(args.fixed.iter().skip(1))) {
            self.store(bound, &Key::Inner(at), &if value.is_empty() { Kinds::NULLISH.into() } else { value.clone() });
        }
        bound.into()
    }

    fn call_bound(&mut self, bound: u32, constructs: bool, args: &Args) -> Value {
        let (mut function, receiver) = (self.stored(bound, &Key::Inner(0)), self.stored(bound, &Key::Inner(1)));
        let earlier: Vec<Value> =
            (2..20).map(|at| self.stored(bound, &Key::Inner(at))).take_while(|it| !it.is_empty()).collect();
        // `this.f = this.f.bind(this)` seems to bind itself.
        function.ids.retain(|it| *it != bound || !earlier.is_empty());
        let args =
            Args { fixed: earlier.into_iter().chain(args.fixed.iter().cloned()).collect(), more: args.more.clone() };
        self.nested(|this| this.call(&function, Some(&receiver).filter(|_| !constructs), &args))
    }

    /// Takes a step that may lead to itself without entering a function.
    pub(super) fn nested(&mut self, step: impl FnOnce(&mut Self) -> Value) -> Value {
        if self.stack.iter().rev().take_while(|it| **it == OUTSIDE).count() > 3 {
            return self.unknown(Cause::AnalysisLimit, |code| format!("{code}, whose calls are nested this deeply,"));
        }
        self.stack.push(OUTSIDE);
        let result = step(self);
        self.stack.pop();
        result
    }

    pub(super) fn activate(&mut self, code: Arc<Code>, function: Option<FnId>) -> u32 {
        let (registers, read) = (vec![Value::default(); code.registers as usize], vec![0; code.registers as usize]);
        let (receiver, scope, args, result) = Default::default();
        self.spend(code.registers as usize / 8);
        self.reads.extend(&code.reads);
        let (pass, is_running, is_recursive) = (0, false, false);
        self.activations.push(Activation {
            code,
            function,
            registers,
            read,
            receiver,
            scope,
            args,
            result,
            pass,
            is_running,
            is_recursive,
        });
        self.activations.len() as u32 - 1
    }

    /// Runs a function of the program's.
    fn enter(&mut self, closure: u32, function: FnId, scope: &Value, receiver: &Value, args: &Args) -> Value {
        if self.is_coarse && self.stack.iter().any(|it| *it != OUTSIDE) {
            let result = self.unknown(Cause::AnalysisLimit, |code| {
                format!("{}, which leads to too many other calls,", callee_in(&code))
            });
            let used = if self.program[function].this.is_some() { receiver.clone() } else { Value::default() };
            self.apply(Use::Lose, &args.any().or(used));
            self.apply(Use::Call, &closure.into());
            self.apply(Use::Throw, &result);
            return result;
        }
        self.enter_anyway(function, scope, receiver, args)
    }

    pub(super) fn enter_anyway(&mut self, function: FnId, scope: &Value, receiver: &Value, args: &Args) -> Value {
        let is_bypassed = self.watches.bypassed.contains(&function);
        let summary = match self.mode {
            _ if is_bypassed => None,
            Mode::Load => self.cx.imported_summary(function).cloned(),
            _ => self.cx.summary(function),
        };
        let is_in_cycle = summary.is_none() && self.mode != Mode::Load && !is_bypassed;
        let code = summary.unwrap_or_else(|| self.cx.world.body(function).clone());
        let address = Arc::as_ptr(&code) as usize;
        let is_same = |it: &&u32| self.activations.get(**it as usize).is_some_and(|it| Arc::ptr_eq(&it.code, &code));
        // A helper that is given another use of itself is no recursion.
        let running = self.stack.iter().filter(is_same).nth(1).copied().filter(|_| !is_in_cycle && !self.is_coarse);
        let (own, common) = ((self.here.activation, self.here.op, address), (OUTSIDE, self.here.owner, address));
        let uses = self.uses.entry((self.here.owner, address)).or_default();
        let is_common = is_in_cycle
            || self.is_coarse
            || (*uses >= MOST_USES && self.mode != Mode::Load && !self.callees.contains_key(&own));
        let key = if is_common { common } else { own };
        *uses += u32::from(code.ops.len() > SHORT && !self.callees.contains_key(&key));
        let known = running.or(self.callees.get(&key).copied());
        let activation = known.unwrap_or_else(|| self.activate(code, Some(function)));
        self.callees.insert(key, activation);
        let mut receiver = receiver.clone();
        if !self.program[function].is_strict
            && self.program[function].this.is_some()
            && receiver.kinds.contains(Kinds::NULLISH)
        {
            receiver = receiver.without(Kinds::NULLISH).or(self.builtin("globalThis"));
        }
        let (pass, own) = (self.pass, &mut self.activations[activation as usize]);
        if known.is_none() {
            own.args = args.clone();
        }
        let is_new = own.args.join(args) | own.receiver.join(&receiver) | own.scope.join(scope);
        let is_skipped = is_common && own.pass == pass;
        if own.is_running || is_in_cycle {
            self.is_blocked = true;
            self.unbounded("no argument was found that shrinks in each call of this recursion");
        }
        if is_skipped && !self.here.times.is_one() {
            self.unbounded("there are too many calls in loops to follow");
        }
        self.is_blocked |= is_common;
        let own = &mut self.activations[activation as usize];
        if own.is_running || is_skipped {
            own.is_recursive = true;
            self.again |= is_new;
            return own.result.clone();
        }
        if self.stack.len() > DEEPEST_CALL && !self.is_coarse {
            self.fuel = 0;
        }
        (own.is_running, own.pass) = (true, pass);
        let result = self.run(activation);
        let own = &mut self.activations[activation as usize];
        own.is_running = false;
        self.again |= own.result.join(&result) && own.is_recursive;
        result
    }
}

/// `` `a.b` `` for `` `a.b(c)` ``.
fn callee_in(call: &str) -> String {
    let text = call.trim_matches('`');
    let start = if text.starts_with('(') { crate::frontend::parse::bracketed(text).unwrap_or(0) } else { 0 };
    let end = text[start..].find('(').map_or(text.len(), |at| start + at);
    format!("`{}`", text[..end].trim_end_matches("?."))
}
