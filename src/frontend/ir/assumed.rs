//! The imports whose code is not read, and what the user takes on trust of them.

use nodejs_built_in_modules::is_nodejs_builtin_module;

use super::*;
use crate::frontend::parse::module_syntax::DEFAULT;

impl Program {
    /// The module of Node's that an opaque expression stands for, and the name that is taken from it.
    pub(super) fn node_import(&self, id: ExprId) -> Option<&(Atom, Option<Atom>)> {
        self.imports.get(&id).filter(|(specifier, _)| is_nodejs_builtin_module(specifier))
    }

    pub fn assumption(&self, id: ExprId) -> Option<&Assumption> {
        self.assumed.get(&id)
    }

    /// Makes each use of an assumed export one opaque expression, however the export is reached.
    pub fn assume(&mut self, assumptions: &[Assumption]) {
        if assumptions.iter().all(|it| it.import().is_none()) {
            return;
        }
        let written: FxHashSet<Option<Atom>> =
            self.exprs.iter().filter_map(|it| self.written_to_import(&it.kind)).collect();
        for id in (0..self.exprs.len() as u32).map(ExprId) {
            let Some((module, name)) = self.export_at(id) else { continue };
            let is_replaced = written.contains(&None) || written.contains(&Some(name.into()));
            if let Some(assumption) = assumptions.iter().find(|it| it.import() == Some((module, name)) && !is_replaced)
            {
                self.exprs[id.0 as usize].kind = Kind::Opaque(format!("`{}`", assumption.name));
                self.unseen.insert(id);
                self.assumed.insert(id, assumption.clone());
            }
        }
    }

    fn export_at(&self, id: ExprId) -> Option<(&str, &str)> {
        match (&self[id].kind, self.imports.get(&id)) {
            (_, Some((module, name))) => Some((module, name.as_deref()?)),
            (Kind::Member { object, key }, _) => Some((self.module_at(*object)?, self.key_name(*key)?)),
            _ => None,
        }
    }

    /// The module that a value is as a whole, or by its default export.
    fn module_at(&self, id: ExprId) -> Option<&str> {
        let (module, name) = self.imports.get(&self.defined(self.defined(id)))?;
        name.as_ref().is_none_or(|name| name == DEFAULT).then_some(module)
    }

    /// The name under which this may write to something that is not the program's own, with `None` for any.
    fn written_to_import(&self, kind: &Kind) -> Option<Option<Atom>> {
        match kind {
            Kind::SetMember { object, key, .. } => self.module_at(*object).map(|_| self.key_name(*key).cloned()),
            Kind::Call { args, .. } => args.iter().find_map(|arg| self.module_at(arg.value)).map(|_| None),
            _ => None,
        }
    }
}
