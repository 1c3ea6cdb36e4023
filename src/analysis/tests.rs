//! What the tests of each analysis start from.

use super::Access;
use super::flow::{Flow, Module, Replays, Signature};
use crate::base::source::{NoImports, Source};
use crate::base::threads;
use crate::frontend::ir::{Atom, Linker, Program, Span, UnitId};
use crate::spec::{self, Param};

/// A program that declares the function `f`, and the domains of its parameters.
pub struct Example {
    pub program: Program,
    pub unit: UnitId,
    pub params: Vec<Param>,
}

impl Example {
    /// `params` is written as in a spec, without the braces. `examine` runs on a thread whose stack suits the analyses.
    pub fn with<T: Send>(params: &str, code: &str, examine: impl FnOnce(&Self) -> T + Send) -> T {
        threads::run(|| {
            let spec = format!("params: {{ {params} }}\nconstraints: {{ C: {{ pure: true }} }}");
            let params = spec::read(&Source::new("spec.yaml", spec), &NoImports, &[]).unwrap().params.unwrap();
            let mut linker = Linker::new(&NoImports);
            let unit = linker.add_source(&Source::new("input.js", code)).unwrap();
            examine(&Self { program: linker.program, unit, params })
        })
    }

    pub fn access(&self) -> Access {
        Access::var(self.program[self.unit].top_level[&Atom::from("f")])
    }

    pub fn span(&self) -> Span {
        self.program[self.access().var].span
    }

    pub fn walk<T>(&self, for_cost: bool, examine: impl FnOnce(&Flow, &Replays) -> T) -> T {
        let module = Module::load(&self.program, self.unit);
        let signature = Signature { params: Some(&self.params), for_cost, ..Signature::UNKNOWN };
        let flow = module.analyse(&module.callables(&self.access())[0], signature);
        examine(&flow, &Replays::new(&module, &flow))
    }
}
