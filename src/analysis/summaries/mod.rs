//! Effect summaries: what each function of a project does, worked out once for all its callers.
//!
//! A function is lowered to a few kinds of step on objects, and solved with symbols for its arguments. What is left,
//! the steps on those symbols, is its summary. A caller takes these steps on its own values, so writes to new objects
//! drop out, and a call that is still open is closed once its callee is known. One that never is, is `given`.
//!
//! Files are taken in the order of their imports, and nothing that is found for one depends on those that import it.
//! Whatever has no model does the worst, so [`Verdict::Never`] is a proof.

mod answer;
mod code;
mod context;
mod count;
mod entries;
mod group;
mod heap;
mod lookup;
mod lower;
mod members;
mod solver;
mod trace;
mod types;
mod value;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

pub use self::answer::{Answer, Cost, Deed, Occurrence, Verdict};
use self::context::World;
use self::entries::Loaded;
use self::group::Answers;
use self::heap::Map;
pub use self::lookup::Answered;
use crate::base::threads::guarded;
use crate::frontend::ir::{Project, UnitId};

pub struct Summaries<'p> {
    world: World<'p>,
    /// For each group. A failure of the analysis spreads to the groups that import the one in which it happens.
    answers: Vec<OnceLock<Result<Answers, String>>>,
}

impl<'p> Summaries<'p> {
    /// Answers for the functions of the `wanted` units.
    pub fn of(project: &'p Project, wanted: &[UnitId]) -> Self {
        let count = project.groups.len();
        let summaries =
            Self { world: World::new(project), answers: std::iter::repeat_with(OnceLock::new).take(count).collect() };
        let mut schedule =
            Schedule { is_wanted: vec![false; count], importers: vec![Vec::new(); count], waiting: Vec::new() };
        wanted.iter().for_each(|unit| schedule.is_wanted[project.group_of(*unit)] = true);
        for (number, group) in project.groups.iter().enumerate() {
            group.imports.iter().for_each(|(other, _)| schedule.importers[*other].push(number));
            schedule.waiting.push(group.imports.len().into());
        }
        let (all, schedule) = (&summaries, &schedule);
        rayon::scope(|scope| {
            let first = (0..count).filter(|group| project.groups[*group].imports.is_empty());
            first.for_each(|group| scope.spawn(move |scope| all.analyse(group, schedule, scope)));
        });
        summaries
    }

    fn analyse<'s>(&'s self, group: usize, schedule: &'s Schedule, scope: &rayon::Scope<'s>) {
        let mut imported = self.world.project.groups[group].imports.iter().filter_map(|it| self.answers[it.0].get());
        let answers = match imported.find_map(|it| it.as_ref().err()) {
            Some(failure) => Err(failure.clone()),
            None => guarded(|| group::analyse(&self.world, group as u32, schedule.is_wanted[group])),
        };
        self.answers[group].get_or_init(|| answers);
        for &next in &schedule.importers[group] {
            if schedule.waiting[next].fetch_sub(1, Ordering::AcqRel) == 1 {
                scope.spawn(move |scope| self.analyse(next, schedule, scope));
            }
        }
    }

    fn group(&self, unit: UnitId) -> Result<(Loaded<'_>, &Answers), String> {
        let group = self.world.project.group_of(unit);
        let answers = self.answers[group].get().ok_or("the file was not analysed")?.as_ref()?;
        Ok((Loaded { world: &self.world, group: group as u32 }, answers))
    }

    /// Every function of a unit that exists once it has loaded, with its name, in the order of the text.
    pub fn functions(&self, unit: UnitId) -> Result<Vec<(String, Answer)>, String> {
        let ((loaded, answers), program) = (self.group(unit)?, &self.world.project.program);
        let functions = answers.functions.iter().map(|(closure, (holder, answer))| {
            let code = &program[answer.function];
            (
                &code.name,
                Some(*closure),
                holder.filter(|it| code.parent.is_none() || loaded.function(*it).is_some()),
                answer,
            )
        });
        let methods = answers
            .classes
            .iter()
            .flat_map(|(class, all)| all.iter().map(|(method, answer)| (&method.name, None, Some(*class), answer)));
        let mut all = Map::<_, (String, Answer)>::default();
        for (name, closure, holder, answer) in
            methods.chain(functions).filter(|it| program[it.3.function].span.unit == unit)
        {
            match all.get_mut(&answer.function) {
                Some((_, known)) => known.add(answer.clone()),
                None => drop(all.insert(answer.function, (loaded.name(name, closure, holder), answer.clone()))),
            }
        }
        all.sort_by_cached_key(|function, _| program[*function].span);
        Ok(all.into_values().collect())
    }
}

struct Schedule {
    is_wanted: Vec<bool>,
    importers: Vec<Vec<usize>>,
    /// How many of the groups that each one imports are still to be analysed.
    waiting: Vec<AtomicUsize>,
}
