//! Finds the answers for the entry of a spec.

use super::code::{Key, Shared};
use super::entries::Loaded;
use super::group::Answers;
use super::{Answer, Summaries};
use crate::analysis::Access;
use crate::frontend::ir::{Atom, Kind, PRIVATE, UnitId};

/// What an entry stands for.
pub enum Answered<'s> {
    Function(&'s Answer),
    /// The constructor, and every public method.
    Class(&'s Answer, Vec<(&'s Atom, &'s Answer)>),
}

impl Summaries<'_> {
    /// `None` unless the entry is sure to be one function, or one class whose members are all known.
    pub fn entry(&self, unit: UnitId, access: &Access) -> Option<Answered<'_>> {
        let (loaded, answers) = self.group(unit).ok()?;
        let (mut closure, mut holder) = (loaded.fixed(loaded.frame_of(access.var), &Key::Var(access.var))?, None);
        for field in &access.fields {
            closure = loaded.fixed(closure, &Key::named(field))?;
        }
        if let Some(method) = &access.method {
            let own = answers.classes.get(&closure).into_iter().flatten().filter(|it| it.0.name == *method.name);
            match (&own.collect::<Vec<_>>()[..], method.is_static) {
                ([(_, answer)], None | Some(false)) => return Some(Answered::Function(answer)),
                (_, Some(true)) => {}
                // An inherited method of that name would come first.
                ([], None) if loaded.methods(closure).iter().all(|it| it.name != *method.name) => {}
                _ => return None,
            }
            (closure, holder) = (loaded.fixed(closure, &Key::of(&method.name))?, Some(closure));
        }
        let (own_holder, answer) = answers.functions.get(&closure)?;
        let code = &self.world.project.program[answer.function];
        if code.is_class {
            return Some(Answered::Class(answer, loaded.all_methods(closure, answers)?));
        }
        let is_plain =
            loaded.stored(closure, &Key::of("prototype")).is_empty() && !answers.classes.contains_key(&closure);
        (is_plain && (code.this.is_none() || (holder.is_some() && holder == *own_holder)))
            .then_some(Answered::Function(answer))
    }
}

impl Loaded<'_> {
    fn may_change(self, holder: Shared, key: &Key) -> bool {
        let groups = [holder.group, self.group].into_iter().filter_map(|it| self.world.finished[it as usize].get());
        let mut changes = groups.filter_map(|it| it.changes.0.get(&holder));
        changes.any(|it| it.cells.keys().any(|own| own.may_be(key)) || (it.lost.is_some() && key.is_public()))
    }

    /// The one object that a cell ever holds.
    fn fixed(self, holder: Shared, key: &Key) -> Option<Shared> {
        let is_computed = key.is_public() && self.object(holder)?.cells.contains_key(&Key::Any);
        self.only(holder, key).filter(|_| !is_computed && !self.may_change(holder, key))
    }

    /// For a class that has no parent and no static member, and whose constructor can make no method.
    fn all_methods(self, class: Shared, answers: &Answers) -> Option<Vec<(&Atom, &Answer)>> {
        let (program, link) = (&self.world.project.program, Key::of("prototype"));
        let (prototype, constructor) = (self.fixed(class, &link)?, self.function(class)?);
        let is_method = |key: &Key| {
            matches!(key, Key::Name(_)) && self.fixed(prototype, key).is_some_and(|it| self.function(it).is_some())
        };
        let may_make_method = |kind: &Kind| match kind {
            Kind::New { callee, .. } => !matches!(program[*callee].kind, Kind::Global(_)),
            Kind::Var(var) => program[*var].owner != Some(constructor),
            other => matches!(other, Kind::Function(_) | Kind::Call { .. } | Kind::Member { .. } | Kind::Opaque(_)),
        };
        let is_known = self.object(class)?.cells.keys().all(|key| [&link, &Key::Scope].contains(&key))
            && self.object(prototype)?.cells.keys().all(is_method)
            && !self.may_change(class, &Key::Any)
            && !self.may_change(prototype, &Key::Any)
            && !program.contains(&program[constructor].body, may_make_method);
        let methods = answers.classes.get(&class).filter(|_| is_known)?;
        Some(
            methods
                .iter()
                .map(|(method, answer)| (&method.name, answer))
                .filter(|it| !it.0.starts_with(PRIVATE))
                .collect(),
        )
    }
}
