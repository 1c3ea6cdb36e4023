//! What has become of each candidate in a change: it may have stayed, moved to another file, or been renamed.

use std::collections::VecDeque;
use std::hash::Hash;
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::Project;
use crate::base::source::{Place, Range, Source};
use crate::frontend::parse::{self, Declarations};
use crate::verdict::report::Candidate;

pub struct Lineage<'c> {
    pub old: &'c Candidate,
    pub new: Option<&'c Candidate>,
    /// Where the function is declared, if its file still has it though it is no candidate.
    pub remains: Option<Place>,
}

/// The surest signs come first: the same place, the same code, the same name, and then the same constraints.
pub fn trace<'c>(project: &Project, before: &'c [Candidate], after: &'c [Candidate]) -> Vec<Lineage<'c>> {
    let parses = |it: &&Candidate| it.entry.is_some();
    let mut all: Vec<Lineage> =
        before.iter().filter(parses).map(|old| Lineage { old, new: None, remains: None }).collect();
    let mut left: Vec<&Candidate> = after.iter().filter(parses).collect();
    pair_by(&mut all, &mut left, |it| (&it.file, &it.entry));

    let unpaired = || all.iter().filter(|it| it.new.is_none()).map(|it| it.old);
    let (old_code, new_code) = (code_of(unpaired()), code_of(left.iter().copied()));
    let code = |it: &Candidate| old_code.get(&key(it)).or_else(|| new_code.get(&key(it)));
    let mut places = places_now(project, unpaired());
    pair_by(&mut all, &mut left, |it| (&it.entry, code(it)));
    all.iter_mut().filter(|it| it.new.is_none()).for_each(|it| it.remains = places.remove(&key(it.old)));
    pair_by(&mut all, &mut left, code);
    pair_by(&mut all, &mut left, |it| &it.entry);
    let ids = |it: &'c Candidate| it.demands.iter().map(|demand| &demand.id).collect::<Vec<_>>();
    pair_by(&mut all, &mut left, |it| {
        (&it.file, it.entry.as_ref().and_then(|name| Some(name.split_once('.')?.1)), ids(it))
    });
    pair_by(&mut all, &mut left, |it| (&it.file, ids(it)));
    all
}

fn pair_by<'c, K: Hash + Eq>(all: &mut [Lineage<'c>], left: &mut Vec<&'c Candidate>, key: impl Fn(&'c Candidate) -> K) {
    let mut by_key: IndexMap<K, VecDeque<&Candidate>> = IndexMap::new();
    left.drain(..).for_each(|new| by_key.entry(key(new)).or_default().push_back(new));
    for it in all.iter_mut().filter(|it| it.new.is_none() && it.remains.is_none()) {
        it.new = by_key.get_mut(&key(it.old)).and_then(VecDeque::pop_front);
    }
    left.extend(by_key.into_values().flatten());
}

type Key = *const Candidate;

fn key(candidate: &Candidate) -> Key {
    candidate
}

/// Looks each candidate's entry up in the source that `read` gives for its file, which is parsed once.
fn look_up<'c, T>(
    candidates: impl Iterator<Item = &'c Candidate>,
    read: impl Fn(&Candidate) -> Option<Arc<Source>>,
    take: impl Fn(&Arc<Source>, Range, Range) -> T,
) -> FxHashMap<Key, T> {
    let (mut by_file, mut found) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::default());
    candidates.for_each(|it| by_file.entry(&it.file).or_default().push(it));
    for alike in by_file.into_values() {
        let Some((program, source)) = read(alike[0]).and_then(|it| parse::parse_unresolved(&it).ok().zip(Some(it)))
        else {
            continue;
        };
        let declarations = Declarations::of(&program);
        found.extend(alike.into_iter().filter_map(|it| {
            let entry = declarations.find(it.entry.as_slice()).pop()?;
            Some((key(it), take(&source, entry.range, declarations.function_of(&entry)?.1)))
        }));
    }
    found
}

/// What follows each one's name in its declaration.
fn code_of<'c>(candidates: impl Iterator<Item = &'c Candidate>) -> FxHashMap<Key, String> {
    let rest = |source: &Arc<Source>, name: Range, all: Range| {
        source.slice(Range { start: name.end, end: all.end }).to_owned()
    };
    look_up(candidates, |it| Some(it.place.source.clone()), rest)
}

fn places_now<'c>(project: &Project, candidates: impl Iterator<Item = &'c Candidate>) -> FxHashMap<Key, Place> {
    look_up(candidates, |it| project.files.read(Path::new(&it.file)).ok(), |source, name, _| source.place(name))
}
