//! Reads one constraint and its checks.

use super::domains::Domains;
use super::{Check, Code, Constraint, Domain, Guard, Js, fields};
use crate::base::complexity::Bound;
use crate::base::error::Result;
use crate::base::source::Loader;
use crate::base::yaml::{Meaning, Node};

pub const SETTINGS: [&str; 6] = ["text", "in", "manual", "fallback", "weight", "required"];
pub const CHECKS: [&str; 25] = [
    "stateless",
    "keeps-input",
    "deterministic",
    "no-io",
    "pure",
    "fresh-result",
    "passes",
    "covers",
    "time",
    "space",
    "allocates",
    "forbid",
    "rules",
    "result-range",
    "result-one-of",
    "result-never",
    "result-type",
    "first-index",
    "guards",
    "order",
    "otherwise",
    "ensures",
    "matches-reference",
    "same-effects",
    "tests",
];

/// What a check may refer to.
pub struct Scope<'a> {
    pub params: Vec<&'a str>,
    /// The entry's own parameters, which differ from `params` when there is a driver.
    pub entry_params: Vec<&'a str>,
    pub constraints: &'a [(Node, Node)],
    pub rules: &'a [&'a str],
    pub has_reference: bool,
    pub domains: Domains<'a>,
    pub loader: &'a dyn Loader,
}

pub fn read(id: &Node, node: &Node, scope: &Scope) -> Result<Constraint> {
    let mut constraint = Constraint { id: id.key().to_owned(), ..Constraint::default() };
    if matches!(id.key(), "syntax" | "examples") {
        return Err(id.error(format!("the id `{}` is reserved", id.key())).help("give the constraint another"));
    }
    if let Some(text) = node.text() {
        return Ok(Constraint { text: Some(text.trim().to_owned()), ..constraint });
    }
    for (key, value) in
        fields::record(node, &format!("the constraint `{}`", id.key()), &[SETTINGS.as_slice(), &CHECKS].concat())?
    {
        let what = &format!("`{}`", key.key());
        match key.key() {
            "text" => constraint.text = Some(fields::text(value, what)?.trim().to_owned()),
            "in" => constraint.method = Some(fields::text(value, what)?),
            "manual" => constraint.manual = fields::flag(value, what)?,
            "fallback" => constraint.fallback = fields::flag(value, what)?,
            "required" => constraint.required = fields::flag(value, what)?,
            "weight" => match fields::number(value, what)? {
                weight if (0.0..=1e9).contains(&weight) => constraint.weight = Some(weight),
                _ => return Err(value.error("`weight` must be from 0 to a billion")),
            },
            "pure" => {
                only(value, what, true)?;
                constraint.checks.extend([
                    Check::Stateless,
                    Check::KeepsInput(None),
                    Check::Deterministic,
                    Check::NoIo,
                ]);
            }
            key => constraint.checks.push(check(key, value, what, scope)?),
        }
    }
    Ok(constraint)
}

