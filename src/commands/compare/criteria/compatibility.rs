//! Exports and signatures, against the base.

use super::Standing;
use crate::commands::compare::code::Declaration;
use crate::commands::compare::code::outline::Kind;
use crate::commands::compare::{BASE, Case, Side, located};

pub fn standing(case: &Case, side: Side, lost_handling: Option<&str>) -> Standing {
    let mut standing = Standing::default();
    let Some(base) = case.base() else { return standing };
    for key in case.changed_files(BASE, side) {
        let Some(old) = base.sources.get(key).and_then(|source| case.library.outline(source).ok()) else { continue };
        let Ok(new) = case.trees[side].sources.get(key).map(|source| case.library.outline(source)).transpose() else {
            continue;
        };
        for (name, local) in old.offered() {
            let Some(before) = Declaration::named(&old, local).pop() else { continue };
            let point = format!("{key} {name}");
            match new.as_ref().and_then(|new| case.library.successor(&old, new, name)) {
                _ if is_internal(case, side, &before, name) => {}
                None => standing.fault(point, format!("drops the export `{name}` ({})", located(&before.place()))),
                Some(after) => {
                    let signatures = case.library.origin(&before).signature().zip(after.signature());
                    if let Some(how) = signatures.and_then(|(old, new)| old.breakage(&new)) {
                        standing
                            .fault(point, format!("changes a signature: `{name}` {how} ({})", located(&after.place())));
                    }
                }
            }
        }
        for specifier in old.passed_on.iter().filter(|it| new.as_ref().is_none_or(|new| !new.passed_on.contains(it))) {
            let passed = case.library.imported(&old, specifier);
            let is_offered =
                |name: &str| new.as_ref().is_some_and(|new| !case.library.exported(new, Some(name)).is_empty());
            if passed.is_none_or(|file| !file.offered().iter().all(|(name, _)| *name == "default" || is_offered(name)))
            {
                standing.fault(
                    format!("{key} * {specifier}"),
                    format!("drops `export * from \"{specifier}\"` ({})", old.source.path),
                );
            }
        }
    }
    lost_handling.into_iter().for_each(|how| standing.fault("error handling", how));
    standing
}

/// Whether the export only serves the entry from another file, and nothing else on the side still asks for it.
fn is_internal(case: &Case, side: Side, export: &Declaration, name: &str) -> bool {
    let mut roots = case.exams.iter().flat_map(|evaluation| &evaluation.roots[BASE]);
    let key = case.trees[BASE].key_of(&export.file.source);
    let asks = |it: &Declaration| {
        let Kind::Import { specifier, name: taken } = &it.kind else { return false };
        let serves_others =
            || Declaration::all(&it.file).any(|user| user.uses.contains(&it.name) && !case.reach[side].contains(&user));
        let target = case.library.loader.load(&it.file.source, specifier).and_then(Result::ok);
        taken.as_deref().is_none_or(|taken| taken == name)
            && target.map_or(specifier.starts_with('.'), |target| case.trees[side].key_of(&target) == key)
            && (!case.reach[side].contains(it) || serves_others())
    };
    let mut mentioning = case.trees[side].code().filter(|(_, source)| source.text.contains(name));
    case.reach[BASE].contains(export)
        && !roots.any(|root| root.file.source.path == export.file.source.path)
        && !mentioning.any(|(key, _)| case.declarations(side, key).iter().any(asks))
}
