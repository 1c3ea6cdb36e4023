//! A function that calls itself at most once on each path, and changes nothing, becomes two loops.
//!
//! The first goes down to the call that makes no other. The second comes back up, and runs the body at each depth with
//! the result of the depth below in place of the call. What is proved of those loops is proved by induction on depth.

use super::loops::BUILT_IN_LOOP;
use super::*;

/// A counter is exact for as long as it starts within this, as the stack limits the depth.
const LARGEST_START: f64 = (1_u64 << 52) as f64;

/// What a function's call of itself does.
#[derive(Clone, Copy)]
pub(super) enum Pass {
    /// It ends the path, with an array of its arguments.
    Down,
    /// It gives this result, and sets the flag.
    Up { result: Term, has_called: Slot },
}

/// How an argument changes from one depth to the next.
#[derive(Clone, Copy, PartialEq)]
enum Change {
    Never,
    Adds(f64),
    /// `list.slice(count)`.
    Drops(f64),
    /// A number that changes in any other way. Its values are kept in a list on the way down.
    Freely,
}

impl SymbolicExecutor<'_> {
    pub(super) fn call_itself(&mut self, pass: Pass, args: &[Term], span: Span) -> Term {
        match pass {
            Pass::Down => (self.jump(Target::Again, self.terms.apply(Op::Array, args), span), Term::UNDEFINED).1,
            Pass::Up { result, has_called } => {
                let is_first = self.terms.not(self.get(has_called).unwrap_or(Term::TRUE));
                self.require(is_first, "a function that calls itself twice", span);
                self.set(has_called, Term::TRUE);
                result
            }
        }
    }

    /// Leaves the returns of the call among the jumps, or says that it is not of this form.
    pub(super) fn fold_recursion(&mut self, frame: &Frame, receiver: Term, args: &[Term], span: Span) -> bool {
        let (terms, Some(function)) = (self.terms, frame.function) else { return false };
        let code = &self.program[function];
        let is_own_call = |kind: &Kind| matches!(kind, Kind::Call { callee, .. } if self.program.as_function(self.program.defined(*callee)) == Some(function));
        let is_simple = !code.is_async && !code.is_class && [code.this, code.rest].iter().all(Option::is_none);
        if !is_simple || !self.program.contains(&code.body, is_own_call) || self.has_try(function) {
            return false;
        }
        let Some(args) = &self.with_defaults(frame, args, span) else { return false };
        let Some(changes) = self.changes(frame, args, span) else { return false };
        let Some(first) = self.starts(args, &changes, span) else { return false };
        let (entry, mark, zero) = (self.path.clone(), self.jumps.len(), terms.number(0.0));
        let depth = self.hidden(zero);
        let free = |(start, change): (&Term, &Change)| {
            (*change == Change::Freely).then(|| [self.hidden(*start), self.hidden(terms.apply(Op::Array, &[]))])
        };
        let free: Vec<Option<[Slot; 2]>> = first.iter().zip(&changes).map(free).collect();
        let read = |this: &Self, slot: Slot| this.get(slot).unwrap_or(Term::UNDEFINED);
        let run = |this: &mut Self, pass: Pass| {
            let argument = |at: usize| match (free[at], pass) {
                (None, _) => this.at_depth(first[at], changes[at], read(this, depth)),
                (Some([now, _]), Pass::Down) => read(this, now),
                (Some([_, trail]), Pass::Up { .. }) => {
                    terms.apply(Op::ToNumber, &[terms.apply(Op::Element, &[read(this, trail), read(this, depth)])])
                }
            };
            let args: Vec<Term> = (0..first.len()).map(argument).collect();
            this.run_body(Frame { pass: Some(pass), ..frame.clone() }, receiver, &args, span);
            args
        };
        // A proof relates the depth to the lengths of what a loop reads.
        let note_lists = |this: &mut Self| {
            let lists = first.iter().zip(&changes).filter(|(_, change)| matches!(change, Change::Drops(_)));
            lists.for_each(|(list, _)| this.note_read(*list, None, span));
        };
        let stay_pure = |this: &mut Self| {
            if this.is_live() && !this.keeps(&entry) {
                this.unknown("a recursion that changes something on its way", span);
            }
        };

        let mut is_as_guessed = true;
        self.repeat(None, code.name_span, &mut |this, _| {
            let (mark, below) = (this.jumps.len(), terms.offset(read(this, depth), 1.0));
            note_lists(this);
            let given = run(this, Pass::Down);
            for passed in this.calls_since(mark, &given) {
                let fits = |(at, &next): (usize, &Term)| match changes[at] {
                    Change::Freely => terms.kind(next).kinds == kinds::NUMBER,
                    change => {
                        this.change_of(given[at], next) == Some(change)
                            || next == this.at_depth(first[at], change, below)
                    }
                };
                is_as_guessed &= passed.len() == given.len() && passed.iter().enumerate().all(fits);
            }
            let next = this.join_jumps(Target::Again, mark, Term::UNDEFINED);
            stay_pure(this);
            for (at, [now, trail]) in (0..).zip(&free).filter_map(|(at, slots)| Some((at, (*slots)?))) {
                this.set(trail, terms.apply(Op::Push, &[read(this, trail), read(this, now)]));
                this.set(now, terms.apply(Op::Element, &[next, terms.number(f64::from(at))]));
            }
            this.set(depth, terms.offset(read(this, depth), 1.0));
        });
        let deepest = self.join_jumps(Target::Return, mark, Term::UNDEFINED);
        stay_pure(self);

        let result = self.hidden(deepest);
        self.repeat(Some(BUILT_IN_LOOP), code.name_span, &mut |this, goes_on| {
            goes_on(this, terms.less(zero, read(this, depth)));
            this.set(depth, terms.offset(read(this, depth), -1.0));
            let (mark, has_called) = (this.jumps.len(), this.hidden(Term::FALSE));
            note_lists(this);
            run(this, Pass::Up { result: read(this, result), has_called });
            let value = this.join_jumps(Target::Return, mark, Term::UNDEFINED);
            stay_pure(this);
            this.set(result, value);
        });
        self.jump(Target::Return, read(self, result), span);
        is_as_guessed
    }

    /// An argument for each parameter, such that the call is the same.
    fn with_defaults(&mut self, frame: &Frame, args: &[Term], span: Span) -> Option<Vec<Term>> {
        let (terms, function) = (self.terms, frame.function?);
        let (program, code) = (self.program, &self.program[function]);
        // A parameter with a default is copied into a variable of the same name.
        let mut holders = code.params.clone();
        program.walk_block(&code.body[..code.prologue], &mut |node| {
            if let Node::Expr(id) = node
                && let Kind::SetVar { var, how: Assignment::Declares, .. } = program[id].kind
                && let Some(at) = code
                    .params
                    .iter()
                    .position(|it| !program[var].name.is_empty() && program[*it].name == program[var].name)
            {
                holders[at] = var;
            }
        });
        let mut bound = |args: &[Term]| {
            let first_new = self.objects.len() as u32;
            let values = self.without_effects(|this| {
                this.stack.push(this.frames.len() as u32);
                this.frames.push(frame.clone());
                this.bind(function, Term::UNDEFINED, args, span);
                let values: Vec<Term> = holders.iter().map(|param| this.variable(*param, span)).collect();
                this.stack.pop();
                terms.apply(Op::Array, &values)
            })?;
            self.refs_in(values).iter().all(|id| *id < first_new).then(|| terms.node(values).args.to_vec())
        };
        let all = bound(args)?;
        (bound(&all)? == all && code.arguments.is_none()).then_some(all)
    }

    /// The arguments of each call that has ended a path. A new object among them stands for its contents.
    fn calls_since(&mut self, mark: usize, given: &[Term]) -> Vec<Vec<Term>> {
        let calls: Vec<Jump> = self.jumps[mark..].iter().filter(|jump| jump.target == Target::Again).cloned().collect();
        let passed = |jump: Jump| {
            let own = std::mem::replace(&mut self.path, jump.path);
            let node = self.terms.node(jump.value);
            let is_new =
                |arg: &Term| !given.contains(arg) && self.object(*arg).is_some_and(|(id, _)| self.is_plain(id));
            let args = node.args.iter().map(|arg| if is_new(arg) { self.contents(*arg) } else { *arg }).collect();
            self.path = own;
            args
        };
        calls.into_iter().map(passed).collect()
    }

    /// Runs the body on arguments of which only the kinds are known, to guess how they change.
    fn changes(&mut self, frame: &Frame, args: &[Term], span: Span) -> Option<Vec<Change>> {
        let terms = self.terms;
        let general = |arg: &Term| match terms.kind(self.contents(*arg)).kinds {
            kinds::NUMBER => terms.new_state(kinds::NUMBER),
            // An input stays as it is, since the types of its elements count.
            _ if self.snapshot(*arg).is_some_and(|it| terms.node(it).op == slice_of(kinds::ARRAY)) => {
                self.contents(*arg)
            }
            _ => *arg,
        };
        let given: Vec<Term> = args.iter().map(general).collect();
        let mut calls: Vec<Vec<Term>> = Vec::new();
        self.attempt(|this| {
            let mark = this.jumps.len();
            this.run_body(Frame { pass: Some(Pass::Down), ..frame.clone() }, Term::UNDEFINED, &given, span);
            calls = this.calls_since(mark, &given);
            false
        });
        let change = |at: usize| {
            let mut each = calls.iter().map(|call| self.change_of(given[at], *call.get(at)?));
            let first = each.next()??;
            each.try_fold(first, |all, next| match next? {
                next if next == all => Some(all),
                _ => (terms.kind(given[at]).kinds == kinds::NUMBER).then_some(Change::Freely),
            })
        };
        (0..args.len()).map(change).collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())
    }

    fn change_of(&self, old: Term, next: Term) -> Option<Change> {
        let (terms, node) = (self.terms, self.terms.node(next));
        let step = |other: Term| terms.as_number(other).filter(|it| it.fract() == 0.0 && (1.0..=1024.0).contains(it));
        let kinds = terms.kind(old).kinds;
        Some(match (&node.op, &node.args[..]) {
            _ if next == old => Change::Never,
            _ if node.kind.kinds != kinds => return None,
            (Op::Arithmetic(BinaryOp::Add), &[by, own] | &[own, by])
                if kinds == kinds::NUMBER
                    && own == old
                    && let Some(by) = step(by) =>
            {
                Change::Adds(by)
            }
            (Op::Arithmetic(BinaryOp::Sub), &[own, by])
                if own == old
                    && let Some(by) = step(by) =>
            {
                Change::Adds(-by)
            }
            (op, &[own, by]) if *op == slice_of(kinds) && own == old => Change::Drops(step(by)?),
            _ => (kinds == kinds::NUMBER).then_some(Change::Freely)?,
        })
    }

    /// The first arguments, in the form that [`Self::at_depth`] works on.
    fn starts(&mut self, args: &[Term], changes: &[Change], span: Span) -> Option<Vec<Term>> {
        let terms = self.terms;
        let start = |(&arg, change): (&Term, &Change)| match change {
            Change::Drops(_) => self.plain(arg),
            Change::Adds(_) => {
                let within =
                    [terms.at_most(terms.number(-LARGEST_START), arg), terms.at_most(arg, terms.number(LARGEST_START))];
                self.require(
                    terms.all([terms.apply(Op::IsInteger, &[arg]), within[0], within[1]]),
                    "a recursion on this number",
                    span,
                );
                // Adding 0 to it loses the sign of a zero.
                self.unsigned_zeros
                    .extend(Some(arg).filter(|_| terms.kind(arg).range.has(0.0) && terms.data(arg).is_none()));
                Some(arg).filter(|arg| *arg != terms.number(-0.0))
            }
            _ => Some(arg),
        };
        args.iter().zip(changes).map(start).collect()
    }

    fn at_depth(&self, first: Term, change: Change, depth: Term) -> Term {
        let terms = self.terms;
        let times = |by: f64| if by == 1.0 { depth } else { terms.arithmetic(BinaryOp::Mul, depth, terms.number(by)) };
        match change {
            Change::Adds(by) => {
                terms.arithmetic(if by > 0.0 { BinaryOp::Add } else { BinaryOp::Sub }, first, times(by.abs()))
            }
            Change::Drops(by) => terms.apply(slice_of(terms.kind(first).kinds), &[first, times(by)]),
            _ => first,
        }
    }
}

fn slice_of(kinds: u8) -> Op {
    Op::Call(Builtin::Method(if kinds == kinds::STRING { Owner::String } else { Owner::Array }, M::Slice))
}
