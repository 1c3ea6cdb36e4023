//! Proofs from summaries, for code whose paths are too many to walk, or that many candidates import.
//!
//! A summary speaks of any plain data, so it covers the domains of a spec, but it shows no input of theirs.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::context::on_trust;
use super::structural::applies_to_member;
use super::{Case, CheckResult, ambient, growth, input_mutation, module_state, shared_result};
use crate::analysis::Access;
use crate::analysis::flow::main_parameter_name;
use crate::analysis::summaries::{Answer, Answered, Cost, Summaries, Verdict};
use crate::base::complexity::Bound;
use crate::base::source::{Loader, Source};
use crate::builtins::Owner;
use crate::frontend::ir::{Program, Project, Span, UnitId};
use crate::spec::blame::{CheckId, checks};
use crate::spec::{Check, Domain, Param, Spec};

/// To summarise a file takes about as long as to load it for so many candidates.
const LOADS_PER_SUMMARY: usize = 32;

pub type Proofs = FxHashMap<CheckId, CheckResult>;

/// The summaries of some candidates' files.
pub struct Batch<'p> {
    program: &'p Program,
    summaries: Summaries<'p>,
    units: FxHashMap<usize, UnitId>,
}

fn address(source: &Arc<Source>) -> usize {
    Arc::as_ptr(source) as usize
}

/// Gives `job` a batch if the files import so much of the same that it pays to read that once.
pub fn with_batch<T>(sources: &[Arc<Source>], loader: &dyn Loader, job: impl FnOnce(Option<&Batch>) -> T) -> T {
    let importers: Vec<Arc<Source>> =
        sources.iter().filter(|it| ["import", "require"].iter().any(|word| it.text.contains(word))).cloned().collect();
    if importers.len() < LOADS_PER_SUMMARY {
        return job(None);
    }
    let Ok((project, units)) = crate::base::threads::guarded(|| link(&importers, loader)) else { return job(None) };
    let loads: usize = units.values().map(|unit| project.groups[project.group_of(*unit)].reach.count_ones(..)).sum();
    let pays = loads > LOADS_PER_SUMMARY * project.program.units.len() && !project.program.patches().is_left_to_load;
    job(pays.then(|| Batch::of(&project, units)).as_ref())
}

/// The same for one file, whatever it costs.
pub fn alone(case: &Case) -> (Project, FxHashMap<usize, UnitId>) {
    link(std::slice::from_ref(case.source), case.loader)
}

fn link(sources: &[Arc<Source>], loader: &dyn Loader) -> (Project, FxHashMap<usize, UnitId>) {
    let (project, units) = Project::link(sources, loader);
    (project, sources.iter().zip(units).filter_map(|(source, unit)| Some((address(source), unit.ok()?))).collect())
}

/// Whether summaries may speak of a case. They know nothing of a prelude, nor of code that only a domain gives.
pub fn may_cover(case: &Case) -> bool {
    let is_code = |domain: &Domain| match domain {
        Domain::OneOf(_) => !domain.is_primitive(),
        // It may be a `Buffer`, whose `slice` is a view.
        Domain::Built(maker, _) => maker.class() == Owner::Uint8Array,
        other => matches!(other, Domain::Generate(_) | Domain::Opaque | Domain::Function(_)),
    };
    let is_plain = |param: &Param| !callback_result(&param.domain).unwrap_or(&param.domain).holds(&is_code);
    case.prelude.is_empty() && case.driver.is_none() && domains(case.spec).flatten().all(is_plain)
}

fn domains(spec: &Spec) -> impl Iterator<Item = &Vec<Param>> {
    spec.params.iter().chain(&spec.param_types)
}

fn callback_result(domain: &Domain) -> Option<&Domain> {
    match domain {
        Domain::Function(callback) if !callback.is_method => Some(&callback.result),
        Domain::AnyOf(options)
            if let [only, rest @ ..] = &options[..]
                && rest.iter().all(Domain::is_primitive) =>
        {
            callback_result(only)
        }
        _ => None,
    }
}

