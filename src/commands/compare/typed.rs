//! Without a spec, the base is the reference for each export that a side changes, over the domains of its types.

use std::sync::Arc;

use super::code::outline::{Kind, Outline};
use super::code::signature::Param as Written;
use super::code::{Declaration, Library};
use super::plan::{self, Found, Plan};
use super::tree::{LONE, Tree};
use super::{BASE, BLUE, RED};
use crate::base::error::{Error, Result};
use crate::base::source::{FileSettings, Loader, Source};
use crate::frontend::parse::{Entry, EntryBinding};
use crate::spec::{BoundSpec, Check, Constraint, Param, Spec, Value};

pub struct Export {
    /// Whether red and blue each leave it, and all that it reaches, exactly as it was.
    pub is_kept: [bool; 2],
    /// Why it cannot be called with inputs that stand for all.
    pub obstacle: Option<String>,
}

pub fn plans(trees: &[Tree], library: &Library) -> Result<Vec<Plan>> {
    let is_changed = |key: &str, source: &Source| key == LONE || trees.iter().any(|tree| !tree.has_same(key, source));
    let changed: Vec<&str> =
        trees[BASE].code().filter(|(key, it)| is_changed(key, it)).map(|(key, _)| stem(key)).collect();
    let mut plans: Vec<Plan> = Vec::new();
    for (key, source) in trees[BASE].code() {
        // A file that imports a changed one may use its exports in ways that their types do not cover.
        let may_import = || changed.iter().any(|stem| source.text.contains(&format!("/{stem}")));
        let is_affected = is_changed(key, source) || (may_import() && library.outline(source).is_ok());
        if !is_affected {
            continue;
        }
        let file = library.outline(source).map_err(|error| {
            Error::at(
                source.place(error.range),
                format!("the base does not parse, so it cannot be the reference: {}", error.message),
            )
        })?;
        for (name, _) in file.offered() {
            let seats = trees.iter().map(|tree| seat(tree, key, &file, name, library)).collect::<Result<Vec<_>>>()?;
            let (found, roots): (Vec<Found>, Vec<Vec<Declaration>>) = seats.into_iter().unzip();
            let form = |side: usize| library.joint_form(&library.reach(roots[side].clone()), |item| &item.body.exact);
            let is_kept = [RED, BLUE].map(|side| form(side) == form(BASE));
            let Some(original) = roots[BASE].first().filter(|it| it.kind != Kind::Type) else { continue };
            if is_kept == [true; 2] || plans.iter().any(|plan| plan.roots[BASE] == roots[BASE]) {
                continue;
            }
            let mut id = if name == "default" { original.name.trim_start_matches("exports.") } else { name }.to_owned();
            if plans.iter().any(|plan| plan.bound.spec.constraints[0].id == id) {
                id = format!("{id} of {key}");
            }
            let (params, obstacle) =
                params(original).map_or_else(|why| (None, Some(why)), |params| (Some(params), other_kind(&roots)));
            let constraints =
                vec![Constraint { id, checks: vec![Check::MatchesReference(None)], ..Constraint::default() }];
            let mut bound =
                BoundSpec::new(&Spec { params, params_declared: true, constraints, ..Spec::default() }, &[])?;
            bound.reference = original.entry().map(|entry| (original.file.source.clone(), entry));
            plans.push(Plan { bound, found, roots, export: Some(Export { is_kept, obstacle }) });
        }
    }
    Ok(plans)
}

/// Results are awaited before they are compared, which would hide that only one side gives a promise.
fn other_kind(roots: &[Vec<Declaration>]) -> Option<String> {
    let kind = |side: usize| Some(roots[side].first()?.signature().filter(|it| it.is_function())?.kind);
    let old = kind(BASE)?;
    let new = [RED, BLUE].into_iter().filter_map(kind).find(|new| *new != old)?;
    Some(format!("it is {old} in the base, and {new} on one side"))
}

/// The last part of a specifier that names the file.
fn stem(key: &str) -> &str {
    let mut parts = key.rsplit_once('.').map_or(key, |(path, _)| path).rsplit('/');
    parts.find(|part| *part != "index").unwrap_or("index")
}

