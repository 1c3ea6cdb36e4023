//! Turns the code that a spec names into programs.

use std::sync::Arc;

use super::domains::Domains;
use super::types::Scope;
use super::{Code, CodeOrigin, Spec};
use crate::base::error::{Error, Result};
use crate::base::source::{NoImports, Source};
use crate::frontend::parse::{self, Entry, Function, Parsed, Pattern};

/// The name that a bare function or class expression is declared under.
const GIVEN_NAME: &str = "__given";

/// A spec with its code in hand, which for an artifact takes a task file.
pub struct Bound {
    pub spec: Spec,
    /// The pieces of the prelude, in order, with `only:` applied.
    pub prelude: Vec<Arc<Source>>,
    pub reference: Option<(Arc<Source>, Entry)>,
    pub driver: Option<(Arc<Source>, Entry)>,
}

impl Bound {
    /// `artifacts` are those of the task file being judged, by id.
    pub fn new(spec: &Spec, artifacts: &[(String, Arc<Source>)]) -> Result<Self> {
        let text = |code: &Code| match (&code.source, &code.origin) {
            (Some(source), _) => Ok(source.clone()),
            (None, origin) => {
                let id = if let CodeOrigin::Artifact(id) = origin { id.as_str() } else { "" };
                artifacts.iter().find(|(name, _)| name == id).map(|(_, source)| source.clone()).ok_or_else(|| {
                    let error = Error::at(code.place.clone(), format!("there is no artifact `{id}`"));
                    let error = error.help("this spec can only judge a task file that holds it");
                    error.suggest(id, artifacts.iter().map(|(name, _)| name.as_str()))
                })
            }
        };
        let reference = spec.reference.as_ref().map(|code| program(code, &text(code)?, &spec.entry)).transpose()?;
        let driver = spec.driver.as_ref().map(|code| program(code, &text(code)?, &[])).transpose()?;
        let prelude: Vec<_> = spec.prelude.iter().map(|code| selected(code, &text(code)?)).collect::<Result<_>>()?;
        let mut spec = spec.clone();
        if !spec.params_declared && spec.reference.iter().chain(&spec.driver).any(|code| code.source.is_none()) {
            spec.derive_params(reference.as_ref(), driver.as_ref(), &NoImports);
        }
        if let Some(node) = spec.unbound_params.take() {
            let types = &Scope::of_all(prelude.iter().chain(reference.iter().map(|(source, _)| source)), &NoImports);
            spec.declare_params(&node, Domains { types, is_early: false })?;
        }
        Ok(Self { spec, prelude, reference, driver })
    }

    /// The same for another entry, if the reference has a function of its name.
    pub fn paired_with(&self, entry: &Entry) -> Result<Option<Self>> {
        let given = self.spec.reference.as_ref().zip(self.reference.as_ref());
        let Some((code, (source, first))) = given.filter(|(_, (_, first))| first.name != entry.name) else {
            return Ok(None);
        };
        let chose = |pattern: Pattern| {
            let (name, has_method) =
                first.name.split_once('.').map_or((&*first.name, false), |(class, _)| (class, true));
            pattern.matches(name) && pattern.method().is_some() == has_method
        };
        let is_anothers = self.spec.entry.iter().any(|pattern| chose(Pattern(pattern)));
        if !is_anothers && !source.text.contains(entry.name.split('.').next().unwrap_or_default()) {
            return Ok(None);
        }
        let parsed = parse(source)?;
        let Some(namesake) = parse::find_entries(&parsed, std::slice::from_ref(&entry.name)).into_iter().next() else {
            let may_be_there = Pattern(entry.name.rsplit('.').next().unwrap_or_default()).is_mentioned(&source.text)
                || parse::module_syntax::items(&parsed.program).any(|item| item.star().is_some());
            let error =
                Error::at(code.place.clone(), format!("cannot tell which function of this code is `{}`", entry.name));
            return if is_anothers && may_be_there {
                Err(error.help("declare it in the reference's own file"))
            } else {
                Ok(None)
            };
        };
        if namesake.range == first.range && namesake.method == first.method {
            return Ok(None);
        }
        let (reference, mut spec) = (Some((source.clone(), namesake)), self.spec.clone());
        if !spec.params_declared {
            spec.derive_params(reference.as_ref(), self.driver.as_ref(), &NoImports);
            // The spec's expressions use the first function's names. One that this function lacks goes by position.
            let firsts: Vec<&String> = self.spec.params.iter().flatten().map(|param| &param.name).collect();
            let own: Vec<String> = spec.params.iter().flatten().map(|param| param.name.clone()).collect();
            let lists = spec.params.iter_mut().chain(&mut spec.param_types);
            for (param, name) in lists.flat_map(|list| list.iter_mut().zip(&firsts)) {
                if !own.contains(name) && !firsts.contains(&&param.name) {
                    param.name.clone_from(name);
                }
            }
        }
        Ok(Some(Self { spec, prelude: self.prelude.clone(), reference, driver: self.driver.clone() }))
    }

