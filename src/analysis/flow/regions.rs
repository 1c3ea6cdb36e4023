//! One fixpoint for everything that repeats. A region is walked until the state at its start covers every way back
//! there. Each number that changes becomes a symbol, and the last walk is the one that the log keeps.

use indexmap::{IndexMap, IndexSet};

use super::interpreter::{Interpreter, Target};
use super::lineage::Lineage;
use super::links::{Relink, inherit};
use super::log::*;
use super::state::{Cell, Facts, Key, PathCondition, State};
use super::value::{Value, kinds, provenance, traits};
use crate::frontend::ir::{Span, VarKind};
use crate::solver::linear::Lin;

const MOST_ROUNDS: usize = 24;
const DEEPEST_NEST: usize = 24;

/// The cells that a region changes, with all that they may then hold.
pub type Template = IndexMap<Cell, Value>;

/// A recursive function while it is being walked.
#[derive(Clone)]
pub struct Recursion {
    /// The state in which each recursive call starts.
    pub calls: Vec<(State, Point)>,
    pub summary: Summary,
    /// A call may throw into a handler.
    pub is_guarded: bool,
    pub region: RegionId,
}

/// What a recursive call does, as far as is known so far.
#[derive(Clone, Default)]
pub struct Summary {
    /// What it changes outside its own variables.
    effects: Template,
    /// `None` until some path is seen to return.
    gives: Option<Value>,
    throws: Value,
    relinked: Vec<Relink>,
}

/// How far the log and the pending jumps had got, so that a walk can be taken back.
#[derive(Clone, Copy)]
pub struct Mark {
    events: usize,
    pub jumps: usize,
}

