//! The search for inputs that reach given sites. It draws small and random ones, and mutates those that got further.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::super::functions::Receiver;
use super::super::log::*;
use super::super::lookups::fingerprint;
use super::super::{Callable, Flow, Module};
use super::fitting::Fit;
use super::growth::{Accused, is_growing};
use super::run::{Call, Outcome, Plan, Run};
use super::sites::{Sighting, Site};
use super::stretching::{LONG_TEXTS, stretched};
use crate::frontend::ir::{Atom, FnId, Outline, Span};
use crate::inputs::{Args, Generator};
use crate::solver::linear::Model;
use crate::spec::{Param, Value as Sample};

/// Inputs that are tried, and expressions that are evaluated for them all. A survey of every function gets a sixteenth.
const MOST_ROUNDS: u32 = 400;
const MOST_STEPS: u32 = 400_000;
const STEPS_PER_RUN: u32 = 8000;
/// The search goes on this long for further sites, once it has reached one.
const ROUNDS_FOR_ALL: u32 = 12;
const LONGEST_SUGGESTED: f64 = 5000.0;

pub trait Reachability {
    /// How a replay gets to each of these sites, for those that one is found for. Each model gives the numbers and the
    /// lengths that the linear facts on the way to some site call for.
    fn reach(&self, sites: &[Site], models: &[Model]) -> Vec<Option<Sighting>>;

    /// Whether a test that has come out so on a short input comes out the other way whenever that input is stretched.
    /// `growing` are the positions of the arguments to stretch.
    fn needs_short_input(&self, test: Span, outcome: bool, growing: &[usize]) -> bool;

    /// Whether, as these sizes double, a cost grows by less than `least` says on every input that is tried.
    fn grows_less(&self, accused: Accused, sizes: &[String], least: &dyn Fn(f64) -> f64) -> bool;

    /// One of these costs that is seen to outgrow every polynomial of a degree, as these sizes grow.
    fn outgrows(&self, accused: &[Accused], sizes: &[String], degree: usize) -> Option<Fit>;

    /// Whether the parameter at this position has a type that is not read.
    fn has_unread_type(&self, at: usize) -> bool;

    /// Whether one of these sizes is in a parameter whose type is not read, and may be a tuple or an enum.
    fn may_be_fixed(&self, sizes: &[String]) -> bool;

    /// Whether these loops and built-ins together make no more than so many passes over any input that is tried.
    fn scans_at_most(&self, sites: &[Span], sizes: &[String], passes: usize) -> bool;
}

pub struct Replays<'f, 'p> {
    pub(super) module: &'f Module<'p>,
    pub(super) flow: &'f Flow,
    /// Whether earlier calls keep to their annotations too.
    has_typed_history: bool,
    search: OnceCell<RefCell<Search<'f>>>,
}

struct Search<'f> {
    generator: Generator<'f>,
    /// Inputs that wait their turn, the next one last.
    queue: Vec<Args>,
    /// Inputs that reached something new.
    corpus: Vec<Args>,
    recent: Vec<Call>,
    /// Calls of other functions, by their closure.
    others: FxHashMap<(ObjectId, FnId), Vec<Call>>,
    twin: Option<Callable>,
    rounds: u32,
    steps: u32,
    seen: FxHashMap<Site, Sighting>,
    /// The first call that reached each site with no earlier calls.
    firsts: FxHashMap<Site, Call>,
    short_only: FxHashMap<(Site, Vec<usize>), bool>,
    /// Reads of what an earlier call left, which may yet be a constant that is built on first use.
    /// Each has the object, and a fingerprint of the key.
    suspects: FxHashMap<(Site, ObjectId, u64), Sighting>,
    /// What was first seen in each part of a shared object, and the cells under which something else was seen later.
    states: FxHashMap<(ObjectId, u64), u64>,
    varying: FxHashSet<(ObjectId, Option<u64>)>,
}

impl Reachability for Replays<'_, '_> {
    fn grows_less(&self, accused: Accused, sizes: &[String], least: &dyn Fn(f64) -> f64) -> bool {
        self.measures_less(accused, sizes, least)
    }

