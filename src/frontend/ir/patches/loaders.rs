//! The ways to Node's modules and to its engine that the linker does not resolve.

use super::Harm;
use super::def_use::name_of;
use super::follow::Follower;
use super::reference::Referent::{self, OfNode};
use super::reference::{GLOBAL_OBJECT, REQUIRE, Reference};
use crate::builtins;
use crate::frontend::ir::ExprId;
use crate::frontend::module_index::is_script_url;

/// The modules that run text as code.
const EVALUATORS: [&str; 4] = ["vm", "repl", "inspector", "inspector/promises"];

/// What is modelled of the modules that stand for the global object, such as `buffer`.
const ALSO_GLOBAL: [&str; 6] = ["performance", "Buffer", "atob", "btoa", "URL", "URLSearchParams"];

const TIMERS: [&str; 5] = ["Date", "performance", "setTimeout", "setInterval", "setImmediate"];

impl Follower<'_> {
    /// An import of a module of Node's that is not modelled.
    pub fn start_at_import(&mut self, id: ExprId, specifier: &str, name: Option<&str>) {
        self.flow(id, Some(OfNode));
        self.load_named(specifier, id);
        name.into_iter().for_each(|name| self.start_at_name(id, name));
    }

    /// A member or an import whose name says what it does, whichever object it is taken from.
    pub fn start_at_name(&mut self, id: ExprId, name: &str) {
        let mentions = |module: &str| self.writes.mentions(module);
        match name {
            "require" | "getBuiltinModule" => self.flow(id, Some(REQUIRE)),
            "_load" if mentions("module") => self.flow(id, Some(REQUIRE)),
            "createRequire" => self.reach(id, Reference::from(REQUIRE).returned()),
            // A module is had with no import, from `module.constructor` or in a hook that wraps this method.
            "_compile" if mentions("module") || !self.writes.is_spelt(name) || self.writes.may_write(name) => {
                self.harm(Harm::Evaluation, id)
            }
            "runInThisContext" | "runInContext" | "runInNewContext" | "compileFunction" | "Script"
                if mentions("vm") =>
            {
                self.harm(Harm::Evaluation, id)
            }
            // They run at each promise and timer.
            "createHook" if mentions("async_hooks") => self.harm(Harm::Patch, id),
            "promiseHooks" if mentions("v8") => self.harm(Harm::Patch, id),
            "timers" if mentions("test") => self.fake_timers(id),
            "useFakeTimers" => self.fake_timers(id),
            _ => {}
        }
    }

    fn fake_timers(&mut self, at: ExprId) {
        TIMERS.into_iter().for_each(|name| self.write(GLOBAL_OBJECT.into(), Some(name), at));
    }

    /// What is loaded while the program runs is out of sight. A computed specifier is any that the program spells.
    pub fn load(&mut self, specifier: ExprId, at: ExprId) {
        match name_of(self.program, specifier) {
            Some(name) => self.load_named(name, at),
            None if std::mem::replace(&mut self.has_computed_load, true) => {}
            None => self.writes.strings().for_each(|it| self.lose_module(it, at)),
        }
    }

    fn load_named(&mut self, specifier: &str, at: ExprId) {
        if EVALUATORS.contains(&specifier.trim_start_matches("node:")) {
            self.harm(Harm::Evaluation, at);
        }
        self.lose_module(specifier, at);
    }

    fn lose_module(&mut self, specifier: &str, at: ExprId) {
        if is_script_url(specifier) {
            self.harm(Harm::Evaluation, at);
        }
        match builtins::node_module(specifier).and_then(|path| Referent::at(&path, None)) {
            Some(GLOBAL_OBJECT) => {
                for name in ALSO_GLOBAL {
                    GLOBAL_OBJECT.member(Some(name)).into_iter().for_each(|global| self.escape(global, at));
                    if self.writes.may_write(name) {
                        self.write(GLOBAL_OBJECT.into(), Some(name), at);
                    }
                }
            }
            module => module.into_iter().for_each(|module| self.escape(module, at)),
        }
    }
}
