//! A draft from a trusted implementation: its types, and the structural checks that it is proved to meet.

use std::sync::Arc;

use super::{Constraint, Draft, Line, usage, yaml};
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::check::{Options, Spec, check, missing_entry};
use crate::commands::proved::{Check, Probes};
use crate::frontend::input::{Content, Input};
use crate::frontend::parse::{self, Entry, Parsed};
use crate::rules::infer::infer;
use crate::spec::{Domain, signatures};
use crate::workspace::files::Importer;

pub fn from_code(source: &Arc<Source>, wanted: Option<&str>) -> Result<Draft> {
    let input = Input::from_source(source, Arc::new(Importer::default()));
    let Content::Code { source, .. } = &input.content else { unreachable!("a source file is code") };
    let parsed = parse::parse(source)
        .map_err(|error| Error::at(source.place(error.range), format!("cannot draft a spec: {}", error.message)))?;
    let entry = entry(source, &parsed, wanted)?;
    let mut draft = Draft { settings: vec![Line::new("entry", yaml::text(&entry.name))], ..Draft::default() };
    let guesses = usage::guess(&parsed, &entry);
    let mut params = Vec::new();
    for (index, (name, typed)) in signatures::Signatures::of(source, &parsed.program, &crate::base::source::NoImports)
        .get(&entry)
        .into_iter()
        .flatten()
        .enumerate()
    {
        let (domain, grounds) =
            match (typed.and_then(|it| it.as_plain().cloned()), guesses.get(index).cloned().flatten()) {
                (Some(domain), _) => (domain, None),
                (None, Some(domain)) => (domain, Some("from how the function uses it")),
                (None, None) => (Domain::Any, Some("no type that bbcheck reads")),
            };
        draft.params.push(Line { guess: grounds.map(str::to_owned), ..Line::param(&name, &domain) });
        params.push((name, domain));
    }

    let functions = infer(std::slice::from_ref(source), &*input.loader).remove(0).unwrap_or_default();
    let params: Vec<_> = params.iter().map(|(name, domain)| (name.as_str(), Some(domain))).collect();
    let probes = Probes::new(&params, functions.iter().find(|it| it.is_named_at(entry.range)), true);
    draft.constraints = probes.all().iter().map(|check| Constraint { id: check.id(), ..constraint(check) }).collect();
    let report =
        check(std::slice::from_ref(&input), Some(&Spec::parse("the draft", &draft.text()?)?), &Options::default());
    let candidate = match (report.candidates.first(), report.errors.first()) {
        (Some(candidate), _) => candidate,
        (_, error) => return Err(error.cloned().unwrap_or_else(|| Error::new("found no candidate"))),
    };
    draft.notes = vec![format!(
        "Drafted from {}, which is proved to meet each check. Delete those that need not last.",
        source.path
    )];
    let proved = probes.read(candidate, &report);
    draft.notes.extend(proved.gaps.iter().map(ToString::to_string));
    draft.notes.push(
        "These say nothing of the result. For that, add `examples`, `ensures`, `guards` or a `reference`.".into(),
    );
    draft.constraints = proved.checks.iter().map(constraint).collect();
    if draft.constraints.is_empty() {
        let text = Some("Say here what it has to do, and add a check.".into());
        draft.constraints.push(Constraint { id: "behaviour".into(), text, checks: Vec::new() });
    }
    Ok(draft)
}

fn entry(source: &Source, parsed: &Parsed, wanted: Option<&str>) -> Result<Entry> {
    let patterns: Vec<String> = wanted.into_iter().map(str::to_owned).collect();
    let found = match wanted {
        Some(_) => parse::find_entries(parsed, &patterns),
        None => parse::default_entry(parsed).into_iter().collect(),
    };
    match &found[..] {
        [only] => Ok(only.clone()),
        [] => Err(missing_entry(source, parsed, &patterns, "name it with `--entry`")),
        _ => Err(Error::new(format!("more than one function of {} matches `--entry`", source.path))),
    }
}

fn constraint(check: &Check) -> Constraint {
    let text = match (check.key, check.value.as_str()) {
        ("stateless", _) => "Carries nothing from one call to the next.".into(),
        ("keeps-input", _) => "Leaves its arguments as they were.".into(),
        ("deterministic", _) => "Uses no clock and no randomness.".into(),
        ("no-io", _) => "Does no input or output.".into(),
        ("pure", _) => "Depends on its arguments alone and changes nothing.".into(),
        ("allocates", _) => "Allocates nothing.".into(),
        ("fresh-result", _) => "Never returns an argument or a shared object.".into(),
        ("passes", "1") => "Reads its input once.".into(),
        ("passes", count) => format!("Reads its input at most {count} times."),
        ("time", bound) => format!("Takes {bound} time."),
        (_, bound) => format!("Takes {bound} working memory."),
    };
    Constraint { id: check.key.into(), text: Some(text), checks: vec![Line::new(check.key, check.written())] }
}
