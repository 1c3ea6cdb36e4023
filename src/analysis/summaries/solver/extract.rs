//! Makes a summary out of what a solver has left: the steps on symbols, the effects, and the objects that outlive it.

use super::*;

/// Steps that working out one summary may take.
const FUEL: u32 = 40_000;

/// A longer summary would use up the fuel of its callers.
const MOST_OPS: usize = 3000;

pub fn summarise(cx: &mut Context, function: FnId) -> Code {
    let (body, span) = (cx.world.body(function).clone(), cx.program[function].name_span);
    let fuel = FUEL + 8 * body.ops.len() as u32;
    Solver::solve(cx, Mode::Summary, span, fuel, |mut solver| {
        let (activation, mut result) = (solver.activate(body.clone(), None), Value::default());
        solver.fixpoint(|solver| result = solver.run(activation))?;
        let is_coarse = solver.is_coarse;
        Some(Extraction::new(solver, span).finish(&result))
            .filter(|it| is_coarse || it.ops.len() < MOST_OPS + 2 * body.ops.len())
    })
}

struct Extraction<'c, 'p> {
    solver: Solver<'c, 'p>,
    span: Span,
    registers: FxHashMap<u32, u32>,
    /// The objects that have a register, and whose cells are yet to be written out.
    objects: Vec<u32>,
    /// For each symbol, how many of the steps that are left it takes to reach it.
    reached: FxHashMap<u32, usize>,
    /// Each comes after so many of those steps.
    ops: Vec<(usize, Op)>,
    /// Once one part of the cost has no bound, the others are of no use.
    is_unbounded: bool,
    sizes: sizes::Expansion,
}

impl<'c, 'p> Extraction<'c, 'p> {
    fn new(solver: Solver<'c, 'p>, span: Span) -> Self {
        let (registers, objects, reached, ops, sizes) = Default::default();
        Self { solver, span, registers, objects, reached, ops, is_unbounded: false, sizes }
    }

    fn finish(mut self, result: &Value) -> Code {
        let (residue, log) = (std::mem::take(&mut self.solver.residue), std::mem::take(self.solver.log()));
        for (at, open) in residue.values().enumerate() {
            open.result.into_iter().for_each(|result| _ = self.reached.entry(result).or_insert(at + 1));
        }
        let end = residue.len() + 1;
        self.work(&log, end);
        for (at, (question, open)) in residue.into_iter().enumerate() {
            self.question(at, question, open);
        }
        let result = self.operand(result);
        while let Some(object) = self.objects.pop() {
            self.contents(object);
        }
        if self.solver.is_blocked {
            self.emit(end, Step::Stop);
        }
        let spare = self.registers.len() as u32;
        self.ops.sort_by_key(|(after, _)| *after);
        let ops = self.ops.into_iter().map(|(_, op)| Op { to: op.to.min(spare), ..op }).collect();
        let mut reads = Vec::from_iter(self.solver.reads);
        reads.sort_unstable();
        Code { ops, registers: spare + 1, result, reads }
    }

    fn work(&mut self, log: &Log, end: usize) {
        let mut parts = Vec::new();
        let mut unbounded = log.unbounded.map(|(span, reason)| Count::Unbounded(Some(span), reason));
        for (product, at) in log.work.iter().take_while(|_| log.unbounded.is_none()) {
            match self.solver.expand(&Count::sum([product.clone()]), &mut self.sizes) {
                count @ Count::Unbounded(..) => drop(unbounded.get_or_insert(count.blaming(at.place()))),
                count => parts.push((count, at.clone())),
            }
        }
        self.is_unbounded = unbounded.is_some();
        let parts = unbounded.map_or(parts, |count| vec![(count, Trace::At(self.span))]);
        let mut seen: Vec<Count> = vec![Count::One];
        for (count, at) in parts {
            if !seen.contains(&count) {
                let step = Step::Work(self.in_registers(&count));
                self.emit(end, step).at = at;
                seen.push(count);
            }
        }
        if log.allocates {
            let kind = ObjectKind::Data(Shape::Record);
            self.emit(end, Step::New { kind, site: (self.span, 3) }).times = Count::UNKNOWN;
        }
    }

    /// Adds a step that comes once so many of those that are left have been taken.
    fn emit(&mut self, after: usize, step: Step) -> &mut Op {
        let op = Op {
            step,
            to: u32::MAX,
            at: Trace::At(self.span),
            when: When::Always,
            times: Count::One,
            is_repeated: false,
        };
        self.ops.push((2 * after + 1, op));
        let last = self.ops.len() - 1;
        &mut self.ops[last].1
    }

