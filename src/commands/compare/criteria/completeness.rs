//! Documentation of changed exports, and a changeset where the repository keeps them.

use super::Standing;
use crate::commands::compare::code::Declaration;
use crate::commands::compare::tree::Other;
use crate::commands::compare::typed::documented_params;
use crate::commands::compare::{BASE, BLUE, Case, RED, Side, located};
use crate::verdict::Status;

pub fn standings(case: &Case) -> [Standing; 2] {
    [RED, BLUE].map(|side| {
        let mut standing = Standing::default();
        documentation(case, side, &mut standing);
        changeset(case, side, &mut standing);
        standing
    })
}

fn export(case: &Case, side: Side, key: &str, name: &str) -> Option<Declaration> {
    let file = case.library.outline(case.trees[side].sources.get(key)?).ok()?;
    let local = file.offered().into_iter().find(|(own, _)| *own == name)?.1;
    Declaration::named(&file, local).pop().filter(|it| !it.is_import())
}

/// Where a side documents an export: in a doc comment, or in lines that it adds to a page.
fn documented(case: &Case, side: Side, key: &str, name: &str) -> Option<String> {
    let declaration = export(case, side, key, name)?;
    let comment = declaration.file.documentation(&declaration).map(|_| located(&declaration.place()));
    let mentions =
        |line: &str| line.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').any(|word| word == name);
    comment.or_else(|| {
        let mut pages = case.trees[side].others.iter().filter(|(page, _)| !is_changeset(page));
        let adds = |(page, other): &(&String, &Other)| {
            let old = case.trees[BASE].others.get(*page).and_then(|it| it.prose.as_deref()).unwrap_or_default();
            other
                .prose
                .iter()
                .flat_map(|text| text.lines())
                .any(|line| mentions(line) && !old.lines().any(|known| known == line))
        };
        pages.find(adds).map(|(page, _)| page.clone())
    })
}

fn documentation(case: &Case, side: Side, standing: &mut Standing) {
    let form = |it: &Declaration| case.library.joint_form(&case.library.reach([it.clone()]), |item| &item.body.loose);
    for key in case.changed_files(BASE, side) {
        let Some(Ok(file)) = case.trees[side].sources.get(key).map(|source| case.library.outline(source)) else {
            continue;
        };
        for (name, _) in file.offered() {
            let Some(own) = export(case, side, key, name) else { continue };
            let (point, place) = (format!("{key} {name}"), located(&own.place()));
            let before = export(case, BASE, key, name);
            if before.as_ref().is_some_and(|before| form(before) == form(&own)) {
                continue;
            }
            // Where nobody documents an export, its lack is the project's habit and not this side's omission.
            let is_expected = [BASE, 1 - side].iter().any(|other| documented(case, *other, key, name).is_some());
            match (
                documented(case, side, key, name),
                stale_param(&own).filter(|_| before.is_none_or(|it| stale_param(&it).is_none())),
            ) {
                (_, Some(param)) => standing
                    .fault(point, format!("documents a parameter `{param}` that `{name}` does not have ({place})")),
                (Some(place), _) => standing.add(point, Status::Proved, format!("documents `{name}` ({place})")),
                (None, _) if is_expected => {
                    standing.fault(point, format!("changes `{name}` and leaves it undocumented ({place})"))
                }
                (None, _) => {}
            }
        }
    }
}

fn stale_param(function: &Declaration) -> Option<String> {
    let names: Vec<String> = function.signature()?.params.into_iter().map(|param| param.name).collect::<Option<_>>()?;
    let mut documented = documented_params(function.file.documentation(function)?).into_iter().map(|(name, ..)| name);
    documented.find(|name| !name.contains('.') && !names.contains(name))
}

fn is_changeset(key: &str) -> bool {
    key.starts_with(".changeset/") || key.contains("/.changeset/")
}

fn changeset(case: &Case, side: Side, standing: &mut Standing) {
    let base = &case.trees[BASE];
    if !base.others.keys().any(|key| is_changeset(key)) || case.changed_files(BASE, side).is_empty() {
        return;
    }
    let is_added = |(key, other): &(&String, &Other)| {
        is_changeset(key)
            && !base.others.contains_key(*key)
            && other.prose.as_ref().is_some_and(|text| text.trim_start().starts_with("---"))
    };
    match case.trees[side].others.iter().find(is_added) {
        Some((key, _)) => standing.add("changeset", Status::Proved, format!("adds the changeset {key}")),
        None => standing.fault("changeset", "adds no changeset, though the base keeps them in .changeset"),
    }
}
