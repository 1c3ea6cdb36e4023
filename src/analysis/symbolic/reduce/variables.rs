//! Where a variable lives, and whether it may be read and assigned there.

use super::*;

impl SymbolicExecutor<'_> {
    pub(super) fn frame(&self) -> u32 {
        *self.stack.last().unwrap_or(&0)
    }

    /// The frames that code in `frame` sees, from its own outwards, without the top level.
    fn scopes(&self, frame: u32) -> impl Iterator<Item = u32> {
        let outer = |frame: &u32| Some(self.frames[*frame as usize].parent);
        std::iter::successors(Some(frame), outer).take_while(|frame| *frame != 0)
    }

    pub(super) fn slot_from(&self, frame: u32, var: VarId) -> Slot {
        let home = self.scopes(frame).find(|frame| self.frames[*frame as usize].function == self.program[var].owner);
        Slot::Var(home.unwrap_or(0), var)
    }

    pub(super) fn slot_of(&self, var: VarId) -> Slot {
        self.slot_from(self.frame(), var)
    }

    /// Whether the running closure means the copy of a loop's variable that an earlier iteration had.
    fn is_stale(&self, var: VarId) -> bool {
        let (info, frames) = (&self.program[var], self.scopes(self.frame()).map(|frame| &self.frames[frame as usize]));
        info.per_iteration && frames.take_while(|frame| frame.function != info.owner).any(|frame| frame.is_stale)
    }

    /// Whether some paths may give it a value and others not.
    pub(super) fn may_be_unset(&self, slot: Slot) -> bool {
        let Slot::Var(_, var) = slot else { return false };
        self.program[var].may_be_uninitialised || self.program[var].kind == VarKind::Undeclared
    }

    pub(super) fn variable(&mut self, var: VarId, span: Span) -> Term {
        let (info, slot) = (&self.program[var], self.slot_of(var));
        match self.get(slot).filter(|_| !self.is_stale(var)) {
            Some(value) if self.may_be_unset(slot) && self.refs_in(value).contains(&UNINITIALISED) => {
                self.each_arm(value, span, &|this, arm| match this.object(arm) {
                    Some((UNINITIALISED, _)) => this.unknown(format!("`{}` before it has a value", info.name), span),
                    _ => arm,
                })
            }
            Some(value) => value,
            None if info.kind == VarKind::Undeclared => {
                self.give_up(Obstacle::new(Cause::UnseenCode, format!("the value of `{}`", info.name)), span)
            }
            None => self.unknown(format!("the value of `{}`", info.name), span),
        }
    }

    pub(super) fn assign(&mut self, var: VarId, value: Term, how: Assignment, span: Span) {
        let (info, slot) = (&self.program[var], self.slot_of(var));
        if info.kind == VarKind::Undeclared && !self.may_create_global(var) {
            self.give_up(Obstacle::new(Cause::UnseenCode, format!("the assignment to `{}`", info.name)), span);
        } else if how != Assignment::Declares && info.kind != VarKind::Undeclared {
            // It throws in its dead zone, as a read does.
            self.variable(var, span);
            if info.kind == VarKind::Const {
                self.throw(Owner::TypeError, span);
            }
        }
        if self.is_live() {
            self.expose(slot, value);
            self.set(slot, value);
        }
    }

    /// Sloppy code makes a global by assigning to it.
    fn may_create_global(&self, var: VarId) -> bool {
        let info = &self.program[var];
        let is_namesake = |other: &&Var| other.kind == VarKind::Undeclared && other.name == info.name;
        // One that a loop sets first would be lost between iterations, and another file may share it.
        !info.assigned_strictly
            && (self.get(self.slot_of(var)).is_some()
                || (self.iterations.is_empty() && self.program.vars.iter().filter(is_namesake).count() == 1))
    }
}