    fn register(&mut self, node: u32) -> u32 {
        if let Some(known) = self.registers.get(&node) {
            return *known;
        }
        let register = self.registers.len() as u32;
        self.registers.insert(node, register);
        let step = match &self.solver.nodes[node as usize] {
            Node::Constant(constant) => Step::Constant(constant.clone()),
            Node::Symbol(symbol) if let Some(root) = symbol.root => Step::Input(root),
            Node::Symbol(_) => return register,
            Node::Object(object) => {
                self.objects.push(node);
                Step::New { kind: object.kind.clone(), site: object.site }
            }
        };
        self.emit(0, step).to = register;
        self.ops.last_mut().into_iter().for_each(|(after, _)| *after = 0);
        register
    }

    fn operand(&mut self, value: &Value) -> Value {
        value.ids.iter().fold(value.kinds.into(), |operand: Value, node| operand.or(self.register(*node)))
    }

    fn count(&mut self, count: &Count) -> Count {
        match count {
            Count::Sum(_) if self.is_unbounded => Count::UNKNOWN,
            _ => {
                let count = self.solver.expand(count, &mut self.sizes);
                self.in_registers(&count)
            }
        }
    }

    fn in_registers(&mut self, count: &Count) -> Count {
        count.substitute(|node, measure| Count::factor(self.register(node), measure))
    }

    /// How many of the steps that are left it takes to reach all these nodes.
    fn after(&self, nodes: impl Iterator<Item = u32>) -> usize {
        nodes.filter_map(|node| self.reached.get(&node).copied()).max().unwrap_or(0)
    }

    fn question(&mut self, at: usize, question: Question, open: Open) {
        let (value, count) =
            (self.operand(&open.value), self.count(&open.args.as_ref().map(Args::count).unwrap_or_default()));
        let args = open.args.unwrap_or_default().map(|arg| self.operand(arg), count);
        let keys = self.operand(&open.keys);
        let select = |key| if keys.is_empty() { Selector::Fixed(key) } else { Selector::Computed(keys) };
        let step = match question {
            Question::Link(subject, link) => {
                let subject = self.register(subject).into();
                match link {
                    Link::Get(key, how) => Step::Get { object: subject, key: select(key), how },
                    Link::Invoke(key) => Step::Invoke { receiver: subject, key: select(key), args },
                    Link::Call => Step::Call { callee: subject, receiver: Some(value), args },
                    Link::New => Step::Call { callee: subject, receiver: None, args },
                    Link::Iterate => Step::Iterate(subject),
                    Link::Await => Step::Await(subject),
                }
            }
            Question::Set(object, key, how) => {
                let (object, reach) = (self.register(object).into(), self.count(&open.reach));
                Step::Set { object, key: select(key), value, how, reach }
            }
            Question::Use(subject, how) => Step::Use(self.register(subject).into(), how),
            Question::Compare(_) if self.is_unbounded => return,
            Question::Compare(subject) => Step::Compare(self.register(subject).into(), value),
            Question::Catch => Step::Catch,
            Question::Effect(_) | Question::Unknown => match open.effect {
                Some(effect) => Step::Effect(effect),
                None => return,
            },
        };
        let (to, times) = (open.result.map_or(u32::MAX, |it| self.register(it)), self.count(&open.times));
        self.ops
            .push((2 * at + 2, Op { step, to, at: open.at, when: open.when, times, is_repeated: open.is_repeated }));
    }

    fn contents(&mut self, node: u32) {
        let Some(object) = self.solver.local_mut(node) else { return };
        let (cells, size, flags) = (object.cells.clone(), object.size.clone(), object.flags);
        let object = self.register(node);
        if let Some((keys, is_later)) =
            self.solver.watches.read.remove(&node).filter(|_| flags.contains(Flags::ESCAPED))
        {
            self.emit(0, Step::Watch(object, keys.into_iter().collect())).when =
                if is_later { When::Later } else { When::Always };
        }
        for (key, cell) in cells {
            let data = match key {
                Key::Spread => Write::Spread,
                _ if cell.is_definite => Write::Initial,
                _ => Write::Define,
            };
            for (how, value) in [data, Write::Getter, Write::Setter].into_iter().zip(cell.values()) {
                if !value.is_empty() {
                    let (after, value) = (self.after(value.ids.iter().copied()), self.operand(value));
                    self.emit(after, Step::Restore { object, key: key.clone(), value, how });
                }
            }
        }
        if !size.is_one() {
            let expanded = self.solver.expand(&size, &mut self.sizes);
            let (after, size) =
                (self.after(expanded.products().iter().flatten().map(|it| it.of)), self.count(&expanded));
            self.emit(after, Step::Grow(object.into(), size));
        }
        if flags.contains(Flags::MAY_BE_FROZEN) {
            let when = if flags.contains(Flags::FROZEN) { When::Always } else { When::Maybe };
            self.emit(usize::MAX / 4, Step::Use(object.into(), Use::Freeze)).when = when;
        }
    }
}