impl<'p> Batch<'p> {
    pub fn of(project: &'p Project, units: FxHashMap<usize, UnitId>) -> Self {
        let summaries = Summaries::of(project, &Vec::from_iter(units.values().copied()));
        Self { program: &project.program, summaries, units }
    }

    pub fn has(&self, case: &Case) -> bool {
        self.units.contains_key(&address(case.source))
    }

    pub fn prove(&self, case: &Case) -> Proofs {
        let answered = self.units.get(&address(case.source)).filter(|_| may_cover(case)).and_then(|&unit| {
            let found = self.summaries.entry(unit, &Access::of(self.program, unit, case.entry)?)?;
            let (Answered::Function(answer) | Answered::Class(answer, _)) = &found;
            let is_own = |range| self.program[answer.function].is_written_at(Span { unit, range });
            case.entry.code.is_none_or(is_own).then_some(found)
        });
        let prove = |(id, check): (CheckId, &Check)| {
            let method = case.spec.constraints[id.constraint].method.as_deref();
            let proof = match answered.as_ref()? {
                Answered::Function(answer) => self.proof(case.spec, check, answer, true),
                Answered::Class(constructor, methods) => {
                    let all = methods.iter().map(|(name, answer)| (Some(name.as_str()), *answer));
                    let meant = all.chain([(None, *constructor)]).filter(|it| applies_to_member(check, method, it.0));
                    let proofs = meant.map(|(_, answer)| self.proof(case.spec, check, answer, false));
                    proofs.collect::<Option<Vec<_>>>()?.into_iter().next()
                }
            };
            Some((id, CheckResult::Proved(proof?)))
        };
        checks(case.spec).filter_map(prove).collect()
    }

    /// The reason why a check holds. `has_params` says that the spec's parameters are this function's.
    fn proof(&self, spec: &Spec, check: &Check, answer: &Answer, has_params: bool) -> Option<String> {
        let is_callback = |name: &String| {
            let at = self.program[answer.function].params.iter().position(|var| self.program[*var].name == **name);
            let is_typed = |params: &Vec<Param>| at.and_then(|at| callback_result(&params.get(at)?.domain)).is_some();
            has_params
                && spec.assume.iter().all(|it| it.name != *name)
                && spec.params.is_some()
                && domains(spec).all(is_typed)
        };
        answer.given.iter().all(is_callback).then_some(())?;
        let never = |verdict: &Verdict, proof: &str| matches!(verdict, Verdict::Never).then(|| proof.to_owned());
        let within = |cost: Bound, limit: &Bound| {
            if cost.is_constant() {
                return Some(growth::CONSTANT.to_owned());
            }
            let main = main_parameter_name(self.program, answer.function);
            let fits = growth::spelt_around(main.as_deref(), &cost).within(limit);
            fits.then(|| format!("{}: no loop or built-in takes more", answer.prose(self.program, &cost)))
        };
        let reason = match check {
            Check::Stateless => never(&answer.state, module_state::PROOF),
            Check::KeepsInput(_) => never(&answer.input_writes, input_mutation::PROOF),
            Check::Deterministic => never(&answer.clock_or_random, ambient::IS_DETERMINISTIC),
            Check::NoIo => never(&answer.io, ambient::DOES_NO_IO),
            Check::FreshResult => never(&answer.stale_result, shared_result::PROOF),
            Check::Time(limit) => within(self.time(spec, answer)?, limit),
            Check::Space(limit) => {
                let (time, allocates) =
                    (self.time(spec, answer)?, matches!(answer.cost, Cost::Bounded { allocates: true, .. }));
                within(if allocates { time } else { Bound::ONE }, limit)
            }
            Check::Passes(_) => self.time(spec, answer)?.is_constant().then(|| growth::CONSTANT.to_owned()),
            _ => None,
        };
        Some(on_trust(&reason?, &answer.given, &[]))
    }

    /// A summary takes a value of unknown type for short, which a domain may say that it is not.
    fn time(&self, spec: &Spec, answer: &Answer) -> Option<Bound> {
        let total = answer.cost.total()?;
        let is_short = !domains(spec).flatten().any(|param| param.domain.holds(&Domain::is_sized));
        (is_short && (spec.params.is_none() || total.is_constant())).then_some(total)
    }
}
