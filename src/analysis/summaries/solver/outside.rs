//! A call from outside the program, with any plain data for its arguments.

use super::super::answer::Answer;
use super::super::count::Measure;
use super::super::entries::{Entry, Target};
use super::*;

/// Steps that one call may take.
pub const FUEL: u32 = 40_000;

#[derive(Default)]
pub struct Outcome {
    /// One for a function, and one for each method of a class.
    pub answers: Vec<Answer>,
    pub news: Changes,
    pub handed: Set<(Shared, bool)>,
    /// The functions whose closures it hands out, with nothing shared among their variables.
    pub closures: Set<FnId>,
    pub reads: FxHashSet<Shared>,
    pub reads_deeply: bool,
}

impl Outcome {
    pub fn add(&mut self, other: Self) {
        self.answers.extend(other.answers);
        other.news.0.iter().for_each(|(object, change)| self.news.add(*object, change, false));
        self.handed.extend(other.handed);
        self.closures.extend(other.closures);
        self.reads.extend(other.reads);
        self.reads_deeply |= other.reads_deeply;
    }
}

pub fn call_from_outside(cx: &mut Context, entry: &Entry) -> Outcome {
    let span = cx.program[entry.function].name_span;
    match &entry.target {
        Target::Instance(methods) => instances::call_methods(cx, entry.closure, entry.function, methods),
        Target::Function { .. } | Target::Closures => {
            Solver::solve(cx, Mode::Outside, span, FUEL, |solver| solver.call_function(entry))
        }
    }
}

impl Solver<'_, '_> {
    pub(super) fn begin(&mut self, owner: u32, function: FnId) {
        (self.here.owner, self.here.op, self.is_blocked) = (owner, owner, false);
        self.here.inner = Trace::At(self.program[function].name_span);
        self.log();
    }

    pub(super) fn parameters(&mut self, function: FnId) -> Args {
        let code = &self.program[function];
        let symbol = |this: &mut Self, at: u32, root, var| {
            this.symbol_for(at + 1, Symbol { root: Some(root), var, ..Symbol::default() })
        };
        let fixed =
            (0..).zip(&code.params).map(|(at, var)| symbol(self, at, Root::Param(at), Some(*var)).into()).collect();
        let count = code.params.len() as u32;
        let rest = code.rest.or(code.arguments).map(|var| symbol(self, count, Root::Rest(count), Some(var)));
        let more = rest.map(|list| {
            (self.field(list, Link::Get(Key::Index, Read::Plain)).into(), Count::factor(list, Measure::Length))
        });
        Args { fixed, more }
    }

    fn call_function(mut self, entry: &Entry) -> Option<Outcome> {
        let Target::Function { holders, is_lost, constructs } = &entry.target else {
            return self.call_closures(entry.function);
        };
        self.is_made_by_unseen_code = *is_lost && *constructs;
        let callee = Value::from(self.constant(Constant::Shared(entry.closure)));
        let holders = holders.iter().fold(Value::default(), |all, it| all.or(self.constant(Constant::Shared(*it))));
        let call = |this: &mut Self| {
            this.begin(0, entry.function);
            let unknown = Value::from(this.constant(Constant::Unknown));
            let args = if *is_lost { Args::all(unknown.clone()) } else { this.parameters(entry.function) };
            let receiver = match is_lost {
                _ if !holders.is_empty() => holders.clone(),
                true => unknown,
                false => {
                    this.symbol_for(0, Symbol { root: Some(Root::This), is_state: true, ..Symbol::default() }).into()
                }
            };
            let result = this.call(&callee, Some(&receiver).filter(|_| !constructs), &args);
            this.finish_call(result, *is_lost);
        };
        self.fixpoint(call)?;
        let answers = vec![self.answer(0, entry.function)];
        // What it hands out may change shared objects later. That is no part of this call.
        self.fuel = self.fuel.max(FUEL);
        if !self.has_later_calls() || self.fixpoint(|this| (call(this), this.call_handed(1)).1).is_some() {
            return Some(self.outcome(answers));
        }
        let span = Some(self.span()).filter(|_| !self.is_coarse)?;
        let coarse = Solver::solve_coarsely(self.cx, Mode::Outside, span, FUEL, |it| it.call_function(entry));
        self.reads.extend(coarse.reads);
        Some(Outcome { answers, reads: self.reads, reads_deeply: true, ..coarse })
    }