    /// Whether the spec takes `name` for its own from the code that `is_it` picks out, or all of it for `None`.
    pub fn claims(&self, is_it: impl Fn(&Code) -> bool, name: Option<&str>) -> bool {
        let mut pieces = self.spec.prelude.iter().chain(&self.spec.reference).chain(&self.spec.driver);
        pieces
            .any(|code| is_it(code) && code.only.as_ref().is_none_or(|only| only.iter().any(|it| Some(&**it) == name)))
    }
}

fn parse(source: &Arc<Source>) -> Result<Parsed> {
    let invalid = |error: parse::SyntaxError| {
        Error::at(source.place(error.range), format!("the spec's code does not parse: {}", error.message))
    };
    parse::parse(source).map_err(invalid)
}

/// A mistake in the tests is no candidate's.
pub fn test_program(source: Arc<Source>) -> Result<Arc<Source>> {
    match parse::parse(&source) {
        Ok(_) => Ok(source),
        Err(error) => Err(Error::at(source.place(error.range), format!("the tests do not parse: {}", error.message))),
    }
}

/// The code with `only:` applied.
pub fn selected(code: &Code, source: &Arc<Source>) -> Result<Arc<Source>> {
    let parsed = parse(source)?;
    let Some(only) = &code.only else { return Ok(source.clone()) };
    let statements = parse::declarations(&parsed.program);
    let declared = || statements.iter().flat_map(|(_, names)| names.iter().flatten().map(String::as_str));
    if let Some(missing) = only.iter().find(|name| !declared().any(|other| other == *name)) {
        let error = Error::at(code.place.clone(), format!("this code does not declare `{missing}`"));
        return Err(error.suggest(missing, declared()));
    }
    let is_kept =
        |names: &Option<Vec<String>>| names.as_ref().is_none_or(|names| names.iter().any(|it| only.contains(it)));
    Ok(source.keeping(&statements.iter().filter(|(_, names)| is_kept(names)).map(|it| it.0).collect::<Vec<_>>()))
}

/// A reference or a driver as a program, and its entry.
pub fn program(code: &Code, source: &Arc<Source>, patterns: &[String]) -> Result<(Arc<Source>, Entry)> {
    let declared = parse::prefixed(source, &format!("const {GIVEN_NAME} = "));
    let is_bare = match parse::parse_unresolved(source) {
        Ok(program) => parse::sole_expression(&program).is_some_and(|expression| !expression.is_assign()),
        // `function () {}` and `class {}` are valid only as expressions.
        Err(_) => {
            let mut words =
                source.text.split(|c: char| c.is_whitespace() || c == '*').filter(|word| !["", "async"].contains(word));
            let is_anonymous = match words.next().unwrap_or_default() {
                "function" | "class" => {
                    words.next().is_some_and(|word| word.starts_with(['(', '{']) || word == "extends")
                }
                word => word.starts_with("function(") || word.starts_with("class{"),
            };
            is_anonymous || parse::parse_unresolved(&declared).is_ok()
        }
    };
    let source = if is_bare { declared } else { selected(code, source)? };
    let parsed = parse(&source)?;
    let first_kept = code.only.iter().flatten().take(1).cloned().collect::<Vec<_>>();
    let found =
        parse::find_entries(&parsed, patterns).into_iter().next().or_else(|| parse::default_entry(&parsed).ok());
    let mut entry = found.or_else(|| parse::find_entries(&parsed, &first_kept).pop()).ok_or_else(|| {
        let help = "write a function or class expression, or code that declares the entry";
        Error::at(code.place.clone(), "cannot tell which function of this code is meant").help(help)
    })?;
    if entry.method.is_none() && matches!(parse::function_of(&parsed.program, &entry), Some((Function::Class(_), _))) {
        entry.method = patterns.iter().find_map(|pattern| Pattern(pattern).method().map(parse::Method::undeclared));
    }
    Ok((source, entry))
}
