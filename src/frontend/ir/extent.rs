//! The part of a program that some of its files make up.

use std::ops::Range;

use super::{ExprId, FnId, Program, UnitId, VarId};

#[derive(Clone, Default)]
pub struct Extent {
    pub units: Vec<UnitId>,
    exprs: Vec<Range<u32>>,
    functions: Vec<Range<u32>>,
    vars: Vec<Range<u32>>,
}

/// How many expressions, functions and variables a program has.
pub(super) type Lengths = [u32; 3];

impl Program {
    pub(super) fn lengths(&self) -> Lengths {
        [self.exprs.len(), self.functions.len(), self.vars.len()].map(|length| length as u32)
    }

    pub(super) fn whole_extent(&self) -> Extent {
        Extent::between([0; 3], self.lengths(), (0..self.units.len() as u32).map(UnitId).collect())
    }
}

impl Extent {
    pub(super) fn between(before: Lengths, after: Lengths, units: Vec<UnitId>) -> Self {
        let [exprs, functions, vars] = [0, 1, 2].map(|at| Vec::from_iter(std::iter::once(before[at]..after[at])));
        Self { units, exprs, functions, vars }
    }

    pub(super) fn append(&mut self, other: Self) {
        if self.units != other.units {
            self.units.extend(other.units);
        }
        self.exprs.extend(other.exprs);
        self.functions.extend(other.functions);
        self.vars.extend(other.vars);
    }

    pub fn exprs(&self) -> impl Iterator<Item = ExprId> {
        self.exprs.iter().cloned().flatten().map(ExprId)
    }

    pub fn functions(&self) -> impl Iterator<Item = FnId> {
        self.functions.iter().cloned().flatten().map(FnId)
    }

    pub fn vars(&self) -> impl Iterator<Item = VarId> {
        self.vars.iter().cloned().flatten().map(VarId)
    }
}