fn check(key: &str, node: &Node, what: &str, scope: &Scope) -> Result<Check> {
    let switch = |check: Check| only(node, what, true).map(|()| check);
    let is_flag = matches!(node.meaning(), Some(Meaning::Bool(_)));
    let listed = || fields::values(fields::filled_list(node, what)?);
    Ok(match key {
        "stateless" => switch(Check::Stateless)?,
        "deterministic" => switch(Check::Deterministic)?,
        "no-io" => switch(Check::NoIo)?,
        "fresh-result" => switch(Check::FreshResult)?,
        "allocates" => only(node, what, false).map(|()| Check::NoAllocation)?,
        "keeps-input" if is_flag => switch(Check::KeepsInput(None))?,
        "keeps-input" => {
            fields::names(node, what)?;
            Check::KeepsInput(Some(node.one_or_many().iter().map(|it| scope.entry_param(it)).collect::<Result<_>>()?))
        }
        "passes" => match fields::number(node, what)? {
            count if count >= 0.0 && count.fract() == 0.0 => Check::Passes(count as u32),
            _ => return Err(node.error("`passes` takes a whole number")),
        },
        "covers" => Check::Covers(scope.entry_param(node)?),
        "time" | "space" => {
            let bound = growth(node, what, &[&scope.entry_params[..], &scope.params].concat())?;
            if key == "time" { Check::Time(bound) } else { Check::Space(bound) }
        }
        "forbid" => Check::Forbid(fields::names(node, what)?),
        "rules" => {
            let is_known = |rule: &Node| scope.rules.contains(&rule.key()) || is_signature_file(rule);
            if let Some(unknown) = node.one_or_many().iter().find(|rule| !is_known(rule)) {
                let error = unknown.error(format!("unknown rule `{}`", unknown.key()));
                return Err(error.suggest(unknown.key(), scope.rules.iter().copied()));
            }
            Check::Rules(fields::names(node, what)?)
        }
        "result-range" => match node.one_or_many() {
            [low, high] => Check::ResultRange { low: bound(low)?, high: bound(high)? },
            _ => return Err(node.error("`result-range` takes `[LOW, HIGH]`").help("quote a bound that holds a comma")),
        },
        "result-one-of" => Check::ResultOneOf(listed()?),
        "result-never" => Check::ResultNever(listed()?),
        "result-type" => match scope.domains.read(node)?.whole.closed() {
            whole if whole.holds(&Domain::is_unread) => {
                return Err(node.error("this type cannot be read in full").help("check the result with `ensures`"));
            }
            whole => Check::ResultType(whole),
        },
        "first-index" => {
            fields::record(node, what, &["in", "where"])?;
            let param = position(fields::required(node, what, "in")?, &scope.params)?;
            Check::FirstIndex {
                param,
                condition: fields::expression(fields::required(node, what, "where")?, "`where`")?,
            }
        }
        "guards" => Check::Guards(fields::filled_list(node, what)?.iter().map(guard).collect::<Result<_>>()?),
        "order" => Check::Order(order(fields::filled_list(node, what)?, scope)?),
        "otherwise" => Check::Otherwise(fields::value(node)?.to_string()),
        "ensures" => Check::Ensures(fields::expression(node, what)?),
        "tests" => match super::read::read_code(node, scope.loader)? {
            Code { source: Some(program), only: None, .. } => Check::Tests(super::code::test_program(program)?),
            _ => return Err(node.error("`tests` takes code, or a whole `file`")),
        },
        _ if !scope.has_reference => {
            return Err(node.error(format!("{what} needs a `reference`")).help("add one at the top of the spec"));
        }
        "same-effects" => switch(Check::SameEffects)?,
        _ if is_flag => switch(Check::MatchesReference(None))?,
        _ => Check::MatchesReference(Some(fields::expression(node, what)?)),
    })
}

pub fn is_signature_file(rule: &Node) -> bool {
    rule.key().ends_with(".json")
}

/// A switch has one setting. The other would check nothing, and yet look like a check.
fn only(node: &Node, what: &str, setting: bool) -> Result<()> {
    if node.meaning() == Some(Meaning::Bool(setting)) {
        return Ok(());
    }
    Err(node.error(format!("{what} can only be `{setting}`")).help("leave the key out to ask for nothing"))
}

/// `names` are the sizes that it may speak of, besides `n`.
pub fn growth(node: &Node, what: &str, names: &[&str]) -> Result<Bound> {
    Bound::parse(&fields::text(node, what)?, names)
        .map_err(|message| node.error(message).help("write a bound such as `O(1)`, `O(n)` or `O(n log n)`"))
}

fn bound(node: &Node) -> Result<Option<Js>> {
    match node.meaning() {
        Some(Meaning::Null) => Ok(None),
        Some(Meaning::Number(_)) => Ok(Some(fields::value(node)?.to_string())),
        _ => fields::expression(node, "a bound").map(Some),
    }
}

fn guard(node: &Node) -> Result<Guard> {
    fields::record(node, "a guard", &["when", "returns", "throws"])?;
    let when = fields::expression(fields::required(node, "a guard", "when")?, "`when`")?;
    Ok(Guard { when, outcome: fields::outcome(node, "a guard")? })
}

fn order(items: &[Node], scope: &Scope) -> Result<Vec<String>> {
    let mut ids = Vec::new();
    for item in items {
        let id = item.key().to_owned();
        if scope.constraint(item)?.get("guards").is_none() {
            return Err(item.error(format!("`{id}` has no guards to put in order")));
        }
        if ids.contains(&id) {
            return Err(item.error(format!("`{id}` is listed twice")));
        }
        ids.push(id);
    }
    Ok(ids)
}

fn position(node: &Node, params: &[&str]) -> Result<usize> {
    let name = fields::text(node, "a parameter's name")?;
    params.iter().position(|param| *param == name).ok_or_else(|| {
        let error = node.error(format!("there is no parameter `{name}`")).help("declare it under `params`");
        error.suggest(&name, params.iter().copied())
    })
}

impl Scope<'_> {
    fn entry_param(&self, node: &Node) -> Result<usize> {
        position(node, &self.entry_params).or_else(|_| position(node, &self.params))
    }

    /// The constraint whose id `node` gives.
    pub fn constraint(&self, node: &Node) -> Result<&Node> {
        let found = self.constraints.iter().find(|(id, _)| id.key() == node.key());
        found.map(|(_, constraint)| constraint).ok_or_else(|| {
            let error = node.error(format!("there is no constraint `{}`", node.key()));
            error.suggest(node.key(), self.constraints.iter().map(|(id, _)| id.key()))
        })
    }
}
