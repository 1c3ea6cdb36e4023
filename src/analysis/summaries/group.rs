//! Analyses one group of files: loads it, finds what calls can change, and answers for each of its functions.

use std::cell::OnceCell;

use super::answer::{Answer, Verdict};
use super::code::{ObjectKind, Shared};
use super::context::{Context, World};
use super::entries::{Entry, Loaded, Method, Target};
use super::heap::{BUILTINS, Changes, Map, Set, is_mark};
use super::solver::{self, Outcome};
use crate::analysis::Obstacle;
use crate::base::check_result::Cause;
use crate::builtins;
use crate::frontend::ir::{Atom, FnId, Span};

/// The answers for one group.
#[derive(Default)]
pub struct Answers {
    /// For each closure: what it is called on, and the answer.
    pub functions: Map<Shared, (Option<Shared>, Answer)>,
    pub classes: Map<Shared, Vec<(Method, Answer)>>,
}

/// What tells one entry from another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Call {
    /// With whether it has holders, and whether its caller is not followed.
    Function(Shared, bool, bool),
    Methods(Shared),
    Closures(FnId),
}

struct Slot {
    entry: Entry,
    outcome: Option<Outcome>,
}

struct Analysis<'p> {
    cx: Context<'p>,
    loaded: Loaded<'p>,
    /// The calls that other code can make.
    writers: Map<Call, Slot>,
    /// The objects that it has, as far as they have been walked, and those that code which is not followed has.
    seen: [Set<(Shared, Option<Shared>)>; 2],
    in_module_cache: OnceCell<Set<Shared>>,
}

pub fn analyse<'p>(world: &'p World<'p>, group: u32, is_wanted: bool) -> Answers {
    let (mut cx, loaded) = (Context::new(world, group), Loaded { world, group });
    let solver::Loaded { heap, news, mut handed } = solver::load(&mut cx);
    world.heaps[group as usize].get_or_init(|| heap);
    cx.learn(&news);
    let units = &world.project.groups[group as usize].units;
    handed.extend(units.iter().flat_map(|unit| loaded.roots(*unit, false)).map(|it| (it, false)));
    let (writers, seen, in_module_cache) = Default::default();
    let mut analysis = Analysis { cx, loaded, writers, seen, in_module_cache };
    analysis.settle(handed);
    let answers = if is_wanted { analysis.answers() } else { Answers::default() };
    world.finished[group as usize].get_or_init(|| analysis.cx.finish());
    answers
}

