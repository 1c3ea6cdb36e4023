//! Finds the tightest structural checks that a function is proved to meet, by trying each that could be written.

use std::cmp::Ordering;
use std::sync::Arc;

use serde_json::json;

use crate::base::complexity::Bound;
use crate::base::error::Result;
use crate::base::source::{NoImports, Source};
use crate::base::yaml;
use crate::check::Spec;
use crate::rules::infer::{Estimate, Growth, Inferred};
use crate::spec::signatures::Carrier;
use crate::spec::{Domain, inline};
use crate::verdict::Status;
use crate::verdict::report::{Candidate, Report};

pub const PURITY: [&str; 4] = ["stateless", "keeps-input", "deterministic", "no-io"];
const MOST_PASSES: usize = 3;
/// How many parameters are tried in a bound one at a time.
const MOST_SIZES: usize = 4;
/// The usual orders of growth, with `_` for the size.
pub const SHAPES: [&str; 8] = ["1", "log _", "sqrt _", "_", "_ log _", "_^2", "_^2 log _", "_^3"];

/// A check as a spec writes it.
#[derive(Clone)]
pub struct Check {
    pub key: &'static str,
    pub value: String,
}

/// A kind of check of which none is proved.
#[derive(Clone)]
pub struct Gap {
    pub key: &'static str,
    /// The bound that `infer` gives for it.
    pub inferred: Option<String>,
    pub reason: String,
}

pub struct Proved {
    pub checks: Vec<Check>,
    pub gaps: Vec<Gap>,
}

/// The checks to try on one function.
pub struct Probes<'a> {
    /// From the tightest.
    bounds: Vec<Bound>,
    inferred: Option<&'a Inferred>,
    counts_passes: bool,
}

impl Check {
    pub fn new(key: &'static str, value: impl ToString) -> Self {
        Self { key, value: value.to_string() }
    }

    pub fn id(&self) -> String {
        format!("{} {}", self.key, self.value)
    }

    /// Its value within `{ }`.
    pub fn written(&self) -> String {
        if self.value.contains('[') { format!("\"{}\"", self.value) } else { self.value.clone() }
    }
}

impl std::fmt::Display for Gap {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let inferred = self.inferred.as_ref().map(|it| format!(", though `infer` gives {it}")).unwrap_or_default();
        write!(out, "`{}` is left out{inferred}: {}", self.key, self.reason)
    }
}

/// The same bound with the main parameter's name for `n`, since its types may make another one the main.
fn by_name(inferred: &Inferred, bound: &Bound) -> Bound {
    bound.rename(|name| Some(inferred.main.as_deref().filter(|_| name == "n").unwrap_or(name).to_owned()))
}

/// Slower growth comes first, and then fewer sizes.
fn tightness(first: &Bound, second: &Bound) -> Ordering {
    let [own, other] = [first, second].map(|bound| bound.along(|_| true));
    other.within(&own).cmp(&own.within(&other)).then(first.variables().count().cmp(&second.variables().count()))
}

impl<'a> Probes<'a> {
    /// `params` has the domain of each parameter, if that is known.
    pub fn new(params: &[(&str, Option<&Domain>)], inferred: Option<&'a Inferred>, counts_passes: bool) -> Self {
        let names: Vec<&str> = params.iter().map(|it| it.0).collect();
        let has_size = |domain: &Domain| !matches!(domain, Domain::Function(_) | Domain::Boolean);
        let sizes: Vec<&str> = params.iter().filter(|it| it.1.is_none_or(has_size)).map(|it| it.0).collect();
        let mut texts = Vec::from(SHAPES.map(|shape| shape.replace('_', "n")));
        if sizes.len() > 1 {
            for shape in ["_", "n + _", "n * _", "n log n + _", "n^2 + _"] {
                texts.extend(sizes.iter().take(MOST_SIZES).map(|name| shape.replace('_', name)));
            }
            texts.extend(SHAPES[3..].iter().map(|shape| shape.replace('_', &format!("({})", sizes.join(" + ")))));
        }
        let mut texts: Vec<String> = texts.into_iter().map(|text| format!("O({text})")).collect();
        for (function, growth) in inferred.iter().flat_map(|it| [&it.time, &it.space].map(|own| (it, &own.value))) {
            texts.extend(growth.iter().flat_map(|it| [it.bound.to_string(), by_name(function, &it.bound).to_string()]));
        }
        let mut bounds = Vec::<Bound>::new();
        for bound in texts.iter().filter_map(|text| Bound::parse(text, &names).ok()) {
            let is_writable = Bound::parse(&bound.to_string(), &names).is_ok_and(|again| again == bound);
            bounds.extend((is_writable && !bounds.contains(&bound)).then_some(bound));
        }
        bounds.sort_by(tightness);
        Self { bounds, inferred, counts_passes }
    }

