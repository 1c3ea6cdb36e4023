//! Finds out whether JSX is compiled for code of the program's own, as opposed to a library.

use memchr::memmem;
use swc_atoms::Atom;

use crate::base::source::{FileSettings, Source};
use crate::frontend::parse::{Parsed, module_syntax};

/// Its name or its module, and whether the file declares it.
pub fn find(source: &Source, parsed: &Parsed, settings: &FileSettings) -> Option<(Atom, bool)> {
    let after = |word: &'static str| {
        memmem::find_iter(source.text.as_bytes(), word).map(move |at| &source.text[at + word.len()..])
    };
    after("/>").chain(after("</")).next()?;
    let pragma = |word: &'static str| {
        let mut rests = after(word).filter(|rest| rest.starts_with([' ', '\t']));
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