    fn outgrows(&self, accused: &[Accused], sizes: &[String], degree: usize) -> Option<Fit> {
        self.find_fit(accused, sizes, degree).filter(|_| !self.may_be_fixed(sizes))
    }

    fn has_unread_type(&self, at: usize) -> bool {
        self.is_unread(at, |_| true)
    }

    fn may_be_fixed(&self, sizes: &[String]) -> bool {
        let is_named = |it: &Outline| matches!(it, Outline::Named(..));
        self.params().iter().enumerate().any(|(at, param)| self.is_unread(at, is_named) && is_growing(param, sizes))
    }

    fn scans_at_most(&self, sites: &[Span], sizes: &[String], passes: usize) -> bool {
        self.scans_within(sites, sizes, passes) == Some(true)
    }

    fn needs_short_input(&self, test: Span, outcome: bool, growing: &[usize]) -> bool {
        let (mut search, wanted) = (self.search(), Site::outcome(test, outcome));
        let question = (wanted.clone(), growing.to_vec());
        if let Some(known) = search.short_only.get(&question) {
            return *known;
        }
        // The input that was found may be empty, and so have no longer form.
        let mut short = Vec::from_iter(search.firsts.get(&wanted).cloned());
        let drawn: Vec<Call> = short
            .iter()
            .flat_map(|call| [call; 3])
            .map(|call| Call { args: search.generator.draw(), ..call.clone() })
            .collect();
        short.extend(drawn);
        let at_length = |length: usize| {
            let long = short
                .iter()
                .flat_map(|call| stretched(&call.args, growing, length).map(|args| Call { args, ..call.clone() }));
            let mut outcomes = long.filter_map(|call| self.gives_outcome(&call, test, outcome)).peekable();
            outcomes.peek().is_some().then(|| outcomes.all(|is_met| !is_met))
        };
        *search.short_only.entry(question).or_insert(LONG_TEXTS.into_iter().find_map(at_length).unwrap_or(false))
    }

    fn reach(&self, sites: &[Site], models: &[Model]) -> Vec<Option<Sighting>> {
        let (mut search, share) = (self.search(), if self.module.is_survey() { 16 } else { 1 });
        let mut suggested = models.iter().take(4).flat_map(|model| [model; 3]);
        loop {
            let found = sites.iter().filter(|site| search.seen.contains_key(site)).count();
            let has_enough = found == sites.len() || (found > 0 && search.rounds >= ROUNDS_FOR_ALL);
            let is_spent = search.rounds >= MOST_ROUNDS / share || search.steps >= MOST_STEPS / share;
            let model = (search.rounds >= ROUNDS_FOR_ALL / 2 || is_spent).then(|| suggested.next()).flatten();
            if has_enough || search.twin.is_none() || (is_spent && model.is_none()) {
                return sites.iter().map(|site| search.seen.get(site).cloned()).collect();
            }
            match model {
                Some(model) => {
                    let args = self.shaped(search.generator.draw(), model);
                    self.try_input(&mut search, args, 16 * STEPS_PER_RUN / share);
                }
                None => {
                    // Listing the small inputs of guessed domains takes longer than a survey can give.
                    if search.rounds == 3 && share == 1 {
                        search.queue = search.generator.small_inputs(60);
                        search.queue.reverse();
                    }
                    let args = search.next_input();
                    self.try_input(&mut search, args, STEPS_PER_RUN);
                }
            }
        }
    }
}

impl<'f, 'p> Replays<'f, 'p> {
    pub fn new(module: &'f Module<'p>, flow: &'f Flow) -> Self {
        Self { module, flow, has_typed_history: true, search: OnceCell::new() }
    }

    /// To show that state is carried takes two known values, and any type has two.
    pub fn for_state(module: &'f Module<'p>, flow: &'f Flow) -> Self {
        Self { has_typed_history: false, ..Self::new(module, flow) }
    }

