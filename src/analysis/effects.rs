//! What a call does to the world around it. The [`Flow`] says what it may do, and a replay shows what it does.

use rustc_hash::FxHashSet;

use super::flow::log::*;
use super::flow::value::{Ref, kinds, provenance, traits};
use super::flow::{Flow, Obstacle, Reachability, Sighting, Site};
use super::reasoner::Reasoner;
use crate::base::assumption::Trust;
use crate::base::check_result::Cause;
use crate::builtins::{Effect, may_vary};
use crate::solver::linear::{self, Fact, Lin, Model};

/// A replay is sought for this many places at most. Any more are still not ruled out.
const MOST_SITES: usize = 24;

/// Whether an effect happens.
pub enum Answer<'f> {
    Never,
    /// Some input has it, at these events.
    Happens(Vec<Occurrence<'f>>),
    Unknown(Obstacle),
}

#[derive(Clone, Copy)]
pub struct Occurrence<'f> {
    pub event: &'f Event,
    /// The object that is written or returned.
    pub target: Option<&'f Ref>,
}

pub struct Effects<'f> {
    flow: &'f Flow,
    replays: &'f dyn Reachability,
    reasoner: Reasoner<'f>,
}

impl<'f> Effects<'f> {
    pub fn new(flow: &'f Flow, replays: &'f dyn Reachability) -> Self {
        let mut reasoner = Reasoner::new(&flow.log);
        reasoner.is_exact = true;
        Self { flow, replays, reasoner }
    }

