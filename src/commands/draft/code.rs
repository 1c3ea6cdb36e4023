//! A draft from a trusted implementation: its types, and the structural checks that it is proved to meet.

use std::sync::Arc;

use super::{Constraint, Draft, Line, usage, yaml};
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::check::{Options, Spec, check, missing_entry};
use crate::frontend::input::{Content, Input};
use crate::frontend::parse::{self, Entry, Parsed};
use crate::spec::{Domain, signatures};
use crate::verdict::Status;
use crate::verdict::report::Candidate;
use crate::workspace::files::Importer;

pub const PURITY: [(&str, &str); 4] = [
    ("stateless", "Carries nothing from one call to the next."),
    ("keeps-input", "Leaves its arguments as they were."),
    ("deterministic", "Uses no clock and no randomness."),
    ("no-io", "Does no input or output."),
];
const MOST_PASSES: usize = 3;
/// From the tightest.
const BOUNDS: [&str; 8] = ["1", "log n", "sqrt n", "n", "n log n", "n^2", "n^2 log n", "n^3"];

pub fn from_code(source: &Arc<Source>, wanted: Option<&str>) -> Result<Draft> {
    let input = Input::from_source(source, Arc::new(Importer::default()));
    let Content::Code { source, .. } = &input.content else { unreachable!("a source file is code") };
    let parsed = parse::parse(source)
        .map_err(|error| Error::at(source.place(error.range), format!("cannot draft a spec: {}", error.message)))?;
    let entry = entry(source, &parsed, wanted)?;
    let mut draft = Draft { settings: vec![Line::new("entry", yaml::text(&entry.name))], ..Draft::default() };
    let guesses = usage::guess(&parsed, &entry);
    let mut sizes = Vec::new();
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
        if matches!(domain, Domain::Array { .. } | Domain::String(_) | Domain::Number(_)) {
            sizes.push(name.clone());
        }
        draft.params.push(Line { guess: grounds.map(str::to_owned), ..Line::param(&name, &domain) });
    }

    let bounds = bounds(&sizes);
    draft.constraints = probes(&bounds);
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
    for (check, _) in PURITY.iter().filter(|(check, _)| !is_proved(candidate, check, "true")) {
        let id = probe_id(check, "true");
        let finding = report.findings.iter().find(|finding| finding.constraint.as_ref() == Some(&id));
        let why = finding.map_or_else(|| format!("not proved, as {}", candidate.reason(&id)), |it| it.message.clone());
        draft.notes.push(format!("`{check}` is left out: {why}"));
    }
    draft.notes.push(
        "These say nothing of the result. For that, add `examples`, `ensures`, `guards` or a `reference`.".into(),
    );
    draft.constraints = met(candidate, &bounds);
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

/// The bounds to try. `n` is the size of one parameter, and the others go by their names.
fn bounds(sizes: &[String]) -> Vec<String> {
    let of_others = |shape: fn(&str) -> String| sizes.iter().filter(|_| sizes.len() > 1).map(move |name| shape(name));
    let (below, above) = BOUNDS.split_at(4);
    let all = below.iter().map(|it| (*it).to_owned());
    let all = all.chain(of_others(str::to_owned)).chain(of_others(|name| format!("n + {name}")));
    let all = all.chain(above.iter().map(|it| (*it).to_owned())).chain(of_others(|name| format!("n * {name}")));
    all.map(|bound| yaml::text(&format!("O({bound})"))).collect()
}

fn probe_id(check: &str, value: &str) -> String {
    format!("{check} {value}")
}

fn is_proved(candidate: &Candidate, check: &str, value: &str) -> bool {
    candidate.ids_with(Status::Proved).contains(&probe_id(check, value).as_str())
}

/// A constraint for every check that the draft could hold.
fn probes(bounds: &[String]) -> Vec<Constraint> {
    let switches = PURITY.iter().map(|(check, _)| *check).chain(["fresh-result"]).map(|check| Line::new(check, "true"));
    let passes = (1..=MOST_PASSES).map(|count| Line::new("passes", count.to_string()));
    let costs = bounds.iter().flat_map(|bound| ["time", "space"].map(|check| Line::new(check, bound)));
    let all = switches.chain([Line::new("allocates", "false")]).chain(passes).chain(costs);
    all.map(|line| Constraint { id: probe_id(&line.key, &line.value), text: None, checks: vec![line] }).collect()
}

/// The tightest of each kind, without those that say nothing more.
fn met(candidate: &Candidate, bounds: &[String]) -> Vec<Constraint> {
    let mut met = Vec::new();
    let mut keep = |check: &str, value: &str, text: &str| {
        met.push(Constraint { id: check.into(), text: Some(text.into()), checks: vec![Line::new(check, value)] });
    };
    let holds = |check: &str, value: &str| is_proved(candidate, check, value);
    match PURITY.iter().filter(|(check, _)| holds(check, "true")).collect::<Vec<_>>() {
        all if all.len() == PURITY.len() => keep("pure", "true", "Depends on its arguments alone and changes nothing."),
        some => some.into_iter().for_each(|(check, text)| keep(check, "true", text)),
    }
    if holds("allocates", "false") {
        keep("allocates", "false", "Allocates nothing.");
    } else if holds("fresh-result", "true") {
        keep("fresh-result", "true", "Never returns an argument or a shared object.");
    }
    let tightest = |check: &str| bounds.iter().position(|bound| holds(check, bound));
    let reads_all = tightest("time").is_none_or(|at| at > 2);
    match (1..=MOST_PASSES).find(|count| reads_all && holds("passes", &count.to_string())) {
        Some(1) => keep("passes", "1", "Reads its input once."),
        Some(count) => keep("passes", &count.to_string(), &format!("Reads its input at most {count} times.")),
        None => {}
    }
    for (check, noun) in [("time", "time"), ("space", "working memory")] {
        if let Some(bound) = tightest(check).map(|at| &bounds[at]) {
            keep(check, bound, &format!("Takes {} {noun}.", bound.trim_matches('"')));
        }
    }
    met
}