    fn search(&self) -> std::cell::RefMut<'_, Search<'f>> {
        let start = || {
            RefCell::new(Search {
                generator: Generator::new(self.params(), self.flow.constants.hints(), 1).without_code(),
                queue: Vec::new(),
                corpus: Vec::new(),
                recent: Vec::new(),
                others: FxHashMap::default(),
                twin: self.module.twin_callable(&self.flow.callable),
                rounds: 0,
                steps: 0,
                seen: FxHashMap::default(),
                firsts: FxHashMap::default(),
                short_only: FxHashMap::default(),
                suspects: FxHashMap::default(),
                states: FxHashMap::default(),
                varying: FxHashSet::default(),
            })
        };
        self.search.get_or_init(start).borrow_mut()
    }

    /// A replay of one call alone.
    pub(super) fn plan<'a>(&'a self, call: &'a Call, fuel: u32) -> Plan<'a> {
        let (requires, watched) = (self.flow.requires, &self.flow.watched[..]);
        Plan { history: &[], call, intruder: None, requires, watched, seed: 0, fuel, is_counted: false }
    }

    /// A call in which `sizes` grow. `None` for a method whose instance would have to grow too.
    pub(super) fn call_with(&self, args: Args, sizes: &[String]) -> Option<Call> {
        let (mut search, names) = (self.search(), names_of(self.params()));
        let mut preparation = Vec::new();
        if let Receiver::Instance(class) = self.flow.callable.receiver {
            let is_own = |size: &String| {
                names.iter().any(|name| size.split(['.', '[']).next() == Some(name.trim_start_matches("...")))
            };
            sizes.iter().all(is_own).then_some(())?;
            preparation.push(self.calls_of(&mut search, self.module.open_members(class).first()?).first()?.clone());
        }
        Some(Call { callable: search.twin.clone()?, names, args, preparation })
    }

    /// The inputs that have reached something new.
    pub(super) fn kept_inputs(&self) -> Vec<Args> {
        self.search().corpus.clone()
    }

    /// `args` with the numbers and the lengths that a model gives.
    fn shaped(&self, mut args: Args, model: &Model) -> Args {
        for (arg, measure) in args.iter_mut().zip(&self.flow.measures) {
            let Some(wanted) = measure.as_ref().map(|measure| model.value(measure)) else { continue };
            let length = wanted.clamp(0.0, LONGEST_SUGGESTED) as usize;
            match arg {
                Sample::Number(number) => *number = wanted + 0.0,
                Sample::String(text) => *text = text.chars().chain(['a']).cycle().take(length).collect(),
                // Each element is repeated in place, which keeps the list in order.
                Sample::Array(items) if !items.is_empty() => {
                    *items = (0..length).map(|at| items[at * items.len() / length].clone()).collect()
                }
                _ => {}
            }
        }
        args
    }

    /// `None` if the call is not allowed, or is not seen to make the test.
    fn gives_outcome(&self, call: &Call, test: Span, outcome: bool) -> Option<bool> {
        let plan = self.plan(call, 4 * STEPS_PER_RUN);
        let log = self.is_allowed(&call.args).then(|| self.module.replay(&plan))??.log;
        let is_seen =
            |outcome| log.events.iter().any(|event| Site::of(&log, event, None) == Some(Site::outcome(test, outcome)));
        is_seen(outcome).then_some(true).or(is_seen(!outcome).then_some(false))
    }

    fn try_input(&self, search: &mut Search, args: Args, fuel: u32) {
        search.rounds += 1;
        let Some(callable) = search.twin.clone().filter(|_| self.is_allowed(&args)) else { return };
        let call = Call {
            callable,
            names: names_of(self.params()),
            args,
            preparation: self.preparation(search, &self.flow.callable),
        };
        let plan = Plan { seed: search.rounds.into(), ..self.plan(&call, fuel) };
        let Some(alone) = self.module.replay(&plan) else { return search.steps += 200 };
        if search.learn(&alone, Outcome::default()) {
            search.corpus.push(call.args.clone());
            search.seen.keys().for_each(|site| _ = search.firsts.entry(site.clone()).or_insert_with(|| call.clone()));
        }
        // Large numbers make for long loops, so they are drawn less often once one has.
        search.generator.ceiling =
            if alone.spent >= fuel || search.generator.ceiling < 100.0 && !search.rounds.is_multiple_of(6) {
                30.0
            } else {
                f64::MAX
            };
        for history in self.histories(search, &call) {
            let run = self.module.replay(&Plan { history: &history, fuel: fuel * 2, ..plan });
            run.iter().for_each(|run| _ = search.learn(run, alone.outcome));
        }
        if let Some(other) = search.recent.last().cloned().filter(|_| self.flow.is_overlapped) {
            let run = self.module.replay(&Plan { intruder: Some(&other), ..plan });
            run.iter().for_each(|run| _ = search.learn(run, alone.outcome));
        }
        self.repeat_on_instance(search, &plan, &alone);
        search.recent.push(call);
    }