    fn passes(&self) -> impl Iterator<Item = Check> {
        let inferred = self.inferred.and_then(|it| it.passes.value?.count()).unwrap_or(0);
        (1..=MOST_PASSES.max(inferred)).filter(|_| self.counts_passes).map(|count| Check::new("passes", count))
    }

    fn costs(&self, key: &'static str) -> impl Iterator<Item = Check> {
        self.bounds.iter().map(move |bound| Check::new(key, bound))
    }

    pub fn all(&self) -> Vec<Check> {
        let switches = PURITY.into_iter().chain(["fresh-result"]).map(|key| Check::new(key, true));
        let costs = self.passes().chain(self.costs("time")).chain(self.costs("space"));
        switches.chain([Check::new("allocates", false)]).chain(costs).collect()
    }

    /// A spec with a constraint for each probe, as a tag on the function would have it.
    pub fn as_tag(&self, carrier: Carrier) -> Result<Spec> {
        let constraint = |it: &Check| format!("  {}: {{ {}: {} }}\n", json!(it.id()), it.key, it.written());
        let text = format!("constraints:\n{}", self.all().iter().map(constraint).collect::<String>());
        let tree = yaml::read(&Source::new("the checks to try", text))?;
        Ok(Spec(Arc::new(inline::read_whole(&tree, carrier, &NoImports, &[])?)))
    }

    /// The tightest of each kind that is proved, without those that say nothing more.
    pub fn read(&self, candidate: &Candidate, report: &Report) -> Proved {
        let proved = candidate.ids_with(Status::Proved);
        let holds = |check: &Check| proved.contains(&check.id().as_str());
        let gap = |check: &Check, inferred: Option<String>| {
            let (id, mut own) = (check.id(), report.findings.iter());
            let finding =
                own.find(|it| it.candidate.as_ref() == Some(&candidate.name) && it.constraint.as_ref() == Some(&id));
            let reason =
                finding.map_or_else(|| format!("not proved, as {}", candidate.reason(&id)), |it| it.message.clone());
            Gap { key: check.key, inferred, reason }
        };
        let (mut checks, broken): (Vec<_>, Vec<_>) =
            PURITY.map(|key| Check::new(key, true)).into_iter().partition(holds);
        let mut gaps: Vec<Gap> = broken.iter().map(|check| gap(check, None)).collect();
        if gaps.is_empty() {
            checks = vec![Check::new("pure", true)];
        }
        checks.extend([Check::new("allocates", false), Check::new("fresh-result", true)].into_iter().find(holds));

        let time = self.bounds.iter().find(|bound| holds(&Check::new("time", bound)));
        let is_sublinear = time.is_some_and(|bound| !Bound::variable("n").within(&bound.along(|_| true)));
        let passes = self.inferred.and_then(|it| it.passes.value?.count()).filter(|count| *count > 0);
        let passes = passes.map(|count| count.to_string());
        match (self.passes().find(holds), self.passes().last()) {
            (Some(_), _) if is_sublinear => {
                let reason = "the bound on time says more".to_owned();
                gaps.extend(passes.is_some().then_some(Gap { key: "passes", inferred: passes, reason }));
            }
            (Some(check), _) => checks.push(check),
            (None, loosest) => gaps.extend(loosest.map(|check| gap(&check, passes))),
        }
        type Pick = fn(&Inferred) -> &Estimate<Growth>;
        for (key, pick) in [("time", (|it| &it.time) as Pick), ("space", |it| &it.space)] {
            let growth = self.inferred.and_then(|it| pick(it).value.as_ref());
            match self.costs(key).find(holds) {
                Some(check) => checks.push(check),
                // An input that breaks a bound that is too tight is no reason to have none.
                None => {
                    let is_open = |check: &Check| !candidate.reason(&check.id()).is_empty();
                    let telling = self.costs(key).filter(is_open).last().or(self.costs(key).last());
                    gaps.extend(telling.map(|check| gap(&check, growth.map(ToString::to_string))));
                }
            }
        }
        Proved { checks, gaps }
    }
}
