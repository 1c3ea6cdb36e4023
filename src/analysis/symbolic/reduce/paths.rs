//! Paths: how they part, end and merge again.

use super::*;

/// Each path has its own copy of the variables, which counts in a file with thousands.
const COPIES_PER_FUEL: usize = 64;
const MOST_TERMS: usize = 1_500_000;

#[derive(Clone, Default)]
pub(super) struct Path {
    pub slots: Rc<FxHashMap<Slot, Term>>,
    /// What holds on the way here, or `None` if nothing gets here.
    pub conditions: Option<Vec<Term>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Target {
    Label(Label),
    Return,
    Throw,
    /// A call of the current function, which starts the next iteration of its loop.
    Again,
}

#[derive(Clone)]
pub(super) struct Jump {
    pub target: Target,
    pub path: Path,
    pub value: Term,
    pub span: Span,
}

impl SymbolicExecutor<'_> {
    pub(super) fn is_live(&self) -> bool {
        self.path.conditions.is_some()
    }

    pub(super) fn guard(&self) -> Term {
        self.path.conditions.as_ref().map_or(Term::FALSE, |conditions| self.terms.all(conditions.iter().copied()))
    }

    pub(super) fn get(&self, slot: Slot) -> Option<Term> {
        self.path.slots.get(&slot).copied()
    }

    pub(super) fn set(&mut self, slot: Slot, value: Term) {
        if Rc::strong_count(&self.path.slots) > 1 {
            self.fuel = self.fuel.saturating_sub((self.path.slots.len() / COPIES_PER_FUEL) as u32);
        }
        Rc::make_mut(&mut self.path.slots).insert(slot, value);
    }

    pub(super) fn hidden(&mut self, value: Term) -> Slot {
        self.counter += 1;
        self.set(Slot::Hidden(self.counter), value);
        Slot::Hidden(self.counter)
    }

    /// Ends the current path as one that cannot be reduced.
    pub(super) fn give_up(&mut self, obstacle: Obstacle, span: Span) -> Term {
        if self.is_live() {
            self.unknowns.push(Exit { guard: self.guard(), outcome: Outcome::Unknown(obstacle), span });
            self.path.conditions = None;
        }
        Term::UNDEFINED
    }

    /// The same for something that is not modelled.
    pub(super) fn unknown(&mut self, what: impl Into<String>, span: Span) -> Term {
        self.give_up(Obstacle::new(Cause::NotModelled, what), span)
    }

    pub(super) fn past_limit(&mut self, what: String, span: Span) -> Term {
        self.give_up(Obstacle::new(Cause::AnalysisLimit, what), span)
    }

    /// Goes on where `condition` holds. Elsewhere `what` happens, which is not modelled.
    pub(super) fn require(&mut self, condition: Term, what: &str, span: Span) {
        self.either(condition, |_| Term::UNDEFINED, |this| this.unknown(what, span));
    }

    /// Where `condition` holds, the outcome depends on how much the engine allows.
    pub(super) fn beyond_engine(&mut self, condition: Term, what: &str, span: Span) {
        self.when(condition, |this| _ = this.give_up(Obstacle::new(Cause::EngineDependent, what), span));
    }

    pub(super) fn when(&mut self, condition: Term, then: impl FnOnce(&mut Self)) {
        self.either(condition, |this| (then(this), Term::UNDEFINED).1, |_| Term::UNDEFINED);
    }

    pub(super) fn spend(&mut self, span: Span) {
        let depth =
            self.path.conditions.as_ref().map_or(0, Vec::len) + 16 * self.iterations.len().saturating_sub(4).pow(2);
        self.fuel = self.fuel.saturating_sub(1 + depth as u32 / 16);
        if self.is_live() && (self.fuel == 0 || self.terms.count() > MOST_TERMS) {
            self.past_limit(format!("code whose paths and calls take more than {FUEL} steps"), span);
        }
    }

    pub(super) fn jump(&mut self, target: Target, value: Term, span: Span) {
        if self.is_live() {
            self.jumps.push(Jump { target, path: self.path.clone(), value, span });
            self.path.conditions = None;
        }
    }

    /// Goes on where `condition` holds, and gives the path on which it fails.
    pub(super) fn split(&mut self, condition: Term) -> Path {
        if condition == Term::TRUE {
            return Path::default();
        }
        let mut failed = self.path.clone();
        for (path, condition) in [(&mut self.path, condition), (&mut failed, self.terms.not(condition))] {
            let Some(conditions) = &mut path.conditions else { continue };
            if condition == Term::FALSE || conditions.contains(&self.terms.not(condition)) {
                path.conditions = None;
            } else if condition != Term::TRUE && !conditions.contains(&condition) {
                conditions.push(condition);
            }
        }
        failed
    }