    /// A constant that is built on first use is written once, so a write to the instance counts where the next call
    /// makes it again, and leaves a change.
    fn repeat_on_instance(&self, search: &mut Search, plan: &Plan, first: &Run) {
        let mut open: FxHashSet<Site> = instance_writes(&first.log).map(|(site, ..)| site).collect();
        open.retain(|site| !search.seen.contains_key(site));
        if open.is_empty() {
            return;
        }
        let preparation = [&plan.call.preparation[..], std::slice::from_ref(plan.call)].concat();
        // A method that resets its instance changes it again only once another has been called.
        let others = self.preparation(search, &self.flow.callable).into_iter().skip(1);
        let trials = [
            (plan.call.args.clone(), Vec::new()),
            (search.generator.draw(), Vec::new()),
            (plan.call.args.clone(), others.collect()),
        ];
        for (args, between) in trials.into_iter().filter(|it| self.is_allowed(&it.0)) {
            let call = Call { args, preparation: [&preparation[..], &between].concat(), ..plan.call.clone() };
            let Some(run) = self.module.replay(&Plan { call: &call, fuel: 2 * plan.fuel, ..*plan }) else { continue };
            search.steps += run.spent + 100;
            for (site, event, object) in instance_writes(&run.log) {
                if run.changed.contains(&object) && open.remove(&site) {
                    let calls = run.log.calls(event.at.context).collect();
                    search.seen.insert(site, Sighting { calls, name: run.log[object].name.clone() });
                }
            }
        }
    }

    /// Sequences of earlier calls: the same one, another of the same function, and some of those that write what it reads.
    fn histories(&self, search: &mut Search, call: &Call) -> Vec<Vec<Call>> {
        if self.flow.writers.is_empty() {
            return Vec::new();
        }
        let mut histories = vec![vec![call.clone()]];
        histories.extend(search.recent.last().map(|other| vec![other.clone()]));
        let mut mixed = Vec::new();
        for _ in 0..[1, 1, 2, 3, 12][search.rounds as usize % 5] {
            let writer = &self.flow.writers[search.generator.below(self.flow.writers.len())];
            let own = search.generator.below(search.recent.len());
            mixed.extend(match writer.closure == self.flow.callable.closure {
                true => Some(search.recent.get(own).unwrap_or(call).clone()),
                false => self.call_of(search, writer),
            });
        }
        histories.push(mixed);
        histories
    }

    /// A call of a function that the spec says nothing of.
    fn call_of(&self, search: &mut Search, callable: &Callable) -> Option<Call> {
        let mut call = self.bare_call_of(search, callable)?;
        call.preparation = self.preparation(search, callable);
        Some(call)
    }

    fn bare_call_of(&self, search: &mut Search, callable: &Callable) -> Option<Call> {
        let count = self.calls_of(search, callable).len();
        let at = search.generator.below(count);
        self.calls_of(search, callable).get(at).cloned()
    }

