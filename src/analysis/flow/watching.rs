//! The functions and objects that a spec forbids, which are followed from the variables that name them.

use super::interpreter::Interpreter;
use super::log::{EventKind, ObjectId, Origin};
use super::state::Key;
use super::value::Value;
use crate::builtins::is_global;
use crate::frontend::ir::{Atom, Span, VarId};

impl Interpreter<'_> {
    pub fn watch(&mut self, names: &[String]) {
        self.watched = names.iter().map(|name| (name.as_str().into(), Vec::new())).collect();
        let variables: Vec<VarId> = self.top_frames.keys().flatten().copied().filter(|_| !names.is_empty()).collect();
        for var in variables {
            self.top_value(var).iter().for_each(|value| self.watch_variable(var, value));
        }
    }

    /// A built-in's name means the built-in, whatever shadows it.
    pub fn watch_variable(&mut self, var: VarId, value: &Value) {
        let name = &self.program[var].name;
        for at in 0..self.watched.len() {
            let path = self.watched[at].0.clone();
            let mut steps = path.trim_end_matches("()").split('.');
            if steps.next() == Some(name) && !name.is_empty() && !is_global(name) {
                let found = steps.fold(value.objects().collect(), |holders, step| self.members_named(holders, step));
                let known = &mut self.watched[at].1;
                known.extend(found.into_iter().filter(|object| !known.contains(object)).collect::<Vec<_>>());
            }
        }
    }

    /// What these objects, or the instances of these classes, have under a name.
    fn members_named(&self, mut holders: Vec<ObjectId>, name: &str) -> Vec<ObjectId> {
        let held = |holder: ObjectId, key: Key| self.state.get(holder, &key).into_iter().flat_map(|it| it.objects());
        holders
            .extend(holders.iter().flat_map(|class| held(*class, Key::Name("prototype".into()))).collect::<Vec<_>>());
        let all = holders.into_iter().flat_map(|holder| self.chain(holder));
        all.flat_map(|holder| [Key::Name, Key::Getter].map(|key| held(holder, key(Atom::from(name)))))
            .flatten()
            .collect()
    }

    /// Notes a call of a value, or a read of one of its members.
    pub fn notice_watched(&mut self, used: &Value, span: Span) {
        let is_used = |(_, objects): &&(_, Vec<_>)| used.objects().any(|object| objects.contains(&object));
        let is_sure = self.phase == Origin::Fresh && (self.replay.is_none() || used.sure_object().is_some());
        for (name, _) in self.watched.iter().filter(is_used).filter(|_| is_sure).cloned().collect::<Vec<_>>() {
            self.record(span, EventKind::UsesObject(name));
        }
    }
}