    /// Joins another path into the current one, and gives the value that either brings.
    pub(super) fn merge(&mut self, mine: Term, other: Path, theirs: Term) -> Term {
        let Some(their_conditions) = &other.conditions else { return mine };
        let Some(conditions) = &mut self.path.conditions else {
            self.path = other;
            return theirs;
        };
        let terms = self.terms;
        let shared = conditions.iter().zip(their_conditions).take_while(|(a, b)| a == b).count();
        let (own, rest) = (conditions.split_off(shared), &their_conditions[shared..]);
        let (is_mine, is_theirs) = (terms.all(own.iter().copied()), terms.all(rest.iter().copied()));
        let is_parted = own.first().zip(rest.first()).is_some_and(|(a, b)| terms.not(*a) == *b);
        let (selector, either) = match is_parted {
            true => (
                own[0],
                terms.choose(own[0], terms.all(own[1..].iter().copied()), terms.all(rest[1..].iter().copied())),
            ),
            false => (is_mine, terms.any([is_mine, is_theirs])),
        };
        conditions.extend((either != Term::TRUE).then_some(either));
        if !Rc::ptr_eq(&self.path.slots, &other.slots) {
            self.merge_slots(selector, &other.slots);
        }
        terms.choose(selector, mine, theirs)
    }

    /// What only one path has set is never read on the other, unless it is a variable that may be unset.
    fn merge_slots(&mut self, is_mine: Term, theirs: &FxHashMap<Slot, Term>) {
        let (terms, unset) = (self.terms, self.terms.apply(Op::Ref(UNINITIALISED), &[]));
        for (&slot, &value) in theirs {
            match self.get(slot).or_else(|| self.may_be_unset(slot).then_some(unset)) {
                Some(own) if own == value => {}
                own => self.set(slot, own.map_or(value, |own| terms.choose(is_mine, own, value))),
            }
        }
        if self.path.slots.len() > theirs.len() {
            let is_mine_alone = |(slot, _): &(&Slot, &Term)| self.may_be_unset(**slot) && !theirs.contains_key(slot);
            let alone: Vec<(Slot, Term)> =
                self.path.slots.iter().filter(is_mine_alone).map(|(a, b)| (*a, *b)).collect();
            alone.into_iter().for_each(|(slot, own)| self.set(slot, terms.choose(is_mine, own, unset)));
        }
    }

    pub(super) fn either(
        &mut self,
        condition: Term,
        then: impl FnOnce(&mut Self) -> Term,
        otherwise: impl FnOnce(&mut Self) -> Term,
    ) -> Term {
        match condition {
            _ if !self.is_live() => return Term::UNDEFINED,
            Term::TRUE => return then(self),
            Term::FALSE => return otherwise(self),
            _ => {}
        }
        let failed = self.split(condition);
        let first = if self.is_live() { then(self) } else { Term::UNDEFINED };
        let passed = std::mem::replace(&mut self.path, failed);
        let second = if self.is_live() { otherwise(self) } else { Term::UNDEFINED };
        let failed = std::mem::replace(&mut self.path, passed);
        self.merge(first, failed, second)
    }

    /// Handles each arm of a choice on a path of its own.
    pub(super) fn each_arm(&mut self, value: Term, span: Span, handle: &dyn Fn(&mut Self, Term) -> Term) -> Term {
        self.spend(span);
        let node = self.terms.node(value);
        match node.args[..] {
            _ if !self.is_live() => Term::UNDEFINED,
            [condition, then, otherwise]
                if node.op == Op::Choose && node.kind.kinds & !(kinds::NUMBER | kinds::BOOL) != 0 =>
            {
                self.either(
                    condition,
                    |this| this.each_arm(then, span, handle),
                    |this| this.each_arm(otherwise, span, handle),
                )
            }
            _ => handle(self, value),
        }
    }

    /// Joins the paths that jumped to `target` since `mark`.
    pub(super) fn join_jumps(&mut self, target: Target, mark: usize, mut value: Term) -> Term {
        let arrived: Vec<Jump> = self.jumps.extract_if(mark.., |jump| jump.target == target).collect();
        for jump in arrived.into_iter().rev() {
            let later = std::mem::replace(&mut self.path, jump.path);
            value = self.merge(jump.value, later, value);
        }
        value
    }
}
