//! Finds out whether JSX is compiled for code of the program's own, as opposed to a library.

use swc_atoms::Atom;

use crate::base::source::{FileSettings, Source};
use crate::frontend::parse::{Parsed, module_syntax};

/// Its name or its module, and whether the file declares it.
pub fn find(source: &Source, parsed: &Parsed, settings: &FileSettings) -> Option<(Atom, bool)> {
    (source.text.contains("/>") || source.text.contains("</")).then_some(())?;
    let pragma = |word: &str| {
        let mut rests = source.text.split(word).skip(1).filter(|rest| rest.starts_with([' ', '\t']));
        rests.next()?.split_whitespace().next().map(|it| it.trim_end_matches("*/"))
    };
    let is_own = |specifier: &str| specifier.starts_with(['.', '#', '~', '/']) || specifier.starts_with("@/");
    if let Some(module) = pragma("@jsxImportSource").or(settings.jsx_import_source.as_deref()).filter(|it| is_own(it)) {
        return Some((module.into(), false));
    }
    let name = pragma("@jsx").or(settings.jsx_factory.as_deref()).unwrap_or("React").split('.').next()?;
    module_syntax::items(&parsed.program).find_map(|item| match item.imports().iter().find(|it| it.local.sym == name) {
        Some(import) => is_own(&import.specifier).then(|| (name.into(), false)),
        None => item.declared_names().iter().any(|it| it.sym == name).then(|| (name.into(), true)),
    })
}
