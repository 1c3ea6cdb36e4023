//! Which inputs a search draws, and which it may count.

use super::super::Callable;
use super::guesses::Guesser;
use super::samples::admits;
use super::search::Replays;
use crate::frontend::ir::Outline;
use crate::inputs::Args;
use crate::spec::{Domain, Param};

impl<'f> Replays<'f, '_> {
    pub(super) fn params(&self) -> &'f [Param] {
        self.flow.guessed.get_or_init(|| self.domains(&self.flow.callable, self.flow.declared.as_deref(), true))
    }

    /// The domains to draw from. The name of a rest parameter starts with `...`.
    pub(super) fn domains(&self, callable: &Callable, declared: Option<&[Param]>, heeds_types: bool) -> Vec<Param> {
        let program = self.module.loaded.program;
        let untyped = super::super::entry::untyped_params(program, callable.function);
        let code = &program[callable.function];
        let refine = |(at, param): (usize, &Param)| {
            let span = code.params.get(at).or(code.rest.as_ref()).map_or(code.name_span, |var| program[*var].span);
            let guesser = Guesser::of(&self.flow.log, span);
            if declared.is_some() || at < code.params.len() {
                let is_typed = heeds_types && declared.is_none() && self.annotation(callable, at).is_some();
                let domain = if is_typed { &Domain::Unread } else { &param.domain };
                return Param { name: param.name.clone(), domain: guesser.refine(domain, &param.name) };
            }
            let list = Domain::list(Domain::Any);
            Param { name: format!("...{}", param.name), domain: guesser.refine(&list, &param.name) }
        };
        declared.unwrap_or(&untyped).iter().enumerate().map(refine).collect()
    }

    /// The type of a parameter, if calls have to keep to it.
    fn annotation(&self, callable: &Callable, at: usize) -> Option<&Outline> {
        let program = self.module.loaded.program;
        program[*program[callable.function].params.get(at)?].outline.as_ref().filter(|_| self.flow.heeds_types)
    }

    /// Whether the checked call's parameter has a type that is not read. Where no domain is declared, `test` picks
    /// the annotations that count.
    pub(super) fn is_unread(&self, at: usize, test: fn(&Outline) -> bool) -> bool {
        match &self.flow.declared {
            Some(declared) => declared.get(at).is_some_and(|it| it.domain.holds(&Domain::is_unread)),
            None => self.annotation(&self.flow.callable, at).is_some_and(test),
        }
    }

    pub(super) fn is_allowed(&self, args: &Args) -> bool {
        let domain = |at: usize| match self.is_unread(at, |_| true) {
            true => self.params().get(at),
            false => self.flow.declared.as_ref()?.get(at),
        };
        args.iter().enumerate().all(|(at, arg)| domain(at).is_none_or(|param| admits(&param.domain, arg)))
    }
}