    /// Reads of what an earlier call may have left behind.
    pub fn carried_state(&self) -> Answer<'f> {
        let answer = self.events(Trust::STATELESS, |what| matches!(what, EventKind::ReadsCarried { .. }));
        let (Answer::Never, log) = (&answer, &self.flow.log) else { return answer };
        let leak = |event: &'f Event| match &event.what {
            EventKind::MayLeak(cause, reason) => Some((event, *cause, *reason)),
            EventKind::Writes(Ref { object, .. }) if log[*object].origin.is_shared() => {
                let is_read_back = self.flow.shared_reads.contains(object) && !log[*object].escaped;
                (!is_read_back).then_some((
                    event,
                    Cause::SharedState,
                    "this writes to state that outlives the call, which other code may read",
                ))
            }
            _ => None,
        };
        let mut leaks = log.events.iter().filter_map(leak);
        let possible = leaks.find(|(event, ..)| !self.path_to(Occurrence { event, target: None }).is_impossible());
        possible.map_or(answer, |(event, cause, reason)| Answer::Unknown(Obstacle::new(event.at.span, cause, reason)))
    }

    /// Writes to the instance of a method that outlive the call.
    pub fn instance_writes(&self) -> Answer<'f> {
        let log = &self.flow.log;
        let target = |what: &'f EventKind| match what {
            EventKind::Writes(target) if log[target.object].origin == Origin::Instance => Some(target),
            _ => None,
        };
        let writes = log.events.iter().filter(|event| target(&event.what).is_some());
        let reason = "this writes to the instance, but no sequence of calls was found in which the change lasts";
        match self.find(Trust::empty(), |what| target(what).into_iter().map(Some).collect()) {
            Answer::Unknown(_) => self.unless(writes, Cause::InstanceState, reason),
            decided => decided,
        }
    }

    /// Writes to the parameters at these positions, or to any.
    pub fn input_writes(&self, params: Option<&[usize]>) -> Answer<'f> {
        let is_kept = |origin| matches!(origin, Origin::Input(at) if params.is_none_or(|params| params.contains(&at)));
        let log = &self.flow.log;
        let answer = self.find(Trust::empty(), |what| match what {
            EventKind::Writes(target) if is_kept(log[target.object].origin) => vec![Some(target)],
            _ => Vec::new(),
        });
        if !matches!(answer, Answer::Never) || params.is_some() {
            return answer;
        }
        let is_stored = |event: &&Event| matches!(&event.what, EventKind::Writes(it) if log[it.object].is_given);
        let reason = "this may change an argument that an earlier call has stored";
        self.unless(log.events.iter().filter(is_stored), Cause::SharedState, reason)
    }

    pub fn uses(&self, effects: &[Effect]) -> Answer<'f> {
        let trust = if effects.contains(&Effect::InputOutput) { Trust::NO_IO } else { Trust::DETERMINISTIC };
        let answer =
            self.events(trust, |what| matches!(what, EventKind::Effect(effect, _) if effects.contains(effect)));
        if !matches!(answer, Answer::Never) || effects.contains(&Effect::InputOutput) {
            return answer;
        }
        let is_unlisted = |event: &&Event| matches!(&event.what, EventKind::UsesBuiltin(path) if may_vary(path));
        self.unless(
            self.flow.log.events.iter().filter(is_unlisted),
            Cause::NotModelled,
            "what Node or the browser does here is not known",
        )
    }

    pub fn occurrences(&self, is_wanted: impl Fn(&EventKind) -> bool) -> Answer<'f> {
        self.events(Trust::SUPPLIED, is_wanted)
    }

    fn events(&self, needed: Trust, is_wanted: impl Fn(&EventKind) -> bool) -> Answer<'f> {
        self.find(needed, |what| if is_wanted(what) { vec![None] } else { Vec::new() })
    }

    /// `Never`, unless one of these events may be reached.
    fn unless(&self, mut events: impl Iterator<Item = &'f Event>, cause: Cause, reason: &str) -> Answer<'f> {
        let possible = events.find(|event| !self.path_to(Occurrence { event, target: None }).is_impossible());
        possible.map_or(Answer::Never, |event| Answer::Unknown(Obstacle::new(event.at.span, cause, reason)))
    }

    /// Returns of an argument itself or of a shared object.
    pub fn stale_results(&self) -> Answer<'f> {
        let log = &self.flow.log;
        let answer = self.find(Trust::SUPPLIED | Trust::FRESH_RESULT, |what| {
            let EventKind::Returns { value, .. } = what else { return Vec::new() };
            value.refs.iter().filter(|found| log[found.object].origin != Origin::Fresh).map(Some).collect()
        });
        let answer = match answer {
            Answer::Happens(all) if all.iter().all(|it| self.may_be_text(it)) => {
                Answer::Unknown(self.unconfirmed(&all[0]))
            }
            answer => answer,
        };
        let result = &self.flow.result;
        let last_return = log.events.iter().rfind(|event| matches!(event.what, EventKind::Returns { .. }));
        let is_logged = |object| {
            log.events.iter().any(
                |it| matches!(&it.what, EventKind::Returns { value, .. } if value.objects().any(|own| own == object)),
            )
        };
        // The `length` or the `size` of a value of unknown type is only presumed to be a number.
        let is_presumed = result.kinds == kinds::NUMBER && result.is_open() && result.has(traits::INEXACT);
        let is_explained = !result.may_be(kinds::FOREIGN)
            && !is_presumed
            && result.objects().all(|it| log[it].origin == Origin::Fresh || is_logged(it));
        let is_kept = |(holder, held, _): &(ObjectId, ObjectId, bool)| {
            (log[*holder].origin.is_shared() || log[*holder].origin == Origin::Instance)
                && result.objects().any(|own| own == *held)
        };
        let is_kept = log.holdings.iter().any(is_kept) || result.provenance & provenance::INHERITED != 0;
        match (answer, last_return) {
            (Answer::Never, Some(event)) if is_kept => Answer::Unknown(Obstacle::new(
                event.at.span,
                Cause::SharedState,
                "the result may be something that shared state or the instance holds",
            )),
            (Answer::Never, Some(event)) if !is_explained => Answer::Unknown(Obstacle::new(
                event.at.span,
                Cause::UnseenCode,
                "it is not known whether the result is a new object",
            )),
            (answer, _) => answer,
        }
    }

    /// A replay takes for a list what a type that is not read may make a string.
    fn may_be_text(&self, found: &Occurrence) -> bool {
        let Some(object) = found.target.map(|it| &self.flow.log[it.object]) else { return false };
        matches!(object.origin, Origin::Input(at) if self.replays.has_unread_type(at))
            && object.uses.contains(Uses::SEQUENCE)
            && !object.uses.contains(Uses::LIST)
    }

    /// `select` gives the targets of an event that matter. Code that is not there matters unless it has some of the
    /// `needed` trust, or with none needed, only where it is handed an input.
    fn find(&self, needed: Trust, select: impl Fn(&'f EventKind) -> Vec<Option<&'f Ref>>) -> Answer<'f> {
        let log = &self.flow.log;
        let (mut possible, mut models, mut sites) = (Vec::new(), Vec::new(), FxHashSet::default());
        for occurrence in log
            .events
            .iter()
            .flat_map(|event| select(&event.what).into_iter().map(move |target| Occurrence { event, target }))
        {
            let site = Site::of(log, occurrence.event, occurrence.target);
            if !sites.contains(&site) && sites.len() < MOST_SITES {
                match self.path_to(occurrence) {
                    linear::Answer::Impossible => continue,
                    linear::Answer::Possible(model) => models.push(model),
                    linear::Answer::TooHard => {}
                }
                sites.insert(site.clone());
            }
            possible.extend(sites.contains(&site).then_some((site, occurrence)));
        }
        let confirmed = if self.flow.is_untrusted { Vec::new() } else { self.confirm(&possible, &models) };
        if !confirmed.is_empty() {
            return Answer::Happens(confirmed);
        }
        let unseen = log.events.iter().find_map(|event| match &event.what {
            EventKind::Unknown { cause, what, sees_input } if !needed.is_empty() || *sees_input => {
                Some(Obstacle::new(event.at.span, *cause, format!("{what} cannot be followed")))
            }
            EventKind::Trusts(supply) if !needed.is_empty() && !supply.trust.intersects(needed) => Some(Obstacle::new(
                event.at.span,
                Cause::SuppliedCode,
                format!("this calls `{}`, and what `assume` says of that does not cover the check", supply.name),
            )),
            _ => None,
        });
        let unconfirmed = possible.first().map(|(_, occurrence)| self.unconfirmed(occurrence));
        self.flow.obstacle.clone().or(unseen).or(unconfirmed).map_or(Answer::Never, Answer::Unknown)
    }

    /// For each site that a replay reaches, the occurrence that is most like what it did.
    fn confirm(&self, possible: &[(Option<Site>, Occurrence<'f>)], models: &[Model]) -> Vec<Occurrence<'f>> {
        let log = &self.flow.log;
        let sites: indexmap::IndexSet<Site> = possible.iter().filter_map(|(site, _)| site.clone()).collect();
        let sites = Vec::from_iter(sites);
        let sightings = if sites.is_empty() { Vec::new() } else { self.replays.reach(&sites, models) };
        let closest = |(site, sighting): (&Site, Option<Sighting>)| {
            let Sighting { calls, name } = sighting?;
            let unlikeness = |found: &Occurrence| {
                (
                    found.target.is_some_and(|it| log[it.object].name != name),
                    log.calls(found.event.at.context).ne(calls.iter().copied()),
                )
            };
            possible
                .iter()
                .filter(|(own, _)| own.as_ref() == Some(site))
                .map(|(_, found)| *found)
                .min_by_key(unlikeness)
        };
        sites.iter().zip(sightings).filter_map(closest).collect()
    }

    fn unconfirmed(&self, Occurrence { event, target }: &Occurrence) -> Obstacle {
        let name = match (&event.what, target) {
            (EventKind::ReadsCarried { name, .. }, _) => Some(name),
            (_, target) => target.map(|target| &self.flow.log[target.object].name),
        };
        let reason = name
            .filter(|name| !name.is_empty())
            .map_or("this would break the check, but no input was found that gets there".into(), |name| {
                format!("this may break the check through `{name}`, but no input was found on which it does")
            });
        Obstacle::new(event.at.span, Cause::UnconfirmedPath, reason)
    }

    /// Whether the exact facts on the way to an occurrence can hold.
    fn path_to(&self, Occurrence { event: Event { at, what }, target }: Occurrence) -> linear::Answer {
        let survives = if let EventKind::ReadsCarried { branch, .. } = what { branch.as_ref() } else { None };
        let branches = target.iter().flat_map(|target| &target.branches).chain(survives);
        let taken: Vec<Fact> =
            branches.map(|(selector, side)| Lin::symbol(*selector).equals(i128::from(*side))).collect();
        let facts = [&self.reasoner.through(&[&at.facts])[..], &taken].concat();
        if facts.is_empty() {
            linear::Answer::TooHard
        } else {
            self.reasoner.solve(&[], &[&facts[..], &self.flow.domain_limits].concat())
        }
    }
}
