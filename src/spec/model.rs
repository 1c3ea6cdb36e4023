//! A validated spec.

use std::fmt;
use std::sync::Arc;

use super::Domain;
use crate::base::assumption::Assumption;
use crate::base::complexity::Bound;
use crate::base::source::{Place, Source};
use crate::base::yaml::Node;

/// JavaScript source text: an expression of the spec, or one of its values written as one.
pub type Js = String;

/// The id of the tests that `--tests` or a data set gives.
pub const TESTS: &str = "tests";

#[derive(Clone, Debug, Default)]
pub struct Spec {
    /// The file that it is written in.
    pub path: String,
    /// The text of that file, if it is all spec.
    pub text: Arc<str>,
    /// Names and globs. Empty when the file's own shape picks the entry.
    pub entry: Vec<String>,
    /// As declared, or as derived from the reference and the examples. `None` when nothing says.
    pub params: Option<Vec<Param>>,
    /// Whether `params` was written out, as opposed to derived.
    pub params_declared: bool,
    /// Whether each of the derived `params` comes from a type annotation.
    pub params_annotated: bool,
    /// `params` as written, if they name types that only a task file's artifacts can declare.
    pub unbound_params: Option<Node>,
    /// Some of `params` are given by types, whose objects may have more properties than they list.
    pub has_types: bool,
    /// The whole types of `params`, where they hold more. A proof has to cover them, and a violation may not
    /// rest on what only they hold.
    pub param_types: Option<Vec<Param>>,
    /// Derived `params` come from a function that takes further arguments, for which they have no domain.
    pub takes_more: bool,
    /// It is written in a tag, so the types of the code around it are its own.
    pub is_tag: bool,
    /// A tag is on a method whose class takes arguments, or on a function with a `this` parameter.
    pub lacks_instance: bool,
    pub requires: Option<Js>,
    pub assume: Vec<Assumption>,
    pub reference: Option<Code>,
    pub prelude: Vec<Code>,
    pub driver: Option<Code>,
    pub tolerance: Option<f64>,
    /// Whether results tell 0 from -0.
    pub signed_zero: bool,
    pub limits: RowLimits,
    pub constraints: Vec<Constraint>,
    pub examples: Vec<Example>,
    /// Each signature file that a `rules` check lists: its path as written there, and its text.
    pub signatures: Vec<(String, Arc<Source>)>,
}

/// What Node may use for one call on an example.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct RowLimits {
    pub seconds: Option<f64>,
    pub megabytes: Option<f64>,
}

impl Spec {
    /// Whether someone has said what the inputs are, as opposed to giving examples of them.
    pub fn has_stated_domains(&self) -> bool {
        self.params_declared || self.params_annotated
    }

    /// The values of `param_types` that can be drawn, if `params` lack some of them.
    pub fn further_values(&self) -> Option<Vec<Param>> {
        let closed = |param: &Param| Param { name: param.name.clone(), domain: param.domain.closed() };
        let all: Vec<Param> = self.param_types.as_ref()?.iter().map(closed).collect();
        all.iter().zip(self.params.as_ref()?).any(|(wide, own)| wide.domain != own.domain).then_some(all)
    }

    /// Every expression that is true or false of a call.
    pub fn conditions(&self) -> impl Iterator<Item = &Js> {
        fn of_check(check: &Check) -> Vec<&Js> {
            match check {
                Check::Guards(guards) => guards.iter().map(|guard| &guard.when).collect(),
                Check::Ensures(condition)
                | Check::MatchesReference(Some(condition))
                | Check::FirstIndex { condition, .. } => vec![condition],
                _ => Vec::new(),
            }
        }
        self.requires.iter().chain(self.constraints.iter().flat_map(|it| &it.checks).flat_map(of_check))
    }

    pub fn test_programs(&self) -> impl Iterator<Item = &Arc<Source>> {
        let checks = self.constraints.iter().flat_map(|it| &it.checks);
        checks.filter_map(|check| if let Check::Tests(program) = check { Some(program) } else { None })
    }

    /// Its own text, and that of all the code that it names.
    pub fn texts(&self) -> Vec<&str> {
        let code = self.prelude.iter().chain(&self.reference).chain(&self.driver).flat_map(|code| &code.source);
        let all = code.chain(self.test_programs()).chain(self.signatures.iter().map(|(_, source)| source));
        all.map(|source| &*source.text).chain([&*self.text]).collect()
    }

    /// Whether it asks for nothing but that tests pass.
    pub fn has_only_tests(&self) -> bool {
        let count = self.constraints.iter().map(|it| it.checks.len()).sum::<usize>();
        count > 0 && self.examples.is_empty() && self.test_programs().count() == count
    }

    /// Adds a test program under the id [`TESTS`], beside any checks that are there.
    pub fn add_tests(&mut self, program: Arc<Source>) {
        match self.constraints.iter_mut().find(|it| it.id == TESTS) {
            Some(own) => {
                own.manual = false;
                own.checks.push(Check::Tests(program));
            }
            None => {
                let checks = vec![Check::Tests(program)];
                self.constraints.insert(0, Constraint { id: TESTS.into(), checks, ..Constraint::default() });
            }
        }
    }

