//! What the solvers of one group of files share: the objects that are loaded, their changes, and the summaries.

use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{Code, Key, Shared};
use super::heap::{Change, Changes, Heap, Object, Stored};
use super::lower::{self, Variables};
use super::members::Members;
use super::solver;
use super::types::Types;
use crate::builtins::Builtin;
use crate::frontend::ir::{Atom, Declared, FnId, Program, Project, Span, Visible};

/// Summaries that wait for those of their callees. Past that, a callee's body is walked in its caller.
const DEEPEST_SUMMARY: u32 = 1000;

/// What is known of all groups.
pub struct World<'p> {
    pub project: &'p Project,
    pub variables: Variables,
    pub members: OnceLock<Members>,
    bodies: Vec<OnceLock<Arc<Code>>>,
    pub heaps: Vec<OnceLock<Heap>>,
    pub finished: Vec<OnceLock<Finished>>,
}

/// What a group leaves for those that import it.
#[derive(Default)]
pub struct Finished {
    /// To its own objects, and to those of the groups that it imports, directly or not.
    pub changes: Changes,
    pub summaries: FxHashMap<FnId, Arc<Code>>,
    pub is_unsettled: bool,
}

impl<'p> World<'p> {
    pub fn new(project: &'p Project) -> Self {
        fn empty<T>(count: usize) -> Vec<OnceLock<T>> {
            std::iter::repeat_with(OnceLock::new).take(count).collect()
        }
        Self {
            project,
            variables: Variables::of(&project.program),
            members: OnceLock::new(),
            bodies: empty(project.program.functions.len()),
            heaps: empty(project.groups.len()),
            finished: empty(project.groups.len()),
        }
    }

    pub fn object(&self, shared: Shared) -> Option<&Object> {
        self.heaps.get(shared.group as usize)?.get()?.object(shared.index)
    }

    pub fn group_of(&self, function: FnId) -> u32 {
        self.project.group_of(self.project.program[function].span.unit) as u32
    }

    pub fn body(&self, function: FnId) -> &Arc<Code> {
        self.bodies[function.0 as usize].get_or_init(|| {
            let declared = &self.project.groups[self.group_of(function) as usize].declared;
            Arc::new(lower::function(&self.project.program, declared, &self.variables, function))
        })
    }
}

pub struct Context<'p> {
    pub world: &'p World<'p>,
    pub program: &'p Program,
    pub group: u32,
    pub declared: &'p Declared,
    pub visible: Visible,
    /// Those that its own files make, and those that the files which it imports make to each other's objects.
    pub changes: Changes,
    /// Of its own functions, and of the others that read something which it changes. `None` while it is worked out.
    summaries: FxHashMap<FnId, Option<Arc<Code>>>,
    depth: u32,
    /// Some call was too much to follow even coarsely, so it is not known what calls change.
    pub is_unsettled: bool,
    /// The functions that have run out of fuel, each with what for. More changes only make for more work.
    pub too_costly: FxHashSet<(Span, u8)>,
    /// The fuel that calls from outside have used in all, and that each has over the rounds of a fixpoint.
    pub spent: u64,
    pub spent_on: FxHashMap<(Span, u8), u64>,
    pub types: Types,
    /// Whether the program's types declare a method, and an accessor, under each key that was asked about.
    pub methods: FxHashMap<Atom, bool>,
    pub accessors: FxHashMap<Key, bool>,
    pub paths: FxHashMap<Builtin, Atom>,
}

impl<'p> Context<'p> {
    pub fn new(world: &'p World<'p>, group: u32) -> Self {
        let (own, mut changes) = (&world.project.groups[group as usize], Changes::default());
        for &(other, is_late) in &own.imports {
            let all = world.finished[other].get().into_iter().flat_map(|it| &it.changes.0);
            all.filter(|(object, _)| object.group != other as u32).for_each(|it| changes.add(*it.0, it.1, is_late));
        }
        let (program, visible) = (&world.project.program, Visible::only(own.reach.clone()));
        let is_unsettled = own.imports.iter().any(|it| world.finished[it.0].get().is_some_and(|it| it.is_unsettled));
        let (declared, (summaries, depth, types, methods, accessors, paths, too_costly)) =
            (&own.declared, Default::default());
        Self {
            world,
            program,
            group,
            declared,
            visible,
            changes,
            summaries,
            depth,
            is_unsettled,
            types,
            methods,
            accessors,
            paths,
            too_costly,
            spent: 0,
            spent_on: FxHashMap::default(),
        }
    }

    pub fn members(&self) -> &'p Members {
        self.world.members.get_or_init(|| Members::of(self.world.project))
    }

    pub fn changes_to(&self, object: Shared) -> impl Iterator<Item = &Change> {
        let owner = self.world.finished.get(object.group as usize).and_then(OnceLock::get);
        owner.map(|it| &it.changes).into_iter().chain([&self.changes]).filter_map(move |all| all.0.get(&object))
    }

    pub fn allows_for(&self, object: Shared, key: &Key, stored: &Stored) -> bool {
        let covers = |change: &Change| change.cells.get(key).is_some_and(|known| known.covers(stored));
        self.changes_to(object).any(covers)
    }

    pub fn is_lost(&self, object: Shared) -> bool {
        self.changes_to(object).any(|change| change.lost.is_some())
    }

    /// The summary that another group has made, if it holds here too.
    pub fn imported_summary(&self, function: FnId) -> Option<&'p Arc<Code>> {
        let summary = self.world.finished[self.world.group_of(function) as usize].get()?.summaries.get(&function)?;
        (!summary.reads.iter().any(|object| self.changes.0.contains_key(object))).then_some(summary)
    }

    /// `None` for a function in a cycle of calls that is being summarised.
    pub fn summary(&mut self, function: FnId) -> Option<Arc<Code>> {
        if let Some(known) = self.summaries.get(&function) {
            return known.clone();
        }
        let summary = match self.imported_summary(function) {
            Some(imported) => imported.clone(),
            None if self.depth >= DEEPEST_SUMMARY => return None,
            None => {
                self.summaries.insert(function, None);
                self.depth += 1;
                let summary = Arc::new(solver::summarise(self, function));
                self.depth -= 1;
                summary
            }
        };
        self.summaries.insert(function, Some(summary.clone()));
        Some(summary)
    }

    /// Takes in new changes, and forgets the summaries that they outdate.
    pub fn learn(&mut self, news: &Changes) {
        news.0.iter().for_each(|(object, change)| self.changes.add(*object, change, false));
        let is_current = |code: &Arc<Code>| !code.reads.iter().any(|object| news.0.contains_key(object));
        self.summaries.retain(|_, summary| summary.as_ref().is_some_and(is_current));
    }

    pub fn finish(mut self) -> Finished {
        let (project, mut summaries) = (self.world.project, FxHashMap::default());
        let group = &project.groups[self.group as usize];
        for unit in group.units.iter().filter(|_| group.is_imported) {
            summaries.extend(project.extent(*unit).functions().filter_map(|it| Some((it, self.summary(it)?))));
        }
        Finished { changes: self.changes, summaries, is_unsettled: self.is_unsettled }
    }
}