    /// Calls any closure of a function, whose variables hold what the caller has passed.
    fn call_closures(mut self, function: FnId) -> Option<Outcome> {
        self.fixpoint(|this| {
            this.begin(0, function);
            let (any, args) = (
                Value::from(this.symbol_for(0, Symbol { is_state: true, ..Symbol::default() })),
                this.parameters(function),
            );
            let result = this.enter_anyway(function, &any, &any, &args);
            this.finish_call(result, false);
            this.call_handed(1);
        })?;
        Some(self.outcome(Vec::new()))
    }

    pub(super) fn finish_call(&mut self, result: Value, is_lost: bool) {
        if is_lost {
            self.apply(Use::Lose, &result);
        }
        self.hand_out(&result, false);
        self.log().result = result;
    }

    pub(super) fn has_later_calls(&mut self) -> bool {
        let (mut at, mut any) = (0, false);
        while let Some(&(function, holder)) = self.later.get_index(at) {
            any |= self.needs_later_call(function, holder);
            at += 1;
        }
        any
    }

    /// Whether a function that is handed out can reach a shared object, or the instance, other than by name. If not,
    /// one call of its code stands for those of all its closures.
    fn needs_later_call(&mut self, function: u32, holder: Option<u32>) -> bool {
        if self.is_bound_method(function) {
            self.hand_out(&function.into(), false);
            return false;
        }
        let uses_holder = self.function(function).is_none_or(|it| self.program[it].this.is_some());
        let (mut seen, mut at) =
            (Set::<u32>::from_iter([function].into_iter().chain(holder.filter(|_| uses_holder))), 0);
        while let Some(&node) = seen.get_index(at) {
            at += 1;
            let is_data = !self.kind(node).is_some_and(ObjectKind::is_callable) && !self.is_primitive(node);
            if (self.shared(node).is_some() && is_data && !self.is_fixed(node))
                || (self.is_of_instance(node) && is_data)
            {
                return true;
            }
            // Its class answers for what its methods do.
            if self.local(node).is_some() && self.has_shared_class(node) {
                self.hand_out(&node.into(), false);
                continue;
            }
            let Some(object) = self.local(node).filter(|_| !self.is_primitive(node)) else { continue };
            let cells =
                object.cells.iter().filter(|(key, _)| **key != Key::Prototype).flat_map(|(_, cell)| cell.values());
            seen.extend(cells.flat_map(|it| it.ids.iter().copied()));
            let prototypes = object.cells.get(&Key::Prototype).into_iter().flat_map(|it| it.data.ids.iter().copied());
            for prototype in prototypes.collect::<Vec<_>>() {
                match self.shared(prototype) {
                    Some(shared) => drop(self.handed.insert((shared, false))),
                    None => drop(seen.insert(prototype)),
                }
            }
        }
        for node in seen {
            match (self.shared(node), self.function(node)) {
                (Some(shared), Some(function)) if !self.program[function].is_method => {
                    self.handed.insert((shared, false));
                }
                (None, Some(function)) => drop(self.closures.insert(function)),
                _ => {}
            }
        }
        false
    }

    /// Calls each function that has been handed out, as other code may at any later time.
    pub(super) fn call_handed(&mut self, owner: u32) {
        let mut at = 0;
        while let Some(&(function, holder)) = self.later.get_index(at).filter(|_| self.fuel > 0) {
            at += 1;
            if !self.needs_later_call(function, holder) {
                continue;
            }
            (self.here.owner, self.here.op) = (owner, owner + 1 + function);
            let argument = Value::from(self.symbol_for(1, Symbol::default()));
            let result =
                self.call_back(function, &holder.map_or(argument.clone(), Value::from), &argument, When::Later);
            self.hand_out(&result, false);
        }
    }

    pub(super) fn outcome(self, answers: Vec<Answer>) -> Outcome {
        Outcome {
            answers,
            news: self.news,
            handed: self.handed,
            closures: self.closures,
            reads: self.reads,
            reads_deeply: self.reads_deeply,
        }
    }
}