    pub fn compares_effects(&self) -> bool {
        self.constraints.iter().flat_map(|it| &it.checks).any(|check| matches!(check, Check::SameEffects))
    }

    /// Whether a guard or an example speaks of an error's message.
    pub fn reads_messages(&self) -> bool {
        let guarded = super::blame::guards(self).map(|(_, guard)| &guard.outcome);
        let mut outcomes = guarded.chain(self.examples.iter().map(|example| &example.outcome));
        outcomes.any(|outcome| matches!(outcome, Expected::Throws { message: Some(_), .. }))
    }

    /// Why a call that is made up may be one that the entry's types rule out.
    pub fn why_no_fair_input(&self) -> Option<String> {
        if self.lacks_instance {
            return Some("it needs a `this` that no tag can give; make one in a spec's `driver`".into());
        }
        let Param { name, .. } = self.params.iter().flatten().find(|param| param.domain.holds(&Domain::is_unread))?;
        Some(format!("the type of `{name}` cannot be read, so no input is known to be valid; declare `params`"))
    }
}

#[derive(Clone, Debug)]
pub struct Param {
    pub name: String,
    pub domain: Domain,
}

#[derive(Clone, Debug)]
pub struct Code {
    pub origin: CodeOrigin,
    pub only: Option<Vec<String>>,
    /// The text, unless it is an artifact's, which only a task file can supply.
    pub source: Option<Arc<Source>>,
    /// Where the spec names it.
    pub place: Place,
}

#[derive(Clone, Debug)]
pub enum CodeOrigin {
    Inline,
    File,
    Artifact(String),
}

#[derive(Clone, Debug, Default)]
pub struct Constraint {
    pub id: String,
    pub text: Option<String>,
    /// The method that `in:` names.
    pub method: Option<String>,
    pub manual: bool,
    pub fallback: bool,
    /// Its share of a score, if that is not 1.
    pub weight: Option<f64>,
    /// Whether a score is 0 without it.
    pub required: bool,
    pub checks: Vec<Check>,
}

/// `pure: true` is read as the four checks that it stands for.
#[derive(Clone, Debug)]
pub enum Check {
    Stateless,
    /// The positions of the parameters to keep, or `None` for all.
    KeepsInput(Option<Vec<usize>>),
    Deterministic,
    NoIo,
    FreshResult,
    Passes(u32),
    /// The position of the parameter.
    Covers(usize),
    Time(Bound),
    Space(Bound),
    NoAllocation,
    Forbid(Vec<String>),
    Rules(Vec<String>),
    ResultRange {
        low: Option<Js>,
        high: Option<Js>,
    },
    ResultOneOf(Vec<Js>),
    ResultNever(Vec<Js>),
    ResultType(Domain),
    FirstIndex {
        param: usize,
        condition: Js,
    },
    Guards(Vec<Guard>),
    /// Constraint ids, the earliest first.
    Order(Vec<String>),
    Otherwise(Js),
    Ensures(Js),
    /// The condition under which the outcomes must agree, or `None` for always.
    MatchesReference(Option<Js>),
    SameEffects,
    /// A test program that has to pass.
    Tests(Arc<Source>),
}

impl Check {
    /// Whether the check speaks of outcomes, as opposed to how the entry is built.
    pub fn is_behavioural(&self) -> bool {
        use Check::*;
        matches!(
            self,
            ResultRange { .. }
                | ResultOneOf(_)
                | ResultNever(_)
                | ResultType(_)
                | FirstIndex { .. }
                | Guards(_)
                | Order(_)
                | Otherwise(_)
                | Ensures(_)
                | MatchesReference(_)
                | SameEffects
        )
    }
}

#[derive(Clone, Debug)]
pub struct Guard {
    pub when: Js,
    pub outcome: Expected,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expected {
    Returns(Js),
    /// The error's name, and a regex that its message matches. `None` stands for any.
    Throws {
        name: Option<String>,
        message: Option<String>,
    },
}

impl Expected {
    pub const ANY_THROW: Self = Self::Throws { name: None, message: None };
}

/// As a witness gives it.
impl fmt::Display for Expected {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Returns(value) => out.write_str(value),
            Self::Throws { name, message } => {
                write!(out, "throws {}", name.as_deref().unwrap_or("an error"))?;
                message.iter().try_for_each(|pattern| write!(out, " matching /{pattern}/"))
            }
        }
    }
}

#[derive(Clone, Debug)]
pub struct Example {
    pub id: Option<String>,
    pub args: Vec<Js>,
    pub outcome: Expected,
    /// The constraint ids that `for:` names.
    pub constraints: Vec<String>,
    pub place: Option<Place>,
}

impl Example {
    /// What a report calls the row at this position.
    pub fn name(&self, position: usize) -> String {
        self.id.clone().unwrap_or_else(|| format!("#{}", position + 1))
    }
}
