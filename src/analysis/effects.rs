//! What a call does to the world around it, read from its [`Flow`].

use super::builtins::Effect;
use super::flow::Flow;
use super::flow::log::*;
use super::flow::state::Known;
use super::flow::value::{Ref, kinds};
use super::linear::{Fact, Lin, Symbol};
use super::reasoner::{Reasoner, Symbols};
use crate::ir::Span;

/// Whether an effect happens.
pub enum Answer<'f> {
    Never,
    /// Some input has it, at these events.
    Happens(Vec<Occurrence<'f>>),
    /// What stands in the way of knowing.
    Unknown(Span, String),
}

pub struct Occurrence<'f> {
    pub event: &'f Event,
    /// The object that is written or returned.
    pub target: Option<&'f Ref>,
}

enum Likelihood {
    Impossible,
    Doubtful,
    Real,
}

pub struct Effects<'f> {
    flow: &'f Flow,
    reasoner: Reasoner<'f>,
}

impl<'f> Effects<'f> {
    pub fn new(flow: &'f Flow) -> Self {
        Self { flow, reasoner: Reasoner::new(&flow.log) }
    }

    /// Reads of what an earlier call may have left behind.
    pub fn carried_state(&self) -> Answer<'f> {
        let answer = self.find(true, |what| match what {
            What::ReadsCarried { object, doubtful, .. } => vec![(None, *doubtful || self.is_drained(*object))],
            _ => Vec::new(),
        });
        let Answer::Never = answer else { return answer };
        let is_shared_write = |event: &&Event| matches!(&event.what, What::Writes(target) if self.flow.log[target.object].origin.is_shared());
        if let Some(write) = self.flow.log.events.iter().find(is_shared_write).filter(|_| self.flow.is_interleaved) {
            return Answer::Unknown(write.at.span, "calls may overlap, and shared state is written here".into());
        }
        let is_read_back = |object: ObjectId| self.flow.shared_reads.contains(&object);
        let unread = self.flow.log.events.iter().find(|event| {
            matches!(&event.what, What::Writes(target) if self.flow.log[target.object].origin.is_shared() && (!is_read_back(target.object) || self.flow.log[target.object].escaped))
        });
        unread.map_or(answer, |event| {
            Answer::Unknown(event.at.span, "shared state is written here for other code to read".into())
        })
    }

    /// Whether a `splice`, or a loop that adds nothing, takes elements out of it, and so may leave it empty.
    fn is_drained(&self, object: ObjectId) -> bool {
        let events = || self.flow.log.events.iter();
        let is_splice = |shrinks: &Event| {
            events().any(|event| {
                event.at.span == shrinks.at.span
                    && matches!(&event.what, What::UsesBuiltin(name) if name == "Array#splice")
            })
        };
        let grows_in = |region| {
            events().any(|event| {
                event.at.region == region && matches!(event.what, What::Grows { object: grown, .. } if grown == object)
            })
        };
        events().any(|event| {
            matches!(event.what, What::Shrinks(shrunk) if shrunk == object)
                && (event.at.region != RegionId::ROOT || is_splice(event))
                && !grows_in(event.at.region)
        })
    }

    /// Writes to the parameters at these positions, or to any.
    pub fn input_writes(&self, params: Option<&[usize]>) -> Answer<'f> {
        let is_kept = |origin| matches!(origin, Origin::Input(at) if params.is_none_or(|params| params.contains(&at)));
        self.find(false, |what| match what {
            What::Writes(target) if is_kept(self.flow.log[target.object].origin) => {
                vec![(Some(target), target.doubtful)]
            }
            _ => Vec::new(),
        })
    }

    pub fn uses(&self, effects: &[Effect]) -> Answer<'f> {
        self.occurrences(|what| matches!(what, What::Effect(effect, _) if effects.contains(effect)))
    }

    pub fn occurrences(&self, is_wanted: impl Fn(&What) -> bool) -> Answer<'f> {
        self.find(true, |what| if is_wanted(what) { vec![(None, false)] } else { Vec::new() })
    }

    /// Returns of an argument itself or of a shared object.
    pub fn stale_results(&self) -> Answer<'f> {
        let log = &self.flow.log;
        let answer = self.find(true, |what| {
            let What::Returns { value, .. } = what else { return Vec::new() };
            let is_stale = |found: &&Ref| !matches!(log[found.object].origin, Origin::Fresh);
            let is_doubtful = |found: &Ref| {
                let object = &log[found.object];
                let is_part = matches!(object.origin, Origin::Input(at) if self.flow.params[at] != object.name);
                found.doubtful
                    || is_part
                    || object.origin == Origin::Instance
                    || matches!(object.kind, ObjectKind::Untyped(_))
            };
            value.refs.iter().filter(is_stale).map(|found| (Some(found), is_doubtful(found))).collect()
        });
        let is_unseen = self.flow.result.may_be(kinds::FOREIGN)
            || self.flow.result.objects().any(|object| log[object].origin.is_shared());
        let last_return = log.events.iter().rfind(|event| matches!(event.what, What::Returns { .. }));
        match (answer, last_return) {
            (Answer::Never, Some(event)) if is_unseen => {
                Answer::Unknown(event.at.span, "the origin of the result is not known".into())
            }
            (answer, _) => answer,
        }
    }

    /// `select` gives the targets of an event that matter, and whether each is in doubt. Unless `unseen_counts`,
    /// unseen code matters only where it is handed an input.
    fn find(&self, unseen_counts: bool, select: impl Fn(&'f What) -> Vec<(Option<&'f Ref>, bool)>) -> Answer<'f> {
        let (mut found, mut obstacle) = (Vec::<Occurrence>::new(), self.flow.obstacle.clone());
        for event in &self.flow.log.events {
            if let What::Unknown { what, sees_input } = &event.what
                && (unseen_counts || *sees_input)
            {
                obstacle.get_or_insert((event.at.span, format!("{what} cannot be followed")));
            }
            for (target, doubtful) in select(&event.what) {
                if found.len() > 20 || found.iter().any(|known| known.event.at.span == event.at.span) {
                    continue;
                }
                match self.likelihood(event, target) {
                    Likelihood::Impossible => {}
                    Likelihood::Real if !doubtful => found.push(Occurrence { event, target }),
                    _ => {
                        let name =
                            target.map(|target| &self.flow.log[target.object].name).filter(|name| !name.is_empty());
                        let reason = name.map_or("it is not known whether any input gets here".into(), |name| {
                            format!("this may concern `{name}`, but no input is known for which it does")
                        });
                        obstacle.get_or_insert((event.at.span, reason));
                    }
                }
            }
        }
        match obstacle {
            _ if !found.is_empty() && !self.flow.is_tampered => Answer::Happens(found),
            Some((span, reason)) => Answer::Unknown(span, reason),
            None => Answer::Never,
        }
    }

    fn likelihood(&self, Event { at, what }: &Event, target: Option<&Ref>) -> Likelihood {
        let survives = if let What::ReadsCarried { branch, .. } = what { branch.as_ref() } else { None };
        let branches = target.iter().flat_map(|target| &target.branches).chain(survives);
        let taken: Vec<Fact> =
            branches.map(|(selector, side)| Lin::symbol(*selector).equals(i128::from(*side))).collect();
        let facts = [&self.reasoner.through(&[&at.facts])[..], &taken].concat();
        let within_domain = [&facts[..], &self.flow.domain_limits].concat();
        if facts.is_empty() || !self.reasoner.solve(&[], &within_domain).is_impossible() {
            let is_unlikely = |known: &Known| matches!(known, Known::Test(test, outcome) if self.test(*test).is_some_and(|test| test.unlikely == Some(*outcome)));
            let is_doubtful = at.facts.iter().any(is_unlikely) || self.needs_calls_to_differ(at, &taken);
            return if is_doubtful { Likelihood::Doubtful } else { Likelihood::Real };
        }
        // Facts about data fail on NaN and on reads outside an array, so a proof may not lean on them.
        let exact: Vec<Fact> = within_domain.iter().filter_map(|fact| self.exact_part(fact)).collect();
        if self.reasoner.solve(&[], &exact).is_impossible() { Likelihood::Impossible } else { Likelihood::Doubtful }
    }

    fn test(&self, symbol: Symbol) -> Option<&'f Test> {
        if let Source::Test(test, _) = &self.flow.log[symbol].source { Some(test) } else { None }
    }

    /// Whether the way to a point takes one outcome of a tested call, and the other outcome of the same call elsewhere.
    fn needs_calls_to_differ(&self, at: &Point, taken: &[Fact]) -> bool {
        let call_of = |symbol: Symbol| self.test(symbol)?.call.as_ref();
        let (mut twins, mut agree) = (Symbols::default(), Vec::new());
        for known in at.facts.iter() {
            let &Known::Test(test, _) = known else { continue };
            let Some(call) = call_of(test) else { continue };
            for earlier in (self.flow.first_own_symbol..test).filter(|other| call_of(*other) == Some(call)) {
                twins.extend([test, earlier]);
                agree.push(Lin::symbol(test).equals(Lin::symbol(earlier)));
            }
        }
        let path = || [&agree[..], taken, &self.reasoner.translate(at.facts.iter(), Some(&twins))].concat();
        !agree.is_empty() && self.reasoner.solve(&[], &path()).is_impossible()
    }

    fn exact_part(&self, fact: &Fact) -> Option<Fact> {
        if let Fact::Either(alternatives) = fact {
            return Some(Fact::either(
                alternatives.iter().map(|facts| facts.iter().filter_map(|fact| self.exact_part(fact)).collect()),
            ));
        }
        let mut is_exact = true;
        fact.each_symbol(&mut |symbol| is_exact &= self.is_exact(symbol));
        is_exact.then(|| fact.clone())
    }

    /// The number that an argument of unknown type may be. Bounds take it to be whole, but it need not be.
    fn is_untyped(&self, symbol: Symbol) -> bool {
        let (info, mut is_tied) = (&self.flow.log[symbol], false);
        info.facts.iter().for_each(|fact| fact.each_symbol(&mut |other| is_tied |= self.reasoner.is_size(other)));
        is_tied && matches!(info.source, Source::Data)
    }

    fn is_exact(&self, symbol: Symbol) -> bool {
        let info = &self.flow.log[symbol];
        let is_declared = symbol < self.flow.first_own_symbol && !self.is_untyped(symbol);
        let mut is_exact = info.whole && !info.loose && (is_declared || !matches!(info.source, Source::Data));
        for fact in &info.facts {
            fact.each_symbol(&mut |operand| is_exact &= operand >= symbol || (is_exact && self.is_exact(operand)));
        }
        is_exact
    }
}