impl Interpreter<'_> {
    pub fn mark(&self) -> Mark {
        Mark { events: self.log.events.len(), jumps: self.jumps.len() }
    }

    pub fn rewind(&mut self, mark: Mark) {
        self.log.events.truncate(mark.events);
        self.jumps.truncate(mark.jumps);
    }

    /// Repeats `body` for ever. Only its jumps lead out.
    pub fn repeat(&mut self, kind: RegionKind, span: Span, body: &mut dyn FnMut(&mut Self)) {
        self.fixpoint(kind, span, &mut |this, _| {
            body(this);
            let back = (this.state.clone(), this.point(span));
            this.report_unanswered(&back.0, this.region, EventKind::LeavesUnanswered, span);
            (if back.0.live { vec![back] } else { Vec::new() }, false)
        });
        self.state.live = false;
    }

    /// Walks the body of the function on top of the stack, which calls itself.
    pub fn recurse(&mut self, span: Span, body: &dyn Fn(&mut Self) -> Value) -> Value {
        self.give_up();
        let depth = self.stack.len() - 1;
        let frame = self.stack[depth].frame;
        let (entry, mut summary) = (self.state.clone(), Summary::default());
        let (mut kind, mut is_guarded) = (RegionKind::Once, false);
        let region = self.fixpoint(kind, span, &mut |this, head| {
            let region = this.region;
            this.stack[depth].recursion =
                Some(Recursion { summary: summary.clone(), region, calls: Vec::new(), is_guarded: false });
            this.state.calls = 0;
            let mark = this.jumps.len();
            // A handler around an inner call sees every state that the call passes through.
            let outer = is_guarded.then(|| this.attempt.replace(head.clone()));
            let result = body(this);
            let interrupted = outer.and_then(|outer| std::mem::replace(&mut this.attempt, outer));
            let was_guarded = is_guarded;
            is_guarded |= this.stack[depth].recursion.as_ref().is_some_and(|it| it.is_guarded);
            // A path that ends in a throw has made its calls too.
            let made = this.stack[depth].recursion.iter().flat_map(|it| &it.calls).map(|(state, _)| state.calls + 1);
            kind = RegionKind::Recursion { branching: made.fold(this.state.calls, Ord::max) };
            this.report_unanswered(&this.state.clone(), region, EventKind::LeavesUnanswered, span);
            let (mut changed, mut exits) =
                (is_guarded != was_guarded, Vec::from_iter(interrupted.map(|state| (state, Value::default()))));
            for jump in this.jumps[mark..].iter().filter(|jump| jump.target == Target::Throw) {
                exits.push((jump.state.clone(), jump.value.clone()));
                changed |= !summary.throws.covers(&jump.value);
                summary.throws = widened(&summary.throws, &jump.value, false);
            }
            if this.state.live {
                this.claim_balance(head, span);
                exits.push((this.state.clone(), result.clone()));
                if let Some(measure) = result.measure.clone().filter(|_| this.is_tracing()) {
                    this.record(span, EventKind::Gives(measure));
                }
                let result = if result.is_untyped() { result } else { this.pooled(frame, Key::Items, result, span) };
                changed |= summary.gives.as_ref().is_none_or(|gives| !gives.covers(&result));
                let gives = summary.gives.take().unwrap_or_default();
                summary.gives = Some(widened(&gives, &result, gives.is_never()));
            }
            for (mut exit, value) in exits {
                changed |= inherit(&mut summary.relinked, &exit.relinked);
                exit.adopt(frame, head);
                this.collect(&mut exit, head, &value);
                changed |= this.absorb(&mut summary.effects, head, &exit);
            }
            (this.stack[depth].recursion.take().map(|recursion| recursion.calls).unwrap_or_default(), changed)
        });
        self.log.regions[region.0 as usize].kind = kind;
        self.state = entry;
        self.after_call(&summary, region, false)
    }

    /// A search that backtracks takes off its path what it put on, so a call leaves the length as it found it.
    fn claim_balance(&mut self, head: &State, span: Span) {
        let shrunk = self
            .log
            .events
            .iter()
            .filter_map(|event| if let EventKind::Shrinks(list) = event.what { Some(list) } else { None });
        for list in shrunk.collect::<IndexSet<ObjectId>>() {
            let length = |state: &State| state.get(list, &Key::Length).cloned();
            if let Some((before, after)) = length(head).zip(length(&self.state))
                && let Some((old, new)) = before.measure.as_ref().zip(after.measure.as_ref())
                && self.is_list(list)
                && self.is_strong(list, &Key::Length)
                && self.claim(old - new, Claim::Always, self.log[list].span.unwrap_or(span))
                && self.claim(new - old, Claim::Always, self.log[list].span.unwrap_or(span))
            {
                self.state.set(list, Key::Length, (*before).clone());
            }
        }
    }

    /// Applies what a recursive function may have done. The throws of the outermost call are on their way already.
    pub fn after_call(
        &mut self,
        Summary { effects, gives, throws, relinked }: &Summary,
        region: RegionId,
        is_inner: bool,
    ) -> Value {
        inherit(&mut self.state.relinked, relinked);
        self.state.forget_elements();
        for ((object, key), changed) in effects {
            let mut value = self.current(*object, key).join(&changed.clone().or_unset()).detached();
            value.measure = None;
            if *key == Key::Length && self.is_strong(*object, key) {
                value.measure = Some(self.symbol(Source::LengthOf(vec![*object]), value.range, false));
            }
            self.state.set(*object, key.clone(), value);
        }
        self.note_attempt();
        if is_inner && !throws.is_never() {
            let going_on = self.state.clone();
            self.jump(Target::Throw, throws.clone());
            self.state = going_on;
        }
        self.state.live &= gives.is_some();
        let result = self.measured(gives.clone().unwrap_or_default().with_provenance(provenance::DATA));
        if let Some(own) = result.measure.as_ref().and_then(Lin::as_symbol).filter(|_| self.is_tracing()) {
            self.log.lineages.insert(own, Lineage::Result(region));
        }
        result
    }

    /// `walk` gets the state at the start, and gives the ways back and whether it has learnt anything itself.
    #[expect(clippy::type_complexity)]
    fn fixpoint(
        &mut self,
        kind: RegionKind,
        span: Span,
        walk: &mut dyn FnMut(&mut Self, &State) -> (Vec<(State, Point)>, bool),
    ) -> RegionId {
        self.count_steps(span, None);
        self.state.certain = false;
        let (parent, mut entry, mut has_settled) = (self.region, self.state.clone(), false);
        if self.log.enclosing(parent).count() > DEEPEST_NEST {
            self.fuel = 0;
        }
        let fresh = RegionId(self.log.regions.len() as u32);
        let region = *self.region_sites.entry((span, self.context, parent)).or_insert(fresh);
        let blank =
            Region { kind, span: Some(span), parent, entry: entry.facts.clone(), heads: Vec::new(), edges: Vec::new() };
        if region == fresh {
            self.log.regions.push(blank.clone());
        }
        self.record(span, EventKind::Enters(region));
        let mut template = self.templates.remove(&region).unwrap_or_default();
        let mark = self.mark();
        let outer_calls: Vec<usize> =
            self.stack.iter().map(|call| call.recursion.as_ref().map_or(0, |own| own.calls.len())).collect();
        for round in 0.. {
            self.rewind(mark);
            for (activation, calls) in self.stack.iter_mut().zip(&outer_calls) {
                activation.recursion.iter_mut().for_each(|recursion| recursion.calls.truncate(*calls));
            }
            (self.state, self.region) = (entry.clone(), region);
            let revisions = self.revisions;
            let heads = self.widen(&template, region);
            let head = self.state.clone();
            let (ways_back, mut changed) = walk(self, &head);
            let mut edges = Vec::new();
            for (mut back, mut at) in ways_back {
                self.end_step(region, &back);
                self.collect(&mut back, &head, &Value::default());
                changed |= self.absorb(&mut template, &head, &back);
                changed |= entry.inherit_tasks(&back);
                changed |= inherit(&mut entry.relinked, &back.relinked);
                self.note_last_step(&heads, &head, &back, &mut at.facts);
                let next = |head: &LoopVariable| {
                    let value = back.get(head.cell.0, &head.cell.1)?;
                    if head.role == Role::Measure { value.measure.clone() } else { value.identity_or_zero() }
                };
                edges.push(Edge { at, next: heads.iter().map(next).collect() });
            }
            self.log.regions[region.0 as usize] = Region { heads, edges, ..blank.clone() };
            if round == MOST_ROUNDS {
                self.fuel = 0;
            }
            // The tasks that a round starts with must have been walked with the final values too.
            let was_settled = std::mem::replace(&mut has_settled, !changed && revisions == self.revisions);
            if (has_settled && (was_settled || entry.pending.is_empty())) || self.fuel == 0 {
                break;
            }
        }
        self.mark_loose_heads(region);
        self.log.find_cursors(region);
        self.templates.insert(region, template);
        self.region = parent;
        region
    }

    /// `while (total > limit) total -= xs[left++]`: a missing element makes `total` NaN, which fails the next test. So
    /// every step but the last has its element.
    fn note_last_step(&self, heads: &[LoopVariable], start: &State, back: &State, facts: &mut Facts) {
        let own = facts.split(&start.facts).1[0].clone();
        for LoopVariable { cell: (object, key), symbol, .. } in heads.iter().filter(|it| it.role == Role::Measure) {
            let Some(if_present) = back.get(*object, key).and_then(|value| value.if_present.as_ref()) else { continue };
            // Only a test that holds gives a fact about a number that may be NaN.
            let mut is_tested = false;
            own.iter()
                .filter_map(PathCondition::fact)
                .for_each(|fact| fact.each_symbol(&mut |found| is_tested |= found == *symbol));
            if is_tested
                && start.get(*object, key).is_some_and(|value| value.is(kinds::NUMBER) && value.has(traits::NAN))
            {
                if_present.iter().for_each(|fact| facts.push(PathCondition::Exists(self.region, fact.clone())));
            }
        }
    }

    fn current(&self, object: ObjectId, key: &Key) -> Value {
        match self.state.get(object, key) {
            Some(value) => (**value).clone(),
            None if self.state.has(object) || self.has_defaults(object) => self.absent(object, key),
            None => Value::default(),
        }
    }

    /// Turns the state at the entry into one that holds at the start of any iteration.
    fn widen(&mut self, template: &Template, region: RegionId) -> Vec<LoopVariable> {
        let entries: Vec<Value> = template.keys().map(|(object, key)| self.current(*object, key)).collect();
        let (mut heads, mut named) = (Vec::new(), Vec::new());
        self.state.links.clear();
        self.state.forget_elements();
        for ((cell, later), entry) in template.iter().zip(entries) {
            let mut value = Value { measure: None, ..entry.join(later).detached() };
            if self.is_strong(cell.0, &cell.1) {
                if value.is(kinds::BOOL) || (value.may_be(kinds::NULLISH) && entry.kinds & !kinds::NULLISH == 0) {
                    value.latch = Some(region);
                }
                if !value.range.is_empty() {
                    let symbol = self.symbol(Source::LoopVariable(region), value.range, false);
                    let is_length = cell.1 == Key::Length || !value.may_be(kinds::NUMBER | kinds::BOOL | kinds::BIGINT);
                    let entry = entry.measure.clone().filter(|_| !entry.is_unlike(later));
                    if entry.as_ref().is_some_and(|entry| self.is_presumed(entry)) {
                        self.presume(&symbol);
                    }
                    heads.extend(symbol.symbols().map(|symbol| LoopVariable {
                        cell: cell.clone(),
                        symbol,
                        entry: entry.clone(),
                        is_length,
                        role: Role::Measure,
                    }));
                    value.measure = Some(symbol);
                }
                if self.is_tracing() && value.can_have_identity() {
                    let symbol = self.identity_for(&value, Source::LoopVariable(region), true);
                    let entry = entry.identity_or_zero();
                    named.push(LoopVariable {
                        cell: cell.clone(),
                        symbol,
                        entry,
                        is_length: false,
                        role: Role::Identity,
                    });
                    value.identity = Some(symbol);
                }
            }
            self.state.set(cell.0, cell.1.clone(), value);
        }
        self.state.facts.push(PathCondition::Invariants(region));
        heads.extend(named);
        heads
    }

    fn mark_loose_heads(&mut self, region: RegionId) {
        for at in 0..self.log[region].heads.len() {
            let Region { heads, edges, .. } = &self.log[region];
            let vague = |lin: &Option<_>| lin.as_ref().is_none_or(|lin| self.is_loose(lin));
            let (symbol, loose) = (heads[at].symbol, edges.iter().any(|edge| vague(&edge.next[at])));
            self.log.symbols[symbol as usize].loose = loose || self.log[symbol].is_identity;
        }
    }

    /// Drops what an iteration declared or created for itself. What it created and kept may exist many times over.
    fn collect(&mut self, back: &mut State, head: &State, result: &Value) {
        let changed = back.differing(head);
        let is_own = |this: &Self, object: ObjectId| {
            this.log[object].span.is_some()
                && this.log.enclosing(this.log[object].region).any(|found| found == this.region)
        };
        let (own, outer): (Vec<ObjectId>, Vec<ObjectId>) =
            changed.into_iter().partition(|object| is_own(self, *object));
        for &object in &outer {
            let is_local = |key: &Key| match key {
                Key::Var(var) => self.program[*var].kind != VarKind::Undeclared,
                other => matches!(other, Key::Counter(_) | Key::Accumulator(_)),
            };
            let declared =
                back.cells(object).iter().filter(|(key, _)| is_local(key) && head.get(object, key).is_none());
            for key in declared.map(|(key, _)| key.clone()).collect::<Vec<_>>() {
                back.remove(object, &key);
            }
        }
        let survivors = own.iter().copied().filter(|object| head.has(*object));
        let roots = outer.into_iter().chain(survivors).chain(result.held());
        let kept = if own.is_empty() { Default::default() } else { self.reachable(back, roots) };
        for object in own {
            if kept.contains(&object) { self.make_many(object) } else { back.forget(object) }
        }
    }

    /// Whether anything that was there in an earlier state holds more now.
    pub fn has_changed_since(&mut self, before: &State) -> bool {
        let (mut changes, now) = (Template::default(), self.state.clone());
        self.absorb(&mut changes, before, &now);
        changes.keys().any(|(object, _)| before.has(*object) || self.has_defaults(*object))
    }

    /// Adds to `template` whatever `back` holds beyond `head`, and tells whether there was anything.
    fn absorb(&mut self, template: &mut Template, head: &State, back: &State) -> bool {
        let mut changed = false;
        for object in back.differing(head) {
            let dropped =
                head.cells(object).iter().filter(|(key, _)| back.has(object) && back.get(object, key).is_none());
            for (key, _) in back.cells(object).iter().chain(dropped) {
                let value_in = |state: &State| match state.get(object, key) {
                    Some(value) => (**value).clone(),
                    None if state.has(object) || self.has_defaults(object) => self.absent(object, key),
                    None => Value::default(),
                };
                let (before, after) = (value_in(head), value_in(back));
                let same_measure =
                    after.range.is_empty() || (before.measure.is_some() && before.measure == after.measure);
                let cell = (object, key.clone());
                let settled = match template.get(&cell) {
                    Some(known) => before.join(known).covers(&after),
                    None => {
                        before.covers(&after)
                            && (before.identity.is_none() || before.identity == after.identity)
                            && (before.form.is_none() || before.form == after.form)
                            && (before.lookup.is_none() || before.lookup == after.lookup)
                            && (same_measure || (!self.is_strong(object, key) && after.measure.is_none()))
                    }
                };
                if !settled {
                    // A counter is sure to keep moving. Anything else gets one chance to settle.
                    let counts = before.measure.as_ref().zip(after.measure.as_ref()).is_some_and(|(old, new)| {
                        (new - old).as_constant().is_some() && self.is_strong(object, key) && !after.is(kinds::BOOL)
                    });
                    let known = template.get(&cell).cloned();
                    // What a recursive call makes is not there at its start.
                    let so_far = known.as_ref().filter(|_| before.is_never()).unwrap_or(&before);
                    let mut later = widened(so_far, &after, known.is_none() && !counts);
                    (later.refs, later.kinds) = (after.clone().detached().refs, after.kinds);
                    template.insert(cell, known.map_or(later.clone(), |known| known.join(&later)));
                    changed = true;
                }
            }
        }
        changed
    }

    /// Leaves the region for good when `exit` is live, as a loop does when its test fails.
    pub fn leave(&mut self, target: Target, exit: State) {
        let staying = std::mem::replace(&mut self.state, exit);
        self.jump(target, Value::default());
        self.state = staying;
    }
}

fn widened(before: &Value, after: &Value, gently: bool) -> Value {
    let mut value = Value { measure: None, latch: None, ..before.join(after).detached() };
    if !gently && !value.is(kinds::BOOL) {
        value.range = before.range.widen(value.range);
    }
    if value.has(traits::WIDE) && !before.has(traits::WIDE) && !value.range.is_finite() {
        // A sum that has outgrown one limit would outgrow the next in another round.
        value.traits |= traits::INEXACT;
    }
    if !gently && !before.alphabet.contains(after.alphabet) && !before.alphabet.is_empty() {
        value.alphabet = Value::of(kinds::STRING).alphabet;
    }
    if !value.may_be(kinds::NUMBER | kinds::BIGINT | kinds::FOREIGN) && !value.range.is_empty() {
        value.range.low = value.range.low.max(0.0);
    }
    value
}
