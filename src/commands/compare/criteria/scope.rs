//! Unrelated changes, dead code and duplicated logic.

use std::collections::BTreeSet;

use super::Standing;
use crate::commands::compare::code::outline::Kind;
use crate::commands::compare::code::{Declaration, Reach};
use crate::commands::compare::{BASE, Case, Side, located};
use crate::frontend::input::is_test;

/// Code of fewer tokens than these is too small to be worth sharing.
const SMALLEST_FUNCTION: usize = 24;
const SMALLEST_LOOP: usize = 10;

pub fn standing(case: &Case, side: Side) -> Standing {
    let mut standing = trespasses(case, side);
    for (key, declaration) in additions(case, side) {
        let what = if declaration.kind == Kind::Statement { "" } else { "the export " };
        let evidence = format!(
            "adds {what}{}, which the checked function does not use ({})",
            declaration.title(),
            located(&declaration.place())
        );
        standing.fault(format!("add {key} {}", declaration.name), evidence);
    }
    let before = case.base().map_or(Vec::new(), |_| duplicates(case, BASE, side));
    for (copy, original) in duplicates(case, side, side) {
        let names = BTreeSet::from([&copy.name, &original.name]);
        if !before.iter().any(|(a, b)| names == BTreeSet::from([&a.name, &b.name])) {
            let (here, there) = (located(&copy.place()), located(&original.place()));
            let evidence = format!("repeats in {} ({here}) the logic of {} ({there})", copy.title(), original.title());
            standing.fault(format!("duplicate {names:?}"), evidence);
        }
    }
    standing
}

/// What the gate holds against a side: changes to the base outside the entry's reach, and dead code that it adds.
pub fn trespasses(case: &Case, side: Side) -> Standing {
    let mut standing = Standing::default();
    if let Some(why) = &case.unparsed[side] {
        standing.fault("syntax", why);
        return standing;
    }
    for key in files(case, side) {
        let own = case.declarations(side, key);
        let old = case.base().map_or(Vec::new(), |_| case.declarations(BASE, key));
        for before in old.iter().filter(|before| !case.reach[BASE].contains(*before)) {
            let verb = match counterpart(before, &own) {
                None if before.is_import() => continue,
                None => "removes",
                Some(after) if after.body.loose != before.body.loose && !case.reach[side].contains(after) => "changes",
                Some(_) => continue,
            };
            let place = located(&counterpart(before, &own).unwrap_or(before).place());
            let evidence = format!("{verb} {}, which the checked function does not use ({place})", before.title());
            standing.fault(format!("change {key} {}", before.name), evidence);
        }
        let (live, was_live) = (live(case, side, &own), live(case, BASE, &old));
        for after in &own {
            let before = counterpart(after, &old);
            if !live.contains(after) && before.is_none_or(|before| was_live.contains(before)) {
                let verb = if before.is_some() { "leaves" } else { "adds" };
                let evidence = format!("{verb} {}, which nothing uses ({})", after.title(), located(&after.place()));
                standing.fault(format!("dead {key} {}", after.name), evidence);
            }
            for (what, range) in &after.body.dead {
                if before.is_none_or(|before| before.body.dead.len() < after.body.dead.len()) {
                    let evidence =
                        format!("adds {what} to {} ({})", after.title(), located(&after.file.source.place(*range)));
                    standing.fault(format!("dead {key} {} {what}", after.name), evidence);
                }
            }
        }
    }
    other_files(case, side, &mut standing);
    standing
}

/// The files that a side changes. Without a base, they are those that its entry reaches.
fn files<'c>(case: &'c Case, side: Side) -> Vec<&'c str> {
    let reached =
        || case.reach[side].iter().filter_map(|it| case.trees[side].key_of(&it.file.source)).collect::<BTreeSet<_>>();
    if case.base().is_some() { case.changed_files(BASE, side) } else { reached().into_iter().collect() }
}

/// A statement has no name, so it is known by its form.
fn counterpart<'d>(declaration: &Declaration, others: &'d [Declaration]) -> Option<&'d Declaration> {
    let is_type = |it: &Declaration| it.kind == Kind::Type;
    let mut namesakes =
        others.iter().filter(|other| other.name == declaration.name && is_type(other) == is_type(declaration));
    let first = namesakes.clone().next().filter(|_| !declaration.name.is_empty());
    namesakes.find(|other| other.body.loose == declaration.body.loose).or(first)
}