fn seat(tree: &Tree, key: &str, old: &Outline, name: &str, library: &Library) -> Result<(Found, Vec<Declaration>)> {
    let absent = || Found::Absent(format!("does not export `{name}`"));
    let file = match tree.sources.get(key).map(|source| plan::outline(library, source)).transpose()? {
        Some(Ok(file)) => file,
        other => return Ok((other.and_then(|failed| failed.err()).unwrap_or_else(absent), Vec::new())),
    };
    let Some(origin) = library.successor(old, &file, name) else { return Ok((absent(), Vec::new())) };
    let entry =
        origin.entry().unwrap_or_else(|| Entry::named(name, EntryBinding::Export(name.to_owned()), origin.range));
    Ok((Found::Entry(origin.file.source.clone(), entry), vec![origin]))
}

/// The error says what stands in the way.
fn params(function: &Declaration) -> std::result::Result<Vec<Param>, String> {
    let signature = function.signature().filter(|it| it.is_function());
    let signature = signature.ok_or("it is not a plain function, so it takes a spec with a `driver` to use it")?;
    let comment = function.file.documentation(function).unwrap_or_default();
    let mut listed = Vec::new();
    for (at, param) in signature.params.iter().enumerate() {
        let name = param.name.clone().unwrap_or_else(|| format!("arg{at}"));
        if param.is_rest {
            return Err(format!("the base takes any number of `{name}`, so it takes a spec to say which"));
        }
        let written = type_of(param, &name, comment)
            .ok_or_else(|| format!("the base gives `{name}` no type; annotate it, or give a spec"))?;
        listed.push(format!("{name}: ({written}){}", if param.is_required { "" } else { " | undefined" }));
    }
    // The spec's own reader turns annotations into domains. The file comes along for the types that it names.
    let text = format!("{}\n;function $typed({}) {{}}", function.file.source.text, listed.join(", "));
    let spec = Source::new(
        "spec.yaml",
        "{ entry: $typed, reference: { file: typed.js }, constraints: { C: { pure: true } } }",
    );
    let read = crate::check::Spec::from_source(&spec, &Only(Source::new("typed.js", text)))
        .ok()
        .and_then(|spec| Some((spec.0.params.clone()?, spec.0.further_values())));
    let (params, types) = read.ok_or("the types of its parameters cannot be read")?;
    match types.as_ref().unwrap_or(&params).iter().find(|param| param.domain.holds(&crate::spec::Domain::is_open)) {
        Some(open) => Err(format!("no inputs can be made from the type of `{}`; give a spec", open.name)),
        None => Ok(params),
    }
}

/// From its annotation, else from `@param {TYPE} name`, else from its default value.
fn type_of(param: &Written, name: &str, comment: &str) -> Option<String> {
    let documented = || {
        let (_, written, is_optional) = documented_params(comment).into_iter().find(|(own, ..)| own == name)?;
        Some(format!("{}{}", written?.replace(".<", "<"), if is_optional { " | undefined" } else { "" }))
    };
    let of_default = || match Value::read(param.default.as_ref()?) {
        Value::Number(_) => Some("number".to_owned()),
        Value::String(_) => Some("string".to_owned()),
        Value::Bool(_) => Some("boolean".to_owned()),
        _ => None,
    };
    param.annotation.clone().or_else(documented).or_else(of_default)
}

/// The name, type and optionality of each `@param` in a doc comment.
pub fn documented_params(comment: &str) -> Vec<(String, Option<&str>, bool)> {
    let tags = comment.split("@param").skip(1).map(str::trim_start);
    tags.filter_map(|tag| {
        let mut depth = 0;
        let closes = |character| {
            depth += i32::from(character == '{') - i32::from(character == '}');
            depth == 0
        };
        let end = if tag.starts_with('{') { tag.find(closes)? + 1 } else { 0 };
        let word = tag[end..].split_whitespace().next()?;
        let name = word.trim_start_matches(['[', '.']).split([']', '=', ':', ',']).next()?;
        Some((name.to_owned(), (end > 0).then(|| &tag[1..end - 1]), word.starts_with('[')))
    })
    .collect()
}

/// Gives one file for every name.
struct Only(Arc<Source>);

impl Loader for Only {
    fn load(&self, _: &Source, _: &str) -> Option<Result<Arc<Source>>> {
        Some(Ok(self.0.clone()))
    }

    fn settings(&self, _: &Source) -> FileSettings {
        FileSettings::default()
    }
}
