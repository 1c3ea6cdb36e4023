//! A draft from a BridgeBench task: its entry, its clauses, its vectors, and the checks that a clause names.

use std::sync::Arc;

use indexmap::IndexMap;

use super::rows::{self, Call};
use super::{Constraint, Draft, Line, clauses, described, domain_of, named, yaml};
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::base::yaml::{Kind, Node};
use crate::frontend::input::Task;
use crate::frontend::parse::{self, Pattern};
use crate::spec::signatures::{self, Signature};
use crate::spec::types::Typed;
use crate::spec::{Domain, Value};

/// A code artifact that parses.
struct Program<'a> {
    id: &'a str,
    source: &'a Source,
    /// Its top-level functions and classes.
    functions: Vec<String>,
    /// Every top-level name.
    declared: Vec<String>,
}

pub fn from_task(source: &Arc<Source>, wanted: Option<&str>) -> Result<Draft> {
    let (task, root) = (Task::read(source)?, crate::base::yaml::read(source)?);
    let artifacts =
        if let Some(Kind::List(items)) = root.get("artifacts").map(|it| &it.kind) { &items[..] } else { &[] };
    let field = |artifact: &Node, key: &str| artifact.get(key).and_then(Node::text).unwrap_or_default().to_owned();
    let contents = |test: &dyn Fn(&Node) -> bool| {
        artifacts.iter().filter(|it| test(it)).map(|it| field(it, "content")).collect::<Vec<_>>()
    };
    let prose = contents(&|it| field(it, "type") == "spec").join("\n\n");
    let programs: Vec<Program> = task.code.iter().filter_map(|&index| Program::read(&task.artifacts[index])).collect();

    let mut draft = Draft::default();
    draft
        .notes
        .push(format!("Drafted from {}. Hold each line that is marked as a guess against the task.", source.path));
    draft.notes.push("A clause may ask for more than its checks, and one with text alone stays unknown.".into());
    draft
        .settings
        .extend(root.get("title").and_then(Node::text).map(|title| Line::new("name", yaml::paragraph(title, 2))));
    let entry = match wanted {
        Some(name) => name.to_owned(),
        None => entry(&programs, &prose).ok_or_else(|| {
            Error::new(format!("no code artifact of {} declares a function", source.path))
                .help("name it with `--entry`")
        })?,
    };
    let guess = wanted.is_none().then(|| "the name that the code artifacts share".to_owned());
    draft.settings.push(Line { guess, ..Line::new("entry", yaml::text(&entry)) });
    let original = original(&programs, &entry);
    draft.settings.extend(original.map(|it| {
        Line::new("reference", format!("{{ artifact: {} }}", yaml::text(it.id)))
            .guessed("the other code artifacts are a series")
    }));
    draft.settings.extend(prelude(&programs, &entry, original.map(|it| it.id)));

    let (name, signature) = signature(&prose, &entry).unzip();
    let names: Vec<&str> = name.into_iter().chain([entry.trim_end_matches('*')]).collect();
    let params: Vec<&str> = signature.iter().flatten().map(|(name, _)| name.as_str()).collect();
    for artifact in artifacts.iter().filter(|it| field(it, "type") != "code") {
        let table = field(artifact, "content");
        let (rows, skipped) = rows::read(&table, &Call { names: &names, params: &params });
        // A call that is quoted in a discussion may be somebody's mistake.
        if field(artifact, "type") != "table" && !rows::fill(&table, rows.len(), skipped) {
            continue;
        }
        draft.rows.extend(rows);
        draft
            .notes
            .extend((skipped > 0).then(|| format!("Rows of a table that did not parse, and are left out: {skipped}.")));
    }
    let argument = |index: usize| draft.rows.iter().filter_map(|row| row.args.get(index)).collect::<Vec<&Value>>();
    let param = |(index, (name, typed)): (usize, &(String, Option<Typed>))| match (
        typed.as_ref().and_then(Typed::as_plain),
        argument(index),
    ) {
        (Some(domain), _) => Line::param(name, domain),
        _ if let Some(domain) = described::domain(&prose, name) => {
            Line::param(name, &domain).guessed("from how the task describes it")
        }
        (None, shown) if shown.is_empty() => Line::param(name, &Domain::Any).guessed("the task gives no type"),
        (None, shown) => Line::param(name, &domain_of(&shown)).guessed("from the example rows"),
    };
    draft.params = signature.iter().flatten().enumerate().map(param).collect();
    draft.constraints = constraints(&prose, &params, &|check| draft.takes(check));
    if original.is_some() {
        let checks = vec![Line::new("matches-reference", "true").guessed("the others are rewrites of it")];
        draft.constraints.push(Constraint {
            id: "equivalent".into(),
            text: Some("Behaves as the original does.".into()),
            checks,
        });
    }
    if draft.constraints.is_empty() {
        draft.constraints.push(Constraint {
            id: "task".into(),
            text: Some(field(&root, "summary")),
            checks: Vec::new(),
        });
    }
    Ok(draft)
}

impl<'a> Program<'a> {
    fn read((id, source): &'a (String, Arc<Source>)) -> Option<Self> {
        let parsed = parse::parse(source).ok()?;
        let functions = parse::top_level_names(&parsed).into_iter().filter(|name| !name.contains('.')).collect();
        let declared =
            parse::declarations(&parsed.program).into_iter().filter_map(|(_, names)| names).flatten().collect();
        Some(Self { id, source, functions, declared })
    }
}

