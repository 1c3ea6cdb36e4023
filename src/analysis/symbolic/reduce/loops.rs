//! The one loop form. A loop whose test is constant is unrolled, and any other gets a variable for what it changes.

use super::*;
use crate::analysis::symbolic::{Loop, Read, StateVar};

const MOST_UNROLLED: usize = 300;
/// An unrolled loop whose values are not constant stops being worth it sooner.
const MOST_TERMS_UNROLLED: usize = 20_000;
const MOST_ROUNDS: usize = 10;

/// The label by which a built-in's loop is left.
pub const BUILT_IN_LOOP: Label = Label(0);

/// One iteration. It tells its own test to the function that it is given.
type Iteration<'i, 'a> = &'i mut dyn FnMut(&mut SymbolicExecutor<'a>, &mut dyn FnMut(&mut SymbolicExecutor<'a>, Term));

/// How a changing value is made of loop variables.
#[derive(Clone, PartialEq)]
enum Layout {
    Fixed,
    Variable(u8),
    /// A record or short array, part by part.
    Parts(Op, Vec<Layout>),
    /// A new object in each iteration, such as the accumulator of a `reduce`.
    Boxed(Box<Layout>),
}

#[derive(Clone, Copy)]
struct Mark {
    jumps: usize,
    steps: usize,
    unknowns: usize,
}

impl<'a> SymbolicExecutor<'a> {
    fn mark(&self) -> Mark {
        Mark { jumps: self.jumps.len(), steps: self.steps.len(), unknowns: self.unknowns.len() }
    }

    fn rewind(&mut self, mark: Mark, path: &Path) {
        self.jumps.truncate(mark.jumps);
        self.steps.truncate(mark.steps);
        self.unknowns.truncate(mark.unknowns);
        self.path = path.clone();
    }

    /// Runs `attempt`, and takes it back if it says no.
    pub(super) fn attempt(&mut self, attempt: impl FnOnce(&mut Self) -> bool) -> bool {
        let (mark, path) = (self.mark(), self.path.clone());
        let succeeded = attempt(self);
        if !succeeded {
            self.rewind(mark, &path);
        }
        succeeded
    }

    /// What `work` gives, unless it may fail, loop, or change what was there before. It leaves no trace.
    pub(super) fn without_effects(&mut self, work: impl FnOnce(&mut Self) -> Term) -> Option<Term> {
        let (mark, path) = (self.mark(), self.path.clone());
        let value = work(self);
        let is_plain = self.is_live()
            && (self.jumps.len(), self.unknowns.len()) == (mark.jumps, mark.unknowns)
            && crate::analysis::symbolic::loops(&self.steps[mark.steps..]).next().is_none()
            && self.keeps(&path);
        self.rewind(mark, &path);
        is_plain.then_some(value)
    }

    /// Whether every variable and object of an earlier path is still as it was.
    pub(super) fn keeps(&self, earlier: &Path) -> bool {
        earlier.slots.iter().all(|(slot, value)| self.get(*slot) == Some(*value))
    }

    /// Runs one iteration, and gives the conditions that its tests had, each with the paths that failed it.
    fn iteration(&mut self, iteration: Iteration<'_, 'a>) -> Vec<(Term, Path)> {
        let mut tests = Vec::new();
        let slots = self.reset_each_iteration.iter().map(|var| self.slot_of(*var));
        let unset: Vec<Slot> = slots.filter(|slot| self.get(*slot).is_none()).collect();
        self.counter += 1;
        self.iterations.push(self.counter);
        iteration(self, &mut |this, condition| {
            tests.extend(this.is_live().then(|| (condition, this.split(condition))))
        });
        self.iterations.pop();
        for slot in unset {
            if self.get(slot).is_some() {
                Rc::make_mut(&mut self.path.slots).remove(&slot);
            }
        }
        tests
    }

    /// Makes the closures of the current iteration stale.
    pub(super) fn renew_iteration(&mut self) {
        self.counter += 1;
        self.iterations.pop();
        self.iterations.push(self.counter);
    }

    /// A loop without a label is a function that calls itself last.
    pub(super) fn repeat(&mut self, label: Option<Label>, span: Span, iteration: Iteration<'_, 'a>) {
        let mark = self.jumps.len();
        if self.is_stepping {
            self.step_through(span, iteration);
        } else if self.is_live()
            && !self.attempt(|this| this.unroll(&mut *iteration))
            && !self.attempt(|this| this.generalise(span, label.is_none(), iteration))
        {
            self.unknown("a value that this loop keeps from one step to the next", span);
        }
        if let Some(label) = label {
            self.join_jumps(Target::Label(label), mark, Term::UNDEFINED);
        }
    }

    fn step_through(&mut self, span: Span, iteration: Iteration<'_, 'a>) {
        while self.is_live() {
            self.spend(span);
            let exit = self.iteration(&mut *iteration).pop();
            if self.guard() != Term::TRUE {
                self.unknown("a test whose outcome depends on the engine", span);
                self.path = exit.map(|(_, exit)| exit).unwrap_or_default();
                return;
            }
        }
    }

    fn unroll(&mut self, iteration: Iteration<'_, 'a>) -> bool {
        let first_term = self.terms.count();
        for _ in 0..MOST_UNROLLED {
            let (before, open) = (self.path.slots.clone(), self.path.conditions.as_ref().map(Vec::len));
            let mut tests = self.iteration(&mut *iteration);
            let is_counted = !tests.is_empty() || self.path.conditions.as_ref().map(Vec::len) == open;
            match tests.pop() {
                Some((Term::FALSE, exit)) => self.path = exit,
                Some((Term::TRUE, _)) | None if !self.is_live() => {}
                Some((Term::TRUE, _)) | None
                    if is_counted
                        && before != self.path.slots
                        && self.terms.count() < first_term + MOST_TERMS_UNROLLED =>
                {
                    continue;
                }
                _ => return false,
            }
            return true;
        }
        false
    }

    fn generalise(&mut self, span: Span, is_recursion: bool, iteration: Iteration<'_, 'a>) -> bool {
        let (mark, entry, guard) = (self.mark(), self.path.clone(), self.guard());
        let mut layouts: Vec<(Slot, Layout)> = Vec::new();
        // The positions of the loop's variables that may hold a zero whose sign is lost.
        let mut unsigned: Vec<usize> = Vec::new();
        for _ in 0..MOST_ROUNDS {
            self.rewind(mark, &entry);
            let (mut state, mut holders) = (Vec::new(), Vec::new());
            for (slot, layout) in &layouts {
                let Some(head) = self.head(layout, entry.slots[slot], &mut state) else { return false };
                holders.resize(state.len(), if let Slot::Var(_, var) = slot { Some(*var) } else { None });
                self.set(*slot, head);
            }
            self.unsigned_zeros.extend(unsigned.iter().filter_map(|at| Some(state.get(*at)?.0)));
            let head = self.path.slots.clone();
            let tests = self.iteration(&mut *iteration);
            let known = layouts.clone();
            let is_changed = |slot: &&Slot| {
                self.is_live()
                    && self.get(**slot) != head.get(*slot).copied()
                    && !known.iter().any(|(old, _)| old == *slot)
            };
            let mut changed: Vec<Slot> = entry.slots.keys().filter(is_changed).copied().collect();
            changed.sort_unstable();
            layouts.extend(changed.into_iter().map(|slot| (slot, Layout::Fixed)));
            let mut nexts = Vec::new();
            for (slot, layout) in &mut layouts {
                let next = self.get(*slot).filter(|_| self.is_live()).unwrap_or(head[slot]);
                if self.refine(layout, entry.slots[slot], next, &mut nexts).is_none() {
                    return false;
                }
            }
            if layouts != known {
                continue;
            }
            let is_new = |at: &usize| {
                let (var, initial) = state[*at];
                !unsigned.contains(at)
                    && self.terms.kind(var).may_be(kinds::NUMBER | kinds::OBJECT)
                    && (self.is_unsigned(initial) || self.is_unsigned(nexts[*at]))
            };
            let found: Vec<usize> = (0..state.len()).filter(is_new).collect();
            self.unsigned_zeros.extend(found.iter().map(|at| state[*at].0));
            unsigned.extend(&found);
            if !found.is_empty() && self.has_divided {
                continue;
            }
            let state = state
                .into_iter()
                .zip(nexts)
                .zip(holders)
                .map(|(((term, initial), next), holder)| StateVar { term, initial, next, holder })
                .collect();
            let beyond = |path: &Path| {
                self.terms.all(
                    path.conditions
                        .iter()
                        .flat_map(|all| &all[entry.conditions.as_ref().map_or(0, Vec::len)..])
                        .copied()
                        .chain(path.conditions.is_none().then_some(Term::FALSE))
                        .collect::<Vec<_>>(),
                )
            };
            let (continues, finished) =
                (beyond(&self.path), self.terms.any(tests.iter().map(|(_, exit)| beyond(exit))));
            let body = self.steps.split_off(mark.steps);
            self.steps.push(Step::Loop(Loop {
                guard,
                state,
                body,
                continues,
                interrupted: self.terms.not(finished),
                is_recursion,
                span,
            }));
            self.path = tests.into_iter().next().map(|(_, exit)| exit).unwrap_or_default();
            return true;
        }
        false
    }

    /// The value at the start of any iteration. Its new variables are added to `state` with their initial values.
    fn head(&mut self, layout: &Layout, initial: Term, state: &mut Vec<(Term, Term)>) -> Option<Term> {
        Some(match layout {
            Layout::Fixed => initial,
            Layout::Variable(kinds) => {
                state.push((self.terms.new_state(*kinds), self.plain(initial)?));
                state.last()?.0
            }
            Layout::Parts(op, parts) => {
                let initial = self.parts(initial, op, parts.len())?;
                let parts: Option<Vec<Term>> =
                    parts.iter().zip(initial).map(|(part, initial)| self.head(part, initial, state)).collect();
                self.terms.apply(op.clone(), &parts?)
            }
            Layout::Boxed(inner) => {
                let contents = self.unboxed(initial)?;
                let contents = self.head(inner, contents, state)?;
                let object = self.add_object(Object::Data, Some(contents));
                self.sealed.extend(self.refs_in(object));
                object
            }
        })
    }

    /// Makes `layout` fit both values, and adds the next value of each of its variables to `nexts`.
    fn refine(&mut self, layout: &mut Layout, initial: Term, next: Term, nexts: &mut Vec<Term>) -> Option<()> {
        let node = self.terms.node(initial);
        match layout {
            Layout::Fixed if initial == next => return Some(()),
            Layout::Fixed => {
                *layout = match node.op {
                    Op::Record(_) | Op::Table { .. } | Op::Array => {
                        Layout::Parts(node.op.clone(), vec![Layout::Fixed; node.args.len()])
                    }
                    Op::Ref(_) => Layout::Boxed(Box::new(Layout::Fixed)),
                    _ => Layout::Variable(0),
                };
            }
            Layout::Variable(known) => {
                let (initial, next) = (self.plain(initial)?, self.plain(next)?);
                *known |= self.terms.kind(initial).kinds | self.terms.kind(next).kinds;
                nexts.push(next);
                return Some(());
            }
            Layout::Parts(op, parts) => {
                match self.parts(initial, op, parts.len()).zip(self.parts(next, op, parts.len())) {
                    Some((first, later)) => {
                        return parts
                            .iter_mut()
                            .zip(first.into_iter().zip(later))
                            .try_for_each(|(part, (initial, next))| self.refine(part, initial, next, nexts));
                    }
                    None => {
                        let table = self.table_in(next).filter(|_| matches!(op, Op::Record(_)));
                        *layout = table.map_or(Layout::Variable(0), |op| Layout::Parts(op, vec![Layout::Fixed]));
                    }
                }
            }
            Layout::Boxed(inner) => match self.unboxed(initial).zip(self.unboxed(next)) {
                Some((initial, next)) => return self.refine(inner, initial, next, nexts),
                None => *layout = Layout::Variable(0),
            },
        }
        self.refine(layout, initial, next, nexts)
    }

    /// The parts of a value that has one shape on every path.
    pub(super) fn parts(&mut self, value: Term, op: &Op, count: usize) -> Option<Vec<Term>> {
        let node = self.terms.node(value);
        match (&node.op, op, &node.args[..]) {
            (Op::Choose, _, &[condition, then, otherwise]) => {
                let pairs = self.parts(then, op, count)?.into_iter().zip(self.parts(otherwise, op, count)?);
                Some(pairs.map(|(first, second)| self.terms.choose(condition, first, second)).collect())
            }
            (Op::Record(own), Op::Record(names), values) if own.len() == count => {
                self.has_lost_key_order |= own != names;
                names.iter().map(|name| Some(values[own.iter().position(|found| found == name)?])).collect()
            }
            (own @ Op::Table { .. }, _, entries) if own == op => Some(entries.to_vec()),
            (Op::Record(_), Op::Table { .. }, []) => Some(vec![self.terms.apply(Op::Array, &[])]),
            (Op::Array, Op::Array, values) if values.len() == count => Some(values.to_vec()),
            _ => None,
        }
    }

    /// The contents of the objects that a value may be, which must not change from now on.
    fn unboxed(&mut self, value: Term) -> Option<Term> {
        let node = self.terms.node(value);
        match (&node.op, &node.args[..]) {
            (Op::Choose, &[condition, then, otherwise]) => {
                Some(self.terms.choose(condition, self.unboxed(then)?, self.unboxed(otherwise)?))
            }
            (Op::Ref(id), _) if self.is_plain(*id) => {
                self.sealed.insert(*id);
                self.get(Slot::Contents(*id))
            }
            _ => None,
        }
    }

    /// Runs `body` with each element of an array or string, and its position.
    pub(super) fn each_element(
        &mut self,
        source: Term,
        backwards: bool,
        label: Label,
        span: Span,
        body: &mut dyn FnMut(&mut Self, Term, Term),
    ) {
        let terms = self.terms;
        let first_length = terms.length(self.contents(source));
        if !self.is_live() || !matches!(terms.kind(self.contents(source)).kinds, kinds::ARRAY | kinds::STRING) {
            self.unknown("a loop over this value", span);
            return;
        }
        let cursor = self.hidden(if backwards { terms.offset(first_length, -1.0) } else { terms.number(0.0) });
        self.repeat(Some(label), span, &mut |this, goes_on| {
            let (index, sequence) = (this.get(cursor).unwrap_or(Term::UNDEFINED), this.contents(source));
            if label == BUILT_IN_LOOP && terms.length(sequence) != first_length {
                this.unknown("a callback that resizes its array", span);
            }
            goes_on(
                this,
                if backwards {
                    terms.at_most(terms.number(0.0), index)
                } else {
                    terms.less(index, terms.length(sequence))
                },
            );
            if this.is_live() {
                this.note_read(sequence, Some(index), span);
                let element = terms.apply(Op::Element, &[sequence, index]);
                // Most built-ins pass over a hole.
                if this.is_stepping && label == BUILT_IN_LOOP {
                    this.require_seen(element, span);
                }
                body(this, element, index);
                this.set(cursor, terms.offset(index, if backwards { -1.0 } else { 1.0 }));
            }
        });
    }

    pub(super) fn note_read(&mut self, sequence: Term, index: Option<Term>, span: Span) {
        if self.is_stepping {
            return;
        }
        let is_settled = index.is_some_and(|index| self.terms.is_index(sequence, index) == Term::TRUE)
            && self.terms.node(sequence).op == Op::Array;
        if self.is_live() && !is_settled {
            // Only the length of an array of objects matters to a read.
            let has_refs = !self.refs_in(sequence).is_empty();
            let sequence = if has_refs {
                self.terms.apply(Op::Filled, &[self.terms.length(sequence), Term::NULL])
            } else {
                sequence
            };
            self.steps.push(Step::Read(Read { guard: self.guard(), sequence, index, span }));
        }
    }
}
