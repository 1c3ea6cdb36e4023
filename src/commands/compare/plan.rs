//! Finds on each side the entry that is to be judged.

use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use super::code::outline::Outline;
use super::code::{Declaration, Library};
use super::tree::{LONE, Tree};
use super::{BASE, BLUE, RED, Side, located, typed};
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::frontend::parse::{self, Entry, Function, Pattern, SyntaxError};
use crate::spec::{BoundSpec, Spec};

/// One entry, and what it is held against.
pub struct Plan {
    pub bound: BoundSpec,
    /// Where each side has it.
    pub found: Vec<Found>,
    pub roots: Vec<Vec<Declaration>>,
    /// Without a spec: the export that the base is the reference for.
    pub export: Option<typed::Export>,
}

#[derive(Clone)]
pub enum Found {
    Entry(Arc<Source>, Entry),
    /// Each with a phrase that says so of the side.
    Absent(String),
    Unparsed(String),
}

fn does_not_parse(source: &Arc<Source>, error: &SyntaxError) -> String {
    format!("does not parse: {} ({})", error.message, located(&source.place(error.range)))
}

/// The outline of a file that has to be read, or else why its side loses.
pub fn outline(library: &Library, source: &Arc<Source>) -> Result<std::result::Result<Rc<Outline>, Found>> {
    match library.outline(source) {
        Err(error) if error.is_limit => {
            Err(Error::at(source.place(error.range), format!("cannot check this file: {}", error.message)))
        }
        outline => Ok(outline.map_err(|error| Found::Unparsed(does_not_parse(source, &error)))),
    }
}

/// A file that is the side's own doing, and does not parse.
pub fn unparsed(trees: &[Tree], side: Side, library: &Library) -> Option<String> {
    let before = trees.get(BASE).unwrap_or(&trees[1 - side]);
    let mut own = trees[side].code().filter(|(key, source)| *key == LONE || !before.has_same(key, source));
    own.find_map(|(_, source)| {
        library.outline(source).err().filter(|it| !it.is_limit).map(|error| does_not_parse(source, &error))
    })
}

/// Also gives the sides back, each cut down to one file if another side is one.
pub fn make(mut trees: Vec<Tree>, spec: Option<&Spec>, library: &Library) -> Result<(Vec<Tree>, Vec<Plan>)> {
    let lone = trees.iter().find_map(|tree| tree.sources.get(LONE)).cloned();
    let Some(spec) = spec else {
        if let Some(file) = lone {
            for tree in trees.iter_mut().filter(|tree| !tree.is_lone()) {
                *tree = tree.narrowed(namesake(tree, &file)?);
            }
        }
        let plans = typed::plans(&trees, library)?;
        return Ok((trees, plans));
    };
    let bound = BoundSpec::new(spec, &[])?;
    let patterns = if spec.entry.is_empty() { default_entry(&trees, library)? } else { spec.entry.clone() };
    let found =
        (0..trees.len()).map(|side| find(&trees, side, &patterns, &bound, library)).collect::<Result<Vec<_>>>()?;
    if matches!(found[..], [Found::Absent(_), Found::Absent(_), ..]) {
        let (red, blue) = (&trees[RED].label, &trees[BLUE].label);
        return Err(Error::new(format!("neither {red} nor {blue} declares `{}`", patterns.join("` or `"))));
    }
    for (tree, found) in trees.iter_mut().zip(&found).filter(|(tree, _)| !tree.is_lone()) {
        let Some(file) = &lone else { break };
        let own = if let Found::Entry(source, _) = found { tree.key_of(source) } else { namesake(tree, file).ok() };
        *tree = tree.narrowed(own.unwrap_or(LONE));
    }
    let roots = |found: &Found| match found {
        Found::Entry(source, entry) => {
            library.outline(source).map(|file| library.of_entry(&file, entry)).unwrap_or_default()
        }
        _ => Vec::new(),
    };
    Ok((trees, vec![Plan { bound, roots: found.iter().map(roots).collect(), found, export: None }]))
}