impl Analysis<'_> {
    /// Makes every call that other code can, until they change nothing that is not allowed for.
    fn settle(&mut self, mut handed: Set<(Shared, bool)>) {
        loop {
            handed.drain(..).for_each(|(object, is_lost)| self.offer(object, is_lost));
            let (mut news, mut closures) = (Changes::default(), Set::default());
            for slot in self.writers.values_mut().filter(|it| it.outcome.is_none()) {
                let outcome = slot.outcome.insert(solver::call_from_outside(&mut self.cx, &slot.entry));
                std::mem::take(&mut outcome.news)
                    .0
                    .iter()
                    .for_each(|(object, change)| news.add(*object, change, false));
                handed.extend(outcome.handed.drain(..));
                closures.extend(outcome.closures.drain(..));
            }
            let known = self.writers.len();
            // Another group has followed those of its own functions.
            for function in closures.into_iter().filter(|it| self.cx.world.group_of(*it) == self.cx.group) {
                let entry = Entry { closure: BUILTINS, function, target: Target::Closures };
                self.writers.entry(Call::Closures(function)).or_insert(Slot { entry, outcome: None });
            }
            if news.0.is_empty() && handed.is_empty() && self.writers.len() == known {
                return;
            }
            self.cx.learn(&news);
            let is_outdated =
                |it: &mut Outcome| news.0.keys().any(|object| it.reads_deeply || it.reads.contains(object));
            self.writers.values_mut().for_each(|slot| drop(slot.outcome.take_if(is_outdated)));
        }
    }

    /// Other code has got hold of an object.
    fn offer(&mut self, object: Shared, is_lost: bool) {
        if object.group != self.loaded.group {
            return;
        }
        let root = self.loaded.class_of(object).unwrap_or(object);
        for (closure, holder) in self.loaded.functions(vec![root], &mut self.seen[usize::from(is_lost)]) {
            let Some(function) = self.loaded.function(closure) else {
                self.offer_bound(closure, is_lost);
                continue;
            };
            // A prototype with no class stands for objects that inherit from it, too.
            let holder = holder.filter(|_| self.cx.program[function].this.is_some());
            if closure.group == self.loaded.group || holder.is_some() {
                self.add_writer(closure, function, holder, is_lost);
            }
            if closure.group == self.loaded.group && holder == Some(object) && !self.is_root(object) {
                self.add_writer(closure, function, None, is_lost);
            }
        }
    }

    fn is_root(&self, object: Shared) -> bool {
        self.loaded.function(object).is_some()
    }

    fn offer_bound(&mut self, bound: Shared, is_lost: bool) {
        let site = self.cx.world.object(bound).filter(|it| it.kind != ObjectKind::Frame).map(|it| it.site.0);
        let function = site.and_then(|_| {
            self.loaded.stored(bound, &super::code::Key::Inner(0)).into_iter().find_map(|it| self.loaded.function(it))
        });
        // Any function will do to name its parameters.
        let function = function.or_else(|| self.cx.world.project.extent(site?.unit).functions().next());
        if let Some(function) = function.filter(|_| bound.group == self.loaded.group) {
            let target = Target::Function { holders: Vec::new(), is_lost: true, constructs: false };
            let entry = Entry { closure: bound, function, target };
            self.writers.entry(Call::Function(bound, false, is_lost)).or_insert(Slot { entry, outcome: None });
        }
    }

    fn add_writer(&mut self, closure: Shared, function: FnId, holder: Option<Shared>, is_lost: bool) {
        let methods = self.loaded.methods(closure);
        let constructs = self.cx.program[function].is_class || !methods.is_empty();
        let new = |target| Slot { entry: Entry { closure, function, target }, outcome: None };
        let target = || new(Target::Function { holders: Vec::new(), is_lost, constructs });
        let slot = self.writers.entry(Call::Function(closure, holder.is_some(), is_lost)).or_insert_with(target);
        if let (Target::Function { holders, .. }, Some(holder)) = (&mut slot.entry.target, holder)
            && !holders.contains(&holder)
        {
            holders.push(holder);
            slot.outcome = None;
        }
        if !methods.is_empty() {
            self.writers.entry(Call::Methods(closure)).or_insert_with(|| new(Target::Instance(methods)));
        }
    }

    fn answers(&mut self) -> Answers {
        let (loaded, program, mut seen) = (self.loaded, self.cx.program, Set::default());
        let units = &loaded.world.project.groups[loaded.group as usize].units;
        let mut found = loaded.functions(units.iter().flat_map(|unit| loaded.roots(*unit, true)).collect(), &mut seen);
        let known: Set<FnId> = found.iter().filter_map(|it| loaded.function(it.0)).collect();
        let hidden = loaded.named_closures().filter(|it| loaded.function(*it).is_some_and(|it| !known.contains(&it)));
        found.extend(loaded.functions(hidden.collect(), &mut seen));
        let (mut answers, mut methods) = (Answers::default(), Set::default());
        found.retain(|(closure, _)| closure.group == loaded.group);
        for (class, function) in found.iter().filter_map(|it| Some((it.0, loaded.function(it.0)?))) {
            let all = if answers.classes.contains_key(&class) { Vec::new() } else { loaded.methods(class) };
            if !all.is_empty() {
                methods.extend(all.iter().filter(|it| !it.is_inherited).map(|it| it.function));
                let outcome = self.outcome(
                    Call::Methods(class),
                    Entry { closure: class, function, target: Target::Instance(all.clone()) },
                );
                answers.classes.insert(class, all.into_iter().filter(|it| !it.is_inherited).zip(outcome).collect());
            }
        }
        let exported: Set<Shared> = units.iter().flat_map(|unit| loaded.exported(*unit)).collect();
        // One that needs a receiver is called on the object that has it, if there is one.
        found.sort_by_key(|(closure, holder)| {
            holder.is_none() && loaded.function(*closure).is_some_and(|it| program[it].this.is_some())
        });
        for (closure, holder) in found {
            let function = loaded
                .function(closure)
                .filter(|it| !methods.contains(it) && !answers.functions.contains_key(&closure));
            let Some(function) = function else { continue };
            let holders = Vec::from_iter(holder.filter(|_| program[function].this.is_some()));
            let (call, constructs) = (
                Call::Function(closure, !holders.is_empty(), false),
                program[function].is_class || answers.classes.contains_key(&closure),
            );
            let mut outcome = self.outcome(
                call,
                Entry { closure, function, target: Target::Function { holders, is_lost: false, constructs } },
            );
            if program[function].this.is_some() && !constructs && exported.contains(&closure) {
                let reason = "`this` may be the namespace of its module, which is not modelled";
                let obstacle = Obstacle::new(program[function].name_span, Cause::NotModelled, reason);
                outcome.iter_mut().for_each(|answer| answer.obstruct(&obstacle));
            }
            answers.functions.extend(outcome.pop().map(|answer| (closure, (holder, answer))));
        }
        answers
    }

    fn outcome(&mut self, call: Call, entry: Entry) -> Vec<Answer> {
        let is_same = |slot: &&mut Slot| match (&slot.entry.target, &entry.target) {
            (Target::Function { holders, .. }, Target::Function { holders: own, .. }) => holders == own,
            _ => true,
        };
        let known = self.writers.get_mut(&call).filter(is_same).and_then(|slot| slot.outcome.take());
        let mut outcome = known.unwrap_or_else(|| solver::call_from_outside(&mut self.cx, &entry));
        if outcome.answers.is_empty() {
            let functions = if let Target::Instance(all) = &entry.target {
                all.iter().filter(|it| !it.is_inherited).map(|it| it.function).collect()
            } else {
                vec![entry.function]
            };
            outcome.answers = functions.into_iter().map(|it| self.unsettled(it)).collect();
        }
        // No other code can call it, so nothing has allowed for what it changes.
        let changes = outcome.news.0.values().any(|it| it.lost.is_some() || it.cells.keys().any(|key| !is_mark(key)));
        let is_unsettled =
            changes && (outcome.reads_deeply || outcome.news.0.keys().any(|it| outcome.reads.contains(it)));
        let unread = self.cx.world.project.groups[self.cx.group as usize].unread.as_ref();
        let exposed = unread.filter(|_| {
            let is_imported = |it: &Shared| it.group != self.cx.group && self.cx.world.object(*it).is_some();
            let own = self.in_module_cache.get_or_init(|| self.loaded.in_module_cache());
            outcome.reads.iter().any(|it| is_imported(it) || own.contains(it))
        });
        for answer in &mut outcome.answers {
            let span = self.cx.program[answer.function].name_span;
            if is_unsettled {
                answer.obstruct(&Obstacle::new(span, Cause::SharedState, "it changes shared state that it reads"));
            }
            if let Some((what, at)) = exposed {
                *answer = Answer::unknown(
                    answer.function,
                    Obstacle::new(*at, Cause::UnseenCode, format!("{what} cannot be followed")),
                );
            }
            self.doubt(answer);
        }
        outcome.answers
    }

    fn unsettled(&self, function: FnId) -> Answer {
        let (at, reason) = (self.cx.program[function].name_span, "there are too many calls to follow");
        Answer::unknown(function, Obstacle::new(at, Cause::AnalysisLimit, reason))
    }

    /// Allows for what the program may have done to the built-ins.
    fn doubt(&self, answer: &mut Answer) {
        let (project, group) = (self.cx.world.project, self.cx.group as usize);
        if self.cx.is_unsettled {
            return *answer = self.unsettled(answer.function);
        }
        if let Some((harm, at)) = project.harm(group) {
            return *answer = Answer::unknown(answer.function, Obstacle::new(at, Cause::ChangedBuiltin, harm.reason()));
        }
        for (path, is_called, at) in answer.builtins.clone() {
            let unknown =
                |what: String, at: Span| Obstacle::new(at, Cause::NotModelled, format!("{what} cannot be followed"));
            let doubt = project.ask_patches(group, |patches| match path.strip_prefix('#') {
                Some(name) => (patches.may_extend_prototype && patches.writes.written.contains(&Atom::from(name)))
                    .then(|| format!("`{name}`, which the program may add to a built-in prototype,")),
                None => {
                    let holders = path.match_indices('.').map(|(at, _)| &path[..at]);
                    holders.chain([&*path]).find_map(|it| patches.doubt_about(&project.program, it))
                }
            });
            if let Some(what) = doubt {
                return *answer = Answer::unknown(answer.function, unknown(what, at));
            }
            let dispatches =
                |event: &str| project.ask_patches(group, |it| it.writes.has_string(event).then_some(())).is_some();
            if is_called && builtins::may_dispatch(&path, dispatches) {
                answer.obstruct(&unknown(format!("`{}`, which may run listeners,", builtins::display(&path)), at));
            }
            if is_called && builtins::may_vary(&path) {
                let obstacle = Obstacle::new(at, Cause::NotModelled, "what Node or the browser does here is not known");
                answer.clock_or_random = answer.clock_or_random.clone().or(Verdict::Unknown(obstacle));
            }
        }
    }
}