/// What the exports, the statements and the entry reach, from among the declarations of one file.
fn live(case: &Case, side: Side, declarations: &[Declaration]) -> Reach {
    let Some(file) = declarations.first().map(|it| &it.file) else { return Reach::new() };
    // Any function of a bare script may be called from outside. It is taken to be if it was there before.
    let key = case.trees[side].key_of(&file.source).unwrap_or_default();
    let earlier = case.declarations(if case.base().is_some() { BASE } else { 1 - side }, key);
    let offered = earlier.first().map(|it| it.file.offered()).unwrap_or_default();
    let is_root = |it: &Declaration| {
        it.name.is_empty()
            || file.exports.iter().any(|export| export.local == it.name)
            || (file.is_bare() && offered.iter().any(|(_, local)| *local == it.name))
    };
    case.library.reach(Declaration::all(file).filter(is_root).chain(case.reach[side].iter().cloned()))
}

/// New exports and statements that have nothing to do with the entry.
fn additions<'c>(case: &'c Case, side: Side) -> Vec<(&'c str, Declaration)> {
    let mut added = Vec::new();
    for key in files(case, side).into_iter().filter(|_| case.base().is_some()) {
        let old = case.declarations(BASE, key);
        let is_addition = |it: &Declaration| {
            let is_offered = it.kind == Kind::Statement || it.file.exports.iter().any(|export| export.local == it.name);
            is_offered && counterpart(it, &old).is_none() && !case.reach[side].contains(&case.library.origin(it))
        };
        added.extend(case.declarations(side, key).into_iter().filter(is_addition).map(|it| (key, it)));
    }
    added
}

/// Each function that `owner`'s entry reaches and that repeats another, in a file that it reaches or `side` changes.
fn duplicates(case: &Case, owner: Side, side: Side) -> Vec<(Declaration, Declaration)> {
    let changed = files(case, side).into_iter().flat_map(|key| case.declarations(owner, key));
    let reached = case.reach[owner].iter().flat_map(|it| Declaration::all(&it.file));
    let functions: Reach = changed.chain(reached).filter(|it| it.kind == Kind::Function).collect();
    let repeats = |copy: &Declaration, original: &Declaration| {
        let (own, other) = (&copy.body, &original.body);
        (own.loose == other.loose && own.loose.len() >= SMALLEST_FUNCTION)
            || (other.is_one_loop() && other.loops[0].len() >= SMALLEST_LOOP && own.loops.contains(&other.loops[0]))
    };
    let mut pairs = Vec::new();
    for copy in functions.iter().filter(|it| case.reach[owner].contains(*it)) {
        pairs.extend(
            functions.iter().filter(|it| *it != copy && repeats(copy, it)).map(|it| (copy.clone(), it.clone())),
        );
    }
    pairs
}

/// Files that are not code, and tests, which a side may add to but has no cause to take away.
fn other_files(case: &Case, side: Side, standing: &mut Standing) {
    let (Some(base), own) = (case.base(), &case.trees[side]) else { return };
    let imports_package = case.reach[side].iter().chain(&case.reach[BASE]).any(|it| {
        matches!(&it.kind, Kind::Import { specifier, .. } if !specifier.starts_with(['.', '/']) && !specifier.starts_with("node:"))
    });
    for (key, before) in base.others.iter().filter(|(key, before)| own.others.get(*key) != Some(before)) {
        let name = key.rsplit('/').next().unwrap_or_default();
        let is_manifest = name == "package.json" || name.contains("lock");
        let is_named = case.reach[side].iter().any(|it| it.file.source.text.contains(name));
        let is_related = before.prose.is_some() || is_test(key) || is_named || (is_manifest && imports_package);
        if !is_related {
            let verb = if own.others.contains_key(key) { "changes" } else { "removes" };
            standing.fault(format!("file {key}"), format!("{verb} {key}, which the checked function does not use"));
        }
    }
    for key in base.sources.keys().filter(|key| is_test(key) && !base.is_lone() && !own.sources.contains_key(*key)) {
        standing.fault(format!("file {key}"), format!("removes the test file {key}"));
    }
}
