//! First drafts of a spec, for a person to read and correct. Each guess carries a comment that says so.

mod clauses;
mod code;
mod described;
mod named;
mod rows;
mod task;
mod usage;
mod yaml;

pub use code::from_code;
pub use task::from_task;

use crate::base::error::{Error, Result};
use crate::check::Spec;
use crate::formats::text::{counted, plain};
use crate::spec::{Domain, Expected, Value};

const GUESS: &str = "# guess:";

/// One `key: value` line of YAML.
#[derive(Clone)]
struct Line {
    key: String,
    value: String,
    /// What it rests on, if it is a guess.
    guess: Option<String>,
}

impl Line {
    fn new(key: &str, value: impl Into<String>) -> Self {
        Self { key: key.to_owned(), value: value.into(), guess: None }
    }

    fn guessed(self, grounds: impl Into<String>) -> Self {
        Self { guess: Some(grounds.into()), ..self }
    }

    fn param(name: &str, domain: &Domain) -> Self {
        Self::new(name, yaml::domain(domain))
    }

    fn written(&self, indent: usize) -> String {
        let comment = self.guess.as_ref().map(|grounds| format!("  {GUESS} {}", plain(grounds))).unwrap_or_default();
        format!("{:indent$}{}: {}{comment}\n", "", yaml::text(&self.key), self.value)
    }
}

struct Constraint {
    id: String,
    text: Option<String>,
    checks: Vec<Line>,
}

struct Row {
    id: Option<String>,
    args: Vec<Value>,
    outcome: Expected,
}

#[derive(Default)]
pub struct Draft {
    /// The comment at the top, a line each.
    notes: Vec<String>,
    settings: Vec<Line>,
    params: Vec<Line>,
    constraints: Vec<Constraint>,
    rows: Vec<Row>,
}

impl Draft {
    /// The spec, which is known to be one that bbcheck reads.
    pub fn text(&self) -> Result<String> {
        let text = self.written();
        Spec::parse("the draft", &text).map_err(|error| Error::new(format!("cannot draft a spec: {error}")))?;
        Ok(text)
    }

    /// Whether the spec could have this check. Some need a reference, and a bound needs its parameters.
    fn takes(&self, check: &Line) -> bool {
        let constraints = vec![Constraint { id: "trial".into(), text: None, checks: vec![check.clone()] }];
        Self { settings: self.settings.clone(), params: self.params.clone(), constraints, ..Self::default() }
            .text()
            .is_ok()
    }

    fn written(&self) -> String {
        let mut out: String = self.notes.iter().map(|note| format!("# {}\n", plain(note))).collect();
        out.extend(self.settings.iter().map(|line| line.written(0)));
        out += if self.params.is_empty() { "" } else { "params:\n" };
        out.extend(self.params.iter().map(|line| line.written(2)));
        out += if self.constraints.is_empty() { "" } else { "constraints:\n" };
        for Constraint { id, text, checks } in &self.constraints {
            match (text, &checks[..]) {
                (None, [check]) => {
                    let value = format!("{{ {}: {} }}", check.key, check.value);
                    out += &Line { key: id.clone(), value, guess: check.guess.clone() }.written(2);
                }
                _ => {
                    out += &format!("  {}:\n", yaml::text(id));
                    out.extend(text.iter().map(|text| Line::new("text", yaml::paragraph(text, 6)).written(4)));
                    out.extend(checks.iter().map(|check| check.written(4)));
                }
            }
        }
        out += if self.rows.is_empty() { "" } else { "examples:\n" };
        for Row { id, args, outcome } in &self.rows {
            let id = id.as_ref().map(|id| format!("id: {}, ", yaml::text(id))).unwrap_or_default();
            let outcome = match outcome {
                Expected::Returns(js) => format!("returns: {}", yaml::value(&Value::read(js))),
                Expected::Throws { name, .. } => {
                    format!("throws: {}", name.as_deref().map_or("true".into(), yaml::text))
                }
            };
            out += &format!("  - {{ {id}args: {}, {outcome} }}\n", yaml::list(args.iter().map(yaml::value)));
        }
        out
    }

    pub fn summary(&self) -> String {
        let checks = self.constraints.iter().flat_map(|constraint| &constraint.checks);
        let guesses =
            self.settings.iter().chain(&self.params).chain(checks).filter(|line| line.guess.is_some()).count();
        let unchecked = self.constraints.iter().filter(|constraint| constraint.checks.is_empty()).count();
        let parts = [
            Some(counted(self.constraints.len(), "constraint")),
            (unchecked > 0).then(|| format!("{unchecked} of them text only")),
            (!self.rows.is_empty()).then(|| counted(self.rows.len(), "example")),
            (guesses > 0).then(|| format!("{} marked as a guess", counted(guesses, "line"))),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

/// The narrowest of the unbounded domains that holds the values. A few rows are no evidence of a bound.
fn domain_of(values: &[&Value]) -> Domain {
    fn widened(domain: Domain) -> Domain {
        let all = |domains: Vec<Domain>| domains.into_iter().map(widened).collect();
        match domain {
            Domain::Int(_) => Domain::Int(Default::default()),
            Domain::Number(_) => Domain::Number(Default::default()),
            Domain::String(_) => Domain::String(None),
            Domain::Array { item, length, sorted, unique } => {
                Domain::Array { item: Box::new(widened(*item)), length, sorted, unique }
            }
            Domain::AnyOf(options) => Domain::AnyOf(all(options)),
            Domain::Tuple(parts) => Domain::Tuple(all(parts)),
            Domain::Object(fields) => Domain::Object(
                fields.into_iter().map(|it| crate::spec::Field { domain: widened(it.domain), ..it }).collect(),
            ),
            other => other,
        }
    }
    widened(crate::spec::narrowest(values))
}