    fn calls_of<'s>(&self, search: &'s mut Search, callable: &Callable) -> &'s [Call] {
        search.others.entry((callable.closure, callable.function)).or_insert_with(|| {
            let (params, twin) =
                (self.domains(callable, None, self.has_typed_history), self.module.twin_callable(callable));
            let (names, twin) = (names_of(&params), twin.filter(|_| !self.module.is_only_held(callable.closure)));
            let mut generator = Generator::new(&params, self.flow.constants.hints(), 2).without_code();
            generator.ceiling = 30.0;
            let call = |callable: &Callable| Call {
                callable: callable.clone(),
                names: names.clone(),
                args: generator.draw(),
                preparation: Vec::new(),
            };
            twin.iter().cycle().take(16).map(call).collect()
        })
    }

    /// For a method: a call of the constructor, and then some of the methods.
    fn preparation(&self, search: &mut Search, callable: &Callable) -> Vec<Call> {
        let Receiver::Instance(class) = callable.receiver else { return Vec::new() };
        let members = self.module.open_members(class);
        let count = if members.len() > 1 { [0, 1, 2, 3, 5][search.generator.below(5)] } else { 0 };
        let chosen: Vec<usize> =
            [0].into_iter().chain((0..count).map(|_| 1 + search.generator.below(members.len() - 1))).collect();
        chosen.into_iter().map_while(|at| self.bare_call_of(search, members.get(at)?)).collect()
    }
}

fn instance_writes(log: &Log) -> impl Iterator<Item = (Site, &Event, ObjectId)> {
    log.events.iter().filter_map(|event| {
        let EventKind::Writes(target) = &event.what else { return None };
        Some((Site::of(log, event, Some(target)).filter(Site::writes_instance)?, event, target.object))
    })
}

fn names_of(params: &[Param]) -> Rc<[Atom]> {
    params.iter().map(|param| Atom::from(param.name.as_str())).collect()
}

impl Search<'_> {
    fn next_input(&mut self) -> Args {
        let parent = self.corpus.get(self.generator.below(self.corpus.len())).cloned();
        match (self.rounds % 4, parent) {
            (1 | 3, _) if let Some(next) = self.queue.pop() => next,
            (1, Some(parent)) => {
                self.queue = self.generator.boundaries(&parent, 12);
                self.generator.mutate(&parent)
            }
            (2 | 3, Some(parent)) if self.rounds > 8 => self.generator.mutate(&parent),
            _ => self.generator.draw(),
        }
    }

    /// Takes in what a run reached, and tells whether any of it is new. `alone` is its outcome with no earlier calls.
    fn learn(&mut self, run: &Run, alone: Outcome) -> bool {
        let (log, known) = (&run.log, self.seen.len());
        self.steps += run.spent + 100;
        let differs = alone.differs(run.outcome);
        let is_discarded = |object, read: Span| {
            log.events
                .iter()
                .any(|it| matches!(it.what, EventKind::Discards(own) if own == object || it.at.span.contains(read)))
        };
        for event in &log.events {
            let target = match &event.what {
                EventKind::Writes(target) => Some(target),
                EventKind::Returns { value, .. } => value.refs.first().filter(|_| value.sure_object().is_some()),
                _ => None,
            };
            let Some(site) = Site::of(log, event, target).filter(|site| !self.seen.contains_key(site)) else {
                continue;
            };
            let name = target.map(|target| log[target.object].name.clone()).unwrap_or_default();
            let sighting = Sighting { calls: log.calls(event.at.context).collect(), name };
            match event.what {
                EventKind::Writes(_) if site.writes_instance() => {}
                EventKind::ReadsCarried { branch: Some(_), .. } => {}
                // It may have been read only to be thrown away.
                EventKind::ReadsCarried { object, .. } if !differs && is_discarded(object, event.at.span) => {}
                EventKind::ReadsCarried { object, ref key, .. } if !differs => {
                    drop(self.suspects.insert((site, object, fingerprint(key)), sighting))
                }
                _ => drop(self.seen.insert(site, sighting)),
            }
        }
        for (object, print) in run.states.iter().flat_map(|(object, all)| all.iter().map(move |it| (*object, it))) {
            let first = *self.states.entry((object, print.path)).or_insert(print.content);
            self.varying.extend((first != print.content).then_some((object, print.cell)));
        }
        // A memo never changes an entry, but it changes its size.
        let varies = |object, key| [Some(key), None].iter().any(|cell| self.varying.contains(&(object, *cell)));
        let shown = self.suspects.extract_if(|(_, object, key), _| varies(*object, *key));
        self.seen.extend(shown.map(|((site, ..), sighting)| (site, sighting)));
        self.seen.len() > known
    }
}
