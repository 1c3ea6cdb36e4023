//! What is known of one check or constraint, and on what grounds.

use serde::Serialize;

use super::finding::Finding;

/// What is known of one constraint of one candidate. The strongest claim to attention comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// A named construct breaks it, or a concrete input does.
    Violated,
    Unknown,
    /// It held on every traced input that it applies to.
    Tested,
    /// Static analysis shows it for every input in the domain.
    Proved,
}

impl Status {
    pub(crate) fn word(self) -> &'static str {
        ["violated", "unknown", "tested", "proved"][self as usize]
    }
}

/// Why something is unknown. Reports give these names in kebab case, and programs rely on them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Cause {
    /// A function, an import or a name whose code cannot be read.
    UnseenCode,
    /// It holds if the functions that the caller supplies keep to it.
    SuppliedCode,
    /// A construct, a built-in or a use of one that the analysis has no model of.
    NotModelled,
    /// The program changes a built-in, or uses `eval` or `with`.
    ChangedBuiltin,
    /// A limit of the analysis was reached.
    AnalysisLimit,
    /// The answer depends on the engine: on its limits, or on what it allocates.
    EngineDependent,
    /// The code could break it, but no input was found that gets there.
    UnconfirmedPath,
    /// Other calls, or other code, may see or change shared state in ways that are not known.
    SharedState,
    /// A method writes to its instance, and the change may outlive the call.
    InstanceState,
    /// Neither an upper bound within the limit nor a lower bound beyond it was found.
    NoBound,
    /// Neither a proof nor a failing input was found.
    NoProof,
    /// The spec lacks a domain, a check or a reference that it would take.
    IncompleteSpec,
    /// Only running the code can tell, and it was not run, or could not be.
    NotRun,
    /// A run contradicts what static analysis found.
    Contradicted,
    /// It was seen to fail only on inputs that are blamed on another constraint.
    Masked,
    /// The code does not parse.
    Syntax,
    /// bbcheck itself failed.
    Internal,
}

impl Cause {
    /// What a user can do, where the reason does not say. `is_traced` says that the code has been run as well.
    pub(crate) fn remedy(self, is_traced: bool) -> Option<&'static str> {
        Some(match self {
            Self::UnseenCode => "declare that code in the file, an import or the spec's `prelude`",
            Self::SuppliedCode => "give a callback a function type in `params`, or list the code under `assume`",
            Self::ChangedBuiltin => {
                "use a plain function, a literal key or a `Map` there, or keep that code out of the file \
                 and its imports"
            }
            Self::AnalysisLimit if is_traced => "check smaller functions, or import less",
            Self::AnalysisLimit => "check smaller functions, import less, or test it with `judge`",
            Self::EngineDependent => "write that step another way, or declare smaller lengths in `params`",
            Self::SharedState | Self::InstanceState => "keep that state inside the call",
            Self::NotModelled if is_traced => "write that step another way",
            Self::NotModelled => "write that step another way, or test it with `judge`",
            Self::UnconfirmedPath | Self::NoBound | Self::NoProof if !is_traced => {
                "allow fewer inputs in `params`, or test it with `judge`"
            }
            Self::NotRun if !is_traced => "test it with `judge`",
            Self::Masked => "fix that constraint first: it takes the blame wherever this one was seen to fail",
            _ => return None,
        })
    }
}

#[derive(Clone, Debug)]
pub enum CheckResult {
    /// Never empty.
    Violated(Vec<Finding>),
    Unknown(Cause, String),
    Tested(String),
    Proved(String),
}

impl CheckResult {
    pub fn unknown(cause: Cause, reason: impl Into<String>) -> Self {
        Self::Unknown(cause, reason.into())
    }

    /// It fails on an input that is blamed on the constraint `id`.
    pub fn masked(id: &str) -> Self {
        Self::Unknown(Cause::Masked, format!("masked by {id}"))
    }

    pub fn status(&self) -> Status {
        match self {
            Self::Violated(_) => Status::Violated,
            Self::Unknown(..) => Status::Unknown,
            Self::Tested(_) => Status::Tested,
            Self::Proved(_) => Status::Proved,
        }
    }

    /// Empty for a violation, whose findings speak for it.
    pub fn reason(&self) -> &str {
        match self {
            Self::Violated(_) => "",
            Self::Unknown(_, reason) | Self::Tested(reason) | Self::Proved(reason) => reason,
        }
    }

    pub fn cause(&self) -> Option<Cause> {
        if let Self::Unknown(cause, _) = self { Some(*cause) } else { None }
    }

    pub fn findings(&self) -> &[Finding] {
        if let Self::Violated(findings) = self { findings } else { &[] }
    }

    pub fn is_masked(&self) -> bool {
        self.cause() == Some(Cause::Masked)
    }

    /// The result for two things that must both hold.
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Violated(first), Self::Violated(second)) => Self::Violated([first, second].concat()),
            (first, second) if second.status() < first.status() => second,
            (first, _) => first,
        }
    }

    /// A constraint stands as its weakest check does. A finding that several checks share is kept once.
    pub fn of_all(mut results: Vec<Self>) -> Option<Self> {
        let status = results.iter().map(Self::status).min()?;
        results.retain(|result| result.status() == status);
        let reasons: indexmap::IndexSet<&str> = results.iter().map(Self::reason).collect();
        let reason = Vec::from_iter(reasons).join("; ");
        Some(match results[0] {
            Self::Violated(_) => Self::Violated(distinct(results.iter().flat_map(Self::findings))),
            Self::Unknown(cause, _) => Self::Unknown(cause, reason),
            Self::Tested(_) => Self::Tested(reason),
            Self::Proved(_) => Self::Proved(reason),
        })
    }
}

fn distinct<'f>(findings: impl Iterator<Item = &'f Finding>) -> Vec<Finding> {
    let (further, first): (Vec<&Finding>, Vec<&Finding>) = findings.partition(|finding| finding.is_further);
    let mut all = Vec::<Finding>::new();
    for finding in first.into_iter().chain(further) {
        let is_same = |kept: &&mut Finding| match finding.is_further {
            true => kept.repeats(finding),
            false => kept.rule == finding.rule && kept.place.range == finding.place.range,
        };
        match all.iter_mut().find(is_same) {
            Some(kept) => {
                kept.witness = kept.witness.take().or(finding.witness.clone());
                kept.is_confirmed |= finding.is_confirmed;
            }
            None => all.push(finding.clone()),
        }
    }
    all
}
