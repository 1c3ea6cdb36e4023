//! What is taken on trust of code that cannot be read.

/// One entry of `assume`.
#[derive(Clone, Debug, PartialEq)]
pub struct Assumption {
    /// A path from a parameter, such as `store.get`, or an import, such as `some-package#clamp`.
    pub name: String,
    pub trust: Trust,
}

impl Assumption {
    /// The module and the export, if it is about an import.
    pub fn import(&self) -> Option<(&str, &str)> {
        self.name.rsplit_once('#')
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct Trust: u16 {
        const STATELESS = 1;
        const KEEPS_INPUT = 1 << 1;
        const DETERMINISTIC = 1 << 2;
        const NO_IO = 1 << 3;
        const FRESH_RESULT = 1 << 4;
        /// In the size of all its arguments.
        const LINEAR_TIME = 1 << 5;
        const CONSTANT_TIME = 1 << 6;
        const CONSTANT_SPACE = 1 << 7;
        /// The caller supplies it, so what it calls and allocates is no part of the candidate.
        const SUPPLIED = 1 << 8;
        const PURE = Self::STATELESS.bits() | Self::KEEPS_INPUT.bits() | Self::DETERMINISTIC.bits() | Self::NO_IO.bits();
        /// What a function type promises.
        const CALLBACK = Self::PURE.bits() | Self::CONSTANT_TIME.bits() | Self::SUPPLIED.bits();
    }
}