/// The file of a folder or revision that stands for `file`: the one at its path, or else the only one with its name.
fn namesake<'t>(tree: &'t Tree, file: &Source) -> Result<&'t str> {
    let path = Path::new(file.path.rsplit(':').next().unwrap_or_default());
    let alike: Vec<&String> =
        tree.sources.keys().filter(|key| Path::new(key).file_name() == path.file_name()).collect();
    let found = alike.iter().find(|key| Path::new(key) == path).or(alike.first().filter(|_| alike.len() == 1));
    found.map(|key| key.as_str()).ok_or_else(|| {
        Error::new(format!("cannot tell which file of {} stands for {}", tree.label, file.path))
            .help("name the file, as `REVISION:PATH` if it is in git")
    })
}

/// For a spec without `entry`: the function that the base's one file is about, or else those that the sides' are.
fn default_entry(trees: &[Tree], library: &Library) -> Result<Vec<String>> {
    let own = |tree: &Tree| {
        let [(_, source)] = tree.code().collect::<Vec<_>>()[..] else { return None };
        parse::default_entry(&library.outline(source).ok()?.parsed).ok().map(|entry| entry.name)
    };
    let mut names: Vec<String> = trees.iter().filter_map(own).collect();
    names.sort();
    names.dedup();
    let is_unreadable = |tree: &Tree| tree.sources.get(LONE).is_some_and(|source| library.outline(source).is_err());
    match names.is_empty() && !trees[..BASE].iter().all(is_unreadable) {
        true => Err(Error::new("cannot tell which function to compare").help("name it with `entry` in the spec")),
        false => Ok(names),
    }
}

fn find(trees: &[Tree], side: Side, patterns: &[String], bound: &BoundSpec, library: &Library) -> Result<Found> {
    let tree = &trees[side];
    let is_the_specs = |source: &Source| {
        let mut code = bound.reference.iter().chain(&bound.driver).map(|(code, _)| code).chain(&bound.prelude);
        code.any(|code| {
            code.text == source.text && Path::new(&code.path).file_name() == Path::new(&source.path).file_name()
        })
    };
    let (mut matches, mut failure) = (Vec::new(), None);
    for (key, source) in tree.code() {
        if key != LONE && (is_the_specs(source) || !patterns.iter().any(|it| Pattern(it).is_mentioned(&source.text))) {
            continue;
        }
        let file = match outline(library, source)? {
            Ok(file) => file,
            Err(unparsed) => {
                failure = failure.or(Some(unparsed));
                continue;
            }
        };
        for entry in parse::find_entries(&file.parsed, patterns) {
            let declared = library.of_entry(&file, &entry);
            let is_written = !matches!(parse::function_of(&file.parsed.program, &entry), Some((Function::Computed, _)));
            let is_exported = file.offered().iter().any(|(_, local)| declared.iter().any(|it| it.name == *local));
            let is_changed = trees.iter().any(|other| !other.has_same(key, source));
            matches.push(((is_written, is_exported, is_changed), source, entry));
        }
    }
    let best = matches.iter().map(|(rank, ..)| *rank).max();
    matches.retain(|(rank, ..)| Some(*rank) == best);
    match (&matches[..], failure) {
        ([], Some(unparsed)) => Ok(unparsed),
        ([], None) => Ok(Found::Absent(format!("does not declare `{}`", patterns.join("` or `")))),
        ([(_, source, entry)], _) => Ok(Found::Entry((*source).clone(), entry.clone())),
        (several, _) => {
            let places: Vec<String> =
                several.iter().map(|(_, source, entry)| located(&source.place(entry.range))).collect();
            Err(Error::new(format!("{} has the function to check more than once: {}", tree.label, places.join(", ")))
                .help("compare the files that are meant, or make `entry` name one function"))
        }
    }
}