/// A name without the number or letter that tells one attempt from the next.
fn stem(name: &str) -> &str {
    let numbered = name.trim_end_matches(|character: char| character.is_ascii_digit());
    let lettered = name.strip_suffix(|character: char| character.is_ascii_uppercase());
    let lettered = lettered.filter(|rest| rest.ends_with(|last: char| last.is_lowercase() || last == '_'));
    lettered.unwrap_or(numbered)
}

/// The family of names with most members. Of equals, the one that the prose names, and then the last, as helpers
/// come first.
fn entry(programs: &[Program], prose: &str) -> Option<String> {
    let mut families: IndexMap<&str, Vec<&str>> = IndexMap::new();
    for name in programs.iter().flat_map(|program| &program.functions) {
        families.entry(stem(name)).or_default().push(name);
    }
    let (stem, names) =
        families.iter().max_by_key(|(stem, names)| (names.len(), prose.contains(&format!("{stem}("))))?;
    Some(if names.iter().all(|name| *name == names[0]) { names[0].to_owned() } else { format!("{stem}*") })
}

/// The one artifact with the entry that stands outside a series such as `take-a`, `take-b`.
fn original<'p>(programs: &'p [Program], entry: &str) -> Option<&'p Program<'p>> {
    let series = |id: &'p str| match id.rsplit_once(['-', '_']) {
        Some((series, mark)) if mark.len() == 1 => series,
        _ => stem(id),
    };
    let versions = programs.iter().filter(|it| it.functions.iter().any(|name| Pattern(entry).is_mentioned(name)));
    let (apart, members): (Vec<_>, Vec<_>) = versions.partition(|it| series(it.id) == it.id);
    let is_series = !members.is_empty() && members.iter().all(|it| series(it.id) == series(members[0].id));
    if let [only] = apart[..] { is_series.then_some(only).filter(|it| it.id != series(members[0].id)) } else { None }
}

/// The helpers that one artifact declares and another uses.
fn prelude(programs: &[Program], entry: &str, original: Option<&str>) -> Option<Line> {
    let piece = |program: &Program| {
        let helpers: Vec<&String> = program.declared.iter().filter(|name| !Pattern(entry).is_mentioned(name)).collect();
        let needs = |other: &Program, name: &String| {
            !other.declared.contains(name) && Pattern(name).is_mentioned(&other.source.text)
        };
        let is_needed = helpers.iter().any(|name| programs.iter().any(|other| needs(other, name)));
        let is_source_of_others =
            original.is_none_or(|id| id == program.id) || program.functions.iter().all(|it| helpers.contains(&it));
        let only = yaml::list(helpers.iter().map(|name| yaml::text(name)));
        (is_needed && is_source_of_others).then(|| format!("{{ artifact: {}, only: {only} }}", yaml::text(program.id)))
    };
    let pieces = programs.iter().find_map(piece)?;
    Some(Line::new("prelude", pieces).guessed("other artifacts use these names without declaring them"))
}

/// The first line that is a function's heading, such as `FUNCTION tally(votes)` or `tally(votes: string[]): number`.
fn signature<'a>(prose: &'a str, entry: &str) -> Option<(&'a str, Signature)> {
    let types: Vec<&str> = prose
        .match_indices("interface ")
        .filter_map(|(at, _)| {
            let open = at + prose[at..].find('{')?;
            Some(&prose[at..open + parse::bracketed(&prose[open..])?])
        })
        .collect();
    let heading = |(index, line): (usize, &'a str)| {
        let (head, _) = line.split_once('(')?;
        let mut words = head.split_whitespace().rev();
        let name = words.next().filter(|name| crate::spec::is_identifier(name) && head.ends_with(name))?;
        let is_declared = words.all(|word| ["function", "async", "export"].contains(&word.to_lowercase().as_str()));
        let list = &line[head.len() + 1..head.len() + parse::bracketed(&line[head.len()..])? - 1];
        let is_entry = index == 0 || Pattern(entry).is_mentioned(name) || head.len() > name.len();
        let params = || signatures::of_list(list, &types.join("\n")).or_else(|| signatures::of_list(list, ""));
        (is_declared && is_entry && !line.starts_with(' ')).then(params)?.map(|params| (name, params))
    };
    prose.lines().enumerate().find_map(heading)
}

fn constraints(prose: &str, params: &[&str], takes: &dyn Fn(&Line) -> bool) -> Vec<Constraint> {
    let clause =
        |(id, text): (String, String)| Constraint { id, checks: named::checks(&text, params, takes), text: Some(text) };
    let mut all: Vec<Constraint> = clauses::numbered(prose).into_iter().map(clause).collect();
    if !all.is_empty() || prose.trim().is_empty() {
        return all;
    }
    // Prose with no numbered clauses is one constraint, beside the sentences that state a check.
    for sentence in clauses::sentences(prose) {
        for check in named::checks(&sentence, params, takes) {
            if all.iter().all(|known| known.id != check.key) {
                all.push(Constraint { id: check.key.clone(), text: Some(sentence.clone()), checks: vec![check] });
            }
        }
    }
    all.insert(0, Constraint { id: "contract".into(), text: Some(prose.to_owned()), checks: Vec::new() });
    all
}
